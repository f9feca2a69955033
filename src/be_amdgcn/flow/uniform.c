// Which values vary between lanes, and which blocks lanes wait for. Each depends on the other: a
// varying branch makes lanes wait, and a phi that lanes reach at different times varies.
#include "be_amdgcn/flow/flow.h"
#include "be_amdgcn/legal/legal.h"

typedef struct Analysis {
  Flow *flow;
  IrFunction *fn;
  IrUses uses;
  VEC(IrRef) work;
  FlowView view;
  bool changed;
} Analysis;

enum { BOTH = FLOW_VARIES | FLOW_VECTOR };

// ---- Values

bool flow_is_scalar_load(const Flow *flow, IrRef ref) {
  const IrInst *load = ir_inst(flow->fn, ref);
  IrType space = ir_arg_inst(flow->fn, load, 0)->type;
  if (ir_traits(load) & (IR_TRAIT_EFFECT | IR_TRAIT_ORDERS)) return false;
  if (space == IR_PARAM_PTR) return true;
  if (load->align_log2 < 2 || load->cache == IR_CACHE_CG) return false;
  // Vector stores do not update the scalar cache.
  return space == IR_CONST_PTR ||
         (space == IR_GLOBAL_PTR &&
          (load->flags & IR_INVARIANT || !(flow->values[ref] & FLOW_AFTER_WRITE)));
}

static bool is_word_constant(const IrFunction *fn, const IrInst *inst, uint32_t i, uint32_t value) {
  return ir_arg_inst(fn, inst, i)->op == IR_CONST && ir_arg_inst(fn, inst, i)->imm == value;
}

// What an instruction is whatever its operands are.
static uint8_t own_nature(const Flow *flow, FlowView view, IrRef ref) {
  const IrInst *inst = ir_inst(flow->fn, ref);
  bool two_warps = view == FLOW_IN_WAVE ? amd_is_cdna(flow->module->chip) : view != FLOW_IN_WARP;
  uint8_t of_warp = two_warps ? BOTH : 0;
  switch (inst->op) {
  case IR_PARAM: return flow->fn->is_kernel ? 0 : BOTH;
  case IR_SPECIAL:
    if (inst->mode == IR_THREAD_X || inst->mode == IR_LANE) return BOTH;
    return inst->mode <= IR_THREAD_Z && view != FLOW_IN_WARP ? BOTH : 0;
  case IR_CLOCK: return inst->mode == AMD_CLOCK_EXITED ? BOTH : 0;
  case IR_LOAD: {
    IrType space = ir_arg_inst(flow->fn, inst, 0)->type;
    if (space == IR_LOCAL_PTR || (space == IR_PTR && flow->module->generic_may_be_private))
      return BOTH;
    return flow_is_scalar_load(flow, ref) ? 0 : FLOW_VECTOR;
  }
  case IR_ACTIVE_MASK:
  case IR_REDUCE: return of_warp;
  case IR_VOTE: return inst->mode == AMD_VOTE_ANY_IN_WAVE ? 0 : of_warp;
  case IR_SHUFFLE:
    return inst->mode == IR_SHUFFLE_INDEX && is_word_constant(flow->fn, inst, 3, 32) ? of_warp
                                                                                     : BOTH;
  case IR_ASM: return inst->imm == AMD_V_READFIRSTLANE_B32 ? 0 : FLOW_VECTOR;
  case IR_FNEG:
  case IR_FABS:
  case IR_FTOS:
  case IR_FTOU: return 0;
  case IR_MATCH:
  case IR_ATOMIC:
  case IR_CAS:
  case IR_CALL: return BOTH;
  default:
    if (inst->op >= IR_MMA && inst->op <= IR_TILE_MMA) return BOTH;
    return (inst->op >= IR_FADD && inst->op <= IR_TANH) || inst->op == IR_DOT4 ||
                   (inst->op >= IR_FCVT && inst->op <= IR_UTOF)
               ? FLOW_VECTOR
               : 0;
  }
}

