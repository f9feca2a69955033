// The IR's text form, and its verifier.
#pragma once
#include "ir/ir.h"

enum { IR_FORMAT_VERSION = 1 };

// With `locations`, each instruction carries its file, line and column.
void ir_print_module(Text *out, const IrModule *module, bool locations);
void ir_print_function(Text *out, const IrFunction *fn, bool locations);
void ir_print_type(Text *out, IrType type);

// Reads and verifies a module. Bad text is a located, fatal error.
IrModule *ir_read(Compilation *compilation, const SourceFile *file);

// A broken rule is a fatal error that starts with `context`. Unreachable blocks may hold anything.
void ir_verify_function(const IrFunction *fn, const char *context);
void ir_verify_module(const IrModule *module, const char *context);

// What is wrong with one instruction's types, or null.
const char *ir_type_fault(const IrFunction *fn, const IrInst *inst);
