// Overload resolution: which candidates are viable, and which is best ([over.match]).
#include "sema/expr/conversion.h"

enum { FEW_ARGUMENTS = 8 };

// Sets the reason, if one is wanted, and is false.
#define REJECT(...) (reason ? (void)(*reason = sema_format(sema, __VA_ARGS__)) : (void)0, false)

// All of one lookup's methods count as members of the object's own class ([over.match.funcs]).
static Conversion convert_object(Sema *sema, const Expr *object, const Decl *method) {
  Signature signature = method->type->signature;
  const Type *to = type_with_qualifiers(sema, object->type, signature.qualifiers);
  bool binds = signature.ref == REF_RVALUE ? !expr_is_lvalue(object)
               : signature.ref == REF_LVALUE
                   ? expr_is_lvalue(object) || signature.qualifiers == QUALIFIER_CONST
                   : true;
  return (Conversion){binds && type_has_qualifiers_of(to, object->type) ? FORM_STANDARD : FORM_NONE,
                      .binds_reference = true,
                      .is_rvalue_reference = signature.ref == REF_RVALUE,
                      .is_unqualified_this = signature.ref == REF_NONE,
                      .from = object->type,
                      .to = to};
}

static bool refers_to_own_class(const Decl *constructor, const Type *parameter) {
  return type_without_reference(parameter)->unqualified == constructor->parent->type;
}

static unsigned first_argument_flags(const Resolution *resolution, const Decl *function) {
  if (resolution->restrictions & RESTRICT_NO_USER_FIRST) return CONVERT_NO_USER;
  if (function->function.role != ROLE_CONSTRUCTOR || !function->type->count ||
      !refers_to_own_class(function, function->type->items[0]))
    return 0;
  if (resolution->restrictions & RESTRICT_NO_USER_COPY) return CONVERT_NO_USER;
  return resolution->arguments.count == 1 && !(resolution->restrictions & RESTRICT_NO_EXPLICIT)
             ? CONVERT_EXPLICIT
             : 0;
}

static bool is_list_constructor(Sema *sema, const Decl *function) {
  if (!function->type->count || function->function.required_count > 1) return false;
  const Type *first = type_without_reference(function->type->items[0])->unqualified;
  return first->is_dependent || template_initializer_list_element(sema, first);
}

// The rules that take a function out of the running whatever its conversions.
static bool is_eligible(const Resolution *resolution, Decl *function, ExprList arguments,
                        const char **reason) {
  Sema *sema = resolution->sema;
  const Function *traits = &function->function;
  const Type *type = function->type;
  if (traits->is_explicit && resolution->restrictions & RESTRICT_NO_EXPLICIT)
    return REJECT("it is explicit");
  if (resolution->restrictions & RESTRICT_TO_LIST_CONSTRUCTORS &&
      !is_list_constructor(sema, function))
    return REJECT("it takes no initializer list");
  if (type->is_dependent) return true;
  if (arguments.count < traits->required_count ||
      (arguments.count > type->count && !type->signature.is_variadic)) {
    bool has_few = arguments.count < traits->required_count;
    uint32_t wanted = has_few ? traits->required_count : type->count;
    bool is_exact = traits->required_count == type->count && !type->signature.is_variadic;
    return REJECT("it takes %s%u argument%s, but is given %u",
                  is_exact  ? ""
                  : has_few ? "at least "
                            : "at most ",
                  wanted, wanted == 1 ? "" : "s", arguments.count);
  }
  if (traits->is_deleted && (traits->is_implicit || traits->is_defaulted) &&
      (traits->special == SPECIAL_MOVE_CONSTRUCTOR || traits->special == SPECIAL_MOVE_ASSIGNMENT))
    return REJECT("it is implicitly deleted");
  if (traits->role == ROLE_CONSTRUCTOR && arguments.count == 1 && type->count) {
    const Type *first = type->items[0];
    if (first == function->parent->type) return REJECT("it would take its own class by value");
    if (traits->inherited && type_is_reference(first) &&
        type_is_same_or_derived(sema, first->target, traits->inherited->parent->type) &&
        type_is_same_or_derived(sema, function->parent->type, first->target))
      return REJECT("an inherited constructor cannot copy");
  }
  return true;
}

