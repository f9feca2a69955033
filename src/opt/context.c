// The analyses and small questions that many passes share.
#include "opt/context.h"

const IrDominators *opt_dominators(Opt *opt) {
  if (!opt->dominators.parent) opt->dominators = ir_dominators(&opt->graph_arena, opt->fn);
  return &opt->dominators;
}

const IrLoops *opt_loops(Opt *opt) {
  if (!opt->loops.of_block) opt->loops = ir_loops(&opt->graph_arena, opt->fn, opt_dominators(opt));
  return &opt->loops;
}

void opt_graph_changed(Opt *opt) {
  arena_clear(&opt->graph_arena);
  opt->dominators = (IrDominators){0};
  opt->loops = (IrLoops){0};
  if (opt->fn->blocks.count > 1) ir_order_blocks(opt->fn);
}

IrBlockId *opt_dominator_order(Opt *opt) {
  uint32_t count = opt->fn->blocks.count;
  IrBlockId *order = OPT_PER_BLOCK(opt, IrBlockId);
  if (count == 1) return order;
  const IrBlockId *parent = opt_dominators(opt)->parent;
  uint32_t *below = OPT_PER_BLOCK(opt, uint32_t), *next_place = OPT_PER_BLOCK(opt, uint32_t);
  for (IrBlockId block = count - 1; block > 0; block--) below[parent[block]] += below[block] + 1;
  next_place[0] = 1;
  for (IrBlockId block = 1; block < count; block++) {
    uint32_t place = next_place[parent[block]];
    next_place[parent[block]] += below[block] + 1;
    next_place[block] = place + 1;
    order[place] = block;
  }
  return order;
}

IrBlockId opt_common_dominator(const IrDominators *tree, IrBlockId a, IrBlockId b) {
  if (b < a) return opt_common_dominator(tree, b, a);
  while (!ir_dominates(tree, a, b)) a = tree->parent[a];
  return a;
}

IrRef opt_strip_offsets(const IrFunction *fn, IrRef pointer, int64_t *offset) {
  for (pointer = ir_resolve(fn, pointer);;) {
    const IrInst *inst = ir_inst(fn, pointer);
    if (inst->op == IR_PTRADD && opt_is_const(fn, ir_arg(fn, inst, 1)))
      *offset = (int64_t)((uint64_t)*offset + (uint64_t)ir_signed_value(ir_arg_inst(fn, inst, 1)));
    else if (inst->op != IR_SPACECAST)
      return pointer;
    pointer = ir_arg(fn, inst, 0);
  }
}

IrRef *opt_phi_operand(const IrFunction *fn, IrRef phi, IrBlockId pred) {
  const IrInst *inst = ir_inst(fn, phi);
  IrRef *operand = &inst->args[ir_pred_index(fn, inst->block, pred)];
  *operand = ir_resolve(fn, *operand);
  return operand;
}

bool opt_closes_cycle(const IrFunction *fn, IrBlockId block) {
  VEC_EACH (pred, ir_block(fn, block)->preds)
    if (*pred >= block) return true;
  return false;
}

bool opt_has_locals(const IrFunction *fn) {
  IR_EACH_INST (ref, fn, 0)
    if (ir_inst(fn, ref)->op == IR_ALLOCA) return true;
  return false;
}

static bool is_uniform(const IrFunction *fn, IrRef value, unsigned depth) {
  const IrInst *inst = ir_inst(fn, value);
  if (ir_op_has(inst->op, IR_TRAIT_FLOATING)) return inst->op != IR_PARAM || fn->is_kernel;
  if (inst->op == IR_SPECIAL) return inst->mode >= IR_BLOCK_X && inst->mode <= IR_GRID_SIZE_Z;
  if (depth > 5 || (!ir_op_has(inst->op, IR_TRAIT_PURE) && inst->op != IR_LOAD)) return false;
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (!is_uniform(fn, ir_arg(fn, inst, i), depth + 1)) return false;
  return true;
}

bool opt_is_uniform(const IrFunction *fn, IrRef value) { return is_uniform(fn, value, 0); }

uint32_t opt_hash(const IrInst *inst) {
  uint64_t hash = inst->op | inst->mode << 8 | (uint64_t)inst->type << 16 | inst->imm << 32;
  // A sum does not depend on the order of operands that commute.
  for (uint32_t i = 0; i < inst->arg_count; i++) hash += hash_mix(i < 2 ? 1 : i, inst->args[i]);
  return (uint32_t)hash_mix(hash, inst->op == IR_PHI ? inst->block : 0);
}

bool opt_computes_the_same(const IrInst *a, const IrInst *b) {
  IrOperation operation = a->operation;
  operation.flags ^= (a->flags ^ b->flags) & (IR_NSW | IR_NUW);
  if (!ir_same_operation(operation, b->operation) || a->type != b->type || a->imm != b->imm ||
      a->arg_count != b->arg_count || (a->op == IR_PHI && a->block != b->block))
    return false;
  bool crossed = ir_op_has(a->op, IR_TRAIT_COMMUTES) && a->args[0] != b->args[0];
  for (uint32_t i = 0; i < a->arg_count; i++)
    if (a->args[i] != b->args[i < 2 ? i ^ crossed : i]) return false;
  return true;
}

void *opt_grow_zeroed(Arena *arena, void *items, uint32_t *count, size_t needed, size_t item_size) {
  uint32_t old_count = *count;
  char *grown = vec_grow(arena, items, count, needed + needed / 8 + 16, item_size);
  memset(grown + old_count * item_size, 0, (*count - old_count) * item_size);
  return grown;
}
