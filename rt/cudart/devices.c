// The API's questions about devices, and their settings.
#include <stdio.h>

#include "base/arena.h"
#include "rt/cudart/runtime.h"

typedef struct Property {
  uint16_t offset, size;
  enum cudaDeviceAttr attribute;
} Property;

// clang-format off
#define P(member, attribute)                                                                       \
  {offsetof(struct cudaDeviceProp, member), sizeof(((struct cudaDeviceProp *)0)->member),             \
   cudaDevAttr##attribute},
#define P2(member, stem, a, b) P(member[0], stem##a) P(member[1], stem##b)
#define P3(member, stem, a, b, c) P2(member, stem, a, b) P(member[2], stem##c)
static const Property properties_from_attributes[] = {
  P(major, ComputeCapabilityMajor) P(minor, ComputeCapabilityMinor) P(warpSize, WarpSize)
  P(multiProcessorCount, MultiProcessorCount) P(maxThreadsPerBlock, MaxThreadsPerBlock)
  P3(maxThreadsDim, MaxBlockDim, X, Y, Z) P3(maxGridSize, MaxGridDim, X, Y, Z)
  P(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor)
  P(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor)
  P(regsPerBlock, MaxRegistersPerBlock) P(regsPerMultiprocessor, MaxRegistersPerMultiprocessor)
  P(sharedMemPerBlock, MaxSharedMemoryPerBlock)
  P(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin)
  P(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor)
  P(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock)
  P(totalConstMem, TotalConstantMemory) P(memPitch, MaxPitch) P(l2CacheSize, L2CacheSize)
  P(memoryBusWidth, GlobalMemoryBusWidth) P(persistingL2CacheMaxSize, MaxPersistingL2CacheSize)
  P(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize) P(ECCEnabled, EccEnabled)
  P(globalL1CacheSupported, GlobalL1CacheSupported) P(localL1CacheSupported, LocalL1CacheSupported)
  P(clockRate, ClockRate) P(memoryClockRate, MemoryClockRate) P(computeMode, ComputeMode)
  P(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio)

  P(textureAlignment, TextureAlignment) P(texturePitchAlignment, TexturePitchAlignment)
  P(maxTexture1D, MaxTexture1DWidth) P(maxTexture1DMipmap, MaxTexture1DMipmappedWidth)
  P(maxTexture1DLinear, MaxTexture1DLinearWidth) P2(maxTexture2D, MaxTexture2D, Width, Height)
  P2(maxTexture2DMipmap, MaxTexture2DMipmapped, Width, Height)
  P3(maxTexture2DLinear, MaxTexture2DLinear, Width, Height, Pitch)
  P2(maxTexture2DGather, MaxTexture2DGather, Width, Height)
  P3(maxTexture3D, MaxTexture3D, Width, Height, Depth)
  P3(maxTexture3DAlt, MaxTexture3D, WidthAlt, HeightAlt, DepthAlt)
  P2(maxTexture1DLayered, MaxTexture1DLayered, Width, Layers)
  P3(maxTexture2DLayered, MaxTexture2DLayered, Width, Height, Layers)
  P(maxTextureCubemap, MaxTextureCubemapWidth)
  P2(maxTextureCubemapLayered, MaxTextureCubemapLayered, Width, Layers)
  P(surfaceAlignment, SurfaceAlignment) P(maxSurface1D, MaxSurface1DWidth)
  P2(maxSurface2D, MaxSurface2D, Width, Height) P3(maxSurface3D, MaxSurface3D, Width, Height, Depth)
  P2(maxSurface1DLayered, MaxSurface1DLayered, Width, Layers)
  P3(maxSurface2DLayered, MaxSurface2DLayered, Width, Height, Layers)
  P(maxSurfaceCubemap, MaxSurfaceCubemapWidth)
  P2(maxSurfaceCubemapLayered, MaxSurfaceCubemapLayered, Width, Layers)

  P(concurrentKernels, ConcurrentKernels) P(asyncEngineCount, AsyncEngineCount)
  P(deviceOverlap, GpuOverlap) P(kernelExecTimeoutEnabled, KernelExecTimeout)
  P(streamPrioritiesSupported, StreamPrioritiesSupported) P(cooperativeLaunch, CooperativeLaunch)
  P(computePreemptionSupported, ComputePreemptionSupported) P(clusterLaunch, ClusterLaunch)
  P(canMapHostMemory, CanMapHostMemory) P(unifiedAddressing, UnifiedAddressing)
  P(managedMemory, ManagedMemory) P(concurrentManagedAccess, ConcurrentManagedAccess)
  P(directManagedMemAccessFromHost, DirectManagedMemAccessFromHost)
  P(pageableMemoryAccess, PageableMemoryAccess)
  P(pageableMemoryAccessUsesHostPageTables, PageableMemoryAccessUsesHostPageTables)
  P(hostRegisterSupported, HostRegisterSupported) P(memoryPoolsSupported, MemoryPoolsSupported)
  P(hostRegisterReadOnlySupported, HostRegisterReadOnlySupported)
  P(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem)
  P(hostNativeAtomicSupported, HostNativeAtomicSupported)

  P(integrated, Integrated) P(tccDriver, TccDriver) P(mpsEnabled, MpsEnabled)
  P(isMultiGpuBoard, IsMultiGpuBoard) P(multiGpuBoardGroupID, MultiGpuBoardGroupID)
  P(pciBusID, PciBusId) P(pciDeviceID, PciDeviceId) P(pciDomainID, PciDomainId)
  P(gpuPciDeviceID, GpuPciDeviceId) P(gpuPciSubsystemID, GpuPciSubsystemId)
  P(deviceNumaConfig, NumaConfig) P(deviceNumaId, NumaId) P(hostNumaId, HostNumaId)
};
// clang-format on

#define AT(context, ordinal)                                                                       \
  Context *context;                                                                                \
  TRY(cudart_context_at(ordinal, &context))

int cudart_attribute(Context *context, enum cudaDeviceAttr attribute) {
  int value = 0;
  return ON_DEVICE(context, attribute, attribute, &value) ? 0 : value;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  AT(context, device);
  REQUIRE_VALID(value && attribute > 0 && attribute < cudaDevAttrMax);
  return cudart_report(ON_DEVICE(context, attribute, attribute, value));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  AT(context, device);
  REQUIRE_VALID(properties);
  memset(properties, 0, sizeof *properties);
  memcpy(properties->name, context->device->name, sizeof properties->name);
  for (size_t i = 0; i < COUNT_OF(properties_from_attributes); i++) {
    const Property *property = &properties_from_attributes[i];
    int narrow = cudart_attribute(context, property->attribute);
    size_t wide = (unsigned)narrow;
    memcpy((char *)properties + property->offset,
           property->size == sizeof wide ? (void *)&wide : (void *)&narrow, property->size);
  }
  properties->totalGlobalMem = context->device->total_memory;
  if (properties->totalGlobalMem) return cudaSuccess;
  cudart_leave(); // asking for the memory's size may activate that device
  if (context->device->ops->activate) TRY(ON_DEVICE(context, activate));
  size_t available;
  return cudart_report(ON_DEVICE(context, memory_info, &available, &properties->totalGlobalMem));
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
  AT(context, device);
  REQUIRE_VALID(text && size > 0);
  snprintf(text, size, "%04X:%02X:%02X.0", cudart_attribute(context, cudaDevAttrPciDomainId),
           cudart_attribute(context, cudaDevAttrPciBusId),
           cudart_attribute(context, cudaDevAttrPciDeviceId));
  return cudaSuccess;
}

// The first device that is recent enough, or else the first.
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
  int count;
  REQUIRE_VALID(device && wanted);
  TRY(cudaGetDeviceCount(&count));
  *device = 0;
  while (count--) {
    AT(context, count);
    int version = 100 * cudart_attribute(context, cudaDevAttrComputeCapabilityMajor) +
                  cudart_attribute(context, cudaDevAttrComputeCapabilityMinor);
    if (version >= 100 * wanted->major + wanted->minor) *device = count;
  }
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  REQUIRE_VALID(version);
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaDeviceSynchronize(void) { FORWARD(synchronize); }

cudaError_t cudaDeviceReset(void) {
  ENTER(context);
  (void)ON_DEVICE(context, synchronize); // a fault is what a reset is for
  cudart_unload_modules(context);
  cudart_forget_references(context);
  cudart_forget_allocations(context);
  context->fault = cudaSuccess;
  cudaGetLastError();
  cudart_leave();
  return cudart_report(ON_DEVICE(context, reset));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
  REQUIRE_VALID(value);
  FORWARD(get_limit, limit, value);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
  FORWARD(set_limit, limit, value);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  ENTER(context);
  int low = 0, high = 0;
  if (context->device->ops->priority_range) TRY(ON_DEVICE(context, priority_range, &low, &high));
  if (least) *least = low;
  if (greatest) *greatest = high;
  return cudaSuccess;
}

// ---- Peers. Copies between devices work; kernels reach only their own device's memory. ----

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  AT(own, device);
  AT(other, peer);
  REQUIRE_VALID(can);
  *can = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
                                      int to) {
  (void)attribute;
  REQUIRE(from != to, cudaErrorInvalidDevice);
  return cudaDeviceCanAccessPeer(value, from, to);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  AT(other, peer);
  return cudart_report(flags ? cudaErrorInvalidValue : cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  AT(other, peer);
  return cudart_report(cudaErrorPeerAccessNotEnabled);
}

// ---- Preferences that cannot change a result. They are checked and remembered, not applied. ----

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  ENTER(context);
  REQUIRE_VALID(flags <= cudaDeviceMask);
  context->flags = flags;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  ENTER(context);
  REQUIRE_VALID(flags);
  *flags = context->flags | cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  AT(context, device);
  if (flags) context->flags = device_flags;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config) {
  ENTER(context);
  REQUIRE_VALID(config <= cudaFuncCachePreferEqual);
  context->cache_config = config;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config) {
  ENTER(context);
  REQUIRE_VALID(config);
  *config = context->cache_config;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) {
  REQUIRE_VALID(config <= cudaSharedMemBankSizeEightByte);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config) {
  REQUIRE_VALID(config);
  *config = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}

cudaError_t cudaCtxResetPersistingL2Cache(void) { return cudaSuccess; }
cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

// ---- Names that CUDA 13 removed ----

cudaError_t cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }
cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}
cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config) {
  return cudaDeviceSetCacheConfig(config);
}
