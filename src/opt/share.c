// Where nearby branches compute the same value, computes it once above them. A warp often takes
// several of them, and the guarded turns of an unrolled loop repeat much of their arithmetic.
#include "opt/context.h"

enum { MAX_BLOCKS_APART = 8 };

// Whether `earlier` can stand at the end of a block that dominates both, which is stored.
static bool can_rise(Opt *opt, const IrInst *earlier, IrBlockId later, IrBlockId *common) {
  const IrDominators *tree = opt_dominators(opt);
  *common = earlier->block;
  if (ir_dominates(tree, *common, later)) return true;
  *common = tree->parent[earlier->block];
  if (later - earlier->block > MAX_BLOCKS_APART || !ir_dominates(tree, *common, later) ||
      opt_loops(opt)->of_block[*common] != opt_loops(opt)->of_block[earlier->block])
    return false;
  for (uint32_t i = 0; i < earlier->arg_count; i++)
    if (ir_arg_inst(opt->fn, earlier, i)->block == earlier->block) return false;
  return true;
}

bool opt_share(Opt *opt) {
  IrFunction *fn = opt->fn;
  Map latest = {0};
  bool changed = false;
  for (IrBlockId block = 1; block < fn->blocks.count; block++) {
    if (ir_block(fn, block)->preds.count > 1) continue;
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      // Division and square root are too dear to risk on a path that needs neither.
      if (!ir_op_has(inst->op, IR_TRAIT_PURE) || inst->op == IR_FDIV || inst->op == IR_SQRT ||
          (inst->op >= IR_SDIV && inst->op <= IR_UREM))
        continue;
      for (uint32_t i = 0; i < inst->arg_count; i++) ir_arg(fn, inst, i);
      uint64_t *slot = map_slot(opt->scratch, &latest, opt_hash(inst));
      IrInst *earlier = ir_inst(fn, (IrRef)*slot);
      IrBlockId common;
      if (!opt_computes_the_same(earlier, inst) || !can_rise(opt, earlier, block, &common)) {
        *slot = ref;
        continue;
      }
      if (common != earlier->block) ir_place(fn, (IrRef)*slot, common, ir_block(fn, common)->last);
      earlier->flags &= inst->flags;
      ir_replace(fn, ref, (IrRef)*slot);
      changed = true;
    }
  }
  return changed;
}
