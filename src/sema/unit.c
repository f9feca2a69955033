// A translation unit: indexing its namespaces by name, and finding the roots of its device code.
#include "sema/unit.h"

#include "sema/class/class.h"
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

// ---- Indexing ----

SkimmedList sema_skim(Sema *sema, const Token *first, TokenKind key, Atom name,
                      bool has_c_linkage) {
  SkimmedList items = skim(sema->compilation, first, key, name, has_c_linkage);
  for (uint32_t i = 0; sema->device_is_default && i < items.count; i++) {
    Skimmed *item = &items.items[i];
    if (item->kind == SKIM_DECLARATOR && !(item->flags & (SKIM_IS_HOST | SKIM_IS_TYPEDEF)) &&
        !(item->name_last->flags & TOKEN_BUILT_IN))
      item->flags |= SKIM_IS_DEVICE;
  }
  return items;
}

static void index_namespace(Sema *sema, Decl *namespace, const Token *first, bool has_c_linkage);

static Decl *open_namespace(Sema *sema, Decl *parent, const Token *name, bool is_inline) {
  Atom atom = name->kind == TOKEN_IDENTIFIER ? name->atom : 0;
  Entry *entry = scope_entry(sema, parent->scope, atom);
  if (entry->decls.count) return entry->decls.items[0];
  // It may have been opened inside an inline namespace.
  for (uint32_t i = 0; atom && parent->scope->links && i < parent->scope->links->directives.count;
       i++) {
    Decl *inner = parent->scope->links->directives.items[i].nominated;
    Entry *nested = inner && inner->is_inline ? scope_entry(sema, inner->scope, atom) : NULL;
    if (nested && nested->decls.count) return nested->decls.items[0];
  }
  Decl *namespace = decl_new(sema, DECL_NAMESPACE, atom, name);
  namespace->parent = parent;
  namespace->is_inline = is_inline;
  namespace->scope = scope_new(sema, SCOPE_NAMESPACE, parent->scope, namespace);
  scope_insert(sema, parent->scope, atom, namespace, name);
  if (is_inline || !atom) scope_nominate(sema, parent->scope, namespace, name);
  return namespace;
}

static void index_nested(Sema *sema, Decl *namespace, const Skimmed *item) {
  bool is_inline = item->flags & SKIM_IS_INLINE;
  for (const Token *token = item->name_first;; token += 2) {
    is_inline |= token->kind == TOKEN_INLINE;
    token += token->kind == TOKEN_INLINE;
    namespace = open_namespace(sema, namespace, token, is_inline);
    if (token->kind != TOKEN_IDENTIFIER || token[1].kind != TOKEN_SCOPE) break;
    is_inline = false;
  }
  sema_check_stack(sema, item->first->loc);
  index_namespace(sema, namespace, item->known_from + 1, item->flags & SKIM_HAS_C_LINKAGE);
}

static void file_out_of_line(Sema *sema, Placed placed) {
  PlacedList *list = map_get_pointer(&sema->tables->out_of_line, placed.item->name);
  if (!list)
    map_put_pointer(sema->arena, &sema->tables->out_of_line, placed.item->name,
                    list = ARENA_NEW(sema->arena, PlacedList));
  VEC_PUSH(sema->arena, *list, placed);
}

static void file_by_name(Sema *sema, Placed placed) {
  Entry *entry = scope_entry(sema, placed.scope, placed.item->name);
  *(entry->last ? &entry->last->same_name : &entry->pending) = placed.item;
  entry->last = placed.item;
}

static bool may_be_root(const Skimmed *item) {
  if (item->name_last->flags & TOKEN_BUILT_IN) return false;
  if (item->kind == SKIM_STATIC_ASSERT) return true;
  if (item->kind == SKIM_CLASS && item->flags & SKIM_IS_INSTANTIATION)
    return !(item->flags & SKIM_IS_EXTERN);
  if (item->kind == SKIM_CLASS)
    return item->flags & SKIM_HAS_BODY && !item->header_count && item->name &&
           skimmed_is_found_by_name(item);
  if (item->kind != SKIM_DECLARATOR || !item->name || item->flags & SKIM_IS_TYPEDEF) return false;
  if (item->flags & SKIM_IS_INSTANTIATION) return !(item->flags & SKIM_IS_EXTERN);
  // The host compiler checks these, and no other unit can need them.
  if (item->flags & SKIM_IS_HOST &&
      item->flags & (SKIM_IS_INLINE | SKIM_IS_CONSTEXPR | SKIM_IS_STATIC))
    return false;
  return item->flags & SKIM_IS_DEVICE &&
         (!item->header_count ||
          (item->flags & SKIM_IS_SPECIALIZATION && item->headers[2].kind == TOKEN_GREATER));
}

