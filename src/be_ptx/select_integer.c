// Selecting integer arithmetic and conversions, and all comparisons.
#include "be_ptx/select.h"

PtxValue ptx_whole(PtxSelector *s, IrRef ref, bool is_signed) {
  PtxValue value = *ptx_parts(s, ref);
  const IrInst *inst = ir_inst(s->fn, ref);
  if (!value.reg)
    return (PtxValue){0, is_signed ? (uint64_t)sign_extend(value.bits, ir_bits(inst->type))
                                   : value.bits};
  if (inst->type != IR_I8 || (inst->op == IR_LOAD && !is_signed)) return value;
  PtxReg whole = ptx_new_reg(s, PTX_WIDTH_16);
  ptx_emit(s, is_signed ? "cvt.s16.s8 $d, $p" : "and.b16 $d, $p, 255", whole, value);
  return (PtxValue){whole};
}

// Two factors, each of the result's width or, if `wide` is 's' or 'u', of half that.
typedef struct Product {
  PtxValue left, right;
  char wide;
} Product;

// A 64-bit value as the 32-bit one that it extends in that way.
static bool narrow(PtxSelector *s, IrRef ref, IrOp extension, PtxValue *half) {
  const IrInst *inst = ir_inst(s->fn, ref);
  if (inst->op != extension || ir_arg_inst(s->fn, inst, 0)->type != IR_I32) return false;
  *half = ptx_whole(s, inst->args[0], extension == IR_SEXT);
  return true;
}

static bool match_product(PtxSelector *s, IrRef ref, Product *product) {
  const IrInst *inst = ir_inst(s->fn, ref);
  if (inst->op != IR_MUL && inst->op != IR_SHL) return false;
  IrRef left = ir_arg(s->fn, inst, 0), right = ir_arg(s->fn, inst, 1);
  *product = (Product){*ptx_parts(s, left), *ptx_parts(s, right)};
  if (inst->op == IR_SHL) {
    if (product->right.reg || product->right.bits >= ir_bits(inst->type) - 1) return false;
    product->right.bits = UINT64_C(1) << product->right.bits;
  }
  IrOp extension = ir_inst(s->fn, left)->op == IR_SEXT ? IR_SEXT : IR_ZEXT;
  uint64_t factor = product->right.bits;
  bool fits = !product->right.reg &&
              factor == (extension == IR_SEXT ? (uint64_t)(int32_t)factor : (uint32_t)factor);
  Product halves = {.right = product->right, .wide = extension == IR_SEXT ? 's' : 'u'};
  if (narrow(s, left, extension, &halves.left) &&
      (fits || narrow(s, right, extension, &halves.right)))
    *product = halves;
  return true;
}

// ptxas makes one instruction of `mul.wide` and `add`, but two or more of `mad.wide`.
static bool select_multiply_add(PtxSelector *s, IrRef term, IrRef addend) {
  Product product;
  if (s->use_counts[term] > 1 || !match_product(s, term, &product) || product.wide ||
      (ir_inst(s->fn, term)->op == IR_SHL && ptx_width(s->inst->type) == PTX_WIDTH_64))
    return false;
  ptx_emit(s, "mad.lo.$s $D, $p, $p, $v", ptx_int_suffix('s', s->inst->type), product.left,
           product.right, addend);
  return true;
}

static void select_plain(PtxSelector *s, const char *name, char kind) {
  ptx_emit(s, "$s.$s $D, $v, $v", name, ptx_int_suffix(kind, s->inst->type), ptx_arg(s, 0),
           ptx_arg(s, 1));
}

// For the operations that see the upper bits of an i8's register.
static void select_whole(PtxSelector *s, const char *name, char kind) {
  PtxValue left = ptx_whole(s, ptx_arg(s, 0), kind == 's'),
           right = ptx_whole(s, ptx_arg(s, 1), kind == 's');
  if (s->inst->op == IR_ASHR) right = *ptx_parts(s, ptx_arg(s, 1));
  ptx_emit(s, "$s.$s $D, $p, $p", name, ptx_int_suffix(kind, s->inst->type), left, right);
}

static void select_multiply(PtxSelector *s) {
  Product product;
  if (match_product(s, s->ref, &product) && product.wide)
    ptx_emit(s, "mul.wide.$s32 $D, $p, $p", product.wide == 's' ? "s" : "u", product.left,
             product.right);
  else if (s->inst->op == IR_MUL)
    select_plain(s, "mul.lo", 's');
  else
    select_plain(s, "shl", 'b');
}

