// Random values of any type, and where an operation's result is defined.
#pragma once
#include <math.h>

#include "ir/eval.h"
#include "random.h"

static inline uint64_t random_value(Random *random, IrType type) {
  static const double floats[] = {0,         -0.0,     1,         -1,      0.5,      2,
                                  -4,        3,        2.5,       0x1p31,  -0x1p31,  0x1p32,
                                  0x1p63,    0x1p-15,  65504,     0x1p127, 0x1p-126, 0x1p-130,
                                  0x1p-1030, INFINITY, -INFINITY, NAN};
  if (ir_is_vector(type)) {
    uint64_t bits = 0;
    for (unsigned at = 0; at < ir_bits(type); at += ir_bits(ir_scalar(type)))
      bits |= random_value(random, ir_scalar(type)) << at;
    return bits;
  }
  if (!ir_is_float(type) || !random_below(random, 3)) return random_integer(random, ir_bits(type));
  uint64_t bits = ir_float_bits(type, RANDOM_ITEM(random, floats), IR_ROUND_NEAREST);
  return (random_below(random, 4) ? bits : bits + random_below(random, 5) - 2) &
         low_bits(ir_bits(type));
}

static inline bool is_nan(IrType type, uint64_t bits) {
  return ir_is_float(type) && isnan(ir_float_value(type, bits));
}

// False after a shift by too much, or an overflow that the operation's flags rule out.
static inline bool is_defined(IrOperation operation, IrType type, const uint64_t *args) {
  __extension__ typedef __int128 Wide;
  unsigned bits = ir_bits(type), op = operation.op;
  if (op >= IR_SHL && op <= IR_ASHR && args[1] >= bits) return operation.flags == IR_CLAMP;
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    if (!(operation.flags & (is_signed ? IR_NSW : IR_NUW))) continue;
    Wide a = is_signed ? (Wide)sign_extend(args[0], bits) : args[0], exact;
    Wide b = op == IR_SHL ? (Wide)1 << args[1]
             : is_signed  ? (Wide)sign_extend(args[1], bits)
                          : args[1];
    if (op == IR_ADD || op == IR_SUB)
      exact = op == IR_ADD ? a + b : a - b;
    else if (__builtin_mul_overflow(a, b, &exact))
      return false;
    Wide least = is_signed ? -((Wide)1 << (bits - 1)) : 0;
    if (exact < least || exact >= least + ((Wide)1 << bits)) return false;
  }
  return true;
}
