// Types, and the other terms that can be template arguments. All are interned, so equal terms are
// equal pointers. Typedefs leave no trace, and `__restrict__` belongs to the declaration.
#pragma once
#include "base/compilation.h"

typedef struct Sema Sema;
typedef struct Decl Decl;
typedef struct Scope Scope;
typedef struct Syntax Syntax;
typedef struct Type Type;
typedef struct Type Term; // where it may be a value, a template or a pack too

typedef enum TypeKind {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_CHAR,
  TYPE_SIGNED_CHAR,
  TYPE_UNSIGNED_CHAR,
  TYPE_CHAR8,
  TYPE_CHAR16,
  TYPE_CHAR32,
  TYPE_WCHAR,
  TYPE_SHORT,
  TYPE_UNSIGNED_SHORT,
  TYPE_INT, // from here, each signed kind is followed by its unsigned one, in rising rank
  TYPE_UNSIGNED,
  TYPE_LONG,
  TYPE_UNSIGNED_LONG,
  TYPE_LONG_LONG,
  TYPE_UNSIGNED_LONG_LONG,
  TYPE_INT128,
  TYPE_UNSIGNED_INT128,
  TYPE_BFLOAT16,
  TYPE_FLOAT16,
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_LONG_DOUBLE, // has the host's size, and computes as a double
  TYPE_NULLPTR,
  TYPE_AUTO, // placeholders, until an initialiser or a `return` replaces them
  TYPE_DECLTYPE_AUTO,
  TYPE_UNRESOLVED, // of an overload set, a braced list or a bound member function
  TYPE_BASIC_COUNT,

  TYPE_POINTER = TYPE_BASIC_COUNT, // target
  TYPE_LVALUE_REFERENCE,           // target
  TYPE_RVALUE_REFERENCE,           // target
  TYPE_MEMBER_POINTER,             // target, other (the class)
  TYPE_ARRAY,                      // target, other (the bound as a term; null if unknown), length
  TYPE_VECTOR,                     // target, length
  TYPE_FUNCTION,                   // target (the result), items (the parameters), signature,
                                   // other? (a dependent condition of `noexcept`)
  TYPE_CLASS,                      // decl; also a union or a closure
  TYPE_ENUM,                       // decl
  TYPE_DEDUCED_CLASS,              // decl: a class template's name, used as a placeholder

  TERM_INTEGER,  // target (its type), bits: extended to 64 by that type; also null, or a float
  TERM_ADDRESS,  // target (a pointer, reference or member pointer type), decl
  TERM_TEMPLATE, // decl
  TERM_PACK,     // items; a whole list of template arguments is one too

  // These occur only in the patterns of templates, never in an expression.
  TERM_PARAMETER,   // length (its index), parameter_kind, is_pack
  TERM_EXPANSION,   // target ...
  TYPE_TEMPLATE_ID, // target (the template), other (the arguments)
  TYPE_MEMBER_OF,   // `typename target::name`, other? (its arguments)
  TYPE_COMPUTED,    // syntax in scope: a dependent decltype or trait; bits identifies it
  TERM_COMPUTED,    // the same for a dependent value
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2 };
typedef enum RefQualifier { REF_NONE, REF_LVALUE, REF_RVALUE } RefQualifier;
typedef enum ParameterKind { PARAMETER_TYPE, PARAMETER_VALUE, PARAMETER_TEMPLATE } ParameterKind;

typedef struct Signature {
  uint8_t qualifiers; // of `*this`
  uint8_t ref;        // RefQualifier
  bool is_variadic, is_noexcept;
} Signature;

struct Type {
  uint8_t kind;       // TypeKind
  uint8_t qualifiers; // an array has its element's
  bool is_dependent;
  bool has_placeholder;
  union {
    Signature signature;
    Atom name;
    struct {
      uint8_t parameter_kind; // ParameterKind
      bool is_pack;
    };
  };
  uint32_t id;    // dense, and the same in every run
  uint32_t count; // of items
  const Type *unqualified;
  const Type *target;
  const Term *other;
  const Term *const *items;
  union {
    uint64_t length, bits;
  };
  Decl *decl;
  const Syntax *syntax;
  Scope *scope;
  const Type *pointer; // a cache
  const Type *chain;   // the intern table's
};

