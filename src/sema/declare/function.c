// Function declarations, and what using a function requires of it.
#include "sema/class/class.h"
#include "sema/declare/declare.h"
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

static bool is_in_std(const Decl *decl) {
  while (decl->parent && decl->parent->parent) decl = decl->parent;
  return decl->kind == DECL_NAMESPACE && decl->name == ATOM_STD;
}

// A constexpr function serves both sides, as under nvcc's --expt-relaxed-constexpr.
static unsigned spaces_of(const Sema *sema, const Decl *function, uint32_t words) {
  if (words & SAYS_GLOBAL) return SPACE_KERNEL;
  unsigned spaces = (words & SAYS_HOST ? SPACE_HOST : 0) | (words & SAYS_DEVICE ? SPACE_DEVICE : 0);
  if (spaces & SPACE_DEVICE) return spaces;
  if (!spaces && sema->device_is_default && !function->is_built_in) return SPACE_DEVICE;
  bool is_local = false;
  for (const Decl *outer = function->parent; outer; outer = outer->parent)
    is_local |= outer->kind == DECL_FUNCTION;
  bool is_library = function->is_built_in && is_in_std(function);
  return function->is_constexpr || (!spaces && (is_library || is_local)) ? SPACE_HOST | SPACE_DEVICE
                                                                         : SPACE_HOST;
}

static FunctionRole role_of(const Declarator *declarator, const Decl *parent) {
  if (declarator->name == ATOM_DESTRUCTOR) return ROLE_DESTRUCTOR;
  if (declarator->name == ATOM_CONVERSION) return ROLE_CONVERSION;
  if (declarator->specifiers.type) return ROLE_ORDINARY;
  return parent->kind == DECL_CLASS && declarator->name == parent->name ? ROLE_CONSTRUCTOR
                                                                        : ROLE_GUIDE;
}

static bool allocates(Atom name) {
  return name >= ATOM_OPERATOR_NEW && name <= ATOM_OPERATOR_DELETE_ARRAY;
}

static void own_parameters(Decl *function) {
  function->scope->owner = function;
  VEC_EACH (parameter, function->function.parameters) (*parameter)->parent = function;
  function->function.local_count = function->function.parameters.count;
}

static void count_required(Function *traits) {
  traits->required_count = 0;
  for (uint32_t i = 0, seen = 0; i < traits->parameters.count; i++) {
    const Decl *parameter = traits->parameters.items[i];
    seen += !parameter->is_expansion;
    if (!parameter->variable.source.first && !parameter->is_expansion)
      traits->required_count = seen;
  }
}

static void add_unnamed_parameters(Sema *sema, Decl *function) {
  function->scope = scope_new(sema, SCOPE_FUNCTION, sema->context.scope, function);
  for (uint32_t i = 0; i < function->type->count; i++) {
    Decl *parameter = decl_new(sema, DECL_VARIABLE, 0, function->token);
    parameter->type = function->type->items[i];
    parameter->local_index = i;
    parameter->variable.is_parameter = parameter->variable.is_defined = true;
    VEC_PUSH(sema->arena, function->function.parameters, parameter);
  }
}

static void read_tail(Function *traits, const Declarator *declarator) {
  SYNTAX_EACH (item, declarator->function->third) {
    if (item->kind == SYNTAX_CONSTRAINT) traits->constraint = item;
    if (item->kind == SYNTAX_NOEXCEPT && item->left)
      traits->exception_source = (Deferred){item->left->token, item->left->end, declarator->scope};
  }
}

static bool is_explicit(Sema *sema, const Specifiers *specifiers) {
  const Syntax *tokens = specifiers->explicit_condition;
  if (!tokens) return specifiers->words & SAYS_EXPLICIT;
  if (sema->context.scope->has_dependent_names) return false;
  return declare_constant_condition(
      sema, sema_parse_range(sema, PHRASE_CONSTANT, tokens->token, tokens->end));
}

