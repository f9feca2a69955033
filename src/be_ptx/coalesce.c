// Removing dead lines, and merging the registers of copies whose live ranges do not overlap.
#include <stdlib.h>

#include "be_ptx/code.h"

static PtxReg *regs_of(const PtxCode *code, const PtxLine *line) {
  return code->regs.items + line->regs;
}

// Each copy on each edge out of a block; `edge_` is the successor's index.
#define EACH_COPY(copy, block)                                                                     \
  for (unsigned edge_ = 0; edge_ < 2; edge_++)                                                     \
    VEC_EACH (copy, (block)->copies[edge_])

// Definitions come before their uses in block order, so one sweep backwards is enough.
void ptx_remove_dead_lines(PtxCode *code) {
  BitSet used = bitset_new(code->arena, code->info.count);
  IR_EACH_BLOCK (id, code->fn) {
    bitset_add(used, code->blocks[id].condition);
    EACH_COPY (copy, &code->blocks[id]) bitset_add(used, copy->from.reg);
  }
  for (IrBlockId id = code->fn->blocks.count; id--;)
    for (uint32_t i = code->blocks[id].lines.count; i--;) {
      PtxLine *line = &code->blocks[id].lines.items[i];
      const PtxReg *regs = regs_of(code, line);
      line->dead = !line->has_effect;
      for (uint32_t r = 0; r < line->def_count; r++) line->dead &= !bitset_has(used, regs[r]);
      for (uint32_t r = line->def_count; r < line->reg_count && !line->dead; r++)
        bitset_add(used, regs[r]);
    }
}

// A line at position p reads at p and writes at p + 1. A block's phis are written at its start, and
// its condition and copies are read at its last position.
typedef struct Use {
  PtxReg reg;
  IrBlockId block;
  uint32_t position;
} Use;

typedef struct Liveness {
  PtxCode *code;
  BitSet copied; // the registers that take part in a copy; no others need ranges
  Use *definition;
  VEC(Use) uses;
  PtxReg *live_into; // by block: the last register found to be live at its start
  VEC(IrBlockId) work;
} Liveness;

static void note_use(Liveness *liveness, PtxReg reg, IrBlockId block, uint32_t position) {
  if (reg && bitset_has(liveness->copied, reg))
    VEC_PUSH(liveness->code->arena, liveness->uses, {reg, block, position});
}

static void find_copied(Liveness *liveness) {
  PtxCode *code = liveness->code;
  uint32_t position = 0;
  IR_EACH_BLOCK (id, code->fn) {
    const PtxBlock *block = &code->blocks[id];
    code->block_start[id] = position;
    position += 2 * block->lines.count + 2;
    EACH_COPY (copy, block) {
      bitset_add(liveness->copied, copy->to);
      bitset_add(liveness->copied, copy->from.reg);
    }
    VEC_EACH (line, block->lines)
      for (uint32_t r = 0; line->is_copy && r < 2; r++)
        bitset_add(liveness->copied, regs_of(code, line)[r]);
  }
  code->block_start[code->fn->blocks.count] = position;
}

static void find_uses(Liveness *liveness, IrBlockId id) {
  PtxCode *code = liveness->code;
  const PtxBlock *block = &code->blocks[id];
  uint32_t position = code->block_start[id] + 1;
  VEC_EACH (line, block->lines) {
    for (uint32_t r = 0; r < line->reg_count && !line->dead; r++) {
      PtxReg reg = regs_of(code, line)[r];
      if (r < line->def_count) liveness->definition[reg] = (Use){reg, id, position + 1};
      note_use(liveness, reg, id, position + (r < line->def_count));
    }
    position += 2;
  }
  note_use(liveness, block->condition, id, position);
  EACH_COPY (copy, block) {
    IrBlockId succ = ir_block(code->fn, id)->succs[edge_];
    liveness->definition[copy->to] = (Use){copy->to, succ, code->block_start[succ]};
    note_use(liveness, copy->to, succ, code->block_start[succ]);
    note_use(liveness, copy->from.reg, id, position);
  }
}

