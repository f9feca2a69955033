// Atomics, fences and barriers, with the cache operations of each chip's memory model.
#include "be_amdgcn/select/select.h"

typedef struct CacheOp {
  uint16_t op; // 0 for none
  uint8_t bits;
} CacheOp;

// What a scope takes: the bits of its loads, stores and atomics, what writes the caches back before
// a release, and what invalidates them after an acquire.
typedef struct ScopeRules {
  uint8_t load, store, atomic;
  CacheOp write_back, invalidate[2];
} ScopeRules;

enum { SC01 = AMD_SC0 | AMD_SC1 };

static const ScopeRules *scope_rules(AmdChip chip, uint8_t scope) {
  static const ScopeRules rules[][3] = {
      [AMD_GFX90A] = {[IR_SCOPE_DEVICE] = {AMD_GLC, .invalidate = {{AMD_BUFFER_WBINVL1_VOL}}},
                      [IR_SCOPE_SYSTEM] = {AMD_GLC,
                                           0,
                                           0,
                                           {AMD_BUFFER_WBL2},
                                           {{AMD_BUFFER_INVL2}, {AMD_BUFFER_WBINVL1_VOL}}}},
      [AMD_GFX942] = {[IR_SCOPE_BLOCK] = {AMD_SC0, AMD_SC0},
                      [IR_SCOPE_DEVICE] = {AMD_SC1,
                                           AMD_SC1,
                                           0,
                                           {AMD_BUFFER_WBL2, AMD_SC1},
                                           {{AMD_BUFFER_INV, AMD_SC1}}},
                      [IR_SCOPE_SYSTEM] =
                          {SC01, SC01, AMD_SC1, {AMD_BUFFER_WBL2, SC01}, {{AMD_BUFFER_INV, SC01}}}},
      [AMD_GFX1100] = {[IR_SCOPE_BLOCK] = {AMD_GLC, .invalidate = {{AMD_BUFFER_GL0_INV}}},
                       [IR_SCOPE_DEVICE] = {AMD_GLC, .invalidate = {{AMD_BUFFER_GL1_INV},
                                                                    {AMD_BUFFER_GL0_INV}}},
                       [IR_SCOPE_SYSTEM] = {AMD_GLC, .invalidate = {{AMD_BUFFER_GL1_INV},
                                                                    {AMD_BUFFER_GL0_INV}}}},
      [AMD_GFX1201] =
          {[IR_SCOPE_BLOCK] =
               {AMD_SCOPE_SE, AMD_SCOPE_SE, AMD_SCOPE_SE, {0}, {{AMD_GLOBAL_INV, AMD_SCOPE_SE}}},
           [IR_SCOPE_DEVICE] = {AMD_SCOPE_DEV,
                                AMD_SCOPE_DEV,
                                AMD_SCOPE_DEV,
                                {0},
                                {{AMD_GLOBAL_INV, AMD_SCOPE_DEV}}},
           [IR_SCOPE_SYSTEM] = {AMD_SCOPE_SYS,
                                AMD_SCOPE_SYS,
                                AMD_SCOPE_SYS,
                                {AMD_GLOBAL_WB, AMD_SCOPE_SYS},
                                {{AMD_GLOBAL_INV, AMD_SCOPE_SYS}}}},
  };
  return &rules[chip == AMD_GFX950 ? AMD_GFX942 : chip][scope];
}

uint8_t select_cache_bits(const Selector *s, const IrInst *access) {
  if (ir_bits(ir_arg_inst(s->ir, access, 0)->type) == 32) return 0;
  uint8_t scope = access->scope, cache = access->cache;
  if (access->op == IR_ATOMIC || access->op == IR_CAS) return scope_rules(s->chip, scope)->atomic;
  if (access->flags & IR_VOLATILE || cache == IR_CACHE_CV || cache == IR_CACHE_WT)
    scope = IR_SCOPE_SYSTEM;
  else if (!access->order && (cache == IR_CACHE_CS || cache == IR_CACHE_LU))
    return s->chip == AMD_GFX1201 ? AMD_TH_NT : AMD_SLC;
  else if (!access->order && cache != IR_CACHE_CG)
    return 0;
  return access->op == IR_LOAD ? scope_rules(s->chip, scope)->load
                               : scope_rules(s->chip, scope)->store;
}

