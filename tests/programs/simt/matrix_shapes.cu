// Every shape and type of wmma and mma.sync, and ldmatrix both ways round. Of three warps the middle
// one takes another path, and keeps values there that the others' products must not disturb.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

constexpr int kPitch = 32, kSize = kPitch * kPitch, kWarps = 3;

// Small enough that every product is exact in every type.
__host__ __device__ int entry(int warp, int which, int row, int column, bool is_signed) {
  return (warp * 5 + which * 3 + row * 7 + column * column + row * column / 3) % 7 - 3 * is_signed;
}

template <class T> struct Storage { using Type = T; };
template <> struct Storage<precision::tf32> { using Type = float; };
template <class T> constexpr bool kSigned = true;
template <> constexpr bool kSigned<unsigned char> = false;
template <class Layout> constexpr bool kByColumns = false;
template <> constexpr bool kByColumns<col_major> = true;

__device__ int other_path(volatile int *zero) {
  int sum = threadIdx.x;
  for (int i = 0; i < 3; i++) sum = sum * 3 + *zero;
  return sum;
}

// The second product takes its factors round a loop, so that they have to live in their fragments.
template <int M, int N, int K, class T, class Sum, class LayoutA, class LayoutB>
__global__ void tiles(char *memory, int *out, int rounds) {
  using Stored = typename Storage<T>::Type;
  const int warp = threadIdx.x / 32;
  Stored *a = (Stored *)memory + warp * 2 * kSize, *b = a + kSize;
  Sum *c = (Sum *)(memory + kWarps * 2 * kSize * 8) + warp * kSize;
  for (int row = 0, column = threadIdx.x % 32; row < kPitch; row++) {
    const int straight = row * kPitch + column, turned = column * kPitch + row;
    a[kByColumns<LayoutA> ? turned : straight] = Stored(float(entry(warp, 0, row, column, kSigned<T>)));
    b[kByColumns<LayoutB> ? turned : straight] = Stored(float(entry(warp, 1, row, column, kSigned<T>)));
    c[kByColumns<LayoutA> ? turned : straight] = Sum(float(entry(warp, 2, row, column, true)));
  }
  __syncthreads();
  int kept = other_path(out + kWarps * kSize);
  if (warp != 1) {
    fragment<matrix_a, M, N, K, T, LayoutA> fa;
    fragment<matrix_b, M, N, K, T, LayoutB> fb;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(fa, a, kPitch);
    load_matrix_sync(fb, b, kPitch);
    load_matrix_sync(sum, c, kPitch, kByColumns<LayoutA> ? mem_col_major : mem_row_major);
    mma_sync(sum, fa, fb, sum);
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
      mma_sync(sum, fa, fb, sum);
      load_matrix_sync(fa, b, kPitch);
      load_matrix_sync(fb, a, kPitch);
    }
    __syncwarp();
    store_matrix_sync(c, sum, kPitch, kByColumns<LayoutB> ? mem_col_major : mem_row_major);
    kept = 0;
  }
  __syncthreads();
  for (int row = 0, column = threadIdx.x % 32; row < kPitch; row++)
    out[warp * kSize + row * kPitch + column] =
        warp == 1 ? kept : int(float(c[kByColumns<LayoutB> ? column * kPitch + row : row * kPitch + column]));
}

template <class T> __device__ unsigned packed(int warp, int which, int line, int word) {
  constexpr int kCount = 4 / sizeof(T);
  T values[kCount];
  for (int i = 0; i < kCount; i++) {
    const int k = word * kCount + i;
    values[i] = T(float(entry(warp, which, which ? k : line, which ? line : k, kSigned<T>)));
  }
  unsigned bits;
  memcpy(&bits, values, 4);
  return bits;
}

// mma.sync, in the layouts of PTX's manual.
#define MMA(name, T, Sum, constraint, text)                                                        \
  __global__ void name(char *, int *out, int) {                                                    \
    const int warp = threadIdx.x / 32, group = threadIdx.x % 32 / 4, pair = threadIdx.x % 4;       \
    unsigned a[4], b[2];                                                                           \
    Sum c[4];                                                                                      \
    for (int i = 0; i < 4; i++) {                                                                  \
      a[i] = packed<T>(warp, 0, group + i % 2 * 8, pair + i / 2 * 4);                              \
      b[i / 2] = packed<T>(warp, 1, group, pair + i / 2 * 4);                                      \
      c[i] = entry(warp, 2, group + i / 2 * 8, 2 * pair + i % 2, true);                            \
    }                                                                                              \
    const int kept = other_path(out + kWarps * kSize);                                             \
    for (int round = 0; round < 2 && warp != 1; round++)                                           \
      asm volatile("mma.sync.aligned." text                                                        \
          : "+" constraint(c[0]), "+" constraint(c[1]), "+" constraint(c[2]), "+" constraint(c[3]) \
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));                     \
    if (warp == 1) out[kSize + threadIdx.x % 32] = kept;                                           \
    for (int i = 0; i < 4 && warp != 1; i++)                                                       \
      out[warp * kSize + (group + i / 2 * 8) * kPitch + 2 * pair + i % 2] = c[i];                  \
  }
