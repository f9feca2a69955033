// Packs and dependence. Both are questions about the names in a piece of syntax: which are packs
// that it leaves unexpanded, and which stand for template arguments not yet known.
#include "sema/lookup/lookup.h"

// Only the scopes inside a template can declare such names, so the search stops where they end.
static Decl *find_template_local(Sema *sema, Atom name, const Token *position) {
  for (Scope *scope = sema->context.scope;
       scope->has_template_arguments || scope->has_dependent_names || scope->has_packs;
       scope = scope->parent) {
    bool matters = scope->kind == SCOPE_TEMPLATE || scope->has_dependent_names ||
                   (scope->has_packs && scope->kind != SCOPE_CLASS);
    if (!matters || !(scope->name_filter & name_bit(name))) continue;
    Found found = scope_find(sema, scope, name, position, WANT_ANYTHING);
    if (found.count) return found.decls[0];
  }
  return NULL;
}

Decl *pack_element(const Scope *scope, const Decl *pack) {
  for (; scope; scope = scope->parent) {
    if (scope->kind != SCOPE_EXPANSION) continue;
    VEC_EACH (expanded, scope->links->packs)
      if (*expanded == pack) return pack->elements.items[scope->links->index];
  }
  return NULL;
}

bool pack_element_is_open(const Sema *sema) {
  const Scope *scope = sema->context.scope;
  return scope->kind == SCOPE_EXPANSION && scope->links->is_open;
}

typedef struct Survey {
  Sema *sema;
  DeclList packs;        // those that no expansion inside the syntax expands
  DeclList likely_packs; // those among tokens that have not been parsed, such as a lambda's body
  bool is_dependent, has_unselected_pack;
  uint64_t fingerprint;
} Survey;

static void mix(Survey *survey, uint64_t value) {
  survey->fingerprint = hash_mix(survey->fingerprint, value);
}

static void survey_entity(Survey *survey, const Decl *decl) {
  const Term *term = decl->kind == DECL_ARGUMENT ? decl->term : decl->type;
  bool is_in_pattern = decl_is_member(decl) && decl->parent->type->is_dependent;
  survey->is_dependent |= (term && term->is_dependent) || is_in_pattern;
  mix(survey, pair_key(term ? term->id : 0, is_in_pattern ? decl->name : decl->local_index));
}

static void survey_name(Survey *survey, Atom name, const Token *token, DeclList *packs) {
  Sema *sema = survey->sema;
  Decl *decl = find_template_local(sema, name, token);
  if (!decl) {
    mix(survey, name);
    return;
  }
  if (decl->kind != DECL_PACK) {
    survey_entity(survey, decl);
    return;
  }
  if (packs) lookup_add_unique(sema, packs, decl);
  const Decl *element = packs ? pack_element(sema->context.scope, decl) : NULL;
  survey->has_unselected_pack |= !element && packs == &survey->packs;
  if (element)
    survey_entity(survey, element);
  else if (sema->context.scope->has_dependent_names)
    VEC_EACH (each, decl->elements) survey_entity(survey, *each);
}

static void survey_tokens(Survey *survey, const Token *token, const Token *end, bool is_expanded) {
  for (; token != end; token++) {
    TokenKind before = token[-1].kind;
    if (token->kind != TOKEN_IDENTIFIER || before == TOKEN_DOT || before == TOKEN_ARROW ||
        before == TOKEN_SCOPE) {
      mix(survey, token->atom);
      continue;
    }
    bool is_whole = is_expanded || token[1].kind == TOKEN_ELLIPSIS ||
                    (before == TOKEN_LPAREN && token[-2].kind == TOKEN_ELLIPSIS);
    survey_name(survey, token->atom, token, is_whole ? NULL : &survey->likely_packs);
  }
}

static void survey_syntax(Survey *survey, const Syntax *syntax, bool is_expanded);

static void survey_list(Survey *survey, const Syntax *list, bool is_expanded) {
  SYNTAX_EACH (item, list) survey_syntax(survey, item, is_expanded);
  mix(survey, 0);
}

static void survey_syntax(Survey *survey, const Syntax *syntax, bool is_expanded) {
  sema_check_stack(survey->sema, syntax_loc(syntax));
  mix(survey, syntax->kind);
  switch (syntax->kind) {
  case SYNTAX_NAME:
    if (syntax->qualifier)
      mix(survey, syntax->name);
    else
      survey_name(survey, syntax->name, syntax->token, is_expanded ? NULL : &survey->packs);
    break;
  case SYNTAX_RESOLVED:
    survey->is_dependent |= ((const Term *)syntax->meaning)->is_dependent;
    mix(survey, ((const Term *)syntax->meaning)->id);
    return;
  case SYNTAX_MEMBER:
    survey_syntax(survey, syntax->left, is_expanded);
    mix(survey, pair_key(syntax->op, syntax->right->name));
    for (size_t i = 0; i < COUNT_OF(syntax->children); i++)
      survey_list(survey, syntax->right->children[i], is_expanded);
    return;
  case SYNTAX_LITERAL:
  case SYNTAX_TOKENS:
  case SYNTAX_STATEMENTS:
  case SYNTAX_REQUIRES: survey_tokens(survey, syntax->token, syntax->end, is_expanded); return;
  case SYNTAX_DECLARED: return;
  case SYNTAX_EXPANSION:
  case SYNTAX_FOLD:
  case SYNTAX_SIZEOF_PACK: is_expanded = true; break;
  case SYNTAX_PARAMETER:
  case SYNTAX_CAPTURE: is_expanded |= syntax->flags & SYNTAX_IS_PACK; break;
  case SYNTAX_TYPE_ID: break;
  default: mix(survey, pair_key(syntax->op, syntax->name));
  }
  for (size_t i = 0; i < COUNT_OF(syntax->children); i++)
    survey_list(survey, syntax->children[i], is_expanded);
}

