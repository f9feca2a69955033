// pack-headers, a step of the build: takes the declarations out of Heddle's own headers and indexes
// them by name, so that a compile reads only those that it mentions (see lex/library.c).
//
// The headers' macros are expanded here, once. An #if that depends on the target or on the command
// line is kept, with all its branches, and so are uses of the macros that such branches define.
#pragma once
#include "lex/built_in.h"
#include "lex/internal.h"

typedef VEC(Atom) Atoms;

typedef struct Declaration {
  const Token *begin, *end;
  Atoms names;                          // mentioning any of them needs it; if none, it always stays
  const Token *operands, *operands_end; // the parameters, of an operator function
  bool declares_type, is_alias;
} Declaration;

// In `tokens`, a directive is a TOKEN_PRAGMA with its whole text, and its name's atom in `packing`.
typedef struct PackedHeader {
  const EmbeddedHeader *written;
  Tokens tokens;
  Loc last_directive;
  bool is_once;
  const char *obstacle; // why it must stay as it is written, or null
  VEC(Declaration) declarations;
} PackedHeader;

typedef struct Packer {
  Compilation *compilation;
  Arena *arena;
  PackedHeader *headers; // parallel to embedded_headers
  Map deferred;          // the macros that are left for compile time, to their MacroKind plus one
} Packer;

void pack_read(Packer *packer);
void pack_split(Packer *packer);
