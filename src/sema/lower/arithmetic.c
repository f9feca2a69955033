// Operators and conversions on scalars and vectors, with CUDA's rules for floats.
#include "sema/lower/lowering.h"

IrOperation lower_float_mode(const Lowerer *l, IrOperation operation, IrType type) {
  if (type != IR_F32 || !l->unit->options->flush_denormals) return operation;
  IrOperation flushing = operation;
  flushing.flags |= IR_FTZ;
  return ir_operation_is_valid(flushing) ? flushing : operation;
}

static bool is_half(IrType type) { return type == IR_F16 || type == IR_BF16; }

static IrRef convert_float(Lowerer *l, IrRef value, IrType to) {
  IrType from = ir_type_of(l->fn, value);
  if (from == to) return value;
  if (is_half(from) && is_half(to)) return convert_float(l, convert_float(l, value, IR_F32), to);
  return LOWER_OP(l, lower_float_mode(l, (IrOperation){IR_FCVT}, from == IR_F32 ? from : to), to,
                  value);
}

static bool is_packed_half(IrType type) { return ir_lanes(type) == 2 && is_half(ir_scalar(type)); }

IrRef lower_unary(Lowerer *l, TokenKind op, const Type *type, IrRef operand) {
  IrType value_type = ir_type_of(l->fn, operand);
  if (op == TOKEN_BANG)
    return lower_plain(l, IR_XOR, lower_truth(l, type, operand), ir_const(l->fn, IR_I1, 1));
  if (ir_is_float(value_type) || is_packed_half(value_type))
    return LOWER_OP(l, (IrOperation){IR_FNEG}, value_type, operand);
  if (type->kind == TYPE_VECTOR) {
    IrRef lanes[IR_MAX_LANES] = {0};
    for (unsigned i = 0; i < ir_lanes(value_type); i++)
      lanes[i] = lower_unary(l, op, type->target, lower_lane(l, operand, i));
    return lower_vector(l, value_type, lanes);
  }
  if (op == TOKEN_MINUS) return lower_binary(l, op, type, lower_zero(l, value_type), operand);
  IrRef ones = lower_resize(l, ir_const(l->fn, IR_I64, UINT64_MAX), value_type, true);
  return lower_binary(l, TOKEN_CARET, type, operand, ones);
}

static IrRef float_binary(Lowerer *l, TokenKind op, IrRef left, IrRef right) {
  IrType type = ir_type_of(l->fn, left);
  const LowerOptions *options = l->unit->options;
  IrOperation operation = {op == TOKEN_PLUS    ? IR_FADD
                           : op == TOKEN_MINUS ? IR_FSUB
                                               : IR_FMUL,
                           .flags = IR_CONTRACT};
  if (op == TOKEN_SLASH && is_half(type)) {
    left = convert_float(l, left, IR_F32);
    return convert_float(l, lower_plain(l, IR_FDIV, left, convert_float(l, right, IR_F32)), type);
  }
  if (op == TOKEN_SLASH) {
    uint16_t looseness = options->fast_divide          ? IR_FAST
                         : options->approximate_divide ? IR_APPROX
                                                       : 0;
    operation =
        (IrOperation){IR_FDIV, .flags = type == IR_F32 && looseness ? looseness : operation.flags};
  }
  return LOWER_OP(l, lower_float_mode(l, operation, type), type, left, right);
}

static IrOp integer_op(TokenKind op, bool is_signed) {
  switch (op) {
  case TOKEN_PLUS: return IR_ADD;
  case TOKEN_MINUS: return IR_SUB;
  case TOKEN_STAR: return IR_MUL;
  case TOKEN_SLASH: return is_signed ? IR_SDIV : IR_UDIV;
  case TOKEN_PERCENT: return is_signed ? IR_SREM : IR_UREM;
  case TOKEN_AMP: return IR_AND;
  case TOKEN_PIPE: return IR_OR;
  case TOKEN_CARET: return IR_XOR;
  case TOKEN_SHL: return IR_SHL;
  default: return is_signed ? IR_ASHR : IR_LSHR;
  }
}

IrRef lower_binary(Lowerer *l, TokenKind op, const Type *type, IrRef left, IrRef right) {
  IrType value_type = ir_type_of(l->fn, left);
  if (ir_is_float(value_type) || (is_packed_half(value_type) && op != TOKEN_SLASH))
    return float_binary(l, op, left, right);
  if (type->kind == TYPE_VECTOR) {
    IrRef lanes[IR_MAX_LANES] = {0};
    for (unsigned i = 0; i < ir_lanes(value_type); i++) {
      IrRef first = lower_lane(l, left, i);
      lanes[i] = lower_binary(l, op, type->target, first, lower_lane(l, right, i));
    }
    return lower_vector(l, value_type, lanes);
  }
  bool is_signed = type_is_signed(type);
  if (op == TOKEN_SHL || op == TOKEN_SHR) right = lower_resize(l, right, IR_I32, false);
  if (value_type == IR_PAIR) return lower_wide_binary(l, op, is_signed, left, right);
  IrOperation operation = {integer_op(op, is_signed)};
  bool can_overflow = op == TOKEN_PLUS || op == TOKEN_MINUS || op == TOKEN_STAR;
  if (is_signed && can_overflow && value_type >= IR_I32) operation.flags = IR_NSW;
  return LOWER_OP(l, operation, value_type, left, right);
}

