// Turns an access through a choice of pointers into a choice of accesses, where one of them is to a
// local object. `near ? bodies[i] : none`, or a function that returns one of its reference
// arguments as `max` does, would otherwise keep those objects in memory.
#include "opt/alias.h"
#include "opt/repack.h"

enum { MAX_CHOICES = 8, MAX_DEPTH = 8, MAX_SELECTS = 3, MAX_COPY_BYTES = 128 };

static bool may_be_local(const IrFunction *fn, IrRef pointer, unsigned depth) {
  int64_t offset = 0;
  const IrInst *root = ir_inst(fn, opt_strip_offsets(fn, pointer, &offset));
  if ((root->op != IR_PHI && root->op != IR_SELECT) || depth == MAX_DEPTH ||
      root->arg_count > MAX_CHOICES)
    return root->op == IR_ALLOCA;
  for (uint32_t i = root->op == IR_SELECT; i < root->arg_count; i++)
    if (may_be_local(fn, root->args[i], depth + 1)) return true;
  return false;
}

// The load again, from one of the pointers chosen between.
static IrRef load_from(IrBuilder *b, const IrInst *load, IrRef pointer, int64_t offset) {
  IrRef address = ir_offset(b, ir_spacecast(b, pointer, ir_arg_inst(b->fn, load, 0)->type), offset);
  return IR_BUILD_OP(b, load->operation, load->type, address);
}

// Whether the load could be made from every pointer that may be chosen.
static bool all_are_local(const IrFunction *fn, const IrInst *load, IrRef pointer, int64_t offset,
                          unsigned depth) {
  const IrInst *root = ir_inst(fn, opt_strip_offsets(fn, pointer, &offset));
  if (root->op == IR_SELECT && depth < MAX_DEPTH)
    return all_are_local(fn, load, root->args[1], offset, depth + 1) &&
           all_are_local(fn, load, root->args[2], offset, depth + 1);
  return root->op == IR_ALLOCA && offset >= 0 &&
         (uint64_t)offset + ir_bytes(load->type) <= root->imm &&
         root->align_log2 >= load->align_log2 && !(offset & (int64_t)low_bits(load->align_log2));
}

static IrRef through_selects(IrBuilder *b, const IrInst *load, IrRef pointer, int64_t offset) {
  IrRef root = opt_strip_offsets(b->fn, pointer, &offset);
  const IrInst *select = ir_inst(b->fn, root);
  if (select->op != IR_SELECT) return load_from(b, load, root, offset);
  IrRef if_true = through_selects(b, load, select->args[1], offset);
  IrRef if_false = through_selects(b, load, select->args[2], offset);
  return ir_select(b, ir_arg(b->fn, select, 0), if_true, if_false);
}

// At the end of the edge that gives a phi its operand `index`.
static IrBuilder builder_on_edge(IrFunction *fn, const IrInst *phi, uint32_t index, Loc loc) {
  const IrBlock *block = ir_block(fn, phi->block), *pred = ir_block(fn, block->preds.items[index]);
  if (pred->succ_count > 1)
    ir_split_edge(fn, block->preds.items[index], pred->succs[0] != phi->block);
  IrBlockId edge = block->preds.items[index];
  return (IrBuilder){fn, edge, ir_block(fn, edge)->last, loc};
}

static IrRef load_through_phi(IrFunction *fn, const IrInst *load, const IrInst *phi,
                              int64_t offset) {
  IrRef merged = ir_phi(fn, phi->block, load->type);
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    IrBuilder b = builder_on_edge(fn, phi, i, load->loc);
    ir_inst(fn, merged)->args[i] = load_from(&b, load, ir_arg(fn, phi, i), offset);
  }
  return merged;
}

// The destination may not be known yet on the edges, so the bytes wait in an object of their own.
static void copy_through_phi(IrFunction *fn, IrInst *copy, const IrInst *phi, int64_t offset) {
  IrRef size = ir_arg(fn, copy, 2);
  IrRef waiting = ir_alloca(fn, ir_inst(fn, size)->imm, opt_align_of(copy), copy->loc);
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    IrBuilder b = builder_on_edge(fn, phi, i, copy->loc);
    IR_BUILD_OP(&b, copy->operation, copy->type, waiting, ir_offset(&b, ir_arg(fn, phi, i), offset),
                size);
  }
  copy->args[1] = waiting;
}

