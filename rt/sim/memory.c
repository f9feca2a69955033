// The table of regions that device code may touch.
#include "rt/sim/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum {
  GRANULE = 512,   // the alignment of an allocation, and of its reach
  RED_ZONE = 4096, // when checking, left free on both sides so that a near miss hits no neighbour
  QUARANTINE_BYTES = 256 << 20,
};

void sim_memory_init(SimMemory *memory, bool checking) {
  *memory = (SimMemory){.checking = checking};
  pthread_rwlock_init(&memory->lock, NULL);
}

// calloc's own pointer is kept just below an owned region.
static void free_storage(const SimRegion *region) {
  if (region->owned) free(((void **)region->base)[-1]);
  free(region->written);
}

void sim_memory_destroy(SimMemory *memory) {
  for (size_t i = 0; i < memory->count; i++) free_storage(&memory->regions[i]);
  free(memory->regions);
  pthread_rwlock_destroy(&memory->lock);
}

// How many regions start at or below the address.
static size_t count_below(const SimMemory *memory, uint64_t address) {
  size_t low = 0, high = memory->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (memory->regions[middle].base <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool insert(SimMemory *memory, SimRegion region) {
  pthread_rwlock_wrlock(&memory->lock);
  size_t at = count_below(memory, region.base);
  SimRegion *regions = memory->regions;
  bool fits = (!at || region.base - regions[at - 1].base >= MAX_OF(regions[at - 1].reach, 1)) &&
              (at == memory->count || regions[at].base - region.base >= region.reach);
  if (fits && memory->count == memory->capacity) {
    regions = reallocarray(regions, memory->capacity * 2 + 16, sizeof *regions);
    fits = regions != NULL;
    if (fits) memory->regions = regions, memory->capacity = memory->capacity * 2 + 16;
  }
  if (fits) {
    memmove(regions + at + 1, regions + at, (memory->count++ - at) * sizeof *regions);
    regions[at] = region;
    if (region.owned) memory->allocated_bytes += region.size;
  }
  pthread_rwlock_unlock(&memory->lock);
  return fits;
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

static void empty_quarantine(SimMemory *memory) {
  size_t kept = 0;
  for (size_t i = 0; i < memory->count; i++) {
    if (memory->regions[i].freed)
      free_storage(&memory->regions[i]);
    else
      memory->regions[kept++] = memory->regions[i];
  }
  memory->count = kept;
  memory->quarantined_bytes = 0;
}

bool sim_memory_release(SimMemory *memory, void *base) {
  pthread_rwlock_wrlock(&memory->lock);
  if (memory->quarantined_bytes > QUARANTINE_BYTES) empty_quarantine(memory);
  size_t after = count_below(memory, (uintptr_t)base);
  SimRegion *region = after ? &memory->regions[after - 1] : NULL;
  bool found = region && region->base == (uintptr_t)base && !region->freed;
  if (found && region->owned) memory->allocated_bytes -= region->size;
  if (found && region->owned && memory->checking) {
    region->freed = true;
    memory->quarantined_bytes += region->size + 2 * RED_ZONE;
  } else if (found) {
    free_storage(region);
    memmove(region, region + 1, (memory->count-- - after) * sizeof *region);
  }
  pthread_rwlock_unlock(&memory->lock);
  return found;
}

bool sim_memory_find(SimMemory *memory, uint64_t address, SimRegion *region) {
  pthread_rwlock_rdlock(&memory->lock);
  size_t after = count_below(memory, address);
  const SimRegion *below = after ? &memory->regions[after - 1] : NULL;
  bool found = below && !below->freed && sim_region_holds(below, address, 0);
  if (found) *region = *below;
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

void sim_memory_explain(SimMemory *memory, uint64_t address, uint64_t size, const char *action,
                        SimFault *fault) {
  pthread_rwlock_rdlock(&memory->lock);
  size_t after = count_below(memory, address);
  SimRegion below = after ? memory->regions[after - 1] : (SimRegion){0};
  SimRegion above = after < memory->count ? memory->regions[after] : (SimRegion){UINT64_MAX};
  pthread_rwlock_unlock(&memory->lock);

  uint64_t offset = address - below.base, shortfall = above.base - address;
  bool near_below = after && offset < below.size + RED_ZONE;
  bool near_above = above.size && shortfall < RED_ZONE &&
                    (!near_below || (offset > below.size && shortfall < offset - below.size));
  const SimRegion *near = near_above ? &above : near_below ? &below : NULL;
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
