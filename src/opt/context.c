// The analyses of the graph that passes share.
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