#define DEEP " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#define SHALLOW " {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
MMA(mma_f16_16, half, float, "f", "m16n8k16.row.col.f32.f16.f16.f32" DEEP)
MMA(mma_f16_8, half, float, "f", "m16n8k8.row.col.f32.f16.f16.f32" SHALLOW)
MMA(mma_bf16_16, __nv_bfloat16, float, "f", "m16n8k16.row.col.f32.bf16.bf16.f32" DEEP)
MMA(mma_tf32_8, float, float, "f", "m16n8k8.row.col.f32.tf32.tf32.f32" DEEP)
MMA(mma_tf32_4, float, float, "f", "m16n8k4.row.col.f32.tf32.tf32.f32" SHALLOW)
MMA(mma_s8_32, signed char, int, "r", "m16n8k32.row.col.s32.s8.s8.s32" DEEP)
MMA(mma_u8_16, unsigned char, int, "r", "m16n8k16.row.col.s32.u8.u8.s32" SHALLOW)

__global__ void rows(int *wrong) {
  __shared__ __align__(16) unsigned short tile[kWarps][32][8];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int i = 0; i < 8; i++) tile[warp][lane ^ 5][i] = threadIdx.x * 8 + i;
  __syncwarp();
  const unsigned address = __cvta_generic_to_shared(tile[warp][lane ^ 5]);
  unsigned plain[4], turned[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(plain[0]), "=r"(plain[1]), "=r"(plain[2]), "=r"(plain[3]) : "r"(address) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
               : "=r"(turned[0]), "=r"(turned[1]) : "r"(address) : "memory");
  for (int m = 0; m < 4; m++) {
    const unsigned first = warp * 256 + m * 64, along = first + 2 * lane, down = first + lane % 4 * 16 + lane / 4;
    if (plain[m] != along * 0x10001 + 0x10000 || (m < 2 && turned[m] != down * 0x10001 + 0x80000)) atomicAdd(wrong, 1);
  }
}

static char *memory;
static int *out, failures;

static void check(const char *name, int m, int n, int k, bool is_signed) {
  int wrong = cudaDeviceSynchronize() != cudaSuccess;
  for (int lane = 0; lane < 32; lane++) wrong += out[kSize + lane] != (32 + lane) * 27;
  for (int warp = 0; warp < kWarps; warp += 2)
    for (int i = 0; i < m * n; i++) {
      int want = entry(warp, 2, i / n, i % n, true);
      for (int l = 0; l < k; l++) want += 2 * entry(warp, 0, i / n, l, is_signed) * entry(warp, 1, l, i % n, is_signed);
      wrong += out[warp * kSize + i / n * kPitch + i % n] != want;
    }
  if (wrong) printf("FAIL: %s, %d x %d x %d: %d wrong\n", name, m, n, k, wrong), failures++;
  cudaMemset(out, 0, kWarps * kSize * sizeof(int));
}

#define TILES(m, n, k, T, Sum, A, B)                                                               \
  tiles<m, n, k, T, Sum, A, B><<<1, 32 * kWarps>>>(memory, out, 1), check(#T " " #Sum " " #A " " #B, m, n, k, kSigned<T>)
#define REGISTERS(kernel, k, is_signed) kernel<<<1, 32 * kWarps>>>(memory, out, 1), check(#kernel, 16, 8, k, is_signed)

int main() {
  cudaMalloc(&memory, kWarps * 3 * kSize * 8);
  cudaMallocManaged(&out, (kWarps * kSize + 1) * sizeof(int));
  out[kWarps * kSize] = 0;
  TILES(16, 16, 16, half, float, row_major, col_major);
  TILES(16, 16, 16, half, half, col_major, row_major);
  TILES(32, 8, 16, half, float, row_major, row_major);
  TILES(8, 32, 16, half, half, col_major, col_major);
  TILES(16, 16, 16, __nv_bfloat16, float, row_major, row_major);
  TILES(32, 8, 16, __nv_bfloat16, float, col_major, col_major);
  TILES(8, 32, 16, __nv_bfloat16, float, row_major, col_major);
  TILES(16, 16, 16, signed char, int, row_major, col_major);
  TILES(32, 8, 16, signed char, int, col_major, row_major);
  TILES(8, 32, 16, signed char, int, row_major, row_major);
  TILES(16, 16, 16, unsigned char, int, col_major, col_major);
  TILES(32, 8, 16, unsigned char, int, row_major, col_major);
  TILES(8, 32, 16, unsigned char, int, row_major, col_major);
  TILES(16, 16, 8, precision::tf32, float, row_major, row_major);
  TILES(8, 8, 4, double, double, row_major, col_major);
  REGISTERS(mma_f16_16, 16, true), REGISTERS(mma_f16_8, 8, true), REGISTERS(mma_bf16_16, 16, true);
  REGISTERS(mma_tf32_8, 8, true), REGISTERS(mma_tf32_4, 4, true);
  REGISTERS(mma_s8_32, 32, true), REGISTERS(mma_u8_16, 16, false);
  rows<<<1, 32 * kWarps>>>(out);
  if (cudaDeviceSynchronize() || *out) printf("FAIL: ldmatrix\n"), failures++;
  if (!failures) printf("PASS\n");
  return failures != 0;
}
