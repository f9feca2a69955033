// The walk that legalises a function, the tools for building control flow, and calls.
#include "be_amdgcn/legal/legal.h"
#include "opt/expand.h"
#include "opt/facts.h"

IrRef legal_machine(Legalizer *l, AmdOp op, IrType type, IrRef a, IrRef b, IrRef c) {
  IrRef ref = ir_build(&l->b, (IrOperation){IR_ASM}, type, c ? 3 : b ? 2 : 1, (IrRef[]){a, b, c});
  ir_inst(l->b.fn, ref)->imm = op;
  return ref;
}

IrRef legal_first_lane(Legalizer *l, IrRef value) {
  IrType type = legal_type(l, value);
  if (ir_bits(type) == 32) return legal_machine(l, AMD_V_READFIRSTLANE_B32, type, value, 0, 0);
  IrRef bits = ir_bitcast(&l->b, value, IR_I64);
  IrRef low = legal_first_lane(l, legal_low(l, bits));
  return ir_bitcast(&l->b, legal_pair(l, low, legal_first_lane(l, legal_high(l, bits))), type);
}

// ---- Control flow. The builder always stands before an instruction, if only a jump.

static void resume_before(Legalizer *l, IrRef ref) {
  l->b.block = ir_inst(l->b.fn, ref)->block;
  l->b.before = ref;
}

// Moves the rest of the block to a new one, and gives a builder for ending the first part.
static IrBuilder cut(Legalizer *l, IrBlockId *rest) {
  IrBuilder end = {l->b.fn, l->b.block, 0, l->b.loc};
  *rest = ir_split_block(l->b.fn, l->b.before);
  l->b.block = *rest;
  l->reshaped = true;
  return end;
}

LegalIf legal_if(Legalizer *l, IrRef condition) {
  IrFunction *fn = l->b.fn;
  IrBlockId then = ir_block_new(fn);
  LegalIf branch = {.otherwise = ir_block_new(fn), .resume = l->b.before};
  IrBuilder end = cut(l, &branch.join);
  ir_branch(&end, condition, then, branch.otherwise);
  ir_jump(&(IrBuilder){fn, then, 0, l->b.loc}, branch.join);
  ir_jump(&(IrBuilder){fn, branch.otherwise, 0, l->b.loc}, branch.join);
  resume_before(l, ir_block(fn, then)->last);
  return branch;
}

void legal_else(Legalizer *l, LegalIf *branch) {
  resume_before(l, ir_block(l->b.fn, branch->otherwise)->last);
}

IrRef legal_end_if(Legalizer *l, LegalIf *branch, IrRef then_value, IrRef else_value) {
  resume_before(l, branch->resume);
  if (!then_value) return 0;
  IrRef phi = ir_phi(l->b.fn, branch->join, legal_type(l, then_value));
  ir_inst(l->b.fn, phi)->args[0] = then_value;
  ir_inst(l->b.fn, phi)->args[1] = else_value;
  return phi;
}

LegalLoop legal_do(Legalizer *l) {
  LegalLoop loop;
  IrBuilder end = cut(l, &loop.header);
  ir_jump(&end, loop.header);
  return loop;
}

IrRef legal_loop_phi(Legalizer *l, LegalLoop loop, IrRef initial) {
  IrRef phi = ir_phi(l->b.fn, loop.header, legal_type(l, initial));
  ir_inst(l->b.fn, phi)->args[0] = initial;
  return phi;
}

void legal_while(Legalizer *l, LegalLoop loop, IrRef condition) {
  IrBlockId after;
  IrBuilder end = cut(l, &after);
  ir_branch(&end, condition, loop.header, after);
}

// ---- Calls

static unsigned words_of(IrType type) { return (ir_bits(type) + 31) / 32; }
static IrType stored_type(IrType type) { return type == IR_I1 ? IR_I32 : type; }

// Whether a parameter goes in a register. The last one is kept for the address of the others.
static bool takes_registers(unsigned *used, IrType type) {
  *used += words_of(type);
  return *used < AMD_ARGUMENT_WORDS;
}

