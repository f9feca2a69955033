// The feeder: chooses the terminal for each token, and runs a phrase to its end.
//
// C++ settles its ambiguities by preferring the declaration. Two tokens have two spellings for
// that: a type before `(` may start a functional cast, and a `(` may open parameters or an
// initialiser. The feeder runs the declaration's reading on a copy of the automaton, and takes it
// if it survives.
#include "parse/feeder.h"

#include "parse/grammar.h"
#include "parse/scan.h"

enum { MAX_NESTED_PARSES = 2048 };

static const uint8_t start_terminals[PHRASE_COUNT] = {
#define START(name) [PHRASE_##name] = TERMINAL_START_##name
    START(EXPRESSION),
    START(INITIALIZER),
    START(CONSTANT),
    START(ARGUMENTS),
    START(TYPE),
    START(NAME),
    START(STATEMENT),
    START(DECLARATION),
    START(DECLARATOR),
    START(FUNCTION),
    START(LAMBDA_SPECIFIERS),
    START(TEMPLATE_PARAMETER),
    START(TEMPLATE_ARGUMENTS),
    START(BASES),
    START(MEMBER_INITS),
    START(CAPTURES),
    START(NEW_TYPE),
    START(CONVERSION_TYPE),
    START(BLOCK),
    [PHRASE_CONDITION] = TERMINAL_START_STATEMENT,
#undef START
};

// The tokens that have one spelling, or whose last resort this is.
static const uint8_t plain_terminals[TOKEN_KIND_COUNT] = {
#define SAME(name) [TOKEN_##name] = TERMINAL_##name
#define AS(terminal, name) [TOKEN_##name] = TERMINAL_##terminal
    SAME(LPAREN),
    SAME(RPAREN),
    SAME(LBRACKET),
    SAME(RBRACKET),
    SAME(LBRACE),
    SAME(RBRACE),
    SAME(COMMA),
    SAME(COLON),
    SAME(QUESTION),
    SAME(DOT),
    SAME(ARROW),
    SAME(ELLIPSIS),
    SAME(STAR),
    SAME(AMP),
    SAME(AMP_AMP),
    SAME(PIPE),
    SAME(PIPE_PIPE),
    SAME(CARET),
    SAME(SPACESHIP),
    SAME(ASSIGN),
    SAME(SIZEOF),
    SAME(ALIGNOF),
    SAME(NOEXCEPT),
    SAME(TYPEID),
    SAME(NEW),
    SAME(DELETE),
    SAME(THROW),
    SAME(USING),
    SAME(NAMESPACE),
    SAME(ENUM),
    SAME(STATIC_ASSERT),
    SAME(ASM),
    AS(TWO_COLONS, SCOPE),
    AS(MEMBER_SELECTOR, DOT_STAR),
    AS(MEMBER_SELECTOR, ARROW_STAR),
    AS(SIGN, PLUS),
    AS(SIGN, MINUS),
    AS(DIVISION, SLASH),
    AS(DIVISION, PERCENT),
    AS(NEGATION, TILDE),
    AS(NEGATION, BANG),
    AS(STEP, PLUS_PLUS),
    AS(STEP, MINUS_MINUS),
    AS(SHIFT, SHL),
    AS(SHIFT, SHR),
    AS(EQUALITY, EQUAL),
    AS(EQUALITY, NOT_EQUAL),
    AS(RELATION, LESS),
    AS(RELATION, GREATER),
    AS(RELATION, LESS_EQUAL),
    AS(RELATION, GREATER_EQUAL),
    AS(UPDATE, PLUS_ASSIGN),
    AS(UPDATE, MINUS_ASSIGN),
    AS(UPDATE, STAR_ASSIGN),
    AS(UPDATE, SLASH_ASSIGN),
    AS(UPDATE, PERCENT_ASSIGN),
    AS(UPDATE, CARET_ASSIGN),
    AS(UPDATE, AMP_ASSIGN),
    AS(UPDATE, PIPE_ASSIGN),
    AS(UPDATE, SHL_ASSIGN),
    AS(UPDATE, SHR_ASSIGN),
    AS(ACCESS, PUBLIC),
    AS(ACCESS, PROTECTED),
    AS(ACCESS, PRIVATE),
#undef SAME
#undef AS
};

