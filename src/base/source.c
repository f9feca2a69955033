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

SourceFile *source_as_text(Compilation *compilation, SourceFile *file) {
  const char *text = file->text, *end = text + file->size;
  char *copy = NULL;
  for (const char *at = text; (at = memchr(at, '\r', (size_t)(end - at))); at++) {
    if (at[1] == '\n') continue;
    if (!copy) file->text = copy = arena_copy(&compilation->arena, text, file->size + 1);
    copy[at - text] = '\n';
  }
  return file;
}

// Sets `found` to the index of the last of `count` ascending keys that is at most `limit`, or 0.
#define FIND_LAST_AT_MOST(found, count, key_at_middle, limit)                                      \
  uint32_t found = 0;                                                                              \
  for (uint32_t high = count; high - found > 1;) {                                                 \
    uint32_t middle = (found + high) / 2;                                                          \
    if ((key_at_middle) <= (limit))                                                                \
      found = middle;                                                                              \
    else                                                                                           \
      high = middle;                                                                               \
  }

Loc source_expand(Compilation *compilation, Atom macro, Loc site, Loc spelled, uint32_t size) {
  Sources *sources = &compilation->sources;
  if (size >= INT32_MAX - sources->expanded)
    diag_fatal(compilation, site, "macros expand to more than the limit of 2 GiB of text");
  Loc first = LOC_FIRST_EXPANDED + sources->expanded;
  sources->expanded += size;
  VEC_PUSH(&compilation->arena, sources->expansions, {first, spelled, site, macro});
  return first - spelled;
}

const Expansion *source_expansion(const Compilation *compilation, Loc loc) {
  if (loc < LOC_FIRST_EXPANDED) return NULL;
  const Expansion *expansions = compilation->sources.expansions.items;
  FIND_LAST_AT_MOST(index, compilation->sources.expansions.count, expansions[middle].first, loc)
  return &expansions[index];
}

Loc source_outermost(const Compilation *compilation, Loc loc) {
  while (loc >= LOC_FIRST_EXPANDED) loc = source_expansion(compilation, loc)->site;
  return loc;
}

SourceFile *source_file(const Compilation *compilation, Loc loc) {
  loc = source_outermost(compilation, loc);
  if (!loc) return NULL;
  SourceFile **files = compilation->sources.files.items;
  FIND_LAST_AT_MOST(index, compilation->sources.files.count, files[middle]->first, loc)
  return files[index];
}

static uint32_t line_holding(Arena *arena, SourceFile *file, uint32_t offset) {
  if (!file->line_starts.count) {
    VEC_PUSH(arena, file->line_starts, source_mark_length(file->text));
    const char *end = file->text + file->size;
    for (const char *at = file->text; (at = memchr(at, '\n', (size_t)(end - at)));)
      VEC_PUSH(arena, file->line_starts, (uint32_t)(++at - file->text));
  }
  FIND_LAST_AT_MOST(line, file->line_starts.count, file->line_starts.items[middle], offset)
  return line;
}

void source_mark_line(Compilation *compilation, Loc loc, uint32_t line, const char *path) {
  SourceFile *file = source_file(compilation, loc);
  if (!path) path = file->marks.count ? VEC_LAST(file->marks).path : file->path;
  uint32_t next_line = line_holding(&compilation->arena, file, loc - file->first) + 1;
  VEC_PUSH(&compilation->arena, file->marks, {next_line, line, path});
}

SourcePosition source_position(Compilation *compilation, Loc loc) {
  loc = source_outermost(compilation, loc);
  SourceFile *file = source_file(compilation, loc);
  if (!file) return (SourcePosition){0};
  uint32_t offset = loc - file->first, line = line_holding(&compilation->arena, file, offset);
  uint32_t start = file->line_starts.items[line];
  uint32_t end =
      line + 1 < file->line_starts.count ? file->line_starts.items[line + 1] - 1 : file->size;
  if (end > start && file->text[end - 1] == '\r') end--;
  SourcePosition position = {file->path, line + 1, offset > start ? offset - start + 1 : 1,
                             file->text + start, end - start};
  FIND_LAST_AT_MOST(index, file->marks.count, file->marks.items[middle].from_line, line)
  if (file->marks.count && file->marks.items[index].from_line <= line) {
    const LineMark *mark = &file->marks.items[index];
    position.path = mark->path;
    position.line = mark->line + (line - mark->from_line);
  }
  return position;
}

bool source_is_built_in(const Compilation *compilation, Loc loc) {
  const SourceFile *file =
      loc ? source_file(compilation, source_outermost(compilation, loc)) : NULL;
  return file && !strncmp(file->path, BUILT_IN_ROOT, strlen(BUILT_IN_ROOT));
}
