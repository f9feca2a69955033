// One lane's way to memory, through PTX's state spaces.
#include "rt/sim/ptx/state.h"

PtxSpace sim_ptx_classify(uint64_t address) {
  uint64_t window = address & ~(uint64_t)UINT32_MAX;
  if (window == SHARED_WINDOW) return PTX_SHARED;
  if (window == LOCAL_WINDOW) return PTX_LOCAL;
  return window == PARAM_WINDOW ? PTX_PARAM : PTX_GLOBAL;
}

static char *reach_private(Warp *warp, unsigned lane, PtxSpace space, const SimAccess *access) {
  const SimLaunch *launch = warp->block->run->launch;
  bool is_local = space == PTX_LOCAL;
  const char *name = is_local ? "local" : "parameter";
  char *pointer = sim_view_private(
      &warp->block->view, is_local ? local_memory(warp, lane) : (char *)launch->arguments,
      is_local ? warp->frame->local_top : launch->kernel->parameter_bytes, name, access,
      warp->block->fault);
  if (pointer && access->kind != SIM_READ && (access->kind == SIM_UPDATE || !is_local))
    SIM_PTX_FAIL(warp, lane, SIM_INVALID_ADDRESS_SPACE, "%s of %s memory",
                 sim_access_name(access->kind), name);
  return pointer;
}

char *sim_ptx_reach(Warp *warp, unsigned lane, Access wanted) {
  Block *block = warp->block;
  PtxSpace space = wanted.space == PTX_GENERIC ? sim_ptx_classify(wanted.address) : wanted.space;
  bool is_global = space == PTX_GLOBAL || space == PTX_CONST;
  if (!is_global && sim_ptx_classify(wanted.address) == space) wanted.address &= UINT32_MAX;
  SimAccess access = {wanted.address,
                      wanted.size,
                      wanted.kind,
                      wanted.data,
                      .alignment = wanted.size,
                      .thread = warp->number * LANES + lane,
                      .strong = warp->op->strong,
                      .polls = warp->op->polls,
                      .site = warp->op};
  char *pointer = is_global             ? sim_view_global(&block->view, &access, block->fault)
                  : space == PTX_SHARED ? sim_view_shared(&block->view, &access, block->fault)
                                        : reach_private(warp, lane, space, &access);
  if (!pointer) sim_ptx_raise(warp, lane);
  return pointer;
}
