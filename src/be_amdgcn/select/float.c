// Float arithmetic and conversions, with negation and absolute value as source modifiers.
#include "be_amdgcn/select/select.h"

enum { OF_F16, OF_F32, OF_F64, OF_PACKED, KINDS };

static const uint16_t float_ops[][KINDS] = {
    [IR_FADD] = {AMD_V_ADD_F16, AMD_V_ADD_F32, AMD_V_ADD_F64, AMD_V_PK_ADD_F16},
    [IR_FMUL] = {AMD_V_MUL_F16, AMD_V_MUL_F32, AMD_V_MUL_F64, AMD_V_PK_MUL_F16},
    [IR_FMA] = {AMD_V_FMA_F16, AMD_V_FMA_F32, AMD_V_FMA_F64, AMD_V_PK_FMA_F16},
    [IR_FMIN] = {AMD_V_MIN_F16, AMD_V_MIN_F32, AMD_V_MIN_F64, AMD_V_PK_MIN_F16},
    [IR_FMAX] = {AMD_V_MAX_F16, AMD_V_MAX_F32, AMD_V_MAX_F64, AMD_V_PK_MAX_F16},
};

static const uint16_t round_ops[][OF_PACKED] = {
    [IR_ROUND_NEAREST] = {AMD_V_RNDNE_F16, AMD_V_RNDNE_F32, AMD_V_RNDNE_F64},
    [IR_ROUND_ZERO] = {AMD_V_TRUNC_F16, AMD_V_TRUNC_F32, AMD_V_TRUNC_F64},
    [IR_ROUND_DOWN] = {AMD_V_FLOOR_F16, AMD_V_FLOOR_F32, AMD_V_FLOOR_F64},
    [IR_ROUND_UP] = {AMD_V_CEIL_F16, AMD_V_CEIL_F32, AMD_V_CEIL_F64},
};

static unsigned kind_of(IrType type) {
  return ir_is_vector(type) ? OF_PACKED
         : type == IR_F64   ? OF_F64
         : type == IR_F32   ? OF_F32
                            : OF_F16;
}

// Applies the modifiers to the bits.
static Value applied(Selector *s, Value value, IrType type) {
  uint32_t signs = ir_is_vector(type) ? 0x80008000 : ir_bits(type) == 16 ? 0x8000 : 0x80000000;
  if (!value.neg && !value.abs) return value;
  MirWord *top = &value.word[type == IR_F64];
  IrOp op = !value.abs ? IR_XOR : value.neg ? IR_OR : IR_AND;
  *top = select_binary_imm(s, op, select_word(*top), op == IR_AND ? ~signs : signs).word[0];
  return (Value){{value.word[0], value.word[1]}};
}

static Value negated(Selector *s, Value value, IrType type) {
  value.neg ^= 1;
  return mir_is_constant(s->fn, value.word[type == IR_F64]) ? applied(s, value, type) : value;
}

Value select_source(Selector *s, IrRef ref) {
  IrType type = ir_type_of(s->ir, ref);
  bool neg = false, abs = false;
  for (;;) {
    const IrInst *inst = ir_inst(s->ir, ref);
    if (inst->op != IR_FNEG && (inst->op != IR_FABS || ir_is_vector(type))) break;
    neg ^= inst->op == IR_FNEG && !abs;
    abs |= inst->op == IR_FABS;
    ref = ir_arg(s->ir, inst, 0);
  }
  Value value = select_value(s, ref);
  value.neg = neg, value.abs = abs;
  return mir_is_constant(s->fn, value.word[type == IR_F64]) ? applied(s, value, type) : value;
}

static Value source(Selector *s, const IrInst *inst, uint32_t i) {
  return i < inst->arg_count ? select_source(s, ir_arg(s->ir, inst, i)) : SELECT_NONE;
}

static Value fma_op(Selector *s, IrType type, Value a, Value b, Value c) {
  return select_op3(s, float_ops[IR_FMA][kind_of(type)], a, b, c);
}

