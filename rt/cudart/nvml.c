// NVML's questions, answered from what the runtime knows. A device's handle is its context.
#include "rt/include/nvml.h"

#include <stdio.h>

#include "rt/cudart/runtime.h"

const char *nvmlErrorString(nvmlReturn_t error) {
  switch (error) {
  case NVML_SUCCESS: return "Success";
  case NVML_ERROR_INVALID_ARGUMENT: return "Invalid Argument";
  case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
  case NVML_ERROR_NOT_FOUND: return "Not Found";
  case NVML_ERROR_DRIVER_NOT_LOADED: return "Driver Not Loaded";
  default: return "Unknown Error";
  }
}

nvmlReturn_t nvmlInit(void) {
  Context *context;
  return cudart_context_at(0, &context) ? NVML_ERROR_DRIVER_NOT_LOADED : NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetCount(unsigned *count) {
  return count && !cudaGetDeviceCount((int *)count) ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device) {
  Context *context;
  if (!device || cudart_context_at((int)index, &context)) return NVML_ERROR_INVALID_ARGUMENT;
  *device = (nvmlDevice_t)context;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *id, nvmlDevice_t *device) {
  unsigned domain, bus, slot;
  if (!id || sscanf(id, "%x:%x:%x", &domain, &bus, &slot) != 3) return NVML_ERROR_INVALID_ARGUMENT;
  Context *context;
  for (int i = 0; !cudart_context_at(i, &context); i++)
    if (cudart_attribute(context, cudaDevAttrPciDomainId) == (int)domain &&
        cudart_attribute(context, cudaDevAttrPciBusId) == (int)bus &&
        cudart_attribute(context, cudaDevAttrPciDeviceId) == (int)slot)
      return nvmlDeviceGetHandleByIndex(i, device);
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  if (!device || !name) return NVML_ERROR_INVALID_ARGUMENT;
  snprintf(name, size, "%s", ((Context *)device)->device->name);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned *rate) {
  if (!device || !rate) return NVML_ERROR_INVALID_ARGUMENT;
  if (clock > NVML_CLOCK_MEM) return NVML_ERROR_NOT_SUPPORTED;
  enum cudaDeviceAttr which =
      clock == NVML_CLOCK_MEM ? cudaDevAttrMemoryClockRate : cudaDevAttrClockRate;
  *rate = cudart_attribute((Context *)device, which) / 1000;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned *rate) {
  return nvmlDeviceGetMaxClockInfo(device, clock, rate);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts) {
  return device && milliwatts ? NVML_ERROR_NOT_SUPPORTED : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *celsius) {
  return device && !sensor && celsius ? NVML_ERROR_NOT_SUPPORTED : NVML_ERROR_INVALID_ARGUMENT;
}
