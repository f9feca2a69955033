// Decides which functions have threads that could wait for lanes which the wave is holding back,
// and where their threads must therefore take turns.
#include "be_amdgcn/flow/progress.h"

#include "be_amdgcn/legal/legal.h"
#include "be_amdgcn/object/runtime.h"
#include "opt/pass.h"

static unsigned callee_does(const Flow *flow, const IrInst *inst) {
  return inst->op == IR_CALL ? amd_routine(flow->module, ir_callee(flow->fn, inst))->does : 0;
}

Meeting progress_meeting(const Flow *flow, const IrInst *inst) {
  switch (inst->op) {
  case IR_BARRIER:
  case IR_BARRIER_VOTE: return MEETS_BLOCK;
  case IR_BARRIER_NAMED: return MEETS_NAMED;
  case IR_CALL:
    if (callee_does(flow, inst) & AMD_DOES_BARRIER) return MEETS_IN_CALL;
    return callee_does(flow, inst) & AMD_DOES_WARP ? MEETS_WARP : MEETS_NOBODY;
  default:
    if (inst->op >= IR_MMA && inst->op <= IR_TILE_MMA) return MEETS_WARP;
    return amd_has_members(inst) ? MEETS_MEMBERS : MEETS_NOBODY;
  }
}

static bool is_barrier(const Flow *flow, const IrInst *inst) {
  Meeting meeting = progress_meeting(flow, inst);
  return meeting == MEETS_BLOCK || meeting == MEETS_IN_CALL;
}

// ---- What lies ahead of a block

enum {
  AHEAD_BARRIER = 1,
  AHEAD_STORE = 2,  // something that other threads can see, with no barrier before it
  AHEAD_LIFE = 4,   // not every path ends in a trap
  AHEAD_RETURN = 8, // with no barrier before it
};

static bool others_can_see(const Flow *flow, const IrInst *inst) {
  if (inst->op == IR_CALL) return !amd_is_assertion(ir_callee(flow->fn, inst));
  return inst->op == IR_BARRIER_NAMED || (ir_op_has(inst->op, IR_TRAIT_WRITES) &&
                                          ir_arg_inst(flow->fn, inst, 0)->type != IR_LOCAL_PTR);
}

static uint8_t ahead_of(const Flow *flow, IrBlockId id, const uint8_t *ahead) {
  const IrFunction *fn = flow->fn;
  const IrBlock *block = ir_block(fn, id);
  uint8_t end = ir_terminator(fn, id)->op;
  uint8_t found = block->succ_count || end == IR_TRAP ? 0 : AHEAD_LIFE | AHEAD_RETURN;
  for (unsigned i = 0; i < block->succ_count; i++)
    found |= ahead[block->succs[i]] | (block->succs[i] <= id ? AHEAD_LIFE : 0);
  for (IrRef ref = block->last; ref; ref = ir_inst(fn, ref)->prev) {
    const IrInst *inst = ir_inst(fn, ref);
    if (is_barrier(flow, inst)) found = AHEAD_BARRIER | AHEAD_LIFE;
    if (found & AHEAD_LIFE && others_can_see(flow, inst)) found |= AHEAD_STORE;
  }
  return found;
}

static uint8_t *look_ahead(const Flow *flow) {
  uint8_t *ahead = ARENA_ARRAY(flow->arena, uint8_t, flow->fn->blocks.count + 1);
  for (bool changed = true; changed;) {
    changed = false;
    for (IrBlockId id = flow->fn->blocks.count; id--;) {
      uint8_t found = ahead_of(flow, id, ahead);
      changed |= found != ahead[id];
      ahead[id] = found;
    }
  }
  return ahead;
}

// What lies ahead of the lanes that wait while this block runs.
static uint8_t ahead_of_waiting(const Flow *flow, const uint8_t *ahead, IrBlockId block) {
  FlowSet waiting = flow->blocks[block].waiting;
  uint8_t found = 0;
  for (uint32_t i = 0; i < waiting.count; i++)
    if (flow->blocks[waiting.blocks[i]].holds_lanes) found |= ahead[waiting.blocks[i]];
  return found;
}

