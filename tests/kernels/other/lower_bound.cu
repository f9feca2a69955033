// Binary searches of 64-bit keys, through a generic function and a functor.
template <class T, class Less>
__device__ const T *first_not_less(const T *first, int count, T key, Less less) {
  while (count > 0) {
    const int half = count / 2;
    if (less(first[half], key))
      first += half + 1, count -= half + 1;
    else
      count = half;
  }
  return first;
}

struct Ascending {
  template <class T> __device__ bool operator()(const T &a, const T &b) const { return a < b; }
};

extern "C" __global__ void lower_bound(const long long *sorted, int count, const long long *keys,
                                       int *places, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) places[i] = first_not_less(sorted, count, keys[i], Ascending()) - sorted;
}

#ifndef KERNEL_ONLY
#include "../harness.h"

int main(int argc, char **argv) {
  const bool bench = wants_bench(argc, argv);
  const int count = bench ? 1 << 22 : 5003, n = bench ? 1 << 24 : 2000;
  auto sorted = random_reals<long long>(count, -1e15, 1e15);
  const auto keys = random_reals<long long>(n, -1.1e15, 1.1e15);
  std::sort(sorted.begin(), sorted.end());
  DeviceArray<long long> dsorted(sorted), dkeys(keys);
  DeviceArray<int> places(n);
  auto launch = [&] {
    lower_bound<<<ceil_div(n, 256), 256>>>(dsorted.get(), count, dkeys.get(), places.get(), n);
  };
  launch();
  wait_for_kernel();

  const auto got = places.download();
  for (size_t i : indices(n, bench))
    expect_equal("places", i, got[i],
                 std::lower_bound(sorted.begin(), sorted.end(), keys[i]) - sorted.begin());
  return finish(bench, launch);
}
#endif
