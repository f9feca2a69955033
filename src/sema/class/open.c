// Opening a class: finding its definition, reading its bases and indexing its members, none of
// which is parsed until it is looked up.
#include "sema/class/class.h"
#include "sema/template/generic.h"

static const Token *body_of(const Token *after_name) {
  const Token *token = after_name + (after_name->atom == ATOM_FINAL);
  return token->kind == TOKEN_COLON ? scan_to_class_body(token) : token;
}

const Outline *class_outline(Sema *sema, const Token *after_name, TokenKind key, Atom name) {
  Outline *outline = map_get_pointer(&sema->tables->outlines, (uintptr_t)after_name);
  if (outline) return outline;
  outline = ARENA_NEW(sema->arena, Outline);
  map_put_pointer(sema->arena, &sema->tables->outlines, (uintptr_t)after_name, outline);
  const Token *brace = body_of(after_name);
  if (brace->kind != TOKEN_LBRACE) sema_expect(sema, &(Cursor){brace}, TOKEN_LBRACE);
  outline->items = sema_skim(sema, brace + 1, key, name, false);
  for (uint32_t i = outline->items.count; i--;) {
    Skimmed *item = &outline->items.items[i];
    outline->has_friends |= (item->flags & SKIM_IS_FRIEND) != 0;
    if (!item->name) continue;
    outline->has_specializations |=
        !skimmed_is_found_by_name(item) && !(item->flags & SKIM_IS_FRIEND);
    item->same_name = map_get_pointer(&outline->by_name, item->name);
    map_put_pointer(sema->arena, &outline->by_name, item->name, item);
    outline->name_filter |= name_bit(item->name);
  }
  return outline;
}

// ---- Bases ----

static void add_virtual_base(Sema *sema, Record *record, Base base) {
  VEC_EACH (other, record->virtual_bases)
    if (other->type == base.type) return;
  VEC_PUSH(sema->arena, record->virtual_bases, base);
}

static void add_base(Sema *sema, const Syntax *syntax, void *user) {
  Decl *class = user;
  Record *record = &class->record;
  const Syntax *name = syntax->left;
  Base base = {.loc = syntax_loc(syntax),
               .access = record->key == TOKEN_CLASS ? ACCESS_PRIVATE : ACCESS_PUBLIC};
  base.type =
      (name->kind == SYNTAX_NAME ? name_type(sema, name, WANT_TYPES, NULL) : sema_type(sema, name))
          ->unqualified;
  SYNTAX_EACH (word, syntax->right) {
    if (word->kind != SYNTAX_KEYWORD) continue;
    if (word->op == TOKEN_VIRTUAL)
      base.is_virtual = true;
    else
      base.access = class_access_of(word->op);
  }
  if (base.type->kind != TYPE_CLASS || class_is_union(base.type->decl) || class_is_union(class))
    sema_error(sema, base.loc, "%T cannot be a base of %D", base.type, class);
  if (!sema_open_class(sema, base.type->decl, base.loc))
    sema_error(sema, base.loc, "the base %T is incomplete", base.type);
  if (base.type->decl->record.is_final)
    sema_error(sema, base.loc, "%T is final, so it cannot be a base", base.type);
  VEC_EACH (other, record->bases)
    if (other->type == base.type)
      sema_error(sema, base.loc, "%T is a direct base twice", base.type);
  base.is_dependent = origin_syntax_is_dependent(sema, name);
  VEC_PUSH(sema->arena, record->bases, base);
  VEC_EACH (inner, base.type->decl->record.virtual_bases) add_virtual_base(sema, record, *inner);
  if (base.is_virtual) add_virtual_base(sema, record, base);
}

// ---- Opening ----

static void add_anonymous_member(Sema *sema, Decl *class, Skimmed *item) {
  Decl *inner = tag_declare(sema, parse_tag(&sema->tables->parser, item->first), 0);
  if (!inner->record.is_anonymous) return;
  sema_open_class(sema, inner, decl_loc(inner));
  Decl *holder = decl_new(sema, DECL_FIELD, 0, item->first);
  holder->type = inner->type;
  declare_set_origin(holder, item);
  map_put_pointer(sema->arena, &sema->tables->holders, inner->id, holder);
  scope_nominate(sema, class->scope, inner, item->first);
}

