// Drives the Gemmini planner and simulator.
//   run-gemmini product int8|fp32 M N K [DIM SCRATCHPAD ACCUMULATOR]  checks it, and prints figures
//   run-gemmini stream                 runs a listing from standard input on the int8 array
//   run-gemmini launch IR LAUNCH LIBRARY   compares generated C with the host's tensor executor
#include <dlfcn.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/eval.h"
#include "ir/text.h"
#include "opt/raise/launch.h"
#include "rt/sim/gemmini/machine.h"

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static uint64_t random_bits(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32 | state << 32;
}

static void report(GemminiMachine *machine) {
  if (machine->fault) fail(machine->fault);
  printf("{\"commands\": %" PRIu64 ", \"cycles\": %" PRIu64 ", \"utilization\": %f}\n",
         machine->commands, gemmini_fence(machine), gemmini_utilization(machine));
}

// Small whole numbers, so that floats too are exact in any order.
static void *random_matrix(Arena *arena, int64_t count, bool is_float, int8_t **numbers) {
  *numbers = arena_take(arena, count);
  for (int64_t i = 0; i < count; i++)
    (*numbers)[i] = (int8_t)((int8_t)random_bits() >> (is_float ? 3 : 0));
  if (!is_float) return *numbers;
  float *floats = ARENA_ARRAY(arena, float, count);
  for (int64_t i = 0; i < count; i++) floats[i] = (*numbers)[i];
  return floats;
}

static void check_product(Arena *arena, char **words) {
  bool is_float = strcmp(words[0], "fp32") == 0;
  GemminiConfig config = is_float ? gemmini_fp32 : gemmini_int8;
  int64_t m = atol(words[1]), n = atol(words[2]), k = atol(words[3]);
  if (words[4])
    config = (GemminiConfig){atoi(words[4]), config.element_bytes, atoi(words[5]), atoi(words[6])};
  int8_t *a, *b;
  const void *left = random_matrix(arena, m * k, is_float, &a);
  const void *right = random_matrix(arena, k * n, is_float, &b);
  void *c = memset(arena_take(arena, m * n * 4), 0x55, m * n * 4);
  GemminiMachine *machine = gemmini_machine_new(arena, &config);
  GemminiPlan plan = gemmini_plan(&config, m, n, k);
  gemmini_run_product(machine, &plan, left, right, c);
  report(machine);
  int32_t *row = ARENA_ARRAY(arena, int32_t, n);
  for (int64_t i = 0; i < m; i++) {
    memset(row, 0, n * sizeof *row);
    for (int64_t l = 0; l < k; l++)
      for (int64_t j = 0; j < n; j++) row[j] += a[i * k + l] * b[l * n + j];
    for (int64_t j = 0; j < n; j++)
      if (is_float ? ((float *)c)[i * n + j] != (float)row[j] : ((int32_t *)c)[i * n + j] != row[j])
        fail("the product is wrong");
  }
}

// Memory is 64 KB of zeros at address 0x10000.
static void run_stream(Arena *arena) {
  GemminiMachine *machine = gemmini_machine_new(arena, &gemmini_int8);
  machine->regions[0] = (GemminiRegion){0x10000, 0x10000, arena_zeroed(arena, 0x10000)};
  GemminiCommand command;
  while (scanf("%u %" SCNx64 " %" SCNx64, &command.funct, &command.rs1, &command.rs2) == 3)
    gemmini_execute(machine, command);
  report(machine);
}

// ---- Generated C, which is built to send its commands here ----

static GemminiMachine *attached;

void test_issue(uint32_t funct, uint64_t rs1, uint64_t rs2);
void test_issue(uint32_t funct, uint64_t rs1, uint64_t rs2) {
  gemmini_execute(attached, (GemminiCommand){funct, rs1, rs2});
}

enum { BUFFER_BYTES = 1 << 18, ARGUMENT_BYTES = 256 };

static void fill(char *buffer, IrType type, size_t size) {
  for (size_t at = 0; at < size; at += ir_bytes(type)) {
    uint64_t bits = random_bits();
    if (ir_is_float(type)) bits = ir_float_bits(type, (int8_t)bits / 64.0, IR_ROUND_NEAREST);
    memcpy(buffer + at, &bits, ir_bytes(type));
  }
}

