// Memory instructions finish late, and counters say how many are outstanding. For each register
// that one has yet to fill, this tracks how many younger ones its counter holds, along every path.
#include "be_amdgcn/finish/finish.h"

// Before gfx1201 scalar loads count with shared memory, and CDNA's stores with its loads.
typedef enum Counter { LOADS, STORES, SHARED, SCALAR, COUNTERS } Counter;

// What else can be awaited, beside registers.
enum { MUTABLE_LOAD = AMD_A0, ANY_STORE, SHARED_ACCESS, SCALAR_LOAD, OUT_OF_ORDER, AWAITED_COUNT };
enum { NO_WAIT = 255, OLDEST = 62 };

typedef struct Pending {
  uint16_t what;
  uint8_t counter, age;
} Pending;

typedef VEC(Pending) State;

typedef struct Tracker {
  MirFunction *fn;
  State now;
  uint8_t counters[AWAITED_COUNT]; // a bit for each that `now` has an entry of
  bool placing;
} Tracker;

typedef struct Wait {
  uint8_t until[COUNTERS];
} Wait;

static void await(const Tracker *t, Wait *wait, unsigned what) {
  if (!t->counters[what]) return;
  VEC_EACH (pending, t->now)
    if (pending->what == what) {
      uint8_t age = t->counters[OUT_OF_ORDER] >> pending->counter & 1 ? 0 : pending->age;
      wait->until[pending->counter] = MIN_OF(wait->until[pending->counter], age);
    }
}

static void await_span(const Tracker *t, Wait *wait, Span span) {
  for (unsigned i = 0; i < span.count; i++) await(t, wait, span.first + i);
}

static void note_needs(const Tracker *t, const MirInst *inst, Wait *wait) {
  Footprint footprint = finish_footprint(t->fn, inst);
  for (unsigned i = 0; i < COUNT_OF(footprint.read); i++) await_span(t, wait, footprint.read[i]);
  for (unsigned i = 0; i < COUNT_OF(footprint.written); i++)
    await_span(t, wait, footprint.written[i]);
  if (inst->hw.op == AMD_S_SWAPPC_B64 || inst->hw.op == AMD_S_SETPC_B64)
    VEC_EACH (pending, t->now) wait->until[pending->counter] = 0;
  if (inst->hw.op != MIR_WAIT) return;
  if (inst->hw.imm & MIR_WAIT_MUTABLE_LOADS) await(t, wait, MUTABLE_LOAD);
  if (inst->hw.imm & MIR_WAIT_STORES) await(t, wait, ANY_STORE);
  if (inst->hw.imm & MIR_WAIT_SHARED) await(t, wait, SHARED_ACCESS), await(t, wait, SCALAR_LOAD);
}

static void place_wait(const Tracker *t, MirInst *before, Wait wait) {
  MirFunction *fn = t->fn;
  const uint8_t *until = wait.until;
  if (fn->chip != AMD_GFX1201) {
    if (until[LOADS] != NO_WAIT || until[SHARED] != NO_WAIT)
      finish_add_imm(
          fn, before->block, before, AMD_S_WAITCNT,
          amd_pack_waitcnt(fn->chip, (AmdWaitCounts){until[LOADS], until[SHARED], NO_WAIT}));
    if (until[STORES] != NO_WAIT)
      finish_add(fn, before->block, before, AMD_S_WAITCNT_VSCNT, AMD_OFF, AMD_NULL, AMD_OFF)
          ->hw.imm = until[STORES];
    return;
  }
  static const uint16_t ops[] = {AMD_S_WAIT_LOADCNT, AMD_S_WAIT_STORECNT, AMD_S_WAIT_DSCNT,
                                 AMD_S_WAIT_KMCNT};
  for (Counter counter = LOADS; counter < COUNTERS; counter++) {
    if (until[counter] == NO_WAIT) continue;
    MirInst *inst = finish_add_imm(fn, before->block, before, ops[counter], until[counter]);
    if (counter > STORES || until[SHARED] == NO_WAIT) continue;
    inst->hw.op = counter == LOADS ? AMD_S_WAIT_LOADCNT_DSCNT : AMD_S_WAIT_STORECNT_DSCNT;
    inst->hw.imm = until[counter] << 8 | until[SHARED];
    wait.until[SHARED] = NO_WAIT;
  }
}

static void pass_wait(Tracker *t, Wait wait) {
  uint32_t kept = 0;
  VEC_EACH (pending, t->now) {
    uint8_t until = wait.until[pending->counter];
    if (pending->age < until || (until && pending->what == OUT_OF_ORDER))
      t->now.items[kept++] = *pending;
    else
      t->counters[pending->what] &= ~(1 << pending->counter);
  }
  t->now.count = kept;
}

// Returns whether that is news.
static bool add_pending(Tracker *t, Pending added) {
  if (!(t->counters[added.what] >> added.counter & 1)) {
    t->counters[added.what] |= 1 << added.counter;
    VEC_PUSH(t->fn->arena, t->now, added);
    return true;
  }
  Pending *same = t->now.items;
  while (same->what != added.what || same->counter != added.counter) same++;
  bool younger = added.age < same->age;
  if (younger) same->age = added.age;
  return younger;
}

