// One level of a breadth-first search over a graph in compressed rows.
extern "C" __global__ void bfs_level(const int *starts, const int *edges, int *levels, int level,
                                     int n, int *found) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= n || levels[node] != level) return;
  for (int e = starts[node]; e < starts[node + 1]; e++) {
    const int next = edges[e];
    if (levels[next] < 0 && atomicCAS(&levels[next], -1, level + 1) == -1) atomicAdd(found, 1);
  }
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int n = bench ? 1 << 24 : 4001;
  std::vector<int> starts{0};
  for (int i = 0; i < n; i++) starts.push_back(starts.back() + int(random_int(0, 9)));
  const auto edges = random_ints<int>(starts.back(), 0, n - 1);
  auto want = random_ints<int>(n, -1, 2);
  DeviceArray<int> dstarts(starts), dedges(edges), levels(want), found(std::vector<int>{0});
  auto launch = [&] {
    bfs_level<<<ceil_div(n, 256), 256>>>(dstarts.get(), dedges.get(), levels.get(), 2, n,
                                         found.get());
  };
  launch();
  wait_for_kernel();

  int count = 0;
  for (int i = 0; i < n; i++)
    for (int e = starts[i]; want[i] == 2 && e < starts[i + 1]; e++)
      if (want[edges[e]] < 0) want[edges[e]] = 3, count++;
  const auto got = levels.download();
  for (size_t i : indices(n, bench)) expect_equal("levels", i, got[i], want[i]);
  expect_equal("found", 0, found.download()[0], count);
  return finish(bench, launch);
}
#endif
