// Gives a program just those macros and declarations of the built-in headers that it can reach, so
// that the size of the device library costs a compile nothing. pack/ makes the index.
#include <stdlib.h>

#include "base/bits.h"
#include "lex/built_in.h"
#include "lex/internal.h"

// A declaration that is needed, and where its tokens have been read to.
typedef struct Needed {
  uint32_t order; // of its group's inclusion
  uint32_t declaration;
  uint32_t begin, end;
} Needed;

typedef struct Search {
  Preprocessor *pp;
  BitSet is_needed;
  VEC(uint8_t) is_mentioned; // by atom
  VEC(Needed) needed;
} Search;

const char *preprocess_library_name(uint32_t *cursor) {
  while (*cursor <= library_name_mask) {
    const LibraryName *name = &library_names[(*cursor)++];
    if (name->count) return embedded_text + name->text;
  }
  return NULL;
}

static const LibraryName *find_name(const Preprocessor *pp, Atom atom) {
  const AtomEntry *entry = &pp->compilation->atoms.entries.items[atom];
  for (uint32_t slot = entry->hash;; slot++) {
    const LibraryName *name = &library_names[slot & library_name_mask];
    if (!name->count ||
        (name->hash == entry->hash && !strcmp(embedded_text + name->text, entry->text)))
      return name;
  }
}

static uint32_t order_of(const Preprocessor *pp, uint32_t declaration) {
  return pp->group_orders ? pp->group_orders[library_declarations[declaration].group] : 0;
}

static void define(Preprocessor *pp, Atom name, uint32_t declaration) {
  const LibraryDeclaration *macro = &library_declarations[declaration];
  pp_define_from_text(pp, name, embedded_text + macro->text,
                      pp->groups.items[order_of(pp, declaration) - 1].path, macro->line);
}

void pp_meet_new_atoms(Preprocessor *pp) {
  while (pp->macros.count < pp->compilation->atoms.entries.count) {
    Atom atom = pp->macros.count;
    VEC_PUSH(pp->arena, pp->macros, NULL);
    const LibraryName *name = find_name(pp, atom);
    for (uint32_t i = 0, latest = 1; i < name->count; i++) {
      uint32_t declaration = library_references[name->first + i];
      if (!library_declarations[declaration].is_macro) continue;
      uint32_t order = order_of(pp, declaration);
      if (!order) VEC_PUSH(pp->arena, pp->awaited_macros, {atom, declaration});
      if (order < latest) continue;
      latest = order;
      define(pp, atom, declaration);
    }
  }
}

void pp_include_group(Preprocessor *pp, uint32_t group, const char *path) {
  if (!pp->group_orders) pp->group_orders = ARENA_ARRAY(pp->arena, uint32_t, library_group_count);
  VEC_PUSH(pp->arena, pp->groups, {pp->output.tokens.count, path});
  pp->group_orders[group] = pp->groups.count;
  VEC_EACH (awaited, pp->awaited_macros)
    if (library_declarations[awaited->declaration].group == group)
      define(pp, awaited->name, awaited->declaration);
}

static void take_step(Preprocessor *pp, const LibraryStep *step) {
  if (step->kind == STEP_GROUP) pp_include_group(pp, step->index, embedded_text + step->text);
  if (step->kind == STEP_HEADER) bitset_add(pp->in_prelude, step->index);
  if (step->kind == STEP_KNOWN_HEADER) pp_note_unopened(pp, step->index);
}

void pp_take_steps(Preprocessor *pp, uint32_t first) {
  for (const LibraryStep *step = &library_steps[first]; step->kind != STEP_END; step++) {
    if (step->kind != STEP_CHOICE) {
      take_step(pp, step);
      continue;
    }
    take_step(pp,
              step + (pp_macro(pp, atom_of(pp->compilation, embedded_text + step->text)) ? 1 : 2));
    step += 2;
  }
}

static void need(Search *search, uint32_t declaration) {
  uint32_t order = order_of(search->pp, declaration);
  if (!order || library_declarations[declaration].is_macro ||
      bitset_has(search->is_needed, declaration))
    return;
  bitset_add(search->is_needed, declaration);
  VEC_PUSH(search->pp->arena, search->needed, {order - 1, declaration});
}

