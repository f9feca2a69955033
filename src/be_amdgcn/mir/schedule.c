// List scheduling of each block. Loads and what they need go first, and other work fills the time
// until results arrive, as far as registers last without costing a wave of occupancy.
#include "be_amdgcn/mir/mir.h"

enum { WINDOW = 24, SHARED_LEAD = 64, SCALAR_BUDGET = 72, FRAGMENTATION = 6 };

// With more registers than this, too few waves are left to hide latency by themselves.
enum { FEW_WAVES = 96 };

typedef struct Edge {
  struct Edge *next;
  uint32_t to, latency;
} Edge;

// Instructions that pass SCC or VCC to each other stay together as one node.
typedef struct Node {
  MirInst *first, *last;
  Edge *successors;
  uint32_t predecessors, waiting, ready_at;
  bool urgent; // a load, or needed by one
} Node;

typedef struct Pressure {
  int of[2]; // scalar and vector registers
} Pressure;

typedef struct Scheduler {
  MirFunction *fn;
  Arena arena; // for one block
  MirWordList *live_out;
  uint32_t *uses; // by word: still to come in the block, and one more if it is live at the end
  VEC(Node) nodes;
  BitSet ready[2]; // all, and the urgent ones
  Pressure pressure;
  int limit;
} Scheduler;

static uint32_t latency_between(AmdChip chip, const MirInst *def, const MirInst *user) {
  const AmdOpInfo *info = mir_op_info(def);
  bool cdna = amd_is_cdna(chip);
  if (info->format == AMD_VMEM) return cdna ? 150 : 320;
  if (info->format == AMD_SMEM || info->format == AMD_DS) return cdna ? 24 : 48;
  if (info->flags & AMD_MATRIX) return cdna ? 8 : 16;
  if (!mir_is_vector_alu(def)) return cdna ? 1 : 2;
  if (!cdna) return info->flags & AMD_TRANS ? 10 : 5;
  if (info->dst == AMD_MASK || info->dst == AMD_S32 || info->flags & AMD_CARRY_OUT ||
      user->hw.form == AMD_DPP)
    return 3;
  return info->flags & AMD_TRANS || info->format == AMD_VOP3P ? 2 : 1;
}

// ---- The graph

static void add_edge(Scheduler *s, uint32_t from, uint32_t to, uint32_t latency) {
  Edge *newest = s->nodes.items[from].successors;
  if (from == to) return;
  if (newest && newest->to == to) {
    newest->latency = MAX_OF(newest->latency, latency);
    return;
  }
  s->nodes.items[from].successors =
      arena_copy(&s->arena, &(Edge){newest, to, latency}, sizeof(Edge));
  s->nodes.items[to].predecessors++;
}

static bool is_vcc_copy(const MirInst *inst) {
  return inst->hw.op == MIR_COPY && inst->words[0] == mir_register(AMD_VCC);
}

// Nothing moves across what names the hardware's registers.
static bool is_fixed(const MirInst *inst) {
  if (inst->hw.op == MIR_CALL || inst->hw.op == MIR_KEEP || mir_writes_exec(inst)) return true;
  if (inst->hw.op == AMD_S_MEMTIME || inst->hw.op == AMD_S_MEMREALTIME ||
      inst->hw.op == AMD_S_SENDMSG_RTN_B64)
    return true;
  return inst->hw.op == MIR_COPY && !is_vcc_copy(inst) &&
         (mir_is_register(inst->words[0]) || mir_may_change(*mir_words(inst, MIR_S0)));
}

static void make_nodes(Scheduler *s, MirInst *first, const MirInst *end) {
  for (MirInst *inst = first; inst != end; inst = inst->next) {
    const MirInst *source = mir_implicit_source(inst);
    uint32_t joined = source ? source->index : s->nodes.count;
    if (joined == s->nodes.count) VEC_PUSH(&s->arena, s->nodes, {inst});
    s->nodes.count = joined + 1;
    VEC_LAST(s->nodes).last = inst;
    for (MirInst *member = VEC_LAST(s->nodes).first; member != inst->next; member = member->next)
      member->index = joined;
  }
}

#define EACH_MEMBER(inst, node)                                                                    \
  for (MirInst *inst = (node)->first; inst; inst = inst == (node)->last ? NULL : inst->next)

typedef struct Space {
  uint32_t last_write; // one more than the node
  VEC(uint32_t) reads;
} Space;

static void order_access(Scheduler *s, Space *space, uint32_t node, bool writes) {
  if (space->last_write) add_edge(s, space->last_write - 1, node, 1);
  if (!writes) {
    VEC_PUSH(&s->arena, space->reads, node);
    return;
  }
  VEC_EACH (read, space->reads) add_edge(s, *read, node, 1);
  space->reads.count = 0;
  space->last_write = node + 1;
}

