// nvcuda::wmma: matrix multiplication by a whole warp. A fragment has as many elements as on
// NVIDIA's GPUs, and each target chooses which ones a thread holds.
#pragma once
#define __CUDA_MMA_H__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void> class fragment;

template <class T, int Count> struct __align__(8) __frag_base {
  enum { num_elements = Count, num_storage_elements = Count };
  typedef T element_type;
  typedef T storage_element_type;
  T x[Count];
};

template <class T, int Count>
__device__ inline void fill_fragment(__frag_base<T, Count> &f,
                                     const typename __frag_base<T, Count>::element_type &value) {
#pragma unroll
  for (int i = 0; i < Count; i++) f.x[i] = value;
}

// To nearest, with ties away from zero.
__device__ inline float __float_to_tf32(float x) {
  return x != x
             ? x
             : __builtin_bit_cast(float, (__builtin_bit_cast(unsigned, x) + 0x1000) & 0xffffe000);
}

// The registers of fragments: as scalars and vectors of int, float or double.
#define __MMA_REGISTERS(name, T)                                                                   \
  typedef T name##1;                                                                               \
  typedef T name##2 __attribute__((vector_size(2 * sizeof(T))));                                   \
  typedef T name##4 __attribute__((vector_size(4 * sizeof(T))));                                   \
  typedef T name##8 __attribute__((vector_size(8 * sizeof(T))));
__MMA_REGISTERS(__i, int)
__MMA_REGISTERS(__f, float)
__MMA_REGISTERS(__d, double)

template <class Registers, class T, int Count>
__device__ inline Registers __registers(const __frag_base<T, Count> &f) {
  Registers registers;
  __builtin_memcpy(&registers, f.x, sizeof registers);
  return registers;
}

template <class Registers, class T, int Count>
__device__ inline void __assign(__frag_base<T, Count> &f, Registers registers) {
  __builtin_memcpy(f.x, &registers, sizeof registers);
}

// Parts of an operation's spelling.
#define __MMA_SHAPE(m, n, k) ".m" #m "n" #n "k" #k
#define __MMA_row_major(attribute) ""
#define __MMA_col_major(attribute) attribute

