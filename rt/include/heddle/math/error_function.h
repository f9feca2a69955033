// The error function, its relatives and their inverses.
#pragma once
#include <heddle/math/exponential.h>

namespace __heddle_math {

// exp(x^2) erfc(x), for 0 <= x < 2^30.
template <class T> __HEDDLE_MATH T positive_erfcx(T x) {
  T inverse = reciprocal(x + 4), t = fma(inverse, T(-8), T(1));
  t = fma(fma(-t, x, fma(t + 1, T(-4), x)), inverse, t);
  T excess = erfcx_polynomial(t), share = reciprocal(fma(x, T(2), T(1)));
  T guess = fma(excess, share, share);
  return fma(fma(guess, -2 * x, T(1)) + (excess - guess), share, guess);
}

// erfc(x) * factor, given x^2 exactly, since the exponential magnifies any error in that.
template <class T> __HEDDLE_MATH T scaled_erfc(T x, Pair<T> square, T factor) {
  T tail = scaled_exp(-square.high, -square.low, factor * positive_erfcx(min(abs(x), T(40))));
  return x < 0 ? 2 * factor - tail : tail;
}

template <class T> __HEDDLE_MATH T erfc(T x) { return scaled_erfc(x, exact_product(x, x), T(1)); }

template <class T> __HEDDLE_MATH T normcdf(T x) {
  return scaled_erfc(x * T(-0.70710678118654752), exact_product(x, T(0.5) * x), T(0.5));
}

template <class T> __HEDDLE_MATH T erfcx(T x) {
  if (x > T(0x1p29)) return divide(T(0.56418958354775629), x);
  Pair<T> square = exact_product(x, x);
  T positive = positive_erfcx(min(abs(x), T(0x1p29)));
  return x >= 0 ? positive : scaled_exp(square.high, square.low, T(2)) - positive;
}

__HEDDLE_MATH float erfc_past_one(float x) {
  return normal_exp2(log2_erfc_polynomial(min(x, 4.0f) - 1));
}
__HEDDLE_MATH double erfc_past_one(double x) { return erfc(x); }

template <class T> __HEDDLE_MATH T erf(T x) {
  if (abs(x) >= 1) return copysign(1 - erfc_past_one(abs(x)), x);
  return fma(erf_polynomial(x * x), x, x);
}

constexpr double half_root_pi = 0.88622692545275801;

// Winitzki's approximation of erfinv(y), within 0.2%, given log(1 - y^2).
__HEDDLE_MATH double erfinv_guess(double logarithm) {
  double middle = fma(logarithm, 0.5, 4.3307467508), product = logarithm * -6.8027210884;
  return sqrt(divide(product, sqrt(fma(middle, middle, product)) + middle));
}

// By Halley's method, for |y| <= 0.8.
__HEDDLE_MATH double central_erfinv(double y, int steps) {
  double x = abs(y) < 0x1p-6 ? y * half_root_pi : copysign(erfinv_guess(log1p(-y * y)), y);
#pragma unroll 1
  for (; steps; steps--) {
    double step = fma(erf_polynomial(x * x), x, x - y) * half_root_pi * exp(x * x);
    x -= quotient(step, fma(x, step, 1.0));
  }
  return copysign(x, y);
}

// By Newton's method on log(erfc(x)), which is nearly a parabola, for y < 0.2.
__HEDDLE_MATH double tail_erfcinv(double y, int steps) {
  if (!(y > 0)) return y == 0 ? Format<double>::infinity : Format<double>::nan;
  Pair<double> wanted = fine_log(y);
  double x = erfinv_guess(wanted.high + log(2 - y));
#pragma unroll 1
  for (steps++; steps; steps--) {
    double scaled = positive_erfcx(x);
    x = fma((log(scaled) - fma(x, x, wanted.high)) - wanted.low, scaled * half_root_pi, x);
  }
  return x;
}

// The x with erf(x) = y, given also 1 - |y|, of which the smaller is exact.
template <class T> __HEDDLE_MATH double inverse_error(double y, double gap) {
  constexpr int steps = sizeof(T) / 4;
  return gap >= 0.2 ? central_erfinv(y, steps) : copysign(tail_erfcinv(gap, steps), y);
}

template <class T> __HEDDLE_MATH double fine_erfcinv(double y) {
  return inverse_error<T>(1 - y, y > 1 ? 2 - y : y);
}

template <class T> __HEDDLE_MATH T erfinv(T y) {
  return T(inverse_error<T>(y, 1 - double(abs(y))));
}
template <class T> __HEDDLE_MATH T erfcinv(T y) { return T(fine_erfcinv<T>(y)); }
template <class T> __HEDDLE_MATH T normcdfinv(T y) {
  return T(fma(fine_erfcinv<T>(2.0 * y), -1.4142135623730951, 0.0));
}

} // namespace __heddle_math
