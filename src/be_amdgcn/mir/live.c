// Liveness, by walking back from each use to the definition, on the graph of the value's bank. The
// work is proportional to the size of the result.
#include "be_amdgcn/mir/mir.h"

typedef struct Liveness {
  const MirFunction *fn;
  MirWordList *live_out;
  MirWord *live_in; // by block: the last word found live at its start
  MirBlockList work;
} Liveness;

static void live_at_start(Liveness *l, MirWord word, uint32_t block) {
  if (mir_info(l->fn, word)->def->block == block || l->live_in[block] == word) return;
  l->live_in[block] = word;
  VEC_PUSH(l->fn->arena, l->work, block);
}

static void live_at_end(Liveness *l, MirWord word, uint32_t block) {
  MirWordList *list = &l->live_out[block];
  if (list->count && VEC_LAST(*list) == word) return;
  VEC_PUSH(l->fn->arena, *list, word);
  live_at_start(l, word, block);
}

// A use outside the defining block: at the start of `block`, or for a phi at the end.
typedef struct Use {
  struct Use *next;
  uint32_t block;
  bool at_end;
} Use;

static Use **find_uses(const MirFunction *fn) {
  Use **uses = ARENA_ARRAY(fn->arena, Use *, fn->words.count);
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id)
      MIR_EACH_USE (word, inst) {
        if (!mir_is_value(fn, *word)) continue;
        Use use = {uses[*word], id, inst->hw.op == MIR_PHI};
        if (use.at_end)
          use.block = mir_preds(mir_block(fn, id), mir_bank(fn, inst->words[0]))
                          ->items[word - mir_words(inst, MIR_S0)];
        else if (mir_info(fn, *word)->def->block == id ||
                 (use.next && use.next->block == id && !use.next->at_end))
          continue;
        uses[*word] = arena_copy(fn->arena, &use, sizeof use);
      }
  return uses;
}

MirWordList *mir_live_out(const MirFunction *fn) {
  Liveness l = {fn, ARENA_ARRAY(fn->arena, MirWordList, fn->blocks.count),
                ARENA_ARRAY(fn->arena, MirWord, fn->blocks.count)};
  Use **uses = find_uses(fn);
  for (MirWord word = MIR_FIRST_VALUE; word < fn->words.count; word++) {
    for (const Use *use = uses[word]; use; use = use->next)
      (use->at_end ? live_at_end : live_at_start)(&l, word, use->block);
    while (l.work.count) {
      uint32_t block = VEC_POP(l.work);
      DIAG_REQUIRE(fn->module->compilation, fn->routine->fn->loc, block != 0);
      VEC_EACH (pred, *mir_preds(mir_block(fn, block), mir_bank(fn, word)))
        live_at_end(&l, word, *pred);
    }
  }
  return l.live_out;
}
