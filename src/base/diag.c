// Recording and rendering of diagnostics.
#include "base/bits.h"
#include "base/compilation.h"

enum { ERROR_LIMIT = 20, MACRO_TRACE_LIMIT = 6, SHOWN_LINE_LIMIT = 240 };

static void record(Compilation *compilation, Severity severity, Loc loc, const char *message) {
  VEC_PUSH(&compilation->arena, compilation->diagnostics.list, {severity, loc, message});
  compilation->diagnostics.error_count += severity == SEVERITY_ERROR;
}

// Notes the macros that led to `loc`, outermost first. A long chain loses its outer part.
static void trace_macros(Compilation *compilation, Loc loc, unsigned depth) {
  const Expansion *expansion = source_expansion(compilation, loc);
  if (!expansion || depth == MACRO_TRACE_LIMIT) return;
  trace_macros(compilation, expansion->site, depth + 1);
  record(compilation, SEVERITY_NOTE, expansion->spelled + (loc - expansion->first),
         arena_format(&compilation->arena, "expanded from macro '%s'",
                      atom_text(compilation, expansion->macro)));
}

void diag_vreport(Compilation *compilation, Severity severity, Loc loc, const char *format,
                  va_list args) {
  if (severity == SEVERITY_ERROR && compilation->diagnostics.error_count == ERROR_LIMIT) {
    record(compilation, SEVERITY_ERROR, loc, "too many errors; stopping here");
    compilation_abandon(compilation);
  }
  Text message = {.arena = &compilation->arena};
  text_vformat(&message, format, args);
  record(compilation, severity, loc, text_string(&message));
  if (severity != SEVERITY_NOTE) trace_macros(compilation, loc, 0);
}

#define REPORT(severity)                                                                           \
  va_list args;                                                                                    \
  va_start(args, format);                                                                          \
  diag_vreport(compilation, severity, loc, format, args);                                          \
  va_end(args)

void diag_error(Compilation *compilation, Loc loc, const char *format, ...) {
  REPORT(SEVERITY_ERROR);
}

void diag_warning(Compilation *compilation, Loc loc, const char *format, ...) {
  REPORT(SEVERITY_WARNING);
}

void diag_note(Compilation *compilation, Loc loc, const char *format, ...) {
  REPORT(SEVERITY_NOTE);
}

void diag_fatal(Compilation *compilation, Loc loc, const char *format, ...) {
  REPORT(SEVERITY_ERROR);
  compilation_abandon(compilation);
}

static void render_caret(Text *out, SourcePosition position) {
  if (position.line_length > SHOWN_LINE_LIMIT) { // show only the part around the caret
    uint32_t dropped =
        position.column > SHOWN_LINE_LIMIT / 2 ? position.column - SHOWN_LINE_LIMIT / 2 : 0;
    position.line_text += dropped;
    position.column -= dropped;
    position.line_length = MIN_OF(position.line_length - dropped, SHOWN_LINE_LIMIT);
  }
  text_append(out, position.line_text, position.line_length);
  text_char(out, '\n');
  for (uint32_t i = 0; i + 1 < position.column; i++) {
    char c = position.line_text[i];
    bool continues_character = (c & 0xc0) == 0x80;
    if (!continues_character) text_char(out, c == '\t' ? '\t' : ' ');
  }
  text_put(out, "^\n");
}

void diag_render(Compilation *compilation, Text *out) {
  static const char *const names[] = {"note", "warning", "error"};
  VEC_EACH (diagnostic, compilation->diagnostics.list) {
    SourcePosition position = source_position(compilation, diagnostic->loc);
    if (position.path)
      text_format(out, "%s:%u:%u", position.path, position.line, position.column);
    else
      text_put(out, "heddle");
    text_format(out, ": %s: %s\n", names[diagnostic->severity], diagnostic->message);
    if (position.path) render_caret(out, position);
  }
}
