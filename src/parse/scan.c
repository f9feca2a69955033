// Finding where a construct ends from its tokens alone.
#include "parse/scan.h"

#include "parse/syntax.h"

enum { MAX_BRACKET_DEPTH = 2048 };

void scan_match_brackets(Compilation *compilation, const Tokens *tokens) {
  Arena scratch = compilation_scratch(compilation);
  VEC(Token *) open = {0};
  for (Token *token = tokens->items;; token++) {
    if (token->kind > TOKEN_RBRACE) continue;
    if (scan_is_opener(token)) {
      if (open.count == MAX_BRACKET_DEPTH)
        diag_fatal(compilation, token->loc, "this nests more than %d brackets deep",
                   MAX_BRACKET_DEPTH);
      VEC_PUSH(&scratch, open, token);
      continue;
    }
    if (!open.count && token->kind == TOKEN_END) break;
    if (!open.count)
      diag_fatal(compilation, token->loc, "unmatched '%s'", token_kind_name(token->kind));
    Token *opener = VEC_POP(open);
    if (token->kind != opener->kind + 1) {
      // Only a brace can hold a semicolon, outside the head of a `for`, so the bracket was most
      // likely meant to close before the first one.
      const Token *blamed = token->kind == TOKEN_END ? token - 1 : token;
      if (opener->kind != TOKEN_LBRACE && (opener == tokens->items || opener[-1].kind != TOKEN_FOR))
        blamed = scan_find(opener + 1, blamed, TOKEN_SEMICOLON);
      diag_error(compilation, blamed->loc, "expected '%s'", token_kind_name(opener->kind + 1));
      diag_note(compilation, opener->loc, "to match this '%s'", token_kind_name(opener->kind));
      compilation_abandon(compilation);
    }
    opener->packing = token - opener <= UINT16_MAX ? (uint16_t)(token - opener) : 0;
  }
  arena_clear(&scratch);
}

const Token *scan_long_group(const Token *opener) {
  const Token *token = opener;
  size_t depth = 0;
  do {
    if (token->kind == TOKEN_END) return token;
    if (scan_is_opener(token) && scan_span(token))
      token += scan_span(token);
    else
      depth += (size_t)scan_is_opener(token) - scan_is_closer(token);
    token++;
  } while (depth);
  return token;
}

const Token *scan_find(const Token *token, const Token *end, TokenKind kind) {
  while (token != end && token->kind != kind && !scan_is_closer(token)) token = scan_past(token);
  return token;
}

TokenKind scan_operator(const Token *token, const Token **after) {
  *after = token + 1;
  if (token->kind != TOKEN_GREATER || !(token->flags & TOKEN_GLUED)) return token->kind;
  *after = token + 2;
  if (token[1].kind == TOKEN_ASSIGN) return TOKEN_GREATER_EQUAL;
  if (!(token[1].flags & TOKEN_GLUED) || token[2].kind != TOKEN_ASSIGN) return TOKEN_SHR;
  *after = token + 3;
  return TOKEN_SHR_ASSIGN;
}

static const Token *past_operator_symbol(const Token *token) {
  if (scan_is_closer(token)) return token;
  if (scan_is_opener(token)) return scan_past(token);
  const Token *after;
  scan_operator(token, &after);
  return after;
}

static Atom literal_operator_name(Compilation *compilation, const Token *string,
                                  const Token **after) {
  const char *suffix = strrchr(atom_text(compilation, string->atom), '"') + 1;
  *after = string + 1;
  if (!*suffix && string[1].kind == TOKEN_IDENTIFIER)
    suffix = atom_text(compilation, (*after)++->atom);
  return atom_of(compilation, arena_format(&compilation->arena, "operator\"\"%s", suffix));
}

Atom scan_operator_name(Compilation *compilation, const Token *token, const Token **after) {
  token++;
  if (token->kind == TOKEN_STRING) return literal_operator_name(compilation, token, after);
  Atom name = syntax_operator_name(scan_operator(token, after));
  *after = name ? past_operator_symbol(token) : token;
  bool allocates = name == ATOM_OPERATOR_NEW || name == ATOM_OPERATOR_DELETE;
  if (allocates && token[1].kind == TOKEN_LBRACKET && token[2].kind == TOKEN_RBRACKET) {
    *after = token + 3;
    return name == ATOM_OPERATOR_NEW ? ATOM_OPERATOR_NEW_ARRAY : ATOM_OPERATOR_DELETE_ARRAY;
  }
  return name ? name : ATOM_CONVERSION;
}

