// Which instructions a chip can run: the rules that an encoding's fields do not enforce by their
// widths, and that hardware answers with garbage instead of a fault.
#include "be_amdgcn/isa/isa.h"

enum { SCALAR = 1, VGPR = 2, AGPR = 4, INLINE = 8, LITERAL = 16, ABSENT = 32 };

static unsigned kind_of(AmdReg reg) {
  if (reg == AMD_OFF) return ABSENT;
  if (reg >= AMD_V0) return reg < AMD_A0 ? VGPR : reg < AMD_REG_COUNT ? AGPR : 0;
  if (reg < AMD_ZERO) return SCALAR;
  if (reg == AMD_LITERAL) return LITERAL;
  bool special = (reg >= AMD_SHARED_BASE && reg <= AMD_PRIVATE_LIMIT) || reg == AMD_SCC;
  return special || amd_is_inline_constant(reg) ? INLINE : 0;
}

static bool is_vector_alu(const AmdOpInfo *info) {
  return info->format == AMD_VALU || info->format == AMD_VOP3P;
}

static unsigned result_kinds(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  unsigned any_vector = amd_is_cdna(chip) ? VGPR | AGPR : VGPR;
  if (!info->dst) return ABSENT;
  if (info->format <= AMD_SMEM || info->dst == AMD_MASK || info->dst == AMD_S32) return SCALAR;
  if (inst->op == AMD_V_ACCVGPR_WRITE_B32 || inst->op == AMD_V_ACCVGPR_MOV_B32) return AGPR;
  if (info->format == AMD_VMEM && info->flags & AMD_STORES) return any_vector | ABSENT;
  return is_vector_alu(info) && !(info->flags & AMD_MATRIX) ? VGPR : any_vector;
}

static unsigned alu_source_kinds(AmdChip chip, const AmdInst *inst, unsigned index) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  bool cdna = amd_is_cdna(chip), shuffled = inst->form == AMD_DPP || inst->form == AMD_DPP8;
  bool literal_fits = !shuffled && inst->form != AMD_SDWA && (!cdna || amd_is_short(chip, inst));
  unsigned scalar = SCALAR | INLINE | (literal_fits ? LITERAL : 0);
  if (inst->op == AMD_V_ACCVGPR_READ_B32 || inst->op == AMD_V_ACCVGPR_MOV_B32) return AGPR;
  if (info->flags & AMD_MATRIX) return VGPR | (cdna ? AGPR : 0) | (index == 2 ? INLINE : 0);
  if (info->src[index] == AMD_MASK) return SCALAR;
  if (info->src[index] == AMD_S32)
    return inst->op == AMD_V_READLANE_B32 || (inst->op == AMD_V_WRITELANE_B32 && index)
               ? SCALAR | INLINE
               : scalar;
  if (info->flags & AMD_CROSS_LANE || inst->op == AMD_V_SWAP_B32) return VGPR;
  if (info->dst == AMD_S32) return scalar;
  if (shuffled && (index == 0 || (index == 1 && (chip != AMD_GFX1201 || info->format != AMD_VALU))))
    return VGPR;
  if (index == 2 && info->flags & AMD_LITERAL_1) return VGPR;
  return VGPR | scalar;
}

static unsigned source_kinds(AmdChip chip, const AmdInst *inst, unsigned index) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  if (index == 3) return inst->form == AMD_BUFFER ? SCALAR : ABSENT;
  if (!info->src[index]) return ABSENT;
  if (index && info->flags & (index == 1 ? AMD_LITERAL_1 : AMD_LITERAL_2)) return LITERAL;
  unsigned data = amd_is_cdna(chip) ? VGPR | AGPR : VGPR;
  switch ((AmdFormat)info->format) {
  case AMD_SOPK: return SCALAR;
  case AMD_SMEM: return index ? SCALAR | ABSENT : SCALAR;
  case AMD_VALU:
  case AMD_VOP3P: return alu_source_kinds(chip, inst, index);
  case AMD_DS: return index ? data : VGPR;
  case AMD_VMEM:
    if (index == 0) return inst->form >= AMD_SCRATCH ? VGPR | ABSENT : VGPR;
    if (index == 1) return data;
    return inst->form == AMD_FLAT ? ABSENT : SCALAR | (inst->form == AMD_BUFFER ? INLINE : ABSENT);
  default: return inst->op == AMD_S_SETPC_B64 ? SCALAR : SCALAR | INLINE | LITERAL;
  }
}

static const char *check_operand(AmdChip chip, AmdReg reg, unsigned dwords, unsigned kinds) {
  unsigned kind = kind_of(reg);
  if (!(kind & kinds)) return "an operand is of a kind that the instruction does not take";
  if (kind == SCALAR) {
    if (reg == AMD_NULL) return amd_is_cdna(chip) ? "CDNA has no null register" : NULL;
    if (reg % (dwords > 2 ? 4 : dwords)) return "a scalar tuple is misaligned";
    unsigned sgprs = amd_chips[chip].sgprs;
    if (reg < sgprs && reg + dwords > sgprs) return "a tuple runs past the last register";
  } else if (kind & (VGPR | AGPR)) {
    if (dwords > 1 && reg % 2 && amd_is_cdna(chip)) return "a vector tuple is misaligned";
    if (reg % 256 + dwords > 256) return "a tuple runs past the last register";
  }
  return NULL;
}

