// AMD GPU machine instructions: one table (ops.def), one structure, and the encoder, decoder,
// checker and printer between them. An operation has one name and one operand order on every chip.
#pragma once
#include "base/text.h"

typedef enum AmdChip {
  AMD_GFX90A,
  AMD_GFX942,
  AMD_GFX950,
  AMD_GFX1100,
  AMD_GFX1201,
  AMD_CHIP_COUNT
} AmdChip;

typedef struct AmdChipInfo {
  char name[8];
  uint16_t elf_flags;
  uint8_t lanes;          // in a wave
  uint8_t sgprs;          // that a program may name, from s0
  uint16_t vgpr_file;     // registers for each lane of a SIMD, shared by its waves
  uint8_t vgpr_granule;   // in which a wave is given them
  uint8_t waves_per_simd; // at most
  uint32_t lds_bytes;     // that one block may have
  uint32_t scratch_bytes; // that one thread may have
} AmdChipInfo;

extern const AmdChipInfo amd_chips[AMD_CHIP_COUNT];

AmdChip amd_chip_named(const char *name); // AMD_CHIP_COUNT if there is none
static inline bool amd_is_cdna(AmdChip chip) { return chip < AMD_GFX1100; }

// ---- Operands

// A register (the first, of a tuple) or a constant. The numbers are CDNA's source operand codes.
typedef uint16_t AmdReg;

enum {
  AMD_S0 = 0,
  AMD_FLAT_SCRATCH = 102, // a pair, on CDNA; RDNA has ordinary SGPRs here
  AMD_VCC = 106,
  AMD_VCC_HI,
  AMD_TTMP0,
  AMD_M0 = 124,
  AMD_NULL, // RDNA: reads zero and discards writes
  AMD_EXEC,
  AMD_EXEC_HI,
  AMD_ZERO,              // and the integers up to 64
  AMD_MINUS_ONE = 193,   // and down to -16
  AMD_SHARED_BASE = 235, // the apertures of generic addresses; read them as 64 bits
  AMD_SHARED_LIMIT,
  AMD_PRIVATE_BASE,
  AMD_PRIVATE_LIMIT,
  AMD_ONE_HALF = 240, // then -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi)
  AMD_SCC = 253,
  AMD_LITERAL = 255, // AmdInst.literal
  AMD_V0 = 256,
  AMD_A0 = 512, // CDNA's accumulation registers
  AMD_REG_COUNT = 768,
  AMD_OFF = 0xffff, // no operand
};

static inline bool amd_is_scalar_register(AmdReg reg) { return reg < AMD_ZERO; }
static inline bool amd_is_vector_register(AmdReg reg) {
  return reg >= AMD_V0 && reg < AMD_REG_COUNT;
}
static inline bool amd_is_inline_constant(AmdReg reg) {
  return (reg >= AMD_ZERO && reg <= AMD_MINUS_ONE + 15) ||
         (reg >= AMD_ONE_HALF && reg <= AMD_ONE_HALF + 8);
}

// What an operation takes an operand to be, which fixes its size and the meaning of constants.
typedef enum AmdType {
  AMD_NONE,
  AMD_B16,
  AMD_F16,
  AMD_B32,
  AMD_F32,
  AMD_B64, // a literal is zero-extended
  AMD_I64, // a literal is sign-extended
  AMD_F64, // a literal is the high half
  AMD_B16X2,
  AMD_F16X2,
  AMD_F32X2,
  AMD_B96,
  AMD_B128,
  AMD_B256,
  AMD_B512,
  AMD_MASK,   // scalar: a bit for each lane
  AMD_S32,    // a vector instruction's scalar operand
  AMD_ADDR,   // a memory address, sized by the form
  AMD_TILE8,  // WMMA operands of 8-bit and
  AMD_TILE16, // 16-bit elements, which RDNA 3 holds twice over
} AmdType;

static inline bool amd_is_half(AmdType type) { return type == AMD_B16 || type == AMD_F16; }
unsigned amd_type_dwords(AmdChip chip, AmdType type);

