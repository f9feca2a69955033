// Row kernels for floating point.
#include <math.h>

#include "rt/sim/float.h"
#include "rt/sim/ptx/rows.h"

// Single precision has one NaN result.
INLINED U32 single(float value) { return isnan(value) ? 0x7fffffff : sim_f32_bits(value); }
INLINED U32 flushed(float value) { return single(sim_flush_f32(value)); }

// Of two equal values, these choose -0 for the least and +0 for the greatest.
INLINED U32 least(float a, float b) {
  U32 chosen = single(a < b || isnan(b) ? a : b);
  return a == b ? sim_f32_bits(a) | sim_f32_bits(b) : chosen;
}

INLINED U32 greatest(float a, float b) {
  U32 chosen = single(a > b || isnan(b) ? a : b);
  return a == b ? sim_f32_bits(a) & sim_f32_bits(b) : chosen;
}

INLINED S32 saturated(double value, S32 for_nan) {
  double inside = value > INT32_MIN ? (value < INT32_MAX ? value : INT32_MAX) : INT32_MIN;
  return isnan(value) ? for_nan : (S32)inside;
}

INLINED double extreme(double a, double b, bool greater) {
  U64 x = sim_f64_bits(a), y = sim_f64_bits(b);
  return a == b ? sim_f64(greater ? x & y : x | y) : (greater ? a > b : a < b) || isnan(b) ? a : b;
}

INLINED U32 saturated_unsigned(double value, U32 for_nan) {
  return isnan(value) ? for_nan : (U32)(value > 0 ? MIN_OF(value, UINT32_MAX) : 0);
}

INLINED S64 saturated_wide(double value) {
  return value >= 0x1p63 ? INT64_MAX : value > -0x1p63 ? (S64)value : INT64_MIN;
}

INLINED U64 saturated_wide_unsigned(double value) {
  if (isnan(value)) return UINT64_C(1) << 63;
  return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (U64)value : 0;
}

INLINED U32 half(float value) { return isnan(value) ? 0x7fff : sim_f32_to_half(value); }

