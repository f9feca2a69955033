// What the math library is made of: the two formats, constants, and arithmetic that no flag
// changes.
#pragma once
#include <heddle/op.h>

#define __HEDDLE_MATH __device__ inline

namespace __heddle_math {

// A constant that ends in _2 or _3 is what the ones before it leave out.
template <class T> struct Format;
template <> struct Format<float> {
  using Bits = int;
  static constexpr int fraction_bits = 23, bias = 127;
  static constexpr float infinity = __builtin_inff(), nan = __builtin_nanf("");
  static constexpr float least_normal = 0x1p-126f, two_to_digits = 0x1p24f;
  static constexpr float rounder = 0x1.8p23f; // adding it leaves a whole number in the low bits
  static constexpr float ln2 = 0x1.62e430p-1f, ln2_2 = -0x1.05c610p-29f;
  static constexpr float log2e = 0x1.715476p+0f, log2e_2 = 0x1.4ae0c0p-26f;
  static constexpr float log10e = 0x1.bcb7b2p-2f, log10e_2 = -0x1.5b235ep-27f;
  static constexpr float log10_of_2 = 0x1.344136p-2f, log10_of_2_2 = -0x1.ec10c0p-27f;
  static constexpr float two_thirds = 0x1.555556p-1f, two_thirds_2 = -0x1.555556p-26f;
  static constexpr float half_pi = 0x1.921fb6p+0f, half_pi_2 = -0x1.777a5cp-25f,
                         half_pi_3 = -0x1.ee59dap-50f;
};
template <> struct Format<double> {
  using Bits = long long;
  static constexpr int fraction_bits = 52, bias = 1023;
  static constexpr double infinity = __builtin_inf(), nan = __builtin_nan("");
  static constexpr double least_normal = 0x1p-1022, two_to_digits = 0x1p53;
  static constexpr double rounder = 0x1.8p52;
  static constexpr double ln2 = 0x1.62e42fefa39efp-1, ln2_2 = 0x1.abc9e3b39803fp-56;
  static constexpr double log2e = 0x1.71547652b82fep+0, log2e_2 = 0x1.777d0ffda0d24p-56;
  static constexpr double log10e = 0x1.bcb7b1526e50ep-2, log10e_2 = 0x1.95355baaafad3p-57;
  static constexpr double log10_of_2 = 0x1.34413509f79ffp-2, log10_of_2_2 = -0x1.9dc1da994fd21p-59;
  static constexpr double two_thirds = 0x1.5555555555555p-1, two_thirds_2 = 0x1.5555555555555p-55;
  static constexpr double half_pi = 0x1.921fb54442d18p+0, half_pi_2 = 0x1.1a62633145c07p-54,
                          half_pi_3 = -0x1.f1976b7ed8fbcp-110;
};

// `mul` never fuses with an addition, and `rcp` is the hardware's approximation.
#define __HEDDLE_MATH_OPERATIONS(T)                                                                \
  __device__ T fma(T, T, T) __HEDDLE_OP("fma");                                                    \
  __device__ T mul(T, T) __HEDDLE_OP("fmul");                                                      \
  __device__ T divide(T, T) __HEDDLE_OP("fdiv");                                                   \
  __device__ T rcp(T) __HEDDLE_OP("rcp.ftz");                                                      \
  __device__ T sqrt(T) __HEDDLE_OP("sqrt");                                                        \
  __device__ T abs(T) __HEDDLE_OP("fabs");                                                         \
  __device__ T min(T, T) __HEDDLE_OP("fmin");                                                      \
  __device__ T max(T, T) __HEDDLE_OP("fmax");                                                      \
  __device__ T rint(T) __HEDDLE_OP("fround");                                                      \
  __device__ T trunc(T) __HEDDLE_OP("fround.rz");                                                  \
  __device__ T copysign(T, T) __HEDDLE_OP("copysign");                                             \
  __device__ Format<T>::Bits bits_of(T) __HEDDLE_OP("bitcast");                                    \
  __device__ T from_bits(Format<T>::Bits) __HEDDLE_OP("bitcast");
__HEDDLE_MATH_OPERATIONS(float)
__HEDDLE_MATH_OPERATIONS(double)
__device__ float hardware_exp2(float) __HEDDLE_OP("exp2");
__device__ float normal_exp2(float) __HEDDLE_OP("exp2.ftz");
__device__ float hardware_log2(float) __HEDDLE_OP("log2");
__device__ float normal_log2(float) __HEDDLE_OP("log2.ftz");
__device__ unsigned long long high_product(unsigned long long, unsigned long long)
    __HEDDLE_OP("umulhi");
__device__ int leading_zeros(unsigned long long) __HEDDLE_OP("clz");

// Within about one unit, where x and the result are normal.
__HEDDLE_MATH float reciprocal(float x) { return rcp(x); }
__HEDDLE_MATH double reciprocal(double x) {
  double guess = rcp(x), error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}

// Almost correctly rounded, and much cheaper than division, where both are normal.
template <class T> __HEDDLE_MATH T quotient(T x, T y) {
  T inverse = reciprocal(y), guess = x * inverse;
  return fma(fma(-guess, y, x), inverse, guess);
}

template <class T> __HEDDLE_MATH bool is_finite(T x) { return abs(x) < Format<T>::infinity; }

// For the exponents of normal numbers.
template <class T> __HEDDLE_MATH T two_to(int exponent) {
  return from_bits(typename Format<T>::Bits(exponent + Format<T>::bias)
                   << Format<T>::fraction_bits);
}

// Of a positive normal number.
template <class T> __HEDDLE_MATH int exponent_of(T x) {
  return int(bits_of(x) >> Format<T>::fraction_bits) - Format<T>::bias;
}

// `scale` is for x near 1 and exponents of up to twice the normal range, and `times_two_to` for the
// exponents of normal numbers. `near_sqrt` is almost correctly rounded, for zero and modest numbers.
#ifdef __HEDDLE_TARGET_AMDGCN__
__device__ float scale(float, int) __HEDDLE_OP("fscale");
__device__ double scale(double, int) __HEDDLE_OP("fscale");
__device__ float mantissa_of(float) __HEDDLE_OP("fmantissa");
__device__ double mantissa_of(double) __HEDDLE_OP("fmantissa");
__device__ int exponent_past(float) __HEDDLE_OP("fexponent");
__device__ int exponent_past(double) __HEDDLE_OP("fexponent");
__device__ float rough_rsqrt(float) __HEDDLE_OP("rsqrt.ftz");
__device__ double rough_rsqrt(double) __HEDDLE_OP("rsqrt.ftz");
template <class T> __HEDDLE_MATH T times_two_to(T x, int exponent) { return scale(x, exponent); }
template <class T> __HEDDLE_MATH T near_sqrt(T x) {
  T inverse = rough_rsqrt(x + Format<T>::least_normal), root = mul(x, inverse), half = inverse / 2;
  if (sizeof(T) == 8) {
    T error = fma(-half, root, T(0.5));
    root = fma(root, error, root), half = fma(half, error, half);
  }
  return fma(fma(-root, root, x), half, root);
}
#else
template <class T> __HEDDLE_MATH T times_two_to(T x, int exponent) {
  return mul(x, two_to<T>(exponent));
}
template <class T> __HEDDLE_MATH T scale(T x, int exponent) {
  int half = exponent >> 1;
  return times_two_to(times_two_to(x, half), exponent - half);
}
template <class T> __HEDDLE_MATH T near_sqrt(T x) { return sqrt(x); }
#endif

// An unevaluated sum, with twice the precision of T.
template <class T> struct Pair { T high, low; };

template <class T> __HEDDLE_MATH Pair<T> ordered_sum(T large, T small) {
  T high = large + small;
  return {high, small - (high - large)};
}

template <class T> __HEDDLE_MATH Pair<T> exact_sum(T x, T y) {
  T high = x + y, from_y = high - x;
  return {high, (x - (high - from_y)) + (y - from_y)};
}

template <class T> __HEDDLE_MATH Pair<T> exact_product(T x, T y) {
  T high = mul(x, y);
  return {high, fma(x, y, -high)};
}

template <class T> __HEDDLE_MATH Pair<T> operator-(Pair<T> x) { return {-x.high, -x.low}; }

template <class T> __HEDDLE_MATH Pair<T> operator+(Pair<T> x, Pair<T> y) {
  Pair<T> sum = exact_sum(x.high, y.high);
  return ordered_sum(sum.high, sum.low + (x.low + y.low));
}

template <class T> __HEDDLE_MATH Pair<T> operator*(Pair<T> x, T y) {
  Pair<T> product = exact_product(x.high, y);
  return {product.high, fma(x.low, y, product.low)};
}

template <class T> __HEDDLE_MATH Pair<T> operator*(Pair<T> x, Pair<T> y) {
  Pair<T> product = x * y.high;
  return {product.high, fma(x.high, y.low, product.low)};
}

template <class T> __HEDDLE_MATH Pair<T> operator/(Pair<T> x, T y) {
  T inverse = reciprocal(y), high = mul(x.high, inverse);
  return ordered_sum(high, mul(fma(-high, y, x.high) + x.low, inverse));
}

} // namespace __heddle_math
