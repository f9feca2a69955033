// Compiles one source file: its device half through the library, and the rest through the host's
// compiler. heddle.h lists the steps.
#include <stdio.h>

#include "command.h"
#include "rt/cudart/unit.h"

InputKind input_kind(const Options *options, const char *input) {
  static const struct {
    const char *suffix, *language;
    InputKind kind;
  } kinds[] = {
      {".cu", "cu", INPUT_CUDA},  {".cpp", "c++", INPUT_CXX}, {".cc", "c++", INPUT_CXX},
      {".cxx", "c++", INPUT_CXX}, {".C", "c++", INPUT_CXX},   {".c", "c", INPUT_C},
      {".ptx", "ptx", INPUT_PTX}, {".ir", "ir", INPUT_IR},
  };
  const char *suffix = path_suffix(input);
  if (*input == '-' || equal(suffix, ".o") || equal(suffix, ".a") || equal(suffix, ".obj") ||
      equal(suffix, ".so") || strstr(input, ".so."))
    return INPUT_LINKED;
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (options->language ? equal(options->language, kinds[i].language)
                          : equal(suffix, kinds[i].suffix))
      return kinds[i].kind;
  if (options->language) fail("unknown language '%s' after -x", options->language);
  fail("cannot tell what '%s' is from its suffix; name its language with -x", input);
}

// ---- The host compiler ----

static void add_pairs(Words *command, const char *flag, Words values) {
  EACH(value, values) WORDS_ADD(command, flag, value);
}

Words host_command(const Options *options, bool preprocesses, bool is_c) {
  Words command = {0};
  words_push(&command, toolkit_host_compiler(options));
  // nvcc's default is C++17, and CUDA programs rely on GNU extensions being on.
  if (!is_c)
    words_push(&command, format("-std=%s", options->standard ? options->standard : "gnu++17"));
  words_extend(&command, options->host);
  if (!preprocesses) return command;
  words_extend(&command, options->macros);
  add_pairs(&command, "-I", options->include_paths);
  if (options->cccl) WORDS_ADD(&command, "-isystem", options->cccl);
  WORDS_ADD(&command, "-isystem", toolkit()->include);
  add_pairs(&command, "-isystem", options->system_paths);
  return command;
}

void host_assemble(const Options *options, const HeddleResult *assembly, const char *name,
                   const char *object) {
  size_t size;
  const char *text = heddle_output(assembly, &size), *path = file_temporary(name, ".unit.s");
  file_write(path, text, size);
  Words command = {0};
  words_push(&command, toolkit_host_compiler(options));
  EACH(flag, options->host)
  if (starts_with(flag, "-Wa,") || starts_with(flag, "-B") || starts_with(flag, "--target="))
    words_push(&command, flag);
  WORDS_ADD(&command, "-c", path, "-o", object);
  file_begin_output(object);
  process_run(command);
  file_commit();
}

// ---- Dependencies ----

typedef struct Source {
  Options *options; // its own copy
  const char *input, *output;
  HeddleFile file;
  const char *host_rule; // the file to which the host compiler writes its dependencies
} Source;

static bool wants_rule(const Options *options) {
  return options->writes_dependencies || options->mode == MODE_DEPENDENCIES;
}

static const char *escaped_for_make(const char *path) {
  char *escaped = checked(calloc(2, strlen(path) + 1)), *end = escaped;
  for (; *path; *end++ = *path++)
    if (strchr(" #$", *path)) *end++ = *path == '$' ? '$' : '\\';
  return escaped;
}

static const char *object_name(const Source *source) {
  bool named = source->options->mode == MODE_COMPILE || source->options->mode >= MODE_HOST_SOURCE;
  return named && source->output ? source->output : format("%s.o", path_stem(source->input));
}

static const char *rule_target(const Source *source) {
  const char *given = source->options->dependency_target;
  return given ? given : escaped_for_make(object_name(source));
}

