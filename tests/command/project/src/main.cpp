// Plain C++ that calls the runtime too.
#include <cuda_runtime.h>

#include <cstdio>

#include "project.h"

int main() {
  int first = run_main(7), second = run_library(5);
  std::printf("%d %d %s\n", first, second, cudaGetErrorString(cudaDeviceSynchronize()));
}
