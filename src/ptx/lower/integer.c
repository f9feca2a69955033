// PTX's integer arithmetic.
#include "ptx/lower/lowering.h"

IrRef ptx_clamp(PtxLowering *l, IrRef value, bool is_signed, unsigned bits, bool to_signed) {
  unsigned width = ir_bits(ptx_type_of(l, value));
  if (is_signed && (!to_signed || bits < width))
    value = ir_binary_imm(&l->b, IR_SMAX, value, to_signed ? ~low_bits(bits - 1) : 0);
  if (bits - to_signed < width - is_signed)
    value = ir_binary_imm(&l->b, is_signed ? IR_SMIN : IR_UMIN, value, low_bits(bits - to_signed));
  return value;
}

// The flag holds the carry after an addition and the borrow after a subtraction.
static IrRef add_or_subtract(PtxLowering *l, IrOp op, IrRef x, IrRef y, bool takes_carry) {
  IrBuilder *b = &l->b;
  IrType type = ptx_type_of(l, x);
  if (ptx_says(l, PTX_MOD_SAT)) {
    l->expanded = true;
    IrRef wide = ir_binary(b, op, ir_resize(b, x, IR_I64, true), ir_resize(b, y, IR_I64, true));
    return ir_resize(b, ptx_clamp(l, wide, true, 32, true), type, false);
  }
  IrRef partial = ir_binary(b, op, x, y), result = partial;
  if (takes_carry)
    result =
        ir_binary(b, op, partial, ir_resize(b, ptx_slot_value(l, ptx_carry_slot()), type, false));
  if (!ptx_says(l, PTX_MOD_CC)) return result;
  uint8_t wrapped = op == IR_ADD ? IR_ULT : IR_UGT;
  IrRef carry = ir_compare(b, wrapped, partial, x);
  if (takes_carry) carry = ir_binary(b, IR_OR, carry, ir_compare(b, wrapped, result, partial));
  ptx_set_slot(l, ptx_carry_slot(), carry);
  l->expanded = true;
  return result;
}

// `bits` of a word from `offset` up, extended.
static IrRef field(PtxLowering *l, IrRef word, unsigned offset, unsigned bits, bool is_signed) {
  IrRef top = ir_binary_imm(&l->b, IR_SHL, word, 32 - offset - bits);
  return ir_binary_imm(&l->b, is_signed ? IR_ASHR : IR_LSHR, top, 32 - bits);
}

static IrRef multiply(PtxLowering *l, IrRef x, IrRef y, bool is_signed) {
  IrBuilder *b = &l->b;
  IrType type = ptx_type_of(l, x);
  bool is_24_bit = l->inst->opcode == PTX_MUL24 || l->inst->opcode == PTX_MAD24;
  if (is_24_bit) {
    x = field(l, x, 0, 24, is_signed);
    y = field(l, y, 0, 24, is_signed);
  }
  if (ptx_says(l, PTX_MOD_LO)) return ir_binary(b, IR_MUL, x, y);
  if (ptx_says(l, PTX_MOD_HI) && !is_24_bit)
    return ir_binary(b, is_signed ? IR_SMULHI : IR_UMULHI, x, y);
  if (type == IR_I64 || !ptx_modifier(l->inst, PTX_CLASS_PART)) return ptx_refuse(l, type);
  IrType wide = type + 1;
  IrRef product =
      ir_binary(b, IR_MUL, ir_resize(b, x, wide, is_signed), ir_resize(b, y, wide, is_signed));
  return is_24_bit ? ir_resize(b, ir_binary_imm(b, IR_LSHR, product, 16), type, false) : product;
}

static IrRef multiply_add(PtxLowering *l, IrRef x, IrRef y, bool is_signed) {
  IrRef product = multiply(l, x, y, is_signed);
  PtxType type = l->inst->types[0] + ptx_says(l, PTX_MOD_WIDE);
  return add_or_subtract(l, IR_ADD, product, ptx_source_as(l, 3, type),
                         l->inst->opcode == PTX_MADC);
}

static IrRef dot_product(PtxLowering *l, IrRef x, IrRef y) {
  bool x_signed = ptx_is_signed(l->inst->types[0]), y_signed = ptx_is_signed(l->inst->types[1]);
  IrRef sum = ptx_source(l, 3);
  if (l->inst->opcode == PTX_DP4A) {
    IrOperation dot = {IR_DOT4, (uint8_t)(x_signed * IR_SIGNS_SU | y_signed * IR_SIGNS_US)};
    return IR_BUILD_OP(&l->b, dot, IR_I32, x, y, sum);
  }
  for (unsigned i = 0; i < 2; i++) {
    IrRef byte = field(l, y, 8 * i + 16 * ptx_says(l, PTX_MOD_HI), 8, y_signed);
    sum = ir_binary(&l->b, IR_ADD, sum,
                    ir_binary(&l->b, IR_MUL, field(l, x, 16 * i, 16, x_signed), byte));
  }
  return sum;
}

IrRef ptx_lower_integer(PtxLowering *l) {
  IrBuilder *b = &l->b;
  PtxOpcode opcode = l->inst->opcode;
  bool is_signed = ptx_is_signed(l->inst->types[0]);
  IrOp min = is_signed ? IR_SMIN : IR_UMIN, max = is_signed ? IR_SMAX : IR_UMAX;
  IrRef x = ptx_source(l, 1);
  if (!ir_is_int(ptx_type_of(l, x))) return ptx_refuse(l, IR_I32);
  if (opcode == PTX_ABS) return ir_unary(b, IR_ABS, ptx_type_of(l, x), x);
  if (opcode == PTX_NEG) return ir_binary(b, IR_SUB, ptx_constant_like(l, x, 0), x);
  IrRef y = ptx_source(l, 2);
  switch (opcode) {
  case PTX_ADD:
  case PTX_ADDC: return add_or_subtract(l, IR_ADD, x, y, opcode == PTX_ADDC);
  case PTX_SUB:
  case PTX_SUBC: return add_or_subtract(l, IR_SUB, x, y, opcode == PTX_SUBC);
  case PTX_MUL:
  case PTX_MUL24: return multiply(l, x, y, is_signed);
  case PTX_MAD:
  case PTX_MADC:
  case PTX_MAD24: return multiply_add(l, x, y, is_signed);
  case PTX_DIV: return ir_binary(b, is_signed ? IR_SDIV : IR_UDIV, x, y);
  case PTX_REM: return ir_binary(b, is_signed ? IR_SREM : IR_UREM, x, y);
  case PTX_SAD: {
    IrRef larger = ir_binary(b, max, x, y);
    IrRef distance = ir_binary(b, IR_SUB, larger, ir_binary(b, min, x, y));
    return ir_binary(b, IR_ADD, distance, ptx_source(l, 3));
  }
  case PTX_MIN:
  case PTX_MAX: {
    IrRef result = ir_binary(b, opcode == PTX_MIN ? min : max, x, y);
    if (l->inst->operand_count > 3) return ptx_refuse(l, IR_I32);
    return ptx_says(l, PTX_MOD_RELU) ? ir_binary_imm(b, IR_SMAX, result, 0) : result;
  }
  default: return dot_product(l, x, y);
  }
}
