// PTX's logic, shifts and bit fields.
#include "ptx/lower/lowering.h"

static IrRef low_mask(PtxLowering *l, IrType type, IrRef length) {
  return ptx_not(l, ptx_shift(l, IR_SHL, ir_const(l->b.fn, type, UINT64_MAX), length));
}

static IrRef byte_operand(PtxLowering *l, unsigned index) {
  return ir_binary_imm(&l->b, IR_AND, ptx_source_as(l, index, PTX_U32), 0xff);
}

// A shift count under .wrap or .clamp.
static IrRef limited_count(PtxLowering *l, unsigned index) {
  IrRef count = ptx_source_as(l, index, PTX_U32);
  return ptx_says(l, PTX_MOD_WRAP) ? ir_binary_imm(&l->b, IR_AND, count, 31) : count;
}

// Keeps `length` low bits, and fills the rest with zeros or with the top one kept.
static IrRef extend(PtxLowering *l, IrRef value, IrRef length) {
  IrBuilder *b = &l->b;
  IrType type = ptx_type_of(l, value);
  if (!ptx_is_signed(l->inst->types[0]))
    return ir_binary(b, IR_AND, value, low_mask(l, type, length));
  IrRef spare = ir_binary(b, IR_SUB, ptx_word(l, ir_bits(type)),
                          ir_binary_imm(b, IR_UMIN, length, ir_bits(type)));
  return ptx_shift(l, IR_ASHR, ptx_shift(l, IR_SHL, value, spare), spare);
}

// Takes the bits of `if_set` where the mask has ones, and of `if_clear` elsewhere.
static IrRef blend(PtxLowering *l, IrRef mask, IrRef if_set, IrRef if_clear) {
  IrRef difference = ir_binary(&l->b, IR_XOR, if_set, if_clear);
  return ir_binary(&l->b, IR_XOR, if_clear, ir_binary(&l->b, IR_AND, difference, mask));
}

static IrRef insert_field(PtxLowering *l, IrRef field) {
  IrRef position = byte_operand(l, 3);
  IrRef mask =
      ptx_shift(l, IR_SHL, low_mask(l, ptx_type_of(l, field), byte_operand(l, 4)), position);
  IrRef placed = ptx_shift(l, IR_SHL, field, position);
  return blend(l, mask, placed, ptx_source(l, 2));
}

static IrRef find_top_bit(PtxLowering *l, IrRef x) {
  IrBuilder *b = &l->b;
  unsigned top = ir_bits(ptx_type_of(l, x)) - 1;
  if (ptx_is_signed(l->inst->types[0]))
    x = ir_binary(b, IR_XOR, x, ir_binary_imm(b, IR_ASHR, x, top));
  IrRef zeros = ir_unary(b, IR_CLZ, IR_I32, x);
  if (!ptx_says(l, PTX_MOD_SHIFTAMT)) return ir_binary(b, IR_SUB, ptx_word(l, top), zeros);
  return ir_select(b, ir_compare(b, IR_EQ, x, ptx_constant_like(l, x, 0)), ptx_word(l, ~0u), zeros);
}

// The function of `count` inputs with that truth table, split on its first input.
static IrRef from_truth_table(PtxLowering *l, unsigned table, const IrRef *inputs, unsigned count) {
  if (!count) return ptx_word(l, table ? ~0u : 0);
  unsigned half = 1u << (count - 1), all = (unsigned)low_bits(half);
  unsigned if_clear = table & all, if_set = table >> half;
  if (if_clear == if_set) return from_truth_table(l, if_set, inputs + 1, count - 1);
  if (if_set == 0 || if_set == all) {
    IrRef rest = from_truth_table(l, if_clear, inputs + 1, count - 1);
    return if_set ? ir_binary(&l->b, IR_OR, inputs[0], rest)
                  : ir_binary(&l->b, IR_AND, ptx_not(l, inputs[0]), rest);
  }
  IrRef base = from_truth_table(l, if_clear, inputs + 1, count - 1);
  IrRef change = from_truth_table(l, if_clear ^ if_set, inputs + 1, count - 1);
  return ir_binary(&l->b, IR_XOR, base, ir_binary(&l->b, IR_AND, inputs[0], change));
}

