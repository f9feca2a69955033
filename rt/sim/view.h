// Memory as one block sees it, with the checks on a thread's access that all simulators share.
#pragma once
#include "rt/sim/machine.h"
#include "rt/sim/race.h"

enum { SIM_RECENT_REGIONS = 16, SIM_REGION_HINTS = 64 };

typedef struct SimView {
  SimMachine *machine;
  char *shared;
  uint32_t shared_bytes;
  uint32_t warps_in_step; // in a wave
  SimRaces *races;        // null unless checking
  uint64_t changes;       // when checking, how many writes have changed memory
  uint32_t next_region;
  uint8_t hints[SIM_REGION_HINTS]; // the region that an instruction used last
  SimRegion regions[SIM_RECENT_REGIONS];
} SimView;

// The live region that reaches the address, or null. The answer holds until the next call.
const SimRegion *sim_view_region(SimView *view, uint64_t address);

// These give the host's address; or null, with a fault that is worded but not yet located.
char *sim_view_global(SimView *view, const SimAccess *access, SimFault *fault);
char *sim_view_shared(SimView *view, const SimAccess *access, SimFault *fault);

// For a space of `bytes` at `data`, which the checker does not watch.
char *sim_view_private(SimView *view, char *data, uint64_t bytes, const char *space,
                       const SimAccess *access, SimFault *fault);
