// If-conversion: turns short branches into selects, and a test that leads to another into one.
#include "opt/alias.h"
#include "opt/loop.h"

enum { BUDGET = 8, TEST_BUDGET = 5, TOO_COSTLY = 1000, MAX_LENGTH = 32, MAX_ADDRESS_DEPTH = 6 };

static unsigned speculation_cost(const IrFunction *fn, const IrInst *inst) {
  if (inst->op == IR_LOAD)
    return opt_is_constant_load(fn, inst) && opt_cannot_fault(fn, inst) ? 1 : TOO_COSTLY;
  if (!ir_op_has(inst->op, IR_TRAIT_PURE)) return TOO_COSTLY;
  if (inst->op >= IR_SDIV && inst->op <= IR_UREM)
    return opt_is_const(fn, ir_arg(fn, inst, 1)) ? 3 : TOO_COSTLY;
  if (inst->op == IR_FDIV || inst->op == IR_SQRT)
    return inst->flags & (IR_APPROX | IR_FAST) ? 3 : TOO_COSTLY;
  return opt_is_free(fn, inst) ? 0 : inst->type == IR_F64 ? 2 : 1;
}

// The cost of running a block that only `pred` leads to, whether or not it is wanted. `shared` is a
// store that does not count, or 0.
static unsigned block_cost(const IrFunction *fn, IrBlockId id, IrBlockId pred, IrRef shared) {
  const IrBlock *block = ir_block(fn, id);
  if (block->preds.count != 1 || id <= pred) return TOO_COSTLY;
  unsigned cost = 0, length = 0;
  for (IrRef ref = block->first; ref != block->last && cost < TOO_COSTLY;
       ref = ir_inst(fn, ref)->next)
    cost += ++length > MAX_LENGTH ? TOO_COSTLY
            : ref == shared       ? 0
                                  : speculation_cost(fn, ir_inst(fn, ref));
  return cost;
}

static unsigned select_cost(const IrFunction *fn, IrBlockId join, IrBlockId a, IrBlockId b) {
  unsigned cost = 0;
  IR_EACH_PHI (phi, fn, join) {
    IrRef left = *opt_phi_operand(fn, phi, a), right = *opt_phi_operand(fn, phi, b);
    if (left != right) cost += (ir_bits(ir_type_of(fn, phi)) + 63) / 64;
    if (cost > 2 * BUDGET) break;
  }
  return cost;
}

static void speculate(IrFunction *fn, IrBlockId side, IrBlockId head) {
  IR_EACH_INST (ref, fn, side)
    if (side != head && ref != ir_block(fn, side)->last)
      ir_place(fn, ref, head, ir_block(fn, head)->last);
}

// Gives the phis, for the edge from `kept`, the value that they had from one block or the other.
static void select_operands(IrFunction *fn, IrBlockId head, IrBlockId join, const IrBlockId from[2],
                            IrBlockId kept) {
  IrBuilder b = ir_builder_before(fn, ir_block(fn, head)->last);
  IrRef condition = ir_arg(fn, ir_terminator(fn, head), 0);
  IR_EACH_PHI (phi, fn, join) {
    IrRef if_true = *opt_phi_operand(fn, phi, from[0]),
          if_false = *opt_phi_operand(fn, phi, from[1]);
    if (if_true != if_false)
      *opt_phi_operand(fn, phi, kept) = ir_select(&b, condition, if_true, if_false);
  }
}

// Absorbing a long block again and again would take quadratic time, and enable nothing.
static void absorb_short_successors(IrFunction *fn, IrBlockId head) {
  const IrBlock *block = ir_block(fn, head);
  while (block->succ_count == 1 && ir_block(fn, block->succs[0])->preds.count == 1) {
    unsigned length = 0;
    IR_EACH_INST (ref, fn, block->succs[0])
      if (++length > MAX_LENGTH) return;
    ir_merge_successor(fn, head);
  }
}

static bool are_equal(const IrFunction *fn, IrRef left, IrRef right, unsigned depth) {
  const IrInst *a = ir_inst(fn, left), *b = ir_inst(fn, right);
  if (left == right) return true;
  if (!depth || !ir_op_has(a->op, IR_TRAIT_PURE) ||
      !ir_same_operation(a->operation, b->operation) || a->type != b->type || a->imm != b->imm ||
      a->arg_count != b->arg_count)
    return false;
  for (uint32_t i = 0; i < a->arg_count; i++)
    if (!are_equal(fn, ir_arg(fn, a, i), ir_arg(fn, b, i), depth - 1)) return false;
  return true;
}

