// One self-contained HTML page of a compile: the source, the IR after each pass and the final code.
#pragma once
#include "heddle.h"
#include "ir/target.h"

// Start with `(Report){compilation}`.
typedef struct Report {
  Compilation *compilation;
  Text choices, stages;
  VEC(const char *) paths; // of the files that lines refer to, numbered by their places here
  uint32_t omitted;        // stages that did not fit
} Report;

// Records the function as it is now. `when` completes "name, ...".
void report_stage(Report *report, const IrFunction *fn, const char *when);

// `output` is the backend's assembly, with line information.
void report_write(Report *report, const char *target, const BackendOutput *output, Text *page);
