// Templates, as the rest of the declaration half sees them.
#pragma once
#include "sema/declare/declare.h"
#include "sema/template.h"

// `template <...>` and its requires-clause.
struct TemplateHeader {
  TemplateParameters parameters;
  Scope *scope; // binds each parameter to a TERM_PARAMETER
  const Token *constraint, *constraint_end;
  bool has_constraints; // those on its parameters too
  // Of a guide that is made from a constructor: the class template, whose parameters come first.
  Decl *guided;
  Scope *guide_scope; // inside `scope`: see template_guide_scope
};

// One declaration of a template, or of a specialisation of a class or variable template.
typedef struct Form {
  TemplateHeader *header;
  Scope *outer;         // of its instantiations
  const Syntax *syntax; // a TAG, a DECLARATION, an ALIAS, or a concept's TOKENS
  const Token *rest;    // what follows a DECLARATION
  const Syntax *name;   // of a specialisation, with its arguments
  const Term *pattern;  // and those arguments, with packs flat
} Form;

struct TemplateSource {
  Form first;
  Form definition; // its header is null if there is none
  VEC(Form) specializations;
  Decl *inherited; // the base's constructor template
  DeclList guides, implicit_guides;
  bool has_implicit_guides;
};

// ---- header.c ----

TemplateHeader *header_new(Sema *sema);

// From `template` or its `<`. `after` may be null.
TemplateHeader *header_parse(Sema *sema, const Token *token, const Token **after);

// Adds the parameters at `token` to a header, reading them in the current scope.
const Token *header_extend(Sema *sema, TemplateHeader *header, const Token *token);

// Adds a parameter for each `auto` among a function's.
void header_invent_parameters(Sema *sema, TemplateHeader *header, const Syntax *declaration);

// A scope in which the first `count` parameters stand for these arguments.
Scope *header_bind(Sema *sema, const TemplateHeader *header, const Term *const *arguments,
                   uint32_t count, Scope *outer);
void header_bind_parameter(Sema *sema, Scope *scope, const TemplateParameter *parameter,
                           const Term *argument);

// The same for the header at `token`. Null if the arguments do not suit it.
Scope *header_bind_in_order(Sema *sema, const Token *token, const Term *arguments, Scope *outer);

// What the parameter stands for in its header's own scope.
const Term *header_placeholder(Sema *sema, const TemplateParameter *parameter, uint32_t index);

// Its CONSTRAINED, or null.
const Syntax *header_parameter_constraint(const TemplateParameter *parameter);

bool template_parameters_match(TemplateParameters a, TemplateParameters b);

static inline Scope *form_bind(Sema *sema, const Form *form, const Term *arguments) {
  return header_bind(sema, form->header, arguments->items, arguments->count, form->outer);
}

// ---- arguments.c ----

// One item for each parameter, with defaults. Null if an expansion of unknown length is in the way.
const Term *arguments_of_name(Sema *sema, Decl *template, const Syntax *name);
const Term *arguments_of_terms(Sema *sema, Decl *template, const Term *const *terms, uint32_t count,
                               Loc loc);

// For a template that is not known.
const Term *arguments_as_written(Sema *sema, const Syntax *name);

// Stores a function template's explicit arguments, and returns how many parameters they cover.
uint32_t arguments_explicit(Sema *sema, Decl *template, const Syntax *name, const Term **values);

// From deduced values, where null calls for the default or an empty pack.
const Term *arguments_complete(Sema *sema, const TemplateHeader *header,
                               TemplateParameters parameters, const Term *const *values, Loc loc);

const Term *arguments_flattened(Sema *sema, const Term *arguments);

// ---- declare.c ----

// Declares the template in `scope`, or in none if it is a friend. `header` is its own header.
Decl *template_declare(Sema *sema, Scope *scope, Skimmed *item, const Token *header);

// Whether it is a function with an `auto` parameter.
bool template_is_abbreviated(const Syntax *declaration);
Decl *template_declare_abbreviated(Sema *sema, Scope *scope, Skimmed *item,
                                   const Syntax *declaration, const Token *rest);

