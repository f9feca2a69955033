// The functions of the driver API, and the types that only they need.
#pragma once
#include "../cuda.h"

// clang-format off
typedef enum CUdevice_attribute_enum {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
  CU_DEVICE_ATTRIBUTE_SHARED_MEMORY_PER_BLOCK = 8, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_MAX_PITCH,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, CU_DEVICE_ATTRIBUTE_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT,
  CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
  CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, CU_DEVICE_ATTRIBUTE_INTEGRATED,
  CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS,
  CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS,
  CU_DEVICE_ATTRIBUTE_ECC_ENABLED, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
  CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, CU_DEVICE_ATTRIBUTE_TCC_DRIVER,
  CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
  CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
  CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS,
  CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = 50, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
  CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED = 78,
  CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED, CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
  CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD, CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID,
  CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
  CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95, CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
  CU_DEVICE_ATTRIBUTE_CAN_FLUSH_REMOTE_WRITES, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
  CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106,
  CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE,
  CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE,
  CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = 111,
  CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH = 120,
  CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED = 124, CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT, CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS = 129,
  CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED = 132, CU_DEVICE_ATTRIBUTE_MPS_ENABLED,
  CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID = 139, CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID,
  CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED = 144,
  CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED,
  CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED, CU_DEVICE_ATTRIBUTE_MAX
} CUdevice_attribute;

typedef enum CUfunction_attribute_enum {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
  CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
  CU_FUNC_ATTRIBUTE_NUM_REGS, CU_FUNC_ATTRIBUTE_PTX_VERSION, CU_FUNC_ATTRIBUTE_BINARY_VERSION,
  CU_FUNC_ATTRIBUTE_CACHE_MODE_CA, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
} CUfunction_attribute;

typedef enum CUjit_option_enum {
  CU_JIT_MAX_REGISTERS, CU_JIT_THREADS_PER_BLOCK, CU_JIT_WALL_TIME, CU_JIT_INFO_LOG_BUFFER,
  CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
  CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_TARGET_FROM_CUCONTEXT, CU_JIT_TARGET, CU_JIT_FALLBACK_STRATEGY,
  CU_JIT_GENERATE_DEBUG_INFO, CU_JIT_LOG_VERBOSE, CU_JIT_GENERATE_LINE_INFO, CU_JIT_CACHE_MODE,
  CU_JIT_NEW_SM3X_OPT, CU_JIT_FAST_COMPILE, CU_JIT_MAX_THREADS_PER_BLOCK = 32
} CUjit_option;

typedef enum CUpointer_attribute_enum {
  CU_POINTER_ATTRIBUTE_CONTEXT = 1, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
  CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
  CU_POINTER_ATTRIBUTE_IS_MANAGED = 8, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
  CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11, CU_POINTER_ATTRIBUTE_RANGE_SIZE
} CUpointer_attribute;

typedef enum CUmemorytype_enum {
  CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_UNIFIED
} CUmemorytype;

typedef enum CUmemAttach_flags_enum {
  CU_MEM_ATTACH_GLOBAL = 1, CU_MEM_ATTACH_HOST, CU_MEM_ATTACH_SINGLE = 4
} CUmemAttach_flags;

typedef enum CUlimit_enum {
  CU_LIMIT_STACK_SIZE, CU_LIMIT_PRINTF_FIFO_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE,
  CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
  CU_LIMIT_PERSISTING_L2_CACHE_SIZE = 6
} CUlimit;

typedef enum CUctx_flags_enum {
  CU_CTX_SCHED_AUTO, CU_CTX_SCHED_SPIN, CU_CTX_SCHED_YIELD, CU_CTX_SCHED_BLOCKING_SYNC = 4,
  CU_CTX_BLOCKING_SYNC = 4, CU_CTX_MAP_HOST = 8, CU_CTX_LMEM_RESIZE_TO_MAX = 16
} CUctx_flags;

typedef enum CUcomputemode_enum {
  CU_COMPUTEMODE_DEFAULT, CU_COMPUTEMODE_PROHIBITED = 2, CU_COMPUTEMODE_EXCLUSIVE_PROCESS
} CUcomputemode;

typedef enum CUstream_flags_enum {
  CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING
} CUstream_flags;

