// Blocks, phis, branches and EXEC masks: the walk of flow.h as instructions.
//
// An IR block becomes a body and, if lanes may wait for it, a head before that, which sets EXEC and
// skips the body when no lane has come. The masks of waiting lanes are SSA values on the wave's
// path.
#include <stdlib.h>

#include "be_amdgcn/select/select.h"

enum { TRAP_ABORT = 2 };

typedef struct Waiting {
  IrBlockId block;
  Value lanes;
} Waiting;

// The FLOW_COLLECT blocks that may have lanes waiting, in rising order.
typedef struct Masks {
  Waiting *items;
  uint32_t count;
} Masks;

typedef struct BlockState {
  uint32_t head, body;
  Value lanes;     // its EXEC mask
  Value condition; // of its masked branch,
  bool inverted;   // and whether lanes take succs[0] when that is false
  Masks entering;  // of a loop's header
} BlockState;

typedef struct Walk {
  Selector *s;
  BlockState *blocks;   // by IR block, and one for the end
  VEC(Masks) *incoming; // by machine block, for each predecessor so far
  Masks masks;
} Walk;

static uint32_t add_block(Selector *s, bool logical) {
  VEC_PUSH(s->fn->arena, s->fn->blocks, {.loop = MIR_NO_BLOCK});
  uint32_t id = s->fn->blocks.count - 1;
  if (logical)
    mir_block(s->fn, id)->logical_end =
        mir_insert(s->fn, id, NULL, mir_new(s->fn, MIR_LOGICAL_END, NULL));
  return id;
}

static void make_blocks(Walk *w) {
  Selector *s = w->s;
  const Flow *flow = s->flow;
  add_block(s, true);
  IR_EACH_BLOCK (id, s->ir) {
    FlowEntry entry = flow->blocks[id].entry;
    BlockState *state = &w->blocks[id];
    if (entry != FLOW_DIRECT) state->head = add_block(s, false);
    state->body = add_block(s, true);
    if (entry == FLOW_DIRECT) state->head = state->body;
  }
  w->blocks[s->ir->blocks.count].head = add_block(s, false);
  IR_EACH_BLOCK (id, s->ir) {
    const IrLoop *loop = flow->loops.of_block[id];
    MirBlock *body = mir_block(s->fn, w->blocks[id].body);
    VEC_EACH (pred, ir_block(s->ir, id)->preds)
      VEC_PUSH(s->fn->arena, body->logical_preds, w->blocks[*pred].body);
    if (!id) VEC_PUSH(s->fn->arena, body->logical_preds, 0);
    for (uint32_t part = w->blocks[id].head; part <= w->blocks[id].body; part++) {
      MirBlock *block = mir_block(s->fn, part);
      block->dominator = id ? w->blocks[flow->dominators.parent[id]].body : 0;
      if (loop) block->loop = w->blocks[loop->header].body, block->depth = loop->depth;
    }
    if (loop && loop->header == id)
      body->loop_end = w->blocks[loop->end - 1].body + 1, body->preheader = w->blocks[id - 1].body;
  }
}

// ---- The masks of waiting lanes

static int compare_blocks(const void *key, const void *item) {
  IrBlockId a = *(const IrBlockId *)key, b = ((const Waiting *)item)->block;
  return (a > b) - (a < b);
}

static Value waiting_lanes(Selector *s, Masks masks, IrBlockId block) {
  const Waiting *found =
      masks.count ? bsearch(&block, masks.items, masks.count, sizeof *found, compare_blocks) : NULL;
  return found ? found->lanes : select_mask_constant(s, 0);
}

// The wave has come to the block, so no lanes wait for an earlier one.
static Masks without_block(Masks masks, IrBlockId block) {
  return masks.count && masks.items->block == block ? (Masks){masks.items + 1, masks.count - 1}
                                                    : masks;
}

static Masks with_lanes(Selector *s, Masks masks, IrBlockId block, Value lanes) {
  Masks result = {arena_take(s->fn->arena, (masks.count + 1) * sizeof(Waiting))};
  uint32_t i = 0;
  while (i < masks.count && masks.items[i].block < block)
    result.items[result.count++] = masks.items[i++];
  result.items[result.count++] = (Waiting){block, lanes};
  for (; i < masks.count; i++)
    if (masks.items[i].block != block) result.items[result.count++] = masks.items[i];
  return result;
}

static bool collects(const Walk *w, IrBlockId block) {
  return w->s->flow->blocks[block].entry == FLOW_COLLECT;
}

