// What the parser's parts share. The feeder turns tokens into the grammar's terminals, choosing
// among a token's spellings by lookup and by asking the automaton what is legal.
#pragma once
#include "parse/parse.h"

typedef union Lexeme {
  const Token *token;
  Syntax *syntax; // of a terminal that stands for several tokens
} Lexeme;

typedef struct SyntaxList {
  Syntax *first, *last;
} SyntaxList;

// One run of the grammar's tables. A trial runs no actions.
typedef struct Automaton {
  Parser *parser;
  StackEntry *below; // the top of the enclosing run
  StackEntry *base, *top;
  bool is_trial;
  Syntax *result;
} Automaton;

enum { TERMINAL_END = 0, TERMINAL_NONE = -1 };

// These are at the end of grammar.y, where the tables are visible.
void automaton_make_stack(Parser *parser);
Automaton automaton_start(Parser *parser, const Token *at, bool is_trial);
Automaton automaton_fork(const Automaton *original, const Token *at);
bool automaton_accepts(const Automaton *automaton, int terminal);
void automaton_feed(Automaton *automaton, int terminal, Lexeme lexeme, const Token *at);
Syntax *automaton_operand(const Automaton *automaton); // what precedes the last terminal

// A terminal, not yet fed.
typedef struct Spelling {
  int terminal;
  Lexeme lexeme;
  const Token *after;
} Spelling;

typedef struct ScannedName {
  const Token *first, *after;
  Syntax *syntax;
  NameClass class;
  bool is_member_pointer; // `C::*`, of which `syntax` is C
} ScannedName;

typedef struct Feeder {
  Parser *parser;
  Automaton automaton;
  Phrase phrase;
  Cursor cursor;
  const Token *first;
  unsigned depth;     // of brackets
  bool is_in_angles;  // so a `>` outside brackets ends the phrase
  ScannedName peeked; // read ahead, to be used rather than read again
} Feeder;

static inline bool feeder_accepts(const Feeder *feeder, int terminal) {
  return automaton_accepts(&feeder->automaton, terminal);
}

PRINTF_LIKE(3)
_Noreturn void feeder_error(Parser *parser, const Token *at, const char *format, ...);
_Noreturn void feeder_expected(Parser *parser, const Token *at, const char *what);

// Parses a nested phrase at `*token`, and moves that past it.
Syntax *feeder_nested(Feeder *feeder, Phrase phrase, const Token **token);

// The same for a phrase between `<` and `>`.
Syntax *feeder_angled(Feeder *feeder, Phrase phrase, const Token **token);

Syntax *feeder_range(Feeder *feeder, SyntaxKind kind, const Token *first, const Token *end);

// names.c
bool feeder_starts_name(const Token *token);
ScannedName feeder_scan_name(Feeder *feeder, const Token *token, bool classifies,
                             const Syntax *access);
Syntax *feeder_type_id(Feeder *feeder, Syntax *specifier);

// groups.c: constructs that reach the grammar as one terminal.
Spelling feeder_attributes(Feeder *feeder, const Token *token);
Spelling feeder_tag(Feeder *feeder, const Token *token);
Spelling feeder_lambda(Feeder *feeder, const Token *token);
Spelling feeder_bindings(Feeder *feeder, const Token *token);
Spelling feeder_launch(Feeder *feeder, const Token *token);
Spelling feeder_statement_part(Feeder *feeder, const Token *token);
