// A 256-point radix-2 FFT a block, in shared memory.
constexpr int kLog = 8, kPoints = 1 << kLog;

extern "C" __global__ void __launch_bounds__(kPoints / 2)
    fft256(const float2 *__restrict__ in, const float2 *__restrict__ roots,
           float2 *__restrict__ out) {
  __shared__ float2 data[kPoints];
  const unsigned t = threadIdx.x, base = blockIdx.x * kPoints;
  for (unsigned i = t; i < kPoints; i += kPoints / 2) data[__brev(i) >> (32 - kLog)] = in[base + i];
  for (unsigned stage = 0; stage < kLog; stage++) {
    __syncthreads();
    const unsigned span = 1u << stage, within = t & (span - 1), low = 2 * t - within;
    const float2 w = roots[within << (kLog - 1 - stage)], a = data[low], b = data[low + span];
    const float re = w.x * b.x - w.y * b.y, im = w.x * b.y + w.y * b.x;
    data[low] = make_float2(a.x + re, a.y + im);
    data[low + span] = make_float2(a.x - re, a.y - im);
  }
  __syncthreads();
  for (unsigned i = t; i < kPoints; i += kPoints / 2) out[base + i] = data[i];
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int blocks = bench ? 1 << 17 : 3;
  const double step = -2 * std::acos(-1.0) / kPoints;
  std::vector<float2> in(blocks * kPoints), roots;
  for (float2 &x : in) x = make_float2(random_real(-1, 1), random_real(-1, 1));
  for (int i = 0; i < kPoints / 2; i++)
    roots.push_back(make_float2(std::cos(i * step), std::sin(i * step)));
  DeviceArray<float2> din(in), droots(roots), dout(in.size());
  auto launch = [&] { fft256<<<blocks, kPoints / 2>>>(din.get(), droots.get(), dout.get()); };
  launch();
  wait_for_kernel();

  const auto out = dout.download();
  for (size_t i : indices(in.size(), bench, 2000)) {
    double re = 0, im = 0;
    for (int j = 0; j < kPoints; j++) {
      const float2 x = in[i - i % kPoints + j];
      const double c = std::cos(i % kPoints * j * step), s = std::sin(i % kPoints * j * step);
      re += x.x * c - x.y * s, im += x.x * s + x.y * c;
    }
    expect_near("re", i, out[i].x, re, 1e-4), expect_near("im", i, out[i].y, im, 1e-4);
  }
  return finish(bench, launch);
}
#endif
