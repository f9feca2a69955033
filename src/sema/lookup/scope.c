// What each scope declares. A skimmed declaration is parsed here, when its name is first looked up.
#include "sema/declare/declare.h"
#include "sema/lookup/lookup.h"

Scope *scope_new(Sema *sema, ScopeKind kind, Scope *parent, Decl *owner) {
  Scope *scope = arena_take(sema->arena, sizeof *scope);
  *scope =
      (Scope){.kind = kind, .id = ++sema->tables->scope_count, .parent = parent, .owner = owner};
  if (!parent) return scope;
  if (!owner) scope->owner = parent->owner;
  scope->has_dependent_names = parent->has_dependent_names;
  scope->has_packs = parent->has_packs;
  scope->has_template_arguments = parent->has_template_arguments || kind == SCOPE_TEMPLATE;
  return scope;
}

ScopeLinks *scope_links(Sema *sema, Scope *scope) {
  if (!scope->links) scope->links = ARENA_NEW(sema->arena, ScopeLinks);
  return scope->links;
}

void scope_set_outline(Sema *sema, Scope *scope, const Outline *outline) {
  scope_links(sema, scope)->outline = outline;
  scope->name_filter |= outline->name_filter;
}

const Outline *scope_outline(const Scope *scope) {
  return scope && scope->links ? scope->links->outline : NULL;
}

void scope_nominate(Sema *sema, Scope *scope, Decl *nominated, const Token *position) {
  ScopeLinks *links = scope_links(sema, scope);
  VEC_PUSH(sema->arena, links->directives, (Directive){position, nominated});
}

void scope_defer_directive(Sema *sema, Scope *scope, Skimmed *item) {
  scope_nominate(sema, scope, NULL, item->first);
  VEC_LAST(scope->links->directives).pending = item;
}

// Parameters are few, and their scopes many, so they stay out of the table.
static bool is_hashed(const Scope *scope) {
  return scope->kind != SCOPE_TEMPLATE && scope->kind != SCOPE_FUNCTION;
}

static Entry *new_entry(Sema *sema, Scope *scope, Atom name) {
  Entry *entry = ARENA_NEW(sema->arena, Entry);
  entry->name = name;
  entry->next = scope->entries;
  entry->decls = (DeclList){&entry->first_decl, 0, 1};
  entry->known_from.items = &entry->first_known_from;
  entry->known_from.capacity = 1;
  scope->entries = entry;
  scope->name_filter |= name_bit(name);
  if (is_hashed(scope))
    map_put_pointer(sema->arena, &sema->tables->entries, pair_key(scope->id, name), entry);
  return entry;
}

static Entry *existing_entry(Sema *sema, Scope *scope, Atom name) {
  if (!(scope->name_filter & name_bit(name))) return NULL;
  Entry *entry = scope->entries;
  if (is_hashed(scope))
    entry = map_get_pointer(&sema->tables->entries, pair_key(scope->id, name));
  else
    while (entry && entry->name != name) entry = entry->next;
  const Outline *outline = entry ? NULL : scope_outline(scope);
  Skimmed *item = outline ? map_get_pointer(&outline->by_name, name) : NULL;
  if (item) (entry = new_entry(sema, scope, name))->pending = item;
  return entry;
}

Entry *scope_entry(Sema *sema, Scope *scope, Atom name) {
  Entry *entry = existing_entry(sema, scope, name);
  return entry ? entry : new_entry(sema, scope, name);
}

static bool is_dependent(const Decl *decl) {
  if (decl->kind == DECL_ARGUMENT) return decl->term->is_dependent;
  if (decl->kind == DECL_VARIABLE) return decl->type && decl->type->is_dependent;
  if (decl->kind != DECL_PACK) return false;
  VEC_EACH (element, decl->elements)
    if (is_dependent(*element)) return true;
  return false;
}

