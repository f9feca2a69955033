// Machine IR: hardware instructions over SSA values of one register each.
//
// An operand is a list of such words, which the allocator puts in consecutive registers, so there
// is nothing to build or take apart and each register of a tuple has its own lifetime.
//
// There are two graphs over the same blocks. The linear one is the wave's path, and scalar and
// whole-wave values live on it. The logical one is a thread's path, and vector values live on that:
// an instruction changes only the active lanes, so the two arms of a branch can share a register.
#pragma once
#include "be_amdgcn/module.h"

// 0 is none. The next words stand for the hardware's registers, and the rest for values.
typedef uint32_t MirWord;
enum { MIR_UNDEFINED = 1 + AMD_A0, MIR_FIRST_VALUE };

typedef enum MirBank {
  MIR_SCALAR,
  MIR_VECTOR,
  MIR_WHOLE, // vector registers whose inactive lanes matter too
  MIR_BANK_COUNT,
  MIR_CONSTANT = MIR_BANK_COUNT,
} MirBank;

typedef struct MirInst MirInst;

typedef struct MirWordInfo {
  MirInst *def;
  uint32_t bits; // of a constant
  uint8_t bank;
  uint8_t width;    // all bits from here up are zero
  bool all_or_none; // a lane mask whose inactive lanes agree with the active ones
} MirWordInfo;

enum {
  MIR_D0,
  MIR_D1,
  MIR_S0,
  MIR_S1,
  MIR_S2,
  MIR_TIED,  // what the result's registers hold beforehand; also src[2], if that is left empty
  MIR_LANES, // the EXEC mask for this one instruction
  MIR_OPERAND_COUNT
};

enum {
  MIR_COPY = AMD_OP_COUNT, // all words of S0 to those of D0, at once and in any registers
  MIR_PHI,                 // one word, from a word of S0 for each predecessor in its bank's graph
  MIR_LOGICAL_END,         // what follows in the block is the wave's business, not a thread's
  MIR_ADDRESS,             // of `address`
  MIR_CALL,                // S0 with the registers S1, giving the registers D0
  MIR_KEEP,                // the registers S0 hold a result
  MIR_RETURN,              // to S0
  MIR_WAIT,                // for all accesses of the kinds in `imm`
};

enum {
  MIR_WAIT_MUTABLE_LOADS = 1, // from global memory that something may write
  MIR_WAIT_STORES = 2,
  MIR_WAIT_SHARED = 4,
  MIR_WAIT_ALL = 7,
};

// The memory that an instruction touches, where something may write it.
enum { MIR_GLOBAL = 1, MIR_SHARED = 2, MIR_PRIVATE = 4, MIR_ANY_SPACE = 7 };

enum {
  MIR_ORDERED = 1,   // stays, and keeps its place among accesses to `spaces`
  MIR_LATE_KILL = 2, // its results must not overlap its sources
  MIR_INVARIANT = 4, // may leave the loop around it once its operands have
};

// The float mode that an instruction needs.
enum {
  MIR_MODE_ROUNDING = 3, // IR_ROUND_NEAREST and so on
  MIR_MODE_ROUNDS = 4,
  MIR_MODE_FLUSH = 8,
  MIR_MODE_KEEP = 16, // f32 denormals
};

struct MirInst {
  MirInst *prev, *next;
  AmdInst hw; // its operands are filled in after allocation
  uint8_t flags, spaces, mode;
  uint8_t alignment; // log2, of an access's address
  uint8_t traits;    // AmdSiteTrait
  Loc loc;
  AmdAccess *accesses; // of the source, if there is line information
  uint32_t block;
  uint32_t index; // for the pass in hand
  uint32_t start[MIR_OPERAND_COUNT + 1];
  MirWord *words;
  const AmdAddress *address;
};

typedef VEC(uint32_t) MirBlockList;
#define MIR_NO_BLOCK UINT32_MAX

typedef struct MirBlock {
  MirInst *first, *last; // phis come first; a conditional branch, to succs[0], last
  MirInst *logical_end;  // null in a block that no thread's path includes
  MirBlockList preds, logical_preds;
  uint32_t succs[2], succ_count;
  uint32_t dominator; // the nearest on every thread's path
  uint32_t loop;      // the header of the innermost one, or MIR_NO_BLOCK
  uint32_t depth;
  uint32_t loop_end, preheader; // of a header
} MirBlock;

