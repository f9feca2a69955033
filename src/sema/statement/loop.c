// Loops. Every kind becomes one STMT_LOOP, in a block that holds what its head declares.
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"

typedef struct Count {
  const Syntax *head;
  uint64_t value;
} Count;

static void read_count(Sema *sema, void *user) {
  Count *count = user;
  count->value = declare_constant_integer(
      sema, sema_parse_range(sema, PHRASE_EXPRESSION, count->head->token, count->head->end), NULL);
}

static uint16_t unroll_count(Sema *sema, const Syntax *head) {
  Count count = {head};
  if (head->token == head->end) return UNROLL_FULLY;
  if (sema_try_quietly(sema, read_count, &count, NULL) && (int64_t)count.value > 0)
    return count.value < UNROLL_FULLY ? (uint16_t)count.value : UNROLL_FULLY;
  sema_warning(sema, syntax_loc(head),
               "'#pragma unroll' is ignored, since its count is not a positive constant");
  return UNROLL_UNSPECIFIED;
}

void statement_unroll(Sema *sema, const Syntax *syntax) {
  if (syntax->right->kind == SYNTAX_LOOP)
    sema->context.body->unroll = unroll_count(sema, syntax->left);
  bool ends_block =
      syntax->right->kind == SYNTAX_TOKENS && syntax->right->token == syntax->right->end;
  if (!ends_block) statement_check_list(sema, syntax->right);
}

static void enter_loop(Sema *sema) {
  Surroundings *around = &sema->context.body->around;
  around->is_in_loop = around->is_breakable = true;
}

static Expr *checked_range(Sema *sema, const Token *first, const Token *end) {
  return expr_check(sema, sema_parse_range(sema, PHRASE_EXPRESSION, first, end));
}

// A `for` has its step after the semicolon at `condition_end`.
static void check_counted(Sema *sema, Stmt *loop, const Syntax *syntax, const Token *condition,
                          const Token *condition_end) {
  const Token *end = syntax->left->end;
  Nest round = statement_begin_block(sema, loop->loc);
  if (condition != condition_end || syntax->op != TOKEN_FOR)
    loop->expr = expr_condition(sema, statement_condition(sema, condition, condition_end));
  if (condition_end != end && condition_end + 1 != end)
    loop->step = expr_discarded(sema, checked_range(sema, condition_end + 1, end));
  enter_loop(sema);
  loop->body = statement_controlled(sema, syntax->right);
  loop->setup = statement_end_block(sema, round)->body;
}

static void check_do(Sema *sema, Stmt *loop, const Syntax *syntax) {
  Nest round = statement_begin_block(sema, loop->loc);
  enter_loop(sema);
  loop->body = statement_controlled(sema, syntax->right);
  statement_end_block(sema, round);
  loop->expr = expr_condition(sema, checked_range(sema, syntax->left->token, syntax->left->end));
  loop->tests_last = true;
}

// ---- Range-based loops ----

static Expr *range_bound(Sema *sema, Expr *range, Atom which, bool has_members, const Token *at) {
  const Type *type = range->type;
  if (type->kind == TYPE_ARRAY) {
    Expr *first = expr_rvalue(sema, range);
    return which == ATOM_BEGIN
               ? first
               : expr_binary(sema, TOKEN_PLUS, first,
                             expr_integer(sema, type_size_t(sema), type->length, at->loc), at);
  }
  const Syntax *name = name_make(sema, which, at);
  if (has_members) return expr_call_named(sema, range, name, (ExprList){0});
  DeclList functions = {0};
  sema_lookup_associated(sema, which, at, &type, 1, &functions);
  if (!functions.count)
    sema_error(sema, at->loc, "cannot loop over %T, which has no 'begin' and 'end'", type);
  return expr_call_named(sema, NULL, name, (ExprList){&range, 1, 1});
}

static void check_range(Sema *sema, Stmt *loop, const Syntax *syntax, const Token *first) {
  const Token *colon = scan_to_colon(first);
  Loc loc = colon->loc;
  if (colon->kind != TOKEN_COLON) sema_expect(sema, &(Cursor){colon}, TOKEN_SEMICOLON);
  const Type *automatic = type_basic(sema, TYPE_AUTO);
  Decl *range = local_hidden(sema, colon, type_rvalue_reference(sema, automatic),
                             checked_range(sema, colon + 1, syntax->left->end));
  const Type *type = range->type->target;
  sema_require_complete(sema, type, loc);
  bool has_members = type->kind == TYPE_CLASS &&
                     sema_lookup_in(sema, type->decl, ATOM_BEGIN, loc).count &&
                     sema_lookup_in(sema, type->decl, ATOM_END, loc).count;
  Decl *at = local_hidden(
      sema, colon, automatic,
      range_bound(sema, expr_variable(sema, range, loc), ATOM_BEGIN, has_members, colon));
  Decl *end = local_hidden(
      sema, colon, automatic,
      range_bound(sema, expr_variable(sema, range, loc), ATOM_END, has_members, colon));
  loop->expr = expr_condition(sema, expr_binary(sema, TOKEN_NOT_EQUAL, expr_variable(sema, at, loc),
                                                expr_variable(sema, end, loc), colon));
  loop->step =
      expr_discarded(sema, expr_unary(sema, TOKEN_PLUS_PLUS, expr_variable(sema, at, loc), colon));
  Nest round = statement_begin_block(sema, loc);
  const Syntax *declaration = sema_parse_range(sema, PHRASE_DECLARATION, first, colon);
  if (declaration->kind != SYNTAX_DECLARATION || !declaration->right)
    sema_error(sema, loc, "expected a variable's declaration before ':'");
  Declarator declarator = declarator_of(sema, declaration);
  local_variable(sema, &declarator, NULL,
                 expr_unary(sema, TOKEN_STAR, expr_variable(sema, at, loc), colon));
  enter_loop(sema);
  statement_append(sema, statement_controlled(sema, syntax->right));
  loop->body = statement_end_block(sema, round);
}

static void check_for(Sema *sema, Stmt *loop, const Syntax *syntax) {
  const Syntax *head = syntax->left;
  const Token *first = head->token, *semicolon = scan_find(first, head->end, TOKEN_SEMICOLON);
  if (semicolon != head->end) {
    statement_simple(sema, first, semicolon + 1);
    first = semicolon + 1;
    semicolon = scan_find(first, head->end, TOKEN_SEMICOLON);
  }
  if (semicolon != head->end)
    check_counted(sema, loop, syntax, first, semicolon);
  else
    check_range(sema, loop, syntax, first);
}

void statement_loop(Sema *sema, const Syntax *syntax) {
  Stmt *loop = ARENA_NEW(sema->arena, Stmt);
  *loop = (Stmt){STMT_LOOP, .unroll = sema->context.body->unroll, .loc = syntax_loc(syntax)};
  sema->context.body->unroll = UNROLL_UNSPECIFIED;
  Nest nest = statement_begin_block(sema, loop->loc);
  if (syntax->op == TOKEN_FOR)
    check_for(sema, loop, syntax);
  else if (syntax->op == TOKEN_DO)
    check_do(sema, loop, syntax);
  else
    check_counted(sema, loop, syntax, syntax->left->token, syntax->left->end);
  statement_append(sema, loop);
  Stmt *block = statement_end_block(sema, nest);
  statement_append(sema, block->body == loop ? loop : block);
}
