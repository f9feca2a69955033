// The simulated device's streams and events, which have nothing to wait for.
#include <search.h>
#include <stdlib.h>
#include <time.h>

#include "rt/sim/device/simulator.h"

// A stream or an event.
typedef struct Handle {
  bool is_event, recorded;
  unsigned flags;
  struct timespec time;
} Handle;

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *add_handle(Simulator *sim, Handle initial) {
  Handle *handle = malloc(sizeof *handle);
  if (handle) *handle = initial;
  pthread_mutex_lock(&sim->lock);
  bool added = handle && tsearch(handle, &sim->handles, compare_addresses);
  pthread_mutex_unlock(&sim->lock);
  if (!added) free(handle);
  return added ? handle : NULL;
}

static cudaError_t check_handle(Simulator *sim, const void *handle, bool is_event) {
  if (sim->fault) return sim->fault;
  pthread_mutex_lock(&sim->lock);
  bool live = tfind(handle, &sim->handles, compare_addresses) &&
              ((const Handle *)handle)->is_event == is_event;
  pthread_mutex_unlock(&sim->lock);
  return live ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static cudaError_t remove_handle(Simulator *sim, void *handle, bool is_event) {
  cudaError_t error = check_handle(sim, handle, is_event);
  if (error) return error;
  pthread_mutex_lock(&sim->lock);
  tdelete(handle, &sim->handles, compare_addresses);
  pthread_mutex_unlock(&sim->lock);
  free(handle);
  return cudaSuccess;
}

static bool is_default(cudaStream_t stream) {
  return (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread;
}

cudaError_t simulator_check_stream(Simulator *sim, cudaStream_t stream) {
  return is_default(stream) ? sim->fault : check_handle(sim, stream, false);
}

static cudaError_t stream_create(Device *device, unsigned flags, int priority,
                                 cudaStream_t *stream) {
  (void)priority; // the range of priorities is 0 to 0
  USABLE(sim, device);
  *stream = add_handle(sim, (Handle){.flags = flags});
  return *stream ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t stream_destroy(Device *device, cudaStream_t stream) {
  return remove_handle((Simulator *)device, stream, false);
}

static cudaError_t stream_finish(Device *device, cudaStream_t stream, bool wait) {
  (void)wait;
  return simulator_check_stream((Simulator *)device, stream);
}

static cudaError_t stream_wait_event(Device *device, cudaStream_t stream, cudaEvent_t event) {
  cudaError_t error = simulator_check_stream((Simulator *)device, stream);
  return error ? error : check_handle((Simulator *)device, event, true);
}

static cudaError_t stream_call(Device *device, cudaStream_t stream, void (*function)(void *),
                               void *user) {
  cudaError_t error = simulator_check_stream((Simulator *)device, stream);
  if (!error) function(user);
  return error;
}

static cudaError_t stream_describe(Device *device, cudaStream_t stream, unsigned *flags,
                                   int *priority) {
  cudaError_t error = simulator_check_stream((Simulator *)device, stream);
  *flags = error || is_default(stream) ? 0 : ((Handle *)stream)->flags;
  *priority = 0;
  return error;
}

static cudaError_t event_create(Device *device, unsigned flags, cudaEvent_t *event) {
  USABLE(sim, device);
  *event = add_handle(sim, (Handle){.is_event = true, .flags = flags});
  return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t event_destroy(Device *device, cudaEvent_t event) {
  return remove_handle((Simulator *)device, event, true);
}

static cudaError_t event_record(Device *device, cudaEvent_t event, cudaStream_t stream) {
  cudaError_t error = stream_wait_event(device, stream, event);
  if (error) return error;
  ((Handle *)event)->recorded = true;
  clock_gettime(CLOCK_MONOTONIC, &((Handle *)event)->time);
  return cudaSuccess;
}

static cudaError_t event_finish(Device *device, cudaEvent_t event, bool wait) {
  (void)wait;
  return check_handle((Simulator *)device, event, true);
}

static cudaError_t event_elapsed(Device *device, cudaEvent_t start, cudaEvent_t end,
                                 float *milliseconds) {
  cudaError_t error = event_finish(device, start, false);
  if (!error) error = event_finish(device, end, false);
  if (error) return error;
  const Handle *from = (Handle *)start, *to = (Handle *)end;
  if (!from->recorded || !to->recorded || (from->flags | to->flags) & cudaEventDisableTiming)
    return cudaErrorInvalidResourceHandle;
  *milliseconds = (float)((double)(to->time.tv_sec - from->time.tv_sec) * 1e3 +
                          (double)(to->time.tv_nsec - from->time.tv_nsec) / 1e6);
  return cudaSuccess;
}

void simulator_add_streams(DeviceOps *operations) {
  operations->stream_create = stream_create;
  operations->stream_destroy = stream_destroy;
  operations->stream_finish = stream_finish;
  operations->stream_wait_event = stream_wait_event;
  operations->stream_call = stream_call;
  operations->stream_describe = stream_describe;
  operations->event_create = event_create;
  operations->event_destroy = event_destroy;
  operations->event_record = event_record;
  operations->event_finish = event_finish;
  operations->event_elapsed = event_elapsed;
}
