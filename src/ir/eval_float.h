// The float half of the evaluator.
#pragma once
#include "ir/eval.h"

// As ir_evaluate, for one scalar of an operation that takes or gives a float.
bool ir_evaluate_float(IrOperation operation, IrType type, IrType operand, const uint64_t *args,
                       uint64_t *result);
