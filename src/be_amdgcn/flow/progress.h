// Threads that wait for each other. Lanes of one wave do not run independently, so a lane that
// waits keeps the others from ever doing what it waits for, unless the compiler sees to it.
#pragma once
#include "be_amdgcn/flow/flow.h"

// How an instruction makes a thread wait for others.
typedef enum Meeting {
  MEETS_NOBODY,
  MEETS_BLOCK,   // a barrier
  MEETS_MEMBERS, // the lanes in its first operand, at any operation of the same kind
  MEETS_NAMED,   // its warp, at any named barrier
  MEETS_WARP,    // its warp, at this very instruction
  MEETS_IN_CALL, // a callee that could not be inlined has a barrier
} Meeting;

Meeting progress_meeting(const Flow *flow, const IrInst *inst);

// Equal for operations at which threads can meet each other.
static inline uint64_t progress_kind(const IrFunction *fn, const IrInst *inst) {
  bool wide = inst->op == IR_MATCH && ir_arg_inst(fn, inst, 1)->type == IR_I64;
  return (uint32_t)inst->flags << 16 | inst->op << 8 | inst->mode << 1 | wide;
}

// ---- spin.c

// A loop that ends only when another thread changes memory.
typedef struct Spin {
  const IrLoop *loop;
  const IrInst *poll;
  bool is_lock;
  bool is_released; // the function may give the lock back
  // Of a lock that can do without turns: it is released within the loop, or else before `release`
  // on every path, and in either case its holder waits for nobody.
  bool is_simple;
  IrRef release;
} Spin;

typedef VEC(Spin) Spins;

// In the order of the loops.
Spins spin_find_all(const Flow *flow);

// Moves the end of each loop past its `release`, so that the lanes that failed wait while the
// winner runs its critical section.
void spin_include_releases(Flow *flow, Spins spins);

// ---- turns.c

// Where threads stop and let the others of their wave run: at an instruction, or else on the back
// edge of a loop.
typedef struct Stop {
  IrBlockId block;
  IrRef inst;
} Stop;

// The stops come in the order of the blocks and after `start`, which is in no loop and dominates
// all later blocks but those that only return.
void turns_take(Flow *flow, IrBlockId start, const Stop *stops, uint32_t count);
