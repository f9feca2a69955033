#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "../probe.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> total;
__device__ cuda::atomic<long long> least;
__device__ cuda::atomic<unsigned char> bytes[4];
__device__ __align__(16) unsigned table[4 * kThreads * kBlocks];

__device__ void atomics(Output &out, unsigned thread, unsigned a) {
  __shared__ float sum;
  __shared__ unsigned short parity;
  if (threadIdx.x == 0) sum = 0, parity = 0;
  __syncthreads();
  total += a;
  least.fetch_min(int(a), cuda::memory_order_relaxed);
  bytes[thread % 4].fetch_add(a, cuda::memory_order_acq_rel);
  cuda::atomic_ref<float, cuda::thread_scope_block>(sum).fetch_sub(a % 16);
  cuda::atomic_ref<unsigned short, cuda::thread_scope_block>(parity).fetch_xor(a);
  for (int i = 0; i < 4; i++) table[4 * thread + i] = a + i;
  cg::this_grid().sync();
  out.put(total.load(), least.load(cuda::memory_order_acquire), bytes[thread % 4].load(), sum, parity);
}

__device__ void barriers(Output &out, unsigned a) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ unsigned ring[kThreads];
  if (threadIdx.x == 0) init(&barrier, kThreads);
  __syncthreads();
  for (int round = 0; round < 3; round++) {
    ring[threadIdx.x] = a;
    barrier.arrive_and_wait();
    a = a * 3 + ring[(threadIdx.x + 40) % kThreads];
    barrier.wait(barrier.arrive());
  }
  cuda::memcpy_async(cg::this_thread_block(), ring, table, sizeof ring, barrier);
  barrier.arrive_and_wait();
  out.put(a, ring[kThreads - 1 - threadIdx.x]);
}

__device__ void pipelines(Output &out) {
  __shared__ __align__(16) unsigned stages[2][kThreads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  auto shared = cuda::make_pipeline(block, &state);
  for (int fetched = 0, used = 0; used < 5; used++) {
    for (; fetched < 5 && fetched < used + 2; fetched++) {
      shared.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], table + fetched * kThreads, cuda::aligned_size_t<16>(sizeof stages[0]), shared);
      shared.producer_commit();
    }
    shared.consumer_wait();
    out.put(stages[used % 2][kThreads - 1 - threadIdx.x]);
    shared.consumer_release();
  }
  block.sync();
  auto own = cuda::make_pipeline();
  own.producer_acquire();
  cuda::memcpy_async(&stages[0][threadIdx.x], table + 2 * threadIdx.x, sizeof(unsigned), own);
  own.producer_commit();
  own.consumer_wait();
  __pipeline_memcpy_async(&stages[1][threadIdx.x], table + threadIdx.x, 4, 2);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out.put(stages[0][threadIdx.x], stages[1][threadIdx.x]);
}

__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned) {
  atomics(out, thread, a);
  barriers(out, b);
  pipelines(out);

#if __CUDA_ARCH__ >= 800
  // The barrier that libcu++ uses. The odd threads leave it in the second round.
  __shared__ unsigned long long word;
  __shared__ unsigned notes[3][kThreads];
  const unsigned at = __cvta_generic_to_shared(&word);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at), "r"(kThreads) : "memory");
  __syncthreads();
  for (unsigned round = 0, done; round < 3; round++) {
    unsigned long long token;
    notes[round][threadIdx.x] = round + 1;
    if (round == 1 && threadIdx.x % 2) {
      asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" ::"r"(at) : "memory");
      break;
    }
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(at) : "memory");
    do
      asm volatile("{ .reg .pred p, q; mbarrier.test_wait.shared.b64 p, [%1], %2;"
                   "mbarrier.test_wait.parity.shared.b64 q, [%1], %3;"
                   "and.pred p, p, q; selp.u32 %0, 1, 0, p; }"
                   : "=r"(done) : "r"(at), "l"(token), "r"(round % 2) : "memory");
    while (!done);
    if (notes[round][(threadIdx.x + 34) % kThreads] != round + 1) __trap();
  }
#endif
}
