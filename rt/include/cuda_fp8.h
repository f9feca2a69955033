// The 8-bit float formats E4M3 and E5M2, singly and in twos and fours. They convert; they have no
// arithmetic.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__
#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#define __FP8 __host__ __device__ inline
#define __FP8_HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t format
#if defined(__HEDDLE_TARGET_PTX__) && __CUDA_ARCH__ >= 890
#define __FP8_NATIVE
#endif

// E4M3 has no infinity: the code after its largest number is NaN.
template <int Fraction, int Bias, class Bits>
__FP8 __nv_fp8_storage_t __heddle_to_fp8(Bits bits, bool is_nan, __FP8_HOW) {
  const bool is_e4m3 = format == __NV_E4M3;
  const Bits magnitude = __heddle_narrow_magnitude<Fraction, Bias>(bits, is_e4m3 ? 3 : 2,
                                                                   is_e4m3 ? 7 : 15, __heddle_rn);
  const Bits limit = (is_e4m3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
  return is_nan ? 0x7f
                : bits >> (8 * sizeof bits - 1) << 7 | (magnitude < limit ? magnitude : limit);
}

__FP8 __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __FP8_HOW) {
  return __heddle_to_fp8<52, 1023>(__builtin_bit_cast(unsigned long long, x), x != x, saturation,
                                   format);
}

__FP8 __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 x, __FP8_HOW) {
#ifdef __FP8_NATIVE
  if (saturation == __NV_SATFINITE) {
    unsigned short pair;
    if (format == __NV_E4M3)
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;" : "=h"(pair) : "f"(x.x), "f"(x.y));
    else
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;" : "=h"(pair) : "f"(x.x), "f"(x.y));
    return pair;
  }
#endif
  return __heddle_to_fp8<23, 127>(__builtin_bit_cast(unsigned, x.x), x.x != x.x, saturation,
                                  format) |
         __heddle_to_fp8<23, 127>(__builtin_bit_cast(unsigned, x.y), x.y != x.y, saturation, format)
             << 8;
}

__FP8 __half_raw __heddle_from_fp8(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  if ((x & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c)) return {0x7fff};
  if (format == __NV_E5M2) return {(unsigned short)(x << 8)};
  const float size = __heddle_widen_magnitude(x & 0x7f, 3, 7);
  return __float2half(x >> 7 ? -size : size);
}

__FP8 __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                             __nv_fp8_interpretation_t format) {
#ifdef __FP8_NATIVE
  unsigned pair;
  if (format == __NV_E4M3)
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(x));
  else
    asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(pair) : "h"(x));
  return __builtin_bit_cast(__half2_raw, pair);
#else
  return {__heddle_from_fp8(x & 0xff, format).x, __heddle_from_fp8(x >> 8, format).x};
#endif
}

__FP8 __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8x2_to_halfraw2(x, format).x};
}
__FP8 __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __FP8_HOW) {
  return (__nv_fp8_storage_t)__nv_cvt_float2_to_fp8x2({x, 0}, saturation, format);
}
__FP8 __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw x, __FP8_HOW) {
  return __nv_cvt_float_to_fp8(__half2float(x), saturation, format);
}
__FP8 __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw x, __FP8_HOW) {
  return __nv_cvt_float_to_fp8(__bfloat162float(x), saturation, format);
}
__FP8 __nv_fp8x2_storage_t __nv_cvt_double2_to_fp8x2(double2 x, __FP8_HOW) {
  return __nv_cvt_double_to_fp8(x.x, saturation, format) |
         __nv_cvt_double_to_fp8(x.y, saturation, format) << 8;
}
__FP8 __nv_fp8x2_storage_t __nv_cvt_halfraw2_to_fp8x2(__half2_raw x, __FP8_HOW) {
  return __nv_cvt_float2_to_fp8x2(__half22float2(x), saturation, format);
}
__FP8 __nv_fp8x2_storage_t __nv_cvt_bfloat16raw2_to_fp8x2(__nv_bfloat162_raw x, __FP8_HOW) {
  return __nv_cvt_float2_to_fp8x2(__bfloat1622float2(x), saturation, format);
}

