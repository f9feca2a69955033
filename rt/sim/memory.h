// Device memory. A device address is a host address, and device code may touch it only inside a
// registered region, so a wild access is a fault and never reaches the host's own data.
#pragma once
#include <pthread.h>

#include "rt/sim/fault.h"

typedef enum SimRegionKind {
  SIM_REGION_DEVICE,   // cudaMalloc: the checker knows which bytes have been written
  SIM_REGION_MANAGED,  // the host writes it unseen
  SIM_REGION_PINNED,   // likewise; or registered
  SIM_REGION_VARIABLE, // of a module, or anything else that an engine sets up
  SIM_REGION_CONSTANT, // likewise, and device code may not write it
  SIM_REGION_HEAP,     // what device malloc divides
} SimRegionKind;

typedef struct SimRegion {
  uint64_t base, size;
  uint64_t reach;   // what may be touched: as on hardware, a little over `size`, unless checking
  uint8_t *written; // when checking, a flag for each byte; or null
  SimRegionKind kind;
  bool owned, freed;
} SimRegion;

typedef struct SimMemory {
  pthread_rwlock_t lock;
  void *regions; // a tree, by address
  struct SimKeptRegion *quarantine;
  size_t allocated_bytes;
  size_t quarantined_bytes; // freed, but held back so that the checker can recognise them
  bool checking;
} SimMemory;

void sim_memory_init(SimMemory *memory, bool checking);
void sim_memory_destroy(SimMemory *memory);

// Zeroed, and aligned to 256 bytes at least. Returns null if there is no room.
void *sim_memory_allocate(SimMemory *memory, size_t size, SimRegionKind kind);

// Lets device code reach memory that the caller owns. Fails if it overlaps a region.
bool sim_memory_register(SimMemory *memory, void *base, size_t size, SimRegionKind kind);

// Undoes either call above, or fails if no region starts there. No launch may be using it.
bool sim_memory_release(SimMemory *memory, void *base);

// The live region that reaches `address`. It takes a lock, so engines keep the answer, which holds
// until the launch ends.
bool sim_memory_find(SimMemory *memory, uint64_t address, SimRegion *region);

static inline bool sim_region_holds(const SimRegion *region, uint64_t address, uint64_t size) {
  uint64_t offset = address - region->base;
  return offset < region->reach && size <= region->reach - offset;
}

// Tell the checker of the host's copies and fills; they do nothing otherwise. `source` is null for
// a fill, and either side may be ordinary host memory.
void sim_memory_note_write(SimMemory *memory, void *destination, const void *source, size_t size);

// Describes an access that no region holds. `action` is "read", "write" or "atomic update".
void sim_memory_explain(SimMemory *memory, uint64_t address, uint64_t size, const char *action,
                        SimFault *fault);
