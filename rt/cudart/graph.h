// Graphs and their nodes.
#pragma once
#include "rt/cudart/runtime.h"

typedef struct CUgraph_st Graph;
typedef struct CUgraphNode_st Node;

struct CUgraphNode_st {
  Work work; // holds what it points to
  Graph *graph;
  Node *next, *previous;
  Node **after; // what it depends on
  size_t after_count;
  uint64_t id, original; // its own, and that of the node that it is a copy of
  size_t index;          // in its graph's order of making, while the graph is being copied
  bool is_disabled;
};

// An executable graph is a copy, in an order that honours every edge. It runs on one stream.
struct CUgraph_st {
  Node *first, *last;
  size_t count;
};

cudaError_t cudart_add_node(Node **node, Graph *graph, Node *const *after, size_t after_count,
                            const Work *work);
cudaError_t cudart_set_work(Node *node, Work work);