static void ask_for_rule(Source *source, Words *command) {
  const Options *options = source->options;
  if (!wants_rule(options)) return;
  source->host_rule = file_temporary(source->input, ".host.d");
  WORDS_ADD(command, options->omits_system_headers ? "-MMD" : "-MD", "-MF", source->host_rule,
            "-MT", rule_target(source));
  if (options->adds_phony_targets) words_push(command, "-MP");
}

// The host's rule, and one for each header that only the device pass read.
static void write_rule(const Source *source, HeddleResult *const *results, size_t count) {
  const Options *options = source->options;
  if (!wants_rule(options) || options->dry_run) return;
  const char *rule = source->host_rule ? file_require(source->host_rule).data : "", *path;
  for (size_t i = 0; i < count; i++)
    for (size_t n = 0; (path = heddle_dependency(results[i], n)); n++) {
      const char *name = escaped_for_make(path);
      if (strstr(rule, format(" %s\n", name)) || strstr(rule, format(" %s ", name))) continue;
      if (options->omits_system_headers && starts_with(path, "/usr/")) continue;
      rule = format("%s%s: %s\n", rule, rule_target(source), name);
      if (options->adds_phony_targets && n) rule = format("%s%s:\n", rule, name);
    }
  const char *object = object_name(source);
  path = options->dependency_file ? options->dependency_file
         : options->mode == MODE_DEPENDENCIES
             ? source->output
             : format("%.*s.d", (int)(path_suffix(object) - object), object);
  file_write(path, rule, strlen(rule));
}

// ---- The host half ----

static void preprocess_for_host(Source *source, const char *preprocessed) {
  const Options *options = source->options;
  Words command = host_command(options, true, false);
  for (size_t i = 0; heddle_host_macro(i); i++)
    words_push(&command, format("-D%s", heddle_host_macro(i)));
  if (options->relocatable) words_push(&command, "-D__CUDACC_RDC__");
  WORDS_ADD(&command, "-include", format("%s/cuda_runtime.h", toolkit()->include));
  add_pairs(&command, "-include", options->forced_includes);
  ask_for_rule(source, &command);
  WORDS_ADD(&command, "-E", "-x", "c++", source->input, "-o", preprocessed);
  process_run(command);
}

static void write_host_source(const Source *source, const char *preprocessed, const char *output) {
  if (source->options->dry_run) return;
  HeddleJob job = device_job(source->options);
  job.sources = &(HeddleFile){preprocessed};
  job.source_count = 1;
  HeddleResult *result = device_check(heddle_host_source(&job));
  size_t size;
  const char *text = heddle_output(result, &size);
  file_write(output, text, size);
  heddle_free(result);
}

// Returns the assembly.
static const char *compile_host_half(const Source *source, const char *preprocessed) {
  const char *plain = file_temporary(source->input, ".host.ii");
  const char *assembly = file_temporary(source->input, ".host.s");
  write_host_source(source, preprocessed, plain);
  Words all = host_command(source->options, false, false), command = {0};
  EACH(word, all) // clang warns of the preprocessor's flags here
  if (!starts_with(word, "-I") && !starts_with(word, "-D") && !starts_with(word, "-Wl,"))
    words_push(&command, word);
  WORDS_ADD(&command, "-fno-lto", "-S", plain, "-o", assembly);
  process_run(command);
  return source->options->dry_run ? "" : file_require(assembly).data;
}

// ---- .cu files ----

// The header for want of which the compile failed, or null.
static const char *missing_header(const HeddleResult *result) {
  static const char complaint[] = "cannot find the header ";
  const HeddleDiagnostic *diagnostic;
  for (size_t n = 0; (diagnostic = heddle_diagnostic(result, n)); n++) {
    if (!starts_with(diagnostic->message, complaint)) continue;
    const char *name = diagnostic->message + strlen(complaint) + 1;
    return format("%.*s", (int)strlen(name) - 1, name);
  }
  return NULL;
}

