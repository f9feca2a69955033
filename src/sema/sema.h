// The state of semantic analysis, and its services: errors, lookup, classes and definitions.
//
// An error never returns. It unwinds to the nearest sema_try, which stands around each statement,
// declaration and substitution, so no caller checks for failure and no tree has an error node.
#pragma once
#include "sema/ast.h"

typedef struct Body Body;
typedef struct Trap Trap;
typedef struct Tables Tables;
typedef struct ExprState ExprState;         // sema/expr's
typedef struct ConstantState ConstantState; // sema/constant's

// Where analysis is. It is saved and restored by value.
typedef struct Context {
  Scope *scope;
  Decl *function;        // whose body this is, or null
  Body *body;            // the statements' state
  const Type *this_type; // what `this` points to, or null
  bool is_unevaluated;   // in sizeof, decltype and the like
  bool ignores_access;   // in the name of a member that is defined outside its class
  bool is_constant;      // must be a constant, so host functions may be named
  bool is_quiet;         // an error is a substitution failure, and is not reported
  bool is_muted;         // no error is reported, since this may be host code that cannot be read
  const Activity *activity;
} Context;

struct Sema {
  Compilation *compilation;
  Arena *arena;
  unsigned standard;                // 11, 14, 17 or 20
  bool device_is_default;           // what the program does not mark `__host__` is the device's
  const Token *tokens, *last_token; // from `last_token`, lookup sees every declaration
  Decl *global;                     // the namespace
  Context context;
  Trap *trap;
  const Type *basic_types[TYPE_BASIC_COUNT];
  Tables *tables;
  ExprState *expressions;
  ConstantState *constants;
  char *stack_base;
  uint64_t steps; // calls of sema_check_stack
  Loc recent_loc; // the last that sema_check_stack saw, for an error that is given no place
};

// ---- Errors ----
// Formats know %s, %d, %u, %lld, %llu, %N (an Atom), %T (a Term), %D (a Decl's qualified name) and
// %F (a function with its signature). The last four add their own quotes.

_Noreturn void sema_error(Sema *sema, Loc loc, const char *format, ...);
void sema_warning(Sema *sema, Loc loc, const char *format, ...);

// An error in parts: sema_report, any notes, then sema_fail, which adds the back-trace.
void sema_report(Sema *sema, Loc loc, const char *format, ...);
void sema_note(Sema *sema, Loc loc, const char *format, ...);
_Noreturn void sema_fail(Sema *sema);

const char *sema_format(Sema *sema, const char *format, ...);

// Returns false if `work` failed. The context is restored either way.
bool sema_try(Sema *sema, void (*work)(Sema *, void *user), void *user);

// The same, but errors in the immediate context are not reported. If `reason` is not null, it
// receives the error's message, at some cost.
bool sema_try_quietly(Sema *sema, void (*work)(Sema *, void *user), void *user,
                      const char **reason);

// For every unbounded recursion: a located error past the stated limit on stack, steps or memory.
void sema_check_stack(Sema *sema, Loc loc);

// ---- Scopes and lookup ----

Decl *decl_new(Sema *sema, DeclKind kind, Atom name, const Token *token); // in the current scope
Scope *scope_new(Sema *sema, ScopeKind kind, Scope *parent, Decl *owner); // null: the parent's
void scope_add(Sema *sema, Scope *scope, Decl *decl); // an error if it conflicts

// A nameless or named automatic variable of the current function, in no scope yet.
Decl *sema_new_local(Sema *sema, Atom name, const Token *token, const Type *type);

typedef struct Found {
  Decl *const *decls; // several only if all are functions or function templates
  uint32_t count;
  const Type *naming_class; // where member lookup began, if it found these
  // If the name is a type, a template's value parameter, an enumerator or a concept-id.
  const Term *term;
} Found;

// What a SYNTAX_NAME means here; nothing if it is undeclared. Template arguments are applied to all
// but function templates, and a pack gives its current element. A member of an anonymous union is
// found as its DECL_FIELD, whose parent is that union: see class_anonymous_holder.
Found sema_lookup(Sema *sema, const Syntax *name);

// The same for the name in `object.name`, given the object's class.
Found sema_lookup_in_object(Sema *sema, const Type *type, const Syntax *name);

// Sees what is declared before `position`. With `skips_members`, ignores classes, as for operators.
Found sema_lookup_unqualified(Sema *sema, Atom name, const Token *position, bool skips_members);

// In a namespace, an enumeration, or a class and its bases. ATOM_CONSTRUCTOR gives a class's
// constructors, implicit and inherited ones too, and ATOM_CONVERSION all its conversion functions.
Found sema_lookup_in(Sema *sema, Decl *owner, Atom name, Loc loc);

// Adds the functions that argument-dependent lookup finds, unless they are in `functions` already.
void sema_lookup_associated(Sema *sema, Atom name, const Token *position, const Type *const *types,
                            uint32_t count, DeclList *functions);

