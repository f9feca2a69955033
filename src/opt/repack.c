// Reading the bytes that some values hold as a value of another type. Memory is little-endian.
#include "opt/repack.h"

static int64_t end_of(const IrBuilder *b, OptPart part) {
  return part.offset + ir_bytes(ir_type_of(b->fn, part.value));
}

// A pointer converts only to and from an integer.
static IrRef reinterpret(IrBuilder *b, IrRef value, IrType type) {
  IrType from = ir_type_of(b->fn, value);
  if (from != type && (ir_is_pointer(from) || ir_is_pointer(type)))
    value = ir_bitcast(b, value, ir_int_type(ir_bits(type)));
  return ir_bitcast(b, value, type);
}

static bool has_narrow_lanes(IrType type) {
  return ir_bytes(ir_scalar(type)) < 4 && ir_bytes(type) % 4 == 0;
}

// Adds to `parts` the lanes of a vector that hold any of the bytes wanted.
static uint32_t take_lanes(IrBuilder *b, OptPart vector, int64_t offset, unsigned bytes,
                           OptPart *parts) {
  IrType type = ir_type_of(b->fn, vector.value);
  if (has_narrow_lanes(type) && bytes >= 4) {
    type = opt_words_type(ir_bytes(type));
    vector.value = ir_bitcast(b, vector.value, type);
    if (!ir_is_vector(type)) {
      *parts = vector;
      return 1;
    }
  }
  uint32_t count = 0, lane_bytes = ir_bytes(ir_scalar(type));
  for (unsigned lane = 0; lane < ir_lanes(type); lane++) {
    int64_t start = vector.offset + lane * lane_bytes;
    if (start < offset + bytes && start + lane_bytes > offset)
      parts[count++] = (OptPart){ir_extract(b, vector.value, lane), start};
  }
  return count;
}

static IrRef repack_scalar(IrBuilder *b, const OptPart *parts, uint32_t count, int64_t offset,
                           IrType type) {
  OptPart scalars[sizeof(uint64_t)];
  uint32_t used = 0, bytes = ir_bytes(type);
  for (uint32_t i = 0; i < count; i++)
    if (ir_is_vector(ir_type_of(b->fn, parts[i].value)))
      used += take_lanes(b, parts[i], offset, bytes, scalars + used);
    else
      scalars[used++] = parts[i];
  if (scalars[0].offset == offset && end_of(b, scalars[0]) == offset + bytes)
    return reinterpret(b, scalars[0].value, type);

  // Targets pack and unpack the halves of a word in one step.
  unsigned first_bytes = ir_bytes(ir_type_of(b->fn, scalars[0].value));
  if (bytes == 4 && used == 2 && first_bytes == 2 && scalars[0].offset == offset &&
      end_of(b, scalars[1]) == offset + 4) {
    IrType lane = ir_type_of(b->fn, scalars[0].value);
    IrRef high = ir_bitcast(b, scalars[1].value, lane);
    return reinterpret(
        b, IR_BUILD_OP(b, (IrOperation){IR_BUILD}, ir_vector(lane, 2), scalars[0].value, high),
        type);
  }
  if (bytes == 2 && used == 1 && first_bytes == 4 && (offset - scalars[0].offset) % 2 == 0) {
    IrRef halves = reinterpret(b, scalars[0].value, ir_vector(type, 2));
    return ir_extract(b, halves, offset != scalars[0].offset);
  }

  // Narrow values are put together in 32 bits, where every target has shifts.
  IrType work = bytes == 8 ? IR_I64 : IR_I32;
  IrRef result = 0;
  for (uint32_t i = 0; i < used; i++) {
    unsigned width = ir_bits(ir_type_of(b->fn, scalars[i].value));
    IrRef bits = reinterpret(b, scalars[i].value, ir_int_type(width));
    int64_t shift = (scalars[i].offset - offset) * 8;
    if (width < 32) bits = ir_resize(b, bits, IR_I32, false);
    if (shift < 0) bits = ir_binary_imm(b, IR_LSHR, bits, (uint64_t)-shift);
    bits = ir_resize(b, bits, work, false);
    if (shift > 0) bits = ir_binary_imm(b, IR_SHL, bits, (uint64_t)shift);
    result = result ? ir_binary(b, IR_OR, result, bits) : bits;
  }
  return reinterpret(b, ir_resize(b, result, ir_int_type(bytes * 8), false), type);
}

IrRef opt_repack(IrBuilder *b, const OptPart *parts, uint32_t count, int64_t offset, IrType type) {
  int64_t end = offset + ir_bytes(type);
  for (; end_of(b, *parts) <= offset; parts++) count--;
  while (parts[count - 1].offset >= end) count--;
  if (parts->offset == offset && end_of(b, *parts) == end)
    return reinterpret(b, parts->value, type);
  if (!ir_is_vector(type)) return repack_scalar(b, parts, count, offset, type);
  if (has_narrow_lanes(type) && ir_type_of(b->fn, parts->value) != ir_scalar(type))
    return ir_bitcast(b, opt_repack(b, parts, count, offset, opt_words_type(ir_bytes(type))), type);

  IrRef lanes[IR_MAX_LANES];
  for (unsigned i = 0; i < ir_lanes(type); i++)
    lanes[i] = opt_repack(b, parts, count, offset + i * ir_bytes(ir_scalar(type)), ir_scalar(type));
  return ir_build(b, (IrOperation){IR_BUILD}, type, ir_lanes(type), lanes);
}

IrRef opt_repeat_byte(IrBuilder *b, IrRef byte, IrType type) {
  const uint64_t ones = UINT64_C(0x0101010101010101);
  if (ir_is_vector(type)) {
    IrRef lanes[IR_MAX_LANES], lane = opt_repeat_byte(b, byte, ir_scalar(type));
    for (unsigned i = 0; i < ir_lanes(type); i++) lanes[i] = lane;
    return ir_build(b, (IrOperation){IR_BUILD}, type, ir_lanes(type), lanes);
  }
  const IrInst *given = ir_inst(b->fn, byte);
  if (given->op == IR_CONST) return ir_const(b->fn, type, given->imm * ones);
  if (type == IR_I8) return byte;
  IrRef wide = ir_resize(b, byte, ir_int_type(ir_bits(type)), false);
  return reinterpret(b, ir_binary_imm(b, IR_MUL, wide, ones), type);
}
