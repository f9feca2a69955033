// Dominators and post-dominators, by the iteration of Cooper, Harvey and Kennedy.
#include "ir/analysis.h"

// One node's search for its parent. `passed` holds `mark` for the nodes known to lie below `guess`,
// so that many predecessors down one chain are not each followed to its top.
typedef struct Search {
  uint32_t *parent, *passed;
  uint32_t mark, guess;
} Search;

static void start_search(Search *search, uint32_t guess) {
  search->mark++;
  search->guess = guess;
}

// Folds one more predecessor into the guess. Nodes are numbered in reverse postorder, so the larger
// of two is never the other's ancestor.
static void meet(Search *search, uint32_t pred) {
  if (search->parent[pred] == IR_NO_BLOCK) return;
  if (search->guess == IR_NO_BLOCK) search->guess = pred;
  while (pred != search->guess && search->passed[pred] != search->mark) {
    uint32_t *lower = pred > search->guess ? &pred : &search->guess;
    search->passed[*lower] = search->mark;
    *lower = search->parent[*lower];
  }
}

static uint32_t *unknown_parents(Arena *arena, uint32_t count) {
  uint32_t *parent =
      memset(arena_take(arena, count * sizeof *parent), 0xff, count * sizeof *parent);
  parent[0] = 0;
  return parent;
}

// Numbers the tree in preorder, given that each parent precedes its children.
static IrDominators number_tree(Arena *arena, uint32_t *parent, uint32_t count) {
  IrDominators tree = {parent, ARENA_ARRAY(arena, uint32_t, count),
                       ARENA_ARRAY(arena, uint32_t, count)};
  uint32_t *size = ARENA_ARRAY(arena, uint32_t, count);
  for (uint32_t node = count; --node;) size[parent[node]] += ++size[node];
  tree.leave[0] = 1;
  for (uint32_t node = 1; node < count; node++) {
    tree.enter[node] = tree.leave[parent[node]];
    tree.leave[parent[node]] += size[node];
    tree.leave[node] = tree.enter[node] + 1;
  }
  parent[0] = IR_NO_BLOCK;
  return tree;
}

IrDominators ir_dominators(Arena *arena, const IrFunction *fn) {
  uint32_t count = fn->blocks.count, *parent = unknown_parents(arena, count);
  Search search = {parent, ARENA_ARRAY(arena, uint32_t, count)};
  for (bool changed = true, has_cycle = false; changed;) {
    changed = false;
    for (IrBlockId id = 1; id < count; id++) {
      start_search(&search, IR_NO_BLOCK);
      VEC_EACH (pred, ir_block(fn, id)->preds) {
        meet(&search, *pred);
        has_cycle |= *pred >= id;
      }
      DIAG_REQUIRE(fn->module->compilation, fn->loc, search.guess < id); // the blocks are in order
      changed |= search.guess != parent[id];
      parent[id] = search.guess;
    }
    changed &= has_cycle;
  }
  return number_tree(arena, parent, count);
}

// The reversed graph. Node 0 stands for leaving the function, and precedes every root.
typedef struct Reversed {
  uint32_t *node;           // by block
  IrBlockId *block;         // by node
  uint32_t first_exit_node; // blocks from which nothing leaves have the nodes before this one
} Reversed;

static Reversed reverse_graph(Arena *arena, const IrFunction *fn) {
  uint32_t count = fn->blocks.count, next = count + 1, depth = 0;
  Reversed graph = {ARENA_ARRAY(arena, uint32_t, count), ARENA_ARRAY(arena, IrBlockId, count + 1)};
  uint32_t *visits = ARENA_ARRAY(arena, uint32_t, count); // 1 + the predecessors searched
  IrBlockId *stack = ARENA_ARRAY(arena, IrBlockId, count);
  IR_EACH_BLOCK (root, fn) {
    if (!ir_block(fn, root)->succ_count) visits[stack[depth++] = root] = 1;
    while (depth) {
      IrBlockId id = stack[depth - 1];
      const IrBlock *block = ir_block(fn, id);
      if (visits[id] > block->preds.count) {
        graph.block[graph.node[id] = --next] = stack[--depth];
        continue;
      }
      IrBlockId pred = block->preds.items[visits[id]++ - 1];
      if (!visits[pred]) visits[stack[depth++] = pred] = 1;
    }
  }
  graph.first_exit_node = next;
  IR_EACH_BLOCK (id, fn)
    if (!visits[id]) graph.block[graph.node[id] = --next] = id;
  return graph;
}

IrDominators ir_post_dominators(Arena *arena, const IrFunction *fn) {
  uint32_t count = fn->blocks.count, *parent = unknown_parents(arena, count + 1);
  Reversed graph = reverse_graph(arena, fn);
  Search search = {parent, ARENA_ARRAY(arena, uint32_t, count + 1)};
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t node = 1; node <= count; node++) {
      const IrBlock *block = ir_block(fn, graph.block[node]);
      start_search(&search, node < graph.first_exit_node || !block->succ_count ? 0 : IR_NO_BLOCK);
      for (unsigned i = 0; search.guess && i < block->succ_count; i++)
        meet(&search, graph.node[block->succs[i]]);
      changed |= search.guess != parent[node];
      parent[node] = search.guess;
    }
  }
  IrDominators by_node = number_tree(arena, parent, count + 1);
  IrDominators tree = {ARENA_ARRAY(arena, IrBlockId, count), ARENA_ARRAY(arena, uint32_t, count),
                       ARENA_ARRAY(arena, uint32_t, count)};
  IR_EACH_BLOCK (id, fn) {
    uint32_t node = graph.node[id];
    tree.parent[id] = parent[node] ? graph.block[parent[node]] : IR_NO_BLOCK;
    tree.enter[id] = by_node.enter[node];
    tree.leave[id] = by_node.leave[node];
  }
  return tree;
}
