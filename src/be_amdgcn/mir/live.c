// Liveness, by walking back from each use to the definition, on the graph of the value's bank. The
// work is proportional to the size of the result. Every value walks many blocks, so all that the
// walk touches is in small arrays of its own.
#include "be_amdgcn/mir/mir.h"

// A use outside the defining block: at the start of `block`, or for a phi at the end.
typedef struct Use {
  uint32_t next; // of the same word; 0 is none
  uint32_t block : 31, at_end : 1;
} Use;

typedef struct Lifetime {
  uint32_t home, uses;
} Lifetime;

typedef struct Node {
  uint32_t preds[2];        // where they start, in the linear and in the logical graph
  MirWord at_start, at_end; // the last words found live there
} Node;

typedef struct Liveness {
  const MirFunction *fn;
  Arena arena;
  Lifetime *words;
  VEC(Use) uses;
  Node *nodes;
  MirBlockList preds[2], work;
  MirBlockList found; // the blocks at whose ends each word in turn is live
} Liveness;

static void survey_block(Liveness *l, uint32_t id) {
  const MirFunction *fn = l->fn;
  for (unsigned logical = 0; logical < 2; logical++) {
    VEC_EACH (pred, *mir_preds(mir_block(fn, id), logical ? MIR_VECTOR : MIR_SCALAR))
      VEC_PUSH(&l->arena, l->preds[logical], *pred);
    l->nodes[id + 1].preds[logical] = l->preds[logical].count;
  }
  MIR_EACH_INST (inst, fn, id) {
    MIR_EACH_DEF (word, inst) l->words[*word].home = id;
    MIR_EACH_USE (word, inst) {
      if (!mir_is_value(fn, *word)) continue;
      Lifetime *life = &l->words[*word];
      const Use *last = &l->uses.items[life->uses];
      Use use = {life->uses, id, inst->hw.op == MIR_PHI};
      if (use.at_end)
        use.block = mir_preds(mir_block(fn, id), mir_bank(fn, inst->words[0]))
                        ->items[word - mir_words(inst, MIR_S0)];
      else if (life->home == id || (life->uses && last->block == id && !last->at_end))
        continue;
      life->uses = l->uses.count;
      VEC_PUSH(&l->arena, l->uses, use);
    }
  }
}

static void live_at_start(Liveness *l, MirWord word, uint32_t block) {
  if (l->words[word].home == block || l->nodes[block].at_start == word) return;
  l->nodes[block].at_start = word;
  VEC_PUSH(&l->arena, l->work, block);
}

static void live_at_end(Liveness *l, MirWord word, uint32_t block) {
  if (l->nodes[block].at_end == word) return;
  l->nodes[block].at_end = word;
  VEC_PUSH(&l->arena, l->found, block);
  live_at_start(l, word, block);
}

static void walk(Liveness *l, MirWord word) {
  for (uint32_t i = l->words[word].uses; i; i = l->uses.items[i].next)
    (l->uses.items[i].at_end ? live_at_end : live_at_start)(l, word, l->uses.items[i].block);
  while (l->work.count) {
    bool logical = mir_bank(l->fn, word) == MIR_VECTOR;
    const Node *node = &l->nodes[VEC_POP(l->work)];
    DIAG_REQUIRE(l->fn->module->compilation, l->fn->routine->fn->loc, node != l->nodes);
    for (uint32_t i = node->preds[logical]; i < node[1].preds[logical]; i++)
      live_at_end(l, word, l->preds[logical].items[i]);
  }
}

MirWordList *mir_live_out(const MirFunction *fn) {
  Liveness l = {fn, compilation_scratch(fn->module->compilation)};
  l.words = ARENA_ARRAY(&l.arena, Lifetime, fn->words.count);
  l.nodes = ARENA_ARRAY(&l.arena, Node, fn->blocks.count + 1);
  VEC_PUSH(&l.arena, l.uses, {0});
  MIR_EACH_BLOCK (id, fn) survey_block(&l, id);
  uint32_t *ends = arena_take(&l.arena, fn->words.count * sizeof *ends);
  for (MirWord word = 0; word < fn->words.count; word++) {
    walk(&l, word);
    ends[word] = l.found.count;
  }
  MirWordList *live_out = ARENA_ARRAY(fn->arena, MirWordList, fn->blocks.count);
  MirWord *room = arena_take(fn->arena, l.found.count * sizeof *room);
  VEC_EACH (block, l.found) live_out[*block].capacity++;
  MIR_EACH_BLOCK (id, fn) live_out[id].items = room, room += live_out[id].capacity;
  for (uint32_t word = 0, i = 0; i < l.found.count; i++) {
    while (ends[word] <= i) word++;
    MirWordList *list = &live_out[l.found.items[i]];
    list->items[list->count++] = word;
  }
  arena_clear(&l.arena);
  return live_out;
}
