// The meaning of floating-point instructions, for one lane. Every format is worked on as a double.
// Approximate instructions give results well within PTX's bounds, but not hardware's very bits.
#include <float.h>
#include <math.h>

#include "rt/sim/float.h"
#include "rt/sim/ptx/decode.h"

static SimFormat format_of(PtxType type) {
  switch (type) {
  case PTX_F16:
  case PTX_F16X2: return SIM_F16;
  case PTX_BF16:
  case PTX_BF16X2: return SIM_BF16;
  case PTX_E4M3:
  case PTX_E4M3X2: return SIM_E4M3;
  case PTX_E5M2:
  case PTX_E5M2X2: return SIM_E5M2;
  case PTX_TF32: return SIM_TF32;
  default: return SIM_F32;
  }
}

enum { TF32_SHIFT = 13 };

static bool is_denormal(PtxType type, double value) {
  double least = type == PTX_F64 ? DBL_MIN : format_of(type) == SIM_F16 ? 0x1p-14 : FLT_MIN;
  return value != 0 && fabs(value) < least;
}

double sim_ptx_unpack_float(PtxType type, uint64_t bits, bool flush) {
  SimFormat format = format_of(type);
  double value = type == PTX_F64     ? sim_f64(bits)
                 : format == SIM_F32 ? sim_f32(bits)
                 : format == SIM_F16
                     ? sim_half_to_f32(bits)
                     : sim_float_decode(format, format == SIM_TF32 ? bits >> TF32_SHIFT : bits);
  return flush && is_denormal(type, value) ? copysign(0, value) : value;
}

uint64_t sim_ptx_pack_float(const Op *op, PtxType type, double value) {
  if (op->saturate) value = value > 1 ? 1 : value > 0 ? value : 0;
  if (signbit(value) && !isnan(value) && ptx_has(op->source, PTX_MOD_RELU)) value = 0;
  if (type == PTX_F64)
    return sim_f64_bits(op->flush && is_denormal(type, value) ? copysign(0, value) : value);
  SimFormat format = format_of(type);
  uint64_t bits =
      sim_float_encode(format, value, op->rounding, ptx_has(op->source, PTX_MOD_SATFINITE));
  if (op->flush && is_denormal(type, sim_float_decode(format, bits)))
    bits = sim_float_encode(format, copysign(0, value), SIM_ROUND_NEAREST, false);
  return format == SIM_TF32 ? bits << TF32_SHIFT : bits;
}

// -0 is less than +0, and a NaN loses unless .NaN says otherwise.
static double extreme(const Op *op, double a, double b) {
  bool sign = !signbit(a) != !signbit(b), by_magnitude = ptx_has(op->source, PTX_MOD_ABS);
  if (by_magnitude) a = fabs(a), b = fabs(b);
  if ((isnan(a) || isnan(b)) && ptx_has(op->source, PTX_MOD_NAN)) return NAN;
  bool first_is_less = a < b || (a == b && signbit(a));
  double result = isnan(a)                                           ? b
                  : isnan(b)                                         ? a
                  : first_is_less == (op->source->opcode == PTX_MIN) ? a
                                                                     : b;
  return sign && ptx_has(op->source, PTX_MOD_XORSIGN) ? -result : result;
}

static double basic(const Op *op, SimArithmetic operation, double a, double b, double c) {
  if (op->type == PTX_F64) return sim_rounded_f64(operation, op->rounding, a, b, c);
  switch (operation) {
  case SIM_ADD: return sim_fma_narrow(a, 1, b, op->rounding);
  case SIM_MUL: return a * b;
  case SIM_FMA: return sim_fma_narrow(a, b, c, op->rounding);
  case SIM_DIV: return a / b;
  default: return sqrt(a);
  }
}

// rcp and rsqrt with .approx.ftz.f64 read and write the high word alone.
static double coarse(const Op *op, double value) {
  if (op->type != PTX_F64 || !op->flush || isnan(value)) return value;
  return sim_f64(sim_f64_bits(value) >> 32 << 32);
}

static double calculate(const Op *op, double a, double b, double c) {
  switch (op->source->opcode) {
  case PTX_ADD: return basic(op, SIM_ADD, a, b, 0);
  case PTX_SUB: return basic(op, SIM_ADD, a, isnan(b) ? b : -b, 0);
  case PTX_MUL: return basic(op, SIM_MUL, a, b, 0);
  case PTX_FMA:
  case PTX_MAD: return basic(op, SIM_FMA, a, b, c);
  case PTX_DIV:
    if (fabs(b) > 0x1p126 && ptx_has(op->source, PTX_MOD_APPROX)) return a * copysign(0, b);
    return basic(op, SIM_DIV, a, b, 0);
  case PTX_RCP: return coarse(op, basic(op, SIM_DIV, 1, coarse(op, a), 0));
  case PTX_SQRT: return basic(op, SIM_SQRT, a, 0, 0);
  case PTX_RSQRT: return coarse(op, 1 / sqrt(coarse(op, a)));
  case PTX_SIN: return sin(a);
  case PTX_COS: return cos(a);
  case PTX_EX2: return op->type == PTX_F32 ? sim_exp2((float)a) : exp2(a);
  case PTX_LG2: return sim_log2((float)a);
  case PTX_TANH: return tanh(a);
  case PTX_ABS: return fabs(a);
  case PTX_NEG: return -a;
  default: return op->count == 3 ? extreme(op, extreme(op, a, b), c) : extreme(op, a, b);
  }
}

uint64_t sim_ptx_float(const Op *op, const uint64_t *sources) {
  unsigned elements = ptx_types[op->type].elements, bits = type_bits(op->type) / elements;
  if (op->source->opcode == PTX_COPYSIGN)
    return (sources[0] & ~low_bits(bits - 1)) | (sources[1] & low_bits(bits - 1));
  uint64_t result = 0;
  for (unsigned shift = 0; shift < elements * bits; shift += bits) {
    double values[3] = {0};
    for (unsigned i = 0; i < op->count; i++)
      values[i] = sim_ptx_unpack_float(op->type, sources[i] >> shift, op->flush);
    double value = calculate(op, values[0], values[1], values[2]);
    result |= sim_ptx_pack_float(op, op->type, value) << shift;
  }
  return result;
}

uint64_t sim_ptx_test_float(const Op *op, const uint64_t *sources) {
  double value = sim_ptx_unpack_float(op->type, sources[0], false);
  switch (op->mode) {
  case PTX_MOD_FINITE: return predicate(isfinite(value));
  case PTX_MOD_INFINITE: return predicate(isinf(value));
  case PTX_MOD_NUMBER: return predicate(!isnan(value));
  case PTX_MOD_NOTANUMBER: return predicate(isnan(value));
  case PTX_MOD_SUBNORMAL: return predicate(is_denormal(op->type, value));
  default: return predicate(isfinite(value) && !is_denormal(op->type, value)); // zero is normal
  }
}