// The inline constant that gives an operand of this type these bits, or else AMD_LITERAL.
AmdReg amd_inline_constant(AmdType type, uint64_t bits);

// The bits that an inline constant or AMD_LITERAL gives an operand of this type.
uint64_t amd_constant_bits(AmdType type, AmdReg reg, uint32_t literal);

// ---- The table

typedef enum AmdOp {
#define OP(name, ...) AMD_##name,
#include "be_amdgcn/isa/ops.def"
  AMD_OP_COUNT
} AmdOp;

typedef enum AmdFormat {
  AMD_SOP1,
  AMD_SOP2,
  AMD_SOPC,
  AMD_SOPK,  // `imm` is the 16-bit constant
  AMD_SOPP,  // likewise
  AMD_SMEM,  // src: base pair, offset register or AMD_OFF; `imm` is a byte offset
  AMD_VALU,  // VOP1, VOP2, VOPC and VOP3; the opcode is VOP3's, from which the others follow
  AMD_VOP3P, // packed, mixed-precision, dot and matrix operations
  AMD_DS,    // src: address, data, data; `imm` is the offset
  AMD_VMEM,  // src: vector address, data, scalar address, buffer resource; see AmdForm
  AMD_CACHE, // cache control, with no operands
} AmdFormat;

typedef enum AmdOpFlags {
  AMD_READS_SCC = 1 << 0,
  AMD_WRITES_SCC = 1 << 1,
  AMD_READS_VCC = 1 << 2,   // without naming it
  AMD_READS_EXEC = 1 << 3,  // said of scalar operations only
  AMD_WRITES_EXEC = 1 << 4, // v_cmpx also writes dst[0] on CDNA; on RDNA dst[0] is AMD_EXEC
  AMD_READS_DST = 1 << 5,   // keeps some or all of dst[0]
  AMD_ACCUMULATES = 1 << 6, // src[2] is dst[0]
  AMD_CARRY_OUT = 1 << 7,   // dst[1] is a lane mask
  AMD_COMMUTES = 1 << 8,    // in src[0] and src[1]
  AMD_SHORT_ONLY = 1 << 9,  // has no VOP3 form
  AMD_LITERAL_1 = 1 << 10,  // src[1] is AMD_LITERAL
  AMD_LITERAL_2 = 1 << 11,  // src[2] is
  AMD_TRANS = 1 << 12,      // runs on the transcendental unit
  AMD_DOT = 1 << 13,
  AMD_MATRIX = 1 << 14,
  AMD_MIXED = 1 << 15,      // op_sel_hi marks the sources that are f16, and `abs` applies
  AMD_CROSS_LANE = 1 << 16, // reads or writes other lanes
  AMD_BRANCHES = 1 << 17,   // by `imm`
  AMD_LOADS = 1 << 18,      // an atomic both loads and stores
  AMD_STORES = 1 << 19,
  AMD_TWO_OFFSETS = 1 << 20, // `imm` and `offset1`, in units of the element
  AMD_COMPARES = 1 << 21,    // DS: src[1] is stored if memory equals src[2], on every chip
  AMD_NO_IMM = 1 << 22,      // SOPP without a constant
} AmdOpFlags;

enum { AMD_NO_OPCODE = 0xffff };

typedef struct AmdOpInfo {
  uint8_t format;      // AmdFormat
  uint8_t dst, src[3]; // AmdType
  uint16_t opcode[AMD_CHIP_COUNT];
  uint32_t flags;
} AmdOpInfo;

extern const AmdOpInfo amd_ops[AMD_OP_COUNT];

static inline bool amd_has_op(AmdChip chip, AmdOp op) {
  return amd_ops[op].opcode[chip] != AMD_NO_OPCODE;
}

// The operation's opcode in a dual-issue pair, or -1. From 16 up it can only be the second.
int amd_dual_opcode(AmdOp op);

// ---- Instructions

