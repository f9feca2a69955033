// Open addressing with linear probing. Keys are stored plus one, so zeroed memory is empty.
#include "base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size) { return XXH3_64bits(data, size); }

static MapEntry *probe(const Map *map, uint64_t stored_key) {
  uint32_t mask = map->capacity - 1;
  for (uint32_t i = (uint32_t)hash_mix(0, stored_key) & mask;; i = (i + 1) & mask)
    if (map->entries[i].key == stored_key || !map->entries[i].key) return &map->entries[i];
}

static void grow(Arena *arena, Map *map) {
  Map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 8};
  grown.entries = ARENA_ARRAY(arena, MapEntry, grown.capacity);
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->entries[i].key) *probe(&grown, map->entries[i].key) = map->entries[i];
  *map = grown;
}

uint64_t map_get(const Map *map, uint64_t key) {
  return map->count ? probe(map, key + 1)->value : 0;
}

uint64_t *map_slot(Arena *arena, Map *map, uint64_t key) {
  if (map->count >= map->capacity - map->capacity / 4) grow(arena, map);
  MapEntry *entry = probe(map, key + 1);
  map->count += !entry->key;
  entry->key = key + 1;
  return &entry->value;
}