typedef struct MirFunction {
  AmdModule *module;
  AmdRoutine *routine;
  Arena *arena;
  AmdChip chip;
  unsigned mask_words; // in a lane mask
  bool has_context;    // it calls or is called, so the convention's registers are reserved
  VEC(MirBlock) blocks;
  VEC(MirWordInfo) words;
  Map constants;
  uint32_t frame_bytes;
  uint32_t vgpr_limit;
} MirFunction;

// Up to so many words, but for copies and phis; or none.
enum { MIR_WIDEST_OPERAND = 32 };
typedef struct MirOperand {
  const MirWord *words;
  uint32_t count;
} MirOperand;

void mir_init(MirFunction *fn, Arena *arena, AmdModule *module, AmdRoutine *routine);

MirWord mir_word(MirFunction *fn, MirBank bank);
MirWord mir_constant(MirFunction *fn, uint32_t bits);
static inline MirWord mir_register(AmdReg reg) { return 1u + reg; }
static inline bool mir_is_register(MirWord word) { return word < MIR_UNDEFINED; }
// A register other than the stack pointer, the apertures and those that hold gfx1201's block ids.
static inline bool mir_may_change(MirWord word) {
  AmdReg reg = word - 1;
  return mir_is_register(word) && reg != AMD_STACK && (reg < AMD_TTMP0 || reg >= AMD_M0) &&
         (reg < AMD_ZERO || reg >= AMD_V0);
}
static inline MirWordInfo *mir_info(const MirFunction *fn, MirWord word) {
  return &fn->words.items[word];
}
static inline MirBank mir_bank(const MirFunction *fn, MirWord word) {
  return mir_info(fn, word)->bank;
}
static inline bool mir_is_constant(const MirFunction *fn, MirWord word) {
  return mir_bank(fn, word) == MIR_CONSTANT;
}
static inline bool mir_is_vector(const MirFunction *fn, MirWord word) {
  return mir_bank(fn, word) == MIR_VECTOR || mir_bank(fn, word) == MIR_WHOLE;
}
// Whether the allocator has to find it a register.
static inline bool mir_is_value(const MirFunction *fn, MirWord word) {
  return word >= MIR_FIRST_VALUE && !mir_is_constant(fn, word);
}

static inline MirBlock *mir_block(const MirFunction *fn, uint32_t id) {
  return &fn->blocks.items[id];
}
static inline const MirBlockList *mir_preds(const MirBlock *block, MirBank bank) {
  return bank == MIR_VECTOR ? &block->logical_preds : &block->preds;
}
static inline bool mir_loop_has(const MirFunction *fn, uint32_t header, uint32_t block) {
  return header == MIR_NO_BLOCK || (block >= header && block < mir_block(fn, header)->loop_end);
}

static inline MirWord *mir_words(const MirInst *inst, unsigned operand) {
  return inst->words + inst->start[operand];
}
static inline uint32_t mir_size(const MirInst *inst, unsigned operand) {
  return inst->start[operand + 1] - inst->start[operand];
}
static inline MirOperand mir_operand(const MirInst *inst, unsigned operand) {
  return (MirOperand){mir_words(inst, operand), mir_size(inst, operand)};
}

// The 64-bit form of a scalar operation, if lane masks are that wide.
static inline AmdOp mir_mask_op(const MirFunction *fn, AmdOp narrow) {
  return narrow + (fn->mask_words - 1) * (AMD_S_MOV_B64 - AMD_S_MOV_B32);
}

// What the table says; for the operations above, a row with no operands.
const AmdOpInfo *mir_op_info(const MirInst *inst);
static inline bool mir_has(const MirInst *inst, uint32_t flags) {
  return mir_op_info(inst)->flags & flags;
}
static inline bool mir_is_vector_alu(const MirInst *inst) {
  return mir_op_info(inst)->format == AMD_VALU || mir_op_info(inst)->format == AMD_VOP3P;
}
bool mir_writes_exec(const MirInst *inst);

// The instruction that sets the SCC or VCC which this one reads without naming it, or null.
MirInst *mir_implicit_source(const MirInst *inst);

// Whether a later instruction reads the SCC that this one sets.
bool mir_sets_needed_scc(const MirInst *inst);