void flow_let_leavers_go_first(Flow *flow) {
  IrFunction *fn = flow->fn;
  if (!(amd_routine(flow->module, fn)->does & AMD_DOES_BARRIER)) return;
  const uint8_t *ahead = look_ahead(flow);
  IR_EACH_BLOCK (id, fn) {
    IrBlock *block = ir_block(fn, id);
    IrBlockId first = block->succs[0], second = block->succs[1];
    if (block->succ_count < 2 || !(ahead[first] & AHEAD_BARRIER) || ahead[second] & AHEAD_BARRIER ||
        flow_only_returns(fn, second))
      continue;
    IrBuilder b = ir_builder_before(fn, block->last);
    IrInst *branch = ir_terminator(fn, id);
    branch->args[0] = ir_binary_imm(&b, IR_XOR, ir_arg(fn, branch, 0), 1);
    block->succs[0] = second, block->succs[1] = first;
  }
}

// ---- Whether the fixed order will do. Each of these gives the first block where it will not.

// A barrier must not be passed while lanes wait that have something left to do.
static IrBlockId first_barrier_at_fault(const Flow *flow, const uint8_t *ahead, uint8_t what) {
  IR_EACH_BLOCK (id, flow->fn) {
    if (!(ahead[id] & AHEAD_BARRIER) || !(ahead_of_waiting(flow, ahead, id) & what)) continue;
    IR_EACH_INST (ref, flow->fn, id)
      if (is_barrier(flow, ir_inst(flow->fn, ref))) return id;
  }
  return IR_NO_BLOCK;
}

static bool calls_barrier(const Flow *flow) {
  VEC_EACH (callee, amd_routine(flow->module, flow->fn)->callees)
    if (flow->module->routines[*callee].does & AMD_DOES_BARRIER) return true;
  return false;
}

bool flow_needs_own_wave(const Flow *flow) {
  return calls_barrier(flow) &&
         first_barrier_at_fault(flow, look_ahead(flow), AHEAD_BARRIER) != IR_NO_BLOCK;
}

void flow_check_barriers(const Flow *flow) {
  if (!flow->fn->is_kernel || calls_barrier(flow)) return;
  DIAG_REQUIRE(flow->module->compilation, flow->fn->loc,
               first_barrier_at_fault(flow, look_ahead(flow), AHEAD_BARRIER | AHEAD_STORE) ==
                   IR_NO_BLOCK);
}

// A spin must not hold back lanes that may yet write what it waits for.
static IrBlockId first_spin_at_fault(const Flow *flow, const uint8_t *ahead, Spins spins) {
  VEC_EACH (spin, spins)
    if (!spin->is_simple && ahead_of_waiting(flow, ahead, spin->loop->header) & AHEAD_STORE)
      return spin->loop->header;
  return IR_NO_BLOCK;
}

static bool has_whole_warp(const IrFunction *fn, const IrInst *inst) {
  const IrInst *members = ir_arg_inst(fn, inst, 0);
  return members->op == IR_CONST && members->imm == UINT32_MAX;
}

// A bit for the operations of this kind and with these members.
static uint64_t bit_of(const Flow *flow, Map *bits, const IrInst *inst) {
  uint64_t key = progress_kind(flow->fn, inst) << 32 | ir_arg(flow->fn, inst, 0);
  uint64_t *bit = map_slot(flow->arena, bits, key);
  return *bit = *bit ? *bit : UINT64_C(1) << bits->count % 64;
}

// For each block, the operations that lie ahead of it with no barrier between.
static uint64_t *operations_ahead(const Flow *flow, Map *bits, bool round_loops) {
  const IrFunction *fn = flow->fn;
  uint64_t *ahead = ARENA_ARRAY(flow->arena, uint64_t, fn->blocks.count + 1);
  for (bool changed = true; changed; changed &= round_loops) {
    changed = false;
    for (IrBlockId id = fn->blocks.count; id--;) {
      const IrBlock *block = ir_block(fn, id);
      uint64_t found = 0;
      for (unsigned i = 0; i < block->succ_count; i++) found |= ahead[block->succs[i]];
      for (IrRef ref = block->last; ref; ref = ir_inst(fn, ref)->prev) {
        if (progress_meeting(flow, ir_inst(fn, ref)) == MEETS_BLOCK) found = 0;
        if (amd_has_members(ir_inst(fn, ref))) found |= bit_of(flow, bits, ir_inst(fn, ref));
      }
      changed |= found != ahead[id];
      ahead[id] = found;
    }
  }
  return ahead;
}