static void check_kernel(Sema *sema, const Decl *kernel, uint32_t words) {
  const char *problem = NULL;
  const Type *result = kernel->type->target;
  if (words & (SAYS_HOST | SAYS_DEVICE))
    problem = "cannot also be '__host__' or '__device__'";
  else if (result->kind != TYPE_VOID && !result->is_dependent)
    problem = "must return 'void'";
  else if (decl_is_member(kernel))
    problem = "cannot be a member function";
  else if (kernel->type->signature.is_variadic)
    problem = "cannot take a C-style '...'";
  else if (kernel->is_constexpr)
    problem = "cannot be 'constexpr'";
  for (uint32_t i = 0; i < kernel->type->count; i++)
    if (kernel->type->items[i]->kind == TYPE_RVALUE_REFERENCE)
      problem = "cannot take an rvalue reference";
  if (problem) sema_error(sema, decl_loc(kernel), "the kernel %N %s", kernel->name, problem);
}

static void check_declaration(Sema *sema, const Decl *function, uint32_t words) {
  const Function *traits = &function->function;
  Signature signature = function->type->signature;
  Loc loc = decl_loc(function);
  if (traits->spaces & SPACE_KERNEL) check_kernel(sema, function, words);
  if (function->is_static && traits->role != ROLE_ORDINARY)
    sema_error(sema, loc, "a constructor, destructor or conversion function cannot be static");
  if (!traits->has_this && (signature.qualifiers || signature.ref))
    sema_error(sema, loc, "only a non-static member function can have a qualifier");
  if (!traits->has_this && words & (SAYS_VIRTUAL | SAYS_OVERRIDE))
    sema_error(sema, loc, "only a non-static member function can be virtual");
  if (traits->role == ROLE_CONSTRUCTOR && (traits->is_virtual || signature.qualifiers))
    sema_error(sema, loc, "a constructor cannot be virtual, const or volatile");
  if ((traits->role == ROLE_DESTRUCTOR || traits->role == ROLE_CONVERSION) && function->type->count)
    sema_error(sema, loc, "a destructor or a conversion function cannot have parameters");
}

Decl *function_new(Sema *sema, const Declarator *declarator) {
  uint32_t words = declarator->specifiers.words;
  Decl *function = decl_new(sema, DECL_FUNCTION, declarator->name, declarator->token);
  Function *traits = &function->function;
  traits->role = role_of(declarator, function->parent);
  if ((traits->role == ROLE_DESTRUCTOR || traits->role == ROLE_CONVERSION) &&
      !decl_is_member(function))
    sema_error(sema, decl_loc(function), "a %s must be a member of a class",
               traits->role == ROLE_DESTRUCTOR ? "destructor" : "conversion function");
  if (traits->role == ROLE_CONSTRUCTOR) function->name = ATOM_CONSTRUCTOR;
  if (words & SAYS_FRIEND) {
    traits->is_hidden_friend = true;
    while (function->parent->kind != DECL_NAMESPACE) function->parent = function->parent->parent;
  }
  function->type = traits->declared_type = declarator->type;
  function->is_static =
      words & SAYS_STATIC || (decl_is_member(function) && allocates(function->name));
  function->is_constexpr = words & SAYS_CONSTEXPR;
  function->is_inline = words & (SAYS_INLINE | SAYS_CONSTEXPR);
  traits->spaces = spaces_of(sema, function, words);
  traits->has_this = decl_is_member(function) && !function->is_static && traits->role != ROLE_GUIDE;
  traits->is_explicit = is_explicit(sema, &declarator->specifiers);
  traits->is_virtual = words & SAYS_VIRTUAL;
  traits->says_override = words & SAYS_OVERRIDE;
  traits->is_final = words & SAYS_FINAL;
  traits->is_consteval = words & SAYS_CONSTEVAL;
  traits->has_deduced_result = function->type->has_placeholder;
  if (declarator->function) {
    function->scope = declarator->scope;
    traits->parameters = declarator->parameters;
    read_tail(traits, declarator);
  } else {
    add_unnamed_parameters(sema, function);
  }
  own_parameters(function);
  count_required(traits);
  attributes_apply_declarator(sema, function, declarator);
  check_declaration(sema, function, words);
  return function;
}

