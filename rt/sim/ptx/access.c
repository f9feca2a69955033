// From a device address to the host's, with every check on the way.
#include <inttypes.h>

#include "rt/sim/ptx/state.h"

static const char *const space_names[] = {
    [PTX_SHARED] = "shared", [PTX_LOCAL] = "local", [PTX_PARAM] = "parameter"};

PtxSpace sim_ptx_classify(uint64_t address) {
  uint64_t window = address & ~(uint64_t)UINT32_MAX;
  if (window == SHARED_WINDOW) return PTX_SHARED;
  if (window == LOCAL_WINDOW) return PTX_LOCAL;
  return window == PARAM_WINDOW ? PTX_PARAM : PTX_GLOBAL;
}

static const SimRegion *find_region(Block *block, uint64_t address) {
  for (const SimRegion *region = block->regions; region < block->regions + RECENT_REGIONS; region++)
    if (address - region->base < region->reach) return region;
  SimRegion *oldest = &block->regions[block->next_region % RECENT_REGIONS];
  if (!sim_memory_find(&block->run->machine->memory, address, oldest)) return NULL;
  block->next_region++;
  return oldest;
}

// A space other than global memory, as lane 0 sees it.
typedef struct Window {
  char *data;
  uint64_t size;
  uint32_t lane_stride;
} Window;

static Window window_of(const Warp *warp, PtxSpace space) {
  const Block *block = warp->block;
  if (space == PTX_SHARED) return (Window){block->shared, block->shared_bytes};
  if (space == PTX_LOCAL) return (Window){warp->stack, warp->frame->local_top, warp->stack_stride};
  const SimLaunch *launch = block->run->launch;
  return (Window){(char *)launch->arguments, launch->kernel->parameter_bytes};
}

static char *reach_global(Warp *warp, unsigned lane, const Access *access) {
  Block *block = warp->block;
  SimMachine *machine = block->run->machine;
  const char *action = sim_access_name(access->kind);
  const SimRegion *region = find_region(block, access->address);
  if (!region || !sim_region_holds(region, access->address, access->size)) {
    sim_memory_explain(&machine->memory, access->address, access->size, action, block->fault);
    sim_ptx_raise(warp, lane);
  }
  if (region->kind == SIM_REGION_CONSTANT && access->kind != SIM_READ)
    SIM_PTX_FAIL(warp, lane, SIM_ILLEGAL_ADDRESS, "%s of constant memory", action);
  if (block->races && region->kind == SIM_REGION_HEAP &&
      !sim_heap_check(&machine->heap, access->address, access->size, action, block->fault))
    sim_ptx_raise(warp, lane);
  if (region->written && !sim_check_written(region->written + (access->address - region->base),
                                            access->size, access->kind, "global", block->fault))
    sim_ptx_raise(warp, lane);
  return (char *)access->address;
}

static char *reach_window(Warp *warp, unsigned lane, const Access *access) {
  Window window = window_of(warp, access->space);
  if (access->address >= window.size || access->size > window.size - access->address)
    SIM_PTX_FAIL(warp, lane, SIM_ILLEGAL_ADDRESS,
                 "out-of-bounds %s of %u bytes at offset %" PRId64 " of %s memory",
                 sim_access_name(access->kind), access->size,
                 access->address >> 32 ? (int64_t)access->address : (int32_t)access->address,
                 space_names[access->space]);
  if (access->kind == SIM_UPDATE ? access->space != PTX_SHARED
                                 : access->kind == SIM_WRITE && access->space == PTX_PARAM)
    SIM_PTX_FAIL(warp, lane, SIM_INVALID_ADDRESS_SPACE, "%s of %s memory",
                 sim_access_name(access->kind), space_names[access->space]);
  return window.data + (size_t)lane * window.lane_stride + access->address;
}

static void check(Warp *warp, unsigned lane, const Access *access, const char *pointer) {
  Block *block = warp->block;
  const Op *op = warp->op;
  bool same = access->data && memcmp(pointer, access->data, access->size) == 0;
  block->changes += access->kind == SIM_WRITE && !same;
  if (access->space == PTX_SHARED) {
    SimSharedAccess shared = {access->address,
                              access->size,
                              warp->number * LANES + lane,
                              access->kind,
                              op->strong,
                              same,
                              op};
    if (!sim_races_access(block->races, &shared, block->fault)) sim_ptx_raise(warp, lane);
  }
  if (op->strong && access->kind != SIM_READ) sim_races_release(block->races, warp->number);
  if (op->polls) sim_races_acquire(block->races, warp->number);
}

char *sim_ptx_reach(Warp *warp, unsigned lane, Access access) {
  if (access.space == PTX_GENERIC) access.space = sim_ptx_classify(access.address);
  bool is_global = access.space == PTX_GLOBAL || access.space == PTX_CONST;
  if (!is_global && sim_ptx_classify(access.address) == access.space) access.address &= UINT32_MAX;
  char *pointer = is_global ? reach_global(warp, lane, &access) : reach_window(warp, lane, &access);
  if (access.address & (access.size - 1))
    SIM_PTX_FAIL(warp, lane, SIM_MISALIGNED_ADDRESS,
                 "misaligned %s of %u bytes at %s address 0x%" PRIx64, sim_access_name(access.kind),
                 access.size, is_global ? "global" : space_names[access.space], access.address);
  if (warp->block->races) check(warp, lane, &access, pointer);
  return pointer;
}

VECTORISED bool sim_ptx_reach_all(Warp *warp, const Op *op, bool writing, char *pointers[LANES]) {
  if (warp->block->races) return false;
  uint64_t first = lane_address(warp, op->rows[0], op->immediate, first_lane(warp->lanes));
  PtxSpace space = op->space ? op->space : sim_ptx_classify(first);
  uint64_t base = op->space ? 0 : first & ~(uint64_t)UINT32_MAX, size = op->size * op->count;
  Window window;
  if (space == PTX_GLOBAL || space == PTX_CONST) {
    const SimRegion *region = find_region(warp->block, first);
    if (!region || (writing && region->kind == SIM_REGION_CONSTANT)) return false;
    base = region->base;
    window = (Window){(char *)base, region->reach};
  } else {
    if (writing && space == PTX_PARAM) return false;
    window = window_of(warp, space);
  }
  if (window.size < size || base & (size - 1)) return false;

  _Alignas(64) uint64_t offsets[LANES];
  const void *row = row_in(warp->frame, op->rows[0]);
  uint64_t displacement = op->immediate - base, last = window.size - size;
  if (op->rows[0] & ROW_WIDE) {
    EVERY_LANE (lane) offsets[lane] = ((const uint64_t *)row)[lane] + displacement;
  } else if (!base) {
    EVERY_LANE (lane) offsets[lane] = (uint32_t)(((const uint32_t *)row)[lane] + displacement);
  } else {
    return false;
  }
  EACH_LANE (lane, ~warp->lanes) offsets[lane] = 0;
  uint64_t all_offsets = 0, all_room = 0; // the top bit of either says that one is out of range
  EVERY_LANE (lane) {
    all_offsets |= offsets[lane];
    all_room |= last - offsets[lane];
    pointers[lane] = (char *)((uintptr_t)window.data + offsets[lane]);
  }
  if (window.lane_stride) {
    EVERY_LANE (lane) pointers[lane] += lane * window.lane_stride;
  }
  return !((all_offsets | all_room) >> 63) && !(all_offsets & (size - 1));
}
