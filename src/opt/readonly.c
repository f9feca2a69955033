// Marks the loads from global memory that nothing writes while the kernel runs: those through a
// `restrict` argument that the kernel only reads, and those from constant variables.
#include "opt/alias.h"

static bool may_be_global(IrType space) { return space == IR_PTR || space == IR_GLOBAL_PTR; }

bool opt_readonly(Opt *opt) {
  IrFunction *fn = opt->fn;
  OptAliases aliases = opt_aliases(opt);
  bool *is_written = OPT_PER_VALUE(opt, bool), writes_unknown = false, changed = false;
  VEC(IrRef) loads = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      writes_unknown |= inst->op == IR_CALL || inst->op == IR_ASM;
      if (!opt_is_access(inst) || !may_be_global(ir_type_of(fn, inst->args[0]))) continue;
      IrRef object = opt_object_of(&aliases, inst->args[0]);
      // Memory that is read as volatile or atomic is expected to change.
      bool changes = ir_traits(inst) & (IR_TRAIT_WRITES | IR_TRAIT_EFFECT | IR_TRAIT_ORDERS);
      if (object == OPT_UNKNOWN_OBJECT)
        writes_unknown |= changes;
      else if (changes)
        is_written[object] = true;
      else if (inst->op == IR_LOAD && !inst->cache && !(inst->flags & IR_INVARIANT))
        VEC_PUSH(opt->scratch, loads, ref);
    }

  VEC_EACH (ref, loads) {
    IrInst *load = ir_inst(fn, *ref);
    IrRef object = opt_object_of(&aliases, load->args[0]);
    const IrInst *root = ir_inst(fn, object);
    bool is_input = fn->is_kernel && root->op == IR_PARAM && fn->params.items[root->imm].no_alias &&
                    !is_written[object] && !(writes_unknown && aliases.escapes[object]);
    if (ir_type_of(fn, load->args[0]) != IR_GLOBAL_PTR ||
        !(is_input || (root->op == IR_VARIABLE && root->variable->read_only)))
      continue;
    load->flags |= IR_INVARIANT;
    changed = true;
  }
  return changed;
}
