// Value numbering with hoisting, and dead-code removal. Selection expands each IR instruction on
// its own, so it repeats itself, computes in loops what does not change there, and leaves much
// unused.
#include "be_amdgcn/mir/mir.h"

typedef struct Numbering {
  MirFunction *fn;
  MirWord *replacement;
  uint32_t *enter, *size; // each block's subtree of the dominator tree, in preorder
  Map table;
} Numbering;

static void number_dominators(Numbering *n) {
  uint32_t count = n->fn->blocks.count, *next = ARENA_ARRAY(n->fn->arena, uint32_t, count);
  n->enter = ARENA_ARRAY(n->fn->arena, uint32_t, count);
  n->size = ARENA_ARRAY(n->fn->arena, uint32_t, count);
  for (uint32_t id = count; --id;) n->size[mir_block(n->fn, id)->dominator] += ++n->size[id];
  n->size[0]++, next[0]++;
  for (uint32_t id = 1; id < count; id++) {
    uint32_t *place = &next[mir_block(n->fn, id)->dominator];
    next[id] = (n->enter[id] = *place) + 1;
    *place += n->size[id];
  }
}

static bool is_available(const Numbering *n, uint32_t home, uint32_t user) {
  return n->enter[user] - n->enter[home] < n->size[home] &&
         mir_loop_has(n->fn, mir_block(n->fn, home)->loop, user);
}

bool mir_sets_needed_scc(const MirInst *inst) {
  if (!mir_has(inst, AMD_WRITES_SCC)) return false;
  // Selection puts the readers straight after, but for moves of their operands.
  const MirInst *next = inst->next;
  while (next && (next->hw.op == AMD_S_MOV_B32 || next->hw.op == MIR_COPY)) next = next->next;
  return next && mir_has(next, AMD_READS_SCC);
}

static void hoist(MirFunction *fn, MirInst *inst) {
  uint32_t target = inst->block;
  for (uint32_t loop; (loop = mir_block(fn, target)->loop) != MIR_NO_BLOCK;) {
    bool invariant = true;
    MIR_EACH_USE (word, inst) {
      const MirInst *def = mir_info(fn, *word)->def;
      invariant &= !def || !mir_loop_has(fn, loop, def->block);
    }
    if (!invariant) break;
    target = mir_block(fn, loop)->preheader;
  }
  if (target == inst->block) return;
  mir_remove(fn, inst);
  mir_insert(fn, target, mir_block(fn, target)->logical_end, inst);
}

static uint64_t attributes_of(const MirInst *inst) {
  const AmdInst *hw = &inst->hw;
  return hw->op | (uint64_t)inst->mode << 16 | (uint64_t)hw->neg << 24 | (uint64_t)hw->abs << 28 |
         (uint64_t)hw->op_sel << 32 | (uint64_t)hw->op_sel_hi << 36 | (uint64_t)hw->neg_hi << 40 |
         (uint64_t)hw->clamp << 44;
}

static uint64_t symbol_of(const MirInst *inst) {
  return inst->address ? 2 * (uint64_t)inst->address->index + inst->address->is_function : 0;
}

static bool same_computation(const MirInst *a, const MirInst *b) {
  uint32_t first = a->start[MIR_S0], count = a->start[MIR_OPERAND_COUNT] - first;
  return attributes_of(a) == attributes_of(b) && symbol_of(a) == symbol_of(b) &&
         !memcmp(a->start, b->start, sizeof a->start) &&
         !memcmp(a->words + first, b->words + first, count * sizeof(MirWord));
}

static void number(Numbering *n, MirInst *inst) {
  if (inst->flags & MIR_INVARIANT) hoist(n->fn, inst);
  uint64_t hash = hash_mix(attributes_of(inst), symbol_of(inst));
  MIR_EACH_USE (word, inst) hash = hash_mix(hash, *word);
  uint64_t *slot = map_slot(n->fn->arena, &n->table, hash >> 1);
  const MirInst *earlier = (const MirInst *)(uintptr_t)*slot;
  if (!earlier || !same_computation(earlier, inst) ||
      !is_available(n, earlier->block, inst->block)) {
    *slot = (uintptr_t)inst;
    return;
  }
  for (uint32_t i = 0; i < inst->start[MIR_S0]; i++)
    n->replacement[inst->words[i]] = earlier->words[i];
  mir_remove(n->fn, inst);
}

