// The layouts that each chip multiplies in, and the products themselves.
//
// RDNA has WMMA, which works on one warp. Most of CDNA's MFMAs spread a matrix over all 64 lanes,
// but those on sixteen independent 4 x 4 blocks do not: each warp gets eight blocks, so the two
// warps of a wave multiply their own matrices at once, or either does so alone.
#include "ir/matrix.h"

#include "be_amdgcn/matrix/matrix.h"

unsigned matrix_element_bits(uint8_t element) {
  static const uint8_t bits[] = {
      [IR_ELEMENT_F16] = 16, [IR_ELEMENT_BF16] = 16, [IR_ELEMENT_TF32] = 32, [IR_ELEMENT_F32] = 32,
      [IR_ELEMENT_F64] = 64, [IR_ELEMENT_S8] = 8,    [IR_ELEMENT_U8] = 8,    [IR_ELEMENT_S32] = 32};
  return bits[element];
}

IrRef matrix_vector(IrBuilder *b, const IrRef *values, unsigned count) {
  if (count == 1) return *values;
  return ir_build(b, (IrOperation){IR_BUILD}, ir_vector(ir_type_of(b->fn, *values), count), count,
                  values);
}

// ---- Layouts

static uint8_t bit_of(const MatrixPlan *plan, unsigned axis, unsigned index) {
  unsigned count = axis == MATRIX_ROW      ? plan->row_bits
                   : axis == MATRIX_COLUMN ? plan->column_bits
                                           : plan->depth_bits;
  return index < count ? axis + index : MATRIX_NO_BIT;
}

static void add_slot(MatrixLayout *layout, uint8_t bit) {
  layout->slots[layout->slot_bits++] = bit;
}

// Adds the bits of an axis that have no place yet.
static void add_rest(const MatrixPlan *plan, MatrixLayout *layout, unsigned axis) {
  for (uint8_t i = 0, bit; (bit = bit_of(plan, axis, i)) != MATRIX_NO_BIT; i++)
    if (!memchr(layout->lanes, bit, MATRIX_LANE_BITS) &&
        !memchr(layout->slots, bit, layout->slot_bits))
      add_slot(layout, bit);
}

static MatrixPlan dimensions(AmdChip chip, IrOperation operation) {
  IrShape shape = ir_shapes[operation.mode];
  unsigned depth = shape.k * MIN_OF(matrix_element_bits(operation.element), 32) / 32;
  return (MatrixPlan){chip,
                      operation.element,
                      floor_log2(shape.m),
                      floor_log2(shape.n),
                      floor_log2(MAX_OF(depth, 1)),
                      AMD_OP_COUNT};
}

MatrixLayout matrix_ptx_factor(const MatrixPlan *plan, unsigned axis) {
  MatrixLayout layout = {{MATRIX_DEPTH, MATRIX_DEPTH + 1, axis, axis + 1, axis + 2}};
  add_rest(plan, &layout, axis), add_rest(plan, &layout, MATRIX_DEPTH);
  return layout;
}

MatrixLayout matrix_ptx_accumulator(IrOperation operation) {
  MatrixPlan plan = dimensions(AMD_CHIP_COUNT, operation);
  MatrixLayout layout = {
      {MATRIX_COLUMN + 1, MATRIX_COLUMN + 2, MATRIX_ROW, MATRIX_ROW + 1, MATRIX_ROW + 2}};
  add_rest(&plan, &layout, MATRIX_COLUMN), add_rest(&plan, &layout, MATRIX_ROW);
  return layout;
}

// A lane holds one row or column: all of its depth on gfx1100, and half on gfx1201.
static MatrixLayout wmma_factor(const MatrixPlan *plan, unsigned axis) {
  MatrixLayout layout = {{axis, axis + 1, axis + 2, bit_of(plan, axis, 3), MATRIX_NO_BIT}};
  if (plan->chip == AMD_GFX1201) layout.lanes[4] = MATRIX_DEPTH + plan->depth_bits - 1;
  add_rest(plan, &layout, MATRIX_DEPTH), add_rest(plan, &layout, axis);
  return layout;
}

static void plan_wmma(MatrixPlan *plan) {
  bool older = plan->chip == AMD_GFX1100;
  plan->a = wmma_factor(plan, MATRIX_ROW), plan->b = wmma_factor(plan, MATRIX_COLUMN);
  plan->d = (MatrixLayout){{0}};
  memcpy(plan->d.lanes, plan->b.lanes, 4);
  plan->d.lanes[4] = bit_of(plan, MATRIX_ROW, older ? 0 : 3);
  for (unsigned i = 0; i < 3; i++) add_slot(&plan->d, bit_of(plan, MATRIX_ROW, i + older));
  add_rest(plan, &plan->d, MATRIX_ROW), add_rest(plan, &plan->d, MATRIX_COLUMN);
}

