// Scopes and lookup, as the rest of the declaration half sees them.
#pragma once
#include "sema/internal.h"

// A class's skimmed body, which all its instantiations share.
struct Outline {
  SkimmedList items;
  Map by_name; // the first item of each name; `same_name` leads to the rest
  uint64_t name_filter;
  bool has_friends, has_specializations;
};

// What one name means in one scope.
struct Entry {
  Atom name;
  bool has_reported_failure, has_read_friends, has_read_specializations;
  uint32_t out_of_line_count; // how many of the declarations filed under the name have been read
  Entry *next;                // in its scope
  DeclList decls;
  VEC(const Token *) known_from; // for each of `decls`: its point of declaration, or null
  Skimmed *pending, *last;       // its declarations that have not been parsed
  Skimmed *failed, *dropped;
  Decl *first_decl; // the arrays' first storage
  const Token *first_known_from;
};

typedef struct Directive {
  const Token *position;
  Decl *nominated; // null until `pending` has been parsed, and if that fails
  Skimmed *pending;
} Directive;

struct ScopeLinks {
  const Outline *outline;
  VEC(Directive) directives; // inline and unnamed namespaces too
  const Skimmed *definition;
  DeclList packs; // of an expansion
  uint32_t index;
  bool is_open; // the elements stand for any number
};

typedef enum Wanted { WANT_ANYTHING, WANT_TYPES } Wanted; // types include namespaces and templates

static inline uint64_t name_bit(Atom name) { return UINT64_C(1) << name % 64; }

// ---- scope.c ----

ScopeLinks *scope_links(Sema *sema, Scope *scope);
void scope_set_outline(Sema *sema, Scope *scope, const Outline *outline);
const Outline *scope_outline(const Scope *scope); // or null

// Makes the members of a namespace, enumeration or anonymous union visible from `position` on.
void scope_nominate(Sema *sema, Scope *scope, Decl *nominated, const Token *position);
void scope_defer_directive(Sema *sema, Scope *scope, Skimmed *item);

Entry *scope_entry(Sema *sema, Scope *scope, Atom name); // makes one if need be

// As scope_add, under any name and without looking for a conflict.
void scope_insert(Sema *sema, Scope *scope, Atom name, Decl *decl, const Token *known_from);
void scope_add_from(Sema *sema, Scope *scope, Decl *decl, const Token *known_from);

// What this scope itself declares before `position`, parsing those declarations if need be.
Found scope_find(Sema *sema, Scope *scope, Atom name, const Token *position, Wanted wanted);

// The same with nothing hidden, for a redeclaration to be compared with.
DeclList scope_earlier(Sema *sema, Scope *scope, Atom name, const Token *position);

// What the declaration whose name is at `token` has declared in this scope, if it has been parsed.
Decl *scope_declared_at(Sema *sema, const Scope *scope, const Token *token);
void scope_set_declared_at(Sema *sema, const Scope *scope, const Token *token, Decl *decl);

// Parses a skimmed declaration, and those of its name before it. Null if it was passed over.
Decl *scope_demand(Sema *sema, Scope *scope, Skimmed *item);

// ---- lookup.c ----

Found lookup_unqualified(Sema *sema, Atom name, const Token *position, Wanted wanted);
Found lookup_qualified(Sema *sema, Decl *owner, Atom name, const Token *position, Wanted wanted,
                       Loc loc);

// Appends the declaration unless the list has it.
void lookup_add_unique(Sema *sema, DeclList *list, Decl *decl);

// ---- name.c ----

ParseClient name_parse_client(Sema *sema);

// The namespace, class or enumeration that a qualifier names.
Decl *name_owner(Sema *sema, const Syntax *qualifier);

// What a name means before its own template arguments are applied.
Found name_find(Sema *sema, const Syntax *name, Wanted wanted);

// The type that a name stands for, or an error. The name of a class template gives a placeholder.
const Type *name_type(Sema *sema, const Syntax *name, Wanted wanted, Decl **named);

Syntax *name_make(Sema *sema, Atom name, const Token *token);
Syntax *name_of_term(Sema *sema, const Term *term, const Token *token);

// ---- origin.c ----

// Whether these would have been dependent in the definition of the template being instantiated.
bool origin_syntax_is_dependent(Sema *sema, const Syntax *list);
bool origin_call_is_dependent(Sema *sema, Atom name, const Token *callee);

// ---- packs.c ----

enum { MAX_PACK_SIZE = 1 << 16 };

// The pack's element for the expansion under way, or null.
Decl *pack_element(const Scope *scope, const Decl *pack);

// While sema_expand visits it: whether the element stands for any number of them.
bool pack_element_is_open(const Sema *sema);

// The same as sema_expand, but false, with no visit, if the length cannot be known yet.
bool pack_try_expand(Sema *sema, const Syntax *pattern, SyntaxVisitor *visit, void *user);

// Whether its meaning waits for template arguments, or for a pack to be expanded.
bool syntax_is_dependent(Sema *sema, const Syntax *syntax);

// A TYPE_COMPUTED or TERM_COMPUTED for dependent syntax in the current scope.
const Term *syntax_computed(Sema *sema, TypeKind kind, const Syntax *syntax);

// The same for a value, unless it is just a template parameter.
const Term *syntax_dependent_value(Sema *sema, const Syntax *syntax);

// Equal for equivalent token sequences, whatever their template parameters are called.
uint64_t tokens_fingerprint(Sema *sema, const Token *first, const Token *end);
