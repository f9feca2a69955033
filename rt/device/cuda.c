// NVIDIA GPUs, through the driver's library. It works in the primary context with the driver's own
// streams and events, so that NVIDIA's libraries can share them.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "rt/device/device.h"
#include "rt/include/cuda.h"

// The driver's results have the runtime's values.
#define CALL(name, ...) ((cudaError_t)driver.name(__VA_ARGS__))

// X(name, version): each is looked up as name##version, the form that cuda.h declares.
// clang-format off
#define DRIVER_CALLS(X)                                                                            \
  X(cuInit, ) X(cuDeviceGet, ) X(cuDeviceGetName, ) X(cuDeviceGetAttribute, )                      \
  X(cuDevicePrimaryCtxRetain, ) X(cuDevicePrimaryCtxReset, _v2) X(cuCtxSetCurrent, )               \
  X(cuCtxSynchronize, ) X(cuCtxGetLimit, ) X(cuCtxSetLimit, ) X(cuCtxGetStreamPriorityRange, )     \
  X(cuMemGetInfo, _v2) X(cuMemAlloc, _v2) X(cuMemAllocManaged, ) X(cuMemHostAlloc, )               \
  X(cuMemFree, _v2) X(cuMemFreeHost, ) X(cuMemHostRegister, _v2) X(cuMemHostUnregister, )          \
  X(cuPointerGetAttributes, ) X(cuMemcpy, ) X(cuMemcpyAsync, ) X(cuMemcpy2DUnaligned, _v2)         \
  X(cuMemcpy2DAsync, _v2) X(cuMemsetD8Async, ) X(cuMemsetD2D8Async, )                              \
  X(cuModuleLoadDataEx, ) X(cuModuleUnload, ) X(cuModuleGetFunction, ) X(cuModuleGetGlobal, _v2)   \
  X(cuFuncGetAttribute, ) X(cuFuncSetAttribute, ) X(cuOccupancyMaxActiveBlocksPerMultiprocessor, ) \
  X(cuLaunchKernel, ) X(cuLaunchCooperativeKernel, ) X(cuLaunchHostFunc, )                         \
  X(cuStreamCreateWithPriority, ) X(cuStreamDestroy, _v2) X(cuStreamQuery, )                       \
  X(cuStreamSynchronize, ) X(cuStreamWaitEvent, ) X(cuStreamGetFlags, ) X(cuStreamGetPriority, )   \
  X(cuStreamBeginCapture, _v2) X(cuStreamIsCapturing, ) X(cuStreamEndCapture, )                    \
  X(cuGraphInstantiateWithFlags, ) X(cuGraphDestroy, ) X(cuGraphLaunch, ) X(cuGraphExecDestroy, )  \
  X(cuEventCreate, ) X(cuEventDestroy, _v2) X(cuEventRecord, ) X(cuEventQuery, )                   \
  X(cuEventSynchronize, ) X(cuEventElapsedTime, ) X(cuDeviceTotalMem, _v2)
// clang-format on

static struct {
#define MEMBER(name, version) __typeof__(name) *name;
  DRIVER_CALLS(MEMBER)
  bool is_ready;
} driver;

typedef struct Gpu {
  Device device;
  CUdevice handle;
  CUcontext context;
  pthread_mutex_t lock;
} Gpu;

static void *find(void *library, const char *name, bool *complete) {
  void *function = dlsym(library, name);
  if (!function && *complete) fprintf(stderr, "heddle: NVIDIA's driver is too old: no %s\n", name);
  *complete &= function != NULL;
  return function;
}

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return;
  bool complete = true;
#define LOAD(name, version) driver.name = find(library, #name #version, &complete);
  DRIVER_CALLS(LOAD)
  driver.is_ready = complete && driver.cuInit(0) == CUDA_SUCCESS;
}

// Most operations need no more of the device than the thread's current context.
#define CURRENT __attribute__((unused)) Device *device

