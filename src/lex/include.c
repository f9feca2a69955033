// Finding headers, and the stack of open files ([cpp.include]).
#include <stdlib.h>

#include "lex/built_in.h"
#include "lex/internal.h"

// Places are numbered in the order of search: each include path, then the built-in and known
// headers as one, then each system path.
typedef struct Found {
  Header *header; // may be null for a known header
  int known;      // the index of a known system header, or -1
  uint32_t next_place;
} Found;

const char *preprocess_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool pp_is_standard_path(const char *path) {
  return !strncmp(path, STANDARD_ROOT, strlen(STANDARD_ROOT));
}

static int compare_embedded(const void *name, const void *header) {
  return strcmp(name, embedded_text + ((const EmbeddedHeader *)header)->name);
}

// Resolves `.` and `..` by their text, which is right for built-in paths: they have no links.
static const char *resolve_dots(Preprocessor *pp, const char *path) {
  if (!strstr(path, "./")) return path;
  Text out = {.arena = pp->arena};
  for (size_t length; *path; path += length) {
    length = strcspn(path, "/");
    length += path[length] == '/';
    if (!strncmp(path, "../", 3) && out.length) {
      do out.length--;
      while (out.length && out.data[out.length - 1] != '/');
    } else if (strncmp(path, "./", 2) != 0) {
      text_append(&out, path, length);
    }
  }
  return text_string(&out);
}

static void load(Preprocessor *pp, Header *header) {
  const PreprocessOptions *options = pp->options;
  if (header->is_built_in) {
    const EmbeddedHeader *embedded =
        bsearch(header->path + strlen(BUILT_IN_ROOT), embedded_headers, embedded_header_count,
                sizeof *embedded, compare_embedded);
    if (!embedded) return;
    header->contents = (FileContents){embedded_text + embedded->text, embedded->size};
    header->embedded = embedded;
  } else if (!options->read_file ||
             !options->read_file(options->user, header->path, &header->contents)) {
    header->contents.text = NULL;
  }
}

// The file `name` in the first `length` characters of `folder`, or null.
static Header *find_in(Preprocessor *pp, const char *folder, size_t length, const char *name) {
  Text path = {.arena = pp->arena};
  text_append(&path, folder, length);
  if (length && folder[length - 1] != '/') text_char(&path, '/');
  text_put(&path, name);
  bool is_built_in = length && !strncmp(folder, BUILT_IN_ROOT, strlen(BUILT_IN_ROOT));
  Atom key = atom_of(pp->compilation,
                     is_built_in ? resolve_dots(pp, text_string(&path)) : text_string(&path));
  if (is_built_in &&
      strncmp(atom_text(pp->compilation, key), BUILT_IN_ROOT, strlen(BUILT_IN_ROOT)) != 0)
    return NULL; // `..` has led out of the built-in headers
  Header *header = map_get_pointer(&pp->headers, key);
  if (!header) {
    header = ARENA_NEW(pp->arena, Header);
    *header = (Header){atom_text(pp->compilation, key), .is_built_in = is_built_in};
    load(pp, header);
    map_put_pointer(pp->arena, &pp->headers, key, header);
  }
  return header->contents.text ? header : NULL;
}

static Header *find_in_folder(Preprocessor *pp, const char *folder, const char *name) {
  return find_in(pp, folder, strlen(folder), name);
}

static Found find_built_in(Preprocessor *pp, const char *name) {
  Found found = {find_in_folder(pp, BUILT_IN_ROOT "std", name), pp_known_header(name),
                 pp->options->include_path_count + 1};
  if (!found.header) found.header = find_in_folder(pp, BUILT_IN_ROOT, name);
  if (!found.header && found.known >= 0)
    found.header = find_in_folder(pp, BUILT_IN_ROOT "std", "bits/common.h");
  return found;
}

// As in GCC, naming a system folder with -I does not move it forward.
static bool is_system_path(const PreprocessOptions *options, const char *folder) {
  size_t length = strlen(folder);
  while (length > 1 && folder[length - 1] == '/') length--;
  for (uint32_t i = 0; i < options->system_path_count; i++)
    if (!strncmp(options->system_paths[i], folder, length) && !options->system_paths[i][length])
      return true;
  return false;
}

static Found find(Preprocessor *pp, Atom delimited, bool is_next) {
  const PreprocessOptions *options = pp->options;
  const OpenFile *current = &VEC_LAST(pp->files);
  const char *spelling = atom_text(pp->compilation, delimited);
  const char *name = arena_string(pp->arena, spelling + 1, strlen(spelling) - 2);
  if (*name == '/') return (Found){find_in(pp, "", 0, name), -1};
  if (*spelling == '"' && !is_next) {
    const char *path = current->header->path;
    Header *header = find_in(pp, path, (size_t)(preprocess_base_name(path) - path), name);
    if (header) return (Found){header, -1, current->next_place};
  }
  uint32_t built_in_place = options->include_path_count;
  uint32_t place = is_next                        ? current->next_place
                   : current->header->is_built_in ? built_in_place
                                                  : 0;
  for (; place <= built_in_place + options->system_path_count; place++) {
    Found found = {NULL, -1, place + 1};
    if (place == built_in_place)
      found = find_built_in(pp, name);
    else if (place > built_in_place)
      found.header = find_in_folder(pp, options->system_paths[place - built_in_place - 1], name);
    else if (!is_system_path(options, options->include_paths[place]))
      found.header = find_in_folder(pp, options->include_paths[place], name);
    if (found.header) return found;
  }
  return (Found){NULL, -1};
}

Header *pp_find_header(Preprocessor *pp, Atom name, bool is_next) {
  return find(pp, name, is_next).header;
}