static const Spelling no_spelling = {TERMINAL_NONE};

static Spelling spell(Feeder *feeder);
static Syntax *run(Feeder *feeder);

// ---- Errors ----

void feeder_error(Parser *parser, const Token *at, const char *format, ...) {
  Text text = {.arena = &parser->compilation->arena};
  va_list args;
  va_start(args, format);
  text_vformat(&text, format, args);
  va_end(args);
  parser->client.error(parser->client.user, at, text_string(&text));
  compilation_abandon(parser->compilation);
}

void feeder_expected(Parser *parser, const Token *at, const char *what) {
  if (at->kind == TOKEN_END) feeder_error(parser, at, "expected %s at the end of the input", what);
  feeder_error(parser, at, "expected %s before '%s'", what,
               atom_text(parser->compilation, at->atom));
}

static _Noreturn void report_unexpected(const Feeder *feeder) {
  static const struct {
    int terminal;
    const char *words;
  } choices[] = {
      {TERMINAL_SIMPLE, "a statement"}, {TERMINAL_HEAD, "'('"},
      {TERMINAL_WHILE, "'while'"},      {TERMINAL_SEMICOLON, "';'"},
      {TERMINAL_NAME, "an expression"}, {TERMINAL_TYPE_NAME, "a type"},
      {TERMINAL_RPAREN, "')'"},         {TERMINAL_RBRACKET, "']'"},
      {TERMINAL_RBRACE, "'}'"},         {TERMINAL_COLON, "':'"},
      {TERMINAL_WORD, "a name"},        {TERMINAL_MEMBER_NAME, "a member's name"},
      {TERMINAL_STRING, "a string"},    {TERMINAL_LPAREN, "'('"},
      {TERMINAL_FUNCTION, "'('"},       {TERMINAL_ASSIGN, "'='"},
      {TERMINAL_LBRACE, "'{'"},
  };
  const Token *token = feeder->cursor.token;
  if (token->kind == TOKEN_TRY || token->kind == TOKEN_CATCH)
    feeder_error(feeder->parser, token, "device code does not support exception handling");
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (feeder_accepts(feeder, choices[i].terminal))
      feeder_expected(feeder->parser, token, choices[i].words);
  feeder_expected(feeder->parser, token, "an operator");
}

// ---- Running ----

static void feed(Feeder *feeder, Spelling spelling) {
  int terminal = spelling.terminal;
  if (terminal == TERMINAL_LPAREN || terminal == TERMINAL_LBRACKET || terminal == TERMINAL_LBRACE)
    feeder->depth++;
  if (terminal == TERMINAL_RPAREN || terminal == TERMINAL_RBRACKET || terminal == TERMINAL_RBRACE)
    feeder->depth--;
  automaton_feed(&feeder->automaton, terminal, spelling.lexeme, feeder->cursor.token);
  feeder->cursor.token = spelling.after;
}

static Feeder begin(Parser *parser, Phrase phrase, Cursor cursor, bool is_trial) {
  Feeder feeder = {parser, automaton_start(parser, cursor.token, is_trial), phrase, cursor,
                   cursor.token};
  feed(&feeder, (Spelling){start_terminals[phrase], {cursor.token}, cursor.token});
  return feeder;
}

static void enter(Parser *parser, const Token *at) {
  if (++parser->depth > MAX_NESTED_PARSES)
    feeder_error(parser, at, "this nests more than %d deep", MAX_NESTED_PARSES);
}

static void leave(const Feeder *feeder) {
  feeder->parser->depth--;
  feeder->parser->top = feeder->automaton.below;
}

