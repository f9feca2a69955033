// Spells scalar operations in C, from a table.
#include "be_systolic/gemmini/scalar.h"

// $0 is an operand as a number, unsigned if it is an integer; #0 is signed; @0 is as it is held.
// $w is the first operand's width, and $r the function that rounds to a whole number.
static const char *const forms[IR_OP_COUNT] = {
    [IR_SELECT] = "@0 ? @1 : @2",
    [IR_ADD] = "$0 + $1",
    [IR_SUB] = "$0 - $1",
    [IR_MUL] = "$0 * $1",
    [IR_SMULHI] = "(__int128)#0 * #1 >> $w",
    [IR_UMULHI] = "(unsigned __int128)$0 * $1 >> $w",
    [IR_SDIV] = "!$1 ? UINT64_MAX : #1 == -1 ? -$0 : (uint64_t)(#0 / #1)",
    [IR_UDIV] = "$1 ? $0 / $1 : UINT64_MAX",
    [IR_SREM] = "!$1 ? -1 : #1 == -1 ? 0 : #0 % #1",
    [IR_UREM] = "$1 ? $0 % $1 : UINT64_MAX",
    [IR_AND] = "$0 & $1",
    [IR_OR] = "$0 | $1",
    [IR_XOR] = "$0 ^ $1",
    [IR_SMIN] = "#0 < #1 ? @0 : @1",
    [IR_SMAX] = "#0 > #1 ? @0 : @1",
    [IR_UMIN] = "$0 < $1 ? @0 : @1",
    [IR_UMAX] = "$0 > $1 ? @0 : @1",
    [IR_ABS] = "#0 < 0 ? -$0 : $0",
    [IR_SHL] = "$1 < $w ? $0 << $1 : 0",
    [IR_LSHR] = "$1 < $w ? $0 >> $1 : 0",
    [IR_ASHR] = "#0 >> ($1 < 63 ? $1 : 63)",
    [IR_FSHL] = "($1 << 32 | $0) << $2 % 32 >> 32",
    [IR_FSHR] = "($1 << 32 | $0) >> $2 % 32",
    [IR_POPC] = "__builtin_popcountll($0)",
    [IR_CLZ] = "$0 ? __builtin_clzll($0) - (64 - $w) : $w",
    [IR_FADD] = "$0 + $1",
    [IR_FSUB] = "$0 - $1",
    [IR_FMUL] = "$0 * $1",
    [IR_FMA] = "fma($0, $1, $2)",
    [IR_FDIV] = "$0 / $1",
    [IR_SQRT] = "sqrt($0)",
    [IR_FNEG] = "-$0",
    [IR_FABS] = "fabs($0)",
    [IR_COPYSIGN] = "copysign($0, $1)",
    [IR_FMIN] = "isnan($1) || $0 < $1 || ($0 == $1 && signbit($0)) ? $0 : $1",
    [IR_FMAX] = "isnan($1) || $0 > $1 || ($0 == $1 && signbit($1)) ? $0 : $1",
    [IR_FSAT] = "$0 > 1 ? 1 : $0 > 0 ? $0 : 0",
    [IR_FROUND] = "$r($0)",
    [IR_RCP] = "1 / $0",
    [IR_RSQRT] = "1 / sqrt((double)$0)",
    [IR_EXP2] = "exp2($0)",
    [IR_LOG2] = "log2($0)",
    [IR_SIN] = "sin($0)",
    [IR_COS] = "cos($0)",
    [IR_TANH] = "tanh($0)",
    [IR_TRUNC] = "$0",
    [IR_ZEXT] = "$0",
    [IR_SEXT] = "#0",
    [IR_FCVT] = "$0",
    [IR_STOF] = "#0",
    [IR_UTOF] = "$0",
};

const char *gemmini_c_type(IrType type) {
  static const char *const names[] = {
      [IR_I1] = "i1",   [IR_I8] = "i8",     [IR_I16] = "i16", [IR_I32] = "i32", [IR_I64] = "i64",
      [IR_F16] = "f16", [IR_BF16] = "bf16", [IR_F32] = "f32", [IR_F64] = "f64"};
  return type < COUNT_OF(names) ? names[type] : NULL;
}

