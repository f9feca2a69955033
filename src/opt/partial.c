// Unrolls a counted loop by a factor. A copy of several turns with one test runs while that many
// remain, and the original loop takes the rest:
//
//   limit = bound - (factor - 1) * step
//   if (i < limit) { do { turn; turn; ... } while (i < limit); if (!(i < bound)) goto done; }
//   do turn; while (i < bound);
//
// That needs no division and no count of turns, and holds whether or not the counter may wrap.
#include <stdlib.h>

#include "opt/alias.h"
#include "opt/copy.h"
#include "opt/trips.h"

enum { UNROLLED_BUDGET = 160, DEFAULT_FACTOR = 4, PRAGMA_BUDGET = 20000, MAX_FACTOR = 1024 };

typedef struct Plan {
  OptLoop loop;
  OptCounter counter;
  uint32_t factor;
  bool leaves_no_rest;
} Plan;

static uint32_t choose_factor(const IrFunction *fn, const IrLoop *shaped, OptContents contents,
                              uint64_t exact_trips) {
  unsigned asked = ir_block(fn, shaped->header)->unroll;
  if (asked && asked != IR_UNROLL_FULLY)
    return MIN_OF(MIN_OF(asked, MAX_FACTOR), PRAGMA_BUDGET / contents.size);
  if (!shaped->innermost || contents.has_call || contents.has_atomic ||
      contents.traits & (IR_TRAIT_ORDERS | IR_TRAIT_EFFECT))
    return 1;
  uint32_t factor =
      exact_trips && exact_trips % (2 * DEFAULT_FACTOR) == 0 ? 2 * DEFAULT_FACTOR : DEFAULT_FACTOR;
  while (factor * contents.size > UNROLLED_BUDGET) factor /= 2;
  return factor;
}

static bool has_one_exit(const IrFunction *fn, const OptLoop *loop) {
  for (IrBlockId block = loop->header; block < loop->end; block++)
    if (block != loop->latch && opt_exit_side(fn, loop, block) >= 0) return false;
  return true;
}

// Whether several turns' loads from global memory could be under way at once.
static bool can_overlap_loads(const IrFunction *fn, const OptLoop *loop) {
  bool loads = false, stores = false;
  for (IrBlockId block = loop->header; block < loop->end; block++)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (!opt_is_access(inst) || ir_arg_inst(fn, inst, 0)->type != IR_GLOBAL_PTR) continue;
      if (opt_is_constant_load(fn, inst)) return true;
      *(inst->op == IR_LOAD ? &loads : &stores) = true;
    }
  return loads && !stores;
}

// As in a grid-stride loop. It often takes one turn, so it is unrolled only to hide memory's
// latency.
static bool plan_variable_step(const IrFunction *fn, const IrLoop *shaped, Plan *plan) {
  const OptCounter *counter = &plan->counter;
  if (!opt_find_tested_induction(fn, &plan->loop, &plan->counter)) return false;
  const IrInst *next = ir_inst(fn, counter->induction.next);
  OptContents contents = opt_contents(fn, shaped->header, shaped->end);
  plan->factor = choose_factor(fn, shaped, contents, 0);
  plan->leaves_no_rest = false;
  return next->type == IR_I32 && next->flags & IR_NSW && !counter->extension &&
         (counter->test & ~IR_IF_EQUAL) == IR_IF_LESS && plan->factor > 1 &&
         !opt_is_const(fn, counter->induction.step) && !(contents.traits & IR_TRAIT_CONVERGENT) &&
         (ir_block(fn, shaped->header)->unroll || can_overlap_loads(fn, &plan->loop));
}

static bool plan_loop(OptFacts *facts, const IrLoop *shaped, Plan *plan) {
  const IrFunction *fn = facts->fn;
  plan->loop = opt_loop(fn, shaped);
  if (!ir_block(fn, shaped->header)->unroll && !has_one_exit(fn, &plan->loop)) return false;
  if (!opt_find_counter(fn, &plan->loop, &plan->counter))
    return plan_variable_step(fn, shaped, plan);
  OptTripRange range = opt_trip_range(facts, &plan->counter);
  uint64_t exact_trips = range.least == range.most ? range.most : 0;
  OptContents contents = opt_contents(fn, shaped->header, shaped->end);
  plan->factor = choose_factor(fn, shaped, contents, exact_trips);
  if (plan->factor < 2 || (range.most && range.most < plan->factor) ||
      (uint64_t)llabs(plan->counter.step) * plan->factor >= 1 << 30)
    return false;
  plan->leaves_no_rest = exact_trips && exact_trips % plan->factor == 0;
  // Threads with different counts would take the same turn in different loops.
  return exact_trips || !(contents.traits & IR_TRAIT_CONVERGENT);
}

// The strict comparison under which the counter approaches its bound. No object lies near either
// end of the signed range, so a pointer's limit cannot overflow there.
static uint8_t strict_test(const IrFunction *fn, const OptCounter *counter) {
  const IrInst *next = ir_inst(fn, counter->induction.next);
  bool is_unsigned =
      counter->test == IR_NE ? !(next->flags & IR_NSW) : counter->test & IR_IF_UNSIGNED;
  return (counter->step > 0 ? IR_IF_LESS : IR_IF_GREATER) |
         (is_unsigned && next->op == IR_ADD ? IR_IF_UNSIGNED : 0);
}

static IrRef is_short_of(IrBuilder *b, const Plan *plan, uint8_t test, IrRef count, IrRef limit) {
  IrOp extension = plan->counter.extension;
  if (extension) count = ir_unary(b, extension, ir_type_of(b->fn, limit), count);
  return ir_compare(b, test, count, limit);
}

