// Gemmini's commands, and the plan of a product. Freestanding: generated programs hold this text.
#pragma once
#include <stdint.h>

// The funct7 field of a RoCC custom-3 instruction.
typedef enum GemminiFunct {
  GEMMINI_CONFIG = 0,
  GEMMINI_MVIN2 = 1,
  GEMMINI_MVIN = 2,
  GEMMINI_MVOUT = 3,
  GEMMINI_COMPUTE_FLIP = 4, // with the weights just preloaded
  GEMMINI_COMPUTE_STAY = 5, // with the weights already in the array
  GEMMINI_PRELOAD = 6,
  GEMMINI_FLUSH = 7,
  GEMMINI_MVIN3 = 14,
} GemminiFunct;

// The low two bits of a configuration's rs1.
enum { GEMMINI_CONFIG_EXECUTE, GEMMINI_CONFIG_LOAD, GEMMINI_CONFIG_STORE };

// A local address is a row and these flags.
#define GEMMINI_ACCUMULATOR UINT32_C(0x80000000)
#define GEMMINI_ACCUMULATE UINT32_C(0x40000000)
#define GEMMINI_FULL_WIDTH UINT32_C(0x20000000)
#define GEMMINI_NOWHERE UINT32_C(0xffffffff)

#define GEMMINI_UNSCALED (UINT64_C(0x3f800000) << 32) // a scale of 1.0f
// Weight-stationary, with no activation or transposition, and rows of A and C one apart.
#define GEMMINI_EXECUTE_RS1 (GEMMINI_UNSCALED | 1 << 16 | 1 << 2 | GEMMINI_CONFIG_EXECUTE)
#define GEMMINI_EXECUTE_RS2 (UINT64_C(1) << 48)

enum { GEMMINI_LINE_BYTES = 64, GEMMINI_RESULT_BYTES = 4 };

static inline uint64_t gemmini_local(uint32_t address, uint64_t rows, uint64_t columns) {
  return rows << 48 | columns << 32 | address;
}

// A load wider than the array is cut into blocks, which land `block_stride` rows apart.
static inline uint64_t gemmini_load_config(uint64_t unit, uint64_t block_stride) {
  return GEMMINI_UNSCALED | block_stride << 16 | 1 << 8 | unit << 3 | GEMMINI_CONFIG_LOAD;
}

// One build of the accelerator. A row has `dim` elements.
typedef struct GemminiConfig {
  uint32_t dim, element_bytes, scratchpad_rows, accumulator_rows;
} GemminiConfig;

// c[m][n] = a[m][k] * b[k][n], all dense. A tile's sides are multiples of the array's.
typedef struct GemminiPlan {
  GemminiConfig config;
  int64_t m, n, k;
  int64_t tile_m, tile_n, tile_k;
} GemminiPlan;
