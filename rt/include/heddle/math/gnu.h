// GNU's __builtin_ spellings of the math functions.
#pragma once
#include <heddle/math/library.h>

#define __HEDDLE_GNU(name, ...)                                                                    \
  template <class... T> __VA_ARGS__ auto __builtin_##name(T... args) { return ::name(args...); }
// The name without an f is the double function, whatever it is given.
#define __HEDDLE_GNU_PAIR(name, specifier)                                                         \
  __HEDDLE_GNU(name##f, specifier)                                                                 \
  template <class... T> specifier auto __builtin_##name(double x, T... rest) {                     \
    return ::name(x, rest...);                                                                     \
  }
#define __HEDDLE_GNU_FOLDED(name) __HEDDLE_GNU_PAIR(name, constexpr)
#define __HEDDLE_GNU_CALLED(name) __HEDDLE_GNU_PAIR(name, __device__)

__HEDDLE_GNU(isnan, constexpr) __HEDDLE_GNU(isinf, constexpr) __HEDDLE_GNU(isfinite, constexpr)
__HEDDLE_GNU(isnormal, constexpr) __HEDDLE_GNU(signbit, constexpr) __HEDDLE_GNU(abs, constexpr)
__HEDDLE_GNU(labs, constexpr) __HEDDLE_GNU(llabs, constexpr)
__HEDDLE_GNU_FOLDED(sqrt) __HEDDLE_GNU_FOLDED(fabs) __HEDDLE_GNU_FOLDED(floor)
__HEDDLE_GNU_FOLDED(ceil) __HEDDLE_GNU_FOLDED(trunc) __HEDDLE_GNU_FOLDED(rint)
__HEDDLE_GNU_FOLDED(nearbyint) __HEDDLE_GNU_FOLDED(lrint) __HEDDLE_GNU_FOLDED(llrint)
__HEDDLE_GNU_FOLDED(fmin) __HEDDLE_GNU_FOLDED(fmax) __HEDDLE_GNU_FOLDED(copysign)
__HEDDLE_GNU_FOLDED(fma)
__HEDDLE_GNU_CALLED(exp) __HEDDLE_GNU_CALLED(exp2) __HEDDLE_GNU_CALLED(expm1)
__HEDDLE_GNU_CALLED(log) __HEDDLE_GNU_CALLED(log2) __HEDDLE_GNU_CALLED(log10)
__HEDDLE_GNU_CALLED(log1p) __HEDDLE_GNU_CALLED(logb) __HEDDLE_GNU_CALLED(ilogb)
__HEDDLE_GNU_CALLED(sin) __HEDDLE_GNU_CALLED(cos) __HEDDLE_GNU_CALLED(tan) __HEDDLE_GNU_CALLED(asin)
__HEDDLE_GNU_CALLED(acos) __HEDDLE_GNU_CALLED(atan) __HEDDLE_GNU_CALLED(atan2)
__HEDDLE_GNU_CALLED(sinh) __HEDDLE_GNU_CALLED(cosh) __HEDDLE_GNU_CALLED(tanh)
__HEDDLE_GNU_CALLED(asinh) __HEDDLE_GNU_CALLED(acosh) __HEDDLE_GNU_CALLED(atanh)
__HEDDLE_GNU_CALLED(cbrt) __HEDDLE_GNU_CALLED(hypot) __HEDDLE_GNU_CALLED(pow)
__HEDDLE_GNU_CALLED(erf) __HEDDLE_GNU_CALLED(erfc) __HEDDLE_GNU_CALLED(tgamma)
__HEDDLE_GNU_CALLED(lgamma) __HEDDLE_GNU_CALLED(round) __HEDDLE_GNU_CALLED(lround)
__HEDDLE_GNU_CALLED(llround) __HEDDLE_GNU_CALLED(fmod) __HEDDLE_GNU_CALLED(remainder)
__HEDDLE_GNU_CALLED(remquo) __HEDDLE_GNU_CALLED(fdim) __HEDDLE_GNU_CALLED(nextafter)
__HEDDLE_GNU_CALLED(ldexp) __HEDDLE_GNU_CALLED(scalbn) __HEDDLE_GNU_CALLED(scalbln)
__HEDDLE_GNU_CALLED(frexp) __HEDDLE_GNU_CALLED(modf)

template <class T>
constexpr int __builtin_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
  return isnan(x) ? nan : isinf(x) ? infinite : isnormal(x) ? normal : x == 0 ? zero : subnormal;
}
