// Runs the blocks of a launch on the machine's worker threads.
//
// Blocks start in order, and normally each runs to its end. One that seems to wait for another
// says so, and its worker then takes turns between it and further blocks. That gives cooperative
// launches, and hand-made grid barriers, the progress that they have on hardware.
#pragma once
#include "rt/sim/engine.h"

typedef enum SimBlockState {
  SIM_BLOCK_FINISHED,
  SIM_BLOCK_PAUSED,  // has run for a while; asked only so that a fault elsewhere can end it
  SIM_BLOCK_POLLING, // loops over atomic or volatile reads, or sleeps: let other blocks run
  SIM_BLOCK_STUCK,   // polling, and sure to repeat itself until memory changes; fault describes it
  SIM_BLOCK_FAULTED,
} SimBlockState;

// A "slot" is an engine's state for one resident block. It stays on one thread, and is reused.
typedef struct SimBlockRunner {
  void *(*create)(void *context); // null if memory has run out
  void (*start)(void *slot, const uint32_t block_index[3]);
  SimBlockState (*resume)(void *slot, SimFault *fault);
  void (*destroy)(void *slot, SimStatistics *total); // adds its counts; one call at a time
} SimBlockRunner;

// Workers run with the default floating-point environment, whatever the caller's is.
bool sim_grid_run(SimMachine *machine, const SimLaunch *launch, const SimBlockRunner *runner,
                  void *context, SimStatistics *statistics, SimFault *fault);
