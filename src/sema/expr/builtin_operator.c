// The built-in operators, on operands that overload resolution has finished with ([expr]).
#include "sema/expr/conversion.h"

TokenKind expr_compound_operation(TokenKind op) {
  if (op >= TOKEN_PLUS_ASSIGN && op <= TOKEN_PIPE_ASSIGN)
    return op - TOKEN_PLUS_ASSIGN + TOKEN_PLUS;
  return op == TOKEN_SHL_ASSIGN ? TOKEN_SHL : op == TOKEN_SHR_ASSIGN ? TOKEN_SHR : 0;
}

static _Noreturn void invalid_operands(Sema *sema, TokenKind op, const Expr *left,
                                       const Expr *right, Loc loc) {
  sema_error(sema, loc, "invalid operands to '%s': %T and %T", token_kind_name(op), left->type,
             right->type);
}

static const Type *element_of(const Type *type) {
  return type->kind == TYPE_VECTOR ? type->target : type;
}

static void require_modifiable(Sema *sema, const Expr *target, Loc loc) {
  if (!expr_is_lvalue(target))
    sema_error(sema, loc, "the expression cannot be modified: it is not an lvalue");
  if (target->type->kind == TYPE_ARRAY || target->type->kind == TYPE_FUNCTION ||
      target->type->kind == TYPE_VOID)
    sema_error(sema, loc, "a value of type %T cannot be assigned", target->type);
  if (!type_is_const(target->type)) return;
  if (target->named && target->named->name)
    sema_error(sema, loc, "%N cannot be modified: its type here is %T", target->named->name,
               target->type);
  sema_error(sema, loc, "the expression cannot be modified: its type is %T", target->type);
}

static Expr *address_of(Sema *sema, Expr *operand, Loc loc) {
  if (!expr_is_lvalue(operand))
    sema_error(sema, loc, "cannot take the address of an rvalue of type %T", operand->type);
  if (expr_bit_field(operand) || operand->kind == EXPR_LANE)
    sema_error(sema, loc, "cannot take the address of a %s",
               operand->kind == EXPR_LANE ? "vector's element" : "bit-field");
  return expr_address(sema, operand);
}

Expr *expr_builtin_unary(Sema *sema, TokenKind op, Expr *operand, Loc loc) {
  if (op == TOKEN_AMP) return address_of(sema, operand, loc);
  if (op == TOKEN_PLUS_PLUS || op == TOKEN_MINUS_MINUS)
    return expr_builtin_step(sema, op, operand, false, loc);
  Expr *value = op == TOKEN_BANG ? expr_condition(sema, operand)
                                 : expr_promoted(sema, expr_rvalue(sema, operand));
  const Type *type = value->type, *element = element_of(type);
  if (op == TOKEN_STAR && type->kind == TYPE_POINTER && type->target->kind != TYPE_VOID) {
    Expr *target = expr_dereferenced(sema, value);
    target->loc = loc;
    return target;
  }
  if (op == TOKEN_PLUS && (type->kind == TYPE_POINTER || type_is_arithmetic(element)))
    return expr_cast(sema, CAST_NOTHING, type, CATEGORY_PRVALUE, value);
  if (op == TOKEN_BANG || (op == TOKEN_MINUS && type_is_arithmetic(element)) ||
      (op == TOKEN_TILDE && type_is_integer(element)))
    return expr_pair(sema, EXPR_UNARY, op, type, value, NULL, loc);
  sema_error(sema, loc, "invalid operand to unary '%s': %T", token_kind_name(op), operand->type);
}

static void require_sized_target(Sema *sema, const Expr *pointer, Loc loc) {
  const Type *target = pointer->type->target;
  if (target->kind == TYPE_FUNCTION || !sema_complete_type(sema, target, loc))
    sema_error(sema, loc, "arithmetic on a pointer to %T, which has no size", target);
}

static Expr *offset_pointer(Sema *sema, TokenKind op, Expr *pointer, Expr *offset, Loc loc) {
  const Type *type = pointer->type;
  if (type->target->kind == TYPE_VOID && !sema->context.is_quiet) {
    sema_warning(sema, loc, "arithmetic on a pointer to void counts bytes");
    pointer = expr_retyped(sema, pointer, type_pointer(sema, type_basic(sema, TYPE_CHAR)));
  }
  require_sized_target(sema, pointer, loc);
  return expr_retyped(
      sema, expr_pair(sema, EXPR_POINTER_OFFSET, op, pointer->type, pointer, offset, loc), type);
}

static Expr *pointer_arithmetic(Sema *sema, TokenKind op, Expr *left, Expr *right, Loc loc) {
  if (left->type->kind == TYPE_POINTER && type_is_integer(right->type))
    return offset_pointer(sema, op, left, right, loc);
  if (op == TOKEN_PLUS && type_is_integer(left->type)) {
    if (left->kind == EXPR_INTEGER) return offset_pointer(sema, op, right, left, loc);
    return expr_let(sema, left, offset_pointer(sema, op, right, expr_bound(sema, left), loc));
  }
  if (op == TOKEN_PLUS || left->type->kind != right->type->kind ||
      left->type->target->unqualified != right->type->target->unqualified)
    invalid_operands(sema, op, left, right, loc);
  require_sized_target(sema, left, loc);
  return expr_pair(sema, EXPR_POINTER_DIFFERENCE, op, type_basic(sema, TYPE_LONG), left, right,
                   loc);
}

