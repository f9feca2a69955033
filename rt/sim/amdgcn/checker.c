// The AMDGCN simulator's side of the checker: source lines, what orders a block's threads, and
// waves that wait for ever. Accesses are judged in rt/sim/view.c, as PTX's are.
#include "base/map.h"
#include "rt/sim/amdgcn/wave.h"

// ---- Sites

static const Step *run_marked(Wave *wave, const Step *step) {
  SimView *view = &wave->block->view;
  for (unsigned half = 0; half < view->warps_in_step; half++) {
    uint32_t active = wave->s[AMD_EXEC + half];
    // The lanes that are not active may have exited, and so they count as having come.
    if (active && step->site->traits & AMD_SITE_JOINS_WARP)
      sim_races_join_lanes(view->races, wave_thread(wave, half * LANES) / LANES, ALL_LANES);
    if (step->site->traits & AMD_SITE_ARRIVES)
      EACH_LANE (lane, active) wave->watch.arrivals[half * LANES + lane] = step;
  }
  return step->unmarked ? step->unmarked(wave, step) : step;
}

// The records must share out each address's bytes exactly.
static bool make_up_data(const AmdSiteRecord *site, const AmdSiteRecord *end, Access access) {
  unsigned total = 0;
  for (; site < end && site->bytes; total += site++->bytes)
    if (total % MAX_OF(access.bytes, 1) + site->bytes > access.bytes) return false;
  return site == end && total && total == access.bytes * access.parts;
}

void amdsim_attach_sites(SimModule *module) {
  if (!module->image.sites) return;
  const AmdSiteRecord *next = module->image.sites, *end = next + module->image.site_count;
  for (Step *step = module->steps; step < module->steps + module->step_count; step++) {
    while (next < end && next->address < step->address) next++;
    const AmdSiteRecord *own = next;
    while (next < end && next->address == step->address) next++;
    step->site = own < next ? own : own > module->image.sites ? own - 1 : NULL;
    if (own == next) continue;
    bool is_marked = !own->bytes && own->traits;
    if (make_up_data(own + is_marked, next, step->access)) step->accesses = own + is_marked;
    if (is_marked && module->machine->checking) step->unmarked = step->run, step->run = run_marked;
  }
}

SimPlace amdsim_place(const Block *block, const AmdSiteRecord *site, uint32_t thread) {
  const Dispatch *dispatch = block->dispatch;
  const uint32_t *shape = dispatch->block;
  SimPlace place = {
      .thread = {thread % shape[0], thread / shape[0] % shape[1], thread / shape[0] / shape[1]}};
  memcpy(place.block, block->index, sizeof place.block);
  if (site && site->line)
    place.file = dispatch->module->image.site_files + site->file, place.line = site->line;
  return place;
}

// ---- Shared memory and barriers

static SimPlace place_of_access(const void *block, const void *site, uint32_t thread) {
  return amdsim_place(block, site, thread);
}

// Without sites, volatile accesses and __syncwarp cannot be seen, so neither can races.
bool amdsim_start_checking(Block *block) {
  if (!block->dispatch->module->image.sites) return true;
  block->view.races = sim_races_create(block->view.shared_bytes, place_of_access, block);
  if (block->view.races) sim_races_allow(block->view.races, 0, block->view.shared_bytes);
  return block->view.races != NULL;
}

bool amdsim_check_barrier(Wave *wave) {
  const Step **arrivals = wave->watch.arrivals;
  for (unsigned lane = 0, first = 0; lane < wave->halves * LANES; lane++) {
    if (lane == LANES || !arrivals[first]) first = lane;
    if (!arrivals[lane] || arrivals[lane] == arrivals[first]) continue;
    SimFault fault;
    SimPlace other = amdsim_place(wave->block, arrivals[first]->site, wave_thread(wave, first));
    sim_fault_divergent_barrier(&fault, &other);
    amdsim_raise(wave, arrivals[lane], arrivals[lane]->site, lane, &fault);
    return false;
  }
  memset(wave->watch.arrivals, 0, sizeof wave->watch.arrivals);
  return true;
}

// ---- The scalar cache, which does not see vector stores

void amdsim_note_store(Wave *wave, unsigned lane, uint64_t address, unsigned bytes) {
  for (uint64_t word = address / 4; word * 4 < address + bytes; word++)
    wave->watch.stores[word % WATCHED_STORES] = word * 64 + lane;
}

bool amdsim_check_scalar_load(Wave *wave, const Step *step, uint64_t address) {
  for (uint64_t word = address / 4; word * 4 < address + step->access.bytes; word++) {
    uint64_t store = wave->watch.stores[word % WATCHED_STORES];
    if (store / 64 == word && wave_mask(wave, AMD_EXEC) >> store % 64 & 1)
      return amdsim_fault(wave, step, store % 64, SIM_LAUNCH_FAILURE,
                          "stale read: the thread has written this memory, which is read as if it "
                          "were constant");
  }
  return true;
}

const Step *amdsim_invalidate_scalar_cache(Wave *wave, const Step *step) {
  memset(wave->watch.stores, 0, sizeof wave->watch.stores);
  return step;
}

// ---- Deadlock

static uint64_t fingerprint_of(const Wave *wave) {
  const Dispatch *dispatch = wave->block->dispatch;
  size_t rows = MIN_OF(dispatch->agprs ? UINT32_MAX : dispatch->vgprs, dispatch->module->rows);
  uint64_t fingerprint = hash_mix(hash_bytes(wave->s, sizeof wave->s), (uintptr_t)wave->next);
  for (unsigned half = 0; half < wave->halves; half++)
    fingerprint = hash_mix(fingerprint, hash_bytes(wave->v[half], rows * sizeof(Row)));
  return fingerprint;
}

// Brent's search for a cycle, in the states in which the wave ends its turns.
bool amdsim_repeats(Wave *wave) {
  Watch *watch = &wave->watch;
  if (watch->changes != wave->block->view.changes || wave->state == WAVE_FINISHED) {
    watch->changes = wave->block->view.changes, watch->idle_turns = 0;
    return false;
  }
  uint64_t fingerprint = fingerprint_of(wave);
  bool repeats = watch->idle_turns && fingerprint == watch->fingerprint;
  if (!watch->idle_turns) watch->poll = NULL;
  if (!repeats && is_power_of_two(++watch->idle_turns)) watch->fingerprint = fingerprint;
  return repeats;
}

void amdsim_describe_deadlock(Wave *wave) {
  const Watch *watch = &wave->watch;
  WaveState state = wave->state;
  amdsim_fault(wave, watch->poll ? watch->poll : wave->next,
               watch->poll ? watch->polling_lane : wave_first_lane(wave), SIM_DEADLOCK,
               "deadlock: " SIM_ENDLESS_LOOP);
  wave->state = state;
}
