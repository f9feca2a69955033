// Chunks for arenas, and their reuse.
#include "base/arena.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 64 << 10 };

struct Chunk {
  Chunk *next_owned;
  Chunk *next; // in one arena's list, or in the spare list
  size_t size;
  uint64_t data[];
};

static _Noreturn void run_out(Heap *heap) {
  heap->exhausted = true;
  longjmp(*heap->escape, 1);
}

void heap_free(Heap *heap) {
  const Allocator *allocator = &heap->allocator;
  for (Chunk *chunk = heap->owned, *next; chunk; chunk = next) {
    next = chunk->next_owned;
    ARENA_ALLOW(chunk->data, chunk->size);
    if (allocator->allocate)
      allocator->release(allocator->user, chunk);
    else
      free(chunk);
  }
  heap->owned = heap->spare = NULL;
  heap->size = 0;
}

// Sizes are powers of two, which makes a spare chunk likely to fit a later request exactly.
static Chunk *obtain_chunk(Heap *heap, size_t needed) {
  if (needed > SIZE_MAX / 4) run_out(heap);
  size_t size = CHUNK_SIZE;
  while (size < needed) size *= 2;
  for (Chunk **link = &heap->spare; *link; link = &(*link)->next) {
    Chunk *chunk = *link;
    if (chunk->size != size) continue;
    *link = chunk->next;
    return chunk;
  }
  const Allocator *allocator = &heap->allocator;
  size_t bytes = sizeof(Chunk) + size;
  Chunk *chunk = allocator->allocate ? allocator->allocate(allocator->user, bytes) : malloc(bytes);
  if (!chunk) run_out(heap);
  chunk->size = size;
  chunk->next_owned = heap->owned;
  heap->owned = chunk;
  heap->size += size;
  return chunk;
}

void *arena_refill(Arena *arena, size_t size) {
  Chunk *chunk = obtain_chunk(arena->heap, size + ARENA_GAP);
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  char *block = (char *)chunk->data;
  size_t used = (size + ARENA_GAP + 7) & ~(size_t)7;
  ARENA_FORBID(block, chunk->size);
  ARENA_ALLOW(block, size);
  if (chunk->size - used > (size_t)(arena->end - arena->next)) {
    arena->next = block + used;
    arena->end = block + chunk->size;
  }
  return block;
}

void arena_clear(Arena *arena) {
  for (Chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    ARENA_FORBID(chunk->data, chunk->size);
    chunk->next = arena->heap->spare;
    arena->heap->spare = chunk;
  }
  *arena = (Arena){.heap = arena->heap};
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_take(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
  char *copy = arena_take(arena, length + 1);
  if (length) memcpy(copy, text, length);
  copy[length] = 0;
  return copy;
}

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  if (needed > UINT32_MAX / 2) run_out(arena->heap);
  size_t grown = *capacity ? 2 * (size_t)*capacity : 4;
  if (grown < needed) grown = needed;
  void *moved = arena_take(arena, grown * item_size);
  if (*capacity) memcpy(moved, items, *capacity * item_size);
  *capacity = (uint32_t)grown;
  return moved;
}
