// Modules and launches on AMD GPUs. A module that makes host calls gets a mailbox in host memory,
// and a thread that watches it.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bits.h"
#include "rt/device/hip.h"
#include "rt/sim/amdgcn/host_calls.h"
#include "rt/sim/amdgcn/image.h"

struct DeviceKernel {
  DeviceModule *module;
  const ImageKernel *facts;
  void *function;
  int max_dynamic_shared, carveout;
};

struct DeviceModule {
  HipGpu *gpu;
  Image image;
  void *handle;
  DeviceKernel *kernels;
  HostCalls calls;
  pthread_t watcher;
  _Atomic bool watching;
};

// Calls come in bursts, so the thread spins for a while after one before it starts to sleep.
static void *watch_mailbox(void *user) {
  enum { SPINS = 20000, SLEEP_MICROSECONDS = 500 };
  DeviceModule *module = user;
  SimFault *fault = &module->calls.fault;
  for (unsigned idle = SPINS; module->watching;) {
    if (host_calls_serve(&module->calls))
      idle = 0;
    else if (idle < SPINS)
      idle++;
    else
      usleep(SLEEP_MICROSECONDS);
    if (!fault->error) continue;
    if (*fault->message) fprintf(stderr, "%s\n", fault->message);
    fault->error = SIM_OK;
  }
  return NULL;
}

static cudaError_t open_mailbox(DeviceModule *module) {
  static SimMemory
      unchecked; // the heap is given its bytes before any call, so it takes none of this
  void *pointer, *mailbox;
  size_t size;
  cudaError_t error = hip.hipModuleGetGlobal(&pointer, &size, module->handle, AMD_MAILBOX_SYMBOL);
  if (!error)
    error = hip.hipHostMalloc(&mailbox, sizeof(AmdMailbox), HIP_HOST_MAPPED | HIP_HOST_COHERENT);
  if (error) return error;
  module->calls = (HostCalls){memset(mailbox, 0, sizeof(AmdMailbox)), &module->gpu->heap,
                              &unchecked, &module->gpu->host_call_error};
  error = hip.hipMemcpy(pointer, &mailbox, sizeof mailbox, HIP_COPY_BY_ADDRESS);
  if (error) return error;
  module->watching = true;
  if (pthread_create(&module->watcher, NULL, watch_mailbox, module)) module->watching = false;
  return module->watching ? cudaSuccess : cudaErrorOperatingSystem;
}

static cudaError_t report(const SimFault *fault) {
  fprintf(stderr, "heddle: %s\n", fault->message);
  return (cudaError_t)fault->error;
}

static cudaError_t open_module(DeviceModule *module, const void *image, size_t size) {
  SimFault fault;
  if (!image_read(&module->image, image, size, &fault)) return report(&fault);
  module->kernels = calloc(module->image.kernels.count + 1, sizeof(DeviceKernel));
  if (!module->kernels) return cudaErrorMemoryAllocation;
  cudaError_t error = hip.hipModuleLoadData(&module->handle, image);
  return !error && image_symbol(&module->image, AMD_MAILBOX_SYMBOL) ? open_mailbox(module) : error;
}

cudaError_t hip_load(Device *device, const void *image, size_t size, DeviceModule **module) {
  *module = calloc(1, sizeof **module);
  if (!*module) return cudaErrorMemoryAllocation;
  (*module)->gpu = (HipGpu *)device;
  cudaError_t error = open_module(*module, image, size);
  if (error) hip_unload(device, *module), *module = NULL;
  return error;
}

void hip_unload(Device *device, DeviceModule *module) {
  (void)device;
  if (module->watching) {
    hip.hipDeviceSynchronize(); // a running kernel may yet make a call
    module->watching = false;
    pthread_join(module->watcher, NULL);
  }
  if (module->calls.mailbox) hip.hipHostFree(module->calls.mailbox);
  if (module->handle) hip.hipModuleUnload(module->handle);
  host_calls_forget(&module->calls);
  image_free(&module->image);
  free(module->kernels);
  free(module);
}

static int shared_room(Device *device, const DeviceKernel *kernel) {
  int total = 0;
  hip_attribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin, &total);
  return total - (int)kernel->facts->public.shared_bytes;
}

