// The encoder and the decoder. Each encoding's layout is written once, as a function that moves
// every field between an instruction and its words in whichever direction the coder is going.
#include "base/bits.h"
#include "be_amdgcn/isa/isa.h"

enum { CODE_DPP8 = 233, CODE_DPP8_INACTIVE, CODE_SDWA = 249, CODE_DPP, CODE_SADDR_OFF = 127 };

typedef struct Coder {
  AmdChip chip;
  bool decoding, cdna;
  uint32_t words[AMD_MAX_INST_WORDS];
  unsigned length;
  AmdInst *inst;
  const AmdOpInfo *info;
} Coder;

// Returns the field's value, which when encoding is the one given.
static uint32_t field(Coder *c, unsigned low, unsigned width, uint32_t value) {
  uint32_t *word = &c->words[low / 32], mask = (uint32_t)low_bits(width);
  c->length = MAX_OF(c->length, low / 32 + 1);
  if (c->decoding) return *word >> low % 32 & mask;
  *word |= (value & mask) << low % 32;
  return value;
}

#define FIELD(member, low, width) (member = field(c, low, width, member))

// One bit of a set of flags.
static void flag(Coder *c, uint8_t *flags, unsigned index, unsigned position) {
  *flags |= (field(c, position, 1, *flags >> index) & 1) << index;
}

static void signed_offset(Coder *c, unsigned low, unsigned width) {
  c->inst->imm = (int32_t)sign_extend(field(c, low, width, c->inst->imm), width);
}

// RDNA exchanges the codes of M0 and NULL.
static AmdReg chip_code(const Coder *c, AmdReg reg) {
  return !c->cdna && (reg | 1) == AMD_NULL ? reg ^ 1 : reg;
}

static void operand(Coder *c, AmdReg *reg, unsigned low, unsigned width) {
  unsigned code = *reg >= AMD_A0 ? *reg - (AMD_A0 - AMD_V0) : chip_code(c, *reg);
  code = field(c, low, width, code);
  if (c->decoding) *reg = chip_code(c, code);
}

static void vector(Coder *c, AmdReg *reg, unsigned low) {
  *reg = AMD_V0 + field(c, low, 8, *reg - AMD_V0);
}

// A bit that moves the vector registers among two operands to the accumulation file.
static void accumulation_bit(Coder *c, unsigned position, AmdReg *a, AmdReg *b) {
  bool set = (*a >= AMD_A0 && *a != AMD_OFF) || (*b >= AMD_A0 && *b != AMD_OFF);
  if (!field(c, position, 1, set) || !c->decoding) return;
  if (amd_is_vector_register(*a)) *a += AMD_A0 - AMD_V0;
  if (b != a && amd_is_vector_register(*b)) *b += AMD_A0 - AMD_V0;
}

static void opcode(Coder *c, unsigned prefix_width, unsigned prefix, unsigned low, unsigned width) {
  field(c, 32 - prefix_width, prefix_width, prefix);
  field(c, low, width, c->info->opcode[c->chip]);
}

static void implied_operands(AmdInst *inst) {
  uint32_t flags = amd_ops[inst->op].flags;
  if (flags & AMD_ACCUMULATES) inst->src[2] = inst->dst[0];
  if (flags & AMD_LITERAL_1) inst->src[1] = AMD_LITERAL;
  if (flags & AMD_LITERAL_2) inst->src[2] = AMD_LITERAL;
}

// Which source a two-source encoding holds in its second field.
static unsigned second_source(const AmdOpInfo *info) { return info->flags & AMD_LITERAL_1 ? 2 : 1; }

