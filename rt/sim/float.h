// Floating point that C lacks: narrow formats, and rounding in a chosen direction.
#pragma once
#include <math.h>
#include <string.h>

#include "rt/sim/lanes.h"

typedef enum SimRounding {
  SIM_ROUND_NEAREST, // ties to even
  SIM_ROUND_ZERO,
  SIM_ROUND_DOWN,
  SIM_ROUND_UP,
  SIM_ROUND_AWAY, // nearest, ties away from zero; for sim_float_encode and sim_round_integral only
} SimRounding;

typedef enum SimFormat {
  SIM_F16,
  SIM_BF16,
  SIM_TF32, // 19 bits, at the low end
  SIM_F32,
  SIM_E4M3, // no infinity, and one NaN of each sign
  SIM_E5M2,
} SimFormat;

// Exact.
double sim_float_decode(SimFormat format, uint32_t bits);

// Rounds once. A NaN becomes all ones but the sign. With `saturate`, what would be infinite becomes
// the largest finite value.
uint32_t sim_float_encode(SimFormat format, double value, SimRounding rounding, bool saturate);

// a*b+c for values of at most 26 significant bits, rounded to odd, so that encoding the result in
// any format above rounds as if only once. `rounding` settles only the sign of an exact zero.
double sim_fma_narrow(double a, double b, double c, SimRounding rounding);

typedef enum SimArithmetic { SIM_ADD, SIM_MUL, SIM_FMA, SIM_DIV, SIM_SQRT } SimArithmetic;

// Correctly rounded. Operands that the operation does not have are ignored.
float sim_rounded_f32(SimArithmetic operation, SimRounding rounding, float a, float b, float c);
double sim_rounded_f64(SimArithmetic operation, SimRounding rounding, double a, double b, double c);

double sim_round_integral(double value, SimRounding rounding);

// The integer of that sign and magnitude as a double: rounded as asked, or else to odd, for
// sim_float_encode to finish.
double sim_integer_to_f64(bool negative, uint64_t magnitude, SimRounding rounding);
double sim_integer_to_odd(bool negative, uint64_t magnitude);

INLINED float sim_f32(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

INLINED double sim_f64(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

INLINED uint32_t sim_f32_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

INLINED uint64_t sim_f64_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// ---- These have no branches, so that loops over them vectorise

INLINED float sim_half_to_f32(uint16_t half) {
  uint32_t magnitude = (uint32_t)(half & 0x7fff) << 13;
  uint32_t finite = sim_f32_bits(sim_f32(magnitude) * 0x1p112F);
  uint32_t special = magnitude >= 0x0f800000 ? 0x7f800000 : 0;
  return sim_f32(finite | special | (uint32_t)(half & 0x8000) << 16);
}

INLINED float sim_bf16_to_f32(uint16_t bits) { return sim_f32((uint32_t)bits << 16); }

// A denormal becomes a zero of the same sign.
INLINED float sim_flush_f32(float value) {
  uint32_t bits = sim_f32_bits(value);
  return sim_f32(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

// To nearest. Adding a half lines a denormal's bits up at the bottom.
INLINED uint32_t sim_f32_to_half(float value) {
  uint32_t bits = sim_f32_bits(value), magnitude = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
  uint32_t tiny = sim_f32_bits(sim_f32(magnitude) + 0.5F) - 0x3f000000;
  uint32_t normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
  uint32_t huge = magnitude > 0x7f800000 ? 0x7e00 | (magnitude >> 13 & 0x3ff) : 0x7c00;
  return sign | (magnitude >= 0x47800000 ? huge : magnitude < 0x38800000 ? tiny : normal);
}

// a*b+c for halves, rounded to odd, so that narrowing it rounds as if only once.
INLINED float sim_fma_of_halves(float a, float b, float c) {
  float product = a * b, sum = product + c; // the product is exact
  float from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  uint32_t bits = sim_f32_bits(sum), shrinks = (bits ^ sim_f32_bits(error)) >> 31;
  return sim_f32(fabsf(error) > 0 ? (bits - shrinks) | 1 : bits);
}

// Taylor's series, good to 2^-36 before the last rounding.
INLINED float sim_exp2(float power) {
  double x = power > 130 ? 130 : power < -160 ? -160 : power, shifted = x + 0x1.8p52;
  double t = (x - (shifted - 0x1.8p52)) * M_LN2, sum = 1 / 362880.;
  sum = (((sum * t + 1 / 40320.) * t + 1 / 5040.) * t + 1 / 720.) * t + 1 / 120.;
  sum = ((((sum * t + 1 / 24.) * t + 1 / 6.) * t + 1 / 2.) * t + 1) * t + 1;
  return (float)(sum * sim_f64((sim_f64_bits(shifted) + 1023) << 52));
}

// By the series of atanh, for a mantissa between the roots of a half and of two.
INLINED float sim_log2(float x) {
  bool is_tiny = x < 0x1p-126F;
  uint32_t bits = sim_f32_bits(is_tiny ? x * 0x1p23F : x);
  int32_t exponent = (int32_t)(bits - sim_f32_bits((float)M_SQRT1_2)) >> 23;
  double mantissa = sim_f32(bits - ((uint32_t)exponent << 23));
  double s = (mantissa - 1) / (mantissa + 1), t = s * s, sum = 1 / 13.;
  sum = (((((sum * t + 1 / 11.) * t + 1 / 9.) * t + 1 / 7.) * t + 1 / 5.) * t + 1 / 3.) * t + 1;
  float logarithm = (float)(sum * s * (2 / M_LN2) + (exponent - (is_tiny ? 23 : 0)));
  float special = x == 0 ? -INFINITY : x < 0 ? NAN : x + x;
  return ((x > 0) & (x < INFINITY)) ? logarithm : special;
}
