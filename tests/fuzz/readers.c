// A libFuzzer target for everything that Heddle reads. FUZZ_READER chooses the reader. Any input
// may be refused, but none may crash, leak, or be reported as an internal error.
#include "readers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "rt/sim/engine.h"
#include "rt/sim/machine.h"

// Running out is an orderly end, which keeps a huge array from counting as a finding.
enum { LARGEST_BLOCK = 256 << 20 };

static const Reader readers[] = {
    {"preprocessor", HEDDLE_CUDA, HEDDLE_OUTPUT_PREPROCESSED, .is_text = true},
    {"cuda", HEDDLE_CUDA, .is_text = true},
    {"ptx", HEDDLE_PTX, .is_text = true},
    {"ir", HEDDLE_IR, .is_text = true},
    {"code-object", HEDDLE_IMAGE},
    {"object", HEDDLE_OBJECT},
};

const Reader *chosen_reader(void) {
  const char *wanted = getenv("FUZZ_READER");
  for (size_t i = 0; wanted && i < COUNT_OF(readers); i++)
    if (strcmp(readers[i].name, wanted) == 0) return &readers[i];
  fputs("FUZZ_READER names no reader\n", stderr);
  exit(2);
}

static void *allocate(void *user, size_t size) {
  (void)user;
  return size > LARGEST_BLOCK ? NULL : malloc(size);
}

static void release(void *user, void *block) {
  (void)user;
  free(block);
}

static void require_no_internal_error(const HeddleResult *result) {
  static const char prefix[] = "internal compiler error";
  for (size_t i = 0; heddle_diagnostic(result, i); i++) {
    if (strncmp(heddle_diagnostic(result, i)->message, prefix, strlen(prefix)) != 0) continue;
    fputs(heddle_log(result), stderr);
    abort();
  }
}

// As the runtime does with an embedded image. The kernels of text seeds are named k.
static void load(const SimEngine *engine, const char *target, const HeddleFile *image,
                 const HeddleResult *result) {
  static SimMachine *machine;
  if (!machine) machine = sim_machine_create();
  SimModule *module = engine->load(machine, target, image->data, image->size, &(SimFault){0});
  if (!module) return;
  engine->find_kernel(module, "k");
  for (size_t i = 0; heddle_kernel(result, i); i++)
    engine->find_kernel(module, heddle_kernel(result, i)->name);
  for (size_t i = 0; heddle_variable(result, i); i++)
    engine->find_variable(module, heddle_variable(result, i)->name, &(SimVariable){0});
  engine->unload(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const targets[] = {"sm_90", "gfx942", "sm_90", "gfx1201"};
  static const char *const options[] = {"-std=c++20", "--verify"};
  const Reader *reader = chosen_reader();
  HeddleFile source = {"input", size ? data : (const uint8_t *)"", size, reader->language};
  // The input's size chooses the backend, so that a saved input always takes the same one.
  const char *target = reader->is_text                    ? targets[size % COUNT_OF(targets)]
                       : reader->language == HEDDLE_IMAGE ? "gfx942"
                                                          : "sm_90";
  HeddleJob job = {sizeof job,
                   target,
                   reader->output,
                   &source,
                   1,
                   .options = options,
                   .option_count = COUNT_OF(options),
                   .allocate = allocate,
                   .release = release};
  HeddleResult *result = heddle_compile(&job);
  require_no_internal_error(result);
  if (reader->language == HEDDLE_IMAGE) load(&sim_amdgcn_engine, target, &source, result);
  if (reader->language == HEDDLE_PTX) load(&sim_ptx_engine, "sm_90", &source, result);
  heddle_free(result);
  if (reader->language == HEDDLE_CUDA && reader->output == HEDDLE_OUTPUT_IMAGE) {
    result = heddle_host_source(&job);
    require_no_internal_error(result);
    heddle_free(result);
  }
  return 0;
}
