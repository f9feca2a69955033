// Warp collectives. Each lane posts its value and its mask, and waits for the lanes of that mask,
// which may arrive at other instructions of the same kind.
#include "rt/sim/ptx/decode.h"

enum { RESULT, VERDICT, VALUE, MEMBERS, SOURCE_LANE, BOUNDS, ROW_COUNT }; // the rows

bool sim_ptx_gather(Warp *warp, const Op *op) {
  if (warp->lanes == warp->live) return true;
  sim_ptx_park(warp, op, warp->frame, warp->lanes, GROUP_GATHERING);
  sim_ptx_settle(warp);
  return false;
}

VECTORISED static bool arrive(Warp *warp, const Op *op) {
  const Frame *frame = warp->frame;
  const uint32_t *members = row_in(frame, op->rows[MEMBERS]);
  uint32_t needed = 0;
  const uint32_t lanes = warp->lanes;
  const void *values = row_in(frame, op->rows[VALUE]);
  if (op->rows[VALUE] & ROW_WIDE) {
    FOR_LANES(lane, lanes, warp->posted[lane] = ((const uint64_t *)values)[lane])
  } else {
    FOR_LANES(lane, lanes, warp->posted[lane] = ((const uint32_t *)values)[lane])
  }
  FOR_LANES(lane, lanes, needed |= warp->members[lane] = members[lane])
  if (warp->block->view.races)
    EACH_LANE (lane, warp->lanes) {
      if (!(members[lane] >> lane & 1))
        SIM_PTX_FAIL(warp, lane, SIM_LAUNCH_FAILURE, "the thread is not in its own mask, 0x%08x",
                     members[lane]);
    }
  if (!(needed & warp->live & ~warp->lanes)) {
    op->collective(warp, op, warp->lanes, warp->lanes);
    return true;
  }
  sim_ptx_park(warp, op, warp->frame, warp->lanes, GROUP_COLLECTIVE);
  sim_ptx_settle(warp);
  return false;
}

// The waiting lanes whose partners have all arrived at this kind of collective, with the same mask.
static uint32_t satisfied_lanes(const Warp *warp, const Op *op) {
  uint32_t arrived = 0, satisfied = 0;
  for (const Group *group = warp->groups; group < warp->groups + warp->group_count; group++)
    if (group->state == GROUP_COLLECTIVE && group->op->collective == op->collective &&
        group->op->mode == op->mode)
      arrived |= group->lanes;
  for (uint32_t rest = arrived; rest;) {
    uint32_t members = warp->members[first_lane(rest)], agreeing = 0;
    EACH_LANE (lane, rest) agreeing |= (uint32_t)(warp->members[lane] == members) << lane;
    if (!(members & warp->live & ~agreeing)) satisfied |= agreeing;
    rest ^= agreeing;
  }
  return satisfied;
}

static void finish_collective(Warp *warp, uint32_t present) {
  Frame *running = warp->frame;
  for (uint32_t i = warp->group_count; i-- > 0;) {
    if (warp->groups[i].state != GROUP_COLLECTIVE || !(warp->groups[i].lanes & present)) continue;
    Group group = sim_ptx_take_group(warp, i);
    warp->frame = group.frame;
    group.op->collective(warp, group.op, group.lanes & present, present);
    sim_ptx_park(warp, group.op + 1, group.frame, group.lanes & present, GROUP_READY);
    if (group.lanes & ~present)
      sim_ptx_park(warp, group.op, group.frame, group.lanes & ~present, GROUP_COLLECTIVE);
  }
  warp->frame = running;
}

void sim_ptx_settle(Warp *warp) {
  uint32_t at_barrier = 0;
  for (Group *group = warp->groups; group < warp->groups + warp->group_count; group++) {
    if (group->state == GROUP_BARRIER) at_barrier |= group->lanes;
    if (group->state == GROUP_GATHERING && group->lanes == warp->live) group->state = GROUP_READY;
    uint32_t present = group->state == GROUP_COLLECTIVE ? satisfied_lanes(warp, group->op) : 0;
    if (present) {
      finish_collective(warp, present);
      sim_ptx_settle(warp); // afresh, as the groups have moved
      return;
    }
  }
  if (at_barrier == warp->live) sim_ptx_arrive_at_barrier(warp);
}

