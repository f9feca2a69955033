// Float arithmetic in every format and rounding mode, without touching the host's rounding mode.
// A result is computed in double along with the sign of its error, which is enough to round it
// again correctly to any narrower format.
#include "ir/eval_float.h"

#include <math.h>

typedef struct Format {
  int fraction_bits, exponent_bits;
} Format;

static Format format_of(IrType type) {
  switch (type) {
  case IR_F16: return (Format){10, 5};
  case IR_BF16: return (Format){7, 8};
  case IR_F32: return (Format){23, 8};
  default: return (Format){52, 11};
  }
}

static int least_exponent(Format format) { return 2 - (1 << (format.exponent_bits - 1)); }
static uint64_t sign_bit(IrType type) { return UINT64_C(1) << (ir_bits(type) - 1); }

double ir_float_value(IrType type, uint64_t bits) {
  Format format = format_of(type);
  uint64_t fraction = bits & low_bits(format.fraction_bits);
  int exponent = (int)(bits >> format.fraction_bits & low_bits(format.exponent_bits));
  double magnitude;
  if (exponent == (int)low_bits(format.exponent_bits))
    magnitude = fraction ? NAN : INFINITY;
  else if (!exponent)
    magnitude = ldexp((double)fraction, least_exponent(format) - format.fraction_bits);
  else
    magnitude = ldexp((double)(fraction | UINT64_C(1) << format.fraction_bits),
                      exponent - 1 + least_exponent(format) - format.fraction_bits);
  return bits & sign_bit(type) ? -magnitude : magnitude;
}

// The exact result is `nearest` plus something smaller than half a unit, with the sign of `error`.
typedef struct Exact {
  double nearest, error;
} Exact;

static uint64_t round_exact(IrType type, Exact exact, uint8_t rounding) {
  Format format = format_of(type);
  uint64_t infinity = low_bits(format.exponent_bits) << format.fraction_bits;
  if (isnan(exact.nearest))
    return type == IR_F64 ? UINT64_C(0xfff8) << 48 : sign_bit(type) - 1; // as NVIDIA's GPUs give
  bool negative = signbit(exact.nearest);
  uint64_t sign = negative ? sign_bit(type) : 0;
  if (isinf(exact.nearest)) return sign | infinity;
  double magnitude = fabs(exact.nearest), excess = negative ? -exact.error : exact.error;
  int exponent =
      magnitude ? MAX_OF(ilogb(magnitude), least_exponent(format)) : least_exponent(format);
  double units = ldexp(magnitude, format.fraction_bits - exponent), rest = units - floor(units);
  uint64_t bits =
      ((uint64_t)(exponent - least_exponent(format)) << format.fraction_bits) + (uint64_t)units;
  bool away = rounding == (negative ? IR_ROUND_DOWN : IR_ROUND_UP);
  if (rounding == IR_ROUND_NEAREST)
    bits += rest > 0.5 || (rest == 0.5 && (excess > 0 || (excess == 0 && bits & 1)));
  else if (away)
    bits += rest > 0 || excess > 0;
  else
    bits -= rest == 0 && excess < 0;
  bool overflows_to_infinity = away || rounding == IR_ROUND_NEAREST;
  return sign | MIN_OF(bits, infinity - !overflows_to_infinity);
}

uint64_t ir_float_bits(IrType type, double value, uint8_t rounding) {
  return round_exact(type, (Exact){value, 0}, rounding);
}

static Exact exact_sum(double a, double b, uint8_t rounding) {
  double sum = a + b, from_b = sum - a;
  if (sum == 0 && rounding == IR_ROUND_DOWN) return (Exact){-(-a - b), 0}; // x - x is then -0
  return (Exact){sum, isfinite(sum) ? (a - (sum - from_b)) + (b - from_b) : 0};
}

static Exact exact_integer(uint64_t magnitude, bool negative) {
  Exact exact = exact_sum(ldexp((double)(magnitude >> 32), 32), (double)(uint32_t)magnitude, 0);
  return negative ? (Exact){-exact.nearest, -exact.error} : exact;
}

// For formats narrower than double, whose products are exact in it and cannot leave its range.
static Exact narrow_arithmetic(IrOperation operation, double a, double b, double c) {
  switch (operation.op) {
  case IR_FADD: return exact_sum(a, b, operation.rounding);
  case IR_FSUB: return exact_sum(a, -b, operation.rounding);
  case IR_FMUL: return (Exact){a * b, 0};
  case IR_FMA: return exact_sum(a * b, c, operation.rounding);
  case IR_FDIV: return (Exact){a / b, isfinite(a / b) && isfinite(b) ? fma(-(a / b), b, a) / b : 0};
  default: return (Exact){sqrt(a), isfinite(sqrt(a)) ? fma(-sqrt(a), sqrt(a), a) : 0};
  }
}

