// What the stages of the backend share about one module: its call graph, what each function needs
// of the kernel that reaches it, and where shared variables lie.
#pragma once
#include "be_amdgcn/object/object.h"
#include "ir/target.h"

// What a function does, itself or through its callees.
enum {
  AMD_DOES_BARRIER = 1 << 0,
  AMD_DOES_NAMED_BARRIER = 1 << 1,
  AMD_DOES_EXIT = 1 << 2,
  AMD_DOES_DYNAMIC_SHARED = 1 << 3,
  AMD_DOES_MATRIX = 1 << 4,
  AMD_DOES_WARP = 1 << 5, // has an operation at which the threads of a warp meet
  AMD_DOES_POLL = 1 << 6, // uses what an atomic or volatile access has read
  AMD_DOES_WAIT = AMD_DOES_BARRIER | AMD_DOES_WARP | AMD_DOES_POLL,
};

static inline bool amd_has_members(const IrInst *inst) {
  return inst->op == IR_WARP_SYNC || (inst->op >= IR_SHUFFLE && inst->op <= IR_REDUCE);
}

static inline bool amd_may_poll(const IrInst *inst) {
  if (inst->op == IR_LOAD) return ir_traits(inst) & IR_TRAIT_EFFECT || inst->order;
  return inst->op == IR_ATOMIC || inst->op == IR_CAS;
}

typedef struct AmdRoutine {
  IrFunction *fn; // null for the routine that stands for every indirect callee
  VEC(uint32_t) callees;
  VEC(IrVariable *) shared;
  bool address_taken;
  unsigned does;
  uint32_t specials, callee_specials; // a bit for each `special` that it and its callees read
  bool needs_own_wave;                // its warps cannot go two to a wave
  IrRef first_legalized;              // the values from here on were made by legalisation
  uint32_t vgpr_limit;
  uint32_t lds_bytes; // a kernel's static shared memory, where the dynamic part starts
  uint32_t symbol;    // its index in the code object
  // Known once it has been compiled.
  uint32_t vgprs, sgprs, frame_bytes, spilled_bytes;
  AmdKernel kernel;
} AmdRoutine;

typedef struct AmdModule {
  Compilation *compilation;
  Arena *arena;
  IrModule *ir;
  AmdChip chip;
  const BackendOptions *options;
  bool generic_may_be_private; // some local variable's address becomes a generic pointer
  bool flush_denormals;        // the mode that functions start and end in
  AmdRoutine *routines;        // by function index, and then the indirect one
  uint32_t routine_count;
  uint32_t *callees_first;         // the routines, in that order but for recursion
  uint32_t *variable_symbol;       // by variable index
  uint32_t *reached, *marks, mark; // see amd_reach
  Map shared_addresses;            // see amd_shared_address
  IrVariable *vote_counter, *barrier_counters;
} AmdModule;

static inline AmdRoutine *amd_routine(const AmdModule *module, const IrFunction *fn) {
  return &module->routines[fn ? fn->index : module->routine_count - 1];
}

// Builds the call graph and fills in what each routine does.
void amd_survey(AmdModule *module);

// Lists in `reached` the routines that a kernel can reach, itself first, and returns how many.
uint32_t amd_reach(AmdModule *module, const AmdRoutine *kernel);

// Gives each shared variable its addresses and each kernel its `lds_bytes`.
void amd_lay_out_shared(AmdModule *module);
uint32_t amd_shared_address(const AmdModule *module, const IrFunction *user,
                            const IrVariable *variable);

// The calling convention. Registers from AMD_FIRST_KEPT up are the callee's to preserve, in every
// lane; those from AMD_STACK to AMD_CONTEXT_END are never allocated.
enum {
  AMD_ARGUMENT_WORDS = 24,         // from v0, as are results; more go through memory
  AMD_THREAD_IDS = AMD_V0 + 31,    // x, y and z in ten bits each
  AMD_RETURN_ADDRESS = 30,         // a pair
  AMD_FIRST_KEPT = 32,             // in both files
  AMD_STACK = 32,                  // the start of the frame
  AMD_SPARE = 33,                  // for far spill slots and the float mode
  AMD_SAVED_EXEC = 34,             // a pair, while an instruction runs under another mask
  AMD_CONTEXT = 36,                // the rest are reserved only where there are calls:
  AMD_CONTEXT_BLOCK = AMD_CONTEXT, // three registers
  AMD_CONTEXT_GRID_SIZE = 39,      // three
  AMD_CONTEXT_BLOCK_SIZE = 42,     // x, y and z at bits 0, 11 and 22
  AMD_CONTEXT_DYNAMIC_SIZE = 43,
  AMD_CONTEXT_EXITED = 44, // a pair: the lanes that are returning only to end
  AMD_CONTEXT_DYNAMIC_START = 46,
  AMD_CONTEXT_END = 47,
};
