// The functions whose results are exact: taking numbers apart, rounding them, and remainders.
#pragma once
#include <heddle/math/arithmetic.h>

namespace __heddle_math {

#ifdef __HEDDLE_TARGET_AMDGCN__
template <class T> __HEDDLE_MATH int true_exponent(T x) { return exponent_past(x) - 1; }

template <class T> __HEDDLE_MATH T ldexp(T x, long exponent) {
  return scale(x, int(exponent) == exponent ? int(exponent) : exponent < 0 ? -4096 : 4096);
}

template <class T> __HEDDLE_MATH T frexp(T x, int *exponent) {
  *exponent = exponent_past(x);
  return mantissa_of(x);
}
#else
// The exponent of a finite number other than zero, subnormal or not.
template <class T> __HEDDLE_MATH int true_exponent(T x) {
  T size = abs(x);
  bool tiny = size < Format<T>::least_normal;
  return exponent_of(tiny ? size * Format<T>::two_to_digits : size) -
         (tiny ? Format<T>::fraction_bits + 1 : 0);
}

// Downward steps stop short of the subnormals, so that only the last one rounds.
template <class T> __HEDDLE_MATH T ldexp(T x, long exponent) {
  constexpr int up = Format<T>::bias, down = Format<T>::fraction_bits + 2 - up;
  int rest = exponent > 3 * up ? 3 * up : exponent < 3 * down ? 3 * down : int(exponent);
  for (int i = 0; i < 2; i++) {
    int step = rest > up ? up : rest <= -up ? down : 0;
    x = mul(x, two_to<T>(step));
    rest -= step;
  }
  return mul(x, two_to<T>(rest));
}

template <class T> __HEDDLE_MATH T frexp(T x, int *exponent) {
  *exponent = x != 0 && is_finite(x) ? true_exponent(x) + 1 : 0;
  return scale(x, -*exponent);
}
#endif

template <class T> __HEDDLE_MATH int ilogb(T x) {
  if (abs(x) == Format<T>::infinity) return 0x7fffffff;
  return abs(x) > 0 ? true_exponent(x) : -0x7fffffff - 1;
}

template <class T> __HEDDLE_MATH T logb(T x) {
  return x == 0 ? -Format<T>::infinity : is_finite(x) ? T(true_exponent(x)) : abs(x);
}

template <class T> __HEDDLE_MATH T modf(T x, T *whole) {
  *whole = trunc(x);
  return copysign(abs(x) == Format<T>::infinity ? T(0) : x - *whole, x);
}

// The largest number below one half carries exactly the halves and above over.
template <class T> __HEDDLE_MATH T round(T x) {
  return trunc(x + copysign(from_bits(bits_of(T(0.5)) - 1), x));
}

template <class T> __HEDDLE_MATH T fdim(T x, T y) { return x <= y ? T(0) : x - y; }

template <class T> __HEDDLE_MATH T nextafter(T x, T toward) {
  if (x != x || toward != toward) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return copysign(from_bits(typename Format<T>::Bits(1)), toward);
  return from_bits(bits_of(x) + ((x < toward) == (x > 0) ? 1 : -1));
}

// Long division of finite positive numbers, 20 bits at a time. Gives the quotient's low bits too.
template <class T> __HEDDLE_MATH T long_remainder(T x, T y, unsigned *low_bits) {
  *low_bits = 0;
  while (x >= y) {
    int shift = true_exponent(x) - true_exponent(y) - 20;
    T divisor = shift > 0 ? ldexp(y, shift) : y, digit = trunc(divide(x, divisor));
    x = fma(-digit, divisor, x);
    if (x < 0) x += divisor, digit -= 1;
    if (shift < 32) *low_bits += unsigned(digit) << (shift > 0 ? shift : 0);
  }
  return x;
}

template <class T> __HEDDLE_MATH T fmod(T x, T y) {
  if (!is_finite(x) || !(abs(y) > 0)) return Format<T>::nan;
  unsigned unused;
  return copysign(long_remainder(abs(x), abs(y), &unused), x);
}

template <class T> __HEDDLE_MATH T remquo(T x, T y, int *quotient_bits) {
  *quotient_bits = 0;
  if (!is_finite(x) || !(abs(y) > 0)) return Format<T>::nan;
  unsigned bits;
  T rest = long_remainder(abs(x), abs(y), &bits), twice = rest + rest;
  if (twice > abs(y) || (twice == abs(y) && bits & 1 && is_finite(y))) rest -= abs(y), bits++;
  *quotient_bits = (x < 0) != (y < 0) ? -int(bits & 7) : int(bits & 7);
  return bits_of(x) < 0 ? -rest : rest;
}

template <class T> __HEDDLE_MATH T remainder(T x, T y) {
  int unused;
  return remquo(x, y, &unused);
}

} // namespace __heddle_math
