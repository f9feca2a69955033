// Integers, pointer arithmetic, and building and taking apart vectors.
#include "be_amdgcn/select/select.h"
#include "ir/eval.h"

static const struct {
  uint16_t scalar, vector;
} binary_ops[] = {
    [IR_ADD] = {AMD_S_ADD_I32, AMD_V_ADD_NC_U32},
    [IR_SUB] = {AMD_S_SUB_I32, AMD_V_SUB_NC_U32},
    [IR_MUL] = {AMD_S_MUL_I32, AMD_V_MUL_LO_U32},
    [IR_SMULHI] = {AMD_S_MUL_HI_I32, AMD_V_MUL_HI_I32},
    [IR_UMULHI] = {AMD_S_MUL_HI_U32, AMD_V_MUL_HI_U32},
    [IR_AND] = {AMD_S_AND_B32, AMD_V_AND_B32},
    [IR_OR] = {AMD_S_OR_B32, AMD_V_OR_B32},
    [IR_XOR] = {AMD_S_XOR_B32, AMD_V_XOR_B32},
    [IR_SMIN] = {AMD_S_MIN_I32, AMD_V_MIN_I32},
    [IR_SMAX] = {AMD_S_MAX_I32, AMD_V_MAX_I32},
    [IR_UMIN] = {AMD_S_MIN_U32, AMD_V_MIN_U32},
    [IR_UMAX] = {AMD_S_MAX_U32, AMD_V_MAX_U32},
    [IR_SHL] = {AMD_S_LSHL_B32, AMD_V_LSHLREV_B32},
    [IR_LSHR] = {AMD_S_LSHR_B32, AMD_V_LSHRREV_B32},
    [IR_ASHR] = {AMD_S_ASHR_I32, AMD_V_ASHRREV_I32},
};

static bool both_scalar(const Selector *s, Value a, Value b) {
  return select_is_scalar(s, a) && select_is_scalar(s, b);
}

// The result if this constant on the right makes the operation trivial.
static Value without_work(Selector *s, IrOp op, Value a, uint32_t bits) {
  uint32_t possible = (uint32_t)low_bits(select_width(s, a));
  if (op == IR_AND)
    return !(possible & bits) ? select_constant(s, 0) : possible & ~bits ? SELECT_NONE : a;
  if (op == IR_MUL && is_power_of_two(bits))
    return select_binary_imm(s, IR_SHL, a, floor_log2(bits));
  if (op == IR_MUL || op == IR_UMULHI || op == IR_SMULHI)
    return bits ? SELECT_NONE : select_constant(s, 0);
  if (op >= IR_SMIN && op <= IR_UMAX) return SELECT_NONE;
  if ((op == IR_LSHR || op == IR_ASHR) && bits < 32 && !(possible >> bits))
    return select_constant(s, 0);
  return bits ? SELECT_NONE : a;
}

static unsigned width_of_result(IrOp op, unsigned a, unsigned b, const uint64_t *constant) {
  switch (op) {
  case IR_AND:
  case IR_UMIN: return MIN_OF(a, b);
  case IR_OR:
  case IR_XOR:
  case IR_UMAX: return MAX_OF(a, b);
  case IR_ADD: return MAX_OF(a, b) + 1;
  case IR_MUL: return a + b;
  case IR_SHL: return constant ? a + *constant % 32 : 32;
  case IR_LSHR: return constant && *constant < a ? a - *constant : a;
  default: return 32;
  }
}

Value select_binary(Selector *s, IrOp op, Value a, Value b) {
  uint64_t bits[2], folded;
  bool known = select_is_constant(s, b, &bits[1]);
  if (select_is_constant(s, a, &bits[0])) {
    if (known && ir_evaluate((IrOperation){op}, IR_I32, IR_I32, bits, 0, &folded))
      return select_constant(s, (uint32_t)folded);
    if (!known && ir_op_has(op, IR_TRAIT_COMMUTES)) return select_binary(s, op, b, a);
  }
  Value result = known ? without_work(s, op, a, (uint32_t)bits[1]) : SELECT_NONE;
  if (result.word[0]) return result;
  if (both_scalar(s, a, b))
    result = select_op2(s, binary_ops[op].scalar, a, b);
  else if (op == IR_MUL && select_width(s, a) <= 24 && select_width(s, b) <= 24)
    result = select_op2(s, AMD_V_MUL_U32_U24, a, b);
  else if (op >= IR_SHL)
    result = select_op2(s, binary_ops[op].vector, b, a);
  else
    result = select_op2(s, binary_ops[op].vector, a, b);
  unsigned width =
      width_of_result(op, select_width(s, a), select_width(s, b), known ? &bits[1] : NULL);
  return select_with_width(s, result, width);
}