static void cache_op(Selector *s, CacheOp op) {
  if (!op.op) return;
  select_effect(s, op.op, 0, SELECT_NONE);
  s->last->hw.cache = op.bits;
}

// A CDNA block shares one vector cache, which keeps its accesses in order.
static void wait_within(Selector *s, uint8_t scope) {
  bool in_order = scope == IR_SCOPE_BLOCK && amd_is_cdna(s->chip);
  select_effect(s, MIR_WAIT, in_order ? MIR_WAIT_SHARED : MIR_WAIT_ALL, SELECT_NONE);
}

void select_release(Selector *s, uint8_t scope) {
  cache_op(s, scope_rules(s->chip, scope)->write_back);
  wait_within(s, scope);
}

void select_acquire(Selector *s, uint8_t scope) {
  wait_within(s, scope);
  for (unsigned i = 0; i < 2; i++) cache_op(s, scope_rules(s->chip, scope)->invalidate[i]);
}

void select_fence(Selector *s, const IrInst *inst) {
  if (inst->order == IR_RELAXED) {
    select_effect(s, MIR_WAIT, 0, SELECT_NONE);
    return;
  }
  if (inst->order != IR_ACQUIRE) select_release(s, inst->scope);
  if (inst->order != IR_RELEASE) select_acquire(s, inst->scope);
}

void select_barrier(Selector *s) {
  bool global = s->flow->barriers_order_global_memory;
  if (global)
    select_release(s, IR_SCOPE_BLOCK);
  else
    select_effect(s, MIR_WAIT,
                  MIR_WAIT_SHARED | (amd_is_cdna(s->chip) ? 0 : MIR_WAIT_MUTABLE_LOADS),
                  SELECT_NONE);
  if (amd_has_op(s->chip, AMD_S_BARRIER)) {
    select_effect(s, AMD_S_BARRIER, 0, SELECT_NONE);
  } else {
    select_effect(s, AMD_S_BARRIER_SIGNAL, 0, select_constant(s, UINT32_MAX));
    select_effect(s, AMD_S_BARRIER_WAIT, UINT16_MAX, SELECT_NONE);
  }
  if (global) select_acquire(s, IR_SCOPE_BLOCK);
}

// ---- Atomics

// For global memory, and for shared memory without and with a result. Those on 64 bits follow at
// fixed distances.
typedef struct AtomicOps {
  uint16_t global, shared, shared_result;
} AtomicOps;

