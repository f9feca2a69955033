// Small steps that all of lowering takes: types, folded instructions, and blocks.
#include "ir/eval.h"
#include "sema/lower/lowering.h"

IrType lower_type(Sema *sema, const Type *type) {
  switch (type->kind) {
  case TYPE_VOID: return IR_VOID;
  case TYPE_INT:
  case TYPE_UNSIGNED: return IR_I32;
  case TYPE_BFLOAT16: return IR_BF16;
  case TYPE_FLOAT16: return IR_F16;
  case TYPE_FLOAT: return IR_F32;
  case TYPE_DOUBLE:
  case TYPE_LONG_DOUBLE: return IR_F64;
  case TYPE_INT128:
  case TYPE_UNSIGNED_INT128: return IR_PAIR;
  case TYPE_ENUM: return lower_type(sema, type->decl->enumeration.underlying);
  case TYPE_MEMBER_POINTER: return lower_is_method_pointer(type) ? IR_PAIR : IR_I64;
  case TYPE_VECTOR: {
    IrType lane = lower_type(sema, type->target);
    if (type->length > IR_MAX_LANES || ir_bits(lane) != 8 * layout_size(sema, type->target) ||
        lane == IR_PAIR)
      sema_error(sema, 0, "the vector type %T is not supported in device code", type);
    return ir_vector(lane, (unsigned)type->length);
  }
  default: return type_is_integer(type) ? ir_int_type(type_bit_width(type)) : IR_PTR;
  }
}

void lower_begin(Lowerer *l, Unit *unit, IrFunction *fn) {
  *l = (Lowerer){unit,
                 unit->sema,
                 fn,
                 .b = {fn, .loc = fn->loc},
                 .ssa = {fn, &unit->scratch},
                 .is_reachable = true,
                 .fork = IR_NO_BLOCK};
  if (!fn->blocks.count) ir_block_new(fn);
}

void lower_end(Lowerer *l) {
  IR_EACH_BLOCK (block, l->fn) {
    l->b.block = block;
    if (!ir_is_terminated(l->fn, block)) ir_stop(&l->b, IR_UNREACHABLE);
  }
  ir_ssa_finish(&l->ssa);
  if (l->fn->blocks.count > 1) ir_order_blocks(l->fn);
}

// ---- Instructions ----

bool lower_constant_bits(const Lowerer *l, IrRef value, uint64_t *bits) {
  const IrInst *inst = ir_inst(l->fn, value);
  *bits = inst->imm;
  return inst->op == IR_CONST;
}

IrRef lower_op(Lowerer *l, IrOperation operation, IrType type, uint32_t count, const IrRef *args) {
  uint64_t operands[4], result;
  bool folds = count && count <= COUNT_OF(operands) && ir_op_has(operation.op, IR_TRAIT_PURE) &&
               !ir_is_vector(type);
  for (uint32_t i = 0; folds && i < count; i++)
    folds = lower_constant_bits(l, args[i], &operands[i]);
  if (folds && ir_evaluate(operation, type, ir_type_of(l->fn, args[0]), operands, 0, &result))
    return ir_const(l->fn, type, result);
  return ir_build(&l->b, operation, type, count, args);
}

IrRef lower_plain(Lowerer *l, IrOp op, IrRef left, IrRef right) {
  return LOWER_OP(l, (IrOperation){op}, ir_type_of(l->fn, left), left, right);
}

IrRef lower_test(Lowerer *l, uint8_t test, IrRef left, IrRef right) {
  return LOWER_OP(l, ((IrOperation){IR_ICMP, test}), IR_I1, left, right);
}

IrRef lower_resize(Lowerer *l, IrRef value, IrType type, bool is_signed) {
  IrType from = ir_type_of(l->fn, value);
  if (from == type) return value;
  if (from == IR_PAIR) return lower_resize(l, lower_lane(l, value, 0), type, false);
  if (type == IR_PAIR) {
    IrRef low = lower_resize(l, value, IR_I64, is_signed);
    return lower_pair(l, low,
                      is_signed ? lower_plain(l, IR_ASHR, low, ir_const(l->fn, IR_I32, 63))
                                : lower_zero(l, IR_I64));
  }
  return LOWER_OP(l,
                  (IrOperation){type < from ? IR_TRUNC
                                : is_signed ? IR_SEXT
                                            : IR_ZEXT},
                  type, value);
}