Value select_binary_imm(Selector *s, IrOp op, Value a, uint32_t bits) {
  return select_binary(s, op, a, select_constant(s, bits));
}

Value select_field(Selector *s, Value word, unsigned offset, unsigned bits, bool is_signed) {
  uint64_t constant;
  unsigned width = select_width(s, word);
  if (select_is_constant(s, word, &constant)) {
    constant = constant >> offset & low_bits(bits);
    return select_constant(
        s, (uint32_t)(is_signed ? (uint64_t)sign_extend(constant, bits) : constant));
  }
  if (offset + bits >= width + is_signed) return select_binary_imm(s, IR_LSHR, word, offset);
  if (offset + bits == 32) return select_binary_imm(s, IR_ASHR, word, offset);
  if (!offset && !is_signed) return select_binary_imm(s, IR_AND, word, (uint32_t)low_bits(bits));
  Value field = select_is_scalar(s, word)
                    ? select_op2(s, is_signed ? AMD_S_BFE_I32 : AMD_S_BFE_U32, word,
                                 select_constant(s, bits << 16 | offset))
                    : select_op3(s, is_signed ? AMD_V_BFE_I32 : AMD_V_BFE_U32, word,
                                 select_constant(s, offset), select_constant(s, bits));
  return select_with_width(s, field, is_signed ? 32 : bits);
}

static bool is_sign_extending_load(const MirInst *def, unsigned bits) {
  unsigned op = def ? def->hw.op : 0;
  return bits == 8 ? op == AMD_LOAD_I8 || op == AMD_DS_LOAD_I8
                   : op == AMD_LOAD_I16 || op == AMD_DS_LOAD_I16;
}

Value select_extended(Selector *s, IrRef ref, bool is_signed) {
  const IrInst *inst = ir_inst(s->ir, ref);
  unsigned bits = ir_bits(inst->type), offset = 0;
  if (bits >= 32) return select_value(s, ref);
  Value word = select_value(s, ref);
  if (is_signed && is_sign_extending_load(mir_info(s->fn, word.word[0])->def, bits)) return word;
  if (inst->op == IR_EXTRACT) {
    word = select_word(select_words(s, ir_arg(s->ir, inst, 0))[inst->imm * bits / 32]);
    offset = inst->imm * bits % 32;
  } else if (inst->op == IR_TRUNC) {
    const IrInst *shift = select_match(s, inst, 0, IR_LSHR);
    const IrInst *count = shift ? select_match(s, shift, 1, IR_CONST) : NULL;
    if (count && shift->type == IR_I32 && count->imm + bits <= 32)
      word = select_arg(s, shift, 0), offset = (unsigned)count->imm;
  }
  return select_field(s, word, offset, bits, is_signed);
}

// ---- Sixty-four bits

// Value numbering leaves alone what passes SCC, so a block's repeated sums are found here.
static Value scalars_with_carry(Selector *s, bool subtract, Value a, Value b) {
  MirWord key[] = {a.word[0], a.word[1], b.word[0], b.word[1], subtract, s->block};
  uint64_t *slot = map_slot(s->fn->arena, &s->scalar_sums, hash_bytes(key, sizeof key) >> 1);
  struct {
    MirWord key[COUNT_OF(key)];
    Value sum;
  } *known = (void *)(uintptr_t)*slot;
  if (known && !memcmp(known->key, key, sizeof key)) return known->sum;
  *slot = (uintptr_t)(known = arena_take(s->fn->arena, sizeof *known));
  memcpy(known->key, key, sizeof key);
  Value low = select_op2(s, subtract ? AMD_S_SUB_U32 : AMD_S_ADD_U32, select_low(a), select_low(b));
  Value high =
      select_op2(s, subtract ? AMD_S_SUBB_U32 : AMD_S_ADDC_U32, select_high(a), select_high(b));
  return known->sum = select_pair(low, high);
}

