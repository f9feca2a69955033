// The names that a host function declares, and those of its class, found without types.
#pragma once
#include "base/map.h"
#include "host/reader.h"

typedef enum LocalKind {
  LOCAL_VARIABLE,
  LOCAL_CONSTANT,           // constexpr, or const and plainly constant
  LOCAL_ALIAS,              // typedef, or `using name =`
  LOCAL_TYPE,               // a class or enumeration, or one of its enumerators
  LOCAL_USING,              // a using-declaration; or a using-directive, which has no name
  LOCAL_TEMPLATE_PARAMETER, // of the function
} LocalKind;

typedef struct Local {
  LocalKind kind;
  Atom name;
  At at, scope_end;
  Span specifiers, declarator; // together its declaration, with no `;` and no default argument
  bool is_array, is_pack, is_static;
  bool is_used; // the client's
} Local;

typedef VEC(Local) Locals;

// Where a function stands.
typedef struct Place {
  Declaration function;
  Span qualifier;   // `a::b<T>::` before its name; or empty
  At class_body;    // the `{` of its class, or NOWHERE
  bool is_inside;   // it is defined within that class
  Span class_heads; // the template heads that belong to the qualifier
} Place;

// Finds the outermost function whose body holds `at`.
bool scope_find_place(const Reader *reader, At at, Place *place);

// In order of declaration. Those of the function's lambdas are among them.
Locals scope_locals(const Reader *reader, const Place *place);
Local *scope_lookup(const Locals *locals, Atom name, At use);

// Adds, by atom, the non-static members of a class and of the bases whose definitions are at hand.
void scope_add_members(const Reader *reader, At class_body, Map *members);

// The `{` of the last class of that name to be defined before `before`, or NOWHERE.
At scope_find_class(const Reader *reader, Atom name, At before);

// Whether this `[` opens a lambda; if so, its parameters' `(` or NOWHERE, and its `{`.
bool scope_read_lambda(const Reader *reader, At open, At *parameters, At *body);
