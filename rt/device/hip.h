// The part of HIP 6's interface that Heddle uses, and what the HIP device's two files share.
// HIP's results, flags and special streams have CUDA's values, but for those named here.
#pragma once
#include "rt/device/device.h"
#include "rt/sim/heap.h"

typedef struct HipPointer {
  int type, device;
  void *device_address, *host_address;
  int is_managed;
  unsigned flags;
} HipPointer;

// hipDeviceProp_tR0600, of which everything else can be had as an attribute.
typedef struct HipProperties {
  _Alignas(8) char name[256];
  char unused[904];
  char architecture[256];
  char rest[56];
} HipProperties;

enum { HIP_MEMORY_HOST = 1, HIP_MEMORY_DEVICE, HIP_MEMORY_MANAGED, HIP_COPY_BY_ADDRESS = 4 };
enum { HIP_HOST_PORTABLE = 1, HIP_HOST_MAPPED = 2, HIP_HOST_COHERENT = 0x40000000 };

// clang-format off
#define HIP_SHAPE unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned
#define HIP_CALLS(X)                                                                               \
  X(hipGetDevicePropertiesR0600, HipProperties *, int) X(hipDeviceGetAttribute, int *, int, int)   \
  X(hipSetDevice, int) X(hipDeviceSynchronize, void) X(hipDeviceReset, void)                       \
  X(hipDeviceGetLimit, size_t *, int) X(hipDeviceSetLimit, int, size_t)                            \
  X(hipDeviceGetStreamPriorityRange, int *, int *) X(hipMemGetInfo, size_t *, size_t *)            \
  X(hipMalloc, void **, size_t) X(hipMallocManaged, void **, size_t, unsigned) X(hipFree, void *)  \
  X(hipHostMalloc, void **, size_t, unsigned) X(hipHostFree, void *)                               \
  X(hipHostRegister, void *, size_t, unsigned) X(hipHostUnregister, void *)                        \
  X(hipPointerGetAttributes, HipPointer *, const void *)                                           \
  X(hipMemGetAddressRange, void **, size_t *, const void *)                                        \
  X(hipMemcpy, void *, const void *, size_t, int)                                                  \
  X(hipMemcpyAsync, void *, const void *, size_t, int, cudaStream_t)                               \
  X(hipMemcpy2DAsync, void *, size_t, const void *, size_t, size_t, size_t, int, cudaStream_t)     \
  X(hipMemsetAsync, void *, int, size_t, cudaStream_t)                                             \
  X(hipMemset2DAsync, void *, size_t, int, size_t, size_t, cudaStream_t)                           \
  X(hipModuleLoadData, void **, const void *) X(hipModuleUnload, void *)                           \
  X(hipModuleGetFunction, void **, void *, const char *)                                           \
  X(hipModuleGetGlobal, void **, size_t *, void *, const char *)                                   \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int *, void *, int, size_t)                \
  X(hipModuleLaunchKernel, void *, HIP_SHAPE, cudaStream_t, void **, void **)                      \
  X(hipModuleLaunchCooperativeKernel, void *, HIP_SHAPE, cudaStream_t, void **)                    \
  X(hipStreamCreateWithPriority, cudaStream_t *, unsigned, int) X(hipStreamDestroy, cudaStream_t)  \
  X(hipStreamQuery, cudaStream_t) X(hipStreamSynchronize, cudaStream_t)                            \
  X(hipStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned)                                       \
  X(hipStreamGetFlags, cudaStream_t, unsigned *) X(hipStreamGetPriority, cudaStream_t, int *)      \
  X(hipLaunchHostFunc, cudaStream_t, void (*)(void *), void *)                                     \
  X(hipEventCreateWithFlags, cudaEvent_t *, unsigned) X(hipEventDestroy, cudaEvent_t)              \
  X(hipEventRecord, cudaEvent_t, cudaStream_t) X(hipEventQuery, cudaEvent_t)                       \
  X(hipEventSynchronize, cudaEvent_t) X(hipEventElapsedTime, float *, cudaEvent_t, cudaEvent_t)
// clang-format on

typedef struct HipLibrary {
#define HIP_MEMBER(name, ...) cudaError_t (*name)(__VA_ARGS__);
  HIP_CALLS(HIP_MEMBER)
} HipLibrary;

extern HipLibrary hip;

typedef struct HipGpu {
  Device device;
  int ordinal;
  SimHeap heap; // its records are the host's, and its bytes the device's
  _Atomic SimError host_call_error;
} HipGpu;

// Older releases of HIP 6 know the default stream only as null.
static inline cudaStream_t hip_stream(cudaStream_t stream) {
  return stream == cudaStreamLegacy ? NULL : stream;
}

cudaError_t hip_attribute(Device *, enum cudaDeviceAttr, int *value);

// hip_module.c
cudaError_t hip_load(Device *, const void *image, size_t size, DeviceModule **);
void hip_unload(Device *, DeviceModule *);
cudaError_t hip_find_kernel(Device *, DeviceModule *, const char *name, DeviceKernel **);
cudaError_t hip_find_variable(Device *, DeviceModule *, const char *name, MemoryRange *);
cudaError_t hip_kernel_attribute(Device *, DeviceKernel *, KernelAttribute, int *value);
cudaError_t hip_set_kernel_attribute(Device *, DeviceKernel *, KernelAttribute, int value);
cudaError_t hip_occupancy(Device *, DeviceKernel *, int threads, size_t shared_size, int *blocks);
cudaError_t hip_launch(Device *, const DeviceLaunch *, cudaStream_t, LaunchStats *);
