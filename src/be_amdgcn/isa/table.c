// The chips, the instruction table, and the facts about operands that follow from it.
#include "base/bits.h"
#include "be_amdgcn/isa/isa.h"

const AmdChipInfo amd_chips[AMD_CHIP_COUNT] = {
    [AMD_GFX90A] = {"gfx90a", 0x53f, 64, 102, 512, 8, 8, 64 << 10, 131056},
    [AMD_GFX942] = {"gfx942", 0x54c, 64, 102, 512, 8, 8, 64 << 10, 131056},
    [AMD_GFX950] = {"gfx950", 0x54f, 64, 102, 512, 8, 8, 160 << 10, 131056},
    [AMD_GFX1100] = {"gfx1100", 0x41, 32, 106, 1536, 24, 16, 64 << 10, 262136},
    [AMD_GFX1201] = {"gfx1201", 0x4e, 32, 106, 1536, 24, 16, 64 << 10, 2097144},
};

AmdChip amd_chip_named(const char *name) {
  AmdChip chip = 0;
  while (chip < AMD_CHIP_COUNT && strcmp(amd_chips[chip].name, name) != 0) chip++;
  return chip;
}

enum {
  AMD__ = AMD_NONE,
  NO = AMD_NO_OPCODE,
  READS_SCC = AMD_READS_SCC,
  WRITES_SCC = AMD_WRITES_SCC,
  READS_VCC = AMD_READS_VCC,
  READS_EXEC = AMD_READS_EXEC,
  WRITES_EXEC = AMD_WRITES_EXEC,
  READS_DST = AMD_READS_DST,
  ACCUMULATES = AMD_ACCUMULATES,
  CARRY_OUT = AMD_CARRY_OUT,
  COMMUTES = AMD_COMMUTES,
  SHORT_ONLY = AMD_SHORT_ONLY,
  LITERAL_1 = AMD_LITERAL_1,
  LITERAL_2 = AMD_LITERAL_2,
  TRANS = AMD_TRANS,
  DOT = AMD_DOT,
  MATRIX = AMD_MATRIX,
  MIXED = AMD_MIXED,
  CROSS_LANE = AMD_CROSS_LANE,
  BRANCHES = AMD_BRANCHES,
  LOADS = AMD_LOADS,
  STORES = AMD_STORES,
  ATOMIC = AMD_LOADS | AMD_STORES,
  TWO_OFFSETS = AMD_TWO_OFFSETS,
  COMPARES = AMD_COMPARES,
  NO_IMM = AMD_NO_IMM,
};

