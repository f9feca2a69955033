// The heart of deduction ([temp.deduct.type]): matching a pattern against a term. What cannot be
// deduced from matches anything; substituting the result is what checks it.
#include "sema/template/generic.h"

Deduction deduction_new(Sema *sema, const TemplateHeader *header, Loc loc) {
  uint32_t count = header ? header->parameters.count : 1;
  return (Deduction){sema, header, ARENA_ARRAY(sema->arena, const Term *, count + 1), count, loc};
}

// A value may be deduced with different types, such as an array's bound and an `int` argument.
static bool same_value(const Term *a, const Term *b) {
  if (a->kind == TERM_PACK && b->kind == TERM_PACK && a->count == b->count) {
    for (uint32_t i = 0; i < a->count; i++)
      if (!same_value(a->items[i], b->items[i])) return false;
    return true;
  }
  return a == b || (a->kind == TERM_INTEGER && b->kind == TERM_INTEGER && a->bits == b->bits);
}

static bool assign(Deduction *deduction, uint32_t index, const Term *value) {
  const Term **slot = &deduction->values[index];
  if (!*slot) *slot = value;
  if (same_value(*slot, value)) return true;
  deduction->conflict[0] = *slot;
  deduction->conflict[1] = value;
  deduction->conflicted = index;
  return false;
}

static bool match_parameter(Deduction *deduction, const Term *pattern, const Term *term,
                            unsigned flags) {
  if (pattern->length >= deduction->count) return true;
  uint32_t index = (uint32_t)pattern->length;
  if (pattern->parameter_kind == PARAMETER_TYPE) {
    if (!term_is_type(term) ||
        (!(flags & MATCH_MORE_QUALIFIED) && pattern->qualifiers & ~term->qualifiers))
      return false;
    term = type_with_qualifiers(deduction->sema, term, term->qualifiers & ~pattern->qualifiers);
  } else if (pattern->parameter_kind == PARAMETER_VALUE && !term->is_dependent) {
    if (term->kind != TERM_INTEGER && term->kind != TERM_ADDRESS) return false;
    // In `template <class T, T value>`, the value gives T.
    const Type *type = deduction->header->parameters.items[index].type;
    if (type->kind == TERM_PARAMETER && !deduction->values[type->length])
      deduction->values[type->length] = term->target;
    else if (type->kind != TERM_PARAMETER && deduction_can_use(type) &&
             !deduction_match(deduction, type, term->target, 0))
      return false;
  }
  return assign(deduction, index, term);
}

// ---- Lists and packs ----

static bool is_deducible(const Term *pattern) {
  if (pattern->kind == TYPE_TEMPLATE_ID) {
    const Term *template = pattern->target;
    return template->kind == TERM_PARAMETER ||
           (template->decl && template->decl->generic.kind == TEMPLATE_CLASS);
  }
  return pattern->kind != TYPE_MEMBER_OF && pattern->kind != TYPE_COMPUTED &&
         pattern->kind != TERM_COMPUTED;
}

bool deduction_can_use(const Term *pattern) {
  if (!pattern || !pattern->is_dependent || !is_deducible(pattern)) return false;
  for (uint32_t i = 0; i < pattern->count; i++)
    if (deduction_can_use(pattern->items[i])) return true;
  return pattern->kind == TERM_PARAMETER || deduction_can_use(pattern->target) ||
         deduction_can_use(pattern->other);
}

// One pack that an expansion deduces.
typedef struct Collector {
  uint32_t index;
  const Term *earlier; // what other parts of the pattern have given it
  TermList elements;
} Collector;

typedef VEC(Collector) Collectors;

static void find_packs(const Deduction *deduction, const Term *pattern, Collectors *collectors) {
  if (!pattern || !pattern->is_dependent || !is_deducible(pattern) ||
      pattern->kind == TERM_EXPANSION)
    return;
  if (pattern->kind == TERM_PARAMETER && pattern->is_pack && pattern->length < deduction->count) {
    VEC_EACH (other, *collectors)
      if (other->index == pattern->length) return;
    VEC_PUSH(deduction->sema->arena, *collectors,
             (Collector){(uint32_t)pattern->length, deduction->values[pattern->length]});
  }
  find_packs(deduction, pattern->target, collectors);
  find_packs(deduction, pattern->other, collectors);
  for (uint32_t i = 0; i < pattern->count; i++)
    find_packs(deduction, pattern->items[i], collectors);
}

bool deduction_match_expansion(Deduction *deduction, const Term *pattern, const void *elements,
                               uint32_t count, ElementMatcher *match) {
  Sema *sema = deduction->sema;
  Collectors collectors = {0};
  find_packs(deduction, pattern, &collectors);
  for (uint32_t i = 0; i < count; i++) {
    VEC_EACH (collector, collectors) deduction->values[collector->index] = NULL;
    bool is_open = false;
    if (!match(deduction, pattern, i, elements, &is_open)) return false;
    VEC_EACH (collector, collectors) {
      const Term *value = deduction->values[collector->index];
      if (value)
        VEC_PUSH(sema->arena, collector->elements, is_open ? term_expansion(sema, value) : value);
    }
  }
  VEC_EACH (collector, collectors) {
    deduction->values[collector->index] = collector->earlier;
    if (collector->elements.count == count &&
        !assign(deduction, collector->index, term_pack(sema, collector->elements.items, count)))
      return false;
  }
  return true;
}

static bool match_element(Deduction *deduction, const Term *pattern, uint32_t index,
                          const void *elements, bool *is_open) {
  const Term *term = ((const Term *const *)elements)[index];
  *is_open = term->kind == TERM_EXPANSION;
  return deduction_match(deduction, pattern, *is_open ? term->target : term, 0);
}

