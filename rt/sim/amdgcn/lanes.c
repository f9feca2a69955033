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
#define EXTRA (c[2][i])
#define U24(rows) (U(rows) & 0xffffff)
#define I24(rows) ((int32_t)(U(rows) << 8) >> 8)
#define ALL(condition) (-(uint32_t)(condition))

#define SET_U(value) (d[0][i] = (uint32_t)(value))
#define SET_F(value) SET_U(sim_f32_bits(value))
#define SET_Q(value) set_pair(d, i, value)
#define SET_D(value) SET_Q(sim_f64_bits(value))
#define SET_CARRY(value) set_with_carry(d, i, value) // bit 32 is the carry or borrow
#define SET_CUSTOM(statement) statement

static inline void set_pair(Row *d, unsigned i, uint64_t value) {
  d[0][i] = (uint32_t)value, d[1][i] = (uint32_t)(value >> 32);
}

static inline void set_with_carry(Row *d, unsigned i, uint64_t value) {
  d[0][i] = (uint32_t)value, d[2][i] = ALL(value >> 32 & 1);
}

static inline void multiply_add_64(Row *d, unsigned i, __int128 product, __int128 addend) {
  set_pair(d, i, (uint64_t)(product + addend));
  d[2][i] = ALL((product + addend) >> 64 & 1);
}

static inline int64_t clamped(int64_t value, int64_t least, int64_t greatest) {
  return MIN_OF(MAX_OF(value, least), greatest);
}

#define MEDIAN(a, b, c) MAX_OF(MIN_OF(a, b), MIN_OF(MAX_OF(a, b), c))
#define RELATION(a, b) ((a) < (b) ? 1 : (a) == (b) ? 2 : (a) > (b) ? 4 : 8)

static inline uint32_t reverse_bits(uint32_t x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

static inline uint32_t leading_zeros(uint32_t x) {
  return x ? (uint32_t)__builtin_clz(x) : UINT32_MAX;
}

static inline uint32_t signed_field(int32_t x, uint32_t low, uint32_t width) {
  return width ? (uint32_t)sign_extend((uint32_t)(x >> low), width) : 0;
}

static uint32_t permute_bytes(uint64_t bytes, uint32_t selectors) {
  uint32_t out = 0;
  for (unsigned n = 0; n < 4; n++) {
    unsigned s = selectors >> 8 * n & 255;
    uint32_t byte = s < 8    ? (uint32_t)(bytes >> 8 * s)
                    : s < 12 ? ALL(bytes >> (16 * (s - 8) + 15) & 1)
                             : ALL(s > 12);
    out |= (byte & 255) << 8 * n;
  }
  return out;
}

static inline uint32_t look_up_bits(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t out = 0;
  for (unsigned n = 0; n < 8; n++)
    out |= ALL(table >> n & 1) & (n & 4 ? a : ~a) & (n & 2 ? b : ~b) & (n & 1 ? c : ~c);
  return out;
}

static inline int64_t element(uint32_t x, unsigned n, unsigned width, bool is_signed) {
  return is_signed ? sign_extend(x >> n * width, width)
                   : (int64_t)(x >> n * width & low_bits(width));
}

static inline int64_t dot(uint32_t a, uint32_t b, unsigned width, unsigned signs) {
  int64_t sum = 0;
  for (unsigned n = 0; n < 32 / width; n++)
    sum += element(a, n, width, signs & 1) * element(b, n, width, signs & 2);
  return sum;
}

static uint32_t differences(uint32_t a, uint32_t b, unsigned width) {
  int64_t sum = 0;
  for (unsigned n = 0; n < 32 / width; n++)
    sum += llabs(element(a, n, width, false) - element(b, n, width, false));
  return (uint32_t)sum;
}

static inline uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t round) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round & 0x01010101);
}

// ---- Floating point

typedef struct Format {
  unsigned width, fraction;
  int bias, scale, far, tiny; // the last three are v_div_scale's
} Format;

static const Format f16 = {16, 10, 15}, f32 = {32, 23, 127, 64, 96, 23},
                    f64 = {64, 52, 1023, 128, 768, 53};

static inline int exponent_of(Format format, uint64_t bits) {
  return (int)((bits & low_bits(format.width - 1)) >> format.fraction);
}

// The bit of v_cmp_class's mask that stands for the value.
static inline uint32_t class_of(Format format, uint64_t bits) {
  uint64_t fraction = bits & low_bits(format.fraction);
  int exponent = exponent_of(format, bits), top = 2 * format.bias + 1;
  if (exponent == top && fraction) return fraction >> (format.fraction - 1) ? 2 : 1;
  unsigned rank = exponent == top ? 3 : exponent ? 2 : fraction != 0;
  return 1u << (bits >> (format.width - 1) & 1 ? 5 - rank : 6 + rank);
}

// A NaN loses to a number, except that in IEEE mode a signalling one wins. -0 is less than +0.
#define DEFINE_CHOICE(name, Float, Bits, bits_of, value_of, quiet)                                 \
  static inline Float name(Float a, Float b, bool greater, bool signals) {                         \
    Bits x = bits_of(a), y = bits_of(b);                                                           \
    Bits ordered = a == b ? (greater ? x & y : x | y) : (a > b) == greater ? x : y;                \
    bool a_wins = a != a && (b != b || (signals && !(x & (quiet))));                               \
    bool b_wins = b != b && signals && !(y & (quiet));                                             \
    return value_of(a_wins   ? x | (quiet)                                                         \
                    : b_wins ? y | (quiet)                                                         \
                    : a != a ? y                                                                   \
                    : b != b ? x                                                                   \
                             : ordered);                                                           \
  }
