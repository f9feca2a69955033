// The table of regions that device code may touch.
#include "rt/sim/memory.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum {
  GRANULE = 512,   // the alignment of an allocation, and of its reach
  RED_ZONE = 4096, // when checking, left free on both sides so that a near miss hits no neighbour
  QUARANTINE_BYTES = 256 << 20,
};

typedef struct SimKeptRegion {
  SimRegion region;
  struct SimKeptRegion *next_freed;
} SimKeptRegion;

void sim_memory_init(SimMemory *memory, bool checking) {
  *memory = (SimMemory){.checking = checking};
  pthread_rwlock_init(&memory->lock, NULL);
}

// calloc's own pointer is kept just below an owned region.
static void free_storage(const SimRegion *region) {
  if (region->owned) free(((void **)region->base)[-1]);
  free(region->written);
}

static void free_region(void *region) {
  free_storage(region);
  free(region);
}

void sim_memory_destroy(SimMemory *memory) {
  tdestroy(memory->regions, free_region);
  pthread_rwlock_destroy(&memory->lock);
}

static bool lies_below(const SimRegion *a, const SimRegion *b) {
  return a->base < b->base && b->base - a->base >= a->reach;
}

// Regions that overlap are equal.
static int compare_regions(const void *a, const void *b) {
  return lies_below(b, a) - lies_below(a, b);
}

static SimKeptRegion *region_at(const SimMemory *memory, uint64_t address) {
  SimKeptRegion **found = tfind(&(SimRegion){address}, &memory->regions, compare_regions);
  return found ? *found : NULL;
}

static bool insert(SimMemory *memory, SimRegion region) {
  SimKeptRegion *kept = malloc(sizeof *kept);
  if (!kept) return false;
  *kept = (SimKeptRegion){region};
  pthread_rwlock_wrlock(&memory->lock);
  SimKeptRegion **found = tsearch(kept, &memory->regions, compare_regions);
  bool added = found && *found == kept;
  if (added && region.owned) memory->allocated_bytes += region.size;
  pthread_rwlock_unlock(&memory->lock);
  if (!added) free(kept);
  return added;
}

void *sim_memory_allocate(SimMemory *memory, size_t size, SimRegionKind kind) {
  if (size > SIZE_MAX / 4) return NULL;
  size_t reach = memory->checking ? size : align_up(size, GRANULE);
  size_t margin = memory->checking ? RED_ZONE : sizeof(void *);
  char *storage = calloc(1, reach + GRANULE + 2 * margin);
  if (!storage) return NULL;
  SimRegion region = {
      align_up((uintptr_t)storage + margin, GRANULE), size, reach, NULL, kind, true};
  ((void **)region.base)[-1] = storage;
  bool tracked = memory->checking && (kind == SIM_REGION_DEVICE || kind == SIM_REGION_HEAP);
  if (tracked) region.written = calloc(1, size + 1);
  if ((!tracked || region.written) && insert(memory, region)) return (void *)region.base;
  free_storage(&region);
  return NULL;
}

bool sim_memory_register(SimMemory *memory, void *base, size_t size, SimRegionKind kind) {
  return insert(memory, (SimRegion){(uintptr_t)base, size, size, .kind = kind});
}

static void remove_region(SimMemory *memory, SimKeptRegion *kept) {
  tdelete(kept, &memory->regions, compare_regions);
  free_region(kept);
}

static void hold_back(SimMemory *memory, SimKeptRegion *kept) {
  if (memory->quarantined_bytes > QUARANTINE_BYTES) {
    for (SimKeptRegion *old; (old = memory->quarantine); remove_region(memory, old))
      memory->quarantine = old->next_freed;
    memory->quarantined_bytes = 0;
  }
  kept->region.freed = true;
  kept->next_freed = memory->quarantine, memory->quarantine = kept;
  memory->quarantined_bytes += kept->region.size + 2 * RED_ZONE;
}

bool sim_memory_release(SimMemory *memory, void *base) {
  pthread_rwlock_wrlock(&memory->lock);
  SimKeptRegion *kept = region_at(memory, (uintptr_t)base);
  bool found = kept && kept->region.base == (uintptr_t)base && !kept->region.freed;
  if (found && kept->region.owned) memory->allocated_bytes -= kept->region.size;
  if (found) (kept->region.owned && memory->checking ? hold_back : remove_region)(memory, kept);
  pthread_rwlock_unlock(&memory->lock);
  return found;
}

bool sim_memory_find(SimMemory *memory, uint64_t address, SimRegion *region) {
  pthread_rwlock_rdlock(&memory->lock);
  const SimKeptRegion *kept = region_at(memory, address);
  bool found = kept && !kept->region.freed && sim_region_holds(&kept->region, address, 0);
  if (found) *region = kept->region;
  pthread_rwlock_unlock(&memory->lock);
  return found;
}

static uint8_t *written_flags(SimMemory *memory, const void *start, size_t size) {
  SimRegion region;
  uint64_t address = (uintptr_t)start;
  if (!sim_memory_find(memory, address, &region) || !region.written) return NULL;
  return sim_region_holds(&region, address, size) ? region.written + (address - region.base) : NULL;
}

void sim_memory_note_write(SimMemory *memory, void *destination, const void *source, size_t size) {
  uint8_t *to = memory->checking ? written_flags(memory, destination, size) : NULL;
  if (!to) return;
  const uint8_t *from = written_flags(memory, source, size);
  if (from)
    memmove(to, from, size);
  else
    memset(to, 1, size);
}

typedef struct Nearest {
  uint64_t address, distance;
  SimRegion region;
} Nearest;

static void consider(const void *node, VISIT visit, void *closure) {
  (void)visit;
  Nearest *nearest = closure;
  const SimRegion *region = *(const SimRegion *const *)node;
  uint64_t address = nearest->address, end = region->base + region->size;
  uint64_t distance =
      address < region->base ? region->base - address : address - MIN_OF(end, address);
  if (distance < nearest->distance) *nearest = (Nearest){address, distance, *region};
}

void sim_memory_explain(SimMemory *memory, uint64_t address, uint64_t size, const char *action,
                        SimFault *fault) {
  Nearest nearest = {address, RED_ZONE};
  pthread_rwlock_rdlock(&memory->lock);
  twalk_r(memory->regions, consider, &nearest);
  pthread_rwlock_unlock(&memory->lock);
  const SimRegion *near = nearest.distance < RED_ZONE ? &nearest.region : NULL;
  if (!near)
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS,
                  "out-of-bounds %s of %" PRIu64 " bytes at 0x%" PRIx64
                  ", which is not device memory",
                  action, size, address);
  else
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS,
                  "%s %s of %" PRIu64 " bytes at offset %" PRId64 " of %s of %" PRIu64 " bytes",
                  near->freed ? "use after free:" : "out-of-bounds", action, size,
                  (int64_t)(address - near->base),
                  near->kind == SIM_REGION_VARIABLE || near->kind == SIM_REGION_CONSTANT
                      ? "a variable"
                      : "an allocation",
                  near->size);
}
