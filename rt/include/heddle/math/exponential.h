// Exponentials, logarithms and powers.
#pragma once
#include <heddle/math/polynomials.h>

namespace __heddle_math {

// exp(x) = 2^exponent * (1 + excess)
template <class T> struct Growth {
  T excess;
  int exponent;
};

// For |x| < 2^20. With `keep_small`, an x that the polynomial covers is not reduced.
template <class T> __HEDDLE_MATH Growth<T> growth(T x, T x_low, bool keep_small = false) {
  using F = Format<T>;
  T shifted = keep_small && abs(x) < T(0.405) ? F::rounder : fma(x, F::log2e, F::rounder);
  T whole = shifted - F::rounder, high = fma(whole, -F::ln2, x), low = fma(whole, -F::ln2_2, x_low);
  T rest = high + low;
  return {high + fma(mul(rest, rest), exp_polynomial(rest), low),
          int(unsigned(bits_of(shifted)) - unsigned(bits_of(F::rounder)))};
}

// exp(x + x_low) * factor * 2^shift, for a modest factor and shift.
template <class T> __HEDDLE_MATH T scaled_exp(T x, T x_low, T factor, int shift = 0) {
  constexpr T limit = Format<T>::bias + 8;
  if (abs(x) > limit) return copysign(x > 0 ? Format<T>::infinity : T(0), factor);
  Growth<T> g = growth(x, x_low);
  return scale(fma(g.excess, factor, factor), g.exponent + shift);
}

// 2^(x * (high + low)), by the hardware's exponential of what is left after a whole power of two.
__HEDDLE_MATH float exp2_of_product(float x, float high, float low) {
  constexpr float biased = Format<float>::rounder + 127;
  float shifted = min(max(fma(x, high, biased), biased - 126), biased + 127);
  float power = from_bits(int(unsigned(bits_of(shifted)) << 23));
  return normal_exp2(fma(x, low, fma(x, high, biased - shifted))) * power;
}

__HEDDLE_MATH float exp(float x) {
  return exp2_of_product(x, Format<float>::log2e, Format<float>::log2e_2);
}
__HEDDLE_MATH float exp2(float x) { return hardware_exp2(x); }
__HEDDLE_MATH float exp10(float x) { return exp2_of_product(x, 0x1.a934f0p+1f, 0x1.2f346ep-24f); }

__HEDDLE_MATH double exp_of_product(double x, double high, double low) {
  Pair<double> product = Pair<double>{high, low} * x;
  return scaled_exp(product.high, product.low, 1.0);
}

__HEDDLE_MATH double exp(double x) { return scaled_exp(x, -0.0, 1.0); }
__HEDDLE_MATH double exp2(double x) {
  return exp_of_product(x, Format<double>::ln2, Format<double>::ln2_2);
}
__HEDDLE_MATH double exp10(double x) {
  return exp_of_product(x, 0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53);
}

// Works with half the result, since 2^exponent may overflow when the result does not.
template <class T> __HEDDLE_MATH T expm1(T x) {
  if (x < -40) return -1;
  if (x > T(Format<T>::bias + 1.4) * Format<T>::ln2) return Format<T>::infinity;
  Growth<T> g = growth(x, T(-0.0), true);
  if (g.exponent == 0) return copysign(g.excess, x);
  T half = two_to<T>(g.exponent - 1);
  return 2 * fma(half, g.excess, half - T(0.5));
}

// x = 2^exponent * (1 + excess), with 1 + excess between the square roots of 1/2 and 2.
template <class T> struct Split { T excess, exponent; };

template <class T> __HEDDLE_MATH Split<T> split_normal(T x) {
  using Bits = typename Format<T>::Bits;
  constexpr Bits one = Bits(1) << Format<T>::fraction_bits;
  Bits exponent = (bits_of(abs(x)) - bits_of(T(0.70710678118654752))) & -one;
  return {from_bits(bits_of(abs(x)) - exponent) - 1, T(int(exponent >> Format<T>::fraction_bits))};
}

#ifdef __HEDDLE_TARGET_AMDGCN__
template <class T> __HEDDLE_MATH Split<T> split(T x) {
  T mantissa = mantissa_of(x);
  unsigned long long short_by = bits_of(mantissa) - 0ull - bits_of(T(0.70710678118654752));
  int doubled = unsigned(short_by >> 8 * (sizeof(T) - 4)) >> 31;
  return {scale(mantissa, doubled) - 1, T(exponent_past(x) - doubled)};
}
#else
template <class T> __HEDDLE_MATH Split<T> split(T x) {
  bool tiny = x < Format<T>::least_normal;
  Split<T> s = split_normal(tiny ? x * Format<T>::two_to_digits : x);
  return {s.excess, s.exponent - (tiny ? T(Format<T>::fraction_bits + 1) : T(0))};
}
#endif

// log(1 + x) - x
__HEDDLE_MATH float log_tail(float x) { return mul(mul(x, x), fma(log_polynomial(x), x, -0.5f)); }
__HEDDLE_MATH double log_tail(double x) {
  double ratio = x * reciprocal(2 + x), square = ratio * ratio, half_square = mul(0.5 * x, x);
  return fma(ratio, fma(square, atanh_polynomial(square), half_square), -half_square);
}

template <class T> __HEDDLE_MATH T log_of_special(T x, T ordinary) {
  if (x > 0 && x < Format<T>::infinity) return ordinary;
  return x == 0 ? -Format<T>::infinity : x * Format<T>::infinity + Format<T>::infinity;
}

#ifdef __HEDDLE_TARGET_AMDGCN__
__HEDDLE_MATH float log_of_special(float x, float ordinary) {
  float special = normal_log2(mantissa_of(x));
  return abs(special) <= 2 ? ordinary : special;
}

// AMD's logarithm is within one unit everywhere, which leaves logf no room to round again.
__HEDDLE_MATH float log2(float x) { return hardware_log2(x); }
__HEDDLE_MATH float log10(float x) {
  return fma(hardware_log2(x), 0x1.344134p-2f, mul(hardware_log2(x), 0x1.09f7ap-26f));
}
#endif

template <class T> __HEDDLE_MATH T log_of_split(Split<T> s, T tail) {
  return fma(s.exponent, Format<T>::ln2, s.excess + fma(s.exponent, Format<T>::ln2_2, tail));
}

template <class T> __HEDDLE_MATH T log(T x) {
  Split<T> s = split(x);
  return log_of_special(x, log_of_split(s, log_tail(s.excess)));
}

template <class T> __HEDDLE_MATH T log2(T x) {
  using F = Format<T>;
  Split<T> s = split(x);
  T small = fma(s.excess, F::log2e_2, log_tail(s.excess) * F::log2e);
  return log_of_special(x, s.exponent + fma(s.excess, F::log2e, small));
}

template <class T> __HEDDLE_MATH T log10(T x) {
  using F = Format<T>;
  Split<T> s = split(x);
  T small =
      fma(s.excess, F::log10e_2, fma(log_tail(s.excess), F::log10e, s.exponent * F::log10_of_2_2));
  return log_of_special(x, fma(s.exponent, F::log10_of_2, fma(s.excess, F::log10e, small)));
}

template <class T> __HEDDLE_MATH T log1p(T x) {
  T sum = 1 + x;
  Split<T> s = split_normal(sum);
  T lost = (x - (sum - 1)) * rcp(sum);
  if (s.exponent == 0) s.excess = x, lost = 0;
  return log_of_special(sum, copysign(log_of_split(s, log_tail(s.excess) + lost), x));
}

// With eleven more bits than T, for a finite positive x: 2 atanh((m - 1) / (m + 1)).
template <class T> __HEDDLE_MATH Pair<T> fine_log(T x) {
  using F = Format<T>;
  Split<T> s = split(x);
  T inverse = reciprocal(2 + s.excess), high = mul(s.excess, inverse);
  Pair<T> ratio = {high, mul(fma(-high, s.excess, fma(high, T(-2), s.excess)), inverse)};
  Pair<T> square = ratio * ratio;
  Pair<T> series = ordered_sum(
      F::two_thirds, fma(square.high, fine_atanh_polynomial(square.high), F::two_thirds_2));
  Pair<T> tail = square * ratio * series, head = ordered_sum(2 * ratio.high, tail.high);
  Pair<T> whole = Pair<T>{F::ln2, F::ln2_2} * s.exponent, sum = ordered_sum(whole.high, head.high);
  return ordered_sum(sum.high, sum.low + (whole.low + (head.low + fma(ratio.low, T(2), tail.low))));
}

template <class T> __HEDDLE_MATH T pow(T x, T y) {
  constexpr T infinity = Format<T>::infinity;
  T size = abs(x), result;
  bool is_whole = trunc(y) == y, is_odd = is_whole && 2 * trunc(y * T(0.5)) != y;
  if (y == 2) return x * x;
  if (size > 0 && size < infinity && is_finite(y)) {
    Pair<T> exponent = fine_log(size) * y;
    result = x < 0 && !is_whole ? Format<T>::nan : scaled_exp(exponent.high, exponent.low, T(1));
  } else if (x == 1 || y == 0 || (size == 1 && y == y)) {
    result = 1;
  } else {
    result = x != x || y != y ? x + y : (size > 1) == (y > 0) ? infinity : T(0);
  }
  return is_odd ? copysign(result, x) : result;
}

} // namespace __heddle_math
