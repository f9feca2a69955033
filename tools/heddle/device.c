// Jobs for the library, and what it may ask of the outside world while it runs one.
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "command.h"

static bool read_file(void *user, const char *path, const void **data, size_t *size) {
  static Bytes last;
  (void)user;
  free(last.data);
  last = file_read(path);
  bool is_too_large = !last.data && errno == EFBIG;
  *data = last.data;
  *size = is_too_large ? HEDDLE_MAX_FILE_SIZE + 1 : last.size;
  return last.data || is_too_large;
}

// Each target of a file asks the same questions.
static const char *host_macros(void *user, const char *source) {
  static Words questions, answers;
  for (size_t i = 0; i < questions.count; i++)
    if (equal(questions.items[i], source)) return answers.items[i];
  const char *input = file_temporary("macros", ".cpp"), *output = file_temporary("macros", ".txt");
  file_write(input, source, strlen(source));
  Words command = host_command(user, true, false);
  WORDS_ADD(&command, "-dM", "-E", input, "-o", output);
  const char *answer = process_status(command) ? NULL : file_read(output).data;
  if (!answer) return NULL;
  words_push(&questions, format("%s", source));
  words_push(&answers, answer);
  return answer;
}

static void add_each(Words *words, const char *option, Words values) {
  EACH(value, values) words_push(words, format("%s%s", option, value));
}

// The device pass must see what -Xcompiler tells the host's preprocessor, as it does under nvcc.
static void add_host_flags(Words *words, const Options *options) {
  bool custom = options->host_compiler || getenv("NVCC_CCBIN");
  for (size_t i = 0; i < options->host.count; i++) {
    const char *flag = options->host.items[i], *next = options->host.items[i + 1];
    if (starts_with(flag, "-D") || starts_with(flag, "-U") || starts_with(flag, "-I"))
      words_push(words, flag[2] || !next ? flag : format("%s%s", flag, next));
    else if ((equal(flag, "-isystem") || equal(flag, "-include")) && next)
      words_push(words, format("%s=%s", flag, next));
    else if (equal(flag, "-stdlib=libc++"))
      words_push(words, "-D__HEDDLE_OTHER_STDLIB__"); // whose containers have other sizes
    else if (starts_with(flag, "-std=") && strstr(flag, "++"))
      words_push(words, flag);
    else
      custom |= starts_with(flag, "-f") || starts_with(flag, "-m") || equal(flag, "-pthread");
  }
  if (custom) words_push(words, "--custom-host");
}

static void add_search_paths(Words *words, const Options *options) {
  static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
  add_each(words, "-I", options->include_paths);
  if (options->cccl) words_push(words, format("-I%s", options->cccl));
  add_each(words, "-isystem=", options->system_paths);
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (getenv(variables[i])) add_each(words, "-isystem=", words_split(getenv(variables[i]), ":"));
  WORDS_ADD(words, "-isystem=/usr/local/include", "-isystem=" MULTIARCH_INCLUDE,
            "-isystem=/usr/include");
}

static void add_clock(Words *words) {
  const char *fixed = getenv("SOURCE_DATE_EPOCH");
  static time_t now; // the same for every target
  if (!now) now = fixed ? strtoll(fixed, NULL, 10) : time(NULL);
  struct tm parts;
  if (!(fixed ? gmtime_r : localtime_r)(&now, &parts)) return;
  char date[32], clock[32];
  strftime(date, sizeof date, "--date=%b %e %Y", &parts);
  strftime(clock, sizeof clock, "--time=%T", &parts);
  WORDS_ADD(words, format("%s", date), format("%s", clock));
}

HeddleJob device_job(const Options *options) {
  Words words = {0};
  words_extend(&words, options->device);
  // A program may run on a simulator, whose reports need them. They change no instruction.
  if (options->mode <= MODE_COMPILE) words_push(&words, "-lineinfo");
  words_extend(&words, options->macros);
  add_host_flags(&words, options);
  add_search_paths(&words, options);
  add_each(&words, "-include=", options->forced_includes);
  if (options->standard) words_push(&words, format("-std=%s", options->standard));
  add_clock(&words);
  words_push(&words, "-rdc=true"); // last, so that it can be left off
  return (HeddleJob){.size = sizeof(HeddleJob),
                     .options = words.items,
                     .option_count = words.count - !options->relocatable,
                     .read_file = read_file,
                     .host_macros = host_macros,
                     .user = (void *)options,
                     .backend = options->backend};
}

// A file is compiled for each target, and again once its templates are known; say things once.
HeddleResult *device_check(HeddleResult *result) {
  static Words said;
  const char *log = heddle_log(result);
  if (*log && !words_have(said, log)) {
    fputs(log, stderr);
    words_push(&said, format("%s", log));
  }
  if (heddle_status(result) != HEDDLE_OK) exit(1);
  return result;
}

HeddleResult *device_compile(const Options *options, const HeddleFile *sources, size_t count,
                             const char *target, HeddleOutput output, const char *host_assembly) {
  HeddleJob job = device_job(options);
  job.target = target;
  job.output = output;
  job.sources = sources;
  job.source_count = count;
  job.host_assembly = host_assembly;
  if (sources->language == HEDDLE_OBJECT) job.option_count -= options->relocatable;
  return heddle_compile(&job);
}

void device_report(const Options *options, const HeddleResult *result, const char *target) {
  const HeddleKernel *kernel;
  for (size_t i = 0; options->shows_resources && (kernel = heddle_kernel(result, i)); i++) {
    fprintf(stderr, "heddle: %s on %s: ", kernel->name, target);
    if (kernel->registers) fprintf(stderr, "%u registers, ", kernel->registers);
    if (kernel->scalar_registers) fprintf(stderr, "%u scalar, ", kernel->scalar_registers);
    if (kernel->registers) fprintf(stderr, "%u bytes spilled, ", kernel->spilled_bytes);
    fprintf(stderr, "%u bytes shared, %u bytes local\n", kernel->shared_bytes, kernel->local_bytes);
  }
}
