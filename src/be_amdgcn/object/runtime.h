// The device's side of the mailbox: vprintf, malloc, free and __assertfail, as IR.
#pragma once
#include "ir/ir.h"

// Defines those that the module imports. Call it after the optimiser.
void amd_link_runtime(IrModule *module);

// The routine that they all call. Its loops wait only for the host and for other waves, so warps
// can go through it two to a wave.
bool amd_is_host_call(const IrFunction *fn);