static Syntax *run(Feeder *feeder) {
  const ParseClient *client = &feeder->parser->client;
  enter(feeder->parser, feeder->cursor.token);
  if (feeder->phrase == PHRASE_FUNCTION) client->begin_parameters(client->user);
  for (Spelling next; next = spell(feeder), feeder_accepts(feeder, next.terminal);)
    feed(feeder, next);
  if (!feeder_accepts(feeder, TERMINAL_END)) report_unexpected(feeder);
  feed(feeder, (Spelling){TERMINAL_END, {NULL}, feeder->cursor.token});
  if (feeder->phrase == PHRASE_FUNCTION) client->end_parameters(client->user);
  leave(feeder);
  return feeder->automaton.result;
}

static Syntax *run_inside(Feeder *outer, Phrase phrase, const Token **token, bool is_in_angles) {
  Feeder feeder = begin(outer->parser, phrase, (Cursor){*token, outer->cursor.end}, false);
  feeder.is_in_angles = is_in_angles;
  if (phrase == PHRASE_FUNCTION) feeder.peeked = outer->peeked, outer->peeked.first = NULL;
  Syntax *syntax = run(&feeder);
  *token = feeder.cursor.token;
  return syntax;
}

Syntax *feeder_nested(Feeder *feeder, Phrase phrase, const Token **token) {
  return run_inside(feeder, phrase, token, false);
}

Syntax *feeder_angled(Feeder *feeder, Phrase phrase, const Token **token) {
  Cursor cursor = {*token};
  parse_expect(feeder->parser, &cursor, TOKEN_LESS);
  Syntax *syntax = run_inside(feeder, phrase, &cursor.token, true);
  parse_expect(feeder->parser, &cursor, TOKEN_GREATER);
  *token = cursor.token;
  return syntax;
}

Syntax *feeder_range(Feeder *feeder, SyntaxKind kind, const Token *first, const Token *end) {
  Syntax *syntax = syntax_new(&feeder->parser->compilation->arena, kind, first);
  syntax->end = end;
  return syntax;
}

// ---- Trials ----

// Whether a declarator or type may end before this token.
static bool may_follow_declarator(const Feeder *feeder, const Token *token) {
  switch (token->kind) {
  case TOKEN_ASSIGN:
  case TOKEN_LBRACE: return true;
  case TOKEN_SEMICOLON:
  case TOKEN_COMMA:
  case TOKEN_COLON:
  case TOKEN_LPAREN: return feeder->phrase != PHRASE_CONDITION;
  default:
    return feeder->phrase == PHRASE_TEMPLATE_ARGUMENTS &&
           (token->kind == TOKEN_GREATER || token->kind == TOKEN_RPAREN ||
            token == feeder->cursor.end);
  }
}

// Whether the tokens go on as a declaration or type-id, once `type` is taken as a specifier.
static bool survives_as_specifier(const Feeder *feeder, Spelling type) {
  enter(feeder->parser, feeder->cursor.token);
  Feeder trial = *feeder;
  trial.automaton = automaton_fork(&feeder->automaton, feeder->cursor.token);
  feed(&trial, type);
  bool survives;
  for (;;) {
    // After the parenthesis around a type-id, a cast needs an operand and `sizeof` does not.
    if (trial.depth < feeder->depth) {
      survives =
          !feeder_accepts(&trial, TERMINAL_NAME) || feeder_accepts(&trial, spell(&trial).terminal);
      break;
    }
    Spelling next = spell(&trial);
    if (!feeder_accepts(&trial, next.terminal)) {
      survives =
          feeder_accepts(&trial, TERMINAL_END) && may_follow_declarator(&trial, trial.cursor.token);
      break;
    }
    survives = trial.depth == feeder->depth && next.terminal == TERMINAL_COMMA;
    if (survives) break;
    feed(&trial, next);
  }
  leave(&trial);
  return survives;
}

static bool survives_as_parameters(const Feeder *feeder, const Token *paren) {
  enter(feeder->parser, paren);
  Feeder trial = begin(feeder->parser, PHRASE_FUNCTION, (Cursor){paren, scan_past(paren)}, true);
  for (Spelling next; next = spell(&trial), feeder_accepts(&trial, next.terminal);)
    feed(&trial, next);
  leave(&trial);
  return trial.cursor.token == trial.cursor.end;
}

