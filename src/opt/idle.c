// Removes counted loops that have no effect and whose values nothing uses, such as those that
// called empty destructors. Each is made to leave after one turn, and the other passes do the rest.
#include "opt/loop.h"

static bool has_no_effect(const IrFunction *fn, const OptLoop *loop) {
  for (IrBlockId block = loop->header; block < loop->end; block++) {
    if (block != loop->latch && opt_exit_side(fn, loop, block) >= 0) return false;
    IR_EACH_INST (ref, fn, block)
      if (ir_has_effect(ir_inst(fn, ref)) && ref != ir_block(fn, block)->last) return false;
  }
  return true;
}

// By header: whether something outside a loop uses a value of its own.
static bool *find_used_loops(Opt *opt, const IrLoops *loops) {
  const IrFunction *fn = opt->fn;
  bool *is_used = OPT_PER_BLOCK(opt, bool);
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block)
      for (uint32_t i = 0; i < ir_inst(fn, ref)->arg_count; i++) {
        IrBlockId home = ir_arg_inst(fn, ir_inst(fn, ref), i)->block;
        const IrLoop *loop = home == IR_NO_BLOCK ? NULL : loops->of_block[home];
        if (loop && !ir_loop_has(loop, block)) is_used[loop->header] = true;
      }
  return is_used;
}

bool opt_idle(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = opt_shape_loops(opt), removed = false, *is_used = NULL;
  const IrLoops *loops = opt_loops(opt);
  VEC_EACH (shaped, loops->list) {
    OptLoop loop = opt_loop(fn, *shaped);
    OptCounter counter;
    if (!(*shaped)->innermost || !opt_find_counter(fn, &loop, &counter) ||
        !has_no_effect(fn, &loop))
      continue;
    if (!is_used) is_used = find_used_loops(opt, loops);
    if (is_used[loop.header]) continue;
    ir_fold_branch(fn, loop.latch, (unsigned)opt_exit_side(fn, &loop, loop.latch));
    removed = true;
  }
  if (removed) opt_graph_changed(opt);
  return changed || removed;
}
