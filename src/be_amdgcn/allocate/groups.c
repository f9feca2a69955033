// Gathers words into groups that are given their registers together.
#include <stdlib.h>

#include "be_amdgcn/allocate/allocate.h"

enum { MAX_DEPTH = 6 };

#define EACH_MEMBER(word, g, group)                                                                \
  for (MirWord word = (group)->first_member; word; word = (g)->next_member[word])

typedef struct Sought {
  const Range *first;
  uint32_t position;
} Sought;

static int compare_with_end(const void *key, const void *item) {
  const Sought *sought = key;
  const Range *range = item;
  if (range->end <= sought->position) return 1;
  return range == sought->first || range[-1].end <= sought->position ? 0 : -1;
}

// The first range that ends after this position.
static uint32_t first_after(const Ranges *ranges, uint32_t position) {
  if (!ranges->count || VEC_LAST(*ranges).end <= position) return ranges->count;
  const Range *found = bsearch(&(Sought){ranges->items, position}, ranges->items, ranges->count,
                               sizeof *found, compare_with_end);
  return (uint32_t)(found - ranges->items);
}

// Words that hold the same value can share a register even while both are live.
static bool interfere(const Ranges *a, const Ranges *b) {
  if (a->count > b->count) return interfere(b, a);
  VEC_EACH (range, *a)
    for (uint32_t i = first_after(b, range->start); i < b->count && b->items[i].start < range->end;
         i++)
      if (b->items[i].value != range->value) return true;
  return false;
}

static Ranges united(Arena *arena, Ranges into, Ranges from) {
  if (into.count < from.count) return united(arena, from, into);
  VEC_EACH (added, from) {
    Range range = *added;
    uint32_t first = first_after(&into, range.start), end = first;
    for (; end < into.count && into.items[end].start < range.end; end++) {
      range.start = MIN_OF(range.start, into.items[end].start);
      range.end = MAX_OF(range.end, into.items[end].end);
    }
    VEC_RESERVE(arena, into, into.count + 1);
    memmove(into.items + first + 1, into.items + end, (into.count - end) * sizeof range);
    into.items[first] = range;
    into.count += 1 - (end - first);
  }
  return into;
}

static void new_group(Grouping *g, MirOperand words, Ranges *ranges) {
  Group *group = ARENA_NEW(g->arena, Group);
  group->bank = mir_bank(g->fn, words.words[0]);
  group->width = words.count;
  group->alignment = allocate_alignment(g->fn, group->bank, words.count);
  group->slots = words.count == 1 ? &ranges[words.words[0]]
                                  : arena_take(g->arena, words.count * sizeof(Ranges));
  group->first_member = words.words[0];
  group->member_count = words.count;
  for (uint32_t i = 0; i < words.count; i++) {
    group->slots[i] = ranges[words.words[i]];
    if (i) g->next_member[words.words[i - 1]] = words.words[i];
    g->group_of[words.words[i]] = group;
    g->offset_of[words.words[i]] = i;
  }
  VEC_PUSH(g->arena, g->groups, group);
}

// Whether `b` can start `shift` registers after `a`.
static bool can_merge(const Group *a, const Group *b, int shift) {
  int width = MAX_OF(a->width, shift + b->width) - MIN_OF(0, shift);
  if (a->bank != b->bank || width > MAX_OF(MAX_OF(a->width, b->width), 4)) return false;
  if ((a->residue + shift - b->residue) & (MIN_OF(a->alignment, b->alignment) - 1)) return false;
  for (int i = MAX_OF(0, shift); i < MIN_OF(a->width, shift + b->width); i++)
    if (interfere(&a->slots[i], &b->slots[i - shift])) return false;
  return true;
}

static void merge(Grouping *g, Group *a, Group *b, int shift) {
  if (a->member_count < b->member_count) {
    merge(g, b, a, -shift);
    return;
  }
  int before = MAX_OF(0, -shift), width = MAX_OF(a->width, shift + b->width) + before;
  if (width > a->width) {
    Ranges *slots = ARENA_ARRAY(g->arena, Ranges, width);
    memcpy(slots + before, a->slots, a->width * sizeof *slots);
    EACH_MEMBER (word, g, a) g->offset_of[word] += before;
    a->slots = slots, a->width = width;
  }
  shift += before;
  a->residue = (a->alignment >= b->alignment ? a->residue - before : b->residue - shift) &
               (MAX_OF(a->alignment, b->alignment) - 1);
  a->alignment = MAX_OF(a->alignment, b->alignment);
  for (int i = 0; i < b->width; i++)
    a->slots[shift + i] = united(g->arena, a->slots[shift + i], b->slots[i]);
  MirWord last = 0;
  EACH_MEMBER (word, g, b) {
    g->group_of[last = word] = a;
    g->offset_of[word] += shift;
  }
  g->next_member[last] = g->next_member[a->first_member];
  g->next_member[a->first_member] = b->first_member;
  a->member_count += b->member_count;
  b->width = 0;
}

static bool share_register(Grouping *g, MirWord x, MirWord y) {
  Group *a = g->group_of[x], *b = g->group_of[y];
  int shift = g->offset_of[x] - g->offset_of[y];
  if (!a || !b || a == b) return a == b && !shift;
  if (!can_merge(a, b, shift)) return false;
  merge(g, a, b, shift);
  return true;
}

