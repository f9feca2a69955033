// Decodes a kernel into scalar steps over numbered slots. Values that stay within a block share
// slots, which keeps an unrolled loop's registers in the cache.
#include "opt/raise/machine.h"

#define ESCAPES UINT32_MAX

typedef struct Decoder {
  Raiser *raiser;
  IrFunction *fn;
  Code code;
  uint32_t *slots; // of each value; 0 until it has one
  uint32_t *uses;  // that are yet to be decoded, or ESCAPES
  VEC(uint32_t) free_slots;
} Decoder;

static Term initial_value(Raiser *r, const IrInst *inst, unsigned lane) {
  IrType type = ir_scalar(inst->type);
  switch (inst->op) {
  case IR_CONST: return term_constant(type, inst->imm >> lane * ir_bits(type) % 64);
  case IR_PARAM:
    if (ir_is_vector(inst->type)) REFUSE(r, "a parameter is a vector");
    return raise_parameter(r, (uint32_t)inst->imm);
  case IR_VARIABLE: return raise_variable_address(r, inst->variable);
  case IR_ALLOCA: return raise_local_address(r, inst);
  default: return (Term){TERM_UNDEFINED};
  }
}

static bool shares_slot(const Decoder *d, IrRef ref) {
  const IrInst *inst = ir_inst(d->fn, ref);
  return d->uses[ref] != ESCAPES && !ir_is_vector(inst->type) && inst->op != IR_PHI &&
         inst->op != IR_ALLOCA;
}

static uint32_t slot_of(Decoder *d, IrRef ref) {
  const IrInst *inst = ir_inst(d->fn, ref);
  if (d->slots[ref] || !inst->type) return d->slots[ref];
  if (shares_slot(d, ref) && d->free_slots.count) return d->slots[ref] = VEC_POP(d->free_slots);
  d->slots[ref] = d->code.registers.count;
  for (unsigned lane = 0; lane < ir_lanes(inst->type); lane++)
    VEC_PUSH(&d->raiser->arena, d->code.registers, initial_value(d->raiser, inst, lane));
  return d->slots[ref];
}

static void count_uses(Decoder *d) {
  IR_EACH_BLOCK (block, d->fn)
    IR_EACH_INST (ref, d->fn, block) {
      const IrInst *inst = ir_inst(d->fn, ref);
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        uint32_t *uses = &d->uses[ir_arg(d->fn, inst, i)];
        bool escapes = inst->op == IR_PHI || ir_arg_inst(d->fn, inst, i)->block != block;
        *uses = escapes || *uses == ESCAPES ? ESCAPES : *uses + 1;
      }
    }
}

static void add_step(Decoder *d, Step step) { VEC_PUSH(&d->raiser->arena, d->code.steps, step); }

static void add_lanes(Decoder *d, Step whole) {
  IrType type = whole.op == IR_STORE ? whole.arg_types[1] : whole.type;
  for (unsigned lane = 0; lane < ir_lanes(type); lane++) {
    Step step = whole;
    step.type = ir_scalar(type);
    step.result += lane;
    step.displacement = lane * ir_bytes(step.type);
    for (unsigned i = 0; i < step.arg_count; i++) {
      if (ir_is_vector(step.arg_types[i])) step.args[i] += lane;
      step.arg_types[i] = ir_scalar(step.arg_types[i]);
    }
    add_step(d, step);
  }
}

static void decode_instruction(Decoder *d, IrRef ref) {
  const IrInst *inst = ir_inst(d->fn, ref);
  Step step = {inst->op, MIN_OF(inst->arg_count, 4), inst->type, slot_of(d, ref), .inst = inst};
  step.is_multiply_add = inst->op == IR_FMA && !inst->rounding;
  for (unsigned i = 0; i < step.arg_count; i++) {
    step.args[i] = slot_of(d, inst->args[i]);
    step.arg_types[i] = ir_type_of(d->fn, inst->args[i]);
  }
  if (inst->op == IR_BUILD) {
    for (uint32_t i = 0; i < inst->arg_count; i++)
      add_step(d,
               (Step){IR_ALIAS, 1, 0, step.result + i, {slot_of(d, inst->args[i])}, .inst = inst});
  } else if (inst->op == IR_EXTRACT) {
    add_step(d, (Step){IR_ALIAS, 1, 0, step.result, {step.args[0] + inst->imm}, .inst = inst});
  } else if (inst->op == IR_LOAD || inst->op == IR_STORE ||
             (ir_op_has(inst->op, IR_TRAIT_PURE) && inst->op != IR_BITCAST)) {
    add_lanes(d, step);
  } else if (inst->op != IR_PHI && inst->op != IR_ALLOCA) {
    add_step(d, step);
  }
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    IrRef arg = inst->args[i];
    if (shares_slot(d, arg) && !--d->uses[arg])
      VEC_PUSH(&d->raiser->arena, d->free_slots, d->slots[arg]);
  }
}

static Edge decode_edge(Decoder *d, IrBlockId from, IrBlockId to) {
  Edge edge = {to};
  IR_EACH_PHI (ref, d->fn, to) {
    const IrInst *phi = ir_inst(d->fn, ref);
    IrRef incoming = phi->args[ir_pred_index(d->fn, to, from)];
    uint32_t source = slot_of(d, incoming);
    edge.swaps |= ir_inst(d->fn, incoming)->op == IR_PHI && ir_inst(d->fn, incoming)->block == to;
    for (unsigned lane = 0; lane < ir_lanes(phi->type); lane++)
      VEC_PUSH(&d->raiser->arena, edge.moves,
               {slot_of(d, ref) + lane, source + lane, ir_scalar(phi->type)});
  }
  return edge;
}

static bool find_loop_test(Decoder *d, IrBlockId block, Pace *pace) {
  const IrInst *branch = ir_terminator(d->fn, block);
  const IrInst *test = branch->op == IR_BRANCH ? ir_arg_inst(d->fn, branch, 0) : NULL;
  if (!test || test->op != IR_ICMP || shares_slot(d, test->args[0]) ||
      shares_slot(d, test->args[1]))
    return false;
  *pace = (Pace){slot_of(d, test->args[0]), slot_of(d, test->args[1])};
  return true;
}

Code raise_decode(Raiser *r) {
  IrFunction *fn = r->kernel;
  Decoder d = {r, fn, .slots = ARENA_ARRAY(&r->arena, uint32_t, fn->value_count),
               .uses = ARENA_ARRAY(&r->arena, uint32_t, fn->value_count)};
  d.code.starts = ARENA_ARRAY(&r->arena, uint32_t, fn->blocks.count);
  d.code.edges = arena_zeroed(&r->arena, fn->blocks.count * sizeof *d.code.edges);
  d.code.paces = ARENA_ARRAY(&r->arena, Pace, fn->blocks.count);
  VEC_PUSH(&r->arena, d.code.registers, (Term){0}); // for steps that give nothing
  count_uses(&d);
  IR_EACH_BLOCK (block, fn) {
    d.code.starts[block] = d.code.steps.count;
    IR_EACH_INST (ref, fn, block) decode_instruction(&d, ref);
    for (unsigned i = 0; i < ir_block(fn, block)->succ_count; i++) {
      IrBlockId to = ir_block(fn, block)->succs[i];
      d.code.edges[block][i] = decode_edge(&d, block, to);
      if (to <= block && !find_loop_test(&d, block, &d.code.paces[to]))
        find_loop_test(&d, to, &d.code.paces[to]);
    }
  }
  return d.code;
}
