// Where the headers and the runtime lie, and what build systems are told of them.
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "command.h"

const Toolkit *toolkit(void) {
  static Toolkit found;
  if (found.root) return &found;
  char *folder = realpath("/proc/self/exe", NULL);
  if (!folder) fail("cannot find this program's own file: %s", strerror(errno));
  *strrchr(folder, '/') = 0;
  if (file_exists(format("%s/rt/cudart", folder))) { // the build tree
    found = (Toolkit){folder, format("%s/include", folder), format("%s/rt/cudart", folder)};
    found.nvrtc = format("%s/rt/nvrtc", folder);
    found.cublas = format("%s/rt/cublas", folder);
    found.programs = found.libraries;
    return &found;
  }
  const char *expected = format("%s/%s", folder, TOOLKIT_FROM_BIN),
             *root = realpath(expected, NULL);
  if (!root) fail("cannot find Heddle's toolkit at '%s': %s", expected, strerror(errno));
  found = (Toolkit){root, format("%s/include", root), format("%s/lib64", root)};
  found.nvrtc = found.cublas = found.libraries;
  found.programs = format("%s/bin", root);
  return &found;
}

const char *toolkit_host_compiler(const Options *options) {
  const char *given = options->host_compiler ? options->host_compiler : getenv("NVCC_CCBIN");
  if (!given || !*given) return "g++";
  struct stat status;
  return stat(given, &status) == 0 && S_ISDIR(status.st_mode) ? format("%s/g++", given) : given;
}

bool toolkit_is_foreign_include(const char *folder) {
  return file_exists(format("%s/crt/host_config.h", folder));
}

bool toolkit_is_own_include(const char *folder) {
  return file_exists(format("%s/heddle/prelude.h", folder));
}

bool toolkit_is_cccl(const char *folder) {
  return file_exists(format("%s/cuda/std/version", folder));
}

const char *toolkit_find_cccl(const Options *options) {
  Words folders = {0};
  if (getenv("HEDDLE_CCCL")) words_push(&folders, getenv("HEDDLE_CCCL"));
  words_push(&folders, format("%s/cccl", toolkit()->include));
  EACH(folder, options->system_paths) words_push(&folders, format("%s/cccl", folder));
  words_push(&folders, VENDOR_TOOLKIT "/include/cccl");
  EACH(folder, folders) if (toolkit_is_cccl(folder)) return folder;
  return NULL;
}

// CMake looks for NVIDIA's phrase, and Meson takes the version from after the last capital V.
void toolkit_print_version(void) {
  printf("Heddle %s, compatible with nvcc: NVIDIA (R) Cuda compiler driver\n"
         "Cuda compilation tools, release 13.0, V13.0.0\n",
         heddle_version());
}

// CMake reads these lines to learn the toolkit's layout and default architecture.
void toolkit_print_settings(const Options *options) {
  const char *path = getenv("PATH"), *target = options->targets.items[0];
  fprintf(stderr, "#$ TOP=%s\n#$ PATH=%s\n#$ INCLUDES=\"-I%s\"\n#$ LIBRARIES= %s-L%s%s\n",
          toolkit()->root, path ? path : "", toolkit()->include,
          strchr(toolkit()->libraries, ' ') ? "\"" : "", toolkit()->libraries,
          strchr(toolkit()->libraries, ' ') ? "\"" : "");
  fprintf(stderr, "#$ TARGET=%s -arch compute_%d\n", target,
          starts_with(target, "sm_") ? atoi(target + 3) : 80);
}

// As in nvcc, a program of its own asks the drivers, so that the compiler never loads one.
static void add_native_targets(Words *targets) {
  const char *list = file_temporary("native", ".txt");
  Words command = {0};
  WORDS_ADD(&command, format("%s/heddle-native", toolkit()->programs), list);
  process_run(command);
  const char *text = file_read(list).data;
  Words found = words_split(text ? text : "", "\n");
  EACH(name, found) toolkit_add_targets(targets, name);
  if (found.count) return;
  warn("-arch=native found no GPU; compiling for sm_75");
  toolkit_add_targets(targets, "sm_75");
}

void toolkit_add_targets(Words *targets, const char *name) {
  if (equal(name, "native")) {
    add_native_targets(targets);
    return;
  }
  bool all = equal(name, "all"), majors = equal(name, "all-major");
  Words known = {0};
  if (all || majors || !heddle_resolve_target(name))
    for (size_t i = 0; heddle_target(i); i++) words_push(&known, heddle_target(i));
  if (all || majors) {
    EACH(target, known) {
      char last = target[strlen(target) - 1];
      if (starts_with(target, "sm_") && (all ? last <= '9' : last == '0' || equal(target, "sm_75")))
        toolkit_add_targets(targets, target);
    }
    return;
  }
  if (known.count) {
    const char *list = "";
    EACH(target, known) list = format("%s %s", list, target);
    fail("unknown target '%s'; the targets are%s", name, list);
  }
  EACH(target, *targets)
  if (equal(heddle_resolve_target(target), heddle_resolve_target(name))) return;
  words_push(targets, name);
}
