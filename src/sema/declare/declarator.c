// Declarators: the type that one gives its name, and a function's parameters.
#include "sema/constant/constant.h"
#include "sema/declare/declare.h"
#include "sema/expr/expr.h"

// ---- Constants within declarations ----

Context declare_enter_constant(Sema *sema) {
  Context outer = sema->context;
  sema->context.is_constant = true;
  sema->context.is_unevaluated = false;
  return outer;
}

Expr *declare_constant_operand(Sema *sema, const Syntax *syntax) {
  Context outer = declare_enter_constant(sema);
  Expr *expr = expr_check(sema, syntax);
  sema->context = outer;
  return expr;
}

uint64_t declare_constant_integer(Sema *sema, const Syntax *syntax, const Type **type) {
  Context outer = declare_enter_constant(sema);
  Expr *expr = expr_promoted_integer(sema, expr_check(sema, syntax));
  if (expr->type->kind == TYPE_ENUM)
    sema_error(sema, expr->loc, "expected an integer, but this has the type %T", expr->type);
  uint64_t bits = constant_integer(sema, expr);
  sema->context = outer;
  if (type) *type = expr->type;
  return bits;
}

bool declare_constant_condition(Sema *sema, const Syntax *syntax) {
  Context outer = declare_enter_constant(sema);
  bool holds = constant_integer(sema, expr_condition(sema, expr_check(sema, syntax)));
  sema->context = outer;
  return holds;
}

// ---- Pointers and arrays ----

static bool is_qualified_function(const Type *type) {
  return type->kind == TYPE_FUNCTION && (type->signature.qualifiers || type->signature.ref);
}

static void apply_pointer(Sema *sema, Declarator *declarator, const Syntax *syntax) {
  const Type *type = declarator->type;
  Loc loc = syntax_loc(syntax);
  bool is_pointer = syntax->op == TOKEN_STAR;
  if ((is_pointer && type_is_reference(type)) ||
      (type->kind == TYPE_VOID && (!is_pointer || syntax->right)) ||
      (is_qualified_function(type) && !syntax->right))
    sema_error(sema, loc, "cannot form a %s to %T", is_pointer ? "pointer" : "reference", type);
  if (syntax->right) {
    const Type *owner = sema_type(sema, syntax->right);
    if (owner->kind != TYPE_CLASS && !owner->is_dependent)
      sema_error(sema, loc, "%T is not a class", owner);
    type = type_member_pointer(sema, type, owner);
  } else {
    type = (is_pointer                ? type_pointer
            : syntax->op == TOKEN_AMP ? type_lvalue_reference
                                      : type_rvalue_reference)(sema, type);
  }
  declarator->is_restrict = false;
  SYNTAX_EACH (item, syntax->third) {
    if (!is_pointer && specifier_qualifier(item))
      sema_error(sema, loc, "a reference cannot be const or volatile");
    type = type_qualified(sema, type, specifier_qualifier(item));
    declarator->is_restrict |= item->kind == SYNTAX_KEYWORD && item->op == TOKEN_RESTRICT;
    declarator->specifiers.words |= specifier_word(item);
  }
  declarator->type = type;
}

static const Term *array_bound(Sema *sema, const Syntax *syntax) {
  if (syntax_is_dependent(sema, syntax)) return syntax_dependent_value(sema, syntax);
  const Type *type;
  uint64_t length = declare_constant_integer(sema, syntax, &type);
  // GNU C++ allows no elements, but substitution must still fail on that.
  if ((type_is_signed(type) && (int64_t)length < 0) || (!length && sema->context.is_quiet))
    sema_error(sema, syntax_loc(syntax), "the size of an array must be greater than zero");
  if (length > INT64_MAX) sema_error(sema, syntax_loc(syntax), "this array is too large");
  return term_integer(sema, type, length);
}

