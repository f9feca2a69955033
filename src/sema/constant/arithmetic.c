// Arithmetic on constants. Floats go through the IR's evaluator, so that folding them here or in
// the optimiser gives the same bits.
#include "ir/eval.h"
#include "sema/constant/evaluator.h"

static bool is_integral(const Type *type) {
  return type_is_integer(type) || type->kind == TYPE_ENUM;
}

IrType evaluator_ir_type(const Type *type) {
  switch (type->kind) {
  case TYPE_BFLOAT16: return IR_BF16;
  case TYPE_FLOAT16: return IR_F16;
  case TYPE_FLOAT: return IR_F32;
  case TYPE_DOUBLE:
  case TYPE_LONG_DOUBLE: return IR_F64;
  default:
    return is_integral(type) && type_bit_width(type) <= 64 ? ir_int_type(type_bit_width(type))
                                                           : IR_VOID;
  }
}

Value evaluator_wrap(const Type *type, Value value) {
  if (!is_integral(type)) return value;
  unsigned spare = 128 - type_bit_width(type);
  return type_is_signed(type) ? (Value)((SignedValue)(value << spare) >> spare)
                              : value << spare >> spare;
}

static double real_of(const Type *type, Value value) {
  return ir_float_value(evaluator_ir_type(type), (uint64_t)value);
}

static Value float_from(const Type *type, double real) {
  return ir_float_bits(evaluator_ir_type(type), real, IR_ROUND_NEAREST);
}

static Value checked(Evaluator *e, const Type *type, Value exact, bool overflowed) {
  Value wrapped = evaluator_wrap(type, exact);
  if (type_is_signed(type) && (overflowed || wrapped != exact) && !e->is_lenient)
    evaluator_fail(e, "the result does not fit in %T", type);
  return wrapped;
}

Value evaluator_unary(Evaluator *e, const Expr *expr, Value operand) {
  const Type *type = expr->type;
  if (expr->op == TOKEN_BANG) return !evaluator_truth(expr->left->type, operand);
  if (expr->op == TOKEN_TILDE) return evaluator_wrap(type, ~operand);
  if (type_is_floating(type)) return operand ^ (Value)1 << (ir_bits(evaluator_ir_type(type)) - 1);
  return checked(e, type, -operand, operand == (Value)1 << 127);
}

// A double has more than twice the precision of the narrower types, so rounding twice is exact.
static Value float_binary(const Expr *expr, double a, double b) {
  switch (expr->op) {
  case TOKEN_PLUS: return float_from(expr->type, a + b);
  case TOKEN_MINUS: return float_from(expr->type, a - b);
  case TOKEN_STAR: return float_from(expr->type, a * b);
  default: return float_from(expr->type, a / b);
  }
}

static Value divide(Evaluator *e, const Expr *expr, Value a, Value b) {
  bool is_quotient = expr->op == TOKEN_SLASH;
  if (!b) evaluator_fail(e, "it divides by zero", NULL);
  if (!type_is_signed(expr->type)) return is_quotient ? a / b : a % b;
  if ((SignedValue)b == -1) {
    Value quotient = checked(e, expr->type, -a, a == (Value)1 << 127);
    return is_quotient ? quotient : 0;
  }
  return (Value)(is_quotient ? (SignedValue)a / (SignedValue)b : (SignedValue)a % (SignedValue)b);
}

static Value shift(Evaluator *e, const Expr *expr, Value a, Value count) {
  bool is_signed = type_is_signed(expr->type);
  if (count >= type_bit_width(expr->type))
    evaluator_fail(e, "a shift count is out of range for %T", expr->type);
  if (expr->op == TOKEN_SHL) return evaluator_wrap(expr->type, a << count);
  return is_signed ? (Value)((SignedValue)a >> count) : a >> count;
}

Value evaluator_binary(Evaluator *e, const Expr *expr, Value left, Value right) {
  const Type *type = expr->type;
  if (type_is_floating(type)) return float_binary(expr, real_of(type, left), real_of(type, right));
  SignedValue a = (SignedValue)left, b = (SignedValue)right, exact;
  bool overflowed;
  switch (expr->op) {
  case TOKEN_PLUS: overflowed = __builtin_add_overflow(a, b, &exact); break;
  case TOKEN_MINUS: overflowed = __builtin_sub_overflow(a, b, &exact); break;
  case TOKEN_STAR: overflowed = __builtin_mul_overflow(a, b, &exact); break;
  case TOKEN_SLASH:
  case TOKEN_PERCENT: return divide(e, expr, left, right);
  case TOKEN_AMP: return left & right;
  case TOKEN_PIPE: return left | right;
  case TOKEN_CARET: return left ^ right;
  default: return shift(e, expr, left, right);
  }
  return checked(e, type, (Value)exact, overflowed);
}