// Whether the value is the thread's x, alone or added to a product such as the block's start.
static bool counts_threads(const IrFunction *fn, const IrInst *inst) {
  while (inst->op == IR_ZEXT || inst->op == IR_SEXT) inst = ir_arg_inst(fn, inst, 0);
  for (uint32_t i = 0; inst->op == IR_ADD && i < 2; i++) {
    uint8_t other = ir_arg_inst(fn, inst, !i)->op;
    if ((other == IR_MUL || other == IR_SHL) && ir_arg_inst(fn, inst, i)->op == IR_SPECIAL)
      inst = ir_arg_inst(fn, inst, i);
  }
  return inst->op == IR_SPECIAL && inst->mode == IR_THREAD_X;
}

// Whether the instruction keeps nothing of such a count but the warp.
static bool drops_lane(const IrFunction *fn, const IrInst *inst) {
  if (inst->arg_count != 2 || ir_arg_inst(fn, inst, 1)->op != IR_CONST ||
      !counts_threads(fn, ir_arg_inst(fn, inst, 0)))
    return false;
  uint64_t constant = ir_arg_inst(fn, inst, 1)->imm;
  switch (inst->op) {
  case IR_LSHR:
  case IR_ASHR: return constant >= 5;
  case IR_UDIV:
  case IR_SDIV:
  case IR_AND: return constant % 32 == 0;
  case IR_ICMP:
    if ((inst->mode & 7) == IR_SLT || (inst->mode & 7) == IR_SGE) return constant % 32 == 0;
    return ((inst->mode & 7) == IR_SLE || (inst->mode & 7) == IR_SGT) && constant % 32 == 31;
  default: return false;
  }
}

// What an instruction takes from one of its operands.
static uint8_t passed_on(const Analysis *a, const IrInst *user, IrRef operand, uint8_t nature) {
  const IrFunction *fn = a->fn;
  if (a->view == FLOW_IN_WARP && drops_lane(fn, user)) return 0;
  switch (user->op) {
  case IR_BARRIER_VOTE: return 0;
  case IR_ASM: return user->imm == AMD_V_READFIRSTLANE_B32 ? 0 : nature;
  case IR_REDUCE:
  case IR_VOTE:
    if (ir_arg(fn, user, 0) != operand) return 0;
    break;
  case IR_SHUFFLE:
    if (ir_arg(fn, user, 2) != operand) return 0;
    break;
  case IR_FTOS:
  case IR_FTOU: break;
  default: return nature;
  }
  // These results move to a scalar register if they do not vary.
  return nature & FLOW_VARIES ? BOTH : 0;
}

static void raise_nature(Analysis *a, IrRef ref, uint8_t nature) {
  if (!(nature & ~a->flow->values[ref])) return;
  a->flow->values[ref] |= nature;
  VEC_PUSH(a->flow->arena, a->work, ref);
}

static void propagate(Analysis *a) {
  while (a->work.count) {
    IrRef ref = VEC_POP(a->work);
    for (uint32_t i = a->uses.first[ref]; i < a->uses.first[ref + 1]; i++) {
      IrRef user = a->uses.users[i];
      raise_nature(a, user, passed_on(a, ir_inst(a->fn, user), ref, a->flow->values[ref] & BOTH));
    }
  }
}

static bool may_change_global_memory(const IrFunction *fn, const IrInst *inst) {
  if (inst->op == IR_BARRIER || inst->op == IR_WARP_SYNC) return false;
  if (ir_traits(inst) & (IR_TRAIT_ORDERS | IR_TRAIT_EFFECT) && inst->op != IR_CLOCK &&
      !ir_op_has(inst->op, IR_TRAIT_READS | IR_TRAIT_WRITES))
    return inst->op == IR_CALL || inst->op == IR_FENCE;
  if (ir_traits(inst) & IR_TRAIT_ORDERS) return true;
  if (!ir_op_has(inst->op, IR_TRAIT_WRITES)) return false;
  IrType space = ir_arg_inst(fn, inst, 0)->type;
  return space != IR_SHARED_PTR && space != IR_LOCAL_PTR;
}

