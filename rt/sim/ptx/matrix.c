// Tensor-core instructions. PTX fixes how mma spreads a matrix over a warp. It leaves wmma's
// fragments opaque, and here they are tiles of mma's, as on hardware since sm_80.
#include "rt/sim/float.h"
#include "rt/sim/ptx/decode.h"

enum { MOST_REGISTERS = 8, MOST_ELEMENTS = 16 * 256 };

typedef enum Role { ROLE_A, ROLE_B, ROLE_C } Role;

// A matrix in registers. `places` gives the row-major index of each element, by register, then
// position in the register, then lane.
typedef struct Fragment {
  PtxType type;
  uint32_t height, width;
  uint32_t registers, distinct; // wmma repeats the registers of half-precision inputs
  uint32_t packed;              // elements in a register
  uint16_t *places;
  Row rows[MOST_REGISTERS];
} Fragment;

// Each group of four lanes holds a strip of one row of A or C, or of one column of B.
static uint16_t place_of(const Fragment *fragment, Role role, unsigned element, unsigned lane) {
  unsigned run = role == ROLE_C ? 2 : fragment->packed, strip = element / run;
  unsigned along = lane % 4 * run + element % run, across = lane / 4;
  if (role == ROLE_B) {
    unsigned strips = fragment->height / (4 * run);
    return (strip % strips * 4 * run + along) * fragment->width + strip / strips * 8 + across;
  }
  unsigned strips = fragment->height / 8;
  return (strip % strips * 8 + across) * fragment->width + strip / strips * 4 * run + along;
}

static Fragment decode_fragment(Decoder *decoder, unsigned index, Role role, PtxType type,
                                bool written) {
  const uint16_t *shape = decoder->instruction->shape;
  const PtxOperand *operand = &decoder->operands[index];
  Fragment fragment = {type, shape[role == ROLE_B ? 2 : 0], shape[role == ROLE_A ? 2 : 1]};
  fragment.registers = element_count(operand);
  fragment.packed = type_bits(type) < 32 ? 32 / type_bits(type) : 1;
  fragment.distinct = fragment.height * fragment.width / (fragment.packed * LANES);
  unsigned run = role == ROLE_C ? 2 : fragment.packed;
  unsigned along = role == ROLE_B ? fragment.height : fragment.width;
  unsigned across = role == ROLE_B ? fragment.width : fragment.height;
  if (!fragment.distinct || along % (4 * run) || across % 8 || type_bits(type) > 64 ||
      along * across > MOST_ELEMENTS || fragment.registers > MOST_REGISTERS ||
      fragment.registers % fragment.distinct) {
    sim_ptx_unsupported(decoder);
    return fragment;
  }
  fragment.places = ARENA_ARRAY(decoder->arena, uint16_t, along * across);
  for (unsigned i = 0; i < along * across; i++)
    fragment.places[i] = place_of(&fragment, role, i / LANES, i % LANES);
  PtxType held = type == PTX_F64 || type == PTX_F32 ? type : PTX_B32;
  for (unsigned i = 0; i < fragment.registers; i++)
    fragment.rows[i] =
        (written ? sim_ptx_result : sim_ptx_source)(decoder, element_of(operand, i), held);
  return fragment;
}

static void read_fragment(const Frame *frame, const Fragment *fragment, uint64_t *elements) {
  const uint16_t *place = fragment->places;
  unsigned bits = type_bits(fragment->type);
  for (unsigned r = 0; r < fragment->distinct; r++)
    for (unsigned i = 0; i < fragment->packed; i++)
      for (unsigned lane = 0; lane < LANES; lane++)
        elements[*place++] = lane_read(frame, fragment->rows[r], lane) >> i * bits & low_bits(bits);
}

