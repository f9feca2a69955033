// The SIMD intrinsics: arithmetic on the two halves or four bytes of a word.
#pragma once
#include <heddle/integer.h>
#include <heddle/min_max.h>

// `Lane` is the signed or unsigned type of one lane. The sum of the lanes' results is for `sad`.
template <class Lane, class Operation>
__device__ unsigned __heddle_lanes(unsigned a, unsigned b, bool summed, Operation operation) {
  constexpr unsigned bits = 8 * sizeof(Lane);
  unsigned result = 0;
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += bits) {
    const unsigned lane = operation(int(Lane(a >> shift)), int(Lane(b >> shift)));
    result += summed ? lane : (lane & ((1u << bits) - 1)) << shift;
  }
  return result;
}

template <class Lane> __device__ int __heddle_saturate(int x) {
  constexpr int least = Lane(-1) < 0 ? -(1 << (8 * sizeof(Lane) - 1)) : 0,
                most = least + (1 << 8 * sizeof(Lane)) - 1;
  return x < least ? least : x > most ? most : x;
}

#define __HEDDLE_SIMD_OF(name, Lane, summed, ...)                                                  \
  __device__ inline unsigned name(unsigned a, unsigned b) {                                        \
    using L = Lane;                                                                                \
    return __heddle_lanes<L>(a, b, summed, [](int x, int y) { return __VA_ARGS__; });              \
  }
#define __HEDDLE_SIMD(name, sign, ...)                                                             \
  __HEDDLE_SIMD_OF(name##2, sign short, false, __VA_ARGS__)                                        \
  __HEDDLE_SIMD_OF(name##4, sign char, false, __VA_ARGS__)
#define __HEDDLE_SIMD_BOTH(name, ...)                                                              \
  __HEDDLE_SIMD(name##s, signed, __VA_ARGS__)                                                      \
  __HEDDLE_SIMD(name##u, unsigned, __VA_ARGS__)
#define __HEDDLE_SIMD_TEST(name, symbol)                                                           \
  __HEDDLE_SIMD_BOTH(__vcmp##name, -(x symbol y))                                                  \
  __HEDDLE_SIMD_BOTH(__vset##name, x symbol y)

__HEDDLE_SIMD(__vaddss, signed, __heddle_saturate<L>(x + y))
__HEDDLE_SIMD(__vaddus, unsigned, __heddle_saturate<L>(x + y))
__HEDDLE_SIMD(__vsubss, signed, __heddle_saturate<L>(x - y))
__HEDDLE_SIMD(__vsubus, unsigned, __heddle_saturate<L>(x - y))
__HEDDLE_SIMD(__vhaddu, unsigned, (x + y) >> 1)
__HEDDLE_SIMD(__vcmpeq, unsigned, -(x == y))
__HEDDLE_SIMD(__vcmpne, unsigned, -(x != y))
__HEDDLE_SIMD(__vseteq, unsigned, x == y)
__HEDDLE_SIMD(__vsetne, unsigned, x != y)
__HEDDLE_SIMD_BOTH(__vavg, (x + y + (x + y >= 0)) >> 1)
__HEDDLE_SIMD_BOTH(__vabsdiff, x < y ? y - x : x - y)
__HEDDLE_SIMD_BOTH(__vmin, x < y ? x : y)
__HEDDLE_SIMD_BOTH(__vmax, x > y ? x : y)
__HEDDLE_SIMD_TEST(lt, <)
__HEDDLE_SIMD_TEST(le, <=)
__HEDDLE_SIMD_TEST(gt, >)
__HEDDLE_SIMD_TEST(ge, >=)
__HEDDLE_SIMD_OF(__vsads2, short, true, x < y ? y - x : x - y)
__HEDDLE_SIMD_OF(__vsadu2, unsigned short, true, x < y ? y - x : x - y)
__HEDDLE_SIMD_OF(__vsads4, signed char, true, x < y ? y - x : x - y)
__HEDDLE_SIMD_OF(__vsadu4, unsigned char, true, x < y ? y - x : x - y)

// Wrapping lanes are added in one word, with their top bits kept from carrying.
#define __HEDDLE_SIMD_WRAPPING(n, tops)                                                            \
  __device__ inline unsigned __vadd##n(unsigned a, unsigned b) {                                   \
    return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);                                         \
  }                                                                                                \
  __device__ inline unsigned __vsub##n(unsigned a, unsigned b) {                                   \
    return ((a | tops) - (b & ~tops)) ^ ((a ^ ~b) & tops);                                         \
  }                                                                                                \
  __device__ inline unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); }                     \
  __device__ inline unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); }                 \
  __device__ inline unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); }                \
  __device__ inline unsigned __vabsss##n(unsigned a) { return __vminu##n(__vabs##n(a), ~tops); }
