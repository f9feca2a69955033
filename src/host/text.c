// Reads and prints the host compiler's preprocessed text. Nine tenths of it are standard headers,
// which hold no CUDA and so are passed on unread.
#include "host/text.h"

#include <stdlib.h>

#include "lex/lexer.h"
#include "lex/preprocess.h"

#define C_HEADERS "/usr/include/"

// `# 7 "path" 1 3`
typedef struct Marker {
  uint32_t line;
  const char *path; // null if the directive is no marker
  size_t path_length;
  int depth_change; // 1 on entering a file, and -1 on returning to one
  bool is_system;
} Marker;

typedef struct TextReader {
  Compilation *compilation;
  HostText text;
  Lexer lexer;
  const char *toolkit_folder;
  bool in_toolkit;
} TextReader;

static bool begins(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static Marker read_marker(const char *hash, const char *end) {
  char *after_number;
  Marker marker = {(uint32_t)strtoul(hash + 1, &after_number, 10)};
  if (after_number == hash + 1 || after_number + 2 >= end) return marker;
  const char *path = after_number + 2, *quote = memrchr(path, '"', (size_t)(end - path));
  if (!quote) return marker;
  marker.path = path;
  marker.path_length = (size_t)(quote - path);
  marker.depth_change = begins(quote, "\" 1") - begins(quote, "\" 2");
  marker.is_system = memchr(quote, '3', (size_t)(end - quote));
  return marker;
}

// The line end before the marker that leaves the file in which `at` is, or null.
static const char *end_of_file(const char *at) {
  for (int depth = 1; (at = strstr(at, "\n# ")); at++)
    if (!(depth += read_marker(at + 1, strchrnul(at + 1, '\n')).depth_change)) return at;
  return NULL;
}

// Other libraries have headers with standard names, and those may use the toolkit.
static bool is_standard_header(const char *path) {
  const char *name = preprocess_base_name(path);
  return preprocess_is_known_header(name) &&
         (strstr(path, "/c++/") || (begins(path, C_HEADERS) && name == path + strlen(C_HEADERS)));
}

// A program's macro can put CUDA into any header.
static bool holds_cuda(const char *text, size_t size) {
  static const char *const marks[] = {"__global__", "__device__",   "__host__",
                                      "__shared__", "__constant__", "__managed__"};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (memmem(text, size, marks[i], strlen(marks[i]))) return true;
  return false;
}

static void note_toolkit(TextReader *reader, const char *path) {
  Arena *arena = &reader->compilation->arena;
  const char *name = preprocess_base_name(path);
  if (!reader->toolkit_folder && name != path && !strcmp(name, "cuda_runtime.h"))
    reader->toolkit_folder = arena_string(arena, path, (size_t)(name - path));
  bool in_toolkit = reader->toolkit_folder && begins(path, reader->toolkit_folder);
  if (in_toolkit == reader->in_toolkit) return;
  reader->in_toolkit = in_toolkit;
  At here = reader->text.tokens.count;
  if (in_toolkit) VEC_PUSH(arena, reader->text.toolkit, {here});
  VEC_LAST(reader->text.toolkit).end = here;
}

static Directive read_directive(TextReader *reader, Token hash) {
  Compilation *compilation = reader->compilation;
  Lexer *lexer = &reader->lexer;
  const char *text = lexer->cursor - 1, *end = strchrnul(text, '\n');
  Directive directive = {(uint32_t)(text - lexer->text)};
  Marker marker = read_marker(text, end);
  if (marker.path) {
    const char *path = arena_string(&compilation->arena, marker.path, marker.path_length);
    source_mark_line(compilation, hash.loc, marker.line, path);
    note_toolkit(reader, path);
    bool is_standard = marker.depth_change > 0 && marker.is_system && is_standard_header(path);
    const char *file_end = is_standard ? end_of_file(end) : NULL;
    if (file_end && !holds_cuda(end, (size_t)(file_end - end))) end = file_end;
  } else if (begins(text, "#pragma unroll") || begins(text, "#pragma nounroll") ||
             begins(text, "#pragma nv_") || begins(text, "#pragma hd_warning")) {
    directive.keep = KEEP_NEVER;
  } else {
    const char *line = arena_string(&compilation->arena, text, (size_t)(end - text));
    if (!strstr(line, " diagnostic ") && !strstr(line, " visibility "))
      directive.keep = KEEP_WITH_CODE;
  }
  directive.length = (uint32_t)(end - text);
  lexer->cursor = end;
  return directive;
}

HostText host_read_text(Compilation *compilation, const SourceFile *file, bool cxx20) {
  TextReader reader = {compilation, {file}, lexer_start(compilation, file, cxx20)};
  VEC_RESERVE(&compilation->arena, reader.text.tokens, file->size / 4 + 1);
  for (;;) {
    Token token = lexer_next(&reader.lexer);
    if (token.kind == TOKEN_HASH && token.flags & TOKEN_STARTS_LINE)
      VEC_PUSH(&compilation->arena, reader.text.directives, read_directive(&reader, token));
    else
      reader_push_token(&compilation->arena, &reader.text.tokens, token);
    if (token.kind == TOKEN_END) return reader.text;
  }
}

typedef struct Printer {
  const char *text;
  uint32_t offset; // how much of the text has been passed
  const Directive *directive, *directives_end;
  Text *out;
} Printer;

// Prints the lines and directives up to `end`, with blanks where tokens have been removed.
static void print_gap(Printer *printer, uint32_t end) {
  uint32_t blanks = 0;
  bool removed = false;
  while (printer->offset < end) {
    const Directive *directive = printer->directive;
    if (directive != printer->directives_end && directive->offset == printer->offset) {
      Text *out = printer->out;
      if (directive->keep == KEEP_ALWAYS || (directive->keep == KEEP_WITH_CODE && !removed))
        text_append(out, printer->text + directive->offset, directive->length);
      printer->offset += directive->length;
      printer->directive++;
      continue;
    }
    char c = printer->text[printer->offset++];
    removed |= c != ' ' && c != '\n';
    blanks = c == '\n' ? 0 : blanks + 1;
    if (c == '\n') text_char(printer->out, c);
  }
  memset(text_extend(printer->out, blanks), ' ', blanks);
}

void host_print_text(Compilation *compilation, const HostText *text, const Tokens *tokens,
                     Text *out) {
  const SourceFile *file = text->file;
  const Directive *directives = text->directives.items;
  Printer printer = {file->text, 0, directives, directives + text->directives.count, out};
  VEC_EACH (token, *tokens) {
    bool added = token->flags & HOST_TOKEN_ADDED;
    uint32_t length = atom_length(compilation, token->atom), offset = token->loc - file->first;
    if (!added || token->flags & HOST_TOKEN_ANCHORED) print_gap(&printer, offset);
    if (!added) {
      printer.offset = offset + length;
    } else if (token == tokens->items || !(token[-1].flags & TOKEN_GLUED)) {
      text_char(out, ' ');
    }
    text_append(out, atom_text(compilation, token->atom), length);
    if (added && !(token->flags & TOKEN_GLUED) && !(token[1].flags & HOST_TOKEN_ADDED))
      text_char(out, ' ');
  }
}
