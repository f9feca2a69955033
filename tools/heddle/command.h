// The `heddle` command: nvcc's command line over heddle.h and the host's own tools. It runs once
// and exits, so it frees nothing small, and any failure ends it after tidying up.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "heddle.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

// ---- Strings and lists (words.c) ----

// Empty when zeroed; otherwise terminated by a null, like argv.
typedef struct Words {
  const char **items;
  size_t count;
} Words;

#define EACH(word, words)                                                                          \
  for (const char **word##_at = (words).items, *word; word##_at && (word = *word##_at); word##_at++)

void words_push(Words *words, const char *word);
void words_extend(Words *words, Words more);
bool words_have(Words words, const char *word);
#define WORDS_ADD(words, ...) words_extend(words, (Words){(const char *[]){__VA_ARGS__, NULL}})

// Splits at any of the separators that is not quoted or escaped, and removes the quoting.
Words words_split(const char *text, const char *separators);

PRINTF_LIKE(1) char *format(const char *pattern, ...);
void *checked(void *allocated);
PRINTF_LIKE(1) _Noreturn void fail(const char *pattern, ...);
PRINTF_LIKE(1) void warn(const char *pattern, ...);

static inline bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }
static inline bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *path_suffix(const char *path); // with its dot; or empty
const char *path_stem(const char *path);   // no folder and no suffix

// ---- The command line (options.c) ----

typedef enum Mode {
  MODE_LINK,
  MODE_RUN,
  MODE_LIBRARY,
  MODE_DEVICE_LINK,
  MODE_COMPILE,
  MODE_PREPROCESS,
  MODE_DEPENDENCIES,
  MODE_HOST_SOURCE,
  MODE_PTX,
  MODE_FATBIN,
  MODE_CUBIN,
  MODE_EMIT,
} Mode;

typedef struct Options {
  Mode mode;
  const char *emit;
  Words inputs; // files, and in their places among them what is for the linker
  const char *output, *output_folder, *language, *device_image, *report;
  const HeddleBackend *backend;
  Words targets;
  Words device; // the library's options
  Words macros; // -D and -U, for both compilers
  Words include_paths, system_paths, forced_includes;
  const char *standard;
  const char *cccl; // if it is in use: searched before our headers, whose cuda::std it replaces

  const char *host_compiler, *archiver, *runtime;
  Words host, library_paths, ptxas, run_arguments;

  const char *dependency_file, *dependency_target;
  bool writes_dependencies, omits_system_headers, adds_phony_targets;

  const char *keep_folder;
  bool keeps, verbose, dry_run, shared, relocatable, skips_device_link, shows_resources;
  bool names_targets; // or they are the default
} Options;

Options options_read(int count, char **words);
void options_print_help(bool as_manual);

// ---- Files and processes (system.c) ----

typedef struct Bytes {
  char *data; // terminated; null if the file could not be read, and then errno says why
  size_t size;
} Bytes;

void system_start(const Options *options);
Bytes file_read(const char *path);
Bytes file_require(const char *path);
bool file_exists(const char *path);

// A null path, or "-", is standard output.
void file_write(const char *path, const void *data, size_t size);

// A path for an intermediate file, which is removed at exit unless --keep says otherwise.
const char *file_temporary(const char *input, const char *suffix);

// The file is removed if the command fails before file_commit.
void file_begin_output(const char *path);
void file_commit(void);

// No shell is involved. Under --dryrun these only print.
int process_status(Words command);
void process_run(Words command); // fails if it does

// ---- The toolkit (toolkit.c) ----

// Where NVIDIA's toolkit is, if it is installed. Its other libraries are found there.
#define VENDOR_TOOLKIT "/usr/local/cuda"

typedef struct Toolkit {
  const char *root, *include, *libraries, *nvrtc, *cublas, *programs;
} Toolkit;

const Toolkit *toolkit(void);
const char *toolkit_host_compiler(const Options *options);
void toolkit_print_version(void);
void toolkit_print_settings(const Options *options);

// Adds the targets that one value of -arch stands for.
void toolkit_add_targets(Words *targets, const char *name);

// Whether the folder holds NVIDIA's own cuda_runtime.h, which must not hide ours.
bool toolkit_is_foreign_include(const char *folder);

bool toolkit_is_own_include(const char *folder); // of any copy of Heddle's toolkit

// Whether the folder holds NVIDIA's CUB, Thrust and libcu++; and one that does, or null.
bool toolkit_is_cccl(const char *folder);
const char *toolkit_find_cccl(const Options *options);

// ---- Steps (device.c, compile.c, link.c) ----

HeddleJob device_job(const Options *options);

// Prints the log, and fails if the job did.
HeddleResult *device_check(HeddleResult *result);
HeddleResult *device_compile(const Options *options, const HeddleFile *sources, size_t count,
                             const char *target, HeddleOutput output, const char *host_assembly);
void device_report(const Options *options, const HeddleResult *result, const char *target);

// The host compiler, with the flags that every compile of `input` takes.
Words host_command(const Options *options, bool preprocesses, bool is_c);
void host_assemble(const Options *options, const HeddleResult *assembly, const char *name,
                   const char *object);

typedef enum InputKind {
  INPUT_LINKED,
  INPUT_CUDA,
  INPUT_CXX,
  INPUT_C,
  INPUT_PTX,
  INPUT_IR
} InputKind;
InputKind input_kind(const Options *options, const char *input);

// Does what the mode asks with one source file; to link it, that is to make an object.
void compile_input(const Options *options, const char *input, const char *output);

// `inputs` are the options' inputs, with objects in place of sources.
void link_inputs(const Options *options, Words inputs, const char *output);
