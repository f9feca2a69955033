// Function calls ([expr.call], [over.match.call]).
#include "sema/expr/conversion.h"

static Expr *pass_variadic(Sema *sema, Expr *argument) {
  argument = expr_resolved(sema, argument);
  const Type *type = argument->type;
  if (type->kind == TYPE_VOID)
    sema_error(sema, argument->loc, "a void expression cannot be an argument");
  if (type_is_class(type) && sema->context.is_unevaluated) return argument;
  argument = expr_promoted(sema, expr_rvalue(sema, argument));
  if (type_is_floating(type) && type->kind < TYPE_DOUBLE)
    return expr_arithmetic_cast(sema, argument, type_basic(sema, TYPE_DOUBLE));
  if (type_is_class(type) && !type_is_trivial_for_calls(sema, type))
    sema_error(sema, argument->loc,
               "%T cannot be passed through '...': it is not trivially copyable", type);
  return argument;
}

ExprList expr_pass_arguments(Sema *sema, Decl *function, const Type *type, ExprList arguments,
                             Loc loc) {
  uint32_t required = function ? function->function.required_count : type->count;
  if (arguments.count < required || (arguments.count > type->count && !type->signature.is_variadic))
    sema_error(sema, loc, "too %s arguments to a function of type %T",
               arguments.count < required ? "few" : "many", type);
  uint32_t count = arguments.count > type->count ? arguments.count : type->count;
  ExprList passed = expr_list_of(arena_take(sema->arena, count * sizeof(Expr *)), count);
  for (uint32_t i = 0; i < count; i++) {
    if (i >= type->count) {
      passed.items[i] = pass_variadic(sema, arguments.items[i]);
      continue;
    }
    passed.items[i] = i < arguments.count ? expr_converted(sema, arguments.items[i], type->items[i])
                                          : sema_default_argument(sema, function, i, loc);
    if (type_is_class(type->items[i])) sema_use_destructor(sema, type->items[i], loc);
  }
  return passed;
}

static Expr *object_for(Sema *sema, Expr *object, const Type *method, Loc loc) {
  Signature signature = method->signature;
  if (object->type->qualifiers & ~signature.qualifiers ||
      (signature.ref == REF_RVALUE && expr_is_lvalue(object)) ||
      (signature.ref == REF_LVALUE && !expr_is_lvalue(object) &&
       signature.qualifiers != QUALIFIER_CONST))
    sema_error(sema, loc, "a member function of type %T cannot be called on %s of type %T", method,
               expr_is_lvalue(object) ? "an lvalue" : "an rvalue", object->type);
  return expr_materialized(sema, object);
}

// Whether the object's dynamic type is plainly its static one.
static bool is_complete_object(const Expr *object) {
  return object->type->decl->record.is_final || object->kind == EXPR_TEMPORARY ||
         !expr_is_glvalue(object) ||
         ((object->kind == EXPR_VARIABLE || object->kind == EXPR_FIELD) &&
          !type_is_reference(object->decl->type));
}

Expr *expr_call_function(Sema *sema, Decl *function, Expr *object, ExprList arguments, Loc loc) {
  const Function *traits = &function->function;
  if (traits->spaces & SPACE_KERNEL && !sema->context.is_unevaluated)
    sema_error(sema, loc, "the kernel %D cannot be called; it must be launched with <<<...>>>",
               function);
  sema_use_function(sema, function, loc);
  Expr *call = expr_of_result(sema, EXPR_CALL, function->type->target, loc);
  call->decl = function;
  if (traits->has_this) {
    if (!object) sema_error(sema, loc, "the member function %D needs an object", function);
    call->is_virtual = traits->is_virtual && !traits->is_final &&
                       !(is_complete_object(object) && object->type->decl == function->parent);
    call->right = expr_as_member_owner(sema, object_for(sema, object, function->type, loc), NULL,
                                       function->parent);
  }
  call->arguments = expr_pass_arguments(sema, function, function->type, arguments, loc);
  if (traits->is_trivial &&
      (traits->special == SPECIAL_COPY_ASSIGNMENT || traits->special == SPECIAL_MOVE_ASSIGNMENT) &&
      !call->is_virtual) {
    Expr *assign = expr_pair(sema, EXPR_ASSIGN, TOKEN_ASSIGN, call->type, call->right,
                             expr_trivial_copy(sema, call->arguments.items[0]), loc);
    assign->category = CATEGORY_LVALUE;
    return assign;
  }
  return object && !traits->has_this ? expr_after(sema, object, call) : call;
}

