// Lets the threads of a wave take turns, as coroutines.
//
// A thread that comes to a stop puts what it still needs in slots, and goes to the top of one loop
// around the rest of the function. There all lanes of the wave are together. Those that have
// finished leave; a barrier is passed once all the others are at one; and a warp operation is done
// for the lanes whose members have all come to one like it. Those lanes then go back to where they
// stopped.
#include "be_amdgcn/flow/progress.h"
#include "be_amdgcn/legal/legal.h"
#include "ir/ssa.h"

// A thread's state has the number of its site below the kind of what it waits for.
enum { SITE_BITS = 24, RUNNING = 0, RETURNED = 1, EXITED = 2, FIRST_SITE = 3 };
enum { KIND_FREE, KIND_WHOLE_WARP, FIRST_KIND, BARRIER_KIND = 0x80 };

// The first slots. An operation's members are its first operand, where it also leaves its result.
enum { SLOT_STATE, SLOT_OPERANDS, SLOT_WIDE_OPERAND = SLOT_OPERANDS + 4, FIXED_SLOTS };

typedef struct Kept {
  IrRef value;
  uint32_t slot;
} Kept;

typedef struct Site {
  IrBlockId leave, resume; // each holds only the moves to or from slots
  const IrLoop *loop;
  uint32_t state;
  VEC(Kept) kept;
  IrRef operation, result; // if the top of the loop does the operation
} Site;

typedef struct Kind {
  uint64_t key;
  IrOperation operation;
  IrType type, operand_types[4];
  uint32_t operand_count, slots[4];
} Kind;

typedef VEC(Kind) Kinds;

typedef struct Slot {
  IrType type;
  BitSet taken; // by site
} Slot;

typedef struct Turns {
  Flow *flow;
  IrFunction *fn;
  IrSsa ssa; // a variable for each old value, then one for the result, then the slots
  IrRef old_values;
  Site *sites;
  uint32_t site_count;
  VEC(Slot) slots;
  Kinds warp_kinds, barrier_kinds;
  bool has_members, has_calls, has_spins;
  bool *goes_round; // by header: the loop is still a cycle between stops
  IrBlockId top;
} Turns;

static IrRef word(const Turns *t, uint32_t bits) { return ir_const(t->fn, IR_I32, bits); }

static IrRef read_slot(Turns *t, IrBlockId block, uint32_t slot) {
  return ir_ssa_read(&t->ssa, t->old_values + 1 + slot, t->slots.items[slot].type, block);
}

static void write_slot(Turns *t, IrBlockId block, uint32_t slot, IrRef value) {
  ir_ssa_write(&t->ssa, t->old_values + 1 + slot, block, value);
}

static IrRef converted(IrBuilder *b, IrRef value, IrType type) {
  IrType from = ir_type_of(b->fn, value);
  if (from == type) return value;
  if (from == IR_I1) return ir_resize(b, value, type, false);
  if (type == IR_I1) return ir_compare(b, IR_NE, value, ir_const(b->fn, from, 0));
  return ir_unary(b, IR_BITCAST, type, value);
}

static IrBuilder at_end(const Turns *t, IrBlockId block) {
  return ir_builder_before(t->fn, ir_block(t->fn, block)->last);
}

// ---- Sites

// A loop needs no way into its middle if every round of it has a stop.
static void find_cycles(Turns *t, const Stop *stops, uint32_t count) {
  const Flow *flow = t->flow;
  BitSet stopped = bitset_new(flow->arena, t->fn->blocks.count);
  BitSet stopped_at_end = bitset_new(flow->arena, t->fn->blocks.count);
  BitSet around = bitset_new(flow->arena, t->fn->blocks.count); // headers, of loops with stops
  for (uint32_t i = 0; i < count; i++) {
    bitset_add(stops[i].inst ? stopped : stopped_at_end, stops[i].block);
    for (const IrLoop *loop = flow->loops.of_block[stops[i].block]; loop; loop = loop->parent)
      bitset_add(around, loop->header);
  }
  t->goes_round = ARENA_ARRAY(flow->arena, bool, t->fn->blocks.count);
  IrBlockId *reached_from = ARENA_ARRAY(flow->arena, IrBlockId, t->fn->blocks.count);
  for (uint32_t i = flow->loops.list.count; i--;) {
    const IrLoop *loop = flow->loops.list.items[i];
    if (!bitset_has(around, loop->header)) continue;
    reached_from[loop->header] = loop->header;
    for (IrBlockId id = loop->header; id < loop->end; id++) {
      const IrBlock *block = ir_block(t->fn, id);
      if (reached_from[id] != loop->header || bitset_has(stopped, id)) continue;
      for (unsigned s = 0; s < block->succ_count; s++) {
        reached_from[block->succs[s]] = loop->header;
        t->goes_round[loop->header] |=
            block->succs[s] == loop->header && !bitset_has(stopped_at_end, id);
      }
    }
    if (loop->parent) t->goes_round[loop->parent->header] |= t->goes_round[loop->header];
  }
}