Decl *sema_lookup_std(Sema *sema, Atom name); // or null

// The error for a name that lookup did not find, with a spelling suggestion. `owner` may be null.
_Noreturn void sema_undeclared(Sema *sema, const Syntax *name, Decl *owner);

// `naming_class` is Found's, and may be null.
void sema_check_access(Sema *sema, const Decl *member, const Type *naming_class, Loc loc);

// ---- Types ----

// Of a TYPE_ID, or a NAME, DECLTYPE or RESOLVED. It may have a placeholder.
const Type *sema_type(Sema *sema, const Syntax *syntax);

// The alignment that a typedef in this TYPE_ID adds to its type, or 0.
uint32_t sema_asked_alignment(Sema *sema, const Syntax *type_id);

// As sema_type, for `new`: if the type is an array, gives its element and the bound's syntax (or
// null).
const Type *sema_allocated_type(Sema *sema, const Syntax *type_id, bool *is_array,
                                const Syntax **bound);

// Instantiates and completes a class if it can. False for void and for unbounded arrays.
bool sema_complete_type(Sema *sema, const Type *type, Loc loc);
void sema_require_complete(Sema *sema, const Type *type, Loc loc);

// ---- Packs ----

// Calls `visit` for each item of a list, and for each element of its EXPANSIONs, in a scope where
// the packs' names mean that element.
typedef void SyntaxVisitor(Sema *sema, const Syntax *item, void *user);
void sema_each(Sema *sema, const Syntax *list, SyntaxVisitor *visit, void *user);
void sema_expand(Sema *sema, const Syntax *pattern, SyntaxVisitor *visit, void *user);
bool sema_has_unexpanded_pack(Sema *sema, const Syntax *syntax);
uint32_t sema_pack_size(Sema *sema, const Syntax *name);

// ---- Classes ----

bool sema_open_class(Sema *sema, Decl *class, Loc loc); // false if it has no definition

typedef enum Derivation { DERIVATION_NONE, DERIVATION_UNIQUE, DERIVATION_AMBIGUOUS } Derivation;
typedef VEC(const Base *) BasePath;

// Whether `base` is a proper base of `derived`; qualifiers are ignored. `path` may be null.
Derivation class_derivation(Sema *sema, const Type *derived, const Type *base, BasePath *path);
bool class_path_is_accessible(Sema *sema, const Type *derived, BasePath path);

// The unnamed field or variable whose type is this anonymous union or struct.
Decl *class_anonymous_holder(Sema *sema, const Decl *class);

Decl *class_destructor(Sema *sema, Decl *class);

// The function declared in `class` itself that is or overrides `function`, or null.
Decl *class_overrider(Sema *sema, Decl *class, const Decl *function);

// These take any complete type.
bool type_is_trivially_copyable(Sema *sema, const Type *type);
bool type_is_trivial_for_calls(Sema *sema, const Type *type); // else it is passed by address
bool type_needs_destruction(const Type *type);

// Checks that an object of this type can be destroyed here, and uses its destructor.
void sema_use_destructor(Sema *sema, const Type *type, Loc loc);

// A closure type is built by hand: new, its call operator, fields as captures appear, finish.
Decl *class_new_closure(Sema *sema, const Token *token, Closure *closure);
Decl *class_add_field(Sema *sema, Decl *class, Atom name, const Token *token, const Type *type);
void class_finish_closure(Sema *sema, Decl *class, bool has_captures);

// Declares operator() from a SYNTAX_LAMBDA: a function or, if generic, a template. Its body is
// checked by sema_define_function, in a scope inside the current one. A closure that is finished
// without captures gets its conversion to a function pointer.
Decl *class_declare_call_operator(Sema *sema, Decl *class, const Syntax *lambda);

// A generic lambda gets each conversion to a function pointer when that is first wanted.
void class_prepare_conversion(Sema *sema, Decl *class, const Type *target, Loc loc);

// ---- Functions and variables ----

// To be called on the winner of overload resolution, before its type is read. Refuses a deleted
// function, or a host one in device code, and deduces an `auto` result.
void sema_use_function(Sema *sema, Decl *function, Loc loc);

// Parses, instantiates or synthesises the body. False if there is none, or it has errors.
bool sema_define_function(Sema *sema, Decl *function, Loc loc);

bool sema_is_noexcept(Sema *sema, Decl *function);
bool sema_constraints_hold(Sema *sema, Decl *function); // of a function that is no template

// An initialiser for the parameter.
Expr *sema_default_argument(Sema *sema, Decl *function, uint32_t index, Loc loc);

// Of a variable, or a field's default one; null if there is none.
Expr *sema_initializer(Sema *sema, Decl *decl, Loc loc);

Expr *sema_statement_expression(Sema *sema, const Syntax *syntax);
bool sema_requirements_hold(Sema *sema, const Syntax *requires_expression);
