// Infers the address spaces of generic pointers, and computes each in its own space.
// A kernel's pointer arguments, and the pointers within its aggregate arguments, are global.
#include "opt/context.h"

typedef struct Inference {
  IrFunction *fn;
  IrType *space; // by generic pointer: 0 while anything is possible, IR_PTR if nothing is certain
  IrRef *specific;
  VEC(IrRef) pointers, users;
} Inference;

static bool follows_operands(const IrInst *inst) {
  return inst->op == IR_PTRADD || inst->op == IR_PHI || inst->op == IR_SELECT;
}

static IrType space_of(const Inference *in, IrRef ref) {
  const IrInst *inst = ir_inst(in->fn, ref);
  if (inst->type != IR_PTR) return inst->type;
  switch (inst->op) {
  case IR_UNDEF: return 0;
  case IR_CONST: return inst->imm ? IR_PTR : IR_GLOBAL_PTR;
  case IR_PARAM: return in->fn->is_kernel ? IR_GLOBAL_PTR : IR_PTR;
  case IR_FUNCTION: return IR_PTR;
  default: return in->space[ref];
  }
}

static IrType infer(const Inference *in, const IrInst *inst) {
  const IrFunction *fn = in->fn;
  if (inst->op == IR_SPACECAST) return ir_type_of(fn, ir_arg(fn, inst, 0));
  if (inst->op == IR_LOAD) {
    IrType from = space_of(in, ir_arg(fn, inst, 0));
    return from == IR_PARAM_PTR ? IR_GLOBAL_PTR : from ? IR_PTR : 0;
  }
  if (!follows_operands(inst)) return IR_PTR;
  IrType space = 0;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    if (ir_arg_inst(fn, inst, i)->type != IR_PTR) continue;
    IrType other = space_of(in, inst->args[i]);
    if (other) space = space && space != other ? IR_PTR : other;
  }
  return space;
}

static bool is_known(IrType space) { return space > IR_PTR; }

// The same pointer in `space`, for a value that has been visited or is floating.
static IrRef in_space(Inference *in, IrRef ref, IrType space) {
  IrFunction *fn = in->fn;
  const IrInst *inst = ir_inst(fn, ref);
  if (inst->op == IR_CONST) return ir_const(fn, space, inst->imm);
  if (inst->op == IR_PARAM && !in->specific[ref]) {
    IrBuilder b = ir_builder_before(fn, ir_block(fn, 0)->first);
    in->specific[ref] = ir_spacecast(&b, ref, space);
  }
  return in->specific[ref] ? in->specific[ref] : ir_undef(fn, space);
}

static IrRef specialise(Inference *in, IrRef ref, IrType space) {
  IrFunction *fn = in->fn;
  const IrInst *inst = ir_inst(fn, ref);
  IrBuilder b = ir_builder_before(fn, inst->op == IR_LOAD ? inst->next : ref);
  switch (inst->op) {
  case IR_SPACECAST: return ir_arg(fn, inst, 0);
  case IR_LOAD: {
    const IrInst *next = ir_inst(fn, inst->next);
    bool is_cast = next->op == IR_SPACECAST && next->type == space && ir_arg(fn, next, 0) == ref;
    return is_cast ? inst->next : ir_spacecast(&b, ref, space);
  }
  case IR_PHI: return ir_phi(fn, inst->block, space);
  case IR_SELECT:
    return ir_select(&b, inst->args[0], in_space(in, inst->args[1], space),
                     in_space(in, inst->args[2], space));
  default: {
    IrRef offset = ir_resize(&b, ir_arg(fn, inst, 1), ir_offset_type(space), true);
    return ir_binary(&b, IR_PTRADD, in_space(in, inst->args[0], space), offset);
  }
  }
}

