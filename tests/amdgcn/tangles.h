// Runs the random functions of test_generator.py on the device, and again on the host.
#pragma once
#include "../programs/check.h"
#include <vector>

#define BOTH __host__ __device__ __forceinline__

constexpr int kThreads = 96, kBlocks = 6, kMeetings = 450;

// What threads tell each other: a row for each meeting. The host, which runs one thread after
// another, reads the rows of its previous attempt until they no longer change.
struct Post {
  unsigned *rows;
  const unsigned *earlier;
  unsigned id, count;

  BOTH void write(unsigned value) { rows[count * kThreads + id] = value; }
  BOTH unsigned read(unsigned from) { return earlier[count++ * kThreads + from]; }
#ifdef __CUDA_ARCH__
  BOTH unsigned barrier(unsigned v) {
    return write(v), __syncthreads(), read((id + 29) % kThreads);
  }
  BOTH unsigned warp(unsigned v) { return write(v), __syncwarp(), read(id ^ 13); }
  BOTH unsigned ballot(unsigned v) { return __ballot_sync(~0u, v >> 3 & 1); }
  BOTH unsigned count_votes(unsigned v) { return __syncthreads_count(v >> 3 & 1); }
#else
  unsigned barrier(unsigned v) { return write(v), read((id + 29) % kThreads); }
  unsigned warp(unsigned v) { return write(v), read(id ^ 13); }
  unsigned ballot(unsigned v) { return gather(v, id / 32 * 32, 32, 1); }
  unsigned count_votes(unsigned v) { return gather(v, 0, kThreads, 0); }
  unsigned gather(unsigned v, unsigned first, unsigned threads, unsigned shift) {
    write(v >> 3 & 1);
    unsigned sum = 0;
    for (unsigned i = 0; i < threads; i++)
      sum += earlier[count * kThreads + first + i] << i * shift;
    return count++, sum;
  }
#endif
};

#define KERNEL(n)                                                                                  \
  __global__ void kernel##n(unsigned u, unsigned *out, unsigned *rows) {                           \
    rows += blockIdx.x * kMeetings * kThreads;                                                     \
    tangle##n(u + blockIdx.x * 977, threadIdx.x, out + 2 * (blockIdx.x * kThreads + threadIdx.x),  \
              Post{rows, rows, threadIdx.x});                                                      \
  }
#define TRY(n) check(n, kernel##n, tangle##n);

template <class Kernel, class Tangle> void check(int n, Kernel kernel, Tangle tangle) {
  Buffer<unsigned> out(2 * kThreads * kBlocks);
  static Buffer<unsigned> &rows = *new Buffer<unsigned>(kBlocks * kMeetings * kThreads);
  CUDA_OK(cudaMemset(rows.dev, 0, rows.bytes()));
  kernel<<<kBlocks, kThreads>>>(n * 2654435761u, out.dev, rows.dev);
  out.download();
  for (int block = 0; block < kBlocks; block++) {
    std::vector<unsigned> earlier, now(kMeetings * kThreads), want;
    while (now != earlier) {
      earlier.swap(now);
      now.assign(earlier.size(), 0);
      want.assign(2 * kThreads, kPoison);
      for (unsigned id = 0; id < kThreads; id++)
        tangle(n * 2654435761u + block * 977, id, &want[2 * id],
               Post{now.data(), earlier.data(), id});
    }
    for (int i = 0; i < 2 * kThreads; i++) CHECK_EQ(n, out[2 * kThreads * block + i], want[i]);
  }
}
