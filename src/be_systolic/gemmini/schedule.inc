// The commands of one product. Freestanding: the compiler runs this text, and generated programs
// hold it. Its includer defines GEMMINI_ISSUE(port, funct, rs1, rs2).
//
// A step multiplies a tile of A by a tile of B. Each has two quarters of the scratchpad, and C two
// halves of the accumulator. Commands enter short queues in order, so transfers overlap with the
// array only if they are spread among its commands: each step carries the loads of the next, and a
// share of the stores of the last finished tile.

// A tile on its way in or out, a strip of at most `dim` rows and `width` columns at a time.
typedef struct Transfer {
  uint64_t address, stride, element_bytes;
  uint32_t local;
  int64_t rows, columns, width;
  int64_t row, column, left; // the next strip, and how many remain
} Transfer;

typedef struct Step {
  int64_t i, j, k;
  uint32_t a, b, c; // local addresses
} Step;

typedef struct Schedule {
  const void *port;
  GemminiPlan plan;
  uint64_t a, b, c;
  Transfer load_a, load_b, store;
} Schedule;

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pieces(int64_t size, int64_t piece) { return (size + piece - 1) / piece; }

static Transfer begin_transfer(const GemminiConfig *config, uint64_t matrix, int64_t matrix_columns,
                               int64_t element_bytes, int64_t row, int64_t column, int64_t rows,
                               int64_t columns, uint32_t local) {
  int64_t blocks = GEMMINI_LINE_BYTES / (config->dim * element_bytes);
  int64_t width = config->dim * (blocks && !(local & GEMMINI_ACCUMULATOR) ? blocks : 1);
  return (Transfer){.address = matrix + (row * matrix_columns + column) * element_bytes,
                    .stride = matrix_columns * element_bytes,
                    .element_bytes = element_bytes,
                    .local = local,
                    .rows = rows,
                    .columns = columns,
                    .width = width,
                    .left = pieces(rows, config->dim) * pieces(columns, width)};
}

// A tile's blocks lie in row-major order, each in `dim` rows.
static void move_strip(Schedule *schedule, Transfer *transfer) {
  int64_t dim = schedule->plan.config.dim, row = transfer->row, column = transfer->column;
  uint64_t address = transfer->address + row * transfer->stride + column * transfer->element_bytes;
  uint64_t local = gemmini_local(transfer->local + row * pieces(transfer->columns, dim) + column,
                                 least(dim, transfer->rows - row),
                                 least(transfer->width, transfer->columns - column));
  if (transfer == &schedule->load_a)
    GEMMINI_ISSUE(schedule->port, GEMMINI_MVIN, address, local);
  else if (transfer == &schedule->load_b)
    GEMMINI_ISSUE(schedule->port, GEMMINI_MVIN2, address, local);
  else
    GEMMINI_ISSUE(schedule->port, GEMMINI_MVOUT, address, local);
  transfer->left--;
  transfer->column += transfer->width;
  if (transfer->column < transfer->columns) return;
  transfer->column = 0;
  transfer->row += dim;
}

static void finish_transfer(Schedule *schedule, Transfer *transfer) {
  while (transfer->left) move_strip(schedule, transfer);
}

// A tile that the step before used stays where it is.
static void begin_loads(Schedule *schedule, Step *step, const Step *before) {
  const GemminiPlan *plan = &schedule->plan;
  const GemminiConfig *config = &plan->config;
  uint32_t quarter = config->scratchpad_rows / 4;
  int64_t depth = least(plan->tile_k, plan->k - step->k);
  if (step->i != before->i || step->k != before->k) {
    step->a = quarter - before->a;
    schedule->load_a = begin_transfer(config, schedule->a, plan->k, config->element_bytes, step->i,
                                      step->k, least(plan->tile_m, plan->m - step->i), depth, step->a);
  }
  if (step->j != before->j || step->k != before->k) {
    step->b = 5 * quarter - before->b;
    schedule->load_b = begin_transfer(config, schedule->b, plan->n, config->element_bytes, step->k,
                                      step->j, depth, least(plan->tile_n, plan->n - step->j), step->b);
  }
}

