// The stream of tokens, and macro replacement in it ([cpp.subst] to [cpp.rescan]).
#include "lex/internal.h"
#include "lex/scan.h"

enum { SPACING = TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE, FEW_ARGUMENTS = 8 };

typedef struct TokenSpan {
  uint32_t begin, end;
} TokenSpan;

typedef struct Argument {
  TokenSpan written, expanded;
  bool is_expanded;
} Argument;

// One use of a macro.
typedef struct Call {
  Macro *macro;
  Token name;
  Loc loc_shift;
  Argument *arguments;
  Tokens written, expanded; // what the arguments' spans refer to
  bool omits_variadic;
} Call;

Tokens pp_borrow_buffer(Preprocessor *pp) {
  return pp->spare_buffers.count ? VEC_POP(pp->spare_buffers) : (Tokens){0};
}

void pp_return_buffer(Preprocessor *pp, Tokens buffer) {
  buffer.count = 0;
  if (buffer.capacity) VEC_PUSH(pp->arena, pp->spare_buffers, buffer);
}

static void push_context(Preprocessor *pp, Context context) {
  if (context.macro) context.macro->is_expanding = true;
  VEC_PUSH(pp->arena, pp->contexts, context);
}

void pp_push_buffer(Preprocessor *pp, Tokens buffer, Macro *macro) {
  if (buffer.count)
    push_context(pp, (Context){buffer.items, buffer.items + buffer.count, macro, buffer});
  else
    pp_return_buffer(pp, buffer);
}

static inline Token next_token(Preprocessor *pp) {
  for (;;) {
    if (!pp->contexts.count) {
      Token token = lexer_next(&pp->lexer);
      token.flags |= pp->file_flags;
      if (token.kind == TOKEN_HASH && token.flags & TOKEN_STARTS_LINE)
        pp_directive(pp, token);
      else if (token.kind == TOKEN_END && !pp->lexer.in_directive && pp->files.count > 1)
        pp_leave_file(pp);
      else
        return token;
      continue;
    }
    Context *context = &VEC_LAST(pp->contexts);
    if (context->next != context->end) {
      Token token = *context->next++;
      token.loc += context->loc_shift;
      const Macro *macro = pp_macro(pp, token.atom);
      if (macro && macro->is_expanding) token.flags |= TOKEN_PAINTED;
      return token;
    }
    if (context->is_barrier) return (Token){.kind = TOKEN_END};
    if (context->macro) context->macro->is_expanding = false;
    pp->contexts.count--;
    pp_return_buffer(pp, context->buffer);
  }
}

Token pp_next_unexpanded(Preprocessor *pp) { return next_token(pp); }

static void count_expanded(Preprocessor *pp, const Call *call, uint32_t count) {
  pp->expanded_count += count;
  if (pp->expanded_count > PP_EXPANDED_TOKEN_LIMIT)
    diag_fatal(pp->compilation, call->name.loc, "macros expand to more than the limit of %d tokens",
               PP_EXPANDED_TOKEN_LIMIT);
}

static bool check_argument_count(Preprocessor *pp, Call *call, uint32_t given) {
  const Macro *macro = call->macro;
  uint32_t wanted = macro->parameter_count;
  if (given == 1 && !call->written.count && wanted <= macro->is_variadic) given = 0;
  call->omits_variadic = macro->is_variadic && given + 1 == wanted;
  if (given == wanted || call->omits_variadic) return true;
  wanted -= macro->is_variadic;
  diag_error(pp->compilation, call->name.loc, "macro '%s' takes %s%u argument%s, but is given %u",
             pp_spelling(pp, call->name), macro->is_variadic ? "at least " : "", wanted,
             wanted == 1 ? "" : "s", given);
  diag_note(pp->compilation, macro->loc, "the macro is defined here");
  return false;
}

// Reads up to the `)` that ends the call.
static bool read_arguments(Preprocessor *pp, Call *call) {
  const Macro *macro = call->macro;
  uint32_t given = 0, begin = 0;
  for (uint32_t depth = 0;;) {
    Token token = next_token(pp);
    if (token.kind == TOKEN_END) {
      diag_error(pp->compilation, call->name.loc, "the arguments of macro '%s' have no closing ')'",
                 pp_spelling(pp, call->name));
      return false;
    }
    bool in_variadic = macro->is_variadic && given + 1 == macro->parameter_count;
    if (!depth && (token.kind == TOKEN_RPAREN || (token.kind == TOKEN_COMMA && !in_variadic))) {
      if (given < macro->parameter_count)
        call->arguments[given].written = (TokenSpan){begin, call->written.count};
      given++;
      begin = call->written.count;
      if (token.kind == TOKEN_RPAREN) break;
      continue;
    }
    depth += (token.kind == TOKEN_LPAREN) - (token.kind == TOKEN_RPAREN);
    token.flags &= ~TOKEN_STARTS_LINE;
    VEC_PUSH(pp->arena, call->written, token);
  }
  count_expanded(pp, call, call->written.count);
  return check_argument_count(pp, call, given);
}