static void write_fragment(Frame *frame, const Fragment *fragment, const uint64_t *elements) {
  unsigned bits = type_bits(fragment->type);
  for (unsigned r = 0; r < fragment->registers; r++) {
    const uint16_t *places = fragment->places + r % fragment->distinct * fragment->packed * LANES;
    for (unsigned lane = 0; lane < LANES; lane++) {
      uint64_t value = 0;
      for (unsigned i = 0; i < fragment->packed; i++)
        value |= (elements[places[i * LANES + lane]] & low_bits(bits)) << i * bits;
      lane_write(frame, fragment->rows[r], lane, value);
    }
  }
}

// A matrix, first as its elements' bits and then as their values.
typedef union Matrix {
  uint64_t bits[MOST_ELEMENTS];
  double values[MOST_ELEMENTS];
} Matrix;

static void read_values(const Frame *frame, const Fragment *fragment, Matrix *matrix) {
  PtxType type = fragment->type;
  read_fragment(frame, fragment, matrix->bits);
  for (unsigned i = 0; i < fragment->height * fragment->width; i++) {
    uint64_t bits = matrix->bits[i];
    matrix->values[i] = type == PTX_F16 ? sim_half_to_f32(bits)
                        : is_float(type)
                            ? sim_ptx_unpack_float(type, bits, false)
                            : (double)(int64_t)extend(bits, type_bits(type), is_signed(type));
  }
}

VECTORISED static void accumulate(double *c, const double *a, const double *b,
                                  const uint16_t *shape) {
  for (size_t i = 0, n = shape[1], depth = shape[2]; i < shape[0]; i++)
    for (size_t j = 0; j < n; j += 8)
      for (size_t k = 0; k < depth; k++) {
        INDEPENDENT for (size_t x = 0; x < 8; x++) c[i * n + j + x] +=
            a[i * depth + k] * b[k * n + j + x];
      }
}

// For doubles, whose every step is rounded, and for single bits under .xor.
static void accumulate_stepwise(const Op *op, double *c, const double *a, const double *b) {
  const uint16_t *shape = op->source->shape;
  for (size_t i = 0, n = shape[1], depth = shape[2]; i < shape[0] * n; i++)
    for (size_t k = 0; k < depth; k++) {
      double x = a[i / n * depth + k], y = b[k * n + i % n];
      c[i] = op->mode == PTX_MOD_XOR ? c[i] + (x != y)
                                     : sim_rounded_f64(SIM_FMA, op->rounding, x, y, c[i]);
    }
}

// Sums are exact or nearly so, and rounded once. PTX leaves their precision open.
static void multiply(Warp *warp, const Op *op) {
  const Fragment *fragments = op->detail, *result = &fragments[0];
  Matrix a, b, c;
  read_values(warp->frame, &fragments[1], &a);
  read_values(warp->frame, &fragments[2], &b);
  read_values(warp->frame, &fragments[3], &c);
  if (result->type == PTX_F64 || op->mode == PTX_MOD_XOR)
    accumulate_stepwise(op, c.values, a.values, b.values);
  else
    accumulate(c.values, a.values, b.values, op->source->shape);
  bool saturate = ptx_has(op->source, PTX_MOD_SATFINITE);
  for (unsigned i = 0; i < result->height * result->width; i++) {
    double value = c.values[i];
    if (is_float(result->type))
      c.bits[i] = sim_ptx_pack_float(op, result->type, value);
    else
      c.bits[i] = (int64_t)(saturate ? MAX_OF(MIN_OF(value, INT32_MAX), INT32_MIN) : value);
  }
  write_fragment(warp->frame, result, c.bits);
}

static void require_whole_warp(Warp *warp, const Op *op) {
  (void)op;
  if (warp->lanes != ALL_LANES)
    SIM_PTX_FAIL(warp, first_lane(warp->lanes), SIM_ILLEGAL_INSTRUCTION,
                 "a matrix instruction needs all 32 threads of the warp");
  if (warp->block->view.races)
    sim_races_join_lanes(warp->block->view.races, warp->number, ALL_LANES);
}

enum { ADDRESS, STRIDE }; // the rows of wmma's loads and stores