static Value with_carry(Selector *s, bool subtract, Value a, Value b) {
  if (select_equals(s, select_low(b), 0))
    return select_pair(
        a, select_binary(s, subtract ? IR_SUB : IR_ADD, select_high(a), select_high(b)));
  if (both_scalar(s, a, b)) {
    bool extends = mir_is_constant(s->fn, a.word[1]) != mir_is_constant(s->fn, a.word[0]) ||
                   mir_is_constant(s->fn, b.word[1]) != mir_is_constant(s->fn, b.word[0]);
    if (amd_has_op(s->chip, AMD_S_ADD_NC_U64) && !extends)
      return select_op2(s, subtract ? AMD_S_SUB_NC_U64 : AMD_S_ADD_NC_U64, a, b);
    return scalars_with_carry(s, subtract, a, b);
  }
  if (!subtract && amd_has_op(s->chip, AMD_V_LSHL_ADD_U64))
    return select_op3(s, AMD_V_LSHL_ADD_U64, a, select_constant(s, 0), b);
  Value low =
      select_op2(s, subtract ? AMD_V_SUB_CO_U32 : AMD_V_ADD_CO_U32, select_low(a), select_low(b));
  Value high = select_op3(s, subtract ? AMD_V_SUB_CO_CI_U32 : AMD_V_ADD_CO_CI_U32, select_high(a),
                          select_high(b), select_carry(s));
  return select_pair(low, high);
}

Value select_add_64(Selector *s, Value a, Value b) {
  return select_equals(s, select_low(a), 0) ? with_carry(s, false, b, a)
                                            : with_carry(s, false, a, b);
}

static bool fits_word(Selector *s, IrRef ref, bool is_signed) {
  const IrInst *inst = ir_inst(s->ir, ref);
  if (inst->op == (is_signed ? IR_SEXT : IR_ZEXT)) return true;
  OptFact fact = opt_fact(&s->facts, ref);
  return is_signed ? opt_fits_signed(fact, 32) : opt_fits_unsigned(fact, 32);
}

bool select_as_scaled(Selector *s, IrRef ref, Scaled *scaled) {
  const IrInst *inst = ir_inst(s->ir, ref);
  const IrInst *by =
      inst->op == IR_SHL || inst->op == IR_MUL ? select_match(s, inst, 1, IR_CONST) : NULL;
  *scaled = (Scaled){.factor = 1};
  if (by && by->imm <= (inst->op == IR_SHL ? 30 : INT32_MAX)) {
    scaled->factor = inst->op == IR_SHL ? 1 << by->imm : (int64_t)by->imm;
    ref = ir_arg(s->ir, inst, 0);
  }
  scaled->is_signed = !fits_word(s, ref, false);
  if (scaled->is_signed && !fits_word(s, ref, true)) return false;
  uint64_t greatest = MIN_OF(opt_unsigned_max(opt_fact(&s->facts, ref)), UINT32_MAX);
  scaled->greatest = scaled->is_signed ? UINT64_MAX : greatest * (uint64_t)scaled->factor;
  scaled->word = select_low(select_value(s, ref));
  return true;
}

static Value multiply_add_wide(Selector *s, bool is_signed, Value a, Value b, Value addend) {
  if (both_scalar(s, a, b)) {
    Value low = select_binary(s, IR_MUL, a, b);
    Value high = select_binary(s, is_signed ? IR_SMULHI : IR_UMULHI, a, b);
    return select_add_64(s, select_pair(low, high), addend);
  }
  Value result = select_op3(s, is_signed ? AMD_V_MAD_I64_I32 : AMD_V_MAD_U64_U32, a, b, addend);
  if (s->chip == AMD_GFX1100) s->last->flags |= MIR_LATE_KILL; // it forwards its result too early
  return result;
}

