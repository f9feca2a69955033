// NVRTC as a client of heddle.h, so that its users gain every target by relinking.
#include "rt/include/nvrtc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "heddle.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define REQUIRE(condition, error)                                                                  \
  if (!(condition)) return NVRTC_ERROR_##error

typedef struct Strings {
  char **items;
  size_t count;
} Strings;

struct _nvrtcProgram {
  Strings paths, texts; // of the source, and then of the headers
  Strings expressions;
  HeddleResult *result;
  char *last_read;
};

// Takes over `string`, which is null if it could not be made.
static bool push(Strings *list, char *string) {
  char **grown = string ? realloc(list->items, (list->count + 1) * sizeof *grown) : NULL;
  if (!grown) {
    free(string);
    return false;
  }
  list->items = grown;
  list->items[list->count++] = string;
  return true;
}

static void clear(Strings *list) {
  while (list->count) free(list->items[--list->count]);
  free(list->items);
}

const char *nvrtcGetErrorString(nvrtcResult result) {
#define NAME(name) [NVRTC_##name] = "NVRTC_" #name
  static const char *const names[] = {
      NAME(SUCCESS),
      NAME(ERROR_OUT_OF_MEMORY),
      NAME(ERROR_PROGRAM_CREATION_FAILURE),
      NAME(ERROR_INVALID_INPUT),
      NAME(ERROR_INVALID_PROGRAM),
      NAME(ERROR_INVALID_OPTION),
      NAME(ERROR_COMPILATION),
      NAME(ERROR_BUILTIN_OPERATION_FAILURE),
      NAME(ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
      NAME(ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
      NAME(ERROR_NAME_EXPRESSION_NOT_VALID),
      NAME(ERROR_INTERNAL_ERROR),
  };
  return result < COUNT_OF(names) ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  REQUIRE(major && minor, INVALID_INPUT);
  *major = 13, *minor = 0;
  return NVRTC_SUCCESS;
}

static int list_architectures(int *architectures) {
  int count = 0;
  for (size_t i = 0; heddle_target(i); i++) {
    char *end;
    int number = (int)strtol(heddle_target(i) + 3, &end, 10);
    if (strncmp(heddle_target(i), "sm_", 3) != 0 || *end) continue;
    if (architectures) architectures[count] = number;
    count++;
  }
  return count;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
  REQUIRE(count, INVALID_INPUT);
  *count = list_architectures(NULL);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures) {
  REQUIRE(architectures, INVALID_INPUT);
  list_architectures(architectures);
  return NVRTC_SUCCESS;
}

// ---- Programs ----

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) {
  REQUIRE(handle && *handle, INVALID_PROGRAM);
  nvrtcProgram program = *handle;
  clear(&program->paths);
  clear(&program->texts);
  clear(&program->expressions);
  heddle_free(program->result);
  free(program->last_read);
  free(program);
  *handle = NULL;
  return NVRTC_SUCCESS;
}

static bool add_file(nvrtcProgram program, const char *path, const char *text) {
  return push(&program->paths, strdup(path)) && push(&program->texts, strdup(text));
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
  REQUIRE(program, INVALID_PROGRAM);
  REQUIRE(source && header_count >= 0, INVALID_INPUT);
  for (int i = 0; i < header_count; i++)
    REQUIRE(headers && header_names && headers[i] && header_names[i], INVALID_INPUT);
  REQUIRE(*program = calloc(1, sizeof **program), OUT_OF_MEMORY);
  bool is_whole = add_file(*program, name && *name ? name : "default_program", source);
  for (int i = 0; is_whole && i < header_count; i++)
    is_whole = add_file(*program, header_names[i], headers[i]);
  if (!is_whole) nvrtcDestroyProgram(program);
  return is_whole ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  REQUIRE(program, INVALID_PROGRAM);
  REQUIRE(expression, INVALID_INPUT);
  REQUIRE(!program->result, NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
  REQUIRE(push(&program->expressions, strdup(expression)), OUT_OF_MEMORY);
  return NVRTC_SUCCESS;
}

// ---- Compiling ----

static bool read_file(void *user, const char *path, const void **data, size_t *size) {
  nvrtcProgram program = user;
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  *size = status.st_size;
  if (*size > HEDDLE_MAX_FILE_SIZE) return true;
  free(program->last_read);
  *data = program->last_read = malloc(*size + 1);
  FILE *file = *data ? fopen(path, "rbe") : NULL;
  bool is_read = file && fread(program->last_read, 1, *size, file) == *size;
  if (file) fclose(file);
  return is_read;
}

// The library's option for one of NVRTC's: the same, another, or "" for none.
static const char *translate(const char *option) {
  static const char *const renamed[][2] = {
      {"device-c", "-rdc=true"},
      {"dc", "-rdc=true"},
      {"device-w", "-rdc=false"},
      {"dw", "-rdc=false"},
      {"dopt", ""},
      {"extra-device-vectorization", ""},
      {"restrict", ""},
      {"builtin-move-forward", ""},
      {"builtin-initializer-list", ""},
      {"device-int128", ""},
      {"minimal", ""},
      {"pch", ""},
      {"no-cache", ""},
      {"split-compile", ""},
      {"display-error-number", ""},
      {"no-display-error-number", ""},
      {"diag-suppress", ""},
      {"diag-warn", ""},
      {"ptxas-options", ""},
      {"Xptxas", ""},
  };
  const char *name = option + strspn(option, "-");
  size_t length = strcspn(name, "= ");
  for (size_t i = 0; i < COUNT_OF(renamed); i++)
    if (strlen(renamed[i][0]) == length && strncmp(name, renamed[i][0], length) == 0)
      return renamed[i][1];
  return option;
}

// A value may follow its option after a blank, or as the next word.
static bool add_options(Strings *words, int count, const char *const *options) {
  for (int i = 0; i < count; i++) {
    const char *option = translate(options[i] + strspn(options[i], " "));
    const char *value = i + 1 < count && *options[i + 1] != '-' ? options[++i] : NULL;
    if (!*option) continue;
    int length = (int)strcspn(option, "= ");
    if (option[length] == ' ') value = option + length + strspn(option + length, " ");
    char *word = NULL;
    if (!value || !*value)
      word = strdup(option);
    else if (asprintf(&word, "%.*s=%s", length, option, value) < 0)
      word = NULL;
    if (!push(words, word)) return false;
  }
  const char *forced = getenv("HEDDLE_ARCH");
  char *word = NULL;
  return !forced || !*forced || (asprintf(&word, "-arch=%s", forced) > 0 && push(words, word));
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  REQUIRE(program, INVALID_PROGRAM);
  REQUIRE(count >= 0 && (options || !count), INVALID_INPUT);
  heddle_free(program->result);
  program->result = NULL;
  Strings words = {0};
  HeddleFile *files = calloc(program->paths.count, sizeof *files);
  if (files && push(&words, strdup("-D__CUDACC_RTC__")) && add_options(&words, count, options) &&
      push(&words, strdup("-I."))) {
    for (size_t i = 0; i < program->paths.count; i++)
      files[i] = (HeddleFile){program->paths.items[i], program->texts.items[i],
                              strlen(program->texts.items[i])};
    program->result = heddle_compile(&(HeddleJob){
        .size = sizeof(HeddleJob),
        .target = "sm_75",
        .sources = files,
        .source_count = 1,
        .headers = files + 1,
        .header_count = program->paths.count - 1,
        .options = (const char *const *)words.items,
        .option_count = words.count,
        .expressions = (const char *const *)program->expressions.items,
        .expression_count = program->expressions.count,
        .read_file = read_file,
        .user = program,
    });
  }
  free(files);
  clear(&words);
  static const nvrtcResult results[] = {[HEDDLE_OK] = NVRTC_SUCCESS,
                                        [HEDDLE_FAILED] = NVRTC_ERROR_COMPILATION,
                                        [HEDDLE_BAD_JOB] = NVRTC_ERROR_INVALID_OPTION,
                                        [HEDDLE_OUT_OF_MEMORY] = NVRTC_ERROR_OUT_OF_MEMORY};
  return results[heddle_status(program->result)];
}

// ---- Results ----

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
  REQUIRE(program, INVALID_PROGRAM);
  REQUIRE(expression && name, INVALID_INPUT);
  REQUIRE(heddle_status(program->result) == HEDDLE_OK, NO_LOWERED_NAMES_BEFORE_COMPILATION);
  for (size_t i = 0; i < program->expressions.count; i++) {
    if (strcmp(program->expressions.items[i], expression) != 0) continue;
    *name = heddle_lowered_name(program->result, i);
    return NVRTC_SUCCESS;
  }
  return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

// Gives the size or the bytes, each with the terminator.
static nvrtcResult deliver(nvrtcProgram program, bool is_log, size_t *size, char *bytes) {
  REQUIRE(program, INVALID_PROGRAM);
  REQUIRE(size || bytes, INVALID_INPUT);
  size_t length = 0;
  const char *data = !is_log           ? heddle_output(program->result, &length)
                     : program->result ? heddle_log(program->result)
                                       : "";
  REQUIRE(data, INVALID_PROGRAM);
  if (is_log) length = strlen(data);
  if (size) *size = length + 1;
  if (bytes) memcpy(bytes, data, length + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram p, size_t *size) {
  return deliver(p, true, size, 0);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram p, char *log) { return deliver(p, true, NULL, log); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram p, size_t *size) { return deliver(p, false, size, NULL); }
nvrtcResult nvrtcGetPTX(nvrtcProgram p, char *image) { return deliver(p, false, NULL, image); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram p, size_t *size) { return nvrtcGetPTXSize(p, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram p, char *image) { return nvrtcGetPTX(p, image); }
