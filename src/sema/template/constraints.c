// Concepts and requires-clauses ([temp.constr]). A constraint stays as tokens. It is split at `&&`
// and `||`, and each atom is parsed only if it is reached, so a false one shields those after it.
#include "sema/constant/constant.h"
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

enum { MAX_NORMAL_CLAUSES = 1024 };

typedef struct Span {
  const Token *first, *end;
} Span;

static Span without_parens(Span span) {
  while (span.first->kind == TOKEN_LPAREN && scan_past(span.first) == span.end &&
         scan_find(span.first + 1, NULL, TOKEN_ELLIPSIS) == span.end - 1)
    span = (Span){span.first + 1, span.end - 1};
  return span;
}

// The operator at which a constraint divides, or null if it is an atom.
static const Token *division(Span span) {
  const Token *conjunction = NULL;
  for (const Token *token = span.first; token < span.end;) {
    if (token->kind == TOKEN_QUESTION || token->kind == TOKEN_ELLIPSIS) return NULL;
    if (token->kind == TOKEN_PIPE_PIPE) return token;
    if (token->kind == TOKEN_AMP_AMP && !conjunction) conjunction = token;
    const Token *after = token->kind == TOKEN_LESS ? scan_possible_angles(token, span.end) : NULL;
    token = after ? after : scan_past(token);
  }
  return conjunction;
}

// ---- Satisfaction ----

typedef struct Atomic {
  Span span;
  Expr *value;
} Atomic;

static void substitute_atom(Sema *sema, void *user) {
  Atomic *atom = user;
  atom->value = declare_constant_operand(
      sema, sema_parse_range(sema, PHRASE_EXPRESSION, atom->span.first, atom->span.end));
  atom->value = expr_rvalue(sema, atom->value);
}

// The first atom that makes the constraint false, or null if it holds.
static const Token *unmet_atom(Sema *sema, Span span) {
  sema_check_stack(sema, span.first->loc);
  span = without_parens(span);
  const Token *op = division(span);
  if (op) {
    const Token *unmet = unmet_atom(sema, (Span){span.first, op});
    return !unmet == (op->kind == TOKEN_PIPE_PIPE) ? unmet
                                                   : unmet_atom(sema, (Span){op + 1, span.end});
  }
  Atomic atom = {span};
  if (!sema_try_quietly(sema, substitute_atom, &atom, NULL)) return span.first;
  if (atom.value->type->kind != TYPE_BOOL)
    sema_error(sema, span.first->loc, "a constraint must have the type 'bool', not %T",
               atom.value->type);
  return constant_integer(sema, atom.value) ? NULL : span.first;
}

void constraints_require(Sema *sema, const Token *first, const Token *end) {
  const Token *unmet = unmet_atom(sema, (Span){first, end});
  if (unmet)
    sema_error(sema, unmet->loc, "the constraint that starts with %N is not satisfied",
               unmet->atom);
}

typedef struct Check {
  Span span;
  const Type *this_type;
  bool holds;
} Check;

static void check_constraint(Sema *sema, void *user) {
  Check *check = user;
  sema->context.this_type = check->this_type;
  check->holds = !unmet_atom(sema, check->span);
}

bool constraints_concept_holds(Sema *sema, Decl *concept, const Term *arguments, Loc loc) {
  enum { IS_FALSE = 1, IS_TRUE };
  uint64_t key = pair_key(concept->id, arguments->id),
           known = map_get(&sema->tables->specializations, key);
  if (known) return known == IS_TRUE;
  const Form *form = &concept->generic.source->first;
  Check check = {{form->syntax->token, form->syntax->end}};
  if (!sema_run(sema, (Activity){form_bind(sema, form, arguments), LOUD, loc, concept},
                check_constraint, &check))
    sema_fail(sema);
  map_put(sema->arena, &sema->tables->specializations, key, check.holds ? IS_TRUE : IS_FALSE);
  return check.holds;
}

