// Sums the squares of 1 to 1000 with warp shuffles and an atomic. Try: heddle --run hello.cu
#include <cstdio>

template <class T> __device__ T warp_sum(T value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void sum_squares(int n, int *total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int sum = warp_sum(i <= n ? i * i : 0);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

int main() {
  int *total, result = 0;
  cudaMalloc(&total, sizeof result);
  cudaMemset(total, 0, sizeof result);
  sum_squares<<<4, 256>>>(1000, total);
  cudaError_t error = cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  if (error != cudaSuccess) printf("%s\n", cudaGetErrorString(error));
  else printf("1^2 + ... + 1000^2 = %d\n", result);
  return result != 333833500;
}
