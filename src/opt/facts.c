// Known bits and ranges. Each sharpens the other whenever a fact is made.
#include "opt/facts.h"

#include "opt/context.h"

enum { MAX_DEPTH = 12, MAX_PHI_OPERANDS = 8, MAX_BLOCK_THREADS = 1024 };

__extension__ typedef __int128 Wide;

static int64_t greatest(unsigned bits) { return (int64_t)low_bits(bits - 1); }

static OptFact anything(unsigned bits) {
  return (OptFact){~low_bits(bits), 0, -greatest(bits) - 1, greatest(bits)};
}

OptFact opt_constant_fact(unsigned bits, uint64_t value) {
  return (OptFact){~value, value, sign_extend(value, bits), sign_extend(value, bits)};
}

// A contradiction means that the code never runs, or that its result is never used.
static OptFact sharpened(OptFact fact, unsigned bits) {
  uint64_t mask = low_bits(bits), sign = UINT64_C(1) << (bits - 1);
  fact.zeros |= ~mask;
  fact.ones &= mask;
  fact.min = MAX_OF(fact.min, sign_extend(fact.ones | (sign & ~fact.zeros), bits));
  fact.max = MIN_OF(fact.max, sign_extend(~fact.zeros & ~(sign & ~fact.ones), bits));
  uint64_t differing = (uint64_t)(fact.min ^ fact.max);
  uint64_t shared = differing ? ~low_bits(floor_log2(differing) + 1) : ~UINT64_C(0);
  fact.ones |= (uint64_t)fact.min & shared & mask;
  fact.zeros |= ~(uint64_t)fact.min & shared;
  return fact.min > fact.max || fact.zeros & fact.ones ? anything(bits) : fact;
}

static OptFact of_bits(uint64_t zeros, uint64_t ones) {
  return (OptFact){zeros, ones, INT64_MIN, INT64_MAX};
}
static OptFact of_range(int64_t min, int64_t max) { return (OptFact){0, 0, min, max}; }

static OptFact at_most(uint64_t max, unsigned bits) {
  return max <= (uint64_t)greatest(bits) ? of_range(0, (int64_t)max) : anything(bits);
}

static OptFact either(OptFact a, OptFact b) {
  return (OptFact){a.zeros & b.zeros, a.ones & b.ones, MIN_OF(a.min, b.min), MAX_OF(a.max, b.max)};
}

// ---- Arithmetic ----

typedef struct Span {
  Wide min, max;
} Span;

// The signed results, before any wrapping. A shift's count must be within the width.
static Span exact_span(IrOp op, OptFact a, OptFact b) {
  if (op == IR_ADD) return (Span){(Wide)a.min + b.min, (Wide)a.max + b.max};
  if (op == IR_SUB) return (Span){(Wide)a.min - b.max, (Wide)a.max - b.min};
  Wide low = op == IR_SHL ? (Wide)1 << b.min : b.min,
       high = op == IR_SHL ? (Wide)1 << b.max : b.max;
  Wide p = a.min * low, q = a.min * high, r = a.max * low, s = a.max * high;
  return (Span){MIN_OF(MIN_OF(p, q), MIN_OF(r, s)), MAX_OF(MAX_OF(p, q), MAX_OF(r, s))};
}

static bool span_fits(Span span, unsigned bits) {
  return span.min >= -(Wide)greatest(bits) - 1 && span.max <= greatest(bits);
}

static bool is_shift_count(OptFact count, unsigned bits) {
  return count.min >= 0 && count.max < bits;
}

