// Setting up and taking down a simulated device.
#include "rt/sim/machine.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "rt/sim/pool.h"

static unsigned thread_count(void) {
  const char *asked = getenv("HEDDLE_SIM_THREADS");
  long count = asked ? strtol(asked, NULL, 10) : 0;
  cpu_set_t allowed;
  if (count < 1)
    count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return count < SIM_MAX_THREADS ? (unsigned)count : SIM_MAX_THREADS;
}

SimMachine *sim_machine_create(void) {
  SimMachine *machine = calloc(1, sizeof *machine);
  if (machine) machine->pool = sim_pool_create(thread_count());
  if (!machine || !machine->pool) {
    free(machine);
    return NULL;
  }
  const char *check = getenv("HEDDLE_CHECK");
  machine->checking = check && *check && strcmp(check, "0") != 0;
  machine->stack_bytes = 1024;
  sim_memory_init(&machine->memory, machine->checking);
  sim_heap_init(&machine->heap);
  return machine;
}

void sim_machine_destroy(SimMachine *machine) {
  sim_pool_destroy(machine->pool);
  sim_heap_destroy(&machine->heap);
  sim_memory_destroy(&machine->memory);
  free(machine);
}