static CUdeviceptr address_of(const void *pointer) { return (uintptr_t)pointer; }

// ---- The device ----

static cudaError_t attribute(Device *device, enum cudaDeviceAttr which, int *value) {
  return CALL(cuDeviceGetAttribute, value, (CUdevice_attribute)which, ((Gpu *)device)->handle);
}

static cudaError_t activate(Device *device) {
  Gpu *gpu = (Gpu *)device;
  pthread_mutex_lock(&gpu->lock);
  cudaError_t error =
      gpu->context ? cudaSuccess : CALL(cuDevicePrimaryCtxRetain, &gpu->context, gpu->handle);
  if (!error) error = CALL(cuCtxSetCurrent, gpu->context);
  pthread_mutex_unlock(&gpu->lock);
  return error;
}

static cudaError_t reset(Device *device) {
  Gpu *gpu = (Gpu *)device;
  pthread_mutex_lock(&gpu->lock);
  gpu->context = NULL; // retaining it again brings it back to life
  pthread_mutex_unlock(&gpu->lock);
  return CALL(cuDevicePrimaryCtxReset, gpu->handle);
}

static cudaError_t synchronize(CURRENT) { return (cudaError_t)driver.cuCtxSynchronize(); }

static cudaError_t memory_info(CURRENT, size_t *available, size_t *total) {
  return CALL(cuMemGetInfo, available, total);
}

static cudaError_t get_limit(CURRENT, enum cudaLimit limit, size_t *value) {
  return CALL(cuCtxGetLimit, value, (CUlimit)limit);
}

static cudaError_t set_limit(CURRENT, enum cudaLimit limit, size_t value) {
  return CALL(cuCtxSetLimit, (CUlimit)limit, value);
}

// ---- Memory ----

