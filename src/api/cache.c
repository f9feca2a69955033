// The disk cache. An entry is named by a hash of the job and of this very build, and lists the
// files that the compile looked for, which must answer the same again. It ends with a hash of
// itself and is renamed into place, so neither damage nor another writer can be mistaken for it.
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "api/job.h"

// ---- Keys ----

typedef struct Build {
  const void *id;
  size_t size;
} Build;

// Finds the linker's build id of the file that holds this function.
static int find_build(struct dl_phdr_info *file, size_t size, void *user) {
  (void)size;
  Build build = {0};
  bool is_ours = false;
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    uintptr_t start = file->dlpi_addr + part->p_vaddr;
    is_ours |= part->p_type == PT_LOAD && (uintptr_t)find_build - start < part->p_memsz;
    for (uintptr_t at = start; part->p_type == PT_NOTE && at < start + part->p_memsz;) {
      const ElfW(Nhdr) *note = (const void *)at;
      at += sizeof *note + align_up(note->n_namesz, 4);
      if (note->n_type == NT_GNU_BUILD_ID) build = (Build){(const void *)at, note->n_descsz};
      at += align_up(note->n_descsz, 4);
    }
  }
  if (is_ours) *(Build *)user = build;
  return is_ours;
}

static void add_bytes(XXH3_state_t *state, const void *data, size_t size) {
  XXH3_128bits_update(state, &size, sizeof size);
  XXH3_128bits_update(state, data, size);
}

static void add_string(XXH3_state_t *state, const char *text) {
  add_bytes(state, text, text ? strlen(text) + 1 : 0);
}

static void add_files(XXH3_state_t *state, const HeddleFile *files, size_t count) {
  for (size_t i = 0; i < count; i++) {
    add_string(state, files[i].path);
    add_bytes(state, &files[i].language, sizeof files[i].language);
    add_bytes(state, files[i].data, files[i].data ? files[i].size : 0);
  }
  add_string(state, NULL);
}

// Null if this build cannot be told from others.
static const char *entry_path(HeddleResult *result) {
  const HeddleJob *job = &result->job;
  Build build = {0};
  dl_iterate_phdr(find_build, &build);
  if (!build.id) return NULL;
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  add_bytes(&state, build.id, build.size);
  add_bytes(&state, &job->output, sizeof job->output);
  add_string(&state, job->target);
  add_string(&state, job->host_assembly);
  add_files(&state, job->sources, job->source_count);
  add_files(&state, job->headers, job->header_count);
  for (size_t i = 0; i < job->expression_count; i++) add_string(&state, job->expressions[i]);
  add_string(&state, NULL);
  for (size_t i = 0; i < job->option_count; i++)
    if (strncmp(job->options[i], "--time=", 7) != 0 && strncmp(job->options[i], "--date=", 7) != 0)
      add_string(&state, job->options[i]);
  XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return arena_format(&result->compilation.arena, "%s/%016llx%016llx",
                      result->settings.cache_folder, (unsigned long long)hash.high64,
                      (unsigned long long)hash.low64);
}

static Probe probe_of(const char *path, const HeddleFile *found) {
  XXH128_hash_t hash = {found != NULL};
  if (found && found->size <= HEDDLE_MAX_FILE_SIZE) hash = XXH3_128bits(found->data, found->size);
  return (Probe){path, {hash.low64, hash.high64}};
}

void api_cache_note_read(HeddleResult *result, const char *path, const HeddleFile *found) {
  Arena *arena = &result->compilation.arena;
  if (result->settings.cache_folder)
    VEC_PUSH(arena, result->probes, probe_of(arena_string(arena, path, strlen(path)), found));
}

// ---- Entries. One function both writes and reads them, so that the two cannot disagree. ----

typedef struct Stream {
  Arena *arena;
  Text *out;      // if writing
  const char *in; // if reading; the entry's hash has vouched for it
} Stream;

static void move(Stream *stream, void *data, size_t size) {
  if (stream->out) {
    text_append(stream->out, data, size);
  } else if (size) {
    memcpy(data, stream->in, size);
    stream->in += size;
  }
}

// The bytes that `*pointer` points to.
static void move_block(Stream *stream, const void *pointer, size_t size) {
  void **block = (void **)pointer;
  if (!stream->out) *block = arena_take(stream->arena, size);
  move(stream, *block, size);
}

static void move_string(Stream *stream, const char **string) {
  move_block(stream, string, strlen(stream->out ? *string : stream->in) + 1);
}

