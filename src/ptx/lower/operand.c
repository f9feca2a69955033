// Reading and writing the operands of PTX instructions.
#include "ptx/lower/lowering.h"

PtxSlot ptx_new_slot(PtxLowering *l, IrType type) { return (PtxSlot){++l->slot_count, type}; }
PtxSlot ptx_carry_slot(void) { return (PtxSlot){0, IR_I1}; }

IrRef ptx_slot_value(PtxLowering *l, PtxSlot slot) {
  return slot.constant ? slot.constant : ir_ssa_read(&l->ssa, slot.variable, slot.type, l->b.block);
}

void ptx_set_slot(PtxLowering *l, PtxSlot slot, IrRef value) {
  ir_ssa_write(&l->ssa, slot.variable, l->b.block, value);
}

IrRef ptx_refuse(PtxLowering *l, IrType type) {
  if (!l->refused) l->refused = l->inst;
  return ir_undef(l->b.fn, type);
}

void ptx_report_refusal(PtxLowering *l) {
  Compilation *compilation = l->b.fn->module->compilation;
  diag_fatal(compilation, l->refused->loc, "the PTX instruction '%s' is %s",
             atom_text(compilation, l->refused->mnemonic),
             l->refused->opcode == PTX_UNKNOWN ? "unknown, so it cannot be translated"
                                               : "malformed, or cannot be translated in this form");
}

IrType ptx_ir_type(PtxLowering *l, PtxType type) {
  switch (type) {
  case PTX_F16: return IR_F16;
  case PTX_BF16: return IR_BF16;
  case PTX_F16X2: return ir_vector(IR_F16, 2);
  case PTX_BF16X2: return ir_vector(IR_BF16, 2);
  case PTX_F32: return IR_F32;
  case PTX_F64: return IR_F64;
  case PTX_PRED: return IR_I1;
  default: break;
  }
  const PtxTypeInfo *info = &ptx_types[type];
  if (!ptx_is_float(type) && info->elements == 1 && info->bits >= 8 && info->bits <= 64)
    return ir_int_type(info->bits);
  ptx_refuse(l, IR_I32);
  return IR_I32;
}

IrType ptx_pointer_type(PtxSpace space) {
  static const IrType types[] = {
      [PTX_GENERIC] = IR_PTR,     [PTX_GLOBAL] = IR_GLOBAL_PTR, [PTX_SHARED] = IR_SHARED_PTR,
      [PTX_LOCAL] = IR_LOCAL_PTR, [PTX_CONST] = IR_CONST_PTR,   [PTX_PARAM] = IR_PARAM_PTR};
  return types[space];
}

IrRef ptx_convert_bits(PtxLowering *l, IrRef value, IrType type, bool is_signed) {
  IrType from = ptx_type_of(l, value);
  unsigned bits = ir_bits(type), from_bits = ir_bits(from);
  if (bits == from_bits) return ir_bitcast(&l->b, value, type);
  if (bits == 1 || from_bits == 1 || bits > 64 || from_bits > 64 || !is_power_of_two(from_bits))
    return ptx_refuse(l, type);
  value = ir_bitcast(&l->b, value, ir_int_type(from_bits));
  return ir_bitcast(&l->b, ir_resize(&l->b, value, ir_int_type(bits), is_signed), type);
}

IrRef ptx_variable_address(PtxLowering *l, const PtxVariable *variable) {
  IrRef in_frame = (IrRef)map_get(&l->frame, (uintptr_t)variable);
  if (in_frame) return in_frame;
  IrVariable *symbol = l->symbols ? map_get_pointer(l->symbols, (uintptr_t)variable) : NULL;
  return symbol ? ir_variable_address(l->b.fn, symbol) : ptx_refuse(l, IR_PTR);
}

static IrRef lane_mask(PtxLowering *l, uint32_t for_lane_zero, bool inverted) {
  IrRef mask = ir_binary(&l->b, IR_SHL, ptx_word(l, for_lane_zero), ir_special(&l->b, IR_LANE));
  return inverted ? ptx_not(l, mask) : mask;
}

static IrRef read_clock(PtxLowering *l, uint8_t which, unsigned shift) {
  IrRef time = ir_build(&l->b, (IrOperation){IR_CLOCK, which}, IR_I64, 0, NULL);
  return shift ? ir_binary_imm(&l->b, IR_LSHR, time, shift) : time;
}

