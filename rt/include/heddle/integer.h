// Integer intrinsics, and reading a float's bits.
#pragma once
#include <heddle/op.h>
#include <vector_types.h>

__device__ int __popc(unsigned) __HEDDLE_OP("popc");
__device__ int __popcll(unsigned long long) __HEDDLE_OP("popc");
__device__ int __clz(int) __HEDDLE_OP("clz");
__device__ int __clzll(long long) __HEDDLE_OP("clz");
__device__ unsigned __brev(unsigned) __HEDDLE_OP("brev");
__device__ unsigned long long __brevll(unsigned long long) __HEDDLE_OP("brev");
__device__ int __mulhi(int, int) __HEDDLE_OP("smulhi");
__device__ unsigned __umulhi(unsigned, unsigned) __HEDDLE_OP("umulhi");
__device__ long long __mul64hi(long long, long long) __HEDDLE_OP("smulhi");
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long) __HEDDLE_OP("umulhi");
__device__ unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) __HEDDLE_OP("fshl");
__device__ unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) __HEDDLE_OP("fshr");
__device__ int __dp4a(int, int, int) __HEDDLE_OP("dot4.ss");
__device__ unsigned __dp4a(unsigned, unsigned, unsigned) __HEDDLE_OP("dot4.uu");

__device__ inline int __ffs(int x) { return x ? __clz(__brev(x)) + 1 : 0; }
__device__ inline int __ffsll(long long x) { return x ? __clzll(__brevll(x)) + 1 : 0; }
__device__ inline unsigned __byte_perm(unsigned a, unsigned b, unsigned selector) { return __heddle_permute(a, b, selector & 0x7777); }
__device__ inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) { return shift < 32 ? __funnelshift_l(low, high, shift) : low; }
__device__ inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) { return shift < 32 ? __funnelshift_r(low, high, shift) : high; }
__device__ inline int __mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8); }
__device__ inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__device__ inline int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__device__ inline int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__device__ inline unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__device__ inline unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__device__ inline unsigned __sad(int a, int b, unsigned sum) { return sum + (a < b ? unsigned(b) - a : unsigned(a) - b); }
__device__ inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a < b ? b - a : a - b); }
__device__ inline int __dp4a(char4 a, char4 b, int sum) { return __dp4a(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), sum); }
__device__ inline unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) { return __dp4a(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), sum); }

__device__ int __float_as_int(float) __HEDDLE_OP("bitcast");
__device__ unsigned __float_as_uint(float) __HEDDLE_OP("bitcast");
__device__ float __int_as_float(int) __HEDDLE_OP("bitcast");
__device__ float __uint_as_float(unsigned) __HEDDLE_OP("bitcast");
__device__ long long __double_as_longlong(double) __HEDDLE_OP("bitcast");
__device__ double __longlong_as_double(long long) __HEDDLE_OP("bitcast");
__device__ inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__device__ inline int __double2loint(double x) { return __double_as_longlong(x); }
__device__ inline double __hiloint2double(int high, int low) { return __longlong_as_double((unsigned long long)high << 32 | unsigned(low)); }
