// The meaning of comparisons and selections, for one lane.
#include <math.h>

#include "rt/sim/ptx/decode.h"

bool sim_ptx_relation_holds(PtxModifier relation, bool less, bool equal, bool unordered) {
  enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
  static const uint8_t outcomes[PTX_MODIFIER_COUNT] = {
      [PTX_MOD_EQ] = EQUAL,
      [PTX_MOD_NE] = LESS | GREATER,
      [PTX_MOD_LT] = LESS,
      [PTX_MOD_LE] = LESS | EQUAL,
      [PTX_MOD_GT] = GREATER,
      [PTX_MOD_GE] = GREATER | EQUAL,
      [PTX_MOD_LO] = LESS,
      [PTX_MOD_LS] = LESS | EQUAL,
      [PTX_MOD_HI] = GREATER,
      [PTX_MOD_HS] = GREATER | EQUAL,
      [PTX_MOD_EQU] = UNORDERED | EQUAL,
      [PTX_MOD_NEU] = UNORDERED | LESS | GREATER,
      [PTX_MOD_LTU] = UNORDERED | LESS,
      [PTX_MOD_LEU] = UNORDERED | LESS | EQUAL,
      [PTX_MOD_GTU] = UNORDERED | GREATER,
      [PTX_MOD_GEU] = UNORDERED | GREATER | EQUAL,
      [PTX_MOD_NUM] = LESS | EQUAL | GREATER,
      [PTX_MOD_UNORDERED] = UNORDERED,
  };
  return outcomes[relation] & (unordered ? UNORDERED : less ? LESS : equal ? EQUAL : GREATER);
}

static bool holds(const Op *op, PtxModifier relation, uint64_t a, uint64_t b) {
  PtxType type = op->source_type;
  if (is_float(type)) {
    bool flush = op->flush && type != PTX_F64;
    double x = sim_ptx_unpack_float(type, a, flush), y = sim_ptx_unpack_float(type, b, flush);
    return sim_ptx_relation_holds(relation, x < y, x == y, isunordered(x, y));
  }
  a = extend(a, type_bits(type), is_signed(type));
  b = extend(b, type_bits(type), is_signed(type));
  return sim_ptx_relation_holds(relation, is_signed(type) ? (int64_t)a < (int64_t)b : a < b, a == b,
                                false);
}

static bool combined(const Op *op, bool verdict, bool other) {
  switch (op->count > 2 ? ptx_modifier(op->source, PTX_CLASS_OPERATION) : PTX_MOD_NONE) {
  case PTX_MOD_AND: return verdict && other;
  case PTX_MOD_OR: return verdict || other;
  case PTX_MOD_XOR: return verdict != other;
  default: return verdict;
  }
}

uint64_t sim_ptx_compare(const Op *op, const uint64_t *sources) {
  bool packed = ptx_types[op->source_type].elements == 2, other = sources[2] & 1;
  bool low = holds(op, op->mode, sources[0], sources[1]);
  bool high = packed ? holds(op, op->mode, sources[0] >> 16, sources[1] >> 16) : !low;
  if (op->source->opcode == PTX_SETP)
    return predicate(combined(op, op->second ? high : low, other));
  uint64_t truth = is_float(op->type) ? sim_ptx_pack_float(op, op->type, 1)
                   : packed           ? UINT16_MAX
                                      : UINT32_MAX;
  return (combined(op, low, other) ? truth : 0) |
         (packed && combined(op, high, other) ? truth << 16 : 0);
}

uint64_t sim_ptx_select(const Op *op, const uint64_t *sources) {
  bool first =
      op->source->opcode == PTX_SELP ? sources[2] & 1 : holds(op, PTX_MOD_GE, sources[2], 0);
  return sources[!first];
}
