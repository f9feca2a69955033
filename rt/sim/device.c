// Turns a simulator's engine into a device. Work is done when it is submitted, which is an order
// that every stream allows; as on hardware, a kernel's fault is reported by the calls after it.
#include "rt/device/device.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/bits.h"
#include "rt/sim/engine.h"
#include "rt/sim/machine.h"

enum { KIB = 1024, DEFAULT_SHARED = 48 * KIB, MAX_PARAMETER_BYTES = 32 * KIB };

typedef struct Model {
  const char *prefix; // of the architecture's name
  int threads;        // resident on a multiprocessor
  int shared_kib, reserved_kib;
} Model;

static const Model models[] = {
    {"sm_75", 1024, 64, 0},    {"sm_80", 2048, 164, 1},  {"sm_87", 1536, 164, 1},
    {"sm_8", 1536, 100, 1},    {"sm_12", 1536, 100, 1},  {"sm_11", 1536, 228, 1},
    {"sm_", 2048, 228, 1},     {"gfx950", 2048, 160, 0}, {"tpu", 2048, 164, 1},
    {"gemmini", 2048, 164, 1}, {"", 2048, 64, 0},
};

typedef struct Simulator {
  Device device;
  const SimEngine *engine;
  const Model *model;
  int version; // 90 for sm_90
  SimMachine *machine;
  size_t limits[cudaLimitPersistingL2CacheSize + 1];
  pthread_rwlock_t running; // shared by launches and copies; whatever frees memory excludes them
  pthread_mutex_t lock;     // guards the two trees and the modules' lists
  void *blocks;             // of Block
  void *handles;            // of Handle
  _Atomic cudaError_t fault;
} Simulator;

typedef struct Block {
  MemoryRange range;
  bool registered; // the program's own memory
} Block;

// A stream or an event.
typedef struct Handle {
  bool is_event, recorded;
  unsigned flags;
  struct timespec time;
} Handle;

struct DeviceModule {
  SimModule *module;
  DeviceKernel *kernels;
};

struct DeviceKernel {
  SimModule *module;
  const SimKernel *kernel;
  _Atomic int max_dynamic_shared, carveout;
  DeviceKernel *next;
};

// Declares `sim`, and fails if a kernel has.
#define USABLE(sim, device)                                                                        \
  Simulator *sim = (Simulator *)(device);                                                          \
  if (sim->fault) return sim->fault

static void print_fault(const SimFault *fault) {
  if (*fault->message) fprintf(stderr, "%s\n", fault->message);
}

// ---- The device ----

static int max_shared(const Simulator *sim) {
  return (sim->model->shared_kib - sim->model->reserved_kib) * KIB;
}

