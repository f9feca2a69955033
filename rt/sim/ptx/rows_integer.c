// Row kernels for integers, bits and predicates. The decoder uses "pack" and "unpack" itself.
#include "rt/sim/ptx/rows.h"

INLINED U32 signed_quotient(S32 a, S32 b) {
  return (U32)(S32)((double)a / ((U32)b + 1 > 1 ? b : 1)) * (b == -1 ? -1U : 1);
}

INLINED U32 permuted_byte(U32 a, U32 b, U32 selector) {
  U32 byte = (selector & 4 ? b : a) >> (selector & 3) * 8 & 0xff;
  return selector & 8 ? (byte >> 7) * 0xff : byte;
}

INLINED U32 permuted(U32 a, U32 b, U32 c) {
  return permuted_byte(a, b, c) | permuted_byte(a, b, c >> 4) << 8 |
         permuted_byte(a, b, c >> 8) << 16 | permuted_byte(a, b, c >> 12) << 24;
}

INLINED U32 shifted_right(U32 a, U32 count) { return a >> count % 32 & -(U32)(count < 32); }

INLINED U32 field(U32 a, U32 position, U32 length) {
  return shifted_right(a, position) & ~(~0U << length % 32 & -(U32)(length < 32));
}

// clang-format off
#define COMPARISONS(X, bits, T, S, U)                                                              \
  BINARY(X, eq##bits, "setp.eq.s" #bits " setp.eq.u" #bits " setp.eq.b" #bits, S32, T, -((U)a == (U)b)) \
  BINARY(X, ne##bits, "setp.ne.s" #bits " setp.ne.u" #bits " setp.ne.b" #bits, S32, T, -((U)a != (U)b)) \
  BINARY(X, lt_s##bits, "setp.lt.s" #bits, S32, T, -((S)a < (S)b))                                 \
  BINARY(X, le_s##bits, "setp.le.s" #bits, S32, T, -((S)a <= (S)b))                                \
  BINARY(X, gt_s##bits, "setp.gt.s" #bits, S32, T, -((S)a > (S)b))                                 \
  BINARY(X, ge_s##bits, "setp.ge.s" #bits, S32, T, -((S)a >= (S)b))                                \
  BINARY(X, lt_u##bits, "setp.lt.u" #bits " setp.lo.u" #bits, S32, T, -((U)a < (U)b))              \
  BINARY(X, le_u##bits, "setp.le.u" #bits " setp.ls.u" #bits, S32, T, -((U)a <= (U)b))             \
  BINARY(X, gt_u##bits, "setp.gt.u" #bits " setp.hi.u" #bits, S32, T, -((U)a > (U)b))              \
  BINARY(X, ge_u##bits, "setp.ge.u" #bits " setp.hs.u" #bits, S32, T, -((U)a >= (U)b))

// `also` names the narrower type for which the same bits are right.
#define WORDS(X, bits, also, S, U)                                                                 \
  BINARY(X, add##bits, "add.s" #bits " add.u" #bits " add.s" #also " add.u" #also, U, U, a + b)    \
  BINARY(X, sub##bits, "sub.s" #bits " sub.u" #bits " sub.s" #also " sub.u" #also, U, U, a - b)    \
  BINARY(X, mul##bits, "mul.lo.s" #bits " mul.lo.u" #bits " mul.lo.s" #also, U, U, a * b)          \
  X(mad##bits, "mad.lo.s" #bits " mad.lo.u" #bits " mad.lo.s" #also, U, U, U, U, a * b + c)        \
  UNARY(X, neg##bits, "neg.s" #bits " neg.s" #also, U, U, -a)                                      \
  UNARY(X, abs##bits, "abs.s" #bits, U, U, (S)a < 0 ? -a : a)                                      \
  BINARY(X, min_s##bits, "min.s" #bits, S, S, MIN_OF(a, b))                                        \
  BINARY(X, max_s##bits, "max.s" #bits, S, S, MAX_OF(a, b))                                        \
  BINARY(X, min_u##bits, "min.u" #bits, U, U, MIN_OF(a, b))                                        \
  BINARY(X, max_u##bits, "max.u" #bits, U, U, MAX_OF(a, b))                                        \
  X(shl##bits, "shl.b" #bits " shl.b" #also, U, U, U32, U32, a << b % bits & -(U)(b < bits))       \
  X(shr_u##bits, "shr.u" #bits " shr.b" #bits, U, U, U32, U32, a >> b % bits & -(U)(b < bits))     \
  X(shr_s##bits, "shr.s" #bits, S, S, U32, U32, a >> MIN_OF(b, bits - 1))                          \
  X(select##bits, "selp.b" #bits " selp.u" #bits " selp.s" #bits " selp.f" #bits " selp.b" #also   \
    " selp.u" #also " selp.s" #also, U, U, U, S32, b ^ ((a ^ b) & (U)(S)c))                        \
  UNARY(X, move##bits, "mov.b" #bits, U, U, a)

#define BYTE_PRODUCT(T, i) (U32)((T)(a >> 8 * (i)) * (T)(b >> 8 * (i)))
#define DOT_PRODUCT(T) c + BYTE_PRODUCT(T, 0) + BYTE_PRODUCT(T, 1) + BYTE_PRODUCT(T, 2) + BYTE_PRODUCT(T, 3)

#define KERNELS(X)                                                                                 \
  WORDS(X, 32, 16, S32, U32)                                                                       \
  WORDS(X, 64, 64, S64, U64)                                                                       \
  COMPARISONS(X, 16, U32, int16_t, uint16_t)                                                       \
  COMPARISONS(X, 32, U32, S32, U32)                                                                \
  COMPARISONS(X, 64, U64, S64, U64)                                                                \
  BINARY(X, and32, "and.b32 and.b16 and.pred", U32, U32, a & b)                                    \
  BINARY(X, or32, "or.b32 or.b16 or.pred", U32, U32, a | b)                                        \
  BINARY(X, xor32, "xor.b32 xor.b16 xor.pred", U32, U32, a ^ b)                                    \
  UNARY(X, not32, "not.b32 not.b16 not.pred", U32, U32, ~a)                                        \
  BINARY(X, and64, "and.b64", U64, U64, a & b)                                                     \
  BINARY(X, or64, "or.b64", U64, U64, a | b)                                                       \
  BINARY(X, xor64, "xor.b64", U64, U64, a ^ b)                                                     \
  UNARY(X, not64, "not.b64", U64, U64, ~a)                                                         \
  BINARY(X, shr_u16, "shr.u16 shr.b16", U32, U32, (a & 0xffff) >> MIN_OF(b, 16))                   \
  X(funnel_left, "shf.l.wrap.b32", U32, U32, U32, U32, b << c % 32 | a >> 1 >> (31 - c % 32))      \
  X(funnel_right, "shf.r.wrap.b32", U32, U32, U32, U32, a >> c % 32 | b << 1 << (31 - c % 32))     \
  BINARY(X, mul_wide_s32, "mul.wide.s32", S64, S32, (S64)a * b)                                    \
  BINARY(X, mul_wide_u32, "mul.wide.u32", U64, U32, (U64)a * b)                                    \
  BINARY(X, mul_wide_u16, "mul.wide.u16", U32, U32, (a & 0xffff) * (b & 0xffff))                   \
  X(mad_wide_s32, "mad.wide.s32", U64, S32, S32, U64, (U64)((S64)a * b) + c)                       \
  X(mad_wide_u32, "mad.wide.u32", U64, U32, U32, U64, (U64)a * b + c)                              \
  BINARY(X, mul_high_s32, "mul.hi.s32", S32, S32, (S64)a * b >> 32)                                \
  BINARY(X, mul_high_u32, "mul.hi.u32", U32, U32, (U64)a * b >> 32)                                \
  /* The quotient of 32-bit integers is never rounded up to a whole number in double precision. */ \
  BINARY(X, div_u32, "div.u32", U32, U32, (U32)((double)a / (b | !b)) | -(U32)!b)                  \
  BINARY(X, rem_u32, "rem.u32", U32, U32, (a - (U32)((double)a / (b | !b)) * b) | -(U32)!b)        \
  BINARY(X, div_s32, "div.s32", U32, U32, signed_quotient(a, b) | -(U32)!b)                        \
  BINARY(X, rem_s32, "rem.s32", U32, U32, (a - signed_quotient(a, b) * b) | -(U32)!b)              \
  X(permute, "prmt.b32", U32, U32, U32, U32, permuted(a, b, c))                                    \
  X(field_u32, "bfe.u32", U32, U32, U32, U32, field(a, b & 0xff, c & 0xff))                        \
  BINARY(X, mul_wide_s16, "mul.wide.s16", S32, U32, (int16_t)a * (int16_t)b)                       \
  BINARY(X, mul_high_u16, "mul.hi.u16", U32, U32, (a & 0xffff) * (b & 0xffff) >> 16)               \
  BINARY(X, mul24_u32, "mul24.lo.u32", U32, U32, (a & 0xffffff) * (b & 0xffffff))                  \
  BINARY(X, mul24_s32, "mul24.lo.s32", U32, U32, (U32)((S32)(a << 8) >> 8) * ((S32)(b << 8) >> 8)) \
  BINARY(X, shr_s16, "shr.s16", S32, U32, (int16_t)a >> MIN_OF(b, 16))                             \
  BINARY(X, min_u16, "min.u16", U32, U32, MIN_OF(a & 0xffff, b & 0xffff))                          \
  BINARY(X, max_u16, "max.u16", U32, U32, MAX_OF(a & 0xffff, b & 0xffff))                          \
  BINARY(X, min_s16, "min.s16", S32, U32, MIN_OF((int16_t)a, (int16_t)b))                          \
  BINARY(X, max_s16, "max.s16", S32, U32, MAX_OF((int16_t)a, (int16_t)b))                          \
  UNARY(X, wide_half, "cvt.u64.u16", U64, U32, a & 0xffff)                                         \
  UNARY(X, wide_byte, "cvt.u64.u8", U64, U32, a & 0xff)                                            \
  UNARY(X, wide_signed_half, "cvt.s64.s16", S64, U32, (S32)(a << 16) >> 16)                        \
  UNARY(X, wide_signed_byte, "cvt.s64.s8", S64, U32, (S32)(a << 24) >> 24)                         \
  UNARY(X, half_of_wide, "cvt.u16.u64", U32, U64, a & 0xffff)                                      \
  X(dot_signed, "dp4a.s32.s32", U32, U32, U32, U32, DOT_PRODUCT(int8_t))                           \
  X(dot_unsigned, "dp4a.u32.u32", U32, U32, U32, U32, DOT_PRODUCT(uint8_t))                        \
  UNARY(X, narrow, "cvt.u32.u64 cvt.s32.s64 cvt.s32.u64 cvt.u32.s64", U32, U64, a)                 \
  UNARY(X, widen_unsigned, "cvt.u64.u32 cvt.s64.u32", U64, U32, a)                                 \
  UNARY(X, widen_signed, "cvt.s64.s32 cvt.u64.s32", S64, S32, a)                                   \
  UNARY(X, low_half, "cvt.u32.u16 cvt.u16.u32", U32, U32, a & 0xffff)                              \
  UNARY(X, low_byte, "cvt.u32.u8 cvt.u16.u8", U32, U32, a & 0xff)                                  \
  UNARY(X, signed_half, "cvt.s32.s16", S32, U32, (S32)(a << 16) >> 16)                             \
  UNARY(X, signed_byte, "cvt.s32.s8 cvt.s16.s8", S32, U32, (S32)(a << 24) >> 24)                   \
  BINARY(X, pack32, "pack.b32", U32, U32, (a & 0xffff) | b << 16)                                  \
  BINARY(X, pack64, "pack.b64", U64, U32, a | (U64)b << 32)                                        \
  X(unpack64, "unpack.b64", U32, U64, U32, U32, a >> b)

#define COUNTS(X, bits, U)                                                                         \
  UNARY(X, count##bits, "popc.b" #bits, U32, U, __builtin_popcountll(a))                           \
  UNARY(X, lead##bits, "clz.b" #bits, U32, U, a ? bits - 1 - floor_log2(a) : bits)                 \
  UNARY(X, reverse##bits, "brev.b" #bits, U, U, sim_reverse_bits(a) >> (64 - bits))

#define SERIAL_KERNELS(X)                                                                          \
  COUNTS(X, 32, U32)                                                                               \
  COUNTS(X, 64, U64)                                                                               \
  BINARY(X, mul_high_u64, "mul.hi.u64", U64, U64, (unsigned __int128)a * b >> 64)                  \
  BINARY(X, mul_high_s64, "mul.hi.s64", S64, S64, (__int128)a * b >> 64)                           \
  BINARY(X, div_u64, "div.u64", U64, U64, b ? a / b : UINT64_MAX)                                  \
  BINARY(X, rem_u64, "rem.u64", U64, U64, b ? a % b : UINT64_MAX)                                  \
  BINARY(X, div_s64, "div.s64", U64, S64, !b ? UINT64_MAX : b == -1 ? -(U64)a : (U64)(a / b))      \
  BINARY(X, rem_s64, "rem.s64", S64, S64, !b ? -1 : b == -1 ? 0 : a % b)
// clang-format on

KERNELS(ROW_KERNEL)
SERIAL_KERNELS(SERIAL_KERNEL)

const RowKernelEntry sim_ptx_integer_rows[] = {KERNELS(ROW_KERNEL_ENTRY)
                                                   SERIAL_KERNELS(SERIAL_KERNEL_ENTRY){0}};
