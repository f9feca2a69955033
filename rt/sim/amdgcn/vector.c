// Vector arithmetic, with every modifier. Sources are staged as rows of plain 32-bit or 64-bit
// values, a function from lanes.c computes, and the result is shaped and written under EXEC.
// Staging widens 16-bit and packed operands, so those operations share the functions of their
// 32-bit kin.
#include <fenv.h>

#include "rt/sim/amdgcn/wave.h"

typedef struct Kin {
  uint16_t op, kin;
  bool is_signed;
} Kin;

// clang-format off
#define SAME(op, kin) {AMD_##op, AMD_##kin, false}
#define SIGNED(op, kin) {AMD_##op, AMD_##kin, true}
#define HALF_FLOAT(name) SAME(V_##name##_F16, V_##name##_F32)
#define SCALAR_FLOAT(name) SAME(S_##name##_F32, V_##name##_F32), SAME(S_##name##_F16, V_##name##_F32)
#define SHORT(name) SAME(V_##name##_U16, V_##name##_U32), SIGNED(V_##name##_I16, V_##name##_I32)
#define PACKED(name) SAME(V_PK_##name##_U16, V_##name##_U32), SIGNED(V_PK_##name##_I16, V_##name##_I32)
static const Kin kin_table[] = {
    HALF_FLOAT(TRUNC), HALF_FLOAT(CEIL), HALF_FLOAT(RNDNE), HALF_FLOAT(FLOOR), HALF_FLOAT(FREXP_MANT),
    HALF_FLOAT(RCP), HALF_FLOAT(RSQ), HALF_FLOAT(SQRT), HALF_FLOAT(EXP), HALF_FLOAT(LOG),
    HALF_FLOAT(SIN), HALF_FLOAT(COS), HALF_FLOAT(ADD), HALF_FLOAT(MUL), HALF_FLOAT(SUB),
    HALF_FLOAT(SUBREV), HALF_FLOAT(MIN), HALF_FLOAT(MAX), HALF_FLOAT(MINIMUM), HALF_FLOAT(MAXIMUM),
    HALF_FLOAT(MIN3), HALF_FLOAT(MAX3), HALF_FLOAT(MED3), HALF_FLOAT(MINMAX), HALF_FLOAT(MAXMIN),
    HALF_FLOAT(DIV_FIXUP), SIGNED(V_LDEXP_F16, V_LDEXP_F32),
    SAME(V_FREXP_EXP_I16_F16, V_FREXP_EXP_I32_F32), SAME(V_FMAC_F16, V_FMA_F16),
    SAME(V_FMAAK_F16, V_FMA_F16), SAME(V_FMAMK_F16, V_FMA_F16), SAME(V_FMAC_F32, V_FMA_F32),
    SAME(V_FMAAK_F32, V_FMA_F32), SAME(V_FMAMK_F32, V_FMA_F32), SAME(V_FMAC_F64, V_FMA_F64),
    SAME(V_MAC_F32, V_MAD_F32), SAME(V_MADAK_F32, V_MAD_F32), SAME(V_MADMK_F32, V_MAD_F32),
    SAME(V_RCP_IFLAG_F32, V_RCP_F32), SAME(V_CVT_F16_F32, V_MOV_B32), SAME(V_CVT_F32_F16, V_MOV_B32),
    SAME(V_CVT_F16_U16, V_CVT_F32_U32), SIGNED(V_CVT_F16_I16, V_CVT_F32_I32),

    SHORT(MIN), SHORT(MAX), SHORT(MIN3), SHORT(MAX3), SHORT(MED3), SHORT(ADD_NC), SHORT(SUB_NC),
    SAME(V_SUBREV_U16, V_SUBREV_NC_U32), SAME(V_MUL_LO_U16, V_MUL_LO_U32),
    SAME(V_MAD_U16, V_MAD_U32_U24), SIGNED(V_MAD_I16, V_MAD_I32_I24),
    SAME(V_MAD_U32_U16, V_MAD_U32_U24), SIGNED(V_MAD_I32_I16, V_MAD_I32_I24),
    SAME(V_MOV_B16, V_MOV_B32), SAME(V_CNDMASK_B16, V_CNDMASK_B32), SAME(V_NOT_B16, V_NOT_B32),
    SAME(V_AND_B16, V_AND_B32), SAME(V_OR_B16, V_OR_B32), SAME(V_XOR_B16, V_XOR_B32),
    SAME(V_BITOP3_B16, V_BITOP3_B32), SAME(V_CVT_U32_U16, V_MOV_B32), SIGNED(V_CVT_I32_I16, V_MOV_B32),
    SAME(V_ACCVGPR_MOV_B32, V_MOV_B32), SAME(V_ACCVGPR_READ_B32, V_MOV_B32),
    SAME(V_ACCVGPR_WRITE_B32, V_MOV_B32), SAME(V_DOT4C_I32_I8, V_DOT4_I32_I8),
    SAME(V_DOT2ACC_F32_F16, V_DOT2_F32_F16),

    PACKED(MIN), PACKED(MAX), SAME(V_PK_ADD_U16, V_ADD_NC_U32), SIGNED(V_PK_ADD_I16, V_ADD_NC_I32),
    SAME(V_PK_SUB_U16, V_SUB_NC_U32), SIGNED(V_PK_SUB_I16, V_SUB_NC_I32),
    SAME(V_PK_MUL_LO_U16, V_MUL_LO_U32), SAME(V_PK_MAD_U16, V_MAD_U32_U24),
    SIGNED(V_PK_MAD_I16, V_MAD_I32_I24), SAME(V_PK_LSHLREV_B16, V_LSHLREV_B16),
    SAME(V_PK_LSHRREV_B16, V_LSHRREV_B16), SAME(V_PK_ASHRREV_I16, V_ASHRREV_I16),
    SAME(V_PK_ADD_F16, V_ADD_F32), SAME(V_PK_MUL_F16, V_MUL_F32), SAME(V_PK_MIN_F16, V_MIN_F32),
    SAME(V_PK_MAX_F16, V_MAX_F32), SAME(V_PK_FMA_F16, V_FMA_F16), SAME(V_PK_ADD_F32, V_ADD_F32),
    SAME(V_PK_MUL_F32, V_MUL_F32), SAME(V_PK_FMA_F32, V_FMA_F32), SAME(V_PK_MOV_B32, V_MOV_B32),
    SAME(V_FMA_MIX_F32, V_FMA_F32), SAME(V_FMA_MIXLO_F16, V_FMA_F32), SAME(V_FMA_MIXHI_F16, V_FMA_F32),

    SCALAR_FLOAT(CEIL), SCALAR_FLOAT(FLOOR), SCALAR_FLOAT(TRUNC), SCALAR_FLOAT(RNDNE),
    SCALAR_FLOAT(ADD), SCALAR_FLOAT(MUL), SCALAR_FLOAT(SUB), SCALAR_FLOAT(MIN), SCALAR_FLOAT(MAX),
    SAME(S_FMAC_F32, V_FMA_F32), SAME(S_FMAAK_F32, V_FMA_F32), SAME(S_FMAMK_F32, V_FMA_F32),
    SAME(S_FMAC_F16, V_FMA_F16), SAME(S_CVT_F32_I32, V_CVT_F32_I32), SAME(S_CVT_F32_U32, V_CVT_F32_U32),
    SAME(S_CVT_I32_F32, V_CVT_I32_F32), SAME(S_CVT_U32_F32, V_CVT_U32_F32),
    SAME(S_CVT_F16_F32, V_MOV_B32), SAME(V_S_EXP_F32, V_EXP_F32), SAME(V_S_LOG_F32, V_LOG_F32),
    SAME(V_S_RCP_F32, V_RCP_F32), SAME(V_S_RSQ_F32, V_RSQ_F32), SAME(V_S_SQRT_F32, V_SQRT_F32),
};
// clang-format on

