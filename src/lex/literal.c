// Decodes number, character and string tokens ([lex.literal]).
#include "lex/literal.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/bits.h"

enum { NOT_A_DIGIT = 99, EXPONENT_LIMIT = 1000000 };

static unsigned digit_value(char c) {
  if (c >= '0' && c <= '9') return (unsigned)(c - '0');
  c |= 0x20;
  return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : NOT_A_DIGIT;
}

static const char *past_digits(const char *at, unsigned base) {
  while (digit_value(*at) < base || (*at == '\'' && digit_value(at[1]) < base)) at++;
  return at;
}

static bool read_integer_suffix(NumberLiteral *number, const char *at) {
  while (*at) {
    if ((*at | 0x20) == 'u' && !number->is_unsigned) {
      number->is_unsigned = true;
      at++;
    } else if ((*at | 0x20) == 'l' && !number->long_count) {
      number->long_count = at[1] == at[0] ? 2 : 1;
      at += number->long_count;
    } else {
      return false;
    }
  }
  return true;
}

static bool read_float_suffix(NumberLiteral *number, const char *at) {
  static const char *const suffixes[] = {"", "f", "l", "f16", "bf16"};
  for (unsigned i = 0; i < COUNT_OF(suffixes); i++)
    if (!strcasecmp(at, suffixes[i])) {
      number->float_suffix = i;
      return true;
    }
  return false;
}

static void read_suffix(Compilation *compilation, Token token, NumberLiteral *number,
                        const char *suffix) {
  if (*suffix == '_')
    number->user_suffix = atom_of(compilation, suffix);
  else if (!(number->is_float ? read_float_suffix : read_integer_suffix)(number, suffix))
    diag_error(compilation, token.loc, "invalid suffix '%s' on %s literal", suffix,
               number->is_float ? "floating-point" : "integer");
}

// The digits go to strtod without their point, whose spelling would depend on the locale.
static NumberLiteral read_float(Compilation *compilation, Token token, const char *at,
                                unsigned base) {
  NumberLiteral number = {.is_float = true, .is_decimal = base == 10};
  Text digits = {.arena = &compilation->arena};
  text_put(&digits, base == 16 ? "0x0" : "0");
  int64_t exponent = 0;
  for (bool in_fraction = false;
       digit_value(*at) < base || *at == '\'' || (*at == '.' && !in_fraction); at++) {
    in_fraction |= *at == '.';
    if (*at == '.' || *at == '\'') continue;
    text_char(&digits, *at);
    if (in_fraction) exponent -= base == 16 ? 4 : 1;
  }
  char marker = base == 16 ? 'p' : 'e';
  if ((*at | 0x20) == marker) {
    bool negative = *++at == '-';
    at += *at == '-' || *at == '+';
    if (digit_value(*at) >= 10) diag_error(compilation, token.loc, "exponent has no digits");
    int64_t written = 0;
    for (const char *end = past_digits(at, 10); at < end; at++)
      if (*at != '\'') written = MIN_OF(written * 10 + digit_value(*at), EXPONENT_LIMIT);
    exponent += negative ? -written : written;
  } else if (base == 16) {
    diag_error(compilation, token.loc, "a hexadecimal floating-point literal needs an exponent");
  }
  text_char(&digits, marker);
  text_signed(&digits, exponent);
  read_suffix(compilation, token, &number, at);
  const char *plain = text_string(&digits);
  number.real = number.float_suffix == FLOAT_SUFFIX_F ? strtof(plain, NULL) : strtod(plain, NULL);
  if (isinf(number.real))
    diag_warning(compilation, token.loc, "floating-point literal is too large for its type");
  return number;
}

NumberLiteral literal_number(Compilation *compilation, Token token) {
  const char *at = atom_text(compilation, token.atom);
  unsigned base = 10;
  if (at[0] == '0' && (at[1] | 0x20) == 'x' && (digit_value(at[2]) < 16 || at[2] == '.')) base = 16;
  if (at[0] == '0' && (at[1] | 0x20) == 'b' && digit_value(at[2]) < 2) base = 2;
  if (base != 10) at += 2;
  const char *end = past_digits(at, MAX_OF(base, 10));
  if (base != 2 && (*end == '.' || (*end | 0x20) == (base == 16 ? 'p' : 'e')))
    return read_float(compilation, token, at, base);
  if (base == 10 && *at == '0') base = 8;
  NumberLiteral number = {.is_decimal = base == 10};
  bool overflows = false;
  for (; at < end; at++) {
    if (*at == '\'') continue;
    if (digit_value(*at) >= base) {
      diag_error(compilation, token.loc, "invalid digit '%c' in %s literal", *at,
                 base == 8 ? "octal" : "binary");
      return number;
    }
    overflows |= __builtin_mul_overflow(number.integer, base, &number.integer);
    overflows |= __builtin_add_overflow(number.integer, digit_value(*at), &number.integer);
  }
  read_suffix(compilation, token, &number, end);
  if (overflows && !number.user_suffix)
    diag_error(compilation, token.loc, "integer literal is too large for any integer type");
  return number;
}

// A character or string token, taken apart.
typedef struct Quoted {
  Encoding encoding;
  bool is_raw;
  const char *body, *end, *suffix;
} Quoted;

static Quoted split_quoted(const char *text) {
  Quoted quoted = {0};
  if (text[0] == 'u') quoted.encoding = text[1] == '8' ? ENCODING_UTF8 : ENCODING_UTF16;
  if (text[0] == 'U') quoted.encoding = ENCODING_UTF32;
  if (text[0] == 'L') quoted.encoding = ENCODING_WIDE;
  const char *open = text + strcspn(text, "\"'"), *close = strrchr(text, *open);
  quoted.is_raw = open > text && open[-1] == 'R';
  size_t fence = quoted.is_raw ? strcspn(open + 1, "(") + 1 : 0;
  quoted.body = open + 1 + fence;
  quoted.end = close - fence;
  quoted.suffix = close + 1;
  return quoted;
}

