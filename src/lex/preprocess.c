// The preprocessor's entry: what comes before the main file, and the tokens' final form.
#include "lex/internal.h"

// These are keywords, but code tests for them as the macros that they are in nvcc.
static const char keyword_macros[] = "#define __global__ __global__\n"
                                     "#define __device__ __device__\n"
                                     "#define __host__ __host__\n"
                                     "#define __shared__ __shared__\n"
                                     "#define __constant__ __constant__\n"
                                     "#define __managed__ __managed__\n";

static void put_macro_option(Text *text, MacroOption option) {
  int name_length = (int)strcspn(option.text, "=\n");
  const char *body = option.text[name_length] == '=' ? option.text + name_length + 1 : "1";
  // The empty line stops a body that ends in a backslash from taking in the next option.
  if (option.undefine)
    text_format(text, "#undef %.*s\n\n", name_length, option.text);
  else
    text_format(text, "#define %.*s %.*s\n\n", name_length, option.text, (int)strcspn(body, "\n"),
                body);
}

// Files are a stack, so what is to be read first is entered last.
static void enter_files(Preprocessor *pp) {
  const PreprocessOptions *options = pp->options;
  Arena *arena = &pp->compilation->arena;
  pp_enter_main_file(pp);
  Text includes = {.arena = arena}, macros = {.arena = arena};
  for (uint32_t i = 0; i < options->forced_include_count; i++)
    text_format(&includes, "#include \"%s\"\n", options->forced_includes[i]);
  pp_enter_text(pp, "<command line>", text_string(&includes), false);
  if (options->reads_prelude)
    pp_enter_text(pp, "<built in>", "#include <" PRELUDE_NAME ">\n", true);
  for (uint32_t i = 0; i < options->macro_count; i++) put_macro_option(&macros, options->macros[i]);
  pp_enter_text(pp, "<command line>", text_string(&macros), false);
  pp_enter_text(pp, "<built in>", keyword_macros, true);
  pp_predefine(pp);
}

static inline void put(Preprocessor *pp, Token token) {
  VEC_PUSH(&pp->compilation->arena, pp->output.tokens, token);
}

// Puts a `>`, and returns the rest of the token as a token of the kind `rest`.
static Token split_greater(Preprocessor *pp, Token token, TokenKind rest) {
  put(pp, (Token){TOKEN_GREATER, token.flags | TOKEN_GLUED, 0, ATOM_GREATER, token.loc});
  return (Token){rest, token.flags & TOKEN_BUILT_IN, 0, rest,
                 token.loc + (token.loc < LOC_FIRST_EXPANDED)};
}

static void report_stray(Preprocessor *pp, Token token) {
  const char *spelling = pp_spelling(pp, token), *quote = strpbrk(spelling, "\"'");
  if (quote)
    diag_error(pp->compilation, token.loc, "missing terminating %c character", *quote);
  else if (*spelling < ' ' || *spelling == 0x7f)
    diag_error(pp->compilation, token.loc, "stray byte 0x%02x in the program", *spelling);
  else
    diag_error(pp->compilation, token.loc, "stray '%s' in the program", spelling);
}

static void put_for_parser(Preprocessor *pp, Token token) {
  switch (token.kind) {
  case TOKEN_EXTENSION: return;
  case TOKEN_STRAY: report_stray(pp, token); return;
  case TOKEN_HASH:
    if (pp_pragma_from_macro(pp, token)) return;
    break;
  case TOKEN_STRUCT:
  case TOKEN_CLASS:
  case TOKEN_UNION: token.packing = pp->packing; break;
  case TOKEN_SHR: token = split_greater(pp, token, TOKEN_GREATER); break;
  case TOKEN_GREATER_EQUAL: token = split_greater(pp, token, TOKEN_ASSIGN); break;
  case TOKEN_SHR_ASSIGN:
    token = split_greater(pp, split_greater(pp, token, TOKEN_GREATER_EQUAL), TOKEN_ASSIGN);
    break;
  default: break;
  }
  put(pp, token);
}

void pp_read_all(Preprocessor *pp) {
  for (Token token; (token = pp_next(pp)).kind != TOKEN_END;) {
    if (pp->output.tokens.count >= PP_TOKEN_LIMIT)
      diag_fatal(pp->compilation, token.loc,
                 "the file and its headers have more than the limit of %d tokens", PP_TOKEN_LIMIT);
    (pp->options->keeps_pragmas ? put : put_for_parser)(pp, token);
  }
}

Preprocessed preprocess(Compilation *compilation, const PreprocessOptions *options) {
  Arena scratch = compilation_scratch(compilation);
  Preprocessor state = {compilation, options, &scratch}, *pp = &state;
  pp->in_prelude = bitset_new(&scratch, embedded_header_count);
  pp_define_special_macros(pp);
  enter_files(pp);
  VEC_RESERVE(&compilation->arena, pp->output.tokens, 1 << 14);
  pp_read_all(pp);
  pp_add_library(pp);
  put(pp, pp_next(pp));
  pp_leave_file(pp);
  arena_clear(&scratch);
  return pp->output;
}
