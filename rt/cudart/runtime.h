// What the parts of the runtime share.
#pragma once
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "rt/cudart/unit.h"
#include "rt/device/device.h"
#include "rt/include/cuda_runtime_api.h"

enum { MAX_DEVICES = 32 };

// ---- Errors ----

// Makes an error the calling thread's last, and returns it. Success passes through.
cudaError_t cudart_report(cudaError_t error);
cudaError_t cudart_exchange_error(cudaError_t error); // sets the last error, and returns the old

#define TRY(...)                                                                                   \
  do {                                                                                             \
    cudaError_t tried_ = (__VA_ARGS__);                                                            \
    if (tried_) return cudart_report(tried_);                                                      \
  } while (0)
#define REQUIRE(condition, error) TRY((condition) ? cudaSuccess : (error))
#define REQUIRE_VALID(condition) REQUIRE(condition, cudaErrorInvalidValue)

// ---- Devices ----

typedef struct Context {
  Device *device;
  int ordinal;
  const char *family; // how the names of the targets that it can run begin
  bool simulated;
  _Atomic unsigned flags, cache_config;
  _Atomic cudaError_t fault; // a kernel's, which lasts until a reset
} Context;

cudaError_t cudart_context_at(int ordinal, Context **context);
cudaError_t cudart_enter(Context **context); // the thread's device, made ready
Context *cudart_current(void);               // null until the thread has used a device
void cudart_leave(void);                     // the next call activates the device again

// The image that suits the device best, or null.
const UnitImage *cudart_choose_image(const Context *context, const UnitImages *images);

#define ENTER(context)                                                                             \
  Context *context;                                                                                \
  TRY(cudart_enter(&context))
#define ON_DEVICE(context, operation, ...)                                                         \
  ((context)->device->ops->operation                                                               \
       ? (context)->device->ops->operation((context)->device, ##__VA_ARGS__)                       \
       : cudaErrorNotSupported)

// The whole body of a call that one operation of the device serves.
#define FORWARD(...)                                                                               \
  ENTER(context);                                                                                  \
  return cudart_report(ON_DEVICE(context, __VA_ARGS__))

int cudart_attribute(Context *context, enum cudaDeviceAttr attribute); // 0 if unknown

// ---- Kernels and variables ----

typedef struct Kernel {
  const char *name, *target;
  const UnitSignature *signature; // null for one that the driver API loaded
  DeviceKernel *handle;
  const void *stub;
} Kernel;

// Whether the image is that of an object compiled by nvcc. Its signatures have line 0 and no sizes.
bool cudart_is_fat_binary(const UnitImage *image);

// For registration, which precedes main and has nobody to return an error to.
void *cudart_or_exit(void *allocated);

// The images of Heddle's own units in turn; null past the last.
const UnitImages *cudart_images_at(size_t index);

// `host` is a stub or its signature.
cudaError_t cudart_find_kernel(Context *context, const void *host, Kernel *kernel);
cudaError_t cudart_find_variable(Context *context, const void *host, MemoryRange *range);
void cudart_unload_modules(Context *context);

// Makes new objects for the references whose settings have changed since they were bound.
cudaError_t cudart_refresh_references(Context *context);
void cudart_forget_references(Context *context);

// ---- Stream-ordered memory ----

// A block of a pool or of a graph. It lasts while the program or a graph's node holds it.
typedef struct Allocation Allocation;

// These two give the caller a hold of its own.
cudaError_t cudart_allocate_for_graph(size_t size, void **block, Allocation **allocation);
Allocation *cudart_find_allocation(const void *block); // or null

void cudart_hold_allocation(Allocation *allocation);
cudaError_t cudart_drop_allocation(Allocation *allocation);
void cudart_set_allocated(Allocation *allocation, bool is_allocated); // the program's hold
void cudart_forget_allocations(Context *context);

// ---- Work: whatever a stream can run and a graph can hold ----

typedef enum WorkKind {
  WORK_LAUNCH = cudaGraphNodeTypeKernel,
  WORK_COPY = cudaGraphNodeTypeMemcpy,
  WORK_FILL = cudaGraphNodeTypeMemset,
  WORK_CALL = cudaGraphNodeTypeHost,
  WORK_GRAPH = cudaGraphNodeTypeGraph,
  WORK_NOTHING = cudaGraphNodeTypeEmpty,
  WORK_WAIT = cudaGraphNodeTypeWaitEvent,
  WORK_RECORD = cudaGraphNodeTypeEventRecord,
  WORK_ALLOCATE = cudaGraphNodeTypeMemAlloc,
  WORK_FREE = cudaGraphNodeTypeMemFree,
  WORK_REPLAY, // passes for a graph
} WorkKind;

// What a driver has captured; graphs share it.
typedef struct Recording {
  Context *context;
  void *handle;
  _Atomic unsigned users;
} Recording;

typedef struct Work {
  WorkKind kind;
  union {
    struct {
      Kernel kernel;
      DeviceLaunch launch;
    };
    struct {
      union {
        DeviceCopy copy;
        DeviceFill fill;
      };
      size_t depth, to_slice, from_slice; // how many layers, and how far apart
      uint32_t element, element_size;     // of a fill; a size of 0 means bytes
      bool wait;
    };
    struct cudaHostNodeParams call;
    cudaGraph_t graph; // executable
    cudaEvent_t event;
    Allocation *allocation;
    Recording *recording;
  };
} Work;

// Runs the work on the stream, or adds it to the graph that the stream is being captured into.
cudaError_t cudart_submit(const Work *work, cudaStream_t stream);

cudaError_t cudart_describe_launch(Work *work, const Kernel *kernel, dim3 grid, dim3 block,
                                   void **arguments, size_t shared_size);
bool cudart_pop_configuration(cudaLaunchConfig_t *config); // that `<<<...>>>` pushed
cudaError_t cudart_run_launch(Context *context, const Work *work, cudaStream_t stream);
cudaError_t cudart_occupancy(Context *context, DeviceKernel *kernel, int threads,
                             size_t shared_size, int *blocks);
cudaError_t cudart_describe_copy(Work *work, const struct cudaMemcpy3DParms *copy);
cudaError_t cudart_run_transfer(Context *context, const Work *work, cudaStream_t stream);

// Adds a node that follows the graph's last.
cudaError_t cudart_extend_graph(cudaGraph_t graph, const Work *work);
const cudaGraphNode_t *cudart_last_node(cudaGraph_t graph); // which is null if there is none
void cudart_release_work(Work *work);

// Each of these returns whether the runtime's own capture took the call, and then sets `error`.
bool cudart_capture_work(const Work *work, cudaStream_t stream, cudaError_t *error);
bool cudart_capture_record(cudaEvent_t event, cudaStream_t stream, cudaError_t *error);
bool cudart_capture_wait(cudaStream_t stream, cudaEvent_t event, cudaError_t *error);

// Fails, and spoils the capture, if the stream is being captured.
cudaError_t cudart_forbid_capture(cudaStream_t stream);

// Rows lie end to end, in device memory.
struct cudaArray {
  struct cudaChannelFormatDesc format;
  struct cudaExtent extent; // as asked for, so with zeros for unused dimensions
  unsigned flags;
  size_t element_size;
  struct cudaPitchedPtr memory;
};
