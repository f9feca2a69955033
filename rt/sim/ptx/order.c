// Orders a function's blocks so that every edge leads forward, except to the header of a loop, and
// the blocks of a loop are together. Lanes then reconverge as early as they can if the warp always
// runs those that are furthest behind, however the PTX was laid out.
#include "rt/sim/ptx/decode.h"

#define UNREACHED UINT32_MAX

static bool ends_block(const PtxInstruction *instruction) {
  PtxOpcode opcode = instruction->opcode;
  return opcode == PTX_BRA || opcode == PTX_BRX_IDX || opcode == PTX_RET || opcode == PTX_EXIT;
}

bool sim_ptx_falls_through(const PtxInstruction *instruction) {
  return !ends_block(instruction) || instruction->guard.kind != PTX_OPERAND_NONE;
}

static void find_blocks(Arena *arena, const PtxFunction *function, CodeOrder *code) {
  uint32_t count = function->instructions.count;
  BitSet leaders = bitset_new(arena, count + 1);
  bitset_add(leaders, 0);
  bitset_add(leaders, count);
  for (uint32_t i = 0; i < count; i++) {
    if (ends_block(&function->instructions.items[i])) bitset_add(leaders, i + 1);
    PtxOperand targets = ptx_branch_targets(&function->instructions.items[i]);
    for (uint32_t t = 0; t < targets.count; t++) bitset_add(leaders, targets.elements[t].index);
  }
  code->block_at = ARENA_ARRAY(arena, uint32_t, count + 1);
  BITSET_EACH (first, leaders) {
    code->block_at[first] = code->blocks.count;
    VEC_PUSH(arena, code->blocks,
             {first, MIN_OF(bitset_next(leaders, first + 1), count), UNREACHED});
  }
}

static void add_edge(Arena *arena, CodeOrder *code, uint32_t from, uint32_t to) {
  VEC_PUSH(arena, code->blocks.items[from].successors, to);
  VEC_PUSH(arena, code->blocks.items[to].predecessors, from);
}

static void find_edges(Arena *arena, const PtxFunction *function, CodeOrder *code) {
  for (uint32_t b = 0; b + 1 < code->blocks.count; b++) {
    const PtxInstruction *last = &function->instructions.items[code->blocks.items[b].end - 1];
    PtxOperand targets = ptx_branch_targets(last);
    for (uint32_t t = 0; t < targets.count; t++)
      add_edge(arena, code, b, code->block_at[targets.elements[t].index]);
    if (sim_ptx_falls_through(last)) add_edge(arena, code, b, b + 1);
  }
}

static void number(CodeOrder *code, uint32_t from, uint32_t to) {
  for (uint32_t i = from; i < to; i++) code->blocks.items[code->order[i]].position = i;
}

static void order_in_reverse_postorder(Arena *arena, CodeOrder *code) {
  uint32_t total = code->blocks.count, depth = 1, next = total;
  uint32_t *order = ARENA_ARRAY(arena, uint32_t, total);
  uint32_t *path = ARENA_ARRAY(arena, uint32_t, total);
  uint32_t *followed = ARENA_ARRAY(arena, uint32_t, total);
  code->blocks.items[0].position = 0;
  while (depth) {
    uint32_t b = path[depth - 1];
    if (followed[b] == code->blocks.items[b].successors.count) {
      order[--next] = path[--depth];
      continue;
    }
    uint32_t successor = code->blocks.items[b].successors.items[followed[b]++];
    if (code->blocks.items[successor].position != UNREACHED) continue;
    code->blocks.items[successor].position = 0;
    path[depth++] = successor;
  }
  code->order = order + next;
  code->count = total - next;
  number(code, 0, code->count);
}

// A loop is its header, and the later blocks that lead back to it. Moves the others after them.
// `marks` says which header, plus one, last claimed each block.
static void gather_loop(CodeOrder *code, uint32_t start, uint32_t *marks, uint32_t *list) {
  CodeBlock *blocks = code->blocks.items;
  uint32_t header = code->order[start], members = 1, last = start;
  bool loops = false;
  list[0] = header;
  marks[header] = header + 1;
  for (uint32_t i = 0; i < members; i++) {
    VEC_EACH (from, blocks[list[i]].predecessors) {
      uint32_t position = blocks[*from].position;
      if (position == UNREACHED || position < start) continue;
      loops = true;
      if (marks[*from] == header + 1) continue;
      marks[*from] = header + 1;
      list[members++] = *from;
      last = MAX_OF(last, position);
    }
  }
  if (!loops) return;
  uint32_t inside = start, outside = 0;
  for (uint32_t i = start; i <= last; i++) {
    if (marks[code->order[i]] == header + 1)
      code->order[inside++] = code->order[i];
    else
      list[outside++] = code->order[i];
  }
  memcpy(code->order + inside, list, outside * sizeof *list);
  number(code, start, last + 1);
  blocks[header].loop_end = inside;
}

CodeOrder sim_ptx_order_blocks(Arena *arena, const PtxFunction *function) {
  CodeOrder code = {0};
  find_blocks(arena, function, &code);
  find_edges(arena, function, &code);
  order_in_reverse_postorder(arena, &code);
  uint32_t *marks = ARENA_ARRAY(arena, uint32_t, code.blocks.count);
  uint32_t *list = ARENA_ARRAY(arena, uint32_t, code.blocks.count);
  for (uint32_t i = 0; i < code.count; i++) gather_loop(&code, i, marks, list);
  return code;
}
