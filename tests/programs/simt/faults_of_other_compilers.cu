// Things that users have seen other CUDA compilers get wrong, one check each.
#include <cuda_fp16.h>
#include <type_traits>
#include "../check.h"

constexpr int kThreads = 96;

struct Mixed {
  char tag;
  float3 three;
  float4 four;
};
struct Plain {
  Plain() {}
  int value;
};

__device__ int which() { return 1; }
template <class T> struct Base { __device__ int which() { return 2; } };
template <class T> struct Derived : Base<T> { __device__ int call() { return which(); } };

struct Results {
  int guarded, neighbour, ballot, before, after, smid_in_range, half_tests, outer_name, layout;
  unsigned negative, constant_negative, permuted, raw_permuted;
  int past_exit;
};

struct Totals {
  float sum;
  int least, lock, under_lock;
};

__global__ void run(const int *absent, int n, float minus_three, unsigned selector, Results *all, Totals *totals) {
  extern __shared__ int scalar; // without [], a static definition
  __shared__ Plain plain;
  const int t = threadIdx.x;
  Results &r = all[t];
  r.guarded = t < n ? absent[t] : 0;
  atomicAdd(&totals->sum, 0.25f);
  atomicMin(&totals->least, 40 - t);
  r.neighbour = __shfl_sync(0xffffffff, t, (t + 1) % 32);
  r.ballot = __ballot_sync(0xffffffff, t % 32 == t / 32);

  if (t == 0) scalar = 5, plain.value = 1;
  __syncthreads();
  r.before = scalar + plain.value;
  __syncthreads();
  if (t == 40) scalar = 70;
  __syncthreads();
  r.after = scalar;

  for (bool done = false; !done;)
    if (atomicCAS(&totals->lock, 0, 1) == 0) {
      __threadfence();
      *(volatile int *)&totals->under_lock += 1;
      __threadfence();
      atomicExch(&totals->lock, 0);
      done = true;
    }

  r.layout = sizeof(float3) * 1000000 + alignof(float3) * 100000 + offsetof(Mixed, four) * 100 + sizeof(Mixed);
  const __half2 pair = __floats2half2_rn(sqrtf(minus_three), 1);
  static_assert(std::is_same<decltype(pair.x), __half>::value, "");
  r.half_tests = (pair.x <= pair.y) + 2 * __hne(pair.x, pair.y) + 4 * __hneu(pair.x, pair.y);
  r.negative = (unsigned)minus_three;
  r.constant_negative = (unsigned)-3.0f;
  r.permuted = __byte_perm(0x44332281, 0, selector);
  asm("prmt.b32 %0, %1, 0, %2;" : "=r"(r.raw_permuted) : "r"(0x44332281), "r"(selector));
  r.outer_name = Derived<int>().call();

  unsigned sm, sms;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(sm), "=r"(sms));
  r.smid_in_range = sm < sms;
  if (t % 3 == 0) asm volatile("exit;");
  if (t % 3 == 1) return;
  __syncthreads();
  r.past_exit = 1;
}

int main() {
  Buffer<Results> results(kThreads);
  Buffer<Totals> totals(1);
  totals[0] = {};
  totals.upload();
  run<<<1, kThreads>>>(nullptr, 0, -3.0f, 0x3218, results.dev, totals.dev);
  results.download(), totals.download();
  CHECK(totals[0].sum == 24 && totals[0].least == -55 && totals[0].under_lock == kThreads);
  for (int t = 0; t < kThreads; t++) {
    const Results &r = results[t];
    CHECK_EQ(t, r.guarded, 0);
    CHECK_EQ(t, r.neighbour, t / 32 * 32 + (t + 1) % 32);
    CHECK_EQ(t, r.ballot, 1 << t / 32);
    CHECK(r.before == 6 && r.after == 70);
    CHECK_EQ(t, r.layout, 12401632);
    CHECK_EQ(t, r.half_tests, 4);
    CHECK(r.negative == 0 && r.constant_negative == 0);
    CHECK(r.permuted == 0x44332281 && r.raw_permuted == 0x443322ff);
    CHECK(r.outer_name == 1 && r.smid_in_range == 1);
    CHECK_EQ(t, r.past_exit, t % 3 == 2 ? 1 : kPoison);
  }
  return pass();
}