void scope_insert(Sema *sema, Scope *scope, Atom name, Decl *decl, const Token *known_from) {
  Entry *entry = scope_entry(sema, scope, name);
  VEC_EACH (other, entry->decls)
    if (*other == decl) return;
  VEC_PUSH(sema->arena, entry->decls, decl);
  VEC_PUSH(sema->arena, entry->known_from, known_from);
  scope->has_packs |= decl->kind == DECL_PACK;
  scope->has_dependent_names |= is_dependent(decl);
}

static bool is_tag(const Decl *decl) { return decl->kind == DECL_CLASS || decl->kind == DECL_ENUM; }
static bool is_type(const Decl *decl) { return is_tag(decl) || decl->kind == DECL_ALIAS; }

static bool can_coexist(Decl *a, Decl *b) {
  if (a->is_invalid || b->is_invalid) return true;
  if (is_type(a) && is_type(b)) return a->type == b->type;
  if (is_tag(a) || is_tag(b)) return (is_tag(a) ? b : a)->kind != DECL_NAMESPACE;
  return a == b || (decl_function(a) && decl_function(b));
}

static void check_conflicts(Sema *sema, Scope *scope, Decl *decl) {
  const Entry *entry = existing_entry(sema, scope, decl->name);
  if (!entry) return;
  VEC_EACH (other, entry->decls) {
    // Programs often declare for themselves what a header also does, such as `uint`.
    if (can_coexist(*other, decl) || ((*other)->is_built_in && !decl->is_built_in)) continue;
    sema_report(sema, decl_loc(decl), "redefinition of %N", decl->name);
    sema_note(sema, decl_loc(*other), "the previous declaration is here");
    sema_fail(sema);
  }
}

void scope_add_from(Sema *sema, Scope *scope, Decl *decl, const Token *known_from) {
  if (!decl->name) return;
  check_conflicts(sema, scope, decl);
  scope_insert(sema, scope, decl->name, decl, known_from);
}

void scope_add(Sema *sema, Scope *scope, Decl *decl) {
  bool is_ordered = scope->kind != SCOPE_FUNCTION && scope->kind != SCOPE_TEMPLATE;
  scope_add_from(sema, scope, decl, is_ordered ? decl->token : NULL);
}

static uint64_t declared_key(const Sema *sema, const Scope *scope, const Token *token) {
  return pair_key(scope->id,
                  (uint32_t)(((uintptr_t)token - (uintptr_t)sema->tokens) / sizeof(Token)));
}

Decl *scope_declared_at(Sema *sema, const Scope *scope, const Token *token) {
  return map_get_pointer(&sema->tables->declared, declared_key(sema, scope, token));
}

void scope_set_declared_at(Sema *sema, const Scope *scope, const Token *token, Decl *decl) {
  map_put_pointer(sema->arena, &sema->tables->declared, declared_key(sema, scope, token), decl);
}

// ---- Parsing on demand ----

static void declare_placed(Sema *sema, void *placed) {
  declare_skimmed(sema, ((Placed *)placed)->item);
}

static bool may_be_overload(const Skimmed *item) {
  return item->kind == SKIM_USING ||
         (item->flags & SKIM_HAS_PARAMETERS && !(item->flags & SKIM_IS_TYPEDEF));
}

// Overloads that mention what an unopened header declares are passed over: device code cannot have
// arguments for them.
static void load_item(Sema *sema, Scope *scope, Entry *entry, Skimmed *item) {
  Placed placed = {item, scope};
  Activity activity = {scope, LOUD, item->name_last->loc, .declared_name = item->name};
  uint32_t errors = sema->compilation->diagnostics.error_count;
  if (!may_be_overload(item)) {
    if (sema_run(sema, activity, declare_placed, &placed)) return;
  } else if (item->flags & (SKIM_IS_DEVICE | SKIM_IS_CONSTEXPR)) {
    if (sema_run_if_readable(sema, activity, declare_placed, &placed)) return;
  } else {
    activity.loudness = MUTED;
    if (sema_run(sema, activity, declare_placed, &placed)) return;
  }
  entry->has_reported_failure = sema->compilation->diagnostics.error_count > errors ||
                                (errors && !sema->context.is_muted && !may_be_overload(item));
  if (may_be_overload(item) && !entry->has_reported_failure)
    entry->dropped = item;
  else
    entry->failed = item;
}

