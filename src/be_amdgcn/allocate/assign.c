// Gives each group the lowest registers that are free for as long as it needs them: long lives
// first, then tuples and single words in the order of their births. Where registers run out, the
// groups that are used least for their length live in memory, or for scalars in the lanes of a
// vector register.
#include <stdlib.h>

#include "be_amdgcn/allocate/allocate.h"

// When each register is taken, as a bit for each position.
typedef struct File {
  VEC(uint64_t *) rows;
  uint32_t limit, used;
  uint32_t reserved_from, reserved_end;
} File;

typedef VEC(Group *) Groups;

static bool is_taken(const File *file, uint32_t reg, uint32_t start, uint32_t end) {
  const uint64_t *row = reg < file->rows.count ? file->rows.items[reg] : NULL;
  if (!row) return false;
  uint64_t bits = row[start / 64] & ~low_bits(start % 64);
  for (uint32_t w = start / 64; w < end / 64 && !bits;) bits = row[++w], start = 64 * w;
  return bits && start / 64 * 64 + (uint32_t)__builtin_ctzll(bits) < end;
}

static void take(const Grouping *g, File *file, uint32_t reg, uint32_t start, uint32_t end) {
  while (file->rows.count <= reg) VEC_PUSH(g->arena, file->rows, NULL);
  uint64_t **row = &file->rows.items[reg];
  if (!*row) *row = ARENA_ARRAY(g->arena, uint64_t, g->positions / 64 + 1);
  for (uint32_t w = start / 64; w <= end / 64; w++)
    (*row)[w] |= (w == start / 64 ? ~low_bits(start % 64) : UINT64_MAX) &
                 (w == end / 64 ? low_bits(end % 64) : UINT64_MAX);
}

static bool is_free(const File *file, const Group *group, uint32_t first) {
  for (unsigned i = 0; i < group->width; i++)
    VEC_EACH (range, group->slots[i])
      if (is_taken(file, first + i, range->start, range->end)) return false;
  return true;
}

static bool fits(const MirFunction *fn, const File *file, const Group *group, uint32_t first) {
  bool in_vcc = group->bank == MIR_SCALAR && first == AMD_VCC && group->width == fn->mask_words &&
                file->reserved_end;
  if (!in_vcc && (first >= file->limit || first + group->width > file->limit)) return false;
  if (first < file->reserved_end && first + group->width > file->reserved_from) return false;
  return (first & (group->alignment - 1u)) == group->residue && is_free(file, group, first);
}

static void occupy(const Grouping *g, File *file, Group *group, uint32_t first, uint32_t base) {
  for (unsigned i = 0; i < group->width; i++)
    VEC_EACH (range, group->slots[i]) take(g, file, first + i, range->start, range->end);
  if (first < file->limit) file->used = MAX_OF(file->used, first + group->width);
  group->place = base + first;
}

static uint32_t birth_of(const Group *group) {
  uint32_t birth = UINT32_MAX;
  for (unsigned i = 0; i < group->width; i++) birth = MIN_OF(birth, group->slots[i].items[0].start);
  return birth;
}

static uint32_t length_of(const Group *group) {
  uint32_t length = 0;
  for (unsigned i = 0; i < group->width; i++)
    VEC_EACH (range, group->slots[i]) length += range->end - range->start;
  return length;
}

enum { UNPLACED = AMD_OFF, SHORT_LIFE = 64, LONG_LIFE = 256, FEW_REGISTERS = 48 };

