// Computes each address in the cheapest way found:
//  - addresses that differ by a constant share one base, and backends fold the constant;
//  - one that differs from an earlier one by a single term is that plus the term;
//  - the terms that do not vary in a loop are added first, so that they can be hoisted.
#include "opt/address.h"

enum { MAX_WEIGHT_DEPTH = 4, MAX_COST_DEPTH = 8, NEIGHBOURS = 4 };

// A pointer whose form and offset are known to be exact in the blocks that `block` dominates.
typedef struct Anchor {
  IrRef pointer;
  IrBlockId block;
  int64_t offset;
} Anchor;

typedef struct Group {
  IrRef first;       // access
  IrBlockId common;  // dominates every access
  uint32_t cost;     // of the addresses that no earlier access of the group dominates
  IrBlockId covered; // the block of the latest such address
  uint32_t previous; // the last form before it with the same base, or 0
  Anchor anchor;
} Group;

typedef struct Rebaser {
  Opt *opt;
  IrFunction *fn;
  const IrDominators *dominators;
  const IrLoops *loops;
  OptAddresses addresses;
  uint32_t *uses;
  VEC(Group) groups; // by form
} Rebaser;

static uint32_t depth_of(const Rebaser *r, IrRef value) {
  IrBlockId block = ir_inst(r->fn, value)->block;
  return block != IR_NO_BLOCK && r->loops->of_block[block] ? r->loops->of_block[block]->depth : 0;
}

static uint32_t weight(uint32_t depth) { return 1u << 2 * MIN_OF(depth, MAX_WEIGHT_DEPTH); }

// What would be saved if the value lost this use. In 32 bits, one product for each sum is free.
static uint32_t exclusive_cost(const Rebaser *r, IrRef value, bool is_fused, unsigned depth) {
  const IrInst *inst = ir_inst(r->fn, value);
  bool is_sum =
      inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_OR || inst->op == IR_PTRADD;
  bool is_product = inst->op == IR_MUL || inst->op == IR_SHL;
  if (!is_sum && !is_product && inst->op != IR_SEXT && inst->op != IR_ZEXT) return 0;
  if (depth == MAX_COST_DEPTH || (depth && r->uses[value] > 1)) return 0;
  uint32_t cost = is_sum || (is_product && !is_fused) ? weight(depth_of(r, value)) : 0;
  bool fuses = is_sum && ir_bits(inst->type) <= 32;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    IrRef arg = ir_arg(r->fn, inst, i);
    cost += exclusive_cost(r, arg, fuses, depth + 1);
    fuses &= ir_inst(r->fn, arg)->op != IR_MUL && ir_inst(r->fn, arg)->op != IR_SHL;
  }
  return cost;
}

static IrRef without_offset(const IrFunction *fn, IrRef pointer) {
  const IrInst *inst = ir_inst(fn, pointer);
  return inst->op == IR_PTRADD && opt_is_const(fn, ir_arg(fn, inst, 1)) ? ir_arg(fn, inst, 0)
                                                                        : pointer;
}

static uint32_t term_depth(const Rebaser *r, OptTerm term) {
  return MAX_OF(depth_of(r, opt_factor_value(term.factors[0])),
                depth_of(r, opt_factor_value(term.factors[1])));
}

static uint32_t rebuilding_cost(const Rebaser *r, const OptForm *form) {
  uint32_t cost = 0, base_depth = depth_of(r, form->base);
  bool is_wide = ir_bits(ir_type_of(r->fn, form->base)) == 64;
  for (uint32_t t = 0; t < form->count; t++)
    cost += (1 + is_wide + (form->terms[t].factors[1] != 0)) *
            weight(MAX_OF(term_depth(r, form->terms[t]), base_depth));
  return cost;
}

static IrRef add_term(Rebaser *r, IrBuilder *b, IrRef pointer, OptTerm term) {
  IrType type = ir_offset_type(ir_type_of(r->fn, pointer));
  return ir_binary(b, IR_PTRADD, pointer, opt_build_term(&r->addresses, b, term, type));
}

static IrRef rebuild(Rebaser *r, IrBuilder *b, const OptForm *form) {
  IrRef pointer = form->base;
  for (uint32_t depth = 0, added = 0; added < form->count; depth++)
    for (uint32_t t = 0; t < form->count; t++) {
      if (term_depth(r, form->terms[t]) != depth) continue;
      pointer = add_term(r, b, pointer, form->terms[t]);
      added++;
    }
  return pointer;
}