// The operations that the waiting lanes come to before the running ones can join them.
static uint64_t in_other_arms(const Flow *flow, const uint64_t *forwards, IrBlockId id) {
  const IrBlock *block = ir_block(flow->fn, id);
  const IrLoop *loop = flow->loops.of_block[id];
  FlowSet waiting = flow->blocks[id].waiting;
  FlowSet exits = loop ? flow->blocks[loop->header].exits : (FlowSet){0};
  uint64_t theirs = 0, ours = 0;
  for (unsigned i = 0; i < block->succ_count; i++)
    if (block->succs[i] > id) ours |= forwards[block->succs[i]];
  for (uint32_t i = 0; i < exits.count; i++) ours |= forwards[exits.blocks[i]];
  for (uint32_t i = 0; i < waiting.count; i++) theirs |= forwards[waiting.blocks[i]];
  return theirs & ~ours;
}

// A warp operation must not hold back members that are on their way to one like it, nor, if it
// orders memory, members that store and leave. Where the members are not the whole warp, their
// mask is taken to follow the branches, so only the arms of one branch can meet.
static IrBlockId first_warp_operation_at_fault(const Flow *flow, const uint8_t *ahead) {
  const IrFunction *fn = flow->fn;
  if (!(amd_routine(flow->module, fn)->does & AMD_DOES_WARP)) return IR_NO_BLOCK;
  Map bits = {0};
  const uint64_t *anywhere = operations_ahead(flow, &bits, true);
  const uint64_t *forwards = operations_ahead(flow, &bits, false);
  IR_EACH_BLOCK (id, fn) {
    FlowSet waiting = flow->blocks[id].waiting;
    if (!waiting.count) continue;
    uint64_t theirs = 0, in_arms = in_other_arms(flow, forwards, id);
    for (uint32_t i = 0; i < waiting.count; i++)
      if (flow->blocks[waiting.blocks[i]].holds_lanes) theirs |= anywhere[waiting.blocks[i]];
    bool stores = ahead_of_waiting(flow, ahead, id) & AHEAD_STORE;
    IR_EACH_INST (ref, fn, id) {
      const IrInst *inst = ir_inst(fn, ref);
      if (inst->op == IR_BARRIER_NAMED && stores) return id;
      if (!amd_has_members(inst)) continue;
      bool whole = has_whole_warp(fn, inst);
      if (whole && inst->op == IR_WARP_SYNC && stores) return id;
      if ((whole ? theirs : in_arms) & bit_of(flow, &bits, inst)) return id;
    }
  }
  return IR_NO_BLOCK;
}

// ---- Where to stop

// The last block before `first` that every thread passes once, unless it has returned.
static IrBlockId choose_start(const Flow *flow, IrBlockId first) {
  IrBlockId start = 0;
  for (IrBlockId id = 0, furthest = 0; id < first; id++) {
    if (furthest <= id && !flow->loops.of_block[id]) start = id;
    const IrBlock *block = ir_block(flow->fn, id);
    for (unsigned i = 0; i < block->succ_count; i++)
      if (!flow_only_returns(flow->fn, block->succs[i]))
        furthest = MAX_OF(furthest, block->succs[i]);
  }
  return start;
}

typedef struct Plan {
  Flow *flow;
  const uint8_t *ahead;
  BitSet spins;   // their headers
  bool arms_meet; // the flow is that within a warp, and its split warp operations are stops
  BitSet apart;   // at the start of these blocks, a warp may be spread over several turns
  bool has_spins;
  VEC(Stop) stops;
} Plan;

