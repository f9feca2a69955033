// Executes the weight-stationary subset of Gemmini's commands. Anything else is a fault, and so is
// an operand outside its memory or a read of what was never written.
#include <inttypes.h>

#include "rt/sim/gemmini/clock.h"

GemminiMachine *gemmini_machine_new(Arena *arena, const GemminiConfig *config) {
  GemminiMachine *machine = ARENA_NEW(arena, GemminiMachine);
  machine->arena = arena;
  machine->config = *config;
  machine->clock = gemmini_clock_new(arena, config);
  for (int i = 0; i < 2; i++) {
    size_t rows = i ? config->accumulator_rows : config->scratchpad_rows;
    machine->memories[i] = arena_take(arena, rows * config->dim * sizeof(uint32_t));
    machine->filled[i] = arena_zeroed(arena, rows);
  }
  machine->weights = ARENA_ARRAY(arena, uint32_t, config->dim * config->dim);
  return machine;
}

static bool require(GemminiMachine *machine, bool holds, const char *otherwise) {
  if (!holds && !machine->fault)
    machine->fault =
        arena_format(machine->arena, "command %" PRIu64 " %s", machine->commands, otherwise);
  return holds;
}

static GemminiBlock decode(uint64_t operand) {
  uint32_t address = (uint32_t)operand;
  return (GemminiBlock){address != GEMMINI_NOWHERE,
                        address & GEMMINI_ACCUMULATOR,
                        address & GEMMINI_ACCUMULATE,
                        address % GEMMINI_FULL_WIDTH,
                        operand >> 48,
                        (uint16_t)(operand >> 32)};
}

static uint32_t *row_of(const GemminiMachine *machine, GemminiBlock block, uint32_t row) {
  return machine->memories[block.in_accumulator] + (size_t)(block.row + row) * machine->config.dim;
}

static bool fits(GemminiMachine *machine, GemminiBlock block, bool in_accumulator) {
  const GemminiConfig *config = &machine->config;
  return require(machine, block.exists && block.in_accumulator == in_accumulator,
                 in_accumulator ? "needs an operand in the accumulator"
                                : "needs an operand in the scratchpad") &&
         require(machine, block.rows - 1 < config->dim && block.columns - 1 < config->dim,
                 "has a block that is empty or larger than the array") &&
         require(machine,
                 block.row + block.rows <=
                     (in_accumulator ? config->accumulator_rows : config->scratchpad_rows),
                 in_accumulator ? "overruns the accumulator" : "overruns the scratchpad");
}

static bool readable(GemminiMachine *machine, GemminiBlock block, bool in_accumulator) {
  if (!fits(machine, block, in_accumulator)) return false;
  bool is_filled = true;
  for (uint32_t row = 0; row < block.rows; row++)
    is_filled &= machine->filled[in_accumulator][block.row + row] >= block.columns;
  return require(machine, is_filled, "reads what was never written");
}

static void mark_filled(GemminiMachine *machine, GemminiBlock block) {
  uint8_t *filled = machine->filled[block.in_accumulator] + block.row;
  for (uint32_t row = 0; row < block.rows; row++) filled[row] = MAX_OF(filled[row], block.columns);
}

// The first of `count` rows of main memory, or null.
static char *reach(GemminiMachine *machine, GemminiRows rows, uint32_t count) {
  uint64_t span = (count - 1) * rows.stride + rows.bytes;
  for (size_t i = 0; i < COUNT_OF(machine->regions); i++) {
    const GemminiRegion *region = &machine->regions[i];
    uint64_t offset = rows.address - region->address;
    if (offset < region->size && span <= region->size - offset) return region->data + offset;
  }
  require(machine, false, "reaches outside the matrices");
  return NULL;
}

