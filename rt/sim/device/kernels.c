// The simulated device's modules, kernels and launches.
#include <stdio.h>
#include <stdlib.h>

#include "rt/sim/device/simulator.h"

enum { MAX_PARAMETER_BYTES = 32 * KIB };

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

static void print_fault(const SimFault *fault) {
  if (*fault->message) fprintf(stderr, "%s\n", fault->message);
}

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
  int room = simulator_max_shared((Simulator *)device) - (int)kernel->kernel->shared_bytes;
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
  cudaError_t error = simulator_check_stream(sim, stream);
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

void simulator_add_kernels(DeviceOps *operations) {
  operations->load = load;
  operations->unload = unload;
  operations->find_kernel = find_kernel;
  operations->find_variable = find_variable;
  operations->kernel_attribute = kernel_attribute;
  operations->set_kernel_attribute = set_kernel_attribute;
  operations->launch = launch;
}
