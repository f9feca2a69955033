// Raising ahead of time, for a launch that is described in words.
#pragma once
#include "opt/raise/raise.h"

// `launch` is "KERNEL<<<GRID, BLOCK[, SHARED]>>>(ARGUMENTS)". A dimension is N, NxN or NxNxN. An
// argument is an integer, a float (whose value is not used), or a name for a buffer. The kernel may
// be left out if the module has only one. The module must have been through raise_prepare.
// A bad description is a fatal error.
RaiseResult raise_described(IrModule *module, const char *launch, bool keeps_order,
                            IrFunction **kernel);
