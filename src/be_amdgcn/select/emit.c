// Placing instructions, the words of IR values, and the dispatch on an IR instruction.
#include "be_amdgcn/legal/legal.h"
#include "be_amdgcn/select/select.h"

Value select_constant_64(Selector *s, uint64_t bits) {
  Value low = select_constant(s, (uint32_t)bits);
  return select_pair(low, select_constant(s, bits >> 32));
}

Value select_mask_constant(Selector *s, uint64_t bits) {
  return s->fn->mask_words == 2 ? select_constant_64(s, bits) : select_constant(s, (uint32_t)bits);
}

Value select_registers(AmdReg first, unsigned count) {
  return (Value){{mir_register(first), count > 1 ? mir_register(first + 1) : 0}};
}

Value select_fresh(Selector *s, MirBank bank, unsigned count) {
  Value value = SELECT_NONE;
  for (unsigned i = 0; i < count; i++) value.word[i] = mir_word(s->fn, bank);
  return value;
}

MirWord *select_fresh_words(Selector *s, MirBank bank, unsigned count) {
  MirWord *words = arena_take(s->fn->arena, count * sizeof *words);
  for (unsigned i = 0; i < count; i++) words[i] = mir_word(s->fn, bank);
  return words;
}

bool select_is_scalar(const Selector *s, Value value) {
  return !mir_is_vector(s->fn, value.word[0]) && !mir_is_vector(s->fn, value.word[1]);
}

bool select_is_constant(const Selector *s, Value value, uint64_t *bits) {
  return mir_constant_bits(s->fn, select_operand(&value), bits);
}

bool select_equals(const Selector *s, Value value, uint64_t bits) {
  uint64_t own;
  return select_is_constant(s, value, &own) && own == bits;
}

Value select_with_width(Selector *s, Value value, unsigned width) {
  if (mir_is_value(s->fn, value.word[0]) && width < select_width(s, value))
    mir_info(s->fn, value.word[0])->width = width;
  return value;
}

MirInst *select_emit(Selector *s, unsigned op, const MirOperand *operands) {
  s->last = mir_insert(s->fn, s->block, s->before, mir_new(s->fn, op, operands));
  s->last->flags = s->flags;
  s->last->loc = ir_inst(s->ir, s->current)->loc;
  return s->last;
}

Value select_op3(Selector *s, AmdOp op, Value a, Value b, Value c) {
  const AmdOpInfo *info = &amd_ops[op];
  bool scalar = info->format <= AMD_SMEM || info->dst == AMD_MASK || info->dst == AMD_S32;
  Value result =
      select_fresh(s, scalar ? MIR_SCALAR : MIR_VECTOR, amd_type_dwords(s->chip, info->dst));
  Value carry = select_fresh(s, MIR_SCALAR, info->flags & AMD_CARRY_OUT ? s->fn->mask_words : 0);
  MirInst *inst = select_emit(
      s, op,
      (MirOperand[MIR_OPERAND_COUNT]){select_operand(&result), select_operand(&carry),
                                      select_operand(&a), select_operand(&b), select_operand(&c)});
  inst->hw.neg = a.neg | b.neg << 1 | c.neg << 2;
  inst->hw.abs = a.abs | b.abs << 1 | c.abs << 2;
  if (info->format == AMD_VOP3P && !(info->flags & AMD_MIXED)) inst->hw.neg_hi = inst->hw.neg;
  if (info->format >= AMD_VALU && !(info->flags & AMD_TRANS)) inst->mode = s->mode;
  return result;
}

Value select_carry(const Selector *s) {
  const MirWord *words = mir_words(s->last, MIR_D1);
  return (Value){{words[0], s->fn->mask_words > 1 ? words[1] : 0}};
}

Value select_effect(Selector *s, unsigned op, int32_t imm, Value source) {
  Value result = SELECT_NONE;
  if (op < AMD_OP_COUNT)
    result = select_op1(s, op, source);
  else
    select_emit(s, op, NULL);
  s->last->hw.imm = imm;
  s->last->flags = MIR_ORDERED;
  s->last->spaces = MIR_GLOBAL | MIR_SHARED;
  return result;
}

void select_copy_to(Selector *s, Value to, Value from) {
  select_emit(
      s, MIR_COPY,
      (MirOperand[MIR_OPERAND_COUNT]){select_operand(&to), [MIR_S0] = select_operand(&from)});
}

Value select_in_scalars(Selector *s, Value value) {
  for (unsigned i = 0; i < 2; i++)
    if (mir_is_vector(s->fn, value.word[i]))
      value.word[i] = select_op1(s, AMD_V_READFIRSTLANE_B32, select_word(value.word[i])).word[0];
  return value;
}

static MirWord *floating_words(Selector *s, const IrInst *inst) {
  unsigned count = select_word_count(s, inst->type);
  MirWord *words = arena_take(s->fn->arena, count * sizeof *words);
  uint64_t bits = inst->imm;
  if (inst->op == IR_CONST && (inst->type == IR_I1 || inst->type == IR_I8 || inst->type == IR_I16))
    bits = (uint64_t)ir_signed_value(inst);
  for (unsigned i = 0; i < count; i++)
    words[i] =
        inst->op == IR_UNDEF ? MIR_UNDEFINED : mir_constant(s->fn, i < 2 ? bits >> 32 * i : 0);
  return words;
}

const MirWord *select_words(Selector *s, IrRef ref) {
  if (s->words[ref]) return s->words[ref];
  const IrInst *inst = ir_inst(s->ir, ref);
  if (inst->op == IR_VARIABLE || inst->op == IR_FUNCTION) {
    // Made afresh for each use, and then shared where one dominates another.
    Value address = select_symbol(s, inst);
    return arena_copy(s->fn->arena, address.word, sizeof address.word);
  }
  DIAG_REQUIRE(s->fn->module->compilation, inst->loc, ir_op_has(inst->op, IR_TRAIT_FLOATING));
  return s->words[ref] = inst->op == IR_PARAM ? select_parameter(s, inst) : floating_words(s, inst);
}

