// A hash table from 64-bit keys (ids, pointers, packed pairs) to 64-bit values. Empty when zeroed.
#pragma once
#include "base/arena.h"

typedef struct MapEntry {
  uint64_t key, value;
} MapEntry;

// A value of zero means "absent", so storing zero erases. Any key is allowed except UINT64_MAX.
typedef struct Map {
  MapEntry *entries;
  uint32_t count, capacity;
} Map;

uint64_t map_get(const Map *map, uint64_t key);

// The key's value, to read or write until the next insertion.
uint64_t *map_slot(Arena *arena, Map *map, uint64_t key);

static inline void map_put(Arena *arena, Map *map, uint64_t key, uint64_t value) {
  *map_slot(arena, map, key) = value;
}

static inline void *map_get_pointer(const Map *map, uint64_t key) {
  return (void *)(uintptr_t)map_get(map, key);
}

static inline void map_put_pointer(Arena *arena, Map *map, uint64_t key, const void *value) {
  map_put(arena, map, key, (uintptr_t)value);
}

uint64_t hash_bytes(const void *data, size_t size);

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}