static bool may_reach_warp_operation(const Flow *flow, const IrInst *call) {
  if (!(callee_does(flow, call) & AMD_DOES_WARP)) return false;
  if (ir_callee(flow->fn, call)) return true;
  VEC_EACH (index, amd_routine(flow->module, NULL)->callees) {
    const AmdRoutine *callee = &flow->module->routines[*index];
    bool fits = callee->fn->result == call->type && callee->fn->params.count == call->arg_count - 1;
    for (uint32_t i = 1; fits && i < call->arg_count; i++)
      fits = callee->fn->params.items[i - 1].type == ir_arg_inst(flow->fn, call, i)->type;
    if (fits && callee->does & AMD_DOES_WARP) return true;
  }
  return false;
}

// A loop that leads to no barrier and no return needs a stop of its own, or its lanes would wait
// until all the others had finished. It may still end, by a trap or by an exit in a callee.
static bool heads_dead_end(const Plan *plan, IrBlockId id) {
  const IrLoop *loop = plan->flow->loops.of_block[id];
  return loop && loop->header == id && !(plan->ahead[id] & (AHEAD_BARRIER | AHEAD_RETURN));
}

// Lists a block's stops. Returns whether it showed a warp to be apart in an earlier block.
static bool find_stops(Plan *plan, IrBlockId id) {
  const Flow *flow = plan->flow;
  const IrBlock *block = ir_block(flow->fn, id);
  bool apart = bitset_has(plan->apart, id) || bitset_has(plan->spins, id), again = false;
  bool split = plan->arms_meet && flow->blocks[id].waiting.count;
  IR_EACH_INST (ref, flow->fn, id) {
    const IrInst *inst = ir_inst(flow->fn, ref);
    // Whether it needs the lanes that spin, or they need it, depends on masks that cannot be seen.
    if (apart && plan->has_spins && may_reach_warp_operation(flow, inst))
      diag_fatal(flow->module->compilation, inst->loc,
                 "the threads of a warp may come to this call at different times on %s, and it "
                 "has warp operations but cannot be inlined",
                 amd_chips[flow->module->chip].name);
    Meeting meeting = progress_meeting(flow, inst);
    bool yields = ref == block->last && heads_dead_end(plan, id);
    if (!yields && !is_barrier(flow, inst) && !(meeting && (apart || split))) continue;
    VEC_PUSH(flow->arena, plan->stops, {id, ref});
    apart = meeting != MEETS_BLOCK;
  }
  for (const IrBlockId *to = block->succs; to < block->succs + block->succ_count; to++) {
    if (*to <= id && bitset_has(plan->spins, *to)) VEC_PUSH(flow->arena, plan->stops, {id});
    again |= apart && *to <= id && !bitset_has(plan->apart, *to);
    if (apart) bitset_add(plan->apart, *to);
  }
  return again;
}

static void take_turns(Flow *flow, const uint8_t *ahead, IrBlockId start, Spins spins,
                       bool arms_meet) {
  uint32_t count = flow->fn->blocks.count;
  Plan plan = {flow, ahead, bitset_new(flow->arena, count), arms_meet,
               bitset_new(flow->arena, count)};
  plan.has_spins = spins.count;
  VEC_EACH (spin, spins) bitset_add(plan.spins, spin->loop->header);
  for (bool again = true; again;) {
    again = false;
    plan.stops.count = 0;
    for (IrBlockId id = start + 1; id < count; id++) again |= find_stops(&plan, id);
  }
  turns_take(flow, start, plan.stops.items, plan.stops.count);
}

// ---- Barriers in functions that stay calls. They find out as they run whether all lanes came.

static void take_roll_before_calls(const Flow *flow, IrBlockId last) {
  for (IrBlockId id = 0; id <= last; id++)
    IR_EACH_INST (ref, flow->fn, id) {
      if (progress_meeting(flow, ir_inst(flow->fn, ref)) != MEETS_IN_CALL) continue;
      IrBuilder b = ir_builder_before(flow->fn, ref);
      ir_build(&b, (IrOperation){IR_CLOCK, .mode = AMD_CLOCK_TAKE_ROLL}, IR_I1, 0, NULL);
    }
}

