// The walk over a function that selects its instructions, and the operations that only move bits.
#include "be_ptx/select.h"

#include "ir/analysis.h"

static PtxValue *new_parts(PtxSelector *s, unsigned count) {
  return ARENA_ARRAY(s->code->arena, PtxValue, count);
}

static PtxValue result_of(PtxSelector *s, PtxWidth width) {
  return (PtxValue){ptx_new_reg(s, width)};
}

static PtxWidth width_of_bits(unsigned bits) { return ptx_width(ir_int_type(bits)); }

// Two parts of `bits` each as one.
static PtxValue join(PtxSelector *s, PtxValue low, PtxValue high, unsigned bits) {
  if (!low.reg && !high.reg) return (PtxValue){0, low.bits | high.bits << bits};
  PtxValue whole = {(PtxReg)map_get(&s->wholes, (uint64_t)high.reg << 32 | low.reg)};
  if (whole.reg) return whole;
  whole = result_of(s, width_of_bits(2 * bits));
  if (bits > 8) {
    if (!low.reg) low.reg = ptx_copy(s, low, width_of_bits(bits));
    if (!high.reg) high.reg = ptx_copy(s, high, width_of_bits(bits));
    ptx_emit(s, "mov.b$i $d, {$p, $p}", (int64_t)bits * 2, whole.reg, low, high);
    return whole;
  }
  PtxReg byte = ptx_new_reg(s, PTX_WIDTH_16);
  ptx_emit(s, "and.b16 $d, $p, 255", byte, low);
  ptx_emit(s, "mad.lo.u16 $d, $p, 256, $r", whole.reg, high, byte);
  return whole;
}

// One part as two of `bits` each.
static void split(PtxSelector *s, PtxValue whole, unsigned bits, PtxValue *halves) {
  if (!whole.reg) {
    halves[0] = (PtxValue){0, whole.bits & low_bits(bits)};
    halves[1] = (PtxValue){0, whole.bits >> bits};
    return;
  }
  halves[0] = bits == 8 ? whole : result_of(s, width_of_bits(bits));
  halves[1] = result_of(s, width_of_bits(bits));
  if (bits == 8)
    ptx_emit(s, "shr.u16 $d, $p, 8", halves[1].reg, whole);
  else
    ptx_emit(s, "mov.b$i {$d, $d}, $p", (int64_t)bits * 2, halves[0].reg, halves[1].reg, whole);
  map_put(s->code->arena, &s->wholes, (uint64_t)halves[1].reg << 32 | halves[0].reg, whole.reg);
}

// The same bits in parts of another size.
static const PtxValue *regroup(PtxSelector *s, const PtxValue *parts, unsigned count, unsigned bits,
                               unsigned wanted_bits) {
  for (; bits < wanted_bits; bits *= 2) {
    PtxValue *joined = new_parts(s, count /= 2);
    for (unsigned i = 0; i < count; i++) joined[i] = join(s, parts[2 * i], parts[2 * i + 1], bits);
    parts = joined;
  }
  for (; bits > wanted_bits; bits /= 2, count *= 2) {
    PtxValue *halves = new_parts(s, 2 * count);
    for (unsigned i = 0; i < count; i++) split(s, parts[i], bits / 2, &halves[2 * i]);
    parts = halves;
  }
  return parts;
}

static const PtxValue *operand_in_parts_of(PtxSelector *s, IrType part) {
  IrType from = ptx_arg_type(s, 0);
  return regroup(s, ptx_parts(s, ptx_arg(s, 0)), ptx_part_count(from), ir_bits(ptx_part_type(from)),
                 ir_bits(part));
}