static Masks with_more_lanes(Walk *w, Masks masks, IrBlockId block, Value lanes) {
  return with_lanes(w->s, masks, block,
                    select_mask_or(w->s, waiting_lanes(w->s, masks, block), lanes));
}

static MirWord add_phi(Selector *s, uint32_t block, MirBank bank, uint32_t count) {
  MirWord word = mir_word(s->fn, bank),
          *sources = arena_take(s->fn->arena, count * sizeof *sources);
  for (uint32_t i = 0; i < count; i++) sources[i] = MIR_UNDEFINED;
  MirInst *phi =
      mir_new_unary(s->fn, MIR_PHI, (MirOperand){&word, 1}, (MirOperand){sources, count});
  mir_insert(s->fn, block, mir_block(s->fn, block)->first, phi);
  return word;
}

static void set_phi_source(Selector *s, MirWord phi, uint32_t index, MirWord source) {
  mir_words(mir_info(s->fn, phi)->def, MIR_S0)[index] = source;
}

static Value mask_phi(Selector *s, uint32_t count) {
  Value phi = SELECT_NONE;
  for (unsigned i = s->fn->mask_words; i--;) phi.word[i] = add_phi(s, s->block, MIR_SCALAR, count);
  return phi;
}

static void set_mask_source(Selector *s, Value phi, uint32_t index, Value source) {
  for (unsigned i = 0; i < s->fn->mask_words; i++)
    set_phi_source(s, phi.word[i], index, source.word[i]);
}

// The lanes that wait for `block` after these edges, each of which then drops its entry.
static Value join_lanes(Selector *s, Masks *edges, uint32_t count, IrBlockId block) {
  Value lanes = waiting_lanes(s, edges[0], block);
  bool same = true;
  for (uint32_t edge = 1; edge < count; edge++)
    same &= waiting_lanes(s, edges[edge], block).word[0] == lanes.word[0];
  if (!same) lanes = mask_phi(s, count);
  for (uint32_t edge = 0; edge < count; edge++) {
    if (!same) set_mask_source(s, lanes, edge, waiting_lanes(s, edges[edge], block));
    edges[edge] = without_block(edges[edge], block);
  }
  return lanes;
}

static void start_block(Walk *w, uint32_t block) {
  Selector *s = w->s;
  s->block = block;
  s->before = mir_block(s->fn, block)->logical_end;
  uint32_t count = w->incoming[block].count, alike = 1;
  Masks *edges = w->incoming[block].items;
  w->masks = count ? edges[0] : (Masks){0};
  while (alike < count && edges[alike].items == edges[0].items &&
         edges[alike].count == edges[0].count)
    alike++;
  if (alike >= count) return;
  VEC(Waiting) joined = {0};
  VEC_RESERVE(s->fn->arena, joined, edges[0].count + 1);
  for (;;) {
    IrBlockId first = IR_NO_BLOCK;
    for (uint32_t edge = 0; edge < count; edge++)
      if (edges[edge].count) first = MIN_OF(first, edges[edge].items->block);
    if (first == IR_NO_BLOCK) break;
    VEC_PUSH(s->fn->arena, joined, {first, join_lanes(s, edges, count, first)});
  }
  w->masks = (Masks){joined.items, joined.count};
}

static void start_loop(Walk *w, IrBlockId header) {
  FlowSet exits = w->s->flow->blocks[header].exits;
  for (const IrBlockId *exit = exits.blocks; exit < exits.blocks + exits.count; exit++) {
    if (!collects(w, *exit)) continue;
    Value phi = mask_phi(w->s, 2);
    set_mask_source(w->s, phi, 0, waiting_lanes(w->s, w->masks, *exit));
    w->masks = with_lanes(w->s, w->masks, *exit, phi);
    w->blocks[header].entering = with_lanes(w->s, w->blocks[header].entering, *exit, phi);
  }
}

// ---- Edges

static void add_edge(Walk *w, uint32_t to, Masks masks) {
  MirFunction *fn = w->s->fn;
  MirBlock *from = mir_block(fn, w->s->block);
  from->succs[from->succ_count++] = to;
  VEC_PUSH(fn->arena, mir_block(fn, to)->preds, w->s->block);
  VEC_PUSH(fn->arena, w->incoming[to], masks);
}

// To the IR block, or to an earlier one whose lanes are waiting.
static void go_towards(Walk *w, IrBlockId from, IrBlockId to, Masks masks) {
  if (to <= from) {
    Masks phis = w->blocks[to].entering;
    for (uint32_t i = 0; i < phis.count; i++)
      set_mask_source(w->s, phis.items[i].lanes, 1,
                      waiting_lanes(w->s, masks, phis.items[i].block));
  } else {
    to = MIN_OF(to, flow_next_waiting(w->s->flow, from));
  }
  add_edge(w, w->blocks[to].head, masks);
}

