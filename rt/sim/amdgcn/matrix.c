// MFMA and WMMA: D = A x B + C over a whole wave, whatever EXEC holds.
#include "rt/sim/amdgcn/wave.h"

typedef enum Element { F16, BF16, XF32, F32, F64, I8, I32 } Element;

// `blocks` independent products of size x depth and depth x size matrices.
typedef struct Shape {
  uint8_t size, depth, blocks, input, output;
} Shape;

#define SHAPE(op, ...) [AMD_V_##op - AMD_V_MFMA_F32_16X16X4_F32] = {__VA_ARGS__}
static const Shape shapes[] = {
    SHAPE(MFMA_F32_16X16X4_F32, 16, 4, 1, F32, F32),
    SHAPE(MFMA_F32_32X32X2_F32, 32, 2, 1, F32, F32),
    SHAPE(MFMA_F32_16X16X8_XF32, 16, 8, 1, XF32, F32),
    SHAPE(MFMA_F32_16X16X16_F16, 16, 16, 1, F16, F32),
    SHAPE(MFMA_F32_32X32X8_F16, 32, 8, 1, F16, F32),
    SHAPE(MFMA_F32_16X16X4_4B_F16, 16, 4, 4, F16, F32),
    SHAPE(MFMA_F32_4X4X4_16B_F16, 4, 4, 16, F16, F32),
    SHAPE(MFMA_F32_4X4X4_16B_BF16, 4, 4, 16, BF16, F32),
    SHAPE(MFMA_I32_4X4X4_16B_I8, 4, 4, 16, I8, I32),
    SHAPE(MFMA_F32_4X4X1_16B_F32, 4, 1, 16, F32, F32),
    SHAPE(MFMA_F32_16X16X16_BF16, 16, 16, 1, BF16, F32),
    SHAPE(MFMA_F32_32X32X8_BF16, 32, 8, 1, BF16, F32),
    SHAPE(MFMA_F32_16X16X32_F16, 16, 32, 1, F16, F32),
    SHAPE(MFMA_F32_16X16X32_BF16, 16, 32, 1, BF16, F32),
    SHAPE(MFMA_I32_16X16X16_I8, 16, 16, 1, I8, I32),
    SHAPE(MFMA_I32_16X16X32_I8, 16, 32, 1, I8, I32),
    SHAPE(MFMA_I32_32X32X16_I8, 32, 16, 1, I8, I32),
    SHAPE(MFMA_I32_16X16X64_I8, 16, 64, 1, I8, I32),
    SHAPE(MFMA_F64_16X16X4_F64, 16, 4, 1, F64, F64),
    SHAPE(WMMA_F32_16X16X16_F16, 16, 16, 1, F16, F32),
    SHAPE(WMMA_F32_16X16X16_BF16, 16, 16, 1, BF16, F32),
    SHAPE(WMMA_F16_16X16X16_F16, 16, 16, 1, F16, F16),
    SHAPE(WMMA_I32_16X16X16_IU8, 16, 16, 1, I8, I32),
};

static double read_element(const Wave *wave, const Step *step, unsigned index, Element element,
                           unsigned lane, unsigned n) {
  static const uint8_t widths[] = {16, 16, 32, 32, 64, 8, 32};
  const AmdInst *inst = &step->inst;
  AmdReg reg = inst->src[index];
  unsigned bit = n * widths[element];
  uint64_t bits;
  if (amd_is_vector_register(reg)) {
    bits = *wave_lane(wave, reg + bit / 32, lane) >> bit % 32;
    if (element == F64) bits |= (uint64_t)*wave_lane(wave, reg + bit / 32 + 1, lane) << 32;
  } else {
    bits = amd_constant_bits(element == F64 ? AMD_F64 : element == F16 ? AMD_F16 : AMD_F32, reg, 0);
  }
  switch (element) {
  case F16: return sim_half_to_f32((uint16_t)bits);
  case BF16: return sim_bf16_to_f32((uint16_t)bits);
  case XF32: return sim_f32((uint32_t)bits & ~0x1fffu);
  case F32: return sim_f32((uint32_t)bits);
  case F64: return sim_f64(bits);
  case I8: return amd_is_cdna(wave->chip) || inst->neg >> index & 1 ? (int8_t)bits : (uint8_t)bits;
  default: return (int32_t)bits;
  }
}

