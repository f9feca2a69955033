// Root-mean-square normalisation, a warp a row, with float4 accesses and a butterfly reduction.
extern "C" __global__ void rms_norm(const float4 *__restrict__ x, const float4 *__restrict__ gains,
                                    float4 *__restrict__ y, int rows, int quads) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  x += row * quads, y += row * quads;
  float squares = 0;
  for (int i = lane; i < quads; i += 32) {
    const float4 v = x[i];
    squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  for (int mask = 16; mask; mask >>= 1) squares += __shfl_xor_sync(0xffffffffu, squares, mask);
  const float scale = rsqrtf(squares / (4 * quads) + 1e-6f);
  for (int i = lane; i < quads; i += 32) {
    const float4 v = x[i], g = gains[i];
    y[i] = make_float4(v.x * scale * g.x, v.y * scale * g.y, v.z * scale * g.z, v.w * scale * g.w);
  }
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int rows = bench ? 32768 : 13, columns = bench ? 4096 : 1000;
  const auto x = random_reals(rows * columns), gains = random_reals(columns);
  DeviceArray<float> dx(x), dgains(gains), dy(x.size());
  auto launch = [&] {
    rms_norm<<<ceil_div(rows, 4), 128>>>((float4 *)dx.get(), (float4 *)dgains.get(),
                                         (float4 *)dy.get(), rows, columns / 4);
  };
  launch();
  wait_for_kernel();

  const auto y = dy.download();
  for (size_t row : indices(rows, bench, 200)) {
    const float *in = &x[row * columns];
    const double scale = 1 / std::sqrt(strided_dot(in, 1, in, 1, columns).value / columns + 1e-6);
    for (int i = 0; i < columns; i++)
      expect_near("y", row * columns + i, y[row * columns + i], in[i] * scale * gains[i], 1e-5);
  }
  return finish(bench, launch);
}
#endif