typedef enum AmdForm {
  AMD_PLAIN,
  AMD_DPP,  // src[0] comes from another lane
  AMD_DPP8, // RDNA: dpp.control is eight 3-bit lane numbers
  AMD_SDWA, // CDNA: operands are bytes or halves
  // RDNA's dual issue is two adjacent AmdInsts. If both have a literal, it is the same.
  AMD_DUAL_FIRST,
  AMD_DUAL_SECOND,
  // Every AMD_VMEM instruction has one of these. An atomic's dst[0] may be AMD_OFF, and the data of
  // a compare-and-swap is the new value and then the expected one.
  AMD_FLAT,    // src[0] is 64 bits
  AMD_GLOBAL,  // src[0] is 64 bits, or an unsigned 32 bits beside a 64-bit src[2]
  AMD_SCRATCH, // src[0] and src[2] are 32 bits or AMD_OFF; gfx90a takes exactly one
  AMD_BUFFER,  // CDNA: offsets src[0] (or AMD_OFF) and src[2] into the resource src[3]
} AmdForm;

// AmdInst.cache. The encoder adds the bit by which an atomic returns its value.
enum {
  AMD_GLC = 1, // gfx90a and gfx1100
  AMD_SLC = 2,
  AMD_DLC = 4, // gfx1100
  AMD_SC0 = 1, // gfx942 and gfx950
  AMD_NT = 2,
  AMD_SC1 = 4,
  AMD_TH_NT = 1, // gfx1201: the low three bits are the temporal hint
  AMD_SCOPE_SE = 1 << 3,
  AMD_SCOPE_DEV = 2 << 3,
  AMD_SCOPE_SYS = 3 << 3,
};

// AmdInst.dpp.control. Values below 0x100 permute each four lanes, two bits for a lane.
enum {
  AMD_DPP_ROW_SHL = 0x100, // plus 1 to 15
  AMD_DPP_ROW_SHR = 0x110,
  AMD_DPP_ROW_ROR = 0x120,
  AMD_DPP_WAVE_SHL = 0x130, // CDNA; by one lane
  AMD_DPP_WAVE_ROL = 0x134,
  AMD_DPP_WAVE_SHR = 0x138,
  AMD_DPP_WAVE_ROR = 0x13c,
  AMD_DPP_ROW_MIRROR = 0x140,
  AMD_DPP_ROW_HALF_MIRROR = 0x141,
  AMD_DPP_ROW_BCAST15 = 0x142, // CDNA
  AMD_DPP_ROW_BCAST31 = 0x143,
  AMD_DPP_ROW_SHARE = 0x150, // plus a lane; CDNA calls it row_newbcast
  AMD_DPP_ROW_XMASK = 0x160, // plus a mask; RDNA
};

typedef enum AmdSelect { AMD_BYTE_0, AMD_WORD_0 = 4, AMD_WORD_1, AMD_DWORD } AmdSelect;
typedef enum AmdUnused { AMD_UNUSED_PAD, AMD_UNUSED_SEXT, AMD_UNUSED_PRESERVE } AmdUnused;

// Operands that an encoding leaves implicit are all stated: the VCC of a short compare, carry or
// v_cndmask, an accumulator, the constant of v_fmaak. Those that the row lacks are AMD_OFF.
typedef struct AmdInst {
  uint16_t op;  // AmdOp
  uint8_t form; // AmdForm
  bool wide;    // VOP3, or SMEM's form with both offsets, even where a plainer encoding would do
  AmdReg dst[2], src[4];
  uint32_t literal;
  int32_t imm;
  // Bit i is for src[i]. Bit 3 of op_sel is for dst[0]; a set bit picks the high 16 bits.
  // v_permlane16: op_sel is fetch-inactive and bound-control. Integer dots and WMMA: neg is
  // "signed".
  uint8_t neg, abs, op_sel, op_sel_hi, neg_hi;
  uint8_t omod; // 1, 2, 3: times 2, 4, 0.5
  bool clamp;
  uint8_t cache;
  union {
    uint8_t offset1;
    uint8_t truth_table; // of v_bitop3
    struct {
      uint8_t size, source; // MFMA: each 2^size blocks all take the A of that one among them
    } broadcast;
    struct {
      uint32_t control;
      uint8_t row_mask, bank_mask;
      bool bound_control, fetch_inactive;
    } dpp;
    struct {
      uint8_t dst, unused, src[2], sign_extend; // AmdSelect, AmdUnused, AmdSelect, a bit a source
    } sdwa;
  };
} AmdInst;

