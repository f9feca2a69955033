// What each vector operation computes in one lane, after the pseudo-code in AMD's ISA guides. Each
// definition becomes a loop over 32 lanes that the C compiler vectorises.
#include <math.h>
#include <stdlib.h>

#include "rt/sim/amdgcn/wave.h"

#define U(rows) ((rows)[0][i])
#define I(rows) ((int32_t)U(rows))
#define F(rows) sim_f32(U(rows))
#define Q(rows) ((rows)[0][i] | (uint64_t)(rows)[1][i] << 32)
#define D(rows) sim_f64(Q(rows))
#define EXTRA_BIT ALL((extra & lane_bits[i]) != 0)
#define HIGH(rows) ((rows)[1][i])
#define FTZ(rows) sim_flush_f32(F(rows))
#define U24(rows) (U(rows) & 0xffffff)
#define I24(rows) ((int32_t)(U(rows) << 8) >> 8)
#define ALL(condition) (-(uint32_t)(condition))

#define SET_U(value) (d[0][i] = (uint32_t)(value))
#define SET_F(value) SET_U(sim_f32_bits(value))
#define SET_Q(value) set_pair(d, i, value)
#define SET_D(value) SET_Q(sim_f64_bits(value))
#define SET_MASK(condition) (mask |= ALL(condition) & lane_bits[i])
#define SET_CARRYING(call) SET_MASK(call) // which sets the lane itself

INLINED void set_pair(Row *d, unsigned i, uint64_t value) {
  d[0][i] = (uint32_t)value, d[1][i] = (uint32_t)(value >> 32);
}

// These return their carry or borrow. `carry` is 0 or all ones.
INLINED bool add(uint32_t *sum, uint32_t a, uint32_t b, uint32_t carry) {
  *sum = a + b - carry;
  return (int32_t)((a & b) | ((a | b) & ~(a + b - carry))) < 0;
}

INLINED bool subtract(uint32_t *difference, uint32_t a, uint32_t b, uint32_t borrow) {
  return !add(difference, a, ~b, ~borrow);
}

// 64-bit integers stay in their two rows, as the host is slow to bring them together.
typedef struct Pair {
  uint32_t low, high;
} Pair;
#define P(rows) ((Pair){(rows)[0][i], (rows)[1][i]})
#define SET_P(value) set_words(d, i, value)