static TokenSpan expanded_argument(Preprocessor *pp, Call *call, uint32_t index) {
  Argument *argument = &call->arguments[index];
  if (argument->is_expanded || argument->written.begin == argument->written.end)
    return argument->expanded;
  if (++pp->nesting > PP_NESTING_LIMIT)
    diag_fatal(pp->compilation, call->name.loc,
               "macro calls are nested deeper than the limit of %d", PP_NESTING_LIMIT);
  const Token *written = call->written.items;
  push_context(pp, (Context){written + argument->written.begin, written + argument->written.end,
                             .is_barrier = true});
  argument->expanded.begin = call->expanded.count;
  for (Token token; (token = pp_next(pp)).kind != TOKEN_END;)
    VEC_PUSH(pp->arena, call->expanded, token);
  argument->expanded.end = call->expanded.count;
  argument->is_expanded = true;
  pp->contexts.count--;
  pp->nesting--;
  return argument->expanded;
}

void pp_spell(const Preprocessor *pp, const Token *tokens, uint32_t count, Text *out) {
  for (uint32_t i = 0; i < count; i++) {
    if (i && tokens[i].flags & TOKEN_AFTER_SPACE) text_char(out, ' ');
    text_put(out, pp_spelling(pp, tokens[i]));
  }
}

Token pp_string_token(Preprocessor *pp, const char *contents, Loc loc) {
  Text text = {.arena = pp->arena};
  text_char(&text, '"');
  for (const char *at = contents; *at; at++) {
    if (*at == '\r') continue;
    if (*at == '"' || *at == '\\' || *at == '\n') text_char(&text, '\\');
    text_char(&text, *at == '\n' ? 'n' : *at);
  }
  text_char(&text, '"');
  return (Token){TOKEN_STRING, .atom = atom_intern(pp->compilation, text.data, text.length),
                 .loc = loc};
}

// Replaces the tokens from `mark` on by one string literal.
static void stringify(Preprocessor *pp, const Call *call, Tokens *out, uint32_t mark, Loc loc) {
  Text text = {.arena = pp->arena};
  text_char(&text, '"');
  for (uint32_t i = mark; i < out->count; i++) {
    Token token = out->items[i];
    if (i > mark && token.flags & TOKEN_AFTER_SPACE) text_char(&text, ' ');
    if (token.kind == TOKEN_STRING || token.kind == TOKEN_CHARACTER) {
      Atom quoted = pp_string_token(pp, pp_spelling(pp, token), loc).atom;
      text_append(&text, atom_text(pp->compilation, quoted) + 1,
                  atom_length(pp->compilation, quoted) - 2);
    } else {
      text_put(&text, pp_spelling(pp, token));
    }
  }
  text_char(&text, '"');
  count_expanded(pp, call, text.length / 4);
  out->count = mark;
  VEC_PUSH(
      pp->arena, *out,
      {TOKEN_STRING, .atom = atom_intern(pp->compilation, text.data, text.length), .loc = loc});
}

// Joins the token at `mark` to the one before it.
static void paste(Preprocessor *pp, const Call *call, Tokens *out, uint32_t mark, Loc loc) {
  Token *left = &out->items[mark - 1], right = out->items[mark];
  Text text = {.arena = pp->arena};
  text_put(&text, pp_spelling(pp, *left));
  text_put(&text, pp_spelling(pp, right));
  count_expanded(pp, call, text.length / 4);
  Scanned scanned = lexer_scan(text_string(&text), pp->lexer.cxx20);
  if (*scanned.end &&
      !(scanned.opens_raw_string && right.kind == TOKEN_STRING && strchr(scanned.end, '('))) {
    diag_error(pp->compilation, loc, "pasting '%s' and '%s' does not give one token",
               pp_spelling(pp, *left), pp_spelling(pp, right));
    return;
  }
  left->atom = atom_intern(pp->compilation, text.data, text.length);
  left->kind = scanned.kind == TOKEN_IDENTIFIER ? lexer_word_kind(left->atom, pp->lexer.cxx20)
                                                : scanned.kind;
  left->flags &= ~TOKEN_PAINTED;
  memmove(left + 1, left + 2, (--out->count - mark) * sizeof(Token));
}

static void substitute(Preprocessor *pp, Call *call, const Token *at, const Token *end,
                       Tokens *out);

// Appends the replacement of one token, parameter or __VA_OPT__(...), and returns what follows it.
static const Token *put_operand(Preprocessor *pp, Call *call, const Token *at, const Token *end,
                                bool as_written, Tokens *out) {
  if (at->kind == PP_PARAMETER) {
    as_written |= at + 1 < end && at[1].kind == TOKEN_HASH_HASH;
    TokenSpan span = as_written ? call->arguments[at->packing].written
                                : expanded_argument(pp, call, at->packing);
    uint32_t count = span.end - span.begin;
    if (!count) return at + 1;
    count_expanded(pp, call, count);
    VEC_RESERVE(pp->arena, *out, out->count + count);
    memcpy(out->items + out->count,
           (as_written ? call->written : call->expanded).items + span.begin, count * sizeof(Token));
    out->count += count;
  } else if (at->atom == ATOM_VA_OPT && call->macro->is_variadic) {
    const Token *close = pp_closing_paren(at + 1, end);
    TokenSpan variadic = expanded_argument(pp, call, call->macro->parameter_count - 1U);
    if (variadic.begin != variadic.end) substitute(pp, call, at + 2, close, out);
    return close + 1;
  } else {
    VEC_PUSH(pp->arena, *out, *at);
    VEC_LAST(*out).loc += call->loc_shift;
  }
  return at + 1;
}

