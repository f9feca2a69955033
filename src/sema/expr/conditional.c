// The conditional operator ([expr.cond]).
#include "sema/expr/conversion.h"

static bool is_throw(const Expr *expr) {
  return expr->kind == EXPR_BUILTIN && expr->builtin == ATOM_THROW;
}

// The type to which `from` can be converted so as to match `to`, or null.
static const Type *matching_type(Sema *sema, Expr *from, const Expr *to) {
  if (expr_is_glvalue(to)) {
    const Type *reference =
        (expr_is_lvalue(to) ? type_lvalue_reference : type_rvalue_reference)(sema, to->type);
    Conversion conversion = conversion_find(sema, from, reference, 0);
    bool binds_glvalue = conversion.function ? type_is_reference(conversion.function->type->target)
                                             : expr_is_glvalue(from);
    if (conversion.form && conversion.is_direct && binds_glvalue &&
        (conversion.function || expr_is_lvalue(from) == expr_is_lvalue(to)))
      return reference;
  }
  if (!type_is_class(from->type) && !type_is_class(to->type)) return NULL;
  if (type_is_same_or_derived(sema, from->type, to->type))
    return type_has_qualifiers_of(to->type, from->type) ? to->type : NULL;
  if (type_is_derived(sema, to->type, from->type)) return NULL;
  const Type *value = type_is_class(to->type) ? to->type : type_decayed(sema, to->type);
  return conversion_find(sema, from, value, 0).form ? value : NULL;
}

static _Noreturn void mismatch(Sema *sema, Expr **branches, const char *problem, Loc loc) {
  sema_error(sema, loc, "the branches of '?:' have %s types: %T and %T", problem, branches[0]->type,
             branches[1]->type);
}

static void match_branches(Sema *sema, Expr **branches, Loc loc) {
  const Type *first = matching_type(sema, branches[0], branches[1]);
  const Type *second = matching_type(sema, branches[1], branches[0]);
  if (first && second) mismatch(sema, branches, "mutually convertible", loc);
  if (!first && !second) return;
  const Type *type = first ? first : second;
  Expr **branch = &branches[!first];
  *branch = expr_retyped(sema, expr_converted(sema, *branch, type), type_without_reference(type));
}

static void convert_to_values(Sema *sema, Expr **branches, Loc loc) {
  if (branches[0]->type->unqualified != branches[1]->type->unqualified &&
      (type_is_class(branches[0]->type) || type_is_class(branches[1]->type))) {
    Resolution resolution = {sema, loc, NULL, expr_list_of(branches, 2)};
    overload_add_builtins(&resolution, TOKEN_QUESTION);
    Candidate *best = overload_best(&resolution);
    if (!best) mismatch(sema, branches, "incompatible", loc);
    for (int i = 0; i < 2; i++) branches[i] = expr_converted(sema, branches[i], best->operands[i]);
  }
  for (int i = 0; i < 2; i++) branches[i] = expr_rvalue(sema, branches[i]);
  if (branches[0]->type->unqualified == branches[1]->type->unqualified) return;
  const Type *common;
  if (type_acts_as_number(branches[0]->type) && type_acts_as_number(branches[1]->type))
    common = type_common_arithmetic(sema, expr_promoted(sema, branches[0])->type,
                                    expr_promoted(sema, branches[1])->type);
  else
    common = type_composite_pointer(sema, branches[0], branches[1]);
  if (!common) mismatch(sema, branches, "incompatible", loc);
  for (int i = 0; i < 2; i++) branches[i] = expr_converted(sema, branches[i], common);
}

static Expr *conditional(Sema *sema, Expr *condition, Expr **branches, Loc loc) {
  for (int i = 0; i < 2; i++)
    if (is_throw(branches[i])) { // it never yields, so it may claim any type
      branches[i]->type = branches[!i]->type;
      branches[i]->category = branches[!i]->category;
    }
  if (branches[0]->type != branches[1]->type || branches[0]->category != branches[1]->category) {
    if (type_is_class(branches[0]->type) || type_is_class(branches[1]->type) ||
        (expr_is_glvalue(branches[0]) && branches[0]->category == branches[1]->category))
      if (branches[0]->type != branches[1]->type) match_branches(sema, branches, loc);
    if (branches[0]->type != branches[1]->type || branches[0]->category != branches[1]->category)
      convert_to_values(sema, branches, loc);
  }
  Expr *result =
      expr_pair(sema, EXPR_CONDITIONAL, 0, branches[0]->type, condition, branches[0], loc);
  result->third = branches[1];
  result->category = branches[0]->category;
  return result;
}

Expr *expr_check_conditional(Sema *sema, const Syntax *syntax) {
  Expr *test = expr_resolved(sema, expr_check(sema, syntax->left)), *shared = NULL;
  if (!syntax->right) { // GNU's `a ?: b`
    shared = type_is_scalar(test->type) ? test : expr_materialized(sema, test);
    test = expr_bound(sema, shared);
  }
  Expr *branches[2];
  branches[0] = shared ? test : expr_resolved(sema, expr_check(sema, syntax->right));
  branches[1] = expr_resolved(sema, expr_check(sema, syntax->third));
  Expr *result = conditional(sema, expr_condition(sema, test), branches, syntax_loc(syntax));
  return shared ? expr_let(sema, shared, result) : result;
}