static bool is_type(NameClass class) {
  return class == NAME_TYPE || class == NAME_TYPE_TEMPLATE || class == NAME_TYPE_TRAIT;
}

// No expression starts with a type, unless a bracket follows it.
static bool opens_parameters(Feeder *feeder, const Token *paren) {
  const Token *first = paren + 1, *after = first + 1;
  if (feeder->cursor.typeless && !feeder_accepts(feeder, TERMINAL_END) &&
      !feeder_accepts(feeder, TERMINAL_LPAREN))
    return true;
  if (feeder_starts_name(first)) {
    ScannedName name = feeder->peeked = feeder_scan_name(feeder, first, true, NULL);
    after = name.after;
    if (name.is_member_pointer) return false;
    if (after->kind == TOKEN_IDENTIFIER || name.class == NAME_CONCEPT)
      return token_is_word(after->kind);
    if (name.class == NAME_UNDECLARED)
      return after->kind != TOKEN_LPAREN && !feeder_accepts(feeder, TERMINAL_LPAREN);
    if (!is_type(name.class)) return false;
  } else if (scan_word_class(first) != WORD_BASIC_TYPE) {
    return first->kind == TOKEN_RPAREN || scan_word_class(first) != WORD_OTHER ||
           (first->kind == TOKEN_ELLIPSIS && after->kind == TOKEN_RPAREN) ||
           scan_attributes(first) != first;
  }
  if (after->kind == TOKEN_LBRACE) return false;
  return after->kind != TOKEN_LPAREN || survives_as_parameters(feeder, paren);
}

// ---- Spelling ----

static Spelling spelled(int terminal, Syntax *syntax, const Token *after) {
  return (Spelling){terminal, {.syntax = syntax}, after};
}

static Syntax *new_syntax(Feeder *feeder, SyntaxKind kind, const Token *token) {
  Syntax *syntax = syntax_new(&feeder->parser->compilation->arena, kind, token);
  syntax->op = token->kind;
  return syntax;
}

static Spelling spell_plain(const Feeder *feeder, const Token *token) {
  Spelling spelling = {.lexeme = {token}};
  TokenKind kind = scan_operator(token, &spelling.after);
  if (token->kind == TOKEN_GREATER && kind != TOKEN_GREATER_EQUAL && feeder->is_in_angles &&
      !feeder->depth)
    return no_spelling;
  if (!plain_terminals[kind]) return no_spelling;
  spelling.terminal = plain_terminals[kind];
  if (kind < TOKEN_COMMA) return spelling;
  if (spelling.after->kind == TOKEN_ELLIPSIS && kind != TOKEN_SIZEOF &&
      feeder_accepts(feeder, TERMINAL_OPERATOR_ELLIPSIS))
    return (Spelling){TERMINAL_OPERATOR_ELLIPSIS, {token}, spelling.after + 1};
  if (token[-1].kind == TOKEN_ELLIPSIS && feeder_accepts(feeder, TERMINAL_FOLD_OPERATOR))
    spelling.terminal = TERMINAL_FOLD_OPERATOR;
  return spelling;
}

static Spelling spell_type(Feeder *feeder, Spelling type) {
  TokenKind next = type.after->kind;
  if ((next != TOKEN_LPAREN && next != TOKEN_LBRACE) || !feeder_accepts(feeder, TERMINAL_CAST_TYPE))
    return type;
  if (next == TOKEN_LPAREN && feeder_accepts(feeder, type.terminal) &&
      survives_as_specifier(feeder, type))
    return type;
  return spelled(TERMINAL_CAST_TYPE, feeder_type_id(feeder, type.lexeme.syntax), type.after);
}

