// The cycle model. It is told of each valid command, in order.
#pragma once
#include "rt/sim/gemmini/machine.h"

// The memory side of a transfer.
typedef struct GemminiRows {
  uint64_t address, stride, bytes;
} GemminiRows;

GemminiClock *gemmini_clock_new(Arena *arena, const GemminiConfig *config);
void gemmini_clock_configure(GemminiClock *clock);
void gemmini_clock_load(GemminiClock *clock, GemminiRows from, GemminiBlock to,
                        uint32_t block_stride);
void gemmini_clock_store(GemminiClock *clock, GemminiRows to, GemminiBlock from);

// A preload and its compute. `weights` exists if they are new.
void gemmini_clock_compute(GemminiClock *clock, GemminiBlock weights, GemminiBlock input,
                           GemminiBlock output);
uint64_t gemmini_clock_fence(GemminiClock *clock);
