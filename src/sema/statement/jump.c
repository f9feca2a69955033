// Switches, labels and jumps.
#include "sema/constant/constant.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"
#include "sema/template.h"

static void check_nothing_skipped(Sema *sema, const Guarded *from, const Guarded *to, Loc loc) {
  while (from && from != to) from = from->outer;
  if (from == to) return;
  sema_report(sema, loc, "this jump skips the initialisation of a variable");
  sema_note(sema, decl_loc(to->variable), "the variable is declared here");
  sema_fail(sema);
}

// ---- Switches ----

void statement_switch(Sema *sema, const Syntax *syntax, const Token *condition) {
  Expr *value =
      expr_promoted_integer(sema, statement_condition(sema, condition, syntax->left->end));
  Surroundings *around = &sema->context.body->around;
  Switch state = {statement_emit(sema, STMT_SWITCH, syntax_loc(syntax)), around->guarded};
  state.statement->expr = value;
  around->inner_switch = &state;
  around->is_breakable = true;
  state.statement->body = statement_controlled(sema, syntax->right);
  around->inner_switch = NULL;
}

static uint64_t case_value(Sema *sema, const Type *type, Cursor *cursor) {
  Context outer = declare_enter_constant(sema);
  Expr *value = expr_check(sema, sema_parse(sema, PHRASE_CONSTANT, cursor));
  if (type->kind != TYPE_ENUM) value = expr_promoted_integer(sema, value);
  uint64_t bits = constant_integer(
      sema, expr_initialize(sema, type, INIT_COPY, (ExprList){&value, 1, 1}, value->loc));
  sema->context = outer;
  return bits;
}

static bool overlap(const Stmt *a, const Stmt *b, bool is_signed) {
  uint64_t bias = (uint64_t)is_signed << 63;
  return !b->is_default && (a->low ^ bias) <= (b->high ^ bias) &&
         (b->low ^ bias) <= (a->high ^ bias);
}

static void read_case(Sema *sema, Switch *state, Stmt *label, const Syntax *tokens) {
  const Type *type = state->statement->expr->type;
  Cursor cursor = {tokens->token, tokens->end};
  label->low = label->high = case_value(sema, type, &cursor);
  if (parse_accept(&cursor, TOKEN_ELLIPSIS)) label->high = case_value(sema, type, &cursor);
  if (cursor.token != cursor.end) sema_expect(sema, &cursor, TOKEN_COLON);
  // The table only says when a comparison with every other case is worth making.
  state->has_range |= label->low != label->high;
  if (!(*map_slot(sema->arena, &state->values, label->low & INT64_MAX))++ && !state->has_range)
    return;
  VEC_EACH (other, state->statement->cases) {
    if (!overlap(label, *other, type_is_signed(type))) continue;
    sema_report(sema, label->loc, "this switch already has a case for %T",
                term_integer(sema, type, label->low));
    sema_note(sema, (*other)->loc, "it is here");
    sema_fail(sema);
  }
}

static void check_case(Sema *sema, const Syntax *syntax) {
  const Surroundings *around = &sema->context.body->around;
  Switch *state = around->inner_switch;
  Loc loc = syntax_loc(syntax);
  if (!state) sema_error(sema, loc, "'%s' is not inside a switch", token_kind_name(syntax->op));
  check_nothing_skipped(sema, state->guarded, around->guarded, state->statement->loc);
  Stmt *label = statement_emit(sema, STMT_CASE, loc);
  label->is_default = !syntax->left;
  if (label->is_default && state->has_default)
    sema_error(sema, loc, "this switch already has a default");
  state->has_default |= label->is_default;
  if (syntax->left) read_case(sema, state, label, syntax->left);
  VEC_PUSH(sema->arena, state->statement->cases, label);
}

// ---- Labels ----

static Decl *label_named(Sema *sema, const Token *token) {
  Body *body = sema->context.body;
  Decl *label = map_get_pointer(&body->labels, token->atom);
  if (label) return label;
  label = decl_new(sema, DECL_LABEL, token->atom, token);
  label->local_index = sema->context.function->function.local_count++;
  map_put_pointer(sema->arena, &body->labels, token->atom, label);
  return label;
}