cudaError_t hip_find_kernel(Device *device, DeviceModule *module, const char *name,
                            DeviceKernel **found) {
  const ImageKernel *facts = image_kernel(&module->image, name);
  if (!facts) return cudaErrorSymbolNotFound;
  DeviceKernel *kernel = *found = &module->kernels[facts - module->image.kernels.items];
  if (kernel->function) return cudaSuccess;
  *kernel = (DeviceKernel){module, facts, .carveout = -1};
  kernel->max_dynamic_shared = shared_room(device, kernel);
  return hip.hipModuleGetFunction(&kernel->function, module->handle, name);
}

cudaError_t hip_find_variable(Device *device, DeviceModule *module, const char *name,
                              MemoryRange *range) {
  (void)device;
  if (!image_symbol(&module->image, name)) return cudaErrorSymbolNotFound;
  range->kind = MEMORY_DEVICE;
  return hip.hipModuleGetGlobal(&range->base, &range->size, module->handle, name);
}

cudaError_t hip_kernel_attribute(Device *device, DeviceKernel *kernel, KernelAttribute which,
                                 int *value) {
  (void)device;
  const SimKernel *facts = &kernel->facts->public;
  const int values[] = {[KERNEL_MAX_THREADS] = facts->max_threads,
                        [KERNEL_SHARED_SIZE] = facts->shared_bytes,
                        [KERNEL_LOCAL_SIZE] = facts->local_bytes,
                        [KERNEL_REGISTERS] = facts->registers,
                        [KERNEL_PTX_VERSION] = 80,
                        [KERNEL_BINARY_VERSION] = 80,
                        [KERNEL_MAX_DYNAMIC_SHARED_SIZE] = kernel->max_dynamic_shared,
                        [KERNEL_SHARED_CARVEOUT] = kernel->carveout};
  if (which >= COUNT_OF(values)) return cudaErrorInvalidValue;
  *value = values[which];
  return cudaSuccess;
}

// LDS needs no opting in and shares nothing with a cache, so these are only remembered.
cudaError_t hip_set_kernel_attribute(Device *device, DeviceKernel *kernel, KernelAttribute which,
                                     int value) {
  bool sizes = which == KERNEL_MAX_DYNAMIC_SHARED_SIZE;
  if (sizes ? value < 0 || value > shared_room(device, kernel)
            : which != KERNEL_SHARED_CARVEOUT || value < -1 || value > 100)
    return cudaErrorInvalidValue;
  *(sizes ? &kernel->max_dynamic_shared : &kernel->carveout) = value;
  return cudaSuccess;
}

cudaError_t hip_occupancy(Device *device, DeviceKernel *kernel, int threads, size_t shared_size,
                          int *blocks) {
  (void)device;
  *blocks = 0;
  if ((uint32_t)threads > kernel->facts->public.max_threads) return cudaSuccess;
  if (kernel->facts->one_warp_per_wave) threads = 2 * (int)align_up(threads, 32);
  return hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel->function, threads,
                                                                shared_size);
}

// HIP may not be called from the watching thread while a kernel waits for it.
static cudaError_t prepare_heap(SimHeap *heap) {
  pthread_mutex_lock(&heap->lock);
  cudaError_t error =
      heap->base ? cudaSuccess : hip.hipMalloc((void **)&heap->base, MAX_OF(heap->limit, 1));
  pthread_mutex_unlock(&heap->lock);
  return error;
}

cudaError_t hip_launch(Device *device, const DeviceLaunch *asked, cudaStream_t stream,
                       LaunchStats *stats) {
  (void)stats;
  const DeviceKernel *kernel = asked->kernel;
  uint32_t group[3], count = kernel->facts->public.parameter_count;
  SimFault fault;
  if (!image_shape_workgroup(kernel->facts, asked->block, group, &fault)) return report(&fault);
  cudaError_t error =
      kernel->module->watching ? prepare_heap(&((HipGpu *)device)->heap) : cudaSuccess;
  if (error) return error;
  // The last of these is read only by a kernel that runs one warp a wave.
  void **arguments = malloc((count + 1) * sizeof *arguments);
  if (!arguments) return cudaErrorMemoryAllocation;
  for (uint32_t i = 0; i < count; i++) arguments[i] = asked->arguments[i];
  arguments[count] = (void *)asked->block;
#define LAUNCH                                                                                     \
  kernel->function, asked->grid[0], asked->grid[1], asked->grid[2], group[0], group[1], group[2],  \
      asked->shared_size, hip_stream(stream), arguments
  error = asked->cooperative ? hip.hipModuleLaunchCooperativeKernel(LAUNCH)
                             : hip.hipModuleLaunchKernel(LAUNCH, NULL);
  free(arguments);
  return error;
}
