// What the grammar's actions call. Only grammar.y includes this.
#pragma once
#include "parse/feeder.h"
#include "parse/scan.h"

#define NODE(kind, lexeme, left, right) node(automaton, SYNTAX_##kind, (lexeme).token, left, right)
#define ABOVE(kind, left, right) above(automaton, SYNTAX_##kind, left, right)
#define TYPED(kind, specifiers, declarator) typed(automaton, SYNTAX_##kind, specifiers, declarator)

static Syntax *node(Automaton *automaton, SyntaxKind kind, const Token *token, Syntax *left,
                    Syntax *right) {
  Syntax *syntax = syntax_new(&automaton->parser->compilation->arena, kind, token);
  const Token *after;
  syntax->op = scan_operator(token, &after);
  syntax->left = left;
  syntax->right = right;
  return syntax;
}

// A node that stands where its left child does.
static Syntax *above(Automaton *automaton, SyntaxKind kind, Syntax *left, Syntax *right) {
  return node(automaton, kind, left->token, left, right);
}

static Syntax *typed(Automaton *automaton, SyntaxKind kind, Syntax *specifiers,
                     Syntax *declarator) {
  return node(automaton, kind, (specifiers ? specifiers : declarator)->token, specifiers,
              declarator);
}

static Syntax *with_left(Syntax *syntax, Syntax *left) { return syntax->left = left, syntax; }
static Syntax *with_right(Syntax *syntax, Syntax *right) { return syntax->right = right, syntax; }
static Syntax *with_third(Syntax *syntax, Syntax *third) { return syntax->third = third, syntax; }
static Syntax *flagged(Syntax *syntax, unsigned flags) { return syntax->flags |= flags, syntax; }

static Syntax *named(Syntax *syntax, const Syntax *name) {
  syntax->name = name->name;
  syntax->token = name->token;
  return flagged(syntax, name->flags & SYNTAX_IS_PACK);
}

// `items` may be a list itself, or null.
static SyntaxList list_add(SyntaxList list, Syntax *items) {
  if (!items) return list;
  *(list.last ? &list.last->next : &list.first) = items;
  for (list.last = items; list.last->next;) list.last = list.last->next;
  return list;
}

static SyntaxList list_of(Syntax *items) { return list_add((SyntaxList){0}, items); }

static Syntax *allocation(Syntax *syntax, Syntax *placement) {
  syntax->third = placement;
  return flagged(syntax, syntax->token[-1].kind == TOKEN_SCOPE ? SYNTAX_IS_GLOBAL : 0);
}

static Syntax *designation(Automaton *automaton, Syntax *name, Syntax *value) {
  return named(ABOVE(DESIGNATED, value, NULL), name);
}

static Syntax *capture(Automaton *automaton, const Token *mode, Syntax *name) {
  Syntax *syntax = ABOVE(CAPTURE, name, NULL);
  syntax->op = mode ? mode->kind : 0;
  return flagged(syntax, name->flags & SYNTAX_IS_PACK);
}

static Syntax *declared(Automaton *automaton, Syntax *name) {
  return flagged(node(automaton, SYNTAX_DECLARED, name->token, NULL, name),
                 name->flags & SYNTAX_IS_PACK);
}

static Syntax *innermost(Syntax *declarator) {
  while (declarator && declarator->left) declarator = declarator->left;
  return declarator;
}

static Syntax *attributed(Syntax *declarator, Syntax *attributes) {
  Syntax *name = innermost(declarator);
  name->third = list_add(list_of(name->third), attributes).first;
  return declarator;
}

static Syntax *parameter(Syntax *syntax, Syntax *default_argument) {
  syntax->third = default_argument;
  return flagged(syntax, syntax->right ? innermost(syntax->right)->flags & SYNTAX_IS_PACK : 0);
}

static Syntax *announce_parameter(Automaton *automaton, Syntax *syntax) {
  const ParseClient *client = &automaton->parser->client;
  client->declare_parameter(client->user, syntax);
  return syntax;
}