static void replace_uses(const Numbering *n, MirInst *inst) {
  MIR_EACH_USE (word, inst)
    if (n->replacement[*word]) *word = n->replacement[*word];
}

void mir_number_values(MirFunction *fn) {
  Numbering n = {fn, ARENA_ARRAY(fn->arena, MirWord, fn->words.count)};
  number_dominators(&n);
  MIR_EACH_BLOCK (id, fn) {
    bool logical = mir_block(fn, id)->logical_end;
    MIR_EACH_INST (inst, fn, id) {
      logical &= inst->hw.op != MIR_LOGICAL_END;
      replace_uses(&n, inst);
      if (logical && mir_is_pure(inst) && !mir_sets_needed_scc(inst)) number(&n, inst);
    }
  }
  MIR_EACH_BLOCK (id, fn)
    for (MirInst *phi = mir_block(fn, id)->first; phi && phi->hw.op == MIR_PHI; phi = phi->next)
      replace_uses(&n, phi);
}

// ---- Dead code

static bool must_stay(const MirInst *inst) {
  if (inst->flags & MIR_ORDERED || inst->hw.op == MIR_LOGICAL_END ||
      mir_has(inst, AMD_STORES | AMD_BRANCHES | AMD_WRITES_EXEC))
    return true;
  return mir_size(inst, MIR_D0) && mir_is_register(inst->words[0]) &&
         inst->words[0] != mir_register(AMD_VCC);
}

MirInst *mir_implicit_source(const MirInst *inst) {
  if (!mir_has(inst, AMD_READS_SCC | AMD_READS_VCC)) return NULL;
  MirInst *source = inst->prev;
  while (mir_has(inst, AMD_READS_SCC) ? !mir_has(source, AMD_WRITES_SCC)
                                      : source->words[0] != mir_register(AMD_VCC))
    source = source->prev;
  return source;
}

// One sweep backwards finds all that is needed but for what goes round loops, and reads memory in
// order. An instruction's `index` holds the verdict.
enum { PASSED_OVER, NEEDED };

typedef struct Sweep {
  MirFunction *fn;
  uint32_t *uses;
  VEC(MirInst *) revived, passed_over;
} Sweep;

static void revive(Sweep *s, MirInst *inst) {
  if (!inst || inst->index != PASSED_OVER) return;
  inst->index = NEEDED;
  VEC_PUSH(s->fn->arena, s->revived, inst);
}

static void revive_sources(Sweep *s, const MirInst *inst) {
  revive(s, mir_implicit_source(inst));
  MIR_EACH_USE (word, inst)
    if (!s->uses[*word]++) revive(s, mir_info(s->fn, *word)->def);
}

uint32_t *mir_remove_dead(MirFunction *fn) {
  Sweep s = {fn, ARENA_ARRAY(fn->arena, uint32_t, fn->words.count)};
  const MirInst *implied[2] = {0}; // by a later instruction, through SCC and through VCC
  for (uint32_t id = fn->blocks.count; id--;)
    MIR_EACH_INST_BACKWARDS (inst, mir_block(fn, id)) {
      bool needed = inst == implied[0] || inst == implied[1] || must_stay(inst);
      MIR_EACH_DEF (word, inst) needed |= !mir_is_register(*word) && s.uses[*word];
      inst->index = needed ? NEEDED : PASSED_OVER;
      if (!needed) {
        VEC_PUSH(fn->arena, s.passed_over, inst);
        continue;
      }
      if (mir_has(inst, AMD_READS_SCC | AMD_READS_VCC))
        implied[!mir_has(inst, AMD_READS_SCC)] = mir_implicit_source(inst);
      MIR_EACH_USE (word, inst) s.uses[*word]++;
    }
  VEC_EACH (inst, s.passed_over) {
    MIR_EACH_DEF (word, *inst)
      if (!mir_is_register(*word) && s.uses[*word]) revive(&s, *inst);
    while (s.revived.count) revive_sources(&s, VEC_POP(s.revived));
  }
  VEC_EACH (inst, s.passed_over)
    if ((*inst)->index == PASSED_OVER) mir_remove(fn, *inst);
  return s.uses;
}
