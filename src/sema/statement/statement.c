// Blocks, simple statements and conditions.
#include "sema/statement/statement.h"

#include "sema/constant/constant.h"
#include "sema/expr/expr.h"

static Stmt *new_statement(Sema *sema, StmtKind kind, Loc loc) {
  Stmt *statement = ARENA_NEW(sema->arena, Stmt);
  statement->kind = kind;
  statement->loc = loc;
  return statement;
}

void statement_append(Sema *sema, Stmt *statement) {
  Surroundings *around = &sema->context.body->around;
  *around->tail = statement;
  around->tail = &statement->next;
}

Stmt *statement_emit(Sema *sema, StmtKind kind, Loc loc) {
  Stmt *statement = new_statement(sema, kind, loc);
  statement_append(sema, statement);
  return statement;
}

void statement_emit_expression(Sema *sema, Expr *expr) {
  expr = expr_discarded(sema, expr);
  statement_emit(sema, STMT_EXPRESSION, expr->loc)->expr = expr;
}

void statement_emit_declaration(Sema *sema, Decl *variable) {
  statement_emit(sema, STMT_DECLARE, decl_loc(variable))->decl = variable;
  const Expr *initializer = variable->variable.initializer;
  // As in nvcc, a jump may skip an initialiser that runs no constructor.
  bool is_guarded = type_is_reference(variable->type) || type_needs_destruction(variable->type) ||
                    (initializer && initializer->kind == EXPR_CONSTRUCT);
  Surroundings *around = &sema->context.body->around;
  if (is_guarded && decl_is_automatic(variable))
    around->guarded =
        arena_copy(sema->arena, &(Guarded){variable, around->guarded}, sizeof(Guarded));
}

Nest statement_begin_block(Sema *sema, Loc loc) {
  Body *body = sema->context.body;
  Nest nest = {new_statement(sema, STMT_BLOCK, loc), body->around,
               sema_push_scope(sema, SCOPE_BLOCK)};
  body->around.tail = &nest.block->body;
  return nest;
}

Stmt *statement_end_block(Sema *sema, Nest nest) {
  sema->context.body->around = nest.outer;
  sema_enter(sema, nest.scope);
  return nest.block;
}

static Stmt *without_needless_block(Stmt *block) {
  Stmt *only = block->body;
  return only && !only->next && only->kind != STMT_DECLARE ? only : block;
}

const Syntax *statement_parse_block(Sema *sema, const Token *brace) {
  const Syntax *block = map_get_pointer(&sema->tables->blocks, (uintptr_t)brace);
  if (block) return block;
  block = sema_parse(sema, PHRASE_BLOCK, &(Cursor){brace, scan_past(brace)});
  map_put_pointer(sema->arena, &sema->tables->blocks, (uintptr_t)brace, block);
  return block;
}

// ---- Simple statements ----

static bool is_declaration(const Syntax *syntax) {
  return syntax->kind >= SYNTAX_DECLARATION && syntax->kind <= SYNTAX_ASM;
}

void statement_simple(Sema *sema, const Token *first, const Token *end) {
  Cursor cursor = {first, end};
  if (first->kind == TOKEN_SEMICOLON) return;
  Body *body = sema->context.body;
  const Syntax *syntax = sema_parse(sema, PHRASE_STATEMENT, &cursor);
  if (is_declaration(syntax)) {
    local_declaration(sema, syntax, &cursor);
  } else {
    Expr *expr = expr_check(sema, syntax);
    if (body->last && body->last->token == first)
      body->last_value = expr;
    else
      statement_emit_expression(sema, expr);
  }
  sema_expect(sema, &cursor, TOKEN_SEMICOLON);
}

Expr *statement_condition(Sema *sema, const Token *first, const Token *end) {
  Cursor cursor = {first, end};
  const Syntax *syntax = sema_parse(sema, PHRASE_CONDITION, &cursor);
  Expr *value;
  if (is_declaration(syntax)) {
    if (syntax->kind != SYNTAX_DECLARATION || !syntax->right || cursor.token == end)
      sema_error(sema, cursor.token->loc,
                 "a declaration in a condition needs a name and an initialiser");
    Declarator declarator = declarator_of(sema, syntax);
    value = expr_variable(sema, local_variable(sema, &declarator, &cursor, NULL), first->loc);
  } else {
    value = expr_check(sema, syntax);
  }
  if (cursor.token != end) sema_expect(sema, &cursor, end->kind);
  return value;
}

// Checks the statement that may open a head, and returns what follows it.
static const Token *past_initial_statement(Sema *sema, const Syntax *head) {
  const Token *semicolon = scan_find(head->token, head->end, TOKEN_SEMICOLON);
  if (semicolon == head->end) return head->token;
  statement_simple(sema, head->token, semicolon + 1);
  return semicolon + 1;
}

// ---- Compound statements ----

