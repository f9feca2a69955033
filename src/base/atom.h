// Interned strings. Equal strings have equal atoms, and atoms are dense, so they index arrays.
#pragma once
#include "base/arena.h"

typedef struct Compilation Compilation;

typedef uint32_t Atom; // 0 is "no name", and the empty string

enum {
  ATOM_NONE,
#define SPELLING(name, spelling) ATOM_##name,
#include "base/spellings.def"
  ATOM_FIXED_COUNT
};

typedef struct AtomEntry {
  const char *text; // terminated
  uint32_t length, hash;
} AtomEntry;

typedef struct AtomTable {
  VEC(AtomEntry) entries; // indexed by atom; filled with the fixed ones on first use
  Atom *slots;
  uint32_t slot_count;
} AtomTable;

Atom atom_intern(Compilation *compilation, const char *text, size_t length);
Atom atom_of(Compilation *compilation, const char *string);
const char *atom_text(const Compilation *compilation, Atom atom);
uint32_t atom_length(const Compilation *compilation, Atom atom);

// Interns the fixed atoms, as the first atom_intern would.
void atom_prepare(Compilation *compilation);
