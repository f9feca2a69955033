// What the instruction selectors share. Each emits its best form whatever that leaves unused, and
// dead lines are removed afterwards.
#pragma once
#include "be_ptx/code.h"

typedef struct PtxSelector {
  PtxCode *code;
  IrFunction *fn;
  PtxBlock *block;
  const IrInst *inst;
  IrRef ref;
  uint32_t *use_counts;
  PtxValue **parts;    // of each value: one for a scalar or a pair of halves, else one a lane
  PtxReg *in_register; // the register that holds a constant, once it has needed one
  uint32_t call_count;
  Map wholes; // from the two registers into which one was split, to that one
} PtxSelector;

// Appends a line. In `format`, where those that are written come first:
//   $D the result, in braces if it has several parts    $d a PtxReg that is written
//   $v an IrRef, likewise in braces                     $r a PtxReg that is read
//   $V the same, with no literals                       $a an IrRef as an [address]
//   $p a PtxValue, as an integer                        $s a string      $i an int64_t
// $D alone takes no argument. The line is dropped if unused, unless the IR instruction has an
// effect.
PtxLine *ptx_emit(PtxSelector *s, const char *format, ...);

PtxWidth ptx_width(IrType type);
unsigned ptx_part_count(IrType type);
IrType ptx_part_type(IrType type);
PtxReg ptx_new_reg(PtxSelector *s, PtxWidth width);
const PtxValue *ptx_parts(PtxSelector *s, IrRef ref);
PtxReg ptx_reg(PtxSelector *s, IrRef ref);
PtxReg ptx_copy(PtxSelector *s, PtxValue value, PtxWidth width);

// Makes the result another name for existing parts, with no instruction.
void ptx_alias(PtxSelector *s, const PtxValue *parts);

// As in "u32", "s16" and "b64"; an i8 counts as 16 bits.
const char *ptx_int_suffix(char kind, IrType type);
// As in "f32" and "bf16x2", or the unsigned suffix for what is not a float.
const char *ptx_type_suffix(IrType type);
const char *ptx_space_suffix(IrType pointer);

// Records that the instruction needs these versions of the hardware (as 80) and of PTX.
void ptx_require(PtxSelector *s, uint32_t architecture, uint32_t version);

// An i8 extended to its register's 16 bits; any other value as it is.
PtxValue ptx_whole(PtxSelector *s, IrRef ref, bool is_signed);

static inline IrRef ptx_arg(const PtxSelector *s, uint32_t i) { return ir_arg(s->fn, s->inst, i); }
static inline IrType ptx_arg_type(const PtxSelector *s, uint32_t i) {
  return ir_type_of(s->fn, ptx_arg(s, i));
}

void ptx_select_integer(PtxSelector *s);
void ptx_select_float(PtxSelector *s);
void ptx_select_memory(PtxSelector *s);
void ptx_select_thread(PtxSelector *s);
void ptx_select_call(PtxSelector *s);
void ptx_select_asm(PtxSelector *s);
void ptx_select_return(PtxSelector *s);
void ptx_select_params(PtxSelector *s);
