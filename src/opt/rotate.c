// Moves a loop's test from its top to its bottom, by copying it in front. Each turn then takes one
// branch, and the body is sure to run once the loop is entered, so loads can be hoisted from it.
#include "opt/copy.h"
#include "opt/loop.h"

enum { MAX_HEADER_SIZE = 24 };

bool opt_rotate(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = opt_shape_loops(opt);
  VEC(OptLoop) chosen = {0};
  VEC_EACH (shaped, opt_loops(opt)->list) {
    OptLoop loop = opt_loop(fn, *shaped);
    int exit_side = opt_exit_side(fn, &loop, loop.header);
    if (exit_side < 0 || opt_exit_side(fn, &loop, loop.latch) >= 0) continue;
    // A copy of an atomic would try a lock outside the loop that waits for it.
    OptContents header = opt_contents(fn, loop.header, loop.header + 1);
    if (header.size <= MAX_HEADER_SIZE && !header.has_atomic &&
        !(header.traits & (IR_TRAIT_CONVERGENT | IR_TRAIT_EFFECT | IR_TRAIT_ORDERS)) &&
        ir_block(fn, ir_block(fn, loop.header)->succs[!exit_side])->preds.count == 1)
      VEC_PUSH(opt->scratch, chosen, loop);
  }

  OptCopier copier = {opt};
  VEC_EACH (loop, chosen) {
    IrBlock *header = ir_block(fn, loop->header);
    ir_block(fn, header->succs[!opt_exit_side(fn, loop, loop->header)])->unroll = header->unroll;
    header->unroll = IR_UNROLL_DEFAULT;
    opt_copy_blocks(&copier, loop->header, loop->header + 1, loop->preheader, OPT_ONE_ENTRY);
  }
  return opt_finish_copies(&copier) || changed;
}
