// Class and enumeration specifiers: which entity each refers to, declares or defines.
#include "sema/declare/declare.h"

Decl *tag_new_class(Sema *sema, Atom name, const Token *token, TokenKind key) {
  Decl *class = decl_new(sema, DECL_CLASS, name, token);
  class->type = term_intern(sema, &(Type){.kind = TYPE_CLASS, .decl = class});
  class->record.key = key;
  return class;
}

static Decl *new_enum(Sema *sema, Atom name, const Token *token, const Syntax *tag) {
  Decl *decl = decl_new(sema, DECL_ENUM, name, token);
  decl->type = term_intern(sema, &(Type){.kind = TYPE_ENUM, .decl = decl});
  decl->scope = scope_new(sema, SCOPE_ENUM, sema->context.scope, decl);
  decl->enumeration.is_scoped = decl->enumeration.is_fixed = tag->flags & SYNTAX_IS_SCOPED;
  decl->enumeration.underlying = decl->enumeration.promoted = type_basic(sema, TYPE_INT);
  return decl;
}

void tag_define(Sema *sema, Decl *decl, const Syntax *tag, Scope *scope) {
  Scope *outer = sema_enter(sema, scope);
  attributes_apply(sema, decl, tag->third);
  sema_enter(sema, outer);
  if (!tag->right) return;
  if (decl->kind == DECL_ENUM) {
    enum_define(sema, decl, tag, scope);
    return;
  }
  decl->record.key = tag->op;
  decl->record.packing = tag->token->packing;
  decl->record.source = (Deferred){tag->right->token, tag->right->end, scope};
}

void tag_find_definition(Sema *sema, Decl *decl) {
  Decl *parent = decl->parent;
  if (!decl->name || parent->kind == DECL_FUNCTION) return;
  bool is_defined =
      decl->kind == DECL_ENUM ? decl->enumeration.progress : decl->record.source.first != NULL;
  if (!is_defined) scope_earlier(sema, parent->scope, decl->name, sema->last_token);
  if (!is_defined || decl_is_instantiated(parent)) out_of_line_load(sema, parent, decl->name);
}

static void check_key(Sema *sema, const Syntax *tag, const Type *type) {
  bool matches = tag->op == TOKEN_ENUM
                     ? type->kind == TYPE_ENUM
                     : type->kind == TYPE_CLASS &&
                           (type->decl->record.key == TOKEN_UNION) == (tag->op == TOKEN_UNION);
  if (!matches && !type->is_dependent)
    sema_error(sema, syntax_loc(tag->left), "%T was not declared with '%s'", type,
               token_kind_name(tag->op));
}

static Decl *earlier_declaration(Sema *sema, Scope *scope, const Syntax *tag) {
  DeclList earlier = scope_earlier(sema, scope, tag->left->name, tag->left->token);
  VEC_EACH (other, earlier) {
    Decl *decl = *other;
    if ((decl->kind != DECL_CLASS && decl->kind != DECL_ENUM) || decl->parent != scope->owner)
      continue;
    bool is_defined =
        decl->kind == DECL_ENUM ? decl->enumeration.progress : decl->record.source.first != NULL;
    bool defines = tag->right && tag->right->end[-1].kind == TOKEN_RBRACE;
    if (is_defined && defines) {
      sema_report(sema, syntax_loc(tag->left), "redefinition of %D", decl);
      sema_note(sema, decl_loc(decl), "it is first declared here");
      sema_fail(sema);
    }
    check_key(sema, tag, decl->type);
    return decl;
  }
  return NULL;
}

// The typedef that follows an unnamed class or enumeration gives it a name for linkage.
static Atom linkage_name(const Syntax *tag, uint32_t words) {
  const Token *after = scan_attributes(tag->right->end);
  bool is_typedef = words & SAYS_TYPEDEF || tag->token[-1].kind == TOKEN_TYPEDEF;
  if (!is_typedef || after->kind != TOKEN_IDENTIFIER) return 0;
  TokenKind next = scan_attributes(after + 1)->kind;
  return next == TOKEN_SEMICOLON || next == TOKEN_COMMA ? after->atom : 0;
}

static Decl *introduce(Sema *sema, Scope *scope, const Syntax *tag, uint32_t words) {
  Atom name = tag->left ? tag->left->name : 0;
  const Token *token = (tag->left ? tag->left : tag)->token;
  Scope *outer = sema_enter(sema, scope);
  Decl *decl = tag->op == TOKEN_ENUM ? new_enum(sema, name, token, tag)
                                     : tag_new_class(sema, name, token, tag->op);
  sema_enter(sema, outer);
  if (!name) decl->linkage_name = linkage_name(tag, words);
  if (decl->parent->kind == DECL_FUNCTION)
    decl->local_index = sema_next_ordinal(sema, decl->parent, name);
  if (decl->kind == DECL_CLASS)
    decl->record.is_anonymous =
        !name && tag->flags & SYNTAX_STANDS_ALONE && !(words & SAYS_TYPEDEF);
  scope_add(sema, scope, decl);
  return decl;
}

// `struct X` in the middle of a declaration refers to the X in sight, or else declares one outside
// any class or parameter list.
static Decl *mentioned(Sema *sema, const Syntax *tag, uint32_t words) {
  Found found = name_find(sema, tag->left, WANT_TYPES);
  if (found.count) {
    const Type *type = name_type(sema, tag->left, WANT_TYPES, NULL);
    check_key(sema, tag, type);
    if (type->kind == TYPE_CLASS || type->kind == TYPE_ENUM) return type->decl;
    return found.decls[0];
  }
  if (tag->op == TOKEN_ENUM) sema_undeclared(sema, tag->left, NULL);
  Scope *scope = sema->context.scope;
  while (scope->kind != SCOPE_NAMESPACE && scope->kind != SCOPE_BLOCK) scope = scope->parent;
  // It may have been read already, through a later declaration.
  VEC_EACH (later, scope_entry(sema, scope, tag->left->name)->decls)
    if ((*later)->kind == DECL_CLASS) return *later;
  return introduce(sema, scope, tag, words);
}

Decl *tag_declare(Sema *sema, const Syntax *tag, uint32_t words) {
  // `new struct S;` and `using T = struct S;` only look like declarations of S.
  TokenKind before = tag->token > sema->tokens ? tag->token[-1].kind : TOKEN_END;
  bool stands_alone =
      tag->flags & SYNTAX_STANDS_ALONE && before != TOKEN_NEW && before != TOKEN_ASSIGN;
  if (!tag->right && (!stands_alone || words & SAYS_FRIEND)) return mentioned(sema, tag, words);
  Scope *scope = sema->context.scope;
  // Each declarator after the definition parses it again, as does each enumerator.
  Decl *decl = scope_declared_at(sema, scope, tag->token);
  if (decl) return decl;
  if (tag->left) decl = earlier_declaration(sema, scope, tag);
  if (!decl) decl = introduce(sema, scope, tag, words);
  scope_set_declared_at(sema, scope, tag->token, decl);
  tag_define(sema, decl, tag, scope);
  return decl;
}
