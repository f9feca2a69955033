// Variables: where they live, and their initialisers.
#include "sema/constant/constant.h"
#include "sema/declare/declare.h"
#include "sema/expr/expr.h"
#include "sema/template.h"

static Storage storage_of(Sema *sema, const Declarator *declarator, bool is_local) {
  uint32_t words = declarator->specifiers.words;
  Loc loc = declarator->token->loc;
  uint32_t spaces = words & (SAYS_SHARED | SAYS_CONSTANT | SAYS_MANAGED);
  if (spaces & (spaces - 1))
    sema_error(sema, loc, "%N is given two memory spaces", declarator->name);
  if (words & SAYS_GLOBAL) sema_error(sema, loc, "only a function can be '__global__'");
  if (words & SAYS_THREAD_LOCAL && (is_local || spaces || words & SAYS_DEVICE))
    sema_error(sema, loc, "device code does not support 'thread_local'");
  if (words & SAYS_SHARED) return STORAGE_SHARED;
  bool is_static = words & (SAYS_STATIC | SAYS_EXTERN);
  if (is_local && !is_static && (spaces || words & SAYS_DEVICE))
    sema_error(sema, loc, "a local variable in global or constant memory must be 'static'");
  if (words & SAYS_CONSTANT) return STORAGE_CONSTANT;
  if (words & SAYS_MANAGED) return STORAGE_MANAGED;
  if (words & SAYS_DEVICE || (is_local && is_static)) return STORAGE_DEVICE;
  if (is_local) return STORAGE_AUTOMATIC;
  return sema->device_is_default && !(declarator->token->flags & TOKEN_BUILT_IN) ? STORAGE_DEVICE
                                                                                 : STORAGE_HOST;
}

Decl *variable_new(Sema *sema, const Declarator *declarator) {
  uint32_t words = declarator->specifiers.words;
  const Type *type = declarator->type;
  if (type->kind == TYPE_VOID)
    sema_error(sema, declarator->token->loc, "the variable %N cannot have the type 'void'",
               declarator->name);
  if (words & SAYS_CONSTEXPR) type = type_qualified(sema, type, QUALIFIER_CONST);
  bool is_local = sema->context.scope->owner->kind == DECL_FUNCTION;
  Storage storage = storage_of(sema, declarator, is_local);
  Decl *variable;
  if (storage == STORAGE_AUTOMATIC) {
    variable = sema_new_local(sema, declarator->name, declarator->token, type);
  } else {
    variable = decl_new(sema, DECL_VARIABLE, declarator->name, declarator->token);
    if (is_local) variable->local_index = sema_next_ordinal(sema, variable->parent, variable->name);
  }
  variable->type = type;
  variable->is_static = words & SAYS_STATIC;
  variable->is_extern = words & SAYS_EXTERN;
  variable->is_constexpr = words & SAYS_CONSTEXPR;
  variable->is_inline = words & SAYS_INLINE || (variable->is_constexpr && decl_is_member(variable));
  variable->variable.storage = storage;
  variable->variable.is_restrict = declarator->is_restrict;
  variable->variable.is_defined = !variable->is_extern;
  attributes_apply_declarator(sema, variable, declarator);
  // As nvcc does, take this for an ordinary definition.
  if (storage == STORAGE_SHARED && variable->is_extern && type->kind != TYPE_ARRAY) {
    sema_warning(sema, decl_loc(variable), "%N is not an array, so 'extern' is ignored",
                 variable->name);
    variable->is_extern = false;
    variable->variable.is_defined = true;
  }
  return variable;
}

static bool starts_initializer(const Token *token) {
  return token->kind == TOKEN_ASSIGN || token->kind == TOKEN_LPAREN || token->kind == TOKEN_LBRACE;
}

static void expect_declarator_end(Sema *sema, Cursor cursor) {
  if (cursor.token->kind != TOKEN_COMMA) sema_expect(sema, &cursor, TOKEN_SEMICOLON);
}

void variable_defer_initializer(Sema *sema, Decl *variable, const Token *token) {
  bool has_initializer = starts_initializer(token);
  if (!has_initializer) expect_declarator_end(sema, (Cursor){token});
  variable->variable.source = (Deferred){has_initializer ? token : NULL, NULL, sema->context.scope};
  bool is_only_declared = variable->is_extern ||
                          (variable->is_static && decl_is_member(variable) && !variable->is_inline);
  variable->variable.is_defined = has_initializer || !is_only_declared;
  if (has_initializer && variable->variable.storage != STORAGE_SHARED &&
      !type_is_const(variable->type))
    variable->is_extern = false;
}

void variable_merge(Sema *sema, Decl *first, const Decl *later) {
  const Type *a = first->type, *b = later->type;
  bool completes = a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY && a->target == b->target &&
                   (!a->other || !b->other);
  bool is_member = decl_is_member(first);
  const char *problem = NULL;
  if (a != b && !completes && !a->has_placeholder)
    problem = "%D is redeclared with a different type";
  else if (!is_member && first->variable.is_defined && later->variable.is_defined)
    problem = "redefinition of %D";
  if (problem) {
    sema_report(sema, decl_loc(later), problem, first);
    sema_note(sema, decl_loc(first), "it is first declared here");
    sema_fail(sema);
  }
  if (completes && b->other) first->type = b;
  if (later->variable.storage != STORAGE_HOST) first->variable.storage = later->variable.storage;
  if (later->variable.is_defined &&
      (later->variable.source.first || !first->variable.source.first)) {
    first->variable.source = later->variable.source;
    first->variable.is_defined = true;
    first->is_constexpr |= later->is_constexpr;
  }
  attributes_merge(sema, first, later->attributes);
}

