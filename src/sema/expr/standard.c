// Standard conversions ([conv]): which exist, and the nodes that perform them.
#include "base/bits.h"
#include "sema/expr/conversion.h"

const Type *type_promoted(Sema *sema, const Type *type, const Decl *bit_field) {
  type = type->unqualified;
  if (type_is_unscoped_enum(type))
    return type_promoted(sema, type->decl->enumeration.promoted, NULL);
  if (!type_is_integer(type)) return type;
  unsigned width = type_bit_width(type);
  if (bit_field && bit_field->field.bit_width < width)
    width = bit_field->field.bit_width;
  else if (type->kind >= TYPE_INT)
    return type;
  if (width > 32) return type;
  return type_basic(sema, width < 32 || type_is_signed(type) ? TYPE_INT : TYPE_UNSIGNED);
}

const Type *type_common_arithmetic(Sema *sema, const Type *a, const Type *b) {
  const Type *higher = a->kind > b->kind ? a : b, *lower = a->kind > b->kind ? b : a;
  if (higher->kind == TYPE_FLOAT16 && lower->kind == TYPE_BFLOAT16)
    return type_basic(sema, TYPE_FLOAT);
  if (type_is_integer(higher) && type_is_signed(higher) && !type_is_signed(lower) &&
      type_bit_width(higher) == type_bit_width(lower))
    return type_basic(sema, higher->kind + 1);
  return higher;
}

bool type_is_derived(Sema *sema, const Type *derived, const Type *base) {
  return type_is_class(derived) && type_is_class(base) && derived->decl != base->decl &&
         class_derivation(sema, derived, base, NULL) != DERIVATION_NONE;
}

bool type_is_same_or_derived(Sema *sema, const Type *derived, const Type *base) {
  return derived->unqualified == base->unqualified || type_is_derived(sema, derived, base);
}

// Whether both are pointers, members of one class or arrays of one length, to whatever.
static bool same_outer_level(const Type *a, const Type *b) {
  return a->kind == b->kind &&
         (a->kind == TYPE_POINTER || (a->kind == TYPE_MEMBER_POINTER && a->other == b->other) ||
          (a->kind == TYPE_ARRAY && !a->other == !b->other && a->length == b->length));
}

bool type_is_similar(const Type *a, const Type *b) {
  for (; same_outer_level(a, b); a = a->target) b = b->target;
  return a->unqualified == b->unqualified;
}

bool type_only_gains_qualifiers(const Type *from, const Type *to) {
  for (bool all_const = true; from != to; from = from->target, to = to->target) {
    if (!type_has_qualifiers_of(to, from) || (to->qualifiers != from->qualifiers && !all_const))
      return false;
    if (!same_outer_level(from, to)) return from->unqualified == to->unqualified;
    if (to->kind != TYPE_ARRAY) all_const &= type_is_const(to);
  }
  return true;
}

bool type_only_drops_noexcept(Sema *sema, const Type *from, const Type *to) {
  if (from->kind != TYPE_FUNCTION || to->kind != TYPE_FUNCTION || !from->signature.is_noexcept)
    return false;
  Signature signature = from->signature;
  signature.is_noexcept = false;
  return type_with_signature(sema, from, signature) == to;
}

static bool target_adjusts(Sema *sema, const Type *from, const Type *to) {
  return type_only_gains_qualifiers(from, to) || type_only_drops_noexcept(sema, from, to);
}

// The least qualified type to which pointers to both similar types convert ([conv.qual]).
static const Type *combine_qualifiers(Sema *sema, const Type *a, const Type *b) {
  unsigned qualifiers = a->qualifiers | b->qualifiers;
  if (a->unqualified == b->unqualified) return type_qualified(sema, a, qualifiers);
  const Type *target = combine_qualifiers(sema, a->target, b->target);
  const Type *type = a->kind == TYPE_POINTER ? type_pointer(sema, target)
                     : a->kind == TYPE_ARRAY ? type_array_bounded_by(sema, target, a->other)
                                             : type_member_pointer(sema, target, a->other);
  return type_qualified(sema, type, qualifiers | QUALIFIER_CONST);
}