static void open_class(Sema *sema, void *user) {
  Decl *class = user;
  Record *record = &class->record;
  Cursor cursor = {record->source.first};
  record->is_final = cursor.token->atom == ATOM_FINAL;
  cursor.token += record->is_final;
  record->bases.count = record->virtual_bases.count = 0;
  if (parse_accept(&cursor, TOKEN_COLON))
    sema_each(sema, sema_parse(sema, PHRASE_BASES, &cursor), add_base, class);
  sema_expect(sema, &cursor, TOKEN_LBRACE);
  const Outline *outline = class_outline(sema, record->source.first, record->key, class->name);
  class->scope = scope_new(sema, SCOPE_CLASS, record->source.scope, class);
  scope_set_outline(sema, class->scope, outline);
  sema_enter(sema, class->scope);
  VEC_EACH (item, outline->items) {
    if (item->kind == SKIM_CLASS && item->flags & SKIM_IS_ANONYMOUS)
      add_anonymous_member(sema, class, item);
    if (item->kind == SKIM_DIRECTIVE) scope_defer_directive(sema, class->scope, item);
  }
}

bool sema_open_class(Sema *sema, Decl *class, Loc loc) {
  Record *record = &class->record;
  if (record->opening == PROGRESS_DONE) return true;
  if (record->opening == PROGRESS_STARTED) return false;
  if (class->template)
    template_find_class_body(sema, class, loc);
  else
    tag_find_definition(sema, class);
  if (!record->source.first || record->opening == PROGRESS_STARTED) return false;
  sema_run_once(sema, &record->opening, (Activity){record->source.scope, LOUD, loc, class},
                open_class, class);
  return true;
}

Decl *class_anonymous_holder(Sema *sema, const Decl *class) {
  return map_get_pointer(&sema->tables->holders, class->id);
}

// ---- Members ----

static void read_bit_width(Sema *sema, Decl *field, Cursor *cursor) {
  const Syntax *syntax = sema_parse(sema, PHRASE_CONSTANT, cursor);
  Loc loc = syntax_loc(syntax);
  if (!type_is_integer(field->type) && field->type->kind != TYPE_ENUM)
    sema_error(sema, decl_loc(field), "a bit-field cannot have the type %T", field->type);
  uint64_t width = declare_constant_integer(sema, syntax, NULL);
  if ((int64_t)width < 0 || (!width && field->name))
    sema_error(sema, loc, "a bit-field's width must be greater than zero");
  if (width > (field->type->kind == TYPE_BOOL ? 8 : type_bit_width(field->type)))
    sema_error(sema, loc, "a bit-field wider than its type is not supported");
  field->field.is_bit_field = true;
  field->field.bit_width = (uint32_t)width;
  const Token *after = scan_attributes(cursor->token);
  if (after != cursor->token)
    attributes_apply(sema, field, sema_parse(sema, PHRASE_LAMBDA_SPECIFIERS, cursor));
}

Decl *class_new_field(Sema *sema, const Declarator *declarator, Cursor *cursor) {
  Decl *field = decl_new(sema, DECL_FIELD, declarator->name, declarator->token);
  field->type = declarator->type;
  uint32_t words = declarator->specifiers.words;
  if (field->type->has_placeholder || words & SAYS_CONSTEXPR)
    sema_error(sema, decl_loc(field), "only a static member can be 'auto' or 'constexpr'");
  if (words & (SAYS_SHARED | SAYS_CONSTANT | SAYS_MANAGED))
    sema_error(sema, decl_loc(field), "a member cannot have a memory space");
  field->field.is_mutable = words & SAYS_MUTABLE;
  field->field.is_restrict = declarator->is_restrict;
  attributes_apply_declarator(sema, field, declarator);
  if (parse_accept(cursor, TOKEN_COLON)) read_bit_width(sema, field, cursor);
  TokenKind next = cursor->token->kind;
  if (next == TOKEN_ASSIGN || next == TOKEN_LBRACE)
    field->field.source = (Deferred){cursor->token, NULL, sema->context.scope};
  else if (next != TOKEN_COMMA)
    sema_expect(sema, cursor, TOKEN_SEMICOLON);
  return field;
}