// A wrapper such as mpicxx has folders of its own. The standard library is not for the device pass.
static const char *folder_known_to_host(const Options *options, const char *header) {
  const char *input = file_temporary("search", ".cpp"), *rule = file_temporary("search", ".d");
  const char *text = format("#if __has_include(<%s>)\n#include <%s>\n#endif\n", header, header);
  file_write(input, text, strlen(text));
  Words command = host_command(options, true, false);
  WORDS_ADD(&command, "-M", "-MG", "-MF", rule, input);
  if (process_status(command)) return NULL;
  EACH(path, words_split(file_require(rule).data, " \n")) {
    size_t folder = strlen(path) - strlen(header);
    if (strlen(path) > strlen(header) && equal(path + folder, header) && path[folder - 1] == '/')
      return strstr(path, "/c++/") ? NULL : format("%.*s", (int)folder - 1, path);
  }
  return NULL;
}

// CCCL takes seconds to read, and the host compiler a process to ask, so only a file that cannot do
// without a folder gets it. Returns whether one was added.
static bool widen_search(Options *options, const char *header) {
  static const char *const in_cccl[] = {"cub/", "thrust/", "cuda/", "nv/"};
  if (!header) return false;
  for (size_t i = 0; !options->cccl && i < COUNT_OF(in_cccl); i++)
    if (starts_with(header, in_cccl[i])) return (options->cccl = toolkit_find_cccl(options));
  const char *folder = file_exists(format(VENDOR_TOOLKIT "/include/%s", header))
                           ? VENDOR_TOOLKIT "/include"
                           : folder_known_to_host(options, header);
  if (!folder || words_have(options->system_paths, folder)) return false;
  Words paths = {0}; // other sources share the old list
  words_extend(&paths, options->system_paths);
  words_push(&paths, folder);
  options->system_paths = paths;
  return true;
}

static HeddleResult *compile_device_half(const Source *source, const char *target,
                                         HeddleOutput output, const char *host_assembly) {
  const Options *options = source->options;
  HeddleFile image = {options->device_image, .language = HEDDLE_IMAGE};
  HeddleResult *result = device_compile(options, image.path ? &image : &source->file, 1, target,
                                        output, host_assembly);
  if (widen_search(source->options, missing_header(result))) {
    heddle_free(result);
    return compile_device_half(source, target, output, host_assembly);
  }
  // A compile that will be repeated keeps its warnings until then.
  return heddle_needs_host(result) && !heddle_status(result) ? result : device_check(result);
}

static void write_report(const Source *source, const char *host_assembly) {
  const Options *options = source->options;
  if (!options->report || options->dry_run) return;
  size_t size;
  const void *page = heddle_output(
      compile_device_half(source, options->targets.items[0], HEDDLE_OUTPUT_REPORT, host_assembly),
      &size);
  file_write(options->report, page, size);
}

