// Analysis of a translation unit's device code: what lowering starts from.
#pragma once
#include "sema/sema.h"

// Skims the tokens, which must outlive the result. Nothing is parsed yet.
Sema *sema_new(Compilation *compilation, const Tokens *tokens, unsigned standard,
               bool device_is_default);

// The user's kernels, device functions and device variables that are no templates, and explicit
// instantiations and specialisations of those that are, in source order. All but the
// `__host__ __device__` functions have been checked; what they reach is checked when a client calls
// sema_define_function.
DeclList sema_roots(Sema *sema);

// The function or variable that an expression such as `reduce<128, float>` or `&ns::table` names,
// read at the end of the unit. `tokens` ends with TOKEN_END. Null after an error.
Decl *sema_named_entity(Sema *sema, const Tokens *tokens);
