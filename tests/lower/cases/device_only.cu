// What has no meaning on the host: spaces, intrinsics, asm operands and CUDA's conversions.
#include "../../programs/check.h"

struct Pair { int a; float b; };
struct Table { int v[40]; bool flag; };
struct Quiet { int v; __device__ Quiet() {} };
__device__ Quiet quiet, crowd[1 << 26];
__device__ int zeros[1 << 26] = {0};
__constant__ Pair pairs[2] = {{1, 2}, {3, 4}};
__device__ const int *second = &pairs[1].a;
__device__ int Pair::*no_member;
__managed__ int managed = 6;
__device__ int balance;
#ifdef __CUDA_ARCH__
__device__ void *operator new(size_t size) { return balance += size, malloc(size); }
__device__ void operator delete(void *block) noexcept { balance--, free(block); }
#endif
template <class T> __device__ T *scratch() { extern __shared__ T room[]; return room; }
__device__ __noinline__ int sum(const int *p, int n) { return n ? *p + sum(p + 1, n - 1) : 0; }
__device__ __noinline__ unsigned x_of(const uint3 &v) { return v.x; }

__global__ void run(long long *out, float f, Table table, const __grid_constant__ Table fixed, Table changed, __int128 wide, bool yes, const float4 *quad) {
  *out++ = (unsigned)-f;
  *out++ = (unsigned)-3.0f;
  *out++ = int(f * 1e20f);
  *out++ = (unsigned char)(f * 100);
  *out++ = table.v[int(f)] + table.flag;
  *out++ = sum(fixed.v, 4);
  changed.v[int(f)] = 10;
  *out++ = sum(changed.v, 4);
  *out++ = (long long)(wide >> 64) + yes;
  *out++ = *second + managed + quiet.v + !no_member;
  scratch<int>()[1] = 0x40400000;
  *out++ = scratch<float>()[1];
  __shared__ int cell;
  cell = 8;
  *out++ = *(int *)__cvta_shared_to_generic(__cvta_generic_to_shared(&cell)) + __isShared(&cell) + __isGlobal(&cell);
  *out++ = x_of(blockDim) + dim3(threadIdx).y;
  *out++ = __ldg(quad).w;
  int (*count)(unsigned) = yes ? __popc : nullptr;
  *out++ = count(255);
  int v = 5, w;
  asm("add.s32 %[v], %[v], %1;" : [v] "+r"(v) : "n"(2 * 3));
  asm("mul.lo.s32 %0, %1, %2;" : "=r"(w) : "0"(v), "r"(v));
  *out++ = w;
  __shared__ int other;
  int *buffers[] = {&cell, &other};
  *buffers[yes] = 2;
  *out++ = other + crowd[w].v + zeros[w];
  delete[] new short[5];
  *out++ = balance;
}

int main() {
  const long long want[] = {0, 0, 2147483647, 44, 4, 6, 13, 10, 10, 3, 9, 1, 4, 8, 121, 2, 9};
  Buffer<long long> out(sizeof want / sizeof *want);
  Buffer<float4> quad(1);
  quad[0] = {1, 2, 3, 4};
  quad.upload();
  Table table = {{0, 1, 2, 3}, true};
  run<<<1, 1, 16>>>(out.dev, 3.0f, table, table, table, (__int128)9 << 64, true, quad.dev);
  out.download();
  for (int i = 0; i < out.size; i++) CHECK_EQ(i, out[i], want[i]);
  return pass();
}
