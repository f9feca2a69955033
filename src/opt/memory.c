// Removes loads whose value an earlier load or store has, stores of what is already there, and
// stores that are overwritten unread.
//
// Accesses are filed by address, so only one with a likely partner costs a search, and each search
// has a budget.
#include "opt/alias.h"
#include "opt/repack.h"

enum { BUCKET_LOG2 = 4, MAX_PARTNERS = 16, SEARCH_BUDGET = 256 };

typedef struct Access {
  IrRef ref;
  uint32_t writes_before; // its place in `writes`
  uint32_t older;         // 1 + the index of the previous access in its bucket, or 0
  OptLocation location;
} Access;

typedef struct Memory {
  Opt *opt;
  IrFunction *fn;
  const IrDominators *dominators;
  OptAliases aliases;
  VEC(IrRef) writes;     // all that may change memory, in the order of the blocks
  uint32_t *first_write; // by block, and one more
  VEC(Access) accesses;
  Map latest; // by bucket: 1 + an index in `accesses`
  uint32_t *searched, search;
  VEC(IrBlockId) work;
  int budget;
  bool changed;
} Memory;

static bool writes_spare(Memory *m, uint32_t first, uint32_t end, const OptLocation *location) {
  for (uint32_t i = end; i-- > first;)
    if (--m->budget < 0 || opt_may_write(&m->aliases, ir_inst(m->fn, m->writes.items[i]), location))
      return false;
  return true;
}

// Whether the later access's bytes are untouched on every path from the earlier, which dominates
// it.
static bool is_unchanged(Memory *m, const Access *earlier, const Access *later) {
  const OptLocation *location = &later->location;
  if (location->is_constant) return true;
  const IrInst *source = ir_inst(m->fn, earlier->ref);
  IrBlockId from = source->block, to = ir_inst(m->fn, later->ref)->block;
  uint32_t after = earlier->writes_before + (source->op == IR_STORE);
  m->budget = SEARCH_BUDGET;
  if (from == to) return writes_spare(m, after, later->writes_before, location);
  if (!writes_spare(m, m->first_write[to], later->writes_before, location) ||
      !writes_spare(m, after, m->first_write[from + 1], location))
    return false;

  m->searched[from] = ++m->search;
  m->work.count = 0;
  VEC_PUSH(m->opt->scratch, m->work, to);
  while (m->work.count) {
    const IrBlock *block = ir_block(m->fn, VEC_POP(m->work));
    VEC_EACH (pred, block->preds) {
      if (m->searched[*pred] == m->search) continue;
      m->searched[*pred] = m->search;
      if (--m->budget < 0 ||
          !writes_spare(m, m->first_write[*pred], m->first_write[*pred + 1], location))
        return false;
      VEC_PUSH(m->opt->scratch, m->work, *pred);
    }
  }
  return true;
}

static bool covers(const OptLocation *outer, const OptLocation *inner) {
  return outer->address.form == inner->address.form && outer->size >= inner->size &&
         (uint64_t)inner->address.offset - (uint64_t)outer->address.offset <=
             outer->size - inner->size;
}

static IrRef value_of(const Memory *m, const Access *access) {
  const IrInst *inst = ir_inst(m->fn, access->ref);
  return inst->op == IR_STORE ? ir_arg(m->fn, inst, 1) : access->ref;
}

static bool is_unread_between(Memory *m, const Access *earlier, IrRef later) {
  int budget = SEARCH_BUDGET;
  for (IrRef ref = ir_inst(m->fn, earlier->ref)->next; ref != later;
       ref = ir_inst(m->fn, ref)->next)
    if (--budget < 0 || opt_may_read(&m->aliases, ir_inst(m->fn, ref), &earlier->location))
      return false;
  return true;
}

