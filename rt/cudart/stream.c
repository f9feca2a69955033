// Streams and events, which are the device's own handles.
#include "rt/cudart/runtime.h"

cudaError_t cudart_submit(const Work *work, cudaStream_t stream) {
  ENTER(context);
  cudaError_t error = cudaSuccess;
  if (cudart_capture_work(work, stream, &error)) return cudart_report(error);
  switch (work->kind) {
  case WORK_LAUNCH: return cudart_run_launch(context, work, stream);
  case WORK_COPY:
  case WORK_FILL: return cudart_run_transfer(context, work, stream);
  case WORK_CALL:
    return cudart_report(
        ON_DEVICE(context, stream_call, stream, work->call.fn, work->call.userData));
  case WORK_REPLAY:
    return cudart_report(ON_DEVICE(context, replay, work->recording->handle, stream));
  case WORK_GRAPH: return cudaGraphLaunch((cudaGraphExec_t)work->graph, stream);
  case WORK_WAIT: return cudaStreamWaitEvent(stream, work->event, 0);
  case WORK_RECORD: return cudaEventRecord(work->event, stream);
  case WORK_ALLOCATE:
  case WORK_FREE: cudart_set_allocated(work->allocation, work->kind == WORK_ALLOCATE); break;
  case WORK_NOTHING: break;
  }
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  REQUIRE_VALID(stream && flags <= cudaStreamNonBlocking);
  FORWARD(stream_create, flags, priority, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  REQUIRE((uintptr_t)stream > (uintptr_t)cudaStreamPerThread, cudaErrorInvalidResourceHandle);
  FORWARD(stream_destroy, stream);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  REQUIRE_VALID(flags);
  FORWARD(stream_describe, stream, flags, &(int){0});
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  REQUIRE_VALID(priority);
  FORWARD(stream_describe, stream, &(unsigned){0}, priority);
}

// A stream's attributes are all hints.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue *value) {
  (void)stream, (void)attribute;
  REQUIRE_VALID(value);
  return cudaSuccess;
}

static cudaError_t finish(cudaStream_t stream, bool wait) {
  TRY(cudart_forbid_capture(stream));
  FORWARD(stream_finish, stream, wait);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return finish(stream, false); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return finish(stream, true); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  cudaError_t error = cudaSuccess;
  REQUIRE(!flags, cudaErrorNotSupported);
  if (cudart_capture_wait(stream, event, &error)) return cudart_report(error);
  FORWARD(stream_wait_event, stream, event);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *user) {
  REQUIRE_VALID(function);
  return cudart_submit(&(Work){.kind = WORK_CALL, .call = {function, user}}, stream);
}

typedef struct Callback {
  cudaStreamCallback_t function;
  cudaStream_t stream;
  void *user;
} Callback;

static void call_back(void *user) {
  Callback callback = *(Callback *)user;
  free(user);
  callback.function(callback.stream, cudaSuccess, callback.user);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *user,
                                  unsigned flags) {
  enum cudaStreamCaptureStatus status;
  REQUIRE_VALID(function && !flags);
  TRY(cudaStreamIsCapturing(stream, &status));
  REQUIRE(status == cudaStreamCaptureStatusNone, cudaErrorStreamCaptureUnsupported);
  Callback *callback = malloc(sizeof *callback);
  REQUIRE(callback, cudaErrorMemoryAllocation);
  *callback = (Callback){function, stream, user};
  cudaError_t error = cudaLaunchHostFunc(stream, call_back, callback);
  if (error) free(callback);
  return error;
}

// ---- Events ----

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  REQUIRE_VALID(event && flags < 2 * cudaEventInterprocess);
  FORWARD(event_create, flags, event);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, 0); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { FORWARD(event_destroy, event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  cudaError_t error = cudaSuccess;
  if (cudart_capture_record(event, stream, &error)) return cudart_report(error);
  FORWARD(event_record, event, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  REQUIRE(!flags, cudaErrorNotSupported);
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { FORWARD(event_finish, event, false); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { FORWARD(event_finish, event, true); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  REQUIRE_VALID(milliseconds);
  FORWARD(event_elapsed, start, end, milliseconds);
}
