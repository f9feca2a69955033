// Integers and pointers that are affine in the block's index. Each is held as its true signed
// value, which must fit its type over the whole box. What cannot be decided for the whole box asks
// for a smaller one.
#include <stdlib.h>

#include "opt/raise/raiser.h"

#define LARGEST (INT64_C(1) << 48)

static int64_t reach(const Raiser *r, const Form *form, uint32_t symbol) {
  return form->steps[symbol] * (r->box.symbols[symbol].extent - 1);
}

static Term number_of(Raiser *r, Form form, int64_t offset) {
  form.least = form.greatest = 0;
  for (uint32_t i = 0; i < r->box.symbol_count; i++)
    *(form.steps[i] < 0 ? &form.least : &form.greatest) += reach(r, &form, i);
  return (Term){symbolic_intern(r, &r->forms, TERM_NUMBER, &form, sizeof form, sizeof form), 0,
                offset};
}

Term number_address(Raiser *r, Object *object) { return number_of(r, (Form){object}, 0); }

Term number_block_index(Raiser *r, unsigned dimension) {
  Form form = {0};
  for (uint32_t i = 0; i < r->box.symbol_count; i++)
    if (r->box.symbols[i].dimension == dimension) form.steps[i] = r->box.symbols[i].place;
  return number_of(r, form, r->box.origin[dimension]);
}

static int64_t least(const Raiser *r, Term x) { return term_form(r, x.id)->least + x.offset; }
static int64_t greatest(const Raiser *r, Term x) { return term_form(r, x.id)->greatest + x.offset; }
static Object *object_of(const Raiser *r, Term x) { return term_form(r, x.id)->object; }

static uint32_t widest_symbol(const Raiser *r, const Form *form) {
  uint32_t widest = 0;
  for (uint32_t i = 1; i < r->box.symbol_count; i++)
    if (llabs(reach(r, form, i)) > llabs(reach(r, form, widest))) widest = i;
  return widest;
}

static _Noreturn void cut(Raiser *r, Stop stop, uint32_t symbol, int64_t where) {
  r->symbol = symbol;
  r->where = where;
  raise_stop(r, stop, "it depends on the block's index in a way that is not affine");
}

void number_demand(Raiser *r, Term number) {
  const Form *form = term_form(r, number.id);
  if (form->least == form->greatest)
    REFUSE(r, "a pointer is used as data, or an address depends on data");
  uint32_t symbol = widest_symbol(r, form);
  cut(r, STOP_CUT, symbol, r->box.symbols[symbol].extent / 2);
}

// Whether x < 0, cutting the box where that changes.
static bool is_negative(Raiser *r, Term x) {
  if (least(r, x) >= 0 || greatest(r, x) < 0) return least(r, x) < 0;
  const Form *form = term_form(r, x.id);
  uint32_t symbol = widest_symbol(r, form);
  int64_t step = form->steps[symbol];
  int64_t room = step > 0 ? -1 - (greatest(r, x) - reach(r, form, symbol))
                          : least(r, x) - reach(r, form, symbol);
  cut(r, STOP_CUT, symbol, room < 0 ? 1 : room / llabs(step) + 1);
}

// x + y * factor
static Term add_multiple(Raiser *r, Term x, Term y, int64_t factor) {
  Form sum = *term_form(r, x.id);
  const Form *added = term_form(r, y.id);
  double size =
      ((double)added->greatest - (double)added->least + __builtin_fabs((double)y.offset)) *
      __builtin_fabs((double)factor);
  if (size > LARGEST || x.offset > LARGEST || x.offset < -LARGEST ||
      sum.greatest - sum.least > LARGEST)
    number_demand(r, y.id ? y : x);
  if (added->object) {
    if (sum.object ? factor != -1 || sum.object != added->object : factor != 1)
      REFUSE(r, "it computes with the value of a pointer");
    sum.object = sum.object ? NULL : added->object;
  }
  int64_t offset = x.offset + y.offset * factor;
  if (!y.id) return (Term){x.id, 0, offset};
  for (uint32_t i = 0; i < MAX_SYMBOLS; i++) sum.steps[i] += added->steps[i] * factor;
  return number_of(r, sum, offset);
}

