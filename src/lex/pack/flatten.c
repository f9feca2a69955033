// Writes the headers that the prelude includes into it. Every compile reads the prelude, and
// finding and opening each of its headers would cost more than compiling a small kernel does.
#include "lex/pack/pack.h"

typedef struct Flattener {
  Packer *packer;
  BitSet is_written; // by the header's index
  Tokens out;
  VEC(Atom) open;     // for each open brace, the namespace that it is of, or 0
  Atom closed;        // the namespace whose `}` is the last token, if only counting steps follow it
  uint32_t closed_at; // the index of that `}`
} Flattener;

static void put_step(Flattener *flattener, StepKind kind, uint32_t index) {
  VEC_PUSH(flattener->packer->arena, flattener->out, {PACK_STEP, 0, kind, index});
}

// A namespace that is closed and opened again at once stays open. Returns the tokens taken.
static uint32_t put_tokens(Flattener *flattener, const Token *token, const Token *end) {
  Arena *arena = flattener->packer->arena;
  Tokens *out = &flattener->out;
  bool opens = end - token > 2 && token->kind == TOKEN_NAMESPACE && token[2].kind == TOKEN_LBRACE;
  Atom name = opens ? token[1].atom : 0;
  uint32_t count = opens ? 3 : 1;
  if (opens && name == flattener->closed) {
    Token *brace = &out->items[flattener->closed_at];
    memmove(brace, brace + 1, (--out->count - flattener->closed_at) * sizeof(Token));
  } else {
    for (uint32_t i = 0; i < count; i++) VEC_PUSH(arena, *out, token[i]);
  }
  if (token[count - 1].kind == TOKEN_LBRACE) VEC_PUSH(arena, flattener->open, name);
  flattener->closed = token->kind == TOKEN_RBRACE ? VEC_POP(flattener->open) : 0;
  flattener->closed_at = out->count - 1;
  return count;
}

static bool is_directive(const Token *token, const Token *end, Atom name) {
  return token < end && token->kind == TOKEN_PRAGMA && token->packing == name;
}

// An #ifdef with at most a group in each branch becomes steps too. Returns the tokens taken, or 0.
static uint32_t put_choice(Flattener *flattener, const Token *first, const Token *end) {
  bool negates = is_directive(first, end, ATOM_IFNDEF);
  if (!negates && !is_directive(first, end, ATOM_IFDEF)) return 0;
  const Token nothing = {PACK_STEP, 0, STEP_NOTHING}, *token = first + 1;
  Token branches[] = {nothing, nothing};
  if (token < end && token->kind == PACK_STEP) branches[negates] = *token++;
  if (is_directive(token, end, ATOM_ELSE) && ++token < end && token->kind == PACK_STEP)
    branches[!negates] = *token++;
  if (!is_directive(token, end, ATOM_ENDIF)) return 0;
  Compilation *compilation = flattener->packer->compilation;
  put_step(flattener, STEP_CHOICE,
           atom_of(compilation, strchr(atom_text(compilation, first->atom), ' ') + 1));
  for (unsigned i = 0; i < 2; i++) put_step(flattener, branches[i].packing, branches[i].atom);
  flattener->closed = 0;
  return (uint32_t)(token + 1 - first);
}

static void put_header(Flattener *flattener, const PackedHeader *header) {
  uint32_t index = (uint32_t)(header - flattener->packer->headers);
  if (bitset_has(flattener->is_written, index)) return;
  bitset_add(flattener->is_written, index);
  put_step(flattener, STEP_HEADER, index);
  const Inclusion *inclusion = header->inclusions.items;
  const Token *token = header->skeleton.items, *end = token + header->skeleton.count;
  while (token < end) {
    Atom directive = token->kind == TOKEN_PRAGMA ? token->packing : 0;
    const Inclusion *included = directive == ATOM_INCLUDE ? inclusion++ : NULL;
    if (included && included->header && pack_has_skeleton(included->header)) {
      if (included->known >= 0) put_step(flattener, STEP_KNOWN_HEADER, (uint32_t)included->known);
      put_header(flattener, included->header);
      token++;
    } else if (included && (!included->header || included->header->inclusions.count)) {
      // It could include a header before the place where that is written in.
      diag_fatal(
          flattener->packer->compilation, token->loc,
          "the prelude cannot include this under an #if, or through a header that is read whole");
    } else if (directive == ATOM_PRAGMA &&
               !strcmp(atom_text(flattener->packer->compilation, token->atom), "#pragma once")) {
      token++;
    } else {
      uint32_t taken = put_choice(flattener, token, end);
      token += taken ? taken : put_tokens(flattener, token, end);
    }
  }
}

Tokens pack_flatten(Packer *packer, const PackedHeader *prelude) {
  Flattener flattener = {packer, bitset_new(packer->arena, embedded_header_count)};
  put_header(&flattener, prelude);
  return flattener.out;
}