static IrRef logic_by_table(PtxLowering *l, IrRef x) {
  const IrInst *table = ir_inst(l->b.fn, ptx_source_as(l, 4, PTX_B32));
  if (table->op != IR_CONST) return ptx_refuse(l, IR_I32);
  IrRef inputs[3] = {x};
  for (unsigned i = 1; i < 3; i++) inputs[i] = ptx_source(l, i + 1);
  return from_truth_table(l, table->imm & 0xff, inputs, 3);
}

static IrRef permute(PtxLowering *l, IrRef x) {
  // Each special mode is four selectors, of which the operand's low two bits choose one.
  static const uint64_t selectors[PTX_MODIFIER_COUNT] = {
      [PTX_MOD_F4E] = 0x6543543243213210, [PTX_MOD_B4E] = 0x0123701267015670,
      [PTX_MOD_RC8] = 0x3333222211110000, [PTX_MOD_ECL] = 0x3333322232113210,
      [PTX_MOD_ECR] = 0x3210221011100000, [PTX_MOD_RC16] = 0x3232101032321010};
  IrBuilder *b = &l->b;
  IrRef y = ptx_source(l, 2), selector = ptx_source(l, 3);
  PtxModifier mode = ptx_modifier(l->inst, PTX_CLASS_PERMUTE);
  if (mode) {
    IrRef shift = ir_binary_imm(b, IR_SHL, ir_binary_imm(b, IR_AND, selector, 3), 4);
    selector = ir_resize(b, ir_binary(b, IR_LSHR, ir_const(b->fn, IR_I64, selectors[mode]), shift),
                         IR_I32, false);
    l->expanded = true;
  }
  return IR_BUILD_OP(b, (IrOperation){IR_PRMT}, IR_I32, x, y, selector);
}

static IrRef funnel_shift(PtxLowering *l, IrRef low) {
  IrBuilder *b = &l->b;
  bool left = ptx_says(l, PTX_MOD_LEFT);
  IrRef high = ptx_source(l, 2), count = ptx_source(l, 3);
  IrRef wrapped = IR_BUILD_OP(b, (IrOperation){left ? IR_FSHL : IR_FSHR}, IR_I32, low, high, count);
  if (!ptx_says(l, PTX_MOD_CLAMP)) return wrapped;
  l->expanded = true;
  return ir_select(b, ir_compare(b, IR_UGE, count, ptx_word(l, 32)), left ? low : high, wrapped);
}

IrRef ptx_lower_bits(PtxLowering *l) {
  IrBuilder *b = &l->b;
  IrRef x = ptx_source(l, 1);
  IrType type = ptx_type_of(l, x);
  if (!ir_is_int(type)) return ptx_refuse(l, type);
  IrOp shift_right = ptx_is_signed(l->inst->types[0]) ? IR_ASHR : IR_LSHR;
  switch (l->inst->opcode) {
  case PTX_AND: return ir_binary(b, IR_AND, x, ptx_source(l, 2));
  case PTX_OR: return ir_binary(b, IR_OR, x, ptx_source(l, 2));
  case PTX_XOR: return ir_binary(b, IR_XOR, x, ptx_source(l, 2));
  case PTX_NOT: return ptx_not(l, x);
  case PTX_CNOT:
    return ir_resize(b, ir_compare(b, IR_EQ, x, ir_const(b->fn, type, 0)), type, false);
  case PTX_SHL: return ptx_shift(l, IR_SHL, x, ptx_source_as(l, 2, PTX_U32));
  case PTX_SHR: return ptx_shift(l, shift_right, x, ptx_source_as(l, 2, PTX_U32));
  case PTX_BREV: return ir_unary(b, IR_BREV, type, x);
  case PTX_CLZ: return ir_unary(b, IR_CLZ, IR_I32, x);
  case PTX_POPC: return ir_unary(b, IR_POPC, IR_I32, x);
  case PTX_BFE: {
    IrRef shifted = ptx_shift(l, shift_right, x, byte_operand(l, 2));
    return extend(l, shifted, byte_operand(l, 3));
  }
  case PTX_BMSK: {
    IrRef mask = low_mask(l, type, limited_count(l, 2));
    return ptx_shift(l, IR_SHL, mask, limited_count(l, 1));
  }
  case PTX_BFI: return insert_field(l, x);
  case PTX_BFIND: return find_top_bit(l, x);
  case PTX_SZEXT: return extend(l, x, limited_count(l, 2));
  case PTX_LOP3: return logic_by_table(l, x);
  case PTX_PRMT: return permute(l, x);
  default: return funnel_shift(l, x);
  }
}
