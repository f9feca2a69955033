// Builds SSA for mutable variables over a finished graph: write each block's last value of a
// variable, then ask for its value anywhere. Phis are placed on demand, and redundant ones removed.
#pragma once
#include "ir/ir.h"

typedef struct IrSsaPhi {
  IrRef phi;
  uint32_t variable;
} IrSsaPhi;

// Start with `(IrSsa){.fn = fn, .arena = scratch}`. Variables are any 32-bit numbers.
typedef struct IrSsa {
  IrFunction *fn;
  Arena *arena;
  Map at_end; // by variable and block
  VEC(IrSsaPhi) phis;
} IrSsa;

// Calls for one block must come in the block's order.
void ir_ssa_write(IrSsa *ssa, uint32_t variable, IrBlockId block, IrRef value);

// The value last written in this block, or else the one that reaches its start. A block's
// predecessors need not be written, or even added, until ir_ssa_finish. Unwritten is undef.
IrRef ir_ssa_read(IrSsa *ssa, uint32_t variable, IrType type, IrBlockId block);

void ir_ssa_finish(IrSsa *ssa);