static uint32_t operand_slot(const Turns *t, const IrInst *operation, uint32_t i) {
  if (ir_arg_inst(t->fn, operation, i)->type == IR_I64) return SLOT_WIDE_OPERAND;
  return SLOT_OPERANDS + i + !amd_has_members(operation);
}

static uint32_t kind_of(Turns *t, Kinds *kinds, const IrInst *inst) {
  Kind kind = {progress_kind(t->fn, inst), inst->operation, inst->type, {0}, inst->arg_count};
  for (uint32_t i = 0; i < kinds->count; i++)
    if (kinds->items[i].key == kind.key) return i;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    kind.operand_types[i] = ir_arg_inst(t->fn, inst, i)->type;
    kind.slots[i] = operand_slot(t, inst, i);
  }
  VEC_PUSH(t->flow->arena, *kinds, kind);
  return kinds->count - 1;
}

static IrBlockId split_before(IrFunction *fn, IrRef ref) {
  IrBuilder b = {fn, ir_inst(fn, ref)->block, 0, ir_inst(fn, ref)->loc};
  ir_jump(&b, ir_split_block(fn, ref));
  return b.block;
}

// Puts the two blocks of a site on an edge.
static void open_site(Turns *t, Site *site, IrBlockId from, unsigned index) {
  site->resume = ir_split_edge(t->fn, from, index);
  site->leave = ir_split_edge(t->fn, from, index);
}

// Until the slots are filled, a copy where the thread leaves stands for the use of the operands,
// and a cast where it goes on for the result.
static void hand_over(Turns *t, Site *site, IrRef ref) {
  IrFunction *fn = t->fn;
  const IrInst *inst = ir_inst(fn, ref);
  site->operation = ir_clone(fn, inst);
  ir_place(fn, site->operation, site->leave, ir_block(fn, site->leave)->last);
  if (inst->type == IR_VOID) {
    ir_remove(fn, ref);
    return;
  }
  IrBuilder b = ir_builder_before(fn, ref);
  site->result = ir_unary(&b, IR_BITCAST, IR_I32, word(t, 0));
  ir_replace(fn, ref, converted(&b, site->result, inst->type));
}

static void make_site(Turns *t, uint32_t index, Stop stop) {
  Site *site = &t->sites[index];
  site->loop = t->flow->loops.of_block[stop.block];
  site->state = FIRST_SITE + index;
  if (!stop.inst) {
    open_site(t, site, stop.block, ir_block(t->fn, stop.block)->succs[0] != site->loop->header);
    return;
  }
  const IrInst *inst = ir_inst(t->fn, stop.inst);
  Meeting meeting = progress_meeting(t->flow, inst);
  open_site(t, site, split_before(t->fn, stop.inst), 0);
  t->has_calls |= meeting == MEETS_IN_CALL;
  // A call waits for all of its warp that will come, which lanes that spin may never do.
  if (meeting == MEETS_NOBODY || (inst->op == IR_CALL && t->has_spins)) return;
  if (inst->op == IR_CALL) meeting = MEETS_WARP;
  t->has_members |= meeting != MEETS_BLOCK;
  uint32_t kind = meeting == MEETS_WARP    ? KIND_WHOLE_WARP
                  : meeting == MEETS_BLOCK ? BARRIER_KIND + kind_of(t, &t->barrier_kinds, inst)
                                           : FIRST_KIND + kind_of(t, &t->warp_kinds, inst);
  site->state |= kind << SITE_BITS;
  if (meeting != MEETS_WARP) hand_over(t, site, stop.inst);
}

// ---- Slots

static IrType slot_type(IrType type) {
  return type == IR_I1 || ir_bits(type) == 32 ? IR_I32 : ir_bits(type) == 64 ? IR_I64 : type;
}

static uint32_t add_slot(Turns *t, IrType type) {
  VEC_PUSH(t->flow->arena, t->slots, {type, bitset_new(t->flow->arena, t->site_count)});
  return t->slots.count - 1;
}