// A concept's name before `auto`, or before a template parameter's name.
static Spelling spell_constrained(Feeder *feeder, ScannedName name) {
  Syntax *constrained = new_syntax(feeder, SYNTAX_CONSTRAINED, name.first);
  constrained->left = name.syntax;
  if (name.after->kind == TOKEN_AUTO || name.after->kind == TOKEN_DECLTYPE)
    return spelled(TERMINAL_SPECIFIER, constrained, name.after);
  if (!feeder_accepts(feeder, TERMINAL_TYPE_KEY))
    return spelled(TERMINAL_NAME, name.syntax, name.after);
  Syntax *parameter = new_syntax(feeder, SYNTAX_TYPE_PARAMETER, name.first);
  parameter->left = constrained;
  return spelled(TERMINAL_TYPE_KEY, parameter, name.after);
}

static Spelling spell_member_name(Feeder *feeder, const Token *token) {
  Syntax access = {.kind = SYNTAX_MEMBER, .op = token[-1].kind, .token = token - 1};
  if (!feeder->automaton.is_trial) access.left = automaton_operand(&feeder->automaton);
  ScannedName name = feeder_scan_name(feeder, token, false, &access);
  return spelled(TERMINAL_MEMBER_NAME, name.syntax, name.after);
}

static Spelling spell_name(Feeder *feeder, const Token *token) {
  bool is_word = feeder_accepts(feeder, TERMINAL_WORD);
  bool is_value = !is_word && feeder_accepts(feeder, TERMINAL_NAME);
  bool is_looked_up = is_value || (!is_word && feeder_accepts(feeder, TERMINAL_TYPE_NAME));
  if (!is_word && !is_looked_up) {
    if ((token->atom == ATOM_OVERRIDE || token->atom == ATOM_FINAL) &&
        feeder->phrase == PHRASE_FUNCTION)
      return spelled(TERMINAL_SPECIFIER, new_syntax(feeder, SYNTAX_KEYWORD, token), token + 1);
    if (!feeder_accepts(feeder, TERMINAL_MEMBER_POINTER)) return no_spelling;
  }
  ScannedName name = feeder_scan_name(feeder, token, is_looked_up, NULL);
  Syntax *syntax = name.syntax;
  if (name.is_member_pointer) {
    Syntax *pointer = new_syntax(feeder, SYNTAX_POINTER, name.after - 1);
    pointer->right = syntax;
    return spelled(TERMINAL_MEMBER_POINTER, pointer, name.after);
  }
  if (is_word) {
    bool is_plain = syntax->kind == SYNTAX_NAME && !syntax->qualifier && !syntax->arguments;
    return is_plain || !feeder->automaton.is_trial ? spelled(TERMINAL_WORD, syntax, name.after)
                                                   : no_spelling;
  }
  if (name.class == NAME_CONCEPT) return spell_constrained(feeder, name);
  // What cannot be an expression is taken for a type, for the sake of the error message.
  bool must_be_type = (!is_value && !feeder->automaton.is_trial) ||
                      (name.class == NAME_UNDECLARED && name.after->kind == TOKEN_IDENTIFIER &&
                       feeder_accepts(feeder, TERMINAL_TYPE_NAME));
  if (!is_type(name.class) && !must_be_type) return spelled(TERMINAL_NAME, syntax, name.after);
  syntax->flags |= SYNTAX_IS_TYPE;
  return spell_type(feeder, spelled(TERMINAL_TYPE_NAME, syntax, name.after));
}

// `class`, `typename` or `template <...> class`, at the start of a template parameter.
static Spelling spell_type_key(Feeder *feeder, const Token *token) {
  Syntax *parameter = new_syntax(feeder, SYNTAX_TYPE_PARAMETER, token);
  if (token->kind == TOKEN_TEMPLATE) {
    const Token *after = token[1].kind == TOKEN_LESS ? scan_angles(token + 1) : NULL;
    if (!after) return no_spelling;
    parameter->right = feeder_range(feeder, SYNTAX_TOKENS, token, after);
    token = after;
  }
  if (token->kind != TOKEN_CLASS && token->kind != TOKEN_TYPENAME) return no_spelling;
  TokenKind next = token[token[1].kind == TOKEN_IDENTIFIER ? 2 : 1].kind;
  if (next != TOKEN_COMMA && next != TOKEN_GREATER && next != TOKEN_ASSIGN &&
      next != TOKEN_ELLIPSIS)
    return no_spelling;
  return spelled(TERMINAL_TYPE_KEY, parameter, token + 1);
}

