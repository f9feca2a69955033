// The engine of the systolic targets. It raises a kernel when it is first launched with some shape,
// and keeps the outcome. What is not raised runs as threads on the PTX engine, in the same memory.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "be_systolic/backend.h"
#include "ir/text.h"
#include "opt/raise/raise.h"
#include "rt/device/pjrt.h"
#include "rt/sim/machine.h"
#include "rt/sim/systolic/entry.h"
#include "rt/sim/systolic/target.h"

enum {
  MAX_OUTCOMES = 64, // kept for a kernel; the oldest makes way
  MAX_REFUSALS = 16, // in a row, after which a kernel's new shapes are not tried
};

typedef struct Outcome {
  Arena arena;
  RaiseLaunch launch;
  RaiseResult result;
  void *state;        // the target's
  const char *excuse; // the last reason given for not using the program
} Outcome;

typedef struct Kernel {
  IrFunction *function;
  Outcome outcomes[MAX_OUTCOMES];
  uint32_t outcome_count, refusals;
} Kernel;

struct SimModule {
  SimMachine *machine;
  SimModule *threads;
  const SystolicTarget *target;
  int reassociates, explains, is_required;
  char *ir_text;
  Compilation compilation;
  IrModule *ir; // read at the first launch
  Map kernels;  // by SimKernel
};

// A process has one device of this kind.
static const SimEngine *thread_engine;
static bool uses_hardware;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned dump_count;

static void forget(const SimModule *module, Outcome *outcome) {
  if (outcome->state && module->target->forget) module->target->forget(outcome->state);
  arena_clear(&outcome->arena);
  *outcome = (Outcome){.arena = outcome->arena};
}

static void unload(SimModule *module) {
  for (uint32_t i = 0; module->ir && i < module->ir->functions.count; i++) {
    Kernel *kernel = map_get_pointer(&module->kernels, module->ir->functions.items[i]->name);
    for (uint32_t k = 0; kernel && k < MAX_OUTCOMES; k++) forget(module, &kernel->outcomes[k]);
  }
  if (module->threads) thread_engine->unload(module->threads);
  compilation_free(&module->compilation);
  free(module->ir_text);
  free(module);
}

static SimModule *load(SimMachine *machine, const char *target, const void *image, size_t size,
                       SimFault *fault) {
  SimModule header = {machine,
                      .target = strcmp(target, "gemmini") == 0 ? &systolic_gemmini : &systolic_tpu};
  char line[96] = {0};
  memcpy(line, image, MIN_OF(size, sizeof line - 1));
  int version = 0, length = 0;
  size_t ir_size = 0;
  sscanf(line, SYSTOLIC_IMAGE_TITLE " %d %d %d %d %zu%n", &version, &header.reassociates,
         &header.explains, &header.is_required, &ir_size, &length);
  if (!length || version != SYSTOLIC_IMAGE_VERSION || ir_size >= size - length) {
    sim_fault_set(fault, SIM_INVALID_IMAGE, "heddle: error: this is no image for %s", target);
    return NULL;
  }
  const char *ir = (const char *)image + length + 1;
  SimModule *module = malloc(sizeof *module);
  header.ir_text = module ? strndup(ir, ir_size) : NULL;
  if (!header.ir_text) {
    free(module);
    sim_fault_set(fault, SIM_OUT_OF_MEMORY, "heddle: error: no memory to load an image");
    return NULL;
  }
  *module = header;
  compilation_init(&module->compilation, NULL);
  module->threads =
      thread_engine->load(machine, "sm_80", ir + ir_size, size - length - 1 - ir_size, fault);
  if (module->threads) return module;
  unload(module);
  return NULL;
}

static const SimKernel *find_kernel(SimModule *module, const char *name) {
  return thread_engine->find_kernel(module->threads, name);
}

static bool find_variable(SimModule *module, const char *name, SimVariable *variable) {
  return thread_engine->find_variable(module->threads, name, variable);
}

// ---- Finding the program ----

typedef struct Request {
  SimModule *module;
  const SimLaunch *launch;
  Arena arena;
  SimStatistics *statistics;
  SimFault *fault;
  bool is_done;
} Request;

static uint64_t word_at(const void *arguments, uint32_t offset) {
  uint64_t word;
  memcpy(&word, (const char *)arguments + offset, sizeof word);
  return word;
}

static RaiseLaunch describe_launch(Request *request) {
  const SimLaunch *launch = request->launch;
  uint32_t size = launch->kernel->parameter_bytes;
  uint16_t *pointers = ARENA_ARRAY(&request->arena, uint16_t, size / 8 + 1);
  for (uint32_t i = 0; i < size / 8; i++) {
    uint64_t word = word_at(launch->arguments, i * 8);
    if (!sim_memory_find(&request->module->machine->memory, word, &(SimRegion){0})) continue;
    while (word_at(launch->arguments, 8 * pointers[i]++) != word) {
    }
  }
  RaiseLaunch described = {.dynamic_shared_bytes = launch->dynamic_shared_bytes,
                           launch->arguments,
                           size,
                           pointers,
                           !request->module->reassociates};
  memcpy(described.grid, launch->grid, sizeof launch->grid);
  memcpy(described.block, launch->block, sizeof launch->block);
  return described;
}

