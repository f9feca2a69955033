// The wording of faults.
#include "rt/sim/fault.h"

#include <stdarg.h>
#include <stdio.h>

void sim_fault_set(SimFault *fault, SimError error, const char *format, ...) {
  va_list args;
  va_start(args, format);
  fault->error = error;
  vsnprintf(fault->message, sizeof fault->message, format, args);
  va_end(args);
}

void sim_fault_locate(SimFault *fault, const char *kernel, const SimPlace *place) {
  if (!fault->message[0]) return;
  SimFault bare = *fault;
  char line[16] = "";
  if (place->file && place->line) snprintf(line, sizeof line, ":%u", place->line);
  sim_fault_set(
      fault, bare.error, "%s%s: error: %s\n  in kernel %.300s, block (%u,%u,%u), thread (%u,%u,%u)",
      place->file ? place->file : "heddle", line, bare.message, kernel, place->block[0],
      place->block[1], place->block[2], place->thread[0], place->thread[1], place->thread[2]);
  if (!place->caller_file) return;
  bare = *fault;
  sim_fault_set(fault, bare.error, "%s\n  called from %s:%u", bare.message, place->caller_file,
                place->caller_line);
}

void sim_fault_divergent_barrier(SimFault *fault, const SimPlace *other) {
  sim_fault_set(fault, SIM_LAUNCH_FAILURE,
                "divergent barrier: thread (%u,%u,%u) of the same warp waits at %s:%u",
                other->thread[0], other->thread[1], other->thread[2],
                other->file ? other->file : "?", other->line);
}
