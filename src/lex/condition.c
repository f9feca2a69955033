// The expressions of #if and #elif ([cpp.cond]).
#include "lex/internal.h"
#include "lex/literal.h"

typedef struct Number {
  uint64_t bits;
  bool is_unsigned;
} Number;

typedef struct Condition {
  Preprocessor *pp;
  Token token; // the next one
  uint32_t depth;
  bool failed;
} Condition;

enum { PRECEDENCE_COMMA = 1, PRECEDENCE_CONDITIONAL, PRECEDENCE_UNARY = 13 };

static const uint8_t precedences[TOKEN_KIND_COUNT] = {
    [TOKEN_COMMA] = PRECEDENCE_COMMA,
    [TOKEN_QUESTION] = PRECEDENCE_CONDITIONAL,
    [TOKEN_PIPE_PIPE] = 3,
    [TOKEN_AMP_AMP] = 4,
    [TOKEN_PIPE] = 5,
    [TOKEN_CARET] = 6,
    [TOKEN_AMP] = 7,
    [TOKEN_EQUAL] = 8,
    [TOKEN_NOT_EQUAL] = 8,
    [TOKEN_LESS] = 9,
    [TOKEN_GREATER] = 9,
    [TOKEN_LESS_EQUAL] = 9,
    [TOKEN_GREATER_EQUAL] = 9,
    [TOKEN_SHL] = 10,
    [TOKEN_SHR] = 10,
    [TOKEN_PLUS] = 11,
    [TOKEN_MINUS] = 11,
    [TOKEN_STAR] = 12,
    [TOKEN_SLASH] = 12,
    [TOKEN_PERCENT] = 12,
};

static Number fail(Condition *condition, Loc loc, const char *message) {
  if (!condition->failed) diag_error(condition->pp->compilation, loc, "%s", message);
  condition->failed = true;
  return (Number){0};
}

static Token advance(Condition *condition) {
  Token passed = condition->token;
  condition->token = pp_next(condition->pp);
  return passed;
}

static void expect(Condition *condition, TokenKind kind, const char *message) {
  Token token = advance(condition);
  if (token.kind != kind) fail(condition, token.loc, message);
}

static Number read_defined(Condition *condition) {
  Preprocessor *pp = condition->pp;
  Token name = pp_next_unexpanded(pp);
  bool has_brackets = name.kind == TOKEN_LPAREN;
  if (has_brackets) name = pp_next_unexpanded(pp);
  if (!token_is_word(name.kind)) return fail(condition, name.loc, "'defined' needs a macro's name");
  if (has_brackets && pp_next_unexpanded(pp).kind != TOKEN_RPAREN)
    return fail(condition, name.loc, "expected ')' after the operand of 'defined'");
  Number result = {pp_tested_macro(pp, name) != NULL};
  advance(condition);
  return result;
}

static Number read_binary(Condition *condition, unsigned least, bool is_live);

static Number read_unary(Condition *condition, bool is_live) {
  Compilation *compilation = condition->pp->compilation;
  if (condition->token.atom == ATOM_DEFINED) return read_defined(condition);
  Token token = advance(condition);
  switch (token.kind) {
  case TOKEN_NUMBER: {
    NumberLiteral number = literal_number(compilation, token);
    if (number.is_float || number.user_suffix)
      return fail(condition, token.loc, "a number in an #if must be an integer");
    return (Number){number.integer, number.is_unsigned || number.integer > INT64_MAX};
  }
  case TOKEN_CHARACTER: return (Number){(uint64_t)literal_character(compilation, token).value};
  case TOKEN_LPAREN: {
    Number inner = read_binary(condition, PRECEDENCE_COMMA, is_live);
    expect(condition, TOKEN_RPAREN, "expected ')' in the #if");
    return inner;
  }
  case TOKEN_BANG: return (Number){!read_binary(condition, PRECEDENCE_UNARY, is_live).bits};
  case TOKEN_PLUS:
  case TOKEN_MINUS:
  case TOKEN_TILDE: {
    Number operand = read_binary(condition, PRECEDENCE_UNARY, is_live);
    if (token.kind != TOKEN_PLUS) operand.bits = ~operand.bits + (token.kind == TOKEN_MINUS);
    return operand;
  }
  default:
    if (!token_is_word(token.kind))
      return fail(condition, token.loc, "expected a value in the #if");
    if (condition->token.kind == TOKEN_LPAREN)
      return fail(condition, token.loc,
                  arena_format(condition->pp->arena, "function-like macro '%s' is not defined",
                               atom_text(compilation, token.atom)));
    return (Number){token.kind == TOKEN_TRUE};
  }
}

