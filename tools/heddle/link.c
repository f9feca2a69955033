// Links: device code first, where objects hold any that is relocatable, and then the program.
#include <unistd.h>

#include "command.h"

// These stand for the runtime, which is added last whether or not they are given.
static bool names_runtime(const char *word) {
  return equal(word, "-lcudart") || equal(word, "-lcudart_static") || equal(word, "-lcudadevrt");
}

// The object or archive that a word of the link stands for, or null.
static const char *static_input(const Options *options, const char *word) {
  if (*word != '-') return strstr(word, ".so") && !equal(path_suffix(word), ".o") ? NULL : word;
  if (!starts_with(word, "-l") || names_runtime(word)) return NULL;
  EACH(folder, options->library_paths) {
    if (file_exists(format("%s/lib%s.so", folder, word + 2))) return NULL;
    const char *archive = format("%s/lib%s.a", folder, word + 2);
    if (file_exists(archive)) return archive;
  }
  return NULL;
}

// Returns false, and writes nothing, if there is no relocatable device code.
static bool link_device_code(const Options *options, Words inputs, const char *output) {
  HeddleFile *objects = checked(calloc(inputs.count + 1, sizeof *objects));
  size_t count = 0;
  Words held = {0}; // the first object's targets
  EACH(word, inputs) {
    const char *path = static_input(options, word);
    Bytes bytes = path ? file_read(path) : (Bytes){0}; // what cannot be read, the linker reports
    char name[32];
    if (!bytes.data || !heddle_object_target(bytes.data, bytes.size, 0, name)) {
      free(bytes.data);
      continue;
    }
    for (size_t i = 0; !count && heddle_object_target(bytes.data, bytes.size, i, name); i++)
      if (heddle_resolve_target(name)) toolkit_add_targets(&held, format("%s", name));
    objects[count++] = (HeddleFile){path, bytes.data, bytes.size, HEDDLE_OBJECT};
  }
  if (!count) {
    free(objects);
    return false;
  }
  Words targets = options->names_targets || !held.count ? options->targets : held;
  const HeddleResult **results = checked(calloc(targets.count, sizeof *results));
  for (size_t i = 0; i < targets.count; i++) {
    results[i] = device_check(
        device_compile(options, objects, count, targets.items[i], HEDDLE_OUTPUT_IMAGE, NULL));
    device_report(options, results[i], targets.items[i]);
  }
  HeddleJob job = device_job(options);
  host_assemble(options, device_check(heddle_embed(&job, results, targets.count)), "dlink", output);
  return true;
}

static void make_device_link_object(const Options *options, Words inputs, const char *output) {
  if (link_device_code(options, inputs, output)) return;
  Words command = {0};
  WORDS_ADD(&command, toolkit_host_compiler(options), "-c", "-x", "c++", "/dev/null", "-o", output);
  process_run(command);
}

static void make_archive(const Options *options, Words inputs, const char *output) {
  Words command = {0};
  WORDS_ADD(&command, options->archiver ? options->archiver : "ar", "rcsD", output);
  EACH(input, inputs) if (*input != '-') words_push(&command, input);
  if (!options->dry_run) unlink(output); // ar would keep the old members
  file_begin_output(output);
  process_run(command);
  file_commit();
}

static void add_runtime(const Options *options, Words *command) {
  const char *kind = options->runtime ? options->runtime : "static";
  if (equal(kind, "static"))
    WORDS_ADD(command, "-lcudadevrt", "-lcudart_static");
  else if (equal(kind, "shared"))
    WORDS_ADD(command, "-lcudart", "-Xlinker", "-rpath", "-Xlinker", toolkit()->libraries);
  else if (!equal(kind, "none"))
    fail("--cudart is 'static', 'shared' or 'none', not '%s'", kind);
  // -ccbin may name a C compiler.
  WORDS_ADD(command, "-lstdc++", "-lm", "-lpthread", "-ldl");
}

// NVIDIA's shared library of that name, or null.
static const char *vendor_library(const Options *options, const char *name) {
  Words folders = {0};
  words_extend(&folders, options->library_paths);
  words_push(&folders, VENDOR_TOOLKIT "/lib64");
  EACH(folder, folders)
  if (file_exists(format("%s/lib%s.so", folder, name))) return format("%s/lib%s.so", folder, name);
  return NULL;
}

// Heddle's cuBLAS has its own symbols, so NVIDIA's can stand behind it for the calls that it lacks.
static void add_vendor_libraries(const Options *options, Words inputs, Words *command) {
  const char *blas = words_have(inputs, "-lcublas") ? vendor_library(options, "cublas") : NULL;
  if (blas) WORDS_ADD(command, "-Wl,--push-state,--as-needed", blas, "-Wl,--pop-state");
  if (file_exists(VENDOR_TOOLKIT "/lib64")) words_push(command, "-L" VENDOR_TOOLKIT "/lib64");
}

// Makefiles name these beside cuBLAS and curand_kernel.h without calling them, so they may be
// absent.
static bool can_be_left_out(const Options *options, const char *word) {
  if (!equal(word, "-lcublasLt") && !equal(word, "-lcurand")) return false;
  return !vendor_library(options, word + 2) &&
         !file_exists(format(MULTIARCH_LIBRARIES "/lib%s.so", word + 2));
}

void link_inputs(const Options *options, Words inputs, const char *output) {
  if (options->mode == MODE_DEVICE_LINK) {
    make_device_link_object(options, inputs, output);
    return;
  }
  if (options->mode == MODE_LIBRARY) {
    make_archive(options, inputs, output);
    return;
  }
  Words command = {0};
  words_push(&command, toolkit_host_compiler(options));
  words_extend(&command, options->host);
  if (options->shared) words_push(&command, "-shared");
  const char *linked = file_temporary("dlink", ".o");
  if (!options->skips_device_link && link_device_code(options, inputs, linked))
    words_push(&command, linked);
  // Ours comes first, so that a makefile's -L for NVIDIA's toolkit cannot hide it.
  words_push(&command, format("-L%s", toolkit()->libraries));
  if (words_have(inputs, "-lcublas")) WORDS_ADD(&command, "-L", toolkit()->cublas);
  if (words_have(inputs, "-lnvrtc"))
    WORDS_ADD(&command, "-L", toolkit()->nvrtc, "-Xlinker", "-rpath", "-Xlinker", toolkit()->nvrtc);
  EACH(folder, options->library_paths) words_push(&command, format("-L%s", folder));
  words_push(&command, "-Wl,--start-group"); // as in nvcc, the order of archives does not matter
  bool takes_runtime = options->runtime && equal(options->runtime, "none");
  EACH(input, inputs)
  if ((takes_runtime || !names_runtime(input)) && !can_be_left_out(options, input))
    words_push(&command, input);
  add_vendor_libraries(options, inputs, &command);
  add_runtime(options, &command);
  WORDS_ADD(&command, "-Wl,--end-group", "-o", output);
  file_begin_output(output);
  process_run(command);
  file_commit();
}
