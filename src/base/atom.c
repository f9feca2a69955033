// The interning table.
#include "base/compilation.h"
#include "base/map.h"

static const char *const fixed_spellings[ATOM_FIXED_COUNT] = {
    "",
#define SPELLING(name, spelling) spelling,
#include "base/spellings.def"
};

static void rehash(Arena *arena, AtomTable *table, uint32_t slot_count) {
  table->slot_count = slot_count;
  table->slots = ARENA_ARRAY(arena, Atom, slot_count);
  uint32_t mask = slot_count - 1;
  for (Atom atom = 1; atom < table->entries.count; atom++) {
    uint32_t i = table->entries.items[atom].hash & mask;
    while (table->slots[i]) i = (i + 1) & mask;
    table->slots[i] = atom;
  }
}

void atom_prepare(Compilation *compilation) {
  AtomTable *table = &compilation->atoms;
  if (table->slot_count) return;
  VEC_RESERVE(&compilation->arena, table->entries, 2048);
  for (Atom atom = 0; atom < ATOM_FIXED_COUNT; atom++) {
    const char *text = fixed_spellings[atom];
    uint32_t length = (uint32_t)strlen(text);
    table->entries.items[atom] = (AtomEntry){text, length, (uint32_t)hash_bytes(text, length)};
  }
  table->entries.count = ATOM_FIXED_COUNT;
  rehash(&compilation->arena, table, 4096);
}

Atom atom_intern(Compilation *compilation, const char *text, size_t length) {
  if (!length) return 0;
  AtomTable *table = &compilation->atoms;
  Arena *arena = &compilation->arena;
  if (table->entries.count >= table->slot_count / 2) {
    if (table->slot_count)
      rehash(arena, table, 2 * table->slot_count);
    else
      atom_prepare(compilation);
  }
  uint32_t hash = (uint32_t)hash_bytes(text, length), mask = table->slot_count - 1;
  uint32_t i = hash & mask;
  for (; table->slots[i]; i = (i + 1) & mask) {
    const AtomEntry *entry = &table->entries.items[table->slots[i]];
    if (entry->hash == hash && entry->length == length && !memcmp(entry->text, text, length))
      return table->slots[i];
  }
  VEC_PUSH(arena, table->entries, {arena_string(arena, text, length), (uint32_t)length, hash});
  return table->slots[i] = table->entries.count - 1;
}

Atom atom_of(Compilation *compilation, const char *string) {
  return atom_intern(compilation, string, strlen(string));
}

const char *atom_text(const Compilation *compilation, Atom atom) {
  return atom < ATOM_FIXED_COUNT ? fixed_spellings[atom]
                                 : compilation->atoms.entries.items[atom].text;
}

uint32_t atom_length(const Compilation *compilation, Atom atom) {
  const AtomEntry *entries = compilation->atoms.entries.items;
  return entries ? entries[atom].length : (uint32_t)strlen(fixed_spellings[atom]);
}
