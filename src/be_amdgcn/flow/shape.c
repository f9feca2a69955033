// Brings any control-flow graph into the shape that a wave can walk in one order.
#include "be_amdgcn/flow/flow.h"
#include "ir/build.h"
#include "ir/ssa.h"

typedef VEC(FlowEdge) Edges;

static FlowEdge edge_between(const IrFunction *fn, IrBlockId from, IrBlockId to) {
  return (FlowEdge){from, ir_block(fn, from)->succs[0] != to};
}

void flow_find_loops(Flow *flow) {
  ir_order_blocks(flow->fn);
  flow->dominators = ir_dominators(flow->arena, flow->fn);
  flow->loops = ir_loops(flow->arena, flow->fn, &flow->dominators);
}

// ---- Funnels

typedef struct Destination {
  IrBlockId block;
  VEC(IrRef) phis; // in the funnel, one for each of the block's own
} Destination;

// Gives the funnel's phis the operands that the destination's have on this edge.
static void carry_phis(Flow *flow, const Destination *to, IrBlockId from, IrBlockId funnel,
                       const Destination *all, uint32_t count) {
  IrFunction *fn = flow->fn;
  uint32_t old = ir_pred_index(fn, to->block, from), place = ir_block(fn, funnel)->preds.count;
  VEC(IrRef) operands = {0};
  IR_EACH_PHI (phi, fn, to->block)
    VEC_PUSH(flow->arena, operands, ir_arg(fn, ir_inst(fn, phi), old));
  ir_redirect_edge(fn, from, 0, funnel);
  for (const Destination *each = all; each < all + count; each++)
    for (uint32_t i = 0; i < each->phis.count; i++) {
      IrInst *phi = ir_inst(fn, each->phis.items[i]);
      phi->args[place] = each == to ? operands.items[i] : ir_undef(fn, phi->type);
    }
}

static void fill_phis(IrFunction *fn, const Destination *to, IrBlockId from) {
  uint32_t place = ir_pred_index(fn, to->block, from), i = 0;
  IR_EACH_PHI (phi, fn, to->block) ir_inst(fn, phi)->args[place] = to->phis.items[i++];
}

void flow_funnel(Flow *flow, const FlowEdge *edges, uint32_t count) {
  IrFunction *fn = flow->fn;
  IrBuilder b = {fn, ir_block_new(fn), 0, ir_terminator(fn, edges[0].from)->loc};
  Destination *targets = ARENA_ARRAY(flow->arena, Destination, count);
  uint32_t target_count = 0, *choices = ARENA_ARRAY(flow->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    IrBlockId to = ir_block(fn, edges[i].from)->succs[edges[i].index];
    while (choices[i] < target_count && targets[choices[i]].block != to) choices[i]++;
    if (choices[i] < target_count) continue;
    targets[target_count].block = to;
    IR_EACH_PHI (phi, fn, to)
      VEC_PUSH(flow->arena, targets[target_count].phis, ir_phi(fn, b.block, ir_type_of(fn, phi)));
    target_count++;
  }
  IrRef choice = target_count > 1 ? ir_phi(fn, b.block, IR_I32) : 0;
  for (uint32_t i = 0; i < count; i++) {
    IrBlockId from = edges[i].from;
    if (ir_block(fn, from)->succ_count > 1) from = ir_split_edge(fn, from, edges[i].index);
    carry_phis(flow, &targets[choices[i]], from, b.block, targets, target_count);
    if (choice) ir_inst(fn, choice)->args[i] = ir_const(fn, IR_I32, choices[i]);
  }
  for (uint32_t i = 0; i + 1 < target_count; i++) {
    IrBlockId rest = ir_block_new(fn);
    ir_branch(&b, ir_compare(&b, IR_EQ, choice, ir_const(fn, IR_I32, i)), targets[i].block, rest);
    fill_phis(fn, &targets[i], b.block);
    b.block = rest;
  }
  ir_jump(&b, targets[target_count - 1].block);
  fill_phis(fn, &targets[target_count - 1], b.block);
}

void flow_repair_values(Flow *flow) {
  IrFunction *fn = flow->fn;
  flow_find_loops(flow);
  IrSsa ssa = {.fn = fn, .arena = flow->arena};
  for (IrRef ref = 1, count = fn->value_count; ref < count; ref++) {
    IrInst *inst = ir_inst(fn, ref);
    for (uint32_t i = 0; inst->block != IR_NO_BLOCK && i < inst->arg_count; i++) {
      IrRef value = ir_arg(fn, inst, i);
      IrBlockId home = ir_inst(fn, value)->block;
      IrBlockId user = inst->op == IR_PHI ? ir_block(fn, inst->block)->preds.items[i] : inst->block;
      if (home == IR_NO_BLOCK || ir_dominates(&flow->dominators, home, user)) continue;
      ir_ssa_write(&ssa, value, home, value);
      inst->args[i] = ir_ssa_read(&ssa, value, ir_type_of(fn, value), user);
    }
  }
  ir_ssa_finish(&ssa);
}

