// The meaning of a written name, with its qualifier and template arguments. The parser asks here
// what kind of name it has met.
#include "sema/declare/declare.h"
#include "sema/expr/expr.h"
#include "sema/lookup/lookup.h"
#include "sema/template/generic.h"

enum { MAX_ARROW_CHAIN = 256 };

Syntax *name_make(Sema *sema, Atom name, const Token *token) {
  Syntax *syntax = syntax_new(sema->arena, SYNTAX_NAME, token);
  syntax->name = name;
  return syntax;
}

Syntax *name_of_term(Sema *sema, const Term *term, const Token *token) {
  Syntax *syntax = syntax_new(sema->arena, SYNTAX_RESOLVED, token);
  syntax->meaning = term;
  return syntax;
}

// A qualifier is a namespace, class or enumeration, or else a dependent type.
typedef struct Qualifier {
  Decl *owner;
  const Type *dependent;
} Qualifier;

static Found resolve(Sema *sema, const Syntax *name, Wanted wanted, const Type *object);

static Qualifier resolve_qualifier(Sema *sema, const Syntax *syntax, const Type *object) {
  if (syntax->kind == SYNTAX_GLOBAL) return (Qualifier){sema->global};
  if (syntax->kind == SYNTAX_NAME && syntax->meaning) return (Qualifier){(Decl *)syntax->meaning};
  Found found = resolve(sema, syntax, WANT_TYPES, object);
  if (found.count && found.decls[0]->kind == DECL_NAMESPACE) return (Qualifier){found.decls[0]};
  const Term *term = found.term;
  if (!term) sema_undeclared(sema, syntax, NULL);
  if (term->kind == TERM_TEMPLATE)
    sema_error(sema, syntax_loc(syntax), "the template %T needs arguments here", term);
  if (term->is_dependent) return (Qualifier){NULL, term->unqualified};
  if (term->kind != TYPE_CLASS && term->kind != TYPE_ENUM)
    sema_error(sema, syntax_loc(syntax), "%T is not a class, a namespace or an enumeration", term);
  return (Qualifier){term->decl};
}

Decl *name_owner(Sema *sema, const Syntax *qualifier) {
  Qualifier resolved = resolve_qualifier(sema, qualifier, NULL);
  if (!resolved.owner)
    sema_error(sema, syntax_loc(qualifier), "%T is not known here", resolved.dependent);
  return resolved.owner;
}

static Found find(Sema *sema, const Syntax *name, Wanted wanted, const Type *object) {
  Found found = {0};
  Loc loc = syntax_loc(name);
  if (name->qualifier) {
    Qualifier qualifier = resolve_qualifier(sema, name->qualifier, object);
    if (qualifier.dependent) {
      Term member = {.kind = TYPE_MEMBER_OF, .name = name->name, .target = qualifier.dependent};
      if (name->flags & SYNTAX_HAS_ARGUMENTS) member.other = arguments_as_written(sema, name);
      return (Found){.term = term_intern(sema, &member)};
    }
    found = lookup_qualified(sema, qualifier.owner, name->name, name->token, wanted, loc);
  } else {
    if (object) found = lookup_qualified(sema, object->decl, name->name, name->token, wanted, loc);
    // The first part of a qualified member's name may also be found outside the class.
    if (!found.count && (!object || name->flags & SYNTAX_IS_BEGUN))
      found = lookup_unqualified(sema, name->name, name->token, wanted);
  }
  if (found.count && found.decls[0]->is_invalid) sema_fail(sema);
  return found;
}

Found name_find(Sema *sema, const Syntax *name, Wanted wanted) {
  return find(sema, name, wanted, NULL);
}

static Found only(Sema *sema, Found found, Decl *decl) {
  found.decls = arena_copy(sema->arena, &decl, sizeof decl);
  return found;
}