static void configure(GemminiMachine *machine, uint64_t rs1, uint64_t rs2) {
  uint32_t unit = rs1 >> 3 & 3, block_stride = (uint16_t)(rs1 >> 16);
  if (rs1 == GEMMINI_EXECUTE_RS1 && rs2 == GEMMINI_EXECUTE_RS2) {
    machine->executes = true;
  } else if (rs1 == gemmini_load_config(unit, block_stride) && unit < COUNT_OF(machine->loads) &&
             rs2 <= UINT32_MAX) {
    machine->loads[unit].is_configured = true;
    machine->loads[unit].block_stride = block_stride;
    machine->loads[unit].stride = rs2;
  } else if (require(machine, rs1 == GEMMINI_CONFIG_STORE && rs2 >> 32 << 32 == GEMMINI_UNSCALED,
                     "asks for a configuration that is not modelled")) {
    machine->stores = true;
    machine->store_stride = (uint32_t)rs2;
  }
  gemmini_clock_configure(machine->clock);
}

static void move_in(GemminiMachine *machine, uint32_t unit, uint64_t address, GemminiBlock whole) {
  uint32_t dim = machine->config.dim, size = machine->config.element_bytes;
  GemminiRows rows = {address, machine->loads[unit].stride, (uint64_t)whole.columns * size};
  if (!require(machine, machine->loads[unit].is_configured, "comes before its configuration") ||
      !require(machine, whole.columns && (whole.columns <= dim || rows.bytes <= GEMMINI_LINE_BYTES),
               "loads rows that are empty or longer than one request"))
    return;
  GemminiBlock block = whole;
  for (uint32_t column = 0; column < whole.columns; column += dim) {
    block.columns = MIN_OF(dim, whole.columns - column);
    const char *from = fits(machine, block, false) ? reach(machine, rows, whole.rows) : NULL;
    if (!from) return;
    from += (size_t)column * size;
    for (uint32_t row = 0; row < block.rows; row++, from += rows.stride) {
      uint32_t *to = row_of(machine, block, row);
      if (size == sizeof *to)
        memcpy(to, from, block.columns * sizeof *to);
      else
        for (uint32_t i = 0; i < block.columns; i++) to[i] = sign_extend((uint8_t)from[i], 8);
    }
    mark_filled(machine, block);
    block.row += machine->loads[unit].block_stride;
  }
  gemmini_clock_load(machine->clock, rows, whole, machine->loads[unit].block_stride);
}

static void move_out(GemminiMachine *machine, uint64_t address, uint64_t operand) {
  GemminiBlock block = decode(operand);
  GemminiRows rows = {address, machine->store_stride,
                      (uint64_t)block.columns * GEMMINI_RESULT_BYTES};
  if (!require(machine, machine->stores, "comes before its configuration") ||
      !readable(machine, block, true) ||
      !require(machine, operand & GEMMINI_FULL_WIDTH, "scales its results, which is not modelled"))
    return;
  char *to = reach(machine, rows, block.rows);
  if (!to) return;
  for (uint32_t row = 0; row < block.rows; row++)
    memcpy(to + row * rows.stride, row_of(machine, block, row), rows.bytes);
  gemmini_clock_store(machine->clock, rows, block);
}

// A partial sum runs down each column of cells, and is then added to the accumulator. Four columns
// are computed at once; those past the output's are dropped.
#define DEFINE_MULTIPLY(name, Element)                                                             \
  static void name(GemminiMachine *machine, GemminiBlock input, GemminiBlock output) {             \
    typedef Element Four __attribute__((vector_size(16), aligned(4)));                             \
    for (uint32_t row = 0; row < output.rows; row++) {                                             \
      const Element *factors = (const Element *)row_of(machine, input, row);                       \
      Element *results = (Element *)row_of(machine, output, row);                                  \
      for (uint32_t j = 0; j < output.columns; j += 4) {                                           \
        Four sums = {0};                                                                           \
        for (size_t k = 0; k < input.columns; k++)                                                 \
          sums += factors[k] * *(const Four *)(machine->weights + k * machine->config.dim + j);    \
        for (uint32_t i = 0; i < 4 && j + i < output.columns; i++)                                 \
          results[j + i] = output.accumulates ? results[j + i] + sums[i] : sums[i];                \
      }                                                                                            \
    }                                                                                              \
  }
DEFINE_MULTIPLY(multiply_integers, uint32_t)
DEFINE_MULTIPLY(multiply_floats, float)

