// The evaluator's integer half, and constant folding.
#include "ir/eval_float.h"

static uint64_t multiply_high(uint64_t a, uint64_t b, unsigned bits, bool is_signed) {
  if (is_signed) return (uint64_t)((__int128)sign_extend(a, bits) * sign_extend(b, bits) >> bits);
  return (uint64_t)((unsigned __int128)a * b >> bits);
}

static uint64_t reverse_bits(uint64_t value, unsigned bits) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < bits; i++) reversed |= (value >> i & 1) << (bits - 1 - i);
  return reversed;
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selector) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; i++, selector >>= 4) {
    uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
    if (selector & 8) byte = byte & 0x80 ? 0xff : 0;
    result |= byte << 8 * i;
  }
  return result;
}

static uint64_t dot_bytes(uint8_t signs, uint64_t a, uint64_t b, uint64_t sum) {
  for (unsigned i = 0; i < 4; i++, a >>= 8, b >>= 8)
    sum += (uint64_t)((signs & IR_SIGNS_SU ? sign_extend(a, 8) : (int64_t)(a & 0xff)) *
                      (signs & IR_SIGNS_US ? sign_extend(b, 8) : (int64_t)(b & 0xff)));
  return sum;
}

static uint64_t evaluate_unary(IrOp op, unsigned bits, uint64_t a) {
  switch (op) {
  case IR_ABS: return sign_extend(a, bits) < 0 ? -a : a;
  case IR_POPC: return (uint64_t)__builtin_popcountll(a);
  case IR_CLZ: return a ? bits - 1 - floor_log2(a) : bits;
  case IR_BREV: return reverse_bits(a, bits);
  case IR_SEXT: return (uint64_t)sign_extend(a, bits);
  default: return a;
  }
}

static bool evaluate_binary(IrOperation operation, unsigned bits, uint64_t a, uint64_t b,
                            uint64_t *result) {
  int64_t sa = sign_extend(a, bits), sb = sign_extend(b, bits);
  if (!b && operation.op >= IR_SDIV && operation.op <= IR_UREM) return false;
  switch (operation.op) {
  case IR_PTRADD:
  case IR_ADD: *result = a + b; break;
  case IR_SUB: *result = a - b; break;
  case IR_MUL: *result = a * b; break;
  case IR_SMULHI: *result = multiply_high(a, b, bits, true); break;
  case IR_UMULHI: *result = multiply_high(a, b, bits, false); break;
  case IR_SDIV: *result = sb == -1 ? -a : (uint64_t)(sa / sb); break;
  case IR_UDIV: *result = a / b; break;
  case IR_SREM: *result = sb == -1 ? 0 : (uint64_t)(sa % sb); break;
  case IR_UREM: *result = a % b; break;
  case IR_AND: *result = a & b; break;
  case IR_OR: *result = a | b; break;
  case IR_XOR: *result = a ^ b; break;
  case IR_SMIN: *result = sa < sb ? a : b; break;
  case IR_SMAX: *result = sa > sb ? a : b; break;
  case IR_UMIN: *result = MIN_OF(a, b); break;
  case IR_UMAX: *result = MAX_OF(a, b); break;
  case IR_SHL: *result = b < bits ? a << b : 0; break;
  case IR_LSHR: *result = b < bits ? a >> b : 0; break;
  case IR_ASHR: *result = (uint64_t)(sa >> MIN_OF(b, 63)); break;
  case IR_ICMP: {
    bool less = operation.mode & IR_IF_UNSIGNED ? a < b : sa < sb;
    *result = (operation.mode & (a == b ? IR_IF_EQUAL : less ? IR_IF_LESS : IR_IF_GREATER)) != 0;
    break;
  }
  default: return false;
  }
  return true;
}

static bool evaluate_lanes(IrOperation operation, IrType type, const uint64_t *args,
                           uint64_t *result) {
  IrType scalar = ir_scalar(type);
  size_t count = strlen(ir_ops[operation.op].signature) - 2;
  *result = 0;
  for (unsigned at = 0; at < ir_bits(type); at += ir_bits(scalar)) {
    uint64_t lanes[3] = {0}, lane;
    for (size_t i = 0; i < count; i++) lanes[i] = args[i] >> at & low_bits(ir_bits(scalar));
    if (!ir_evaluate_float(operation, scalar, scalar, lanes, &lane)) return false;
    *result |= lane << at;
  }
  return true;
}

static bool evaluate_unmasked(IrOperation operation, IrType type, IrType operand,
                              const uint64_t *args, uint64_t imm, uint64_t *result) {
  IrOp op = operation.op;
  if ((op >= IR_FADD && op <= IR_TANH) || (op >= IR_FCVT && op <= IR_UTOF))
    return ir_is_vector(type) ? evaluate_lanes(operation, type, args, result)
                              : ir_evaluate_float(operation, type, operand, args, result);
  switch (op) {
  case IR_SELECT: *result = args[0] ? args[1] : args[2]; return true;
  case IR_FSHL: *result = (args[1] << 32 | args[0]) << args[2] % 32 >> 32; return true;
  case IR_FSHR: *result = (args[1] << 32 | args[0]) >> args[2] % 32; return true;
  case IR_PRMT: *result = permute_bytes(args[1] << 32 | args[0], args[2]); return true;
  case IR_DOT4: *result = dot_bytes(operation.mode, args[0], args[1], args[2]); return true;
  case IR_EXTRACT: *result = args[0] >> imm * ir_bits(type); return true;
  case IR_BUILD:
    *result = 0;
    for (unsigned i = 0; i < ir_lanes(type); i++) *result |= args[i] << i * ir_bits(operand);
    return true;
  case IR_SPACECAST: *result = args[0]; return type == IR_GLOBAL_PTR || operand == IR_GLOBAL_PTR;
  case IR_ABS:
  case IR_POPC:
  case IR_CLZ:
  case IR_BREV:
  case IR_TRUNC:
  case IR_ZEXT:
  case IR_SEXT:
  case IR_BITCAST: *result = evaluate_unary(op, ir_bits(operand), args[0]); return true;
  case IR_IN_SPACE:
  case IR_PROJECT:
  case IR_SPECIAL: return false;
  default: return evaluate_binary(operation, ir_bits(operand), args[0], args[1], result);
  }
}

bool ir_evaluate(IrOperation operation, IrType type, IrType operand, const uint64_t *args,
                 uint64_t imm, uint64_t *result) {
  if (!ir_op_has(operation.op, IR_TRAIT_PURE) || ir_bits(type) > 64 || ir_bits(operand) > 64 ||
      !evaluate_unmasked(operation, type, operand, args, imm, result))
    return false;
  *result &= low_bits(ir_bits(type));
  return true;
}

IrRef ir_fold(IrFunction *fn, const IrInst *inst) {
  uint64_t args[8], result;
  if (!inst->arg_count || inst->arg_count > COUNT_OF(args)) return 0;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    const IrInst *arg = ir_arg_inst(fn, inst, i);
    if (arg->op != IR_CONST) return 0;
    args[i] = arg->imm;
  }
  IrType operand = ir_type_of(fn, inst->args[0]);
  if (!ir_evaluate(inst->operation, inst->type, operand, args, inst->imm, &result)) return 0;
  return ir_const(fn, inst->type, result);
}
