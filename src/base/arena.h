// Memory. Everything lives in an arena, and every arena draws on a heap that can free it all at
// once, so abandoning a compile by longjmp leaks nothing and no caller checks for null.
#pragma once
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Chunk Chunk;

typedef struct Allocator {
  void *(*allocate)(void *user, size_t size); // null for malloc and free
  void (*release)(void *user, void *block);
  void *user;
} Allocator;

typedef struct Heap {
  Allocator allocator;
  Chunk *owned;    // every chunk, in use or not
  Chunk *spare;    // chunks that arenas have given back
  jmp_buf *escape; // taken, with `exhausted` set, when the allocator fails
  size_t size;     // of all the chunks
  bool exhausted;
} Heap;

// `(Arena){.heap = heap}` is an empty arena.
typedef struct Arena {
  Heap *heap;
  char *next, *end;
  Chunk *chunks;
} Arena;

void heap_free(Heap *heap);

// Gives the arena's memory back to its heap for reuse. The arena stays usable.
void arena_clear(Arena *arena);

void *arena_refill(Arena *arena, size_t size);

// AddressSanitizer is told which bytes are in use, and a gap follows each block.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define ARENA_GAP 16
#define ARENA_ALLOW(block, size) __asan_unpoison_memory_region(block, size)
#define ARENA_FORBID(block, size) __asan_poison_memory_region(block, size)
#else
#define ARENA_GAP 0
#define ARENA_ALLOW(block, size) (void)0
#define ARENA_FORBID(block, size) (void)0
#endif

// Uninitialised, and aligned to 8 bytes.
static inline void *arena_take(Arena *arena, size_t size) {
  if (size + ARENA_GAP >= (size_t)(arena->end - arena->next)) return arena_refill(arena, size);
  void *block = arena->next;
  arena->next += (size + ARENA_GAP + 7) & ~(size_t)7;
  ARENA_ALLOW(block, size);
  return block;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
  return memset(arena_take(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);

#define ARENA_NEW(arena, T) ((T *)arena_zeroed(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_zeroed(arena, sizeof(T) * (size_t)(count)))

// A growable array, empty when zeroed. Growing moves the items, so hold indices across a push.
#define VEC(T)                                                                                     \
  struct {                                                                                         \
    T *items;                                                                                      \
    uint32_t count, capacity;                                                                      \
  }

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define VEC_RESERVE(arena, vec, needed)                                                            \
  ((size_t)(needed) > (vec).capacity                                                               \
       ? (void)((vec).items =                                                                      \
                    vec_grow(arena, (vec).items, &(vec).capacity, needed, sizeof *(vec).items))    \
       : (void)0)

// The item is evaluated first, so computing it may itself push to the same array.
#define VEC_PUSH(arena, vec, ...)                                                                  \
  do {                                                                                             \
    __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                                \
    VEC_RESERVE(arena, vec, (size_t)(vec).count + 1);                                              \
    (vec).items[(vec).count++] = pushed_;                                                          \
  } while (0)

#define VEC_LAST(vec) ((vec).items[(vec).count - 1])
#define VEC_POP(vec) ((vec).items[--(vec).count])

// Declares `item` as a pointer to each element in turn. The array must not grow meanwhile.
#define VEC_EACH(item, vec)                                                                        \
  for (__typeof__(*(vec).items) *item = (vec).items; item && item != (vec).items + (vec).count;    \
       item++)