static Survey survey(Sema *sema, const Syntax *syntax) {
  Survey result = {sema};
  const Scope *scope = sema->context.scope;
  if (!scope->has_dependent_names && !scope->has_packs) return result;
  // A parameter's or a capture's own `...` is what the caller is asking about.
  if (syntax->kind != SYNTAX_PARAMETER && syntax->kind != SYNTAX_CAPTURE) {
    survey_syntax(&result, syntax, false);
  } else {
    survey_list(&result, syntax->left, false);
    survey_list(&result, syntax->right, false);
  }
  return result;
}

bool syntax_is_dependent(Sema *sema, const Syntax *syntax) {
  Survey result = survey(sema, syntax);
  return result.is_dependent || result.has_unselected_pack;
}

bool sema_has_unexpanded_pack(Sema *sema, const Syntax *syntax) {
  Survey result = survey(sema, syntax);
  return result.packs.count || result.likely_packs.count;
}

const Term *syntax_computed(Sema *sema, TypeKind kind, const Syntax *syntax) {
  Term fields = {.kind = kind,
                 .bits = survey(sema, syntax).fingerprint,
                 .syntax = syntax,
                 .scope = sema->context.scope};
  return term_intern(sema, &fields);
}

const Term *syntax_dependent_value(Sema *sema, const Syntax *syntax) {
  while (syntax->kind == SYNTAX_PARENS) syntax = syntax->left;
  bool is_plain =
      syntax->kind == SYNTAX_NAME && !syntax->qualifier && !(syntax->flags & SYNTAX_HAS_ARGUMENTS);
  const Term *term =
      is_plain || syntax->kind == SYNTAX_RESOLVED ? sema_lookup(sema, syntax).term : NULL;
  return term && term->is_dependent ? term : syntax_computed(sema, TERM_COMPUTED, syntax);
}

uint64_t tokens_fingerprint(Sema *sema, const Token *first, const Token *end) {
  Survey result = {sema};
  survey_tokens(&result, first, end, true);
  return result.fingerprint;
}

static bool is_open(const Decl *pack, uint32_t index) {
  return pack->elements.items[index]->is_expansion;
}

static bool has_same_shape(const Decl *a, const Decl *b) {
  if (a->elements.count != b->elements.count) return false;
  for (uint32_t i = 0; i < a->elements.count; i++)
    if (is_open(a, i) != is_open(b, i)) return false;
  return true;
}

static bool has_open_element(const Decl *pack) {
  VEC_EACH (element, pack->elements)
    if ((*element)->is_expansion) return true;
  return false;
}

bool pack_try_expand(Sema *sema, const Syntax *pattern, SyntaxVisitor *visit, void *user) {
  Survey result = survey(sema, pattern);
  Loc loc = syntax_loc(pattern);
  VEC_EACH (pack, result.likely_packs)
    if (!result.packs.count || has_same_shape(*pack, result.packs.items[0]))
      lookup_add_unique(sema, &result.packs, *pack);
  if (!result.packs.count) sema_error(sema, loc, "there is no pack here for '...' to expand");
  const Decl *first = result.packs.items[0];
  VEC_EACH (pack, result.packs) {
    if (has_same_shape(first, *pack)) continue;
    if (has_open_element(first) || has_open_element(*pack)) return false;
    sema_error(sema, loc, "the packs %N and %N have different lengths, %u and %u", first->name,
               (*pack)->name, first->elements.count, (*pack)->elements.count);
  }
  if (first->elements.count > MAX_PACK_SIZE)
    sema_error(sema, loc, "a pack may have at most %d elements", MAX_PACK_SIZE);
  for (uint32_t i = 0; i < first->elements.count; i++) {
    Scope *outer = sema_push_scope(sema, SCOPE_EXPANSION);
    *scope_links(sema, sema->context.scope) =
        (ScopeLinks){.packs = result.packs, .index = i, .is_open = is_open(first, i)};
    visit(sema, pattern, user);
    sema_enter(sema, outer);
  }
  return true;
}

void sema_expand(Sema *sema, const Syntax *pattern, SyntaxVisitor *visit, void *user) {
  if (!pack_try_expand(sema, pattern, visit, user))
    sema_error(sema, syntax_loc(pattern), "the length of this expansion is not known here");
}

void sema_each(Sema *sema, const Syntax *list, SyntaxVisitor *visit, void *user) {
  SYNTAX_EACH (item, list) {
    if (item->kind == SYNTAX_EXPANSION)
      sema_expand(sema, item->left, visit, user);
    else
      visit(sema, item, user);
  }
}

uint32_t sema_pack_size(Sema *sema, const Syntax *name) {
  const Decl *pack = find_template_local(sema, name->name, name->token);
  if (!pack || pack->kind != DECL_PACK)
    sema_error(sema, syntax_loc(name), "%N is not a pack", name->name);
  return pack->elements.count;
}
