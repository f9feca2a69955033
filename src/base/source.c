// The table of source files, and the way from a location to a line and column.
#include "base/compilation.h"

SourceFile *source_add(Compilation *compilation, const char *path, const char *text, size_t size) {
  Sources *sources = &compilation->sources;
  if (size >= INT32_MAX - sources->used)
    diag_fatal(compilation, 0, "'%s' takes the source text past the limit of 2 GiB", path);
  SourceFile *file = ARENA_NEW(&compilation->arena, SourceFile);
  *file =
      (SourceFile){.path = path, .text = text, .size = (uint32_t)size, .first = sources->used + 1};
  sources->used += file->size + 1;
  VEC_PUSH(&compilation->arena, sources->files, file);
  return file;
}

static SourceFile *file_holding(const Sources *sources, Loc loc) {
  uint32_t low = 0, high = sources->files.count;
  while (high - low > 1) {
    uint32_t middle = (low + high) / 2;
    if (sources->files.items[middle]->first <= loc)
      low = middle;
    else
      high = middle;
  }
  return sources->files.items[low];
}

static uint32_t line_holding(Arena *arena, SourceFile *file, uint32_t offset) {
  if (!file->line_starts.count) {
    VEC_PUSH(arena, file->line_starts, 0);
    for (uint32_t i = 0; i < file->size; i++)
      if (file->text[i] == '\n') VEC_PUSH(arena, file->line_starts, i + 1);
  }
  uint32_t low = 0, high = file->line_starts.count;
  while (high - low > 1) {
    uint32_t middle = (low + high) / 2;
    if (file->line_starts.items[middle] <= offset)
      low = middle;
    else
      high = middle;
  }
  return low;
}

SourcePosition source_position(Compilation *compilation, Loc loc) {
  if (!loc) return (SourcePosition){0};
  SourceFile *file = file_holding(&compilation->sources, loc);
  uint32_t offset = loc - file->first, line = line_holding(&compilation->arena, file, offset);
  uint32_t start = file->line_starts.items[line];
  const char *text = file->text + start;
  return (SourcePosition){file->path, line + 1, offset - start + 1, text,
                          (uint32_t)strcspn(text, "\r\n")};
}
