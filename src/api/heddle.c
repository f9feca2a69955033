// heddle.h's entry points: each runs one piece of work inside a compilation of its own.
#include <stdio.h>
#include <stdlib.h>

#include "api/job.h"
#include "api/target.h"
#include "base/bits.h"

void api_refuse(HeddleResult *result, const char *format, ...) {
  va_list args;
  va_start(args, format);
  diag_vreport(&result->compilation, SEVERITY_ERROR, 0, format, args);
  va_end(args);
  result->status = HEDDLE_BAD_JOB;
  compilation_abandon(&result->compilation);
}

// Applies -w and --Werror to each warning and its notes.
static void filter_warnings(HeddleResult *result) {
  Diagnostics *diagnostics = &result->compilation.diagnostics;
  uint32_t kept = 0;
  bool hidden = false;
  VEC_EACH (diagnostic, diagnostics->list) {
    bool warns = diagnostic->severity == SEVERITY_WARNING;
    if (diagnostic->severity != SEVERITY_NOTE) hidden = warns && result->settings.hides_warnings;
    if (hidden) continue;
    if (warns && result->settings.fails_on_warnings) {
      diagnostic->severity = SEVERITY_ERROR;
      diagnostics->error_count++;
    }
    diagnostics->list.items[kept++] = *diagnostic;
  }
  diagnostics->list.count = kept;
}

static void finish(Compilation *compilation, void *user) {
  HeddleResult *result = user;
  filter_warnings(result);
  VEC_EACH (diagnostic, compilation->diagnostics.list) {
    SourcePosition position = source_position(compilation, diagnostic->loc);
    VEC_PUSH(&compilation->arena, result->diagnostics,
             {(HeddleSeverity)diagnostic->severity, diagnostic->message, position.path,
              position.line, position.column});
  }
  diag_render(compilation, &result->log);
  text_string(&result->log);
  result->image.data = text_string(&result->output);
  result->image.size = result->output.length;
}

typedef struct Call {
  HeddleResult *result;
  void (*work)(const struct Call *);
  const HeddleResult *const *inputs;
  size_t input_count;
} Call;

static void start(Compilation *compilation, void *user) {
  const Call *call = user;
  (void)compilation;
  if (!call->result->job.size) api_refuse(call->result, "the job's size must be sizeof(HeddleJob)");
  api_read_options(call->result);
  call->work(call);
}

static HeddleResult *run(const HeddleJob *given, Call call) {
  HeddleJob job = {0};
  if (given) memcpy(&job, given, MIN_OF(given->size, sizeof job));
  Allocator allocator = {job.allocate, job.release, job.user};
  HeddleResult *result =
      job.allocate ? job.allocate(job.user, sizeof *result) : malloc(sizeof *result);
  if (!result) return NULL;
  *result = (HeddleResult){.job = job};
  Compilation *compilation = &result->compilation;
  compilation_init(compilation, job.allocate ? &allocator : NULL);
  result->output.arena = result->log.arena = &compilation->arena;
  call.result = result;
  compilation_run(compilation, start, &call);
  if (!compilation->heap.exhausted) compilation_run(compilation, finish, result);
  if (compilation->heap.exhausted) {
    heddle_free(result);
    return NULL;
  }
  if (compilation->diagnostics.error_count && !result->status) result->status = HEDDLE_FAILED;
  return result;
}

void heddle_free(HeddleResult *result) {
  if (!result) return;
  compilation_free(&result->compilation);
  if (result->job.allocate)
    result->job.release(result->job.user, result);
  else
    free(result);
}

static void compile(const Call *call) { api_compile(call->result); }

HeddleResult *heddle_compile(const HeddleJob *job) { return run(job, (Call){.work = compile}); }

// ---- Results ----

HeddleStatus heddle_status(const HeddleResult *result) {
  return result ? result->status : HEDDLE_OUT_OF_MEMORY;
}

const void *heddle_output(const HeddleResult *result, size_t *size) {
  bool made = heddle_status(result) == HEDDLE_OK;
  if (size) *size = made ? result->image.size : 0;
  return made ? result->image.data : NULL;
}

const char *heddle_log(const HeddleResult *result) {
  return result ? result->log.data : "heddle: error: out of memory\n";
}

