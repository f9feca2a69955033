// Estimates cycles. The host issues commands in order into a reservation station, from which the
// load, execute and store units each take theirs in order, once the rows that they use are ready.
#include "rt/sim/gemmini/clock.h"

// The stock reservation station has 16 entries for execution, and a multiplication takes two.
enum { LOAD_ENTRIES = 8, STORE_ENTRIES = 4, COMPUTE_ENTRIES = 8, PIPELINE_CYCLES = 4 };

// When each of the latest few things ends. The oldest must end before another may begin.
typedef struct Window {
  uint64_t ends[GEMMINI_REQUESTS];
  uint32_t size, oldest;
} Window;

typedef struct Use {
  uint64_t written, read;
} Use;

struct GemminiClock {
  uint32_t dim_log2;
  uint64_t host, bus, loader, storer, array, last_start, end; // when each is next free
  Window loads, stores, computes, requests;
  Use *uses[2]; // of each `dim` rows of the scratchpad and the accumulator
};

GemminiClock *gemmini_clock_new(Arena *arena, const GemminiConfig *config) {
  GemminiClock *clock = ARENA_NEW(arena, GemminiClock);
  clock->dim_log2 = floor_log2(config->dim);
  clock->loads.size = LOAD_ENTRIES;
  clock->stores.size = STORE_ENTRIES;
  clock->computes.size = COMPUTE_ENTRIES;
  clock->requests.size = GEMMINI_REQUESTS;
  clock->uses[0] = ARENA_ARRAY(arena, Use, (config->scratchpad_rows >> clock->dim_log2) + 1);
  clock->uses[1] = ARENA_ARRAY(arena, Use, (config->accumulator_rows >> clock->dim_log2) + 1);
  return clock;
}

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

static void occupy(GemminiClock *clock, Window *window, uint64_t end) {
  window->ends[window->oldest] = end;
  if (++window->oldest == window->size) window->oldest = 0;
  clock->end = later(clock->end, end);
}

static uint64_t issue(GemminiClock *clock, const Window *window) {
  return clock->host = later(clock->host, window->ends[window->oldest]) + GEMMINI_ISSUE_CYCLES;
}

// A block lies in at most two groups of rows.
static Use *use_of(const GemminiClock *clock, GemminiBlock block, bool last) {
  return &clock->uses[block.in_accumulator]
                     [(block.row + (last ? block.rows - 1 : 0)) >> clock->dim_log2];
}

static Use last_use(const GemminiClock *clock, GemminiBlock block) {
  const Use *first = use_of(clock, block, false), *last = use_of(clock, block, true);
  return (Use){later(first->written, last->written), later(first->read, last->read)};
}

static void record_use(GemminiClock *clock, GemminiBlock block, Use use) {
  for (int last = 0; last < 2; last++) {
    Use *known = use_of(clock, block, last);
    *known = (Use){later(known->written, use.written), later(known->read, use.read)};
  }
}

// Sends a request for each line of each row, one a cycle, and returns when the last is answered.
static uint64_t transfer(GemminiClock *clock, uint64_t *unit, GemminiRows rows, uint32_t count) {
  for (uint32_t row = 0; row < count; row++) {
    uint64_t at = rows.address + row * rows.stride, end = at + rows.bytes;
    while (at < end) {
      uint64_t stop = MIN_OF(end, align_up(at + 1, GEMMINI_LINE_BYTES));
      *unit = later(*unit, clock->requests.ends[clock->requests.oldest]) + 1;
      clock->bus = later(clock->bus, *unit + GEMMINI_MEMORY_LATENCY) +
                   ((stop - 1) / GEMMINI_BUS_BYTES - at / GEMMINI_BUS_BYTES + 1);
      occupy(clock, &clock->requests, clock->bus);
      at = stop;
    }
  }
  return clock->bus;
}

void gemmini_clock_configure(GemminiClock *clock) { clock->host += GEMMINI_ISSUE_CYCLES; }

void gemmini_clock_load(GemminiClock *clock, GemminiRows from, GemminiBlock to,
                        uint32_t block_stride) {
  uint32_t blocks = ((to.columns - 1) >> clock->dim_log2) + 1;
  clock->loader = later(clock->loader, issue(clock, &clock->loads));
  GemminiBlock block = to;
  for (uint32_t i = 0; i < blocks; i++, block.row += block_stride) {
    Use use = last_use(clock, block);
    clock->loader = later(clock->loader, use.read);
  }
  uint64_t end = transfer(clock, &clock->loader, from, to.rows) + PIPELINE_CYCLES;
  for (uint32_t i = 0; i < blocks; i++, to.row += block_stride)
    record_use(clock, to, (Use){.written = end});
  occupy(clock, &clock->loads, end);
}

void gemmini_clock_store(GemminiClock *clock, GemminiRows to, GemminiBlock from) {
  uint64_t ready = later(issue(clock, &clock->stores), last_use(clock, from).written);
  clock->storer = later(clock->storer, ready + PIPELINE_CYCLES);
  uint64_t end = transfer(clock, &clock->storer, to, from.rows);
  record_use(clock, from, (Use){.read = clock->storer});
  occupy(clock, &clock->stores, end);
}

// A row enters the array each cycle. New weights shift in behind the old, while those are in use.
void gemmini_clock_compute(GemminiClock *clock, GemminiBlock weights, GemminiBlock input,
                           GemminiBlock output) {
  uint64_t dim = UINT64_C(1) << clock->dim_log2, preloaded = issue(clock, &clock->computes);
  uint64_t start = later(clock->array, issue(clock, &clock->computes));
  start = later(start, later(last_use(clock, input).written, last_use(clock, output).read));
  if (weights.exists) {
    preloaded = later(later(preloaded, clock->last_start), last_use(clock, weights).written) + dim;
    start = later(start, preloaded);
    record_use(clock, weights, (Use){.read = preloaded});
  }
  clock->last_start = start;
  clock->array = start + later(input.rows, PIPELINE_CYCLES);
  uint64_t end = clock->array + 2 * dim + PIPELINE_CYCLES;
  record_use(clock, input, (Use){.read = clock->array});
  record_use(clock, output, (Use){.written = end});
  occupy(clock, &clock->computes, end);
}

uint64_t gemmini_clock_fence(GemminiClock *clock) {
  return clock->host = later(clock->host, clock->end);
}
