// PTX as data: a module's variables and functions, each function a plain list of instructions.
//
// Names are resolved and scopes are gone. An instruction of a known opcode has the number and kinds
// of operands that opcodes.def gives. Whether its types make sense is left to the consumer.
#pragma once
#include "base/compilation.h"

typedef enum PtxOpcode {
  PTX_UNKNOWN, // an unknown opcode, or a known one with a suffix that it is not known to take
#define PTX_OPCODE(name, ...) PTX_##name,
#include "ptx/opcodes.def"
  PTX_OPCODE_COUNT
} PtxOpcode;

typedef enum PtxModifier {
  PTX_MOD_NONE,
#define PTX_MODIFIER(name, ...) PTX_MOD_##name,
#include "ptx/modifiers.def"
  PTX_MODIFIER_COUNT
} PtxModifier;

typedef enum PtxClass {
  PTX_CLASS_ROUNDING = 1 << 0,
  PTX_CLASS_FLOAT = 1 << 1,
  PTX_CLASS_CARRY = 1 << 2,
  PTX_CLASS_PART = 1 << 3,
  PTX_CLASS_COMPARE = 1 << 4,
  PTX_CLASS_TEST = 1 << 5,
  PTX_CLASS_OPERATION = 1 << 6,
  PTX_CLASS_SHIFT = 1 << 7,
  PTX_CLASS_PERMUTE = 1 << 8,
  PTX_CLASS_ORDER = 1 << 9,
  PTX_CLASS_SCOPE = 1 << 10,
  PTX_CLASS_CACHE = 1 << 11,
  PTX_CLASS_UNIFORM = 1 << 12,
  PTX_CLASS_LANES = 1 << 13,
  PTX_CLASS_BARRIER = 1 << 14,
  PTX_CLASS_MATRIX = 1 << 15,
  PTX_CLASS_GEOMETRY = 1 << 16,
  PTX_CLASS_SPACE = 1 << 17,
  PTX_CLASS_VECTOR = 1 << 18,
} PtxClass;

// X(name, spelling, bits in all, kind, packed elements)
// clang-format off
#define PTX_TYPES(X)                                                                               \
  X(PRED, "pred", 1, PREDICATE, 1)  X(B1, "b1", 1, BITS, 1)          X(B8, "b8", 8, BITS, 1)       \
  X(B16, "b16", 16, BITS, 1)        X(B32, "b32", 32, BITS, 1)       X(B64, "b64", 64, BITS, 1)    \
  X(B128, "b128", 128, BITS, 1)     X(U4, "u4", 4, UNSIGNED, 1)      X(U8, "u8", 8, UNSIGNED, 1)   \
  X(U16, "u16", 16, UNSIGNED, 1)    X(U32, "u32", 32, UNSIGNED, 1)   X(U64, "u64", 64, UNSIGNED, 1)\
  X(S4, "s4", 4, SIGNED, 1)         X(S8, "s8", 8, SIGNED, 1)        X(S16, "s16", 16, SIGNED, 1)  \
  X(S32, "s32", 32, SIGNED, 1)      X(S64, "s64", 64, SIGNED, 1)                                   \
  X(U16X2, "u16x2", 32, UNSIGNED, 2)  X(S16X2, "s16x2", 32, SIGNED, 2)                             \
  X(F16, "f16", 16, FLOAT, 1)       X(F16X2, "f16x2", 32, FLOAT, 2)  X(BF16, "bf16", 16, FLOAT, 1) \
  X(BF16X2, "bf16x2", 32, FLOAT, 2) X(TF32, "tf32", 32, FLOAT, 1)    X(F32, "f32", 32, FLOAT, 1)   \
  X(F64, "f64", 64, FLOAT, 1)       X(E4M3, "e4m3", 8, FLOAT, 1)     X(E5M2, "e5m2", 8, FLOAT, 1)  \
  X(E4M3X2, "e4m3x2", 16, FLOAT, 2) X(E5M2X2, "e5m2x2", 16, FLOAT, 2)

