// device_runner IMAGE BLOCKS THREADS KERNEL...: runs each kernel and prints its name and digest.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "launch.hpp"

// The runtime offers only the targets that a program has code for.
__global__ void placeholder() {}

int main(int count, char **words) {
  Memory *memory;
  CUmodule module;
  if (cudaDeviceSetLimit(cudaLimitStackSize, 16384) || cudaMallocManaged(&memory, sizeof *memory) ||
      cuModuleLoad(&module, words[1]))
    return 1;
  for (int i = 4; i < count; i++) {
    Launch launch(memory);
    void *arguments[] = {&launch.memory, &launch.seed, &launch.source, &launch.sink, &launch.given};
    CUfunction kernel;
    if (cuModuleGetFunction(&kernel, module, words[i]) ||
        cuLaunchKernel(kernel, atoi(words[2]), 1, 1, atoi(words[3]), 1, 1, 0, 0, arguments, 0) ||
        cuCtxSynchronize())
      return 1;
    printf("%s %llx\n", words[i], launch.digest());
    fflush(stdout);
  }
}
