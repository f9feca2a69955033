// #pragma and _Pragma. Those that Heddle does not know are dropped, as the host's business.
#include "base/bits.h"
#include "lex/internal.h"
#include "lex/literal.h"

// The tokens after the pragma's first word.
typedef struct Operands {
  const Token *tokens;
  uint32_t count;
  Loc loc;
} Operands;

static bool is_bracketed(Operands operands) {
  return operands.count >= 2 && operands.tokens[0].kind == TOKEN_LPAREN &&
         operands.tokens[operands.count - 1].kind == TOKEN_RPAREN;
}

static void pop_packing(Preprocessor *pp, Atom label, Loc loc) {
  uint32_t depth = pp->pushed_packings.count;
  while (depth && label && pp->pushed_packings.items[depth - 1].label != label) depth--;
  if (!depth) {
    diag_warning(pp->compilation, loc, "#pragma pack(pop) has no matching push");
    depth = pp->pushed_packings.count;
    if (!depth) return;
  }
  pp->packing = pp->pushed_packings.items[depth - 1].packing;
  pp->pushed_packings.count = depth - 1;
}

// pack(), pack(N), pack(push[, LABEL][, N]) and pack(pop[, LABEL]). As in GCC, macros do not
// expand here.
static void pragma_pack(Preprocessor *pp, Operands operands) {
  Atom action = 0, label = 0;
  int64_t packing = operands.count == 2 ? 0 : -1;
  bool is_valid = is_bracketed(operands);
  for (uint32_t i = 1; is_valid && i + 1 < operands.count; i++) {
    Token token = operands.tokens[i];
    if (i % 2 == 0) {
      is_valid = token.kind == TOKEN_COMMA && action;
    } else if (token.kind == TOKEN_NUMBER) {
      uint64_t value = literal_number(pp->compilation, token).integer;
      is_valid = action != ATOM_POP && value <= 16 && (!value || is_power_of_two(value));
      packing = (int64_t)value;
    } else if (i == 1) {
      action = token.atom;
      is_valid = action == ATOM_PUSH || action == ATOM_POP;
    } else {
      label = token.atom;
    }
  }
  if (!is_valid) {
    diag_warning(pp->compilation, operands.loc, "malformed #pragma pack is ignored");
    return;
  }
  if (action == ATOM_PUSH) VEC_PUSH(pp->arena, pp->pushed_packings, {label, pp->packing});
  if (action == ATOM_POP) pop_packing(pp, label, operands.loc);
  if (packing >= 0) pp->packing = (uint16_t)packing;
}

static void pragma_macro_stack(Preprocessor *pp, Operands operands, bool is_push) {
  if (operands.count != 3 || !is_bracketed(operands) || operands.tokens[1].kind != TOKEN_STRING) {
    diag_error(pp->compilation, operands.loc, "the pragma needs a macro's name, as (\"NAME\")");
    return;
  }
  Atom name =
      atom_of(pp->compilation, literal_string(pp->compilation, &operands.tokens[1], 1).data);
  if (is_push) {
    VEC_PUSH(pp->arena, pp->pushed_macros, {name, pp_macro(pp, name)});
    return;
  }
  for (uint32_t i = pp->pushed_macros.count; i--;) {
    PushedMacro *pushed = &pp->pushed_macros.items[i];
    if (pushed->name != name) continue;
    pp_set_macro(pp, name, pushed->macro);
    pushed->name = 0;
    return;
  }
}

// The count goes back into the stream, where its macros expand like any others.
static void pragma_unroll(Preprocessor *pp, Operands operands, bool is_forbidden) {
  Loc loc = operands.loc;
  Tokens tokens = pp_borrow_buffer(pp);
  VEC_PUSH(pp->arena, tokens,
           {TOKEN_PRAGMA_UNROLL, .atom = atom_of(pp->compilation, "#pragma unroll"), .loc = loc});
  VEC_PUSH(pp->arena, tokens, {TOKEN_LPAREN, .atom = ATOM_LPAREN, .loc = loc});
  if (is_forbidden)
    VEC_PUSH(pp->arena, tokens, {TOKEN_NUMBER, .atom = atom_of(pp->compilation, "1"), .loc = loc});
  else
    for (uint32_t i = 0; i < operands.count; i++) VEC_PUSH(pp->arena, tokens, operands.tokens[i]);
  VEC_PUSH(pp->arena, tokens, {TOKEN_RPAREN, .atom = ATOM_RPAREN, .loc = loc});
  pp_push_buffer(pp, tokens, NULL);
}