static void require_natural(Raiser *r, Term x) {
  if (object_of(r, x) || (is_negative(r, x) && x.id)) number_demand(r, x);
}

static int64_t floor_divide(int64_t x, int64_t divisor) { return x / divisor - (x % divisor < 0); }

static Term quotient(Raiser *r, Term x, int64_t divisor) {
  if (object_of(r, x) || divisor <= 0) number_demand(r, x);
  Form whole = {0}, rest = *term_form(r, x.id);
  for (uint32_t i = 0; i < MAX_SYMBOLS; i++)
    if (rest.steps[i] % divisor == 0) whole.steps[i] = rest.steps[i] / divisor, rest.steps[i] = 0;
  Term left = number_of(r, rest, x.offset);
  int64_t base = floor_divide(least(r, left), divisor);
  if (base == floor_divide(greatest(r, left), divisor)) return number_of(r, whole, base);
  for (uint32_t i = 0; i < r->box.symbol_count && r->box.symbol_count < MAX_SYMBOLS; i++) {
    int64_t step = llabs(rest.steps[i]), extent = r->box.symbols[i].extent;
    if (step && divisor % step == 0 && extent > divisor / step && extent % (divisor / step) == 0)
      cut(r, STOP_DIGITS, i, divisor / step);
  }
  left.offset -= (base + 1) * divisor;
  is_negative(r, left);
  number_demand(r, left);
}

static Term remainder_of(Raiser *r, Term x, int64_t divisor) {
  return add_multiple(r, x, quotient(r, x, divisor), -divisor);
}

static bool compare(Raiser *r, uint8_t test, Term x, Term y) {
  if (object_of(r, x) != object_of(r, y)) {
    if ((test != IR_EQ && test != IR_NE) || !(term_is_zero(x) || term_is_zero(y)))
      REFUSE(r, "it compares pointers into different objects");
    return test == IR_NE;
  }
  if (test & IR_IF_UNSIGNED && !object_of(r, x) && is_negative(r, x) != is_negative(r, y))
    return test & (is_negative(r, x) ? IR_IF_GREATER : IR_IF_LESS);
  Term difference = add_multiple(r, x, y, -1);
  bool if_less = test & IR_IF_LESS, if_equal = test & IR_IF_EQUAL, if_more = test & IR_IF_GREATER;
  if (if_less != if_equal && is_negative(r, difference)) return if_less;
  difference.offset--;
  return if_equal != if_more && !is_negative(r, difference) ? if_more : if_equal;
}

// `mask` is constant. Bits below the steps' lowest are the offset's alone.
static Term bitwise(Raiser *r, IrOp op, Term x, int64_t mask) {
  const Form *form = term_form(r, x.id);
  uint64_t steps = UINT64_C(1) << 62;
  for (uint32_t i = 0; i < MAX_SYMBOLS; i++) steps |= form->steps[i];
  uint64_t free_bits = (steps & -steps) - 1;
  if (form->object) {
    if (op != IR_AND || form->object->kind != OBJECT_BUFFER || (uint64_t)mask > 255)
      number_demand(r, x);
    uint32_t *alignment = &r->program->buffers.items[form->object->buffer].alignment;
    while (*alignment <= mask) *alignment *= 2;
  }
  if (!(mask & ~free_bits))
    return op == IR_AND ? (Term){.offset = x.offset & mask}
                        : (Term){x.id, 0, op == IR_OR ? x.offset | mask : x.offset ^ mask};
  if (op == IR_XOR && mask == -1) return add_multiple(r, (Term){.offset = -1}, x, -1);
  if (op != IR_AND || mask > LARGEST || mask < -LARGEST) number_demand(r, x);
  if (!(~mask & ~free_bits)) return (Term){x.id, 0, x.offset & mask};
  if (is_power_of_two(mask + 1)) return remainder_of(r, x, mask + 1);
  if (is_power_of_two(-mask)) return add_multiple(r, x, remainder_of(r, x, -mask), -1);
  number_demand(r, x);
}