static void make_edges(Scheduler *s, uint32_t block) {
  Space spaces[4] = {0}; // the last is read by every node, and written by the fixed ones
  for (uint32_t n = 0; n < s->nodes.count; n++)
    EACH_MEMBER (inst, &s->nodes.items[n]) {
      MIR_EACH_USE (word, inst) {
        const MirInst *def = mir_info(s->fn, *word)->def;
        if (def && def->block == block && def->hw.op != MIR_PHI)
          add_edge(s, def->index, n, latency_between(s->fn->chip, def, inst));
      }
      for (unsigned i = 0; i < 3; i++)
        if (inst->spaces >> i & 1)
          order_access(s, &spaces[i], n, mir_has(inst, AMD_STORES) || inst->flags & MIR_ORDERED);
      order_access(s, &spaces[3], n, is_fixed(inst));
    }
  for (uint32_t n = s->nodes.count; n--;) {
    Node *node = &s->nodes.items[n];
    node->urgent = mir_has(node->last, AMD_LOADS) && mir_size(node->last, MIR_D0);
    if (!mir_size(node->last, MIR_D0)) continue;
    for (const Edge *edge = node->successors; edge; edge = edge->next)
      node->urgent |= s->nodes.items[edge->to].urgent && !is_fixed(s->nodes.items[edge->to].first);
  }
}

// ---- Registers

static int *count_for(const Scheduler *s, Pressure *pressure, MirWord word) {
  return &pressure->of[mir_is_vector(s->fn, word)];
}

// Counts the block's uses, and returns what is live at its start.
static Pressure count_uses(Scheduler *s, uint32_t id) {
  Pressure live = {{0}};
  VEC_EACH (word, s->live_out[id]) s->uses[*word] = 1, ++*count_for(s, &live, *word);
  for (MirInst *inst = mir_block(s->fn, id)->last; inst && inst->hw.op != MIR_PHI;
       inst = inst->prev) {
    MIR_EACH_DEF (word, inst)
      if (s->uses[*word]) --*count_for(s, &live, *word);
    MIR_EACH_USE (word, inst)
      if (mir_is_value(s->fn, *word) && !s->uses[*word]++) ++*count_for(s, &live, *word);
  }
  return live;
}

static void forget_uses(Scheduler *s, uint32_t id) {
  VEC_EACH (word, s->live_out[id]) s->uses[*word] = 0;
  MIR_EACH_INST (inst, s->fn, id)
    MIR_EACH_USE (word, inst) s->uses[*word] = 0;
}

static void run(Scheduler *s, const MirInst *inst, Pressure *pressure) {
  MIR_EACH_DEF (word, inst)
    if (s->uses[*word]) ++*count_for(s, pressure, *word);
  MIR_EACH_USE (word, inst)
    if (mir_is_value(s->fn, *word) && !--s->uses[*word]) --*count_for(s, pressure, *word);
}

static int peak_in_order(Scheduler *s, uint32_t id) {
  Pressure pressure = count_uses(s, id);
  int peak = pressure.of[1];
  MIR_EACH_INST (inst, s->fn, id) {
    if (inst->hw.op != MIR_PHI) run(s, inst, &pressure);
    peak = MAX_OF(peak, pressure.of[1]);
  }
  forget_uses(s, id);
  return peak;
}

static bool has_room(const Scheduler *s, const Node *node) {
  Pressure change = {{0}};
  MIR_EACH_DEF (word, node->last) ++*count_for(s, &change, *word);
  if (s->pressure.of[1] + change.of[1] <= s->limit &&
      s->pressure.of[0] + change.of[0] <= SCALAR_BUDGET)
    return true;
  MIR_EACH_USE (word, node->last)
    if (s->uses[*word] == 1) --*count_for(s, &change, *word);
  return (change.of[1] <= 0 || s->pressure.of[1] + change.of[1] <= s->limit) &&
         (change.of[0] <= 0 || s->pressure.of[0] + change.of[0] <= SCALAR_BUDGET);
}

// ---- Choosing

// The first node in the source's order is always allowed, which keeps pressure near the source's.
static uint32_t choose(const Scheduler *s, uint32_t oldest, uint32_t time) {
  uint32_t soonest = oldest;
  for (unsigned urgent = 2; urgent--;) {
    unsigned looked = 0;
    uint32_t horizon = MIN_OF(s->nodes.count, oldest + 1024) / 64 + 1;
    BitSet ready = {s->ready[urgent].words, MIN_OF(horizon, s->ready[urgent].word_count)};
    for (uint32_t n = bitset_next(ready, oldest); n != UINT32_MAX && looked++ < WINDOW;
         n = bitset_next(ready, n + 1)) {
      const Node *node = &s->nodes.items[n];
      if (node->ready_at > time && node->ready_at >= s->nodes.items[soonest].ready_at) continue;
      if (n != oldest && !has_room(s, node)) continue;
      if (n > oldest + SHARED_LEAD && mir_op_info(node->last)->format == AMD_DS) continue;
      if (node->ready_at <= time) return n;
      soonest = n;
    }
  }
  return soonest;
}

