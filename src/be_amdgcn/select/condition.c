// Comparisons, logic on i1, and selects. Every i1 has a lane mask; one that does not vary is also
// computed afresh into SCC wherever a branch or a scalar select wants it.
#include "be_amdgcn/select/select.h"

// A test's place among the table's comparisons of one type.
static unsigned place_of(uint8_t test) {
  static const uint8_t places[] = {0, 1, 3, 5, 0, 2, 4, 6, 7, 9, 11, 13, 8, 10, 12};
  return places[test];
}

static Value all_or_none(Selector *s, Value mask) {
  for (unsigned i = 0; i < s->fn->mask_words; i++)
    mir_info(s->fn, mask.word[i])->all_or_none = true;
  return mask;
}

static bool is_all_or_none(const Selector *s, Value mask) {
  return mir_info(s->fn, mask.word[0])->all_or_none;
}

Value select_mask_from_scc(Selector *s, bool inverted) {
  Value ones = select_mask_constant(s, UINT64_MAX), zeros = select_mask_constant(s, 0);
  return all_or_none(s, select_op2(s, mir_mask_op(s->fn, AMD_S_CSELECT_B32),
                                   inverted ? zeros : ones, inverted ? ones : zeros));
}

typedef struct Comparison {
  Value a, b;
  uint8_t test;
} Comparison;

static Comparison integer_comparison(Selector *s, const IrInst *inst, bool inverted) {
  IrRef left = ir_arg(s->ir, inst, 0), right = ir_arg(s->ir, inst, 1);
  Comparison c = {.test = inverted ? ir_invert_test(IR_ICMP, inst->mode) : inst->mode};
  bool equality = (c.test & 7) == IR_EQ || (c.test & 7) == IR_NE;
  bool is_signed = !(c.test & IR_IF_UNSIGNED) && !equality;
  c.a = select_extended(s, left, is_signed);
  c.b = select_extended(s, right, is_signed);
  if (equality) c.test |= IR_IF_UNSIGNED;
  if (!c.a.word[1]) return c;
  if (c.a.word[1] == c.b.word[1])
    return (Comparison){select_low(c.a), select_low(c.b), c.test | IR_IF_UNSIGNED};
  if (ir_type_of(s->ir, left) == IR_I64 && opt_fits_signed(opt_fact(&s->facts, left), 32) &&
      opt_fits_signed(opt_fact(&s->facts, right), 32))
    return (Comparison){select_low(c.a), select_low(c.b), c.test};
  if (select_equals(s, select_low(c.b), 0) && ((c.test & 7) == IR_SLT || (c.test & 7) == IR_SGE))
    return (Comparison){select_high(c.a), select_high(c.b), c.test};
  return c;
}

// Sets SCC, if the scalar unit can.
static bool compare_scalars(Selector *s, Comparison c) {
  static const uint8_t places[] = {
      [IR_NE] = 1, [IR_SGT] = 2, [IR_SGE] = 3, [IR_SLT] = 4, [IR_SLE] = 5};
  unsigned place = places[c.test & 7];
  if (!select_is_scalar(s, c.a) || !select_is_scalar(s, c.b) || (c.a.word[1] && place > 1))
    return false;
  AmdOp first = c.a.word[1]               ? AMD_S_CMP_EQ_U64
                : c.test & IR_IF_UNSIGNED ? AMD_S_CMP_EQ_U32
                                          : AMD_S_CMP_EQ_I32;
  select_op2(s, first + place, c.a, c.b);
  return true;
}

static bool compares_numbers(const Selector *s, const IrInst *inst) {
  return (inst->op == IR_ICMP || inst->op == IR_FCMP) && ir_arg_inst(s->ir, inst, 0)->type != IR_I1;
}

static Value compare_floats(Selector *s, const IrInst *inst, bool inverted) {
  IrType type = ir_arg_inst(s->ir, inst, 0)->type;
  uint8_t test = inverted ? ir_invert_test(IR_FCMP, inst->mode) : inst->mode;
  if (test == 0 || test == 15) return select_mask_constant(s, test ? UINT64_MAX : 0);
  AmdOp first = type == IR_F16   ? AMD_V_CMP_LT_F16
                : type == IR_F32 ? AMD_V_CMP_LT_F32
                                 : AMD_V_CMP_LT_F64;
  Value a = select_source(s, ir_arg(s->ir, inst, 0)), b = select_source(s, ir_arg(s->ir, inst, 1));
  Value mask = select_op2(s, first + place_of(test), a, b);
  s->last->mode = type != IR_F32 ? 0 : inst->flags & IR_FTZ ? MIR_MODE_FLUSH : MIR_MODE_KEEP;
  return mask;
}

