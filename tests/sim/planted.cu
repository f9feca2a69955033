// Planted faults, of which the argument chooses one by its line. Each is marked with the thread that
// is blamed, or "any", and the start of its report. With no such line, the program is sound.
#include <cstdio>
#include <cstdlib>

#define PLANT(...) if (line == __LINE__) __VA_ARGS__
#define IN_CASE(offset) if (line == __LINE__ + (offset))

__device__ int table[64], after_table[64];

extern "C" __global__ void addresses(int line, int *data, const int *unwritten, const int *freed,
                                     long far) {
  const int t = threadIdx.x;
  if (blockIdx.y == 0) return;
  PLANT(data[t + 1] = t);                       // 63: out-of-bounds write of 4 bytes at offset 256
  PLANT(data[t] = 2 * data[t - 1]);             // 0: out-of-bounds read of 4 bytes at offset -4
  PLANT(atomicSub(data + 2 * t, t));            // 32: out-of-bounds atomic update
  PLANT(data[t * far] = 7);                     // 1: out-of-bounds write of 4 bytes at 0x
  PLANT(table[t + 1] = after_table[t]);         // 63: out-of-bounds write of 4 bytes at offset 256 of a variable
  PLANT(data[t] = *(int *)((char *)data + t));  // 1: misaligned read of 4 bytes
  PLANT(data[t] = *(int *)((char *)data + 2));  // 0: misaligned read of 4 bytes
  PLANT(data[t] = freed[t] * 3);                // 0: use after free
  PLANT(data[t] = unwritten[t] + 5);            // 1: read of 4 bytes of uninitialised global memory
  PLANT(data[t] = unwritten[0] * unwritten[1]); // 0: read of 4 bytes of uninitialised global memory
  IN_CASE(3) {
    int *volatile block = (int *)malloc(16);
    free(block);
    block[1] = t; // any: write of 4 bytes in the device heap, freed
  }
}

extern "C" __global__ void threads(int line, int *data) {
  __shared__ int tile[64], next[64], unwritten[64];
  __shared__ volatile int flag;
  const int t = threadIdx.x;
  if (blockIdx.y == 0) return;
  tile[t] = next[t] = t;
  if (t < 40) unwritten[t] = t;
  if (t == 0) flag = 0;
  __syncthreads();
  PLANT(data[t] = tile[t + 1] - 1);  // 63: out-of-bounds read of 4 bytes
  PLANT(data[t] = unwritten[t]);     // 40: read of 4 bytes of uninitialised shared memory
  IN_CASE(2) {
    int first = unwritten[t % 8]; // AMD's one instruction for both must not blame this line
    data[t] = first * unwritten[t % 8 + 36]; // any: read of 4 bytes of uninitialised shared memory
  }
  PLANT(tile[t] += tile[63 - t]);    // any: race in shared memory
  PLANT(tile[t] ^= 3 * tile[t ^ 1]); // any: race in shared memory
  PLANT(next[0] = t + 1);            // any: race in shared memory
  PLANT(while (atomicExch(data, 1)) continue); // any: deadlock
  PLANT(while (!flag) continue);               // any: deadlock
  IN_CASE(1) {
    if (t % 2) { data[t] = 5; __syncthreads(); atomicAdd(data, 1); } else { atomicOr(data, t); __syncthreads(); data[t] = 9; } // any: divergent barrier
  }
  __syncthreads();

  // What orders these is no instruction on AMD.
  int neighbour = next[t ^ 1];
  __syncwarp();
  next[t] = neighbour + tile[t];
  __syncwarp();
  if (t == 0) flag = 1;
  data[t] = next[t ^ 2] + flag;
}

int main(int, char **argv) {
  const int line = std::atoi(argv[1]);
  int *arrays[3];
  for (int *&array : arrays) cudaMalloc(&array, 64 * sizeof(int));
  cudaMemset(arrays[0], 0, 64 * sizeof(int));
  cudaMemset(arrays[1], 0, sizeof(int));
  cudaFree(arrays[2]);
  addresses<<<dim3(1, 2), 64>>>(line, arrays[0], arrays[1], arrays[2], 1L << 40);
  threads<<<dim3(1, 2), 64>>>(line, arrays[0]);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
