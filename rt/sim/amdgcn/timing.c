// The cycle estimate, for one compute unit (on RDNA, one workgroup processor) with four SIMDs.
//
// Each wave issues in order, stalling for its operands, its waits and its barriers. A launch takes
// the longer of its blocks' time, overlapped as far as occupancy allows, and its busiest unit's.
// There are no caches and no bank conflicts. Latencies are those of LLVM's SISchedule.td.
#include "be_amdgcn/object/object.h"
#include "rt/sim/amdgcn/wave.h"

enum { SIMDS = 4, SCALAR_LOAD_CYCLES = 20, LDS_CYCLES = 20, MEMORY_CYCLES = 320 };
enum { LDS_BYTES_PER_CYCLE = 128, MEMORY_BYTES_PER_CYCLE = 64 }; // twice these on RDNA

typedef enum Rate { FULL, WIDE, QUARTER, TRANS, DOUBLE, DOUBLE_TRANS } Rate;

// The cycles for which an instruction holds its SIMD, and until its result.
static const struct {
  uint8_t busy, latency;
} rates[2][DOUBLE_TRANS + 1] = {
    {[FULL] = {1, 5},
     [WIDE] = {2, 6},
     [QUARTER] = {4, 8},
     [TRANS] = {4, 10},
     [DOUBLE] = {32, 38},
     [DOUBLE_TRANS] = {32, 40}},
    {[FULL] = {4, 4},
     [WIDE] = {4, 4},
     [QUARTER] = {16, 16},
     [TRANS] = {16, 16},
     [DOUBLE] = {4, 4},
     [DOUBLE_TRANS] = {16, 16}},
};

unsigned amdsim_matrix_passes(AmdChip chip, AmdOp op) {
  unsigned halved = chip == AMD_GFX90A ? 1 : 2;
  switch (op) {
  case AMD_V_MFMA_F32_4X4X4_16B_BF16:
  case AMD_V_MFMA_I32_4X4X4_16B_I8:
  case AMD_V_MFMA_F32_4X4X1_16B_F32:
  case AMD_V_MFMA_F32_4X4X4_16B_F16: return 2;
  case AMD_V_MFMA_F32_16X16X4_F32:
  case AMD_V_MFMA_F32_16X16X4_4B_F16: return 8;
  case AMD_V_MFMA_F32_32X32X2_F32: return 16;
  case AMD_V_MFMA_F64_16X16X4_F64: return chip == AMD_GFX950 ? 16 : 8;
  default: return (amd_ops[op].dst == AMD_B512 ? 16 : 8) / halved;
  }
}

static Rate rate_of(AmdChip chip, AmdOp op) {
  const AmdOpInfo *info = &amd_ops[op];
  bool is_double = info->dst == AMD_F64 || info->src[0] == AMD_F64;
  if (info->flags & AMD_TRANS) return is_double ? DOUBLE_TRANS : TRANS;
  if (is_double) return DOUBLE;
  bool multiplies = (op >= AMD_V_MUL_LO_U32 && op <= AMD_V_MUL_HI_I32) || op == AMD_V_MAD_U64_U32 ||
                    op == AMD_V_MAD_I64_I32;
  if (multiplies && !amd_is_cdna(chip)) return QUARTER;
  return info->src[1] == AMD_B64 || info->src[1] == AMD_I64 ? WIDE : FULL;
}

void amdsim_plan_timing(AmdChip chip, Step *step) {
  const AmdInst *inst = &step->inst;
  const AmdOpInfo *info = &amd_ops[inst->op];
  bool cdna = amd_is_cdna(chip);
  step->issue = step->busy = cdna ? 4 : 1;
  if (info->flags & AMD_MATRIX) {
    step->unit = cdna ? UNIT_MATRIX : UNIT_VECTOR;
    step->latency = step->busy = cdna                  ? 4 * amdsim_matrix_passes(chip, inst->op)
                                 : chip == AMD_GFX1100 ? 32
                                                       : 16;
  } else if (info->format == AMD_VALU || info->format == AMD_VOP3P) {
    Rate rate = rate_of(chip, inst->op);
    step->unit = UNIT_VECTOR;
    step->issue = step->busy = rates[cdna][rate].busy, step->latency = rates[cdna][rate].latency;
  } else if (info->format >= AMD_DS) {
    bool lds = info->format == AMD_DS;
    unsigned dwords = MAX_OF(
        MAX_OF(step->result_dwords, step->sources[1].dwords + (lds ? step->sources[2].dwords : 0)),
        1);
    step->unit = lds ? UNIT_LDS : UNIT_MEMORY;
    step->busy =
        dwords * 4 * amd_chips[chip].lanes / (lds ? LDS_BYTES_PER_CYCLE : MEMORY_BYTES_PER_CYCLE);
    step->latency = lds ? LDS_CYCLES : MEMORY_CYCLES;
  } else if (info->format != AMD_SOPP || info->flags & AMD_BRANCHES) {
    step->unit = UNIT_SCALAR;
    step->latency = info->format == AMD_SMEM ? SCALAR_LOAD_CYCLES : cdna ? 4 : 2;
  } else if (inst->op == AMD_S_NOP) {
    step->issue *= (inst->imm & 15) + 1;
  } else if (inst->op == AMD_S_DELAY_ALU) {
    step->issue = 0;
  }
}

uint64_t amdsim_cycles(const Dispatch *dispatch, uint64_t blocks) {
  AmdChip chip = dispatch->module->image.chip;
  unsigned sharing = amd_is_cdna(chip) ? 1 : 2; // compute units
  uint64_t resident =
      SIMDS * amd_waves_per_simd(chip, dispatch->vgprs, dispatch->agprs) / dispatch->wave_count;
  if (dispatch->lds_bytes)
    resident = MIN_OF(resident, sharing * amd_chips[chip].lds_bytes / dispatch->lds_bytes);
  resident = MAX_OF(MIN_OF(resident, blocks), 1);
  uint64_t cycles = MAX_OF(dispatch->longest_block, dispatch->block_cycles / resident);
  for (Unit unit = UNIT_SCALAR; unit < UNIT_COUNT; unit++)
    cycles = MAX_OF(cycles, dispatch->busy[unit] / (unit < UNIT_LDS ? SIMDS : sharing));
  return cycles;
}
