// The typed tree of a function. Nothing in it is dependent or implicit: conversions, loads,
// temporaries and default arguments are nodes, and overloaded operators are calls.
//
// No expression has reference type. A glvalue yields an address (or a bit-field). A prvalue of
// class or array type initialises the object that its consumer provides, so an initialiser is just
// a prvalue of the object's type, or a glvalue for a reference. An expression held directly by a
// Stmt, a MemberInit or a Variable is a full-expression. Nodes may be shared, so never change one.
#pragma once
#include "sema/decl.h"

typedef enum Category { CATEGORY_PRVALUE, CATEGORY_LVALUE, CATEGORY_XVALUE } Category;

typedef VEC(Expr *) ExprList;

typedef enum ExprKind {
  // Prvalues without operands.
  EXPR_INTEGER,        // bits, extended to 64 by its type: an integer, bool or enumeration
  EXPR_FLOAT,          // real
  EXPR_ZERO,           // a zero-initialised object of any type: null pointers too; `void()`
  EXPR_UNINITIALIZED,  // of any type
  EXPR_THIS,           //
  EXPR_MEMBER_ADDRESS, // decl: `&C::m`

  // Glvalues.
  EXPR_STRING,        // string; its size is that of its array type
  EXPR_VARIABLE,      // decl; of a reference, the object referred to
  EXPR_FUNCTION,      // decl
  EXPR_FIELD,         // left (a glvalue), decl; of a reference, the object referred to
  EXPR_DEREFERENCE,   // left (a pointer); `a[i]` is `*(a + i)`
  EXPR_MEMBER_ACCESS, // left (a glvalue) .* right (a pointer to a data member)
  EXPR_LANE,          // left [right] of a vector; a prvalue if left is
  EXPR_TEMPORARY,     // left (a prvalue) given storage; destroyed with the full-expression or, if
                      // `decl` is set, with that variable

  EXPR_LOAD,    // left (a glvalue): also the trivial copy of a class or an array
  EXPR_ADDRESS, // left (a glvalue): also the decay of an array or a function
  EXPR_CAST,    // cast, left, base

  // `op` is a TokenKind. Operands are prvalues of one arithmetic or vector type, except that a
  // shift's count has its own, and that pointers, member pointers and enumerations compare.
  EXPR_UNARY,              // op (MINUS, TILDE, BANG), left
  EXPR_BINARY,             // op (PLUS to PIPE, SHL, SHR), left, right
  EXPR_COMPARE,            // op, left, right
  EXPR_POINTER_OFFSET,     // op (PLUS, MINUS), left (a pointer), right (any promoted integer)
  EXPR_POINTER_DIFFERENCE, // left, right
  EXPR_LOGICAL,            // op (AMP_AMP, PIPE_PIPE), left, right
  EXPR_CONDITIONAL,        // left ? right : third, of any category
  EXPR_COMMA,              // left (discarded), right
  EXPR_ASSIGN, // left = right (a prvalue, evaluated first); an lvalue. Also trivial class
               // assignment
  // Compound assignment, ++ and --. Evaluates third?, then left (an lvalue), loads it, and stores
  // right, in which EXPR_OLD_VALUE is what was loaded and EXPR_OPERAND is the value of third. It is
  // the lvalue or, as a prvalue (postfix), the old value.
  EXPR_UPDATE,
  EXPR_OLD_VALUE,
  EXPR_OPERAND,
  // Evaluates left (a glvalue or a scalar) once, then is right, in which each EXPR_BOUND whose
  // `left` is that same node stands for the result.
  EXPR_LET,
  EXPR_BOUND,

  // decl or, if that is null, left (a pointer to a function or to a member function); right? (the
  // object, a glvalue of the function's class); arguments (an initialiser for each parameter, then
  // promoted variadic ones); is_virtual. A glvalue if the function returns a reference.
  EXPR_CALL,
  // An inherited constructor passes a class parameter on as a glvalue, to be used in place.
  EXPR_CONSTRUCT, // decl (a constructor), arguments; zeroes_first
  // Of a class: arguments for its direct bases, then for each of `fields` (null for an unnamed
  // bit-field). Of a union: one argument, for the field `decl`. Of an array or vector: the first
  // elements, and left? for each of the rest.
  EXPR_AGGREGATE,
  EXPR_DEFAULT_MEMBER, // left, in which `this` is the object of the nearest enclosing AGGREGATE
  EXPR_ARRAY_COPY,     // each element from right, in which EXPR_ELEMENT is that of left (a glvalue)
  EXPR_ELEMENT,
  // left (a call that yields the storage as void *; if null comes back, that is the result),
  // right? (initialises the object, or each element beyond `arguments`), third? (an array's
  // length, a size_t that left has already bound), bits (the size of the array cookie).
  EXPR_NEW,
  EXPR_DELETE,  // left (a pointer), decl (operator delete), is_array, is_virtual
  EXPR_DESTROY, // left (a glvalue of any type), is_virtual: `x.~T()`

  EXPR_STATEMENTS, // statements (a BLOCK), left? (the value, evaluated before the block ends)
  EXPR_BUILTIN,    // builtin (a name), arguments: what no declaration can express

  // These have TYPE_UNRESOLVED, and never leave sema/expr.
  EXPR_OVERLOADS,
  EXPR_BRACES,
  EXPR_DESIGNATED,
  EXPR_KIND_COUNT
} ExprKind;

