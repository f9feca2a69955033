// Warp-wide matrix operations become loads, stores, shuffles and MFMA or WMMA instructions.
#pragma once
#include "be_amdgcn/isa/isa.h"
#include "ir/build.h"

// Afterwards the only matrix operation is an IR_TILE_MMA that is one instruction of the chip: its
// `imm` holds a MatrixInstruction, and its operands and result are the instruction's own.
void amd_lower_matrices(AmdChip chip, IrFunction *fn);

typedef union MatrixInstruction {
  struct {
    uint16_t op; // AmdOp
    bool is_signed;
    bool chained; // the result is only the next one's accumulator
  };
  uint64_t imm;
} MatrixInstruction;

// ---- For the files of this folder

// A matrix is made of units: an accumulator's elements, or the registers that hold a factor's,
// packed along the depth. Each bit of a unit's coordinates has a number.
enum { MATRIX_ROW = 0, MATRIX_COLUMN = 5, MATRIX_DEPTH = 10, MATRIX_BITS = 15, MATRIX_NO_BIT = 15 };
enum { MATRIX_LANE_BITS = 5, MATRIX_MAX_UNITS = 64 };

// Where a warp keeps a matrix: the coordinate bit that each bit of the lane number stands for, and
// each bit of the slot among a lane's registers. MATRIX_NO_BIT makes copies.
typedef struct MatrixLayout {
  uint8_t lanes[MATRIX_LANE_BITS], slots[6], slot_bits;
} MatrixLayout;

typedef struct Fragment {
  MatrixLayout layout;
  IrRef units[MATRIX_MAX_UNITS];
} Fragment;

// How a chip multiplies matrices of one shape and element.
typedef struct MatrixPlan {
  AmdChip chip;
  uint8_t element;
  uint8_t row_bits, column_bits, depth_bits;
  AmdOp op; // AMD_OP_COUNT where each lane works its own results out
  MatrixLayout a, b, d;
} MatrixPlan;

// ---- layout.c

static inline unsigned matrix_unit_count(const MatrixLayout *layout) {
  return 1u << layout->slot_bits;
}

// The coordinates of a slot, or the slot of coordinates, as far as one decides the other.
unsigned matrix_slot_coordinates(const MatrixLayout *layout, unsigned slot);
unsigned matrix_slot_of(const MatrixLayout *layout, unsigned coordinates);

// The lane's share of the row, column or depth, which starts at bit `axis`.
IrRef matrix_lane_coordinate(IrBuilder *b, const MatrixLayout *layout, unsigned axis);

// The same layout without copies.
MatrixLayout matrix_compact(MatrixLayout layout);

IrRef matrix_shuffle(IrBuilder *b, IrRef value, IrRef lane);
Fragment matrix_convert(IrBuilder *b, const Fragment *from, const MatrixLayout *to);

// ---- multiply.c

// `d` is null for wmma, whose accumulators are laid out to suit the chip.
MatrixPlan matrix_plan(AmdChip chip, IrOperation operation, const MatrixLayout *d);

// PTX's layouts for mma.
MatrixLayout matrix_ptx_factor(const MatrixPlan *plan, unsigned axis);
MatrixLayout matrix_ptx_accumulator(IrOperation operation);

// The layout of wmma's accumulators of a shape, whatever is multiplied into them.
MatrixLayout matrix_tile_accumulator(AmdChip chip, IrOperation operation);

unsigned matrix_element_bits(uint8_t element);
IrRef matrix_vector(IrBuilder *b, const IrRef *values, unsigned count);

// The result has the layout of `c`.
Fragment matrix_multiply(IrBuilder *b, const MatrixPlan *plan, const Fragment *left,
                         const Fragment *right, const Fragment *c);
