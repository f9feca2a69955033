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

// What the running group must know of the others in its frame.
typedef struct Company {
  uintptr_t meeting;  // where it will have caught up with one
  uint32_t unsettled; // lanes that stand within a block, so that their fleeting results matter
} Company;

INLINED Company find_company(const Warp *warp) {
  Company company = {UINTPTR_MAX, warp->frame->lanes & ~warp->lanes};
  for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
    if (group->frame != warp->frame) continue;
    if (group->state == GROUP_READY)
      company.meeting = MIN_OF(company.meeting, (uintptr_t)group->op);
    if (group->op->boundary) company.unsettled &= ~group->lanes;
  }
  return company;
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

INLINED void call_kernel(const Op *op, const Frame *frame, void *result, uint32_t lanes) {
#define SOURCE(i) (const void *)(op->offsets[i] + ((uintptr_t)frame->registers & op->in_frame[i]))
  op->kernel(result, SOURCE(0), SOURCE(1), SOURCE(2), lanes);
}

VECTORISED static void compute_and_blend(const Op *op, Frame *frame, uint32_t lanes) {
  _Alignas(64) uint64_t spare[LANES];
  call_kernel(op, frame, spare, ALL_LANES);
  if (op->rows[0] & ROW_WIDE)
    blend_wide_row(frame->registers + op->result_offset, spare, lanes);
  else
    blend_row(frame->registers + op->result_offset, spare, lanes);
}

// Runs row kernels and actions from `op` on, as far as the next other operation or the meeting.
// Where the other lanes' results do not matter, all are computed in place.
INLINED const Op *run_straight(Warp *warp, const Op *op, Company company) {
  Frame *frame = warp->frame;
  const uint32_t lanes = warp->lanes;
  const unsigned active = lanes == ALL_LANES ? 0 : __builtin_popcount(lanes);
  uint64_t issued = 0;
  do {
    issued += op->weight;
    if (op->kind == OP_ACTION) {
      warp->op = op;
      op->action(warp, op);
    } else if (active <= op->few) {
      call_kernel(op, frame, frame->registers + op->result_offset, lanes);
    } else if (lanes == frame->lanes || (op->fleeting && !company.unsettled)) {
      call_kernel(op, frame, frame->registers + op->result_offset, ALL_LANES);
    } else {
      compute_and_blend(op, frame, lanes);
    }
  } while ((++op)->kind <= OP_ACTION && (uintptr_t)op < company.meeting);
  warp->block->instructions += issued;
  return op;
}

INLINED uint32_t taken_lanes(const Frame *frame, const Op *branch, uint32_t lanes) {
  const uint32_t *row = row_in(frame, branch->rows[0]);
  uint32_t holding = lanes & (lanes - 1) ? true_lanes(row) : row[first_lane(lanes)];
  return (holding ^ all_or_none(branch->negated)) & lanes;
}

// Returns false if the turn is over.
VECTORISED static bool run_group(Warp *warp) {
  const Op *op = warp->op;
  Frame *frame = warp->frame;
  uint32_t lanes = warp->lanes;
  Company company = find_company(warp);
  uint64_t issued = 0;
  bool running = true, patient = true;

  while (running && (uintptr_t)op < company.meeting) {
    if (op->kind <= OP_ACTION) {
      op = run_straight(warp, op, company);
      continue;
    }
    issued += op->weight;
    if (op->kind == OP_STORE && !warp->has_waited) {
      // On hardware a block's warps start together, and all make their first loads before a store
      // lands. Programs whose warps repeat one another's `x[i] += ...` depend on that.
      warp->has_waited = true;
      issued -= op->weight;
      running = patient = false;
    } else if (op->kind == OP_STORE) {
      warp->op = op;
      op->action(warp, op);
      op++;
    } else if (op->kind == OP_BRANCH) {
      uint32_t taken = taken_lanes(frame, op, lanes);
      const Op *target = op + op->immediate;
      if (taken && taken != lanes) {
        sim_ptx_park(warp, target, frame, taken, GROUP_READY);
        warp->lanes = lanes ^= taken;
        company.meeting = MIN_OF(company.meeting, (uintptr_t)target);
        if (!target->boundary) company.unsettled |= taken;
      }
      op = taken == lanes ? target : op + 1;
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
  warp->block->instructions += issued;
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
