// The shape that loop passes rely on, and the variables that count a loop's turns.
#pragma once
#include "opt/context.h"

// Gives every loop one latch, and a preheader: its only way in, which leads nowhere else.
// Returns whether the function changed.
bool opt_shape_loops(Opt *opt);

typedef struct OptLoop {
  IrBlockId preheader, header, latch, end;
} OptLoop;

OptLoop opt_loop(const IrFunction *fn, const IrLoop *shaped);

static inline bool opt_loop_has(const OptLoop *loop, IrBlockId block) {
  return block >= loop->header && block < loop->end;
}

static inline bool opt_is_invariant(const IrFunction *fn, const OptLoop *loop, IrRef value) {
  return !opt_loop_has(loop, ir_inst(fn, value)->block);
}

// Which successor of a block in the loop leaves it, or -1.
int opt_exit_side(const IrFunction *fn, const OptLoop *loop, IrBlockId block);

// A phi of the header that grows by the same amount on every turn.
typedef struct OptInduction {
  IrRef phi, start, step, next;
} OptInduction;

bool opt_find_induction(const IrFunction *fn, const OptLoop *loop, IrRef phi, OptInduction *found);

// The loop goes round again while `next test bound`.
typedef struct OptCounter {
  OptInduction induction;
  int64_t step; // not zero, and less than 2^24 either way
  uint8_t test;
  IrRef bound;
  IrOp extension; // applied to `next` before the test; IR_NOP if none
} OptCounter;

// For an integer or pointer that the latch compares with something invariant. `step` is left 0.
bool opt_find_tested_induction(const IrFunction *fn, const OptLoop *loop, OptCounter *found);

// For one of those that moves towards its bound by a constant step.
bool opt_find_counter(const IrFunction *fn, const OptLoop *loop, OptCounter *found);

// What some blocks hold.
typedef struct OptContents {
  uint32_t size; // in instructions that cost something
  unsigned traits;
  bool has_call, has_atomic;
} OptContents;

OptContents opt_contents(const IrFunction *fn, IrBlockId first, IrBlockId end);

// Turns a block's jump into a branch that otherwise goes where the jump did. The new way is a
// block, which is returned, that jumps to the same place with the same values.
IrBlockId opt_add_way_in(IrFunction *fn, IrBlockId block, IrRef condition);

// Whether a backend is likely to need no instruction for it.
bool opt_is_free(const IrFunction *fn, const IrInst *inst);
