// Register allocation on SSA.
//
// Copies first isolate every phi, tuple and tied operand, so that each can have its registers
// whatever else happens. Words are then gathered into groups that move as one: those that must, and
// the two ends of each copy wherever their lifetimes allow. Each group keeps one place for life.
#pragma once
#include "be_amdgcn/mir/mir.h"

// A place is a register, or one of these.
enum {
  ALLOCATE_REMADE = 1 << 28,      // nowhere: the word is a constant, made again at each use
  ALLOCATE_SCALAR_SLOT = 2 << 28, // plus a lane of the registers from `scalar_spills` on
  ALLOCATE_VECTOR_SLOT = 3 << 28, // plus a word of the frame
  ALLOCATE_KIND = 3 << 28,
};

typedef struct Allocation {
  uint32_t *places; // by word
  MirWord *values;  // by word: the word that it is in the end a copy of
  AmdReg pools[2];  // scalar and vector registers kept for the operands that were spilled
  AmdReg scalar_spills;
  uint32_t scalar_slots, vector_slots;
  uint32_t sgprs, vgprs; // one more than the highest used
} Allocation;

Allocation allocate_registers(MirFunction *fn);

// Proves that every use finds its value where it looks, on every path; it is an internal error if
// not.
void allocate_check(const MirFunction *fn, const Allocation *allocation);

// The alignment of a tuple's first register.
static inline unsigned allocate_alignment(const MirFunction *fn, MirBank bank, unsigned count) {
  if (bank == MIR_SCALAR) return count > 2 ? 4 : count;
  return count > 1 && amd_is_cdna(fn->chip) ? 2 : 1;
}

// Whether each operand of the instruction needs consecutive registers.
static inline bool allocate_takes_tuples(const MirInst *inst) {
  return inst->hw.op != MIR_COPY && inst->hw.op != MIR_PHI;
}

// ---- For the files of this folder

// Instruction i reads at position 2i and writes at 2i + 1.
typedef struct Range {
  uint32_t start, end;
  MirWord value;
} Range;

typedef VEC(Range) Ranges; // rising and disjoint

typedef struct Group {
  Ranges *slots;        // for each register
  MirWord first_member; // the others follow in `next_member`
  uint32_t member_count;
  uint8_t width, bank;
  uint8_t alignment, residue; // the first register is `residue` more than a multiple of `alignment`
  bool likes_vcc, remakable, read_by_vector_unit;
  int32_t hint;   // the first register that would make a copy vanish, or -1
  MirWord reuses; // a word whose register would allow a shorter encoding
  float weight;   // of its uses
  uint32_t place;
} Group;

typedef struct FixedRange {
  AmdReg reg;
  uint32_t start, end;
} FixedRange;

typedef struct Grouping {
  MirFunction *fn;
  Arena *arena;
  MirWord *values;
  Group **group_of; // by word
  uint8_t *offset_of;
  MirWord *next_member;
  VEC(Group *) groups;
  VEC(FixedRange) fixed; // where instructions name registers themselves
  VEC(uint32_t) calls;   // their writing positions
  uint32_t positions;
} Grouping;

void allocate_isolate(MirFunction *fn);
Ranges *allocate_find_ranges(Grouping *g); // by word
void allocate_form_groups(Grouping *g);
