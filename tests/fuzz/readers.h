// What the fuzzer's target, its mutator and the replayer share.
#pragma once
#include <stdint.h>

#include "heddle.h"

typedef struct Reader {
  const char *name;
  HeddleLanguage language;
  HeddleOutput output;
  bool is_text;
} Reader;

const Reader *chosen_reader(void);

// libFuzzer's interface.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