// The rows that compare 16-bit integers are six signed and then six unsigned.
static Kin kin_of(AmdOp op) {
  for (unsigned i = 0; i < COUNT_OF(kin_table); i++)
    if (kin_table[i].op == op) return kin_table[i];
  bool compares_signed = op - AMD_V_CMP_LT_I16 < 6u || op - AMD_V_CMPX_LT_I16 < 6u;
  return (Kin){op, op, compares_signed};
}

INLINED bool is_packed(AmdType type) { return type >= AMD_B16X2 && type <= AMD_F32X2; }

INLINED const Row *fetch(const Wave *wave, const Source *source, unsigned half, Row *stage) {
  if (source->is_vector) return &wave->v[half][source->index];
  uint64_t value = wave_scalar(wave, source);
  fill_row(stage[0], (uint32_t)value);
  if (source->dwords > 1) fill_row(stage[1], (uint32_t)(value >> 32));
  return stage;
}

typedef struct Work {
  Wave *wave;
  const Step *step;
  const AmdInst *inst;
  const AmdOpInfo *info;
  unsigned half, part; // of the wave, and of a packed operation
  uint32_t lanes;      // that are needed
  SimRounding rounding;
  bool flushes;
  Row shuffled[2];
} Work;

INLINED void extract(uint32_t *row, unsigned low, unsigned width, bool is_signed) {
  if (is_signed)
    EVERY_LANE (i) row[i] = (uint32_t)((int32_t)(row[i] << (32 - low - width)) >> (32 - width));
  else
    EVERY_LANE (i) row[i] = row[i] << (32 - low - width) >> (32 - width);
}