typedef enum CastKind {
  CAST_NOTHING,    // the same bits or address: qualifiers, category, one pointer type to another
  CAST_ARITHMETIC, // among integers, enumerations and floats; from bool but never to it
  CAST_TO_BOOL,    // from any scalar
  CAST_TO_VOID,    // from any category; a glvalue is not loaded
  CAST_POINTER_TO_INTEGER,
  CAST_INTEGER_TO_POINTER,
  CAST_REINTERPRET, // of a pointer or a glvalue; as NOTHING, but never constant
  CAST_BITS,        // between prvalues of one size
  CAST_SPLAT,       // a scalar to every lane
  // One step along `base`, an item of the derived class's `bases`. The operand is a glvalue, a
  // pointer (null stays null) or a member pointer.
  CAST_TO_BASE,
  CAST_TO_DERIVED,
} CastKind;

typedef struct Overloads Overloads; // sema/expr's

struct Expr {
  uint8_t kind;     // ExprKind
  uint8_t category; // Category
  union {
    uint8_t op;   // TokenKind
    uint8_t cast; // CastKind
  };
  bool is_virtual : 1, is_array : 1, zeroes_first : 1;
  bool is_null_literal : 1; // a literal 0 or __null
  bool is_parenthesized : 1;
  bool was_folded : 1; // sema/expr's: only the value of this constant was needed
  Loc loc;
  const Type *type;
  Expr *left, *right, *third;
  Decl *decl;
  Decl *named; // sema/expr's: the entity that a name or member access denotes
  ExprList arguments;
  union {
    uint64_t bits;
    double real;
    const char *string;
    const Base *base;
    Stmt *statements;
    Atom builtin;
    const Overloads *overloads;
  };
};

typedef enum StmtKind {
  STMT_EXPRESSION, // expr, discarded
  STMT_DECLARE,    // decl: a variable of any storage; an automatic one lives to its block's end
  STMT_BLOCK,      // body (a list, perhaps empty)
  STMT_IF,         // expr, body, otherwise?
  // Each round: setup? (a list of DECLAREs that live for the round), expr? (the test), body, step?.
  // With `tests_last`, the first round skips the test.
  STMT_LOOP,
  STMT_SWITCH, // expr (a promoted integer or an enumeration), body, cases
  STMT_CASE,   // a label only: low to high, or is_default
  STMT_LABEL,  // a label only: decl
  STMT_GOTO,   // decl
  STMT_BREAK,
  STMT_CONTINUE,
  STMT_RETURN, // expr? initialises the result, or is void
  STMT_ASM,    // assembly
} StmtKind;

typedef struct AsmOperand {
  Atom name;
  const char *constraint;
  Expr *value; // an lvalue for an output, else a prvalue
} AsmOperand;

typedef struct Assembly {
  const char *text;
  VEC(AsmOperand) operands; // the outputs first
  uint32_t output_count;
  bool is_volatile, clobbers_memory;
  bool is_basic; // it has no colon
} Assembly;

enum { UNROLL_UNSPECIFIED = 0, UNROLL_FULLY = UINT16_MAX }; // otherwise a count

// A statement that another controls is always a BLOCK if it declares anything.
struct Stmt {
  uint8_t kind; // StmtKind
  bool tests_last, is_default;
  uint16_t unroll;
  Loc loc;
  Stmt *next; // in a list
  Expr *expr, *step;
  Stmt *body, *otherwise, *setup;
  union {
    Decl *decl;
    VEC(Stmt *) cases;
    const Assembly *assembly;
    struct {
      uint64_t low, high; // as EXPR_INTEGER's bits
    };
  };
};

// As an indented tree.
void ast_print(Sema *sema, const Decl *decl, Text *out);
