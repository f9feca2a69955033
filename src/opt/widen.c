// Joins loads or stores of adjacent words in a block into one access of 8 or 16 bytes, where the
// address is aligned well enough or the object can be made so.
#include <stdlib.h>

#include "opt/alias.h"
#include "opt/repack.h"

enum {
  WIDEST = 16,
  MAX_DISTANCE = 64
}; // in accesses, which bounds both time and register pressure

typedef struct Access {
  IrRef ref;
  uint32_t position; // in `operations`
  uint32_t kind;     // only those of one kind are joined
  uint32_t period;   // the barriers before it in the block
  OptLocation location;
} Access;

typedef struct Widener {
  Opt *opt;
  IrFunction *fn;
  OptAliases aliases;
  VEC(IrRef) operations; // all of the block's that concern memory, in order
  VEC(Access) accesses;
} Widener;

static bool are_alike(const Access *a, const Access *b) {
  return a->location.address.form == b->location.address.form && a->kind == b->kind &&
         a->period == b->period;
}

#define ORDER_BY(field)                                                                            \
  if (a->field != b->field) return a->field < b->field ? -1 : 1

static int compare_accesses(const void *left, const void *right) {
  const Access *a = left, *b = right;
  ORDER_BY(period);
  ORDER_BY(location.address.form);
  ORDER_BY(kind);
  ORDER_BY(location.address.offset);
  ORDER_BY(position);
  return 0;
}

// The alignment that the access has, after raising its object's towards `wanted` if that helps.
static uint64_t alignment(Widener *w, const Access *access, uint64_t wanted) {
  OptAddresses *addresses = &w->aliases.addresses;
  const OptForm *form = opt_form(addresses, access->location.address.form);
  uint64_t stated = opt_align_of(ir_inst(w->fn, access->ref));
  uint64_t of_terms = opt_align_at(wanted, access->location.address.offset);
  for (uint32_t t = 0; t < form->count; t++) {
    uint64_t multiple = (uint64_t)form->terms[t].scale;
    for (unsigned i = 0; i < 2 && form->terms[t].factors[i]; i++) {
      OptFact fact = opt_fact(&addresses->facts, opt_factor_value(form->terms[t].factors[i]));
      multiple <<= MIN_OF(opt_trailing_zeros(fact), 4);
    }
    of_terms = opt_align_at(of_terms, (int64_t)multiple);
  }
  if (stated >= wanted || of_terms < wanted) return stated;

  IrInst *base = ir_inst(w->fn, form->base);
  if (base->op == IR_ALLOCA) {
    base->align_log2 = (uint8_t)MAX_OF(base->align_log2, floor_log2(wanted));
  } else if (base->op == IR_VARIABLE && base->variable->linkage != IR_IMPORTED &&
             !base->variable->managed) {
    base->variable->align = (uint32_t)MAX_OF(base->variable->align, wanted);
  } else if (opt_trailing_zeros(opt_fact(&addresses->facts, form->base)) < floor_log2(wanted)) {
    return stated;
  }
  return wanted;
}

// Loads move up to the first of them, and stores down to the last.
static bool can_meet(Widener *w, const Access *run, uint32_t count, const Access *meeting) {
  for (const Access *access = run; access < run + count; access++) {
    uint32_t low = MIN_OF(access->position, meeting->position),
             high = MAX_OF(access->position, meeting->position);
    if (high - low > MAX_DISTANCE) return false;
    bool is_store = ir_inst(w->fn, access->ref)->op == IR_STORE;
    for (uint32_t i = low + 1; i < high; i++) {
      const IrInst *between = ir_inst(w->fn, w->operations.items[i]);
      if (opt_may_write(&w->aliases, between, &access->location) ||
          (is_store && opt_may_read(&w->aliases, between, &access->location)))
        return false;
    }
  }
  return true;
}

static IrType type_of_access(const IrFunction *fn, const IrInst *inst) {
  return inst->op == IR_LOAD ? inst->type : ir_arg_inst(fn, inst, 1)->type;
}