// ---- Initialisers ----

Initializer variable_parse_initializer(Sema *sema, Cursor *cursor) {
  Initializer initializer = {INIT_DEFAULT};
  if (cursor->token == cursor->end || !starts_initializer(cursor->token)) return initializer;
  if (cursor->token->kind == TOKEN_LPAREN) {
    const Syntax *arguments = sema_parse(sema, PHRASE_ARGUMENTS, cursor);
    return (Initializer){INIT_DIRECT, expr_check_list(sema, arguments->left)};
  }
  initializer.style = parse_accept(cursor, TOKEN_ASSIGN) ? INIT_COPY : INIT_DIRECT;
  VEC_PUSH(sema->arena, initializer.arguments,
           expr_check(sema, sema_parse(sema, PHRASE_INITIALIZER, cursor)));
  return initializer;
}

static void deduce_type(Sema *sema, Decl *variable, Initializer initializer) {
  if (initializer.style == INIT_DEFAULT && variable->type->kind != TYPE_DEDUCED_CLASS)
    sema_error(sema, decl_loc(variable), "%N needs an initialiser to deduce its type from",
               variable->name);
  const Type *type =
      template_deduce_placeholder(sema, variable->type, initializer.arguments,
                                  initializer.style != INIT_COPY, decl_loc(variable));
  if (type->kind == TYPE_VOID)
    sema_error(sema, decl_loc(variable), "the variable %N cannot have the type 'void'",
               variable->name);
  variable->type = variable->is_constexpr ? type_qualified(sema, type, QUALIFIER_CONST) : type;
}

void variable_initialize(Sema *sema, Decl *variable, Initializer initializer) {
  Loc loc = decl_loc(variable);
  if (variable->type->has_placeholder) deduce_type(sema, variable, initializer);
  const Type *type = variable->type;
  bool is_unbounded = type->kind == TYPE_ARRAY && !type->other;
  if (is_unbounded && initializer.style == INIT_DEFAULT)
    sema_error(sema, loc, "the array %N needs a size or an initialiser", variable->name);
  if (!type_is_reference(type))
    sema_require_complete(sema, is_unbounded ? type->target : type, loc);
  // Shared memory is never initialised, so as in nvcc no constructor runs there.
  if (variable->variable.storage == STORAGE_SHARED) {
    if (initializer.style != INIT_DEFAULT)
      sema_error(sema, loc, "a '__shared__' variable cannot have an initialiser");
    return;
  }
  Expr *value = expr_initialize(sema, type, initializer.style, initializer.arguments, loc);
  if (is_unbounded) variable->type = type_qualified(sema, value->type, type->qualifiers);
  if (value->kind == EXPR_UNINITIALIZED && type_is_const(type) &&
      type_without_extents(type)->kind != TYPE_CLASS)
    sema_error(sema, loc, "the constant %N needs an initialiser", variable->name);
  expr_extend_temporaries(sema, value, variable);
  if (decl_is_automatic(variable)) sema_use_destructor(sema, variable->type, loc);
  bool needs_value = variable->is_constexpr || value->kind != EXPR_UNINITIALIZED;
  variable->variable.initializer = needs_value ? value : NULL;
}

static void read_variable_initializer(Sema *sema, void *user) {
  Decl *variable = user;
  Cursor cursor = {variable->variable.source.first};
  Initializer initializer = {INIT_DEFAULT};
  sema->context.is_constant = true;
  if (cursor.token) {
    initializer = variable_parse_initializer(sema, &cursor);
    expect_declarator_end(sema, cursor);
  }
  variable_initialize(sema, variable, initializer);
}

static void read_field_initializer(Sema *sema, void *user) {
  Decl *field = user;
  Cursor cursor = {field->field.source.first};
  sema->context.this_type = field->parent->type;
  sema_see_whole_class(sema);
  Initializer initializer = variable_parse_initializer(sema, &cursor);
  expect_declarator_end(sema, cursor);
  field->field.initializer =
      expr_initialize(sema, field->type, initializer.style, initializer.arguments, decl_loc(field));
}

static void read_once(Sema *sema, Decl *decl, Progress *progress, Scope *scope, Work *read,
                      Loc loc) {
  if (*progress == PROGRESS_STARTED)
    sema_error(sema, loc, "%D is needed by its own initialiser", decl);
  sema_run_once(sema, progress, (Activity){scope, LOUD, loc, decl}, read, decl);
}

Expr *sema_initializer(Sema *sema, Decl *decl, Loc loc) {
  if (decl->kind == DECL_FIELD) {
    Field *field = &decl->field;
    if (field->source.first)
      read_once(sema, decl, &field->progress, field->source.scope, read_field_initializer, loc);
    return field->initializer;
  }
  Variable *variable = &decl->variable;
  if (variable->is_parameter) return NULL;
  if (variable->progress == PROGRESS_DONE) return variable->initializer;
  if (!variable->progress && !decl->template && decl->parent->kind != DECL_FUNCTION) {
    if (!variable->is_defined)
      scope_earlier(sema, decl->parent->scope, decl->name, sema->last_token);
    out_of_line_load(sema, decl->parent, decl->name);
  }
  if (!variable->is_defined) return NULL;
  read_once(sema, decl, &variable->progress, variable->source.scope, read_variable_initializer,
            loc);
  return variable->initializer;
}
