// The runtime API's C++ forms: typed pointers, symbols by reference, and the signatures that calls
// had before CUDA 13.
#pragma once
#include "runtime_calls.h"

extern "C++" {

// ---- Typed pointers ----

template <class T> inline cudaError_t cudaMalloc(T **block, size_t size) {
  return cudaMalloc((void **)(void *)block, size);
}
template <class T>
inline cudaError_t cudaMallocManaged(T **block, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void **)(void *)block, size, flags);
}
template <class T>
inline cudaError_t cudaMallocPitch(T **block, size_t *pitch, size_t width, size_t height) {
  return cudaMallocPitch((void **)(void *)block, pitch, width, height);
}
template <class T> inline cudaError_t cudaMallocAsync(T **block, size_t size, cudaStream_t stream) {
  return cudaMallocAsync((void **)(void *)block, size, stream);
}
template <class T>
inline cudaError_t cudaMallocAsync(T **block, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void **)(void *)block, size, pool, stream);
}
template <class T>
inline cudaError_t cudaMallocFromPoolAsync(T **block, size_t size, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  return cudaMallocAsync(block, size, pool, stream);
}
template <class T> inline cudaError_t cudaMallocHost(T **block, size_t size, unsigned flags = 0) {
  return cudaHostAlloc((void **)(void *)block, size, flags);
}
template <class T> inline cudaError_t cudaHostAlloc(T **block, size_t size, unsigned flags) {
  return cudaHostAlloc((void **)(void *)block, size, flags);
}
template <class T>
inline cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned flags) {
  return cudaHostGetDevicePointer((void **)(void *)device, host, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

// ---- Device variables ----

#define __HEDDLE_SYMBOL ((const void *)__builtin_addressof(symbol))

template <class T> inline cudaError_t cudaGetSymbolAddress(void **address, const T &symbol) {
  return cudaGetSymbolAddress(address, __HEDDLE_SYMBOL);
}
template <class T> inline cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) {
  return cudaGetSymbolSize(size, __HEDDLE_SYMBOL);
}
template <class T>
inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size,
                                      size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol(__HEDDLE_SYMBOL, from, size, offset, kind);
}
template <class T>
inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, __HEDDLE_SYMBOL, size, offset, kind);
}
template <class T>
inline cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size,
                                           size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                           cudaStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync(__HEDDLE_SYMBOL, from, size, offset, kind, stream);
}
template <class T>
inline cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size,
                                             size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, __HEDDLE_SYMBOL, size, offset, kind, stream);
}

// ---- Kernels ----

template <class T>
inline cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t sharedSize = 0, cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void *)kernel, grid, block, arguments, sharedSize, stream);
}
template <class T>
inline cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                               size_t sharedSize = 0, cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, sharedSize,
                                     stream);
}
#if __cplusplus >= 201103L
template <class... Parameters, class... Arguments>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config,
                                      void (*kernel)(Parameters...), Arguments &&...arguments) {
  return [&](Parameters... converted) {
    void *addresses[] = {(void *)__builtin_addressof(converted)..., 0};
    return cudaLaunchKernelExC(config, (const void *)kernel, addresses);
  }(static_cast<Arguments &&>(arguments)...);
}
#endif
template <class T>
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <class T> inline cudaError_t cudaFuncGetName(const char **name, T *kernel) {
  return cudaFuncGetName(name, (const void *)kernel);
}
template <class T>
inline cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
template <class T> inline cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache config) {
  return cudaFuncSetCacheConfig((const void *)kernel, config);
}
template <class T>
inline cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig config) {
  return cudaFuncSetSharedMemConfig((const void *)kernel, config);
}

// ---- Occupancy ----

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                                 size_t sharedSize) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads,
                                                       sharedSize);
}
template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel,
                                                                          int threads,
                                                                          size_t sharedSize,
                                                                          unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, sharedSize);
}

