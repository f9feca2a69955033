// The meaning of integer and bit instructions, for one lane.
#include "rt/sim/ptx/decode.h"

typedef __int128 Wide;
typedef unsigned __int128 UnsignedWide;

static Wide value_of(uint64_t raw, unsigned bits, bool with_sign) {
  return with_sign ? (Wide)sign_extend(raw, bits) : (Wide)(raw & low_bits(bits));
}

// The sum, or with `second` its carry.
static uint64_t add(const Op *op, unsigned bits, uint64_t a, uint64_t b, uint64_t carry) {
  if (op->saturate) {
    int64_t sum = sign_extend(a, 32) + sign_extend(b, 32);
    return MAX_OF(MIN_OF(sum, INT32_MAX), INT32_MIN);
  }
  UnsignedWide sum = (UnsignedWide)(a & low_bits(bits)) + (b & low_bits(bits)) + (carry & 1);
  return op->second ? sum >> bits : sum;
}

// The flag that a subtraction sets and reads is a borrow.
static uint64_t subtract(const Op *op, unsigned bits, uint64_t a, uint64_t b, uint64_t borrow) {
  Wide difference =
      value_of(a, bits, op->saturate) - value_of(b, bits, op->saturate) - (borrow & 1);
  if (op->saturate) return MAX_OF(MIN_OF(difference, INT32_MAX), INT32_MIN);
  return op->second ? difference < 0 : difference;
}

static uint64_t multiply(const Op *op, unsigned bits, unsigned high, const uint64_t *sources) {
  UnsignedWide product = (UnsignedWide)value_of(sources[0], bits, is_signed(op->type)) *
                         (UnsignedWide)value_of(sources[1], bits, is_signed(op->type));
  return op->mode == PTX_MOD_HI ? product >> high : product;
}

static uint64_t integer_element(const Op *op, unsigned bits, const uint64_t *sources) {
  bool with_sign = is_signed(op->type);
  Wide a = value_of(sources[0], bits, with_sign), b = value_of(sources[1], bits, with_sign);
  switch (op->source->opcode) {
  case PTX_ABS: return a < 0 ? -a : a;
  case PTX_NEG: return -a;
  case PTX_ADD:
  case PTX_ADDC: return add(op, bits, a, b, sources[2]);
  case PTX_SUB:
  case PTX_SUBC: return subtract(op, bits, a, b, sources[2]);
  case PTX_MUL: return multiply(op, bits, bits, sources);
  case PTX_MAD:
  case PTX_MADC:
    return add(op, bits << (op->mode == PTX_MOD_WIDE), multiply(op, bits, bits, sources),
               sources[2], sources[3]);
  case PTX_MUL24:
  case PTX_MAD24: return add(op, 32, multiply(op, 24, 16, sources), sources[2], 0);
  case PTX_DIV: return b ? (uint64_t)(a / b) : UINT64_MAX; // PTX leaves division by zero open
  case PTX_REM: return b ? (uint64_t)(a % b) : UINT64_MAX;
  case PTX_SAD: return sources[2] + (a < b ? b - a : a - b);
  default: {
    Wide extreme = op->source->opcode == PTX_MIN ? MIN_OF(a, b) : MAX_OF(a, b);
    return extreme < 0 && ptx_has(op->source, PTX_MOD_RELU) ? 0 : extreme;
  }
  }
}

uint64_t sim_ptx_integer(const Op *op, const uint64_t *sources) {
  if (ptx_types[op->type].elements == 1) return integer_element(op, type_bits(op->type), sources);
  uint64_t high[4] = {sources[0] >> 16, sources[1] >> 16};
  return (integer_element(op, 16, sources) & 0xffff) | integer_element(op, 16, high) << 16;
}

uint64_t sim_ptx_dot_product(const Op *op, const uint64_t *sources) {
  unsigned count = op->source->opcode == PTX_DP4A ? 4 : 2, bits = 32 / count;
  uint64_t bytes = op->mode == PTX_MOD_HI ? sources[1] >> 16 : sources[1], sum = sources[2];
  for (unsigned i = 0; i < count; i++)
    sum += extend(sources[0] >> i * bits, bits, is_signed(op->type)) *
           extend(bytes >> i * 8, 8, is_signed(op->source_type));
  return sum;
}

