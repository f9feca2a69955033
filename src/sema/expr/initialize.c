// Initialisation ([dcl.init]), apart from that of aggregates.
#include <float.h>
#include <math.h>

#include "base/bits.h"
#include "sema/expr/conversion.h"

Expr *expr_converted(Sema *sema, Expr *expr, const Type *type) {
  return expr_initialize(sema, type, INIT_COPY, expr_list_of(&expr, 1), expr->loc);
}

Expr *expr_converted_directly(Sema *sema, Expr *expr, const Type *type) {
  return expr_initialize(sema, type, INIT_DIRECT, expr_list_of(&expr, 1), expr->loc);
}

ExprList expr_check_initializer(Sema *sema, const Syntax *initializer) {
  if (initializer->kind == SYNTAX_ARGUMENTS) return expr_check_list(sema, initializer->left);
  ExprList list = {0};
  VEC_PUSH(sema->arena, list, expr_check(sema, initializer));
  return list;
}

// ---- Narrowing ----

static bool integer_fits(uint64_t bits, const Type *from, const Type *to) {
  bool is_negative = type_is_signed(from) && (int64_t)bits < 0;
  if (type_is_floating(to)) {
    uint64_t magnitude = is_negative ? -bits : bits;
    unsigned precision = to->kind >= TYPE_DOUBLE    ? 53
                         : to->kind == TYPE_FLOAT   ? 24
                         : to->kind == TYPE_FLOAT16 ? 11
                                                    : 8;
    return !magnitude || magnitude >> __builtin_ctzll(magnitude) >> precision == 0;
  }
  unsigned width = type_bit_width(to) - type_is_signed(to);
  return is_negative ? type_is_signed(to) && ~bits <= low_bits(width) : bits <= low_bits(width);
}

static bool holds_every_value(const Expr *value, const Type *to) {
  const Type *from = value->type;
  if (from->kind == TYPE_ENUM)
    from = from->decl->enumeration.is_fixed ? from->decl->enumeration.underlying
                                            : from->decl->enumeration.promoted;
  if (type_is_floating(from) || type_is_floating(to))
    return type_is_floating(from) && to->kind >= from->kind;
  const Decl *bit_field = expr_bit_field(value);
  unsigned width = bit_field ? bit_field->field.bit_width : type_bit_width(from);
  return (type_is_signed(to) || !type_is_signed(from)) &&
         width - type_is_signed(from) <= type_bit_width(to) - type_is_signed(to);
}

// [dcl.init.list]. In a braced list it is only a warning, as in nvcc.
static void check_narrowing(Sema *sema, Expr *expr, const Type *to, bool is_strict) {
  to = type_without_reference(to)->unqualified;
  if (!type_is_arithmetic(to) || !type_is_scalar(expr->type) || expr->type->unqualified == to)
    return;
  Expr *value = expr_rvalue(sema, expr);
  if (type_acts_as_number(value->type)) {
    if (holds_every_value(value, to)) return;
    uint64_t bits;
    double real;
    if (!type_is_floating(value->type) && constant_try_integer(sema, value, &bits)) {
      if (integer_fits(bits, value->type, to)) return;
    } else if (type_is_floating(value->type) && type_is_floating(to) &&
               constant_try_float(sema, value, &real)) {
      if (!isfinite(real) || fabs(real) <= (to->kind == TYPE_DOUBLE ? DBL_MAX : FLT_MAX)) return;
    }
  }
  if (is_strict || sema->context.is_quiet)
    sema_error(sema, expr->loc, "narrowing conversion from %T to %T", value->type, to);
  sema_warning(sema, expr->loc, "narrowing conversion from %T to %T", value->type, to);
}

Expr *expr_list_element(Sema *sema, Expr *expr, const Type *type) {
  Expr *converted = expr_converted(sema, expr, type);
  check_narrowing(sema, expr, type, false);
  return converted;
}

Expr *expr_converted_constant(Sema *sema, Expr *expr, const Type *type) {
  if (type_is_class(expr->type) && !type_is_class(type_without_reference(type))) {
    Conversion conversion = conversion_find(sema, expr, type, 0);
    if (conversion.function) expr = expr_call_conversion(sema, conversion.function, expr);
  }
  Expr *converted = expr_converted(sema, expr, type);
  if (type_is_reference(type)) return converted;
  Step step = conversion_find(sema, expr, type, 0).step;
  if ((step >= STEP_TO_VOID_POINTER || (step == STEP_NULL && expr->is_null_literal)) &&
      !type_is_class(type))
    sema_error(sema, expr->loc, "a constant of type %s cannot be converted to %T here",
               expr_describe(sema, expr), type);
  check_narrowing(sema, expr, type, true);
  return converted;
}

