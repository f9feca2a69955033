// Local arrays with indices that vary: short ones, which live in registers, and some that cannot.
#include "../../programs/check.h"

constexpr int kThreads = 96, kSteps = 24;

struct Pair { int key; float value; };

__host__ __device__ __forceinline__ long long shuffle_about(const unsigned *in, int steps) {
  int best[8], left[3] = {1, 2, 3}, right[3] = {4, 5, 6}, many[12] = {};
  double wide[5] = {};
  Pair pairs[3] = {{1, 2}, {3, 4}, {5, 6}};
  short halves[4] = {};
  unsigned ring[4] = {7, 8, 9, 10}, *at = ring;
  for (int k = 0; k < 8; k++) best[k] = 1 << 30;
  for (int step = 0; step < steps; step++) {
    unsigned x = in[step];
    int k = 7, small = x >> 4;
    for (; k > 0 && best[k - 1] > small; k--) best[k] = best[k - 1];
    if (small < best[k] || k < 7) best[k] = small;
    wide[x % 5] += best[step % 8] >> 8;
    pairs[x % 3] = Pair{pairs[step % 3].key + 1, float(x % 100)};
    (x & 8 ? left : right)[x % 3] += step;
    many[x % 12] ^= x, halves[x & 3] += step;
    *at += x;
    if (x & 16 && ++at == ring + 4) at = ring;
  }
  long long sum = 0;
  for (int k = 0; k < steps / 2; k++)
    sum = (sum * 3 + best[k % 8] + (long long)wide[k % 5] + pairs[k % 3].key + int(pairs[k % 3].value) + left[k % 3] -
           right[k % 3] + many[k] + halves[k % 4] + ring[k % 4]);
  return sum;
}

__global__ void run(const unsigned *in, int steps, long long *out) {
  out[threadIdx.x] = shuffle_about(in + threadIdx.x * kSteps, steps);
}

int main() {
  Rng rng(9);
  Buffer<unsigned> in(kThreads * kSteps);
  Buffer<long long> out(kThreads);
  in.fill_bits(rng);
  run<<<1, kThreads>>>(in.dev, kSteps, out.dev);
  out.download();
  for (int t = 0; t < kThreads; t++) CHECK_EQ(t, out[t], shuffle_about(&in[t * kSteps], kSteps));
  return pass();
}
