// The AMDGCN simulator's insides. Code is decoded once into steps, each with the function that runs
// it. A wave keeps its vector registers in halves of 32 lanes, and skips a half that is turned off.
#pragma once
#include "base/bits.h"
#include "be_amdgcn/object/descriptor.h"
#include "rt/sim/amdgcn/host_calls.h"
#include "rt/sim/amdgcn/image.h"
#include "rt/sim/float.h"
#include "rt/sim/machine.h"

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
#define INLINED static inline __attribute__((always_inline)) // into VECTORISED functions

enum { HALF = 32 };
#define EACH_LANE(i) _Pragma("GCC unroll 4") for (unsigned i = 0; i < HALF; i++)
#define EACH_ACTIVE_LANE(i, mask)                                                                  \
  for (uint32_t left_ = (mask), i; left_ && (i = __builtin_ctz(left_), true); left_ &= left_ - 1)

typedef uint32_t Row[HALF]; // one register of half a wave

// The C compiler would turn these two into calls and loops.
typedef uint32_t Quarter __attribute__((vector_size(sizeof(Row) / 4), aligned(1), may_alias));

INLINED void copy_row(void *to, const void *from) {
  Quarter *d = to;
  const Quarter *s = from;
  d[0] = s[0], d[1] = s[1], d[2] = s[2], d[3] = s[3];
}

INLINED void fill_row(uint32_t *row, uint32_t value) {
  Quarter *d = (Quarter *)row;
  d[0] = d[1] = d[2] = d[3] = (Quarter){0} + value;
}

// Computes rows of results from rows of sources. A 64-bit value takes two, a mask is 0 or -1 in
// each lane, and the third row of `d` is the carry.
typedef void LaneFunction(Row *restrict d, const Row *a, const Row *b, const Row *c);

typedef struct Wave Wave;
typedef struct Step Step;

// Returns the next step, or null after setting the wave's state.
typedef const Step *StepFunction(Wave *wave, const Step *step);

// A bit for each scalar register, and then for each vector register.
enum { REGISTER_WORDS = 10, COMMON_WORDS = 4, SCALAR_BITS = 128 };
typedef struct RegisterSet {
  uint64_t words[REGISTER_WORDS];
} RegisterSet;

typedef enum Unit {
  UNIT_NONE,
  UNIT_SCALAR,
  UNIT_VECTOR,
  UNIT_MATRIX,
  UNIT_LDS,
  UNIT_MEMORY,
  UNIT_COUNT
} Unit;

// The hardware's counters, split so that each holds operations that finish in order or not at all
// so.
typedef enum Queue { QUEUE_LOAD, QUEUE_STORE, QUEUE_LDS, QUEUE_SCALAR, QUEUE_COUNT } Queue;

typedef unsigned __int128 SgprSet;

typedef struct Source {
  uint64_t constant;
  uint16_t index; // of a row, or in Wave.s
  uint8_t dwords;
  bool is_vector, is_constant;
  bool direct; // needs no staging but to be spread over the lanes
} Source;

typedef struct Access {
  uint8_t action, bytes, place;
  uint16_t offset_unit;
} Access;

struct Step {
  StepFunction *run;
  LaneFunction *lanes;
  const Step *target;        // of a branch
  uint8_t unit, issue, busy; // cycles for which it holds its wave, and its unit
  uint8_t queues;            // that it joins, a bit each
  uint16_t latency;
  uint16_t awaited[3], produced; // in Wave.ready
  uint8_t result_dwords;
  uint8_t source_count;
  bool is_signed;                 // its 16-bit integers
  bool names_sgprs, touches_high; // beyond the common words
  AmdWaitCounts counts;
  uint8_t result_word; // in a RegisterSet, for a load
  uint64_t result_masks[2];
  Access access;
  Source sources[4];
  RegisterSet touched; // what may not have a load on its way
  SgprSet sgprs_read, sgprs_written;
  AmdInst inst;
  uint32_t address, size; // in the image
};

struct SimModule {
  SimMachine *machine;
  Image image;
  char *file;
  char *base; // of the loaded segments, and after them the mailbox
  uint64_t size;
  Step *steps; // in address order, and then one that faults
  uint32_t step_count;
  uint32_t rows; // that cover every vector register in the code
  HostCalls host_calls;
  _Atomic SimError host_call_error;
  pthread_mutex_t host_lock;
};

// What all blocks of a launch share.
typedef struct Dispatch {
  SimModule *module;
  const ImageKernel *kernel;
  AmdDescriptor descriptor;
  const Step *entry;
  uint32_t group[3];
  uint32_t wave_count, lds_bytes, scratch_bytes, vgprs, agprs, sgprs;
  char *packet, *arguments;
  RegisterSet undeclared;
  uint64_t busy[UNIT_COUNT], block_cycles, longest_block; // summed as blocks finish
} Dispatch;

typedef struct Block {
  Dispatch *dispatch;
  uint32_t index[3];
  Wave *waves;
  char *lds;
  SimFault *fault;
  SimRegion regions[4]; // the last that were used
  unsigned next_region;
  bool stored; // since the last round of its waves
  uint64_t instructions, thread_instructions, busy[UNIT_COUNT], cycles, longest;
} Block;

