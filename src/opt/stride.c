// Strength reduction: an address that moves by the same amount on every turn of a loop becomes a
// pointer that is stepped, where that is cheaper than working it out from the counter.
#include "opt/address.h"
#include "opt/loop.h"

enum {
  MAX_POINTERS = 16, // for a loop, since each takes registers
  NEIGHBOURS = 4,
};

typedef struct Reducer {
  Opt *opt;
  IrFunction *fn;
  OptAddresses addresses;
  OptLoop loop;
  Map pointers; // by loop and form: the phi, or NOT_REDUCED
  unsigned pointer_count;
  VEC(uint32_t) reduced; // the loop's forms so far
} Reducer;

enum { NOT_REDUCED = UINT32_MAX };

// The extended counter must grow by the extended step, so it must not wrap in its own width.
static bool find_counter(Reducer *r, OptFactor factor, IrType type, OptInduction *found) {
  if (!opt_find_induction(r->fn, &r->loop, opt_factor_value(factor), found)) return false;
  const IrInst *next = ir_inst(r->fn, found->next);
  return next->type == type || next->flags & (opt_factor_is_unsigned(factor) ? IR_NUW : IR_NSW);
}

// Finds the form's value on the first turn, and how much it grows on each.
static bool split_form(Reducer *r, const OptForm *form, IrType type, OptForm *start,
                       OptForm *step) {
  if (!opt_is_invariant(r->fn, &r->loop, form->base)) return false;
  for (uint32_t t = 0; t < form->count; t++) {
    OptTerm term = form->terms[t], growth = term;
    unsigned varying = 0;
    for (unsigned i = 0; i < 2; i++) {
      OptFactor factor = term.factors[i];
      OptInduction counter;
      if (!factor || opt_is_invariant(r->fn, &r->loop, opt_factor_value(factor))) continue;
      if (varying++ || !find_counter(r, factor, type, &counter)) return false;
      term.factors[i] = counter.start << 1 | opt_factor_is_unsigned(factor);
      growth.factors[i] = counter.step << 1 | opt_factor_is_unsigned(factor);
    }
    if (!opt_add_term(start, term) || (varying && !opt_add_term(step, growth))) return false;
  }
  return step->count;
}

// Whether the address is a base plus a scaled counter that the loop tests, and steps by a variable.
static bool follows_grid_stride(const Reducer *r, const OptForm *form) {
  OptCounter counter;
  return form->count == 1 && !form->terms[0].factors[1] &&
         opt_find_tested_induction(r->fn, &r->loop, &counter) &&
         counter.induction.phi == opt_factor_value(form->terms[0].factors[0]) &&
         !opt_is_const(r->fn, counter.induction.step);
}

// A base plus a scaled counter may be one multiply-add, which costs no more than a step. A constant
// step is still better in 64 bits, since unrolling turns most of them into offsets.
static bool pays(const Reducer *r, const OptForm *form, const OptForm *step, IrType type) {
  if (step->count > 1 || step->terms[0].factors[1]) return true;
  return type == IR_I64 && !(r->opt->tuning->has_wide_multiply_add && follows_grid_stride(r, form));
}

static IrRef make_pointer(Reducer *r, const OptForm *form) {
  IrFunction *fn = r->fn;
  IrType pointer_type = ir_type_of(fn, form->base), type = ir_offset_type(pointer_type);
  OptForm start = {0}, step = {0};
  if (r->pointer_count == MAX_POINTERS || !split_form(r, form, type, &start, &step) ||
      !pays(r, form, &step, type))
    return NOT_REDUCED;
  r->pointer_count++;

  IrBuilder b = ir_builder_before(fn, ir_block(fn, r->loop.preheader)->last);
  IrRef first = form->base, stride = ir_const(fn, type, 0);
  for (uint32_t t = 0; t < start.count; t++)
    first =
        ir_binary(&b, IR_PTRADD, first, opt_build_term(&r->addresses, &b, start.terms[t], type));
  for (uint32_t t = 0; t < step.count; t++)
    stride = ir_binary(&b, IR_ADD, stride, opt_build_term(&r->addresses, &b, step.terms[t], type));
  IrRef phi = ir_phi(fn, r->loop.header, pointer_type);
  b = ir_builder_before(fn, ir_block(fn, r->loop.latch)->last);
  *opt_phi_operand(fn, phi, r->loop.preheader) = first;
  *opt_phi_operand(fn, phi, r->loop.latch) = ir_binary(&b, IR_PTRADD, phi, stride);
  return phi;
}

static uint64_t key_of(const Reducer *r, uint32_t form) {
  return (uint64_t)r->loop.header << 32 | form;
}

// Adding to a neighbour's pointer costs as much as a step, and keeps no register between turns.
static IrRef from_neighbour(Reducer *r, const OptForm *form) {
  IrFunction *fn = r->fn;
  for (uint32_t i = r->reduced.count, tried = 0; i-- > 0 && tried < NEIGHBOURS; tried++) {
    OptTerm gap;
    if (!opt_differ_by_a_term(form, opt_form(&r->addresses, r->reduced.items[i]), &gap) ||
        !opt_is_invariant(fn, &r->loop, opt_factor_value(gap.factors[0])) ||
        !opt_is_invariant(fn, &r->loop, opt_factor_value(gap.factors[1])))
      continue;
    IrRef neighbour = (IrRef)map_get(&r->pointers, key_of(r, r->reduced.items[i]));
    const IrInst *known = ir_inst(fn, neighbour);
    IrBuilder b = ir_builder_before(fn, known->op == IR_PHI ? ir_first_non_phi(fn, known->block)
                                                            : known->next);
    return ir_binary(&b, IR_PTRADD, neighbour,
                     opt_build_term(&r->addresses, &b, gap, ir_offset_type(known->type)));
  }
  return 0;
}

static bool reduce_access(Reducer *r, IrRef ref) {
  IrInst *inst = ir_inst(r->fn, ref);
  if (!opt_is_access(inst) || opt_is_invariant(r->fn, &r->loop, ir_arg(r->fn, inst, 0)))
    return false;
  OptAddress address = opt_address(&r->addresses, inst->args[0]);
  IrRef pointer = (IrRef)map_get(&r->pointers, key_of(r, address.form));
  if (!pointer) {
    const OptForm *form = opt_form(&r->addresses, address.form);
    if (!(pointer = from_neighbour(r, form))) pointer = make_pointer(r, form);
    map_put(r->opt->scratch, &r->pointers, key_of(r, address.form), pointer);
    if (pointer != NOT_REDUCED) VEC_PUSH(r->opt->scratch, r->reduced, address.form);
  }
  if (pointer == NOT_REDUCED) return false;
  IrBuilder b = ir_builder_before(r->fn, ref);
  inst->args[0] = ir_offset(&b, pointer, address.offset);
  return true;
}

bool opt_stride(Opt *opt) {
  IrFunction *fn = opt->fn;
  bool changed = opt_shape_loops(opt);
  Reducer r = {opt, fn, opt_addresses(opt)};
  const IrLoops *loops = opt_loops(opt);
  VEC_EACH (shaped, loops->list) {
    r.loop = opt_loop(fn, *shaped);
    r.pointer_count = r.reduced.count = 0;
    for (IrBlockId block = r.loop.header; block < r.loop.end; block++)
      if (loops->of_block[block] == *shaped)
        IR_EACH_INST (ref, fn, block) changed |= reduce_access(&r, ref);
  }
  return changed;
}
