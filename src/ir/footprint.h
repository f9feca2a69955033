// What a module needs from its target: memory, and functions that it does not define.
#pragma once
#include "ir/ir.h"

typedef struct IrFootprint {
  uint64_t shared_bytes; // static
  uint64_t local_bytes;  // one frame of each function
} IrFootprint;

// Of the kernel and of every function whose address it can reach through code.
IrFootprint ir_footprint(const IrFunction *kernel);

// The result and parameters of a function that every target supplies; the list ends with void.
// Null for any other name.
const IrType *ir_service_signature(const char *name);

// Reports each imported symbol that is neither such a function nor dynamic shared memory.
void ir_require_definitions(const IrModule *module);
