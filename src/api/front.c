// The pipeline's first half: a CUDA source to IR.
#include "api/job.h"
#include "sema/ast.h"

// ---- Files ----

static FileContents keep(HeddleResult *result, const void *data, size_t size) {
  return (FileContents){arena_string(&result->compilation.arena, data, size), size};
}

// An in-memory header is found under its own path, whichever folder it is sought in.
static bool names_header(const char *path, const char *header) {
  size_t length = strlen(path), wanted = strlen(header);
  return length >= wanted && strcmp(path + length - wanted, header) == 0 &&
         (length == wanted || path[length - wanted - 1] == '/');
}

static bool read_file(void *user, const char *path, FileContents *contents) {
  HeddleResult *result = user;
  const HeddleJob *job = &result->job;
  const HeddleFile *best = NULL;
  for (const HeddleFile *header = job->headers; header < job->headers + job->header_count; header++)
    if (names_header(path, header->path) && (!best || strlen(header->path) > strlen(best->path)))
      best = header;
  HeddleFile file = best ? *best : (HeddleFile){0};
  if (!best) {
    bool found = job->read_file && job->read_file(job->user, path, &file.data, &file.size);
    api_cache_note_read(result, path, found ? &file : NULL);
    if (!found) return false;
  }
  *contents = file.size > HEDDLE_MAX_FILE_SIZE
                  ? (FileContents){"", .is_too_large = true}
                  : keep(result, file.size ? file.data : "", file.size);
  return true;
}

static const char *host_macros(void *user, const char *source) {
  HeddleResult *result = user;
  result->is_uncacheable = true;
  const char *macros = result->job.host_macros(result->job.user, source);
  return macros ? keep(result, macros, strlen(macros)).text : NULL;
}

static const char *path_of(HeddleResult *result, const HeddleFile *source) {
  const char *path = source->path ? source->path : "<source>";
  return keep(result, path, strlen(path)).text;
}

static FileContents contents_of(HeddleResult *result, const HeddleFile *source) {
  FileContents contents;
  if (source->data) return keep(result, source->data, source->size);
  if (!source->path || !read_file(result, source->path, &contents))
    diag_fatal(&result->compilation, 0, "cannot read '%s'", path_of(result, source));
  preprocess_require_size(&result->compilation, source->path, contents, 0);
  return contents;
}

SourceFile *api_load_source(HeddleResult *result, const HeddleFile *source) {
  FileContents contents = contents_of(result, source);
  return source_add(&result->compilation, path_of(result, source), contents.text, contents.size);
}

// ---- Tokens ----

static Tokens preprocess_source(HeddleResult *result, const HeddleFile *source) {
  Arena *arena = &result->compilation.arena;
  const Settings *settings = &result->settings;
  VEC(MacroOption) macros = {0};
  for (size_t i = 0; heddle_host_macro(i); i++) VEC_PUSH(arena, macros, {heddle_host_macro(i)});
  VEC_PUSH(arena, macros, {arena_format(arena, "__CUDA_ARCH__=%u", result->target->cuda_arch)});
  VEC_PUSH(arena, macros, {result->target->backend->macro});
  if (settings->lower.flush_denormals) VEC_PUSH(arena, macros, {"__CUDA_FTZ"});
  if (settings->lower.relocatable) VEC_PUSH(arena, macros, {"__CUDACC_RDC__"});
  VEC_EACH (macro, settings->macros) VEC_PUSH(arena, macros, *macro);
  Strings include_paths = {0};
  VEC_EACH (path, settings->include_paths) VEC_PUSH(arena, include_paths, *path);
  if (result->job.header_count && !result->job.read_file) VEC_PUSH(arena, include_paths, ".");

  PreprocessOptions options = {
      .path = path_of(result, source),
      .contents = contents_of(result, source),
      .read_file = read_file,
      .host_macros = result->job.host_macros ? host_macros : NULL,
      .host_is_custom = settings->host_is_custom,
      .user = result,
      .include_paths = include_paths.items,
      .include_path_count = include_paths.count,
      .system_paths = settings->system_paths.items,
      .system_path_count = settings->system_paths.count,
      .macros = macros.items,
      .macro_count = macros.count,
      .reads_prelude = true,
      .forced_includes = settings->forced_includes.items,
      .forced_include_count = settings->forced_includes.count,
      .standard = settings->standard,
      .date = settings->date,
      .time = settings->time,
      .keeps_pragmas = result->job.output == HEDDLE_OUTPUT_PREPROCESSED,
  };
  Preprocessed preprocessed = preprocess(&result->compilation, &options);
  VEC_EACH (path, preprocessed.dependencies) VEC_PUSH(arena, result->dependencies, *path);
  compilation_stop_on_errors(&result->compilation);
  return preprocessed.tokens;
}

