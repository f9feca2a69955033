// Declared entities, and the scopes that hold them. An entity has one Decl however often it is
// declared. Most of a Decl is filled in on demand: the comments name the function to call first.
#pragma once
#include "base/map.h"
#include "parse/syntax.h"
#include "sema/type.h"

typedef struct Activity Activity;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Outline Outline;
typedef struct Skimmed Skimmed;
typedef struct ClassLayout ClassLayout; // sema/layout's
typedef struct Closure Closure;         // sema/expr's
typedef struct Constant Constant;       // sema/constant's

typedef VEC(Decl *) DeclList;

typedef enum DeclKind {
  DECL_NAMESPACE,
  DECL_CLASS,
  DECL_ENUM,
  DECL_ALIAS,      // type
  DECL_ENUMERATOR, // term (a TERM_INTEGER)
  DECL_VARIABLE,   // also a parameter or a static member
  DECL_BINDING,    // a structured binding: type (for decltype), binding
  DECL_FIELD,
  DECL_FUNCTION,
  DECL_TEMPLATE,
  DECL_ARGUMENT, // a template parameter, standing for `term`
  DECL_PACK,     // elements; lookup gives the element for the expansion under way
  DECL_LABEL,
} DeclKind;

typedef enum Access { ACCESS_PUBLIC, ACCESS_PROTECTED, ACCESS_PRIVATE } Access;
typedef enum Progress { PROGRESS_NONE, PROGRESS_STARTED, PROGRESS_DONE, PROGRESS_FAILED } Progress;

// Where a function runs. Implicit and defaulted members, and lambdas in device code, have both.
enum { SPACE_HOST = 1, SPACE_DEVICE = 2, SPACE_KERNEL = 4 };

typedef enum Storage {
  STORAGE_AUTOMATIC,
  STORAGE_HOST,   // device code may use only its value, if that is a constant
  STORAGE_DEVICE, // also a static local of device code
  STORAGE_CONSTANT,
  STORAGE_SHARED, // dynamic if it is `extern`
  STORAGE_MANAGED,
} Storage;

typedef enum FunctionRole {
  ROLE_ORDINARY,
  ROLE_CONSTRUCTOR,
  ROLE_DESTRUCTOR,
  ROLE_CONVERSION,
  ROLE_GUIDE, // a deduction guide
} FunctionRole;

typedef enum Special {
  SPECIAL_NONE,
  SPECIAL_DEFAULT_CONSTRUCTOR,
  SPECIAL_COPY_CONSTRUCTOR,
  SPECIAL_MOVE_CONSTRUCTOR,
  SPECIAL_COPY_ASSIGNMENT,
  SPECIAL_MOVE_ASSIGNMENT,
  SPECIAL_DESTRUCTOR,
  SPECIAL_COUNT
} Special;

typedef struct Attributes {
  uint32_t alignment; // 0 if none is asked for
  bool is_packed, no_unique_address;
  bool always_inline, never_inline, no_return, is_grid_constant, is_used, is_weak;
  uint32_t max_threads, min_blocks, max_cluster_blocks; // __launch_bounds__
  uint32_t max_registers, cluster_dims[3];
  const char *operation; // heddle_op("...")
  const char *symbol;    // asm("...")
} Attributes;

// Source that is parsed when first needed.
typedef struct Deferred {
  const Token *first, *end; // `first` is null if there is none; `end` may be
  Scope *scope;
} Deferred;

typedef struct Base {
  const Type *type;
  Loc loc;
  uint8_t access; // Access
  bool is_virtual;
  bool is_dependent; // as written, so unqualified lookup skips it
} Base;

// One step of a constructor. With neither base nor field, it delegates.
typedef struct MemberInit {
  const Base *base; // a direct base, or an item of `virtual_bases`
  Decl *field;
  Expr *holder; // the lvalue that has the field: `*this`, or an anonymous member of it
  Expr *value;
} MemberInit;

