// The kinds of node: their parameters as work, and back.
#include "base/bits.h"
#include "rt/cudart/graph.h"

typedef struct cudaKernelNodeParams Launch;
typedef struct cudaMemcpy3DParms Copy;
typedef struct cudaMemsetParams Fill;
typedef struct cudaHostNodeParams Call;

static cudaError_t describe_launch(Work *work, const Launch *launch) {
  ENTER(context);
  Kernel kernel;
  REQUIRE_VALID(launch);
  REQUIRE(!launch->extra, cudaErrorNotSupported);
  TRY(cudart_find_kernel(context, launch->func, &kernel));
  return cudart_describe_launch(work, &kernel, launch->gridDim, launch->blockDim,
                                launch->kernelParams, launch->sharedMemBytes);
}

static Launch launch_of(const Work *work) {
  const uint32_t *grid = work->launch.grid, *block = work->launch.block;
  return (Launch){(void *)work->kernel.stub,
                  {grid[0], grid[1], grid[2]},
                  {block[0], block[1], block[2]},
                  work->launch.shared_size,
                  work->launch.arguments};
}

static struct cudaPitchedPtr side_of(const void *start, size_t pitch, size_t slice) {
  return (struct cudaPitchedPtr){(void *)start, pitch, pitch, pitch ? slice / pitch : 0};
}

// Arrays and positions have become addresses.
static Copy copy_of(const Work *work) {
  const DeviceCopy *copy = &work->copy;
  return (Copy){.srcPtr = side_of(copy->from, copy->from_pitch, work->from_slice),
                .dstPtr = side_of(copy->to, copy->to_pitch, work->to_slice),
                .extent = {copy->width, copy->height, work->depth},
                .kind = copy->to_device || copy->from_device
                            ? copy->to_device + 2 * copy->from_device
                            : cudaMemcpyDefault};
}

static cudaError_t describe_fill(Work *work, const Fill *fill) {
  REQUIRE_VALID(fill && fill->dst && is_power_of_two(fill->elementSize) && fill->elementSize <= 4);
  *work = (Work){.kind = WORK_FILL,
                 .fill = {fill->dst, fill->pitch, fill->width * fill->elementSize, fill->height,
                          (uint8_t)fill->value},
                 .depth = 1,
                 .element = fill->value,
                 .element_size = fill->elementSize};
  return cudaSuccess;
}

static Fill fill_of(const Work *work) {
  unsigned size = MAX_OF(work->element_size, 1);
  return (Fill){work->fill.to, work->fill.pitch,        size > 1 ? work->element : work->fill.value,
                size,          work->fill.width / size, work->fill.height};
}

static cudaError_t describe_call(Work *work, const Call *call) {
  REQUIRE_VALID(call && call->fn);
  *work = (Work){.kind = WORK_CALL, .call = *call};
  return cudaSuccess;
}

static Call call_of(const Work *work) { return work->call; }

#define ADD(...) cudart_add_node(node, graph, after, afterCount, __VA_ARGS__)
#define IN_EXECUTABLE(node)                                                                        \
  Node *node;                                                                                      \
  TRY(cudaGraphNodeFindInClone(&node, original, (Graph *)executable))

#define NODE_KIND(Name, Parameters, KIND, describe, parameters_of)                                 \
  cudaError_t cudaGraphAdd##Name##Node(__HEDDLE_NEW_NODE, const Parameters *parameters) {          \
    Work work;                                                                                     \
    TRY(describe(&work, parameters));                                                              \
    return ADD(&work);                                                                             \
  }                                                                                                \
  cudaError_t cudaGraph##Name##NodeGetParams(Node *node, __typeof__(Parameters) *parameters) {     \
    REQUIRE_VALID(node && node->work.kind == (KIND) && parameters);                                \
    *parameters = parameters_of(&node->work);                                                      \
    return cudaSuccess;                                                                            \
  }                                                                                                \
  cudaError_t cudaGraph##Name##NodeSetParams(Node *node, const Parameters *parameters) {           \
    Work work;                                                                                     \
    REQUIRE_VALID(node && node->work.kind == (KIND));                                              \
    TRY(describe(&work, parameters));                                                              \
    return cudart_set_work(node, work);                                                            \
  }                                                                                                \
  cudaError_t cudaGraphExec##Name##NodeSetParams(cudaGraphExec_t executable, Node *original,       \
                                                 const Parameters *parameters) {                   \
    IN_EXECUTABLE(node);                                                                           \
    return cudaGraph##Name##NodeSetParams(node, parameters);                                       \
  }