unsigned opt_wrap_flags(IrOp op, unsigned bits, OptFact left, OptFact right) {
  if (op == IR_SHL && !is_shift_count(right, bits)) return 0;
  if (op == IR_ADD && !(~left.zeros & ~right.zeros)) return IR_NSW | IR_NUW;
  uint64_t a = opt_unsigned_max(left), b = opt_unsigned_max(right), most = low_bits(bits), product;
  bool stays_unsigned = op == IR_ADD   ? a <= most - b
                        : op == IR_SUB ? opt_unsigned_min(left) >= b
                        : op == IR_SHL ? a <= most >> b
                                       : !__builtin_mul_overflow(a, b, &product) && product <= most;
  return (stays_unsigned ? IR_NUW : 0) |
         (span_fits(exact_span(op, left, right), bits) ? IR_NSW : 0);
}

// A bit of a sum is known where both operands' bits are, and the least and greatest sums carry
// alike.
static OptFact sum_bits(OptFact a, OptFact b, unsigned carry) {
  uint64_t least = a.ones + b.ones + carry, most = ~a.zeros + ~b.zeros + carry;
  uint64_t carries_differ = (least ^ a.ones ^ b.ones) ^ (most ^ a.zeros ^ b.zeros);
  uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~carries_differ;
  return of_bits(~least & known, least & known);
}

static OptFact of_arithmetic(const IrInst *inst, unsigned bits, OptFact a, OptFact b) {
  OptFact fact;
  if (inst->op == IR_ADD)
    fact = sum_bits(a, b, 0);
  else if (inst->op == IR_SUB)
    fact = sum_bits(a, of_bits(b.ones, b.zeros), 1);
  else if (inst->op == IR_MUL)
    fact = of_bits(low_bits(opt_trailing_zeros(a) + opt_trailing_zeros(b)), 0);
  else if (!is_shift_count(b, bits))
    return of_bits(low_bits(opt_trailing_zeros(a)), 0);
  else if (b.min == b.max)
    fact = of_bits(~(~a.zeros << b.min), a.ones << b.min);
  else
    fact = of_bits(low_bits(opt_trailing_zeros(a) + (unsigned)b.min), 0);

  Span span = exact_span(inst->op, a, b);
  if (inst->flags & IR_NSW || span_fits(span, bits)) {
    Wide most = greatest(bits);
    fact.min = (int64_t)MIN_OF(MAX_OF(span.min, -most - 1), most);
    fact.max = (int64_t)MAX_OF(MIN_OF(span.max, most), -most - 1);
  }
  return fact;
}

static OptFact of_shift_right(IrOp op, unsigned bits, OptFact a, OptFact count) {
  if (!is_shift_count(count, bits))
    return op == IR_LSHR ? at_most(opt_unsigned_max(a), bits)
                         : of_range(MIN_OF(a.min, 0), MAX_OF(a.max, 0));
  OptFact fact = op == IR_LSHR ? at_most(opt_unsigned_max(a) >> count.min, bits)
                               : of_range(MIN_OF(a.min >> count.min, a.min >> count.max),
                                          MAX_OF(a.max >> count.min, a.max >> count.max));
  if (op == IR_LSHR && a.min >= 0) fact.min = a.min >> count.max;
  if (count.min == count.max) {
    fact.zeros = (a.zeros & low_bits(bits)) >> count.min;
    fact.ones = a.ones >> count.min;
  }
  return fact;
}

static OptFact of_division(IrOp op, unsigned bits, OptFact a, OptFact b) {
  bool is_signed = op == IR_SDIV || op == IR_SREM;
  if (is_signed ? b.min <= 0 : !opt_unsigned_min(b)) return anything(bits);
  switch (op) {
  case IR_UDIV: return at_most(opt_unsigned_max(a) / opt_unsigned_min(b), bits);
  case IR_UREM: return at_most(MIN_OF(opt_unsigned_max(a), opt_unsigned_max(b) - 1), bits);
  case IR_SDIV: return of_range(MIN_OF(a.min / b.min, 0), MAX_OF(a.max / b.min, 0));
  default:
    return of_range(MAX_OF(MIN_OF(a.min, 0), 1 - b.max), MIN_OF(MAX_OF(a.max, 0), b.max - 1));
  }
}

