// The hyperbolic functions and their inverses.
#pragma once
#include <heddle/math/exponential.h>

namespace __heddle_math {

// (exp(x) + sign * exp(-x)) / 2, for x >= 0.
template <class T> __HEDDLE_MATH T exponential_mean(T x, T sign) {
  if (x > Format<T>::bias) return Format<T>::infinity;
  Growth<T> g = growth(x, T(-0.0));
  T other = reciprocal(1 + g.excess) * two_to<T>(g.exponent > 40 ? -80 : -2 * g.exponent);
  return scale(1 + fma(sign, other, g.excess), g.exponent - 1);
}

template <class T> __HEDDLE_MATH T cosh(T x) { return exponential_mean(abs(x), T(1)); }

template <class T> __HEDDLE_MATH T sinh(T x) {
  T square = x * x;
  if (square < 1) return fma(sinh_polynomial(square) * square, x, x);
  return copysign(exponential_mean(abs(x), T(-1)), x);
}

// Errors in the exponential shrink on their way into tanh, so the hardware's is close enough.
__HEDDLE_MATH float exp_of_twice(float x) { return normal_exp2(x * (2 * Format<float>::log2e)); }
__HEDDLE_MATH double exp_of_twice(double x) { return exp(2 * min(x, 20.0)); }

template <class T> __HEDDLE_MATH T tanh(T x) {
  T square = x * x, small = fma(tanh_polynomial(square) * square, x, x);
  T large = fma(reciprocal(exp_of_twice(abs(x)) + 1), T(-2), T(1));
  return copysign(abs(x) >= T(0.625) ? large : small, x);
}

// log(1 + excess) or, where a square would overflow, log(2 x).
template <class T> __HEDDLE_MATH T area(T x, T excess) {
  bool is_huge = x > T(0x1p28);
  return log1p(is_huge ? x : excess) + (is_huge ? Format<T>::ln2 : T(0));
}

template <class T> __HEDDLE_MATH T asinh(T x) {
  T size = abs(x), excess = fma(size, quotient(size, 1 + sqrt(fma(size, size, T(1)))), size);
  return copysign(area(size > T(0x1p28) ? size - 1 : size, excess), x);
}

template <class T> __HEDDLE_MATH T acosh(T x) {
  T above = x - 1;
  return x < 1 ? Format<T>::nan : area(above, above + sqrt(fma(x, above, above)));
}

template <class T> __HEDDLE_MATH T atanh(T x) {
  T size = abs(x);
  if (size > 1) return Format<T>::nan;
  return copysign(T(0.5) * log1p(divide(2 * size, 1 - size)), x);
}

} // namespace __heddle_math