static cudaError_t attribute(Device *device, enum cudaDeviceAttr which, int *value) {
  const Simulator *sim = (Simulator *)device;
  const int values[cudaDevAttrMax] = {
      [cudaDevAttrComputeCapabilityMajor] = sim->version / 10,
      [cudaDevAttrComputeCapabilityMinor] = sim->version % 10,
      [cudaDevAttrWarpSize] = 32,
      [cudaDevAttrMaxThreadsPerBlock] = 1024,
      [cudaDevAttrMaxBlockDimX] = 1024,
      [cudaDevAttrMaxBlockDimY] = 1024,
      [cudaDevAttrMaxBlockDimZ] = 64,
      [cudaDevAttrMaxGridDimX] = INT32_MAX,
      [cudaDevAttrMaxGridDimY] = 65535,
      [cudaDevAttrMaxGridDimZ] = 65535,
      [cudaDevAttrMultiProcessorCount] = SIM_MULTIPROCESSORS,
      [cudaDevAttrMaxThreadsPerMultiProcessor] = sim->model->threads,
      [cudaDevAttrMaxBlocksPerMultiprocessor] = SIM_BLOCKS_PER_MULTIPROCESSOR,
      [cudaDevAttrMaxRegistersPerBlock] = 64 * KIB,
      [cudaDevAttrMaxRegistersPerMultiprocessor] = 64 * KIB,
      [cudaDevAttrMaxSharedMemoryPerBlock] = DEFAULT_SHARED,
      [cudaDevAttrMaxSharedMemoryPerBlockOptin] = max_shared(sim),
      [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = sim->model->shared_kib * KIB,
      [cudaDevAttrReservedSharedMemoryPerBlock] = sim->model->reserved_kib * KIB,
      [cudaDevAttrTotalConstantMemory] = 64 * KIB,
      [cudaDevAttrMaxPitch] = INT32_MAX,
      [cudaDevAttrTextureAlignment] = 512,
      [cudaDevAttrTexturePitchAlignment] = 32,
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
      [cudaDevAttrGpuOverlap] = 1,
      [cudaDevAttrAsyncEngineCount] = 1,
      [cudaDevAttrConcurrentKernels] = 1,
      [cudaDevAttrCooperativeLaunch] = 1,
      [cudaDevAttrUnifiedAddressing] = 1,
      [cudaDevAttrCanMapHostMemory] = 1,
      [cudaDevAttrManagedMemory] = 1,
      [cudaDevAttrConcurrentManagedAccess] = 1,
      [cudaDevAttrHostRegisterSupported] = 1,
      [cudaDevAttrCanUseHostPointerForRegisteredMem] = 1,
      [cudaDevAttrMemoryPoolsSupported] = 1,
  };
  *value = values[which];
  return cudaSuccess;
}

static size_t total_memory(void) { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

static cudaError_t memory_info(Device *device, size_t *available, size_t *total) {
  SimMemory *memory = &((Simulator *)device)->machine->memory;
  *total = total_memory();
  pthread_rwlock_rdlock(&memory->lock);
  *available = *total - MIN_OF(memory->allocated_bytes, *total);
  pthread_rwlock_unlock(&memory->lock);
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
  tdestroy(sim->blocks, free);
  tdestroy(sim->handles, free);
  sim->blocks = sim->handles = NULL;
  sim->limits[cudaLimitPrintfFifoSize] = KIB * KIB;
  sim->fault = cudaSuccess;
  return cudaSuccess;
}

// ---- Memory ----

// Blocks that overlap are equal.
static int compare_blocks(const void *a, const void *b) {
  const MemoryRange *left = a, *right = b;
  return ((uintptr_t)left->base >= (uintptr_t)right->base + right->size) -
         ((uintptr_t)right->base >= (uintptr_t)left->base + left->size);
}

static Block *find_block(Simulator *sim, const void *address) {
  Block **found = tfind(&(MemoryRange){0, (void *)address, 1}, &sim->blocks, compare_blocks);
  return found ? *found : NULL;
}

static cudaError_t remember(Simulator *sim, Block block) {
  Block *kept = malloc(sizeof *kept);
  if (kept) *kept = block;
  pthread_mutex_lock(&sim->lock);
  bool added = kept && tsearch(kept, &sim->blocks, compare_blocks);
  pthread_mutex_unlock(&sim->lock);
  if (added) return cudaSuccess;
  free(kept);
  sim_memory_release(&sim->machine->memory, block.range.base);
  return cudaErrorMemoryAllocation;
}

static bool forget(Simulator *sim, MemoryKind kind, void *base, bool registered) {
  pthread_rwlock_wrlock(&sim->running);
  pthread_mutex_lock(&sim->lock);
  Block *block = find_block(sim, base);
  bool found = block && block->range.base == base && block->range.kind == kind &&
               block->registered == registered;
  if (found) {
    tdelete(block, &sim->blocks, compare_blocks);
    free(block);
    sim_memory_release(&sim->machine->memory, base);
  }
  pthread_mutex_unlock(&sim->lock);
  pthread_rwlock_unlock(&sim->running);
  return found;
}

static cudaError_t allocate(Device *device, MemoryKind kind, size_t size, void **block) {
  USABLE(sim, device);
  if (size > total_memory()) return cudaErrorMemoryAllocation;
  *block = sim_memory_allocate(&sim->machine->memory, size,
                               kind == MEMORY_DEVICE ? SIM_REGION_DEVICE : SIM_REGION_HOST);
  return *block ? remember(sim, (Block){{kind, *block, size}}) : cudaErrorMemoryAllocation;
}

static cudaError_t release(Device *device, MemoryKind kind, void *block) {
  USABLE(sim, device);
  return forget(sim, kind, block, false) ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t pin(Device *device, void *host, size_t size) {
  USABLE(sim, device);
  if (!sim_memory_register(&sim->machine->memory, host, size, SIM_REGION_HOST))
    return cudaErrorHostMemoryAlreadyRegistered;
  return remember(sim, (Block){{MEMORY_PINNED, host, size}, true});
}

static cudaError_t unpin(Device *device, void *host) {
  USABLE(sim, device);
  return forget(sim, MEMORY_PINNED, host, true) ? cudaSuccess : cudaErrorHostMemoryNotRegistered;
}

static MemoryRange find_memory(Device *device, const void *address) {
  Simulator *sim = (Simulator *)device;
  pthread_mutex_lock(&sim->lock);
  const Block *block = find_block(sim, address);
  MemoryRange range = block ? block->range : (MemoryRange){MEMORY_UNKNOWN};
  pthread_mutex_unlock(&sim->lock);
  SimRegion region;
  if (!block && sim_memory_find(&sim->machine->memory, (uintptr_t)address, &region) &&
      (uintptr_t)address - region.base < region.size)
    range = (MemoryRange){region.kind == SIM_REGION_HOST ? MEMORY_MANAGED : MEMORY_DEVICE,
                          (void *)region.base, region.size};
  return range;
}

// Whether the rows lie within one allocation, or may be taken for the host's.
static bool holds_rows(Device *device, const void *start, size_t pitch, size_t width, size_t height,
                       bool on_device) {
  MemoryRange range = find_memory(device, start);
  if (range.kind == MEMORY_UNKNOWN) return !on_device;
  size_t room = range.size - (size_t)((const char *)start - (const char *)range.base);
  return width <= room && (height == 1 || height - 1 <= (room - width) / pitch);
}

static cudaError_t check_stream(Simulator *sim, cudaStream_t stream);

static cudaError_t copy(Device *device, const DeviceCopy *rows, cudaStream_t stream, bool wait) {
  (void)wait;
  Simulator *sim = (Simulator *)device;
  cudaError_t error = check_stream(sim, stream);
  if (error) return error;
  size_t width = rows->width, height = rows->height;
  if (!holds_rows(device, rows->to, rows->to_pitch, width, height, rows->to_device) ||
      !holds_rows(device, rows->from, rows->from_pitch, width, height, rows->from_device))
    return cudaErrorInvalidValue;
  for (size_t y = 0; y < height; y++) {
    char *to = (char *)rows->to + y * rows->to_pitch;
    const char *from = (const char *)rows->from + y * rows->from_pitch;
    memmove(to, from, width);
    sim_memory_note_write(&sim->machine->memory, to, from, width);
  }
  return cudaSuccess;
}

static cudaError_t fill(Device *device, const DeviceFill *rows, cudaStream_t stream) {
  Simulator *sim = (Simulator *)device;
  cudaError_t error = check_stream(sim, stream);
  if (error) return error;
  if (!holds_rows(device, rows->to, rows->pitch, rows->width, rows->height, true))
    return cudaErrorInvalidValue;
  for (size_t y = 0; y < rows->height; y++) {
    char *to = memset((char *)rows->to + y * rows->pitch, rows->value, rows->width);
    sim_memory_note_write(&sim->machine->memory, to, NULL, rows->width);
  }
  return cudaSuccess;
}

// ---- Modules and launches ----

static cudaError_t load(Device *device, const void *image, size_t size, DeviceModule **loaded) {
  USABLE(sim, device);
  DeviceModule *module = calloc(1, sizeof *module);
  if (!module) return cudaErrorMemoryAllocation;
  SimFault fault = {0};
  module->module = sim->engine->load(sim->machine, device->architecture, image, size, &fault);
  if (module->module) {
    *loaded = module;
    return cudaSuccess;
  }
  free(module);
  print_fault(&fault);
  return (cudaError_t)fault.error;
}

static void unload(Device *device, DeviceModule *module) {
  Simulator *sim = (Simulator *)device;
  pthread_rwlock_wrlock(&sim->running);
  sim->engine->unload(module->module);
  pthread_rwlock_unlock(&sim->running);
  for (DeviceKernel *kernel = module->kernels, *next; kernel; kernel = next) {
    next = kernel->next;
    free(kernel);
  }
  free(module);
}

static cudaError_t find_kernel(Device *device, DeviceModule *module, const char *name,
                               DeviceKernel **found) {
  Simulator *sim = (Simulator *)device;
  const SimKernel *code = sim->engine->find_kernel(module->module, name);
  if (!code) return cudaErrorSymbolNotFound;
  pthread_mutex_lock(&sim->lock);
  DeviceKernel *kernel = module->kernels;
  while (kernel && kernel->kernel != code) kernel = kernel->next;
  if (!kernel && (kernel = malloc(sizeof *kernel))) {
    *kernel = (DeviceKernel){module->module, code,
                             DEFAULT_SHARED - (int)MIN_OF(code->shared_bytes, DEFAULT_SHARED),
                             cudaSharedmemCarveoutDefault, module->kernels};
    module->kernels = kernel;
  }
  pthread_mutex_unlock(&sim->lock);
  *found = kernel;
  return kernel ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t find_variable(Device *device, DeviceModule *module, const char *name,
                                 MemoryRange *range) {
  SimVariable variable;
  if (!((Simulator *)device)->engine->find_variable(module->module, name, &variable))
    return cudaErrorSymbolNotFound;
  *range = (MemoryRange){MEMORY_DEVICE, variable.address, variable.size};
  return cudaSuccess;
}

static cudaError_t kernel_attribute(Device *device, DeviceKernel *kernel, KernelAttribute which,
                                    int *value) {
  const SimKernel *code = kernel->kernel;
  switch (which) {
  case KERNEL_MAX_THREADS: *value = (int)code->max_threads; break;
  case KERNEL_SHARED_SIZE: *value = (int)code->shared_bytes; break;
  case KERNEL_CONSTANT_SIZE: *value = (int)code->constant_bytes; break;
  case KERNEL_LOCAL_SIZE: *value = (int)code->local_bytes; break;
  case KERNEL_REGISTERS: *value = (int)code->registers; break;
  case KERNEL_PTX_VERSION:
  case KERNEL_BINARY_VERSION: *value = ((Simulator *)device)->version; break;
  case KERNEL_MAX_DYNAMIC_SHARED_SIZE: *value = kernel->max_dynamic_shared; break;
  case KERNEL_SHARED_CARVEOUT: *value = kernel->carveout; break;
  default: return cudaErrorInvalidValue;
  }
  return cudaSuccess;
}

static cudaError_t set_kernel_attribute(Device *device, DeviceKernel *kernel, KernelAttribute which,
                                        int value) {
  int room = max_shared((Simulator *)device) - (int)kernel->kernel->shared_bytes;
  if (which == KERNEL_MAX_DYNAMIC_SHARED_SIZE && value >= 0 && value <= room)
    kernel->max_dynamic_shared = value;
  else if (which == KERNEL_SHARED_CARVEOUT && value >= -1 && value <= 100)
    kernel->carveout = value;
  else
    return cudaErrorInvalidValue;
  return cudaSuccess;
}

static cudaError_t launch(Device *device, const DeviceLaunch *asked, cudaStream_t stream,
                          LaunchStats *stats) {
  Simulator *sim = (Simulator *)device;
  // A fault surfaces where the program waits, so a launch after one is dropped in silence.
  cudaError_t error = check_stream(sim, stream);
  if (error) return error == sim->fault ? cudaSuccess : error;
  const SimKernel *kernel = asked->kernel->kernel;
  if (asked->block[0] * asked->block[1] * asked->block[2] > kernel->max_threads ||
      asked->shared_size > (uint32_t)asked->kernel->max_dynamic_shared ||
      kernel->parameter_bytes > MAX_PARAMETER_BYTES ||
      (kernel->parameter_count && !asked->arguments) ||
      (kernel->required_block[0] &&
       memcmp(kernel->required_block, asked->block, sizeof asked->block) != 0))
    return cudaErrorInvalidValue;

  _Alignas(256) char arguments[MAX_PARAMETER_BYTES];
  memset(arguments, 0, kernel->parameter_bytes);
  for (uint32_t i = 0; i < kernel->parameter_count; i++)
    memcpy(arguments + kernel->parameters[i].offset, asked->arguments[i],
           kernel->parameters[i].size);
  SimLaunch run = {.kernel = kernel,
                   .dynamic_shared_bytes = asked->shared_size,
                   .arguments = arguments,
                   .cooperative = asked->cooperative};
  memcpy(run.grid, asked->grid, sizeof run.grid);
  memcpy(run.block, asked->block, sizeof run.block);

  SimStatistics counted = {0};
  SimFault fault = {0};
  pthread_rwlock_rdlock(&sim->running);
  if (!sim->engine->launch(asked->kernel->module, &run, &counted, &fault)) {
    print_fault(&fault);
    sim->fault = (cudaError_t)fault.error;
  }
  pthread_rwlock_unlock(&sim->running);
  stats->instructions = counted.instructions;
  stats->cycles = counted.cycles;
  memcpy(stats->more, counted.more, sizeof counted.more);
  return cudaSuccess;
}

// ---- Streams and events ----

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *add_handle(Simulator *sim, Handle initial) {
  Handle *handle = malloc(sizeof *handle);
  if (handle) *handle = initial;
  pthread_mutex_lock(&sim->lock);
  bool added = handle && tsearch(handle, &sim->handles, compare_addresses);
  pthread_mutex_unlock(&sim->lock);
  if (!added) free(handle);
  return added ? handle : NULL;
}

static cudaError_t check_handle(Simulator *sim, const void *handle, bool is_event) {
  if (sim->fault) return sim->fault;
  pthread_mutex_lock(&sim->lock);
  bool live = tfind(handle, &sim->handles, compare_addresses) &&
              ((const Handle *)handle)->is_event == is_event;
  pthread_mutex_unlock(&sim->lock);
  return live ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static cudaError_t remove_handle(Simulator *sim, void *handle, bool is_event) {
  cudaError_t error = check_handle(sim, handle, is_event);
  if (error) return error;
  pthread_mutex_lock(&sim->lock);
  tdelete(handle, &sim->handles, compare_addresses);
  pthread_mutex_unlock(&sim->lock);
  free(handle);
  return cudaSuccess;
}

static bool is_default(cudaStream_t stream) {
  return (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread;
}

static cudaError_t check_stream(Simulator *sim, cudaStream_t stream) {
  return is_default(stream) ? sim->fault : check_handle(sim, stream, false);
}

static cudaError_t stream_create(Device *device, unsigned flags, int priority,
                                 cudaStream_t *stream) {
  (void)priority; // the range of priorities is 0 to 0
  USABLE(sim, device);
  *stream = add_handle(sim, (Handle){.flags = flags});
  return *stream ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t stream_destroy(Device *device, cudaStream_t stream) {
  return remove_handle((Simulator *)device, stream, false);
}

static cudaError_t stream_finish(Device *device, cudaStream_t stream, bool wait) {
  (void)wait;
  return check_stream((Simulator *)device, stream);
}

static cudaError_t stream_wait_event(Device *device, cudaStream_t stream, cudaEvent_t event) {
  cudaError_t error = check_stream((Simulator *)device, stream);
  return error ? error : check_handle((Simulator *)device, event, true);
}

static cudaError_t stream_call(Device *device, cudaStream_t stream, void (*function)(void *),
                               void *user) {
  cudaError_t error = check_stream((Simulator *)device, stream);
  if (!error) function(user);
  return error;
}

static cudaError_t stream_describe(Device *device, cudaStream_t stream, unsigned *flags,
                                   int *priority) {
  cudaError_t error = check_stream((Simulator *)device, stream);
  *flags = error || is_default(stream) ? 0 : ((Handle *)stream)->flags;
  *priority = 0;
  return error;
}

static cudaError_t event_create(Device *device, unsigned flags, cudaEvent_t *event) {
  USABLE(sim, device);
  *event = add_handle(sim, (Handle){.is_event = true, .flags = flags});
  return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t event_destroy(Device *device, cudaEvent_t event) {
  return remove_handle((Simulator *)device, event, true);
}

static cudaError_t event_record(Device *device, cudaEvent_t event, cudaStream_t stream) {
  cudaError_t error = stream_wait_event(device, stream, event);
  if (error) return error;
  ((Handle *)event)->recorded = true;
  clock_gettime(CLOCK_MONOTONIC, &((Handle *)event)->time);
  return cudaSuccess;
}

static cudaError_t event_finish(Device *device, cudaEvent_t event, bool wait) {
  (void)wait;
  return check_handle((Simulator *)device, event, true);
}

static cudaError_t event_elapsed(Device *device, cudaEvent_t start, cudaEvent_t end,
                                 float *milliseconds) {
  cudaError_t error = event_finish(device, start, false);
  if (!error) error = event_finish(device, end, false);
  if (error) return error;
  const Handle *from = (Handle *)start, *to = (Handle *)end;
  if (!from->recorded || !to->recorded || (from->flags | to->flags) & cudaEventDisableTiming)
    return cudaErrorInvalidResourceHandle;
  *milliseconds = (float)((double)(to->time.tv_sec - from->time.tv_sec) * 1e3 +
                          (double)(to->time.tv_nsec - from->time.tv_nsec) / 1e6);
  return cudaSuccess;
}

// clang-format off
static const DeviceOps operations = {
  .attribute = attribute, .memory_info = memory_info, .get_limit = get_limit,
  .set_limit = set_limit, .synchronize = synchronize, .reset = reset,
  .allocate = allocate, .release = release, .pin = pin, .unpin = unpin, .find_memory = find_memory,
  .copy = copy, .fill = fill,
  .load = load, .unload = unload, .find_kernel = find_kernel, .find_variable = find_variable,
  .kernel_attribute = kernel_attribute, .set_kernel_attribute = set_kernel_attribute,
  .launch = launch,
  .stream_create = stream_create, .stream_destroy = stream_destroy, .stream_finish = stream_finish,
  .stream_wait_event = stream_wait_event, .stream_call = stream_call,
  .stream_describe = stream_describe,
  .event_create = event_create, .event_destroy = event_destroy, .event_record = event_record,
  .event_finish = event_finish, .event_elapsed = event_elapsed,
};
// clang-format on

Device *device_open_simulator(const SimEngine *engine, const char *architecture) {
  Simulator *sim = malloc(sizeof *sim);
  if (!sim) return NULL;
  *sim = (Simulator){.device.ops = &operations,
                     .engine = engine,
                     .model = models,
                     .running = PTHREAD_RWLOCK_INITIALIZER,
                     .lock = PTHREAD_MUTEX_INITIALIZER};
  while (strncmp(architecture, sim->model->prefix, strlen(sim->model->prefix)) != 0) sim->model++;
  sim->version = strncmp(architecture, "sm_", 3) == 0 ? atoi(architecture + 3) : 80;
  snprintf(sim->device.name, sizeof sim->device.name, "Heddle simulator (%s)", architecture);
  snprintf(sim->device.architecture, sizeof sim->device.architecture, "%s", architecture);
  if (reset(&sim->device) == cudaSuccess) return &sim->device;
  free(sim);
  return NULL;
}
