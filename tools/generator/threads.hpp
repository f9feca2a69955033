// Enough of CUDA to run generated kernels as plain C++: each thread of a block is a coroutine that
// runs until it has to wait for others.
#pragma once
#include <stdlib.h>
#include <ucontext.h>

#include <algorithm>
#include <functional>
#include <map>

#define __device__
#define __global__
#define __shared__ static
#define __constant__
#define __noinline__
using std::max;
using std::min;

static struct {
  unsigned x;
} threadIdx, blockIdx;

static ucontext_t scheduler, contexts[kThreads];
static unsigned finished;

inline void yield() { swapcontext(&contexts[threadIdx.x], &scheduler); }

// Where a set of threads meets. Each meeting's values stay readable until the next is over.
struct Meeting {
  unsigned arrived, generation, values[2][32];

  const unsigned *join(unsigned expected, unsigned value) {
    const unsigned mine = generation;
    values[mine % 2][threadIdx.x % 32] = value;
    if (++arrived == expected) arrived = 0, generation++;
    while (generation == mine) yield();
    return values[mine % 2];
  }
};

inline void __syncthreads() {
  static Meeting block;
  block.join(kThreads, 0);
}

inline const unsigned *gather(unsigned mask, unsigned value) {
  static std::map<unsigned, Meeting> warps[kThreads / 32];
  return warps[threadIdx.x / 32][mask].join(__builtin_popcount(mask), value);
}

inline unsigned read_lane(unsigned mask, unsigned value, unsigned source, bool in_range) {
  const unsigned *values = gather(mask, value);
  return in_range ? values[source % 32] : value;
}

inline unsigned __shfl_sync(unsigned mask, unsigned value, unsigned source, unsigned width = 32) {
  return read_lane(mask, value, (threadIdx.x & -width) + source % width, true);
}
inline unsigned __shfl_up_sync(unsigned mask, unsigned value, unsigned delta, unsigned width) {
  return read_lane(mask, value, threadIdx.x - delta, threadIdx.x % width >= delta);
}
inline unsigned __shfl_down_sync(unsigned mask, unsigned value, unsigned delta, unsigned width) {
  return read_lane(mask, value, threadIdx.x + delta, threadIdx.x % width + delta < width);
}
inline unsigned __shfl_xor_sync(unsigned mask, unsigned value, unsigned flip, unsigned width) {
  return read_lane(mask, value, threadIdx.x ^ flip, (threadIdx.x ^ flip) / width <= threadIdx.x / width);
}

template <class Fold> unsigned fold_lanes(unsigned mask, unsigned value, Fold fold) {
  const unsigned *values = gather(mask, value);
  unsigned result = 0;
  for (unsigned lane = 0; lane < 32; lane++) result = mask >> lane & 1 ? fold(result, values[lane], lane) : result;
  return result;
}

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return fold_lanes(mask, vote, [](auto bits, auto other, auto lane) { return bits | other << lane; });
}
inline unsigned __match_any_sync(unsigned mask, unsigned value) {
  return fold_lanes(mask, value, [=](auto bits, auto other, auto lane) { return bits | unsigned(other == value) << lane; });
}
inline unsigned __reduce_add_sync(unsigned mask, unsigned value) {
  return fold_lanes(mask, value, [](auto sum, auto other, auto) { return sum + other; });
}
inline unsigned __reduce_max_sync(unsigned mask, unsigned value) {
  return fold_lanes(mask, value, [](auto most, auto other, auto) { return max(most, other); });
}
inline bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote); }
inline bool __all_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) == mask; }

inline void atomicAdd(unsigned *cell, unsigned value) { *cell += value; }
inline void atomicXor(unsigned *cell, unsigned value) { *cell ^= value; }
inline void atomicMax(unsigned *cell, unsigned value) { *cell = max(*cell, value); }
inline void atomicOr(unsigned *cell, unsigned value) { *cell |= value; }
template <class T> void cudaMallocManaged(T **place, size_t size) { *place = (T *)malloc(size); }

inline void run_threads(std::function<void()> kernel) {
  static std::function<void()> current;
  static char stacks[kThreads][1 << 16];
  static bool done[kThreads];
  current = kernel;
  for (blockIdx.x = 0; blockIdx.x < kBlocks; blockIdx.x++) {
    for (unsigned t = 0; t < kThreads; t++) {
      getcontext(&contexts[t]);
      contexts[t].uc_stack = {stacks[t], 0, sizeof stacks[t]};
      contexts[t].uc_link = &scheduler;
      makecontext(&contexts[t], [] { current(), done[threadIdx.x] = true, finished++; }, 0);
      done[t] = false;
    }
    for (finished = 0; finished < kThreads;)
      for (threadIdx.x = 0; threadIdx.x < kThreads; threadIdx.x++)
        if (!done[threadIdx.x]) swapcontext(&scheduler, &contexts[threadIdx.x]);
  }
}
