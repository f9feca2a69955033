// The few NVML calls that benchmarks make. Devices are numbered as the runtime numbers them.
#pragma once
#include "driver_types.h"

#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE 32

typedef enum nvmlReturn_enum {
  NVML_SUCCESS,
  NVML_ERROR_UNINITIALIZED,
  NVML_ERROR_INVALID_ARGUMENT,
  NVML_ERROR_NOT_SUPPORTED,
  NVML_ERROR_NO_PERMISSION,
  NVML_ERROR_NOT_FOUND = 6,
  NVML_ERROR_DRIVER_NOT_LOADED = 9,
  NVML_ERROR_UNKNOWN = 999
} nvmlReturn_t;

typedef enum nvmlClockType_enum {
  NVML_CLOCK_GRAPHICS,
  NVML_CLOCK_SM,
  NVML_CLOCK_MEM,
  NVML_CLOCK_VIDEO
} nvmlClockType_t;

typedef enum nvmlTemperatureSensors_enum { NVML_TEMPERATURE_GPU } nvmlTemperatureSensors_t;
typedef struct nvmlDevice_st *nvmlDevice_t;

// The symbols are Heddle's own, so that they never stand in for those of NVIDIA's library.
#define __HEDDLE_NVML(name, ...) name(__VA_ARGS__) __asm__("__heddle_" #name)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *__HEDDLE_NVML(nvmlErrorString, nvmlReturn_t error);
nvmlReturn_t __HEDDLE_NVML(nvmlInit, void);
nvmlReturn_t __HEDDLE_NVML(nvmlShutdown, void);
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetCount, unsigned *count);
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetHandleByIndex, unsigned index, nvmlDevice_t *device);
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetHandleByPciBusId, const char *id, nvmlDevice_t *device);
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetName, nvmlDevice_t device, char *name, unsigned size);

#define nvmlInit_v2 nvmlInit
#define nvmlDeviceGetCount_v2 nvmlDeviceGetCount
#define nvmlDeviceGetHandleByIndex_v2 nvmlDeviceGetHandleByIndex
#define nvmlDeviceGetHandleByPciBusId_v2 nvmlDeviceGetHandleByPciBusId

// In MHz. Both give the nominal rate that the runtime reports.
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetClockInfo, nvmlDevice_t device, nvmlClockType_t clock,
                           unsigned *rate);
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetMaxClockInfo, nvmlDevice_t device, nvmlClockType_t clock,
                           unsigned *rate);

// The runtime has no sensors, so these give NVML_ERROR_NOT_SUPPORTED.
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetPowerUsage, nvmlDevice_t device, unsigned *milliwatts);
nvmlReturn_t __HEDDLE_NVML(nvmlDeviceGetTemperature, nvmlDevice_t device,
                           nvmlTemperatureSensors_t sensor, unsigned *celsius);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
