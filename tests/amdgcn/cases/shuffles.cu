// Every shuffle with constant lanes, each of which has its own instructions, and butterflies in both
// orders, whose later steps rely on what the earlier ones made equal.
#include <utility>
#include "../../programs/check.h"

constexpr unsigned kFull = 0xffffffffu;
constexpr int kThreads = 96, kPatterns = 5 * 32, kOrders = 3;

template <int Pattern> __device__ __forceinline__ void four_ways(int v, int4 *out) {
  constexpr int amount = Pattern % 32, width = 2 << Pattern / 32;
  out[Pattern * kThreads] = {
      __shfl_sync(kFull, v, amount, width), __shfl_up_sync(kFull, v, amount, width),
      __shfl_down_sync(kFull, v, amount, width), __shfl_xor_sync(kFull, v, amount, width)};
}

template <int... Patterns>
__device__ __forceinline__ void all(int v, int4 *out, std::integer_sequence<int, Patterns...>) {
  (four_ways<Patterns>(v, out), ...);
}

__global__ void constant_lanes(int4 *out) {
  all(threadIdx.x, out + threadIdx.x, std::make_integer_sequence<int, kPatterns>());
}

template <int... Steps> __device__ __forceinline__ void butterfly(unsigned v, unsigned *out) {
  ((v += __shfl_xor_sync(kFull, v, Steps), *out = v, out += kThreads), ...);
}

__global__ void butterflies(const unsigned *in, unsigned *out) {
  butterfly<1, 2, 4, 8, 16>(in[threadIdx.x], out + threadIdx.x);
  butterfly<16, 8, 4, 2, 1>(in[threadIdx.x], out + threadIdx.x + 5 * kThreads);
  butterfly<2, 8, 4, 16, 1>(in[threadIdx.x], out + threadIdx.x + 10 * kThreads);
}

int main() {
  Buffer<int4> moved(kPatterns * kThreads);
  constant_lanes<<<1, kThreads>>>(moved.dev);
  moved.download();
  for (int i = 0; i < moved.size; i++) {
    int t = i % kThreads, amount = i / kThreads % 32, width = 2 << i / kThreads / 32;
    int first = t / width * width, end = first + width;
    CHECK_EQ(i, moved[i].x, first + amount % width);
    CHECK_EQ(i, moved[i].y, t - amount >= first ? t - amount : t);
    CHECK_EQ(i, moved[i].z, t + amount < end ? t + amount : t);
    CHECK_EQ(i, moved[i].w, (t ^ amount) < end ? t ^ amount : t);
  }
  Rng rng(1);
  Buffer<unsigned> in(kThreads), sums(kOrders * 5 * kThreads);
  in.fill_bits(rng);
  butterflies<<<1, kThreads>>>(in.dev, sums.dev);
  sums.download();
  const int steps[] = {1, 2, 4, 8, 16, 16, 8, 4, 2, 1, 2, 8, 4, 16, 1};
  for (int row = 0; row < kOrders * 5; row++)
    for (int t = 0; t < kThreads; t++) {
      const unsigned *before = row % 5 ? &sums[(row - 1) * kThreads] : in.host;
      CHECK_EQ(row * 1000 + t, sums[row * kThreads + t], before[t] + before[t ^ steps[row]]);
    }
  return pass();
}
