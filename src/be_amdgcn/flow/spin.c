// Finds the loops that wait for another thread, and lets the simple locks among them make progress.
#include "be_amdgcn/flow/progress.h"
#include "be_amdgcn/object/runtime.h"
#include "ir/build.h"

enum { STEADY_DEPTH = 5 };

static bool is_in(const IrLoop *loop, const IrInst *inst) {
  return inst->block != IR_NO_BLOCK && ir_loop_has(loop, inst->block);
}

// Whether a value is the same in every round, though it may be computed in each.
static bool is_steady(const IrFunction *fn, const IrLoop *loop, const IrInst *inst, IrRef polled,
                      unsigned depth) {
  if (!is_in(loop, inst)) return true;
  bool reads_other = inst->op == IR_LOAD && !amd_may_poll(inst) && ir_arg(fn, inst, 0) != polled;
  if (!depth || !(reads_other || ir_op_has(inst->op, IR_TRAIT_PURE))) return false;
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (!is_steady(fn, loop, ir_arg_inst(fn, inst, i), polled, depth - 1)) return false;
  return true;
}

static bool takes_lock(const IrInst *poll) {
  return poll->op == IR_CAS ||
         (poll->op == IR_ATOMIC && (poll->mode == IR_ATOMIC_EXCH || poll->mode == IR_ATOMIC_OR));
}

static bool writes_to(const IrFunction *fn, const IrInst *inst, IrRef address) {
  return ir_op_has(inst->op, IR_TRAIT_WRITES) && ir_arg(fn, inst, 0) == address;
}

static bool loop_writes_again(const IrFunction *fn, const IrLoop *loop, const IrInst *poll) {
  for (IrBlockId id = loop->header; id < loop->end; id++)
    IR_EACH_INST (ref, fn, id)
      if (ir_inst(fn, ref) != poll && writes_to(fn, ir_inst(fn, ref), ir_arg(fn, poll, 0)))
        return true;
  return false;
}

// Whether something after the loop writes what would free a slot that `poll` has taken.
static bool frees_slots(const IrFunction *fn, const IrLoop *loop, const IrInst *poll) {
  for (IrBlockId id = loop->end; id < fn->blocks.count; id++)
    IR_EACH_INST (ref, fn, id) {
      const IrInst *inst = ir_inst(fn, ref);
      if (inst->op == IR_CALL && !amd_is_assertion(ir_callee(fn, inst))) return true;
      if (inst->op != IR_STORE && inst->op != IR_ATOMIC && inst->op != IR_CAS) continue;
      const IrInst *value = ir_arg_inst(fn, inst, inst->arg_count - 1);
      if (poll->op == IR_CAS ? value == ir_arg_inst(fn, poll, 1)
                             : value->op == IR_CONST && !value->imm)
        return true;
      if (inst->op == IR_ATOMIC && writes_to(fn, inst, ir_arg(fn, poll, 0))) return true;
    }
  return false;
}

// Whether the instruction watches memory for another thread's doing. These do not: a
// compare-and-swap that learns from each failure, a counter that hands out work, and a search
// for a slot that is never given back.
static bool polls(const IrFunction *fn, const IrLoop *loop, const IrInst *inst) {
  if (!amd_may_poll(inst)) return false;
  IrRef address = ir_arg(fn, inst, 0);
  for (uint32_t i = 1; i < inst->arg_count; i++)
    if (!is_steady(fn, loop, ir_arg_inst(fn, inst, i), address, STEADY_DEPTH)) return false;
  if (!is_steady(fn, loop, ir_inst(fn, address), 0, STEADY_DEPTH))
    return takes_lock(inst) && frees_slots(fn, loop, inst);
  if (inst->op != IR_ATOMIC || inst->mode != IR_ATOMIC_ADD) return true;
  const IrInst *addend = ir_arg_inst(fn, inst, 1);
  return addend->op != IR_CONST || !addend->imm || loop_writes_again(fn, loop, inst);
}

typedef struct Search {
  const Flow *flow;
  uint32_t *seen, mark; // by value
  VEC(IrRef) work;
} Search;

static void visit(Search *search, const IrLoop *loop, IrRef ref) {
  if (search->seen[ref] == search->mark || !is_in(loop, ir_inst(search->flow->fn, ref))) return;
  search->seen[ref] = search->mark;
  VEC_PUSH(search->flow->arena, search->work, ref);
}

// Notes the polls on which a branch depends, and returns how many of them take a lock.
static unsigned find_polls(Search *search, Spin *spin, IrRef branch) {
  const IrFunction *fn = search->flow->fn;
  unsigned locks = 0;
  search->mark++;
  visit(search, spin->loop, branch);
  while (search->work.count) {
    const IrInst *inst = ir_inst(fn, VEC_POP(search->work));
    if (polls(fn, spin->loop, inst)) {
      locks += takes_lock(inst);
      if (!spin->poll || takes_lock(inst)) spin->poll = inst;
      continue;
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) visit(search, spin->loop, ir_arg(fn, inst, i));
    if (inst->op == IR_PHI)
      visit(search, spin->loop, ir_block(fn, search->flow->dominators.parent[inst->block])->last);
  }
  return locks;
}

