// Matches the rewrite rules, and builds their results.
#include <math.h>

#include "ir/eval.h"
#include "opt/rules.h"

enum { WRAP_FLAGS = IR_NSW | IR_NUW };

// What a rule's first two operands must be, so that most rules are passed over without matching.
typedef struct Heads {
  uint8_t ops[2];   // 0 for anything
  uint8_t low_byte; // of the second, if that is an integer literal
  bool has_literal, are_equal;
} Heads;

struct OptRuleIndex {
  uint16_t first[IR_OP_COUNT], end[IR_OP_COUNT];
  Heads *heads;
};

typedef struct Match {
  OptSimplifier *s;
  const uint8_t *at;
  IrRef bound[OPT_RULE_VARIABLES];
  uint8_t test;
  unsigned wrap;     // the flags that all the arithmetic so far has
  unsigned contract; // likewise, of multiplies and additions that may fuse
  // Each operation that commutes is a choice. Bit 31 - n of `crossings` is the nth one's.
  uint32_t crossings, choices;
} Match;

static bool compares(unsigned op) { return op == IR_ICMP || op == IR_FCMP; }

static const uint8_t *skip_prefixes(const uint8_t *at) {
  while (*at >= OPT_TYPED) at += *at == OPT_ONCE ? 1 : 2;
  return at;
}

static const uint8_t *skip_pattern(const uint8_t *at) {
  at = skip_prefixes(at);
  unsigned token = *at++;
  if (token >= OPT_X) return at + (token == OPT_NUMBER);
  at += compares(token);
  for (unsigned i = opt_operand_count(token); i > 0; i--) at = skip_pattern(at);
  return at;
}

const OptRuleIndex *opt_index_rules(Arena *arena) {
  OptRuleIndex *index = ARENA_NEW(arena, OptRuleIndex);
  index->heads = ARENA_ARRAY(arena, Heads, opt_rule_count);
  for (uint32_t r = 0; r < opt_rule_count; r++) {
    const uint8_t *at = skip_prefixes(opt_rules[r].pattern);
    unsigned op = *at++;
    if (!index->end[op]) index->first[op] = (uint16_t)r;
    index->end[op] = (uint16_t)(r + 1);
    at += compares(op);
    Heads *heads = &index->heads[r];
    for (unsigned i = 0, first = 0; i < 2 && *at; i++, at = skip_pattern(at)) {
      const uint8_t *head = skip_prefixes(at);
      heads->ops[i] = (uint8_t)(*head < OPT_X ? *head : *head >= OPT_C ? IR_CONST : 0);
      heads->are_equal = !heads->ops[i] && *head == first;
      heads->has_literal =
          i && *head == OPT_NUMBER && op != IR_SELECT && ir_ops[op].signature[2] != 'f';
      if (heads->has_literal) heads->low_byte = head[1];
      first = *head;
    }
  }
  return index;
}

// ---- Patterns ----

static uint64_t literal_bits(const uint8_t **at, unsigned token, IrType type) {
  int number = token == OPT_NUMBER ? (int8_t) * (*at)++ : 0;
  if (!ir_is_float(type)) return (uint64_t)number & low_bits(ir_bits(type));
  float single = token == OPT_NUMBER ? (float)number : -0.0f;
  if (type != IR_F32) return ir_float_bits(type, single, IR_ROUND_NEAREST);
  uint32_t bits;
  memcpy(&bits, &single, sizeof bits);
  return bits;
}

static bool match_test(Match *m, unsigned wanted, uint8_t test) {
  if (wanted < OPT_ANY_TEST) return wanted == test;
  m->test = test;
  if (wanted == OPT_ANY_TEST || test == IR_EQ || test == IR_NE) return true;
  return wanted == (test & IR_IF_UNSIGNED ? OPT_UNSIGNED_TEST : OPT_SIGNED_TEST);
}

