// Hands out the blocks of a launch, and takes turns between those that wait for one another.
#include "rt/sim/grid.h"

#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "rt/device/limits.h"
#include "rt/sim/machine.h"
#include "rt/sim/pool.h"

enum { RESIDENT_LIMIT = SIM_MULTIPROCESSORS * LIMIT_RESIDENT_BLOCKS };

typedef struct Grid {
  const SimLaunch *launch;
  const SimBlockRunner *runner;
  void *context;
  bool checking;
  uint64_t block_count, resident_limit; // the limit is for each worker
  atomic_uint_fast64_t next_block;
  atomic_bool stopped;
  pthread_mutex_t lock; // for the rest
  unsigned workers, stuck_workers;
  uint64_t epoch; // advances whenever a worker may have changed memory
  SimStatistics *statistics;
  SimFault *fault;
} Grid;

typedef struct Worker {
  Grid *grid;
  void **slots; // the first `resident` hold unfinished blocks
  size_t resident, created;
  uint64_t seen_epoch;  // when its last round began
  uint64_t stuck_epoch; // when it was last counted as stuck
  SimFault fault;
} Worker;

static void stop(Worker *worker) {
  Grid *grid = worker->grid;
  if (!atomic_exchange(&grid->stopped, true)) *grid->fault = worker->fault;
}

static bool add_slot(Worker *worker) {
  void **slots = reallocarray(worker->slots, worker->created + 1, sizeof *slots);
  if (slots) worker->slots = slots;
  void *slot = slots ? worker->grid->runner->create(worker->grid->context) : NULL;
  if (slot) slots[worker->created++] = slot;
  return slot != NULL;
}

// Makes one more block resident, if any is left and there is room.
static bool admit(Worker *worker) {
  Grid *grid = worker->grid;
  if (worker->resident == grid->resident_limit || grid->next_block >= grid->block_count)
    return false;
  uint64_t number = atomic_fetch_add(&grid->next_block, 1);
  if (number >= grid->block_count) return false;
  if (worker->resident == worker->created && !add_slot(worker)) {
    sim_fault_set(&worker->fault, SIM_OUT_OF_RESOURCES,
                  "heddle: error: no memory to simulate a block of %s", grid->launch->kernel->name);
    stop(worker);
    return false;
  }
  const uint32_t *extent = grid->launch->grid;
  uint32_t index[3] = {number % extent[0], number / extent[0] % extent[1],
                       number / extent[0] / extent[1]};
  grid->runner->start(worker->slots[worker->resident++], index);
  return true;
}

// Gives each resident block a turn, and returns the liveliest state among them.
static SimBlockState run_round(Worker *worker) {
  SimBlockState liveliest = SIM_BLOCK_STUCK;
  for (size_t i = 0; i < worker->resident && !worker->grid->stopped; i++) {
    void *slot = worker->slots[i];
    SimBlockState state = worker->grid->runner->resume(slot, &worker->fault);
    if (state == SIM_BLOCK_FAULTED) stop(worker);
    if (state == SIM_BLOCK_FINISHED) {
      worker->slots[i--] = worker->slots[--worker->resident];
      worker->slots[worker->resident] = slot;
    }
    if (state < liveliest) liveliest = state;
  }
  return liveliest;
}

// The grid is deadlocked when every worker has been stuck for a whole round within one epoch. Only
// the checker says so, since the host or another stream could still release it.
static void watch_for_deadlock(Worker *worker, bool stuck) {
  Grid *grid = worker->grid;
  pthread_mutex_lock(&grid->lock);
  if (!stuck) {
    grid->epoch++;
    grid->stuck_workers = 0;
  } else if (worker->seen_epoch == grid->epoch && worker->stuck_epoch != grid->epoch) {
    worker->stuck_epoch = grid->epoch;
    if (++grid->stuck_workers == grid->workers) stop(worker);
  }
  worker->seen_epoch = grid->epoch;
  pthread_mutex_unlock(&grid->lock);
}

static void work(void *job) {
  Grid *grid = job;
  Worker worker = {grid};
  fenv_t environment;
  fegetenv(&environment);
  fesetenv(FE_DFL_ENV);
  pthread_mutex_lock(&grid->lock);
  grid->workers++;
  pthread_mutex_unlock(&grid->lock);

  while (!grid->stopped && (worker.resident || admit(&worker))) {
    SimBlockState state = run_round(&worker);
    bool idle = state >= SIM_BLOCK_POLLING && !admit(&worker);
    if (grid->checking) watch_for_deadlock(&worker, idle && state == SIM_BLOCK_STUCK);
    if (idle) sched_yield();
  }

  pthread_mutex_lock(&grid->lock);
  grid->workers--;
  grid->epoch++;
  grid->stuck_workers = 0;
  for (size_t i = 0; i < worker.created; i++)
    grid->runner->destroy(worker.slots[i], grid->statistics);
  pthread_mutex_unlock(&grid->lock);
  free(worker.slots);
  fesetenv(&environment);
}

bool sim_grid_run(SimMachine *machine, const SimLaunch *launch, const SimBlockRunner *runner,
                  void *context, SimStatistics *statistics, SimFault *fault) {
  uint64_t count = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
  Grid grid = {
      .launch = launch,
      .runner = runner,
      .context = context,
      .checking = machine->checking,
      .block_count = count,
      .resident_limit = launch->cooperative ? count : RESIDENT_LIMIT,
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .epoch = 1,
      .statistics = statistics,
      .fault = fault,
  };
  *statistics = (SimStatistics){0};
  sim_pool_run(machine->pool, count < SIM_MAX_THREADS ? count - 1 : SIM_MAX_THREADS, work, &grid);
  return !grid.stopped;
}