static bool convert_arguments(Sema *sema, const Type *function_type, ExprList arguments,
                              unsigned first_flags, Conversion *conversions, const char **reason) {
  for (uint32_t i = 0; i < arguments.count; i++) {
    Expr *argument = arguments.items[i];
    if (i >= function_type->count) {
      conversions[i] = (Conversion){argument->kind == EXPR_BRACES ? FORM_NONE : FORM_ELLIPSIS};
      if (!conversions[i].form) return REJECT("a braced list cannot be passed through '...'");
      continue;
    }
    const Type *parameter = function_type->items[i];
    conversions[i] = conversion_find(sema, argument, parameter, i ? 0 : first_flags);
    if (!conversions[i].form)
      return REJECT("for argument %u, %s", i + 1, conversion_failure(sema, argument, parameter));
  }
  return true;
}

// An operator function is a candidate for operands of no class only if it names their enumeration.
static bool takes_an_enum_operand(const Decl *function, ExprList operands) {
  bool has_enum = false;
  for (uint32_t i = 0; i < operands.count && i < function->type->count; i++) {
    const Type *type = operands.items[i]->type;
    if (type_is_class(type)) return true;
    has_enum |= type->kind == TYPE_ENUM &&
                type_without_reference(function->type->items[i])->unqualified == type->unqualified;
  }
  return has_enum;
}

// A template is not deduced if a parameter that needs no deduction already rules it out (CWG 1391).
static bool plain_parameters_accept(const Resolution *resolution, const Decl *pattern,
                                    ExprList arguments) {
  const Type *type = pattern->type;
  if (resolution->restrictions & RESTRICT_NO_USER_FIRST) return true;
  for (uint32_t i = 0; i < arguments.count && i < type->count; i++) {
    if (type->items[i]->kind == TERM_EXPANSION) break;
    if (!type->items[i]->is_dependent &&
        !conversion_find(resolution->sema, arguments.items[i], type->items[i], 0).form)
      return false;
  }
  return true;
}

bool overload_add_one(Resolution *resolution, Decl *found, const char **reason) {
  Sema *sema = resolution->sema;
  Decl *function = decl_function(found);
  if (!function) return false;
  Expr *object = resolution->object;
  ExprList arguments = resolution->arguments;
  if (resolution->is_operator && decl_is_member(found)) {
    object = arguments.items[0];
    arguments = expr_list_rest(arguments);
  }
  Conversion of_object = {FORM_ANY_OBJECT};
  if (object && function->function.has_this &&
      !(of_object = convert_object(sema, object, function)).form)
    return REJECT("it cannot be called on %s of type %T",
                  expr_is_lvalue(object) ? "an lvalue" : "an rvalue", object->type);
  if (found->kind == DECL_TEMPLATE) {
    if (function->type->is_dependent && !is_eligible(resolution, function, arguments, reason))
      return false;
    if (!reason && !plain_parameters_accept(resolution, function, arguments)) return false;
    function =
        template_deduce_call(sema, found, resolution->name, arguments, resolution->loc, reason);
    if (!function) return false;
  } else if (resolution->name && resolution->name->flags & SYNTAX_HAS_ARGUMENTS) {
    return REJECT("it is not a template");
  }
  if (!is_eligible(resolution, function, arguments, reason)) return false;
  if (resolution->is_operator && !object && !takes_an_enum_operand(function, arguments))
    return REJECT("no operand has a class type, or its enumeration type");
  if (found == function && function->function.constraint && !sema_constraints_hold(sema, function))
    return REJECT("its constraints are not satisfied");

  Conversion few[FEW_ARGUMENTS + 1];
  size_t size = (arguments.count + (object != NULL)) * sizeof(Conversion);
  Conversion *conversions = size <= sizeof few ? few : arena_take(sema->arena, size);
  conversions[0] = of_object;
  if (!convert_arguments(sema, function->type, arguments,
                         first_argument_flags(resolution, function), conversions + (object != NULL),
                         reason))
    return false;
  if (conversions == few) conversions = arena_copy(sema->arena, few, size);
  VEC_PUSH(sema->arena, resolution->viable,
           {function, found, conversions, .argument_count = arguments.count});
  return true;
}