static const Term *term_of(Sema *sema, Decl *decl, bool has_arguments) {
  switch (decl->kind) {
  case DECL_CLASS: // inside a specialisation, its own name is also its template's
    return has_arguments && decl->template ? term_template(sema, decl->template) : decl->type;
  case DECL_ENUM:
  case DECL_ALIAS: return decl->type;
  case DECL_ARGUMENT:
  case DECL_ENUMERATOR: return decl->term;
  case DECL_TEMPLATE:
    return decl->generic.kind == TEMPLATE_FUNCTION ? NULL : term_template(sema, decl);
  default: return NULL;
  }
}

static bool is_template(const Term *term) {
  return term->kind == TERM_TEMPLATE || term->kind == TYPE_MEMBER_OF ||
         (term->kind == TERM_PARAMETER && term->parameter_kind == PARAMETER_TEMPLATE);
}

static Found resolve(Sema *sema, const Syntax *name, Wanted wanted, const Type *object) {
  if (name->kind == SYNTAX_RESOLVED) return (Found){.term = name->meaning};
  if (name->kind != SYNTAX_NAME) return (Found){.term = sema_type(sema, name)};
  sema_check_stack(sema, syntax_loc(name));
  Found found = find(sema, name, wanted, object);
  if (found.count != 1 || decl_function(found.decls[0])) return found;
  Decl *decl = found.decls[0];
  if (decl->kind == DECL_PACK) {
    decl = pack_element(sema->context.scope, decl);
    if (!decl)
      sema_error(sema, syntax_loc(name), "the pack %N must be expanded with '...'", name->name);
    found = only(sema, found, decl);
  }
  bool has_arguments = name->flags & SYNTAX_HAS_ARGUMENTS;
  found.term = term_of(sema, decl, has_arguments);
  if (found.term && found.naming_class && decl->access && decl != found.naming_class->decl)
    sema_check_access(sema, decl, found.naming_class, syntax_loc(name));
  if (!has_arguments) return found;
  if (!found.term || !is_template(found.term))
    sema_error(sema, syntax_loc(name), "%D is not a template", decl);
  if (found.term->kind == TERM_TEMPLATE && found.term->decl->generic.kind == TEMPLATE_VARIABLE) {
    const Term *arguments = arguments_of_name(sema, decl, name);
    found.term = NULL;
    return only(sema, found, template_variable(sema, decl, arguments, syntax_loc(name)));
  }
  found.term = template_apply(sema, found.term, name);
  return found;
}

Found sema_lookup(Sema *sema, const Syntax *name) {
  return resolve(sema, name, WANT_ANYTHING, NULL);
}

Found sema_lookup_in_object(Sema *sema, const Type *type, const Syntax *name) {
  return resolve(sema, name, WANT_ANYTHING, type->kind == TYPE_CLASS ? type : NULL);
}

const Type *name_type(Sema *sema, const Syntax *name, Wanted wanted, Decl **named) {
  Found found = resolve(sema, name, wanted, NULL);
  if (named && found.count) *named = found.decls[0];
  const Term *term = found.term;
  if (!term && !found.count) sema_undeclared(sema, name, NULL);
  if (term && term_is_type(term)) return term;
  if (term && term->kind == TERM_TEMPLATE && term->decl->generic.kind == TEMPLATE_CLASS)
    return term_intern(sema, &(Type){.kind = TYPE_DEDUCED_CLASS, .decl = term->decl});
  const char *problem =
      term && is_template(term) ? "the template %N needs arguments here" : "%N is not a type";
  sema_report(sema, syntax_loc(name), problem, name->name);
  if (found.count) sema_note(sema, decl_loc(found.decls[0]), "it is declared here");
  sema_fail(sema);
}

// ---- The parser's questions ----

