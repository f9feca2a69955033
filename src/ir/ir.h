// Heddle's IR: typed SSA over a control-flow graph. docs/ir.md specifies it.
//
// Values and blocks are dense 32-bit ids, so a pass keeps what it knows in plain arrays. Pointers
// to instructions and blocks stay valid while a function grows. There are no use lists: ir_replace
// turns a value into an alias of its successor, and ir_arg looks through aliases.
#pragma once
#include "base/bits.h"
#include "base/compilation.h"
#include "base/map.h"
#include "ir/op.h"
#include "ir/type.h"

typedef uint32_t IrRef;     // a value; 0 is none
typedef uint32_t IrBlockId; // 0 is the entry, which has no predecessors
#define IR_NO_BLOCK UINT32_MAX

typedef struct IrModule IrModule;
typedef struct IrFunction IrFunction;
typedef struct IrVariable IrVariable;

// In `text`, %0 onwards are the outputs and then the inputs, and %% is a percent sign.
typedef struct IrAsm {
  const char *text;
  const char *constraints; // a letter for each output, then for each input: h r l f d n
  uint32_t output_count;
  // For each input, 1 + the output whose register it starts in ("+r"), or 0. Such inputs come last.
  const uint8_t *tied_output;
} IrAsm;

typedef struct IrInst {
  union {
    IrOperation operation;
    struct {
      uint8_t op, mode, rounding, order, scope, cache, element, align_log2;
      uint16_t flags;
    };
  };
  IrType type;
  uint32_t arg_count;
  IrBlockId block; // IR_NO_BLOCK for floating values, and for those not placed
  IrRef prev, next;
  Loc loc;
  IrRef *args; // may hold aliases: read with ir_arg
  union {
    uint64_t imm;
    IrVariable *variable;
    IrFunction *function;
    const IrAsm *assembly;
  };
} IrInst;

enum { IR_UNROLL_DEFAULT = 0, IR_UNROLL_NEVER = 1, IR_UNROLL_FULLY = UINT16_MAX };

typedef struct IrBlock {
  IrRef first, last; // phis come first, and the terminator last
  VEC(IrBlockId) preds;
  IrBlockId succs[2];
  uint8_t succ_count;
  uint16_t unroll; // `#pragma unroll` on the loop that this block heads: a count, or as above
} IrBlock;

typedef enum IrLinkage {
  IR_INTERNAL, // dropped when nothing refers to it
  IR_EXPORTED,
  IR_MERGEABLE, // inline or instantiated: like internal, but one for all linked modules
  IR_IMPORTED,  // declared only; for a shared variable, the start of dynamic shared memory
} IrLinkage;

typedef struct IrParam {
  IrType type;
  bool no_alias;        // __restrict__
  uint32_t size, align; // for IR_PARAM_PTR: of the aggregate that it points to
  IrRef value;
} IrParam;

typedef enum IrInlining { IR_INLINE_DEFAULT, IR_INLINE_ALWAYS, IR_INLINE_NEVER } IrInlining;

// Aggregates pass to and from device functions through pointers to the caller's copies. A kernel
// takes one as an IR_PARAM_PTR, and takes bool as i8.
struct IrFunction {
  IrModule *module;
  Atom name;
  Loc loc;
  uint32_t index; // in module->functions
  IrLinkage linkage;
  IrInlining inlining;
  bool is_kernel;
  uint32_t max_threads, min_blocks, max_registers; // launch bounds; 0 if not given
  IrType result;
  VEC(IrParam) params;
  VEC(IrBlock *) blocks;
  VEC(IrInst *) pages;
  uint32_t value_count; // one more than the largest IrRef
  Map floating;         // finds the floating values again
};

// The generic address of a variable or function, stored as 8 bytes of an initialiser.
typedef struct IrRelocation {
  uint64_t offset;
  IrVariable *variable;
  IrFunction *function;
  int64_t addend;
} IrRelocation;

struct IrVariable {
  Atom name;
  Loc loc;
  uint32_t index;    // in module->variables
  IrLinkage linkage; // exported ones are those that the host can find by name
  IrType pointer;    // its address space: global, const or shared
  bool read_only;    // always holds its initialiser, which is untrue of __constant__
  bool managed;
  uint32_t align;
  uint64_t size;
  const uint8_t *data;           // `size` bytes, or null for zeros
  VEC(IrRelocation) relocations; // in order of offset
};

