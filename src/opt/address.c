// Takes addresses apart into polynomials, and puts terms together again.
#include "opt/address.h"

enum { MAX_DEPTH = 8, MAX_POINTER_STEPS = 8, MAX_PRODUCT_TERMS = 4 };

// How an integer counts towards an address.
typedef enum Reading { AS_IT_IS, SIGN_EXTENDED, ZERO_EXTENDED } Reading;

typedef struct Sum {
  uint64_t constant;
  OptForm form;
} Sum;

static uint64_t order_of(OptTerm term) { return (uint64_t)term.factors[0] << 32 | term.factors[1]; }

bool opt_add_term(OptForm *form, OptTerm term) {
  if (term.factors[0] < term.factors[1])
    term = (OptTerm){{term.factors[1], term.factors[0]}, term.scale};
  uint32_t i = 0;
  while (i < form->count && order_of(form->terms[i]) < order_of(term)) i++;
  OptTerm *place = form->terms + i;
  if (i < form->count && order_of(*place) == order_of(term)) {
    place->scale = (int64_t)((uint64_t)place->scale + (uint64_t)term.scale);
    if (!place->scale) memmove(place, place + 1, (--form->count - i) * sizeof term);
  } else if (term.scale) {
    if (form->count == OPT_MAX_TERMS) return false;
    memmove(place + 1, place, (form->count++ - i) * sizeof term);
    *place = term;
  }
  return true;
}

bool opt_differ_by_a_term(const OptForm *form, const OptForm *other, OptTerm *difference) {
  OptForm gap = {.count = form->count};
  memcpy(gap.terms, form->terms, form->count * sizeof *form->terms);
  for (uint32_t t = 0; t < other->count; t++) {
    OptTerm term = other->terms[t];
    term.scale = (int64_t)(0 - (uint64_t)term.scale);
    if (!opt_add_term(&gap, term)) return false;
  }
  *difference = gap.terms[0];
  return form->base == other->base && gap.count == 1;
}

static bool is_not_negative(OptAddresses *a, IrRef value) {
  return opt_fact(&a->facts, value).min >= 0;
}

static bool add_leaf(OptAddresses *a, Sum *sum, IrRef value, Reading reading, uint64_t scale) {
  bool is_unsigned = reading == ZERO_EXTENDED && !is_not_negative(a, value);
  return opt_add_term(&sum->form, (OptTerm){{value << 1 | is_unsigned}, (int64_t)scale});
}

// Whether extending the operands gives the same as extending the result, under the reading given or
// under the other one, which is then stored.
static bool distributes(OptAddresses *a, IrRef value, Reading *reading) {
  unsigned flags = ir_inst(a->fn, value)->flags;
  if (*reading == AS_IT_IS || flags & (*reading == SIGN_EXTENDED ? IR_NSW : IR_NUW)) return true;
  if (!(flags & (IR_NSW | IR_NUW)) || !is_not_negative(a, value)) return false;
  *reading = flags & IR_NSW ? SIGN_EXTENDED : ZERO_EXTENDED;
  return true;
}

static bool add_value(OptAddresses *a, Sum *sum, IrRef value, Reading reading, uint64_t scale,
                      unsigned depth);

static OptTerm term_or_constant(const Sum *sum, uint32_t i) {
  return i < sum->form.count ? sum->form.terms[i] : (OptTerm){{0}, (int64_t)sum->constant};
}

// Multiplies out, if the result is short and of the second degree at most.
static bool multiply(OptAddresses *a, Sum *product, const IrInst *inst, Reading reading,
                     unsigned depth) {
  Sum sides[2];
  for (unsigned i = 0; i < 2; i++) {
    sides[i].constant = sides[i].form.count = 0;
    if (!add_value(a, &sides[i], ir_arg(a->fn, inst, i), reading, 1, depth + 1)) return false;
    for (uint32_t t = 0; t < sides[i].form.count; t++)
      if (sides[i].form.terms[t].factors[1]) return false;
  }
  if (sides[0].form.count * sides[1].form.count > MAX_PRODUCT_TERMS) return false;
  product->constant = product->form.count = 0;
  for (uint32_t i = 0; i <= sides[0].form.count; i++)
    for (uint32_t j = 0; j <= sides[1].form.count; j++) {
      OptTerm left = term_or_constant(&sides[0], i), right = term_or_constant(&sides[1], j);
      uint64_t scale = (uint64_t)left.scale * (uint64_t)right.scale;
      if (!left.factors[0] && !right.factors[0])
        product->constant = scale;
      else if (!opt_add_term(&product->form,
                             (OptTerm){{left.factors[0], right.factors[0]}, (int64_t)scale}))
        return false;
    }
  return true;
}

static bool add_scaled(Sum *sum, const Sum *other, uint64_t scale) {
  sum->constant += other->constant * scale;
  for (uint32_t i = 0; i < other->form.count; i++) {
    OptTerm term = other->form.terms[i];
    term.scale = (int64_t)((uint64_t)term.scale * scale);
    if (!opt_add_term(&sum->form, term)) return false;
  }
  return true;
}

static uint64_t constant_of(const IrInst *constant, Reading reading) {
  return reading == ZERO_EXTENDED ? constant->imm : (uint64_t)ir_signed_value(constant);
}