Atom pp_read_header_name(Preprocessor *pp, Loc loc) {
  Atom name = pp->contexts.count ? 0 : lexer_header_name(&pp->lexer);
  if (name) return name;
  bool was_in_condition = pp->in_condition;
  pp->in_condition = false;
  if (++pp->nesting > PP_NESTING_LIMIT)
    diag_fatal(pp->compilation, loc, "__has_include is nested deeper than the limit of %d",
               PP_NESTING_LIMIT);
  Tokens parts = {0};
  do VEC_PUSH(pp->arena, parts, pp_next(pp));
  while (parts.items[0].kind == TOKEN_LESS && VEC_LAST(parts).kind != TOKEN_GREATER &&
         VEC_LAST(parts).kind != TOKEN_END);
  pp->nesting--;
  pp->in_condition = was_in_condition;
  Text text = {.arena = pp->arena};
  pp_spell(pp, parts.items, parts.count, &text);
  if (text.length < 2 || (text.data[0] != '<' && text.data[0] != '"') ||
      text.data[text.length - 1] != (text.data[0] == '<' ? '>' : '"'))
    diag_fatal(pp->compilation, loc, "expected \"FILE\" or <FILE>");
  return atom_intern(pp->compilation, text.data, text.length);
}

void preprocess_require_size(Compilation *compilation, const char *path, FileContents contents,
                             Loc loc) {
  if (contents.is_too_large)
    diag_fatal(compilation, loc, "'%s' is larger than the limit of 256 MiB", path);
}

static void enter(Preprocessor *pp, Header *header, uint32_t next_place, Loc from) {
  preprocess_require_size(pp->compilation, header->path, header->contents, from);
  if (pp->files.count > PP_INCLUDE_DEPTH_LIMIT)
    diag_fatal(pp->compilation, from, "#include is nested deeper than the limit of %d",
               PP_INCLUDE_DEPTH_LIMIT);
  if (++pp->inclusion_count > PP_INCLUSION_LIMIT)
    diag_fatal(pp->compilation, from, "files are included more than the limit of %d times",
               PP_INCLUSION_LIMIT);
  SourceFile *source =
      source_add(pp->compilation, header->path, header->contents.text, header->contents.size);
  if (!header->is_built_in) source_as_text(pp->compilation, source);
  source->included_from = from;
  if (!header->was_entered && !header->is_built_in)
    VEC_PUSH(&pp->compilation->arena, pp->output.dependencies, header->path);
  header->was_entered = true;
  if (pp->files.count) VEC_LAST(pp->files).lexer = pp->lexer;
  pp->lexer = lexer_start(pp->compilation, source, pp->options->standard >= 20);
  pp->file_flags = header->is_built_in ? TOKEN_BUILT_IN : 0;
  Lexer ahead = pp->lexer;
  VEC_PUSH(pp->arena, pp->files,
           {.header = header,
            .first_token = lexer_next(&ahead).loc,
            .next_place = next_place,
            .outer_conditionals = pp->conditionals.count});
}

// A path cannot tell that two names are one file, so as in GCC equal contents decide.
static bool repeats_once_header(const Preprocessor *pp, const Header *header) {
  VEC_EACH (once, pp->once_headers)
    if ((*once)->contents.size == header->contents.size &&
        !strcmp(preprocess_base_name((*once)->path), preprocess_base_name(header->path)) &&
        !memcmp((*once)->contents.text, header->contents.text, header->contents.size))
      return true;
  return false;
}

void pp_include(Preprocessor *pp, Atom name, bool is_next, Loc loc) {
  Found found = find(pp, name, is_next);
  Header *header = found.header;
  if (!header)
    diag_fatal(pp->compilation, loc, "cannot find the header %s", atom_text(pp->compilation, name));
  // What the device's versions of standard headers include, the host's need not.
  bool in_standard = pp_is_standard_path(VEC_LAST(pp->files).header->path);
  if (found.known >= 0 && !in_standard) pp_note_unopened(pp, found.known);
  if (header->embedded &&
      bitset_has(pp->in_prelude, (uint32_t)(header->embedded - embedded_headers)))
    return;
  if (!header->was_entered && repeats_once_header(pp, header)) header->is_once = true;
  if (!header->is_once && !pp_macro(pp, header->guard)) enter(pp, header, found.next_place, loc);
}

void pp_enter_main_file(Preprocessor *pp) {
  const PreprocessOptions *options = pp->options;
  if (options->contents.text) {
    Header *header = ARENA_NEW(pp->arena, Header);
    *header = (Header){options->path, options->contents};
    map_put_pointer(pp->arena, &pp->headers, atom_of(pp->compilation, options->path), header);
  }
  Header *header = find_in(pp, "", 0, options->path);
  if (!header) diag_fatal(pp->compilation, 0, "cannot read '%s'", options->path);
  enter(pp, header, 0, 0);
}

void pp_enter_text(Preprocessor *pp, const char *path, const char *text, bool is_built_in) {
  Header *header = ARENA_NEW(pp->arena, Header);
  *header = (Header){path, {text, strlen(text)}, .is_built_in = is_built_in, .was_entered = true};
  enter(pp, header, 0, 0);
}

void pp_leave_file(Preprocessor *pp) {
  uint32_t outer = VEC_POP(pp->files).outer_conditionals;
  while (pp->conditionals.count > outer)
    diag_error(pp->compilation, VEC_POP(pp->conditionals).loc, "this conditional has no #endif");
  if (!pp->files.count) return;
  pp->lexer = VEC_LAST(pp->files).lexer;
  pp->file_flags = VEC_LAST(pp->files).header->is_built_in ? TOKEN_BUILT_IN : 0;
}