typedef enum WaveState { WAVE_READY, WAVE_AT_BARRIER, WAVE_FINISHED, WAVE_FAULTED } WaveState;

typedef struct Outstanding {
  struct {
    const Step *step;
    uint64_t done;
  } items[64];
  uint8_t first, count, flat;
} Outstanding;

// The pairs of SGPRs that vector instructions have read, and the registers among them whose new
// values, from a scalar or a vector instruction, have not been waited for.
typedef struct SgprWrites {
  SgprSet tracked, by_scalar, by_vector;
} SgprWrites;

enum { MODE_DENORMALS_32 = 0x30 };
enum { IEEE_MODE = 254 }; // its place in Wave.s, from where minimum and maximum take it as a source

struct Wave {
  Row *v[2];
  unsigned halves;
  AmdChip chip;
  uint32_t mode;
  uint64_t clock;
  Block *block;
  RegisterSet blocked; // awaiting a load, or undeclared
  uint32_t s[256];
  SgprWrites sgpr_writes;
  char *scratch;
  const Step *next;
  WaveState state;
  unsigned number;
  int jumps_left; // backwards, before another wave has its turn
  bool polled, signalled, served;
  bool repeats; // its state has come round again with memory unchanged
  uint64_t idle_turns, fingerprint;
  uint64_t ready[AMD_REG_COUNT + 2]; // the cycle of each register's last value; then 0 and a sink
  bool overlapping;                  // some register awaits more than one arrival
  Outstanding queues[QUEUE_COUNT];
};

#define SHARED_APERTURE (UINT64_C(1) << 48)
#define PRIVATE_APERTURE (UINT64_C(2) << 48)

static inline uint64_t wave_pair(const Wave *wave, unsigned index) {
  return wave->s[index] | (uint64_t)wave->s[index + 1] << 32;
}

static inline uint64_t wave_mask(const Wave *wave, unsigned index) {
  return wave->halves == 2 ? wave_pair(wave, index) : wave->s[index];
}

static inline uint64_t wave_scalar(const Wave *wave, const Source *source) {
  if (source->is_constant) return source->constant;
  return source->dwords > 1 ? wave_pair(wave, source->index) : wave->s[source->index];
}

static inline void wave_set_scalar(Wave *wave, AmdReg reg, unsigned dwords, uint64_t value) {
  if (reg == AMD_NULL) return;
  wave->s[reg] = (uint32_t)value;
  if (dwords > 1) wave->s[reg + 1] = (uint32_t)(value >> 32);
}

static inline uint32_t *wave_lane(const Wave *wave, AmdReg reg, unsigned lane) {
  return &wave->v[lane / HALF][reg - AMD_V0][lane % HALF];
}

static inline unsigned register_bit(AmdReg reg) {
  return reg < AMD_V0 ? reg : reg - AMD_V0 + SCALAR_BITS;
}

static inline void register_set_add(RegisterSet *set, AmdReg reg, unsigned count) {
  if (!amd_is_scalar_register(reg) && !amd_is_vector_register(reg)) return;
  for (unsigned bit = register_bit(reg); count--; bit++)
    set->words[bit / 64] |= UINT64_C(1) << bit % 64;
}

// load.c
const Step *amdsim_step_at(const SimModule *module, uint64_t address); // null if none starts there
void amdsim_describe(const SimModule *module, const Step *step, char *out, size_t size);
SimModule *amdsim_load(SimMachine *machine, const char *target, const void *file, size_t size,
                       SimFault *fault);
void amdsim_unload(SimModule *module);

// hazards.c
bool amdsim_check_hazards(const SimModule *module, SimFault *fault);
void amdsim_plan_sgprs(Step *step);
bool amdsim_track_sgprs(Wave *wave, const Step *step);

// wave.c
void amdsim_run_wave(Wave *wave);
__attribute__((format(printf, 5, 6), cold)) const Step *
amdsim_fault(Wave *wave, const Step *step, unsigned lane, SimError error, const char *format, ...);
StepFunction *amdsim_control_function(const AmdInst *inst);

// counters.c
void amdsim_plan_waits(AmdChip chip, Step *step);
void amdsim_issue(Wave *wave, const Step *step);
void amdsim_wait(Wave *wave, Queue queue, unsigned count);
const Step *amdsim_explain_blocked(Wave *wave, const Step *step);
const Step *amdsim_unfinished_store(const Wave *wave);

// timing.c
void amdsim_plan_timing(AmdChip chip, Step *step);
unsigned amdsim_matrix_passes(AmdChip chip, AmdOp op);
uint64_t amdsim_cycles(const Dispatch *dispatch, uint64_t blocks);
enum { TAKEN_BRANCH_CYCLES = 32 };

// Each of these prepares a step of its kind, or leaves `run` null.
void amdsim_plan_scalar(Step *step);
void amdsim_plan_vector(Step *step);
void amdsim_plan_cross_lane(Step *step);
void amdsim_plan_memory(Step *step);
StepFunction amdsim_matrix;

// lanes.c: the function for an operation on 32 or 64 bits, or null.
LaneFunction *amdsim_lane_function(const AmdInst *inst, AmdOp op);

// cross_lane.c: gathers a DPP source, and returns the lanes that are to be written.
uint64_t amdsim_dpp(const Wave *wave, const AmdInst *inst, Row out[2]);
