// Declarations inside functions.
#include "sema/constant/constant.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"

void local_add(Sema *sema, Decl *decl) {
  Scope *scope = sema->context.scope;
  // A function's outermost block may not hide its parameters.
  Found parameter = scope->parent->kind == SCOPE_FUNCTION
                        ? scope_find(sema, scope->parent, decl->name, decl->token, WANT_ANYTHING)
                        : (Found){0};
  if (parameter.count) {
    sema_report(sema, decl_loc(decl), "redefinition of the parameter %N", decl->name);
    sema_note(sema, decl_loc(parameter.decls[0]), "it is declared here");
    sema_fail(sema);
  }
  scope_add(sema, scope, decl);
}

Decl *local_hidden(Sema *sema, const Token *token, const Type *type, Expr *value) {
  Decl *variable = sema_new_local(sema, 0, token, type);
  variable_initialize(sema, variable,
                      value ? (Initializer){INIT_COPY, {&value, 1, 1}}
                            : (Initializer){INIT_DEFAULT});
  statement_emit_declaration(sema, variable);
  return variable;
}

// The entity of the enclosing namespace that a block's `extern` declaration is about, or null.
static Decl *outside_entity(Sema *sema, const Decl *decl) {
  DeclList outside = scope_earlier(sema, decl->parent->scope, decl->name, sema->last_token);
  VEC_EACH (other, outside) {
    if ((*other)->kind != decl->kind) continue;
    if (decl->kind == DECL_VARIABLE || function_types_collide((*other)->type, decl->type))
      return *other;
  }
  return NULL;
}

static Decl *declare_external(Sema *sema, Decl *decl) {
  while (decl->parent->kind != DECL_NAMESPACE) decl->parent = decl->parent->parent;
  Decl *entity = outside_entity(sema, decl);
  scope_insert(sema, sema->context.scope, decl->name, entity ? entity : decl, decl->token);
  return entity ? entity : decl;
}

static void initialize(Sema *sema, Decl *variable, Cursor *cursor, Expr *value) {
  bool was_constant = sema->context.is_constant;
  sema->context.is_constant |= variable->is_constexpr;
  variable->variable.progress = PROGRESS_STARTED;
  Initializer initializer =
      cursor ? variable_parse_initializer(sema, cursor) : (Initializer){INIT_COPY, {&value, 1, 1}};
  // A structured binding copies an array rather than let it decay.
  const Type *source =
      initializer.arguments.count == 1 ? initializer.arguments.items[0]->type : NULL;
  if (!variable->name && variable->type->kind == TYPE_AUTO && source &&
      source->kind == TYPE_ARRAY) {
    variable->type = type_qualified(sema, source, variable->type->qualifiers);
    initializer.style = INIT_DIRECT;
  }
  variable_initialize(sema, variable, initializer);
  variable->variable.progress = PROGRESS_DONE;
  if (variable->is_constexpr) constant_of_variable(sema, variable, true);
  sema->context.is_constant = was_constant;
  // A const integer with a constant initialiser has that value even where it is stored.
  if (type_is_const(variable->type) && type_is_integer(variable->type)) {
    Expr *folded = expr_rvalue(sema, expr_variable(sema, variable, decl_loc(variable)));
    if (folded->kind == EXPR_INTEGER) variable->variable.initializer = folded;
  }
}

Decl *local_variable(Sema *sema, const Declarator *declarator, Cursor *cursor, Expr *value) {
  Decl *variable = variable_new(sema, declarator);
  bool is_binding = declarator->innermost->kind == SYNTAX_BINDINGS;
  if (is_binding && declarator->specifiers.type->kind != TYPE_AUTO)
    sema_error(sema, decl_loc(variable), "a structured binding must be declared 'auto'");
  if (variable->is_extern && variable->variable.storage != STORAGE_SHARED)
    return declare_external(sema, variable);
  if (!is_binding) local_add(sema, variable);
  // Later statements can be checked without the initialiser, unless they may need its type or
  // value.
  const Type *type = variable->type;
  if (!type->has_placeholder && !type_is_const(type) &&
      sema_complete_type(sema, type, decl_loc(variable)))
    sema->context.body->declaring = NULL;
  if (variable->is_extern)
    variable->variable.progress = PROGRESS_DONE;
  else
    initialize(sema, variable, cursor, value);
  statement_emit_declaration(sema, variable);
  if (is_binding) binding_declare(sema, declarator->innermost, variable);
  return variable;
}

