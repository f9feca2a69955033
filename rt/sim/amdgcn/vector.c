// Vector arithmetic. Sources are staged as rows of plain 32-bit or 64-bit values, a function from
// lanes.c computes, and the result is shaped and written under EXEC. Staging widens 16-bit and
// packed operands, so those operations share the functions of their 32-bit kin.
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

// These are typed as floats only so that they can take neg and abs.
static bool moves_bits(AmdOp op) {
  return op == AMD_V_CNDMASK_B32 || op == AMD_V_CNDMASK_B16 || op == AMD_V_PACK_B32_F16 ||
         op == AMD_V_PK_MOV_B32 ||
         (amd_ops[op].dst == AMD_MASK && amd_ops[op].src[0] != amd_ops[op].src[1]);
}

static bool is_packed(AmdType type) { return type >= AMD_B16X2 && type <= AMD_F32X2; }

static const Row lane_bits = {
#define EIGHT(n)                                                                                   \
  1u << (n), 2u << (n), 4u << (n), 8u << (n), 16u << (n), 32u << (n), 64u << (n), 128u << (n)
    EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)};

INLINED void expand_mask(uint32_t *restrict row, uint32_t mask) {
  EACH_LANE (i) row[i] = mask & lane_bits[i] ? UINT32_MAX : 0;
}

INLINED uint32_t collect_mask(const uint32_t *row) {
  uint32_t mask = 0;
  EACH_LANE (i) mask |= row[i] & lane_bits[i];
  return mask;
}

INLINED void commit(uint32_t *restrict to, const uint32_t *restrict from, uint32_t exec) {
  if (exec == UINT32_MAX)
    copy_row(to, from);
  else
    EACH_LANE (i) to[i] ^= (to[i] ^ from[i]) & (exec & lane_bits[i] ? UINT32_MAX : 0);
}

INLINED const Row *fetch(const Wave *wave, const Source *source, AmdType type, unsigned half,
                         Row *stage) {
  if (source->is_vector) return &wave->v[half][source->index];
  uint64_t value = wave_scalar(wave, source);
  if (type == AMD_MASK)
    expand_mask(stage[0], (uint32_t)(value >> HALF * half));
  else
    fill_row(stage[0], (uint32_t)value);
  if (source->dwords > 1) fill_row(stage[1], (uint32_t)(value >> 32));
  return stage;
}

static void write_masks(Wave *wave, const Step *step, uint64_t mask) {
  const AmdOpInfo *info = &amd_ops[step->inst.op];
  if (info->flags & AMD_WRITES_EXEC) wave_set_scalar(wave, AMD_EXEC, wave->halves, mask);
  if (info->dst == AMD_MASK) wave_set_scalar(wave, step->inst.dst[0], wave->halves, mask);
  if (info->flags & AMD_CARRY_OUT) wave_set_scalar(wave, step->inst.dst[1], wave->halves, mask);
}

// ---- The general path, with every modifier

typedef struct Work {
  Wave *wave;
  const Step *step;
  const AmdInst *inst;
  const AmdOpInfo *info;
  unsigned half, part; // of the wave, and of a packed operation
  SimRounding rounding;
  bool flushes;
  Row shuffled[2];
} Work;

INLINED void extract(uint32_t *row, unsigned low, unsigned width, bool is_signed) {
  if (is_signed)
    EACH_LANE (i) row[i] = (uint32_t)((int32_t)(row[i] << (32 - low - width)) >> (32 - width));
  else
    EACH_LANE (i) row[i] = row[i] << (32 - low - width) >> (32 - width);
}

INLINED void flush(uint32_t *row) {
  EACH_LANE (i) row[i] = sim_f32_bits(sim_flush_f32(sim_f32(row[i])));
}

static unsigned select_low(unsigned select) {
  return select < AMD_WORD_0 ? 8 * select : 16 * (select & 1);
}
static unsigned select_width(unsigned select) { return select < AMD_WORD_0 ? 8 : 16; }

