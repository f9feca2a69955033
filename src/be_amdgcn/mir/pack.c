// CDNA does two f32 operations at once on pairs of registers. Starting from the pairs that wide
// loads give, this packs alike operations on the two halves, whose results are then a pair in their
// turn.
#include "be_amdgcn/mir/mir.h"

enum { MAX_DISTANCE = 160, MAX_CANDIDATES = 32 };

typedef struct User {
  struct User *next;
  MirInst *inst;
} User;

typedef struct Half {
  MirWord partner;
  bool high;
  User *users;        // in order, among the instructions that could be packed
  uint32_t first_use; // an index, if that is in the defining block
} Half;

typedef struct Packer {
  MirFunction *fn;
  Half *halves;
  VEC(MirInst *) packed; // the low and the high instruction of each pair
} Packer;

static bool can_pack(const MirInst *inst) {
  unsigned op = inst->hw.op;
  return (op == AMD_V_FMA_F32 || op == AMD_V_MUL_F32 || op == AMD_V_ADD_F32 ||
          op == AMD_V_SUB_F32) &&
         inst->hw.form == AMD_PLAIN && !inst->hw.abs && !inst->hw.clamp;
}

static void pair_words(Packer *p, MirWord low, MirWord high) {
  p->halves[low].partner = high;
  p->halves[high].partner = low;
  p->halves[high].high = true;
}

// Whether two words are, or at no cost can be, read as one operand.
static bool go_together(const Packer *p, MirWord a, MirWord b) {
  if (mir_is_register(a) || mir_is_register(b)) return false;
  if (a == b || p->halves[a].partner == b) return true;
  return !p->halves[a].partner && !p->halves[b].partner && mir_bank(p->fn, a) == MIR_VECTOR &&
         mir_bank(p->fn, b) == MIR_VECTOR && !mir_has(mir_info(p->fn, a)->def, AMD_LOADS) &&
         !mir_has(mir_info(p->fn, b)->def, AMD_LOADS);
}

static bool is_ready_before(const Packer *p, const MirInst *inst, const MirInst *place) {
  MIR_EACH_USE (word, inst) {
    const MirInst *def = mir_info(p->fn, *word)->def;
    if (def && def->block == place->block && def->index >= place->index) return false;
  }
  return true;
}

static bool matches(const Packer *p, const MirInst *first, const MirInst *second) {
  if (second->index <= first->index || second->index - first->index > MAX_DISTANCE ||
      second->block != first->block || p->halves[second->words[0]].partner ||
      second->hw.op != first->hw.op || second->mode != first->mode ||
      second->hw.neg != first->hw.neg)
    return false;
  const MirWord *a = mir_words(first, MIR_S0), *b = mir_words(second, MIR_S0);
  for (uint32_t i = 0; i < first->start[MIR_TIED] - first->start[MIR_S0]; i++) {
    if (!go_together(p, a[i], b[i])) return false;
    for (uint32_t j = 0; j < i; j++)
      if ((a[i] == a[j]) != (b[i] == b[j]) || (a[i] == b[j]) != (b[i] == a[j])) return false;
  }
  return is_ready_before(p, second, first) || p->halves[first->words[0]].first_use > second->index;
}

static void pack_with(Packer *p, MirInst *first, MirInst *second, bool reversed) {
  MirInst *low = reversed ? second : first, *high = reversed ? first : second;
  bool early = is_ready_before(p, second, first);
  MirInst *moved = early ? second : first, *staying = early ? first : second;
  mir_remove(p->fn, moved);
  mir_insert(p->fn, staying->block, staying->next, moved);
  moved->index = staying->index;
  pair_words(p, low->words[0], high->words[0]);
  for (uint32_t i = low->start[MIR_S0]; i < low->start[MIR_TIED]; i++) {
    if (low->words[i] != high->words[i] && !p->halves[low->words[i]].partner)
      pair_words(p, low->words[i], high->words[i]);
    Half *used = &p->halves[moved->words[i]];
    used->first_use = MIN_OF(used->first_use, moved->index);
  }
  VEC_PUSH(p->fn->arena, p->packed, low);
  VEC_PUSH(p->fn->arena, p->packed, high);
}

