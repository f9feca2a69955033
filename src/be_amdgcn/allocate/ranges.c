// The copies that isolate constrained operands, and the ranges over which each word is live.
#include "be_amdgcn/allocate/allocate.h"

// ---- Isolation

typedef struct Copies {
  MirWordList to, from;
} Copies;

static MirWord add_copy(MirFunction *fn, Copies *copies, MirBank bank, MirWord from) {
  MirWord to = mir_word(fn, bank);
  VEC_PUSH(fn->arena, copies->to, to);
  VEC_PUSH(fn->arena, copies->from, from);
  return to;
}

static void place_copies(MirFunction *fn, Copies *copies, uint32_t block, MirInst *before) {
  MirOperand to = {copies->to.items, copies->to.count}, from = {copies->from.items, to.count};
  if (to.count) mir_insert(fn, block, before, mir_new_unary(fn, MIR_COPY, to, from));
  copies->to.count = copies->from.count = 0;
}

static void isolate_phis(MirFunction *fn) {
  Copies(*leaving)[2] = arena_zeroed(fn->arena, fn->blocks.count * sizeof *leaving), entering = {0};
  MIR_EACH_BLOCK (id, fn) {
    MirInst *phi = mir_block(fn, id)->first;
    for (; phi && phi->hw.op == MIR_PHI; phi = phi->next) {
      MirBank bank = mir_bank(fn, phi->words[0]);
      const MirBlockList *preds = mir_preds(mir_block(fn, id), bank);
      MirWord *sources = mir_words(phi, MIR_S0), joined = mir_word(fn, bank);
      for (uint32_t i = 0; i < preds->count; i++)
        if (sources[i] != MIR_UNDEFINED)
          sources[i] =
              add_copy(fn, &leaving[preds->items[i]][bank == MIR_VECTOR], bank, sources[i]);
      VEC_PUSH(fn->arena, entering.to, phi->words[0]);
      VEC_PUSH(fn->arena, entering.from, joined);
      mir_info(fn, phi->words[0] = joined)->def = phi;
    }
    place_copies(fn, &entering, id, phi);
  }
  MIR_EACH_BLOCK (id, fn) {
    place_copies(fn, &leaving[id][true], id, mir_block(fn, id)->logical_end);
    place_copies(fn, &leaving[id][false], id, mir_branch(mir_block(fn, id)));
  }
}

// Whether the words already lie together, as a well-aligned part of one result.
static bool lies_together(const MirFunction *fn, MirOperand operand) {
  const MirInst *def = mir_info(fn, operand.words[0])->def;
  if (!def || !allocate_takes_tuples(def)) return false;
  unsigned alignment = allocate_alignment(fn, mir_bank(fn, operand.words[0]), operand.count);
  for (unsigned result = MIR_D0; result <= MIR_D1; result++)
    for (uint32_t i = 0; i + operand.count <= mir_size(def, result); i += alignment)
      if (!memcmp(mir_words(def, result) + i, operand.words, operand.count * sizeof(MirWord)))
        return true;
  return false;
}

static void isolate_operands(MirFunction *fn, MirInst *inst, Copies *copies) {
  for (unsigned i = MIR_S0; i < MIR_OPERAND_COUNT; i++) {
    MirOperand operand = mir_operand(inst, i);
    MirBank bank = i == MIR_TIED && operand.count ? mir_bank(fn, inst->words[0]) : MIR_CONSTANT;
    for (uint32_t w = 0; w < operand.count && bank == MIR_CONSTANT; w++)
      bank = mir_bank(fn, operand.words[w]);
    if (bank == MIR_CONSTANT) continue;
    if (i != MIR_TIED && (operand.count < 2 || mir_may_change(operand.words[0]) ||
                          operand.words[0] - 1 - AMD_SHARED_BASE < 4 || lies_together(fn, operand)))
      continue;
    // One operand given twice must stay one, or it would count twice against the limit on scalars.
    MirWord *words = mir_words(inst, i), *twin = NULL;
    for (unsigned j = MIR_S0; j < i && i != MIR_TIED; j++) {
      uint32_t at = copies->to.count;
      while (at && mir_size(inst, j) == operand.count &&
             copies->to.items[at - 1] != *mir_words(inst, j))
        at--;
      if (at && mir_size(inst, j) == operand.count &&
          !memcmp(copies->from.items + at - 1, words, operand.count * sizeof *words))
        twin = mir_words(inst, j);
    }
    for (uint32_t w = 0; w < operand.count; w++)
      words[w] = twin ? twin[w] : add_copy(fn, copies, bank, words[w]);
  }
  place_copies(fn, copies, inst->block, inst);
}

void allocate_isolate(MirFunction *fn) {
  Copies copies = {0};
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id)
      if (allocate_takes_tuples(inst)) isolate_operands(fn, inst, &copies);
  isolate_phis(fn);
}

// ---- Ranges

static void number_and_trace_copies(Grouping *g) {
  const MirFunction *fn = g->fn;
  uint32_t index = 0;
  g->values = arena_take(g->arena, fn->words.count * sizeof *g->values);
  for (MirWord word = 0; word < fn->words.count; word++) g->values[word] = word;
  MIR_EACH_BLOCK (id, fn) {
    index++; // so that even an empty block has a position
    MIR_EACH_INST (inst, fn, id) {
      inst->index = index++;
      for (uint32_t i = 0; inst->hw.op == MIR_COPY && i < mir_size(inst, MIR_D0); i++) {
        MirWord to = inst->words[i], from = mir_words(inst, MIR_S0)[i];
        bool gains_lanes = mir_bank(fn, to) == MIR_WHOLE && mir_bank(fn, from) == MIR_VECTOR;
        if (!mir_is_register(to) && !mir_is_register(from) && from != MIR_UNDEFINED && !gains_lanes)
          g->values[to] = g->values[from];
      }
    }
  }
  g->positions = 2 * index;
}

