// What the files that turn PTX instructions into IR share. PTX registers are untyped, so each read
// and write converts between the register's type and the instruction's.
#pragma once
#include "ir/build.h"
#include "ir/ssa.h"
#include "ptx/ptx.h"

// A mutable value: a register, an operand of inline asm, or the carry flag.
typedef struct PtxSlot {
  uint32_t variable; // its number in the IrSsa
  IrType type;
  IrRef constant; // its value, if it only ever has one
} PtxSlot;

// Start with the builder's function, `arena` and `ssa`. One of these serves one IR function.
typedef struct PtxLowering {
  IrBuilder b;
  Arena *arena;
  IrSsa ssa;
  uint32_t slot_count;
  PtxSlot *registers, *arguments;
  Map named_slots;  // registers that outlive the asm statement that declared them
  Map *symbols;     // the IrVariable or IrFunction of each PtxVariable or PtxFunction
  Map frame;        // the address of each local variable and parameter
  IrBlockId finish; // where `ret` and the end of the text lead
  bool is_volatile; // loads and stores must stay as written
  const PtxInstruction *inst;
  const PtxInstruction *refused; // the first that has no IR; what follows it is not meaningful
  bool expanded; // some instruction became IR that the PTX backend would not turn back into it
} PtxLowering;

PtxSlot ptx_new_slot(PtxLowering *l, IrType type);
PtxSlot ptx_carry_slot(void);
IrRef ptx_slot_value(PtxLowering *l, PtxSlot slot);
void ptx_set_slot(PtxLowering *l, PtxSlot slot, IrRef value);

// Marks the current instruction as having no IR, and gives a stand-in value.
IrRef ptx_refuse(PtxLowering *l, IrType type);
_Noreturn void ptx_report_refusal(PtxLowering *l);

IrType ptx_ir_type(PtxLowering *l, PtxType type);
IrType ptx_pointer_type(PtxSpace space);
IrRef ptx_convert_bits(PtxLowering *l, IrRef value, IrType type, bool is_signed);
IrRef ptx_variable_address(PtxLowering *l, const PtxVariable *variable);

IrRef ptx_read(PtxLowering *l, const PtxOperand *operand, PtxType type);
void ptx_write(PtxLowering *l, const PtxOperand *operand, IrRef value, bool is_signed);

// `{a, b}` as a vector of that element type, and anything else as a scalar.
IrRef ptx_read_vector(PtxLowering *l, const PtxOperand *operand, PtxType element);
void ptx_write_vector(PtxLowering *l, const PtxOperand *operand, IrRef value, bool is_signed);

IrRef ptx_address(PtxLowering *l, const PtxOperand *operand, PtxSpace space);

static inline bool ptx_is_signed(PtxType type) { return ptx_types[type].kind == PTX_KIND_SIGNED; }
static inline bool ptx_is_float(PtxType type) { return ptx_types[type].kind == PTX_KIND_FLOAT; }

// Shorthands for the current instruction.
static inline bool ptx_says(const PtxLowering *l, PtxModifier modifier) {
  return ptx_has(l->inst, modifier);
}
static inline IrRef ptx_source_as(PtxLowering *l, unsigned index, PtxType type) {
  if (index >= l->inst->operand_count) return ptx_refuse(l, ptx_ir_type(l, type));
  return ptx_read(l, &l->inst->operands[index], type);
}
static inline IrRef ptx_source(PtxLowering *l, unsigned index) {
  return ptx_source_as(l, index, l->inst->types[0]);
}
static inline IrType ptx_type_of(const PtxLowering *l, IrRef value) {
  return ir_type_of(l->b.fn, value);
}
static inline IrRef ptx_word(PtxLowering *l, uint32_t value) {
  return ir_const(l->b.fn, IR_I32, value);
}
static inline IrRef ptx_constant_like(PtxLowering *l, IrRef other, uint64_t bits) {
  return ir_const(l->b.fn, ptx_type_of(l, other), bits);
}
static inline IrRef ptx_not(PtxLowering *l, IrRef value) {
  return ir_binary_imm(&l->b, IR_XOR, value, UINT64_MAX);
}
static inline IrRef ptx_shift(PtxLowering *l, IrOp op, IrRef value, IrRef amount) {
  IrOperation shift = {(uint8_t)op, .flags = IR_CLAMP};
  return IR_BUILD_OP(&l->b, shift, ptx_type_of(l, value), value, amount);
}

// The rounding and flushing that the current instruction asks of an operation on that type.
IrOperation ptx_float_operation(PtxLowering *l, IrOp op, IrType type);

// Applies .sat and .relu.
IrRef ptx_limit_float(PtxLowering *l, IrRef value);

// Clamps an integer to the range of a narrower or differently signed type.
IrRef ptx_clamp(PtxLowering *l, IrRef value, bool is_signed, unsigned bits, bool to_signed);

// The `mode` of icmp or fcmp for the current instruction's comparison.
uint8_t ptx_comparison(PtxLowering *l, PtxType type);

// Each lowers one family of instructions. It returns the value for the first operand, or 0 if
// there is none or it has written that itself.
IrRef ptx_lower_integer(PtxLowering *l);
IrRef ptx_lower_float(PtxLowering *l);
IrRef ptx_lower_bits(PtxLowering *l);
IrRef ptx_lower_compare(PtxLowering *l);
IrRef ptx_lower_convert(PtxLowering *l);
IrRef ptx_lower_memory(PtxLowering *l);
IrRef ptx_lower_mbarrier(PtxLowering *l);
IrRef ptx_lower_warp(PtxLowering *l);
IrRef ptx_lower_matrix(PtxLowering *l);
IrRef ptx_lower_video(PtxLowering *l);

// Gives the body's registers their slots and its local variables their memory.
void ptx_declare_body(PtxLowering *l, const PtxFunction *body);

// Lowers the instructions from the builder's block on, and leaves it at the start of `finish`.
void ptx_lower_body(PtxLowering *l, const PtxFunction *body);