// The first block of the outermost loop around the first write, or else the write itself.
static void find_first_write(const Flow *flow, IrBlockId *first_block, IrRef *first_write) {
  IR_EACH_BLOCK (block, flow->fn)
    IR_EACH_INST (ref, flow->fn, block) {
      if (!may_change_global_memory(flow->fn, ir_inst(flow->fn, ref))) continue;
      *first_write = ref;
      for (const IrLoop *loop = flow->loops.of_block[block]; loop; loop = loop->parent)
        *first_block = loop->header;
      return;
    }
}

static void mark_what_follows_writes(Flow *flow) {
  const IrFunction *fn = flow->fn;
  IrBlockId first_block = fn->is_kernel ? IR_NO_BLOCK : 0;
  IrRef first_write = 0, first_barrier = 0;
  if (fn->is_kernel) find_first_write(flow, &first_block, &first_write);
  bool written = false;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      written |= block == first_block || ref == first_write;
      if (written) flow->values[ref] |= FLOW_AFTER_WRITE;
      uint8_t op = ir_inst(fn, ref)->op;
      if (op == IR_BARRIER && !first_barrier) first_barrier = ref;
      flow->barriers_order_global_memory |= written && (op == IR_BARRIER || op == IR_CALL);
    }
  if (!flow->barriers_order_global_memory) return;
  // Another wave may have written before it came to another barrier.
  written = false;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block)
      if ((written |= ref == first_barrier)) flow->values[ref] |= FLOW_AFTER_WRITE;
}

// ---- Blocks

static FlowSet set_union(Arena *arena, FlowSet a, FlowSet b) {
  if (!a.count || a.blocks == b.blocks) return a.count > b.count ? a : b;
  if (!b.count || (a.count == b.count && !memcmp(a.blocks, b.blocks, a.count * sizeof *a.blocks)))
    return a;
  FlowSet sum = {arena_take(arena, (a.count + b.count) * sizeof(IrBlockId))};
  for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
    IrBlockId least =
        j == b.count || (i < a.count && a.blocks[i] < b.blocks[j]) ? a.blocks[i] : b.blocks[j];
    i += i < a.count && a.blocks[i] == least;
    j += j < b.count && b.blocks[j] == least;
    sum.blocks[sum.count++] = least;
  }
  return sum;
}

static FlowSet set_with(Arena *arena, FlowSet set, IrBlockId block) {
  return set_union(arena, set, (FlowSet){arena_copy(arena, &block, sizeof block), 1});
}

static void wait_for(Analysis *a, IrBlockId block) {
  if (a->flow->blocks[block].waited_for) return;
  a->changed = a->flow->blocks[block].waited_for = true;
  if (block < a->fn->blocks.count)
    IR_EACH_PHI (phi, a->fn, block) raise_nature(a, phi, BOTH);
}

static void leave_behind(Analysis *a, IrBlockId block) {
  a->flow->blocks[block].holds_lanes = true;
  wait_for(a, block);
}

// A value that a lane takes out of such a loop is that of the round in which it left.
static void diverge_loop(Analysis *a, const IrLoop *loop) {
  FlowBlock *header = &a->flow->blocks[loop->header];
  if (header->divergent) return;
  a->changed = header->divergent = true;
  for (uint32_t i = 0; i < header->exits.count; i++) wait_for(a, header->exits.blocks[i]);
  for (IrBlockId block = loop->header; block < loop->end; block++)
    IR_EACH_INST (ref, a->fn, block)
      for (uint32_t i = a->uses.first[ref]; i < a->uses.first[ref + 1]; i++) {
        const IrInst *user = ir_inst(a->fn, a->uses.users[i]);
        if (!ir_loop_has(loop, user->block))
          raise_nature(a, a->uses.users[i], passed_on(a, user, ref, BOTH));
      }
}

// The wave goes on to the first of these blocks, and the rest still wait.
static void go_to_first(Analysis *a, FlowSet blocks) {
  if (!blocks.count) return;
  FlowSet *waiting = &a->flow->blocks[blocks.blocks[0]].waiting;
  *waiting = set_union(a->flow->arena, *waiting, (FlowSet){blocks.blocks + 1, blocks.count - 1});
}