static bool is_borrowed(const Decl *class, Decl *decl) {
  return decl->parent != class || decl_function(decl)->function.inherited;
}

static bool hides(Decl *own, Decl *borrowed) {
  const Type *a = decl_function(own)->type, *b = decl_function(borrowed)->type;
  if (own->kind != borrowed->kind || !function_types_collide(a, b)) return false;
  if (own->kind == DECL_TEMPLATE)
    return a->target == b->target &&
           template_parameters_match(own->generic.parameters, borrowed->generic.parameters);
  return own->name != ATOM_CONVERSION || a->target == b->target;
}

Found class_without_hidden(Sema *sema, const Decl *class, Found found) {
  bool has_borrowed = false;
  for (uint32_t i = 0; i < found.count; i++) has_borrowed |= is_borrowed(class, found.decls[i]);
  if (!has_borrowed) return found;
  DeclList kept = {0};
  for (uint32_t i = 0; i < found.count; i++) {
    bool is_hidden = false;
    for (uint32_t j = 0; j < found.count && is_borrowed(class, found.decls[i]); j++)
      is_hidden |= !is_borrowed(class, found.decls[j]) && hides(found.decls[j], found.decls[i]);
    if (!is_hidden) VEC_PUSH(sema->arena, kept, found.decls[i]);
  }
  return (Found){kept.items, kept.count};
}

// ---- Friends ----

// A friend that is also declared in the namespace is that function.
static Decl *as_in_namespace(Sema *sema, Decl *friend) {
  DeclList outside = scope_earlier(sema, friend->parent->scope, friend->name, sema->last_token);
  VEC_EACH (other, outside) {
    if ((*other)->kind != DECL_FUNCTION || !function_types_collide((*other)->type, friend->type))
      continue;
    function_merge(sema, *other, friend);
    return *other;
  }
  return friend;
}

static void declare_friend(Sema *sema, void *user) {
  Skimmed *item = user;
  Decl *friend;
  if (item->header_count) {
    friend = template_declare(sema, NULL, item, item->headers);
  } else {
    Cursor cursor;
    Syntax *syntax = declare_parse_skimmed(sema, item, &cursor);
    if (template_is_abbreviated(syntax)) {
      friend = template_declare_abbreviated(sema, NULL, item, syntax, cursor.token);
    } else {
      Declarator declarator = declarator_of(sema, syntax);
      friend = function_new(sema, &declarator);
      function_note_body(sema, friend, cursor.token);
      friend->is_inline |= friend->function.source.first || friend->function.is_defaulted;
      friend = as_in_namespace(sema, friend);
    }
  }
  scope_set_declared_at(sema, sema->context.scope, item->name_last, friend);
}

// Several classes may declare a friend that one of them defines.
static void add_friend(Sema *sema, DeclList *functions, Decl *friend) {
  VEC_EACH (other, *functions) {
    if ((*other)->kind != DECL_FUNCTION || friend->kind != DECL_FUNCTION ||
        (*other)->parent != friend->parent ||
        !function_types_collide((*other)->type, friend->type) || friend->function.constraint)
      continue;
    if (friend->function.source.first) *other = friend;
    return;
  }
  lookup_add_unique(sema, functions, friend);
}

void class_add_friends(Sema *sema, Decl *class, Atom name, DeclList *functions) {
  const Outline *outline = scope_outline(class->scope);
  if (!outline || !outline->has_friends) return;
  Skimmed *first = map_get_pointer(&outline->by_name, name);
  Entry *entry = first ? scope_entry(sema, class->scope, name) : NULL;
  bool reads = entry && !entry->has_read_friends;
  if (reads) entry->has_read_friends = true;
  for (Skimmed *item = first; item; item = item->same_name) {
    bool is_known_elsewhere = item->flags & (SKIM_IS_QUALIFIED | SKIM_HAS_ARGUMENTS);
    if (!(item->flags & SKIM_IS_FRIEND) || item->kind != SKIM_DECLARATOR || is_known_elsewhere)
      continue;
    if (reads)
      sema_run_if_readable(sema, (Activity){class->scope, LOUD, item->name_last->loc},
                           declare_friend, item);
    Decl *friend = scope_declared_at(sema, class->scope, item->name_last);
    if (friend) add_friend(sema, functions, friend);
  }
}