bool sema_constraints_hold(Sema *sema, Decl *function) {
  const Syntax *constraint = function->function.constraint;
  if (!constraint || function->template) return true;
  Check check = {{constraint->left->token, constraint->left->end},
                 function->function.has_this ? function->parent->type : NULL};
  if (!sema_run(sema, (Activity){function->scope, LOUD, decl_loc(function), function},
                check_constraint, &check))
    sema_fail(sema);
  return check.holds;
}

// `C<Rest...>` applied to a type is `C<Type, Rest...>`.
static const Syntax *applied_to(Sema *sema, const Syntax *concept_name, const Term *type) {
  Syntax *name = arena_copy(sema->arena, concept_name, sizeof *name);
  name->arguments = name_of_term(sema, type, name->token);
  name->arguments->next = concept_name->arguments;
  name->flags |= SYNTAX_HAS_ARGUMENTS;
  return name;
}

// A value is constrained through its type.
static void require_concept(Sema *sema, const Syntax *concept_name, const Term *type, Loc loc) {
  if (!term_is_type(type)) type = type->target;
  const Term *truth = sema_lookup(sema, applied_to(sema, concept_name, type)).term;
  if (!truth || truth->kind != TERM_INTEGER || !truth->bits)
    sema_error(sema, loc, "%T does not satisfy %N", type, concept_name->name);
}

static const Syntax *concept_of(const TemplateParameter *parameter) {
  const Syntax *constrained = header_parameter_constraint(parameter);
  return constrained ? constrained->left : NULL;
}

void constraints_require_header(Sema *sema, const TemplateHeader *header, const Term *arguments,
                                Loc loc) {
  Scope *outer = sema_enter(
      sema, header_bind(sema, header, arguments->items, arguments->count, header->scope->parent));
  for (uint32_t i = 0; i < arguments->count; i++) {
    const Syntax *concept = concept_of(&header->parameters.items[i]);
    const Term *argument = arguments->items[i];
    if (concept && argument->kind != TERM_PACK) require_concept(sema, concept, argument, loc);
    for (uint32_t j = 0; concept && argument->kind == TERM_PACK && j < argument->count; j++)
      require_concept(sema, concept, argument->items[j], loc);
  }
  const Token *unmet = header->constraint
                           ? unmet_atom(sema, (Span){header->constraint, header->constraint_end})
                           : NULL;
  if (unmet)
    sema_error(sema, loc, "the constraint that starts with %N is not satisfied by %T", unmet->atom,
               arguments);
  sema_enter(sema, outer);
}

// ---- Requires-expressions ----

static void require_compound(Sema *sema, Cursor *cursor) {
  const Token *after = scan_past(cursor->token);
  Syntax *parens = syntax_new(sema->arena, SYNTAX_PARENS, cursor->token);
  parens->left = sema_parse_range(sema, PHRASE_EXPRESSION, cursor->token + 1, after - 1);
  Expr *value = expr_check(sema, parens);
  cursor->token = after;
  if (parse_accept(cursor, TOKEN_NOEXCEPT) && expr_can_throw(sema, value)) sema_fail(sema);
  if (parse_accept(cursor, TOKEN_ARROW))
    require_concept(sema, sema_parse(sema, PHRASE_NAME, cursor), expr_decltype(sema, value),
                    value->loc);
}

