// malloc and free for device code. The heap is one region, made at the first call, and its records
// lie outside it, where device code cannot damage them.
#pragma once
#include "rt/sim/memory.h"

typedef struct SimHeapBlock SimHeapBlock;

typedef struct SimHeap {
  pthread_mutex_t lock;
  size_t limit; // cudaLimitMallocHeapSize; may change while `base` is null
  char *base;
  SimHeapBlock *blocks; // by address
  size_t count, capacity;
  size_t rover; // the block after which the next search starts
} SimHeap;

void sim_heap_init(SimHeap *heap);
void sim_heap_destroy(SimHeap *heap);

// Aligned to 16 bytes. Returns 0 if there is no room.
uint64_t sim_heap_allocate(SimHeap *heap, SimMemory *memory, uint64_t size);

// Fails unless the address is null or a live block's.
bool sim_heap_free(SimHeap *heap, uint64_t address, SimFault *fault);

// For the checker: fails unless the bytes lie in one live block.
bool sim_heap_check(SimHeap *heap, uint64_t address, uint64_t size, const char *action,
                    SimFault *fault);
