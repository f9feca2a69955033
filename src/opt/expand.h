// Lowers the memory operations that hardware lacks. Backends call this on any valid IR.
#pragma once
#include "ir/ir.h"

// The greatest alignment, in bytes, that the target demands of a load or store through each type of
// pointer: 4 if any access of 4 bytes or more needs only that. Zero means the access's own size.
typedef struct OptAlignments {
  uint8_t enough[IR_SCALAR_COUNT];
} OptAlignments;

// Afterwards there is no memcpy or memset, and every load and store is of 1, 2, 4, 8 or 16 bytes
// and as aligned as the target demands. Atomic accesses are left alone. `alignments` may be null.
// If blocks were added, they are put in ir_order_blocks' order.
void opt_expand_memory(IrFunction *fn, const OptAlignments *alignments);
