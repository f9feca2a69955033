// Floating point that C lacks: narrow formats, and rounding in a chosen direction.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

static inline float sim_f32(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline double sim_f64(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t sim_f32_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline uint64_t sim_f64_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Branch-free, so that loops over it vectorise.
static inline float sim_half_to_f32(uint16_t half) {
  uint32_t magnitude = (uint32_t)(half & 0x7fff) << 13;
  uint32_t finite = sim_f32_bits(sim_f32(magnitude) * 0x1p112F);
  uint32_t special = magnitude >= 0x0f800000 ? 0x7f800000 : 0;
  return sim_f32(finite | special | (uint32_t)(half & 0x8000) << 16);
}

static inline float sim_bf16_to_f32(uint16_t bits) { return sim_f32((uint32_t)bits << 16); }

// A denormal becomes a zero of the same sign.
static inline float sim_flush_f32(float value) {
  uint32_t bits = sim_f32_bits(value);
  return sim_f32(bits & 0x7f800000 ? bits : bits & 0x80000000);
}
