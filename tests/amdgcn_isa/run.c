// Runs a code object's kernel on the simulator, as one block, with a pointer to 256 zeroed words.
//   amd-run CHIP FILE KERNEL THREADS [VARIABLE]
// Prints those words, or the variable's, and then the statistics.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "rt/sim/engine.h"
#include "rt/sim/machine.h"

enum { WORDS = 256 };

static int fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  return 1;
}

int main(int argc, char **argv) {
  static char image[1 << 20];
  FILE *file = argc > 4 ? fopen(argv[2], "rb") : NULL;
  if (!file) return fail("cannot read the code object");
  size_t size = fread(image, 1, sizeof image, file);
  fclose(file);

  const SimEngine *engine = &sim_amdgcn_engine;
  SimMachine *machine = sim_machine_create();
  SimFault fault;
  SimModule *module = engine->load(machine, argv[1], image, size, &fault);
  if (!module) return fail(fault.message);
  SimVariable out = {sim_memory_allocate(&machine->memory, 4 * WORDS, SIM_REGION_MANAGED)};
  SimLaunch launch = {engine->find_kernel(module, argv[3]),
                      {1, 1, 1},
                      {strtoul(argv[4], NULL, 0), 1, 1},
                      0,
                      &out.address};
  SimStatistics statistics = {0};
  if (!launch.kernel) return fail("no such kernel");
  if (!engine->launch(module, &launch, &statistics, &fault)) return fail(fault.message);
  if (argc > 5 && !engine->find_variable(module, argv[5], &out)) return fail("no such variable");
  for (unsigned i = 0; i < WORDS; i++) printf("%x ", ((uint32_t *)out.address)[i]);
  printf("\n%" PRIu64 " %" PRIu64 "\n", statistics.instructions, statistics.cycles);
  engine->unload(module);
  sim_machine_destroy(machine);
  return 0;
}
