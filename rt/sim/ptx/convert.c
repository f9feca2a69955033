// The meaning of cvt, for one lane. An integer result is extended as its type says.
#include <math.h>

#include "rt/sim/float.h"
#include "rt/sim/ptx/decode.h"

static uint64_t clamp(__int128 value, PtxType type) {
  __int128 most = low_bits(type_bits(type) - is_signed(type));
  __int128 least = is_signed(type) ? -most - 1 : 0;
  return (uint64_t)MAX_OF(MIN_OF(value, most), least);
}

static uint64_t float_to_integer(const Op *op, double value) {
  unsigned bits = type_bits(op->type);
  if (isnan(value) && op->source_type != PTX_F64 && bits != 64) return 0;
  if (isnan(value)) return extend(UINT64_C(1) << (bits - 1), bits, is_signed(op->type));
  value = sim_round_integral(value, op->rounding);
  return clamp((__int128)fmax(fmin(value, 0x1p65), -0x1p65), op->type);
}

static uint64_t from_integer(const Op *op, uint64_t raw) {
  uint64_t value = extend(raw, type_bits(op->source_type), is_signed(op->source_type));
  bool negative = is_signed(op->source_type) && (int64_t)value < 0;
  uint64_t magnitude = negative ? -value : value;
  if (op->type == PTX_F64)
    return sim_ptx_pack_float(op, op->type, sim_integer_to_f64(negative, magnitude, op->rounding));
  if (is_float(op->type))
    return sim_ptx_pack_float(op, op->type, sim_integer_to_odd(negative, magnitude));
  if (op->saturate) return clamp(negative ? -(__int128)magnitude : magnitude, op->type);
  return extend(value, type_bits(op->type), is_signed(op->type));
}

// Here .ftz touches single precision only.
static uint64_t from_float(const Op *op, uint64_t raw) {
  double value =
      sim_ptx_unpack_float(op->source_type, raw, op->flush && op->source_type == PTX_F32);
  if (!is_float(op->type)) return float_to_integer(op, value);
  if (ptx_modifier(op->source, PTX_CLASS_ROUNDING) >= PTX_MOD_RNI)
    value = sim_round_integral(value, op->rounding);
  Op packing = *op;
  packing.flush &= op->type == PTX_F32;
  return sim_ptx_pack_float(&packing, op->type, value);
}

uint64_t sim_ptx_convert(const Op *op, const uint64_t *sources) {
  if (!is_float(op->source_type)) return from_integer(op, sources[0]);
  if (ptx_types[op->type].elements == 1) return from_float(op, sources[0]);
  // A pair comes from two sources, the high one first, or from another pair.
  uint64_t high = op->count == 2 ? sources[0] : sources[0] >> type_bits(op->source_type) / 2;
  return from_float(op, high) << type_bits(op->type) / 2 | from_float(op, sources[op->count - 1]);
}

uint64_t sim_ptx_convert_pack(const Op *op, const uint64_t *sources) {
  unsigned bits = MIN_OF(type_bits(op->type), 16);
  uint64_t high = clamp((int32_t)sources[0], op->type) & low_bits(bits);
  uint64_t low = clamp((int32_t)sources[1], op->type) & low_bits(bits);
  return (sources[2] << bits | high) << bits | low;
}
