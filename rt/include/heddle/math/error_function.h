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

// exp(-square) * factor
template <class T> __HEDDLE_MATH T decayed(Pair<T> square, T factor) {
  return scaled_exp(-square.high, -square.low, factor);
}

#ifdef __HEDDLE_TARGET_AMDGCN__
// AMD's exponential is within one unit, which erfcf can afford.
__HEDDLE_MATH float decayed(Pair<float> square, float factor) {
  using F = Format<float>;
  float whole = rint(mul(square.high, -F::log2e)), rest = fma(square.high, -F::log2e, -whole);
  rest = fma(square.low, -F::log2e, fma(square.high, -F::log2e_2, rest));
  float product = scale(mul(normal_exp2(rest), factor), int(whole));
  return square.high > 128 ? 0 : product;
}
#endif

// erfc(x) * factor, given x^2 exactly, since the exponential magnifies any error in that.
template <class T> __HEDDLE_MATH T scaled_erfc(T x, Pair<T> square, T factor) {
  T tail = decayed(square, factor * positive_erfcx(min(abs(x), T(40))));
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

// The float inverses are polynomials in the logarithm of 1 - y^2, where y = erf(x).
constexpr float erfinv_tail_start = 0x1p-8f;

// x / y - 1
__HEDDLE_MATH float erfinv_excess(float complement) {
  return erfinv_polynomial(normal_log2(8 * complement));
}

// |x|, given -log2(1 - y^2)
__HEDDLE_MATH float far_erfinv(float depth) {
  return fma(near_sqrt(depth), 0x1.aa44a0p-1f, erfinv_tail_polynomial(normal_log2(depth / 64)));
}

// The x with erf(x) = y, given also 1 - |y|, of which the smaller is exact.
__HEDDLE_MATH float inverse_error(float y, float gap) {
  float complement = gap < 0.5f ? fma(gap, abs(y), gap) : fma(-y, y, 1.0f);
  if (complement > erfinv_tail_start) return copysign(fma(erfinv_excess(complement), y, y), y);
  return copysign(gap == 0 ? Format<float>::infinity : far_erfinv(-hardware_log2(complement)), y);
}

// The double inverses take one step of Halley's method from there. This is for |y| <= 0.8.
__HEDDLE_MATH double central_erfinv(double y) {
  double x = fma(double(erfinv_excess(fma(-float(y), float(y), 1.0f))), y, y);
  double step = fma(erf_polynomial(x * x), x, x - y) * half_root_pi * exp(x * x);
  return fma(fma(x, step, -1.0), step, x);
}

// For y < 0.2 it works on log(erfc(x)), which is nearly a parabola.
__HEDDLE_MATH double tail_erfcinv(double y) {
  if (!(y > 0)) return y == 0 ? Format<double>::infinity : Format<double>::nan;
  Pair<double> wanted = fine_log(y);
  float gap = float(y), complement = gap * (2 - gap);
  double x = complement > erfinv_tail_start
                 ? fma(erfinv_excess(complement), 1 - gap, 1 - gap)
                 : far_erfinv(float(wanted.high * -Format<double>::log2e) - normal_log2(2 - gap));
  double scaled = positive_erfcx(x), slope = scaled * half_root_pi;
  double step = ((log(scaled) - fma(x, x, wanted.high)) - wanted.low) * slope;
  return fma(fma(fma(reciprocal(slope), -0.5, x), step, 1.0), step, x);
}

__HEDDLE_MATH double inverse_error(double y, double gap) {
  return copysign(gap >= 0.2 ? central_erfinv(y) : tail_erfcinv(gap), y);
}

template <class T> __HEDDLE_MATH T erfinv(T y) { return inverse_error(y, 1 - abs(y)); }
template <class T> __HEDDLE_MATH T erfcinv(T y) { return inverse_error(1 - y, y > 1 ? 2 - y : y); }
template <class T> __HEDDLE_MATH T normcdfinv(T y) {
  return fma(erfcinv(2 * y), T(-1.4142135623730951), T(0));
}

} // namespace __heddle_math