INLINED void set_words(Row *d, unsigned i, Pair value) {
  d[0][i] = value.low, d[1][i] = value.high;
}
INLINED Pair pair_sum(Pair a, Pair b) {
  return (Pair){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

INLINED bool pair_is_less(Pair a, Pair b, uint32_t sign) {
  return ((a.high ^ sign) < (b.high ^ sign)) | ((a.high == b.high) & (a.low < b.low));
}

INLINED Pair shifted_left(Pair a, uint32_t count) {
  uint32_t n = count & 31, low = a.low << n, high = a.high << n | a.low >> 1 >> (31 - n);
  return (Pair){count & 32 ? 0 : low, count & 32 ? low : high};
}

// `fill` is the word above the two.
INLINED Pair shifted_right(Pair a, uint32_t count, uint32_t fill) {
  uint32_t n = count & 31, low = a.low >> n | a.high << 1 << (31 - n);
  uint32_t high = a.high >> n | fill << 1 << (31 - n);
  return (Pair){count & 32 ? high : low, count & 32 ? fill : high};
}

// Returns bit 64 of the sum.
INLINED bool multiply_add(Row *d, unsigned i, uint32_t a, uint32_t b, Pair c, bool is_signed) {
  uint32_t high = is_signed ? (uint32_t)((int64_t)(int32_t)a * (int32_t)b >> 32)
                            : (uint32_t)((uint64_t)a * b >> 32);
  bool carry = add(&d[1][i], high, c.high, ALL(a * b + c.low < c.low));
  d[0][i] = a * b + c.low;
  return carry ^ (is_signed & ((int32_t)(high ^ c.high) < 0));
}

INLINED int64_t clamped(int64_t value, int64_t least, int64_t greatest) {
  return MIN_OF(MAX_OF(value, least), greatest);
}

#define MEDIAN(a, b, c) MAX_OF(MIN_OF(a, b), MIN_OF(MAX_OF(a, b), c))

INLINED uint32_t leading_zeros(uint32_t x) { return x ? (uint32_t)__builtin_clz(x) : UINT32_MAX; }

INLINED uint32_t signed_field(int32_t x, uint32_t low, uint32_t width) {
  return (uint32_t)((int32_t)((uint32_t)(x >> low) << (-width & 31)) >> (-width & 31)) &
         ALL(width != 0);
}

INLINED uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selector) {
  uint32_t sign = (uint32_t)((int32_t)((selector & 2 ? high : low) << (~selector & 1) * 16) >> 31);
  uint32_t byte = (selector & 4 ? high : low) >> (selector & 3) * 8;
  return (selector < 8 ? byte : selector < 12 ? sign : ALL(selector > 12)) & 255;
}

INLINED uint32_t permute_bytes(uint32_t high, uint32_t low, uint32_t selectors) {
  return permuted_byte(high, low, selectors & 255) |
         permuted_byte(high, low, selectors >> 8 & 255) << 8 |
         permuted_byte(high, low, selectors >> 16 & 255) << 16 |
         permuted_byte(high, low, selectors >> 24) << 24;
}

INLINED uint32_t look_up_bits(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t out = 0;
  _Pragma("GCC unroll 8") for (unsigned n = 0; n < 8; n++) out |=
      ALL(table >> n & 1) & (n & 4 ? a : ~a) & (n & 2 ? b : ~b) & (n & 1 ? c : ~c);
  return out;
}

INLINED int64_t element(uint32_t x, unsigned n, unsigned width, bool is_signed) {
  return is_signed ? sign_extend(x >> n * width, width)
                   : (int64_t)(x >> n * width & low_bits(width));
}

INLINED uint32_t dot(uint32_t a, uint32_t b, unsigned width, unsigned signs) {
  uint32_t sum = 0, all = (uint32_t)low_bits(width), top = 1U << (width - 1);
  uint32_t a_sign = signs & 1 ? top : 0, b_sign = signs & 2 ? top : 0;
  _Pragma("GCC unroll 4") for (unsigned n = 0; n < 32; n += width) sum +=
      (((a >> n & all) ^ a_sign) - a_sign) * (((b >> n & all) ^ b_sign) - b_sign);
  return sum;
}

static uint32_t differences(uint32_t a, uint32_t b, unsigned width) {
  int64_t sum = 0;
  for (unsigned n = 0; n < 32 / width; n++)
    sum += llabs(element(a, n, width, false) - element(b, n, width, false));
  return (uint32_t)sum;
}

INLINED uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t round) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round & 0x01010101);
}

// ---- Floating point

typedef struct Format {
  unsigned width, fraction;
  int bias, scale, far, tiny; // the last three are v_div_scale's
} Format;

static const Format f16 = {16, 10, 15}, f32 = {32, 23, 127, 64, 96, 23},
                    f64 = {64, 52, 1023, 128, 768, 53};

INLINED int exponent_of(Format format, uint64_t bits) {
  return (int)((bits & low_bits(format.width - 1)) >> format.fraction);
}

// The bit of v_cmp_class's mask that stands for the value, which is given by its word with the sign
// and the word below.
INLINED uint32_t class_of(Format format, uint32_t top, uint32_t rest) {
  unsigned width = MIN_OF(format.width, 32), fraction = format.fraction % 32;
  uint32_t magnitude = (top & (uint32_t)low_bits(width - 1)) | (rest != 0);
  uint32_t infinity = (2U * format.bias + 1) << fraction;
  uint32_t rank = (magnitude == infinity) + (magnitude >= 1U << fraction) + (magnitude != 0);
  uint32_t place = top >> (width - 1) & 1 ? 5 - rank : 6 + rank;
  return 1U << (magnitude > infinity ? top >> (fraction - 1) & 1 : place);
}

// These too take the word with the sign.
INLINED int32_t top_exponent(Format format, uint32_t top) {
  return (int32_t)(top << 1 >> (format.fraction % 32 + 1));
}

INLINED unsigned is_normal(Format format, uint32_t top) {
  return (uint32_t)top_exponent(format, top) - 1 < 2U * format.bias;
}

