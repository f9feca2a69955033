// Inline PTX. Each statement is lowered into blocks of its own, which are spliced in only if the
// result is wanted; otherwise they stay unreachable and the statement passes through.
#include "ir/analysis.h"
#include "ir/eval.h"
#include "ptx/lower/lower.h"
#include "ptx/lower/lowering.h"

typedef struct Statements {
  PtxLowering l;
  IrUses uses;
  bool may_pass_through;
} Statements;

static IrType constraint_type(char letter) {
  switch (letter) {
  case 'h': return IR_I16;
  case 'l': return IR_I64;
  case 'f': return IR_F32;
  case 'd': return IR_F64;
  default: return IR_I32;
  }
}

static PtxFragment parse_statement(PtxLowering *l, const IrInst *inst) {
  const IrAsm *assembly = inst->assembly;
  Compilation *compilation = l->b.fn->module->compilation;
  uint32_t count = assembly->output_count + inst->arg_count;
  const char **pasted = ARENA_ARRAY(l->arena, const char *, count + 1);
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    if (assembly->constraints[assembly->output_count + i] != 'n') continue;
    const IrInst *value = ir_arg_inst(l->b.fn, inst, i);
    if (value->op != IR_CONST)
      diag_fatal(compilation, inst->loc, "an \"n\" operand of asm must be a constant");
    pasted[assembly->output_count + i] =
        arena_format(l->arena, "%lld", (long long)ir_signed_value(value));
  }
  return ptx_parse_fragment(compilation, assembly->text, inst->loc, pasted, count);
}

static void bind_arguments(PtxLowering *l, const IrInst *inst) {
  const IrAsm *assembly = inst->assembly;
  uint32_t outputs = assembly->output_count;
  l->arguments = ARENA_ARRAY(l->arena, PtxSlot, outputs + inst->arg_count + 1);
  for (uint32_t i = 0; i < outputs + inst->arg_count; i++) {
    uint32_t tied = i >= outputs && assembly->tied_output ? assembly->tied_output[i - outputs] : 0;
    PtxSlot slot = l->arguments[i] =
        tied ? l->arguments[tied - 1] : ptx_new_slot(l, constraint_type(assembly->constraints[i]));
    IrRef value = i < outputs ? ir_undef(l->b.fn, slot.type) : ir_arg(l->b.fn, inst, i - outputs);
    ptx_set_slot(l, slot, ptx_convert_bits(l, value, slot.type, false));
  }
}

static bool has_address(const PtxInstruction *inst) {
  return memchr(inst->text, '[', inst->length) != NULL;
}

// Programs rely on more than they declare: that a volatile statement which touches memory keeps its
// place among accesses, and that statements joined by the carry flag or a register keep their
// order.
static void state_hidden_effects(IrInst *inst, const PtxFragment *fragment) {
  if (!inst->assembly->output_count || !fragment->balanced) inst->flags |= IR_VOLATILE;
  VEC_EACH (declared, fragment->body->registers)
    if (declared->outlives) inst->flags |= IR_VOLATILE;
  VEC_EACH (ptx, fragment->body->instructions) {
    PtxOpcode opcode = ptx->opcode;
    bool synchronises = (opcode >= PTX_BARRIER_ARRIVE && opcode <= PTX_MBARRIER_TRY_WAIT) ||
                        (opcode >= PTX_CP_ASYNC && opcode <= PTX_CP_ASYNC_WAIT_GROUP) ||
                        opcode == PTX_FENCE || opcode == PTX_MEMBAR || opcode == PTX_ATOM;
    if (synchronises || (inst->flags & IR_VOLATILE && has_address(ptx)))
      inst->flags |= IR_VOLATILE | IR_CLOBBER;
    if (ptx_has(ptx, PTX_MOD_CC) || opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC)
      inst->flags |= IR_VOLATILE;
  }
}

static void keep_order(PtxLowering *l, const IrInst *inst) {
  if (inst->flags & IR_CLOBBER)
    ir_build(&l->b, (IrOperation){IR_FENCE, .order = IR_RELAXED}, IR_VOID, 0, NULL);
}

static void splice(Statements *statements, IrRef ref, IrBlockId start) {
  PtxLowering *l = &statements->l;
  IrFunction *fn = l->b.fn;
  const IrUses *uses = &statements->uses;
  for (uint32_t i = uses->first[ref]; i < uses->first[ref + 1]; i++) {
    const IrInst *output = ir_inst(fn, uses->users[i]);
    IrRef value = ptx_slot_value(l, l->arguments[output->imm]);
    ir_replace(fn, uses->users[i], ptx_convert_bits(l, value, output->type, false));
  }
  IrBuilder head = ir_builder_before(fn, ref);
  head.before = 0;
  ir_jump(&l->b, ir_split_block(fn, ref));
  ir_jump(&head, start);
  ir_remove(fn, ref);
}

static void lower_statement(Statements *statements, IrRef ref) {
  PtxLowering *l = &statements->l;
  IrFunction *fn = l->b.fn;
  IrInst *inst = ir_inst(fn, ref);
  PtxFragment fragment = parse_statement(l, inst);
  IrBlockId start = ir_block_new(fn);
  l->b = (IrBuilder){fn, start, 0, inst->loc};
  l->is_volatile = inst->flags & IR_VOLATILE;
  l->expanded = !fragment.balanced || inst->flags & IR_CLOBBER || fragment.body->variables.count ||
                !fragment.body->instructions.count;
  l->refused = NULL;
  bind_arguments(l, inst);
  ptx_declare_body(l, fragment.body);
  keep_order(l, inst);
  ptx_lower_body(l, fragment.body);
  if (statements->may_pass_through && (l->expanded || l->refused)) {
    state_hidden_effects(inst, &fragment);
    return;
  }
  if (l->refused) ptx_report_refusal(l);
  if (fragment.body->instructions.count) keep_order(l, inst);
  splice(statements, ref, start);
}

static bool has_asm(const IrFunction *fn) {
  for (IrRef ref = 1; ref < fn->value_count; ref++)
    if (ir_inst(fn, ref)->op == IR_ASM) return true;
  return false;
}

static void lower_function(IrFunction *fn, bool may_pass_through) {
  Arena arena = compilation_scratch(fn->module->compilation);
  ir_order_blocks(fn);
  Statements statements = {{{fn}, &arena, {fn, &arena}}, ir_uses(&arena, fn), may_pass_through};
  // In the order written, since a statement may declare a register for later ones.
  VEC(IrRef) found = {0};
  IR_EACH_BLOCK (block, fn)
    IR_EACH_INST (ref, fn, block)
      if (ir_inst(fn, ref)->op == IR_ASM) VEC_PUSH(&arena, found, ref);
  VEC_EACH (ref, found) lower_statement(&statements, *ref);
  ir_ssa_finish(&statements.l.ssa);
  ir_order_blocks(fn);
  arena_clear(&arena);
}

void ptx_lower_inline_asm(IrModule *module, const Target *target) {
  VEC_EACH (fn, module->functions)
    if (has_asm(*fn)) lower_function(*fn, target && target->backend->takes_inline_ptx);
}
