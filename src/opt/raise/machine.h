// The symbolic machine: a kernel decoded into scalar steps, and the threads of one block.
#pragma once
#include "opt/raise/raiser.h"

enum { WARP_SIZE = 32, MAX_THREADS = 1024 };

// A vector takes consecutive slots, and most steps work on one lane of it.
typedef struct Step {
  uint8_t op; // an IrOp; IR_ALIAS copies
  uint8_t arg_count;
  IrType type; // the result's; of an access, the lane's
  uint32_t result, args[4];
  IrType arg_types[4];
  bool is_multiply_add;  // rounding to nearest
  uint16_t displacement; // of an access, in bytes
  const IrInst *inst;
} Step;

typedef struct Move {
  uint32_t to, from;
  IrType type;
} Move;

// What phis copy on the way to a block.
typedef struct Edge {
  IrBlockId to;
  bool swaps; // some phi takes the value of another
  VEC(Move) moves;
} Edge;

// How the loop that a block heads is getting on, for the last thread to enter it.
typedef struct Pace {
  uint32_t counter, bound; // the slots that its test compares; 0 if unknown
  uint32_t thread;
  uint64_t gap;                // between the two, at the start of this turn
  int64_t entered_at, turn_at; // in steps left
} Pace;

typedef struct Code {
  VEC(Step) steps;
  uint32_t *starts; // of each block
  Edge (*edges)[2];
  Pace *paces;
  VEC(Term) registers; // as a thread starts
} Code;

typedef struct Thread {
  Term *registers;
  const Step *step; // the next, or the one at which it waits; null once it has ended
  uint32_t number;  // in the block
  uint32_t serial;  // in the attempt
  bool waits;
} Thread;

// A naturally aligned piece of shared or local memory. The bytes after its first have no size.
struct Cell {
  Term value;
  uint32_t written_at, read_at;
  uint16_t writer, reader;
  uint8_t size, type;
};

typedef struct Machine {
  Raiser *raiser;
  Code code;
  Thread *threads;
  uint32_t thread_count;
  Term block_index[3];
  Term *copies;   // for phis
  Term condition; // under which the running thread has come here: true, unless data has decided
  // The clock ticks at each synchronisation. These are its values after the latest ones.
  uint32_t clock, barrier_at, warp_sync_at[MAX_THREADS / WARP_SIZE];
} Machine;

Code raise_decode(Raiser *r);

// ---- memory.c ----

Term raise_variable_address(Raiser *r, const IrVariable *variable);
Term raise_local_address(Raiser *r, const IrInst *alloca);
Term raise_parameter(Raiser *r, uint32_t index);

// Makes shared and local memory uninitialised.
void raise_reset_memory(Machine *m);

Term raise_load(Machine *m, const Thread *thread, Term address, IrType type);

// Performs a run of loads while each is of a whole shared cell, written before the last barrier.
// Returns the first step that it leaves.
const Step *raise_load_shared(Machine *m, const Thread *thread, const Step *step);

void raise_store(Machine *m, const Thread *thread, Term address, IrType type, Term value);
void raise_atomic_add(Machine *m, const Thread *thread, Term address, IrType type, Term value);
void raise_require_alignment(Raiser *r, Term address, uint32_t alignment);

// The latest write to exactly this address, or null.
Write *raise_find_write(Raiser *r, uint32_t form, int64_t offset);

// ---- warp.c ----

// Carries out the warp operations for which all members wait. Returns false if there is none.
bool raise_release_warp(Machine *m, uint32_t warp);

// An operand that must be a constant; `what` names it.
int64_t raise_constant(Raiser *r, Term term, const char *what);
