// The math functions in 128-bit precision, through MPFR. Host code only.
#pragma once
#ifndef __CUDA_ARCH__
#include <mpfr.h>

#include <cmath>

struct Big {
  mpfr_t value;
  Big(double x = 0) { mpfr_init2(value, 128), mpfr_set_d(value, x, MPFR_RNDN); }
  Big(const Big &other) : Big() { *this = other; }
  Big &operator=(const Big &other) { return mpfr_set(value, other.value, MPFR_RNDN), *this; }
  ~Big() { mpfr_clear(value); }
};

using Reference = Big (*)(const Big &, const Big &);

namespace exact {

// A function of one argument takes a second and ignores it, so that all have one type.
#define OF_ONE(name)                                                                               \
  inline Big name(const Big &x, const Big & = 0) {                                                 \
    Big result;                                                                                    \
    mpfr_##name(result.value, x.value, MPFR_RNDN);                                                 \
    return result;                                                                                 \
  }
#define OF_TWO(name, function)                                                                     \
  inline Big name(const Big &x, const Big &y) {                                                    \
    Big result;                                                                                    \
    function(result.value, x.value, y.value, MPFR_RNDN);                                           \
    return result;                                                                                 \
  }
OF_ONE(exp) OF_ONE(exp2) OF_ONE(exp10) OF_ONE(expm1) OF_ONE(log) OF_ONE(log2) OF_ONE(log10)
OF_ONE(log1p) OF_ONE(sqrt) OF_ONE(cbrt) OF_ONE(sin) OF_ONE(cos) OF_ONE(tan) OF_ONE(sinpi)
OF_ONE(cospi) OF_ONE(asin) OF_ONE(acos) OF_ONE(atan) OF_ONE(sinh) OF_ONE(cosh) OF_ONE(tanh)
OF_ONE(asinh) OF_ONE(acosh) OF_ONE(atanh) OF_ONE(erf) OF_ONE(erfc) OF_ONE(gamma) OF_ONE(j0)
OF_ONE(j1) OF_ONE(y0) OF_ONE(y1) OF_ONE(rint_round)
OF_TWO(operator+, mpfr_add) OF_TWO(operator-, mpfr_sub) OF_TWO(operator*, mpfr_mul)
OF_TWO(operator/, mpfr_div) OF_TWO(pow, mpfr_pow) OF_TWO(hypot, mpfr_hypot)
OF_TWO(atan2, mpfr_atan2) OF_TWO(fmod, mpfr_fmod) OF_TWO(remainder, mpfr_remainder)
OF_TWO(dim, mpfr_dim)

inline double near(const Big &x) { return mpfr_get_d(x.value, MPFR_RNDN); }
inline Big root_pi() { return sqrt(acos(-1)); }

inline Big inverse_root(const Big &x, const Big &) { return 1 / sqrt(x); }
inline Big inverse_cube_root(const Big &x, const Big &) { return 1 / cbrt(x); }
inline Big length3(const Big &x, const Big &y) { return hypot(hypot(x, y), y); }
inline Big length4(const Big &x, const Big &y) { return hypot(length3(x, y), y); }
inline Big inverse_length2(const Big &x, const Big &y) { return 1 / hypot(x, y); }
inline Big inverse_length3(const Big &x, const Big &y) { return 1 / length3(x, y); }
inline Big inverse_length4(const Big &x, const Big &y) { return 1 / length4(x, y); }
inline Big exponent(const Big &x, const Big &) { return std::logb(near(x)); }
inline Big times_two_to_64y(const Big &x, const Big &y) {
  return x * exp2(int(std::fmin(std::fmax(near(y) * 64, -4000), 4000)));
}

inline Big normal_cdf(const Big &x, const Big &) { return erfc(x / sqrt(2) * -1) / 2; }
inline Big scaled_erfc(const Big &x, const Big & = 0) {
  return near(x) > 1e6 ? (1 - 0.5 / (x * x)) / (x * root_pi()) : erfc(x) * exp(x * x);
}

// The x >= 0 with erf(x) = y, given also 1 - y, by Newton's method on log(erfc(x)).
inline Big solve_error(const Big &y, const Big &gap) {
  if (!(near(gap) > 0)) return near(gap) == 0 ? INFINITY : NAN;
  if (near(y) < 1e-12) return y * root_pi() / 2;
  Big x = sqrt(0 - log(gap)), step = 1;
  while (std::fabs(near(step / x)) > 1e-13) {
    Big tail = erfc(x);
    step = log(tail / gap) * tail * exp(x * x) * root_pi() / 2;
    x = x + step;
  }
  return x;
}

inline Big inverse_erf(const Big &y, const Big &) {
  return near(y) < 0 ? solve_error(0 - y, 1 + y) * -1 : solve_error(y, 1 - y);
}
inline Big inverse_erfc(const Big &y, const Big & = 0) {
  return near(y) > 1 ? solve_error(y - 1, 2 - y) * -1 : solve_error(1 - y, y);
}
inline Big inverse_normal_cdf(const Big &y, const Big &) {
  return 0 - inverse_erfc(2 * y) * sqrt(2);
}

inline Big log_gamma(const Big &x, const Big &) {
  Big result;
  int sign;
  mpfr_lgamma(result.value, &sign, x.value, MPFR_RNDN);
  return result;
}

template <auto bessel> Big of_order_7(const Big &x, const Big &) {
  Big result;
  bessel(result.value, 7, x.value, MPFR_RNDN);
  return result;
}
constexpr Reference j7 = of_order_7<mpfr_jn>, y7 = of_order_7<mpfr_yn>;

template <int order> Big modified_bessel(const Big &x, const Big &) {
  if (std::fabs(near(x)) > 800) return order ? near(x) * INFINITY : INFINITY;
  Big term = order ? x / 2 : 1, sum = term;
  for (int k = 1; near(term / sum) > 1e-30; k++)
    sum = sum + (term = term * x * x / (4 * k * (k + order)));
  return sum;
}

} // namespace exact
#endif