INLINED uint32_t with_exponent(Format format, uint32_t top, uint32_t biased) {
  return (top & (0x80000000 | (uint32_t)low_bits(format.fraction % 32))) |
         biased << format.fraction % 32;
}

// Whether a division needs no scaling, and has no special case but a numerator of zero.
INLINED unsigned divides_plainly(Format format, uint32_t denominator, uint32_t numerator,
                                 bool zero) {
  int32_t top = top_exponent(format, numerator), bottom = top_exponent(format, denominator);
  return (bottom > 0) & (bottom < 2 * format.bias - 1) &
         (zero |
          ((top > format.tiny) & (top <= 2 * format.bias) & (abs(top - bottom) < format.far)));
}

INLINED uint32_t signed_quotient(uint32_t quotient, uint32_t denominator, uint32_t numerator,
                                 bool zero) {
  return (quotient & (ALL(!zero) >> 1)) | ((denominator ^ numerator) & 0x80000000);
}

#define IS_ZERO_32(rows) (U(rows) << 1 == 0)
#define IS_ZERO_64(rows) ((U(rows) | HIGH(rows) << 1) == 0)

INLINED double power_of_two(int32_t exponent) { return sim_f64((uint64_t)(exponent + 1023) << 52); }

// A NaN loses to a number, except that in IEEE mode a signalling one wins. -0 is less than +0.
#define EITHER(mask, yes, no) (((mask) & (yes)) | (~(mask) & (no)))
#define DEFINE_CHOICE(name, Float, Bits, bits_of, value_of, quiet)                                 \
  INLINED Float name(Float a, Float b, bool greater, bool signals) {                               \
    Bits x = bits_of(a), y = bits_of(b), a_nan = -(Bits)(a != a), b_nan = -(Bits)(b != b);         \
    Bits a_wins = a_nan & (b_nan | (-(Bits)signals & -(Bits) !(x & (quiet))));                     \
    Bits b_wins = b_nan & -(Bits)signals & -(Bits) !(y & (quiet));                                 \
    Bits chosen = EITHER(b_nan | -(Bits)(greater ? a > b : a < b), x, y);                          \
    chosen = EITHER(-(Bits)(a == b), greater ? x & y : x | y, chosen);                             \
    return value_of(EITHER(a_wins, x | (quiet), EITHER(b_wins, y | (quiet), chosen)));             \
  }
DEFINE_CHOICE(choose_f32, float, uint32_t, sim_f32_bits, sim_f32, 1u << 22)
DEFINE_CHOICE(choose_f64, double, uint64_t, sim_f64_bits, sim_f64, UINT64_C(1) << 51)

INLINED float least(float a, float b) { return choose_f32(a, b, false, false); }
INLINED float greatest(float a, float b) { return choose_f32(a, b, true, false); }
INLINED float unless_nan(float a, float b, float chosen) {
  return isunordered(a, b) ? a + b : chosen;
}

INLINED float median(float a, float b, float c) {
  if (isunordered(a, b) || isnan(c)) return least(least(a, b), c);
  return greatest(least(a, b), least(greatest(a, b), c));
}

// To even, whatever the rounding mode.
#define DEFINE_NEAREST(name, Float, suffix)                                                        \
  INLINED Float name(Float x) {                                                                    \
    Float whole = trunc##suffix(x), rest = fabs##suffix(x - whole);                                \
    bool is_odd = trunc##suffix(whole / 2) * 2 != whole;                                           \
    return rest > 0.5F || (rest == 0.5F && is_odd) ? whole + copysign##suffix(1, x) : whole;       \
  }
DEFINE_NEAREST(nearest_whole, float, f)
DEFINE_NEAREST(nearest_whole_double, double, )

INLINED double saturated(double value, double low, double high) {
  return value >= high ? high : value > low ? value : value <= low ? low : 0;
}

INLINED double fraction_of(double x, double limit) {
  return x - floor(x) > limit ? limit : x - floor(x);
}

static double mantissa(double x) { return frexp(x, &(int){0}); }

static int exponent(double x) {
  int found = 0;
  if (isfinite(x)) frexp(x, &found);
  return found;
}

static double turns(double x) { return 2 * M_PI * (x - rint(x)); }

