// The math functions under their C, C++ and CUDA names, for the device pass.
#pragma once
#include <heddle/math/bessel.h>
#include <heddle/math/error_function.h>
#include <heddle/math/exact.h>
#include <heddle/math/gamma.h>
#include <heddle/math/hyperbolic.h>
#include <heddle/math/roots.h>
#include <heddle/math/trigonometry.h>
#include <heddle/math_basic.h>

// --use_fast_math replaces these float functions by the hardware's approximations.
#ifdef __USE_FAST_MATH__
#define __HEDDLE_FAST(name) __##name##f
#else
#define __HEDDLE_FAST(name) __heddle_math::name
#endif

#define __HEDDLE_UNARY_AS(name, of_float, of_double)                                               \
  __HEDDLE_MATH float name##f(float x) { return of_float; }                                        \
  __HEDDLE_MATH double name(double x) { return of_double; }                                        \
  __HEDDLE_MATH_1(__HEDDLE_MATH, name)
#define __HEDDLE_UNARY(name) __HEDDLE_UNARY_AS(name, __heddle_math::name(x), __heddle_math::name(x))
#define __HEDDLE_UNARY_FAST(name)                                                                  \
  __HEDDLE_UNARY_AS(name, __HEDDLE_FAST(name)(x), __heddle_math::name(x))
#define __HEDDLE_IN_DOUBLE(name, call)                                                             \
  __HEDDLE_UNARY_AS(name, float(__heddle_math::call), __heddle_math::call)
#define __HEDDLE_BINARY_AS(name, of_float, of_double)                                              \
  __HEDDLE_MATH float name##f(float x, float y) { return of_float; }                               \
  __HEDDLE_MATH double name(double x, double y) { return of_double; }                              \
  __HEDDLE_MATH_2(__HEDDLE_MATH, name)
#define __HEDDLE_BINARY(name)                                                                      \
  __HEDDLE_BINARY_AS(name, __heddle_math::name(x, y), __heddle_math::name(x, y))

__HEDDLE_UNARY_FAST(exp)
__HEDDLE_UNARY_FAST(exp10)
__HEDDLE_UNARY_FAST(log)
__HEDDLE_UNARY_FAST(log2)
__HEDDLE_UNARY_FAST(log10)
__HEDDLE_UNARY_FAST(sin)
__HEDDLE_UNARY_FAST(cos)
__HEDDLE_UNARY_FAST(tan)
__HEDDLE_UNARY_FAST(tanh)
__HEDDLE_UNARY(exp2)
__HEDDLE_UNARY(expm1)
__HEDDLE_UNARY(log1p)
__HEDDLE_UNARY(logb)
__HEDDLE_UNARY(sinpi)
__HEDDLE_UNARY(cospi)
__HEDDLE_UNARY(asin)
__HEDDLE_UNARY(acos)
__HEDDLE_UNARY(atan)
__HEDDLE_UNARY(sinh)
__HEDDLE_UNARY(cosh)
__HEDDLE_UNARY(asinh)
__HEDDLE_UNARY(acosh)
__HEDDLE_UNARY(atanh)
__HEDDLE_UNARY(cbrt)
__HEDDLE_UNARY(rcbrt)
__HEDDLE_UNARY(erf)
__HEDDLE_UNARY(erfc)
__HEDDLE_UNARY(erfcx)
__HEDDLE_UNARY(erfinv)
__HEDDLE_UNARY(erfcinv)
__HEDDLE_UNARY(normcdf)
__HEDDLE_UNARY(normcdfinv)
__HEDDLE_UNARY(round)
__HEDDLE_UNARY(tgamma)
__HEDDLE_UNARY(lgamma)
__HEDDLE_IN_DOUBLE(j0, bessel_j(0, x))
__HEDDLE_IN_DOUBLE(j1, bessel_j(1, x))
__HEDDLE_IN_DOUBLE(y0, bessel_y(0, x))
__HEDDLE_IN_DOUBLE(y1, bessel_y(1, x))
__HEDDLE_IN_DOUBLE(cyl_bessel_i0, bessel_i(0, x))
__HEDDLE_IN_DOUBLE(cyl_bessel_i1, bessel_i(1, x))
__HEDDLE_BINARY_AS(pow, __HEDDLE_FAST(pow)(x, y), __heddle_math::pow(x, y))
__HEDDLE_BINARY_AS(hypot, __heddle_math::length(false, x, y), __heddle_math::length(false, x, y))
__HEDDLE_BINARY_AS(rhypot, __heddle_math::length(true, x, y), __heddle_math::length(true, x, y))
__HEDDLE_BINARY(atan2)
__HEDDLE_BINARY(fmod)
__HEDDLE_BINARY(remainder)
__HEDDLE_BINARY(fdim)
__HEDDLE_BINARY(nextafter)

