// Writes the tables of lex/built_in.h as C. Usage: pack-headers OUTPUT.c
#include <stdio.h>

#include "lex/pack/pack.h"

typedef VEC(uint32_t) Indices;

typedef struct Writer {
  Packer packer;
  Text pool;                         // embedded_text
  Text headers, declarations, steps; // the rows of those tables
  uint32_t declaration_count, step_count;
  Indices group_paths; // offsets in the pool
  Atoms names;
  Map references; // from a name to its Indices
  Text scratch;
  const char *output;
} Writer;

// Source text in the making, with each token on its original line where possible.
typedef struct Lines {
  Text text;
  uint32_t line;
  Token previous;
} Lines;

static uint32_t line_of(Writer *writer, Token token) {
  return source_position(writer->packer.compilation, token.loc).line;
}

static void put_token(Writer *writer, Lines *lines, Token token) {
  Compilation *compilation = writer->packer.compilation;
  uint32_t line = token.loc ? line_of(writer, token) : 0;
  bool breaks =
      lines->previous.kind == TOKEN_PRAGMA || (token.kind == TOKEN_PRAGMA && lines->text.length);
  if (breaks && line <= lines->line) line = lines->line + 1;
  if (line <= lines->line && lines->text.length &&
      (token.flags & TOKEN_AFTER_SPACE ||
       pp_would_merge(compilation, &writer->scratch, lines->previous, token)))
    text_char(&lines->text, ' ');
  for (; lines->line < line; lines->line++) text_char(&lines->text, '\n');
  text_put(&lines->text, atom_text(compilation, token.atom));
  lines->previous = token;
}

static uint32_t add_text(Writer *writer, const char *text) {
  uint32_t offset = writer->pool.length;
  text_append(&writer->pool, text, strlen(text) + 1);
  return offset;
}

static void add_entry(Writer *writer, const char *text, uint32_t line, bool is_macro,
                      const Atom *names, uint32_t name_count) {
  Arena *arena = writer->packer.arena;
  uint32_t index = writer->declaration_count++;
  text_format(&writer->declarations, "{%u, %u, %u, %d},\n", add_text(writer, text), line,
              writer->group_paths.count - 1, is_macro);
  for (const Atom *name = names; name < names + name_count; name++) {
    Indices *indices = map_get_pointer(&writer->references, *name);
    if (!indices) {
      indices = ARENA_NEW(arena, Indices);
      map_put_pointer(arena, &writer->references, *name, indices);
      VEC_PUSH(arena, writer->names, *name);
    }
    if (!indices->count || VEC_LAST(*indices) != index) VEC_PUSH(arena, *indices, index);
  }
}

static void add_declaration(Writer *writer, const Declaration *declaration) {
  uint32_t line = line_of(writer, *declaration->begin);
  Lines lines = {{writer->packer.arena}, line};
  for (const Token *token = declaration->begin; token < declaration->end; token++)
    put_token(writer, &lines, *token);
  add_entry(writer, text_string(&lines.text), line, false, declaration->names.items,
            declaration->names.count);
}

// Takes one #define from the text, and returns what follows its line.
static const char *add_macro(Writer *writer, const char *directive, uint32_t line) {
  const char *text = directive + strlen("#define ");
  size_t length = strcspn(text, "\n");
  Atom name = atom_intern(writer->packer.compilation, text, strcspn(text, " (\n"));
  add_entry(writer, arena_string(writer->packer.arena, text, length), line, true, &name, 1);
  return text + length + (text[length] != 0);
}

// Takes the header's macros and named declarations out, in groups.
static void make_skeleton(Writer *writer, PackedHeader *header) {
  Arena *arena = writer->packer.arena;
  const Declaration *next = header->declarations.items, *last = next + header->declarations.count;
  uint32_t path = add_text(
      writer, arena_format(arena, BUILT_IN_ROOT "%s", embedded_text + header->written->name));
  for (const Token *token = header->tokens.items;
       token < header->tokens.items + header->tokens.count;) {
    const Declaration *declaration = next < last && next->begin == token ? next++ : NULL;
    bool is_macro = token->kind == TOKEN_PRAGMA && token->packing == ATOM_DEFINE;
    if (!is_macro && (!declaration || !declaration->names.count)) {
      VEC_PUSH(arena, header->skeleton, *token++);
      continue;
    }
    if (!header->skeleton.count || VEC_LAST(header->skeleton).kind != PACK_STEP) {
      VEC_PUSH(arena, header->skeleton,
               {PACK_STEP, 0, STEP_GROUP, writer->group_paths.count, token->loc});
      VEC_PUSH(arena, writer->group_paths, path);
    }
    if (is_macro)
      add_macro(writer, atom_text(writer->packer.compilation, token->atom),
                line_of(writer, *token));
    else
      add_declaration(writer, declaration);
    token = is_macro ? token + 1 : declaration->end;
  }
}

// A choice's index is the atom of its macro.
static void add_step(Writer *writer, StepKind kind, uint32_t index) {
  uint32_t text = kind == STEP_GROUP ? writer->group_paths.items[index]
                  : kind == STEP_CHOICE
                      ? add_text(writer, atom_text(writer->packer.compilation, index))
                      : 0;
  text_format(&writer->steps, "{%d, %u, %u},\n", kind, kind == STEP_CHOICE ? 0 : index, text);
  writer->step_count++;
}

