// Cleans up the control-flow graph: joins blocks that always run together, and skips empty ones.
// The blocks that give a loop its shape stay: the header, the preheader and a shared latch.
#include "opt/context.h"

enum { MAX_SKIPPING_PREDS = 64 };

static bool phis_agree(const IrFunction *fn, IrBlockId block, IrBlockId a, IrBlockId b) {
  IR_EACH_PHI (phi, fn, block)
    if (*opt_phi_operand(fn, phi, a) != *opt_phi_operand(fn, phi, b)) return false;
  return true;
}

static bool skip_from(IrFunction *fn, IrBlockId pred, IrBlockId empty, IrBlockId target) {
  const IrBlock *from = ir_block(fn, pred);
  unsigned side = from->succs[0] != empty;
  if (from->succ_count == 2 && from->succs[!side] == target) {
    if (!phis_agree(fn, target, pred, empty)) return false;
    ir_fold_branch(fn, pred, !side);
    return true;
  }
  ir_redirect_edge(fn, pred, side, target);
  IR_EACH_PHI (phi, fn, target) *opt_phi_operand(fn, phi, pred) = *opt_phi_operand(fn, phi, empty);
  return true;
}

static bool skip_if_empty(IrFunction *fn, IrBlockId id, const bool *is_header) {
  const IrBlock *block = ir_block(fn, id);
  if (!block->preds.count || block->preds.count > MAX_SKIPPING_PREDS || is_header[id] ||
      ir_inst(fn, block->first)->op != IR_JUMP)
    return false;
  IrBlockId target = block->succs[0];
  if (is_header[target] && (target > id || block->preds.count > 1)) return false;
  bool changed = false;
  for (uint32_t i = block->preds.count; i-- > 0;)
    changed |= skip_from(fn, block->preds.items[i], id, target);
  if (!block->preds.count) ir_clear_terminator(fn, id);
  return changed;
}

static bool join_successors(IrFunction *fn, IrBlockId id) {
  const IrBlock *block = ir_block(fn, id);
  bool changed = false;
  while (block->succ_count == 1 && block->succs[0] != id &&
         ir_block(fn, block->succs[0])->preds.count == 1) {
    ir_merge_successor(fn, id);
    changed = true;
  }
  return changed;
}

bool opt_graph(Opt *opt) {
  IrFunction *fn = opt->fn;
  if (fn->blocks.count == 1) return false;
  bool *is_header = OPT_PER_BLOCK(opt, bool), changed = false;
  IR_EACH_BLOCK (block, fn) {
    is_header[block] = opt_closes_cycle(fn, block);
    if (!is_header[block]) ir_block(fn, block)->unroll = IR_UNROLL_DEFAULT;
  }
  IR_EACH_BLOCK (block, fn) changed |= join_successors(fn, block);
  bool skipped = false;
  for (IrBlockId block = fn->blocks.count; block-- > 1;)
    skipped |= skip_if_empty(fn, block, is_header);
  if (skipped)
    IR_EACH_BLOCK (block, fn) join_successors(fn, block);
  if (changed || skipped) opt_graph_changed(opt);
  return changed || skipped;
}
