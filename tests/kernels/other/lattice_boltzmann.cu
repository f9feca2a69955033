// One D2Q9 step: stream from the neighbours, then relax. The directions are constant tables.
extern "C" __global__ void lattice_boltzmann(const float *__restrict__ in, float *__restrict__ out,
                                             int side, float omega) {
  const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x >= side) return;
  float f[9], density = 0, ux = 0, uy = 0;
  for (int k = 0; k < 9; k++) {
    f[k] = in[(k * side + (y - dy[k] + side) % side) * side + (x - dx[k] + side) % side];
    density += f[k], ux += dx[k] * f[k], uy += dy[k] * f[k];
  }
  ux /= density, uy /= density;
  for (int k = 0; k < 9; k++) {
    const float weight = k == 0  ? 4.0f / 9
                         : k < 5 ? 1.0f / 9
                                 : 1.0f / 36,
                along = 3 * (dx[k] * ux + dy[k] * uy);
    const float settled =
        weight * density * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
    out[(k * side + y) * side + x] = f[k] + omega * (settled - f[k]);
  }
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int side = bench ? 4096 : 50, cells = side * side;
  const auto in = random_reals(9 * cells, 0.05, 0.2);
  DeviceArray<float> din(in), dout(in.size());
  auto launch = [&] {
    lattice_boltzmann<<<dim3(ceil_div(side, 64), side), 64>>>(din.get(), dout.get(), side, 1.5f);
  };
  launch();
  wait_for_kernel();

  const auto out = dout.download();
  const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  for (size_t i : indices(cells, bench)) {
    double f[9], density = 0, ux = 0, uy = 0;
    for (int k = 0; k < 9; k++)
      density += f[k] =
          in[k * cells + (i / side + side - dy[k]) % side * side + (i + side - dx[k]) % side];
    for (int k = 0; k < 9; k++) ux += dx[k] * f[k] / density, uy += dy[k] * f[k] / density;
    for (int k = 0; k < 9; k++) {
      const double along = dx[k] * ux + dy[k] * uy,
                   weight = 4 / std::pow(4, dx[k] * dx[k] + dy[k] * dy[k]) / 9;
      const double settled =
          weight * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
      expect_near("out", k * cells + i, out[k * cells + i], 1.5 * settled - 0.5 * f[k], 2e-6);
    }
  }
  return finish(bench, launch);
}
#endif
