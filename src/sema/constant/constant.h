// The constant evaluator.
#pragma once
#include "sema/sema.h"

// Of a prvalue of integer or enumeration type, as EXPR_INTEGER's bits; an error if not constant.
uint64_t constant_integer(Sema *sema, const Expr *expr);
bool constant_try_integer(Sema *sema, const Expr *expr, uint64_t *bits);
bool constant_try_float(Sema *sema, const Expr *expr, double *real);

// A template argument: `expr` is an initialiser for `type`, which may be a reference.
const Term *constant_term(Sema *sema, const Expr *expr, const Type *type);

// The value that its initialiser gives a variable. If that is not constant: an error when
// `is_required`, else null.
const Constant *constant_of_variable(Sema *sema, Decl *variable, bool is_required);