static OptFact of_binary(const IrInst *inst, unsigned bits, OptFact a, OptFact b) {
  uint64_t smaller_max = MIN_OF(opt_unsigned_max(a), opt_unsigned_max(b));
  OptFact fact;
  switch (inst->op) {
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_SHL: return of_arithmetic(inst, bits, a, b);
  case IR_PTRADD: return of_bits(low_bits(opt_trailing_zeros(sum_bits(a, b, 0))), 0);
  case IR_LSHR:
  case IR_ASHR: return of_shift_right(inst->op, bits, a, b);
  case IR_AND:
    fact = at_most(smaller_max, bits);
    return (OptFact){a.zeros | b.zeros, a.ones & b.ones, fact.min, fact.max};
  case IR_OR: return of_bits(a.zeros & b.zeros, a.ones | b.ones);
  case IR_XOR:
    return of_bits((a.zeros & b.zeros) | (a.ones & b.ones),
                   (a.zeros & b.ones) | (a.ones & b.zeros));
  case IR_SMIN:
    fact = either(a, b);
    fact.max = MIN_OF(a.max, b.max);
    return fact;
  case IR_SMAX:
    fact = either(a, b);
    fact.min = MAX_OF(a.min, b.min);
    return fact;
  case IR_UMIN: return at_most(smaller_max, bits);
  case IR_UMAX: return either(a, b);
  case IR_UMULHI:
    if (bits > 32) return anything(bits);
    return at_most(opt_unsigned_max(a) * opt_unsigned_max(b) >> bits, bits);
  case IR_SMULHI:
    return a.min >= 0 && b.min >= 0 ? of_range(0, (int64_t)((Wide)a.max * b.max >> bits))
                                    : anything(bits);
  default: return of_division(inst->op, bits, a, b);
  }
}

// ---- Comparisons ----

int opt_decide(uint8_t test, OptFact left, OptFact right) {
  bool may_be_less = left.min<right.max, may_be_greater = left.max> right.min;
  if (test & IR_IF_UNSIGNED) {
    may_be_less = opt_unsigned_min(left) < opt_unsigned_max(right);
    may_be_greater = opt_unsigned_max(left) > opt_unsigned_min(right);
  }
  bool may_be_equal = left.min <= right.max && right.min <= left.max &&
                      !((left.ones & right.zeros) | (left.zeros & right.ones));
  unsigned possible = (may_be_equal ? IR_IF_EQUAL : 0) | (may_be_less ? IR_IF_LESS : 0) |
                      (may_be_greater ? IR_IF_GREATER : 0);
  return !(possible & test) ? 0 : !(possible & ~test) ? 1 : -1;
}

OptFact opt_assume(OptFact value, unsigned bits, uint8_t test, OptFact other) {
  bool strict = !(test & IR_IF_EQUAL);
  if (test == IR_NE) {
    if (other.min != other.max || value.min == value.max) return value;
    value.min += value.min == other.min;
    value.max -= value.max == other.min;
    return sharpened(value, bits);
  }
  if (test & IR_IF_UNSIGNED) {
    // Unsigned order is signed order as long as the greater side is not negative.
    if (other.min < 0 || (test & IR_IF_GREATER && value.min < 0)) return value;
    value.min = MAX_OF(value.min, 0);
  }
  if (!(test & IR_IF_GREATER) && other.max > INT64_MIN)
    value.max = MIN_OF(value.max, other.max - strict);
  if (!(test & IR_IF_LESS) && other.min < INT64_MAX)
    value.min = MAX_OF(value.min, other.min + strict);
  return sharpened(value, bits);
}

// ---- Phis ----

