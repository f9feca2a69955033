// The declarations of namespaces and classes, once lookup has reached them, and those kinds that
// are the same in any scope: typedefs, aliases, using-declarations and static assertions.
#include "sema/declare/declare.h"

#include "lex/literal.h"
#include "sema/class/class.h"
#include "sema/template/generic.h"

Decl *declare_typedef(Sema *sema, const Declarator *declarator) {
  if (declarator->type->has_placeholder)
    sema_error(sema, declarator->token->loc, "a typedef cannot be of %T", declarator->type);
  Decl *alias = decl_new(sema, DECL_ALIAS, declarator->name, declarator->token);
  alias->type = declarator->type;
  attributes_apply_declarator(sema, alias, declarator);
  return alias;
}

Decl *declare_alias(Sema *sema, const Syntax *syntax) {
  if (syntax->op == TOKEN_NAMESPACE) {
    Decl *namespace = name_owner(sema, syntax->right);
    if (namespace->kind != DECL_NAMESPACE)
      sema_error(sema, syntax_loc(syntax->right), "%D is not a namespace", namespace);
    return namespace;
  }
  Declarator declarator = declarator_of(sema, syntax->right);
  declarator.name = syntax->left->name;
  declarator.token = syntax->left->token;
  declarator.type = attributes_vector_type(sema, declarator.type, syntax->third);
  Decl *alias = declare_typedef(sema, &declarator);
  attributes_apply(sema, alias, syntax->third);
  return alias;
}

void declare_set_origin(Decl *decl, const Skimmed *item) {
  decl->access = item->flags & SKIM_IS_FRIEND ? ACCESS_PUBLIC : class_access_of(item->access);
  if (decl->kind != DECL_FUNCTION && decl->kind != DECL_VARIABLE) return;
  decl->has_c_linkage = item->flags & SKIM_HAS_C_LINKAGE;
  decl->is_inline |= decl->kind == DECL_FUNCTION && decl_is_member(decl) &&
                     !(item->flags & SKIM_IS_QUALIFIED) &&
                     (item->flags & SKIM_HAS_BODY || item->known_from->kind == TOKEN_ASSIGN);
  decl->is_extern |= (item->flags & SKIM_IS_EXTERN) != 0;
}

// ---- Using-declarations ----

typedef struct Using {
  Scope *scope;
  const Skimmed *item; // null in a block
} Using;

static void use_name(Sema *sema, const Syntax *name, void *user) {
  const Using *use = user;
  if (!name->qualifier)
    sema_error(sema, syntax_loc(name), "a using-declaration needs a qualified name");
  Decl *class = use->scope->kind == SCOPE_CLASS ? use->scope->owner : NULL;
  if (class && class->type->is_dependent) return; // its bases are unknown
  Decl *owner = name_owner(sema, name->qualifier);
  if (class && use->item->name == ATOM_CONSTRUCTOR) {
    class_inherit_constructors(sema, class, owner, syntax_loc(name));
    return;
  }
  Found found = name_find(sema, name, WANT_ANYTHING);
  if (!found.count) sema_undeclared(sema, name, owner);
  const Token *known_from = use->item ? use->item->known_from : name->token;
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *decl = found.decls[i];
    if (name->named_type && decl->kind == DECL_FUNCTION &&
        decl->type->target != sema_type(sema, name->named_type))
      continue;
    scope_insert(sema, use->scope, name->name, decl, known_from);
    if (class)
      map_put(sema->arena, &sema->tables->used_access, pair_key(class->id, decl->id),
              1 + class_access_of(use->item->access));
  }
}

void declare_using(Sema *sema, const Syntax *name, const Skimmed *item) {
  Using use = {sema->context.scope, item};
  if (name->kind == SYNTAX_EXPANSION)
    sema_expand(sema, name->left, use_name, &use);
  else
    use_name(sema, name, &use);
}

// ---- Static assertions ----

static _Noreturn void fail_assertion(Sema *sema, const Syntax *assertion) {
  const Syntax *text = assertion->right;
  if (!text) sema_error(sema, syntax_loc(assertion), "static assertion failed");
  StringLiteral message =
      literal_string(sema->compilation, text->token, (uint32_t)(text->end - text->token));
  sema_error(sema, syntax_loc(assertion), "static assertion failed: %s", message.data);
}

void declare_check_static_assert(Sema *sema, const Syntax *assertion) {
  if (!declare_constant_condition(sema, assertion->left)) fail_assertion(sema, assertion);
}

typedef struct Assertion {
  const Token *token;
  const Syntax *syntax;
  bool holds;
} Assertion;

static void evaluate_assertion(Sema *sema, void *user) {
  Assertion *assertion = user;
  assertion->syntax = sema_parse(sema, PHRASE_DECLARATION, &(Cursor){assertion->token});
  assertion->holds = declare_constant_condition(sema, assertion->syntax->left);
}

static void report_assertion(Sema *sema, void *assertion) {
  fail_assertion(sema, ((Assertion *)assertion)->syntax);
}

// One that cannot be read is about host code, and the host compiler checks it.
void declare_check_skimmed_assert(Sema *sema, const Skimmed *item, Activity activity) {
  Assertion assertion = {item->first};
  activity.loudness = MUTED;
  if (!sema_run(sema, activity, evaluate_assertion, &assertion) || assertion.holds) return;
  activity.loudness = LOUD;
  sema_run(sema, activity, report_assertion, &assertion);
}

// ---- Skimmed declarations ----

