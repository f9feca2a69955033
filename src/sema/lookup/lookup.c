// Name lookup: unqualified, in a namespace, in a class and its bases, and by a call's arguments.
// Each sees only what is declared before the name's own token. So a template's body, though parsed
// when it is instantiated, binds its names as they stood at its definition.
#include "sema/lookup/lookup.h"

#include "sema/class/class.h"
#include "sema/declare/declare.h"

static const Token *position_of(const Sema *sema, const Token *token) {
  return sema_owns_token(sema, token) ? token : sema->last_token;
}

static bool contains(DeclList list, const Decl *decl) {
  VEC_EACH (other, list)
    if (*other == decl) return true;
  return false;
}

void lookup_add_unique(Sema *sema, DeclList *list, Decl *decl) {
  if (!contains(*list, decl)) VEC_PUSH(sema->arena, *list, decl);
}

static bool mean_the_same(const Decl *a, const Decl *b) {
  bool are_types = (a->kind == DECL_CLASS || a->kind == DECL_ENUM || a->kind == DECL_ALIAS) &&
                   (b->kind == DECL_CLASS || b->kind == DECL_ENUM || b->kind == DECL_ALIAS);
  return a == b || (are_types && a->type == b->type);
}

static _Noreturn void report_ambiguity(Sema *sema, Found a, Found b, Loc loc) {
  sema_report(sema, loc, "the name %N is ambiguous", a.decls[0]->name);
  sema_note(sema, decl_loc(a.decls[0]), "it could be %D", a.decls[0]);
  sema_note(sema, decl_loc(b.decls[0]), "or %D", b.decls[0]);
  sema_fail(sema);
}

// Joins what two namespaces offer.
static Found merge(Sema *sema, Found a, Found b, Loc loc) {
  if (!a.count || !b.count) return a.count ? a : b;
  if (!decl_function(a.decls[0]) || !decl_function(b.decls[0])) {
    if (!mean_the_same(a.decls[0], b.decls[0])) report_ambiguity(sema, a, b, loc);
    return a;
  }
  DeclList list = {0};
  for (uint32_t i = 0; i < a.count; i++) VEC_PUSH(sema->arena, list, a.decls[i]);
  for (uint32_t i = 0; i < b.count; i++) lookup_add_unique(sema, &list, b.decls[i]);
  return (Found){list.items, list.count};
}

// ---- Namespaces ----

static void resolve_directive(Sema *sema, void *user) {
  Directive *directive = user;
  Cursor cursor = {directive->position};
  const Syntax *syntax = sema_parse(sema, PHRASE_DECLARATION, &cursor);
  directive->nominated = name_owner(sema, syntax->left);
}

// The namespace or enumeration that a scope's directive nominates, if it precedes `position`.
static Decl *nominated(Sema *sema, Scope *scope, uint32_t index, const Token *position) {
  Directive directive = scope->links->directives.items[index];
  if (directive.position >= position) return NULL;
  if (directive.pending) {
    scope->links->directives.items[index].pending = NULL;
    // It may name a namespace of a header that was not opened.
    sema_run(sema, (Activity){scope, MUTED, directive.position->loc}, resolve_directive,
             &directive);
    scope->links->directives.items[index].nominated = directive.nominated;
  }
  return directive.nominated;
}

static uint32_t directive_count(const Scope *scope) {
  return scope->links ? scope->links->directives.count : 0;
}

static bool is_inline_in(const Decl *inner, const Scope *scope) {
  return inner->kind != DECL_NAMESPACE || (inner->is_inline && inner->parent->scope == scope);
}

// In a scope, its inline namespaces, its anonymous unions and the enumerations that it uses.
static Found find_with_inline(Sema *sema, Scope *scope, Atom name, const Token *position,
                              Wanted wanted, Loc loc) {
  Found found = scope_find(sema, scope, name, position, wanted);
  for (uint32_t i = 0; i < directive_count(scope); i++) {
    Decl *inner = nominated(sema, scope, i, position);
    if (inner && inner->kind == DECL_CLASS && class_is_special_name(name)) continue;
    if (inner && is_inline_in(inner, scope))
      found = merge(sema, found, find_with_inline(sema, inner->scope, name, position, wanted, loc),
                    loc);
  }
  return found;
}

