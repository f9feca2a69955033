// Prints instructions as "words<tab>text" for comparison with LLVM's assembler.
//   amd-samples CHIP        every row of the table, with operands and modifiers drawn at random
//   amd-samples CHIP FILE   the instructions in a file of raw machine code
#include <stdio.h>
#include <stdlib.h>

#include "base/compilation.h"
#include "be_amdgcn/isa/isa.h"

enum { SAMPLES_PER_FORM = 6, ATTEMPTS = 3000 };

static AmdChip chip;
static AmdDecoder decoder;
static Text line;

static unsigned draw(unsigned bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (unsigned)(state >> 33) % bound;
}

static void show(const AmdInst *inst) {
  uint32_t words[AMD_MAX_INST_WORDS];
  unsigned count = amd_encode(chip, inst, words);
  line.length = 0;
  amd_print(&line, chip, inst, NULL);
  uint32_t printed = line.length;
  AmdInst decoded[2];
  if (amd_decode(&decoder, words, count, decoded) == count) amd_print(&line, chip, decoded, NULL);
  const char *text = text_string(&line);
  if (line.length != 2 * printed || memcmp(text, text + printed, printed) != 0) {
    fprintf(stderr, "does not decode to itself: %s\n", text);
    exit(1);
  }
  for (unsigned i = 0; i < count; i++) printf("%08x", __builtin_bswap32(words[i]));
  printf("\t%s\n", text + printed);
}

static AmdReg draw_register(const AmdOpInfo *info) {
  bool vector = info->format >= AMD_VALU;
  switch (draw(vector ? 10 : 3)) {
  case 0: return AMD_VCC;
  case 1:
  case 2: return draw(24) * (draw(2) ? 4 : 1);
  case 3: return amd_is_cdna(chip) ? AMD_A0 + draw(100) * 2 : AMD_V0 + draw(128);
  default: return AMD_V0 + draw(110) * 2 + !draw(4);
  }
}

static AmdReg draw_source(const AmdInst *inst, unsigned index) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  AmdType type = info->src[index];
  if (!type || (info->format >= AMD_SMEM && type == AMD_ADDR && !draw(3))) return AMD_OFF;
  if (info->format == AMD_SMEM) return index && draw(2) ? AMD_OFF : draw(50) * 2;
  if (info->format == AMD_VMEM && index == 2) return draw(50) * 2;
  if (info->format >= AMD_DS || type == AMD_MASK) return draw_register(info);
  if (inst->op == AMD_S_WAITCNT_VSCNT) return AMD_NULL;
  if (inst->op == AMD_S_BARRIER_SIGNAL) return AMD_MINUS_ONE;
  bool integer =
      type == AMD_B16 || type == AMD_B16X2 || inst->form == AMD_SDWA || info->flags & AMD_MATRIX;
  switch (draw(12)) {
  case 0: return AMD_ZERO + draw(81);
  case 1: return integer ? AMD_ZERO : AMD_ONE_HALF + draw(9);
  case 2: return AMD_LITERAL;
  case 3: return amd_type_dwords(chip, type) == 1 ? AMD_M0 : AMD_EXEC;
  default: return draw_register(info);
  }
}

static bool is_float(AmdType type) { return type == AMD_F16 || type == AMD_F32 || type == AMD_F64; }

