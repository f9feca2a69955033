// make_float4 and its kin.
#pragma once
#include "vector_types.h"

// clang-format off
#define __HEDDLE_MAKE(type, parameters, ...)                                                       \
  static __inline__ __host__ __device__ type make_##type parameters {                              \
    type made = {__VA_ARGS__};                                                                     \
    return made;                                                                                   \
  }
#define __HEDDLE_MAKE_VECTORS(name, T, two, four)                                                  \
  __HEDDLE_MAKE(name##1, (T x), x)                                                                 \
  __HEDDLE_MAKE(name##2, (T x, T y), x, y)                                                         \
  __HEDDLE_MAKE(name##3, (T x, T y, T z), x, y, z)                                                 \
  __HEDDLE_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)
#define __HEDDLE_MAKE_WIDE_VECTORS(name, T, two, four)                                             \
  __HEDDLE_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w)                                     \
  __HEDDLE_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

__HEDDLE_VECTOR_FAMILIES(__HEDDLE_MAKE_VECTORS)
__HEDDLE_WIDE_VECTOR_FAMILIES(__HEDDLE_MAKE_WIDE_VECTORS)
// clang-format on