INLINED void flush(uint32_t *row) {
  EVERY_LANE (i) row[i] = sim_f32_bits(sim_flush_f32(sim_f32(row[i])));
}

static unsigned select_low(unsigned select) {
  return select < AMD_WORD_0 ? 8 * select : 16 * (select & 1);
}
static unsigned select_width(unsigned select) { return select < AMD_WORD_0 ? 8 : 16; }

VECTORISED static const Row *stage_source(const Work *w, unsigned index, Row *restrict stage) {
  const AmdInst *inst = w->inst;
  const Source *source = &w->step->sources[index];
  AmdType type = w->info->src[index];
  if (!type || type == AMD_MASK) return stage;
  const Row *rows = fetch(w->wave, source, w->half, stage);
  if (source->direct && !w->flushes) return rows;
  if (index == 0 && (inst->form == AMD_DPP || inst->form == AMD_DPP8)) rows = &w->shuffled[w->half];

  bool splits = is_packed(w->info->dst), moves = moves_bits(inst->op);
  bool high = (w->part ? inst->op_sel_hi : inst->op_sel) >> index & 1;
  bool neg = (w->part ? inst->neg_hi : inst->neg) >> index & 1, abs = inst->abs >> index & 1;
  if (w->info->flags & AMD_MIXED && !(inst->op_sel_hi >> index & 1)) {
    type = AMD_F32;
    if (source->is_constant)
      fill_row(stage[0], (uint32_t)amd_constant_bits(type, inst->src[index], inst->literal));
  }
  if (type == AMD_F32X2)
    rows += high, type = AMD_F32;
  else if (splits)
    type = type == AMD_F16X2 ? AMD_F16 : AMD_B16;
  if (rows != stage) copy_row(stage[0], rows[0]);
  if (source->is_vector && source->dwords > 1 && !splits) copy_row(stage[1], rows[1]);

  uint32_t *row = stage[type == AMD_F64];
  if (inst->form == AMD_SDWA && index < 2 && inst->sdwa.src[index] != AMD_DWORD)
    extract(row, select_low(inst->sdwa.src[index]), select_width(inst->sdwa.src[index]),
            inst->sdwa.sign_extend >> index & 1);
  if (amd_is_half(type)) extract(row, 16 * high, 16, type == AMD_B16 && w->step->is_signed);
  uint32_t sign = type == AMD_F16 ? 0x8000 : type == AMD_F32 || type == AMD_F64 ? 0x80000000 : 0;
  uint32_t kept = abs ? ~sign : UINT32_MAX, flipped = neg ? sign : 0;
  if (type == AMD_F16X2) flipped = neg << 15 | (uint32_t)(inst->neg_hi >> index & 1) << 31;
  EVERY_LANE (i) row[i] = (row[i] & kept) ^ flipped;
  if (type == AMD_F16 && !moves)
    EVERY_LANE (i) row[i] = sim_f32_bits(sim_half_to_f32((uint16_t)row[i]));
  if (type == AMD_F32 && w->flushes && !moves) flush(row);
  return stage;
}

INLINED double scale_and_clamp(const AmdInst *inst, double value) {
  value *= (double[]){1, 2, 4, 0.5}[inst->omod];
  return !inst->clamp ? value : value > 1 ? 1 : value > 0 ? value : 0;
}