static uint8_t outcomes_of(TokenKind op) {
  switch (op) {
  case TOKEN_EQUAL: return IR_EQ;
  case TOKEN_NOT_EQUAL: return IR_NE;
  case TOKEN_LESS: return IR_SLT;
  case TOKEN_LESS_EQUAL: return IR_SLE;
  case TOKEN_GREATER: return IR_SGT;
  default: return IR_SGE;
  }
}

static IrRef compare_scalars(Lowerer *l, uint8_t test, const Type *type, IrRef left, IrRef right) {
  IrType value_type = ir_type_of(l->fn, left);
  if (ir_is_float(value_type))
    return LOWER_OP(
        l, lower_float_mode(l, (IrOperation){IR_FCMP, test == IR_NE ? IR_FNE : test}, value_type),
        IR_I1, left, right);
  if (lower_is_method_pointer(type)) {
    // Null pointers are equal whatever their adjustments.
    IrRef functions = lower_plain(l, IR_OR, lower_lane(l, left, 0), lower_lane(l, right, 0));
    IrRef both_null = lower_test(l, test, functions, lower_zero(l, IR_I64));
    return lower_plain(l, test == IR_EQ ? IR_OR : IR_AND, both_null,
                       lower_wide_test(l, test, left, right));
  }
  bool is_order = test != IR_EQ && test != IR_NE;
  if (is_order && (value_type == IR_PTR || !type_is_signed(type))) test |= IR_IF_UNSIGNED;
  if (value_type == IR_PAIR) return lower_wide_test(l, test, left, right);
  if (is_order && value_type == IR_I1) {
    left = lower_resize(l, left, IR_I32, false);
    right = lower_resize(l, right, IR_I32, false);
  }
  return lower_test(l, test, left, right);
}

IrRef lower_compare(Lowerer *l, const Expr *expr, IrRef left, IrRef right) {
  const Type *type = expr->left->type;
  if (type->kind != TYPE_VECTOR)
    return compare_scalars(l, outcomes_of(expr->op), type, left, right);
  IrType result = lower_type(l->sema, expr->type);
  IrRef lanes[IR_MAX_LANES] = {0};
  for (unsigned i = 0; i < ir_lanes(result); i++) {
    IrRef first = lower_lane(l, left, i);
    IrRef holds =
        compare_scalars(l, outcomes_of(expr->op), type->target, first, lower_lane(l, right, i));
    lanes[i] = lower_resize(l, holds, ir_scalar(result), true);
  }
  return lower_vector(l, result, lanes);
}

IrRef lower_truth(Lowerer *l, const Type *type, IrRef value) {
  const IrInst *inst = ir_inst(l->fn, value);
  if (inst->type == IR_I1) return value;
  if (inst->op == IR_ZEXT && ir_type_of(l->fn, inst->args[0]) == IR_I1) return inst->args[0];
  if (lower_is_method_pointer(type))
    return lower_test(l, IR_NE, lower_lane(l, value, 0), lower_zero(l, IR_I64));
  return compare_scalars(l, IR_NE, type, value, lower_null(l, type));
}

IrRef lower_convert(Lowerer *l, const Type *to, const Type *from, IrRef value) {
  IrType source = ir_type_of(l->fn, value), target = lower_type(l->sema, to);
  if (ir_is_float(source)) {
    if (ir_is_float(target)) return convert_float(l, value, target);
    if (target == IR_PAIR) return lower_wide_from_double(l, convert_float(l, value, IR_F64));
    // It saturates to 32 or 64 bits, and narrower types truncate that.
    IrOperation operation = {type_is_signed(to) ? IR_FTOS : IR_FTOU, .rounding = IR_ROUND_ZERO};
    value = LOWER_OP(l, lower_float_mode(l, operation, source), MAX_OF(target, IR_I32), value);
    return lower_resize(l, value, target, false);
  }
  bool is_signed = type_is_signed(from);
  if (!ir_is_float(target)) return lower_resize(l, value, target, is_signed);
  if (source == IR_PAIR)
    return convert_float(l, lower_wide_to_float(l, value, is_signed, MAX_OF(target, IR_F32)),
                         target);
  if (source == IR_I1)
    return LOWER_OP(l, (IrOperation){IR_SELECT}, target, value, ir_const_float(l->fn, target, 1),
                    lower_zero(l, target));
  return LOWER_OP(l, (IrOperation){is_signed ? IR_STOF : IR_UTOF}, target, value);
}
