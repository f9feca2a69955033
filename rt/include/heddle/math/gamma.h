// The gamma function and its logarithm. The float versions round these.
#pragma once
#include <heddle/math/exponential.h>
#include <heddle/math/trigonometry.h>

namespace __heddle_math {

// Stirling's series for lgamma(x), from x = 8 until it overflows.
__HEDDLE_MATH Pair<double> stirling(double x) {
  double inverse = reciprocal(x), tail = stirling_polynomial(inverse * inverse) * inverse;
  Pair<double> logarithm = fine_log(x),
               half_log_2pi = {0x1.d67f1c864beb5p-1, tail - 0x1.65b5a1b7ff5dfp-55};
  return (logarithm + Pair<double>{-1, 0}) * x + logarithm * -0.5 + half_log_2pi;
}

// For |x| < 8, from the nearest point to 1 by gamma(x + 1) = x gamma(x).
__HEDDLE_MATH double small_gamma(double x) {
  double whole = rint(x), rest = x - whole, inverse = fma(rgamma_polynomial(rest), rest, 1.0);
  Pair<double> product = {1, 0};
  for (double factor = whole > 0 ? x - 1 : x, left = abs(whole - 1); left > 0; left -= 1) {
    product = product * factor;
    factor += whole > 0 ? -1 : 1;
  }
  if (whole > 0) return divide(product.high + product.low, inverse);
  return divide(1.0, fma(product.high, inverse, product.low * inverse));
}

// gamma(x) gamma(-x) is -pi over this.
__HEDDLE_MATH double reflection(double x) { return x * sinpi(x); }

__HEDDLE_MATH double tgamma(double x) {
  constexpr double pi = 2 * Format<double>::half_pi;
  if (x == 0) return divide(1.0, x);
  if (x != x || (x < 0 && trunc(x) == x)) return Format<double>::nan;
  if (abs(x) < 8) return small_gamma(x);
  Pair<double> logarithm = stirling(min(abs(x), 200.0));
  if (x < 0) logarithm = -logarithm;
  return scaled_exp(logarithm.high, logarithm.low, x < 0 ? divide(-pi, reflection(x)) : 1.0);
}

__HEDDLE_MATH double positive_lgamma(double x) {
  if (x < 0.5) return fma(lgamma1_polynomial(x), x, -log(x));
  if (x < 1.5) return fma(lgamma1_polynomial(x - 1), x - 1, 0.0);
  if (x > 0x1p1000) return x * (log(x) - 1);
  if (x >= 8) return stirling(x).high;
  double product = 1;
  while (x > 2.5) product *= x -= 1;
  return fma(lgamma2_polynomial(x - 2), x - 2, log(product));
}

__HEDDLE_MATH double lgamma(double x) {
  if (!is_finite(x)) return abs(x);
  if (x <= 0 && trunc(x) == x) return Format<double>::infinity;
  if (x < -0x1p-60 && x > -8) return log(abs(small_gamma(x)));
  double positive = positive_lgamma(abs(x));
  return x > -1 ? positive
                : log(divide(2 * Format<double>::half_pi, abs(reflection(x)))) - positive;
}

} // namespace __heddle_math
