// Votes and shuffles. On CDNA each half of the wave is a warp of its own.
#include "be_amdgcn/legal/legal.h"
#include "be_amdgcn/select/select.h"

enum { WARP = 32, ROW = 16, SWIZZLE_ROTATE = 0xc000 };

Value select_lanes_below(Selector *s, Value mask) {
  Value count = select_op2(s, AMD_V_MBCNT_LO_U32_B32, select_low(mask), select_constant(s, 0));
  if (mask.word[1]) count = select_op2(s, AMD_V_MBCNT_HI_U32_B32, select_high(mask), count);
  return select_with_width(s, count, mask.word[1] ? 6 : 5);
}

static Value wave_lane(Selector *s) {
  return select_lanes_below(s, select_mask_constant(s, UINT64_MAX));
}

// For each lane, the bits of a mask that stand for its own warp.
static Value own_half(Selector *s, Value mask) {
  if (!mask.word[1]) return mask;
  return select_low(
      select_op2(s, AMD_V_LSHRREV_B64, select_binary_imm(s, IR_AND, wave_lane(s), WARP), mask));
}

static Value vote(Selector *s, const IrInst *inst) {
  bool inverted = inst->mode == IR_VOTE_ALL;
  Value condition = select_condition(s, ir_arg(s->ir, inst, 1), &inverted);
  Value ballot = select_mask_and(s, select_exec(s), condition, inverted);
  if (inst->mode == AMD_VOTE_ANY_IN_WAVE) return select_mask_from_scc(s, false);
  ballot = own_half(s, ballot);
  ballot = select_binary(s, IR_AND, ballot, select_arg(s, inst, 0));
  if (inst->mode == IR_VOTE_BALLOT) return ballot;
  return select_op2(s, inst->mode == IR_VOTE_ALL ? AMD_V_CMP_EQ_U32 : AMD_V_CMP_NE_U32,
                    select_constant(s, 0), ballot);
}

// ---- Shuffles whose lanes are constants

typedef struct Pattern {
  uint8_t from[WARP];
  uint8_t symmetry; // lanes that differ in only these bits hold the same
} Pattern;

static unsigned source_lane(uint8_t mode, unsigned lane, unsigned amount, unsigned width) {
  unsigned first = lane & -width, end = first + width;
  switch (mode) {
  case IR_SHUFFLE_INDEX: return first + amount % width;
  case IR_SHUFFLE_UP: return lane >= first + amount ? lane - amount : lane;
  case IR_SHUFFLE_DOWN: return lane + amount < end ? lane + amount : lane;
  default: return (lane ^ amount) < end ? lane ^ amount : lane;
  }
}

static bool serves(const Pattern *pattern, unsigned lane, unsigned from) {
  return !((pattern->from[lane] ^ from) & ~pattern->symmetry);
}

// The lane that a DPP control reads, or -1 if it leaves the lane alone.
static int dpp_source(unsigned control, unsigned lane) {
  int row = (int)(lane & ROW), place = (int)(lane % ROW), n = (int)(control % ROW);
  if (control < AMD_DPP_ROW_SHL) return (int)((lane & ~3u) | (control >> 2 * (lane % 4) & 3));
  switch (control - n) {
  case AMD_DPP_ROW_SHL: return place + n < ROW ? row + place + n : -1;
  case AMD_DPP_ROW_SHR: return place >= n ? row + place - n : -1;
  case AMD_DPP_ROW_ROR: return row + (place + ROW - n) % ROW;
  case AMD_DPP_ROW_MIRROR: return (int)lane ^ (n ? 7 : 15);
  case AMD_DPP_ROW_SHARE: return row + n;
  default: return (int)lane ^ n;
  }
}

// Lanes that get nothing keep `old`; without it they must all get something.
static Value dpp_move(Selector *s, Value value, unsigned control, Value old) {
  Value result = select_fresh(s, MIR_VECTOR, 1);
  MirInst *inst = select_emit(
      s, AMD_V_MOV_B32,
      (MirOperand[MIR_OPERAND_COUNT]){select_operand(&result), [MIR_S0] = select_operand(&value),
                                      [MIR_TIED] = select_operand(&old)});
  inst->hw = amd_inst(AMD_V_MOV_B32, AMD_DPP);
  inst->hw.dpp.control = control;
  inst->hw.dpp.bound_control = !old.word[0];
  return result;
}

static Value try_dpp(Selector *s, const Pattern *pattern, Value value, unsigned control) {
  bool partial = false;
  for (unsigned lane = 0; lane < WARP; lane++) {
    int from = dpp_source(control, lane);
    partial |= from < 0;
    if (!serves(pattern, lane, from < 0 ? lane : (unsigned)from)) return SELECT_NONE;
  }
  return dpp_move(s, value, control, partial ? value : SELECT_NONE);
}