// Adds what the branch at the end of `from` says of a value on the way to `to`.
static OptFact along_edge(OptFacts *facts, OptFact fact, IrRef value, IrBlockId from,
                          IrBlockId to) {
  const IrFunction *fn = facts->fn;
  if (ir_terminator(fn, from)->op != IR_BRANCH) return fact;
  const IrInst *test = ir_arg_inst(fn, ir_terminator(fn, from), 0);
  if (test->op != IR_ICMP || ir_arg(fn, test, 0) != value || !ir_is_int(ir_type_of(fn, value)))
    return fact;
  uint8_t mode =
      ir_block(fn, from)->succs[0] == to ? test->mode : ir_invert_test(IR_ICMP, test->mode);
  return opt_assume(fact, ir_bits(ir_type_of(fn, value)), mode,
                    opt_fact(facts, ir_arg(fn, test, 1)));
}

// What holds of `next` on every turn, if it is a step from the phi, given the starting values.
static OptFact after_steps(OptFacts *facts, IrRef phi, const IrInst *next, OptFact start) {
  const IrFunction *fn = facts->fn;
  OptFact fact = anything(ir_bits(next->type));
  if (next->op == IR_CONST) return opt_constant_fact(ir_bits(next->type), next->imm);
  if (next->arg_count != 2 || ir_arg(fn, next, 0) != phi) return fact;
  if (next->op == IR_LSHR || next->op == IR_ASHR || next->op == IR_AND)
    return start.min >= 0 ? of_range(0, start.max) : fact;
  if (next->op != IR_ADD && next->op != IR_PTRADD && next->op != IR_SHL && next->op != IR_SDIV)
    return fact;
  OptFact step = opt_fact(facts, ir_arg(fn, next, 1));
  if (next->op == IR_SDIV) return start.min >= 0 && step.min > 0 ? of_range(0, start.max) : fact;
  if (next->op == IR_SHL) {
    if (next->flags & IR_NSW && start.min >= 0) fact.min = start.min;
    return fact;
  }
  uint64_t untouched = low_bits(opt_trailing_zeros(step));
  fact.zeros |= start.zeros & untouched;
  fact.ones |= start.ones & untouched;
  if (next->flags & IR_NSW && step.min >= 0) fact.min = start.min;
  if (next->flags & IR_NSW && step.max <= 0) fact.max = start.max;
  return fact;
}

// Values that come round a loop are not followed, since they would be judged without the phi.
static OptFact of_phi(OptFacts *facts, IrRef ref, unsigned bits) {
  const IrFunction *fn = facts->fn;
  const IrInst *phi = ir_inst(fn, ref);
  const IrBlockId *preds = ir_block(fn, phi->block)->preds.items;
  if (phi->arg_count > MAX_PHI_OPERANDS) return anything(bits);
  OptFact start = {~UINT64_C(0), ~UINT64_C(0), INT64_MAX, INT64_MIN};
  uint32_t returning = phi->arg_count;
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    IrRef arg = ir_arg(fn, phi, i);
    if (preds[i] < phi->block)
      start = either(start, along_edge(facts, opt_fact(facts, arg), arg, preds[i], phi->block));
    else if (returning == phi->arg_count)
      returning = i;
    else
      return anything(bits);
  }
  if (returning == phi->arg_count || start.min > start.max) return start;
  IrRef next = phi->args[returning];
  OptFact later = sharpened(after_steps(facts, ref, ir_inst(fn, next), start), bits);
  return either(start, along_edge(facts, later, next, preds[returning], phi->block));
}

// ---- Everything else ----

static OptFact of_special(const IrFunction *fn, uint8_t which) {
  int64_t threads =
      fn->max_threads ? MIN_OF(fn->max_threads, MAX_BLOCK_THREADS) : MAX_BLOCK_THREADS;
  switch (which) {
  case IR_THREAD_X:
  case IR_THREAD_Y:
  case IR_THREAD_Z: return of_range(0, threads - 1);
  case IR_BLOCK_SIZE_X:
  case IR_BLOCK_SIZE_Y:
  case IR_BLOCK_SIZE_Z: return of_range(1, threads);
  case IR_BLOCK_X: return of_range(0, INT32_MAX - 1);
  case IR_BLOCK_Y:
  case IR_BLOCK_Z: return of_range(0, UINT16_MAX - 1);
  case IR_GRID_SIZE_X: return of_range(1, INT32_MAX);
  case IR_GRID_SIZE_Y:
  case IR_GRID_SIZE_Z: return of_range(1, UINT16_MAX);
  case IR_LANE: return of_range(0, 31);
  default: return of_range(0, INT32_MAX);
  }
}

