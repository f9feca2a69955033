// Algebraic rewrites as data. rules.def lists them, and a test checks each against ir_evaluate.
#pragma once
#include "opt/simplifier.h"

// An expression is a prefix string of operations and these tokens.
enum {
  // Leaves of patterns and results. The first four bind any value and the next three a constant.
  OPT_X = 128,
  OPT_Y,
  OPT_Z,
  OPT_W,
  OPT_C,
  OPT_D,
  OPT_E,
  OPT_NUMBER, // and a signed byte: that number, in any type
  OPT_MINUS_ZERO,
  // Prefixes.
  OPT_TYPED, // and a type, which in a pattern may be void for any integer
  OPT_FLAGS, // and wrap flags: a pattern requires them, and a result sets them
  OPT_ONCE,  // in patterns: it has no other use
  OPT_KEEP,  // in results: it gets the wrap flags that the whole pattern and the constants have
  // Functions in results and guards, which give constants.
  OPT_MAYBE_SET,
  OPT_LEAST,
  OPT_MOST,
  OPT_UNSIGNED_MOST,
  OPT_WIDTH,
  OPT_LOG2,
  OPT_IS_POWER,
  OPT_EXACT,       // whether constant arithmetic within had no signed overflow
  OPT_HAS_INVERSE, // whether a float's reciprocal is exact and normal
};

// A comparison is followed by a test, or by one of these.
enum {
  OPT_ANY_TEST = 16, // these four bind the test in a pattern, and the first repeats it in a result
  OPT_EQUALITY,
  OPT_SIGNED_TEST, // this and the next include equality
  OPT_UNSIGNED_TEST,
  OPT_INVERTED,
  OPT_SWAPPED,
  OPT_AS_UNSIGNED,
};

enum { OPT_RULE_VARIABLES = OPT_NUMBER - OPT_X };

typedef struct OptRule {
  uint16_t line; // in rules.def
  uint8_t pattern[26], result[18], guard[26];
} OptRule;

// Rules for one operation stand together, and the first that applies wins.
extern const OptRule opt_rules[];
extern const uint32_t opt_rule_count;

const OptRuleIndex *opt_index_rules(Arena *arena);

// These give the rewritten value, or 0.
IrRef opt_apply_rules(OptSimplifier *s, const IrInst *inst);
IrRef opt_apply_rule(OptSimplifier *s, const OptRule *rule, const IrInst *inst);

static inline bool opt_can_wrap(IrOp op) {
  return op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL;
}

static inline unsigned opt_operand_count(IrOp op) {
  const char *letters = ir_ops[op].signature + 2;
  return !letters[1] ? 1 : !letters[2] ? 2 : 3;
}