// `product` plus the addend, if that is one instruction.
static Value fused_add(Selector *s, IrRef product, Value addend) {
  const IrInst *inst = ir_inst(s->ir, product);
  if (select_is_scalar(s, select_value(s, product))) return SELECT_NONE;
  const IrInst *count = inst->op == IR_SHL ? select_match(s, inst, 1, IR_CONST) : NULL;
  Scaled scaled;
  bool narrow = select_as_scaled(s, product, &scaled);
  if (amd_has_op(s->chip, AMD_V_LSHL_ADD_U64) && count && count->imm <= 4)
    return select_op3(s, AMD_V_LSHL_ADD_U64, select_arg(s, inst, 0), select_arg(s, inst, 1),
                      addend);
  if (narrow && scaled.factor > 1 && scaled.greatest > UINT32_MAX)
    return multiply_add_wide(s, scaled.is_signed, scaled.word, select_constant(s, scaled.factor),
                             addend);
  for (unsigned is_signed = 0; inst->op == IR_MUL && s->use_counts[product] == 1 && is_signed < 2;
       is_signed++)
    if (fits_word(s, ir_arg(s->ir, inst, 0), is_signed) &&
        fits_word(s, ir_arg(s->ir, inst, 1), is_signed))
      return multiply_add_wide(s, is_signed, select_low(select_arg(s, inst, 0)),
                               select_low(select_arg(s, inst, 1)), addend);
  return SELECT_NONE;
}

static Value multiply_64(Selector *s, const IrInst *inst, Value a, Value b) {
  Value zero = select_constant_64(s, 0);
  if (fits_word(s, ir_arg(s->ir, inst, 0), true) && fits_word(s, ir_arg(s->ir, inst, 1), true))
    return multiply_add_wide(s, true, select_low(a), select_low(b), zero);
  if (both_scalar(s, a, b) && amd_has_op(s->chip, AMD_S_MUL_U64))
    return select_op2(s, AMD_S_MUL_U64, a, b);
  Value product = multiply_add_wide(s, false, select_low(a), select_low(b), zero);
  Value high = select_binary(s, IR_ADD, select_high(product),
                             select_binary(s, IR_MUL, select_low(a), select_high(b)));
  high = select_binary(s, IR_ADD, high, select_binary(s, IR_MUL, select_high(a), select_low(b)));
  return select_pair(product, high);
}

static Value shift_64(Selector *s, IrOp op, Value a, Value count) {
  static const uint16_t ops[3][2] = {{AMD_S_LSHL_B64, AMD_V_LSHLREV_B64},
                                     {AMD_S_LSHR_B64, AMD_V_LSHRREV_B64},
                                     {AMD_S_ASHR_I64, AMD_V_ASHRREV_I64}};
  uint64_t bits;
  Value zero = select_constant(s, 0);
  if (select_is_constant(s, count, &bits) && bits % 64 >= 32) {
    Value moved =
        select_binary_imm(s, op, op == IR_SHL ? select_low(a) : select_high(a), bits % 32);
    if (op == IR_SHL) return select_pair(zero, moved);
    return select_pair(moved, op == IR_LSHR ? zero : select_binary_imm(s, op, select_high(a), 31));
  }
  if (select_is_constant(s, count, &bits) && select_equals(s, select_high(a), 0) &&
      (op != IR_SHL || select_width(s, a) + bits <= 32))
    return select_pair(select_binary(s, op == IR_SHL ? op : IR_LSHR, select_low(a), count), zero);
  return both_scalar(s, a, count) ? select_op2(s, ops[op - IR_SHL][0], a, count)
                                  : select_op2(s, ops[op - IR_SHL][1], count, a);
}

static Value by_halves(Selector *s, IrOp op, Value a, Value b) {
  Value low = select_binary(s, op, select_low(a), select_low(b));
  return select_pair(low, select_binary(s, op, select_high(a), select_high(b)));
}

