// The interning table.
#include "base/compilation.h"
#include "base/map.h"

static void grow(Arena *arena, AtomTable *table) {
  table->slot_count = table->slot_count ? 2 * table->slot_count : 2048;
  table->slots = ARENA_ARRAY(arena, Atom, table->slot_count);
  uint32_t mask = table->slot_count - 1;
  for (uint32_t index = 0; index < table->entries.count; index++) {
    uint32_t i = table->entries.items[index].hash & mask;
    while (table->slots[i]) i = (i + 1) & mask;
    table->slots[i] = index + 1;
  }
}

Atom atom_intern(Compilation *compilation, const char *text, size_t length) {
  if (!length) return 0;
  AtomTable *table = &compilation->atoms;
  Arena *arena = &compilation->arena;
  if (table->entries.count >= table->slot_count / 2) grow(arena, table);
  uint32_t hash = (uint32_t)hash_bytes(text, length), mask = table->slot_count - 1;
  uint32_t i = hash & mask;
  for (; table->slots[i]; i = (i + 1) & mask) {
    const AtomEntry *entry = &table->entries.items[table->slots[i] - 1];
    if (entry->hash == hash && entry->length == length && !memcmp(entry->text, text, length))
      return table->slots[i];
  }
  VEC_PUSH(arena, table->entries, {arena_string(arena, text, length), (uint32_t)length, hash});
  return table->slots[i] = table->entries.count;
}

Atom atom_of(Compilation *compilation, const char *string) {
  return atom_intern(compilation, string, strlen(string));
}

const char *atom_text(const Compilation *compilation, Atom atom) {
  return atom ? compilation->atoms.entries.items[atom - 1].text : "";
}

uint32_t atom_length(const Compilation *compilation, Atom atom) {
  return atom ? compilation->atoms.entries.items[atom - 1].length : 0;
}