Decl *function_new_implicit(Sema *sema, Decl *class, Atom name, const Type *type) {
  Scope *outer = sema_enter(sema, class->scope);
  Decl *function = decl_new(sema, DECL_FUNCTION, name, class->token);
  Function *traits = &function->function;
  function->type = traits->declared_type = type;
  function->is_inline = function->is_constexpr = true;
  traits->role = name == ATOM_CONSTRUCTOR  ? ROLE_CONSTRUCTOR
                 : name == ATOM_DESTRUCTOR ? ROLE_DESTRUCTOR
                 : name == ATOM_CONVERSION ? ROLE_CONVERSION
                                           : ROLE_ORDINARY;
  traits->spaces = SPACE_HOST | SPACE_DEVICE;
  traits->has_this = traits->is_implicit = true;
  add_unnamed_parameters(sema, function);
  own_parameters(function);
  count_required(traits);
  sema_enter(sema, outer);
  return function;
}

void function_note_body(Sema *sema, Decl *function, const Token *token) {
  Function *traits = &function->function;
  if (token->kind == TOKEN_LBRACE || token->kind == TOKEN_COLON || token->kind == TOKEN_TRY) {
    traits->source = (Deferred){token, NULL, function->scope};
    return;
  }
  Cursor cursor = {token};
  if (parse_accept(&cursor, TOKEN_ASSIGN)) {
    traits->is_defaulted = parse_accept(&cursor, TOKEN_DEFAULT);
    traits->is_deleted = !traits->is_defaulted && parse_accept(&cursor, TOKEN_DELETE);
    traits->is_pure =
        !traits->is_defaulted && !traits->is_deleted && parse_accept(&cursor, TOKEN_NUMBER);
  }
  if (traits->is_defaulted) {
    traits->spaces = SPACE_HOST | SPACE_DEVICE;
    function->is_constexpr = true;
  }
  if (cursor.token->kind != TOKEN_COMMA) sema_expect(sema, &cursor, TOKEN_SEMICOLON);
}

// ---- Redeclarations ----