// The lanes that take the edge to one successor of a masked branch.
static Value lanes_towards(Walk *w, IrBlockId from, IrBlockId to) {
  const BlockState *state = &w->blocks[from];
  bool first = ir_block(w->s->ir, from)->succs[0] == to;
  return select_mask_and(w->s, state->lanes, state->condition, first == state->inverted);
}

static void masked_branch(Walk *w, IrBlockId id) {
  Selector *s = w->s;
  const IrBlock *block = ir_block(s->ir, id);
  IrBlockId near = MIN_OF(block->succs[0], block->succs[1]),
            far = MAX_OF(block->succs[0], block->succs[1]);
  Masks masks = w->masks;
  if (collects(w, far)) masks = with_more_lanes(w, masks, far, lanes_towards(w, id, far));
  if (collects(w, near)) masks = with_more_lanes(w, masks, near, lanes_towards(w, id, near));
  if (s->flow->blocks[near].entry != FLOW_DIRECT) {
    go_towards(w, id, near, masks);
    return;
  }
  select_copy_to(s, select_exec(s), lanes_towards(w, id, near));
  select_emit(s, AMD_S_CBRANCH_EXECNZ, NULL);
  go_towards(w, id, near, masks);
  go_towards(w, id, far, masks);
}

static void plain_branch(Walk *w, IrBlockId id) {
  Selector *s = w->s;
  const IrBlock *block = ir_block(s->ir, id);
  Masks masks[2] = {w->masks, w->masks};
  for (unsigned i = 0; i < block->succ_count; i++)
    if (collects(w, block->succs[i]))
      masks[i] = with_more_lanes(w, masks[i], block->succs[i], w->blocks[id].lanes);
  if (block->succ_count == 2) select_branch_on(s, ir_arg(s->ir, ir_terminator(s->ir, id), 0));
  for (unsigned i = 0; i < block->succ_count; i++) go_towards(w, id, block->succs[i], masks[i]);
}

// ---- Phis

// Lanes that arrive at different times cannot share a scalar, so there an i1 is a word in each.
static bool is_spread_bool(const Selector *s, const IrInst *phi) {
  return phi->type == IR_I1 && s->flow->blocks[phi->block].waited_for;
}

static void make_phis(Walk *w, IrBlockId id) {
  Selector *s = w->s;
  IR_EACH_PHI (ref, s->ir, id) {
    const IrInst *phi = ir_inst(s->ir, ref);
    bool spread = is_spread_bool(s, phi);
    bool vector = spread || (phi->type != IR_I1 && s->flow->values[ref] & FLOW_VECTOR);
    unsigned count = spread ? 1 : select_word_count(s, phi->type);
    s->words[ref] = arena_take(s->fn->arena, count * sizeof(MirWord));
    for (unsigned i = count; i--;)
      s->words[ref][i] =
          add_phi(s, w->blocks[id].body, vector ? MIR_VECTOR : MIR_SCALAR, phi->arg_count);
  }
}

static void feed_phis(Walk *w, IrBlockId from, IrBlockId to) {
  Selector *s = w->s;
  uint32_t logical = ir_pred_index(s->ir, to, from),
           linear = mir_block(s->fn, w->blocks[to].body)->preds.count;
  IR_EACH_PHI (ref, s->ir, to) {
    const IrInst *phi = ir_inst(s->ir, ref);
    IrRef arg = ir_arg(s->ir, phi, logical);
    if (is_spread_bool(s, phi)) {
      const IrInst *source = ir_inst(s->ir, arg);
      Value word = source->op == IR_CONST || source->op == IR_UNDEF
                       ? select_constant(s, source->op == IR_CONST && source->imm)
                       : select_from_bool(s, arg, 1);
      set_phi_source(s, s->words[ref][0], logical, word.word[0]);
      continue;
    }
    const MirWord *sources = select_words(s, arg);
    for (unsigned i = 0; i < select_word_count(s, phi->type); i++) {
      MirWord word = s->words[ref][i];
      if (mir_bank(s->fn, word) == MIR_VECTOR)
        set_phi_source(s, word, logical, sources[i]);
      else
        set_phi_source(s, word, linear, select_in_scalars(s, select_word(sources[i])).word[0]);
    }
  }
}

// ---- Blocks

