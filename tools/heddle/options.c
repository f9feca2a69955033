// Reads nvcc's command line: `--name value`, `--name=value`, the same with a short name, and a
// one-letter name with its value attached.
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>

#include "command.h"

enum { MAX_FILE_DEPTH = 16 };

typedef struct Parser {
  Options options;
  Words architectures, generated, unknown;
  bool forwards_unknown;
  unsigned file_depth;
} Parser;

typedef struct Option Option;
struct Option {
  const char *name, *short_name, *value, *help; // a heading has only help
  void (*action)(Parser *, const Option *, const char *value);
  size_t number;
  const char *text;
};

static void read_words(Parser *parser, Words words);

// ---- Actions ----

#define ACTION(name)                                                                               \
  static void on_##name(__attribute__((unused)) Parser *parser,                                    \
                        __attribute__((unused)) const Option *option,                              \
                        __attribute__((unused)) const char *value)
#define MEMBER(T) (*(T *)((char *)&parser->options + option->number))

ACTION(ignore) {}
ACTION(flag) { MEMBER(bool) = true; }
ACTION(set) { MEMBER(const char *) = value; }
ACTION(list) { words_extend(&MEMBER(Words), words_split(value, ", ")); }
ACTION(forward) { parser->forwards_unknown = true; }
ACTION(fixed_macro) { words_push(&parser->options.macros, option->text); }
ACTION(fixed_host) { words_push(&parser->options.host, option->text); }

ACTION(paths) {
  if (file_exists(value))
    words_push(&MEMBER(Words), value);
  else
    words_extend(&MEMBER(Words), words_split(value, ","));
}

ACTION(device) {
  words_push(&parser->options.device,
             value ? format("--%s=%s", option->name, value) : format("--%s", option->name));
}

static void set_mode(Parser *parser, const Option *option, Mode mode) {
  Mode *current = &parser->options.mode;
  // CMake asks for -dc as `-rdc=true -c`, and makefiles often add -c to everything.
  if (*current == MODE_LINK || (*current == MODE_COMPILE && mode > MODE_COMPILE))
    *current = mode;
  else if (*current != mode && !(mode == MODE_COMPILE && *current > mode))
    fail("'--%s' asks for a second kind of output", option->name);
}

ACTION(mode) { set_mode(parser, option, (Mode)option->number); }

ACTION(emit) {
  set_mode(parser, option, MODE_EMIT);
  parser->options.emit = value;
}

ACTION(relocatable) {
  if (!equal(value, "true") && !equal(value, "false")) fail("-rdc is 'true' or 'false'");
  parser->options.relocatable = equal(value, "true");
}

ACTION(device_c) {
  set_mode(parser, option, MODE_COMPILE);
  parser->options.relocatable = true;
}

ACTION(device_w) {
  set_mode(parser, option, MODE_COMPILE);
  parser->options.relocatable = false;
}

ACTION(own_dependencies) {
  set_mode(parser, option, MODE_DEPENDENCIES);
  parser->options.omits_system_headers = true;
}

ACTION(own_dependency_file) {
  parser->options.writes_dependencies = parser->options.omits_system_headers = true;
}

ACTION(architecture) { parser->architectures = words_split(value, ","); }

// PTX is made for the virtual architecture. Any other kind of target stands for itself.
ACTION(generate_code) {
  const char *architecture = NULL;
  size_t before = parser->generated.count;
  Words parts = words_split(format("%s", value), ",[]");
  EACH(part, parts) {
    Words names = words_split(starts_with(part, "code=") ? part + 5 : part, ",");
    EACH(name, names) {
      if (starts_with(name, "arch="))
        architecture = name + 5;
      else if (!starts_with(name, "sm_") && !starts_with(name, "compute_") &&
               !starts_with(name, "lto_"))
        words_push(&parser->generated, name);
    }
  }
  if (!architecture) fail("-gencode needs arch=..., which '%s' lacks", value);
  if (parser->generated.count == before)
    words_push(&parser->generated, starts_with(architecture, "compute_")
                                       ? format("sm_%s", architecture + 8)
                                       : architecture);
}