// Whether no conversion of any argument could be better than the candidate's.
static bool is_perfect(const Resolution *resolution, const Candidate *candidate) {
  uint32_t has_object = resolution->object != NULL;
  for (uint32_t i = 0; i < resolution->arguments.count + has_object; i++) {
    const Conversion *conversion = &candidate->conversions[i];
    const Expr *argument =
        i < has_object ? resolution->object : resolution->arguments.items[i - has_object];
    if (conversion->form == FORM_ANY_OBJECT) continue;
    if (conversion->form != FORM_STANDARD || conversion->step != STEP_IDENTITY ||
        conversion->adjusts || argument->kind == EXPR_BRACES)
      return false;
    if (conversion->binds_reference &&
        (conversion->to != argument->type ||
         (!conversion->is_unqualified_this &&
          conversion->is_rvalue_reference == expr_is_lvalue(argument))))
      return false;
  }
  return true;
}

void overload_add(Resolution *resolution, Found functions) {
  if (resolution->set_count < RESOLUTION_SET_LIMIT)
    resolution->sets[resolution->set_count++] = functions;
  uint32_t first = resolution->viable.count, templates = 0;
  for (uint32_t i = 0; i < functions.count; i++) {
    if (functions.decls[i]->kind == DECL_TEMPLATE)
      templates++;
    else
      overload_add_one(resolution, functions.decls[i], NULL);
  }
  // As in GCC, templates that cannot win are not deduced, which saves time and avoids their errors.
  for (uint32_t i = first; templates && i < resolution->viable.count; i++)
    if (is_perfect(resolution, &resolution->viable.items[i])) return;
  for (uint32_t i = 0; templates && i < functions.count; i++)
    if (functions.decls[i]->kind == DECL_TEMPLATE)
      overload_add_one(resolution, functions.decls[i], NULL);
}

static Found conversion_functions(Sema *sema, const Expr *object) {
  if (!sema_complete_type(sema, object->type, object->loc)) return (Found){0};
  return sema_lookup_in(sema, object->type->decl, ATOM_CONVERSION, object->loc);
}

// [over.call.object]
void overload_add_surrogates(Resolution *resolution) {
  Sema *sema = resolution->sema;
  ExprList arguments = resolution->arguments;
  Found found = conversion_functions(sema, resolution->object);
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *function = found.decls[i];
    if (function->kind != DECL_FUNCTION || function->function.is_explicit) continue;
    const Type *type = type_decayed(sema, type_without_reference(function->type->target));
    if (type->kind != TYPE_POINTER || (type = type->target)->kind != TYPE_FUNCTION ||
        arguments.count < type->count ||
        (arguments.count > type->count && !type->signature.is_variadic) ||
        !convert_object(sema, resolution->object, function).form)
      continue;
    Conversion *conversions = ARENA_ARRAY(sema->arena, Conversion, arguments.count + 1);
    conversions[0] = (Conversion){FORM_USER, .from = type, .to = type, .function = function};
    if (convert_arguments(sema, type, arguments, 0, conversions + 1, NULL))
      VEC_PUSH(sema->arena, resolution->viable,
               {function, function, conversions, .is_surrogate = true});
  }
}

static Conversion convert_result(Sema *sema, Decl *function, const Type *type, bool wants_rvalue,
                                 Loc loc) {
  if (function->type->has_placeholder) sema_use_function(sema, function, loc);
  Expr *result = expr_of_result(sema, EXPR_CALL, function->type->target, loc);
  if (type_is_reference(type) &&
      (expr_is_lvalue(result) == wants_rvalue ||
       conversion_relation(sema, type->target, result->type) != RELATION_COMPATIBLE))
    return (Conversion){FORM_NONE};
  Conversion conversion = conversion_find(sema, result, type, CONVERT_NO_USER);
  if (conversion.step != STEP_IDENTITY &&
      (function->template || (function->function.is_explicit && conversion.step != STEP_TO_BASE)))
    conversion.form = FORM_NONE;
  return conversion;
}

void overload_add_conversions(Resolution *resolution, const Type *type, bool wants_rvalue,
                              unsigned flags) {
  Sema *sema = resolution->sema;
  Expr *object = resolution->arguments.items[0];
  if (type_is_class(object->type))
    class_prepare_conversion(sema, object->type->decl, type, resolution->loc);
  Found found = conversion_functions(sema, object);
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *function = decl_function(found.decls[i]);
    if (function->function.is_explicit && !(flags & CONVERT_EXPLICIT)) continue;
    Conversion of_object = convert_object(sema, object, function);
    if (!of_object.form) continue;
    if (found.decls[i]->kind == DECL_TEMPLATE)
      function = template_deduce_conversion(sema, found.decls[i], type, resolution->loc);
    else if (function->function.constraint && !sema_constraints_hold(sema, function))
      continue;
    if (!function) continue;
    Conversion result = convert_result(sema, function, type, wants_rvalue, resolution->loc);
    if (result.form)
      VEC_PUSH(sema->arena, resolution->viable,
               {function, found.decls[i], arena_copy(sema->arena, &of_object, sizeof of_object),
                result});
  }
}

