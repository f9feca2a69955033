// Prints tokens as source text that lexes to the same tokens, on the same lines: the -E output.
#include "lex/internal.h"
#include "lex/scan.h"

enum { BLANK_LINE_LIMIT = 8 };

typedef struct Printer {
  Compilation *compilation;
  Text *out;
  bool line_markers, line_is_empty;
  const char *path;
  uint32_t line;
  Text joined;
} Printer;

static void end_line(Printer *printer) {
  text_char(printer->out, '\n');
  printer->line++;
  printer->line_is_empty = true;
}

static void move_to(Printer *printer, Loc loc) {
  SourcePosition position = source_position(printer->compilation, loc);
  if (!printer->line_is_empty) end_line(printer);
  if (printer->line_markers) {
    if (position.path == printer->path && position.line - printer->line <= BLANK_LINE_LIMIT) {
      while (printer->line < position.line) end_line(printer);
    } else {
      text_format(printer->out, "# %u ", position.line);
      text_quoted(printer->out, position.path, strlen(position.path));
      text_char(printer->out, '\n');
    }
  }
  printer->path = position.path;
  printer->line = position.line;
  size_t indent = strspn(position.line_text, " \t");
  text_append(printer->out, position.line_text, indent);
}

bool pp_would_merge(Compilation *compilation, Text *scratch, Token left, Token right) {
  if (left.flags & TOKEN_GLUED) return false;
  if (left.kind == TOKEN_SLASH || (left.kind == TOKEN_DOT && right.kind == TOKEN_DOT)) return true;
  scratch->length = 0;
  text_put(scratch, atom_text(compilation, left.atom));
  uint32_t left_length = scratch->length;
  text_put(scratch, atom_text(compilation, right.atom));
  const char *text = text_string(scratch);
  return lexer_scan(text, true).end > text + left_length;
}

void preprocess_print(Compilation *compilation, const Tokens *tokens, bool line_markers,
                      Text *out) {
  Printer printer = {compilation, out, line_markers, true, .joined = {&compilation->arena}};
  for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
    if (printer.line_is_empty || token->flags & TOKEN_STARTS_LINE || token->kind == TOKEN_PRAGMA)
      move_to(&printer, token->loc);
    else if (token->flags & TOKEN_AFTER_SPACE ||
             pp_would_merge(compilation, &printer.joined, token[-1], *token))
      text_char(out, ' ');
    const char *spelling = atom_text(compilation, token->atom);
    text_put(out, spelling);
    for (const char *at = spelling; (at = strchr(at, '\n')); at++) printer.line++;
    printer.line_is_empty = false;
    if (token->kind == TOKEN_PRAGMA) end_line(&printer);
  }
  if (!printer.line_is_empty) end_line(&printer);
}
