// For the mock driver: each GPU has its own variables, new threads get a context, and the driver
// does the capturing.
#include <thread>

#include "../../programs/check.h"

__device__ int total = 100;
__global__ void add(int amount) { total += amount; }

int main() {
  int count = 0, value = 0, greatest = 0;
  CUDA_OK(cudaGetDeviceCount(&count));
  CHECK_EQ(0, count, 2);
  std::thread([] { CUDA_OK(cudaSetDevice(1)), add<<<1, 1>>>(20); }).join();
  std::thread([] { add<<<1, 1>>>(3); }).join();
  for (int device : {0, 1}) {
    cudaDeviceProp properties;
    CUDA_OK(cudaSetDevice(device));
    CUDA_OK(cudaGetDeviceProperties(&properties, 1 - device));
    CUDA_OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    printf("%d beside %s\n", value, properties.name);
  }
  CUDA_OK(cudaDeviceReset());
  CUDA_OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  CUDA_OK(cudaDeviceGetStreamPriorityRange(nullptr, &greatest));
  CHECK(value == 100 && greatest == -5);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CUDA_OK(cudaStreamCreate(&stream));
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_OK(cudaStreamEndCapture(stream, &graph));
  CUDA_OK(cudaGraphInstantiate(&executable, graph));
  CUDA_OK(cudaGraphDestroy(graph));
  for (int i = 0; i < 3; i++) CUDA_OK(cudaGraphLaunch(executable, stream));
  CUDA_OK(cudaGraphExecDestroy(executable));
  return pass();
}
