// Finds the implicit conversion sequence from an expression to a type ([over.best.ics]).
#include "sema/expr/conversion.h"

Relation conversion_relation(Sema *sema, const Type *referenced, const Type *from) {
  if (type_only_gains_qualifiers(from, referenced) ||
      type_only_drops_noexcept(sema, from, referenced))
    return RELATION_COMPATIBLE;
  if (type_is_derived(sema, from, referenced))
    return type_has_qualifiers_of(referenced, from) ? RELATION_COMPATIBLE : RELATION_RELATED;
  return type_is_similar(referenced, from) ? RELATION_RELATED : RELATION_NONE;
}

// One function of the set, if it has the wanted type.
static Decl *overload_of_type(Sema *sema, const Expr *set, Decl *decl, const Type *wanted) {
  const Syntax *name = set->overloads->name;
  if (decl->kind == DECL_TEMPLATE) {
    Scope *scope = sema->context.scope;
    sema->context.scope = set->overloads->scope;
    decl = template_deduce_address(sema, decl, name, wanted, set->loc, NULL);
    sema->context.scope = scope;
  } else if (name->flags & SYNTAX_HAS_ARGUMENTS || !sema_constraints_hold(sema, decl)) {
    return NULL;
  }
  if (!decl || !wanted) return decl;
  if (decl->type->has_placeholder) sema_use_function(sema, decl, set->loc);
  const Type *type = expr_function_type(sema, decl);
  return type == wanted || type_only_drops_noexcept(sema, type, wanted) ? decl : NULL;
}

static int compare_overloads(Sema *sema, const Decl *a, const Decl *b) {
  if (!a->template || !b->template) return !a->template - !b->template;
  return template_compare(sema, a->template, b->template, UINT32_MAX);
}

Decl *conversion_pick_overload(Sema *sema, const Expr *set, const Type *type) {
  const Type *wanted = type && (type->kind == TYPE_POINTER || type->kind == TYPE_MEMBER_POINTER)
                           ? type->target
                           : type;
  if (wanted && wanted->kind != TYPE_FUNCTION) wanted = NULL;
  Found found = set->overloads->found;
  DeclList matches = {0};
  for (uint32_t i = 0; i < found.count; i++) {
    if (wanted &&
        decl_function(found.decls[i])->function.has_this != (type->kind == TYPE_MEMBER_POINTER))
      continue;
    Decl *match = overload_of_type(sema, set, found.decls[i], wanted);
    if (match) VEC_PUSH(sema->arena, matches, match);
  }
  if (matches.count < 2 || !wanted) return matches.count == 1 ? matches.items[0] : NULL;
  Decl *best = matches.items[0];
  VEC_EACH (match, matches)
    if (*match != best && compare_overloads(sema, *match, best) > 0) best = *match;
  VEC_EACH (match, matches)
    if (*match != best && compare_overloads(sema, best, *match) <= 0) return NULL;
  return best;
}

static Conversion from_overloads(Sema *sema, Expr *set, const Type *type, unsigned flags) {
  Decl *function = conversion_pick_overload(sema, set, type_without_reference(type));
  if (function && !(function->function.has_this && !set->overloads->is_address)) {
    if (function->type->has_placeholder) sema_use_function(sema, function, set->loc);
    Expr picked = {EXPR_ZERO, CATEGORY_LVALUE, .loc = set->loc,
                   .type = expr_function_type(sema, function)};
    if (set->overloads->is_address) {
      picked.category = CATEGORY_PRVALUE;
      picked.type = function->function.has_this
                        ? type_member_pointer(sema, picked.type, function->parent->type)
                        : type_pointer(sema, picked.type);
    }
    return conversion_find(sema, &picked, type, flags);
  }
  return (Conversion){FORM_NONE};
}

static Conversion user_conversion(Resolution *resolution, const Type *type) {
  Candidate *best = overload_best(resolution);
  if (!best)
    return (Conversion){resolution->viable.count ? FORM_USER : FORM_NONE, .is_ambiguous = true,
                        .from = type, .to = type};
  Conversion conversion = best->result.form ? best->result : (Conversion){.from = type, .to = type};
  conversion.form = FORM_USER;
  conversion.function = best->function;
  return conversion;
}