// ---- Classes ----

Expr *expr_trivial_copy(Sema *sema, Expr *source) {
  while (source->kind == EXPR_CAST && source->cast == CAST_NOTHING &&
         source->left->type->decl == source->type->decl)
    source = source->left;
  return expr_wrap(sema, EXPR_LOAD, source->type->unqualified, CATEGORY_PRVALUE, source);
}

static Expr *call_constructor(Sema *sema, const Type *type, const Candidate *best, InitStyle style,
                              ExprList arguments, Loc loc) {
  Decl *constructor = best->function;
  const Function *traits = &constructor->function;
  // A derived class may use a protected constructor only for its own base.
  sema_check_access(sema, best->found, style == INIT_BASE ? NULL : type->unqualified, loc);
  bool copies = arguments.count == 1 && (traits->special == SPECIAL_COPY_CONSTRUCTOR ||
                                         traits->special == SPECIAL_MOVE_CONSTRUCTOR);
  Expr *source;
  if (copies && best->conversions[0].function &&
      best->conversions[0].function->function.role == ROLE_CONVERSION) {
    source = expr_call_conversion(sema, best->conversions[0].function, arguments.items[0]);
    if (style != INIT_BASE && !expr_is_glvalue(source) && source->type->decl == type->decl)
      return source;
    arguments = expr_list_of(&source, 1);
  }
  sema_use_function(sema, constructor, loc);
  ExprList passed = expr_pass_arguments(sema, constructor, constructor->type, arguments, loc);
  if (traits->is_trivial && copies) return expr_trivial_copy(sema, passed.items[0]);
  Expr *result = expr_new(sema, traits->is_trivial ? EXPR_UNINITIALIZED : EXPR_CONSTRUCT,
                          type->unqualified, CATEGORY_PRVALUE, loc);
  result->decl = constructor;
  result->arguments = passed;
  // Value-initialisation zeroes an object unless the user provides its default constructor.
  if (style != INIT_DEFAULT && !arguments.count && (traits->is_implicit || traits->is_defaulted) &&
      !(type->decl->record.provided_specials >> SPECIAL_DEFAULT_CONSTRUCTOR & 1)) {
    result->zeroes_first = true;
    if (traits->is_trivial) result->kind = EXPR_ZERO;
  }
  return result;
}

static _Noreturn void fail_constructor(Resolution *resolution, const Type *type) {
  Sema *sema = resolution->sema;
  overload_fail(resolution, sema->context.is_quiet
                                ? "constructor"
                                : sema_format(sema, "constructor of %T", type->unqualified));
}

static Expr *construct(Sema *sema, const Type *type, InitStyle style, ExprList arguments, Loc loc) {
  sema_check_stack(sema, loc);
  Resolution resolution = {sema, loc, NULL, arguments,
                           .restrictions = style == INIT_COPY ? RESTRICT_NO_EXPLICIT : 0};
  overload_add(&resolution, overload_constructors(sema, type, loc));
  Candidate *best = overload_best(&resolution);
  if (best) return call_constructor(sema, type, best, style, arguments, loc);
  if (sema->standard < 20 || style == INIT_COPY || resolution.viable.count || !arguments.count ||
      !type->decl->record.is_aggregate)
    fail_constructor(&resolution, type);
  Expr *braces =
      expr_new(sema, EXPR_BRACES, type_basic(sema, TYPE_UNRESOLVED), CATEGORY_PRVALUE, loc);
  braces->arguments = arguments;
  return expr_aggregate(sema, type, braces);
}

static void require_instantiable(Sema *sema, const Type *type, InitStyle style, Loc loc) {
  sema_require_complete(sema, type, loc);
  if (type->decl->record.is_abstract && style != INIT_BASE)
    sema_error(sema, loc, "cannot create an object of the abstract class %T", type->unqualified);
}

