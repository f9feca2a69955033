// Runs a launch: sets up each block, and takes turns between its warps.
#include <stdlib.h>

#include "rt/sim/grid.h"
#include "rt/sim/ptx/state.h"

enum {
  SHARED_GRANULE = 256, // as on hardware, a block may touch a little more than it asked for
  SWEEPS = 8,           // rounds of long turns, after which the block lets its worker look up
  STUCK_SWEEPS = 100,   // enough for each of 32 groups to have had a turn
};

static uint32_t thread_count(const SimLaunch *launch) {
  return launch->block[0] * launch->block[1] * launch->block[2];
}

static void destroy(void *slot, SimStatistics *total) {
  Block *block = slot;
  total->instructions += block->instructions;
  for (Warp *warp = block->warps; warp && warp < block->warps + block->warp_count; warp++) {
    // After a fault, lanes are left in frames.
    uint32_t running = warp->live;
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
      running &= ~group->lanes;
      sim_ptx_drop_lanes(warp, group->frame, group->lanes);
    }
    if (running) sim_ptx_drop_lanes(warp, warp->frame, running);
    free(warp->stack);
    free(warp->copies);
  }
  uint32_t function_count = block->run->kernel->module->ptx->functions.count;
  for (uint32_t i = 0; block->spare_frames && i < function_count; i++) {
    for (Frame *frame = block->spare_frames[i], *next; frame; frame = next) {
      next = frame->caller;
      free(frame);
    }
  }
  sim_races_destroy(block->view.races);
  free(block->spare_frames);
  free(block->view.shared);
  free(block->warps);
  free(block);
}

static SimPlace place_of_access(const void *block, const void *op, uint32_t thread) {
  return sim_ptx_place(block, op, thread);
}

static bool start_checking(Block *block) {
  const Kernel *kernel = block->run->kernel;
  block->view.races = sim_races_create(block->view.shared_bytes, place_of_access, block);
  if (!block->view.races) return false;
  VEC_EACH (variable, kernel->shared_variables)
    sim_races_allow(block->view.races, kernel->offsets[(*variable)->index], (*variable)->size);
  sim_races_allow(block->view.races, kernel->dynamic_shared_offset,
                  block->run->launch->dynamic_shared_bytes);
  return true;
}

static void *create(void *context) {
  const Run *run = context;
  Block *block = calloc(1, sizeof *block);
  if (!block) return NULL;
  block->run = run;
  block->view = (SimView){run->machine, .warps_in_step = 1};
  block->warp_count = (thread_count(run->launch) + LANES - 1) / LANES;
  block->view.shared_bytes = align_up(
      run->kernel->dynamic_shared_offset + run->launch->dynamic_shared_bytes, SHARED_GRANULE);
  block->view.shared = calloc(1, block->view.shared_bytes + 1);
  block->spare_frames = calloc(run->kernel->module->ptx->functions.count, sizeof(Frame *));
  block->warps = aligned_alloc(_Alignof(Warp), block->warp_count * sizeof(Warp));
  const uint32_t *shape = run->launch->block;
  for (uint32_t w = 0, x = 0, y = 0, z = 0; block->warps && w < block->warp_count; w++) {
    Warp *warp = &block->warps[w];
    *warp = (Warp){.block = block, .number = w};
    for (uint32_t lane = 0; lane < LANES; lane++) {
      warp->thread_index[0][lane] = x, warp->thread_index[1][lane] = y;
      warp->thread_index[2][lane] = z;
      if (++x == shape[0] && (x = 0, ++y == shape[1])) y = 0, z++;
    }
  }
  if (block->view.shared && block->spare_frames && block->warps &&
      (!run->machine->checking || start_checking(block)))
    return block;
  destroy(block, &(SimStatistics){0});
  return NULL;
}

static void start(void *slot, const uint32_t index[3]) {
  Block *block = slot;
  memcpy(block->index, index, sizeof block->index);
  EACH_LANE (i, block->used_barriers) block->barriers[i] = (Barrier){0};
  block->live_warps = 0;
  if (block->view.races) sim_races_reset(block->view.races);
}