static NameClass class_of(Decl *decl, const Syntax *name) {
  static const NameClass by_template[] = {
      [TEMPLATE_CLASS] = NAME_TYPE_TEMPLATE,     [TEMPLATE_ALIAS] = NAME_TYPE_TEMPLATE,
      [TEMPLATE_FUNCTION] = NAME_VALUE_TEMPLATE, [TEMPLATE_VARIABLE] = NAME_VALUE_TEMPLATE,
      [TEMPLATE_CONCEPT] = NAME_CONCEPT,
  };
  static const NameClass by_parameter[] = {[PARAMETER_TYPE] = NAME_TYPE,
                                           [PARAMETER_VALUE] = NAME_VALUE,
                                           [PARAMETER_TEMPLATE] = NAME_TYPE_TEMPLATE};
  switch (decl->kind) {
  case DECL_CLASS: return decl->template ? NAME_TYPE_TEMPLATE : NAME_TYPE;
  case DECL_ENUM:
  case DECL_ALIAS: return NAME_TYPE;
  case DECL_TEMPLATE: return by_template[decl->generic.kind];
  case DECL_ARGUMENT:
  case DECL_PACK: return decl->parameter ? by_parameter[decl->parameter->kind] : NAME_VALUE;
  default: return name->token[1].kind == TOKEN_SCOPE ? NAME_TYPE : NAME_VALUE;
  }
}

// The class in which `object.` or `object->` looks, or null.
static const Type *object_class(Sema *sema, const Syntax *access) {
  Context context = sema->context;
  sema->context.is_unevaluated = true;
  Expr *object = expr_check(sema, access->left);
  const Syntax *arrow = name_make(sema, ATOM_OPERATOR_ARROW, access->token);
  for (int i = 0;
       access->op == TOKEN_ARROW && object->type->kind == TYPE_CLASS && i < MAX_ARROW_CHAIN; i++)
    object = expr_call_named(sema, object, arrow, (ExprList){0});
  sema->context = context;
  const Type *type = access->op == TOKEN_ARROW ? object->type->target : object->type;
  return type && type->kind == TYPE_CLASS ? type : NULL;
}

static NameClass classify(void *user, Syntax *name, const Syntax *access) {
  Sema *sema = user;
  if (name->name == ATOM_DESTRUCTOR || name->name == ATOM_CONVERSION) return NAME_VALUE;
  if (name->qualifier && syntax_is_dependent(sema, name->qualifier)) return NAME_DEPENDENT;
  if (access && syntax_is_dependent(sema, access->left)) return NAME_DEPENDENT;
  const Type *object = access ? object_class(sema, access) : NULL;
  if (access && !object) return NAME_VALUE;
  if (name->qualifier && name->qualifier->kind == SYNTAX_NAME)
    name->qualifier->meaning = resolve_qualifier(sema, name->qualifier, object).owner;
  Found found = find(sema, name, WANT_ANYTHING, object);
  if (!found.count && object && !name->qualifier)
    found = lookup_unqualified(sema, name->name, name->token, WANT_TYPES);
  if (!found.count) {
    bool may_be_trait = !name->qualifier && name->token[1].kind == TOKEN_LPAREN;
    TraitKind trait = may_be_trait ? expr_trait_kind(sema, name->name) : TRAIT_NONE;
    return trait == TRAIT_TYPE    ? NAME_TYPE_TRAIT
           : trait == TRAIT_VALUE ? NAME_VALUE_TRAIT
                                  : NAME_UNDECLARED;
  }
  for (uint32_t i = 1; i < found.count; i++)
    if (found.decls[i]->kind == DECL_TEMPLATE) return NAME_VALUE_TEMPLATE;
  // Since C++20, any function's name may be that of a template that its arguments will find.
  if (sema->standard >= 20 && found.decls[0]->kind == DECL_FUNCTION && !access && !name->qualifier)
    return NAME_VALUE_TEMPLATE;
  return class_of(found.decls[0], name);
}

static void begin_parameters(void *sema) { sema_push_scope(sema, SCOPE_FUNCTION); }

static void end_parameters(void *user) {
  Sema *sema = user;
  sema->context.scope = sema->context.scope->parent;
}

static void declare_parameter(void *sema, const Syntax *parameter) {
  declare_provisional_parameter(sema, parameter);
}

static void report_syntax_error(void *sema, const Token *at, const char *message) {
  sema_error(sema, at->loc, "%s", message);
}

ParseClient name_parse_client(Sema *sema) {
  return (ParseClient){classify,       begin_parameters,    declare_parameter,
                       end_parameters, report_syntax_error, sema};
}
