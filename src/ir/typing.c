// The types that each operation takes: its signature in ops.def, and the rules that one cannot say.
#include "ir/text.h"

static bool is_float_class(IrType type) {
  return ir_is_float(type) || type == ir_vector(IR_F16, 2) || type == ir_vector(IR_BF16, 2);
}

static bool in_class(char letter, IrType type, IrType first_operand) {
  switch (letter | 0x20) {
  case 'i': return ir_is_int(type);
  case 'f': return is_float_class(type);
  case 'p': return ir_is_pointer(type);
  case 'k': return ir_is_int(type) || ir_is_pointer(type);
  case 't': return type != IR_VOID && type != IR_TUPLE;
  case 'b': return type == IR_I1;
  case 'w': return type == IR_I32;
  case 'q': return type == IR_I64;
  case 'g': return type == IR_PTR;
  case 'o': return type == ir_offset_type(first_operand);
  case 'u': return type == IR_TUPLE;
  case '-': return type == IR_VOID;
  default: return type != IR_TUPLE;
  }
}

static const char *signature_fault(const IrFunction *fn, const IrInst *inst) {
  const char *signature = ir_ops[inst->op].signature, *letters = signature + 2;
  uint32_t fixed = (uint32_t)strcspn(letters, "*");
  if (inst->arg_count < fixed || (inst->arg_count > fixed && !letters[fixed]))
    return "wrong number of operands";
  IrType first = inst->arg_count ? ir_type_of(fn, inst->args[0]) : IR_VOID, bound[26] = {0};
  if (!in_class(signature[0], inst->type, first)) return "wrong result type";
  if (signature[0] >= 'a') bound[signature[0] - 'a'] = inst->type;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    char letter = (char)(i < fixed ? letters[i] : 'T');
    IrType type = ir_type_of(fn, inst->args[i]);
    if (!in_class(letter, type, first)) return "wrong operand type";
    if (letter < 'a') continue;
    if (bound[letter - 'a'] && bound[letter - 'a'] != type) return "types differ";
    bound[letter - 'a'] = type;
  }
  return NULL;
}

static bool all_operands_are(const IrFunction *fn, const IrInst *inst, IrType type) {
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (ir_type_of(fn, inst->args[i]) != type) return false;
  return true;
}

static bool call_matches(const IrFunction *fn, const IrInst *inst) {
  const IrFunction *callee = ir_callee(fn, inst);
  if (!callee) return true;
  if (callee->is_kernel || callee->result != inst->type ||
      callee->params.count != inst->arg_count - 1)
    return false;
  for (uint32_t i = 0; i < callee->params.count; i++)
    if (callee->params.items[i].type != ir_type_of(fn, inst->args[i + 1])) return false;
  return true;
}

static bool is_word_or_wider(IrType type) { return type == IR_I32 || type == IR_I64; }
static bool is_single_or_double(IrType type) { return type == IR_F32 || type == IR_F64; }

static bool atomic_type_fits(const IrInst *inst) {
  if (inst->op == IR_CAS || inst->mode == IR_ATOMIC_EXCH)
    return ir_bits(inst->type) >= (inst->op == IR_CAS ? 16u : 32u) && ir_bits(inst->type) <= 64;
  if (inst->mode >= IR_ATOMIC_INC) return inst->type == IR_I32;
  return is_word_or_wider(inst->type) ||
         (inst->mode == IR_ATOMIC_ADD && is_float_class(inst->type));
}

static bool obeys_own_rule(const IrFunction *fn, const IrInst *inst) {
  IrType type = inst->type, from = inst->arg_count ? ir_type_of(fn, inst->args[0]) : IR_VOID;
  bool scalars = !ir_is_vector(type) && !ir_is_vector(from);
  switch (inst->op) {
  case IR_PHI: return all_operands_are(fn, inst, type);
  case IR_AND:
  case IR_OR:
  case IR_XOR: return true;
  case IR_ICMP: return from != IR_I1 || inst->mode == IR_EQ || inst->mode == IR_NE;
  case IR_POPC:
  case IR_CLZ:
  case IR_BREV: return is_word_or_wider(from);
  case IR_FDIV:
  case IR_SQRT:
  case IR_COPYSIGN:
  case IR_RCP:
  case IR_RSQRT: return is_single_or_double(type);
  case IR_FSCALE:
  case IR_FMANTISSA:
  case IR_FEXPONENT: return is_single_or_double(from);
  case IR_FSAT:
  case IR_EXP2:
  case IR_LOG2:
  case IR_SIN:
  case IR_COS:
  case IR_TANH: return type == IR_F32;
  case IR_FROUND:
  case IR_FCMP: return scalars;
  case IR_TRUNC: return ir_bits(type) < ir_bits(from);
  case IR_ZEXT:
  case IR_SEXT: return ir_bits(type) > ir_bits(from);
  case IR_FCVT: return scalars && type != from;
  case IR_FTOS:
  case IR_FTOU: return scalars && is_word_or_wider(type);
  case IR_STOF:
  case IR_UTOF: return scalars && from != IR_I1;
  case IR_BITCAST: return ir_bits(type) == ir_bits(from);
  case IR_SPACECAST: return (type == IR_PTR) != (from == IR_PTR);
  case IR_BUILD:
    return ir_is_vector(type) && inst->arg_count == ir_lanes(type) &&
           all_operands_are(fn, inst, ir_scalar(type));
  case IR_EXTRACT:
    return ir_is_vector(from) && type == ir_scalar(from) && inst->imm < ir_lanes(from);
  case IR_PROJECT: {
    const IrInst *source = ir_inst(fn, inst->args[0]);
    return source->op == IR_UNDEF || inst->imm < source->assembly->output_count;
  }
  case IR_ALLOCA: return type == IR_LOCAL_PTR;
  case IR_LOAD: return type != IR_I1;
  case IR_STORE: return ir_type_of(fn, inst->args[1]) != IR_I1;
  case IR_MEMSET: return ir_type_of(fn, inst->args[1]) == IR_I8;
  case IR_ATOMIC:
  case IR_CAS: return atomic_type_fits(inst);
  case IR_SHUFFLE: return ir_bits(type) == 32;
  case IR_VOTE:
    return inst->mode != IR_VOTE_COUNT && type == (inst->mode == IR_VOTE_BALLOT ? IR_I32 : IR_I1);
  case IR_BARRIER_VOTE:
    return inst->mode != IR_VOTE_BALLOT && type == (inst->mode == IR_VOTE_COUNT ? IR_I32 : IR_I1);
  case IR_MATCH: return is_word_or_wider(ir_type_of(fn, inst->args[1]));
  case IR_REDUCE: return inst->mode < IR_ATOMIC_EXCH;
  case IR_CALL: return call_matches(fn, inst);
  case IR_ASM:
    return strlen(inst->assembly->constraints) == inst->assembly->output_count + inst->arg_count;
  case IR_RET: return inst->arg_count <= 1 && from == fn->result;
  default: return ir_ops[inst->op].signature[0] != 'i' || type != IR_I1;
  }
}

const char *ir_type_fault(const IrFunction *fn, const IrInst *inst) {
  for (uint32_t i = 0; i < inst->arg_count; i++) ir_arg(fn, inst, i);
  if (!ir_operation_is_valid(inst->operation)) return "an attribute is missing or out of place";
  const char *fault = signature_fault(fn, inst);
  return fault || obeys_own_rule(fn, inst) ? fault : "the operation does not take these types";
}
