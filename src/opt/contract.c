// Fuses multiplies into the additions that use them, where both allow it.
#include "opt/context.h"

typedef struct Contractor {
  IrFunction *fn;
  const IrLoops *loops;
  uint32_t *uses;
  bool *is_kept; // a product that some user needs rounded, so that fusing it saves nothing
} Contractor;

static bool may_contract(const IrInst *inst) {
  return inst->flags & IR_CONTRACT && !inst->rounding;
}

static bool is_sum(const IrInst *inst) {
  return (inst->op == IR_FADD || inst->op == IR_FSUB) && may_contract(inst);
}

// Into a loop, fusing would keep two values alive in place of one.
static bool can_fuse(const Contractor *c, const IrInst *sum, IrRef operand) {
  const IrInst *product = ir_inst(c->fn, operand);
  return product->op == IR_FMUL && may_contract(product) && product->flags == sum->flags &&
         c->loops->of_block[product->block] == c->loops->of_block[sum->block];
}

static void fuse(Contractor *c, IrRef ref) {
  IrFunction *fn = c->fn;
  const IrInst *sum = ir_inst(fn, ref);
  bool fusable[2];
  for (unsigned i = 0; i < 2; i++) {
    IrRef arg = ir_arg(fn, sum, i);
    fusable[i] = can_fuse(c, sum, arg) && !c->is_kept[arg];
  }
  if (!fusable[0] && !fusable[1]) return;
  unsigned side = !fusable[0] || (fusable[1] && c->uses[sum->args[1]] < c->uses[sum->args[0]]);
  const IrInst *product = ir_inst(fn, sum->args[side]);
  IrRef args[] = {ir_arg(fn, product, 0), ir_arg(fn, product, 1), sum->args[!side]};
  IrBuilder b = ir_builder_before(fn, ref);
  if (sum->op == IR_FSUB) {
    IrRef *negated = &args[side ? 1 : 2];
    *negated = ir_unary(&b, IR_FNEG, sum->type, *negated);
  }
  IrOperation fma = {IR_FMA, .flags = sum->flags & IR_FTZ};
  ir_replace(fn, ref, ir_build(&b, fma, sum->type, 3, args));
}

bool opt_contract(Opt *opt) {
  IrFunction *fn = opt->fn;
  uint32_t value_count = fn->value_count;
  Contractor c = {fn, opt_loops(opt), OPT_PER_VALUE(opt, uint32_t), OPT_PER_VALUE(opt, bool)};
  VEC(IrRef) sums = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (is_sum(inst)) VEC_PUSH(opt->scratch, sums, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrRef arg = ir_arg(fn, inst, i);
        c.uses[arg]++;
        c.is_kept[arg] |= !is_sum(inst);
      }
    }
  VEC_EACH (ref, sums) fuse(&c, *ref);
  return fn->value_count != value_count;
}