static void apply_array(Sema *sema, Declarator *declarator, const Syntax *syntax) {
  const Type *element = declarator->type;
  if (element->kind == TYPE_VOID || element->kind == TYPE_FUNCTION || type_is_reference(element) ||
      (element->kind == TYPE_ARRAY && !element->other) || element->unqualified->kind == TYPE_AUTO)
    sema_error(sema, syntax_loc(syntax), "cannot form an array of %T", element);
  declarator->type =
      type_array_bounded_by(sema, element, syntax->right ? array_bound(sema, syntax->right) : NULL);
  declarator->is_restrict = false;
}

// ---- Parameters ----

const Syntax *declarator_innermost(const Syntax *declarator) {
  while (declarator && declarator->left) declarator = declarator->left;
  return declarator && (declarator->kind == SYNTAX_DECLARED || declarator->kind == SYNTAX_BINDINGS)
             ? declarator
             : NULL;
}

const Syntax *declarator_function(const Syntax *declarator) {
  while (declarator && declarator->left && declarator->left->kind != SYNTAX_DECLARED)
    declarator = declarator->left;
  return declarator && declarator->kind == SYNTAX_FUNCTION ? declarator : NULL;
}

Syntax *parameter_placeholder(const Syntax *parameter) {
  for (Syntax *item = parameter->left; item; item = item->next)
    if (item->kind == SYNTAX_KEYWORD && item->op == TOKEN_AUTO) return item;
  return NULL;
}

static Decl *new_parameter(Sema *sema, const Syntax *syntax, const Type *type) {
  const Syntax *declared = declarator_innermost(syntax->right);
  Decl *parameter = decl_new(sema, DECL_VARIABLE, declared ? declared->right->name : 0,
                             (declared ? declared : syntax)->token);
  parameter->type =
      type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION ? type_decayed(sema, type) : type;
  parameter->variable.is_parameter = parameter->variable.is_defined = true;
  return parameter;
}

static const Type *unknown_type(Sema *sema) {
  return term_intern(sema, &(Type){.kind = TYPE_COMPUTED});
}

static void add_pack(Sema *sema, const Syntax *syntax, Decl *const *elements, uint32_t count) {
  const Syntax *declared = declarator_innermost(syntax->right);
  if (!declared) return;
  Decl *pack = decl_new(sema, DECL_PACK, declared->right->name, declared->token);
  for (uint32_t i = 0; i < count; i++) VEC_PUSH(sema->arena, pack->elements, elements[i]);
  scope_add(sema, sema->context.scope, pack);
}

void declare_provisional_parameter(Sema *sema, const Syntax *syntax) {
  if (!declarator_innermost(syntax->right)) return;
  bool is_known = !parameter_placeholder(syntax) && !syntax_is_dependent(sema, syntax);
  Decl *parameter =
      new_parameter(sema, syntax, is_known ? declarator_of(sema, syntax).type : unknown_type(sema));
  if (syntax->flags & SYNTAX_IS_PACK)
    add_pack(sema, syntax, &parameter, 1);
  else
    scope_add(sema, sema->context.scope, parameter);
}

typedef struct ParameterList {
  DeclList decls;
  TermList types;
  bool is_variadic;
} ParameterList;

static void push_parameter(Sema *sema, ParameterList *list, Decl *parameter) {
  const Type *type = parameter->type->unqualified;
  parameter->local_index = list->decls.count;
  VEC_PUSH(sema->arena, list->decls, parameter);
  VEC_PUSH(sema->arena, list->types, parameter->is_expansion ? term_expansion(sema, type) : type);
}