static bool applies(const Outcome *outcome, const RaiseLaunch *launch) {
  const RaiseLaunch *old = &outcome->launch;
  if (!outcome->result.depends_on || memcmp(old->grid, launch->grid, sizeof old->grid) != 0 ||
      memcmp(old->block, launch->block, sizeof old->block) != 0 ||
      old->dynamic_shared_bytes != launch->dynamic_shared_bytes ||
      memcmp(old->pointers, launch->pointers, old->argument_bytes / 8 * sizeof *old->pointers) != 0)
    return false;
  for (uint32_t i = 0; i < old->argument_bytes; i++)
    if (outcome->result.depends_on[i] && old->arguments[i] != launch->arguments[i]) return false;
  return true;
}

static Kernel *kernel_of(SimModule *module, const char *name) {
  Compilation *compilation = &module->compilation;
  if (!module->ir) {
    IrModule *ir = ir_read(
        compilation, source_add(compilation, "<ir>", module->ir_text, strlen(module->ir_text)));
    raise_prepare(ir);
    module->ir = ir;
  }
  Atom atom = atom_of(compilation, name);
  Kernel *kernel = map_get_pointer(&module->kernels, atom);
  if (kernel) return kernel;
  kernel = ARENA_NEW(&compilation->arena, Kernel);
  kernel->function = ir_find_function(module->ir, atom);
  DIAG_REQUIRE(compilation, 0, kernel->function);
  map_put_pointer(&compilation->arena, &module->kernels, atom, kernel);
  return kernel;
}

static const char *explanation(Request *request, const Kernel *kernel, const RaiseResult *result) {
  Text text = {.arena = &request->arena};
  raise_explain(&text, kernel->function, result);
  return text_string(&text);
}

// Null if the kernel has been refused so often that it is no longer tried.
static Outcome *find_outcome(Request *request, Kernel *kernel) {
  SimModule *module = request->module;
  RaiseLaunch launch = describe_launch(request);
  for (Outcome *outcome = kernel->outcomes; outcome < kernel->outcomes + MAX_OUTCOMES; outcome++)
    if (applies(outcome, &launch)) return outcome;
  if (kernel->refusals >= MAX_REFUSALS && !module->is_required) return NULL;
  Outcome *outcome = &kernel->outcomes[kernel->outcome_count++ % MAX_OUTCOMES];
  outcome->arena.heap = &module->compilation.heap;
  forget(module, outcome);
  launch.arguments = arena_copy(&outcome->arena, launch.arguments, launch.argument_bytes);
  launch.pointers =
      arena_copy(&outcome->arena, launch.pointers, (launch.argument_bytes / 8 + 1) * 2);
  outcome->launch = launch;
  outcome->result = raise_kernel(&outcome->arena, kernel->function, &outcome->launch);
  kernel->refusals = outcome->result.program ? 0 : kernel->refusals + 1;
  if (module->explains) fprintf(stderr, "%s\n", explanation(request, kernel, &outcome->result));
  return outcome;
}

// ---- Checking this launch's buffers ----

typedef struct Use {
  uint64_t first, end;
  uint32_t buffer;
  bool writes;
} Use;

static void *address_of(Request *request, const TensorBuffer *buffer) {
  if (buffer->kind == TENSOR_ARGUMENTS) return (void *)request->launch->arguments;
  if (buffer->kind == TENSOR_POINTER)
    return (void *)(uintptr_t)word_at(request->launch->arguments, buffer->offset);
  SimVariable variable = {0};
  find_variable(request->module, buffer->name, &variable);
  return variable.address;
}

// Why the program cannot run on these buffers, or null.
static const char *check_buffers(Request *request, const TensorProgram *program, void **buffers) {
  for (uint32_t i = 0; i < program->buffers.count; i++) {
    buffers[i] = address_of(request, &program->buffers.items[i]);
    if ((uintptr_t)buffers[i] % program->buffers.items[i].alignment)
      return "a buffer is misaligned";
  }
  VEC(Use) uses = {0};
  VEC_EACH (each, program->statements)
    for (TensorRef ref = 0; ref < (*each)->values.count; ref++) {
      const TensorValue *value = ref ? &(*each)->values.items[ref] : &VEC_LAST((*each)->values);
      const TensorView *view = ref ? value->view : &(*each)->target;
      if ((ref && value->kind != TENSOR_LOAD) ||
          program->buffers.items[view->buffer].kind == TENSOR_ARGUMENTS)
        continue;
      TensorSpan span = tensor_span(*each, view, value->type);
      uint64_t base = (uintptr_t)buffers[view->buffer];
      Use use = {base + span.first, base + span.end, view->buffer, !ref};
      SimRegion region;
      if (!sim_memory_find(&request->module->machine->memory, use.first, &region) ||
          !sim_region_holds(&region, use.first, use.end - use.first) ||
          (use.writes && region.kind == SIM_REGION_CONSTANT))
        return "it reaches outside a buffer";
      VEC_PUSH(&request->arena, uses, use);
    }
  VEC_EACH (write, uses)
    VEC_EACH (other, uses)
      if (write->writes && write->buffer != other->buffer && write->first < other->end &&
          other->first < write->end)
        return "an output overlaps another buffer";
  return NULL;
}

