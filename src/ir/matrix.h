// The dimensions of the matrix operations' shapes.
#pragma once
#include "ir/op.h"

typedef struct IrShape {
  uint8_t m, n, k;
} IrShape;

static const IrShape ir_shapes[] = {
    [IR_M16N16K16] = {16, 16, 16}, [IR_M32N8K16] = {32, 8, 16}, [IR_M8N32K16] = {8, 32, 16},
    [IR_M16N16K8] = {16, 16, 8},   [IR_M8N8K4] = {8, 8, 4},     [IR_M8N8K16] = {8, 8, 16},
    [IR_M16N8K4] = {16, 8, 4},     [IR_M16N8K8] = {16, 8, 8},   [IR_M16N8K16] = {16, 8, 16},
    [IR_M16N8K32] = {16, 8, 32}};