static AtomicOps atomic_ops(const IrInst *inst) {
  static const AtomicOps integers[] = {
      [IR_ATOMIC_ADD] = {AMD_ATOMIC_ADD_U32, AMD_DS_ADD_U32, AMD_DS_ADD_RTN_U32},
      [IR_ATOMIC_SMIN] = {AMD_ATOMIC_MIN_I32, AMD_DS_MIN_I32, AMD_DS_MIN_RTN_I32},
      [IR_ATOMIC_SMAX] = {AMD_ATOMIC_MAX_I32, AMD_DS_MAX_I32, AMD_DS_MAX_RTN_I32},
      [IR_ATOMIC_UMIN] = {AMD_ATOMIC_MIN_U32, AMD_DS_MIN_U32, AMD_DS_MIN_RTN_U32},
      [IR_ATOMIC_UMAX] = {AMD_ATOMIC_MAX_U32, AMD_DS_MAX_U32, AMD_DS_MAX_RTN_U32},
      [IR_ATOMIC_AND] = {AMD_ATOMIC_AND_B32, AMD_DS_AND_B32, AMD_DS_AND_RTN_B32},
      [IR_ATOMIC_OR] = {AMD_ATOMIC_OR_B32, AMD_DS_OR_B32, AMD_DS_OR_RTN_B32},
      [IR_ATOMIC_XOR] = {AMD_ATOMIC_XOR_B32, AMD_DS_XOR_B32, AMD_DS_XOR_RTN_B32},
      [IR_ATOMIC_EXCH] = {AMD_ATOMIC_SWAP_B32, 0, AMD_DS_STOREXCHG_RTN_B32},
      [IR_ATOMIC_INC] = {AMD_ATOMIC_INC_U32, AMD_DS_INC_U32, AMD_DS_INC_RTN_U32},
      [IR_ATOMIC_DEC] = {AMD_ATOMIC_DEC_U32, AMD_DS_DEC_U32, AMD_DS_DEC_RTN_U32},
  };
  AtomicOps ops = integers[inst->mode];
  if (inst->op == IR_CAS) {
    ops = (AtomicOps){AMD_ATOMIC_CMPSWAP_B32, AMD_DS_CMPSTORE_B32, AMD_DS_CMPSTORE_RTN_B32};
  } else if (inst->mode == IR_ATOMIC_ADD && !ir_is_int(inst->type)) {
    if (inst->type == IR_F32)
      return (AtomicOps){AMD_ATOMIC_ADD_F32, AMD_DS_ADD_F32, AMD_DS_ADD_RTN_F32};
    if (inst->type == IR_F64)
      return (AtomicOps){AMD_ATOMIC_ADD_F64, AMD_DS_ADD_F64, AMD_DS_ADD_RTN_F64};
    if (ir_scalar(inst->type) == IR_F16)
      return (AtomicOps){AMD_ATOMIC_PK_ADD_F16, AMD_DS_PK_ADD_F16, AMD_DS_PK_ADD_RTN_F16};
    return (AtomicOps){AMD_ATOMIC_PK_ADD_BF16, AMD_DS_PK_ADD_BF16, AMD_DS_PK_ADD_RTN_BF16};
  }
  if (ir_bits(inst->type) == 64) {
    ops.global += AMD_ATOMIC_ADD_U64 - AMD_ATOMIC_ADD_U32;
    if (ops.shared) ops.shared += AMD_DS_ADD_U64 - AMD_DS_ADD_U32;
    ops.shared_result += AMD_DS_ADD_RTN_U64 - AMD_DS_ADD_RTN_U32;
  }
  return ops;
}

// `lanes` is the mask to run it under, if not EXEC.
static Value emit_atomic(Selector *s, const IrInst *inst, Value data, Value lanes, bool used) {
  AtomicOps ops = atomic_ops(inst);
  Address address = select_address(s, ir_arg(s->ir, inst, 0), 0);
  bool shared = address.space == IR_SHARED_PTR;
  unsigned count = select_word_count(s, inst->type);
  Value expected = inst->op == IR_CAS ? select_arg(s, inst, 1) : SELECT_NONE;
  Value result = select_fresh(s, MIR_VECTOR, used || (shared && !ops.shared) ? count : 0);
  MirWord words[4] = {data.word[0], data.word[1]};
  memcpy(words + count, expected.word, sizeof expected.word);
  if (shared) address.scalar = expected;
  AmdOp op = !shared ? ops.global : result.word[0] ? ops.shared_result : ops.shared;
  MirOperand operands[MIR_OPERAND_COUNT],
      sent = {words, inst->op == IR_CAS && !shared ? 2 * count : count};
  MirInst *atomic = select_access(s, op, &address, select_operand(&result), sent);
  select_note_access(s, 4 * count);
  mir_get_operands(atomic, operands);
  operands[MIR_LANES] = select_operand(&lanes);
  mir_set_operands(s->fn, atomic, operands);
  atomic->hw.cache = select_cache_bits(s, inst);
  atomic->flags = MIR_ORDERED;
  return result;
}

static Value first_lane(Selector *s) {
  Value number = select_op1(s, mir_mask_op(s->fn, AMD_S_CTZ_I32_B32), select_exec(s));
  return select_op2(s, mir_mask_op(s->fn, AMD_S_LSHL_B32), select_mask_constant(s, 1), number);
}

