// The functions that NVIDIA's driver supplies to every module.
#include "rt/sim/print.h"
#include "rt/sim/ptx/decode.h"

typedef struct Thread {
  Warp *warp;
  unsigned lane;
  bool failed;
} Thread;

// Catches a fault, so that the caller can free what it holds before it is raised again.
static bool read_bytes(void *context, uint64_t address, void *out, size_t size) {
  Thread *thread = context;
  Block *block = thread->warp->block;
  if (thread->failed) return false;
  jmp_buf outer;
  memcpy(outer, block->escape, sizeof outer);
  if (setjmp(block->escape)) {
    thread->failed = true;
  } else {
    for (size_t i = 0; i < size; i++)
      ((char *)out)[i] = *sim_ptx_reach(thread->warp, thread->lane,
                                        (Access){PTX_GENERIC, address + i, 1, SIM_READ});
  }
  memcpy(block->escape, outer, sizeof outer);
  return !thread->failed;
}

static uint64_t argument(const Warp *warp, unsigned index, unsigned lane) {
  return sim_ptx_read_slot(warp, ((const Signature *)warp->op->detail)->arguments[index], lane);
}

static void give(Warp *warp, unsigned lane, uint64_t value) {
  const Signature *call = warp->op->detail;
  if (call->result_count) sim_ptx_write_slot(warp, call->results[0], lane, value);
}

static void print(Warp *warp, const Op *op) {
  (void)op;
  EACH_LANE (lane, warp->lanes) {
    Thread thread = {warp, lane};
    int32_t result;
    sim_print_formatted((SimReader){read_bytes, &thread}, argument(warp, 0, lane),
                        argument(warp, 1, lane), &result);
    if (thread.failed) longjmp(warp->block->escape, 1);
    give(warp, lane, (uint32_t)result);
  }
}

static void fail_assertion(Warp *warp, const Op *op) {
  EACH_LANE (lane, warp->lanes) {
    SimPlace place = sim_ptx_place(warp->block, op, warp->number * LANES + lane);
    sim_print_assertion((SimReader){read_bytes, &(Thread){warp, lane}}, argument(warp, 0, lane),
                        argument(warp, 1, lane), argument(warp, 2, lane), argument(warp, 3, lane),
                        &place);
  }
  *warp->block->fault = (SimFault){SIM_ASSERT};
  sim_ptx_raise(warp, first_lane(warp->lanes));
}

static void allocate(Warp *warp, const Op *op) {
  (void)op;
  SimMachine *machine = warp->block->run->machine;
  EACH_LANE (lane, warp->lanes) {
    give(warp, lane, sim_heap_allocate(&machine->heap, &machine->memory, argument(warp, 0, lane)));
  }
}

static void release(Warp *warp, const Op *op) {
  (void)op;
  EACH_LANE (lane, warp->lanes) {
    if (!sim_heap_free(&warp->block->run->machine->heap, argument(warp, 0, lane),
                       warp->block->fault))
      sim_ptx_raise(warp, lane);
  }
}

Action *sim_ptx_find_library_function(const char *name, const Signature *call) {
  static const struct {
    const char *name;
    uint32_t argument_count;
    Action *action;
  } functions[] = {
      {"vprintf", 2, print},
      {"__assertfail", 5, fail_assertion},
      {"malloc", 1, allocate},
      {"free", 1, release},
  };
  for (unsigned i = 0; i < COUNT_OF(functions); i++)
    if (strcmp(name, functions[i].name) == 0 && call->argument_count == functions[i].argument_count)
      return functions[i].action;
  return NULL;
}