static bool may_precede_angles(const Token *token) {
  switch (token->kind) {
  case TOKEN_IDENTIFIER:
  case TOKEN_TEMPLATE:
  case TOKEN_STATIC_CAST:
  case TOKEN_CONST_CAST:
  case TOKEN_DYNAMIC_CAST:
  case TOKEN_REINTERPRET_CAST: return true;
  default: return false;
  }
}

// Every `<` after a name is taken to open a list. If some were operators, the depth never gets back
// to zero, and the list ends where the depth was first at its lowest.
static const Token *match_angles(const Token *less, const Token *end, bool is_known) {
  unsigned depth = 1, lowest = UINT32_MAX;
  const Token *best = NULL;
  for (const Token *token = less + 1; token != end && !scan_is_closer(token);) {
    switch (token->kind) {
    case TOKEN_LESS: depth += may_precede_angles(token - 1); break;
    case TOKEN_GREATER:
      if (token->flags & TOKEN_GLUED && token[1].kind == TOKEN_ASSIGN) {
        token++;
        break;
      }
      if (--depth < lowest) lowest = depth, best = token + 1;
      if (!depth) return best;
      break;
    case TOKEN_OPERATOR: token = past_operator_symbol(token + 1); continue;
    case TOKEN_ASSIGN:
      if (!is_known) return NULL;
      break;
    case TOKEN_LBRACE:
      if (token[-1].kind == TOKEN_RPAREN && best) return best;
      break;
    case TOKEN_SEMICOLON: return best;
    default: break;
    }
    token = scan_past(token);
  }
  return best;
}

const Token *scan_angles(const Token *less) { return match_angles(less, NULL, true); }

const Token *scan_possible_angles(const Token *less, const Token *end) {
  return may_precede_angles(less - 1) ? match_angles(less, end, false) : NULL;
}

const Token *scan_initializer(const Token *token, const Token *end) {
  while (token != end && token->kind != TOKEN_COMMA && token->kind != TOKEN_SEMICOLON &&
         !scan_is_closer(token)) {
    const Token *after = token->kind == TOKEN_LESS ? scan_possible_angles(token, end) : NULL;
    token = after ? after : scan_past(token);
  }
  return token;
}

const Token *scan_to_colon(const Token *token) {
  for (unsigned pending = 0; token->kind != TOKEN_SEMICOLON && !scan_is_closer(token);
       token = scan_past(token)) {
    if (token->kind == TOKEN_QUESTION) pending++;
    if (token->kind == TOKEN_COLON && !pending--) break;
  }
  return token;
}

const Token *scan_attributes(const Token *token) {
  for (;;) {
    bool is_keyword = token->kind == TOKEN_ATTRIBUTE || token->kind == TOKEN_ALIGNAS;
    if (is_keyword && token[1].kind == TOKEN_LPAREN)
      token = scan_past(token + 1);
    else if (token->kind == TOKEN_LBRACKET && token[1].kind == TOKEN_LBRACKET)
      token = scan_past(token);
    else
      return token;
  }
}

const Token *scan_requires_expression(const Token *token) {
  token++;
  if (token->kind == TOKEN_LPAREN) token = scan_past(token);
  return token->kind == TOKEN_LBRACE ? scan_past(token) : token;
}

static const Token *past_angles_if_any(const Token *token) {
  const Token *after = token->kind == TOKEN_LESS ? scan_angles(token) : NULL;
  return after ? after : token;
}

static const Token *past_primary(const Token *token) {
  if (token->kind == TOKEN_BANG) token++;
  if (token->kind == TOKEN_REQUIRES) return scan_requires_expression(token);
  if (token->kind != TOKEN_IDENTIFIER && token->kind != TOKEN_SCOPE)
    return scan_is_closer(token) ? token : scan_past(token);
  do {
    if (token->kind == TOKEN_SCOPE) token++;
    if (token->kind == TOKEN_TEMPLATE) token++;
    if (token->kind == TOKEN_IDENTIFIER) token = past_angles_if_any(token + 1);
  } while (token->kind == TOKEN_SCOPE);
  // A compiler trait has its arguments in parentheses.
  return token->kind == TOKEN_LPAREN && token[-1].kind == TOKEN_IDENTIFIER ? scan_past(token)
                                                                           : token;
}

const Token *scan_constraint(const Token *token) {
  token = past_primary(token);
  while (token->kind == TOKEN_AMP_AMP || token->kind == TOKEN_PIPE_PIPE)
    token = past_primary(token + 1);
  return token;
}