// Lanes that update one word, and do not ask what it held, combine their operands first.
static Value update_once(Selector *s, const IrInst *inst, Value operand) {
  static const struct {
    uint16_t op;
    uint32_t identity;
  } folds[] = {{AMD_V_ADD_NC_U32, 0},       {AMD_V_MIN_I32, INT32_MAX}, {AMD_V_MAX_I32, 0x80000000},
               {AMD_V_MIN_U32, UINT32_MAX}, {AMD_V_MAX_U32, 0},         {AMD_V_AND_B32, UINT32_MAX},
               {AMD_V_OR_B32, 0},           {AMD_V_XOR_B32, 0}};
  bool real = inst->type == IR_F32;
  AmdOp op = real ? AMD_V_ADD_F32 : folds[inst->mode].op;
  s->mode = real ? MIR_MODE_ROUNDS : 0;
  Value rows = select_fold_rows(s, op, operand, real ? 0x80000000 : folds[inst->mode].identity),
        total = SELECT_NONE;
  for (unsigned lane = 0; lane < amd_chips[s->chip].lanes; lane += 16) {
    Value row = select_op2(s, AMD_V_READLANE_B32, rows, select_constant(s, lane));
    total = lane ? select_op2(s, op, row, total) : row;
  }
  return emit_atomic(s, inst, total, first_lane(s), false);
}

// Lanes that all add the same number to the same word leave it to the first of them.
static Value add_once(Selector *s, const IrInst *inst, Value addend, bool used) {
  Value exec = select_exec(s);
  Value count = select_op1(s, mir_mask_op(s->fn, AMD_S_BCNT1_I32_B32), exec);
  Value total = select_binary(s, IR_MUL, select_with_width(s, count, 7), addend);
  Value old = emit_atomic(s, inst, total, first_lane(s), used);
  if (!used) return old;
  Value before = select_binary(s, IR_MUL, select_lanes_below(s, exec), addend);
  return select_binary(s, IR_ADD, select_in_scalars(s, old), before);
}

// Whether the block is under a test for equality that varies, as `threadIdx.x == 0`.
static bool likely_one_lane(const Selector *s, IrBlockId block) {
  for (unsigned up = 0; block && up < 4; up++, block = s->flow->dominators.parent[block]) {
    const IrBlock *own = ir_block(s->ir, block);
    if (own->preds.count != 1 || !s->flow->blocks[own->preds.items[0]].masked) continue;
    const IrInst *test = select_match(s, ir_terminator(s->ir, own->preds.items[0]), 0, IR_ICMP);
    bool taken = ir_block(s->ir, own->preds.items[0])->succs[0] == block;
    if (test && test->mode == (taken ? IR_EQ : IR_NE)) return true;
  }
  return false;
}

void select_atomic(Selector *s, IrRef ref) {
  const IrInst *inst = ir_inst(s->ir, ref);
  IrRef pointer = ir_arg(s->ir, inst, 0);
  Value data = select_arg(s, inst, inst->arg_count - 1);
  bool used = s->use_counts[ref];
  if (inst->order > IR_ACQUIRE) select_release(s, inst->scope);
  bool combines = inst->op == IR_ATOMIC && inst->mode <= IR_ATOMIC_XOR &&
                  (inst->type == IR_I32 || inst->type == IR_F32) &&
                  !flow_varies(s->flow, pointer) && !likely_one_lane(s, inst->block);
  if (combines && inst->mode == IR_ATOMIC_ADD && inst->type == IR_I32 && select_is_scalar(s, data))
    select_define(s, ref, add_once(s, inst, data, used));
  else
    select_define(s, ref,
                  combines && !used ? update_once(s, inst, data)
                                    : emit_atomic(s, inst, data, SELECT_NONE, used));
  if (inst->order >= IR_ACQUIRE && inst->order != IR_RELEASE) select_acquire(s, inst->scope);
}
