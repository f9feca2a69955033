// A five-point Jacobi sweep in double precision, with grid-stride loops over size_t indices.
extern "C" __global__ void jacobi(const double *in, double *out, size_t width, size_t height) {
  for (size_t y = blockIdx.y * blockDim.y + threadIdx.y + 1; y < height - 1;
       y += gridDim.y * blockDim.y)
    for (size_t x = blockIdx.x * blockDim.x + threadIdx.x + 1; x < width - 1;
         x += gridDim.x * blockDim.x)
      out[y * width + x] = 0.25 * (in[y * width + x - 1] + in[y * width + x + 1] +
                                   in[(y - 1) * width + x] + in[(y + 1) * width + x]);
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const size_t width = bench ? 8192 : 203, height = bench ? 8192 : 61;
  const auto in = random_ints<double>(width * height, -999, 999);
  DeviceArray<double> din(in), dout(in.size());
  const dim3 grid(bench ? 64 : 2, bench ? 256 : 2), block(32, 8);
  auto launch = [&] { jacobi<<<grid, block>>>(din.get(), dout.get(), width, height); };
  launch();
  wait_for_kernel();

  const auto out = dout.download();
  for (size_t i : indices(in.size(), bench)) {
    if ((i + 1) % width < 2 || i < width || i + width >= in.size())
      expect_untouched("out", i, out[i]);
    else
      expect_equal("out", i, out[i], (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) / 4);
  }
  return finish(bench, launch);
}
#endif
