// Conversions. The hardware's are between f32 and f16 or f64, from 32-bit integers, and towards
// zero into 32-bit integers; the others are made of those without ever rounding twice.
#include "be_amdgcn/legal/legal.h"

static IrRef narrow_to_bf16(Legalizer *l, IrRef x, uint8_t rounding) {
  IrBuilder *b = &l->b;
  if (!rounding && amd_has_op(l->chip, AMD_V_CVT_PK_BF16_F32))
    return legal_machine(l, AMD_V_CVT_PK_BF16_F32, IR_BF16, x, legal_real(l, x, 0), 0);
  IrRef bits = ir_bitcast(b, x, IR_I32);
  if (rounding == IR_ROUND_NEAREST) {
    IrRef odd = ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, bits, 16), 1);
    bits = ir_binary_imm(b, IR_ADD, ir_binary(b, IR_ADD, bits, odd), 0x7fff);
  } else if (rounding != IR_ROUND_ZERO) {
    IrRef outwards = legal_compare_int(l, rounding == IR_ROUND_UP ? IR_SGE : IR_SLT, bits, 0);
    bits = ir_select(b, outwards, ir_binary_imm(b, IR_ADD, bits, 0xffff), bits);
  }
  IrRef is_number = ir_compare(b, IR_FORD, x, x);
  bits = ir_select(b, is_number, ir_binary_imm(b, IR_LSHR, bits, 16), legal_word(l, 0x7fff));
  return ir_bitcast(b, ir_resize(b, bits, IR_I16, false), IR_BF16);
}

// An inexact result gets an odd last digit, which stands for all those that were dropped.
static IrRef narrow_to_odd(Legalizer *l, IrRef x) {
  IrBuilder *b = &l->b;
  IrRef cut = legal_round(l, IR_FCVT, IR_ROUND_ZERO, IR_F32, x);
  IrRef inexact = ir_compare(b, IR_FONE, ir_unary(b, IR_FCVT, IR_F64, cut), x);
  inexact = ir_resize(b, inexact, IR_I32, false);
  return ir_bitcast(b, ir_binary(b, IR_OR, ir_bitcast(b, cut, IR_I32), inexact), IR_F32);
}

static IrRef float_to_float(Legalizer *l, const IrInst *inst, IrRef x) {
  IrBuilder *b = &l->b;
  IrType from = legal_type(l, x), to = inst->type;
  if (from == to) {
    IrOperation multiply = {IR_FMUL, .flags = IR_FTZ};
    bool flush = inst->flags & IR_FTZ && to == IR_F32;
    return flush ? IR_BUILD_OP(b, multiply, to, x, legal_real(l, x, 1)) : x;
  }
  if (from == IR_BF16 && to == IR_F32) {
    IrRef bits = ir_resize(b, ir_bitcast(b, x, IR_I16), IR_I32, false);
    return IR_BUILD_OP(b, inst->operation, to,
                       ir_bitcast(b, ir_binary_imm(b, IR_SHL, bits, 16), to));
  }
  if (from == IR_F32 && to == IR_BF16) {
    if (inst->flags & IR_FTZ) x = IR_BUILD_OP(b, inst->operation, IR_F32, x);
    return narrow_to_bf16(l, x, inst->rounding);
  }
  if (from == IR_F32 || to == IR_F32) return 0;
  x = from == IR_F64 ? narrow_to_odd(l, x) : ir_unary(b, IR_FCVT, IR_F32, x);
  return legal_round(l, IR_FCVT, inst->rounding, to, x);
}

