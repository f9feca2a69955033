// Source text and locations. Every file takes a range of one 32-bit space, so a location is a
// single number, and lines are only counted when someone asks for one. Each expansion of a macro
// takes a range too, in the upper half, which mirrors the text of the macro's body.
#pragma once
#include "base/atom.h"

typedef uint32_t Loc; // 0 is "nowhere"

#define LOC_FIRST_EXPANDED UINT32_C(0x80000000)

// The effect of a #line: from the physical line `from_line` (counted from 0), lines are renamed.
typedef struct LineMark {
  uint32_t from_line, line;
  const char *path;
} LineMark;

typedef struct SourceFile {
  const char *path;
  const char *text; // followed by a zero byte
  uint32_t size;
  Loc first; // the location of text[0]
  Loc included_from;
  VEC(uint32_t) line_starts;
  VEC(LineMark) marks;
} SourceFile;

typedef struct Expansion {
  Loc first;   // stands for `spelled`, and so on through the body
  Loc spelled; // the start of the macro's body
  Loc site;    // the macro's name, where it was used
  Atom macro;
} Expansion;

typedef struct Sources {
  VEC(SourceFile *) files;
  VEC(Expansion) expansions;
  Loc used, expanded;
} Sources;

typedef struct SourcePosition {
  const char *path; // null for nowhere
  uint32_t line, column;
  const char *line_text;
  uint32_t line_length;
} SourcePosition;

// Neither string is copied, and text[size] must be zero.
SourceFile *source_add(Compilation *compilation, const char *path, const char *text, size_t size);

// Turns each CR that stands alone into LF, as the host compiler does, and returns the file.
SourceFile *source_as_text(Compilation *compilation, SourceFile *file);

// A location inside a macro's body counts as the place where the outermost macro was used.
SourcePosition source_position(Compilation *compilation, Loc loc);
Loc source_outermost(const Compilation *compilation, Loc loc);
SourceFile *source_file(const Compilation *compilation, Loc loc);

// How the paths of the files that are built into the compiler begin.
#define BUILT_IN_ROOT "<heddle>/"
bool source_is_built_in(const Compilation *compilation, Loc loc);

// Gives the line after the one that holds `loc` this number, and this path unless that is null.
void source_mark_line(Compilation *compilation, Loc loc, uint32_t line, const char *path);

// Records one use of a macro whose body covers `size` bytes, and returns what to add to the
// locations of the body's tokens.
Loc source_expand(Compilation *compilation, Atom macro, Loc site, Loc spelled, uint32_t size);

// Null unless the location is inside a macro's body.
const Expansion *source_expansion(const Compilation *compilation, Loc loc);

// The length of the UTF-8 byte order mark that the text begins with: 3 or 0.
static inline unsigned source_mark_length(const char *text) {
  return strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
}
