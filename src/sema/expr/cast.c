// Explicit conversions ([expr.cast], and the named casts).
#include "sema/expr/conversion.h"

typedef struct Cast {
  Sema *sema;
  Expr *operand;
  const Type *type;
  Loc loc;
  bool is_c_style; // it may also drop qualifiers and ignore access
} Cast;

static bool drops_qualifiers(const Type *from, const Type *to) {
  for (;; from = from->target, to = to->target) {
    if (!type_has_qualifiers_of(to, from)) return true;
    if (from->kind != to->kind || (from->kind != TYPE_POINTER && from->kind != TYPE_MEMBER_POINTER))
      return false;
  }
}

static void check_qualifiers(const Cast *cast, const Type *from_target, const Type *to_target) {
  if (!cast->is_c_style && drops_qualifiers(from_target, to_target))
    sema_error(cast->sema, cast->loc, "the cast from %T to %T drops qualifiers",
               cast->operand->type, cast->type);
}

// A new node with the cast's own type and category, so that no trace of a name or a literal stays.
static Expr *finish(const Cast *cast, CastKind kind, Expr *value) {
  Expr *result = expr_of_result(cast->sema, EXPR_CAST, cast->type, cast->loc);
  result->cast = kind;
  result->left = value;
  if (kind != CAST_NOTHING || expr_is_glvalue(result) ||
      value->type->unqualified != result->type->unqualified || expr_bit_field(value))
    return result;
  const Type *type = result->type;
  *result = *value;
  result->type = type;
  result->named = NULL;
  result->is_null_literal = false;
  return result;
}

static Expr *try_const_cast(const Cast *cast) {
  Sema *sema = cast->sema;
  const Type *to = cast->type, *from = cast->operand->type;
  if (type_is_reference(to)) {
    bool suits = to->kind == TYPE_LVALUE_REFERENCE
                     ? expr_is_lvalue(cast->operand)
                     : expr_is_glvalue(cast->operand) || type_is_class(from);
    if (!suits || !type_is_similar(from, to->target) || expr_bit_field(cast->operand)) return NULL;
    return finish(cast, CAST_NOTHING, expr_materialized(sema, cast->operand));
  }
  if ((to->kind != TYPE_POINTER && to->kind != TYPE_MEMBER_POINTER) ||
      !type_is_similar(type_decayed(sema, from), to))
    return NULL;
  return finish(cast, CAST_NOTHING, expr_rvalue(sema, cast->operand));
}

// Up or down a hierarchy, if `from` and `to` are classes in one.
static Expr *try_hierarchy(const Cast *cast, Expr *value, const Type *from, const Type *to) {
  Sema *sema = cast->sema;
  if (type_is_derived(sema, from, to))
    return finish(cast, CAST_NOTHING, expr_to_base(sema, value, to, !cast->is_c_style));
  if (!type_is_derived(sema, to, from)) return NULL;
  if (type_is_class(value->type)) value = expr_materialized(sema, value);
  return finish(cast, CAST_NOTHING, expr_to_derived(sema, value, to, !cast->is_c_style));
}

static Expr *try_static_reference(const Cast *cast) {
  Sema *sema = cast->sema;
  Expr *operand = cast->operand, *result = NULL;
  const Type *target = cast->type->target;
  if (cast->type->kind == TYPE_RVALUE_REFERENCE && expr_bit_field(operand))
    operand = expr_rvalue(sema, operand);
  if (expr_is_lvalue(operand) || cast->type->kind == TYPE_RVALUE_REFERENCE) {
    if (expr_is_glvalue(operand) && operand->type->unqualified == target->unqualified &&
        !expr_bit_field(operand))
      result = finish(cast, CAST_NOTHING, operand);
    else
      result = try_hierarchy(cast, operand, operand->type, target);
  }
  if (result) {
    check_qualifiers(cast, operand->type, target);
    return result;
  }
  if (!conversion_find(sema, operand, cast->type, CONVERT_EXPLICIT).form) return NULL;
  return finish(cast, CAST_NOTHING, expr_converted_directly(sema, operand, cast->type));
}

static Expr *try_static_pointer(const Cast *cast, Expr *value) {
  const Type *from = value->type, *to = cast->type;
  Expr *result = NULL;
  if (from->kind == TYPE_MEMBER_POINTER) {
    if (from->target->unqualified == to->target->unqualified)
      result = try_hierarchy(cast, value, from->other, to->other);
  } else if ((from->target->kind == TYPE_VOID && to->target->kind != TYPE_FUNCTION) ||
             (to->target->kind == TYPE_VOID && from->target->kind != TYPE_FUNCTION)) {
    result = finish(cast, CAST_NOTHING, value);
  } else {
    result = try_hierarchy(cast, value, from->target, to->target);
  }
  if (result) check_qualifiers(cast, from->target, to->target);
  return result;
}

static bool is_number_or_enum(const Type *type) {
  return type_is_arithmetic(type) || type->kind == TYPE_ENUM;
}

static Expr *try_static_cast(const Cast *cast) {
  Sema *sema = cast->sema;
  Expr *operand = cast->operand;
  const Type *to = cast->type, *from = type_decayed(sema, operand->type);
  if (to->kind == TYPE_VOID) return expr_discarded(sema, operand);
  if (type_is_reference(to)) return try_static_reference(cast);
  if (is_number_or_enum(from) && is_number_or_enum(to))
    return finish(cast, CAST_NOTHING, expr_arithmetic_cast(sema, expr_rvalue(sema, operand), to));
  if (from->kind == to->kind && (to->kind == TYPE_POINTER || to->kind == TYPE_MEMBER_POINTER)) {
    Expr *result = try_static_pointer(cast, expr_rvalue(sema, operand));
    if (result) return result;
  }
  if (type_is_class(to) || (from->kind == TYPE_NULLPTR && to->kind == TYPE_BOOL) ||
      conversion_find(sema, operand, to, CONVERT_EXPLICIT).form)
    return finish(cast, CAST_NOTHING, expr_converted_directly(sema, operand, to));
  return NULL;
}

