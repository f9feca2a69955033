// Tokens, as the lexer makes them and the parser reads them.
#pragma once
#include "base/compilation.h"

typedef enum TokenKind {
  TOKEN_END,
#define PUNCTUATOR(name, spelling) TOKEN_##name,
#define KEYWORD(name, spelling) TOKEN_##name,
#define SPELLING(name, spelling)
#include "base/spellings.def"
  TOKEN_IDENTIFIER,
  TOKEN_NUMBER,    // these three keep their whole spelling: prefix, quotes and suffix
  TOKEN_CHARACTER, // (lex/literal.h decodes them)
  TOKEN_STRING,    // adjacent strings are not joined
  TOKEN_STRAY,     // a character that starts no token, or an unmatched quote
  // `#pragma unroll E` arrives as this token and `( E )`; the brackets are empty without a count.
  TOKEN_PRAGMA_UNROLL,
  TOKEN_PRAGMA, // the text of a whole pragma; only with `keeps_pragmas`
  TOKEN_KIND_COUNT
} TokenKind;

enum {
  TOKEN_AFTER_SPACE = 1,
  TOKEN_STARTS_LINE = 2,
  // `>>`, `>=` and `>>=` leave the preprocessor as single characters, since a `>` may close a
  // template's arguments. All but the last of them have this flag. (`<<<` is `<<` and `<`.)
  TOKEN_GLUED = 4,
  TOKEN_BUILT_IN = 8, // from one of Heddle's own headers
  TOKEN_PAINTED = 16, // the preprocessor's: a macro's name that must never expand
};

typedef struct Token {
  uint8_t kind; // TokenKind
  uint8_t flags;
  uint16_t packing; // on `struct`, `class` and `union`: the `#pragma pack` in force, or 0
  Atom atom;        // the spelling, of every kind of token
  Loc loc;          // locations have no order: compare positions by token index
} Token;

typedef VEC(Token) Tokens;

static inline bool token_is_keyword(TokenKind kind) {
  return kind > TOKEN_HASH_HASH && kind < TOKEN_IDENTIFIER;
}

// An identifier or a keyword.
static inline bool token_is_word(TokenKind kind) {
  return kind > TOKEN_HASH_HASH && kind <= TOKEN_IDENTIFIER;
}

// For messages: the spelling of a punctuator or keyword, else words such as "identifier".
const char *token_kind_name(TokenKind kind);
