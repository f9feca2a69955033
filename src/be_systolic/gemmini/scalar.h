// The scalar operations of a tensor program, as C for the host. host.inc has what they call.
#pragma once
#include "opt/raise/tensor.h"

const char *gemmini_c_type(IrType type);

// A float of that type as a C number, and a C number as a value of that type.
const char *gemmini_c_number(Arena *arena, IrType type, const char *value);
const char *gemmini_c_rounded(Arena *arena, IrType type, const char *number);

// A map's, function's or reduction's operation on these variables. Null if C has no form of it.
const char *gemmini_c_operation(Arena *arena, const TensorValue *value, IrType operand,
                                const char *const args[3]);
