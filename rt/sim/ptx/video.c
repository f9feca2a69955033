// The meaning of the video instructions, which work on bytes and half-words, for one lane.
#include "rt/sim/ptx/decode.h"

// An operand's selector, such as .b3210 or .h1. `digits` has one in each nibble, the last lowest.
typedef struct Selector {
  unsigned bits, count, digits; // no bits if there is none
} Selector;

enum { SELECTOR_BITS = 21 };

int64_t sim_ptx_decode_selectors(Decoder *decoder) {
  int64_t all = 0;
  for (unsigned i = 0; i < 3; i++) {
    const char *text = atom_text(&decoder->module->compilation, decoder->operands[i].selector);
    if (!*text) continue;
    size_t count = strspn(text + 1, *text == 'b' ? "01234567" : "0123");
    if (!count || count > 4 || text[1 + count]) {
      sim_ptx_refuse(decoder, "'.%s' is not a selector", text);
      continue;
    }
    int64_t packed = (int64_t)count << 1 | (*text == 'h');
    for (size_t digit = 0; digit < 4; digit++)
      packed = packed << 4 | (digit + count < 4 ? 0 : text[digit + count - 3] - '0');
    all |= packed << i * SELECTOR_BITS;
  }
  return all;
}

static Selector selector_of(const Op *op, unsigned operand) {
  unsigned packed = op->immediate >> operand * SELECTOR_BITS & low_bits(SELECTOR_BITS);
  return (Selector){!packed ? 0 : packed >> 16 & 1 ? 16 : 8, packed >> 17, packed & 0xffff};
}

// A comparison has no type for its result, so its sources' types come first.
static bool operand_is_signed(const Op *op, unsigned operand) {
  bool compares = !op->source->types[2];
  return (operand || !compares) && is_signed(op->source->types[operand - compares]);
}

static __int128 operate(const Op *op, int64_t a, int64_t b) {
  unsigned shift = op->mode == PTX_MOD_CLAMP ? MIN_OF(b, 32) & 63 : b & 31;
  switch (op->source->opcode) {
  case PTX_VADD:
  case PTX_VADD2:
  case PTX_VADD4: return a + b;
  case PTX_VSUB:
  case PTX_VSUB2:
  case PTX_VSUB4: return a - b;
  case PTX_VABSDIFF:
  case PTX_VABSDIFF2:
  case PTX_VABSDIFF4: return a < b ? b - a : a - b;
  case PTX_VMIN:
  case PTX_VMIN2:
  case PTX_VMIN4: return MIN_OF(a, b);
  case PTX_VMAX:
  case PTX_VMAX2:
  case PTX_VMAX4: return MAX_OF(a, b);
  case PTX_VAVRG2:
  case PTX_VAVRG4: return (a + b + (a + b >= 0)) >> 1;
  case PTX_VSHL: return a * ((__int128)1 << shift);
  case PTX_VSHR: return a >> shift;
  default: return sim_ptx_relation_holds(op->mode, a < b, a == b, false);
  }
}

static int64_t result_of(const Op *op, int64_t a, int64_t b, unsigned bits) {
  __int128 value = operate(op, a, b);
  if (!op->saturate) return (int64_t)value;
  int64_t most = (int64_t)low_bits(bits - operand_is_signed(op, 0));
  return (int64_t)MAX_OF(MIN_OF(value, most), operand_is_signed(op, 0) ? -most - 1 : 0);
}

static uint64_t merge(uint64_t into, uint64_t value, unsigned bits, unsigned index) {
  uint64_t mask = low_bits(bits) << index * bits;
  return (into & ~mask) | (value << index * bits & mask);
}

uint64_t sim_ptx_video(const Op *op, const uint64_t *sources) {
  int64_t values[2];
  for (unsigned i = 0; i < 2; i++) {
    Selector part = selector_of(op, 1 + i);
    values[i] = (int64_t)extend(sources[i] >> (part.digits & 3) * part.bits,
                                part.bits ? part.bits : 32, operand_is_signed(op, 1 + i));
  }
  Selector part = selector_of(op, 0);
  int64_t result = result_of(op, values[0], values[1], part.bits ? part.bits : 32);
  int64_t other = (int64_t)extend(sources[2], 32, operand_is_signed(op, 0));
  switch (ptx_modifier(op->source, PTX_CLASS_OPERATION)) {
  case PTX_MOD_ADD: return (uint64_t)result + other;
  case PTX_MOD_MIN: return MIN_OF(result, other);
  case PTX_MOD_MAX: return MAX_OF(result, other);
  default:
    return part.bits ? merge(sources[2], result, part.bits, part.digits & 3) : (uint64_t)result;
  }
}

static bool works_on_bytes(PtxOpcode opcode) {
  return opcode == PTX_VABSDIFF4 || opcode == PTX_VADD4 || opcode == PTX_VAVRG4 ||
         opcode == PTX_VMAX4 || opcode == PTX_VMIN4 || opcode == PTX_VSET4 || opcode == PTX_VSUB4;
}

uint64_t sim_ptx_video_packed(const Op *op, const uint64_t *sources) {
  unsigned count = works_on_bytes(op->source->opcode) ? 4 : 2, bits = 32 / count;
  uint64_t both = sources[1] << 32 | sources[0], result = sources[2];
  Selector written = selector_of(op, 0);
  for (unsigned n = 0; n < (written.bits ? written.count : count); n++) {
    unsigned element = (written.bits ? written.digits >> n * 4 : n) % count;
    int64_t values[2];
    for (unsigned i = 0; i < 2; i++) {
      Selector read = selector_of(op, 1 + i);
      unsigned index = read.bits ? (read.digits >> element * 4) % (2 * count) : i * count + element;
      values[i] = (int64_t)extend(both >> index * bits, bits, operand_is_signed(op, 1 + i));
    }
    int64_t value = result_of(op, values[0], values[1], bits);
    result =
        ptx_has(op->source, PTX_MOD_ADD) ? result + value : merge(result, value, bits, element);
  }
  return result;
}
