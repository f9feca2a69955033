// Copies blocks, and restores SSA form afterwards.
#include "opt/copy.h"

#include "ir/eval.h"

static IrBlockId use_block(const IrFunction *fn, const IrInst *user, uint32_t arg) {
  return user->op == IR_PHI ? ir_block(fn, user->block)->preds.items[arg] : user->block;
}

void opt_start_copies(OptCopier *c) {
  IrFunction *fn = c->opt->fn;
  c->value_count = fn->value_count;
  c->block_count = fn->blocks.count;
  c->originals = OPT_PER_VALUE(c->opt, OptOriginal);
  c->block_copy = OPT_PER_BLOCK(c->opt, IrBlockId);
  c->ssa = (IrSsa){fn, c->opt->scratch};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        OptOriginal *used = &c->originals[ir_arg(fn, inst, i)];
        IrBlockId at = use_block(fn, inst, i);
        // The entry is never copied, so 0 can stand for no use.
        used->first_use = used->first_use ? MIN_OF(used->first_use, at) : at;
        used->last_use = MAX_OF(used->last_use, at);
      }
    }
}

static bool in_range(const OptCopier *c, IrBlockId block) {
  return block >= c->first && block < c->end;
}

IrRef opt_copy_of(const OptCopier *c, IrRef value) {
  value = ir_resolve(c->opt->fn, value);
  return in_range(c, ir_inst(c->opt->fn, value)->block) ? c->originals[value].copy : value;
}

static void note_copy(OptCopier *c, IrRef ref, IrBlockId block, IrRef copy) {
  OptOriginal *original = &c->originals[ref];
  original->copy = copy;
  if (!original->last_use || (in_range(c, original->first_use) && in_range(c, original->last_use)))
    return;
  if (!original->end) ir_ssa_write(&c->ssa, ref, ir_inst(c->opt->fn, ref)->block, ref);
  original->first = c->first;
  original->end = c->end;
  ir_ssa_write(&c->ssa, ref, block, copy);
}

static void enter(OptCopier *c, IrBlockId pred, OptEntry entry) {
  IrFunction *fn = c->opt->fn;
  IrBlockId copy = c->block_copy[c->first] = ir_block_new(fn);
  IR_EACH_PHI (phi, fn, c->first) c->originals[phi].copy = *opt_phi_operand(fn, phi, pred);
  ir_redirect_edge(fn, pred, ir_block(fn, pred)->succs[0] != c->first, copy);
  IR_EACH_PHI (phi, fn, c->first) {
    IrRef value = c->originals[phi].copy;
    // An original may yet be copied itself, so it must stand where the final scan will see it.
    if (entry == OPT_KEEP_PHIS ||
        (value < c->value_count && ir_inst(fn, value)->block != IR_NO_BLOCK)) {
      IrRef kept = ir_phi(fn, copy, ir_type_of(fn, phi));
      ir_inst(fn, kept)->args[0] = value;
      value = kept;
    }
    note_copy(c, phi, copy, value);
  }
}

static IrRef copy_instruction(OptCopier *c, const IrInst *original, IrBlockId block) {
  IrFunction *fn = c->opt->fn;
  if (original->op == IR_PHI) return ir_phi(fn, block, original->type);
  IrRef args[4];
  if (ir_op_has(original->op, IR_TRAIT_PURE) && original->arg_count <= COUNT_OF(args)) {
    IrInst trial = *original;
    trial.args = args;
    for (uint32_t i = 0; i < trial.arg_count; i++) args[i] = opt_copy_of(c, original->args[i]);
    IrRef folded = ir_fold(fn, &trial);
    if (folded) return folded;
  }
  IrRef copy = ir_clone(fn, original);
  IrInst *inst = ir_inst(fn, copy);
  for (uint32_t i = 0; i < inst->arg_count; i++) inst->args[i] = opt_copy_of(c, inst->args[i]);
  ir_place(fn, copy, block, 0);
  return copy;
}

static bool stays_inside(const OptCopier *c, IrBlockId succ) {
  return in_range(c, succ) && succ != c->first;
}

static void copy_block(OptCopier *c, IrBlockId id) {
  IrFunction *fn = c->opt->fn;
  IrBlockId copy = c->block_copy[id];
  IR_EACH_INST (ref, fn, id)
    if (id != c->first || ir_inst(fn, ref)->op != IR_PHI)
      note_copy(c, ref, copy, copy_instruction(c, ir_inst(fn, ref), copy));

  IrInst *terminator = ir_terminator(fn, copy);
  int skipped = -1;
  if (!c->keeps_branches && terminator->op == IR_BRANCH && opt_is_const(fn, terminator->args[0])) {
    skipped = (int)ir_inst(fn, terminator->args[0])->imm;
    terminator->op = IR_JUMP;
    terminator->arg_count = 0;
  }
  for (int side = 0; side < ir_block(fn, id)->succ_count; side++) {
    IrBlockId succ = ir_block(fn, id)->succs[side];
    if (side == skipped) continue;
    if (stays_inside(c, succ) && !c->block_copy[succ]) {
      c->block_copy[succ] = ir_block_new(fn);
      ir_block(fn, c->block_copy[succ])->unroll = ir_block(fn, succ)->unroll;
    }
    ir_add_edge(fn, copy, stays_inside(c, succ) ? c->block_copy[succ] : succ);
  }
}

static void fill_successor_phis(OptCopier *c, IrBlockId id) {
  IrFunction *fn = c->opt->fn;
  const IrBlock *copy = ir_block(fn, c->block_copy[id]);
  for (unsigned side = 0; side < ir_block(fn, id)->succ_count; side++) {
    IrBlockId succ = ir_block(fn, id)->succs[side];
    bool inside = stays_inside(c, succ);
    IrBlockId target = inside ? c->block_copy[succ] : succ;
    if (copy->succs[0] != target && (copy->succ_count < 2 || copy->succs[1] != target)) continue;
    uint32_t from = ir_pred_index(fn, succ, id), to = ir_pred_index(fn, target, c->block_copy[id]);
    IR_EACH_PHI (phi, fn, succ)
      ir_inst(fn, inside ? c->originals[phi].copy : phi)->args[to] =
          opt_copy_of(c, ir_inst(fn, phi)->args[from]);
  }
}

void opt_copy_blocks(OptCopier *c, IrBlockId first, IrBlockId end, IrBlockId pred, OptEntry entry) {
  if (!c->originals) opt_start_copies(c);
  c->first = first;
  c->end = end;
  memset(c->block_copy + first, 0, (end - first) * sizeof *c->block_copy);
  enter(c, pred, entry);
  for (IrBlockId id = first; id < end; id++)
    if (c->block_copy[id]) copy_block(c, id);
  for (IrBlockId id = first; id < end; id++)
    if (c->block_copy[id]) fill_successor_phis(c, id);
}

bool opt_finish_copies(OptCopier *c) {
  IrFunction *fn = c->opt->fn;
  if (!c->originals) return false;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrRef arg = inst->args[i];
        if (arg >= c->value_count || !c->originals[arg].end) continue;
        IrBlockId at = use_block(fn, inst, i);
        if (at < c->originals[arg].first || at >= c->originals[arg].end)
          inst->args[i] = ir_ssa_read(&c->ssa, arg, ir_type_of(fn, arg), at);
      }
    }
  ir_ssa_finish(&c->ssa);
  opt_graph_changed(c->opt);
  return true;
}
