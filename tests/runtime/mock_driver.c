// A libcuda.so.1 with two GPUs, compiled against NVIDIA's cuda.h and run on the PTX simulator. Like
// the real one, it refuses work before cuInit and on a thread with no current context.
#pragma GCC visibility push(default)
#include NVIDIA_HEADER
#pragma GCC visibility pop
#include <stdio.h>
#include <string.h>

#include "rt/device/device.h"
#include "rt/sim/engine.h"

enum { GPU_COUNT = 2 };

static Device *gpus[GPU_COUNT];
static _Thread_local Device *current;

#define ON(device, operation, ...) (CUresult)(device)->ops->operation(device, ##__VA_ARGS__)
#define DO(...)                                                                                    \
  { return current ? ON(current, __VA_ARGS__) : CUDA_ERROR_INVALID_CONTEXT; }
#define AT(address) ((void *)(uintptr_t)(address))

CUresult cuInit(unsigned flags) {
  for (int i = 0; i < GPU_COUNT && !flags; i++)
    gpus[i] = device_open_simulator(&sim_ptx_engine, getenv("MOCK_ARCH") ?: "sm_90");
  return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return !gpus[0]              ? CUDA_ERROR_NOT_INITIALIZED
         : ordinal < GPU_COUNT ? CUDA_SUCCESS
                               : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  snprintf(name, size, "Mock GPU %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  return ON(gpus[device], attribute, (enum cudaDeviceAttr)attribute, value);
}

CUresult cuDeviceTotalMem(size_t *size, CUdevice device) {
  return ON(gpus[device], memory_info, &(size_t){0}, size);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  *context = (CUcontext)gpus[device];
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  current = NULL;
  return ON(gpus[device], reset);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = (Device *)context;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  *least = 0, *greatest = -5;
  return CUDA_SUCCESS;
}

static MemoryRange find(CUdeviceptr address) {
  return current->ops->find_memory(current, AT(address));
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  MemoryRange range = find(address);
  for (unsigned i = 0; i < count; i++) switch (attributes[i]) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *(unsigned *)values[i] = range.kind == MEMORY_UNKNOWN  ? 0
                               : range.kind == MEMORY_PINNED ? CU_MEMORYTYPE_HOST
                                                             : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(bool *)values[i] = range.kind == MEMORY_MANAGED; break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(void **)values[i] = range.base; break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[i] = range.size; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
  return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *plane, CUstream stream) {
  if (plane->srcMemoryType != CU_MEMORYTYPE_UNIFIED ||
      plane->dstMemoryType != CU_MEMORYTYPE_UNIFIED)
    return CUDA_ERROR_INVALID_VALUE;
  DeviceCopy rows = {AT(plane->dstDevice), AT(plane->srcDevice), plane->dstPitch,
                     plane->srcPitch,      plane->WidthInBytes,  plane->Height};
  DO(copy, &rows, stream, false)
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  if (count != 2 || options[0] != CU_JIT_ERROR_LOG_BUFFER || !values[1])
    return CUDA_ERROR_INVALID_VALUE;
  // An uncompressed fat binary holds its PTX as text.
  const uint64_t *header = image;
  if ((uint32_t)header[0] == 0xba55ed50) image = memmem(image, 16 + header[1], ".version ", 9);
  if (!image) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  DO(load, image, strlen(image), (DeviceModule **)module)
}

CUresult cuModuleUnload(CUmodule module) {
  current->ops->unload(current, (DeviceModule *)module);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  MemoryRange range = {0};
  CUresult result = ON(current, find_variable, (DeviceModule *)module, name, &range);
  *address = (uintptr_t)range.base, *size = range.size;
  return result;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction kernel, int threads,
                                                     size_t shared) {
  int by_threads = 2048 / threads, by_memory = (int)((228 << 10) / (shared + 2048));
  *blocks = by_threads < by_memory ? by_threads : by_memory;
  return kernel ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

// Capture runs the work at once, and a graph is the number of times that it has been launched.
static CUstream captured;

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  captured = stream;
  return mode <= CU_STREAM_CAPTURE_MODE_RELAXED ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  *status = stream && stream == captured;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  *graph = (CUgraph)stream;
  if (stream != captured) return CUDA_ERROR_ILLEGAL_STATE;
  captured = NULL;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
  *executable = calloc(1, sizeof(int));
  return graph && !flags ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ++*(int *)executable;
  return cuStreamQuery(stream);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  printf("the driver's graph was launched %d times\n", *(int *)executable);
  free(executable);
  return CUDA_SUCCESS;
}

#define SHAPE unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz
#define LAUNCH(cooperative)                                                                        \
  &(DeviceLaunch){(DeviceKernel *)f, {gx, gy, gz}, {bx, by, bz}, shared, arguments, cooperative},  \
      s, &(LaunchStats) {                                                                          \
    0                                                                                              \
  }

// clang-format off
CUresult cuGraphDestroy(CUgraph graph) { return graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }
CUresult cuCtxSynchronize(void) DO(synchronize)
CUresult cuCtxGetLimit(size_t *value, CUlimit limit) DO(get_limit, (enum cudaLimit)limit, value)
CUresult cuCtxSetLimit(CUlimit limit, size_t value) DO(set_limit, (enum cudaLimit)limit, value)
CUresult cuMemGetInfo(size_t *available, size_t *total) DO(memory_info, available, total)
CUresult cuMemAlloc(CUdeviceptr *block, size_t n) DO(allocate, MEMORY_DEVICE, n, (void **)block)
CUresult cuMemAllocManaged(CUdeviceptr *block, size_t n, unsigned flags)
  DO(allocate, MEMORY_MANAGED, flags == CU_MEM_ATTACH_GLOBAL ? n : SIZE_MAX, (void **)block)
CUresult cuMemHostAlloc(void **block, size_t n, unsigned flags)
  DO(allocate, MEMORY_PINNED, flags & CU_MEMHOSTALLOC_DEVICEMAP ? n : SIZE_MAX, block)
CUresult cuMemFree(CUdeviceptr block) DO(release, find(block).kind, AT(block))
CUresult cuMemFreeHost(void *block) DO(release, MEMORY_PINNED, block)
CUresult cuMemHostRegister(void *block, size_t n, unsigned flags) DO(pin, block, flags ? n : 0)
CUresult cuMemHostUnregister(void *block) DO(unpin, block)
CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t n) { return cuMemcpyAsync(to, from, n, 0); }
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t n, CUstream s)
  DO(copy, &(DeviceCopy){AT(to), AT(from), n, n, n, 1}, s, false)
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *plane) { return cuMemcpy2DAsync(plane, NULL); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t n, CUstream s)
  DO(fill, &(DeviceFill){AT(to), n, n, 1, value}, s)
CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream s)
  DO(fill, &(DeviceFill){AT(to), pitch, width, height, value}, s)
CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name)
  DO(find_kernel, (DeviceModule *)module, name, (DeviceKernel **)f)
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction f)
  DO(kernel_attribute, (DeviceKernel *)f, (KernelAttribute)attribute, value)
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute attribute, int value)
  DO(set_kernel_attribute, (DeviceKernel *)f, (KernelAttribute)attribute, value)
CUresult cuLaunchKernel(CUfunction f, SHAPE, unsigned shared, CUstream s, void **arguments,
                        void **extra) DO(launch, LAUNCH(extra != NULL))
CUresult cuLaunchCooperativeKernel(CUfunction f, SHAPE, unsigned shared, CUstream s,
                                   void **arguments) DO(launch, LAUNCH(true))
CUresult cuLaunchHostFunc(CUstream s, CUhostFn function, void *user) DO(stream_call, s, function, user)
CUresult cuStreamCreateWithPriority(CUstream *s, unsigned flags, int priority)
  DO(stream_create, flags, priority, s)
CUresult cuStreamDestroy(CUstream s) DO(stream_destroy, s)
CUresult cuStreamQuery(CUstream s) DO(stream_finish, s, false)
CUresult cuStreamSynchronize(CUstream s) DO(stream_finish, s, true)
CUresult cuStreamWaitEvent(CUstream s, CUevent e, unsigned flags) DO(stream_wait_event, s, flags ? 0 : e)
CUresult cuStreamGetFlags(CUstream s, unsigned *flags) DO(stream_describe, s, flags, &(int){0})
CUresult cuStreamGetPriority(CUstream s, int *priority) DO(stream_describe, s, &(unsigned){0}, priority)
CUresult cuEventCreate(CUevent *e, unsigned flags) DO(event_create, flags, e)
CUresult cuEventDestroy(CUevent e) DO(event_destroy, e)
CUresult cuEventRecord(CUevent e, CUstream s) DO(event_record, e, s)
CUresult cuEventQuery(CUevent e) DO(event_finish, e, false)
CUresult cuEventSynchronize(CUevent e) DO(event_finish, e, true)
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end) DO(event_elapsed, start, end, ms)

// A driver exports each version of a call, and the first serves old and new drivers alike.
#undef cuEventElapsedTime
__attribute__((visibility("default"), alias("cuEventElapsedTime_v2")))
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end);
// clang-format on