#define HAS(list) (result && index < result->list.count)

const HeddleDiagnostic *heddle_diagnostic(const HeddleResult *result, size_t index) {
  return HAS(diagnostics) ? &result->diagnostics.items[index] : NULL;
}

const HeddleKernel *heddle_kernel(const HeddleResult *result, size_t index) {
  return HAS(image.kernels) ? &result->image.kernels.items[index] : NULL;
}

const HeddleVariable *heddle_variable(const HeddleResult *result, size_t index) {
  return HAS(image.variables) ? &result->image.variables.items[index] : NULL;
}

const char *heddle_lowered_name(const HeddleResult *result, size_t index) {
  return HAS(lowered_names) ? result->lowered_names.items[index] : NULL;
}

const char *heddle_dependency(const HeddleResult *result, size_t index) {
  return HAS(dependencies) ? result->dependencies.items[index] : NULL;
}

// ---- The compiler ----

const char *heddle_version(void) { return HEDDLE_VERSION; }

const char *heddle_target(size_t index) {
  const Target *target = target_at(index);
  return target ? target->name : NULL;
}

const Target *api_find_target(const char *name) {
  char real[32];
  if (strncmp(name, "compute_", 8) == 0 && snprintf(real, sizeof real, "sm_%s", name + 8) > 0)
    name = real;
  const Target *target = target_find(name);
  if (target || strncmp(name, "sm_", 3) != 0) return target;
  // Makefiles still name the architectures that CUDA has dropped.
  char *end;
  long version = strtol(name + 3, &end, 10);
  return !*end && version >= 10 && version < 75 ? target_find("sm_75") : NULL;
}

const char *heddle_resolve_target(const char *name) {
  const Target *target = api_find_target(name);
  return target ? target->name : NULL;
}

// ---- Whole programs ----

const char *heddle_host_macro(size_t index) {
  static const char *const macros[] = {
      "__CUDACC__",
      "__NVCC__",
      "__CUDACC_VER_MAJOR__=13",
      "__CUDACC_VER_MINOR__=0",
      "__CUDACC_VER_BUILD__=0",
      "__CUDA_API_VER_MAJOR__=13",
      "__CUDA_API_VER_MINOR__=0",
      "__HEDDLE__",
  };
  return index < COUNT_OF(macros) ? macros[index] : NULL;
}

static void rewrite(const Call *call) {
  HeddleResult *result = call->result;
  if (result->job.source_count != 1) api_refuse(result, "the host half takes one source");
  host_rewrite(&result->compilation, api_load_source(result, result->job.sources),
               result->settings.standard >= 20, &result->output);
}

HeddleResult *heddle_host_source(const HeddleJob *job) { return run(job, (Call){.work = rewrite}); }

bool heddle_needs_host(const HeddleResult *result) { return result && result->needs_host; }

static void embed(const Call *call) {
  HeddleResult *result = call->result;
  Compilation *compilation = &result->compilation;
  size_t count = call->input_count;
  HostImage *images = ARENA_ARRAY(&compilation->arena, HostImage, count);
  for (size_t i = 0; i < count; i++) {
    if (heddle_status(call->inputs[i])) api_refuse(result, "a failed compile cannot be embedded");
    images[i] = call->inputs[i]->image;
  }
  if (!count) api_refuse(result, "there is nothing to embed");
  const HeddleResult *first = call->inputs[0];
  if (result->job.host_assembly) {
    HostAssembly assembly = host_read_assembly(compilation, result->job.host_assembly);
    host_embed(compilation, &assembly, images, count, first->job.output == HEDDLE_OUTPUT_IR,
               &result->output);
  } else {
    host_embed_linked(images, count, first->units.items, first->units.count, &result->output);
  }
}

HeddleResult *heddle_embed(const HeddleJob *job, const HeddleResult *const *results, size_t count) {
  return run(job, (Call){.work = embed, .inputs = results, .input_count = count});
}

bool heddle_object_target(const void *data, size_t size, size_t index, char name[32]) {
  const char *cursor = data;
  for (HostObject object; host_next_object(&cursor, (const char *)data + size, &object);) {
    if (index--) continue;
    memcpy(name, object.target, sizeof object.target);
    return true;
  }
  return false;
}
