// Instructions as text, in the syntax that LLVM's assembler reads.
#include "be_amdgcn/isa/isa.h"

// Arrays instead of pointers, so that loading the compiler relocates nothing here.
typedef struct Spelling {
  char name[32], cdna[24], rdna4[20], gfx90a[28];
} Spelling;

static const Spelling spellings[AMD_OP_COUNT] = {
#define CDNA(text) .cdna = text
#define RDNA4(text) .rdna4 = text
#define GFX90A(text) .gfx90a = text
#define SPELLINGS(flags, ...) __VA_ARGS__
#define OP(name, format, dst, a, b, c, gfx90a, gfx942, gfx950, gfx1100, gfx1201, ...)              \
  {#name, SPELLINGS(__VA_ARGS__, )},
#include "be_amdgcn/isa/ops.def"
};

typedef struct Printer {
  Text *out;
  AmdChip chip;
  const AmdInst *inst;
  const AmdOpInfo *info;
  const char *symbolic;
  unsigned operands; // printed so far
} Printer;

void amd_print_register(Text *out, AmdChip chip, AmdReg reg, unsigned dwords) {
  static const char pairs[][16] = {"flat_scratch", "xnack_mask", "vcc"};
  static const char apertures[][20] = {"src_shared_base", "src_shared_limit", "src_private_base",
                                       "src_private_limit"};
  static const char floats[][12] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                    "-2.0", "4.0",  "-4.0", "0.15915494"};
  const char *file = reg >= AMD_A0 ? "a" : reg >= AMD_V0 ? "v" : reg < AMD_TTMP0 ? "s" : "ttmp";
  unsigned number = reg >= AMD_TTMP0 && reg < AMD_M0 ? reg - AMD_TTMP0 : reg % 256;
  if (reg >= AMD_REG_COUNT) {
    text_put(out, "off");
  } else if ((reg >= amd_chips[chip].sgprs && reg < AMD_TTMP0) || (reg | 1) == AMD_EXEC_HI) {
    text_put(out, reg >= AMD_EXEC ? "exec" : pairs[(reg - AMD_FLAT_SCRATCH) / 2]);
    if (dwords < 2) text_put(out, reg & 1 ? "_hi" : "_lo");
  } else if (reg < AMD_M0 || reg >= AMD_V0) {
    if (dwords < 2)
      text_format(out, "%s%u", file, number);
    else
      text_format(out, "%s[%u:%u]", file, number, number + dwords - 1);
  } else if (reg <= AMD_NULL) {
    text_put(out, reg == AMD_M0 ? "m0" : "null");
  } else if (reg >= AMD_SHARED_BASE && reg <= AMD_PRIVATE_LIMIT) {
    text_put(out, apertures[reg - AMD_SHARED_BASE]);
  } else if (!amd_is_inline_constant(reg)) {
    text_put(out, reg == AMD_SCC ? "src_scc" : "<invalid>");
  } else if (reg < AMD_ONE_HALF) {
    text_signed(out, (int32_t)amd_constant_bits(AMD_B32, reg, 0));
  } else {
    text_put(out, floats[reg - AMD_ONE_HALF]);
    if (reg == AMD_ONE_HALF + 8 && dwords == 2) text_put(out, "309189532");
  }
}

static void mnemonic(Printer *p) {
  static const char prefixes[][10] = {"flat_", "global_", "scratch_", "buffer_"};
  const Spelling *spelling = &spellings[p->inst->op];
  const char *name = spelling->name;
  if (amd_is_cdna(p->chip) && *spelling->cdna) name = spelling->cdna;
  if (p->chip == AMD_GFX90A && *spelling->gfx90a) name = spelling->gfx90a;
  if (p->chip == AMD_GFX1201 && *spelling->rdna4) name = spelling->rdna4;
  AmdForm form = p->inst->form;
  if (form >= AMD_FLAT) text_put(p->out, prefixes[form - AMD_FLAT]);
  if (form == AMD_DUAL_FIRST || form == AMD_DUAL_SECOND) text_put(p->out, "v_dual"), name++;
  for (; *name; name++)
    text_char(p->out, (char)(*name >= 'A' && *name <= 'Z' ? *name + 32 : *name));
}

static void separate(Printer *p) { text_put(p->out, p->operands++ ? ", " : " "); }

static void value(Printer *p, AmdReg reg, AmdType type, unsigned dwords) {
  if (reg != AMD_LITERAL) {
    bool constant = amd_is_inline_constant(reg);
    amd_print_register(p->out, p->chip, reg, constant && type == AMD_F32X2 ? 1 : dwords);
  } else if (p->symbolic) {
    text_put(p->out, p->symbolic);
  } else {
    // The assembler would otherwise choose the inline constant.
    uint32_t literal = p->inst->literal;
    bool forced = !(p->info->flags & (AMD_LITERAL_1 | AMD_LITERAL_2)) &&
                  amd_inline_constant(type, amd_constant_bits(type, reg, literal)) != AMD_LITERAL;
    text_format(p->out, forced ? "lit(0x%x)" : "0x%x", literal);
  }
}