static cudaError_t allocate(CURRENT, MemoryKind kind, size_t size, void **block) {
  if (kind == MEMORY_PINNED)
    return CALL(cuMemHostAlloc, block, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  CUdeviceptr address = 0;
  cudaError_t error = kind == MEMORY_MANAGED
                          ? CALL(cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL)
                          : CALL(cuMemAlloc, &address, size);
  *block = (void *)address;
  return error;
}

static cudaError_t release(CURRENT, MemoryKind kind, void *block) {
  return kind == MEMORY_PINNED ? CALL(cuMemFreeHost, block) : CALL(cuMemFree, address_of(block));
}

static cudaError_t pin(CURRENT, void *host, size_t size) {
  return CALL(cuMemHostRegister, host, size,
              CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
}

static cudaError_t unpin(CURRENT, void *host) { return CALL(cuMemHostUnregister, host); }

// For memory that it does not know, the driver succeeds and gives zeros.
static MemoryRange find_memory(CURRENT, const void *address) {
  CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                  CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                  CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  unsigned type = 0, is_managed = 0;
  MemoryRange range = {MEMORY_UNKNOWN};
  void *answers[] = {&type, &is_managed, &range.base, &range.size};
  if (CALL(cuPointerGetAttributes, 4, wanted, answers, address_of(address)) || !type) return range;
  range.kind = is_managed                   ? MEMORY_MANAGED
               : type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED
                                            : MEMORY_DEVICE;
  return range;
}

static cudaError_t copy(CURRENT, const DeviceCopy *rows, cudaStream_t stream, bool wait) {
  CUdeviceptr to = address_of(rows->to), from = address_of(rows->from);
  if (rows->height == 1)
    return wait ? CALL(cuMemcpy, to, from, rows->width)
                : CALL(cuMemcpyAsync, to, from, rows->width, stream);
  CUDA_MEMCPY2D plane = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .srcDevice = from,
                         .srcPitch = rows->from_pitch,
                         .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .dstDevice = to,
                         .dstPitch = rows->to_pitch,
                         .WidthInBytes = rows->width,
                         .Height = rows->height};
  return wait ? CALL(cuMemcpy2DUnaligned, &plane) : CALL(cuMemcpy2DAsync, &plane, stream);
}

static cudaError_t fill(CURRENT, const DeviceFill *rows, cudaStream_t stream) {
  CUdeviceptr to = address_of(rows->to);
  return rows->height == 1 ? CALL(cuMemsetD8Async, to, rows->value, rows->width, stream)
                           : CALL(cuMemsetD2D8Async, to, rows->pitch, rows->value, rows->width,
                                  rows->height, stream);
}

// ---- Modules and launches ----

static cudaError_t load(CURRENT, const void *image, size_t size, DeviceModule **module) {
  (void)size;
  char log[4096] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  cudaError_t error = CALL(cuModuleLoadDataEx, (CUmodule *)module, image, 2, options, values);
  if (error && *log) fprintf(stderr, "heddle: NVIDIA's driver refused the device code:\n%s\n", log);
  return error;
}

static void unload(CURRENT, DeviceModule *module) { driver.cuModuleUnload((CUmodule)module); }

static cudaError_t find_kernel(CURRENT, DeviceModule *module, const char *name,
                               DeviceKernel **kernel) {
  return CALL(cuModuleGetFunction, (CUfunction *)kernel, (CUmodule)module, name);
}

static cudaError_t find_variable(CURRENT, DeviceModule *module, const char *name,
                                 MemoryRange *range) {
  CUdeviceptr address = 0;
  cudaError_t error = CALL(cuModuleGetGlobal, &address, &range->size, (CUmodule)module, name);
  range->kind = MEMORY_DEVICE;
  range->base = (void *)address;
  return error;
}

static cudaError_t kernel_attribute(CURRENT, DeviceKernel *kernel, KernelAttribute which,
                                    int *value) {
  return CALL(cuFuncGetAttribute, value, (CUfunction_attribute)which, (CUfunction)kernel);
}

static cudaError_t set_kernel_attribute(CURRENT, DeviceKernel *kernel, KernelAttribute which,
                                        int value) {
  return CALL(cuFuncSetAttribute, (CUfunction)kernel, (CUfunction_attribute)which, value);
}

static cudaError_t occupancy(CURRENT, DeviceKernel *kernel, int threads, size_t shared_size,
                             int *blocks) {
  return CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, (CUfunction)kernel, threads,
              shared_size);
}

static cudaError_t launch(CURRENT, const DeviceLaunch *asked, cudaStream_t stream,
                          LaunchStats *stats) {
  (void)stats;
#define LAUNCH                                                                                     \
  (CUfunction) asked->kernel, asked->grid[0], asked->grid[1], asked->grid[2], asked->block[0],     \
      asked->block[1], asked->block[2], asked->shared_size, stream, asked->arguments
  return asked->cooperative ? CALL(cuLaunchCooperativeKernel, LAUNCH)
                            : CALL(cuLaunchKernel, LAUNCH, NULL);
}

// ---- Streams and events ----

static cudaError_t stream_create(CURRENT, unsigned flags, int priority, cudaStream_t *stream) {
  return CALL(cuStreamCreateWithPriority, stream, flags, priority);
}

static cudaError_t stream_destroy(CURRENT, cudaStream_t stream) {
  return CALL(cuStreamDestroy, stream);
}

static cudaError_t stream_finish(CURRENT, cudaStream_t stream, bool wait) {
  return wait ? CALL(cuStreamSynchronize, stream) : CALL(cuStreamQuery, stream);
}

static cudaError_t stream_wait_event(CURRENT, cudaStream_t stream, cudaEvent_t event) {
  return CALL(cuStreamWaitEvent, stream, event, 0);
}

static cudaError_t stream_call(CURRENT, cudaStream_t stream, void (*function)(void *), void *user) {
  return CALL(cuLaunchHostFunc, stream, function, user);
}