static void collect_nominated(Sema *sema, Scope *scope, const Token *position, DeclList *all) {
  for (uint32_t i = 0; i < directive_count(scope); i++) {
    Decl *inner = nominated(sema, scope, i, position);
    if (!inner || inner->kind != DECL_NAMESPACE || contains(*all, inner)) continue;
    if (!is_inline_in(inner, scope)) VEC_PUSH(sema->arena, *all, inner);
    collect_nominated(sema, inner->scope, position, all);
  }
}

static Found find_in_namespace(Sema *sema, Scope *scope, Atom name, const Token *position,
                               Wanted wanted, Loc loc, DeclList *visited);

static Found follow_directives(Sema *sema, Scope *scope, Atom name, const Token *position,
                               Wanted wanted, Loc loc, DeclList *visited) {
  Found found = {0};
  for (uint32_t i = 0; i < directive_count(scope); i++) {
    Decl *inner = nominated(sema, scope, i, position);
    if (!inner || contains(*visited, inner)) continue;
    VEC_PUSH(sema->arena, *visited, inner);
    found = merge(sema, found,
                  find_in_namespace(sema, inner->scope, name, position, wanted, loc, visited), loc);
  }
  return found;
}

static Found find_in_namespace(Sema *sema, Scope *scope, Atom name, const Token *position,
                               Wanted wanted, Loc loc, DeclList *visited) {
  Found found = find_with_inline(sema, scope, name, position, wanted, loc);
  return found.count ? found : follow_directives(sema, scope, name, position, wanted, loc, visited);
}

// ---- Classes ----

typedef struct MemberQuery {
  Atom name;
  const Token *position;
  Wanted wanted;
  Loc loc;
} MemberQuery;

static Found find_own_member(Sema *sema, Decl *class, const MemberQuery *query) {
  Atom name = query->name;
  if (name == class->name) { // as in C, a field may have its class's name
    const Outline *outline = query->wanted == WANT_ANYTHING ? scope_outline(class->scope) : NULL;
    const Skimmed *item = outline ? map_get_pointer(&outline->by_name, name) : NULL;
    if (!item || item->kind != SKIM_DECLARATOR ||
        item->flags & (SKIM_HAS_PARAMETERS | SKIM_IS_FRIEND) || !skimmed_is_found_by_name(item))
      return (Found){arena_copy(sema->arena, &class, sizeof class), 1};
  }
  if (class_is_special_name(name)) class_settle_specials(sema, class, name, query->loc);
  Found found =
      find_with_inline(sema, class->scope, name, query->position, query->wanted, query->loc);
  return found.count > 1 ? class_without_hidden(sema, class, found) : found;
}

static bool has_virtual_base(const Decl *class, const Decl *base) {
  VEC_EACH (other, class->record.virtual_bases)
    if (other->type->decl == base) return true;
  return false;
}

// Whether a declaration in `a` hides one in `b` along every path.
static bool dominates(Sema *sema, const Decl *a, const Decl *b) {
  if (has_virtual_base(a, b)) return true;
  VEC_EACH (base, a->record.virtual_bases)
    if (class_derivation(sema, base->type, b->type, NULL)) return true;
  return false;
}

// `holder` receives the class that declares the result.
static Found find_member(Sema *sema, Decl *class, const MemberQuery *query, bool skips_dependent,
                         Decl **holder) {
  Found found = find_own_member(sema, class, query);
  *holder = class;
  if (found.count || query->name == ATOM_CONSTRUCTOR || query->name == ATOM_DESTRUCTOR)
    return found;
  sema->steps += 2; // for the search above
  sema_check_stack(sema, query->loc);
  MemberQuery in_base = *query;
  in_base.position = sema->last_token;
  for (uint32_t i = 0; i < class->record.bases.count; i++) {
    const Base *base = &class->record.bases.items[i];
    if (skips_dependent && base->is_dependent) continue;
    Decl *other_holder;
    Found other = find_member(sema, base->type->decl, &in_base, false, &other_holder);
    if (!other.count) continue;
    if (!found.count || dominates(sema, other_holder, *holder)) {
      found = other;
      *holder = other_holder;
    } else if (!mean_the_same(found.decls[0], other.decls[0]) &&
               !dominates(sema, *holder, other_holder)) {
      // Two specialisations' own names both name their template.
      const Decl *a = found.decls[0], *b = other.decls[0];
      if (a->kind != DECL_CLASS || !a->template || a->template != b->template)
        report_ambiguity(sema, found, other, query->loc);
    }
  }
  return found;
}