static void half_suffix(Printer *p, AmdReg reg, AmdType type, unsigned index) {
  if (p->chip == AMD_GFX1100 && p->info->format == AMD_VALU && amd_is_half(type) &&
      amd_is_vector_register(reg))
    text_put(p->out, p->inst->op_sel >> index & 1 ? ".h" : ".l");
}

static void result(Printer *p, unsigned index) {
  AmdReg reg = p->inst->dst[index];
  if (reg == AMD_OFF) return;
  separate(p);
  amd_print_register(p->out, p->chip, reg, amd_dst_dwords(p->chip, p->inst, index));
  if (!index) half_suffix(p, reg, p->info->dst, 3);
}

static void source(Printer *p, unsigned index) {
  const AmdInst *inst = p->inst;
  AmdReg reg = inst->src[index];
  AmdType type = index < 3 ? p->info->src[index] : AMD_B128;
  bool modified = p->info->format == AMD_VALU || p->info->flags & AMD_MIXED;
  bool neg = modified && inst->neg >> index & 1, abs = modified && inst->abs >> index & 1;
  bool sext = inst->form == AMD_SDWA && inst->sdwa.sign_extend >> index & 1;
  bool called = sext || (neg && !abs && reg >= AMD_ZERO && reg < AMD_V0);
  separate(p);
  text_put(p->out, sext ? "sext(" : called ? "neg(" : neg ? "-" : "");
  if (abs) text_char(p->out, '|');
  value(p, reg, type, amd_src_dwords(p->chip, inst, index));
  half_suffix(p, reg, type, index);
  if (abs) text_char(p->out, '|');
  if (called) text_char(p->out, ')');
}

static unsigned source_count(const AmdOpInfo *info) {
  unsigned count = !!info->src[0] + !!info->src[1] + !!info->src[2];
  return info->flags & AMD_ACCUMULATES ? 2 : count;
}

static void wait_counts(Printer *p) {
  AmdWaitCounts counts = amd_unpack_waitcnt(p->chip, (uint16_t)p->inst->imm);
  AmdWaitCounts none = amd_unpack_waitcnt(p->chip, 0xffff);
  bool all = !memcmp(&counts, &none, sizeof none);
  if (all || counts.vm != none.vm) text_format(p->out, " vmcnt(%u)", counts.vm);
  if (counts.exp != none.exp) text_format(p->out, " expcnt(%u)", counts.exp);
  if (counts.lgkm != none.lgkm) text_format(p->out, " lgkmcnt(%u)", counts.lgkm);
}

static void scalar(Printer *p) {
  const AmdInst *inst = p->inst;
  bool has_imm = p->info->format >= AMD_SOPK || inst->op == AMD_S_SENDMSG_RTN_B32 ||
                 inst->op == AMD_S_SENDMSG_RTN_B64;
  if (inst->op == AMD_S_SETREG_B32) separate(p), text_format(p->out, "0x%x", inst->imm & 0xffff);
  result(p, 0);
  for (unsigned i = 0; i < source_count(p->info); i++) source(p, i);
  if (!has_imm || p->info->flags & AMD_NO_IMM || inst->op == AMD_S_SETREG_B32) return;
  if (inst->op == AMD_S_WAITCNT) {
    wait_counts(p);
    return;
  }
  separate(p);
  if (p->symbolic)
    text_put(p->out, p->symbolic);
  else if (p->info->flags & AMD_BRANCHES)
    text_signed(p->out, inst->imm);
  else
    text_format(p->out, (inst->imm & 0xffff) < 10 ? "%d" : "0x%x", inst->imm & 0xffff);
}

static void bit_list(Printer *p, const char *name, unsigned bits, unsigned count, unsigned usual) {
  if (!((bits ^ usual) & ((1u << count) - 1))) return;
  text_format(p->out, " %s:", name);
  for (unsigned i = 0; i < count; i++) text_format(p->out, "%c%u", i ? ',' : '[', bits >> i & 1);
  text_char(p->out, ']');
}