typedef enum CUevent_flags_enum {
  CU_EVENT_DEFAULT, CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING, CU_EVENT_INTERPROCESS = 4
} CUevent_flags;

typedef enum CUstreamCaptureMode_enum {
  CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_RELAXED
} CUstreamCaptureMode;

typedef enum CUstreamCaptureStatus_enum {
  CU_STREAM_CAPTURE_STATUS_NONE, CU_STREAM_CAPTURE_STATUS_ACTIVE,
  CU_STREAM_CAPTURE_STATUS_INVALIDATED
} CUstreamCaptureStatus;

typedef enum CUarray_format_enum {
  CU_AD_FORMAT_UNSIGNED_INT8 = 1, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32,
  CU_AD_FORMAT_SIGNED_INT8 = 8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32,
  CU_AD_FORMAT_HALF = 16, CU_AD_FORMAT_FLOAT = 32
} CUarray_format;

typedef enum CUresourcetype_enum {
  CU_RESOURCE_TYPE_ARRAY, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, CU_RESOURCE_TYPE_LINEAR,
  CU_RESOURCE_TYPE_PITCH2D
} CUresourcetype;

typedef enum CUaddress_mode_enum {
  CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_MIRROR,
  CU_TR_ADDRESS_MODE_BORDER
} CUaddress_mode;

typedef enum CUfilter_mode_enum {
  CU_TR_FILTER_MODE_POINT, CU_TR_FILTER_MODE_LINEAR
} CUfilter_mode;
// clang-format on

#define CU_TRSF_READ_AS_INTEGER 1
#define CU_TRSF_NORMALIZED_COORDINATES 2
#define CU_TRSF_SRGB 16

typedef struct CUDA_RESOURCE_VIEW_DESC_st CUDA_RESOURCE_VIEW_DESC; // views are not supported
typedef size_t (*CUoccupancyB2DSize)(int threads);

