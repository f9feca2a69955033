// State that the declaration half of sema shares, and the way that it starts work on demand.
#pragma once
#include "parse/parse.h"
#include "parse/scan.h"
#include "parse/skim.h"
#include "sema/sema.h"

// A skimmed declaration and the scope that it stands in.
typedef struct Placed {
  Skimmed *item;
  Scope *scope;
} Placed;

typedef VEC(Placed) PlacedList;

struct Tables {
  Parser parser;
  uint32_t type_count, decl_count, scope_count, search_count;
  Map terms;           // by hash
  Map entries;         // by scope and name
  Map declared;        // by scope and token: what the declaration there has declared
  Map outlines;        // by the opening brace
  Map blocks;          // by the opening brace: a body's statements, which instantiations share
  Map specializations; // by template and arguments
  Map out_of_line;     // by name: a PlacedList of qualified declarations and specialisations
  Map used_access;     // by class and member: 1 + the access that a using-declaration gives
  Map holders;         // by anonymous class
  Map ordinals;        // by parent and name or signature: how many have been seen
  Map reported;        // by place and message
  PlacedList roots;
  DeclList used; // functions that device code uses
  uint32_t instantiated_bodies;
  Placed dropped;        // the last declaration that lookup passed over as unreadable
  bool met_unknown_name; // which is what an unopened header leads to
  bool has_open_report;  // between sema_report and sema_fail
  bool has_repeated;     // the last message was a repeat, so its notes are dropped too
  Attributes no_attributes;
};

static inline uint64_t pair_key(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

// Whether the token is one of the unit's, which have an order.
static inline bool sema_owns_token(const Sema *sema, const Token *token) {
  return (uintptr_t)token - (uintptr_t)sema->tokens <=
         (uintptr_t)sema->last_token - (uintptr_t)sema->tokens;
}

static inline Syntax *sema_parse(Sema *sema, Phrase phrase, Cursor *cursor) {
  return parse(&sema->tables->parser, phrase, cursor);
}
static inline Syntax *sema_parse_range(Sema *sema, Phrase phrase, const Token *first,
                                       const Token *end) {
  return parse_whole(&sema->tables->parser, phrase, first, end);
}
static inline void sema_expect(Sema *sema, Cursor *cursor, TokenKind kind) {
  parse_expect(&sema->tables->parser, cursor, kind);
}

// Makes a scope the current one, and returns the one that was.
static inline Scope *sema_enter(Sema *sema, Scope *scope) {
  Scope *previous = sema->context.scope;
  sema->context.scope = scope;
  return previous;
}

static inline Scope *sema_push_scope(Sema *sema, ScopeKind kind) {
  return sema_enter(sema, scope_new(sema, kind, sema->context.scope, NULL));
}

// For a default argument or the like, which sees all of its class as a body does.
static inline void sema_see_whole_class(Sema *sema) { sema_push_scope(sema, SCOPE_BLOCK); }

// ---- unit.c ----

// As skim, but it knows which execution space is the default.
SkimmedList sema_skim(Sema *sema, const Token *first, TokenKind key, Atom name, bool has_c_linkage);

// ---- errors.c ----

typedef enum Loudness {
  LOUD,  // errors are reported, even if the work was called for by a substitution
  QUIET, // a substitution
  MUTED,
} Loudness;

// Work that is done on demand, away from where it was asked for.
struct Activity {
  Scope *scope;
  Loudness loudness;
  Loc loc;             // of the demand
  const Decl *subject; // if it is an instantiation, errors are traced back through `loc`
  const char **reason; // see sema_try_quietly
  Atom declared_name;  // whose signature is being read, for a class that has it as a friend
  const Activity *outer;
  uint32_t depth; // of the instantiations up to here
};

typedef void Work(Sema *sema, void *user);

// Runs `work` in a fresh context. False if it failed.
bool sema_run(Sema *sema, Activity activity, Work *work, void *user);

// Ends the compile at a limit, since a runaway recursion could start again from every level.
_Noreturn void sema_exceed(Sema *sema, Loc loc, const char *message);

// Runs work that unopened headers may make impossible. If they do, nothing is reported.
bool sema_run_if_readable(Sema *sema, Activity activity, Work *work, void *user);

// Runs work that is done once, and fails if it fails now or has before. It must not be under way.
void sema_run_once(Sema *sema, Progress *progress, Activity activity, Work *work, void *user);

// Whether it is, or is inside, a specialisation of a template.
bool decl_is_instantiated(const Decl *decl);

// How many declarations with this key `parent` has had before.
uint32_t sema_next_ordinal(Sema *sema, const Decl *parent, uint32_t key);
