// nvrtc_client LIBRARY FILE COUNT [OPTION...]: compiles a file COUNT times through an NVRTC
// library, and prints the CPU seconds of the fastest compile.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef int Create(void **program, const char *source, const char *name, int header_count,
                   const char *const *headers, const char *const *names);
typedef int Compile(void *program, int option_count, char *const *options);
typedef int Destroy(void **program);

int main(int argc, char **argv) {
  void *library = argc > 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
  FILE *file = library ? fopen(argv[2], "r") : NULL;
  char *source = NULL;
  size_t capacity = 0;
  if (!file || getdelim(&source, &capacity, 0, file) < 0) return 2;
  Create *create = (Create *)dlsym(library, "nvrtcCreateProgram");
  Compile *compile = (Compile *)dlsym(library, "nvrtcCompileProgram");
  Destroy *destroy = (Destroy *)dlsym(library, "nvrtcDestroyProgram");
  double fastest = 1e9;
  for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
    clock_t start = clock();
    void *program;
    if (create(&program, source, argv[2], 0, NULL, NULL) || compile(program, argc - 4, argv + 4) ||
        destroy(&program))
      return 1;
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (seconds < fastest) fastest = seconds;
  }
  printf("%.6f\n", fastest);
  return 0;
}
