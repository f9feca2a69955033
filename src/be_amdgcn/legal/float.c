// Float arithmetic that the hardware lacks: square roots, directed division, bf16, and
// approximations that keep denormals, which the transcendental unit flushes.
#include <math.h>

#include "be_amdgcn/legal/legal.h"
#include "ir/analysis.h"

static bool is_double(Legalizer *l, IrRef x) { return legal_type(l, x) == IR_F64; }

static IrRef machine(Legalizer *l, AmdOp op, IrRef x) {
  return legal_machine(l, op, legal_type(l, x), x, 0, 0);
}

static IrRef scale(Legalizer *l, IrRef x, IrRef exponent) {
  AmdOp op = is_double(l, x) ? AMD_V_LDEXP_F64 : AMD_V_LDEXP_F32;
  return legal_machine(l, op, legal_type(l, x), x, exponent, 0);
}

static IrRef scale_if(Legalizer *l, IrRef condition, IrRef x, int exponent) {
  return scale(l, x, ir_select(&l->b, condition, legal_word(l, exponent), legal_word(l, 0)));
}

static IrRef mantissa_of(Legalizer *l, IrRef x) {
  return machine(l, is_double(l, x) ? AMD_V_FREXP_MANT_F64 : AMD_V_FREXP_MANT_F32, x);
}

static IrRef exponent_of(Legalizer *l, IrRef x) {
  AmdOp op = is_double(l, x) ? AMD_V_FREXP_EXP_I32_F64 : AMD_V_FREXP_EXP_I32_F32;
  return legal_machine(l, op, IR_I32, x, 0, 0);
}

// The float that lies so many places further from zero.
static IrRef step(Legalizer *l, IrRef x, IrRef places) {
  IrBuilder *b = &l->b;
  IrType type = legal_type(l, x), bits = ir_int_type(ir_bits(type));
  IrRef moved = ir_bitcast(b, x, bits);
  return ir_bitcast(b, ir_binary(b, IR_ADD, moved, ir_resize(b, places, bits, true)), type);
}

// c - a * b, rounded once.
static IrRef residual(Legalizer *l, IrRef a, IrRef b, IrRef c) {
  return legal_fma(l, legal_unary(l, IR_FNEG, a), b, c);
}

// ---- Square roots and division

// The instruction is within one place, so the root is its result or a neighbour.
static IrRef root_32(Legalizer *l, IrRef x, bool flush) {
  IrBuilder *b = &l->b;
  if (flush)
    x = IR_BUILD_OP(b, ((IrOperation){IR_FMUL, .flags = IR_FTZ}), IR_F32, x, legal_real(l, x, 1));
  IrRef tiny = legal_compare_real(l, IR_FLT, x, 0x1p-96);
  x = scale_if(l, tiny, x, 32);
  IrRef root = machine(l, AMD_V_SQRT_F32, x);
  IrRef below = step(l, root, legal_word(l, -1)), above = step(l, root, legal_word(l, 1));
  IrRef too_great = legal_compare_real(l, IR_FLE, residual(l, below, root, x), 0);
  IrRef too_small = legal_compare_real(l, IR_FGT, residual(l, above, root, x), 0);
  root = ir_select(b, too_small, above, ir_select(b, too_great, below, root));
  return scale_if(l, tiny, root, -16);
}

enum { CLASS_ZERO = 0x60, CLASS_PLUS_INFINITY = 0x200, CLASS_FINITE_NONZERO = 0x198 };

static IrRef is_class(Legalizer *l, IrRef x, unsigned classes) {
  return legal_machine(l, AMD_V_CMP_CLASS_F64, IR_I1, x, legal_word(l, classes), 0);
}

// Steps a result that was rounded to nearest, given the exact magnitude less its own.
static IrRef redirect(Legalizer *l, IrRef nearest, IrRef excess, IrRef negative, uint8_t rounding) {
  IrBuilder *b = &l->b;
  IrRef outwards = rounding == IR_ROUND_ZERO   ? ir_const(b->fn, IR_I1, 0)
                   : rounding == IR_ROUND_DOWN ? negative
                                               : ir_binary_imm(b, IR_XOR, negative, 1);
  IrRef out = ir_resize(b, legal_compare_real(l, IR_FGT, excess, 0), IR_I32, false);
  IrRef in = ir_resize(b, legal_compare_real(l, IR_FLT, excess, 0), IR_I32, true);
  return step(l, nearest, ir_select(b, outwards, out, in));
}

