// Finding natural loops.
#include "ir/loops.h"

// The header of the outermost loop found so far around a block, or the block.
static IrBlockId outermost(IrBlockId *root, IrBlockId block) {
  while (root[block] != block) block = root[block] = root[root[block]];
  return block;
}

// Inner loops have later headers, so going backwards finds them first, and each then counts as one
// block of the loop around it.
IrLoopNest ir_loop_nest(Arena *arena, const IrFunction *fn, const IrDominators *dominators) {
  uint32_t count = fn->blocks.count;
  IrLoopNest nest = {arena_take(arena, count * sizeof(IrBlockId)),
                     ARENA_ARRAY(arena, uint32_t, count)};
  IrBlockId *root = arena_take(arena, count * sizeof *root);
  IR_EACH_BLOCK (id, fn) {
    nest.enclosing[id] = IR_NO_BLOCK;
    root[id] = id;
  }
  VEC(IrBlockId) work = {0};
  for (IrBlockId header = count; header--;) {
    VEC_EACH (pred, ir_block(fn, header)->preds)
      if (ir_dominates(dominators, header, *pred)) VEC_PUSH(arena, work, *pred);
    nest.size[header] = work.count != 0;
    while (work.count) {
      IrBlockId member = outermost(root, VEC_POP(work));
      if (member == header) continue;
      root[member] = nest.enclosing[member] = header;
      nest.size[header] += MAX_OF(nest.size[member], 1);
      VEC_EACH (pred, ir_block(fn, member)->preds) VEC_PUSH(arena, work, *pred);
    }
  }
  return nest;
}

IrLoops ir_loops(Arena *arena, const IrFunction *fn, const IrDominators *dominators) {
  IrLoopNest nest = ir_loop_nest(arena, fn, dominators);
  IrLoops loops = {.of_block = ARENA_ARRAY(arena, IrLoop *, fn->blocks.count)};
  IR_EACH_BLOCK (id, fn) {
    IrLoop *around = nest.enclosing[id] == IR_NO_BLOCK ? NULL : loops.of_block[nest.enclosing[id]];
    DIAG_REQUIRE(fn->module->compilation, fn->loc, !around || ir_loop_has(around, id));
    loops.of_block[id] = around;
    bool starts_cycle = false;
    VEC_EACH (pred, ir_block(fn, id)->preds) {
      if (*pred < id) continue;
      starts_cycle = true;
      loops.irreducible |= !ir_dominates(dominators, id, *pred);
    }
    if (around && starts_cycle) around->innermost = false;
    if (!nest.size[id]) continue;
    IrLoop *loop = loops.of_block[id] = ARENA_NEW(arena, IrLoop);
    *loop = (IrLoop){id, id + nest.size[id], around, around ? around->depth + 1 : 1, true};
    VEC_PUSH(arena, loops.list, loop);
  }
  return loops;
}
