// The circular functions and their inverses.
#pragma once
#include <heddle/math/polynomials.h>

namespace __heddle_math {

// An angle as quarter turns, and what is left: at most an eighth of a turn either way.
template <class T> struct Angle {
  T rest;
  int quarters;
};

// 64 bits of 2/pi from that many after the point, with zeros before it.
__HEDDLE_MATH unsigned long long two_over_pi_bits(int start) {
  static const unsigned long long words[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  int index = (start >> 6) + 1, shift = start & 63;
  return words[index] << shift | words[index + 1] >> 1 >> (63 - shift);
}

// Payne and Hanek's reduction. Earlier bits of 2/pi only add whole turns, so the product starts at
// the two bits that count quarters. No double is within 2^-62 of a quarter, so 126 more are enough.
__HEDDLE_MATH Angle<double> reduce_huge(double x) {
  using Word = unsigned long long;
  if (!is_finite(x)) return {x - x, 0};
  Word digits = (bits_of(x) & 0xfffffffffffff) | 0x10000000000000, high = 0, low = 0, carry = 0;
  int start = exponent_of(abs(x)) - 54;
#pragma unroll 1
  for (int offset = 128; offset >= 0; offset -= 64) {
    Word factor = two_over_pi_bits(start + offset);
    low = high;
    high = digits * factor + carry;
    carry = high_product(digits, factor) + (high < carry);
  }
  int quarters = int(((high >> 61) + 1) >> 1);
  Word sign = (long long)(high << 2) >> 63;
  high = (high << 2 | low >> 62) ^ sign;
  low = low << 2 ^ sign;
  int zeros = leading_zeros(high | 1);
  high = high << zeros | low >> 1 >> (63 - zeros);
  Pair<double> fraction = {double(high & -2048), double(unsigned(high & 2047))};
  Pair<double> rest = fraction * Pair<double>{Format<double>::half_pi, Format<double>::half_pi_2};
  double size = (rest.high + rest.low) * two_to<double>(-64 - zeros);
  return {(sign != 0) != (x < 0) ? -size : size, x < 0 ? -quarters : quarters};
}

__device__ unsigned shifted_left(unsigned low, unsigned high, unsigned count) __HEDDLE_OP("fshl");

// No float is within 2^-30 of a quarter, so 96 bits of 2/pi are enough, and take few registers.
__HEDDLE_MATH Angle<float> reduce_huge(float x) {
  static const unsigned words[] = {0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                   0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
  unsigned digits = (bits_of(x) & 0x7fffff) | 0x800000, start = exponent_of(abs(x)) + 7;
  const unsigned *word = words + start / 32;
  unsigned long long wide = digits;
  unsigned long long turns = wide * shifted_left(word[2], word[1], start) +
                             (wide * shifted_left(word[3], word[2], start) >> 32) +
                             (wide * shifted_left(word[1], word[0], start) << 32);
  if (x < 0) turns = -turns;
  double rest = double((long long)(turns << 2)) * (Format<double>::half_pi * 0x1p-64);
  return {fma(x, 0.0f, float(rest)), int(((turns >> 61) + 1) >> 1)};
}

template <class T> __HEDDLE_MATH Angle<T> reduce(T x) {
  using F = Format<T>;
  if (abs(x) > T(sizeof(T) == 4 ? 0x1p16 : 0x1p30)) return reduce_huge(x);
  T shifted = fma(x, T(0.63661977236758134), F::rounder), whole = shifted - F::rounder;
  T rest = fma(whole, -F::half_pi_3, fma(whole, -F::half_pi_2, fma(whole, -F::half_pi, x)));
  return {rest, int(bits_of(shifted) & 3)};
}

template <class T> struct Point { T sine, cosine; };

// The sine of a further number of quarter turns.
template <class T> __HEDDLE_MATH T turned_sine(Point<T> point, int quarters) {
  T value = quarters & 1 ? point.cosine : point.sine;
  return quarters & 2 ? -value : value;
}

template <class T> __HEDDLE_MATH Point<T> sincos(T x) {
  Angle<T> angle = reduce(x);
  T square = angle.rest * angle.rest;
  Point<T> point = {fma(sin_polynomial(square) * square, angle.rest, angle.rest),
                    fma(fma(cos_polynomial(square), square, T(-0.5)), square, T(1))};
  return {x == 0 ? x : turned_sine(point, angle.quarters), turned_sine(point, angle.quarters + 1)};
}

template <class T> __HEDDLE_MATH T sin(T x) { return sincos(x).sine; }
template <class T> __HEDDLE_MATH T cos(T x) { return sincos(x).cosine; }

template <class T> __HEDDLE_MATH T tan(T x) {
  Angle<T> angle = reduce(x);
  T square = angle.rest * angle.rest;
  Pair<T> value = ordered_sum(angle.rest, mul(tan_polynomial(square) * square, angle.rest));
  if (!(angle.quarters & 1)) return x == 0 ? x : value.high;
  T guess = -reciprocal(value.high);
  return fma(fma(guess, value.low, fma(guess, value.high, T(1))), guess, guess);
}

template <class T> __HEDDLE_MATH Point<T> sincospi(T x) {
  using F = Format<T>;
  T within_turn = fma(rint(x * T(0.5)), T(-2), x), halves = rint(2 * within_turn);
  T rest = fma(halves, T(-0.5), within_turn), square = rest * rest;
  Point<T> point = {
      fma(rest, 2 * F::half_pi, rest * fma(sinpi_polynomial(square), square, 2 * F::half_pi_2)),
      fma(cospi_polynomial(square), square, T(1))};
  T sine = turned_sine(point, int(halves));
  return {sine == 0 ? copysign(T(0), x) : sine, turned_sine(point, int(halves) + 1) + 0};
}

template <class T> __HEDDLE_MATH T sinpi(T x) { return sincospi(x).sine; }
template <class T> __HEDDLE_MATH T cospi(T x) { return sincospi(x).cosine; }

// quarters * pi / 2 - angle, for a constant one or two quarters.
template <class T> __HEDDLE_MATH T complement(T quarters, T angle) {
  return mul(quarters, Format<T>::half_pi) + (mul(quarters, Format<T>::half_pi_2) - angle);
}

// asin(x) if |x| is small, and otherwise half of acos(|x|).
template <class T> __HEDDLE_MATH T folded_asin(T x, bool is_small) {
  T gap = fma(abs(x), T(-0.5), T(0.5)), root = near_sqrt(gap);
  T square = is_small ? x * x : gap, side = is_small ? x : root;
  return fma(asin_polynomial(square) * square, side, side);
}

template <class T> __HEDDLE_MATH T asin(T x) {
  bool is_small = abs(x) < T(0.6);
  T angle = folded_asin(x, is_small), large = complement(T(1), 2 * angle);
  return copysign(is_small ? angle : large, x);
}

template <class T> __HEDDLE_MATH T acos(T x) {
  bool is_small = abs(x) < T(0.6);
  T angle = folded_asin(x, is_small), twice = 2 * angle;
  T small = complement(T(1), angle), negative = complement(T(2), twice);
  T large = x > 0 ? twice : negative;
  return is_small ? small : large;
}

template <class T> __HEDDLE_MATH T small_atan(T x) {
  T square = x * x;
  return fma(atan_polynomial(square) * square, x, x);
}

template <class T> __HEDDLE_MATH T atan(T x) {
  bool is_steep = abs(x) > 1;
  T angle = small_atan(is_steep ? reciprocal(min(abs(x), T(0x1p100))) : abs(x));
  return copysign(is_steep ? complement(T(1), angle) : angle, x);
}

template <class T> __HEDDLE_MATH T atan2(T y, T x) {
  T smaller = min(abs(x), abs(y)), larger = max(abs(x), abs(y));
  T angle = small_atan(smaller == larger ? T(larger != 0) : divide(smaller, larger));
  bool is_left = bits_of(x) < 0;
  if (abs(y) > abs(x))
    angle = complement(T(1), is_left ? -angle : angle);
  else if (is_left)
    angle = complement(T(2), angle);
  return x != x || y != y ? x + y : copysign(angle, y);
}

} // namespace __heddle_math
