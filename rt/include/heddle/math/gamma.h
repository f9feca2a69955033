// The gamma function and its logarithm.
#pragma once
#include <heddle/math/exponential.h>
#include <heddle/math/trigonometry.h>

namespace __heddle_math {

// Stirling's series for lgamma(x), from x = 8 until it overflows.
template <class T> __HEDDLE_MATH Pair<T> stirling(T x) {
  constexpr double half_log_2pi = 0x1.d67f1c864beb5p-1;
  constexpr T high = T(half_log_2pi), low = T(half_log_2pi - high - 0x1.65b5a1b7ff5dfp-55);
  T inverse = reciprocal(x), tail = stirling_polynomial(inverse * inverse) * inverse;
  Pair<T> logarithm = fine_log(x);
  return (logarithm + Pair<T>{-1, 0}) * x + logarithm * T(-0.5) + Pair<T>{high, tail + low};
}

// For |x| < 8, from the nearest point to 1 by gamma(x + 1) = x gamma(x).
template <class T> __HEDDLE_MATH T small_gamma(T x) {
  T whole = rint(x), rest = x - whole, inverse = fma(rgamma_polynomial(rest), rest, T(1));
  Pair<T> product = {1, 0};
  for (T factor = whole > 0 ? x - 1 : x, left = abs(whole - 1); left > 0; left -= 1) {
    product = product * factor;
    factor += whole > 0 ? T(-1) : T(1);
  }
  T below = fma(product.high, inverse, product.low * inverse);
  return divide(whole > 0 ? product.high + product.low : T(1), whole > 0 ? inverse : below);
}

// gamma(x) gamma(-x) is -pi over this.
template <class T> __HEDDLE_MATH T reflection(T x) { return x * sinpi(x); }

template <class T> __HEDDLE_MATH T tgamma(T x) {
  constexpr T pi = 2 * Format<T>::half_pi;
  if (x == 0) return divide(T(1), x);
  if (x != x || (x < 0 && trunc(x) == x)) return Format<T>::nan;
  if (abs(x) < 8) return small_gamma(x);
  Pair<T> logarithm = stirling(min(abs(x), T(200)));
  if (x < 0) logarithm = -logarithm;
  return scaled_exp(logarithm.high, logarithm.low, x < 0 ? divide(-pi, reflection(x)) : T(1));
}

// One logarithm serves every range: that of x, or of what the recurrence leaves over.
template <class T> __HEDDLE_MATH T positive_lgamma(T x) {
  T rest = x, product = x < T(0.5) || x >= 8 ? x : T(1);
  while (rest > T(2.5) && x < 8) product *= rest -= 1;
  T logarithm = log(product);
  if (x >= 8) {
    T inverse = reciprocal(min(x, T(0x1p100)));
    T tail = fma(stirling_polynomial(inverse * inverse), inverse, T(0.41893853320467274));
    return fma(x - T(0.5), logarithm - 1, tail);
  }
  if (x >= T(1.5)) return fma(lgamma2_polynomial(rest - 2), rest - 2, logarithm);
  rest = x < T(0.5) ? x : x - 1;
  return fma(lgamma1_polynomial(rest), rest, 0 - logarithm);
}

template <class T> __HEDDLE_MATH T lgamma(T x) {
  if (!is_finite(x)) return abs(x);
  if (x <= 0 && trunc(x) == x) return Format<T>::infinity;
  if (x < T(-0x1p-60) && x > -8) return log(abs(small_gamma(x)));
  T positive = positive_lgamma(abs(x));
  return x > -1 ? positive : log(divide(2 * Format<T>::half_pi, abs(reflection(x)))) - positive;
}

} // namespace __heddle_math
