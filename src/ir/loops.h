// The nesting of natural loops, for blocks in any reverse postorder.
#pragma once
#include "ir/analysis.h"

typedef struct IrLoopNest {
  IrBlockId *enclosing; // the header of the innermost loop around a block, other than its own
  uint32_t *size;       // for a header, the blocks in its loop; otherwise 0
} IrLoopNest;

IrLoopNest ir_loop_nest(Arena *arena, const IrFunction *fn, const IrDominators *dominators);
