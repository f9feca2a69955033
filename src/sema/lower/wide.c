// 128-bit integers, as pairs of 64-bit halves.
#include "sema/lower/lowering.h"

typedef struct Wide {
  IrRef low, high;
} Wide;

static Wide split(Lowerer *l, IrRef pair) {
  IrRef low = lower_lane(l, pair, 0);
  return (Wide){low, lower_lane(l, pair, 1)};
}

static IrRef word(Lowerer *l, uint64_t value) { return ir_const(l->fn, IR_I32, value); }

static Wide each_half(Lowerer *l, IrOp op, Wide a, Wide b) {
  IrRef low = lower_plain(l, op, a.low, b.low);
  return (Wide){low, lower_plain(l, op, a.high, b.high)};
}

static Wide choose(Lowerer *l, IrRef condition, Wide a, Wide b) {
  IrRef low = ir_select(&l->b, condition, a.low, b.low);
  return (Wide){low, ir_select(&l->b, condition, a.high, b.high)};
}

static Wide add_or_subtract(Lowerer *l, IrOp op, Wide a, Wide b) {
  Wide result = each_half(l, op, a, b);
  IrRef carry = lower_test(l, IR_ULT, op == IR_ADD ? result.low : a.low, b.low);
  return (Wide){result.low, lower_plain(l, op, result.high, lower_resize(l, carry, IR_I64, false))};
}

// `sign` is all ones or zero.
static Wide with_sign(Lowerer *l, Wide value, IrRef sign) {
  return add_or_subtract(l, IR_SUB, each_half(l, IR_XOR, value, (Wide){sign, sign}),
                         (Wide){sign, sign});
}

static IrRef sign_of(Lowerer *l, Wide value, bool is_signed) {
  return is_signed ? lower_plain(l, IR_ASHR, value.high, word(l, 63)) : lower_zero(l, IR_I64);
}

static Wide multiply(Lowerer *l, Wide a, Wide b) {
  Wide cross = each_half(l, IR_MUL, a, (Wide){b.high, b.low});
  IrRef high = lower_plain(l, IR_UMULHI, a.low, b.low);
  high = lower_plain(l, IR_ADD, high, lower_plain(l, IR_ADD, cross.low, cross.high));
  return (Wide){lower_plain(l, IR_MUL, a.low, b.low), high};
}

static IrRef shift_out(Lowerer *l, IrOp op, IrRef value, IrRef count) {
  return LOWER_OP(l, ((IrOperation){op, .flags = IR_CLAMP}), IR_I64, value, count);
}

static Wide shift(Lowerer *l, IrOp op, Wide value, IrRef count) {
  bool is_left = op == IR_SHL;
  IrRef source = is_left ? value.low : value.high, receiver = is_left ? value.high : value.low;
  IrRef crossing =
      shift_out(l, is_left ? IR_LSHR : IR_SHL, source, lower_plain(l, IR_SUB, word(l, 64), count));
  IrRef near =
      lower_plain(l, IR_OR, shift_out(l, is_left ? IR_SHL : IR_LSHR, receiver, count), crossing);
  IrRef far = shift_out(l, op, source, lower_plain(l, IR_SUB, count, word(l, 64)));
  receiver = ir_select(&l->b, lower_test(l, IR_ULT, count, word(l, 64)), near, far);
  source = shift_out(l, op, source, count);
  return is_left ? (Wide){source, receiver} : (Wide){receiver, source};
}

static IrRef compare(Lowerer *l, uint8_t test, Wide a, Wide b) {
  IrRef low =
      lower_test(l, test == IR_EQ || test == IR_NE ? test : test | IR_IF_UNSIGNED, a.low, b.low);
  IrRef high = lower_test(l, test, a.high, b.high);
  if (test == IR_EQ || test == IR_NE)
    return lower_plain(l, test == IR_EQ ? IR_AND : IR_OR, low, high);
  IrRef decides = lower_test(l, IR_NE, a.high, b.high);
  return ir_select(&l->b, decides, high, low);
}

// Long division, a bit at a time: the dividend shifts into the remainder as the quotient shifts in.
static Wide divide(Lowerer *l, Wide dividend, Wide divisor, bool wants_remainder) {
  uint32_t quotient = lower_new_variable(l), remainder = lower_new_variable(l);
  lower_set(l, quotient, lower_pair(l, dividend.low, dividend.high));
  lower_set(l, remainder, lower_zero(l, IR_PAIR));
  CountedLoop loop = lower_begin_loop(l, lower_zero(l, IR_I64), ir_const(l->fn, IR_I64, 128));
  ir_block(l->fn, loop.head)->unroll = IR_UNROLL_NEVER;
  Wide q = split(l, lower_get(l, quotient, IR_PAIR)),
       r = split(l, lower_get(l, remainder, IR_PAIR));
  r = shift(l, IR_SHL, r, word(l, 1));
  r.low = lower_plain(l, IR_OR, r.low, lower_plain(l, IR_LSHR, q.high, word(l, 63)));
  IrRef fits = compare(l, IR_UGE, r, divisor);
  r = choose(l, fits, add_or_subtract(l, IR_SUB, r, divisor), r);
  q = shift(l, IR_SHL, q, word(l, 1));
  q.low = lower_plain(l, IR_OR, q.low, lower_resize(l, fits, IR_I64, false));
  lower_set(l, quotient, lower_pair(l, q.low, q.high));
  lower_set(l, remainder, lower_pair(l, r.low, r.high));
  lower_end_loop(l, loop);
  return split(l, lower_get(l, wants_remainder ? remainder : quotient, IR_PAIR));
}

