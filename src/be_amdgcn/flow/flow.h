// How a wave walks a function whose threads may part ways.
//
// Blocks run in one fixed order, each loop's together. When a branch splits the lanes, those bound
// for the later block wait, and the wave always goes on to the earliest block that has lanes. The
// blocks that may have lanes waiting are known at every point, so branches on which all lanes agree
// stay ordinary jumps, and no code is copied.
#pragma once
#include "be_amdgcn/module.h"
#include "ir/analysis.h"

// How a block gets its EXEC mask.
typedef enum FlowEntry {
  FLOW_DIRECT,  // it is set by whoever jumps here; lanes never wait for this block
  FLOW_RESTORE, // the lanes are those of the block `twin`
  FLOW_ELSE,    // they are those that its only predecessor did not take along
  FLOW_COLLECT, // each incoming edge adds its lanes to a mask
  FLOW_IGNORE,  // all that the block does is return
} FlowEntry;

typedef struct FlowSet {
  IrBlockId *blocks; // rising
  uint32_t count;
} FlowSet;

typedef struct FlowBlock {
  FlowSet waiting;  // while this block runs. The function's end counts as one block past the last.
  bool waited_for;  // lanes may arrive at different times
  bool holds_lanes; // unlike an exit of a divergent loop that all the remaining lanes take at once
  bool masked;      // its branch works on EXEC
  bool divergent;   // of a loop's header: lanes may leave in different rounds
  FlowSet exits;    // of a loop's header
  FlowEntry entry;
  IrBlockId twin;
} FlowBlock;

enum {
  FLOW_VARIES = 1,      // between the lanes that compute it together
  FLOW_VECTOR = 2,      // is computed by the vector unit, varying or not
  FLOW_AFTER_WRITE = 4, // of an instruction: the kernel may have written global memory before it
};

typedef struct Flow {
  const AmdModule *module;
  IrFunction *fn;
  Arena *arena;
  IrDominators dominators;
  IrLoops loops;
  FlowBlock *blocks;
  uint8_t *values; // FLOW_VARIES and the like
  bool barriers_order_global_memory;
} Flow;

// Reshapes a legalised function as flow_shape does, and analyses it.
Flow flow_analyze(Arena *arena, const AmdModule *module, IrFunction *fn);

// Before legalisation: rewrites the functions in which threads could wait, at a barrier, a warp
// operation or a spin, for lanes that the wave is holding back.
void flow_ensure_progress(AmdModule *module);

// It is an internal error if a kernel can still pass a barrier while lanes with work to do wait.
void flow_check_barriers(const Flow *flow);

// Whether the two warps of a wave could reach barriers in callees at different times.
bool flow_needs_own_wave(const Flow *flow);

static inline bool flow_varies(const Flow *flow, IrRef value) {
  return flow->values[value] & FLOW_VARIES;
}

// The earliest block with lanes waiting while this one runs, or IR_NO_BLOCK.
static inline IrBlockId flow_next_waiting(const Flow *flow, IrBlockId block) {
  const FlowSet *waiting = &flow->blocks[block].waiting;
  return waiting->count ? waiting->blocks[0] : IR_NO_BLOCK;
}

// Whether the scalar unit can make the load, if its address is in scalar registers.
bool flow_is_scalar_load(const Flow *flow, IrRef load);

// ---- For the files of this folder

// Makes the graph reducible; gives each loop a preheader and one latch; and orders the blocks so
// that those of a loop stand together, as do, outside loops, those that one block dominates.
void flow_shape(Flow *flow);

static inline bool flow_only_returns(const IrFunction *fn, IrBlockId block) {
  const IrInst *first = ir_inst(fn, ir_block(fn, block)->first);
  return (first->op == IR_RET && !first->arg_count) || (first->op == IR_EXIT && fn->is_kernel);
}

typedef struct FlowEdge {
  IrBlockId from;
  unsigned index;
} FlowEdge;

// Leads the edges through one new block, which then sends each on its way. Where they have several
// targets, values may lose their dominance until flow_repair_values.
void flow_funnel(Flow *flow, const FlowEdge *edges, uint32_t count);
void flow_repair_values(Flow *flow);

// Orders the blocks as ir_order_blocks does, and finds their dominators and loops.
void flow_find_loops(Flow *flow);

// A barrier counts threads that have ended as arrived, so what they store on their way out must
// come before it. This makes such a way the first successor of its branch, which ir_order_blocks
// puts first.
void flow_let_leavers_go_first(Flow *flow);

// Among which threads a value counts as the same.
typedef enum FlowView {
  FLOW_IN_WAVE,
  FLOW_BETWEEN_WARPS,
  FLOW_IN_WARP, // taking the rows of a block to be whole warps
} FlowView;

// Fills in `values`, and for each block all but its entry.
void flow_find_waiting(Flow *flow, FlowView view);
