// Tiles of several warps, of which only some take part in a collective.
#include <cooperative_groups/reduce.h>

#include "../programs/check.h"

namespace cg = cooperative_groups;

__global__ void collectives(int *wrong) {
  __shared__ cg::block_tile_memory<256> scratch;
  auto block = cg::this_thread_block(scratch);
  auto half = cg::tiled_partition<128>(block);
  auto quarter = cg::tiled_partition<64>(half);
  const int i = threadIdx.x, rank = half.thread_rank(), first = i - rank;
  bool right = half.meta_group_size() == 2 && quarter.meta_group_rank() == rank / 64;
  for (int round = 0; round <= first / 128; round++) {
    right &= cg::reduce(half, i, cg::plus<int>()) == 128 * first + 127 * 64;
    right &= cg::reduce(quarter, 0.5 * i, cg::greater<double>()) == 0.5 * (i | 63);
    right &= cg::inclusive_scan(half, rank) == rank * (rank + 1) / 2;
    right &= cg::exclusive_scan(half, rank) == rank * (rank - 1) / 2;
    right &= half.shfl(i, 77) == first + 77;
    right &= quarter.any(i == 100) == (i / 64 == 1) && half.all(i != 200) == !first;
  }
  if (!right) atomicAdd(wrong, 1);
}

int main() {
  Buffer<int> wrong(1);
  wrong[0] = 0;
  wrong.upload();
  collectives<<<3, 256>>>(wrong.dev);
  wrong.download();
  CHECK_EQ(0, wrong[0], 0);
  return pass();
}
