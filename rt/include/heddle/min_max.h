// CUDA's min and max, which host code may call too. Mixed signs compare as unsigned.
#pragma once
#include <heddle/op.h>
#include <math.h>

#ifdef __CUDA_ARCH__
#define __HEDDLE_CHOOSE(R, name, op, host) __host__ __device__ R name(R, R) __HEDDLE_OP(op);
#else
#define __HEDDLE_CHOOSE(R, name, op, host) static inline R name(R a, R b) { return host; }
#endif
#define __HEDDLE_MIN_MAX(R, prefix, kind) \
  __HEDDLE_CHOOSE(R, prefix##min, kind "min", b < a ? b : a) \
  __HEDDLE_CHOOSE(R, prefix##max, kind "max", a < b ? b : a)
#define __HEDDLE_MIXED_MIN_MAX(Wide, Narrow) \
  static __host__ __device__ inline Wide min(Wide a, Narrow b) { return min(a, (Wide)b); } \
  static __host__ __device__ inline Wide min(Narrow a, Wide b) { return min((Wide)a, b); } \
  static __host__ __device__ inline Wide max(Wide a, Narrow b) { return max(a, (Wide)b); } \
  static __host__ __device__ inline Wide max(Narrow a, Wide b) { return max((Wide)a, b); }

// clang-format off
__HEDDLE_MIN_MAX(int, , "s")
__HEDDLE_MIN_MAX(unsigned, , "u")
__HEDDLE_MIN_MAX(long, , "s")
__HEDDLE_MIN_MAX(unsigned long, , "u")
__HEDDLE_MIN_MAX(long long, , "s")
__HEDDLE_MIN_MAX(unsigned long long, , "u")
__HEDDLE_MIN_MAX(unsigned, u, "u")
__HEDDLE_MIN_MAX(long long, ll, "s")
__HEDDLE_MIN_MAX(unsigned long long, ull, "u")
__HEDDLE_CHOOSE(float, min, "fmin", fminf(a, b))
__HEDDLE_CHOOSE(float, max, "fmax", fmaxf(a, b))
__HEDDLE_CHOOSE(double, min, "fmin", fmin(a, b))
__HEDDLE_CHOOSE(double, max, "fmax", fmax(a, b))
__HEDDLE_MIXED_MIN_MAX(unsigned, int)
__HEDDLE_MIXED_MIN_MAX(unsigned long, long)
__HEDDLE_MIXED_MIN_MAX(unsigned long long, long long)
__HEDDLE_MIXED_MIN_MAX(double, float)
