// Integer operations that the hardware lacks: division, high products, clamped shifts and prmt.
#include "be_amdgcn/legal/legal.h"

// Turns an estimate of the quotient that is at most two short into the quotient or the remainder.
static IrRef correct(Legalizer *l, IrRef x, IrRef y, IrRef quotient, bool remainder) {
  IrBuilder *b = &l->b;
  IrRef rest = ir_binary(b, IR_SUB, x, ir_binary(b, IR_MUL, quotient, y));
  for (unsigned round = 0; round < 2; round++) {
    IrRef less = ir_binary(b, IR_SUB, rest, y), over = ir_compare(b, IR_UGE, rest, y);
    quotient = ir_binary(b, IR_ADD, quotient, ir_resize(b, over, legal_type(l, x), false));
    // Subtracting too much wraps round to something greater.
    rest = ir_bits(legal_type(l, x)) == 32 ? ir_binary(b, IR_UMIN, rest, less)
                                           : ir_select(b, over, less, rest);
  }
  return remainder ? rest : quotient;
}

// One Newton step towards 2^width / y, from below.
static IrRef refine_inverse(Legalizer *l, IrRef inverse, IrRef y) {
  IrBuilder *b = &l->b;
  IrRef error = ir_binary(b, IR_MUL, ir_binary(b, IR_SUB, legal_int(l, y, 0), y), inverse);
  return ir_binary(b, IR_ADD, inverse, ir_binary(b, IR_UMULHI, inverse, error));
}

static IrRef divide_32(Legalizer *l, IrRef x, IrRef y, bool remainder) {
  IrBuilder *b = &l->b;
  IrRef real = legal_machine(l, AMD_V_RCP_IFLAG_F32, IR_F32, ir_unary(b, IR_UTOF, IR_F32, y), 0, 0);
  // Just under 2^32, so that the reciprocal's error cannot make the estimate too great.
  real = ir_binary(b, IR_FMUL, real, legal_real(l, real, 0x1p32 - 512));
  IrRef inverse = refine_inverse(l, legal_round(l, IR_FTOU, IR_ROUND_ZERO, IR_I32, real), y);
  return correct(l, x, y, ir_binary(b, IR_UMULHI, x, inverse), remainder);
}

static IrRef estimate_inverse_64(Legalizer *l, IrRef y) {
  IrBuilder *b = &l->b;
  IrRef high = ir_unary(b, IR_UTOF, IR_F32, legal_high(l, y));
  IrRef low = ir_unary(b, IR_UTOF, IR_F32, legal_low(l, y));
  IrRef real = legal_fma(l, high, legal_real(l, high, 0x1p32), low);
  real = legal_machine(l, AMD_V_RCP_F32, IR_F32, real, 0, 0);
  real = ir_binary(b, IR_FMUL, real, legal_real(l, real, 0x1p64 - 0x1p42));
  high = ir_binary(b, IR_FMUL, real, legal_real(l, real, 0x1p-32));
  high = legal_round(l, IR_FROUND, IR_ROUND_ZERO, IR_F32, high);
  low = legal_fma(l, high, legal_real(l, real, -0x1p32), real);
  low = legal_round(l, IR_FTOU, IR_ROUND_ZERO, IR_I32, low);
  return legal_pair(l, low, legal_round(l, IR_FTOU, IR_ROUND_ZERO, IR_I32, high));
}

// Most 64-bit divisions are of small numbers, and those take a fifth of the instructions.
static IrRef divide_64(Legalizer *l, IrRef x, IrRef y, bool remainder) {
  IrBuilder *b = &l->b;
  IrRef high = legal_high(l, ir_binary(b, IR_OR, x, y)), low = legal_low(l, x);
  LegalIf branch = legal_if(l, legal_compare_int(l, IR_EQ, high, 0));
  IrRef small = ir_resize(b, divide_32(l, low, legal_low(l, y), remainder), IR_I64, false);
  legal_else(l, &branch);
  IrRef inverse = refine_inverse(l, refine_inverse(l, estimate_inverse_64(l, y), y), y);
  IrRef large = correct(l, x, y, ir_binary(b, IR_UMULHI, x, inverse), remainder);
  return legal_end_if(l, &branch, small, large);
}

static IrRef divide_signed(Legalizer *l, IrRef x, IrRef y, bool remainder) {
  IrBuilder *b = &l->b;
  IrRef signs = remainder ? x : ir_binary(b, IR_XOR, x, y);
  IrRef sign = ir_binary_imm(b, IR_ASHR, signs, ir_bits(legal_type(l, x)) - 1);
  IrRef dividend = legal_unary(l, IR_ABS, x), divisor = legal_unary(l, IR_ABS, y);
  IrRef result = ir_binary(b, remainder ? IR_UREM : IR_UDIV, dividend, divisor);
  return ir_binary(b, IR_SUB, ir_binary(b, IR_XOR, result, sign), sign);
}

static IrRef multiply_add(Legalizer *l, IrRef x, IrRef y, IrRef addend) {
  IrBuilder *b = &l->b;
  IrRef wide = ir_resize(b, x, IR_I64, false);
  IrRef product = ir_binary(b, IR_MUL, wide, ir_resize(b, y, IR_I64, false));
  return ir_binary(b, IR_ADD, product, ir_resize(b, addend, IR_I64, false));
}