static void compute(GemminiMachine *machine, bool flips, GemminiBlock input, GemminiBlock bias) {
  GemminiBlock output = machine->output, weights = flips ? machine->preloaded : machine->held;
  if (!require(machine, machine->executes, "comes before its configuration") ||
      !require(machine, machine->has_preload, "does not follow a preload") ||
      !require(machine, !bias.exists, "has a bias, which is not modelled") ||
      !require(machine, weights.exists, "has no weights") ||
      (flips && !readable(machine, weights, false)) || !readable(machine, input, false) ||
      !(output.accumulates ? readable : fits)(machine, output, true) ||
      !require(machine,
               input.rows == output.rows && input.columns == weights.rows &&
                   weights.columns == output.columns,
               "has blocks whose shapes disagree"))
    return;
  for (uint32_t row = 0; flips && row < weights.rows; row++)
    memcpy(machine->weights + (size_t)row * machine->config.dim, row_of(machine, weights, row),
           weights.columns * sizeof(uint32_t));
  machine->held = weights;
  machine->has_preload = false;
  (machine->config.element_bytes == 1 ? multiply_integers : multiply_floats)(machine, input,
                                                                             output);
  mark_filled(machine, output);
  machine->multiplications += (uint64_t)input.rows * input.columns * output.columns;
  gemmini_clock_compute(machine->clock, flips ? weights : (GemminiBlock){0}, input, output);
}

void gemmini_execute(GemminiMachine *machine, GemminiCommand command) {
  if (machine->fault) return;
  machine->commands++;
  switch (command.funct) {
  case GEMMINI_CONFIG: configure(machine, command.rs1, command.rs2); break;
  case GEMMINI_MVIN: move_in(machine, 0, command.rs1, decode(command.rs2)); break;
  case GEMMINI_MVIN2: move_in(machine, 1, command.rs1, decode(command.rs2)); break;
  case GEMMINI_MVIN3: move_in(machine, 2, command.rs1, decode(command.rs2)); break;
  case GEMMINI_MVOUT: move_out(machine, command.rs1, command.rs2); break;
  case GEMMINI_FLUSH: gemmini_clock_configure(machine->clock); break;
  case GEMMINI_PRELOAD:
    require(machine, !machine->has_preload, "is a second preload with no compute between");
    machine->has_preload = true;
    machine->preloaded = decode(command.rs1);
    machine->output = decode(command.rs2);
    break;
  case GEMMINI_COMPUTE_FLIP:
  case GEMMINI_COMPUTE_STAY:
    compute(machine, command.funct == GEMMINI_COMPUTE_FLIP, decode(command.rs1),
            decode(command.rs2));
    break;
  default: require(machine, false, "has a funct that is not modelled");
  }
}

static void receive(void *machine, GemminiCommand command) { gemmini_execute(machine, command); }

void gemmini_run_product(GemminiMachine *machine, const GemminiPlan *plan, const void *a,
                         const void *b, void *c) {
  GemminiRegion *regions = machine->regions;
  uint64_t size = machine->config.element_bytes;
  regions[0] = (GemminiRegion){GEMMINI_MATRIX_ADDRESS(0), plan->m * plan->k * size, (char *)a};
  regions[1] = (GemminiRegion){GEMMINI_MATRIX_ADDRESS(1), plan->k * plan->n * size, (char *)b};
  regions[2] =
      (GemminiRegion){GEMMINI_MATRIX_ADDRESS(2), plan->m * plan->n * GEMMINI_RESULT_BYTES, c};
  gemmini_issue_product(&(GemminiPort){receive, machine}, plan, regions[0].address,
                        regions[1].address, regions[2].address);
  gemmini_fence(machine);
}

uint64_t gemmini_fence(GemminiMachine *machine) { return gemmini_clock_fence(machine->clock); }

double gemmini_utilization(GemminiMachine *machine) {
  double capacity = (double)gemmini_fence(machine) * machine->config.dim * machine->config.dim;
  return capacity ? (double)machine->multiplications / capacity : 0;
}
