// What lies between and around tokens: blanks, comments, line splices and raw strings.
#include "lex/lexer.h"

#include "lex/scan.h"

enum { RAW_DELIMITER_LIMIT = 16 };

static const uint8_t fixed_kinds[ATOM_FIXED_COUNT] = {
    TOKEN_END,
#define SPELLING(name, spelling) TOKEN_##name,
#define ALIAS(name, spelling, kind) TOKEN_##kind,
#define NAME(name, spelling) TOKEN_IDENTIFIER,
#include "base/spellings.def"
};

const char *token_kind_name(TokenKind kind) {
  switch (kind) {
  case TOKEN_END: return "end of file";
  case TOKEN_IDENTIFIER: return "identifier";
  case TOKEN_NUMBER: return "number";
  case TOKEN_CHARACTER: return "character literal";
  case TOKEN_STRING: return "string literal";
  case TOKEN_PRAGMA_UNROLL: return "#pragma unroll";
  case TOKEN_PRAGMA: return "#pragma";
  default: return kind < TOKEN_IDENTIFIER ? atom_text(NULL, kind) : "stray character";
  }
}

TokenKind lexer_word_kind(Atom word, bool cxx20) {
  if (word >= ATOM_FIXED_COUNT || (word >= ATOM_CHAR8_T && word <= ATOM_REQUIRES && !cxx20))
    return TOKEN_IDENTIFIER;
  return fixed_kinds[word];
}

Lexer lexer_start(Compilation *compilation, const SourceFile *file, bool cxx20) {
  atom_prepare(compilation);
  return (Lexer){.compilation = compilation,
                 .text = file->text,
                 .cursor = file->text + source_mark_length(file->text),
                 .end = file->text + file->size,
                 .first = file->first,
                 .pending_flags = TOKEN_STARTS_LINE,
                 .cxx20 = cxx20};
}

static Loc loc_at(const Lexer *lexer, const char *at) {
  return lexer->first + (uint32_t)(at - lexer->text);
}

// As in GCC, blanks may stand between the backslash and the end of the line.
static const char *past_splices(const char *at) {
  while (*at == '\\') {
    const char *next = at + 1 + strspn(at + 1, " \t\r");
    if (*next != '\n') break;
    at = next + 1;
  }
  return at;
}

static const char *past_block_comment(const Lexer *lexer, const char *start, const char *body) {
  for (const char *at = body; (at = memchr(at, '*', (size_t)(lexer->end - at)));) {
    at = past_splices(at + 1);
    if (*at == '/') return at + 1;
  }
  diag_fatal(lexer->compilation, loc_at(lexer, start), "unterminated comment");
}

static const char *end_of_line_comment(const Lexer *lexer, const char *at) {
  for (; (at = memchr(at, '\n', (size_t)(lexer->end - at))); at++) {
    const char *last = at - 1;
    while (*last == '\r' || *last == ' ' || *last == '\t') last--;
    if (*last != '\\') return at;
  }
  return lexer->end;
}

// Moves to the next token, and returns false if the file or the directive ends first.
static inline bool skip_blanks(Lexer *lexer) {
  const char *at = lexer->cursor;
  for (unsigned flags = lexer->pending_flags;; flags |= TOKEN_AFTER_SPACE) {
    while (*at == '\\' && past_splices(at) != at) at = past_splices(at);
    char c = *at;
    if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
      do at++;
      while (*at == ' ');
    } else if (c == '\n' && !lexer->in_directive) {
      do at++; // packed headers are mostly empty lines
      while (*at == '\n');
      flags |= TOKEN_STARTS_LINE;
    } else if (c == '/' && *past_splices(at + 1) == '/') {
      at = end_of_line_comment(lexer, past_splices(at + 1));
    } else if (c == '/' && *past_splices(at + 1) == '*') {
      at = past_block_comment(lexer, at, past_splices(at + 1) + 1);
    } else {
      lexer->cursor = at;
      lexer->pending_flags = (uint8_t)flags;
      return c != '\n' && at != lexer->end;
    }
  }
}

