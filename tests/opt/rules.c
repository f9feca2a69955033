// Checks every rewrite rule, the facts and division by constants against ir_evaluate.
//
// Each rule's pattern is built with random types and constants, and the rule is applied. Wherever
// the pattern's value is defined, the result's must be too, and equal. Every rule must fire.
#include "opt/rules.h"

#include <stdio.h>

#include "ir/text.h"
#include "values.h"

enum { FIRINGS = 100, ATTEMPTS = 200000, INPUTS = 24, MAX_PARAMS = 16 };

typedef struct Trial {
  Random *random;
  IrBuilder b;
  const uint8_t *at;
  IrRef bound[OPT_RULE_VARIABLES];
  uint64_t last_constant, inputs[MAX_PARAMS];
  bool is_ill_typed;
} Trial;

static const IrType types[] = {IR_I1,  IR_I8,  IR_I16, IR_I32, IR_I32,
                               IR_I64, IR_F32, IR_F64, IR_PTR};
static const uint8_t int_tests[] = {IR_EQ,  IR_NE,  IR_SLT, IR_SLE, IR_SGT,
                                    IR_SGE, IR_ULT, IR_ULE, IR_UGT, IR_UGE};

// ---- Evaluating ----

// Returns false if the value is not defined.
static bool evaluate(const Trial *t, IrRef ref, uint64_t *value) {
  const IrFunction *fn = t->b.fn;
  const IrInst *inst = ir_inst(fn, ir_resolve(fn, ref));
  if (inst->op == IR_CONST || inst->op == IR_PARAM) {
    *value = inst->op == IR_CONST ? inst->imm : t->inputs[inst->imm];
    return true;
  }
  uint64_t args[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (!evaluate(t, inst->args[i], &args[i])) return false;
  if (!is_defined(inst->operation, inst->type, args)) return false;
  return ir_evaluate(inst->operation, inst->type, ir_arg_inst(fn, inst, 0)->type, args, 0, value);
}

static void choose_inputs(Trial *t) {
  for (uint32_t i = 0; i < t->b.fn->params.count; i++) {
    IrType type = t->b.fn->params.items[i].type;
    bool repeats = i && type == t->b.fn->params.items[i - 1].type && !random_below(t->random, 4);
    t->inputs[i] = repeats ? t->inputs[i - 1] : random_value(t->random, type);
  }
}

static bool agrees(Trial *t, IrRef original, IrRef result) {
  IrType type = ir_type_of(t->b.fn, original);
  if (type != ir_type_of(t->b.fn, ir_resolve(t->b.fn, result))) return false;
  IR_EACH_INST (ref, t->b.fn, 0)
    if (ir_type_fault(t->b.fn, ir_inst(t->b.fn, ref))) return false;
  for (unsigned i = 0; i < INPUTS; i++) {
    choose_inputs(t);
    uint64_t before, after;
    if (!evaluate(t, original, &before)) continue;
    if (!evaluate(t, result, &after) ||
        (before != after && !(is_nan(type, before) && is_nan(type, after))))
      return false;
  }
  return true;
}

// ---- Building ----

static IrRef checked(Trial *t, IrOperation operation, IrType type, unsigned count,
                     const IrRef *args) {
  IrRef ref = ir_build(&t->b, operation, type, count, args);
  t->is_ill_typed |= ir_type_fault(t->b.fn, ir_inst(t->b.fn, ref)) != NULL;
  return ref;
}

// Often something is known of it, so that guards hold.
static IrRef any_value(Trial *t, IrType type) {
  IrRef value = ir_add_param(t->b.fn, (IrParam){type});
  if (!ir_is_int(type) || type == IR_I1) return value;
  static const IrOp limits[] = {IR_AND, IR_AND, IR_OR, IR_SMIN, IR_SMAX};
  for (unsigned n = random_below(t->random, 3); n > 0; n--)
    value =
        ir_binary_imm(&t->b, RANDOM_ITEM(t->random, limits), value, random_value(t->random, type));
  return value;
}

static IrRef any_constant(Trial *t, IrType type) {
  uint64_t last = t->last_constant, fresh = random_value(t->random, type);
  uint64_t choices[] = {fresh, fresh, fresh, 32 - last, ~last, UINT64_C(1) << last % 64};
  return ir_const(t->b.fn, type, t->last_constant = RANDOM_ITEM(t->random, choices));
}

static IrRef instantiate(Trial *t, IrType type, unsigned flags) {
  IrFunction *fn = t->b.fn;
  unsigned token = *t->at++;
  if (token == OPT_ONCE) return instantiate(t, type, flags);
  if (token == OPT_FLAGS) return instantiate(t, type, *t->at++);
  if (token == OPT_TYPED) {
    IrType wanted = *t->at++;
    return instantiate(t, wanted ? wanted : type, flags);
  }
  if (token == OPT_MINUS_ZERO) return ir_const(fn, type, UINT64_C(1) << (ir_bits(type) - 1));
  if (token == OPT_NUMBER) {
    int number = (int)sign_extend(*t->at++, 8);
    return ir_is_float(type) ? ir_const_float(fn, type, number)
                             : ir_const(fn, type, (uint64_t)number);
  }
  if (token >= OPT_X) {
    IrRef *bound = &t->bound[token - OPT_X];
    if (!*bound) *bound = token >= OPT_C ? any_constant(t, type) : any_value(t, type);
    return *bound;
  }

  IrOperation operation = {(uint8_t)token};
  if (opt_can_wrap(token)) operation.flags = (uint16_t)(flags | random_below(t->random, 4));
  const char *signature = ir_ops[token].signature;
  if (signature[0] == 'b') {
    operation.mode = *t->at++;
    if (operation.mode >= OPT_ANY_TEST)
      operation.mode = token == IR_ICMP ? RANDOM_ITEM(t->random, int_tests)
                                        : (uint8_t)(1 + random_below(t->random, 14));
  }
  IrType shared = signature[0] == 'b' || signature[0] < 'a' ? RANDOM_ITEM(t->random, types) : type;
  IrRef args[3];
  for (unsigned i = 0; i < opt_operand_count(token); i++) {
    char letter = signature[2 + i];
    args[i] = instantiate(t,
                          letter == 'w'   ? IR_I32
                          : letter == 'b' ? IR_I1
                          : letter == 'o' ? IR_I64
                                          : shared,
                          0);
  }
  return checked(t, operation, type, opt_operand_count(token), args);
}

typedef struct Checker {
  Compilation *compilation;
  Random random;
  Arena arena; // for one trial
  const OptRuleIndex *rules;
  Opt opt;
  unsigned failures;
} Checker;

static Trial start_trial(Checker *c) {
  arena_clear(&c->arena);
  IrModule *module = ARENA_NEW(&c->arena, IrModule);
  *module = (IrModule){c->compilation, &c->arena};
  IrFunction *fn = ir_function_new(module, atom_of(c->compilation, "f"), IR_VOID, 0);
  if (!fn->blocks.count) ir_block_new(fn);
  arena_clear(&c->opt.graph_arena);
  arena_clear(&c->opt.function_arena);
  c->opt =
      (Opt){fn, &c->arena, .rules = c->rules, .function_arena = compilation_scratch(c->compilation),
            .graph_arena = compilation_scratch(c->compilation)};
  return (Trial){&c->random, {fn}};
}

static void fail(Checker *c, const char *what, unsigned number) {
  Text text = {&c->arena};
  ir_print_function(&text, c->opt.fn, false);
  printf("%s %u\n%s", what, number, text_string(&text));
  c->failures++;
}

static void check_rule(Checker *c, const OptRule *rule) {
  unsigned firings = 0;
  for (unsigned attempt = 0; attempt < ATTEMPTS && firings < FIRINGS; attempt++) {
    Trial t = start_trial(c);
    t.at = rule->pattern;
    IrRef root = instantiate(&t, RANDOM_ITEM(&c->random, types), 0);
    if (t.is_ill_typed) continue;
    ir_return(&t.b, 0);
    OptSimplifier s = opt_simplifier(&c->opt);
    s.at.before = ir_block(t.b.fn, 0)->last;
    // The original keeps its flags, and its operands, as the result is built beside it.
    IrRef result = opt_apply_rule(&s, rule, ir_inst(t.b.fn, root));
    if (!result) continue;
    firings++;
    if (agrees(&t, root, result)) continue;
    fail(c, "wrong: the rule on line", rule->line);
    return;
  }
  if (firings < FIRINGS / 10) fail(c, "too seldom applied: the rule on line", rule->line);
}

static IrRef random_expression(Trial *t, IrType type, unsigned depth) {
  if (!depth) return random_below(t->random, 3) ? any_value(t, type) : any_constant(t, type);
  IrOperation operation = {(uint8_t)(IR_ADD + random_below(t->random, IR_ASHR - IR_ADD + 1))};
  if (opt_can_wrap(operation.op)) operation.flags = (uint16_t)random_below(t->random, 4);
  if (!random_below(t->random, 5)) {
    IrRef inner = random_expression(t, IR_I8 + random_below(t->random, 4), depth - 1);
    return ir_resize(&t->b, inner, type, random_below(t->random, 2));
  }
  IrRef args[] = {
      random_expression(t, type, depth - 1),
      random_expression(t, operation.op >= IR_SHL ? IR_I32 : type, random_below(t->random, depth))};
  return checked(t, operation, type, opt_operand_count(operation.op), args);
}

static bool satisfies(OptFact fact, uint64_t value, unsigned bits) {
  return !(value & fact.zeros) && !(~value & fact.ones) && sign_extend(value, bits) >= fact.min &&
         sign_extend(value, bits) <= fact.max;
}

static void check_facts(Checker *c, unsigned number) {
  Trial t = start_trial(c);
  IrType type = IR_I8 + random_below(&c->random, 4);
  IrRef left = random_expression(&t, type, 3), right = random_expression(&t, type, 1);
  IrRef test = ir_compare(&t.b, RANDOM_ITEM(&c->random, int_tests), left, right);
  OptFacts facts = {t.b.fn, &c->arena};
  OptFact fact = opt_fact(&facts, left), other = opt_fact(&facts, right);
  uint8_t mode = ir_inst(t.b.fn, test)->mode;
  int decided = opt_decide(mode, fact, other);
  for (unsigned i = 0; i < INPUTS; i++) {
    choose_inputs(&t);
    uint64_t value, holds;
    if (!evaluate(&t, left, &value) || !evaluate(&t, test, &holds)) continue;
    OptFact known = holds ? opt_assume(fact, ir_bits(type), mode, other) : fact;
    if (satisfies(known, value, ir_bits(type)) && decided != !holds) continue;
    fail(c, "wrong: facts of trial", number);
    return;
  }
}

static void check_division(Checker *c, unsigned number) {
  Trial t = start_trial(c);
  IrType type = IR_I8 + random_below(&c->random, 4);
  IrRef original = ir_binary(&t.b, IR_SDIV + random_below(&c->random, 4), any_value(&t, type),
                             any_constant(&t, type));
  IrRef kept = ir_clone(t.b.fn, ir_inst(t.b.fn, original));
  ir_return(&t.b, 0);
  opt_divide(&c->opt);
  if (!agrees(&t, kept, original)) fail(c, "wrong: division of trial", number);
}

static void check_all(Compilation *compilation, void *user) {
  Checker c = {compilation, .arena = compilation_scratch(compilation),
               opt_index_rules(&compilation->arena),
               .opt.graph_arena = compilation_scratch(compilation),
               .opt.function_arena = compilation_scratch(compilation)};
  for (uint32_t r = 0; r < opt_rule_count; r++) check_rule(&c, &opt_rules[r]);
  for (unsigned i = 0; i < 60000 && c.failures < 10; i++) check_facts(&c, i);
  for (unsigned i = 0; i < 20000 && c.failures < 10; i++) check_division(&c, i);
  *(unsigned *)user = c.failures;
}

int main(void) {
  Compilation compilation;
  compilation_init(&compilation, NULL);
  unsigned failures = 1;
  compilation_run(&compilation, check_all, &failures);
  printf("%u failures\n", failures);
  compilation_free(&compilation);
  return failures != 0;
}
