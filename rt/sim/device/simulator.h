// A simulator's engine as a device. Work is done when it is submitted, which is an order that every
// stream allows; as on hardware, a kernel's fault is reported by the calls after it.
#pragma once
#include "base/bits.h"
#include "rt/device/device.h"
#include "rt/sim/engine.h"
#include "rt/sim/machine.h"

enum { KIB = 1024, DEFAULT_SHARED = 48 * KIB };

typedef struct Model {
  const char *prefix; // of the architecture's name
  int threads;        // resident on a multiprocessor
  int shared_kib, reserved_kib;
} Model;

typedef struct Simulator {
  Device device;
  DeviceOps operations;
  const SimEngine *engine;
  const Model *model;
  int version; // 90 for sm_90
  SimMachine *machine;
  size_t limits[cudaLimitPersistingL2CacheSize + 1];
  pthread_rwlock_t running; // shared by launches; whatever frees memory excludes them
  pthread_mutex_t lock;     // guards the handles and the modules' lists
  void *handles;            // a tree of streams and events
  _Atomic cudaError_t fault;
} Simulator;

// Declares `sim`, and fails if a kernel has.
#define USABLE(sim, device)                                                                        \
  Simulator *sim = (Simulator *)(device);                                                          \
  if (sim->fault) return sim->fault

static inline int simulator_max_shared(const Simulator *sim) {
  return (sim->model->shared_kib - sim->model->reserved_kib) * KIB;
}

cudaError_t simulator_check_stream(Simulator *sim, cudaStream_t stream);

// Each file fills in its own operations.
void simulator_add_memory(DeviceOps *operations);
void simulator_add_kernels(DeviceOps *operations);
void simulator_add_streams(DeviceOps *operations);