// Where an object is put, and so any alignment beyond the widest access's, is up to the target.
static OptFact aligned_to(uint64_t align) { return of_bits(align ? (align - 1) & 15 : 0, 0); }

static OptFact of_unary(const IrInst *inst, unsigned bits, OptFact a, unsigned from_bits) {
  uint64_t from_mask = low_bits(from_bits);
  switch (inst->op) {
  case IR_ZEXT: return a.min >= 0 ? a : of_bits(a.zeros, a.ones);
  case IR_SEXT: return (OptFact){a.zeros & from_mask, a.ones, a.min, a.max};
  case IR_TRUNC: return opt_fits_signed(a, bits) ? a : of_bits(a.zeros, a.ones);
  case IR_ABS:
    return a.min > -greatest(bits) - 1 ? of_range(0, MAX_OF(-a.min, a.max)) : anything(bits);
  case IR_SPACECAST: return of_bits(a.zeros & 15, 0);
  default: return of_range(0, from_bits);
  }
}

static OptFact compute(OptFacts *facts, IrRef ref, unsigned bits) {
  const IrFunction *fn = facts->fn;
  const IrInst *inst = ir_inst(fn, ref);
  switch (inst->op) {
  case IR_PHI: return of_phi(facts, ref, bits);
  case IR_SELECT:
    return either(opt_fact(facts, ir_arg(fn, inst, 1)), opt_fact(facts, ir_arg(fn, inst, 2)));
  case IR_SPECIAL: return of_special(fn, inst->mode);
  case IR_ALLOCA: return aligned_to(UINT64_C(1) << inst->align_log2);
  case IR_VARIABLE: return aligned_to(inst->variable->align);
  case IR_PARAM:
    return aligned_to(inst->type == IR_PARAM_PTR ? fn->params.items[inst->imm].align : 0);
  case IR_ZEXT:
  case IR_SEXT:
  case IR_TRUNC:
  case IR_ABS:
  case IR_SPACECAST:
  case IR_POPC:
  case IR_CLZ: {
    IrRef arg = ir_arg(fn, inst, 0);
    return of_unary(inst, bits, opt_fact(facts, arg), ir_bits(ir_type_of(fn, arg)));
  }
  default:
    if (inst->op != IR_PTRADD && (inst->op < IR_ADD || inst->op > IR_ASHR)) return anything(bits);
    OptFact left = opt_fact(facts, ir_arg(fn, inst, 0));
    return of_binary(inst, bits, left, opt_fact(facts, ir_arg(fn, inst, 1)));
  }
}

OptFact opt_fact(OptFacts *facts, IrRef value) {
  value = ir_resolve(facts->fn, value);
  const IrInst *inst = ir_inst(facts->fn, value);
  if (!ir_is_int(inst->type) && !ir_is_pointer(inst->type)) return anything(64);
  unsigned bits = ir_bits(inst->type);
  if (inst->op == IR_CONST) return opt_constant_fact(bits, inst->imm);
  OPT_COVER(facts->arena, facts->index, facts->fn->value_count);
  uint32_t index = facts->index.items[value];
  if (index > facts->stale) return facts->known.items[index - 1];
  if (facts->depth >= MAX_DEPTH) return anything(bits);

  // A cycle that leads back here finds that nothing is known.
  VEC_PUSH(facts->arena, facts->known, anything(bits));
  index = facts->index.items[value] = facts->known.count;
  facts->depth++;
  OptFact fact = sharpened(compute(facts, value, bits), bits);
  facts->depth--;
  return facts->known.items[index - 1] = fact;
}
