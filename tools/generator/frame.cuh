// What generated kernels share: their types, and arithmetic that is defined for every operand.
#pragma once
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "launch.hpp"

typedef __half f16;
typedef __nv_bfloat16 b16;

template <class T, class F> __device__ T truncated(F x) { return T(x); }
template <class Pair> __device__ auto difference(Pair pair) { return pair.x - pair.y; }
__device__ inline f16 paired(f16 x, f16 y) { return difference(__half2(x, y) + __half2(y, y)); }
__device__ inline b16 paired(b16 x, b16 y) { return difference(__nv_bfloat162(x, y) + __nv_bfloat162(y, y)); }
#else
#include "host.hpp"
#endif

// Where the compiler may fuse multiplies and additions, only exact products are left open to that.
#ifdef FUSING
__device__ inline f32 product(f32 x, f32 y) { return __fmul_rn(x, y); }
__device__ inline f64 product(f64 x, f64 y) { return __dmul_rn(x, y); }
__device__ inline f16 product(f16 x, f16 y) { return __hmul_rn(x, y); }
__device__ inline b16 product(b16 x, b16 y) { return __hmul_rn(x, y); }
__device__ inline f32 ratio(f32 x, f32 y) { return __fdiv_rn(x, y); }
__device__ inline f64 ratio(f64 x, f64 y) { return __ddiv_rn(x, y); }
#else
#define product(x, y) (x * y)
#define ratio(x, y) (x / y)
#endif

typedef __int128 i128;
typedef unsigned __int128 u128;

struct Record {
  u8 tag;
  i16 small;
  u32 words[kSlice];
  f32 real;
  i64 wide;
  i32 low : 5;
  u32 high : 11;
};

struct __attribute__((packed)) Packed {
  u8 tag;
  u32 word;
  i16 small;
  u64 wide;
};

template <class T, int count> struct alignas(sizeof(T) * count) Vector {
  T lanes[count];
};

struct Scaler {
  u32 by;
  __device__ Scaler(u32 given) : by(given) {}
  __device__ virtual u32 apply(u32 x) const { return x * by; }
};

struct Shifter : Scaler {
  using Scaler::Scaler;
  __device__ u32 apply(u32 x) const override { return x >> by % 32; }
};

static __constant__ u32 table[kSlice] = {0, 1, 255, 65536, ~0u, 77, 1u << 31, 9};
static __device__ const i16 fixed[kSlice] = {5, -1, 0, 32767, -32768, 256, 7, -90};

__device__ inline u32 dispatch(bool shifts, u32 x, u32 by) {
  const Scaler scaler(by);
  const Shifter shifter(by);
  return (shifts ? &shifter : &scaler)->apply(x);
}

template <class T> __device__ const T &larger(const T &x, const T &y) { return x < y ? y : x; }
template <class T> __device__ T divisor(T dividend, T x) { return x == 0 || (x == T(-1) && dividend < 0) ? T(3) : x; }
template <class T> __device__ T quotient(T x, T y) { return T(x / divisor(x, y)); }
template <class T> __device__ T modulo(T x, T y) { return T(x % divisor(x, y)); }

// A NaN's sign and payload, and the integer that it converts to, differ from machine to machine.
template <class F> __device__ F number(F x) { return x == x ? x : F(7); }
template <class T, class F> __device__ T whole(F x) { return truncated<T>(number(x)); }
__device__ inline u32 bits(f32 x) { return __builtin_bit_cast(u32, number(x)); }
__device__ inline u64 bits(f64 x) { return __builtin_bit_cast(u64, number(x)); }

#define MIX(word) digest = (digest ^ digest >> 15) * 0x01000193 + (word)
