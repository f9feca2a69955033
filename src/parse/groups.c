// Constructs that bracket matching delimits, and that reach the grammar as one terminal.
#include "parse/feeder.h"
#include "parse/grammar.h"
#include "parse/scan.h"

static Syntax *new_syntax(Feeder *feeder, SyntaxKind kind, const Token *token) {
  Syntax *syntax = syntax_new(&feeder->parser->compilation->arena, kind, token);
  syntax->op = token->kind;
  return syntax;
}

static Spelling spelled(int terminal, Syntax *syntax, const Token *after) {
  return (Spelling){terminal, {.syntax = syntax}, after};
}

// Reads `name` or `name(arguments)`, and returns where the list continues.
static Syntax **add_attribute(Feeder *feeder, Syntax **link, const Token **token) {
  Syntax *attribute = *link = new_syntax(feeder, SYNTAX_ATTRIBUTE, *token);
  attribute->name = (*token)++->atom;
  if ((*token)->kind == TOKEN_LPAREN) {
    attribute->left = feeder_range(feeder, SYNTAX_TOKENS, *token, scan_past(*token));
    *token = attribute->left->end;
  }
  return &attribute->next;
}

Spelling feeder_attributes(Feeder *feeder, const Token *token) {
  Syntax *first = NULL, **link = &first;
  if (token->kind == TOKEN_ASM) add_attribute(feeder, link, &token);
  for (const Token *end = first ? token : scan_attributes(token); token != end;) {
    if (token->kind == TOKEN_ALIGNAS) {
      link = add_attribute(feeder, link, &token);
      continue;
    }
    const Token *group = token + (token->kind == TOKEN_ATTRIBUTE);
    for (token = group + 1 + scan_is_opener(group + 1); !scan_is_closer(token);) {
      bool is_name = token_is_word(token->kind) && token[1].kind != TOKEN_SCOPE;
      if (is_name)
        link = add_attribute(feeder, link, &token);
      else
        token = scan_past(token);
    }
    token = scan_past(group);
  }
  return spelled(TERMINAL_ATTRIBUTES, first, token);
}

static const Token *add_tag_attributes(Feeder *feeder, Syntax *tag, const Token *token) {
  if (scan_attributes(token) == token) return token;
  Spelling attributes = feeder_attributes(feeder, token);
  Syntax **link = &tag->third;
  while (*link) link = &(*link)->next;
  *link = attributes.lexeme.syntax;
  return attributes.after;
}

Spelling feeder_tag(Feeder *feeder, const Token *token) {
  Syntax *tag = new_syntax(feeder, SYNTAX_TAG, token++);
  if (tag->op == TOKEN_ENUM && (token->kind == TOKEN_CLASS || token->kind == TOKEN_STRUCT)) {
    tag->flags |= SYNTAX_IS_SCOPED;
    token++;
  }
  token = add_tag_attributes(feeder, tag, token);
  // nvcc lets an execution space stand here, and ignores it.
  while (scan_word_class(token) == WORD_SPECIFIER)
    token = add_tag_attributes(feeder, tag, token + 1);
  if (feeder_starts_name(token)) {
    ScannedName name = feeder_scan_name(feeder, token, false, NULL);
    if (name.syntax->kind != SYNTAX_NAME || name.is_member_pointer)
      feeder_expected(feeder->parser, token, "a name");
    tag->left = name.syntax;
    token = name.after;
  }
  const Token *rest = token;
  if (token->atom == ATOM_FINAL && (token[1].kind == TOKEN_COLON || token[1].kind == TOKEN_LBRACE))
    token++;
  if (token->kind == TOKEN_COLON) token = scan_to_class_body(token);
  bool has_body = token->kind == TOKEN_LBRACE;
  if (has_body) token = scan_past(token);
  if (token != rest) tag->right = feeder_range(feeder, SYNTAX_TOKENS, rest, token);
  if (has_body) token = add_tag_attributes(feeder, tag, token);
  if (!tag->left && !has_body) feeder_expected(feeder->parser, token, "a name or '{'");
  if (token->kind == TOKEN_SEMICOLON) tag->flags |= SYNTAX_STANDS_ALONE;
  return spelled(TERMINAL_TYPE_NAME, tag, token);
}

Spelling feeder_lambda(Feeder *feeder, const Token *token) {
  Syntax *lambda = new_syntax(feeder, SYNTAX_LAMBDA, token);
  const Token *rest = scan_past(token);
  Cursor cursor = {token + 1};
  lambda->op = 0;
  if ((token[1].kind == TOKEN_ASSIGN || token[1].kind == TOKEN_AMP) &&
      (token[2].kind == TOKEN_COMMA || token[2].kind == TOKEN_RBRACKET)) {
    lambda->op = cursor.token++->kind;
    parse_accept(&cursor, TOKEN_COMMA);
  }
  if (cursor.token != rest - 1)
    lambda->left = feeder_nested(feeder, PHRASE_CAPTURES, &cursor.token);
  parse_expect(feeder->parser, &cursor, TOKEN_RBRACKET);
  const Token *after_header = rest->kind == TOKEN_LESS ? scan_angles(rest) : NULL;
  const Token *body = scan_declarator_tail(after_header ? after_header : rest);
  if (body->kind != TOKEN_LBRACE) feeder_expected(feeder->parser, body, "a lambda's body");
  lambda->right = feeder_range(feeder, SYNTAX_TOKENS, rest, scan_past(body));
  return spelled(TERMINAL_PRIMARY, lambda, lambda->right->end);
}