static void synchronise(Warp *warp, const Op *op, uint32_t lanes, uint32_t present) {
  (void)op;
  if (!warp->block->view.races) return;
  for (uint32_t rest = lanes; rest;) {
    uint32_t members = warp->members[first_lane(rest)];
    sim_races_join_lanes(warp->block->view.races, warp->number, members & (present | ~warp->live));
    rest &= ~members;
  }
}

VECTORISED static void shuffle(Warp *warp, const Op *op, uint32_t lanes, uint32_t present) {
  const uint32_t *chosen = row_in(warp->frame, op->rows[SOURCE_LANE]);
  const uint32_t *bounds = row_in(warp->frame, op->rows[BOUNDS]);
  uint32_t *results = row_in(warp->frame, op->rows[RESULT]);
  uint32_t *verdicts = row_in(warp->frame, op->rows[VERDICT]);
  const PtxModifier mode = op->mode;
  const int32_t up = -(mode == PTX_MOD_UP), down = -(mode == PTX_MOD_DOWN);
  const int32_t across = -(mode == PTX_MOD_BFLY), indexed = ~(up | down | across);
  _Alignas(32) uint32_t sources[LANES], in_range[LANES];
  EVERY_LANE (lane) {
    int32_t self = (int32_t)lane, operand = chosen[lane] & 31, segment = bounds[lane] >> 8 & 31;
    int32_t limit = (self & segment) | ((int32_t)bounds[lane] & 31 & ~segment);
    int32_t source = (up & (self - operand)) | (down & (self + operand)) |
                     (across & (self ^ operand)) |
                     (indexed & ((self & segment) | (operand & ~segment)));
    in_range[lane] = all_or_none((source ^ up) <= (limit ^ up));
    sources[lane] = in_range[lane] ? source : self;
  }
  blend_row(verdicts, in_range, lanes);
  // PTX leaves the value from an absent lane undefined.
  EACH_LANE (lane, lanes)
    results[lane] = present >> sources[lane] & 1 ? warp->posted[sources[lane]] : 0;
}

static void vote(Warp *warp, const Op *op, uint32_t lanes, uint32_t present) {
  uint32_t ayes = 0;
  EACH_LANE (lane, present) ayes |= (uint32_t)(warp->posted[lane] & 1) << lane;
  EACH_LANE (lane, lanes) {
    uint32_t voters = warp->members[lane] & present, ballot = ayes & voters;
    bool verdict = op->mode == PTX_MOD_ANY
                       ? ballot != 0
                       : ballot == voters || (op->mode == PTX_MOD_UNI && !ballot);
    lane_write(warp->frame, op->rows[RESULT], lane,
               op->mode == PTX_MOD_BALLOT ? ballot : predicate(verdict));
  }
}

static void match(Warp *warp, const Op *op, uint32_t lanes, uint32_t present) {
  EACH_LANE (lane, lanes) {
    uint32_t members = warp->members[lane] & present, same = 0;
    EACH_LANE (other, members)
      same |= (uint32_t)(warp->posted[other] == warp->posted[lane]) << other;
    if (op->mode == PTX_MOD_ALL && same != members) same = 0;
    lane_write(warp->frame, op->rows[RESULT], lane, same);
    lane_write(warp->frame, op->rows[VERDICT], lane, predicate(same));
  }
}

static uint32_t reduce_lanes(const Warp *warp, const Op *op, uint32_t members) {
  int64_t total = 0;
  EACH_LANE (lane, members) {
    int64_t value = (int64_t)extend(warp->posted[lane], 32, is_signed(op->type));
    switch (lane == first_lane(members) ? PTX_MOD_ADD : op->mode) {
    case PTX_MOD_ADD: total += value; break;
    case PTX_MOD_MIN: total = MIN_OF(total, value); break;
    case PTX_MOD_MAX: total = MAX_OF(total, value); break;
    case PTX_MOD_AND: total &= value; break;
    case PTX_MOD_OR: total |= value; break;
    default: total ^= value; break;
    }
  }
  return (uint32_t)total;
}