// As in nvcc, a comma starts another macro; here only if a name follows it outside any brackets.
ACTION(define) {
  char *macro = format("-D%s", value), *end = macro + 2;
  int depth = 0;
  for (const char *at = value; *at; at++) {
    depth +=
        *at == '"' ? (depth ? -1 : 1) : (strchr("([{<", *at) != 0) - (strchr(")]}>", *at) != 0);
    if (*at == '\\' && at[1] == ',') {
      *end++ = *++at;
    } else if (*at == ',' && !depth && (isalpha((unsigned char)at[1]) || at[1] == '_')) {
      *end = 0;
      words_push(&parser->options.macros, macro);
      on_define(parser, option, at + 1);
      return;
    } else {
      *end++ = *at;
    }
  }
  *end = 0;
  words_push(&parser->options.macros, macro);
}

ACTION(backend) {
  void *library = dlopen(strchr(value, '/') ? value : format("./%s", value), RTLD_NOW);
  if (library) parser->options.backend = dlsym(library, "heddle_backend");
  if (!parser->options.backend) fail("cannot load a backend: %s", dlerror());
}

ACTION(undefine) {
  Words names = words_split(value, ",");
  EACH(name, names) words_push(&parser->options.macros, format("-U%s", name));
}

ACTION(default_stream) {
  if (equal(value, "per-thread"))
    words_push(&parser->options.macros, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
  else if (!equal(value, "legacy") && !equal(value, "null"))
    fail("--default-stream is 'legacy', 'null' or 'per-thread'");
}

ACTION(disable_warnings) {
  on_device(parser, option, NULL);
  words_push(&parser->options.host, "-w");
}

ACTION(warnings_as_errors) {
  if (!words_have(words_split(value, ","), "all-warnings")) return;
  words_push(&parser->options.device, "--warnings-as-errors");
  words_push(&parser->options.host, "-Werror");
}

ACTION(device_debug) {
  on_device(parser, option, NULL);
  words_push(&parser->options.macros, "-D__CUDACC_DEBUG__");
}

ACTION(ptxas) {
  Words words = words_split(value, ", ");
  EACH(word, words) {
    if (equal(word, "-v") || equal(word, "--verbose"))
      parser->options.shows_resources = true;
    else
      words_push(&parser->options.ptxas, word);
  }
}

// nvcc hands these to a shell, so blanks separate them too.
ACTION(host) {
  bool is_one = starts_with(value, "-Wl,") || starts_with(value, "-Wa,");
  words_extend(&parser->options.host, words_split(value, is_one ? " " : ", "));
}

ACTION(optimize) { words_push(&parser->options.host, format("-O%s", value)); }

ACTION(library) {
  Words names = words_split(value, ",");
  EACH(name, names) words_push(&parser->options.inputs, format("-l%s", name));
}

ACTION(linker) {
  Words words = words_split(value, ", ");
  EACH(word, words) words_push(&parser->options.inputs, format("-Wl,%s", word));
}

ACTION(machine) {
  if (!equal(value, "64")) fail("only 64-bit code is supported");
}

ACTION(options_file) {
  if (++parser->file_depth > MAX_FILE_DEPTH)
    fail("options files nest more than %d deep at '%s'", MAX_FILE_DEPTH, value);
  const char *text = file_require(value).data;
  read_words(parser, words_split(text + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0), " \t\r\n"));
  parser->file_depth--;
}

ACTION(list_targets) {
  for (size_t i = 0; heddle_target(i); i++) puts(heddle_target(i));
  exit(0);
}

ACTION(list_architectures) {
  for (size_t i = 0; heddle_target(i); i++)
    if (starts_with(heddle_target(i), "sm_")) printf("compute_%s\n", heddle_target(i) + 3);
  exit(0);
}

ACTION(help) { options_print_help(false), exit(0); }
ACTION(manual) { options_print_help(true), exit(0); }
ACTION(version) { toolkit_print_version(), exit(0); }

