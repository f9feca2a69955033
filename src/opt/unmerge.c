// Turns a load from a choice of pointers into a choice of loads, where one of them is to a local
// object. A function that returns one of its reference arguments, as `max` does, would otherwise
// keep those objects in memory.
#include "opt/alias.h"

enum { MAX_CHOICES = 8, MAX_DEPTH = 8 };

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

static IrRef through_phi(IrFunction *fn, const IrInst *load, const IrInst *phi, int64_t offset) {
  const IrBlock *block = ir_block(fn, phi->block);
  IrRef merged = ir_phi(fn, phi->block, load->type);
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    const IrBlock *pred = ir_block(fn, block->preds.items[i]);
    if (pred->succ_count > 1)
      ir_split_edge(fn, block->preds.items[i], pred->succs[0] != phi->block);
    IrBuilder b = {fn, block->preds.items[i], ir_block(fn, block->preds.items[i])->last, load->loc};
    ir_inst(fn, merged)->args[i] = load_from(&b, load, ir_arg(fn, phi, i), offset);
  }
  return merged;
}

static bool unmerge_block(IrFunction *fn, IrBlockId block) {
  bool changed = false, is_as_entered = !opt_closes_cycle(fn, block);
  IR_EACH_INST (ref, fn, block) {
    const IrInst *inst = ir_inst(fn, ref);
    is_as_entered &= !ir_has_effect(inst);
    if (inst->op != IR_LOAD || !opt_is_plain(inst)) continue;
    int64_t offset = 0;
    IrRef root = opt_strip_offsets(fn, inst->args[0], &offset), value = 0;
    const IrInst *choice = ir_inst(fn, root);
    IrBuilder b = ir_builder_before(fn, ref);
    if (choice->op == IR_SELECT && all_are_local(fn, inst, root, offset, 0))
      value = through_selects(&b, inst, root, offset);
    else if (choice->op == IR_PHI && choice->block == block && is_as_entered &&
             may_be_local(fn, root, 0))
      value = through_phi(fn, inst, choice, offset);
    if (value) ir_replace(fn, ref, value);
    changed |= value != 0;
  }
  return changed;
}

bool opt_unmerge(Opt *opt) {
  IrFunction *fn = opt->fn;
  uint32_t block_count = fn->blocks.count;
  bool changed = false;
  if (!opt_has_locals(fn)) return false;
  for (IrBlockId block = block_count; block-- > 0;) changed |= unmerge_block(fn, block);
  if (fn->blocks.count != block_count) opt_graph_changed(opt);
  return changed;
}