static Spelling spell_paren(Feeder *feeder, const Token *token) {
  if (token[1].kind == TOKEN_LBRACE && scan_past(token + 1)->kind == TOKEN_RPAREN &&
      feeder_accepts(feeder, TERMINAL_PRIMARY)) {
    Syntax *statements = feeder_range(feeder, SYNTAX_STATEMENTS, token + 1, scan_past(token + 1));
    return spelled(TERMINAL_PRIMARY, statements, statements->end + 1);
  }
  if (!feeder_accepts(feeder, TERMINAL_FUNCTION) || !opens_parameters(feeder, token))
    return spell_plain(feeder, token);
  if (feeder->automaton.is_trial) {
    token = scan_past(token);
    while (scan_word_class(token) == WORD_QUALIFIER || token->kind == TOKEN_NOEXCEPT ||
           token->kind == TOKEN_AMP || token->kind == TOKEN_AMP_AMP)
      token = token->kind == TOKEN_NOEXCEPT && token[1].kind == TOKEN_LPAREN ? scan_past(token + 1)
                                                                             : token + 1;
    return spelled(TERMINAL_FUNCTION, NULL, token);
  }
  Syntax *function = feeder_nested(feeder, PHRASE_FUNCTION, &token);
  return spelled(TERMINAL_FUNCTION, function, token);
}

static Spelling spell_bracket(Feeder *feeder, const Token *token) {
  if (token[1].kind == TOKEN_LBRACKET) return feeder_attributes(feeder, token);
  bool is_bracket = feeder_accepts(feeder, TERMINAL_LBRACKET);
  if (!is_bracket && feeder_accepts(feeder, TERMINAL_BINDINGS))
    return feeder_bindings(feeder, token);
  if (!feeder_accepts(feeder, TERMINAL_NAME)) return spell_plain(feeder, token);
  // `delete []` and the designator `[i] =` stand where a lambda could.
  if (is_bracket && (token[-1].kind == TOKEN_DELETE || scan_past(token)->kind == TOKEN_ASSIGN))
    return spell_plain(feeder, token);
  return feeder_lambda(feeder, token);
}

static Spelling spell_keyword(Feeder *feeder, const Token *token, int terminal) {
  Syntax *keyword = new_syntax(feeder, SYNTAX_KEYWORD, token++);
  if (keyword->op == TOKEN_EXPLICIT && token->kind == TOKEN_LPAREN) {
    keyword->left = feeder_range(feeder, SYNTAX_TOKENS, token, scan_past(token));
    token = keyword->left->end;
  }
  Spelling spelling = spelled(terminal, keyword, token);
  return terminal == TERMINAL_BASIC_TYPE && keyword->op != TOKEN_AUTO ? spell_type(feeder, spelling)
                                                                      : spelling;
}

// What may follow a function's parameters, other than keywords.
static Spelling spell_function_tail(Feeder *feeder, const Token *token) {
  const Token *after = token + 1;
  if (token->kind == TOKEN_ARROW) {
    Syntax *type = feeder_nested(feeder, PHRASE_TYPE, &after);
    return spelled(TERMINAL_RESULT_TYPE, type, after);
  }
  bool is_constraint = token->kind == TOKEN_REQUIRES;
  Syntax *syntax = new_syntax(feeder, is_constraint ? SYNTAX_CONSTRAINT : SYNTAX_NOEXCEPT, token);
  if (is_constraint)
    after = scan_constraint(after);
  else if (after->kind == TOKEN_LPAREN)
    after = scan_past(after);
  if (token->kind == TOKEN_THROW)
    return spelled(TERMINAL_EXCEPTIONS, after == token + 3 ? syntax : NULL, after);
  if (after != token + 1) syntax->left = feeder_range(feeder, SYNTAX_TOKENS, token + 1, after);
  return spelled(is_constraint ? TERMINAL_CONSTRAINT : TERMINAL_EXCEPTIONS, syntax, after);
}