static void go_towards(Analysis *a, FlowSet waiting, IrBlockId to) {
  if (waiting.count && to > waiting.blocks[0]) {
    go_to_first(a, set_with(a->flow->arena, waiting, to));
  } else if (waiting.count && to == waiting.blocks[0]) {
    go_to_first(a, waiting);
  } else {
    FlowSet *there = &a->flow->blocks[to].waiting;
    *there = set_union(a->flow->arena, *there, waiting);
  }
}

static void follow_edges(Analysis *a, IrBlockId id) {
  Flow *flow = a->flow;
  FlowBlock *from = &flow->blocks[id];
  const IrBlock *block = ir_block(a->fn, id);
  IrBlockId next = flow_next_waiting(flow, id);
  FlowSet waiting = from->waiting;
  if (block->succ_count == 2) {
    bool both_wait = MIN_OF(block->succs[0], block->succs[1]) >= next;
    from->masked |= flow_varies(flow, block->last) || both_wait;
  }
  if (from->masked) {
    IrBlockId far = MAX_OF(block->succs[0], block->succs[1]);
    leave_behind(a, far);
    go_to_first(a, waiting = set_with(flow->arena, waiting, far));
  }
  for (unsigned i = 0; i < block->succ_count; i++) {
    IrBlockId to = block->succs[i];
    if (to <= id) continue;
    if (to > next) leave_behind(a, to);
    go_towards(a, waiting, to);
    for (const IrLoop *loop = flow->loops.of_block[id]; loop && to >= loop->end;
         loop = loop->parent)
      if (from->masked || next < loop->end) diverge_loop(a, loop);
  }
  // Once some lanes have returned, those still waited for may be none.
  if (!block->succ_count && waiting.count)
    go_to_first(a, set_with(flow->arena, waiting, a->fn->blocks.count));
}

static void sweep(Analysis *a) {
  Flow *flow = a->flow;
  IR_EACH_BLOCK (id, a->fn) flow->blocks[id].waiting = (FlowSet){0};
  IR_EACH_BLOCK (id, a->fn) {
    FlowBlock *block = &flow->blocks[id];
    propagate(a);
    if (block->waited_for) go_to_first(a, block->waiting);
    if (block->divergent) block->waiting = set_union(flow->arena, block->waiting, block->exits);
    follow_edges(a, id);
  }
}

static void find_loop_exits(Flow *flow) {
  IR_EACH_BLOCK (id, flow->fn)
    for (unsigned i = 0; i < ir_block(flow->fn, id)->succ_count; i++) {
      IrBlockId to = ir_block(flow->fn, id)->succs[i];
      for (const IrLoop *loop = flow->loops.of_block[id]; loop && to >= loop->end;
           loop = loop->parent) {
        FlowSet *exits = &flow->blocks[loop->header].exits;
        *exits = set_with(flow->arena, *exits, to);
      }
    }
}

// ---- What follows from the result

// The last block that an edge from these leads to. Returning leads past all.
static IrBlockId furthest_target(const IrFunction *fn, IrBlockId first, IrBlockId end) {
  IrBlockId furthest = 0;
  for (IrBlockId id = first; id < end && furthest <= end; id++) {
    const IrBlock *block = ir_block(fn, id);
    uint8_t op = ir_terminator(fn, id)->op;
    if (op == IR_RET || op == IR_EXIT) return IR_NO_BLOCK;
    for (unsigned i = 0; i < block->succ_count; i++) furthest = MAX_OF(furthest, block->succs[i]);
  }
  return furthest;
}