#define __MMA_FACTOR(side, m, n, k, T, Stored, element, Registers, Layout)                         \
  template <>                                                                                      \
  class fragment<matrix_##side, m, n, k, T, Layout>                                                \
      : public __frag_base<Stored, sizeof(Registers) / sizeof(Stored)> {};                         \
  __device__ Registers __load_##side##m##n##k##element##Layout(const Stored *, unsigned)           \
      __HEDDLE_OP("tile_load_" #side __MMA_SHAPE(m, n, k) "." #element __MMA_##Layout(".col"));    \
  __device__ inline void load_matrix_sync(fragment<matrix_##side, m, n, k, T, Layout> &f,          \
                                          const Stored *p, unsigned stride) {                      \
    __assign(f, __load_##side##m##n##k##element##Layout(p, stride));                               \
  }

#define __MMA_FACTORS(m, n, k, T, Stored, element, A, B)                                           \
  __MMA_FACTOR(a, m, n, k, T, Stored, element, A, row_major)                                       \
  __MMA_FACTOR(a, m, n, k, T, Stored, element, A, col_major)                                       \
  __MMA_FACTOR(b, m, n, k, T, Stored, element, B, row_major)                                       \
  __MMA_FACTOR(b, m, n, k, T, Stored, element, B, col_major)

#define __MMA_TRANSFERS(m, n, k, T, element, C, Layout)                                            \
  __device__ C __load_##m##n##k##Layout(const T *, unsigned)                                       \
      __HEDDLE_OP("tile_load_c" __MMA_SHAPE(m, n, k) "." #element __MMA_##Layout(".col"));         \
  __device__ void __store_##m##n##k##Layout(T *, unsigned, C)                                      \
      __HEDDLE_OP("tile_store" __MMA_SHAPE(m, n, k) "." #element __MMA_##Layout(".col"));

#define __MMA_ACCUMULATOR(m, n, k, T, element, C)                                                  \
  template <>                                                                                      \
  class fragment<accumulator, m, n, k, T> : public __frag_base<T, sizeof(C) / sizeof(T)> {};       \
  __MMA_TRANSFERS(m, n, k, T, element, C, row_major)                                               \
  __MMA_TRANSFERS(m, n, k, T, element, C, col_major)                                               \
  __device__ inline void load_matrix_sync(fragment<accumulator, m, n, k, T> &f, const T *p,        \
                                          unsigned stride, layout_t layout) {                      \
    if (layout == mem_row_major)                                                                   \
      __assign(f, __load_##m##n##k##row_major(p, stride));                                         \
    else                                                                                           \
      __assign(f, __load_##m##n##k##col_major(p, stride));                                         \
  }                                                                                                \
  __device__ inline void store_matrix_sync(T *p, const fragment<accumulator, m, n, k, T> &f,       \
                                           unsigned stride, layout_t layout) {                     \
    if (layout == mem_row_major)                                                                   \
      __store_##m##n##k##row_major(p, stride, __registers<C>(f));                                  \
    else                                                                                           \
      __store_##m##n##k##col_major(p, stride, __registers<C>(f));                                  \
  }

// Which operation a product is, by its types. `mma_sync` is one template, so that a call has one
// candidate to consider instead of a hundred.
template <int M, int N, int K, class T, class Result, class Addend> struct __product;

#define __MMA_LAYOUTS(m, n, k, element, A, B, C, D, LayoutA, LayoutB)                              \
  static __device__ D LayoutA##_##LayoutB(A, B, C) __HEDDLE_OP("tile_mma" __MMA_SHAPE(             \
      m, n, k) "." #element __MMA_##LayoutA(".col") __MMA_##LayoutB(".col_b"));                    \
  static __device__ D of(LayoutA *, LayoutB *, A a, B b, C c) {                                    \
    return LayoutA##_##LayoutB(a, b, c);                                                           \
  }

#define __MMA_PRODUCT(m, n, k, T, element, A, B, Result, D, Addend, C)                             \
  template <> struct __product<m, n, k, T, Result, Addend> {                                       \
    typedef A RegistersA;                                                                          \
    typedef B RegistersB;                                                                          \
    typedef C RegistersC;                                                                          \
    __MMA_LAYOUTS(m, n, k, element, A, B, C, D, row_major, row_major)                              \
    __MMA_LAYOUTS(m, n, k, element, A, B, C, D, row_major, col_major)                              \
    __MMA_LAYOUTS(m, n, k, element, A, B, C, D, col_major, row_major)                              \
    __MMA_LAYOUTS(m, n, k, element, A, B, C, D, col_major, col_major)                              \
  };

// A half fragment always has eight registers; the others have as many as their elements need.
#define __MMA_SHAPE_OF_16(m, n, A16, B16, A8, B8)                                                  \
  __MMA_FACTORS(m, n, 16, __half, __half, f16, __i8, __i8)                                         \
  __MMA_FACTORS(m, n, 16, __nv_bfloat16, __nv_bfloat16, bf16, A16, B16)                            \
  __MMA_FACTORS(m, n, 16, signed char, signed char, s8, A8, B8)                                    \
  __MMA_FACTORS(m, n, 16, unsigned char, unsigned char, u8, A8, B8)                                \
  __MMA_ACCUMULATOR(m, n, 16, __half, f16, __i4)                                                   \
  __MMA_ACCUMULATOR(m, n, 16, float, f32, __f8)                                                    \
  __MMA_ACCUMULATOR(m, n, 16, int, s32, __i8)                                                      \
  __MMA_PRODUCT(m, n, 16, __half, f16, __i8, __i8, float, __f8, float, __f8)                       \
  __MMA_PRODUCT(m, n, 16, __half, f16, __i8, __i8, float, __f8, __half, __i4)                      \
  __MMA_PRODUCT(m, n, 16, __half, f16, __i8, __i8, __half, __i4, float, __f8)                      \
  __MMA_PRODUCT(m, n, 16, __half, f16, __i8, __i8, __half, __i4, __half, __i4)                     \
  __MMA_PRODUCT(m, n, 16, __nv_bfloat16, bf16, A16, B16, float, __f8, float, __f8)                 \
  __MMA_PRODUCT(m, n, 16, signed char, s8, A8, B8, int, __i8, int, __i8)                           \
  __MMA_PRODUCT(m, n, 16, unsigned char, u8, A8, B8, int, __i8, int, __i8)

__MMA_SHAPE_OF_16(16, 16, __i4, __i4, __i2, __i2)
__MMA_SHAPE_OF_16(32, 8, __i8, __i2, __i4, __i1)
__MMA_SHAPE_OF_16(8, 32, __i2, __i8, __i1, __i4)

__MMA_FACTORS(16, 16, 8, precision::tf32, float, tf32, __i4, __i4)
__MMA_ACCUMULATOR(16, 16, 8, float, f32, __f8)
__MMA_PRODUCT(16, 16, 8, precision::tf32, tf32, __i4, __i4, float, __f8, float, __f8)

__MMA_FACTORS(8, 8, 4, double, double, f64, __d1, __d1)
__MMA_ACCUMULATOR(8, 8, 4, double, f64, __d2)
__MMA_PRODUCT(8, 8, 4, double, f64, __d1, __d1, double, __d2, double, __d2)

template <int M, int N, int K, class T, class LayoutA, class LayoutB, class Result, class Addend>
__device__ inline void mma_sync(fragment<accumulator, M, N, K, Result> &d,
                                const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                                const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                                const fragment<accumulator, M, N, K, Addend> &c) {
  using Product = __product<M, N, K, T, Result, Addend>;
  __assign(d, Product::of((LayoutA *)0, (LayoutB *)0, __registers<typename Product::RegistersA>(a),
                          __registers<typename Product::RegistersB>(b),
                          __registers<typename Product::RegistersC>(c)));
}

} // namespace wmma
} // namespace nvcuda
