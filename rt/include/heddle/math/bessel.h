// Bessel functions. The float versions round these. Small arguments take the power series, in
// pairs because its terms cancel, and large ones Hankel's asymptotic series.
#pragma once
#include <heddle/math/exponential.h>
#include <heddle/math/trigonometry.h>

namespace __heddle_math {

constexpr double bessel_series_limit = 20;

struct BesselSeries {
  Pair<double> sum;      // J(x), or I(x)
  Pair<double> weighted; // each term k times the mean of the harmonic numbers k and k + order
};

// `sign` is -1 for J and 1 for I; the order is 0 or 1.
__HEDDLE_MATH BesselSeries bessel_series(int order, double x, double sign) {
  Pair<double> one = {1, 0}, term = {order ? x / 2 : 1, 0}, harmonic = {order / 2.0, 0};
  Pair<double> ratio = exact_product(x / 2, sign * x / 2);
  BesselSeries series = {term, term * harmonic};
  for (double k = 1; abs(term.high) > 0x1p-90 * abs(series.sum.high) && k < 64; k++) {
    term = term * ratio / (k * (k + order));
    harmonic = harmonic + one * (k + order / 2.0) / (k * (k + order));
    series = {series.sum + term, series.weighted + term * harmonic};
  }
  return series;
}

// The sums of the even and of the odd terms; `sign` is as above.
__HEDDLE_MATH Point<double> hankel_sums(int order, double x, double sign) {
  double sums[2] = {0, 0}, term = 1, eighth = divide(0.125, x);
  for (double k = 1; abs(term) > 0x1p-56 && k < 40; k += 2) {
    term *= divide(4 * order - (2 * k - 1) * (2 * k - 1), k) * eighth;
    sums[1] += term;
    term *= divide(4 * order - (2 * k + 1) * (2 * k + 1), k + 1) * eighth * sign;
    sums[0] += term;
  }
  return {sums[1], 1 + sums[0]};
}

// J for 0 further quarter turns of phase, and Y for -1.
__HEDDLE_MATH double bessel_wave(int order, double x, int quarters) {
  if (x == Format<double>::infinity) return 0;
  Point<double> sums = hankel_sums(order, x, -1), at_x = sincos(x);
  Point<double> phase = {at_x.sine - at_x.cosine, at_x.sine + at_x.cosine};
  quarters -= order;
  double wave =
      sums.cosine * turned_sine(phase, quarters + 1) - sums.sine * turned_sine(phase, quarters);
  return divide(wave * 0.56418958354775629, sqrt(x));
}

__HEDDLE_MATH double bessel_j(int order, double x) {
  double value = abs(x) < bessel_series_limit ? bessel_series(order, abs(x), -1).sum.high
                                              : bessel_wave(order, abs(x), 0);
  return order && bits_of(x) < 0 ? -value : value;
}

__HEDDLE_MATH double bessel_y(int order, double x) {
  if (!(x > 0)) return x == 0 ? -Format<double>::infinity : Format<double>::nan;
  if (x >= bessel_series_limit) return bessel_wave(order, x, -1);
  constexpr Pair<double> two_over_pi = {0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55};
  if (order && x < 0x1p-60) return divide(-two_over_pi.high, x);
  constexpr Pair<double> euler = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58};
  BesselSeries series = bessel_series(order, x, -1);
  Pair<double> factor =
      fine_log(x) + euler + Pair<double>{-Format<double>::ln2, -Format<double>::ln2_2};
  Pair<double> value =
      (factor * series.sum + -series.weighted + Pair<double>{-1.0 * order, 0} / max(x, 0x1p-60)) *
      two_over_pi;
  return value.high + value.low;
}

__HEDDLE_MATH double bessel_i(int order, double x) {
  double size = abs(x), value;
  if (size < bessel_series_limit) {
    value = bessel_series(order, size, 1).sum.high;
  } else {
    Point<double> sums = hankel_sums(order, size, 1);
    value =
        scaled_exp(size, 0.0, divide((sums.cosine - sums.sine) * 0.39894228040143268, sqrt(size)));
  }
  return order ? copysign(value, x) : value;
}

// Upward from orders 0 and 1, which is stable for Y, and for J while the order is below x.
__HEDDLE_MATH double bessel_upward(int order, double x, double previous, double current) {
  for (int k = 1; k < order && is_finite(current); k++) {
    double next = fma(divide(2.0 * k, x), current, -previous);
    previous = current;
    current = next;
  }
  return order ? current : previous;
}

__HEDDLE_MATH double yn(int order, double x) {
  return order < 0 ? Format<double>::nan : bessel_upward(order, x, bessel_y(0, x), bessel_y(1, x));
}

// Above order x, the ratios of successive J come from their continued fraction.
__HEDDLE_MATH double jn(int order, double x) {
  if (order < 0) return Format<double>::nan;
  double size = abs(x);
  int start = size < order ? int(size) : order;
  double value = bessel_upward(start, size, bessel_j(0, size), bessel_j(1, size)), ratio = 0;
  for (double k = order + 20 + trunc(4 * sqrt(double(order))); start < order && k > start; k--) {
    ratio = divide(size, fma(-size, ratio, 2 * k));
    if (k <= order) value *= ratio;
  }
  return order & 1 && bits_of(x) < 0 ? -value : value;
}

} // namespace __heddle_math