static void compare(const char *got, const char *wanted, IrType type) {
  for (size_t at = 0; at < BUFFER_BYTES; at += ir_bytes(type)) {
    uint64_t a = 0, b = 0;
    memcpy(&a, got + at, ir_bytes(type));
    memcpy(&b, wanted + at, ir_bytes(type));
    if (a == b) continue;
    if (!ir_is_float(type)) fail("an integer differs");
    double x = ir_float_value(type, a), y = ir_float_value(type, b);
    if (!(fabs(x - y) <= 1e-5 * (1 + fabs(y)))) fail("a float differs");
  }
}

static void check_launch(Compilation *compilation, char **words) {
  Arena *arena = &compilation->arena;
  FILE *file = fopen(words[0], "r");
  char *text = NULL;
  ssize_t length = file ? getdelim(&text, &(size_t){0}, 0, file) : -1;
  if (length < 0) fail("cannot read the IR");
  fclose(file);
  IrModule *module = ir_read(
      compilation, source_add(compilation, words[0], arena_string(arena, text, length), length));
  free(text);
  raise_prepare(module);
  IrFunction *kernel;
  RaiseResult raised = raise_described(module, words[1], false, &kernel);
  const TensorProgram *program = raised.program;
  if (!program) fail(raised.reason);

  uint32_t count = program->buffers.count;
  void **ours = ARENA_ARRAY(arena, void *, count), **theirs = ARENA_ARRAY(arena, void *, count);
  char *arguments = arena_take(arena, ARGUMENT_BYTES);
  fill(arguments, IR_F32, ARGUMENT_BYTES);
  for (uint32_t i = 0; i < count; i++) {
    const TensorBuffer *buffer = &program->buffers.items[i];
    ours[i] = theirs[i] = arguments;
    if (buffer->kind == TENSOR_ARGUMENTS) continue;
    ours[i] = arena_zeroed(arena, BUFFER_BYTES);
    VEC_EACH (statement, program->statements)
      VEC_EACH (value, (*statement)->values)
        if (value->kind == TENSOR_LOAD && value->view->buffer == i)
          fill(ours[i], value->type, BUFFER_BYTES);
    theirs[i] = arena_copy(arena, ours[i], BUFFER_BYTES);
    memcpy(arguments + buffer->offset, &ours[i], sizeof ours[i]);
  }
  void **results = ARENA_ARRAY(arena, void *, program->statements.count);
  for (uint32_t i = 0; i < program->statements.count; i++)
    results[i] = tensor_evaluate(arena, program->statements.items[i], theirs, NULL);
  tensor_commit(arena, program, results, theirs);

  const GemminiConfig *config = gemmini_choose_config(program);
  attached = gemmini_machine_new(arena, config ? config : &gemmini_int8);
  attached->regions[0] = (GemminiRegion){1, INT64_MAX, (char *)1};
  void *library = dlopen(words[2], RTLD_NOW);
  if (!library) fail(dlerror());
  int (*launch)(const void *) = dlsym(library, arena_format(arena, "launch_%s", program->kernel));
  if (!launch || launch(arguments)) fail("the launch failed");
  report(attached);
  VEC_EACH (statement, program->statements) {
    uint32_t target = (*statement)->target.buffer;
    compare(ours[target], theirs[target], VEC_LAST((*statement)->values).type);
  }
}

static void serve(Compilation *compilation, void *user) {
  char **words = user;
  if (strcmp(words[0], "product") == 0)
    check_product(&compilation->arena, words + 1);
  else if (strcmp(words[0], "stream") == 0)
    run_stream(&compilation->arena);
  else
    check_launch(compilation, words + 1);
}

int main(int argc, char **argv) {
  if (argc < 2) fail("see the head of run_gemmini.c");
  Compilation compilation;
  compilation_init(&compilation, NULL);
  if (!compilation_run(&compilation, serve, argv + 1))
    fail(compilation.heap.exhausted ? "out of memory"
                                    : compilation.diagnostics.list.items[0].message);
  compilation_free(&compilation);
  return 0;
}