static void add_parameter(Sema *sema, const Syntax *syntax, void *list) {
  Declarator declarator = declarator_of(sema, syntax);
  if (declarator.type->kind == TYPE_VOID)
    sema_error(sema, syntax_loc(syntax), "a parameter cannot have the type 'void'");
  if (declarator.type->has_placeholder)
    sema_error(sema, syntax_loc(syntax), "a parameter cannot have the type %T here",
               declarator.type);
  if (declarator.specifiers.words &
      (SAYS_SHARED | SAYS_CONSTANT | SAYS_STATIC | SAYS_EXTERN | SAYS_CONSTEXPR))
    sema_error(sema, syntax_loc(syntax),
               "a parameter cannot have a storage class or a memory space");
  Decl *parameter = new_parameter(sema, syntax, declarator.type);
  parameter->is_expansion = syntax->flags & SYNTAX_IS_PACK && pack_element_is_open(sema);
  parameter->variable.is_restrict = declarator.is_restrict;
  if (syntax->third)
    parameter->variable.source =
        (Deferred){syntax->third->token, syntax->third->end, sema->context.scope};
  attributes_apply_declarator(sema, parameter, &declarator);
  push_parameter(sema, list, parameter);
}

static bool is_lone_void(Sema *sema, const Syntax *syntax) {
  if (syntax->next || syntax->right || syntax->left->next || syntax->flags) return false;
  if (syntax->left->kind == SYNTAX_KEYWORD) return syntax->left->op == TOKEN_VOID;
  // A typedef of void will do, but not a template's parameter.
  return !sema->context.scope->has_template_arguments &&
         specifiers_read(sema, syntax->left).type->kind == TYPE_VOID;
}

static ParameterList read_parameters(Sema *sema, const Syntax *function) {
  ParameterList list = {.is_variadic = function->flags & SYNTAX_IS_VARIADIC};
  if (!function->right || is_lone_void(sema, function->right)) return list;
  SYNTAX_EACH (syntax, function->right) {
    bool is_pack = syntax->flags & SYNTAX_IS_PACK;
    if (is_pack && !declarator_innermost(syntax->right) &&
        !sema_has_unexpanded_pack(sema, syntax)) {
      list.is_variadic = true; // `int...` is `int, ...`
      is_pack = false;
    }
    uint32_t first = list.decls.count;
    if (!is_pack) {
      add_parameter(sema, syntax, &list);
      scope_add(sema, sema->context.scope, VEC_LAST(list.decls));
      continue;
    }
    if (!pack_try_expand(sema, syntax, add_parameter, &list)) {
      Decl *unknown = new_parameter(sema, syntax, unknown_type(sema));
      unknown->is_expansion = true;
      push_parameter(sema, &list, unknown);
    }
    if (list.decls.count == first)
      add_pack(sema, syntax, NULL, 0);
    else
      add_pack(sema, syntax, &list.decls.items[first], list.decls.count - first);
  }
  return list;
}

// ---- Functions ----

// A dependent condition is left in `pattern`, for deduction.
static bool is_noexcept_now(Sema *sema, const Syntax *specifier, bool is_declared,
                            const Term **pattern) {
  const Syntax *tokens = specifier->left;
  if (!tokens) return true;
  // A declared function's condition waits until it is asked for: see sema_is_noexcept.
  if (is_declared) return false;
  const Syntax *condition = sema_parse_range(sema, PHRASE_CONSTANT, tokens->token, tokens->end);
  if (!syntax_is_dependent(sema, condition)) return declare_constant_condition(sema, condition);
  *pattern = syntax_dependent_value(sema, condition);
  return false;
}

