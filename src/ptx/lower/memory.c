// PTX's loads, stores, atomics, fences and address spaces.
#include "ptx/lower/lowering.h"

static IrOperation with_ordering(PtxLowering *l, IrOp op) {
  static const uint8_t orders[PTX_MODIFIER_COUNT] = {[PTX_MOD_RELAXED] = IR_RELAXED,
                                                     [PTX_MOD_ACQUIRE] = IR_ACQUIRE,
                                                     [PTX_MOD_RELEASE] = IR_RELEASE,
                                                     [PTX_MOD_ACQ_REL] = IR_ACQ_REL,
                                                     [PTX_MOD_SC] = IR_SEQ_CST};
  IrOperation operation = {(uint8_t)op};
  for (unsigned i = 0; i < PTX_MAX_MODIFIERS; i++) operation.order |= orders[l->inst->modifiers[i]];
  if (ptx_says(l, PTX_MOD_CTA)) operation.scope = IR_SCOPE_BLOCK;
  if (ptx_says(l, PTX_MOD_SYS)) operation.scope = IR_SCOPE_SYSTEM;
  return operation;
}

// Eviction and prefetch hints do not change a result, and are dropped.
static uint8_t cache_policy(const PtxLowering *l) {
  for (unsigned modifier = PTX_MOD_CA; modifier <= PTX_MOD_WT; modifier++)
    if (ptx_says(l, modifier)) return (uint8_t)(IR_CACHE_CA + modifier - PTX_MOD_CA);
  return IR_CACHE_DEFAULT;
}

static IrOperation access(PtxLowering *l, IrOp op, IrType type) {
  IrOperation operation = with_ordering(l, op);
  operation.align_log2 = (uint8_t)floor_log2(ir_bytes(type));
  operation.cache = cache_policy(l);
  if (ptx_says(l, PTX_MOD_NC) || l->inst->opcode == PTX_LDU)
    operation.flags = IR_INVARIANT;
  else if (ptx_says(l, PTX_MOD_VOLATILE) || ptx_says(l, PTX_MOD_MMIO) ||
           (l->is_volatile && !operation.order))
    operation.flags = IR_VOLATILE;
  return operation;
}

static IrRef address_operand(PtxLowering *l, unsigned index) {
  return ptx_address(l, &l->inst->operands[index], l->inst->spaces[0]);
}

static IrRef load(PtxLowering *l) {
  IrType element = ptx_ir_type(l, l->inst->types[0]);
  IrType type = l->inst->vector > 1 ? ir_vector(element, l->inst->vector) : element;
  return IR_BUILD_OP(&l->b, access(l, IR_LOAD, type), type, address_operand(l, 1));
}

static void store(PtxLowering *l) {
  IrRef value = ptx_read_vector(l, &l->inst->operands[1], l->inst->types[0]);
  IR_BUILD_OP(&l->b, access(l, IR_STORE, ptx_type_of(l, value)), IR_VOID, address_operand(l, 0),
              value);
}

static IrRef atomic(PtxLowering *l, unsigned first) {
  bool is_signed = ptx_is_signed(l->inst->types[0]);
  IrRef address = address_operand(l, first), value = ptx_source(l, first + 1);
  IrType type = ptx_type_of(l, value);
  IrOperation operation = with_ordering(l, IR_ATOMIC);
  switch (ptx_modifier(l->inst, PTX_CLASS_OPERATION)) {
  case PTX_MOD_ADD: operation.mode = IR_ATOMIC_ADD; break;
  case PTX_MOD_MIN: operation.mode = is_signed ? IR_ATOMIC_SMIN : IR_ATOMIC_UMIN; break;
  case PTX_MOD_MAX: operation.mode = is_signed ? IR_ATOMIC_SMAX : IR_ATOMIC_UMAX; break;
  case PTX_MOD_AND: operation.mode = IR_ATOMIC_AND; break;
  case PTX_MOD_OR: operation.mode = IR_ATOMIC_OR; break;
  case PTX_MOD_XOR: operation.mode = IR_ATOMIC_XOR; break;
  case PTX_MOD_EXCH: operation.mode = IR_ATOMIC_EXCH; break;
  case PTX_MOD_INC: operation.mode = IR_ATOMIC_INC; break;
  case PTX_MOD_DEC: operation.mode = IR_ATOMIC_DEC; break;
  case PTX_MOD_CAS:
    operation.op = IR_CAS;
    return IR_BUILD_OP(&l->b, operation, type, address, value, ptx_source(l, first + 2));
  default: return ptx_refuse(l, type);
  }
  return IR_BUILD_OP(&l->b, operation, type, address, value);
}

