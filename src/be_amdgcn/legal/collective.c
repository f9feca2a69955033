// Operations among threads that have no instruction: voting and named barriers, match and reduce.
#include "be_amdgcn/legal/legal.h"

enum { NAMED_BARRIERS = 16, GENERATION = 1 << 16 };

static IrRef counters(Legalizer *l, IrVariable **variable, const char *name, unsigned count) {
  if (!*variable) {
    IrModule *ir = l->module->ir;
    *variable = ir_variable_new(ir, ir_fresh_name(ir, name), IR_SHARED_PTR, l->b.loc);
    (*variable)->linkage = IR_INTERNAL;
    (*variable)->size = 4 * count;
    (*variable)->align = 4;
  }
  return ir_variable_address(l->b.fn, *variable);
}

static void barrier(Legalizer *l) { ir_build(&l->b, (IrOperation){IR_BARRIER}, IR_VOID, 0, NULL); }

static IrRef add_to(Legalizer *l, IrRef counter, IrRef value) {
  IrOperation add = {IR_ATOMIC, .mode = IR_ATOMIC_ADD, .scope = IR_SCOPE_BLOCK};
  return IR_BUILD_OP(&l->b, add, IR_I32, counter, value);
}

static void fence(Legalizer *l, uint8_t order) {
  ir_build(&l->b, (IrOperation){IR_FENCE, .order = order, .scope = IR_SCOPE_BLOCK}, IR_VOID, 0,
           NULL);
}

// The votes are what a counter gains between two barriers, so it never needs resetting.
static IrRef barrier_vote(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef counter = counters(l, &l->module->vote_counter, "vote_counter", 1);
  IrRef vote = legal_arg(l, inst, 0), before = ir_load(b, IR_I32, counter, 4);
  if (inst->mode == IR_VOTE_ALL) vote = ir_binary_imm(b, IR_XOR, vote, 1);
  barrier(l);
  LegalIf branch = legal_if(l, vote);
  add_to(l, counter, legal_word(l, 1));
  legal_end_if(l, &branch, 0, 0);
  barrier(l);
  IrRef after = ir_load(b, IR_I32, counter, 4);
  if (inst->mode == IR_VOTE_COUNT) return ir_binary(b, IR_SUB, after, before);
  return ir_compare(b, inst->mode == IR_VOTE_ALL ? IR_EQ : IR_NE, after, before);
}

static IrRef named_counter(Legalizer *l, IrRef id) {
  IrRef all = counters(l, &l->module->barrier_counters, "barrier_counters", NAMED_BARRIERS);
  IrRef offset =
      ir_binary_imm(&l->b, IR_SHL, ir_binary_imm(&l->b, IR_AND, id, NAMED_BARRIERS - 1), 2);
  return ir_binary(&l->b, IR_PTRADD, all, offset);
}

void legal_start_named_barriers(Legalizer *l) {
  for (unsigned id = 0; id < NAMED_BARRIERS; id += 4) {
    IrRef zero = legal_word(l, 0);
    IrRef zeros =
        IR_BUILD_OP(&l->b, (IrOperation){IR_BUILD}, ir_vector(IR_I32, 4), zero, zero, zero, zero);
    ir_store(&l->b, named_counter(l, legal_word(l, id)), zeros, 4);
  }
  barrier(l);
}

// A counter's low half counts arrivals, a warp at a time, and its high half completed rounds.
static void named_barrier(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef counter = named_counter(l, legal_arg(l, inst, 0)), threads = legal_arg(l, inst, 1);
  IrRef lane = ir_special(b, IR_LANE);
  fence(l, IR_RELEASE);
  LegalIf leader = legal_if(l, ir_compare(b, IR_EQ, lane, legal_first_lane(l, lane)));
  IrRef old = add_to(l, counter, legal_word(l, 32));
  IrRef arrived = ir_binary_imm(b, IR_ADD, ir_binary_imm(b, IR_AND, old, GENERATION - 1), 32);
  LegalIf last = legal_if(l, ir_compare(b, IR_EQ, arrived, threads));
  add_to(l, counter, ir_binary(b, IR_SUB, legal_word(l, GENERATION), threads));
  legal_end_if(l, &last, 0, 0);
  if (!(inst->flags & IR_ARRIVE)) {
    LegalLoop loop = legal_do(l);
    IR_BUILD_OP(b, (IrOperation){IR_SLEEP}, IR_VOID, legal_word(l, 32));
    IrOperation load = {IR_LOAD, .order = IR_RELAXED, .scope = IR_SCOPE_BLOCK, .align_log2 = 2};
    IrRef change = ir_binary(b, IR_XOR, IR_BUILD_OP(b, load, IR_I32, counter), old);
    legal_while(l, loop, legal_compare_int(l, IR_ULT, change, GENERATION));
  }
  legal_end_if(l, &leader, 0, 0);
  fence(l, IR_ACQUIRE);
}

