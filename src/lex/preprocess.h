// The preprocessor: a translation unit's files to one array of tokens.
#pragma once
#include "lex/token.h"

typedef struct FileContents {
  const char *text; // followed by a zero byte; must outlive the compilation
  size_t size;
  bool is_too_large; // to be read, so it stands empty
} FileContents;

typedef struct MacroOption {
  const char *text; // NAME, NAME=BODY or NAME(PARAMETERS)=BODY
  bool undefine;
} MacroOption;

typedef struct PreprocessOptions {
  const char *path;      // of the main file
  FileContents contents; // if `text` is null, the main file is read through `read_file`

  // Returns false if there is no such file. Null means that only built-in headers exist.
  bool (*read_file)(void *user, const char *path, FileContents *contents);
  // The host compiler's `-dM -E` output for `source`, a list of #include lines, or null. Called
  // only when an #if tests a macro of an unopened header whose value is not built in. May be null.
  const char *(*host_macros)(void *user, const char *source);
  void *user;
  // Set if the host compiler or its flags (-ccbin, -fopenmp, -march) may predefine other macros
  // than the compiler that built Heddle: `host_macros` then supplies the predefined ones too.
  bool host_is_custom;

  // Searched in this order: the includer's folder (for "name"), `include_paths`, the built-in
  // headers, the known system headers (which are not opened), `system_paths`.
  const char *const *include_paths, *const *system_paths;
  uint32_t include_path_count, system_path_count;

  // The language's and the host platform's macros are predefined. Those of CUDA and of the target
  // (__CUDACC__, __CUDA_ARCH__ ...) come here, before the user's -D and -U.
  const MacroOption *macros;
  uint32_t macro_count;

  bool reads_prelude; // what nvcc provides unasked
  const char *const *forced_includes;
  uint32_t forced_include_count;

  // Of the built-in headers' declarations, only those are kept that the program mentions, directly
  // or through one another, unless this is set.
  bool keeps_whole_library;

  unsigned standard;       // 11, 14, 17 or 20; 0 means 17
  const char *date, *time; // for __DATE__ and __TIME__, without quotes; null for the epoch
  bool keeps_pragmas;      // for preprocess_print: pragmas stay, and no token is split
} PreprocessOptions;

typedef struct Preprocessed {
  Tokens tokens;                  // the last is TOKEN_END
  VEC(const char *) dependencies; // each file read, once, the main file first; none built in
} Preprocessed;

// Errors are reported to the compilation; a missing header abandons it.
Preprocessed preprocess(Compilation *compilation, const PreprocessOptions *options);

// Appends the tokens as source text, as -E does.
void preprocess_print(Compilation *compilation, const Tokens *tokens, bool line_markers, Text *out);

const char *preprocess_base_name(const char *path);
void preprocess_require_size(Compilation *compilation, const char *path, FileContents contents,
                             Loc loc);

// Whether this is the name of a C, C++ or POSIX header.
bool preprocess_is_known_header(const char *name);

// The names that built-in headers declare, for spelling suggestions. Start with `*cursor` zero;
// null follows the last.
const char *preprocess_library_name(uint32_t *cursor);
