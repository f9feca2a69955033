// The simplifications that a pattern cannot state: those of vectors, casts, undef, and loads from
// memory whose contents are known.
#include "opt/simplifier.h"

static IrRef make_unary(OptSimplifier *s, IrOp op, IrType type, IrRef value) {
  if (ir_type_of(s->fn, value) == type) return value;
  return opt_make(s, (IrOperation){(uint8_t)op}, type, 1, &value);
}

static IrRef fold_extract(OptSimplifier *s, const IrInst *inst) {
  const IrInst *vector = ir_arg_inst(s->fn, inst, 0);
  if (vector->op == IR_BITCAST) vector = ir_arg_inst(s->fn, vector, 0);
  if (vector->op != IR_BUILD || ir_bits(ir_scalar(vector->type)) != ir_bits(inst->type)) return 0;
  return make_unary(s, IR_BITCAST, inst->type, ir_arg(s->fn, vector, (uint32_t)inst->imm));
}

// A vector put together from the lanes of another, perhaps each cast, is that one.
static IrRef fold_build(OptSimplifier *s, const IrInst *inst) {
  IrFunction *fn = s->fn;
  IrRef source = 0;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    const IrInst *lane = ir_arg_inst(fn, inst, i);
    if (lane->op == IR_BITCAST) lane = ir_arg_inst(fn, lane, 0);
    if (lane->op != IR_EXTRACT || lane->imm != i || (i && ir_arg(fn, lane, 0) != source)) return 0;
    source = ir_arg(fn, lane, 0);
  }
  if (ir_bits(ir_type_of(fn, source)) != ir_bits(inst->type)) return 0;
  return make_unary(s, IR_BITCAST, inst->type, source);
}

// Classes hold 16-bit floats as integers. Paired as floats, two conversions may be one instruction.
static IrRef pair_as_floats(OptSimplifier *s, const IrInst *inst) {
  if (inst->type != ir_vector(IR_I16, 2)) return 0;
  const IrInst *low = ir_arg_inst(s->fn, inst, 0), *high = ir_arg_inst(s->fn, inst, 1);
  if (low->op != IR_BITCAST || high->op != IR_BITCAST) return 0;
  IrRef lanes[] = {ir_arg(s->fn, low, 0), ir_arg(s->fn, high, 0)};
  IrType lane = ir_type_of(s->fn, lanes[0]);
  if (!ir_is_float(lane) || lane != ir_type_of(s->fn, lanes[1])) return 0;
  return make_unary(s, IR_BITCAST, inst->type,
                    opt_make(s, (IrOperation){IR_BUILD}, ir_vector(lane, 2), 2, lanes));
}

static IrRef fold_bitcast(OptSimplifier *s, const IrInst *inst) {
  const IrInst *inner = ir_arg_inst(s->fn, inst, 0);
  if (inner->type == inst->type) return inst->args[0];
  if (inner->op != IR_BITCAST) return 0;
  IrRef source = ir_arg(s->fn, inner, 0);
  IrType from = ir_type_of(s->fn, source);
  bool needs_integer = (ir_is_pointer(from) && !ir_is_int(inst->type)) ||
                       (ir_is_pointer(inst->type) && !ir_is_int(from));
  return from == inst->type || !needs_integer ? make_unary(s, IR_BITCAST, inst->type, source) : 0;
}

static IrRef fold_spacecast(OptSimplifier *s, const IrInst *inst) {
  const IrInst *inner = ir_arg_inst(s->fn, inst, 0);
  if (inner->op == IR_CONST && (inner->type == IR_GLOBAL_PTR || inst->type == IR_GLOBAL_PTR))
    return ir_const(s->fn, inst->type, inner->imm);
  // A generic pointer that went through a smaller space may have pointed elsewhere.
  if (inner->op != IR_SPACECAST || inst->type == IR_PTR) return 0;
  IrRef source = ir_arg(s->fn, inner, 0);
  return ir_type_of(s->fn, source) == inst->type ? source : 0;
}

static IrRef relocated_pointer(OptSimplifier *s, const IrRelocation *relocation) {
  IrFunction *fn = s->fn;
  IrRef symbol = relocation->variable ? ir_variable_address(fn, relocation->variable)
                                      : ir_function_address(fn, relocation->function);
  IrRef args[] = {make_unary(s, IR_SPACECAST, IR_PTR, symbol),
                  ir_const(fn, IR_I64, (uint64_t)relocation->addend)};
  return opt_make(s, (IrOperation){IR_PTRADD}, IR_PTR, 2, args);
}

