// The meaning of the IR's operations, on values held as bits.
#pragma once
#include "ir/ir.h"

// Computes a pure operation whose operands and result have at most 64 bits. `operand` is the first
// operand's type, and `imm` the instruction's. Returns false where the target decides the result:
// approximations, special registers, address spaces, and division by zero; and for f64 arithmetic
// in a directed rounding mode.
bool ir_evaluate(IrOperation operation, IrType type, IrType operand, const uint64_t *args,
                 uint64_t imm, uint64_t *result);

// The constant that an instruction gives if all its operands are constants, or 0.
IrRef ir_fold(IrFunction *fn, const IrInst *inst);

// Conversions between a float type's bits and a double, which holds each of them exactly.
double ir_float_value(IrType type, uint64_t bits);
uint64_t ir_float_bits(IrType type, double value, uint8_t rounding);

// Runs a function as one thread with memory of its own, for tests and for heddle-opt. Anything
// that needs other threads, a wild access or too many steps is a located error.
uint64_t ir_execute(IrFunction *fn, const uint64_t *args);