// Marks the block's successors, and returns the last of them. Paths that trap do not count, and one
// that returns or goes round an outer loop leads past all.
static IrBlockId mark_successors(const IrFunction *fn, IrBlockId id, IrBlockId first,
                                 BitSet reached) {
  const IrBlock *block = ir_block(fn, id);
  IrBlockId furthest = block->succ_count ? 0 : IR_NO_BLOCK;
  for (const IrBlockId *to = block->succs; to < block->succs + block->succ_count; to++) {
    if (ir_terminator(fn, *to)->op == IR_TRAP) continue;
    bitset_add(reached, *to);
    furthest = MAX_OF(furthest, *to < first ? IR_NO_BLOCK : *to);
  }
  return furthest;
}

static bool may_wait(const Flow *flow, const IrInst *inst) {
  if (inst->op != IR_CALL) return progress_meeting(flow, inst) != MEETS_NOBODY;
  return amd_routine(flow->module, ir_callee(flow->fn, inst))->does & AMD_DOES_WAIT;
}

// The instruction after the first write to the lock, if every path from `exit` comes to it without
// waiting; or 0.
static IrRef find_release(const Flow *flow, const Spin *spin, IrBlockId exit, BitSet spinning) {
  const IrFunction *fn = flow->fn;
  BitSet reached = bitset_new(flow->arena, fn->blocks.count);
  for (IrBlockId id = exit, furthest = exit; furthest != IR_NO_BLOCK && id != IR_NO_BLOCK;
       id = bitset_next(reached, id + 1)) {
    if (!ir_dominates(&flow->dominators, spin->loop->header, id) || bitset_has(spinning, id)) break;
    bool on_every_path = furthest == id && flow->loops.of_block[id] == spin->loop->parent;
    IR_EACH_INST (ref, fn, id) {
      const IrInst *inst = ir_inst(fn, ref);
      if (may_wait(flow, inst)) return 0;
      if (on_every_path && writes_to(fn, inst, ir_arg(fn, spin->poll, 0))) return inst->next;
    }
    IrBlockId last = mark_successors(fn, id, exit, reached);
    furthest = MAX_OF(furthest, last);
  }
  return 0;
}

static bool loop_may_wait(const Flow *flow, const IrLoop *loop, BitSet spinning) {
  for (IrBlockId id = loop->header; id < loop->end; id++)
    IR_EACH_INST (ref, flow->fn, id)
      if (bitset_has(spinning, id) || may_wait(flow, ir_inst(flow->fn, ref))) return true;
  return false;
}

// `spinning` has the headers of the later spins.
static Spin examine(Search *search, const IrLoop *loop, BitSet spinning) {
  const Flow *flow = search->flow;
  Spin spin = {loop};
  unsigned locks = 0;
  IrBlockId exit = 0;
  for (IrBlockId id = loop->header; id < loop->end; id++) {
    const IrBlock *block = ir_block(flow->fn, id);
    IrBlockId far = MAX_OF(block->succs[0], block->succs[1]);
    unsigned found =
        block->succ_count == 2 && far >= loop->end ? find_polls(search, &spin, block->last) : 0;
    if (found) locks += found, exit = far;
  }
  if (!(spin.is_lock = locks)) return spin;
  bool inside = loop_writes_again(flow->fn, loop, spin.poll);
  bool after = frees_slots(flow->fn, loop, spin.poll);
  spin.is_released = inside || after;
  if (locks > 1 || loop_may_wait(flow, loop, spinning)) return spin;
  spin.release = find_release(flow, &spin, exit, spinning);
  spin.is_simple = spin.release || (inside && !after);
  return spin;
}

Spins spin_find_all(const Flow *flow) {
  Spins spins = {0};
  if (!(amd_routine(flow->module, flow->fn)->does & AMD_DOES_POLL)) return spins;
  Search search = {flow, ARENA_ARRAY(flow->arena, uint32_t, flow->fn->value_count)};
  BitSet spinning = bitset_new(flow->arena, flow->fn->blocks.count);
  uint32_t count = flow->loops.list.count, first = count;
  Spin *found = ARENA_ARRAY(flow->arena, Spin, count);
  for (uint32_t i = count; i--;) {
    Spin spin = examine(&search, flow->loops.list.items[i], spinning);
    if (!spin.poll) continue;
    found[--first] = spin;
    bitset_add(spinning, spin.loop->header);
  }
  return (Spins){found + first, count - first, count - first};
}

void spin_include_releases(Flow *flow, Spins spins) {
  IrFunction *fn = flow->fn;
  bool changed = false;
  VEC_EACH (spin, spins) {
    if (!spin->release) continue;
    IrBuilder end = ir_builder_before(fn, spin->release);
    IrBlockId rest = ir_split_block(fn, spin->release), latch = spin->loop->end - 1;
    end.before = 0;
    ir_jump(&end, rest);
    FlowEdge edges[] = {{latch, ir_block(fn, latch)->succs[0] != spin->loop->header},
                        {end.block, 0}};
    flow_funnel(flow, edges, 2);
    changed = true;
  }
  if (changed) flow_repair_values(flow);
}
