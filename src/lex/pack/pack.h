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

typedef struct PackedHeader PackedHeader;

// An #include, in the order of the header's directives.
typedef struct Inclusion {
  const PackedHeader *header; // null if there is no such file, or if an #if may leave it out
  int known;                  // its index in known_headers, or -1
} Inclusion;

// In `tokens`, a directive is a TOKEN_PRAGMA with its whole text, and its name's atom in `packing`.
struct PackedHeader {
  const EmbeddedHeader *written;
  Tokens tokens;
  Loc last_directive;
  bool is_once;
  const char *obstacle; // why it must stay as it is written, or null
  VEC(Declaration) declarations;
  VEC(Inclusion) inclusions;
  Tokens skeleton; // `tokens`, with a PACK_STEP for each group that is taken out
};

// In a skeleton, a step of the kind in `packing` with the index in `atom`.
enum { PACK_STEP = TOKEN_KIND_COUNT };

static inline bool pack_has_skeleton(const PackedHeader *header) {
  return header->is_once && !header->obstacle;
}

typedef struct Packer {
  Compilation *compilation;
  Arena *arena;
  PackedHeader *headers; // parallel to embedded_headers
  Map deferred;          // the macros that are left for compile time, to their MacroKind plus one
} Packer;

void pack_read(Packer *packer);
void pack_split(Packer *packer);
// The skeleton of the prelude, with those of the headers that it includes written into it.
Tokens pack_flatten(Packer *packer, const PackedHeader *prelude);