const Type *type_composite_pointer(Sema *sema, const Expr *a, const Expr *b) {
  const Type *x = type_decayed(sema, a->type), *y = type_decayed(sema, b->type);
  bool x_points = x->kind == TYPE_POINTER || x->kind == TYPE_MEMBER_POINTER;
  bool y_points = y->kind == TYPE_POINTER || y->kind == TYPE_MEMBER_POINTER;
  if (expr_is_null_pointer(a) && expr_is_null_pointer(b)) return type_basic(sema, TYPE_NULLPTR);
  if (expr_is_null_pointer(a)) return y_points ? y : NULL;
  if (expr_is_null_pointer(b)) return x_points ? x : NULL;
  if (!x_points || x->kind != y->kind) return NULL;
  const Type *p = x->target, *q = y->target, *target = NULL;
  bool is_pointer = x->kind == TYPE_POINTER;
  if (type_is_similar(p, q))
    target = combine_qualifiers(sema, p, q);
  else if (type_only_drops_noexcept(sema, p, q) ||
           (is_pointer && (q->kind == TYPE_VOID || type_is_derived(sema, p, q))))
    target = type_qualified(sema, q, p->qualifiers);
  else if (type_only_drops_noexcept(sema, q, p) ||
           (is_pointer && (p->kind == TYPE_VOID || type_is_derived(sema, q, p))))
    target = type_qualified(sema, p, q->qualifiers);
  if (!target) return NULL;
  if (is_pointer) return type_pointer(sema, target);
  if (type_is_same_or_derived(sema, x->other, y->other))
    return type_member_pointer(sema, target, x->other);
  return type_is_derived(sema, y->other, x->other) ? type_member_pointer(sema, target, y->other)
                                                   : NULL;
}

static bool is_promotion(Sema *sema, const Expr *expr, const Type *from, const Type *to) {
  if (type_is_floating(from)) return from->kind == TYPE_FLOAT && to->kind == TYPE_DOUBLE;
  if (from->kind == TYPE_ENUM && from->decl->enumeration.is_fixed &&
      from->decl->enumeration.underlying == to)
    return true;
  return type_promoted(sema, from, expr_bit_field(expr)) == to;
}

static bool converts_pointer(Sema *sema, Conversion *conversion) {
  const Type *from = conversion->from->target, *to = conversion->to->target;
  conversion->adjusts = from->qualifiers != to->qualifiers;
  if (conversion->to->kind == TYPE_MEMBER_POINTER &&
      conversion->from->other != conversion->to->other) {
    conversion->step = STEP_MEMBER_POINTER;
    return type_is_derived(sema, conversion->to->other, conversion->from->other) &&
           target_adjusts(sema, from, to);
  }
  if (target_adjusts(sema, from, to)) return conversion->adjusts = true;
  if (conversion->to->kind != TYPE_POINTER || !type_has_qualifiers_of(to, from)) return false;
  conversion->step = to->kind == TYPE_VOID ? STEP_TO_VOID_POINTER : STEP_TO_BASE_POINTER;
  return to->kind == TYPE_VOID ? from->kind != TYPE_FUNCTION : type_is_derived(sema, from, to);
}

// Neither type is a class or a reference.
Conversion conversion_standard(Sema *sema, const Expr *expr, const Type *type) {
  const Type *from = type_decayed(sema, expr->type), *to = type->unqualified;
  Conversion conversion = {FORM_STANDARD, .from = from, .to = to};
  bool from_points = from->kind == TYPE_POINTER || from->kind == TYPE_MEMBER_POINTER;
  bool to_points = to->kind == TYPE_POINTER || to->kind == TYPE_MEMBER_POINTER;
  if (from == to && to->kind != TYPE_VOID) return conversion;
  if (type_acts_as_number(from) && type_is_arithmetic(to))
    conversion.step = is_promotion(sema, expr, from, to) ? STEP_PROMOTION : STEP_ARITHMETIC;
  else if (from_points && to->kind == TYPE_BOOL)
    conversion.step = STEP_TO_BOOL;
  else if ((to_points || to->kind == TYPE_NULLPTR) && expr_is_null_pointer(expr))
    conversion.step = STEP_NULL;
  else if (expr->kind == EXPR_STRING && to->kind == TYPE_POINTER &&
           to->target == from->target->unqualified)
    conversion.adjusts = true; // as C allows

  else if (!to_points || from->kind != to->kind || !converts_pointer(sema, &conversion))
    conversion.form = FORM_NONE;
  return conversion;
}