static Value extreme_64(Selector *s, IrOp op, Value a, Value b) {
  static const uint16_t tests[] = {AMD_V_CMP_LT_I64, AMD_V_CMP_GT_I64, AMD_V_CMP_LT_U64,
                                   AMD_V_CMP_GT_U64};
  Value first = select_op2(s, tests[op - IR_SMIN], a, b);
  Value low = select_choose(s, first, select_low(a), select_low(b));
  Value result = select_pair(low, select_choose(s, first, select_high(a), select_high(b)));
  return both_scalar(s, a, b) ? select_in_scalars(s, result) : result;
}

static Value reverse_word(Selector *s, Value word) {
  return select_op1(s, select_is_scalar(s, word) ? AMD_S_BREV_B32 : AMD_V_BFREV_B32, word);
}

// x << n with y >> (64 - n) in the bits that it leaves free, as in a rotation.
static Value funnel_64(Selector *s, const IrInst *inst) {
  bool swapped = select_match(s, inst, 1, IR_SHL);
  const IrInst *left = select_match(s, inst, swapped, IR_SHL);
  const IrInst *right = select_match(s, inst, !swapped, IR_LSHR);
  const IrInst *up = left && right ? select_match(s, left, 1, IR_CONST) : NULL;
  const IrInst *down = up ? select_match(s, right, 1, IR_CONST) : NULL;
  if (!down || up->imm + down->imm != 64 || down->imm % 32 == 0) return SELECT_NONE;
  Value x = select_arg(s, left, 0), y = select_arg(s, right, 0);
  if (both_scalar(s, x, y)) return SELECT_NONE;
  const MirWord words[] = {y.word[0], y.word[1], x.word[0], x.word[1]},
                *at = words + down->imm / 32;
  Value count = select_constant(s, down->imm % 32);
  Value low = select_op3(s, AMD_V_ALIGNBIT_B32, select_word(at[1]), select_word(at[0]), count);
  return select_pair(
      low, select_op3(s, AMD_V_ALIGNBIT_B32, select_word(at[2]), select_word(at[1]), count));
}

static Value arithmetic_64(Selector *s, const IrInst *inst, Value a, Value b) {
  if (inst->op == IR_OR || inst->op == IR_XOR || inst->op == IR_ADD) {
    Value rotated = funnel_64(s, inst);
    if (rotated.word[0]) return rotated;
  }
  switch (inst->op) {
  case IR_ADD:
  case IR_PTRADD: {
    Value fused = fused_add(s, ir_arg(s->ir, inst, 1), a);
    if (!fused.word[0] && inst->op == IR_ADD) fused = fused_add(s, ir_arg(s->ir, inst, 0), b);
    return fused.word[0] ? fused : select_add_64(s, a, b);
  }
  case IR_SUB: return with_carry(s, true, a, b);
  case IR_MUL: return multiply_64(s, inst, a, b);
  case IR_AND:
  case IR_OR:
  case IR_XOR: return by_halves(s, inst->op, a, b);
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR: return shift_64(s, inst->op, a, b);
  case IR_ABS: {
    Value sign = select_binary_imm(s, IR_ASHR, select_high(a), 31);
    sign = select_pair(sign, sign);
    return with_carry(s, true, by_halves(s, IR_XOR, a, sign), sign);
  }
  case IR_BREV: {
    Value low = reverse_word(s, select_high(a));
    return select_pair(low, reverse_word(s, select_low(a)));
  }
  default: return extreme_64(s, inst->op, a, b);
  }
}

// Where the result is known to fit a word, the low words alone give it.
static Value integer_64(Selector *s, const IrInst *inst, Value a, Value b) {
  bool low_decides = inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL ||
                     (inst->op == IR_SHL && select_width(s, b) <= 5);
  if (!low_decides || !fits_word(s, s->current, false)) return arithmetic_64(s, inst, a, b);
  Value low = select_binary(s, inst->op, select_low(a), select_low(b));
  return select_pair(low, select_constant(s, 0));
}

// ---- Bits