static double double_arithmetic(IrOp op, double a, double b, double c) {
  switch (op) {
  case IR_FADD: return a + b;
  case IR_FSUB: return a - b;
  case IR_FMUL: return a * b;
  case IR_FMA: return fma(a, b, c);
  case IR_FDIV: return a / b;
  default: return sqrt(a);
  }
}

static double whole_number(double value, uint8_t rounding) {
  switch (rounding) {
  case IR_ROUND_ZERO: return trunc(value);
  case IR_ROUND_DOWN: return floor(value);
  case IR_ROUND_UP: return ceil(value);
  default: return fabs(value - trunc(value)) == 0.5 ? 2 * round(value / 2) : round(value);
  }
}

static uint64_t saturate(IrOperation operation, IrType type, IrType operand, double value) {
  unsigned bits = ir_bits(type);
  if (isnan(value)) return bits == 64 || operand == IR_F64 ? sign_bit(type) : 0;
  value = whole_number(value, operation.rounding);
  if (operation.op == IR_FTOU)
    return value <= 0 ? 0 : value >= ldexp(1, (int)bits) ? low_bits(bits) : (uint64_t)value;
  if (fabs(value) >= ldexp(1, (int)bits - 1)) return sign_bit(type) - (value > 0);
  return (uint64_t)(int64_t)value;
}

static double extreme(bool wants_min, double a, double b) {
  if (isnan(a) || isnan(b)) return isnan(a) ? b : a;
  bool a_is_less = a < b || (a == b && signbit(a));
  return a_is_less == wants_min ? a : b;
}

static uint64_t flush(IrOperation operation, IrType type, uint64_t bits) {
  bool flushes = type == IR_F32 && operation.flags & IR_FTZ && !(bits & 0x7f800000);
  return flushes ? bits & sign_bit(type) : bits;
}

static unsigned outcome(double a, double b) {
  return a == b ? IR_IF_EQUAL : a > b ? IR_IF_GREATER : a < b ? IR_IF_LESS : IR_IF_UNORDERED;
}

bool ir_evaluate_float(IrOperation operation, IrType type, IrType operand, const uint64_t *args,
                       uint64_t *result) {
  double x[3] = {0};
  size_t count = strlen(ir_ops[operation.op].signature) - 2;
  for (size_t i = 0; i < count && ir_is_float(operand); i++)
    x[i] = ir_float_value(operand, flush(operation, operand, args[i]));
  Exact exact = {0};
  int exponent = 0;
  switch (operation.op) {
  case IR_FNEG: *result = args[0] ^ sign_bit(type); return true;
  case IR_FABS: *result = args[0] & ~sign_bit(type); return true;
  case IR_COPYSIGN: *result = (args[0] & ~sign_bit(type)) | (args[1] & sign_bit(type)); return true;
  case IR_FCMP: *result = (operation.mode & outcome(x[0], x[1])) != 0; return true;
  case IR_FTOS:
  case IR_FTOU: *result = saturate(operation, type, operand, x[0]); return true;
  case IR_STOF: {
    int64_t value = sign_extend(args[0], ir_bits(operand));
    exact = exact_integer(value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
    break;
  }
  case IR_UTOF: exact = exact_integer(args[0], false); break;
  case IR_FSCALE: exact.nearest = ldexp(x[0], (int32_t)args[1]); break;
  case IR_FMANTISSA: exact.nearest = frexp(x[0], &exponent); break;
  case IR_FEXPONENT:
    if (isfinite(x[0])) frexp(x[0], &exponent);
    *result = (uint32_t)exponent;
    return true;
  case IR_FCVT: exact.nearest = x[0]; break;
  case IR_FROUND: exact.nearest = whole_number(x[0], operation.rounding); break;
  case IR_FSAT: exact.nearest = x[0] > 1 ? 1 : x[0] > 0 ? x[0] : 0; break;
  case IR_FMIN:
  case IR_FMAX: exact.nearest = extreme(operation.op == IR_FMIN, x[0], x[1]); break;
  case IR_FADD:
  case IR_FSUB:
  case IR_FMUL:
  case IR_FMA:
  case IR_FDIV:
  case IR_SQRT:
    if (operation.flags & (IR_APPROX | IR_FAST)) return false;
    if (type != IR_F64)
      exact = narrow_arithmetic(operation, x[0], x[1], x[2]);
    else if (operation.rounding)
      return false;
    else
      exact.nearest = double_arithmetic(operation.op, x[0], x[1], x[2]);
    break;
  default: return false;
  }
  *result = flush(operation, type, round_exact(type, exact, operation.rounding));
  return true;
}