// `ref` is 0 for the root.
static bool match(Match *m, IrRef ref, const IrInst *inst) {
  const IrFunction *fn = m->s->fn;
  unsigned token = *m->at++;
  switch (token) {
  case OPT_TYPED: {
    IrType type = *m->at++;
    return (type ? inst->type == type : ir_is_int(inst->type)) && match(m, ref, inst);
  }
  case OPT_FLAGS: return !(*m->at++ & ~inst->flags) && match(m, ref, inst);
  case OPT_ONCE: return opt_notes(m->s, ref)->uses <= 1 && match(m, ref, inst);
  case OPT_NUMBER:
  case OPT_MINUS_ZERO:
    return inst->op == IR_CONST && !ir_is_vector(inst->type) &&
           inst->imm == literal_bits(&m->at, token, inst->type);
  default: break;
  }
  if (token >= OPT_X) {
    IrRef *bound = &m->bound[token - OPT_X];
    if (token >= OPT_C && (inst->op != IR_CONST || ir_is_vector(inst->type))) return false;
    if (!*bound) *bound = ref;
    return *bound == ref;
  }

  if (inst->op != token || inst->rounding || inst->flags & ~(WRAP_FLAGS | IR_CONTRACT))
    return false;
  if (opt_can_wrap(token)) m->wrap &= inst->flags;
  if (token >= IR_FADD && token <= IR_FDIV) m->contract &= inst->flags;
  bool crossed = false;
  if ((compares(token) || ir_op_has(token, IR_TRAIT_COMMUTES)) &&
      !opt_is_const(fn, ir_arg(fn, inst, 1)))
    crossed = m->crossings >> (31 - m->choices++) & 1;
  if (compares(token) && !match_test(m, *m->at++, crossed ? ir_swap_test(inst->mode) : inst->mode))
    return false;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    IrRef arg = ir_arg(fn, inst, i < 2 ? i ^ crossed : i);
    if (!match(m, arg, ir_inst(fn, arg))) return false;
  }
  return true;
}

// ---- Results and guards ----

// A value, or a constant that has no reference yet.
typedef struct Operand {
  IrRef ref;
  IrType type;
  bool is_constant;
  uint64_t bits;
} Operand;

static Operand constant(IrType type, uint64_t bits) {
  return (Operand){0, type, true, bits & low_bits(ir_bits(type))};
}

static Operand operand_of(const Match *m, IrRef ref) {
  const IrInst *inst = ir_inst(m->s->fn, ref);
  return (Operand){ref, inst->type, inst->op == IR_CONST, inst->imm};
}

static IrRef reference(const Match *m, Operand operand) {
  return operand.ref ? operand.ref : ir_const(m->s->fn, operand.type, operand.bits);
}

static bool has_exact_inverse(Operand value) {
  int exponent, limit = value.type == IR_F32 ? 125 : 1021;
  double fraction = frexp(ir_float_value(value.type, value.bits), &exponent);
  return fabs(fraction) == 0.5 && exponent >= -limit && exponent <= limit;
}

static Operand apply_function(Match *m, unsigned token, Operand arg) {
  switch (token) {
  case OPT_WIDTH: return constant(IR_I32, ir_bits(arg.type));
  case OPT_LOG2: return constant(IR_I32, floor_log2(arg.bits | 1));
  case OPT_IS_POWER: return constant(IR_I1, is_power_of_two(arg.bits));
  case OPT_EXACT: return constant(IR_I1, (m->wrap & IR_NSW) != 0);
  case OPT_HAS_INVERSE: return constant(IR_I1, has_exact_inverse(arg));
  default: break;
  }
  OptFact fact = opt_fact_here(m->s, arg.ref);
  return constant(arg.type, token == OPT_MAYBE_SET ? ~fact.zeros
                            : token == OPT_LEAST   ? (uint64_t)fact.min
                            : token == OPT_MOST    ? (uint64_t)fact.max
                                                   : opt_unsigned_max(fact));
}

static uint8_t result_test(const Match *m, IrOp op, uint8_t test) {
  switch (test) {
  case OPT_ANY_TEST: return m->test;
  case OPT_INVERTED: return ir_invert_test(op, m->test);
  case OPT_SWAPPED: return ir_swap_test(m->test);
  case OPT_AS_UNSIGNED:
    return m->test == IR_EQ || m->test == IR_NE ? m->test : m->test | IR_IF_UNSIGNED;
  default: return test;
  }
}

static Operand combine(Match *m, IrOperation operation, IrType type, unsigned count,
                       const Operand *args) {
  uint64_t bits[3], result;
  bool all_constant = true;
  for (unsigned i = 0; i < count; i++) {
    bits[i] = args[i].bits;
    all_constant &= args[i].is_constant;
  }
  if (all_constant && opt_can_wrap(operation.op))
    m->wrap &=
        opt_wrap_flags(operation.op, ir_bits(type), opt_constant_fact(ir_bits(type), bits[0]),
                       opt_constant_fact(ir_bits(args[1].type), bits[1]));
  if (all_constant && ir_evaluate(operation, type, args[0].type, bits, 0, &result))
    return constant(type, result);
  IrRef refs[3];
  for (unsigned i = 0; i < count; i++) refs[i] = reference(m, args[i]);
  return operand_of(m, opt_make(m->s, operation, type, count, refs));
}