static void scalar_layout(Coder *c) {
  AmdInst *inst = c->inst;
  const AmdOpInfo *info = c->info;
  switch (info->format) {
  case AMD_SOP1: opcode(c, 9, 0x17d, 8, 8); break;
  case AMD_SOP2: opcode(c, 2, 2, 23, 7); break;
  case AMD_SOPC: opcode(c, 9, 0x17e, 16, 7); break;
  case AMD_SOPK: opcode(c, 4, 0xb, 23, 5); break;
  default: opcode(c, 9, 0x17f, 16, 7);
  }
  if (info->dst) operand(c, &inst->dst[0], 16, 7);
  if (info->format == AMD_SOPK || info->format == AMD_SOPP) {
    if (info->src[0]) operand(c, &inst->src[0], 16, 7);
    signed_offset(c, 0, 16);
    return;
  }
  if (inst->op == AMD_S_SENDMSG_RTN_B32 || inst->op == AMD_S_SENDMSG_RTN_B64)
    FIELD(inst->imm, 0, 8);
  if (info->src[0]) operand(c, &inst->src[0], 0, 8);
  if (info->src[1]) operand(c, &inst->src[second_source(info)], 8, 8);
}

// An optional scalar register, whose absence is written as `off`.
static void optional_scalar(Coder *c, AmdReg *reg, unsigned low, AmdReg off) {
  if (*reg == AMD_OFF) *reg = off;
  operand(c, reg, low, 7);
  if (*reg == off) *reg = AMD_OFF;
}

static void scalar_memory_layout(Coder *c) {
  AmdInst *inst = c->inst;
  bool rdna4 = c->chip == AMD_GFX1201;
  opcode(c, 6, c->cdna ? 0x30 : 0x3d, rdna4 ? 13 : 18, rdna4 ? 6 : 8);
  c->length = 2;
  if (c->info->dst) operand(c, &inst->dst[0], 6, 7);
  if (!c->info->src[0]) return;
  inst->src[0] = field(c, 0, 6, inst->src[0] / 2) * 2;
  if (rdna4) {
    flag(c, &inst->cache, 0, 23), flag(c, &inst->cache, 1, 24);
    flag(c, &inst->cache, 3, 21), flag(c, &inst->cache, 4, 22);
  } else {
    flag(c, &inst->cache, 0, c->cdna ? 16 : 14);
    if (!c->cdna) flag(c, &inst->cache, 2, 13);
  }
  if (!c->cdna) {
    optional_scalar(c, &inst->src[1], 57, AMD_NULL);
    signed_offset(c, 32, rdna4 ? 24 : 21);
    return;
  }
  bool has_register = inst->src[1] != AMD_OFF;
  bool both = field(c, 14, 1, has_register && (inst->imm || inst->wide));
  if (field(c, 17, 1, both || !has_register))
    signed_offset(c, 32, 21);
  else
    operand(c, &inst->src[1], 32, 7);
  if (both) operand(c, &inst->src[1], 57, 7);
  inst->wide = both;
}

// A register field of a 32-bit vector encoding, where on RDNA bit 7 picks a 16-bit operand's half.
static void short_half(Coder *c, AmdReg *reg, AmdType type, unsigned index, unsigned low) {
  if (c->cdna || !amd_is_half(type) || !amd_is_vector_register(*reg)) return;
  flag(c, &c->inst->op_sel, index, low + 7);
  *reg &= ~128;
}

// The word that follows when the first source's field holds a DPP code. Returns that code.
static unsigned dpp_word(Coder *c, unsigned base, unsigned code) {
  AmdInst *inst = c->inst;
  vector(c, &inst->src[0], base);
  if (inst->form == AMD_DPP8) {
    FIELD(inst->dpp.control, base + 8, 24);
    inst->dpp.fetch_inactive |= code == CODE_DPP8_INACTIVE;
    return CODE_DPP8 + inst->dpp.fetch_inactive;
  }
  FIELD(inst->dpp.control, base + 8, 9);
  FIELD(inst->dpp.fetch_inactive, base + 18, 1);
  FIELD(inst->dpp.bound_control, base + 19, 1);
  FIELD(inst->dpp.bank_mask, base + 24, 4);
  FIELD(inst->dpp.row_mask, base + 28, 4);
  for (unsigned i = 0; i < 2 && base == 32; i++)
    flag(c, &inst->neg, i, 52 + 2 * i), flag(c, &inst->abs, i, 53 + 2 * i);
  return CODE_DPP;
}

