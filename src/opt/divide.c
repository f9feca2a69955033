// Replaces division by a constant with multiplication by its reciprocal, after Granlund and
// Montgomery, and takes a remainder from the quotient where that is at hand or cheap. Other 64-bit
// divisions get a 32-bit fast path.
#include "opt/context.h"
#include "opt/facts.h"

__extension__ typedef unsigned __int128 Wide;

typedef struct Reciprocal {
  Wide multiplier;
  unsigned shift;
} Reciprocal;

// The least shift, from `shift` up, such that x * multiplier >> shift is x / divisor up to `most`.
static Reciprocal reciprocal(uint64_t divisor, uint64_t most, unsigned shift) {
  for (;; shift++) {
    Wide below = shift == 128 ? ~(Wide)0 : ((Wide)1 << shift) - 1, multiplier = below / divisor + 1;
    Wide excess = divisor - 1 - below % divisor;
    if (excess * most <= below) return (Reciprocal){multiplier, shift};
  }
}

static IrRef unsigned_quotient(IrBuilder *b, IrRef x, uint64_t divisor, uint64_t most) {
  IrType type = ir_type_of(b->fn, x);
  unsigned bits = ir_bits(type);
  if (is_power_of_two(divisor)) return ir_binary_imm(b, IR_LSHR, x, floor_log2(divisor));
  if (divisor > most / 2)
    return ir_unary(b, IR_ZEXT, type, ir_compare(b, IR_UGE, x, ir_const(b->fn, type, divisor)));
  Reciprocal r = reciprocal(divisor, most, bits);
  if (!(r.multiplier >> bits))
    return ir_binary_imm(b, IR_LSHR, ir_binary_imm(b, IR_UMULHI, x, (uint64_t)r.multiplier),
                         r.shift - bits);
  unsigned twos = (unsigned)__builtin_ctzll(divisor);
  if (twos)
    return unsigned_quotient(b, ir_binary_imm(b, IR_LSHR, x, twos), divisor >> twos, most >> twos);
  // The multiplier has one bit too many, which adds x; halving first keeps the sum in range.
  IrRef high = ir_binary_imm(b, IR_UMULHI, x, (uint64_t)r.multiplier);
  IrRef half = ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_SUB, x, high), 1);
  return ir_binary_imm(b, IR_LSHR, ir_binary(b, IR_ADD, half, high), r.shift - bits - 1);
}

static IrRef signed_quotient(IrBuilder *b, IrRef x, int64_t divisor) {
  IrType type = ir_type_of(b->fn, x);
  unsigned bits = ir_bits(type);
  uint64_t size = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
  IrRef quotient = x;
  if (!is_power_of_two(size)) {
    Reciprocal r = reciprocal(size, UINT64_C(1) << (bits - 1), bits);
    IrRef high = ir_binary_imm(b, IR_SMULHI, x, (uint64_t)r.multiplier);
    if (r.multiplier >> (bits - 1)) high = ir_binary(b, IR_ADD, high, x);
    IrRef floored = ir_binary_imm(b, IR_ASHR, high, r.shift - bits);
    quotient = ir_binary(b, IR_ADD, floored, ir_binary_imm(b, IR_LSHR, x, bits - 1));
  } else if (size > 1) {
    IrRef sign = size == 2 ? x : ir_binary_imm(b, IR_ASHR, x, bits - 1);
    IrRef bias = ir_binary_imm(b, IR_LSHR, sign, bits - floor_log2(size));
    quotient = ir_binary_imm(b, IR_ASHR, ir_binary(b, IR_ADD, x, bias), floor_log2(size));
  }
  return divisor < 0 ? ir_binary(b, IR_SUB, ir_const(b->fn, type, 0), quotient) : quotient;
}

static bool is_signed(const IrInst *inst) { return inst->op == IR_SDIV || inst->op == IR_SREM; }
static bool is_remainder(const IrInst *inst) { return inst->op == IR_SREM || inst->op == IR_UREM; }

static IrRef remainder_from(IrBuilder *b, const IrInst *inst, IrRef quotient) {
  IrRef divisor = inst->args[1];
  if (!opt_is_const(b->fn, divisor))
    return ir_binary(b, IR_SUB, inst->args[0], ir_binary(b, IR_MUL, quotient, divisor));
  IrRef product = ir_binary_imm(b, IR_MUL, quotient, -ir_inst(b->fn, divisor)->imm);
  return ir_binary(b, IR_ADD, inst->args[0], product);
}

