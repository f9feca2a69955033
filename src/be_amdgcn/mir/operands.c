// Makes every operand one that its encoding takes. A vector instruction reads only one or two
// scalars and at most one literal, and memory instructions want vector registers. The moves that
// this takes are shared, and made before the loops in which they would not change.
#include "be_amdgcn/mir/mir.h"

enum { STAYS = MIR_CONSTANT + 1 };

// Where each source has to go.
typedef struct Plan {
  uint8_t bank[3];
  bool swapped;
} Plan;

// So many moves of each bank are made before one loop; more would only be spilled.
static const uint8_t hoist_limits[] = {[MIR_SCALAR] = 56, [MIR_VECTOR] = 24};

typedef enum Kind { VECTORS, SCALARS, INLINE, LITERAL, UNENCODABLE, MIXED } Kind;

static Kind kind_of(const MirFunction *fn, MirOperand operand, AmdType type) {
  uint64_t bits;
  if (mir_constant_bits(fn, operand, &bits)) {
    if (type != AMD_MASK && amd_inline_constant(type, bits) != AMD_LITERAL) return INLINE;
    bool fits = type == AMD_F64 ? !(uint32_t)bits
                                : operand.count == 1 || (bits <= INT32_MAX && type != AMD_F32X2);
    return fits && type != AMD_MASK ? LITERAL : UNENCODABLE;
  }
  unsigned vectors = 0, scalars = 0;
  for (uint32_t i = 0; i < operand.count; i++) {
    vectors += mir_is_vector(fn, operand.words[i]);
    scalars += !mir_is_vector(fn, operand.words[i]) && operand.words[i] != MIR_UNDEFINED;
  }
  return !scalars ? VECTORS : vectors ? MIXED : SCALARS;
}

static bool same_source(const MirInst *inst, unsigned a, unsigned b) {
  return mir_size(inst, MIR_S0 + a) == mir_size(inst, MIR_S0 + b) &&
         !memcmp(mir_words(inst, MIR_S0 + a), mir_words(inst, MIR_S0 + b),
                 mir_size(inst, MIR_S0 + a) * sizeof(MirWord));
}

static AmdOp reversed_op(const MirInst *inst) {
  switch (inst->hw.op) {
  case AMD_V_SUB_NC_U32: return AMD_V_SUBREV_NC_U32;
  case AMD_V_SUB_F32: return AMD_V_SUBREV_F32;
  default: return mir_has(inst, AMD_COMMUTES) ? inst->hw.op : 0;
  }
}

// The 32-bit form of an fma whose source is the literal, or 0.
static AmdOp literal_fma(const MirFunction *fn, const MirInst *inst, const Kind *kinds) {
  if (inst->hw.op != AMD_V_FMA_F32 || !amd_has_op(fn->chip, AMD_V_FMAAK_F32) || inst->hw.neg ||
      inst->hw.abs || inst->hw.clamp)
    return 0;
  if (kinds[1] != VECTORS) return 0;
  if (kinds[0] == LITERAL && kinds[2] == VECTORS) return AMD_V_FMAMK_F32;
  return kinds[2] == LITERAL && (kinds[0] == VECTORS || kinds[0] == INLINE) ? AMD_V_FMAAK_F32 : 0;
}

// CDNA has room for a literal only in the 32-bit encodings, whose masks must be in VCC.
static bool takes_literal(const MirFunction *fn, const MirInst *inst, const Kind *kinds,
                          unsigned place) {
  const AmdOpInfo *info = mir_op_info(inst);
  if (info->src[place] == AMD_F64 && (inst->hw.neg | inst->hw.abs)) return false;
  if (inst->hw.form == AMD_SDWA) return false;
  if (!amd_is_cdna(fn->chip) || literal_fma(fn, inst, kinds)) return true;
  return !place && amd_has_short_opcode(fn->chip, inst->hw.op) && !inst->hw.neg && !inst->hw.abs &&
         !inst->hw.clamp && (!info->src[1] || kinds[1] == VECTORS) && !info->src[2] &&
         info->dst != AMD_MASK && !(info->flags & AMD_CARRY_OUT);
}

