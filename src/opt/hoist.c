// Moves invariant work out of loops, innermost first, and keeps memory that a loop accesses at an
// invariant address in a register.
#include "ir/ssa.h"
#include "opt/alias.h"
#include "opt/loop.h"

enum { MAX_WRITES = 128 }; // in a loop with more, only constant memory is considered

typedef struct SunkStore {
  IrRef store;
  IrBlockId from; // it belongs on this block's exit
  unsigned side;
} SunkStore;

typedef struct Hoister {
  Opt *opt;
  IrFunction *fn;
  const IrDominators *dominators;
  OptAliases aliases;
  OptLoop loop;
  IrBlockId always; // it, and the blocks that dominate it, run before the loop is left or repeats
  VEC(IrRef) writes, reads;
  IrSsa ssa;
  uint32_t variables;
  VEC(SunkStore) sunk;
  bool changed;
} Hoister;

static bool always_runs(const Hoister *h, const IrInst *inst) {
  return ir_dominates(h->dominators, inst->block, h->always);
}

static OptAliases *aliases(Hoister *h) {
  if (!h->aliases.object) h->aliases = opt_aliases(h->opt);
  return &h->aliases;
}

static void survey(Hoister *h) {
  IrFunction *fn = h->fn;
  h->always = h->loop.latch;
  h->writes.count = h->reads.count = 0;
  for (IrBlockId block = h->loop.header; block < h->loop.end; block++) {
    if (opt_exit_side(fn, &h->loop, block) >= 0)
      h->always = opt_common_dominator(h->dominators, h->always, block);
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (opt_changes_memory(inst))
        VEC_PUSH(h->opt->scratch, h->writes, ref);
      else if (opt_is_access(inst))
        VEC_PUSH(h->opt->scratch, h->reads, ref);
    }
  }
}

static bool is_invariant_load(Hoister *h, const IrInst *load, bool after_call) {
  if (!opt_is_plain(load)) return false;
  if (!opt_cannot_fault(h->fn, load) && (after_call || !always_runs(h, load))) return false;
  if (opt_is_constant_load(h->fn, load)) return true;
  if (h->writes.count > MAX_WRITES || !always_runs(h, load)) return false;
  OptLocation location = opt_location(aliases(h), load);
  VEC_EACH (write, h->writes)
    if (opt_may_write(aliases(h), ir_inst(h->fn, *write), &location)) return false;
  return true;
}

static void hoist_invariants(Hoister *h) {
  IrFunction *fn = h->fn;
  bool after_call = false; // which may have ended the thread
  for (IrBlockId block = h->loop.header; block < h->loop.end; block++)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      after_call |= inst->op == IR_CALL || inst->op == IR_ASM;
      bool is_invariant = ir_op_has(inst->op, IR_TRAIT_PURE) || inst->op == IR_LOAD;
      for (uint32_t i = 0; is_invariant && i < inst->arg_count; i++)
        is_invariant = opt_is_invariant(fn, &h->loop, ir_arg(fn, inst, i));
      if (!is_invariant || (inst->op == IR_LOAD && !is_invariant_load(h, inst, after_call)))
        continue;
      ir_place(fn, ref, h->loop.preheader, ir_block(fn, h->loop.preheader)->last);
      h->changed = true;
    }
}

// ---- Keeping a location in a register ----

typedef struct Promotion {
  const IrInst *store;
  IrType type;
  OptLocation location;
} Promotion;

static bool is_member(Hoister *h, const Promotion *p, const IrInst *inst) {
  if (!opt_is_plain(inst) || !opt_loop_has(&h->loop, inst->block)) return false;
  OptLocation location = opt_location(aliases(h), inst);
  IrType type = inst->op == IR_LOAD ? inst->type : ir_arg_inst(h->fn, inst, 1)->type;
  return type == p->type && opt_same_location(&location, &p->location);
}

// The store runs before any exit, so every exit has a value to write.
static void store_on_exits(Hoister *h, const Promotion *p, uint32_t variable) {
  IrFunction *fn = h->fn;
  for (IrBlockId block = h->loop.header; block < h->loop.end; block++) {
    int side = opt_exit_side(fn, &h->loop, block);
    if (side < 0) continue;
    IrRef store = ir_clone(fn, p->store);
    ir_inst(fn, store)->args[1] = ir_ssa_read(&h->ssa, variable, p->type, block);
    VEC_PUSH(h->opt->scratch, h->sunk, {store, block, (unsigned)side});
  }
}

