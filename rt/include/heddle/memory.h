// Loads and stores with cache hints, and questions about address spaces.
#pragma once
#include <heddle/op.h>
#include <stddef.h>

template <class T> struct __heddle_exactly { typedef T type; };

template <class T> __device__ T __ldg(const T *) __HEDDLE_OP("load.invariant");
template <class T> __device__ T __ldca(const T *) __HEDDLE_OP("load.ca");
template <class T> __device__ T __ldcg(const T *) __HEDDLE_OP("load.cg");
template <class T> __device__ T __ldcs(const T *) __HEDDLE_OP("load.cs");
template <class T> __device__ T __ldlu(const T *) __HEDDLE_OP("load.lu");
template <class T> __device__ T __ldcv(const T *) __HEDDLE_OP("load.cv");
template <class T> __device__ void __stwb(T *, typename __heddle_exactly<T>::type) __HEDDLE_OP("store.wb");
template <class T> __device__ void __stcg(T *, typename __heddle_exactly<T>::type) __HEDDLE_OP("store.cg");
template <class T> __device__ void __stcs(T *, typename __heddle_exactly<T>::type) __HEDDLE_OP("store.cs");
template <class T> __device__ void __stwt(T *, typename __heddle_exactly<T>::type) __HEDDLE_OP("store.wt");

__device__ bool __isGlobal(const void *) __HEDDLE_OP("inspace.global");
__device__ bool __isShared(const void *) __HEDDLE_OP("inspace.shared");
__device__ bool __isCtaShared(const void *) __HEDDLE_OP("inspace.shared");
__device__ bool __isClusterShared(const void *) __HEDDLE_OP("inspace.shared");
__device__ bool __isConstant(const void *) __HEDDLE_OP("inspace.const");
__device__ bool __isLocal(const void *) __HEDDLE_OP("inspace.local");

// On a spacecast, the space is that of the integer.
__device__ size_t __cvta_generic_to_global(const void *) __HEDDLE_OP("spacecast global");
__device__ void *__cvta_global_to_generic(size_t) __HEDDLE_OP("spacecast global");
__device__ size_t __cvta_generic_to_shared(const void *) __HEDDLE_OP("spacecast shared");
__device__ void *__cvta_shared_to_generic(size_t) __HEDDLE_OP("spacecast shared");
__device__ size_t __cvta_generic_to_constant(const void *) __HEDDLE_OP("spacecast const");
__device__ void *__cvta_constant_to_generic(size_t) __HEDDLE_OP("spacecast const");
__device__ size_t __cvta_generic_to_local(const void *) __HEDDLE_OP("spacecast local");
__device__ void *__cvta_local_to_generic(size_t) __HEDDLE_OP("spacecast local");

// libcu++ attaches cache policies to pointers with this. They are hints.
__device__ inline void *__nv_associate_access_property(const void *pointer, unsigned long long) {
  return const_cast<void *>(pointer);
}