// An earlier group whose form differs by one term, which is stored.
static const Group *find_neighbour(const Rebaser *r, uint32_t number, OptTerm *difference) {
  const OptForm *form = opt_form(&r->addresses, number);
  const Group *group = &r->groups.items[number];
  uint32_t other = group->previous;
  for (unsigned tried = 0; other && tried < NEIGHBOURS;
       tried++, other = r->groups.items[other].previous) {
    const Group *neighbour = &r->groups.items[other];
    const OptForm *earlier = opt_form(&r->addresses, other);
    if (!neighbour->anchor.pointer ||
        !ir_dominates(r->dominators, neighbour->anchor.block, group->common) ||
        r->loops->of_block[neighbour->anchor.block] != r->loops->of_block[group->common])
      continue;
    if (opt_differ_by_a_term(form, earlier, difference)) return neighbour;
  }
  return NULL;
}

// Gives the group a new pointer that serves all its accesses, if that is cheaper than theirs.
static void choose_base(Rebaser *r, uint32_t number) {
  IrFunction *fn = r->fn;
  Group *group = &r->groups.items[number];
  const OptForm *form = opt_form(&r->addresses, number);
  const IrInst *first = ir_inst(fn, group->first);
  IrBuilder b = ir_builder_before(
      fn, first->block == group->common ? group->first : ir_block(fn, group->common)->last);
  b.loc = first->loc;
  OptTerm difference;
  const Group *neighbour = find_neighbour(r, number, &difference);
  uint32_t anew = rebuilding_cost(r, form);
  uint32_t step =
      neighbour ? (1 + (difference.factors[1] != 0)) * weight(depth_of(r, b.before)) : UINT32_MAX;
  if (MIN_OF(anew, step) >= group->cost) return;
  if (step < anew)
    group->anchor = (Anchor){add_term(r, &b, neighbour->anchor.pointer, difference), b.block,
                             neighbour->anchor.offset};
  else
    group->anchor = (Anchor){rebuild(r, &b, form), b.block, 0};
}

static void survey_access(Rebaser *r, Map *latest_of_base, IrRef ref) {
  const IrInst *inst = ir_inst(r->fn, ref);
  uint32_t number = opt_address(&r->addresses, inst->args[0]).form;
  OPT_COVER(r->opt->scratch, r->groups, number);
  Group *group = &r->groups.items[number];
  if (!group->first) {
    uint64_t *latest =
        map_slot(r->opt->scratch, latest_of_base, opt_form(&r->addresses, number)->base);
    *group = (Group){ref, inst->block, .previous = (uint32_t)*latest};
    *latest = number;
  } else if (ir_dominates(r->dominators, group->covered, inst->block)) {
    return;
  }
  group->covered = inst->block;
  group->common = opt_common_dominator(r->dominators, group->common, inst->block);
  group->cost += exclusive_cost(r, without_offset(r->fn, inst->args[0]), false, 0);
}

static bool rebase_access(Rebaser *r, IrRef ref) {
  IrFunction *fn = r->fn;
  IrInst *inst = ir_inst(fn, ref);
  OptAddress address = opt_address(&r->addresses, inst->args[0]);
  Group *group = &r->groups.items[address.form];
  if (group->first == ref) choose_base(r, address.form);
  IrRef own = without_offset(fn, inst->args[0]);
  if (!group->anchor.pointer || !ir_dominates(r->dominators, group->anchor.block, inst->block))
    group->anchor = (Anchor){own, inst->block, opt_address(&r->addresses, own).offset};
  if (group->anchor.pointer == own) return false;
  IrBuilder b = ir_builder_before(fn, ref);
  inst->args[0] = ir_offset(&b, group->anchor.pointer,
                            (int64_t)((uint64_t)address.offset - (uint64_t)group->anchor.offset));
  return true;
}

bool opt_rebase(Opt *opt) {
  IrFunction *fn = opt->fn;
  Rebaser r = {opt,
               fn,
               opt_dominators(opt),
               opt_loops(opt),
               opt_addresses(opt),
               ir_use_counts(opt->scratch, fn)};
  const IrBlockId *order = opt_dominator_order(opt);
  VEC(IrRef) accesses = {0};
  Map latest_of_base = {0};
  IR_EACH_BLOCK (i, fn)
    IR_EACH_INST (ref, fn, order[i]) {
      if (!opt_is_access(ir_inst(fn, ref))) continue;
      VEC_PUSH(opt->scratch, accesses, ref);
      survey_access(&r, &latest_of_base, ref);
    }
  bool changed = false;
  VEC_EACH (ref, accesses) changed |= rebase_access(&r, *ref);
  return changed;
}