// Those with other signatures, given the type and what ends their names.
#define __HEDDLE_MATH_REST(T, f)                                                                   \
  __HEDDLE_MATH T ldexp##f(T x, int n) { return __heddle_math::ldexp(x, n); }                      \
  __HEDDLE_MATH T scalbn##f(T x, int n) { return __heddle_math::ldexp(x, n); }                     \
  __HEDDLE_MATH T scalbln##f(T x, long n) { return __heddle_math::ldexp(x, n); }                   \
  __HEDDLE_MATH T frexp##f(T x, int *n) { return __heddle_math::frexp(x, n); }                     \
  __HEDDLE_MATH T modf##f(T x, T *whole) { return __heddle_math::modf(x, whole); }                 \
  __HEDDLE_MATH T remquo##f(T x, T y, int *q) { return __heddle_math::remquo(x, y, q); }           \
  __HEDDLE_MATH int ilogb##f(T x) { return __heddle_math::ilogb(x); }                              \
  __HEDDLE_MATH long lround##f(T x) { return long(__heddle_math::round(x)); }                      \
  __HEDDLE_MATH long long llround##f(T x) { return (long long)__heddle_math::round(x); }           \
  __HEDDLE_MATH T jn##f(int n, T x) { return T(__heddle_math::jn(n, x)); }                         \
  __HEDDLE_MATH T yn##f(int n, T x) { return T(__heddle_math::yn(n, x)); }                         \
  __HEDDLE_MATH T norm##f(int n, const T *p) { return __heddle_math::norm(n, p, false); }          \
  __HEDDLE_MATH T rnorm##f(int n, const T *p) { return __heddle_math::norm(n, p, true); }          \
  __HEDDLE_MATH T norm3d##f(T x, T y, T z) { return __heddle_math::length(false, x, y, z); }       \
  __HEDDLE_MATH T rnorm3d##f(T x, T y, T z) { return __heddle_math::length(true, x, y, z); }       \
  __HEDDLE_MATH T norm4d##f(T x, T y, T z, T w) {                                                  \
    return __heddle_math::length(false, x, y, z, w);                                               \
  }                                                                                                \
  __HEDDLE_MATH T rnorm4d##f(T x, T y, T z, T w) {                                                 \
    return __heddle_math::length(true, x, y, z, w);                                                \
  }                                                                                                \
  __HEDDLE_MATH void sincos##f(T x, T *s, T *c) { __heddle_sincos(x, s, c); }                      \
  __HEDDLE_MATH void sincospi##f(T x, T *s, T *c) {                                                \
    __heddle_math::Point<T> point = __heddle_math::sincospi(x);                                    \
    *s = point.sine, *c = point.cosine;                                                            \
  }

template <class T> __HEDDLE_MATH void __heddle_sincos(T x, T *sine, T *cosine) {
  __heddle_math::Point<T> point = __heddle_math::sincos(x);
  *sine = point.sine, *cosine = point.cosine;
}
#ifdef __USE_FAST_MATH__
__HEDDLE_MATH void __heddle_sincos(float x, float *sine, float *cosine) {
  __sincosf(x, sine, cosine);
}
#endif

__HEDDLE_MATH_REST(float, f)
__HEDDLE_MATH_REST(float, )
__HEDDLE_MATH_REST(double, )

#define __HEDDLE_OF_INTEGER(name, parameters, arguments)                                           \
  template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0>                        \
  __HEDDLE_MATH auto name parameters {                                                             \
    return name arguments;                                                                         \
  }
__HEDDLE_OF_INTEGER(ldexp, (T x, int n), (double(x), n))
__HEDDLE_OF_INTEGER(scalbn, (T x, int n), (double(x), n))
__HEDDLE_OF_INTEGER(frexp, (T x, int *n), (double(x), n))
__HEDDLE_OF_INTEGER(ilogb, (T x), (double(x)))
__HEDDLE_OF_INTEGER(lround, (T x), (double(x)))
__HEDDLE_OF_INTEGER(llround, (T x), (double(x)))

__HEDDLE_MATH float nanf(const char *tag) { return __builtin_nanf(tag); }
__HEDDLE_MATH double nan(const char *tag) { return __builtin_nan(tag); }
__HEDDLE_MATH float hypot(float x, float y, float z) { return norm3df(x, y, z); }
__HEDDLE_MATH double hypot(double x, double y, double z) { return norm3d(x, y, z); }
__HEDDLE_MATH float __frsqrt_rn(float x) { return float(rsqrt(double(x))); }