// Device code goes first: it takes a moment, and its errors then come at once.
static void make_object(Source *source) {
  const Options *options = source->options;
  const char *preprocessed = file_temporary(source->input, ".ii");
  size_t count = options->dry_run ? 0 : options->targets.count;
  if (options->device_image && count > 1) fail("--device-image takes one target");
  HeddleOutput output =
      options->relocatable && !options->device_image ? HEDDLE_OUTPUT_IR : HEDDLE_OUTPUT_IMAGE;
  HeddleResult **results = checked(calloc(count + 1, sizeof *results));
  for (size_t i = 0; i < count && !(i && heddle_needs_host(results[i - 1])); i++)
    results[i] = compile_device_half(source, options->targets.items[i], output, NULL);
  preprocess_for_host(source, preprocessed);

  HeddleJob job = device_job(options);
  job.host_assembly = compile_host_half(source, preprocessed);
  for (size_t i = 0; i < count; i++) {
    const char *target = options->targets.items[i];
    if (!results[i] || heddle_needs_host(results[i])) {
      heddle_free(results[i]);
      results[i] = compile_device_half(source, target, output, job.host_assembly);
    }
    if (output == HEDDLE_OUTPUT_IMAGE) device_report(options, results[i], target);
    if (!options->keeps) continue;
    size_t size;
    const void *image = heddle_output(results[i], &size);
    const char *suffix = output                                                          ? "ir"
                         : starts_with(target, "gfx")                                    ? "hsaco"
                         : starts_with(target, "sm_") || starts_with(target, "compute_") ? "ptx"
                                                                                         : "image";
    file_write(file_temporary(source->input, format(".%s.%s", target, suffix)), image, size);
  }
  write_report(source, job.host_assembly);
  HeddleResult *unit =
      count ? device_check(heddle_embed(&job, (const HeddleResult **)results, count)) : NULL;
  host_assemble(options, unit, source->input, source->output);
  write_rule(source, results, count);
  heddle_free(unit);
  for (size_t i = 0; i < count; i++) heddle_free(results[i]);
}

static HeddleOutput output_of(const Options *options) {
  static const char *const stages[] = {[HEDDLE_OUTPUT_ASSEMBLY] = "asm",
                                       [HEDDLE_OUTPUT_IR] = "ir",
                                       [HEDDLE_OUTPUT_AST] = "ast",
                                       [HEDDLE_OUTPUT_TENSOR] = "tensor",
                                       [HEDDLE_OUTPUT_TOKENS] = "tokens"};
  if (options->mode == MODE_PREPROCESS) return HEDDLE_OUTPUT_PREPROCESSED;
  if (options->mode != MODE_EMIT) return HEDDLE_OUTPUT_IMAGE;
  for (size_t i = 0; i < COUNT_OF(stages); i++)
    if (stages[i] && equal(stages[i], options->emit)) return (HeddleOutput)i;
  fail("--emit is 'tokens', 'ast', 'ir', 'tensor' or 'asm', not '%s'", options->emit);
}

static void assemble_ptx(const Source *source, const char *target, const void *ptx, size_t size) {
  const Options *options = source->options;
  const char *path = file_temporary(source->input, ".ptx");
  file_write(path, ptx, size);
  Words command = {0};
  WORDS_ADD(&command, "ptxas", format("-arch=%s", target));
  words_extend(&command, options->ptxas);
  if (options->shows_resources) words_push(&command, "-v");
  if (options->relocatable) words_push(&command, "-c");
  WORDS_ADD(&command, path, "-o", source->output);
  file_begin_output(source->output);
  process_run(command);
  file_commit();
}

// The host half is compiled only if it decides which kernels there are, and then once.
static HeddleResult *compile_alone(Source *source, const char *target, const char **host_assembly) {
  HeddleOutput output = output_of(source->options);
  HeddleResult *result = compile_device_half(source, target, output, *host_assembly);
  if (!heddle_needs_host(result)) return result;
  const char *preprocessed = file_temporary(source->input, ".ii");
  preprocess_for_host(source, preprocessed);
  *host_assembly = compile_host_half(source, preprocessed);
  return compile_device_half(source, target, output, *host_assembly);
}

static void make_bundle(Source *source) {
  Words targets = source->options->targets;
  if (targets.count > BUNDLE_MAX_IMAGES) fail("-fatbin takes %d targets", BUNDLE_MAX_IMAGES);
  HeddleResult *results[BUNDLE_MAX_IMAGES];
  const char *host_assembly = NULL;
  size_t end = sizeof(Bundle) + targets.count * sizeof(BundleEntry);
  Bundle *bundle = checked(malloc(end));
  *bundle = (Bundle){BUNDLE_MAGIC, BUNDLE_VERSION, (uint32_t)targets.count};
  for (size_t i = 0; i < targets.count; i++) {
    const char *target = targets.items[i];
    results[i] = compile_alone(source, target, &host_assembly);
    device_report(source->options, results[i], target);
    size_t size;
    const void *image = heddle_output(results[i], &size);
    BundleEntry entry = {.offset = end, .size = size};
    snprintf(entry.target, sizeof entry.target, "%s", target);
    snprintf(entry.architecture, sizeof entry.architecture, "%s", heddle_resolve_target(target));
    bundle = checked(realloc(bundle, end += size));
    memcpy((BundleEntry *)(bundle + 1) + i, &entry, sizeof entry);
    memcpy((char *)bundle + entry.offset, image, size);
  }
  file_write(source->output, bundle, end);
  free(bundle);
  write_rule(source, results, targets.count);
}