typedef VEC(uint32_t) Numbers;

// A value has one slot at all its sites, so that it need not move between them.
static void keep(Turns *t, IrRef value, Numbers sites) {
  IrType type = slot_type(ir_type_of(t->fn, value));
  uint32_t slot = FIXED_SLOTS;
  for (; slot < t->slots.count; slot++) {
    bool fits = t->slots.items[slot].type == type;
    for (uint32_t i = 0; fits && i < sites.count; i++)
      fits = !bitset_has(t->slots.items[slot].taken, sites.items[i]);
    if (fits) break;
  }
  if (slot == t->slots.count) add_slot(t, type);
  VEC_EACH (site, sites) {
    bitset_add(t->slots.items[slot].taken, *site);
    VEC_PUSH(t->flow->arena, t->sites[*site].kept, {value, slot});
  }
}

// Finds what is live at each site, by walking back from its uses. Returns those values.
static BitSet assign_slots(Turns *t, IrBlockId start) {
  IrFunction *fn = t->fn;
  Arena *arena = t->flow->arena;
  IrUses uses = ir_uses(arena, fn);
  uint32_t *site_at = ARENA_ARRAY(arena, uint32_t, fn->blocks.count); // one more than its index
  for (uint32_t i = 0; i < t->site_count; i++) site_at[t->sites[i].resume] = i + 1;
  IrRef *live_in = ARENA_ARRAY(arena, IrRef, fn->blocks.count);
  BitSet kept = bitset_new(arena, fn->value_count);
  Numbers work = {0}, sites = {0};
  for (IrRef ref = 1; ref < fn->value_count; ref++) {
    IrBlockId home = ir_inst(fn, ref)->block;
    if (home == IR_NO_BLOCK || home <= start) continue;
    for (uint32_t u = uses.first[ref]; u < uses.first[ref + 1]; u++) {
      const IrInst *user = ir_inst(fn, uses.users[u]);
      if (user->op != IR_PHI) VEC_PUSH(arena, work, user->block);
      for (uint32_t i = 0; user->op == IR_PHI && i < user->arg_count; i++)
        if (user->args[i] == ref) VEC_PUSH(arena, work, ir_block(fn, user->block)->preds.items[i]);
    }
    for (sites.count = 0; work.count;) {
      IrBlockId id = VEC_POP(work);
      if (id == home || live_in[id] == ref) continue;
      live_in[id] = ref;
      if (site_at[id]) VEC_PUSH(arena, sites, site_at[id] - 1);
      VEC_EACH (pred, ir_block(fn, id)->preds) VEC_PUSH(arena, work, *pred);
    }
    if (!sites.count) continue;
    keep(t, ref, sites);
    bitset_add(kept, ref);
  }
  return kept;
}

static void fill_resume(Turns *t, const Site *site) {
  IrBuilder b = at_end(t, site->resume);
  VEC_EACH (kept, site->kept)
    ir_ssa_write(&t->ssa, kept->value, b.block,
                 converted(&b, read_slot(t, b.block, kept->slot), ir_type_of(t->fn, kept->value)));
  if (site->result) ir_inst(t->fn, site->result)->args[0] = read_slot(t, b.block, SLOT_OPERANDS);
  for (uint32_t slot = 0; slot < t->slots.count; slot++)
    write_slot(t, b.block, slot,
               slot == SLOT_STATE ? word(t, RUNNING) : ir_undef(t->fn, t->slots.items[slot].type));
}

// A kept value may now reach its uses from any site.
static void reroute_uses(Turns *t, BitSet kept) {
  IrFunction *fn = t->fn;
  BITSET_EACH (value, kept) {
    ir_ssa_write(&t->ssa, value, ir_inst(fn, value)->block, value);
    ir_ssa_write(&t->ssa, value, t->top, ir_undef(fn, ir_type_of(fn, value)));
  }
  for (IrRef ref = 1; ref < t->old_values; ref++) {
    IrInst *inst = ir_inst(fn, ref);
    for (uint32_t i = 0; inst->block != IR_NO_BLOCK && i < inst->arg_count; i++) {
      IrRef value = inst->args[i];
      if (value >= t->old_values || !bitset_has(kept, value)) continue;
      IrBlockId user = inst->op == IR_PHI ? ir_block(fn, inst->block)->preds.items[i] : inst->block;
      inst->args[i] = ir_ssa_read(&t->ssa, value, ir_type_of(fn, value), user);
    }
  }
}

