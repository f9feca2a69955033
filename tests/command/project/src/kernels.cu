// Calls a device function of library.cu, and sets one of its variables.
#include "project.h"

static __device__ int cell;

static __global__ void kernel(int value) { cell = triple(value) + bias; }

int run_main(int value) {
  int ten = 10;
  cudaMemcpyToSymbol(bias, &ten, sizeof ten);
  kernel<<<1, 1>>>(value);
  cudaMemcpyFromSymbol(&value, cell, sizeof value);
  return value;
}
