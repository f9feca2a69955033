// Rewrites what PTX, or the target's version of it, has no instruction for.
#include "be_ptx/code.h"
#include "ir/build.h"
#include "opt/expand.h"

typedef struct Legalizer {
  IrBuilder b;
  uint32_t architecture; // as 800
} Legalizer;

static IrRef to_single(Legalizer *legalizer, IrRef value) {
  IrBuilder *b = &legalizer->b;
  IrType type = ir_type_of(b->fn, value);
  if (type == IR_F32) return value;
  if (type == IR_F16) return ir_unary(b, IR_FCVT, IR_F32, value);
  // Half of a word needs no unpacking.
  const IrInst *lane = ir_inst(b->fn, value);
  if (lane->op == IR_BITCAST) lane = ir_arg_inst(b->fn, lane, 0);
  if (lane->op == IR_EXTRACT && ir_bits(ir_arg_inst(b->fn, lane, 0)->type) == 32) {
    IrRef word = ir_bitcast(b, lane->args[0], IR_I32);
    word =
        lane->imm ? ir_binary_imm(b, IR_AND, word, 0xffff0000) : ir_binary_imm(b, IR_SHL, word, 16);
    return ir_bitcast(b, word, IR_F32);
  }
  if (legalizer->architecture >= 900) return ir_unary(b, IR_FCVT, IR_F32, value);
  IrRef halves = IR_BUILD_OP(b, (IrOperation){IR_BUILD}, ir_vector(IR_BF16, 2),
                             ir_const(b->fn, IR_BF16, 0), value);
  return ir_bitcast(b, halves, IR_F32);
}

static IrRef from_single(Legalizer *legalizer, IrRef value, IrType type, uint8_t rounding) {
  IrBuilder *b = &legalizer->b;
  if (type == IR_F32) return value;
  if (type != IR_BF16 || legalizer->architecture >= (rounding <= IR_ROUND_ZERO ? 800 : 900))
    return IR_BUILD_OP(b, ((IrOperation){IR_FCVT, .rounding = rounding}), type, value);
  IrRef bits = ir_bitcast(b, value, IR_I32), bias = ir_const(b->fn, IR_I32, 0);
  if (rounding == IR_ROUND_NEAREST)
    bias = ir_binary_imm(b, IR_ADD,
                         ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, bits, 16), 1), 0x7fff);
  else if (rounding != IR_ROUND_ZERO)
    bias = ir_select(b, ir_compare(b, rounding == IR_ROUND_UP ? IR_SGE : IR_SLT, bits, bias),
                     ir_const(b->fn, IR_I32, 0xffff), bias);
  IrRef rounded = ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_ADD, bits, bias), 16);
  rounded =
      ir_select(b, ir_compare(b, IR_FUNO, value, value), ir_const(b->fn, IR_I32, 0x7fff), rounded);
  return ir_bitcast(b, ir_resize(b, rounded, IR_I16, false), IR_BF16);
}

// Rounds to f32 with the last bit set if that is inexact, so that rounding again does no harm.
static IrRef round_to_odd(IrBuilder *b, IrOperation operation, uint32_t count, const IrRef *args) {
  operation.rounding = IR_ROUND_DOWN;
  IrRef below = ir_build(b, operation, IR_F32, count, args);
  operation.rounding = IR_ROUND_UP;
  IrRef above = ir_build(b, operation, IR_F32, count, args);
  IrRef is_odd = ir_unary(b, IR_TRUNC, IR_I1, ir_bitcast(b, below, IR_I32));
  return ir_select(b, is_odd, below, above);
}

static IrRef lane_in_single(Legalizer *legalizer, const IrInst *inst, unsigned lane) {
  IrBuilder *b = &legalizer->b;
  IrType type = ir_scalar(inst->type);
  IrRef args[3];
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    args[i] = ir_extract(b, ir_arg(b->fn, inst, i), lane);
    IrType from = ir_type_of(b->fn, args[i]);
    if (from == IR_F16 || from == IR_BF16) args[i] = to_single(legalizer, args[i]);
  }
  IrOperation operation = inst->operation;
  operation.flags = 0;
  if (!ir_is_float(type)) return ir_build(b, operation, type, inst->arg_count, args);
  bool rounds_twice = !inst->rounding && (inst->op == IR_FMA || inst->op >= IR_FCVT);
  IrRef single = inst->op == IR_FCVT && ir_type_of(b->fn, args[0]) == IR_F32 ? args[0]
                 : rounds_twice ? round_to_odd(b, operation, inst->arg_count, args)
                                : ir_build(b, operation, IR_F32, inst->arg_count, args);
  return from_single(legalizer, single, type, inst->rounding);
}

static bool needs_single(const Legalizer *legalizer, const IrInst *inst) {
  IrType type = ir_scalar(inst->type),
         from = ir_scalar(ir_arg_inst(legalizer->b.fn, inst, 0)->type);
  IrOp op = inst->op;
  bool is_conversion = op == IR_FROUND || op >= IR_FCVT;
  if (!is_conversion && inst->rounding) return ir_bits(type) == 16;
  if (type != IR_BF16 && from != IR_BF16)
    return type == IR_F16 && (op == IR_FMIN || op == IR_FMAX) && legalizer->architecture < 800;
  bool ampere_has_it = op == IR_FMA || op == IR_FNEG || op == IR_FABS || op == IR_FMIN ||
                       op == IR_FMAX ||
                       (op == IR_FCVT && from == IR_F32 && inst->rounding <= IR_ROUND_ZERO);
  bool has_bytes = type == IR_I8 || from == IR_I8;
  return has_bytes || (op == IR_FCVT && type == IR_F32) ||
         legalizer->architecture < (ampere_has_it ? 800 : 900);
}