// A conversion function hides only those to the same type.
static void collect_conversions(Sema *sema, Decl *class, const MemberQuery *query, DeclList *all) {
  sema_check_stack(sema, query->loc);
  Found own = find_own_member(sema, class, query);
  for (uint32_t i = 0; i < own.count; i++) {
    Decl *function = own.decls[i];
    bool is_hidden = false;
    VEC_EACH (other, *all)
      is_hidden |= decl_function(*other)->type->target == decl_function(function)->type->target &&
                   class_derivation(sema, (*other)->parent->type, function->parent->type, NULL);
    if (!is_hidden) lookup_add_unique(sema, all, function);
  }
  VEC_EACH (base, class->record.bases) collect_conversions(sema, base->type->decl, query, all);
}

static Found find_in_class(Sema *sema, Decl *class, MemberQuery query, bool skips_dependent) {
  Found found;
  if (query.name == ATOM_CONVERSION && class->record.bases.count) {
    DeclList all = {0};
    collect_conversions(sema, class, &query, &all);
    found = (Found){all.items, all.count};
  } else {
    Decl *holder;
    found = find_member(sema, class, &query, skips_dependent, &holder);
  }
  if (found.count && class->type->decl == class) found.naming_class = class->type;
  return found;
}

Found lookup_qualified(Sema *sema, Decl *owner, Atom name, const Token *position, Wanted wanted,
                       Loc loc) {
  position = position_of(sema, position);
  if (owner->kind == DECL_NAMESPACE)
    return find_in_namespace(sema, owner->scope, name, position, wanted, loc, &(DeclList){0});
  if (owner->kind == DECL_ENUM) {
    if (!owner->enumeration.progress) tag_find_definition(sema, owner);
    return scope_find(sema, owner->scope, name, position, wanted);
  }
  if (!sema_open_class(sema, owner, loc)) {
    sema_report(sema, loc, "%D is incomplete, so %N cannot be looked up in it", owner, name);
    sema_note(sema, decl_loc(owner), "it is declared here");
    sema_fail(sema);
  }
  return find_in_class(sema, owner, (MemberQuery){name, sema->last_token, wanted, loc}, false);
}

Found sema_lookup_in(Sema *sema, Decl *owner, Atom name, Loc loc) {
  return lookup_qualified(sema, owner, name, sema->last_token, WANT_ANYTHING, loc);
}

Decl *sema_lookup_std(Sema *sema, Atom name) {
  Found std = lookup_qualified(sema, sema->global, ATOM_STD, sema->last_token, WANT_TYPES, 0);
  if (!std.count || std.decls[0]->kind != DECL_NAMESPACE) return NULL;
  Found found = sema_lookup_in(sema, std.decls[0], name, 0);
  return found.count ? found.decls[0] : NULL;
}

// ---- Unqualified ----

static bool encloses(const Decl *outer, const Decl *inner) {
  while (inner && inner != outer) inner = inner->parent;
  return inner;
}

// A nominated namespace's members appear in the nearest namespace that encloses both it and the
// directive, which is the first such that the walk outwards meets.
static Found find_outwards(Sema *sema, MemberQuery query, bool skips_members) {
  DeclList waiting = {0};
  MemberQuery in_class = query;
  for (Scope *scope = sema->context.scope; scope; scope = scope->parent) {
    Found found = {0};
    // From inside a member's body, the whole class is in sight.
    if (scope->kind == SCOPE_BLOCK) in_class.position = sema->last_token;
    if (scope->kind == SCOPE_DEFINITION) {
      const Skimmed *item = scope->links->definition;
      skips_members |= query.position >= item->first && query.position < item->name_first;
    } else if (scope->kind == SCOPE_CLASS) {
      if (!skips_members) found = find_in_class(sema, scope->owner, in_class, true);
    } else if (!scope->links) {
      if (scope->name_filter & name_bit(query.name))
        found = scope_find(sema, scope, query.name, query.position, query.wanted);
    } else {
      found = find_with_inline(sema, scope, query.name, query.position, query.wanted, query.loc);
      collect_nominated(sema, scope, query.position, &waiting);
    }
    for (uint32_t i = 0; scope->kind == SCOPE_NAMESPACE && i < waiting.count; i++) {
      Decl *inner = waiting.items[i];
      if (!encloses(scope->owner, inner)) continue;
      Found more =
          find_with_inline(sema, inner->scope, query.name, query.position, query.wanted, query.loc);
      found = merge(sema, found, more, query.loc);
    }
    if (found.count) return found;
  }
  return (Found){0};
}