// The subtraction saturates, and nothing is short of a saturated limit.
static IrRef build_limit(IrBuilder *b, const Plan *plan, uint8_t test) {
  const OptCounter *counter = &plan->counter;
  unsigned bits = ir_bits(ir_type_of(b->fn, counter->bound));
  bool up = counter->step > 0, is_unsigned = test & IR_IF_UNSIGNED;
  int64_t margin = counter->step * (plan->factor - 1);
  if (counter->test & IR_IF_EQUAL) margin -= up ? 1 : -1;
  if (ir_is_pointer(ir_type_of(b->fn, counter->bound)))
    return ir_offset(b, counter->bound, -margin);
  uint64_t lowest = is_unsigned ? 0 : ~low_bits(bits - 1), edge = up ? lowest : ~lowest;
  IrOp clamp = is_unsigned ? (up ? IR_UMAX : IR_UMIN) : (up ? IR_SMAX : IR_SMIN);
  IrRef bound = ir_binary_imm(b, clamp, counter->bound, edge + (uint64_t)margin);
  return ir_binary_imm(b, IR_ADD, bound, (uint64_t)-margin);
}

// Returns the limit. It is exact if `*is_sound`: the bound is not negative, nor the step, nor huge.
static IrRef build_variable_limit(IrBuilder *b, const Plan *plan, IrRef *is_sound) {
  IrRef step = plan->counter.induction.step, bound = plan->counter.bound;
  *is_sound = ir_binary(
      b, IR_AND, ir_compare(b, IR_ULT, step, ir_const(b->fn, IR_I32, INT32_MAX / plan->factor)),
      ir_compare(b, IR_SGE, bound, ir_const(b->fn, IR_I32, 0)));
  return ir_binary(b, IR_ADD, ir_binary_imm(b, IR_MUL, step, 1 - (uint64_t)plan->factor), bound);
}

static void unroll(OptCopier *copier, const Plan *plan) {
  IrFunction *fn = copier->opt->fn;
  const OptLoop *loop = &plan->loop;
  const OptInduction *induction = &plan->counter.induction;
  unsigned stays = !opt_exit_side(fn, loop, loop->latch);
  uint8_t test = plan->counter.step ? strict_test(fn, &plan->counter) : plan->counter.test;
  IrBuilder b = ir_builder_before(fn, ir_block(fn, loop->preheader)->last);
  IrRef is_sound = 0;
  IrRef limit =
      plan->counter.step ? build_limit(&b, plan, test) : build_variable_limit(&b, plan, &is_sound);
  IrRef enough = is_short_of(&b, plan, test, induction->start, limit);
  if (is_sound) enough = ir_binary(&b, IR_AND, enough, is_sound);

  VEC(IrRef) phis = {0};
  IrBlockId header = 0, latch = opt_add_way_in(fn, loop->preheader, enough);
  for (uint32_t turn = 0; turn < plan->factor; turn++) {
    opt_copy_blocks(copier, loop->header, loop->end, latch, turn ? OPT_ONE_ENTRY : OPT_KEEP_PHIS);
    latch = copier->block_copy[loop->latch];
    if (!turn) {
      header = copier->block_copy[loop->header];
      IR_EACH_PHI (phi, fn, loop->header)
        VEC_PUSH(copier->opt->scratch, phis, opt_copy_of(copier, phi));
    }
    if (turn == plan->factor - 1) break;
    ir_fold_branch(fn, latch, stays);
    IrInst *next = ir_inst(fn, opt_copy_of(copier, induction->next));
    if (next->op == IR_ADD && !plan->counter.extension)
      next->flags |= !(test & IR_IF_UNSIGNED) ? IR_NSW : plan->counter.step > 0 ? IR_NUW : 0;
  }

  IrBlockId rest = ir_split_block(fn, ir_block(fn, latch)->last);
  b = (IrBuilder){fn, latch, 0, ir_terminator(fn, rest)->loc};
  ir_branch(&b, is_short_of(&b, plan, test, opt_copy_of(copier, induction->next), limit), header,
            rest);
  const IrRef *copy = phis.items;
  IR_EACH_PHI (phi, fn, loop->header)
    *opt_phi_operand(fn, *copy++, latch) = *opt_phi_operand(fn, phi, rest);
  if (plan->leaves_no_rest) ir_fold_branch(fn, rest, !stays);
  if (ir_block(fn, loop->header)->unroll) ir_block(fn, header)->unroll = IR_UNROLL_NEVER;
  ir_block(fn, loop->header)->unroll = IR_UNROLL_NEVER;
}

bool opt_partial(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = opt_shape_loops(opt);
  const IrLoops *loops = opt_loops(opt);
  OptFacts facts = {fn, opt->scratch};
  VEC(Plan) plans = {0};
  for (uint32_t i = loops->list.count; i-- > 0;) {
    const IrLoop *shaped = loops->list.items[i];
    bool holds_chosen = plans.count && VEC_LAST(plans).loop.header < shaped->end;
    Plan plan;
    if (!holds_chosen && (shaped->innermost || !loops->irreducible) &&
        plan_loop(&facts, shaped, &plan))
      VEC_PUSH(opt->scratch, plans, plan);
  }
  OptCopier copier = {opt, .keeps_branches = true};
  if (plans.count) opt_start_copies(&copier);
  VEC_EACH (plan, plans) unroll(&copier, plan);
  return opt_finish_copies(&copier) || changed;
}
