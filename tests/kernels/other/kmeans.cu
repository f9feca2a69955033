// The nearest centre of each point, with the sizes known only at run time.
extern "C" __global__ void kmeans(const float *points, const float *centres, int *nearest, int n,
                                  int k, int dims) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float least = 3.4e38f;
  int best = -1;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int d = 0; d < dims; d++) {
      const float gap = points[d * n + i] - centres[c * dims + d];
      distance += gap * gap;
    }
    if (distance < least) least = distance, best = c;
  }
  nearest[i] = best;
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int n = bench ? 1 << 21 : 700, k = 12, dims = 22;
  const auto points = random_ints<float>(n * dims, -50, 50),
             centres = random_ints<float>(k * dims, -50, 50);
  DeviceArray<float> dpoints(points), dcentres(centres);
  DeviceArray<int> nearest(n);
  auto launch = [&] {
    kmeans<<<ceil_div(n, 256), 256>>>(dpoints.get(), dcentres.get(), nearest.get(), n, k, dims);
  };
  launch();
  wait_for_kernel();

  const auto got = nearest.download();
  for (size_t i : indices(n, bench)) {
    double distances[k] = {};
    for (int j = 0; j < k * dims; j++)
      distances[j / dims] += std::pow(points[j % dims * n + i] - centres[j], 2);
    expect_equal("nearest", i, got[i], std::min_element(distances, distances + k) - distances);
  }
  return finish(bench, launch);
}
#endif