static void apply_function(Sema *sema, Declarator *declarator, const Syntax *syntax) {
  Context outer = sema->context;
  sema_push_scope(sema, SCOPE_FUNCTION);
  ParameterList list = read_parameters(sema, syntax);
  Signature signature = {.is_variadic = list.is_variadic};
  bool is_declared = syntax->left && syntax->left->kind == SYNTAX_DECLARED &&
                     !(declarator->specifiers.words & SAYS_TYPEDEF);
  const Type *result = declarator->type;
  const Term *condition = NULL;
  SYNTAX_EACH (item, syntax->third) {
    signature.qualifiers |= specifier_qualifier(item);
    declarator->specifiers.words |= specifier_word(item);
    if (item->kind == SYNTAX_KEYWORD && (item->op == TOKEN_AMP || item->op == TOKEN_AMP_AMP))
      signature.ref = item->op == TOKEN_AMP ? REF_LVALUE : REF_RVALUE;
    if (item->kind == SYNTAX_NOEXCEPT)
      signature.is_noexcept = is_noexcept_now(sema, item, is_declared, &condition);
    if (item->kind != SYNTAX_TYPE_ID) continue;
    if (declarator->specifiers.type && result->kind != TYPE_AUTO)
      sema_error(sema, syntax_loc(item),
                 "a function with a trailing return type must be declared 'auto'");
    const Decl *owner = outer.scope->owner;
    if (is_declared && owner->kind == DECL_CLASS && !(declarator->specifiers.words & SAYS_FRIEND))
      sema->context.this_type = type_qualified(sema, owner->type, signature.qualifiers);
    result = sema_type(sema, item);
  }
  if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION)
    sema_error(sema, syntax_loc(syntax), "a function cannot return %T", result);
  declarator->type = type_function(sema, result, list.types.items, list.types.count, signature);
  if (condition) {
    Term fields = *declarator->type;
    fields.other = condition;
    declarator->type = term_intern(sema, &fields);
  }
  declarator->function = syntax;
  declarator->scope = sema->context.scope;
  declarator->parameters = list.decls;
  declarator->is_restrict = false;
  sema->context = outer;
}

static const Type *base_type(Sema *sema, const Declarator *declarator) {
  const Syntax *innermost = declarator->innermost;
  if (!declarator->specifiers.type) {
    bool converts = declarator->name == ATOM_CONVERSION;
    return converts ? sema_type(sema, innermost->right->named_type) : type_basic(sema, TYPE_VOID);
  }
  return attributes_vector_type(sema, declarator->specifiers.type,
                                innermost ? innermost->third : NULL);
}

Declarator declarator_read(Sema *sema, const Specifiers *specifiers, const Syntax *syntax) {
  Declarator declarator = {*specifiers, syntax, .innermost = declarator_innermost(syntax),
                           .is_restrict = specifiers->is_restrict};
  const Syntax *innermost = declarator.innermost;
  if (innermost && innermost->kind == SYNTAX_DECLARED) declarator.name = innermost->right->name;
  declarator.token = (innermost ? innermost : specifiers->list)->token;
  declarator.type = base_type(sema, &declarator);
  for (; syntax != innermost; syntax = syntax->left) {
    declarator.function = NULL;
    if (syntax->kind != SYNTAX_ARRAY) declarator.specifiers.alignment = 0;
    if (syntax->kind == SYNTAX_POINTER)
      apply_pointer(sema, &declarator, syntax);
    else if (syntax->kind == SYNTAX_ARRAY)
      apply_array(sema, &declarator, syntax);
    else
      apply_function(sema, &declarator, syntax);
  }
  return declarator;
}

Declarator declarator_of(Sema *sema, const Syntax *declaration) {
  Specifiers specifiers = specifiers_read(sema, declaration->left);
  return declarator_read(sema, &specifiers, declaration->right);
}

uint32_t sema_asked_alignment(Sema *sema, const Syntax *type_id) {
  return declarator_of(sema, type_id).specifiers.alignment;
}

// The declarator without its innermost part.
static Syntax *without_innermost(Sema *sema, const Syntax *declarator) {
  if (!declarator->left) return NULL;
  Syntax *copy = arena_copy(sema->arena, declarator, sizeof *declarator);
  copy->left = without_innermost(sema, declarator->left);
  return copy;
}

const Type *sema_allocated_type(Sema *sema, const Syntax *type_id, bool *is_array,
                                const Syntax **bound) {
  const Syntax *last = type_id->right;
  while (last && last->left) last = last->left;
  *is_array = last && last->kind == SYNTAX_ARRAY;
  *bound = *is_array ? last->right : NULL;
  if (!*is_array) return sema_type(sema, type_id);
  Syntax element = *type_id;
  element.right = without_innermost(sema, type_id->right);
  return sema_type(sema, &element);
}