static IrRef flushed(IrBuilder *b, IrRef single) {
  IrOperation multiply = {IR_FMUL, .flags = IR_FTZ};
  return IR_BUILD_OP(b, multiply, IR_F32, single, ir_const_float(b->fn, IR_F32, 1));
}

static IrRef legalize_float(Legalizer *legalizer, const IrInst *inst) {
  IrBuilder *b = &legalizer->b;
  // Conversions of bf16 have no flushing form, and its denormals are those of f32.
  if (inst->op == IR_FCVT && inst->flags & IR_FTZ) {
    IrRef value = ir_arg(b->fn, inst, 0);
    IrType from = ir_type_of(b->fn, value);
    if (from == IR_BF16 && inst->type == IR_F32) return flushed(b, to_single(legalizer, value));
    if (from == IR_F32 && inst->type == IR_BF16)
      return from_single(legalizer, flushed(b, value), IR_BF16, inst->rounding);
  }
  if (!needs_single(legalizer, inst)) return 0;
  IrRef low = lane_in_single(legalizer, inst, 0);
  if (!ir_is_vector(inst->type)) return low;
  return IR_BUILD_OP(b, (IrOperation){IR_BUILD}, inst->type, low,
                     lane_in_single(legalizer, inst, 1));
}

static IrRef choose_predicate(IrBuilder *b, IrRef condition, IrRef if_true, IrRef if_false) {
  IrRef yes = ir_const(b->fn, IR_I1, 1), no = ir_const(b->fn, IR_I1, 0);
  if (if_false == no) return ir_binary(b, IR_AND, condition, if_true);
  if (if_true == yes) return ir_binary(b, IR_OR, condition, if_false);
  IrRef difference = ir_binary(b, IR_XOR, if_true, if_false);
  return ir_binary(b, IR_XOR, if_false, ir_binary(b, IR_AND, condition, difference));
}

// Loads and stores have at most four lanes, so narrow lanes travel in words.
static IrRef legalize_access(IrBuilder *b, IrInst *inst) {
  IrType type = inst->op == IR_LOAD ? inst->type : ir_arg_inst(b->fn, inst, 1)->type;
  if (ir_lanes(type) <= 4) return 0;
  IrType words = ir_vector(IR_I32, ir_bytes(type) / 4);
  if (inst->op == IR_LOAD)
    return ir_bitcast(b, IR_BUILD_OP(b, inst->operation, words, inst->args[0]), type);
  inst->args[1] = ir_bitcast(b, inst->args[1], words);
  return 0;
}

static IrRef legalize_instruction(Legalizer *legalizer, IrInst *inst) {
  IrBuilder *b = &legalizer->b;
  IrRef args[3] = {0};
  for (uint32_t i = 0; i < MIN_OF(inst->arg_count, 3); i++) args[i] = ir_arg(b->fn, inst, i);
  switch (inst->op) {
  case IR_SELECT: return inst->type == IR_I1 ? choose_predicate(b, args[0], args[1], args[2]) : 0;
  case IR_ICMP: {
    if (ir_type_of(b->fn, args[0]) != IR_I1) return 0;
    IrRef differs = ir_binary(b, IR_XOR, args[0], args[1]);
    return inst->mode == IR_NE ? differs : ir_binary_imm(b, IR_XOR, differs, 1);
  }
  case IR_SMULHI:
  case IR_UMULHI: {
    if (inst->type != IR_I8) return 0;
    IrRef left = ir_resize(b, args[0], IR_I16, inst->op == IR_SMULHI);
    IrRef product =
        ir_binary(b, IR_MUL, left, ir_resize(b, args[1], IR_I16, inst->op == IR_SMULHI));
    return ir_resize(b, ir_binary_imm(b, IR_LSHR, product, 8), IR_I8, false);
  }
  case IR_LOAD:
  case IR_STORE: return legalize_access(b, inst);
  case IR_ASYNC_COPY:
    inst->args[0] = ir_spacecast(b, args[0], IR_SHARED_PTR);
    inst->args[1] = ir_spacecast(b, args[1], IR_GLOBAL_PTR);
    return 0;
  default: break;
  }
  bool is_float =
      inst->op >= IR_FADD && inst->op <= IR_UTOF && !(inst->op >= IR_TRUNC && inst->op <= IR_SEXT);
  return is_float ? legalize_float(legalizer, inst) : 0;
}

void ptx_legalize(IrFunction *fn, const Target *target) {
  ir_order_blocks(fn);
  opt_expand_memory(fn, NULL);
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      Legalizer legalizer = {ir_builder_before(fn, ref), target->cuda_arch};
      IrRef replacement = legalize_instruction(&legalizer, ir_inst(fn, ref));
      if (replacement) ir_replace(fn, ref, replacement);
    }
}
