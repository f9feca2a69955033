// A compilation's lifetime, and the one place where a longjmp lands.
#include "base/compilation.h"

void compilation_init(Compilation *compilation, const Allocator *allocator) {
  *compilation = (Compilation){.arena = {.heap = &compilation->heap}};
  if (allocator) compilation->heap.allocator = *allocator;
}

void compilation_free(Compilation *compilation) { heap_free(&compilation->heap); }

bool compilation_run(Compilation *compilation, void (*work)(Compilation *, void *user),
                     void *user) {
  jmp_buf here, *outer = compilation->heap.escape;
  compilation->heap.escape = &here;
  if (!setjmp(here)) work(compilation, user);
  compilation->heap.escape = outer;
  return !compilation->heap.exhausted && !compilation->diagnostics.error_count;
}

void compilation_abandon(Compilation *compilation) { longjmp(*compilation->heap.escape, 1); }