struct IrModule {
  Compilation *compilation;
  Arena *arena;
  VEC(IrFunction *) functions;
  VEC(IrVariable *) variables;
  Map functions_by_name, variables_by_name;
  uint64_t data_bytes; // given by ir_variable_set_data
};

// ---- Modules ----

IrModule *ir_module_new(Compilation *compilation);

// The name must be new to the module. A function stays IR_IMPORTED until the caller says otherwise.
IrFunction *ir_function_new(IrModule *module, Atom name, IrType result, Loc loc);
IrVariable *ir_variable_new(IrModule *module, Atom name, IrType pointer, Loc loc);

// Copies the first bytes of its initial value; the rest are zeros. Their total has a stated limit.
void ir_variable_set_data(IrModule *module, IrVariable *variable, const void *data, size_t count);
IrFunction *ir_find_function(const IrModule *module, Atom name);
IrVariable *ir_find_variable(const IrModule *module, Atom name);

// `stem`, or `stem` with a number, such that no function or variable has the name.
Atom ir_fresh_name(IrModule *module, const char *stem);

// Drops the functions and variables that nothing exported reaches, and renumbers the rest.
void ir_remove_unused_symbols(IrModule *module);

// Moves all of `from` into `into`, joining symbols by name. Clashes are located errors.
void ir_link(IrModule *into, IrModule *from);

// ---- Reading a function ----

enum { IR_PAGE_SIZE = 64 };

static inline IrInst *ir_inst(const IrFunction *fn, IrRef ref) {
  return &fn->pages.items[ref / IR_PAGE_SIZE][ref % IR_PAGE_SIZE];
}
static inline IrBlock *ir_block(const IrFunction *fn, IrBlockId id) { return fn->blocks.items[id]; }

// Shortens the chain that it follows, so that long ones cost little.
IrRef ir_follow_aliases(const IrFunction *fn, IrRef alias);

static inline IrRef ir_resolve(const IrFunction *fn, IrRef ref) {
  return ir_inst(fn, ref)->op == IR_ALIAS ? ir_follow_aliases(fn, ref) : ref;
}
static inline IrRef ir_arg(const IrFunction *fn, const IrInst *inst, uint32_t i) {
  return inst->args[i] = ir_resolve(fn, inst->args[i]);
}
static inline IrInst *ir_arg_inst(const IrFunction *fn, const IrInst *inst, uint32_t i) {
  return ir_inst(fn, ir_arg(fn, inst, i));
}
static inline IrType ir_type_of(const IrFunction *fn, IrRef ref) { return ir_inst(fn, ref)->type; }
static inline IrInst *ir_terminator(const IrFunction *fn, IrBlockId block) {
  return ir_inst(fn, ir_block(fn, block)->last);
}
static inline bool ir_is_terminated(const IrFunction *fn, IrBlockId block) {
  return ir_op_has(ir_terminator(fn, block)->op, IR_TRAIT_ENDS_BLOCK);
}
static inline int64_t ir_signed_value(const IrInst *constant) {
  return sign_extend(constant->imm, ir_bits(constant->type));
}

// The function that a call names, or null if it is indirect.
static inline IrFunction *ir_callee(const IrFunction *fn, const IrInst *call) {
  const IrInst *callee = ir_arg_inst(fn, call, 0);
  return callee->op == IR_FUNCTION ? callee->function : NULL;
}

// The operation's traits, plus those that its attributes add (volatile, orders, clobbers).
static inline unsigned ir_traits(const IrInst *inst) {
  return ir_ops[inst->op].traits | (inst->flags & IR_VOLATILE ? IR_TRAIT_EFFECT : 0) |
         (inst->order == IR_RELAXED || inst->cache == IR_CACHE_CV ? IR_TRAIT_EFFECT : 0) |
         (inst->order > IR_RELAXED || inst->flags & IR_CLOBBER ? IR_TRAIT_ORDERS : 0);
}

// Whether the instruction must stay even if its result is unused. A shuffle or vote must, since
// other threads may wait for it in another branch.
static inline bool ir_has_effect(const IrInst *inst) {
  bool meets_others = inst->op >= IR_SHUFFLE && inst->op <= IR_REDUCE;
  return meets_others || ir_traits(inst) & (IR_TRAIT_WRITES | IR_TRAIT_ORDERS | IR_TRAIT_EFFECT |
                                            IR_TRAIT_ENDS_BLOCK);
}

