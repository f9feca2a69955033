// Threads that wait for each other. Lanes of one wave do not run independently, so a lane that
// spins keeps the others from ever doing what it waits for, unless the compiler sees to it.
#include "be_amdgcn/flow/flow.h"
#include "ir/build.h"
#include "opt/pass.h"

// Whether an instruction can be how one thread tells another to go on.
static bool signals(const IrInst *inst) {
  return inst->op == IR_ATOMIC || inst->op == IR_CAS || inst->op == IR_CALL ||
         (inst->op == IR_STORE && (inst->order || inst->flags & IR_VOLATILE));
}

// Whether the instruction watches memory for another thread's doing. A compare-and-swap that learns
// from each failure does not: it fails only when another has succeeded.
static bool polls(const IrFunction *fn, const IrLoop *loop, const IrInst *inst) {
  if (inst->op == IR_LOAD ? !(ir_traits(inst) & IR_TRAIT_EFFECT || inst->order)
                          : inst->op != IR_ATOMIC && inst->op != IR_CAS)
    return false;
  for (uint32_t i = 1; i < inst->arg_count; i++) {
    IrBlockId home = ir_arg_inst(fn, inst, i)->block;
    if (home != IR_NO_BLOCK && ir_loop_has(loop, home)) return false;
  }
  return true;
}

static const IrInst *poll_behind(const IrFunction *fn, const IrLoop *loop, const IrInst *inst,
                                 unsigned depth) {
  if (inst->block == IR_NO_BLOCK || !ir_loop_has(loop, inst->block)) return NULL;
  if (polls(fn, loop, inst)) return inst;
  bool computed = ir_op_has(inst->op, IR_TRAIT_PURE | IR_TRAIT_ENDS_BLOCK) || inst->op == IR_PHI ||
                  inst->op == IR_ASM || inst->op == IR_VOTE || inst->op == IR_SHUFFLE;
  for (uint32_t i = 0; computed && depth && i < MIN_OF(inst->arg_count, 3); i++) {
    const IrInst *poll = poll_behind(fn, loop, ir_arg_inst(fn, inst, i), depth - 1);
    if (poll) return poll;
  }
  return NULL;
}

// The access whose result decides when the loop ends, if it is a spin; `exit` is where that leads.
static const IrInst *spins_on(const IrFunction *fn, const IrLoop *loop, IrBlockId *exit) {
  for (IrBlockId id = loop->header; id < loop->end; id++) {
    const IrBlock *block = ir_block(fn, id);
    if (block->succ_count < 2 || (*exit = MAX_OF(block->succs[0], block->succs[1])) < loop->end)
      continue;
    const IrInst *poll = poll_behind(fn, loop, ir_terminator(fn, id), 6);
    if (poll) return poll;
  }
  return NULL;
}

// ---- Locks

static bool meets_others(const IrInst *inst) {
  return ir_op_has(inst->op, IR_TRAIT_CONVERGENT) && inst->op != IR_CALL && inst->op != IR_ASM;
}

// The point after which a thread that left the spin has surely signalled: the first write to the
// polled address, or failing that the last signal before the threads must meet again.
typedef struct Release {
  IrRef before;
  bool due;         // a signal lies on some path from there,
  IrBlockId beyond; // and those paths meet here, along with others; or IR_NO_BLOCK
} Release;

// Whether the edge leads to a trap, or out of the kernel after a callee such as `assert` has
// exited.
static bool aborts(const IrFunction *fn, IrBlockId from, IrBlockId to) {
  uint8_t op = ir_terminator(fn, to)->op;
  const IrInst *branch = ir_terminator(fn, from);
  bool exited = branch->op == IR_BRANCH && ir_arg_inst(fn, branch, 0)->op == IR_CLOCK &&
                ir_block(fn, from)->succs[0] == to;
  return exited || op == IR_TRAP || op == IR_UNREACHABLE;
}

// Marks the block's successors, and returns the last of them. Paths that abort do not count, and
// one that returns or goes round an outer loop leads past all.
static IrBlockId mark_successors(const IrFunction *fn, IrBlockId id, IrBlockId first,
                                 BitSet reached) {
  const IrBlock *block = ir_block(fn, id);
  IrBlockId furthest = block->succ_count ? 0 : IR_NO_BLOCK;
  for (const IrBlockId *to = block->succs; to < block->succs + block->succ_count; to++) {
    if (aborts(fn, id, *to)) continue;
    bitset_add(reached, *to);
    furthest = MAX_OF(furthest, *to < first ? IR_NO_BLOCK : *to);
  }
  return furthest;
}

