// Partial ordering: of function templates, and of the partial specialisations that match.
// One template is at least as specialised as another if the other can be deduced from it.
#include "base/bits.h"
#include "sema/template/generic.h"

// ---- Function templates ----

typedef struct Side {
  Decl *template;
  TermList types; // the parameters that are compared
} Side;

static const Type *bare(Sema *sema, const Type *type) {
  if (type->kind == TERM_EXPANSION) return term_expansion(sema, bare(sema, type->target));
  return type_without_reference(type)->unqualified;
}

// With a member against a non-member, the object has no parameter to be compared with.
static Side side_of(Sema *sema, Decl *template, const Decl *other, uint32_t argument_count) {
  const Function *own = &template->generic.pattern->function;
  const Type *type = own->declared_type;
  Side side = {template};
  bool is_operator = template->name >= ATOM_OPERATOR_PLUS && template->name < ATOM_OPERATOR_CALL;
  bool skips_object = is_operator && !own->has_this && other->generic.pattern->function.has_this;
  if (argument_count == UINT32_MAX || own->role == ROLE_CONVERSION) {
    if (!type->target->has_placeholder)
      VEC_PUSH(sema->arena, side.types, type->target);
    else
      VEC_PUSH(sema->arena, side.types, type_basic(sema, TYPE_VOID));
    argument_count = UINT32_MAX;
  }
  for (uint32_t i = skips_object; i < type->count; i++)
    if (side.types.count < argument_count) VEC_PUSH(sema->arena, side.types, type->items[i]);
  return side;
}

static bool is_opaque(const Type *type) {
  return type->kind == TYPE_MEMBER_OF || type->kind == TYPE_COMPUTED;
}

static bool is_as_specialized(Sema *sema, const Side *side, const Side *than) {
  Deduction deduction = deduction_new(sema, than->template->generic.source->first.header, 0);
  for (uint32_t i = 0; i < than->types.count; i++) {
    const Type *pattern = bare(sema, than->types.items[i]);
    if (pattern->kind == TERM_EXPANSION) {
      TermList rest = {0};
      for (uint32_t j = i; j < side->types.count; j++)
        VEC_PUSH(sema->arena, rest, bare(sema, side->types.items[j]));
      return deduction_match_lists(&deduction, &pattern, 1, rest.items, rest.count);
    }
    if (i >= side->types.count) return false;
    const Type *type = bare(sema, side->types.items[i]);
    if (!pattern->is_dependent && !type->is_dependent) continue;
    if (type->kind == TERM_EXPANSION || (is_opaque(pattern) && type->kind == TERM_PARAMETER))
      return false;
    if (!deduction_match(&deduction, pattern, type, 0)) return false;
  }
  return true;
}

// Between parameters that are alike but for their references, the one that binds less.
static int compare_references(const Type *a, const Type *b) {
  if (a->kind == TERM_EXPANSION) a = a->target;
  if (b->kind == TERM_EXPANSION) b = b->target;
  if (!type_is_reference(a) || !type_is_reference(b)) return 0;
  if (a->kind != b->kind) return a->kind == TYPE_LVALUE_REFERENCE ? 1 : -1;
  unsigned x = a->target->qualifiers, y = b->target->qualifiers;
  return x == y ? 0 : !(y & ~x) ? 1 : !(x & ~y) ? -1 : 0;
}

static bool ends_in_pack(const Decl *template) {
  const Type *type = template->type;
  return type->count && type->items[type->count - 1]->kind == TERM_EXPANSION;
}

static Constrained constrained(const Decl *template) {
  return (Constrained){template->generic.source->first.header, template->generic.pattern};
}

int template_compare(Sema *sema, Decl *first, Decl *second, uint32_t argument_count) {
  Side a = side_of(sema, first, second, argument_count),
       b = side_of(sema, second, first, argument_count);
  bool a_is = is_as_specialized(sema, &a, &b), b_is = is_as_specialized(sema, &b, &a);
  if (!a_is || !b_is) return a_is - b_is;
  bool a_wins = false, b_wins = false;
  for (uint32_t i = 0; i < MIN_OF(a.types.count, b.types.count); i++) {
    int order =
        a.types.items[i]->is_dependent ? compare_references(a.types.items[i], b.types.items[i]) : 0;
    a_wins |= order > 0;
    b_wins |= order < 0;
  }
  if (a_wins || b_wins) return a_wins - b_wins;
  if (ends_in_pack(first) != ends_in_pack(second)) return ends_in_pack(first) ? -1 : 1;
  return constraints_compare(sema, constrained(first), constrained(second));
}

