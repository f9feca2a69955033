// Scans over a tile or a coalesced group.
#pragma once
#include <cooperative_groups/functional.h>

namespace cooperative_groups {

template <class Group, class T, class Operation = plus<T>>
__device__ T inclusive_scan(const Group &group, T value, Operation operation = {}) {
  for (unsigned distance = 1; distance < group.num_threads(); distance *= 2) {
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

template <class Group, class T, class Operation = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Operation operation = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() ? earlier : T{};
}

template <unsigned Size, class Parent, class T, class Operation = plus<T>,
          class = decltype(__tile<Size>::__fold(0, false, 0, plus<int>()))>
__device__ T inclusive_scan(const thread_block_tile<Size, Parent> &tile, T value,
                            Operation operation = {}) {
  const unsigned warp = tile.thread_rank() / 32;
  value = inclusive_scan(__tile<32>(0, 1), value, operation);
  const T earlier = tile.__fold(value, details::lane() == 31, warp, operation);
  return warp ? operation(earlier, value) : value;
}

template <unsigned Size, class Parent, class T, class Operation = plus<T>,
          class = decltype(__tile<Size>::__fold(0, false, 0, plus<int>()))>
__device__ T exclusive_scan(const thread_block_tile<Size, Parent> &tile, T value,
                            Operation operation = {}) {
  value = inclusive_scan(tile, value, operation);
  const T in_warp = __tile<32>(0, 1).shfl_up(value, 1);
  const T across = tile.__fold(value, details::lane() == 31, tile.thread_rank() / 32,
                               [](T, T last) { return last; });
  return details::lane() ? in_warp : tile.thread_rank() ? across : T{};
}

} // namespace cooperative_groups