// ---- Launching ----

void systolic_dump(const SystolicJob *job, const char *suffix, const void *data, size_t size) {
  if (!job->dump_stem) return;
  const char *path = arena_format(job->arena, "%s.%s", job->dump_stem, suffix);
  FILE *file = fopen(path, "wb");
  bool is_written = file && fwrite(data, 1, size, file) == size;
  if ((file && fclose(file)) || !is_written)
    fprintf(stderr, "heddle: cannot write '%s': %s\n", path, strerror(errno));
}

// Returns why it has not run, or null.
static const char *run_program(Request *request, Outcome *outcome) {
  const TensorProgram *program = outcome->result.program;
  Arena *arena = &request->arena;
  void **buffers = ARENA_ARRAY(arena, void *, program->buffers.count);
  const char *excuse = check_buffers(request, program, buffers),
             *folder = getenv("HEDDLE_DUMP_RAISED");
  if (excuse) return excuse;
  SystolicJob job = {arena, program, buffers, &outcome->state, uses_hardware};
  Text text = {.arena = arena};
  if (folder && *folder) {
    job.dump_stem = arena_format(arena, "%s/%u", folder, dump_count++);
    tensor_print(&text, program);
    systolic_dump(&job, "tensor", text.data, text.length);
  }
  request->module->target->compute(&job);
  if (job.refusal) return job.refusal;
  if (!tensor_commit(arena, program, job.results, buffers))
    return "its tensor form is exact only for finite numbers";
  request->is_done = true;
  text.length = 0;
  tensor_print_summary(&text, program, "\"");
  SimStatistics *statistics = request->statistics;
  *statistics = (SimStatistics){.instructions = job.commands, .cycles = job.cycles};
  snprintf(statistics->more, sizeof statistics->more, "\"raised\": [%s], \"utilization\": %.4f",
           text_string(&text), job.utilization);
  return NULL;
}

static void try_raised(Compilation *compilation, void *user) {
  (void)compilation;
  Request *request = user;
  Kernel *kernel = kernel_of(request->module, request->launch->kernel->name);
  Outcome *outcome = find_outcome(request, kernel);
  if (!outcome) return;
  RaiseResult result = outcome->result;
  if (result.program) {
    result = (RaiseResult){NULL, result.loc, run_program(request, outcome)};
    if (!result.reason) return;
    bool is_new = !outcome->excuse || strcmp(outcome->excuse, result.reason) != 0;
    if (is_new) outcome->excuse = arena_format(&outcome->arena, "%s", result.reason);
    if (is_new && request->module->explains)
      fprintf(stderr, "%s\n", explanation(request, kernel, &result));
  }
  if (request->module->is_required)
    sim_fault_set(request->fault, SIM_LAUNCH_FAILURE, "heddle: error: %s",
                  explanation(request, kernel, &result));
}

static bool launch(SimModule *module, const SimLaunch *asked, SimStatistics *statistics,
                   SimFault *fault) {
  Request request = {module, asked, compilation_scratch(&module->compilation), statistics, fault};
  if (!module->machine->checking) { // the checker watches threads
    pthread_mutex_lock(&lock);
    if (!compilation_run(&module->compilation, try_raised, &request) && !request.is_done &&
        module->is_required)
      sim_fault_set(fault, SIM_LAUNCH_FAILURE, "heddle: error: the raiser failed on kernel '%s'",
                    asked->kernel->name);
    arena_clear(&request.arena);
    pthread_mutex_unlock(&lock);
  }
  if (request.is_done || fault->error) return request.is_done;
  bool succeeded = thread_engine->launch(module->threads, asked, statistics, fault);
  snprintf(statistics->more, sizeof statistics->more, "\"raised\": [], \"utilization\": 0");
  return succeeded;
}

const SimEngine *__heddle_systolic_engine(const SimEngine *threads, const char *target,
                                          bool wants_hardware) {
  static const SimEngine engine = {load, unload, find_kernel, find_variable, launch};
  thread_engine = threads;
  uses_hardware = wants_hardware && strcmp(target, "tpu") == 0 && pjrt_open();
  return wants_hardware && !uses_hardware ? NULL : &engine;
}
