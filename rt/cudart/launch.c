// Launching kernels, their attributes and occupancy, and HEDDLE_STATS.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "rt/cudart/runtime.h"
#include "rt/device/limits.h"

#define FIND(kernel, host)                                                                         \
  ENTER(context);                                                                                  \
  Kernel kernel;                                                                                   \
  TRY(cudart_find_kernel(context, host, &kernel))

// ---- Statistics ----

static FILE *statistics;

static void open_statistics(void) {
  const char *path = getenv("HEDDLE_STATS");
  if (!path || !*path) return;
  statistics = fopen(path, "ae");
  if (statistics)
    setvbuf(statistics, NULL, _IOFBF, 1 << 16); // so that a line is one write
  else
    fprintf(stderr, "heddle: cannot write HEDDLE_STATS to '%s': %s\n", path, strerror(errno));
}

static void write_statistics(const Kernel *kernel, const LaunchStats *stats) {
  static pthread_once_t opened = PTHREAD_ONCE_INIT;
  pthread_once(&opened, open_statistics);
  if (!statistics) return;
  flockfile(statistics);
  fprintf(statistics, "{\"kernel\": \"%s\", \"target\": \"%s\"", kernel->name, kernel->target);
  if (stats->instructions) fprintf(statistics, ", \"instructions\": %" PRIu64, stats->instructions);
  if (stats->cycles) fprintf(statistics, ", \"cycles\": %" PRIu64, stats->cycles);
  fprintf(statistics, "%s%s}\n", *stats->more ? ", " : "", stats->more);
  fflush(statistics);
  funlockfile(statistics);
}

// ---- Launches ----

static bool fits(dim3 shape, dim3 limit) {
  return shape.x - 1 < limit.x && shape.y - 1 < limit.y && shape.z - 1 < limit.z;
}

cudaError_t cudart_describe_launch(Work *work, const Kernel *kernel, dim3 grid, dim3 block,
                                   void **arguments, size_t shared_size) {
  REQUIRE(fits(grid, (dim3){LIMIT_GRID_X, LIMIT_GRID_YZ, LIMIT_GRID_YZ}) &&
              fits(block, (dim3){LIMIT_BLOCK_THREADS, LIMIT_BLOCK_THREADS, LIMIT_BLOCK_Z}) &&
              block.x * block.y * block.z <= LIMIT_BLOCK_THREADS,
          cudaErrorInvalidConfiguration);
  REQUIRE_VALID(shared_size <= INT32_MAX);
  REQUIRE_VALID(arguments || !kernel->signature ||
                kernel->signature->sizes[0] == UNIT_SIGNATURE_END);
  *work = (Work){.kind = WORK_LAUNCH,
                 .kernel = *kernel,
                 .launch = {kernel->handle,
                            {grid.x, grid.y, grid.z},
                            {block.x, block.y, block.z},
                            (uint32_t)shared_size,
                            arguments}};
  return cudaSuccess;
}

cudaError_t cudart_run_launch(Context *context, const Work *work, cudaStream_t stream) {
  LaunchStats stats = {0};
  TRY(cudart_refresh_references(context));
  TRY(ON_DEVICE(context, launch, &work->launch, stream, &stats));
  write_statistics(&work->kernel, &stats);
  return cudaSuccess;
}

