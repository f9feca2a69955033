// Operations and their attributes. ops.def lists the operations.
#pragma once
#include "base/text.h"

typedef enum IrOp {
#define OP(name, ...) IR_##name,
#include "ir/ops.def"
#undef OP
  IR_OP_COUNT
} IrOp;

enum {
  IR_TRAIT_FLOATING = 1 << 0,
  IR_TRAIT_PURE = 1 << 1,       // depends on its operands alone, and may be speculated
  IR_TRAIT_COMMUTES = 1 << 2,   // in its first two operands
  IR_TRAIT_READS = 1 << 3,      // through its pointer operands
  IR_TRAIT_WRITES = 1 << 4,     // through its first operand
  IR_TRAIT_ORDERS = 1 << 5,     // no access to memory that others can reach moves across it
  IR_TRAIT_EFFECT = 1 << 6,     // keeps its order among effects, but touches no memory
  IR_TRAIT_CONVERGENT = 1 << 7, // the set of threads that reach it together must not change
  IR_TRAIT_ENDS_BLOCK = 1 << 8,
  IR_TRAIT_HAS_IMM = 1 << 9,
};

// `mode` of a comparison: the outcomes that make it true. Bit 3 is "unsigned" for integers and
// "unordered" for floats.
enum {
  IR_IF_EQUAL = 1,
  IR_IF_GREATER = 2,
  IR_IF_LESS = 4,
  IR_IF_UNSIGNED = 8,
  IR_IF_UNORDERED = 8,
};
enum { IR_EQ = 1, IR_SGT, IR_SGE, IR_SLT, IR_SLE, IR_NE, IR_UGT = 10, IR_UGE, IR_ULT, IR_ULE };
enum { IR_FEQ = 1, IR_FGT, IR_FGE, IR_FLT, IR_FLE, IR_FONE, IR_FORD, IR_FUNO, IR_FNE = 14 };

static inline uint8_t ir_swap_test(uint8_t test) {
  return (uint8_t)((test & 9) | (test & 2) << 1 | (test & 4) >> 1);
}
static inline uint8_t ir_invert_test(IrOp op, uint8_t test) {
  return test ^ (op == IR_FCMP ? 15 : 7);
}

// `mode` of the other operations. That of `inspace` is a pointer type.
enum { IR_SIGNS_UU, IR_SIGNS_SU, IR_SIGNS_US, IR_SIGNS_SS };
enum { IR_SHUFFLE_INDEX, IR_SHUFFLE_UP, IR_SHUFFLE_DOWN, IR_SHUFFLE_XOR };
enum { IR_VOTE_ALL, IR_VOTE_ANY, IR_VOTE_BALLOT, IR_VOTE_COUNT };
enum { IR_CLOCK_CYCLES, IR_CLOCK_NANOSECONDS };
enum {
  IR_ATOMIC_ADD, // integers, and floats by the value's type
  IR_ATOMIC_SMIN,
  IR_ATOMIC_SMAX,
  IR_ATOMIC_UMIN,
  IR_ATOMIC_UMAX,
  IR_ATOMIC_AND,
  IR_ATOMIC_OR,
  IR_ATOMIC_XOR,
  IR_ATOMIC_EXCH,
  IR_ATOMIC_INC, // wrapping, as atomicInc
  IR_ATOMIC_DEC,
};
enum {
  IR_THREAD_X,
  IR_THREAD_Y,
  IR_THREAD_Z,
  IR_BLOCK_X,
  IR_BLOCK_Y,
  IR_BLOCK_Z,
  IR_BLOCK_SIZE_X,
  IR_BLOCK_SIZE_Y,
  IR_BLOCK_SIZE_Z,
  IR_GRID_SIZE_X,
  IR_GRID_SIZE_Y,
  IR_GRID_SIZE_Z,
  IR_LANE,
  IR_WARP_SLOT, // PTX's %warpid
  IR_PROCESSOR, // PTX's %smid
  IR_PROCESSOR_COUNT,
  IR_DYNAMIC_SHARED_SIZE,
};
enum {
  IR_M16N16K16,
  IR_M32N8K16,
  IR_M8N32K16,
  IR_M16N16K8,
  IR_M8N8K4,
  IR_M8N8K16,
  IR_M16N8K4,
  IR_M16N8K8,
  IR_M16N8K16,
  IR_M16N8K32,
};

// The other fields. Zero is the default of each, and has no spelling.
enum { IR_ROUND_NEAREST, IR_ROUND_ZERO, IR_ROUND_DOWN, IR_ROUND_UP };
enum { IR_SCOPE_DEVICE, IR_SCOPE_BLOCK, IR_SCOPE_SYSTEM };
// A load or store with an order is atomic. An atomic with none is relaxed, and a fence seq_cst.
enum { IR_ORDER_NONE, IR_RELAXED, IR_ACQUIRE, IR_RELEASE, IR_ACQ_REL, IR_SEQ_CST };
enum {
  IR_CACHE_DEFAULT,
  IR_CACHE_CA,
  IR_CACHE_CG,
  IR_CACHE_CS,
  IR_CACHE_LU,
  IR_CACHE_CV,
  IR_CACHE_WB,
  IR_CACHE_WT,
};
enum {
  IR_ELEMENT_NONE,
  IR_ELEMENT_F16,
  IR_ELEMENT_BF16,
  IR_ELEMENT_TF32,
  IR_ELEMENT_F32,
  IR_ELEMENT_F64,
  IR_ELEMENT_S8,
  IR_ELEMENT_U8,
  IR_ELEMENT_S32,
};

enum {
  IR_NSW = 1 << 0, // the optimiser may assume that there is no signed overflow
  IR_NUW = 1 << 1,
  IR_CLAMP = 1 << 2,
  IR_FTZ = 1 << 3,      // f32 denormals, in and out, count as zero
  IR_CONTRACT = 1 << 4, // a multiply, or an exact division, may fuse with an add if both have it
  IR_APPROX = 1 << 5,   // fdiv: within 2 ulp over the whole range
  IR_FAST = 1 << 6,     // fdiv: a times the approximate reciprocal of b
  IR_VOLATILE = 1 << 7,
  IR_INVARIANT = 1 << 8, // nothing writes the location while the kernel runs
  IR_CLOBBER = 1 << 9,   // asm: may read and write any memory
  IR_ARRIVE = 1 << 10,   // barrier_named: does not wait
  IR_COLUMNS = 1 << 11,  // column-major; for tile_mma, A is
  IR_COLUMNS_B = 1 << 12,
};

// An operation with its attributes: all that is spelled `load.volatile.align4` in IR text.
typedef struct IrOperation {
  uint8_t op; // IrOp
  uint8_t mode, rounding, order, scope, cache, element;
  uint8_t align_log2;
  uint16_t flags;
} IrOperation;

typedef struct IrOpInfo {
  const char *name, *signature;
  uint16_t traits;
  uint32_t attributes;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

static inline bool ir_op_has(IrOp op, unsigned traits) { return ir_ops[op].traits & traits; }

static inline bool ir_same_operation(IrOperation a, IrOperation b) {
  return !memcmp(&a, &b, sizeof a);
}

// Returns false if the spelling names no operation, or an attribute that it does not take.
bool ir_parse_operation(const char *spelling, size_t length, IrOperation *operation);
void ir_print_operation(Text *out, IrOperation operation);

// Whether the operation has only attributes that it takes, and the mode that it needs.
bool ir_operation_is_valid(IrOperation operation);
