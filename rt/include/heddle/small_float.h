// What the float formats of 8 bits and fewer share: classes for one, two and four values, which
// convert and have no arithmetic.
#pragma once
#include <cuda_bf16.h>

#define __FP8 __host__ __device__ inline

// A format adds `encode` of a double and of a float2, and `halves` and `floats` of a pair of codes.
struct __heddle_small_format {
  using Pair = unsigned short;
  using Quad = unsigned;
  static constexpr int lane_bits = 8;
  // Every integer that does not saturate is exact as a float.
  template <class T> __FP8 static float widen(T x) { return float(x); }
};

#define __SMALL_FLOAT_INTEGER(Self, T)                                                             \
  explicit __FP8 Self(T x) : Self(__Format::widen(x)) {}                                           \
  explicit __FP8 operator T() const { return __heddle_half::to_integer<T>(float(*this)); }

// clang-format off
#define __SMALL_FLOAT_TYPES(One, Two, Four, Format)                                                \
  struct One {                                                                                     \
    using __Format = Format;                                                                       \
    unsigned char __x;                                                                             \
    One() = default;                                                                               \
    explicit __FP8 One(float x) : __x(Format::encode(float2{x, 0})) {}                             \
    explicit __FP8 One(double x) : __x(Format::encode(x)) {}                                       \
    explicit __FP8 One(__half x) : One(__half2float(x)) {}                                         \
    explicit __FP8 One(__nv_bfloat16 x) : One(__bfloat162float(x)) {}                              \
    explicit __FP8 operator __half() const { return Format::halves(__x).x; }                       \
    explicit __FP8 operator float() const { return Format::floats(__x).x; }                        \
    explicit __FP8 operator double() const { return float(*this); }                                \
    explicit __FP8 operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }       \
    explicit __FP8 operator bool() const { return float(*this) != 0; }                             \
    __SMALL_FLOAT_INTEGER(One, char)                                                               \
    __SMALL_FLOAT_INTEGER(One, signed char) __SMALL_FLOAT_INTEGER(One, unsigned char)              \
    __SMALL_FLOAT_INTEGER(One, short) __SMALL_FLOAT_INTEGER(One, unsigned short)                   \
    __SMALL_FLOAT_INTEGER(One, int) __SMALL_FLOAT_INTEGER(One, unsigned)                           \
    __SMALL_FLOAT_INTEGER(One, long) __SMALL_FLOAT_INTEGER(One, unsigned long)                     \
    __SMALL_FLOAT_INTEGER(One, long long) __SMALL_FLOAT_INTEGER(One, unsigned long long)           \
  };                                                                                               \
  struct Two {                                                                                     \
    Format::Pair __x;                                                                              \
    Two() = default;                                                                               \
    explicit __FP8 Two(float2 x) : __x(Format::encode(x)) {}                                       \
    explicit __FP8 Two(double2 x)                                                                  \
        : __x(Format::encode(x.x) | Format::encode(x.y) << Format::lane_bits) {}                   \
    explicit __FP8 Two(__half2 x) : Two(__half22float2(x)) {}                                      \
    explicit __FP8 Two(__nv_bfloat162 x) : Two(__bfloat1622float2(x)) {}                           \
    explicit __FP8 operator __half2() const { return Format::halves(__x); }                        \
    explicit __FP8 operator float2() const { return Format::floats(__x); }                         \
    explicit __FP8 operator __nv_bfloat162() const { return __float22bfloat162_rn(float2(*this)); }\
  };                                                                                               \
  struct Four {                                                                                    \
    Format::Quad __x;                                                                              \
    Four() = default;                                                                              \
    explicit __FP8 Four(Two low, Two high)                                                         \
        : __x(low.__x | unsigned(high.__x) << 2 * Format::lane_bits) {}                            \
    explicit __FP8 Four(__half2 low, __half2 high) : Four(Two(low), Two(high)) {}                  \
    explicit __FP8 Four(__nv_bfloat162 low, __nv_bfloat162 high) : Four(Two(low), Two(high)) {}    \
    explicit __FP8 Four(float4 x) : Four(Two(float2{x.x, x.y}), Two(float2{x.z, x.w})) {}          \
    explicit __FP8 Four(double4 x) : Four(Two(double2{x.x, x.y}), Two(double2{x.z, x.w})) {}       \
    explicit __FP8 operator float4() const {                                                       \
      const float2 low = Format::floats(Format::Pair(__x));                                        \
      const float2 high = Format::floats(__x >> 2 * Format::lane_bits);                            \
      return {low.x, low.y, high.x, high.y};                                                       \
    }                                                                                              \
  };