static Release find_release(const Flow *flow, const IrLoop *loop, IrBlockId exit,
                            const IrInst *poll) {
  const IrFunction *fn = flow->fn;
  Release release = {.beyond = IR_NO_BLOCK};
  BitSet reached = bitset_new(flow->arena, fn->blocks.count);
  for (IrBlockId id = exit, furthest = exit; id != IR_NO_BLOCK; id = bitset_next(reached, id + 1)) {
    if (!ir_dominates(&flow->dominators, loop->header, id)) {
      if (furthest == id) release.beyond = id;
      break;
    }
    bool on_every_path = furthest == id && flow->loops.of_block[id] == loop->parent;
    IR_EACH_INST (ref, fn, id) {
      const IrInst *inst = ir_inst(fn, ref);
      if (release.due && on_every_path && inst->op != IR_PHI)
        release.before = ref, release.due = false;
      if (meets_others(inst)) return (Release){release.before};
      if (!signals(inst)) continue;
      if (on_every_path && ir_arg(fn, inst, 0) == ir_arg(fn, poll, 0)) return (Release){inst->next};
      release.due = true;
    }
    IrBlockId last = mark_successors(fn, id, exit, reached);
    furthest = MAX_OF(furthest, last);
  }
  return release;
}

static bool loop_meets_others(const IrFunction *fn, const IrLoop *loop) {
  for (IrBlockId id = loop->header; id < loop->end; id++)
    IR_EACH_INST (ref, fn, id)
      if (meets_others(ir_inst(fn, ref))) return true;
  return false;
}

// Gives the paths from `top` into `beyond` a block in which they meet first.
static bool join_paths(Flow *flow, IrBlockId top, IrBlockId beyond) {
  VEC(FlowEdge) edges = {0};
  VEC_EACH (pred, ir_block(flow->fn, beyond)->preds)
    if (ir_dominates(&flow->dominators, top, *pred))
      VEC_PUSH(flow->arena, edges, {*pred, ir_block(flow->fn, *pred)->succs[0] != beyond});
  if (!edges.count) return false;
  flow_funnel(flow, edges.items, edges.count);
  flow_find_loops(flow);
  return true;
}

static bool takes_lock(const IrInst *poll) {
  return poll->op == IR_CAS ||
         (poll->op == IR_ATOMIC && (poll->mode == IR_ATOMIC_EXCH || poll->mode == IR_ATOMIC_OR));
}

static bool returns_holding_lock(Flow *flow) {
  bool may_lock = false;
  for (IrRef ref = 1; ref < flow->fn->value_count; ref++)
    may_lock |= takes_lock(ir_inst(flow->fn, ref));
  if (!may_lock) return false;
  flow_find_loops(flow);
  VEC_EACH (loop, flow->loops.list) {
    IrBlockId exit;
    const IrInst *poll = spins_on(flow->fn, *loop, &exit);
    if (poll && takes_lock(poll) && !find_release(flow, *loop, exit, poll).before) return true;
  }
  return false;
}

void flow_inline_locks(const AmdModule *module) {
  enum { MAX_NESTING = 8 };
  for (unsigned round = 0, found = 1; found && round < MAX_NESTING; round++) {
    found = 0;
    VEC_EACH (fn, module->ir->functions) {
      Flow flow = {module, *fn, module->arena};
      if ((*fn)->is_kernel || (*fn)->inlining == IR_INLINE_ALWAYS || !returns_holding_lock(&flow))
        continue;
      (*fn)->inlining = IR_INLINE_ALWAYS;
      found++;
    }
    if (found) opt_run_pipeline(module->ir, NULL, &(OptOptions){.optimize = false});
  }
}

// Moves the end of one spin loop past the release, so that both are in every round.
static bool extend_one_spin(Flow *flow, Map *done) {
  IrFunction *fn = flow->fn;
  for (uint32_t i = flow->loops.list.count; i--;) {
    const IrLoop *loop = flow->loops.list.items[i];
    IrBlockId exit;
    const IrInst *poll = spins_on(fn, loop, &exit);
    if (!poll || map_get(done, (uintptr_t)poll) || loop_meets_others(fn, loop)) continue;
    Release found = find_release(flow, loop, exit, poll);
    if (found.due && found.beyond != IR_NO_BLOCK && !map_get(done, (uintptr_t)poll + 1)) {
      map_put(flow->arena, done, (uintptr_t)poll + 1, 1);
      if (join_paths(flow, loop->header, found.beyond)) return true;
    }
    map_put(flow->arena, done, (uintptr_t)poll, 1);
    IrRef release = found.before;
    if (!release && found.due && takes_lock(poll))
      diag_fatal(flow->module->compilation, poll->loc,
                 "threads of one warp could wait for this lock forever on %s: release it at a "
                 "point that all who took it reach",
                 amd_chips[flow->module->chip].name);
    if (!release) continue;
    IrBuilder end = ir_builder_before(fn, release);
    IrBlockId rest = ir_split_block(fn, release), latch = loop->end - 1;
    end.before = 0;
    ir_jump(&end, rest);
    FlowEdge edges[] = {{latch, ir_block(fn, latch)->succs[0] != loop->header}, {end.block, 0}};
    flow_funnel(flow, edges, 2);
    flow_repair_values(flow);
    return true;
  }
  return false;
}

