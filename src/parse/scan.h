// Finding where a construct ends from its tokens alone, without looking any name up. All of these
// need balanced brackets. Unless it says otherwise, each returns the token after the construct.
#pragma once
#include "lex/token.h"

// Checks that the brackets balance, which is fatal if not, and records their spans.
void scan_match_brackets(Compilation *compilation, const Tokens *tokens);

static inline bool scan_is_opener(const Token *token) {
  return token->kind == TOKEN_LPAREN || token->kind == TOKEN_LBRACKET ||
         token->kind == TOKEN_LBRACE;
}

// A closing bracket, or the end of the input.
static inline bool scan_is_closer(const Token *token) {
  return token->kind == TOKEN_RPAREN || token->kind == TOKEN_RBRACKET ||
         token->kind == TOKEN_RBRACE || token->kind == TOKEN_END;
}

// How far an opener is from its partner, or 0 if too far. It is kept in a field that only class
// keys otherwise use.
static inline uint16_t scan_span(const Token *opener) { return opener->packing; }

const Token *scan_long_group(const Token *opener);

// One token or, from an opening bracket, its whole group.
static inline const Token *scan_past(const Token *token) {
  if (!scan_is_opener(token)) return token + 1;
  return scan_span(token) ? token + scan_span(token) + 1 : scan_long_group(token);
}

// The first token of this kind outside brackets, else the closer or `end` (which may be null).
const Token *scan_find(const Token *token, const Token *end, TokenKind kind);

// The operator that starts here, with `>` glued to what follows it.
TokenKind scan_operator(const Token *token, const Token **after);

// From `operator`: the function's name, or ATOM_CONVERSION with `after` at the type.
Atom scan_operator_name(Compilation *compilation, const Token *token, const Token **after);

// From a `<` that is known to open a list. Null if nothing closes it.
const Token *scan_angles(const Token *less);

// From a `<` that may be an operator. Null unless it reads well as a list.
const Token *scan_possible_angles(const Token *less, const Token *end);

// An initialiser or default argument: stops at a comma, a semicolon, a closer or `end`.
const Token *scan_initializer(const Token *token, const Token *end);

// The first colon that belongs to no `?`, else a semicolon or a closer.
const Token *scan_to_colon(const Token *token);

// Any run of attributes, perhaps empty.
const Token *scan_attributes(const Token *token);

// What follows `requires` in a requires-clause.
const Token *scan_constraint(const Token *token);

// From `requires` in a requires-expression.
const Token *scan_requires_expression(const Token *token);

// From after a function's or lambda's parameters, or a class's name: the `{`, `;`, `=`, `,`, `:` or
// `try` that ends the declarator.
const Token *scan_declarator_tail(const Token *token);

// From the colon of a base clause or of member initialisers: the body's `{`, or a semicolon.
const Token *scan_to_class_body(const Token *colon);
const Token *scan_to_constructor_body(const Token *colon);

typedef enum WordClass {
  WORD_OTHER,
  WORD_BASIC_TYPE,
  WORD_QUALIFIER,
  WORD_SPECIFIER,
  WORD_CLASS_KEY, // `enum` too
  WORD_STATEMENT, // only a statement starts with it
} WordClass;

WordClass scan_word_class(const Token *token);
