// Orders implicit conversion sequences ([over.ics.rank]).
#include "sema/expr/conversion.h"

// Positive if only the first holds, negative if only the second.
static int prefer(bool first, bool second) { return first - second; }

static int rank_of(const Conversion *conversion) {
  return conversion->step <= STEP_PROMOTION ? conversion->step : STEP_PROMOTION + 1;
}

static int prefer_derived(Sema *sema, const Type *a, const Type *b) {
  return prefer(type_is_derived(sema, a, b), type_is_derived(sema, b, a));
}

// The shorter way through a hierarchy wins, and void * is furthest.
static int compare_distance(Sema *sema, const Conversion *a, const Conversion *b) {
  if (a->step < STEP_TO_VOID_POINTER || b->step < STEP_TO_VOID_POINTER) return 0;
  if (a->step != b->step)
    return prefer(a->step == STEP_TO_BASE_POINTER && b->step == STEP_TO_VOID_POINTER,
                  b->step == STEP_TO_BASE_POINTER && a->step == STEP_TO_VOID_POINTER);
  const Type *a_from = conversion_class_of(a->from), *b_from = conversion_class_of(b->from);
  const Type *a_to = conversion_class_of(a->to), *b_to = conversion_class_of(b->to);
  int order = 0;
  if (a_from->unqualified == b_from->unqualified)
    order = prefer_derived(sema, a_to, b_to);
  else if (a_to->unqualified == b_to->unqualified)
    order = prefer_derived(sema, b_from, a_from);
  return a->step == STEP_MEMBER_POINTER ? -order : order;
}

static bool promotes_to_underlying(const Conversion *conversion) {
  return conversion->step == STEP_PROMOTION && conversion->from->kind == TYPE_ENUM &&
         conversion->from->decl->enumeration.underlying == conversion->to->unqualified;
}

static int compare_qualification(const Conversion *a, const Conversion *b) {
  const Type *x = a->to->unqualified, *y = b->to->unqualified;
  if (a->step != b->step || a->step == STEP_NULL || x == y || x->kind != y->kind ||
      (x->kind != TYPE_POINTER && x->kind != TYPE_MEMBER_POINTER) || !type_is_similar(x, y))
    return 0;
  return prefer(type_only_gains_qualifiers(x->target, y->target),
                type_only_gains_qualifiers(y->target, x->target));
}

static int compare_standard(Sema *sema, const Conversion *a, const Conversion *b) {
  int order = rank_of(b) - rank_of(a);
  if (!order && a->step == STEP_IDENTITY) order = prefer(!a->adjusts, !b->adjusts);
  if (!order) order = prefer(a->step != STEP_TO_BOOL, b->step != STEP_TO_BOOL);
  if (!order) order = prefer(promotes_to_underlying(a), promotes_to_underlying(b));
  if (!order) order = compare_distance(sema, a, b);
  bool both_bind = a->binds_reference && b->binds_reference;
  if (!order && both_bind && !a->is_unqualified_this && !b->is_unqualified_this) {
    order = prefer(a->is_rvalue_reference, b->is_rvalue_reference);
    if (a->to->kind == TYPE_FUNCTION) order = -order;
  }
  if (!order) order = compare_qualification(a, b);
  if (!order && both_bind && a->to->unqualified == b->to->unqualified)
    order = prefer(type_has_qualifiers_of(b->to, a->to), type_has_qualifiers_of(a->to, b->to));
  return order;
}

int conversion_compare(Sema *sema, const Conversion *a, const Conversion *b) {
  if (a->form == FORM_ANY_OBJECT || b->form == FORM_ANY_OBJECT) return 0;
  if (a->makes_initializer_list != b->makes_initializer_list)
    return prefer(a->makes_initializer_list, b->makes_initializer_list);
  const Type *x = a->listed_array, *y = b->listed_array;
  if (x && y && x->target == y->target && x->other && y->other && x->length != y->length)
    return prefer(x->length < y->length, y->length < x->length);
  if (a->form != b->form) return b->form - a->form;
  if (a->form == FORM_ELLIPSIS) return 0;
  if (a->form == FORM_USER && (a->is_ambiguous || b->is_ambiguous || a->function != b->function ||
                               (!a->function && a->to->unqualified != b->to->unqualified)))
    return 0;
  return compare_standard(sema, a, b);
}
