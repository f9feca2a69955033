// Puts loops into shape, and recognises their counters.
#include "opt/loop.h"

// Sends the edges that reach a header from inside its loop, or from outside, through a new block.
static void gather_edges(Opt *opt, const IrLoop *loop, bool inside) {
  IrFunction *fn = opt->fn;
  IrBlockId header = loop->header;
  const IrBlock *head = ir_block(fn, header);
  VEC(IrBlockId) sources = {0};
  VEC(IrRef) merged = {0};
  VEC_EACH (pred, head->preds)
    if (ir_loop_has(loop, *pred) == inside) VEC_PUSH(opt->scratch, sources, *pred);

  IrBuilder b = {fn, ir_block_new(fn), 0, ir_terminator(fn, sources.items[0])->loc};
  IR_EACH_PHI (phi, fn, header) {
    IrRef value = *opt_phi_operand(fn, phi, sources.items[0]);
    if (sources.count > 1) value = ir_phi(fn, b.block, ir_type_of(fn, phi));
    VEC_PUSH(opt->scratch, merged, value);
  }
  ir_jump(&b, header);
  IrRef *values = ARENA_ARRAY(opt->scratch, IrRef, merged.count + 1), *value = merged.items;
  IR_EACH_PHI (phi, fn, header) *opt_phi_operand(fn, phi, b.block) = *value++;
  VEC_EACH (source, sources) {
    value = values;
    IR_EACH_PHI (phi, fn, header) *value++ = *opt_phi_operand(fn, phi, *source);
    ir_redirect_edge(fn, *source, ir_block(fn, *source)->succs[0] != header, b.block);
    for (uint32_t i = 0; sources.count > 1 && i < merged.count; i++)
      *opt_phi_operand(fn, merged.items[i], *source) = values[i];
  }
}

bool opt_shape_loops(Opt *opt) {
  IrFunction *fn = opt->fn;
  uint32_t block_count = fn->blocks.count;
  if (block_count == 1) return false;
  VEC_EACH (loop, opt_loops(opt)->list) {
    uint32_t latches = 0, entries = 0;
    VEC_EACH (pred, ir_block(fn, (*loop)->header)->preds)
      if (ir_loop_has(*loop, *pred))
        latches++;
      else
        entries += ir_block(fn, *pred)->succ_count;
    if (entries > 1) gather_edges(opt, *loop, false);
    if (latches > 1) gather_edges(opt, *loop, true);
  }
  if (fn->blocks.count == block_count) return false;
  opt_graph_changed(opt);
  return true;
}

OptLoop opt_loop(const IrFunction *fn, const IrLoop *shaped) {
  const IrBlockId *preds = ir_block(fn, shaped->header)->preds.items;
  bool latch_first = ir_loop_has(shaped, preds[0]);
  return (OptLoop){preds[latch_first], shaped->header, preds[!latch_first], shaped->end};
}

int opt_exit_side(const IrFunction *fn, const OptLoop *loop, IrBlockId block) {
  const IrBlock *from = ir_block(fn, block);
  for (int side = 0; side < from->succ_count; side++)
    if (!opt_loop_has(loop, from->succs[side])) return side;
  return -1;
}

bool opt_find_induction(const IrFunction *fn, const OptLoop *loop, IrRef phi, OptInduction *found) {
  if (ir_inst(fn, phi)->op != IR_PHI || ir_inst(fn, phi)->block != loop->header) return false;
  IrRef next = *opt_phi_operand(fn, phi, loop->latch);
  const IrInst *sum = ir_inst(fn, next);
  if (sum->op != IR_ADD && sum->op != IR_PTRADD) return false;
  unsigned side = ir_arg(fn, sum, 0) != phi;
  *found =
      (OptInduction){phi, *opt_phi_operand(fn, phi, loop->preheader), ir_arg(fn, sum, !side), next};
  return ir_arg(fn, sum, side) == phi && opt_is_invariant(fn, loop, found->step);
}

bool opt_find_tested_induction(const IrFunction *fn, const OptLoop *loop, OptCounter *found) {
  int exit_side = opt_exit_side(fn, loop, loop->latch);
  if (exit_side < 0) return false;
  const IrInst *test = ir_arg_inst(fn, ir_terminator(fn, loop->latch), 0);
  if (test->op != IR_ICMP) return false;
  unsigned side = opt_is_invariant(fn, loop, ir_arg(fn, test, 0));
  IrRef next = ir_arg(fn, test, side);
  const IrInst *sum = ir_inst(fn, next);
  found->bound = ir_arg(fn, test, !side);
  found->extension = sum->op == IR_SEXT || sum->op == IR_ZEXT ? sum->op : IR_NOP;
  if (found->extension) {
    sum = ir_inst(fn, next = ir_arg(fn, sum, 0));
    if (!(sum->flags & (found->extension == IR_SEXT ? IR_NSW : IR_NUW))) return false;
  }
  if ((sum->op != IR_ADD && sum->op != IR_PTRADD) || ir_bits(sum->type) < 32 ||
      !opt_is_invariant(fn, loop, found->bound) ||
      !opt_find_induction(fn, loop, ir_arg(fn, sum, 0), &found->induction) ||
      found->induction.next != next)
    return false;
  found->step = 0;
  found->test = side ? ir_swap_test(test->mode) : test->mode;
  if (!exit_side) found->test = ir_invert_test(IR_ICMP, found->test);
  return true;
}

bool opt_find_counter(const IrFunction *fn, const OptLoop *loop, OptCounter *found) {
  if (!opt_find_tested_induction(fn, loop, found) || !opt_is_const(fn, found->induction.step))
    return false;
  found->step = ir_signed_value(ir_inst(fn, found->induction.step));
  if (found->extension == IR_ZEXT && found->step < 0) return false;
  return found->step && found->step > -(1 << 24) && found->step < 1 << 24 &&
         found->test & (found->step > 0 ? IR_IF_LESS : IR_IF_GREATER);
}

IrBlockId opt_add_way_in(IrFunction *fn, IrBlockId block, IrRef condition) {
  IrBlock *from = ir_block(fn, block);
  IrBlockId target = from->succs[0], way = ir_block_new(fn);
  IrBuilder b = {fn, block, 0, ir_terminator(fn, block)->loc};
  ir_remove(fn, from->last);
  IR_BUILD_OP(&b, (IrOperation){IR_BRANCH}, IR_VOID, condition);
  ir_add_edge(fn, block, way);
  from->succs[0] = way;
  from->succs[1] = target;
  b.block = way;
  ir_jump(&b, target);
  IR_EACH_PHI (phi, fn, target) *opt_phi_operand(fn, phi, way) = *opt_phi_operand(fn, phi, block);
  return way;
}

bool opt_is_free(const IrFunction *fn, const IrInst *inst) {
  switch (inst->op) {
  case IR_PHI:
  case IR_JUMP:
  case IR_BITCAST:
  case IR_BUILD:
  case IR_EXTRACT:
  case IR_PROJECT: return true;
  case IR_PTRADD: return opt_is_const(fn, ir_arg(fn, inst, 1));
  default: return false;
  }
}

OptContents opt_contents(const IrFunction *fn, IrBlockId first, IrBlockId end) {
  OptContents contents = {0};
  for (IrBlockId block = first; block < end; block++)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      contents.size += !opt_is_free(fn, inst);
      contents.traits |= ir_traits(inst);
      contents.has_call |= inst->op == IR_CALL;
      contents.has_atomic |= inst->op == IR_ATOMIC || inst->op == IR_CAS;
    }
  return contents;
}
