// Instruction selection: legalised IR to machine IR. Operands are given as they come, constants and
// scalars anywhere; whatever ends up unused is dropped, so a pattern may freely skip instructions.
#pragma once
#include "be_amdgcn/flow/flow.h"
#include "be_amdgcn/mir/mir.h"
#include "opt/facts.h"

// Fills in the routine's `kernel`, if it is one, but for its resources.
void select_function(MirFunction *fn, const Flow *flow);

// ---- For the files of this folder

// One or two words, with source modifiers. An i1 is a lane mask that is right for the active lanes.
// The bits of a word above an 8-bit or 16-bit value are arbitrary. Vectors are laid out as in
// memory.
typedef struct Value {
  MirWord word[2];
  bool neg, abs;
} Value;

typedef struct Inputs {
  MirWord kernarg[2], item, group[3]; // as a kernel finds them
  MirWord thread_ids;
  MirWord specials[IR_DYNAMIC_SHARED_SIZE + 1];
  MirWord *arguments; // a kernel's, by offset in words
  uint32_t *offsets;  // of its parameters
  uint32_t argument_words;
  Value return_address;
} Inputs;

typedef struct Selector {
  MirFunction *fn;
  const Flow *flow;
  IrFunction *ir;
  AmdChip chip;
  MirWord **words; // of each IR value
  uint32_t *use_counts;
  uint8_t *symmetries; // of each IR value: lanes whose numbers differ in only these bits agree
  OptFacts facts;
  Map scalar_sums;
  Inputs inputs;
  uint32_t block;  // where instructions go,
  MirInst *before; // and before which; null for the end
  MirInst *last;   // the latest made
  IrRef current;
  uint8_t mode, flags; // for the instructions being made
} Selector;

// ---- emit.c

static inline Value select_word(MirWord word) { return (Value){{word}}; }
static inline Value select_low(Value value) { return select_word(value.word[0]); }
static inline Value select_high(Value value) { return select_word(value.word[1]); }
static inline Value select_pair(Value low, Value high) {
  return (Value){{low.word[0], high.word[0]}};
}
static inline Value select_negated(Value value) {
  value.neg ^= 1;
  return value;
}
static inline MirOperand select_operand(const Value *value) {
  return (MirOperand){value->word, value->word[1] ? 2 : value->word[0] != 0};
}
#define SELECT_NONE ((Value){{0}})

static inline Value select_constant(Selector *s, uint32_t bits) {
  return select_word(mir_constant(s->fn, bits));
}
Value select_constant_64(Selector *s, uint64_t bits);
Value select_mask_constant(Selector *s, uint64_t bits);
Value select_registers(AmdReg first, unsigned count);
static inline Value select_exec(Selector *s) {
  return select_registers(AMD_EXEC, s->fn->mask_words);
}
Value select_fresh(Selector *s, MirBank bank, unsigned count);
MirWord *select_fresh_words(Selector *s, MirBank bank, unsigned count);

bool select_is_scalar(const Selector *s, Value value);
bool select_is_constant(const Selector *s, Value value, uint64_t *bits);
bool select_equals(const Selector *s, Value value, uint64_t bits);
static inline unsigned select_width(const Selector *s, Value value) {
  return mir_info(s->fn, value.word[0])->width;
}
Value select_with_width(Selector *s, Value value, unsigned width);

// Places an instruction with these MIR_OPERAND_COUNT operands.
MirInst *select_emit(Selector *s, unsigned op, const MirOperand *operands);

// An instruction with fresh results, as the table describes it. It becomes `s->last`.
Value select_op3(Selector *s, AmdOp op, Value a, Value b, Value c);
static inline Value select_op2(Selector *s, AmdOp op, Value a, Value b) {
  return select_op3(s, op, a, b, SELECT_NONE);
}
static inline Value select_op1(Selector *s, AmdOp op, Value a) {
  return select_op2(s, op, a, SELECT_NONE);
}
Value select_carry(const Selector *s); // that `s->last` gives

// An instruction that stays where it is among all memory accesses.
Value select_effect(Selector *s, unsigned op, int32_t imm, Value source);

void select_copy_to(Selector *s, Value to, Value from);
Value select_in_scalars(Selector *s, Value value); // which must not vary

static inline unsigned select_word_count(const Selector *s, IrType type) {
  return type == IR_I1 ? s->fn->mask_words : (ir_bits(type) + 31) / 32;
}
const MirWord *select_words(Selector *s, IrRef ref);
Value select_value(Selector *s, IrRef ref);
static inline Value select_arg(Selector *s, const IrInst *inst, uint32_t i) {
  return select_value(s, ir_arg(s->ir, inst, i));
}
void select_define(Selector *s, IrRef ref, Value value);

