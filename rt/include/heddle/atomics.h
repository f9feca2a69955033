// Atomic functions, each for the device, the block and the system.
#pragma once
#include <heddle/op.h>
#include <vector_types.h>

#define __HEDDLE_ATOMIC(name, T, op) \
  __device__ T name(T *, T) __HEDDLE_OP(op); \
  __device__ T name##_block(T *, T) __HEDDLE_OP(op ".block"); \
  __device__ T name##_system(T *, T) __HEDDLE_OP(op ".system");
#define __HEDDLE_ATOMIC_CAS(T) \
  __device__ T atomicCAS(T *, T, T) __HEDDLE_OP("cas"); \
  __device__ T atomicCAS_block(T *, T, T) __HEDDLE_OP("cas.block"); \
  __device__ T atomicCAS_system(T *, T, T) __HEDDLE_OP("cas.system");
#define __HEDDLE_ATOMIC_SUB(scope, T) \
  __device__ inline T atomicSub##scope(T *address, T value) { \
    return atomicAdd##scope(address, T(0u - value)); \
  }
// As in CUDA, each element is atomic by itself.
#define __HEDDLE_ATOMIC_VECTORS(name) \
  __device__ inline float2 name(float2 *to, float2 value) { \
    return {name(&to->x, value.x), name(&to->y, value.y)}; \
  } \
  __device__ inline float4 name(float4 *to, float4 value) { \
    return {name(&to->x, value.x), name(&to->y, value.y), name(&to->z, value.z), name(&to->w, value.w)}; \
  }

// clang-format off
__HEDDLE_ATOMIC(atomicAdd, int, "atomic.add")
__HEDDLE_ATOMIC(atomicAdd, unsigned, "atomic.add")
__HEDDLE_ATOMIC(atomicAdd, unsigned long long, "atomic.add")
__HEDDLE_ATOMIC(atomicAdd, float, "atomic.add")
__HEDDLE_ATOMIC(atomicAdd, double, "atomic.add")
__HEDDLE_ATOMIC(atomicExch, int, "atomic.exch")
__HEDDLE_ATOMIC(atomicExch, unsigned, "atomic.exch")
__HEDDLE_ATOMIC(atomicExch, unsigned long long, "atomic.exch")
__HEDDLE_ATOMIC(atomicExch, float, "atomic.exch")
__HEDDLE_ATOMIC(atomicMin, int, "atomic.smin")
__HEDDLE_ATOMIC(atomicMin, unsigned, "atomic.umin")
__HEDDLE_ATOMIC(atomicMin, long long, "atomic.smin")
__HEDDLE_ATOMIC(atomicMin, unsigned long long, "atomic.umin")
__HEDDLE_ATOMIC(atomicMax, int, "atomic.smax")
__HEDDLE_ATOMIC(atomicMax, unsigned, "atomic.umax")
__HEDDLE_ATOMIC(atomicMax, long long, "atomic.smax")
__HEDDLE_ATOMIC(atomicMax, unsigned long long, "atomic.umax")
__HEDDLE_ATOMIC(atomicAnd, int, "atomic.and")
__HEDDLE_ATOMIC(atomicAnd, unsigned, "atomic.and")
__HEDDLE_ATOMIC(atomicAnd, long long, "atomic.and")
__HEDDLE_ATOMIC(atomicAnd, unsigned long long, "atomic.and")
__HEDDLE_ATOMIC(atomicOr, int, "atomic.or")
__HEDDLE_ATOMIC(atomicOr, unsigned, "atomic.or")
__HEDDLE_ATOMIC(atomicOr, long long, "atomic.or")
__HEDDLE_ATOMIC(atomicOr, unsigned long long, "atomic.or")
__HEDDLE_ATOMIC(atomicXor, int, "atomic.xor")
__HEDDLE_ATOMIC(atomicXor, unsigned, "atomic.xor")
__HEDDLE_ATOMIC(atomicXor, long long, "atomic.xor")
__HEDDLE_ATOMIC(atomicXor, unsigned long long, "atomic.xor")
__HEDDLE_ATOMIC(atomicInc, unsigned, "atomic.inc")
__HEDDLE_ATOMIC(atomicDec, unsigned, "atomic.dec")
__HEDDLE_ATOMIC_CAS(int)
__HEDDLE_ATOMIC_CAS(unsigned)
__HEDDLE_ATOMIC_CAS(unsigned long long)
__HEDDLE_ATOMIC_CAS(unsigned short)
__HEDDLE_ATOMIC_SUB(, int)
__HEDDLE_ATOMIC_SUB(, unsigned)
__HEDDLE_ATOMIC_SUB(_block, int)
__HEDDLE_ATOMIC_SUB(_block, unsigned)
__HEDDLE_ATOMIC_SUB(_system, int)
__HEDDLE_ATOMIC_SUB(_system, unsigned)
// Programs define their own for older architectures. Host code cannot call any.
#if __CUDA_ARCH__ >= 900
__HEDDLE_ATOMIC_VECTORS(atomicAdd)
__HEDDLE_ATOMIC_VECTORS(atomicAdd_block)
__HEDDLE_ATOMIC_VECTORS(atomicAdd_system)
#endif
