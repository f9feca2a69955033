// The table of targets: one row each.
#include "api/target.h"

#include "be_amdgcn/backend.h"
#include "be_ptx/backend.h"
#include "be_systolic/backend.h"

static const Target targets[] = {
    {"sm_75", &ptx_backend, 750, 63},         {"sm_80", &ptx_backend, 800, 70},
    {"sm_86", &ptx_backend, 860, 71},         {"sm_87", &ptx_backend, 870, 74},
    {"sm_88", &ptx_backend, 880, 90},         {"sm_89", &ptx_backend, 890, 78},
    {"sm_90", &ptx_backend, 900, 78},         {"sm_90a", &ptx_backend, 900, 80},
    {"sm_100", &ptx_backend, 1000, 86},       {"sm_100a", &ptx_backend, 1000, 86},
    {"sm_100f", &ptx_backend, 1000, 88},      {"sm_103", &ptx_backend, 1030, 88},
    {"sm_103a", &ptx_backend, 1030, 88},      {"sm_103f", &ptx_backend, 1030, 88},
    {"sm_110", &ptx_backend, 1100, 90},       {"sm_110a", &ptx_backend, 1100, 90},
    {"sm_110f", &ptx_backend, 1100, 90},      {"sm_120", &ptx_backend, 1200, 87},
    {"sm_120a", &ptx_backend, 1200, 87},      {"sm_120f", &ptx_backend, 1200, 88},
    {"sm_121", &ptx_backend, 1210, 88},       {"sm_121a", &ptx_backend, 1210, 88},
    {"sm_121f", &ptx_backend, 1210, 88},      {"gfx90a", &amd_backend, 800, 0x90a},
    {"gfx942", &amd_backend, 800, 0x942},     {"gfx950", &amd_backend, 800, 0x950},
    {"gfx1100", &amd_backend, 800, 0x1100},   {"gfx1201", &amd_backend, 800, 0x1201},
    {"tpu", &tpu_backend, 800, SYSTOLIC_TPU}, {"gemmini", &gemmini_backend, 800, SYSTOLIC_GEMMINI},
};

const Target *target_at(size_t index) { return index < COUNT_OF(targets) ? &targets[index] : NULL; }

const Target *target_find(const char *name) {
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (strcmp(targets[i].name, name) == 0) return &targets[i];
  return NULL;
}
