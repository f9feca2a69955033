// PTX's matrix instructions.
#include "ir/matrix.h"

#include "ptx/lower/lowering.h"

static IrOperation matrix_operation(PtxLowering *l, IrOp op, PtxType element) {
  static const uint8_t elements[PTX_TYPE_COUNT] = {
      [PTX_F16] = IR_ELEMENT_F16, [PTX_BF16] = IR_ELEMENT_BF16, [PTX_TF32] = IR_ELEMENT_TF32,
      [PTX_F32] = IR_ELEMENT_F32, [PTX_F64] = IR_ELEMENT_F64,   [PTX_S8] = IR_ELEMENT_S8,
      [PTX_U8] = IR_ELEMENT_U8,   [PTX_S32] = IR_ELEMENT_S32};
  const uint16_t *shape = l->inst->shape;
  IrOperation operation = {(uint8_t)op, .element = elements[element]};
  for (; operation.mode < COUNT_OF(ir_shapes); operation.mode++) {
    IrShape known = ir_shapes[operation.mode];
    if (known.m == shape[0] && known.n == shape[1] && known.k == shape[2]) break;
  }
  if (operation.mode == COUNT_OF(ir_shapes) || !operation.element ||
      ptx_says(l, PTX_MOD_SATFINITE) || ptx_modifier(l->inst, PTX_CLASS_ROUNDING) > PTX_MOD_RN) {
    ptx_refuse(l, IR_I32);
    operation.mode = 0;
  }
  return operation;
}

// Everything but single and double precision is packed into 32-bit registers.
static PtxType register_type(PtxType element) {
  return element == PTX_F32 || element == PTX_F64 ? element : PTX_B32;
}

static IrType result_type(PtxLowering *l, PtxType element) {
  const PtxOperand *result = &l->inst->operands[0];
  uint32_t count = result->kind == PTX_OPERAND_VECTOR ? result->count : 1;
  return ir_vector(ptx_ir_type(l, register_type(element)), MIN_OF(MAX_OF(count, 1), IR_MAX_LANES));
}

static IrRef fragment(PtxLowering *l, unsigned index, PtxType element) {
  return ptx_read_vector(l, &l->inst->operands[index], register_type(element));
}

static IrRef multiply(PtxLowering *l, IrOp op) {
  const uint8_t *types = l->inst->types;
  bool of_halves = !types[2]; // wmma then names only the types of D and C
  PtxType element = of_halves ? PTX_F16 : types[1];
  IrOperation operation = matrix_operation(l, op, element);
  unsigned layouts = 0;
  for (unsigned i = 0; i < PTX_MAX_MODIFIERS; i++) {
    PtxModifier modifier = l->inst->modifiers[i];
    if (modifier == PTX_MOD_COL) operation.flags |= layouts ? IR_COLUMNS_B : IR_COLUMNS;
    layouts += modifier == PTX_MOD_COL || modifier == PTX_MOD_ROW;
  }
  if (!of_halves && types[1] != types[2]) ptx_refuse(l, IR_I32);
  if (op == IR_MMA && operation.flags == IR_COLUMNS_B)
    operation.flags = 0;
  else if (op == IR_MMA)
    ptx_refuse(l, IR_I32);
  IrRef a = fragment(l, 1, element), b = fragment(l, 2, element);
  return IR_BUILD_OP(&l->b, operation, result_type(l, types[0]), a, b,
                     fragment(l, 3, types[of_halves ? 1 : 3]));
}

static IrRef transfer_tile(PtxLowering *l, IrOp op) {
  const PtxInstruction *inst = l->inst;
  IrOperation operation = matrix_operation(l, op, inst->types[0]);
  bool by_columns = ptx_says(l, PTX_MOD_COL);
  if (by_columns) operation.flags = IR_COLUMNS;
  IrShape shape = ir_shapes[operation.mode];
  unsigned rows = op == IR_TILE_LOAD_B ? shape.k : shape.m,
           columns = op == IR_TILE_LOAD_A ? shape.k : shape.n;
  IrRef stride = inst->operand_count > 2 ? ptx_source_as(l, 2, PTX_U32)
                                         : ptx_word(l, by_columns ? rows : columns);
  IrRef address = ptx_address(l, &inst->operands[op != IR_TILE_STORE], inst->spaces[0]);
  if (op != IR_TILE_STORE)
    return IR_BUILD_OP(&l->b, operation, result_type(l, inst->types[0]), address, stride);
  IR_BUILD_OP(&l->b, operation, IR_VOID, address, stride, fragment(l, 1, inst->types[0]));
  return 0;
}

static IrRef transfer_rows(PtxLowering *l, IrOp op) {
  const PtxInstruction *inst = l->inst;
  if (inst->types[0] != PTX_B16 || inst->shape[0] != 8 || inst->shape[1] != 8)
    return ptx_refuse(l, IR_I32);
  IrOperation operation = {(uint8_t)op, .flags = ptx_says(l, PTX_MOD_TRANS) ? IR_COLUMNS : 0};
  IrRef address = ptx_address(l, &inst->operands[op == IR_MATRIX_LOAD], inst->spaces[0]);
  address = ir_spacecast(&l->b, address, IR_SHARED_PTR);
  if (op == IR_MATRIX_LOAD) return IR_BUILD_OP(&l->b, operation, result_type(l, PTX_B32), address);
  IR_BUILD_OP(&l->b, operation, IR_VOID, address, fragment(l, 1, PTX_B32));
  return 0;
}

// Four lanes hold a row of an 8x8 matrix, so a lane's two elements come from lanes four apart.
static IrRef transpose(PtxLowering *l) {
  IrBuilder *b = &l->b;
  IrRef word = ptx_source_as(l, 1, PTX_B32), lane = ir_special(b, IR_LANE), rows[2];
  IrRef first = ir_binary(b, IR_OR, ir_binary_imm(b, IR_SHL, ir_binary_imm(b, IR_AND, lane, 3), 3),
                          ir_binary_imm(b, IR_LSHR, lane, 3));
  for (unsigned i = 0; i < 2; i++)
    rows[i] = IR_BUILD_OP(b, ((IrOperation){IR_SHUFFLE, IR_SHUFFLE_INDEX}), IR_I32,
                          ptx_word(l, UINT32_MAX), word, ir_binary_imm(b, IR_OR, first, i ? 4 : 0),
                          ptx_word(l, 32));
  IrRef is_odd_column = ir_compare(b, IR_NE, ir_binary_imm(b, IR_AND, lane, 4), ptx_word(l, 0));
  return IR_BUILD_OP(b, (IrOperation){IR_PRMT}, IR_I32, rows[0], rows[1],
                     ir_select(b, is_odd_column, ptx_word(l, 0x7632), ptx_word(l, 0x5410)));
}

IrRef ptx_lower_matrix(PtxLowering *l) {
  switch (l->inst->opcode) {
  case PTX_MMA: return multiply(l, IR_MMA);
  case PTX_WMMA_MMA: return multiply(l, IR_TILE_MMA);
  case PTX_LDMATRIX: return transfer_rows(l, IR_MATRIX_LOAD);
  case PTX_STMATRIX: return transfer_rows(l, IR_MATRIX_STORE);
  case PTX_MOVMATRIX: return transpose(l);
  case PTX_WMMA_LOAD_A: return transfer_tile(l, IR_TILE_LOAD_A);
  case PTX_WMMA_LOAD_B: return transfer_tile(l, IR_TILE_LOAD_B);
  case PTX_WMMA_LOAD_C: return transfer_tile(l, IR_TILE_LOAD_C);
  default: return transfer_tile(l, IR_TILE_STORE);
  }
}
