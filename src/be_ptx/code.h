// PTX on its way out. ptxas schedules and allocates, so this backend's work is to choose few
// instructions. An instruction is its text with holes for registers, which is all that removing
// dead code and coalescing copies need to know.
#pragma once
#include "ir/target.h"

// Registers are untyped, so a bitcast costs nothing. An i8 has 16 bits, the upper ones unspecified.
typedef enum PtxWidth {
  PTX_WIDTH_1,
  PTX_WIDTH_16,
  PTX_WIDTH_32,
  PTX_WIDTH_64,
  PTX_WIDTH_COUNT
} PtxWidth;

typedef uint32_t PtxReg; // 0 is none

// A register or, if there is none, a literal.
typedef struct PtxValue {
  PtxReg reg;
  uint64_t bits;
} PtxValue;

enum { PTX_HOLE = 1 };

typedef struct PtxLine {
  uint32_t text, length; // in PtxCode.text; each PTX_HOLE stands for the next register
  uint32_t regs;         // in PtxCode.regs; those that it writes come first
  uint32_t def_count, reg_count;
  bool has_effect, is_copy, dead;
  bool is_verbatim; // inline PTX, which has its own semicolons
  Loc loc;
} PtxLine;

// One operand of a phi.
typedef struct PtxCopy {
  PtxReg to;
  PtxValue from;
} PtxCopy;

typedef VEC(PtxCopy) PtxCopies;

// Blocks have the numbers and the edges of the IR's.
typedef struct PtxBlock {
  VEC(PtxLine) lines;
  PtxReg condition;
  bool negated;
  PtxCopies copies[2]; // on the edge to each successor
} PtxBlock;

typedef struct PtxRange {
  uint32_t start, end;
} PtxRange;

typedef struct PtxRegInfo {
  PtxWidth width;
  PtxReg leader;         // of the registers that have been merged with it
  VEC(PtxRange) live;    // of a leader that takes part in copies; sorted
  uint32_t number;       // in the text, from 1
  IrBlockId constant_in; // a block on entry to which it holds `constant`, or 0
  uint64_t constant;
} PtxRegInfo;

// What the functions of one module share.
typedef struct PtxWriter {
  IrModule *module;
  const Target *target;
  const BackendOptions *options;
  uint32_t version; // the least that the text so far needs
  Map file_numbers; // by the atom of the path
  Text files;
} PtxWriter;

typedef struct PtxCode {
  PtxWriter *writer;
  IrFunction *fn;
  Arena *arena;
  Text text;
  VEC(PtxReg) regs;
  VEC(PtxRegInfo) info;
  PtxBlock *blocks;
  PtxBlock prologue; // parameters, and the constants and addresses that need registers
  Text declarations;
  uint32_t *block_start; // positions in the live ranges
} PtxCode;

// The symbol's name as a PTX identifier.
const char *ptx_symbol(const IrModule *module, Atom name);

// Appends the declaration of a device function's parameter or result.
void ptx_declare_param(Text *out, IrType type, const char *name);

// Rewrites the operations that the target has no instruction for.
void ptx_legalize(IrFunction *fn, const Target *target);

void ptx_select(PtxCode *code);
void ptx_remove_dead_lines(PtxCode *code);
void ptx_coalesce(PtxCode *code);
PtxReg ptx_leader(PtxCode *code, PtxReg reg);
bool ptx_is_live_into(PtxCode *code, PtxReg reg, IrBlockId block);
void ptx_print_body(PtxCode *code, Text *out);