static bool is_comparison(const IrInst *inst) { return inst->op == IR_ICMP || inst->op == IR_FCMP; }

// `combine` is an and, or or xor with the predicate `other`, or null.
static void select_comparison(PtxSelector *s, const IrInst *test, const char *combine,
                              IrRef other) {
  static const char *const names[] = {"",    "eq",  "gt",  "ge",  "lt",  "le",  "ne", "num",
                                      "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"};
  IrRef left = ir_arg(s->fn, test, 0), right = ir_arg(s->fn, test, 1);
  IrType type = ir_type_of(s->fn, left);
  const char *dot = combine ? "." : "", *name = combine ? combine : "";
  if (test->op == IR_FCMP) {
    ptx_emit(s, combine ? "setp.$s$s$s$s.$s $D, $v, $v, $v" : "setp.$s$s$s$s.$s $D, $v, $v",
             names[test->mode], dot, name, test->flags & IR_FTZ && type == IR_F32 ? ".ftz" : "",
             ptx_type_suffix(type), left, right, other);
    return;
  }
  bool is_signed = test->mode < IR_IF_UNSIGNED && test->mode != IR_EQ && test->mode != IR_NE;
  PtxValue x = ptx_whole(s, left, is_signed), y = ptx_whole(s, right, is_signed);
  ptx_emit(s, combine ? "setp.$s$s$s.$s $D, $p, $p, $v" : "setp.$s$s$s.$s $D, $p, $p",
           names[test->mode & 7], dot, name, ptx_int_suffix(is_signed ? 's' : 'u', type), x, y,
           other);
}

// A shift right and then a mask is one field extraction.
static bool select_field(PtxSelector *s) {
  const IrInst *shift = ir_arg_inst(s->fn, s->inst, 0), *mask = ir_arg_inst(s->fn, s->inst, 1);
  if (s->inst->type != IR_I32 || shift->op != IR_LSHR || s->use_counts[ptx_arg(s, 0)] > 1 ||
      mask->op != IR_CONST || !is_power_of_two(mask->imm + 1))
    return false;
  const IrInst *position = ir_arg_inst(s->fn, shift, 1);
  if (position->op != IR_CONST || position->imm > 31) return false;
  ptx_emit(s, "bfe.u32 $D, $v, $v, $i", ir_arg(s->fn, shift, 0), shift->args[1],
           (int64_t)floor_log2(mask->imm + 1));
  return true;
}

// ptxas joins a shift to an addition, but not to an `or`.
static bool is_wide_rotation(PtxSelector *s) {
  const IrInst *left = ir_arg_inst(s->fn, s->inst, 0), *right = ir_arg_inst(s->fn, s->inst, 1);
  if (s->inst->type != IR_I64 || MIN_OF(left->op, right->op) != IR_SHL ||
      MAX_OF(left->op, right->op) != IR_LSHR)
    return false;
  const IrInst *up = ir_arg_inst(s->fn, left, 1), *down = ir_arg_inst(s->fn, right, 1);
  return up->op == IR_CONST && down->op == IR_CONST && up->imm + down->imm == 64;
}

static void select_logic(PtxSelector *s, const char *name) {
  const IrInst *inst = s->inst, *right = ir_arg_inst(s->fn, inst, 1);
  if (inst->op == IR_XOR && right->op == IR_CONST && right->imm == low_bits(ir_bits(inst->type))) {
    ptx_emit(s, "not.$s $D, $v", ptx_int_suffix('b', inst->type), ptx_arg(s, 0));
    return;
  }
  // A test of bits is best left alone, since the hardware's `and` can set a predicate.
  bool tests_bits = right->op == IR_ICMP && ir_arg_inst(s->fn, right, 0)->op == IR_AND;
  for (uint32_t tried = 0; inst->type == IR_I1 && tried < 2; tried++) {
    uint32_t i = tried ^ !tests_bits;
    const IrInst *test = ir_arg_inst(s->fn, inst, i);
    if (!is_comparison(test) || s->use_counts[ptx_arg(s, i)] > 1 || test->block != inst->block)
      continue;
    select_comparison(s, test, name, ptx_arg(s, !i));
    return;
  }
  if (inst->op != IR_AND || !select_field(s)) select_plain(s, name, 'b');
}