// Finds the largest block that keeps the most threads resident, and the grid that fills the device.
template <class SharedSize, class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel,
                                                                  SharedSize sharedSize,
                                                                  int limit = 0) {
  cudaFuncAttributes attributes;
  int device, processors, best = 0;
  cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (!error) error = cudaGetDevice(&device);
  if (!error) error = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  if (error) return error;
  if (limit <= 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
  *grid = *block = 0;
  for (int threads = limit, blocks; threads > 0; threads = (threads - 1) / 32 * 32) {
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                          sharedSize(threads));
    if (error) return error;
    if (blocks * threads > best)
      best = blocks * threads, *block = threads, *grid = blocks * processors;
  }
  return cudaSuccess;
}

// The most dynamic shared memory with which that many blocks are still resident together.
template <class T>
inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *size, T *kernel, int blocks,
                                                             int threads) {
  *size = 0;
  for (size_t step = 1 << 20; step; step /= 2) {
    int resident;
    cudaError_t error =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, *size + step);
    if (error) return error;
    if (resident >= blocks) *size += step;
  }
  return cudaSuccess;
}

struct __heddle_fixed_size {
  size_t size;
  size_t operator()(int) const { return size; }
};

template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel,
                                                      size_t sharedSize = 0, int limit = 0) {
  __heddle_fixed_size fixed = {sharedSize};
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, fixed, limit);
}
template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, T kernel,
                                                               size_t sharedSize = 0, int limit = 0,
                                                               unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSize(grid, block, kernel, sharedSize, limit);
}

// ---- Signatures from before CUDA 13 ----

inline cudaMemLocation __heddle_location(int device) {
  cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost
                                                        : cudaMemLocationTypeDevice,
                              device};
  return location;
}
inline cudaError_t cudaMemPrefetchAsync(const void *block, size_t size, int device,
                                        cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(block, size, __heddle_location(device), 0, stream);
}
inline cudaError_t cudaMemAdvise(const void *block, size_t size, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(block, size, advice, __heddle_location(device));
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                        cudaGraphNode_t *, char *, size_t) {
  return cudaGraphInstantiate(executable, graph);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t *node, cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo info;
  cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
  if (node) *node = info.errorNode;
  if (result) *result = info.result;
  return error;
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, 0, count);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                     size_t *count) {
  return cudaGraphGetEdges(graph, from, to, 0, count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                size_t *count) {
  return cudaGraphNodeGetDependencies(node, nodes, 0, count);
}

// ---- Channel formats ----

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return cudaCreateChannelDesc(0, 0, 0, 0, cudaChannelFormatKindNone);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}

#define __HEDDLE_CHANNEL(type, T, count)                                                           \
  template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<type>() {                         \
    int bits = 8 * sizeof(T);                                                                      \
    return cudaCreateChannelDesc(bits, bits * (count > 1), bits * (count > 2), bits * (count > 3), \
                                 (T)1 / 2 > 0 ? cudaChannelFormatKindFloat                         \
                                 : (T)-1 > 0  ? cudaChannelFormatKindUnsigned                      \
                                              : cudaChannelFormatKindSigned);                      \
  }
#define __HEDDLE_CHANNELS(name, T)                                                                 \
  __HEDDLE_CHANNEL(T, T, 1)                                                                        \
  __HEDDLE_CHANNEL(name##1, T, 1) __HEDDLE_CHANNEL(name##2, T, 2) __HEDDLE_CHANNEL(name##4, T, 4)

// clang-format off
__HEDDLE_CHANNEL(char, char, 1)
__HEDDLE_CHANNELS(char, signed char) __HEDDLE_CHANNELS(uchar, unsigned char)
__HEDDLE_CHANNELS(short, short) __HEDDLE_CHANNELS(ushort, unsigned short)
__HEDDLE_CHANNELS(int, int) __HEDDLE_CHANNELS(uint, unsigned)
__HEDDLE_CHANNELS(float, float)
// clang-format on
}