static const char *skeleton_text(Writer *writer, Tokens skeleton, bool keeps_lines) {
  Lines lines = {{writer->packer.arena}, 1};
  for (uint32_t at = 0; at < skeleton.count;) {
    Token token = skeleton.items[at];
    if (!keeps_lines) token.loc = 0;
    if (token.kind == PACK_STEP) {
      const char *pragma =
          arena_format(writer->packer.arena, "#pragma declarations %u", writer->step_count);
      token = (Token){TOKEN_PRAGMA, .atom = atom_of(writer->packer.compilation, pragma), token.loc};
      for (; at < skeleton.count && skeleton.items[at].kind == PACK_STEP; at++)
        add_step(writer, skeleton.items[at].packing, skeleton.items[at].atom);
      add_step(writer, STEP_END, 0);
    } else {
      at++;
    }
    put_token(writer, &lines, token);
  }
  text_char(&lines.text, '\n');
  return text_string(&lines.text);
}

static const char *packed_text(Writer *writer, const PackedHeader *header) {
  const char *name = embedded_text + header->written->name;
  if (!strcmp(name, PRELUDE_NAME))
    return skeleton_text(writer, pack_flatten(&writer->packer, header), false);
  if (pack_has_skeleton(header)) return skeleton_text(writer, header->skeleton, true);
  if (header->is_once)
    diag_warning(writer->packer.compilation, 0,
                 "<%s> is read whole by every compile that includes it: %s", name,
                 header->obstacle);
  return embedded_text + header->written->text;
}

static void write_index(Writer *writer, Text *out) {
  Compilation *compilation = writer->packer.compilation;
  uint32_t mask = 1, reference_count = 0;
  while (mask < 2 * writer->names.count) mask = 2 * mask + 1;
  LibraryName *slots = ARENA_ARRAY(writer->packer.arena, LibraryName, mask + 1);
  text_put(out, "const uint32_t library_references[] = {\n");
  VEC_EACH (name, writer->names) {
    const Indices *indices = map_get_pointer(&writer->references, *name);
    uint32_t hash = compilation->atoms.entries.items[*name].hash, slot = hash & mask;
    while (slots[slot].count) slot = (slot + 1) & mask;
    slots[slot] = (LibraryName){hash, add_text(writer, atom_text(compilation, *name)),
                                reference_count, indices->count};
    reference_count += indices->count;
    VEC_EACH (index, *indices) text_format(out, "%u,", *index);
    text_char(out, '\n');
  }
  text_format(out, "};\nconst uint32_t library_name_mask = %u;\n", mask);
  text_put(out, "const LibraryName library_names[] = {\n");
  for (const LibraryName *slot = slots; slot <= slots + mask; slot++)
    text_format(out, "{%uu, %u, %u, %u},\n", slot->hash, slot->text, slot->first, slot->count);
  text_put(out, "};\n");
}

static void pack(Compilation *compilation, void *user) {
  Writer *writer = user;
  Arena *arena = &compilation->arena;
  writer->packer =
      (Packer){compilation, arena, ARENA_ARRAY(arena, PackedHeader, embedded_header_count)};
  Text out = writer->pool = writer->headers = writer->declarations = writer->steps =
      writer->scratch = (Text){arena};
  pack_read(&writer->packer);
  compilation_stop_on_errors(compilation);
  pack_split(&writer->packer);
  for (uint32_t group = 0; group < PREDEFINED_GROUP_COUNT; group++) {
    VEC_PUSH(arena, writer->group_paths, 0);
    for (const char *text = host_text + host_predefined[group]; *text;)
      text = add_macro(writer, text, 1);
  }
  PackedHeader *headers = writer->packer.headers;
  for (uint32_t i = 0; i < embedded_header_count; i++)
    if (pack_has_skeleton(&headers[i])) make_skeleton(writer, &headers[i]);
  // The names lie together, so that a search among them touches few pages.
  uint32_t *names = ARENA_ARRAY(arena, uint32_t, embedded_header_count);
  for (uint32_t i = 0; i < embedded_header_count; i++)
    names[i] = add_text(writer, embedded_text + embedded_headers[i].name);
  for (uint32_t i = 0; i < embedded_header_count; i++) {
    const char *text = packed_text(writer, &headers[i]);
    text_format(&writer->headers, "{%u, %u, %zu},\n", names[i], add_text(writer, text),
                strlen(text));
  }
  text_put(&out, "#include \"lex/built_in.h\"\n");
  write_index(writer, &out);
  text_format(&out, "const EmbeddedHeader embedded_headers[] = {\n%s};\n",
              text_string(&writer->headers));
  text_format(&out, "const LibraryStep library_steps[] = {\n%s};\n", text_string(&writer->steps));
  text_format(&out, "const LibraryDeclaration library_declarations[] = {\n%s};\n",
              text_string(&writer->declarations));
  text_format(&out,
              "const uint32_t embedded_header_count = %u, library_declaration_count = %u, "
              "library_group_count = %u;\n",
              embedded_header_count, writer->declaration_count, writer->group_paths.count);
  text_put(&out, "const char embedded_text[] =\n");
  for (uint32_t at = 0, length; at < writer->pool.length; at += length) {
    length = (uint32_t)strlen(writer->pool.data + at) + 1;
    text_quoted(&out, writer->pool.data + at, length);
    text_char(&out, '\n');
  }
  text_put(&out, ";\n");
  writer->output = text_string(&out);
}

static void report(Compilation *compilation, void *stream) {
  Text messages = {.arena = &compilation->arena};
  diag_render(compilation, &messages);
  fputs(text_string(&messages), stream);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  Compilation compilation;
  compilation_init(&compilation, NULL);
  Writer writer = {0};
  bool succeeded = compilation_run(&compilation, pack, &writer);
  compilation_run(&compilation, report, stderr);
  if (succeeded) {
    FILE *file = fopen(argv[1], "w");
    succeeded = file && fputs(writer.output, file) >= 0 && !fclose(file);
    if (!succeeded) perror(argv[1]);
  }
  compilation_free(&compilation);
  return !succeeded;
}
