// Peepholes on SSA: an instruction absorbs those that feed only it.
#include "be_amdgcn/mir/mir.h"

enum { WAITS_FOR_ROOT = UINT16_MAX }; // as an instruction's index

typedef struct Combiner {
  MirFunction *fn;
  uint32_t *uses;
  uint32_t counted; // words that `uses` covers
} Combiner;

static bool used_once(const Combiner *c, MirWord word) {
  return word < c->counted && c->uses[word] == 1;
}

static MirInst *feeder(const Combiner *c, const MirInst *inst, unsigned operand) {
  MirInst *def = mir_producer(c->fn, mir_operand(inst, operand));
  return def && def->block == inst->block ? def : NULL;
}

static bool is_plain(const MirInst *inst) {
  return inst->hw.form == AMD_PLAIN && !inst->hw.clamp && !mir_size(inst, MIR_LANES);
}

static bool is_constant(const Combiner *c, MirOperand operand, uint64_t wanted) {
  uint64_t bits;
  return mir_constant_bits(c->fn, operand, &bits) && bits == wanted;
}

static void count_uses(Combiner *c, const MirInst *inst, int change) {
  MIR_EACH_USE (word, inst)
    if (*word < c->counted) c->uses[*word] += change;
}

// Turns the instruction into another with the same results, unless that takes more moves.
static bool become(Combiner *c, MirInst *inst, const MirInst *absorbed, AmdInst hw,
                   const MirOperand *operands) {
  MirInst trial = *inst;
  trial.hw = hw;
  mir_set_operands(c->fn, &trial, operands);
  unsigned before =
      mir_moves_needed(c->fn, inst) + (absorbed ? mir_moves_needed(c->fn, absorbed) : 0);
  bool worthwhile =
      mir_moves_needed(c->fn, &trial) <= before + (mir_block(c->fn, inst->block)->depth > 0);
  if (worthwhile) {
    count_uses(c, inst, -1);
    if (absorbed && !c->uses[absorbed->words[0]]) count_uses(c, absorbed, -1);
    *inst = trial;
    count_uses(c, inst, 1);
  }
  MIR_EACH_DEF (word, inst) mir_info(c->fn, *word)->def = inst;
  return worthwhile;
}

// ---- Two operations in one

// `order` spells the sources: the inner instruction's are a and b, and the outer one's other is c.
static const struct {
  uint16_t outer, inner, fused;
  char order[4];
} fusions[] = {
    {AMD_V_ADD_NC_U32, AMD_V_MUL_U32_U24, AMD_V_MAD_U32_U24, "abc"},
    {AMD_V_ADD_NC_U32, AMD_V_MUL_I32_I24, AMD_V_MAD_I32_I24, "abc"},
    {AMD_V_ADD_NC_U32, AMD_V_LSHLREV_B32, AMD_V_LSHL_ADD_U32, "bac"},
    {AMD_V_ADD_NC_U32, AMD_V_ADD_NC_U32, AMD_V_ADD3_U32, "abc"},
    {AMD_V_ADD_NC_U32, AMD_V_XOR_B32, AMD_V_XAD_U32, "abc"},
    {AMD_V_LSHLREV_B32, AMD_V_ADD_NC_U32, AMD_V_ADD_LSHL_U32, "abc"},
    {AMD_V_OR_B32, AMD_V_LSHLREV_B32, AMD_V_LSHL_OR_B32, "bac"},
    {AMD_V_OR_B32, AMD_V_AND_B32, AMD_V_AND_OR_B32, "abc"},
    {AMD_V_OR_B32, AMD_V_OR_B32, AMD_V_OR3_B32, "abc"},
    {AMD_V_XOR_B32, AMD_V_XOR_B32, AMD_V_XOR3_B32, "abc"},
    {AMD_V_MIN_I32, AMD_V_MIN_I32, AMD_V_MIN3_I32, "abc"},
    {AMD_V_MIN_U32, AMD_V_MIN_U32, AMD_V_MIN3_U32, "abc"},
    {AMD_V_MIN_F32, AMD_V_MIN_F32, AMD_V_MIN3_F32, "abc"},
    {AMD_V_MAX_I32, AMD_V_MAX_I32, AMD_V_MAX3_I32, "abc"},
    {AMD_V_MAX_U32, AMD_V_MAX_U32, AMD_V_MAX3_U32, "abc"},
    {AMD_V_MAX_F32, AMD_V_MAX_F32, AMD_V_MAX3_F32, "abc"},
    {AMD_V_MAX_I32, AMD_V_MIN_I32, AMD_V_MINMAX_I32, "abc"},
    {AMD_V_MAX_U32, AMD_V_MIN_U32, AMD_V_MINMAX_U32, "abc"},
    {AMD_V_MAX_F32, AMD_V_MIN_F32, AMD_V_MINMAX_F32, "abc"},
    {AMD_V_MIN_I32, AMD_V_MAX_I32, AMD_V_MAXMIN_I32, "abc"},
    {AMD_V_MIN_U32, AMD_V_MAX_U32, AMD_V_MAXMIN_U32, "abc"},
    {AMD_V_MIN_F32, AMD_V_MAX_F32, AMD_V_MAXMIN_F32, "abc"},
};

