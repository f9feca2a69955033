// The control flow of a list of PTX instructions, and the table that says who lowers each one.
#include "ir/text.h"
#include "ptx/lower/lowering.h"

static IrRef lower_arithmetic(PtxLowering *l) {
  return ptx_is_float(l->inst->types[0]) ? ptx_lower_float(l) : ptx_lower_integer(l);
}

// Scalars in .param space are passed by value, and arrays by their address in the caller's frame.
static IrRef call_argument(PtxLowering *l, const PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_REGISTER) return ptx_slot_value(l, l->registers[operand->index]);
  if (operand->kind != PTX_OPERAND_VARIABLE) return ptx_read(l, operand, PTX_B64);
  const PtxVariable *variable = operand->variable;
  IrRef address = ptx_variable_address(l, variable);
  if (variable->is_array) return address;
  IrType type = ir_int_type(ir_bits(ptx_ir_type(l, variable->type)));
  return ir_load(&l->b, type, address, variable->alignment);
}

static IrRef lower_call(PtxLowering *l) {
  const PtxOperand *results = &l->inst->operands[0], *arguments = &l->inst->operands[2];
  if (results->count > 1 || !l->symbols) return ptx_refuse(l, IR_I32);
  const PtxOperand *result = results->count ? &results->elements[0] : NULL;
  const PtxVariable *home =
      result && result->kind == PTX_OPERAND_VARIABLE ? result->variable : NULL;
  IrRef *args = ARENA_ARRAY(l->arena, IrRef, arguments->count + 1);
  uint32_t count = 0;
  IrType type = IR_VOID;
  if (home && home->is_array)
    args[count++] = ptx_variable_address(l, home);
  else if (result)
    type = ptx_type_of(l, call_argument(l, result));
  for (uint32_t i = 0; i < arguments->count; i++)
    args[count++] = call_argument(l, &arguments->elements[i]);
  const PtxOperand *callee = &l->inst->operands[1];
  IrRef address;
  if (callee->kind == PTX_OPERAND_FUNCTION) {
    IrFunction *fn = map_get_pointer(l->symbols, (uintptr_t)callee->function);
    if (fn->params.count != count || !fn->result != !type) return ptx_refuse(l, IR_I32);
    for (uint32_t i = 0; i < count; i++)
      args[i] = ptx_convert_bits(l, args[i], fn->params.items[i].type, false);
    address = ir_function_address(l->b.fn, fn);
    type = fn->result;
  } else if (callee->kind == PTX_OPERAND_REGISTER) {
    address = ir_bitcast(&l->b, ptx_read(l, callee, PTX_B64), IR_PTR);
  } else {
    return ptx_refuse(l, IR_I32);
  }
  IrRef value = ir_call(&l->b, type, address, count, args);
  if (type && home)
    ir_store(&l->b, ptx_variable_address(l, home), value, home->alignment);
  else if (type)
    ptx_write(l, result, value, false);
  return 0;
}

// `same` marks the instructions whose plain forms the PTX backend gives back as they were.
typedef struct Rule {
  IrRef (*lower)(PtxLowering *);
  bool same;
} Rule;