static Plan plan_vector_alu(const MirFunction *fn, const MirInst *inst, Kind *kinds) {
  const AmdOpInfo *info = mir_op_info(inst);
  Plan plan = {{STAYS, STAYS, STAYS}};
  for (unsigned i = 0; i < 3; i++)
    kinds[i] = kind_of(fn, mir_operand(inst, MIR_S0 + i), info->src[i]);
  plan.swapped = inst->hw.form == AMD_PLAIN && info->src[1] && kinds[0] == VECTORS &&
                 kinds[1] != VECTORS && reversed_op(inst);
  if (plan.swapped) kinds[0] = kinds[1], kinds[1] = VECTORS;
  // Of two constants in an fma, one can stay a literal if the other is in a vector register.
  if (kinds[0] == LITERAL && kinds[2] == LITERAL && amd_is_cdna(fn->chip) &&
      literal_fma(fn, inst, (Kind[]){LITERAL, kinds[1], VECTORS}))
    plan.bank[2] = MIR_VECTOR, kinds[2] = VECTORS;
  bool shifts_64 = inst->hw.op >= AMD_V_LSHLREV_B64 && inst->hw.op <= AMD_V_ASHRREV_I64;
  int room = (amd_is_cdna(fn->chip) || shifts_64 ? 1 : 2) -
             (info->src[2] == AMD_MASK || info->flags & AMD_READS_VCC);
  bool has_literal = false;
  for (unsigned place = 0; place < 3; place++) {
    unsigned i = plan.swapped && place < 2 ? !place : place, earlier = 0;
    bool scalar_only = info->src[i] == AMD_MASK || info->src[i] == AMD_S32;
    bool vector_only =
        !scalar_only && (info->flags & AMD_CROSS_LANE || inst->hw.form == AMD_DPP ||
                         (info->flags & AMD_MATRIX && (i < 2 || kinds[place] != INLINE)));
    if (kinds[place] == VECTORS || (kinds[place] == INLINE && !vector_only)) continue;
    while (earlier < i && (plan.swapped && earlier == 0 ? true : !same_source(inst, earlier, i)))
      earlier++;
    if (earlier < i && info->src[earlier] == info->src[i]) {
      plan.bank[i] = plan.bank[earlier];
    } else if (!scalar_only && (vector_only || kinds[place] == MIXED || room-- <= 0)) {
      plan.bank[i] = MIR_VECTOR;
    } else if (kinds[place] == LITERAL && !has_literal && takes_literal(fn, inst, kinds, place)) {
      has_literal = true;
    } else {
      plan.bank[i] = MIR_SCALAR;
    }
  }
  return plan;
}

static Plan plan_for(const MirFunction *fn, const MirInst *inst, Kind *kinds) {
  const AmdOpInfo *info = mir_op_info(inst);
  if (mir_is_vector_alu(inst)) return plan_vector_alu(fn, inst, kinds);
  Plan plan = {{STAYS, STAYS, STAYS}};
  bool has_literal = false;
  for (unsigned i = 0; i < 3; i++) {
    AmdType type = info->src[i];
    if (!type || !mir_size(inst, MIR_S0 + i)) continue;
    if (info->format >= AMD_SMEM) {
      plan.bank[i] = info->format == AMD_SMEM || (info->format == AMD_VMEM && i == 2) ? MIR_SCALAR
                                                                                      : MIR_VECTOR;
      continue;
    }
    Kind kind = kind_of(fn, mir_operand(inst, MIR_S0 + i), type);
    if (kind == UNENCODABLE || (kind == LITERAL && has_literal)) plan.bank[i] = MIR_SCALAR;
    has_literal |= kind == LITERAL;
  }
  return plan;
}

static bool needs_move(const MirFunction *fn, MirOperand operand, uint32_t i, unsigned bank) {
  MirWord word = operand.words[i];
  if (bank == STAYS || (word == MIR_UNDEFINED && i && operand.words[0] != MIR_UNDEFINED))
    return false;
  return bank == MIR_VECTOR ? !mir_is_vector(fn, word) : mir_is_constant(fn, word);
}