static cudaError_t stream_describe(CURRENT, cudaStream_t stream, unsigned *flags, int *priority) {
  cudaError_t error = CALL(cuStreamGetFlags, stream, flags);
  return error ? error : CALL(cuStreamGetPriority, stream, priority);
}

static cudaError_t priority_range(CURRENT, int *least, int *greatest) {
  return CALL(cuCtxGetStreamPriorityRange, least, greatest);
}

static cudaError_t capture_begin(CURRENT, cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  return CALL(cuStreamBeginCapture, stream, (CUstreamCaptureMode)mode);
}

static cudaError_t capture_status(CURRENT, cudaStream_t stream,
                                  enum cudaStreamCaptureStatus *status) {
  CUstreamCaptureStatus found = CU_STREAM_CAPTURE_STATUS_NONE;
  cudaError_t error = CALL(cuStreamIsCapturing, stream, &found);
  *status = (enum cudaStreamCaptureStatus)found;
  return error;
}

static cudaError_t capture_end(CURRENT, cudaStream_t stream, void **recording) {
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  cudaError_t error = CALL(cuStreamEndCapture, stream, &graph);
  if (error) return error;
  error = CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
  driver.cuGraphDestroy(graph);
  *recording = executable;
  return error;
}

static cudaError_t replay(CURRENT, void *recording, cudaStream_t stream) {
  return CALL(cuGraphLaunch, recording, stream);
}

static void discard(CURRENT, void *recording) { driver.cuGraphExecDestroy(recording); }

static cudaError_t event_create(CURRENT, unsigned flags, cudaEvent_t *event) {
  return CALL(cuEventCreate, event, flags);
}

static cudaError_t event_destroy(CURRENT, cudaEvent_t event) { return CALL(cuEventDestroy, event); }

static cudaError_t event_record(CURRENT, cudaEvent_t event, cudaStream_t stream) {
  return CALL(cuEventRecord, event, stream);
}

static cudaError_t event_finish(CURRENT, cudaEvent_t event, bool wait) {
  return wait ? CALL(cuEventSynchronize, event) : CALL(cuEventQuery, event);
}

static cudaError_t event_elapsed(CURRENT, cudaEvent_t start, cudaEvent_t end, float *milliseconds) {
  return CALL(cuEventElapsedTime, milliseconds, start, end);
}

// clang-format off
static const DeviceOps operations = {
  attribute, memory_info, get_limit, set_limit, activate, synchronize, reset,
  allocate, release, pin, unpin, find_memory, copy, fill,
  load, unload, find_kernel, find_variable, kernel_attribute, set_kernel_attribute, occupancy,
  launch,
  stream_create, stream_destroy, stream_finish, stream_wait_event, stream_call, stream_describe,
  priority_range,
  capture_begin, capture_status, capture_end, replay, discard,
  event_create, event_destroy, event_record, event_finish, event_elapsed,
};
// clang-format on

Device *device_open_cuda(int ordinal) {
  static pthread_once_t loaded = PTHREAD_ONCE_INIT;
  pthread_once(&loaded, load_driver);
  CUdevice handle;
  if (!driver.is_ready || CALL(cuDeviceGet, &handle, ordinal)) return NULL;
  Gpu *gpu = malloc(sizeof *gpu);
  if (!gpu) return NULL;
  *gpu = (Gpu){{&operations}, handle, .lock = PTHREAD_MUTEX_INITIALIZER};
  Device *device = &gpu->device;
  int major = 0, minor = 0;
  attribute(device, cudaDevAttrComputeCapabilityMajor, &major);
  attribute(device, cudaDevAttrComputeCapabilityMinor, &minor);
  snprintf(device->architecture, sizeof device->architecture, "sm_%d%d", major, minor);
  driver.cuDeviceGetName(device->name, sizeof device->name - 1, handle);
  driver.cuDeviceTotalMem(&device->total_memory, handle);
  return device;
}