// Newton's method on operands that the hardware has scaled out of harm's way.
static Value divide(Selector *s, const IrInst *inst) {
  IrType type = inst->type;
  unsigned wide = type == IR_F64 ? AMD_V_DIV_SCALE_F64 - AMD_V_DIV_SCALE_F32 : 0;
  Value x = source(s, inst, 0), y = source(s, inst, 1);
  if (x.abs) x = applied(s, x, type);
  if (y.abs) y = applied(s, y, type);
  Value one = wide ? select_constant_64(s, UINT64_C(0x3ff) << 52) : select_constant(s, 0x3f800000);
  uint8_t outer_mode = s->mode, flags = s->flags;
  s->flags = 0;
  Value divisor = select_negated(select_op3(s, AMD_V_DIV_SCALE_F32 + wide, y, y, x));
  Value inverse = select_op1(s, wide ? AMD_V_RCP_F64 : AMD_V_RCP_F32, select_negated(divisor));
  Value dividend = select_op3(s, AMD_V_DIV_SCALE_F32 + wide, x, y, x), scaled = select_carry(s);
  if (!wide) s->mode = MIR_MODE_ROUNDS | MIR_MODE_KEEP;
  for (unsigned i = 0; i < (wide ? 2 : 1); i++)
    inverse = fma_op(s, type, fma_op(s, type, divisor, inverse, one), inverse, inverse);
  Value quotient = select_op2(s, float_ops[IR_FMUL][kind_of(type)], dividend, inverse);
  if (!wide)
    quotient = fma_op(s, type, fma_op(s, type, divisor, quotient, dividend), inverse, quotient);
  Value rest = fma_op(s, type, divisor, quotient, dividend);
  s->mode = outer_mode;
  select_copy_to(s, select_registers(AMD_VCC, s->fn->mask_words), scaled);
  quotient = select_op3(s, AMD_V_DIV_FMAS_F32 + wide, rest, inverse, quotient);
  s->flags = flags;
  return select_op3(s, AMD_V_DIV_FIXUP_F32 + wide, quotient, y, x);
}

static Value copy_sign(Selector *s, const IrInst *inst) {
  Value magnitude = select_arg(s, inst, 0), sign = select_arg(s, inst, 1);
  MirWord *top = &magnitude.word[inst->type == IR_F64];
  *top = select_op3(s, AMD_V_BFI_B32, select_constant(s, INT32_MAX), select_word(*top),
                    inst->type == IR_F64 ? select_high(sign) : sign)
             .word[0];
  return magnitude;
}

// Where a vector's lanes are halves of one word, a packed instruction can pick them itself.
static Value packed_source(Selector *s, const IrInst *inst, uint32_t i, uint8_t *low,
                           uint8_t *high) {
  Value value = source(s, inst, i), halves[2];
  uint64_t bits;
  if (i >= inst->arg_count) return value;
  if (select_is_constant(s, value, &bits) && bits >> 16 == (bits & 0xffff)) {
    *high &= ~(1 << i);
    return select_constant(s, bits & 0xffff);
  }
  const IrInst *build = select_match(s, inst, i, IR_BUILD);
  unsigned upper[2] = {0};
  for (uint32_t lane = 0; build && lane < 2; lane++) {
    const IrInst *extract = select_match(s, build, lane, IR_EXTRACT);
    halves[lane] = extract
                       ? select_word(select_words(s, ir_arg(s->ir, extract, 0))[extract->imm / 2])
                       : select_arg(s, build, lane);
    upper[lane] = extract && extract->imm % 2;
  }
  if (!build || halves[0].word[0] != halves[1].word[0]) return value;
  *low |= upper[0] << i;
  *high &= ~(!upper[1] << i);
  return halves[0];
}

static Value arithmetic(Selector *s, const IrInst *inst) {
  unsigned kind = kind_of(inst->type);
  uint8_t low = 0, high = 7;
  Value in[3];
  for (uint32_t i = 0; i < 3; i++)
    in[i] = kind == OF_PACKED ? packed_source(s, inst, i, &low, &high) : source(s, inst, i);
  if (inst->op == IR_FSUB && kind == OF_F32) return select_op2(s, AMD_V_SUB_F32, in[0], in[1]);
  if (inst->op == IR_FSUB)
    in[1] = kind == OF_PACKED ? select_negated(in[1]) : negated(s, in[1], inst->type);
  Value result =
      select_op3(s, float_ops[inst->op == IR_FSUB ? IR_FADD : inst->op][kind], in[0], in[1], in[2]);
  if (kind == OF_PACKED) s->last->hw.op_sel = low, s->last->hw.op_sel_hi = high;
  return result;
}