static void join(Widener *w, const Access *run, uint32_t count, const Access *meeting,
                 unsigned bytes, uint64_t align) {
  IrFunction *fn = w->fn;
  const IrInst *model = ir_inst(fn, meeting->ref);
  IrType lane = ir_scalar(type_of_access(fn, ir_inst(fn, run->ref)));
  IrType type =
      ir_bytes(lane) >= 4 ? ir_vector(lane, bytes / ir_bytes(lane)) : opt_words_type(bytes);
  IrOperation operation = model->operation;
  operation.align_log2 = (uint8_t)floor_log2(align);
  IrBuilder b = ir_builder_before(fn, meeting->ref);
  int64_t start = run->location.address.offset;
  IrRef address = ir_offset(&b, ir_arg(fn, model, 0), start - meeting->location.address.offset),
        wide;
  OptPart parts[WIDEST / 4];
  if (model->op == IR_STORE) {
    for (uint32_t i = 0; i < count; i++)
      parts[i] =
          (OptPart){ir_arg(fn, ir_inst(fn, run[i].ref), 1), run[i].location.address.offset - start};
    wide = IR_BUILD_OP(&b, operation, IR_VOID, address, opt_repack(&b, parts, count, 0, type));
    for (uint32_t i = 0; i < count; i++) ir_remove(fn, run[i].ref);
  } else {
    wide = IR_BUILD_OP(&b, operation, type, address);
    for (uint32_t i = 0; i < count; i++)
      parts[i].value = opt_repack(&b, &(OptPart){wide}, 1, run[i].location.address.offset - start,
                                  ir_type_of(fn, run[i].ref));
    for (uint32_t i = 0; i < count; i++) ir_replace(fn, run[i].ref, parts[i].value);
  }
  w->operations.items[meeting->position] = wide;
}

// Returns how many accesses were joined, from the first of `left`.
static uint32_t try_run(Widener *w, const Access *run, uint32_t left, unsigned bytes) {
  bool is_store = ir_inst(w->fn, run->ref)->op == IR_STORE;
  const Access *meeting = run;
  uint32_t count = 0, covered = 0;
  for (; count < left && covered < bytes; covered += run[count++].location.size) {
    const Access *next = run + count;
    if (!are_alike(run, next) ||
        (uint64_t)next->location.address.offset - (uint64_t)run->location.address.offset != covered)
      return 0;
    if ((next->position > meeting->position) == is_store) meeting = next;
  }
  if (count < 2 || covered != bytes || !can_meet(w, run, count, meeting)) return 0;
  unsigned enough =
      w->opt->tuning->alignments.enough[ir_arg_inst(w->fn, ir_inst(w->fn, run->ref), 0)->type];
  uint64_t align = alignment(w, run, bytes);
  if (align < (enough ? enough : bytes)) return 0;
  join(w, run, count, meeting, bytes, align);
  return count;
}

static bool widen_block(Widener *w, IrBlockId block) {
  IrFunction *fn = w->fn;
  w->operations.count = w->accesses.count = 0;
  uint32_t period = 0;
  IR_EACH_INST (ref, fn, block) {
    const IrInst *inst = ir_inst(fn, ref);
    if (!opt_is_access(inst) && !opt_orders_memory(inst)) continue;
    period += opt_orders_memory(inst);
    IrType type = opt_is_plain(inst) ? type_of_access(fn, inst) : IR_VOID;
    uint32_t kind = inst->op | inst->cache << 8 | (uint32_t)inst->flags << 16;
    if (ir_bytes(type) && ir_bytes(type) % 4 == 0 && !ir_is_pointer(type))
      VEC_PUSH(w->opt->scratch, w->accesses, {ref, w->operations.count, kind, period});
    VEC_PUSH(w->opt->scratch, w->operations, ref);
  }
  if (w->accesses.count < 2) return false;

  if (!w->aliases.object) w->aliases = opt_aliases(w->opt);
  VEC_EACH (access, w->accesses)
    access->location = opt_location(&w->aliases, ir_inst(fn, access->ref));
  qsort(w->accesses.items, w->accesses.count, sizeof(Access), compare_accesses);
  bool changed = false;
  for (uint32_t i = 0, joined; i < w->accesses.count; i += MAX_OF(joined, 1)) {
    joined = 0;
    for (unsigned bytes = WIDEST; bytes > 4 && !joined; bytes /= 2)
      joined = try_run(w, w->accesses.items + i, w->accesses.count - i, bytes);
    changed |= joined != 0;
  }
  return changed;
}

bool opt_widen(Opt *opt) {
  Widener w = {opt, opt->fn};
  bool changed = false;
  IR_EACH_BLOCK (block, opt->fn) changed |= widen_block(&w, block);
  return changed;
}