static void dpp(Printer *p) {
  static const struct {
    uint16_t first, span;
    char name[16];
  } patterns[] = {
      {AMD_DPP_ROW_SHL, 16, "row_shl"},         {AMD_DPP_ROW_SHR, 16, "row_shr"},
      {AMD_DPP_ROW_ROR, 16, "row_ror"},         {AMD_DPP_WAVE_SHL, 1, "wave_shl:1"},
      {AMD_DPP_WAVE_ROL, 1, "wave_rol:1"},      {AMD_DPP_WAVE_SHR, 1, "wave_shr:1"},
      {AMD_DPP_WAVE_ROR, 1, "wave_ror:1"},      {AMD_DPP_ROW_MIRROR, 1, "row_mirror"},
      {AMD_DPP_ROW_BCAST15, 1, "row_bcast:15"}, {AMD_DPP_ROW_HALF_MIRROR, 1, "row_half_mirror"},
      {AMD_DPP_ROW_BCAST31, 1, "row_bcast:31"}, {AMD_DPP_ROW_SHARE, 16, "row_share"},
      {AMD_DPP_ROW_XMASK, 16, "row_xmask"},
  };
  const AmdInst *inst = p->inst;
  uint32_t control = inst->dpp.control;
  if (inst->form == AMD_DPP8 || control < 0x100) {
    unsigned width = inst->form == AMD_DPP8 ? 3 : 2, lanes = 1u << width;
    text_put(p->out, width == 3 ? " dpp8:" : " quad_perm:");
    for (unsigned i = 0; i < lanes; i++)
      text_format(p->out, "%c%u", i ? ',' : '[', control >> i * width & (lanes - 1));
    text_char(p->out, ']');
  }
  for (unsigned i = 0; i < COUNT_OF(patterns) && inst->form == AMD_DPP; i++) {
    if (control - patterns[i].first >= patterns[i].span) continue;
    bool renamed = patterns[i].first == AMD_DPP_ROW_SHARE && amd_is_cdna(p->chip);
    text_format(p->out, " %s", renamed ? "row_newbcast" : patterns[i].name);
    if (patterns[i].span > 1) text_format(p->out, ":%u", control & 15);
  }
  if (inst->form == AMD_DPP) {
    text_format(p->out, " row_mask:0x%x bank_mask:0x%x", inst->dpp.row_mask, inst->dpp.bank_mask);
    if (inst->dpp.bound_control) text_put(p->out, " bound_ctrl:1");
  }
  if (inst->dpp.fetch_inactive) text_put(p->out, " fi:1");
}

static void sdwa(Printer *p) {
  static const char selects[8][8] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                     "WORD_0", "WORD_1", "DWORD"};
  static const char unused[4][12] = {"PAD", "SEXT", "PRESERVE"};
  const AmdInst *inst = p->inst;
  if (p->info->dst != AMD_MASK)
    text_format(p->out, " dst_sel:%s dst_unused:UNUSED_%s", selects[inst->sdwa.dst & 7],
                unused[inst->sdwa.unused & 3]);
  for (unsigned i = 0; i < 2 && p->info->src[i]; i++)
    text_format(p->out, " src%u_sel:%s", i, selects[inst->sdwa.src[i] & 7]);
}

static void selectors(Printer *p) {
  const AmdInst *inst = p->inst;
  unsigned count = source_count(p->info);
  if (p->info->flags & AMD_MATRIX && inst->broadcast.size)
    text_format(p->out, " cbsz:%u abid:%u", inst->broadcast.size, inst->broadcast.source);
  if (p->info->format == AMD_VOP3P) {
    bool mixed = p->info->flags & AMD_MIXED;
    bit_list(p, "op_sel", inst->op_sel, count, 0);
    bit_list(p, "op_sel_hi", inst->op_sel_hi, count, mixed ? 0 : 7);
    if (!mixed) bit_list(p, "neg_lo", inst->neg, count, 0);
    bit_list(p, "neg_hi", inst->neg_hi, count, 0);
  } else if (p->info->flags & AMD_CROSS_LANE) {
    bit_list(p, "op_sel", inst->op_sel, 2, 0);
  } else if (!amd_is_short(p->chip, inst)) {
    if (inst->op == AMD_V_BITOP3_B32 || inst->op == AMD_V_BITOP3_B16)
      text_format(p->out, " bitop3:0x%x", inst->truth_table);
    if (p->info->flags & AMD_ACCUMULATES) count = 3;
    unsigned bits = (inst->op_sel & ((1u << count) - 1)) | (inst->op_sel >> 3) << count;
    if (p->chip != AMD_GFX1100) bit_list(p, "op_sel", bits, count + (p->info->dst != AMD_MASK), 0);
  }
}

