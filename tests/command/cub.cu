// CUB's warp- and block-level reduce, scan and sort, from NVIDIA's own headers.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "../programs/check.h"

__global__ void collectives(int *data, int *sums) {
  using Reduce = cub::BlockReduce<int, 64>;
  using Scan = cub::BlockScan<int, 64>;
  using Sort = cub::BlockRadixSort<int, 64, 1>;
  using WarpReduce = cub::WarpReduce<int>;
  __shared__ Reduce::TempStorage reduce;
  __shared__ Scan::TempStorage scan;
  __shared__ Sort::TempStorage sort;
  __shared__ WarpReduce::TempStorage warps[2];
  int i = threadIdx.x, key[1] = {data[i]};
  int total = Reduce(reduce).Sum(key[0]), half = WarpReduce(warps[i / 32]).Sum(key[0]);
  if (i == 0) sums[64] = total, sums[65] = half;
  Sort(sort).Sort(key);
  data[i] = key[0];
  Scan(scan).InclusiveSum(key[0], sums[i]);
}

int main() {
  Buffer<int> data(64), sums(66);
  int half = 0;
  for (int i = 0; i < 64; i++) data[i] = i * 37 % 64, half += i < 32 ? data[i] : 0;
  data.upload();
  collectives<<<1, 64>>>(data.dev, sums.dev);
  data.download(), sums.download();
  for (int i = 0; i < 64; i++) CHECK(data[i] == i && sums[i] == i * (i + 1) / 2);
  CHECK(sums[64] == 2016 && sums[65] == half);
  return pass();
}
