// The PTX backend. A target's `variant` is the first PTX version that knows it, as 78 for 7.8.
#pragma once
#include "ir/target.h"

extern const Backend ptx_backend;