// `x` is an f64 that is a whole number.
static IrRef whole_to_64(Legalizer *l, IrRef x, bool is_signed) {
  IrBuilder *b = &l->b;
  IrRef high = ir_binary(b, IR_FMUL, x, legal_real(l, x, 0x1p-32));
  high = legal_round(l, IR_FROUND, IR_ROUND_DOWN, IR_F64, high);
  // Where the high word saturates, this leaves the low word to saturate the same way.
  high = ir_binary(b, IR_FMIN, high, legal_real(l, x, (is_signed ? 0x1p31 : 0x1p32) - 1));
  high = ir_binary(b, IR_FMAX, high, legal_real(l, x, is_signed ? -0x1p31 : 0));
  IrRef low = legal_fma(l, high, legal_real(l, x, -0x1p32), x);
  low = legal_machine(l, AMD_V_CVT_U32_F64, IR_I32, low, 0, 0);
  high = legal_machine(l, is_signed ? AMD_V_CVT_I32_F64 : AMD_V_CVT_U32_F64, IR_I32, high, 0, 0);
  high = ir_select(b, ir_compare(b, IR_FORD, x, x), high, legal_word(l, 0x80000000));
  return legal_pair(l, low, high);
}

// The same of an f32, for chips whose doubles are slow. Only a magnitude splits exactly.
static IrRef whole_single_to_64(Legalizer *l, IrRef x, bool is_signed) {
  IrBuilder *b = &l->b;
  IrRef size = is_signed
                   ? ir_binary(b, IR_FMIN, legal_unary(l, IR_FABS, x), legal_real(l, x, 0x1p63))
                   : ir_binary(b, IR_FMAX, x, legal_real(l, x, 0));
  IrRef high = ir_binary(b, IR_FMUL, size, legal_real(l, x, 0x1p-32));
  high = legal_round(l, IR_FROUND, IR_ROUND_DOWN, IR_F32, high);
  IrRef taken = is_signed ? high : ir_binary(b, IR_FMIN, high, legal_real(l, x, 0x1p32 - 256));
  IrRef low = legal_fma(l, taken, legal_real(l, x, -0x1p32), size);
  low = legal_round(l, IR_FTOU, IR_ROUND_ZERO, IR_I32, low);
  high = legal_round(l, IR_FTOU, IR_ROUND_ZERO, IR_I32, high);
  if (!is_signed)
    return legal_pair(l, low,
                      ir_select(b, ir_compare(b, IR_FORD, x, x), high, legal_word(l, 0x80000000)));
  // A NaN has become 2^63, which is the top bit alone with either sign.
  IrRef sign = ir_binary_imm(b, IR_ASHR, ir_bitcast(b, x, IR_I32), 31);
  IrRef less = ir_select(b, legal_compare_real(l, IR_FGE, x, 0x1p63), legal_word(l, 1), sign);
  IrRef flipped = ir_binary(b, IR_XOR, legal_pair(l, low, high), legal_pair(l, sign, sign));
  return ir_binary(b, IR_SUB, flipped, legal_pair(l, less, sign));
}

static IrRef float_to_integer(Legalizer *l, const IrInst *inst, IrRef x) {
  IrBuilder *b = &l->b;
  IrType from = legal_type(l, x);
  bool is_signed = inst->op == IR_FTOS, wide = inst->type == IR_I64;
  if (ir_bits(from) == 16)
    return legal_round(l, inst->op, inst->rounding, inst->type, ir_unary(b, IR_FCVT, IR_F32, x));
  if (from == IR_F32 && !wide && inst->rounding == IR_ROUND_ZERO) return 0;
  if (wide || inst->rounding != IR_ROUND_ZERO) {
    IrOperation round = {IR_FROUND, .rounding = inst->rounding, .flags = inst->flags & IR_FTZ};
    x = IR_BUILD_OP(b, round, from, x);
  }
  if (wide && from == IR_F32 && !amd_is_cdna(l->chip)) return whole_single_to_64(l, x, is_signed);
  if (wide) return whole_to_64(l, ir_unary(b, IR_FCVT, IR_F64, x), is_signed);
  if (from == IR_F32) return legal_round(l, inst->op, IR_ROUND_ZERO, IR_I32, x);
  IrRef word = legal_machine(l, is_signed ? AMD_V_CVT_I32_F64 : AMD_V_CVT_U32_F64, IR_I32, x, 0, 0);
  return ir_select(b, ir_compare(b, IR_FORD, x, x), word, legal_word(l, 0x80000000));
}

