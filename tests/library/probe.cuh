// The frame of a case: `probe` gives values to `put`, and the program prints them, a thread a line.
#pragma once

constexpr int kThreads = 96, kBlocks = 3, kWords = 400;

struct Output {
  unsigned *next;
  template <class T> __device__ void put(T value) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned word : words) *next++ = word;
  }
  template <class T, class... Rest> __device__ void put(T first, Rest... rest) { put(first), put(rest...); }
};

// `a`, `b` and `c` are boundary values in the first threads, and random in the others.
__device__ void probe(Output &out, unsigned thread, unsigned a, unsigned b, unsigned c);

extern "C" __global__ void run(const unsigned *in, unsigned *words) {
  const unsigned thread = blockIdx.x * kThreads + threadIdx.x;
  Output out{words + thread * kWords};
  probe(out, thread, in[3 * thread], in[3 * thread + 1], in[3 * thread + 2]);
}

int main() {
  const unsigned edges[] = {0, 0x80008000, 0x7fff7f80, 0xffffffff, 0x3c003f80, 0x7c007c00, 0x7f800001, 0x43e0807f};
  unsigned *in, *words, state = 1;
  cudaMallocManaged(&in, 3 * kThreads * kBlocks * sizeof *in);
  cudaMallocManaged(&words, kThreads * kBlocks * kWords * sizeof *words);
  memset(words, 0, kThreads * kBlocks * kWords * sizeof *words);
  for (int i = 0; i < 3 * kThreads * kBlocks; i++) {
    state = state * 1664525 + 1013904223;
    in[i] = i < 192 ? edges[(i % 3 ? i / 24 + i % 3 : i / 3) % 8] : state ^ state >> 15;
  }
  void *arguments[] = {&in, &words};
  cudaLaunchCooperativeKernel((const void *)run, kBlocks, kThreads, arguments, 0, nullptr);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
  for (int i = 0; i < kThreads * kBlocks * kWords; i++) printf("%x%c", words[i], (i + 1) % kWords ? ' ' : '\n');
}
