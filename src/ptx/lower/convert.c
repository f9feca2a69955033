// PTX's moves and conversions.
#include "ptx/lower/lowering.h"

// `mov.b64 d, {a, b}` packs, and `mov.b64 {a, b}, s` unpacks.
static IrRef move(PtxLowering *l) {
  const PtxOperand *to = &l->inst->operands[0], *from = &l->inst->operands[1];
  PtxType type = l->inst->types[0];
  if (l->inst->vector > 1) return ptx_read_vector(l, from, type);
  const PtxOperand *parts = to->kind == PTX_OPERAND_VECTOR ? to : from;
  if (parts->kind != PTX_OPERAND_VECTOR || parts->count == 1) return ptx_read_vector(l, from, type);
  unsigned bits = parts->count ? ptx_types[type].bits / parts->count : 0;
  if (bits != 8 && bits != 16 && bits != 32) return ptx_refuse(l, IR_I32);
  PtxType part = bits == 8 ? PTX_B8 : bits == 16 ? PTX_B16 : PTX_B32;
  if (parts == from) return ir_bitcast(&l->b, ptx_read_vector(l, from, part), ptx_ir_type(l, type));
  return ir_bitcast(&l->b, ptx_read(l, from, type), ir_vector(ir_int_type(bits), parts->count));
}

static IrRef integer_from_integer(PtxLowering *l, IrRef x, IrType type) {
  bool is_signed = ptx_is_signed(l->inst->types[1]);
  if (ptx_says(l, PTX_MOD_SAT)) {
    x = ptx_clamp(l, x, is_signed, ir_bits(type), ptx_is_signed(l->inst->types[0]));
    l->expanded = true;
  }
  return ir_resize(&l->b, x, type, is_signed);
}

static IrRef integer_from_float(PtxLowering *l, IrRef x, IrType type) {
  bool is_signed = ptx_is_signed(l->inst->types[0]);
  IrOperation convert = ptx_float_operation(l, is_signed ? IR_FTOS : IR_FTOU, ptx_type_of(l, x));
  IrRef wide = IR_BUILD_OP(&l->b, convert, MAX_OF(type, IR_I32), x);
  if (type >= IR_I32) return wide;
  l->expanded = true;
  return ir_resize(&l->b, ptx_clamp(l, wide, is_signed, ir_bits(type), is_signed), type, false);
}

static IrRef float_from_float(PtxLowering *l, IrRef x, IrType type) {
  IrType from = ptx_type_of(l, x), single_if_any = type == IR_F32 ? type : from;
  if (type != from)
    return IR_BUILD_OP(&l->b, ptx_float_operation(l, IR_FCVT, single_if_any), type, x);
  if (ptx_modifier(l->inst, PTX_CLASS_ROUNDING))
    return IR_BUILD_OP(&l->b, ptx_float_operation(l, IR_FROUND, type), type, x);
  if (!ptx_says(l, PTX_MOD_FTZ)) return x;
  return IR_BUILD_OP(&l->b, ptx_float_operation(l, IR_FADD, type), type, x,
                     ir_const_float(l->b.fn, type, -0.0));
}

// Ties round away from zero, which is an addition to the bits.
static IrRef to_tf32(PtxLowering *l) {
  IrBuilder *b = &l->b;
  if (!ptx_says(l, PTX_MOD_RNA) || ptx_says(l, PTX_MOD_SATFINITE)) return ptx_refuse(l, IR_I32);
  l->expanded = true;
  IrRef x = ptx_source_as(l, 1, PTX_F32);
  IrRef rounded = ir_binary_imm(b, IR_ADD, ir_bitcast(b, x, IR_I32), 0x1000);
  IrRef kept = ir_select(b, ir_compare(b, IR_FUNO, x, x), ptx_word(l, 0x7fffffff), rounded);
  return ir_binary_imm(b, IR_AND, kept, 0xffffe000);
}

IrRef ptx_lower_convert(PtxLowering *l) {
  if (l->inst->opcode == PTX_MOV) return move(l);
  PtxType to = l->inst->types[0], from = l->inst->types[1];
  if (to == PTX_TF32) return to_tf32(l);
  IrType type = ptx_ir_type(l, to);
  IrRef x = ptx_source_as(l, 1, from), result;
  if (!ptx_is_float(to))
    return ptx_is_float(from) ? integer_from_float(l, x, type) : integer_from_integer(l, x, type);
  if (ir_is_vector(type)) { // the first source is the high half
    IrRef low = float_from_float(l, ptx_source_as(l, 2, from), ir_scalar(type));
    result = IR_BUILD_OP(&l->b, (IrOperation){IR_BUILD}, type, low,
                         float_from_float(l, x, ir_scalar(type)));
  } else if (ptx_is_float(from)) {
    result = float_from_float(l, x, type);
  } else {
    IrOperation convert = ptx_float_operation(l, ptx_is_signed(from) ? IR_STOF : IR_UTOF, type);
    convert.flags = 0;
    result = IR_BUILD_OP(&l->b, convert, type, x);
  }
  return ptx_limit_float(l, result);
}
