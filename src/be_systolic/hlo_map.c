// The scalar IR's operations in StableHLO, with their meaning for NaN, signs and rounding kept.
#include <math.h>

#include "be_systolic/hlo_writer.h"
#include "ir/eval.h"
#include "ir/text.h"

const char *hlo_type(const HloWriter *w, Hlo value) {
  Text text = {.arena = w->arena};
  text_format(&text, "tensor<%s%s", value.shape, value.is_unsigned ? "u" : "");
  ir_print_type(&text, value.type);
  text_char(&text, '>');
  return text_string(&text);
}

Hlo hlo_operation(HloWriter *w, const char *name, Hlo like, unsigned count, const Hlo *operands,
                  const char *attributes) {
  like.number = w->value_count++;
  text_format(&w->body, "    %%%u = \"stablehlo.%s\"(", like.number, name);
  for (unsigned i = 0; i < count; i++)
    text_format(&w->body, "%s%%%u", i ? ", " : "", operands[i].number);
  text_format(&w->body, ")%s%s : (", *attributes ? " " : "", attributes);
  for (unsigned i = 0; i < count; i++)
    text_format(&w->body, "%s%s", i ? ", " : "", hlo_type(w, operands[i]));
  text_format(&w->body, ") -> %s\n", hlo_type(w, like));
  return like;
}

Hlo hlo_splat(HloWriter *w, Hlo like, uint64_t bits) {
  const char *value =
      like.type == IR_I1 ? (bits & 1 ? "true" : "false")
      : ir_is_float(like.type)
          ? arena_format(w->arena, "0x%llX", (unsigned long long)bits)
          : arena_format(w->arena, "%lld", (long long)sign_extend(bits, ir_bits(like.type)));
  return hlo_operation(
      w, "constant", like, 0, NULL,
      arena_format(w->arena, "{value = dense<%s> : %s}", value, hlo_type(w, like)));
}

static Hlo real(HloWriter *w, Hlo like, double value) {
  return hlo_splat(w, like, ir_float_bits(like.type, value, IR_ROUND_NEAREST));
}

static Hlo unary(HloWriter *w, const char *name, Hlo x) {
  return hlo_operation(w, name, x, 1, &x, "");
}

static Hlo binary(HloWriter *w, const char *name, Hlo x, Hlo y) {
  return hlo_operation(w, name, x, 2, (Hlo[]){x, y}, "");
}

static Hlo cast(HloWriter *w, const char *name, Hlo x, IrType type, bool is_unsigned) {
  is_unsigned &= type != IR_I1;
  if (x.type == type && x.is_unsigned == is_unsigned) return x;
  return hlo_operation(w, name, (Hlo){0, type, is_unsigned, x.shape}, 1, &x, "");
}

Hlo hlo_convert(HloWriter *w, Hlo value, IrType type) {
  return cast(w, "convert", value, type, false);
}

static Hlo with_sign(HloWriter *w, Hlo x, bool is_unsigned) {
  return cast(w, "bitcast_convert", x, x.type, is_unsigned);
}

static Hlo compare(HloWriter *w, uint8_t test, Hlo x, Hlo y) {
  static const char *const directions[] = {"", "EQ", "GT", "GE", "LT", "LE", "NE"};
  return hlo_operation(w, "compare", (Hlo){0, IR_I1, false, x.shape}, 2, (Hlo[]){x, y},
                       arena_format(w->arena,
                                    "{comparison_direction = #stablehlo<comparison_direction %s>}",
                                    directions[test]));
}

static Hlo choose(HloWriter *w, Hlo test, Hlo x, Hlo y) {
  return hlo_operation(w, "select", x, 3, (Hlo[]){test, x, y}, "");
}

static Hlo compare_floats(HloWriter *w, uint8_t test, Hlo x, Hlo y) {
  if (test & IR_IF_UNORDERED) return unary(w, "not", compare_floats(w, test ^ 15, x, y));
  if (!test) return hlo_splat(w, (Hlo){0, IR_I1, false, x.shape}, 0);
  if (test < IR_FONE) return compare(w, test, x, y);
  Hlo less = compare(w, IR_FLT, x, y);
  return binary(w, "or", less, compare(w, test & ~IR_IF_LESS, x, y));
}

// StableHLO's maximum gives NaN where CUDA's gives the other operand.
static Hlo extreme(HloWriter *w, const char *name, Hlo x, Hlo y) {
  Hlo both = binary(w, name, x, y);
  Hlo unless_y = choose(w, compare(w, IR_NE, y, y), x, both);
  return choose(w, compare(w, IR_NE, x, x), y, unless_y);
}

static Hlo whole_number(HloWriter *w, Hlo x, uint8_t rounding) {
  static const char *const names[] = {"round_nearest_even", "", "floor", "ceil"};
  if (rounding != IR_ROUND_ZERO) return unary(w, names[rounding], x);
  Hlo up = unary(w, "ceil", x), down = unary(w, "floor", x);
  return choose(w, compare(w, IR_FLT, x, real(w, x, 0)), up, down);
}

// XLA's conversion saturates, and makes NaN zero.
static Hlo to_integer(HloWriter *w, IrOperation operation, IrType type, Hlo x) {
  Hlo whole = operation.rounding == IR_ROUND_ZERO ? x : whole_number(w, x, operation.rounding);
  Hlo result = with_sign(w, cast(w, "convert", whole, type, operation.op == IR_FTOU), false);
  if (type != IR_I64 && x.type != IR_F64) return result;
  Hlo top_bit = hlo_splat(w, result, UINT64_C(1) << (ir_bits(type) - 1));
  return choose(w, compare(w, IR_NE, x, x), top_bit, result);
}