static void first_source(Coder *c, unsigned low) {
  AmdInst *inst = c->inst;
  if (inst->form == AMD_DPP || inst->form == AMD_DPP8)
    field(c, low, 9, dpp_word(c, low + 32, field(c, low, 9, 0)));
  else if (c->info->src[0])
    operand(c, &inst->src[0], low, 9);
}

static void sdwa_word(Coder *c) {
  AmdInst *inst = c->inst;
  field(c, 0, 9, CODE_SDWA);
  for (unsigned i = 0; i < 2 && c->info->src[i]; i++) {
    unsigned base = 48 + 8 * i;
    FIELD(inst->sdwa.src[i], base, 3);
    flag(c, &inst->sdwa.sign_extend, i, base + 3);
    flag(c, &inst->neg, i, base + 4), flag(c, &inst->abs, i, base + 5);
    if (field(c, base + 7, 1, inst->src[i] < AMD_V0))
      operand(c, &inst->src[i], i ? 9 : 32, 8);
    else
      vector(c, &inst->src[i], i ? 9 : 32);
  }
  if (c->info->dst == AMD_MASK) {
    if (field(c, 47, 1, inst->dst[0] != AMD_VCC))
      operand(c, &inst->dst[0], 40, 7);
    else
      inst->dst[0] = AMD_VCC;
    return;
  }
  FIELD(inst->sdwa.dst, 40, 3), FIELD(inst->sdwa.unused, 43, 2);
  FIELD(inst->clamp, 45, 1), FIELD(inst->omod, 46, 2);
}

static unsigned first_vop1_opcode(bool cdna) { return cdna ? 0x140 : 0x180; }

static void short_vector_layout(Coder *c) {
  AmdInst *inst = c->inst;
  const AmdOpInfo *info = c->info;
  unsigned code = info->opcode[c->chip], vop1 = first_vop1_opcode(c->cdna);
  if (code < 0x100)
    field(c, 17, 15, 0x3e << 8 | code);
  else if (code < vop1)
    field(c, 25, 7, code - 0x100);
  else
    field(c, 25, 7, 0x3f), field(c, 9, 8, code - vop1);

  if (info->dst == AMD_S32)
    operand(c, &inst->dst[0], 17, 8);
  else if (info->dst && info->dst != AMD_MASK)
    vector(c, &inst->dst[0], 17);
  short_half(c, &inst->dst[0], info->dst, 3, 17);
  if (info->flags & AMD_CARRY_OUT) inst->dst[1] = AMD_VCC;
  if (info->src[2] == AMD_MASK) inst->src[2] = AMD_VCC;
  if (inst->form == AMD_SDWA) {
    sdwa_word(c);
    return;
  }
  if (info->dst == AMD_MASK) inst->dst[0] = amd_short_compare_result(c->chip, inst->op);
  first_source(c, 0);
  short_half(c, &inst->src[0], info->src[0], 0, inst->form == AMD_PLAIN ? 0 : 32);
  if (!info->src[1]) return;
  unsigned second = second_source(info);
  vector(c, &inst->src[second], 9);
  short_half(c, &inst->src[second], info->src[second], second, 9);
  if (info->flags & AMD_ACCUMULATES) inst->op_sel |= inst->op_sel >> 1 & 4;
}

static void wide_sources(Coder *c) {
  first_source(c, 32);
  for (unsigned i = 1; i < 3; i++) {
    bool present = c->info->src[i] && !(i == 2 && c->info->flags & AMD_ACCUMULATES);
    if (present) operand(c, &c->inst->src[i], 32 + 9 * i, 9);
  }
  c->length = MAX_OF(c->length, 2);
}