// Each block of B is loaded into the array once, and all the tile's rows of A stream past it.
static void run_step(Schedule *schedule, const Step *step) {
  const GemminiPlan *plan = &schedule->plan;
  int64_t dim = plan->config.dim, m = least(plan->tile_m, plan->m - step->i);
  int64_t n = least(plan->tile_n, plan->n - step->j), depth = least(plan->tile_k, plan->k - step->k);
  int64_t n_blocks = pieces(n, dim), k_blocks = pieces(depth, dim);
  // Loads are due a little early, so that their latency too is hidden.
  int64_t slots = n_blocks * k_blocks, load_slots = slots - slots / 8, load_credit = 0;
  int64_t store_slots = n_blocks * pieces(plan->k - step->k, dim), store_credit = 0;
  int64_t loads = schedule->load_a.left + schedule->load_b.left, stores = schedule->store.left;
  uint64_t no_bias = gemmini_local(GEMMINI_NOWHERE, dim, dim);
  for (int64_t k = 0; k < depth; k += dim)
    for (int64_t j = 0; j < n; j += dim) {
      int64_t inner = least(dim, depth - k), columns = least(dim, n - j);
      uint32_t c = step->c + j + (step->k + k ? GEMMINI_ACCUMULATE : 0), a = step->a + k;
      GEMMINI_ISSUE(schedule->port, GEMMINI_PRELOAD,
                    gemmini_local(step->b + k * n_blocks + j, inner, columns),
                    gemmini_local(c, least(dim, m), columns));
      GEMMINI_ISSUE(schedule->port, GEMMINI_COMPUTE_FLIP, gemmini_local(a, least(dim, m), inner), no_bias);
      for (int64_t i = dim; i < m; i += dim) {
        int64_t rows = least(dim, m - i);
        GEMMINI_ISSUE(schedule->port, GEMMINI_PRELOAD, gemmini_local(GEMMINI_NOWHERE, inner, columns),
                      gemmini_local(c + i * n_blocks, rows, columns));
        GEMMINI_ISSUE(schedule->port, GEMMINI_COMPUTE_STAY,
                      gemmini_local(a + i * k_blocks, rows, inner), no_bias);
      }
      for (load_credit += loads; load_credit > 0; load_credit -= load_slots) {
        Transfer *load = schedule->load_a.left ? &schedule->load_a : &schedule->load_b;
        if (load->left) move_strip(schedule, load);
      }
      for (store_credit += stores; store_credit >= store_slots; store_credit -= store_slots)
        move_strip(schedule, &schedule->store);
    }
}

static Step step_after(const GemminiPlan *plan, Step step) {
  if ((step.k += plan->tile_k) < plan->k) return step;
  step.k = 0;
  step.c ^= plan->config.accumulator_rows / 2;
  if ((step.j += plan->tile_n) < plan->n) return step;
  step.j = 0;
  step.i += plan->tile_m;
  return step;
}

static inline void issue_product(const void *port, const GemminiPlan *plan, uint64_t a, uint64_t b, uint64_t c) {
  const GemminiConfig *config = &plan->config;
  GEMMINI_ISSUE(port, GEMMINI_CONFIG, GEMMINI_EXECUTE_RS1, GEMMINI_EXECUTE_RS2);
  GEMMINI_ISSUE(port, GEMMINI_CONFIG, gemmini_load_config(0, config->dim), plan->k * config->element_bytes);
  GEMMINI_ISSUE(port, GEMMINI_CONFIG, gemmini_load_config(1, config->dim), plan->n * config->element_bytes);
  GEMMINI_ISSUE(port, GEMMINI_CONFIG, GEMMINI_CONFIG_STORE, GEMMINI_UNSCALED | plan->n * GEMMINI_RESULT_BYTES);
  Schedule schedule = {.port = port, .plan = *plan, .a = a, .b = b, .c = c};
  Step step = {.c = GEMMINI_ACCUMULATOR}, none = {.k = -1, .b = config->scratchpad_rows / 2};
  begin_loads(&schedule, &step, &none);
  finish_transfer(&schedule, &schedule.load_a);
  finish_transfer(&schedule, &schedule.load_b);
  while (step.i < plan->m) {
    Step next = step_after(plan, step);
    if (next.i < plan->m) begin_loads(&schedule, &next, &step);
    run_step(&schedule, &step);
    if (!next.k)
      schedule.store = begin_transfer(config, c, plan->n, GEMMINI_RESULT_BYTES, step.i, step.j,
                                      least(plan->tile_m, plan->m - step.i),
                                      least(plan->tile_n, plan->n - step.j), step.c | GEMMINI_FULL_WIDTH);
    step = next;
  }
  finish_transfer(&schedule, &schedule.store);
}