// A discarded branch is not even parsed.
static void check_constexpr_if(Sema *sema, const Syntax *syntax, const Token *first) {
  Context outer = declare_enter_constant(sema);
  bool holds = constant_integer(
      sema, expr_condition(sema, statement_condition(sema, first, syntax->left->end)));
  sema->context = outer;
  const Syntax *taken = holds ? syntax->right : syntax->third;
  if (taken) statement_append(sema, statement_controlled(sema, taken));
}

static void check_if(Sema *sema, const Syntax *syntax, const Token *first) {
  Expr *condition = expr_condition(sema, statement_condition(sema, first, syntax->left->end));
  Stmt *statement = statement_emit(sema, STMT_IF, syntax_loc(syntax));
  statement->expr = condition;
  statement->body = statement_controlled(sema, syntax->right);
  if (syntax->third) statement->otherwise = statement_controlled(sema, syntax->third);
}

static void check_selection(Sema *sema, const Syntax *syntax) {
  Nest nest = statement_begin_block(sema, syntax_loc(syntax));
  const Token *condition = past_initial_statement(sema, syntax->left);
  if (syntax->kind == SYNTAX_SWITCH)
    statement_switch(sema, syntax, condition);
  else if (syntax->op == TOKEN_CONSTEXPR)
    check_constexpr_if(sema, syntax, condition);
  else
    check_if(sema, syntax, condition);
  statement_append(sema, without_needless_block(statement_end_block(sema, nest)));
}

static void check_statement(Sema *sema, void *user) {
  const Syntax *syntax = user;
  sema_check_stack(sema, syntax_loc(syntax));
  switch (syntax->kind) {
  case SYNTAX_BLOCK: statement_append(sema, statement_controlled(sema, syntax)); break;
  case SYNTAX_IF:
  case SYNTAX_SWITCH: check_selection(sema, syntax); break;
  case SYNTAX_LOOP: statement_loop(sema, syntax); break;
  case SYNTAX_UNROLL: statement_unroll(sema, syntax); break;
  case SYNTAX_LABEL: statement_label(sema, syntax); break;
  case SYNTAX_JUMP: statement_jump(sema, syntax); break;
  default: statement_simple(sema, syntax->token, syntax->end);
  }
}

// The name of a declaration that failed stays known, so that its uses add no errors.
static void declare_invalid(Sema *sema, const Syntax *declarator) {
  const Syntax *innermost = declarator_innermost(declarator);
  SYNTAX_EACH (name, innermost ? innermost->right : NULL) {
    Decl *invalid = decl_new(sema, DECL_VARIABLE, name->name, name->token);
    invalid->is_invalid = true;
    scope_insert(sema, sema->context.scope, name->name, invalid, name->token);
  }
}

void statement_check_list(Sema *sema, const Syntax *list) {
  Body *body = sema->context.body;
  SYNTAX_EACH (syntax, list) {
    Surroundings around = body->around;
    if (sema_try(sema, check_statement, (void *)syntax)) continue;
    if (sema->context.is_muted || sema->context.is_quiet) sema_fail(sema);
    body->around = around;
    body->has_errors = true;
    if (syntax->kind == SYNTAX_TOKENS) declare_invalid(sema, body->declaring);
    body->declaring = NULL;
  }
}

Stmt *statement_controlled(Sema *sema, const Syntax *syntax) {
  Nest nest = statement_begin_block(sema, syntax_loc(syntax));
  statement_check_list(sema, syntax->kind == SYNTAX_BLOCK ? syntax->left : syntax);
  return without_needless_block(statement_end_block(sema, nest));
}

Expr *sema_statement_expression(Sema *sema, const Syntax *syntax) {
  Body *body = sema->context.body;
  Loc loc = syntax_loc(syntax);
  if (!body) sema_error(sema, loc, "a statement expression can only be inside a function");
  const Syntax *block = statement_parse_block(sema, syntax->token), *outer_last = body->last;
  Nest nest = statement_begin_block(sema, loc);
  SYNTAX_EACH (each, block->left) body->last = each;
  body->last_value = NULL;
  bool had_errors = body->has_errors;
  body->has_errors = false;
  statement_check_list(sema, block->left);
  if (body->has_errors) sema_fail(sema);
  body->has_errors = had_errors;
  Expr *value = body->last_value ? expr_resolved(sema, body->last_value) : NULL;
  body->last = outer_last;
  body->last_value = NULL;
  const Type *type = value ? type_decayed(sema, value->type) : type_basic(sema, TYPE_VOID);
  Expr *result = expr_new(sema, EXPR_STATEMENTS, type, CATEGORY_PRVALUE, loc);
  if (type->kind != TYPE_VOID)
    result->left = expr_initialize(sema, type, INIT_COPY, (ExprList){&value, 1, 1}, loc);
  else if (value)
    statement_emit_expression(sema, value);
  result->statements = statement_end_block(sema, nest);
  return result;
}
