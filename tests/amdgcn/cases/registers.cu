// More live values than registers, in both files, across loops, branches and calls.
#include "../../programs/check.h"

constexpr int kThreads = 96;

// Each round moves every value one place on, so the loop's phis form one long cycle.
template <int N> __host__ __device__ __forceinline__ unsigned rotate(const unsigned *in, int rounds) {
  unsigned v[N], sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++) v[i] = in[i];
#pragma unroll 1
  for (int round = 0; round < rounds; round++) {
    unsigned first = v[0];
#pragma unroll
    for (int i = 0; i + 1 < N; i++) v[i] = v[i + 1];
    v[N - 1] = first;
    sum = sum * 3 + v[N / 2];
  }
#pragma unroll
  for (int i = 0; i < N; i++) sum = sum * 31 + v[i];
  return sum;
}

using u64 = unsigned long long;
__host__ __device__ __noinline__ u64 many(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h, u64 i,
                                          u64 j, u64 k, bool l, u64 m, char n, double o) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k +
         (l ? m : 0) + n + u64(o);
}

// Its frame is too large for an instruction's offset, and it must keep its caller's registers.
__host__ __device__ __noinline__ unsigned deep(const unsigned *in, int depth) {
  unsigned far[1100];
  for (int i = 0; i < 1100; i += 100) far[i] = in[i % 7];
  unsigned spun = rotate<300>(in, in[depth] % 3);
  return spun + far[in[1] % 11 * 100] + (depth && spun % 2 ? deep(in + 1, depth - 1) : 0);
}

__host__ __device__ __forceinline__ u64 work(const unsigned *in, int t, int rounds) {
  unsigned scalars = rotate<130>(in, rounds), vectors = rotate<280>(in + t, t % 5);
  u64 a = in[t], b = in[t + 1];
  return many(a, b, scalars, vectors, a * b, 1, 2, a, b, ~a, ~b, t % 2, a << 20, char(t), t * 1.5) +
         deep(in + t, 1) * a + b;
}

__global__ void run(const unsigned *__restrict__ in, u64 *out, int rounds) {
  out[threadIdx.x] = work(in, threadIdx.x, rounds);
}

int main() {
  Rng rng(2);
  Buffer<unsigned> in(400);
  Buffer<u64> out(kThreads);
  in.fill_bits(rng);
  CUDA_OK(cudaDeviceSetLimit(cudaLimitStackSize, 16384));
  run<<<1, kThreads>>>(in.dev, out.dev, 7);
  out.download();
  for (int t = 0; t < kThreads; t++) CHECK_EQ(t, out[t], work(in.host, t, 7));
  return pass();
}
