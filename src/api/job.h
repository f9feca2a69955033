// A job being run, which then serves as its result.
#pragma once
#include "heddle.h"
#include "host/embed.h"
#include "ir/target.h"
#include "lex/preprocess.h"
#include "opt/pass.h"
#include "sema/lower/lower.h"

typedef VEC(const char *) Strings;

// The job's options, in the forms that the stages take.
typedef struct Settings {
  VEC(MacroOption) macros;
  Strings include_paths, system_paths, forced_includes;
  unsigned standard;
  const char *date, *time;
  bool host_is_custom, hides_warnings, fails_on_warnings, times_passes;
  bool prints_after[OPT_PASS_COUNT];
  LowerOptions lower;
  OptOptions optimiser;
  BackendOptions backend;
} Settings;

struct HeddleResult {
  Compilation compilation;
  HeddleJob job; // its pointers are the caller's, and die with the call
  Settings settings;
  const Target *target;
  HeddleStatus status;
  Text output, log;
  HostImage image; // the output again, with its symbols
  VEC(HeddleDiagnostic) diagnostics;
  Strings lowered_names, dependencies;
  VEC(uint64_t) units; // of the objects linked
  bool needs_host;
  struct {
    uint64_t nanoseconds;
    uint32_t runs;
  } pass_times[OPT_PASS_COUNT];
};

// Abandons the job as HEDDLE_BAD_JOB.
PRINTF_LIKE(2) _Noreturn void api_refuse(HeddleResult *result, const char *format, ...);

void api_read_options(HeddleResult *result);
const Target *api_find_target(const char *name);

// A terminated copy of the file's bytes, located from now on.
SourceFile *api_load_source(HeddleResult *result, const HeddleFile *source);

// From the job's sources to its output.
void api_compile(HeddleResult *result);

// Null if the output that was asked for comes before the IR, and has been written.
IrModule *api_compile_cuda(HeddleResult *result, const HeddleFile *source);

// Links the relocatable device code of an object or archive into `module`.
void api_link_objects(HeddleResult *result, const HeddleFile *source, IrModule *module);

// Lists the kernels and variables of a finished image.
void api_read_image(HeddleResult *result, const SourceFile *file);
