// run-ptx FILE BLOCKS THREADS WORDS: runs the kernel `test` with a zeroed array of 64-bit words,
// and prints them. If it has three parameters, the others are an unwritten array and a freed one.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "rt/sim/engine.h"
#include "rt/sim/machine.h"

static SimFault run(SimMachine *machine, SimModule *module, char **argv) {
  size_t count = strtoul(argv[4], NULL, 10), size = count * sizeof(uint64_t);
  uint64_t *arrays[3];
  for (int i = 0; i < 3; i++)
    arrays[i] = sim_memory_allocate(&machine->memory, size, SIM_REGION_DEVICE);
  sim_memory_note_write(&machine->memory, arrays[0], NULL, size);
  sim_memory_release(&machine->memory, arrays[2]);

  SimLaunch launch = {sim_ptx_engine.find_kernel(module, "test"),
                      {strtoul(argv[2], NULL, 10), 1, 1},
                      {strtoul(argv[3], NULL, 10), 1, 1},
                      .arguments = arrays};
  SimStatistics statistics;
  SimFault fault = {SIM_INVALID_IMAGE, "there is no kernel 'test'"};
  if (!launch.kernel || !sim_ptx_engine.launch(module, &launch, &statistics, &fault)) return fault;
  for (size_t i = 0; i < count; i++) printf("%" PRIu64 "\n", arrays[0][i]);
  fprintf(stderr, "%" PRIu64 " instructions\n", statistics.instructions);
  return (SimFault){SIM_OK};
}

int main(int argc, char **argv) {
  static char text[1 << 22];
  FILE *file = argc == 5 ? fopen(argv[1], "rb") : NULL;
  if (!file) return 2;
  size_t size = fread(text, 1, sizeof text, file);
  fclose(file);

  SimMachine *machine = sim_machine_create();
  SimFault fault;
  SimModule *module = sim_ptx_engine.load(machine, "sm_90", text, size, &fault);
  if (module) {
    fault = run(machine, module, argv);
    sim_ptx_engine.unload(module);
  }
  sim_machine_destroy(machine);
  if (fault.error) fprintf(stderr, "%d %s\n", fault.error, fault.message);
  return fault.error != SIM_OK;
}
