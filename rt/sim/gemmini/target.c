// The gemmini target of the systolic engine: products go to the simulated array, as commands, and
// the host computes the rest.
#include "rt/sim/systolic/target.h"

#include "ir/eval.h"
#include "rt/sim/gemmini/machine.h"

typedef struct System {
  const GemminiConfig *config;
  GemminiMachine *machine;
  GemminiPlan plan; // the last, which a batch uses again
} System;

static const void *widen(Arena *arena, const void *data, IrType type, int64_t count) {
  if (ir_bytes(type) != 2) return data;
  float *wide = arena_take(arena, count * sizeof *wide);
  for (int64_t i = 0; i < count; i++)
    wide[i] = (float)ir_float_value(type, ((const uint16_t *)data)[i]);
  return wide;
}

static bool multiply(void *user, const TensorProduct *product) {
  System *system = user;
  if (gemmini_config_for(product) != system->config) return false;
  int64_t m = product->m, n = product->n, k = product->k;
  if (system->plan.m != m || system->plan.n != n || system->plan.k != k)
    system->plan = gemmini_plan(system->config, m, n, k);
  Arena scratch = {.heap = system->machine->arena->heap};
  gemmini_run_product(system->machine, &system->plan,
                      widen(&scratch, product->a, product->operand, m * k),
                      widen(&scratch, product->b, product->operand, k * n), product->c);
  arena_clear(&scratch);
  return !system->machine->fault;
}

static void dump(const SystolicJob *job) {
  Text commands = {.arena = job->arena}, source = {.arena = job->arena};
  gemmini_print_commands(&commands, job->program);
  systolic_dump(job, "rocc", commands.data, commands.length);
  if (!gemmini_emit_c(&source, job->program)) systolic_dump(job, "c", source.data, source.length);
}

static void compute(SystolicJob *job) {
  const TensorProgram *program = job->program;
  if (job->dump_stem) dump(job);
  System system = {gemmini_choose_config(program)};
  if (system.config) system.machine = gemmini_machine_new(job->arena, system.config);
  TensorAccelerator accelerator = {multiply, &system};
  job->results = ARENA_ARRAY(job->arena, void *, program->statements.count);
  for (uint32_t i = 0; i < program->statements.count; i++)
    job->results[i] = tensor_evaluate(job->arena, program->statements.items[i], job->buffers,
                                      system.machine ? &accelerator : NULL);
  if (!system.machine) return;
  if (system.machine->fault) {
    job->results = NULL;
    job->refusal = arena_format(job->arena, "internal error: Gemmini's %s", system.machine->fault);
    return;
  }
  job->commands = system.machine->commands;
  job->cycles = gemmini_fence(system.machine);
  job->utilization = gemmini_utilization(system.machine);
}

const SystolicTarget systolic_gemmini = {compute};
