// Recording and rendering of diagnostics.
#include "base/compilation.h"

enum { ERROR_LIMIT = 20 };

static void record(Compilation *compilation, Severity severity, Loc loc, const char *message) {
  VEC_PUSH(&compilation->arena, compilation->diagnostics.list, {severity, loc, message});
  compilation->diagnostics.error_count += severity == SEVERITY_ERROR;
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
