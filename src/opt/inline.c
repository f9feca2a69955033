// Inlines direct calls. Callees have been prepared first, so what is copied is already small.
// A call is costly on a GPU and hides address spaces, so nearly everything is inlined.
#include "ir/text.h"
#include "opt/context.h"

enum {
  TINY_CALLEE = 16,         // no larger than the call, and so inlined into a caller of any size
  MAX_SHARED_CALLEE = 4000, // a larger one is inlined only if forced, or called once
  MAX_CALLER = 60000,
  LARGE_OBJECT = 512,               // in bytes
  MAX_SHARED_FORCED_CALLEE = 60000, // keeps a chain of doublings from filling every caller
  MAX_FORCED_CALLER = 500000,
};

typedef struct Inliner {
  IrFunction *fn;
  const IrFunction *callee;
  bool is_simplified; // the callee
  VEC(IrRef) copy_of; // by the callee's value
  VEC(IrRef) phis;
  Loc library_call;  // where the callee is called, if it is one of the built-in headers'
  Map large_objects; // by callee and alloca
} Inliner;

static bool should_inline(const Opt *opt, const IrInst *call, uint32_t caller_size) {
  const IrFunction *callee = ir_callee(opt->fn, call);
  if (!callee || callee == opt->fn || callee->inlining == IR_INLINE_NEVER) return false;
  const OptCallee *known = &opt->callees[callee->index];
  if (!known->size || known->recursive || ir_type_fault(opt->fn, call)) return false;
  uint32_t total = caller_size + known->size;
  if (callee->inlining == IR_INLINE_ALWAYS)
    return total <= MAX_FORCED_CALLER &&
           (known->size <= MAX_SHARED_FORCED_CALLEE || known->references == 1);
  if (!opt->options->optimize) return false;
  return known->size <= TINY_CALLEE ||
         (total <= MAX_CALLER && (known->size <= MAX_SHARED_CALLEE || known->references == 1));
}

static IrRef copied(Inliner *in, IrRef value) {
  value = ir_resolve(in->callee, value);
  const IrInst *inst = ir_inst(in->callee, value);
  if (inst->op != IR_PARAM && ir_op_has(inst->op, IR_TRAIT_FLOATING))
    return ir_import_floating(in->fn, inst);
  return in->copy_of.items[value];
}

// Copies all but a `ret`. The operands of phis are left for later.
static void copy_block(Opt *opt, Inliner *in, IrBlockId from, IrBlockId to, IrRef before) {
  IrFunction *fn = in->fn;
  IR_EACH_INST (ref, in->callee, from) {
    const IrInst *original = ir_inst(in->callee, ref);
    if (original->op == IR_RET) continue;
    // Two calls of a function are never under way together, so they can share its large objects.
    uint64_t *shared = NULL;
    if (original->op == IR_ALLOCA && original->imm >= LARGE_OBJECT)
      shared = map_slot(opt->scratch, &in->large_objects, (uint64_t)in->callee->index << 32 | ref);
    if (shared && (in->copy_of.items[ref] = (IrRef)*shared)) continue;
    IrRef copy = in->copy_of.items[ref] = ir_clone(fn, original);
    if (shared) *shared = copy;
    IrInst *inst = ir_inst(fn, copy);
    // Users are told of their own lines.
    if (in->library_call && source_is_built_in(fn->module->compilation, inst->loc))
      inst->loc = in->library_call;
    if (inst->op == IR_PHI) VEC_PUSH(opt->scratch, in->phis, copy);
    bool is_as_it_was = inst->op != IR_PHI && inst->op != IR_SPECIAL;
    for (uint32_t i = 0; inst->op != IR_PHI && i < inst->arg_count; i++) {
      is_as_it_was &= ir_arg_inst(in->callee, original, i)->op != IR_PARAM;
      inst->args[i] = copied(in, original->args[i]);
    }
    if (is_as_it_was && in->is_simplified) opt_settle(opt, copy, opt_hash(inst));
    if (inst->op == IR_ALLOCA)
      ir_place(fn, copy, 0, ir_block(fn, 0)->first);
    else
      ir_place(fn, copy, to, before);
  }
}

static IrRef returned(Inliner *in, IrBlockId block) {
  const IrInst *ret = ir_terminator(in->callee, block);
  return ret->arg_count ? copied(in, ret->args[0]) : 0;
}

// Returns the call's result.
static IrRef copy_graph(Opt *opt, Inliner *in, IrRef call) {
  IrFunction *fn = in->fn;
  IrBuilder b = {fn, ir_inst(fn, call)->block, 0, ir_inst(fn, call)->loc};
  IrBlockId after = ir_split_block(fn, call), first = fn->blocks.count;
  IrRef result = in->callee->result ? ir_phi(fn, after, in->callee->result) : 0;
  in->phis.count = 0;
  IR_EACH_BLOCK (id, in->callee) {
    const IrBlock *original = ir_block(in->callee, id);
    IrBlock *block = ir_block(fn, ir_block_new(fn));
    block->unroll = original->unroll;
    VEC_EACH (pred, original->preds) VEC_PUSH(fn->module->arena, block->preds, first + *pred);
    for (unsigned i = 0; i < original->succ_count; i++)
      block->succs[block->succ_count++] = first + original->succs[i];
    copy_block(opt, in, id, first + id, 0);
    if (ir_terminator(in->callee, id)->op != IR_RET) continue;
    ir_jump(&(IrBuilder){fn, first + id, 0, b.loc}, after);
    if (result) ir_inst(fn, result)->args[ir_inst(fn, result)->arg_count - 1] = returned(in, id);
  }
  VEC_EACH (ref, in->phis) {
    IrInst *phi = ir_inst(fn, *ref);
    for (uint32_t i = 0; i < phi->arg_count; i++) phi->args[i] = copied(in, phi->args[i]);
  }
  ir_jump(&b, first);
  return result;
}

static void inline_call(Opt *opt, Inliner *in, IrRef ref) {
  IrFunction *fn = in->fn;
  const IrInst *call = ir_inst(fn, ref);
  const IrFunction *callee = in->callee = ir_callee(fn, call);
  in->is_simplified = opt->callees[callee->index].is_simplified;
  in->library_call = source_is_built_in(fn->module->compilation, callee->loc) ? call->loc : 0;
  VEC_RESERVE(opt->scratch, in->copy_of, callee->value_count);
  for (uint32_t i = 0; i < callee->params.count; i++)
    in->copy_of.items[callee->params.items[i].value] = ir_arg(fn, call, i + 1);

  IrRef result;
  if (ir_terminator(callee, 0)->op == IR_RET) {
    copy_block(opt, in, 0, call->block, ref);
    result = returned(in, 0);
  } else {
    result = copy_graph(opt, in, ref);
  }
  if (result)
    ir_replace(fn, ref, result);
  else
    ir_remove(fn, ref);
}

bool opt_inline(Opt *opt) {
  IrFunction *fn = opt->fn;
  VEC(IrRef) calls = {0};
  uint32_t size = 0, block_count = fn->blocks.count;
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block) {
      size++;
      if (ir_inst(fn, ref)->op == IR_CALL) VEC_PUSH(opt->scratch, calls, ref);
    }

  Inliner in = {fn};
  // Backwards, so that splitting a block moves each instruction once.
  while (calls.count) {
    IrRef call = VEC_POP(calls);
    if (!should_inline(opt, ir_inst(fn, call), size)) continue;
    inline_call(opt, &in, call);
    size += opt->callees[in.callee->index].size;
  }
  if (fn->blocks.count != block_count) opt_graph_changed(opt);
  return in.callee != NULL;
}