static int narrow_fraction(IrType type) { return type == IR_F16 ? 10 : type == IR_BF16 ? 7 : 0; }

const char *gemmini_c_number(Arena *arena, IrType type, const char *value) {
  if (!narrow_fraction(type)) return value;
  return arena_format(arena, "from_narrow(%s, %d)", value, narrow_fraction(type));
}

const char *gemmini_c_rounded(Arena *arena, IrType type, const char *number) {
  if (type == IR_I1) return arena_format(arena, "(%s) & 1", number);
  if (!narrow_fraction(type)) return number;
  return arena_format(arena, "to_narrow(%s, %d)", number, narrow_fraction(type));
}

static const char *form_of(Arena *arena, const TensorValue *value, IrType operand) {
  IrOperation operation = value->operation;
  unsigned bits = ir_bits(value->type);
  if (value->kind == TENSOR_FUNCTION)
    return arena_format(arena, "%s($0)", tensor_function_names[value->function]);
  switch (operation.op) {
  case IR_ICMP:
    return arena_format(arena, "(OUTCOME(%s) & %d) != 0",
                        operation.mode & IR_IF_UNSIGNED ? "$0, $1" : "#0, #1", operation.mode);
  case IR_FCMP: return arena_format(arena, "(OUTCOME($0, $1) & %d) != 0", operation.mode);
  case IR_FTOS:
  case IR_FTOU:
    return arena_format(arena, "to_integer($r($0), %u, %d, UINT64_C(%d) << %u)", bits,
                        operation.op == IR_FTOS, bits == 64 || operand == IR_F64, bits - 1);
  case IR_BITCAST:
    return arena_format(arena, "BITCAST(%s, %s, @0)", gemmini_c_type(operand),
                        gemmini_c_type(value->type));
  case IR_FROUND: return forms[IR_FROUND];
  default: return operation.rounding ? NULL : forms[operation.op];
  }
}

static void put_operand(Text *out, char sigil, const char *name, IrType type, bool flushes) {
  if (sigil == '@')
    text_put(out, name);
  else if (flushes && type == IR_F32)
    text_format(out, "flush(%s)", name);
  else if (ir_is_float(type))
    text_put(out, gemmini_c_number(out->arena, type, name));
  else if (sigil == '$')
    text_format(out, "(uint64_t)%s", name);
  else if (type == IR_I1)
    text_format(out, "-(int64_t)%s", name);
  else
    text_format(out, "(int64_t)(int%u_t)%s", ir_bits(type), name);
}

const char *gemmini_c_operation(Arena *arena, const TensorValue *value, IrType operand,
                                const char *const args[3]) {
  static const char *const rounders[] = {[IR_ROUND_NEAREST] = "rint",
                                         [IR_ROUND_ZERO] = "trunc",
                                         [IR_ROUND_DOWN] = "floor",
                                         [IR_ROUND_UP] = "ceil"};
  const char *form = form_of(arena, value, operand);
  if (!form) return NULL;
  bool flushes = value->operation.flags & IR_FTZ;
  Text text = {.arena = arena};
  for (const char *at = form; *at; at++) {
    char sigil = *at;
    if (!strchr("$#@", sigil))
      text_char(&text, sigil);
    else if (*++at == 'w')
      text_unsigned(&text, ir_bits(operand));
    else if (*at == 'r')
      text_put(&text, rounders[value->operation.rounding]);
    else
      put_operand(&text, sigil, args[*at - '0'], operand, flushes);
  }
  const char *number = text_string(&text);
  if (value->operation.op == IR_SELECT || value->operation.op == IR_BITCAST) return number;
  if (flushes && value->type == IR_F32) return arena_format(arena, "flush(%s)", number);
  return gemmini_c_rounded(arena, value->type, number);
}