// clang-format off
static const Rule rules[PTX_OPCODE_COUNT] = {
  [PTX_ABS] = {lower_arithmetic, true},  [PTX_ADD] = {lower_arithmetic, true},
  [PTX_DIV] = {lower_arithmetic, true},  [PTX_MAD] = {lower_arithmetic, true},
  [PTX_MAX] = {lower_arithmetic, true},  [PTX_MIN] = {lower_arithmetic, true},
  [PTX_MUL] = {lower_arithmetic, true},  [PTX_NEG] = {lower_arithmetic, true},
  [PTX_SUB] = {lower_arithmetic, true},
  [PTX_REM] = {ptx_lower_integer, true}, [PTX_DP4A] = {ptx_lower_integer, true},
  [PTX_ADDC] = {ptx_lower_integer},      [PTX_SUBC] = {ptx_lower_integer},
  [PTX_MADC] = {ptx_lower_integer},      [PTX_MAD24] = {ptx_lower_integer},
  [PTX_MUL24] = {ptx_lower_integer},     [PTX_SAD] = {ptx_lower_integer},
  [PTX_DP2A] = {ptx_lower_integer},
  [PTX_COPYSIGN] = {ptx_lower_float, true}, [PTX_COS] = {ptx_lower_float, true},
  [PTX_EX2] = {ptx_lower_float, true},   [PTX_FMA] = {ptx_lower_float, true},
  [PTX_LG2] = {ptx_lower_float, true},   [PTX_RCP] = {ptx_lower_float, true},
  [PTX_RSQRT] = {ptx_lower_float, true}, [PTX_SIN] = {ptx_lower_float, true},
  [PTX_SQRT] = {ptx_lower_float, true},  [PTX_TANH] = {ptx_lower_float, true},
  [PTX_AND] = {ptx_lower_bits, true},    [PTX_OR] = {ptx_lower_bits, true},
  [PTX_XOR] = {ptx_lower_bits, true},    [PTX_NOT] = {ptx_lower_bits, true},
  [PTX_BREV] = {ptx_lower_bits, true},   [PTX_CLZ] = {ptx_lower_bits, true},
  [PTX_POPC] = {ptx_lower_bits, true},   [PTX_PRMT] = {ptx_lower_bits, true},
  [PTX_SHF] = {ptx_lower_bits, true},    [PTX_SHL] = {ptx_lower_bits, true},
  [PTX_SHR] = {ptx_lower_bits, true},    [PTX_CNOT] = {ptx_lower_bits, true},
  [PTX_BFE] = {ptx_lower_bits},          [PTX_BFI] = {ptx_lower_bits},
  [PTX_BFIND] = {ptx_lower_bits},        [PTX_BMSK] = {ptx_lower_bits},
  [PTX_LOP3] = {ptx_lower_bits},         [PTX_SZEXT] = {ptx_lower_bits},
  [PTX_SELP] = {ptx_lower_compare, true}, [PTX_SETP] = {ptx_lower_compare, true},
  [PTX_SET] = {ptx_lower_compare},       [PTX_SLCT] = {ptx_lower_compare},
  [PTX_TESTP] = {ptx_lower_compare},
  [PTX_CVT] = {ptx_lower_convert, true}, [PTX_MOV] = {ptx_lower_convert, true},
  [PTX_CVTA] = {ptx_lower_memory, true}, [PTX_CVTA_TO] = {ptx_lower_memory, true},
  [PTX_ISSPACEP] = {ptx_lower_memory, true},
  [PTX_LD] = {ptx_lower_memory},         [PTX_LDU] = {ptx_lower_memory},
  [PTX_ST] = {ptx_lower_memory},         [PTX_ATOM] = {ptx_lower_memory},
  [PTX_RED] = {ptx_lower_memory},        [PTX_FENCE] = {ptx_lower_memory},
  [PTX_MEMBAR] = {ptx_lower_memory},     [PTX_PREFETCH] = {ptx_lower_memory},
  [PTX_PREFETCHU] = {ptx_lower_memory},  [PTX_CP_ASYNC] = {ptx_lower_memory},
  [PTX_CP_ASYNC_COMMIT_GROUP] = {ptx_lower_memory},
  [PTX_CP_ASYNC_WAIT_ALL] = {ptx_lower_memory},
  [PTX_CP_ASYNC_MBARRIER_ARRIVE] = {ptx_lower_mbarrier},
  [PTX_MBARRIER_INIT] = {ptx_lower_mbarrier},
  [PTX_MBARRIER_INVAL] = {ptx_lower_mbarrier},
  [PTX_MBARRIER_ARRIVE] = {ptx_lower_mbarrier},
  [PTX_MBARRIER_ARRIVE_DROP] = {ptx_lower_mbarrier},
  [PTX_MBARRIER_TEST_WAIT] = {ptx_lower_mbarrier},
  [PTX_MBARRIER_TRY_WAIT] = {ptx_lower_mbarrier},
  [PTX_CP_ASYNC_WAIT_GROUP] = {ptx_lower_memory},
  [PTX_BARRIER_ARRIVE] = {ptx_lower_warp}, [PTX_BARRIER_RED] = {ptx_lower_warp},
  [PTX_BARRIER_SYNC] = {ptx_lower_warp}, [PTX_BAR_WARP_SYNC] = {ptx_lower_warp},
  [PTX_ACTIVEMASK] = {ptx_lower_warp},   [PTX_ELECT] = {ptx_lower_warp},
  [PTX_MATCH_ALL] = {ptx_lower_warp},    [PTX_MATCH_ANY] = {ptx_lower_warp},
  [PTX_REDUX] = {ptx_lower_warp},        [PTX_SHFL] = {ptx_lower_warp},
  [PTX_VOTE] = {ptx_lower_warp},         [PTX_NANOSLEEP] = {ptx_lower_warp},
  [PTX_MOVMATRIX] = {ptx_lower_matrix},
  [PTX_LDMATRIX] = {ptx_lower_matrix},   [PTX_STMATRIX] = {ptx_lower_matrix},
  [PTX_MMA] = {ptx_lower_matrix},        [PTX_WMMA_MMA] = {ptx_lower_matrix},
  [PTX_WMMA_LOAD_A] = {ptx_lower_matrix}, [PTX_WMMA_LOAD_B] = {ptx_lower_matrix},
  [PTX_WMMA_LOAD_C] = {ptx_lower_matrix}, [PTX_WMMA_STORE_D] = {ptx_lower_matrix},
  [PTX_CALL] = {lower_call},
};
// clang-format on

