// Enough of CUDA to compile generated kernels as plain C++. It includes no system header, as those
// would take longer to compile than the kernels.
#pragma once
#include "launch.hpp"

#define __device__
#define __global__
#define __shared__ static
#define __constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define memcpy __builtin_memcpy
#define memset __builtin_memset

// ---- Threads, which host_runner.cpp runs ----

extern struct Index {
  u32 x;
} threadIdx, blockIdx;

int __syncthreads_count(bool vote);
const u64 *gather(u32 mask, u64 value); // the value of each lane in the mask

inline void __syncthreads() { __syncthreads_count(false); }
inline int __syncthreads_or(bool vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(bool vote) { return __syncthreads_count(!vote) == 0; }
inline void __syncwarp() { gather(~0u, 0); }

template <class T> T read_lane(u32 mask, T value, u32 source, bool in_range) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  const u64 *values = gather(mask, bits);
  if (in_range) memcpy(&value, &values[source % 32], sizeof value);
  return value;
}
template <class T> T __shfl_sync(u32 mask, T value, u32 source, u32 width = 32) {
  return read_lane(mask, value, (threadIdx.x & -width) + source % width, true);
}
template <class T> T __shfl_up_sync(u32 mask, T value, u32 delta, u32 width) {
  return read_lane(mask, value, threadIdx.x - delta, threadIdx.x % width >= delta);
}
template <class T> T __shfl_down_sync(u32 mask, T value, u32 delta, u32 width) {
  return read_lane(mask, value, threadIdx.x + delta, threadIdx.x % width + delta < width);
}
template <class T> T __shfl_xor_sync(u32 mask, T value, u32 flip, u32 width) {
  const u32 source = threadIdx.x ^ flip;
  return read_lane(mask, value, source, source / width <= threadIdx.x / width);
}

template <class T> T min(T x, T y) { return y < x ? y : x; }
template <class T> T max(T x, T y) { return x < y ? y : x; }

#define FOLD(name, start, step) \
  template <class T> auto name(u32 mask, T value) { \
    const u64 *values = gather(mask, value); \
    auto result = start; \
    for (u32 lane = 0; lane < 32; lane++) \
      if (const T other = values[lane]; mask >> lane & 1) result = step; \
    return result; \
  }
FOLD(__ballot_sync, 0u, result | u32(other) << lane)
FOLD(__match_any_sync, 0u, result | u32(other == value) << lane)
FOLD(__any_sync, 0, result || other)
FOLD(__all_sync, 1, result && other)
FOLD(__reduce_add_sync, T(0), u32(result) + other)
FOLD(__reduce_xor_sync, 0u, result ^ other)
FOLD(__reduce_or_sync, value, result | other)
FOLD(__reduce_and_sync, value, result & other)
FOLD(__reduce_min_sync, value, min(result, other))
FOLD(__reduce_max_sync, value, max(result, other))

#define ATOMIC(name, update) \
  template <class T> T name(T *cell, T value) { \
    const T old = *cell; \
    return *cell = update, old; \
  }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicSub, old - value)
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicMin, min(old, value))
ATOMIC(atomicMax, max(old, value))
ATOMIC(atomicExch, value)
ATOMIC(atomicInc, old >= value ? 0 : old + 1)
ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
template <class T> T atomicCAS(T *cell, T expected, T value) {
  return atomicExch(cell, *cell == expected ? value : *cell);
}

// ---- Integers ----