static Value count_ones(Selector *s, Value a) {
  if (select_is_scalar(s, a))
    return select_op1(s, a.word[1] ? AMD_S_BCNT1_I32_B64 : AMD_S_BCNT1_I32_B32, a);
  Value count = select_op2(s, AMD_V_BCNT_U32_B32, select_low(a), select_constant(s, 0));
  return a.word[1] ? select_op2(s, AMD_V_BCNT_U32_B32, select_high(a), count) : count;
}

// The instructions give -1 for zero.
static Value count_zeros(Selector *s, const IrInst *inst) {
  const IrInst *reversed = select_match(s, inst, 0, IR_BREV);
  Value a = select_arg(s, reversed ? reversed : inst, 0), count;
  AmdOp op = reversed ? AMD_V_CTZ_I32_B32 : AMD_V_CLZ_I32_U32;
  if (select_is_scalar(s, a)) {
    op = reversed ? AMD_S_CTZ_I32_B32 : AMD_S_CLZ_I32_U32;
    count = select_op1(s, a.word[1] ? op + (AMD_S_MOV_B64 - AMD_S_MOV_B32) : op, a);
  } else if (a.word[1]) {
    Value near = select_op1(s, op, reversed ? select_low(a) : select_high(a));
    Value far = select_op1(s, op, reversed ? select_high(a) : select_low(a));
    count = select_binary(s, IR_UMIN, near, select_binary_imm(s, IR_OR, far, 32));
  } else {
    count = select_op1(s, op, a);
  }
  return select_binary_imm(s, IR_UMIN, count, a.word[1] ? 64 : 32);
}

static Value funnel_shift(Selector *s, IrOp op, Value low, Value high, Value count) {
  uint64_t bits;
  if (select_is_constant(s, count, &bits)) {
    if (bits % 32 == 0) return op == IR_FSHL ? high : low;
    count = select_constant(s, (op == IR_FSHL ? -bits : bits) % 32);
    op = IR_FSHR;
  }
  bool scalar = both_scalar(s, select_pair(low, high), count);
  if (op == IR_FSHR && !scalar) return select_op3(s, AMD_V_ALIGNBIT_B32, high, low, count);
  count = select_binary_imm(s, IR_AND, count, 31);
  Value shifted = shift_64(s, op == IR_FSHL ? IR_SHL : IR_LSHR, select_pair(low, high), count);
  return op == IR_FSHL ? select_high(shifted) : select_low(shifted);
}

static Value dot_product(Selector *s, uint8_t signs, Value a, Value b, Value addend) {
  if (signs == IR_SIGNS_UU) return select_op3(s, AMD_V_DOT4_U32_U8, a, b, addend);
  if (!amd_is_cdna(s->chip)) {
    Value sum = select_op3(s, AMD_V_DOT4_I32_IU8, a, b, addend);
    s->last->hw.neg = signs;
    return sum;
  }
  if (signs == IR_SIGNS_SS) return select_op3(s, AMD_V_DOT4_I32_I8, a, b, addend);
  // An unsigned byte is a signed one less -128.
  Value with_sign = signs == IR_SIGNS_SU ? a : b, bias = select_constant(s, 0x80808080);
  Value biased = select_binary(s, IR_XOR, signs == IR_SIGNS_SU ? b : a, bias);
  Value sum = select_op3(s, AMD_V_DOT4_I32_I8, with_sign, biased, addend);
  return select_binary(s, IR_SUB, sum,
                       select_op3(s, AMD_V_DOT4_I32_I8, with_sign, bias, select_constant(s, 0)));
}

// ---- Words

static Value multiply(Selector *s, const IrInst *inst, Value a, Value b) {
  if (both_scalar(s, a, b)) return select_binary(s, IR_MUL, a, b);
  if (ir_bits(inst->type) < 32) return select_op2(s, AMD_V_MUL_U32_U24, a, b);
  OptFact left = opt_fact(&s->facts, ir_arg(s->ir, inst, 0));
  OptFact right = opt_fact(&s->facts, ir_arg(s->ir, inst, 1));
  uint64_t bits;
  if (select_is_constant(s, b, &bits) && is_power_of_two(bits))
    return select_binary(s, IR_MUL, a, b);
  if (opt_fits_unsigned(left, 24) && opt_fits_unsigned(right, 24))
    return select_op2(s, AMD_V_MUL_U32_U24, a, b);
  if (opt_fits_signed(left, 24) && opt_fits_signed(right, 24))
    return select_op2(s, AMD_V_MUL_I32_I24, a, b);
  if (select_is_constant(s, b, &bits) && bits > 2 && is_power_of_two(bits - 1))
    return select_op3(s, AMD_V_LSHL_ADD_U32, a, select_constant(s, floor_log2(bits)), a);
  return select_binary(s, IR_MUL, a, b);
}

