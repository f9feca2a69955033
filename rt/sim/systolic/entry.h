// The systolic engine is an object of its own, which only a program with a systolic image links.
#pragma once
#include "rt/sim/engine.h"

// `threads` runs the kernels that are not raised. With `wants_hardware`, the result is null unless
// there is a real array for the target.
__attribute__((visibility("default"))) const SimEngine *
__heddle_systolic_engine(const SimEngine *threads, const char *target, bool wants_hardware);