static void wide_vector_layout(Coder *c) {
  AmdInst *inst = c->inst;
  const AmdOpInfo *info = c->info;
  opcode(c, 6, c->cdna ? 0x34 : 0x35, 16, 10);
  if (info->dst == AMD_MASK || info->dst == AMD_S32)
    operand(c, &inst->dst[0], 0, 8);
  else if (info->dst)
    vector(c, &inst->dst[0], 0);
  wide_sources(c);
  FIELD(inst->clamp, 15, 1);
  if (info->flags & AMD_CARRY_OUT)
    operand(c, &inst->dst[1], 8, 7);
  else
    FIELD(inst->op_sel, 11, 4);
  if (inst->op == AMD_V_BITOP3_B32 || inst->op == AMD_V_BITOP3_B16) {
    static const uint8_t positions[8] = {61, 62, 63, 8, 9, 10, 59, 60};
    for (unsigned i = 0; i < 8; i++) flag(c, &inst->truth_table, i, positions[i]);
    return;
  }
  if (!(info->flags & AMD_CARRY_OUT)) FIELD(inst->abs, 8, 3);
  FIELD(inst->omod, 59, 2), FIELD(inst->neg, 61, 3);
}

static void packed_layout(Coder *c) {
  AmdInst *inst = c->inst;
  opcode(c, 9, c->cdna ? 0x1a7 : 0x198, 16, 7);
  vector(c, &inst->dst[0], 0);
  wide_sources(c);
  if (c->cdna && c->info->flags & AMD_MATRIX) {
    FIELD(inst->broadcast.size, 8, 3), FIELD(inst->broadcast.source, 11, 4);
    accumulation_bit(c, 15, &inst->dst[0], &inst->src[2]);
    for (unsigned i = 0; i < 2; i++) accumulation_bit(c, 59 + i, &inst->src[i], &inst->src[i]);
    return;
  }
  if (c->info->flags & AMD_MIXED)
    FIELD(inst->abs, 8, 3);
  else
    FIELD(inst->neg_hi, 8, 3);
  FIELD(inst->op_sel, 11, 3), FIELD(inst->clamp, 15, 1), FIELD(inst->neg, 61, 3);
  if (c->decoding)
    inst->op_sel_hi = 0;
  else if (!c->info->src[2])
    inst->op_sel_hi |= 4;
  flag(c, &inst->op_sel_hi, 0, 59), flag(c, &inst->op_sel_hi, 1, 60);
  flag(c, &inst->op_sel_hi, 2, 14);
}

static void dual_layout(Coder *c) {
  AmdInst *pair = c->inst;
  field(c, 17, 15, 0x32 << 9 | amd_dual_opcode(pair[0].op) << 5 | amd_dual_opcode(pair[1].op));
  vector(c, &pair[0].dst[0], 56);
  // The second result's parity is always the opposite of the first's.
  pair[1].dst[0] =
      AMD_V0 + (field(c, 49, 7, (pair[1].dst[0] & 255) / 2) * 2 | (~pair[0].dst[0] & 1));
  for (unsigned i = 0; i < 2; i++) {
    const AmdOpInfo *info = &amd_ops[pair[i].op];
    operand(c, &pair[i].src[0], 32 * i, 9);
    if (info->src[1]) vector(c, &pair[i].src[second_source(info)], 32 * i + 9);
    if (info->src[2] == AMD_MASK) pair[i].src[2] = AMD_VCC;
  }
  implied_operands(&pair[1]);
}

