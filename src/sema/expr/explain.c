// The errors of overload resolution and conversion. Reasons are found by trying again, so that
// resolutions that succeed pay nothing for them.
#include "sema/expr/conversion.h"

enum { NOTE_LIMIT = 12 };

const char *conversion_failure(Sema *sema, const Expr *expr, const Type *type) {
  const char *from = expr_describe(sema, expr);
  if (!type_is_reference(type)) return sema_format(sema, "cannot convert %s to %T", from, type);
  Relation relation = conversion_relation(sema, type->target, expr->type);
  if (relation == RELATION_RELATED)
    return sema_format(sema, "binding %T to %s would drop qualifiers", type, from);
  if (relation == RELATION_NONE &&
      (type->kind == TYPE_RVALUE_REFERENCE || type_is_const(type->target)))
    return conversion_failure(sema, expr, type->target->unqualified);
  if (expr->type->kind == TYPE_UNRESOLVED)
    return sema_format(sema, "cannot bind %T to %s", type, from);
  return sema_format(sema, "cannot bind %T to %s of type %s", type,
                     expr_is_lvalue(expr) ? "an lvalue" : "an rvalue", from);
}

void conversion_fail(Sema *sema, Expr *expr, const Type *type) {
  if (sema->context.is_quiet) sema_error(sema, expr->loc, "no conversion to %T", type);
  if (conversion_find(sema, expr, type, 0).form)
    sema_error(sema, expr->loc, "the conversion from %s to %T is ambiguous",
               expr_describe(sema, expr), type);
  sema_report(sema, expr->loc, "%s", conversion_failure(sema, expr, type));
  Conversion explicit = conversion_find(sema, expr, type, CONVERT_EXPLICIT);
  if (explicit.form && explicit.function)
    sema_note(sema, decl_loc(explicit.function), "%F is explicit", explicit.function);
  sema_fail(sema);
}

static const char *describe_arguments(Sema *sema, ExprList arguments) {
  if (!arguments.count) return "no arguments";
  const char *text = arguments.count == 1 ? "the argument" : "the arguments";
  for (uint32_t i = 0; i < arguments.count && i < NOTE_LIMIT; i++)
    text =
        sema_format(sema, "%s%s %s", text, i ? "," : "", expr_describe(sema, arguments.items[i]));
  return text;
}

static void note_viable(Resolution *resolution) {
  Sema *sema = resolution->sema;
  for (uint32_t i = 0; i < resolution->viable.count && i < NOTE_LIMIT; i++) {
    const Candidate *candidate = &resolution->viable.items[i];
    if (candidate->function)
      sema_note(sema, decl_loc(candidate->function), "candidate: %F", candidate->function);
    else if (candidate->operands[1])
      sema_note(sema, resolution->loc, "candidate: the built-in operator for %T and %T",
                candidate->operands[0], candidate->operands[1]);
    else
      sema_note(sema, resolution->loc, "candidate: the built-in operator for %T",
                candidate->operands[0]);
  }
}

static void note_rejected(Resolution *resolution) {
  Sema *sema = resolution->sema;
  uint32_t count = 0;
  for (uint32_t set = 0; set < resolution->set_count; set++)
    for (uint32_t i = 0; i < resolution->sets[set].count; i++) {
      Decl *found = resolution->sets[set].decls[i];
      const char *reason = "its template arguments cannot be deduced";
      if (decl_function(found) && ++count <= NOTE_LIMIT &&
          !overload_add_one(resolution, found, &reason))
        sema_note(sema, decl_loc(found), "candidate %F is not viable: %s", found, reason);
    }
  if (count > NOTE_LIMIT)
    sema_note(sema, resolution->loc, "%u more candidates are not viable", count - NOTE_LIMIT);
}

void overload_fail(Resolution *resolution, const char *what) {
  Sema *sema = resolution->sema;
  const char *problem = resolution->viable.count ? "ambiguous" : "no matching";
  if (sema->context.is_quiet) sema_error(sema, resolution->loc, "%s %s", problem, what);
  sema_report(sema, resolution->loc, "%s %s with %s", problem, what,
              describe_arguments(sema, resolution->arguments));
  (resolution->viable.count ? note_viable : note_rejected)(resolution);
  sema_fail(sema);
}