static void put_in_slot(Turns *t, IrBuilder *b, uint32_t slot, IrRef value) {
  write_slot(t, b->block, slot, converted(b, value, t->slots.items[slot].type));
}

static void fill_leave(Turns *t, const Site *site) {
  IrFunction *fn = t->fn;
  IrBuilder b = at_end(t, site->leave);
  VEC_EACH (kept, site->kept)
    put_in_slot(t, &b, kept->slot,
                ir_ssa_read(&t->ssa, kept->value, ir_type_of(fn, kept->value), b.block));
  write_slot(t, b.block, SLOT_STATE, word(t, site->state));
  if (t->has_members)
    write_slot(t, b.block, SLOT_OPERANDS, word(t, site->state >> SITE_BITS ? UINT32_MAX : 0));
  const IrInst *operation = ir_inst(fn, site->operation);
  for (uint32_t i = 0; site->operation && i < operation->arg_count; i++)
    put_in_slot(t, &b, operand_slot(t, operation, i), ir_arg(fn, operation, i));
  if (site->state >> SITE_BITS >= BARRIER_KIND) {
    b.loc = operation->loc;
    ir_build(&b, (IrOperation){IR_CLOCK, .mode = AMD_CLOCK_ARRIVE}, IR_I1, 0, NULL);
  }
  if (site->operation) ir_remove(fn, site->operation);
  ir_redirect_edge(fn, site->leave, 0, t->top);
}

// Threads leave from the top, so that the others wait for them to get there.
static void end_at_top(Turns *t, IrBlockId id, const IrInst *end) {
  IrBuilder b = {t->fn, id, 0, end->loc};
  bool exits = end->op == IR_EXIT && !t->fn->is_kernel;
  write_slot(t, id, SLOT_STATE, word(t, exits ? EXITED : RETURNED));
  if (end->arg_count) ir_ssa_write(&t->ssa, t->old_values, id, ir_arg(t->fn, end, 0));
  ir_clear_terminator(t->fn, id);
  ir_jump(&b, t->top);
}

static void redirect_ends(Turns *t, IrBlockId start) {
  IrFunction *fn = t->fn;
  for (IrBlockId id = start + 1; id < t->top; id++) {
    const IrBlock *block = ir_block(fn, id);
    const IrInst *end = ir_terminator(fn, id);
    if (!block->succ_count && end->op != IR_TRAP && !flow_only_returns(fn, id))
      end_at_top(t, id, end);
    for (unsigned i = 0; i < block->succ_count; i++) {
      IrBlockId to = block->succs[i];
      if (to < t->top && flow_only_returns(fn, to))
        end_at_top(t, ir_split_edge(fn, id, i), ir_terminator(fn, to));
    }
  }
}

// ---- The way back to a site. It enters a loop by the header, so the graph stays reducible.

// The outermost loop that must be entered to reach the site from within `inside`, or null.
static const IrLoop *loop_towards(const Turns *t, uint32_t site, const IrLoop *inside) {
  const IrLoop *found = NULL;
  for (const IrLoop *loop = t->sites[site].loop; loop != inside; loop = loop->parent)
    if (t->goes_round[loop->header]) found = loop;
  return found;
}

static IrRef state_is(Turns *t, IrBuilder *b, uint8_t test, uint32_t state) {
  return ir_compare(b, test, read_slot(t, b->block, SLOT_STATE), word(t, state));
}

static IrRef site_of(Turns *t, IrBuilder *b) {
  return ir_binary_imm(b, IR_AND, read_slot(t, b->block, SLOT_STATE), low_bits(SITE_BITS));
}

// Goes on in a new block if the condition holds, and gives the one for where it does not.
static IrBuilder part(IrBuilder *b, IrRef condition) {
  IrBuilder other = {b->fn, ir_block_new(b->fn), 0, b->loc};
  IrBlockId taken = ir_block_new(b->fn);
  ir_branch(b, condition, taken, other.block);
  b->block = taken;
  return other;
}

static void enter_loop(Turns *t, IrBuilder *b, const IrLoop *loop) {
  IrFunction *fn = t->fn;
  IrBlockId body = ir_block(fn, loop->header)->succs[0];
  ir_jump(b, loop->header);
  IR_EACH_PHI (ref, fn, loop->header) {
    IrInst *phi = ir_inst(fn, ref);
    phi->args[phi->arg_count - 1] = ir_undef(fn, phi->type);
  }
  ir_clear_terminator(fn, b->block = loop->header);
  IrBuilder running = part(b, state_is(t, b, IR_NE, RUNNING));
  ir_jump(&running, body);
}

