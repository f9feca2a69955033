// Runs StableHLO through a PJRT plugin, such as libtpu, which is opened at run time.
#pragma once
#include "base/text.h"
#include "ir/type.h"

typedef struct PjrtArray {
  IrType type;
  size_t rank;
  const int64_t *dimensions;
  void *data; // row-major
  size_t size;
} PjrtArray;

// Opens $HEDDLE_PJRT_PLUGIN, or else libtpu.so, once. False if there is no plugin with a device.
bool pjrt_open(void);

// These two return an error's text, in `arena`, or null.
const char *pjrt_compile(Arena *arena, const char *module, void **executable);
const char *pjrt_execute(Arena *arena, void *executable, const PjrtArray *inputs,
                         size_t input_count, const PjrtArray *outputs, size_t output_count);

void pjrt_destroy(void *executable);
