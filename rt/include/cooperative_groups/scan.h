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

} // namespace cooperative_groups