static Expr *initialize_class(Sema *sema, const Type *type, InitStyle style, ExprList arguments,
                              Loc loc) {
  require_instantiable(sema, type, style, loc);
  Expr *only = arguments.count == 1 ? arguments.items[0] : NULL;
  if (only && !expr_is_glvalue(only) && only->type->unqualified == type->unqualified &&
      style != INIT_BASE)
    return only;
  if (style != INIT_COPY || !only || type_is_same_or_derived(sema, only->type, type))
    return construct(sema, type, style, arguments, loc);
  Conversion conversion = conversion_find(sema, only, type, 0);
  if (!conversion.function) conversion_fail(sema, only, type);
  if (conversion.function->function.role == ROLE_CONVERSION)
    return expr_converted_directly(sema, expr_call_conversion(sema, conversion.function, only),
                                   type);
  Decl *function = conversion.function;
  Candidate chosen = {function, function->template ? function->template : function,
                      &(Conversion){FORM_STANDARD}};
  return call_constructor(sema, type, &chosen, style, arguments, loc);
}

static Expr *make_initializer_list(Sema *sema, const Type *type, const Type *element,
                                   Expr *braces) {
  sema_require_complete(sema, type, braces->loc);
  uint32_t count = braces->arguments.count;
  if (!count) return expr_new(sema, EXPR_ZERO, type, CATEGORY_PRVALUE, braces->loc);
  element = type_qualified(sema, element, QUALIFIER_CONST);
  Expr *array = expr_new(sema, EXPR_AGGREGATE, type_array(sema, element, count), CATEGORY_PRVALUE,
                         braces->loc);
  VEC_EACH (item, braces->arguments)
    VEC_PUSH(sema->arena, array->arguments, expr_list_element(sema, *item, element));
  Expr *list = expr_new(sema, EXPR_AGGREGATE, type, CATEGORY_PRVALUE, braces->loc);
  VEC_PUSH(sema->arena, list->arguments, expr_rvalue(sema, array));
  VEC_PUSH(sema->arena, list->arguments, expr_integer(sema, type_size_t(sema), count, braces->loc));
  return list;
}

static Expr *list_construct(Sema *sema, const Type *type, InitStyle style, Expr *braces) {
  const Type *element = template_initializer_list_element(sema, type->unqualified);
  if (element) return make_initializer_list(sema, type->unqualified, element, braces);
  Resolution resolution = {sema, braces->loc};
  Candidate *best = overload_list_constructor(&resolution, type, &braces);
  if (!best) fail_constructor(&resolution, type);
  Decl *constructor = best->function;
  ExprList arguments = resolution.arguments;
  if (style == INIT_COPY && constructor->function.is_explicit)
    sema_error(sema, braces->loc, "copy-list-initialisation cannot use the explicit constructor %F",
               constructor);
  Expr *only = arguments.count == 1 ? arguments.items[0] : NULL;
  if (only && only->type->unqualified == type->unqualified && !expr_is_glvalue(only) &&
      style != INIT_BASE)
    return only;
  for (uint32_t i = 0; i < arguments.count && i < constructor->type->count; i++)
    check_narrowing(sema, arguments.items[i], constructor->type->items[i], false);
  return call_constructor(sema, type, best, style, arguments, braces->loc);
}

// ---- References ----

static Expr *bind(Sema *sema, const Type *reference, Expr *source) {
  const Type *target = reference->target;
  source = expr_materialized(sema, source);
  if (type_is_class(target) && source->type->decl != target->decl)
    source = expr_to_base(sema, source, target, true);
  Category category = reference->kind == TYPE_LVALUE_REFERENCE || target->kind == TYPE_FUNCTION
                          ? CATEGORY_LVALUE
                          : CATEGORY_XVALUE;
  if (source->type == target && source->category == category) return source;
  return expr_cast(sema, CAST_NOTHING, target, category, source);
}

static Expr *initialize_reference(Sema *sema, const Type *reference, InitStyle style,
                                  Expr *source) {
  const Type *target = reference->target;
  Conversion conversion =
      conversion_find(sema, source, reference, style == INIT_COPY ? 0 : CONVERT_EXPLICIT);
  if (!conversion.form || conversion.is_ambiguous) conversion_fail(sema, source, reference);
  if (conversion.function && conversion.function->function.role == ROLE_CONVERSION) {
    source = expr_call_conversion(sema, conversion.function, source);
    if (!conversion.is_direct) return initialize_reference(sema, reference, style, source);
  } else if (!conversion.is_direct || expr_bit_field(source) || source->kind == EXPR_LANE) {
    if (reference->kind == TYPE_LVALUE_REFERENCE && target->qualifiers != QUALIFIER_CONST)
      sema_error(sema, source->loc, "cannot bind %T to a bit-field or a vector's element",
                 reference);
    source = expr_converted(sema, source, target);
  }
  return bind(sema, reference, source);
}