static void transfer_fragment(Warp *warp, const Op *op) {
  const Fragment *fragment = op->detail;
  bool storing = op->source->opcode == PTX_WMMA_STORE_D;
  uint64_t base = lane_address(warp, op->rows[ADDRESS], op->immediate, 0);
  uint64_t stride = lane_read(warp->frame, op->rows[STRIDE], 0);
  unsigned bits = type_bits(fragment->type), size = (bits + 7) / 8;
  Matrix matrix;
  if (storing) read_fragment(warp->frame, fragment, matrix.bits);
  for (unsigned i = 0; i < fragment->height * fragment->width; i++) {
    unsigned place = fragment->places[i], row = place / fragment->width,
             column = place % fragment->width;
    uint64_t at = (op->mode == PTX_MOD_COL ? column * stride + row : row * stride + column) * bits;
    uint64_t *element = &matrix.bits[place];
    Access access = {op->space, base + at / 8, size, storing ? SIM_WRITE : SIM_READ,
                     storing ? element : NULL};
    char *pointer = sim_ptx_reach(warp, i % LANES, access);
    if (storing) {
      memcpy(pointer, element, size);
    } else {
      *element = 0;
      memcpy(element, pointer, size);
      *element >>= at % 8;
    }
  }
  if (!storing) write_fragment(warp->frame, fragment, matrix.bits);
}

// The two half-words of an 8x8 matrix that a lane holds, as row-major indices.
static unsigned half_word_index(unsigned lane, unsigned half, bool transposed) {
  unsigned row = lane / 4, column = lane % 4 * 2 + half;
  return transposed ? column * 8 + row : row * 8 + column;
}

// ldmatrix and stmatrix. The rows are the address, then a register for each matrix.
static void transfer_tiles(Warp *warp, const Op *op) {
  bool storing = op->source->opcode == PTX_STMATRIX, transposed = op->mode == PTX_MOD_TRANS;
  uint16_t tiles[4][64];
  for (unsigned t = 0; storing && t < op->count; t++)
    for (unsigned i = 0; i < 64; i++)
      tiles[t][half_word_index(i / 2, i % 2, transposed)] =
          lane_read(warp->frame, op->rows[1 + t], i / 2) >> i % 2 * 16;
  for (unsigned lane = 0; lane < op->count * 8U; lane++) {
    uint16_t *row = &tiles[lane / 8][lane % 8 * 8];
    Access access = {op->space, lane_address(warp, op->rows[0], op->immediate, lane), 16,
                     storing ? SIM_WRITE : SIM_READ, storing ? row : NULL};
    char *pointer = sim_ptx_reach(warp, lane, access);
    memcpy(storing ? pointer : (char *)row, storing ? (char *)row : pointer, 16);
  }
  for (unsigned t = 0; !storing && t < op->count; t++)
    for (unsigned lane = 0; lane < LANES; lane++)
      lane_write(warp->frame, op->rows[1 + t], lane,
                 tiles[t][half_word_index(lane, 0, transposed)] |
                     (uint32_t)tiles[t][half_word_index(lane, 1, transposed)] << 16);
}

static void transpose_tile(Warp *warp, const Op *op) {
  uint16_t tile[64], *result = row_in(warp->frame, op->rows[0]);
  memcpy(tile, row_in(warp->frame, op->rows[1]), sizeof tile);
  for (unsigned i = 0; i < 64; i++) result[i] = tile[half_word_index(i / 2, i % 2, true)];
}

static void decode_multiply(Decoder *decoder) {
  const PtxInstruction *instruction = decoder->instruction;
  const uint8_t *given = instruction->types;
  // With only two types, those are the accumulators', and the inputs are half precision.
  PtxType types[] = {given[0], given[3] ? given[1] : PTX_F16, given[3] ? given[2] : PTX_F16,
                     given[3] ? given[3] : given[1]};
  static const Role roles[] = {ROLE_C, ROLE_A, ROLE_B, ROLE_C};
  Fragment *fragments = ARENA_ARRAY(decoder->arena, Fragment, 4);
  for (unsigned i = 0; i < 4; i++)
    fragments[i] = decode_fragment(decoder, i, roles[i], types[i], i == 0);
  Op op = {OP_ACTION, .mode = ptx_modifier(instruction, PTX_CLASS_OPERATION),
           .rounding = sim_ptx_rounding(instruction), .action = multiply, .detail = fragments};
  EMIT(decoder, op, 0);
}

