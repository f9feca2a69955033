// Declarations that are about an entity declared elsewhere: `R C<T>::f() {...}`, specialisations,
// explicit instantiations and deduction guides. They are filed under their last name, and read when
// something of that name needs its definition.
#include "sema/class/class.h"
#include "sema/declare/declare.h"
#include "sema/template/generic.h"

typedef struct Visit {
  Placed placed;
  Decl *owner;
  Decl *subject;
} Visit;

// The qualifier of the declared name, in the current scope.
static Decl *written_owner(Sema *sema, const Skimmed *item) {
  const Token *end = item->name_last - 1;
  if (end->kind == TOKEN_TEMPLATE) end--;
  if (end == item->name_first) return sema->global;
  sema->context.ignores_access = true;
  Decl *owner = name_owner(sema, sema_parse_range(sema, PHRASE_NAME, item->name_first, end));
  sema->context.ignores_access = false;
  return owner;
}

// The headers of a class template's member repeat the parameters of the classes around it,
// outermost first, so they bind in order to the arguments of `class` and of its parents. Null if
// they cannot.
static Scope *bind_class_headers(Sema *sema, Decl *class, Scope *scope, const Token **headers,
                                 uint32_t *left) {
  if (class->kind != DECL_CLASS) return scope;
  scope = bind_class_headers(sema, class->parent, scope, headers, left);
  if (!scope || !class->template || class->is_explicit_specialization) return scope;
  if (!*left) return NULL;
  const Token *header = *headers;
  *headers = skim_template_header(header);
  --*left;
  return header[2].kind == TOKEN_GREATER
             ? scope
             : header_bind_in_order(sema, header, class->record.form_arguments, scope);
}

static bool is_or_is_inline_in(const Decl *inner, const Decl *outer) {
  while (inner != outer && inner->kind == DECL_NAMESPACE && inner->is_inline) inner = inner->parent;
  return inner == outer;
}

typedef struct Match {
  const Skimmed *item;
  Decl *owner;
  bool matches;
} Match;

static void match_owner(Sema *sema, void *user) {
  Match *match = user;
  Decl *written = match->item->flags & SKIM_IS_QUALIFIED ? written_owner(sema, match->item)
                                                         : sema->context.scope->owner;
  match->matches = is_or_is_inline_in(match->owner, written);
}

static Decl *define_function(Sema *sema, Decl *owner, Skimmed *item, const Declarator *declarator,
                             const Token *rest) {
  Decl *definition = function_new(sema, declarator);
  definition->is_explicit_specialization = item->flags & SKIM_IS_SPECIALIZATION;
  function_note_body(sema, definition, rest);
  Found found = scope_find(sema, owner->scope, item->name, sema->last_token, WANT_ANYTHING);
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *function = found.decls[i];
    if (function->kind != DECL_FUNCTION ||
        !function_types_collide(function->type, definition->type))
      continue;
    if (constraints_fingerprint(sema, (Constrained){NULL, function}) !=
        constraints_fingerprint(sema, (Constrained){NULL, definition}))
      continue;
    if (item->name == ATOM_CONVERSION && function->type->target != definition->type->target)
      continue;
    if (!(item->flags & SKIM_IS_INSTANTIATION)) function_merge(sema, function, definition);
    return function;
  }
  if (!(item->flags & SKIM_IS_DEVICE)) return NULL; // its declaration may have been passed over
  sema_error(sema, decl_loc(definition), "this definition of %D matches no declaration in %D",
             definition, owner);
}

static Decl *define_member(Sema *sema, Decl *owner, Skimmed *item) {
  Found found = scope_find(sema, owner->scope, item->name, sema->last_token,
                           item->kind == SKIM_DECLARATOR ? WANT_ANYTHING : WANT_TYPES);
  Decl *member = found.count ? found.decls[0] : NULL;
  if (!member) return NULL;
  if (item->kind != SKIM_DECLARATOR) {
    if (member->kind != DECL_CLASS && member->kind != DECL_ENUM) return NULL;
    member->is_explicit_specialization = item->flags & SKIM_IS_SPECIALIZATION;
    tag_define(sema, member, parse_tag(&sema->tables->parser, item->first), sema->context.scope);
    return member;
  }
  Cursor cursor;
  Declarator declarator = declarator_of(sema, declare_parse_skimmed(sema, item, &cursor));
  if (declarator.type->kind == TYPE_FUNCTION)
    return define_function(sema, owner, item, &declarator, cursor.token);
  if (member->kind != DECL_VARIABLE)
    sema_error(sema, declarator.token->loc, "%D is not a static member", member);
  Decl *definition = variable_new(sema, &declarator);
  variable_defer_initializer(sema, definition, cursor.token);
  variable_merge(sema, member, definition);
  return member;
}

