// The AMDGCN simulator's insides. Code is decoded once into steps, each with the function that runs
// it. A wave keeps its vector registers in halves of 32 lanes, and skips a half that is turned off.
#pragma once
#include "base/bits.h"
#include "be_amdgcn/object/descriptor.h"
#include "rt/sim/amdgcn/host_calls.h"
#include "rt/sim/amdgcn/image.h"
#include "rt/sim/float.h"
#include "rt/sim/transfer.h"

typedef uint32_t Row[LANES]; // one register of half a wave

// Computes the given lanes of a result, which may be among the sources; a 64-bit value takes two
// rows. `extra` is the operand that is no row, such as a mask. Returns those lanes' verdicts or
// carries, among bits that mean nothing.
typedef uint32_t LaneFunction(Row *d, const Row *a, const Row *b, const Row *c, uint32_t extra,
                              uint32_t lanes);

typedef struct Wave Wave;
typedef struct Step Step;
typedef struct Stretch Stretch;
typedef struct Stretches Stretches;

// Returns null after setting the wave's state. Otherwise one that ends a stretch returns the next.
typedef const Step *StepFunction(Wave *wave, const Step *step);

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

// A scalar's value is `constant | s[low] | s[high] << 32`, where s[AMD_ZERO] is zero.
typedef struct Source {
  uint64_t constant;
  uint16_t index; // of a vector's row
  uint8_t low, high;
  uint8_t dwords;
  bool is_vector, is_constant;
  bool direct; // needs no staging but to be spread over the lanes
} Source;

enum { ACCESS_LOADS, ACCESS_STORES }; // the first actions; the rest are atomic

typedef struct Access {
  uint8_t action, bytes, place, parts;
  bool polls;
  uint16_t offset_unit;
} Access;

struct Step {
  StepFunction *run; // null if only the pipeline heeds it
  const Step *next;  // that has a function
  union {
    LaneFunction *lanes;
    SimTransfer *transfer; // null if it has no quick way
    const Step *target;    // of a branch
  };
  // A plain vector instruction's source is at `offset + (the wave's rows & in_wave)`. An access of
  // LDS has its offsets in bytes here.
  uintptr_t offsets[3];
  int8_t in_wave[3];
  uint8_t staged;    // a bit for each source that must be prepared there
  uint8_t few;       // so many lanes are best given to the lane function one by one
  uint8_t mode_bits; // that it heeds
  uint16_t result_row;
  uint8_t runs; // which of the wave's describes its addresses in LDS
  uint8_t result_dwords;
  AmdReg mask_result; // or AMD_OFF
  bool is_signed;     // its 16-bit integers
  bool with_next;     // the pair that it begins must be computed together
  bool ends_stretch, is_target;
  Access access;
  Source extra; // in a branch, what it tests; else the lane function's, a word for each half
  AmdInst inst;
  Source sources[4];
  const uint8_t *lane_sources;   // under DPP
  const AmdSiteRecord *site;     // its own, or the nearest before it; or null
  const AmdSiteRecord *accesses; // that make up its data; or null
  StepFunction *unmarked;        // its function, where the checker's comes first

  uint8_t unit, issue, busy; // cycles for which it holds its wave, and its unit
  uint8_t queues;            // that it joins, a bit each
  uint16_t latency;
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
  uint32_t rows;        // that cover every vector register in the code
  void *tables;         // a tree of what amdsim_keep has been given
  bool lacked_memory;   // for one of them
  Stretches *stretches; // for each kernel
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
  uint32_t block[3], group[3]; // as the source has it, and as it is launched
  uint32_t wave_count, lds_bytes, scratch_bytes, scratch_stride, vgprs, agprs, sgprs;
  char *packet, *arguments;
  Stretches *stretches;
  uint32_t inputs[AMD_ZERO]; // the scalar registers, but for the block's index
  uint64_t busy[UNIT_COUNT], block_cycles, longest_block; // summed as blocks finish
} Dispatch;

typedef struct Block {
  Dispatch *dispatch;
  uint32_t index[3];
  Wave *waves;
  SimFault *fault;
  uint64_t instructions, busy[UNIT_COUNT], cycles, longest;
  SimView view;
} Block;

typedef enum WaveState { WAVE_READY, WAVE_AT_BARRIER, WAVE_FINISHED, WAVE_FAULTED } WaveState;

enum { MODE_ROUNDING = 0x0f, MODE_DENORMALS_32 = 0x30, DEFAULT_MODE = 0xf0 };
enum { STAGE_ROWS = 6 };
enum { IEEE_MODE = 254 }; // its place in Wave.s, from where minimum and maximum take it

enum { WATCHED_STORES = 128 };

// What the checker keeps of a wave.
typedef struct Watch {
  const Step *arrivals[2 * LANES]; // at a barrier, by lane, where threads take turns
  uint64_t stores[WATCHED_STORES]; // of recent words of global memory: address times 64, plus lane
  const Step *poll;                // the last since memory changed, or null
  unsigned polling_lane;
  uint64_t changes, idle_turns, fingerprint;
} Watch;

struct Wave {
  Row *v[2]; // before each lie STAGE_ROWS, for sources that must be prepared
  unsigned halves;
  AmdChip chip;
  uint32_t mode;
  uint64_t clock;
  Block *block;
  uint32_t s[256];
  const Stretch *stretch; // the last that it ran
  uint64_t stretch_clock; // when that ended
  Stretch *own_stretch;   // for when the kernel has too many to keep
  Row item_indices[2];    // with which v0 starts
  char *scratch;
  const Step *next;
  WaveState state;
  unsigned number;
  int jumps_left; // backwards, before another wave has its turn
  bool polled, signalled, served;
  SimRuns runs[SIM_KEPT_RUNS][2];
  Watch watch;
};