static void lds_layout(Coder *c) {
  AmdInst *inst = c->inst;
  const AmdOpInfo *info = c->info;
  opcode(c, 6, 0x36, c->cdna ? 17 : 18, 8);
  if (info->flags & AMD_TWO_OFFSETS)
    FIELD(inst->imm, 0, 8), FIELD(inst->offset1, 8, 8);
  else
    FIELD(inst->imm, 0, 16);
  bool swapped = c->cdna && info->flags & AMD_COMPARES;
  vector(c, &inst->src[0], 32);
  if (info->src[1]) vector(c, &inst->src[1], swapped ? 48 : 40);
  if (info->src[2]) vector(c, &inst->src[2], swapped ? 40 : 48);
  if (info->dst) vector(c, &inst->dst[0], 56);
  if (!c->cdna) return;
  accumulation_bit(c, 25, &inst->dst[0], &inst->src[1]);
  if (info->src[2]) accumulation_bit(c, 25, &inst->src[2], &inst->src[2]);
}

// Moves the cache bits, given their positions (0 for none), and says whether there is a result.
static bool cache_bits(Coder *c, const uint8_t positions[5]) {
  AmdInst *inst = c->inst;
  bool atomic = c->info->flags & AMD_LOADS && c->info->flags & AMD_STORES;
  if (atomic && inst->dst[0] != AMD_OFF) inst->cache |= 1;
  for (unsigned i = 0; i < 5; i++)
    if (positions[i]) flag(c, &inst->cache, i, positions[i]);
  if (!atomic) return c->info->dst;
  bool returns = inst->cache & 1;
  inst->cache &= ~1;
  return returns;
}

static void buffer_layout(Coder *c) {
  AmdInst *inst = c->inst;
  opcode(c, 6, 0x38, 18, 8);
  c->length = 2;
  bool returns = cache_bits(c, (uint8_t[5]){14, 17, 15});
  if (c->info->format == AMD_CACHE) return;
  FIELD(inst->imm, 0, 12);
  if (field(c, 12, 1, inst->src[0] != AMD_OFF)) vector(c, &inst->src[0], 32);
  if (returns) vector(c, &inst->dst[0], 40);
  if (c->info->src[1]) vector(c, &inst->src[1], 40);
  accumulation_bit(c, 55, &inst->dst[0], &inst->src[1]);
  inst->src[3] = field(c, 48, 5, inst->src[3] / 4) * 4;
  operand(c, &inst->src[2], 56, 8);
}

// Where the fields of flat, global and scratch instructions lie.
typedef struct FlatLayout {
  uint8_t prefix, opcode, opcode_width, segment, offset, offset_width;
  uint8_t result, address, data, scalar_address, has_address, cache[5];
} FlatLayout;

static const FlatLayout *flat_layout_of(AmdChip chip) {
  static const FlatLayout cdna = {0x37, 18, 7, 14, 0, 13, 56, 32, 40, 48, 13, {16, 17, 25}};
  static const FlatLayout rdna3 = {0x37, 18, 7, 16, 0, 13, 56, 32, 40, 48, 55, {14, 15, 13}};
  static const FlatLayout rdna4 = {0x3b, 14, 8,  24, 72, 24,
                                   32,   64, 55, 0,  49, {52, 53, 54, 50, 51}};
  return amd_is_cdna(chip) ? &cdna : chip == AMD_GFX1100 ? &rdna3 : &rdna4;
}

static void flat_layout(Coder *c) {
  AmdInst *inst = c->inst;
  const FlatLayout *at = flat_layout_of(c->chip);
  opcode(c, 6, at->prefix, at->opcode, at->opcode_width);
  field(c, at->segment, 2, inst->form == AMD_FLAT ? 0 : inst->form == AMD_SCRATCH ? 1 : 2);
  signed_offset(c, at->offset, at->offset_width);
  if (cache_bits(c, at->cache)) vector(c, &inst->dst[0], at->result);
  if (c->info->src[1]) vector(c, &inst->src[1], at->data);
  if (c->cdna) accumulation_bit(c, 55, &inst->dst[0], &inst->src[1]);
  if (!c->cdna || inst->form != AMD_FLAT)
    optional_scalar(c, &inst->src[2], at->scalar_address, c->cdna ? CODE_SADDR_OFF : AMD_NULL);
  bool has_address = c->info->src[0];
  if (inst->form == AMD_SCRATCH)
    has_address = c->chip == AMD_GFX90A ? inst->src[2] == AMD_OFF
                                        : field(c, at->has_address, 1, inst->src[0] != AMD_OFF);
  if (has_address) vector(c, &inst->src[0], at->address);
}