VECTORISED static const Row *stage_source(const Work *w, unsigned index, Row *restrict stage) {
  const AmdInst *inst = w->inst;
  const Source *source = &w->step->sources[index];
  AmdType type = w->info->src[index];
  const Row *rows = fetch(w->wave, source, type, w->half, stage);
  if (!type || type == AMD_MASK || (source->direct && !w->flushes)) return rows;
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
  if (rows != stage) memmove(stage[0], rows[0], sizeof(Row));
  if (source->is_vector && source->dwords > 1 && !splits) memcpy(stage[1], rows[1], sizeof(Row));

  uint32_t *row = stage[type == AMD_F64];
  if (inst->form == AMD_SDWA && index < 2 && inst->sdwa.src[index] != AMD_DWORD)
    extract(row, select_low(inst->sdwa.src[index]), select_width(inst->sdwa.src[index]),
            inst->sdwa.sign_extend >> index & 1);
  if (amd_is_half(type)) extract(row, 16 * high, 16, type == AMD_B16 && w->step->is_signed);
  uint32_t sign = type == AMD_F16 ? 0x8000 : type == AMD_F32 || type == AMD_F64 ? 0x80000000 : 0;
  uint32_t kept = abs ? ~sign : UINT32_MAX, flipped = neg ? sign : 0;
  if (type == AMD_F16X2) flipped = neg << 15 | (uint32_t)(inst->neg_hi >> index & 1) << 31;
  EACH_LANE (i) row[i] = (row[i] & kept) ^ flipped;
  if (type == AMD_F16 && !moves)
    EACH_LANE (i) row[i] = sim_f32_bits(sim_half_to_f32((uint16_t)row[i]));
  if (type == AMD_F32 && w->flushes && !moves) flush(row);
  return stage;
}

// To nearest, without branches. Adding a half lines a denormal's bits up at the bottom.
INLINED uint32_t narrow_to_half(uint32_t bits) {
  uint32_t magnitude = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
  uint32_t tiny = sim_f32_bits(sim_f32(magnitude) + 0.5F) - 0x3f000000;
  uint32_t normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
  uint32_t huge = magnitude > 0x7f800000 ? 0x7e00 | (magnitude >> 13 & 0x3ff) : 0x7c00;
  return sign | (magnitude >= 0x47800000 ? huge : magnitude < 0x38800000 ? tiny : normal);
}

static double scale_and_clamp(const AmdInst *inst, double value) {
  value *= (double[]){1, 2, 4, 0.5}[inst->omod];
  return !inst->clamp ? value : value > 1 ? 1 : value > 0 ? value : 0;
}

VECTORISED static void shape_result(const Work *w, AmdType type, Row *restrict d) {
  const AmdInst *inst = w->inst;
  if (moves_bits(inst->op)) return;
  if (type == AMD_F64 && (inst->omod || inst->clamp))
    EACH_LANE (i) {
      uint64_t bits =
          sim_f64_bits(scale_and_clamp(inst, sim_f64(d[0][i] | (uint64_t)d[1][i] << 32)));
      d[0][i] = (uint32_t)bits, d[1][i] = (uint32_t)(bits >> 32);
    }
  if ((type == AMD_F32 || type == AMD_F16) && (inst->omod || inst->clamp))
    EACH_LANE (i) d[0][i] = sim_f32_bits((float)scale_and_clamp(inst, sim_f32(d[0][i])));
  if (type == AMD_F32 && w->flushes) flush(d[0]);
  if (type == AMD_F16 && w->rounding)
    EACH_LANE (i) d[0][i] = sim_float_encode(SIM_F16, sim_f32(d[0][i]), w->rounding, false);
  else if (type == AMD_F16)
    EACH_LANE (i) d[0][i] = narrow_to_half(d[0][i]);
  if (type == AMD_B16 && inst->clamp) {
    int32_t least = w->step->is_signed ? INT16_MIN : 0,
            greatest = w->step->is_signed ? INT16_MAX : UINT16_MAX;
    EACH_LANE (i) d[0][i] = (uint32_t)MIN_OF(MAX_OF((int32_t)d[0][i], least), greatest);
  }
}

