// What the branches above a block say of values within it.
#include "opt/simplifier.h"

enum { MAX_CONDITIONS_READ = 6, MAX_LOGIC_DEPTH = 4 };

// Blocks are visited down the dominator tree, so a condition that has lapsed never holds again.
static uint32_t latest_condition(OptSimplifier *s, IrRef value) {
  uint32_t *latest = &opt_notes(s, value)->condition;
  while (*latest &&
         !ir_dominates(s->dominators, s->conditions.items[*latest - 1].block, s->at.block))
    *latest = s->conditions.items[*latest - 1].older;
  return *latest;
}

static void note_test(OptSimplifier *s, IrRef value, uint8_t test, IrRef other) {
  if (opt_is_const(s->fn, value)) return;
  VEC_PUSH(s->opt->scratch, s->conditions, {other, s->at.block, latest_condition(s, value), test});
  opt_notes(s, value)->condition = s->conditions.count;
}

static void note_logic(OptSimplifier *s, IrRef condition, bool truth, unsigned depth) {
  IrFunction *fn = s->fn;
  const IrInst *inst = ir_inst(fn, condition);
  note_test(s, condition, IR_EQ, ir_const(fn, IR_I1, truth));
  if (inst->op == IR_ICMP) {
    uint8_t test = truth ? inst->mode : ir_invert_test(IR_ICMP, inst->mode);
    note_test(s, ir_arg(fn, inst, 0), test, ir_arg(fn, inst, 1));
    note_test(s, inst->args[1], ir_swap_test(test), inst->args[0]);
  } else if (inst->op == (truth ? IR_AND : IR_OR) && depth < MAX_LOGIC_DEPTH) {
    note_logic(s, ir_arg(fn, inst, 0), truth, depth + 1);
    note_logic(s, ir_arg(fn, inst, 1), truth, depth + 1);
  }
}

void opt_note_condition(OptSimplifier *s, IrRef condition, bool truth) {
  note_logic(s, condition, truth, 0);
}

OptFact opt_fact_here(OptSimplifier *s, IrRef value) {
  OptFact fact = opt_fact(&s->facts, value);
  IrType type = ir_type_of(s->fn, value);
  uint32_t index = ir_is_int(type) ? latest_condition(s, value) : 0;
  for (unsigned read = 0; index && read < MAX_CONDITIONS_READ; read++) {
    OptCondition known = s->conditions.items[index - 1];
    fact = opt_assume(fact, ir_bits(type), known.test, opt_fact(&s->facts, known.other));
    index = known.older;
  }
  return fact;
}

static bool is_equality(uint8_t test) { return test == IR_EQ || test == IR_NE; }

int opt_decide_here(OptSimplifier *s, uint8_t test, IrRef left, IrRef right) {
  if (left == right) return test & IR_IF_EQUAL;
  uint32_t index = latest_condition(s, left);
  for (unsigned read = 0; index && read < MAX_CONDITIONS_READ; read++) {
    OptCondition known = s->conditions.items[index - 1];
    index = known.older;
    bool same_order =
        is_equality(test) || is_equality(known.test) || !((test ^ known.test) & IR_IF_UNSIGNED);
    if (known.other != right || !same_order) continue;
    unsigned possible = known.test & ~IR_IF_UNSIGNED;
    if (!(possible & test)) return 0;
    if (!(possible & ~test)) return 1;
  }
  if (!ir_is_int(ir_type_of(s->fn, left))) return -1;
  return opt_decide(test, opt_fact_here(s, left), opt_fact_here(s, right));
}
