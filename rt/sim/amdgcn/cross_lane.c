// Instructions that move values between lanes.
#include "rt/sim/amdgcn/wave.h"

enum { NO_LANE = 64 };

static unsigned dpp_source(const AmdInst *inst, unsigned lane) {
  unsigned control = inst->dpp.control, row = lane & ~15u, place = lane & 15, n = control & 15;
  if (inst->form == AMD_DPP8) return (lane & ~7u) | (control >> 3 * (lane & 7) & 7);
  if (control < 0x100) return (lane & ~3u) | (control >> 2 * (lane & 3) & 3);
  switch (control - n) {
  case AMD_DPP_ROW_SHL: return place + n < 16 ? lane + n : NO_LANE;
  case AMD_DPP_ROW_SHR: return place >= n ? lane - n : NO_LANE;
  case AMD_DPP_ROW_ROR: return row | ((place - n) & 15);
  case AMD_DPP_ROW_SHARE: return row | n;
  case AMD_DPP_ROW_XMASK: return lane ^ n;
  default: break;
  }
  switch (control) {
  case AMD_DPP_WAVE_SHL: return lane + 1;
  case AMD_DPP_WAVE_ROL: return (lane + 1) & 63;
  case AMD_DPP_WAVE_SHR: return lane ? lane - 1 : NO_LANE;
  case AMD_DPP_WAVE_ROR: return (lane - 1) & 63;
  case AMD_DPP_ROW_MIRROR: return lane ^ 15;
  case AMD_DPP_ROW_HALF_MIRROR: return lane ^ 7;
  case AMD_DPP_ROW_BCAST15: return row ? row - 1 : NO_LANE;
  case AMD_DPP_ROW_BCAST31: return lane >= 32 ? 31 : NO_LANE;
  default: return NO_LANE;
  }
}

void amdsim_plan_dpp(SimModule *module, Step *step) {
  Row table[2] = {0};
  for (unsigned lane = 0; lane < 2 * LANES; lane++)
    ((uint8_t *)table)[lane] = dpp_source(&step->inst, lane);
  step->lane_sources = amdsim_keep(module, table);
}

uint64_t amdsim_dpp(const Wave *wave, const Step *step, Row out[2]) {
  const AmdInst *inst = &step->inst;
  uint64_t exec = wave_mask(wave, AMD_EXEC), valid = 0, banks = 0, rows = 0;
  uint64_t readable = inst->dpp.fetch_inactive ? low_bits(wave->halves * LANES) : exec;
  uint32_t values[2 * LANES];
  for (unsigned half = 0; half < wave->halves; half++)
    copy_row(values + half * LANES, wave->v[half][step->sources[0].index]);
  for (unsigned lane = wave->halves * LANES; lane-- > 0;) {
    unsigned from = step->lane_sources[lane];
    bool exists = from < NO_LANE && readable >> from & 1;
    out[lane / LANES][lane % LANES] = exists ? values[from] : 0;
    valid = valid << 1 | exists;
  }
  if (inst->form == AMD_DPP8) return exec;
  for (unsigned i = 0; i < 4; i++) {
    if (inst->dpp.row_mask >> i & 1) rows |= UINT64_C(0xffff) << 16 * i;
    if (inst->dpp.bank_mask >> i & 1) banks |= UINT64_C(0x000f000f000f000f) << 4 * i;
  }
  return exec & rows & banks & (inst->dpp.bound_control ? UINT64_MAX : valid);
}

