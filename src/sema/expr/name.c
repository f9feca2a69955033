// Names and member access as expressions ([expr.prim.id], [expr.ref]).
#include "sema/expr/conversion.h"

Expr *expr_variable(Sema *sema, Decl *variable, Loc loc) {
  const Type *type = variable->type;
  if (type->has_placeholder || (type->kind == TYPE_ARRAY && !type->other && !variable->is_extern)) {
    if (!decl_is_automatic(variable)) sema_initializer(sema, variable, loc);
    if ((type = variable->type)->has_placeholder)
      sema_error(sema, loc, "%N is used before its type is deduced", variable->name);
  }
  if (decl_is_automatic(variable) && variable->parent != sema->context.function)
    return expr_captured(sema, variable, loc);
  return expr_entity(sema, variable, loc);
}

Expr *expr_entity(Sema *sema, Decl *entity, Loc loc) {
  Expr *expr;
  if (entity->kind == DECL_BINDING) {
    expr = expr_clone(sema, entity->binding);
    expr->loc = loc;
    expr->is_parenthesized = false;
  } else {
    expr =
        expr_new(sema, EXPR_VARIABLE, type_without_reference(entity->type), CATEGORY_LVALUE, loc);
    expr->decl = entity;
  }
  expr->named = entity;
  return expr;
}

const Type *expr_function_type(Sema *sema, Decl *function) {
  Signature signature = function->type->signature;
  if (sema->standard < 17 || signature.is_noexcept || !sema_is_noexcept(sema, function))
    return function->type;
  signature.is_noexcept = true;
  return type_with_signature(sema, function->type, signature);
}

Expr *expr_function(Sema *sema, Decl *function, Loc loc) {
  sema_use_function(sema, function, loc);
  Expr *expr =
      expr_new(sema, EXPR_FUNCTION, expr_function_type(sema, function), CATEGORY_LVALUE, loc);
  expr->decl = function;
  return expr;
}

Expr *expr_overload_set(Sema *sema, Found found, const Syntax *name, Expr *object) {
  Expr *set = expr_new(sema, EXPR_OVERLOADS, type_basic(sema, TYPE_UNRESOLVED), CATEGORY_LVALUE,
                       syntax_loc(name));
  Overloads overloads = {found, name, sema->context.scope};
  set->overloads = arena_copy(sema->arena, &overloads, sizeof overloads);
  set->left = object;
  return set;
}

Found expr_overloads(const Expr *expr, const Syntax **name, bool *is_address) {
  *name = expr->overloads->name;
  *is_address = expr->overloads->is_address;
  return expr->overloads->found;
}

static Expr *member_address(Sema *sema, Decl *member, const Type *type, Loc loc) {
  Expr *expr =
      expr_new(sema, EXPR_MEMBER_ADDRESS, type_member_pointer(sema, type, member->parent->type),
               CATEGORY_PRVALUE, loc);
  expr->decl = member;
  return expr;
}

Expr *expr_picked_overload(Sema *sema, const Expr *set, Decl *function) {
  const Overloads *overloads = set->overloads;
  if (decl_is_member(function))
    sema_check_access(sema, function->template ? function->template : function,
                      overloads->found.naming_class, set->loc);
  Expr *named = expr_function(sema, function, set->loc);
  if (!function->function.has_this) {
    if (overloads->is_address) named = expr_address(sema, named);
    return set->left ? expr_after(sema, set->left, named) : named;
  }
  if (!overloads->is_address || set->left || !overloads->name->qualifier)
    sema_error(sema, set->loc,
               "the member function %D must be called, or have its address taken as '&Class::name'",
               function);
  return member_address(sema, function, named->type, set->loc);
}

