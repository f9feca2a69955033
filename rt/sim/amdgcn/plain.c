// The usual vector instructions: on whole registers, with no modifiers but neg and abs, and
// rounding to nearest. They read registers and constants where they lie, and mostly write in place.
#include "rt/sim/amdgcn/wave.h"

INLINED const Row *source_in_place(const Step *step, unsigned index, const Row *rows) {
  return (const Row *)(step->offsets[index] + ((uintptr_t)rows & step->in_wave[index]));
}

INLINED void flush(uint32_t *to, const uint32_t *from) {
  EVERY_LANE (i) to[i] = sim_f32_bits(sim_flush_f32(sim_f32(from[i])));
}

// Spreads scalars over the lanes, and applies neg and abs to the word that has the sign.
INLINED void stage_sources(const Wave *wave, const Step *step, Row *rows) {
  EACH_LANE (index, step->staged) {
    const Source *source = &step->sources[index];
    Row *stage = (Row *)((uintptr_t)rows + step->offsets[index]);
    if (!source->is_vector) {
      fill_row(stage[0], wave->s[source->low] | (uint32_t)source->constant);
      if (source->dwords > 1) fill_row(stage[1], wave->s[source->high] | source->constant >> 32);
    }
    if (!((step->inst.abs | step->inst.neg) >> index & 1)) continue;
    uint32_t kept = ~((uint32_t)(step->inst.abs >> index) << 31);
    uint32_t flipped = (uint32_t)(step->inst.neg >> index) << 31;
    const Row *from = source->is_vector ? rows + source->index : stage;
    if (source->dwords > 1) copy_row(stage++, from++);
    EVERY_LANE (i) (*stage)[i] = ((*from)[i] & kept) ^ flipped;
  }
}

// Its arguments are in the registers that a lane function's would be.
VECTORISED static uint32_t compute_and_blend(Row *d, const Row *a, const Row *b, const Row *c,
                                             const Step *step, uint64_t extra_and_active) {
  _Alignas(32) Row spare[2];
  uint32_t active = (uint32_t)extra_and_active;
  uint32_t mask = step->lanes(spare, a, b, c, extra_and_active >> 32, ALL_LANES);
  if (!d) return mask;
  blend_row(d[0], spare[0], active);
  if (step->result_dwords > 1) blend_row(d[1], spare[1], active);
  return mask;
}

// `d` is null for a comparison.
INLINED uint32_t compute(const Step *step, Row *d, const Row *a, const Row *b, const Row *c,
                         uint32_t extra, uint32_t active) {
  if (active == ALL_LANES || __builtin_popcount(active) <= step->few)
    return step->lanes(d, a, b, c, extra, active);
  return compute_and_blend(d, a, b, c, step, (uint64_t)extra << 32 | active);
}

INLINED Row *result_rows(const Step *step, Row *rows) {
  return amd_is_vector_register(step->inst.dst[0]) ? rows + step->result_row : NULL;
}

INLINED uint32_t compute_flushed(const Step *step, Row *rows, uint32_t extra, uint32_t active) {
  const AmdOpInfo *info = &amd_ops[step->inst.op];
  _Alignas(32) Row flushed[3], result;
  const Row *in[3];
  for (unsigned i = 0; i < 3; i++) {
    in[i] = source_in_place(step, i, rows);
    if (info->src[i] == AMD_F32) flush(flushed[i], *in[i]), in[i] = &flushed[i];
  }
  Row *d = result_rows(step, rows);
  if (info->dst != AMD_F32) return compute(step, d, in[0], in[1], in[2], extra, active);
  uint32_t mask =
      step->lanes(&result, in[0], in[1], in[2], extra, step->few == LANES ? active : ALL_LANES);
  flush(result, result);
  blend_row(d, result, active);
  return mask;
}

// What a function below is compiled to handle.
enum { WITH_MASKS = 1, WITH_STAGING = 2, WITH_FLUSHING = 4 };

INLINED uint32_t compute_half(Wave *wave, const Step *step, unsigned half, unsigned with) {
  uint32_t active = wave->s[AMD_EXEC + half];
  if (!active) return 0;
  Row *rows = wave->v[half];
  if (with & WITH_STAGING) stage_sources(wave, step, rows);
  uint32_t extra = with & WITH_MASKS ? wave_scalar(wave, &step->extra) >> LANES * half : 0;
  if (with & WITH_FLUSHING) return active & compute_flushed(step, rows, extra, active);
  Row *d = with & WITH_MASKS ? result_rows(step, rows) : rows + step->result_row;
  return active & compute(step, d, source_in_place(step, 0, rows), source_in_place(step, 1, rows),
                          source_in_place(step, 2, rows), extra, active);
}

INLINED const Step *run_halves(Wave *wave, const Step *step, unsigned halves, unsigned with) {
  uint64_t mask = compute_half(wave, step, 0, with);
  if (halves == 2) mask |= (uint64_t)compute_half(wave, step, 1, with) << LANES;
  if (with & WITH_MASKS && step->mask_result != AMD_OFF)
    wave_set_scalar(wave, step->mask_result, halves, mask);
  return step;
}

