// The math functions that are one IR operation, or little more, for the device pass.
#pragma once
#include <heddle/op.h>
#include <type_traits>

// g++ folds these in constant expressions, and programs rely on it.
constexpr float sqrtf(float) __HEDDLE_OP("sqrt");
constexpr float fabsf(float) __HEDDLE_OP("fabs");
constexpr float floorf(float) __HEDDLE_OP("fround.rd");
constexpr float ceilf(float) __HEDDLE_OP("fround.ru");
constexpr float truncf(float) __HEDDLE_OP("fround.rz");
constexpr float rintf(float) __HEDDLE_OP("fround");
constexpr float nearbyintf(float) __HEDDLE_OP("fround");
constexpr float fminf(float, float) __HEDDLE_OP("fmin");
constexpr float fmaxf(float, float) __HEDDLE_OP("fmax");
constexpr float copysignf(float, float) __HEDDLE_OP("copysign");
constexpr float fmaf(float, float, float) __HEDDLE_OP("fma");
constexpr long lrintf(float) __HEDDLE_OP("ftos");
constexpr long long llrintf(float) __HEDDLE_OP("ftos");
constexpr float abs(float) __HEDDLE_OP("fabs");

constexpr double sqrt(double) __HEDDLE_OP("sqrt");
constexpr double fabs(double) __HEDDLE_OP("fabs");
constexpr double floor(double) __HEDDLE_OP("fround.rd");
constexpr double ceil(double) __HEDDLE_OP("fround.ru");
constexpr double trunc(double) __HEDDLE_OP("fround.rz");
constexpr double rint(double) __HEDDLE_OP("fround");
constexpr double nearbyint(double) __HEDDLE_OP("fround");
constexpr double fmin(double, double) __HEDDLE_OP("fmin");
constexpr double fmax(double, double) __HEDDLE_OP("fmax");
constexpr double copysign(double, double) __HEDDLE_OP("copysign");
constexpr double fma(double, double, double) __HEDDLE_OP("fma");
constexpr long lrint(double) __HEDDLE_OP("ftos");
constexpr long long llrint(double) __HEDDLE_OP("ftos");
constexpr double abs(double) __HEDDLE_OP("fabs");

constexpr int abs(int) __HEDDLE_OP("abs");
constexpr long abs(long) __HEDDLE_OP("abs");
constexpr long long abs(long long) __HEDDLE_OP("abs");
constexpr long labs(long) __HEDDLE_OP("abs");
constexpr long long llabs(long long) __HEDDLE_OP("abs");

constexpr bool isnan(float x) { return x != x; }
constexpr bool isinf(float x) { return abs(x) == __builtin_inff(); }
constexpr bool isfinite(float x) { return abs(x) < __builtin_inff(); }
constexpr bool isnormal(float x) { return isfinite(x) && abs(x) >= 0x1p-126f; }
constexpr bool signbit(float x) { return __builtin_bit_cast(int, x) < 0; }
constexpr bool isnan(double x) { return x != x; }
constexpr bool isinf(double x) { return abs(x) == __builtin_inff(); }
constexpr bool isfinite(double x) { return abs(x) < __builtin_inff(); }
constexpr bool isnormal(double x) { return isfinite(x) && abs(x) >= 0x1p-1022; }
constexpr bool signbit(double x) { return __builtin_bit_cast(long, x) < 0; }

__device__ float rsqrtf(float) __HEDDLE_OP("rsqrt");
__device__ float __saturatef(float) __HEDDLE_OP("fsat");
__device__ float __sinf(float) __HEDDLE_OP("sin");
__device__ float __cosf(float) __HEDDLE_OP("cos");
__device__ float __log2f(float) __HEDDLE_OP("log2");
__device__ float __tanhf(float) __HEDDLE_OP("tanh");
__device__ float __heddle_exp2(float) __HEDDLE_OP("exp2");
__device__ float __fdividef(float, float) __HEDDLE_OP("fdiv.fast");
__device__ inline float __expf(float x) { return __heddle_exp2(x * 1.44269504f); }
__device__ inline float __exp10f(float x) { return __heddle_exp2(x * 3.32192809f); }
__device__ inline float __logf(float x) { return __log2f(x) * 0.693147181f; }
__device__ inline float __log10f(float x) { return __log2f(x) * 0.301029996f; }
__device__ inline float __powf(float x, float y) { return __heddle_exp2(y * __log2f(x)); }
__device__ inline float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__device__ inline float fdividef(float x, float y) { return x / y; }
__device__ inline float rsqrt(float x) { return rsqrtf(x); }
__device__ double rsqrt(double) __HEDDLE_OP("rsqrt");
__device__ inline void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