const AmdOpInfo amd_ops[AMD_OP_COUNT] = {
#define FIRST(first, ...) first
#define OP(name, format, dst, a, b, c, gfx90a, gfx942, gfx950, gfx1100, gfx1201, ...)              \
  {AMD_##format,                                                                                   \
   AMD_##dst,                                                                                      \
   {AMD_##a, AMD_##b, AMD_##c},                                                                    \
   {gfx90a, gfx942, gfx950, gfx1100, gfx1201},                                                     \
   FIRST(__VA_ARGS__, 0)},
#include "be_amdgcn/isa/ops.def"
};

int amd_dual_opcode(AmdOp op) {
  switch (op) {
  case AMD_V_FMAC_F32: return 0;
  case AMD_V_FMAAK_F32: return 1;
  case AMD_V_FMAMK_F32: return 2;
  case AMD_V_MUL_F32: return 3;
  case AMD_V_ADD_F32: return 4;
  case AMD_V_SUB_F32: return 5;
  case AMD_V_SUBREV_F32: return 6;
  case AMD_V_MOV_B32: return 8;
  case AMD_V_CNDMASK_B32: return 9;
  case AMD_V_MAX_F32: return 10;
  case AMD_V_MIN_F32: return 11;
  case AMD_V_ADD_NC_U32: return 16;
  case AMD_V_LSHLREV_B32: return 17;
  case AMD_V_AND_B32: return 18;
  default: return -1;
  }
}

unsigned amd_type_dwords(AmdChip chip, AmdType type) {
  switch (type) {
  case AMD_NONE: return 0;
  case AMD_B64:
  case AMD_I64:
  case AMD_F64:
  case AMD_F32X2: return 2;
  case AMD_B96: return 3;
  case AMD_B128: return 4;
  case AMD_B256: return 8;
  case AMD_B512: return 16;
  case AMD_MASK: return amd_chips[chip].lanes / 32;
  case AMD_TILE8: return chip == AMD_GFX1100 ? 4 : 2;
  case AMD_TILE16: return chip == AMD_GFX1100 ? 8 : 4;
  default: return 1;
  }
}

static const struct {
  uint16_t f16;
  uint32_t f32;
  uint64_t f64;
} float_constants[9] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

static unsigned constant_width(AmdType type) {
  if (type == AMD_B16 || type == AMD_F16) return 16;
  return type == AMD_B64 || type == AMD_I64 || type == AMD_F64 || type == AMD_MASK ? 64 : 32;
}

uint64_t amd_constant_bits(AmdType type, AmdReg reg, uint32_t literal) {
  unsigned width = constant_width(type);
  if (reg == AMD_LITERAL) {
    if (type == AMD_F64) return (uint64_t)literal << 32;
    return type == AMD_I64 ? (uint64_t)(int32_t)literal : literal & low_bits(width);
  }
  if (reg < AMD_MINUS_ONE) return reg - AMD_ZERO;
  if (reg < AMD_ONE_HALF) return (uint64_t)(AMD_MINUS_ONE - 1 - reg) & low_bits(width);
  unsigned index = reg - AMD_ONE_HALF;
  if (type == AMD_F16 || type == AMD_F16X2) return float_constants[index].f16;
  return width == 64 ? float_constants[index].f64 : float_constants[index].f32 & low_bits(width);
}

AmdReg amd_inline_constant(AmdType type, uint64_t bits) {
  if (type == AMD_F32X2 && bits >> 32) return AMD_LITERAL;
  unsigned width = constant_width(type);
  int64_t value = sign_extend(bits, width);
  if (value >= 0 && value <= 64) return (AmdReg)(AMD_ZERO + value);
  if (value < 0 && value >= -16) return (AmdReg)(AMD_MINUS_ONE - 1 - value);
  for (unsigned reg = AMD_ONE_HALF; reg < AMD_ONE_HALF + COUNT_OF(float_constants); reg++)
    if (amd_constant_bits(type, reg, 0) == (bits & low_bits(width))) return reg;
  return AMD_LITERAL;
}

AmdInst amd_inst(AmdOp op, AmdForm form) {
  AmdInst inst = {.op = op,
                  .form = form,
                  .dst = {AMD_OFF, AMD_OFF},
                  .src = {AMD_OFF, AMD_OFF, AMD_OFF, AMD_OFF}};
  if (amd_ops[op].format == AMD_VOP3P && !(amd_ops[op].flags & AMD_MIXED)) inst.op_sel_hi = 7;
  if (form == AMD_DPP) inst.dpp.row_mask = inst.dpp.bank_mask = 15;
  if (form == AMD_SDWA) inst.sdwa.dst = inst.sdwa.src[0] = inst.sdwa.src[1] = AMD_DWORD;
  return inst;
}

unsigned amd_dst_dwords(AmdChip chip, const AmdInst *inst, unsigned index) {
  if (inst->dst[index] == AMD_OFF) return 0;
  return amd_type_dwords(chip, index ? AMD_MASK : amd_ops[inst->op].dst);
}

unsigned amd_src_dwords(AmdChip chip, const AmdInst *inst, unsigned index) {
  if (inst->src[index] == AMD_OFF) return 0;
  if (index == 3) return 4;
  AmdType type = amd_ops[inst->op].src[index];
  if (type != AMD_ADDR) return amd_type_dwords(chip, type);
  if (inst->form == AMD_SCRATCH || inst->form == AMD_BUFFER) return 1;
  return index == 0 && inst->src[2] != AMD_OFF ? 1 : 2;
}

// RDNA's 32-bit encodings spend a register's top bit on choosing a half, which only gfx1100's
// assembly syntax can express.
static bool halves_fit_short(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  if (inst->op_sel && chip != AMD_GFX1100) return false;
  for (unsigned i = 0; i < 4 && !amd_is_cdna(chip); i++) {
    AmdReg reg = i < 3 ? inst->src[i] : inst->dst[0];
    bool half = amd_is_half(i < 3 ? info->src[i] : info->dst) && amd_is_vector_register(reg);
    if (half ? reg >= AMD_V0 + 128 : inst->op_sel >> i & 1) return false;
  }
  return true;
}

bool amd_has_short_opcode(AmdChip chip, AmdOp op) {
  return amd_ops[op].format == AMD_VALU &&
         amd_ops[op].opcode[chip] < (amd_is_cdna(chip) ? 0x1c0 : 0x200);
}

bool amd_fits_short(AmdChip chip, const AmdInst *inst) {
  const AmdOpInfo *info = &amd_ops[inst->op];
  if (!amd_has_short_opcode(chip, inst->op) || inst->clamp || inst->omod) return false;
  if ((inst->neg | inst->abs) & (inst->form == AMD_DPP ? 4 : 7)) return false;
  if (info->src[1] && !(info->flags & AMD_LITERAL_1) && !amd_is_vector_register(inst->src[1]))
    return false;
  if (info->src[2] == AMD_MASK && inst->src[2] != AMD_VCC) return false;
  if (info->flags & AMD_CARRY_OUT && inst->dst[1] != AMD_VCC) return false;
  if (info->dst == AMD_MASK && inst->dst[0] != amd_short_compare_result(chip, inst->op))
    return false;
  return halves_fit_short(chip, inst);
}

bool amd_is_short(AmdChip chip, const AmdInst *inst) {
  if (inst->form == AMD_SDWA || amd_ops[inst->op].flags & AMD_SHORT_ONLY) return true;
  return !inst->wide && amd_fits_short(chip, inst);
}

AmdRange amd_offset_range(AmdChip chip, AmdFormat format, AmdForm form) {
  if (format == AMD_DS) return (AmdRange){0, 0xffff};
  if (chip == AMD_GFX1201) return (AmdRange){-(1 << 23), (1 << 23) - 1};
  if (format == AMD_SMEM) return (AmdRange){-(1 << 20), (1 << 20) - 1};
  return (AmdRange){form == AMD_FLAT || form == AMD_BUFFER ? 0 : -4096, 4095};
}

uint16_t amd_pack_waitcnt(AmdChip chip, AmdWaitCounts counts) {
  unsigned vm = MIN_OF(counts.vm, 63), exp = MIN_OF(counts.exp, 7);
  if (!amd_is_cdna(chip)) return (uint16_t)(vm << 10 | MIN_OF(counts.lgkm, 63) << 4 | exp);
  return (uint16_t)(vm >> 4 << 14 | MIN_OF(counts.lgkm, 15) << 8 | exp << 4 | (vm & 15));
}

AmdWaitCounts amd_unpack_waitcnt(AmdChip chip, uint16_t imm) {
  if (!amd_is_cdna(chip)) return (AmdWaitCounts){imm >> 10, imm >> 4 & 63, imm & 7};
  return (AmdWaitCounts){imm >> 14 << 4 | (imm & 15), imm >> 8 & 15, imm >> 4 & 7};
}