static Expr *try_reinterpret_cast(const Cast *cast) {
  Sema *sema = cast->sema;
  Expr *operand = expr_resolved(sema, cast->operand);
  const Type *to = cast->type->unqualified;
  if (type_is_reference(to)) {
    if (!expr_is_glvalue(operand) || expr_bit_field(operand)) return NULL;
    check_qualifiers(cast, operand->type, to->target);
    return finish(cast, CAST_REINTERPRET, operand);
  }
  if (type_is_class(operand->type)) return NULL;
  Expr *value = expr_rvalue(sema, operand);
  const Type *from = value->type;
  if (from->kind == to->kind &&
      (to->kind == TYPE_POINTER ||
       (to->kind == TYPE_MEMBER_POINTER && layout_size(sema, from) == layout_size(sema, to)))) {
    check_qualifiers(cast, from->target, to->target);
    return finish(cast, to->kind == TYPE_POINTER ? CAST_REINTERPRET : CAST_BITS, value);
  }
  if ((from->kind == TYPE_POINTER || from->kind == TYPE_NULLPTR) && type_is_integer(to)) {
    if (type_bit_width(to) < 64)
      sema_warning(sema, cast->loc, "the cast from %T to %T loses part of the address", from, to);
    return finish(cast, CAST_POINTER_TO_INTEGER, value);
  }
  if ((type_is_integer(from) || from->kind == TYPE_ENUM) &&
      (to->kind == TYPE_POINTER || to == from))
    return finish(cast, to == from ? CAST_NOTHING : CAST_INTEGER_TO_POINTER, value);
  bool from_has_bits = from->kind == TYPE_VECTOR || type_is_integer(from),
       to_has_bits = to->kind == TYPE_VECTOR || type_is_integer(to);
  if ((from->kind == TYPE_VECTOR || to->kind == TYPE_VECTOR) && from_has_bits && to_has_bits &&
      layout_size(sema, from) == layout_size(sema, to))
    return finish(cast, CAST_BITS, value);
  return NULL;
}

static Expr *try_dynamic_cast(const Cast *cast) {
  Sema *sema = cast->sema;
  const Type *from = cast->operand->type;
  if (cast->type->kind == TYPE_POINTER && from->kind == TYPE_POINTER) from = from->target;
  if (!cast->type->target || !type_is_class(from) ||
      !type_is_same_or_derived(sema, from, cast->type->target))
    sema_error(sema, cast->loc, "dynamic_cast is not supported in device code");
  return try_static_cast(cast);
}

static Expr *cast_to(Sema *sema, TokenKind style, const Type *type, Expr *operand, Loc loc) {
  if (operand->kind == EXPR_OVERLOADS && !type_is_class(type_without_reference(type))) {
    Decl *function = conversion_pick_overload(sema, operand, type_without_reference(type));
    if (function) operand = expr_picked_overload(sema, operand, function);
  }
  Cast cast = {sema, operand, type, loc, style == TOKEN_LPAREN};
  if (type->has_placeholder) sema_error(sema, loc, "cannot cast to %T", type);
  Expr *result = NULL;
  if (cast.is_c_style || style == TOKEN_CONST_CAST) result = try_const_cast(&cast);
  if (!result && (cast.is_c_style || style == TOKEN_STATIC_CAST)) result = try_static_cast(&cast);
  if (!result && (cast.is_c_style || style == TOKEN_REINTERPRET_CAST))
    result = try_reinterpret_cast(&cast);
  if (style == TOKEN_DYNAMIC_CAST) result = try_dynamic_cast(&cast);
  if (result) return result;
  sema_error(sema, loc, "%s cannot convert %s to %T",
             cast.is_c_style ? "a cast" : token_kind_name(style), expr_describe(sema, operand),
             type);
}

// `T(a, b)`, `T{...}`, and C's `(T){...}`.
static Expr *construct(Sema *sema, const Type *type, ExprList arguments, Loc loc) {
  if (type->has_placeholder) type = template_deduce_placeholder(sema, type, arguments, true, loc);
  Expr *only = arguments.count == 1 ? arguments.items[0] : NULL;
  if (only && only->kind != EXPR_BRACES) return cast_to(sema, TOKEN_LPAREN, type, only, loc);
  if (type->kind == TYPE_VOID && (only ? !only->arguments.count : !arguments.count))
    return expr_new(sema, EXPR_ZERO, type->unqualified, CATEGORY_PRVALUE, loc);
  Expr *value = expr_initialize(sema, type, INIT_DIRECT, arguments, loc);
  if (sema->context.is_unevaluated && type_is_class(type)) sema_use_destructor(sema, type, loc);
  return finish(&(Cast){sema, value, type->kind == TYPE_ARRAY ? value->type : type, loc},
                CAST_NOTHING, value);
}

Expr *expr_check_cast(Sema *sema, const Syntax *syntax) {
  const Type *type = sema_type(sema, syntax->left);
  Expr *operand = expr_check(sema, syntax->right);
  if (operand->kind == EXPR_BRACES)
    return construct(sema, type, expr_list_of(&operand, 1), syntax_loc(syntax));
  return cast_to(sema, syntax->op, type, operand, syntax_loc(syntax));
}

Expr *expr_check_construct(Sema *sema, const Syntax *syntax) {
  const Type *type = sema_type(sema, syntax->left);
  return construct(sema, type, expr_check_initializer(sema, syntax->right), syntax_loc(syntax));
}