static void index_namespace(Sema *sema, Decl *namespace, const Token *first, bool has_c_linkage) {
  SkimmedList items = sema_skim(sema, first, 0, 0, has_c_linkage);
  VEC_EACH (item, items) {
    Placed placed = {item, namespace->scope};
    if (may_be_root(item)) VEC_PUSH(sema->arena, sema->tables->roots, placed);
    if (item->kind == SKIM_NAMESPACE)
      index_nested(sema, namespace, item);
    else if (item->kind == SKIM_DIRECTIVE)
      scope_defer_directive(sema, namespace->scope, item);
    else if (!item->name || item->flags & SKIM_IS_INSTANTIATION)
      continue;
    else if (skimmed_is_found_by_name(item))
      file_by_name(sema, placed);
    else
      file_out_of_line(sema, placed);
  }
}

Sema *sema_new(Compilation *compilation, const Tokens *tokens, unsigned standard,
               bool device_is_default) {
  Sema *sema = ARENA_NEW(&compilation->arena, Sema);
  sema->compilation = compilation;
  sema->arena = &compilation->arena;
  sema->standard = standard ? standard : 17;
  sema->device_is_default = device_is_default;
  sema->tokens = tokens->items;
  sema->last_token = &VEC_LAST(*tokens);
  sema->stack_base = __builtin_frame_address(0);
  sema->tables = ARENA_NEW(sema->arena, Tables);
  parse_init(&sema->tables->parser, compilation, name_parse_client(sema));
  scan_match_brackets(compilation, tokens);
  sema->global = decl_new(sema, DECL_NAMESPACE, 0, sema->tokens);
  sema->context.scope = sema->global->scope = scope_new(sema, SCOPE_NAMESPACE, NULL, sema->global);
  index_namespace(sema, sema->global, sema->tokens, false);
  return sema;
}

// ---- Roots ----

typedef struct RootSearch {
  Placed placed;
  Decl *subject;
  DeclList roots;
  Map seen;
} RootSearch;

static bool is_device_only(const Skimmed *item) {
  return (item->flags & (SKIM_IS_DEVICE | SKIM_IS_HOST)) == SKIM_IS_DEVICE;
}

static void add_root(Sema *sema, RootSearch *search, Decl *decl) {
  Loc loc = search->placed.item->name_last->loc;
  if (!decl || map_get(&search->seen, decl->id)) return;
  if (decl->kind == DECL_VARIABLE) {
    if (decl->variable.storage == STORAGE_HOST) return;
    sema_initializer(sema, decl, loc);
    if (!decl->variable.is_defined) return;
  } else if (decl->kind != DECL_FUNCTION || decl->function.spaces == SPACE_HOST) {
    return;
  } else if (decl->function.spaces & SPACE_HOST) {
    function_find_definition(sema, decl);
    if (!decl->function.source.first) return;
  } else if (!sema_define_function(sema, decl, loc)) {
    return;
  }
  map_put(sema->arena, &search->seen, decl->id, 1);
  VEC_PUSH(sema->arena, search->roots, decl);
}

// A declaration that was passed over as the host's is read again for its error, if it is not.
static Decl *demand(Sema *sema, Scope *scope, Skimmed *item) {
  Decl *decl = scope_demand(sema, scope, item);
  if (!decl && is_device_only(item) &&
      (item->flags & SKIM_HAS_BODY || !(item->flags & SKIM_HAS_PARAMETERS)))
    declare_skimmed(sema, item);
  return decl;
}

static void check_member(Sema *sema, void *user) {
  Decl *member = demand(sema, sema->context.scope, user);
  if (member && member->kind == DECL_FUNCTION) sema_define_function(sema, member, decl_loc(member));
}

// The host compiler never sees the body of a device-only member, so unused ones are checked here.
static void check_device_members(Sema *sema, Placed placed) {
  const Skimmed *item = placed.item;
  const Outline *outline = class_outline(sema, item->known_from, item->first->kind, item->name);
  Decl *class = NULL;
  VEC_EACH (member, outline->items) {
    if (!is_device_only(member) || !(member->flags & SKIM_HAS_BODY) || member->header_count ||
        !skimmed_is_found_by_name(member))
      continue;
    if (!class) class = scope_demand(sema, placed.scope, placed.item);
    sema_require_complete(sema, class->type, decl_loc(class));
    sema_run(sema, (Activity){class->scope, LOUD, member->name_last->loc}, check_member, member);
  }
}