static void check_roll_at_barriers(const Flow *flow) {
  IrFunction *fn = flow->fn;
  for (IrRef ref = 1, count = fn->value_count; ref < count; ref++) {
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->block == IR_NO_BLOCK || progress_meeting(flow, inst) != MEETS_BLOCK) continue;
    IrBuilder b = {fn, inst->block, 0, inst->loc};
    IrBlockId rest = ir_split_block(fn, ref), fail = ir_block_new(fn);
    IrOperation check = {IR_CLOCK, .mode = AMD_CLOCK_ALL_PRESENT};
    ir_branch(&b, ir_build(&b, check, IR_I1, 0, NULL), rest, fail);
    b.block = fail;
    amd_fail_assertion(&b, "on AMD targets, the threads of a wave must come together to a barrier "
                           "in a function that cannot be inlined");
  }
}

// ---- The whole

static void refuse_lock_kept_by_callee(const Flow *flow, Spins spins) {
  VEC_EACH (spin, spins)
    if (spin->is_lock && !spin->is_simple && !spin->is_released)
      diag_fatal(flow->module->compilation, spin->poll->loc,
                 "threads of one warp could wait for this lock forever on %s: release it before "
                 "returning from a function that cannot be inlined",
                 amd_chips[flow->module->chip].name);
}

static void ensure_progress(Flow *flow) {
  const IrFunction *fn = flow->fn;
  flow_shape(flow);
  Spins spins = spin_find_all(flow);
  if (!fn->is_kernel) refuse_lock_kept_by_callee(flow, spins);
  const uint8_t *ahead = look_ahead(flow);
  flow_find_waiting(flow, FLOW_BETWEEN_WARPS);
  IrBlockId first = first_barrier_at_fault(flow, ahead, AHEAD_BARRIER | AHEAD_STORE);
  IrBlockId at_spin = first_spin_at_fault(flow, ahead, spins);
  IrBlockId at_warp = first_warp_operation_at_fault(flow, ahead);
  if (at_spin != IR_NO_BLOCK) {
    flow_find_waiting(flow, FLOW_IN_WAVE);
    at_spin = first_spin_at_fault(flow, ahead, spins);
  }
  if (at_warp != IR_NO_BLOCK) {
    flow_find_waiting(flow, FLOW_IN_WARP);
    at_warp = first_warp_operation_at_fault(flow, ahead);
  }
  first = MIN_OF(first, MIN_OF(at_spin, at_warp));
  if (first == IR_NO_BLOCK) {
    if (fn->is_kernel) take_roll_before_calls(flow, fn->blocks.count - 1);
    spin_include_releases(flow, spins);
  } else {
    IrBlockId start =
        choose_start(flow, spins.count ? MIN_OF(first, spins.items->loop->header) : first);
    if (fn->is_kernel) take_roll_before_calls(flow, start);
    take_turns(flow, ahead, start, spins, at_warp != IR_NO_BLOCK);
  }
  if (!fn->is_kernel) check_roll_at_barriers(flow);
}

// Who waits for whom can only be seen in one function.
static void inline_what_waits(AmdModule *module) {
  bool any = false;
  VEC_EACH (fn, module->ir->functions) {
    if ((*fn)->is_kernel || !(amd_routine(module, *fn)->does & AMD_DOES_WAIT)) continue;
    (*fn)->inlining = IR_INLINE_ALWAYS;
    any = true;
  }
  if (!any) return;
  opt_run_pipeline(module->ir, NULL, &(OptOptions){.optimize = false});
  amd_survey(module);
}

void flow_ensure_progress(AmdModule *module) {
  amd_survey(module);
  inline_what_waits(module);
  Arena arena = compilation_scratch(module->compilation);
  // Checking a barrier may import a function, which comes last.
  for (uint32_t i = 0; i + 1 < module->routine_count; i++) {
    if (!(module->routines[i].does & AMD_DOES_WAIT)) continue;
    ensure_progress(&(Flow){module, module->routines[i].fn, &arena});
    arena_clear(&arena);
  }
}