INLINED U32 brain_half(float value) {
  U32 bits = sim_f32_bits(value);
  return isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINED float divided_roughly(float a, float b) {
  return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

#define FTZ sim_flush_f32

// clang-format off
#define RELATION(X, name, verdict)                                                                 \
  BINARY(X, name##_f32, "setp." #name ".f32", S32, float, -verdict(a, b))                          \
  BINARY(X, name##_ftz, "setp." #name ".ftz.f32", S32, float, -verdict(FTZ(a), FTZ(b)))            \
  BINARY(X, name##_f64, "setp." #name ".f64", S32, double, -verdict(a, b))

#define EQ(a, b) (a == b)
#define NEU(a, b) (a != b)
#define LT(a, b) (a < b)
#define LE(a, b) (a <= b)
#define GT(a, b) (a > b)
#define GE(a, b) (a >= b)
#define NE(a, b) islessgreater(a, b)
#define UNORDERED(a, b) isunordered(a, b)

// `rounded` and `other` are two spellings, up to the .ftz and the type.
#define SINGLE(X, name, rounded, other, operation)                                                 \
  X(name##_f32, rounded ".f32 " other ".f32", U32, float, float, float, single(operation(a, b, c)))\
  X(name##_ftz, rounded ".ftz.f32 " other ".ftz.f32", U32, float, float, float,                    \
    flushed(operation(FTZ(a), FTZ(b), FTZ(c))))

#define ON_HALVES(operation, shift)                                                                \
  half(operation(sim_half_to_f32(a >> shift), sim_half_to_f32(b >> shift), sim_half_to_f32(c >> shift)))
#define HALVES(X, name, rounded, other, operation)                                                 \
  X(name##_f16, rounded ".f16 " other ".f16", U32, U32, U32, U32, ON_HALVES(operation, 0))         \
  X(name##_f16x2, rounded ".f16x2 " other ".f16x2", U32, U32, U32, U32,                            \
    ON_HALVES(operation, 0) | ON_HALVES(operation, 16) << 16)

#define WHOLE(X, name, mode, function)                                                             \
  UNARY(X, name##_f32, "cvt." mode ".f32.f32", U32, float, single(function##f(a)))                 \
  UNARY(X, name##_ftz, "cvt." mode ".ftz.f32.f32", U32, float, single(function##f(FTZ(a))))        \
  UNARY(X, name##_f64, "cvt." mode ".f64.f64", double, double, function(a))                        \
  UNARY(X, name##_f32_to_s32, "cvt." mode ".s32.f32", S32, float, saturated(function##f(a), 0))    \
  UNARY(X, name##_f64_to_s32, "cvt." mode ".s32.f64", S32, double, saturated(function(a), INT32_MIN))

#define ADD(a, b, c) (a + b)
#define SUB(a, b, c) (a - b)
#define MUL(a, b, c) (a * b)
#define DIV(a, b, c) (a / b)
#define DIV_ROUGHLY(a, b, c) divided_roughly(a, b)
#define RCP(a, b, c) (1 / a)
#define SQRT(a, b, c) sqrtf(a)
#define RSQRT(a, b, c) (float)(1 / sqrt((double)a))
#define EX2(a, b, c) sim_exp2(a)
#define LG2(a, b, c) sim_log2(a)
#define NEG(a, b, c) (-a)
#define ABS(a, b, c) fabsf(a)

#define KERNELS(X)                                                                                 \
  SINGLE(X, add, "add.rn", "add", ADD)                                                             \
  SINGLE(X, sub, "sub.rn", "sub", SUB)                                                             \
  SINGLE(X, mul, "mul.rn", "mul", MUL)                                                             \
  SINGLE(X, fma, "fma.rn", "mad.rn", fmaf)                                                         \
  SINGLE(X, div, "div.rn", "div.full", DIV)                                                        \
  SINGLE(X, rough_div, "div.approx", "div.approx", DIV_ROUGHLY)                                    \
  SINGLE(X, rcp, "rcp.rn", "rcp.approx", RCP)                                                      \
  SINGLE(X, sqrt, "sqrt.rn", "sqrt.approx", SQRT)                                                  \
  SINGLE(X, rsqrt, "rsqrt.approx", "rsqrt.approx", RSQRT)                                          \
  SINGLE(X, ex2, "ex2.approx", "ex2.approx", EX2)                                                  \
  SINGLE(X, lg2, "lg2.approx", "lg2.approx", LG2)                                                  \
  SINGLE(X, neg, "neg", "neg", NEG)                                                                \
  SINGLE(X, abs, "abs", "abs", ABS)                                                                \
  BINARY(X, min_f32, "min.f32", U32, float, least(a, b))                                           \
  BINARY(X, max_f32, "max.f32", U32, float, greatest(a, b))                                        \
  BINARY(X, add_f64, "add.f64 add.rn.f64", double, double, a + b)                                  \
  BINARY(X, sub_f64, "sub.f64 sub.rn.f64", double, double, a - b)                                  \
  BINARY(X, mul_f64, "mul.f64 mul.rn.f64", double, double, a * b)                                  \
  BINARY(X, div_f64, "div.rn.f64", double, double, a / b)                                          \
  X(fma_f64, "fma.rn.f64 mad.rn.f64", double, double, double, double, fma(a, b, c))                \
  UNARY(X, rcp_f64, "rcp.rn.f64", double, double, 1 / a)                                           \
  UNARY(X, sqrt_f64, "sqrt.rn.f64", double, double, sqrt(a))                                       \
  UNARY(X, neg_f64, "neg.f64", double, double, -a)                                                 \
  UNARY(X, abs_f64, "abs.f64", double, double, fabs(a))                                            \
  RELATION(X, eq, EQ) RELATION(X, neu, NEU)                                                        \
  RELATION(X, lt, LT) RELATION(X, le, LE) RELATION(X, gt, GT) RELATION(X, ge, GE)                  \
  RELATION(X, geu, !LT) RELATION(X, gtu, !LE) RELATION(X, leu, !GT) RELATION(X, ltu, !GE)          \
  RELATION(X, ne, NE) RELATION(X, equ, !NE) RELATION(X, nan, UNORDERED) RELATION(X, num, !UNORDERED)\
  UNARY(X, widen, "cvt.f64.f32", double, float, a)                                                 \
  UNARY(X, narrow, "cvt.rn.f32.f64", U32, double, single((float)a))                                \
  UNARY(X, from_half, "cvt.f32.f16", U32, U32, single(sim_half_to_f32(a)))                         \
  UNARY(X, from_bf16, "cvt.f32.bf16", U32, U32, single(sim_bf16_to_f32(a)))                        \
  UNARY(X, s32_to_f32, "cvt.rn.f32.s32", float, S32, a)                                            \
  UNARY(X, u32_to_f32, "cvt.rn.f32.u32", float, U32, a)                                            \
  UNARY(X, s32_to_f64, "cvt.rn.f64.s32", double, S32, a)                                           \
  UNARY(X, u32_to_f64, "cvt.rn.f64.u32", double, U32, a)                                           \
  UNARY(X, u16_to_f32, "cvt.rn.f32.u16", float, U32, (S32)(a & 0xffff))                            \
  UNARY(X, s16_to_f32, "cvt.rn.f32.s16", float, U32, (S32)(a << 16) >> 16)                         \
  UNARY(X, ftz_to_s32, "cvt.rzi.ftz.s32.f32", S32, float, saturated(a, 0))                         \
  UNARY(X, f32_to_u32, "cvt.rzi.u32.f32 cvt.rzi.ftz.u32.f32", U32, float, saturated_unsigned(a, 0))\
  UNARY(X, f64_to_u32, "cvt.rzi.u32.f64", U32, double, saturated_unsigned(a, 1U << 31))            \
  UNARY(X, widen_ftz, "cvt.ftz.f64.f32", double, float, FTZ(a))                                    \
  UNARY(X, narrow_ftz, "cvt.rn.ftz.f32.f64", U32, double, flushed((float)a))                       \
  UNARY(X, to_half, "cvt.rn.f16.f32", U32, float, half(a))                                         \
  UNARY(X, to_bf16, "cvt.rn.bf16.f32", U32, float, brain_half(a))                                  \
  BINARY(X, to_halves, "cvt.rn.f16x2.f32", U32, float, half(a) << 16 | half(b))                    \
  BINARY(X, to_bf16s, "cvt.rn.bf16x2.f32", U32, float, brain_half(a) << 16 | brain_half(b))        \
  WHOLE(X, nearest, "rni", nearbyint) WHOLE(X, toward_zero, "rzi", trunc)                          \
  WHOLE(X, downward, "rmi", floor) WHOLE(X, upward, "rpi", ceil)                                   \
  HALVES(X, add, "add.rn", "add", ADD) HALVES(X, sub, "sub.rn", "sub", SUB)                        \
  HALVES(X, mul, "mul.rn", "mul", MUL) HALVES(X, fma, "fma.rn", "fma.rn", sim_fma_of_halves)       \
  BINARY(X, min_ftz, "min.ftz.f32", U32, float, least(FTZ(a), FTZ(b)))                             \
  BINARY(X, max_ftz, "max.ftz.f32", U32, float, greatest(FTZ(a), FTZ(b)))                          \
  BINARY(X, min_f64, "min.f64", double, double, extreme(a, b, false))                              \
  BINARY(X, max_f64, "max.f64", double, double, extreme(a, b, true))                               \
  BINARY(X, copy_sign_f32, "copysign.f32", float, float, copysignf(b, a))                          \
  BINARY(X, copy_sign_f64, "copysign.f64", double, double, copysign(b, a))                         \
  UNARY(X, rsqrt_f64, "rsqrt.approx.f64", double, double, 1 / sqrt(a))                             \
  UNARY(X, unit_range, "cvt.sat.f32.f32", float, float, a > 1 ? 1 : a > 0 ? a : 0)

#define SINE(a, b, c) (float)sin((double)a)
#define COSINE(a, b, c) (float)cos((double)a)

#define SERIAL_KERNELS(X)                                                                          \
  SINGLE(X, sin, "sin.approx", "sin.approx", SINE)                                                 \
  SINGLE(X, cos, "cos.approx", "cos.approx", COSINE)                                               \
  UNARY(X, tanh_f32, "tanh.approx.f32", U32, float, single((float)tanh((double)a)))                \
  UNARY(X, s64_to_f32, "cvt.rn.f32.s64", float, S64, a)                                            \
  UNARY(X, u64_to_f32, "cvt.rn.f32.u64", float, U64, a)                                            \
  UNARY(X, s64_to_f64, "cvt.rn.f64.s64", double, S64, a)                                           \
  UNARY(X, u64_to_f64, "cvt.rn.f64.u64", double, U64, a)                                           \
  UNARY(X, f32_to_s64, "cvt.rzi.s64.f32", S64, float, saturated_wide(a))                           \
  UNARY(X, f64_to_s64, "cvt.rzi.s64.f64", S64, double, saturated_wide(a))                          \
  UNARY(X, f32_to_u64, "cvt.rzi.u64.f32", U64, float, saturated_wide_unsigned(a))                  \
  UNARY(X, f64_to_u64, "cvt.rzi.u64.f64", U64, double, saturated_wide_unsigned(a))
// clang-format on

KERNELS(ROW_KERNEL)
SERIAL_KERNELS(SERIAL_KERNEL)

const RowKernelEntry sim_ptx_float_rows[] = {KERNELS(ROW_KERNEL_ENTRY)
                                                 SERIAL_KERNELS(SERIAL_KERNEL_ENTRY){0}};
