// The arithmetic half of narrow_float.inc. The host computes in double, which rounds only once more
// and far below these types' precision.

// The operands of a function of that many, each as `use` gives it.
#define __H_OF_1(use) use(x)
#define __H_OF_2(use) use(x), use(y)
#define __H_OF_3(use) use(x), use(y), use(z)
#define __H_ONE(x) __H x
#define __H_TWO(x) __H2 x
#define __H_LOW(v) v.x
#define __H_HIGH(v) v.y
#define __H_EACH(name, pair_name, count)                                                           \
  __H_BOTH __H2 pair_name(__H_OF_##count(__H_TWO)) {                                               \
    return {name(__H_OF_##count(__H_LOW)), name(__H_OF_##count(__H_HIGH))};                        \
  }

#ifdef __CUDA_ARCH__
#define __H_NATIVE_ONE(x) __H_IMPL::One x
#define __H_NATIVE_TWO(x) __H_IMPL::Two x
#define __H_AS_ONE(x) __builtin_bit_cast(__H_IMPL::One, x)
#define __H_AS_TWO(x) __builtin_bit_cast(__H_IMPL::Two, x)
#define __H_OPERATION(name, pair_name, count, op, ...)                                             \
  __device__ __H_IMPL::One __heddle##name(__H_OF_##count(__H_NATIVE_ONE)) __HEDDLE_OP(op);         \
  __device__ __H_IMPL::Two __heddle##name(__H_OF_##count(__H_NATIVE_TWO)) __HEDDLE_OP(op);         \
  __H_BOTH __H name(__H_OF_##count(__H_ONE)) {                                                     \
    return __builtin_bit_cast(__H, __heddle##name(__H_OF_##count(__H_AS_ONE)));                    \
  }                                                                                                \
  __H_BOTH __H2 pair_name(__H_OF_##count(__H_TWO)) {                                               \
    return __builtin_bit_cast(__H2, __heddle##name(__H_OF_##count(__H_AS_TWO)));                   \
  }
#define __H_TEST(name, op, ...)                                                                    \
  __device__ bool __heddle_h##name(__H_IMPL::One, __H_IMPL::One) __HEDDLE_OP("fcmp." op);          \
  __H_BOTH bool __h##name(__H x, __H y) { return __heddle_h##name(__H_AS_ONE(x), __H_AS_ONE(y)); }
#else
#define __H_WIDE(x) wide_##x = __H_FLOAT(x)
#define __H_OPERATION(name, pair_name, count, op, ...)                                             \
  __H_BOTH __H name(__H_OF_##count(__H_ONE)) {                                                     \
    const double __H_OF_##count(__H_WIDE);                                                         \
    return __H_NAME(__double2, )(__VA_ARGS__);                                                     \
  }                                                                                                \
  __H_EACH(name, pair_name, count)
#define __H_TEST(name, op, ...)                                                                    \
  __H_BOTH bool __h##name(__H x, __H y) {                                                          \
    const double __H_OF_2(__H_WIDE);                                                               \
    return __VA_ARGS__;                                                                            \
  }
#endif

__H_OPERATION(__hadd, __hadd2, 2, "fadd.contract", wide_x + wide_y)
__H_OPERATION(__hsub, __hsub2, 2, "fsub.contract", wide_x - wide_y)
__H_OPERATION(__hmul, __hmul2, 2, "fmul.contract", wide_x *wide_y)
__H_OPERATION(__hadd_rn, __hadd2_rn, 2, "fadd", wide_x + wide_y)
__H_OPERATION(__hsub_rn, __hsub2_rn, 2, "fsub", wide_x - wide_y)
__H_OPERATION(__hmul_rn, __hmul2_rn, 2, "fmul", wide_x *wide_y)
__H_OPERATION(__hfma, __hfma2, 3, "fma", wide_x *wide_y + wide_z)
__H_OPERATION(__hneg, __hneg2, 1, "fneg", -wide_x)
__H_OPERATION(__habs, __habs2, 1, "fabs", fabs(wide_x))
__H_OPERATION(__hmin, __hmin2, 2, "fmin",
              wide_x == 0 && wide_y == 0 ? -(-wide_x - wide_y) : fmin(wide_x, wide_y))
__H_OPERATION(__hmax, __hmax2, 2, "fmax",
              wide_x == 0 && wide_y == 0 ? wide_x + wide_y : fmax(wide_x, wide_y))

// ---- Comparisons. Those that end in u are true for NaN. ----

#define __H_COMPARISON(name, op, ...)                                                              \
  __H_TEST(name, op, __VA_ARGS__)                                                                  \
  __H_BOTH bool __hb##name##2(__H2 x, __H2 y) {                                                    \
    return __h##name(x.x, y.x) & __h##name(x.y, y.y);                                              \
  }                                                                                                \
  __H_BOTH unsigned __h##name##2_mask(__H2 x, __H2 y) {                                            \
    return (__h##name(x.x, y.x) ? 0xffffu : 0) | (__h##name(x.y, y.y) ? 0xffff0000u : 0);          \
  }                                                                                                \
  __H_BOTH __H2 __h##name##2(__H2 x, __H2 y) {                                                     \
    return __builtin_bit_cast(__H2, __h##name##2_mask(x, y) &                                      \
                                        (0x3fffu >> __H_FRACTION << __H_FRACTION) * 0x10001u);     \
  }
__H_COMPARISON(eq, "eq", wide_x == wide_y)
__H_COMPARISON(ne, "one", wide_x<wide_y || wide_x> wide_y)
__H_COMPARISON(lt, "lt", wide_x < wide_y)
__H_COMPARISON(le, "le", wide_x <= wide_y)
__H_COMPARISON(gt, "gt", wide_x > wide_y)
__H_COMPARISON(ge, "ge", wide_x >= wide_y)
__H_COMPARISON(equ, "ueq", !(wide_x < wide_y || wide_x > wide_y))
__H_COMPARISON(neu, "ne", wide_x != wide_y)
__H_COMPARISON(ltu, "ult", !(wide_x >= wide_y))
__H_COMPARISON(leu, "ule", !(wide_x > wide_y))
__H_COMPARISON(gtu, "ugt", !(wide_x <= wide_y))
__H_COMPARISON(geu, "uge", !(wide_x < wide_y))

__H_BOTH bool __hisnan(__H x) { return __hneu(x, x); }
__H_BOTH __H2 __hisnan2(__H2 x) { return __hneu2(x, x); }
__H_BOTH int __hisinf(__H x) {
  bool is_infinite = (__H_BITS(x) & 0x7fff) == 0x7fff >> __H_FRACTION << __H_FRACTION;
  return !is_infinite ? 0 : __H_BITS(x) >> 15 ? -1 : 1;
}

// ---- What is made of the above ----

#define __H_DERIVED(name, pair_name, count, ...)                                                   \
  __H_BOTH __H name(__H_OF_##count(__H_ONE)) { return __VA_ARGS__; }                               \
  __H_EACH(name, pair_name, count)
#define __H_AS_IS(x) x
#define __H_SATURATED(name, count)                                                                 \
  __H_BOTH __H name##_sat(__H_OF_##count(__H_ONE)) {                                               \
    return __hmin(__hmax(name(__H_OF_##count(__H_AS_IS)), __H_OF_BITS(0)), __H_OF_FLOAT(1));       \
  }                                                                                                \
  __H_BOTH __H2 name##2_sat(__H_OF_##count(__H_TWO)) {                                             \
    return __hmin2(__hmax2(name##2(__H_OF_##count(__H_AS_IS)), __H_NAME(__float2, 2_rn)(0)),       \
                   __H_NAME(__float2, 2_rn)(1));                                                   \
  }
__H_SATURATED(__hadd, 2)
__H_SATURATED(__hsub, 2)
__H_SATURATED(__hmul, 2)
__H_SATURATED(__hfma, 3)
__H_DERIVED(__hdiv, __h2div, 2, __H_OF_FLOAT(__H_FLOAT(x) / __H_FLOAT(y)))
__H_DERIVED(__hmin_nan, __hmin2_nan, 2,
            __hisnan(x) | __hisnan(y) ? __H_OF_BITS(0x7fff) : __hmin(x, y))
__H_DERIVED(__hmax_nan, __hmax2_nan, 2,
            __hisnan(x) | __hisnan(y) ? __H_OF_BITS(0x7fff) : __hmax(x, y))
__H_DERIVED(__hfma_relu, __hfma2_relu, 3, __hmax_nan(__hfma(x, y, z), __H_OF_BITS(0)))

// Complex x * y + z, with the real parts low.
__H_BOTH __H2 __hcmadd(__H2 x, __H2 y, __H2 z) {
  return __hfma2({__hneg(x.y), x.y}, {y.y, y.x}, __hfma2({x.x, x.x}, y, z));
}

#define __H_OPERATOR(T, symbol, function)                                                          \
  __H_BOTH T operator symbol(const T &x, const T &y) { return function(x, y); }                    \
  __H_BOTH T &operator symbol##=(T &x, const T &y) { return x = function(x, y); }
#define __H_STEP(T, symbol, function, one)                                                         \
  __H_BOTH T &operator symbol(T &x) { return x = function(x, one); }                               \
  __H_BOTH T operator symbol(T &x, int) {                                                          \
    T old = x;                                                                                     \
    return symbol x, old;                                                                          \
  }
#define __H_ALL_OPERATORS(T, test, n, divide, one)                                                 \
  __H_OPERATOR(T, +, __hadd##n)                                                                    \
  __H_OPERATOR(T, -, __hsub##n)                                                                    \
  __H_OPERATOR(T, *, __hmul##n)                                                                    \
  __H_OPERATOR(T, /, divide)                                                                       \
  __H_STEP(T, ++, __hadd##n, one)                                                                  \
  __H_STEP(T, --, __hsub##n, one)                                                                  \
  __H_BOTH T operator+(const T &x) { return x; }                                                   \
  __H_BOTH T operator-(const T &x) { return __hneg##n(x); }                                        \
  __H_BOTH bool operator==(const T &x, const T &y) { return test##eq##n(x, y); }                   \
  __H_BOTH bool operator!=(const T &x, const T &y) { return test##neu##n(x, y); }                  \
  __H_BOTH bool operator<(const T &x, const T &y) { return test##lt##n(x, y); }                    \
  __H_BOTH bool operator<=(const T &x, const T &y) { return test##le##n(x, y); }                   \
  __H_BOTH bool operator>(const T &x, const T &y) { return test##gt##n(x, y); }                    \
  __H_BOTH bool operator>=(const T &x, const T &y) { return test##ge##n(x, y); }
#if __H_OPERATORS
__H_ALL_OPERATORS(__H, __h, , __hdiv, __H_OF_FLOAT(1))
#endif
#if __H2_OPERATORS
__H_ALL_OPERATORS(__H2, __hb, 2, __h2div, __H_NAME(__float2, 2_rn)(1))
#endif

// ---- Device code only ----

#ifdef __CUDACC__
#define __H_MATH(name, ...)                                                                        \
  __H_DEVICE __H h##name(__H narrow) {                                                             \
    const float x = __H_FLOAT(narrow);                                                             \
    return __H_OF_FLOAT(__VA_ARGS__);                                                              \
  }                                                                                                \
  __H_DEVICE __H2 h2##name(__H2 x) { return {h##name(x.x), h##name(x.y)}; }
__H_MATH(ceil, ceilf(x))
__H_MATH(floor, floorf(x))
__H_MATH(rint, rintf(x))
__H_MATH(trunc, truncf(x))
__H_MATH(sqrt, sqrtf(x))
__H_MATH(rsqrt, rsqrtf(x))
__H_MATH(rcp, 1 / x)
__H_MATH(exp, expf(x))
__H_MATH(exp2, exp2f(x))
__H_MATH(exp10, exp10f(x))
__H_MATH(log, logf(x))
__H_MATH(log2, log2f(x))
__H_MATH(log10, log10f(x))
__H_MATH(sin, sinf(x))
__H_MATH(cos, cosf(x))
__H_MATH(tanh, tanhf(x))
__H_MATH(tanh_approx, __tanhf(x))

// These move the bits, as the integer type `Bits` does.
#define __H_SHUFFLE(name, T, Bits, Lane)                                                           \
  __H_DEVICE T name(unsigned mask, T x, Lane lane, int width = 32) {                               \
    return __builtin_bit_cast(                                                                     \
        T, Bits(name(mask, unsigned(__builtin_bit_cast(Bits, x)), lane, width)));                  \
  }
#define __H_LOAD(name, T, Bits)                                                                    \
  __H_DEVICE T name(const T *p) { return __builtin_bit_cast(T, name((const Bits *)p)); }
#define __H_STORE(name, T, Bits)                                                                   \
  __H_DEVICE void name(T *p, T x) { name((Bits *)p, __builtin_bit_cast(Bits, x)); }
#define __H_MOVES(T, Bits)                                                                         \
  __H_SHUFFLE(__shfl_sync, T, Bits, int)                                                           \
  __H_SHUFFLE(__shfl_up_sync, T, Bits, unsigned)                                                   \
  __H_SHUFFLE(__shfl_down_sync, T, Bits, unsigned)                                                 \
  __H_SHUFFLE(__shfl_xor_sync, T, Bits, int)                                                       \
  __H_LOAD(__ldg, T, Bits)                                                                         \
  __H_LOAD(__ldca, T, Bits) __H_LOAD(__ldcg, T, Bits) __H_LOAD(__ldcs, T, Bits)                    \
      __H_LOAD(__ldlu, T, Bits) __H_LOAD(__ldcv, T, Bits) __H_STORE(__stwb, T, Bits)               \
          __H_STORE(__stcg, T, Bits) __H_STORE(__stcs, T, Bits) __H_STORE(__stwt, T, Bits)
__H_MOVES(__H, unsigned short)
__H_MOVES(__H2, unsigned)

// NVIDIA's GPUs add bfloat16 atomically only from sm_90.
#if !defined(__CUDA_ARCH__) || (__H_FRACTION == 7 && __CUDA_ARCH__ < 900)
#define __H_ATOMIC_ADD(T, Native, Bits, add)                                                       \
  __H_DEVICE T atomicAdd(T *address, T x) {                                                        \
    for (Bits old = *(volatile Bits *)address, expected;;) {                                       \
      T seen = __builtin_bit_cast(T, (expected = old));                                            \
      old = atomicCAS((Bits *)address, expected, __builtin_bit_cast(Bits, add(seen, x)));          \
      if (old == expected) return seen;                                                            \
    }                                                                                              \
  }
#else
#define __H_ATOMIC_ADD(T, Native, Bits, add)                                                       \
  __device__ Native __heddle_narrow_add(T *, Native) __HEDDLE_OP("atomic.add");                    \
  __H_DEVICE T atomicAdd(T *address, T x) {                                                        \
    return __builtin_bit_cast(T, __heddle_narrow_add(address, __builtin_bit_cast(Native, x)));     \
  }
#endif
__H_ATOMIC_ADD(__H, __H_IMPL::One, unsigned short, __hadd)
__H_ATOMIC_ADD(__H2, __H_IMPL::Two, unsigned, __hadd2)
#undef __H_ATOMIC_ADD
#endif
