// The constant evaluator.
#pragma once
#include "sema/layout/layout.h"

// Evaluation stops with a located error at these limits.
enum {
  CONSTANT_MAX_STEPS = 1 << 25,
  CONSTANT_MAX_DEPTH = 512,
  CONSTANT_MAX_BYTES = 1 << 27, // of all the objects of one evaluation
};

// Of a prvalue of integer or enumeration type, as EXPR_INTEGER's bits; an error if not constant.
uint64_t constant_integer(Sema *sema, const Expr *expr);
bool constant_try_integer(Sema *sema, const Expr *expr, uint64_t *bits);
bool constant_try_float(Sema *sema, const Expr *expr, double *real);

// A template argument: `expr` is an initialiser for `type`, which may be a reference.
const Term *constant_term(Sema *sema, const Expr *expr, const Type *type);

// The value that its initialiser gives a variable. If that is not constant: an error when
// `is_required`, else null.
const Constant *constant_of_variable(Sema *sema, Decl *variable, bool is_required);

// The first contents of a device variable, or an error. Constructors need not be constexpr.
const Constant *constant_of_device_variable(Sema *sema, Decl *variable);

// The result of a call or construction that is consteval, or an error. A reference is its address.
const Constant *constant_of_invocation(Sema *sema, const Expr *invocation);

// ---- Reading a value ----

typedef enum ConstantKind {
  CONSTANT_VARIABLE,  // decl
  CONSTANT_TEMPORARY, // which lives as long as the variable `decl`, if that is set
  CONSTANT_STRING,
  CONSTANT_FUNCTION, // decl
  CONSTANT_METHOD,   // decl, as a member pointer holds it: a virtual one is yet to be dispatched
  CONSTANT_VTABLE,   // of `holder`, while `object` is the most derived
} ConstantKind;

// What each byte of an object holds.
enum { MARK_UNSET, MARK_DATA, MARK_POINTER, MARK_POINTER_REST };

// An object that outlasts evaluation, in the target's representation.
struct Constant {
  ConstantKind kind;
  Progress progress;
  uint32_t id;
  const Type *type;
  Decl *decl;
  Subobject object, holder;
  uint64_t size;
  uint8_t *bytes, *marks; // null if there is no value, or it is all zero
};

typedef struct ConstantAddress {
  const Constant *object;
  int64_t offset;
} ConstantAddress;

// What the 8 bytes at an offset marked MARK_POINTER point to.
ConstantAddress constant_address_at(Sema *sema, const Constant *constant, uint64_t offset);

// The offset that `&C::field` holds, given the type of that expression.
uint64_t constant_member_offset(Sema *sema, const Decl *member, const Type *pointer_type);

// Whether a zero-initialised object is all zero bytes, which a null pointer to data member is not.
bool constant_zero_is_all_zeros(Sema *sema, const Type *type);
