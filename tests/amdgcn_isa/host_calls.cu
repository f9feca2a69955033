// malloc, free, printf of private and shared strings, and assert, from many threads at once.
#include <cassert>
#include <cstdio>

__global__ void allocate(int **blocks) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  blocks[i] = (int *)malloc(4 * (i + 1));
  blocks[i][i] = i;
}

__global__ void release(int **blocks, int *total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(total, blocks[i][i] + (malloc(1ull << 40) != nullptr));
  free(blocks[i]);
}

__global__ void speak(int length) {
  __shared__ char shared[400];
  char own[3] = {'t', char('0' + threadIdx.x)};
  for (int i = threadIdx.x; i <= length; i += blockDim.x) shared[i] = i < length ? 'a' + i % 26 : 0;
  __syncthreads();
  printf("%s %s\n", own, shared + threadIdx.x * (length / 2));
}

__global__ void insist(int refused) { assert(threadIdx.y != refused); }

int main() {
  int **blocks, *total;
  cudaMalloc(&blocks, 1024 * sizeof *blocks);
  cudaMallocHost(&total, sizeof *total);
  *total = 0;
  allocate<<<1, 1024>>>(blocks);
  release<<<16, 64>>>(blocks, total);
  speak<<<1, 3>>>(260);
  cudaDeviceSynchronize();
  printf("%d\n", *total);
  insist<<<1, dim3(1, 70)>>>(66);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
