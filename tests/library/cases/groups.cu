#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../probe.cuh"

namespace cg = cooperative_groups;

__device__ unsigned mailbox[kThreads * kBlocks];

__device__ void describe(Output &out, cg::thread_group group) {
  group.sync();
  out.put(unsigned(group.size()), unsigned(group.thread_rank()));
}

template <class Group> __device__ void exchange(Output &out, const Group &group, unsigned a) {
  out.put(unsigned(group.size()), unsigned(group.thread_rank()), group.shfl(a, 0), group.ballot(a & 4));
  out.put(group.any(a & 1) != 0, group.all(a & 3) != 0, group.match_any(a & 3));
  out.put(cg::reduce(group, a, cg::plus<unsigned>()), cg::reduce(group, int(a), cg::less<int>()));
  out.put(cg::inclusive_scan(group, a), cg::exclusive_scan(group, a));
  out.put(group.shfl(make_int3(a, ~a, a * a), group.size() - 1));
}

__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned) {
  cg::grid_group grid = cg::this_grid();
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  exchange(out, warp, a);
  exchange(out, cg::tiled_partition<8>(warp), a);
  exchange(out, cg::binary_partition(warp, b & 1), a);
  exchange(out, cg::labeled_partition(warp, int(b % 5)), a);
  describe(out, block);
  describe(out, cg::tiled_partition(block, 16));

  for (unsigned round = 1; round <= 3; round++) {
    mailbox[thread] = a;
    grid.sync();
    a += mailbox[(thread + 100 * round) % unsigned(grid.size())];
    grid.sync();
  }
  out.put(a, grid.thread_rank(), grid.is_valid());

  __shared__ unsigned staged[kThreads];
  cg::memcpy_async(block, staged, mailbox + 1, sizeof staged);
  cg::wait(block);
  out.put(staged[kThreads - 1 - threadIdx.x]);
}