static void select_build(PtxSelector *s) {
  IrType type = s->inst->type;
  PtxValue *lanes = new_parts(s, ir_lanes(type));
  for (unsigned i = 0; i < ir_lanes(type); i++) lanes[i] = *ptx_parts(s, ptx_arg(s, i));
  const IrInst *low = ir_arg_inst(s->fn, s->inst, 0), *high = ir_arg_inst(s->fn, s->inst, 1);
  bool converts_pair = ptx_part_count(type) == 1 && s->code->writer->target->cuda_arch >= 800;
  for (const IrInst *lane = low; converts_pair && lane; lane = lane == high ? NULL : high)
    converts_pair = lane->op == IR_FCVT && !lane->rounding && !lane->flags &&
                    ir_arg_inst(s->fn, lane, 0)->type == IR_F32;
  if (converts_pair)
    ptx_emit(s, "cvt.rn.$s.f32 $D, $V, $V", ptx_type_suffix(type), high->args[0], low->args[0]);
  else
    ptx_alias(s, regroup(s, lanes, ir_lanes(type), ir_bits(ir_scalar(type)),
                         ir_bits(ptx_part_type(type))));
}

static bool shifts_a_word(PtxSelector *s, const IrInst *inst, IrOp op) {
  return inst->op == op && inst->type == IR_I64 && ir_arg_inst(s->fn, inst, 1)->op == IR_CONST &&
         ir_arg_inst(s->fn, inst, 1)->imm == 32;
}

// The upper word of 64 bits is half of a register pair.
static bool select_upper_word(PtxSelector *s) {
  const IrInst *shift = ir_arg_inst(s->fn, s->inst, 0);
  if (s->inst->type != IR_I32 ||
      !(shifts_a_word(s, shift, IR_LSHR) || shifts_a_word(s, shift, IR_ASHR)))
    return false;
  ptx_alias(s, regroup(s, ptx_parts(s, ir_arg(s->fn, shift, 0)), 1, 64, 32) + 1);
  return true;
}

static bool select_two_words(PtxSelector *s) {
  for (unsigned side = 0; side < 2; side++) {
    const IrInst *low = ir_arg_inst(s->fn, s->inst, side),
                 *shift = ir_arg_inst(s->fn, s->inst, !side);
    if (low->op != IR_ZEXT || !shifts_a_word(s, shift, IR_SHL)) continue;
    const IrInst *high = ir_arg_inst(s->fn, shift, 0);
    if ((high->op != IR_ZEXT && high->op != IR_SEXT) ||
        ir_arg_inst(s->fn, low, 0)->type != IR_I32 || ir_arg_inst(s->fn, high, 0)->type != IR_I32)
      continue;
    PtxValue words[] = {*ptx_parts(s, low->args[0]), *ptx_parts(s, high->args[0])};
    ptx_alias(s, regroup(s, words, 2, 32, 64));
    return true;
  }
  return false;
}

static void select_choice(PtxSelector *s) {
  IrRef condition = ptx_arg(s, 0), if_true = ptx_arg(s, 1), if_false = ptx_arg(s, 2);
  const IrInst *inverted = ir_inst(s->fn, condition);
  if (inverted->op == IR_XOR && ir_arg(s->fn, inverted, 1) == ir_const(s->fn, IR_I1, 1)) {
    condition = ir_arg(s->fn, inverted, 0);
    if_true = ptx_arg(s, 2);
    if_false = ptx_arg(s, 1);
  }
  IrType type = s->inst->type;
  for (unsigned i = 0; i < ptx_part_count(type); i++)
    ptx_emit(s, "selp.$s $d, $p, $p, $v", ptx_int_suffix('b', type), ptx_parts(s, s->ref)[i].reg,
             ptx_parts(s, if_true)[i], ptx_parts(s, if_false)[i], condition);
}

static void select_branch(PtxSelector *s) {
  IrRef condition = ptx_arg(s, 0);
  const IrInst *inverted = ir_inst(s->fn, condition);
  s->block->negated =
      inverted->op == IR_XOR && ir_arg(s->fn, inverted, 1) == ir_const(s->fn, IR_I1, 1);
  s->block->condition = ptx_reg(s, s->block->negated ? ir_arg(s->fn, inverted, 0) : condition);
}

