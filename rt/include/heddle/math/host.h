// The math functions that CUDA adds to C's, for host code. They are templates so that they cost
// nothing until used, and give way to a C library that has its own.
#pragma once
#include <math.h>

template <class = void> long double __heddle_sinpi(long double x) {
  const long double rest = remainderl(x, 2),
                    folded = fabsl(rest) > 0.5L ? copysignl(1, rest) - rest : rest;
  return folded == 0 ? copysignl(0, x) : sinl(folded * 3.14159265358979323846L);
}

template <class = void> long double __heddle_cospi(long double x) {
  return __heddle_sinpi(0.5L - fabsl(remainderl(x, 2)));
}

template <class = void> long double __heddle_erfcx(long double x) {
  const long double s = 0.5L / (x * x);
  return x > 100 ? (1 - s * (1 - 3 * s * (1 - 5 * s * (1 - 7 * s)))) / (x * 1.77245385090551602730L)
                 : erfcl(x) * expl(x * x);
}

// The x with erf(x) = y, given also 1 - |y|, by Newton's method on log(erfc(x)).
template <class = void> long double __heddle_erfinv(long double y, long double gap) {
  if (!(gap > 0)) return gap == 0 ? copysignl(INFINITY, y) : NAN;
  const long double wanted = gap > 0.5L ? log1pl(-fabsl(y)) : logl(gap);
  long double x = gap > 0.5L ? fabsl(y) : sqrtl(-wanted);
  for (int i = 0; i < 8; i++)
    x += ((x < 0.5L ? log1pl(-erfl(x)) : logl(erfcl(x))) - wanted) * __heddle_erfcx(x) *
         0.88622692545275801365L;
  return copysignl(x, y);
}

template <class = void> long double __heddle_erfcinv(long double y) {
  return __heddle_erfinv(1 - y, y > 1 ? 2 - y : y);
}

template <class T> struct __heddle_if_float {};
template <> struct __heddle_if_float<float> { typedef float type; };

#define __HEDDLE_HOST_MATH(name, ...)                                                              \
  template <class = void> double name(double argument) {                                           \
    const long double x = argument;                                                                \
    return double(__VA_ARGS__);                                                                    \
  }                                                                                                \
  template <class = void> float name##f(float x) { return float(name(double(x))); }                \
  template <class T> typename __heddle_if_float<T>::type name(T x) { return name##f(x); }
__HEDDLE_HOST_MATH(rsqrt, 1 / sqrtl(x))
__HEDDLE_HOST_MATH(rcbrt, 1 / cbrtl(x))
__HEDDLE_HOST_MATH(sinpi, __heddle_sinpi(x))
__HEDDLE_HOST_MATH(cospi, __heddle_cospi(x))
__HEDDLE_HOST_MATH(erfcx, __heddle_erfcx(x))
__HEDDLE_HOST_MATH(erfinv, __heddle_erfinv(x, 1 - fabsl(x)))
__HEDDLE_HOST_MATH(erfcinv, __heddle_erfcinv(x))
__HEDDLE_HOST_MATH(normcdf, erfcl(x * -0.70710678118654752440L) / 2)
__HEDDLE_HOST_MATH(normcdfinv, 0 - __heddle_erfcinv(2 * x) * 1.41421356237309504880L)

template <class T> void sincospi(double x, T *sine, T *cosine) {
  *sine = T(sinpi(x)), *cosine = T(cospi(x));
}
template <class = void> void sincospif(float x, float *sine, float *cosine) {
  sincospi(x, sine, cosine);
}