static void compute(Work *w, AmdType type, Row *d) {
  static const int host_rounding[] = {
      [SIM_ROUND_ZERO] = FE_TOWARDZERO, [SIM_ROUND_DOWN] = FE_DOWNWARD, [SIM_ROUND_UP] = FE_UPWARD};
  _Alignas(32) Row stages[3][3];
  const Row *in[3];
  bool moves_pair = w->inst->op == AMD_V_PK_MOV_B32;
  for (unsigned i = 0; i < 3; i++) in[i] = stage_source(w, i, stages[i]);
  if (moves_pair && w->part) w->part = 0, in[0] = stage_source(w, 1, stages[0]);
  // An operand beyond the sources comes as the third row of the last.
  bool reads_vcc = w->info->flags & AMD_READS_VCC;
  if (reads_vcc)
    expand_mask(stages[2][2], w->wave->s[AMD_VCC + w->half]);
  else
    fill_row(stages[2][2], w->inst->op == AMD_V_DOT4_I32_IU8 ? w->inst->neg : w->inst->truth_table);
  if (w->inst->op == AMD_V_MBCNT_LO_U32_B32 || w->inst->op == AMD_V_MBCNT_HI_U32_B32)
    fill_row(stages[2][2], w->half * HALF);
  if (w->rounding) fesetround(host_rounding[w->rounding]);
  w->step->lanes(d, in[0], in[1], in[2]);
  if (w->rounding) fesetround(FE_TONEAREST);
  shape_result(w, type, d);
}

// Puts a result that is narrower than its register in its place.
static void merge(const Work *w, AmdType type, uint32_t *restrict d, const uint32_t *restrict old) {
  const AmdInst *inst = w->inst;
  unsigned low = inst->op == AMD_V_FMA_MIXHI_F16 || inst->op_sel & 8 ? 16 : 0, width = 16;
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
  EACH_LANE (i) d[i] = d[i] << low | (old[i] & kept);
}

static void compute_half(Work *w, Row *d) {
  AmdType type = w->info->dst;
  if (w->info->flags & AMD_MIXED && type != AMD_F32) type = AMD_F16;
  if (type == AMD_S32) type = AMD_F32;
  if (!is_packed(type)) {
    compute(w, type, d);
    if (amd_is_vector_register(w->inst->dst[0]))
      merge(w, type, d[0], w->wave->v[w->half][w->inst->dst[0] - AMD_V0]);
    return;
  }
  for (unsigned part = 0; part < 2; part++)
    w->part = part, compute(w,
                            type == AMD_F32X2   ? AMD_F32
                            : type == AMD_F16X2 ? AMD_F16
                                                : AMD_B16,
                            d + part);
  if (type != AMD_F32X2)
    EACH_LANE (i) d[0][i] = (d[0][i] & 0xffff) | d[1][i] << 16;
}

static void begin(Work *w, Wave *wave, const Step *step) {
  static const SimRounding roundings[] = {SIM_ROUND_NEAREST, SIM_ROUND_UP, SIM_ROUND_DOWN,
                                          SIM_ROUND_ZERO};
  const AmdOpInfo *info = &amd_ops[step->inst.op];
  w->wave = wave, w->step = step, w->inst = &step->inst, w->info = info, w->half = w->part = 0;
  bool single = (info->dst == AMD_F32 && info->src[0] != AMD_F64) || info->dst == AMD_F32X2;
  w->rounding =
      info->flags & AMD_TRANS ? SIM_ROUND_NEAREST : roundings[wave->mode >> (single ? 0 : 2) & 3];
  w->flushes =
      !(wave->mode & MODE_DENORMALS_32) || (info->flags & AMD_TRANS && info->src[0] == AMD_F32);
}

