// Deducing a function template's arguments from a call, an address or a conversion, and the type of
// `auto` from an initialiser ([temp.deduct]).
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

// ---- One argument ----

static bool is_forwarding_reference(const Deduction *deduction, const Type *parameter) {
  const Type *target = parameter->target;
  if (parameter->kind != TYPE_RVALUE_REFERENCE || target->kind != TERM_PARAMETER ||
      target->qualifiers)
    return false;
  const Decl *guided = deduction->header ? deduction->header->guided : NULL;
  return !guided || target->length >= guided->generic.parameters.count;
}

static bool match_type(Deduction *deduction, const Type *parameter, const Type *type,
                       bool is_lvalue) {
  Sema *sema = deduction->sema;
  if (is_lvalue && is_forwarding_reference(deduction, parameter))
    return deduction_match(deduction, parameter->target, type_lvalue_reference(sema, type), 0);
  if (!type_is_reference(parameter)) type = type_decayed(sema, type);
  parameter = type_is_reference(parameter) ? parameter->target : parameter->unqualified;
  return deduction_match(deduction, parameter, type, MATCH_MORE_QUALIFIED | MATCH_BASES);
}

static bool match_braces(Deduction *deduction, const Type *parameter, const Expr *braces) {
  Sema *sema = deduction->sema;
  const Type *type = type_without_reference(parameter)->unqualified;
  const Type *element =
      type->kind == TYPE_ARRAY ? type->target : template_initializer_list_element(sema, type);
  if (!element || !braces->arguments.count) return true;
  VEC_EACH (item, braces->arguments)
    if (!deduction_match_argument(deduction, element, *item)) return false;
  if (type->kind != TYPE_ARRAY || !type->other || !type->other->is_dependent) return true;
  return deduction_match(deduction, type->other,
                         term_integer(sema, type_size_t(sema), braces->arguments.count), 0);
}

// An overload set gives values only if exactly one of its functions matches.
static bool match_overloads(Deduction *deduction, const Type *parameter, const Expr *set) {
  Sema *sema = deduction->sema;
  const Syntax *name;
  bool is_address;
  Found found = expr_overloads(set, &name, &is_address);
  const Term **matched = NULL;
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *function = found.decls[i];
    bool has_arguments = name && name->flags & SYNTAX_HAS_ARGUMENTS;
    if (function->kind == DECL_TEMPLATE && !has_arguments) return true;
    if (has_arguments)
      function = function->kind == DECL_TEMPLATE
                     ? template_deduce_address(sema, function, name, NULL, set->loc, NULL)
                     : NULL;
    if (!function) continue;
    if (function->type->has_placeholder) sema_define_function(sema, function, set->loc);
    const Type *type = function->type;
    if (is_address)
      type = function->function.has_this ? type_member_pointer(sema, type, function->parent->type)
                                         : type_pointer(sema, type);
    Deduction trial = *deduction;
    trial.values = arena_copy(sema->arena, trial.values, trial.count * sizeof *trial.values);
    if (!match_type(&trial, parameter, type, !is_address)) continue;
    if (matched) return true;
    matched = trial.values;
  }
  if (matched) memcpy(deduction->values, matched, deduction->count * sizeof *matched);
  return true;
}

bool deduction_match_argument(Deduction *deduction, const Type *parameter, Expr *argument) {
  if (!deduction_can_use(parameter) || argument->kind == EXPR_DESIGNATED) return true;
  if (argument->kind == EXPR_BRACES) return match_braces(deduction, parameter, argument);
  if (argument->kind == EXPR_OVERLOADS) return match_overloads(deduction, parameter, argument);
  return match_type(deduction, parameter, argument->type, argument->category == CATEGORY_LVALUE);
}

// ---- Function templates ----

typedef struct Attempt Attempt;
struct Attempt {
  Decl *template;
  const Syntax *name;
  Loc loc;
  bool explains;
  void (*match)(Attempt *attempt, const Type *signature);
  ExprList arguments;
  const Type *target;

  Deduction deduction;
  const Term **given; // the explicit arguments
  uint32_t given_count;
  const Type *signature; // with those in place
  Decl *result;
};

static _Noreturn void fail_match(const Attempt *attempt, const Type *parameter, const Type *type) {
  const Deduction *deduction = &attempt->deduction;
  if (deduction->conflict[0]) {
    Atom name = attempt->template->generic.parameters.items[deduction->conflicted].name;
    sema_error(deduction->sema, attempt->loc, "%N is deduced both as %T and as %T", name,
               deduction->conflict[0], deduction->conflict[1]);
  }
  const char *pattern =
      attempt->explains ? term_describe(deduction->sema, parameter, attempt->template) : "";
  sema_error(deduction->sema, attempt->loc, "cannot match '%s' with %T", pattern, type);
}

static bool match_call_element(Deduction *deduction, const Term *pattern, uint32_t index,
                               const void *elements, bool *is_open) {
  *is_open = false;
  return deduction_match_argument(deduction, pattern, ((Expr *const *)elements)[index]);
}

