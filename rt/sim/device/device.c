// The simulated device itself: what it claims to be, its limits, and its opening.
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "rt/device/limits.h"
#include "rt/sim/device/simulator.h"

static const Model models[] = {
    {"sm_75", 1024, 64, 0},    {"sm_80", 2048, 164, 1},  {"sm_87", 1536, 164, 1},
    {"sm_8", 1536, 100, 1},    {"sm_12", 1536, 100, 1},  {"sm_11", 1536, 228, 1},
    {"sm_", 2048, 228, 1},     {"gfx950", 2048, 160, 0}, {"tpu", 2048, 164, 1},
    {"gemmini", 2048, 164, 1}, {"", 2048, 64, 0},
};

static cudaError_t attribute(Device *device, enum cudaDeviceAttr which, int *value) {
  const Simulator *sim = (Simulator *)device;
  const int values[cudaDevAttrMax] = {
      COMMON_ATTRIBUTES,
      [cudaDevAttrComputeCapabilityMajor] = sim->version / 10,
      [cudaDevAttrComputeCapabilityMinor] = sim->version % 10,
      [cudaDevAttrMultiProcessorCount] = SIM_MULTIPROCESSORS,
      [cudaDevAttrMaxThreadsPerMultiProcessor] = sim->model->threads,
      [cudaDevAttrMaxRegistersPerBlock] = 64 * KIB,
      [cudaDevAttrMaxRegistersPerMultiprocessor] = 64 * KIB,
      [cudaDevAttrMaxSharedMemoryPerBlock] = DEFAULT_SHARED,
      [cudaDevAttrMaxSharedMemoryPerBlockOptin] = simulator_max_shared(sim),
      [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = sim->model->shared_kib * KIB,
      [cudaDevAttrReservedSharedMemoryPerBlock] = sim->model->reserved_kib * KIB,
      [cudaDevAttrMaxPitch] = INT32_MAX,
      [cudaDevAttrSurfaceAlignment] = 512,
      [cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28,
      [cudaDevAttrMaxTexture1DWidth] = 128 * KIB,
      [cudaDevAttrMaxTexture2DWidth] = 128 * KIB,
      [cudaDevAttrMaxTexture2DHeight] = 64 * KIB,
      [cudaDevAttrMaxTexture3DWidth] = 16 * KIB,
      [cudaDevAttrMaxTexture3DHeight] = 16 * KIB,
      [cudaDevAttrMaxTexture3DDepth] = 16 * KIB,
      // Programs divide by these, so they are plausible and no more.
      [cudaDevAttrClockRate] = 1000000,
      [cudaDevAttrMemoryClockRate] = 1000000,
      [cudaDevAttrGlobalMemoryBusWidth] = 256,
      [cudaDevAttrL2CacheSize] = 4 * KIB * KIB,
      [cudaDevAttrSingleToDoublePrecisionPerfRatio] = 2,
      [cudaDevAttrConcurrentKernels] = 1,
      [cudaDevAttrCooperativeLaunch] = 1,
      [cudaDevAttrCanMapHostMemory] = 1,
      [cudaDevAttrManagedMemory] = 1,
      [cudaDevAttrConcurrentManagedAccess] = 1,
      [cudaDevAttrCanUseHostPointerForRegisteredMem] = 1,
  };
  *value = values[which];
  return cudaSuccess;
}

static size_t *limit_at(Simulator *sim, enum cudaLimit limit) {
  if (limit == cudaLimitStackSize) return &sim->machine->stack_bytes;
  if (limit == cudaLimitMallocHeapSize) return &sim->machine->heap.limit;
  return limit < COUNT_OF(sim->limits) ? &sim->limits[limit] : NULL;
}

static cudaError_t get_limit(Device *device, enum cudaLimit limit, size_t *value) {
  USABLE(sim, device);
  if (!limit_at(sim, limit)) return cudaErrorUnsupportedLimit;
  *value = *limit_at(sim, limit);
  return cudaSuccess;
}

static cudaError_t set_limit(Device *device, enum cudaLimit limit, size_t value) {
  USABLE(sim, device);
  if (!limit_at(sim, limit)) return cudaErrorUnsupportedLimit;
  if (limit == cudaLimitMallocHeapSize && sim->machine->heap.base) return cudaErrorInvalidValue;
  if (limit == cudaLimitStackSize && value > 512 * KIB) return cudaErrorInvalidValue;
  *limit_at(sim, limit) = value;
  return cudaSuccess;
}

// Waits for the launches of other threads.
static cudaError_t synchronize(Device *device) {
  Simulator *sim = (Simulator *)device;
  pthread_rwlock_wrlock(&sim->running);
  pthread_rwlock_unlock(&sim->running);
  return sim->fault;
}

static cudaError_t reset(Device *device) {
  Simulator *sim = (Simulator *)device;
  SimMachine *fresh = sim_machine_create();
  if (!fresh) return cudaErrorMemoryAllocation;
  if (sim->machine) sim_machine_destroy(sim->machine);
  sim->machine = fresh;
  tdestroy(sim->handles, free);
  sim->handles = NULL;
  sim->limits[cudaLimitPrintfFifoSize] = KIB * KIB;
  sim->fault = cudaSuccess;
  return cudaSuccess;
}

Device *device_open_simulator(const SimEngine *engine, const char *architecture) {
  Simulator *sim = malloc(sizeof *sim);
  if (!sim) return NULL;
  *sim = (Simulator){.device.ops = &sim->operations,
                     .operations = {.attribute = attribute,
                                    .get_limit = get_limit,
                                    .set_limit = set_limit,
                                    .synchronize = synchronize,
                                    .reset = reset},
                     .engine = engine,
                     .model = models,
                     .running = PTHREAD_RWLOCK_INITIALIZER,
                     .lock = PTHREAD_MUTEX_INITIALIZER};
  simulator_add_memory(&sim->operations);
  simulator_add_kernels(&sim->operations);
  simulator_add_streams(&sim->operations);
  while (strncmp(architecture, sim->model->prefix, strlen(sim->model->prefix)) != 0) sim->model++;
  sim->version = strncmp(architecture, "sm_", 3) == 0 ? atoi(architecture + 3) : 80;
  snprintf(sim->device.name, sizeof sim->device.name, "Heddle simulator (%s)", architecture);
  snprintf(sim->device.architecture, sizeof sim->device.architecture, "%s", architecture);
  if (reset(&sim->device) == cudaSuccess) return &sim->device;
  free(sim);
  return NULL;
}