static void issue(Tracker *t, const MirInst *inst, Counter counter, unsigned kind, bool in_order) {
  uint8_t oldest = counter == SHARED && amd_is_cdna(t->fn->chip) ? 14 : OLDEST;
  VEC_EACH (pending, t->now)
    pending->age +=
        pending->counter == counter && pending->age < oldest && pending->what != OUT_OF_ORDER;
  for (unsigned i = 0; i < amd_dst_dwords(t->fn->chip, &inst->hw, 0); i++)
    add_pending(t, (Pending){inst->hw.dst[0] + i, counter});
  if (kind) add_pending(t, (Pending){kind, counter});
  if (!in_order) add_pending(t, (Pending){OUT_OF_ORDER, counter});
}

static void note_issue(Tracker *t, const MirInst *inst) {
  AmdChip chip = t->fn->chip;
  AmdFormat format = mir_op_info(inst)->format;
  Counter stores = amd_is_cdna(chip) ? LOADS : STORES;
  if (format == AMD_SMEM || inst->hw.op == AMD_S_SENDMSG_RTN_B64)
    issue(t, inst, chip == AMD_GFX1201 ? SCALAR : SHARED, inst->spaces ? SCALAR_LOAD : 0, false);
  if (format == AMD_DS) issue(t, inst, SHARED, inst->spaces ? SHARED_ACCESS : 0, true);
  if (inst->hw.op == AMD_BUFFER_WBL2 || inst->hw.op == AMD_GLOBAL_WB)
    issue(t, inst, stores, ANY_STORE, true);
  if (format != AMD_VMEM) return;
  bool flat = inst->hw.form == AMD_FLAT, returns = inst->hw.dst[0] != AMD_OFF;
  unsigned kind = !(inst->spaces & MIR_GLOBAL) ? 0
                  : mir_has(inst, AMD_STORES)  ? ANY_STORE
                                               : MUTABLE_LOAD;
  issue(t, inst, returns ? LOADS : stores, kind, !flat);
  if (flat) issue(t, inst, SHARED, SHARED_ACCESS, false);
}

static void load_state(Tracker *t, const State *state) {
  VEC_EACH (pending, t->now) t->counters[pending->what] = 0;
  t->now.count = 0;
  VEC_EACH (pending, *state) add_pending(t, *pending);
}

static void run_block(Tracker *t, uint32_t id) {
  MIR_EACH_INST (inst, t->fn, id) {
    Wait wait = {{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}};
    if (t->now.count && inst->hw.form != AMD_DUAL_SECOND) note_needs(t, inst, &wait);
    if (t->now.count && inst->hw.form == AMD_DUAL_FIRST) note_needs(t, inst->next, &wait);
    if ((wait.until[LOADS] & wait.until[STORES] & wait.until[SHARED] & wait.until[SCALAR]) !=
        NO_WAIT) {
      if (t->placing) place_wait(t, inst, wait);
      pass_wait(t, wait);
    }
    note_issue(t, inst);
    if (t->placing && inst->hw.op == MIR_WAIT) mir_remove(t->fn, inst);
  }
}

static State copy_state(const Tracker *t) {
  return (State){arena_copy(t->fn->arena, t->now.items, t->now.count * sizeof(Pending)),
                 t->now.count, t->now.count};
}

// A MIR_WAIT may leave no instruction, so the next one that runs takes its traits.
static void pass_on_traits(MirFunction *fn) {
  uint8_t traits = 0;
  MIR_EACH_BLOCK (id, fn)
    MIR_EACH_INST (inst, fn, id) {
      inst->traits |= traits;
      traits = inst->hw.op == MIR_WAIT ? inst->traits : 0;
    }
}

void finish_waits(MirFunction *fn) {
  pass_on_traits(fn);
  Tracker t = {fn};
  VEC_RESERVE(fn->arena, t.now, 64);
  State *entering = ARENA_ARRAY(fn->arena, State, fn->blocks.count);
  BitSet stale = bitset_new(fn->arena, fn->blocks.count);
  MIR_EACH_BLOCK (id, fn) bitset_add(stale, id);
  for (uint32_t id = 0; (id = bitset_next(stale, id)) != UINT32_MAX;) {
    const MirBlock *block = mir_block(fn, id);
    bitset_remove(stale, id);
    load_state(&t, &entering[id]);
    run_block(&t, id);
    State leaving = copy_state(&t);
    for (unsigned i = 0; i < block->succ_count; i++) {
      bool news = false;
      load_state(&t, &entering[block->succs[i]]);
      VEC_EACH (pending, leaving) news |= add_pending(&t, *pending);
      if (!news) continue;
      entering[block->succs[i]] = copy_state(&t);
      bitset_add(stale, block->succs[i]);
      id = MIN_OF(id, block->succs[i]);
    }
  }
  t.placing = true;
  MIR_EACH_BLOCK (id, fn) {
    load_state(&t, &entering[id]);
    run_block(&t, id);
  }
}
