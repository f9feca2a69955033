// Narrow formats and directed rounding.
#include "rt/sim/float.h"

#include <fenv.h>
#include <math.h>

#include "base/bits.h"

static const struct {
  uint8_t exponent_bits, fraction_bits;
  bool has_infinity;
} formats[] = {
    [SIM_F16] = {5, 10, true}, [SIM_BF16] = {8, 7, true},  [SIM_TF32] = {8, 10, true},
    [SIM_F32] = {8, 23, true}, [SIM_E4M3] = {4, 3, false}, [SIM_E5M2] = {5, 2, true},
};

double sim_float_decode(SimFormat format, uint32_t bits) {
  unsigned fraction_bits = formats[format].fraction_bits;
  unsigned width = fraction_bits + formats[format].exponent_bits;
  uint64_t top = low_bits(formats[format].exponent_bits), magnitude = bits & low_bits(width);
  uint64_t exponent = magnitude >> fraction_bits, fraction = bits & low_bits(fraction_bits);
  double value;
  if (formats[format].has_infinity ? exponent == top : magnitude == low_bits(width)) {
    value = fraction ? NAN : INFINITY;
  } else {
    uint64_t scale = 1023 + MAX_OF(exponent, 1) - top / 2 - fraction_bits;
    value = (double)(fraction | (uint64_t)(exponent != 0) << fraction_bits) * sim_f64(scale << 52);
  }
  return bits >> width & 1 ? -value : value;
}

// Drops the low `shift` bits of a magnitude, from 1 to 63 of them.
static uint64_t shift_rounded(uint64_t magnitude, unsigned shift, bool negative,
                              SimRounding rounding) {
  uint64_t kept = magnitude >> shift, rest = magnitude & low_bits(shift);
  uint64_t half = UINT64_C(1) << (shift - 1);
  switch (rounding) {
  case SIM_ROUND_NEAREST: return kept + (rest + (kept & 1) > half);
  case SIM_ROUND_AWAY: return kept + (rest >= half);
  case SIM_ROUND_DOWN: return kept + (rest && negative);
  case SIM_ROUND_UP: return kept + (rest && !negative);
  default: return kept;
  }
}

uint32_t sim_float_encode(SimFormat format, double value, SimRounding rounding, bool saturate) {
  unsigned fraction_bits = formats[format].fraction_bits;
  unsigned width = fraction_bits + formats[format].exponent_bits;
  if (isnan(value)) return (uint32_t)low_bits(width);
  uint64_t bits = sim_f64_bits(value);
  bool negative = bits >> 63;
  int given = (int)(bits >> 52 & 0x7ff);
  int exponent = given - 1023 + (int)low_bits(formats[format].exponent_bits - 1);
  uint64_t significand = (bits & low_bits(52)) | (uint64_t)(given != 0) << 52;
  unsigned shift = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  // The leading bit, and any carry from rounding, add themselves to the exponent.
  uint64_t magnitude = shift_rounded(significand, MIN_OF(shift, 63), negative, rounding) +
                       ((uint64_t)(MAX_OF(exponent, 1) - 1) << fraction_bits);
  uint64_t overflow =
      low_bits(width) & ~(formats[format].has_infinity ? low_bits(fraction_bits) : 0);
  if (magnitude >= overflow) {
    bool inward =
        rounding == SIM_ROUND_ZERO || rounding == (negative ? SIM_ROUND_UP : SIM_ROUND_DOWN);
    magnitude = overflow - (saturate || (inward && !isinf(value)));
  }
  return (uint32_t)(magnitude | (uint64_t)negative << width);
}

double sim_fma_narrow(double a, double b, double c, SimRounding rounding) {
  double product = a * b, sum = product + c; // the product is exact
  if (sum == 0 && rounding == SIM_ROUND_DOWN) return -(-product - c);
  if (!isfinite(sum)) return sum;
  double from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  uint64_t bits = sim_f64_bits(sum);
  if (error == 0 || bits & 1) return sum;
  return sim_f64((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

// Narrowing a double that was rounded to odd is much quicker than changing the processor's mode.
float sim_rounded_f32(SimArithmetic operation, SimRounding rounding, float a, float b, float c) {
  double wide;
  switch (operation) {
  case SIM_ADD: wide = sim_fma_narrow(a, 1, b, rounding); break;
  case SIM_MUL: wide = (double)a * b; break;
  case SIM_FMA: wide = sim_fma_narrow(a, b, c, rounding); break;
  // An inexact quotient or root of floats is never within 2^-53 of a float or of a tie.
  case SIM_DIV: wide = (double)a / b; break;
  default: wide = sqrt((double)a); break;
  }
  return sim_f32(sim_float_encode(SIM_F32, wide, rounding, false));
}

double sim_rounded_f64(SimArithmetic operation, SimRounding rounding, double a, double b,
                       double c) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
  volatile double x = a, y = b, z = c, result; // which keeps the arithmetic between the calls
  fesetround(modes[rounding]);
  switch (operation) {
  case SIM_ADD: result = x + y; break;
  case SIM_MUL: result = x * y; break;
  case SIM_FMA: result = fma(x, y, z); break;
  case SIM_DIV: result = x / y; break;
  default: result = sqrt(x); break;
  }
  fesetround(FE_TONEAREST);
  return result;
}

double sim_round_integral(double value, SimRounding rounding) {
  switch (rounding) {
  case SIM_ROUND_NEAREST: return nearbyint(value);
  case SIM_ROUND_ZERO: return trunc(value);
  case SIM_ROUND_DOWN: return floor(value);
  case SIM_ROUND_UP: return ceil(value);
  default: return round(value);
  }
}

static unsigned excess_bits(uint64_t magnitude) {
  return magnitude >> 53 ? floor_log2(magnitude) - 52 : 0;
}

double sim_integer_to_f64(bool negative, uint64_t magnitude, SimRounding rounding) {
  unsigned shift = excess_bits(magnitude);
  if (shift) magnitude = shift_rounded(magnitude, shift, negative, rounding);
  double value = (double)magnitude * (1 << shift);
  return negative ? -value : value;
}

double sim_integer_to_odd(bool negative, uint64_t magnitude) {
  unsigned shift = excess_bits(magnitude);
  double value = (double)(magnitude >> shift | ((magnitude & low_bits(shift)) != 0)) * (1 << shift);
  return negative ? -value : value;
}