VECTORISED static const Step *run_in_other_mode(Wave *wave, const Step *step) {
  if (wave->mode & MODE_ROUNDING || wave->mode & MODE_DENORMALS_32)
    return amdsim_run_general(wave, step);
  return run_halves(wave, step, wave->halves, WITH_MASKS | WITH_STAGING | WITH_FLUSHING);
}

#define DEFINE_RUN(halves, with)                                                                   \
  VECTORISED static const Step *run_##halves##_with_##with(Wave *wave, const Step *step) {         \
    if ((wave->mode ^ DEFAULT_MODE) & step->mode_bits) return run_in_other_mode(wave, step);       \
    return run_halves(wave, step, halves, with);                                                   \
  }
#define LIST_RUN(halves, with) [halves - 1][with] = run_##halves##_with_##with,
#define RUNS(X) X(1, 0) X(1, 1) X(1, 2) X(1, 3) X(2, 0) X(2, 1) X(2, 2) X(2, 3)
RUNS(DEFINE_RUN)
static StepFunction *const runs[2][WITH_FLUSHING] = {RUNS(LIST_RUN)};

// CDNA's pairs of floats.
VECTORISED static const Step *run_packed(Wave *wave, const Step *step) {
  if (wave->mode != DEFAULT_MODE) return amdsim_run_general(wave, step);
  _Alignas(32) Row d[2];
  for (unsigned half = 0; half < wave->halves; half++) {
    uint32_t active = wave->s[AMD_EXEC + half];
    if (!active) continue;
    const Row *low[3], *high[3];
    stage_sources(wave, step, wave->v[half]);
    for (unsigned i = 0; i < 3; i++) {
      const Row *rows = source_in_place(step, i, wave->v[half]);
      low[i] = rows + (step->inst.op_sel >> i & 1);
      high[i] = rows + (step->inst.op_sel_hi >> i & 1);
    }
    Row *to = result_rows(step, wave->v[half]);
    if (active == ALL_LANES && to != high[0] && to != high[1] && to != high[2]) {
      step->lanes(to, low[0], low[1], low[2], 0, ALL_LANES);
      step->lanes(to + 1, high[0], high[1], high[2], 0, ALL_LANES);
      continue;
    }
    step->lanes(d, low[0], low[1], low[2], 0, ALL_LANES);
    step->lanes(d + 1, high[0], high[1], high[2], 0, ALL_LANES);
    blend_row(to, d, active), blend_row(to + 1, d + 1, active);
  }
  return step;
}

static bool is_float(AmdType type) { return type == AMD_F32 || type == AMD_F64; }

static bool suits(const Step *step) {
  const AmdInst *inst = &step->inst;
  const AmdOpInfo *info = &amd_ops[inst->op];
  if (step->with_next || (inst->form != AMD_PLAIN && inst->form < AMD_DUAL_FIRST) || inst->omod ||
      inst->clamp || inst->neg_hi || info->flags & AMD_MIXED || inst->op == AMD_V_PK_MOV_B32)
    return false;
  // v_cmpx writes two masks on CDNA.
  if (info->flags & AMD_WRITES_EXEC && step->mask_result != AMD_EXEC) return false;
  for (unsigned i = 0; i < 3; i++)
    if (amd_is_half(info->src[i]) || ((inst->neg | inst->abs) >> i & 1 && !is_float(info->src[i])))
      return false;
  return !amd_is_half(info->dst) && info->dst != AMD_B16X2 && info->dst != AMD_F16X2;
}

static void plan_source(SimModule *module, Step *step, unsigned index) {
  const Source *source = &step->sources[index];
  AmdType type = amd_ops[step->inst.op].src[index];
  step->in_wave[index] = -1;
  if (!type || type == AMD_MASK) return;
  if ((step->inst.neg | step->inst.abs) >> index & 1 ||
      !(source->is_vector || source->is_constant)) {
    step->staged |= 1 << index;
    step->offsets[index] = (2 * index - (size_t)STAGE_ROWS) * sizeof(Row);
  } else if (source->is_vector) {
    step->offsets[index] = source->index * sizeof(Row);
  } else {
    Row rows[2];
    fill_row(rows[0], (uint32_t)source->constant);
    fill_row(rows[1], (uint32_t)(source->constant >> 32));
    step->offsets[index] = (uintptr_t)amdsim_keep(module, rows);
    step->in_wave[index] = 0;
  }
}

void amdsim_plan_plain(SimModule *module, Step *step) {
  if (!suits(step)) return;
  const AmdOpInfo *info = &amd_ops[step->inst.op];
  for (unsigned i = 0; i < 3; i++) plan_source(module, step, i);
  if ((is_float(info->dst) || is_float(info->src[0]) || info->dst == AMD_F32X2) &&
      !moves_bits(step->inst.op))
    step->mode_bits = MODE_ROUNDING | MODE_DENORMALS_32;
  bool with_masks =
      step->mask_result != AMD_OFF || !step->extra.is_constant || step->extra.constant;
  unsigned with = (with_masks ? WITH_MASKS : 0) | (step->staged ? WITH_STAGING : 0);
  step->run = info->dst == AMD_F32X2 ? run_packed : runs[amd_is_cdna(module->image.chip)][with];
}
