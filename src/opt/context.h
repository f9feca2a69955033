// What a pass works with. Before and after each pass the blocks are in ir_order_blocks' order.
#pragma once
#include "ir/analysis.h"
#include "ir/build.h"
#include "opt/expand.h"
#include "opt/pass.h"

// What the passes do differently for each family of targets.
typedef struct OptTuning {
  OptAlignments alignments;
  unsigned permute_cost;      // in shifts, masks and ors, of which a target may join two
  bool has_wide_multiply_add; // a pointer plus a scaled index is as cheap as a pointer plus a step
} OptTuning;

// What the inliner knows of each function.
typedef struct OptCallee {
  uint32_t size;       // in instructions; 0 until it has been prepared for inlining
  uint32_t references; // in the whole module, before any inlining
  bool recursive;      // every cycle of calls has at least one such function
  bool is_simplified;
} OptCallee;

typedef struct OptRuleIndex OptRuleIndex;

typedef struct Opt {
  IrFunction *fn;
  Arena *scratch; // cleared after each pass
  const OptTuning *tuning;
  const OptOptions *options;
  const OptCallee *callees; // by function index
  const OptRuleIndex *rules;

  // By value: a hash of each instruction as `simplify` last left it, so that it need not try again.
  VEC(uint16_t) settled;
  Arena function_arena;

  Arena graph_arena; // holds the two analyses, which last until the graph changes
  IrDominators dominators;
  IrLoops loops;
} Opt;

// Each returns whether it changed the function.
#define PASS(id, name, function, summary) bool function(Opt *opt);
#include "opt/passes.def"
#undef PASS

const IrDominators *opt_dominators(Opt *opt);
const IrLoops *opt_loops(Opt *opt);

// Renumbers the blocks and drops the analyses. A pass that changes edges must end with this.
void opt_graph_changed(Opt *opt);

// The blocks such that those which one dominates follow it directly, and forward edges go forward.
IrBlockId *opt_dominator_order(Opt *opt);

IrBlockId opt_common_dominator(const IrDominators *tree, IrBlockId a, IrBlockId b);

void *opt_grow_zeroed(Arena *arena, void *items, uint32_t *count, size_t needed, size_t item_size);

// Lengthens an array indexed by value, with zeros, until it has an element for `ref`.
#define OPT_COVER(arena, vec, ref)                                                                 \
  ((ref) < (vec).count                                                                             \
       ? (void)0                                                                                   \
       : (void)((vec).items = opt_grow_zeroed(arena, (vec).items, &(vec).count, (size_t)(ref) + 1, \
                                              sizeof *(vec).items)))

// For value numbering, of instructions whose operands have been resolved. Wrap flags do not count.
uint32_t opt_hash(const IrInst *inst);
bool opt_computes_the_same(const IrInst *a, const IrInst *b);

// Records that `simplify` has nothing to gain from an instruction with this hash, unless something
// before it changes. Returns whether that was known.
static inline bool opt_settle(Opt *opt, IrRef ref, uint32_t hash) {
  OPT_COVER(&opt->function_arena, opt->settled, ref);
  uint16_t signature = (uint16_t)(hash >> 16 | 1), old = opt->settled.items[ref];
  opt->settled.items[ref] = signature;
  return old == signature;
}

bool opt_has_locals(const IrFunction *fn);

// Whether a value seems to be the same for a whole block of threads. A guess, for judging costs.
bool opt_is_uniform(const IrFunction *fn, IrRef value);

// The pointer under any casts and constant offsets, which are added to `*offset`.
IrRef opt_strip_offsets(const IrFunction *fn, IrRef pointer, int64_t *offset);

// A phi's operand for one predecessor of its block.
IrRef *opt_phi_operand(const IrFunction *fn, IrRef phi, IrBlockId pred);

// Whether an edge comes back to the block, as to a loop's header.
bool opt_closes_cycle(const IrFunction *fn, IrBlockId block);

static inline bool opt_is_const(const IrFunction *fn, IrRef ref) {
  return ir_inst(fn, ref)->op == IR_CONST;
}

// An array with an element for each value or block that the function has now.
#define OPT_PER_VALUE(opt, T) ARENA_ARRAY((opt)->scratch, T, (opt)->fn->value_count)
#define OPT_PER_BLOCK(opt, T) ARENA_ARRAY((opt)->scratch, T, (opt)->fn->blocks.count)
