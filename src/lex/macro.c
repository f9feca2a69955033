// Macro definitions: reading, checking and recording them ([cpp.replace]).
#include "lex/internal.h"

typedef VEC(Atom) Parameters;

void pp_set_macro(Preprocessor *pp, Atom name, Macro *macro) {
  if (name >= pp->macros.count) pp_meet_new_atoms(pp);
  pp->macros.items[name] = macro;
}

static bool refuse(Preprocessor *pp, Token token, const char *message) {
  diag_error(pp->compilation, token.loc, "%s", message);
  return false;
}

static int parameter_index(const Parameters *parameters, Atom name) {
  for (uint32_t i = 0; i < parameters->count; i++)
    if (parameters->items[i] == name) return (int)i;
  return -1;
}

static bool read_parameters(Preprocessor *pp, Lexer *lexer, Macro *macro, Parameters *parameters) {
  Token token = lexer_next(lexer);
  if (token.kind == TOKEN_RPAREN) return true;
  for (;; token = lexer_next(lexer)) {
    Atom name = ATOM_VA_ARGS;
    if (token_is_word(token.kind)) {
      name = token.atom;
      if (parameter_index(parameters, name) >= 0)
        return refuse(pp, token, "duplicate macro parameter");
      token = lexer_next(lexer);
    } else if (token.kind != TOKEN_ELLIPSIS) {
      return refuse(pp, token, "expected a macro parameter's name");
    }
    if (parameters->count == PP_PARAMETER_LIMIT)
      return refuse(pp, token, "the macro has more than the limit of 32767 parameters");
    VEC_PUSH(pp->arena, *parameters, name);
    macro->is_variadic = token.kind == TOKEN_ELLIPSIS;
    if (macro->is_variadic) token = lexer_next(lexer);
    if (token.kind == TOKEN_RPAREN) return true;
    if (token.kind != TOKEN_COMMA || macro->is_variadic)
      return refuse(pp, token, "expected ')' after the macro's parameters");
  }
}

// Checks the uses of #, ## and __VA_OPT__ in a body, or in the brackets of a __VA_OPT__.
static bool check_operators(Preprocessor *pp, const Macro *macro, const Token *begin,
                            const Token *end, bool in_option) {
  for (const Token *token = begin; token < end; token++) {
    if (token->kind == TOKEN_HASH_HASH && (token == begin || token + 1 == end))
      return refuse(pp, *token, "'##' needs a token on each side");
    if (token->kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION &&
        (token + 1 == end ||
         (token[1].kind != PP_PARAMETER && !(macro->is_variadic && token[1].atom == ATOM_VA_OPT))))
      return refuse(pp, *token, "'#' must be followed by a macro parameter");
    if (token->atom != ATOM_VA_OPT || !macro->is_variadic) continue;
    const Token *close = pp_closing_paren(token + 1, end);
    if (in_option) return refuse(pp, *token, "__VA_OPT__ cannot be nested");
    if (!close) return refuse(pp, *token, "__VA_OPT__ needs its operand in brackets");
    if (!check_operators(pp, macro, token + 2, close, true)) return false;
    token = close;
  }
  return true;
}

const Token *pp_closing_paren(const Token *open, const Token *end) {
  if (open == end || open->kind != TOKEN_LPAREN) return NULL;
  for (int depth = 0; open < end; open++) {
    depth += (open->kind == TOKEN_LPAREN) - (open->kind == TOKEN_RPAREN);
    if (!depth) return open;
  }
  return NULL;
}

// Reads what follows the macro's name.
static bool read_definition(Preprocessor *pp, Lexer *lexer, Macro *macro) {
  Parameters parameters = {0};
  Token token = lexer_next(lexer);
  macro->kind = MACRO_OBJECT;
  if (token.kind == TOKEN_LPAREN && !(token.flags & TOKEN_AFTER_SPACE)) {
    if (!read_parameters(pp, lexer, macro, &parameters)) return false;
    macro->kind = MACRO_FUNCTION;
    macro->parameter_count = (uint16_t)parameters.count;
    token = lexer_next(lexer);
  }
  Tokens body = pp_borrow_buffer(pp);
  for (token.flags = 0; token.kind != TOKEN_END; token = lexer_next(lexer)) {
    int index = parameter_index(&parameters, token.atom);
    if (index >= 0) {
      token.kind = PP_PARAMETER;
      token.packing = (uint16_t)index;
    }
    if (macro->is_built_in) token.flags |= TOKEN_BUILT_IN;
    macro->has_operators |= token.kind == TOKEN_HASH_HASH;
    VEC_PUSH(pp->arena, body, token);
  }
  macro->body = arena_copy(pp->arena, body.items, body.count * sizeof(Token));
  macro->body_count = body.count;
  pp_return_buffer(pp, body);
  if (check_operators(pp, macro, macro->body, macro->body + macro->body_count, false)) return true;
  macro->body_count = 0;
  return false;
}

void pp_read_macro(Preprocessor *pp, Macro *macro) {
  const SourceFile *file = source_file(pp->compilation, macro->loc);
  Lexer lexer = lexer_start(pp->compilation, file, pp->lexer.cxx20);
  lexer.cursor = file->text + (macro->loc - file->first);
  lexer.in_directive = true;
  lexer_next(&lexer);
  read_definition(pp, &lexer, macro);
}

static bool same_definition(const Macro *a, const Macro *b) {
  if (a->kind != b->kind || a->parameter_count != b->parameter_count ||
      a->is_variadic != b->is_variadic || a->body_count != b->body_count)
    return false;
  for (uint32_t i = 0; i < a->body_count; i++)
    if (a->body[i].atom != b->body[i].atom ||
        (a->body[i].flags ^ b->body[i].flags) & TOKEN_AFTER_SPACE)
      return false;
  return true;
}

void pp_define(Preprocessor *pp, Lexer *lexer, Token name, bool is_built_in) {
  Macro *macro = ARENA_NEW(pp->arena, Macro), *previous = pp_macro(pp, name.atom);
  *macro = (Macro){MACRO_UNREAD, .is_built_in = is_built_in, .name = name.atom, .loc = name.loc};
  if (!is_built_in) {
    if (!read_definition(pp, lexer, macro)) return;
    if (previous && !previous->is_built_in && !same_definition(previous, macro)) {
      diag_warning(pp->compilation, name.loc, "macro '%s' redefined", pp_spelling(pp, name));
      diag_note(pp->compilation, previous->loc, "the previous definition is here");
    }
  }
  pp_set_macro(pp, name.atom, macro);
}

void pp_define_from_text(Preprocessor *pp, Atom name, const char *text, const char *path,
                         uint32_t line) {
  SourceFile *file = source_add(pp->compilation, path, text, strlen(text));
  VEC_PUSH(&pp->compilation->arena, file->marks, {0, line, path});
  pp_define(pp, NULL, (Token){.atom = name, .loc = file->first}, true);
}
