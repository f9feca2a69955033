// The results of `<=>`. They are classes of <compare>, whose functions turn them into integers and
// back: -1, 0 and 1, or 2 for operands that have no order.
#include "sema/expr/conversion.h"

static const char *const class_names[] = {"strong_ordering", "weak_ordering", "partial_ordering"};

static Decl *declared_in_compare(Sema *sema, const char *name, Loc loc) {
  Decl *decl = sema_lookup_std(sema, atom_of(sema->compilation, name));
  if (!decl) sema_error(sema, loc, "'<=>' needs <compare>");
  return decl;
}

static Expr *call(Sema *sema, const char *name, Expr **arguments, uint32_t count) {
  Loc loc = arguments[0]->loc;
  return expr_call_function(sema, declared_in_compare(sema, name, loc), NULL,
                            expr_list_of(arguments, count), loc);
}

Expr *expr_ordering(Sema *sema, Ordering ordering, Expr *code) {
  static const char *const makers[] = {"__strong_from", "__weak_from", "__partial_from"};
  return call(sema, makers[ordering], &code, 1);
}

Expr *expr_ordering_code(Sema *sema, Expr *result, Ordering *ordering) {
  for (*ordering = ORDERING_STRONG; *ordering <= ORDERING_PARTIAL; ++*ordering)
    if (result->type->decl == declared_in_compare(sema, class_names[*ordering], result->loc))
      return call(sema, "__code_of", &result, 1);
  sema_error(sema, result->loc, "a member's '<=>' gives %T, which is no ordering", result->type);
}

Expr *expr_or_else(Sema *sema, Expr *first, Expr *second) {
  Expr *choice =
      expr_pair(sema, EXPR_CONDITIONAL, 0, first->type,
                expr_condition(sema, expr_bound(sema, first)), expr_bound(sema, first), first->loc);
  choice->third = second;
  return expr_let(sema, first, choice);
}

Expr *expr_builtin_three_way(Sema *sema, Expr *left, Expr *right, Loc loc) {
  static const TokenKind tests[] = {TOKEN_LESS, TOKEN_EQUAL, TOKEN_GREATER};
  left = expr_rvalue(sema, left), right = expr_rvalue(sema, right);
  Expr *answers[COUNT_OF(tests)];
  for (size_t i = 0; i < COUNT_OF(tests); i++)
    answers[i] =
        expr_builtin_binary(sema, tests[i], expr_bound(sema, left), expr_bound(sema, right), loc);
  Expr *code = call(sema, "__code_from_tests", answers, COUNT_OF(answers));
  bool is_real = type_is_floating(left->type) || type_is_floating(right->type);
  return expr_ordering(sema, is_real ? ORDERING_PARTIAL : ORDERING_STRONG,
                       expr_let(sema, left, expr_let(sema, right, code)));
}