static void make_device_output(Source *source) {
  const Options *options = source->options;
  const char *target = options->targets.items[0], *architecture = heddle_resolve_target(target);
  bool is_nvidia = !options->backend && starts_with(architecture, "sm_");
  if (options->targets.count > 1 && options->mode != MODE_PREPROCESS)
    fail("output of device code alone takes one target");
  if (options->mode == MODE_PTX && !is_nvidia)
    fail("-ptx needs an NVIDIA target; for %s use -cubin or --emit=asm", target);
  const char *host_assembly = NULL;
  HeddleResult *result = compile_alone(source, target, &host_assembly);
  write_report(source, host_assembly);
  size_t size;
  const void *data = heddle_output(result, &size);
  if (options->mode == MODE_CUBIN && is_nvidia) {
    assemble_ptx(source, architecture, data, size);
  } else {
    device_report(options, result, target);
    file_write(source->output, data, size);
  }
  write_rule(source, &result, 1);
}

static void make_host_output(Source *source) {
  HeddleResult *result =
      compile_device_half(source, source->options->targets.items[0], HEDDLE_OUTPUT_TOKENS, NULL);
  const char *preprocessed = file_temporary(source->input, ".ii");
  preprocess_for_host(source, preprocessed);
  if (source->options->mode == MODE_HOST_SOURCE)
    write_host_source(source, preprocessed, source->output);
  write_rule(source, &result, 1);
}

// ---- Other files ----

static void compile_plain(Source *source, bool is_c) {
  const Options *options = source->options;
  if (options->mode >= MODE_HOST_SOURCE) fail("'%s' holds no device code", source->input);
  Words command = host_command(options, true, is_c);
  WORDS_ADD(&command, "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0");
  add_pairs(&command, "-include", options->forced_includes);
  ask_for_rule(source, &command);
  const char *output =
      options->mode == MODE_DEPENDENCIES ? file_temporary(source->input, ".ii") : source->output;
  WORDS_ADD(&command, options->mode > MODE_COMPILE ? "-E" : "-c", "-x", is_c ? "c" : "c++",
            source->input);
  if (output) WORDS_ADD(&command, "-o", output);
  process_run(command); // the compiler removes its own output if it fails
  write_rule(source, NULL, 0);
}

void compile_input(const Options *options, const char *input, const char *output) {
  InputKind kind = input_kind(options, input);
  Options own = *options;
  Source source = {&own, input, output, {input}};
  source.file.language = kind == INPUT_PTX  ? HEDDLE_PTX
                         : kind == INPUT_IR ? HEDDLE_IR
                                            : HEDDLE_CUDA;
  Mode mode = options->mode;
  if (kind == INPUT_C || kind == INPUT_CXX)
    compile_plain(&source, kind == INPUT_C);
  else if (mode == MODE_FATBIN)
    make_bundle(&source);
  else if (mode >= MODE_PTX || mode == MODE_PREPROCESS)
    make_device_output(&source);
  else if (kind != INPUT_CUDA)
    fail("'%s' has no host half: use -ptx, -cubin or --emit, or give it to --device-image", input);
  else if (mode > MODE_COMPILE)
    make_host_output(&source);
  else
    make_object(&source);
}
