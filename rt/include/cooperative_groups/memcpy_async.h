// Copies that a group makes together, and waits for later.
#pragma once
#include <cooperative_groups.h>
#include <cuda_pipeline_primitives.h>

namespace cooperative_groups {

template <class Group, class T, class Size>
__device__ void memcpy_async(const Group &group, T *to, const T *from, const Size &bytes) {
  __heddle_copy_share(unsigned(group.thread_rank()), unsigned(group.num_threads()), to, from,
                      size_t(bytes), 1);
  __pipeline_commit();
}

template <class Group, class T, class To, class From>
__device__ void memcpy_async(const Group &group, T *to, const To &to_count, const T *from,
                             const From &from_count) {
  const size_t count =
      size_t(to_count) < size_t(from_count) ? size_t(to_count) : size_t(from_count);
  memcpy_async(group, to, from, count * sizeof(T));
}

template <unsigned Pending, class Group> __device__ void wait_prior(const Group &group) {
  __pipeline_wait_prior(Pending);
  group.sync();
}

template <class Group> __device__ void wait(const Group &group) { wait_prior<0>(group); }

} // namespace cooperative_groups