// The f64 reciprocal and roots have about single precision, and code must refine them.
INLINED double coarse(double x) {
  return fabs(x) >= 0x1p-1022 && fabs(x) < INFINITY
             ? sim_f64((sim_f64_bits(x) + (1 << 27)) & ~low_bits(28))
             : x;
}

// Newton's method cannot reach the reciprocal of a mantissa of all ones from below. Division on the
// hardware is correctly rounded by that method, so its estimate there must be from above.
INLINED double coarse_inverse(double x) {
  return ~sim_f64_bits(x) & low_bits(52) ? coarse(1 / x) : 1 / x;
}

static uint32_t pack(SimFormat format, float low, float high, SimRounding rounding) {
  return sim_float_encode(format, low, rounding, false) |
         sim_float_encode(format, high, rounding, false) << 16;
}

static float dot_of_halves(uint32_t a, uint32_t b, float c) {
  return (float)((double)sim_half_to_f32(a) * sim_half_to_f32(b) +
                 (double)sim_half_to_f32(a >> 16) * sim_half_to_f32(b >> 16) + c);
}

static int biased_exponent(Format format, double x) {
  return exponent_of(format, format.width == 32 ? sim_f32_bits((float)x) : sim_f64_bits(x));
}

// Scales `x`, the numerator or the denominator, so that the steps of a division stay normal. The
// flag says that the quotient is scaled too.
static double divide_scale(Format format, double x, double denominator, double numerator,
                           bool *flag) {
  int top = biased_exponent(format, numerator), bottom = biased_exponent(format, denominator);
  double up = ldexp(x, format.scale), smallest = ldexp(1, 1 - format.bias);
  bool huge_denominator = fabs(denominator) > 1 / smallest,
       tiny_quotient = fabs(numerator / denominator) < smallest;
  *flag = false;
  if (numerator == 0 || denominator == 0) return NAN;
  if (top - bottom >= format.far) return *flag = true, x == denominator ? up : x;
  if (!bottom) return up;
  if (huge_denominator && tiny_quotient)
    return *flag = true, x == denominator ? ldexp(x, -format.scale) : x;
  if (huge_denominator) return ldexp(x, -format.scale);
  if (tiny_quotient) return *flag = true, x == numerator ? up : x;
  return top <= format.tiny ? up : x;
}

static bool set_scaled(Format format, Row *d, unsigned i, double x, double denominator,
                       double numerator) {
  bool flag;
  double scaled = divide_scale(format, x, denominator, numerator, &flag);
  if (format.width == 32)
    SET_F((float)scaled);
  else
    SET_D(scaled);
  return flag;
}

// Undoes that scaling, in the direction that the quotient `c` shows, with one rounding.
static double divide_fma(Format format, double a, double b, double c) {
  int shift = fabs(c) >= 2 ? format.scale : -format.scale;
  if (format.width == 32) return ldexp(sim_fma_narrow(a, b, c, SIM_ROUND_NEAREST), shift);
  double sum = fma(a, b, c), out = ldexp(sum, shift);
  if (shift >= 0 || fabs(out) > 0x1p-1022) return out;
  // A denormal result: a tie in this second rounding is settled by what the first one dropped.
  double dropped = fma(a, b, c - sum), excess = sum - ldexp(out, -shift);
  bool tie = fabs(excess) == ldexp(0x1p-1074, -shift - 1);
  return tie && dropped != 0 && (dropped > 0) == (excess > 0) ? out + copysign(0x1p-1074, excess)
                                                              : out;
}

static double divide_fixup(Format format, double quotient, double denominator, double numerator) {
  if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
    return numerator / denominator;
  int distance = biased_exponent(format, numerator) - biased_exponent(format, denominator);
  if (distance < -format.bias - (int)format.fraction)
    quotient = 0;
  else if (isnan(quotient))
    quotient = INFINITY; // the steps overflowed
  return signbit(numerator) != signbit(denominator) ? -fabs(quotient) : fabs(quotient);
}