static void draw_alu_modifiers(AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  for (unsigned i = 0; i < 3 && info->src[i]; i++) {
    AmdType type = info->src[i];
    bool packed = type == AMD_F16X2 || type == AMD_F32X2 || type == AMD_B16X2;
    if (i == 2 && info->flags & AMD_ACCUMULATES) break;
    if (is_float(type) && info->dst != AMD_S32) inst->neg |= draw(2) << i;
    if (is_float(type) && info->format == AMD_VALU) inst->abs |= draw(2) << i;
    if (packed && info->format == AMD_VOP3P && !(info->flags & AMD_DOT)) {
      inst->op_sel |= draw(2) << i, inst->op_sel_hi ^= draw(2) << i;
      if (type != AMD_B16X2) inst->neg |= draw(2) << i, inst->neg_hi |= draw(2) << i;
    }
    if (info->flags & AMD_MIXED) inst->op_sel_hi |= draw(2) << i, inst->abs |= draw(2) << i;
    if (chip == AMD_GFX1100 && info->format == AMD_VALU && amd_is_half(type) &&
        amd_is_vector_register(inst->src[i]))
      inst->op_sel |= draw(2) << i;
  }
  if (chip == AMD_GFX1100 && amd_is_half(info->dst) && !(info->flags & AMD_ACCUMULATES))
    inst->op_sel |= draw(2) << 3;
  if (inst->op == AMD_V_FMA_F16 || inst->op == AMD_V_MAD_U16)
    if (chip != AMD_GFX1100) inst->op_sel = draw(16);
  if (inst->op == AMD_V_FMA_F32 || inst->op == AMD_V_ADD_F32)
    inst->omod = draw(4), inst->clamp = draw(2);
  if (inst->op == AMD_V_PERMLANEX16_B32) inst->op_sel = draw(4);
  if (inst->op == AMD_V_DOT4_I32_IU8 || inst->op == AMD_V_WMMA_I32_16X16X16_IU8)
    inst->neg = draw(4);
  if (inst->op == AMD_V_MFMA_F32_4X4X4_16B_F16)
    inst->broadcast.size = 3, inst->broadcast.source = draw(8);
  if (inst->op == AMD_V_BITOP3_B32) inst->truth_table = draw(256);
}

static void draw_form_fields(AmdInst *inst) {
  static const uint16_t patterns[] = {0x1b,  0xe4,  0x101, 0x11f, 0x128, 0x130, 0x134, 0x138,
                                      0x13c, 0x140, 0x141, 0x142, 0x143, 0x153, 0x168};
  if (inst->form == AMD_DPP) {
    inst->dpp.control = patterns[draw(COUNT_OF(patterns))];
    inst->dpp.row_mask = draw(16), inst->dpp.bank_mask = draw(16);
    inst->dpp.bound_control = draw(2);
  }
  if (inst->form == AMD_DPP8) inst->dpp.control = draw(1 << 24);
  if (inst->form == AMD_DPP || inst->form == AMD_DPP8)
    inst->dpp.fetch_inactive = !amd_is_cdna(chip) && draw(2);
  if (inst->form == AMD_SDWA) {
    inst->sdwa.dst = draw(7), inst->sdwa.unused = draw(3);
    inst->sdwa.src[0] = draw(7), inst->sdwa.src[1] = draw(7);
    if (inst->op == AMD_V_ADD_NC_U32) inst->sdwa.sign_extend = draw(4);
  }
}

static void draw_constants(AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  bool rdna4 = chip == AMD_GFX1201;
  if (info->format == AMD_SOPK || (info->format == AMD_SOPP && !(info->flags & AMD_NO_IMM)))
    inst->imm = (int32_t)draw(info->flags & AMD_BRANCHES ? 1 << 15 : 1 << 16);
  if (inst->op == AMD_S_WAITCNT)
    inst->imm = amd_pack_waitcnt(chip, (AmdWaitCounts){draw(80), draw(20), draw(12)});
  if (inst->op == AMD_S_SENDMSG_RTN_B32 || inst->op == AMD_S_SENDMSG_RTN_B64) inst->imm = 131;
  if (info->flags & (AMD_LOADS | AMD_STORES)) {
    AmdRange range = amd_offset_range(chip, info->format, inst->form);
    inst->imm = range.least + (int32_t)draw(range.greatest - range.least + 1);
    if (info->flags & AMD_TWO_OFFSETS) inst->imm &= 255, inst->offset1 = draw(256);
  }
  if (info->format == AMD_VMEM) inst->cache = rdna4 ? draw(4) | draw(4) << 3 : draw(8);
  if (info->flags & AMD_LOADS && info->flags & AMD_STORES)
    inst->cache &= chip == AMD_GFX1100 ? ~(AMD_GLC | AMD_DLC) : rdna4 ? AMD_SCOPE_SYS : ~AMD_GLC;
  if (info->format == AMD_CACHE && rdna4) inst->cache = draw(4) << 3;
  if (info->format == AMD_CACHE && (chip == AMD_GFX942 || chip == AMD_GFX950))
    inst->cache = draw(8) & ~AMD_NT;
}