// Goldschmidt's iteration on the root and half its reciprocal, then two Newton steps.
static IrRef root_64(Legalizer *l, IrRef x, uint8_t rounding) {
  IrBuilder *b = &l->b;
  IrRef tiny = legal_compare_real(l, IR_FLT, x, 0x1p-767), one_half = legal_real(l, x, 0.5);
  x = scale_if(l, tiny, x, 256);
  IrRef inverse = machine(l, AMD_V_RSQ_F64, x);
  IrRef root = ir_binary(b, IR_FMUL, x, inverse), half = ir_binary(b, IR_FMUL, inverse, one_half);
  IrRef error = residual(l, half, root, one_half);
  root = legal_fma(l, root, error, root);
  half = legal_fma(l, half, error, half);
  for (unsigned i = 0; i < 2; i++) root = legal_fma(l, residual(l, root, root, x), half, root);
  if (rounding)
    root = redirect(l, root, residual(l, root, root, x), ir_const(b->fn, IR_I1, 0), rounding);
  IrRef own_root = is_class(l, x, CLASS_ZERO | CLASS_PLUS_INFINITY);
  return ir_select(b, own_root, x, scale_if(l, tiny, root, -128));
}

// The residual is taken between mantissas, where it can neither overflow nor underflow.
static IrRef divide_directed_64(Legalizer *l, IrRef x, IrRef y, uint8_t rounding) {
  IrBuilder *b = &l->b;
  IrRef nearest = ir_binary(b, IR_FDIV, x, y), exponent = exponent_of(l, y);
  exponent = ir_binary(b, IR_SUB, exponent, exponent_of(l, x));
  IrRef quotient = scale(l, legal_unary(l, IR_FABS, nearest), exponent);
  IrRef divisor = legal_unary(l, IR_FABS, mantissa_of(l, y));
  IrRef excess = residual(l, quotient, divisor, legal_unary(l, IR_FABS, mantissa_of(l, x)));
  IrRef negative = legal_compare_int(l, IR_SLT, legal_high(l, ir_bitcast(b, nearest, IR_I64)), 0);
  IrRef ordinary = is_class(l, x, CLASS_FINITE_NONZERO);
  ordinary = ir_binary(b, IR_AND, ordinary, is_class(l, y, CLASS_FINITE_NONZERO));
  return ir_select(b, ordinary, redirect(l, nearest, excess, negative, rounding), nearest);
}

// Scalar operations in a wider type, where rounding twice does no harm. That holds for sums,
// products, quotients and roots once the type has more than twice the digits.
static IrRef widened(Legalizer *l, const IrInst *inst, IrType wide) {
  // Only the denormals of f32 operands are flushed.
  IrOperation convert = {IR_FCVT, .flags = wide == IR_F64 ? inst->flags & IR_FTZ : 0};
  IrOperation operation = inst->operation;
  IrRef args[2];
  for (uint32_t i = 0; i < inst->arg_count; i++)
    args[i] = IR_BUILD_OP(&l->b, convert, wide, legal_arg(l, inst, i));
  operation.flags = 0;
  if (wide == IR_F64) operation.rounding = IR_ROUND_NEAREST;
  IrRef result =
      ir_build(&l->b, operation, inst->op == IR_FCMP ? IR_I1 : wide, inst->arg_count, args);
  convert.rounding = inst->rounding;
  return inst->op == IR_FCMP ? result : IR_BUILD_OP(&l->b, convert, inst->type, result);
}

// ---- Approximations

static IrRef divide_roughly(Legalizer *l, IrRef x, IrRef y) {
  IrBuilder *b = &l->b;
  IrRef inverse = machine(l, AMD_V_RCP_F32, mantissa_of(l, y));
  IrRef exponent = x ? exponent_of(l, x) : legal_word(l, 0);
  exponent = ir_binary(b, IR_SUB, exponent, exponent_of(l, y));
  return scale(l, x ? ir_binary(b, IR_FMUL, mantissa_of(l, x), inverse) : inverse, exponent);
}

