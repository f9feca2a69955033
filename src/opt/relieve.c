// Moves cheap invariants back into a loop that would otherwise hold too many of them in registers.
// A stencil's few dozen row pointers, hoisted, can halve the threads that fit on a processor.
#include "opt/alias.h"
#include "opt/loop.h"

// Weights are in sixteenths of a register, so that users can share one.
enum {
  REGISTER = 16,
  BUDGET = 24 * REGISTER,
  MAX_DEPTH = 4,
  GROWTH_DIVISOR = 6, // a loop may grow by its size over this
};

// What a loop does with a value from outside it.
typedef struct Use {
  const IrLoop *loop; // the rest is about this one
  uint32_t count;
  IrBlockId block; // dominates the uses, and is in no inner loop
  IrRef first;
} Use;

// What making a value again would keep alive, and would execute.
typedef struct Price {
  unsigned weight, instructions;
} Price;

typedef struct Reliever {
  Opt *opt;
  IrFunction *fn;
  const IrLoop *loop;
  const uint32_t *use_counts;
  Use *uses; // by value
  VEC(IrRef) held;
  unsigned weight; // of those held
} Reliever;

// Targets keep what a whole block shares in registers that are less scarce.
static unsigned weight_of(const IrFunction *fn, IrRef ref) {
  const IrInst *inst = ir_inst(fn, ref);
  if (inst->block == IR_NO_BLOCK || inst->type == IR_I1 || inst->op == IR_ALLOCA ||
      (inst->op == IR_LOAD && ir_arg_inst(fn, inst, 0)->type == IR_PARAM_PTR))
    return 0;
  return (ir_bits(inst->type) + 31) / 32 * (opt_is_uniform(fn, ref) ? REGISTER / 2 : REGISTER);
}

static bool is_held(const Reliever *r, IrRef ref) { return r->uses[ref].loop == r->loop; }

static void note_use(Reliever *r, IrRef value, IrRef user, IrBlockId block) {
  if (ir_loop_has(r->loop, ir_inst(r->fn, value)->block)) return;
  Use *use = &r->uses[value];
  if (!is_held(r, value)) {
    *use = (Use){r->loop, 0, block, user};
    VEC_PUSH(r->opt->scratch, r->held, value);
    r->weight += weight_of(r->fn, value);
  }
  const IrDominators *dominators = opt_dominators(r->opt);
  use->count++;
  use->block = opt_common_dominator(dominators, use->block, block);
  for (const IrLoop *inner; (inner = opt_loops(r->opt)->of_block[use->block]) != r->loop;)
    use->block = dominators->parent[inner->header];
}

static void survey(Reliever *r) {
  IrFunction *fn = r->fn;
  r->held.count = r->weight = 0;
  for (IrBlockId block = r->loop->header; block < r->loop->end; block++)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrBlockId from = inst->op == IR_PHI ? ir_block(fn, block)->preds.items[i] : block;
        if (ir_loop_has(r->loop, from)) note_use(r, inst->args[i], ref, from);
      }
    }
}

static bool is_cheap(const IrInst *inst) {
  return (inst->op >= IR_ADD && inst->op <= IR_MUL) ||
         (inst->op >= IR_AND && inst->op <= IR_ASHR) || inst->op == IR_PTRADD ||
         inst->op == IR_SEXT || inst->op == IR_ZEXT || inst->op == IR_TRUNC;
}

static Price price_of_making(const Reliever *r, IrRef ref, unsigned depth);

// Sets `*is_made` if making the operand too is lighter than keeping it.
static Price price_of_operand(const Reliever *r, IrRef ref, unsigned depth, bool *is_made) {
  Price kept = {is_held(r, ref) ? 0 : weight_of(r->fn, ref) / r->use_counts[ref]};
  *is_made = false;
  if (!kept.weight || r->use_counts[ref] > 1 || depth == MAX_DEPTH ||
      !is_cheap(ir_inst(r->fn, ref)))
    return kept;
  Price made = price_of_making(r, ref, depth + 1);
  *is_made = made.weight < kept.weight;
  return *is_made ? made : kept;
}

static Price price_of_making(const Reliever *r, IrRef ref, unsigned depth) {
  const IrInst *inst = ir_inst(r->fn, ref);
  Price price = {0, inst->op != IR_SEXT && inst->op != IR_ZEXT && inst->op != IR_TRUNC};
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    bool is_made;
    Price operand = price_of_operand(r, inst->args[i], depth, &is_made);
    price.weight += operand.weight;
    price.instructions += operand.instructions;
  }
  return price;
}

static void move(Reliever *r, IrRef ref, unsigned depth, IrRef before) {
  const IrInst *inst = ir_inst(r->fn, ref);
  IrBlockId block = ir_inst(r->fn, before)->block;
  ir_place(r->fn, ref, block, before);
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    bool is_made;
    price_of_operand(r, inst->args[i], depth, &is_made);
    if (is_made) {
      move(r, inst->args[i], depth + 1, ref);
    } else {
      note_use(r, inst->args[i], ref, block);
      r->uses[inst->args[i]].first = 0; // no longer known, so it stays where it is
    }
  }
}

// Returns the instructions that moved.
static unsigned try_moving(Reliever *r, IrRef ref, unsigned least_gain) {
  const Use *use = &r->uses[ref];
  if (!use->first || use->count != r->use_counts[ref] || !is_cheap(ir_inst(r->fn, ref))) return 0;
  unsigned weight = weight_of(r->fn, ref);
  Price price = price_of_making(r, ref, 0);
  price.instructions = MAX_OF(price.instructions, 1);
  if (price.weight + least_gain * price.instructions > weight) return 0;
  const IrInst *first = ir_inst(r->fn, use->first);
  bool is_used_there = first->block == use->block && first->op != IR_PHI;
  if (first->op == IR_PHI && use->count > 1) return 0;
  move(r, ref, 0, is_used_there ? use->first : ir_block(r->fn, use->block)->last);
  r->uses[ref].first = 0;
  r->weight -= weight;
  return price.instructions;
}

// The bargains go first.
static bool relieve_loop(Reliever *r) {
  survey(r);
  if (r->weight <= BUDGET) return false;
  unsigned room = opt_contents(r->fn, r->loop->header, r->loop->end).size / GROWTH_DIVISOR,
           added = 0;
  for (unsigned gain = REGISTER; gain >= REGISTER / 4; gain /= 2)
    for (uint32_t i = 0; i < r->held.count && r->weight > BUDGET && added < room; i++)
      added += try_moving(r, r->held.items[i], gain);
  return added;
}

bool opt_relieve(Opt *opt) {
  IrFunction *fn = opt->fn;
  if (fn->blocks.count == 1 || !opt_loops(opt)->list.count || opt_loops(opt)->irreducible)
    return false;
  Reliever r = {opt, fn, .use_counts = ir_use_counts(opt->scratch, fn), OPT_PER_VALUE(opt, Use)};
  bool changed = false;
  VEC_EACH (loop, opt_loops(opt)->list) {
    r.loop = *loop;
    changed |= relieve_loop(&r);
  }
  return changed;
}