static Expr *as_operand_type(Sema *sema, Expr *value, const Type *type) {
  if (type->kind != TYPE_VECTOR) return expr_arithmetic_cast(sema, value, type);
  if (value->type == type) return value;
  if (value->type->kind == TYPE_VECTOR)
    return expr_cast(sema, CAST_BITS, type, CATEGORY_PRVALUE, value);
  return expr_cast(sema, CAST_SPLAT, type, CATEGORY_PRVALUE,
                   expr_arithmetic_cast(sema, value, type->target));
}

// The type in which promoted arithmetic or vector operands meet, or null.
static const Type *operation_type(Sema *sema, const Type *a, const Type *b) {
  if (!type_is_arithmetic(element_of(a)) || !type_is_arithmetic(element_of(b))) return NULL;
  if (a->kind != TYPE_VECTOR && b->kind != TYPE_VECTOR) return type_common_arithmetic(sema, a, b);
  if (a->kind != b->kind) return a->kind == TYPE_VECTOR ? a : b;
  bool differs_in_sign = a->length == b->length && type_is_integer(a->target) &&
                         type_is_integer(b->target) &&
                         type_bit_width(a->target) == type_bit_width(b->target);
  return a == b ? a : !differs_in_sign ? NULL : type_is_signed(a->target) ? b : a;
}

// A comparison of vectors gives 0 or -1 in each lane.
static const Type *comparison_type(Sema *sema, const Type *operands) {
  if (operands->kind != TYPE_VECTOR) return type_basic(sema, TYPE_BOOL);
  uint64_t size = layout_size(sema, operands->target);
  TypeKind lane = size == 1   ? TYPE_SIGNED_CHAR
                  : size == 2 ? TYPE_SHORT
                  : size == 4 ? TYPE_INT
                              : TYPE_LONG;
  return type_vector(sema, type_basic(sema, lane), operands->length);
}

static Expr *compare(Sema *sema, TokenKind op, Expr *left, Expr *right, Loc loc) {
  const Type *type = operation_type(sema, left->type, right->type);
  if (type) {
    left = as_operand_type(sema, left, type);
    right = as_operand_type(sema, right, type);
  } else if (left->type->kind == TYPE_ENUM && left->type == right->type) {
    type = left->type;
  } else {
    type = type_composite_pointer(sema, left, right);
    if (!type || (type->kind != TYPE_POINTER && op != TOKEN_EQUAL && op != TOKEN_NOT_EQUAL))
      invalid_operands(sema, op, left, right, loc);
    left = expr_converted(sema, left, type);
    right = expr_converted(sema, right, type);
  }
  return expr_pair(sema, EXPR_COMPARE, op, comparison_type(sema, type), left, right, loc);
}

static Expr *compute(Sema *sema, TokenKind op, Expr *left, Expr *right, Loc loc) {
  left = expr_promoted(sema, expr_rvalue(sema, left));
  right = expr_promoted(sema, expr_rvalue(sema, right));
  if (token_is_comparison(op)) return compare(sema, op, left, right, loc);
  if ((op == TOKEN_PLUS || op == TOKEN_MINUS) &&
      (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER))
    return pointer_arithmetic(sema, op, left, right, loc);
  const Type *type = operation_type(sema, left->type, right->type);
  if (!type || (op > TOKEN_SLASH && !(type_is_integer(element_of(left->type)) &&
                                      type_is_integer(element_of(right->type)))))
    invalid_operands(sema, op, left, right, loc);
  if ((op == TOKEN_SHL || op == TOKEN_SHR) && type->kind != TYPE_VECTOR)
    return expr_pair(sema, EXPR_BINARY, op, left->type, left, right, loc);
  return expr_pair(sema, EXPR_BINARY, op, type, as_operand_type(sema, left, type),
                   as_operand_type(sema, right, type), loc);
}

// `target op= operand`, or by 1 if the operand is null.
static Expr *update(Sema *sema, TokenKind op, Expr *target, Expr *operand, Loc loc) {
  require_modifiable(sema, target, loc);
  const Type *type = target->type->unqualified;
  Expr *old = expr_new(sema, EXPR_OLD_VALUE, type, CATEGORY_PRVALUE, loc);
  old->decl = (Decl *)expr_bit_field(target);
  if (operand) operand = expr_promoted(sema, expr_rvalue(sema, operand));
  Expr *amount = operand ? expr_new(sema, EXPR_OPERAND, operand->type, CATEGORY_PRVALUE, loc)
                         : expr_integer(sema, type_basic(sema, TYPE_INT), 1, loc);
  if (type_is_class(type) || type->kind == TYPE_ENUM || amount->type->kind == TYPE_POINTER)
    invalid_operands(sema, op, target, amount, loc);
  Expr *value = expr_converted(sema, compute(sema, op, old, amount, loc), type);
  Expr *result = expr_pair(sema, EXPR_UPDATE, op, target->type, target, value, loc);
  result->third = operand;
  result->category = CATEGORY_LVALUE;
  return result;
}