static bool fuse_with(Combiner *c, MirInst *inst, unsigned side, unsigned rule) {
  const MirInst *inner = feeder(c, inst, MIR_S0 + side);
  if (!inner || inner->hw.op != fusions[rule].inner || !is_plain(inner) ||
      inner->mode != inst->mode || (inst->hw.neg | inst->hw.abs) >> side & 1 ||
      (!side && !mir_has(inst, AMD_COMMUTES)))
    return false;
  // A shift costs nothing to repeat, and goes once all its users have absorbed it.
  if (!used_once(c, inner->words[0]) && inner->hw.op != AMD_V_LSHLREV_B32) return false;
  AmdInst hw = amd_inst(fusions[rule].fused, AMD_PLAIN);
  MirOperand operands[MIR_OPERAND_COUNT] = {mir_operand(inst, MIR_D0)};
  for (unsigned i = 0; i < 3; i++) {
    char letter = fusions[rule].order[i];
    const MirInst *from = letter == 'c' ? inst : inner;
    unsigned place = letter == 'c' ? !side : letter == 'b';
    operands[MIR_S0 + i] = mir_operand(from, MIR_S0 + place);
    hw.neg |= (from->hw.neg >> place & 1) << i;
    hw.abs |= (from->hw.abs >> place & 1) << i;
  }
  return become(c, inst, inner, hw, operands);
}

static bool fuse(Combiner *c, MirInst *inst) {
  for (unsigned rule = 0; rule < COUNT_OF(fusions); rule++)
    if (fusions[rule].outer == inst->hw.op && amd_has_op(c->fn->chip, fusions[rule].fused) &&
        (fuse_with(c, inst, 0, rule) || fuse_with(c, inst, 1, rule)))
      return true;
  return false;
}

static bool constant_side(const Combiner *c, const MirInst *inst, unsigned *side, uint32_t *bits) {
  *side = mir_is_constant(c->fn, *mir_words(inst, MIR_S1));
  *bits = mir_info(c->fn, *mir_words(inst, MIR_S0 + *side))->bits;
  return mir_is_constant(c->fn, *mir_words(inst, MIR_S0 + *side)) && !inst->hw.neg && !inst->hw.abs;
}

// Clamping between two constants is taking the median.
static bool fuse_clamp(Combiner *c, MirInst *inst) {
  static const struct {
    uint16_t outer, inner, median;
    bool outer_is_low;
  } clamps[] = {{AMD_V_MIN_I32, AMD_V_MAX_I32, AMD_V_MED3_I32},
                {AMD_V_MAX_I32, AMD_V_MIN_I32, AMD_V_MED3_I32, true},
                {AMD_V_MIN_U32, AMD_V_MAX_U32, AMD_V_MED3_U32},
                {AMD_V_MAX_U32, AMD_V_MIN_U32, AMD_V_MED3_U32, true}};
  unsigned rule = 0, side, inner_side;
  while (rule < COUNT_OF(clamps) && clamps[rule].outer != inst->hw.op) rule++;
  uint32_t bounds[2];
  if (rule == COUNT_OF(clamps) ||
      !constant_side(c, inst, &side, &bounds[!clamps[rule].outer_is_low]))
    return false;
  const MirInst *inner = feeder(c, inst, MIR_S0 + !side);
  if (!inner || inner->hw.op != clamps[rule].inner || !is_plain(inner) ||
      !used_once(c, inner->words[0]) ||
      !constant_side(c, inner, &inner_side, &bounds[clamps[rule].outer_is_low]))
    return false;
  uint32_t bias = clamps[rule].median == AMD_V_MED3_I32 ? 0x80000000 : 0;
  return bounds[0] + bias <= bounds[1] + bias &&
         become(c, inst, inner, amd_inst(clamps[rule].median, AMD_PLAIN),
                (MirOperand[MIR_OPERAND_COUNT]){mir_operand(inst, MIR_D0),
                                                {0},
                                                mir_operand(inner, MIR_S0 + !inner_side),
                                                mir_operand(inner, MIR_S0 + inner_side),
                                                mir_operand(inst, MIR_S0 + side)});
}