Syntax *declare_parse_skimmed(Sema *sema, const Skimmed *item, Cursor *cursor) {
  const Decl *owner = sema->context.scope->owner;
  if (owner->kind == DECL_CLASS && !(item->flags & SKIM_IS_FRIEND))
    sema->context.this_type = owner->type;
  *cursor = (Cursor){item->first, NULL, item->flags & SKIM_IS_TYPELESS ? item->name_first : NULL};
  Syntax *syntax = sema_parse(sema, PHRASE_DECLARATION, cursor);
  if (item->declarator) {
    cursor->token = item->declarator;
    syntax->right = item->name ? sema_parse(sema, PHRASE_DECLARATOR, cursor) : NULL;
  }
  sema->context.this_type = NULL;
  if (item->kind == SKIM_DECLARATOR && item->name && !declarator_innermost(syntax->right))
    sema_error(sema, cursor->token->loc, "expected a declarator");
  return syntax;
}

static Decl *declare_variable(Sema *sema, const Declarator *declarator, const Skimmed *item,
                              const Token *rest) {
  Scope *scope = sema->context.scope;
  Decl *variable = variable_new(sema, declarator);
  declare_set_origin(variable, item);
  variable_defer_initializer(sema, variable, rest);
  DeclList earlier = scope_earlier(sema, scope, variable->name, item->name_last);
  VEC_EACH (other, earlier) {
    if ((*other)->kind != DECL_VARIABLE || (*other)->is_built_in != variable->is_built_in) continue;
    variable_merge(sema, *other, variable);
    return *other;
  }
  scope_add_from(sema, scope, variable, item->known_from);
  return variable;
}

static Decl *declare_declarator(Sema *sema, Skimmed *item) {
  Scope *scope = sema->context.scope;
  Cursor cursor;
  Syntax *syntax = declare_parse_skimmed(sema, item, &cursor);
  if (template_is_abbreviated(syntax))
    return template_declare_abbreviated(sema, scope, item, syntax, cursor.token);
  Declarator declarator = declarator_of(sema, syntax);
  Decl *decl;
  if (declarator.specifiers.words & SAYS_TYPEDEF) {
    decl = declare_typedef(sema, &declarator);
  } else if (declarator.type->kind == TYPE_FUNCTION) {
    decl = function_new(sema, &declarator);
    declare_set_origin(decl, item);
    function_note_body(sema, decl, cursor.token);
    return function_declare(sema, scope, decl, item->known_from);
  } else if (scope->kind == SCOPE_CLASS && !(declarator.specifiers.words & SAYS_STATIC)) {
    if (!item->name) declarator.name = 0;
    decl = class_new_field(sema, &declarator, &cursor);
  } else {
    return declare_variable(sema, &declarator, item, cursor.token);
  }
  declare_set_origin(decl, item);
  scope_add_from(sema, scope, decl, item->known_from);
  return decl;
}

// In the stand-in for a deduction guide's class, a nested class is that of the real one.
static Decl *declare_stand_in(Sema *sema, const Skimmed *item) {
  Scope *scope = sema->context.scope;
  Syntax *name = name_make(sema, item->name, item->name_last);
  name->qualifier = name_of_term(sema, scope->owner->type, item->name_last);
  Decl *alias = decl_new(sema, DECL_ALIAS, item->name, item->name_last);
  alias->type = sema_type(sema, name);
  scope_add(sema, scope, alias);
  return alias;
}

static Decl *declare_by_kind(Sema *sema, Skimmed *item) {
  Scope *scope = sema->context.scope;
  bool is_tag = (item->kind == SKIM_CLASS || item->kind == SKIM_ENUM) && !item->header_count;
  if (is_tag && scope->kind == SCOPE_CLASS && scope->owner->type->decl != scope->owner)
    return declare_stand_in(sema, item);
  if (item->header_count && item->kind != SKIM_ENUMERATOR)
    return template_declare(sema, scope, item, item->headers);
  Cursor cursor = {item->first};
  switch (item->kind) {
  case SKIM_DECLARATOR: return declare_declarator(sema, item);
  case SKIM_ALIAS: {
    Decl *alias = declare_alias(sema, sema_parse(sema, PHRASE_DECLARATION, &cursor));
    sema_expect(sema, &cursor, TOKEN_SEMICOLON);
    if (alias->kind == DECL_ALIAS) declare_set_origin(alias, item);
    scope_insert(sema, scope, item->name, alias, item->known_from);
    return alias;
  }
  case SKIM_USING:
    SYNTAX_EACH (name, sema_parse(sema, PHRASE_DECLARATION, &cursor)->left)
      if ((name->kind == SYNTAX_EXPANSION ? name->left : name)->token == item->name_last)
        declare_using(sema, name, item);
    return NULL;
  default: {
    Decl *tag = tag_declare(sema, parse_tag(&sema->tables->parser, item->first), 0);
    if (item->kind == SKIM_CLASS || item->kind == SKIM_ENUM) declare_set_origin(tag, item);
    if (item->kind != SKIM_ENUMERATOR) return tag;
    Found enumerator = scope_find(sema, tag->scope, item->name, sema->last_token, WANT_ANYTHING);
    if (enumerator.count) declare_set_origin(enumerator.decls[0], item);
    return NULL;
  }
  }
}

void declare_skimmed(Sema *sema, Skimmed *item) {
  scope_set_declared_at(sema, sema->context.scope, item->name_last, declare_by_kind(sema, item));
}