static AmdInst draw_inst(AmdOp op, AmdForm form, bool modified) {
  const AmdOpInfo *info = &amd_ops[op];
  AmdInst inst = amd_inst(op, form);
  if (info->dst) inst.dst[0] = draw_register(info);
  if (info->dst == AMD_MASK && draw(2)) inst.dst[0] = amd_short_compare_result(chip, op);
  if (info->format == AMD_VMEM && info->flags & AMD_STORES && draw(2)) inst.dst[0] = AMD_OFF;
  if (info->flags & AMD_CARRY_OUT) inst.dst[1] = draw_register(info);
  for (unsigned i = 0; i < 3; i++) inst.src[i] = draw_source(&inst, i);
  if (info->flags & AMD_ACCUMULATES) inst.src[2] = inst.dst[0];
  if (info->flags & (AMD_LITERAL_1 | AMD_LITERAL_2))
    inst.src[info->flags & AMD_LITERAL_1 ? 1 : 2] = AMD_LITERAL;
  if (form == AMD_BUFFER) inst.src[3] = 8;
  if (form == AMD_BUFFER && info->dst && info->src[1] && inst.dst[0] != AMD_OFF)
    inst.dst[0] = inst.src[1];
  inst.literal = 0x1234;
  draw_constants(&inst);
  draw_form_fields(&inst);
  if (modified && (info->format == AMD_VALU || info->format == AMD_VOP3P))
    draw_alu_modifiers(&inst);
  return inst;
}

static unsigned sample_form(AmdOp op, AmdForm form) {
  unsigned shown = 0;
  for (unsigned attempt = 0; attempt < ATTEMPTS && shown < SAMPLES_PER_FORM; attempt++) {
    AmdInst pair[2] = {draw_inst(op, form, shown && attempt % 2)};
    if (form == AMD_DUAL_FIRST) {
      AmdOp second;
      do second = draw(AMD_OP_COUNT);
      while (amd_dual_opcode(second) < 0);
      pair[1] = draw_inst(second, AMD_DUAL_SECOND, false);
    }
    if (amd_check(chip, pair)) continue;
    show(pair);
    shown++;
  }
  return shown;
}

static void sample_table(void) {
  for (AmdOp op = 0; op < AMD_OP_COUNT; op++) {
    if (!amd_has_op(chip, op)) continue;
    AmdFormat format = amd_ops[op].format;
    AmdForm first = format == AMD_VMEM ? AMD_FLAT : AMD_PLAIN, last = first;
    if (format == AMD_VMEM) last = AMD_BUFFER;
    if (format == AMD_VALU || format == AMD_VOP3P)
      last = amd_dual_opcode(op) < 0 ? AMD_SDWA : AMD_DUAL_FIRST;
    unsigned shown = 0;
    for (AmdForm form = first; form <= last; form++) shown += sample_form(op, form);
    if (!shown) fprintf(stderr, "row %d has no legal instance\n", op), exit(1);
  }
}

static void decode_file(const char *path) {
  static uint32_t words[1 << 20];
  FILE *file = fopen(path, "rb");
  if (!file) perror(path), exit(1);
  size_t count = fread(words, sizeof *words, COUNT_OF(words), file);
  fclose(file);
  for (size_t at = 0, used; at < count; at += used) {
    AmdInst inst[2];
    used = amd_decode(&decoder, words + at, count - at, inst);
    const char *fault = used ? amd_check(chip, inst) : "it does not decode";
    if (used) show(inst);
    if (fault) fprintf(stderr, "%08x at %#zx: %s\n", words[at], at * 4, fault), exit(1);
  }
}

int main(int argc, char **argv) {
  static Compilation compilation;
  compilation_init(&compilation, NULL);
  line.arena = &compilation.arena;
  chip = amd_chip_named(argv[1]);
  amd_decoder_init(&decoder, chip);
  if (argc > 2)
    decode_file(argv[2]);
  else
    sample_table();
  return 0;
}