// Returns whether the later access has gone.
static bool pair(Memory *m, const Access *earlier, const Access *later) {
  IrFunction *fn = m->fn;
  const IrInst *inst = ir_inst(fn, later->ref), *source = ir_inst(fn, earlier->ref);
  if (inst->op == IR_LOAD) {
    if (!covers(&earlier->location, &later->location) || !is_unchanged(m, earlier, later))
      return false;
    IrBuilder b = ir_builder_before(fn, later->ref);
    OptPart part = {value_of(m, earlier)};
    int64_t offset = later->location.address.offset - earlier->location.address.offset;
    ir_replace(fn, later->ref, opt_repack(&b, &part, 1, offset, inst->type));
    return true;
  }
  if (opt_same_location(&earlier->location, &later->location) &&
      value_of(m, earlier) == value_of(m, later) && is_unchanged(m, earlier, later)) {
    ir_remove(fn, later->ref);
    return true;
  }
  if (source->op == IR_STORE && source->block == inst->block &&
      covers(&later->location, &earlier->location) && is_unread_between(m, earlier, later->ref)) {
    ir_remove(fn, earlier->ref);
    m->changed = true;
  }
  return false;
}

static bool is_available(const Memory *m, const Access *access, IrBlockId block) {
  IrBlockId home = ir_inst(m->fn, access->ref)->block;
  return home != IR_NO_BLOCK && ir_dominates(m->dominators, home, block);
}

static void visit(Memory *m, IrRef ref, uint32_t writes_before) {
  const IrInst *inst = ir_inst(m->fn, ref);
  Access access = {ref, writes_before, 0, opt_location(&m->aliases, inst)};
  OptAddress address = access.location.address;
  uint64_t bucket = (uint64_t)address.form << 32 | (uint32_t)(address.offset >> BUCKET_LOG2);
  uint64_t *latest = map_slot(m->opt->scratch, &m->latest, bucket);
  while (*latest && !is_available(m, &m->accesses.items[*latest - 1], inst->block))
    *latest = m->accesses.items[*latest - 1].older;

  access.older = (uint32_t)*latest;
  for (uint32_t index = access.older, tried = 0; index && tried < MAX_PARTNERS; tried++) {
    const Access *earlier = &m->accesses.items[index - 1];
    index = earlier->older;
    if (!is_available(m, earlier, inst->block)) continue;
    if (pair(m, earlier, &access)) {
      m->changed = true;
      return;
    }
    if (opt_same_location(&earlier->location, &access.location) && inst->op == IR_LOAD) break;
  }
  VEC_PUSH(m->opt->scratch, m->accesses, access);
  *latest = m->accesses.count;
}

bool opt_memory(Opt *opt) {
  IrFunction *fn = opt->fn;
  Memory m = {opt, fn, .first_write = ARENA_ARRAY(opt->scratch, uint32_t, fn->blocks.count + 1)};
  uint32_t plain_count = 0;
  IR_EACH_BLOCK (block, fn) {
    IR_EACH_INST (ref, fn, block) {
      plain_count += opt_is_plain(ir_inst(fn, ref));
      if (opt_changes_memory(ir_inst(fn, ref))) VEC_PUSH(opt->scratch, m.writes, ref);
    }
    m.first_write[block + 1] = m.writes.count;
  }
  if (plain_count < 2) return false;

  VEC_RESERVE(opt->scratch, m.accesses, plain_count);
  m.dominators = opt_dominators(opt);
  m.aliases = opt_aliases(opt);
  m.searched = OPT_PER_BLOCK(opt, uint32_t);
  const IrBlockId *order = opt_dominator_order(opt);
  IR_EACH_BLOCK (i, fn) {
    uint32_t writes_before = m.first_write[order[i]];
    IR_EACH_INST (ref, fn, order[i]) {
      bool writes = opt_changes_memory(ir_inst(fn, ref));
      if (opt_is_plain(ir_inst(fn, ref))) visit(&m, ref, writes_before);
      writes_before += writes;
    }
  }
  return m.changed;
}
