// The `heddle` command: settles the options, compiles each source and links.
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"

static void settle_targets(Options *options) {
  Words named = options->targets;
  options->names_targets = named.count;
  if (!named.count) words_push(&named, "sm_75");
  options->targets = (Words){0};
  EACH(name, named) toolkit_add_targets(&options->targets, name);
  const char *list = ""; // ascending, each once
  for (int last = 0, next = 0; next != INT_MAX; last = next) {
    next = INT_MAX;
    EACH(target, options->targets) {
      const char *architecture = heddle_resolve_target(target);
      int version = starts_with(architecture, "sm_") ? atoi(architecture + 3) : 80;
      if (version > last && version < next) next = version;
    }
    if (next != INT_MAX) list = format("%s,%d0", list, next);
  }
  words_push(&options->macros, format("-D__CUDA_ARCH_LIST__=%s", list + 1));
}

// NVIDIA's include folder is searched after ours: it then adds its libraries' headers, and no more.
static void demote_foreign_headers(Options *options) {
  Words kept = {0};
  EACH(folder, options->include_paths) {
    if (toolkit_is_own_include(folder)) continue; // the device pass has those headers built in
    if (toolkit_is_foreign_include(folder))
      words_push(&options->system_paths, folder);
    else if (toolkit_is_cccl(folder))
      options->cccl = folder;
    else
      words_push(&kept, folder);
  }
  options->include_paths = kept;
}

// Null for standard output. `input` is null for the output of a link.
static const char *output_for(const Options *options, const char *input) {
  static const char *const names[] = {[MODE_LINK] = "a.out",     [MODE_RUN] = "a.out",
                                      [MODE_LIBRARY] = "a.a",    [MODE_DEVICE_LINK] = "a_dlink.o",
                                      [MODE_COMPILE] = ".o",     [MODE_HOST_SOURCE] = ".cu.cpp.ii",
                                      [MODE_PTX] = ".ptx",       [MODE_CUBIN] = ".cubin",
                                      [MODE_FATBIN] = ".fatbin", [MODE_EMIT] = NULL};
  const char *name = options->output ? options->output : names[options->mode];
  if (!name) return NULL;
  if (!options->output && input) name = format("%s%s", path_stem(input), name);
  if (options->output_folder && *name != '/') name = format("%s/%s", options->output_folder, name);
  struct stat output, source;
  if (stat(name, &output) != 0 || !S_ISREG(output.st_mode)) return name;
  EACH(path, options->inputs)
  if (stat(path, &source) == 0 && source.st_dev == output.st_dev && source.st_ino == output.st_ino)
    fail("the output '%s' is also an input", name);
  return name;
}

static int run_program(const Options *options, const char *program) {
  Words command = {0};
  words_push(&command, strchr(program, '/') ? program : format("./%s", program));
  words_extend(&command, options->run_arguments);
  return process_status(command);
}

// Returns how many are sources.
static size_t check_inputs(const Options *options) {
  size_t files = 0, sources = 0;
  EACH(input, options->inputs) {
    if (*input == '-' && input[1]) continue;
    if (!options->dry_run && access(input, R_OK) != 0)
      fail("cannot read '%s': %s", input, strerror(errno));
    files++;
    sources += input_kind(options, input) != INPUT_LINKED;
  }
  if (!(options->mode >= MODE_COMPILE ? sources : files))
    fail("no input files; 'heddle --help' lists the options");
  return sources;
}

int main(int count, char **words) {
  static Options options;
  options = options_read(count - 1, words + 1);
  system_start(&options);
  settle_targets(&options);
  demote_foreign_headers(&options);
  if (options.verbose) toolkit_print_settings(&options);

  // Meson runs a program that it has already built with `--run program.exe`.
  const char *first = options.inputs.count == 1 ? options.inputs.items[0] : "";
  if (options.mode == MODE_RUN && !options.language && access(first, X_OK) == 0 &&
      (equal(path_suffix(first), ".exe") || !*path_suffix(first)))
    return run_program(&options, first);

  size_t sources = check_inputs(&options);
  bool links = options.mode < MODE_COMPILE;
  if (options.backend && (options.mode < MODE_CUBIN || options.names_targets))
    fail("--backend takes -cubin or --emit, and no other target");
  if (options.report && (sources != 1 || options.targets.count > 1 || options.device_image))
    fail("--report takes one source and one target");
  if (!links && options.output && sources > 1) fail("-o takes one source unless linking");
  const char *output = links ? output_for(&options, NULL) : NULL;
  Words objects = {0};
  EACH(input, options.inputs) {
    const char *made = input;
    if (input_kind(&options, input) != INPUT_LINKED) {
      made = links ? file_temporary(input, ".o") : output_for(&options, input);
      compile_input(&options, input, made);
    }
    if (links) words_push(&objects, made);
  }
  if (links) link_inputs(&options, objects, output);
  return options.mode == MODE_RUN ? run_program(&options, output) : 0;
}
