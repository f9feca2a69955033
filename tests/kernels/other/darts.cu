// Counts random points inside a quarter circle, with a 64-bit generator held in a struct.
struct SplitMix {
  unsigned long long state;
  __host__ __device__ unsigned long long next() {
    unsigned long long z = state += 0x9e3779b97f4a7c15ull;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ z >> 27) * 0x94d049bb133111ebull;
    return z ^ z >> 31;
  }
};

extern "C" __global__ void darts(unsigned long long seed, int throws, int *hits) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  SplitMix random{seed * i};
  int inside = 0;
  for (int t = 0; t < throws; t++) {
    const unsigned long long bits = random.next();
    const float x = (bits & 2047) / 2048.0f, y = (bits >> 53) / 2048.0f;
    inside += x * x + y * y < 1;
  }
  hits[i] = inside;
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int blocks = bench ? 8192 : 3, throws = bench ? 1000 : 50;
  DeviceArray<int> hits(blocks * 128);
  auto launch = [&] { darts<<<blocks, 128>>>(0x1234567887654321, throws, hits.get()); };
  launch();
  wait_for_kernel();

  const auto got = hits.download();
  for (size_t i : indices(got.size(), bench, 1000)) {
    SplitMix random{0x1234567887654321ull * i};
    int inside = 0;
    for (int t = 0; t < throws; t++) {
      const unsigned long long bits = random.next(), x = bits % 2048, y = bits >> 53;
      inside += x * x + y * y < 2048 * 2048;
    }
    expect_equal("hits", i, got[i], inside);
  }
  return finish(bench, launch);
}
#endif
