// Interned strings. Equal strings have equal atoms, and atoms are dense, so they index arrays.
#pragma once
#include "base/arena.h"

typedef struct Compilation Compilation;

typedef uint32_t Atom; // 0 is "no name", and the empty string

typedef struct AtomEntry {
  const char *text; // terminated
  uint32_t length, hash;
} AtomEntry;

typedef struct AtomTable {
  VEC(AtomEntry) entries; // of atom 1 onwards
  Atom *slots;
  uint32_t slot_count;
} AtomTable;

Atom atom_intern(Compilation *compilation, const char *text, size_t length);
Atom atom_of(Compilation *compilation, const char *string);
const char *atom_text(const Compilation *compilation, Atom atom);
uint32_t atom_length(const Compilation *compilation, Atom atom);
