// The notation of rules.def, which turns each rule into strings of tokens.
#include "opt/rules.h"

#define RULE(pattern, result) {__LINE__, {pattern}, {result}},
#define WHEN(pattern, result, guard) {__LINE__, {pattern}, {result}, {guard}},

#define X OPT_X
#define Y OPT_Y
#define Z OPT_Z
#define W OPT_W
#define C OPT_C
#define D OPT_D
#define E OPT_E
#define MINUS_ZERO OPT_MINUS_ZERO
#define N(number) OPT_NUMBER, (uint8_t)(number)

#define I1(a) OPT_TYPED, IR_I1, a
#define INT(a) OPT_TYPED, IR_VOID, a
#define I8(a) OPT_TYPED, IR_I8, a
#define I16(a) OPT_TYPED, IR_I16, a
#define I32(a) OPT_TYPED, IR_I32, a
#define I64(a) OPT_TYPED, IR_I64, a
#define F32(a) OPT_TYPED, IR_F32, a
#define NSW(a) OPT_FLAGS, IR_NSW, a
#define NUW(a) OPT_FLAGS, IR_NUW, a
#define ONCE(a) OPT_ONCE, a
#define KEEP(a) OPT_KEEP, a
#define MAYBE_SET(a) OPT_MAYBE_SET, a
#define LEAST(a) OPT_LEAST, a
#define MOST(a) OPT_MOST, a
#define UNSIGNED_MOST(a) OPT_UNSIGNED_MOST, a
#define WIDTH(a) OPT_WIDTH, a
#define LOG2(a) OPT_LOG2, a
#define IS_POWER(a) OPT_IS_POWER, a
#define EXACT(a) OPT_EXACT, a
#define HAS_INVERSE(a) OPT_HAS_INVERSE, a

#define ABS(a) IR_ABS, a
#define TRUNC(a) IR_TRUNC, a
#define ZEXT(a) IR_ZEXT, a
#define SEXT(a) IR_SEXT, a
#define FNEG(a) IR_FNEG, a
#define FABS(a) IR_FABS, a
#define SQRT(a) IR_SQRT, a
#define FCVT(a) IR_FCVT, a
#define STOF(a) IR_STOF, a
#define UTOF(a) IR_UTOF, a
#define ADD(a, b) IR_ADD, a, b
#define SUB(a, b) IR_SUB, a, b
#define MUL(a, b) IR_MUL, a, b
#define SDIV(a, b) IR_SDIV, a, b
#define UDIV(a, b) IR_UDIV, a, b
#define SREM(a, b) IR_SREM, a, b
#define UREM(a, b) IR_UREM, a, b
#define AND(a, b) IR_AND, a, b
#define OR(a, b) IR_OR, a, b
#define XOR(a, b) IR_XOR, a, b
#define SMIN(a, b) IR_SMIN, a, b
#define SMAX(a, b) IR_SMAX, a, b
#define UMIN(a, b) IR_UMIN, a, b
#define UMAX(a, b) IR_UMAX, a, b
#define SHL(a, b) IR_SHL, a, b
#define LSHR(a, b) IR_LSHR, a, b
#define ASHR(a, b) IR_ASHR, a, b
#define PTRADD(a, b) IR_PTRADD, a, b
#define FADD(a, b) IR_FADD, a, b
#define FSUB(a, b) IR_FSUB, a, b
#define FMUL(a, b) IR_FMUL, a, b
#define FDIV(a, b) IR_FDIV, a, b
#define SELECT(a, b, c) IR_SELECT, a, b, c
#define FSHL(a, b, c) IR_FSHL, a, b, c
#define FSHR(a, b, c) IR_FSHR, a, b, c
#define FMA(a, b, c) IR_FMA, a, b, c
#define NOT(a) IR_XOR, a, N(-1)
#define NEG(a) IR_SUB, N(0), a

#define ICMP(test, a, b) IR_ICMP, OPT_##test, a, b
#define FCMP(test, a, b) IR_FCMP, OPT_##test, a, b
#define EQ(a, b) IR_ICMP, IR_EQ, a, b
#define NE(a, b) IR_ICMP, IR_NE, a, b
#define SLT(a, b) IR_ICMP, IR_SLT, a, b
#define SLE(a, b) IR_ICMP, IR_SLE, a, b
#define SGT(a, b) IR_ICMP, IR_SGT, a, b
#define SGE(a, b) IR_ICMP, IR_SGE, a, b
#define ULT(a, b) IR_ICMP, IR_ULT, a, b
#define ULE(a, b) IR_ICMP, IR_ULE, a, b
#define UGT(a, b) IR_ICMP, IR_UGT, a, b
#define UGE(a, b) IR_ICMP, IR_UGE, a, b

#define NOT_NEGATIVE(a) IR_ICMP, IR_SGE, OPT_LEAST, a, N(0)
#define IS_ZERO(a) IR_ICMP, IR_EQ, a, N(0)
#define FITS_32(a) IR_ICMP, IR_EQ, IR_LSHR, OPT_UNSIGNED_MOST, a, N(32), N(0)

#define WIDENED(a) OPT_TYPED, IR_F64, IR_FCVT, OPT_TYPED, IR_F32, a
#define IS_SINGLE(a) IR_FCMP, IR_FEQ, a, IR_FCVT, OPT_TYPED, IR_F32, IR_FCVT, a

const OptRule opt_rules[] = {
#include "opt/rules.def"
};
const uint32_t opt_rule_count = COUNT_OF(opt_rules);