template <class T> T __ldg(const T *place) { return *place; }
inline int __popc(u32 x) { return __builtin_popcount(x); }
inline int __popcll(u64 x) { return __builtin_popcountll(x); }
inline int __clz(u32 x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(u64 x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(u32 x) { return __builtin_ffs(x); }
inline int __ffsll(u64 x) { return __builtin_ffsll(x); }
inline u64 __brevll(u64 x) {
  u64 reversed = 0;
  for (int i = 0; i < 64; i++) reversed = reversed << 1 | (x >> i & 1);
  return reversed;
}
inline u32 __brev(u32 x) { return __brevll(x) >> 32; }
inline i32 __mulhi(i32 x, i32 y) { return i64(x) * y >> 32; }
inline u32 __umulhi(u32 x, u32 y) { return u64(x) * y >> 32; }
inline i64 __mul64hi(i64 x, i64 y) { return __int128(x) * y >> 64; }
inline u64 __umul64hi(u64 x, u64 y) { return (unsigned __int128)x * y >> 64; }
inline i32 __mul24(i32 x, i32 y) { return i64(i32(u32(x) << 8) >> 8) * (i32(u32(y) << 8) >> 8); }
inline u32 __umul24(u32 x, u32 y) { return (x & 0xffffff) * (y & 0xffffff); }
inline u32 __funnelshift_l(u32 low, u32 high, u32 by) { return (u64(high) << 32 | low) << by % 32 >> 32; }
inline u32 __funnelshift_r(u32 low, u32 high, u32 by) { return (u64(high) << 32 | low) >> by % 32; }
inline u32 __byte_perm(u32 low, u32 high, u32 picks) {
  u32 result = 0;
  for (int i = 0; i < 4; i++) result |= u32(u8((u64(high) << 32 | low) >> (picks >> 4 * i & 7) * 8)) << 8 * i;
  return result;
}
inline i32 __dp4a(i32 x, i32 y, i32 start) {
  u32 sum = start;
  for (int i = 0; i < 32; i += 8) sum += i8(x >> i) * i8(y >> i);
  return sum;
}

// ---- Floats ----

#define BOTH_WIDTHS(name) \
  template <class... More> f32 name(f32 x, More... more) { return __builtin_##name##f(x, more...); } \
  template <class... More> f64 name(f64 x, More... more) { return __builtin_##name(x, more...); }
BOTH_WIDTHS(fabs)
BOTH_WIDTHS(floor)
BOTH_WIDTHS(ceil)
BOTH_WIDTHS(trunc)
BOTH_WIDTHS(rint)
BOTH_WIDTHS(sqrt)
BOTH_WIDTHS(fma)
BOTH_WIDTHS(copysign)
// The C library's give a NaN for a signalling one.
template <class T> T fmin(T x, T y) { return x != x ? y : min(x, y); }
template <class T> T fmax(T x, T y) { return x != x ? y : max(x, y); }

// A cast that saturates, as CUDA's does.
template <class T, class F> T truncated(F x) {
  const T most = T(-1) > 0 ? T(-1) : T((1ull << (8 * sizeof(T) - 1)) - 1), least = ~most;
  return x >= F(most) ? most : x <= F(least) ? least : T(x);
}

// A float has over twice the digits of these, so one operation rounds alike through it.
template <int digits, int least_exponent, int most_exponent> struct Narrow {
  f32 value;

  Narrow() = default;
  explicit Narrow(f32 x) {
    int exponent = 0;
    __builtin_frexpf(x, &exponent);
    const int unit = max(exponent, least_exponent) - digits;
    const f64 rounded = __builtin_ldexp(rint(__builtin_ldexp(x, -unit)), unit);
    value = fabs(rounded) >= __builtin_ldexp(1, most_exponent) ? x * __builtin_inff() : rounded;
  }
  operator f32() const { return value; }
  Narrow operator+(Narrow other) const { return Narrow(value + other.value); }
  Narrow operator-(Narrow other) const { return Narrow(value - other.value); }
  Narrow operator*(Narrow other) const { return Narrow(value * other.value); }
  Narrow operator-() const { return Narrow(-value); }
};
typedef Narrow<11, -13, 16> f16;
typedef Narrow<8, -125, 128> b16;
template <class T> T __habs(T x) { return T(fabs(x.value)); }
template <class T> T paired(T x, T y) { return (x + y) - (y + y); }