// Arithmetic and conversions in each rounding mode. None of these fuses with another.
#define __HEDDLE_ROUNDED(mode, op) \
__device__ float __fadd_##mode(float, float) __HEDDLE_OP("fadd" op); \
__device__ float __fsub_##mode(float, float) __HEDDLE_OP("fsub" op); \
__device__ float __fmul_##mode(float, float) __HEDDLE_OP("fmul" op); \
__device__ float __fdiv_##mode(float, float) __HEDDLE_OP("fdiv" op); \
__device__ float __fsqrt_##mode(float) __HEDDLE_OP("sqrt" op); \
__device__ float __fmaf_##mode(float, float, float) __HEDDLE_OP("fma" op); \
__device__ inline float __frcp_##mode(float x) { return __fdiv_##mode(1, x); } \
__device__ int __float2int_##mode(float) __HEDDLE_OP("ftos" op); \
__device__ float __int2float_##mode(int) __HEDDLE_OP("stof" op); \
__device__ unsigned __float2uint_##mode(float) __HEDDLE_OP("ftou" op); \
__device__ float __uint2float_##mode(unsigned) __HEDDLE_OP("utof" op); \
__device__ long long __float2ll_##mode(float) __HEDDLE_OP("ftos" op); \
__device__ float __ll2float_##mode(long long) __HEDDLE_OP("stof" op); \
__device__ unsigned long long __float2ull_##mode(float) __HEDDLE_OP("ftou" op); \
__device__ float __ull2float_##mode(unsigned long long) __HEDDLE_OP("utof" op); \
__device__ double __dadd_##mode(double, double) __HEDDLE_OP("fadd" op); \
__device__ double __dsub_##mode(double, double) __HEDDLE_OP("fsub" op); \
__device__ double __dmul_##mode(double, double) __HEDDLE_OP("fmul" op); \
__device__ double __ddiv_##mode(double, double) __HEDDLE_OP("fdiv" op); \
__device__ double __dsqrt_##mode(double) __HEDDLE_OP("sqrt" op); \
__device__ double __fma_##mode(double, double, double) __HEDDLE_OP("fma" op); \
__device__ inline double __drcp_##mode(double x) { return __ddiv_##mode(1, x); } \
__device__ int __double2int_##mode(double) __HEDDLE_OP("ftos" op); \
__device__ double __int2double_##mode(int) __HEDDLE_OP("stof" op); \
__device__ unsigned __double2uint_##mode(double) __HEDDLE_OP("ftou" op); \
__device__ double __uint2double_##mode(unsigned) __HEDDLE_OP("utof" op); \
__device__ long long __double2ll_##mode(double) __HEDDLE_OP("ftos" op); \
__device__ double __ll2double_##mode(long long) __HEDDLE_OP("stof" op); \
__device__ unsigned long long __double2ull_##mode(double) __HEDDLE_OP("ftou" op); \
__device__ double __ull2double_##mode(unsigned long long) __HEDDLE_OP("utof" op); \
__device__ float __double2float_##mode(double) __HEDDLE_OP("fcvt" op);
__HEDDLE_ROUNDED(rn, "")
__HEDDLE_ROUNDED(rz, ".rz")
__HEDDLE_ROUNDED(rd, ".rd")
__HEDDLE_ROUNDED(ru, ".ru")

// C++'s overloads of a double function `name`, given `name##f`. Integers count as double.
#define __HEDDLE_MATH_1(specifiers, name) \
  specifiers auto name(float x) { return name##f(x); } \
  template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> \
  specifiers auto name(T x) { return name(double(x)); }
#define __HEDDLE_MATH_2(specifiers, name) \
  specifiers float name(float x, float y) { return name##f(x, y); } \
  template <class T, class U, __heddle_if_numbers<T, U> = 0> \
  specifiers double name(T x, U y) { return name(double(x), double(y)); }
template <class... T> using __heddle_if_numbers = std::enable_if_t<(std::is_arithmetic<T>::value && ...), int>;

// clang-format off
__HEDDLE_MATH_1(constexpr, sqrt)
__HEDDLE_MATH_1(constexpr, fabs)
__HEDDLE_MATH_1(constexpr, floor)
__HEDDLE_MATH_1(constexpr, ceil)
__HEDDLE_MATH_1(constexpr, trunc)
__HEDDLE_MATH_1(constexpr, rint)
__HEDDLE_MATH_1(constexpr, nearbyint)
__HEDDLE_MATH_1(constexpr, lrint)
__HEDDLE_MATH_1(constexpr, llrint)
__HEDDLE_MATH_2(constexpr, fmin)
__HEDDLE_MATH_2(constexpr, fmax)
__HEDDLE_MATH_2(constexpr, copysign)
// clang-format on
constexpr float fma(float x, float y, float z) { return fmaf(x, y, z); }
template <class T, class U, class V, __heddle_if_numbers<T, U, V> = 0> constexpr double fma(T x, U y, V z) { return fma(double(x), double(y), double(z)); }
template <class T, __heddle_if_numbers<T> = 0> constexpr bool isnan(T x) { return isnan(double(x)); }
template <class T, __heddle_if_numbers<T> = 0> constexpr bool isinf(T x) { return isinf(double(x)); }
template <class T, __heddle_if_numbers<T> = 0> constexpr bool isfinite(T x) { return isfinite(double(x)); }
template <class T, __heddle_if_numbers<T> = 0> constexpr bool isnormal(T x) { return isnormal(double(x)); }
template <class T, __heddle_if_numbers<T> = 0> constexpr bool signbit(T x) { return signbit(double(x)); }

// The C library's inner names for these, which CUDA makes public.
#define __HEDDLE_MATH_TEST(inner, name) \
  __device__ inline int inner(double x) { return name(x); } \
  __device__ inline int inner##f(float x) { return name(x); }
__HEDDLE_MATH_TEST(__isnan, isnan)
__HEDDLE_MATH_TEST(__isinf, isinf)
__HEDDLE_MATH_TEST(__finite, isfinite)
__HEDDLE_MATH_TEST(__signbit, signbit)
