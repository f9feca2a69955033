// A block's barriers. A warp arrives once all its live lanes have, wherever in the code they are.
#include "rt/sim/ptx/decode.h"

enum { NUMBER, THREADS, VOTE, RESULT }; // the rows

static bool wait_at_barrier(Warp *warp, const Op *op) {
  sim_ptx_park(warp, op, warp->frame, warp->lanes, GROUP_BARRIER);
  sim_ptx_settle(warp);
  return false;
}

static void let_go(Warp *warp, const Barrier *barrier) {
  warp->at_barrier = false;
  for (Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
    const Op *op = group->op++;
    group->state = GROUP_READY;
    if (!op->mode) continue;
    bool verdict =
        op->mode == PTX_MOD_AND ? barrier->votes == barrier->voters : barrier->votes != 0;
    EACH_LANE (lane, group->lanes) {
      lane_write(group->frame, op->rows[RESULT], lane,
                 op->mode == PTX_MOD_POPC ? barrier->votes : predicate(verdict));
    }
  }
}

// Warps that have exited count as arrived.
static void release_if_complete(Block *block, Barrier *barrier) {
  bool complete =
      !(block->live_warps & ~barrier->arrived) ||
      (barrier->expected && (uint32_t)__builtin_popcount(barrier->arrived) >= barrier->expected);
  if (!barrier->arrived || !complete) return;
  EACH_LANE (number, barrier->waiting) let_go(&block->warps[number], barrier);
  if (block->view.races)
    sim_races_join_warps(block->view.races, barrier->arrived | ~block->live_warps,
                         barrier->waiting | ~block->live_warps);
  *barrier = (Barrier){0};
}

void sim_ptx_release_barriers(Block *block) {
  EACH_LANE (i, block->used_barriers)
    if (block->barriers[i].arrived) release_if_complete(block, &block->barriers[i]);
}

static uint32_t operand_of(const Group *group, unsigned row) {
  return lane_read(group->frame, group->op->rows[row], first_lane(group->lanes));
}

// Lanes may be at different instructions only for one barrier, and only if it is not .aligned.
static void check_convergence(Warp *warp, const Group *first, const Group *group) {
  bool misaligned = warp->block->view.races && group->op != first->op &&
                    ptx_has(group->op->source, PTX_MOD_ALIGNED);
  if (!misaligned && operand_of(group, NUMBER) == operand_of(first, NUMBER)) return;
  SimPlace other =
      sim_ptx_place(warp->block, first->op, warp->number * LANES + first_lane(first->lanes));
  warp->op = group->op;
  sim_fault_divergent_barrier(warp->block->fault, &other);
  sim_ptx_raise(warp, first_lane(group->lanes));
}

void sim_ptx_arrive_at_barrier(Warp *warp) {
  const Group *first = &warp->groups[0];
  uint32_t number = operand_of(first, NUMBER), threads = operand_of(first, THREADS);
  warp->op = first->op;
  if (number >= BARRIER_COUNT || threads % LANES)
    SIM_PTX_FAIL(warp, first_lane(first->lanes), SIM_ILLEGAL_INSTRUCTION,
                 "there is no barrier %u for %u threads", number, threads);
  Barrier *barrier = &warp->block->barriers[number];
  for (const Group *group = first; group < first + warp->group_count; group++) {
    if (group != first) check_convergence(warp, first, group);
    if (group->op->mode)
      EACH_LANE (lane, group->lanes) {
        barrier->votes += lane_read(group->frame, group->op->rows[VOTE], lane) & 1;
        barrier->voters++;
      }
  }
  warp->block->used_barriers |= 1U << number;
  barrier->expected = threads / LANES;
  barrier->arrived |= 1U << warp->number;
  if (first->op->source->opcode == PTX_BARRIER_ARRIVE) {
    let_go(warp, barrier);
  } else {
    barrier->waiting |= 1U << warp->number;
    warp->at_barrier = true;
  }
  release_if_complete(warp->block, barrier);
}

bool sim_ptx_decode_barrier(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  bool reduces = instruction->opcode == PTX_BARRIER_RED;
  if (!reduces && instruction->opcode != PTX_BARRIER_SYNC &&
      instruction->opcode != PTX_BARRIER_ARRIVE)
    return false;
  const PtxOperand *operands = decoder->operands + reduces;
  uint32_t count = instruction->operand_count - 2 * reduces;
  Op op = {OP_CONTROL, .mode = ptx_modifier(instruction, PTX_CLASS_OPERATION),
           .control = wait_at_barrier};
  Row rows[4] = {sim_ptx_source(decoder, &operands[0], PTX_U32)};
  rows[THREADS] = count > 1 ? sim_ptx_source(decoder, &operands[1], PTX_U32)
                            : sim_ptx_constant(decoder, 0, false);
  if (reduces) {
    rows[VOTE] = sim_ptx_source(decoder, &operands[count], PTX_PRED);
    rows[RESULT] = sim_ptx_result(decoder, &decoder->operands[0], instruction->types[0]);
  }
  sim_ptx_emit(decoder, op, rows, COUNT_OF(rows));
  return true;
}
