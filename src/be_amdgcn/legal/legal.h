// Legalisation: rewrites, in IR, every operation that selection has no short sequence for.
#pragma once
#include "be_amdgcn/module.h"
#include "ir/build.h"

// Afterwards an IR_ASM is one vector instruction: `imm` is its AmdOp, and the operands and the
// result are the instruction's own. IR_CLOCK, IR_VOTE and IR_BITCAST have further modes.
enum {
  AMD_CLOCK_EXITED = 0x80, // i1: the thread has run `exit` in a callee
  AMD_CLOCK_TAKE_ROLL,     // from here on, the lanes that are not active count as exited
  AMD_CLOCK_ARRIVE,        // shows the simulator's checker which barrier the threads have come to
  AMD_CLOCK_ALL_PRESENT,   // i1: every lane is active or has exited
  AMD_VOTE_ANY_IN_WAVE = 0x80, // i1; the members are ignored
  AMD_BITCAST_PER_LANE = 1,    // to the same type; each lane keeps the value that it saw last
};

void amd_legalize(AmdModule *module, IrFunction *fn);

// ---- For the files of this folder

typedef struct Legalizer {
  IrBuilder b; // before the instruction in hand
  AmdModule *module;
  AmdChip chip;
  bool reshaped;                 // blocks have been added
  uint32_t *use_counts, counted; // of the values there were when first asked for
} Legalizer;

// Each of these gives the value that replaces the instruction, LEGAL_REMOVED if it has none, or 0
// if the instruction may stay. What they build is legalised in its turn.
#define LEGAL_REMOVED UINT32_MAX
IrRef legal_integer(Legalizer *l, IrInst *inst);
IrRef legal_float(Legalizer *l, IrInst *inst);
IrRef legal_conversion(Legalizer *l, IrInst *inst);
IrRef legal_memory(Legalizer *l, IrInst *inst);
IrRef legal_collective(Legalizer *l, IrInst *inst);

// Afterwards the local arrays that are short enough are values.
void legal_keep_arrays_in_registers(IrFunction *fn);

// Zeroes the counters of named barriers, at the start of a kernel.
void legal_start_named_barriers(Legalizer *l);

// The operation that an atomic or a reduction applies.
IrRef legal_combine(Legalizer *l, uint8_t mode, IrRef old, IrRef value);

// Operands that are 0 are left out.
IrRef legal_machine(Legalizer *l, AmdOp op, IrType type, IrRef a, IrRef b, IrRef c);

// `if (condition) ... else ...`: what is built after each call goes in the next part.
typedef struct LegalIf {
  IrBlockId otherwise, join;
  IrRef resume;
} LegalIf;

LegalIf legal_if(Legalizer *l, IrRef condition);
void legal_else(Legalizer *l, LegalIf *branch);
IrRef legal_end_if(Legalizer *l, LegalIf *branch, IrRef then_value, IrRef else_value); // or 0, 0

// `do ... while (condition)`. The phis are made before anything else is built in the loop.
typedef struct LegalLoop {
  IrBlockId header;
} LegalLoop;

LegalLoop legal_do(Legalizer *l);
IrRef legal_loop_phi(Legalizer *l, LegalLoop loop, IrRef initial);
void legal_while(Legalizer *l, LegalLoop loop, IrRef condition);
static inline void legal_carry(Legalizer *l, IrRef phi, IrRef next) { // after legal_while
  ir_inst(l->b.fn, phi)->args[1] = next;
}

static inline IrRef legal_arg(Legalizer *l, const IrInst *inst, uint32_t i) {
  return ir_arg(l->b.fn, inst, i);
}
static inline IrType legal_type(Legalizer *l, IrRef value) { return ir_type_of(l->b.fn, value); }
static inline IrRef legal_word(Legalizer *l, uint32_t bits) {
  return ir_const(l->b.fn, IR_I32, bits);
}
// Constants of the type of `like`.
static inline IrRef legal_int(Legalizer *l, IrRef like, uint64_t bits) {
  return ir_const(l->b.fn, legal_type(l, like), bits);
}
static inline IrRef legal_real(Legalizer *l, IrRef like, double value) {
  return ir_const_float(l->b.fn, legal_type(l, like), value);
}
static inline IrRef legal_compare_int(Legalizer *l, uint8_t test, IrRef value, uint64_t bits) {
  return ir_compare(&l->b, test, value, legal_int(l, value, bits));
}
static inline IrRef legal_compare_real(Legalizer *l, uint8_t test, IrRef value, double other) {
  return ir_compare(&l->b, test, value, legal_real(l, value, other));
}
static inline IrRef legal_unary(Legalizer *l, IrOp op, IrRef value) {
  return ir_unary(&l->b, op, legal_type(l, value), value);
}
static inline IrRef legal_fma(Legalizer *l, IrRef a, IrRef b, IrRef c) {
  return IR_BUILD_OP(&l->b, (IrOperation){IR_FMA}, legal_type(l, a), a, b, c);
}
static inline IrRef legal_round(Legalizer *l, IrOp op, uint8_t rounding, IrType type, IrRef value) {
  return IR_BUILD_OP(&l->b, ((IrOperation){op, .rounding = rounding}), type, value);
}
static inline IrRef legal_low(Legalizer *l, IrRef wide) {
  return ir_unary(&l->b, IR_TRUNC, IR_I32, wide);
}
static inline IrRef legal_high(Legalizer *l, IrRef wide) {
  return legal_low(l, ir_binary_imm(&l->b, IR_LSHR, wide, 32));
}
static inline IrRef legal_pair(Legalizer *l, IrRef low, IrRef high) {
  IrRef pair = IR_BUILD_OP(&l->b, (IrOperation){IR_BUILD}, ir_vector(IR_I32, 2), low, high);
  return ir_bitcast(&l->b, pair, IR_I64);
}

// The 32-bit or 64-bit value as the wave's first active lane has it.
IrRef legal_first_lane(Legalizer *l, IrRef value);
