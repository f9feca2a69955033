// Symbol names, by the Itanium C++ ABI, and the way back from a name to its entity.
#pragma once
#include "sema/sema.h"

typedef struct Symbol {
  const char *text;
  bool is_private; // another unit might use the same name for something else
} Symbol;

// Of a function or of a variable with static storage.
Symbol mangle_symbol(Sema *sema, const Decl *decl, Arena *arena);
const char *mangle_type(Sema *sema, const Type *type, Arena *arena);

// The kernel or device variable that the host compiler calls `symbol`, instantiated if need be.
// `line`, if not 0, is where its template is defined. If there is none: null when `is_optional`,
// else an error.
Decl *mangle_find(Sema *sema, const char *symbol, uint32_t line, bool is_optional);
