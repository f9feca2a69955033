// Compiles a kernel from memory for each target named, and describes the result.
//
//   cc embed.c $(pkg-config --cflags --libs heddle) -o embed && ./embed sm_90 gfx942
#include <heddle.h>
#include <stdio.h>
#include <string.h>

static const char header[] = "template <class T> __device__ T square(T x) { return x * x; }\n";
static const char source[] = "#include \"square.h\"\n"
                             "template <class T> __global__ void squares(int n, T *data) {\n"
                             "  int i = blockIdx.x * BLOCK + threadIdx.x;\n"
                             "  if (i < n) data[i] = square(data[i]);\n"
                             "}\n";

static bool describe(const char *target) {
  HeddleResult *result = heddle_compile(&(HeddleJob){
      .size = sizeof(HeddleJob),
      .target = target,
      .sources = &(HeddleFile){"squares.cu", source, strlen(source)},
      .source_count = 1,
      .headers = &(HeddleFile){"square.h", header, strlen(header)},
      .header_count = 1,
      .options = (const char *[]){"-DBLOCK=256"},
      .option_count = 1,
      .expressions = (const char *[]){"squares<float>"},
      .expression_count = 1,
  });
  fputs(heddle_log(result), stderr);
  size_t size;
  bool compiled = heddle_output(result, &size) != NULL;
  if (compiled) {
    printf("%s: %s in an image of %zu bytes\n", target, heddle_lowered_name(result, 0), size);
    const HeddleKernel *kernel = heddle_kernel(result, 0);
    for (size_t i = 0; i < kernel->parameter_count; i++)
      printf("  parameter %zu: %zu bytes at %zu\n", i, kernel->parameters[i].size,
             kernel->parameters[i].offset);
  }
  heddle_free(result);
  return compiled;
}

int main(int count, char **targets) {
  for (int i = 1; i < count; i++)
    if (!describe(targets[i])) return 1;
  return 0;
}