static void layout(Coder *c) {
  AmdInst *inst = c->inst;
  bool dual = inst->form == AMD_DUAL_FIRST;
  c->info = &amd_ops[inst->op];
  switch ((AmdFormat)c->info->format) {
  case AMD_SMEM: scalar_memory_layout(c); break;
  case AMD_VALU:
    (dual ? dual_layout : inst->wide ? wide_vector_layout : short_vector_layout)(c);
    break;
  case AMD_VOP3P: packed_layout(c); break;
  case AMD_DS: lds_layout(c); break;
  case AMD_VMEM: (inst->form == AMD_BUFFER ? buffer_layout : flat_layout)(c); break;
  case AMD_CACHE: (c->chip == AMD_GFX1201 ? flat_layout : buffer_layout)(c); break;
  default: scalar_layout(c);
  }
  implied_operands(inst);
  unsigned next = 32 * c->length;
  for (unsigned i = 0; i <= dual && next < 32 * AMD_MAX_INST_WORDS; i++)
    if (amd_uses_literal(&inst[i])) FIELD(inst[i].literal, next, 32);
}

unsigned amd_encode(AmdChip chip, const AmdInst *inst, uint32_t words[AMD_MAX_INST_WORDS]) {
  if (inst->form == AMD_DUAL_SECOND) return 0;
  AmdInst copy[2] = {inst[0], inst[inst->form == AMD_DUAL_FIRST]};
  if (amd_ops[inst->op].format == AMD_VALU) copy->wide = !amd_is_short(chip, inst);
  Coder coder = {.chip = chip, .cdna = amd_is_cdna(chip), .inst = copy};
  layout(&coder);
  memcpy(words, coder.words, sizeof coder.words);
  return coder.length;
}

// The decoder's table keeps the dual-issue opcodes where no VOP3P opcode reaches.
enum { DUAL_OPCODES = 128 };

void amd_decoder_init(AmdDecoder *decoder, AmdChip chip) {
  decoder->chip = chip;
  memset(decoder->ops, 0xff, sizeof decoder->ops);
  for (unsigned op = 0; op < AMD_OP_COUNT; op++) {
    if (amd_has_op(chip, op)) decoder->ops[amd_ops[op].format][amd_ops[op].opcode[chip]] = op;
    if (amd_dual_opcode(op) >= 0) decoder->ops[AMD_VOP3P][DUAL_OPCODES + amd_dual_opcode(op)] = op;
  }
}

typedef struct Identity {
  AmdFormat format;
  unsigned opcode;
  AmdForm form;
  bool wide;
} Identity;

static AmdForm form_of_source(bool cdna, uint32_t word) {
  unsigned code = word & 511;
  if (code == CODE_DPP) return AMD_DPP;
  if (cdna) return code == CODE_SDWA ? AMD_SDWA : AMD_PLAIN;
  return code == CODE_DPP8 || code == CODE_DPP8_INACTIVE ? AMD_DPP8 : AMD_PLAIN;
}

