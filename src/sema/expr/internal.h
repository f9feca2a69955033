// What the files of sema/expr share, apart from conversions and overload resolution.
#pragma once
#include "sema/constant/constant.h"
#include "sema/expr/expr.h"
#include "sema/layout/layout.h"
#include "sema/template.h"

// Of an EXPR_OVERLOADS, whose `left` is the object if the functions were named as its members.
struct Overloads {
  Found found;
  const Syntax *name;
  Scope *scope; // in which to read the name's template arguments
  bool is_address;
};

static inline bool expr_is_glvalue(const Expr *expr) { return expr->category != CATEGORY_PRVALUE; }
static inline bool expr_is_lvalue(const Expr *expr) { return expr->category == CATEGORY_LVALUE; }
static inline bool type_is_class(const Type *type) { return type->kind == TYPE_CLASS; }

static inline bool type_is_unscoped_enum(const Type *type) {
  return type->kind == TYPE_ENUM && !type->decl->enumeration.is_scoped;
}

// These two take in unscoped enumerations, which promote.
static inline bool type_acts_as_integer(const Type *type) {
  return type_is_integer(type) || type_is_unscoped_enum(type);
}
static inline bool type_acts_as_number(const Type *type) {
  return type_is_arithmetic(type) || type_is_unscoped_enum(type);
}

static inline bool type_has_qualifiers_of(const Type *type, const Type *other) {
  return !(other->qualifiers & ~type->qualifiers);
}

// A list that lasts as long as the array does.
static inline ExprList expr_list_of(Expr **items, uint32_t count) {
  return (ExprList){items, count, count};
}

static inline ExprList expr_list_rest(ExprList list) {
  return expr_list_of(list.items + 1, list.count - 1);
}

// build.c
Expr *expr_wrap(Sema *sema, ExprKind kind, const Type *type, Category category, Expr *left);
Expr *expr_pair(Sema *sema, ExprKind kind, TokenKind op, const Type *type, Expr *left, Expr *right,
                Loc loc);
Expr *expr_cast(Sema *sema, CastKind cast, const Type *type, Category category, Expr *operand);
Expr *expr_retyped(Sema *sema, Expr *expr, const Type *type); // a CAST_NOTHING, if one is needed
Expr *expr_bool(Sema *sema, bool value, Loc loc);
Expr *expr_clone(Sema *sema, const Expr *expr);
// A node with the type and category of a call that returns `type`.
Expr *expr_of_result(Sema *sema, ExprKind kind, const Type *type, Loc loc);
Expr *expr_materialized(Sema *sema, Expr *expr); // a glvalue
Expr *expr_address(Sema *sema, Expr *glvalue);
Expr *expr_dereferenced(Sema *sema, Expr *pointer);
Expr *expr_bound(Sema *sema, Expr *value); // stands for `value` inside expr_let(value, ...)
Expr *expr_let(Sema *sema, Expr *value, Expr *body);
Expr *expr_after(Sema *sema, Expr *first, Expr *result); // evaluates `first` for its effects
const Decl *expr_bit_field(const Expr *expr); // that it denotes or was loaded from, or null
bool expr_is_null_pointer(const Expr *expr);  // a null pointer constant
const char *expr_describe(Sema *sema, const Expr *expr); // its type, for messages

// To the one type that `suits`, as for `switch` and `delete`. `wanted` names such types.
Expr *expr_contextually_converted(Sema *sema, Expr *expr, bool (*suits)(const Type *),
                                  const char *wanted);

// literal.c
Expr *expr_check_literal(Sema *sema, const Syntax *syntax);
Expr *expr_function_name(Sema *sema, const Syntax *name); // __func__ and its kind, or null