static Spelling spell_range(Feeder *feeder, int terminal, SyntaxKind kind, const Token *first,
                            const Token *end) {
  return spelled(terminal, feeder_range(feeder, kind, first, end), end);
}

static Spelling spell_by_kind(Feeder *feeder, const Token *token) {
  const Token *after = token + 1;
  switch (token->kind) {
  case TOKEN_LPAREN: return spell_paren(feeder, token);
  case TOKEN_LBRACKET: return spell_bracket(feeder, token);
  case TOKEN_STRING:
    while (after->kind == TOKEN_STRING) after++;
    return spell_range(feeder, TERMINAL_STRING, SYNTAX_LITERAL, token, after);
  case TOKEN_NUMBER:
  case TOKEN_CHARACTER:
  case TOKEN_TRUE:
  case TOKEN_FALSE:
  case TOKEN_NULLPTR:
  case TOKEN_GNU_NULL: return spell_range(feeder, TERMINAL_PRIMARY, SYNTAX_LITERAL, token, after);
  case TOKEN_THIS: return spell_range(feeder, TERMINAL_PRIMARY, SYNTAX_THIS, token, after);
  case TOKEN_STATIC_CAST:
  case TOKEN_CONST_CAST:
  case TOKEN_DYNAMIC_CAST:
  case TOKEN_REINTERPRET_CAST: {
    Syntax *cast = new_syntax(feeder, SYNTAX_CAST, token);
    cast->left = feeder_angled(feeder, PHRASE_TYPE, &after);
    return spelled(TERMINAL_NAMED_CAST, cast, after);
  }
  case TOKEN_ASM:
    if (feeder_accepts(feeder, TERMINAL_ASM)) break;
    return feeder_attributes(feeder, token);
  case TOKEN_ATTRIBUTE:
  case TOKEN_ALIGNAS:
    return after->kind == TOKEN_LPAREN ? feeder_attributes(feeder, token) : no_spelling;
  case TOKEN_ARROW:
  case TOKEN_NOEXCEPT:
  case TOKEN_THROW:
  case TOKEN_REQUIRES:
    if (feeder_accepts(feeder, TERMINAL_EXCEPTIONS)) return spell_function_tail(feeder, token);
    if (token->kind != TOKEN_REQUIRES) break;
    return spell_range(feeder, TERMINAL_PRIMARY, SYNTAX_REQUIRES, token,
                       scan_requires_expression(token));
  case TOKEN_ASSIGN:
    if (!feeder_accepts(feeder, TERMINAL_DEFAULT_ARGUMENT)) break;
    return spell_range(feeder, TERMINAL_DEFAULT_ARGUMENT, SYNTAX_TOKENS, after,
                       scan_initializer(after, feeder->cursor.end));
  case TOKEN_ELLIPSIS:
    if (after->kind == TOKEN_IDENTIFIER && feeder_accepts(feeder, TERMINAL_PACK_WORD)) {
      Syntax *name = new_syntax(feeder, SYNTAX_NAME, after);
      name->name = after->atom;
      name->flags = SYNTAX_IS_PACK;
      return spelled(TERMINAL_PACK_WORD, name, after + 1);
    }
    break;
  case TOKEN_SIZEOF:
    if (after->kind == TOKEN_ELLIPSIS) return (Spelling){TERMINAL_SIZEOF_PACK, {token}, after + 1};
    break;
  case TOKEN_SCOPE:
    if (after->kind == TOKEN_NEW || after->kind == TOKEN_DELETE) return spell_plain(feeder, after);
    break;
  case TOKEN_SHL:
    if (after->kind == TOKEN_LESS) return feeder_launch(feeder, token);
    break;
  default: break;
  }
  return spell_plain(feeder, token);
}