// Counts the distinct scalar values that one or two vector instructions read.
static unsigned constant_bus_reads(AmdChip chip, const AmdInst *insts, unsigned count) {
  uint32_t seen[8];
  unsigned reads = 0;
  for (const AmdInst *inst = insts; inst < insts + count; inst++)
    for (unsigned i = 0; i < 4; i++) {
      AmdReg reg = i < 3                                     ? inst->src[i]
                   : amd_ops[inst->op].flags & AMD_READS_VCC ? AMD_VCC
                                                             : AMD_OFF;
      if (reg >= AMD_V0 || reg == AMD_NULL || amd_is_inline_constant(reg)) continue;
      if (reg == AMD_M0 && inst->op == AMD_V_WRITELANE_B32 && i == 1) continue;
      unsigned dwords = i < 3 ? amd_src_dwords(chip, inst, i) : 0;
      unsigned j = 0;
      seen[reads] = reg | dwords << 16;
      while (seen[j] != seen[reads]) j++;
      reads += j == reads;
    }
  return reads;
}

static const char *check_form(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  bool cdna = amd_is_cdna(chip), has_short = amd_has_short_opcode(chip, inst->op);
  bool narrow = amd_type_dwords(chip, info->src[0]) == 1 &&
                amd_type_dwords(chip, info->src[1]) < 2 &&
                (info->dst == AMD_MASK || amd_type_dwords(chip, info->dst) == 1) &&
                !(info->flags & (AMD_CROSS_LANE | AMD_LITERAL_1 | AMD_LITERAL_2));
  narrow &= info->dst != AMD_S32 && inst->op != AMD_V_SWAP_B32 &&
            inst->op != AMD_V_ACCVGPR_MOV_B32 &&
            (inst->op < AMD_V_MUL_LO_U32 || inst->op > AMD_V_MUL_HI_I32) &&
            (inst->op < AMD_V_DIV_SCALE_F32 || inst->op > AMD_V_DIV_FIXUP_F32);
  if (inst->form == AMD_SDWA) {
    bool implied_vcc = (info->src[2] != AMD_MASK || inst->src[2] == AMD_VCC) &&
                       (inst->dst[1] == AMD_OFF || inst->dst[1] == AMD_VCC);
    bool plain = !(info->flags & (AMD_ACCUMULATES | AMD_SHORT_ONLY));
    return cdna && has_short && narrow && implied_vcc && plain ? NULL : "there is no SDWA form";
  }
  if (info->flags & AMD_SHORT_ONLY && inst->form < AMD_DUAL_FIRST && !amd_fits_short(chip, inst))
    return "the operands do not fit the only encoding";
  if (inst->form == AMD_DPP || inst->form == AMD_DPP8) {
    bool has_form = cdna
                        ? inst->form == AMD_DPP && info->dst != AMD_MASK && amd_is_short(chip, inst)
                        : info->format == AMD_VALU || info->flags & AMD_MIXED;
    if (!narrow || !has_form) return "there is no DPP form";
    bool cdna_only = inst->dpp.control >> 4 == 0x13 || inst->dpp.control >> 1 == 0x142 >> 1;
    if (inst->form == AMD_DPP && (cdna ? inst->dpp.control >= AMD_DPP_ROW_XMASK : cdna_only))
      return "the chip lacks this DPP pattern";
  }
  return NULL;
}

static const char *check_vector_alu(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  bool shifts_64 = inst->op >= AMD_V_LSHLREV_B64 && inst->op <= AMD_V_ASHRREV_I64;
  if (constant_bus_reads(chip, inst, 1) > (amd_is_cdna(chip) || shifts_64 ? 1u : 2u))
    return "too many scalar operands";
  for (unsigned i = 0; i < 3; i++)
    if (info->src[i] == AMD_F64 && inst->src[i] == AMD_LITERAL && (inst->neg | inst->abs) >> i & 1)
      return "a 64-bit literal takes no modifiers";
  if (info->flags & AMD_CARRY_OUT && inst->abs) return "there is no room for abs";
  if (amd_is_cdna(chip) && inst->op_sel && amd_has_short_opcode(chip, inst->op))
    return "CDNA has op_sel only where there is no 32-bit encoding";
  if (info->dst == AMD_MASK && amd_short_compare_result(chip, inst->op) == AMD_EXEC &&
      inst->dst[0] != AMD_EXEC)
    return "v_cmpx writes only EXEC";
  if (amd_is_cdna(chip) && info->flags & AMD_MATRIX && inst->src[2] >= AMD_V0 &&
      kind_of(inst->src[2]) != kind_of(inst->dst[0]))
    return "the accumulator and the result are in different files";
  unsigned dwords = amd_dst_dwords(chip, inst, 0);
  if (amd_is_cdna(chip) && dwords > 4 && inst->src[2] != inst->dst[0] &&
      inst->src[2] < inst->dst[0] + dwords && inst->dst[0] < inst->src[2] + dwords)
    return "the accumulator and the result partly overlap";
  return check_form(chip, inst);
}