// A lane has one column of B, and of the result four rows at a time. Blocks that share those rows
// all hold them: MFMA could broadcast A, but AMD's documents disagree on which blocks would get it.
static void plan_mfma(MatrixPlan *plan) {
  plan->a =
      (MatrixLayout){{MATRIX_ROW, MATRIX_ROW + 1, MATRIX_NO_BIT, MATRIX_NO_BIT, MATRIX_NO_BIT}};
  plan->b = plan->d = (MatrixLayout){{0}};
  for (unsigned i = MATRIX_LANE_BITS, row = plan->row_bits; i--;) {
    plan->d.lanes[i] = plan->b.lanes[i] = bit_of(plan, MATRIX_COLUMN, i);
    if (i >= plan->column_bits && row > 2) plan->a.lanes[i] = plan->d.lanes[i] = MATRIX_ROW + --row;
  }
  add_rest(plan, &plan->d, MATRIX_ROW), add_rest(plan, &plan->b, MATRIX_DEPTH);
  add_rest(plan, &plan->a, MATRIX_DEPTH), add_rest(plan, &plan->a, MATRIX_ROW);
}

// Every lane gets the rows or columns of its own results.
static MatrixLayout private_factor(const MatrixPlan *plan, unsigned axis) {
  MatrixLayout layout = {{0}};
  for (unsigned i = 0; i < MATRIX_LANE_BITS; i++)
    layout.lanes[i] = plan->d.lanes[i] - axis < MATRIX_COLUMN ? plan->d.lanes[i] : MATRIX_NO_BIT;
  add_rest(plan, &layout, MATRIX_DEPTH), add_rest(plan, &layout, axis);
  return layout;
}

static AmdOp instruction_for(AmdChip chip, uint8_t element) {
  bool cdna = amd_is_cdna(chip);
  switch (element) {
  case IR_ELEMENT_F16: return cdna ? AMD_V_MFMA_F32_4X4X4_16B_F16 : AMD_V_WMMA_F32_16X16X16_F16;
  case IR_ELEMENT_BF16: return cdna ? AMD_V_MFMA_F32_4X4X4_16B_BF16 : AMD_V_WMMA_F32_16X16X16_BF16;
  case IR_ELEMENT_S8: return cdna ? AMD_V_MFMA_I32_4X4X4_16B_I8 : AMD_V_WMMA_I32_16X16X16_IU8;
  case IR_ELEMENT_U8: return cdna ? AMD_OP_COUNT : AMD_V_WMMA_I32_16X16X16_IU8;
  case IR_ELEMENT_TF32: return cdna ? AMD_V_MFMA_F32_4X4X1_16B_F32 : AMD_OP_COUNT;
  default: return AMD_OP_COUNT;
  }
}

MatrixLayout matrix_tile_accumulator(AmdChip chip, IrOperation operation) {
  if (operation.mode == IR_M8N8K4 || (operation.mode == IR_M16N16K8 && !amd_is_cdna(chip)))
    return matrix_ptx_accumulator(operation);
  operation.element = IR_ELEMENT_F16;
  return matrix_compact(matrix_plan(chip, operation, NULL).d);
}

MatrixPlan matrix_plan(AmdChip chip, IrOperation operation, const MatrixLayout *d) {
  MatrixPlan plan = dimensions(chip, operation);
  plan.op = instruction_for(chip, operation.element);
  if (plan.op != AMD_OP_COUNT) {
    (amd_is_cdna(chip) ? plan_mfma : plan_wmma)(&plan);
    return plan;
  }
  plan.d = d ? *d : matrix_tile_accumulator(chip, operation);
  plan.a = private_factor(&plan, MATRIX_ROW), plan.b = private_factor(&plan, MATRIX_COLUMN);
  return plan;
}

// ---- Products

// A factor's registers for one instruction, made up with zeros if the depth runs out.
static IrRef factor_operand(IrBuilder *b, const Fragment *factor, unsigned coordinates,
                            unsigned have, unsigned wanted) {
  IrRef words[8];
  for (unsigned i = 0; i < wanted; i++)
    words[i] = i < have ? factor->units[matrix_slot_of(&factor->layout, coordinates) + i]
                        : ir_const(b->fn, IR_I32, 0);
  return matrix_vector(b, words, wanted);
}

