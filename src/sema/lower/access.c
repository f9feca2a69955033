// Reading and writing a place, whether it is an SSA variable, memory or a bit-field.
#include "sema/lower/lowering.h"

static IrOperation access(IrOp op, Place place) {
  return (IrOperation){op, .align_log2 = (uint8_t)MIN_OF(floor_log2(place.align), 5),
                       .flags = place.is_volatile ? IR_VOLATILE : 0};
}

static IrRef read(Lowerer *l, Place from, IrType type) {
  return IR_BUILD_OP(&l->b, access(IR_LOAD, from), type, from.address);
}

static void write(Lowerer *l, Place to, IrRef value) {
  IR_BUILD_OP(&l->b, access(IR_STORE, to), IR_VOID, to.address, value);
}

static IrRef shifted_left(Lowerer *l, IrRef value, int count) {
  if (!count) return value;
  return lower_plain(l, count > 0 ? IR_SHL : IR_LSHR, value,
                     ir_const(l->fn, IR_I32, count > 0 ? count : -count));
}

// A bit-field is reached in aligned pieces that cover only its own bytes, since another thread may
// be writing the member next to it. This gives the size of the piece at a byte.
static unsigned piece_size(Lowerer *l, Place field, unsigned byte, Place *piece) {
  unsigned left = (field.bit_offset + field.bit_width + 7u) / 8 - byte;
  *piece = lower_part(l, field, byte);
  return MIN_OF(MIN_OF(1u << floor_log2(left), piece->align), 8);
}

static IrType working_type(Place field) {
  return field.bit_offset + field.bit_width > 32 ? IR_I64 : IR_I32;
}

static IrRef load_bits(Lowerer *l, Place from, const Type *type) {
  IrType working = working_type(from);
  IrRef bits = 0;
  Place piece;
  for (unsigned byte = 0, size; 8 * byte < from.bit_offset + from.bit_width; byte += size) {
    size = piece_size(l, from, byte, &piece);
    IrRef part = lower_resize(l, read(l, piece, ir_int_type(8 * size)), working, false);
    part = shifted_left(l, part, 8 * (int)byte - from.bit_offset);
    bits = bits ? lower_plain(l, IR_OR, bits, part) : part;
  }
  int spare = (int)ir_bits(working) - from.bit_width;
  bool is_signed = type_is_signed(type);
  if (is_signed)
    bits = lower_plain(l, IR_ASHR, shifted_left(l, bits, spare), ir_const(l->fn, IR_I32, spare));
  else
    bits = lower_plain(l, IR_AND, bits, ir_const(l->fn, working, low_bits(from.bit_width)));
  return lower_resize(l, bits, lower_type(l->sema, type), is_signed);
}

static void store_bits(Lowerer *l, Place to, IrRef value) {
  value = lower_resize(l, value, working_type(to), false);
  Place piece;
  for (unsigned byte = 0, size; 8 * byte < to.bit_offset + to.bit_width; byte += size) {
    size = piece_size(l, to, byte, &piece);
    IrType type = ir_int_type(8 * size);
    int shift = to.bit_offset - 8 * (int)byte;
    uint64_t mask =
        (shift > 0 ? low_bits(to.bit_width) << shift : low_bits(to.bit_width) >> -shift) &
        low_bits(8 * size);
    IrRef part = lower_resize(l, shifted_left(l, value, shift), type, false);
    if (mask != low_bits(8 * size)) {
      IrRef kept = lower_plain(l, IR_AND, read(l, piece, type), ir_const(l->fn, type, ~mask));
      part = lower_plain(l, IR_OR, kept, lower_plain(l, IR_AND, part, ir_const(l->fn, type, mask)));
    }
    write(l, piece, part);
  }
}

IrRef lower_load(Lowerer *l, Place from, const Type *type) {
  IrType value_type = lower_type(l->sema, type);
  if (from.fixed) return from.fixed;
  if (from.variable) return lower_get(l, from.variable, value_type);
  if (from.bit_width) return load_bits(l, from, type);
  if (value_type == IR_I1) return lower_test(l, IR_NE, read(l, from, IR_I8), lower_zero(l, IR_I8));
  return read(l, from, value_type);
}

void lower_store(Lowerer *l, Place to, const Type *type, IrRef value) {
  DIAG_REQUIRE(l->fn->module->compilation, l->b.loc, !to.fixed);
  if (to.variable)
    lower_set(l, to.variable, value);
  else if (to.bit_width)
    store_bits(l, to, value);
  else
    write(l, to, lower_type(l->sema, type) == IR_I1 ? lower_resize(l, value, IR_I8, false) : value);
}

void lower_copy(Lowerer *l, Place to, Place from, uint64_t size) {
  if (!size) return;
  Place both = {.align = MIN_OF(to.align, from.align),
                .is_volatile = to.is_volatile || from.is_volatile};
  IR_BUILD_OP(&l->b, access(IR_MEMCPY, both), IR_VOID, to.address, from.address,
              ir_const(l->fn, IR_I64, size));
}

void lower_clear(Lowerer *l, Place to, uint64_t size) {
  if (size)
    IR_BUILD_OP(&l->b, access(IR_MEMSET, to), IR_VOID, to.address, lower_zero(l, IR_I8),
                ir_const(l->fn, IR_I64, size));
}
