// The state that every stage of one compile shares. The library has no other.
#pragma once
#include "base/arena.h"
#include "base/atom.h"
#include "base/diag.h"
#include "base/source.h"

// Must not move once initialised.
struct Compilation {
  Heap heap;
  Arena arena; // lives as long as the compilation
  AtomTable atoms;
  Sources sources;
  Diagnostics diagnostics;
};

// `allocator` may be null.
void compilation_init(Compilation *compilation, const Allocator *allocator);
void compilation_free(Compilation *compilation);

// Calls `work`, inside which alone memory may be allocated and errors reported. Returns false if
// there has been an error or memory has run out (`heap.exhausted`).
bool compilation_run(Compilation *compilation, void (*work)(Compilation *, void *user), void *user);

// Leaves the innermost compilation_run at once. An error must have been reported.
_Noreturn void compilation_abandon(Compilation *compilation);

static inline void compilation_stop_on_errors(Compilation *compilation) {
  if (compilation->diagnostics.error_count) compilation_abandon(compilation);
}

// An arena for temporary data, to be handed back with arena_clear.
static inline Arena compilation_scratch(Compilation *compilation) {
  return (Arena){.heap = &compilation->heap};
}