static Operand build(Match *m, IrType type);

// Types flow from left to right: the first operand is offered `type`, and fixes that of the rest.
static Operand build_operation(Match *m, IrType type, unsigned flags, bool keeps_flags) {
  IrOperation operation = {*m->at++};
  IrOp op = operation.op;
  if (compares(op)) operation.mode = result_test(m, op, *m->at++);
  const char *letters = ir_ops[op].signature + 2;
  Operand args[3] = {{0}};
  unsigned count = 0;
  IrType shared = type;
  for (; letters[count]; count++) {
    char letter = letters[count];
    args[count] = build(m, letter == 'w'   ? IR_I32
                           : letter == 'b' ? IR_I1
                           : letter == 'o' ? ir_offset_type(shared)
                                           : shared);
    if (letter >= 'f' && letter != 'w' && letter != 'o') shared = args[count].type;
  }
  if (op == IR_TRUNC || op == IR_ZEXT || op == IR_SEXT) {
    // An extension to a type that is no wider means whatever resizes the value.
    if (type == args[0].type) return args[0];
    if (ir_bits(type) < ir_bits(args[0].type)) operation.op = IR_TRUNC;
  }
  if (op >= IR_FADD && op <= IR_FMUL) flags = m->contract;
  operation.flags = (uint16_t)(keeps_flags ? m->wrap : flags);
  return combine(m, operation, compares(op) ? IR_I1 : shared, count, args);
}

static Operand build(Match *m, IrType type) {
  unsigned token = *m->at;
  if (token < OPT_X) return build_operation(m, type, 0, false);
  m->at++;
  if (token < OPT_NUMBER) return operand_of(m, m->bound[token - OPT_X]);
  switch (token) {
  case OPT_NUMBER:
  case OPT_MINUS_ZERO: return constant(type, literal_bits(&m->at, token, type));
  case OPT_TYPED: return build(m, *m->at++);
  case OPT_FLAGS: return build_operation(m, type, *m->at++, false);
  case OPT_KEEP: return build_operation(m, type, 0, true);
  default: return apply_function(m, token, build(m, type));
  }
}

static bool guard_holds(Match m, const OptRule *rule, IrType type) {
  m.at = rule->guard;
  m.wrap = WRAP_FLAGS;
  return !*m.at || build(&m, type).bits;
}

IrRef opt_apply_rule(OptSimplifier *s, const OptRule *rule, const IrInst *inst) {
  for (uint32_t crossings = 0;;) {
    Match m = {s, rule->pattern, .wrap = WRAP_FLAGS, .contract = IR_CONTRACT,
               .crossings = crossings};
    if (match(&m, 0, inst) && guard_holds(m, rule, inst->type)) {
      m.at = rule->result;
      return reference(&m, build(&m, inst->type));
    }
    if (!m.choices || !(crossings += UINT32_C(1) << (32 - m.choices))) return 0;
  }
}

static bool heads_fit(Heads heads, uint8_t first, uint8_t second) {
  return (!heads.ops[0] || heads.ops[0] == first) && (!heads.ops[1] || heads.ops[1] == second);
}

IrRef opt_apply_rules(OptSimplifier *s, const IrInst *inst) {
  const OptRuleIndex *index = s->opt->rules;
  if (!index->end[inst->op]) return 0;
  uint8_t first = ir_inst(s->fn, inst->args[0])->op;
  uint8_t second = inst->arg_count > 1 ? ir_inst(s->fn, inst->args[1])->op : 0;
  uint8_t literal_mask = ir_type_of(s->fn, inst->args[0]) == IR_I1 ? 1 : UINT8_MAX;
  bool commutes = compares(inst->op) || ir_op_has(inst->op, IR_TRAIT_COMMUTES);
  for (uint32_t r = index->first[inst->op]; r < index->end[inst->op]; r++) {
    Heads heads = index->heads[r];
    if (!heads_fit(heads, first, second) && !(commutes && heads_fit(heads, second, first)))
      continue;
    if (heads.are_equal && inst->args[0] != inst->args[1]) continue;
    if (heads.has_literal && (ir_inst(s->fn, inst->args[1])->imm ^ heads.low_byte) & literal_mask)
      continue;
    IrRef result = opt_apply_rule(s, &opt_rules[r], inst);
    if (result) return result;
  }
  return 0;
}