static Value convert(Selector *s, const IrInst *inst) {
  IrType from = ir_arg_inst(s->ir, inst, 0)->type;
  if (inst->op == IR_FCVT) {
    if (from == IR_F16) s->mode = 0;
    if (from == IR_F32 && inst->type == IR_F16 && !inst->rounding) s->mode = MIR_MODE_ROUNDS;
    if (inst->type == IR_F64) s->mode &= ~MIR_MODE_ROUNDS;
    AmdOp op = from == IR_F16         ? AMD_V_CVT_F32_F16
               : from == IR_F64       ? AMD_V_CVT_F32_F64
               : inst->type == IR_F16 ? AMD_V_CVT_F16_F32
                                      : AMD_V_CVT_F64_F32;
    return select_op1(s, op, source(s, inst, 0));
  }
  s->mode = inst->type == IR_F32 ? MIR_MODE_ROUNDS : 0;
  if (inst->op >= IR_STOF) {
    AmdOp op = inst->type == IR_F32 ? AMD_V_CVT_F32_I32 : AMD_V_CVT_F64_I32;
    return select_op1(s, op + (inst->op == IR_UTOF), select_arg(s, inst, 0));
  }
  Value word = select_op1(s, inst->op == IR_FTOS ? AMD_V_CVT_I32_F32 : AMD_V_CVT_U32_F32,
                          source(s, inst, 0));
  return flow_varies(s->flow, s->current) ? word : select_in_scalars(s, word);
}

Value select_float(Selector *s, const IrInst *inst) {
  IrType type = inst->type;
  if (inst->op == IR_FNEG || inst->op == IR_FABS) {
    Value value = source(s, inst, 0);
    value.neg = inst->op == IR_FNEG && !value.neg;
    value.abs |= inst->op == IR_FABS;
    return applied(s, value, type);
  }
  if (inst->op == IR_COPYSIGN) return copy_sign(s, inst);
  bool rounds = inst->op <= IR_FDIV || inst->op == IR_FCVT;
  s->mode = rounds ? MIR_MODE_ROUNDS | inst->rounding : 0;
  if (type == IR_F32 || ir_arg_inst(s->ir, inst, 0)->type == IR_F32)
    s->mode |= inst->flags & IR_FTZ ? MIR_MODE_FLUSH : MIR_MODE_KEEP;
  switch (inst->op) {
  case IR_FDIV: return divide(s, inst);
  case IR_FROUND:
    return select_op1(s, round_ops[inst->rounding][kind_of(type)], source(s, inst, 0));
  case IR_FSAT: {
    Value x = source(s, inst, 0), clamped = select_op2(s, float_ops[IR_FMAX][kind_of(type)], x, x);
    s->last->hw.clamp = true;
    return clamped;
  }
  default:
    if (inst->op >= IR_FCVT) return convert(s, inst);
    DIAG_REQUIRE(s->fn->module->compilation, inst->loc, inst->op != IR_SQRT);
    return arithmetic(s, inst);
  }
}

Value select_machine(Selector *s, const IrInst *inst) {
  AmdOp op = (AmdOp)inst->imm;
  if (op == AMD_V_READFIRSTLANE_B32) return select_in_scalars(s, select_arg(s, inst, 0));
  Value in[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count; i++) in[i] = source(s, inst, i);
  if (amd_ops[op].src[0] == AMD_F32 || amd_ops[op].src[0] == AMD_F64)
    s->mode = MIR_MODE_ROUNDS | (amd_ops[op].src[0] == AMD_F32 ? MIR_MODE_KEEP : 0);
  return select_op3(s, op, in[0], in[1], in[2]);
}