static IrRef change_space(PtxLowering *l) {
  IrType pointer = ptx_pointer_type(l->inst->spaces[0]);
  bool to_generic = l->inst->opcode == PTX_CVTA;
  const PtxOperand *source = &l->inst->operands[1];
  IrRef address =
      source->kind == PTX_OPERAND_VARIABLE
          ? ir_offset(&l->b, ptx_variable_address(l, source->variable), (int64_t)source->value)
          : ptx_convert_bits(l, ptx_source(l, 1), to_generic ? pointer : IR_PTR, false);
  return ir_spacecast(&l->b, address, to_generic ? IR_PTR : pointer);
}

static void copy_asynchronously(PtxLowering *l) {
  const PtxInstruction *inst = l->inst;
  const IrInst *size = ir_inst(l->b.fn, ptx_source_as(l, 2, PTX_U32));
  if (size->op != IR_CONST || (size->imm != 4 && size->imm != 8 && size->imm != 16)) {
    ptx_refuse(l, IR_I32);
    return;
  }
  IrRef read = ptx_word(l, (uint32_t)size->imm);
  if (inst->operand_count > 3u + ptx_says(l, PTX_MOD_L2_CACHE_HINT)) {
    const PtxOperand *limit = &inst->operands[3];
    bool skips = limit->kind == PTX_OPERAND_REGISTER && l->registers[limit->index].type == IR_I1;
    read = skips ? ir_select(&l->b, ptx_read(l, limit, PTX_PRED), ptx_word(l, 0), read)
                 : ptx_read(l, limit, PTX_U32);
  }
  IrOperation copy = {IR_ASYNC_COPY, .cache = cache_policy(l),
                      .align_log2 = (uint8_t)floor_log2(size->imm)};
  IrRef to = ptx_address(l, &inst->operands[0], PTX_SHARED);
  IR_BUILD_OP(&l->b, copy, IR_VOID, to, ptx_address(l, &inst->operands[1], PTX_GLOBAL), read);
}

static void fence(PtxLowering *l) {
  IrOperation operation = with_ordering(l, IR_FENCE);
  if (l->inst->opcode == PTX_FENCE && !operation.order) operation.order = IR_ACQ_REL;
  ir_build(&l->b, operation, IR_VOID, 0, NULL);
}

static void finish_copies(PtxLowering *l) {
  ir_build(&l->b, (IrOperation){IR_ASYNC_COMMIT}, IR_VOID, 0, NULL);
  ir_unary(&l->b, IR_ASYNC_WAIT, IR_VOID, ptx_word(l, 0));
}

// An mbarrier is opaque. From the lowest bit up, this one counts the arrivals still awaited, those
// that each phase expects, and phases.
enum { EXPECTED_SHIFT = 20, PHASE_SHIFT = 40, COUNT_MASK = (1 << EXPECTED_SHIFT) - 1 };

static IrRef barrier_count(PtxLowering *l, unsigned index) {
  if (index >= l->inst->operand_count) return ir_const(l->b.fn, IR_I64, 1);
  return ptx_convert_bits(l, ptx_source_as(l, index, PTX_U32), IR_I64, false);
}

static IrRef add_to_barrier(PtxLowering *l, IrRef address, IrRef amount) {
  IrOperation add = {IR_ATOMIC, IR_ATOMIC_ADD, .order = IR_ACQ_REL, .scope = IR_SCOPE_BLOCK};
  return IR_BUILD_OP(&l->b, add, IR_I64, address, amount);
}

