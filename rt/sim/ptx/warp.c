// Runs a warp. Its lanes stand in groups, and the group that is furthest behind runs until it
// catches up with another. So that no lane starves, as in a lock within the warp, groups that loop
// for long yield to those that have been waiting.
#include "rt/sim/ptx/state.h"

enum {
  PATIENCE = 1 << 20, // loop iterations in a turn
  POLL_COST = PATIENCE / 64,
};

void sim_ptx_park(Warp *warp, const Op *op, Frame *frame, uint32_t lanes, GroupState state) {
  Group *group = warp->groups, *end = group + warp->group_count;
  while (group < end && (group->op != op || group->frame != frame || group->state != state))
    group++;
  if (group < end)
    lanes |= group->lanes;
  else
    warp->group_count++;
  *group = (Group){op, frame, lanes, state};
}

Group sim_ptx_take_group(Warp *warp, uint32_t index) {
  Group group = warp->groups[index];
  warp->groups[index] = warp->groups[--warp->group_count];
  return group;
}

static bool is_behind(const Group *a, const Group *b) {
  return a->frame->depth != b->frame->depth ? a->frame->depth > b->frame->depth : a->op < b->op;
}

static bool wake_yielded(Warp *warp) {
  bool any = false;
  for (uint32_t i = warp->group_count; i-- > 0;) {
    if (warp->groups[i].state != GROUP_YIELDED) continue;
    Group group = sim_ptx_take_group(warp, i);
    sim_ptx_park(warp, group.op, group.frame, group.lanes, GROUP_READY);
    any = true;
  }
  return any;
}

// Makes the ready group that is furthest behind the running one.
static bool pick(Warp *warp) {
  const Group *best = NULL;
  for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
    if (group->state == GROUP_READY && (!best || is_behind(group, best))) best = group;
  if (!best) return wake_yielded(warp) && pick(warp);
  Group group = sim_ptx_take_group(warp, best - warp->groups);
  warp->op = group.op;
  warp->frame = group.frame;
  warp->lanes = group.lanes;
  return true;
}

// Where the running group will have caught up with another.
static uintptr_t meeting_point(const Warp *warp) {
  uintptr_t nearest = UINTPTR_MAX;
  for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
    if (group->state == GROUP_READY && group->frame == warp->frame)
      nearest = MIN_OF(nearest, (uintptr_t)group->op);
  return nearest;
}

// The running lanes have used up the turn. Those that have waited through two go first in the next.
static void end_turn(Warp *warp, const Op *op) {
  bool any_ready = false, starved = false;
  for (Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
    any_ready |= group->state == GROUP_READY;
    starved |= group->state == GROUP_READY && ++group->age > 1;
  }
  sim_ptx_park(warp, op, warp->frame, warp->lanes, GROUP_READY);
  if (!any_ready) wake_yielded(warp);
  for (Group *group = warp->groups; starved && group < warp->groups + warp->group_count; group++)
    if (group->state == GROUP_READY && group->age <= 1) group->state = GROUP_YIELDED;
}

#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
static const uint32_t lane_bits[LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                          FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                          FOUR_BITS(24), FOUR_BITS(28)};

static inline uint32_t true_lanes(const uint32_t *row) {
  uint32_t lanes = 0;
  EVERY_LANE (lane) lanes |= row[lane] & lane_bits[lane];
  return lanes;
}

#define BLEND(T, to, from, lanes)                                                                  \
  EVERY_LANE (lane) {                                                                              \
    T mask = -(T)((lane_bits[lane] & (lanes)) != 0);                                               \
    ((T *)(to))[lane] ^= (((T *)(to))[lane] ^ ((const T *)(from))[lane]) & mask;                   \
  }

// Returns false if the turn is over.
VECTORISED static bool run_group(Warp *warp) {
  const Op *op = warp->op;
  Frame *frame = warp->frame;
  const uint32_t lanes = warp->lanes;
  const bool alone = lanes == frame->lanes; // so the other lanes' registers do not matter
  const uintptr_t meeting = meeting_point(warp);
  _Alignas(64) uint64_t spare[LANES];
  uint64_t issued = 0;
  bool running = true, patient = true;

  while (running && (uintptr_t)op < meeting) {
    issued += op->weight;
    const Row *rows = op->rows;
    if (op->kind == OP_ROWS) {
      void *result = row_in(frame, rows[0]);
      op->kernel(alone ? result : spare, row_in(frame, rows[1]), row_in(frame, rows[2]),
                 row_in(frame, rows[3]));
      if (!alone && rows[0] & ROW_WIDE) {
        BLEND(uint64_t, result, spare, lanes)
      } else if (!alone) {
        BLEND(uint32_t, result, spare, lanes)
      }
      op++;
    } else if (op->kind == OP_ACTION && op->stores && !warp->has_waited) {
      // On hardware a block's warps start together, and all make their first loads before a store
      // lands. Programs whose warps repeat one another's `x[i] += ...` depend on that.
      warp->has_waited = true;
      issued -= op->weight;
      running = patient = false;
    } else if (op->kind == OP_ACTION) {
      warp->op = op;
      op->action(warp, op);
      op++;
    } else if (op->kind == OP_BRANCH) {
      uint32_t taken = (true_lanes(row_in(frame, rows[0])) ^ -(uint32_t)op->negated) & lanes;
      running = !taken || taken == lanes;
      if (!running) {
        sim_ptx_park(warp, op + op->immediate, frame, taken, GROUP_READY);
        sim_ptx_park(warp, op + 1, frame, lanes ^ taken, GROUP_READY);
      }
      op += taken ? op->immediate : 1;
    } else if (op->kind == OP_JUMP) {
      op += op->immediate;
    } else if (op->kind == OP_LATCH) {
      op += op->immediate;
      warp->patience -= warp->polled ? POLL_COST : 1;
      running = patient = warp->patience > 0;
      if (!patient) warp->block->polled |= warp->polled;
      warp->polled = false;
    } else {
      warp->op = op;
      running = op->control(warp, op);
      op++;
    }
  }

  if (running) sim_ptx_park(warp, op, frame, lanes, GROUP_READY);
  if (!patient) end_turn(warp, op);
  warp->block->statistics.instructions += issued;
  warp->block->statistics.thread_instructions += issued * __builtin_popcount(lanes);
  return patient;
}

Turn sim_ptx_run_warp(Warp *warp) {
  if (warp->at_barrier || !pick(warp)) return TURN_NONE;
  if (warp->patience <= 0) warp->patience = PATIENCE;
  do {
    if (!run_group(warp)) return TURN_PAUSED;
  } while (pick(warp));
  return TURN_BLOCKED;
}
