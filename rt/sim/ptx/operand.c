// Turns operands into rows, with extra operations wherever one is not already a row of the right
// width.
#include "rt/sim/ptx/decode.h"

void sim_ptx_refuse(Decoder *decoder, const char *format, ...) {
  if (decoder->refusal) return;
  Text text = {.arena = decoder->arena};
  va_list args;
  va_start(args, format);
  text_vformat(&text, format, args);
  va_end(args);
  decoder->refusal = text_string(&text);
}

static const char *name_of(const Decoder *decoder, Atom atom) {
  return atom_text(&decoder->module->compilation, atom);
}

void sim_ptx_unsupported(Decoder *decoder) {
  sim_ptx_refuse(decoder, "the simulator does not support PTX instruction '%s'",
                 name_of(decoder, decoder->instruction->mnemonic));
}

static void refuse_operand(Decoder *decoder) {
  sim_ptx_refuse(decoder, "an operand does not suit PTX instruction '%s'",
                 name_of(decoder, decoder->instruction->mnemonic));
}

Row sim_ptx_constant(Decoder *decoder, uint64_t value, bool wide) {
  Map *known = &decoder->module->constants;
  uint64_t key = hash_mix(wide, value) >> 1;
  if (!wide) value = (uint32_t)value;
  const Frame *none = &(Frame){0};
  Row row = map_get(known, key);
  if (row && !(row & ROW_WIDE) == !wide && lane_read(none, row, 0) == value) return row;
  row = align_up((uintptr_t)arena_take(decoder->arena, (ROW_BYTES << wide) + 64), 64);
  for (unsigned lane = 0; lane < LANES; lane++)
    memcpy((char *)row + (lane * 4 << wide), &value, 4 << wide);
  row |= wide ? ROW_WIDE : 0;
  map_put(decoder->arena, known, key, row);
  return row;
}

Row sim_ptx_temporary(Decoder *decoder, bool wide) {
  Row row = decoder->next_temporary | ROW_IN_FRAME | (wide ? ROW_WIDE : 0);
  decoder->next_temporary += ROW_BYTES << wide;
  Function *function = decoder->function;
  function->register_bytes = MAX_OF(function->register_bytes, decoder->next_temporary);
  return row;
}

void sim_ptx_emit(Decoder *decoder, Op op, const Row *rows, uint32_t row_count) {
  Row *copy = ARENA_ARRAY(decoder->arena, Row, MAX_OF(row_count, 4)); // a kernel is given four
  op.rows = memcpy(copy, rows, row_count * sizeof *rows);
  op.source = decoder->instruction;
  if (op.kind == OP_ROWS) {
    op.fleeting = rows[0] >= decoder->first_fleeting;
    op.result_offset = rows[0] & ~(Row)ROW_FLAGS;
    for (unsigned i = 0; i < 3; i++) {
      op.offsets[i] = rows[1 + i] & ~(Row)ROW_FLAGS;
      op.in_frame[i] = rows[1 + i] & ROW_IN_FRAME ? -1 : 0;
    }
  }
  VEC_PUSH(decoder->arena, decoder->ops, op);
}

void sim_ptx_emit_rows(Decoder *decoder, const char *mnemonic, Row d, Row a, Row b) {
  EMIT(decoder, sim_ptx_row_operation(decoder->module, mnemonic), d, a, b ? b : a, a);
}

void sim_ptx_emit_move(Decoder *decoder, Row to, Row from) {
  static const char *const moves[2][2] = {{"mov.b32", "cvt.u32.u64"}, {"cvt.u64.u32", "mov.b64"}};
  sim_ptx_emit_rows(decoder, moves[(to & ROW_WIDE) != 0][(from & ROW_WIDE) != 0], to, from, 0);
}

// Only loads, stores and conversions may use a register that is wider than their type.
static Row register_row(Decoder *decoder, const PtxOperand *operand, PtxType type) {
  PtxOpcode opcode = decoder->instruction->opcode;
  unsigned bits = type_bits(decoder->function->source->registers.items[operand->index].type);
  bool may_be_wider =
      opcode == PTX_LD || opcode == PTX_LDU || opcode == PTX_ST || opcode == PTX_CVT;
  if (bits > 64) sim_ptx_refuse(decoder, "the simulator does not support .b128 registers");
  if (may_be_wider ? bits < type_bits(type) : bits != type_bits(type)) refuse_operand(decoder);
  return decoder->registers[operand->index];
}

static bool is_kernel_parameter(const PtxVariable *variable) {
  const PtxFunction *function = variable->function;
  if (!function || !function->is_kernel) return false;
  VEC_EACH (parameter, function->parameters)
    if (parameter->variable == variable) return true;
  return false;
}

