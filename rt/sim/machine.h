// One simulated device: the state that outlives a launch, whichever engine runs on it.
#pragma once
#include "rt/sim/heap.h"
#include "rt/sim/memory.h"

typedef struct SimPool SimPool;

enum { SIM_MULTIPROCESSORS = 8 }; // what the device reports

typedef struct SimMachine {
  SimMemory memory;
  SimHeap heap;
  SimPool *pool;
  size_t stack_bytes; // cudaLimitStackSize: engines give a thread at least this much
  bool checking;      // HEDDLE_CHECK=1
} SimMachine;

// Reads HEDDLE_CHECK and HEDDLE_SIM_THREADS. Returns null if memory has run out.
SimMachine *sim_machine_create(void);

// Frees all its memory. Modules must have been unloaded.
void sim_machine_destroy(SimMachine *machine);
