// From the syntax of declarations to types and entities.
#pragma once
#include "sema/lookup/lookup.h"

enum {
  SAYS_TYPEDEF = 1 << 0,
  SAYS_STATIC = 1 << 1,
  SAYS_EXTERN = 1 << 2,
  SAYS_INLINE = 1 << 3,
  SAYS_CONSTEXPR = 1 << 4,
  SAYS_CONSTEVAL = 1 << 5,
  SAYS_EXPLICIT = 1 << 6,
  SAYS_VIRTUAL = 1 << 7,
  SAYS_FRIEND = 1 << 8,
  SAYS_MUTABLE = 1 << 9,
  SAYS_THREAD_LOCAL = 1 << 10,
  SAYS_HOST = 1 << 11,
  SAYS_DEVICE = 1 << 12,
  SAYS_GLOBAL = 1 << 13,
  SAYS_SHARED = 1 << 14,
  SAYS_CONSTANT = 1 << 15,
  SAYS_MANAGED = 1 << 16,
  SAYS_FINAL = 1 << 17,
  SAYS_OVERRIDE = 1 << 18,
};

typedef struct Specifiers {
  const Syntax *list;
  const Type *type; // null if there is none
  uint32_t words;   // SAYS_*
  bool is_restrict;
  const Syntax *explicit_condition;
  Decl *tag;          // the class or enumeration that they declare or define
  uint32_t alignment; // of the typedef that they name
} Specifiers;

typedef struct Declarator {
  Specifiers specifiers; // with the words that stand within the declarator too
  const Syntax *syntax;
  const Type *type;
  const Syntax *innermost; // the DECLARED or BINDINGS, or null
  Atom name;
  const Token *token;
  bool is_restrict;
  // If it declares a function with a parameter list.
  const Syntax *function;
  Scope *scope;
  DeclList parameters;
} Declarator;

// ---- specifiers.c ----

Specifiers specifiers_read(Sema *sema, const Syntax *list);
uint32_t specifier_word(const Syntax *keyword);
unsigned specifier_qualifier(const Syntax *keyword);

// ---- declarator.c ----

Declarator declarator_read(Sema *sema, const Specifiers *specifiers, const Syntax *syntax);

// Of a DECLARATION, PARAMETER or TYPE_ID.
Declarator declarator_of(Sema *sema, const Syntax *declaration);

const Syntax *declarator_innermost(const Syntax *declarator);

// The FUNCTION that applies directly to the declared name, or null.
const Syntax *declarator_function(const Syntax *declarator);

// The `auto` among a parameter's specifiers, or null.
Syntax *parameter_placeholder(const Syntax *parameter);

// Makes a parameter visible while the rest of its declarator is parsed.
void declare_provisional_parameter(Sema *sema, const Syntax *parameter);

// Checks an expression that must be constant.
Expr *declare_constant_operand(Sema *sema, const Syntax *syntax);
uint64_t declare_constant_integer(Sema *sema, const Syntax *syntax, const Type **type);
bool declare_constant_condition(Sema *sema, const Syntax *syntax);

// Sets the context up for a constant expression, and returns the one to restore.
Context declare_enter_constant(Sema *sema);

// ---- attributes.c ----

// These add to what the declaration has.
void attributes_apply(Sema *sema, Decl *decl, const Syntax *list);
void attributes_apply_declarator(Sema *sema, Decl *decl, const Declarator *declarator);
void attributes_merge(Sema *sema, Decl *decl, const Attributes *more);

// The type, or the vector that a vector_size in the list makes of it.
const Type *attributes_vector_type(Sema *sema, const Type *type, const Syntax *list);

// ---- declare.c ----

// Parses a declaration of the current scope, which is a namespace or a class.
void declare_skimmed(Sema *sema, Skimmed *item);

// Parses a skimmed declarator with its specifiers, and leaves the cursor after it.
Syntax *declare_parse_skimmed(Sema *sema, const Skimmed *item, Cursor *cursor);

// Gives an entity the access and linkage with which it was skimmed.
void declare_set_origin(Decl *decl, const Skimmed *item);

Decl *declare_typedef(Sema *sema, const Declarator *declarator);
Decl *declare_alias(Sema *sema, const Syntax *alias);

// One name of a using-declaration, or its expansion.
void declare_using(Sema *sema, const Syntax *name, const Skimmed *item);

void declare_check_static_assert(Sema *sema, const Syntax *assertion);
void declare_check_skimmed_assert(Sema *sema, const Skimmed *item, Activity activity);

// ---- tag.c ----

Decl *tag_declare(Sema *sema, const Syntax *tag, uint32_t words);
Decl *tag_new_class(Sema *sema, Atom name, const Token *token, TokenKind key);

// Gives a class or enumeration the definition that the TAG has, to be read in `scope`.
void tag_define(Sema *sema, Decl *decl, const Syntax *tag, Scope *scope);

// Looks for the definition of one that has so far only been declared.
void tag_find_definition(Sema *sema, Decl *decl);

// ---- enum.c ----

void enum_define(Sema *sema, Decl *enumeration, const Syntax *tag, Scope *scope);

// ---- variable.c ----

Decl *variable_new(Sema *sema, const Declarator *declarator);

// Notes the initialiser at the cursor, if there is one, for sema_initializer to read.
void variable_defer_initializer(Sema *sema, Decl *variable, const Token *token);

// Folds a later declaration into the first.
void variable_merge(Sema *sema, Decl *first, const Decl *later);

// An initialiser as written.
typedef struct Initializer {
  uint8_t style; // InitStyle
  ExprList arguments;
} Initializer;

Initializer variable_parse_initializer(Sema *sema, Cursor *cursor);
void variable_initialize(Sema *sema, Decl *variable, Initializer initializer);

// ---- function.c ----

// Builds the function that a declarator declares, in no scope yet.
Decl *function_new(Sema *sema, const Declarator *declarator);

// Notes the body, `= default`, `= delete` or `= 0` at `token`, if there is one.
void function_note_body(Sema *sema, Decl *function, const Token *token);

// Adds it to the scope, or merges it into its earlier declaration there. Returns the entity.
Decl *function_declare(Sema *sema, Scope *scope, Decl *function, const Token *known_from);
void function_merge(Sema *sema, Decl *first, Decl *later);

// Takes the body, and the parameters that go with it, from another declaration.
void function_adopt_definition(Decl *function, Decl *definition);

// The same parameters and qualifiers, whatever the result.
bool function_types_collide(const Type *a, const Type *b);

// Reads later declarations, in case one of them has the body.
void function_find_definition(Sema *sema, Decl *function);

// A member that has no source, with unnamed parameters.
Decl *function_new_implicit(Sema *sema, Decl *class, Atom name, const Type *type);

// ---- out_of_line.c ----

// Reads what is declared elsewhere about the members of `owner` that have this name: their
// definitions, specialisations and deduction guides.
void out_of_line_load(Sema *sema, Decl *owner, Atom name);

// The entity that a qualified declaration, specialisation or instantiation is about, or null.
Decl *out_of_line_subject(Sema *sema, Placed placed);
