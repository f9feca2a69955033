// Removes the instructions that no effect needs, cycles of phis included.
#include "opt/context.h"

bool opt_dead(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool *live = OPT_PER_VALUE(opt, bool);
  // Going backwards meets most users before their operands. The others are revisited from here.
  bool *passed = OPT_PER_VALUE(opt, bool);
  VEC(IrRef) work = {0}, doubtful = {0};
  for (IrBlockId block = fn->blocks.count; block-- > 0;)
    for (IrRef ref = ir_block(fn, block)->last; ref; ref = ir_inst(fn, ref)->prev) {
      passed[ref] = true;
      if (!live[ref] && !ir_has_effect(ir_inst(fn, ref))) {
        VEC_PUSH(opt->scratch, doubtful, ref);
        continue;
      }
      live[ref] = true;
      for (IrRef user = ref; user; user = work.count ? VEC_POP(work) : 0) {
        const IrInst *inst = ir_inst(fn, user);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
          IrRef arg = ir_arg(fn, inst, i);
          if (passed[arg] && !live[arg]) VEC_PUSH(opt->scratch, work, arg);
          live[arg] = true;
        }
      }
    }

  bool changed = false;
  VEC_EACH (ref, doubtful) {
    if (live[*ref]) continue;
    ir_remove(fn, *ref);
    changed = true;
  }
  return changed;
}