static void keep_as_text(Preprocessor *pp, const Tokens *words, Loc loc) {
  Text text = {.arena = pp->arena};
  text_put(&text, "#pragma ");
  pp_spell(pp, words->items, words->count, &text);
  Tokens tokens = pp_borrow_buffer(pp);
  VEC_PUSH(pp->arena, tokens,
           {TOKEN_PRAGMA, .atom = atom_of(pp->compilation, text_string(&text)), .loc = loc});
  pp_push_buffer(pp, tokens, NULL);
}

void pp_pragma(Preprocessor *pp, Lexer *lexer, Loc loc) {
  Tokens words = pp_borrow_buffer(pp);
  for (Token token; (token = lexer_next(lexer)).kind != TOKEN_END;) {
    if (lexer != &pp->lexer) token.loc = loc;
    VEC_PUSH(pp->arena, words, token);
  }
  if (words.count) {
    Atom name = words.items[0].atom;
    Operands operands = {words.items + 1, words.count - 1, loc};
    if (name == ATOM_ONCE) {
      Header *header = VEC_LAST(pp->files).header;
      if (!header->is_built_in) VEC_PUSH(pp->arena, pp->once_headers, header);
      header->is_once = true;
    } else if (name == ATOM_PUSH_MACRO || name == ATOM_POP_MACRO) {
      pragma_macro_stack(pp, operands, name == ATOM_PUSH_MACRO);
    } else if (name == ATOM_DECLARATIONS && pp->file_flags) {
      pp_take_steps(pp, (uint32_t)literal_number(pp->compilation, operands.tokens[0]).integer);
    } else if (pp->options->keeps_pragmas) {
      keep_as_text(pp, &words, loc);
    } else if (name == ATOM_PACK) {
      pragma_pack(pp, operands);
    } else if (name == ATOM_UNROLL || name == ATOM_NOUNROLL) {
      pragma_unroll(pp, operands, name == ATOM_NOUNROLL);
    }
  }
  pp_return_buffer(pp, words);
}

static void read_pragma_text(Preprocessor *pp, Text text, Loc loc) {
  const char *contents = text_string(&text);
  Lexer lexer =
      lexer_start(pp->compilation, source_add(pp->compilation, "<_Pragma>", contents, text.length),
                  pp->lexer.cxx20);
  lexer.pending_flags = 0;
  pp_pragma(pp, &lexer, loc);
}

// nvcc reads its preprocessor's output again, so `#define UNROLL #pragma unroll` works there.
bool pp_pragma_from_macro(Preprocessor *pp, Token hash) {
  Context *context = pp->contexts.count ? &VEC_LAST(pp->contexts) : NULL;
  if (!context || context->next == context->end || context->next->atom != ATOM_PRAGMA) return false;
  Text text = {.arena = &pp->compilation->arena};
  pp_spell(pp, context->next + 1, (uint32_t)(context->end - context->next - 1), &text);
  context->next = context->end;
  read_pragma_text(pp, text, hash.loc);
  return true;
}

void pp_pragma_operator(Preprocessor *pp, Token name) {
  pp->nesting++; // a _Pragma among the operands does not act
  Token open = pp_next(pp), string = pp_next(pp), close = pp_next(pp);
  pp->nesting--;
  if (open.kind != TOKEN_LPAREN || string.kind != TOKEN_STRING || close.kind != TOKEN_RPAREN) {
    diag_error(pp->compilation, name.loc, "_Pragma needs one string literal in brackets");
    return;
  }
  const char *spelling = pp_spelling(pp, string), *end = strrchr(spelling, '"');
  Text text = {.arena = &pp->compilation->arena};
  for (const char *at = strchr(spelling, '"') + 1; at < end; at++) {
    at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
    text_char(&text, *at);
  }
  read_pragma_text(pp, text, name.loc);
}
