// Statements, which are checked one at a time and appended to the block being built.
#pragma once
#include "sema/declare/declare.h"

// A variable whose construction no jump may skip, and those in scope before it.
typedef struct Guarded Guarded;
struct Guarded {
  const Decl *variable;
  const Guarded *outer;
};

typedef struct Switch {
  Stmt *statement;
  const Guarded *guarded;
  Map values;
  bool has_default, has_range;
} Switch;

// What encloses the current statement.
typedef struct Surroundings {
  Stmt **tail; // where the next one goes
  const Guarded *guarded;
  Switch *inner_switch;
  bool is_in_loop, is_breakable;
} Surroundings;

typedef struct Jump {
  const Stmt *statement;
  const Guarded *guarded;
} Jump;

struct Body {
  Surroundings around;
  Map labels;       // by name
  Map label_guards; // by name
  VEC(Jump) gotos;
  uint16_t unroll;         // for the loop that follows
  const Syntax *declaring; // a declarator whose name is not in scope yet
  const Syntax *last;      // of a statement expression
  Expr *last_value;
  bool has_errors;
};

typedef struct Nest {
  Stmt *block;
  Surroundings outer;
  Scope *scope;
} Nest;

// ---- statement.c ----

Stmt *statement_emit(Sema *sema, StmtKind kind, Loc loc);
void statement_emit_expression(Sema *sema, Expr *expr);
void statement_emit_declaration(Sema *sema, Decl *variable);

// A block has a scope of its own. Ending it does not emit it.
Nest statement_begin_block(Sema *sema, Loc loc);
Stmt *statement_end_block(Sema *sema, Nest nest);
void statement_append(Sema *sema, Stmt *statement);

// An error spoils only the statement that has it.
void statement_check_list(Sema *sema, const Syntax *list);

// The statement that another controls, in a scope of its own.
Stmt *statement_controlled(Sema *sema, const Syntax *syntax);

// An expression or a declaration, with its semicolon.
void statement_simple(Sema *sema, const Token *first, const Token *end);

// An expression, or a declaration of the variable whose value it is.
Expr *statement_condition(Sema *sema, const Token *first, const Token *end);

const Syntax *statement_parse_block(Sema *sema, const Token *brace);

// ---- loop.c ----

void statement_loop(Sema *sema, const Syntax *syntax);
void statement_unroll(Sema *sema, const Syntax *syntax);

// ---- jump.c ----

void statement_switch(Sema *sema, const Syntax *syntax, const Token *condition);
void statement_label(Sema *sema, const Syntax *syntax);
void statement_jump(Sema *sema, const Syntax *syntax);
void statement_emit_return(Sema *sema, Expr *value, Loc loc); // `value` may be null
void statement_check_gotos(Sema *sema);

// ---- local.c ----

// The rest of a declaration that begins with `syntax`, up to its semicolon.
void local_declaration(Sema *sema, const Syntax *syntax, Cursor *cursor);

// One variable or structured binding. Its initialiser is at the cursor or, without one, is `value`.
Decl *local_variable(Sema *sema, const Declarator *declarator, Cursor *cursor, Expr *value);

// A variable that the program cannot name.
Decl *local_hidden(Sema *sema, const Token *token, const Type *type, Expr *value);

void local_add(Sema *sema, Decl *decl);

// ---- binding.c ----

void binding_declare(Sema *sema, const Syntax *names, Decl *whole);

// ---- asm.c ----

void statement_asm(Sema *sema, const Syntax *syntax);