static bool use_specific_pointers(Inference *in, IrInst *user) {
  IrFunction *fn = in->fn;
  IrType first = space_of(in, user->args[0]);
  bool changed = false;
  if (user->op == IR_ICMP) {
    if (!is_known(first) || first != space_of(in, user->args[1])) return false;
    // An object may start at 0 in a small space, and a pointer just before it must stay less.
    if (ir_bits(first) == 32) user->mode &= ~IR_IF_UNSIGNED;
  }
  uint32_t count =
      user->op == IR_ICMP || user->op == IR_MEMCPY || user->op == IR_ASYNC_COPY ? 2 : 1;
  bool writes = ir_op_has(user->op, IR_TRAIT_WRITES);
  for (uint32_t i = 0; i < count; i++) {
    IrType space = space_of(in, user->args[i]);
    if (ir_type_of(fn, user->args[i]) != IR_PTR || !is_known(space)) continue;
    // Such accesses exist only as generic ones, if at all.
    bool is_read_only = space == IR_CONST_PTR || space == IR_PARAM_PTR;
    bool is_special = user->op != IR_ICMP && (user->op > IR_MEMSET || user->order);
    if ((is_read_only && writes && !i) || (is_special && (is_read_only || space == IR_LOCAL_PTR)))
      continue;
    user->args[i] = in_space(in, user->args[i], space);
    changed = true;
  }
  return changed;
}

static void find_pointers(Opt *opt, Inference *in) {
  IrFunction *fn = in->fn;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      const IrInst *inst = ir_inst(fn, ref);
      if (inst->type == IR_PTR) VEC_PUSH(opt->scratch, in->pointers, ref);
      if (inst->op != IR_ICMP && inst->op != IR_IN_SPACE &&
          !ir_op_has(inst->op, IR_TRAIT_READS | IR_TRAIT_WRITES))
        continue;
      bool has_generic = false;
      for (uint32_t i = 0; i < inst->arg_count; i++)
        has_generic |= ir_arg_inst(fn, inst, i)->type == IR_PTR;
      if (has_generic) VEC_PUSH(opt->scratch, in->users, ref);
    }
}

bool opt_spaces(Opt *opt) {
  IrFunction *fn = opt->fn;
  Inference in = {fn, OPT_PER_VALUE(opt, IrType), OPT_PER_VALUE(opt, IrRef)};
  uint32_t value_count = fn->value_count;
  find_pointers(opt, &in);
  for (bool again = true; again;) {
    again = false;
    VEC_EACH (ref, in.pointers) {
      IrType space = infer(&in, ir_inst(fn, *ref));
      again |= space != in.space[*ref];
      in.space[*ref] = space;
    }
  }

  VEC_EACH (ref, in.pointers)
    if (is_known(in.space[*ref])) in.specific[*ref] = specialise(&in, *ref, in.space[*ref]);
  VEC_EACH (ref, in.pointers) {
    const IrInst *phi = ir_inst(fn, *ref);
    for (uint32_t i = 0; phi->op == IR_PHI && in.specific[*ref] && i < phi->arg_count; i++)
      ir_inst(fn, in.specific[*ref])->args[i] = in_space(&in, phi->args[i], in.space[*ref]);
  }
  bool changed = false;
  VEC_EACH (ref, in.users)
    if (ir_inst(fn, *ref)->op != IR_IN_SPACE)
      changed |= use_specific_pointers(&in, ir_inst(fn, *ref));
  VEC_EACH (ref, in.users) {
    const IrInst *test = ir_inst(fn, *ref);
    // A global pointer may be null, and targets differ on whether constant memory is global.
    IrType space = test->op == IR_IN_SPACE ? space_of(&in, test->args[0]) : 0;
    if (space == IR_SHARED_PTR || space == IR_LOCAL_PTR ||
        (space == IR_GLOBAL_PTR && ir_bits(test->mode) == 32))
      ir_replace(fn, *ref, ir_const(fn, IR_I1, space == test->mode));
  }

  // Other users get the generic pointer back by a cast, so that nothing is computed twice.
  VEC_EACH (ref, in.pointers) {
    const IrInst *inst = ir_inst(fn, *ref);
    if (!in.specific[*ref] || !follows_operands(inst)) continue;
    IrBuilder b =
        ir_builder_before(fn, inst->op == IR_PHI ? ir_first_non_phi(fn, inst->block) : *ref);
    ir_replace(fn, *ref, ir_spacecast(&b, in.specific[*ref], IR_PTR));
  }
  return changed || fn->value_count != value_count;
}