bool function_types_collide(const Type *a, const Type *b) {
  Signature x = a->signature, y = b->signature;
  return a->count == b->count && x.qualifiers == y.qualifiers && x.ref == y.ref &&
         x.is_variadic == y.is_variadic &&
         (!a->count || !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

static void copy_defaults(Decl *to, const Decl *from) {
  for (uint32_t i = 0; i < to->function.parameters.count; i++) {
    Decl *parameter = to->function.parameters.items[i];
    const Decl *other = from->function.parameters.items[i];
    if (!parameter->variable.source.first) parameter->variable.source = other->variable.source;
    if (other->attributes->is_grid_constant) parameter->attributes = other->attributes;
  }
  count_required(&to->function);
}

void function_adopt_definition(Decl *function, Decl *definition) {
  copy_defaults(definition, function);
  function->scope = definition->scope;
  function->function.parameters = definition->function.parameters;
  function->function.source = definition->function.source;
  function->function.is_defaulted = definition->function.is_defaulted;
  function->function.is_deleted = definition->function.is_deleted;
  own_parameters(function);
}

static bool is_definition(const Decl *function) {
  return function->function.source.first || function->function.is_defaulted ||
         function->function.is_deleted;
}

static _Noreturn void report_conflict(Sema *sema, const Decl *first, const Decl *later,
                                      const char *problem) {
  sema_report(sema, decl_loc(later), problem, first);
  sema_note(sema, decl_loc(first), "it is first declared here");
  sema_fail(sema);
}

void function_merge(Sema *sema, Decl *first, Decl *later) {
  // A program's own version of a library function replaces it on the device, and is not seen there
  // if it is for the host.
  if (first->is_built_in && !later->is_built_in) {
    if (!(later->function.spaces & SPACE_DEVICE) || !is_definition(later) ||
        first->function.progress)
      return;
    first->attributes = &sema->tables->no_attributes;
    first->type = first->function.declared_type = later->type;
    first->is_built_in = false;
    first->is_static = later->is_static;
  } else if (first->function.declared_type->target != later->function.declared_type->target) {
    report_conflict(sema, first, later, "%D is redeclared with a different return type");
  } else if (is_definition(first) && is_definition(later) && !later->is_explicit_specialization) {
    report_conflict(sema, first, later, "redefinition of %D");
  } else if ((first->function.spaces == SPACE_KERNEL) != (later->function.spaces == SPACE_KERNEL) &&
             later->function.spaces != SPACE_HOST) {
    report_conflict(sema, first, later, "%D is declared both as a kernel and as another function");
  }
  if (later->function.spaces != SPACE_HOST) first->function.spaces |= later->function.spaces;
  first->is_inline |= later->is_inline;
  first->is_explicit_specialization |= later->is_explicit_specialization;
  attributes_merge(sema, first, later->attributes);
  copy_defaults(first, later);
  if (is_definition(later)) function_adopt_definition(first, later);
}

Decl *function_declare(Sema *sema, Scope *scope, Decl *function, const Token *known_from) {
  if (scope->kind == SCOPE_CLASS) function->function.special = class_special_kind(function);
  VEC_EACH (other, scope_entry(sema, scope, function->name)->decls) {
    Decl *first = *other;
    if (first->kind != DECL_FUNCTION || !function_types_collide(first->type, function->type))
      continue;
    if (scope->kind == SCOPE_CLASS) {
      // Members of a template may come to have one type, or differ only in their constraints.
      if (first->parent != function->parent || first->function.inherited ||
          function->name == ATOM_CONVERSION || scope->has_template_arguments)
        continue;
      report_conflict(sema, first, function, "%F is declared twice");
    }
    if (first->parent != function->parent && !first->is_built_in && !first->has_c_linkage) continue;
    function_merge(sema, first, function);
    return first;
  }
  scope_add_from(sema, scope, function, known_from);
  return function;
}

// ---- Uses ----

static void check_space(Sema *sema, Decl *callee, Loc loc) {
  const Decl *caller = sema->context.function;
  if (callee->function.spaces != SPACE_HOST || !caller || sema->context.is_unevaluated ||
      sema->context.is_constant)
    return;
  while (decl_is_member(caller) && caller->parent->record.closure &&
         caller->parent->parent->kind == DECL_FUNCTION)
    caller = caller->parent->parent;
  if (caller->function.spaces & SPACE_HOST) return;
  // A later declaration may yet say that it runs on the device.
  function_find_definition(sema, callee);
  if (callee->function.spaces != SPACE_HOST) return;
  sema_report(sema, loc, "the host function %D cannot be called from the %s %D", callee,
              caller->function.spaces & SPACE_KERNEL ? "kernel" : "device function", caller);
  if (!callee->is_built_in)
    sema_note(sema, decl_loc(callee),
              "declare it '__device__' or '__host__ __device__' to call it there");
  sema_fail(sema);
}

// Its body is checked after its caller's is done, but counts as nested in it.
static void note_use(Sema *sema, Decl *function, Loc loc) {
  const Context *context = &sema->context;
  if (function->function.first_use || !context->function || context->is_unevaluated ||
      context->is_constant || context->is_quiet)
    return;
  const Decl *caller = context->function;
  while (!caller->function.first_use && decl_is_member(caller) &&
         caller->parent->parent->kind == DECL_FUNCTION)
    caller = caller->parent->parent;
  const Activity *outer = caller->function.first_use;
  Activity use = {.loc = loc,
                  .subject = function,
                  .outer = outer,
                  .depth = (outer ? outer->depth : 0) + decl_is_instantiated(function)};
  function->function.first_use = arena_copy(sema->arena, &use, sizeof use);
  VEC_PUSH(sema->arena, sema->tables->used, function);
}

void sema_use_function(Sema *sema, Decl *function, Loc loc) {
  if (function->template) out_of_line_load(sema, function->parent, function->name);
  if (function->function.is_deleted) {
    bool is_written = !function->function.is_implicit && !function->function.is_defaulted;
    sema_report(sema, loc, "%F is deleted", function);
    sema_note(sema, decl_loc(function),
              is_written ? "it is declared here"
                         : "a base or a member of this class does not allow it, or the class "
                           "declares a move operation");
    sema_fail(sema);
  }
  check_space(sema, function, loc);
  note_use(sema, function, loc);
  if (!function->type->has_placeholder) return;
  sema_define_function(sema, function, loc);
  if (function->function.progress == PROGRESS_FAILED) sema_fail(sema);
  if (function->type->has_placeholder)
    sema_error(sema, loc, "%D is used before its return type is deduced", function);
}

static void read_exceptions(Sema *sema, void *user) {
  Decl *function = user;
  Deferred source = function->function.exception_source;
  function->function.exception_source.first = NULL;
  sema_see_whole_class(sema);
  if (function->function.has_this)
    sema->context.this_type =
        type_qualified(sema, function->parent->type, function->type->signature.qualifiers);
  function->function.is_noexcept = declare_constant_condition(
      sema, sema_parse_range(sema, PHRASE_CONSTANT, source.first, source.end));
  function->function.knows_exceptions = true;
}

bool sema_is_noexcept(Sema *sema, Decl *function) {
  Function *traits = &function->function;
  if (function->type->signature.is_noexcept) return true;
  if (traits->knows_exceptions) return traits->is_noexcept;
  if (traits->exception_source.first) {
    Activity activity = {traits->exception_source.scope, LOUD, decl_loc(function), function};
    if (!sema_run(sema, activity, read_exceptions, function)) sema_fail(sema);
  } else if (traits->inherited) {
    return sema_is_noexcept(sema, traits->inherited);
  } else {
    bool follows_members = traits->special && (traits->is_implicit || traits->is_defaulted ||
                                               traits->role == ROLE_DESTRUCTOR);
    traits->knows_exceptions = true;
    traits->is_noexcept =
        follows_members ? class_special_is_noexcept(sema, function) : traits->is_implicit;
  }
  return traits->is_noexcept;
}

static void read_default_argument(Sema *sema, void *user) {
  Decl *parameter = user;
  Deferred source = parameter->variable.source;
  sema_see_whole_class(sema);
  Expr *value =
      expr_check(sema, sema_parse_range(sema, PHRASE_INITIALIZER, source.first, source.end));
  parameter->variable.initializer =
      expr_initialize(sema, parameter->type, INIT_COPY, (ExprList){&value, 1, 1}, value->loc);
}

Expr *sema_default_argument(Sema *sema, Decl *function, uint32_t index, Loc loc) {
  Decl *parameter = function->function.parameters.items[index];
  Variable *variable = &parameter->variable;
  if (!variable->source.first) sema_error(sema, loc, "too few arguments for %F", function);
  if (variable->progress == PROGRESS_STARTED)
    sema_error(sema, loc, "a default argument of %D needs itself", function);
  Activity activity = {variable->source.scope, LOUD, loc, function};
  sema_run_once(sema, &variable->progress, activity, read_default_argument, parameter);
  return variable->initializer;
}

void function_find_definition(Sema *sema, Decl *function) {
  Decl *parent = function->parent;
  if (function->function.is_implicit || parent->kind == DECL_FUNCTION) return;
  const Decl *declared = function->template ? function->template->generic.pattern : function;
  if (!is_definition(declared) && parent->kind == DECL_NAMESPACE)
    scope_earlier(sema, parent->scope, function->name, sema->last_token);
  out_of_line_load(sema, parent, function->name);
  if (!function->template || function->is_explicit_specialization) return;
  // A member template's definition may have been replaced for this one specialisation of its class.
  if (!is_definition(function) ||
      function->function.source.first != declared->function.source.first)
    template_find_function_body(sema, function);
}