// The 53 bits of 2/pi that matter next in reducing `x`.
static double trig_segment(double x, unsigned segment) {
  static const uint64_t two_over_pi[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  int biased = biased_exponent(f64, x), shift = 53 * (int)(segment & 31) + MAX_OF(biased - 1077, 0);
  uint64_t bits = 0;
  for (int n = shift; n < shift + 53; n++)
    bits = bits << 1 | (n < 1201 ? two_over_pi[n / 64] >> (63 - n % 64) & 1 : 0);
  return ldexp((double)bits, (biased >= 1968 ? 128 : 0) - 53 - shift);
}

// Functions that are no row of the table. The comparisons of each type are in the order of their
// predicates, whose bits are for less, equal and greater.
#define RELATIONS(type)                                                                            \
  AMD_LT_##type, AMD_EQ_##type, AMD_LE_##type, AMD_GT_##type, AMD_LG_##type, AMD_GE_##type,        \
      AMD_O_##type
enum {
  AMD_ADD_CLAMP_U32 = AMD_OP_COUNT,
  AMD_SUB_CLAMP_U32,
  AMD_SUBREV_CLAMP_U32,
  AMD_ADD_CLAMP_I32,
  AMD_SUB_CLAMP_I32,
  RELATIONS(I32),
  RELATIONS(U32),
  RELATIONS(I64),
  RELATIONS(U64),
  RELATIONS(F32),
  RELATIONS(F64),
  FUNCTION_COUNT
};

// Eight lanes of two rows as doubles, and back, in the order that the host shuffles most quickly.
INLINED void weave(double *values, const Row *rows, unsigned octet) {
  Octet low = ((const Octet *)rows[0])[octet], high = ((const Octet *)rows[1])[octet];
  ((Octet *)values)[0] = __builtin_shufflevector(low, high, 0, 8, 1, 9, 4, 12, 5, 13);
  ((Octet *)values)[1] = __builtin_shufflevector(low, high, 2, 10, 3, 11, 6, 14, 7, 15);
}

INLINED void unweave(Row *rows, unsigned octet, const double *values) {
  Octet first = ((const Octet *)values)[0], second = ((const Octet *)values)[1];
  ((Octet *)rows[0])[octet] = __builtin_shufflevector(first, second, 0, 2, 8, 10, 4, 6, 12, 14);
  ((Octet *)rows[1])[octet] = __builtin_shufflevector(first, second, 1, 3, 9, 11, 5, 7, 13, 15);
}

#define UNUSED __attribute__((unused))
#define DEFINE(attributes, name, ...)                                                              \
  attributes static uint32_t lanes_##name(Row *d UNUSED, const Row *a, const Row *b UNUSED,        \
                                          const Row *c UNUSED, uint32_t extra UNUSED,              \
                                          uint32_t lanes) {                                        \
    uint32_t mask = 0;                                                                             \
    __VA_ARGS__                                                                                    \
    return mask;                                                                                   \
  }