typedef struct Variable {
  uint8_t storage; // Storage
  bool is_parameter, is_restrict;
  bool is_defined;
  Progress progress;
  Deferred source; // the initialiser, or a parameter's default
  // sema_initializer: a prvalue of the variable's type, or a glvalue for a reference. Null if the
  // variable is left uninitialised (or zero, with static storage).
  Expr *initializer;
  const Constant *value; // a cache for sema/constant
} Variable;

typedef struct Field {
  uint32_t index; // in its class's `fields`
  bool is_bit_field, is_mutable, is_restrict;
  uint32_t bit_width;
  Progress progress;
  Deferred source;
  Expr *initializer; // sema_initializer: the default one, in which `this` is the field's class
} Field;

typedef struct Function {
  uint8_t role;    // FunctionRole
  uint8_t special; // Special
  uint8_t spaces;
  bool has_this;
  bool is_explicit, is_virtual, is_pure, is_final, is_consteval;
  bool is_implicit, is_defaulted, is_deleted;
  bool is_trivial; // a special member that copies bytes or does nothing
  bool has_deduced_result, is_hidden_friend, says_override;
  bool knows_exceptions, is_noexcept; // sema_is_noexcept's
  uint32_t required_count;            // of arguments
  DeclList parameters;                // packs are expanded
  const Type *declared_type;          // with `auto` in place, for mangling
  Decl *inherited;                    // the base's constructor, if this one is inherited
  DeclList overridden;                // the nearest virtual function in each base that has one

  const Activity *first_use; // by another function, through which its errors are traced back
  Deferred source, exception_source;
  const Syntax *constraint; // its trailing requires-clause

  // sema_define_function. A destructor's body leaves its members and bases to the client.
  Progress progress;
  Stmt *body;
  VEC(MemberInit) initializers; // in order of execution, virtual bases first
  uint32_t local_count;         // see Decl.local_index
} Function;

typedef struct Record {
  uint8_t key; // TOKEN_STRUCT, TOKEN_CLASS or TOKEN_UNION
  bool is_final;
  bool is_anonymous; // an unnamed member whose own members are found in the enclosing scope
  uint16_t packing;  // #pragma pack, or 0
  Deferred source;   // the base clause and the body
  Closure *closure;  // if it is a lambda's type

  Progress opening; // sema_open_class: members can be looked up
  VEC(Base) bases;
  VEC(Base) virtual_bases; // direct or not, in order of construction

  Progress progress; // sema_complete_type: all that follows
  DeclList fields;   // unnamed bit-fields and anonymous members too
  DeclList virtuals; // those declared here, in order, an implicit destructor last
  bool is_polymorphic, is_abstract, is_empty, is_aggregate, is_standard_layout;
  bool is_layout_pod; // a POD of C++03, whose tail padding is not reused
  bool has_mutable, has_trivial_destructor, has_declared_constructor;
  uint8_t declared_specials, provided_specials; // bits by Special: user-declared, user-provided

  uint8_t settled_specials;   // bits by Special; implicit members are declared when first looked up
  const Term *form_arguments; // of the partial specialisation that it comes from, else `arguments`
  uint32_t associated_in, visited_in; // marks of argument-dependent lookup
  ClassLayout *layout;
} Record;

typedef struct Enum {
  const Type *underlying;
  const Type *promoted; // of an unscoped one
  bool is_scoped, is_fixed;
  Progress progress;
} Enum;

typedef struct TemplateHeader TemplateHeader; // sema/template's

typedef struct TemplateParameter {
  Atom name;
  uint8_t kind; // ParameterKind
  bool is_pack;
  const Syntax *syntax; // a PARAMETER or TYPE_PARAMETER
  const Type *type;     // of a value, as a pattern
  const Syntax *default_syntax;
  const TemplateHeader *default_header; // of the declaration that gave the default
} TemplateParameter;

typedef VEC(TemplateParameter) TemplateParameters;

typedef enum TemplateKind {
  TEMPLATE_CLASS,
  TEMPLATE_FUNCTION,
  TEMPLATE_VARIABLE,
  TEMPLATE_ALIAS,
  TEMPLATE_CONCEPT,
} TemplateKind;