Expr *expr_call_conversion(Sema *sema, Decl *function, Expr *object) {
  sema_check_access(sema, function->template ? function->template : function,
                    object->type->unqualified, object->loc);
  return expr_call_function(sema, function, object, (ExprList){0}, object->loc);
}

static void add_associated_types(Sema *sema, const Expr *argument, TermList *types) {
  if (argument->type->kind != TYPE_UNRESOLVED) VEC_PUSH(sema->arena, *types, argument->type);
  if (argument->kind != EXPR_OVERLOADS) return;
  Found found = argument->overloads->found;
  for (uint32_t i = 0; i < found.count; i++)
    if (found.decls[i]->kind == DECL_FUNCTION) VEC_PUSH(sema->arena, *types, found.decls[i]->type);
}

Found expr_with_associated(Sema *sema, Found visible, Atom name, const Token *at,
                           ExprList arguments) {
  TermList types = {0};
  VEC_EACH (argument, arguments)
    if (!type_is_arithmetic((*argument)->type)) add_associated_types(sema, *argument, &types);
  if (!types.count) return visible;
  DeclList functions = {0};
  for (uint32_t i = 0; i < visible.count; i++) VEC_PUSH(sema->arena, functions, visible.decls[i]);
  sema_lookup_associated(sema, name, at, types.items, types.count, &functions);
  return (Found){functions.items, functions.count};
}

static _Noreturn void fail_call(Resolution *resolution) {
  Sema *sema = resolution->sema;
  overload_fail(resolution, sema->context.is_quiet
                                ? "call"
                                : sema_format(sema, "call to %N", resolution->name->name));
}

static Expr *call_overloads(Sema *sema, Found found, const Syntax *name, Expr *object,
                            ExprList arguments) {
  Loc loc = syntax_loc(name);
  // `this` is captured only if the winner needs it, so a stand-in competes.
  const Type *this_type = object || !decl_is_member(found.decls[0]) ? NULL : expr_this_type(sema);
  const Type *owner = found.naming_class       ? found.naming_class
                      : found.decls[0]->parent ? found.decls[0]->parent->type
                                               : NULL;
  bool has_implicit_object = this_type && type_is_same_or_derived(sema, this_type, owner);
  Expr stand_in = {EXPR_DEREFERENCE, CATEGORY_LVALUE, .loc = loc, .type = this_type};
  Resolution resolution = {sema, loc, has_implicit_object ? &stand_in : object, arguments, name};
  overload_add(&resolution, found);
  Candidate *best = overload_best(&resolution);
  if (!best) fail_call(&resolution);
  if (decl_is_member(best->found)) sema_check_access(sema, best->found, found.naming_class, loc);
  if (best->function->function.has_this) {
    if (has_implicit_object) object = expr_dereferenced(sema, expr_this(sema, loc));
    if (object && found.naming_class)
      object = expr_as_member_owner(sema, object, NULL, found.naming_class->decl);
  }
  Expr *call = expr_call_function(sema, best->function, object, arguments, loc);
  if (name->qualifier) call->is_virtual = false;
  return call;
}

static Expr *call_object(Sema *sema, Expr *object, ExprList arguments, const Token *at) {
  sema_require_complete(sema, object->type, at->loc);
  Resolution resolution = {sema, at->loc, object, arguments};
  overload_add(&resolution, sema_lookup_in(sema, object->type->decl, ATOM_OPERATOR_CALL, at->loc));
  if (!object->type->decl->record.closure) overload_add_surrogates(&resolution);
  Candidate *best = overload_best(&resolution);
  if (!best)
    overload_fail(&resolution,
                  sema->context.is_quiet
                      ? "call"
                      : sema_format(sema, "call to an object of type %T", object->type));
  if (best->is_surrogate)
    return expr_call_value(sema, expr_call_conversion(sema, best->function, object), arguments, at);
  sema_check_access(sema, best->found, object->type->unqualified, at->loc);
  return expr_call_function(sema, best->function, object, arguments, at->loc);
}