static void declare_anonymous_union(Sema *sema, const Specifiers *specifiers) {
  Decl *class = specifiers->tag;
  Declarator declarator = {*specifiers, .type = specifiers->type, .token = class->token};
  Decl *holder = variable_new(sema, &declarator);
  variable_initialize(sema, holder, (Initializer){INIT_DEFAULT});
  holder->variable.progress = PROGRESS_DONE;
  statement_emit_declaration(sema, holder);
  map_put_pointer(sema->arena, &sema->tables->holders, class->id, holder);
  scope_nominate(sema, sema->context.scope, class, class->token);
}

static void declare_each(Sema *sema, const Syntax *syntax, Cursor *cursor) {
  Body *body = sema->context.body;
  body->declaring = syntax->right;
  Specifiers specifiers = specifiers_read(sema, syntax->left);
  if (!syntax->right && specifiers.tag && specifiers.tag->kind == DECL_CLASS &&
      specifiers.tag->record.is_anonymous)
    declare_anonymous_union(sema, &specifiers);
  for (const Syntax *each = syntax->right; each;) {
    body->declaring = each;
    Declarator declarator = declarator_read(sema, &specifiers, each);
    const Syntax *name = declarator.innermost->right;
    if (name->qualifier || name->flags & SYNTAX_HAS_ARGUMENTS)
      sema_error(sema, syntax_loc(name), "a local declaration cannot have a qualified name");
    if (specifiers.words & SAYS_TYPEDEF)
      local_add(sema, declare_typedef(sema, &declarator));
    else if (declarator.type->kind != TYPE_FUNCTION)
      local_variable(sema, &declarator, cursor, NULL);
    else if (cursor->token->kind != TOKEN_LBRACE)
      declare_external(sema, function_new(sema, &declarator));
    else
      sema_error(sema, cursor->token->loc, "a function cannot be defined inside another");
    body->declaring = NULL;
    each = parse_accept(cursor, TOKEN_COMMA) ? sema_parse(sema, PHRASE_DECLARATOR, cursor) : NULL;
  }
}

static void declare_usings(Sema *sema, const Syntax *syntax) {
  if (syntax->op == TOKEN_USING) {
    SYNTAX_EACH (name, syntax->left) declare_using(sema, name, NULL);
    return;
  }
  Decl *nominated = name_owner(sema, syntax->left);
  if (nominated->kind != (syntax->op == TOKEN_ENUM ? DECL_ENUM : DECL_NAMESPACE))
    sema_error(sema, syntax_loc(syntax->left), "%D is not %s", nominated,
               syntax->op == TOKEN_ENUM ? "an enumeration" : "a namespace");
  scope_nominate(sema, sema->context.scope, nominated, syntax->token);
}

void local_declaration(Sema *sema, const Syntax *syntax, Cursor *cursor) {
  switch (syntax->kind) {
  case SYNTAX_DECLARATION: declare_each(sema, syntax, cursor); break;
  case SYNTAX_USING: declare_usings(sema, syntax); break;
  case SYNTAX_STATIC_ASSERT: declare_check_static_assert(sema, syntax); break;
  case SYNTAX_ASM: statement_asm(sema, syntax); break;
  default: {
    Decl *alias = declare_alias(sema, syntax);
    if (alias->kind == DECL_ALIAS)
      scope_add_from(sema, sema->context.scope, alias, cursor->token);
    else
      scope_insert(sema, sema->context.scope, syntax->left->name, alias, cursor->token);
  }
  }
}
