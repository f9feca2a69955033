// Stream capture. A driver that can records for itself; otherwise each piece of work becomes a node
// that follows the one before.
#include "rt/cudart/runtime.h"

typedef struct CUgraph_st Graph;

// A stream whose work goes to a graph, or an event recorded on such a stream.
typedef struct Member Member;
struct Member {
  const void *handle;
  Member *origin; // the stream on which the capture began; that one holds the next three
  Graph *graph;
  unsigned long long id;
  bool spoiled;
  Member *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Member *_Atomic members;

static const void *key_of(cudaStream_t stream) {
  static _Thread_local char own_stream;
  return stream == cudaStreamPerThread ? (void *)&own_stream : (void *)stream;
}

static Member *find_member(const void *handle) {
  Member *member = members;
  while (member && member->handle != handle) member = member->next;
  return member;
}

static cudaError_t join(const void *handle, Member *origin) {
  Member *member = calloc(1, sizeof *member);
  REQUIRE(member, cudaErrorMemoryAllocation);
  *member = (Member){handle, origin ? origin : member, .next = members};
  members = member;
  return cudaSuccess;
}

// With a result, the lock is held.
static Member *lock_capture_of(const void *handle) {
  if (!members) return NULL;
  pthread_mutex_lock(&lock);
  Member *member = find_member(handle);
  if (member) return member->origin;
  pthread_mutex_unlock(&lock);
  return NULL;
}

bool cudart_capture_work(const Work *work, cudaStream_t stream, cudaError_t *error) {
  Member *origin = lock_capture_of(key_of(stream));
  if (!origin) return false;
  *error = origin->spoiled ? cudaErrorStreamCaptureInvalidated
                           : cudart_extend_graph(origin->graph, work);
  origin->spoiled = *error;
  pthread_mutex_unlock(&lock);
  return true;
}

// Draws `to` into the capture that `from` belongs to, if any.
static bool spread(const void *from, const void *to, cudaError_t *error) {
  Member *origin = lock_capture_of(from);
  if (!origin) return false;
  Member *known = find_member(to);
  *error = !to                       ? cudaErrorStreamCaptureImplicit
           : !known                  ? join(to, origin)
           : known->origin != origin ? cudaErrorStreamCaptureMerge
                                     : cudaSuccess;
  pthread_mutex_unlock(&lock);
  return true;
}

bool cudart_capture_record(cudaEvent_t event, cudaStream_t stream, cudaError_t *error) {
  return spread(key_of(stream), event, error);
}

bool cudart_capture_wait(cudaStream_t stream, cudaEvent_t event, cudaError_t *error) {
  return spread(event, key_of(stream), error);
}

cudaError_t cudart_forbid_capture(cudaStream_t stream) {
  Member *origin = lock_capture_of(key_of(stream));
  if (!origin) return cudaSuccess;
  origin->spoiled = true;
  pthread_mutex_unlock(&lock);
  return cudaErrorStreamCaptureUnsupported;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  ENTER(context);
  REQUIRE_VALID(status);
  if (context->device->ops->capture_status)
    return cudart_report(ON_DEVICE(context, capture_status, stream, status));
  Member *origin = lock_capture_of(key_of(stream));
  *status = !origin           ? cudaStreamCaptureStatusNone
            : origin->spoiled ? cudaStreamCaptureStatusInvalidated
                              : cudaStreamCaptureStatusActive;
  if (origin) pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, Graph **graph,
                                     const cudaGraphNode_t **after, const cudaGraphEdgeData **data,
                                     size_t *after_count) {
  static const cudaGraphEdgeData plain_edge;
  TRY(cudaStreamIsCapturing(stream, status));
  if (*status != cudaStreamCaptureStatusActive) return cudaSuccess;
  Member *origin = lock_capture_of(key_of(stream));
  REQUIRE(origin || !(id || graph || after || after_count), cudaErrorNotSupported);
  if (!origin) return cudaSuccess;
  if (id) *id = origin->id;
  if (graph) *graph = origin->graph;
  if (after) *after = cudart_last_node(origin->graph);
  if (data) *data = &plain_edge;
  if (after_count) *after_count = *cudart_last_node(origin->graph) != NULL;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  ENTER(context);
  REQUIRE(stream && stream != cudaStreamLegacy, cudaErrorStreamCaptureUnsupported);
  if (context->device->ops->capture_begin)
    return cudart_report(ON_DEVICE(context, capture_begin, stream, mode));
  Graph *graph = NULL;
  TRY(cudaGraphCreate(&graph, 0));
  pthread_mutex_lock(&lock);
  cudaError_t error =
      find_member(key_of(stream)) ? cudaErrorIllegalState : join(key_of(stream), NULL);
  static unsigned long long captures;
  if (!error) members->graph = graph, members->id = ++captures;
  pthread_mutex_unlock(&lock);
  if (error) cudaGraphDestroy(graph);
  return cudart_report(error);
}

// What the device recorded becomes the only node.
static cudaError_t end_device_capture(Context *context, cudaStream_t stream, Graph **graph) {
  void *handle = NULL;
  TRY(ON_DEVICE(context, capture_end, stream, &handle));
  Work work = {.kind = WORK_REPLAY, .recording = malloc(sizeof(Recording))};
  if (!work.recording) context->device->ops->discard(context->device, handle);
  REQUIRE(work.recording, cudaErrorMemoryAllocation);
  *work.recording = (Recording){context, handle, 1};
  cudaError_t error = cudaGraphCreate(graph, 0);
  if (!error) error = cudart_extend_graph(*graph, &work);
  cudart_release_work(&work);
  return error;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, Graph **graph) {
  ENTER(context);
  REQUIRE_VALID(graph);
  *graph = NULL;
  if (context->device->ops->capture_end) return end_device_capture(context, stream, graph);
  Member *origin = lock_capture_of(key_of(stream));
  REQUIRE(origin, cudaErrorIllegalState);
  Member ended = *origin;
  if (ended.handle == key_of(stream)) {
    Member *kept = NULL;
    for (Member *member = members, *next; member; member = next) {
      next = member->next;
      if (member->origin->graph != ended.graph)
        member->next = kept, kept = member;
      else if (member != origin)
        free(member);
    }
    members = kept;
    free(origin);
  }
  pthread_mutex_unlock(&lock);
  REQUIRE(ended.handle == key_of(stream), cudaErrorStreamCaptureUnmatched);
  if (ended.spoiled) cudaGraphDestroy(ended.graph);
  REQUIRE(!ended.spoiled, cudaErrorStreamCaptureInvalidated);
  *graph = ended.graph;
  return cudaSuccess;
}