// ---- Irreducible cycles

typedef VEC(IrBlockId) Blocks;

// Lists the blocks strictly below `top` that can reach `start`, with a mark of `mark`. Or,
// forwards, those of them that can also be reached from it, which get the next mark.
static Blocks reach_below(Flow *flow, IrBlockId top, IrBlockId start, uint32_t *marks,
                          uint32_t mark, bool forwards) {
  Blocks found = {0};
  VEC_PUSH(flow->arena, found, start);
  marks[start] = mark + forwards;
  for (uint32_t done = 0; done < found.count; done++) {
    const IrBlock *block = ir_block(flow->fn, found.items[done]);
    for (uint32_t i = 0; i < (forwards ? block->succ_count : block->preds.count); i++) {
      IrBlockId next = forwards ? block->succs[i] : block->preds.items[i];
      if ((marks[next] == mark) != forwards || next == top ||
          !ir_dominates(&flow->dominators, top, next))
        continue;
      marks[next] = mark + forwards;
      VEC_PUSH(flow->arena, found, next);
    }
  }
  return found;
}

// The edges to the entries of the cycle that this edge closes, unless it overlaps one in `taken`.
static Edges entries_of_cycle(Flow *flow, IrBlockId from, IrBlockId to, uint32_t *marks,
                              uint32_t mark, BitSet taken) {
  const IrFunction *fn = flow->fn;
  IrBlockId top = to;
  while (!ir_dominates(&flow->dominators, top, from)) top = flow->dominators.parent[top];
  reach_below(flow, top, to, marks, mark, false);
  Blocks cycle = reach_below(flow, top, to, marks, mark, true);
  Edges edges = {0};
  bool overlaps = false;
  VEC_EACH (member, cycle) {
    overlaps |= bitset_has(taken, *member);
    bitset_add(taken, *member);
    bool entered = false;
    VEC_EACH (pred, ir_block(fn, *member)->preds) entered |= marks[*pred] != mark + 1;
    VEC_EACH (pred, ir_block(fn, *member)->preds)
      if (entered) VEC_PUSH(flow->arena, edges, edge_between(fn, *pred, *member));
  }
  return overlaps ? (Edges){0} : edges;
}

// Gives a single entry to as many cycles as lie apart.
static void funnel_cycles(Flow *flow) {
  const IrFunction *fn = flow->fn;
  uint32_t *marks = ARENA_ARRAY(flow->arena, uint32_t, fn->blocks.count), mark = 0;
  BitSet taken = bitset_new(flow->arena, fn->blocks.count);
  VEC(Edges) cycles = {0};
  IR_EACH_BLOCK (from, fn)
    for (unsigned i = 0; i < ir_block(fn, from)->succ_count; i++) {
      IrBlockId to = ir_block(fn, from)->succs[i];
      if (to <= from && !bitset_has(taken, to) && !ir_dominates(&flow->dominators, to, from))
        VEC_PUSH(flow->arena, cycles, entries_of_cycle(flow, from, to, marks, mark += 2, taken));
    }
  VEC_EACH (edges, cycles)
    if (edges->count) flow_funnel(flow, edges->items, edges->count);
}

// ---- Loops and order

static bool normalize_loops(Flow *flow) {
  IrFunction *fn = flow->fn;
  uint32_t old_count = fn->blocks.count;
  // Gather first: a funnel's new blocks would not be told apart by their numbers.
  Edges *sets = ARENA_ARRAY(flow->arena, Edges, 2 * flow->loops.list.count), *set = sets;
  VEC_EACH (loop, flow->loops.list) {
    VEC_EACH (pred, ir_block(fn, (*loop)->header)->preds)
      VEC_PUSH(flow->arena, set[ir_loop_has(*loop, *pred)],
               edge_between(fn, *pred, (*loop)->header));
    set += 2;
  }
  for (uint32_t i = 0; i < 2 * flow->loops.list.count; i++) {
    FlowEdge first = sets[i].items[0];
    bool fits = i % 2 ? flow->loops.of_block[first.from] == flow->loops.list.items[i / 2]
                      : ir_block(fn, first.from)->succ_count == 1;
    if (sets[i].count > 1)
      flow_funnel(flow, sets[i].items, sets[i].count);
    else if (!fits)
      ir_split_edge(fn, first.from, first.index);
  }
  return fn->blocks.count != old_count;
}

static void renumber(Flow *flow, const IrBlockId *position) {
  IrFunction *fn = flow->fn;
  IrBlock **old = arena_copy(flow->arena, fn->blocks.items, fn->blocks.count * sizeof *old);
  IR_EACH_BLOCK (id, fn) {
    IrBlock *block = fn->blocks.items[position[id]] = old[id];
    VEC_EACH (pred, block->preds) *pred = position[*pred];
    for (unsigned i = 0; i < block->succ_count; i++) block->succs[i] = position[block->succs[i]];
    IR_EACH_INST (ref, fn, position[id]) ir_inst(fn, ref)->block = position[id];
  }
}

