// Making, placing and deleting values.
#include "ir/eval.h"

// A phi's operands have room up to the next power of two, so that adding edges is linear.
static uint32_t operand_room(IrOp op, uint32_t count) {
  return op == IR_PHI && count > 2 ? 2u << floor_log2(count - 1) : count;
}

IrRef ir_new(IrFunction *fn, IrOperation operation, IrType type, uint32_t arg_count,
             const IrRef *args) {
  Arena *arena = fn->module->arena;
  IrRef ref = fn->value_count++;
  if (ref / IR_PAGE_SIZE == fn->pages.count)
    VEC_PUSH(arena, fn->pages, arena_take(arena, IR_PAGE_SIZE * sizeof(IrInst)));
  IrInst *inst = ir_inst(fn, ref);
  *inst =
      (IrInst){.operation = operation, .type = type, .arg_count = arg_count, .block = IR_NO_BLOCK};
  if (!arg_count) return ref;
  inst->args = arena_take(arena, operand_room(operation.op, arg_count) * sizeof(IrRef));
  for (uint32_t i = 0; i < arg_count; i++) inst->args[i] = args ? args[i] : 0;
  return ref;
}

IrRef ir_clone(IrFunction *fn, const IrInst *original) {
  IrRef ref = ir_new(fn, original->operation, original->type, original->arg_count, original->args);
  ir_inst(fn, ref)->imm = original->imm;
  ir_inst(fn, ref)->loc = original->loc;
  return ref;
}

IrRef ir_add_param(IrFunction *fn, IrParam param) {
  param.value = ir_new(fn, (IrOperation){IR_PARAM}, param.type, 0, NULL);
  ir_inst(fn, param.value)->imm = fn->params.count;
  VEC_PUSH(fn->module->arena, fn->params, param);
  return param.value;
}

static IrRef floating_value(IrFunction *fn, IrOp op, IrType type, uint64_t imm) {
  // Keys are hashes; two values with one hash take successive keys.
  for (uint64_t key = hash_mix(hash_mix(op, type), imm) >> 1;; key++) {
    uint64_t *slot = map_slot(fn->module->arena, &fn->floating, key);
    if (!*slot) {
      *slot = ir_new(fn, (IrOperation){(uint8_t)op}, type, 0, NULL);
      ir_inst(fn, (IrRef)*slot)->imm = imm;
    }
    const IrInst *inst = ir_inst(fn, (IrRef)*slot);
    if (inst->op == op && inst->type == type && inst->imm == imm) return (IrRef)*slot;
  }
}

IrRef ir_const(IrFunction *fn, IrType type, uint64_t bits) {
  return floating_value(fn, IR_CONST, type, bits & low_bits(ir_bits(type)));
}

IrRef ir_const_float(IrFunction *fn, IrType type, double value) {
  IrType scalar = ir_scalar(type);
  uint64_t lane = ir_float_bits(scalar, value, IR_ROUND_NEAREST), bits = 0;
  for (unsigned at = 0; at < ir_bits(type) && at < 64; at += ir_bits(scalar)) bits |= lane << at;
  return ir_const(fn, type, bits);
}

IrRef ir_undef(IrFunction *fn, IrType type) { return floating_value(fn, IR_UNDEF, type, 0); }

IrRef ir_variable_address(IrFunction *fn, IrVariable *variable) {
  return floating_value(fn, IR_VARIABLE, variable->pointer, (uintptr_t)variable);
}

IrRef ir_function_address(IrFunction *fn, IrFunction *function) {
  return floating_value(fn, IR_FUNCTION, IR_PTR, (uintptr_t)function);
}

IrRef ir_import_floating(IrFunction *fn, const IrInst *value) {
  return floating_value(fn, value->op, value->type, value->imm);
}

static void unlink_inst(IrFunction *fn, IrInst *inst) {
  if (inst->block == IR_NO_BLOCK) return;
  IrBlock *block = ir_block(fn, inst->block);
  *(inst->prev ? &ir_inst(fn, inst->prev)->next : &block->first) = inst->next;
  *(inst->next ? &ir_inst(fn, inst->next)->prev : &block->last) = inst->prev;
  inst->block = IR_NO_BLOCK;
}

void ir_place(IrFunction *fn, IrRef ref, IrBlockId block, IrRef before) {
  IrInst *inst = ir_inst(fn, ref);
  unlink_inst(fn, inst);
  IrBlock *home = ir_block(fn, block);
  IrRef *back_link = before ? &ir_inst(fn, before)->prev : &home->last;
  inst->block = block;
  inst->prev = *back_link;
  inst->next = before;
  *back_link = ref;
  *(inst->prev ? &ir_inst(fn, inst->prev)->next : &home->first) = ref;
}

void ir_remove(IrFunction *fn, IrRef ref) {
  IrInst *inst = ir_inst(fn, ref);
  unlink_inst(fn, inst);
  inst->operation = (IrOperation){IR_NOP};
  inst->arg_count = 0;
}

void ir_replace(IrFunction *fn, IrRef ref, IrRef with) {
  with = ir_resolve(fn, with);
  // Only unreachable code can define a value in terms of itself.
  if (with == ref) with = ir_undef(fn, ir_type_of(fn, ref));
  ir_remove(fn, ref);
  ir_inst(fn, ref)->op = IR_ALIAS;
  ir_inst(fn, ref)->imm = with;
}

IrRef ir_follow_aliases(const IrFunction *fn, IrRef alias) {
  IrRef end = alias;
  while (ir_inst(fn, end)->op == IR_ALIAS) end = (IrRef)ir_inst(fn, end)->imm;
  while (alias != end) {
    IrInst *link = ir_inst(fn, alias);
    alias = (IrRef)link->imm;
    link->imm = end;
  }
  return end;
}

IrRef ir_first_non_phi(const IrFunction *fn, IrBlockId block) {
  IrRef ref = ir_block(fn, block)->first;
  while (ir_inst(fn, ref)->op == IR_PHI) ref = ir_inst(fn, ref)->next;
  return ref;
}
