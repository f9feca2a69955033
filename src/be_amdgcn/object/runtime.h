// The device's side of the mailbox: vprintf, malloc, free and __assertfail, as IR.
#pragma once
#include "ir/build.h"

// Defines those that the module imports. Call it after the optimiser.
void amd_link_runtime(IrModule *module);

// Whether that would define this name.
bool amd_is_service(Compilation *compilation, Atom name);

// Whether the function, which may be null, is the one that a failed `assert` calls.
bool amd_is_assertion(const IrFunction *fn);

// Ends the builder's block by failing an assertion at its location. Call it before linking.
void amd_fail_assertion(IrBuilder *b, const char *text);