static void multiply_by_instructions(IrBuilder *b, const MatrixPlan *plan, const Fragment *left,
                                     const Fragment *right, Fragment *d) {
  const AmdOpInfo *info = &amd_ops[plan->op];
  unsigned words = amd_type_dwords(plan->chip, info->src[0]),
           results = amd_type_dwords(plan->chip, info->dst);
  unsigned depth = 1u << (plan->depth_bits - (plan->chip == AMD_GFX1201)),
           tiles = matrix_unit_count(&d->layout) / results;
  IrRef sums[2] = {0};
  for (unsigned tile = 0; tile < tiles; tile++)
    sums[tile] = matrix_vector(b, d->units + tile * results, results);
  // The tiles alternate, since an instruction waits for the one that it adds to.
  for (unsigned at = 0; at < depth; at += words)
    for (unsigned tile = 0; tile < tiles; tile++) {
      unsigned coordinates =
          matrix_slot_coordinates(&d->layout, tile * results) | at << MATRIX_DEPTH;
      MatrixInstruction instruction = {
          {plan->op, .is_signed = plan->element == IR_ELEMENT_S8, .chained = at + words < depth}};
      IrRef a = factor_operand(b, left, coordinates, depth - at, words);
      IrRef other = factor_operand(b, right, coordinates, depth - at, words);
      sums[tile] = IR_BUILD_OP(b, (IrOperation){IR_TILE_MMA}, ir_type_of(b->fn, sums[tile]), a,
                               other, sums[tile]);
      ir_inst(b->fn, sums[tile])->imm = instruction.imm;
    }
  for (unsigned i = 0; i < tiles * results; i++)
    d->units[i] = ir_extract(b, sums[i / results], i % results);
}

static void multiply_in_each_lane(IrBuilder *b, const MatrixPlan *plan, const Fragment *left,
                                  const Fragment *right, Fragment *d) {
  IrType type = ir_type_of(b->fn, d->units[0]);
  IrOperation step = {type == IR_I32 ? IR_DOT4 : IR_FMA};
  for (unsigned at = 0; at < 1u << plan->depth_bits; at++)
    for (unsigned slot = 0; slot < matrix_unit_count(&d->layout); slot++) {
      unsigned coordinates = matrix_slot_coordinates(&d->layout, slot) | at << MATRIX_DEPTH;
      IrRef x = ir_bitcast(b, left->units[matrix_slot_of(&left->layout, coordinates)], type);
      IrRef y = ir_bitcast(b, right->units[matrix_slot_of(&right->layout, coordinates)], type);
      d->units[slot] = IR_BUILD_OP(b, step, type, x, y, d->units[slot]);
    }
}

// NVIDIA's tensor cores ignore the low 13 bits of a tf32.
static Fragment prepare_factor(IrBuilder *b, const MatrixPlan *plan, const Fragment *factor,
                               const MatrixLayout *layout) {
  Fragment ready = *factor;
  for (unsigned i = 0; i < matrix_unit_count(&ready.layout) && plan->element == IR_ELEMENT_TF32;
       i++)
    ready.units[i] = ir_binary_imm(b, IR_AND, ready.units[i], 0xffffe000);
  return matrix_convert(b, &ready, layout);
}

Fragment matrix_multiply(IrBuilder *b, const MatrixPlan *plan, const Fragment *left,
                         const Fragment *right, const Fragment *c) {
  Fragment a = prepare_factor(b, plan, left, &plan->a),
           other = prepare_factor(b, plan, right, &plan->b);
  // Adding afterwards spares moving the accumulator there as well as back.
  bool in_place = !memcmp(&c->layout, &plan->d, sizeof plan->d);
  IrType type = ir_type_of(b->fn, c->units[0]);
  Fragment d = in_place ? *c : (Fragment){plan->d};
  for (unsigned i = 0; i < matrix_unit_count(&d.layout) && !in_place; i++)
    d.units[i] = ir_const(b->fn, type, 0);
  (plan->op == AMD_OP_COUNT ? multiply_in_each_lane : multiply_by_instructions)(b, plan, &a, &other,
                                                                                &d);
  if (in_place) return d;
  d = matrix_convert(b, &d, &c->layout);
  for (unsigned i = 0; i < matrix_unit_count(&d.layout); i++)
    d.units[i] = ir_binary(b, type == IR_I32 ? IR_ADD : IR_FADD, d.units[i], c->units[i]);
  return d;
}
