// Addresses as polynomials: a base pointer, scaled products of integers, and a constant offset.
//
// Extensions are pushed down to the leaves wherever the wrap flags allow, so `a[row * n + i + 1]`
// and `a[row * n + i]` have one form and differ only in offset. The form is exact wherever the
// address is really accessed.
#pragma once
#include "opt/context.h"
#include "opt/facts.h"

// A value, and in the low bit whether it is zero-extended to the pointer's width. 0 for none.
typedef uint32_t OptFactor;

static inline IrRef opt_factor_value(OptFactor factor) { return factor >> 1; }
static inline bool opt_factor_is_unsigned(OptFactor factor) { return factor & 1; }

typedef struct OptTerm {
  OptFactor factors[2]; // the greater first
  int64_t scale;
} OptTerm;

enum { OPT_MAX_TERMS = 8 };

typedef struct OptForm {
  IrRef base;
  uint32_t count;
  OptTerm terms[OPT_MAX_TERMS]; // in order of their factors
} OptForm;

typedef struct OptAddress {
  uint32_t form; // equal forms have equal numbers, from 1
  int64_t offset;
} OptAddress;

// Start with opt_addresses.
typedef struct OptAddresses {
  IrFunction *fn;
  Arena *arena;
  OptFacts facts;
  VEC(const OptForm *) forms; // by number, less one
  Map forms_by_hash;
  VEC(uint32_t) index; // by value: 1 + its place in `known`, or 0
  VEC(OptAddress) known;
} OptAddresses;

static inline OptAddresses opt_addresses(Opt *opt) {
  return (OptAddresses){opt->fn, opt->scratch, {opt->fn, opt->scratch}};
}

OptAddress opt_address(OptAddresses *addresses, IrRef pointer);

// Only the first `count` terms of the result exist.
static inline const OptForm *opt_form(const OptAddresses *addresses, uint32_t number) {
  return addresses->forms.items[number - 1];
}

// Adds a term to a form. Returns false if there is no room.
bool opt_add_term(OptForm *form, OptTerm term);

// Whether the first form's terms are the second's and one more, which is stored.
bool opt_differ_by_a_term(const OptForm *form, const OptForm *other, OptTerm *difference);

// Computes a term in the integer type given.
IrRef opt_build_term(OptAddresses *addresses, IrBuilder *b, OptTerm term, IrType type);

// Whether the instruction accesses memory at its first operand.
static inline bool opt_is_access(const IrInst *inst) {
  return ir_op_has(inst->op, IR_TRAIT_READS | IR_TRAIT_WRITES);
}