// Makes the register live in a block up to `end`, and at the end of the blocks that lead there.
static void extend(Liveness *liveness, PtxReg reg, IrBlockId block, uint32_t end) {
  PtxCode *code = liveness->code;
  for (;;) {
    bool defines = liveness->definition[reg].block == block;
    VEC_PUSH(code->arena, code->info.items[reg].live,
             {defines ? liveness->definition[reg].position : code->block_start[block], end});
    if (!defines && liveness->live_into[block] != reg) {
      liveness->live_into[block] = reg;
      VEC_EACH (pred, ir_block(code->fn, block)->preds)
        VEC_PUSH(code->arena, liveness->work, *pred);
    }
    if (!liveness->work.count) return;
    block = VEC_POP(liveness->work);
    end = code->block_start[block + 1];
  }
}

// Orders uses by register and ranges by start: the first field of each.
static int by_first_field(const void *a, const void *b) {
  uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
  return (x > y) - (x < y);
}

static void normalise(PtxRegInfo *info) {
  qsort(info->live.items, info->live.count, sizeof(PtxRange), by_first_field);
  PtxRange *last = info->live.items;
  VEC_EACH (range, info->live) {
    if (range->start <= last->end)
      last->end = MAX_OF(last->end, range->end);
    else
      *++last = *range;
  }
  info->live.count = (uint32_t)(last - info->live.items) + 1;
}

static void find_live_ranges(PtxCode *code) {
  uint32_t block_count = code->fn->blocks.count;
  code->block_start = ARENA_ARRAY(code->arena, uint32_t, block_count + 1);
  Liveness liveness = {code, bitset_new(code->arena, code->info.count),
                       ARENA_ARRAY(code->arena, Use, code->info.count),
                       .live_into = ARENA_ARRAY(code->arena, PtxReg, block_count)};
  find_copied(&liveness);
  IR_EACH_BLOCK (id, code->fn) find_uses(&liveness, id);
  if (!liveness.uses.count) return;
  qsort(liveness.uses.items, liveness.uses.count, sizeof(Use), by_first_field);
  VEC_EACH (use, liveness.uses) {
    extend(&liveness, use->reg, use->block, use->position + 1);
    if (use == &VEC_LAST(liveness.uses) || use[1].reg != use->reg)
      normalise(&code->info.items[use->reg]);
  }
}

PtxReg ptx_leader(PtxCode *code, PtxReg reg) {
  PtxRegInfo *info = code->info.items;
  while (info[reg].leader != reg) reg = info[reg].leader = info[info[reg].leader].leader;
  return reg;
}

// The index of the first range that ends after the position.
static uint32_t range_after(const PtxRegInfo *info, uint32_t position) {
  uint32_t low = 0, high = info->live.count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (info->live.items[middle].end <= position)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool overlaps(const PtxRegInfo *info, PtxRange range) {
  uint32_t index = range_after(info, range.start);
  return index < info->live.count && info->live.items[index].start < range.end;
}

bool ptx_is_live_into(PtxCode *code, PtxReg reg, IrBlockId block) {
  uint32_t start = code->block_start[block];
  return overlaps(&code->info.items[ptx_leader(code, reg)], (PtxRange){start, start + 1});
}

static void merge_if_apart(PtxCode *code, PtxReg a, PtxReg b) {
  PtxRegInfo *large = &code->info.items[ptx_leader(code, a)],
             *small = &code->info.items[ptx_leader(code, b)];
  if (!b || large == small || large->width != small->width) return;
  if (large->live.count < small->live.count) {
    PtxRegInfo *swapped = large;
    large = small;
    small = swapped;
  }
  VEC_EACH (range, small->live)
    if (overlaps(large, *range)) return;
  VEC_EACH (range, small->live) {
    uint32_t index = range_after(large, range->start);
    VEC_RESERVE(code->arena, large->live, large->live.count + 1);
    PtxRange *place = large->live.items + index;
    memmove(place + 1, place, (large->live.count++ - index) * sizeof *place);
    *place = *range;
  }
  small->leader = large->leader;
}

// Copies on back edges run most often, so they have first choice.
void ptx_coalesce(PtxCode *code) {
  find_live_ranges(code);
  for (int backward = 1; backward >= 0; backward--)
    IR_EACH_BLOCK (id, code->fn) {
      const PtxBlock *block = &code->blocks[id];
      EACH_COPY (copy, block)
        if ((ir_block(code->fn, id)->succs[edge_] <= id) == backward)
          merge_if_apart(code, copy->to, copy->from.reg);
      VEC_EACH (line, block->lines)
        if (!backward && line->is_copy && !line->dead)
          merge_if_apart(code, regs_of(code, line)[0], regs_of(code, line)[1]);
    }
}
