// The shape of graphs: their nodes and edges, copies, and running them.
#include "rt/cudart/graph.h"

#include "base/bits.h"

#define EACH_NODE(node, graph) for (Node *node = (graph)->first; node; node = node->next)

// ---- Work ----

static cudaError_t copy_arguments(Work *work) {
  REQUIRE(work->kernel.signature && work->kernel.signature->line, cudaErrorNotSupported);
  const uint32_t *sizes = work->kernel.signature->sizes;
  size_t count = 0, total = 0;
  while (sizes[count] != UNIT_SIGNATURE_END) total += align_up(sizes[count++], 16);
  size_t table = align_up((count + 1) * sizeof(void *), 16);
  void **arguments = malloc(table + total);
  REQUIRE(arguments, cudaErrorMemoryAllocation);
  char *next = (char *)arguments + table;
  for (size_t i = 0; i < count; next += align_up(sizes[i++], 16))
    arguments[i] = memcpy(next, work->launch.arguments[i], sizes[i]);
  work->launch.arguments = arguments;
  return cudaSuccess;
}

// Gives the work its own copy of whatever it points to, or a hold on it.
static cudaError_t retain(Work *work) {
  switch (work->kind) {
  case WORK_LAUNCH: return copy_arguments(work);
  case WORK_GRAPH: return cudaGraphInstantiate((cudaGraphExec_t *)&work->graph, work->graph, 0);
  case WORK_REPLAY: work->recording->users++; break;
  case WORK_ALLOCATE:
  case WORK_FREE: cudart_hold_allocation(work->allocation); break;
  default: break;
  }
  return cudaSuccess;
}

void cudart_release_work(Work *work) {
  if (work->kind == WORK_LAUNCH) free(work->launch.arguments);
  if (work->kind == WORK_GRAPH) cudaGraphDestroy(work->graph);
  if (work->kind == WORK_ALLOCATE || work->kind == WORK_FREE)
    cudart_drop_allocation(work->allocation);
  if (work->kind != WORK_REPLAY || --work->recording->users) return;
  Device *device = work->recording->context->device;
  device->ops->discard(device, work->recording->handle);
  free(work->recording);
}

cudaError_t cudart_set_work(Node *node, Work work) {
  TRY(retain(&work));
  cudart_release_work(&node->work);
  node->work = work;
  return cudaSuccess;
}

// ---- Edges ----

static cudaError_t add_edge(Node *from, Node *to) {
  REQUIRE_VALID(from && to && from != to && from->graph == to->graph);
  Node **after = realloc(to->after, (to->after_count + 1) * sizeof *after);
  REQUIRE(after, cudaErrorMemoryAllocation);
  after[to->after_count++] = from;
  to->after = after;
  return cudaSuccess;
}

static bool remove_edge(const Node *from, Node *to) {
  for (size_t i = 0; i < to->after_count; i++) {
    if (to->after[i] != from) continue;
    memmove(to->after + i, to->after + i + 1, (--to->after_count - i) * sizeof *to->after);
    return true;
  }
  return false;
}

