// Gives a small loop that branches on something invariant a copy for each outcome. `simplify` then
// folds the branch in both, from the test that chooses between them.
#include "opt/copy.h"
#include "opt/loop.h"

enum { MAX_LOOP_SIZE = 60 };

typedef struct Choice {
  OptLoop loop;
  IrRef condition;
} Choice;

// The branch must be sure to run, or its condition might rest on an overflow that never mattered.
// Threads that disagree run both copies in turn, so the test must be the same for a whole block.
static IrRef invariant_condition(Opt *opt, const OptLoop *loop) {
  const IrFunction *fn = opt->fn;
  for (IrBlockId block = loop->header; block < loop->end && opt_exit_side(fn, loop, block) < 0;
       block++) {
    if (!ir_dominates(opt_dominators(opt), block, loop->latch)) continue;
    const IrInst *branch = ir_terminator(fn, block);
    if (branch->op == IR_BRANCH && opt_is_invariant(fn, loop, ir_arg(fn, branch, 0)) &&
        !opt_is_const(fn, branch->args[0]) && opt_is_uniform(fn, branch->args[0]))
      return branch->args[0];
  }
  return 0;
}

static void unswitch(OptCopier *copier, const Choice *choice) {
  IrFunction *fn = copier->opt->fn;
  const OptLoop *loop = &choice->loop;
  IrBlockId way = opt_add_way_in(fn, loop->preheader, choice->condition);
  // A block on the other way as well, so that the outcome is known in the original loop.
  ir_split_edge(fn, loop->preheader, 1);
  opt_copy_blocks(copier, loop->header, loop->end, way, OPT_KEEP_PHIS);
  IrBlockId header = copier->block_copy[loop->header], latch = copier->block_copy[loop->latch];
  ir_block(fn, header)->unroll = ir_block(fn, loop->header)->unroll;
  ir_redirect_edge(fn, latch, ir_block(fn, latch)->succs[0] != loop->header, header);
  IR_EACH_PHI (phi, fn, loop->header)
    *opt_phi_operand(fn, opt_copy_of(copier, phi), latch) =
        opt_copy_of(copier, *opt_phi_operand(fn, phi, loop->latch));
}

bool opt_unswitch(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = opt_shape_loops(opt);
  VEC(Choice) chosen = {0};
  VEC_EACH (shaped, opt_loops(opt)->list) {
    Choice choice = {opt_loop(fn, *shaped)};
    if (!(*shaped)->innermost || !(choice.condition = invariant_condition(opt, &choice.loop)))
      continue;
    OptContents contents = opt_contents(fn, choice.loop.header, choice.loop.end);
    if (contents.size <= MAX_LOOP_SIZE && !(contents.traits & IR_TRAIT_CONVERGENT))
      VEC_PUSH(opt->scratch, chosen, choice);
  }
  OptCopier copier = {opt, .keeps_branches = true};
  if (chosen.count) opt_start_copies(&copier);
  VEC_EACH (choice, chosen) unswitch(&copier, choice);
  return opt_finish_copies(&copier) || changed;
}
