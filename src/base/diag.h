// Diagnostics, kept as data until a client asks for them.
#pragma once
#include "base/source.h"
#include "base/text.h"

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

// A note belongs to the nearest error or warning before it.
typedef struct Diagnostic {
  Severity severity;
  Loc loc;
  const char *message;
} Diagnostic;

typedef struct Diagnostics {
  VEC(Diagnostic) list;
  uint32_t error_count;
} Diagnostics;

void diag_vreport(Compilation *compilation, Severity severity, Loc loc, const char *format,
                  va_list args);
PRINTF_LIKE(3) void diag_error(Compilation *compilation, Loc loc, const char *format, ...);
PRINTF_LIKE(3) void diag_warning(Compilation *compilation, Loc loc, const char *format, ...);
PRINTF_LIKE(3) void diag_note(Compilation *compilation, Loc loc, const char *format, ...);

// Reports an error and abandons the compile.
PRINTF_LIKE(3)
_Noreturn void diag_fatal(Compilation *compilation, Loc loc, const char *format, ...);

// The library's assertion: always on, and an error for the client instead of an abort.
#define DIAG_REQUIRE(compilation, loc, condition)                                                  \
  ((condition) ? (void)0                                                                           \
               : diag_fatal(compilation, loc, "internal compiler error: %s (%s:%d)", #condition,   \
                            __FILE__, __LINE__))

// Appends every diagnostic as `file:line:col: error: message`, the source line and a caret.
void diag_render(Compilation *compilation, Text *out);