static bool place(const Grouping *g, File *file, Group *group, uint32_t base) {
  const Group *reused = g->group_of[group->reuses];
  uint32_t wishes[3] = {(uint32_t)group->hint - base, UINT32_MAX, UINT32_MAX};
  if (group->likes_vcc && length_of(group) < SHORT_LIFE) wishes[1] = AMD_VCC;
  if (reused && group->width == 1 && reused->bank == group->bank)
    wishes[2] = reused->place + g->offset_of[group->reuses] - base;
  // On gfx1201 every write to a scalar register that the vector unit has ever read needs a wait, so
  // the other scalars start from the middle of the file. They cost a kernel nothing there.
  bool apart = g->fn->chip == AMD_GFX1201 && group->bank == MIR_SCALAR &&
               !group->read_by_vector_unit && g->fn->routine->fn->is_kernel;
  for (uint32_t i = 0; i < COUNT_OF(wishes) + file->limit; i++) {
    uint32_t first = i < COUNT_OF(wishes) ? wishes[i] : i - (uint32_t)COUNT_OF(wishes);
    if (apart && i >= COUNT_OF(wishes)) first = (first + file->limit / 2) % file->limit;
    if (!fits(g->fn, file, group, first)) continue;
    occupy(g, file, group, first, base);
    return true;
  }
  return false;
}

typedef struct Ranked {
  uint64_t key;
  Group *group;
} Ranked;

static int by_key(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return a->group->first_member < b->group->first_member ? -1 : 1;
}

static uint64_t placing_order(const Group *group) {
  return (uint64_t)(group->hint >= 0 ? 0 : 256 - group->width) << 32 | birth_of(group);
}

// Long lives first pack tightly, and leave the other registers whole for short tuples.
static uint64_t longest_first(const Group *group) {
  uint32_t length = length_of(group) / group->width;
  if (length < LONG_LIFE || group->hint >= 0)
    return placing_order(group) + ((uint64_t)(group->hint < 0) << 63);
  return (uint64_t)(32 - floor_log2(length) / 2) << 48 | placing_order(group);
}

static uint64_t keeping_order(const Group *group) {
  return (uint64_t)(1e6 * length_of(group) * (group->remakable ? 4 : 1) / (group->weight + 1e-3));
}

static Ranked *ranked(Arena *arena, const Groups *groups, uint64_t (*key)(const Group *)) {
  Ranked *list = arena_take(arena, groups->count * sizeof *list);
  for (uint32_t i = 0; i < groups->count; i++)
    list[i] = (Ranked){key(groups->items[i]), groups->items[i]};
  if (groups->count) qsort(list, groups->count, sizeof *list, by_key);
  return list;
}

static File new_file(const Grouping *g, MirBank bank, uint32_t limit) {
  File file = {.limit = limit};
  if (bank == MIR_WHOLE) return file;
  uint32_t base = bank == MIR_VECTOR ? AMD_V0 : 0;
  if (bank == MIR_SCALAR)
    file.reserved_from = AMD_STACK,
    file.reserved_end = g->fn->has_context ? AMD_CONTEXT_END : AMD_CONTEXT;
  else if (g->fn->has_context)
    file.reserved_from = AMD_THREAD_IDS - AMD_V0, file.reserved_end = AMD_FIRST_KEPT;
  VEC_EACH (fixed, g->fixed) {
    uint32_t reg = fixed->reg - base;
    if (reg >= AMD_TTMP0) continue;
    take(g, &file, reg, fixed->start, fixed->end);
    if (reg < AMD_FIRST_KEPT) file.used = MAX_OF(file.used, reg + 1);
  }
  VEC_EACH (call, g->calls) {
    for (uint32_t reg = 0; reg < AMD_FIRST_KEPT; reg++) take(g, &file, reg, *call, *call + 1);
    for (uint32_t reg = AMD_VCC; bank == MIR_SCALAR && reg <= AMD_VCC_HI; reg++)
      take(g, &file, reg, *call, *call + 1);
  }
  return file;
}

// How many registers are taken at each position, and the most in each span of positions.
enum { SPAN = 128 };
typedef struct Pressure {
  uint16_t *at, *in_span;
} Pressure;

static bool exceeds(Pressure pressure, Range range, int most) {
  for (uint32_t at = range.start; at < range.end; at++) {
    if (pressure.in_span[at / SPAN] <= most)
      at |= SPAN - 1;
    else if (pressure.at[at] > most)
      return true;
  }
  return false;
}

static void raise_pressure(Pressure pressure, uint32_t at, uint16_t to) {
  pressure.at[at] = to;
  pressure.in_span[at / SPAN] = MAX_OF(pressure.in_span[at / SPAN], to);
}

