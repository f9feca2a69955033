// Graphs, built node by node or by capture. A node can only depend on earlier ones, so a graph is a
// list, and running it in order on one stream honours every edge.
#include "base/bits.h"
#include "rt/cudart/runtime.h"

typedef struct CUgraphNode_st Node;
struct CUgraphNode_st {
  Work work;    // owns its arguments
  size_t index; // in its graph
  Node *next;
};

// An executable graph is a copy.
typedef struct CUgraph_st {
  Node *first, *last;
  size_t count;
} Graph;

// ---- Nodes ----

// Gives the work its own copy of whatever it points to.
static cudaError_t retain(Work *work) {
  if (work->kind == WORK_REPLAY) work->recording->users++;
  if (work->kind != WORK_LAUNCH) return cudaSuccess;
  REQUIRE(work->kernel.signature && work->kernel.signature->line, cudaErrorNotSupported);
  const uint32_t *sizes = work->kernel.signature->sizes;
  size_t count = 0, total = 0;
  while (sizes[count] != UNIT_SIGNATURE_END) total += sizes[count++];
  void **arguments = malloc((count + 1) * sizeof *arguments + total);
  REQUIRE(arguments, cudaErrorMemoryAllocation);
  char *next = (char *)(arguments + count);
  for (size_t i = 0; i < count; next += sizes[i++])
    arguments[i] = memcpy(next, work->launch.arguments[i], sizes[i]);
  work->launch.arguments = arguments;
  return cudaSuccess;
}

static void release(Work *work) {
  if (work->kind == WORK_LAUNCH) free(work->launch.arguments);
  if (work->kind != WORK_REPLAY || --work->recording->users) return;
  Device *device = work->recording->context->device;
  device->ops->discard(device, work->recording->handle);
  free(work->recording);
}

static cudaError_t set_work(Node *node, Work work) {
  TRY(retain(&work));
  release(&node->work);
  node->work = work;
  return cudaSuccess;
}

static cudaError_t append(Graph *graph, const Work *work) {
  Node *node = malloc(sizeof *node);
  REQUIRE(node, cudaErrorMemoryAllocation);
  *node = (Node){{.kind = WORK_NOTHING}, graph->count};
  cudaError_t error = set_work(node, *work);
  if (error) {
    free(node);
    return error;
  }
  *(graph->last ? &graph->last->next : &graph->first) = node;
  graph->last = node;
  graph->count++;
  return cudaSuccess;
}

static cudaError_t add_node(cudaGraphNode_t *node, Graph *graph, const cudaGraphNode_t *after,
                            size_t after_count, const Work *work) {
  REQUIRE_VALID(node && graph && (after || !after_count));
  TRY(append(graph, work));
  *node = graph->last;
  return cudaSuccess;
}

static cudaError_t describe_launch(Work *work, const struct cudaKernelNodeParams *launch) {
  ENTER(context);
  Kernel kernel;
  REQUIRE_VALID(launch);
  REQUIRE(!launch->extra, cudaErrorNotSupported);
  TRY(cudart_find_kernel(context, launch->func, &kernel));
  return cudart_describe_launch(work, &kernel, launch->gridDim, launch->blockDim,
                                launch->kernelParams, launch->sharedMemBytes);
}

cudaError_t cudaGraphAddEmptyNode(__HEDDLE_NEW_NODE) {
  return add_node(node, graph, after, afterCount, &(Work){.kind = WORK_NOTHING});
}

cudaError_t cudaGraphAddKernelNode(__HEDDLE_NEW_NODE, const struct cudaKernelNodeParams *launch) {
  Work work;
  TRY(describe_launch(&work, launch));
  return add_node(node, graph, after, afterCount, &work);
}

cudaError_t cudaGraphAddMemcpyNode(__HEDDLE_NEW_NODE, const struct cudaMemcpy3DParms *copy) {
  Work work;
  TRY(cudart_describe_copy(&work, copy));
  return add_node(node, graph, after, afterCount, &work);
}

cudaError_t cudaGraphAddMemcpyNode1D(__HEDDLE_NEW_NODE, void *to, const void *from, size_t size,
                                     enum cudaMemcpyKind kind) {
  struct cudaMemcpy3DParms copy = {
      .dstPtr = {to}, .srcPtr = {(void *)from}, .extent = {size, 1, 1}, .kind = kind};
  return cudaGraphAddMemcpyNode(node, graph, after, afterCount, &copy);
}

