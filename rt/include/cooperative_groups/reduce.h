// Reductions over a tile or a coalesced group. Every member gets the result.
#pragma once
#include <cooperative_groups/scan.h>

#define __GROUP_REDUCTION(Operation, name, T)                                                      \
  __device__ inline T reduce(const __tile<32> &, T value, Operation<T> &) {             \
    return name(~0u, value);                                                                       \
  }

namespace cooperative_groups {

namespace details {
template <unsigned Size, class T, class Operation>
__device__ T reduce(const __tile<Size, false> &tile, T value, Operation &operation) {
#pragma unroll
  for (unsigned distance = Size / 2; distance; distance /= 2)
    value = operation(value, tile.shfl_xor(value, distance));
  return value;
}

template <class T, class Operation>
__device__ T reduce(const coalesced_group &group, T value, Operation &operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

#if __CUDA_ARCH__ >= 800
__GROUP_REDUCTION(plus, __reduce_add_sync, int)
__GROUP_REDUCTION(plus, __reduce_add_sync, unsigned)
__GROUP_REDUCTION(less, __reduce_min_sync, int)
__GROUP_REDUCTION(less, __reduce_min_sync, unsigned)
__GROUP_REDUCTION(greater, __reduce_max_sync, int)
__GROUP_REDUCTION(greater, __reduce_max_sync, unsigned)
__GROUP_REDUCTION(bit_and, __reduce_and_sync, unsigned)
__GROUP_REDUCTION(bit_or, __reduce_or_sync, unsigned)
__GROUP_REDUCTION(bit_xor, __reduce_xor_sync, unsigned)
#endif

template <unsigned Size, class T, class Operation>
__device__ T reduce(const __tile<Size, true> &tile, T value, Operation &operation) {
  value = details::reduce(__tile<32>(0, 1), value, operation);
  return tile.__fold(value, lane() == 0, Size / 32, operation);
}
} // namespace details

template <class Group, class T, class Operation>
__device__ auto reduce(const Group &group, T value, Operation operation) {
  return details::reduce(group, decltype(operation(value, value))(value), operation);
}

} // namespace cooperative_groups
