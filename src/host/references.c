// Finds where `texture<...>` and `surface<...>` mean the references of CUDA 11 and earlier. Later
// programs use these words for their own things, so the headers do not claim them.
#include "host/references.h"

// Whether it is followed by what only a type can be: plain arguments, and then a declarator.
static bool is_used_as_type(const Reader *reader, At at) {
  if (reader_kind(reader, at + 1) != TOKEN_LESS) return false;
  TokenKind before = reader_kind(reader, at - 1);
  if (before == TOKEN_SCOPE || before == TOKEN_DOT || before == TOKEN_ARROW) return false;
  At end = reader_past_angles(reader, at + 1);
  if (end == NOWHERE) return false;
  for (At inside = at + 2; inside < end; inside++) {
    TokenKind kind = reader_kind(reader, inside);
    if (kind == TOKEN_AMP_AMP || kind == TOKEN_PIPE_PIPE || kind == TOKEN_QUESTION) return false;
  }
  TokenKind after = reader_kind(reader, end);
  return after == TOKEN_IDENTIFIER || after == TOKEN_AMP || after == TOKEN_STAR;
}

static bool declares_variable(const Reader *reader, At at) {
  At name = reader_past_angles(reader, at + 1);
  while (reader_kind(reader, at - 1) == TOKEN_STATIC || reader_kind(reader, at - 1) == TOKEN_EXTERN)
    at--;
  TokenKind before = reader_kind(reader, at - 1);
  return reader_kind(reader, name) == TOKEN_IDENTIFIER &&
         (before == TOKEN_SEMICOLON || before == TOKEN_LBRACE || before == TOKEN_RBRACE);
}

// Whether the program has a template of this name. Heddle's derive from a class of their own.
static bool is_own_declaration(const Reader *reader, At at, Atom base) {
  TokenKind before = reader_kind(reader, at - 1);
  return (before == TOKEN_STRUCT || before == TOKEN_CLASS || before == TOKEN_USING) &&
         reader_kind(reader, at - 2) == TOKEN_GREATER &&
         (reader_kind(reader, at + 1) != TOKEN_COLON || reader->tokens[at + 2].atom != base);
}

bool host_qualify_references(Reader *reader, bool for_host, Tokens *tokens) {
  static const char *const names[][2] = {{"texture", "textureReference"},
                                         {"surface", "surfaceReference"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    Atom name = atom_of(reader->compilation, names[i][0]);
    Atom base = atom_of(reader->compilation, names[i][1]);
    for (At at = 0; at < reader->count; at++) {
      if (reader->tokens[at].atom != name) continue;
      if (is_own_declaration(reader, at, base)) break;
      if (!is_used_as_type(reader, at)) continue;
      reader_write(reader, reader_replace(reader, at, at), "%s __heddle_references::",
                   !for_host && declares_variable(reader, at) ? "__constant__" : "");
    }
  }
  if (reader->edits.count) *tokens = reader_apply(reader);
  return reader->edits.count;
}