static void receive_in_memory(Legalizer *l) {
  IrFunction *fn = l->b.fn;
  unsigned used = 0;
  uint32_t first = 0, count = fn->params.count;
  while (first < count && takes_registers(&used, fn->params.items[first].type)) first++;
  if (first == count) return;
  IrParam *moved = arena_copy(l->module->arena, fn->params.items, count * sizeof *moved);
  fn->params.count = first;
  IrRef area = ir_add_param(fn, (IrParam){.type = IR_LOCAL_PTR});
  for (uint32_t i = first, offset = 0; i < count; offset += 4 * words_of(moved[i++].type)) {
    IrRef value = ir_load(&l->b, stored_type(moved[i].type), ir_offset(&l->b, area, offset), 4);
    if (moved[i].type == IR_I1) value = legal_compare_int(l, IR_NE, value, 0);
    ir_inst(fn, moved[i].value)->op = IR_ALIAS;
    ir_inst(fn, moved[i].value)->imm = value;
  }
}

static void pass_in_memory(Legalizer *l, IrInst *call) {
  unsigned used = 0, words = 0;
  uint32_t first = 1;
  while (first < call->arg_count &&
         takes_registers(&used, legal_type(l, legal_arg(l, call, first))))
    first++;
  if (first == call->arg_count) return;
  for (uint32_t i = first; i < call->arg_count; i++)
    words += words_of(legal_type(l, legal_arg(l, call, i)));
  IrRef area = ir_alloca(l->b.fn, 4 * words, 4, call->loc);
  for (uint32_t i = first, offset = 0; i < call->arg_count; i++) {
    IrRef value = legal_arg(l, call, i);
    IrType type = legal_type(l, value);
    if (type == IR_I1) value = ir_resize(&l->b, value, IR_I32, false);
    ir_store(&l->b, ir_offset(&l->b, area, offset), value, 4);
    offset += 4 * words_of(type);
  }
  call->args[first] = area;
  call->arg_count = first + 1;
}

// Lanes may hold different callees, so each round serves those that agree with the first.
static IrRef call_each_callee(Legalizer *l, IrInst *call) {
  IrRef callee = legal_arg(l, call, 0);
  LegalLoop loop = legal_do(l);
  call->args[0] = legal_first_lane(l, callee);
  IrRef served = ir_compare(&l->b, IR_EQ, callee, call->args[0]);
  LegalIf branch = legal_if(l, served);
  IrRef result = ir_build(&l->b, call->operation, call->type, call->arg_count, call->args);
  if (call->type == IR_VOID) result = 0;
  result = legal_end_if(l, &branch, result, result ? ir_undef(l->b.fn, call->type) : 0);
  legal_while(l, loop, ir_binary_imm(&l->b, IR_XOR, served, 1));
  return result ? result : LEGAL_REMOVED;
}

static void leave_if_exited(Legalizer *l) {
  IrFunction *fn = l->b.fn;
  IrRef exited = ir_build(&l->b, (IrOperation){IR_CLOCK, .mode = AMD_CLOCK_EXITED}, IR_I1, 0, NULL);
  IrBlockId rest, leave = ir_block_new(fn);
  IrBuilder end = cut(l, &rest);
  ir_branch(&end, exited, leave, rest);
  ir_stop(&(IrBuilder){fn, leave, 0, l->b.loc}, IR_EXIT);
}

static void replace(IrFunction *fn, IrRef ref, IrRef with) {
  if (with == LEGAL_REMOVED)
    ir_remove(fn, ref);
  else
    ir_replace(fn, ref, with);
}