// Whether both arms end by storing to one address, and so can share the store.
static bool find_common_store(const IrFunction *fn, const IrBlockId arms[2], IrRef stores[2]) {
  const IrInst *last[2];
  for (unsigned side = 0; side < 2; side++) {
    last[side] = ir_inst(fn, stores[side] = ir_terminator(fn, arms[side])->prev);
    if (last[side]->op != IR_STORE || !opt_is_plain(last[side])) return false;
  }
  return ir_same_operation(last[0]->operation, last[1]->operation) &&
         ir_arg_inst(fn, last[0], 1)->type == ir_arg_inst(fn, last[1], 1)->type &&
         are_equal(fn, ir_arg(fn, last[0], 0), ir_arg(fn, last[1], 0), MAX_ADDRESS_DEPTH);
}

static void share_store(IrFunction *fn, IrBlockId head, const IrRef stores[2]) {
  IrBuilder b = ir_builder_before(fn, stores[1]);
  IrInst *kept = ir_inst(fn, stores[1]);
  kept->args[1] = ir_select(&b, ir_arg(fn, ir_terminator(fn, head), 0),
                            ir_inst(fn, stores[0])->args[1], kept->args[1]);
  ir_remove(fn, stores[0]);
}

static bool make_selects(IrFunction *fn, IrBlockId head) {
  const IrBlock *block = ir_block(fn, head);
  IrBlockId from[2], reaches[2];
  unsigned cost = 0;
  for (unsigned side = 0; side < 2; side++) {
    const IrBlock *succ = ir_block(fn, block->succs[side]);
    bool is_arm = succ->preds.count == 1 && succ->succ_count == 1;
    from[side] = is_arm ? block->succs[side] : head;
    reaches[side] = is_arm ? succ->succs[0] : block->succs[side];
  }
  if (reaches[0] != reaches[1]) return false;
  IrRef stores[2];
  if (from[0] == head || from[1] == head || !find_common_store(fn, from, stores))
    stores[0] = stores[1] = 0;
  for (unsigned side = 0; side < 2; side++)
    if (from[side] != head) cost += block_cost(fn, from[side], head, stores[side]);
  // Both arms then hold the arithmetic of an address, which one of them would have run anyway.
  unsigned budget = stores[0] ? 2 * BUDGET : BUDGET;
  if (cost > budget || cost + select_cost(fn, reaches[0], from[0], from[1]) > budget) return false;
  for (unsigned side = 0; side < 2; side++) speculate(fn, from[side], head);
  if (stores[0]) share_store(fn, head, stores);
  select_operands(fn, head, reaches[0], from, from[0]);
  ir_fold_branch(fn, head, 0);
  if (from[1] != head) ir_clear_terminator(fn, from[1]);
  absorb_short_successors(fn, head);
  return true;
}

// `if (a) { if (b) goto body; } goto shared;` becomes one branch, on `a && b`.
static bool join_tests(IrFunction *fn, IrBlockId head, unsigned side) {
  const IrBlock *block = ir_block(fn, head);
  IrBlockId inner = block->succs[side], shared = block->succs[!side];
  const IrBlock *second = ir_block(fn, inner);
  if (second->succ_count != 2 || (second->succs[0] != shared && second->succs[1] != shared))
    return false;
  unsigned cost = block_cost(fn, inner, head, 0);
  if (cost > TEST_BUDGET || cost + select_cost(fn, shared, head, inner) > TEST_BUDGET) return false;

  speculate(fn, inner, head);
  IrBlockId from[2];
  from[side] = inner;
  from[!side] = head;
  select_operands(fn, head, shared, from, inner);
  IrBuilder b = ir_builder_before(fn, block->last);
  IrInst *branch = ir_terminator(fn, inner);
  IrRef first = ir_arg(fn, ir_terminator(fn, head), 0);
  bool shared_if_true = second->succs[0] == shared;
  if (shared_if_true != side) first = ir_binary_imm(&b, IR_XOR, first, 1);
  branch->args[0] = ir_binary(&b, shared_if_true ? IR_OR : IR_AND, first, ir_arg(fn, branch, 0));
  ir_fold_branch(fn, head, side);
  ir_merge_successor(fn, head);
  return true;
}

bool opt_flatten(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = false;
  for (IrBlockId head = fn->blocks.count; head-- > 0;)
    while (ir_block(fn, head)->succ_count == 2 &&
           (make_selects(fn, head) || join_tests(fn, head, 0) || join_tests(fn, head, 1)))
      changed = true;
  if (changed) opt_graph_changed(opt);
  return changed;
}
