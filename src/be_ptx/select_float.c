// Selecting float arithmetic and conversions.
#include "be_ptx/select.h"
#include "ir/eval.h"

static const char *rounding_of(const IrInst *inst, bool to_whole) {
  static const char *const names[][4] = {{".rn", ".rz", ".rm", ".rp"},
                                         {".rni", ".rzi", ".rmi", ".rpi"}};
  return names[to_whole][inst->rounding];
}

static const char *flushing_of(const PtxSelector *s) {
  return s->inst->flags & IR_FTZ && (s->inst->type == IR_F32 || ptx_arg_type(s, 0) == IR_F32)
             ? ".ftz"
             : "";
}

static void select_arithmetic(PtxSelector *s, const char *name, const char *precision) {
  static const char *const formats[] = {"$s$s$s.$s $D, $v", "$s$s$s.$s $D, $v, $v",
                                        "$s$s$s.$s $D, $v, $v, $v"};
  IrRef args[3] = {0};
  for (uint32_t i = 0; i < s->inst->arg_count; i++) args[i] = ptx_arg(s, i);
  ptx_emit(s, formats[s->inst->arg_count - 1], name, precision, flushing_of(s),
           ptx_type_suffix(s->inst->type), args[0], args[1], args[2]);
}

static void select_division(PtxSelector *s) {
  const IrInst *inst = s->inst, *dividend = ir_arg_inst(s->fn, inst, 0);
  bool approximate = inst->type == IR_F32 && inst->flags & (IR_APPROX | IR_FAST);
  if (approximate)
    select_arithmetic(s, "div", inst->flags & IR_FAST ? ".approx" : ".full");
  else if (dividend->op != IR_CONST || ir_float_value(inst->type, dividend->imm) != 1)
    select_arithmetic(s, "div", rounding_of(inst, false));
  else
    ptx_emit(s, "rcp$s$s.$s $D, $v", rounding_of(inst, false), flushing_of(s),
             ptx_type_suffix(inst->type), ptx_arg(s, 1));
}

static void select_conversion(PtxSelector *s) {
  const IrInst *inst = s->inst;
  IrType type = inst->type, from = ptx_arg_type(s, 0);
  const char *to_name = ptx_type_suffix(type), *from_name = ptx_type_suffix(from);
  const char *rounding = rounding_of(inst, inst->op == IR_FROUND || ir_is_int(type));
  if (inst->op == IR_FTOS) to_name = ptx_int_suffix('s', type);
  if (ir_is_int(from))
    from_name =
        arena_format(s->code->arena, "%c%u", inst->op == IR_STOF ? 's' : 'u', ir_bits(from));
  if (inst->op == IR_FCVT && ir_bits(type) > ir_bits(from)) rounding = "";
  ptx_emit(s, "cvt$s$s.$s.$s $D, $V", rounding, type == IR_BF16 ? "" : flushing_of(s), to_name,
           from_name, ptx_arg(s, 0));
}

void ptx_select_float(PtxSelector *s) {
  const IrInst *inst = s->inst;
  // With no rounding mode named, ptxas may fuse a multiply and an add.
  const char *rounding =
      inst->flags & IR_CONTRACT && !inst->rounding ? "" : rounding_of(inst, false);
  switch (inst->op) {
  case IR_FADD: select_arithmetic(s, "add", rounding); break;
  case IR_FSUB: select_arithmetic(s, "sub", rounding); break;
  case IR_FMUL: select_arithmetic(s, "mul", rounding); break;
  case IR_FMA: select_arithmetic(s, "fma", rounding); break;
  case IR_FDIV: select_division(s); break;
  case IR_SQRT:
    select_arithmetic(s, "sqrt",
                      inst->type == IR_F32 && inst->flags & IR_APPROX ? ".approx" : rounding);
    break;
  case IR_FNEG: select_arithmetic(s, "neg", ""); break;
  case IR_FABS:
    if (ir_scalar(inst->type) == IR_F16) ptx_require(s, 0, 65);
    select_arithmetic(s, "abs", "");
    break;
  case IR_FMIN: select_arithmetic(s, "min", ""); break;
  case IR_FMAX: select_arithmetic(s, "max", ""); break;
  case IR_COPYSIGN:
    ptx_emit(s, "copysign.$s $D, $v, $v", ptx_type_suffix(inst->type), ptx_arg(s, 1),
             ptx_arg(s, 0));
    break;
  case IR_FSCALE:
  case IR_FMANTISSA:
  case IR_FEXPONENT:
    diag_fatal(s->fn->module->compilation, inst->loc, "'%s' is only for AMD targets",
               ir_ops[inst->op].name);
  case IR_FSAT: ptx_emit(s, "cvt$s.sat.f32.f32 $D, $V", flushing_of(s), ptx_arg(s, 0)); break;
  case IR_RCP: select_arithmetic(s, "rcp", inst->type == IR_F64 ? ".approx.ftz" : ".approx"); break;
  case IR_RSQRT:
    select_arithmetic(s, "rsqrt",
                      inst->type == IR_F64 && inst->flags & IR_FTZ ? ".approx.ftz" : ".approx");
    break;
  case IR_EXP2: select_arithmetic(s, "ex2", ".approx"); break;
  case IR_LOG2: select_arithmetic(s, "lg2", ".approx"); break;
  case IR_TANH: ptx_require(s, 0, 70); // fall through
  case IR_SIN:
  case IR_COS: select_arithmetic(s, ir_ops[inst->op].name, ".approx"); break;
  default: select_conversion(s);
  }
}