// Finds the temporary that `glvalue` is part of ([class.temporary]).
static void extend_glvalue(Sema *sema, Expr *glvalue, Decl *variable) {
  switch (glvalue->kind) {
  case EXPR_TEMPORARY:
    glvalue->decl = variable;
    if (!expr_is_lvalue(glvalue)) expr_extend_temporaries(sema, glvalue->left, variable);
    return;
  case EXPR_FIELD:
    if (!type_is_reference(glvalue->decl->type)) extend_glvalue(sema, glvalue->left, variable);
    return;
  case EXPR_CAST:
  case EXPR_MEMBER_ACCESS: extend_glvalue(sema, glvalue->left, variable); return;
  case EXPR_CONDITIONAL: extend_glvalue(sema, glvalue->third, variable); // fall through
  case EXPR_COMMA: extend_glvalue(sema, glvalue->right, variable); return;
  case EXPR_DEREFERENCE: {
    const Expr *pointer = glvalue->left;
    if (pointer->kind == EXPR_POINTER_OFFSET && pointer->left->kind == EXPR_ADDRESS)
      extend_glvalue(sema, pointer->left->left, variable);
    return;
  }
  default: return;
  }
}

void expr_extend_temporaries(Sema *sema, Expr *initializer, Decl *variable) {
  if (expr_is_glvalue(initializer)) {
    extend_glvalue(sema, initializer, variable);
  } else if (initializer->kind == EXPR_AGGREGATE) {
    bool is_list = type_is_class(initializer->type) &&
                   template_initializer_list_element(sema, initializer->type->unqualified);
    VEC_EACH (part, initializer->arguments)
      if (*part)
        expr_extend_temporaries(
            sema, is_list && (*part)->kind == EXPR_ADDRESS ? (*part)->left : *part, variable);
  }
}

// ---- Everything else ----

static Expr *initialize_scalar(Sema *sema, const Type *type, InitStyle style, Expr *source) {
  if (source->type->kind == TYPE_NULLPTR && type->kind == TYPE_BOOL && style != INIT_COPY)
    return expr_arithmetic_cast(sema, expr_rvalue(sema, source), type);
  Conversion conversion =
      conversion_find(sema, source, type, style == INIT_COPY ? 0 : CONVERT_EXPLICIT);
  if (conversion.function) {
    source = expr_call_conversion(sema, conversion.function, source);
  } else if (conversion.form != FORM_STANDARD) {
    conversion_fail(sema, source, type);
  } else if (source->kind == EXPR_STRING && type->kind == TYPE_POINTER &&
             !type_is_const(type->target)) {
    sema_warning(sema, source->loc, "a string literal is converted to %T, which is not const",
                 type);
  }
  return conversion_apply_standard(sema, source, type, conversion.step);
}

static Expr *copy_array(Sema *sema, const Type *type, Expr *source) {
  Expr *element = expr_new(sema, EXPR_ELEMENT, source->type->target, source->category, source->loc);
  Expr *value = expr_converted_directly(sema, element, type->target);
  if (value->kind == EXPR_LOAD)
    return expr_wrap(sema, EXPR_LOAD, type->unqualified, CATEGORY_PRVALUE, source);
  return expr_pair(sema, EXPR_ARRAY_COPY, 0, type->unqualified, source, value, source->loc);
}

static Expr *initialize_array(Sema *sema, const Type *type, InitStyle style, ExprList arguments,
                              Loc loc) {
  if (!arguments.count) {
    sema_require_complete(sema, type, loc);
    Expr *each = expr_initialize(sema, type->target, style, arguments, loc);
    bool is_uniform = each->kind == EXPR_UNINITIALIZED || each->kind == EXPR_ZERO;
    Expr *array =
        expr_new(sema, is_uniform ? each->kind : EXPR_AGGREGATE, type, CATEGORY_PRVALUE, loc);
    if (!is_uniform) array->left = each;
    return array;
  }
  Expr *source = arguments.items[0];
  if (arguments.count == 1 && expr_is_string_for(source, type))
    return expr_string_initializer(sema, source, type);
  if (arguments.count == 1 && source->type->unqualified == type->unqualified) {
    if (!expr_is_glvalue(source)) return source;
    if (style != INIT_COPY) return copy_array(sema, type, source);
  }
  sema_error(sema, loc, "an array of type %T must be initialised by a braced list", type);
}

Expr *expr_value_initialized(Sema *sema, const Type *type, Loc loc) {
  return expr_initialize(sema, type, INIT_DIRECT, (ExprList){0}, loc);
}