int template_compare_constraints(Sema *sema, const Decl *first, const Decl *second) {
  return constraints_compare(sema, (Constrained){NULL, first}, (Constrained){NULL, second});
}

// ---- Partial specialisations ----

typedef struct Fit {
  Decl *template;
  const Form *form;
  const Term *flat; // the arguments to fit
  Deduction deduction;
  const Term *arguments; // the form's own
} Fit;

// Reading the form's arguments again is what applies SFINAE, and checks what was not deduced from.
static void confirm_fit(Sema *sema, void *user) {
  Fit *fit = user;
  const TemplateHeader *header = fit->form->header;
  Loc loc = syntax_loc(fit->form->name);
  fit->arguments = arguments_complete(sema, header, header->parameters, fit->deduction.values, loc);
  if (header->has_constraints && !fit->arguments->is_dependent)
    constraints_require_header(sema, header, fit->arguments, loc);
  sema_enter(sema, header_bind(sema, header, fit->arguments->items, fit->arguments->count,
                               header->scope->parent));
  const Term *again = arguments_of_name(sema, fit->template, fit->form->name);
  if ((again ? arguments_flattened(sema, again) : arguments_as_written(sema, fit->form->name)) !=
      fit->flat)
    sema_fail(sema);
}

// The form's own arguments, or null if it does not match.
static const Term *fit_form(Sema *sema, Decl *template, const Form *form, const Term *flat,
                            Loc loc) {
  Fit fit = {template, form, flat, deduction_new(sema, form->header, loc)};
  if (!deduction_match_lists(&fit.deduction, form->pattern->items, form->pattern->count,
                             flat->items, flat->count))
    return NULL;
  return sema_run(sema, (Activity){form->header->scope->parent, QUIET, loc, template}, confirm_fit,
                  &fit)
             ? fit.arguments
             : NULL;
}

static bool is_more_specialized(Sema *sema, Decl *template, const Form *a, const Form *b, Loc loc) {
  if (!fit_form(sema, template, b, a->pattern, loc)) return false;
  return !fit_form(sema, template, a, b->pattern, loc) ||
         constraints_compare(sema, (Constrained){a->header}, (Constrained){b->header}) > 0;
}

typedef struct Candidate {
  Form form;
  const Term *arguments;
} Candidate;

typedef VEC(Candidate) Candidates;

static _Noreturn void report_ambiguity(Sema *sema, Decl *template, const Term *arguments,
                                       Candidates candidates, Loc loc) {
  sema_report(sema, loc, "more than one partial specialisation of %D matches %T", template,
              arguments);
  VEC_EACH (candidate, candidates)
    sema_note(sema, syntax_loc(candidate->form.name), "this one matches, with %T",
              candidate->arguments);
  sema_fail(sema);
}

const Form *template_choose_form(Sema *sema, Decl *template, const Term **arguments, Loc loc) {
  TemplateSource *source = template->generic.source;
  if (!source->specializations.count) return &source->definition;
  const Term *flat = arguments_flattened(sema, *arguments);
  VEC_EACH (form, source->specializations) {
    if (form->header->parameters.count || form->pattern != flat) continue;
    *arguments = term_pack(sema, NULL, 0);
    return form;
  }
  Candidates candidates = {0};
  for (uint32_t i = 0; i < source->specializations.count; i++) {
    Form form = source->specializations.items[i];
    const Term *own =
        form.header->parameters.count ? fit_form(sema, template, &form, flat, loc) : NULL;
    if (own) VEC_PUSH(sema->arena, candidates, (Candidate){form, own});
  }
  if (!candidates.count) return &source->definition;
  const Candidate *best = candidates.items;
  VEC_EACH (other, candidates)
    if (other != best && is_more_specialized(sema, template, &other->form, &best->form, loc))
      best = other;
  VEC_EACH (other, candidates)
    if (other != best && !is_more_specialized(sema, template, &best->form, &other->form, loc))
      report_ambiguity(sema, template, *arguments, candidates, loc);
  *arguments = best->arguments;
  return &best->form;
}
