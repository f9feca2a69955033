// Jump threading: where a block only tests a phi, a predecessor that supplies a constant goes
// straight to the outcome. This is what undoes `&&`, `||` and inlined functions that return bool.
//
// Threads that meet in such a block would no longer meet, so it is left alone where that matters.
#include "ir/eval.h"
#include "opt/copy.h"
#include "opt/loop.h"

enum { MAX_TEST_SIZE = 2, MAX_PREDS = 64 };

typedef struct Threader {
  IrFunction *fn;
  const IrLoops *loops;
  bool *convergent_below; // by block: it or a block that it dominates has a convergent operation
  uint32_t *waits_before; // by block: the earlier blocks in which threads may wait for each other
} Threader;

static bool only_tests_phis(const IrFunction *fn, IrBlockId block) {
  IrRef ref = ir_first_non_phi(fn, block);
  if (ref == ir_block(fn, block)->first || ir_terminator(fn, block)->op != IR_BRANCH) return false;
  for (unsigned size = 0; ref != ir_block(fn, block)->last; ref = ir_inst(fn, ref)->next)
    if (++size > MAX_TEST_SIZE || !ir_op_has(ir_inst(fn, ref)->op, IR_TRAIT_PURE)) return false;
  return true;
}

// The constant that a value has when the block is entered from `pred`, or 0.
static IrRef value_from(IrFunction *fn, IrRef value, IrBlockId block, IrBlockId pred) {
  IrInst inst = *ir_inst(fn, value);
  if (inst.block == block && inst.op == IR_PHI) value = *opt_phi_operand(fn, value, pred);
  if (opt_is_const(fn, value)) return value;
  if (inst.block != block || inst.op == IR_PHI || inst.arg_count > 2) return 0;
  IrRef args[2];
  for (uint32_t i = 0; i < inst.arg_count; i++)
    if (!(args[i] = value_from(fn, ir_arg(fn, &inst, i), block, pred))) return 0;
  inst.args = args;
  return ir_fold(fn, &inst);
}

static void survey(Opt *opt, Threader *t) {
  IrFunction *fn = t->fn;
  t->loops = opt_loops(opt);
  t->convergent_below = OPT_PER_BLOCK(opt, bool);
  t->waits_before = ARENA_ARRAY(opt->scratch, uint32_t, fn->blocks.count + 1);
  IR_EACH_BLOCK (block, fn) {
    OptContents contents = opt_contents(fn, block, block + 1);
    bool waits = contents.has_atomic ||
                 contents.traits & (IR_TRAIT_CONVERGENT | IR_TRAIT_EFFECT | IR_TRAIT_ORDERS);
    t->convergent_below[block] = contents.traits & IR_TRAIT_CONVERGENT;
    t->waits_before[block + 1] = t->waits_before[block] + waits;
  }
  for (IrBlockId block = fn->blocks.count; --block;)
    t->convergent_below[opt_dominators(opt)->parent[block]] |= t->convergent_below[block];
}

static bool may_thread(const Threader *t, IrBlockId block, IrBlockId target,
                       uint32_t target_preds) {
  const IrLoop *loop = t->loops->of_block[block];
  if (target <= block) return false;
  // A block that leads only out of a loop is no longer in it. If it releases a lock, threads of
  // the same warp that still spin for that lock would keep it from running.
  if (loop && !ir_loop_has(loop, target) &&
      t->waits_before[loop->end] > t->waits_before[loop->header])
    return false;
  return target_preds > 1 || !t->convergent_below[target];
}

bool opt_thread(Opt *opt) {
  IrFunction *fn = opt->fn;
  Threader t = {fn};
  OptCopier copier = {opt};
  typedef struct {
    IrBlockId block;
    bool allowed[2];
  } Candidate;
  VEC(Candidate) candidates = {0};
  IR_EACH_BLOCK (id, fn) {
    const IrBlock *block = ir_block(fn, id);
    if (!only_tests_phis(fn, id) || opt_closes_cycle(fn, id) || block->preds.count > MAX_PREDS)
      continue;
    if (!t.loops) survey(opt, &t);
    Candidate candidate = {id};
    for (unsigned side = 0; side < 2; side++)
      candidate.allowed[side] =
          may_thread(&t, id, block->succs[side], ir_block(fn, block->succs[side])->preds.count);
    VEC_PUSH(opt->scratch, candidates, candidate);
  }
  if (t.loops && t.loops->irreducible) return false;

  VEC_EACH (candidate, candidates) {
    IrBlockId id = candidate->block;
    const IrBlock *block = ir_block(fn, id);
    IrRef condition = ir_arg(fn, ir_terminator(fn, id), 0);
    for (uint32_t i = block->preds.count; i-- > 0;) {
      IrRef outcome = value_from(fn, condition, id, block->preds.items[i]);
      if (outcome && candidate->allowed[!ir_inst(fn, outcome)->imm])
        opt_copy_blocks(&copier, id, id + 1, block->preds.items[i], OPT_ONE_ENTRY);
    }
  }
  return opt_finish_copies(&copier);
}
