// Threads that wait for each other, in blocks whose last wave is half full.
#include <cassert>
#include <initializer_list>
#include "../../programs/check.h"

constexpr int kThreads = 96;

__global__ void bare_spin(int *lock, volatile int *total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  assert(*total >= 0);
  if (*total > 1000000) __trap();
  *total = *total + threadIdx.x;
  __threadfence();
  atomicExch(lock, 0);
}

__device__ __noinline__ void take(int *lock) {
  while (atomicExch(lock, 1)) {}
  __threadfence();
}
__device__ __noinline__ void give(int *lock) {
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void spin_in_callee(int *lock, volatile int *total) {
  for (int round = 0; round < 2; round++) {
    if (threadIdx.x % 2 != round) continue;
    take(lock);
    *total = *total + threadIdx.x;
    give(lock);
  }
}

__global__ void release_on_either_path(int *lock, volatile int *total) {
  if (threadIdx.x) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + threadIdx.x;
    __threadfence();
    if (*total % 2) atomicExch(lock, 0);
    else atomicSub(lock, 1);
  }
  __syncthreads();
}

// Each warp waits for the one after it, which shares its wave or comes later in it.
__global__ void chain(int *out) {
  __shared__ volatile int turn, value;
  int warp = threadIdx.x / 32;
  if (threadIdx.x == 0) turn = 2, value = 1;
  __syncthreads();
  while (turn != warp) {}
  out[threadIdx.x] = value;
  __syncwarp();
  if (threadIdx.x % 32 == 0) {
    value = value * 10;
    __threadfence_block();
    turn = warp - 1;
  }
}

__global__ void different_barriers(int *out) {
  __shared__ int cells[kThreads];
  int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  if (t / 32 == 1) {
    cells[t] = -t;
    __syncthreads();
    out[t] = cells[t - 32];
  } else {
    cells[t] = threadIdx.x + 100 * threadIdx.y + 10000 * threadIdx.z;
    __syncthreads();
    out[t] = cells[32 + t % 32];
  }
}

__global__ void producer_and_consumer(int *out) {
  __shared__ int cells[32];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
  for (int round = 1; round <= 3 && warp < 2; round++) {
    if (warp == 1) {
      cells[lane] = lane * round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += cells[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  out[threadIdx.x] = sum;
}

__device__ __noinline__ int leave_if_multiple(int t, int of) {
  if (t % of == 0) asm volatile("exit;");
  return t + 1;
}
__device__ __noinline__ int twice_removed(int t) { return leave_if_multiple(t, 3) * 2; }

__global__ void exit_from_callee(int *out) {
  int value = twice_removed(threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = value + twice_removed(1);
}

// What threads store before they leave is there for those that go on through a barrier.
__global__ void store_and_leave(int *out, int n) {
  __shared__ int cells[kThreads];
  int t = threadIdx.x;
  if (t < n) {
    cells[t] = out[t];
  } else {
    cells[t] = 7 * t;
    return;
  }
  __syncthreads();
  out[t] = cells[t + n];
}

int main() {
  for (auto kernel : {bare_spin, spin_in_callee, release_on_either_path}) {
    Buffer<int> cells(2);
    cells[0] = cells[1] = 0;
    cells.upload();
    kernel<<<2, kThreads>>>(cells.dev, cells.dev + 1);
    cells.download();
    CHECK_EQ(0, cells[1], kThreads * (kThreads - 1));
  }
  Buffer<int> out(kThreads);
  exit_from_callee<<<1, kThreads>>>(out.dev);
  out.download();
  for (int t = 0; t < kThreads; t++) CHECK_EQ(t, out[t], t % 3 ? 2 * t + 6 : kPoison);
  chain<<<1, kThreads>>>(out.dev);
  out.download();
  for (int t = 0; t < kThreads; t++) CHECK_EQ(t, out[t], t < 32 ? 100 : t < 64 ? 10 : 1);
  different_barriers<<<1, dim3(3, 8, 4)>>>(out.dev);
  out.download();
  for (int t = 0, u = -32; t < kThreads; t++, u++)
    CHECK_EQ(t, out[t], t / 32 == 1 ? u % 3 + u / 3 % 8 * 100 + u / 24 * 10000 : -32 - t % 32);
  producer_and_consumer<<<1, kThreads>>>(out.dev);
  out.download();
  for (int t = 0; t < kThreads; t++) CHECK_EQ(t, out[t], t < 32 ? 6 * (31 - t) : 0);
  store_and_leave<<<1, kThreads>>>(out.dev, 40);
  out.download();
  for (int t = 0; t < 40; t++) CHECK_EQ(t, out[t], 7 * (t + 40));
  return pass();
}
