// The state of the `simplify` pass, shared by its walk, its rewrite rules and its other folds.
#pragma once
#include "opt/context.h"
#include "opt/facts.h"

// `value test other` holds in the blocks that `block` dominates.
typedef struct OptCondition {
  IrRef other;
  IrBlockId block;
  uint32_t older; // 1 + the index of the previous condition on the same value, or 0
  uint8_t test;
} OptCondition;

typedef struct OptValueNotes {
  uint16_t uses;      // an estimate, which only decides what is worth doing
  uint8_t novelty;    // how many more users along may be affected by a change in or before it
  uint32_t condition; // 1 + the index of the latest, or 0
} OptValueNotes;

typedef struct OptSimplifier {
  Opt *opt;
  IrFunction *fn;
  IrBuilder at; // before the instruction being simplified
  const IrDominators *dominators;
  OptFacts facts;
  VEC(OptValueNotes) notes; // by value
  VEC(OptCondition) conditions;
  IrRef *numbered;        // a hash table of the pure instructions so far
  uint8_t *numbered_tags; // part of each one's hash, or 0 if free; most probes read no more
  uint32_t numbered_mask, numbered_room;
  uint32_t depth;
  bool changed;
} OptSimplifier;

OptSimplifier opt_simplifier(Opt *opt);

// The value of an operation: one that exists if possible, else a new instruction, simplified.
IrRef opt_make(OptSimplifier *s, IrOperation operation, IrType type, uint32_t arg_count,
               const IrRef *args);

static inline OptValueNotes *opt_notes(OptSimplifier *s, IrRef value) {
  OPT_COVER(s->opt->scratch, s->notes, value);
  return &s->notes.items[value];
}

// ---- conditions.c ----

// Records that an i1 has the given value from here down the dominator tree.
void opt_note_condition(OptSimplifier *s, IrRef condition, bool truth);

// opt_fact, sharpened by the branches that lead here.
OptFact opt_fact_here(OptSimplifier *s, IrRef value);

// 1 or 0 if an integer comparison can only have that outcome here, or else -1.
int opt_decide_here(OptSimplifier *s, uint8_t test, IrRef left, IrRef right);

// ---- folds.c ----

// A better value for an instruction on vectors, casts, undef or constant memory, or 0.
IrRef opt_fold_structure(OptSimplifier *s, const IrInst *inst);
