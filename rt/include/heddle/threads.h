// The built-in variables, barriers, fences and warp operations.
#pragma once
#include <heddle/op.h>
#include <vector_types.h>

// Members y and z are the two special registers after the one named.
extern const __device__ uint3 threadIdx __HEDDLE_OP("special.thread_x");
extern const __device__ uint3 blockIdx __HEDDLE_OP("special.block_x");
extern const __device__ dim3 blockDim __HEDDLE_OP("special.block_size_x");
extern const __device__ dim3 gridDim __HEDDLE_OP("special.grid_size_x");
const int warpSize = 32;

__device__ void __syncthreads() __HEDDLE_OP("barrier");
__device__ bool __heddle_barrier_all(bool) __HEDDLE_OP("barrier_vote.all");
__device__ inline int __syncthreads_and(int predicate) { return __heddle_barrier_all(predicate); }
__device__ bool __heddle_barrier_any(bool) __HEDDLE_OP("barrier_vote.any");
__device__ inline int __syncthreads_or(int predicate) { return __heddle_barrier_any(predicate); }
__device__ int __heddle_barrier_count(bool) __HEDDLE_OP("barrier_vote.count");
__device__ inline int __syncthreads_count(int predicate) { return __heddle_barrier_count(predicate); }
__device__ void __barrier_sync_count(unsigned id, unsigned threads) __HEDDLE_OP("barrier_named");
__device__ inline void __barrier_sync(unsigned id) {
  __barrier_sync_count(id, (blockDim.x * blockDim.y * blockDim.z + 31) / 32 * 32);
}
__device__ void __syncwarp(unsigned mask = ~0u) __HEDDLE_OP("warp_sync");
__device__ void __threadfence_block() __HEDDLE_OP("fence.block");
__device__ void __threadfence() __HEDDLE_OP("fence");
__device__ void __threadfence_system() __HEDDLE_OP("fence.system");

// The runtime starts no grid before the last has ended. NVRTC's clients may launch otherwise.
#ifndef __CUDACC_RTC__
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
#endif

__device__ void __trap() __HEDDLE_OP("trap");
__device__ void __brkpt() __HEDDLE_OP("trap");
__device__ inline void __prof_trigger(int) {}
__device__ void __nanosleep(unsigned nanoseconds) __HEDDLE_OP("sleep");
__device__ long long clock64() __HEDDLE_OP("clock.cycles");
#ifdef __CUDA_ARCH__
__device__ inline long clock() { return int(clock64()); }
#endif

__device__ unsigned __activemask() __HEDDLE_OP("active_mask");
__device__ bool __heddle_vote_all(unsigned, bool) __HEDDLE_OP("vote.all");
__device__ inline int __all_sync(unsigned mask, int predicate) { return __heddle_vote_all(mask, predicate); }
__device__ inline int __all(int predicate) { return __all_sync(__activemask(), predicate); }
__device__ bool __heddle_vote_any(unsigned, bool) __HEDDLE_OP("vote.any");
__device__ inline int __any_sync(unsigned mask, int predicate) { return __heddle_vote_any(mask, predicate); }
__device__ inline int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__device__ unsigned __heddle_vote_ballot(unsigned, bool) __HEDDLE_OP("vote.ballot");
__device__ inline unsigned __ballot_sync(unsigned mask, int predicate) { return __heddle_vote_ballot(mask, predicate); }
__device__ inline unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__device__ inline int __uni_sync(unsigned mask, int predicate) { return __all_sync(mask, predicate) | !__any_sync(mask, predicate); }

// A 64-bit value crosses in two halves. The forms without a mask are those of CUDA 8.
#define __HEDDLE_WIDE_SHUFFLE(name, Lane, T) \
  __device__ inline T name##_sync(unsigned mask, T value, Lane lane, int width = 32) { \
    unsigned long long bits = __builtin_bit_cast(unsigned long long, value); \
    unsigned low = name##_sync(mask, unsigned(bits), lane, width); \
    unsigned long long high = name##_sync(mask, unsigned(bits >> 32), lane, width); \
    return __builtin_bit_cast(T, high << 32 | low); \
  }
#define __HEDDLE_SHUFFLE(name, Lane, op) \
  __device__ int name##_sync(unsigned, int, Lane, int = 32) __HEDDLE_OP(op); \
  __device__ unsigned name##_sync(unsigned, unsigned, Lane, int = 32) __HEDDLE_OP(op); \
  __device__ float name##_sync(unsigned, float, Lane, int = 32) __HEDDLE_OP(op); \
  __HEDDLE_WIDE_SHUFFLE(name, Lane, long) \
  __HEDDLE_WIDE_SHUFFLE(name, Lane, unsigned long) \
  __HEDDLE_WIDE_SHUFFLE(name, Lane, long long) \
  __HEDDLE_WIDE_SHUFFLE(name, Lane, unsigned long long) \
  __HEDDLE_WIDE_SHUFFLE(name, Lane, double) \
  template <class T> __device__ T name(T value, Lane lane, int width = 32) { \
    return name##_sync(__activemask(), value, lane, width); \
  }
__HEDDLE_SHUFFLE(__shfl, int, "shuffle.index")
__HEDDLE_SHUFFLE(__shfl_up, unsigned, "shuffle.up")
__HEDDLE_SHUFFLE(__shfl_down, unsigned, "shuffle.down")
__HEDDLE_SHUFFLE(__shfl_xor, int, "shuffle.xor")

__device__ unsigned __match_any_sync(unsigned, int) __HEDDLE_OP("match");
__device__ unsigned __match_any_sync(unsigned, unsigned) __HEDDLE_OP("match");
__device__ unsigned __match_any_sync(unsigned, long) __HEDDLE_OP("match");
__device__ unsigned __match_any_sync(unsigned, unsigned long) __HEDDLE_OP("match");
__device__ unsigned __match_any_sync(unsigned, long long) __HEDDLE_OP("match");
__device__ unsigned __match_any_sync(unsigned, unsigned long long) __HEDDLE_OP("match");
__device__ inline unsigned __match_any_sync(unsigned mask, float value) { return __match_any_sync(mask, __builtin_bit_cast(int, value)); }
__device__ inline unsigned __match_any_sync(unsigned mask, double value) { return __match_any_sync(mask, __builtin_bit_cast(long, value)); }
template <class T> __device__ unsigned __match_all_sync(unsigned mask, T value, int *same) {
  *same = __match_any_sync(mask, value) == (__ballot_sync(mask, 1) & mask);
  return *same ? mask : 0;
}

__device__ int __reduce_add_sync(unsigned, int) __HEDDLE_OP("reduce.add");
__device__ unsigned __reduce_add_sync(unsigned, unsigned) __HEDDLE_OP("reduce.add");
__device__ int __reduce_min_sync(unsigned, int) __HEDDLE_OP("reduce.smin");
__device__ unsigned __reduce_min_sync(unsigned, unsigned) __HEDDLE_OP("reduce.umin");
__device__ int __reduce_max_sync(unsigned, int) __HEDDLE_OP("reduce.smax");
__device__ unsigned __reduce_max_sync(unsigned, unsigned) __HEDDLE_OP("reduce.umax");
__device__ unsigned __reduce_and_sync(unsigned, unsigned) __HEDDLE_OP("reduce.and");
__device__ unsigned __reduce_or_sync(unsigned, unsigned) __HEDDLE_OP("reduce.or");
__device__ unsigned __reduce_xor_sync(unsigned, unsigned) __HEDDLE_OP("reduce.xor");