static void divide_by_constant(OptFacts *facts, IrFunction *fn, IrRef ref) {
  const IrInst *inst = ir_inst(fn, ref), *divisor = ir_inst(fn, inst->args[1]);
  IrBuilder b = ir_builder_before(fn, ref);
  IrRef x = ir_resize(&b, inst->args[0], inst->type == IR_I64 ? IR_I64 : IR_I32, is_signed(inst));
  IrRef quotient = is_signed(inst) ? signed_quotient(&b, x, ir_signed_value(divisor))
                                   : unsigned_quotient(&b, x, divisor->imm,
                                                       opt_unsigned_max(opt_fact(facts, x)));
  quotient = ir_resize(&b, quotient, inst->type, false);
  ir_replace(fn, ref, is_remainder(inst) ? remainder_from(&b, inst, quotient) : quotient);
}

static uint64_t operands_key(const IrInst *inst) {
  return (uint64_t)inst->args[0] << 33 | (uint64_t)inst->args[1] << 1 | is_signed(inst);
}

// `other` is the earlier of a division and a remainder with the same operands.
static void share_division(IrFunction *fn, IrRef ref, IrRef other) {
  IrRef remainder = is_remainder(ir_inst(fn, ref)) ? ref : other,
        quotient = ref ^ other ^ remainder;
  if (remainder == other) ir_place(fn, quotient, ir_inst(fn, other)->block, other);
  IrBuilder b = ir_builder_before(fn, remainder);
  ir_replace(fn, remainder, remainder_from(&b, ir_inst(fn, remainder), quotient));
}

// A 64-bit division is a long routine, and its operands are usually small enough for a short one.
static void try_narrow_first(IrFunction *fn, IrRef ref) {
  const IrInst *inst = ir_inst(fn, ref);
  IrBuilder b = {fn, inst->block, 0, inst->loc};
  IrRef x = ir_arg(fn, inst, 0), y = ir_arg(fn, inst, 1);
  IrBlockId join = ir_split_block(fn, ref), narrow = ir_block_new(fn), wide = ir_block_new(fn);
  IrRef either = ir_binary(&b, IR_OR, x, y);
  ir_branch(&b, ir_compare(&b, IR_ULE, either, ir_const(fn, IR_I64, UINT32_MAX)), narrow, wide);

  b.block = narrow;
  IrRef low = ir_resize(&b, x, IR_I32, false);
  low = ir_binary(&b, is_remainder(inst) ? IR_UREM : IR_UDIV, low, ir_resize(&b, y, IR_I32, false));
  IrRef results[2] = {ir_resize(&b, low, IR_I64, false)};
  ir_jump(&b, join);
  b.block = wide;
  results[1] = ir_binary(&b, inst->op, x, y);
  ir_jump(&b, join);
  IrRef phi = ir_phi(fn, join, IR_I64);
  memcpy(ir_inst(fn, phi)->args, results, sizeof results);
  ir_replace(fn, ref, phi);
}

bool opt_divide(Opt *opt) {
  VEC(IrRef) wide = {0};
  IrFunction *fn = opt->fn;
  uint32_t value_count = fn->value_count;
  OptFacts facts = {fn, opt->scratch};
  Map seen = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (inst->op < IR_SDIV || inst->op > IR_UREM) continue;
      ir_arg(fn, inst, 0);
      const IrInst *divisor = ir_arg_inst(fn, inst, 1);
      if (divisor->op == IR_CONST) {
        if (divisor->imm) divide_by_constant(&facts, fn, ref);
        continue;
      }
      if (inst->type == IR_I64) VEC_PUSH(opt->scratch, wide, ref);
      uint64_t *slot = map_slot(opt->scratch, &seen, operands_key(inst));
      const IrInst *other = ir_inst(fn, (IrRef)*slot);
      if (other->block != IR_NO_BLOCK && is_remainder(other) != is_remainder(inst) &&
          ir_dominates(opt_dominators(opt), other->block, block))
        share_division(fn, ref, (IrRef)*slot);
      else
        *slot = ref;
    }
  uint32_t block_count = fn->blocks.count;
  for (uint32_t i = wide.count; i-- > 0;)
    if (ir_inst(fn, wide.items[i])->op != IR_ALIAS) try_narrow_first(fn, wide.items[i]);
  if (fn->blocks.count != block_count) opt_graph_changed(opt);
  return fn->value_count != value_count;
}