Spelling feeder_bindings(Feeder *feeder, const Token *token) {
  Syntax *bindings = new_syntax(feeder, SYNTAX_BINDINGS, token), **link = &bindings->right;
  do {
    if ((++token)->kind != TOKEN_IDENTIFIER) return spelled(TERMINAL_NONE, NULL, token);
    *link = new_syntax(feeder, SYNTAX_NAME, token);
    (*link)->name = token++->atom;
    link = &(*link)->next;
  } while (token->kind == TOKEN_COMMA);
  return spelled(token->kind == TOKEN_RBRACKET ? TERMINAL_BINDINGS : TERMINAL_NONE, bindings,
                 token + 1);
}

Spelling feeder_launch(Feeder *feeder, const Token *token) {
  const Token *end = token;
  do end = scan_find(end + 1, NULL, TOKEN_GREATER);
  while (end->kind == TOKEN_GREATER &&
         (end[1].kind != TOKEN_GREATER || end[2].kind != TOKEN_GREATER ||
          end[3].kind != TOKEN_LPAREN));
  if (end->kind != TOKEN_GREATER) feeder_expected(feeder->parser, end, "'>>>'");
  return (Spelling){TERMINAL_LAUNCH, {token}, end + 3};
}

// ---- Statements ----

// A statement that lacks its semicolon stops at the next keyword, so that those after it are
// intact.
static Spelling simple_statement(Feeder *feeder, const Token *first) {
  const Token *token = first;
  while (token->kind != TOKEN_SEMICOLON && !scan_is_closer(token) &&
         scan_word_class(token) != WORD_STATEMENT)
    token = scan_past(token);
  token += token->kind == TOKEN_SEMICOLON;
  return spelled(TERMINAL_SIMPLE, feeder_range(feeder, SYNTAX_TOKENS, first, token), token);
}

static Spelling label(Feeder *feeder, const Token *token) {
  Syntax *syntax = new_syntax(feeder, SYNTAX_LABEL, token);
  const Token *colon = token->kind == TOKEN_CASE ? scan_to_colon(token + 1) : token + 1;
  if (colon->kind != TOKEN_COLON) feeder_expected(feeder->parser, colon, "':'");
  if (token->kind == TOKEN_CASE)
    syntax->left = feeder_range(feeder, SYNTAX_TOKENS, token + 1, colon);
  return spelled(TERMINAL_LABEL, syntax, colon + 1);
}

Spelling feeder_statement_part(Feeder *feeder, const Token *token) {
  static const uint8_t terminals[TOKEN_KIND_COUNT] = {
      [TOKEN_IF] = TERMINAL_IF,
      [TOKEN_ELSE] = TERMINAL_ELSE,
      [TOKEN_FOR] = TERMINAL_FOR,
      [TOKEN_WHILE] = TERMINAL_WHILE,
      [TOKEN_DO] = TERMINAL_DO,
      [TOKEN_SWITCH] = TERMINAL_SWITCH,
      [TOKEN_BREAK] = TERMINAL_JUMP,
      [TOKEN_CONTINUE] = TERMINAL_JUMP,
      [TOKEN_GOTO] = TERMINAL_JUMP,
      [TOKEN_RETURN] = TERMINAL_JUMP,
      [TOKEN_LBRACE] = TERMINAL_LBRACE,
      [TOKEN_RBRACE] = TERMINAL_RBRACE,
      [TOKEN_PRAGMA_UNROLL] = TERMINAL_UNROLL,
  };
  if (token->kind == TOKEN_LPAREN && feeder_accepts(feeder, TERMINAL_HEAD)) {
    const Token *after = scan_past(token);
    return spelled(TERMINAL_HEAD, feeder_range(feeder, SYNTAX_TOKENS, token + 1, after - 1), after);
  }
  if (token->kind == TOKEN_SEMICOLON && feeder_accepts(feeder, TERMINAL_SEMICOLON))
    return (Spelling){TERMINAL_SEMICOLON, {token}, token + 1};
  if (!feeder_accepts(feeder, TERMINAL_LBRACE)) {
    if (feeder_accepts(feeder, TERMINAL_SIMPLE)) return simple_statement(feeder, token);
    return (Spelling){
        token->kind == TOKEN_WHILE ? TERMINAL_WHILE : TERMINAL_NONE, {token}, token + 1};
  }
  const Token *start = scan_attributes(token); // only those of declarations matter
  if (start->kind == TOKEN_RBRACE && !feeder_accepts(feeder, TERMINAL_RBRACE))
    return simple_statement(feeder, start);
  if (start->kind == TOKEN_IF && start[1].kind == TOKEN_CONSTEXPR)
    return (Spelling){TERMINAL_IF, {start + 1}, start + 2};
  if (terminals[start->kind]) return (Spelling){terminals[start->kind], {start}, start + 1};
  if (start->kind == TOKEN_CASE || start->kind == TOKEN_DEFAULT ||
      (start->kind == TOKEN_IDENTIFIER && start[1].kind == TOKEN_COLON))
    return label(feeder, start);
  bool is_hint = start != token && (token[2].atom == ATOM_LIKELY || token[2].atom == ATOM_UNLIKELY);
  return simple_statement(feeder, is_hint || start->kind == TOKEN_SEMICOLON ? start : token);
}
