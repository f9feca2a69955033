// Directives: conditionals, #define, #include, #line and messages.
#include "lex/internal.h"
#include "lex/literal.h"

static void finish_line(Preprocessor *pp) {
  while (pp->contexts.count && pp_next_unexpanded(pp).kind != TOKEN_END) continue;
  lexer_skip_line(&pp->lexer);
  pp->lexer.in_directive = false;
}

static bool read_macro_name(Preprocessor *pp, Token *name) {
  *name = lexer_next(&pp->lexer);
  if (token_is_word(name->kind) && name->atom != ATOM_DEFINED) return true;
  diag_error(pp->compilation, name->loc, "expected a macro's name");
  return false;
}

static bool test(Preprocessor *pp, Atom directive) {
  if (directive == ATOM_IF || directive == ATOM_ELIF) return pp_evaluate_condition(pp);
  Token name;
  return read_macro_name(pp, &name) && (pp_tested_macro(pp, name) != NULL) ==
                                           (directive == ATOM_IFDEF || directive == ATOM_ELIFDEF);
}

static bool starts_branch(Atom directive) {
  return directive == ATOM_ELSE || directive == ATOM_ELIF || directive == ATOM_ELIFDEF ||
         directive == ATOM_ELIFNDEF;
}

// The macro that would guard the file, if this directive is the file's first token.
static Atom possible_guard(Preprocessor *pp, Token hash, Atom directive) {
  if (directive != ATOM_IFNDEF || hash.loc != VEC_LAST(pp->files).first_token) return 0;
  Lexer ahead = pp->lexer;
  return lexer_next(&ahead).atom;
}

static void end_conditional(Preprocessor *pp) {
  Atom guard = VEC_POP(pp->conditionals).guard;
  finish_line(pp);
  Lexer ahead = pp->lexer;
  if (guard && lexer_next(&ahead).kind == TOKEN_END) VEC_LAST(pp->files).header->guard = guard;
}

// Handles an #else or #elif of the innermost conditional, and returns whether its branch is taken.
static bool start_branch(Preprocessor *pp, Token directive) {
  Conditional conditional = VEC_LAST(pp->conditionals);
  if (conditional.has_else)
    diag_error(pp->compilation, directive.loc, "#%s after #else", pp_spelling(pp, directive));
  conditional.guard = 0;
  conditional.has_else |= directive.atom == ATOM_ELSE;
  bool is_taken =
      !conditional.was_taken && (directive.atom == ATOM_ELSE || test(pp, directive.atom));
  conditional.was_taken |= is_taken;
  VEC_LAST(pp->conditionals) = conditional;
  finish_line(pp);
  return is_taken;
}

// Skips to the next branch of the innermost conditional that is taken, or past its #endif.
static void skip_branches(Preprocessor *pp) {
  for (uint32_t depth = 0; lexer_skip_to_directive(&pp->lexer);) {
    pp->lexer.in_directive = true;
    Token directive = lexer_next(&pp->lexer);
    if (pp_opens_conditional(directive.atom)) {
      depth++;
    } else if (directive.atom == ATOM_ENDIF && !depth--) {
      end_conditional(pp);
      return;
    } else if (!depth && starts_branch(directive.atom) && start_branch(pp, directive)) {
      return;
    }
  }
}

static void conditional_directive(Preprocessor *pp, Token hash, Token directive) {
  if (pp_opens_conditional(directive.atom)) {
    Atom guard = possible_guard(pp, hash, directive.atom);
    bool is_taken = test(pp, directive.atom);
    VEC_PUSH(pp->arena, pp->conditionals, {hash.loc, guard, is_taken});
    finish_line(pp);
    if (!is_taken) skip_branches(pp);
  } else if (pp->conditionals.count == VEC_LAST(pp->files).outer_conditionals) {
    diag_error(pp->compilation, directive.loc, "#%s without #if", pp_spelling(pp, directive));
    finish_line(pp);
  } else if (directive.atom == ATOM_ENDIF) {
    end_conditional(pp);
  } else if (!start_branch(pp, directive)) {
    skip_branches(pp);
  }
}

// Both `#line 7 "file"` and the marker `# 7 "file" 1`.
static void line_directive(Preprocessor *pp, Token number) {
  const char *digits = pp_spelling(pp, number);
  uint64_t line = 0;
  for (; *digits >= '0' && *digits <= '9' && line <= INT32_MAX; digits++)
    line = line * 10 + (uint64_t)(*digits - '0');
  if (number.kind != TOKEN_NUMBER || *digits || line > INT32_MAX) {
    diag_error(pp->compilation, number.loc, "#line needs a line number of at most 2147483647");
    return;
  }
  Token name = pp_next(pp);
  const char *path = NULL;
  if (name.kind == TOKEN_STRING)
    path = literal_string(pp->compilation, &name, 1).data;
  else if (name.kind != TOKEN_END)
    diag_error(pp->compilation, name.loc, "#line needs its file name in quotes");
  while (name.kind != TOKEN_END) name = pp_next_unexpanded(pp);
  source_mark_line(pp->compilation, name.loc, (uint32_t)line, path);
}

static void message_directive(Preprocessor *pp, Token directive) {
  Tokens words = {0};
  for (Token token = directive; token.kind != TOKEN_END; token = lexer_next(&pp->lexer))
    VEC_PUSH(pp->arena, words, token);
  Text message = {.arena = pp->arena};
  pp_spell(pp, words.items, words.count, &message);
  (directive.atom == ATOM_ERROR ? diag_error : diag_warning)(pp->compilation, directive.loc, "#%s",
                                                             text_string(&message));
}

void pp_directive(Preprocessor *pp, Token hash) {
  if (pp->observer && pp->observer(pp, hash)) return;
  pp->lexer.in_directive = true;
  Token directive = lexer_next(&pp->lexer), name;
  if (pp_opens_conditional(directive.atom) || starts_branch(directive.atom) ||
      directive.atom == ATOM_ENDIF) {
    conditional_directive(pp, hash, directive);
    return;
  }
  switch (directive.atom) {
  case ATOM_INCLUDE:
  case ATOM_INCLUDE_NEXT: {
    Atom header = pp_read_header_name(pp, directive.loc);
    finish_line(pp);
    pp_include(pp, header, directive.atom == ATOM_INCLUDE_NEXT, directive.loc);
    return;
  }
  case ATOM_PRAGMA: // reads the whole line, and may leave tokens to be read after it
    pp_pragma(pp, &pp->lexer, hash.loc);
    pp->lexer.in_directive = false;
    return;
  case ATOM_DEFINE:
    if (read_macro_name(pp, &name)) pp_define(pp, &pp->lexer, name, pp->file_flags);
    break;
  case ATOM_UNDEF:
    if (!read_macro_name(pp, &name)) break;
    pp_set_macro(pp, name.atom, NULL);
    if (!pp->file_flags) map_put(pp->arena, &pp->undefined, name.atom, pp->unopened.count + 1);
    break;
  case ATOM_LINE: line_directive(pp, pp_next(pp)); break;
  case ATOM_ERROR:
  case ATOM_WARNING: message_directive(pp, directive); break;
  case ATOM_IDENT:
  case ATOM_NONE: break;
  default:
    if (directive.kind == TOKEN_NUMBER)
      line_directive(pp, directive);
    else
      diag_error(pp->compilation, directive.loc, "unknown directive '#%s'",
                 pp_spelling(pp, directive));
  }
  finish_line(pp);
}