VECTORISED static void shape_result(const Work *w, AmdType type, Row *restrict d) {
  const AmdInst *inst = w->inst;
  if (moves_bits(inst->op)) return;
  if (type == AMD_F64 && (inst->omod || inst->clamp))
    EVERY_LANE (i) {
      uint64_t bits =
          sim_f64_bits(scale_and_clamp(inst, sim_f64(d[0][i] | (uint64_t)d[1][i] << 32)));
      d[0][i] = (uint32_t)bits, d[1][i] = (uint32_t)(bits >> 32);
    }
  if ((type == AMD_F32 || type == AMD_F16) && (inst->omod || inst->clamp))
    EVERY_LANE (i) d[0][i] = sim_f32_bits((float)scale_and_clamp(inst, sim_f32(d[0][i])));
  if (type == AMD_F32 && w->flushes) flush(d[0]);
  if (type == AMD_F16 && w->rounding)
    EVERY_LANE (i) d[0][i] = sim_float_encode(SIM_F16, sim_f32(d[0][i]), w->rounding, false);
  else if (type == AMD_F16)
    EVERY_LANE (i) d[0][i] = sim_f32_to_half(sim_f32(d[0][i]));
  if (type == AMD_B16 && inst->clamp) {
    int32_t least = w->step->is_signed ? INT16_MIN : 0,
            greatest = w->step->is_signed ? INT16_MAX : UINT16_MAX;
    EVERY_LANE (i) d[0][i] = (uint32_t)MIN_OF(MAX_OF((int32_t)d[0][i], least), greatest);
  }
}

// This and the next return what the lane function does.
static uint32_t compute(Work *w, AmdType type, Row *d) {
  static const int host_rounding[] = {
      [SIM_ROUND_ZERO] = FE_TOWARDZERO, [SIM_ROUND_DOWN] = FE_DOWNWARD, [SIM_ROUND_UP] = FE_UPWARD};
  _Alignas(32) Row stages[3][2];
  const Row *in[3];
  bool moves_pair = w->inst->op == AMD_V_PK_MOV_B32;
  for (unsigned i = 0; i < 3; i++) in[i] = stage_source(w, i, stages[i]);
  if (moves_pair && w->part) w->part = 0, in[0] = stage_source(w, 1, stages[0]);
  uint32_t extra = wave_scalar(w->wave, &w->step->extra) >> LANES * w->half;
  uint32_t lanes = w->step->few == LANES ? w->lanes : ALL_LANES;
  if (w->rounding) fesetround(host_rounding[w->rounding]);
  uint32_t mask = w->step->lanes(d, in[0], in[1], in[2], extra, lanes);
  if (w->rounding) fesetround(FE_TONEAREST);
  shape_result(w, type, d);
  return mask;
}

// Puts a result that is narrower than its register in its place.
VECTORISED static void merge(const Work *w, AmdType type, uint32_t *restrict d,
                             const uint32_t *restrict old) {
  const AmdInst *inst = w->inst;
  unsigned low = inst->op == AMD_V_FMA_MIXHI_F16 || inst->op_sel & 8 ? 16 : 0, width = 16;
  if (inst->form != AMD_SDWA && !amd_is_half(type)) return;
  bool keeps = !amd_is_cdna(w->wave->chip) || !amd_has_short_opcode(w->wave->chip, inst->op),
       extends = false;
  if (inst->form == AMD_SDWA && inst->sdwa.dst != AMD_DWORD) {
    low = select_low(inst->sdwa.dst), width = select_width(inst->sdwa.dst);
    keeps = inst->sdwa.unused == AMD_UNUSED_PRESERVE,
    extends = inst->sdwa.unused == AMD_UNUSED_SEXT;
  } else if (!amd_is_half(type)) {
    return;
  }
  uint32_t kept = keeps ? ~((uint32_t)low_bits(width) << low) : 0;
  extract(d, 0, width, extends);
  EVERY_LANE (i) d[i] = d[i] << low | (old[i] & kept);
}

static uint32_t compute_half(Work *w, Row *d) {
  AmdType type = w->info->dst;
  if (w->info->flags & AMD_MIXED && type != AMD_F32) type = AMD_F16;
  if (type == AMD_S32) type = AMD_F32;
  if (!is_packed(type)) {
    uint32_t mask = compute(w, type, d);
    if (amd_is_vector_register(w->inst->dst[0]))
      merge(w, type, d[0], w->wave->v[w->half][w->inst->dst[0] - AMD_V0]);
    return mask;
  }
  for (unsigned part = 0; part < 2; part++)
    w->part = part, compute(w,
                            type == AMD_F32X2   ? AMD_F32
                            : type == AMD_F16X2 ? AMD_F16
                                                : AMD_B16,
                            d + part);
  if (type != AMD_F32X2)
    EVERY_LANE (i) d[0][i] = (d[0][i] & 0xffff) | d[1][i] << 16;
  return 0;
}