// Whether its results depend on its operands alone, and it does nothing else but set SCC.
bool mir_is_pure(const MirInst *inst);

// A new instruction in no block. `operands` has MIR_OPERAND_COUNT entries, or is null for none.
MirInst *mir_new(MirFunction *fn, unsigned op, const MirOperand *operands);
void mir_set_operands(MirFunction *fn, MirInst *inst, const MirOperand *operands);
void mir_get_operands(const MirInst *inst, MirOperand *operands);
MirInst *mir_new_unary(MirFunction *fn, unsigned op, MirOperand result, MirOperand source);

// Before `before`, or last if that is null.
MirInst *mir_insert(MirFunction *fn, uint32_t block, MirInst *before, MirInst *inst);
void mir_remove(MirFunction *fn, MirInst *inst);

// The conditional branch that ends a block, or null.
static inline MirInst *mir_branch(const MirBlock *block) {
  return block->succ_count == 2 ? block->last : NULL;
}

// The one instruction whose first result is exactly this operand, or null.
MirInst *mir_producer(const MirFunction *fn, MirOperand operand);

#define MIR_EACH_BLOCK(id, fn) for (uint32_t id = 0; id < (fn)->blocks.count; id++)

// Instructions lie in memory roughly in their order, and those of a large function outgrow the
// caches, so a walk asks early for what lies so many bytes further on.
static inline void mir_fetch_ahead(const MirInst *inst, ptrdiff_t distance) {
  for (unsigned line = 0; line < 4; line++)
    __builtin_prefetch((const char *)inst + distance + 64 * line);
}
enum { MIR_FETCH_DISTANCE = 2048 };

// The current instruction may be removed or moved; one inserted right after it is skipped.
#define MIR_EACH_INST(inst, fn, id)                                                                \
  for (MirInst *inst = mir_block(fn, id)->first, *inst##_next;                                     \
       inst && (mir_fetch_ahead(inst, MIR_FETCH_DISTANCE), inst##_next = inst->next, 1);           \
       inst = inst##_next)
#define MIR_EACH_INST_BACKWARDS(inst, block)                                                       \
  for (MirInst *inst = (block)->last; inst && (mir_fetch_ahead(inst, -MIR_FETCH_DISTANCE), 1);     \
       inst = inst->prev)
#define MIR_EACH_DEF(word, inst)                                                                   \
  for (MirWord *word = (inst)->words; word < mir_words(inst, MIR_S0); word++)
#define MIR_EACH_USE(word, inst)                                                                   \
  for (MirWord *word = mir_words(inst, MIR_S0); word < mir_words(inst, MIR_OPERAND_COUNT); word++)

// ---- Passes and analyses, in the order in which they run

// Shares equal computations, and hoists from loops the invariant parts of what was selected.
void mir_number_values(MirFunction *fn);

// Removes what nothing needs, and returns how often each word is used.
uint32_t *mir_remove_dead(MirFunction *fn);

// Merges neighbouring memory accesses into wider ones.
void mir_merge_accesses(MirFunction *fn);

// Fuses instructions with those that feed them.
void mir_combine(MirFunction *fn);

// The byte or half of `word` that an instruction extends to a whole word; 0 bits if it does not.
typedef struct MirField {
  MirWord word;
  uint8_t offset, bits;
  bool is_signed;
} MirField;

MirField mir_field(const MirFunction *fn, MirWord extended);

// Lets an instruction read such fields itself, if it can and has at least so many.
void mir_fold_fields(MirFunction *fn, MirInst *inst, unsigned least);

// CDNA: does alike f32 operations two at a time.
void mir_pack_floats(MirFunction *fn);

// How many moves mir_fit_operands would have to add for a vector instruction.
unsigned mir_moves_needed(const MirFunction *fn, const MirInst *inst);

// Moves into registers of the right bank whatever an encoding cannot take as it is.
void mir_fit_operands(MirFunction *fn);

// The bits of an operand that is all constants, and whether it is.
bool mir_constant_bits(const MirFunction *fn, MirOperand operand, uint64_t *bits);

// For each block, the values that are live at its end.
typedef VEC(MirWord) MirWordList;
MirWordList *mir_live_out(const MirFunction *fn);

// Orders each block to hide latency, and returns the most vector registers that it then needs.
unsigned mir_schedule(MirFunction *fn);