static void promote(Hoister *h, const Promotion *p, bool sinks_stores) {
  IrFunction *fn = h->fn;
  uint32_t variable = h->variables++;
  IrBuilder b = ir_builder_before(fn, ir_block(fn, h->loop.preheader)->last);
  b.loc = p->store->loc;
  IrRef initial = ir_load(&b, p->type, p->store->args[0], UINT64_C(1) << p->store->align_log2);
  ir_ssa_write(&h->ssa, variable, b.block, initial);
  VEC(IrRef) stores = {0};
  for (IrBlockId block = h->loop.header; block < h->loop.end; block++)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (!is_member(h, p, inst)) continue;
      if (inst->op == IR_LOAD) {
        ir_replace(fn, ref, ir_ssa_read(&h->ssa, variable, p->type, block));
      } else {
        ir_ssa_write(&h->ssa, variable, block, ir_arg(fn, inst, 1));
        VEC_PUSH(h->opt->scratch, stores, ref);
      }
    }
  if (sinks_stores) {
    store_on_exits(h, p, variable);
    VEC_EACH (store, stores) ir_remove(fn, *store);
  }
  ir_ssa_finish(&h->ssa);
  h->changed = true;
}

static void try_promotion(Hoister *h, const IrInst *store, bool may_sink) {
  IrFunction *fn = h->fn;
  if (!opt_is_plain(store) || !opt_is_invariant(fn, &h->loop, ir_arg(fn, store, 0)) ||
      !always_runs(h, store))
    return;
  Promotion p = {store, ir_arg_inst(fn, store, 1)->type, opt_location(aliases(h), store)};
  bool is_loaded = false;
  VEC_EACH (write, h->writes) {
    const IrInst *inst = ir_inst(fn, *write);
    if (is_member(h, &p, inst)) continue;
    if (opt_orders_memory(inst) || opt_may_write(aliases(h), inst, &p.location)) return;
    may_sink &= !opt_may_read(aliases(h), inst, &p.location);
  }
  VEC_EACH (read, h->reads) {
    const IrInst *inst = ir_inst(fn, *read);
    if (is_member(h, &p, inst))
      is_loaded = true;
    else
      may_sink &= !opt_may_read(aliases(h), inst, &p.location) && !ir_has_effect(inst);
  }
  if (is_loaded || may_sink) promote(h, &p, may_sink);
}

static void place_sunk_stores(Hoister *h) {
  IrFunction *fn = h->fn;
  uint32_t block_count = fn->blocks.count;
  VEC_EACH (sunk, h->sunk) {
    IrBlockId edge = ir_block(fn, sunk->from)->succs[sunk->side];
    if (edge < block_count) edge = ir_split_edge(fn, sunk->from, sunk->side);
    ir_place(fn, sunk->store, edge, ir_block(fn, edge)->last);
  }
  if (h->sunk.count) opt_graph_changed(h->opt);
}

bool opt_hoist(Opt *opt) {
  IrFunction *fn = opt->fn;
  Hoister h = {opt, fn, .ssa = {fn, opt->scratch}, .changed = opt_shape_loops(opt)};
  const IrLoops *loops = opt_loops(opt);
  h.dominators = opt_dominators(opt);
  // Sinking stores comes last, and for innermost loops alone, since it changes the graph.
  for (unsigned sinking = 0; sinking < 2; sinking++)
    for (uint32_t i = loops->list.count; i-- > 0;) {
      if (sinking && !loops->list.items[i]->innermost) continue;
      h.loop = opt_loop(fn, loops->list.items[i]);
      survey(&h);
      if (!sinking) hoist_invariants(&h);
      for (uint32_t w = 0; h.writes.count <= MAX_WRITES && w < h.writes.count; w++)
        try_promotion(&h, ir_inst(fn, h.writes.items[w]), sinking);
    }
  place_sunk_stores(&h);
  return h.changed;
}
