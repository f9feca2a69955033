// Implicit conversion sequences ([over.best.ics]) and overload resolution ([over.match]).
//
// Finding a sequence builds no tree and has no effect. Once a function has won, its parameters are
// initialised like any other objects.
#pragma once
#include "sema/expr/internal.h"

// The promotion or conversion at the heart of a standard conversion sequence.
typedef enum Step {
  STEP_IDENTITY,
  STEP_PROMOTION,
  STEP_ARITHMETIC,
  STEP_TO_BOOL, // of a pointer
  STEP_NULL,
  STEP_TO_VOID_POINTER,
  STEP_TO_BASE_POINTER,
  STEP_TO_BASE,
  STEP_MEMBER_POINTER,
} Step;

typedef enum Form { FORM_NONE, FORM_STANDARD, FORM_USER, FORM_ELLIPSIS, FORM_ANY_OBJECT } Form;

typedef struct Conversion {
  uint8_t form; // Form
  // The standard sequence; with FORM_USER, the one after the user's conversion.
  uint8_t step;     // Step
  bool adjusts : 1; // adds qualifiers, or drops noexcept
  bool binds_reference : 1, is_rvalue_reference : 1;
  bool is_direct : 1;           // the reference binds to the initialiser or the function's result
  bool is_unqualified_this : 1; // the object of a method without a ref-qualifier
  bool is_ambiguous : 1;        // FORM_USER, with no best function
  bool makes_initializer_list : 1;
  const Type *from, *to;    // `to` is the referenced type, for a reference
  const Type *listed_array; // that a braced list initialises
  Decl *function;           // FORM_USER; null for an aggregate
} Conversion;

enum {
  CONVERT_NO_USER = 1,  // user-defined conversions are not considered
  CONVERT_EXPLICIT = 2, // direct-initialisation: explicit conversion functions count
};

// The class that a conversion along a hierarchy changes in this type.
static inline const Type *conversion_class_of(const Type *type) {
  return type->kind == TYPE_POINTER          ? type->target
         : type->kind == TYPE_MEMBER_POINTER ? type->other
                                             : type;
}

// standard.c
const Type *type_promoted(Sema *sema, const Type *type, const Decl *bit_field);
const Type *type_common_arithmetic(Sema *sema, const Type *a, const Type *b); // of promoted types
const Type *type_composite_pointer(Sema *sema, const Expr *a, const Expr *b); // or null
bool type_is_similar(const Type *a, const Type *b);
bool type_only_gains_qualifiers(const Type *from, const Type *to); // of pointers' targets
bool type_only_drops_noexcept(Sema *sema, const Type *from, const Type *to);
bool type_is_derived(Sema *sema, const Type *derived, const Type *base); // properly
bool type_is_same_or_derived(Sema *sema, const Type *derived, const Type *base);
Conversion conversion_standard(Sema *sema, const Expr *expr, const Type *type);
Expr *conversion_apply_standard(Sema *sema, Expr *expr, const Type *type, Step step);
Expr *expr_arithmetic_cast(Sema *sema, Expr *value, const Type *type);
Expr *expr_promoted(Sema *sema, Expr *value);
// The path to a base, which must be unique and, if `checks_access`, accessible.
BasePath expr_base_path(Sema *sema, const Type *derived, const Type *base, bool checks_access,
                        Loc loc);
// Moves a glvalue, pointer or member pointer from its class to a base, or to a derived class.
Expr *expr_to_base(Sema *sema, Expr *expr, const Type *base, bool checks_access);
Expr *expr_to_derived(Sema *sema, Expr *expr, const Type *derived, bool checks_access);

// conversion.c
typedef enum Relation { RELATION_NONE, RELATION_RELATED, RELATION_COMPATIBLE } Relation;
Relation conversion_relation(Sema *sema, const Type *referenced, const Type *from);
Conversion conversion_find(Sema *sema, Expr *expr, const Type *type, unsigned flags);
// The function of an overload set that suits the type, or null ([over.over]). `type` may be null.
Decl *conversion_pick_overload(Sema *sema, const Expr *set, const Type *type);

// rank.c: positive if `a` is better, negative if `b` is.
int conversion_compare(Sema *sema, const Conversion *a, const Conversion *b);

typedef struct Candidate {
  Decl *function;          // a template's specialisation; null for a built-in operator
  Decl *found;             // as lookup gave it
  Conversion *conversions; // of the object, if the resolution has one, and each argument
  Conversion result;       // in a user-defined conversion, from the function's result
  const Type *operands[2]; // of a built-in operator
  uint32_t argument_count; // without the object
  bool is_surrogate;       // `function` converts the object to a pointer to the function to call
  bool is_rewritten, is_reversed; // C++20's comparisons
} Candidate;

typedef enum Restriction {
  RESTRICT_NO_EXPLICIT = 1,
  RESTRICT_NO_USER_FIRST = 2, // no user-defined conversion of the first argument
  RESTRICT_NO_USER_COPY = 4,  // the same, but only to the constructor's own class
  RESTRICT_TO_LIST_CONSTRUCTORS = 8,
} Restriction;

enum { RESOLUTION_SET_LIMIT = 2 };

typedef struct Resolution {
  Sema *sema;
  Loc loc;
  Expr *object; // null if there is none, and for operators, whose first argument may be one
  ExprList arguments;
  const Syntax *name; // for its template arguments; may be null
  unsigned restrictions;
  bool is_operator;
  VEC(Candidate) viable;
  Found sets[RESOLUTION_SET_LIMIT]; // the first ones added, for messages
  uint32_t set_count;
} Resolution;

// overload.c
void overload_add(Resolution *resolution, Found functions);
// Adds the function if it is viable; if not, and `reason` is not null, says why.
bool overload_add_one(Resolution *resolution, Decl *found, const char **reason);
void overload_add_surrogates(Resolution *resolution);
// Adds the conversion functions of the object's class that yield `type` or, for a reference, what
// it can bind to directly: an rvalue if `wants_rvalue`, else an lvalue.
void overload_add_conversions(Resolution *resolution, const Type *type, bool wants_rvalue,
                              unsigned flags);
Candidate *overload_best(Resolution *resolution); // null if there is none, or several
Found overload_constructors(Sema *sema, const Type *class, Loc loc);
// The two phases of [over.match.list]. The resolution's arguments are what the winner takes.
Candidate *overload_list_constructor(Resolution *resolution, const Type *class, Expr **braces);

// builtin_candidates.c. LBRACKET stands for [], and QUESTION for the conditional's two branches.
void overload_add_builtins(Resolution *resolution, TokenKind op);
// The types that an operand has or converts to by a conversion function that is no template.
TermList overload_operand_types(Sema *sema, const Expr *operand);

// explain.c. `what` completes "no matching ..." and "ambiguous ...".
_Noreturn void overload_fail(Resolution *resolution, const char *what);
_Noreturn void conversion_fail(Sema *sema, Expr *expr, const Type *type);
const char *conversion_failure(Sema *sema, const Expr *expr, const Type *type);