// X(name, spelling); an .x, .y or .z register is followed by its siblings.
#define PTX_SPECIALS(X)                                                                            \
  X(TID_X, "%tid.x")         X(TID_Y, "%tid.y")         X(TID_Z, "%tid.z")                         \
  X(NTID_X, "%ntid.x")       X(NTID_Y, "%ntid.y")       X(NTID_Z, "%ntid.z")                       \
  X(CTAID_X, "%ctaid.x")     X(CTAID_Y, "%ctaid.y")     X(CTAID_Z, "%ctaid.z")                     \
  X(NCTAID_X, "%nctaid.x")   X(NCTAID_Y, "%nctaid.y")   X(NCTAID_Z, "%nctaid.z")                   \
  X(LANEID, "%laneid")       X(WARPID, "%warpid")       X(NWARPID, "%nwarpid")                     \
  X(SMID, "%smid")           X(NSMID, "%nsmid")         X(GRIDID, "%gridid")                       \
  X(LANEMASK_EQ, "%lanemask_eq")  X(LANEMASK_LE, "%lanemask_le")  X(LANEMASK_LT, "%lanemask_lt")   \
  X(LANEMASK_GE, "%lanemask_ge")  X(LANEMASK_GT, "%lanemask_gt")                                   \
  X(CLOCK, "%clock")         X(CLOCK_HI, "%clock_hi")   X(CLOCK64, "%clock64")                     \
  X(GLOBALTIMER, "%globaltimer")  X(GLOBALTIMER_LO, "%globaltimer_lo")                             \
  X(GLOBALTIMER_HI, "%globaltimer_hi")                                                             \
  X(DYNAMIC_SMEM_SIZE, "%dynamic_smem_size")            X(TOTAL_SMEM_SIZE, "%total_smem_size")     \
  X(ENVREG1, "%envreg1")     X(ENVREG2, "%envreg2")
// clang-format on

#define PTX_TYPE_ENUMERATOR(name, ...) PTX_##name,
#define PTX_SPECIAL_ENUMERATOR(name, ...) PTX_SPECIAL_##name,
typedef enum PtxType { PTX_NO_TYPE, PTX_TYPES(PTX_TYPE_ENUMERATOR) PTX_TYPE_COUNT } PtxType;
typedef enum PtxSpecial { PTX_SPECIALS(PTX_SPECIAL_ENUMERATOR) PTX_SPECIAL_COUNT } PtxSpecial;

typedef enum PtxTypeKind {
  PTX_KIND_PREDICATE,
  PTX_KIND_BITS,
  PTX_KIND_UNSIGNED,
  PTX_KIND_SIGNED,
  PTX_KIND_FLOAT,
} PtxTypeKind;

typedef struct PtxTypeInfo {
  const char *spelling;
  uint8_t bits, kind, elements;
} PtxTypeInfo;

extern const PtxTypeInfo ptx_types[PTX_TYPE_COUNT];

typedef enum PtxSpace {
  PTX_GENERIC,
  PTX_GLOBAL,
  PTX_SHARED,
  PTX_LOCAL,
  PTX_CONST,
  PTX_PARAM,
} PtxSpace;

typedef struct PtxVariable PtxVariable;
typedef struct PtxFunction PtxFunction;

typedef enum PtxOperandKind {
  PTX_OPERAND_NONE,
  PTX_OPERAND_REGISTER, // index: into the function's registers
  PTX_OPERAND_ARGUMENT, // index: the N of an inline asm's %N
  PTX_OPERAND_SINK,     // _
  PTX_OPERAND_SPECIAL,  // index: a PtxSpecial
  PTX_OPERAND_INTEGER,  // value
  PTX_OPERAND_F32,      // value: the bits of a 0f literal
  PTX_OPERAND_F64,      // value: the bits of a 0d or decimal literal
  PTX_OPERAND_VARIABLE, // its address in its own space, plus value
  PTX_OPERAND_FUNCTION,
  PTX_OPERAND_LABEL,   // index: of an instruction, or one past the last
  PTX_OPERAND_NAME,    // index: the atom of an unknown %name, or in inline asm any undeclared name
  PTX_OPERAND_ADDRESS, // [elements[0] + value]; a variable or integer there has no value of its own
  PTX_OPERAND_VECTOR,  // {elements}; a vector register is written out like this
  PTX_OPERAND_PAIR,    // elements[0]|elements[1]
  PTX_OPERAND_LIST,    // (elements)
} PtxOperandKind;

typedef struct PtxOperand {
  uint8_t kind;  // PtxOperandKind
  bool negated;  // !predicate
  Atom selector; // a video instruction's b0, h1, b3210 ...
  uint32_t index, count;
  uint64_t value;
  union {
    PtxVariable *variable;
    PtxFunction *function;
    struct PtxOperand *elements;
  };
} PtxOperand;

enum { PTX_MAX_MODIFIERS = 8, PTX_MAX_TYPES = 4 };

