// Literals and constant expressions. Integers have 64 bits, and are signed unless they say not.
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "ptx/parser.h"

typedef struct Constant {
  PtxOperandKind kind;
  bool is_unsigned;
  uint64_t bits;
} Constant;

typedef union Bits {
  double f64;
  float f32;
  uint64_t u64;
  uint32_t u32;
} Bits;

static Constant integer(uint64_t value) { return (Constant){PTX_OPERAND_INTEGER, false, value}; }

static Constant real(double value) {
  return (Constant){PTX_OPERAND_F64, false, (Bits){.f64 = value}.u64};
}

static Constant parse_number(PtxParser *parser) {
  if (parser->token.kind != PTX_TOKEN_NUMBER) ptx_expected(parser, "a number");
  const char *text = parser->token.text;
  uint32_t length = parser->token.length;
  int prefix = text[0] == '0' && length > 2 ? text[1] | 0x20 : 0;
  Constant constant;
  char *end;
  errno = 0;
  if ((prefix == 'f' && length == 10) || (prefix == 'd' && length == 18)) {
    constant = integer(strtoull(text + 2, &end, 16));
    constant.kind = prefix == 'f' ? PTX_OPERAND_F32 : PTX_OPERAND_F64;
  } else {
    constant = integer(prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0));
    constant.is_unsigned = *end == 'U' || constant.bits > INT64_MAX;
    if (*end == 'U') {
      end++;
    } else if (*end == '.' || (*end | 0x20) == 'e') {
      locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
      constant = real(strtod_l(text, &end, plain));
      freelocale(plain);
      errno = 0;
    }
  }
  if (errno || end != text + length) ptx_expected(parser, "a well-formed number");
  ptx_advance(parser);
  return constant;
}

static void require_integer(PtxParser *parser, Constant constant) {
  if (constant.kind != PTX_OPERAND_INTEGER)
    PTX_FAIL(parser, "this PTX constant must be an integer");
}

static Constant parse_conditional(PtxParser *parser);
static Constant parse_unary(PtxParser *parser);

// After '(': a cast, or an expression.
static Constant parse_parenthesised(PtxParser *parser) {
  bool to_unsigned = ptx_accept_dotted(parser, "u64");
  bool is_cast = to_unsigned || ptx_accept_dotted(parser, "s64");
  if (is_cast) ptx_expect(parser, ')');
  Constant value = is_cast ? parse_unary(parser) : parse_conditional(parser);
  if (is_cast) {
    require_integer(parser, value);
    value.is_unsigned = to_unsigned;
  } else {
    ptx_expect(parser, ')');
  }
  return value;
}

static Constant parse_unary(PtxParser *parser) {
  int kind = parser->token.kind;
  if (kind == PTX_TOKEN_NAME && ptx_spells(parser->token.text, parser->token.length, "WARP_SZ")) {
    ptx_advance(parser);
    return integer(32);
  }
  if (kind > 127 || !strchr("+-!~(", kind)) return parse_number(parser);
  ptx_nest(parser);
  ptx_advance(parser);
  Constant value = kind == '(' ? parse_parenthesised(parser) : parse_unary(parser);
  parser->nesting--;
  if (kind == '!' || kind == '~') {
    require_integer(parser, value);
    return (Constant){value.kind, kind == '~', kind == '~' ? ~value.bits : !value.bits};
  }
  if (kind == '-' && value.kind == PTX_OPERAND_INTEGER)
    value.bits = -value.bits;
  else if (kind == '-')
    value.bits ^= UINT64_C(1) << (value.kind == PTX_OPERAND_F32 ? 31 : 63);
  return value;
}

static int precedence(int kind) {
  static const int levels[][4] = {
      {PTX_TOKEN_OR},
      {PTX_TOKEN_AND},
      {'|'},
      {'^'},
      {'&'},
      {PTX_TOKEN_EQUAL, PTX_TOKEN_NOT_EQUAL},
      {'<', '>', PTX_TOKEN_LESS_EQUAL, PTX_TOKEN_GREATER_EQUAL},
      {PTX_TOKEN_SHIFT_LEFT, PTX_TOKEN_SHIFT_RIGHT},
      {'+', '-'},
      {'*', '/', '%'},
  };
  for (unsigned level = 0; level < COUNT_OF(levels); level++)
    for (unsigned i = 0; i < 4; i++)
      if (levels[level][i] == kind) return (int)level + 1;
  return 0;
}

