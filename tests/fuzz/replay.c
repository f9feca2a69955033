// Gives standard input to the fuzzer's target, in a build that has no fuzzer.
#include <stdio.h>

#include "readers.h"

int main(void) {
  static uint8_t data[1 << 16];
  return LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, stdin));
}