#define MOVE_VEC(stream, vec)                                                                      \
  (move(stream, &(vec).count, sizeof(vec).count), (vec).capacity = (vec).count,                    \
   move_block(stream, &(vec).items, (vec).count * sizeof *(vec).items))

static void move_probes(Stream *stream, HeddleResult *result) {
  MOVE_VEC(stream, result->probes);
  VEC_EACH (probe, result->probes) move_string(stream, &probe->path);
}

static void move_result(Stream *stream, HeddleResult *result) {
  move(stream, &result->needs_host, sizeof result->needs_host);
  move(stream, &result->image.is_foreign, sizeof result->image.is_foreign);
  MOVE_VEC(stream, result->units);
  MOVE_VEC(stream, result->lowered_names);
  VEC_EACH (name, result->lowered_names) move_string(stream, name);
  MOVE_VEC(stream, result->dependencies);
  VEC_EACH (path, result->dependencies) move_string(stream, path);
  MOVE_VEC(stream, result->image.variables);
  VEC_EACH (variable, result->image.variables) move_string(stream, &variable->name);
  MOVE_VEC(stream, result->image.kernels);
  VEC_EACH (kernel, result->image.kernels) {
    move_string(stream, &kernel->name);
    move_block(stream, &kernel->parameters, kernel->parameter_count * sizeof *kernel->parameters);
  }
  uint32_t size = result->output.length;
  move(stream, &size, sizeof size);
  move(stream, stream->out ? result->output.data : text_extend(&result->output, size), size);
}

static uint64_t seal(const char *path, const char *entry, size_t size) {
  const char *name = strrchr(path, '/');
  return XXH3_64bits_withSeed(entry, size, XXH3_64bits(name, strlen(name)));
}

static const char *read_entry(Arena *arena, const char *path) {
  struct stat status;
  uint64_t sealed;
  if (stat(path, &status) != 0 || status.st_size < (off_t)sizeof sealed ||
      status.st_size > INT32_MAX)
    return NULL;
  size_t size = status.st_size - sizeof sealed;
  char *entry =
      arena_take(arena, status.st_size); // first, as running out of memory does not return
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  bool is_whole = read(file, entry, status.st_size) == status.st_size;
  close(file);
  if (!is_whole) return NULL;
  memcpy(&sealed, entry + size, sizeof sealed);
  return sealed == seal(path, entry, size) ? entry : NULL;
}

bool api_cache_load(HeddleResult *result) {
  const HeddleJob *job = &result->job;
  const char *path = entry_path(result);
  Stream stream = {&result->compilation.arena};
  if (!path || !(stream.in = read_entry(stream.arena, path))) return false;
  move_probes(&stream, result);
  bool is_current = true;
  VEC_EACH (probe, result->probes) {
    HeddleFile file = {0};
    bool found = job->read_file && job->read_file(job->user, probe->path, &file.data, &file.size);
    Probe now = probe_of(probe->path, found ? &file : NULL);
    is_current &= memcmp(now.answer, probe->answer, sizeof now.answer) == 0;
  }
  result->probes.count = 0;
  if (is_current) move_result(&stream, result);
  return is_current;
}

static bool mentions_clock(const HeddleResult *result) {
  static const char *const macros[] = {"__DATE__", "__TIME"};
  for (size_t i = 0; i < COUNT_OF(macros); i++) {
    VEC_EACH (macro, result->settings.macros)
      if (strstr(macro->text, macros[i])) return true;
    VEC_EACH (file, result->compilation.sources.files)
      if (strstr((*file)->text, macros[i])) return true;
  }
  return false;
}

void api_cache_store(HeddleResult *result) {
  Compilation *compilation = &result->compilation;
  const char *path = entry_path(result);
  // What has something to say is compiled each time, and so says it each time.
  if (!path || result->is_uncacheable || compilation->diagnostics.list.count ||
      result->log.length || mentions_clock(result))
    return;
  Text entry = {.arena = &compilation->arena};
  Stream stream = {entry.arena, &entry};
  move_probes(&stream, result);
  move_result(&stream, result);
  uint64_t sealed = seal(path, entry.data, entry.length);
  text_append(&entry, &sealed, sizeof sealed);

  char *draft = arena_format(entry.arena, "%s.XXXXXX", path);
  mkdir(result->settings.cache_folder, 0777);
  int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0) return;
  bool is_written = write(file, entry.data, entry.length) == (ssize_t)entry.length;
  if (close(file) != 0 || !is_written || rename(draft, path) != 0) unlink(draft);
}