#define SHARED_APERTURE (UINT64_C(1) << 48)
#define PRIVATE_APERTURE (UINT64_C(2) << 48)

INLINED uint64_t wave_pair(const Wave *wave, unsigned index) {
  return wave->s[index] | (uint64_t)wave->s[index + 1] << 32;
}

INLINED uint64_t wave_mask(const Wave *wave, unsigned index) {
  return wave->halves == 2 ? wave_pair(wave, index) : wave->s[index];
}

INLINED uint64_t wave_scalar(const Wave *wave, const Source *source) {
  return source->constant | wave->s[source->low] | (uint64_t)wave->s[source->high] << 32;
}

// Within the block, as the source counts.
INLINED uint32_t wave_thread(const Wave *wave, unsigned lane) {
  return wave->number * wave->block->view.warps_in_step * LANES + lane;
}

INLINED unsigned wave_first_lane(const Wave *wave) {
  uint64_t exec = wave_mask(wave, AMD_EXEC);
  return exec ? __builtin_ctzll(exec) : 0;
}

INLINED Source scalar_source(AmdReg reg, unsigned dwords) {
  return (Source){.low = reg, .high = dwords > 1 ? reg + 1 : AMD_ZERO, .dwords = dwords};
}

INLINED Source constant_source(uint64_t value) {
  return (Source){value, .low = AMD_ZERO, .high = AMD_ZERO, .is_constant = true};
}

INLINED void wave_set_scalar(Wave *wave, AmdReg reg, unsigned dwords, uint64_t value) {
  if (reg == AMD_NULL) return;
  wave->s[reg] = (uint32_t)value;
  if (dwords > 1) wave->s[reg + 1] = (uint32_t)(value >> 32);
}

INLINED uint32_t *wave_lane(const Wave *wave, AmdReg reg, unsigned lane) {
  return &wave->v[lane / LANES][reg - AMD_V0][lane % LANES];
}

// load.c
const Step *amdsim_step_at(const SimModule *module, uint64_t address); // null if none starts there
void amdsim_describe(const SimModule *module, const Step *step, char *out, size_t size);
SimModule *amdsim_load(SimMachine *machine, const char *target, const void *file, size_t size,
                       SimFault *fault);
void amdsim_unload(SimModule *module);
const void *amdsim_keep(SimModule *module, const Row table[2]); // a copy that lasts, or null

// checker.c. Those that return a verdict give false after a fault.
void amdsim_attach_sites(SimModule *module);
SimPlace amdsim_place(const Block *block, const AmdSiteRecord *site, uint32_t thread);
bool amdsim_start_checking(Block *block); // false if memory has run out
bool amdsim_check_barrier(Wave *wave);
void amdsim_note_store(Wave *wave, unsigned lane, uint64_t address, unsigned bytes);
bool amdsim_check_scalar_load(Wave *wave, const Step *step, uint64_t address);
StepFunction amdsim_invalidate_scalar_cache;
bool amdsim_repeats(Wave *wave); // with memory unchanged; asked after each of its turns
void amdsim_describe_deadlock(Wave *wave);

// hazards.c
bool amdsim_check_hazards(const SimModule *module, SimFault *fault);

// wave.c
void amdsim_run_wave(Wave *wave);
__attribute__((format(printf, 5, 6), cold)) const Step *
amdsim_fault(Wave *wave, const Step *step, unsigned lane, SimError error, const char *format, ...);
// Stops the wave with a fault that has been worded.
void amdsim_raise(Wave *wave, const Step *step, const AmdSiteRecord *site, unsigned lane,
                  const SimFault *fault);
bool amdsim_plan_control(AmdChip chip, Step *step); // false if it is of another kind

// timing.c
void amdsim_plan_timing(AmdChip chip, Step *step);
unsigned amdsim_matrix_passes(AmdChip chip, AmdOp op);
uint64_t amdsim_cycles(const Dispatch *dispatch, uint64_t blocks);
enum { TAKEN_BRANCH_CYCLES = 32 };

// Each of these prepares a step of its kind, or leaves `run` null.
void amdsim_plan_scalar(Step *step);
void amdsim_plan_vector(SimModule *module, Step *step);
void amdsim_plan_cross_lane(Step *step);
void amdsim_plan_memory(const SimModule *module, Step *step);
StepFunction amdsim_matrix;

// memory.c: any access by one half; false after a fault
bool amdsim_access_half(Wave *wave, const Step *step, unsigned half);

// lds.c: once the branches' targets are known
void amdsim_plan_lds(SimModule *module);

// vector.c and plain.c: the way for any vector arithmetic, and a quicker one if the step suits it
StepFunction amdsim_run_general;
void amdsim_plan_plain(SimModule *module, Step *step);

// These are typed as floats only so that they can take neg and abs.
INLINED bool moves_bits(AmdOp op) {
  return op == AMD_V_CNDMASK_B32 || op == AMD_V_CNDMASK_B16 || op == AMD_V_PACK_B32_F16 ||
         op == AMD_V_PK_MOV_B32 ||
         (amd_ops[op].dst == AMD_MASK && amd_ops[op].src[0] != amd_ops[op].src[1]);
}

// lanes.c: sets `lanes`, `few` and `extra` for an operation on 32 or 64 bits; or fails.
bool amdsim_plan_lanes(Step *step, AmdOp op);

// cross_lane.c: gathers a DPP source, and returns the lanes that are to be written.
uint64_t amdsim_dpp(const Wave *wave, const Step *step, Row out[2]);
void amdsim_plan_dpp(SimModule *module, Step *step);
