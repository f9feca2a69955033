// Asynchronous copies from global to shared memory, in groups that a thread commits and waits for.
#pragma once
#include <cuda_runtime.h>

// Before sm_80 a copy is done at once.
#if __CUDA_ARCH__ >= 800
__device__ void __heddle_copy4(void *, const void *, unsigned) __HEDDLE_OP("async_copy.align4");
__device__ void __heddle_copy8(void *, const void *, unsigned) __HEDDLE_OP("async_copy.align8");
__device__ void __heddle_copy16(void *, const void *, unsigned)
    __HEDDLE_OP("async_copy.cg.align16");
__device__ void __heddle_wait_for_copies(unsigned) __HEDDLE_OP("async_wait");
__device__ void __pipeline_commit() __HEDDLE_OP("async_commit");

__device__ inline void __pipeline_memcpy_async(void *shared, const void *global, size_t size,
                                               size_t zeros = 0) {
  if (size == 16)
    __heddle_copy16(shared, global, unsigned(size - zeros));
  else if (size == 8)
    __heddle_copy8(shared, global, unsigned(size - zeros));
  else
    __heddle_copy4(shared, global, unsigned(size - zeros));
}

// The instruction takes a constant, and waiting for more groups than asked is harmless.
__device__ inline void __pipeline_wait_prior(size_t pending) {
  if (pending >= 4)
    __heddle_wait_for_copies(4);
  else if (pending == 3)
    __heddle_wait_for_copies(3);
  else if (pending == 2)
    __heddle_wait_for_copies(2);
  else if (pending == 1)
    __heddle_wait_for_copies(1);
  else
    __heddle_wait_for_copies(0);
}
#else
__device__ inline void __pipeline_memcpy_async(void *shared, const void *global, size_t size,
                                               size_t zeros = 0) {
  for (size_t i = 0; i < size; i++)
    ((char *)shared)[i] = i < size - zeros ? ((const char *)global)[i] : 0;
}
__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
#endif

// One thread's share of a copy by `count` of them. It is asynchronous where the hardware allows.
__device__ inline void __heddle_copy_share(unsigned rank, unsigned count, void *to,
                                           const void *from, size_t size, size_t alignment) {
  const bool is_staged = __isShared(to) && __isGlobal(from);
  const size_t misalignment = alignment >= 4 ? alignment : (size_t)to | (size_t)from | size;
  const size_t unit = !is_staged || misalignment & 3 ? 1
                      : misalignment & 7             ? 4
                      : misalignment & 15            ? 8
                                                     : 16;
  for (size_t at = rank * unit; at < size; at += count * unit) {
    if (unit == 1)
      ((char *)to)[at] = ((const char *)from)[at];
    else
      __pipeline_memcpy_async((char *)to + at, (const char *)from + at, unit);
  }
}
