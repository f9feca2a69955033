// Turns a load from a choice of pointers into a choice of loads, where one of them is to a local
// object. A function that returns one of its reference arguments, as `max` does, would otherwise
// keep those objects in memory.
#include "opt/alias.h"

enum { MAX_CHOICES = 8, MAX_DEPTH = 4 };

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

static IrRef through_select(IrFunction *fn, IrRef ref, const IrInst *select, int64_t offset) {
  const IrInst *load = ir_inst(fn, ref);
  IrBuilder b = ir_builder_before(fn, ref);
  for (uint32_t i = 1; i < 3; i++) {
    int64_t total = offset;
    const IrInst *root = ir_inst(fn, opt_strip_offsets(fn, select->args[i], &total));
    if (root->op != IR_ALLOCA || total < 0 || (uint64_t)total + ir_bytes(load->type) > root->imm ||
        root->align_log2 < load->align_log2 || total & (int64_t)low_bits(load->align_log2))
      return 0;
  }
  IrRef if_true = load_from(&b, load, ir_arg(fn, select, 1), offset);
  return ir_select(&b, ir_arg(fn, select, 0), if_true,
                   load_from(&b, load, ir_arg(fn, select, 2), offset));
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
    if (choice->op == IR_SELECT)
      value = through_select(fn, ref, choice, offset);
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