VECTORISED static const Step *run_general(Wave *wave, const Step *step) {
  Work w;
  _Alignas(32) Row d[2][4];
  bool dual = step->inst.form == AMD_DUAL_FIRST;
  uint64_t exec = wave_mask(wave, AMD_EXEC), mask = 0;
  if (step->inst.form == AMD_DPP || step->inst.form == AMD_DPP8)
    exec = amdsim_dpp(wave, &step->inst, w.shuffled);
  for (unsigned half = 0; half < wave->halves; half++) {
    uint32_t active = (uint32_t)(exec >> HALF * half);
    for (unsigned i = 0; i <= dual && active; i++)
      begin(&w, wave, step + i), w.half = half, compute_half(&w, d[i]);
    for (unsigned i = 0; i <= dual && active; i++) {
      if (w.info->dst == AMD_MASK || w.info->flags & AMD_CARRY_OUT)
        mask |= (uint64_t)(collect_mask(d[i][w.info->dst == AMD_MASK ? 0 : 2]) & active)
                << HALF * half;
      for (unsigned row = 0; row < step[i].result_dwords && w.info->dst != AMD_MASK; row++)
        commit(wave->v[half][step[i].inst.dst[0] - AMD_V0 + row], d[i][row], active);
    }
  }
  write_masks(wave, step, mask);
  return step + 1 + dual;
}

// Scalar floating point, as one lane of the same functions.
static const Step *run_scalar(Wave *wave, const Step *step) {
  Work w;
  _Alignas(32) Row d[4];
  begin(&w, wave, step);
  compute_half(&w, d);
  if (step->result_dwords)
    wave_set_scalar(wave, step->inst.dst[0], 1, d[0][0]);
  else
    wave->s[AMD_SCC] = d[0][0] & 1;
  return step + 1;
}

// ---- The usual cases: no modifiers, and the default modes

enum { DEFAULT_MODE = 0xf0 };

INLINED void compute_simple(const Wave *wave, const Step *step, unsigned half, Row *d) {
  _Alignas(32) Row stages[3][2];
  const AmdOpInfo *info = &amd_ops[step->inst.op];
#define FETCH(i)                                                                                   \
  (i < step->source_count ? fetch(wave, &step->sources[i], info->src[i], half, stages[i]) : NULL)
  step->lanes(d, FETCH(0), FETCH(1), FETCH(2));
}

VECTORISED static const Step *run_simple(Wave *wave, const Step *step) {
  if (wave->mode != DEFAULT_MODE) return run_general(wave, step);
  _Alignas(32) Row d[3];
  bool compares = amd_ops[step->inst.op].dst == AMD_MASK,
       has_mask = compares || step->inst.dst[1] != AMD_OFF;
  uint64_t mask = 0;
  for (unsigned half = 0; half < wave->halves; half++) {
    uint32_t active = wave->s[AMD_EXEC + half];
    if (!active) continue;
    compute_simple(wave, step, half, d);
    if (has_mask) mask |= (uint64_t)(collect_mask(d[compares ? 0 : 2]) & active) << HALF * half;
    if (compares) continue;
    Row *to = &wave->v[half][step->inst.dst[0] - AMD_V0];
    commit(to[0], d[0], active);
    if (step->result_dwords > 1) commit(to[1], d[1], active);
  }
  if (has_mask) write_masks(wave, step, mask);
  return step + 1;
}

VECTORISED static const Step *run_simple_pair(Wave *wave, const Step *step) {
  if (wave->mode != DEFAULT_MODE) return run_general(wave, step);
  _Alignas(32) Row d[2];
  for (unsigned i = 0; i < 2; i++) compute_simple(wave, step + i, 0, d + i);
  for (unsigned i = 0; i < 2; i++)
    commit(wave->v[0][step[i].inst.dst[0] - AMD_V0], d[i], wave->s[AMD_EXEC]);
  return step + 2;
}

