// What the two halves of the StableHLO writer share.
#pragma once
#include "be_systolic/stablehlo.h"

// An SSA value of the module.
typedef struct Hlo {
  uint32_t number;
  IrType type;
  bool is_unsigned;
  const char *shape; // as in "4x8x"
} Hlo;

typedef struct HloWriter {
  Arena *arena;
  Text body;
  uint32_t value_count;
  StableHlo result;
} HloWriter;

const char *hlo_type(const HloWriter *w, Hlo value);

// Writes `"stablehlo.NAME"(operands) attributes`, whose result has the type of `like`.
Hlo hlo_operation(HloWriter *w, const char *name, Hlo like, unsigned count, const Hlo *operands,
                  const char *attributes);

Hlo hlo_splat(HloWriter *w, Hlo like, uint64_t bits);
Hlo hlo_convert(HloWriter *w, Hlo value, IrType type);

// A scalar operation on each element of operands of one shape.
Hlo hlo_map(HloWriter *w, IrOperation operation, IrType type, const Hlo *operands);