static void substitute(Preprocessor *pp, Call *call, const Token *at, const Token *end,
                       Tokens *out) {
  const Macro *macro = call->macro;
  uint32_t chain_start = out->count; // of the operands joined by ## so far
  for (unsigned spacing = 0; at < end;) {
    Loc loc = at->loc + call->loc_shift;
    bool pastes = at->kind == TOKEN_HASH_HASH;
    while (at->kind == TOKEN_HASH_HASH) at++;
    uint32_t mark = out->count;
    if (!pastes) {
      chain_start = mark;
      spacing |= at->flags & TOKEN_AFTER_SPACE;
    }
    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the argument is left out.
    if (pastes && at[-2].kind == TOKEN_COMMA && macro->is_variadic && at->kind == PP_PARAMETER &&
        at->packing + 1 == macro->parameter_count) {
      out->count -= call->omits_variadic;
      at = put_operand(pp, call, at, end, true, out);
      continue;
    }
    bool stringifies = at->kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION;
    at = put_operand(pp, call, at + stringifies, end, pastes || stringifies, out);
    if (stringifies) stringify(pp, call, out, mark, loc);
    if (out->count == mark) continue;
    out->items[mark].flags = (out->items[mark].flags & ~TOKEN_AFTER_SPACE) | spacing;
    spacing = 0;
    if (mark > chain_start) paste(pp, call, out, mark, loc);
  }
}

static bool take_open_paren(Preprocessor *pp) {
  Token token = next_token(pp);
  if (token.kind != TOKEN_LPAREN && token.kind != TOKEN_END) {
    Tokens unread = pp_borrow_buffer(pp);
    VEC_PUSH(pp->arena, unread, token);
    pp_push_buffer(pp, unread, NULL);
  }
  return token.kind == TOKEN_LPAREN;
}

static void replace(Preprocessor *pp, Call *call) {
  Macro *macro = call->macro;
  count_expanded(pp, call, macro->body_count + 1);
  if (!macro->body_count) return;
  const Token *body = macro->body, *end = body + macro->body_count;
  call->loc_shift = source_expand(pp->compilation, macro->name, call->name.loc, body->loc,
                                  end[-1].loc - body->loc + 1);
  if (macro->kind == MACRO_OBJECT && !macro->has_operators) {
    push_context(pp, (Context){body, end, macro, .loc_shift = call->loc_shift});
    return;
  }
  Tokens replacement = pp_borrow_buffer(pp);
  substitute(pp, call, body, end, &replacement);
  pp_push_buffer(pp, replacement, macro);
}

// Returns false if the name turns out not to be a use of the macro.
static bool expand(Preprocessor *pp, Macro *macro, Token name) {
  Call call = {macro, name};
  if (macro->kind == MACRO_OBJECT) {
    replace(pp, &call);
  } else {
    if (!take_open_paren(pp)) return false;
    Argument few[FEW_ARGUMENTS] = {0};
    call.arguments = macro->parameter_count <= FEW_ARGUMENTS
                         ? few
                         : ARENA_ARRAY(pp->arena, Argument, macro->parameter_count);
    call.written = pp_borrow_buffer(pp);
    call.expanded = pp_borrow_buffer(pp);
    if (read_arguments(pp, &call)) replace(pp, &call);
    pp_return_buffer(pp, call.expanded);
    pp_return_buffer(pp, call.written);
  }
  return true;
}

Token pp_next(Preprocessor *pp) {
  for (unsigned spacing = 0;;) { // that of a macro's name passes to its replacement
    Token token = next_token(pp);
    token.flags |= spacing;
    Macro *macro = pp->in_condition && token.kind == TOKEN_IDENTIFIER ? pp_tested_macro(pp, token)
                                                                      : pp_macro(pp, token.atom);
    if (!macro || token.flags & TOKEN_PAINTED) return token;
    if (pp->in_library && !macro->is_built_in && !pp->in_condition &&
        strncmp(pp_spelling(pp, token), "__", 2) != 0)
      return token;
    if (macro->kind == MACRO_UNREAD) pp_read_macro(pp, macro);
    if (macro->kind == MACRO_PRAGMA) {
      if (pp->nesting || pp->lexer.in_directive) return token; // it acts when the result is read
      pp_pragma_operator(pp, token);
    } else if (macro->kind > MACRO_UNREAD) {
      Token value = pp_special_value(pp, macro, token);
      value.flags = token.flags;
      return value;
    } else if (!expand(pp, macro, token)) {
      return token;
    }
    spacing = token.flags & SPACING;
  }
}
