// PTX's barriers and warp-wide instructions.
#include "ptx/lower/lowering.h"

static IrRef word_operand(PtxLowering *l, unsigned index) {
  return ptx_source_as(l, index, PTX_B32);
}

// Writes `d` or `d|p`.
static IrRef write_pair(PtxLowering *l, IrRef value, IrRef truth) {
  const PtxOperand *result = &l->inst->operands[0];
  if (result->kind != PTX_OPERAND_PAIR) return value;
  ptx_write(l, &result->elements[0], value, false);
  ptx_write(l, &result->elements[1], truth, false);
  return 0;
}

// The fourth operand packs a mask of the lane bits that name a segment, and a limit within it.
static IrRef shuffle(PtxLowering *l) {
  IrBuilder *b = &l->b;
  uint8_t mode = ptx_says(l, PTX_MOD_UP)     ? IR_SHUFFLE_UP
                 : ptx_says(l, PTX_MOD_DOWN) ? IR_SHUFFLE_DOWN
                 : ptx_says(l, PTX_MOD_BFLY) ? IR_SHUFFLE_XOR
                                             : IR_SHUFFLE_INDEX;
  IrRef value = word_operand(l, 1), packed = word_operand(l, 3), members = word_operand(l, 4);
  IrRef distance = ir_binary_imm(b, IR_AND, word_operand(l, 2), 31), lane = ir_special(b, IR_LANE);
  IrRef segment = ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, packed, 8), 31);
  IrRef within = ir_binary_imm(b, IR_XOR, segment, 31), first = ir_binary(b, IR_AND, lane, segment);
  IrRef limit = ir_binary(b, IR_OR, first, ir_binary(b, IR_AND, packed, within));
  static const uint8_t steps[] = {
      [IR_SHUFFLE_UP] = IR_SUB, [IR_SHUFFLE_DOWN] = IR_ADD, [IR_SHUFFLE_XOR] = IR_XOR};
  IrRef source = mode == IR_SHUFFLE_INDEX
                     ? ir_binary(b, IR_OR, first, ir_binary(b, IR_AND, distance, within))
                     : ir_binary(b, steps[mode], lane, distance);
  IrRef in_range = ir_compare(b, mode == IR_SHUFFLE_UP ? IR_SGE : IR_SLE, source, limit);

  const IrInst *known = ir_inst(b->fn, packed);
  uint32_t width = 32 - (known->imm >> 8 & 31);
  if (known->op != IR_CONST || !is_power_of_two(width) ||
      (known->imm & 31) != (mode == IR_SHUFFLE_UP ? 0 : 31)) {
    mode = IR_SHUFFLE_INDEX;
    distance = ir_select(b, in_range, source, lane);
    width = 32;
  }
  IrOperation operation = {IR_SHUFFLE, mode};
  return write_pair(
      l, IR_BUILD_OP(b, operation, IR_I32, members, value, distance, ptx_word(l, width)), in_range);
}

static IrRef vote(PtxLowering *l, uint8_t mode, IrRef members, IrRef truth) {
  IrOperation operation = {IR_VOTE, mode};
  return IR_BUILD_OP(&l->b, operation, mode == IR_VOTE_BALLOT ? IR_I32 : IR_I1, members, truth);
}

static IrRef lower_vote(PtxLowering *l) {
  IrRef truth = ptx_source_as(l, 1, PTX_PRED), members = word_operand(l, 2);
  if (ptx_says(l, PTX_MOD_BALLOT)) return vote(l, IR_VOTE_BALLOT, members, truth);
  if (ptx_says(l, PTX_MOD_ANY)) return vote(l, IR_VOTE_ANY, members, truth);
  IrRef all = vote(l, IR_VOTE_ALL, members, truth);
  return ptx_says(l, PTX_MOD_UNI)
             ? ir_compare(&l->b, IR_EQ, all, vote(l, IR_VOTE_ANY, members, truth))
             : all;
}

