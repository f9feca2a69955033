// The values of number, character and string tokens. Each function reports its own errors.
#pragma once
#include "lex/token.h"

typedef enum FloatSuffix {
  FLOAT_SUFFIX_NONE,
  FLOAT_SUFFIX_F,
  FLOAT_SUFFIX_L,
  FLOAT_SUFFIX_F16,
  FLOAT_SUFFIX_BF16
} FloatSuffix;

typedef struct NumberLiteral {
  bool is_float, is_decimal, is_unsigned;
  uint8_t long_count;
  FloatSuffix float_suffix;
  uint64_t integer;
  double real;      // with FLOAT_SUFFIX_F, rounded once, to float
  Atom user_suffix; // of a user-defined literal
} NumberLiteral;

typedef enum Encoding {
  ENCODING_PLAIN,
  ENCODING_UTF8,
  ENCODING_UTF16,
  ENCODING_UTF32,
  ENCODING_WIDE
} Encoding;

typedef struct StringLiteral {
  Encoding encoding;
  unsigned unit_size; // in bytes
  const char *data;   // little-endian code units, followed by a zero one
  uint32_t length;    // in code units, without that zero
  Atom user_suffix;
} StringLiteral;

typedef struct CharacterLiteral {
  Encoding encoding;
  bool is_multiple; // 'ab', whose type is int
  int64_t value;
  Atom user_suffix;
} CharacterLiteral;

NumberLiteral literal_number(Compilation *compilation, Token token);
CharacterLiteral literal_character(Compilation *compilation, Token token);

// Joins `count` adjacent string tokens.
StringLiteral literal_string(Compilation *compilation, const Token *tokens, uint32_t count);
