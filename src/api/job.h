// A job being run, which then serves as its result.
#pragma once
#include "api/report.h"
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
  const char *date, *time, *cache_folder;
  bool device_is_default, host_is_custom, hides_warnings, fails_on_warnings, times_passes;
  bool prints_after[OPT_PASS_COUNT];
  bool contract; // --fmad
  LowerOptions lower;
  OptOptions optimiser;
  BackendOptions backend;
} Settings;

// A question to the job's `read_file`, and a hash of the answer.
typedef struct Probe {
  const char *path;
  uint64_t answer[2]; // zeros if there was no such file
} Probe;

struct HeddleResult {
  Compilation compilation;
  HeddleJob job; // its pointers are the caller's, and die with the call
  Settings settings;
  const Target *target;
  HeddleStatus status;
  Text output, log;
  Report *report;  // null unless the output is to be one
  HostImage image; // the output again, with its symbols
  VEC(HeddleDiagnostic) diagnostics;
  Strings lowered_names, dependencies;
  VEC(uint64_t) units; // of the objects linked
  VEC(Probe) probes;   // kept only for the cache
  bool needs_host, is_uncacheable;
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

// The cache is used only under --cache=FOLDER, and whatever goes wrong with it is a miss.
bool api_cache_load(HeddleResult *result);
void api_cache_store(HeddleResult *result);
void api_cache_note_read(HeddleResult *result, const char *path, const HeddleFile *found);

// From the job's sources to its output.
void api_compile(HeddleResult *result);

// Null if the output that was asked for comes before the IR, and has been written.
IrModule *api_compile_cuda(HeddleResult *result, const HeddleFile *source);

// Links the relocatable device code of an object or archive into `module`.
void api_link_objects(HeddleResult *result, const HeddleFile *source, IrModule *module);

// Lists the kernels and variables of a finished image.
void api_read_image(HeddleResult *result, const SourceFile *file);