// The operand's instruction, if it is this operation.
static inline const IrInst *select_match(const Selector *s, const IrInst *inst, uint32_t i,
                                         IrOp op) {
  const IrInst *arg = ir_arg_inst(s->ir, inst, i);
  return arg->op == op ? arg : NULL;
}
static inline bool select_is_only_use(const Selector *s, const IrInst *inst, uint32_t i) {
  return s->use_counts[ir_arg(s->ir, inst, i)] == 1;
}

// ---- integer.c. These take the scalar unit where they can, and fold constants.

Value select_integer(Selector *s, const IrInst *inst);
Value select_binary(Selector *s, IrOp op, Value a, Value b); // on words
Value select_binary_imm(Selector *s, IrOp op, Value a, uint32_t bits);
Value select_add_64(Selector *s, Value a, Value b);
Value select_field(Selector *s, Value word, unsigned offset, unsigned bits, bool is_signed);
Value select_extended(Selector *s, IrRef value, bool is_signed); // to a word, if narrower
void select_build(Selector *s, IrRef ref);
void select_extract(Selector *s, IrRef ref);

// An i64 as a word times a constant.
typedef struct Scaled {
  Value word;
  bool is_signed;
  int64_t factor;
  uint64_t greatest; // of the product, as unsigned
} Scaled;
bool select_as_scaled(Selector *s, IrRef value, Scaled *scaled);

// ---- condition.c

Value select_compare(Selector *s, const IrInst *inst, bool inverted);
Value select_logic(Selector *s, const IrInst *inst); // on i1
Value select_mask_and(Selector *s, Value mask, Value condition, bool inverted);
Value select_mask_from_scc(Selector *s, bool inverted); // which the last instruction has set
Value select_mask_or(Selector *s, Value a, Value b);
Value select_choose(Selector *s, Value mask, Value if_true, Value if_false); // a word in each lane
Value select_from_bool(Selector *s, IrRef condition, uint32_t if_true);
void select_select(Selector *s, IrRef ref);
void select_branch_on(Selector *s, IrRef condition); // which must not vary

// A lane mask for the condition, or for its opposite if that is left in `inverted`.
Value select_condition(Selector *s, IrRef condition, bool *inverted);

// ---- The other kinds of operation

Value select_float(Selector *s, const IrInst *inst);
Value select_source(Selector *s, IrRef value); // with fneg and fabs as modifiers
Value select_machine(Selector *s, const IrInst *inst);

void select_memory(Selector *s, IrRef ref);
// Notes that the last instruction does so many bytes of the current access.
void select_note_access(Selector *s, unsigned bytes);
void select_atomic(Selector *s, IrRef ref);
Value select_space_cast(Selector *s, const IrInst *inst);
Value select_stack_address(Selector *s, const IrInst *alloca);

// The parts of an address, for an AMD_DS or AMD_VMEM instruction.
typedef struct Address {
  IrType space;
  Value vector, scalar;
  int32_t offset;
} Address;
Address select_address(Selector *s, IrRef pointer, int64_t offset);
MirInst *select_access(Selector *s, AmdOp op, const Address *address, MirOperand result,
                       MirOperand data);

void select_release(Selector *s, uint8_t scope);
void select_acquire(Selector *s, uint8_t scope);
void select_fence(Selector *s, const IrInst *inst);
void select_barrier(Selector *s);
uint8_t select_cache_bits(const Selector *s, const IrInst *access);

Value select_warp(Selector *s, IrRef ref);
// Combines the active lanes' words by a commutative instruction, into the first lane of each row.
Value select_fold_rows(Selector *s, AmdOp op, Value value, uint32_t identity);
Value select_lanes_below(Selector *s, Value mask); // how many of its bits are for lower lanes
void select_matrix(Selector *s, IrRef ref);

void select_begin(Selector *s);
void select_load_inputs(Selector *s); // when all that is used is known
Value select_special(Selector *s, uint8_t which);
Value select_clock(Selector *s, const IrInst *inst);
MirWord *select_parameter(Selector *s, const IrInst *parameter);
Value select_argument_bytes(Selector *s, uint32_t offset, unsigned bytes); // up to four
Value select_symbol(Selector *s, const IrInst *symbol);
void select_call(Selector *s, IrRef ref);
void select_leave(Selector *s, const IrInst *terminator); // a thread's part of ret or exit

void select_instruction(Selector *s, IrRef ref);
