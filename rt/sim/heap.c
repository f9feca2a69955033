// Device malloc: next fit over a sorted list of live blocks, so a freed address is reused late.
#include "rt/sim/heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { ALIGNMENT = 16, DEFAULT_LIMIT = 8 << 20 };

struct SimHeapBlock {
  uint64_t offset, size;
};

void sim_heap_init(SimHeap *heap) {
  *heap = (SimHeap){.lock = PTHREAD_MUTEX_INITIALIZER, .limit = DEFAULT_LIMIT};
}

void sim_heap_destroy(SimHeap *heap) { free(heap->blocks); }

// Where the gap after the first `count` blocks starts. Blocks never touch.
static uint64_t gap_start(const SimHeap *heap, size_t count) {
  if (!count) return 0;
  const SimHeapBlock *last = &heap->blocks[count - 1];
  return align_up(last->offset + last->size + 1, ALIGNMENT);
}

static uint64_t place(SimHeap *heap, uint64_t size) {
  if (heap->count == heap->capacity) {
    SimHeapBlock *blocks = reallocarray(heap->blocks, heap->capacity * 2 + 64, sizeof *blocks);
    if (!blocks) return 0;
    heap->blocks = blocks;
    heap->capacity = heap->capacity * 2 + 64;
  }
  for (size_t tried = 0; tried <= heap->count; tried++) {
    size_t at = (heap->rover + tried) % (heap->count + 1);
    uint64_t start = gap_start(heap, at);
    if (start + size >= (at < heap->count ? heap->blocks[at].offset : heap->limit)) continue;
    memmove(heap->blocks + at + 1, heap->blocks + at, (heap->count++ - at) * sizeof *heap->blocks);
    heap->blocks[at] = (SimHeapBlock){start, size};
    heap->rover = at + 1;
    return (uintptr_t)heap->base + start;
  }
  return 0;
}

uint64_t sim_heap_allocate(SimHeap *heap, SimMemory *memory, uint64_t size) {
  pthread_mutex_lock(&heap->lock);
  if (!heap->base) heap->base = sim_memory_allocate(memory, heap->limit, SIM_REGION_HEAP);
  uint64_t address = heap->base && size < heap->limit ? place(heap, size) : 0;
  pthread_mutex_unlock(&heap->lock);
  SimRegion region;
  if (address && memory->checking && sim_memory_find(memory, address, &region))
    memset(region.written + (address - region.base), 0, size);
  return address;
}

static int compare_with_block(const void *key, const void *item) {
  const SimHeapBlock *block = item;
  uint64_t offset = *(const uint64_t *)key;
  return offset < block->offset ? -1 : offset > block->offset + block->size;
}

// The block that holds the address or ends at it.
static SimHeapBlock *block_at(SimHeap *heap, uint64_t offset) {
  if (!heap->count) return NULL;
  return bsearch(&offset, heap->blocks, heap->count, sizeof *heap->blocks, compare_with_block);
}

bool sim_heap_free(SimHeap *heap, uint64_t address, SimFault *fault) {
  if (!address) return true;
  pthread_mutex_lock(&heap->lock);
  uint64_t offset = address - (uintptr_t)heap->base;
  SimHeapBlock *block = block_at(heap, offset);
  bool found = block && block->offset == offset;
  if (found) {
    size_t at = block - heap->blocks;
    memmove(block, block + 1, (--heap->count - at) * sizeof *block);
    heap->rover -= heap->rover > at;
  }
  pthread_mutex_unlock(&heap->lock);
  if (!found)
    sim_fault_set(fault, SIM_LAUNCH_FAILURE,
                  "free of 0x%" PRIx64 ", which is not a live block from device malloc", address);
  return found;
}

bool sim_heap_check(SimHeap *heap, uint64_t address, uint64_t size, const char *action,
                    SimFault *fault) {
  pthread_mutex_lock(&heap->lock);
  uint64_t offset = address - (uintptr_t)heap->base;
  const SimHeapBlock *block = block_at(heap, offset);
  bool inside = block && offset + size <= block->offset + block->size;
  if (!block)
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS,
                  "%s of %" PRIu64 " bytes in the device heap, freed or out of bounds", action,
                  size);
  else if (!inside)
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS,
                  "out-of-bounds %s of %" PRIu64 " bytes at offset %" PRIu64
                  " of a heap block of %" PRIu64 " bytes",
                  action, size, offset - block->offset, block->size);
  pthread_mutex_unlock(&heap->lock);
  return inside;
}