static void enter_kernel(Block *block) {
  const Kernel *kernel = block->run->kernel;
  const Function *entry = kernel->functions[kernel->source->index];
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    uint32_t lanes = low_bits(thread_count(block->run->launch) - warp->number * LANES);
    warp->op = entry->ops;
    warp->patience = 0;
    warp->polled = false;
    warp->has_waited = block->warp_count == 1;
    warp->copy_count = 0;
    sim_ptx_park(warp, entry->ops, sim_ptx_push_frame(warp, entry, NULL, lanes), lanes,
                 GROUP_READY);
    warp->live = lanes;
    block->live_warps |= 1U << warp->number;
  }
}

// Gives each warp a turn, and returns the most that any of them did.
static Turn sweep(Block *block) {
  Turn most = TURN_NONE;
  for (uint32_t w = 0; w < block->warp_count; w++) {
    Turn turn = sim_ptx_run_warp(&block->warps[w]);
    most = MAX_OF(most, turn);
  }
  return most;
}

// Words the fault for a group that waits in vain: one that can still loop, if there is any.
static void describe_deadlock(Block *block) {
  static const char *const reasons[] = {
      [GROUP_READY] = SIM_ENDLESS_LOOP,
      [GROUP_YIELDED] = SIM_ENDLESS_LOOP,
      [GROUP_GATHERING] = "this instruction needs the whole warp, and some lanes never reach it",
      [GROUP_COLLECTIVE] = "some lanes in this instruction's mask never reach it",
      [GROUP_BARRIER] = "some threads never reach this barrier",
  };
  Group chosen = {.state = GROUP_BARRIER + 1};
  uint32_t thread = 0;
  for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
      if (group->state >= chosen.state) continue;
      chosen = *group;
      thread = warp->number * LANES + first_lane(group->lanes);
    }
  }
  SimPlace place = sim_ptx_place(block, chosen.op, thread);
  sim_fault_set(block->fault, SIM_DEADLOCK, "deadlock: %s", reasons[chosen.state]);
  sim_fault_locate(block->fault, block->run->kernel->public.name, &place);
}

// A digest of every register in use, whatever the order of the groups.
static uint64_t digest(const Block *block) {
  uint64_t sum = block->view.changes;
  for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
    for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
      sum += hash_bytes(group->frame->registers, group->frame->function->register_bytes) *
             group->lanes;
  return sum;
}

static bool repeats_itself(Block *block) {
  uint64_t before = digest(block);
  for (int i = 0; i < STUCK_SWEEPS; i++)
    if (sweep(block) != TURN_PAUSED || digest(block) != before) return false;
  return true;
}

static SimBlockState run_block(Block *block) {
  if (!block->live_warps) enter_kernel(block);
  block->polled = false;
  uint64_t changes = block->view.changes;
  for (int long_sweeps = 0; block->live_warps && long_sweeps < SWEEPS;) {
    Turn turn = sweep(block);
    long_sweeps += turn == TURN_PAUSED;
    if (turn == TURN_NONE) {
      describe_deadlock(block);
      return SIM_BLOCK_FAULTED;
    }
  }
  if (block->live_warps && block->view.races && block->view.changes == changes &&
      repeats_itself(block)) {
    describe_deadlock(block);
    return SIM_BLOCK_STUCK;
  }
  if (!block->live_warps) return SIM_BLOCK_FINISHED;
  return block->polled ? SIM_BLOCK_POLLING : SIM_BLOCK_PAUSED;
}

static SimBlockState resume(void *slot, SimFault *fault) {
  Block *block = slot;
  block->fault = fault;
  if (setjmp(block->escape)) return SIM_BLOCK_FAULTED;
  return run_block(block);
}

bool sim_ptx_launch(SimModule *module, const SimLaunch *launch, SimStatistics *statistics,
                    SimFault *fault) {
  static const SimBlockRunner runner = {create, start, resume, destroy};
  SimMemory *memory = &module->machine->memory;
  // As NVIDIA's driver does, give a cooperative grid a size and a barrier word, by %envreg1 and 2.
  uint32_t *workspace =
      launch->cooperative ? sim_memory_allocate(memory, 8, SIM_REGION_VARIABLE) : NULL;
  if (workspace) workspace[0] = 8;
  Run run = {launch->kernel->code, launch, module->machine, (uintptr_t)workspace,
             ++module->launches};
  bool finished = sim_grid_run(module->machine, launch, &runner, &run, statistics, fault);
  if (workspace) sim_memory_release(memory, workspace);
  return finished;
}
