// Counts a loop's turns: by formula for a plain counter, and by running the test for anything else.
#include "opt/trips.h"

#include "ir/eval.h"

enum { MAX_SLICE = 32, MAX_EXITS_TRIED = 4 };

// `symbol + bits`, where the symbol is a value from outside the loop, or 0.
typedef struct Value {
  bool is_known;
  IrRef symbol;
  uint64_t bits;
} Value;

typedef struct Node {
  IrRef ref;
  uint8_t args[3];
  bool varies;
  Value value;
} Node;

// The values that an exit depends on, operands first but for those of the header's phis.
typedef struct Slice {
  const IrFunction *fn;
  const OptLoop *loop;
  Node nodes[MAX_SLICE]; // the first is unknown, and stands for all that is not followed
  unsigned count;
} Slice;

static Value outside_value(const IrFunction *fn, IrRef ref) {
  const IrInst *inst = ir_inst(fn, ref);
  if (inst->op == IR_CONST) return (Value){true, 0, inst->imm};
  if ((inst->op == IR_ADD || inst->op == IR_PTRADD) && opt_is_const(fn, ir_arg(fn, inst, 1)))
    return (Value){true, ir_arg(fn, inst, 0), ir_inst(fn, inst->args[1])->imm};
  return (Value){true, ref, 0};
}

static uint8_t add_node(Slice *s, IrRef ref, unsigned depth) {
  for (unsigned i = 1; i < s->count; i++)
    if (s->nodes[i].ref == ref) return (uint8_t)i;
  const IrInst *inst = ir_inst(s->fn, ref);
  Node node = {ref};
  if (opt_is_invariant(s->fn, s->loop, ref)) {
    node.value = outside_value(s->fn, ref);
  } else if (inst->op == IR_PHI && inst->block == s->loop->header) {
    node.value = outside_value(s->fn, *opt_phi_operand(s->fn, ref, s->loop->preheader));
  } else if (ir_op_has(inst->op, IR_TRAIT_PURE) && inst->arg_count && inst->arg_count <= 3 &&
             depth < 8) {
    node.varies = true;
    for (uint32_t i = 0; i < inst->arg_count; i++)
      node.args[i] = add_node(s, ir_arg(s->fn, inst, i), depth + 1);
  } else {
    return 0;
  }
  if (s->count == MAX_SLICE) return 0;
  s->nodes[s->count] = node;
  return (uint8_t)s->count++;
}

static bool is_header_phi(const Slice *s, const Node *node) {
  return !node->varies && !opt_is_invariant(s->fn, s->loop, node->ref);
}

static Value evaluate(const Slice *s, const Node *node) {
  const IrInst *inst = ir_inst(s->fn, node->ref);
  IrOperation operation = inst->operation;
  IrType operand = ir_type_of(s->fn, inst->args[0]);
  Value args[3] = {{0}}, result = {0};
  uint64_t bits[3];
  bool all_known = true, has_symbol = false;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    args[i] = s->nodes[node->args[i]].value;
    bits[i] = args[i].bits;
    all_known &= args[i].is_known;
    has_symbol |= args[i].symbol != 0;
    bool decides = inst->type == IR_I1 && inst->op == (bits[i] ? IR_OR : IR_AND);
    if (decides && args[i].is_known && !args[i].symbol) return args[i];
  }
  if (!all_known) return result;
  if ((inst->op == IR_ADD || inst->op == IR_PTRADD) && !args[1].symbol)
    return (Value){true, args[0].symbol, (bits[0] + bits[1]) & low_bits(ir_bits(inst->type))};
  if (has_symbol) {
    if (inst->op != IR_ICMP || args[0].symbol != args[1].symbol) return result;
    operation.mode &= ~IR_IF_UNSIGNED;
  }
  if (ir_bits(inst->type) <= 64 && ir_bits(operand) <= 64)
    result.is_known = ir_evaluate(operation, inst->type, operand, bits, inst->imm, &result.bits);
  return result;
}

static uint32_t simulate_exit(const IrFunction *fn, const OptLoop *loop, IrBlockId block,
                              uint32_t limit) {
  Slice s = {fn, loop, .count = 1};
  const Node *condition = &s.nodes[add_node(&s, ir_arg(fn, ir_terminator(fn, block), 0), 0)];
  for (Node *node = s.nodes + 1; node < s.nodes + s.count; node++)
    if (is_header_phi(&s, node))
      node->args[0] = add_node(&s, *opt_phi_operand(fn, node->ref, loop->latch), 0);

  bool leaves_if = opt_exit_side(fn, loop, block) == 0;
  for (uint32_t trips = 1; trips <= limit; trips++) {
    bool is_counting = false;
    for (unsigned i = 1; i < s.count; i++) {
      if (!s.nodes[i].varies) continue;
      s.nodes[i].value = evaluate(&s, &s.nodes[i]);
      is_counting |= s.nodes[i].value.is_known && ir_type_of(fn, s.nodes[i].ref) == IR_I1;
    }
    if (condition->value.is_known && !condition->value.symbol && condition->value.bits == leaves_if)
      return trips;
    if (!is_counting) break;
    Value next[MAX_SLICE];
    for (unsigned i = 1; i < s.count; i++) next[i] = s.nodes[s.nodes[i].args[0]].value;
    for (unsigned i = 1; i < s.count; i++)
      if (is_header_phi(&s, &s.nodes[i])) s.nodes[i].value = next[i];
  }
  return 0;
}

uint32_t opt_simulate_trips(Opt *opt, const OptLoop *loop, uint32_t limit) {
  const IrBlockId *parent = opt_dominators(opt)->parent;
  unsigned tried = 0;
  // Only a block that dominates the latch is passed on every turn.
  for (IrBlockId block = loop->latch; opt_loop_has(loop, block) && tried < MAX_EXITS_TRIED;
       block = parent[block]) {
    if (opt_exit_side(opt->fn, loop, block) < 0) continue;
    uint32_t trips = simulate_exit(opt->fn, loop, block, limit);
    if (trips) return trips;
    tried++;
  }
  return 0;
}

static uint64_t trips_to_cover(int64_t distance, int64_t step) {
  return distance <= step ? 1 : (uint64_t)((distance + step - 1) / step);
}

OptTripRange opt_trip_range(OptFacts *facts, const OptCounter *counter) {
  OptFact start = opt_fact(facts, counter->induction.start),
          bound = opt_fact(facts, counter->bound);
  int64_t step = counter->step, size = step < 0 ? -step : step;
  // Within these limits nothing overflows, and unsigned order is signed order.
  if ((counter->extension == IR_ZEXT && start.min < 0) || !opt_fits_signed(start, 31) ||
      !opt_fits_signed(bound, 31) ||
      (counter->test & IR_IF_UNSIGNED && MIN_OF(start.min, bound.min) < (step < 0 ? size : 0)))
    return (OptTripRange){1, 0};
  int64_t nearest = step > 0 ? bound.min - start.max : start.min - bound.max;
  int64_t farthest = step > 0 ? bound.max - start.min : start.max - bound.min;
  if (counter->test == IR_NE &&
      (nearest <= 0 || (size > 1 && (nearest != farthest || nearest % size))))
    return (OptTripRange){1, 0};
  bool inclusive = counter->test & IR_IF_EQUAL;
  return (OptTripRange){trips_to_cover(nearest + inclusive, size),
                        trips_to_cover(farthest + inclusive, size)};
}
