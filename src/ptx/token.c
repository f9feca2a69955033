// PTX tokens.
#include "ptx/parser.h"

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool continues_name(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

Loc ptx_here(const PtxParser *parser) {
  if (parser->is_fragment) return parser->first;
  return parser->first + (Loc)(parser->token.text - parser->text) -
         (parser->token.kind == PTX_TOKEN_DOTTED);
}

static const char *skip_blanks(PtxParser *parser, const char *at) {
  for (;;) {
    if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
      at++;
    } else if (at[0] == '/' && at[1] == '/') {
      at += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      const char *close = strstr(at + 2, "*/");
      parser->token = (PtxToken){'/', at, 2};
      if (!close) PTX_FAIL(parser, "unterminated comment");
      at = close + 2;
    } else {
      return at;
    }
  }
}

static const char *skip_number(const char *at) {
  bool decimal = at[0] != '0' || !at[1] || !strchr("xXfFdDbB", at[1]);
  for (at++;; at++) {
    bool exponent_sign = (*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e';
    if (!continues_name(*at) && !(decimal && (*at == '.' || exponent_sign))) return at;
  }
}

static const char *skip_string(PtxParser *parser, const char *at) {
  for (at++; *at != '"'; at++) {
    if (*at == '\\' && at[1]) at++;
    if (!*at || *at == '\n') PTX_FAIL(parser, "unterminated string");
  }
  return at + 1;
}

static int double_punctuator(const char *at) {
  static const char pairs[][3] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  for (unsigned i = 0; i < COUNT_OF(pairs); i++)
    if (at[0] == pairs[i][0] && at[1] == pairs[i][1]) return PTX_TOKEN_SHIFT_LEFT + (int)i;
  return 0;
}

void ptx_advance(PtxParser *parser) {
  const char *at = skip_blanks(parser, parser->next);
  PtxToken *token = &parser->token;
  *token = (PtxToken){(unsigned char)*at, at};
  if (at == parser->end) {
    token->kind = PTX_TOKEN_END;
  } else if (is_digit(*at)) {
    token->kind = PTX_TOKEN_NUMBER;
    at = skip_number(at);
  } else if (continues_name(*at) || (*at == '%' && continues_name(at[1]))) {
    token->kind = PTX_TOKEN_NAME;
    for (at++; continues_name(*at);) at++;
  } else if (*at == '.' && continues_name(at[1])) {
    *token = (PtxToken){PTX_TOKEN_DOTTED, ++at};
    while (continues_name(*at) || (at[0] == ':' && at[1] == ':')) at += *at == ':' ? 2 : 1;
  } else if (*at == '"') {
    token->kind = PTX_TOKEN_STRING;
    at = skip_string(parser, at);
  } else if (double_punctuator(at)) {
    token->kind = double_punctuator(at);
    at += 2;
  } else if (token->kind < ' ' || token->kind > '~') {
    PTX_FAIL(parser, "stray byte 0x%02x in PTX", token->kind);
  } else {
    at++;
  }
  token->length = (uint32_t)(at - token->text);
  parser->next = at;
}

void ptx_expected(PtxParser *parser, const char *what) {
  const PtxToken *token = &parser->token;
  if (token->kind == PTX_TOKEN_END) PTX_FAIL(parser, "expected %s at the end of the PTX", what);
  PTX_FAIL(parser, "expected %s in PTX, not '%s%.*s'", what,
           token->kind == PTX_TOKEN_DOTTED ? "." : "",
           (int)(token->length < 64 ? token->length : 64), token->text);
}

bool ptx_accept(PtxParser *parser, int kind) {
  if (parser->token.kind != kind) return false;
  ptx_advance(parser);
  return true;
}

void ptx_expect(PtxParser *parser, char punctuator) {
  if (!ptx_accept(parser, punctuator)) ptx_expected(parser, (char[]){'\'', punctuator, '\'', 0});
}

bool ptx_accept_dotted(PtxParser *parser, const char *word) {
  return ptx_spells(parser->token.text, parser->token.length, word) &&
         ptx_accept(parser, PTX_TOKEN_DOTTED);
}

Atom ptx_expect_name(PtxParser *parser) {
  if (parser->token.kind != PTX_TOKEN_NAME) ptx_expected(parser, "a name");
  Atom name = atom_intern(parser->compilation, parser->token.text, parser->token.length);
  ptx_advance(parser);
  return name;
}

void ptx_nest(PtxParser *parser) {
  if (++parser->nesting > PTX_MAX_NESTING)
    PTX_FAIL(parser, "PTX is nested more than %d deep", PTX_MAX_NESTING);
}