static IrRef divide(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef x = legal_arg(l, inst, 0), y = legal_arg(l, inst, 1);
  if (inst->type == IR_F64) return inst->rounding ? divide_directed_64(l, x, y, inst->rounding) : 0;
  if (inst->rounding) return widened(l, inst, IR_F64);
  if (!(inst->flags & (IR_APPROX | IR_FAST))) return 0;
  if (!(inst->flags & IR_FTZ)) return divide_roughly(l, x, y);
  IrOperation multiply = {IR_FMUL, .flags = IR_FTZ};
  if (inst->flags & IR_FAST)
    return IR_BUILD_OP(b, multiply, IR_F32, x, machine(l, AMD_V_RCP_F32, y));
  IrRef huge = legal_compare_real(l, IR_FGT, legal_unary(l, IR_FABS, y), 0x1p126);
  IrRef factor = ir_select(b, huge, legal_real(l, y, 0.25), legal_real(l, y, 1));
  IrRef inverse = machine(l, AMD_V_RCP_F32, IR_BUILD_OP(b, multiply, IR_F32, y, factor));
  return IR_BUILD_OP(b, multiply, IR_F32, IR_BUILD_OP(b, multiply, IR_F32, x, factor), inverse);
}

static IrRef with_denormal_input(Legalizer *l, AmdOp op, IrRef x, bool flush) {
  if (flush) return machine(l, op, x);
  IrRef tiny = legal_compare_real(l, IR_FLT, x, 0x1p-126);
  IrRef result = machine(l, op, scale_if(l, tiny, x, 32));
  if (op != AMD_V_LOG_F32) return scale_if(l, tiny, result, op == AMD_V_RSQ_F32 ? 16 : -16);
  IrRef bias = ir_select(&l->b, tiny, legal_real(l, x, 32), legal_real(l, x, 0));
  return ir_binary(&l->b, IR_FSUB, result, bias);
}

// A denormal result is the square of a normal one.
static IrRef exponential(Legalizer *l, IrRef x, bool flush) {
  IrBuilder *b = &l->b;
  if (flush) return machine(l, AMD_V_EXP_F32, x);
  IrRef tiny = legal_compare_real(l, IR_FLT, x, -126), one = legal_real(l, x, 1);
  x = ir_binary(b, IR_FMUL, x, ir_select(b, tiny, legal_real(l, x, 0.5), one));
  IrRef power = machine(l, AMD_V_EXP_F32, x);
  return ir_binary(b, IR_FMUL, power, ir_select(b, tiny, power, one));
}

// A denormal vanishes in a sum with an ordinary constant, as in a sigmoid.
static bool is_only_added_to_constant(Legalizer *l, const IrInst *inst) {
  IrFunction *fn = l->b.fn;
  IrRef ref = l->b.before;
  if (!l->use_counts)
    l->use_counts = ir_use_counts(l->module->arena, fn), l->counted = fn->value_count;
  if (ref >= l->counted || l->use_counts[ref] != 1) return false;
  const IrInst *user = inst;
  for (unsigned looked = 0; looked < 4 && user->next; looked++) {
    user = ir_inst(fn, user->next);
    if (user->op != IR_FADD || user->rounding || ir_arg(fn, user, 0) != ref) continue;
    const IrInst *other = ir_arg_inst(fn, user, 1);
    return other->op == IR_CONST && (other->imm >> 23 & 0xff) > 32;
  }
  return false;
}

static IrRef hyperbolic_tangent(Legalizer *l, IrRef x) {
  IrBuilder *b = &l->b;
  IrRef one = legal_real(l, x, 1);
  IrRef power = machine(l, AMD_V_EXP_F32, ir_binary(b, IR_FMUL, x, legal_real(l, x, 2 * M_LOG2E)));
  IrRef inverse = machine(l, AMD_V_RCP_F32, ir_binary(b, IR_FADD, power, one));
  IrRef small = legal_compare_real(l, IR_FLT, legal_unary(l, IR_FABS, x), 0x1p-7);
  return ir_select(b, small, x, legal_fma(l, inverse, legal_real(l, x, -2), one));
}

// The instructions give half of a double's digits, which is all that the flushing forms promise.
static IrRef invert_64(Legalizer *l, IrOp op, IrRef x, bool flush) {
  IrBuilder *b = &l->b;
  IrRef one = legal_real(l, x, 1);
  if (op == IR_RCP) return flush ? machine(l, AMD_V_RCP_F64, x) : ir_binary(b, IR_FDIV, one, x);
  IrRef rough = machine(l, AMD_V_RSQ_F64, x);
  if (flush) return rough;
  IrRef error = residual(l, ir_binary(b, IR_FMUL, x, rough), rough, one);
  IrRef series = legal_fma(l, error, legal_real(l, x, 0.375), legal_real(l, x, 0.5));
  IrRef refined = legal_fma(l, ir_binary(b, IR_FMUL, rough, error), series, rough);
  return ir_select(b, is_class(l, rough, CLASS_FINITE_NONZERO), refined, rough);
}