DEFINE_CHOICE(choose_f32, float, uint32_t, sim_f32_bits, sim_f32, 1u << 22)
DEFINE_CHOICE(choose_f64, double, uint64_t, sim_f64_bits, sim_f64, UINT64_C(1) << 51)

static inline float least(float a, float b) { return choose_f32(a, b, false, false); }
static inline float greatest(float a, float b) { return choose_f32(a, b, true, false); }
static inline float unless_nan(float a, float b, float chosen) {
  return isunordered(a, b) ? a + b : chosen;
}

static inline float median(float a, float b, float c) {
  if (isunordered(a, b) || isnan(c)) return least(least(a, b), c);
  return greatest(least(a, b), least(greatest(a, b), c));
}

static inline double saturated(double value, double low, double high) {
  return value >= high ? high : value > low ? value : value <= low ? low : 0;
}

static inline double fraction_of(double x, double limit) {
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
static double coarse(double x) {
  return isnormal(x) ? sim_f64((sim_f64_bits(x) + (1 << 27)) & ~low_bits(28)) : x;
}

// Rounded to odd, so that narrowing it to f16 rounds only once.
static float fma_for_half(float a, float b, float c) {
  double exact = sim_fma_narrow(a, b, c, SIM_ROUND_NEAREST);
  uint64_t bits = sim_f64_bits(exact);
  if (exact == 0) return a * b + c;
  return (float)sim_f64((bits & ~low_bits(29)) | (bits & low_bits(29) ? UINT64_C(1) << 29 : 0));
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
                           uint32_t *flag) {
  int top = biased_exponent(format, numerator), bottom = biased_exponent(format, denominator);
  double up = ldexp(x, format.scale), smallest = ldexp(1, 1 - format.bias);
  bool huge_denominator = fabs(denominator) > 1 / smallest,
       tiny_quotient = fabs(numerator / denominator) < smallest;
  *flag = 0;
  if (numerator == 0 || denominator == 0) return NAN;
  if (top - bottom >= format.far) return *flag = UINT32_MAX, x == denominator ? up : x;
  if (!bottom) return up;
  if (huge_denominator && tiny_quotient)
    return *flag = UINT32_MAX, x == denominator ? ldexp(x, -format.scale) : x;
  if (huge_denominator) return ldexp(x, -format.scale);
  if (tiny_quotient) return *flag = UINT32_MAX, x == numerator ? up : x;
  return top <= format.tiny ? up : x;
}

// Undoes that scaling, in the direction that the quotient `c` shows, with one rounding.
static double divide_fma(Format format, double a, double b, double c, bool scaled) {
  int shift = !scaled ? 0 : fabs(c) >= 2 ? format.scale : -format.scale;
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

// Functions that are no row of the table.
enum {
  AMD_COMPARE_I32 = AMD_OP_COUNT,
  AMD_COMPARE_U32,
  AMD_COMPARE_I64,
  AMD_COMPARE_U64,
  AMD_COMPARE_F32,
  AMD_COMPARE_F64,
  AMD_ADD_CLAMP_U32,
  AMD_SUB_CLAMP_U32,
  AMD_SUBREV_CLAMP_U32,
  AMD_ADD_CLAMP_I32,
  AMD_SUB_CLAMP_I32,
  FUNCTION_COUNT
};

#define UNUSED __attribute__((unused))
#define DEFINE(attributes, name, result, ...)                                                      \
  attributes static void lanes_##name(Row *restrict d, const Row *a, const Row *b UNUSED,          \
                                      const Row *c UNUSED) {                                       \
    EACH_LANE (i) SET_##result((__VA_ARGS__));                                                     \
  }
#define FAST(...) DEFINE(VECTORISED, __VA_ARGS__)
#define SLOW(...) DEFINE(, __VA_ARGS__)
#include "rt/sim/amdgcn/lanes.def"

static LaneFunction *const functions[FUNCTION_COUNT] = {
#define FAST(name, ...) [AMD_##name] = lanes_##name,
#define SLOW FAST
#include "rt/sim/amdgcn/lanes.def"
};

static unsigned comparison_for(AmdOp op) {
  const AmdOpInfo *info = &amd_ops[op];
  if (op >= AMD_V_CMPX_LT_F16) op -= AMD_V_CMPX_LT_F16 - AMD_V_CMP_LT_F16;
  if (info->src[0] != info->src[1]) return op; // v_cmp_class
  switch (info->src[0]) {
  case AMD_B16: return AMD_COMPARE_I32;
  case AMD_B32: return op < AMD_V_CMP_LT_U32 ? AMD_COMPARE_I32 : AMD_COMPARE_U32;
  case AMD_I64: return AMD_COMPARE_I64;
  case AMD_B64: return AMD_COMPARE_U64;
  default: return info->src[0] == AMD_F64 ? AMD_COMPARE_F64 : AMD_COMPARE_F32;
  }
}

LaneFunction *amdsim_lane_function(const AmdInst *inst, AmdOp op) {
  if (amd_ops[op].dst == AMD_MASK || amd_ops[op].format == AMD_SOPC)
    return functions[comparison_for(op)];
  if (inst->clamp && amd_ops[inst->op].dst == AMD_B32 && !(amd_ops[inst->op].flags & AMD_MIXED))
    switch (op) {
    case AMD_V_ADD_NC_U32: return functions[AMD_ADD_CLAMP_U32];
    case AMD_V_SUB_NC_U32: return functions[AMD_SUB_CLAMP_U32];
    case AMD_V_SUBREV_NC_U32: return functions[AMD_SUBREV_CLAMP_U32];
    case AMD_V_ADD_NC_I32: return functions[AMD_ADD_CLAMP_I32];
    case AMD_V_SUB_NC_I32: return functions[AMD_SUB_CLAMP_I32];
    default: return NULL;
    }
  return functions[op];
}