static void select_instruction(PtxSelector *s) {
  const IrInst *inst = s->inst;
  IrOp op = inst->op;
  switch (op) {
  case IR_PHI:
  case IR_JUMP: return;
  case IR_SELECT: select_choice(s); return;
  case IR_BITCAST: ptx_alias(s, operand_in_parts_of(s, ptx_part_type(inst->type))); return;
  case IR_EXTRACT: ptx_alias(s, operand_in_parts_of(s, inst->type) + inst->imm); return;
  case IR_PROJECT: ptx_alias(s, ptx_parts(s, ptx_arg(s, 0)) + inst->imm); return;
  case IR_BUILD: select_build(s); return;
  case IR_OR:
  case IR_TRUNC:
    if (!(op == IR_OR ? select_two_words : select_upper_word)(s)) ptx_select_integer(s);
    return;
  case IR_PTRADD:
  case IR_FCMP:
  case IR_ZEXT:
  case IR_SEXT: ptx_select_integer(s); return;
  case IR_CALL: ptx_select_call(s); return;
  case IR_ASM: ptx_select_asm(s); return;
  case IR_BRANCH: select_branch(s); return;
  case IR_RET: ptx_select_return(s); return;
  case IR_EXIT: ptx_emit(s, "exit"); return;
  case IR_TRAP:
    ptx_emit(s, "trap"); // fall through
  // ptxas takes `trap` to fall through, which would distort its idea of where threads reconverge.
  case IR_UNREACHABLE: ptx_emit(s, "exit"); return;
  default: break;
  }
  if (op <= IR_ICMP)
    ptx_select_integer(s);
  else if (op <= IR_UTOF)
    ptx_select_float(s);
  else if (op <= IR_ASYNC_WAIT)
    ptx_select_memory(s);
  else
    ptx_select_thread(s);
}

static void select_phis(PtxSelector *s, IrBlockId id) {
  const IrBlock *block = ir_block(s->fn, id);
  IR_EACH_PHI (ref, s->fn, id)
    for (uint32_t i = 0; i < block->preds.count; i++) {
      IrRef arg = ir_arg(s->fn, ir_inst(s->fn, ref), i);
      IrBlockId pred = block->preds.items[i];
      PtxCopies *copies = &s->code->blocks[pred].copies[ir_block(s->fn, pred)->succs[0] != id];
      // An undefined operand is still written, or ptxas would keep the register from the start.
      for (unsigned part = 0; part < ptx_part_count(ir_type_of(s->fn, ref)); part++)
        VEC_PUSH(s->code->arena, *copies, {ptx_parts(s, ref)[part].reg, ptx_parts(s, arg)[part]});
    }
}

void ptx_select(PtxCode *code) {
  IrFunction *fn = code->fn;
  ir_const(fn, IR_I1, 1); // the selectors ask for it, and must add no value
  PtxSelector s = {code,
                   fn,
                   &code->prologue,
                   ir_inst(fn, 0),
                   0,
                   ir_use_counts(code->arena, fn),
                   ARENA_ARRAY(code->arena, PtxValue *, fn->value_count),
                   ARENA_ARRAY(code->arena, PtxReg, fn->value_count)};
  code->blocks = ARENA_ARRAY(code->arena, PtxBlock, fn->blocks.count);
  ptx_new_reg(&s, PTX_WIDTH_1); // register 0
  ptx_select_params(&s);
  IR_EACH_BLOCK (id, fn) {
    s.block = &code->blocks[id];
    IR_EACH_INST (ref, fn, id) {
      s.inst = ir_inst(fn, s.ref = ref);
      select_instruction(&s);
    }
  }
  IR_EACH_BLOCK (id, fn) select_phis(&s, id);
  VEC_EACH (line, code->blocks[0].lines) VEC_PUSH(code->arena, code->prologue.lines, *line);
  code->blocks[0].lines = code->prologue.lines;
}