static FlowEntry choose_entry(Flow *flow, IrBlockId id) {
  const IrFunction *fn = flow->fn;
  const IrBlock *block = ir_block(fn, id);

  if (!flow->blocks[id].waited_for) return FLOW_DIRECT;
  if (flow_only_returns(fn, id)) return FLOW_IGNORE;
  IrBlockId parent = flow->dominators.parent[id], twin = parent;
  IrLoop *const *loop_of = flow->loops.of_block;
  while (loop_of[twin] && !ir_loop_has(loop_of[twin], id)) twin = loop_of[twin]->header - 1;
  flow->blocks[id].twin = twin;
  if (furthest_target(fn, twin, id) <= id) return FLOW_RESTORE;
  bool alone = block->preds.count == 1 && twin == parent && flow->blocks[parent].masked;
  return alone ? FLOW_ELSE : FLOW_COLLECT;
}

static bool escapes(const Flow *flow, IrBlockId home, IrBlockId user) {
  const IrLoop *loop = flow->loops.of_block[home];
  for (; loop && !ir_loop_has(loop, user); loop = loop->parent)
    if (flow->blocks[loop->header].divergent) return true;
  return false;
}

// Values leave a divergent loop in vector registers, where a lane's copy stops changing as it
// leaves.
static void copy_escaping_values(Flow *flow) {
  IrFunction *fn = flow->fn;
  uint32_t count = fn->value_count;
  IrRef *copies = ARENA_ARRAY(flow->arena, IrRef, count);
  for (IrRef ref = 1; ref < count; ref++) {
    IrInst *inst = ir_inst(fn, ref);
    for (uint32_t i = 0; inst->block != IR_NO_BLOCK && i < inst->arg_count; i++) {
      IrRef value = ir_arg(fn, inst, i);
      const IrInst *source = ir_inst(fn, value);
      IrBlockId user = inst->op == IR_PHI ? ir_block(fn, inst->block)->preds.items[i] : inst->block;
      if (source->block == IR_NO_BLOCK || !escapes(flow, source->block, user)) continue;
      if (!copies[value]) {
        IrBuilder b = ir_builder_before(fn, ir_block(fn, source->block)->last);
        IrRef word = source->type == IR_I1 ? ir_resize(&b, value, IR_I32, false) : value;
        IrOperation keep = {IR_BITCAST, .mode = AMD_BITCAST_PER_LANE};
        copies[value] = IR_BUILD_OP(&b, keep, ir_type_of(fn, word), word);
      }
      inst->args[i] = copies[value];
      if (source->type != IR_I1) continue;
      IrBuilder b = ir_builder_before(fn, inst->op == IR_PHI ? ir_block(fn, user)->last : ref);
      inst->args[i] = ir_compare(&b, IR_NE, copies[value], ir_const(fn, IR_I32, 0));
    }
  }
  uint8_t *values = arena_take(flow->arena, fn->value_count);
  memset(values + count, BOTH, fn->value_count - count);
  flow->values = memcpy(values, flow->values, count);
}

void flow_find_waiting(Flow *flow, FlowView view) {
  IrFunction *fn = flow->fn;
  flow->blocks = ARENA_ARRAY(flow->arena, FlowBlock, fn->blocks.count + 1);
  flow->values = ARENA_ARRAY(flow->arena, uint8_t, fn->value_count);
  mark_what_follows_writes(flow);
  find_loop_exits(flow);
  Analysis a = {flow, fn, ir_uses(flow->arena, fn), .view = view};
  for (IrRef ref = 1; ref < fn->value_count; ref++)
    if (ir_inst(fn, ref)->block != IR_NO_BLOCK || ir_inst(fn, ref)->op == IR_PARAM)
      raise_nature(&a, ref, own_nature(flow, view, ref));
  do {
    a.changed = false;
    sweep(&a);
  } while (a.changed);
}

Flow flow_analyze(Arena *arena, const AmdModule *module, IrFunction *fn) {
  Flow flow = {module, fn, arena};
  flow_shape(&flow);
  flow_find_waiting(&flow, FLOW_IN_WAVE);
  bool any_divergent = false;
  IR_EACH_BLOCK (id, fn) {
    flow.blocks[id].entry = choose_entry(&flow, id);
    any_divergent |= flow.blocks[id].divergent;
  }
  if (any_divergent) copy_escaping_values(&flow);
  return flow;
}