#define CALL(name) on_##name
#define IGNORE on_ignore
#define DEVICE on_device
#define MODE(mode) on_mode, mode
#define FLAG(member) on_flag, offsetof(Options, member)
#define SET(member) on_set, offsetof(Options, member)
#define LIST(member) on_list, offsetof(Options, member)
#define PATHS(member) on_paths, offsetof(Options, member)
#define DEFINE(macro) on_fixed_macro, 0, "-D" macro
#define HOST(flag) on_fixed_host, 0, flag

static const Option table[] = {
#define SECTION(title) {.help = title},
#define OPTION(name, short_name, value, action, help) {name, short_name, value, help, action},
#include "options.def"
};

#define EACH_OPTION(option)                                                                        \
  for (const Option *option = table; option < table + COUNT_OF(table); option++)

// ---- Words ----

static bool is_named(const char *name, const char *word, size_t length) {
  return name && strncmp(name, word, length) == 0 && !name[length];
}

// Sets `value` if the word holds one.
static const Option *find_option(const char *word, const char **value) {
  bool is_long = word[1] == '-';
  const char *name = word + 1 + is_long;
  size_t length = strcspn(name, "=");
  *value = name[length] ? name + length + 1 : NULL;
  EACH_OPTION(option)
  if (is_named(is_long ? option->name : option->short_name, name, length) &&
      (option->value || !*value))
    return option;
  EACH_OPTION(option) // people mix up the number of dashes
  if (length > 2 && is_named(is_long ? option->short_name : option->name, name, length) &&
      (option->value || !*value))
    return option;
  *value = name + 1;
  bool attaches = strchr("DUILlOo", *name) || (*name == 't' && isdigit((unsigned char)name[1]));
  if (starts_with(name, "isystem"))
    *value = name + 7, length = 7, attaches = true;
  else
    length = 1;
  EACH_OPTION(option)
  if (!is_long && attaches && is_named(option->short_name, name, length)) return option;
  return NULL;
}

static size_t edit_distance(const char *a, size_t length, const char *b) {
  size_t *row = checked(calloc(length + 1, sizeof *row));
  for (size_t i = 0; i <= length; i++) row[i] = i;
  for (; *b; b++) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= length; i++) {
      size_t best = diagonal + (a[i - 1] != *b);
      diagonal = row[i];
      if (row[i] + 1 < best) best = row[i] + 1;
      row[i] = row[i - 1] + 1 < best ? row[i - 1] + 1 : best;
    }
  }
  size_t distance = row[length];
  free(row);
  return distance;
}

static _Noreturn void refuse_unknown(const char *word) {
  const char *name = word + strspn(word, "-"), *nearest = NULL;
  size_t length = strcspn(name, "="), best = length / 4 + 2;
  EACH_OPTION(option)
  for (int is_long = 1; option->name && is_long >= 0 && length > 2; is_long--) {
    const char *candidate = is_long ? option->name : option->short_name;
    size_t distance = candidate ? edit_distance(name, length, candidate) : best;
    if (distance < best) best = distance, nearest = format("-%s%s", is_long ? "-" : "", candidate);
  }
  if (nearest) fail("unknown option '%s'; did you mean '%s'?", word, nearest);
  fail("unknown option '%s'; if it is the host compiler's, write '-Xcompiler %s'", word, word);
}

static void read_words(Parser *parser, Words words) {
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i], *value;
    if (*word == '@') {
      on_options_file(parser, NULL, word + 1);
    } else if (*word == '"' && !file_exists(word)) { // nvcc's shell would remove the quotes
      words_extend(&parser->options.inputs, words_split(word, ""));
    } else if (*word != '-' || !word[1] || starts_with(word, "-Wl,")) {
      if (*word) words_push(&parser->options.inputs, word);
    } else if (equal(word, "-O") &&
               (i + 1 == words.count || !isdigit((unsigned char)*words.items[i + 1]))) {
      words_push(&parser->options.host, word);
    } else {
      const Option *option = find_option(word, &value);
      if (!option) {
        words_push(&parser->unknown, word);
        continue;
      }
      if (option->value && !value && !(value = words.items[++i])) fail("'%s' needs a value", word);
      option->action(parser, option, value);
    }
  }
}

