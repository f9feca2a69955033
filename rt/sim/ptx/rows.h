// Row kernels: the common instructions as loops over a whole warp, for the compiler to vectorise.
// Each must agree with its instruction's lane function, and cannot fail whatever a lane holds.
#pragma once
#include "rt/sim/ptx/decode.h"

typedef struct RowKernelEntry {
  const char *mnemonics; // each followed by a space
  RowKernel *kernel;
  uint8_t few; // as in Op
} RowKernelEntry;

// Both end with an empty entry.
extern const RowKernelEntry sim_ptx_integer_rows[], sim_ptx_float_rows[];

#define ROW_LANE(D, A, B, C, ...)                                                                  \
  A a = ((const A *)a_row)[lane];                                                                  \
  B b = ((const B *)b_row)[lane];                                                                  \
  C c = ((const C *)c_row)[lane];                                                                  \
  (void)a, (void)b, (void)c;                                                                       \
  ((D *)d_row)[lane] = (D)(__VA_ARGS__)

#define ROW_PARAMETERS                                                                             \
  void *d_row, const void *a_row, const void *b_row, const void *c_row, uint32_t lanes

// A table's rows are X(name, mnemonics, types of the result and of a, b and c, expression).
#define ROW_KERNEL(name, mnemonics, ...)                                                           \
  VECTORISED static void name(ROW_PARAMETERS) { FOR_LANES(lane, lanes, ROW_LANE(__VA_ARGS__)) }
#define ROW_KERNEL_ENTRY(name, mnemonics, ...) {mnemonics " ", name, FEW_LANES},

// For what the host cannot do as vectors.
#define SERIAL_KERNEL(name, mnemonics, ...)                                                        \
  VECTORISED static void name(ROW_PARAMETERS) {                                                    \
    EACH_LANE (lane, lanes) {                                                                      \
      ROW_LANE(__VA_ARGS__);                                                                       \
    }                                                                                              \
  }
#define SERIAL_KERNEL_ENTRY(name, mnemonics, ...) {mnemonics " ", name, LANES},

// The unused sources of a kernel are given the row of the last one that it has.
#define UNARY(X, name, mnemonics, D, A, ...) X(name, mnemonics, D, A, A, A, __VA_ARGS__)
#define BINARY(X, name, mnemonics, D, A, ...) X(name, mnemonics, D, A, A, A, __VA_ARGS__)

typedef uint32_t U32;
typedef int32_t S32;
typedef uint64_t U64;
typedef int64_t S64;