// Returns false if the sum has grown too long, and is then of no use.
static bool add_value(OptAddresses *a, Sum *sum, IrRef value, Reading reading, uint64_t scale,
                      unsigned depth) {
  const IrFunction *fn = a->fn;
  const IrInst *inst = ir_inst(fn, value);
  if (inst->op == IR_CONST) {
    sum->constant += constant_of(inst, reading) * scale;
    return true;
  }
  if (depth >= MAX_DEPTH || !inst->arg_count) return add_leaf(a, sum, value, reading, scale);
  IrRef left = ir_arg(fn, inst, 0), right = inst->arg_count > 1 ? ir_arg(fn, inst, 1) : 0;
  const IrInst *by = ir_inst(fn, right);
  Reading inner = reading;
  Sum product;
  switch (inst->op) {
  case IR_SEXT:
  case IR_ZEXT:
    if (ir_type_of(fn, left) != IR_I32) break;
    inner = inst->op == IR_SEXT ? SIGN_EXTENDED : ZERO_EXTENDED;
    return add_value(a, sum, left, inner, scale, depth);
  case IR_OR:
  case IR_ADD:
  case IR_SUB:
    if (inst->op == IR_OR ? ~opt_fact(&a->facts, left).zeros & ~opt_fact(&a->facts, right).zeros
                          : !distributes(a, value, &inner))
      break;
    return add_value(a, sum, left, inner, scale, depth + 1) &&
           add_value(a, sum, right, inner, inst->op == IR_SUB ? -scale : scale, depth + 1);
  case IR_SHL:
    if (by->op != IR_CONST || by->imm >= ir_bits(inst->type) || !distributes(a, value, &inner))
      break;
    return add_value(a, sum, left, inner, scale << by->imm, depth + 1);
  case IR_MUL:
    if (!distributes(a, value, &inner)) break;
    if (by->op == IR_CONST)
      return add_value(a, sum, left, inner, scale * constant_of(by, inner), depth + 1);
    if (multiply(a, &product, inst, inner, depth)) return add_scaled(sum, &product, scale);
    break;
  default: break;
  }
  return add_leaf(a, sum, value, reading, scale);
}

static uint32_t number_form(OptAddresses *a, const OptForm *form) {
  size_t size = offsetof(OptForm, terms) + form->count * sizeof(OptTerm);
  uint64_t hash = form->base;
  for (uint32_t i = 0; i < form->count; i++)
    hash = hash_mix(hash_mix(hash, order_of(form->terms[i])), (uint64_t)form->terms[i].scale);
  for (uint64_t key = hash >> 1;; key++) {
    uint64_t *number = map_slot(a->arena, &a->forms_by_hash, key);
    if (!*number) {
      VEC_PUSH(a->arena, a->forms, arena_copy(a->arena, form, size));
      *number = a->forms.count;
    }
    const OptForm *known = opt_form(a, (uint32_t)*number);
    if (known->count == form->count && !memcmp(known, form, size)) return (uint32_t)*number;
  }
}

static OptAddress take_apart(OptAddresses *a, IrRef pointer) {
  const IrFunction *fn = a->fn;
  Sum sum = {.form.base = pointer};
  for (unsigned steps = 0; steps < MAX_POINTER_STEPS; steps++) {
    const IrInst *inst = ir_inst(fn, sum.form.base);
    if (inst->op != IR_PTRADD) break;
    Sum longer = sum;
    if (!add_value(a, &longer, ir_arg(fn, inst, 1), AS_IT_IS, 1, 0)) break;
    sum = longer;
    sum.form.base = ir_arg(fn, inst, 0);
  }
  return (OptAddress){number_form(a, &sum.form), (int64_t)sum.constant};
}

OptAddress opt_address(OptAddresses *a, IrRef pointer) {
  const IrFunction *fn = a->fn;
  pointer = ir_resolve(fn, pointer);
  const IrInst *inst = ir_inst(fn, pointer);
  uint64_t offset = 0;
  if (inst->op == IR_PTRADD && opt_is_const(fn, ir_arg(fn, inst, 1))) {
    offset = (uint64_t)ir_signed_value(ir_inst(fn, inst->args[1]));
    pointer = ir_arg(fn, inst, 0);
  }
  OPT_COVER(a->arena, a->index, fn->value_count);
  if (!a->index.items[pointer]) {
    VEC_PUSH(a->arena, a->known, take_apart(a, pointer));
    a->index.items[pointer] = a->known.count;
  }
  OptAddress address = a->known.items[a->index.items[pointer] - 1];
  address.offset = sign_extend((uint64_t)address.offset + offset, ir_bits(inst->type));
  return address;
}

IrRef opt_build_term(OptAddresses *a, IrBuilder *b, OptTerm term, IrType type) {
  IrRef product = 0;
  bool all_positive = true;
  for (unsigned i = 0; i < 2 && term.factors[i]; i++)
    all_positive &= is_not_negative(a, opt_factor_value(term.factors[i]));
  for (unsigned i = 0; i < 2 && term.factors[i]; i++) {
    bool is_signed = !all_positive && !opt_factor_is_unsigned(term.factors[i]);
    IrRef factor = ir_resize(b, opt_factor_value(term.factors[i]), type, is_signed);
    product = product ? ir_binary(b, IR_MUL, product, factor) : factor;
  }
  return term.scale == 1 ? product : ir_binary_imm(b, IR_MUL, product, (uint64_t)term.scale);
}