static void group_tuples(Grouping *g, Ranges *ranges) {
  const MirFunction *fn = g->fn;
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id)
      for (unsigned i = 0; allocate_takes_tuples(inst) && i < MIR_OPERAND_COUNT; i++) {
        MirOperand operand = mir_operand(inst, i);
        if (operand.count > 1 && mir_is_value(fn, operand.words[0]) &&
            !g->group_of[operand.words[0]])
          new_group(g, operand, ranges);
      }
  for (MirWord word = MIR_FIRST_VALUE; word < fn->words.count; word++)
    if (ranges[word].count && !g->group_of[word]) new_group(g, (MirOperand){&word, 1}, ranges);
}

static void obey_constraints(Grouping *g, const MirInst *inst) {
  bool possible =
      !mir_size(inst, MIR_TIED) || share_register(g, inst->words[0], *mir_words(inst, MIR_TIED));
  if (inst->hw.op == MIR_PHI)
    MIR_EACH_USE (word, inst)
      possible &= *word == MIR_UNDEFINED || share_register(g, inst->words[0], *word);
  DIAG_REQUIRE(g->fn->module->compilation, g->fn->routine->fn->loc, possible);
}

// A running sum stays in one register, where it needs no move at the end of a loop and has the
// short encoding that dual issue takes.
static void accumulate_in_place(Grouping *g, const MirInst *inst) {
  unsigned op = inst->hw.op;
  if (op != AMD_V_FMA_F32 && op != AMD_V_FMA_F64 && op != AMD_V_PK_FMA_F32) return;
  MirWord sum = *mir_words(inst, MIR_S2);
  if (g->group_of[sum] && !mir_has(mir_info(g->fn, sum)->def, AMD_LOADS))
    share_register(g, inst->words[0], sum);
}

static void note_wishes(Grouping *g, const MirInst *inst, float weight) {
  if (mir_is_vector_alu(inst) || (inst->hw.op == MIR_COPY && mir_is_vector(g->fn, inst->words[0])))
    MIR_EACH_USE (word, inst)
      if (g->group_of[*word]) g->group_of[*word]->read_by_vector_unit = true;
  for (uint32_t i = 0; inst->hw.op == MIR_COPY && i < mir_size(inst, MIR_D0); i++) {
    MirWord to = inst->words[i], from = mir_words(inst, MIR_S0)[i];
    MirWord reg = MIN_OF(to, from), word = MAX_OF(to, from);
    if (g->group_of[to] == g->group_of[from]) continue;
    if (g->group_of[to]) g->group_of[to]->weight += weight;
    if (g->group_of[from]) g->group_of[from]->weight += weight;
    if (mir_is_register(reg) && g->group_of[word] &&
        mir_bank(g->fn, reg) == mir_bank(g->fn, word) && reg != mir_register(AMD_EXEC) &&
        reg != mir_register(AMD_EXEC_HI))
      g->group_of[word]->hint = (int32_t)reg - 1 - g->offset_of[word];
  }
  if (!allocate_takes_tuples(inst)) return;
  for (uint32_t i = 0; i < inst->start[MIR_OPERAND_COUNT]; i++)
    if (g->group_of[inst->words[i]]) g->group_of[inst->words[i]]->weight += weight;
  unsigned mask = mir_op_info(inst)->dst == AMD_MASK ? MIR_D0 : MIR_D1;
  if (mir_size(inst, mask) && g->group_of[*mir_words(inst, mask)])
    g->group_of[*mir_words(inst, mask)]->likes_vcc = true;
  if (inst->hw.op == AMD_V_FMA_F32) g->group_of[inst->words[0]]->reuses = *mir_words(inst, MIR_S2);
}

void allocate_form_groups(Grouping *g) {
  const MirFunction *fn = g->fn;
  g->group_of = ARENA_ARRAY(g->arena, Group *, fn->words.count);
  g->offset_of = ARENA_ARRAY(g->arena, uint8_t, fn->words.count);
  g->next_member = ARENA_ARRAY(g->arena, MirWord, fn->words.count);
  VEC_RESERVE(g->arena, g->groups, fn->words.count);
  group_tuples(g, allocate_find_ranges(g));
  VEC(const MirInst *) copies[MAX_DEPTH + 1] = {0};
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      obey_constraints(g, inst);
      if (inst->hw.op == MIR_COPY)
        VEC_PUSH(g->arena, copies[MIN_OF(mir_block(fn, id)->depth, MAX_DEPTH)], inst);
    }

  for (unsigned depth = MAX_DEPTH + 1; depth--;)
    VEC_EACH (copy, copies[depth])
      for (uint32_t i = 0; i < mir_size(*copy, MIR_D0); i++)
        share_register(g, (*copy)->words[i], mir_words(*copy, MIR_S0)[i]);
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST_BACKWARDS (inst, mir_block(fn, id)) accumulate_in_place(g, inst);
  uint32_t kept = 0;
  VEC_EACH (each, g->groups) {
    Group *group = *each;
    if (!group->width) continue;
    g->groups.items[kept++] = group;
    group->hint = -1;
    group->remakable = true;
    for (MirWord word = group->first_member; word && group->remakable; word = g->next_member[word])
      group->remakable = mir_is_constant(fn, g->values[word]);
  }
  g->groups.count = kept;
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id)
      note_wishes(g, inst, (float)(1 << 3 * MIN_OF(mir_block(fn, id)->depth, MAX_DEPTH)));
}
