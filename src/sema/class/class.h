// Classes, as the rest of the declaration half sees them.
#pragma once
#include "sema/declare/declare.h"

static inline bool class_is_special_name(Atom name) {
  return name == ATOM_CONSTRUCTOR || name == ATOM_DESTRUCTOR || name == ATOM_OPERATOR_ASSIGN;
}

static inline bool class_is_union(const Decl *class) { return class->record.key == TOKEN_UNION; }

static inline Access class_access_of(TokenKind word) {
  return word == TOKEN_PRIVATE     ? ACCESS_PRIVATE
         : word == TOKEN_PROTECTED ? ACCESS_PROTECTED
                                   : ACCESS_PUBLIC;
}

// ---- open.c ----

// The outline of the body that ends a class's definition.
const Outline *class_outline(Sema *sema, const Token *after_name, TokenKind key, Atom name);

// A member's declarator, and what follows it at the cursor.
Decl *class_new_field(Sema *sema, const Declarator *declarator, Cursor *cursor);

// Without the functions from using-declarations that the class's own ones hide.
Found class_without_hidden(Sema *sema, const Decl *class, Found found);

// Adds the friend functions of this name that the class declares.
void class_add_friends(Sema *sema, Decl *class, Atom name, DeclList *functions);

// ---- complete.c ----

bool class_may_be_field(const Skimmed *item);

// Works out a class's properties from its bases, fields and declared members.
void class_derive_properties(Sema *sema, Decl *class);

// ---- special.c ----

Special class_special_kind(const Decl *function);

Decl *class_declare_implicit(Sema *sema, Decl *class, Special special, unsigned source_qualifiers);

// Declares the implicit members of this name, and decides which are deleted and which trivial.
void class_settle_specials(Sema *sema, Decl *class, Atom name, Loc loc);

// Whether `using Alias::Base;` inherits this base's constructors, which skimming cannot tell.
bool class_uses_base_name(const Decl *class, const Decl *base);

// False if its constraints fail, or are weaker than those of another of its kind.
bool class_special_is_eligible(Sema *sema, Decl *function);

bool class_special_is_noexcept(Sema *sema, Decl *function);
void class_inherit_constructors(Sema *sema, Decl *class, Decl *base, Loc loc);
Decl *class_inherited_constructor(Sema *sema, Decl *class, Decl *constructor);

// ---- construct.c ----

// Gives the current function, a constructor, its initialisers. `written` is a list of MEMBER_INIT.
void class_initialize_members(Sema *sema, Decl *constructor, const Syntax *written);

// Checks that the current function, a destructor, can destroy the members and bases.
void class_check_destruction(Sema *sema, Decl *destructor);

// Emits the statements of the current function, which is defaulted or implicit.
void class_synthesize_body(Sema *sema, Decl *function);
void class_synthesize_comparison(Sema *sema, Decl *function);
bool class_field_holds_data(const Decl *field);

// What a defaulted `==` computes, for two glvalues that can be evaluated repeatedly.
Expr *class_members_equal(Sema *sema, Expr *a, Expr *b, const Token *at);

// ---- closure.c ----

void closure_synthesize_body(Sema *sema, Decl *function);
