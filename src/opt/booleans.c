// A `bool` variable is a byte in memory, and so its phis are bytes. This makes them i1 again.
#include "opt/context.h"

// 0 if the byte may be neither 0 nor 1. `narrow` holds the i1 of each phi not yet ruled out.
static IrRef as_boolean(IrFunction *fn, const IrRef *narrow, IrRef value) {
  const IrInst *inst = ir_inst(fn, value);
  switch (inst->op) {
  case IR_UNDEF: return ir_undef(fn, IR_I1);
  case IR_CONST: return inst->imm <= 1 ? ir_const(fn, IR_I1, inst->imm) : 0;
  case IR_ZEXT: return ir_arg(fn, inst, 0);
  case IR_PHI: return narrow[value];
  default: return 0;
  }
}

bool opt_booleans(Opt *opt) {
  IrFunction *fn = opt->fn;
  VEC(IrRef) phis = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_PHI (ref, fn, block)
      if (ir_type_of(fn, ref) == IR_I8) VEC_PUSH(opt->scratch, phis, ref);
  if (!phis.count) return false;

  IrRef *narrow = OPT_PER_VALUE(opt, IrRef);
  VEC_EACH (phi, phis) narrow[*phi] = *phi;
  for (bool again = true; again;) {
    again = false;
    VEC_EACH (ref, phis) {
      const IrInst *phi = ir_inst(fn, *ref);
      for (uint32_t i = 0; narrow[*ref] && i < phi->arg_count; i++) {
        if (as_boolean(fn, narrow, ir_arg(fn, phi, i))) continue;
        narrow[*ref] = 0;
        again = true;
      }
    }
  }

  bool changed = false;
  VEC_EACH (ref, phis)
    if (narrow[*ref]) narrow[*ref] = ir_phi(fn, ir_inst(fn, *ref)->block, IR_I1);
  VEC_EACH (ref, phis)
    for (uint32_t i = 0; narrow[*ref] && i < ir_inst(fn, *ref)->arg_count; i++)
      ir_inst(fn, narrow[*ref])->args[i] = as_boolean(fn, narrow, ir_inst(fn, *ref)->args[i]);
  VEC_EACH (ref, phis) {
    if (!narrow[*ref]) continue;
    IrBuilder b = ir_builder_before(fn, ir_first_non_phi(fn, ir_inst(fn, *ref)->block));
    ir_replace(fn, *ref, ir_unary(&b, IR_ZEXT, IR_I8, narrow[*ref]));
    changed = true;
  }
  return changed;
}
