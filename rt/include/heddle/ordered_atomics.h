// nvcc's __nv_atomic_* functions: a relaxed access, with the fences that its order needs. A scope
// narrower than the device is served by the device's.
#pragma once
#include <heddle/memory.h>
#include <heddle/op.h>

// clang-format off
enum {
  __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM
};
// clang-format on

__device__ inline void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  if (order == __NV_ATOMIC_RELAXED) return;
  if (scope == __NV_THREAD_SCOPE_SYSTEM)
    __threadfence_system();
  else
    __threadfence();
}

struct __heddle_fenced {
  int order, scope;
  __device__ __heddle_fenced(int wanted, int within) : order(wanted), scope(within) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
  __device__ ~__heddle_fenced() {
    if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
};

template <class T> __device__ T __heddle_load(const T *) __HEDDLE_OP("load.relaxed");
template <class T> __device__ T __heddle_load_system(const T *) __HEDDLE_OP("load.relaxed.system");
template <class T> __device__ void __heddle_store(T *, T) __HEDDLE_OP("store.relaxed");
template <class T> __device__ void __heddle_store_system(T *, T) __HEDDLE_OP("store.relaxed.system");

#define __HEDDLE_ORDERED(name, ...)                                                                \
  __heddle_fenced fences(order, scope);                                                            \
  return scope == __NV_THREAD_SCOPE_SYSTEM ? name##_system(__VA_ARGS__) : name(__VA_ARGS__);
#define __HEDDLE_ORDERED_UPDATE(Result, name, operation)                                           \
  template <class T>                                                                               \
  __device__ Result __nv_atomic_##name(T *at, typename __heddle_exactly<T>::type value, int order, \
                                       int scope = __NV_THREAD_SCOPE_SYSTEM) {                     \
    __HEDDLE_ORDERED(operation, at, value)                                                         \
  }

template <class T>
__device__ T __nv_atomic_load_n(const T *at, int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  __HEDDLE_ORDERED(__heddle_load, at)
}

__HEDDLE_ORDERED_UPDATE(void, store_n, __heddle_store)
__HEDDLE_ORDERED_UPDATE(T, exchange_n, atomicExch)
__HEDDLE_ORDERED_UPDATE(T, fetch_add, atomicAdd)
__HEDDLE_ORDERED_UPDATE(T, fetch_sub, atomicSub)
__HEDDLE_ORDERED_UPDATE(T, fetch_and, atomicAnd)
__HEDDLE_ORDERED_UPDATE(T, fetch_or, atomicOr)
__HEDDLE_ORDERED_UPDATE(T, fetch_xor, atomicXor)
__HEDDLE_ORDERED_UPDATE(T, fetch_min, atomicMin)
__HEDDLE_ORDERED_UPDATE(T, fetch_max, atomicMax)
