// Threads of one warp that part ways around barriers, warp operations and locks.
#include <initializer_list>
#include "../../programs/check.h"

constexpr int kThreads = 96, kMost = 1024;

// Each thread's last store comes before the barrier at which the one after it reads.
__global__ void leave_a_loop(int *out) {
  __shared__ int cells[kMost];
  int t = threadIdx.x, sum = 0;
  for (int round = 0; round < t % 4; round++) {
    __syncthreads();
    if (round == t % 4 - 1) sum = cells[t - 1];
  }
  out[t] = cells[t] = sum + t;
}
int after_loop(int t) { return t % 4 ? t + after_loop(t - 1) : t; }

__device__ __noinline__ int read_neighbour(const int *cells, int t) {
  if (t % 2 == 0) return 5;
  __syncthreads();
  return cells[t - 1];
}

__global__ void share_a_tail(int *out) {
  __shared__ int cells[kMost];
  int t = threadIdx.x;
  out[t] = cells[t] = read_neighbour(cells, t) + t;
}

__global__ void leave_a_warp(int *out) {
  __shared__ int cells[kMost];
  int t = threadIdx.x, value = 5;
  if (t % 2) {
    __syncwarp();
    value = cells[t - 1];
  }
  out[t] = cells[t] = value + t;
}
int after_tail(int t) { return t % 2 ? 2 * t + 4 : t + 5; }

__global__ void meet_from_two_arms(int *out) {
  int t = threadIdx.x;
  if (t % 2) {
    out[t] = __shfl_xor_sync(~0u, 3 * t, 1) + __reduce_add_sync(~0u, 1);
    out[t] += __popc(__match_any_sync(~0u, (long long)(t % 4) << 40));
  } else {
    int other = __shfl_xor_sync(~0u, 7 * t, 1), sum = __reduce_add_sync(~0u, 2);
    atomicExch(out + t, other - sum - __popc(__match_any_sync(~0u, 1ll << 40)));
  }
}
int after_arms(int t) { return t % 2 ? 7 * (t - 1) + 48 + (t % 4 == 1 ? 24 : 8) : 3 * (t + 1) - 72; }

// The mask names threads that never come, as in much real code.
__global__ void overstate_members(int *out) {
  int t = threadIdx.x, value = t;
  for (int round = 0; round < t / 8 % 4; round++)
    value = __shfl_xor_sync(~0u, value, 1) + __shfl_sync(~0u, 8 + t % 8, 0, 8);
  out[t] = __shfl_sync(~0u, value, 0, 8) + __popc(__ballot_sync(~0u, 0));
}
int after_overstating(int t) { return (t & ~7) + t / 8 % 2 + t / 8 % 4 * 8; }

__device__ int descend(int *cells, int t, int depth) {
  if (!depth) return 0;
  cells[t] = t * depth;
  __syncthreads();
  int seen = cells[t ^ 2];
  __syncthreads();
  return descend(cells, t, depth - 1) * 3 ^ seen;
}
int descended(int t, int depth) { return depth ? descended(t, depth - 1) * 3 ^ (t ^ 2) * depth : 0; }

// The threads that skip the call have left by the time of its barriers.
__global__ void recurse_after_leavers(int *out) {
  __shared__ int cells[kMost];
  int t = threadIdx.x;
  out[t] = t % 2 ? descend(cells, t, blockDim.x / 32 % 5) : -1;
}
int after_recursion(int t) { return t % 2 ? descended(t, 2) : -1; }

__device__ int butterfly(int value, int distance) {
  return distance ? butterfly(value + __shfl_xor_sync(~0u, value, distance), distance / 2) ^ distance : value;
}

// Half of each warp takes two turns more before all make the call.
__global__ void call_after_turns(int *out) {
  int t = threadIdx.x, value = 1;
  if (t % 2) {
    value = __shfl_xor_sync(~0u, 2, 1) + __shfl_xor_sync(0xaaaaaaaa, t % 2, 2);
    __syncwarp(0xaaaaaaaa);
  } else {
    atomicExch(out + t, __shfl_xor_sync(~0u, t % 2 + 4, 1));
  }
  out[t] = butterfly(value, blockDim.x / 6);
}
int after_call(int) { return 16 * (1 + 5) ^ 31; }

// ---- Locks. Each kernel adds every thread's index to the total.

__device__ void add(volatile int *total, int value) {
  __threadfence();
  *total = *total + value;
  __threadfence();
}