NODE_KIND(Kernel, Launch, WORK_LAUNCH, describe_launch, launch_of)
NODE_KIND(Memcpy, Copy, WORK_COPY, cudart_describe_copy, copy_of)
NODE_KIND(Memset, Fill, WORK_FILL, describe_fill, fill_of)
NODE_KIND(Host, Call, WORK_CALL, describe_call, call_of)

cudaError_t cudaGraphAddMemcpyNode1D(__HEDDLE_NEW_NODE, void *to, const void *from, size_t size,
                                     enum cudaMemcpyKind kind) {
  Copy copy = {.dstPtr = {to}, .srcPtr = {(void *)from}, .extent = {size, 1, 1}, .kind = kind};
  return cudaGraphAddMemcpyNode(node, graph, after, afterCount, &copy);
}

cudaError_t cudaGraphAddEmptyNode(__HEDDLE_NEW_NODE) { return ADD(&(Work){.kind = WORK_NOTHING}); }

cudaError_t cudaGraphAddChildGraphNode(__HEDDLE_NEW_NODE, Graph *child) {
  return ADD(&(Work){.kind = WORK_GRAPH, .graph = child});
}

cudaError_t cudaGraphAddEventRecordNode(__HEDDLE_NEW_NODE, cudaEvent_t event) {
  return ADD(&(Work){.kind = WORK_RECORD, .event = event});
}

cudaError_t cudaGraphAddEventWaitNode(__HEDDLE_NEW_NODE, cudaEvent_t event) {
  return ADD(&(Work){.kind = WORK_WAIT, .event = event});
}

cudaError_t cudaGraphAddMemAllocNode(__HEDDLE_NEW_NODE, struct cudaMemAllocNodeParams *wanted) {
  ENTER(context);
  Work work = {.kind = WORK_ALLOCATE};
  REQUIRE_VALID(wanted);
  REQUIRE(wanted->poolProps.location.id == context->ordinal, cudaErrorNotSupported);
  TRY(cudart_allocate_for_graph(wanted->bytesize, &wanted->dptr, &work.allocation));
  cudaError_t error = ADD(&work);
  cudart_release_work(&work);
  return error;
}

cudaError_t cudaGraphAddMemFreeNode(__HEDDLE_NEW_NODE, void *block) {
  Work work = {.kind = WORK_FREE, .allocation = cudart_find_allocation(block)};
  REQUIRE_VALID(work.allocation);
  cudaError_t error = ADD(&work);
  cudart_release_work(&work);
  return error;
}

cudaError_t cudaGraphNodeGetType(Node *node, enum cudaGraphNodeType *type) {
  REQUIRE_VALID(node && type);
  *type = (enum cudaGraphNodeType)(node->work.kind == WORK_REPLAY ? WORK_GRAPH : node->work.kind);
  return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, Node *original,
                                    unsigned is_enabled) {
  IN_EXECUTABLE(node);
  REQUIRE_VALID(node->work.kind <= WORK_FILL);
  node->is_disabled = !is_enabled;
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, Node *original,
                                    unsigned *is_enabled) {
  IN_EXECUTABLE(node);
  REQUIRE_VALID(is_enabled);
  *is_enabled = !node->is_disabled;
  return cudaSuccess;
}