Expr *expr_builtin_step(Sema *sema, TokenKind op, Expr *operand, bool is_postfix, Loc loc) {
  const Type *type = operand->type;
  if ((type->kind == TYPE_BOOL && (op == TOKEN_MINUS_MINUS || sema->context.is_quiet)) ||
      !(type_is_arithmetic(element_of(type)) || type->kind == TYPE_POINTER))
    sema_error(sema, loc, "invalid operand to '%s': %T", token_kind_name(op), type);
  Expr *result = update(sema, op == TOKEN_PLUS_PLUS ? TOKEN_PLUS : TOKEN_MINUS, operand, NULL, loc);
  if (is_postfix) {
    result->category = CATEGORY_PRVALUE;
    result->type = type->unqualified;
  }
  return result;
}

static bool is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }

static Expr *member_access(Sema *sema, TokenKind op, Expr *object, Expr *member, Loc loc) {
  member = expr_rvalue(sema, member);
  Expr *written = object;
  if (op == TOKEN_ARROW_STAR && type_is_class(object->type))
    object = expr_contextually_converted(sema, object, is_pointer, "a pointer");
  if (op == TOKEN_ARROW_STAR && (object = expr_rvalue(sema, object))->type->kind == TYPE_POINTER)
    object = expr_dereferenced(sema, object);
  else if (op == TOKEN_ARROW_STAR)
    invalid_operands(sema, op, written, member, loc);
  if (member->type->kind != TYPE_MEMBER_POINTER ||
      !type_is_same_or_derived(sema, object->type, member->type->other))
    invalid_operands(sema, op, written, member, loc);
  object = expr_to_base(sema, object, member->type->other, true);
  const Type *target = member->type->target;
  if (target->kind == TYPE_FUNCTION)
    return expr_pair(sema, EXPR_MEMBER_ACCESS, op, type_basic(sema, TYPE_UNRESOLVED), object,
                     member, loc);
  Expr *access =
      expr_pair(sema, EXPR_MEMBER_ACCESS, op,
                type_qualified(sema, target, object->type->qualifiers), object, member, loc);
  access->category = object->category;
  return access;
}

Expr *expr_builtin_binary(Sema *sema, TokenKind op, Expr *left, Expr *right, Loc loc) {
  left = expr_resolved(sema, left);
  Expr *result;
  switch (op) {
  case TOKEN_ASSIGN:
    require_modifiable(sema, left, loc);
    result = expr_pair(sema, EXPR_ASSIGN, op, left->type, left,
                       expr_converted(sema, right, left->type->unqualified), loc);
    result->category = CATEGORY_LVALUE;
    return result;
  case TOKEN_COMMA:
    right = expr_resolved(sema, right);
    result = expr_pair(sema, EXPR_COMMA, op, right->type, expr_discarded(sema, left), right, loc);
    result->category = right->category;
    return result;
  case TOKEN_AMP_AMP:
  case TOKEN_PIPE_PIPE:
    left = expr_condition(sema, left);
    return expr_pair(sema, EXPR_LOGICAL, op, left->type, left, expr_condition(sema, right), loc);
  case TOKEN_DOT_STAR:
  case TOKEN_ARROW_STAR: return member_access(sema, op, left, right, loc);
  case TOKEN_SPACESHIP: return expr_builtin_three_way(sema, left, right, loc);
  default:
    if (expr_compound_operation(op))
      return update(sema, expr_compound_operation(op), left, right, loc);
    return compute(sema, op, left, right, loc);
  }
}

Expr *expr_builtin_subscript(Sema *sema, Expr *left, Expr *right, Loc loc) {
  if (left->type->kind == TYPE_VECTOR && type_acts_as_integer(right->type)) {
    const Type *lane = left->type->target;
    Expr *element =
        expr_pair(sema, EXPR_LANE, 0,
                  expr_is_glvalue(left) ? type_qualified(sema, lane, left->type->qualifiers) : lane,
                  left, expr_promoted(sema, expr_rvalue(sema, right)), loc);
    element->category = left->category;
    return element;
  }
  bool is_reversed = type_acts_as_integer(left->type);
  const Expr *base = is_reversed ? right : left, *index = is_reversed ? left : right;
  const Type *pointer = type_decayed(sema, base->type);
  if (pointer->kind != TYPE_POINTER || pointer->target->kind == TYPE_VOID)
    sema_error(sema, loc, "%s cannot be subscripted",
               expr_describe(sema, is_reversed ? left : base));
  if (!type_acts_as_integer(index->type))
    sema_error(sema, index->loc, "a subscript must be an integer, not %s",
               expr_describe(sema, index));
  Expr *element = expr_dereferenced(sema, compute(sema, TOKEN_PLUS, left, right, loc));
  if (base->type->kind == TYPE_ARRAY && !expr_is_lvalue(base)) element->category = CATEGORY_XVALUE;
  return element;
}
