// Derivation, and access to members and bases ([class.access]).
#include "sema/class/class.h"

// ---- Derivation ----

typedef struct Search {
  Sema *sema;
  const Decl *target;
  BasePath current, best;
  DeclList seen_virtual;
  uint32_t count; // of distinct subobjects
} Search;

static bool is_public(BasePath path) {
  VEC_EACH (base, path)
    if ((*base)->access) return false;
  return true;
}

static bool was_seen(Search *search, Decl *virtual_base) {
  uint32_t before = search->seen_virtual.count;
  lookup_add_unique(search->sema, &search->seen_virtual, virtual_base);
  return search->seen_virtual.count == before;
}

// A virtual base that is met again is the same subobject, but the way there may be more open.
static void search_bases(Search *search, const Decl *class, bool is_repeat) {
  Arena *arena = search->sema->arena;
  VEC_EACH (base, class->record.bases) {
    bool repeats = (base->is_virtual && was_seen(search, base->type->decl)) || is_repeat;
    if (repeats && search->count && is_public(search->best)) continue;
    VEC_PUSH(arena, search->current, base);
    if (base->type->decl != search->target) {
      search_bases(search, base->type->decl, repeats);
    } else {
      if (!search->count || (repeats && is_public(search->current))) {
        search->best = search->current;
        search->best.items =
            arena_copy(arena, search->current.items, search->current.count * sizeof(Base *));
        search->best.capacity = search->best.count;
      }
      search->count += !repeats;
    }
    search->current.count--;
  }
}

Derivation class_derivation(Sema *sema, const Type *derived, const Type *base, BasePath *path) {
  if (derived->kind != TYPE_CLASS || base->kind != TYPE_CLASS || derived->decl == base->decl)
    return DERIVATION_NONE;
  if (!sema_open_class(sema, derived->decl, decl_loc(derived->decl))) return DERIVATION_NONE;
  Search search = {sema, base->decl};
  search_bases(&search, derived->decl, false);
  if (path) *path = search.best;
  return search.count > 1 ? DERIVATION_AMBIGUOUS
         : search.count   ? DERIVATION_UNIQUE
                          : DERIVATION_NONE;
}

// ---- Friends ----

typedef struct Friendship {
  const Skimmed *item;
  const Type *type;
} Friendship;

static void read_friend_type(Sema *sema, void *user) {
  Friendship *friendship = user;
  const Syntax *syntax = sema_parse(sema, PHRASE_DECLARATION, &(Cursor){friendship->item->first});
  friendship->type = specifiers_read(sema, syntax->left).type;
}

// Friends are compared by name, so that none has to be parsed. That can only allow too much.
static bool befriends(Sema *sema, const Decl *class, const Decl *decl) {
  const Outline *outline = scope_outline(class->scope);
  if (!outline || !outline->has_friends) return false;
  VEC_EACH (item, outline->items) {
    if (!(item->flags & SKIM_IS_FRIEND)) continue;
    if (item->name && item->name == decl->name) return true;
    if (item->name || decl->kind != DECL_CLASS) continue;
    Friendship friendship = {item};
    sema_run(sema, (Activity){class->scope, MUTED, item->first->loc}, read_friend_type,
             &friendship);
    if (friendship.type && friendship.type->decl == decl) return true;
  }
  return false;
}

// Whether the code being checked is in a member or friend of the class or, if that will do, of a
// class derived from it.
static bool is_privileged(Sema *sema, const Decl *class, bool admits_derived) {
  const Activity *activity = sema->context.activity;
  if (activity && !sema->context.function) {
    Decl declared = {DECL_FUNCTION,
                     .name = activity->subject ? activity->subject->name : activity->declared_name};
    if (befriends(sema, class, &declared)) return true;
  }
  const Decl *last = NULL;
  for (const Scope *scope = sema->context.scope; scope; scope = scope->parent) {
    if (scope->owner == last) continue;
    last = scope->owner;
    for (const Decl *decl = last; decl->kind != DECL_NAMESPACE; decl = decl->parent) {
      if (decl == class || befriends(sema, class, decl)) return true;
      if (admits_derived && decl->kind == DECL_CLASS &&
          class_derivation(sema, decl->type, class->type, NULL))
        return true;
    }
  }
  return false;
}

// ---- Access ----

// Protected access also comes from being a friend of any class further down the path.
static bool step_is_accessible(Sema *sema, const Decl *derived, BasePath path, uint32_t step,
                               Access access) {
  if (access == ACCESS_PUBLIC) return true;
  const Decl *owner = step ? path.items[step - 1]->type->decl : derived;
  if (is_privileged(sema, owner, access == ACCESS_PROTECTED)) return true;
  while (access == ACCESS_PROTECTED && step--)
    if (is_privileged(sema, step ? path.items[step - 1]->type->decl : derived, false)) return true;
  return false;
}

bool class_path_is_accessible(Sema *sema, const Type *derived, BasePath path) {
  for (uint32_t step = 0; step < path.count; step++)
    if (!step_is_accessible(sema, derived->decl, path, step, path.items[step]->access))
      return false;
  return true;
}

void sema_check_access(Sema *sema, const Decl *member, const Type *naming_class, Loc loc) {
  while (member->kind == DECL_FIELD && member->parent->record.is_anonymous)
    member = class_anonymous_holder(sema, member->parent);
  if (member->kind == DECL_FUNCTION && member->function.inherited) naming_class = NULL;
  // What is neither in a body nor a substitution is checked by the host compiler, which knows in
  // whose context each part of a declaration stands.
  const Context *context = &sema->context;
  if (!decl_is_member(member) || context->ignores_access ||
      (!context->function && !context->is_quiet))
    return;
  const Decl *naming = naming_class ? naming_class->decl : member->parent;
  if (naming == member->parent && member->access == ACCESS_PUBLIC) return;
  BasePath path = {0};
  if (naming != member->parent &&
      !class_derivation(sema, naming->type, member->parent->type, &path))
    return;
  // A using-declaration on the way gives the member an access of its own.
  Access access = member->access;
  for (uint32_t step = 0; step < path.count; step++) {
    const Decl *class = step ? path.items[step - 1]->type->decl : naming;
    uint64_t used =
        map_get(&sema->tables->used_access,
                pair_key(class->id, (member->template ? member->template : member)->id));
    if (used) access = (Access)(used - 1), path.count = step;
  }
  if (step_is_accessible(sema, naming, path, path.count, access) &&
      class_path_is_accessible(sema, naming->type, path))
    return;
  if (!access)
    sema_report(sema, loc, "%D is inaccessible, since it is in a private or protected base of %D",
                member, naming);
  else
    sema_report(sema, loc, "%D is %s", member, access == ACCESS_PRIVATE ? "private" : "protected");
  sema_note(sema, decl_loc(member), "it is declared here");
  sema_fail(sema);
}
