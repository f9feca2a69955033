// What generated kernels share: defined arithmetic, and a main that prints a digest of each kernel's
// results. Under a plain C++ compiler, threads.hpp stands in for the GPU.
#pragma once
#include <math.h>
#include <stdio.h>
#include <string.h>

constexpr unsigned kThreads = 96, kBlocks = 2, kAll = kThreads * kBlocks, kSlice = 8;

#ifndef __CUDACC__
#include "threads.hpp"
#endif

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

struct Record {
  u8 tag;
  i16 small;
  u32 words[kSlice];
  f32 real;
  i64 wide;
  i32 low : 5;
  u32 high : 11;
};

struct Memory {
  u32 inputs[kAll * 4], slices[kAll * kSlice], counters[kSlice];
  u64 results[kAll];
};

template <class T> __device__ T divisor(T dividend, T x) { return x == 0 || (x == T(-1) && dividend < 0) ? T(3) : x; }
template <class T> __device__ T quotient(T x, T y) { return T(x / divisor(x, y)); }
template <class T> __device__ T modulo(T x, T y) { return T(x % divisor(x, y)); }
template <class T, class F> __device__ T whole(F x) { return x > F(-30000) && x < F(30000) ? T(i32(x)) : T(7); }

template <class T> __device__ void mix(u64 &digest, T value) {
  u64 bits = 0;
  if (value == value) memcpy(&bits, &value, sizeof value); // NaNs differ from machine to machine
  digest = (digest ^ bits ^ digest >> 29) * 0x9e3779b97f4a7c15;
}

typedef void Kernel(Memory *, u32);

inline int run(Kernel *const *kernels, const char *const *names, int count) {
  Memory *memory;
  cudaMallocManaged(&memory, sizeof *memory);
  for (int k = 0; k < count; k++) {
    u64 state = 1, digest = 0;
    memset(memory, 0, sizeof *memory);
    for (u32 &word : memory->inputs) {
      state = state * 6364136223846793005 + 1442695040888963407;
      word = state >> 62 ? u32(state >> 24) >> (state >> 57 & 24) : u32(state >> 40 & 3) - 2 + u32(state >> 32 & 0x80000000);
    }
#ifdef __CUDACC__
    kernels[k]<<<kBlocks, kThreads>>>(memory, 0x9e3779b9);
    if (cudaError_t error = cudaDeviceSynchronize()) return printf("%s %s\n", names[k], cudaGetErrorName(error));
#else
    run_threads([&] { kernels[k](memory, 0x9e3779b9); });
#endif
    for (size_t i = 0; i < sizeof *memory / 4; i++) digest = (digest + ((u32 *)memory)[i]) * 1099511628211;
    printf("%s %llx\n", names[k], digest);
  }
  return 0;
}