void statement_label(Sema *sema, const Syntax *syntax) {
  if (syntax->op != TOKEN_IDENTIFIER) {
    check_case(sema, syntax);
    return;
  }
  Body *body = sema->context.body;
  Decl *label = label_named(sema, syntax->token);
  if (label->label)
    sema_error(sema, syntax_loc(syntax), "redefinition of the label %N", label->name);
  label->label = statement_emit(sema, STMT_LABEL, syntax_loc(syntax));
  label->label->decl = label;
  map_put_pointer(sema->arena, &body->label_guards, label->name, body->around.guarded);
}

void statement_check_gotos(Sema *sema) {
  const Body *body = sema->context.body;
  VEC_EACH (jump, body->gotos) {
    const Decl *label = jump->statement->decl;
    if (!label->label)
      sema_error(sema, jump->statement->loc, "there is no label %N in this function", label->name);
    check_nothing_skipped(sema, jump->guarded, map_get_pointer(&body->label_guards, label->name),
                          jump->statement->loc);
  }
}

// ---- Jumps ----

static void deduce_result(Sema *sema, Decl *function, Expr *value, Loc loc) {
  const Type *declared = function->function.declared_type->target,
             *result = type_basic(sema, TYPE_VOID);
  if (value && value->kind == EXPR_BRACES)
    sema_error(sema, loc, "a return type cannot be deduced from a braced list");
  if (value)
    result = template_deduce_placeholder(sema, declared, (ExprList){&value, 1, 1}, false, loc);
  else if (declared->target)
    sema_error(sema, loc, "%T cannot be deduced as 'void'", declared);
  if (function->type->has_placeholder)
    function->type = type_with_result(sema, function->type, result);
  else if (function->type->target != result)
    sema_error(sema, loc, "the return type is deduced as %T here, but as %T before", result,
               function->type->target);
}

void statement_emit_return(Sema *sema, Expr *value, Loc loc) {
  Decl *function = sema->context.function;
  if (function->function.has_deduced_result) deduce_result(sema, function, value, loc);
  const Type *result = function->type->target;
  if (result->kind != TYPE_VOID && !value)
    sema_error(sema, loc, "%D must return a value", function);
  if (result->kind == TYPE_VOID && value && value->type->kind != TYPE_VOID)
    sema_error(sema, value->loc, "%D cannot return a value", function);
  if (result->kind != TYPE_VOID) value = expr_returned(sema, result, value);
  statement_emit(sema, STMT_RETURN, loc)->expr = value;
}

void statement_jump(Sema *sema, const Syntax *syntax) {
  Body *body = sema->context.body;
  Cursor cursor = {syntax->left->token, syntax->left->end};
  Loc loc = syntax_loc(syntax);
  if (syntax->op == TOKEN_RETURN) {
    bool has_value = cursor.token->kind != TOKEN_SEMICOLON;
    statement_emit_return(
        sema, has_value ? expr_check(sema, sema_parse(sema, PHRASE_EXPRESSION, &cursor)) : NULL,
        loc);
  } else if (syntax->op == TOKEN_GOTO) {
    sema_expect(sema, &cursor, TOKEN_IDENTIFIER);
    Stmt *jump = statement_emit(sema, STMT_GOTO, loc);
    jump->decl = label_named(sema, cursor.token - 1);
    VEC_PUSH(sema->arena, body->gotos, (Jump){jump, body->around.guarded});
  } else if (syntax->op == TOKEN_BREAK) {
    if (!body->around.is_breakable)
      sema_error(sema, loc, "'break' is not inside a loop or a switch");
    statement_emit(sema, STMT_BREAK, loc);
  } else {
    if (!body->around.is_in_loop) sema_error(sema, loc, "'continue' is not inside a loop");
    statement_emit(sema, STMT_CONTINUE, loc);
  }
  sema_expect(sema, &cursor, TOKEN_SEMICOLON);
}
