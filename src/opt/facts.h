// What is known of integers and pointers wherever they are used: bits and ranges.
//
// Facts are worked out on demand and remembered, so instructions may be added between questions.
// They rely on `nsw` and `nuw`, and on a kernel's launch bounds.
#pragma once
#include "ir/ir.h"

typedef struct OptFact {
  uint64_t zeros, ones; // bits known to be clear and set; zeros includes all above the width
  int64_t min, max;     // as a signed number, so that an i1 is -1 or 0
} OptFact;

// Start with `(OptFacts){.fn = fn, .arena = scratch}`.
typedef struct OptFacts {
  const IrFunction *fn;
  Arena *arena;
  VEC(uint32_t) index; // by value: 1 + its place in `known`, or 0
  VEC(OptFact) known;
  uint32_t depth;
  uint32_t stale; // this many of `known` have been forgotten
} OptFacts;

// For a value of any scalar type. Of a pointer only low bits are known, and nothing of a float.
OptFact opt_fact(OptFacts *facts, IrRef value);

OptFact opt_constant_fact(unsigned bits, uint64_t value);

// Call when an instruction has lost a flag, or now gives another value.
static inline void opt_forget_facts(OptFacts *facts) { facts->stale = facts->known.count; }

static inline uint64_t opt_unsigned_min(OptFact fact) {
  return fact.min >= 0 ? (uint64_t)fact.min : fact.ones;
}
static inline uint64_t opt_unsigned_max(OptFact fact) {
  return fact.min >= 0 ? (uint64_t)fact.max : ~fact.zeros;
}

// How many low bits are known to be clear: for a pointer, log2 of its alignment.
static inline unsigned opt_trailing_zeros(OptFact fact) {
  return ~fact.zeros ? (unsigned)__builtin_ctzll(~fact.zeros) : 64;
}

static inline bool opt_fits_signed(OptFact fact, unsigned bits) {
  return fact.min >= -(int64_t)low_bits(bits - 1) - 1 && fact.max <= (int64_t)low_bits(bits - 1);
}
static inline bool opt_fits_unsigned(OptFact fact, unsigned bits) {
  return opt_unsigned_max(fact) <= low_bits(bits);
}

// Which of IR_NSW and IR_NUW an add, sub, mul or shl of such operands is sure to satisfy.
unsigned opt_wrap_flags(IrOp op, unsigned bits, OptFact left, OptFact right);

// 1 or 0 if an integer comparison always has that outcome, or else -1.
int opt_decide(uint8_t test, OptFact left, OptFact right);

// The fact, given also that `value test other` holds.
OptFact opt_assume(OptFact value, unsigned bits, uint8_t test, OptFact other);
