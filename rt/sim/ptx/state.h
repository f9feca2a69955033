// A running block: its warps, their frames, and the groups into which a warp's lanes have diverged.
#pragma once
#include "rt/sim/ptx/code.h"

typedef struct Block Block;

// One call of a function, by some lanes of a warp.
typedef struct Frame {
  const Function *function;
  struct Frame *caller; // or the next spare frame
  const Op *call;
  uint32_t lanes; // that have neither returned nor exited
  uint32_t depth;
  uint32_t local_base, local_top;
  _Alignas(64) char registers[];
} Frame;

typedef enum GroupState {
  GROUP_READY,
  GROUP_YIELDED,    // has looped for long, and lets other lanes run first
  GROUP_GATHERING,  // at an instruction that needs the whole warp
  GROUP_COLLECTIVE, // waits for the other lanes of its mask
  GROUP_BARRIER,
} GroupState;

// Lanes that stand at one operation.
typedef struct Group {
  const Op *op;
  Frame *frame;
  uint32_t lanes;
  uint8_t state; // GroupState
  uint8_t age;   // how many of the warp's turns it has waited through
} Group;

typedef struct AsyncCopy {
  const Op *op;
  uint32_t lane, group, address;
  char data[16];
} AsyncCopy;

struct Warp {
  _Alignas(64) uint32_t thread_index[3][LANES];
  uint64_t posted[LANES]; // what each lane brings to a collective
  uint32_t members[LANES];

  // The running group, which is not among `groups`.
  const Op *op;
  Frame *frame;
  uint32_t lanes;

  Block *block;
  uint32_t number;
  uint32_t live;
  int32_t patience; // the warp's turn ends when loops have used this up
  bool has_waited;  // for the other warps, before its first store
  bool polled;      // since the last latch
  bool at_barrier;  // all its lanes have arrived
  uint32_t group_count;
  Group groups[LANES];

  char *stack; // local memory: `stack_stride` bytes for each lane
  uint32_t stack_stride;

  SimRuns runs[SIM_KEPT_RUNS];

  AsyncCopy *copies;
  uint32_t copy_count, copy_capacity;
  uint32_t copy_groups[LANES]; // how many each lane has committed
};

typedef struct Barrier {
  uint32_t arrived, waiting; // sets of warps
  uint32_t expected;         // warps; 0 for all
  uint32_t votes, voters;
} Barrier;

typedef struct Run {
  const Kernel *kernel;
  const SimLaunch *launch;
  SimMachine *machine;
  uint64_t grid_workspace; // of a cooperative launch
  uint64_t grid_number;
} Run;

enum { BARRIER_COUNT = 16 };

struct Block {
  const Run *run;
  uint32_t index[3];
  Warp *warps;
  uint32_t warp_count, live_warps;
  Barrier barriers[BARRIER_COUNT];
  uint32_t used_barriers; // a bit each
  Frame **spare_frames;   // by function index
  uint64_t instructions;
  bool polled; // in this turn
  SimView view;
  SimFault *fault;
  jmp_buf escape;
};

INLINED void *row_in(const Frame *frame, Row row) {
  return (void *)((row & ~(Row)ROW_FLAGS) + ((uintptr_t)frame->registers & -(row & ROW_IN_FRAME)));
}

INLINED void *result_in(Frame *frame, Row row) {
  return frame->registers + (row & ~(Row)ROW_FLAGS);
}

INLINED uint64_t lane_read(const Frame *frame, Row row, unsigned lane) {
  const void *data = row_in(frame, row);
  return row & ROW_WIDE ? ((const uint64_t *)data)[lane] : ((const uint32_t *)data)[lane];
}

INLINED void lane_write(Frame *frame, Row row, unsigned lane, uint64_t value) {
  if (row & ROW_WIDE)
    ((uint64_t *)row_in(frame, row))[lane] = value;
  else
    ((uint32_t *)row_in(frame, row))[lane] = (uint32_t)value;
}

INLINED uint64_t predicate(bool value) { return value ? UINT32_MAX : 0; }

INLINED char *local_memory(const Warp *warp, unsigned lane) {
  return warp->stack + (size_t)lane * warp->stack_stride;
}

// warp.c
void sim_ptx_park(Warp *warp, const Op *op, Frame *frame, uint32_t lanes, GroupState state);
Group sim_ptx_take_group(Warp *warp, uint32_t index);
typedef enum Turn { TURN_NONE, TURN_BLOCKED, TURN_PAUSED } Turn;
Turn sim_ptx_run_warp(Warp *warp);

// collective.c: lets go whatever no longer has to wait, after lanes have arrived or exited
void sim_ptx_settle(Warp *warp);

// barrier.c
void sim_ptx_arrive_at_barrier(Warp *warp);
void sim_ptx_release_barriers(Block *block);

// call.c
Frame *sim_ptx_push_frame(Warp *warp, const Function *function, Frame *caller, uint32_t lanes);
void sim_ptx_drop_lanes(Warp *warp, Frame *frame, uint32_t lanes); // from it and its callers

// fault.c. Each stops the block at the warp's present operation.
SimPlace sim_ptx_place(const Block *block, const Op *op, uint32_t thread);
_Noreturn void sim_ptx_raise(Warp *warp, unsigned lane); // with the block's fault already set
#define SIM_PTX_FAIL(warp, lane, ...)                                                              \
  (sim_fault_set((warp)->block->fault, __VA_ARGS__), sim_ptx_raise(warp, lane))

// access.c
typedef struct Access {
  PtxSpace space;
  uint64_t address;
  uint32_t size; // a power of two, which is also the alignment
  SimAccessKind kind;
  const void *data; // what a write is about to store
} Access;

// The space that a generic address lies in; constant memory counts as global.
PtxSpace sim_ptx_classify(uint64_t address);

// The host's address of one lane's access, once it has been checked.
char *sim_ptx_reach(Warp *warp, unsigned lane, Access access);

INLINED uint64_t lane_address(const Warp *warp, Row row, int64_t offset, unsigned lane) {
  uint64_t address = lane_read(warp->frame, row, lane) + offset;
  return row & ROW_WIDE ? address : (uint32_t)address;
}

// async.c
void sim_ptx_finish_copies(Warp *warp, uint32_t lanes, int64_t groups_left);