static void print_tokens(HeddleResult *result, const Tokens *tokens) {
  VEC_EACH (token, *tokens) {
    if (token->flags & TOKEN_BUILT_IN || token->kind == TOKEN_END) continue;
    SourcePosition position = source_position(&result->compilation, token->loc);
    text_format(&result->output, "%s:%u:%u: %s\n", position.path, position.line, position.column,
                atom_text(&result->compilation, token->atom));
  }
}

// ---- Roots ----

static void request_host_instances(HeddleResult *result, LowerOptions *options) {
  Compilation *compilation = &result->compilation;
  HostAssembly assembly = host_read_assembly(compilation, result->job.host_assembly);
  VEC(LowerRequest) requests = {0};
  VEC_EACH (kernel, assembly.kernels)
    if (host_is_template_instance(kernel->name))
      VEC_PUSH(&compilation->arena, requests, {kernel->name, false, kernel->line});
  VEC_EACH (name, assembly.variable_instances)
    VEC_PUSH(&compilation->arena, requests, {*name, true});
  options->requests = requests.items;
  options->request_count = requests.count;
}

// The job's expressions follow the source, so that they may use its macros and the built-in
// headers that they mention are read. A mark precedes each.
static const HeddleFile *add_expressions(HeddleResult *result, const HeddleFile *source) {
  const HeddleJob *job = &result->job;
  Text text = {.arena = &result->compilation.arena};
  FileContents contents = contents_of(result, source);
  text_append(&text, contents.text, contents.size);
  for (size_t i = 0; i < job->expression_count; i++)
    text_format(&text, "\n\n#line %zu \"<expression>\"\n__heddle_expression\n#line %zu\n%s", i + 1,
                i + 1, job->expressions[i]);
  HeddleFile *extended = ARENA_NEW(text.arena, HeddleFile);
  *extended = (HeddleFile){source->path, text_string(&text), text.length};
  return extended;
}

// Cuts the expressions off the end of the tokens.
static Tokens *split_expressions(HeddleResult *result, Tokens *tokens) {
  Compilation *compilation = &result->compilation;
  size_t left = result->job.expression_count;
  Tokens *expressions = ARENA_ARRAY(&compilation->arena, Tokens, left);
  Atom mark = atom_of(compilation, "__heddle_expression");
  for (uint32_t at = tokens->count; left && at--;) {
    if (tokens->items[at].atom != mark) continue;
    uint32_t count = tokens->count - at - 1;
    expressions[--left] = (Tokens){tokens->items + at + 1, count, count};
    tokens->items[at] = (Token){.kind = TOKEN_END, .loc = tokens->items[at].loc};
    tokens->count = tokens->capacity = at + 1;
  }
  if (left) api_refuse(result, "an expression is not a name");
  return expressions;
}

IrModule *api_compile_cuda(HeddleResult *result, const HeddleFile *source) {
  Compilation *compilation = &result->compilation;
  const HeddleJob *job = &result->job;
  uint32_t count = source == job->sources ? (uint32_t)job->expression_count : 0;
  Tokens tokens = preprocess_source(result, count ? add_expressions(result, source) : source);
  Tokens *expressions = count ? split_expressions(result, &tokens) : NULL;
  if (job->output == HEDDLE_OUTPUT_PREPROCESSED)
    preprocess_print(compilation, &tokens, true, &result->output);
  if (job->output == HEDDLE_OUTPUT_TOKENS) print_tokens(result, &tokens);
  if (job->output >= HEDDLE_OUTPUT_TOKENS) return NULL;

  result->needs_host |= host_prepare_device_tokens(compilation, &tokens) && !job->host_assembly;
  compilation_stop_on_errors(compilation);
  Sema *sema = sema_new(compilation, arena_copy(&compilation->arena, &tokens, sizeof tokens),
                        result->settings.standard, result->settings.device_is_default);
  DeclList roots = sema_roots(sema);
  Decl **entities = ARENA_ARRAY(&compilation->arena, Decl *, count);
  for (uint32_t i = 0; i < count; i++) entities[i] = sema_named_entity(sema, &expressions[i]);
  compilation_stop_on_errors(compilation);
  if (job->output == HEDDLE_OUTPUT_AST) {
    VEC_EACH (root, roots) ast_print(sema, *root, &result->output);
    return NULL;
  }

  LowerOptions options = result->settings.lower;
  if (job->host_assembly) request_host_instances(result, &options);
  options.entities = entities;
  options.entity_symbols = ARENA_ARRAY(&compilation->arena, Atom, count);
  options.entity_count = count;
  IrModule *module = lower_unit(sema, roots, &options);
  compilation_stop_on_errors(compilation);
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(&compilation->arena, result->lowered_names,
             atom_text(compilation, options.entity_symbols[i]));
  return module;
}