static void read_instantiated_class(Sema *sema, void *user) {
  RootSearch *search = user;
  const Type *type =
      sema_type(sema, parse_tag(&sema->tables->parser, search->placed.item->first)->left);
  if (type->kind == TYPE_CLASS && sema_complete_type(sema, type, decl_loc(type->decl)))
    search->subject = type->decl;
}

// Another unit may rely on an explicit instantiation for the members that are not inline.
static void add_instantiated_members(Sema *sema, RootSearch *search, Decl *class) {
  VEC_EACH (item, scope_outline(class->scope)->items) {
    if (!(item->flags & SKIM_IS_DEVICE) || item->flags & SKIM_HAS_BODY || item->header_count ||
        !skimmed_is_found_by_name(item))
      continue;
    Decl *member = scope_demand(sema, class->scope, item);
    if (member && member->kind == DECL_FUNCTION) function_find_definition(sema, member);
    if (member && member->kind == DECL_FUNCTION && member->function.source.first)
      add_root(sema, search, member);
  }
}

static void read_root(Sema *sema, void *user) {
  RootSearch *search = user;
  Placed placed = search->placed;
  if (placed.item->kind == SKIM_CLASS) {
    check_device_members(sema, placed);
  } else if (skimmed_is_found_by_name(placed.item) &&
             !(placed.item->flags & SKIM_IS_INSTANTIATION)) {
    search->subject = demand(sema, placed.scope, placed.item);
  } else {
    search->subject = out_of_line_subject(sema, placed);
  }
}

static void check_root(Sema *sema, void *user) {
  RootSearch *search = user;
  if (search->subject && search->subject->kind == DECL_CLASS)
    add_instantiated_members(sema, search, search->subject);
  else
    add_root(sema, search, search->subject);
}

static bool read_subject(Sema *sema, Activity activity, RootSearch *search) {
  const Skimmed *item = search->placed.item;
  bool is_class = item->kind == SKIM_CLASS;
  if (is_class && item->flags & SKIM_IS_INSTANTIATION) {
    activity.loudness = MUTED;
    return sema_run(sema, activity, read_instantiated_class, search);
  }
  // An explicit instantiation need not say whether it is of a device function.
  return (is_class || is_device_only(item) ? sema_run : sema_run_if_readable)(sema, activity,
                                                                              read_root, search);
}

DeclList sema_roots(Sema *sema) {
  RootSearch search = {0};
  VEC_EACH (placed, sema->tables->roots) {
    const Skimmed *item = placed->item;
    Activity activity = {placed->scope, LOUD, item->name_last->loc};
    if (item->kind == SKIM_STATIC_ASSERT) {
      declare_check_skimmed_assert(sema, item, activity);
      continue;
    }
    search.placed = *placed;
    search.subject = NULL;
    if (read_subject(sema, activity, &search)) sema_run(sema, activity, check_root, &search);
  }
  // Nothing will be lowered now, so the errors in what the roots reach must be found here.
  for (uint32_t i = 0; sema->compilation->diagnostics.error_count && i < sema->tables->used.count;
       i++) {
    Decl *function = sema->tables->used.items[i];
    if (function->function.spaces != SPACE_HOST)
      sema_define_function(sema, function, decl_loc(function));
  }
  return search.roots;
}

// ---- Names from the client ----

typedef struct Naming {
  const Token *tokens;
  Decl *entity;
} Naming;

static void read_named_entity(Sema *sema, void *user) {
  Naming *naming = user;
  Cursor cursor = {naming->tokens};
  parse_accept(&cursor, TOKEN_AMP);
  const Syntax *syntax = sema_parse(sema, PHRASE_EXPRESSION, &cursor);
  sema_expect(sema, &cursor, TOKEN_END);
  sema->context.is_unevaluated = true;
  const Expr *expr = expr_resolved(sema, expr_check(sema, syntax));
  while (expr->kind == EXPR_CAST || expr->kind == EXPR_ADDRESS) expr = expr->left;
  if (expr->kind != EXPR_FUNCTION && expr->kind != EXPR_VARIABLE)
    sema_error(sema, syntax_loc(syntax), "this does not name a kernel or a variable");
  naming->entity = expr->decl;
}

Decl *sema_named_entity(Sema *sema, const Tokens *tokens) {
  scan_match_brackets(sema->compilation, tokens);
  Naming naming = {tokens->items};
  sema_run(sema, (Activity){sema->global->scope, LOUD, tokens->items->loc}, read_named_entity,
           &naming);
  return naming.entity;
}
