// The device's side of the mailbox: vprintf, malloc, free and __assertfail, as IR.
#pragma once
#include "ir/ir.h"

// Defines those that the module imports. Call it after the optimiser.
void amd_link_runtime(IrModule *module);