static void route(Turns *t, IrBuilder b, uint32_t first, uint32_t end, const IrLoop *inside) {
  const IrLoop *loop;
  while ((loop = loop_towards(t, first, inside)) && loop == loop_towards(t, end - 1, inside))
    enter_loop(t, &b, inside = loop);
  if (end - first == 1) {
    ir_jump(&b, t->sites[first].resume);
    return;
  }
  uint32_t middle = (first + end) / 2;
  loop = loop_towards(t, middle, inside);
  int step = loop && loop == loop_towards(t, first, inside) ? 1 : -1;
  while (loop && loop_towards(t, middle - (step < 0), inside) == loop) middle += step;
  IrRef site = site_of(t, &b);
  IrBuilder later = part(&b, ir_compare(&b, IR_ULT, site, word(t, FIRST_SITE + middle)));
  route(t, b, first, middle, inside);
  route(t, later, middle, end, inside);
}

// ---- The top of the loop

static IrRef vote(const Turns *t, IrBuilder *b, uint8_t mode, IrRef condition) {
  return IR_BUILD_OP(b, ((IrOperation){IR_VOTE, .mode = mode}),
                     mode == IR_VOTE_BALLOT ? IR_I32 : IR_I1, word(t, UINT32_MAX), condition);
}

static void perform(Turns *t, IrBuilder *b, const Kind *kind) {
  IrRef operands[COUNT_OF(kind->slots)];
  for (uint32_t i = 0; i < kind->operand_count; i++)
    operands[i] = converted(b, read_slot(t, b->block, kind->slots[i]), kind->operand_types[i]);
  IrRef result = ir_build(b, kind->operation, kind->type, kind->operand_count, operands);
  if (kind->type != IR_VOID) put_in_slot(t, b, SLOT_OPERANDS, result);
}

static void pass_barriers(Turns *t, IrBuilder b, IrRef kind, IrBlockId resume) {
  for (uint32_t i = 0; i < t->barrier_kinds.count; i++) {
    IrBuilder these = b;
    if (t->barrier_kinds.count > 1) {
      IrRef other = ir_compare(&b, IR_NE, kind, word(t, BARRIER_KIND + i));
      these = part(&b, vote(t, &b, AMD_VOTE_ANY_IN_WAVE, other));
    }
    perform(t, &these, &t->barrier_kinds.items[i]);
    ir_jump(&these, resume);
  }
  if (t->barrier_kinds.count > 1) ir_stop(&b, IR_TRAP);
}

// Whether each of a thread's members waits for the same thing, or cannot come.
static IrRef members_have_come(Turns *t, IrBuilder *b, IrRef kind, IrRef can_move) {
  IrRef members = read_slot(t, b->block, SLOT_OPERANDS);
  IrRef aim = ir_select(b, ir_compare(b, IR_EQ, kind, word(t, KIND_WHOLE_WARP)),
                        read_slot(t, b->block, SLOT_STATE), kind);
  IrRef key = IR_BUILD_OP(b, (IrOperation){IR_BUILD}, ir_vector(IR_I32, 2), members, aim);
  IrRef peers = IR_BUILD_OP(b, (IrOperation){IR_MATCH}, IR_I32, word(t, UINT32_MAX),
                            ir_bitcast(b, key, IR_I64));
  IrRef expected = ir_binary(b, IR_AND, members, vote(t, b, IR_VOTE_BALLOT, can_move));
  return ir_compare(b, IR_EQ, ir_binary(b, IR_AND, expected, peers), expected);
}

// Programs often name members that never come, and NVIDIA's hardware forgives that. So where no
// thread of a warp is ready, those at the earliest site go on.
static IrRef ready_or_earliest(Turns *t, IrBuilder *b, IrRef ready, IrRef can_move) {
  IrBuilder stuck = part(b, vote(t, b, IR_VOTE_ANY, ready));
  IrRef site = ir_select(&stuck, can_move, site_of(t, &stuck), word(t, UINT32_MAX));
  IrRef least = IR_BUILD_OP(&stuck, ((IrOperation){IR_REDUCE, .mode = IR_ATOMIC_UMIN}), IR_I32,
                            word(t, UINT32_MAX), site);
  IrRef earliest = ir_binary(&stuck, IR_AND, can_move, ir_compare(&stuck, IR_EQ, site, least));
  IrBlockId join = ir_block_new(t->fn);
  ir_jump(b, join);
  ir_jump(&stuck, join);
  IrRef phi = ir_phi(t->fn, b->block = join, IR_I1);
  memcpy(ir_inst(t->fn, phi)->args, (IrRef[]){ready, earliest}, 2 * sizeof(IrRef));
  return phi;
}