static MirOperand fresh_mask(MirFunction *fn, MirWord words[2]) {
  for (unsigned i = 0; i < fn->mask_words; i++) words[i] = mir_word(fn, MIR_SCALAR);
  return (MirOperand){words, fn->mask_words};
}

// x + (condition ? 1 : 0) is an add with carry, and a * b + x the low half of a wide one.
static bool fuse_addend(Combiner *c, MirInst *inst, unsigned side) {
  const MirInst *inner = feeder(c, inst, MIR_S0 + side);
  if (!inner || !is_plain(inner) || !used_once(c, inner->words[0])) return false;
  MirWord carry[2], other = *mir_words(inst, MIR_S0 + !side);
  if (inner->hw.op == AMD_V_CNDMASK_B32 && is_constant(c, mir_operand(inner, MIR_S0), 0) &&
      is_constant(c, mir_operand(inner, MIR_S1), 1))
    return become(c, inst, inner, amd_inst(AMD_V_ADD_CO_CI_U32, AMD_PLAIN),
                  (MirOperand[MIR_OPERAND_COUNT]){mir_operand(inst, MIR_D0),
                                                  fresh_mask(c->fn, carry),
                                                  mir_operand(inner, MIR_S0),
                                                  {&other, 1},
                                                  mir_operand(inner, MIR_S2)});
  if (inner->hw.op != AMD_V_MUL_LO_U32 || mir_is_constant(c->fn, other)) return false;
  MirWord result[2] = {inst->words[0], mir_word(c->fn, MIR_VECTOR)},
          addend[2] = {other, MIR_UNDEFINED};
  if (!become(c, inst, inner, amd_inst(AMD_V_MAD_U64_U32, AMD_PLAIN),
              (MirOperand[MIR_OPERAND_COUNT]){{result, 2},
                                              fresh_mask(c->fn, carry),
                                              mir_operand(inner, MIR_S0),
                                              mir_operand(inner, MIR_S1),
                                              {addend, 2}}))
    return false;
  if (c->fn->chip == AMD_GFX1100) inst->flags |= MIR_LATE_KILL;
  return true;
}

// ---- Functions of three words, by their truth tables

typedef struct Logic {
  MirWord leaves[3];
  unsigned leaf_count, size;
  bool failed;
} Logic;

static const uint8_t leaf_tables[3] = {0xf0, 0xcc, 0xaa};

static bool is_logic(const MirInst *inst) {
  return (inst->hw.op >= AMD_V_AND_B32 && inst->hw.op <= AMD_V_XOR_B32) && is_plain(inst);
}

static uint8_t truth_table(const Combiner *c, const MirInst *inst, Logic *logic, unsigned depth) {
  uint8_t in[2];
  logic->size++;
  for (unsigned side = 0; side < 2; side++) {
    const MirInst *inner = feeder(c, inst, MIR_S0 + side);
    MirWord word = *mir_words(inst, MIR_S0 + side);
    if (is_constant(c, mir_operand(inst, MIR_S0 + side), UINT32_MAX)) {
      in[side] = 0xff;
    } else if (depth && inner && is_logic(inner) && used_once(c, word)) {
      in[side] = truth_table(c, inner, logic, depth - 1);
    } else {
      unsigned leaf = 0;
      while (leaf < logic->leaf_count && logic->leaves[leaf] != word) leaf++;
      if (leaf == 3) return logic->failed = true;
      if (leaf == logic->leaf_count) logic->leaves[logic->leaf_count++] = word;
      in[side] = leaf_tables[leaf];
    }
  }
  return inst->hw.op == AMD_V_AND_B32  ? in[0] & in[1]
         : inst->hw.op == AMD_V_OR_B32 ? in[0] | in[1]
                                       : in[0] ^ in[1];
}

static bool become_ternary(Combiner *c, MirInst *inst, AmdInst hw, MirWord x, MirWord y,
                           MirWord z) {
  return become(
      c, inst, NULL, hw,
      (MirOperand[MIR_OPERAND_COUNT]){mir_operand(inst, MIR_D0), {0}, {&x, 1}, {&y, 1}, {&z, 1}});
}

