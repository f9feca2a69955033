// The optimiser's entry points. docs/optimiser.md describes the passes and their order.
#pragma once
#include "ir/target.h"

typedef enum OptPassId {
#define PASS(id, ...) OPT_##id,
#include "opt/passes.def"
#undef PASS
  OPT_PASS_COUNT
} OptPassId;

typedef struct OptPassInfo {
  const char *name, *summary;
} OptPassInfo;

extern const OptPassInfo opt_passes[OPT_PASS_COUNT];

// OPT_PASS_COUNT for an unknown name.
OptPassId opt_find_pass(const char *name, size_t length);

// One run of one pass over one function.
typedef struct OptEvent {
  OptPassId pass;
  const IrFunction *fn;
  uint32_t number; // counts the runs from 1, as `stop_at` does
  bool changed;
  uint64_t nanoseconds;
} OptEvent;

typedef struct OptOptions {
  bool optimize;    // false for --device-opt=0: only forced inlining, and locals into registers
  bool verify;      // after every pass that changes something
  uint32_t stop_at; // for bisection: this run and all later ones are skipped; 0 for none
  bool disabled[OPT_PASS_COUNT];
  void (*observe)(void *user, const OptEvent *event); // for dumps and timing; may be null
  void *user;
} OptOptions;

// Both of these leave every function with its blocks in ir_order_blocks' order. `target` may be
// null, which tunes as for PTX.

// Runs the whole pipeline, and drops the symbols that end up unused.
void opt_run_pipeline(IrModule *module, const Target *target, const OptOptions *options);

// Runs the given passes in turn over each function, callees first.
void opt_run_passes(IrModule *module, const Target *target, const OptOptions *options,
                    const OptPassId *passes, size_t count);