__HEDDLE_SIMD_WRAPPING(2, 0x80008000u)
__HEDDLE_SIMD_WRAPPING(4, 0x80808080u)

// The DPX family: extrema of three operands or of a sum, some with negative results made zero.
#define __HEDDLE_DPX(way, type, T, pick, add)                                                      \
  __device__ inline T __vi##way##3_##type(T a, T b, T c) { return pick(pick(a, b), c); }           \
  __device__ inline T __viadd##way##_##type(T a, T b, T c) { return pick(T(add(a, b)), c); }
#define __HEDDLE_DPX_RELU(way, type, T, pick, larger)                                              \
  __device__ inline T __vi##way##_##type##_relu(T a, T b) { return larger(pick(a, b), 0); }        \
  __device__ inline T __vi##way##3_##type##_relu(T a, T b, T c) {                                  \
    return larger(__vi##way##3_##type(a, b, c), 0);                                                \
  }                                                                                                \
  __device__ inline T __viadd##way##_##type##_relu(T a, T b, T c) {                                \
    return larger(__viadd##way##_##type(a, b, c), 0);                                              \
  }
// These also say whether `a` was chosen.
#define __HEDDLE_DPX_TELLING(way, sign, T)                                                         \
  __device__ inline T __vib##way##_##sign##32(T a, T b, bool *is_first) {                          \
    *is_first = way(a, b) == a;                                                                    \
    return way(a, b);                                                                              \
  }                                                                                                \
  __device__ inline unsigned __vib##way##_##sign##16x2(unsigned a, unsigned b, bool *high,         \
                                                       bool *low) {                                \
    const unsigned chosen = __v##way##sign##2(a, b);                                               \
    *high = !((chosen ^ a) >> 16), *low = !((chosen ^ a) << 16);                                   \
    return chosen;                                                                                 \
  }
#define __HEDDLE_DPX_ALL(way)                                                                      \
  __HEDDLE_DPX(way, s32, int, way, __heddle_add)                                                   \
  __HEDDLE_DPX(way, u32, unsigned, way, __heddle_add)                                              \
  __HEDDLE_DPX(way, s16x2, unsigned, __v##way##s2, __vadd2)                                        \
  __HEDDLE_DPX(way, u16x2, unsigned, __v##way##u2, __vadd2)                                        \
  __HEDDLE_DPX_RELU(way, s32, int, way, max)                                                       \
  __HEDDLE_DPX_RELU(way, s16x2, unsigned, __v##way##s2, __vmaxs2)                                  \
  __HEDDLE_DPX_TELLING(way, s, int)                                                                \
  __HEDDLE_DPX_TELLING(way, u, unsigned)
__device__ inline unsigned __heddle_add(unsigned a, unsigned b) { return a + b; }
__HEDDLE_DPX_ALL(max)
__HEDDLE_DPX_ALL(min)

#define __HEDDLE_DOT_OF_TWO(T, Half, Byte)                                                         \
  __device__ inline T __dp2a_lo(T a, T b, T sum) {                                                 \
    return unsigned(sum) + Half(a) * Byte(b) + Half(a >> 16) * Byte(b >> 8);                       \
  }                                                                                                \
  __device__ inline T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }
typedef unsigned short __heddle_u16;
typedef signed char __heddle_s8;
typedef unsigned char __heddle_u8;
__HEDDLE_DOT_OF_TWO(int, short, __heddle_s8)
__HEDDLE_DOT_OF_TWO(unsigned, __heddle_u16, __heddle_u8)

// The position of the `offset`th set bit from `base` on, counting down if that is negative.
__device__ inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (!offset) return mask >> base & 1 ? base : ~0u;
  unsigned bits = offset > 0 ? mask >> base : __brev(mask) >> (31 - base);
  for (int skipped = offset > 0 ? offset : -offset; bits && skipped > 1; skipped--)
    bits &= bits - 1;
  return !bits ? ~0u : offset > 0 ? base + __ffs(bits) - 1 : base + 1 - __ffs(bits);
}