static void vector(Printer *p) {
  static const char scales[4][8] = {"", " mul:2", " mul:4", " div:2"};
  const AmdInst *inst = p->inst;
  bool dual = inst->form >= AMD_DUAL_FIRST,
       shuffled = inst->form == AMD_DPP || inst->form == AMD_DPP8;
  bool two_forms = amd_has_short_opcode(p->chip, inst->op) && !(p->info->flags & AMD_SHORT_ONLY);
  if (inst->form == AMD_SDWA)
    text_put(p->out, "_sdwa");
  else if (shuffled)
    text_put(p->out, amd_is_short(p->chip, inst) ? "_dpp" : "_e64_dpp");
  else if (two_forms && !dual)
    text_put(p->out, amd_is_short(p->chip, inst) ? "_e32" : "_e64");

  if (p->info->dst != AMD_MASK || amd_short_compare_result(p->chip, inst->op) != AMD_EXEC)
    result(p, 0);
  result(p, 1);
  for (unsigned i = 0; i < source_count(p->info); i++)
    if (!dual || p->info->src[i] != AMD_MASK) source(p, i);
  selectors(p);
  if (inst->clamp) text_put(p->out, " clamp");
  text_put(p->out, scales[inst->omod & 3]);
  if (shuffled) dpp(p);
  if (inst->form == AMD_SDWA) sdwa(p);
}

static void cache_policy(Printer *p) {
  static const char older[][3][4] = {
      {"glc", "slc", "scc"}, {"sc0", "nt", "sc1"}, {"glc", "slc", "dlc"}};
  static const char hints[][8][16] = {
      {"", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""},
      {"", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"},
      {"", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""}};
  static const char kinds[][8] = {"LOAD", "STORE", "ATOMIC"},
                    scopes[][4] = {"", "SE", "DEV", "SYS"};
  unsigned kind = !(p->info->flags & AMD_STORES) ? 0 : p->info->flags & AMD_LOADS ? 2 : 1;
  unsigned bits = p->inst->cache | (kind == 2 && p->inst->dst[0] != AMD_OFF);
  if (p->chip != AMD_GFX1201) {
    unsigned names =
        p->chip == AMD_GFX1100 ? 2 : p->chip != AMD_GFX90A && p->info->format != AMD_SMEM;
    for (unsigned i = 0; i < 3; i++)
      if (bits >> i & 1) text_format(p->out, " %s", older[names][i]);
    return;
  }
  bool bypass = kind < 2 && bits == (AMD_SCOPE_SYS | 3);
  if (bits & 7)
    text_format(p->out, " th:TH_%s_%s", kinds[kind], bypass ? "BYPASS" : hints[kind][bits & 7]);
  if (bits >> 3) text_format(p->out, " scope:SCOPE_%s", scopes[bits >> 3 & 3]);
}

static void scalar_memory(Printer *p) {
  const AmdInst *inst = p->inst;
  result(p, 0);
  if (!p->info->src[0]) return;
  source(p, 0);
  if (inst->src[1] != AMD_OFF) source(p, 1);
  if (inst->src[1] == AMD_OFF)
    separate(p), text_signed(p->out, inst->imm);
  else if (inst->imm || inst->wide)
    text_format(p->out, " offset:%d", inst->imm);
  cache_policy(p);
}

static void lds(Printer *p) {
  const AmdInst *inst = p->inst;
  bool swapped = amd_is_cdna(p->chip) && p->info->flags & AMD_COMPARES;
  bool two = p->info->flags & AMD_TWO_OFFSETS;
  result(p, 0);
  for (unsigned i = 0; i < source_count(p->info); i++) source(p, swapped && i ? 3 - i : i);
  if (inst->imm) text_format(p->out, two ? " offset0:%d" : " offset:%d", inst->imm);
  if (two && inst->offset1) text_format(p->out, " offset1:%u", inst->offset1);
}

static void vector_memory(Printer *p) {
  const AmdInst *inst = p->inst;
  if (inst->form == AMD_BUFFER) {
    if (p->info->src[1])
      source(p, 1);
    else
      result(p, 0);
    source(p, 0), source(p, 3), source(p, 2);
    if (inst->src[0] != AMD_OFF) text_put(p->out, " offen");
  } else {
    result(p, 0), source(p, 0);
    if (p->info->src[1]) source(p, 1);
    if (inst->form != AMD_FLAT) source(p, 2);
  }
  if (inst->imm) text_format(p->out, " offset:%d", inst->imm);
  cache_policy(p);
}

static void print_one(Text *out, AmdChip chip, const AmdInst *inst, const char *symbolic) {
  Printer printer = {out, chip, inst, &amd_ops[inst->op], symbolic};
  mnemonic(&printer);
  switch ((AmdFormat)printer.info->format) {
  case AMD_SMEM: scalar_memory(&printer); break;
  case AMD_VALU:
  case AMD_VOP3P: vector(&printer); break;
  case AMD_DS: lds(&printer); break;
  case AMD_VMEM: vector_memory(&printer); break;
  case AMD_CACHE: cache_policy(&printer); break;
  default: scalar(&printer);
  }
}

void amd_print(Text *out, AmdChip chip, const AmdInst *inst, const char *symbolic) {
  if (inst->form == AMD_DUAL_SECOND) return;
  print_one(out, chip, inst, symbolic);
  if (inst->form != AMD_DUAL_FIRST) return;
  text_put(out, " :: ");
  print_one(out, chip, inst + 1, symbolic);
}
