// Raises one launch of a kernel to a tensor program, by executing it symbolically and re-rolling
// the terms that it stores. docs/raising.md has the method and the rules.
#pragma once
#include "opt/raise/tensor.h"

typedef struct RaiseLaunch {
  uint32_t grid[3], block[3];
  uint32_t dynamic_shared_bytes;
  const uint8_t *arguments; // laid out as a struct of the parameters
  uint32_t argument_bytes;
  // For each 8 bytes of the arguments: 0 if they are no pointer, or else 1 + the number of the
  // first 8 that hold the same pointer.
  const uint16_t *pointers;
  bool keeps_order; // floating-point sums may not be reassociated
} RaiseLaunch;

typedef struct RaiseResult {
  TensorProgram *program; // null if the kernel is refused
  Loc loc;                // where, and
  const char *reason;     // why
  uint8_t *depends_on;    // for each byte of the arguments, whether the result depends on its value
} RaiseResult;

// Optimises a module for raising. It is then fit for nothing else.
void raise_prepare(IrModule *module);

// The result lives in `arena`.
RaiseResult raise_kernel(Arena *arena, IrFunction *kernel, const RaiseLaunch *launch);

// Where a parameter lies in the arguments; for one past the last, their size.
uint32_t raise_parameter_offset(const IrFunction *kernel, uint32_t index);

// One line, without its end, that says what the kernel became or what stopped it.
void raise_explain(Text *out, const IrFunction *kernel, const RaiseResult *result);