typedef struct CUDA_ARRAY_DESCRIPTOR_st {
  size_t Width, Height;
  CUarray_format Format;
  unsigned NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct CUDA_RESOURCE_DESC_st {
  CUresourcetype resType;
  union {
    struct {
      CUarray hArray;
    } array;
    struct {
      CUdeviceptr devPtr;
      CUarray_format format;
      unsigned numChannels;
      size_t sizeInBytes;
    } linear;
    struct {
      CUdeviceptr devPtr;
      CUarray_format format;
      unsigned numChannels;
      size_t width, height, pitchInBytes;
    } pitch2D;
    struct {
      int reserved[32];
    } reserved;
  } res;
  unsigned flags;
} CUDA_RESOURCE_DESC;

typedef struct CUDA_TEXTURE_DESC_st {
  CUaddress_mode addressMode[3];
  CUfilter_mode filterMode;
  unsigned flags, maxAnisotropy;
  CUfilter_mode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
  int reserved[12];
} CUDA_TEXTURE_DESC;

// It must be empty.
typedef struct CUctxCreateParams_st {
  struct CUexecAffinityParam_st *execAffinityParams;
  int numExecAffinityParams;
  struct CUctxCigParam_st *cigParams;
} CUctxCreateParams;

typedef struct CUDA_MEMCPY2D_st {
  size_t srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  size_t srcPitch, dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  size_t dstPitch, WidthInBytes, Height;
} CUDA_MEMCPY2D;

// The symbols are Heddle's own, so that they never stand in for those of NVIDIA's driver.
#define __HEDDLE_CU(name, ...) CUresult name(__VA_ARGS__) __asm__("__heddle_" #name)
#define __HEDDLE_SHAPE                                                                             \
  unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

__HEDDLE_CU(cuInit, unsigned flags);
__HEDDLE_CU(cuDriverGetVersion, int *version);
__HEDDLE_CU(cuGetErrorName, CUresult error, const char **name);
__HEDDLE_CU(cuGetErrorString, CUresult error, const char **description);

__HEDDLE_CU(cuDeviceGetCount, int *count);
__HEDDLE_CU(cuDeviceGet, CUdevice *device, int ordinal);
__HEDDLE_CU(cuDeviceGetName, char *name, int size, CUdevice device);
__HEDDLE_CU(cuDeviceGetAttribute, int *value, CUdevice_attribute attribute, CUdevice device);
__HEDDLE_CU(cuDeviceTotalMem, size_t *size, CUdevice device);
__HEDDLE_CU(cuDeviceComputeCapability, int *major, int *minor, CUdevice device);
__HEDDLE_CU(cuDeviceCanAccessPeer, int *can, CUdevice device, CUdevice peer);

// Every context of a device is its primary one.
__HEDDLE_CU(cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice device);
__HEDDLE_CU(cuDevicePrimaryCtxRelease, CUdevice device);
__HEDDLE_CU(cuDevicePrimaryCtxReset, CUdevice device);
__HEDDLE_CU(cuCtxCreate, CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
            CUdevice device);
__HEDDLE_CU(cuCtxDestroy, CUcontext context);
__HEDDLE_CU(cuCtxSetCurrent, CUcontext context);
__HEDDLE_CU(cuCtxGetCurrent, CUcontext *context);
__HEDDLE_CU(cuCtxPushCurrent, CUcontext context);
__HEDDLE_CU(cuCtxPopCurrent, CUcontext *context);
__HEDDLE_CU(cuCtxGetDevice, CUdevice *device);
__HEDDLE_CU(cuCtxSynchronize, void);
__HEDDLE_CU(cuCtxGetLimit, size_t *value, CUlimit limit);
__HEDDLE_CU(cuCtxSetLimit, CUlimit limit, size_t value);
__HEDDLE_CU(cuCtxGetStreamPriorityRange, int *least, int *greatest);

__HEDDLE_CU(cuMemGetInfo, size_t *available, size_t *total);
__HEDDLE_CU(cuMemAlloc, CUdeviceptr *block, size_t size);
__HEDDLE_CU(cuMemAllocPitch, CUdeviceptr *block, size_t *pitch, size_t width, size_t height,
            unsigned elementSize);
__HEDDLE_CU(cuMemAllocManaged, CUdeviceptr *block, size_t size, unsigned flags);
__HEDDLE_CU(cuMemAllocHost, void **block, size_t size);
__HEDDLE_CU(cuMemHostAlloc, void **block, size_t size, unsigned flags);
__HEDDLE_CU(cuMemHostGetDevicePointer, CUdeviceptr *device, void *host, unsigned flags);
__HEDDLE_CU(cuMemHostRegister, void *block, size_t size, unsigned flags);
__HEDDLE_CU(cuMemHostUnregister, void *block);
__HEDDLE_CU(cuMemFree, CUdeviceptr block);
__HEDDLE_CU(cuMemFreeHost, void *block);
__HEDDLE_CU(cuPointerGetAttributes, unsigned count, CUpointer_attribute *attributes, void **values,
            CUdeviceptr address);

__HEDDLE_CU(cuMemcpy, CUdeviceptr to, CUdeviceptr from, size_t size);
__HEDDLE_CU(cuMemcpyHtoD, CUdeviceptr to, const void *from, size_t size);
__HEDDLE_CU(cuMemcpyDtoH, void *to, CUdeviceptr from, size_t size);
__HEDDLE_CU(cuMemcpyDtoD, CUdeviceptr to, CUdeviceptr from, size_t size);
__HEDDLE_CU(cuMemcpyAsync, CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream);
__HEDDLE_CU(cuMemcpyHtoDAsync, CUdeviceptr to, const void *from, size_t size, CUstream stream);
__HEDDLE_CU(cuMemcpyDtoHAsync, void *to, CUdeviceptr from, size_t size, CUstream stream);
__HEDDLE_CU(cuMemcpyDtoDAsync, CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream);
__HEDDLE_CU(cuMemcpy2D, const CUDA_MEMCPY2D *copy);
__HEDDLE_CU(cuMemcpy2DUnaligned, const CUDA_MEMCPY2D *copy);
__HEDDLE_CU(cuMemcpy2DAsync, const CUDA_MEMCPY2D *copy, CUstream stream);
__HEDDLE_CU(cuMemsetD8, CUdeviceptr to, unsigned char value, size_t count);
__HEDDLE_CU(cuMemsetD16, CUdeviceptr to, unsigned short value, size_t count);
__HEDDLE_CU(cuMemsetD32, CUdeviceptr to, unsigned value, size_t count);
__HEDDLE_CU(cuMemsetD8Async, CUdeviceptr to, unsigned char value, size_t count, CUstream stream);
__HEDDLE_CU(cuMemsetD32Async, CUdeviceptr to, unsigned value, size_t count, CUstream stream);
__HEDDLE_CU(cuMemsetD2D8Async, CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
            size_t height, CUstream stream);

__HEDDLE_CU(cuArrayCreate, CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape);
__HEDDLE_CU(cuArrayDestroy, CUarray array);
__HEDDLE_CU(cuTexObjectCreate, CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
            const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view);
__HEDDLE_CU(cuTexObjectDestroy, CUtexObject object);

// An image is the output of -fatbin; or PTX text, or a code object, for the device in use.
__HEDDLE_CU(cuModuleLoadFatBinary, CUmodule *module, const void *image);
__HEDDLE_CU(cuModuleLoad, CUmodule *module, const char *path);
__HEDDLE_CU(cuModuleLoadData, CUmodule *module, const void *image);
__HEDDLE_CU(cuModuleLoadDataEx, CUmodule *module, const void *image, unsigned optionCount,
            CUjit_option *options, void **values);
__HEDDLE_CU(cuModuleUnload, CUmodule module);
__HEDDLE_CU(cuModuleGetFunction, CUfunction *kernel, CUmodule module, const char *name);
__HEDDLE_CU(cuModuleGetGlobal, CUdeviceptr *address, size_t *size, CUmodule module,
            const char *name);
__HEDDLE_CU(cuFuncGetAttribute, int *value, CUfunction_attribute attribute, CUfunction kernel);
__HEDDLE_CU(cuFuncSetAttribute, CUfunction kernel, CUfunction_attribute attribute, int value);
__HEDDLE_CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, CUfunction kernel,
            int threads, size_t sharedSize);