// Marks as spilled the groups that would take more than `room` registers at some point.
static void choose_victims(const Grouping *g, const Groups *groups, uint32_t room) {
  Pressure pressure = {ARENA_ARRAY(g->arena, uint16_t, g->positions + 1),
                       ARENA_ARRAY(g->arena, uint16_t, g->positions / SPAN + 1)};
  VEC_EACH (call, g->calls) raise_pressure(pressure, *call, AMD_FIRST_KEPT);
  const Ranked *order = ranked(g->arena, groups, keeping_order);
  for (uint32_t n = 0; n < groups->count; n++) {
    Group *group = order[n].group;
    for (unsigned i = 0; i < group->width && group->place == UNPLACED; i++)
      VEC_EACH (range, group->slots[i])
        if (exceeds(pressure, *range, (int)room - group->width)) group->place = ALLOCATE_REMADE;
    for (unsigned i = 0; i < group->width && group->place == UNPLACED; i++)
      VEC_EACH (range, group->slots[i])
        for (uint32_t at = range->start; at < range->end; at++)
          raise_pressure(pressure, at, pressure.at[at] + 1);
  }
}

static uint64_t birth_order(const Group *group) { return birth_of(group); }

static uint64_t death_order(const Group *group) {
  uint32_t death = 0;
  for (unsigned i = 0; i < group->width; i++) death = MAX_OF(death, VEC_LAST(group->slots[i]).end);
  return death;
}

// A group has its slots from birth to death, and then leaves them to one as wide. Returns how many
// there are.
static uint32_t assign_slots(const Grouping *g, const Groups *spilled, uint32_t base) {
  const Ranked *births = ranked(g->arena, spilled, birth_order);
  const Ranked *death = ranked(g->arena, spilled, death_order);
  VEC(uint32_t) vacant[MIR_WIDEST_OPERAND + 1] = {0};
  uint32_t count = 0;
  for (const Ranked *birth = births; birth < births + spilled->count; birth++) {
    for (; death->key <= birth->key; death++)
      VEC_PUSH(g->arena, vacant[death->group->width], death->group->place);
    Group *group = birth->group;
    if (vacant[group->width].count)
      group->place = VEC_POP(vacant[group->width]);
    else
      group->place = base + count, count += group->width;
  }
  return count;
}

// The most registers of one file that an instruction names, each operand aligned.
static uint32_t pool_size(const MirFunction *fn, bool vector) {
  uint32_t most = 2;
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      uint32_t size = 0;
      for (unsigned i = 0; allocate_takes_tuples(inst) && i < MIR_OPERAND_COUNT; i++) {
        MirOperand operand = mir_operand(inst, i);
        if (operand.count && i != MIR_TIED && mir_is_value(fn, operand.words[0]) &&
            mir_is_vector(fn, operand.words[0]) == vector)
          size = (uint32_t)align_up(size, allocate_alignment(fn, vector ? MIR_VECTOR : MIR_SCALAR,
                                                             operand.count)) +
                 operand.count;
      }
      most = MAX_OF(most, size);
    }
  return most;
}

typedef struct Outcome {
  uint32_t used, pool, slots;
} Outcome;

// How many registers the groups take in this order, or more than the limit.
static uint32_t place_all(const Grouping *g, const Groups *groups, const Ranked *order,
                          MirBank bank, uint32_t limit) {
  File file = new_file(g, bank, limit);
  VEC_EACH (group, *groups) (*group)->place = UNPLACED;
  for (uint32_t n = 0; n < groups->count; n++)
    if (!place(g, &file, order[n].group, bank == MIR_VECTOR ? AMD_V0 : 0)) return limit + 1;
  return file.used;
}

