// What the systolic engine asks of a target: to compute a raised launch.
#pragma once
#include "opt/raise/tensor.h"

typedef struct SystolicJob {
  Arena *arena; // cleared after the launch; a failure to allocate leaves the launch
  const TensorProgram *program;
  void *const *buffers; // an address for each of the program's, all checked
  void **state;         // the target's own for this program, null at first
  bool uses_hardware;
  const char *dump_stem; // null unless HEDDLE_DUMP_RAISED is set

  // Outputs, which start as zero.
  void **results;      // each statement's last value, as tensor_evaluate gives it
  const char *refusal; // why there are no results; the kernel then runs as threads
  uint64_t commands, cycles;
  double utilization;
} SystolicJob;

// Launches are serialised. Nothing is stored to the buffers: the engine commits the results.
typedef struct SystolicTarget {
  void (*compute)(SystolicJob *job);
  void (*forget)(void *state); // may be null
} SystolicTarget;

// Writes the file STEM.SUFFIX, if the job has a stem.
void systolic_dump(const SystolicJob *job, const char *suffix, const void *data, size_t size);

extern const SystolicTarget systolic_tpu, systolic_gemmini;
