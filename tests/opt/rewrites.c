// Checks the rewrites that are written in C, in the optimiser and in the backends. Random
// expressions are compiled and run on the simulators, and must give what the evaluator gives.
//
//   rewrites FIRST_SEED COUNT    checks those kernels
//   rewrites SEED                prints one, for heddle
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "expression.h"
#include "heddle.h"
#include "ir/text.h"
#include "rt/sim/engine.h"
#include "rt/sim/machine.h"

typedef struct Route {
  const char *target, *level;
  bool through_ptx; // which also checks the PTX reader
} Route;

// A kernel takes one route from each line.
static const Route routes[][4] = {
    {{"sm_90", "1"}, {"sm_75", "1"}, {"sm_80", "1"}, {"sm_120", "1"}},
    {{"gfx942", "1"}, {"gfx90a", "1"}, {"gfx950", "1"}, {"gfx942", "1", true}},
    {{"gfx1201", "1"}, {"gfx1100", "1"}, {"gfx1201", "1"}, {"gfx1100", "0"}},
    {{"sm_90", "0"}, {"gfx942", "0"}, {"sm_75", "0"}, {"gfx1201", "0"}},
};

typedef struct Trial {
  SimMachine *machine;
  uint64_t (*cells)[ROWS];
  uint64_t seed;
  bool only_prints;
  unsigned failures;
} Trial;

static void explain(const Node *node, unsigned row, Text *out, int depth) {
  text_format(out, "%*s", 2 * depth, "");
  ir_print_operation(out, node->operation);
  text_char(out, ' ');
  ir_print_type(out, node->type);
  text_format(out, node->is_defined[row] ? " = %#" PRIx64 "\n" : " undefined\n", node->values[row]);
  for (unsigned i = 0; i < node->count && depth < 6; i++)
    explain(node->operands[i], row, out, depth + 1);
}

static void compare(const Trial *trial, const Expressions *kernel, Text *fault) {
  for (unsigned cell = 0; cell < kernel->cell_count; cell++)
    for (unsigned row = 0; row < ROWS; row++) {
      const Node *node = kernel->cells[cell];
      uint64_t got = trial->cells[cell][row];
      if (!node->is_defined[row] || expression_same(node->type, got, node->values[row])) continue;
      text_format(fault, "cell %u of row %u is %#" PRIx64 "\n", cell, row, got);
      explain(node, row, fault, 1);
      return;
    }
}

static void run(Trial *trial, const Expressions *kernel, const char *target,
                const HeddleResult *image, Text *fault) {
  for (unsigned cell = 0; cell < kernel->cell_count; cell++)
    for (unsigned row = 0; row < ROWS; row++)
      trial->cells[cell][row] =
          kernel->cells[cell]->operation.op == IR_PARAM ? kernel->cells[cell]->values[row] : 0;
  const SimEngine *engine = target[0] == 's' ? &sim_ptx_engine : &sim_amdgcn_engine;
  size_t size;
  const void *data = heddle_output(image, &size);
  SimFault failure = {0};
  SimModule *module = engine->load(trial->machine, target, data, size, &failure);
  SimLaunch launch = {module ? engine->find_kernel(module, "k") : NULL,
                      {BLOCKS, 1, 1},
                      {THREADS, 1, 1},
                      .arguments = &trial->cells};
  if (launch.kernel && engine->launch(module, &launch, &(SimStatistics){0}, &failure))
    compare(trial, kernel, fault);
  else
    text_format(fault, "%s\n", failure.message);
  if (module) engine->unload(module);
}

static HeddleResult *compile(HeddleLanguage language, const char *text, const char *target,
                             const char *level) {
  char option[32];
  snprintf(option, sizeof option, "--device-opt=%s", level);
  const char *options[] = {option, "--fmad=false", "--verify"};
  HeddleFile source = {"kernel", text, strlen(text), language};
  return heddle_compile(&(HeddleJob){sizeof(HeddleJob), target, .sources = &source, 1,
                                     .options = options, COUNT_OF(options)});
}

static void check(Compilation *compilation, void *user) {
  Trial *trial = user;
  Expressions kernel = expressions_generate(compilation, trial->seed);
  Text text = {&compilation->arena}, fault = text;
  ir_print_module(&text, kernel.module, false);
  if (trial->only_prints) fputs(text_string(&text), stdout);
  for (size_t line = 0; line < COUNT_OF(routes) && !trial->only_prints && !fault.length; line++) {
    Route route = routes[line][trial->seed % COUNT_OF(*routes)];
    HeddleResult *image = compile(HEDDLE_IR, text_string(&text),
                                  route.through_ptx ? "sm_90" : route.target, route.level);
    if (route.through_ptx && heddle_status(image) == HEDDLE_OK) {
      HeddleResult *ptx = image;
      image = compile(HEDDLE_PTX, heddle_output(ptx, NULL), route.target, route.level);
      heddle_free(ptx);
    }
    if (heddle_status(image) == HEDDLE_OK)
      run(trial, &kernel, route.target, image, &fault);
    else
      text_put(&fault, heddle_log(image));
    heddle_free(image);
    if (!fault.length) continue;
    trial->failures++;
    printf("seed %" PRIu64 ", %s%s, --device-opt=%s: %s", trial->seed, route.target,
           route.through_ptx ? " through PTX" : "", route.level, text_string(&fault));
  }
}

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  setenv("HEDDLE_SIM_THREADS", "1", true);
  setlinebuf(stdout);
  Trial trial = {sim_machine_create(), .seed = strtoull(argv[1], NULL, 10), argc == 2};
  trial.cells = sim_memory_allocate(&trial.machine->memory, MAX_CELLS * sizeof *trial.cells,
                                    SIM_REGION_MANAGED);
  for (uint64_t left = argc > 2 ? strtoull(argv[2], NULL, 10) : 1; left; left--, trial.seed++) {
    Compilation compilation;
    compilation_init(&compilation, NULL);
    trial.failures += !compilation_run(&compilation, check, &trial);
    compilation_free(&compilation);
  }
  sim_machine_destroy(trial.machine);
  if (!trial.only_prints) printf("%u failures\n", trial.failures);
  return trial.failures != 0;
}