static void decode_fragment_transfer(Decoder *decoder, Role role, bool storing) {
  const PtxInstruction *instruction = decoder->instruction;
  Fragment *fragment = ARENA_NEW(decoder->arena, Fragment);
  *fragment = decode_fragment(decoder, storing, role, instruction->types[0], !storing);
  bool by_columns = ptx_has(instruction, PTX_MOD_COL);
  Op op = {OP_ACTION, .mode = by_columns ? PTX_MOD_COL : PTX_MOD_ROW, .action = transfer_fragment,
           .detail = fragment};
  Row address = sim_ptx_address(decoder, &decoder->operands[!storing], instruction->spaces[0], &op);
  Row stride =
      instruction->operand_count > 2
          ? sim_ptx_source(decoder, &decoder->operands[2], PTX_U32)
          : sim_ptx_constant(decoder, by_columns ? fragment->height : fragment->width, false);
  EMIT(decoder, op, address, stride);
}

static void decode_tile_transfer(Decoder *decoder, bool storing) {
  const PtxInstruction *instruction = decoder->instruction;
  const PtxOperand *data = &decoder->operands[storing];
  Op op = {OP_ACTION, .mode = ptx_has(instruction, PTX_MOD_TRANS) ? PTX_MOD_TRANS : 0,
           .action = transfer_tiles};
  op.count = ptx_has(instruction, PTX_MOD_X4) ? 4 : ptx_has(instruction, PTX_MOD_X2) ? 2 : 1;
  if (element_count(data) != op.count || instruction->types[0] != PTX_B16) {
    sim_ptx_unsupported(decoder);
    return;
  }
  Row rows[5] = {
      sim_ptx_address(decoder, &decoder->operands[!storing], instruction->spaces[0], &op)};
  for (unsigned i = 0; i < op.count; i++)
    rows[1 + i] =
        (storing ? sim_ptx_source : sim_ptx_result)(decoder, element_of(data, i), PTX_B32);
  sim_ptx_emit(decoder, op, rows, 1 + op.count);
}

bool sim_ptx_decode_matrix(Decoder *decoder) {
  PtxOpcode opcode = decoder->instruction->opcode;
  if (opcode < PTX_LDMATRIX || opcode > PTX_WMMA_STORE_D) return false;
  const Op join = {OP_ACTION, .action = require_whole_warp};
  EMIT(decoder, ((Op){OP_CONTROL, .control = sim_ptx_gather}), 0);
  EMIT(decoder, join, 0);
  switch (opcode) {
  case PTX_LDMATRIX:
  case PTX_STMATRIX: decode_tile_transfer(decoder, opcode == PTX_STMATRIX); break;
  case PTX_WMMA_LOAD_A: decode_fragment_transfer(decoder, ROLE_A, false); break;
  case PTX_WMMA_LOAD_B: decode_fragment_transfer(decoder, ROLE_B, false); break;
  case PTX_WMMA_LOAD_C: decode_fragment_transfer(decoder, ROLE_C, false); break;
  case PTX_WMMA_STORE_D: decode_fragment_transfer(decoder, ROLE_C, true); break;
  case PTX_MOVMATRIX: {
    Row tile = sim_ptx_source(decoder, &decoder->operands[1], PTX_B32);
    EMIT(decoder, ((Op){OP_ACTION, .action = transpose_tile}),
         sim_ptx_result(decoder, &decoder->operands[0], PTX_B32), tile);
    break;
  }
  default: decode_multiply(decoder); break;
  }
  EMIT(decoder, join, 0); // to the checker, the warp acts as one
  return true;
}
