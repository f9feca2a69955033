// The host compiler's preprocessed text as tokens, and those tokens as text again.
#pragma once
#include "host/reader.h"

// Text that makes no tokens: a directive's line, or all of a standard header.
typedef struct Directive {
  uint32_t offset, length;
  enum { KEEP_ALWAYS, KEEP_WITH_CODE, KEEP_NEVER } keep;
} Directive;

typedef struct HostText {
  const SourceFile *file;
  Tokens tokens;
  VEC(Directive) directives;
  VEC(Span) toolkit; // the tokens that come from Heddle's own headers
} HostText;

HostText host_read_text(Compilation *compilation, const SourceFile *file, bool cxx20);

// `tokens` are the text's, edited. Each that is left keeps its line and column.
void host_print_text(Compilation *compilation, const HostText *text, const Tokens *tokens,
                     Text *out);

// prune.c: removes the toolkit's functions that nothing mentions. The reader is of the text's
// tokens.
Tokens host_prune_toolkit(Reader *reader, const HostText *text);
