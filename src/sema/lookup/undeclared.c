// The error for a name that lookup did not find: why it is missing, or what may have been meant.
#include "base/bits.h"
#include "lex/preprocess.h"
#include "sema/declare/declare.h"
#include "sema/lookup/lookup.h"

enum { MAX_COMPARED_LENGTH = 64 };

typedef struct Suggestion {
  Sema *sema;
  Atom written, best;
  unsigned distance; // to beat
  const Token *position;
} Suggestion;

// Insertions, deletions, substitutions and swaps of neighbours.
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  uint8_t cost[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1];
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      unsigned best = (unsigned)(i + j);
      if (i && j) {
        best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
        best = MIN_OF(best, cost[i - 1][j - 1] + (unsigned)(a[i - 1] != b[j - 1]));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          best = MIN_OF(best, cost[i - 2][j - 2] + 1u);
      }
      cost[i][j] = (uint8_t)best;
    }
  }
  return cost[a_length][b_length];
}

static void consider(Suggestion *suggestion, Atom candidate) {
  const Compilation *compilation = suggestion->sema->compilation;
  size_t a = atom_length(compilation, suggestion->written), b = atom_length(compilation, candidate);
  if (candidate == suggestion->written || MAX_OF(a, b) > MAX_COMPARED_LENGTH ||
      MAX_OF(a, b) - MIN_OF(a, b) >= suggestion->distance)
    return;
  unsigned distance = edit_distance(atom_text(compilation, suggestion->written), a,
                                    atom_text(compilation, candidate), b);
  if (distance < suggestion->distance)
    suggestion->best = candidate, suggestion->distance = distance;
}

static void consider_scope(Suggestion *suggestion, const Scope *scope) {
  for (const Entry *entry = scope->entries; entry; entry = entry->next)
    if (entry->decls.count || (entry->pending && entry->pending->name_last < suggestion->position))
      consider(suggestion, entry->name);
  const Outline *outline = scope_outline(scope);
  if (!outline) return;
  VEC_EACH (item, outline->items) consider(suggestion, item->name);
  VEC_EACH (base, scope->owner->record.bases) consider_scope(suggestion, base->type->decl->scope);
}

static Atom suggest(Sema *sema, const Syntax *name, const Decl *owner) {
  unsigned limit = (atom_length(sema->compilation, name->name) + 1) / 3 + 1;
  Suggestion suggestion = {sema, name->name, 0, limit, name->token};
  if (atom_length(sema->compilation, name->name) < 3) return 0;
  if (owner && owner->scope) consider_scope(&suggestion, owner->scope);
  if (owner) return suggestion.best;
  for (const Scope *scope = sema->context.scope; scope; scope = scope->parent)
    consider_scope(&suggestion, scope);
  for (Atom keyword = ATOM_ALIGNAS; keyword <= ATOM_MANAGED; keyword++)
    consider(&suggestion, keyword);
  // The built-in headers' declarations are not read unless the program spells them right.
  const char *unread;
  for (uint32_t cursor = 0; limit > 2 && (unread = preprocess_library_name(&cursor));)
    if (unread[0] == atom_text(sema->compilation, name->name)[0])
      consider(&suggestion, atom_of(sema->compilation, unread));
  return suggestion.best;
}

// A declaration of the very name that lookup was not allowed to see.
typedef struct NearMiss {
  Loc loc;
  const char *words; // null if there is none
} NearMiss;

static NearMiss near_miss(Sema *sema, const Syntax *name) {
  for (Scope *scope = sema->context.scope; scope; scope = scope->parent) {
    if (scope->kind == SCOPE_CLASS) {
      VEC_EACH (base, scope->owner->record.bases) {
        if (!base->is_dependent || !sema_lookup_in(sema, base->type->decl, name->name, 0).count)
          continue;
        return (NearMiss){base->loc,
                          sema_format(sema,
                                      "the base %T has it, but depends on a template parameter; "
                                      "qualify the name or use 'this->'",
                                      base->type)};
      }
    }
    const Entry *entry =
        scope->kind == SCOPE_NAMESPACE ? scope_entry(sema, scope, name->name) : NULL;
    if (entry && entry->last)
      return (NearMiss){entry->last->name_last->loc, "it is declared here, after this use"};
  }
  return (NearMiss){0};
}

