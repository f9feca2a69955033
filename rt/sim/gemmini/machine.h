// A simulated Gemmini: it executes encoded commands, checks them, and estimates their cycles.
#pragma once
#include "be_systolic/gemmini/gemmini.h"

typedef struct GemminiRegion {
  uint64_t address, size;
  char *data;
} GemminiRegion;

// A decoded local operand.
typedef struct GemminiBlock {
  bool exists, in_accumulator, accumulates;
  uint32_t row, rows, columns;
} GemminiBlock;

typedef struct GemminiClock GemminiClock;

typedef struct GemminiMachine {
  Arena *arena;
  GemminiConfig config;
  GemminiRegion regions[3]; // all the memory that commands may touch
  const char *fault;        // the first; later commands are ignored
  uint64_t commands, multiplications;
  GemminiClock *clock;

  // Elements are held in 32 bits, as integers or as floats.
  uint32_t *memories[2]; // the scratchpad and the accumulator
  uint8_t *filled[2];    // how many elements of each row have been written
  uint32_t *weights;
  GemminiBlock held, preloaded, output;
  bool executes, stores, has_preload;
  uint64_t store_stride;
  struct {
    uint64_t stride;
    uint32_t block_stride;
    bool is_configured;
  } loads[3];
} GemminiMachine;

// The side of the array must be a power of two, from 4 to 128.
GemminiMachine *gemmini_machine_new(Arena *arena, const GemminiConfig *config);
void gemmini_execute(GemminiMachine *machine, GemminiCommand command);

// Runs a planned product to its end. The operands have the array's type.
void gemmini_run_product(GemminiMachine *machine, const GemminiPlan *plan, const void *a,
                         const void *b, void *c);

// Waits for every command, as the host's `fence` does, and returns the cycles so far.
uint64_t gemmini_fence(GemminiMachine *machine);

// The share of the cells' cycles, up to a fence, that went on multiplying operands.
double gemmini_utilization(GemminiMachine *machine);
