// What the host's side of a generated program needs. This text is only ever copied into one.
#include <stdlib.h>
#include <string.h>
#include <tgmath.h>

// Define both of these to send the commands somewhere other than the accelerator.
#ifndef GEMMINI_ISSUE
#define GEMMINI_ISSUE(port, funct, rs1, rs2)                                                       \
  __asm__ volatile(".insn r 0x7b, 3, %0, x0, %1, %2"                                               \
                   :                                                                               \
                   : "i"(funct), "r"((uint64_t)(rs1)), "r"((uint64_t)(rs2)))
#define GEMMINI_FENCE() __asm__ volatile("fence" ::: "memory")
#endif

// Integers are unsigned, and 16-bit floats are held as their bits.
typedef uint8_t i1, i8;
typedef uint16_t i16, f16, bf16;
typedef uint32_t i32;
typedef uint64_t i64;
typedef float f32;
typedef double f64;

#define AT(Type, address) (((struct __attribute__((may_alias)) { Type value; } *)(address))->value)
#define BITCAST(From, To, value) (((union { From from; To to; }){value}).to)

static inline double from_narrow(uint16_t bits, int fraction_bits) {
  int top = 0x7fff >> fraction_bits, exponent = (bits & 0x7fff) >> fraction_bits;
  int one = 1 << fraction_bits, fraction = bits % one, unit = -top / 2 - fraction_bits;
  double magnitude = exponent == top ? (fraction ? NAN : INFINITY)
                     : exponent      ? ldexp(one + fraction, exponent + unit)
                                     : ldexp(fraction, 1 + unit);
  return bits >> 15 ? -magnitude : magnitude;
}

static inline uint16_t to_narrow(double value, int fraction_bits) {
  int top = 0x7fff >> fraction_bits, bias = top / 2, sign = signbit(value) ? 0x8000 : 0;
  if (isnan(value)) return 0x7fff;
  if (fabs(value) >= ldexp(2, bias)) return sign | top << fraction_bits;
  int exponent = fabs(value) < ldexp(1, 1 - bias) ? 1 - bias : ilogb(value);
  int units = (int)rint(ldexp(fabs(value), fraction_bits - exponent));
  return sign | (((exponent + bias - 1) << fraction_bits) + units);
}

static inline float flush(float x) { return fpclassify(x) == FP_SUBNORMAL ? x * 0 : x; }

static inline uint64_t to_integer(double whole, int bits, int is_signed, uint64_t for_nan) {
  uint64_t most = UINT64_MAX >> (64 - bits + is_signed);
  if (isnan(whole)) return for_nan;
  if (whole >= ldexp(1, bits - is_signed)) return most;
  if (!is_signed) return whole > 0 ? (uint64_t)whole : 0;
  return whole < -ldexp(1, bits - 1) ? ~most : (uint64_t)(int64_t)whole;
}

// Equal is 1, greater 2, less 4 and unordered 8.
#define OUTCOME(a, b) ((a) == (b) ? 1 : (a) > (b) ? 2 : (a) < (b) ? 4 : 8)
