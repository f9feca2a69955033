// One walk down the dominator tree that propagates constants and conditions, folds branches,
// applies the rewrite rules and numbers values. Each of these feeds the others at once, so a
// peeled loop collapses in a single run.
#include "ir/eval.h"
#include "opt/rules.h"

enum { MAX_REWRITE_DEPTH = 16, NOVELTY = 4 };

static void replace(OptSimplifier *s, IrRef ref, IrRef with) {
  const IrInst *inst = ir_inst(s->fn, ref);
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    uint16_t *uses = &opt_notes(s, inst->args[i])->uses;
    *uses -= *uses > 0;
  }
  uint16_t inherited = opt_notes(s, ref)->uses;
  opt_notes(s, with)->uses += inherited;
  ir_replace(s->fn, ref, with);
  s->changed = true;
}

// ---- Value numbering ----

// An earlier instruction with the same value, or 0 after entering this one in the table.
static IrRef find_equal(OptSimplifier *s, IrRef ref, uint32_t hash) {
  const IrInst *inst = ir_inst(s->fn, ref);
  for (uint32_t slot = hash;; slot++) {
    uint8_t *tag = &s->numbered_tags[slot & s->numbered_mask], wanted = (uint8_t)(hash >> 24 | 1);
    if (*tag && *tag != wanted) continue;
    IrRef *entry = &s->numbered[slot & s->numbered_mask];
    IrInst *earlier = *tag ? ir_inst(s->fn, *entry) : NULL;
    if (earlier && (earlier->op != inst->op || !opt_computes_the_same(earlier, inst))) continue;
    if (earlier && *entry != ref && ir_dominates(s->dominators, earlier->block, inst->block)) {
      if (earlier->flags & ~inst->flags) opt_forget_facts(&s->facts);
      earlier->flags &= inst->flags;
      return *entry;
    }
    if (!earlier && !s->numbered_room) return 0;
    s->numbered_room -= !earlier;
    *tag = wanted;
    *entry = ref;
    return 0;
  }
}

// ---- Instructions ----

static void put_constant_last(const IrFunction *fn, IrInst *inst) {
  bool compares = inst->op == IR_ICMP || inst->op == IR_FCMP;
  if ((!compares && !ir_op_has(inst->op, IR_TRAIT_COMMUTES)) || !opt_is_const(fn, inst->args[0]))
    return;
  IrRef constant = inst->args[0];
  inst->args[0] = inst->args[1];
  inst->args[1] = constant;
  if (compares) inst->mode = ir_swap_test(inst->mode);
}

static IrRef fold_by_facts(OptSimplifier *s, IrRef ref) {
  IrInst *inst = ir_inst(s->fn, ref);
  if (inst->op == IR_ICMP) {
    int outcome = opt_decide_here(s, inst->mode, inst->args[0], inst->args[1]);
    return outcome < 0 ? 0 : ir_const(s->fn, IR_I1, (uint64_t)outcome);
  }
  if (!ir_is_int(inst->type)) return 0;
  if (opt_can_wrap(inst->op) && ~inst->flags & (IR_NSW | IR_NUW))
    inst->flags |= opt_wrap_flags(inst->op, ir_bits(inst->type), opt_fact_here(s, inst->args[0]),
                                  opt_fact_here(s, inst->args[1]));
  OptFact fact = opt_fact(&s->facts, ref);
  return fact.min == fact.max ? ir_const(s->fn, inst->type, (uint64_t)fact.min) : 0;
}

// Whether it, or something shortly before it, has changed since the pass last ran.
static bool is_novel(OptSimplifier *s, IrRef ref, uint32_t hash) {
  const IrInst *inst = ir_inst(s->fn, ref);
  unsigned novelty = opt_settle(s->opt, ref, hash) ? 0 : NOVELTY + 1;
  for (uint32_t i = 0; !novelty && i < inst->arg_count; i++)
    novelty = opt_notes(s, inst->args[i])->novelty;

  opt_notes(s, ref)->novelty = (uint8_t)(novelty ? novelty - 1 : 0);
  return novelty;
}

static IrRef improve(OptSimplifier *s, IrRef ref) {
  IrInst *inst = ir_inst(s->fn, ref);
  if (!ir_op_has(inst->op, IR_TRAIT_PURE))
    return inst->op == IR_LOAD ? opt_fold_structure(s, inst) : 0;
  put_constant_last(s->fn, inst);
  uint32_t hash = opt_hash(inst);
  // A comparison also depends on the branches above it, and logic on how often its operands are
  // used.
  if (!is_novel(s, ref, hash) && inst->type != IR_I1) return find_equal(s, ref, hash);
  IrRef better = ir_fold(s->fn, inst);
  if (better || (better = fold_by_facts(s, ref))) return better;
  if (s->depth < MAX_REWRITE_DEPTH) {
    s->depth++;
    if (!(better = opt_fold_structure(s, inst))) better = opt_apply_rules(s, inst);
    s->depth--;
  }
  return better ? better : find_equal(s, ref, hash);
}