static unsigned unit_size_of(Encoding encoding) {
  return encoding <= ENCODING_UTF8 ? 1 : encoding == ENCODING_UTF16 ? 2 : 4;
}

static void put_unit(Text *out, unsigned unit_size, uint32_t unit) {
  for (unsigned i = 0; i < unit_size; i++) text_char(out, (char)(unit >> 8 * i));
}

static void put_code_point(Text *out, unsigned unit_size, uint32_t point) {
  if (unit_size == 1 && point >= 0x80) {
    unsigned following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    put_unit(out, 1, 0xff80U >> following | point >> 6 * following);
    while (following--) put_unit(out, 1, 0x80 | (point >> 6 * following & 0x3f));
  } else if (unit_size == 2 && point >= 0x10000) {
    put_unit(out, 2, 0xd800 + ((point - 0x10000) >> 10));
    put_unit(out, 2, 0xdc00 + (point & 0x3ff));
  } else {
    put_unit(out, unit_size, point);
  }
}

static uint32_t read_code_point(const char **at) {
  uint32_t point = (unsigned char)*(*at)++;
  if (point < 0xc0) return point;
  unsigned following = point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
  point &= 0x3fU >> following;
  while (following-- && (**at & 0xc0) == 0x80) point = point << 6 | (*(*at)++ & 0x3f);
  return point;
}

// Decodes the escape sequence after a backslash, and returns its end.
static const char *put_escape(Compilation *compilation, Loc loc, const char *at, unsigned unit_size,
                              Text *out) {
  static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
  char letter = *at;
  bool is_universal = (letter | 0x20) == 'u', is_octal = digit_value(letter) < 8;
  if (!is_universal && !is_octal && letter != 'x') {
    const char *found = strchr(letters, letter);
    if (!found) diag_warning(compilation, loc, "unknown escape sequence '\\%c'", letter);
    put_unit(out, unit_size, (unsigned char)(found ? meanings[found - letters] : letter));
    return at + 1;
  }
  unsigned base = is_octal ? 8 : 16, count = 0;
  unsigned most = is_octal ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : UINT32_MAX;
  uint64_t value = 0;
  for (at += !is_octal; count < most && digit_value(*at) < base; count++, at++)
    value = MIN_OF(value * base + digit_value(*at), UINT64_C(1) << 32);
  if (!count || (is_universal && (count < most || value > 0x10ffff || value >> 11 == 0x1b)))
    diag_error(compilation, loc, "invalid '\\%c' escape sequence", letter);
  else if (!is_universal && value > low_bits(8 * unit_size))
    diag_warning(compilation, loc, "escape sequence is out of range");
  (is_universal ? put_code_point : put_unit)(out, unit_size, (uint32_t)value);
  return at;
}

static void put_body(Compilation *compilation, Loc loc, Quoted quoted, unsigned unit_size,
                     Text *out) {
  for (const char *at = quoted.body; at < quoted.end;) {
    if (*at == '\\' && !quoted.is_raw)
      at = put_escape(compilation, loc, at + 1, unit_size, out);
    else if (at[0] == '\r' && at[1] == '\n')
      at++;
    else if (unit_size == 1)
      text_char(out, *at++);
    else
      put_code_point(out, unit_size, read_code_point(&at));
  }
}

CharacterLiteral literal_character(Compilation *compilation, Token token) {
  Quoted quoted = split_quoted(atom_text(compilation, token.atom));
  CharacterLiteral literal = {quoted.encoding, .user_suffix = atom_of(compilation, quoted.suffix)};
  unsigned unit_size = unit_size_of(quoted.encoding);
  Text units = {.arena = &compilation->arena};
  put_body(compilation, token.loc, quoted, unit_size, &units);
  literal.is_multiple = units.length > unit_size;
  if (!units.length || (literal.is_multiple && quoted.encoding != ENCODING_PLAIN)) {
    diag_error(compilation, token.loc, "a character literal must hold one character");
    return literal;
  }
  uint32_t value = 0;
  for (uint32_t i = 0; i < units.length; i++)
    value = value << 8 | (unsigned char)units.data[unit_size == 1 ? i : units.length - 1 - i];
  literal.value = value;
  if (literal.is_multiple || quoted.encoding == ENCODING_WIDE)
    literal.value = sign_extend(value, 32);
  else if (quoted.encoding == ENCODING_PLAIN)
    literal.value = (int64_t)(char)value; // signed or not, as the host's is
  return literal;
}

StringLiteral literal_string(Compilation *compilation, const Token *tokens, uint32_t count) {
  StringLiteral literal = {0};
  for (uint32_t i = 0; i < count; i++) {
    Quoted quoted = split_quoted(atom_text(compilation, tokens[i].atom));
    if (literal.encoding && quoted.encoding && literal.encoding != quoted.encoding)
      diag_error(compilation, tokens[i].loc, "cannot join string literals of different encodings");
    if (quoted.encoding) literal.encoding = quoted.encoding;
    if (*quoted.suffix) literal.user_suffix = atom_of(compilation, quoted.suffix);
  }
  literal.unit_size = unit_size_of(literal.encoding);
  Text units = {.arena = &compilation->arena};
  for (uint32_t i = 0; i < count; i++)
    put_body(compilation, tokens[i].loc, split_quoted(atom_text(compilation, tokens[i].atom)),
             literal.unit_size, &units);
  literal.length = units.length / literal.unit_size;
  put_unit(&units, literal.unit_size, 0);
  literal.data = units.data;
  return literal;
}