IrRef lower_vector(Lowerer *l, IrType type, const IrRef *lanes) {
  return ir_is_vector(type) ? ir_build(&l->b, (IrOperation){IR_BUILD}, type, ir_lanes(type), lanes)
                            : lanes[0];
}

IrRef lower_splat(Lowerer *l, IrType type, IrRef lane) {
  if (!ir_is_vector(type)) return lane;
  IrRef lanes[IR_MAX_LANES];
  for (unsigned i = 0; i < ir_lanes(type); i++) lanes[i] = lane;
  return lower_vector(l, type, lanes);
}

IrRef lower_zero(Lowerer *l, IrType type) {
  return lower_splat(l, type, ir_const(l->fn, ir_scalar(type), 0));
}

IrRef lower_generic(Lowerer *l, IrRef pointer) {
  DIAG_REQUIRE(l->sema->compilation, l->b.loc, pointer);
  return ir_spacecast(&l->b, pointer, IR_PTR);
}

IrRef lower_pair(Lowerer *l, IrRef low, IrRef high) {
  return IR_BUILD_OP(&l->b, (IrOperation){IR_BUILD}, IR_PAIR, low, high);
}

IrRef lower_lane(Lowerer *l, IrRef vector, unsigned lane) {
  const IrInst *inst = ir_inst(l->fn, vector);
  if (!ir_is_vector(inst->type)) return vector;
  return inst->op == IR_BUILD ? inst->args[lane] : ir_extract(&l->b, vector, lane);
}

// ---- Blocks. Code that cannot be reached adds no edges. ----

void lower_jump(Lowerer *l, IrBlockId to) {
  if (l->is_reachable) ir_jump(&l->b, to);
}

void lower_fork(Lowerer *l, IrRef condition, IrBlockId if_true, IrBlockId if_false) {
  uint64_t bits;
  if (lower_constant_bits(l, condition, &bits))
    lower_jump(l, bits ? if_true : if_false);
  else if (l->is_reachable)
    ir_branch(&l->b, condition, if_true, if_false);
}

bool lower_enter(Lowerer *l, IrBlockId block) {
  l->b.block = block;
  return l->is_reachable = ir_block(l->fn, block)->preds.count;
}

void lower_stop(Lowerer *l, IrOp op) {
  ir_stop(&l->b, op);
  lower_enter(l, ir_block_new(l->fn));
}

void lower_fall_into(Lowerer *l, IrBlockId block) {
  lower_jump(l, block);
  lower_enter(l, block);
}

IrBlockId lower_begin_if(Lowerer *l, IrRef condition) {
  IrBlockId body = ir_block_new(l->fn), done = ir_block_new(l->fn);
  lower_fork(l, condition, body, done);
  lower_enter(l, body);
  return done;
}

CountedLoop lower_begin_loop(Lowerer *l, IrRef first, IrRef end) {
  CountedLoop loop = {.head = ir_block_new(l->fn), .variable = lower_new_variable(l)};
  lower_set(l, loop.variable, first);
  lower_fall_into(l, loop.head);
  loop.index = lower_get(l, loop.variable, IR_I64);
  loop.done = lower_begin_if(l, lower_test(l, IR_SLT, loop.index, end));
  return loop;
}

void lower_end_loop(Lowerer *l, CountedLoop loop) {
  IrOperation add = {IR_ADD, .flags = IR_NSW};
  lower_set(l, loop.variable, LOWER_OP(l, add, IR_I64, loop.index, ir_const(l->fn, IR_I64, 1)));
  lower_jump(l, loop.head);
  lower_enter(l, loop.done);
}
