// The raw lexer: source text to tokens, with no directive obeyed and no macro expanded.
#pragma once
#include "lex/token.h"

typedef struct Lexer {
  Compilation *compilation;
  const char *text, *cursor, *end; // `cursor` is just past the last token
  Loc first;                       // the location of text[0]
  uint8_t pending_flags;
  bool cxx20;        // whether `concept` and the like are keywords, and `<=>` one token
  bool in_directive; // while set, the end of the line reads as TOKEN_END and is not passed
} Lexer;

Lexer lexer_start(Compilation *compilation, const SourceFile *file, bool cxx20);

// The token begins at text[loc - first]. A directive is a TOKEN_HASH with TOKEN_STARTS_LINE.
// `>>`, `>=` and `>>=` are whole here.
Token lexer_next(Lexer *lexer);

// Moves to the end of the logical line, without making tokens.
void lexer_skip_line(Lexer *lexer);

// Moves past the `#` of the next directive. Returns false at the end of the file.
bool lexer_skip_to_directive(Lexer *lexer);

// If `<name>` or `"name"` comes next on this line, reads it as a header's name, delimiters
// included. Otherwise returns 0.
Atom lexer_header_name(Lexer *lexer);

// The kind of token that an identifier's or keyword's spelling makes.
TokenKind lexer_word_kind(Atom word, bool cxx20);