static void check_requirements(Sema *sema, void *user) {
  const Syntax *syntax = user;
  Cursor cursor = {syntax->token + 1, syntax->end};
  sema->context.is_unevaluated = true;
  if (cursor.token->kind == TOKEN_LPAREN) {
    const Syntax *function = sema_parse(sema, PHRASE_FUNCTION, &cursor);
    Declarator declarator =
        declarator_read(sema, &(Specifiers){function, type_basic(sema, TYPE_VOID)}, function);
    VEC_EACH (parameter, declarator.parameters)
      if (sema->context.function) (*parameter)->parent = sema->context.function;
    sema_enter(sema, declarator.scope);
  }
  sema_expect(sema, &cursor, TOKEN_LBRACE);
  while (cursor.token->kind != TOKEN_RBRACE) {
    const Token *end = scan_find(cursor.token, NULL, TOKEN_SEMICOLON);
    if (cursor.token->kind == TOKEN_LBRACE) {
      require_compound(sema, &cursor);
    } else if (cursor.token->kind == TOKEN_REQUIRES) {
      constraints_require(sema, cursor.token + 1, end);
      cursor.token = end;
    } else if (cursor.token->kind == TOKEN_TYPENAME && end[-1].kind != TOKEN_RPAREN &&
               end[-1].kind != TOKEN_RBRACE) {
      sema_type(sema, sema_parse(sema, PHRASE_TYPE, &cursor));
    } else {
      expr_resolved(sema, expr_check(sema, sema_parse(sema, PHRASE_EXPRESSION, &cursor)));
    }
    sema_expect(sema, &cursor, TOKEN_SEMICOLON);
  }
}

bool sema_requirements_hold(Sema *sema, const Syntax *requires_expression) {
  return sema_try_quietly(sema, check_requirements, (void *)requires_expression, NULL);
}

// ---- Subsumption ----

typedef struct Normal Normal;
struct Normal {
  TokenKind op; // AMP_AMP, PIPE_PIPE, or 0 for an atom
  const Normal *left, *right;
  uint64_t identity; // an atom's place in the source, and what its parameters stand for
};

static const Normal *combined(Sema *sema, TokenKind op, const Normal *left, const Normal *right) {
  if (!left || !right) return left ? left : right;
  return arena_copy(sema->arena, &(Normal){op, left, right}, sizeof(Normal));
}

static const Normal *normalize(Sema *sema, Span span);

typedef struct ConceptUse {
  Span span;
  const Syntax *name;
  const Normal *result;
} ConceptUse;

static void expand_concept(Sema *sema, void *user) {
  ConceptUse *expansion = user;
  const Syntax *name = expansion->name ? expansion->name
                                       : sema_parse_range(sema, PHRASE_NAME, expansion->span.first,
                                                          expansion->span.end);
  Found found =
      name->kind == SYNTAX_NAME && !(name->qualifier && syntax_is_dependent(sema, name->qualifier))
          ? name_find(sema, name, WANT_ANYTHING)
          : (Found){0};
  if (!found.count || found.decls[0]->kind != DECL_TEMPLATE ||
      found.decls[0]->generic.kind != TEMPLATE_CONCEPT)
    return;
  const Term *arguments = arguments_of_name(sema, found.decls[0], name);
  if (!arguments) return;
  const Form *form = &found.decls[0]->generic.source->first;
  sema_enter(sema, form_bind(sema, form, arguments));
  sema->context.scope->has_dependent_names = true;
  expansion->result = normalize(sema, (Span){form->syntax->token, form->syntax->end});
}

static const Normal *normalize(Sema *sema, Span span) {
  sema_check_stack(sema, span.first->loc);
  span = without_parens(span);
  const Token *op = division(span);
  if (op)
    return combined(sema, op->kind, normalize(sema, (Span){span.first, op}),
                    normalize(sema, (Span){op + 1, span.end}));
  ConceptUse expansion = {span};
  if (span.end[-1].kind == TOKEN_GREATER) sema_try_quietly(sema, expand_concept, &expansion, NULL);
  if (expansion.result) return expansion.result;
  Normal atom = {.identity =
                     hash_mix(tokens_fingerprint(sema, span.first, span.end), span.first->loc)};
  return arena_copy(sema->arena, &atom, sizeof atom);
}

static const Syntax *trailing_clause(Constrained declaration) {
  const Syntax *constraint =
      declaration.function ? declaration.function->function.constraint : NULL;
  return constraint ? constraint->left : NULL;
}

