// Dominators, loops and uses. Each is a snapshot, allocated in the caller's arena; the first two
// need the blocks in ir_order_blocks' order.
#pragma once
#include "ir/ir.h"

typedef struct IrDominators {
  IrBlockId *parent;       // the immediate dominator; IR_NO_BLOCK at a root
  uint32_t *enter, *leave; // b is below a in the tree if enter[a] <= enter[b] < leave[a]
} IrDominators;

IrDominators ir_dominators(Arena *arena, const IrFunction *fn);

// Blocks that leave the function, or from which nothing does, are roots.
IrDominators ir_post_dominators(Arena *arena, const IrFunction *fn);

static inline bool ir_dominates(const IrDominators *tree, IrBlockId a, IrBlockId b) {
  return tree->enter[a] <= tree->enter[b] && tree->enter[b] < tree->leave[a];
}

// A natural loop. Its blocks, those of inner loops included, are header <= id < end.
typedef struct IrLoop {
  IrBlockId header, end;
  struct IrLoop *parent;
  uint32_t depth; // 1 for an outermost loop
  bool innermost; // holds no other cycle, not even an irreducible one
} IrLoop;

typedef struct IrLoops {
  VEC(IrLoop *) list; // by header, so outer before inner
  IrLoop **of_block;  // the innermost loop around each block, or null
  bool irreducible;   // some cycle has two entries; such cycles are not listed
} IrLoops;

IrLoops ir_loops(Arena *arena, const IrFunction *fn, const IrDominators *dominators);

static inline bool ir_loop_has(const IrLoop *loop, IrBlockId block) {
  return block >= loop->header && block < loop->end;
}

// Indexed by value. Both of these also resolve every operand's aliases.
uint32_t *ir_use_counts(Arena *arena, const IrFunction *fn);

// The users of v are users[first[v]] up to users[first[v + 1]], once for each operand.
typedef struct IrUses {
  uint32_t *first;
  IrRef *users;
} IrUses;

IrUses ir_uses(Arena *arena, const IrFunction *fn);