// (x >> n) & mask and (x << m) >> n.
static Value bit_field(Selector *s, const IrInst *inst) {
  const IrInst *shift = select_match(s, inst, 0, inst->op == IR_AND ? IR_LSHR : IR_SHL);
  const IrInst *outer = select_match(s, inst, 1, IR_CONST);
  const IrInst *inner = shift ? select_match(s, shift, 1, IR_CONST) : NULL;
  if (inst->type != IR_I32 || !outer || !inner || inner->imm > 31) return SELECT_NONE;
  if (inst->op == IR_AND && outer->imm && is_power_of_two(outer->imm + 1))
    return select_field(s, select_arg(s, shift, 0), inner->imm, floor_log2(outer->imm + 1), false);
  if (inst->op != IR_AND && outer->imm >= inner->imm && outer->imm < 32 && outer->imm)
    return select_field(s, select_arg(s, shift, 0), outer->imm - inner->imm, 32 - outer->imm,
                        inst->op == IR_ASHR);
  return SELECT_NONE;
}

static Value integer_32(Selector *s, const IrInst *inst, Value a, Value b) {
  IrOp op = inst->op == IR_PTRADD ? IR_ADD : inst->op;
  if (op == IR_AND || op == IR_LSHR || op == IR_ASHR) {
    Value field = bit_field(s, inst);
    if (field.word[0]) return field;
  }
  if ((op >= IR_SMIN && op <= IR_ABS) || op == IR_LSHR || op == IR_ASHR) {
    bool is_signed = op == IR_SMIN || op == IR_SMAX || op == IR_ABS || op == IR_ASHR;
    a = select_extended(s, ir_arg(s->ir, inst, 0), is_signed);
    if (op != IR_ABS) b = select_extended(s, ir_arg(s->ir, inst, 1), is_signed);
  }
  if (op == IR_MUL) return multiply(s, inst, a, b);
  if (op == IR_BREV)
    return select_binary_imm(s, IR_LSHR, reverse_word(s, a), 32 - ir_bits(inst->type));
  if (op != IR_ABS) return select_binary(s, op, a, b);
  if (select_is_scalar(s, a)) return select_op1(s, AMD_S_ABS_I32, a);
  return select_binary(s, IR_SMAX, a, select_binary(s, IR_SUB, select_constant(s, 0), a));
}

static Value resize(Selector *s, const IrInst *inst) {
  IrRef from = ir_arg(s->ir, inst, 0);
  bool is_signed = inst->op == IR_SEXT;
  if (inst->type == IR_I1) {
    Value bit = select_binary_imm(s, IR_AND, select_low(select_value(s, from)), 1);
    return select_op2(s, AMD_V_CMP_NE_U32, select_constant(s, 0), bit);
  }
  if (inst->op == IR_TRUNC) return select_low(select_value(s, from));
  Value low = ir_type_of(s->ir, from) == IR_I1
                  ? select_from_bool(s, from, is_signed ? UINT32_MAX : 1)
                  : select_extended(s, from, is_signed);
  if (inst->type != IR_I64) return low;
  if (!is_signed || opt_fact(&s->facts, from).min >= 0)
    return select_pair(low, select_constant(s, 0));
  return select_pair(low, select_binary_imm(s, IR_ASHR, low, 31));
}