static Value by_one_dpp(Selector *s, const Pattern *pattern, Value value) {
  unsigned quad = 0, last = (amd_is_cdna(s->chip) ? AMD_DPP_ROW_SHARE : AMD_DPP_ROW_XMASK) + 15;
  for (unsigned lane = 0; lane < 4; lane++) quad |= pattern->from[lane] % 4u << 2 * lane;
  Value result = try_dpp(s, pattern, value, quad);
  for (unsigned control = last; !result.word[0] && control > AMD_DPP_ROW_SHL; control--) {
    bool exists = control >= AMD_DPP_ROW_SHARE || control / 2 == AMD_DPP_ROW_MIRROR / 2 ||
                  (control < AMD_DPP_WAVE_SHL && control % ROW);
    if (exists) result = try_dpp(s, pattern, value, control);
  }
  return result;
}

// The lanes of `which` take `moved`, in both warps.
static Value blend(Selector *s, uint32_t which, Value moved, Value others) {
  if (which == UINT32_MAX) return moved;
  return select_choose(s, select_mask_constant(s, which * UINT64_C(0x100000001)), moved, others);
}

// RDNA: the lanes of `*served` take any lane of their own row, or of the other, alike in both rows.
static Value permute_rows(Selector *s, const Pattern *pattern, Value value, bool across,
                          uint32_t *served) {
  uint64_t selectors = 0;
  *served = 0;
  for (unsigned lane = 0; lane < WARP; lane++) {
    unsigned from = pattern->from[lane], shift = lane % ROW * 4;
    if (from == lane || (((from ^ lane) & ROW) != 0) != across) continue;
    if (lane >= ROW && *served >> (lane - ROW) & 1 && (selectors >> shift & 15) != from % ROW)
      continue;
    selectors |= (uint64_t)(from % ROW) << shift;
    *served |= 1u << lane;
  }
  if (!*served) return value;
  Value both = select_constant_64(s, selectors);
  return select_op3(s, across ? AMD_V_PERMLANEX16_B32 : AMD_V_PERMLANE16_B32, value,
                    select_low(both), select_high(both));
}

static Value by_permlane(Selector *s, const Pattern *pattern, Value value, uint32_t moving) {
  uint32_t near, far;
  Value across = permute_rows(s, pattern, value, true, &far);
  Value within = permute_rows(s, pattern, value, false, &near);
  if ((near | far) != moving) return SELECT_NONE;
  Pattern rest = *pattern;
  for (unsigned lane = 0; lane < WARP; lane++)
    if (far >> lane & 1) rest.from[lane] = lane;
  Value in_row = near ? by_one_dpp(s, &rest, value) : value;
  if (!in_row.word[0]) in_row = blend(s, near, within, value);
  return far ? blend(s, far, across, in_row) : in_row;
}

static Value swizzle(Selector *s, Value value, unsigned control) {
  Value result = select_op1(s, AMD_DS_SWIZZLE_B32, value);
  s->last->hw.imm = (int32_t)control;
  return result;
}

// CDNA: through the crossbar of shared memory, but with no address and no memory.
static Value by_swizzle(Selector *s, const Pattern *pattern, Value value, uint8_t mode,
                        unsigned amount, unsigned width, uint32_t moving) {
  if (mode == IR_SHUFFLE_INDEX) return swizzle(s, value, (WARP - width) | amount % width << 5);
  if (mode == IR_SHUFFLE_XOR) return blend(s, moving, swizzle(s, value, 31 | amount << 10), value);
  bool up = mode == IR_SHUFFLE_UP;
  if (amount == 1)
    return blend(s, moving,
                 dpp_move(s, value, up ? AMD_DPP_WAVE_SHR : AMD_DPP_WAVE_SHL, SELECT_NONE), value);
  if (amount == ROW && serves(pattern, up ? ROW : 0, up ? 0 : ROW))
    return swizzle(s, value, up ? 15 : 15 | ROW << 5);
  return blend(s, moving, swizzle(s, value, SWIZZLE_ROTATE | up << 10 | amount << 5), value);
}