static void write_element(Wave *wave, AmdReg reg, Element element, unsigned lane, unsigned n,
                          double value) {
  if (element == F64) {
    *wave_lane(wave, reg + 2 * n, lane) = (uint32_t)sim_f64_bits(value);
    *wave_lane(wave, reg + 2 * n + 1, lane) = (uint32_t)(sim_f64_bits(value) >> 32);
  } else if (element == F16) {
    uint32_t *word = wave_lane(wave, reg + n / 2, lane), shift = n % 2 * 16;
    *word = (*word & ~(0xffffu << shift)) |
            sim_float_encode(SIM_F16, value, SIM_ROUND_NEAREST, false) << shift;
  } else {
    *wave_lane(wave, reg + n, lane) =
        element == F32 ? sim_f32_bits((float)value) : (uint32_t)(int64_t)value;
  }
}

// Which of A's rows, counted through all blocks, a lane's nth result belongs to.
static unsigned result_row(AmdChip chip, Shape shape, unsigned lane, unsigned n) {
  if (chip == AMD_GFX1100) return 2 * n + lane / 16;
  if (chip == AMD_GFX1201) return n + 8 * (lane / 16);
  if (shape.output == F64) return 4 * n + lane / 16;
  return n % 4 + 4 * (lane / shape.size) + n / 4 * (256 / shape.size);
}

const Step *amdsim_matrix(Wave *wave, const Step *step) {
  Shape shape = shapes[step->inst.op - AMD_V_MFMA_F32_16X16X4_F32];
  unsigned lanes = wave->halves * LANES, lines = shape.size * shape.blocks;
  bool duplicated = wave->chip == AMD_GFX1100;
  unsigned held = duplicated ? shape.depth : shape.depth * lines / lanes,
           results = shape.size * lines / lanes;
  // A lane holds a run along the depth of one row of A, and of one column of B.
  double inputs[2][1024], sums[2 * LANES][16];
  for (unsigned index = 0; index < 2; index++)
    for (unsigned lane = 0; lane < lanes; lane++)
      for (unsigned n = 0; n < held; n++) {
        double value = read_element(wave, step, index, shape.input, lane, n);
        double *slot =
            &inputs[index][lane % lines * shape.depth + (lane / lines * held + n) % shape.depth];
        if (duplicated && lane >= lines && sim_f64_bits(*slot) != sim_f64_bits(value))
          return amdsim_fault(wave, step, lane, SIM_LAUNCH_FAILURE,
                              "lanes 16 to 31 must repeat the operands of lanes 0 to 15");
        *slot = value;
      }

  // gfx1100 gives each 16-bit result a register, of which op_sel picks the half.
  unsigned stride = duplicated && shape.output == F16 ? 2 : 1,
           first = stride == 2 && step->inst.op_sel & 4;
  for (unsigned lane = 0; lane < lanes; lane++)
    for (unsigned n = 0; n < results; n++) {
      unsigned row = result_row(wave->chip, shape, lane, n),
               column = row - row % shape.size + lane % shape.size;
      unsigned group = (unsigned)low_bits(step->inst.broadcast.size) * shape.size;
      row = ((row & ~group) | (step->inst.broadcast.source * shape.size & group)) % lines;
      const double *a = &inputs[0][row * shape.depth], *b = &inputs[1][column * shape.depth];
      double sum = read_element(wave, step, 2, shape.output, lane, first + n * stride);
      for (unsigned k = 0; k < shape.depth; k++)
        sum = shape.input == F64 ? __builtin_fma(a[k], b[k], sum) : sum + a[k] * b[k];
      sums[lane][n] =
          shape.output == I32 && step->inst.clamp ? MIN_OF(MAX_OF(sum, INT32_MIN), INT32_MAX) : sum;
    }
  for (unsigned lane = 0; lane < lanes; lane++)
    for (unsigned n = 0; n < results; n++)
      write_element(wave, step->inst.dst[0], shape.output, lane, first + n * stride, sums[lane][n]);
  return step + 1;
}