Found lookup_unqualified(Sema *sema, Atom name, const Token *position, Wanted wanted) {
  return find_outwards(
      sema, (MemberQuery){name, position_of(sema, position), wanted, position->loc}, false);
}

Found sema_lookup_unqualified(Sema *sema, Atom name, const Token *position, bool skips_members) {
  MemberQuery query = {name, position_of(sema, position), WANT_ANYTHING, position->loc};
  return find_outwards(sema, query, skips_members);
}

// ---- Argument-dependent ----

typedef struct Associated {
  DeclList namespaces, classes;
  uint32_t stamp; // marks the classes that this search has met
  Loc loc;
} Associated;

static void add_class(Sema *sema, Associated *all, Decl *class) {
  if (class->record.associated_in == all->stamp) return;
  class->record.associated_in = all->stamp;
  VEC_PUSH(sema->arena, all->classes, class);
}

static void associate_context(Sema *sema, Associated *all, Decl *decl) {
  Decl *parent = decl->parent;
  if (parent->kind == DECL_CLASS) add_class(sema, all, parent);
  while (parent->kind != DECL_NAMESPACE || parent->is_inline) parent = parent->parent;
  lookup_add_unique(sema, &all->namespaces, parent);
}

static void associate_class(Sema *sema, Associated *all, Decl *class) {
  add_class(sema, all, class);
  associate_context(sema, all, class);
  if (!sema_open_class(sema, class, all->loc)) return;
  VEC_EACH (base, class->record.bases) associate_class(sema, all, base->type->decl);
}

static void associate(Sema *sema, Associated *all, const Term *term) {
  if (!term || term->kind == TERM_INTEGER || term->kind == TERM_ADDRESS) return;
  if (term->kind == TYPE_CLASS) {
    if (term->decl->record.visited_in == all->stamp) return;
    term->decl->record.visited_in = all->stamp;
    associate_class(sema, all, term->decl);
    associate(sema, all, term->decl->arguments);
  } else if (term->decl) {
    associate_context(sema, all, term->decl);
  }
  associate(sema, all, term->target);
  associate(sema, all, term->other);
  for (uint32_t i = 0; i < term->count; i++) associate(sema, all, term->items[i]);
}

static bool has_later(const Sema *sema, Found found, const Token *position) {
  for (uint32_t i = 0; i < found.count; i++)
    if (position_of(sema, found.decls[i]->token) > position) return true;
  return false;
}

void sema_lookup_associated(Sema *sema, Atom name, const Token *position, const Type *const *types,
                            uint32_t count, DeclList *functions) {
  Associated all = {.stamp = ++sema->tables->search_count, .loc = position->loc};
  for (uint32_t i = 0; i < count; i++) associate(sema, &all, types[i]);
  position = position_of(sema, position);
  // The end of the unit is a point of instantiation.
  const Token *limit = sema->context.scope->has_template_arguments ? sema->last_token : position;
  VEC_EACH (namespace, all.namespaces) {
    Found found = find_with_inline(sema, (*namespace)->scope, name, limit, WANT_ANYTHING, all.loc);
    if (limit != position && has_later(sema, found, position) &&
        !origin_call_is_dependent(sema, name, position))
      found = find_with_inline(sema, (*namespace)->scope, name, position, WANT_ANYTHING, all.loc);
    for (uint32_t i = 0; i < found.count; i++)
      if (decl_function(found.decls[i])) lookup_add_unique(sema, functions, found.decls[i]);
  }
  VEC_EACH (class, all.classes) class_add_friends(sema, *class, name, functions);
}