static Outcome assign_bank(const Grouping *g, MirBank bank, uint32_t limit) {
  Groups groups = {0};
  VEC_EACH (group, g->groups)
    if ((*group)->bank == bank) VEC_PUSH(g->arena, groups, *group);
  const Ranked *order = ranked(g->arena, &groups, longest_first);
  uint32_t base = bank == MIR_VECTOR ? AMD_V0 : 0, used = place_all(g, &groups, order, bank, limit);
  if (used > (bank == MIR_VECTOR ? MIN_OF(FEW_REGISTERS, limit) : limit)) {
    uint32_t other = place_all(g, &groups, ranked(g->arena, &groups, placing_order), bank, limit);
    if (other > used) place_all(g, &groups, order, bank, limit);
    used = MIN_OF(used, other);
  }
  if (used <= limit || bank == MIR_WHOLE) return (Outcome){used};

  uint32_t pool = pool_size(g->fn, bank == MIR_VECTOR);
  File file = new_file(g, bank, (limit - MIN_OF(pool, limit)) & ~3u);
  Groups spilled = {0};
  VEC_EACH (group, groups) (*group)->place = UNPLACED;
  choose_victims(g, &groups, file.limit - (file.reserved_end - file.reserved_from));
  for (uint32_t n = 0; n < groups.count; n++) {
    Group *group = order[n].group;
    if (group->place == UNPLACED && place(g, &file, group, base)) continue;
    group->place = ALLOCATE_REMADE;
    if (!group->remakable) VEC_PUSH(g->arena, spilled, group);
  }
  uint32_t slots = bank == MIR_VECTOR ? ALLOCATE_VECTOR_SLOT : ALLOCATE_SCALAR_SLOT;
  return (Outcome){file.limit + pool, base + file.limit, assign_slots(g, &spilled, slots)};
}

Allocation allocate_registers(MirFunction *fn) {
  allocate_isolate(fn);
  Grouping g = {fn, fn->arena};
  allocate_form_groups(&g);
  Outcome scalars = assign_bank(&g, MIR_SCALAR, amd_is_cdna(fn->chip) ? 100 : 106);
  Outcome whole = assign_bank(&g, MIR_WHOLE, fn->vgpr_limit);
  unsigned lanes = amd_chips[fn->chip].lanes;
  // A function also keeps its caller's scalars in lanes.
  uint32_t kept = fn->routine->fn->is_kernel || scalars.used <= AMD_CONTEXT_END
                      ? 0
                      : scalars.used - AMD_CONTEXT_END;
  uint32_t above = whole.used + (scalars.slots + kept + lanes - 1) / lanes;
  uint32_t least =
      (fn->has_context ? AMD_FIRST_KEPT : 4) + (uint32_t)align_up(pool_size(fn, true), 4);
  if (above + least > fn->vgpr_limit) fn->vgpr_limit = MIN_OF(above + least + 1, 256);
  if (above + least > fn->vgpr_limit)
    diag_fatal(fn->module->compilation, fn->routine->fn->loc,
               "'%s' needs more than the 256 vector registers of %s",
               atom_text(fn->module->compilation, fn->routine->fn->name), amd_chips[fn->chip].name);
  Outcome vectors = assign_bank(&g, MIR_VECTOR, (fn->vgpr_limit - above) & ~1u);
  uint32_t whole_base = (uint32_t)align_up(
      MAX_OF(vectors.used, fn->has_context ? AMD_FIRST_KEPT : 0), whole.used ? 2 : 1);
  Allocation allocation = {ARENA_ARRAY(fn->arena, uint32_t, fn->words.count),
                           g.values,
                           {scalars.pool, vectors.pool},
                           AMD_V0 + whole_base + whole.used,
                           scalars.slots,
                           vectors.slots,
                           scalars.used,
                           above || fn->has_context ? whole_base + above : vectors.used};
  for (MirWord word = 1; word < fn->words.count; word++) {
    const Group *group = g.group_of[word];
    uint32_t *at = &allocation.places[word];
    *at = mir_is_register(word) ? word - 1 : !group ? ALLOCATE_REMADE : group->place;
    if (group && group->place != ALLOCATE_REMADE)
      *at += g.offset_of[word] + (group->bank == MIR_WHOLE ? AMD_V0 + whole_base : 0);
  }
  return allocation;
}