// name.c
Found expr_lookup(Sema *sema, const Syntax *name);
Expr *expr_check_name(Sema *sema, const Syntax *name);
Expr *expr_of_found(Sema *sema, Found found, const Syntax *name);
Expr *expr_entity(Sema *sema, Decl *entity, Loc loc); // a variable or binding, never captured
Expr *expr_check_member(Sema *sema, const Syntax *syntax);
Expr *expr_member(Sema *sema, Expr *object, const Syntax *name);
Expr *expr_member_object(Sema *sema, const Syntax *member); // what stands before its `.` or `->`
Expr *expr_check_address(Sema *sema, const Syntax *unary);
Expr *expr_function(Sema *sema, Decl *function, Loc loc); // uses it
Expr *expr_overload_set(Sema *sema, Found found, const Syntax *name, Expr *object);
const Type *expr_function_type(Sema *sema, Decl *function); // with its noexcept worked out
Expr *expr_picked_overload(Sema *sema, const Expr *set, Decl *function);
// The object as its base `class`, by way of `naming_class` if that is not null.
Expr *expr_as_member_owner(Sema *sema, Expr *object, const Type *naming_class, const Decl *class);

// lambda.c
Expr *expr_check_lambda(Sema *sema, const Syntax *lambda);
// A local variable or structured binding of an enclosing function, as a lambda sees it.
Expr *expr_captured(Sema *sema, Decl *entity, Loc loc);
const Type *expr_this_type(Sema *sema); // what a written `this` points to, or null

// call.c
Expr *expr_check_call(Sema *sema, const Syntax *call);
// Converts the arguments for a function of this type; `function` may be null.
ExprList expr_pass_arguments(Sema *sema, Decl *function, const Type *type, ExprList arguments,
                             Loc loc);
Expr *expr_call_value(Sema *sema, Expr *callee, ExprList arguments, const Token *at);
Expr *expr_call_conversion(Sema *sema, Decl *function, Expr *object); // checks access
// Adds what argument-dependent lookup finds.
Found expr_with_associated(Sema *sema, Found visible, Atom name, const Token *at,
                           ExprList arguments);

// operator.c
Expr *expr_postfix(Sema *sema, TokenKind op, Expr *operand, const Token *at);
Expr *expr_arrow_target(Sema *sema, Expr *operand, const Token *at);

// builtin_operator.c
Expr *expr_builtin_unary(Sema *sema, TokenKind op, Expr *operand, Loc loc);
Expr *expr_builtin_step(Sema *sema, TokenKind op, Expr *operand, bool is_postfix, Loc loc);
Expr *expr_builtin_binary(Sema *sema, TokenKind op, Expr *left, Expr *right, Loc loc);
Expr *expr_builtin_subscript(Sema *sema, Expr *left, Expr *right, Loc loc);
TokenKind expr_compound_operation(TokenKind op); // PLUS for PLUS_ASSIGN; 0 if it is none such

static inline bool token_is_comparison(TokenKind op) {
  return op >= TOKEN_EQUAL && op <= TOKEN_GREATER_EQUAL;
}

// conditional.c
Expr *expr_check_conditional(Sema *sema, const Syntax *syntax);

// cast.c
Expr *expr_check_cast(Sema *sema, const Syntax *syntax);
Expr *expr_check_construct(Sema *sema, const Syntax *syntax);

// initialize.c
Expr *expr_converted(Sema *sema, Expr *expr, const Type *type); // copy-initialisation
Expr *expr_converted_directly(Sema *sema, Expr *expr, const Type *type);
Expr *expr_list_element(Sema *sema, Expr *expr, const Type *type); // the same, without narrowing
Expr *expr_value_initialized(Sema *sema, const Type *type, Loc loc);
Expr *expr_trivial_copy(Sema *sema, Expr *source); // of a class glvalue

// aggregate.c
bool type_is_aggregate(Sema *sema, const Type *type, Loc loc); // a class, array or vector
Expr *expr_aggregate(Sema *sema, const Type *type, const Expr *braces);
bool expr_aggregate_is_viable(Sema *sema, const Type *type, const Expr *braces);
bool expr_is_string_for(const Expr *expr, const Type *array);
Expr *expr_string_initializer(Sema *sema, const Expr *string, const Type *array);

// allocate.c
Expr *expr_check_new(Sema *sema, const Syntax *syntax);
Expr *expr_check_delete(Sema *sema, const Syntax *syntax);

// trait.c
Expr *expr_check_trait(Sema *sema, const Syntax *trait);
Expr *expr_builtin_call(Sema *sema, const Syntax *name, ExprList arguments); // null if it is none