static void legalize_call(Legalizer *l, IrRef ref) {
  IrFunction *fn = l->b.fn;
  IrInst *call = ir_inst(fn, ref);
  const IrFunction *callee = ir_callee(fn, call);
  IrRef next = call->next;
  l->b = ir_builder_before(fn, ref);
  if (words_of(call->type) > AMD_ARGUMENT_WORDS)
    diag_fatal(l->module->compilation, call->loc, "a result of more than %u bytes is not supported",
               4 * AMD_ARGUMENT_WORDS);
  pass_in_memory(l, call);
  if (!callee) replace(fn, ref, call_each_callee(l, call));
  resume_before(l, next);
  if (amd_routine(l->module, callee)->does & AMD_DOES_EXIT) leave_if_exited(l);
}

// ---- The walk

static IrRef legalize_instruction(Legalizer *l, IrInst *inst) {
  if (inst->op >= IR_ADD && inst->op <= IR_ICMP) return legal_integer(l, inst);
  if (inst->op >= IR_FADD && inst->op <= IR_TANH) return legal_float(l, inst);
  if (inst->op >= IR_FCVT && inst->op <= IR_UTOF) return legal_conversion(l, inst);
  if (inst->op >= IR_LOAD && inst->op <= IR_ASYNC_WAIT) return legal_memory(l, inst);
  if (inst->op >= IR_BARRIER && inst->op <= IR_REDUCE) return legal_collective(l, inst);
  return 0;
}

static void legalize_value(Legalizer *l, IrRef ref) {
  IrInst *inst = ir_inst(l->b.fn, ref);
  if (inst->block == IR_NO_BLOCK) return;
  l->b = ir_builder_before(l->b.fn, ref);
  IrRef with = legalize_instruction(l, inst);
  if (with) replace(l->b.fn, ref, with);
}

static void legalize_calls(Legalizer *l) {
  IrFunction *fn = l->b.fn;
  for (IrRef ref = fn->value_count; --ref;) {
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->block == IR_NO_BLOCK) continue;
    if (inst->op == IR_CALL) legalize_call(l, ref);
    if (inst->op == IR_ASM)
      diag_fatal(l->module->compilation, inst->loc, "this inline PTX cannot be translated for %s",
                 amd_chips[l->chip].name);
  }
}

// NVIDIA's shifts take any count, and programs write `x << (32 - n)` for an n that may be 0. AMD's
// take the count's low bits.
static void mark_unbounded_shifts(IrFunction *fn) {
  Arena arena = compilation_scratch(fn->module->compilation);
  OptFacts facts = {.fn = fn, .arena = &arena};
  for (IrRef ref = 1; ref < fn->value_count; ref++) {
    IrInst *inst = ir_inst(fn, ref);
    if (inst->block == IR_NO_BLOCK || inst->op < IR_SHL || inst->op > IR_ASHR ||
        (inst->type != IR_I32 && inst->type != IR_I64))
      continue;
    if (opt_unsigned_max(opt_fact(&facts, ir_arg(fn, inst, 1))) >= ir_bits(inst->type))
      inst->flags |= IR_CLAMP;
  }
  arena_clear(&arena);
}

void amd_legalize(AmdModule *module, IrFunction *fn) {
  Legalizer l = {ir_builder_before(fn, ir_block(fn, 0)->first), module, module->chip};
  mark_unbounded_shifts(fn);
  if (!fn->is_kernel) receive_in_memory(&l);
  if (fn->is_kernel && amd_routine(module, fn)->does & AMD_DOES_NAMED_BARRIER)
    legal_start_named_barriers(&l);
  legalize_calls(&l);
  // Backwards, so that splitting a block moves each instruction once; and then what that has made.
  IrRef count = fn->value_count;
  for (IrRef ref = count; --ref;) legalize_value(&l, ref);
  for (IrRef ref = count; ref < fn->value_count; ref++) legalize_value(&l, ref);
  if (l.reshaped) ir_order_blocks(fn);
  // Shared memory is only fast when naturally aligned; selection splits what is not.
  OptAlignments alignments;
  memset(alignments.enough, 4, sizeof alignments.enough);
  opt_expand_memory(fn, &alignments);
  if (module->options->optimize) legal_keep_arrays_in_registers(fn);
}