// Devices fill bytes, so an element of unlike bytes takes a node for each.
cudaError_t cudaGraphAddMemsetNode(__HEDDLE_NEW_NODE, const struct cudaMemsetParams *fill) {
  REQUIRE_VALID(fill && fill->dst && is_power_of_two(fill->elementSize) && fill->elementSize <= 4);
  unsigned size = fill->elementSize;
  uint8_t byte = (uint8_t)fill->value;
  Work work = {.kind = WORK_FILL,
               .fill = {fill->dst, fill->pitch, fill->width * size, fill->height, byte},
               .depth = 1};
  if (!((fill->value ^ byte * 0x01010101U) & low_bits(8 * size)))
    return add_node(node, graph, after, afterCount, &work);
  work.depth = fill->height;
  work.to_slice = fill->pitch;
  for (unsigned i = 0; i < size; i++) {
    work.fill = (DeviceFill){(char *)fill->dst + i, size, 1, fill->width, fill->value >> 8 * i};
    TRY(add_node(node, graph, after, afterCount, &work));
  }
  return cudaSuccess;
}

cudaError_t cudaGraphAddHostNode(__HEDDLE_NEW_NODE, const struct cudaHostNodeParams *call) {
  REQUIRE_VALID(call && call->fn);
  return add_node(node, graph, after, afterCount, &(Work){.kind = WORK_CALL, .call = *call});
}

cudaError_t cudaGraphKernelNodeSetParams(Node *node, const struct cudaKernelNodeParams *launch) {
  Work work;
  REQUIRE_VALID(node && node->work.kind == WORK_LAUNCH);
  TRY(describe_launch(&work, launch));
  return set_work(node, work);
}

cudaError_t cudaGraphNodeGetType(Node *node, enum cudaGraphNodeType *type) {
  REQUIRE_VALID(node && type);
  *type = (enum cudaGraphNodeType)node->work.kind;
  return cudaSuccess;
}

// ---- Graphs ----

cudaError_t cudaGraphCreate(Graph **graph, unsigned flags) {
  REQUIRE_VALID(graph && !flags);
  *graph = calloc(1, sizeof **graph);
  REQUIRE(*graph, cudaErrorMemoryAllocation);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(Graph *graph) {
  REQUIRE_VALID(graph);
  for (Node *node = graph->first, *next; node; node = next) {
    next = node->next;
    release(&node->work);
    free(node);
  }
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphClone(Graph **clone, Graph *graph) {
  REQUIRE_VALID(graph);
  TRY(cudaGraphCreate(clone, 0));
  cudaError_t error = cudaSuccess;
  for (Node *node = graph->first; node && !error; node = node->next)
    error = append(*clone, &node->work);
  if (error) cudaGraphDestroy(*clone);
  return error;
}

cudaError_t cudaGraphGetNodes(Graph *graph, Node **nodes, size_t *count) {
  REQUIRE_VALID(graph && count);
  Node *node = graph->first;
  for (size_t i = 0; nodes && i < *count; i++, node = node ? node->next : NULL) nodes[i] = node;
  *count = nodes ? MIN_OF(*count, graph->count) : graph->count;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, Graph *graph,
                                 unsigned long long flags) {
  (void)flags;
  Graph *clone = NULL;
  REQUIRE_VALID(executable);
  TRY(cudaGraphClone(&clone, graph));
  *executable = (cudaGraphExec_t)clone;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, Graph *graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return cudaGraphDestroy((Graph *)executable);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, Node *original,
                                             const struct cudaKernelNodeParams *launch) {
  REQUIRE_VALID(executable && original);
  Node *node = ((Graph *)executable)->first;
  while (node && node->index != original->index) node = node->next;
  return cudaGraphKernelNodeSetParams(node, launch);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, Graph *graph,
                                cudaGraphExecUpdateResultInfo *result) {
  REQUIRE_VALID(executable && graph && result);
  Graph *old = (Graph *)executable;
  *result = (cudaGraphExecUpdateResultInfo){old->count == graph->count
                                                ? cudaGraphExecUpdateSuccess
                                                : cudaGraphExecUpdateErrorTopologyChanged};
  REQUIRE(!result->result, cudaErrorGraphExecUpdateFailure);
  for (Node *to = old->first, *from = graph->first; to; to = to->next, from = from->next)
    TRY(set_work(to, from->work));
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  (void)stream;
  REQUIRE_VALID(executable);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  REQUIRE_VALID(executable);
  for (Node *node = ((Graph *)executable)->first; node; node = node->next)
    TRY(cudart_submit(&node->work, stream));
  return cudaSuccess;
}

// ---- Capture, for a device that does not do it itself ----

// A stream whose work goes to a graph, or an event recorded on such a stream.
typedef struct Member Member;
struct Member {
  const void *handle;
  Member *origin; // the stream on which the capture began; that one holds the next two
  Graph *graph;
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
  *error = origin->spoiled ? cudaErrorStreamCaptureInvalidated : append(origin->graph, work);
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
  if (!error) members->graph = graph;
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
  if (!error) error = append(*graph, &work);
  release(&work);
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
