// The table of targets.
#pragma once
#include "ir/target.h"

// Null for an unknown name.
const Target *target_find(const char *name);

// Null past the last one.
const Target *target_at(size_t index);
