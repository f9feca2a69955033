// Moves a matrix from one layout to another. As both only permute bits, the lane to read from and
// the register to read are simple functions of the lane's own number.
#include "be_amdgcn/matrix/matrix.h"

static int position_of(const uint8_t *bits, unsigned count, unsigned bit) {
  for (unsigned i = 0; i < count && bit != MATRIX_NO_BIT; i++)
    if (bits[i] == bit) return (int)i;
  return -1;
}

static unsigned gather_bits(const uint8_t *bits, unsigned count, unsigned coordinates) {
  unsigned number = 0;
  for (unsigned i = 0; i < count; i++) number |= (coordinates >> bits[i] & 1) << i;
  return number;
}

unsigned matrix_slot_coordinates(const MatrixLayout *layout, unsigned slot) {
  unsigned coordinates = 0;
  for (unsigned i = 0; i < layout->slot_bits; i++)
    coordinates |= (slot >> i & 1) << layout->slots[i];
  return coordinates & low_bits(MATRIX_BITS);
}

unsigned matrix_slot_of(const MatrixLayout *layout, unsigned coordinates) {
  return gather_bits(layout->slots, layout->slot_bits, coordinates);
}

// A number whose bit i is bit sources[i] of the lane number, or zero where that is negative.
static IrRef pick_lane_bits(IrBuilder *b, const int sources[MATRIX_LANE_BITS]) {
  IrRef lane = ir_special(b, IR_LANE), sum = 0;
  for (int shift = 1 - MATRIX_LANE_BITS; shift < MATRIX_LANE_BITS; shift++) {
    unsigned mask = 0;
    for (int i = 0; i < MATRIX_LANE_BITS; i++)
      mask |= (unsigned)(sources[i] >= 0 && sources[i] - i == shift) << i;
    if (!mask) continue;
    IrRef moved =
        shift ? ir_binary_imm(b, shift > 0 ? IR_LSHR : IR_SHL, lane, shift > 0 ? shift : -shift)
              : lane;
    moved = ir_binary_imm(b, IR_AND, moved, mask);
    sum = sum ? ir_binary(b, IR_OR, sum, moved) : moved;
  }
  return sum ? sum : ir_const(b->fn, IR_I32, 0);
}

IrRef matrix_lane_coordinate(IrBuilder *b, const MatrixLayout *layout, unsigned axis) {
  int sources[MATRIX_LANE_BITS];
  for (unsigned i = 0; i < MATRIX_LANE_BITS; i++)
    sources[i] = position_of(layout->lanes, MATRIX_LANE_BITS, axis + i);
  return pick_lane_bits(b, sources);
}

MatrixLayout matrix_compact(MatrixLayout layout) {
  MatrixLayout compact = {0};
  for (unsigned i = 0; i < layout.slot_bits; i++)
    if (layout.slots[i] != MATRIX_NO_BIT) compact.slots[compact.slot_bits++] = layout.slots[i];
  for (unsigned i = MATRIX_LANE_BITS; i--;) {
    compact.lanes[i] = layout.lanes[i];
    if (layout.lanes[i] != MATRIX_NO_BIT || !compact.slot_bits) continue;
    compact.lanes[i] = compact.slots[--compact.slot_bits];
    compact.slots[compact.slot_bits] = 0;
  }
  return compact;
}

typedef struct Conversion {
  IrBuilder *b;
  const Fragment *from;
  const MatrixLayout *to;
  IrRef source_lane; // but for the bits that the target's slot decides; 0 for the lane itself
  IrRef lane_bits[MATRIX_LANE_BITS]; // as conditions
} Conversion;

IrRef matrix_shuffle(IrBuilder *b, IrRef value, IrRef lane) {
  if (ir_type_of(b->fn, value) == IR_F64) {
    IrRef pair = ir_bitcast(b, value, ir_vector(IR_I32, 2));
    IrRef words[2] = {matrix_shuffle(b, ir_extract(b, pair, 0), lane), 0};
    words[1] = matrix_shuffle(b, ir_extract(b, pair, 1), lane);
    return ir_bitcast(b, matrix_vector(b, words, 2), IR_F64);
  }
  return IR_BUILD_OP(b, ((IrOperation){IR_SHUFFLE, .mode = IR_SHUFFLE_INDEX}),
                     ir_type_of(b->fn, value), ir_const(b->fn, IR_I32, UINT32_MAX), value, lane,
                     ir_const(b->fn, IR_I32, 32));
}

// The unit that each lane needs. Where a lane's number, from `bit` up, decides which slot that is
// in, it reads all the candidates and chooses.
static IrRef fetch_unit(Conversion *c, unsigned coordinates, IrRef lane, unsigned bit) {
  const MatrixLayout *from = &c->from->layout;
  while (bit < MATRIX_LANE_BITS && position_of(from->slots, from->slot_bits, c->to->lanes[bit]) < 0)
    bit++;
  if (bit == MATRIX_LANE_BITS) {
    IrRef unit = c->from->units[matrix_slot_of(from, coordinates)];
    return lane ? matrix_shuffle(c->b, unit, lane) : unit;
  }
  IrRef clear = fetch_unit(c, coordinates, lane, bit + 1);
  IrRef set = fetch_unit(c, coordinates | 1u << c->to->lanes[bit], lane, bit + 1);
  if (!c->lane_bits[bit])
    c->lane_bits[bit] =
        ir_compare(c->b, IR_NE, ir_binary_imm(c->b, IR_AND, ir_special(c->b, IR_LANE), 1u << bit),
                   ir_const(c->b->fn, IR_I32, 0));
  return ir_select(c->b, c->lane_bits[bit], set, clear);
}

Fragment matrix_convert(IrBuilder *b, const Fragment *from, const MatrixLayout *to) {
  Conversion c = {b, from, to};
  int sources[MATRIX_LANE_BITS];
  bool moves = false;
  for (int i = 0; i < MATRIX_LANE_BITS; i++) {
    unsigned bit = from->layout.lanes[i];
    sources[i] = bit == MATRIX_NO_BIT ? i : position_of(to->lanes, MATRIX_LANE_BITS, bit);
    moves |= sources[i] != i;
  }
  if (moves) c.source_lane = pick_lane_bits(b, sources);
  Fragment result = {*to};
  for (unsigned slot = 0; slot < matrix_unit_count(to); slot++) {
    unsigned coordinates = matrix_slot_coordinates(to, slot),
             first = matrix_slot_of(to, coordinates);
    unsigned fixed = gather_bits(from->layout.lanes, MATRIX_LANE_BITS, coordinates);
    IrRef lane =
        fixed && first == slot ? ir_binary_imm(b, IR_OR, c.source_lane, fixed) : c.source_lane;
    result.units[slot] = first < slot ? result.units[first] : fetch_unit(&c, coordinates, lane, 0);
  }
  return result;
}
