// The backend of the systolic targets. Shapes are known only at a launch, so its image holds the
// module's IR, to be raised then, and PTX for the kernels that cannot be.
#pragma once
#include "ir/target.h"

enum { SYSTOLIC_TPU, SYSTOLIC_GEMMINI }; // a target's `variant`

// These take IR that has not been optimised.
extern const Backend tpu_backend, gemmini_backend;

// An image starts with a line of this title and then, in decimal: the version, whether sums may be
// reassociated, whether to explain, whether raising is required, and the size of the IR text. The
// IR follows that line, and the PTX the IR.
#define SYSTOLIC_IMAGE_TITLE "heddle_systolic"
enum { SYSTOLIC_IMAGE_VERSION = 1 };