static Value constant_shuffle(Selector *s, const IrInst *inst, Value value, unsigned amount,
                              unsigned width) {
  Pattern pattern = {.symmetry = s->symmetries[ir_arg(s->ir, inst, 1)]};
  const IrInst *members = select_match(s, inst, 0, IR_CONST);
  if (!members || members->imm != UINT32_MAX) pattern.symmetry = 0;
  uint32_t moving = 0;
  for (unsigned lane = 0; lane < WARP; lane++) {
    pattern.from[lane] = source_lane(inst->mode, lane, amount, width);
    moving |= (uint32_t)(pattern.from[lane] != lane) << lane;
  }
  if (!moving) return value;
  Value result = by_one_dpp(s, &pattern, value);
  if (result.word[0]) return result;
  if (amd_is_cdna(s->chip))
    return by_swizzle(s, &pattern, value, inst->mode, amount, width, moving);
  return by_permlane(s, &pattern, value, moving);
}

// ---- Folding a whole wave

static Value in_all_lanes(Selector *s, AmdOp op, Value value, unsigned control) {
  Value result = select_fresh(s, MIR_WHOLE, 1), all = select_mask_constant(s, UINT64_MAX);
  MirOperand own = select_operand(&value);
  MirInst *inst =
      select_emit(s, op,
                  (MirOperand[MIR_OPERAND_COUNT]){select_operand(&result), [MIR_S0] = own,
                                                  own, [MIR_LANES] = select_operand(&all)});
  inst->hw = amd_inst(op, AMD_DPP);
  inst->hw.dpp.control = control;
  inst->hw.dpp.bound_control = true;
  inst->mode = s->mode;
  return result;
}

Value select_fold_rows(Selector *s, AmdOp op, Value value, uint32_t identity) {
  static const uint16_t steps[] = {0xb1, 0x4e, AMD_DPP_ROW_HALF_MIRROR, AMD_DPP_ROW_MIRROR};
  Value folded = select_fresh(s, MIR_WHOLE, 1), others = select_constant(s, identity);
  select_emit(
      s, AMD_V_MOV_B32,
      (MirOperand[MIR_OPERAND_COUNT]){select_operand(&folded), [MIR_S0] = select_operand(&value),
                                      [MIR_TIED] = select_operand(&others)})
      ->flags = MIR_ORDERED;
  for (unsigned i = 0; i < COUNT_OF(steps); i++) folded = in_all_lanes(s, op, folded, steps[i]);
  return folded;
}

// ---- Any shuffle

static Value any_shuffle(Selector *s, uint8_t mode, Value value, Value amount, Value width) {
  Value lane = wave_lane(s), last = select_binary_imm(s, IR_SUB, width, 1), from;
  amount = select_binary_imm(s, IR_AND, amount, WARP - 1);
  if (mode == IR_SHUFFLE_INDEX) {
    from = select_op3(s, AMD_V_BFI_B32, last, amount, lane);
  } else if (mode == IR_SHUFFLE_UP) {
    Value inside = select_op2(s, AMD_V_CMP_LE_U32, amount, select_binary(s, IR_AND, lane, last));
    from = select_choose(s, inside, select_binary(s, IR_SUB, lane, amount), lane);
  } else {
    from = select_binary(s, mode == IR_SHUFFLE_DOWN ? IR_ADD : IR_XOR, lane, amount);
    if (mode == IR_SHUFFLE_DOWN || !select_equals(s, width, WARP))
      from = select_choose(
          s, select_op2(s, AMD_V_CMP_LE_U32, from, select_binary(s, IR_OR, lane, last)), from,
          lane);
  }
  return select_op2(s, AMD_DS_BPERMUTE_B32, select_binary_imm(s, IR_SHL, from, 2), value);
}

static Value shuffle(Selector *s, const IrInst *inst) {
  Value value = select_arg(s, inst, 1), amount = select_arg(s, inst, 2),
        width = select_arg(s, inst, 3);
  uint64_t amount_bits, width_bits;
  if (select_is_scalar(s, value)) return value;
  if (!flow_varies(s->flow, s->current))
    return select_op2(s, AMD_V_READLANE_B32, value,
                      select_binary_imm(s, IR_AND, select_in_scalars(s, amount), WARP - 1));
  Value result = SELECT_NONE;
  if (select_is_constant(s, amount, &amount_bits) && select_is_constant(s, width, &width_bits) &&
      is_power_of_two(width_bits) && width_bits <= WARP)
    result = constant_shuffle(s, inst, value, amount_bits % WARP, (unsigned)width_bits);
  return result.word[0] ? result : any_shuffle(s, inst->mode, value, amount, width);
}

Value select_warp(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  if (inst->op == IR_SHUFFLE) return shuffle(s, inst);
  if (inst->op == IR_VOTE) return vote(s, inst);
  return own_half(s, select_op1(s, mir_mask_op(s->fn, AMD_S_MOV_B32), select_exec(s)));
}