Value select_value(Selector *s, IrRef ref) {
  const MirWord *words = select_words(s, ref);
  return (Value){{words[0], select_word_count(s, ir_type_of(s->ir, ref)) > 1 ? words[1] : 0}};
}

void select_define(Selector *s, IrRef ref, Value value) {
  s->words[ref] = arena_copy(s->fn->arena, value.word, sizeof value.word);
}

static void select_bitcast(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  unsigned count = select_word_count(s, inst->type);
  const MirWord *from = select_words(s, ir_arg(s->ir, inst, 0));
  MirWord *words = s->words[ref] = arena_copy(s->fn->arena, from, count * sizeof *from);
  for (unsigned i = 0; inst->mode == AMD_BITCAST_PER_LANE && i < count; i++) {
    if (mir_bank(s->fn, from[i]) != MIR_SCALAR) continue;
    words[i] = mir_word(s->fn, MIR_VECTOR);
    select_copy_to(s, select_word(words[i]), select_word(from[i]));
  }
}

// `s_sleep` counts in 64 cycles, which take some 32 ns.
static void select_sleep(Selector *s, const IrInst *inst) {
  const IrInst *time = select_match(s, inst, 0, IR_CONST);
  select_effect(s, AMD_S_SLEEP, time ? (int32_t)MIN_OF(time->imm / 32, 127) : 1, SELECT_NONE);
}

// The operations whose result is a Value.
static Value select_scalar(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  switch (inst->op) {
  case IR_ICMP:
  case IR_FCMP: return select_compare(s, inst, false);
  case IR_SPACECAST:
  case IR_IN_SPACE: return select_space_cast(s, inst);
  case IR_ALLOCA: return select_stack_address(s, inst);
  case IR_SPECIAL: return select_special(s, inst->mode);
  case IR_CLOCK: return select_clock(s, inst);
  case IR_ASM: return select_machine(s, inst);
  case IR_ACTIVE_MASK:
  case IR_SHUFFLE:
  case IR_VOTE: return select_warp(s, ref);
  default:
    if ((inst->op >= IR_FADD && inst->op <= IR_FROUND) ||
        (inst->op >= IR_FCVT && inst->op <= IR_UTOF))
      return select_float(s, inst);
    return inst->type == IR_I1 && inst->op != IR_TRUNC ? select_logic(s, inst)
                                                       : select_integer(s, inst);
  }
}

// Two lanes that trade values and apply a commutative operation end up with the same result.
static void note_symmetry(Selector *s, IrRef ref, const IrInst *inst) {
  if (!ir_op_has(inst->op, IR_TRAIT_COMMUTES) || inst->arg_count != 2) return;
  for (uint32_t i = 0; i < 2; i++) {
    const IrInst *shuffle = select_match(s, inst, i, IR_SHUFFLE);
    IrRef other = ir_arg(s->ir, inst, !i);
    if (!shuffle || shuffle->mode != IR_SHUFFLE_XOR || ir_arg(s->ir, shuffle, 1) != other) continue;
    const IrInst *members = select_match(s, shuffle, 0, IR_CONST);
    const IrInst *lanes = select_match(s, shuffle, 2, IR_CONST);
    const IrInst *width = select_match(s, shuffle, 3, IR_CONST);
    if (members && members->imm == UINT32_MAX && lanes && width && is_power_of_two(lanes->imm) &&
        lanes->imm < MIN_OF(width->imm, 32))
      s->symmetries[ref] = s->symmetries[other] | lanes->imm;
  }
}

// An instruction that is invariant as a whole was left in its loop on purpose.
static bool changes_in_its_loop(const Selector *s, const IrInst *inst) {
  const IrLoop *loop = s->flow->loops.of_block[inst->block];
  for (uint32_t i = 0; loop && i < inst->arg_count; i++) {
    IrBlockId home = ir_arg_inst(s->ir, inst, i)->block;
    if (home != IR_NO_BLOCK && ir_loop_has(loop, home)) return true;
  }
  return false;
}

void select_instruction(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  bool pure = ir_op_has(inst->op, IR_TRAIT_PURE);
  if (pure && !s->use_counts[ref]) return;
  s->current = ref;
  s->mode = 0;
  bool hoists = !pure || changes_in_its_loop(s, inst) || ref >= s->fn->routine->first_legalized;
  s->flags = hoists ? MIR_INVARIANT : 0;
  note_symmetry(s, ref, inst);
  switch (inst->op) {
  case IR_SELECT: select_select(s, ref); break;
  case IR_BITCAST: select_bitcast(s, ref); break;
  case IR_BUILD: select_build(s, ref); break;
  case IR_EXTRACT: select_extract(s, ref); break;
  case IR_LOAD:
  case IR_STORE: select_memory(s, ref); break;
  case IR_ATOMIC:
  case IR_CAS: select_atomic(s, ref); break;
  case IR_FENCE: select_fence(s, inst); break;
  case IR_BARRIER: select_barrier(s); break;
  case IR_WARP_SYNC:
    select_effect(s, MIR_WAIT, 0, SELECT_NONE);
    s->last->traits = AMD_SITE_JOINS_WARP;
    break;
  case IR_SLEEP: select_sleep(s, inst); break;
  case IR_CALL: select_call(s, ref); break;
  default:
    if (inst->op >= IR_MMA && inst->op <= IR_TILE_MMA)
      select_matrix(s, ref);
    else
      select_define(s, ref, select_scalar(s, ref));
  }
  s->mode = s->flags = 0;
}