typedef struct PtxInstruction {
  PtxOpcode opcode;
  Atom mnemonic;                        // with all its suffixes
  uint8_t types[PTX_MAX_TYPES];         // PtxType, in order
  uint8_t modifiers[PTX_MAX_MODIFIERS]; // PtxModifier, in order
  uint8_t spaces[2];                    // PtxSpace, in order
  uint8_t vector;                       // 1, or as in .v4
  uint16_t shape[3];                    // as in .m16n8k16
  bool no_unroll;                       // follows .pragma "nounroll"
  PtxOperand guard;                     // @p or @!p
  PtxOperand *operands;
  uint32_t operand_count;
  Loc loc;
  const char *text; // from the guard to the semicolon, both included
  uint32_t length;
  uint32_t source_file, source_line, source_column; // by the last .loc; zeros if none
  uint32_t caller_file, caller_line; // the outermost call that it was inlined at; likewise
} PtxInstruction;

typedef struct PtxRegister {
  Atom name;
  PtxType type;
  bool outlives; // in inline asm, its scope is still open at the end, so a later asm may name it
} PtxRegister;

typedef enum PtxLinkage { PTX_INTERNAL, PTX_VISIBLE, PTX_WEAK, PTX_EXTERN } PtxLinkage;

// An address within an initialiser: `size` bytes of it, from byte `first_byte` up.
typedef struct PtxRelocation {
  uint64_t offset;
  uint8_t size, first_byte;
  bool generic;
  PtxOperand target; // a variable or a function
} PtxRelocation;

struct PtxVariable {
  Atom name;
  Loc loc;
  uint32_t index; // into the module's variables
  PtxSpace space;
  PtxLinkage linkage;
  PtxType type; // of an element
  bool is_array, managed;
  uint32_t alignment;
  uint64_t size;         // 0 for name[]
  PtxFunction *function; // where it is declared, parameters included; null at module scope
  VEC(uint8_t) bytes;    // the start of the initial value; the rest is zeros
  VEC(PtxRelocation) relocations;
};

struct PtxFunction {
  Atom name;
  Loc loc;
  uint32_t index; // into the module's functions
  PtxLinkage linkage;
  bool is_kernel, defined, no_return;
  VEC(PtxOperand) results, parameters; // variables of .param space, or registers
  VEC(PtxRegister) registers;          // a range such as %r<9> gives only those that are used
  VEC(PtxVariable *) variables;        // declared in the body
  VEC(PtxInstruction) instructions;
  uint32_t max_threads[3], required_threads[3], min_blocks, max_registers; // zeros if not given
};

typedef struct PtxModule {
  uint32_t version;               // 87 for 8.7
  uint32_t architecture;          // 90 for sm_90a
  VEC(PtxVariable *) variables;   // of every scope
  VEC(PtxFunction *) functions;   // declared or defined
  VEC(const char *) source_files; // by .file number; null where there is none
} PtxModule;

// Both parsers allocate from the compilation's arena, and abandon it at the first error.
PtxModule *ptx_parse_module(Compilation *compilation, const SourceFile *file);

// The text of one inline asm statement.
typedef struct PtxFragment {
  const char *text; // with constants pasted in and %% made %, so only %N is left to replace
  PtxFunction *body;
  bool balanced; // its braces match
} PtxFragment;

// `pasted[N]` is the text that stands for %N (an "n" or "C" operand), or null for a register.
// Everything in the fragment is located at `loc`.
PtxFragment ptx_parse_fragment(Compilation *compilation, const char *text, Loc loc,
                               const char *const *pasted, uint32_t argument_count);

static inline bool ptx_has(const PtxInstruction *instruction, PtxModifier modifier) {
  return memchr(instruction->modifiers, (int)modifier, PTX_MAX_MODIFIERS) != NULL;
}

// The labels that a branch may go to.
static inline PtxOperand ptx_branch_targets(const PtxInstruction *instruction) {
  if (instruction->opcode == PTX_BRX_IDX) return instruction->operands[1];
  return (PtxOperand){.count = instruction->opcode == PTX_BRA, .elements = instruction->operands};
}

// The instruction's first modifier of that class, or PTX_MOD_NONE.
PtxModifier ptx_modifier(const PtxInstruction *instruction, PtxClass class_);

// The bits of a literal as an operand of that type. Fails if PTX does not allow it there.
bool ptx_literal_bits(const PtxOperand *literal, PtxType type, uint64_t *bits);