static Hlo lack(HloWriter *w, IrOperation operation, IrType type, Hlo x) {
  Text text = {.arena = w->arena};
  ir_print_operation(&text, operation);
  text_char(&text, ' ');
  ir_print_type(&text, type);
  w->result.lack = text_string(&text);
  return x;
}

static const struct {
  const char *name;
  bool is_unsigned;
} direct[IR_OP_COUNT] = {
    [IR_ADD] = {"add"},
    [IR_SUB] = {"subtract"},
    [IR_MUL] = {"multiply"},
    [IR_SDIV] = {"divide"},
    [IR_UDIV] = {"divide", true},
    [IR_SREM] = {"remainder"},
    [IR_UREM] = {"remainder", true},
    [IR_AND] = {"and"},
    [IR_OR] = {"or"},
    [IR_XOR] = {"xor"},
    [IR_SMIN] = {"minimum"},
    [IR_SMAX] = {"maximum"},
    [IR_UMIN] = {"minimum", true},
    [IR_UMAX] = {"maximum", true},
    [IR_ABS] = {"abs"},
    [IR_FADD] = {"add"},
    [IR_FSUB] = {"subtract"},
    [IR_FMUL] = {"multiply"},
    [IR_FDIV] = {"divide"},
    [IR_SQRT] = {"sqrt"},
    [IR_FNEG] = {"negate"},
    [IR_FABS] = {"abs"},
    [IR_RSQRT] = {"rsqrt"},
    [IR_SIN] = {"sine"},
    [IR_COS] = {"cosine"},
    [IR_TANH] = {"tanh"},
};

static Hlo map_integers(HloWriter *w, IrOperation operation, IrType type, const Hlo *operands) {
  static const char *const shifts[] = {"shift_left", "shift_right_logical",
                                       "shift_right_arithmetic"};
  Hlo x = operands[0], y = operands[1];
  switch (operation.op) {
  case IR_SELECT: return choose(w, x, y, operands[2]);
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR:
    y = binary(w, "minimum", with_sign(w, y, true),
               hlo_splat(w, (Hlo){0, IR_I32, true, y.shape}, 64));
    return binary(w, shifts[operation.op - IR_SHL], x, hlo_convert(w, y, type));
  case IR_POPC: return hlo_convert(w, unary(w, "popcnt", x), type);
  case IR_CLZ: return hlo_convert(w, unary(w, "count_leading_zeros", x), type);
  case IR_ICMP:
    x = with_sign(w, x, operation.mode & IR_IF_UNSIGNED);
    return compare(w, operation.mode & 7, x, with_sign(w, y, operation.mode & IR_IF_UNSIGNED));
  case IR_TRUNC:
    return hlo_convert(w, type == IR_I1 ? binary(w, "and", x, hlo_splat(w, x, 1)) : x, type);
  case IR_UTOF:
  case IR_ZEXT: return hlo_convert(w, with_sign(w, x, true), type);
  case IR_STOF:
  case IR_SEXT:
    return x.type == IR_I1 ? unary(w, "negate", hlo_convert(w, x, type)) : hlo_convert(w, x, type);
  case IR_BITCAST: return cast(w, "bitcast_convert", x, type, false);
  default: return lack(w, operation, type, x);
  }
}

Hlo hlo_map(HloWriter *w, IrOperation operation, IrType type, const Hlo *operands) {
  IrOp op = operation.op;
  Hlo x = operands[0], y = operands[1], args[3];
  if (op == IR_FROUND) return whole_number(w, x, operation.rounding);
  if (op == IR_FTOS || op == IR_FTOU) return to_integer(w, operation, type, x);
  if (operation.rounding || (op == IR_FMA && type == IR_F64)) return lack(w, operation, type, x);
  if (direct[op].name) {
    unsigned count = strlen(ir_ops[op].signature) - 2;
    for (unsigned i = 0; i < count; i++)
      args[i] = with_sign(w, operands[i], direct[op].is_unsigned);
    return with_sign(w, hlo_operation(w, direct[op].name, args[0], count, args, ""), false);
  }
  switch (op) {
  case IR_FMA: // the product is exact in the wider type
    for (unsigned i = 0; i < 3; i++)
      args[i] = hlo_convert(w, operands[i], type == IR_F32 ? IR_F64 : IR_F32);
    return hlo_convert(w, binary(w, "add", binary(w, "multiply", args[0], args[1]), args[2]), type);
  case IR_FMIN: return extreme(w, "minimum", x, y);
  case IR_FMAX: return extreme(w, "maximum", x, y);
  case IR_FSAT:
    x = extreme(w, "maximum", x, real(w, x, 0));
    return binary(w, "minimum", x, real(w, x, 1));
  case IR_FCMP: return compare_floats(w, operation.mode, x, y);
  case IR_RCP: return binary(w, "divide", real(w, x, 1), x);
  case IR_EXP2: return binary(w, "power", real(w, x, 2), x);
  case IR_LOG2: x = unary(w, "log", x); return binary(w, "multiply", x, real(w, x, M_LOG2E));
  case IR_FCVT: return hlo_convert(w, x, type);
  case IR_COPYSIGN:
    x = unary(w, "abs", x);
    y = cast(w, "bitcast_convert", y, ir_int_type(ir_bits(type)), false);
    y = compare(w, IR_SLT, y, hlo_splat(w, y, 0));
    return choose(w, y, unary(w, "negate", x), x);
  default: return map_integers(w, operation, type, operands);
  }
}
