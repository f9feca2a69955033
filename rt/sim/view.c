// From one thread's device address to the host's, with every check on the way.
#include "rt/sim/view.h"

#include <inttypes.h>
#include <string.h>

#include "rt/sim/lanes.h"

const SimRegion *sim_view_region(SimView *view, uint64_t address) {
  for (const SimRegion *region = view->regions; region < view->regions + SIM_RECENT_REGIONS;
       region++)
    if (address - region->base < region->reach) return region;
  SimRegion *oldest = &view->regions[view->next_region % SIM_RECENT_REGIONS];
  if (!sim_memory_find(&view->machine->memory, address, oldest)) return NULL;
  view->next_region++;
  return oldest;
}

static bool is_aligned(const SimAccess *access, const char *space, SimFault *fault) {
  if (!(access->address & (access->alignment - 1))) return true;
  sim_fault_set(fault, SIM_MISALIGNED_ADDRESS, "misaligned %s of %u bytes at %s address 0x%" PRIx64,
                sim_access_name(access->kind), access->size, space, access->address);
  return false;
}

static bool is_unchanged(const SimAccess *access, const char *pointer) {
  return access->data && memcmp(pointer, access->data, access->size) == 0;
}

// What the checker learns from an access that it has allowed.
static void observe(SimView *view, const SimAccess *access, bool unchanged) {
  view->changes += access->kind == SIM_WRITE && !unchanged;
  if (!view->races) return;
  // The warps of a wave may leave an access to one lane among them.
  uint32_t first = access->thread / LANES / view->warps_in_step * view->warps_in_step;
  for (uint32_t warp = first; warp < first + view->warps_in_step; warp++) {
    if (access->strong && access->kind != SIM_READ) sim_races_release(view->races, warp);
    if (access->polls) sim_races_acquire(view->races, warp);
  }
}

char *sim_view_global(SimView *view, const SimAccess *access, SimFault *fault) {
  SimMachine *machine = view->machine;
  const char *action = sim_access_name(access->kind);
  const SimRegion *region = sim_view_region(view, access->address);
  if (!region || !sim_region_holds(region, access->address, access->size)) {
    sim_memory_explain(&machine->memory, access->address, access->size, action, fault);
    return NULL;
  }
  if (region->kind == SIM_REGION_CONSTANT && access->kind != SIM_READ) {
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS, "%s of constant memory", action);
    return NULL;
  }
  if (!is_aligned(access, "global", fault)) return NULL;
  char *pointer = (char *)access->address;
  if (!machine->checking) return pointer;

  if (region->kind == SIM_REGION_HEAP &&
      !sim_heap_check(&machine->heap, access->address, access->size, action, fault))
    return NULL;
  if (region->written && !access->unwatched &&
      !sim_check_written(region->written + (access->address - region->base), access->size,
                         access->kind, "global", fault))
    return NULL;
  observe(view, access, is_unchanged(access, pointer));
  return pointer;
}

static char *within(char *data, uint64_t bytes, const char *space, const SimAccess *access,
                    SimFault *fault) {
  if (access->address < bytes && access->size <= bytes - access->address)
    return is_aligned(access, space, fault) ? data + access->address : NULL;
  sim_fault_set(fault, SIM_ILLEGAL_ADDRESS,
                "out-of-bounds %s of %u bytes at offset %" PRId64 " of %s memory",
                sim_access_name(access->kind), access->size,
                access->address >> 32 ? (int64_t)access->address : (int32_t)access->address, space);
  return NULL;
}

char *sim_view_private(SimView *view, char *data, uint64_t bytes, const char *space,
                       const SimAccess *access, SimFault *fault) {
  char *pointer = within(data, bytes, space, access, fault);
  view->changes += pointer && access->kind == SIM_WRITE && !is_unchanged(access, pointer);
  return pointer;
}

char *sim_view_shared(SimView *view, const SimAccess *access, SimFault *fault) {
  char *pointer = within(view->shared, view->shared_bytes, "shared", access, fault);
  if (!pointer || !view->machine->checking) return pointer;
  bool unchanged = is_unchanged(access, pointer);
  if (view->races && !access->unwatched && !sim_races_access(view->races, access, unchanged, fault))
    return NULL;
  observe(view, access, unchanged);
  return pointer;
}