// Every integer that does not saturate is exact as a float.
#define __FP8_INTEGER(Self, T)                                                                     \
  explicit __FP8 Self(T x) : Self(float(x)) {}                                                     \
  explicit __FP8 operator T() const { return __heddle_half::to_integer<T>(float(*this)); }

#define __FP8_TYPES(One, Two, Four, format)                                                        \
  struct __align__(1) One {                                                                        \
    __nv_fp8_storage_t __x;                                                                        \
    One() = default;                                                                               \
    explicit __FP8 One(float x) : __x(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, format)) {}         \
    explicit __FP8 One(double x) : __x(__nv_cvt_double_to_fp8(x, __NV_SATFINITE, format)) {}       \
    explicit __FP8 One(__half x) : One(__half2float(x)) {}                                         \
    explicit __FP8 One(__nv_bfloat16 x) : One(__bfloat162float(x)) {}                              \
    explicit __FP8 operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }        \
    explicit __FP8 operator float() const {                                                        \
      return __half2float(__nv_cvt_fp8_to_halfraw(__x, format));                                   \
    }                                                                                              \
    explicit __FP8 operator double() const { return float(*this); }                                \
    explicit __FP8 operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }       \
    explicit __FP8 operator bool() const { return (__x & 0x7f) != 0; }                             \
    __FP8_INTEGER(One, char)                                                                       \
    __FP8_INTEGER(One, signed char) __FP8_INTEGER(One, unsigned char) __FP8_INTEGER(One, short)    \
        __FP8_INTEGER(One, unsigned short) __FP8_INTEGER(One, int) __FP8_INTEGER(One, unsigned)    \
            __FP8_INTEGER(One, long) __FP8_INTEGER(One, unsigned long)                             \
                __FP8_INTEGER(One, long long) __FP8_INTEGER(One, unsigned long long)               \
  };                                                                                               \
  struct __align__(2) Two {                                                                        \
    __nv_fp8x2_storage_t __x;                                                                      \
    Two() = default;                                                                               \
    explicit __FP8 Two(float2 x) : __x(__nv_cvt_float2_to_fp8x2(x, __NV_SATFINITE, format)) {}     \
    explicit __FP8 Two(double2 x) : __x(__nv_cvt_double2_to_fp8x2(x, __NV_SATFINITE, format)) {}   \
    explicit __FP8 Two(__half2 x) : Two(__half22float2(x)) {}                                      \
    explicit __FP8 Two(__nv_bfloat162 x) : Two(__bfloat1622float2(x)) {}                           \
    explicit __FP8 operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }    \
    explicit __FP8 operator float2() const {                                                       \
      return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                              \
    }                                                                                              \
  };                                                                                               \
  struct __align__(4) Four {                                                                       \
    __nv_fp8x4_storage_t __x;                                                                      \
    Four() = default;                                                                              \
    explicit __FP8 Four(Two low, Two high) : __x(low.__x | unsigned(high.__x) << 16) {}            \
    explicit __FP8 Four(__half2 low, __half2 high) : Four(Two(low), Two(high)) {}                  \
    explicit __FP8 Four(__nv_bfloat162 low, __nv_bfloat162 high) : Four(Two(low), Two(high)) {}    \
    explicit __FP8 Four(float4 x) : Four(Two(float2{x.x, x.y}), Two(float2{x.z, x.w})) {}          \
    explicit __FP8 Four(double4 x) : Four(Two(double2{x.x, x.y}), Two(double2{x.z, x.w})) {}       \
    explicit __FP8 operator float4() const {                                                       \
      const float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, format));         \
      const float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x >> 16, format));           \
      return {low.x, low.y, high.x, high.y};                                                       \
    }                                                                                              \
  };
__FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