// What decides between two candidates whose arguments convert equally well ([over.match.best]).
static int break_tie(Sema *sema, const Candidate *a, const Candidate *b) {
  int order =
      a->result.form && b->result.form ? conversion_compare(sema, &a->result, &b->result) : 0;
  if (order) return order;
  bool a_is_template = a->found && a->found->kind == DECL_TEMPLATE;
  bool b_is_template = b->found && b->found->kind == DECL_TEMPLATE;
  if (a_is_template != b_is_template) return b_is_template - a_is_template;
  if (!a->function || !b->function) return !b->function - !a->function; // as for enumerations' ==
  const Function *x = &a->function->function, *y = &b->function->function;
  if (a_is_template && a->found != b->found && x->role == y->role) {
    uint32_t count = x->role == ROLE_CONVERSION              ? UINT32_MAX
                     : a->argument_count < b->argument_count ? a->argument_count
                                                             : b->argument_count;
    order = template_compare(sema, a->found, b->found, count);
  } else if (!a_is_template && (x->constraint || y->constraint)) {
    order = template_compare_constraints(sema, a->function, b->function);
  }
  if (!order) order = !x->inherited - !y->inherited;
  if (!order) order = b->is_rewritten - a->is_rewritten;
  if (!order) order = b->is_reversed - a->is_reversed;
  if (!order && x->role == ROLE_GUIDE) order = y->is_implicit - x->is_implicit;
  return order;
}

static bool is_better(const Resolution *resolution, const Candidate *a, const Candidate *b) {
  uint32_t count = resolution->arguments.count + (resolution->object != NULL);
  bool wins_one = false;
  for (uint32_t i = 0; i < count; i++) {
    int order = conversion_compare(resolution->sema, &a->conversions[i], &b->conversions[i]);
    if (order < 0) return false;
    wins_one |= order > 0;
  }
  return wins_one || break_tie(resolution->sema, a, b) > 0;
}

Candidate *overload_best(Resolution *resolution) {
  if (!resolution->viable.count) return NULL;
  Candidate *first = resolution->viable.items, *end = first + resolution->viable.count,
            *best = first;
  for (Candidate *other = first + 1; other < end; other++)
    if (is_better(resolution, other, best)) best = other;
  for (Candidate *other = first; other < end; other++)
    if (other != best && !is_better(resolution, best, other)) return NULL;
  return best;
}

Found overload_constructors(Sema *sema, const Type *class, Loc loc) {
  return sema_lookup_in(sema, class->decl, ATOM_CONSTRUCTOR, loc);
}

Candidate *overload_list_constructor(Resolution *resolution, const Type *class, Expr **braces) {
  Found constructors = overload_constructors(resolution->sema, class, resolution->loc);
  ExprList items = (*braces)->arguments;
  // An empty list prefers the default constructor, and any other list an initializer_list.
  for (int phase = 0; phase < 2 && !resolution->viable.count; phase++) {
    bool passes_list = (phase == 0) == (items.count != 0);
    resolution->arguments = passes_list ? expr_list_of(braces, 1) : items;
    resolution->restrictions = passes_list ? RESTRICT_TO_LIST_CONSTRUCTORS
                               : items.count == 1 && items.items[0]->kind == EXPR_BRACES
                                   ? RESTRICT_NO_USER_COPY
                                   : 0;
    resolution->set_count = 0;
    overload_add(resolution, constructors);
  }
  if (!resolution->viable.count) { // as the messages should see it
    resolution->arguments = items;
    resolution->restrictions &= ~RESTRICT_TO_LIST_CONSTRUCTORS;
  }
  return overload_best(resolution);
}

Decl *expr_choose_function(Sema *sema, Found candidates, Expr *object, ExprList arguments,
                           Loc loc) {
  Resolution resolution = {sema, loc, object, arguments};
  overload_add(&resolution, candidates);
  Candidate *best = overload_best(&resolution);
  return best ? best->function : NULL;
}
