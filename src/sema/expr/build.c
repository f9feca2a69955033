// Small nodes, and the conversions that need no target type: loads, decay and temporaries.
#include "base/bits.h"
#include "sema/expr/conversion.h"

Expr *expr_new(Sema *sema, ExprKind kind, const Type *type, Category category, Loc loc) {
  Expr *expr = arena_take(sema->arena, sizeof *expr);
  *expr = (Expr){.kind = kind, .category = category, .loc = loc, .type = type};
  return expr;
}

Expr *expr_clone(Sema *sema, const Expr *expr) {
  return arena_copy(sema->arena, expr, sizeof *expr);
}

Expr *expr_wrap(Sema *sema, ExprKind kind, const Type *type, Category category, Expr *left) {
  Expr *expr = expr_new(sema, kind, type, category, left->loc);
  expr->left = left;
  return expr;
}

Expr *expr_pair(Sema *sema, ExprKind kind, TokenKind op, const Type *type, Expr *left, Expr *right,
                Loc loc) {
  Expr *expr = expr_new(sema, kind, type, CATEGORY_PRVALUE, loc);
  expr->op = op;
  expr->left = left;
  expr->right = right;
  return expr;
}

Expr *expr_cast(Sema *sema, CastKind cast, const Type *type, Category category, Expr *operand) {
  Expr *expr = expr_wrap(sema, EXPR_CAST, type, category, operand);
  expr->cast = cast;
  return expr;
}

Expr *expr_retyped(Sema *sema, Expr *expr, const Type *type) {
  return expr->type == type ? expr : expr_cast(sema, CAST_NOTHING, type, expr->category, expr);
}

Expr *expr_integer(Sema *sema, const Type *type, uint64_t bits, Loc loc) {
  Expr *expr = expr_new(sema, EXPR_INTEGER, type->unqualified, CATEGORY_PRVALUE, loc);
  expr->bits = bits;
  return expr;
}

Expr *expr_bool(Sema *sema, bool value, Loc loc) {
  return expr_integer(sema, type_basic(sema, TYPE_BOOL), value, loc);
}

Expr *expr_of_result(Sema *sema, ExprKind kind, const Type *type, Loc loc) {
  if (!type_is_reference(type)) {
    bool keeps_qualifiers = type_is_class(type) || type->kind == TYPE_ARRAY;
    return expr_new(sema, kind, keeps_qualifiers ? type : type->unqualified, CATEGORY_PRVALUE, loc);
  }
  bool is_lvalue = type->kind == TYPE_LVALUE_REFERENCE || type->target->kind == TYPE_FUNCTION;
  return expr_new(sema, kind, type->target, is_lvalue ? CATEGORY_LVALUE : CATEGORY_XVALUE, loc);
}

Expr *expr_of_term(Sema *sema, const Term *value, Loc loc) {
  const Type *type = value->target->unqualified;
  if (type_is_floating(type)) {
    Expr *real = expr_new(sema, EXPR_FLOAT, type, CATEGORY_PRVALUE, loc);
    real->real = term_real_value(value);
    return real;
  }
  if (value->kind == TERM_INTEGER)
    return type_is_integer(type) || type->kind == TYPE_ENUM
               ? expr_integer(sema, type, value->bits, loc)
               : expr_new(sema, EXPR_ZERO, type, CATEGORY_PRVALUE, loc);
  Decl *decl = value->decl;
  if (type->kind == TYPE_MEMBER_POINTER) {
    Expr *member = expr_new(sema, EXPR_MEMBER_ADDRESS, type, CATEGORY_PRVALUE, loc);
    member->decl = decl;
    return member;
  }
  Expr *entity =
      decl->kind == DECL_FUNCTION ? expr_function(sema, decl, loc) : expr_variable(sema, decl, loc);
  if (type_is_reference(type))
    return expr_cast(sema, CAST_NOTHING, type->target, CATEGORY_LVALUE, entity);
  return expr_wrap(sema, EXPR_ADDRESS, type, CATEGORY_PRVALUE, entity);
}

Expr *expr_materialized(Sema *sema, Expr *expr) {
  if (expr_is_glvalue(expr)) return expr;
  if (!type_is_scalar(expr->type)) {
    sema_require_complete(sema, expr->type, expr->loc);
    sema_use_destructor(sema, expr->type, expr->loc);
  }
  return expr_wrap(sema, EXPR_TEMPORARY, expr->type, CATEGORY_XVALUE, expr);
}

Expr *expr_moved(Sema *sema, Expr *glvalue) {
  return expr_cast(sema, CAST_NOTHING, glvalue->type, CATEGORY_XVALUE, glvalue);
}

