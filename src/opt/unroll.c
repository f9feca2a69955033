// Unrolls loops fully, by peeling off as many turns as they take. The tests are copied too, and
// the loop stays behind the copies until `simplify` finds it unreachable, so a wrong count can
// never give wrong code. A nest takes one run for each level.
#include "opt/alias.h"
#include "opt/copy.h"
#include "opt/trips.h"

// Limits on the instructions that a loop may become.
enum {
  DEFAULT_BUDGET = 400,
  LOCAL_ARRAY_BUDGET = 4096, // where unrolling may let an array live in registers
  PRAGMA_BUDGET = 100000,
  MAX_FUNCTION_SIZE = 300000,

  MAX_UNASKED_TRIPS = 128,
};

typedef struct Choice {
  OptLoop loop;
  uint32_t trips;
} Choice;

static bool indexes_local_array(const IrFunction *fn, const OptLoop *loop) {
  for (IrBlockId block = loop->header; block < loop->end; block++)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (!opt_is_access(inst) || opt_is_invariant(fn, loop, ir_arg(fn, inst, 0))) continue;
      if (ir_type_of(fn, inst->args[0]) == IR_LOCAL_PTR) return true;
    }
  return false;
}

static uint32_t choose_trips(Opt *opt, OptFacts *facts, const OptLoop *loop, uint32_t size,
                             uint32_t function_size) {
  const IrFunction *fn = opt->fn;
  unsigned asked = ir_block(fn, loop->header)->unroll;
  uint32_t limit = 1;
  if (asked && function_size < MAX_FUNCTION_SIZE)
    limit = MIN_OF(asked, PRAGMA_BUDGET / size);
  else if (!asked && function_size < MAX_FUNCTION_SIZE)
    limit = MIN_OF((indexes_local_array(fn, loop) ? LOCAL_ARRAY_BUDGET : DEFAULT_BUDGET) / size,
                   MAX_UNASKED_TRIPS);
  limit = MAX_OF(limit, 1);

  OptCounter counter;
  if (opt_find_counter(fn, loop, &counter)) {
    OptTripRange range = opt_trip_range(facts, &counter);
    if (range.most && range.most <= limit &&
        (range.most - range.least <= 1 || (asked && range.most <= 32)))
      return (uint32_t)range.most;
    if (range.least > limit && loop->end == loop->header + 1) return 0;
  }
  return opt_simulate_trips(opt, loop, limit);
}

static void peel(OptCopier *copier, const Choice *choice) {
  IrFunction *fn = copier->opt->fn;
  const OptLoop *loop = &choice->loop;
  IrBlock *header = ir_block(fn, loop->header);
  header->unroll = IR_UNROLL_NEVER;
  // The edge that enters the loop is the one not from its latch, if any is left.
  for (uint32_t turn = 0; turn < choice->trips && header->preds.count > 1; turn++)
    opt_copy_blocks(copier, loop->header, loop->end,
                    header->preds.items[header->preds.items[0] == loop->latch], OPT_ONE_ENTRY);
}

bool opt_unroll(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = opt_shape_loops(opt);
  const IrLoops *loops = opt_loops(opt);
  if (!loops->list.count) return changed;
  OptFacts facts = {fn, opt->scratch};
  uint32_t function_size = opt_contents(fn, 0, fn->blocks.count).size;
  VEC(Choice) chosen = {0};
  for (uint32_t i = loops->list.count; i-- > 0;) {
    const IrLoop *shaped = loops->list.items[i];
    bool holds_chosen = chosen.count && VEC_LAST(chosen).loop.header < shaped->end;
    if (holds_chosen || (loops->irreducible && !shaped->innermost)) continue;
    OptLoop loop = opt_loop(fn, shaped);
    OptContents contents = opt_contents(fn, loop.header, loop.end);
    uint32_t size = MAX_OF(contents.size, 3) - 2; // less the test, which goes
    uint32_t trips = choose_trips(opt, &facts, &loop, size, function_size);
    if (trips == 1 && ir_block(fn, loop.header)->unroll == IR_UNROLL_NEVER) continue;
    if (trips) VEC_PUSH(opt->scratch, chosen, {loop, trips});
    function_size += trips * size;
  }
  OptCopier copier = {opt};
  VEC_EACH (choice, chosen) peel(&copier, choice);
  return opt_finish_copies(&copier) || changed;
}