// The last to arrive begins the next phase, and no thread may arrive for that before it has begun.
static IrRef arrive(PtxLowering *l, IrRef address, IrRef count, bool drops) {
  IrBuilder *b = &l->b;
  IrRef change = ir_binary_imm(b, IR_MUL, count, drops ? ~(1ULL << EXPECTED_SHIFT) : UINT64_MAX);
  IrRef state = ir_binary(b, IR_ADD, add_to_barrier(l, address, change), change);
  IrRef expected =
      ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_LSHR, state, EXPECTED_SHIFT), COUNT_MASK);
  IrRef zero = ptx_constant_like(l, state, 0);
  IrRef is_last = ir_compare(b, IR_EQ, ir_binary_imm(b, IR_AND, state, COUNT_MASK), zero);
  IrRef next = ir_binary_imm(b, IR_OR, expected, 1ULL << PHASE_SHIFT);
  add_to_barrier(l, address, ir_select(b, is_last, next, zero));
  return ir_binary_imm(b, IR_LSHR, state, PHASE_SHIFT);
}

static IrRef has_phase_ended(PtxLowering *l) {
  IrBuilder *b = &l->b;
  IrOperation read = {IR_LOAD, .order = IR_ACQUIRE, .scope = IR_SCOPE_BLOCK, .align_log2 = 3};
  IrRef state = IR_BUILD_OP(b, read, IR_I64, address_operand(l, 1));
  IrRef phase = ir_binary_imm(b, IR_LSHR, state, PHASE_SHIFT);
  if (!ptx_says(l, PTX_MOD_PARITY))
    return ir_compare(b, IR_NE, phase, ptx_source_as(l, 2, PTX_U64));
  return ir_compare(b, IR_NE, ir_binary_imm(b, IR_AND, phase, 1), barrier_count(l, 2));
}

IrRef ptx_lower_mbarrier(PtxLowering *l) {
  PtxOpcode opcode = l->inst->opcode;
  l->expanded = true;
  switch (opcode) {
  case PTX_MBARRIER_INIT: {
    IrRef state = ir_binary_imm(&l->b, IR_MUL, barrier_count(l, 1), 1 | 1 << EXPECTED_SHIFT);
    IR_BUILD_OP(&l->b, access(l, IR_STORE, IR_I64), IR_VOID, address_operand(l, 0), state);
    return 0;
  }
  case PTX_MBARRIER_ARRIVE:
  case PTX_MBARRIER_ARRIVE_DROP:
    return arrive(l, address_operand(l, 1), barrier_count(l, 2), opcode != PTX_MBARRIER_ARRIVE);
  case PTX_CP_ASYNC_MBARRIER_ARRIVE: // without .noinc, the arrival makes up for itself
    finish_copies(l);
    if (ptx_says(l, PTX_MOD_NOINC)) arrive(l, address_operand(l, 0), barrier_count(l, 1), false);
    return 0;
  case PTX_MBARRIER_INVAL: return 0;
  default: return has_phase_ended(l);
  }
}

IrRef ptx_lower_memory(PtxLowering *l) {
  IrBuilder *b = &l->b;
  switch (l->inst->opcode) {
  case PTX_LD:
  case PTX_LDU: return load(l);
  case PTX_ATOM: return atomic(l, 1);
  case PTX_CVTA:
  case PTX_CVTA_TO: return change_space(l);
  case PTX_ISSPACEP: {
    IrOperation test = {IR_IN_SPACE, (uint8_t)ptx_pointer_type(l->inst->spaces[0])};
    return IR_BUILD_OP(b, test, IR_I1, ir_bitcast(b, ptx_source_as(l, 1, PTX_U64), IR_PTR));
  }
  case PTX_ST: store(l); break;
  case PTX_RED: atomic(l, 0); break;
  case PTX_FENCE:
  case PTX_MEMBAR: fence(l); break;
  case PTX_CP_ASYNC: copy_asynchronously(l); break;
  case PTX_CP_ASYNC_COMMIT_GROUP:
    ir_build(b, (IrOperation){IR_ASYNC_COMMIT}, IR_VOID, 0, NULL);
    break;
  case PTX_CP_ASYNC_WAIT_GROUP:
    ir_unary(b, IR_ASYNC_WAIT, IR_VOID, ptx_source_as(l, 0, PTX_U32));
    break;
  case PTX_CP_ASYNC_WAIT_ALL: finish_copies(l); break;
  default: break; // a prefetch
  }
  return 0;
}
