// Renumbers the values densely, and carries over what `simplify` has settled.
#include "opt/context.h"

bool opt_compact(Opt *opt) {
  IrFunction *fn = opt->fn;
  VEC(IrRef) settled = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) ir_arg(fn, inst, i);
      if (opt_settle(opt, ref, opt_hash(inst))) VEC_PUSH(opt->scratch, settled, ref);
    }
  const IrRef *renumbered = ir_compact(fn, opt->scratch);
  VEC_EACH (signature, opt->settled) *signature = 0;
  VEC_EACH (ref, settled)
    opt_settle(opt, renumbered[*ref], opt_hash(ir_inst(fn, renumbered[*ref])));
  return true;
}
