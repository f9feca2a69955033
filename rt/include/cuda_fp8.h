// The 8-bit float formats E4M3 and E5M2, and E8M0, which holds the scale of a block of them.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__
#include <heddle/small_float.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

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

template <__nv_fp8_interpretation_t format> struct __heddle_fp8_format : __heddle_small_format {
  __FP8 static unsigned encode(double x) { return __nv_cvt_double_to_fp8(x, __NV_SATFINITE, format); }
  __FP8 static unsigned encode(float2 x) { return __nv_cvt_float2_to_fp8x2(x, __NV_SATFINITE, format); }
  __FP8 static __half2 halves(unsigned x) { return __nv_cvt_fp8x2_to_halfraw2(x, format); }
  __FP8 static float2 floats(unsigned x) { return __half22float2(halves(x)); }
};
__SMALL_FLOAT_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __heddle_fp8_format<__NV_E4M3>)
__SMALL_FLOAT_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __heddle_fp8_format<__NV_E5M2>)

// ---- E8M0: 2^(x - 127), or NaN for 255. The sign is dropped, and rounding is up or towards zero.

#define __E8M0_HOW __nv_saturation_t saturation, enum cudaRoundMode rounding

__FP8 __nv_fp8_storage_t __heddle_to_e8m0(int code, bool is_nan, __nv_saturation_t saturation) {
  const int limit = 254 + (saturation == __NV_NOSAT);
  return is_nan ? 255 : code < 0 ? 0 : code < limit ? code : limit;
}
__FP8 __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x, __E8M0_HOW) {
  const unsigned bits = __builtin_bit_cast(unsigned, x) & 0x7fffffff, least = 0x400000;
  const unsigned carry = rounding == cudaRoundPosInf && bits > least ? 0x7fffff : 0;
  return __heddle_to_e8m0((bits + carry) >> 23, x != x, saturation);
}
__FP8 __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __E8M0_HOW) {
  const unsigned long long bits = __builtin_bit_cast(unsigned long long, x) << 1 >> 1;
  const unsigned long long carry = rounding == cudaRoundPosInf ? (1ull << 52) - 1 : 0;
  if (!carry && x - x == 0) saturation = __NV_SATFINITE; // towards zero, nothing finite overflows
  return __heddle_to_e8m0(int((bits + carry) >> 52) - (1023 - 127), x != x, saturation);
}
__FP8 __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw x, __E8M0_HOW) {
  return __nv_cvt_float_to_e8m0(__bfloat162float(x), saturation, rounding);
}
__FP8 __nv_fp8x2_storage_t __nv_cvt_float2_to_e8m0x2(float2 x, __E8M0_HOW) {
  return __nv_cvt_float_to_e8m0(x.x, saturation, rounding) |
         __nv_cvt_float_to_e8m0(x.y, saturation, rounding) << 8;
}
__FP8 __nv_fp8x2_storage_t __nv_cvt_double2_to_e8m0x2(double2 x, __E8M0_HOW) {
  return __nv_cvt_double_to_e8m0(x.x, saturation, rounding) |
         __nv_cvt_double_to_e8m0(x.y, saturation, rounding) << 8;
}
__FP8 __nv_fp8x2_storage_t __nv_cvt_bfloat162raw_to_e8m0x2(__nv_bfloat162_raw x, __E8M0_HOW) {
  return __nv_cvt_float2_to_e8m0x2(__bfloat1622float2(x), saturation, rounding);
}
__FP8 __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return {(unsigned short)(x == 255 ? 0x7fff : x ? x << 7 : 0x40)};
}
__FP8 __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

struct __heddle_e8m0_format : __heddle_small_format {
  // A long integer keeps a trace of the bits that a double would round away.
  template <class T> __FP8 static double widen(T x) {
    const unsigned long long size = x < T(1) ? 0ull - x : x;
    return double(size >> 53 ? (size | ((size & 2047) + 2047)) & ~2047ull : size);
  }
  __FP8 static unsigned encode(double x) {
    return __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf);
  }
  __FP8 static unsigned encode(float2 x) {
    return __nv_cvt_float2_to_e8m0x2(x, __NV_SATFINITE, cudaRoundPosInf);
  }
  __FP8 static float2 floats(unsigned x) { return __bfloat1622float2(__nv_cvt_e8m0x2_to_bf162raw(x)); }
  __FP8 static __half2 halves(unsigned x) { return __float22half2_rn(floats(x)); }
};
__SMALL_FLOAT_TYPES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, __heddle_e8m0_format)
