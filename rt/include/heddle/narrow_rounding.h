// Conversions to and from small float formats in integer arithmetic, for the host and for formats
// that a GPU has no instruction for.
#pragma once
#include <host_defines.h>

enum __heddle_rounding { __heddle_rn, __heddle_rz, __heddle_rd, __heddle_ru };

// The magnitude of a finite number, given as bits of a format with `Fraction` bits and that bias,
// as bits of the narrower format. The caller checks the result for overflow.
template <int Fraction, int Bias, class Bits>
__host__ __device__ inline Bits __heddle_narrow_magnitude(Bits bits, int fraction, int bias,
                                                          __heddle_rounding mode) {
  const Bits one = 1, magnitude = bits << 1 >> 1;
  const int exponent = int(magnitude >> Fraction);
  const Bits digits = (magnitude & ((one << Fraction) - 1)) | (exponent ? one << Fraction : 0);
  const int below_normal = Bias - bias + 1 - (exponent ? exponent : 1);
  int shift = Fraction - fraction + (below_normal > 0 ? below_normal : 0);
  if (shift > Fraction + 2) shift = Fraction + 2;
  const Bits dropped = (one << shift) - 1;
  const Bits carry = mode == __heddle_rn ? dropped / 2 + (digits >> shift & 1)
                     : mode == (bits == magnitude ? __heddle_ru : __heddle_rd) ? dropped
                                                                               : 0;
  return (Bits(below_normal < 0 ? -below_normal : 0) << fraction) + ((digits + carry) >> shift);
}

// To a 16-bit IEEE format.
__host__ __device__ inline unsigned short __heddle_narrow(double value, int fraction,
                                                          __heddle_rounding mode) {
  const unsigned long long bits = __builtin_bit_cast(unsigned long long, value);
  const unsigned infinity = 0x7fff >> fraction << fraction, sign = bits >> 63 << 15;
  if (value != value) return 0x7fff;
  if (value - value != 0) return sign | infinity;
  const unsigned long long magnitude =
      __heddle_narrow_magnitude<52, 1023>(bits, fraction, 0x3fff >> fraction, mode);
  const unsigned largest =
      infinity - (mode != __heddle_rn && mode != (sign ? __heddle_rd : __heddle_ru));
  return sign | (magnitude < largest ? unsigned(magnitude) : largest);
}

// A finite magnitude of a format whose exponents are narrower than float's.
__host__ __device__ inline float __heddle_widen_magnitude(unsigned bits, int fraction, int bias) {
  if (bits >> fraction)
    return __builtin_bit_cast(float, (bits << (23 - fraction)) + ((127 - bias) << 23));
  return float(bits) * __builtin_bit_cast(float, (128 - bias - fraction) << 23);
}