// Folds the digits that an f64 cannot hold into the last one that it can.
static IrRef keep_53_bits(Legalizer *l, IrRef x, bool is_signed) {
  IrBuilder *b = &l->b;
  IrRef low = legal_low(l, x), high = legal_high(l, x);
  IrRef sticky = ir_binary_imm(b, IR_ADD, ir_binary_imm(b, IR_AND, low, 0x7ff), 0x7ff);
  IrRef folded = ir_binary_imm(b, IR_AND, ir_binary(b, IR_OR, low, sticky), ~0x7ffu);
  IrRef biased = is_signed ? ir_binary_imm(b, IR_ADD, high, 1 << 20) : high;
  IrRef fits = legal_compare_int(l, IR_ULT, biased, 1 << 21);
  return legal_pair(l, ir_select(b, fits, low, folded), high);
}

// Converts the 32 leading digits, of which the last stands for all that follow.
static IrRef wide_to_single(Legalizer *l, IrOp op, IrRef x) {
  IrBuilder *b = &l->b;
  IrRef high = legal_high(l, x), shift;
  if (op == IR_STOF) {
    IrRef signs = legal_machine(l, AMD_V_CLS_I32, IR_I32, high, 0, 0);
    IrRef differ = ir_binary_imm(b, IR_ASHR, ir_binary(b, IR_XOR, high, legal_low(l, x)), 31);
    shift = ir_binary(b, IR_UMIN, ir_binary_imm(b, IR_SUB, signs, 1),
                      ir_binary_imm(b, IR_ADD, differ, 32));
  } else {
    shift = ir_unary(b, IR_CLZ, IR_I32, high);
  }
  x = ir_binary(b, IR_SHL, x, shift);
  IrRef digits =
      ir_binary(b, IR_OR, legal_high(l, x), ir_binary_imm(b, IR_UMIN, legal_low(l, x), 1));
  return ir_binary(b, IR_FSCALE, ir_unary(b, op, IR_F32, digits),
                   ir_binary(b, IR_SUB, legal_word(l, 32), shift));
}

static IrRef integer_to_float(Legalizer *l, const IrInst *inst, IrRef x) {
  IrBuilder *b = &l->b;
  IrType from = legal_type(l, x), to = inst->type;
  bool is_signed = inst->op == IR_STOF, narrow = ir_bits(from) < 32;
  if (narrow && ir_bits(to) > 16)
    return ir_unary(b, inst->op, to, ir_resize(b, x, IR_I32, is_signed));
  if (from == IR_I32 && (to == IR_F64 || (to == IR_F32 && !inst->rounding))) return 0;
  if (to == IR_F32 && !inst->rounding) return wide_to_single(l, inst->op, x);
  if (to == IR_F64) {
    IrRef high = ir_unary(b, inst->op, IR_F64, legal_high(l, x));
    IrRef low = ir_unary(b, IR_UTOF, IR_F64, legal_low(l, x));
    IrOperation fma = {IR_FMA, .rounding = inst->rounding};
    return IR_BUILD_OP(b, fma, IR_F64, high, legal_real(l, high, 0x1p32), low);
  }
  // What an f32 cannot hold exactly is far beyond f16's range.
  IrType exact = narrow || to == IR_F16 ? IR_F32 : IR_F64;
  if (from == IR_I64 && exact == IR_F64) x = keep_53_bits(l, x, is_signed);
  return legal_round(l, IR_FCVT, inst->rounding, to, ir_unary(b, inst->op, exact, x));
}

IrRef legal_conversion(Legalizer *l, IrInst *inst) {
  IrRef x = legal_arg(l, inst, 0);
  if (inst->op == IR_FCVT) return float_to_float(l, inst, x);
  return inst->op <= IR_FTOU ? float_to_integer(l, inst, x) : integer_to_float(l, inst, x);
}
