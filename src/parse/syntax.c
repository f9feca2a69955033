// The names of operator functions.
#include "parse/syntax.h"

Atom syntax_operator_name(TokenKind op) {
#define SAME(name) [TOKEN_##name] = ATOM_OPERATOR_##name
  static const uint16_t names[TOKEN_KIND_COUNT] = {
      SAME(PLUS),
      SAME(MINUS),
      SAME(STAR),
      SAME(SLASH),
      SAME(PERCENT),
      SAME(CARET),
      SAME(AMP),
      SAME(PIPE),
      SAME(TILDE),
      SAME(BANG),
      SAME(ASSIGN),
      SAME(PLUS_ASSIGN),
      SAME(MINUS_ASSIGN),
      SAME(STAR_ASSIGN),
      SAME(SLASH_ASSIGN),
      SAME(PERCENT_ASSIGN),
      SAME(CARET_ASSIGN),
      SAME(AMP_ASSIGN),
      SAME(PIPE_ASSIGN),
      SAME(SHL_ASSIGN),
      SAME(SHR_ASSIGN),
      SAME(EQUAL),
      SAME(NOT_EQUAL),
      SAME(LESS),
      SAME(GREATER),
      SAME(LESS_EQUAL),
      SAME(GREATER_EQUAL),
      SAME(SPACESHIP),
      SAME(AMP_AMP),
      SAME(PIPE_PIPE),
      SAME(SHL),
      SAME(SHR),
      SAME(PLUS_PLUS),
      SAME(MINUS_MINUS),
      SAME(COMMA),
      SAME(ARROW),
      SAME(ARROW_STAR),
      SAME(NEW),
      SAME(DELETE),
      [TOKEN_LPAREN] = ATOM_OPERATOR_CALL,
      [TOKEN_LBRACKET] = ATOM_OPERATOR_SUBSCRIPT,
  };
#undef SAME
  return names[op];
}