// An edge's data can only let a node start early, so it is not kept.
cudaError_t cudaGraphAddDependencies(Graph *graph, Node *const *from, Node *const *to,
                                     const cudaGraphEdgeData *data, size_t count) {
  (void)data;
  REQUIRE_VALID(graph && (!count || (from && to)));
  for (size_t i = 0; i < count; i++) TRY(add_edge(from[i], to[i]));
  return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies(Graph *graph, Node *const *from, Node *const *to,
                                        const cudaGraphEdgeData *data, size_t count) {
  (void)data;
  REQUIRE_VALID(graph && (!count || (from && to)));
  for (size_t i = 0; i < count; i++) REQUIRE_VALID(to[i] && remove_edge(from[i], to[i]));
  return cudaSuccess;
}

// ---- Nodes ----

static void destroy_node(Node *node) {
  Graph *graph = node->graph;
  *(node->previous ? &node->previous->next : &graph->first) = node->next;
  *(node->next ? &node->next->previous : &graph->last) = node->previous;
  graph->count--;
  cudart_release_work(&node->work);
  free(node->after);
  free(node);
}

cudaError_t cudart_add_node(Node **added, Graph *graph, Node *const *after, size_t after_count,
                            const Work *work) {
  static _Atomic uint64_t ids;
  REQUIRE_VALID(added && graph && (after || !after_count));
  Node *node = malloc(sizeof *node);
  REQUIRE(node, cudaErrorMemoryAllocation);
  *node = (Node){{.kind = WORK_NOTHING}, graph, .previous = graph->last, .id = ++ids};
  cudaError_t error = cudart_set_work(node, *work);
  for (size_t i = 0; i < after_count && !error; i++) error = add_edge(after[i], node);
  *(graph->last ? &graph->last->next : &graph->first) = node;
  graph->last = node;
  graph->count++;
  if (error)
    destroy_node(node);
  else
    *added = node;
  return error;
}

cudaError_t cudart_extend_graph(Graph *graph, const Work *work) {
  Node *node;
  return cudart_add_node(&node, graph, &graph->last, graph->last != NULL, work);
}

const cudaGraphNode_t *cudart_last_node(Graph *graph) { return &graph->last; }

cudaError_t cudaGraphDestroyNode(Node *node) {
  REQUIRE_VALID(node);
  EACH_NODE (other, node->graph)
    while (remove_edge(node, other)) continue;
  destroy_node(node);
  return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(Node **found, Node *original, Graph *clone) {
  REQUIRE_VALID(found && original && clone);
  *found = clone->first;
  while (*found && (*found)->original != original->id) *found = (*found)->next;
  REQUIRE_VALID(*found);
  return cudaSuccess;
}

// ---- Lists of nodes ----

// Without an array the caller wants only the count.
typedef struct Listing {
  Node **nodes;
  size_t room, count;
} Listing;

static Listing start_listing(Node **nodes, cudaGraphEdgeData *data, size_t room) {
  if (nodes) memset(nodes, 0, room * sizeof *nodes);
  if (nodes && data) memset(data, 0, room * sizeof *data);
  return (Listing){nodes, nodes ? room : SIZE_MAX};
}

static void list(Listing *listing, Node *node) {
  if (listing->count == listing->room) return;
  if (listing->nodes) listing->nodes[listing->count] = node;
  listing->count++;
}

static cudaError_t list_nodes(Graph *graph, bool only_roots, Node **nodes, size_t *count) {
  REQUIRE_VALID(graph && count);
  Listing listing = start_listing(nodes, NULL, *count);
  EACH_NODE (node, graph)
    if (!only_roots || !node->after_count) list(&listing, node);
  *count = listing.count;
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(Graph *graph, Node **nodes, size_t *count) {
  return list_nodes(graph, false, nodes, count);
}
cudaError_t cudaGraphGetRootNodes(Graph *graph, Node **nodes, size_t *count) {
  return list_nodes(graph, true, nodes, count);
}

// Lists one end of the edges from `from` to `to`, of which a null stands for any node.
static cudaError_t list_ends(Graph *graph, const Node *from, const Node *to, bool wants_source,
                             Listing listing, size_t *count) {
  EACH_NODE (node, graph)
    for (size_t i = 0; (!to || to == node) && i < node->after_count; i++)
      if (!from || from == node->after[i]) list(&listing, wants_source ? node->after[i] : node);
  *count = listing.count;
  return cudaSuccess;
}

cudaError_t cudaGraphGetEdges(Graph *graph, Node **from, Node **to, cudaGraphEdgeData *data,
                              size_t *count) {
  REQUIRE_VALID(graph && count && !from == !to);
  list_ends(graph, NULL, NULL, true, start_listing(from, data, *count), &(size_t){0});
  return list_ends(graph, NULL, NULL, false, start_listing(to, data, *count), count);
}

cudaError_t cudaGraphNodeGetDependencies(Node *node, Node **nodes, cudaGraphEdgeData *data,
                                         size_t *count) {
  REQUIRE_VALID(node && count);
  return list_ends(node->graph, NULL, node, true, start_listing(nodes, data, *count), count);
}

cudaError_t cudaGraphNodeGetDependentNodes(Node *node, Node **nodes, cudaGraphEdgeData *data,
                                           size_t *count) {
  REQUIRE_VALID(node && count);
  return list_ends(node->graph, node, NULL, false, start_listing(nodes, data, *count), count);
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
    destroy_node(node);
  }
  free(graph);
  return cudaSuccess;
}

typedef struct Visit {
  Node *copy, *waiter; // the waiter needs this node, and is copied after it
  size_t edges_seen;
  bool is_begun;
} Visit;

// Depth first, with the stack in `visits`. A cycle is an error.
static cudaError_t copy_after_dependencies(Graph *clone, Node *node, Visit *visits) {
  while (node && !visits[node->index].copy) {
    Visit *visit = &visits[node->index];
    visit->is_begun = true;
    if (visit->edges_seen < node->after_count) {
      Node *needed = node->after[visit->edges_seen++];
      if (visits[needed->index].copy) continue;
      REQUIRE_VALID(!visits[needed->index].is_begun);
      visits[needed->index].waiter = node;
      node = needed;
      continue;
    }
    TRY(cudart_add_node(&visit->copy, clone, NULL, 0, &node->work));
    visit->copy->original = node->id;
    for (size_t i = 0; i < node->after_count; i++)
      TRY(add_edge(visits[node->after[i]->index].copy, visit->copy));
    node = visit->waiter;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphClone(Graph **clone, Graph *graph) {
  REQUIRE_VALID(graph);
  TRY(cudaGraphCreate(clone, 0));
  Visit *visits = calloc(graph->count + 1, sizeof *visits);
  cudaError_t error = visits ? cudaSuccess : cudaErrorMemoryAllocation;
  size_t index = 0;
  EACH_NODE (node, graph) node->index = index++;
  for (Node *node = graph->first; node && !error; node = node->next)
    error = copy_after_dependencies(*clone, node, visits);
  free(visits);
  if (error) cudaGraphDestroy(*clone);
  return cudart_report(error);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, Graph *graph,
                                 unsigned long long flags) {
  REQUIRE(!(flags & cudaGraphInstantiateFlagDeviceLaunch), cudaErrorNotSupported);
  return cudaGraphClone((Graph **)executable, graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, Graph *graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return cudaGraphDestroy((Graph *)executable);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, Graph *graph,
                                cudaGraphExecUpdateResultInfo *result) {
  REQUIRE_VALID(executable && graph && result);
  Graph *old = (Graph *)executable, *ordered = NULL;
  *result = (cudaGraphExecUpdateResultInfo){old->count == graph->count
                                                ? cudaGraphExecUpdateSuccess
                                                : cudaGraphExecUpdateErrorTopologyChanged};
  REQUIRE(!result->result, cudaErrorGraphExecUpdateFailure);
  TRY(cudaGraphClone(&ordered, graph));
  for (Node *to = old->first, *from = ordered->first; to && from;
       to = to->next, from = from->next) {
    Work replaced = to->work;
    to->work = from->work;
    from->work = replaced;
  }
  return cudaGraphDestroy(ordered);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  (void)stream;
  REQUIRE_VALID(executable);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  REQUIRE_VALID(executable);
  EACH_NODE (node, (Graph *)executable)
    if (!node->is_disabled) TRY(cudart_submit(&node->work, stream));
  return cudaSuccess;
}
