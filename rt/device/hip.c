// AMD GPUs, through HIP's library. The device passes for one of compute capability 8.0.
#include "rt/device/hip.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "rt/device/limits.h"

HipLibrary hip;
static bool is_loaded;

static void load_library(void) {
  void *library = dlopen("libamdhip64.so.7", RTLD_NOW | RTLD_LOCAL);
  if (!library) library = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_LOCAL);
  if (!library) return;
  const char *lacking = NULL;
#define LOAD(name, ...)                                                                            \
  hip.name = dlsym(library, #name);                                                                \
  lacking = hip.name ? lacking : #name;
  HIP_CALLS(LOAD)
  if (lacking) fprintf(stderr, "heddle: AMD's HIP library is too old: no %s\n", lacking);
  is_loaded = !lacking;
}

// Most operations need no more of the device than its being the thread's current one.
#define ANY __attribute__((unused)) Device *device

// Whatever waits for the device also learns of a failed assertion or a bad free.
static cudaError_t waited(Device *device, cudaError_t error) {
  return error ? error : (cudaError_t)((HipGpu *)device)->host_call_error;
}

// ---- The device

// The values of hipDeviceAttribute_t.
static const struct {
  uint8_t cuda, hip;
} asked_attributes[] = {
    {cudaDevAttrEccEnabled, 0},
    {cudaDevAttrCanMapHostMemory, 3},
    {cudaDevAttrCanUseHostPointerForRegisteredMem, 4},
    {cudaDevAttrClockRate, 5},
    {cudaDevAttrComputeMode, 6},
    {cudaDevAttrConcurrentKernels, 8},
    {cudaDevAttrConcurrentManagedAccess, 9},
    {cudaDevAttrCooperativeLaunch, 10},
    {cudaDevAttrIntegrated, 16},
    {cudaDevAttrL2CacheSize, 19},
    {cudaDevAttrManagedMemory, 24},
    {cudaDevAttrMaxThreadsPerBlock, 56},
    {cudaDevAttrMaxThreadsPerMultiProcessor, 57},
    {cudaDevAttrMaxPitch, 58},
    {cudaDevAttrGlobalMemoryBusWidth, 59},
    {cudaDevAttrMemoryClockRate, 60},
    {cudaDevAttrMultiProcessorCount, 63},
    {cudaDevAttrPageableMemoryAccess, 65},
    {cudaDevAttrPciBusId, 67},
    {cudaDevAttrPciDeviceId, 68},
    {cudaDevAttrPciDomainId, 69},
    {cudaDevAttrMaxRegistersPerBlock, 71},
    {cudaDevAttrMaxRegistersPerMultiprocessor, 72},
    {cudaDevAttrMaxSharedMemoryPerBlock, 74},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, 74},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 74},
};

cudaError_t hip_attribute(Device *device, enum cudaDeviceAttr which, int *value) {
  static const int fixed[cudaDevAttrMax] = {
      COMMON_ATTRIBUTES,
      [cudaDevAttrComputeCapabilityMajor] = 8,
  };
  for (size_t i = 0; i < COUNT_OF(asked_attributes); i++)
    if (asked_attributes[i].cuda == which)
      return hip.hipDeviceGetAttribute(value, asked_attributes[i].hip, ((HipGpu *)device)->ordinal);
  *value = fixed[which];
  return cudaSuccess;
}

static cudaError_t memory_info(ANY, size_t *available, size_t *total) {
  return hip.hipMemGetInfo(available, total);
}
static cudaError_t activate(Device *device) {
  return hip.hipSetDevice(((HipGpu *)device)->ordinal);
}
static cudaError_t synchronize(Device *device) {
  return waited(device, hip.hipDeviceSynchronize());
}

// Device malloc and printf are Heddle's own, and printf has no buffer to fill.
static cudaError_t get_limit(Device *device, enum cudaLimit limit, size_t *value) {
  if (limit == cudaLimitMallocHeapSize)
    *value = ((HipGpu *)device)->heap.limit;
  else if (limit == cudaLimitPrintfFifoSize)
    *value = 1 << 20;
  else
    return hip.hipDeviceGetLimit(value, limit);
  return cudaSuccess;
}

static cudaError_t set_limit(Device *device, enum cudaLimit limit, size_t value) {
  SimHeap *heap = &((HipGpu *)device)->heap;
  if (limit == cudaLimitPrintfFifoSize) return cudaSuccess;
  if (limit != cudaLimitMallocHeapSize) return hip.hipDeviceSetLimit(limit, value);
  if (heap->base) return cudaErrorInvalidValue;
  heap->limit = value;
  return cudaSuccess;
}

static cudaError_t reset(Device *device) {
  HipGpu *gpu = (HipGpu *)device;
  sim_heap_destroy(&gpu->heap);
  sim_heap_init(&gpu->heap);
  gpu->host_call_error = SIM_OK;
  return hip.hipDeviceReset();
}

// ---- Memory

static cudaError_t allocate(ANY, MemoryKind kind, size_t size, void **block) {
  if (kind == MEMORY_PINNED)
    return hip.hipHostMalloc(block, size, HIP_HOST_PORTABLE | HIP_HOST_MAPPED | HIP_HOST_COHERENT);
  return kind == MEMORY_MANAGED ? hip.hipMallocManaged(block, size, cudaMemAttachGlobal)
                                : hip.hipMalloc(block, size);
}

static cudaError_t release(ANY, MemoryKind kind, void *block) {
  return kind == MEMORY_PINNED ? hip.hipHostFree(block) : hip.hipFree(block);
}