static bool is_small_copy(const IrFunction *fn, const IrInst *inst) {
  return inst->op == IR_MEMCPY && !(inst->flags & IR_VOLATILE) &&
         opt_is_const(fn, ir_arg(fn, inst, 2)) && ir_arg_inst(fn, inst, 2)->imm <= MAX_COPY_BYTES;
}

// Makes the access once for each pointer that operand `arg` may be, in branches.
static bool branch_on_select(IrFunction *fn, IrRef ref, uint32_t arg, unsigned depth) {
  const IrInst *access = ir_inst(fn, ref);
  int64_t offset = 0;
  IrRef root = opt_strip_offsets(fn, access->args[arg], &offset);
  const IrInst *select = ir_inst(fn, root);
  if (select->op != IR_SELECT || depth == MAX_SELECTS || !may_be_local(fn, root, 0)) return false;
  IrBuilder head = {fn, access->block, 0, access->loc};
  IrBlockId join = ir_split_block(fn, ref), arms[2] = {ir_block_new(fn), ir_block_new(fn)};
  ir_branch(&head, ir_arg(fn, select, 0), arms[0], arms[1]);
  IrRef copies[2];
  for (unsigned side = 0; side < 2; side++) {
    IrBuilder b = {fn, arms[side], 0, access->loc};
    IrRef pointer =
        ir_spacecast(&b, ir_arg(fn, select, 1 + side), ir_arg_inst(fn, access, arg)->type);
    copies[side] = ir_clone(fn, access);
    ir_inst(fn, copies[side])->args[arg] = ir_offset(&b, pointer, offset);
    ir_place(fn, copies[side], arms[side], 0);
    ir_jump(&b, join);
  }
  if (access->op == IR_LOAD) {
    IrRef merged = ir_phi(fn, join, access->type);
    memcpy(ir_inst(fn, merged)->args, copies, sizeof copies);
    ir_replace(fn, ref, merged);
  } else {
    ir_remove(fn, ref);
  }
  for (unsigned side = 0; side < 2; side++) branch_on_select(fn, copies[side], arg, depth + 1);
  return true;
}

typedef VEC(IrRef) Accesses;

// Does what needs no new branch, and lists the other accesses.
static bool unmerge_block(Opt *opt, IrBlockId block, Accesses *others) {
  IrFunction *fn = opt->fn;
  bool changed = false, is_as_entered = !opt_closes_cycle(fn, block);
  IR_EACH_INST (ref, fn, block) {
    IrInst *inst = ir_inst(fn, ref);
    bool is_first = is_as_entered, copies = is_small_copy(fn, inst);
    is_as_entered &= !ir_has_effect(inst);
    if (!opt_is_plain(inst) && !copies) continue;
    int64_t offset = 0;
    IrRef root = opt_strip_offsets(fn, inst->args[copies], &offset);
    const IrInst *choice = ir_inst(fn, root);
    IrBuilder b = ir_builder_before(fn, ref);
    if (inst->op == IR_LOAD && choice->op == IR_SELECT &&
        all_are_local(fn, inst, root, offset, 0)) {
      ir_replace(fn, ref, through_selects(&b, inst, root, offset));
    } else if (inst->op == IR_STORE || choice->op != IR_PHI || choice->block != block ||
               !is_first || !may_be_local(fn, root, 0)) {
      if (copies || choice->op == IR_SELECT) VEC_PUSH(opt->scratch, *others, ref);
      continue;
    } else if (copies) {
      copy_through_phi(fn, inst, choice, offset);
    } else {
      ir_replace(fn, ref, load_through_phi(fn, inst, choice, offset));
    }
    changed = true;
  }
  return changed;
}

bool opt_unmerge(Opt *opt) {
  IrFunction *fn = opt->fn;
  uint32_t block_count = fn->blocks.count;
  bool changed = false;
  if (!opt_has_locals(fn)) return false;
  Accesses others = {0};
  for (IrBlockId block = block_count; block-- > 0;) changed |= unmerge_block(opt, block, &others);
  // Backwards, so that splitting a block moves each instruction once.
  while (others.count) {
    IrRef ref = VEC_POP(others);
    changed |= (ir_inst(fn, ref)->op == IR_MEMCPY && branch_on_select(fn, ref, 1, 0)) ||
               branch_on_select(fn, ref, 0, 0);
  }
  if (fn->blocks.count != block_count) opt_graph_changed(opt);
  return changed;
}