static bool fuse_logic(Combiner *c, MirInst *inst, unsigned depth) {
  static const uint8_t orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                       {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  Logic logic = {0};
  uint8_t table = truth_table(c, inst, &logic, depth);
  if (logic.failed || logic.size < 2 || logic.leaf_count < 2) return false;
  uint8_t tables[3] = {leaf_tables[0], leaf_tables[1], logic.leaf_count == 3 ? leaf_tables[2] : 0};
  if (logic.leaf_count == 2) logic.leaves[2] = mir_constant(c->fn, 0);
  const MirWord *leaves = logic.leaves;
  if (amd_has_op(c->fn->chip, AMD_V_BITOP3_B32)) {
    AmdInst hw = amd_inst(AMD_V_BITOP3_B32, AMD_PLAIN);
    hw.truth_table = table;
    return become_ternary(c, inst, hw, leaves[0], leaves[1], leaves[2]);
  }
  AmdInst insert = amd_inst(AMD_V_BFI_B32, AMD_PLAIN);
  for (unsigned i = 0; i < COUNT_OF(orders); i++) {
    const uint8_t *o = orders[i];
    uint8_t x = tables[o[0]], y = tables[o[1]], z = tables[o[2]];
    if (table == (uint8_t)((x & y) | (~x & z)))
      return become_ternary(c, inst, insert, leaves[o[0]], leaves[o[1]], leaves[o[2]]);
    if (logic.size < 3 || table != (uint8_t)(((x ^ y) & z) | (~(x ^ y) & y))) continue;
    MirWord differ = mir_word(c->fn, MIR_VECTOR);
    MirOperand operands[MIR_OPERAND_COUNT] = {
        {&differ, 1}, {0}, {&leaves[o[0]], 1}, {&leaves[o[1]], 1}};
    mir_insert(c->fn, inst->block, inst, mir_new(c->fn, AMD_V_XOR_B32, operands));
    return become_ternary(c, inst, insert, differ, leaves[o[2]], leaves[o[1]]);
  }
  return false;
}

// A tree of logic is matched from its root: as much of it as makes one instruction, and then the
// trees that feed that.
static void combine_logic(Combiner *c, MirInst *root) {
  enum { MAX_WAITING = 32 };
  MirInst *waiting[MAX_WAITING] = {root};
  for (unsigned count = 1; count;) {
    MirInst *inst = waiting[--count];
    if (!fuse_logic(c, inst, 3) && !fuse_logic(c, inst, 1)) fuse(c, inst);
    for (unsigned i = MIR_S0; i <= MIR_S2 && count < MAX_WAITING; i++) {
      MirInst *inner = feeder(c, inst, i);
      if (inner && is_logic(inner) && inner->index == WAITS_FOR_ROOT)
        (waiting[count++] = inner)->index = 0;
    }
  }
}

static bool feeds_only_logic(const Combiner *c, const MirInst *inst) {
  const MirInst *user = inst->next;
  for (unsigned looked = 0; user && looked < 16 && used_once(c, inst->words[0]);
       user = user->next, looked++)
    MIR_EACH_USE (word, user)
      if (*word == inst->words[0]) return is_logic(user);
  return false;
}

// ---- Sources from other lanes and from halves

static bool fuse_lane_move(Combiner *c, MirInst *inst, unsigned side) {
  const MirInst *move = feeder(c, inst, MIR_S0 + side);
  if (!move || move->hw.op != AMD_V_MOV_B32 || move->hw.form != AMD_DPP ||
      mir_size(move, MIR_TIED) || !used_once(c, move->words[0]) || inst->hw.neg || inst->hw.abs ||
      !mir_has(inst, AMD_COMMUTES) || mir_size(inst, MIR_S2) || inst->start[MIR_S0] != 1 ||
      !amd_has_short_opcode(c->fn->chip, inst->hw.op) || amd_ops[inst->hw.op].dst == AMD_F16 ||
      !mir_is_vector(c->fn, *mir_words(inst, MIR_S0 + !side)))
    return false;
  AmdInst hw = move->hw;
  hw.op = inst->hw.op;
  return become(c, inst, move, hw,
                (MirOperand[MIR_OPERAND_COUNT]){mir_operand(inst, MIR_D0),
                                                {0},
                                                mir_operand(move, MIR_S0),
                                                mir_operand(inst, MIR_S0 + !side)});
}

// v_fma_mix_f32 widens any of its sources from either half of a word. A product or a sum is such an
// fma too, with -0 to add or 1 to multiply by, and so is the conversion itself.
static bool fuse_widening(Combiner *c, MirInst *inst) {
  if (inst->mode & MIR_MODE_FLUSH || inst->mode & MIR_MODE_ROUNDING) return false;
  AmdInst hw = amd_inst(AMD_V_FMA_MIX_F32, AMD_PLAIN);
  MirWord sources[3] = {0, mir_constant(c->fn, 0x3f800000), mir_constant(c->fn, 0)};
  bool adds = inst->hw.op == AMD_V_ADD_F32 || inst->hw.op == AMD_V_SUB_F32, gains = false;
  if (!adds && !mir_size(inst, MIR_S2)) hw.neg = 4;
  for (unsigned i = 0; i < 3 && mir_size(inst, MIR_S0 + i); i++) {
    unsigned place = adds && i ? 2 : i, bit = 1u << place;
    const MirInst *widen = inst->hw.op == AMD_V_CVT_F32_F16
                               ? inst
                               : mir_producer(c->fn, mir_operand(inst, MIR_S0 + i));
    hw.neg |= ((inst->hw.neg >> i & 1) ^ (i && inst->hw.op == AMD_V_SUB_F32)) << place;
    hw.abs |= (inst->hw.abs >> i & 1) << place;
    sources[place] = *mir_words(inst, MIR_S0 + i);
    if (!widen || widen->hw.op != AMD_V_CVT_F32_F16 ||
        (widen != inst && (widen->hw.neg || widen->hw.abs)))
      continue;
    MirField half = mir_field(c->fn, *mir_words(widen, MIR_S0));
    if (half.bits != 16) half = (MirField){*mir_words(widen, MIR_S0)};
    if (mir_is_constant(c->fn, half.word)) continue;
    sources[place] = half.word;
    hw.op_sel_hi |= bit;
    if (half.offset) hw.op_sel |= bit;
    gains |= widen != inst;
  }
  // Inline constants of this instruction are f16 on some chips and f32 on others.
  for (unsigned i = 0; i < 3; i++)
    if (sources[i] == mir_constant(c->fn, 0x3f800000))
      sources[i] = mir_constant(c->fn, 0x3c00), hw.op_sel_hi |= 1 << i;
    else if (!(hw.op_sel_hi >> i & 1) && mir_is_constant(c->fn, sources[i]) &&
             mir_info(c->fn, sources[i])->bits)
      return false;
  return gains && become_ternary(c, inst, hw, sources[0], sources[1], sources[2]);
}

static void combine_vector(Combiner *c, MirInst *inst) {
  if (!is_plain(inst) || inst->hw.op >= AMD_OP_COUNT) return;
  unsigned op = inst->hw.op;
  if (mir_size(inst, MIR_S1) && (fuse_lane_move(c, inst, 0) || fuse_lane_move(c, inst, 1))) return;
  if (op == AMD_V_MUL_I32_I24 || op == AMD_V_MUL_U32_U24) { // two fields save more than a sum would
    count_uses(c, inst, -1);
    mir_fold_fields(c->fn, inst, 2);
    count_uses(c, inst, 1);
  }
  if (op == AMD_V_ADD_NC_U32 && (fuse_addend(c, inst, 0) || fuse_addend(c, inst, 1))) return;
  if (op == AMD_V_FMA_F32 || op == AMD_V_MUL_F32 || op == AMD_V_ADD_F32 || op == AMD_V_SUB_F32)
    fuse_widening(c, inst);
  else if (is_logic(inst) && feeds_only_logic(c, inst))
    inst->index = WAITS_FOR_ROOT;
  else if (is_logic(inst))
    combine_logic(c, inst);
  else if (!fuse_clamp(c, inst))
    fuse(c, inst);
}

// ---- Lane masks

static bool is_mask_op(const Combiner *c, const MirInst *inst, AmdOp narrow) {
  return inst->hw.op == mir_mask_op(c->fn, narrow);
}

static bool is_exec(MirOperand operand) {
  return operand.count && operand.words[0] == mir_register(AMD_EXEC);
}

// Whether the mask has no bits for lanes that are inactive at `user`.
static bool is_within_exec(const Combiner *c, const MirInst *user, unsigned operand,
                           unsigned depth) {
  const MirInst *def = feeder(c, user, operand);
  if (!def || !depth || !user->block) return false;
  if (mir_op_info(def)->dst == AMD_MASK) return true;
  bool first = is_mask_op(c, def, AMD_S_AND_NOT1_B32), any = is_mask_op(c, def, AMD_S_AND_B32);
  if (!first && !any && !is_mask_op(c, def, AMD_S_OR_B32) && !is_mask_op(c, def, AMD_S_XOR_B32))
    return false;
  bool left = is_within_exec(c, def, MIR_S0, depth - 1);
  if (first || left == any) return left;
  return is_within_exec(c, def, MIR_S1, depth - 1);
}

// A comparison already leaves the inactive lanes clear, and a branch can test it in VCC.
static void drop_exec_and(Combiner *c, MirInst *inst) {
  if (!is_mask_op(c, inst, AMD_S_AND_B32) || !is_exec(mir_operand(inst, MIR_S0)) ||
      !is_within_exec(c, inst, MIR_S1, 3))
    return;
  MirOperand operands[MIR_OPERAND_COUNT] = {
      mir_operand(inst, MIR_D0), [MIR_S0] = mir_operand(inst, MIR_S1)};
  MirWord vcc[2] = {mir_register(AMD_VCC), mir_register(AMD_VCC_HI)};
  if (mir_sets_needed_scc(inst)) {
    if (!mir_has(inst->next, AMD_BRANCHES)) return;
    inst->next->hw.op =
        inst->next->hw.op == AMD_S_CBRANCH_SCC1 ? AMD_S_CBRANCH_VCCNZ : AMD_S_CBRANCH_VCCZ;
    operands[MIR_D0].words = vcc;
  }
  inst->hw.op = MIR_COPY;
  mir_set_operands(c->fn, inst, operands);
}

// The end of a block starts by saving EXEC, and may end by narrowing it. In between, EXEC itself
// serves for the copy, so that saving and narrowing can be one instruction.
static void combine_tail(Combiner *c, const MirBlock *block) {
  MirInst *save = block->logical_end ? block->logical_end->next : NULL, *write = NULL;
  if (save && (save->hw.op != MIR_COPY || !is_exec(mir_operand(save, MIR_S0)))) save = NULL;
  for (MirInst *inst = block->logical_end ? block->logical_end : block->first; inst && !write;
       inst = inst->next) {
    if (mir_writes_exec(inst)) write = inst;
    for (uint32_t i = 0; save && inst != save && inst->hw.op != MIR_PHI && i < c->fn->mask_words;
         i++)
      MIR_EACH_USE (word, inst)
        if (*word == save->words[i]) c->uses[*word]--, *word = mir_register(AMD_EXEC + i);
  }
  MirInst *source = write ? feeder(c, write, MIR_S0) : NULL;
  if (!source || source != write->prev || mir_op_info(source)->format != AMD_SOP2 ||
      !used_once(c, source->words[0]))
    return;
  MirOperand operands[MIR_OPERAND_COUNT];
  mir_get_operands(source, operands);
  operands[MIR_D0] = mir_operand(write, MIR_D0);
  if (save && c->uses[save->words[0]] && is_exec(operands[MIR_S0])) {
    source->hw.op +=
        (is_mask_op(c, source, AMD_S_AND_B32) ? AMD_S_AND_SAVEEXEC_B32 - AMD_S_AND_B32
                                              : AMD_S_AND_NOT0_SAVEEXEC_B32 - AMD_S_AND_NOT1_B32);
    operands[MIR_D0] = mir_operand(save, MIR_D0);
    operands[MIR_S0] = operands[MIR_S1];
    operands[MIR_S1] = (MirOperand){0};
    mir_remove(c->fn, save);
  }
  mir_set_operands(c->fn, source, operands);
  mir_remove(c->fn, write);
}

void mir_combine(MirFunction *fn) {
  Combiner c = {fn, mir_remove_dead(fn), fn->words.count};
  MIR_EACH_BLOCK (id, fn) {
    combine_tail(&c, mir_block(fn, id));
    MIR_EACH_INST (inst, fn, id) {
      if (mir_is_vector_alu(inst))
        combine_vector(&c, inst);
      else if (mir_block(fn, id)->logical_end && !mir_writes_exec(inst))
        drop_exec_and(&c, inst);
    }
  }
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      mir_fold_fields(fn, inst, 1);
      // As real moves, these keep the two words of a mask together.
      if (inst->hw.op == MIR_COPY &&
          (is_exec(mir_operand(inst, MIR_D0)) || is_exec(mir_operand(inst, MIR_S0))))
        inst->hw.op = mir_mask_op(fn, AMD_S_MOV_B32);
    }
  mir_remove_dead(fn);
}