__global__ void lock_for_a_tile(int *lock, volatile int *total) {
  unsigned lane = threadIdx.x % 32, tile = 0xffu << (lane & 24);
  if (lane % 8 == 0)
    while (atomicCAS(lock, 0, threadIdx.x + 1)) {}
  for (unsigned turn = 0; turn < 8; turn++) {
    __syncwarp(tile);
    if (lane % 8 == turn) add(total, threadIdx.x);
  }
  __syncwarp(tile);
  if (lane % 8 == 0) atomicExch(lock, 0);
}

__global__ void lock_for_a_warp(int *lock, volatile int *total) {
  int sum = __reduce_add_sync(~0u, threadIdx.x);
  if (threadIdx.x % 32 == 0)
    while (atomicExch(lock, 1)) {}
  __syncwarp();
  if (threadIdx.x % 32 == 9) add(total, sum);
  __syncwarp();
  if (threadIdx.x % 32 == 0) atomicExch(lock, 0);
}

__global__ void lock_across_barriers(int *lock, volatile int *total) {
  for (int t = 0; t < blockDim.x; t += 48) {
    if (threadIdx.x == t)
      while (atomicCAS(lock, 0, 1)) {}
    __syncthreads();
    if (threadIdx.x == 5) add(total, 48 * t + 47 * 24);
    __syncthreads();
    if (threadIdx.x == t) atomicExch(lock, 0);
  }
}

__device__ __noinline__ bool try_lock(int *lock) { return !atomicCAS(lock, 0, 1); }

__global__ void two_locks(int *lock, volatile int *total) {
  int *first = lock + 2 + threadIdx.x % 3, *second = first + 1;
  while (!try_lock(first)) {}
  for (bool held = false; !held;)
    if (!atomicExch(second, 1)) held = true;
  atomicAdd((int *)total, threadIdx.x);
  atomicExch(second, 0);
  atomicExch(first, 0);
}

__global__ void release_and_exit(int *lock, volatile int *total) {
  while (atomicCAS(lock, 0, 1)) {}
  add(total, threadIdx.x);
  if (*total % 2) {
    atomicExch(lock, 0);
    asm volatile("exit;");
  }
  *lock = 0;
}

__global__ void tickets(int *lock, volatile int *total) {
  int ticket = atomicAdd(lock + 2, 1);
  while (*(volatile int *)lock != ticket) {}
  add(total, threadIdx.x + __shfl_sync(__activemask(), 0, threadIdx.x));
  atomicAdd(lock, 1);
}

// Each thread waits for the one after it.
__global__ void relay(int *, volatile int *total) {
  __shared__ volatile int sums[kThreads];
  int t = threadIdx.x;
  sums[t] = t == kThreads - 1 ? t : 0;
  __syncthreads();
  if (t < kThreads - 1) {
    while (!sums[t + 1]) {}
    sums[t] = sums[t + 1] + t;
  }
  int first = __shfl_sync(~0u, sums[t], 0);
  if (t == 31) atomicAdd((int *)total, first);
}

__device__ __noinline__ void exit_if(bool done) {
  if (done) asm volatile("exit;");
}

// The even threads leave from a loop that seems endless, before the others pass the barrier.
__global__ void exit_from_a_callee(int *out) {
  __shared__ volatile int cells[kMost];
  int t = threadIdx.x;
  cells[t] = -1;
  for (int round = 0; round <= t % 3; round++) {
    if (t % 2 == 0)
      for (int sum = 0;; exit_if(sum++ == t + 5)) out[t] = cells[t] = sum;
    __syncthreads();
    if (!round) out[t] = cells[t - 1] + t;
  }
}

void check(void (*kernel)(int *), int (*want)(int), int threads) {
  Buffer<int> out(threads);
  kernel<<<1, threads>>>(out.dev);
  out.download();
  for (int t = 0; t < threads; t++) CHECK_EQ(t, out[t], want(t));
}

int main() {
  check(leave_a_loop, after_loop, kMost);
  check(share_a_tail, after_tail, kMost);
  check(leave_a_warp, after_tail, kThreads);
  check(meet_from_two_arms, after_arms, kThreads);
  check(overstate_members, after_overstating, kThreads);
  check(call_after_turns, after_call, kThreads);
  check(recurse_after_leavers, after_recursion, 68);
  check(exit_from_a_callee, after_tail, kThreads);
  int which = 0;
  for (auto kernel : {lock_for_a_tile, lock_for_a_warp, lock_across_barriers, two_locks,
                      release_and_exit, tickets, relay}) {
    Buffer<int> cells(6);
    CUDA_OK(cudaMemset(cells.dev, 0, cells.bytes()));
    kernel<<<2, kThreads>>>(cells.dev, cells.dev + 1);
    cells.download();
    CHECK_EQ(which++, cells[1], kThreads * (kThreads - 1));
  }
  return pass();
}
