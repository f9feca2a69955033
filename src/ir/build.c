// The builder.
#include "ir/build.h"

IrRef ir_build(IrBuilder *b, IrOperation operation, IrType type, uint32_t arg_count,
               const IrRef *args) {
  IrRef ref = ir_new(b->fn, operation, type, arg_count, args);
  ir_inst(b->fn, ref)->loc = b->loc;
  ir_place(b->fn, ref, b->block, b->before);
  return ref;
}

IrRef ir_unary(IrBuilder *b, IrOp op, IrType type, IrRef value) {
  return ir_build(b, (IrOperation){(uint8_t)op}, type, 1, &value);
}

IrRef ir_binary(IrBuilder *b, IrOp op, IrRef left, IrRef right) {
  return IR_BUILD_OP(b, (IrOperation){(uint8_t)op}, ir_type_of(b->fn, left), left, right);
}

IrRef ir_binary_imm(IrBuilder *b, IrOp op, IrRef left, uint64_t right) {
  IrType type = ir_type_of(b->fn, left);
  if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR) type = IR_I32;
  if (op == IR_PTRADD) type = ir_offset_type(type);
  return ir_binary(b, op, left, ir_const(b->fn, type, right));
}

IrRef ir_compare(IrBuilder *b, uint8_t test, IrRef left, IrRef right) {
  IrOperation operation = {ir_is_float(ir_type_of(b->fn, left)) ? IR_FCMP : IR_ICMP, test};
  return IR_BUILD_OP(b, operation, IR_I1, left, right);
}

IrRef ir_select(IrBuilder *b, IrRef condition, IrRef if_true, IrRef if_false) {
  IrType type = ir_type_of(b->fn, if_true);
  return IR_BUILD_OP(b, (IrOperation){IR_SELECT}, type, condition, if_true, if_false);
}

IrRef ir_extract(IrBuilder *b, IrRef vector, unsigned lane) {
  IrType type = ir_type_of(b->fn, vector);
  if (!ir_is_vector(type)) return vector;
  IrRef ref = ir_unary(b, IR_EXTRACT, ir_scalar(type), vector);
  ir_inst(b->fn, ref)->imm = lane;
  return ref;
}

IrRef ir_special(IrBuilder *b, uint8_t which) {
  return ir_build(b, (IrOperation){IR_SPECIAL, which}, IR_I32, 0, NULL);
}

static IrOperation aligned(IrOp op, uint64_t align) {
  return (IrOperation){(uint8_t)op, .align_log2 = (uint8_t)MIN_OF(floor_log2(align | !align), 16)};
}

IrRef ir_load(IrBuilder *b, IrType type, IrRef address, uint64_t align) {
  return IR_BUILD_OP(b, aligned(IR_LOAD, align), type, address);
}

IrRef ir_store(IrBuilder *b, IrRef address, IrRef value, uint64_t align) {
  return IR_BUILD_OP(b, aligned(IR_STORE, align), IR_VOID, address, value);
}

IrRef ir_call(IrBuilder *b, IrType result, IrRef callee, uint32_t arg_count, const IrRef *args) {
  IrRef ref = ir_build(b, (IrOperation){IR_CALL}, result, arg_count + 1, NULL);
  IrRef *operands = ir_inst(b->fn, ref)->args;
  operands[0] = callee;
  for (uint32_t i = 0; i < arg_count; i++) operands[i + 1] = args[i];
  return ref;
}

IrRef ir_offset(IrBuilder *b, IrRef pointer, int64_t bytes) {
  return bytes ? ir_binary_imm(b, IR_PTRADD, pointer, (uint64_t)bytes) : pointer;
}

IrRef ir_resize(IrBuilder *b, IrRef value, IrType type, bool is_signed) {
  IrType from = ir_type_of(b->fn, value);
  if (from == type) return value;
  IrOp widen = is_signed ? IR_SEXT : IR_ZEXT;
  return ir_unary(b, ir_bits(type) < ir_bits(from) ? IR_TRUNC : widen, type, value);
}

IrRef ir_bitcast(IrBuilder *b, IrRef value, IrType type) {
  return ir_type_of(b->fn, value) == type ? value : ir_unary(b, IR_BITCAST, type, value);
}

IrRef ir_spacecast(IrBuilder *b, IrRef pointer, IrType type) {
  IrType from = ir_type_of(b->fn, pointer);
  if (from == type) return pointer;
  if (from != IR_PTR && type != IR_PTR) pointer = ir_unary(b, IR_SPACECAST, IR_PTR, pointer);
  return ir_unary(b, IR_SPACECAST, type, pointer);
}

IrRef ir_alloca(IrFunction *fn, uint64_t size, uint64_t align, Loc loc) {
  IrBuilder b = {fn, 0, ir_block(fn, 0)->first, loc};
  IrRef ref = ir_build(&b, aligned(IR_ALLOCA, align), IR_LOCAL_PTR, 0, NULL);
  ir_inst(fn, ref)->imm = size;
  return ref;
}

IrRef ir_phi(IrFunction *fn, IrBlockId block, IrType type) {
  IrBuilder b = {fn, block, ir_block(fn, block)->first};
  return ir_build(&b, (IrOperation){IR_PHI}, type, ir_block(fn, block)->preds.count, NULL);
}

void ir_jump(IrBuilder *b, IrBlockId to) {
  ir_build(b, (IrOperation){IR_JUMP}, IR_VOID, 0, NULL);
  ir_add_edge(b->fn, b->block, to);
}

void ir_branch(IrBuilder *b, IrRef condition, IrBlockId if_true, IrBlockId if_false) {
  if (if_true == if_false) {
    ir_jump(b, if_true);
    return;
  }
  ir_unary(b, IR_BRANCH, IR_VOID, condition);
  ir_add_edge(b->fn, b->block, if_true);
  ir_add_edge(b->fn, b->block, if_false);
}

void ir_return(IrBuilder *b, IrRef value) {
  ir_build(b, (IrOperation){IR_RET}, IR_VOID, value != 0, &value);
}

void ir_stop(IrBuilder *b, IrOp op) { ir_build(b, (IrOperation){(uint8_t)op}, IR_VOID, 0, NULL); }