static void declare_dropped(Sema *sema, void *item) { declare_skimmed(sema, item); }

static bool is_in_std(const Decl *owner) {
  while (owner->parent && owner->parent->parent) owner = owner->parent;
  return owner->kind == DECL_NAMESPACE && owner->name == ATOM_STD;
}

// `std::string` is a class that device code can have no object of, so what needs one does not
// concern it. But a missing `std::trait_t<T>` could stand for anything.
static bool may_be_trait(Sema *sema, const Syntax *name) {
  const char *text = atom_text(sema->compilation, name->name), *suffix = strrchr(text, '_');
  return suffix && !strcmp(suffix, "_t") && name->flags & SYNTAX_HAS_ARGUMENTS;
}

static bool substitutes_host_function(const Sema *sema) {
  const Decl *subject = sema->context.activity ? sema->context.activity->subject : NULL;
  const Decl *pattern = subject && subject->kind == DECL_TEMPLATE ? subject->generic.pattern : NULL;
  return pattern && pattern->function.spaces == SPACE_HOST;
}

// Otherwise a template's arguments might supply it: as a member, or as a function beside their
// type.
static bool needs_declaration(Sema *sema, const Syntax *name, const Decl *owner) {
  if (owner) return owner->kind == DECL_NAMESPACE;
  if (name->qualifier || name->flags & SYNTAX_HAS_ARGUMENTS) return false;
  const char *text = atom_text(sema->compilation, name->name);
  return name->token->kind == TOKEN_IDENTIFIER &&
         (name->token[1].kind != TOKEN_LPAREN || !strncmp(text, "__builtin_", 10));
}

void sema_undeclared(Sema *sema, const Syntax *name, Decl *owner) {
  if (!owner && name->qualifier) owner = name_owner(sema, name->qualifier);
  sema->tables->met_unknown_name = !may_be_trait(sema, name);
  // A template's definition would have been refused for this, so no substitution may hide it: the
  // host, which has the name, might choose differently.
  if (needs_declaration(sema, name, owner) && !substitutes_host_function(sema))
    sema->context.is_quiet = false;
  bool is_silent = sema->context.is_quiet || sema->context.is_muted;
  Loc loc = syntax_loc(name);
  Placed dropped = sema->tables->dropped;
  if (!is_silent && dropped.item && dropped.item->name == name->name) {
    sema->tables->dropped.item = NULL;
    if (!sema_run(sema, (Activity){dropped.scope, LOUD, loc}, declare_dropped, dropped.item)) {
      sema_note(sema, loc, "device code needs %N here", name->name);
      sema_fail(sema);
    }
  }
  NearMiss miss = owner || is_silent ? (NearMiss){0} : near_miss(sema, name);
  Atom meant = is_silent || miss.words ? 0 : suggest(sema, name, owner);
  const char *hint = meant ? sema_format(sema, "; did you mean %N?", meant) : "";
  if (owner == sema->global)
    sema_report(sema, loc, "no %N in the global namespace%s", name->name, hint);
  else if (owner)
    sema_report(sema, loc, "no member named %N in %D%s", name->name, owner, hint);
  else if (name->flags & SYNTAX_IS_TYPE)
    sema_report(sema, loc, "unknown type name %N%s", name->name, hint);
  else
    sema_report(sema, loc, "use of undeclared identifier %N%s", name->name, hint);
  if (owner && owner->kind == DECL_NAMESPACE && is_in_std(owner))
    sema_note(sema, loc,
              "device code can use only part of the standard library, and needs the header to be "
              "included");
  if (miss.words) sema_note(sema, miss.loc, "%s", miss.words);
  sema_fail(sema);
}