static Value mask_logic(Selector *s, AmdOp op, Value a, Value b) {
  Value mask = select_op2(s, mir_mask_op(s->fn, op), a, b);
  return is_all_or_none(s, a) && is_all_or_none(s, b) ? all_or_none(s, mask) : mask;
}

Value select_compare(Selector *s, const IrInst *inst, bool inverted) {
  if (inst->op == IR_FCMP) return compare_floats(s, inst, inverted);
  if (!compares_numbers(s, inst)) {
    Value a = select_arg(s, inst, 0);
    return mask_logic(s, (inst->mode == IR_EQ) != inverted ? AMD_S_XNOR_B32 : AMD_S_XOR_B32, a,
                      select_arg(s, inst, 1));
  }
  Comparison c = integer_comparison(s, inst, inverted);
  if (compare_scalars(s, c)) return select_mask_from_scc(s, false);
  AmdOp first = c.a.word[1] ? AMD_V_CMP_LT_I64 : AMD_V_CMP_LT_I32;
  if (c.test & IR_IF_UNSIGNED) first += AMD_V_CMP_LT_U32 - AMD_V_CMP_LT_I32;
  return select_op2(s, first + place_of(c.test & 7), c.a, c.b);
}

static bool is_negation(const Selector *s, const IrInst *inst) {
  const IrInst *other = inst->op == IR_XOR ? select_match(s, inst, 1, IR_CONST) : NULL;
  return other && other->imm;
}

static IrRef without_negations(const Selector *s, IrRef condition, bool *inverted) {
  for (; is_negation(s, ir_inst(s->ir, condition)); *inverted ^= 1)
    condition = ir_arg(s->ir, ir_inst(s->ir, condition), 0);
  return condition;
}

Value select_condition(Selector *s, IrRef condition, bool *inverted) {
  return select_value(s, without_negations(s, condition, inverted));
}

Value select_mask_and(Selector *s, Value mask, Value condition, bool inverted) {
  return mask_logic(s, inverted ? AMD_S_AND_NOT1_B32 : AMD_S_AND_B32, mask, condition);
}

Value select_mask_or(Selector *s, Value a, Value b) {
  return select_equals(s, a, 0) ? b : mask_logic(s, AMD_S_OR_B32, a, b);
}

Value select_logic(Selector *s, const IrInst *inst) {
  const IrInst *first = ir_arg_inst(s->ir, inst, 0);
  if (is_negation(s, inst) && compares_numbers(s, first)) return select_compare(s, first, true);
  bool not_a = false, not_b = false;
  Value a = select_condition(s, ir_arg(s->ir, inst, 0), &not_a);
  Value b = select_condition(s, ir_arg(s->ir, inst, 1), &not_b);
  if (inst->op == IR_XOR)
    return mask_logic(s, not_a != not_b ? AMD_S_XNOR_B32 : AMD_S_XOR_B32, a, b);
  static const uint16_t ops[2][3] = {{AMD_S_AND_B32, AMD_S_AND_NOT1_B32, AMD_S_NOR_B32},
                                     {AMD_S_OR_B32, AMD_S_OR_NOT1_B32, AMD_S_NAND_B32}};
  return mask_logic(s, ops[inst->op == IR_OR][not_a + not_b], not_a ? b : a, not_a ? a : b);
}

// Returns whether SCC is the opposite of the condition.
static bool scc_from(Selector *s, IrRef condition) {
  bool inverted = false;
  const IrInst *inst = ir_inst(s->ir, condition = without_negations(s, condition, &inverted));
  if (inst->op == IR_ICMP && compares_numbers(s, inst) &&
      compare_scalars(s, integer_comparison(s, inst, false)))
    return inverted;
  Value mask = select_value(s, condition);
  if (is_all_or_none(s, mask) && (inst->op == IR_AND || inst->op == IR_OR))
    select_logic(s, inst);
  else
    select_mask_and(s, select_exec(s), mask, false);
  return inverted;
}

