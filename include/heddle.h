// Heddle: compiles CUDA C++ for NVIDIA GPUs, AMD GPUs and systolic arrays.
//
// Describe a job, call heddle_compile, read the result and free it. The library keeps no state
// between calls, so any number of threads may compile at once. It starts no process, and opens no
// file unless the option --cache=FOLDER asks it to.
// docs/library.md has examples.
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define HEDDLE_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// ---- Jobs ----

typedef enum HeddleLanguage {
  HEDDLE_CUDA,
  HEDDLE_PTX,
  HEDDLE_IR,
  HEDDLE_OBJECT, // an object file or archive, whose relocatable device code is linked
  HEDDLE_IMAGE,  // PTX or an AMD code object, taken as it is
} HeddleLanguage;

enum { HEDDLE_MAX_FILE_SIZE = 256 << 20 }; // of a header, or what `read_file` gives

typedef struct HeddleFile {
  const char *path;
  const void *data; // if null, a source is read through `read_file`
  size_t size;
  HeddleLanguage language; // of a source
} HeddleFile;

typedef enum HeddleOutput {
  HEDDLE_OUTPUT_IMAGE,    // what the target's driver loads: PTX text, or a code object
  HEDDLE_OUTPUT_ASSEMBLY, // the same as text
  HEDDLE_OUTPUT_IR,       // after the optimiser; with -rdc=true, ready to be linked
  HEDDLE_OUTPUT_AST,
  HEDDLE_OUTPUT_TOKENS,
  HEDDLE_OUTPUT_PREPROCESSED,
  HEDDLE_OUTPUT_REPORT, // an HTML page of the source, the IR after each pass and the assembly
  HEDDLE_OUTPUT_TENSOR, // for a systolic target, the tensor program of the --launch given
} HeddleOutput;

// A backend from outside the library; see heddle_backend.h.
typedef struct HeddleBackend HeddleBackend;

// Members left zero have their defaults. Nothing is used after the call returns.
typedef struct HeddleJob {
  size_t size; // sizeof(HeddleJob), so that later versions can add members

  const char *target; // "sm_90", "gfx942" ...
  HeddleOutput output;

  const HeddleFile *sources; // several are linked
  size_t source_count;
  const HeddleFile *headers; // found by their paths, before `read_file` is asked
  size_t header_count;

  // One word each, spelled as for the command: "-DN=4", "-Iinclude", "--fmad=false" ...
  const char *const *options;
  size_t option_count;

  // Kernels and variables to instantiate and name: "reduce<128, float>", "&physics::table".
  const char *const *expressions;
  size_t expression_count;

  // Sets `data` and `size`, which must hold until the next call, or returns false. A size over
  // HEDDLE_MAX_FILE_SIZE is an error at the #include, and needs no data.
  bool (*read_file)(void *user, const char *path, const void **data, size_t *size);
  // What the host compiler's `-dM -E` prints for `source`, or null. It is asked only when an #if
  // tests a macro of a system header that Heddle does not open.
  const char *(*host_macros)(void *user, const char *source);
  // Both or neither. `allocate` may fail.
  void *(*allocate)(void *user, size_t size);
  void (*release)(void *user, void *block);
  void *user;

  // See "Whole programs" below.
  const char *host_assembly;

  const HeddleBackend *backend; // takes the place of `target`
} HeddleJob;

// ---- Results ----

// Owns everything read from it. A null result stands for HEDDLE_OUT_OF_MEMORY in every call.
typedef struct HeddleResult HeddleResult;

typedef enum HeddleStatus {
  HEDDLE_OK,
  HEDDLE_FAILED,  // the diagnostics say why
  HEDDLE_BAD_JOB, // likewise: an unknown option or target, say
  HEDDLE_OUT_OF_MEMORY,
} HeddleStatus;

typedef enum HeddleSeverity { HEDDLE_NOTE, HEDDLE_WARNING, HEDDLE_ERROR } HeddleSeverity;

// A note belongs to the nearest warning or error before it.
typedef struct HeddleDiagnostic {
  HeddleSeverity severity;
  const char *message;
  const char *path;      // null if it is about no place
  unsigned line, column; // from 1
} HeddleDiagnostic;

typedef struct HeddleParameter {
  size_t offset, size, alignment;
} HeddleParameter;

typedef struct HeddleKernel {
  const char *name; // mangled
  const HeddleParameter *parameters;
  size_t parameter_count;
  // Zero where there is no bound, or the target leaves the figure to a later tool.
  unsigned max_threads, registers, scalar_registers, spilled_bytes, shared_bytes, local_bytes;
} HeddleKernel;

typedef struct HeddleVariable {
  const char *name; // mangled
  size_t size;
} HeddleVariable;

HeddleResult *heddle_compile(const HeddleJob *job);
void heddle_free(HeddleResult *result);

HeddleStatus heddle_status(const HeddleResult *result);

// Followed by a zero byte that `size` leaves out. Null after a failure. `size` may be null.
const void *heddle_output(const HeddleResult *result, size_t *size);

// The diagnostics as text, after whatever --print-after and --time-passes wrote.
const char *heddle_log(const HeddleResult *result);

// Each of these returns null past the last one.
const HeddleDiagnostic *heddle_diagnostic(const HeddleResult *result, size_t index);
const HeddleKernel *heddle_kernel(const HeddleResult *result, size_t index);
const HeddleVariable *heddle_variable(const HeddleResult *result, size_t index);
const char *heddle_lowered_name(const HeddleResult *result, size_t expression_index);
const char *heddle_dependency(const HeddleResult *result, size_t index); // the files read

// ---- The compiler ----

const char *heddle_version(void);
const char *heddle_target(size_t index);

// The target that `name` is compiled as, which is sm_75 for sm_60; null for an unknown name.
const char *heddle_resolve_target(const char *name);

// ---- Whole programs ----
//
// A host C++ compiler builds the rest of a .cu file, in these steps:
//   1. It preprocesses the file, with Heddle's cuda_runtime.h first and the macros below defined.
//   2. heddle_host_source rewrites that as plain C++, which it compiles to assembly.
//   3. heddle_compile is run for each target. With `host_assembly` set, it instantiates the
//      template kernels that host code uses.
//   4. heddle_embed adds the results to the assembly, which is then assembled.

const char *heddle_host_macro(size_t index); // NAME or NAME=VALUE

// The job's one source is the preprocessed text.
HeddleResult *heddle_host_source(const HeddleJob *job);

// Whether a compile without `host_assembly` may have missed templates that host code uses.
bool heddle_needs_host(const HeddleResult *result);

// Takes images, or IR compiled with -rdc=true. Without `host_assembly` it takes the images linked
// from HEDDLE_OBJECT sources, and gives the assembly of the object that completes those.
HeddleResult *heddle_embed(const HeddleJob *job, const HeddleResult *const *results, size_t count);

// Copies the name of a target for which an object or archive holds relocatable device code.
// Returns false past the last one; names may repeat.
bool heddle_object_target(const void *data, size_t size, size_t index, char name[32]);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