#define FAST(name, result, ...)                                                                    \
  DEFINE(VECTORISED, name, FOR_LANES(i, lanes, SET_##result((__VA_ARGS__))))
#define SLOW(name, result, ...) DEFINE(, name, EACH_LANE (i, lanes) SET_##result((__VA_ARGS__));)
#define COMPARISON(name, ...)                                                                      \
  DEFINE(VECTORISED, name, FOR_LANES(i, lanes, SET_MASK(__VA_ARGS__)) mask ^= extra;)
#define USUALLY(name, condition, quick_result, quick, result, ...)                                 \
  DEFINE(VECTORISED, name, uint32_t unusual = 0;                                                   \
         FOR_LANES(i, lanes, unusual |= ALL(!(condition)) & lane_bits[i])                          \
             FOR_LANES(i, lanes & ~unusual, SET_##quick_result(quick)) EACH_LANE (i, unusual)      \
                 SET_##result((__VA_ARGS__));)
#define DOUBLES(name, ...)                                                                         \
  INLINED double value_##name(double x, double y UNUSED, double z UNUSED, uint32_t extra UNUSED) { \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  DEFINE(                                                                                          \
      VECTORISED, name,                                                                            \
      EACH_LANE (i, lanes == ALL_LANES ? 0 : lanes) SET_D(value_##name(D(a), D(b), D(c), extra));  \
      if (lanes == ALL_LANES) EVERY_OCTET (octet) {                                                \
        _Alignas(32) double x[8], y[8], z[8], values[8];                                           \
        weave(x, a, octet), weave(y, b, octet), weave(z, c, octet);                                \
        INDEPENDENT for (unsigned j = 0; j < 8; j++) values[j] =                                   \
            value_##name(x[j], y[j], z[j], extra);                                                 \
        unweave(d, octet, values);                                                                 \
      })
#include "rt/sim/amdgcn/lanes.def"

static const struct {
  LaneFunction *function;
  uint8_t few;
} functions[FUNCTION_COUNT] = {
#define FAST(name, ...) [AMD_##name] = {lanes_##name, FEW_LANES},
#define SLOW(name, ...) [AMD_##name] = {lanes_##name, LANES},
#define COMPARISON FAST
#define USUALLY FAST
#define DOUBLES FAST
#include "rt/sim/amdgcn/lanes.def"
};

// The table's rows of each type are in the order of their predicates, from 1, with a fourth bit for
// unordered. Half of them are another's opposite.
static unsigned plan_comparison(Step *step) {
  AmdOp op = step->inst.op, first = op;
  const AmdOpInfo *info = &amd_ops[op];
  AmdOp plain = op >= AMD_V_CMPX_LT_F16 ? op - (AMD_V_CMPX_LT_F16 - AMD_V_CMP_LT_F16) : op;
  if (info->src[0] != info->src[1]) return plain; // v_cmp_class
  while (amd_ops[first - 1].dst == info->dst &&
         !memcmp(amd_ops[first - 1].src, info->src, sizeof info->src))
    first--;
  bool is_float = info->src[0] == AMD_F16 || info->src[0] == AMD_F32 || info->src[0] == AMD_F64;
  unsigned predicate = (op - first) % (is_float ? 14 : 6) + 1;
  if (is_float ? predicate & 8 : !is_power_of_two(predicate)) {
    predicate = ~predicate & 7;
    step->extra.constant = UINT64_MAX;
  }
  switch (info->src[0]) {
  case AMD_B16: return AMD_LT_I32 + predicate - 1;
  case AMD_B32: return (plain < AMD_V_CMP_LT_U32 ? AMD_LT_I32 : AMD_LT_U32) + predicate - 1;
  case AMD_I64: return AMD_LT_I64 + predicate - 1;
  case AMD_B64: return AMD_LT_U64 + predicate - 1;
  default: return (info->src[0] == AMD_F64 ? AMD_LT_F64 : AMD_LT_F32) + predicate - 1;
  }
}

static unsigned clamping_form(AmdOp op) {
  switch (op) {
  case AMD_V_ADD_NC_U32: return AMD_ADD_CLAMP_U32;
  case AMD_V_SUB_NC_U32: return AMD_SUB_CLAMP_U32;
  case AMD_V_SUBREV_NC_U32: return AMD_SUBREV_CLAMP_U32;
  case AMD_V_ADD_NC_I32: return AMD_ADD_CLAMP_I32;
  case AMD_V_SUB_NC_I32: return AMD_SUB_CLAMP_I32;
  default: return AMD_S_CODE_END; // which has no function
  }
}

bool amdsim_plan_lanes(Step *step, AmdOp op) {
  const AmdInst *inst = &step->inst;
  const uint64_t both_halves = (UINT64_C(1) << LANES) + 1;
  if (op == AMD_V_BITOP3_B32) step->extra.constant = inst->truth_table * both_halves;
  if (op == AMD_V_DOT4_I32_IU8) step->extra.constant = inst->neg * both_halves;
  if (op == AMD_V_MBCNT_LO_U32_B32 || op == AMD_V_MBCNT_HI_U32_B32)
    step->extra.constant = (uint64_t)LANES << LANES; // the number of the half's first lane
  if (op == AMD_V_MIN_F32 || op == AMD_V_MAX_F32 || op == AMD_V_MIN_F64 || op == AMD_V_MAX_F64)
    step->extra = (Source){.low = IEEE_MODE, .high = IEEE_MODE};
  unsigned index = op;
  if (amd_ops[op].dst == AMD_MASK || amd_ops[op].format == AMD_SOPC)
    index = plan_comparison(step);
  else if (inst->clamp && amd_ops[inst->op].dst == AMD_B32 &&
           !(amd_ops[inst->op].flags & AMD_MIXED))
    index = clamping_form(op);
  step->lanes = functions[index].function, step->few = functions[index].few;
  return step->lanes != NULL;
}
