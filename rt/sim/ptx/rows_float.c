// Row kernels for floating point.
#include <math.h>

#include "rt/sim/float.h"
#include "rt/sim/ptx/rows.h"

// Single precision has one NaN result.
static inline U32 single(float value) { return isnan(value) ? 0x7fffffff : sim_f32_bits(value); }
static inline U32 flushed(float value) { return single(sim_flush_f32(value)); }

// Of two equal values, these choose -0 for the least and +0 for the greatest.
static inline U32 least(float a, float b) {
  U32 chosen = single(a < b || isnan(b) ? a : b);
  return a == b ? sim_f32_bits(a) | sim_f32_bits(b) : chosen;
}

static inline U32 greatest(float a, float b) {
  U32 chosen = single(a > b || isnan(b) ? a : b);
  return a == b ? sim_f32_bits(a) & sim_f32_bits(b) : chosen;
}

static inline S32 saturated(double value, S32 for_nan) {
  double inside = value > INT32_MIN ? (value < INT32_MAX ? value : INT32_MAX) : INT32_MIN;
  return isnan(value) ? for_nan : (S32)inside;
}

static inline float divided_roughly(float a, float b) {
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

// `rounded` and `other` are two spellings, up to the .ftz and the type.
#define SINGLE(X, name, rounded, other, operation)                                                 \
  X(name##_f32, rounded ".f32 " other ".f32", U32, float, float, float, single(operation(a, b, c)))\
  X(name##_ftz, rounded ".ftz.f32 " other ".ftz.f32", U32, float, float, float,                    \
    flushed(operation(FTZ(a), FTZ(b), FTZ(c))))

#define ADD(a, b, c) (a + b)
#define SUB(a, b, c) (a - b)
#define MUL(a, b, c) (a * b)
#define DIV(a, b, c) (a / b)
#define DIV_ROUGHLY(a, b, c) divided_roughly(a, b)
#define RCP(a, b, c) (1 / a)
#define SQRT(a, b, c) sqrtf(a)
#define RSQRT(a, b, c) (float)(1 / sqrt((double)a))
#define EX2(a, b, c) (float)exp2((double)a)
#define LG2(a, b, c) (float)log2((double)a)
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
  UNARY(X, widen, "cvt.f64.f32", double, float, a)                                                 \
  UNARY(X, narrow, "cvt.rn.f32.f64", U32, double, single((float)a))                                \
  UNARY(X, from_half, "cvt.f32.f16", U32, U32, single(sim_half_to_f32(a)))                         \
  UNARY(X, from_bf16, "cvt.f32.bf16", U32, U32, single(sim_bf16_to_f32(a)))                        \
  UNARY(X, s32_to_f32, "cvt.rn.f32.s32", float, S32, a)                                            \
  UNARY(X, u32_to_f32, "cvt.rn.f32.u32", float, U32, a)                                            \
  UNARY(X, s32_to_f64, "cvt.rn.f64.s32", double, S32, a)                                           \
  UNARY(X, f32_to_s32, "cvt.rzi.s32.f32 cvt.rzi.ftz.s32.f32", S32, float, saturated(a, 0))         \
  UNARY(X, f32_to_nearest_s32, "cvt.rni.s32.f32", S32, float, saturated(nearbyintf(a), 0))         \
  UNARY(X, f64_to_s32, "cvt.rzi.s32.f64", S32, double, saturated(a, INT32_MIN))                    \
  UNARY(X, nearest, "cvt.rni.f32.f32", U32, float, single(nearbyintf(a)))                          \
  UNARY(X, toward_zero, "cvt.rzi.f32.f32", U32, float, single(truncf(a)))                          \
  UNARY(X, downward, "cvt.rmi.f32.f32", U32, float, single(floorf(a)))                             \
  UNARY(X, unit_range, "cvt.sat.f32.f32", float, float, a > 1 ? 1 : a > 0 ? a : 0)
// clang-format on

KERNELS(ROW_KERNEL)

const RowKernelEntry sim_ptx_float_rows[] = {KERNELS(ROW_KERNEL_ENTRY){0}};
