// Reads a job's options. Each is one word, under its long or its short name.
#include <stdlib.h>

#include "api/job.h"

typedef enum OptionKind {
  OPTION_SWITCH,  // sets a bool
  OPTION_BOOLEAN, // =true or =false
  OPTION_NEGATED, // the same, stored inverted
  OPTION_NUMBER,
  OPTION_STRING,
  OPTION_PATH,   // adds to a list
  OPTION_PASSES, // a list of names, or "all", for an array of bools
  OPTION_DEFINE,
  OPTION_UNDEFINE,
  OPTION_STANDARD,
  OPTION_LEVEL,
  OPTION_FAST_MATH,
  OPTION_TARGET,
  OPTION_IMPLIED, // asks for what is always so
} OptionKind;

typedef struct Option {
  const char *name, *short_name;
  OptionKind kind;
  size_t offset; // in Settings
} Option;

#define AT(member) offsetof(Settings, member)

static const Option options[] = {
    {"define-macro", "D", OPTION_DEFINE},
    {"undefine-macro", "U", OPTION_UNDEFINE},
    {"include-path", "I", OPTION_PATH, AT(include_paths)},
    {"system-include", "isystem", OPTION_PATH, AT(system_paths)},
    {"pre-include", "include", OPTION_PATH, AT(forced_includes)},
    {"std", "std", OPTION_STANDARD},
    {"gpu-architecture", "arch", OPTION_TARGET},
    {"fmad", "fmad", OPTION_BOOLEAN, AT(contract)},
    {"ftz", "ftz", OPTION_BOOLEAN, AT(lower.flush_denormals)},
    {"prec-div", "prec-div", OPTION_NEGATED, AT(lower.approximate_divide)},
    {"prec-sqrt", "prec-sqrt", OPTION_NEGATED, AT(lower.approximate_sqrt)},
    {"use_fast_math", "use_fast_math", OPTION_FAST_MATH},
    {"relocatable-device-code", "rdc", OPTION_BOOLEAN, AT(lower.relocatable)},
    {"generate-line-info", "lineinfo", OPTION_SWITCH, AT(backend.line_info)},
    {"device-debug", "G", OPTION_SWITCH, AT(backend.line_info)},
    {"maxrregcount", "maxrregcount", OPTION_NUMBER, AT(backend.max_registers)},
    {"disable-warnings", "w", OPTION_SWITCH, AT(hides_warnings)},
    {"warnings-as-errors", NULL, OPTION_SWITCH, AT(fails_on_warnings)},
    {"extended-lambda", "extended-lambda", OPTION_IMPLIED},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", OPTION_IMPLIED},
    {"device-as-default-execution-space", "default-device", OPTION_SWITCH, AT(device_is_default)},
    {"custom-host", NULL, OPTION_SWITCH, AT(host_is_custom)},
    {"cache", NULL, OPTION_STRING, AT(cache_folder)},
    {"date", NULL, OPTION_STRING, AT(date)},
    {"time", NULL, OPTION_STRING, AT(time)},
    {"device-opt", NULL, OPTION_LEVEL},
    {"launch", NULL, OPTION_STRING, AT(backend.raising.launch)},
    {"reassociate", NULL, OPTION_NEGATED, AT(backend.raising.keeps_order)},
    {"explain-raise", NULL, OPTION_SWITCH, AT(backend.raising.explains)},
    {"require-raise", NULL, OPTION_SWITCH, AT(backend.raising.is_required)},
    {"list-commands", NULL, OPTION_SWITCH, AT(backend.raising.lists_commands)},
    {"verify", NULL, OPTION_SWITCH, AT(optimiser.verify)},
    {"print-after", NULL, OPTION_PASSES, AT(prints_after)},
    {"disable-pass", NULL, OPTION_PASSES, AT(optimiser.disabled)},
    {"stop-at-pass", NULL, OPTION_NUMBER, AT(optimiser.stop_at)},
    {"time-passes", NULL, OPTION_SWITCH, AT(times_passes)},
};

static bool takes_value(const Option *option) {
  return option->kind != OPTION_SWITCH && option->kind != OPTION_FAST_MATH &&
         option->kind != OPTION_IMPLIED;
}