static PtxSpace space_of(const PtxVariable *variable) {
  return variable->space == PTX_PARAM && !is_kernel_parameter(variable) ? PTX_LOCAL
                                                                        : variable->space;
}

static Row variable_address(Decoder *decoder, const PtxVariable *variable, uint64_t addend,
                            bool wide) {
  uint64_t offset = decoder->kernel->offsets[variable->index] + addend;
  if (space_of(variable) == PTX_LOCAL) {
    Row row = sim_ptx_temporary(decoder, wide);
    EMIT(decoder, ((Op){OP_ACTION, .action = sim_ptx_local_address, .immediate = offset}), row);
    return row;
  }
  if (variable->space != PTX_GLOBAL && variable->space != PTX_CONST)
    return sim_ptx_constant(decoder, offset, wide);
  uintptr_t address = (uintptr_t)decoder->module->addresses[variable->index];
  if (!address) sim_ptx_refuse(decoder, "'%s' is not defined", name_of(decoder, variable->name));
  if (!wide) refuse_operand(decoder);
  return sim_ptx_constant(decoder, address + addend, wide);
}

Row sim_ptx_source(Decoder *decoder, const PtxOperand *operand, PtxType type) {
  bool wide = type_bits(type) > 32;
  if (operand->negated && type != PTX_PRED) refuse_operand(decoder);
  uint64_t bits;
  Row row;
  switch (operand->kind) {
  case PTX_OPERAND_REGISTER:
    row = register_row(decoder, operand, type);
    if (operand->negated || (row & ROW_WIDE && !wide)) {
      Row adapted = sim_ptx_temporary(decoder, false);
      sim_ptx_emit_rows(decoder, operand->negated ? "not.pred" : "cvt.u32.u64", adapted, row, 0);
      return adapted;
    }
    return row;
  case PTX_OPERAND_SPECIAL:
    row = sim_ptx_temporary(decoder, wide);
    EMIT(decoder, ((Op){OP_ACTION, .action = sim_ptx_read_special, .immediate = operand->index}),
         row);
    return row;
  case PTX_OPERAND_VARIABLE:
    return variable_address(decoder, operand->variable, operand->value, wide);
  case PTX_OPERAND_FUNCTION:
    bits = FUNCTION_WINDOW + operand->function->index * FUNCTION_STRIDE;
    return sim_ptx_constant(decoder, bits, wide);
  case PTX_OPERAND_NAME:
    sim_ptx_refuse(decoder, "'%s' is neither declared nor a special register that is supported",
                   name_of(decoder, operand->index));
    return decoder->carry;
  default:
    if (!ptx_literal_bits(operand, type, &bits)) refuse_operand(decoder);
    return sim_ptx_constant(decoder, type == PTX_PRED ? predicate(bits) : bits, wide);
  }
}

Row sim_ptx_result(Decoder *decoder, const PtxOperand *operand, PtxType type) {
  bool wide = type_bits(type) > 32;
  if (operand->kind != PTX_OPERAND_REGISTER) {
    if (operand->kind != PTX_OPERAND_SINK) refuse_operand(decoder);
    return sim_ptx_temporary(decoder, wide);
  }
  Row row = register_row(decoder, operand, type);
  if (wide || !(row & ROW_WIDE)) return row;
  Row narrow = sim_ptx_temporary(decoder, false);
  sim_ptx_emit_rows(decoder, is_signed(type) ? "cvt.s64.s32" : "cvt.u64.u32", row, narrow, 0);
  VEC_PUSH(decoder->arena, decoder->afterwards, VEC_POP(decoder->ops));
  return narrow;
}

Row sim_ptx_address(Decoder *decoder, const PtxOperand *operand, PtxSpace space, Op *op) {
  const PtxOperand *base = &operand->elements[0];
  op->immediate = (int64_t)operand->value;
  op->space = space == PTX_PARAM && !decoder->function->source->is_kernel ? PTX_LOCAL : space;
  if (operand->count != 1) refuse_operand(decoder);
  if (base->kind == PTX_OPERAND_VARIABLE) {
    const PtxVariable *variable = base->variable;
    op->space = space_of(variable);
    if (space && space != variable->space && space != op->space)
      sim_ptx_refuse(decoder, "'%s' is in another state space", name_of(decoder, variable->name));
    return variable_address(decoder, variable, 0,
                            op->space == PTX_GLOBAL || op->space == PTX_CONST);
  }
  bool narrow = base->kind == PTX_OPERAND_REGISTER && !(decoder->registers[base->index] & ROW_WIDE);
  return sim_ptx_source(decoder, base, narrow ? PTX_U32 : PTX_U64);
}