typedef struct TemplateSource TemplateSource; // sema/template's

typedef struct Template {
  uint8_t kind; // TemplateKind
  TemplateParameters parameters;
  // Of a function template: a DECL_FUNCTION with a dependent type, whose role, spaces, has_this,
  // is_explicit and required_count hold for its specialisations. It has no body.
  Decl *pattern;
  TemplateSource *source;
} Template;

struct Decl {
  uint8_t kind;   // DeclKind
  uint8_t access; // Access
  bool is_static, is_extern, is_inline, is_constexpr, has_c_linkage;
  bool is_invalid;  // its error has been reported
  bool is_built_in; // declared in one of Heddle's headers
  bool is_explicit_specialization;
  bool is_expansion; // a pack's element that stands for any number of them, in a pattern
  Atom name;         // 0 if unnamed; see ATOM_CONSTRUCTOR and ATOM_OPERATOR_*
  uint32_t id;       // dense, and the same in every run
  // Of an automatic variable, parameter or label: dense within its function. Of a static local,
  // local class or closure: how many of the same name or signature precede it in its parent.
  uint32_t local_index;
  Atom linkage_name;  // of an unnamed class or enumeration: the typedef that names it
  const Token *token; // its name in its first declaration
  Decl *parent;       // a namespace, class, enumeration or function; null for the global namespace
  Scope *scope;       // of its members, or of a function's parameters
  const Type *type;
  const Attributes *attributes; // never null

  Decl *template;                     // of a specialisation: the primary template
  const Term *arguments;              // and a TERM_PACK with one item for each of its parameters
  const TemplateParameter *parameter; // of a DECL_ARGUMENT, or a pack of them

  union {
    Variable variable;
    Field field;
    Function function;
    Record record;
    Enum enumeration;
    Template generic;
    const Term *term;
    Expr *binding; // an lvalue, to evaluate at each use
    DeclList elements;
    Stmt *label;
  };
};

static inline Loc decl_loc(const Decl *decl) { return decl->token->loc; }

static inline bool decl_is_member(const Decl *decl) {
  return decl->parent && decl->parent->kind == DECL_CLASS;
}

// The function itself or a function template's pattern; null for anything else.
static inline Decl *decl_function(Decl *decl) {
  if (decl->kind == DECL_TEMPLATE) return decl->generic.pattern;
  return decl->kind == DECL_FUNCTION ? decl : NULL;
}

static inline bool decl_is_automatic(const Decl *decl) {
  return decl->kind == DECL_VARIABLE && decl->variable.storage == STORAGE_AUTOMATIC;
}

// Whether no other translation unit can name it: static, in an unnamed namespace, and so on.
bool decl_is_internal(Sema *sema, const Decl *decl);

// Whether several translation units may define it: inline, or instantiated from a template.
bool decl_is_mergeable(const Decl *decl);

// Its qualified name; for a function, with its parameter types if `with_signature`.
void decl_print(Sema *sema, const Decl *decl, bool with_signature, Text *out);

typedef enum ScopeKind {
  SCOPE_NAMESPACE,
  SCOPE_CLASS,
  SCOPE_ENUM,
  SCOPE_TEMPLATE,   // binds template parameters
  SCOPE_FUNCTION,   // a function's parameters
  SCOPE_BLOCK,      //
  SCOPE_DEFINITION, // of a member outside its class, which its return type does not see
  SCOPE_EXPANSION,  // selects one element of each pack that is being expanded
} ScopeKind;

typedef struct Entry Entry;           // lookup's
typedef struct ScopeLinks ScopeLinks; // likewise

// Scopes last as long as the compilation, so deferred source can be parsed in them at any time.
struct Scope {
  uint8_t kind; // ScopeKind
  // Whether it, or a scope around it, has these.
  bool has_dependent_names, has_packs, has_template_arguments;
  uint32_t id;
  uint64_t name_filter; // a bit for each name that may be declared here
  Scope *parent;
  Decl *owner; // the innermost namespace, class, enumeration or function
  Entry *entries;
  ScopeLinks *links;
};
