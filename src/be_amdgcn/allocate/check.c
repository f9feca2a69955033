// Proves an allocation right without trusting how it was found. It runs the function symbolically,
// tracking which words are intact in their places on every path, and demands that each use be one.
#include "be_amdgcn/allocate/allocate.h"

typedef struct Checker {
  const MirFunction *fn;
  const uint32_t *places;
  MirWord *origins;  // by word: what it was copied from, in the end
  Map residents;     // by place: a MirWordList of the words that are ever there
  MirWordList *exit; // by block: the intact words that are still of use
  MirWordList *live_out;
  bool *visited;
  uint32_t *intact_at; // by word: equals `moment` if it is intact
  uint32_t moment;
  bool final; // the states have settled, so faults are real
} Checker;

static void require(const Checker *c, bool holds, const char *what, MirWord word) {
  const IrFunction *fn = c->fn->routine->fn;
  if (!holds)
    diag_fatal(c->fn->module->compilation, fn->loc,
               "internal compiler error: in the registers of '%s', word %u %s",
               atom_text(c->fn->module->compilation, fn->name), word, what);
}

static bool is_intact(const Checker *c, MirWord word) { return c->intact_at[word] == c->moment; }

// The words now at each place; those of earlier blocks are weeded out on the way.
static MirWordList *residents(Checker *c, uint32_t place) {
  uint64_t *slot = map_slot(c->fn->arena, &c->residents, place);
  if (!*slot) *slot = (uintptr_t)ARENA_NEW(c->fn->arena, MirWordList);
  return (MirWordList *)(uintptr_t)*slot;
}

static void overwrite(Checker *c, uint32_t place, MirWord origin) {
  MirWordList *list = residents(c, place);
  uint32_t kept = 0;
  VEC_EACH (word, *list) {
    if (is_intact(c, *word) && c->origins[*word] == origin)
      list->items[kept++] = *word;
    else
      c->intact_at[*word] = 0;
  }
  list->count = kept;
}

static void settle(Checker *c, MirWord word) {
  c->intact_at[word] = c->moment;
  VEC_PUSH(c->fn->arena, *residents(c, c->places[word]), word);
}

static void check_shape(const Checker *c, const MirInst *inst) {
  for (unsigned i = 0; allocate_takes_tuples(inst) && i < MIR_OPERAND_COUNT; i++) {
    MirOperand operand = mir_operand(inst, i);
    for (uint32_t w = 0; w < operand.count && c->places[operand.words[0]] != ALLOCATE_REMADE; w++) {
      require(c, c->places[operand.words[w]] == c->places[operand.words[0]] + w,
              "is apart from its tuple", operand.words[w]);
      require(c, i != MIR_TIED || c->places[operand.words[w]] == c->places[inst->words[w]],
              "is not tied", operand.words[w]);
    }
  }
}

static void step(Checker *c, const MirInst *inst) {
  if (c->final && inst->hw.op != MIR_PHI) {
    check_shape(c, inst);
    MIR_EACH_USE (word, inst)
      require(c,
              !mir_is_value(c->fn, *word) || c->places[*word] == ALLOCATE_REMADE ||
                  is_intact(c, *word),
              "is overwritten before a use", *word);
  }
  for (uint32_t reg = 0; inst->hw.op == MIR_CALL && reg < AMD_FIRST_KEPT; reg++) {
    overwrite(c, reg, 0), overwrite(c, AMD_V0 + reg, 0);
    if (reg < 2) overwrite(c, AMD_VCC + reg, 0);
  }
  MIR_EACH_DEF (word, inst) {
    if (c->places[*word] == ALLOCATE_REMADE) continue;
    // A word that is made anew differs from its own copies of the round before.
    bool copied = inst->hw.op == MIR_COPY && c->origins[*word] != *word;
    overwrite(c, c->places[*word], copied ? c->origins[*word] : 0);
    settle(c, *word);
  }
}

static bool exit_has(const Checker *c, uint32_t block, MirWord word) {
  const MirWordList *list = &c->exit[block];
  uint32_t low = 0, high = list->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (list->items[middle] < word)
      low = middle + 1;
    else
      high = middle;
  }
  return !c->visited[block] || (low < list->count && list->items[low] == word);
}

static void enter(Checker *c, const MirBlock *block) {
  c->moment++;
  for (unsigned vector = 0; vector < 2; vector++) {
    const MirBlockList *preds = mir_preds(block, vector ? MIR_VECTOR : MIR_SCALAR);
    uint32_t earliest = UINT32_MAX;
    VEC_EACH (pred, *preds) earliest = MIN_OF(earliest, *pred);
    if (!preds->count) continue;
    VEC_EACH (word, c->exit[earliest]) {
      bool everywhere = (mir_bank(c->fn, *word) == MIR_VECTOR) == vector;
      VEC_EACH (pred, *preds) everywhere = everywhere && exit_has(c, *pred, *word);
      if (everywhere) settle(c, *word);
    }
  }
  for (const MirInst *phi = block->first; c->final && phi && phi->hw.op == MIR_PHI; phi = phi->next)
    for (uint32_t i = 0; i < mir_size(phi, MIR_S0); i++) {
      MirWord source = mir_words(phi, MIR_S0)[i];
      uint32_t pred = mir_preds(block, mir_bank(c->fn, phi->words[0]))->items[i];
      require(c,
              source == MIR_UNDEFINED ||
                  (c->places[source] == c->places[phi->words[0]] && exit_has(c, pred, source)),
              "does not reach its phi", source);
    }
}

// Liveness only trims the states: a word that it wrongly leaves out shows up as a fault.
static bool run_block(Checker *c, uint32_t id) {
  enter(c, mir_block(c->fn, id));
  MIR_EACH_INST (inst, c->fn, id) step(c, inst);
  uint32_t before = c->visited[id] ? c->exit[id].count : UINT32_MAX;
  c->exit[id].count = 0;
  VEC_EACH (word, c->live_out[id])
    if (is_intact(c, *word)) VEC_PUSH(c->fn->arena, c->exit[id], *word);
  c->visited[id] = true;
  return c->exit[id].count != before;
}

void allocate_check(const MirFunction *fn, const Allocation *allocation) {
  Arena *arena = fn->arena;
  Checker c = {fn,
               allocation->places,
               allocation->values,
               .exit = ARENA_ARRAY(arena, MirWordList, fn->blocks.count),
               mir_live_out(fn),
               ARENA_ARRAY(arena, bool, fn->blocks.count),
               ARENA_ARRAY(arena, uint32_t, fn->words.count)};
  for (bool changed = true; changed;) {
    changed = false;
    MIR_EACH_BLOCK (id, fn) changed |= run_block(&c, id);
  }
  c.final = true;
  MIR_EACH_BLOCK (id, fn) run_block(&c, id);
}