static IrRef initial_value(OptSimplifier *s, const IrVariable *variable, uint64_t offset,
                           IrType type) {
  uint64_t bytes = ir_bytes(type), bits = 0;
  uint32_t low = 0, high = variable->relocations.count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (variable->relocations.items[middle].offset + 8 <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < variable->relocations.count &&
      variable->relocations.items[low].offset < offset + bytes) {
    const IrRelocation *relocation = &variable->relocations.items[low];
    return relocation->offset == offset && type == IR_PTR ? relocated_pointer(s, relocation) : 0;
  }
  if (bytes > sizeof bits) {
    IrRef lanes[IR_MAX_LANES];
    for (unsigned i = 0; i < ir_lanes(type); i++)
      lanes[i] =
          initial_value(s, variable, offset + i * ir_bytes(ir_scalar(type)), ir_scalar(type));
    return opt_make(s, (IrOperation){IR_BUILD}, type, ir_lanes(type), lanes);
  }
  if (variable->data) memcpy(&bits, variable->data + offset, bytes);
  return ir_const(s->fn, type, bits);
}

// Reading a virtual table this way is what turns a virtual call into a direct one.
static IrRef fold_load(OptSimplifier *s, const IrInst *inst) {
  int64_t offset = 0;
  const IrInst *root = ir_inst(s->fn, opt_strip_offsets(s->fn, inst->args[0], &offset));
  if (root->op != IR_VARIABLE || inst->flags & IR_VOLATILE || inst->order) return 0;
  const IrVariable *variable = root->variable;
  if (!variable->read_only || variable->linkage == IR_IMPORTED || offset < 0 ||
      (uint64_t)offset + ir_bytes(inst->type) > variable->size)
    return 0;
  return initial_value(s, variable, (uint64_t)offset, inst->type);
}

// Undef may be given any value, so long as the result is one that the operation can give.
static IrRef fold_undef(OptSimplifier *s, const IrInst *inst) {
  IrFunction *fn = s->fn;
  if (ir_inst(fn, inst->args[0])->op != IR_UNDEF) return 0;
  switch (inst->op) {
  case IR_BITCAST:
  case IR_SPACECAST:
  case IR_TRUNC:
  case IR_EXTRACT: return ir_undef(fn, inst->type);
  case IR_ZEXT:
  case IR_SEXT: return ir_const(fn, inst->type, 0);
  default: return 0;
  }
}

// The address of an object or function is never null.
static IrRef fold_null_test(OptSimplifier *s, const IrInst *inst) {
  const IrInst *right = ir_inst(s->fn, inst->args[1]);
  if (right->type != IR_PTR || right->op != IR_CONST || right->imm ||
      (inst->mode != IR_EQ && inst->mode != IR_NE))
    return 0;
  int64_t offset = 0;
  IrOp root = ir_inst(s->fn, opt_strip_offsets(s->fn, inst->args[0], &offset))->op;
  bool is_object = root == IR_ALLOCA || root == IR_VARIABLE || root == IR_FUNCTION;
  return is_object ? ir_const(s->fn, IR_I1, inst->mode == IR_NE) : 0;
}

IrRef opt_fold_structure(OptSimplifier *s, const IrInst *inst) {
  IrRef folded = inst->arg_count == 1 ? fold_undef(s, inst) : 0;
  if (folded) return folded;
  switch (inst->op) {
  case IR_EXTRACT: return fold_extract(s, inst);
  case IR_BUILD: return (folded = fold_build(s, inst)) ? folded : pair_as_floats(s, inst);
  case IR_BITCAST: return fold_bitcast(s, inst);
  case IR_SPACECAST: return fold_spacecast(s, inst);
  case IR_LOAD: return fold_load(s, inst);
  case IR_ICMP: return fold_null_test(s, inst);
  case IR_SELECT:
    if (ir_inst(s->fn, inst->args[1])->op == IR_UNDEF) return inst->args[2];
    return ir_inst(s->fn, inst->args[2])->op == IR_UNDEF ? inst->args[1] : 0;
  default: return 0;
  }
}