// Each round serves the lanes that have the value of the first one left.
static IrRef match(Legalizer *l, const IrInst *inst) {
  IrBuilder *b = &l->b;
  IrRef members = legal_arg(l, inst, 0), value = legal_arg(l, inst, 1);
  LegalLoop loop = legal_do(l);
  IrRef same = ir_compare(b, IR_EQ, value, legal_first_lane(l, value));
  IrRef peers =
      IR_BUILD_OP(b, ((IrOperation){IR_VOTE, .mode = IR_VOTE_BALLOT}), IR_I32, members, same);
  legal_while(l, loop, ir_binary_imm(b, IR_XOR, same, 1));
  return peers;
}

static IrRef shuffle(Legalizer *l, uint8_t mode, IrRef members, IrRef value, IrRef lane) {
  return IR_BUILD_OP(&l->b, ((IrOperation){IR_SHUFFLE, .mode = mode}), IR_I32, members, value, lane,
                     legal_word(l, 32));
}

// A whole warp folds by a butterfly. That would lose values at any gap, so fewer threads take
// turns.
static IrRef reduce(Legalizer *l, const IrInst *inst) {
  static const uint32_t identities[] = {[IR_ATOMIC_SMIN] = INT32_MAX,
                                        [IR_ATOMIC_SMAX] = 0x80000000,
                                        [IR_ATOMIC_UMIN] = UINT32_MAX,
                                        [IR_ATOMIC_AND] = UINT32_MAX,
                                        [IR_ATOMIC_DEC] = 0};
  IrBuilder *b = &l->b;
  IrRef value = legal_arg(l, inst, 1), folded = value;
  IrRef members = ir_build(b, (IrOperation){IR_ACTIVE_MASK}, IR_I32, 0, NULL);
  members = ir_binary(b, IR_AND, members, legal_arg(l, inst, 0));
  LegalIf branch = legal_if(l, legal_compare_int(l, IR_EQ, members, UINT32_MAX));
  for (unsigned distance = 1; distance < 32; distance *= 2)
    folded = legal_combine(l, inst->mode, folded,
                           shuffle(l, IR_SHUFFLE_XOR, members, folded, legal_word(l, distance)));
  legal_else(l, &branch);
  LegalLoop loop = legal_do(l);
  IrRef left = legal_loop_phi(l, loop, members);
  IrRef sum = legal_loop_phi(l, loop, legal_word(l, identities[inst->mode]));
  IrRef lane = ir_unary(b, IR_CLZ, IR_I32, legal_unary(l, IR_BREV, left));
  IrRef next =
      legal_combine(l, inst->mode, sum, shuffle(l, IR_SHUFFLE_INDEX, members, value, lane));
  IrRef rest = ir_binary(b, IR_AND, left, ir_binary_imm(b, IR_ADD, left, UINT32_MAX));
  legal_while(l, loop, legal_compare_int(l, IR_NE, rest, 0));
  legal_carry(l, left, rest);
  legal_carry(l, sum, next);
  return legal_end_if(l, &branch, folded, next);
}

IrRef legal_collective(Legalizer *l, IrInst *inst) {
  switch (inst->op) {
  case IR_BARRIER_VOTE: return barrier_vote(l, inst);
  case IR_BARRIER_NAMED: named_barrier(l, inst); return LEGAL_REMOVED;
  case IR_MATCH: return match(l, inst);
  case IR_REDUCE: return reduce(l, inst);
  default: return 0;
  }
}
