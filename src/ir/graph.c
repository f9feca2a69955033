// Editing the control-flow graph, and putting its blocks in order.
#include "ir/analysis.h"
#include "ir/loops.h"

IrBlockId ir_block_new(IrFunction *fn) {
  VEC_PUSH(fn->module->arena, fn->blocks, ARENA_NEW(fn->module->arena, IrBlock));
  return fn->blocks.count - 1;
}

uint32_t ir_pred_index(const IrFunction *fn, IrBlockId block, IrBlockId pred) {
  const IrBlock *to = ir_block(fn, block);
  uint32_t index = 0;
  while (index < to->preds.count && to->preds.items[index] != pred) index++;
  DIAG_REQUIRE(fn->module->compilation, fn->loc, index < to->preds.count);
  return index;
}

static void add_pred(IrFunction *fn, IrBlockId block, IrBlockId pred) {
  Arena *arena = fn->module->arena;
  VEC_PUSH(arena, ir_block(fn, block)->preds, pred);
  IR_EACH_PHI (ref, fn, block) {
    IrInst *phi = ir_inst(fn, ref);
    uint32_t count = phi->arg_count;
    if (!(count & (count - 1))) {
      IrRef *grown = arena_take(arena, MAX_OF(2 * count, 2) * sizeof(IrRef));
      if (count) memcpy(grown, phi->args, count * sizeof(IrRef));
      phi->args = grown;
    }
    phi->args[phi->arg_count++] = 0;
  }
}

// The last predecessor takes the place of the one removed.
static void remove_pred(IrFunction *fn, IrBlockId block, IrBlockId pred) {
  uint32_t index = ir_pred_index(fn, block, pred);
  IrBlock *to = ir_block(fn, block);
  IrBlockId last = VEC_POP(to->preds);
  to->preds.items[index] = last;
  IR_EACH_PHI (ref, fn, block) {
    IrInst *phi = ir_inst(fn, ref);
    phi->args[index] = phi->args[--phi->arg_count];
  }
}

static void rename_pred(IrFunction *fn, IrBlockId block, IrBlockId pred, IrBlockId successor) {
  ir_block(fn, block)->preds.items[ir_pred_index(fn, block, pred)] = successor;
}

void ir_add_edge(IrFunction *fn, IrBlockId from, IrBlockId to) {
  IrBlock *block = ir_block(fn, from);
  DIAG_REQUIRE(fn->module->compilation, fn->loc, block->succ_count < 2);
  block->succs[block->succ_count++] = to;
  add_pred(fn, to, from);
}

void ir_redirect_edge(IrFunction *fn, IrBlockId from, unsigned succ_index, IrBlockId to) {
  IrBlockId *succ = &ir_block(fn, from)->succs[succ_index];
  remove_pred(fn, *succ, from);
  *succ = to;
  add_pred(fn, to, from);
}

void ir_fold_branch(IrFunction *fn, IrBlockId block, unsigned kept_succ_index) {
  IrBlock *from = ir_block(fn, block);
  remove_pred(fn, from->succs[!kept_succ_index], block);
  from->succs[0] = from->succs[kept_succ_index];
  from->succ_count = 1;
  ir_terminator(fn, block)->op = IR_JUMP;
  ir_terminator(fn, block)->arg_count = 0;
}

void ir_clear_terminator(IrFunction *fn, IrBlockId block) {
  IrBlock *from = ir_block(fn, block);
  while (from->succ_count) remove_pred(fn, from->succs[--from->succ_count], block);
  if (ir_is_terminated(fn, block)) ir_remove(fn, from->last);
}

IrBlockId ir_split_edge(IrFunction *fn, IrBlockId from, unsigned succ_index) {
  IrBlockId middle = ir_block_new(fn), to = ir_block(fn, from)->succs[succ_index];
  IrBlock *block = ir_block(fn, middle);
  rename_pred(fn, to, from, middle);
  ir_block(fn, from)->succs[succ_index] = middle;
  VEC_PUSH(fn->module->arena, block->preds, from);
  block->succs[block->succ_count++] = to;
  IrRef jump = ir_new(fn, (IrOperation){IR_JUMP}, IR_VOID, 0, NULL);
  ir_inst(fn, jump)->loc = ir_terminator(fn, from)->loc;
  ir_place(fn, jump, middle, 0);
  return middle;
}

// Moves `first` and all after it, and the outgoing edges, to the end of a block that has none.
static void move_tail(IrFunction *fn, IrBlockId from, IrRef first, IrBlockId to) {
  for (IrRef ref = first, next; ref; ref = next) {
    next = ir_inst(fn, ref)->next;
    ir_place(fn, ref, to, 0);
  }
  IrBlock *source = ir_block(fn, from), *target = ir_block(fn, to);
  for (unsigned i = 0; i < source->succ_count; i++) {
    target->succs[i] = source->succs[i];
    rename_pred(fn, source->succs[i], from, to);
  }
  target->succ_count = source->succ_count;
  source->succ_count = 0;
}

