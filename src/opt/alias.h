// Which accesses may touch the same bytes. Types play no part: the answers come from address
// spaces, from the objects that pointers derive from, from `restrict`, and from offsets.
#pragma once
#include "opt/address.h"

enum { OPT_UNKNOWN_OBJECT = UINT32_MAX, OPT_UNKNOWN_SIZE = INT32_MAX };

typedef struct OptAliases {
  OptAddresses addresses;
  // By value, for those that existed when the analysis was made.
  IrRef *object; // the alloca, variable or parameter that a pointer derives from
  bool *escapes; // of such an object: unknown pointers may lead to it
  uint32_t value_count;
} OptAliases;

typedef struct OptLocation {
  OptAddress address;
  IrRef object;
  uint32_t size;
  IrType space;
  bool is_constant; // nothing writes it
} OptLocation;

OptAliases opt_aliases(Opt *opt);

IrRef opt_object_of(const OptAliases *aliases, IrRef pointer);

// What an access touches at its first operand.
OptLocation opt_location(OptAliases *aliases, const IrInst *access);

// Comparing offsets assumes that the values in both addresses are from the same turn of any loop.
bool opt_may_overlap(const OptAliases *aliases, const OptLocation *a, const OptLocation *b);

// Whether memory may differ after the instruction, through its own doing or another thread's.
bool opt_may_write(OptAliases *aliases, const IrInst *inst, const OptLocation *location);
bool opt_may_read(OptAliases *aliases, const IrInst *inst, const OptLocation *location);

// Locks are commonly written with no fence, and `asm volatile` with no clobber.
static inline bool opt_orders_memory(const IrInst *inst) {
  return ir_traits(inst) & IR_TRAIT_ORDERS || inst->op == IR_CAS ||
         (inst->op == IR_ATOMIC && inst->mode == IR_ATOMIC_EXCH) ||
         (inst->op == IR_ASM && inst->flags & IR_VOLATILE);
}

static inline bool opt_changes_memory(const IrInst *inst) {
  return ir_op_has(inst->op, IR_TRAIT_WRITES) || opt_orders_memory(inst);
}

// A load or store that is neither volatile nor atomic.
static inline bool opt_is_plain(const IrInst *inst) {
  return (inst->op == IR_LOAD || inst->op == IR_STORE) &&
         !(ir_traits(inst) & (IR_TRAIT_EFFECT | IR_TRAIT_ORDERS));
}

static inline bool opt_same_location(const OptLocation *a, const OptLocation *b) {
  return a->address.form == b->address.form && a->address.offset == b->address.offset &&
         a->size == b->size;
}

// A plain load of memory that nothing writes.
bool opt_is_constant_load(const IrFunction *fn, const IrInst *inst);

// Whether a load lies at a known place within an object, so that it can run anywhere.
bool opt_cannot_fault(const IrFunction *fn, const IrInst *load);