static void lower_operation(PtxLowering *l) {
  const PtxInstruction *inst = l->inst;
  bool is_video = inst->opcode >= PTX_VABSDIFF && inst->opcode <= PTX_VSUB4;
  Rule rule = is_video ? (Rule){ptx_lower_video} : rules[inst->opcode];
  l->expanded |= !rule.same;
  IrRef value = rule.lower ? rule.lower(l) : ptx_refuse(l, IR_I32);
  if (value && !l->refused)
    ptx_write_vector(l, &inst->operands[0], value, ptx_is_signed(inst->types[0]));
}

static void lower_jump_table(PtxLowering *l, const IrBlockId *block_at) {
  const PtxOperand *labels = &l->inst->operands[1];
  IrRef index = ptx_source_as(l, 0, PTX_U32);
  for (uint32_t i = 0; i < labels->count; i++) {
    IrBlockId next = ir_block_new(l->b.fn);
    ir_branch(&l->b, ir_compare(&l->b, IR_EQ, index, ptx_word(l, i)),
              block_at[labels->elements[i].index], next);
    l->b.block = next;
  }
  ir_stop(&l->b, IR_UNREACHABLE);
}

static void lower_unguarded(PtxLowering *l, const IrBlockId *block_at) {
  switch (l->inst->opcode) {
  case PTX_BRA: ir_jump(&l->b, block_at[l->inst->operands[0].index]); break;
  case PTX_BRX_IDX: lower_jump_table(l, block_at); break;
  case PTX_EXIT: ir_stop(&l->b, IR_EXIT); break;
  case PTX_BRKPT:
  case PTX_TRAP: ir_stop(&l->b, IR_TRAP); break;
  case PTX_RET:
    if (!l->symbols) ptx_refuse(l, IR_I32); // inline asm cannot return from the function around it
    ir_jump(&l->b, l->finish);
    break;
  default: lower_operation(l);
  }
}

static void lower_instruction(PtxLowering *l, const IrBlockId *block_at) {
  const PtxInstruction *inst = l->inst;
  IrFunction *fn = l->b.fn;
  if (inst->guard.kind == PTX_OPERAND_NONE) {
    lower_unguarded(l, block_at);
    return;
  }
  IrBlockId taken = inst->opcode == PTX_BRA ? block_at[inst->operands[0].index] : ir_block_new(fn);
  IrBlockId after = ir_block_new(fn);
  ir_branch(&l->b, ptx_read(l, &inst->guard, PTX_PRED), taken, after);
  if (inst->opcode != PTX_BRA) {
    l->b.block = taken;
    lower_unguarded(l, block_at);
    if (!ir_is_terminated(fn, l->b.block)) ir_jump(&l->b, after);
  }
  l->b.block = after;
}

static void mark_labels(IrFunction *fn, const PtxOperand *operand, IrBlockId *block_at) {
  if (operand->kind == PTX_OPERAND_LABEL && !block_at[operand->index])
    block_at[operand->index] = ir_block_new(fn);
  for (uint32_t i = 0; operand->kind == PTX_OPERAND_LIST && i < operand->count; i++)
    mark_labels(fn, &operand->elements[i], block_at);
}