static void mention(Search *search, Atom atom) {
  while (atom >= search->is_mentioned.count) VEC_PUSH(search->pp->arena, search->is_mentioned, 0);
  if (search->is_mentioned.items[atom]) return;
  search->is_mentioned.items[atom] = 1;
  const LibraryName *name = find_name(search->pp, atom);
  for (uint32_t i = 0; i < name->count; i++) need(search, library_references[name->first + i]);
}

// Besides what is written, the language looks up some names by itself.
static void mention_tokens(Search *search, const Token *token, const Token *end) {
  for (TokenKind previous = TOKEN_END; token < end; previous = token++->kind) {
    TokenKind next = token + 1 < end ? token[1].kind : TOKEN_END;
    switch (token->kind) {
    case TOKEN_IDENTIFIER:
      if ((previous != TOKEN_DOT && previous != TOKEN_ARROW) || next == TOKEN_SCOPE ||
          next == TOKEN_LESS)
        mention(search, token->atom);
      break;
    case TOKEN_NEW: mention(search, ATOM_NEW); break;
    case TOKEN_DELETE:
    case TOKEN_VIRTUAL:
      if (previous != TOKEN_ASSIGN) mention(search, ATOM_DELETE);
      break;
    case TOKEN_LBRACE:
      if (previous == TOKEN_COLON || previous == TOKEN_ASSIGN)
        mention(search, ATOM_INITIALIZER_LIST);
      break;
    case TOKEN_AUTO: {
      const Token *after = token + 1;
      while (after < end && (after->kind == TOKEN_CONST || after->kind == TOKEN_VOLATILE ||
                             after->kind == TOKEN_AMP || after->kind == TOKEN_AMP_AMP))
        after++;
      if (after == end || after->kind != TOKEN_LBRACKET) break;
      mention(search, ATOM_TUPLE_SIZE);
      mention(search, ATOM_TUPLE_ELEMENT);
      mention(search, ATOM_GET);
      break;
    }
    default: break;
    }
  }
}

static void read_declaration(Preprocessor *pp, Needed *needed) {
  const LibraryDeclaration *declaration = &library_declarations[needed->declaration];
  const char *path = pp->groups.items[needed->order].path;
  pp_enter_text(pp, path, embedded_text + declaration->text, true);
  SourceFile *file = VEC_LAST(pp->compilation->sources.files);
  VEC_PUSH(&pp->compilation->arena, file->marks, {0, declaration->line, path});
  needed->begin = pp->output.tokens.count;
  pp_read_all(pp);
  needed->end = pp->output.tokens.count;
}

static int compare_needed(const void *first, const void *second) {
  const Needed *a = first, *b = second;
  return a->order != b->order ? (int)(a->order - b->order) : (int)(a->declaration - b->declaration);
}

// The declarations follow the program's own tokens. Moves each to where its header was included.
static void put_in_place(Search *search, uint32_t own_count) {
  Preprocessor *pp = search->pp;
  Token *tokens = pp->output.tokens.items;
  uint32_t end = pp->output.tokens.count;
  const Token *read = arena_copy(pp->arena, tokens + own_count, (end - own_count) * sizeof(Token));
  qsort(search->needed.items, search->needed.count, sizeof(Needed), compare_needed);
  for (uint32_t i = search->needed.count, own_end = own_count; i--;) {
    const Needed *needed = &search->needed.items[i];
    uint32_t position = pp->groups.items[needed->order].position;
    end -= own_end - position;
    memmove(tokens + end, tokens + position, (own_end - position) * sizeof(Token));
    own_end = position;
    end -= needed->end - needed->begin;
    memcpy(tokens + end, read + (needed->begin - own_count),
           (needed->end - needed->begin) * sizeof(Token));
  }
}

void pp_add_library(Preprocessor *pp) {
  Search search = {pp, bitset_new(pp->arena, library_declaration_count)};
  Tokens *tokens = &pp->output.tokens;
  uint32_t own_count = tokens->count;
  mention_tokens(&search, tokens->items, tokens->items + own_count);
  for (uint32_t i = 0; pp->options->keeps_whole_library && i < library_declaration_count; i++)
    need(&search, i);
  pp->in_library = true;
  pp->packing = 0;
  for (uint32_t i = 0; i < search.needed.count; i++) {
    read_declaration(pp, &search.needed.items[i]);
    mention_tokens(&search, tokens->items + search.needed.items[i].begin,
                   tokens->items + tokens->count);
  }
  if (search.needed.count) put_in_place(&search, own_count);
}