// ---- Sixteen bits

// The sum is rounded to odd, by its exact error, so that narrowing it rounds as if for the first
// time.
static IrRef fma_bf16(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef in[3];
  for (unsigned i = 0; i < 3; i++) in[i] = ir_unary(b, IR_FCVT, IR_F32, legal_arg(l, inst, i));
  IrOperation operation = {IR_FMA, .rounding = inst->rounding};
  IrRef sum = ir_build(b, operation, IR_F32, 3, in);
  if (inst->rounding) return legal_round(l, IR_FCVT, inst->rounding, IR_BF16, sum);
  IrRef of_addend = residual(l, in[0], in[1], sum);
  IrRef product_error = legal_fma(l, in[0], in[1], ir_binary(b, IR_FSUB, of_addend, sum));
  IrRef error = ir_binary(b, IR_FADD, product_error, ir_binary(b, IR_FSUB, in[2], of_addend));
  IrRef bits = ir_bitcast(b, sum, IR_I32);
  IrRef inwards = ir_binary(b, IR_XOR, ir_bitcast(b, error, IR_I32), bits);
  IrRef odd = ir_binary(b, IR_ADD, bits, ir_binary_imm(b, IR_ASHR, inwards, 31));
  odd = ir_bitcast(b, ir_binary_imm(b, IR_OR, odd, 1), IR_F32);
  return ir_unary(b, IR_FCVT, IR_BF16,
                  ir_select(b, legal_compare_real(l, IR_FONE, error, 0), odd, sum));
}

static IrRef lane_by_lane(Legalizer *l, const IrInst *inst) {
  IrRef lanes[2], args[3];
  for (unsigned lane = 0; lane < 2; lane++) {
    for (uint32_t i = 0; i < inst->arg_count; i++)
      args[i] = ir_extract(&l->b, legal_arg(l, inst, i), lane);
    lanes[lane] = ir_build(&l->b, inst->operation, ir_scalar(inst->type), inst->arg_count, args);
  }
  return ir_build(&l->b, (IrOperation){IR_BUILD}, inst->type, 2, lanes);
}

IrRef legal_float(Legalizer *l, IrInst *inst) {
  IrRef x = legal_arg(l, inst, 0);
  IrType type = legal_type(l, x);
  bool flush = inst->flags & IR_FTZ;
  if (inst->op == IR_FNEG || inst->op == IR_FABS) return 0;
  if (ir_is_vector(type))
    return ir_scalar(type) == IR_BF16 || inst->op == IR_FROUND ? lane_by_lane(l, inst) : 0;
  if (type == IR_BF16) return inst->op == IR_FMA ? fma_bf16(l, inst) : widened(l, inst, IR_F32);
  switch (inst->op) {
  case IR_FSCALE: return scale(l, x, legal_arg(l, inst, 1));
  case IR_FMANTISSA: return mantissa_of(l, x);
  case IR_FEXPONENT: return exponent_of(l, x);
  case IR_FDIV: return divide(l, inst);
  case IR_SQRT:
    if (type == IR_F64) return root_64(l, x, inst->rounding);
    if (inst->flags & (IR_APPROX | IR_FAST))
      return with_denormal_input(l, AMD_V_SQRT_F32, x, flush);
    return inst->rounding ? widened(l, inst, IR_F64) : root_32(l, x, flush);
  case IR_RCP:
    if (type == IR_F64) return invert_64(l, IR_RCP, x, flush);
    return flush ? machine(l, AMD_V_RCP_F32, x) : divide_roughly(l, 0, x);
  case IR_RSQRT:
    if (type == IR_F64) return invert_64(l, IR_RSQRT, x, flush);
    return with_denormal_input(l, AMD_V_RSQ_F32, x, flush);
  case IR_LOG2: return with_denormal_input(l, AMD_V_LOG_F32, x, flush);
  case IR_EXP2: return exponential(l, x, flush || is_only_added_to_constant(l, inst));
  case IR_SIN:
  case IR_COS: {
    IrOperation multiply = {IR_FMUL, .flags = inst->flags & IR_FTZ};
    IrRef turns = IR_BUILD_OP(&l->b, multiply, IR_F32, x, legal_real(l, x, 0.5 * M_1_PI));
    return machine(l, inst->op == IR_SIN ? AMD_V_SIN_F32 : AMD_V_COS_F32, turns);
  }
  case IR_TANH: return hyperbolic_tangent(l, x);
  default: return 0;
  }
}
