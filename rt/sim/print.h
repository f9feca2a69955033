// printf and assert for device code.
#pragma once
#include "rt/sim/fault.h"

// Copies from a generic address as one thread sees it. Returns false if it may not be read.
typedef struct SimReader {
  bool (*read)(void *thread, uint64_t address, void *out, size_t size);
  void *thread;
} SimReader;

// NVIDIA's vprintf: `arguments` holds the promoted values, each at its natural alignment. Writes to
// stdout in one piece, and sets `result` to the number of arguments used, or -1 for a null format.
// Returns false if a read failed.
bool sim_print_formatted(SimReader reader, uint64_t format, uint64_t arguments, int32_t *result);

// __assertfail: writes CUDA's message to stderr. The engine then stops with SIM_ASSERT.
void sim_print_assertion(SimReader reader, uint64_t message, uint64_t file, uint32_t line,
                         uint64_t function, const SimPlace *place);
