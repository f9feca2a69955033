// What was dependent in a template's definition. An instantiation sees only concrete types, yet two
// rules of lookup turn on that: dependent bases are skipped, and only a dependent call may find a
// function that is declared later. When in doubt, the answer is "dependent".
#include "sema/lookup/lookup.h"

enum { MAX_FOLLOWED_DECLARATIONS = 64 };

// What the name means, if something inside a template declares it.
static const Decl *find_in_template(Sema *sema, Atom name, const Token *position) {
  for (Scope *scope = sema->context.scope; scope->has_template_arguments; scope = scope->parent) {
    Found found = scope_find(sema, scope, name,
                             scope->kind == SCOPE_CLASS && sema->context.function ? sema->last_token
                                                                                  : position,
                             WANT_ANYTHING);
    if (found.count) return found.decls[0];
  }
  return NULL;
}

bool origin_syntax_is_dependent(Sema *sema, const Syntax *list) {
  SYNTAX_EACH (syntax, list) {
    bool is_unqualified = syntax->kind == SYNTAX_NAME && !syntax->qualifier;
    if (is_unqualified && find_in_template(sema, syntax->name, syntax->token)) return true;
    for (size_t i = 0; i < COUNT_OF(syntax->children); i++)
      if (origin_syntax_is_dependent(sema, syntax->children[i])) return true;
  }
  return false;
}

static bool tokens_are_dependent(Sema *sema, const Token *token, const Token *end,
                                 unsigned *followed);

static bool bounds_statement(const Token *token) {
  return token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_LBRACE ||
         token->kind == TOKEN_RBRACE;
}

// A local variable is as dependent as the statement that declares it.
static bool variable_is_dependent(Sema *sema, const Decl *variable, unsigned *followed) {
  const Token *name = variable->token, *first = name;
  if (!sema_owns_token(sema, name) || variable->variable.is_parameter ||
      ++*followed > MAX_FOLLOWED_DECLARATIONS)
    return true;
  while (!bounds_statement(first - 1)) first--;
  return first[-1].kind == TOKEN_RBRACE || tokens_are_dependent(sema, first, name, followed) ||
         tokens_are_dependent(sema, name + 1, scan_find(name, NULL, TOKEN_SEMICOLON), followed);
}

static bool tokens_are_dependent(Sema *sema, const Token *token, const Token *end,
                                 unsigned *followed) {
  for (; token < end; token++) {
    if (token->kind == TOKEN_THIS) return true;
    if (token->kind != TOKEN_IDENTIFIER) continue;
    const Decl *decl = find_in_template(sema, token->atom, token);
    if (decl && (!decl_is_automatic(decl) || variable_is_dependent(sema, decl, followed)))
      return true;
  }
  return false;
}

// An operator always counts as dependent, as it does under nvcc.
bool origin_call_is_dependent(Sema *sema, Atom name, const Token *callee) {
  if (callee->atom != name || callee[1].kind != TOKEN_LPAREN || !sema->context.function)
    return true;
  return tokens_are_dependent(sema, callee + 1, scan_past(callee + 1), &(unsigned){0});
}