static void select_resize(PtxSelector *s) {
  IrType type = s->inst->type, from = ptx_arg_type(s, 0);
  IrRef value = ptx_arg(s, 0);
  bool is_signed = s->inst->op == IR_SEXT;
  if (from == IR_I1) {
    ptx_emit(s, "selp.$s $D, $i, 0, $v", ptx_int_suffix('s', type), (int64_t)(is_signed ? -1 : 1),
             value);
  } else if (type == IR_I1) {
    PtxReg bit = ptx_new_reg(s, ptx_width(from));
    ptx_emit(s, "and.$s $d, $v, 1", ptx_int_suffix('b', from), bit, value);
    ptx_emit(s, "setp.ne.$s $D, $r, 0", ptx_int_suffix('b', from), bit);
  } else if (from == IR_I16 && type == IR_I8) {
    PtxValue *low = arena_copy(s->code->arena, ptx_parts(s, value), sizeof *low);
    low->bits &= 0xff;
    ptx_alias(s, low);
  } else {
    ptx_emit(s, "cvt.$s.$s$i $D, $V", ptx_int_suffix(is_signed ? 's' : 'u', type),
             is_signed ? "s" : "u", (int64_t)ir_bits(from), value);
  }
}

static void select_three(PtxSelector *s, const char *mnemonic) {
  ptx_emit(s, "$s $D, $v, $v, $v", mnemonic, ptx_arg(s, 0), ptx_arg(s, 1), ptx_arg(s, 2));
}

void ptx_select_integer(PtxSelector *s) {
  static const struct {
    const char *name;
    char kind;
  } simple[IR_ICMP + 1] = {
      [IR_SMULHI] = {"mul.hi", 's'}, [IR_UMULHI] = {"mul.hi", 'u'}, [IR_SDIV] = {"div", 's'},
      [IR_UDIV] = {"div", 'u'},      [IR_SREM] = {"rem", 's'},      [IR_UREM] = {"rem", 'u'},
      [IR_SMIN] = {"min", 's'},      [IR_SMAX] = {"max", 's'},      [IR_UMIN] = {"min", 'u'},
      [IR_UMAX] = {"max", 'u'},      [IR_LSHR] = {"shr", 'u'},      [IR_ASHR] = {"shr", 's'}};
  static const char *const dots[] = {"dp4a.u32.u32", "dp4a.s32.u32", "dp4a.u32.s32",
                                     "dp4a.s32.s32"};
  const IrInst *inst = s->inst;
  IrRef first = ptx_arg(s, 0);
  if (s->parts[s->ref]) return; // a load has already extended itself
  switch (inst->op) {
  case IR_PTRADD:
  case IR_ADD:
    if (!select_multiply_add(s, ptx_arg(s, 1), first) &&
        !select_multiply_add(s, first, ptx_arg(s, 1)))
      select_plain(s, "add", 's');
    break;
  case IR_SUB: select_plain(s, "sub", 's'); break;
  case IR_MUL:
  case IR_SHL: select_multiply(s); break;
  case IR_AND: select_logic(s, "and"); break;
  case IR_OR:
    if (is_wide_rotation(s))
      select_plain(s, "add", 's');
    else
      select_logic(s, "or");
    break;
  case IR_XOR: select_logic(s, "xor"); break;
  case IR_ABS:
    ptx_emit(s, "abs.$s $D, $p", ptx_int_suffix('s', inst->type), ptx_whole(s, first, true));
    break;
  case IR_FSHL: select_three(s, "shf.l.wrap.b32"); break;
  case IR_FSHR: select_three(s, "shf.r.wrap.b32"); break;
  case IR_PRMT: select_three(s, "prmt.b32"); break;
  case IR_DOT4: select_three(s, dots[inst->mode]); break;
  case IR_POPC:
  case IR_CLZ:
  case IR_BREV:
    ptx_emit(s, "$s.$s $D, $v", ir_ops[inst->op].name, ptx_int_suffix('b', ptx_arg_type(s, 0)),
             first);
    break;
  case IR_ICMP:
  case IR_FCMP: select_comparison(s, inst, NULL, 0); break;
  case IR_TRUNC:
  case IR_ZEXT:
  case IR_SEXT: select_resize(s); break;
  default: select_whole(s, simple[inst->op].name, simple[inst->op].kind);
  }
}
