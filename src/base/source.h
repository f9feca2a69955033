// Source text and locations. Every file takes a range of one 32-bit space, so a location is a
// single number, and lines are only counted when someone asks for one.
#pragma once
#include "base/arena.h"

typedef struct Compilation Compilation;

typedef uint32_t Loc; // 0 is "nowhere"

typedef struct SourceFile {
  const char *path;
  const char *text; // followed by a zero byte
  uint32_t size;
  Loc first; // the location of text[0]
  Loc included_from;
  VEC(uint32_t) line_starts;
} SourceFile;

typedef struct Sources {
  VEC(SourceFile *) files;
  Loc used;
} Sources;

typedef struct SourcePosition {
  const char *path; // null for nowhere
  uint32_t line, column;
  const char *line_text;
  uint32_t line_length;
} SourcePosition;

// Neither string is copied, and text[size] must be zero.
SourceFile *source_add(Compilation *compilation, const char *path, const char *text, size_t size);
SourcePosition source_position(Compilation *compilation, Loc loc);