// Only tells the encodings apart. Words of some other encoding fail to encode back to themselves.
static Identity identify(AmdChip chip, const uint32_t *words) {
  uint32_t word = words[0];
  bool cdna = amd_is_cdna(chip);
  if (!(word >> 31)) {
    unsigned top = word >> 25;
    unsigned code = top == 0x3e   ? word >> 17 & 255
                    : top == 0x3f ? first_vop1_opcode(cdna) + (word >> 9 & 255)
                                  : 0x100 + top;
    return (Identity){AMD_VALU, code, form_of_source(cdna, word)};
  }
  if (word >> 23 == 0x17d) return (Identity){AMD_SOP1, word >> 8 & 255};
  if (word >> 23 == 0x17e) return (Identity){AMD_SOPC, word >> 16 & 127};
  if (word >> 23 == 0x17f) return (Identity){AMD_SOPP, word >> 16 & 127};
  if (word >> 28 == 0xb) return (Identity){AMD_SOPK, word >> 23 & 31};
  if (word >> 30 == 2) return (Identity){AMD_SOP2, word >> 23 & 127};
  if (word >> 23 == (cdna ? 0x1a7 : 0x198))
    return (Identity){AMD_VOP3P, word >> 16 & 127, form_of_source(cdna, words[1])};
  const FlatLayout *flat = flat_layout_of(chip);
  static const AmdForm segments[4] = {AMD_FLAT, AMD_SCRATCH, AMD_GLOBAL, AMD_GLOBAL};
  switch (word >> 26) {
  case 0x32: return (Identity){AMD_VOP3P, DUAL_OPCODES + (word >> 22 & 15), AMD_DUAL_FIRST};
  case 0x34:
  case 0x35: return (Identity){AMD_VALU, word >> 16 & 1023, form_of_source(cdna, words[1]), true};
  case 0x36: return (Identity){AMD_DS, word >> (cdna ? 17 : 18) & 255};
  case 0x38: return (Identity){AMD_VMEM, word >> 18 & 255, AMD_BUFFER};
  case 0x37:
  case 0x3b:
    return (Identity){AMD_VMEM, word >> flat->opcode & low_bits(flat->opcode_width),
                      segments[word >> flat->segment & 3]};
  default: return (Identity){AMD_SMEM, chip == AMD_GFX1201 ? word >> 13 & 63 : word >> 18 & 255};
  }
}

unsigned amd_decode(const AmdDecoder *decoder, const uint32_t *words, size_t count,
                    AmdInst inst[2]) {
  AmdChip chip = decoder->chip;
  Coder coder = {.chip = chip, .decoding = true, .cdna = amd_is_cdna(chip), .inst = inst};
  memcpy(coder.words, words, MIN_OF(count, AMD_MAX_INST_WORDS) * sizeof *words);
  Identity is = identify(chip, coder.words);
  unsigned op = decoder->ops[is.format][is.opcode];
  if (op == AMD_NO_OPCODE && is.format == AMD_VMEM)
    op = decoder->ops[AMD_CACHE][is.opcode], is.form = AMD_PLAIN;
  if (op == AMD_NO_OPCODE) return 0;
  inst[0] = amd_inst(op, is.form);
  inst[0].wide = is.wide;
  if (is.form == AMD_DUAL_FIRST) {
    op = decoder->ops[AMD_VOP3P][DUAL_OPCODES + (words[0] >> 17 & 31)];
    if (op == AMD_NO_OPCODE || coder.cdna) return 0;
    inst[1] = amd_inst(op, AMD_DUAL_SECOND);
  }
  layout(&coder);
  // These three name the accumulation file by their opcode alone.
  if (op == AMD_V_ACCVGPR_READ_B32 || op == AMD_V_ACCVGPR_MOV_B32) inst->src[0] += AMD_A0 - AMD_V0;
  if (op == AMD_V_ACCVGPR_WRITE_B32 || op == AMD_V_ACCVGPR_MOV_B32) inst->dst[0] += AMD_A0 - AMD_V0;

  // A bit that no field accounts for means something that the table does not describe.
  uint32_t again[AMD_MAX_INST_WORDS];
  if (coder.length > count || amd_encode(chip, inst, again) != coder.length) return 0;
  return memcmp(again, words, coder.length * sizeof *words) != 0 ? 0 : coder.length;
}
