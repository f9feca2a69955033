// char1 to double4, and dim3.
#pragma once
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__ // programs test this name
#endif
#include "host_defines.h"

// Calls X(name, element, alignment of two, alignment of four) for each family of vector types.
#define __HEDDLE_VECTOR_FAMILIES(X)                                                                \
  X(char, signed char, 2, 4)                                                                       \
  X(uchar, unsigned char, 2, 4)                                                                    \
  X(short, short, 4, 8)                                                                            \
  X(ushort, unsigned short, 4, 8)                                                                  \
  X(int, int, 8, 16)                                                                               \
  X(uint, unsigned, 8, 16)                                                                         \
  X(float, float, 8, 16)                                                                           \
  __HEDDLE_WIDE_VECTOR_FAMILIES(X)

// The families whose four-element type also comes in a 16- and a 32-byte aligned form.
#define __HEDDLE_WIDE_VECTOR_FAMILIES(X)                                                           \
  X(long, long, 16, 16)                                                                            \
  X(ulong, unsigned long, 16, 16)                                                                  \
  X(longlong, long long, 16, 16)                                                                   \
  X(ulonglong, unsigned long long, 16, 16)                                                         \
  X(double, double, 16, 16)

// clang-format off
#ifdef __cplusplus
#define __HEDDLE_VECTOR(attributes, name, ...) struct attributes name { __VA_ARGS__; };
#else
#define __HEDDLE_VECTOR(attributes, name, ...) typedef struct attributes name { __VA_ARGS__; } name;
#endif
#define __HEDDLE_VECTORS(name, T, two, four)                                                       \
  __HEDDLE_VECTOR(, name##1, T x)                                                                  \
  __HEDDLE_VECTOR(__attribute__((aligned(two))), name##2, T x, y)                                  \
  __HEDDLE_VECTOR(, name##3, T x, y, z)                                                            \
  __HEDDLE_VECTOR(__attribute__((aligned(four))), name##4, T x, y, z, w)
#define __HEDDLE_WIDE_VECTORS(name, T, two, four)                                                  \
  __HEDDLE_VECTOR(__attribute__((aligned(16))), name##4_16a, T x, y, z, w)                         \
  __HEDDLE_VECTOR(__attribute__((aligned(32))), name##4_32a, T x, y, z, w)

__HEDDLE_VECTOR_FAMILIES(__HEDDLE_VECTORS)
__HEDDLE_WIDE_VECTOR_FAMILIES(__HEDDLE_WIDE_VECTORS)

#if !defined(__cplusplus)
typedef struct dim3 { unsigned x, y, z; } dim3;
#else
#if __cplusplus >= 201103L
#define __HEDDLE_CONSTEXPR constexpr
#else
#define __HEDDLE_CONSTEXPR
#endif
struct dim3 {
  unsigned x, y, z;
  __host__ __device__ __HEDDLE_CONSTEXPR dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ __HEDDLE_CONSTEXPR dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ __HEDDLE_CONSTEXPR operator uint3() const { return uint3{x, y, z}; }
};
#endif
// clang-format on