static const char *check_memory(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  AmdRange range = amd_offset_range(chip, info->format, inst->form);
  if (info->flags & AMD_TWO_OFFSETS) range.greatest = 255;
  if (inst->imm < range.least || inst->imm > range.greatest) return "the offset is out of range";
  AmdReg other = info->format == AMD_DS && info->src[2] ? inst->src[2] : inst->dst[0];
  unsigned files = kind_of(inst->dst[0]) | kind_of(inst->src[1]) | kind_of(other);
  if (files & VGPR && files & AGPR) return "the data are in different register files";
  if (info->format != AMD_VMEM) return NULL;
  if (inst->form == AMD_BUFFER && !amd_is_cdna(chip)) return "buffer accesses are for CDNA";
  if (inst->form == AMD_SCRATCH && info->flags & AMD_LOADS && info->flags & AMD_STORES)
    return "there are no scratch atomics";
  if (inst->form == AMD_SCRATCH && chip == AMD_GFX90A &&
      (inst->src[0] == AMD_OFF) == (inst->src[2] == AMD_OFF))
    return "gfx90a takes exactly one scratch address";
  if (inst->form == AMD_BUFFER && inst->op == AMD_ATOMIC_PK_ADD_BF16)
    return "there is no buffer form";
  if (chip != AMD_GFX90A || inst->op < AMD_ATOMIC_ADD_F32) return NULL;
  if (inst->form == AMD_FLAT && inst->op != AMD_ATOMIC_ADD_F64)
    return "gfx90a has this atomic for global memory only";
  return inst->cache & AMD_SC1 ? "gfx90a's floating-point atomics have no system scope" : NULL;
}

static const char *check_one(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  if (!amd_has_op(chip, inst->op)) return "the chip lacks the operation";
  if ((info->format == AMD_VMEM) != (inst->form >= AMD_FLAT) ||
      (inst->form != AMD_PLAIN && info->format != AMD_VMEM && !is_vector_alu(info)))
    return "the form does not suit the operation";
  const char *fault = NULL;
  for (unsigned i = 0; i < 2 && !fault; i++) {
    unsigned kinds = !i ? result_kinds(chip, inst) : info->flags & AMD_CARRY_OUT ? SCALAR : ABSENT;
    fault = check_operand(chip, inst->dst[i], amd_dst_dwords(chip, inst, i), kinds);
  }
  for (unsigned i = 0; i < 4 && !fault; i++)
    fault = check_operand(chip, inst->src[i], amd_src_dwords(chip, inst, i),
                          source_kinds(chip, inst, i));
  if (fault) return fault;
  if (info->flags & AMD_ACCUMULATES && inst->src[2] != inst->dst[0])
    return "the accumulator is not the result";
  if (is_vector_alu(info)) return check_vector_alu(chip, inst);
  if (info->format >= AMD_SMEM) return check_memory(chip, inst);
  return inst->imm < INT16_MIN || inst->imm > UINT16_MAX ? "the constant is out of range" : NULL;
}

static const char *check_pair(AmdChip chip, const AmdInst *pair) {
  int first = amd_dual_opcode(pair[0].op), second = amd_dual_opcode(pair[1].op);
  if (amd_is_cdna(chip) || pair[1].form != AMD_DUAL_SECOND || first < 0 || first > 15 || second < 0)
    return "the operations cannot be issued together";
  for (unsigned i = 0; i < 2; i++) {
    const char *fault = check_one(chip, &pair[i]);
    if (fault) return fault;
    if (!amd_fits_short(chip, &pair[i])) return "the operands do not fit a dual-issue pair";
  }
  if (amd_uses_literal(&pair[0]) && amd_uses_literal(&pair[1]) &&
      pair[0].literal != pair[1].literal)
    return "a pair has only one literal";
  if (constant_bus_reads(chip, pair, 2) > 2) return "too many scalar operands";
  if (!((pair[0].dst[0] ^ pair[1].dst[0]) & 1)) return "a pair's results have the same parity";
  // gfx1201 sends the second of two moves through the third source's port.
  if (chip == AMD_GFX1201 && pair[0].op == AMD_V_MOV_B32 && pair[1].op == AMD_V_MOV_B32)
    return NULL;
  for (unsigned i = 0; i < 3; i++) {
    AmdReg a = pair[0].src[i], b = pair[1].src[i];
    if (amd_is_vector_register(a) && amd_is_vector_register(b) && !((a ^ b) & (i < 2 ? 3 : 1)))
      return "a pair's sources share a register bank";
  }
  return NULL;
}

const char *amd_check(AmdChip chip, const AmdInst *inst) {
  if (inst->form == AMD_DUAL_SECOND) return NULL;
  return inst->form == AMD_DUAL_FIRST ? check_pair(chip, inst) : check_one(chip, inst);
}
