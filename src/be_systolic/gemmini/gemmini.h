// Code generation for Gemmini, Berkeley's systolic array. docs/gemmini.md describes it.
#pragma once
#include "be_systolic/gemmini/isa.h"
#include "opt/raise/tensor.h"

// The stock builds: 16x16 of int8 into int32, and 4x4 of FP32.
extern const GemminiConfig gemmini_int8, gemmini_fp32;

// What the planner and the cycle model take the system around the array to be.
enum {
  GEMMINI_BUS_BYTES = 16,       // a cycle
  GEMMINI_MEMORY_LATENCY = 100, // cycles
  GEMMINI_REQUESTS = 16,        // in flight, each within one line
  GEMMINI_ISSUE_CYCLES = 2,     // that the host takes for a command
};

typedef struct GemminiCommand {
  uint32_t funct;
  uint64_t rs1, rs2;
} GemminiCommand;

typedef struct GemminiPort {
  void (*issue)(void *user, GemminiCommand command);
  void *user;
} GemminiPort;

// ---- Products (plan.c) ----

// A contraction's types and sizes, for one member of its batch.
TensorProduct gemmini_product_of(const TensorStatement *statement, const TensorValue *contraction);

// The build that can compute a product, or null. 16-bit floats are widened to FP32 by the host.
const GemminiConfig *gemmini_config_for(const TensorProduct *product);

// A system has one array: the build that takes the most of the program's work, or null.
const GemminiConfig *gemmini_choose_config(const TensorProgram *program);

GemminiPlan gemmini_plan(const GemminiConfig *config, int64_t m, int64_t n, int64_t k);

// Issues a product's commands, for matrices at these addresses.
void gemmini_issue_product(const GemminiPort *port, const GemminiPlan *plan, uint64_t a, uint64_t b,
                           uint64_t c);

// Where listings and the simulator put the three matrices.
#define GEMMINI_MATRIX_ADDRESS(index) ((uint64_t)((index) + 1) << 40)

// ---- Text ----

// Lists the commands of each product that the array takes (print.c).
void gemmini_print_commands(Text *out, const TensorProgram *program);
void gemmini_print_product(Text *out, const GemminiPlan *plan);

// Writes C for a RISC-V host (emit_c.c). Returns null, or else what C cannot be written for.
const char *gemmini_emit_c(Text *out, const TensorProgram *program);
