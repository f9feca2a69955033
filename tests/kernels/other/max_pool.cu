// Padded max pooling over planes, with the output's coordinates found by division.
struct Window {
  int size, stride, padding;
};

extern "C" __global__ void max_pool(const float *__restrict__ in, float *__restrict__ out,
                                    int *__restrict__ chosen, int count, int side, int pooled,
                                    Window window) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const int left = i % pooled * window.stride - window.padding;
    const int top = i / pooled % pooled * window.stride - window.padding;
    const float *plane = in + i / pooled / pooled * side * side;
    float most = -3.4e38f;
    int where = -1;
    for (int y = max(top, 0); y < min(top + window.size, side); y++)
      for (int x = max(left, 0); x < min(left + window.size, side); x++)
        if (plane[y * side + x] > most) most = plane[y * side + x], where = y * side + x;
    out[i] = most;
    chosen[i] = where;
  }
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int planes = bench ? 8192 : 5, side = bench ? 112 : 30, pooled = side / 2,
            count = planes * pooled * pooled;
  const auto in = random_reals(planes * side * side);
  DeviceArray<float> din(in), dout(count);
  DeviceArray<int> dchosen(count);
  auto launch = [&] {
    max_pool<<<bench ? 8192 : 2, 256>>>(din.get(), dout.get(), dchosen.get(), count, side, pooled,
                                        {3, 2, 1});
  };
  launch();
  wait_for_kernel();

  const auto out = dout.download();
  const auto chosen = dchosen.download();
  for (size_t i : indices(count, bench)) {
    const float *plane = &in[i / pooled / pooled * side * side];
    float most = -1;
    for (int k = 0; k < 9; k++) {
      const int y = int(i / pooled % pooled) * 2 + k / 3 - 1, x = int(i % pooled) * 2 + k % 3 - 1;
      if (x >= 0 && y >= 0) most = std::max(most, plane[y * side + x]);
    }
    expect_equal("out", i, out[i], most), expect_equal("chosen", i, plane[chosen[i]], most);
  }
  return finish(bench, launch);
}
#endif
