// Registers hold at least 32 bits, so a byte or short that is chosen by a phi or select and then
// extended is better extended first: once where it is made, and not again after every choice.
#include "opt/context.h"

typedef struct Promoter {
  Opt *opt;
  IrFunction *fn;
  IrRef *wide[2];      // by value, zero- and sign-extended
  VEC(IrRef) unfilled; // choices whose wide twins still have narrow operands
} Promoter;

static bool is_choice(const IrInst *inst) { return inst->op == IR_PHI || inst->op == IR_SELECT; }

// The value as an i32. Anything but a choice is extended at the builder's position.
static IrRef extended(Promoter *p, IrBuilder *b, IrRef value, bool is_signed) {
  IrFunction *fn = p->fn;
  const IrInst *inst = ir_inst(fn, value);
  if (!is_choice(inst) || p->wide[!is_signed][value]) return ir_resize(b, value, IR_I32, is_signed);
  IrRef *wide = &p->wide[is_signed][value];
  if (*wide) return *wide;
  IrBuilder at = ir_builder_before(fn, value);
  *wide = ir_build(&at, inst->operation, IR_I32, inst->arg_count, inst->args);
  VEC_PUSH(p->opt->scratch, p->unfilled, value);
  return *wide;
}

static void fill_operands(Promoter *p, IrRef choice, bool is_signed) {
  IrFunction *fn = p->fn;
  IrRef wide = p->wide[is_signed][choice];
  const IrInst *inst = ir_inst(fn, wide);
  for (uint32_t i = inst->op == IR_SELECT; i < inst->arg_count; i++) {
    IrRef before =
        inst->op == IR_PHI ? ir_block(fn, ir_block(fn, inst->block)->preds.items[i])->last : wide;
    IrBuilder b = ir_builder_before(fn, before);
    inst->args[i] = extended(p, &b, ir_arg(fn, inst, i), is_signed);
  }
}

bool opt_promote(Opt *opt) {
  IrFunction *fn = opt->fn;
  VEC(IrRef) extensions = {0}, choices = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if ((inst->op != IR_ZEXT && inst->op != IR_SEXT) || inst->type != IR_I32) continue;
      const IrInst *narrow = ir_arg_inst(fn, inst, 0);
      if (is_choice(narrow) && narrow->type != IR_I1) VEC_PUSH(opt->scratch, extensions, ref);
    }
  if (!extensions.count) return false;

  Promoter p = {opt, fn, {OPT_PER_VALUE(opt, IrRef), OPT_PER_VALUE(opt, IrRef)}};
  VEC_EACH (ref, extensions) {
    bool is_signed = ir_inst(fn, *ref)->op == IR_SEXT;
    IrBuilder b = ir_builder_before(fn, *ref);
    ir_replace(fn, *ref, extended(&p, &b, ir_inst(fn, *ref)->args[0], is_signed));
    while (p.unfilled.count) {
      VEC_PUSH(opt->scratch, choices, VEC_POP(p.unfilled));
      fill_operands(&p, VEC_LAST(choices), is_signed);
    }
  }
  VEC_EACH (ref, choices) {
    const IrInst *inst = ir_inst(fn, *ref);
    IrBuilder b =
        ir_builder_before(fn, inst->op == IR_PHI ? ir_first_non_phi(fn, inst->block) : *ref);
    ir_replace(fn, *ref, ir_unary(&b, IR_TRUNC, inst->type, p.wide[0][*ref] | p.wide[1][*ref]));
  }
  return true;
}