static Wide divide_with_signs(Lowerer *l, Wide a, Wide b, bool is_signed, bool wants_remainder) {
  if (!is_signed) return divide(l, a, b, wants_remainder);
  IrRef a_sign = sign_of(l, a, true), b_sign = sign_of(l, b, true);
  a = with_sign(l, a, a_sign);
  Wide result = divide(l, a, with_sign(l, b, b_sign), wants_remainder);
  return with_sign(l, result, wants_remainder ? a_sign : lower_plain(l, IR_XOR, a_sign, b_sign));
}

IrRef lower_wide_binary(Lowerer *l, TokenKind op, bool is_signed, IrRef left, IrRef right) {
  Wide a = split(l, left), b = split(l, right), result;
  switch (op) {
  case TOKEN_PLUS: result = add_or_subtract(l, IR_ADD, a, b); break;
  case TOKEN_MINUS: result = add_or_subtract(l, IR_SUB, a, b); break;
  case TOKEN_STAR: result = multiply(l, a, b); break;
  case TOKEN_SLASH:
  case TOKEN_PERCENT: result = divide_with_signs(l, a, b, is_signed, op == TOKEN_PERCENT); break;
  case TOKEN_SHL: result = shift(l, IR_SHL, a, right); break;
  case TOKEN_SHR: result = shift(l, is_signed ? IR_ASHR : IR_LSHR, a, right); break;
  default:
    result = each_half(l, op == TOKEN_AMP ? IR_AND : op == TOKEN_PIPE ? IR_OR : IR_XOR, a, b);
  }
  return lower_pair(l, result.low, result.high);
}

IrRef lower_wide_test(Lowerer *l, uint8_t test, IrRef left, IrRef right) {
  Wide a = split(l, left);
  return compare(l, test, a, split(l, right));
}

// Converts the top 64 significant bits, with the rest as a sticky bit, and scales the result.
IrRef lower_wide_to_float(Lowerer *l, IrRef value, bool is_signed, IrType type) {
  Wide wide = split(l, value);
  IrRef sign = sign_of(l, wide, is_signed);
  wide = with_sign(l, wide, sign);
  IrRef zeros = ir_unary(&l->b, IR_CLZ, IR_I32, wide.high),
        excess = lower_plain(l, IR_SUB, word(l, 64), zeros);
  IrRef sticky = lower_test(l, IR_NE, shift_out(l, IR_SHL, wide.low, zeros), lower_zero(l, IR_I64));
  IrRef top = shift(l, IR_LSHR, wide, excess).low;
  top = ir_unary(&l->b, IR_UTOF, type,
                 lower_plain(l, IR_OR, top, lower_resize(l, sticky, IR_I64, false)));
  IrRef exponent = lower_resize(l, lower_plain(l, IR_ADD, excess, word(l, 1023)), IR_I64, false);
  exponent = lower_plain(l, IR_OR, exponent, lower_plain(l, IR_SHL, sign, word(l, 11)));
  IrRef scale = ir_bitcast(&l->b, lower_plain(l, IR_SHL, exponent, word(l, 52)), IR_F64);
  return lower_plain(l, IR_FMUL, top,
                     type == IR_F64 ? scale : ir_unary(&l->b, IR_FCVT, type, scale));
}

IrRef lower_wide_from_double(Lowerer *l, IrRef value) {
  IrOperation truncate = {IR_FTOU, .rounding = IR_ROUND_ZERO};
  IrRef magnitude = ir_unary(&l->b, IR_FABS, IR_F64, value);
  IrRef high = LOWER_OP(l, truncate, IR_I64,
                        lower_plain(l, IR_FMUL, magnitude, ir_const_float(l->fn, IR_F64, 0x1p-64)));
  IrRef taken = ir_unary(&l->b, IR_UTOF, IR_F64, high);
  IrRef rest = LOWER_OP(l, (IrOperation){IR_FMA}, IR_F64, taken,
                        ir_const_float(l->fn, IR_F64, -0x1p64), magnitude);
  Wide result = {LOWER_OP(l, truncate, IR_I64, rest), high};
  result =
      with_sign(l, result, lower_plain(l, IR_ASHR, ir_bitcast(&l->b, value, IR_I64), word(l, 63)));
  return lower_pair(l, result.low, result.high);
}