Expr *expr_call_value(Sema *sema, Expr *callee, ExprList arguments, const Token *at) {
  if (callee->kind == EXPR_OVERLOADS)
    return call_overloads(sema, callee->overloads->found, callee->overloads->name, callee->left,
                          arguments);
  if (callee->kind == EXPR_FUNCTION)
    return expr_call_function(sema, callee->decl, NULL, arguments, at->loc);
  if (type_is_class(callee->type)) return call_object(sema, callee, arguments, at);
  Expr *object = NULL;
  if (callee->kind == EXPR_MEMBER_ACCESS && callee->type->kind == TYPE_UNRESOLVED) {
    object = object_for(sema, callee->left, callee->right->type->target, at->loc);
    callee = callee->right;
  } else {
    callee = expr_rvalue(sema, callee);
    if (callee->type->kind != TYPE_POINTER || callee->type->target->kind != TYPE_FUNCTION)
      sema_error(sema, at->loc, "a value of type %T cannot be called", callee->type);
  }
  const Type *type = callee->type->target;
  Expr *call = expr_of_result(sema, EXPR_CALL, type->target, at->loc);
  call->left = callee;
  call->right = object;
  call->arguments = expr_pass_arguments(sema, NULL, type, arguments, at->loc);
  return call;
}

static Expr *call_found(Sema *sema, Found found, const Syntax *name, ExprList arguments,
                        const Token *at) {
  if (found.term || (found.count && !decl_function(found.decls[0])))
    return expr_call_value(sema, expr_of_found(sema, found, name), arguments, at);
  if (!name->qualifier && !(found.count && decl_is_member(found.decls[0])))
    found = expr_with_associated(sema, found, name->name, name->token, arguments);
  if (found.count) return call_overloads(sema, found, name, NULL, arguments);
  Expr *builtin = expr_builtin_call(sema, name, arguments);
  if (!builtin) sema_undeclared(sema, name, NULL);
  return builtin;
}

Expr *expr_call_named(Sema *sema, Expr *object, const Syntax *name, ExprList arguments) {
  if (object) return expr_call_value(sema, expr_member(sema, object, name), arguments, name->token);
  return call_found(sema, (Found){0}, name, arguments, name->token);
}

static Expr *destroy(Sema *sema, const Syntax *member, ExprList arguments) {
  const Syntax *name = member->right, *named = name->named_type;
  Loc loc = syntax_loc(name);
  Expr *object = expr_materialized(sema, expr_member_object(sema, member));
  if (arguments.count) sema_error(sema, loc, "a destructor takes no arguments");
  const Type *type = object->type;
  bool may_be_member =
      named && type_is_class(type) && named->kind == SYNTAX_NAME && !named->arguments;
  const Term *inner = may_be_member ? sema_lookup_in_object(sema, type, named).term : NULL;
  if (named) type = inner && term_is_type(inner) ? inner : sema_type(sema, named);
  if (!type_is_same_or_derived(sema, object->type, type) ||
      !(type_is_class(type) || type_is_scalar(type)))
    sema_error(sema, loc, "an object of type %T has no destructor of %T", object->type, type);
  if (type_is_class(type)) object = expr_to_base(sema, object, type, true);
  Expr *result =
      expr_wrap(sema, EXPR_DESTROY, type_basic(sema, TYPE_VOID), CATEGORY_PRVALUE, object);
  if (type_is_class(type)) {
    sema_require_complete(sema, type, loc);
    sema_use_destructor(sema, type, loc);
    result->is_virtual =
        !name->qualifier && class_destructor(sema, type->decl)->function.is_virtual;
  }
  return result;
}

Expr *expr_check_call(Sema *sema, const Syntax *call) {
  const Syntax *callee = call->left;
  if (callee->kind == SYNTAX_NAME) {
    Found found = expr_lookup(sema, callee);
    return call_found(sema, found, callee, expr_check_list(sema, call->right), call->token);
  }
  if (callee->kind == SYNTAX_MEMBER && callee->right->name == ATOM_DESTRUCTOR)
    return destroy(sema, callee, expr_check_list(sema, call->right));
  Expr *value = expr_check(sema, callee);
  return expr_call_value(sema, value, expr_check_list(sema, call->right), call->token);
}
