// Thrust, and through it CUB's device-level reduce, scan and sort, from NVIDIA's own headers.
#include <cub/device/device_histogram.cuh>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "../programs/check.h"

int main() {
  const int count = 9000;
  auto first = thrust::make_counting_iterator(0);
  thrust::device_vector<int> keys(count), bins(4);
  auto scatter = [=] __device__(int i) { return i * 7919 % count; };
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(scatter)));
  thrust::transform(first, first + count, keys.begin(), scatter);
  CHECK(thrust::count_if(keys.begin(), keys.end(), [] __device__(int x) { return x < 77; }) == 77);

  thrust::device_vector<char> room(1 << 20);
  size_t size = room.size();
  CUDA_OK(cub::DeviceHistogram::HistogramEven(room.data().get(), size, keys.data().get(),
                                              bins.data().get(), 5, 0, 10000, count));
  CHECK(bins[0] == 2500 && bins[3] == 1500);

  thrust::sort(keys.begin(), keys.end());
  thrust::inclusive_scan(keys.begin(), keys.end(), keys.begin());
  CHECK(keys[100] == 5050 && keys[count - 1] == count * (count - 1) / 2);
  return pass();
}
