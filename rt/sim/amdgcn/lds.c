// The commonest accesses of all: words of LDS, by whole waves, in runs. An unrolled loop reads
// through one address many times, so the runs are looked for only once.
#include "rt/sim/amdgcn/wave.h"

static const Step *finish_slowly(Wave *wave, const Step *step, unsigned half) {
  for (; half < wave->halves; half++)
    if (!amdsim_access_half(wave, step, half)) return NULL;
  return step;
}

INLINED bool move_runs(Wave *wave, const Step *step, unsigned half, SimShape shape,
                       unsigned parts) {
  const SimView *view = &wave->block->view;
  const SimRuns runs = wave->runs[step->runs][half];
  const SimWindow windows[2] = {{view->shared, view->shared_bytes, step->offsets[0]},
                                {view->shared, view->shared_bytes, step->offsets[1]}};
  if (!runs.found || wave->s[AMD_EXEC + half] != ALL_LANES ||
      !sim_runs_fit(windows, &runs, shape) ||
      (parts == 2 && !sim_runs_fit(windows + 1, &runs, shape)))
    return false;
  Row *rows = wave->v[half] + (shape.loads ? step->result_row : step->sources[1].index);
  sim_move_runs(windows, &runs, shape, (void *[]){rows, rows + 1, rows + 2, rows + 3});
  if (parts == 2) sim_move_runs(windows + 1, &runs, shape, (void *[]){rows + 1});
  return true;
}

// The first function of each pair looks for the runs, whatever EXEC is now.
#define DEFINE_ACCESS(name, count, parts, loads)                                                   \
  VECTORISED static const Step *name##_again(Wave *wave, const Step *step) {                       \
    const SimShape shape = {4, count, 1, loads};                                                   \
    if (!move_runs(wave, step, 0, shape, parts)) return finish_slowly(wave, step, 0);              \
    return wave->halves == 1 || move_runs(wave, step, 1, shape, parts)                             \
               ? step                                                                              \
               : finish_slowly(wave, step, 1);                                                     \
  }                                                                                                \
  VECTORISED static const Step *name(Wave *wave, const Step *step) {                               \
    for (unsigned half = 0; half < wave->halves; half++)                                           \
      sim_find_runs(wave->v[half][step->sources[0].index], (SimShape){4, count, 1, loads},         \
                    &wave->runs[step->runs][half]);                                                \
    return name##_again(wave, step);                                                               \
  }

// clang-format off
#define ACCESSES(X) X(store_word, 1, 1, false) X(load_word, 1, 1, true) X(load_words_apart, 1, 2, true) \
  X(load_two, 2, 1, true) X(load_four, 4, 1, true)
// clang-format on
ACCESSES(DEFINE_ACCESS)

// By dwords, addresses less one, and action; the first and the second function.
#define LIST_ACCESS(name, count, parts, loads) [count][parts - 1][!loads] = {name, name##_again},
static StepFunction *const functions[5][2][2][2] = {ACCESSES(LIST_ACCESS)};

static StepFunction *function_for(const Step *step, bool again) {
  Access access = step->access;
  if (amd_ops[step->inst.op].format != AMD_DS || !step->transfer || access.bytes < 4) return NULL;
  return functions[access.bytes / 4][access.parts - 1][access.action == ACCESS_STORES][again];
}

// A like load from the same address whose runs are still kept, or null.
static const Step *earlier_load(const SimModule *module, const Step *load) {
  enum { LOOK_BACK = 48 };
  uint32_t taken = 0;
  AmdReg address = load->inst.src[0];
  for (const Step *step = load; step > module->steps && load - step < LOOK_BACK;) {
    if (step->is_target || (--step)->ends_stretch ||
        (unsigned)(address - step->inst.dst[0]) < step->result_dwords ||
        amd_ops[step->inst.op].flags & AMD_CROSS_LANE || step->inst.op == AMD_V_SWAP_B32)
      return NULL;
    if (!function_for(step, false)) continue;
    if (step->inst.src[0] == address && step->access.action == ACCESS_LOADS &&
        step->access.bytes == load->access.bytes)
      return taken >> step->runs & 1 ? NULL : step;
    taken |= 1U << step->runs;
  }
  return NULL;
}

void amdsim_plan_lds(SimModule *module) {
  unsigned used = 0;
  for (Step *step = module->steps; step < module->steps + module->step_count; step++) {
    if (!function_for(step, false)) continue;
    const Step *earlier = step->access.action == ACCESS_LOADS ? earlier_load(module, step) : NULL;
    step->run = function_for(step, earlier != NULL);
    step->runs = earlier ? earlier->runs : used++ % SIM_KEPT_RUNS;
    step->offsets[0] = (uintptr_t)step->inst.imm * step->access.offset_unit;
    step->offsets[1] = (uintptr_t)step->inst.offset1 * step->access.offset_unit;
  }
}