// By a converting constructor or a conversion function ([over.match.copy], [over.match.conv]).
static Conversion by_user(Sema *sema, Expr *expr, const Type *type, unsigned flags) {
  if (flags & CONVERT_NO_USER) return (Conversion){FORM_NONE};
  Resolution resolution = {sema, expr->loc, .arguments = expr_list_of(&expr, 1),
                           .restrictions = RESTRICT_NO_EXPLICIT | RESTRICT_NO_USER_FIRST};
  if (type_is_class(type) && sema_complete_type(sema, type, expr->loc))
    overload_add(&resolution, overload_constructors(sema, type, expr->loc));
  if (type_is_class(expr->type)) overload_add_conversions(&resolution, type, false, flags);
  return user_conversion(&resolution, type->unqualified);
}

// By a conversion function to whose result the reference binds directly ([over.match.ref]).
static Conversion to_bound_result(Sema *sema, Expr *expr, const Type *reference, bool wants_rvalue,
                                  unsigned flags) {
  Resolution resolution = {sema, expr->loc, .arguments = expr_list_of(&expr, 1)};
  overload_add_conversions(&resolution, reference, wants_rvalue, flags);
  return user_conversion(&resolution, reference->target);
}

static Conversion as_binding(Conversion conversion, const Type *reference, bool is_direct) {
  conversion.binds_reference = true;
  conversion.is_rvalue_reference = reference->kind == TYPE_RVALUE_REFERENCE;
  conversion.is_direct = is_direct;
  if (conversion.to && conversion.to->unqualified == reference->target->unqualified)
    conversion.to = reference->target;
  return conversion;
}

static bool takes_rvalues(const Type *reference) {
  return reference->kind == TYPE_RVALUE_REFERENCE ||
         reference->target->qualifiers == QUALIFIER_CONST;
}

// [dcl.init.ref]
static Conversion to_reference(Sema *sema, Expr *expr, const Type *reference, unsigned flags) {
  const Type *target = reference->target, *from = expr->type;
  bool is_rvalue = reference->kind == TYPE_RVALUE_REFERENCE,
       is_function = target->kind == TYPE_FUNCTION;
  Relation relation = conversion_relation(sema, target, from);
  if (relation == RELATION_COMPATIBLE) {
    if (expr_is_lvalue(expr) ? is_rvalue && !is_function : !takes_rvalues(reference))
      return (Conversion){FORM_NONE};
    bool is_same = from->unqualified == target->unqualified;
    Conversion conversion = {
        FORM_STANDARD, type_is_class(from) && !is_same ? STEP_TO_BASE : STEP_IDENTITY,
        .adjusts = !is_same && !type_is_class(from), .from = from, .to = target};
    return as_binding(conversion, reference, true);
  }
  if (relation == RELATION_RELATED &&
      (!type_has_qualifiers_of(target, from) || (is_rvalue && expr_is_lvalue(expr))))
    return (Conversion){FORM_NONE};
  if (relation == RELATION_NONE && type_is_class(from) && !(flags & CONVERT_NO_USER)) {
    Conversion conversion = {FORM_NONE};
    if (!is_rvalue || is_function)
      conversion = to_bound_result(sema, expr, reference, false, flags);
    if (!conversion.form && takes_rvalues(reference))
      conversion = to_bound_result(sema, expr, reference, true, flags);
    if (conversion.form) return as_binding(conversion, reference, true);
  }
  if (!takes_rvalues(reference) || is_function || target->kind == TYPE_ARRAY)
    return (Conversion){FORM_NONE};
  Conversion conversion = conversion_find(sema, expr, target, flags & CONVERT_NO_USER);
  // A result of a related type is never copied, and it would have bound above if it could.
  if (conversion.function && conversion.function->function.role == ROLE_CONVERSION &&
      conversion_relation(sema, target, type_without_reference(conversion.function->type->target)))
    return (Conversion){FORM_NONE};
  return as_binding(conversion, reference, false);
}

static Conversion worst_of_elements(Sema *sema, const Expr *braces, const Type *element) {
  Conversion worst = {FORM_STANDARD, .from = element, .to = element};
  VEC_EACH (item, braces->arguments) {
    Conversion conversion = conversion_find(sema, *item, element, 0);
    if (!conversion.form) return conversion;
    if (item == braces->arguments.items || conversion_compare(sema, &worst, &conversion) > 0)
      worst = conversion;
  }
  return worst;
}