#define IR_EACH_BLOCK(id, fn) for (IrBlockId id = 0; id < (fn)->blocks.count; id++)

// The current instruction may be removed, replaced or moved; one inserted right after it is
// skipped.
#define IR_EACH_INST(ref, fn, block)                                                               \
  for (IrRef ref = ir_block(fn, block)->first, ref##_next;                                         \
       ref && (ref##_next = ir_inst(fn, ref)->next, 1); ref = ref##_next)

#define IR_EACH_PHI(ref, fn, block)                                                                \
  for (IrRef ref = ir_block(fn, block)->first, ref##_next;                                         \
       ir_inst(fn, ref)->op == IR_PHI && (ref##_next = ir_inst(fn, ref)->next, 1);                 \
       ref = ref##_next)

// ---- Changing values ----

IrRef ir_add_param(IrFunction *fn, IrParam param);

IrRef ir_const(IrFunction *fn, IrType type, uint64_t bits); // truncates the bits to the type
IrRef ir_const_float(IrFunction *fn, IrType type, double value);
IrRef ir_undef(IrFunction *fn, IrType type);
IrRef ir_variable_address(IrFunction *fn, IrVariable *variable);
IrRef ir_function_address(IrFunction *fn, IrFunction *function);

// A new instruction in no block. The operands are copied; if `args` is null they start as 0.
IrRef ir_new(IrFunction *fn, IrOperation operation, IrType type, uint32_t arg_count,
             const IrRef *args);

// A copy in no block, with the same operands.
IrRef ir_clone(IrFunction *fn, const IrInst *original);

// The value of `fn` that equals a floating value (not a parameter) of any function.
IrRef ir_import_floating(IrFunction *fn, const IrInst *value);

// Puts an instruction before `before`, or last if that is 0, taking it from where it was.
void ir_place(IrFunction *fn, IrRef ref, IrBlockId block, IrRef before);

// Deletes an instruction whose result is unused. Deleting a terminator leaves the edges alone.
void ir_remove(IrFunction *fn, IrRef ref);

// Deletes an instruction, and makes all its uses see `with`, in constant time.
void ir_replace(IrFunction *fn, IrRef ref, IrRef with);

// Renumbers the values densely, in the order of the code. Returns the new number of each old one,
// or 0. All pointers to instructions then mean others.
IrRef *ir_compact(IrFunction *fn, Arena *scratch);

IrRef ir_first_non_phi(const IrFunction *fn, IrBlockId block);

// ---- Changing the graph. Each of these keeps the phis in step. ----

IrBlockId ir_block_new(IrFunction *fn);
uint32_t ir_pred_index(const IrFunction *fn, IrBlockId block, IrBlockId pred);

// Adds a successor. The phis of `to` gain an operand of 0, for the caller to fill in.
void ir_add_edge(IrFunction *fn, IrBlockId from, IrBlockId to);

// Points an edge at a block that is not yet a successor; its phis gain an operand of 0.
void ir_redirect_edge(IrFunction *fn, IrBlockId from, unsigned succ_index, IrBlockId to);

// Turns a branch into a jump to one of its successors.
void ir_fold_branch(IrFunction *fn, IrBlockId block, unsigned kept_succ_index);

// Removes the terminator and the outgoing edges.
void ir_clear_terminator(IrFunction *fn, IrBlockId block);

// Puts a new block, holding only a jump, on an edge.
IrBlockId ir_split_edge(IrFunction *fn, IrBlockId from, unsigned succ_index);

// Moves `first`, all after it and the outgoing edges to a new block, and leaves no terminator.
IrBlockId ir_split_block(IrFunction *fn, IrRef first);

// Appends to `block` its only successor, of which it is the only predecessor. That one is left
// empty and unreachable, with no terminator.
void ir_merge_successor(IrFunction *fn, IrBlockId block);

// Deletes unreachable blocks and renumbers the rest in reverse postorder, with each loop's blocks
// together, as the analyses need them. An edge to the same or a lower number then closes a cycle.
void ir_order_blocks(IrFunction *fn);
