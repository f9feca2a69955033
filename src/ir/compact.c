// Renumbers a function's values in the order of its code, without the deleted ones. Passes walk the
// code and index arrays by value, so in a large function this keeps both within the caches.
#include "ir/ir.h"

typedef struct Compactor {
  IrFunction *fn;
  IrRef *renumbered;
  IrInst *kept; // by the new number
  uint32_t count;
} Compactor;

static IrRef keep(Compactor *compactor, IrRef ref) {
  if (ref && !compactor->renumbered[ref]) {
    compactor->kept[compactor->count] = *ir_inst(compactor->fn, ref);
    compactor->renumbered[ref] = compactor->count++;
  }
  return compactor->renumbered[ref];
}

IrRef *ir_compact(IrFunction *fn, Arena *scratch) {
  Compactor compactor = {fn, ARENA_ARRAY(scratch, IrRef, fn->value_count),
                         arena_take(scratch, fn->value_count * sizeof(IrInst)), 1};
  VEC_EACH (param, fn->params) param->value = keep(&compactor, param->value);
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++)
        if (ir_arg_inst(fn, inst, i)->block == IR_NO_BLOCK) keep(&compactor, inst->args[i]);
      keep(&compactor, ref);
    }

  const IrRef *renumbered = compactor.renumbered;
  VEC_EACH (block, fn->blocks) {
    (*block)->first = renumbered[(*block)->first];
    (*block)->last = renumbered[(*block)->last];
  }
  fn->value_count = 1;
  for (uint32_t i = 0; i < fn->floating.capacity; i++) fn->floating.entries[i] = (MapEntry){0};
  fn->floating.count = 0;
  for (const IrInst *old = compactor.kept + 1; old < compactor.kept + compactor.count; old++) {
    if (old->block == IR_NO_BLOCK && old->op != IR_PARAM) {
      ir_import_floating(fn, old);
      continue;
    }
    IrInst *inst = ir_inst(fn, ir_clone(fn, old));
    for (uint32_t i = 0; i < inst->arg_count; i++) inst->args[i] = renumbered[inst->args[i]];
    inst->block = old->block;
    inst->prev = renumbered[old->prev];
    inst->next = renumbered[old->next];
  }
  return compactor.renumbered;
}
