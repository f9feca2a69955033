// The small interface between the CUDA runtime API and whatever runs kernels: a vendor's driver or
// a simulator. The runtime checks arguments and keeps errors; a device only does the work.
// Every operation may be called from any thread.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rt/include/driver_types.h"

typedef struct Device Device;
typedef struct DeviceModule DeviceModule; // these two are each device's own
typedef struct DeviceKernel DeviceKernel;

typedef enum MemoryKind {
  MEMORY_UNKNOWN, // ordinary host memory
  MEMORY_PINNED,  // host memory that kernels may use, at the same address
  MEMORY_DEVICE,
  MEMORY_MANAGED,
} MemoryKind;

typedef struct MemoryRange {
  MemoryKind kind;
  void *base;
  size_t size;
} MemoryRange;

// `height` rows of `width` bytes; the pitches are ignored when there is one row. Addresses are
// unified, so the direction follows from them.
typedef struct DeviceCopy {
  void *to;
  const void *from;
  size_t to_pitch, from_pitch, width, height;
  bool to_device, from_device; // what the program claimed, for a device that checks
} DeviceCopy;

typedef struct DeviceFill {
  void *to;
  size_t pitch, width, height;
  uint8_t value;
} DeviceFill;

typedef struct DeviceLaunch {
  DeviceKernel *kernel;
  uint32_t grid[3], block[3];
  uint32_t shared_size; // dynamic
  void **arguments;     // a pointer to each; read before `launch` returns
  bool cooperative;     // all blocks must be resident at once
} DeviceLaunch;

// What a launch cost, for HEDDLE_STATS. It starts zeroed, and zero means "not known".
typedef struct LaunchStats {
  uint64_t instructions, cycles;
  char more[160]; // further JSON members, such as `"utilization": 0.5`
} LaunchStats;

// Numbered as the CUDA driver's CUfunction_attribute.
typedef enum KernelAttribute {
  KERNEL_MAX_THREADS = 0,
  KERNEL_SHARED_SIZE = 1,
  KERNEL_CONSTANT_SIZE = 2,
  KERNEL_LOCAL_SIZE = 3,
  KERNEL_REGISTERS = 4,
  KERNEL_PTX_VERSION = 5,
  KERNEL_BINARY_VERSION = 6,
  KERNEL_MAX_DYNAMIC_SHARED_SIZE = 8,
  KERNEL_SHARED_CARVEOUT = 9,
} KernelAttribute;

// Streams and events are the device's own handles. Null and cudaStreamLegacy name the default
// stream, and cudaStreamPerThread the thread's. Flags and attributes have CUDA's values. An
// operation left null is reported as cudaErrorNotSupported.
typedef struct DeviceOps {
  cudaError_t (*attribute)(Device *, enum cudaDeviceAttr, int *value);
  cudaError_t (*memory_info)(Device *, size_t *available, size_t *total);
  cudaError_t (*get_limit)(Device *, enum cudaLimit, size_t *value);
  cudaError_t (*set_limit)(Device *, enum cudaLimit, size_t value);
  cudaError_t (*activate)(Device *); // makes it the calling thread's device; may be null
  cudaError_t (*synchronize)(Device *);
  cudaError_t (*reset)(Device *); // frees all memory; modules have been unloaded

  cudaError_t (*allocate)(Device *, MemoryKind, size_t size, void **block); // aligned to 256
  cudaError_t (*release)(Device *, MemoryKind, void *block);
  cudaError_t (*pin)(Device *, void *host, size_t size);
  cudaError_t (*unpin)(Device *, void *host);
  MemoryRange (*find_memory)(Device *, const void *address);
  // With `wait`, the host may reuse its memory on return, as after cudaMemcpy.
  cudaError_t (*copy)(Device *, const DeviceCopy *, cudaStream_t, bool wait);
  cudaError_t (*fill)(Device *, const DeviceFill *, cudaStream_t);

  // The image is followed by a zero byte, is aligned to 16, and outlives the module.
  cudaError_t (*load)(Device *, const void *image, size_t size, DeviceModule **);
  void (*unload)(Device *, DeviceModule *);
  // These two give cudaErrorSymbolNotFound for a name that the module lacks.
  cudaError_t (*find_kernel)(Device *, DeviceModule *, const char *name, DeviceKernel **);
  cudaError_t (*find_variable)(Device *, DeviceModule *, const char *name, MemoryRange *);
  cudaError_t (*kernel_attribute)(Device *, DeviceKernel *, KernelAttribute, int *value);
  cudaError_t (*set_kernel_attribute)(Device *, DeviceKernel *, KernelAttribute, int value);
  // Blocks resident on one multiprocessor. If null, the runtime works it out from the attributes.
  cudaError_t (*occupancy)(Device *, DeviceKernel *, int threads, size_t shared_size, int *blocks);
  cudaError_t (*launch)(Device *, const DeviceLaunch *, cudaStream_t, LaunchStats *);

  cudaError_t (*stream_create)(Device *, unsigned flags, int priority, cudaStream_t *);
  cudaError_t (*stream_destroy)(Device *, cudaStream_t);
  cudaError_t (*stream_finish)(Device *, cudaStream_t, bool wait); // or cudaErrorNotReady
  cudaError_t (*stream_wait_event)(Device *, cudaStream_t, cudaEvent_t);
  cudaError_t (*stream_call)(Device *, cudaStream_t, void (*function)(void *), void *user);
  cudaError_t (*stream_describe)(Device *, cudaStream_t, unsigned *flags, int *priority);
  cudaError_t (*priority_range)(Device *, int *least, int *greatest);

  // A driver records a stream itself, so that what other libraries put on it is recorded too. With
  // these null the runtime records. A recording is ready to replay.
  cudaError_t (*capture_begin)(Device *, cudaStream_t, enum cudaStreamCaptureMode);
  cudaError_t (*capture_status)(Device *, cudaStream_t, enum cudaStreamCaptureStatus *);
  cudaError_t (*capture_end)(Device *, cudaStream_t, void **recording);
  cudaError_t (*replay)(Device *, void *recording, cudaStream_t);
  void (*discard)(Device *, void *recording);

  cudaError_t (*event_create)(Device *, unsigned flags, cudaEvent_t *);
  cudaError_t (*event_destroy)(Device *, cudaEvent_t);
  cudaError_t (*event_record)(Device *, cudaEvent_t, cudaStream_t);
  cudaError_t (*event_finish)(Device *, cudaEvent_t, bool wait); // or cudaErrorNotReady
  cudaError_t (*event_elapsed)(Device *, cudaEvent_t start, cudaEvent_t end, float *milliseconds);
} DeviceOps;

// The first member of each device's own struct. Devices live as long as the process.
struct Device {
  const DeviceOps *ops;
  char name[256];
  char architecture[32]; // "sm_90" or "gfx942", with no feature suffix
  size_t total_memory;   // if it is known without activating the device; otherwise 0
};

// Opens the machine's GPU numbered `ordinal`, from 0; null if there is none, or no driver. Opening
// must be cheap: contexts are made by `activate`, which precedes all but `attribute`.
Device *device_open_cuda(int ordinal);
Device *device_open_hip(int ordinal);

// A simulated device that passes for `architecture`; null if memory has run out.
typedef struct SimEngine SimEngine;
Device *device_open_simulator(const SimEngine *engine, const char *architecture);