static void select_head(Walk *w, IrBlockId id) {
  Selector *s = w->s;
  const FlowBlock *flow = &s->flow->blocks[id];
  start_block(w, w->blocks[id].head);
  if (flow->entry != FLOW_IGNORE) {
    Value lanes = flow->entry == FLOW_RESTORE ? w->blocks[flow->twin].lanes
                  : flow->entry == FLOW_ELSE  ? lanes_towards(w, flow->twin, id)
                                              : waiting_lanes(s, w->masks, id);
    select_copy_to(s, select_exec(s), lanes);
  }
  Masks masks = without_block(w->masks, id);
  bool may_be_empty =
      (flow->entry == FLOW_ELSE || flow->entry == FLOW_COLLECT) && flow->waiting.count;
  if (may_be_empty) select_emit(s, AMD_S_CBRANCH_EXECNZ, NULL);
  add_edge(w, w->blocks[id].body, masks);
  if (may_be_empty) add_edge(w, w->blocks[flow->waiting.blocks[0]].head, masks);
}

static void start_tail(Walk *w, BlockState *state) {
  Selector *s = w->s;
  s->before = NULL;
  state->lanes = select_fresh(s, MIR_SCALAR, s->fn->mask_words);
  select_copy_to(s, state->lanes, select_exec(s));
}

static void select_body(Walk *w, IrBlockId id) {
  Selector *s = w->s;
  BlockState *state = &w->blocks[id];
  const IrBlock *block = ir_block(s->ir, id);
  const IrInst *end = ir_terminator(s->ir, id);
  start_block(w, state->body);
  if (s->flow->blocks[id].divergent) start_loop(w, id);
  IR_EACH_INST (ref, s->ir, id) {
    const IrInst *inst = ir_inst(s->ir, ref);
    if (inst->op == IR_PHI && is_spread_bool(s, inst))
      select_define(
          s, ref,
          select_op2(s, AMD_V_CMP_NE_U32, select_constant(s, 0), select_word(s->words[ref][0])));
    if (inst->op != IR_PHI && inst != end) select_instruction(s, ref);
  }
  s->current = block->last;
  for (unsigned i = 0; i < block->succ_count; i++) feed_phis(w, id, block->succs[i]);
  if (end->op == IR_RET || end->op == IR_EXIT) select_leave(s, end);
  if (end->op == IR_TRAP) select_effect(s, AMD_S_TRAP, TRAP_ABORT, SELECT_NONE);
  if (s->flow->blocks[id].masked)
    state->condition = select_condition(s, ir_arg(s->ir, end, 0), &state->inverted);
  start_tail(w, state);
  if (s->flow->blocks[id].masked)
    masked_branch(w, id);
  else if (block->succ_count)
    plain_branch(w, id);
  else
    go_towards(w, id, s->ir->blocks.count, w->masks);
}

void select_function(MirFunction *fn, const Flow *flow) {
  IrFunction *ir = flow->fn;
  Selector s = {fn,
                flow,
                ir,
                fn->chip,
                ARENA_ARRAY(fn->arena, MirWord *, ir->value_count),
                ir_use_counts(fn->arena, ir),
                ARENA_ARRAY(fn->arena, uint8_t, ir->value_count),
                .facts = {.fn = ir, .arena = fn->arena}};
  Walk w = {&s, ARENA_ARRAY(fn->arena, BlockState, ir->blocks.count + 1)};
  make_blocks(&w);
  w.incoming = arena_zeroed(fn->arena, fn->blocks.count * sizeof *w.incoming);
  IR_EACH_BLOCK (id, ir) make_phis(&w, id);
  select_begin(&s);
  BlockState start;
  start_tail(&w, &start);
  add_edge(&w, w.blocks[0].head, w.masks);
  IR_EACH_BLOCK (id, ir) {
    if (flow->blocks[id].entry != FLOW_DIRECT) select_head(&w, id);
    select_body(&w, id);
  }
  start_block(&w, fn->blocks.count - 1);
  if (ir->is_kernel) {
    select_effect(&s, AMD_S_ENDPGM, 0, SELECT_NONE);
  } else if (w.incoming[s.block].count) {
    bool splits = false;
    IR_EACH_BLOCK (id, ir) splits |= flow->blocks[id].masked;
    if (splits) select_copy_to(&s, select_exec(&s), start.lanes);
    select_emit(
        &s, MIR_RETURN,
        (MirOperand[MIR_OPERAND_COUNT]){[MIR_S0] = select_operand(&s.inputs.return_address)});
    s.last->flags = MIR_ORDERED;
  }
  select_load_inputs(&s);
}
