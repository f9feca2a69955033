// Atomics on one address, which a wave combines, from scattered lanes while the others hold values.
#include <algorithm>
#include "../../programs/check.h"

constexpr int kThreads = 96;
struct Cells { int add, low, high, tickets; unsigned ulow, uhigh, all, any, parity; float real; };

__device__ __forceinline__ int update(Cells *c, int v) {
  if (v % 3 <= 0) return -v * 7;
  atomicAdd(&c->add, v), atomicMin(&c->low, -v), atomicMax(&c->high, v - 900);
  atomicMin(&c->ulow, unsigned(v)), atomicMax(&c->uhigh, unsigned(-v));
  atomicAnd(&c->all, ~(1u << v % 20)), atomicOr(&c->any, 1u << v % 19), atomicXor(&c->parity, unsigned(v));
  atomicAdd(&c->real, v * 0.25f);
  return atomicAdd(&c->tickets, 5);
}

__global__ void on_global(Cells *cells, const int *in, int *out) { out[threadIdx.x] = update(cells, in[threadIdx.x]); }

__global__ void on_shared(Cells *cells, const int *in, int *out) {
  __shared__ Cells copy;
  if (threadIdx.x == 0) copy = *cells;
  __syncthreads();
  out[threadIdx.x] = update(&copy, in[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) *cells = copy;
}

int main() {
  Rng rng(4);
  for (auto kernel : {on_global, on_shared}) {
    Buffer<int> in(kThreads), out(kThreads);
    Buffer<Cells> cells(1);
    in.fill_range(rng, -300, 800);
    Cells want = cells[0] = {0, 5, -5000, 0, ~0u, 0, ~0u, 0, 0, 0};
    cells.upload();
    kernel<<<1, kThreads>>>(cells.dev, in.dev, out.dev);
    cells.download(), out.download();
    for (int t = 0; t < kThreads; t++) {
      int v = in[t];
      if (v % 3 <= 0) {
        CHECK_EQ(t, out[t], -v * 7);
        out[t] = 1 << 30;
        continue;
      }
      want.add += v, want.low = std::min(want.low, -v), want.high = std::max(want.high, v - 900);
      want.ulow = std::min<unsigned>(want.ulow, v), want.uhigh = std::max<unsigned>(want.uhigh, -v);
      want.all &= ~(1u << v % 20), want.any |= 1u << v % 19, want.parity ^= v;
      want.real += v * 0.25f, want.tickets += 5;
    }
    for (int i = 0; i < 10; i++) CHECK_EQ(i, (&cells[0].add)[i], (&want.add)[i]);
    std::sort(out.host, out.host + kThreads);
    for (int i = 0; i < want.tickets / 5; i++) CHECK_EQ(i, out[i], 5 * i);
  }
  return pass();
}
