// Qualified names and template-ids, which reach the grammar as one terminal.
#include "parse/feeder.h"
#include "parse/scan.h"

typedef struct NameScanner {
  Feeder *feeder;
  const Token *token;
  const Syntax *access;
  bool is_type; // after `typename`
  bool classifies;
} NameScanner;

static Syntax *new_syntax(const NameScanner *scanner, SyntaxKind kind) {
  return syntax_new(&scanner->feeder->parser->compilation->arena, kind, scanner->token);
}

bool feeder_starts_name(const Token *token) {
  switch (token->kind) {
  case TOKEN_IDENTIFIER:
  case TOKEN_OPERATOR:
  case TOKEN_TYPENAME:
  case TOKEN_DECLTYPE:
  case TOKEN_TYPEOF: return true;
  case TOKEN_SCOPE:
    return token[1].kind == TOKEN_IDENTIFIER || token[1].kind == TOKEN_OPERATOR ||
           token[1].kind == TOKEN_TEMPLATE;
  default: return false;
  }
}

Syntax *feeder_type_id(Feeder *feeder, Syntax *specifier) {
  Syntax *type = syntax_new(&feeder->parser->compilation->arena, SYNTAX_TYPE_ID, specifier->token);
  type->left = specifier;
  return type;
}

static NameClass classify(const NameScanner *scanner, Syntax *name) {
  if (scanner->access && scanner->feeder->automaton.is_trial) return NAME_DEPENDENT;
  const ParseClient *client = &scanner->feeder->parser->client;
  return client->classify(client->user, name, scanner->access);
}

static Syntax *scan_operand(NameScanner *scanner, Phrase phrase) {
  Cursor cursor = {scanner->token};
  parse_expect(scanner->feeder->parser, &cursor, TOKEN_LPAREN);
  Syntax *operand = feeder_nested(scanner->feeder, phrase, &cursor.token);
  parse_expect(scanner->feeder->parser, &cursor, TOKEN_RPAREN);
  scanner->token = cursor.token;
  return operand;
}

static Syntax *scan_decltype(NameScanner *scanner) {
  Syntax *syntax = new_syntax(scanner, SYNTAX_DECLTYPE);
  syntax->op = scanner->token++->kind;
  const Token *token = scanner->token;
  if (token->kind == TOKEN_LPAREN && token[1].kind == TOKEN_AUTO && token[2].kind == TOKEN_RPAREN) {
    scanner->token += 3;
    return syntax;
  }
  bool takes_type = syntax->op == TOKEN_TYPEOF;
  syntax->left = scan_operand(scanner, takes_type ? PHRASE_TEMPLATE_ARGUMENTS : PHRASE_EXPRESSION);
  if (!syntax->left) feeder_expected(scanner->feeder->parser, token + 1, "an expression");
  return syntax;
}

static void scan_arguments(NameScanner *scanner, Syntax *name) {
  name->arguments = feeder_angled(scanner->feeder, PHRASE_TEMPLATE_ARGUMENTS, &scanner->token);
  name->flags |= SYNTAX_HAS_ARGUMENTS;
}

static void scan_destructor(NameScanner *scanner, Syntax *name) {
  name->name = ATOM_DESTRUCTOR;
  if ((++scanner->token)->kind == TOKEN_DECLTYPE) {
    name->named_type = scan_decltype(scanner);
    return;
  }
  if (scanner->token->kind != TOKEN_IDENTIFIER)
    feeder_expected(scanner->feeder->parser, scanner->token, "a class's name");
  name->named_type = new_syntax(scanner, SYNTAX_NAME);
  name->named_type->name = scanner->token++->atom;
  if (scanner->token->kind == TOKEN_LESS) scan_arguments(scanner, name->named_type);
}

static void scan_unqualified(NameScanner *scanner, Syntax *name) {
  Feeder *feeder = scanner->feeder;
  switch (scanner->token->kind) {
  case TOKEN_IDENTIFIER: name->name = scanner->token++->atom; break;
  case TOKEN_TILDE: scan_destructor(scanner, name); break;
  case TOKEN_OPERATOR:
    name->name = scan_operator_name(feeder->parser->compilation, scanner->token, &scanner->token);
    if (name->name == ATOM_CONVERSION)
      name->named_type = feeder_nested(feeder, PHRASE_CONVERSION_TYPE, &scanner->token);
    break;
  default: feeder_expected(feeder->parser, scanner->token, "a name");
  }
}

// Reads one part of a name, with its template arguments.
static NameClass scan_part(NameScanner *scanner, Syntax *name, bool is_template) {
  scan_unqualified(scanner, name);
  const Token *next = scanner->token;
  bool has_angle = next->kind == TOKEN_LESS && next != scanner->feeder->cursor.end;
  if (!has_angle && (!scanner->classifies || next->kind == TOKEN_SCOPE)) return NAME_VALUE;
  NameClass class = scanner->is_type ? NAME_TYPE : classify(scanner, name);
  if (!has_angle) return class;
  // An undeclared name may be a template that argument-dependent lookup will find.
  if (is_template || scanner->is_type || class >= NAME_VALUE_TEMPLATE ||
      (class == NAME_UNDECLARED && !scanner->access && scan_possible_angles(next, NULL)))
    scan_arguments(scanner, name);
  return class;
}

static Syntax *scan_trait(NameScanner *scanner, Syntax *name) {
  name->kind = SYNTAX_TRAIT;
  name->left = scan_operand(scanner, PHRASE_TEMPLATE_ARGUMENTS);
  return name;
}

static bool continues(const NameScanner *scanner) {
  const Token *token = scanner->token;
  return token->kind == TOKEN_SCOPE && token != scanner->feeder->cursor.end;
}

ScannedName feeder_scan_name(Feeder *feeder, const Token *token, bool classifies,
                             const Syntax *access) {
  if (feeder->peeked.first == token && !feeder->automaton.is_trial) {
    ScannedName peeked = feeder->peeked;
    feeder->peeked.first = NULL;
    return peeked;
  }
  bool is_type = token->kind == TOKEN_TYPENAME;
  NameScanner scanner = {feeder, token + is_type, access, is_type, classifies};
  ScannedName result = {.first = token, .class = NAME_TYPE};
  TokenKind kind = scanner.token->kind;
  if (kind == TOKEN_SCOPE) result.syntax = new_syntax(&scanner, SYNTAX_GLOBAL);
  if (kind == TOKEN_DECLTYPE || kind == TOKEN_TYPEOF) result.syntax = scan_decltype(&scanner);
  while (!result.syntax || continues(&scanner)) {
    if (result.syntax) {
      result.syntax->flags |= SYNTAX_IS_BEGUN;
      result.is_member_pointer = (++scanner.token)->kind == TOKEN_STAR;
      if (result.is_member_pointer) {
        scanner.token++;
        break;
      }
    }
    bool is_template = scanner.token->kind == TOKEN_TEMPLATE;
    scanner.token += is_template;
    Syntax *name = new_syntax(&scanner, SYNTAX_NAME);
    name->qualifier = result.syntax;
    result.syntax = name;
    result.class = scan_part(&scanner, name, is_template);
    if (result.class == NAME_VALUE_TRAIT || result.class == NAME_TYPE_TRAIT)
      scan_trait(&scanner, name);
  }
  if (is_type) result.class = NAME_TYPE;
  result.after = scanner.token;
  return result;
}
