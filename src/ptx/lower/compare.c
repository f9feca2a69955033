// PTX's comparisons and selections.
#include <math.h>

#include "ptx/lower/lowering.h"

uint8_t ptx_comparison(PtxLowering *l, PtxType type) {
  enum { LT = IR_IF_LESS, EQ = IR_IF_EQUAL, GT = IR_IF_GREATER, U = IR_IF_UNORDERED };
  static const uint8_t tests[PTX_MODIFIER_COUNT] = {[PTX_MOD_EQ] = EQ,
                                                    [PTX_MOD_NE] = LT | GT,
                                                    [PTX_MOD_LT] = LT,
                                                    [PTX_MOD_LE] = LT | EQ,
                                                    [PTX_MOD_GT] = GT,
                                                    [PTX_MOD_GE] = GT | EQ,
                                                    [PTX_MOD_LO] = U | LT,
                                                    [PTX_MOD_LS] = U | LT | EQ,
                                                    [PTX_MOD_HI] = U | GT,
                                                    [PTX_MOD_HS] = U | GT | EQ,
                                                    [PTX_MOD_EQU] = U | EQ,
                                                    [PTX_MOD_NEU] = U | LT | GT,
                                                    [PTX_MOD_LTU] = U | LT,
                                                    [PTX_MOD_LEU] = U | LT | EQ,
                                                    [PTX_MOD_GTU] = U | GT,
                                                    [PTX_MOD_GEU] = U | GT | EQ,
                                                    [PTX_MOD_NUM] = LT | EQ | GT,
                                                    [PTX_MOD_UNORDERED] = U};
  uint8_t test = tests[ptx_modifier(l->inst, PTX_CLASS_COMPARE)];
  bool is_unsigned = !ptx_is_float(type) && !ptx_is_signed(type) && test != IR_EQ && test != IR_NE;
  return is_unsigned ? test | IR_IF_UNSIGNED : test;
}

static IrRef compare(PtxLowering *l, uint8_t test, IrRef x, IrRef y) {
  IrType type = ptx_type_of(l, x);
  IrOperation operation =
      ir_is_float(type) ? ptx_float_operation(l, IR_FCMP, type) : (IrOperation){IR_ICMP};
  operation.mode = test;
  return IR_BUILD_OP(&l->b, operation, IR_I1, x, y);
}

static IrRef compare_lane(PtxLowering *l, PtxType type, unsigned lane) {
  IrRef x = ir_extract(&l->b, ptx_source_as(l, 1, type), lane);
  return compare(l, ptx_comparison(l, type), x, ir_extract(&l->b, ptx_source_as(l, 2, type), lane));
}

static IrRef combine(PtxLowering *l, IrRef truth) {
  PtxModifier with = ptx_modifier(l->inst, PTX_CLASS_OPERATION);
  if (!with) return truth;
  IrOp op = with == PTX_MOD_AND ? IR_AND : with == PTX_MOD_OR ? IR_OR : IR_XOR;
  return ir_binary(&l->b, op, truth, ptx_source_as(l, 3, PTX_PRED));
}

// The second predicate is the other lane's for packed halves, and otherwise the opposite.
static IrRef set_predicates(PtxLowering *l) {
  PtxType type = l->inst->types[0];
  const PtxOperand *result = &l->inst->operands[0];
  IrRef truth = compare_lane(l, type, 0), first = combine(l, truth);
  if (result->kind != PTX_OPERAND_PAIR) return first;
  IrRef second =
      combine(l, ptx_types[type].elements == 2 ? compare_lane(l, type, 1) : ptx_not(l, truth));
  ptx_write(l, &result->elements[0], first, false);
  ptx_write(l, &result->elements[1], second, false);
  return 0;
}

static IrRef set_value(PtxLowering *l) {
  IrFunction *fn = l->b.fn;
  PtxType source = l->inst->types[1];
  unsigned count = ptx_types[source].elements == 2 ? 2 : 1;
  IrType scalar = ir_scalar(ptx_ir_type(l, l->inst->types[0]));
  if (count == 2 && ir_is_int(scalar)) scalar = IR_I16;
  IrRef yes =
            ir_is_float(scalar) ? ir_const_float(fn, scalar, 1) : ir_const(fn, scalar, UINT64_MAX),
        lanes[2];
  for (unsigned i = 0; i < count; i++)
    lanes[i] =
        ir_select(&l->b, combine(l, compare_lane(l, source, i)), yes, ir_const(fn, scalar, 0));
  return count == 1 ? lanes[0]
                    : ir_build(&l->b, (IrOperation){IR_BUILD}, ir_vector(scalar, 2), 2, lanes);
}

static IrRef classify(PtxLowering *l) {
  IrBuilder *b = &l->b;
  IrRef x = ptx_source(l, 1);
  IrType type = ptx_type_of(l, x);
  IrRef size = ir_unary(b, IR_FABS, type, x), infinity = ir_const_float(b->fn, type, INFINITY);
  switch (ptx_modifier(l->inst, PTX_CLASS_TEST)) {
  case PTX_MOD_FINITE: return ir_compare(b, IR_FLT, size, infinity);
  case PTX_MOD_INFINITE: return ir_compare(b, IR_FEQ, size, infinity);
  case PTX_MOD_NUMBER: return ir_compare(b, IR_FORD, x, x);
  case PTX_MOD_NOTANUMBER: return ir_compare(b, IR_FUNO, x, x);
  default: break;
  }
  IrRef tiny = ir_compare(b, IR_FLT, size,
                          ir_const_float(b->fn, type, type == IR_F32 ? 0x1p-126 : 0x1p-1022));
  IrRef subnormal =
      ir_binary(b, IR_AND, tiny, ir_compare(b, IR_FGT, size, ir_const(b->fn, type, 0)));
  if (ptx_says(l, PTX_MOD_SUBNORMAL)) return subnormal;
  return ir_binary(b, IR_XOR, ir_compare(b, IR_FLT, size, infinity),
                   subnormal); // zero is normal here
}

static IrRef choose(PtxLowering *l, IrRef condition) {
  IrRef if_true = ptx_source(l, 1);
  return ir_select(&l->b, condition, if_true, ptx_source(l, 2));
}

IrRef ptx_lower_compare(PtxLowering *l) {
  switch (l->inst->opcode) {
  case PTX_SETP: return set_predicates(l);
  case PTX_SET: return set_value(l);
  case PTX_SELP: return choose(l, ptx_source_as(l, 3, PTX_PRED));
  case PTX_SLCT: {
    IrRef sign = ptx_source_as(l, 3, l->inst->types[1]);
    return choose(l, compare(l, IR_IF_GREATER | IR_IF_EQUAL, sign, ptx_constant_like(l, sign, 0)));
  }
  default: return classify(l);
  }
}