static const char *past_raw_string(const Lexer *lexer, const char *delimiter) {
  size_t length = strcspn(delimiter, " ()\\\t\v\f\r\n");
  if (delimiter[length] != '(' || length > RAW_DELIMITER_LIMIT)
    diag_fatal(lexer->compilation, loc_at(lexer, delimiter), "invalid raw string delimiter");
  for (const char *at = delimiter + length; (at = memchr(at, ')', (size_t)(lexer->end - at)));) {
    if (strncmp(++at, delimiter, length) != 0 || at[length] != '"') continue;
    at += length + 1;
    return *at == '_' ? lexer_scan(at, false).end : at;
  }
  diag_fatal(lexer->compilation, loc_at(lexer, lexer->cursor), "unterminated raw string");
}

// Scans again a token that a splice may interrupt, from a copy without splices, and interns it.
static Scanned scan_spliced(const Lexer *lexer) {
  Arena scratch = compilation_scratch(lexer->compilation);
  Text copy = {.arena = &scratch};
  bool quoted = false;
  for (const char *at = lexer->cursor; *at && *at != '\n'; at = past_splices(at + 1)) {
    quoted |= *at == '"' || *at == '\'';
    if (!quoted && copy.length && (*at == ' ' || *at == '\t' || *at == ',')) break;
    text_char(&copy, *at);
  }
  Scanned scanned = lexer_scan(text_string(&copy), lexer->cxx20);
  uint32_t length = copy.length = (uint32_t)(scanned.end - copy.data);
  scanned.end = lexer->cursor + 1;
  while (--length) scanned.end = past_splices(scanned.end) + 1;
  if (scanned.opens_raw_string) {
    const char *body = scanned.end;
    scanned.end = past_raw_string(lexer, body);
    text_append(&copy, body, (size_t)(scanned.end - body));
  }
  scanned.atom = atom_intern(lexer->compilation, copy.data, copy.length);
  arena_clear(&scratch);
  return scanned;
}

static inline Scanned scan_token(const Lexer *lexer) {
  if (!*lexer->cursor)
    diag_fatal(lexer->compilation, loc_at(lexer, lexer->cursor),
               "the file holds a zero byte; source must be UTF-8 text");
  Scanned scanned = lexer_scan(lexer->cursor, lexer->cxx20);
  if (scanned.opens_raw_string)
    scanned.end = past_raw_string(lexer, scanned.end);
  else if (*scanned.end == '\\' || scanned.kind == TOKEN_STRAY ||
           (scanned.kind == TOKEN_DOT && *scanned.end == '.'))
    return scan_spliced(lexer);
  return scanned;
}

Token lexer_next(Lexer *lexer) {
  if (!skip_blanks(lexer)) return (Token){.kind = TOKEN_END, .loc = loc_at(lexer, lexer->cursor)};
  const char *start = lexer->cursor;
  Scanned scanned = scan_token(lexer);
  Token token = {scanned.kind, lexer->pending_flags, 0, scanned.atom, loc_at(lexer, start)};
  lexer->cursor = scanned.end;
  lexer->pending_flags = 0;
  if (!token.atom)
    token.atom = atom_intern(lexer->compilation, start, (size_t)(scanned.end - start));
  if (token.kind == TOKEN_IDENTIFIER) token.kind = lexer_word_kind(token.atom, lexer->cxx20);
  return token;
}

void lexer_skip_line(Lexer *lexer) {
  const char *special = lexer->cursor + strcspn(lexer->cursor, "\n\\/\"");
  if (*special == '\n') {
    lexer->cursor = special;
    return;
  }
  bool was_in_directive = lexer->in_directive;
  lexer->in_directive = true;
  while (skip_blanks(lexer)) lexer->cursor = scan_token(lexer).end;
  lexer->in_directive = was_in_directive;
}

bool lexer_skip_to_directive(Lexer *lexer) {
  lexer->in_directive = false;
  for (; skip_blanks(lexer); lexer_skip_line(lexer)) {
    bool starts_line = lexer->pending_flags & TOKEN_STARTS_LINE;
    lexer->pending_flags = 0;
    if (starts_line && (*lexer->cursor == '#' || *lexer->cursor == '%') &&
        lexer_next(lexer).kind == TOKEN_HASH)
      return true;
  }
  return false;
}

Atom lexer_header_name(Lexer *lexer) {
  if (!skip_blanks(lexer)) return 0;
  const char *start = lexer->cursor;
  if (*start != '<' && *start != '"') return 0;
  const char *close = start + 1 + strcspn(start + 1, *start == '<' ? ">\n" : "\"\n");
  if (!*close || *close == '\n') return 0;
  lexer->cursor = close + 1;
  return atom_intern(lexer->compilation, start, (size_t)(lexer->cursor - start));
}
