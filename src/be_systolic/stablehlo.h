// Writes a tensor program as a StableHLO module, which XLA compiles for TPUs. Its function takes
// each region that is read as a dense tensor, and returns each statement's last value.
#pragma once
#include "opt/raise/tensor.h"

// What the host gathers for one parameter, with tensor_gather.
typedef struct StableHloInput {
  const TensorStatement *statement;
  const TensorView *view;
  TensorAxes axes;
  IrType type;
} StableHloInput;

typedef struct StableHlo {
  VEC(StableHloInput) inputs;
  const char *lack; // an operation that StableHLO cannot express; the text is then of no use
} StableHlo;

StableHlo stablehlo_write(Text *out, const TensorProgram *program);