// [dcl.init.list]
static Expr *list_initialize(Sema *sema, const Type *type, InitStyle style, Expr *braces) {
  sema_check_stack(sema, braces->loc);
  ExprList items = braces->arguments;
  Expr *only = items.count == 1 && items.items[0]->kind != EXPR_DESIGNATED ? items.items[0] : NULL;
  if (type_is_reference(type)) {
    if (only && conversion_relation(sema, type->target, only->type))
      return initialize_reference(sema, type, style, only);
    return initialize_reference(
        sema, type, style,
        expr_materialized(sema, list_initialize(sema, type->target, style, braces)));
  }
  if (type_is_class(type)) require_instantiable(sema, type, style, braces->loc);
  if (type_is_aggregate(sema, type, braces->loc)) {
    if (only && (type->kind == TYPE_ARRAY ? expr_is_string_for(only, type)
                                          : type_is_same_or_derived(sema, only->type, type)))
      return expr_initialize(sema, type, style, items, braces->loc);
    return expr_aggregate(sema, type, braces);
  }
  if (type_is_class(type)) return list_construct(sema, type, style, braces);
  if (!items.count) return expr_value_initialized(sema, type, braces->loc);
  if (!only || only->kind == EXPR_BRACES)
    sema_error(sema, braces->loc, "the initialiser of %T must be one expression", type);
  if (type->kind == TYPE_ENUM && type->decl->enumeration.is_fixed && style != INIT_COPY &&
      type_acts_as_number(only->type) && only->type->unqualified != type->unqualified)
    return expr_arithmetic_cast(
        sema, expr_list_element(sema, only, type->decl->enumeration.underlying), type);
  Expr *value = expr_initialize(sema, type, style, items, braces->loc);
  check_narrowing(sema, only, type, false);
  return value;
}

Expr *expr_initialize(Sema *sema, const Type *type, InitStyle style, ExprList arguments, Loc loc) {
  Expr *only = arguments.count == 1 ? arguments.items[0] : NULL;
  // T({...}) passes the list to a constructor.
  if (only && only->kind == EXPR_BRACES &&
      (style == INIT_COPY || !only->is_parenthesized || !type_is_class(type)))
    return list_initialize(sema, type, style, only);
  if (type_is_class(type)) return initialize_class(sema, type, style, arguments, loc);
  if (type->kind == TYPE_ARRAY) return initialize_array(sema, type, style, arguments, loc);
  if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
    sema_error(sema, loc, "cannot create an object of type %T", type);
  if (!arguments.count) {
    if (type_is_reference(type))
      sema_error(sema, loc, "a reference of type %T needs an initialiser", type);
    return expr_new(sema, style == INIT_DEFAULT ? EXPR_UNINITIALIZED : EXPR_ZERO, type->unqualified,
                    CATEGORY_PRVALUE, loc);
  }
  if (!only) sema_error(sema, loc, "the initialiser of %T must be one expression", type);
  if (only->kind == EXPR_OVERLOADS && !type_is_class(type_without_reference(type))) {
    Decl *function = conversion_pick_overload(sema, only, type_without_reference(type));
    if (!function) conversion_fail(sema, only, type);
    only = expr_picked_overload(sema, only, function);
  }
  return (type_is_reference(type) ? initialize_reference : initialize_scalar)(sema, type, style,
                                                                              only);
}

// [class.copy.elision]
Expr *expr_returned(Sema *sema, const Type *type, Expr *value) {
  const Decl *variable = value->kind == EXPR_VARIABLE ? value->named : NULL;
  if (variable && decl_is_automatic(variable) && !type_is_volatile(value->type) &&
      !type_is_reference(type) &&
      type_is_class(sema->standard >= 20 && variable->type->kind == TYPE_RVALUE_REFERENCE
                        ? value->type
                        : variable->type)) {
    Expr *moved = expr_moved(sema, value);
    ExprList arguments = expr_list_of(&moved, 1);
    bool can_move = type_is_class(type) && sema_complete_type(sema, type, value->loc) &&
                            type_is_same_or_derived(sema, value->type, type)
                        ? expr_choose_function(sema, overload_constructors(sema, type, value->loc),
                                               NULL, arguments, value->loc) != NULL
                        : expr_is_convertible(sema, moved, type);
    if (can_move) value = moved;
  }
  Expr *result = expr_converted(sema, value, type);
  if (type_is_class(type)) sema_use_destructor(sema, type, value->loc);
  return result;
}