static void read_environment(Parser *parser, const char *name) {
  if (getenv(name)) read_words(parser, words_split(getenv(name), " \t\n"));
}

Options options_read(int count, char **words) {
  Parser parser = {0};
  Options *options = &parser.options;
  read_environment(&parser, "NVCC_PREPEND_FLAGS");
  read_words(&parser, (Words){(const char **)words, (size_t)count});
  read_environment(&parser, "NVCC_APPEND_FLAGS");
  if (parser.unknown.count && !parser.forwards_unknown) refuse_unknown(parser.unknown.items[0]);
  words_extend(&options->host, parser.unknown);
  options->verbose |= options->dry_run;

  // Build systems that know only NVIDIA's numbers are overridden from outside.
  const char *forced = getenv("HEDDLE_ARCH");
  options->targets = forced ? words_split(forced, ",") : (Words){0};
  if (!options->targets.count) {
    words_extend(&options->targets, parser.architectures);
    words_extend(&options->targets, parser.generated);
  }
  return parser.options;
}

// ---- Help ----

static const char *spelling(const Option *option) {
  const char *value = option->value ? format(" %s", option->value) : "";
  if (!option->short_name) return format("--%s%s", option->name, value);
  if (equal(option->short_name, option->name)) return format("-%s%s", option->name, value);
  return format("-%s, --%s%s", option->short_name, option->name, value);
}

// Prints words within 80 columns, or for roff with its hyphens escaped.
static void print_paragraph(const char *text, bool as_manual) {
  if (as_manual) {
    for (; *text; text++) printf(*text == '-' ? "\\%c" : "%c", *text);
    putchar('\n');
    return;
  }
  for (int length; *text; text += length + (text[length] == ' ')) {
    length = (int)strnlen(text, 74);
    while (text[length] && text[length] != ' ') length--;
    printf("      %.*s\n", length, text);
  }
}

static void print_entry(const char *term, const char *help, bool as_manual) {
  if (as_manual) {
    fputs(".TP\n.B ", stdout);
    print_paragraph(term, true);
  } else {
    printf("  %s\n", term);
  }
  print_paragraph(help, as_manual);
}

void options_print_help(bool as_manual) {
  static const char *const environment[][2] = {
      {"HEDDLE_ARCH", "Targets that replace those of the command line."},
      {"NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS", "Options read before and after the command line."},
      {"HEDDLE_CCCL", "The folder that holds the headers of CUB, Thrust and libcu++."},
      {"NVCC_CCBIN", "The host compiler, unless -ccbin names one."},
      {"HEDDLE_DEVICE", "When a program runs: gpu or sim, to insist on one."},
      {"HEDDLE_TARGET", "When a program runs: which of its targets to use."},
      {"HEDDLE_STATS", "When a program runs: a file that gains a line of JSON for each launch."},
  };
  const char *heading = as_manual ? ".SH \"%s\"\n" : "\n%s:\n";
  printf(as_manual ? ".TH HEDDLE 1 \"\" \"Heddle " HEDDLE_VERSION "\"\n.SH NAME\nheddle \\- %s\n"
                     ".SH SYNOPSIS\n%s\n"
                   : "Heddle: %s.\nUsage: %s\n",
         "compile CUDA C++ for NVIDIA GPUs, AMD GPUs and systolic arrays",
         "heddle [option...] file...");
  const char *others = "";
  EACH_OPTION(option) {
    if (!option->name)
      printf(heading, option->help);
    else if (option->help)
      print_entry(spelling(option), option->help, as_manual);
    else
      others = format("%s%s-%s", others, *others ? " " : "", option->short_name);
  }
  print_entry("Also accepted, as nvcc has them", others, as_manual);
  printf(heading, "Environment");
  for (size_t i = 0; i < COUNT_OF(environment); i++)
    print_entry(environment[i][0], environment[i][1], as_manual);
}