static cudaError_t launch(const void *host, const cudaLaunchConfig_t *config, void **arguments,
                          bool cooperative) {
  FIND(kernel, host);
  Work work;
  dim3 grid = config->gridDim, block = config->blockDim;
  TRY(cudart_describe_launch(&work, &kernel, grid, block, arguments, config->dynamicSmemBytes));
  if (cooperative) {
    int resident = 0;
    TRY(cudart_occupancy(context, kernel.handle, block.x * block.y * block.z,
                         config->dynamicSmemBytes, &resident));
    resident *= cudart_attribute(context, cudaDevAttrMultiProcessorCount);
    REQUIRE((uint64_t)grid.x * grid.y * grid.z <= (uint64_t)resident,
            cudaErrorCooperativeLaunchTooLarge);
    work.launch.cooperative = true;
  }
  return cudart_submit(&work, config->stream);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_size, cudaStream_t stream) {
  return launch(kernel, &(cudaLaunchConfig_t){grid, block, shared_size, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_size, cudaStream_t stream) {
  return launch(kernel, &(cudaLaunchConfig_t){grid, block, shared_size, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
  REQUIRE_VALID(config);
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; i++) {
    const cudaLaunchAttributeValue *value = &config->attrs[i].val;
    switch (config->attrs[i].id) {
    case cudaLaunchAttributeCooperative: cooperative = value->cooperative; break;
    case cudaLaunchAttributeClusterDimension:
      REQUIRE(value->clusterDim.x * value->clusterDim.y * value->clusterDim.z == 1,
              cudaErrorNotSupported);
      break;
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
    case cudaLaunchAttributeDeviceUpdatableKernelNode: return cudart_report(cudaErrorNotSupported);
    default: break; // the rest are hints
    }
  }
  return launch(kernel, config, arguments, cooperative);
}

// `k<<<...>>>(arguments)` pushes its configuration, evaluates the arguments, which may launch
// kernels of their own, and calls the stub. An exception among the arguments leaves an entry
// behind, so the stack is a ring.
enum { MAX_PENDING = 32 };
static _Thread_local cudaLaunchConfig_t pending[MAX_PENDING];
static _Thread_local size_t pending_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size,
                                     cudaStream_t stream) {
  pending[pending_count++ % MAX_PENDING] = (cudaLaunchConfig_t){grid, block, shared_size, stream};
  return 0;
}

bool cudart_pop_configuration(cudaLaunchConfig_t *config) {
  if (!pending_count) return !cudart_report(cudaErrorMissingConfiguration);
  *config = pending[--pending_count % MAX_PENDING];
  return true;
}

void __heddle_launch(const void *kernel, void **arguments) {
  cudaLaunchConfig_t config;
  if (cudart_pop_configuration(&config)) launch(kernel, &config, arguments, false);
}

// ---- Attributes ----

static int attribute_of(Context *context, DeviceKernel *kernel, KernelAttribute attribute) {
  int value = 0;
  return ON_DEVICE(context, kernel_attribute, kernel, attribute, &value) ? 0 : value;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *host) {
  FIND(kernel, host);
  REQUIRE_VALID(attributes);
  DeviceKernel *handle = kernel.handle;
  *attributes = (struct cudaFuncAttributes){
      .sharedSizeBytes = attribute_of(context, handle, KERNEL_SHARED_SIZE),
      .constSizeBytes = attribute_of(context, handle, KERNEL_CONSTANT_SIZE),
      .localSizeBytes = attribute_of(context, handle, KERNEL_LOCAL_SIZE),
      .maxThreadsPerBlock = attribute_of(context, handle, KERNEL_MAX_THREADS),
      .numRegs = attribute_of(context, handle, KERNEL_REGISTERS),
      .ptxVersion = attribute_of(context, handle, KERNEL_PTX_VERSION),
      .binaryVersion = attribute_of(context, handle, KERNEL_BINARY_VERSION),
      .maxDynamicSharedSizeBytes = attribute_of(context, handle, KERNEL_MAX_DYNAMIC_SHARED_SIZE),
      .preferredShmemCarveout = attribute_of(context, handle, KERNEL_SHARED_CARVEOUT)};
  return cudaSuccess;
}

cudaError_t cudaFuncGetName(const char **name, const void *host) {
  FIND(kernel, host);
  REQUIRE_VALID(name);
  *name = kernel.name;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *host, enum cudaFuncAttribute attribute, int value) {
  FIND(kernel, host);
  REQUIRE_VALID(attribute >= cudaFuncAttributeMaxDynamicSharedMemorySize &&
                attribute < cudaFuncAttributeMax);
  REQUIRE(attribute <= cudaFuncAttributePreferredSharedMemoryCarveout, cudaErrorNotSupported);
  return cudart_report(
      ON_DEVICE(context, set_kernel_attribute, kernel.handle, (KernelAttribute)attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *host, enum cudaFuncCache config) {
  static const int carveouts[] = {[cudaFuncCachePreferNone] = cudaSharedmemCarveoutDefault,
                                  [cudaFuncCachePreferShared] = cudaSharedmemCarveoutMaxShared,
                                  [cudaFuncCachePreferL1] = cudaSharedmemCarveoutMaxL1,
                                  [cudaFuncCachePreferEqual] = 50};
  FIND(kernel, host);
  REQUIRE_VALID(config < COUNT_OF(carveouts));
  // A preference, which a device without a carve-out may refuse.
  (void)ON_DEVICE(context, set_kernel_attribute, kernel.handle, KERNEL_SHARED_CARVEOUT,
                  carveouts[config]);
  return cudaSuccess;
}

cudaError_t cudaFuncSetSharedMemConfig(const void *host, enum cudaSharedMemConfig config) {
  FIND(kernel, host);
  return cudaDeviceSetSharedMemConfig(config);
}

// ---- Occupancy ----

cudaError_t cudart_occupancy(Context *context, DeviceKernel *kernel, int threads,
                             size_t shared_size, int *blocks) {
  REQUIRE_VALID(blocks && threads > 0);
  if (context->device->ops->occupancy)
    return cudart_report(ON_DEVICE(context, occupancy, kernel, threads, shared_size, blocks));
  *blocks = 0;
  if (threads > attribute_of(context, kernel, KERNEL_MAX_THREADS) ||
      shared_size > (size_t)attribute_of(context, kernel, KERNEL_MAX_DYNAMIC_SHARED_SIZE))
    return cudaSuccess;
  size_t lanes = align_up(threads, 32);
  const struct {
    enum cudaDeviceAttr supply;
    size_t demand;
  } resources[] = {
      {cudaDevAttrMaxBlocksPerMultiprocessor, 1},
      {cudaDevAttrMaxThreadsPerMultiProcessor, lanes},
      {cudaDevAttrMaxRegistersPerMultiprocessor,
       lanes * align_up(attribute_of(context, kernel, KERNEL_REGISTERS), 8)},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor,
       shared_size + attribute_of(context, kernel, KERNEL_SHARED_SIZE) +
           cudart_attribute(context, cudaDevAttrReservedSharedMemoryPerBlock)},
  };
  size_t most = INT32_MAX;
  for (size_t i = 0; i < COUNT_OF(resources); i++) {
    size_t supply = cudart_attribute(context, resources[i].supply);
    if (supply && resources[i].demand) most = MIN_OF(most, supply / resources[i].demand);
  }
  *blocks = (int)MAX_OF(most, 1); // what may be launched at all fits once
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host,
                                                          int threads, size_t shared_size) {
  FIND(kernel, host);
  return cudart_occupancy(context, kernel.handle, threads, shared_size, blocks);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *host,
                                                                   int threads, size_t shared_size,
                                                                   unsigned flags) {
  REQUIRE_VALID(flags <= cudaOccupancyDisableCachingOverride);
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, host, threads, shared_size);
}