IrBlockId ir_split_block(IrFunction *fn, IrRef first) {
  IrBlockId tail = ir_block_new(fn);
  move_tail(fn, ir_inst(fn, first)->block, first, tail);
  return tail;
}

void ir_merge_successor(IrFunction *fn, IrBlockId block) {
  IrBlockId succ = ir_block(fn, block)->succs[0];
  IR_EACH_PHI (ref, fn, succ) ir_replace(fn, ref, ir_inst(fn, ref)->args[0]);
  ir_clear_terminator(fn, block);
  move_tail(fn, succ, ir_block(fn, succ)->first, block);
}

// Fills the end of `order`, and returns where the reachable blocks start. The second successor is
// searched first, which puts the true side of a branch first.
static uint32_t reverse_postorder(Arena *arena, const IrFunction *fn, IrBlockId *order) {
  uint32_t count = fn->blocks.count, depth = 0, start = count;
  uint8_t *visits = ARENA_ARRAY(arena, uint8_t, count); // 1 + the successors searched
  IrBlockId *stack = arena_take(arena, count * sizeof *stack);
  stack[depth++] = 0;
  visits[0] = 1;
  while (depth) {
    IrBlockId id = stack[depth - 1];
    const IrBlock *block = ir_block(fn, id);
    if (visits[id] > block->succ_count) {
      order[--start] = stack[--depth];
      continue;
    }
    IrBlockId succ = block->succs[block->succ_count - visits[id]++];
    if (!visits[succ]) visits[stack[depth++] = succ] = 1;
  }
  return start;
}

static void delete_block(IrFunction *fn, IrBlockId id, const IrBlockId *new_id) {
  const IrBlock *block = ir_block(fn, id);
  for (unsigned i = 0; i < block->succ_count; i++)
    if (new_id[block->succs[i]] != IR_NO_BLOCK) remove_pred(fn, block->succs[i], id);
  IR_EACH_INST (ref, fn, id) {
    IrType type = ir_type_of(fn, ref);
    if (type == IR_VOID)
      ir_remove(fn, ref);
    else
      ir_replace(fn, ref, ir_undef(fn, type));
  }
}

// Keeps the blocks in `order` alone. Returns whether any edge then goes backwards.
static bool renumber(Arena *arena, IrFunction *fn, const IrBlockId *order, uint32_t count) {
  uint32_t old_count = fn->blocks.count;
  IrBlockId *new_id =
      memset(arena_take(arena, old_count * sizeof *new_id), 0xff, old_count * sizeof *new_id);
  for (IrBlockId id = 0; id < count; id++) new_id[order[id]] = id;
  IR_EACH_BLOCK (id, fn)
    if (new_id[id] == IR_NO_BLOCK) delete_block(fn, id, new_id);
  IrBlock **old = arena_copy(arena, fn->blocks.items, old_count * sizeof *old);
  fn->blocks.count = count;
  bool has_cycle = false;
  IR_EACH_BLOCK (id, fn) {
    IrBlock *block = fn->blocks.items[id] = old[order[id]];
    VEC_EACH (pred, block->preds) *pred = new_id[*pred];
    for (unsigned i = 0; i < block->succ_count; i++) {
      block->succs[i] = new_id[block->succs[i]];
      has_cycle |= block->succs[i] <= id;
    }
    if (order[id] == id) continue;
    for (IrRef ref = block->first; ref; ref = ir_inst(fn, ref)->next) ir_inst(fn, ref)->block = id;
  }
  return has_cycle;
}

// Gives each loop a run of numbers where its header stands, and keeps the order otherwise.
static void gather_loops(Arena *arena, IrFunction *fn, IrBlockId *order) {
  IrDominators dominators = ir_dominators(arena, fn);
  IrLoopNest nest = ir_loop_nest(arena, fn, &dominators);
  uint32_t *next_place = arena_take(arena, fn->blocks.count * sizeof *next_place), outermost = 0;
  bool moved = false;
  IR_EACH_BLOCK (id, fn) {
    uint32_t *next =
        nest.enclosing[id] == IR_NO_BLOCK ? &outermost : &next_place[nest.enclosing[id]];
    order[*next] = id;
    moved |= *next != id;
    next_place[id] = *next + 1;
    *next += MAX_OF(nest.size[id], 1);
  }
  if (moved) renumber(arena, fn, order, fn->blocks.count);
}

void ir_order_blocks(IrFunction *fn) {
  uint32_t count = fn->blocks.count;
  if (!count) return;
  Arena scratch = compilation_scratch(fn->module->compilation);
  IrBlockId *order = arena_take(&scratch, count * sizeof *order);
  uint32_t start = reverse_postorder(&scratch, fn, order);
  if (renumber(&scratch, fn, order + start, count - start)) gather_loops(&scratch, fn, order);
  arena_clear(&scratch);
}