bool evaluator_compare(Evaluator *e, const Expr *expr, Value left, Value right) {
  const Type *type = expr->left->type;
  bool less = left<right, equal = left == right, greater = left> right;
  if (type_is_floating(type)) {
    double a = real_of(type, left), b = real_of(type, right);
    less = a<b, equal = a == b, greater = a> b;
  } else if (is_integral(type) && type_is_signed(type)) {
    less = (SignedValue)left < (SignedValue)right, greater = !less && !equal;
  } else if (type->kind == TYPE_MEMBER_POINTER && !evaluator_truth(type, left)) {
    equal = !evaluator_truth(type, right);
  }
  if (expr->op == TOKEN_EQUAL || expr->op == TOKEN_NOT_EQUAL)
    return equal == (expr->op == TOKEN_EQUAL);
  if (type->kind == TYPE_POINTER && pointer_object((Pointer)left) != pointer_object((Pointer)right))
    evaluator_fail(e, "it orders pointers to different objects", NULL);
  switch (expr->op) {
  case TOKEN_LESS: return less;
  case TOKEN_GREATER: return greater;
  case TOKEN_LESS_EQUAL: return less || equal;
  default: return greater || equal;
  }
}

bool evaluator_truth(const Type *type, Value value) {
  if (type_is_floating(type)) return real_of(type, value) != 0;
  if (type->kind != TYPE_MEMBER_POINTER) return value != 0;
  return (uint64_t)value != (type->target->kind == TYPE_FUNCTION ? 0 : UINT64_MAX);
}

// As on the device: it saturates to 32 or 64 bits, and narrower types truncate that.
static Value float_to_integer(const Type *to, const Type *from, Value value) {
  bool is_signed = type_is_signed(to);
  if (type_bit_width(to) > 64) {
    double real = real_of(from, value);
    if (is_signed)
      return real > -0x1p127 && real < 0x1p127 ? (Value)(SignedValue)real
                                               : ((Value)1 << 127) - (real > 0);
    return real >= 0x1p128 ? ~(Value)0 : real > 0 ? (Value)real : 0;
  }
  IrOperation operation = {is_signed ? IR_FTOS : IR_FTOU, .rounding = IR_ROUND_ZERO};
  uint64_t operand = (uint64_t)value, result = 0;
  ir_evaluate(operation, type_bit_width(to) > 32 ? IR_I64 : IR_I32, evaluator_ir_type(from),
              &operand, 0, &result);
  return evaluator_wrap(to, result);
}

Value evaluator_convert(const Type *to, const Type *from, Value value) {
  if (type_is_floating(from))
    return type_is_floating(to) ? float_from(to, real_of(from, value))
                                : float_to_integer(to, from, value);
  if (!type_is_floating(to)) return evaluator_wrap(to, value);
  // Going by way of a double would round twice.
  if (to->kind == TYPE_FLOAT)
    return float_from(to, type_is_signed(from) ? (float)(SignedValue)value : (float)value);
  return float_from(to, type_is_signed(from) ? (double)(SignedValue)value : (double)value);
}

Value evaluator_operation(Evaluator *e, const Expr *call) {
  const char *spelling = call->decl->attributes->operation;
  uint64_t operands[4] = {0}, result = 0;
  IrOperation operation;
  IrType type = evaluator_ir_type(call->type);
  uint32_t count = call->arguments.count;
  bool folds = type && count && count <= COUNT_OF(operands) &&
               ir_parse_operation(spelling, strlen(spelling), &operation) &&
               ir_op_has(operation.op, IR_TRAIT_PURE);
  for (uint32_t i = 0; folds && i < count; i++) {
    const Expr *argument = call->arguments.items[i];
    IrType operand = evaluator_ir_type(argument->type);
    folds = operand && argument->category == CATEGORY_PRVALUE;
    if (folds) operands[i] = (uint64_t)evaluator_value(e, argument) & low_bits(ir_bits(operand));
  }
  e->loc = call->loc;
  if (!folds || !ir_evaluate(operation, type, evaluator_ir_type(call->arguments.items[0]->type),
                             operands, 0, &result))
    evaluator_fail(e, "%D has no value before the program runs", call->decl);
  return evaluator_wrap(call->type, result);
}