static void read_if_about_owner(Sema *sema, void *user) {
  Visit *visit = user;
  Skimmed *item = visit->placed.item;
  Decl *owner = visit->owner;
  const Token *headers = item->headers;
  uint32_t left = item->header_count;
  Scope *lexical = visit->placed.scope, *scope = owner->scope;
  if (lexical != owner->scope || item->flags & SKIM_IS_QUALIFIED) {
    Scope *bound = bind_class_headers(sema, owner, lexical, &headers, &left);
    Match match = {item, owner};
    if (!bound ||
        !sema_run(sema, (Activity){bound, QUIET, item->name_last->loc}, match_owner, &match) ||
        !match.matches)
      return;
    headers = item->headers, left = item->header_count;
    if (owner->kind == DECL_CLASS) {
      scope = scope_new(sema, SCOPE_DEFINITION, scope, NULL);
      scope_links(sema, scope)->definition = item;
    }
    scope = bind_class_headers(sema, owner, scope, &headers, &left);
  }
  // What a specialised class's arguments mention is looked up where they are written.
  bool is_class_head =
      item->kind == SKIM_CLASS && item->flags & SKIM_HAS_ARGUMENTS && owner->kind == DECL_NAMESPACE;
  sema_enter(sema, is_class_head ? lexical : scope);
  if (item->flags & SKIM_IS_GUIDE)
    template_add_guide(sema, owner->scope, item);
  else if (!left)
    visit->subject = define_member(sema, owner, item);
  else if (item->flags & (SKIM_HAS_ARGUMENTS | SKIM_IS_SPECIALIZATION))
    visit->subject = template_specialize(sema, owner->scope, item, headers);
  else
    visit->subject = template_declare(sema, owner->scope, item, headers);
  scope_set_declared_at(sema, visit->placed.scope, item->name_last, visit->subject);
}

static bool may_be_about(const Skimmed *item, const Decl *owner) {
  if (!(item->flags & SKIM_IS_QUALIFIED)) return owner->kind == DECL_NAMESPACE;
  // Without a template header, the qualifier may be a typedef.
  return owner->kind == DECL_NAMESPACE || item->owner_name == owner->name || !item->header_count ||
         item->flags & SKIM_IS_SPECIALIZATION;
}

static void read_placed(Sema *sema, Placed placed, Decl *owner) {
  Visit visit = {placed, owner};
  sema_run_if_readable(sema,
                       (Activity){placed.scope, LOUD, placed.item->name_last->loc,
                                  .declared_name = placed.item->name},
                       read_if_about_owner, &visit);
}

void out_of_line_load(Sema *sema, Decl *owner, Atom name) {
  if (!owner->scope || owner->kind == DECL_FUNCTION) return;
  const PlacedList *list = map_get_pointer(&sema->tables->out_of_line, name);
  const Outline *outline = scope_outline(owner->scope);
  if (!list && !(outline && outline->has_specializations)) return;
  // The cursors move first, so that one declaration sees those before it and not itself.
  Entry *entry = scope_entry(sema, owner->scope, name);
  if (outline && !entry->has_read_specializations) {
    entry->has_read_specializations = true;
    for (Skimmed *item = map_get_pointer(&outline->by_name, name); item; item = item->same_name)
      if (!skimmed_is_found_by_name(item) && !(item->flags & SKIM_IS_FRIEND))
        read_placed(sema, (Placed){item, owner->scope}, owner);
  }
  while (list && entry->out_of_line_count < list->count) {
    Placed placed = list->items[entry->out_of_line_count++];
    if (may_be_about(placed.item, owner)) read_placed(sema, placed, owner);
  }
}

Decl *out_of_line_subject(Sema *sema, Placed placed) {
  Skimmed *item = placed.item;
  Decl *owner = item->flags & SKIM_IS_QUALIFIED ? written_owner(sema, item) : placed.scope->owner;
  Found found = lookup_qualified(sema, owner, item->name, sema->last_token, WANT_ANYTHING,
                                 item->name_last->loc);
  if (!found.count) sema_undeclared(sema, name_make(sema, item->name, item->name_last), owner);
  for (uint32_t i = 0; i < found.count; i++)
    out_of_line_load(sema, found.decls[i]->parent, item->name);
  if (!(item->flags & SKIM_IS_INSTANTIATION))
    return scope_declared_at(sema, placed.scope, item->name_last);
  if (owner->kind == DECL_CLASS) sema_enter(sema, owner->scope);
  bool has_template = false;
  for (uint32_t i = 0; i < found.count; i++) has_template |= found.decls[i]->kind == DECL_TEMPLATE;
  return has_template ? template_instantiate_explicitly(sema, found, item)
                      : define_member(sema, owner, item);
}
