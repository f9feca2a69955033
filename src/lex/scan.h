// The re2c automaton: finds where one token ends. It knows nothing of blanks or line splices.
#pragma once
#include "lex/token.h"

typedef struct Scanned {
  const char *end;
  TokenKind kind;        // TOKEN_IDENTIFIER for every word
  Atom atom;             // of a punctuator; otherwise 0
  bool opens_raw_string; // `end` is then just past the opening quote
} Scanned;

// The text ends with a zero byte, and does not begin with one.
Scanned lexer_scan(const char *text, bool cxx20);