__HEDDLE_CU(cuOccupancyMaxPotentialBlockSize, int *grid, int *block, CUfunction kernel,
            CUoccupancyB2DSize sharedSizeFor, size_t sharedSize, int limit);
__HEDDLE_CU(cuLaunchKernel, CUfunction kernel, __HEDDLE_SHAPE, unsigned sharedSize, CUstream stream,
            void **arguments, void **extra);
__HEDDLE_CU(cuLaunchCooperativeKernel, CUfunction kernel, __HEDDLE_SHAPE, unsigned sharedSize,
            CUstream stream, void **arguments);
__HEDDLE_CU(cuLaunchHostFunc, CUstream stream, CUhostFn function, void *user);

__HEDDLE_CU(cuStreamCreate, CUstream *stream, unsigned flags);
__HEDDLE_CU(cuStreamCreateWithPriority, CUstream *stream, unsigned flags, int priority);
__HEDDLE_CU(cuStreamDestroy, CUstream stream);
__HEDDLE_CU(cuStreamQuery, CUstream stream);
__HEDDLE_CU(cuStreamSynchronize, CUstream stream);
__HEDDLE_CU(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned flags);
__HEDDLE_CU(cuStreamGetFlags, CUstream stream, unsigned *flags);
__HEDDLE_CU(cuStreamGetPriority, CUstream stream, int *priority);
__HEDDLE_CU(cuStreamBeginCapture, CUstream stream, CUstreamCaptureMode mode);
__HEDDLE_CU(cuStreamIsCapturing, CUstream stream, CUstreamCaptureStatus *status);
__HEDDLE_CU(cuStreamEndCapture, CUstream stream, CUgraph *graph);
__HEDDLE_CU(cuGraphInstantiateWithFlags, CUgraphExec *executable, CUgraph graph,
            unsigned long long flags);
__HEDDLE_CU(cuGraphLaunch, CUgraphExec executable, CUstream stream);
__HEDDLE_CU(cuGraphDestroy, CUgraph graph);
__HEDDLE_CU(cuGraphExecDestroy, CUgraphExec executable);
__HEDDLE_CU(cuEventCreate, CUevent *event, unsigned flags);
__HEDDLE_CU(cuEventDestroy, CUevent event);
__HEDDLE_CU(cuEventRecord, CUevent event, CUstream stream);
__HEDDLE_CU(cuEventQuery, CUevent event);
__HEDDLE_CU(cuEventSynchronize, CUevent event);
__HEDDLE_CU(cuEventElapsedTime, float *milliseconds, CUevent start, CUevent end);

#pragma GCC visibility pop
#ifdef __cplusplus
}

// The signature from before CUDA 13.
extern "C++" inline CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, 0, flags, device);
}
#endif
