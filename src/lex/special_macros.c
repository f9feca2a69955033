// Macros whose values are computed: __LINE__ and its kind, and the __has_* operators.
#include "lex/internal.h"

static const struct {
  const char *name;
  MacroKind kind;
} special_macros[] = {
    {"__FILE__", MACRO_FILE},
    {"__FILE_NAME__", MACRO_FILE_NAME},
    {"__BASE_FILE__", MACRO_BASE_FILE},
    {"__LINE__", MACRO_LINE},
    {"__COUNTER__", MACRO_COUNTER},
    {"__INCLUDE_LEVEL__", MACRO_INCLUDE_LEVEL},
    {"__DATE__", MACRO_DATE},
    {"__TIME__", MACRO_TIME},
    {"_Pragma", MACRO_PRAGMA},
    {"__has_include", MACRO_HAS_INCLUDE},
    {"__has_include_next", MACRO_HAS_INCLUDE_NEXT},
    {"__has_builtin", MACRO_HAS_FEATURE},
    {"__has_attribute", MACRO_HAS_FEATURE},
    {"__has_cpp_attribute", MACRO_HAS_FEATURE},
};

// What every supported host compiler says too, so that it need not be asked.
static const char common_builtins[] =
    " __builtin_expect __builtin_unreachable __builtin_trap __builtin_clz __builtin_clzll"
    " __builtin_ctz __builtin_ctzll __builtin_popcount __builtin_popcountll __builtin_bswap16"
    " __builtin_bswap32 __builtin_bswap64 __builtin_memcpy __builtin_memset __builtin_offsetof"
    " __builtin_addressof __builtin_assume_aligned __builtin_constant_p __builtin_add_overflow"
    " __builtin_sub_overflow __builtin_mul_overflow __builtin_is_constant_evaluated ";
static const char common_attributes[] =
    " aligned always_inline cold const deprecated fallthrough format hot noinline nonnull noreturn"
    " packed pure unused used vector_size visibility warn_unused_result weak ";
static const struct {
  const char *name;
  unsigned version;
} standard_attributes[] = {
    {"deprecated", 201309},   {"fallthrough", 201603},       {"likely", 201803},
    {"maybe_unused", 201603}, {"no_unique_address", 201803}, {"nodiscard", 201907},
    {"noreturn", 200809},     {"unlikely", 201803},
};

void pp_define_special_macro(Preprocessor *pp, Atom name, MacroKind kind) {
  Macro *macro = ARENA_NEW(pp->arena, Macro);
  *macro = (Macro){kind, .is_built_in = true, .name = name};
  pp_set_macro(pp, name, macro);
}

void pp_define_special_macros(Preprocessor *pp) {
  for (size_t i = 0; i < COUNT_OF(special_macros); i++)
    pp_define_special_macro(pp, atom_of(pp->compilation, special_macros[i].name),
                            special_macros[i].kind);
}

static Token number_token(Preprocessor *pp, unsigned value, Loc loc) {
  Text digits = {.arena = pp->arena};
  text_unsigned(&digits, value);
  return (Token){TOKEN_NUMBER, .atom = atom_of(pp->compilation, text_string(&digits)), .loc = loc};
}

static void expect(Preprocessor *pp, Token token, TokenKind kind, Token name) {
  if (token.kind != kind)
    diag_fatal(pp->compilation, token.loc ? token.loc : name.loc, "expected '%s' in the use of %s",
               token_kind_name(kind), pp_spelling(pp, name));
}

static bool has_include(Preprocessor *pp, Token name, bool is_next) {
  expect(pp, pp_next_unexpanded(pp), TOKEN_LPAREN, name);
  Atom header = pp_read_header_name(pp, name.loc);
  expect(pp, pp_next_unexpanded(pp), TOKEN_RPAREN, name);
  return pp_find_header(pp, header, is_next) != NULL;
}

static unsigned has_feature(Preprocessor *pp, Token name) {
  expect(pp, pp_next_unexpanded(pp), TOKEN_LPAREN, name);
  Text operand = {.arena = pp->arena};
  Token token = pp_next_unexpanded(pp);
  for (; token_is_word(token.kind) || token.kind == TOKEN_SCOPE; token = pp_next_unexpanded(pp))
    text_put(&operand, pp_spelling(pp, token));
  expect(pp, token, TOKEN_RPAREN, name);
  const char *query = pp_spelling(pp, name), *feature = text_string(&operand);
  const char *word = arena_format(pp->arena, " %s ", feature);
  if (!strcmp(query, "__has_builtin") && strstr(common_builtins, word)) return 1;
  if (!strcmp(query, "__has_attribute") && strstr(common_attributes, word)) return 1;
  if (!strcmp(query, "__has_cpp_attribute"))
    for (size_t i = 0; i < COUNT_OF(standard_attributes); i++)
      if (!strcmp(feature, standard_attributes[i].name)) return standard_attributes[i].version;
  return pp_host_accepts(pp, arena_format(pp->arena, "%s(%s)", query, feature));
}

Token pp_special_value(Preprocessor *pp, const Macro *macro, Token name) {
  const PreprocessOptions *options = pp->options;
  Loc loc = name.loc;
  switch (macro->kind) {
  case MACRO_FILE: return pp_string_token(pp, source_position(pp->compilation, loc).path, loc);
  case MACRO_FILE_NAME:
    return pp_string_token(pp, preprocess_base_name(source_position(pp->compilation, loc).path),
                           loc);
  case MACRO_BASE_FILE: return pp_string_token(pp, options->path, loc);
  case MACRO_LINE: return number_token(pp, source_position(pp->compilation, loc).line, loc);
  case MACRO_COUNTER: return number_token(pp, pp->counter++, loc);
  case MACRO_INCLUDE_LEVEL: return number_token(pp, pp->files.count - 1, loc);
  case MACRO_DATE: return pp_string_token(pp, options->date ? options->date : "Jan  1 1970", loc);
  case MACRO_TIME: return pp_string_token(pp, options->time ? options->time : "00:00:00", loc);
  case MACRO_HAS_FEATURE: return number_token(pp, has_feature(pp, name), loc);
  default:
    return number_token(pp, has_include(pp, name, macro->kind == MACRO_HAS_INCLUDE_NEXT), loc);
  }
}