static IrRef match(PtxLowering *l) {
  IrBuilder *b = &l->b;
  IrRef members = word_operand(l, 2);
  IrRef equals = IR_BUILD_OP(b, (IrOperation){IR_MATCH}, IR_I32, members, ptx_source(l, 1));
  if (l->inst->opcode == PTX_MATCH_ANY) return equals;
  IrRef present = vote(l, IR_VOTE_BALLOT, members, ir_const(b->fn, IR_I1, 1));
  IrRef all = ir_compare(b, IR_EQ, equals, present);
  return write_pair(l, ir_select(b, all, present, ptx_word(l, 0)), all);
}

static IrRef reduce(PtxLowering *l) {
  bool is_signed = ptx_is_signed(l->inst->types[0]);
  IrOperation operation = {IR_REDUCE};
  switch (ptx_modifier(l->inst, PTX_CLASS_OPERATION)) {
  case PTX_MOD_MIN: operation.mode = is_signed ? IR_ATOMIC_SMIN : IR_ATOMIC_UMIN; break;
  case PTX_MOD_MAX: operation.mode = is_signed ? IR_ATOMIC_SMAX : IR_ATOMIC_UMAX; break;
  case PTX_MOD_AND: operation.mode = IR_ATOMIC_AND; break;
  case PTX_MOD_OR: operation.mode = IR_ATOMIC_OR; break;
  case PTX_MOD_XOR: operation.mode = IR_ATOMIC_XOR; break;
  default: operation.mode = IR_ATOMIC_ADD;
  }
  IrRef members = word_operand(l, 2);
  return IR_BUILD_OP(&l->b, operation, IR_I32, members, ptx_source(l, 1));
}

static IrRef elect(PtxLowering *l) {
  IrBuilder *b = &l->b;
  IrRef present = vote(l, IR_VOTE_BALLOT, word_operand(l, 1), ir_const(b->fn, IR_I1, 1));
  IrRef leader = ir_unary(b, IR_CLZ, IR_I32, ir_unary(b, IR_BREV, IR_I32, present));
  return write_pair(l, leader, ir_compare(b, IR_EQ, leader, ir_special(b, IR_LANE)));
}

// Without a thread count the whole block takes part, and then the barrier's number is immaterial.
static IrRef barrier(PtxLowering *l) {
  IrBuilder *b = &l->b;
  if (l->inst->opcode == PTX_BARRIER_RED) {
    if (l->inst->operand_count > 3) return ptx_refuse(l, IR_I32);
    bool counts = ptx_says(l, PTX_MOD_POPC);
    IrOperation operation = {IR_BARRIER_VOTE, counts                     ? IR_VOTE_COUNT
                                              : ptx_says(l, PTX_MOD_AND) ? IR_VOTE_ALL
                                                                         : IR_VOTE_ANY};
    return IR_BUILD_OP(b, operation, counts ? IR_I32 : IR_I1, ptx_source_as(l, 2, PTX_PRED));
  }
  if (l->inst->operand_count == 1) {
    ir_build(b, (IrOperation){IR_BARRIER}, IR_VOID, 0, NULL);
    return 0;
  }
  IrOperation named = {IR_BARRIER_NAMED,
                       .flags = l->inst->opcode == PTX_BARRIER_ARRIVE ? IR_ARRIVE : 0};
  IrRef id = word_operand(l, 0);
  IR_BUILD_OP(b, named, IR_VOID, id, word_operand(l, 1));
  return 0;
}

IrRef ptx_lower_warp(PtxLowering *l) {
  switch (l->inst->opcode) {
  case PTX_SHFL: return shuffle(l);
  case PTX_VOTE: return lower_vote(l);
  case PTX_MATCH_ALL:
  case PTX_MATCH_ANY: return match(l);
  case PTX_REDUX: return reduce(l);
  case PTX_ELECT: return elect(l);
  case PTX_ACTIVEMASK: return ir_build(&l->b, (IrOperation){IR_ACTIVE_MASK}, IR_I32, 0, NULL);
  case PTX_BAR_WARP_SYNC: ir_unary(&l->b, IR_WARP_SYNC, IR_VOID, word_operand(l, 0)); return 0;
  case PTX_NANOSLEEP: ir_unary(&l->b, IR_SLEEP, IR_VOID, word_operand(l, 0)); return 0;
  default: return barrier(l);
  }
}