VECTORISED static const Step *run_simple_packed(Wave *wave, const Step *step) {
  if (wave->mode != DEFAULT_MODE) return run_general(wave, step);
  _Alignas(32) Row stages[3][2], d[2];
  for (unsigned half = 0; half < wave->halves; half++) {
    const Row *low[3] = {0}, *high[3] = {0};
    for (unsigned i = 0; i < step->source_count; i++) {
      const Row *rows = fetch(wave, &step->sources[i], AMD_F32X2, half, stages[i]);
      low[i] = rows + (step->inst.op_sel >> i & 1),
      high[i] = rows + (step->inst.op_sel_hi >> i & 1);
    }
    step->lanes(d, low[0], low[1], low[2]), step->lanes(d + 1, high[0], high[1], high[2]);
    for (unsigned i = 0; i < 2; i++)
      commit(wave->v[half][step->inst.dst[0] - AMD_V0 + i], d[i], wave->s[AMD_EXEC + half]);
  }
  return step + 1;
}

// A comparison's third source is its predicate: a bit each for less, equal, greater and unordered.
// The rows of each type are in that order, from 1.
static void plan_predicate(Step *step) {
  AmdOp op = step->inst.op, first = op;
  const AmdOpInfo *info = &amd_ops[op];
  while (amd_ops[first - 1].dst == info->dst &&
         !memcmp(amd_ops[first - 1].src, info->src, sizeof info->src))
    first--;
  bool is_float = info->src[0] == AMD_F16 || info->src[0] == AMD_F32 || info->src[0] == AMD_F64;
  step->sources[2].constant = (op - first) % (is_float ? 14 : 6) + 1;
  step->source_count = 3;
}

void amdsim_plan_vector(Step *step) {
  const AmdInst *inst = &step->inst;
  const AmdOpInfo *info = &amd_ops[inst->op];
  Kin kin = kin_of(inst->op);
  step->lanes = amdsim_lane_function(inst, kin.kin);
  if (!step->lanes) return;
  step->is_signed = kin.is_signed;
  bool extra_operand = info->flags & AMD_READS_VCC || kin.kin == AMD_V_BITOP3_B32 ||
                       inst->op == AMD_V_DOT4_I32_IU8 || inst->op == AMD_V_MBCNT_LO_U32_B32 ||
                       inst->op == AMD_V_MBCNT_HI_U32_B32;
  bool plain = (inst->form == AMD_PLAIN || inst->form >= AMD_DUAL_FIRST) &&
               !(inst->neg | inst->neg_hi | inst->abs) && !extra_operand;
  bool simple =
      plain && !inst->omod && !inst->clamp && !amd_is_half(info->dst) && !(info->flags & AMD_TRANS);
  for (unsigned i = 0; i < 3 && info->src[i]; i++, step->source_count++) {
    step->sources[i].direct = plain && !amd_is_half(info->src[i]) && !is_packed(info->dst);
    simple &= step->sources[i].direct || info->dst == AMD_F32X2;
  }
  if (info->dst == AMD_MASK || info->format == AMD_SOPC) plan_predicate(step);
  if (kin.kin == AMD_V_MIN_F32 || kin.kin == AMD_V_MAX_F32 || kin.kin == AMD_V_MIN_F64 ||
      kin.kin == AMD_V_MAX_F64)
    step->sources[2] = (Source){.index = IEEE_MODE}, step->source_count = 3;
  if (info->format < AMD_SMEM || info->dst == AMD_S32)
    step->run = run_scalar;
  else if (!simple || inst->op == AMD_V_PK_MOV_B32)
    step->run = run_general;
  else
    step->run = inst->form == AMD_DUAL_FIRST ? run_simple_pair
                : info->dst == AMD_F32X2     ? run_simple_packed
                                             : run_simple;
}
