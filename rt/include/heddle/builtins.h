// GNU's built-in functions, as far as they can be declared, for the device pass.
#pragma once
#include <heddle/op.h>
#include <stddef.h>

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;

[[noreturn]] __device__ void __builtin_trap() __HEDDLE_OP("trap");
[[noreturn]] __device__ void __builtin_unreachable() __HEDDLE_OP("unreachable");
__device__ void *__builtin_memcpy(void *, const void *, size_t) __HEDDLE_OP("memcpy");
__device__ void *__builtin_memset(void *, int, size_t) __HEDDLE_OP("memset");
extern "C" __device__ void __assertfail(const char *condition, const char *file, unsigned line, const char *function, size_t char_size);

__device__ inline void *__builtin_memmove(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const size_t at = to < from ? i : size - 1 - i;
    static_cast<char *>(to)[at] = static_cast<const char *>(from)[at];
  }
  return to;
}
__device__ inline int __builtin_memcmp(const void *a, const void *b, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (int difference = static_cast<const unsigned char *>(a)[i] - static_cast<const unsigned char *>(b)[i]) return difference;
  return 0;
}
__device__ inline void __builtin_prefetch(const void *, int = 0, int = 0) {}

constexpr long __builtin_expect(long value, long) { return value; }
constexpr void __builtin_assume(bool) {}
constexpr void __assume(bool) {}
constexpr void *__builtin_assume_aligned(const void *pointer, size_t, size_t = 0) { return const_cast<void *>(pointer); }

constexpr float __builtin_inff() { return __builtin_bit_cast(float, 0x7f800000); }
constexpr double __builtin_inf() { return __builtin_inff(); }
constexpr float __builtin_huge_valf() { return __builtin_inff(); }
constexpr double __builtin_huge_val() { return __builtin_inff(); }
constexpr float __builtin_nanf(const char *) { return __builtin_bit_cast(float, 0x7fc00000); }
constexpr float __builtin_nansf(const char *) { return __builtin_bit_cast(float, 0x7fa00000); }
constexpr double __builtin_nan(const char *) { return __builtin_bit_cast(double, 0x7ff8000000000000); }
constexpr double __builtin_nans(const char *) { return __builtin_bit_cast(double, 0x7ff4000000000000); }

constexpr int __builtin_popcount(unsigned) __HEDDLE_OP("popc");
constexpr int __builtin_clz(unsigned) __HEDDLE_OP("clz");
constexpr int __builtin_ctz(unsigned x) { return __builtin_popcount(~x & (x - 1)); }
constexpr int __builtin_ffs(unsigned x) { return x ? __builtin_ctz(x) + 1 : 0; }
constexpr int __builtin_parity(unsigned x) { return __builtin_popcount(x) & 1; }
constexpr int __builtin_popcountl(unsigned long) __HEDDLE_OP("popc");
constexpr int __builtin_clzl(unsigned long) __HEDDLE_OP("clz");
constexpr int __builtin_ctzl(unsigned long x) { return __builtin_popcountl(~x & (x - 1)); }
constexpr int __builtin_ffsl(unsigned long x) { return x ? __builtin_ctzl(x) + 1 : 0; }
constexpr int __builtin_parityl(unsigned long x) { return __builtin_popcountl(x) & 1; }
constexpr int __builtin_popcountll(unsigned long long) __HEDDLE_OP("popc");
constexpr int __builtin_clzll(unsigned long long) __HEDDLE_OP("clz");
constexpr int __builtin_ctzll(unsigned long long x) { return __builtin_popcountll(~x & (x - 1)); }
constexpr int __builtin_ffsll(unsigned long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
constexpr int __builtin_parityll(unsigned long long x) { return __builtin_popcountll(x) & 1; }

constexpr unsigned __heddle_permute(unsigned, unsigned, unsigned) __HEDDLE_OP("prmt");
constexpr unsigned short __builtin_bswap16(unsigned short x) { return x << 8 | x >> 8; }
constexpr unsigned __builtin_bswap32(unsigned x) { return __heddle_permute(x, 0, 0x0123); }
constexpr unsigned long __builtin_bswap64(unsigned long x) { return (unsigned long)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32); }

template <class A, class B, class R> constexpr bool __builtin_add_overflow(A a, B b, R *result) {
  __int128 exact = (unsigned __int128)a + (unsigned __int128)b;
  return (*result = R(exact)) != exact;
}
template <class A, class B, class R> constexpr bool __builtin_sub_overflow(A a, B b, R *result) {
  __int128 exact = (unsigned __int128)a - (unsigned __int128)b;
  return (*result = R(exact)) != exact;
}
template <class A, class B, class R> constexpr bool __builtin_mul_overflow(A a, B b, R *result) {
  __int128 exact = (unsigned __int128)a * (unsigned __int128)b;
  return (*result = R(exact)) != exact;
}