static void load(Sema *sema, Scope *scope, Entry *entry, const Token *position) {
  if (entry->failed && !entry->has_reported_failure) {
    Skimmed *item = entry->failed;
    entry->failed = NULL;
    load_item(sema, scope, entry, item);
  }
  while (!entry->failed && entry->pending && entry->pending->name_last < position) {
    Skimmed *item = entry->pending;
    entry->pending = item->same_name;
    if (skimmed_is_found_by_name(item)) load_item(sema, scope, entry, item);
  }
  if (entry->failed) sema_fail(sema);
  if (entry->dropped) sema->tables->dropped = (Placed){entry->dropped, scope};
}

DeclList scope_earlier(Sema *sema, Scope *scope, Atom name, const Token *position) {
  Entry *entry = existing_entry(sema, scope, name);
  if (!entry) return (DeclList){0};
  load(sema, scope, entry, position);
  return entry->decls;
}

Decl *scope_demand(Sema *sema, Scope *scope, Skimmed *item) {
  if (item->name) {
    scope_earlier(sema, scope, item->name, item->name_last + 1);
  } else if (!scope_declared_at(sema, scope, item->name_last)) {
    Activity activity = {scope, LOUD, item->name_last->loc};
    if (!sema_run(sema, activity, declare_placed, &(Placed){item, scope})) sema_fail(sema);
  }
  return scope_declared_at(sema, scope, item->name_last);
}

static bool is_wanted_type(const Decl *decl) {
  switch (decl->kind) {
  case DECL_TEMPLATE:
    return decl->generic.kind == TEMPLATE_CLASS || decl->generic.kind == TEMPLATE_ALIAS;
  case DECL_PACK: return !decl->elements.count || is_wanted_type(decl->elements.items[0]);
  case DECL_NAMESPACE:
  case DECL_ARGUMENT: return true;
  default: return is_type(decl) || decl->is_invalid;
  }
}

static bool is_candidate(const Entry *entry, uint32_t i, const Token *position, Wanted wanted) {
  const Token *known_from = entry->known_from.items[i];
  if (known_from && position < known_from) return false;
  return wanted == WANT_ANYTHING || is_wanted_type(entry->decls.items[i]);
}

Found scope_find(Sema *sema, Scope *scope, Atom name, const Token *position, Wanted wanted) {
  Entry *entry = existing_entry(sema, scope, name);
  if (!entry) return (Found){0};
  if (entry->pending || entry->failed || entry->dropped) load(sema, scope, entry, position);
  // Functions form a set. Otherwise the latest declaration wins, and anything else hides a tag.
  uint32_t functions = 0, leading = 0;
  Decl *const *single = NULL;
  for (uint32_t i = 0; i < entry->decls.count; i++) {
    if (!is_candidate(entry, i, position, wanted)) continue;
    Decl *const *decl = &entry->decls.items[i];
    if (decl_function(*decl)) {
      leading += functions++ == i;
      if (single && !is_tag(*single)) single = NULL;
    } else if (!single || !is_tag(*decl)) {
      single = decl;
    }
  }
  if (single && !(functions && is_tag(*single))) return (Found){single, 1};
  if (leading == functions) return (Found){entry->decls.items, functions};
  DeclList list = {0};
  for (uint32_t i = 0; i < entry->decls.count; i++)
    if (is_candidate(entry, i, position, wanted) && decl_function(entry->decls.items[i]))
      VEC_PUSH(sema->arena, list, entry->decls.items[i]);
  return (Found){list.items, list.count};
}
