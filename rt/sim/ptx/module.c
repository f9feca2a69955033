// The PTX engine: loading a module, and finding what is in it.
#include <stdlib.h>

#include "rt/sim/machine.h"
#include "rt/sim/ptx/code.h"

typedef struct Request {
  SimModule *module;
  const void *image;
  size_t size;
  const PtxFunction *kernel;
  SimFault *fault;
} Request;

static void place_variable(SimModule *module, const PtxVariable *variable) {
  SimRegionKind kind = variable->space == PTX_CONST ? SIM_REGION_CONSTANT : SIM_REGION_VARIABLE;
  char *address = sim_memory_allocate(&module->machine->memory, variable->size, kind);
  module->addresses[variable->index] = address;
  const char *name = atom_text(&module->compilation, variable->name);
  if (!address) diag_fatal(&module->compilation, variable->loc, "no memory for '%s'", name);
  if ((uintptr_t)address % variable->alignment)
    diag_fatal(&module->compilation, variable->loc, "the simulator cannot align '%s' to %u bytes",
               name, variable->alignment);
  if (variable->bytes.count) memcpy(address, variable->bytes.items, variable->bytes.count);
  if (variable->space == PTX_CONST) module->constant_bytes += variable->size;
}

static void relocate(SimModule *module, const PtxVariable *variable) {
  VEC_EACH (relocation, variable->relocations) {
    const PtxOperand *target = &relocation->target;
    uint64_t address = target->kind == PTX_OPERAND_FUNCTION
                           ? FUNCTION_WINDOW + target->function->index * FUNCTION_STRIDE
                           : (uintptr_t)module->addresses[target->variable->index];
    if (!address)
      diag_fatal(&module->compilation, variable->loc, "'%s' has no address to initialise with",
                 atom_text(&module->compilation, target->variable->name));
    address = (address + target->value) >> relocation->first_byte * 8;
    memcpy((char *)module->addresses[variable->index] + relocation->offset, &address,
           relocation->size);
  }
}

static void read_image(Compilation *compilation, void *user) {
  Request *request = user;
  SimModule *module = request->module;
  size_t length = strnlen(request->image, request->size);
  module->file = source_add(compilation, "<ptx>",
                            arena_string(&compilation->arena, request->image, length), length);
  PtxModule *ptx = ptx_parse_module(compilation, module->file);
  module->kernels = ARENA_ARRAY(&compilation->arena, Kernel *, ptx->functions.count);
  module->addresses = ARENA_ARRAY(&compilation->arena, void *, ptx->variables.count);
  module->ptx = ptx;
  VEC_EACH (variable, ptx->variables)
    if (((*variable)->space == PTX_GLOBAL || (*variable)->space == PTX_CONST) &&
        (*variable)->linkage != PTX_EXTERN)
      place_variable(module, *variable);
  VEC_EACH (variable, ptx->variables)
    if (module->addresses[(*variable)->index]) relocate(module, *variable);
}

static void report(Compilation *compilation, void *user) {
  Text text = {.arena = &compilation->arena};
  diag_render(compilation, &text);
  if (text.length)
    sim_fault_set(((Request *)user)->fault, SIM_INVALID_PTX, "%.*s", (int)text.length - 1,
                  text.data);
}

static void unload(SimModule *module) {
  for (uint32_t i = 0; module->ptx && i < module->ptx->variables.count; i++)
    if (module->addresses[i]) sim_memory_release(&module->machine->memory, module->addresses[i]);
  compilation_free(&module->compilation);
  free(module);
}

static SimModule *load(SimMachine *machine, const char *target, const void *image, size_t size,
                       SimFault *fault) {
  (void)target;
  sim_fault_set(fault, SIM_OUT_OF_MEMORY, "heddle: error: no memory to load PTX");
  SimModule *module = malloc(sizeof *module);
  if (!module) return NULL;
  *module = (SimModule){machine, PTHREAD_MUTEX_INITIALIZER};
  compilation_init(&module->compilation, NULL);
  Request request = {module, image, size, .fault = fault};
  if (compilation_run(&module->compilation, read_image, &request)) {
    *fault = (SimFault){SIM_OK};
    return module;
  }
  compilation_run(&module->compilation, report, &request);
  unload(module);
  return NULL;
}

static void decode(Compilation *compilation, void *user) {
  (void)compilation;
  Request *request = user;
  request->module->kernels[request->kernel->index] =
      sim_ptx_decode_kernel(request->module, request->kernel);
}

static bool is_named(const SimModule *module, Atom atom, const char *name) {
  return strcmp(atom_text(&module->compilation, atom), name) == 0;
}

static const SimKernel *find_kernel(SimModule *module, const char *name) {
  VEC_EACH (function, module->ptx->functions) {
    const PtxFunction *source = *function;
    if (!source->is_kernel || !source->defined || !is_named(module, source->name, name)) continue;
    pthread_mutex_lock(&module->lock);
    if (!module->kernels[source->index])
      compilation_run(&module->compilation, decode, &(Request){module, .kernel = source});
    const Kernel *kernel = module->kernels[source->index];
    pthread_mutex_unlock(&module->lock);
    return kernel ? &kernel->public : NULL;
  }
  return NULL;
}

static bool find_variable(SimModule *module, const char *name, SimVariable *found) {
  VEC_EACH (variable, module->ptx->variables) {
    void *address = module->addresses[(*variable)->index];
    if (!address || (*variable)->function || !is_named(module, (*variable)->name, name)) continue;
    *found = (SimVariable){address, (*variable)->size};
    return true;
  }
  return false;
}

const SimEngine sim_ptx_engine = {load, unload, find_kernel, find_variable, sim_ptx_launch};
