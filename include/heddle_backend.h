// For a backend in a shared object of its own. docs/writing-a-backend.md walks through one.
#pragma once
#include "heddle.h"
#include "ir/target.h"

// The IR's structures may change between versions, so a backend loads only into the one it was
// compiled against.
struct HeddleBackend {
  const char *version;
  Target target;
};

// Defines what `heddle --backend=FILE` looks for, from the members of a Target.
#define HEDDLE_BACKEND(...)                                                                        \
  __attribute__((visibility("default")))                                                           \
  const HeddleBackend heddle_backend = {HEDDLE_VERSION, {__VA_ARGS__}}