static void match_call(Attempt *attempt, const Type *signature) {
  Deduction *deduction = &attempt->deduction;
  ExprList arguments = attempt->arguments;
  for (uint32_t i = 0, used = 0; i < signature->count; i++) {
    const Type *parameter = signature->items[i];
    Expr **next = used < arguments.count ? &arguments.items[used] : NULL;
    if (parameter->kind == TERM_EXPANSION) {
      if (i + 1 == signature->count &&
          !deduction_match_expansion(deduction, parameter->target, next, arguments.count - used,
                                     match_call_element))
        fail_match(attempt, parameter,
                   next ? (*next)->type : type_basic(deduction->sema, TYPE_VOID));
    } else if (next) {
      if (!deduction_match_argument(deduction, parameter, *next))
        fail_match(attempt, parameter, (*next)->type);
      used++;
    }
  }
}

static void match_address(Attempt *attempt, const Type *signature) {
  if (!attempt->target) return;
  Sema *sema = attempt->deduction.sema;
  const Type *type = type_with_signature(sema, signature, attempt->target->signature);
  // A forwarding reference matches an lvalue reference, by standing for it.
  const Type **parameters = arena_copy(sema->arena, type->items, type->count * sizeof *parameters);
  for (uint32_t i = 0; i < type->count && i < attempt->target->count; i++)
    if (attempt->target->items[i]->kind == TYPE_LVALUE_REFERENCE && parameters[i]->target &&
        is_forwarding_reference(&attempt->deduction, parameters[i]))
      parameters[i] = parameters[i]->target;
  type = type_function(sema, type->target, parameters, type->count, type->signature);
  if (!deduction_match(&attempt->deduction, type, attempt->target, 0))
    fail_match(attempt, signature, attempt->target);
}

static void match_conversion(Attempt *attempt, const Type *signature) {
  Sema *sema = attempt->deduction.sema;
  const Type *result = type_without_reference(signature->target), *target = attempt->target;
  if (!type_is_reference(target)) result = type_decayed(sema, result);
  if (!type_is_reference(target) || !type_is_reference(signature->target))
    target = type_without_reference(target)->unqualified;
  else
    target = target->target;
  // The target may be more qualified than the result.
  if (deduction_match(&attempt->deduction, result, target, MATCH_MORE_QUALIFIED)) return;
  if (target->kind == TYPE_POINTER) target = type_pointer(sema, target->target->unqualified);
  if (!deduction_match(&attempt->deduction, result, target->unqualified, 0))
    fail_match(attempt, result, target);
}

static const Term *joined(Sema *sema, const Term *a, const Term *b) {
  return arguments_flattened(sema, term_pack(sema, (const Term *[]){a, b}, 2));
}

// Deduction may add to a pack that explicit arguments have begun.
static void substitute_given(Sema *sema, void *user) {
  Attempt *attempt = user;
  const Template *generic = &attempt->template->generic;
  TermList terms = {0};
  for (uint32_t i = 0; i < generic->parameters.count; i++) {
    const TemplateParameter *parameter = &generic->parameters.items[i];
    const Term *term = i < attempt->given_count && !parameter->is_pack
                           ? attempt->given[i]
                           : header_placeholder(sema, parameter, i);
    VEC_PUSH(sema->arena, terms,
             i < attempt->given_count && parameter->is_pack ? joined(sema, attempt->given[i], term)
                                                            : term);
  }
  const Form *form = &generic->source->first;
  sema_enter(sema, header_bind(sema, form->header, terms.items, terms.count, form->outer));
  attempt->signature = declarator_of(sema, form->syntax).type;
}

static void deduce(Sema *sema, void *user) {
  Attempt *attempt = user;
  Decl *template = attempt->template;
  const TemplateHeader *header = template->generic.source->first.header;
  TemplateParameters parameters = template->generic.parameters;
  Deduction *deduction = &attempt->deduction;
  *deduction = deduction_new(sema, header, attempt->loc);
  attempt->given = arena_take(sema->arena, (parameters.count + 1) * sizeof(Term *));
  attempt->given_count = arguments_explicit(sema, template, attempt->name, attempt->given);
  attempt->signature = template->generic.pattern->function.declared_type;
  bool is_settled =
      parameters.count && attempt->given_count == parameters.count && !VEC_LAST(parameters).is_pack;
  if (attempt->given_count && !is_settled && attempt->signature->is_dependent) {
    const char *reason = "";
    Activity activity = {header->scope, QUIET, attempt->loc, template,
                         attempt->explains ? &reason : NULL};
    if (!sema_run(sema, activity, substitute_given, attempt))
      sema_error(sema, attempt->loc, "substituting the explicit template arguments failed: %s",
                 reason);
  }
  if (!is_settled) attempt->match(attempt, attempt->signature);
  for (uint32_t i = 0; i < attempt->given_count; i++) {
    const Term *more = parameters.items[i].is_pack ? deduction->values[i] : NULL;
    deduction->values[i] = more ? joined(sema, attempt->given[i], more) : attempt->given[i];
  }
  const Term *arguments =
      arguments_complete(sema, header, parameters, deduction->values, attempt->loc);
  attempt->result =
      template_require_function(sema, template, arguments, attempt->loc, attempt->explains);
}

