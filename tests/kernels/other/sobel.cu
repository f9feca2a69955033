// Edge strength of an RGBA image: bytes, clamped coordinates and a lambda.
extern "C" __global__ void sobel(const uchar4 *image, unsigned char *edges, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  auto grey = [=](int dx, int dy) {
    const uchar4 p =
        image[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
    return (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
  };
  int across = 0, down = 0;
  for (int d = -1; d <= 1; d++) {
    across += (d ? 1 : 2) * (grey(1, d) - grey(-1, d));
    down += (d ? 1 : 2) * (grey(d, 1) - grey(d, -1));
  }
  edges[y * width + x] = min(abs(across) + abs(down), 255);
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int width = bench ? 8192 : 75, height = bench ? 8192 : 37;
  const auto bytes = random_ints<unsigned char>(size_t(4) * width * height, 100, 160);
  DeviceArray<unsigned char> image(bytes), edges(bytes.size() / 4);
  const dim3 grid(ceil_div(width, 32), ceil_div(height, 8)), block(32, 8);
  auto launch = [&] {
    sobel<<<grid, block>>>((const uchar4 *)image.get(), edges.get(), width, height);
  };
  launch();
  wait_for_kernel();

  const auto got = edges.download();
  for (size_t i : indices(got.size(), bench)) {
    int across = 0, down = 0;
    for (int k = 0; k < 9; k++) {
      const int dx = k % 3 - 1, dy = k / 3 - 1;
      const size_t at = size_t(std::clamp(int(i / width) + dy, 0, height - 1)) * width +
                        std::clamp(int(i % width) + dx, 0, width - 1);
      const int grey =
          (77 * bytes[4 * at] + 150 * bytes[4 * at + 1] + 29 * bytes[4 * at + 2]) / 256;
      across += dx * (2 - dy * dy) * grey, down += dy * (2 - dx * dx) * grey;
    }
    expect_equal("edges", i, got[i], std::min(std::abs(across) + std::abs(down), 255));
  }
  return finish(bench, launch);
}
#endif
