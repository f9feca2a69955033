// Defines what kernels.cu's kernel uses, beside static names that kernels.cu has too.
#include "project.h"

__constant__ int bias = 1;
static __device__ int cell;

__device__ int triple(int value) { return 3 * value + bias; }
static __global__ void kernel(int value) { cell = -value; }

int run_library(int value) {
  kernel<<<1, 1>>>(value);
  cudaMemcpyFromSymbol(&value, cell, sizeof value);
  return value;
}