// A lone function needs no target type, and template arguments must be read while their packs last.
static Expr *settled(Sema *sema, Expr *set) {
  const Overloads *overloads = set->overloads;
  Decl *first = overloads->found.decls[0];
  if (overloads->found.count > 1 ||
      (decl_function(first)->function.has_this && !overloads->is_address))
    return set;
  if (first->kind == DECL_TEMPLATE && (sema->context.scope->kind != SCOPE_EXPANSION ||
                                       !(overloads->name->flags & SYNTAX_HAS_ARGUMENTS)))
    return set;
  Decl *function = conversion_pick_overload(sema, set, NULL);
  return function ? expr_picked_overload(sema, set, function) : set;
}

Expr *expr_as_member_owner(Sema *sema, Expr *object, const Type *naming_class, const Decl *class) {
  if (object->type->decl == class) return object;
  if (naming_class) object = expr_to_base(sema, object, naming_class, true);
  return expr_to_base(sema, object, class->type, false);
}

// The named class, or anonymous union variable, of which a field is in the end a member.
static Decl *outermost_holder(Sema *sema, Decl *field) {
  while (field->kind == DECL_FIELD && field->parent->record.is_anonymous)
    field = class_anonymous_holder(sema, field->parent);
  return field;
}

// `object` is null if the field lies in an anonymous union that is a variable.
static Expr *field_of(Sema *sema, Expr *object, const Type *naming_class, Decl *field, Loc loc) {
  if (field->kind == DECL_VARIABLE) return expr_variable(sema, field, loc);
  if (field->parent->record.is_anonymous && !(object && object->type->decl == field->parent))
    object = field_of(sema, object, naming_class, class_anonymous_holder(sema, field->parent), loc);
  else
    object = expr_as_member_owner(sema, object, naming_class, field->parent);
  return expr_field(sema, object, field, loc);
}

static Expr *implicit_member(Sema *sema, Found found, Loc loc) {
  Decl *field = found.decls[0], *holder = outermost_holder(sema, field);
  if (holder->kind == DECL_VARIABLE) return field_of(sema, NULL, NULL, field, loc);
  const Type *this_type = expr_this_type(sema), *owner = holder->parent->type;
  if (this_type && this_type->decl == field->parent) owner = field->parent->type;
  if (this_type && type_is_same_or_derived(sema, this_type, owner)) {
    const Type *by_way_of =
        found.naming_class && type_is_derived(sema, this_type, found.naming_class)
            ? found.naming_class
            : NULL;
    return field_of(sema, expr_dereferenced(sema, expr_this(sema, loc)), by_way_of, field, loc);
  }
  if (!sema->context.is_unevaluated)
    sema_error(sema, loc, "the non-static member %D needs an object", field);
  Expr *nowhere = expr_new(sema, EXPR_ZERO, type_pointer(sema, owner), CATEGORY_PRVALUE, loc);
  return field_of(sema, expr_dereferenced(sema, nowhere), NULL, field, loc);
}

Expr *expr_of_found(Sema *sema, Found found, const Syntax *name) {
  Loc loc = syntax_loc(name);
  Decl *decl = found.count ? found.decls[0] : NULL;
  if (decl && decl_function(decl)) return settled(sema, expr_overload_set(sema, found, name, NULL));
  if (decl && decl_is_member(decl)) sema_check_access(sema, decl, found.naming_class, loc);
  if (found.term && (found.term->kind == TERM_INTEGER || found.term->kind == TERM_ADDRESS))
    return expr_of_term(sema, found.term, loc);
  if (!decl && !found.term) {
    Expr *function_name = expr_function_name(sema, name);
    if (!function_name) sema_undeclared(sema, name, NULL);
    return function_name;
  }
  if (decl && decl->kind == DECL_VARIABLE) return expr_variable(sema, decl, loc);
  if (decl && decl->kind == DECL_FIELD) return implicit_member(sema, found, loc);
  if (decl && decl->kind == DECL_BINDING) {
    bool is_foreign = decl->parent->kind == DECL_FUNCTION && decl->parent != sema->context.function;
    return (is_foreign ? expr_captured : expr_entity)(sema, decl, loc);
  }
  sema_error(sema, loc, "%N is %s, not a value", name->name,
             found.term && term_is_type(found.term) ? "a type"
             : decl && decl->kind == DECL_NAMESPACE ? "a namespace"
             : decl && decl->kind == DECL_PACK      ? "an unexpanded pack"
                                                    : "a template");
}