bool deduction_match_lists(Deduction *deduction, const Term *const *patterns,
                           uint32_t pattern_count, const Term *const *terms, uint32_t term_count) {
  for (uint32_t i = 0; i < pattern_count; i++) {
    if (patterns[i]->kind == TERM_EXPANSION)
      return i + 1 < pattern_count || deduction_match_expansion(deduction, patterns[i]->target,
                                                                i < term_count ? terms + i : NULL,
                                                                term_count - i, match_element);
    if (i == term_count || terms[i]->kind == TERM_EXPANSION ||
        !deduction_match(deduction, patterns[i], terms[i], 0))
      return false;
  }
  return term_count == pattern_count ||
         (term_count == pattern_count + 1 && terms[pattern_count]->kind == TERM_EXPANSION);
}

// ---- Template-ids ----

static bool match_specialization(Deduction *deduction, const Term *pattern, const Type *type) {
  Sema *sema = deduction->sema;
  const Term *template = type->target, *arguments = type->other;
  if (type->kind == TYPE_CLASS && type->decl->template) {
    if (pattern->target->decl && pattern->target->decl != type->decl->template) return false;
    template = term_template(sema, type->decl->template);
    arguments = arguments_flattened(sema, type->decl->arguments);
  } else if (type->kind != TYPE_TEMPLATE_ID) {
    return false;
  }
  return deduction_match(deduction, pattern->target, template, 0) &&
         deduction_match_lists(deduction, pattern->other->items, pattern->other->count,
                               arguments->items, arguments->count);
}

typedef struct BaseSearch {
  const Deduction *start;
  const Term *pattern;
  const Type *found;
  const Term **values;
  bool is_ambiguous;
} BaseSearch;

static void search_bases(BaseSearch *search, const Type *type) {
  Deduction trial = *search->start;
  Sema *sema = trial.sema;
  trial.values = arena_copy(sema->arena, trial.values, trial.count * sizeof *trial.values);
  if (match_specialization(&trial, search->pattern, type)) {
    // Of two that match, one that derives from the other is preferred.
    if (search->found && class_derivation(sema, search->found, type, NULL)) return;
    search->is_ambiguous |= search->found && search->found != type &&
                            !class_derivation(sema, type, search->found, NULL);
    search->found = type;
    search->values = trial.values;
  } else if (sema_open_class(sema, type->decl, trial.loc)) {
    VEC_EACH (base, type->decl->record.bases) search_bases(search, base->type);
  }
}

static bool match_template_id(Deduction *deduction, const Term *pattern, const Type *type,
                              unsigned flags) {
  if (!(flags & MATCH_BASES) || type->kind != TYPE_CLASS)
    return match_specialization(deduction, pattern, type);
  BaseSearch search = {deduction, pattern};
  search_bases(&search, type->unqualified);
  if (!search.found) return match_specialization(deduction, pattern, type); // for the conflict
  if (!search.is_ambiguous)
    memcpy(deduction->values, search.values, deduction->count * sizeof *search.values);
  return !search.is_ambiguous;
}

// ---- Any term ----

static bool match_function(Deduction *deduction, const Type *pattern, const Type *type) {
  Signature p = pattern->signature, a = type->signature;
  Sema *sema = deduction->sema;
  const Term *condition =
      type->other ? type->other : term_integer(sema, type_basic(sema, TYPE_BOOL), a.is_noexcept);
  if (pattern->other && !deduction_match(deduction, pattern->other, condition, 0)) return false;
  return p.qualifiers == a.qualifiers && p.ref == a.ref && p.is_variadic == a.is_variadic &&
         (a.is_noexcept || !p.is_noexcept) &&
         (pattern->target->has_placeholder ||
          deduction_match(deduction, pattern->target, type->target, 0)) &&
         deduction_match_lists(deduction, pattern->items, pattern->count, type->items, type->count);
}

bool deduction_match(Deduction *deduction, const Term *pattern, const Term *term, unsigned flags) {
  if (pattern->kind == TERM_PARAMETER) return match_parameter(deduction, pattern, term, flags);
  if (!is_deducible(pattern)) return true;
  unsigned laxness = flags & MATCH_MORE_QUALIFIED;
  if (pattern->kind == TYPE_ARRAY)
    return term->kind == TYPE_ARRAY && !pattern->other == !term->other &&
           deduction_match(deduction, pattern->target, term->target, laxness) &&
           (!pattern->other || deduction_match(deduction, pattern->other, term->other, 0));
  if (laxness ? term->qualifiers & ~pattern->qualifiers : term->qualifiers != pattern->qualifiers)
    return false;
  if (!pattern->is_dependent && pattern->kind != TYPE_FUNCTION)
    return same_value(pattern->unqualified, term->unqualified);
  if (pattern->kind == TYPE_TEMPLATE_ID) return match_template_id(deduction, pattern, term, flags);
  if (pattern->kind != term->kind) return false;
  switch (pattern->kind) {
  case TYPE_POINTER:
    return deduction_match(deduction, pattern->target, term->target,
                           pattern->target->kind == TYPE_POINTER ? laxness : flags);
  case TYPE_MEMBER_POINTER:
    return deduction_match(deduction, pattern->target, term->target, laxness) &&
           deduction_match(deduction, pattern->other, term->other, 0);
  case TYPE_FUNCTION: return match_function(deduction, pattern, term);
  default: return deduction_match(deduction, pattern->target, term->target, 0);
  }
}