// Returns the instruction, or what has replaced it.
static IrRef simplify(OptSimplifier *s, IrRef ref) {
  IrFunction *fn = s->fn;
  IrInst *inst = ir_inst(fn, ref);
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    IrRef arg = ir_arg(fn, inst, i);
    if (ir_type_of(fn, arg) != IR_I1 || !opt_notes(s, arg)->condition) continue;
    OptFact fact = opt_fact_here(s, arg);
    if (fact.min != fact.max) continue;
    inst->args[i] = ir_const(fn, IR_I1, (uint64_t)fact.min);
    s->changed = true;
  }
  IrRef outer = s->at.before;
  s->at.before = ref;
  IrRef better = improve(s, ref);
  s->at.before = outer;
  if (!better) return ref;
  replace(s, ref, better);
  return better;
}

IrRef opt_make(OptSimplifier *s, IrOperation operation, IrType type, uint32_t arg_count,
               const IrRef *args) {
  for (uint32_t i = 0; i < arg_count; i++) opt_notes(s, args[i])->uses++;
  return simplify(s, ir_build(&s->at, operation, type, arg_count, args));
}

// ---- Phis and branches ----

static void simplify_phi(OptSimplifier *s, IrRef ref) {
  IrFunction *fn = s->fn;
  const IrInst *phi = ir_inst(fn, ref);
  IrRef only = ref;
  bool has_undef = false, differ = false;
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    IrRef arg = ir_arg(fn, phi, i);
    if (ir_inst(fn, arg)->op == IR_UNDEF) {
      has_undef = true;
    } else if (arg != ref) {
      differ |= only != ref && only != arg;
      only = arg;
    }
  }
  IrBlockId home = ir_inst(fn, only)->block;
  if (has_undef && only != ref && home != IR_NO_BLOCK)
    differ |= home == phi->block || !ir_dominates(s->dominators, home, phi->block);
  uint32_t hash = opt_hash(phi);
  is_novel(s, ref, hash);
  if (differ) only = find_equal(s, ref, hash);
  if (only) replace(s, ref, only);
}

// Returns whether an edge went.
static bool simplify_branch(OptSimplifier *s, IrBlockId id) {
  IrFunction *fn = s->fn;
  IrBlock *block = ir_block(fn, id);
  IrInst *branch = ir_terminator(fn, id);
  if (branch->op != IR_BRANCH) return false;
  const IrInst *condition = ir_inst(fn, branch->args[0]);
  if (condition->op == IR_XOR && opt_is_const(fn, ir_arg(fn, condition, 1)) &&
      ir_arg_inst(fn, condition, 1)->imm) {
    branch->args[0] = ir_arg(fn, condition, 0);
    IrBlockId taken = block->succs[0];
    block->succs[0] = block->succs[1];
    block->succs[1] = taken;
    s->changed = true;
  }
  for (unsigned side = 0; side < 2; side++) {
    bool is_never_taken = condition->op == IR_CONST && condition->imm == side;
    if (is_never_taken ||
        ir_inst(fn, ir_block(fn, block->succs[side])->first)->op == IR_UNREACHABLE) {
      ir_fold_branch(fn, id, !side);
      return true;
    }
  }
  return false;
}

// Edges only ever go, so the dominator tree stays true, if not complete.
static bool is_reachable(const OptSimplifier *s, IrBlockId block) {
  VEC_EACH (pred, ir_block(s->fn, block)->preds)
    if (!ir_dominates(s->dominators, block, *pred)) return true;
  return !block;
}

static bool simplify_block(OptSimplifier *s, IrBlockId id) {
  IrFunction *fn = s->fn;
  const IrBlock *block = ir_block(fn, id);
  if (!is_reachable(s, id)) {
    ir_clear_terminator(fn, id);
    return true;
  }
  s->at.block = id;
  if (block->preds.count == 1 && ir_terminator(fn, block->preds.items[0])->op == IR_BRANCH) {
    IrBlockId pred = block->preds.items[0];
    opt_note_condition(s, ir_arg(fn, ir_terminator(fn, pred), 0),
                       ir_block(fn, pred)->succs[0] == id);
  }
  IR_EACH_INST (ref, fn, id) {
    s->at.loc = ir_inst(fn, ref)->loc;
    if (ir_inst(fn, ref)->op == IR_PHI)
      simplify_phi(s, ref);
    else
      simplify(s, ref);
  }
  return simplify_branch(s, id);
}

OptSimplifier opt_simplifier(Opt *opt) {
  IrFunction *fn = opt->fn;
  OptSimplifier s = {opt, fn, {fn}, opt_dominators(opt), {fn, opt->scratch}};
  OPT_COVER(opt->scratch, s.notes, fn->value_count);
  uint32_t size = 16;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) s.notes.items[ir_arg(fn, inst, i)].uses++;
      size++;
    }
  size = 4u << floor_log2(size);
  s.numbered = arena_take(opt->scratch, size * sizeof(IrRef));
  s.numbered_tags = ARENA_ARRAY(opt->scratch, uint8_t, size);
  s.numbered_mask = size - 1;
  s.numbered_room = size / 4 * 3;
  return s;
}

bool opt_simplify(Opt *opt) {
  OptSimplifier s = opt_simplifier(opt);
  const IrBlockId *order = opt_dominator_order(opt);
  bool lost_edges = false;
  IR_EACH_BLOCK (i, opt->fn) lost_edges |= simplify_block(&s, order[i]);
  if (lost_edges) opt_graph_changed(opt);
  return s.changed || lost_edges;
}
