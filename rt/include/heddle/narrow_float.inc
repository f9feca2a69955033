// A 16-bit float type, its pair type and their functions: the body of cuda_fp16.h and cuda_bf16.h.
// The includer defines these, which are undefined again at the end:
//   __H and __H2, the types; __H_RAW and __H2_RAW; __H_NATIVE, the compiler's own type;
//   __H_OTHER, the other 16-bit type;
//   __H_FRACTION, its fraction bits; __H_NAME(a, b), a name with the type's own between a and b;
//   __H_CONVERSIONS, __H_OPERATORS and __H2_OPERATORS, 0 where the user has turned those off.

#define __H_BOTH __host__ __device__ inline
#define __H_DEVICE __device__ inline
#define __H_IMPL __H_NAME(__heddle_, )

struct __align__(2) __H_RAW {
  unsigned short x;
};
struct __align__(4) __H2_RAW {
  unsigned short x, y;
};

// Conversions on bits. In device code each is one operation.
namespace __H_IMPL {
#ifdef __CUDA_ARCH__
typedef __H_NATIVE One;
typedef __H_NATIVE Two __attribute__((vector_size(4)));
__device__ One native(unsigned short) __HEDDLE_OP("bitcast");
__device__ unsigned short bits(One) __HEDDLE_OP("bitcast");
__device__ float widen(One) __HEDDLE_OP("fcvt");
__H_DEVICE float widen(unsigned short x) { return widen(native(x)); }
#define __H_NARROW(name, From, op)                                                                 \
  __device__ One name##_native(From) __HEDDLE_OP(op);                                              \
  __H_DEVICE unsigned short name(From x) { return bits(name##_native(x)); }
#else
inline float widen(unsigned short x) {
  if (__H_FRACTION == 7) return __builtin_bit_cast(float, unsigned(x) << 16);
  float size = (x & 0x7c00) == 0x7c00 ? __builtin_bit_cast(float, 0x7f800000 | (x & 0x3ff) << 13)
                                      : __heddle_widen_magnitude(x & 0x7fff, 10, 15);
  return x >> 15 ? -size : size;
}
// A long double holds every argument. Bits that a double loses leave a trace in its last one.
inline double to_odd(long double x) {
  double near = double(x);
  long long bits = __builtin_bit_cast(long long, near);
  if (x != x || near == x || bits & 1) return near;
  return __builtin_bit_cast(double, bits + ((near < x) == (x > 0) ? 1 : -1));
}
#define __H_NARROW(name, From, op)                                                                 \
  inline unsigned short name(From x) {                                                             \
    return __heddle_narrow(to_odd(x), __H_FRACTION, __heddle_##name);                              \
  }
#endif
#define __H_NARROW_ALL(name, suffix)                                                               \
  __H_NARROW(name, float, "fcvt" suffix)                                                           \
  __H_NARROW(name, double, "fcvt" suffix)                                                          \
  __H_NARROW(name, int, "stof" suffix)                                                             \
  __H_NARROW(name, unsigned, "utof" suffix)                                                        \
  __H_NARROW(name, long long, "stof" suffix)                                                       \
  __H_NARROW(name, unsigned long long, "utof" suffix)
__H_NARROW_ALL(rn, "")
__H_NARROW_ALL(rz, ".rz")
__H_NARROW_ALL(rd, ".rd")
__H_NARROW_ALL(ru, ".ru")

// Saturates. NaN gives 0, or the top bit of a 64-bit type.
template <class T> __H_BOTH T to_integer(float whole) {
  constexpr T least = T(-1) < 0 ? T(1ull << (8 * sizeof(T) - 1)) : T(0), most = T(~least);
#ifdef __CUDA_ARCH__
  if (sizeof(T) >= 4) return T(whole);
  int wide = int(whole);
  wide = wide < int(least) ? int(least) : wide;
  return T(wide > int(most) ? int(most) : wide);
#else
  if (whole != whole) return sizeof(T) == 8 ? T(1ull << 63) : T(0);
  return whole <= float(least) ? least : whole >= float(most) ? most : T(whole);
#endif
}
} // namespace __H_IMPL

struct __align__(2) __H {
protected:
  unsigned short __x;

public:
  __H() = default;
  explicit __H_BOTH __H(const __H_OTHER &); // defined in cuda_bf16.h
  __host__ __device__ constexpr __H(const __H_RAW &raw) : __x(raw.x) {}
  __H_BOTH __H &operator=(const __H_RAW &raw) { return __x = raw.x, *this; }
  __H_BOTH volatile __H &operator=(const __H_RAW &raw) volatile { return __x = raw.x, *this; }
  __H_BOTH volatile __H &operator=(const volatile __H_RAW &raw) volatile {
    return __x = raw.x, *this;
  }
  __H_BOTH operator __H_RAW() const { return {__x}; }
  __H_BOTH operator __H_RAW() const volatile { return {__x}; }
#if __H_CONVERSIONS
#define __H_FROM(T, As)                                                                            \
  __H_BOTH __H(T x) : __x(__H_IMPL::rn((As)x)) {}                                                  \
  __H_BOTH __H &operator=(T x) { return __x = __H_IMPL::rn((As)x), *this; }
#define __H_TO(T)                                                                                  \
  __H_BOTH operator T() const { return __H_IMPL::to_integer<T>(__H_IMPL::widen(__x)); }
  __H_FROM(float, float)
  __H_FROM(double, double)
  __H_FROM(short, int)
  __H_FROM(unsigned short, unsigned)
  __H_FROM(int, int)
  __H_FROM(unsigned, unsigned)
  __H_FROM(long, long long)
  __H_FROM(unsigned long, unsigned long long)
  __H_FROM(long long, long long)
  __H_FROM(unsigned long long, unsigned long long)
  __H_TO(char)
  __H_TO(signed char)
  __H_TO(unsigned char)
  __H_TO(short)
  __H_TO(unsigned short)
  __H_TO(int)
  __H_TO(unsigned)
  __H_TO(long)
  __H_TO(unsigned long)
  __H_TO(long long)
  __H_TO(unsigned long long)
  __H_BOTH operator float() const { return __H_IMPL::widen(__x); }
  __host__ __device__ constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#undef __H_FROM
#undef __H_TO
#endif
};

struct __align__(4) __H2 {
  __H x, y;

  __H2() = default;
  __host__ __device__ constexpr __H2(const __H &low, const __H &high) : x(low), y(high) {}
  __H_BOTH __H2(const __H2_RAW &raw) : x(__H_RAW{raw.x}), y(__H_RAW{raw.y}) {}
  __H_BOTH operator __H2_RAW() const { return __builtin_bit_cast(__H2_RAW, *this); }
};

// ---- Conversions ----

__H_BOTH __H __H_NAME(__ushort_as_, )(unsigned short x) { return __builtin_bit_cast(__H, x); }
__H_BOTH __H __H_NAME(__short_as_, )(short x) { return __builtin_bit_cast(__H, x); }
__H_BOTH unsigned short __H_NAME(__, _as_ushort)(__H x) {
  return __builtin_bit_cast(unsigned short, x);
}
__H_BOTH short __H_NAME(__, _as_short)(__H x) { return __builtin_bit_cast(short, x); }
#define __H_OF_BITS __H_NAME(__ushort_as_, )
#define __H_BITS __H_NAME(__, _as_ushort)
#define __H_FLOAT __H_NAME(__, 2float)
#define __H_OF_FLOAT __H_NAME(__float2, )

__H_BOTH float __H_FLOAT(__H x) { return __H_IMPL::widen(__H_BITS(x)); }
__H_BOTH __H __H_OF_FLOAT(float x) { return __H_OF_BITS(__H_IMPL::rn(x)); }
__H_BOTH __H __H_NAME(__double2, )(double x) { return __H_OF_BITS(__H_IMPL::rn(x)); }

#define __H_INTEGER(name, T, mode, whole)                                                          \
  __H_BOTH __H __H_NAME(__##name##2, _##mode)(T x) { return __H_OF_BITS(__H_IMPL::mode(x)); }      \
  __H_BOTH T __H_NAME(__, 2##name##_##mode)(__H x) {                                               \
    return __H_IMPL::to_integer<T>(whole(__H_FLOAT(x)));                                           \
  }
#define __H_ROUNDED(mode, whole)                                                                   \
  __H_BOTH __H __H_NAME(__float2, _##mode)(float x) { return __H_OF_BITS(__H_IMPL::mode(x)); }     \
  __H_INTEGER(short, short, mode, whole)                                                           \
  __H_INTEGER(ushort, unsigned short, mode, whole)                                                 \
  __H_INTEGER(int, int, mode, whole)                                                               \
  __H_INTEGER(uint, unsigned, mode, whole)                                                         \
  __H_INTEGER(ll, long long, mode, whole)                                                          \
  __H_INTEGER(ull, unsigned long long, mode, whole)
__H_ROUNDED(rn, rintf)
__H_ROUNDED(rz, )
__H_ROUNDED(rd, floorf)
__H_ROUNDED(ru, ceilf)
__H_BOTH signed char __H_NAME(__, 2char_rz)(__H x) {
  return __H_IMPL::to_integer<signed char>(__H_FLOAT(x));
}
__H_BOTH unsigned char __H_NAME(__, 2uchar_rz)(__H x) {
  return __H_IMPL::to_integer<unsigned char>(__H_FLOAT(x));
}

__H_BOTH __H2 __H_NAME(make_, 2)(__H x, __H y) { return {x, y}; }
__H_BOTH __H2 __H_NAME(__halves2, 2)(__H x, __H y) { return {x, y}; }
__H_BOTH __H2 __H_NAME(__floats2, 2_rn)(float x, float y) {
  return {__H_OF_FLOAT(x), __H_OF_FLOAT(y)};
}
__H_BOTH __H2 __H_NAME(__float2, 2_rn)(float x) { return {__H_OF_FLOAT(x), __H_OF_FLOAT(x)}; }
__H_BOTH __H2 __H_NAME(__float22, 2_rn)(float2 x) { return {__H_OF_FLOAT(x.x), __H_OF_FLOAT(x.y)}; }
__H_BOTH float2 __H_NAME(__, 22float2)(__H2 x) { return {__H_FLOAT(x.x), __H_FLOAT(x.y)}; }
__H_BOTH float __low2float(__H2 x) { return __H_FLOAT(x.x); }
__H_BOTH float __high2float(__H2 x) { return __H_FLOAT(x.y); }
__H_BOTH __H __H_NAME(__low2, )(__H2 x) { return x.x; }
__H_BOTH __H __H_NAME(__high2, )(__H2 x) { return x.y; }
__H_BOTH __H2 __H_NAME(__low2, 2)(__H2 x) { return {x.x, x.x}; }
__H_BOTH __H2 __H_NAME(__high2, 2)(__H2 x) { return {x.y, x.y}; }
__H_BOTH __H2 __H_NAME(__lows2, 2)(__H2 x, __H2 y) { return {x.x, y.x}; }
__H_BOTH __H2 __H_NAME(__highs2, 2)(__H2 x, __H2 y) { return {x.y, y.y}; }
__H_BOTH __H2 __lowhigh2highlow(__H2 x) { return {x.y, x.x}; }

#include <heddle/narrow_arithmetic.inc>

#undef __H_NARROW
#undef __H_NARROW_ALL
#undef __H_INTEGER
#undef __H_ROUNDED
#undef __H_OF_BITS
#undef __H_BITS
#undef __H_FLOAT
#undef __H_OF_FLOAT
#undef __H_IMPL
#undef __H_BOTH
#undef __H_DEVICE
#undef __H
#undef __H2
#undef __H_RAW
#undef __H2_RAW
#undef __H_NATIVE
#undef __H_OTHER
#undef __H_FRACTION
#undef __H_NAME
#undef __H_CONVERSIONS
#undef __H_OPERATORS
#undef __H2_OPERATORS