unsigned mir_moves_needed(const MirFunction *fn, const MirInst *inst) {
  Kind kinds[3];
  Plan plan = plan_for(fn, inst, kinds);
  unsigned moves = 0;
  for (unsigned i = 0; i < 3; i++)
    for (uint32_t w = 0; w < mir_size(inst, MIR_S0 + i); w++)
      moves += needs_move(fn, mir_operand(inst, MIR_S0 + i), w, plan.bank[i]);
  return moves;
}

typedef struct Fitter {
  MirFunction *fn;
  Map moved;             // by block, bank and word
  uint8_t (*hoisted)[2]; // by block and bank
} Fitter;

static uint64_t move_key(uint32_t block, MirBank bank, MirWord word) {
  return (uint64_t)block << 33 | (uint64_t)bank << 32 | word;
}

static MirWord moved(Fitter *f, MirInst *user, MirWord word, MirBank bank) {
  MirFunction *fn = f->fn;
  if (word == MIR_UNDEFINED) word = mir_constant(fn, 0);
  const MirInst *def = mir_info(fn, word)->def;
  uint32_t block = user->block;
  for (uint32_t loop;
       !mir_may_change(word) && (loop = mir_block(fn, block)->loop) != MIR_NO_BLOCK;) {
    if (def && mir_loop_has(fn, loop, def->block)) break;
    block = mir_block(fn, loop)->preheader;
  }
  if (block != user->block && !map_get(&f->moved, move_key(block, bank, word))) {
    if (f->hoisted[block][bank] == hoist_limits[bank])
      block = user->block;
    else
      f->hoisted[block][bank]++;
  }
  uint64_t *slot = map_slot(fn->arena, &f->moved, move_key(block, bank, word));
  if (*slot && !mir_may_change(word)) return (MirWord)*slot;
  MirWord result = (MirWord)(*slot = mir_word(fn, bank));
  mir_insert(fn, block, block == user->block ? user : mir_block(fn, block)->logical_end,
             mir_new_unary(fn, MIR_COPY, (MirOperand){&result, 1}, (MirOperand){&word, 1}));
  return result;
}

static uint8_t swap_low_bits(uint8_t bits) {
  return (bits & ~3) | (bits >> 1 & 1) | (bits << 1 & 2);
}

static void swap_sources(MirFunction *fn, MirInst *inst) {
  MirOperand operands[MIR_OPERAND_COUNT];
  mir_get_operands(inst, operands);
  operands[MIR_S0] = mir_operand(inst, MIR_S1);
  operands[MIR_S1] = mir_operand(inst, MIR_S0);
  mir_set_operands(fn, inst, operands);
  uint8_t *fields[] = {&inst->hw.neg, &inst->hw.abs, &inst->hw.op_sel, &inst->hw.op_sel_hi,
                       &inst->hw.neg_hi};
  for (unsigned i = 0; i < COUNT_OF(fields); i++) *fields[i] = swap_low_bits(*fields[i]);
}

static void fit(Fitter *f, MirInst *inst) {
  Kind kinds[3] = {0};
  Plan plan = plan_for(f->fn, inst, kinds);
  for (unsigned i = 0; i < 3; i++)
    for (uint32_t w = mir_size(inst, MIR_S0 + i); w--;)
      if (needs_move(f->fn, mir_operand(inst, MIR_S0 + i), w, plan.bank[i]))
        mir_words(inst, MIR_S0 + i)[w] =
            moved(f, inst, mir_words(inst, MIR_S0 + i)[w], plan.bank[i]);
  if (plan.swapped) {
    inst->hw.op = reversed_op(inst);
    swap_sources(f->fn, inst);
  }
  AmdOp fma = literal_fma(f->fn, inst, kinds);
  if (fma == AMD_V_FMAMK_F32) swap_sources(f->fn, inst);
  if (fma) inst->hw.op = fma;
}

void mir_fit_operands(MirFunction *fn) {
  Fitter f = {fn, .hoisted = arena_zeroed(fn->arena, fn->blocks.count * sizeof *f.hoisted)};
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id)
      if (inst->hw.op < AMD_OP_COUNT) fit(&f, inst);
}