static Decl *attempt_deduction(Sema *sema, Attempt attempt, const char **reason) {
  attempt.explains = reason;
  sema_check_stack(sema, attempt.loc);
  return sema_try_quietly(sema, deduce, &attempt, reason) ? attempt.result : NULL;
}

Decl *template_deduce_call(Sema *sema, Decl *template, const Syntax *name, ExprList arguments,
                           Loc loc, const char **reason) {
  const Decl *pattern = template->generic.pattern;
  const Type *type = pattern->type;
  bool is_unbounded = type->signature.is_variadic;
  for (uint32_t i = 0; i < type->count; i++) is_unbounded |= type->items[i]->kind == TERM_EXPANSION;
  bool is_short = arguments.count < pattern->function.required_count;
  if (!is_short && (is_unbounded || arguments.count <= type->count))
    return attempt_deduction(
        sema, (Attempt){template, name, loc, .match = match_call, .arguments = arguments}, reason);
  uint32_t limit = is_short ? pattern->function.required_count : type->count;
  if (reason)
    *reason = sema_format(sema, "it takes at %s %u argument%s, not %u", is_short ? "least" : "most",
                          limit, limit == 1 ? "" : "s", arguments.count);
  return NULL;
}

Decl *template_deduce_address(Sema *sema, Decl *template, const Syntax *name,
                              const Type *function_type, Loc loc, const char **reason) {
  return attempt_deduction(
      sema, (Attempt){template, name, loc, .match = match_address, .target = function_type},
      reason);
}

Decl *template_deduce_conversion(Sema *sema, Decl *template, const Type *target, Loc loc) {
  return attempt_deduction(
      sema, (Attempt){template, NULL, loc, .match = match_conversion, .target = target}, NULL);
}

// ---- Placeholders ----

static const Type *with_placeholder(Sema *sema, const Type *type, const Type *replacement) {
  const Type *inner = type->target ? with_placeholder(sema, type->target, replacement) : NULL;
  switch (type->kind) {
  case TYPE_POINTER: replacement = type_pointer(sema, inner); break;
  case TYPE_LVALUE_REFERENCE: return type_lvalue_reference(sema, inner);
  case TYPE_RVALUE_REFERENCE: return type_rvalue_reference(sema, inner);
  case TYPE_MEMBER_POINTER: replacement = type_member_pointer(sema, inner, type->other); break;
  case TYPE_ARRAY: return type_array_bounded_by(sema, inner, type->other);
  case TYPE_FUNCTION: return type_with_result(sema, type, inner);
  default: break;
  }
  return type_qualified(sema, replacement, type->qualifiers);
}

static const Type *initializer_list_of(Sema *sema, const Type *element, Loc loc) {
  Decl *template = sema_lookup_std(sema, ATOM_INITIALIZER_LIST);
  if (!template)
    sema_error(sema, loc, "deducing a type from a braced list needs <initializer_list>");
  return template_type(sema, template, &element, 1, loc);
}

const Type *template_deduce_placeholder(Sema *sema, const Type *type, ExprList arguments,
                                        bool is_direct, Loc loc) {
  if (type->kind == TYPE_DEDUCED_CLASS)
    return type_qualified(sema, template_deduce_class(sema, type->decl, arguments, is_direct, loc),
                          type->qualifiers);
  const Type *leaf = type;
  while (leaf->target) leaf = leaf->target;
  if (leaf != type && leaf->kind != TYPE_AUTO)
    sema_error(sema, loc, "%T cannot be deduced as part of another type", leaf);
  if (arguments.count == 1 && is_direct && arguments.items[0]->kind == EXPR_BRACES)
    arguments = arguments.items[0]->arguments;
  if (arguments.count != 1)
    sema_error(sema, loc, "%T needs exactly one value to be deduced from", type);
  Expr *value = arguments.items[0];
  bool is_list = value->kind == EXPR_BRACES;
  if (!is_list) value = expr_resolved(sema, value);
  if (type->kind == TYPE_DECLTYPE_AUTO) {
    if (is_list) sema_error(sema, loc, "%T cannot be deduced from a braced list", type);
    return expr_decltype(sema, value);
  }
  if (type->kind == TYPE_AUTO && !is_list)
    return type_qualified(sema, type_decayed(sema, value->type), type->qualifiers);
  const Type *parameter = term_parameter(sema, 0, PARAMETER_TYPE, false);
  Deduction deduction = deduction_new(sema, NULL, loc);
  const Type *pattern =
      with_placeholder(sema, type, is_list ? initializer_list_of(sema, parameter, loc) : parameter);
  if (!deduction_match_argument(&deduction, pattern, value) || !deduction.values[0]) {
    if (is_list) sema_error(sema, loc, "%T cannot be deduced from this list", type);
    sema_error(sema, loc, "%T cannot be deduced from %T", type, value->type);
  }
  return with_placeholder(sema, type,
                          is_list ? initializer_list_of(sema, deduction.values[0], loc)
                                  : deduction.values[0]);
}