bool flow_let_locks_progress(Flow *flow) {
  Map done = {0};
  bool changed = false;
  while (extend_one_spin(flow, &done)) changed = true;
  return changed;
}

// ---- Two warps in a wave

enum { AHEAD_BARRIER = 1, AHEAD_SIGNAL = 2 };

static bool is_barrier(const Flow *flow, const IrInst *inst) {
  return inst->op == IR_BARRIER ||
         (inst->op == IR_CALL &&
          amd_routine(flow->module, ir_callee(flow->fn, inst))->does & AMD_DOES_BARRIER);
}

// For each block, whether a barrier lies ahead, and whether a signal does with no barrier between.
static uint8_t *look_ahead(const Flow *flow) {
  const IrFunction *fn = flow->fn;
  uint8_t *ahead = ARENA_ARRAY(flow->arena, uint8_t, fn->blocks.count + 1);
  for (bool changed = true; changed;) {
    changed = false;
    for (IrBlockId id = fn->blocks.count; id--;) {
      const IrBlock *block = ir_block(fn, id);
      uint8_t found = 0;
      for (unsigned i = 0; i < block->succ_count; i++) found |= ahead[block->succs[i]];
      for (IrRef ref = block->last; ref; ref = ir_inst(fn, ref)->prev) {
        if (is_barrier(flow, ir_inst(fn, ref)))
          found = AHEAD_BARRIER;
        else if (signals(ir_inst(fn, ref)))
          found |= AHEAD_SIGNAL;
      }
      changed |= found != ahead[id];
      ahead[id] = found;
    }
  }
  return ahead;
}

void flow_let_leavers_go_first(Flow *flow) {
  IrFunction *fn = flow->fn;
  if (!(amd_routine(flow->module, fn)->does & AMD_DOES_BARRIER)) return;
  const uint8_t *ahead = look_ahead(flow);
  IR_EACH_BLOCK (id, fn) {
    IrBlock *block = ir_block(fn, id);
    IrBlockId first = block->succs[0], second = block->succs[1];
    if (block->succ_count < 2 || !(ahead[first] & AHEAD_BARRIER) || ahead[second] & AHEAD_BARRIER ||
        flow_only_returns(fn, second))
      continue;
    IrBuilder b = ir_builder_before(fn, block->last);
    IrInst *branch = ir_terminator(fn, id);
    branch->args[0] = ir_binary_imm(&b, IR_XOR, ir_arg(fn, branch, 0), 1);
    block->succs[0] = second, block->succs[1] = first;
  }
}

static bool any_ahead(const uint8_t *ahead, FlowSet waiting, uint8_t what) {
  for (uint32_t i = 0; i < waiting.count; i++)
    if (ahead[waiting.blocks[i]] & what) return true;
  return false;
}

bool flow_needs_own_wave(const Flow *flow) {
  const IrFunction *fn = flow->fn;
  const uint8_t *ahead = NULL;
  IR_EACH_BLOCK (id, fn) {
    if (!flow->blocks[id].waiting.count) continue;
    IR_EACH_INST (ref, fn, id) {
      if (!is_barrier(flow, ir_inst(fn, ref))) continue;
      if (!ahead) ahead = look_ahead(flow);
      if (any_ahead(ahead, flow->blocks[id].waiting, AHEAD_BARRIER)) return true;
    }
  }
  VEC_EACH (loop, flow->loops.list) {
    IrBlockId exit;
    const IrInst *poll = spins_on(fn, *loop, &exit);
    if (!poll || !flow->blocks[(*loop)->header].waiting.count) continue;
    if (!ahead) ahead = look_ahead(flow);
    // A spin on global memory mostly waits for another block, so there its own exits do not count.
    bool global = ir_arg_inst(fn, poll, 0)->type == IR_GLOBAL_PTR || poll->op != IR_LOAD;
    if (any_ahead(ahead, flow->blocks[(*loop)->header - global].waiting, AHEAD_SIGNAL)) return true;
  }
  return false;
}