Decl *template_new_function(Sema *sema, TemplateHeader *header, const Syntax *declaration,
                            const Token *rest);
Decl *template_inherit_constructor(Sema *sema, Decl *class, Decl *template);

// Reads a partial or explicit specialisation of a template of `scope`. Returns the function or
// variable, if it is an explicit one of those.
Decl *template_specialize(Sema *sema, Scope *scope, Skimmed *item, const Token *header);

Decl *template_instantiate_explicitly(Sema *sema, Found templates, Skimmed *item);

// ---- instantiate.c ----

// A template's term with the arguments that the name has: a type, or a concept's truth.
const Term *template_apply(Sema *sema, const Term *template, const Syntax *name);

// The function that a form declares, read in the current scope.
Decl *template_read_function(Sema *sema, const Form *form);

// As template_function, but fails; at some cost, with the reason.
Decl *template_require_function(Sema *sema, Decl *template, const Term *arguments, Loc loc,
                                bool explains);

// Later declarations may define it, specialise it or guide its deduction.
void template_read_redeclarations(Sema *sema, Decl *template);

void template_find_class_body(Sema *sema, Decl *class, Loc loc);
void template_find_function_body(Sema *sema, Decl *function);

// ---- match.c ----

typedef struct Deduction {
  Sema *sema;
  const TemplateHeader *header; // null for the one parameter that stands for `auto`
  const Term **values;
  uint32_t count;
  Loc loc;
  const Term *conflict[2]; // the two values of parameter `conflicted`
  uint32_t conflicted;
} Deduction;

enum {
  MATCH_MORE_QUALIFIED = 1, // the pattern may have more qualifiers
  MATCH_BASES = 2,          // a base of the argument will do
};

Deduction deduction_new(Sema *sema, const TemplateHeader *header, Loc loc);
bool deduction_can_use(const Term *pattern); // whether any parameter can be deduced from it
bool deduction_match(Deduction *deduction, const Term *pattern, const Term *term, unsigned flags);
bool deduction_match_lists(Deduction *deduction, const Term *const *patterns,
                           uint32_t pattern_count, const Term *const *terms, uint32_t term_count);

// Deduces the packs in `pattern` from `count` elements, each of which `match` is given in turn.
// That returns whether it matched, and says whether the element stands for any number.
typedef bool ElementMatcher(Deduction *deduction, const Term *pattern, uint32_t index,
                            const void *elements, bool *is_open);
bool deduction_match_expansion(Deduction *deduction, const Term *pattern, const void *elements,
                               uint32_t count, ElementMatcher *match);

// ---- deduce.c ----

bool deduction_match_argument(Deduction *deduction, const Type *parameter, Expr *argument);

// ---- order.c ----

// The form from which a specialisation of a class or variable template comes, and its arguments.
const Form *template_choose_form(Sema *sema, Decl *template, const Term **arguments, Loc loc);

// ---- guides.c ----

void template_add_guide(Sema *sema, Scope *scope, Skimmed *item);
const Type *template_deduce_class(Sema *sema, Decl *template, ExprList arguments, bool is_direct,
                                  Loc loc);

// A stand-in for the class of an implicit guide, so that its members can be looked up.
Scope *template_guide_scope(Sema *sema, Decl *template, const Term *const *arguments,
                            uint32_t count, Scope *bound);

// ---- constraints.c ----

// These are errors unless the constraints hold in the current scope.
void constraints_require(Sema *sema, const Token *first, const Token *end);
void constraints_require_header(Sema *sema, const TemplateHeader *header, const Term *arguments,
                                Loc loc);

bool constraints_concept_holds(Sema *sema, Decl *concept, const Term *arguments, Loc loc);

// What constrains a declaration: its header, and a function's trailing clause. Either may be null.
typedef struct Constrained {
  const TemplateHeader *header;
  const Decl *function;
} Constrained;

uint64_t constraints_fingerprint(Sema *sema, Constrained declaration);

// Positive if the first is the more constrained, negative if the second is, else 0.
int constraints_compare(Sema *sema, Constrained first, Constrained second);