typedef VEC(const Term *) TermList;

const Type *type_basic(Sema *sema, TypeKind kind);
static inline const Type *type_size_t(Sema *sema) { return type_basic(sema, TYPE_UNSIGNED_LONG); }

// These build without checking that the result is a valid type.
const Type *type_qualified(Sema *sema, const Type *type, unsigned qualifiers); // adds them
const Type *type_with_qualifiers(Sema *sema, const Type *type, unsigned qualifiers);
const Type *type_pointer(Sema *sema, const Type *target);
const Type *type_lvalue_reference(Sema *sema, const Type *target); // references collapse
const Type *type_rvalue_reference(Sema *sema, const Type *target);
const Type *type_member_pointer(Sema *sema, const Type *target, const Type *owner);
const Type *type_array(Sema *sema, const Type *element, uint64_t length);
const Type *type_array_bounded_by(Sema *sema, const Type *element, const Term *bound);
const Type *type_vector(Sema *sema, const Type *element, uint64_t length);
const Type *type_function(Sema *sema, const Type *result, const Type *const *parameters,
                          uint32_t count, Signature signature);
const Type *type_with_signature(Sema *sema, const Type *function, Signature signature);
const Type *type_with_result(Sema *sema, const Type *function, const Type *result);

// Arrays and functions become pointers, and top-level qualifiers go.
const Type *type_decayed(Sema *sema, const Type *type);

const Term *term_integer(Sema *sema, const Type *type, uint64_t bits);
const Term *term_real(Sema *sema, const Type *type, double real); // a float or a double
double term_real_value(const Term *term);
const Term *term_address(Sema *sema, const Type *type, Decl *decl);
const Term *term_template(Sema *sema, Decl *template);
const Term *term_pack(Sema *sema, const Term *const *items, uint32_t count);
const Term *term_parameter(Sema *sema, uint32_t index, ParameterKind kind, bool is_pack);
const Term *term_expansion(Sema *sema, const Term *pattern);

// The unique unqualified term with these fields. `items` is copied.
const Term *term_intern(Sema *sema, const Term *fields);

static inline bool type_is_integer(const Type *type) { // bool too, but no enumeration
  return type->kind >= TYPE_BOOL && type->kind <= TYPE_UNSIGNED_INT128;
}
static inline bool type_is_floating(const Type *type) {
  return type->kind >= TYPE_BFLOAT16 && type->kind <= TYPE_LONG_DOUBLE;
}
static inline bool type_is_arithmetic(const Type *type) {
  return type->kind >= TYPE_BOOL && type->kind <= TYPE_LONG_DOUBLE;
}
static inline bool type_is_reference(const Type *type) {
  return type->kind == TYPE_LVALUE_REFERENCE || type->kind == TYPE_RVALUE_REFERENCE;
}
static inline bool type_is_scalar(const Type *type) {
  return type_is_arithmetic(type) || type->kind == TYPE_NULLPTR || type->kind == TYPE_POINTER ||
         type->kind == TYPE_MEMBER_POINTER || type->kind == TYPE_ENUM;
}
static inline bool type_is_const(const Type *type) { return type->qualifiers & QUALIFIER_CONST; }
static inline bool type_is_volatile(const Type *type) {
  return type->qualifiers & QUALIFIER_VOLATILE;
}
static inline const Type *type_without_reference(const Type *type) {
  return type_is_reference(type) ? type->target : type;
}
static inline const Type *type_without_extents(const Type *type) {
  while (type->kind == TYPE_ARRAY) type = type->target;
  return type;
}

// Of an integer or enumeration type. A bool has one bit.
bool type_is_signed(const Type *type);
unsigned type_bit_width(const Type *type);

bool term_is_type(const Term *term);

// As C++ source.
void term_print(Sema *sema, const Term *term, Text *out);

// The same for a pattern, with the names of the template's parameters.
const char *term_describe(Sema *sema, const Term *term, const Decl *template);