static Conversion list_to_array(Sema *sema, Expr *braces, const Type *array) {
  ExprList items = braces->arguments;
  if (items.count == 1 && expr_is_string_for(items.items[0], array))
    return (Conversion){FORM_STANDARD, .from = array, .to = array};
  Expr empty = {EXPR_BRACES, .loc = braces->loc, .type = braces->type};
  if (array->other &&
      (items.count > array->length ||
       (items.count < array->length && !conversion_find(sema, &empty, array->target, 0).form)))
    return (Conversion){FORM_NONE};
  Conversion conversion = worst_of_elements(sema, braces, array->target);
  conversion.listed_array = array;
  return conversion;
}

static Conversion list_to_class(Sema *sema, Expr *braces, const Type *type, unsigned flags) {
  const Type *element = template_initializer_list_element(sema, type->unqualified);
  if (element) {
    Conversion conversion = worst_of_elements(sema, braces, element);
    conversion.makes_initializer_list = true;
    return conversion;
  }
  if (flags & CONVERT_NO_USER || !sema_complete_type(sema, type, braces->loc))
    return (Conversion){FORM_NONE};
  type = type->unqualified;
  Expr *only = braces->arguments.count == 1 ? braces->arguments.items[0] : NULL;
  bool copies = only && type_is_class(type) && type_is_same_or_derived(sema, only->type, type);
  if (type_is_aggregate(sema, type, braces->loc)) {
    if (copies) return conversion_find(sema, only, type, 0);
    return (Conversion){expr_aggregate_is_viable(sema, type, braces) ? FORM_USER : FORM_NONE,
                        .from = type, .to = type};
  }
  Resolution resolution = {sema, braces->loc};
  overload_list_constructor(&resolution, type, &braces);
  if (copies && resolution.viable.count && resolution.arguments.items[0] == only)
    return conversion_find(sema, only, type, 0);
  return user_conversion(&resolution, type);
}

// [over.ics.list]
static Conversion from_list(Sema *sema, Expr *braces, const Type *type, unsigned flags) {
  ExprList items = braces->arguments;
  Expr *only = items.count == 1 && items.items[0]->kind != EXPR_BRACES ? items.items[0] : NULL;
  if (type_is_reference(type)) {
    if (only && conversion_relation(sema, type->target, only->type))
      return to_reference(sema, only, type, flags);
    if (!takes_rvalues(type)) return (Conversion){FORM_NONE};
    return as_binding(from_list(sema, braces, type->target, flags), type, false);
  }
  if (type->kind == TYPE_ARRAY) return list_to_array(sema, braces, type);
  if (type_is_class(type) || type->kind == TYPE_VECTOR)
    return list_to_class(sema, braces, type, flags);
  if (only) return conversion_find(sema, only, type, flags);
  return (Conversion){!items.count && type_is_scalar(type) ? FORM_STANDARD : FORM_NONE,
                      .from = type->unqualified, .to = type->unqualified};
}

Conversion conversion_find(Sema *sema, Expr *expr, const Type *type, unsigned flags) {
  const Type *from = expr->type;
  if (from->kind == TYPE_UNRESOLVED) {
    sema_check_stack(sema, expr->loc);
    if (expr->kind == EXPR_BRACES) return from_list(sema, expr, type, flags & CONVERT_NO_USER);
    if (expr->kind != EXPR_OVERLOADS) return (Conversion){FORM_NONE};
    if (!type_is_class(type_without_reference(type)))
      return from_overloads(sema, expr, type, flags);
  }
  if (type_is_reference(type)) return to_reference(sema, expr, type, flags);
  if (!type_is_class(type) && !type_is_class(from)) return conversion_standard(sema, expr, type);
  if (type_is_same_or_derived(sema, from, type))
    return (Conversion){FORM_STANDARD, from->decl == type->decl ? STEP_IDENTITY : STEP_TO_BASE,
                        .from = from->unqualified, .to = type->unqualified};
  return by_user(sema, expr, type, flags);
}

bool expr_is_convertible(Sema *sema, Expr *expr, const Type *type) {
  Conversion conversion = conversion_find(sema, expr, type, 0);
  return conversion.form && !conversion.is_ambiguous;
}