// The spellings that only the preceding token, or the client, can call for.
static Spelling spell_by_position(Feeder *feeder, const Token *token) {
  if (token == feeder->cursor.typeless) {
    ScannedName name = feeder_scan_name(feeder, token, false, NULL);
    return spelled(TERMINAL_TYPELESS_NAME, name.syntax, name.after);
  }
  if (token == feeder->first) {
    if (feeder->phrase == PHRASE_TEMPLATE_PARAMETER) return spell_type_key(feeder, token);
    return no_spelling;
  }
  switch (token[-1].kind) {
  case TOKEN_DOT:
  case TOKEN_ARROW:
    if (feeder_accepts(feeder, TERMINAL_MEMBER_NAME)) return spell_member_name(feeder, token);
    break;
  case TOKEN_NEW:
  case TOKEN_RPAREN:
    if (token->kind != TOKEN_LPAREN && feeder_accepts(feeder, TERMINAL_NEW_TYPE)) {
      Syntax *type = feeder_nested(feeder, PHRASE_NEW_TYPE, &token);
      return spelled(TERMINAL_NEW_TYPE, type, token);
    }
    break;
  case TOKEN_USING:
    if (token->kind == TOKEN_ENUM) return spell_plain(feeder, token);
    break;
  default: break;
  }
  return no_spelling;
}

static Spelling spell(Feeder *feeder) {
  const Token *token = feeder->cursor.token;
  while (token->kind == TOKEN_EXTENSION) token++;
  if (token == feeder->cursor.end) return no_spelling;
  if (feeder->phrase == PHRASE_BLOCK) return feeder_statement_part(feeder, token);
  Spelling spelling = spell_by_position(feeder, token);
  if (spelling.terminal != TERMINAL_NONE) return spelling;
  if (feeder_starts_name(token)) return spell_name(feeder, token);
  switch (scan_word_class(token)) {
  case WORD_BASIC_TYPE: return spell_keyword(feeder, token, TERMINAL_BASIC_TYPE);
  case WORD_QUALIFIER: return spell_keyword(feeder, token, TERMINAL_QUALIFIER);
  case WORD_SPECIFIER: return spell_keyword(feeder, token, TERMINAL_SPECIFIER);
  case WORD_CLASS_KEY:
    return feeder_accepts(feeder, TERMINAL_TYPE_NAME) ? feeder_tag(feeder, token) : no_spelling;
  default: return spell_by_kind(feeder, token);
  }
}

// ---- The interface ----

void parse_init(Parser *parser, Compilation *compilation, ParseClient client) {
  *parser = (Parser){.compilation = compilation, .client = client};
  automaton_make_stack(parser);
}

Syntax *parse(Parser *parser, Phrase phrase, Cursor *cursor) {
  Feeder feeder = begin(parser, phrase, *cursor, false);
  Syntax *syntax = run(&feeder);
  cursor->token = feeder.cursor.token;
  return syntax;
}

Syntax *parse_tag(Parser *parser, const Token *key) {
  Feeder feeder = {.parser = parser, .cursor = {key}};
  return feeder_tag(&feeder, key).lexeme.syntax;
}

bool parse_accept(Cursor *cursor, TokenKind kind) {
  if (cursor->token == cursor->end || cursor->token->kind != kind) return false;
  cursor->token++;
  return true;
}

void parse_expect(Parser *parser, Cursor *cursor, TokenKind kind) {
  if (parse_accept(cursor, kind)) return;
  const char *what = arena_format(&parser->compilation->arena, "'%s'", token_kind_name(kind));
  feeder_expected(parser, cursor->token, what);
}

Syntax *parse_whole(Parser *parser, Phrase phrase, const Token *first, const Token *end) {
  Cursor cursor = {first, end};
  Syntax *syntax = parse(parser, phrase, &cursor);
  if (cursor.token != end)
    parse_expect(parser, &cursor, end->kind == cursor.token->kind ? TOKEN_END : end->kind);
  return syntax;
}
