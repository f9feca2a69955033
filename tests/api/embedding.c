// Checks of heddle.h that need a C caller. The arguments are a check's name, a target and a count.
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heddle.h"

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0 : (printf("FAIL line %d: %s\n", __LINE__, #condition), exit(1)))

static const char source[] =
    "#include <limits>\n"
    "#include <lib/pair.h>\n"
    "namespace table { __constant__ short weights[6]; }\n"
    "template <int N, class T> __global__ void __launch_bounds__(N) sum(char c, Pair<T> p, T *out) "
    "{\n"
    "  __shared__ T part[N];\n"
    "  part[threadIdx.x] = p.first * table::weights[c] + std::numeric_limits<T>::min();\n"
    "  __syncthreads();\n"
    "  for (int i = 0; i < N; i++) *out += part[i] * p.second;\n"
    "}\n";
static const char header[] = "template <class T> struct Pair { T first, second; };\n";

static bool read_header(void *user, const char *path, const void **data, size_t *size) {
  (void)user;
  *data = header, *size = strlen(header);
  return strcmp(path, "virtual/lib/pair.h") == 0;
}

static const HeddleFile file = {"sum.cu", source, sizeof source - 1};
static const char *const options[] = {"-Ivirtual", "-DWIDTH=64"};
static const char *const expressions[] = {"sum<WIDTH, double>", "&table::weights"};
static HeddleJob job = {.size = sizeof job,
                        .sources = &file,
                        .source_count = 1,
                        .options = options,
                        .option_count = 2,
                        .expressions = expressions,
                        .expression_count = 2,
                        .read_file = read_header};
static int count;

static void results(void) {
  HeddleResult *result = heddle_compile(&job);
  fputs(heddle_log(result), stdout);
  const HeddleKernel *kernel = heddle_kernel(result, 0);
  CHECK(heddle_status(result) == HEDDLE_OK && kernel && !heddle_kernel(result, 1));
  CHECK(strcmp(kernel->name, "_Z3sumILi64EdEvc4PairIT0_EPS1_") == 0);
  CHECK(strcmp(heddle_lowered_name(result, 0), kernel->name) == 0);
  CHECK(strcmp(heddle_lowered_name(result, 1), "_ZN5table7weightsE") == 0);
  CHECK(kernel->parameter_count == 3 && kernel->max_threads == 64 && kernel->shared_bytes == 512);
  const HeddleParameter *pair = &kernel->parameters[1];
  CHECK(pair->offset == 8 && pair->size == 16 && pair[1].offset == 24);
  CHECK(heddle_variable(result, 0)->size == 12);
  CHECK(strcmp(heddle_dependency(result, 1), "virtual/lib/pair.h") == 0);
  heddle_free(result);
}

static void diagnostics(void) {
  static const char bad[] = "__global__ void k(int *p) {\n  *p = absent;\n}\n";
  HeddleJob broken = {sizeof job, job.target, .sources = &(HeddleFile){"bad.cu", bad, strlen(bad)},
                      1};
  HeddleResult *result = heddle_compile(&broken);
  const HeddleDiagnostic *error = heddle_diagnostic(result, 0);
  CHECK(heddle_status(result) == HEDDLE_FAILED && !heddle_output(result, NULL));
  CHECK(error->severity == HEDDLE_ERROR && strstr(error->message, "absent"));
  CHECK(strcmp(error->path, "bad.cu") == 0 && error->line == 2 && error->column == 8);
  heddle_free(result);
  broken.target = "sm_9000";
  CHECK(heddle_status(result = heddle_compile(&broken)) == HEDDLE_BAD_JOB);
  heddle_free(result);
  CHECK(heddle_status(result = heddle_compile(NULL)) == HEDDLE_BAD_JOB);
  heddle_free(result);
}

static void *compile_and_compare(void *first) {
  size_t size, first_size;
  const void *expected = heddle_output(first, &first_size);
  for (int i = 0; i < count; i++) {
    HeddleResult *result = heddle_compile(&job);
    const void *image = heddle_output(result, &size);
    CHECK(image && size == first_size && memcmp(image, expected, size) == 0);
    heddle_free(result);
  }
  return NULL;
}

static void threads(void) {
  HeddleResult *first = heddle_compile(&job);
  pthread_t workers[8];
  for (int i = 0; i < 8; i++) CHECK(!pthread_create(&workers[i], NULL, compile_and_compare, first));
  for (int i = 0; i < 8; i++) pthread_join(workers[i], NULL);
  heddle_free(first);
}

static void growth(void) {
  HeddleResult *first = heddle_compile(&job);
  heddle_free(heddle_compile(&job));
  struct mallinfo2 before = mallinfo2();
  compile_and_compare(first);
  struct mallinfo2 after = mallinfo2();
  CHECK(after.uordblks + after.hblkhd <= before.uordblks + before.hblkhd);
  heddle_free(first);
}

static int allowed, live;

static void *allocate(void *user, size_t size) {
  (void)user;
  if (allowed-- <= 0) return NULL;
  live++;
  return malloc(size);
}

static void release(void *user, void *block) {
  (void)user;
  live--;
  free(block);
}

static void exhaustion(void) {
  job.allocate = allocate, job.release = release;
  HeddleStatus status = HEDDLE_OUT_OF_MEMORY;
  for (int n = 0; status == HEDDLE_OUT_OF_MEMORY; n++) {
    allowed = n;
    HeddleResult *result = heddle_compile(&job);
    status = heddle_status(result);
    CHECK((status == HEDDLE_OK) == (allowed >= 0) && (n > 1 || status != HEDDLE_OK));
    heddle_free(result);
    CHECK(live == 0);
  }
}

int main(int word_count, char **words) {
  static const struct {
    const char *name;
    void (*run)(void);
  } checks[] = {{"results", results},
                {"diagnostics", diagnostics},
                {"threads", threads},
                {"growth", growth},
                {"exhaustion", exhaustion}};
  CHECK(word_count == 4);
  job.target = words[2];
  count = atoi(words[3]);
  for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
    if (strcmp(words[1], checks[i].name) == 0) checks[i].run(), puts("PASS");
  return 0;
}