typedef struct RangeFinder {
  Grouping *g;
  Ranges *ranges; // falling, until the end
  uint32_t block_start;
  uint32_t fixed_ends[MIR_UNDEFINED]; // of the registers that are read further on in the block
  MirWordList fixed_open;
} RangeFinder;

static void live_until(RangeFinder *f, MirWord word, uint32_t end) {
  if (mir_is_register(word)) {
    if (!f->fixed_ends[word]) VEC_PUSH(f->g->arena, f->fixed_open, word);
    f->fixed_ends[word] = MAX_OF(f->fixed_ends[word], end);
    return;
  }
  if (mir_is_constant(f->g->fn, word)) return;
  Ranges *ranges = &f->ranges[word];
  if (ranges->count && VEC_LAST(*ranges).start <= end) {
    VEC_LAST(*ranges).start = f->block_start;
    VEC_LAST(*ranges).end = MAX_OF(VEC_LAST(*ranges).end, end);
    return;
  }
  if (!ranges->capacity) *ranges = (Ranges){arena_take(f->g->arena, sizeof(Range)), 0, 1};
  VEC_PUSH(f->g->arena, *ranges, {f->block_start, end, f->g->values[word]});
}

static void born_at(RangeFinder *f, MirWord word, uint32_t start) {
  if (mir_is_register(word)) {
    VEC_PUSH(f->g->arena, f->g->fixed, {word - 1, start, MAX_OF(f->fixed_ends[word], start + 1)});
    f->fixed_ends[word] = 0;
    return;
  }
  if (!f->ranges[word].count || VEC_LAST(f->ranges[word]).start > start)
    live_until(f, word, start + 1);
  VEC_LAST(f->ranges[word]).start = start;
}

static AmdFormat clause_kind(const MirInst *inst) {
  AmdFormat format = inst ? mir_op_info(inst)->format : AMD_SOPP;
  return format == AMD_SMEM || format == AMD_VMEM ? format : AMD_SOPP;
}

static const MirInst *previous_real(const MirInst *inst) {
  do inst = inst->prev;
  while (inst && inst->hw.op == MIR_COPY);
  return inst;
}

static void scan_block(RangeFinder *f, const MirBlock *block) {
  const MirFunction *fn = f->g->fn;
  uint32_t clause_end = 0;
  MIR_EACH_INST_BACKWARDS (inst, block) {
    uint32_t read = 2 * inst->index, end = inst->flags & MIR_LATE_KILL ? read + 2 : read + 1;
    MIR_EACH_DEF (word, inst) born_at(f, *word, inst->hw.op == MIR_PHI ? f->block_start : read + 1);
    if (inst->hw.op == MIR_PHI) continue;
    if (inst->hw.op == MIR_CALL) VEC_PUSH(f->g->arena, f->g->calls, read + 1);
    // CDNA may replay a run of memory instructions, so their sources must outlast the whole run.
    bool continues =
        clause_kind(inst) != AMD_SOPP && clause_kind(previous_real(inst)) == clause_kind(inst);
    if (continues && !clause_end && amd_is_cdna(fn->chip) && mir_size(inst, MIR_D0))
      clause_end = read + 2;
    if (inst->hw.op != MIR_COPY) end = MAX_OF(end, clause_end);
    if (!continues && inst->hw.op != MIR_COPY) clause_end = 0;
    for (uint32_t i = inst->start[MIR_S0]; i < inst->start[MIR_OPERAND_COUNT]; i++)
      live_until(f, inst->words[i],
                 i >= inst->start[MIR_TIED] && i < inst->start[MIR_LANES] ? read + 1 : end);
    for (unsigned i = 0; mir_has(inst, AMD_READS_VCC) && i < fn->mask_words; i++)
      live_until(f, mir_register(AMD_VCC + i), end);
  }
  VEC_EACH (word, f->fixed_open)
    if (f->fixed_ends[*word]) born_at(f, *word, f->block_start);
  f->fixed_open.count = 0;
}

Ranges *allocate_find_ranges(Grouping *g) {
  const MirFunction *fn = g->fn;
  number_and_trace_copies(g);
  MirWordList *live_out = mir_live_out(fn);
  RangeFinder f = {g, ARENA_ARRAY(g->arena, Ranges, fn->words.count), g->positions};
  for (uint32_t id = fn->blocks.count; id--;) {
    const MirBlock *block = mir_block(fn, id);
    uint32_t end = f.block_start;
    f.block_start = block->first ? 2 * block->first->index - 2 : end - 2;
    // No vector value is touched outside the threads' blocks, so it may as well live through those.
    uint32_t gap_end = end;
    if (id + 1 < fn->blocks.count && !mir_block(fn, id + 1)->logical_end)
      gap_end = mir_block(fn, id + 1)->last ? 2 * mir_block(fn, id + 1)->last->index + 2 : end + 2;
    VEC_EACH (word, live_out[id])
      live_until(&f, *word, mir_bank(fn, *word) == MIR_VECTOR ? gap_end : end);
    scan_block(&f, block);
  }
  for (Ranges *ranges = f.ranges; ranges < f.ranges + fn->words.count; ranges++)
    for (uint32_t i = 0; i < ranges->count / 2; i++) {
      Range first = ranges->items[i];
      ranges->items[i] = ranges->items[ranges->count - 1 - i];
      ranges->items[ranges->count - 1 - i] = first;
    }
  return f.ranges;
}