// Lookup gives every conversion function for `operator T`. This keeps those that it names.
static Found named_conversions(Sema *sema, Found all, const Syntax *name) {
  if (name->name != ATOM_CONVERSION) return all;
  const Type *target = sema_type(sema, name->named_type);
  DeclList plain = {0}, deduced = {0};
  for (uint32_t i = 0; i < all.count; i++) {
    Decl *function = all.decls[i];
    bool is_template = function->kind == DECL_TEMPLATE;
    if (is_template)
      function = template_deduce_conversion(sema, function, target, syntax_loc(name));
    if (function && function->type->target == target)
      VEC_PUSH(sema->arena, *(is_template ? &deduced : &plain), function);
  }
  if (!plain.count) plain = deduced;
  return (Found){plain.items, plain.count, all.naming_class};
}

Found expr_lookup(Sema *sema, const Syntax *name) {
  return named_conversions(sema, sema_lookup(sema, name), name);
}

Expr *expr_check_name(Sema *sema, const Syntax *name) {
  return expr_of_found(sema, expr_lookup(sema, name), name);
}

Expr *expr_member(Sema *sema, Expr *object, const Syntax *name) {
  Loc loc = syntax_loc(name);
  const Type *class = object->type->unqualified;
  if (!type_is_class(class))
    sema_error(sema, loc, "%T has no member %N%s", class, name->name,
               class->kind == TYPE_POINTER && type_is_class(class->target) ? "; did you mean '->'?"
                                                                           : "");
  if (!sema_open_class(sema, class->decl, loc)) sema_require_complete(sema, class, loc);
  sema_complete_type(sema, class, loc);
  Found found = named_conversions(sema, sema_lookup_in_object(sema, class, name), name);
  if (!found.count) sema_undeclared(sema, name, class->decl);
  Decl *member = found.decls[0];
  if (decl_function(member)) return expr_overload_set(sema, found, name, object);
  if (member->kind == DECL_FIELD) {
    sema_check_access(sema, member, found.naming_class, loc);
    return field_of(sema, object, found.naming_class, member, loc);
  }
  Expr *value = expr_after(sema, object, expr_of_found(sema, found, name));
  if (member->kind == DECL_VARIABLE) value->named = member;
  return value;
}

Expr *expr_member_object(Sema *sema, const Syntax *member) {
  Expr *left = expr_resolved(sema, expr_check(sema, member->left));
  return member->op == TOKEN_ARROW ? expr_arrow_target(sema, left, member->token) : left;
}

Expr *expr_check_member(Sema *sema, const Syntax *syntax) {
  return expr_member(sema, expr_member_object(sema, syntax), syntax->right);
}

Expr *expr_check_address(Sema *sema, const Syntax *unary) {
  const Syntax *name = unary->left;
  Expr *operand;
  if (name->kind == SYNTAX_NAME) {
    Found found = expr_lookup(sema, name);
    Decl *field = found.count ? found.decls[0] : NULL;
    if (field && field->kind == DECL_FIELD && name->qualifier) {
      sema_check_access(sema, field, found.naming_class, syntax_loc(name));
      if (field->field.is_bit_field || type_is_reference(field->type) ||
          field->parent->record.is_anonymous)
        sema_error(sema, syntax_loc(unary), "a pointer to the member %D cannot be formed", field);
      return member_address(sema, field, field->type, syntax_loc(unary));
    }
    operand = expr_of_found(sema, found, name);
  } else {
    operand = expr_check(sema, name);
  }
  if (operand->kind != EXPR_OVERLOADS || operand->overloads->is_address)
    return expr_unary(sema, TOKEN_AMP, operand, unary->token);
  Overloads *overloads = arena_copy(sema->arena, operand->overloads, sizeof *overloads);
  overloads->is_address = true;
  operand->overloads = overloads;
  return settled(sema, operand);
}