static const Normal *normal_form(Sema *sema, Constrained declaration) {
  const TemplateHeader *header = declaration.header;
  const Normal *normal = NULL;
  Scope *outer = sema->context.scope;
  for (uint32_t i = 0; header && header->has_constraints && i < header->parameters.count; i++) {
    const TemplateParameter *parameter = &header->parameters.items[i];
    if (!concept_of(parameter)) continue;
    ConceptUse expansion = {.name = applied_to(sema, concept_of(parameter),
                                               term_parameter(sema, i, PARAMETER_TYPE, false))};
    sema_enter(sema, header->scope);
    sema_try_quietly(sema, expand_concept, &expansion, NULL);
    normal = combined(sema, TOKEN_AMP_AMP, normal, expansion.result);
  }
  if (header && header->constraint) {
    sema_enter(sema, header->scope);
    normal = combined(sema, TOKEN_AMP_AMP, normal,
                      normalize(sema, (Span){header->constraint, header->constraint_end}));
  }
  const Syntax *trailing = trailing_clause(declaration);
  if (trailing) {
    sema_enter(sema, declaration.function->scope);
    normal = combined(sema, TOKEN_AMP_AMP, normal,
                      normalize(sema, (Span){trailing->token, trailing->end}));
  }
  sema_enter(sema, outer);
  return normal;
}

// Constraints that are all assumed, as a list.
typedef struct Assumed Assumed;
struct Assumed {
  const Normal *normal;
  const Assumed *next;
};

static bool follows(const Normal *goal, const Assumed *atoms) {
  if (goal->op == TOKEN_AMP_AMP) return follows(goal->left, atoms) && follows(goal->right, atoms);
  if (goal->op) return follows(goal->left, atoms) || follows(goal->right, atoms);
  while (atoms && atoms->normal->identity != goal->identity) atoms = atoms->next;
  return atoms;
}

// The goal must follow from each clause of the assumptions' disjunctive form.
static bool implies(const Assumed *waiting, const Assumed *atoms, const Normal *goal,
                    unsigned *clauses) {
  if (!waiting) return ++*clauses <= MAX_NORMAL_CLAUSES && follows(goal, atoms);
  const Normal *next = waiting->normal;
  if (!next->op) return implies(waiting->next, &(Assumed){next, atoms}, goal, clauses);
  Assumed right = {next->right, waiting->next};
  if (next->op == TOKEN_AMP_AMP)
    return implies(&(Assumed){next->left, &right}, atoms, goal, clauses);
  return implies(&(Assumed){next->left, waiting->next}, atoms, goal, clauses) &&
         implies(&right, atoms, goal, clauses);
}

static bool subsumes(const Normal *a, const Normal *b) {
  return !b || (a && implies(&(Assumed){a}, NULL, b, &(unsigned){0}));
}

int constraints_compare(Sema *sema, Constrained first, Constrained second) {
  const Normal *a = normal_form(sema, first), *b = normal_form(sema, second);
  return subsumes(a, b) - subsumes(b, a);
}

uint64_t constraints_fingerprint(Sema *sema, Constrained declaration) {
  const TemplateHeader *header = declaration.header;
  const Syntax *trailing = trailing_clause(declaration);
  bool has_header = header && header->has_constraints;
  if (!has_header && !trailing) return 0;
  Scope *outer = sema_enter(sema, declaration.function->scope);
  uint64_t hash = has_header && header->constraint
                      ? tokens_fingerprint(sema, header->constraint, header->constraint_end)
                      : 1;
  for (uint32_t i = 0; has_header && i < header->parameters.count; i++) {
    const Syntax *concept = concept_of(&header->parameters.items[i]);
    hash = hash_mix(hash, concept ? syntax_computed(sema, TERM_COMPUTED, concept)->bits : 0);
  }
  if (trailing) hash = hash_mix(hash, tokens_fingerprint(sema, trailing->token, trailing->end));
  sema_enter(sema, outer);
  return hash;
}
