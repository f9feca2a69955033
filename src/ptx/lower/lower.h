// Reading PTX into IR.
#pragma once
#include "ir/target.h"

// A whole .ptx file. What the IR cannot express is a located, fatal error.
IrModule *ptx_read_module(Compilation *compilation, const SourceFile *file);

// Replaces each `asm` by the IR that its text means. Where the backend takes inline PTX, a
// statement stays as it is unless the IR has the very same instructions. `target` may be null, for
// no backend.
void ptx_lower_inline_asm(IrModule *module, const Target *target);