static Number shift(Number left, Number right, bool is_left) {
  if (!right.is_unsigned && (int64_t)right.bits < 0) {
    right.bits = -right.bits;
    is_left = !is_left;
  }
  uint64_t fill = !is_left && !left.is_unsigned && (int64_t)left.bits < 0 ? UINT64_MAX : 0;
  if (right.bits >= 64) return (Number){fill, left.is_unsigned};
  left.bits = is_left ? left.bits << right.bits : ((left.bits ^ fill) >> right.bits) ^ fill;
  return left;
}

static Number apply(TokenKind operation, Number left, Number right) {
  bool is_unsigned = left.is_unsigned || right.is_unsigned;
  uint64_t a = left.bits, b = right.bits;
  __int128 x = is_unsigned ? (__int128)a : (int64_t)a, y = is_unsigned ? (__int128)b : (int64_t)b;
  switch (operation) {
  case TOKEN_PIPE_PIPE: return (Number){a || b};
  case TOKEN_AMP_AMP: return (Number){a && b};
  case TOKEN_PIPE: return (Number){a | b, is_unsigned};
  case TOKEN_CARET: return (Number){a ^ b, is_unsigned};
  case TOKEN_AMP: return (Number){a & b, is_unsigned};
  case TOKEN_EQUAL: return (Number){a == b};
  case TOKEN_NOT_EQUAL: return (Number){a != b};
  case TOKEN_LESS: return (Number){x < y};
  case TOKEN_GREATER: return (Number){x > y};
  case TOKEN_LESS_EQUAL: return (Number){x <= y};
  case TOKEN_GREATER_EQUAL: return (Number){x >= y};
  case TOKEN_SHL:
  case TOKEN_SHR: return shift(left, right, operation == TOKEN_SHL);
  case TOKEN_PLUS: return (Number){a + b, is_unsigned};
  case TOKEN_MINUS: return (Number){a - b, is_unsigned};
  case TOKEN_STAR: return (Number){a * b, is_unsigned};
  case TOKEN_SLASH: return (Number){y ? (uint64_t)(x / y) : 0, is_unsigned};
  case TOKEN_PERCENT: return (Number){y ? (uint64_t)(x % y) : 0, is_unsigned};
  default: return right;
  }
}

// Reads an expression whose operators bind at least as tightly as `least`.
static Number read_binary(Condition *condition, unsigned least, bool is_live) {
  if (++condition->depth > PP_NESTING_LIMIT)
    diag_fatal(condition->pp->compilation, condition->token.loc,
               "the #if is nested deeper than the limit of %d", PP_NESTING_LIMIT);
  Number left = read_unary(condition, is_live);
  while (!condition->failed && precedences[condition->token.kind] >= least) {
    Token operation = advance(condition);
    if (operation.kind == TOKEN_QUESTION) {
      Number yes = read_binary(condition, PRECEDENCE_COMMA, is_live && left.bits);
      expect(condition, TOKEN_COLON, "expected ':' in the #if");
      Number no = read_binary(condition, PRECEDENCE_CONDITIONAL, is_live && !left.bits);
      left = (Number){left.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
      continue;
    }
    bool is_decided = operation.kind == (left.bits ? TOKEN_PIPE_PIPE : TOKEN_AMP_AMP);
    Number right = read_binary(condition, precedences[operation.kind] + 1U, is_live && !is_decided);
    if (is_live && !right.bits &&
        (operation.kind == TOKEN_SLASH || operation.kind == TOKEN_PERCENT))
      fail(condition, operation.loc, "division by zero in the #if");
    left = apply(operation.kind, left, right);
  }
  condition->depth--;
  return left;
}

bool pp_evaluate_condition(Preprocessor *pp) {
  pp->in_condition = true;
  Condition condition = {pp, pp_next(pp)};
  Number value = read_binary(&condition, PRECEDENCE_COMMA, true);
  pp->in_condition = false;
  if (condition.token.kind != TOKEN_END)
    fail(&condition, condition.token.loc, "expected an operator in the #if");
  while (condition.token.kind != TOKEN_END) condition.token = pp_next_unexpanded(pp);
  return value.bits && !condition.failed;
}
