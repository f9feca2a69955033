// The source of this folder's other files. With an argument, it runs the kernel of that module.
#include <cuda.h>
#include <stdio.h>

__constant__ int factor = 3;
__device__ int calls;

extern "C" __global__ void scale(int *p) { p[threadIdx.x] = threadIdx.x * factor; }

template <class T> __global__ void show(const T *p) {
  atomicAdd(&calls, 1);
  printf("%d\n", p[7]);
}

int main(int count, char **words) {
  int *p, called = 0;
  cudaMalloc(&p, 8 * sizeof *p);
  if (count > 1) {
    CUmodule module;
    CUfunction kernel;
    void *arguments[] = {&p};
    if (cuModuleLoad(&module, words[1]) || cuModuleGetFunction(&kernel, module, "scale")) return 2;
    cuLaunchKernel(kernel, 1, 1, 1, 8, 1, 1, 0, 0, arguments, 0);
  } else {
    scale<<<1, 8>>>(p);
  }
  show<<<1, 1>>>(p);
  return cudaMemcpyFromSymbol(&called, calls, sizeof called) || called != 1;
}
