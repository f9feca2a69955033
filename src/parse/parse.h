// The parser. A client asks for one phrase at a time, and gives meaning to it before asking for the
// next, so the names that a phrase declares are known while later ones are parsed.
#pragma once
#include "parse/syntax.h"

typedef enum NameClass {
  NAME_UNDECLARED,
  NAME_VALUE,
  NAME_TYPE,
  NAME_DEPENDENT, // it has a dependent qualifier or object
  NAME_VALUE_TRAIT,
  NAME_TYPE_TRAIT,
  NAME_VALUE_TEMPLATE, // this and the rest take template arguments
  NAME_TYPE_TEMPLATE,
  NAME_CONCEPT,
} NameClass;

typedef struct ParseClient {
  // `access` is null, or the SYNTAX_MEMBER (without its name yet) that the name would complete.
  NameClass (*classify)(void *user, Syntax *name, const Syntax *access);
  // A function declarator's parameters are visible from their declaration to its end.
  void (*begin_parameters)(void *user);
  void (*declare_parameter)(void *user, const Syntax *parameter);
  void (*end_parameters)(void *user);
  void (*error)(void *user, const Token *at, const char *message); // must not return
  void *user;
} ParseClient;

typedef struct StackEntry StackEntry;

typedef struct Parser {
  Compilation *compilation;
  ParseClient client;
  // Nested parses share one stack. A client that unwinds from an error puts `top` back.
  StackEntry *top, *limit;
  unsigned depth; // likewise
} Parser;

void parse_init(Parser *parser, Compilation *compilation, ParseClient client);

typedef enum Phrase {
  PHRASE_EXPRESSION,  // or a braced list
  PHRASE_INITIALIZER, // the same without a top-level comma
  PHRASE_CONSTANT,    // a conditional-expression
  PHRASE_ARGUMENTS,   // `( ... )`
  PHRASE_TYPE,
  PHRASE_NAME,               // whatever it means
  PHRASE_STATEMENT,          // an expression, or a declaration up to its first initialiser
  PHRASE_CONDITION,          // the same, where a declaration needs an initialiser
  PHRASE_DECLARATION,        //
  PHRASE_DECLARATOR,         //
  PHRASE_FUNCTION,           // `( parameters )` and all that follows them
  PHRASE_LAMBDA_SPECIFIERS,  // what may precede a lambda's parameters
  PHRASE_TEMPLATE_PARAMETER, //
  PHRASE_TEMPLATE_ARGUMENTS, // a list of types and expressions
  PHRASE_BASES,              // a list
  PHRASE_MEMBER_INITS,       // a list
  PHRASE_CAPTURES,           // a list
  PHRASE_NEW_TYPE,
  PHRASE_CONVERSION_TYPE,
  PHRASE_BLOCK,
  PHRASE_COUNT
} Phrase;

typedef struct Cursor {
  const Token *token;
  const Token *end;      // not to be read; may be null
  const Token *typeless; // the name of a constructor or the like, if the skimmer has found one
} Cursor;

// Parses the longest phrase that starts at the cursor, and moves the cursor past it.
Syntax *parse(Parser *parser, Phrase phrase, Cursor *cursor);

// The class or enumeration specifier that starts with this key, without any declarator.
Syntax *parse_tag(Parser *parser, const Token *key);

// Moves past a token of this kind, if there is one; `expect` reports an error if not.
bool parse_accept(Cursor *cursor, TokenKind kind);
void parse_expect(Parser *parser, Cursor *cursor, TokenKind kind);

// Parses a phrase that must take up all of the tokens.
Syntax *parse_whole(Parser *parser, Phrase phrase, const Token *first, const Token *end);