static Term by_constant(Raiser *r, IrOp op, IrType type, Term x, int64_t y) {
  bool is_shift = op >= IR_SHL && op <= IR_ASHR;
  if (is_shift && (uint64_t)y >= MIN_OF(ir_bits(type), 48)) number_demand(r, x);
  if (op == IR_LSHR || (op >= IR_SDIV && op <= IR_UREM)) require_natural(r, x);
  if (is_shift) y = INT64_C(1) << y;
  switch (op) {
  case IR_MUL:
  case IR_SHL: return add_multiple(r, (Term){0}, x, y);
  case IR_LSHR:
  case IR_ASHR:
  case IR_SDIV:
  case IR_UDIV: return quotient(r, x, y);
  case IR_SREM:
  case IR_UREM: return remainder_of(r, x, y);
  case IR_AND:
  case IR_OR:
  case IR_XOR: return bitwise(r, op, x, y);
  default: number_demand(r, x);
  }
}

static bool is_in_space(const Object *object, IrType space) {
  return space == (object->kind == OBJECT_SHARED      ? IR_SHARED_PTR
                   : object->kind == OBJECT_LOCAL     ? IR_LOCAL_PTR
                   : object->kind == OBJECT_ARGUMENTS ? IR_PARAM_PTR
                                                      : IR_GLOBAL_PTR);
}

static Term apply_unchecked(Raiser *r, IrOperation operation, IrType type, const Term *args) {
  IrOp op = operation.op;
  Term x = args[0];
  switch (op) {
  case IR_PTRADD:
  case IR_ADD: return add_multiple(r, x, args[1], 1);
  case IR_SUB: return add_multiple(r, x, args[1], -1);
  case IR_ICMP: return (Term){.offset = compare(r, operation.mode, x, args[1])};
  case IR_SMIN: return args[compare(r, IR_SGT, x, args[1])];
  case IR_SMAX: return args[compare(r, IR_SLT, x, args[1])];
  case IR_UMIN: return args[compare(r, IR_UGT, x, args[1])];
  case IR_UMAX: return args[compare(r, IR_ULT, x, args[1])];
  case IR_IN_SPACE:
    if (!object_of(r, x)) break;
    return (Term){.offset = is_in_space(object_of(r, x), operation.mode)};
  case IR_ZEXT:
    if (!object_of(r, x)) require_natural(r, x);
    return x;
  case IR_SEXT:
  case IR_TRUNC:
  case IR_BITCAST:
    if (ir_is_float(type) || type == IR_I1) break;
    return x;
  default:
    if (op < IR_MUL || op > IR_ASHR || op == IR_ABS) break;
    if (!args[1].id) return by_constant(r, op, type, x, args[1].offset);
    if (!x.id && ir_op_has(op, IR_TRAIT_COMMUTES))
      return by_constant(r, op, type, args[1], x.offset);
  }
  while (!args->id) args++;
  number_demand(r, *args);
}

Term number_apply(Raiser *r, IrOperation operation, IrType type, const Term *args) {
  Term result = apply_unchecked(r, operation, type, args);
  if (!result.id) return term_constant(type, result.offset);
  const Object *object = object_of(r, result);
  int64_t limit = (int64_t)low_bits(ir_bits(type) - 1);
  if (object ? ir_bits(type) < (object->kind >= OBJECT_SHARED ? 32 : 64)
             : greatest(r, result) > limit || least(r, result) < -limit - 1)
    number_demand(r, result);
  return result;
}