static Constant apply(PtxParser *parser, int kind, Constant left, Constant right) {
  uint64_t a = left.bits, b = right.bits;
  if (left.kind == PTX_OPERAND_F64 && right.kind == PTX_OPERAND_F64) {
    double x = (Bits){.u64 = a}.f64, y = (Bits){.u64 = b}.f64;
    if (kind == '+' || kind == '-') return real(kind == '+' ? x + y : x - y);
    if (kind == '*' || kind == '/') return real(kind == '*' ? x * y : x / y);
  }
  require_integer(parser, left);
  require_integer(parser, right);
  if ((kind == '/' || kind == '%') && !b) PTX_FAIL(parser, "division by zero in a PTX constant");
  bool is_unsigned = left.is_unsigned || right.is_unsigned;
  bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
  Constant result = {PTX_OPERAND_INTEGER, is_unsigned};
  switch (kind) {
  case '+': result.bits = a + b; return result;
  case '-': result.bits = a - b; return result;
  case '*': result.bits = a * b; return result;
  case '/':
    result.bits = is_unsigned ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    return result;
  case '%': return integer(a % b);
  case '&': result.bits = a & b; return result;
  case '|': result.bits = a | b; return result;
  case '^': result.bits = a ^ b; return result;
  case PTX_TOKEN_SHIFT_LEFT: left.bits = a << b % 64; return left;
  case PTX_TOKEN_SHIFT_RIGHT:
    left.bits = left.is_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64);
    return left;
  case '<': return integer(less);
  case '>': return integer(!less && a != b);
  case PTX_TOKEN_LESS_EQUAL: return integer(less || a == b);
  case PTX_TOKEN_GREATER_EQUAL: return integer(!less);
  case PTX_TOKEN_EQUAL: return integer(a == b);
  case PTX_TOKEN_NOT_EQUAL: return integer(a != b);
  case PTX_TOKEN_AND: return integer(a && b);
  default: return integer(a || b);
  }
}

static Constant parse_binary(PtxParser *parser, int least) {
  Constant left = parse_unary(parser);
  while (precedence(parser->token.kind) >= least) {
    int kind = parser->token.kind;
    ptx_advance(parser);
    left = apply(parser, kind, left, parse_binary(parser, precedence(kind) + 1));
  }
  return left;
}

static Constant parse_conditional(PtxParser *parser) {
  Constant condition = parse_binary(parser, 1);
  if (!ptx_accept(parser, '?')) return condition;
  require_integer(parser, condition);
  ptx_nest(parser);
  Constant if_true = parse_conditional(parser);
  ptx_expect(parser, ':');
  Constant if_false = parse_conditional(parser);
  parser->nesting--;
  return condition.bits ? if_true : if_false;
}

PtxOperand ptx_parse_constant(PtxParser *parser) {
  Constant constant = parse_conditional(parser);
  return (PtxOperand){constant.kind, .value = constant.bits};
}

uint64_t ptx_parse_integer(PtxParser *parser) {
  Constant constant = parse_conditional(parser);
  require_integer(parser, constant);
  return constant.bits;
}

uint32_t ptx_parse_count(PtxParser *parser) {
  Constant constant = parse_number(parser);
  require_integer(parser, constant);
  if (constant.bits > UINT32_MAX) PTX_FAIL(parser, "this PTX number does not fit in 32 bits");
  return (uint32_t)constant.bits;
}

bool ptx_literal_bits(const PtxOperand *literal, PtxType type, uint64_t *bits) {
  Bits given = {.u64 = literal->value};
  *bits = literal->value;
  switch (literal->kind) {
  case PTX_OPERAND_INTEGER:
    if (type == PTX_PRED) *bits = literal->value != 0;
    if (ptx_types[type].bits < 64) *bits &= (UINT64_C(1) << ptx_types[type].bits) - 1;
    return ptx_types[type].kind != PTX_KIND_FLOAT;
  case PTX_OPERAND_F32:
    if (type == PTX_F64) *bits = (Bits){.f64 = given.f32}.u64;
    return type == PTX_F32 || type == PTX_B32 || type == PTX_F64;
  case PTX_OPERAND_F64:
    if (type == PTX_F32) *bits = (Bits){.f32 = (float)given.f64}.u32;
    return type == PTX_F32 || type == PTX_B64 || type == PTX_F64;
  default: return false;
  }
}