void select_branch_on(Selector *s, IrRef condition) {
  select_emit(s, scc_from(s, condition) ? AMD_S_CBRANCH_SCC0 : AMD_S_CBRANCH_SCC1, NULL);
}

Value select_choose(Selector *s, Value mask, Value if_true, Value if_false) {
  if (if_true.word[0] == if_false.word[0] && if_true.neg == if_false.neg &&
      if_true.abs == if_false.abs && !if_true.neg && !if_true.abs)
    return if_true;
  Value chosen = select_op3(s, AMD_V_CNDMASK_B32, if_false, if_true, mask);
  if (if_true.neg || if_false.neg) return chosen;
  return select_with_width(s, chosen, MAX_OF(select_width(s, if_true), select_width(s, if_false)));
}

static bool is_scalar_condition(const Selector *s, IrRef condition) {
  return !(s->flow->values[condition] & FLOW_VECTOR);
}

static void choose_words(Selector *s, IrRef condition, const MirWord *if_true,
                         const MirWord *if_false, MirWord *results, unsigned count) {
  bool scalar = is_scalar_condition(s, condition), inverted = false;
  for (unsigned i = 0; i < count; i++)
    scalar &= select_is_scalar(s, (Value){{if_true[i], if_false[i]}});
  Value mask = SELECT_NONE;
  if (scalar)
    inverted = scc_from(s, condition);
  else
    mask = select_condition(s, condition, &inverted);
  for (unsigned i = 0; i < count; i++) {
    Value a = select_word(inverted ? if_false[i] : if_true[i]);
    Value b = select_word(inverted ? if_true[i] : if_false[i]);
    if (scalar && a.word[0] != b.word[0])
      a = select_with_width(s, select_op2(s, AMD_S_CSELECT_B32, a, b),
                            MAX_OF(select_width(s, a), select_width(s, b)));
    results[i] = (scalar ? a : select_choose(s, mask, a, b)).word[0];
  }
}

Value select_from_bool(Selector *s, IrRef condition, uint32_t if_true) {
  Value result = SELECT_NONE, one = select_constant(s, if_true), zero = select_constant(s, 0);
  choose_words(s, condition, one.word, zero.word, result.word, 1);
  return result;
}

static Value select_bools(Selector *s, const IrInst *inst) {
  Value condition = select_arg(s, inst, 0), a = select_arg(s, inst, 1), b = select_arg(s, inst, 2);
  uint64_t ones = low_bits(32 * s->fn->mask_words);
  if (select_equals(s, b, 0)) return select_mask_and(s, a, condition, false);
  if (select_equals(s, a, 0)) return select_mask_and(s, b, condition, true);
  if (select_equals(s, a, ones)) return select_mask_or(s, b, condition);
  if (select_equals(s, b, ones)) return mask_logic(s, AMD_S_OR_NOT1_B32, a, condition);
  Value taken = select_mask_and(s, a, condition, false);
  return select_mask_or(s, taken, select_mask_and(s, b, condition, true));
}

void select_select(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  IrRef condition = ir_arg(s->ir, inst, 0);
  if (inst->type == IR_I1) {
    select_define(s, ref, select_bools(s, inst));
  } else if (inst->type == IR_F32 && s->flow->values[ref] & FLOW_VECTOR) {
    bool inverted = false;
    Value mask = select_condition(s, condition, &inverted);
    Value a = select_source(s, ir_arg(s->ir, inst, 1 + inverted));
    select_define(s, ref,
                  select_choose(s, mask, a, select_source(s, ir_arg(s->ir, inst, 2 - inverted))));
  } else {
    unsigned count = select_word_count(s, inst->type);
    const MirWord *if_true = select_words(s, ir_arg(s->ir, inst, 1));
    const MirWord *if_false = select_words(s, ir_arg(s->ir, inst, 2));
    s->words[ref] = arena_take(s->fn->arena, count * sizeof(MirWord));
    choose_words(s, condition, if_true, if_false, s->words[ref], count);
  }
}