static IrRef read_special(PtxLowering *l, PtxSpecial special) {
  static const uint8_t first_of_three[] = {IR_THREAD_X, IR_BLOCK_SIZE_X, IR_BLOCK_X,
                                           IR_GRID_SIZE_X};
  if (special <= PTX_SPECIAL_NCTAID_Z)
    return ir_special(&l->b, (uint8_t)(first_of_three[special / 3] + special % 3));
  switch (special) {
  case PTX_SPECIAL_LANEID: return ir_special(&l->b, IR_LANE);
  case PTX_SPECIAL_DYNAMIC_SMEM_SIZE: return ir_special(&l->b, IR_DYNAMIC_SHARED_SIZE);
  case PTX_SPECIAL_NSMID: return ir_special(&l->b, IR_PROCESSOR_COUNT);
  default: l->expanded = true;
  }
  switch (special) {
  case PTX_SPECIAL_WARPID: return ir_special(&l->b, IR_WARP_SLOT);
  case PTX_SPECIAL_NWARPID: return ptx_word(l, 64);
  case PTX_SPECIAL_SMID: return ir_special(&l->b, IR_PROCESSOR);
  case PTX_SPECIAL_LANEMASK_EQ: return lane_mask(l, 1, false);
  case PTX_SPECIAL_LANEMASK_GE: return lane_mask(l, ~0u, false);
  case PTX_SPECIAL_LANEMASK_GT: return lane_mask(l, ~1u, false);
  case PTX_SPECIAL_LANEMASK_LT: return lane_mask(l, ~0u, true);
  case PTX_SPECIAL_LANEMASK_LE: return lane_mask(l, ~1u, true);
  case PTX_SPECIAL_CLOCK:
  case PTX_SPECIAL_CLOCK64: return read_clock(l, IR_CLOCK_CYCLES, 0);
  case PTX_SPECIAL_CLOCK_HI: return read_clock(l, IR_CLOCK_CYCLES, 32);
  case PTX_SPECIAL_GLOBALTIMER:
  case PTX_SPECIAL_GLOBALTIMER_LO: return read_clock(l, IR_CLOCK_NANOSECONDS, 0);
  case PTX_SPECIAL_GLOBALTIMER_HI: return read_clock(l, IR_CLOCK_NANOSECONDS, 32);
  default: return ptx_refuse(l, IR_I32);
  }
}

// Null if the operand is not a register of any kind.
static const PtxSlot *slot_of(PtxLowering *l, const PtxOperand *operand) {
  if (operand->kind == PTX_OPERAND_REGISTER) return &l->registers[operand->index];
  if (operand->kind == PTX_OPERAND_ARGUMENT) return &l->arguments[operand->index];
  if (operand->kind != PTX_OPERAND_NAME) return NULL;
  l->expanded = true;
  return map_get_pointer(&l->named_slots, operand->index);
}

static IrRef read_untyped(PtxLowering *l, const PtxOperand *operand) {
  const PtxSlot *slot = slot_of(l, operand);
  if (slot && slot->type) return ptx_slot_value(l, *slot);
  switch (operand->kind) {
  case PTX_OPERAND_SPECIAL: return read_special(l, operand->index);
  case PTX_OPERAND_INTEGER: return ir_const(l->b.fn, IR_I64, operand->value);
  case PTX_OPERAND_VARIABLE:
    return ir_offset(&l->b, ptx_variable_address(l, operand->variable), (int64_t)operand->value);
  case PTX_OPERAND_FUNCTION:
    if (!l->symbols) break;
    return ir_function_address(l->b.fn, map_get_pointer(l->symbols, (uintptr_t)operand->function));
  default: break;
  }
  return ptx_refuse(l, IR_I32);
}

IrRef ptx_read(PtxLowering *l, const PtxOperand *operand, PtxType type) {
  IrType wanted = ptx_ir_type(l, type);
  uint64_t bits;
  if (operand->kind >= PTX_OPERAND_INTEGER && operand->kind <= PTX_OPERAND_F64)
    return ptx_literal_bits(operand, type, &bits) ? ir_const(l->b.fn, wanted, bits)
                                                  : ptx_refuse(l, wanted);
  IrRef value = ptx_convert_bits(l, read_untyped(l, operand), wanted, false);
  return operand->negated ? ptx_not(l, value) : value;
}

void ptx_write(PtxLowering *l, const PtxOperand *operand, IrRef value, bool is_signed) {
  const PtxSlot *slot = slot_of(l, operand);
  if (slot && slot->type)
    ptx_set_slot(l, *slot, ptx_convert_bits(l, value, slot->type, is_signed));
  else if (operand->kind != PTX_OPERAND_SINK)
    ptx_refuse(l, IR_I32);
}

IrRef ptx_read_vector(PtxLowering *l, const PtxOperand *operand, PtxType element) {
  if (operand->kind != PTX_OPERAND_VECTOR) return ptx_read(l, operand, element);
  IrRef lanes[IR_MAX_LANES];
  IrType scalar = ptx_ir_type(l, element);
  if (!operand->count || operand->count > IR_MAX_LANES || ir_is_vector(scalar) || scalar == IR_I1)
    return ptx_refuse(l, IR_I32);
  for (uint32_t i = 0; i < operand->count; i++)
    lanes[i] = ptx_read(l, &operand->elements[i], element);
  if (operand->count == 1) return lanes[0];
  return ir_build(&l->b, (IrOperation){IR_BUILD}, ir_vector(scalar, operand->count), operand->count,
                  lanes);
}

void ptx_write_vector(PtxLowering *l, const PtxOperand *operand, IrRef value, bool is_signed) {
  if (operand->kind != PTX_OPERAND_VECTOR)
    ptx_write(l, operand, value, is_signed);
  else if (operand->count != ir_lanes(ptx_type_of(l, value)))
    ptx_refuse(l, IR_I32);
  else
    for (uint32_t i = 0; i < operand->count; i++)
      ptx_write(l, &operand->elements[i], ir_extract(&l->b, value, i), is_signed);
}

IrRef ptx_address(PtxLowering *l, const PtxOperand *operand, PtxSpace space) {
  IrType pointer = ptx_pointer_type(space);
  if (operand->kind != PTX_OPERAND_ADDRESS || operand->count != 1) return ptx_refuse(l, pointer);
  IrRef base = read_untyped(l, &operand->elements[0]);
  // A variable names its own space, which for a parameter may be one that stands in for it.
  if (operand->elements[0].kind != PTX_OPERAND_VARIABLE)
    base = ptx_convert_bits(l, base, pointer, false);
  return ir_offset(&l->b, base, (int64_t)operand->value);
}
