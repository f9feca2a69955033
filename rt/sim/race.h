// The checker's view of a block's shared memory: which bytes exist, which have been written, and
// which accesses race. Threads are numbered through the block, and a warp is 32 of them.
#pragma once
#include "rt/sim/fault.h"

typedef enum SimAccessKind { SIM_READ, SIM_WRITE, SIM_UPDATE } SimAccessKind;

typedef struct SimAccess {
  uint64_t address; // or offset, outside global memory
  uint32_t size;
  SimAccessKind kind;
  const void *data;   // what a write is about to store, if it is known
  uint32_t alignment; // that the address must have
  uint32_t thread;
  bool strong;      // atomic or volatile: two such accesses never race
  bool polls;       // a strong read whose result is used
  bool unwatched;   // the checker is to judge its bounds alone
  const void *site; // the engine's instruction
} SimAccess;

const char *sim_access_name(SimAccessKind kind);

// For memory with a flag for each byte: notes a write, and fails a read of bytes of which none has
// been written. One is enough, since a copy of a struct reads its padding too.
bool sim_check_written(uint8_t *flags, size_t size, SimAccessKind kind, const char *space,
                       SimFault *fault);

typedef struct SimRaces SimRaces;

// Where the engine's `site` is in the source.
typedef SimPlace SimLocator(const void *context, const void *site, uint32_t thread);

// No byte may be touched until it has been allowed. Returns null if memory has run out.
SimRaces *sim_races_create(uint32_t bytes, SimLocator *locate, const void *context);
void sim_races_destroy(SimRaces *races); // may be null
void sim_races_allow(SimRaces *races, uint32_t offset, uint32_t size);
void sim_races_reset(SimRaces *races); // for a new block

// The access lies within the bytes given to sim_races_create. A write that is `unchanged`, of what
// is already there, races with nothing. On failure the fault is worded, but not yet located.
bool sim_races_access(SimRaces *races, const SimAccess *access, bool unchanged, SimFault *fault);

// What orders accesses: a barrier, from one set of warps to another; a warp's own barrier; and a
// strong write, anywhere in memory, followed by a strong read whose result is used.
void sim_races_join_warps(SimRaces *races, uint32_t arrived, uint32_t waiting);
void sim_races_join_lanes(SimRaces *races, uint32_t warp, uint32_t lanes);
void sim_races_release(SimRaces *races, uint32_t warp);
void sim_races_acquire(SimRaces *races, uint32_t warp);