static uint64_t extract_field(uint64_t a, unsigned position, unsigned length, PtxType type) {
  unsigned bits = type_bits(type);
  if (!length) return 0;
  if (position >= bits) return is_signed(type) ? sign_extend(a, bits) >> 63 : 0;
  return extend(a >> position, MIN_OF(length, bits - position), is_signed(type));
}

static uint64_t insert_field(uint64_t field, uint64_t into, unsigned position, unsigned length) {
  if (position >= 64) return into;
  uint64_t mask = low_bits(length) << position;
  return (into & ~mask) | (field << position & mask);
}

static uint64_t find_top_bit(const Op *op, uint64_t a) {
  if (is_signed(op->type) && (int64_t)a < 0) a = ~a;
  if (!a) return UINT32_MAX;
  return op->mode == PTX_MOD_SHIFTAMT ? type_bits(op->type) - 1 - floor_log2(a) : floor_log2(a);
}

static uint64_t find_nth_bit(uint32_t mask, uint32_t base, int32_t offset) {
  if (!offset) return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
  int step = offset > 0 ? 1 : -1;
  for (uint32_t at = base; at < 32; at += step)
    if (mask >> at & 1 && !(offset -= step)) return at;
  return UINT32_MAX;
}

static uint64_t look_up_bits(const uint64_t *sources) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (sources[3] >> row & 1)
      result |= (row & 4 ? sources[0] : ~sources[0]) & (row & 2 ? sources[1] : ~sources[1]) &
                (row & 1 ? sources[2] : ~sources[2]);
  return result;
}

static unsigned byte_selector(PtxModifier mode, uint32_t control, unsigned byte) {
  unsigned low = control & 3;
  switch (mode) {
  case PTX_MOD_F4E: return low + byte;
  case PTX_MOD_B4E: return (low - byte) & 7;
  case PTX_MOD_RC8: return low;
  case PTX_MOD_ECL: return MAX_OF(low, byte);
  case PTX_MOD_ECR: return MIN_OF(low, byte);
  case PTX_MOD_RC16: return (low & 1) * 2 + (byte & 1);
  default: return control >> byte * 4 & 15;
  }
}

static uint64_t permute(PtxModifier mode, uint64_t bytes, uint32_t control) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; i++) {
    unsigned selector = byte_selector(mode, control, i);
    uint64_t byte = bytes >> (selector & 7) * 8 & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
  }
  return result;
}

// A position or width under .clamp or .wrap.
static unsigned limited(const Op *op, uint32_t amount) {
  return ptx_has(op->source, PTX_MOD_CLAMP) ? MIN_OF(amount, 32) : amount & 31;
}

uint64_t sim_ptx_bits(const Op *op, const uint64_t *sources) {
  unsigned bits = type_bits(op->type);
  uint64_t a = sources[0], b = sources[1], c = sources[2];
  uint64_t value = extend(a, bits, is_signed(op->type)), pair = b << 32 | a;
  switch (op->source->opcode) {
  case PTX_AND: return a & b;
  case PTX_OR: return a | b;
  case PTX_XOR: return a ^ b;
  case PTX_NOT: return ~a;
  case PTX_CNOT: return !value;
  case PTX_SHL: return b < bits ? a << b : 0;
  case PTX_SHR:
    if (is_signed(op->type)) return (int64_t)value >> MIN_OF(b, 63);
    return b < bits ? value >> b : 0;
  case PTX_SHF:
    return ptx_has(op->source, PTX_MOD_LEFT) ? pair << limited(op, c) >> 32
                                             : pair >> limited(op, c);
  case PTX_BFE: return extract_field(a, b & 0xff, c & 0xff, op->type);
  case PTX_BFI: return insert_field(a, b, c & 0xff, sources[3] & 0xff);
  case PTX_BFIND: return find_top_bit(op, value);
  case PTX_BMSK: return low_bits(limited(op, b)) << limited(op, a);
  case PTX_BREV: return sim_reverse_bits(a) >> (64 - bits);
  case PTX_CLZ: return value ? bits - 1 - floor_log2(value) : bits;
  case PTX_POPC: return __builtin_popcountll(value);
  case PTX_FNS: return find_nth_bit(a, b, (int32_t)c);
  case PTX_LOP3: return look_up_bits(sources);
  case PTX_PRMT: return permute(op->mode, pair, c);
  default: return limited(op, b) ? extend(a, limited(op, b), is_signed(op->type)) : 0;
  }
}