static void reduce(Warp *warp, const Op *op, uint32_t lanes, uint32_t present) {
  uint32_t known = 0, total = 0;
  EACH_LANE (lane, lanes) {
    uint32_t members = warp->members[lane] & present;
    if (members != known) total = reduce_lanes(warp, op, known = members);
    lane_write(warp->frame, op->rows[RESULT], lane, total);
  }
}

static void elect(Warp *warp, const Op *op, uint32_t lanes, uint32_t present) {
  EACH_LANE (lane, lanes) {
    unsigned leader = first_lane((warp->members[lane] & present) | 1U << lane);
    lane_write(warp->frame, op->rows[RESULT], lane, leader);
    lane_write(warp->frame, op->rows[VERDICT], lane, predicate(lane == leader));
  }
}

static void read_active_mask(Warp *warp, const Op *op) {
  EACH_LANE (lane, warp->lanes) lane_write(warp->frame, op->rows[0], lane, warp->lanes);
}

// The operands are the result, the value, any others, and last the mask; or fewer.
static void emit_collective(Decoder *decoder, Collective *collective, PtxModifier mode,
                            PtxType result_type, PtxType value_type) {
  const PtxOperand *operands = decoder->operands;
  uint32_t count = decoder->instruction->operand_count;
  Row rows[ROW_COUNT];
  rows[MEMBERS] = sim_ptx_source(decoder, &operands[count - 1], PTX_B32);
  rows[VALUE] = count > 2 ? sim_ptx_source(decoder, &operands[1], value_type) : rows[MEMBERS];
  rows[SOURCE_LANE] = count > 3 ? sim_ptx_source(decoder, &operands[2], PTX_B32) : 0;
  rows[BOUNDS] = count > 4 ? sim_ptx_source(decoder, &operands[3], PTX_B32) : 0;
  rows[RESULT] = count > 1 ? sim_ptx_result(decoder, element_of(&operands[0], 0), result_type) : 0;
  rows[VERDICT] = operands[0].kind == PTX_OPERAND_PAIR
                      ? sim_ptx_result(decoder, &operands[0].elements[1], PTX_PRED)
                      : sim_ptx_temporary(decoder, false);
  if (!mode || (is_float(value_type) && collective == reduce)) sim_ptx_unsupported(decoder);
  Op op = {OP_CONTROL, .type = value_type, .mode = mode, .control = arrive,
           .collective = collective};
  sim_ptx_emit(decoder, op, rows, ROW_COUNT);
}

bool sim_ptx_decode_collective(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  PtxModifier mode =
      ptx_modifier(instruction, PTX_CLASS_LANES | PTX_CLASS_UNIFORM | PTX_CLASS_OPERATION);
  PtxType type = instruction->types[0];
  switch (instruction->opcode) {
  case PTX_BAR_WARP_SYNC: emit_collective(decoder, synchronise, PTX_MOD_SYNC, 0, 0); return true;
  case PTX_SHFL: emit_collective(decoder, shuffle, mode, PTX_B32, PTX_B32); return true;
  case PTX_VOTE: emit_collective(decoder, vote, mode, type, PTX_PRED); return true;
  case PTX_MATCH_ANY: emit_collective(decoder, match, PTX_MOD_ANY, PTX_B32, type); return true;
  case PTX_MATCH_ALL: emit_collective(decoder, match, PTX_MOD_ALL, PTX_B32, type); return true;
  case PTX_REDUX: emit_collective(decoder, reduce, mode, PTX_B32, type); return true;
  case PTX_ELECT: emit_collective(decoder, elect, PTX_MOD_SYNC, PTX_B32, 0); return true;
  case PTX_ACTIVEMASK:
    EMIT(decoder, ((Op){OP_ACTION, .action = read_active_mask}),
         sim_ptx_result(decoder, &decoder->operands[0], PTX_B32));
    return true;
  default: return false;
  }
}
