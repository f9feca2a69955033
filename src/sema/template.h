// Templates, as their users see them. Nothing is ever substituted into: a specialisation is made by
// reading the template's source again, in a scope that binds its parameters to the arguments.
#pragma once
#include "sema/sema.h"

// `name` supplies explicit template arguments, read in the current scope; it may be null. On
// failure each returns null and, if `reason` is not null, says why (ask only when reporting an
// error).
Decl *template_deduce_call(Sema *sema, Decl *template, const Syntax *name, ExprList arguments,
                           Loc loc, const char **reason);

// For taking its address as `function_type`, which is null if the context gives none.
Decl *template_deduce_address(Sema *sema, Decl *template, const Syntax *name,
                              const Type *function_type, Loc loc, const char **reason);

Decl *template_deduce_conversion(Sema *sema, Decl *template, const Type *target, Loc loc);

// Positive if the first function template is the more specialised, negative if the second is, else
// 0. `argument_count` leaves out the object, and is UINT32_MAX when there is no call.
int template_compare(Sema *sema, Decl *first, Decl *second, uint32_t argument_count);

// The same for two functions that are no templates, by their requires-clauses.
int template_compare_constraints(Sema *sema, const Decl *first, const Decl *second);

// Replaces the `auto`, `decltype(auto)` or class template name in `type`, given the initialiser:
// one expression or EXPR_BRACES, or the arguments in parentheses.
const Type *template_deduce_placeholder(Sema *sema, const Type *type, ExprList arguments,
                                        bool is_direct, Loc loc);

// `arguments` are as a user would write them: packs flat, and defaults left out if wished. Values
// are converted to their parameters' types.
const Type *template_type(Sema *sema, Decl *template, const Term *const *arguments, uint32_t count,
                          Loc loc);

// `arguments` is a TERM_PACK with one item for each parameter. Null if substitution fails.
Decl *template_function(Sema *sema, Decl *template, const Term *arguments, Loc loc);
Decl *template_variable(Sema *sema, Decl *template, const Term *arguments, Loc loc);

// E if the type is std::initializer_list<E>, else null.
const Type *template_initializer_list_element(Sema *sema, const Type *type);
