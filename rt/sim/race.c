// Finds races by vector clocks, kept between warps and between the lanes of each warp.
#include "rt/sim/race.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { WARP = 32 };

typedef struct Record {
  const void *site;
  uint64_t time : 48, thread : 10, kind : 2, strong : 1;
} Record;

// Two readers are enough to tell most races: a writer can be only one of them.
typedef struct Cell {
  Record write, reads[2];
} Cell;

// Row i, column j: what j did before this time is visible to i.
typedef uint64_t Clocks[WARP][WARP];

struct SimRaces {
  SimLocator *locate;
  const void *context;
  Cell *cells;
  uint8_t *allowed;
  uint32_t bytes;
  uint32_t step; // until part of a word is touched, its first cell stands for all four
  uint64_t now;
  uint64_t block_start;  // older records are another block's
  uint64_t last_barrier; // of the whole block
  Clocks warps, lanes[WARP];
  uint64_t released[WARP];
};

const char *sim_access_name(SimAccessKind kind) {
  return kind == SIM_READ ? "read" : kind == SIM_WRITE ? "write" : "atomic update";
}

static bool report_unwritten(size_t size, SimAccessKind kind, const char *space, SimFault *fault) {
  sim_fault_set(fault, SIM_LAUNCH_FAILURE, "%s of %zu bytes of uninitialised %s memory",
                sim_access_name(kind), size, space);
  return false;
}

bool sim_check_written(uint8_t *flags, size_t size, SimAccessKind kind, const char *space,
                       SimFault *fault) {
  if (kind != SIM_WRITE && !memchr(flags, 1, size))
    return report_unwritten(size, kind, space, fault);
  if (kind != SIM_READ) memset(flags, 1, size);
  return true;
}

SimRaces *sim_races_create(uint32_t bytes, SimLocator *locate, const void *context) {
  SimRaces *races = calloc(1, sizeof *races);
  if (!races) return NULL;
  races->locate = locate;
  races->context = context;
  races->bytes = bytes;
  races->step = 4;
  races->cells = calloc(bytes + 1, sizeof(Cell));
  races->allowed = calloc(bytes + 1, 1);
  if (races->cells && races->allowed) return races;
  sim_races_destroy(races);
  return NULL;
}

void sim_races_destroy(SimRaces *races) {
  if (!races) return;
  free(races->cells);
  free(races->allowed);
  free(races);
}

void sim_races_allow(SimRaces *races, uint32_t offset, uint32_t size) {
  memset(races->allowed + offset, 1, size);
}

void sim_races_reset(SimRaces *races) { races->block_start = races->last_barrier = ++races->now; }

static void join(Clocks clocks, uint32_t from, uint32_t to, uint64_t now) {
  uint64_t known[WARP] = {0};
  for (unsigned i = 0; i < WARP; i++)
    for (unsigned j = 0; from >> i & 1 && j < WARP; j++)
      known[j] = MAX_OF(known[j], from >> j & 1 ? now : clocks[i][j]);
  for (unsigned i = 0; i < WARP; i++)
    for (unsigned j = 0; to >> i & 1 && j < WARP; j++)
      clocks[i][j] = MAX_OF(clocks[i][j], known[j]);
}

void sim_races_join_warps(SimRaces *races, uint32_t arrived, uint32_t waiting) {
  races->now++;
  if (waiting == UINT32_MAX)
    races->last_barrier = races->now;
  else
    join(races->warps, arrived, waiting, races->now);
}

void sim_races_join_lanes(SimRaces *races, uint32_t warp, uint32_t lanes) {
  races->now++;
  if (lanes == UINT32_MAX)
    races->warps[warp][warp] = races->now;
  else
    join(races->lanes[warp], lanes, lanes, races->now);
}

void sim_races_release(SimRaces *races, uint32_t warp) { races->released[warp] = ++races->now; }

// Which release a read has seen is not tracked, so it is taken to have seen them all.
void sim_races_acquire(SimRaces *races, uint32_t warp) {
  for (unsigned other = 0; other < WARP; other++)
    races->warps[warp][other] = MAX_OF(races->warps[warp][other], races->released[other]);
}

static bool is_visible(const SimRaces *races, Record earlier, uint32_t thread) {
  uint32_t warp = thread / WARP, other = earlier.thread / WARP;
  return earlier.time < races->last_barrier || earlier.thread == thread ||
         earlier.time < races->warps[warp][other] ||
         (warp == other && earlier.time < races->lanes[warp][thread % WARP][earlier.thread % WARP]);
}

static bool races_with(const SimRaces *races, Record earlier, const SimAccess *access,
                       SimFault *fault) {
  if (is_visible(races, earlier, access->thread) || (earlier.strong && access->strong))
    return false;
  SimPlace place = races->locate(races->context, earlier.site, earlier.thread);
  sim_fault_set(fault, SIM_LAUNCH_FAILURE,
                "race in shared memory: no barrier separates this %s from the %s by thread "
                "(%u,%u,%u) at %s:%u",
                sim_access_name(access->kind), sim_access_name(earlier.kind), place.thread[0],
                place.thread[1], place.thread[2], place.file ? place.file : "?", place.line);
  return true;
}

bool sim_races_access(SimRaces *races, const SimAccess *access, bool unchanged, SimFault *fault) {
  if (memchr(races->allowed + access->address, 0, access->size)) {
    sim_fault_set(fault, SIM_ILLEGAL_ADDRESS,
                  "out-of-bounds %s of %u bytes, outside every variable in shared memory",
                  sim_access_name(access->kind), access->size);
    return false;
  }
  if ((access->address | access->size) & (races->step - 1)) {
    for (uint32_t i = 0; i < races->bytes; i++) races->cells[i] = races->cells[i & ~3U];
    races->step = 1;
  }
  Record record = {access->site, races->now, access->thread, access->kind, access->strong};
  bool any_written = false;
  Cell *cells = races->cells + access->address;
  for (Cell *cell = cells; cell < cells + access->size; cell += races->step) {
    any_written |= cell->write.time >= races->block_start;
    if (!unchanged && races_with(races, cell->write, access, fault)) return false;
    if (access->kind == SIM_READ) {
      if (cell->reads[0].thread != access->thread &&
          (cell->reads[0].thread / WARP != access->thread / WARP ||
           cell->reads[1].time < races->last_barrier))
        cell->reads[1] = cell->reads[0];
      cell->reads[0] = record;
      continue;
    }
    for (unsigned i = 0; i < 2 && !unchanged; i++)
      if (races_with(races, cell->reads[i], access, fault)) return false;
    cell->write = record;
  }
  return any_written || access->kind == SIM_WRITE ||
         report_unwritten(access->size, access->kind, "shared", fault);
}
