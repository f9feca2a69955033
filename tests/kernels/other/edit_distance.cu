// The edit distance from a pattern to each of many words, with one row of the table in an array.
constexpr int kPattern = 16;

extern "C" __global__ void edit_distance(const char *pattern, const char *words, int length,
                                         int *distances, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int row[kPattern + 1];
  for (int j = 0; j <= kPattern; j++) row[j] = j;
  for (int k = 0; k < length; k++) {
    const char letter = words[k * n + i];
    int diagonal = row[0]++;
    for (int j = 1; j <= kPattern; j++) {
      const int above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + (letter != pattern[j - 1]));
      diagonal = above;
    }
  }
  distances[i] = row[kPattern];
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int n = bench ? 1 << 22 : 300, length = 21;
  const auto pattern = random_ints<char>(kPattern, 'a', 'd'),
             words = random_ints<char>(n * length, 'a', 'd');
  DeviceArray<char> dpattern(pattern), dwords(words);
  DeviceArray<int> distances(n);
  auto launch = [&] {
    edit_distance<<<ceil_div(n, 128), 128>>>(dpattern.get(), dwords.get(), length, distances.get(),
                                             n);
  };
  launch();
  wait_for_kernel();

  const auto got = distances.download();
  for (size_t i : indices(n, bench, 2000)) {
    int d[length + 1][kPattern + 1];
    for (int k = 0; k <= length; k++)
      for (int j = 0; j <= kPattern; j++)
        d[k][j] = !k || !j
                      ? k + j
                      : std::min({d[k - 1][j] + 1, d[k][j - 1] + 1,
                                  d[k - 1][j - 1] + (words[(k - 1) * n + i] != pattern[j - 1])});
    expect_equal("distances", i, got[i], d[length][kPattern]);
  }
  return finish(bench, launch);
}
#endif