Value select_integer(Selector *s, const IrInst *inst) {
  if (inst->op >= IR_TRUNC && inst->op <= IR_SEXT) return resize(s, inst);
  Value a = select_arg(s, inst, 0), b = inst->arg_count > 1 ? select_arg(s, inst, 1) : SELECT_NONE;
  switch (inst->op) {
  case IR_POPC: return select_with_width(s, count_ones(s, a), 7);
  case IR_CLZ: return count_zeros(s, inst);
  case IR_FSHL:
  case IR_FSHR: return funnel_shift(s, inst->op, a, b, select_arg(s, inst, 2));
  case IR_DOT4: return dot_product(s, inst->mode, a, b, select_arg(s, inst, 2));
  default:
    DIAG_REQUIRE(s->fn->module->compilation, inst->loc,
                 inst->op <= IR_BREV || inst->op == IR_PTRADD);
    return ir_bits(inst->type) == 64 ? integer_64(s, inst, a, b) : integer_32(s, inst, a, b);
  }
}

// ---- Vectors

// A lane as some bytes of a word.
typedef struct Bytes {
  Value word;
  unsigned first;
} Bytes;

static Bytes bytes_of(Selector *s, IrRef lane) {
  const IrInst *inst = ir_inst(s->ir, lane);
  if (inst->op != IR_EXTRACT) return (Bytes){select_value(s, lane)};
  unsigned offset = inst->imm * ir_bytes(inst->type);
  return (Bytes){select_word(select_words(s, ir_arg(s->ir, inst, 0))[offset / 4]), offset % 4};
}

static Value join_bytes(Selector *s, Bytes low, Bytes high, unsigned size) {
  if (low.word.word[0] == high.word.word[0] && !low.first && high.first == size) return low.word;
  bool clean = !low.first && !high.first && select_width(s, low.word) <= 8 * size;
  uint64_t bits;
  if (clean || both_scalar(s, low.word, high.word)) {
    if (size == 2 && !clean && !low.first && !high.first &&
        !select_is_constant(s, select_pair(low.word, high.word), &bits))
      return select_op2(s, AMD_S_PACK_LL_B32_B16, low.word, high.word);
    Value field = select_field(s, low.word, 8 * low.first, 8 * size, false);
    Value upper = select_binary_imm(s, IR_LSHR, high.word, 8 * high.first);
    return select_binary(s, IR_OR, select_binary_imm(s, IR_SHL, upper, 8 * size), field);
  }
  uint32_t selector = size == 1 ? 0x0c0c0400 + (high.first << 8) + low.first
                                : 0x05040100 + (high.first << 16 | low.first) * 0x101;
  Value joined = select_op3(s, AMD_V_PERM_B32, high.word, low.word, select_constant(s, selector));
  return select_with_width(s, joined, 16 * size);
}

// The word that holds `count` lanes from `first` on.
static Bytes pack(Selector *s, const IrInst *inst, uint32_t first, uint32_t count) {
  if (count == 1) return bytes_of(s, ir_arg(s->ir, inst, first));
  Bytes low = pack(s, inst, first, count / 2);
  if (first + count / 2 >= inst->arg_count) return low;
  unsigned size = count / 2 * ir_bytes(ir_scalar(inst->type));
  return (Bytes){join_bytes(s, low, pack(s, inst, first + count / 2, count / 2), size)};
}

void select_build(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  unsigned count = select_word_count(s, inst->type), size = ir_bytes(ir_scalar(inst->type));
  MirWord *words = arena_take(s->fn->arena, count * sizeof *words);
  for (unsigned i = 0; i < count; i++) {
    if (size >= 4) {
      words[i] = select_arg(s, inst, 4 * i / size).word[i % (size / 4)];
      continue;
    }
    Bytes packed = pack(s, inst, 4 * i / size, 4 / size);
    words[i] = select_binary_imm(s, IR_LSHR, packed.word, 8 * packed.first).word[0];
  }
  s->words[ref] = words;
}

void select_extract(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  Bytes lane = bytes_of(s, ref);
  Value value = select_binary_imm(s, IR_LSHR, lane.word, 8 * lane.first);
  if (ir_bits(inst->type) == 64)
    value.word[1] = select_words(s, ir_arg(s->ir, inst, 0))[2 * inst->imm + 1];
  select_define(s, ref, value);
}
