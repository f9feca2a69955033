// Expressions: from syntax to the typed tree. Nothing here ever meets a dependent type or name.
#pragma once
#include "sema/sema.h"

// Any expression or braced list. The result may still be TYPE_UNRESOLVED.
Expr *expr_check(Sema *sema, const Syntax *syntax);
ExprList expr_check_list(Sema *sema, const Syntax *list); // expands packs

// The arguments for expr_initialize, from ARGUMENTS, BRACES or one expression.
ExprList expr_check_initializer(Sema *sema, const Syntax *initializer);

// ---- Building, with every check that written code gets ----

Expr *expr_new(Sema *sema, ExprKind kind, const Type *type, Category category, Loc loc);
Expr *expr_integer(Sema *sema, const Type *type, uint64_t bits, Loc loc);
Expr *expr_of_term(Sema *sema, const Term *value, Loc loc);
Expr *expr_variable(Sema *sema, Decl *variable, Loc loc);         // captures it if need be
Expr *expr_this(Sema *sema, Loc loc);                             // the pointer
Expr *expr_field(Sema *sema, Expr *object, Decl *field, Loc loc); // no access check
Expr *expr_base(Sema *sema, Expr *object, const Base *base);      // one step; no access check
Expr *expr_moved(Sema *sema, Expr *glvalue);                      // as an xvalue
Expr *expr_unary(Sema *sema, TokenKind op, Expr *operand, const Token *at);
Expr *expr_binary(Sema *sema, TokenKind op, Expr *left, Expr *right, const Token *at);
Expr *expr_subscript(Sema *sema, Expr *left, Expr *index, const Token *at);

// `object.name(arguments)` or, without an object, `name(arguments)` by argument-dependent lookup
// alone. `name` is a SYNTAX_NAME.
Expr *expr_call_named(Sema *sema, Expr *object, const Syntax *name, ExprList arguments);

// A call of this very function. The arguments are converted; `object` is null unless it has `this`.
Expr *expr_call_function(Sema *sema, Decl *function, Expr *object, ExprList arguments, Loc loc);

// ---- Three-way comparison ----

typedef enum Ordering { ORDERING_STRONG, ORDERING_WEAK, ORDERING_PARTIAL } Ordering;

// From an `int` to a result of `<=>`, and back. 0 means equal.
Expr *expr_ordering(Sema *sema, Ordering ordering, Expr *code);
Expr *expr_ordering_code(Sema *sema, Expr *result, Ordering *ordering);
Expr *expr_or_else(Sema *sema, Expr *first,
                   Expr *second); // of two `int`s: the first unless it is 0
Expr *expr_builtin_three_way(Sema *sema, Expr *left, Expr *right, Loc loc);

// ---- Conversions ----

Expr *expr_resolved(Sema *sema, Expr *expr);  // a lone function for its overload set, or an error
Expr *expr_rvalue(Sema *sema, Expr *expr);    // loaded, or decayed
Expr *expr_condition(Sema *sema, Expr *expr); // contextually converted to bool
Expr *expr_discarded(Sema *sema, Expr *expr);
Expr *expr_promoted_integer(Sema *sema, Expr *expr); // for `switch`; a scoped enumeration stays

// A converted constant expression: implicit and not narrowing. `type` may be a reference.
Expr *expr_converted_constant(Sema *sema, Expr *expr, const Type *type);

bool expr_is_convertible(Sema *sema, Expr *expr, const Type *type); // implicitly

// ---- Initialisation ----

typedef enum InitStyle {
  INIT_DEFAULT, // no arguments; may give EXPR_UNINITIALIZED
  INIT_COPY,    // one argument, perhaps EXPR_BRACES
  INIT_DIRECT,  // one EXPR_BRACES, or what was in parentheses: if nothing, value-initialisation
  INIT_BASE,    // the same for a base class, which may be abstract and have protected constructors
} InitStyle;

// The initialiser of an object or reference. If `type` is an array of unknown bound, the result's
// type has the bound. The destructor is the caller's business.
Expr *expr_initialize(Sema *sema, const Type *type, InitStyle style, ExprList arguments, Loc loc);

// Copy-initialises a function's result, moving from a local if it can.
Expr *expr_returned(Sema *sema, const Type *type, Expr *value);

// Gives the variable's lifetime to the temporaries that its initialiser binds to references.
void expr_extend_temporaries(Sema *sema, Expr *initializer, Decl *variable);

// ---- Questions ----

// The type that decltype gives for this expression, which came straight from expr_check.
const Type *expr_decltype(Sema *sema, Expr *expr);

// Checks the operand of decltype, unevaluated; a call at its top need not have a complete type.
const Type *expr_decltype_of(Sema *sema, const Syntax *operand);

// The `operator delete` among these that frees an object of this type; null if none will do.
Decl *expr_usual_deallocator(Sema *sema, Found found, const Type *type);

bool expr_can_throw(Sema *sema, const Expr *expr);

// The functions of an EXPR_OVERLOADS, its name (for explicit template arguments; may be null), and
// whether it was written `&name`.
Found expr_overloads(const Expr *expr, const Syntax **name, bool *is_address);

// Overload resolution, quietly: null if none is viable or best. `object` is null for constructors
// and guides. The winner may be deleted, and is neither used nor checked for access.
Decl *expr_choose_function(Sema *sema, Found candidates, Expr *object, ExprList arguments, Loc loc);

// Compiler traits such as __is_same, whose arguments may be types.
typedef enum TraitKind { TRAIT_NONE, TRAIT_VALUE, TRAIT_TYPE } TraitKind;
TraitKind expr_trait_kind(Sema *sema, Atom name);
const Type *expr_trait_type(Sema *sema, const Syntax *trait); // __underlying_type and the like