static void pass_warp_operations(Turns *t, IrBuilder b, IrRef kind, IrRef can_move,
                                 IrBlockId resume) {
  IrRef ready = can_move;
  if (t->has_members) {
    ready = ir_binary(&b, IR_AND, can_move, members_have_come(t, &b, kind, can_move));
    ready = ready_or_earliest(t, &b, ready, can_move);
  }
  IrBuilder unready = part(&b, ready);
  ir_jump(&unready, t->top);
  for (uint32_t i = 0; i < t->warp_kinds.count; i++) {
    IrBuilder others = part(&b, ir_compare(&b, IR_EQ, kind, word(t, FIRST_KIND + i)));
    perform(t, &b, &t->warp_kinds.items[i]);
    ir_jump(&b, resume);
    b = others;
  }
  ir_jump(&b, resume);
}

static void build_top(Turns *t, Loc loc) {
  IrFunction *fn = t->fn;
  IrBuilder b = {fn, t->top, 0, loc}, resume = {fn, ir_block_new(fn), 0, loc};
  IrBuilder leave = part(&b, state_is(t, &b, IR_NE, RETURNED));
  ir_return(&leave, fn->result ? ir_ssa_read(&t->ssa, t->old_values, fn->result, leave.block) : 0);
  if (!fn->is_kernel && amd_routine(t->flow->module, fn)->does & AMD_DOES_EXIT) {
    leave = part(&b, state_is(t, &b, IR_NE, EXITED));
    ir_stop(&leave, IR_EXIT);
  }
  if (fn->is_kernel && t->has_calls)
    ir_build(&b, (IrOperation){IR_CLOCK, .mode = AMD_CLOCK_TAKE_ROLL}, IR_I1, 0, NULL);
  IrRef kind = ir_binary_imm(&b, IR_LSHR, read_slot(t, b.block, SLOT_STATE), SITE_BITS);
  IrRef can_move = ir_compare(&b, IR_ULT, kind, word(t, BARRIER_KIND));
  if (t->barrier_kinds.count)
    pass_barriers(t, part(&b, vote(t, &b, AMD_VOTE_ANY_IN_WAVE, can_move)), kind, resume.block);
  pass_warp_operations(t, b, kind, can_move, resume.block);
  route(t, resume, 0, t->site_count, NULL);
}

void turns_take(Flow *flow, IrBlockId start, const Stop *stops, uint32_t count) {
  IrFunction *fn = flow->fn;
  Turns t = {flow, fn, {.fn = fn, .arena = flow->arena}, .site_count = count + 1};
  Loc loc = ir_terminator(fn, start)->loc;
  DIAG_REQUIRE(flow->module->compilation, loc, count + FIRST_SITE < low_bits(SITE_BITS));
  t.sites = ARENA_ARRAY(flow->arena, Site, t.site_count);
  for (uint32_t i = 0; i < count; i++) t.has_spins |= !stops[i].inst;
  find_cycles(&t, stops, count);
  // Backwards, so that a block's number stays with the part that has the remaining stops.
  for (uint32_t i = count; i; i--) make_site(&t, i, stops[i - 1]);
  make_site(&t, 0, (Stop){start, ir_block(fn, start)->last});
  VEC_EACH (loop, flow->loops.list)
    if (t.goes_round[(*loop)->header]) split_before(fn, ir_first_non_phi(fn, (*loop)->header));
  while (t.slots.count < FIXED_SLOTS)
    add_slot(&t, t.slots.count == SLOT_WIDE_OPERAND ? IR_I64 : IR_I32);
  BitSet kept = assign_slots(&t, start);
  t.old_values = fn->value_count;
  t.top = ir_block_new(fn);
  for (uint32_t i = 0; i < t.site_count; i++) fill_resume(&t, &t.sites[i]);
  reroute_uses(&t, kept);
  for (uint32_t i = 0; i < t.site_count; i++) fill_leave(&t, &t.sites[i]);
  redirect_ends(&t, start);
  build_top(&t, loc);
  ir_ssa_finish(&t.ssa);
}
