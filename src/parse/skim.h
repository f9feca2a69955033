// The skimmer: splits the body of a namespace or class into declarations and finds the name that
// each declares, without parsing them. It objects only to what would hide device code.
#pragma once
#include "lex/token.h"

typedef enum SkimKind {
  SKIM_DECLARATOR, // of a function, variable, field or typedef; `int a, b;` gives two
  SKIM_CLASS,      // a definition, or `struct X;`
  SKIM_ENUM,
  SKIM_MENTION,    // the `struct X` in `struct X *p;`, which may declare X
  SKIM_ENUMERATOR, // of an unscoped enumeration, with that enumeration's tokens
  SKIM_ALIAS,      // `using X =` or `namespace X =`
  SKIM_USING,      // one name of a using-declaration
  SKIM_DIRECTIVE,  // `using namespace` or `using enum`
  SKIM_NAMESPACE,
  SKIM_CONCEPT,
  SKIM_STATIC_ASSERT,
} SkimKind;

enum {
  SKIM_HAS_PARAMETERS = 1 << 0, // a `(` follows the name
  SKIM_HAS_BODY = 1 << 1,
  SKIM_HAS_ARGUMENTS = 1 << 2, // template arguments follow the name
  SKIM_IS_QUALIFIED = 1 << 3,
  SKIM_IS_TYPELESS = 1 << 4, // a constructor, destructor, conversion or deduction guide
  SKIM_IS_INSTANTIATION = 1 << 5,
  SKIM_IS_SPECIALIZATION = 1 << 6, // its last template header is empty
  SKIM_IS_ANONYMOUS = 1 << 7,      // a class with neither name nor declarator
  SKIM_IS_TYPEDEF = 1 << 8,
  SKIM_IS_FRIEND = 1 << 9,
  SKIM_IS_STATIC = 1 << 10,
  SKIM_IS_EXTERN = 1 << 11,
  SKIM_IS_INLINE = 1 << 12,
  SKIM_IS_VIRTUAL = 1 << 13, // or `override`, or `final`
  SKIM_IS_CONSTEXPR = 1 << 14,
  SKIM_IS_HOST = 1 << 15,
  SKIM_IS_DEVICE = 1 << 16, // any device execution or memory space
  SKIM_HAS_C_LINKAGE = 1 << 17,
  SKIM_IS_GUIDE = 1 << 18,
};

typedef struct Skimmed Skimmed;
struct Skimmed {
  uint8_t kind;   // SkimKind
  uint8_t access; // TOKEN_PUBLIC, TOKEN_PROTECTED or TOKEN_PRIVATE
  uint8_t header_count;
  uint32_t flags;
  Atom name;       // as a Decl's; 0 if it has none
  Atom owner_name; // the last identifier of its qualifier
  uint32_t index;  // among its neighbours

  const Token *headers;    // the first `template`
  const Token *first;      // after the template headers; of a class or enumeration, its key
  const Token *declarator; // of each declarator but the first
  const Token *name_first; // where the qualified name starts
  const Token *name_last;  // and where its last part does
  const Token *known_from; // the point of declaration; for a namespace, its `{`
  Skimmed *same_name;      // for the client, to chain them
};

typedef VEC(Skimmed) SkimmedList;

// Skims from `first` up to the closing brace or the end. `class_key` is 0 in a namespace.
SkimmedList skim(Compilation *compilation, const Token *first, TokenKind class_key, Atom class_name,
                 bool has_c_linkage);

// Whether lookup can find it: friends, specialisations and the like only share a name with others.
static inline bool skimmed_is_found_by_name(const Skimmed *item) {
  return !(item->flags & (SKIM_IS_FRIEND | SKIM_HAS_ARGUMENTS | SKIM_IS_SPECIALIZATION |
                          SKIM_IS_QUALIFIED | SKIM_IS_GUIDE));
}

// From `template`: the token after the header and its requires-clause.
const Token *skim_template_header(const Token *token);