Expr *expr_address(Sema *sema, Expr *glvalue) {
  return expr_wrap(sema, EXPR_ADDRESS, type_pointer(sema, glvalue->type), CATEGORY_PRVALUE,
                   glvalue);
}

Expr *expr_dereferenced(Sema *sema, Expr *pointer) {
  return expr_wrap(sema, EXPR_DEREFERENCE, pointer->type->target, CATEGORY_LVALUE, pointer);
}

Expr *expr_bound(Sema *sema, Expr *value) {
  return expr_wrap(sema, EXPR_BOUND, value->type, value->category, value);
}

Expr *expr_let(Sema *sema, Expr *value, Expr *body) {
  Expr *let = expr_pair(sema, EXPR_LET, 0, body->type, value, body, body->loc);
  let->category = body->category;
  return let;
}

Expr *expr_field(Sema *sema, Expr *object, Decl *field, Loc loc) {
  object = expr_materialized(sema, object);
  Expr *expr;
  if (type_is_reference(field->type)) {
    expr = expr_new(sema, EXPR_FIELD, field->type->target, CATEGORY_LVALUE, loc);
  } else {
    unsigned qualifiers =
        object->type->qualifiers & ~(field->field.is_mutable ? QUALIFIER_CONST : 0);
    expr = expr_new(sema, EXPR_FIELD, type_qualified(sema, field->type, qualifiers),
                    object->category, loc);
  }
  expr->left = object;
  expr->decl = expr->named = field;
  return expr;
}

Expr *expr_base(Sema *sema, Expr *object, const Base *base) {
  object = expr_materialized(sema, object);
  const Type *type = type_qualified(sema, base->type, object->type->qualifiers);
  Expr *expr = expr_cast(sema, CAST_TO_BASE, type, object->category, object);
  expr->base = base;
  return expr;
}

const Decl *expr_bit_field(const Expr *expr) {
  for (;;) switch (expr->kind) {
    case EXPR_FIELD:
    case EXPR_OLD_VALUE: return expr->decl && expr->decl->field.is_bit_field ? expr->decl : NULL;
    case EXPR_LOAD:
    case EXPR_ASSIGN:
    case EXPR_UPDATE: expr = expr->left; break;
    case EXPR_COMMA: expr = expr->right; break;
    case EXPR_CONDITIONAL:
      if (!expr_is_glvalue(expr)) return NULL;
      expr = expr_bit_field(expr->right) ? expr->right : expr->third;
      break;
    default: return NULL;
    }
}

bool expr_is_null_pointer(const Expr *expr) {
  return expr->is_null_literal || expr->type->kind == TYPE_NULLPTR;
}

const char *expr_describe(Sema *sema, const Expr *expr) {
  if (expr->kind == EXPR_BRACES || expr->kind == EXPR_DESIGNATED) return "a braced list";
  if (expr->kind == EXPR_OVERLOADS) return "an overloaded function";
  if (expr->type->kind == TYPE_UNRESOLVED) return "a bound member function";
  return sema_format(sema, "%T", expr->type);
}

Expr *expr_resolved(Sema *sema, Expr *expr) {
  if (expr->type->kind != TYPE_UNRESOLVED) return expr;
  if (expr->kind != EXPR_OVERLOADS)
    sema_error(sema, expr->loc, "%s cannot be used here", expr_describe(sema, expr));
  Decl *function = conversion_pick_overload(sema, expr, NULL);
  if (!function)
    sema_error(sema, expr->loc, "cannot tell which function %N names here",
               expr->overloads->name->name);
  return expr_picked_overload(sema, expr, function);
}

// The value of a constant variable, which needs neither its storage nor its capture.
static Expr *folded(Sema *sema, Expr *load) {
  const Decl *variable = load->left->decl;
  if (load->left->type->qualifiers != QUALIFIER_CONST || variable->variable.is_parameter ||
      variable->variable.progress == PROGRESS_STARTED || sema->context.is_unevaluated)
    return load;
  if (type_is_floating(load->type)) {
    double real;
    if ((decl_is_automatic(variable) && !variable->is_constexpr) ||
        !constant_try_float(sema, load, &real))
      return load;
    Expr *constant = expr_new(sema, EXPR_FLOAT, load->type, CATEGORY_PRVALUE, load->loc);
    constant->real = real;
    return constant;
  }
  uint64_t bits;
  bool fits = (type_is_integer(load->type) || load->type->kind == TYPE_ENUM) &&
              type_bit_width(load->type) <= 64;
  return fits && constant_try_integer(sema, load, &bits)
             ? expr_integer(sema, load->type, bits, load->loc)
             : load;
}