static void begin(Work *w, Wave *wave, const Step *step) {
  static const SimRounding roundings[] = {SIM_ROUND_NEAREST, SIM_ROUND_UP, SIM_ROUND_DOWN,
                                          SIM_ROUND_ZERO};
  const AmdOpInfo *info = &amd_ops[step->inst.op];
  w->wave = wave, w->step = step, w->inst = &step->inst, w->info = info, w->half = w->part = 0;
  w->lanes = 1;
  bool single = (info->dst == AMD_F32 && info->src[0] != AMD_F64) || info->dst == AMD_F32X2;
  w->rounding =
      info->flags & AMD_TRANS ? SIM_ROUND_NEAREST : roundings[wave->mode >> (single ? 0 : 2) & 3];
  w->flushes = !(wave->mode & MODE_DENORMALS_32);
}

VECTORISED const Step *amdsim_run_general(Wave *wave, const Step *step) {
  Work w;
  _Alignas(32) Row d[2][2];
  uint64_t exec = wave_mask(wave, AMD_EXEC), mask = 0;
  if (step->lane_sources) exec = amdsim_dpp(wave, step, w.shuffled);
  for (unsigned half = 0; half < wave->halves; half++) {
    uint32_t active = (uint32_t)(exec >> LANES * half);
    for (unsigned i = 0; i <= step->with_next && active; i++) {
      begin(&w, wave, step + i);
      w.half = half, w.lanes = active;
      mask |= (uint64_t)(compute_half(&w, d[i]) & active) << LANES * half;
    }
    for (unsigned i = 0; i <= step->with_next && active; i++)
      for (unsigned row = 0; row < step[i].result_dwords && w.info->dst != AMD_MASK; row++)
        blend_row(wave->v[half][step[i].inst.dst[0] - AMD_V0 + row], d[i][row], active);
  }
  if (amd_ops[step->inst.op].flags & AMD_WRITES_EXEC)
    wave_set_scalar(wave, AMD_EXEC, wave->halves, mask);
  if (step->mask_result != AMD_OFF) wave_set_scalar(wave, step->mask_result, wave->halves, mask);
  return step;
}

// Scalar floating point, as one lane of the same functions.
static const Step *run_scalar(Wave *wave, const Step *step) {
  Work w;
  _Alignas(32) Row d[2];
  begin(&w, wave, step);
  uint32_t verdict = compute_half(&w, d) & 1;
  if (step->result_dwords)
    wave_set_scalar(wave, step->inst.dst[0], 1, d[0][0]);
  else
    wave->s[AMD_SCC] = verdict;
  return step + 1;
}

// The two of a pair read before either writes.
static bool feeds_partner(const Step *step) {
  for (unsigned i = 0; i < 3 && step->inst.form == AMD_DUAL_FIRST; i++)
    if (step[1].inst.src[i] == step->inst.dst[0]) return true;
  return false;
}

void amdsim_plan_vector(SimModule *module, Step *step) {
  const AmdInst *inst = &step->inst;
  const AmdOpInfo *info = &amd_ops[inst->op];
  Kin kin = kin_of(inst->op);
  if (!amdsim_plan_lanes(step, kin.kin)) return;
  step->is_signed = kin.is_signed;
  step->with_next = feeds_partner(step);
  step->mask_result = info->dst == AMD_MASK ? inst->dst[0] : inst->dst[1];
  if (info->flags & AMD_READS_VCC) step->extra = scalar_source(AMD_VCC, 2);
  if (info->src[2] == AMD_MASK) step->extra = step->sources[2];
  if (inst->form == AMD_DPP || inst->form == AMD_DPP8) amdsim_plan_dpp(module, step);
  bool plain = (inst->form == AMD_PLAIN || inst->form >= AMD_DUAL_FIRST) &&
               !(inst->neg | inst->neg_hi | inst->abs);
  for (unsigned i = 0; i < 3; i++)
    step->sources[i].direct = plain && !amd_is_half(info->src[i]) && !is_packed(info->dst);
  bool is_scalar = info->format < AMD_SMEM || info->dst == AMD_S32;
  step->run = is_scalar ? run_scalar : amdsim_run_general;
  if (!is_scalar) amdsim_plan_plain(module, step);
}