static IrRef multiply_high_64(Legalizer *l, IrRef x, IrRef y, bool is_signed) {
  IrBuilder *b = &l->b;
  IrRef x0 = legal_low(l, x), x1 = legal_high(l, x), y0 = legal_low(l, y), y1 = legal_high(l, y);
  IrRef first = multiply_add(l, x1, y0, ir_binary(b, IR_UMULHI, x0, y0));
  IrRef second = multiply_add(l, x0, y1, legal_low(l, first));
  IrRef result = multiply_add(l, x1, y1, legal_high(l, first));
  result = ir_binary(b, IR_ADD, result, ir_binary_imm(b, IR_LSHR, second, 32));
  if (!is_signed) return result;
  result = ir_binary(b, IR_SUB, result, ir_binary(b, IR_AND, ir_binary_imm(b, IR_ASHR, x, 63), y));
  return ir_binary(b, IR_SUB, result, ir_binary(b, IR_AND, ir_binary_imm(b, IR_ASHR, y, 63), x));
}

static IrRef in_32_bits(Legalizer *l, const IrInst *inst, bool is_signed) {
  IrBuilder *b = &l->b;
  IrRef x = ir_resize(b, legal_arg(l, inst, 0), IR_I32, is_signed);
  IrRef y = ir_resize(b, legal_arg(l, inst, 1), IR_I32, is_signed);
  IrRef result = inst->op == IR_SMULHI || inst->op == IR_UMULHI
                     ? ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_MUL, x, y), ir_bits(inst->type))
                     : ir_binary(b, inst->op, x, y);
  return ir_resize(b, result, inst->type, false);
}

static IrRef shift_clamped(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef x = legal_arg(l, inst, 0), count = legal_arg(l, inst, 1);
  unsigned bits = ir_bits(inst->type);
  const IrInst *constant = ir_inst(b->fn, count);
  if (constant->op == IR_CONST && constant->imm < bits) return 0;
  if (inst->op == IR_ASHR)
    return ir_binary(b, IR_ASHR, x, ir_binary_imm(b, IR_UMIN, count, bits - 1));
  IrRef shifted = ir_binary(b, inst->op, x, count);
  return ir_select(b, legal_compare_int(l, IR_ULT, count, bits), shifted, legal_int(l, x, 0));
}

// v_perm_b32 takes a byte for each selector. It fills with the sign of a word's odd bytes for 8 to
// 11, and with zeros and ones for 12 and 13.
static IrRef permute_bytes(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef low = legal_arg(l, inst, 0), high = legal_arg(l, inst, 1), nibbles = legal_arg(l, inst, 2);
  const IrInst *constant = ir_inst(b->fn, nibbles);
  if (constant->op == IR_CONST && !(constant->imm & 0x8888 & ~(constant->imm << 3))) {
    uint32_t selector = 0;
    for (unsigned i = 0; i < 4; i++) {
      unsigned nibble = constant->imm >> 4 * i & 15;
      selector |= (nibble < 8 ? nibble : 8 + (nibble & 7) / 2) << 8 * i;
    }
    return legal_machine(l, AMD_V_PERM_B32, IR_I32, high, low, legal_word(l, selector));
  }
  IrRef odd = ir_binary_imm(b, IR_LSHR, nibbles, 4);
  IrRef spread = legal_machine(l, AMD_V_PERM_B32, IR_I32, odd, nibbles, legal_word(l, 0x05010400));
  IrRef selector = ir_binary_imm(b, IR_AND, spread, 0x07070707);
  IrRef bytes = legal_machine(l, AMD_V_PERM_B32, IR_I32, high, low, selector);
  if (constant->op == IR_AND && ir_arg_inst(b->fn, constant, 1)->op == IR_CONST &&
      !(ir_arg_inst(b->fn, constant, 1)->imm & 0x8888))
    return bytes;
  IrRef replicates = ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, spread, 3), 0x01010101);
  IrRef negative = ir_binary(b, IR_AND, ir_binary_imm(b, IR_LSHR, bytes, 7), replicates);
  selector = ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_MUL, replicates, 3), 0x03020100);
  selector = ir_binary_imm(b, IR_XOR, selector, 0x03020100);
  selector = ir_binary(b, IR_ADD, selector, ir_binary_imm(b, IR_MUL, replicates, 12));
  return legal_machine(l, AMD_V_PERM_B32, IR_I32, bytes, bytes,
                       ir_binary(b, IR_ADD, selector, negative));
}

IrRef legal_integer(Legalizer *l, IrInst *inst) {
  if (inst->flags & IR_CLAMP) return shift_clamped(l, inst);
  if (inst->op == IR_PRMT) return permute_bytes(l, inst);
  if (inst->op < IR_SMULHI || inst->op > IR_UREM) return 0;
  bool is_signed = inst->op == IR_SMULHI || inst->op == IR_SDIV || inst->op == IR_SREM;
  bool remainder = inst->op == IR_SREM || inst->op == IR_UREM, wide = inst->type == IR_I64;
  IrRef x = legal_arg(l, inst, 0), y = legal_arg(l, inst, 1);
  if (ir_bits(inst->type) < 32) return in_32_bits(l, inst, is_signed);
  if (inst->op <= IR_UMULHI) return wide ? multiply_high_64(l, x, y, is_signed) : 0;
  if (is_signed) return divide_signed(l, x, y, remainder);
  return wide ? divide_64(l, x, y, remainder) : divide_32(l, x, y, remainder);
}