// The other arm of the branch that leads here, if that is much shorter, or else 0. Run first, it
// does not keep its lanes waiting, which in a chain of such branches would take a mask for each.
static IrBlockId short_other_arm(const Flow *flow, const uint32_t *size, IrBlockId id) {
  const IrBlock *branch = ir_block(flow->fn, flow->dominators.parent[id]);
  IrBlockId other = MAX_OF(branch->succs[0], branch->succs[1]);
  bool are_arms = branch->succ_count == 2 && id == MIN_OF(branch->succs[0], branch->succs[1]) &&
                  ir_block(flow->fn, other)->preds.count == 1 &&
                  flow->loops.of_block[other] == flow->loops.of_block[id];
  // Where there are barriers, the order has been chosen for them.
  return are_arms && size[id] > 16 * size[other] &&
                 !(amd_routine(flow->module, flow->fn)->does & AMD_DOES_BARRIER)
             ? other
             : 0;
}

// Numbers the dominator tree in preorder, such that edges still lead forwards.
static IrBlockId *in_preorder(Flow *flow) {
  uint32_t count = flow->fn->blocks.count;
  const IrBlockId *parent = flow->dominators.parent;
  uint32_t *size = ARENA_ARRAY(flow->arena, uint32_t, count);
  uint32_t *next = ARENA_ARRAY(flow->arena, uint32_t, count);
  IrBlockId *order = ARENA_ARRAY(flow->arena, IrBlockId, count);
  for (IrBlockId id = count; --id;) size[parent[id]] += ++size[id];
  next[0] = 1;
  for (IrBlockId id = 1; id < count; id++) {
    const IrBlockId children[] = {short_other_arm(flow, size, id), id};
    for (const IrBlockId *child = children; child < children + 2; child++) {
      if (next[*child]) continue;
      order[next[parent[id]]] = *child;
      next[*child] = next[parent[id]] + 1;
      next[parent[id]] += size[*child];
    }
  }
  return order;
}

// Each loop claims a run of numbers when its header comes up, and its blocks draw from that. Blocks
// that only return go last, where nothing need be done for their lanes.
static void order_blocks(Flow *flow) {
  uint32_t count = flow->fn->blocks.count, outside = 0, last = count;
  IrBlockId *order = in_preorder(flow), *position = ARENA_ARRAY(flow->arena, IrBlockId, count);
  uint32_t *next = ARENA_ARRAY(flow->arena, uint32_t, count); // by header
  bool moved = false;
  for (uint32_t i = 0; i < count; i++) {
    IrBlockId id = order[i];
    const IrLoop *loop = flow->loops.of_block[id];
    if (loop && loop->header == id) {
      uint32_t *outer = loop->parent ? &next[loop->parent->header] : &outside;
      next[id] = *outer;
      *outer += loop->end - loop->header;
    }
    position[id] = loop                                    ? next[loop->header]++
                   : id && flow_only_returns(flow->fn, id) ? --last
                                                           : outside++;
    moved |= position[id] != id;
  }
  if (!moved) return;
  renumber(flow, position);
  flow->dominators = ir_dominators(flow->arena, flow->fn);
  flow->loops = ir_loops(flow->arena, flow->fn, &flow->dominators);
}

static void remove_trivial_phis(IrFunction *fn) {
  IR_EACH_BLOCK (block, fn)
    IR_EACH_PHI (ref, fn, block) {
      const IrInst *phi = ir_inst(fn, ref);
      uint32_t same = 1;
      while (same < phi->arg_count && ir_arg(fn, phi, same) == ir_arg(fn, phi, 0)) same++;
      if (same == phi->arg_count) ir_replace(fn, ref, ir_arg(fn, phi, 0));
    }
}

// Otherwise each early return would be one more block with lanes waiting.
static void share_returns(IrFunction *fn) {
  IrBlockId shared = IR_NO_BLOCK;
  IR_EACH_BLOCK (id, fn)
    for (unsigned i = 0; i < ir_block(fn, id)->succ_count; i++) {
      const IrBlock *block = ir_block(fn, id);
      IrBlockId to = block->succs[i];
      if (!flow_only_returns(fn, to)) continue;
      if (shared == IR_NO_BLOCK) shared = to;
      if (to != shared && (block->succ_count == 1 || block->succs[!i] != shared))
        ir_redirect_edge(fn, id, i, shared);
    }
}

void flow_shape(Flow *flow) {
  share_returns(flow->fn);
  flow_let_leavers_go_first(flow);
  flow_find_loops(flow);
  while (flow->loops.irreducible) {
    funnel_cycles(flow);
    flow_repair_values(flow);
  }
  if (normalize_loops(flow)) flow_find_loops(flow);
  order_blocks(flow);
  remove_trivial_phis(flow->fn);
}
