// PTX's float arithmetic.
#include "ptx/lower/lowering.h"

IrOperation ptx_float_operation(PtxLowering *l, IrOp op, IrType type) {
  static const uint8_t roundings[PTX_MODIFIER_COUNT] = {
      [PTX_MOD_RZ] = IR_ROUND_ZERO,  [PTX_MOD_RM] = IR_ROUND_DOWN,  [PTX_MOD_RP] = IR_ROUND_UP,
      [PTX_MOD_RZI] = IR_ROUND_ZERO, [PTX_MOD_RMI] = IR_ROUND_DOWN, [PTX_MOD_RPI] = IR_ROUND_UP};
  PtxModifier rounding = ptx_modifier(l->inst, PTX_CLASS_ROUNDING);
  bool flushes = ptx_says(l, PTX_MOD_FTZ);
  if (rounding == PTX_MOD_RNA || (flushes && ir_bits(ir_scalar(type)) == 16)) ptx_refuse(l, type);
  return (IrOperation){(uint8_t)op, .rounding = roundings[rounding], .flags = flushes ? IR_FTZ : 0};
}

// Gives NaN in each lane where `x` or `y` is NaN.
static IrRef propagate_nan(PtxLowering *l, IrRef value, IrRef x, IrRef y) {
  IrBuilder *b = &l->b;
  IrType type = ptx_type_of(l, value), scalar = ir_scalar(type);
  IrRef lanes[2], nan = ir_const(b->fn, scalar, low_bits(ir_bits(scalar) - 1));
  for (unsigned i = 0; i < ir_lanes(type); i++) {
    IrRef x_lane = ir_extract(b, x, i);
    IrRef unordered = ir_compare(b, IR_FUNO, x_lane, ir_extract(b, y, i));
    lanes[i] = ir_select(b, unordered, nan, ir_extract(b, value, i));
  }
  l->expanded = true;
  return ir_is_vector(type) ? ir_build(b, (IrOperation){IR_BUILD}, type, 2, lanes) : lanes[0];
}

IrRef ptx_limit_float(PtxLowering *l, IrRef value) {
  IrBuilder *b = &l->b;
  IrType type = ptx_type_of(l, value);
  bool saturates = ptx_says(l, PTX_MOD_SAT);
  if (ptx_says(l, PTX_MOD_SATFINITE) || ptx_says(l, PTX_MOD_XORSIGN) || ptx_says(l, PTX_MOD_ABS))
    return ptx_refuse(l, type);
  if (!saturates && !ptx_says(l, PTX_MOD_RELU)) return value;
  l->expanded = true;
  if (saturates && type == IR_F32) return ir_unary(b, IR_FSAT, type, value);
  IrRef positive = ir_binary(b, IR_FMAX, value, ir_const_float(b->fn, type, 0));
  return saturates ? ir_binary(b, IR_FMIN, positive, ir_const_float(b->fn, type, 1))
                   : propagate_nan(l, positive, value, value);
}

// The IR approximates in f32 and f64 only.
static IrRef approximate(PtxLowering *l, IrOp op, IrRef x) {
  IrBuilder *b = &l->b;
  IrType type = ptx_type_of(l, x), scalar = ir_scalar(type);
  if (ir_bits(scalar) > 16) return IR_BUILD_OP(b, ptx_float_operation(l, op, type), type, x);
  IrRef lanes[2];
  for (unsigned i = 0; i < ir_lanes(type); i++) {
    IrRef single = ir_unary(b, IR_FCVT, IR_F32, ir_extract(b, x, i));
    lanes[i] = ir_unary(b, IR_FCVT, scalar, ir_unary(b, op, IR_F32, single));
  }
  l->expanded = true;
  return ir_is_vector(type) ? ir_build(b, (IrOperation){IR_BUILD}, type, 2, lanes) : lanes[0];
}

static IrRef apply(PtxLowering *l, IrOp op, unsigned flags) {
  IrRef args[3];
  uint32_t count = MIN_OF(l->inst->operand_count - 1, 3);
  for (uint32_t i = 0; i < count; i++) args[i] = ptx_source(l, i + 1);
  IrType type = ptx_ir_type(l, l->inst->types[0]);
  IrOperation operation = ptx_float_operation(l, op, type);
  operation.flags |= flags;
  return ir_build(&l->b, operation, type, count, args);
}

static IrRef change_sign(PtxLowering *l, IrOp op, IrRef x) {
  IrType type = ptx_type_of(l, x);
  if (ptx_says(l, PTX_MOD_FTZ)) {
    x = IR_BUILD_OP(&l->b, ptx_float_operation(l, IR_FADD, type), type, x,
                    ir_const_float(l->b.fn, type, -0.0));
    l->expanded = true;
  }
  return ir_unary(&l->b, op, type, x);
}

static IrRef compute(PtxLowering *l) {
  IrRef x = ptx_source(l, 1);
  IrType type = ptx_type_of(l, x);
  bool is_approximate = ptx_says(l, PTX_MOD_APPROX);
  // Without a rounding mode, PTX lets a multiply and an add fuse.
  unsigned contract = ptx_modifier(l->inst, PTX_CLASS_ROUNDING) ? 0 : IR_CONTRACT;
  switch (l->inst->opcode) {
  case PTX_ADD: return apply(l, IR_FADD, contract);
  case PTX_SUB: return apply(l, IR_FSUB, contract);
  case PTX_MUL: return apply(l, IR_FMUL, contract);
  case PTX_MAD:
  case PTX_FMA: return apply(l, IR_FMA, 0);
  case PTX_DIV:
    return apply(l, IR_FDIV, is_approximate ? IR_FAST : ptx_says(l, PTX_MOD_FULL) ? IR_APPROX : 0);
  case PTX_SQRT: return apply(l, IR_SQRT, is_approximate ? IR_APPROX : 0);
  case PTX_ABS: return change_sign(l, IR_FABS, x);
  case PTX_NEG: return change_sign(l, IR_FNEG, x);
  case PTX_COPYSIGN: return ir_binary(&l->b, IR_COPYSIGN, ptx_source(l, 2), x);
  case PTX_MIN:
  case PTX_MAX: {
    IrRef result = apply(l, l->inst->opcode == PTX_MIN ? IR_FMIN : IR_FMAX, 0);
    return ptx_says(l, PTX_MOD_NAN) ? propagate_nan(l, result, x, ptx_source(l, 2)) : result;
  }
  case PTX_RCP:
    if (is_approximate) return approximate(l, IR_RCP, x);
    return IR_BUILD_OP(&l->b, ptx_float_operation(l, IR_FDIV, type), type,
                       ir_const_float(l->b.fn, type, 1), x);
  case PTX_RSQRT: return approximate(l, IR_RSQRT, x);
  case PTX_EX2: return approximate(l, IR_EXP2, x);
  case PTX_LG2: return approximate(l, IR_LOG2, x);
  case PTX_SIN: return approximate(l, IR_SIN, x);
  case PTX_COS: return approximate(l, IR_COS, x);
  default: return approximate(l, IR_TANH, x);
  }
}

IrRef ptx_lower_float(PtxLowering *l) {
  IrType type = ptx_ir_type(l, l->inst->types[0]);
  if (!ir_is_float(ir_scalar(type))) return ptx_refuse(l, type);
  return ptx_limit_float(l, compute(l));
}