static void check_types(PtxLowering *l, IrRef first) {
  IrFunction *fn = l->b.fn;
  for (IrRef ref = first; ref < fn->value_count && !l->refused; ref++) {
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->block != IR_NO_BLOCK && inst->op != IR_PHI && ir_type_fault(fn, inst))
      ptx_refuse(l, IR_I32);
  }
}

void ptx_lower_body(PtxLowering *l, const PtxFunction *body) {
  IrFunction *fn = l->b.fn;
  uint32_t count = body->instructions.count;
  IrBlockId *block_at = ARENA_ARRAY(l->arena, IrBlockId, count + 1);
  block_at[count] = l->finish = ir_block_new(fn);
  VEC_EACH (inst, body->instructions)
    for (uint32_t i = 0; i < inst->operand_count; i++)
      mark_labels(fn, &inst->operands[i], block_at);
  for (uint32_t i = 0; !l->refused; i++) {
    bool ended = ir_is_terminated(fn, l->b.block);
    if (block_at[i] && !ended) ir_jump(&l->b, block_at[i]);
    if (block_at[i] || ended) l->b.block = block_at[i] ? block_at[i] : ir_block_new(fn);
    if (i == count) break;
    l->inst = &body->instructions.items[i];
    l->b.loc = l->inst->loc;
    if (l->inst->no_unroll) ir_block(fn, l->b.block)->unroll = IR_UNROLL_NEVER;
    IrRef first = fn->value_count;
    lower_instruction(l, block_at);
    check_types(l, first);
  }
}

static void count_writes(const PtxOperand *operand, uint32_t *writes) {
  if (operand->kind == PTX_OPERAND_REGISTER) writes[operand->index]++;
  for (uint32_t i = 0; operand->kind >= PTX_OPERAND_VECTOR && i < operand->count; i++)
    count_writes(&operand->elements[i], writes);
}

// Compilers load literals into registers far from their uses, and some operands, such as a
// shuffle's width, lower much better when they are known at once.
static void find_constants(PtxLowering *l, const PtxFunction *body) {
  uint32_t *writes = ARENA_ARRAY(l->arena, uint32_t, body->registers.count);
  VEC_EACH (param, body->parameters) count_writes(param, writes);
  VEC_EACH (inst, body->instructions)
    if (inst->operand_count) count_writes(&inst->operands[0], writes);
  VEC_EACH (inst, body->instructions) {
    const PtxOperand *operands = inst->operands;
    if (inst->opcode != PTX_MOV || operands[0].kind != PTX_OPERAND_REGISTER ||
        operands[1].kind != PTX_OPERAND_INTEGER || writes[operands[0].index] != 1 ||
        body->registers.items[operands[0].index].outlives)
      continue;
    PtxSlot *slot = &l->registers[operands[0].index];
    if (slot->type == IR_I32) slot->constant = ptx_word(l, (uint32_t)operands[1].value);
  }
}

void ptx_declare_body(PtxLowering *l, const PtxFunction *body) {
  l->registers = ARENA_ARRAY(l->arena, PtxSlot, body->registers.count);
  for (uint32_t i = 0; i < body->registers.count; i++) {
    const PtxRegister *declared = &body->registers.items[i];
    unsigned bits = ptx_types[declared->type].bits;
    IrType type = bits > 64 || bits == 4 ? IR_VOID : ir_int_type(bits);
    if (declared->type == PTX_F32 || declared->type == PTX_F64)
      type = ptx_ir_type(l, declared->type);
    l->registers[i] = ptx_new_slot(l, type);
    if (!declared->outlives) continue;
    map_put_pointer(l->arena, &l->named_slots, declared->name, &l->registers[i]);
    l->expanded = true;
  }
  VEC_EACH (variable, body->variables)
    if ((*variable)->space == PTX_LOCAL || (*variable)->space == PTX_PARAM)
      map_put(l->arena, &l->frame, (uintptr_t)*variable,
              ir_alloca(l->b.fn, (*variable)->size, (*variable)->alignment, (*variable)->loc));
  find_constants(l, body);
}