// The value, which is empty if there is none; or null if the word is another option.
static const char *match(const Option *option, const char *word) {
  if (word[0] != '-') return NULL;
  const char *name = word[1] == '-' ? option->name : option->short_name;
  word += word[1] == '-' ? 2 : 1;
  if (!name || strncmp(word, name, strlen(name)) != 0) return NULL;
  const char *rest = word + strlen(name);
  if (!takes_value(option)) return *rest ? NULL : rest;
  if (*rest == '=') return rest + 1;
  return !*rest || !name[1] ? rest : NULL;
}

static bool read_passes(const char *list, bool *chosen) {
  for (size_t length; *list; list += length + (list[length] == ',')) {
    length = strcspn(list, ",");
    OptPassId pass = opt_find_pass(list, length);
    if (length == 3 && strncmp(list, "all", 3) == 0)
      memset(chosen, true, OPT_PASS_COUNT);
    else if (pass == OPT_PASS_COUNT)
      return false;
    else
      chosen[pass] = true;
  }
  return true;
}

static bool read_standard(const char *value, unsigned *standard) {
  static const struct {
    const char *name;
    unsigned standard;
  } standards[] = {{"c++98", 11}, {"c++03", 11}, {"c++11", 11}, {"c++0x", 11}, {"c++14", 14},
                   {"c++17", 17}, {"c++1z", 17}, {"c++20", 20}, {"c++2a", 20}};
  for (size_t i = 0; i < COUNT_OF(standards); i++) {
    const char *name = standards[i].name;
    if (strcmp(value, name) != 0 &&
        (strncmp(value, "gnu", 3) != 0 || strcmp(value + 3, name + 1) != 0))
      continue;
    *standard = standards[i].standard;
    return true;
  }
  return false;
}

static bool apply(HeddleResult *result, const Option *option, const char *value) {
  Settings *settings = &result->settings;
  Arena *arena = &result->compilation.arena;
  void *member = (char *)settings + option->offset;
  if (takes_value(option) && !*value) return false;
  value = arena_string(arena, value, strlen(value));
  char *end;
  switch (option->kind) {
  case OPTION_SWITCH: *(bool *)member = true; break;
  case OPTION_BOOLEAN:
  case OPTION_NEGATED:
    *(bool *)member = (*value == 't') == (option->kind == OPTION_BOOLEAN);
    return strcmp(value, "true") == 0 || strcmp(value, "false") == 0;
  case OPTION_NUMBER:
    *(uint32_t *)member = (uint32_t)strtoul(value, &end, 10);
    return !*end && *value != '-' && end - value < 10;
  case OPTION_STRING: *(const char **)member = value; break;
  case OPTION_PATH: VEC_PUSH(arena, *(Strings *)member, value); break;
  case OPTION_PASSES: return read_passes(value, member);
  case OPTION_DEFINE:
  case OPTION_UNDEFINE:
    VEC_PUSH(arena, settings->macros, {value, option->kind == OPTION_UNDEFINE});
    break;
  case OPTION_STANDARD: return read_standard(value, &settings->standard);
  case OPTION_LEVEL:
    settings->optimiser.optimize = *value != '0';
    return *value >= '0' && *value <= '3' && !value[1];
  case OPTION_FAST_MATH:
    settings->lower.flush_denormals = settings->contract = settings->lower.fast_divide = true;
    settings->lower.approximate_divide = settings->lower.approximate_sqrt = true;
    VEC_PUSH(arena, settings->macros, {"__USE_FAST_MATH__"});
    break;
  case OPTION_TARGET: result->job.target = value; break;
  case OPTION_IMPLIED: break;
  }
  return true;
}

void api_read_options(HeddleResult *result) {
  Settings *settings = &result->settings;
  *settings = (Settings){.standard = 17, .contract = true, .optimiser.optimize = true};
  for (size_t i = 0; i < result->job.option_count; i++) {
    const char *word = result->job.options[i], *value = NULL;
    const Option *option = options;
    while (option < options + COUNT_OF(options) && !(value = match(option, word))) option++;
    if (!value) api_refuse(result, "unknown option '%s'", word);
    if (!apply(result, option, value)) api_refuse(result, "invalid value in option '%s'", word);
  }
  settings->backend.optimize = settings->optimiser.optimize;
  settings->backend.verify = settings->optimiser.verify;
  settings->backend.relocatable = settings->lower.relocatable;
}
