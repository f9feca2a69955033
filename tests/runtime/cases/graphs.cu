// Graphs with edges, children and memory of their own; and memory pools.
#include <cstdint>

#include "../../programs/check.h"

// Programs since CUDA 12 may use the word.
template <class T> struct texture { T digit; };

__global__ void append(int *number, texture<int> next) { *number = *number * 10 + next.digit; }

static cudaGraphNode_t add_append(cudaGraph_t graph, int *number, int digit) {
  void *arguments[] = {&number, &digit};
  cudaKernelNodeParams launch = {(void *)append, 1, 1, 0, arguments};
  cudaGraphNode_t node;
  CUDA_OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  return node;
}

static int result_of(cudaGraphExec_t executable, Buffer<int> &number) {
  CUDA_OK(cudaGraphLaunch(executable, 0));
  number.download();
  return number[0];
}

static uint64_t graph_memory() {
  uint64_t used;
  CUDA_OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
  return used;
}

static void edges() {
  Buffer<int> number(1);
  cudaGraph_t graph, child;
  CUDA_OK(cudaGraphCreate(&graph, 0));
  CUDA_OK(cudaGraphCreate(&child, 0));
  add_append(child, number.dev, 3);
  cudaGraphNode_t nodes[4], root;
  CUDA_OK(cudaGraphAddChildGraphNode(&nodes[3], graph, nullptr, 0, child));
  CUDA_OK(cudaGraphDestroy(child));
  nodes[2] = add_append(graph, number.dev, 2);
  nodes[1] = add_append(graph, number.dev, 1);
  cudaMemsetParams fill = {number.dev, 0, 300, 4, 1, 1};
  CUDA_OK(cudaGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &fill));
  CUDA_OK(cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 3));
  size_t count = 1;
  CUDA_OK(cudaGraphGetRootNodes(graph, &root, &count));
  CUDA_OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  CHECK(root == nodes[0] && count == 3);

  cudaGraphExec_t executable;
  CUDA_OK(cudaGraphInstantiate(&executable, graph));
  CHECK(result_of(executable, number) == 300123);
  cudaKernelNodeParams launch;
  CUDA_OK(cudaGraphKernelNodeGetParams(nodes[2], &launch));
  CHECK(launch.func == (void *)append && *(int *)launch.kernelParams[1] == 2);
  CUDA_OK(cudaGraphExecKernelNodeSetParams(executable, nodes[1], &launch));
  fill.value = 7;
  CUDA_OK(cudaGraphExecMemsetNodeSetParams(executable, nodes[0], &fill));
  CHECK(result_of(executable, number) == 7223);
  CUDA_OK(cudaGraphNodeSetEnabled(executable, nodes[2], 0));
  CHECK(result_of(executable, number) == 723);
  CUDA_OK(cudaGraphExecDestroy(executable));

  CUDA_OK(cudaGraphAddDependencies(graph, nodes + 3, nodes, 1));
  CHECK(cudaGraphInstantiate(&executable, graph) == cudaErrorInvalidValue && cudaGetLastError());
  CUDA_OK(cudaGraphDestroyNode(nodes[3]));
  CUDA_OK(cudaGraphInstantiate(&executable, graph));
  CHECK(result_of(executable, number) == 30012);
}

// What a graph allocates and does not free outlives it.
static void memory() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  int *scratch, *kept, result;
  CUDA_OK(cudaStreamCreate(&stream));
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_OK(cudaMallocAsync(&scratch, 400, stream));
  CUDA_OK(cudaMallocAsync(&kept, 4, stream));
  CUDA_OK(cudaMemsetAsync(scratch, 0, 4, stream));
  append<<<1, 1, 0, stream>>>(scratch, {8});
  CUDA_OK(cudaMemcpyAsync(kept, scratch, 4, cudaMemcpyDeviceToDevice, stream));
  CUDA_OK(cudaFreeAsync(scratch, stream));
  CUDA_OK(cudaStreamEndCapture(stream, &graph));
  CUDA_OK(cudaGraphInstantiate(&executable, graph));
  CUDA_OK(cudaGraphDestroy(graph));
  for (int i = 0; i < 2; i++) {
    if (i) CUDA_OK(cudaFree(kept));
    CUDA_OK(cudaGraphLaunch(executable, stream));
  }
  CUDA_OK(cudaGraphExecDestroy(executable));
  CUDA_OK(cudaMemcpy(&result, kept, 4, cudaMemcpyDeviceToHost));
  CHECK(result == 8 && graph_memory() == 4);
  CUDA_OK(cudaFreeAsync(kept, stream));
  CHECK(graph_memory() == 0);

  cudaMemPool_t pool;
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};
  uint64_t now, most;
  CUDA_OK(cudaMemPoolCreate(&pool, &properties));
  CUDA_OK(cudaDeviceSetMemPool(0, pool));
  CUDA_OK(cudaMallocAsync(&scratch, 1000, stream));
  CUDA_OK(cudaMallocFromPoolAsync(&kept, 24, pool, stream));
  CUDA_OK(cudaFreeAsync(scratch, stream));
  CUDA_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &now));
  CUDA_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most));
  CHECK(now == 24 && most == 1024);
  CUDA_OK(cudaMemPoolDestroy(pool));
  CUDA_OK(cudaFree(kept));
}

int main() {
  edges();
  memory();
  return pass();
}
