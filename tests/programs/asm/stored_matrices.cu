// stmatrix of one, two and four matrices, plain and transposed, from two warps to scattered rows;
// and movmatrix.
#include "../check.h"

constexpr int kWarps = 2, kRows = 32, kForms = 6;
constexpr unsigned short kUntouched = 0xffff;

__host__ __device__ unsigned element(int warp, int matrix, int row, int column) {
  return warp << 12 | matrix << 8 | row << 4 | column;
}

// Lane i names the place of row i % 8 of matrix i / 8.
__host__ __device__ int place_of(int lane) { return (lane * 5 + 3) % kRows; }

#define STORE(form, shape, ...)                                                                    \
  asm volatile("stmatrix.sync.aligned.m8n8" shape ".shared.b16 [%0], " __VA_ARGS__ ";" ::"r"(      \
                   (unsigned)__cvta_generic_to_shared(tiles[warp][form][place_of(lane)])),         \
               "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3])                                          \
               : "memory")

__global__ void store_matrices(unsigned short *out) {
  __shared__ __align__(16) unsigned short tiles[kWarps][kForms][kRows][8];
  constexpr int count = sizeof tiles / sizeof(short);
  unsigned short *flat = reinterpret_cast<unsigned short *>(tiles);
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int i = threadIdx.x; i < count; i += blockDim.x) flat[i] = kUntouched;
  __syncthreads();

  unsigned r[4];
  for (int m = 0; m < 4; m++)
    r[m] = element(warp, m, lane / 4, lane % 4 * 2) | element(warp, m, lane / 4, lane % 4 * 2 + 1) << 16;
  STORE(0, ".x1", "{%1}");
  STORE(1, ".x1.trans", "{%1}");
  STORE(2, ".x2", "{%1, %2}");
  STORE(3, ".x2.trans", "{%1, %2}");
  STORE(4, ".x4", "{%1, %2, %3, %4}");
  STORE(5, ".x4.trans", "{%1, %2, %3, %4}");
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = flat[i];
}

__global__ void move_matrix(unsigned *out) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const unsigned pair = element(warp, 0, lane / 4, lane % 4 * 2) | element(warp, 0, lane / 4, lane % 4 * 2 + 1) << 16;
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[threadIdx.x]) : "r"(pair));
}

int main() {
  unsigned short *out;
  CUDA_OK(cudaMallocManaged(&out, kWarps * kForms * kRows * 8 * sizeof *out));
  store_matrices<<<1, kWarps * 32>>>(out);
  CUDA_OK(cudaDeviceSynchronize());
  for (int warp = 0; warp < kWarps; warp++)
    for (int form = 0; form < kForms; form++)
      for (int lane = 0; lane < kRows; lane++)
        for (int i = 0; i < 8; i++) {
          const int at = ((warp * kForms + form) * kRows + place_of(lane)) * 8 + i;
          const int matrix = lane / 8, row = lane % 8;
          const unsigned stored = form % 2 ? element(warp, matrix, i, row) : element(warp, matrix, row, i);
          CHECK_EQ(at, out[at], matrix < 1 << form / 2 ? stored : kUntouched);
        }
  move_matrix<<<1, kWarps * 32>>>(reinterpret_cast<unsigned *>(out));
  CUDA_OK(cudaDeviceSynchronize());
  for (int i = 0; i < kWarps * 64; i++) CHECK_EQ(i, out[i], element(i / 64, 0, i % 8, i / 8 % 8));
  return pass();
}