Expr *expr_arithmetic_cast(Sema *sema, Expr *value, const Type *type) {
  type = type->unqualified;
  if (value->type == type) return value;
  if (value->kind == EXPR_INTEGER && type_is_integer(type) && type_bit_width(type) <= 64 &&
      type_bit_width(value->type) <= 64) {
    unsigned width = type_bit_width(type);
    uint64_t bits = type->kind == TYPE_BOOL ? value->bits != 0
                    : type_is_signed(type)  ? (uint64_t)sign_extend(value->bits, width)
                                            : value->bits & low_bits(width);
    return expr_integer(sema, type, bits, value->loc);
  }
  return expr_cast(sema, type->kind == TYPE_BOOL ? CAST_TO_BOOL : CAST_ARITHMETIC, type,
                   CATEGORY_PRVALUE, value);
}

Expr *expr_promoted(Sema *sema, Expr *value) {
  if (!type_acts_as_integer(value->type)) return value;
  return expr_arithmetic_cast(sema, value, type_promoted(sema, value->type, expr_bit_field(value)));
}

BasePath expr_base_path(Sema *sema, const Type *derived, const Type *base, bool checks_access,
                        Loc loc) {
  BasePath path = {0};
  if (derived->decl == base->decl) return path;
  Derivation derivation = class_derivation(sema, derived, base, &path);
  if (derivation != DERIVATION_UNIQUE)
    sema_error(sema, loc, "%T is %s base of %T", base->unqualified,
               derivation == DERIVATION_NONE ? "not a" : "an ambiguous", derived->unqualified);
  if (checks_access && !class_path_is_accessible(sema, derived, path))
    sema_error(sema, loc, "%T is an inaccessible base of %T", base->unqualified,
               derived->unqualified);
  return path;
}

static Expr *step_along(Sema *sema, Expr *expr, CastKind cast, const Base *base,
                        const Type *class) {
  const Type *type = expr->type;
  if (base->is_virtual && (cast == CAST_TO_DERIVED || type->kind == TYPE_MEMBER_POINTER))
    sema_error(sema, expr->loc, "cannot convert %T by way of the virtual base %T", type,
               base->type);
  class = type_with_qualifiers(sema, class, conversion_class_of(type)->qualifiers);
  type = type->kind == TYPE_POINTER          ? type_pointer(sema, class)
         : type->kind == TYPE_MEMBER_POINTER ? type_member_pointer(sema, type->target, class)
                                             : class;
  Expr *step = expr_cast(sema, cast, type, expr->category, expr);
  step->base = base;
  return step;
}

Expr *expr_to_base(Sema *sema, Expr *expr, const Type *base, bool checks_access) {
  if (type_is_class(expr->type)) expr = expr_materialized(sema, expr);
  BasePath path =
      expr_base_path(sema, conversion_class_of(expr->type), base, checks_access, expr->loc);
  VEC_EACH (step, path) expr = step_along(sema, expr, CAST_TO_BASE, *step, (*step)->type);
  return expr;
}

Expr *expr_to_derived(Sema *sema, Expr *expr, const Type *derived, bool checks_access) {
  BasePath path =
      expr_base_path(sema, derived, conversion_class_of(expr->type), checks_access, expr->loc);
  for (uint32_t i = path.count; i--;)
    expr = step_along(sema, expr, CAST_TO_DERIVED, path.items[i],
                      i ? path.items[i - 1]->type : derived);
  return expr;
}

Expr *conversion_apply_standard(Sema *sema, Expr *expr, const Type *type, Step step) {
  type = type->unqualified;
  Expr *value = expr_rvalue(sema, expr);
  switch (step) {
  case STEP_PROMOTION:
  case STEP_ARITHMETIC:
  case STEP_TO_BOOL: return expr_arithmetic_cast(sema, value, type);
  case STEP_NULL: {
    Expr *null = expr_new(sema, EXPR_ZERO, type, CATEGORY_PRVALUE, expr->loc);
    if (value->kind == EXPR_INTEGER || value->kind == EXPR_ZERO) return null;
    return expr_pair(sema, EXPR_COMMA, 0, type, expr_discarded(sema, expr), null, expr->loc);
  }
  case STEP_TO_BASE_POINTER: value = expr_to_base(sema, value, type->target, true); break;
  case STEP_MEMBER_POINTER: value = expr_to_derived(sema, value, type->other, true); break;
  default: break;
  }
  return expr_retyped(sema, value, type);
}