static cudaError_t pin(ANY, void *host, size_t size) {
  return hip.hipHostRegister(host, size, HIP_HOST_PORTABLE | HIP_HOST_MAPPED);
}
static cudaError_t unpin(ANY, void *host) { return hip.hipHostUnregister(host); }

static MemoryRange find_memory(ANY, const void *address) {
  HipPointer pointer = {0};
  MemoryRange range = {MEMORY_UNKNOWN};
  if (hip.hipPointerGetAttributes(&pointer, address) || !pointer.type) return range;
  range.kind = pointer.is_managed || pointer.type == HIP_MEMORY_MANAGED ? MEMORY_MANAGED
               : pointer.type == HIP_MEMORY_HOST                        ? MEMORY_PINNED
                                                                        : MEMORY_DEVICE;
  hip.hipMemGetAddressRange(&range.base, &range.size, address);
  return range;
}

static cudaError_t copy(Device *device, const DeviceCopy *rows, cudaStream_t stream, bool wait) {
  stream = hip_stream(stream);
  cudaError_t error =
      rows->height == 1
          ? hip.hipMemcpyAsync(rows->to, rows->from, rows->width, HIP_COPY_BY_ADDRESS, stream)
          : hip.hipMemcpy2DAsync(rows->to, rows->to_pitch, rows->from, rows->from_pitch,
                                 rows->width, rows->height, HIP_COPY_BY_ADDRESS, stream);
  return wait && !error ? waited(device, hip.hipStreamSynchronize(stream)) : error;
}

static cudaError_t fill(ANY, const DeviceFill *rows, cudaStream_t stream) {
  stream = hip_stream(stream);
  return rows->height == 1 ? hip.hipMemsetAsync(rows->to, rows->value, rows->width, stream)
                           : hip.hipMemset2DAsync(rows->to, rows->pitch, rows->value, rows->width,
                                                  rows->height, stream);
}

// ---- Streams and events

static cudaError_t stream_create(ANY, unsigned flags, int priority, cudaStream_t *stream) {
  return hip.hipStreamCreateWithPriority(stream, flags, priority);
}

static cudaError_t stream_destroy(ANY, cudaStream_t stream) { return hip.hipStreamDestroy(stream); }

static cudaError_t stream_finish(Device *device, cudaStream_t stream, bool wait) {
  return waited(device, (wait ? hip.hipStreamSynchronize : hip.hipStreamQuery)(hip_stream(stream)));
}

static cudaError_t stream_wait_event(ANY, cudaStream_t stream, cudaEvent_t event) {
  return hip.hipStreamWaitEvent(hip_stream(stream), event, 0);
}

static cudaError_t stream_call(ANY, cudaStream_t stream, void (*function)(void *), void *user) {
  return hip.hipLaunchHostFunc(hip_stream(stream), function, user);
}

static cudaError_t stream_describe(ANY, cudaStream_t stream, unsigned *flags, int *priority) {
  *flags = 0, *priority = 0;
  if (!hip_stream(stream)) return cudaSuccess;
  cudaError_t error = hip.hipStreamGetFlags(stream, flags);
  return error ? error : hip.hipStreamGetPriority(stream, priority);
}

static cudaError_t priority_range(ANY, int *least, int *greatest) {
  return hip.hipDeviceGetStreamPriorityRange(least, greatest);
}
static cudaError_t event_create(ANY, unsigned flags, cudaEvent_t *event) {
  return hip.hipEventCreateWithFlags(event, flags);
}
static cudaError_t event_destroy(ANY, cudaEvent_t event) { return hip.hipEventDestroy(event); }
static cudaError_t event_record(ANY, cudaEvent_t event, cudaStream_t stream) {
  return hip.hipEventRecord(event, hip_stream(stream));
}

static cudaError_t event_finish(Device *device, cudaEvent_t event, bool wait) {
  return waited(device, (wait ? hip.hipEventSynchronize : hip.hipEventQuery)(event));
}

static cudaError_t event_elapsed(ANY, cudaEvent_t start, cudaEvent_t end, float *milliseconds) {
  return hip.hipEventElapsedTime(milliseconds, start, end);
}

// clang-format off
#define OWN(name) .name = name
#define SHARED(name) .name = hip_##name
static const DeviceOps operations = {
  SHARED(attribute), OWN(memory_info), OWN(get_limit), OWN(set_limit), OWN(activate),
  OWN(synchronize), OWN(reset), OWN(allocate), OWN(release), OWN(pin), OWN(unpin), OWN(find_memory),
  OWN(copy), OWN(fill), SHARED(load), SHARED(unload), SHARED(find_kernel), SHARED(find_variable),
  SHARED(kernel_attribute), SHARED(set_kernel_attribute), SHARED(occupancy), SHARED(launch),
  OWN(stream_create), OWN(stream_destroy), OWN(stream_finish), OWN(stream_wait_event),
  OWN(stream_call), OWN(stream_describe), OWN(priority_range), OWN(event_create),
  OWN(event_destroy), OWN(event_record), OWN(event_finish), OWN(event_elapsed),
};
// clang-format on

Device *device_open_hip(int ordinal) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_library);
  HipProperties properties;
  if (!is_loaded || hip.hipGetDevicePropertiesR0600(&properties, ordinal)) return NULL;
  HipGpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) return NULL;
  Device *device = &gpu->device;
  device->ops = &operations;
  gpu->ordinal = ordinal;
  sim_heap_init(&gpu->heap);
  memcpy(device->name, properties.name, sizeof device->name - 1);
  snprintf(device->architecture, sizeof device->architecture, "%.*s",
           (int)strcspn(properties.architecture, ":"), properties.architecture);
  return device;
}