static void make_ready(Scheduler *s, uint32_t n) {
  bitset_add(s->ready[0], n);
  if (s->nodes.items[n].urgent) bitset_add(s->ready[1], n);
}

// Fills `order`, and returns the most vector registers that are then live.
static int order_nodes(Scheduler *s, uint32_t id, uint32_t *order) {
  s->pressure = count_uses(s, id);
  int peak = s->pressure.of[1];
  for (uint32_t n = 0; n < s->nodes.count; n++) {
    Node *node = &s->nodes.items[n];
    node->ready_at = 0;
    if (!(node->waiting = node->predecessors)) make_ready(s, n);
  }
  for (uint32_t done = 0, oldest = 0, time = 0; done < s->nodes.count; done++) {
    oldest = bitset_next(s->ready[0], oldest);
    uint32_t n = order[done] = choose(s, oldest, time);
    const Node *node = &s->nodes.items[n];
    bitset_remove(s->ready[0], n), bitset_remove(s->ready[1], n);
    time = MAX_OF(time, node->ready_at);
    EACH_MEMBER (inst, node) run(s, inst, &s->pressure);
    peak = MAX_OF(peak, s->pressure.of[1]);
    for (const Edge *edge = node->successors; edge; edge = edge->next) {
      Node *next = &s->nodes.items[edge->to];
      next->ready_at = MAX_OF(next->ready_at, time + edge->latency);
      if (!--next->waiting) make_ready(s, edge->to);
    }
    time++;
  }
  forget_uses(s, id);
  return peak;
}

static void schedule_block(Scheduler *s, uint32_t id, int budget) {
  MirBlock *block = mir_block(s->fn, id);
  MirInst *first = block->first, *end = block->logical_end;
  while (first->hw.op == MIR_PHI) first = first->next;
  if (first == end || first->next == end) return;
  s->nodes = (__typeof__(s->nodes)){0};
  make_nodes(s, first, end);
  make_edges(s, id);
  for (unsigned i = 0; i < 2; i++) s->ready[i] = bitset_new(&s->arena, s->nodes.count);
  uint32_t *order = arena_take(&s->arena, s->nodes.count * sizeof *order);
  // What is fetched early may still be live at the source's own peak, so try again with less.
  s->limit = budget;
  int peak = order_nodes(s, id, order);
  for (unsigned tries = 1; peak > budget && tries < 4; tries++) {
    s->limit -= (peak - budget) * (int)(tries * tries);
    peak = order_nodes(s, id, order);
  }
  for (uint32_t i = 0; peak <= budget && i < s->nodes.count; i++) {
    const Node *node = &s->nodes.items[order[i]];
    for (MirInst *inst = node->first, *next; inst; inst = next) {
      next = inst == node->last ? NULL : inst->next;
      mir_remove(s->fn, inst);
      mir_insert(s->fn, id, end, inst);
    }
  }
  arena_clear(&s->arena);
}

unsigned mir_schedule(MirFunction *fn) {
  Scheduler s = {fn, compilation_scratch(fn->module->compilation), mir_live_out(fn),
                 ARENA_ARRAY(fn->arena, uint32_t, fn->words.count)};
  int peak = 0;
  MIR_EACH_BLOCK (id, fn) {
    int own = peak_in_order(&s, id);
    peak = MAX_OF(peak, own);
  }
  // A function pays for each register that it must preserve.
  unsigned budget =
               MIN_OF((unsigned)(peak + MAX_OF(FRAGMENTATION, peak > FEW_WAVES ? peak / 8 : 0)),
                      MAX_OF(fn->vgpr_limit, (unsigned)peak)),
           most = fn->routine->fn->is_kernel ? fn->vgpr_limit : AMD_FIRST_KEPT - 1;
  unsigned waves = amd_waves_per_simd(fn->chip, MIN_OF(budget, 256), 0);
  while (budget < most && amd_waves_per_simd(fn->chip, budget + 1, 0) == waves) budget++;
  MIR_EACH_BLOCK (id, fn)
    if (mir_block(fn, id)->logical_end)
      schedule_block(&s, id, MAX_OF((int)budget - MAX_OF(FRAGMENTATION, (int)budget / 8), peak));
  return (unsigned)peak;
}