const Token *scan_declarator_tail(const Token *token) {
  while (!scan_is_closer(token)) {
    switch (token->kind) {
    case TOKEN_LBRACE:
    case TOKEN_SEMICOLON:
    case TOKEN_ASSIGN:
    case TOKEN_COMMA:
    case TOKEN_COLON:
    case TOKEN_TRY: return token;
    case TOKEN_REQUIRES: token = scan_constraint(token + 1); break;
    case TOKEN_IDENTIFIER: token = past_angles_if_any(token + 1); break;
    default: token = scan_past(token);
    }
  }
  return token;
}

const Token *scan_to_class_body(const Token *colon) {
  const Token *token = colon;
  do token = scan_declarator_tail(token + 1);
  while (token->kind == TOKEN_COMMA);
  return token;
}

const Token *scan_to_constructor_body(const Token *colon) {
  const Token *token = colon + 1;
  while (!scan_is_closer(token) && token->kind != TOKEN_SEMICOLON) {
    TokenKind before = token[-1].kind;
    if (token->kind == TOKEN_LBRACE && before != TOKEN_IDENTIFIER && before != TOKEN_GREATER) break;
    if (token->kind == TOKEN_DECLTYPE && token[1].kind == TOKEN_LPAREN)
      token = scan_past(token + 1);
    token = token->kind == TOKEN_IDENTIFIER ? past_angles_if_any(token + 1) : scan_past(token);
  }
  return token;
}

WordClass scan_word_class(const Token *token) {
#define ROW(class, name) [TOKEN_##name] = WORD_##class
  static const uint8_t classes[TOKEN_KIND_COUNT] = {
      ROW(BASIC_TYPE, AUTO),     ROW(BASIC_TYPE, BOOL),        ROW(BASIC_TYPE, CHAR),
      ROW(BASIC_TYPE, CHAR8_T),  ROW(BASIC_TYPE, CHAR16_T),    ROW(BASIC_TYPE, CHAR32_T),
      ROW(BASIC_TYPE, WCHAR_T),  ROW(BASIC_TYPE, SHORT),       ROW(BASIC_TYPE, INT),
      ROW(BASIC_TYPE, LONG),     ROW(BASIC_TYPE, INT128),      ROW(BASIC_TYPE, SIGNED),
      ROW(BASIC_TYPE, UNSIGNED), ROW(BASIC_TYPE, FLOAT),       ROW(BASIC_TYPE, DOUBLE),
      ROW(BASIC_TYPE, FLOAT16),  ROW(BASIC_TYPE, BF16),        ROW(BASIC_TYPE, VOID),

      ROW(QUALIFIER, CONST),     ROW(QUALIFIER, VOLATILE),     ROW(QUALIFIER, RESTRICT),

      ROW(SPECIFIER, CONSTEXPR), ROW(SPECIFIER, CONSTEVAL),    ROW(SPECIFIER, CONSTINIT),
      ROW(SPECIFIER, EXPLICIT),  ROW(SPECIFIER, EXTERN),       ROW(SPECIFIER, FRIEND),
      ROW(SPECIFIER, INLINE),    ROW(SPECIFIER, MUTABLE),      ROW(SPECIFIER, REGISTER),
      ROW(SPECIFIER, STATIC),    ROW(SPECIFIER, THREAD_LOCAL), ROW(SPECIFIER, TYPEDEF),
      ROW(SPECIFIER, VIRTUAL),   ROW(SPECIFIER, GLOBAL),       ROW(SPECIFIER, DEVICE),
      ROW(SPECIFIER, HOST),      ROW(SPECIFIER, SHARED),       ROW(SPECIFIER, CONSTANT),
      ROW(SPECIFIER, MANAGED),

      ROW(CLASS_KEY, CLASS),     ROW(CLASS_KEY, STRUCT),       ROW(CLASS_KEY, UNION),
      ROW(CLASS_KEY, ENUM),

      ROW(STATEMENT, IF),        ROW(STATEMENT, ELSE),         ROW(STATEMENT, FOR),
      ROW(STATEMENT, WHILE),     ROW(STATEMENT, DO),           ROW(STATEMENT, SWITCH),
      ROW(STATEMENT, CASE),      ROW(STATEMENT, BREAK),        ROW(STATEMENT, CONTINUE),
      ROW(STATEMENT, GOTO),      ROW(STATEMENT, RETURN),       ROW(STATEMENT, PRAGMA_UNROLL),
  };
#undef ROW
  return classes[token->kind];
}