static unsigned swizzle_source(unsigned pattern, unsigned lane) {
  if (pattern >> 12 == 0xc) { // rotation
    unsigned fixed = pattern & 31, distance = pattern >> 5 & 31;
    return (lane & (32 | fixed)) |
           ((pattern >> 10 & 1 ? lane - distance : lane + distance) & ~fixed & 31);
  }
  if (pattern >> 15) return (lane & ~3u) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

static unsigned gather_source(const Wave *wave, const Step *step, unsigned lane) {
  const AmdInst *inst = &step->inst;
  unsigned row = lane & ~15u;
  if (inst->op == AMD_V_PERMLANEX16_B32 || inst->op == AMD_V_PERMLANEX16_VAR_B32) row ^= 16;
  switch (inst->op) {
  case AMD_DS_SWIZZLE_B32: return swizzle_source(inst->imm, lane);
  case AMD_DS_PERMUTE_B32:
  case AMD_DS_BPERMUTE_B32:
    return (*wave_lane(wave, inst->src[0], lane) + inst->imm) / 4 & (wave->halves * LANES - 1);
  case AMD_V_PERMLANE16_B32:
  case AMD_V_PERMLANEX16_B32:
    return row | (wave_scalar(wave, &step->sources[1 + lane / 8 % 2]) >> 4 * (lane & 7) & 15);
  default: return row | (*wave_lane(wave, inst->src[1], lane) & 15);
  }
}

// An inactive lane supplies zero through the LDS crossbar; a permlane's op_sel says what it does.
static const Step *permute(Wave *wave, const Step *step) {
  const AmdInst *inst = &step->inst;
  bool lds = amd_ops[inst->op].format == AMD_DS, scatters = inst->op == AMD_DS_PERMUTE_B32;
  AmdReg data = inst->src[lds && inst->op != AMD_DS_SWIZZLE_B32];
  uint64_t exec = wave_mask(wave, AMD_EXEC);
  uint32_t values[2 * LANES] = {0};
  for (uint64_t left = exec; left; left &= left - 1) {
    unsigned lane = __builtin_ctzll(left), other = gather_source(wave, step, lane);
    if (scatters)
      values[other] = *wave_lane(wave, data, lane);
    else if (exec >> other & 1 || inst->op_sel & 1)
      values[lane] = *wave_lane(wave, data, other);
    else if (!lds && !(inst->op_sel & 2))
      values[lane] = *wave_lane(wave, inst->dst[0], lane);
  }
  for (; exec; exec &= exec - 1)
    *wave_lane(wave, inst->dst[0], __builtin_ctzll(exec)) = values[__builtin_ctzll(exec)];
  return step + 1;
}

static const Step *swap(Wave *wave, const Step *step) {
  AmdOp op = step->inst.op;
  unsigned distance = op == AMD_V_SWAP_B32 ? 0 : op == AMD_V_PERMLANE16_SWAP_B32 ? 16 : 32;
  uint64_t exec = wave_mask(wave, AMD_EXEC);
  for (unsigned lane = 0; lane < wave->halves * LANES; lane++) {
    if (lane & distance) continue;
    uint32_t *a = wave_lane(wave, step->inst.src[0], lane),
             *b = wave_lane(wave, step->inst.dst[0], lane + distance), held = *a;
    if (exec >> lane & 1) *a = *b;
    if (exec >> (lane + distance) & 1) *b = held;
  }
  return step + 1;
}

static const Step *one_lane(Wave *wave, const Step *step) {
  const AmdInst *inst = &step->inst;
  uint64_t exec = wave_mask(wave, AMD_EXEC);
  unsigned lane = wave_scalar(wave, &step->sources[1]) & (wave->halves * LANES - 1);
  if (inst->op == AMD_V_READFIRSTLANE_B32 && exec) lane = __builtin_ctzll(exec);
  if (inst->op == AMD_V_WRITELANE_B32)
    *wave_lane(wave, inst->dst[0], lane) = (uint32_t)wave_scalar(wave, &step->sources[0]);
  else
    wave_set_scalar(wave, inst->dst[0], 1, *wave_lane(wave, inst->src[0], lane));
  return step + 1;
}

void amdsim_plan_cross_lane(Step *step) {
  switch (step->inst.op) {
  case AMD_V_READFIRSTLANE_B32:
  case AMD_V_READLANE_B32:
  case AMD_V_WRITELANE_B32: step->run = one_lane; break;
  case AMD_V_SWAP_B32:
  case AMD_V_PERMLANE16_SWAP_B32:
  case AMD_V_PERMLANE32_SWAP_B32: step->run = swap; break;
  default: // but for ds_swizzle's FFT patterns
    if (step->inst.op != AMD_DS_SWIZZLE_B32 || step->inst.imm < 0xe000) step->run = permute;
  }
}
