// Bytes and halves of words as operands. Every chip converts any byte to float, and CDNA's simple
// instructions take any byte or half of their sources (SDWA).
#include "be_amdgcn/mir/mir.h"

static uint32_t constant_at(const MirFunction *fn, const MirInst *inst, unsigned operand) {
  MirWord word = *mir_words(inst, operand);
  return mir_is_constant(fn, word) ? mir_info(fn, word)->bits : UINT32_MAX;
}

MirField mir_field(const MirFunction *fn, MirWord extended) {
  const MirInst *def = mir_info(fn, extended)->def;
  if (!def || def->hw.form != AMD_PLAIN || mir_size(def, MIR_LANES)) return (MirField){0};
  unsigned from = MIR_S0, op = def->hw.op;
  uint32_t offset = 0, bits;
  if (op == AMD_V_BFE_U32 || op == AMD_V_BFE_I32) {
    offset = constant_at(fn, def, MIR_S1), bits = constant_at(fn, def, MIR_S2);
  } else if (op == AMD_V_LSHRREV_B32 || op == AMD_V_ASHRREV_I32) {
    from = MIR_S1, offset = constant_at(fn, def, MIR_S0), bits = 32 - offset;
  } else if (op == AMD_V_AND_B32) {
    uint32_t mask = constant_at(fn, def, MIR_S1);
    bits = mask == 0xff ? 8 : mask == 0xffff ? 16 : 0;
  } else {
    return (MirField){0};
  }
  MirWord word = *mir_words(def, from);
  if ((bits != 8 && bits != 16) || offset % bits || offset >= 32 || !mir_is_value(fn, word))
    return (MirField){0};
  return (MirField){word, offset, bits, op == AMD_V_BFE_I32 || op == AMD_V_ASHRREV_I32};
}

// A field from another block would keep its whole word alive instead.
static MirField nearby_field(const MirFunction *fn, const MirInst *inst, unsigned source) {
  MirWord word = *mir_words(inst, MIR_S0 + source);
  const MirInst *def = mir_info(fn, word)->def;
  MirField field = def && def->block == inst->block ? mir_field(fn, word) : (MirField){0};
  return field.bits && mir_is_vector(fn, field.word) ? field : (MirField){0};
}

static bool convert_byte(const MirFunction *fn, MirInst *inst) {
  if (inst->hw.op != AMD_V_CVT_F32_U32 && inst->hw.op != AMD_V_CVT_F32_I32) return false;
  MirField field = nearby_field(fn, inst, 0);
  if (field.bits != 8 || field.is_signed) return false;
  inst->hw.op = AMD_V_CVT_F32_UBYTE0 + field.offset / 8;
  *mir_words(inst, MIR_S0) = field.word;
  return true;
}

static bool has_sdwa_form(const MirFunction *fn, const MirInst *inst) {
  const AmdOpInfo *info = mir_op_info(inst);
  bool widens_half = inst->hw.op == AMD_V_CVT_F32_F16;
  return amd_is_cdna(fn->chip) && amd_has_short_opcode(fn->chip, inst->hw.op) && !info->src[2] &&
         (info->src[0] == AMD_B32 || widens_half) && (!info->src[1] || info->src[1] == AMD_B32) &&
         (info->dst == AMD_B32 || info->dst == AMD_F32 || info->dst == AMD_MASK) &&
         !(info->flags &
           (AMD_CARRY_OUT | AMD_CROSS_LANE | AMD_ACCUMULATES | AMD_SHORT_ONLY | AMD_READS_DST)) &&
         !mir_size(inst, MIR_TIED) && !mir_size(inst, MIR_LANES);
}

void mir_fold_fields(MirFunction *fn, MirInst *inst, unsigned least) {
  if (mir_op_info(inst)->format != AMD_VALU || inst->hw.form != AMD_PLAIN || inst->hw.clamp ||
      !mir_size(inst, MIR_S0) || convert_byte(fn, inst) || !has_sdwa_form(fn, inst))
    return;
  MirField fields[2] = {0};
  unsigned count = 0;
  for (unsigned i = 0; i < 2 && mir_size(inst, MIR_S0 + i); i++) {
    fields[i] = nearby_field(fn, inst, i);
    if (inst->hw.op == AMD_V_CVT_F32_F16 && (fields[i].bits != 16 || fields[i].is_signed)) return;
    count += fields[i].bits != 0;
  }
  if (count < least) return;
  MirInst trial = *inst;
  trial.hw = amd_inst(inst->hw.op, AMD_SDWA);
  trial.hw.neg = inst->hw.neg, trial.hw.abs = inst->hw.abs;
  if (mir_moves_needed(fn, &trial) > mir_moves_needed(fn, inst)) return;
  inst->hw = trial.hw;
  for (unsigned i = 0; i < 2; i++) {
    if (!fields[i].bits) continue;
    *mir_words(inst, MIR_S0 + i) = fields[i].word;
    inst->hw.sdwa.src[i] =
        (fields[i].bits == 8 ? AMD_BYTE_0 : AMD_WORD_0) + fields[i].offset / fields[i].bits;
    inst->hw.sdwa.sign_extend |= fields[i].is_signed << i;
  }
}
