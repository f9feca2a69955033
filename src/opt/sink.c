// Moves work down to the branch that needs it, which saves it on the other paths and shortens
// lives. Nothing moves into a loop.
#include "opt/alias.h"

typedef struct Sinker {
  IrFunction *fn;
  const IrDominators *dominators;
  const IrLoops *loops;
  IrBlockId *needed_in; // by value: 1 + the nearest block that dominates its uses so far, or 0
  IrBlockId *last_use;  // by value: the latest block among those uses
  bool *is_tied;        // it cannot move, or depends on something that cannot
} Sinker;

static bool is_movable(const IrFunction *fn, const IrInst *inst) {
  if (inst->op == IR_LOAD) return opt_is_constant_load(fn, inst) && opt_cannot_fault(fn, inst);
  return ir_op_has(inst->op, IR_TRAIT_PURE) && inst->op != IR_PROJECT;
}

// The operands that would have to stay alive for longer if the instruction moved to `block`.
static unsigned lives_extended(const Sinker *s, const IrInst *inst, IrBlockId block) {
  unsigned count = 0;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    IrRef arg = ir_arg(s->fn, inst, i);
    count += s->is_tied[arg] && s->last_use[arg] < block && (!i || arg != inst->args[0]);
  }
  return count;
}

static void need(Sinker *s, IrRef value, IrBlockId block) {
  IrBlockId *known = &s->needed_in[value];
  if (ir_inst(s->fn, value)->block == IR_NO_BLOCK) return;
  s->last_use[value] = MAX_OF(s->last_use[value], block);
  *known = 1 + (*known ? opt_common_dominator(s->dominators, *known - 1, block) : block);
}

static IrBlockId best_block(const Sinker *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->fn, ref);

  if (!s->needed_in[ref] || !is_movable(s->fn, inst)) return inst->block;
  IrBlockId block = s->needed_in[ref] - 1;
  for (const IrLoop *loop; (loop = s->loops->of_block[block]) && !ir_loop_has(loop, inst->block);)
    block = s->dominators->parent[loop->header];
  // After a loop, the previous turn's phi would have to be kept beside the next one's.
  for (uint32_t i = 0;
       s->loops->of_block[block] != s->loops->of_block[inst->block] && i < inst->arg_count; i++)
    if (ir_inst(s->fn, inst->args[i])->op == IR_PHI) return inst->block;
  // One life may take the place of another, but no more.
  return lives_extended(s, inst, block) <= 1 ? block : inst->block;
}

bool opt_sink(Opt *opt) {
  IrFunction *fn = opt->fn;
  if (fn->blocks.count == 1 || opt_loops(opt)->irreducible) return false;
  Sinker s = {fn,
              opt_dominators(opt),
              opt_loops(opt),
              OPT_PER_VALUE(opt, IrBlockId),
              OPT_PER_VALUE(opt, IrBlockId),
              OPT_PER_VALUE(opt, bool)};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      s.is_tied[ref] = !is_movable(fn, inst) || lives_extended(&s, inst, IR_NO_BLOCK);
      for (uint32_t i = 0; inst->op == IR_PHI && i < inst->arg_count; i++)
        need(&s, ir_arg(fn, inst, i), ir_block(fn, block)->preds.items[i]);
    }

  IrRef *top = OPT_PER_BLOCK(opt, IrRef); // the first instruction after the phis
  bool changed = false;
  for (IrBlockId block = fn->blocks.count; block-- > 0;)
    for (IrRef ref = ir_block(fn, block)->last, prev; ref && ir_inst(fn, ref)->op != IR_PHI;
         ref = prev) {
      const IrInst *inst = ir_inst(fn, ref);
      prev = inst->prev;
      IrBlockId best = best_block(&s, ref);
      if (best != block) ir_place(fn, ref, best, top[best]);
      changed |= best != block;
      top[best] = ref;
      for (uint32_t i = 0; i < inst->arg_count; i++) need(&s, ir_arg(fn, inst, i), best);
    }
  return changed;
}
