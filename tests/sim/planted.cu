// A planted fault of each kind, chosen by the argument. Each is marked with the start of its report.
#include <cstdio>
#include <cstdlib>

extern "C" __global__ void plant(int kind, int *data, const int *unwritten, const int *freed) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (kind == 0) data[t + 1] = t;                     // 0: out-of-bounds write
  if (kind == 1) data[t] = *(int *)((char *)data + 2); // 1: misaligned read
  if (kind == 2) data[t] = freed[t] * 3;              // 2: use after free
  if (kind == 3) data[t] = unwritten[t] + 5;          // 3: read of 4 bytes of uninitialised global
  if (kind == 4) {
    tile[t] = t;
    __syncthreads();
    tile[t] += tile[63 - t]; // 4: race in shared memory
    __syncthreads();
    data[t] = tile[t / 2];
  }
  if (kind == 5)
    while (atomicExch(data, 1)) continue; // 5: deadlock
}

int main(int, char **argv) {
  int *arrays[3];
  for (int *&array : arrays) cudaMalloc(&array, 64 * sizeof(int));
  cudaMemset(arrays[0], 0, 64 * sizeof(int));
  cudaFree(arrays[2]);
  plant<<<1, 64>>>(std::atoi(argv[1]), arrays[0], arrays[1], arrays[2]);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
