// SSA construction after Braun and others, with worklists in place of recursion.
#include "ir/ssa.h"

#include "ir/build.h"

static uint64_t key_of(uint32_t variable, IrBlockId block) {
  return (uint64_t)variable << 32 | block;
}

void ir_ssa_write(IrSsa *ssa, uint32_t variable, IrBlockId block, IrRef value) {
  map_put(ssa->arena, &ssa->at_end, key_of(variable, block), value);
}

IrRef ir_ssa_read(IrSsa *ssa, uint32_t variable, IrType type, IrBlockId block) {
  uint64_t *slot = map_slot(ssa->arena, &ssa->at_end, key_of(variable, block));
  if (*slot) return ir_resolve(ssa->fn, (IrRef)*slot);
  if (!block) return ir_undef(ssa->fn, type);
  IrRef phi = ir_phi(ssa->fn, block, type);
  *slot = phi;
  VEC_PUSH(ssa->arena, ssa->phis, {phi, variable});
  return phi;
}

// Once the graph is whole, a block with one predecessor needs no phi.
static IrRef value_at_end(IrSsa *ssa, uint32_t variable, IrType type, IrBlockId block) {
  const IrFunction *fn = ssa->fn;
  IrBlockId source = block;
  // The bound stops at a cycle of unreachable blocks.
  for (uint32_t steps = fn->blocks.count; steps && ir_block(fn, source)->preds.count == 1;
       steps--) {
    if (map_get(&ssa->at_end, key_of(variable, source))) break;
    source = ir_block(fn, source)->preds.items[0];
  }
  IrRef value = ir_ssa_read(ssa, variable, type, source);
  if (source != block) ir_ssa_write(ssa, variable, block, value);
  return value;
}

static bool remove_if_redundant(IrFunction *fn, IrRef ref) {
  const IrInst *phi = ir_inst(fn, ref);
  if (phi->op != IR_PHI) return false;
  IrRef only = ref;
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    IrRef arg = ir_arg(fn, phi, i);
    if (arg == ref || arg == only) continue;
    if (only != ref) return false;
    only = arg;
  }
  ir_replace(fn, ref, only);
  return true;
}

void ir_ssa_finish(IrSsa *ssa) {
  IrFunction *fn = ssa->fn;
  for (uint32_t next = 0; next < ssa->phis.count; next++) {
    IrSsaPhi pending = ssa->phis.items[next];
    IrInst *phi = ir_inst(fn, pending.phi);
    if (phi->op != IR_PHI) continue;
    const IrBlock *block = ir_block(fn, phi->block);
    for (uint32_t i = 0; i < block->preds.count; i++)
      phi->args[i] = value_at_end(ssa, pending.variable, phi->type, block->preds.items[i]);
  }
  // Reads make phis in program order and the search above makes them against it, so sweep both
  // ways.
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = ssa->phis.count; i--;) remove_if_redundant(fn, ssa->phis.items[i].phi);
    VEC_EACH (pending, ssa->phis) changed |= remove_if_redundant(fn, pending->phi);
  }
  ssa->phis.count = 0;
}