// Later sources go first, so that a sum of products pairs its sums as the step before did.
static void find_partner(Packer *p, MirInst *inst) {
  for (uint32_t i = inst->start[MIR_TIED]; i-- > inst->start[MIR_S0];) {
    const Half *half = &p->halves[inst->words[i]];
    if (!half->partner) continue;
    User **users = &p->halves[half->partner].users;
    while (*users && (*users)->inst->index < inst->index) *users = (*users)->next;
    unsigned looked = 0;
    for (const User *user = *users; user && looked++ < MAX_CANDIDATES; user = user->next)
      if (matches(p, inst, user->inst) && user->inst->words[i] == half->partner) {
        pack_with(p, inst, user->inst, half->high);
        return;
      }
  }
}

static void rewrite(Packer *p, MirInst *low, MirInst *high) {
  MirWord words[4][2] = {{low->words[0], high->words[0]}};
  MirOperand operands[MIR_OPERAND_COUNT] = {{words[0], 2}};
  unsigned op = low->hw.op;
  AmdInst hw = amd_inst(op == AMD_V_FMA_F32   ? AMD_V_PK_FMA_F32
                        : op == AMD_V_MUL_F32 ? AMD_V_PK_MUL_F32
                                              : AMD_V_PK_ADD_F32,
                        AMD_PLAIN);
  hw.neg = hw.neg_hi = low->hw.neg ^ (op == AMD_V_SUB_F32) << 1;
  for (unsigned i = 0; i < 3 && mir_size(low, MIR_S0 + i); i++) {
    MirWord a = *mir_words(low, MIR_S0 + i), b = *mir_words(high, MIR_S0 + i);
    const Half *half = &p->halves[a];
    // A lone word's partner may not exist yet, unless one instruction makes both.
    bool whole =
        a != b || (half->partner && mir_info(p->fn, a)->def == mir_info(p->fn, half->partner)->def);
    bool a_high = whole && half->high;
    words[i + 1][a_high] = a;
    words[i + 1][!a_high] = whole ? half->partner : MIR_UNDEFINED;
    hw.op_sel |= a_high << i;
    if (!whole || !p->halves[b].high) hw.op_sel_hi &= ~(1 << i);
    operands[MIR_S0 + i] = (MirOperand){words[i + 1], 2};
  }
  low->hw = hw;
  mir_set_operands(p->fn, low, operands);
  mir_remove(p->fn, high);
}

static void survey(Packer *p, MirInst *inst) {
  for (uint32_t i = 0; mir_has(inst, AMD_LOADS) && i + 1 < mir_size(inst, MIR_D0); i += 2)
    pair_words(p, inst->words[i], inst->words[i + 1]);
  MIR_EACH_USE (word, inst) {
    Half *half = &p->halves[*word];
    const MirInst *def = mir_info(p->fn, *word)->def;
    if (def && def->block == inst->block && inst->hw.op != MIR_PHI) half->first_use = inst->index;
    if (can_pack(inst))
      half->users = arena_copy(p->fn->arena, &(User){half->users, inst}, sizeof(User));
  }
}

void mir_pack_floats(MirFunction *fn) {
  Packer p = {fn, ARENA_ARRAY(fn->arena, Half, fn->words.count)};
  uint32_t index = UINT32_MAX;
  for (uint32_t id = fn->blocks.count; id--;)
    MIR_EACH_INST_BACKWARDS (inst, mir_block(fn, id)) {
      inst->index = --index;
      if (inst->hw.op == MIR_LOGICAL_END || inst->hw.op == MIR_CALL || mir_writes_exec(inst))
        index -= MAX_DISTANCE;
      MIR_EACH_DEF (word, inst)
        if (!p.halves[*word].first_use) p.halves[*word].first_use = UINT32_MAX;
      survey(&p, inst);
    }
  MIR_EACH_BLOCK (id, fn)
    for (MirInst *inst = mir_block(fn, id)->first, *before = NULL; inst;
         inst = before ? before->next : mir_block(fn, id)->first) {
      if (can_pack(inst) && !p.halves[inst->words[0]].partner) find_partner(&p, inst);
      if (inst->prev == before) before = inst; // unless it has moved down
    }
  for (uint32_t i = 0; i < p.packed.count; i += 2)
    rewrite(&p, p.packed.items[i], p.packed.items[i + 1]);
}