// clang-format on

// ---- Formats with no infinity and no NaN, which converts to the largest number ----

struct __heddle_finite_format {
  int exponent, fraction;

  template <int Fraction, int Bias, class Bits>
  __FP8 unsigned narrow(Bits bits, bool is_nan, enum cudaRoundMode rounding) const {
    const unsigned sign = 1u << (exponent + fraction);
    const Bits magnitude = __heddle_narrow_magnitude<Fraction, Bias>(
        bits, fraction, bias(), rounding == cudaRoundZero ? __heddle_rz : __heddle_rn);
    if (is_nan) return sign - 1;
    return (bits >> (8 * sizeof bits - 1) ? sign : 0) | (magnitude < sign ? magnitude : sign - 1);
  }
  __FP8 unsigned encode(float x, enum cudaRoundMode rounding) const {
    return narrow<23, 127>(__builtin_bit_cast(unsigned, x), x != x, rounding);
  }
  __FP8 unsigned encode(double x, enum cudaRoundMode rounding) const {
    return narrow<52, 1023>(__builtin_bit_cast(unsigned long long, x), x != x, rounding);
  }
  __FP8 float decode(unsigned code) const {
    const unsigned sign = 1u << (exponent + fraction);
    const float size = __heddle_widen_magnitude(code & (sign - 1), fraction, bias());
    return code & sign ? -size : size;
  }
  __FP8 int bias() const { return (1 << (exponent - 1)) - 1; }
};

// The functions of fp4 and fp6. `shape` gives an interpretation's __heddle_finite_format.
// clang-format off
#define __FINITE_FUNCTIONS(fp, bits, shape)                                                        \
  __FINITE_ENCODE(fp, bits, shape, float, float2, float, float2, x, x)                             \
  __FINITE_ENCODE(fp, bits, shape, double, double2, double, double2, x, x)                         \
  __FINITE_ENCODE(fp, bits, shape, halfraw, halfraw2, __half_raw, __half2_raw,                     \
                  __half2float(x), __half22float2(x))                                              \
  __FINITE_ENCODE(fp, bits, shape, bfloat16raw, bfloat16raw2, __nv_bfloat16_raw,                   \
                  __nv_bfloat162_raw, __bfloat162float(x), __bfloat1622float2(x))                  \
  __FP8 __half_raw __nv_cvt_##fp##_to_halfraw(__nv_##fp##_storage_t x,                             \
                                              __nv_##fp##_interpretation_t format) {               \
    return __float2half(shape(format).decode(x));                                                  \
  }                                                                                                \
  __FP8 __half2_raw __nv_cvt_##fp##x2_to_halfraw2(__nv_##fp##x2_storage_t x,                       \
                                                  __nv_##fp##_interpretation_t format) {           \
    return __floats2half2_rn(shape(format).decode(x), shape(format).decode(x >> bits));            \
  }                                                                                                \
  template <__nv_##fp##_interpretation_t format>                                                   \
  struct __heddle_##fp##_format : __heddle_small_format {                                          \
    using Pair = __nv_##fp##x2_storage_t;                                                          \
    using Quad = __nv_##fp##x4_storage_t;                                                          \
    static constexpr int lane_bits = bits;                                                         \
    __FP8 static unsigned encode(double x) { return shape(format).encode(x, cudaRoundNearest); }   \
    __FP8 static unsigned encode(float2 x) {                                                       \
      return __nv_cvt_float2_to_##fp##x2(x, format, cudaRoundNearest);                             \
    }                                                                                              \
    __FP8 static __half2 halves(unsigned x) { return __nv_cvt_##fp##x2_to_halfraw2(x, format); }   \
    __FP8 static float2 floats(unsigned x) {                                                       \
      return {shape(format).decode(x), shape(format).decode(x >> bits)};                           \
    }                                                                                              \
  };

#define __FINITE_ENCODE(fp, bits, shape, one, two, One, Two, wide_one, wide_two)                   \
  __FP8 __nv_##fp##_storage_t __nv_cvt_##one##_to_##fp(                                            \
      One x, __nv_##fp##_interpretation_t format, enum cudaRoundMode rounding) {                   \
    return shape(format).encode(wide_one, rounding);                                               \
  }                                                                                                \
  __FP8 __nv_##fp##x2_storage_t __nv_cvt_##two##_to_##fp##x2(                                      \
      Two x, __nv_##fp##_interpretation_t format, enum cudaRoundMode rounding) {                   \
    return shape(format).encode(wide_two.x, rounding) |                                            \
           shape(format).encode(wide_two.y, rounding) << bits;                                     \
  }
// clang-format on