// An instruction with every operand AMD_OFF, and the modifiers that change nothing.
AmdInst amd_inst(AmdOp op, AmdForm form);

// How many registers the operand covers, if it is a register; 0 if it is AMD_OFF.
unsigned amd_dst_dwords(AmdChip chip, const AmdInst *inst, unsigned index);
unsigned amd_src_dwords(AmdChip chip, const AmdInst *inst, unsigned index);

// Whether there is a VOP1, VOP2 or VOPC encoding, whether the operands fit it, and whether it is
// used.
bool amd_has_short_opcode(AmdChip chip, AmdOp op);
bool amd_fits_short(AmdChip chip, const AmdInst *inst);
bool amd_is_short(AmdChip chip, const AmdInst *inst);

static inline AmdReg amd_short_compare_result(AmdChip chip, AmdOp op) {
  return amd_ops[op].flags & AMD_WRITES_EXEC && !amd_is_cdna(chip) ? AMD_EXEC : AMD_VCC;
}

static inline bool amd_uses_literal(const AmdInst *inst) {
  return inst->src[0] == AMD_LITERAL || inst->src[1] == AMD_LITERAL || inst->src[2] == AMD_LITERAL;
}

// The least and greatest `imm` of a memory instruction.
typedef struct AmdRange {
  int32_t least, greatest;
} AmdRange;
AmdRange amd_offset_range(AmdChip chip, AmdFormat format, AmdForm form);

// In the three functions below, an AMD_DUAL_FIRST instruction brings inst[1] with it, and an
// AMD_DUAL_SECOND one amounts to nothing.

// Why the chip cannot run the instruction (operand kinds, alignment, the constant bus, literals,
// offsets, register banks), or null if it can.
const char *amd_check(AmdChip chip, const AmdInst *inst);

enum { AMD_MAX_INST_WORDS = 3 };

// Encodes an instruction that passes amd_check, and returns the number of words.
unsigned amd_encode(AmdChip chip, const AmdInst *inst, uint32_t words[AMD_MAX_INST_WORDS]);

// Appends the instruction in LLVM's syntax, without a newline. `symbolic`, if not null, is written
// for the branch offset or the literal.
void amd_print(Text *out, AmdChip chip, const AmdInst *inst, const char *symbolic);
void amd_print_register(Text *out, AmdChip chip, AmdReg reg, unsigned dwords);

typedef struct AmdDecoder {
  AmdChip chip;
  uint16_t ops[AMD_CACHE + 1][1024]; // by format and opcode
} AmdDecoder;

void amd_decoder_init(AmdDecoder *decoder, AmdChip chip);

// Decodes from `count` words into inst[0], and inst[1] for a dual pair. Returns the words used, or
// 0 if they are not an instruction of the table.
unsigned amd_decode(const AmdDecoder *decoder, const uint32_t *words, size_t count,
                    AmdInst inst[2]);

// ---- The constants of waits

// s_waitcnt, before gfx1201. A count beyond the field's range does not wait.
typedef struct AmdWaitCounts {
  uint8_t vm, lgkm, exp;
} AmdWaitCounts;
uint16_t amd_pack_waitcnt(AmdChip chip, AmdWaitCounts counts);
AmdWaitCounts amd_unpack_waitcnt(AmdChip chip, uint16_t imm);

// s_waitcnt_depctr (s_wait_alu): clear a field of AMD_DEPCTR_NONE to wait until it is zero.
enum {
  AMD_DEPCTR_NONE = 0xff9f,
  AMD_DEPCTR_SA_SDST = 0x0001,
  AMD_DEPCTR_VA_VCC = 0x0002,
  AMD_DEPCTR_VM_VSRC = 0x001c,
  AMD_DEPCTR_VA_SSRC = 0x0100,
  AMD_DEPCTR_VA_SDST = 0x0e00,
  AMD_DEPCTR_VA_VDST = 0xf000,
};
