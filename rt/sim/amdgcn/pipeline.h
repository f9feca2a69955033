// What a wave has in flight: loads that have not been waited for, results not yet ready, and SGPR
// writes that need s_wait_alu. It depends on the path taken and never on data, so it is worked out
// once for each stretch of code and each state in which a wave enters that stretch.
#pragma once
#include "rt/sim/amdgcn/wave.h"

// The pairs of SGPRs that vector instructions have read, and the registers among them whose new
// values, from a scalar or a vector instruction, have not been waited for.
typedef struct SgprWrites {
  SgprSet tracked, by_scalar, by_vector;
} SgprWrites;

typedef struct Arrival {
  uint32_t what; // a step's number, or a register
  uint32_t cycle;
} Arrival;

enum { QUEUE_SLOTS = 64, RESULT_SLOTS = 64, PROBLEM_BYTES = 400 };

// Between two stretches, with cycles counted from then. Equal states have equal bytes.
typedef struct PipelineState {
  SgprWrites sgpr_writes;
  uint32_t horizon; // when all has arrived
  uint32_t size;    // of this, as far as it is used
  uint8_t counts[QUEUE_COUNT], result_count, spare[3];
  Arrival arrivals[QUEUE_COUNT * QUEUE_SLOTS + RESULT_SLOTS]; // each queue's, then the results
} PipelineState;

// Straight code up to a step that ends it, as run `delay` cycles after the state `before`.
struct Stretch {
  const Step *first, *first_work, *last;
  _Atomic(const Stretch *) successors[2]; // that first followed it: in line, and by a jump
  const PipelineState *after;
  const char *problem; // why `last` may not run, or null
  uint32_t delay, horizon;
  uint32_t instructions, cycles, busy[UNIT_COUNT];
  const PipelineState *before;
  const Stretch *chained;
};

// A kernel's known stretches, which any thread may read.
struct Stretches {
  pthread_mutex_t lock;
  _Atomic(const Stretch *) *buckets;
  void *states; // a tree
  _Atomic size_t bytes;
  Stretch start; // what a wave has run before its first
};

// pipeline.c: completes a stretch from its `first`, `before` and `delay`, but for `after` and
// `problem`, which it leaves in the two buffers. `after` may be `before`.
void amdsim_plan_waits(AmdChip chip, Step *step);
void amdsim_follow(const Dispatch *dispatch, Stretch *stretch, PipelineState *after,
                   char problem[PROBLEM_BYTES]);

// hazards.c: returns what is wrong, or null
const char *amdsim_track_sgprs(SgprWrites *state, const Step *step);

// stretch.c
void amdsim_stretches_init(Stretches *stretches);
void amdsim_stretches_free(Stretches *stretches);
const Stretch *amdsim_next_stretch(Wave *wave, const Step *first,
                                   uint32_t delay); // null if no room