// Loads from the potential results ([basic.def.odr]), so that constants among them fold.
static Expr *loaded(Sema *sema, Expr *expr) {
  const Type *type = expr->type->unqualified;
  if (expr->kind == EXPR_TEMPORARY && expr_is_lvalue(expr)) { // see expr_captured
    expr->was_folded = true;
    return expr->left;
  }
  if (type_is_scalar(type) && (expr->kind == EXPR_COMMA || expr->kind == EXPR_CONDITIONAL)) {
    Expr *value =
        expr_pair(sema, expr->kind, 0, type, expr->left, loaded(sema, expr->right), expr->loc);
    if (expr->third) value->third = loaded(sema, expr->third);
    return value;
  }
  if (expr->kind == EXPR_CAST && expr->cast == CAST_NOTHING &&
      expr->left->type->unqualified == type &&
      expr->left->type->qualifiers == expr->type->qualifiers)
    return loaded(sema, expr->left);
  if (type->kind == TYPE_NULLPTR && expr->kind == EXPR_VARIABLE)
    return expr_new(sema, EXPR_ZERO, type, CATEGORY_PRVALUE, expr->loc);
  Expr *load = expr_wrap(sema, EXPR_LOAD, type, CATEGORY_PRVALUE, expr);
  return expr->kind == EXPR_VARIABLE ? folded(sema, load) : load;
}

Expr *expr_rvalue(Sema *sema, Expr *expr) {
  expr = expr_resolved(sema, expr);
  const Type *type = expr->type;
  if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
    return expr_wrap(sema, EXPR_ADDRESS, type_decayed(sema, type), CATEGORY_PRVALUE,
                     expr_materialized(sema, expr));
  if (!expr_is_glvalue(expr)) return expr;
  if (type_is_class(type)) return expr_converted(sema, expr, type->unqualified);
  if (type->kind == TYPE_VOID) return expr_discarded(sema, expr);
  return loaded(sema, expr);
}

Expr *expr_discarded(Sema *sema, Expr *expr) {
  expr = expr_resolved(sema, expr);
  if (expr->type->kind == TYPE_VOID && !expr_is_glvalue(expr)) return expr;
  bool designates = expr->kind == EXPR_VARIABLE || expr->kind == EXPR_DEREFERENCE ||
                    expr->kind == EXPR_FIELD || expr->kind == EXPR_MEMBER_ACCESS;
  if (type_is_class(expr->type) || expr->type->kind == TYPE_ARRAY)
    expr = expr_materialized(sema, expr);
  else if (type_is_scalar(expr->type) &&
           ((designates && type_is_volatile(expr->type)) ||
            ((expr->kind == EXPR_VARIABLE || expr->kind == EXPR_TEMPORARY) &&
             type_is_const(expr->type))))
    expr = loaded(sema, expr);
  return expr_cast(sema, CAST_TO_VOID, type_basic(sema, TYPE_VOID), CATEGORY_PRVALUE, expr);
}

Expr *expr_condition(Sema *sema, Expr *expr) {
  return expr_converted_directly(sema, expr_resolved(sema, expr), type_basic(sema, TYPE_BOOL));
}

Expr *expr_contextually_converted(Sema *sema, Expr *expr, bool (*suits)(const Type *),
                                  const char *wanted) {
  expr = expr_resolved(sema, expr);
  const Type *chosen = NULL;
  TermList types = overload_operand_types(sema, expr);
  VEC_EACH (type, types) {
    const Type *value = type_decayed(sema, type_without_reference(*type));
    if (!suits(value)) continue;
    if (chosen && chosen != value)
      sema_error(sema, expr->loc, "the conversion of %T to %s is ambiguous", expr->type, wanted);
    chosen = value;
  }
  if (!chosen) sema_error(sema, expr->loc, "expected %s, not %T", wanted, expr->type);
  return type_is_class(expr->type) ? expr_converted(sema, expr, chosen) : expr_rvalue(sema, expr);
}

static bool is_integer_or_enum(const Type *type) {
  return type_is_integer(type) || type->kind == TYPE_ENUM;
}

Expr *expr_promoted_integer(Sema *sema, Expr *expr) {
  return expr_promoted(sema,
                       expr_contextually_converted(sema, expr, is_integer_or_enum, "an integer"));
}

Expr *expr_after(Sema *sema, Expr *first, Expr *result) {
  const Expr *root = first;
  while (root->kind == EXPR_FIELD || root->kind == EXPR_DEREFERENCE || root->kind == EXPR_CAST)
    root = root->left;
  if (root->kind == EXPR_VARIABLE || root->kind == EXPR_THIS) return result;
  Expr *both = expr_pair(sema, EXPR_COMMA, 0, result->type, expr_discarded(sema, first), result,
                         result->loc);
  both->category = result->category;
  return both;
}
