// Who uses each value.
#include "ir/analysis.h"

uint32_t *ir_use_counts(Arena *arena, const IrFunction *fn) {
  uint32_t *counts = ARENA_ARRAY(arena, uint32_t, fn->value_count + 1);
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) counts[ir_arg(fn, inst, i)]++;
    }
  return counts;
}

IrUses ir_uses(Arena *arena, const IrFunction *fn) {
  uint32_t *first = ir_use_counts(arena, fn);
  for (IrRef ref = 1; ref <= fn->value_count; ref++) first[ref] += first[ref - 1];
  IrRef *users = arena_take(arena, first[fn->value_count] * sizeof *users);
  // Filling each range from its end leaves the users in program order.
  for (IrBlockId block = fn->blocks.count; block--;)
    for (IrRef ref = ir_block(fn, block)->last; ref; ref = ir_inst(fn, ref)->prev) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) users[--first[inst->args[i]]] = ref;
    }
  return (IrUses){first, users};
}
