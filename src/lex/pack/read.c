// Preprocesses all the headers as far as is possible without knowing the target.
#include "lex/pack/pack.h"

typedef enum Certainty { CERTAINLY_NOT, PERHAPS, CERTAINLY } Certainty;

typedef struct Branch {
  Certainty taken;   // this branch, given that the conditional is reached
  Certainty earlier; // one of those before it
  uint32_t file_depth;
  bool is_kept; // a branch so far was uncertain, so the conditional is left for compile time
} Branch;

typedef struct Reader {
  Preprocessor pp; // first, so that the observer can find the rest
  Packer *packer;
  VEC(Branch) branches;
} Reader;

static PackedHeader *header_with(const Packer *packer, const char *text) {
  for (uint32_t i = 0; i < embedded_header_count; i++)
    if (text == embedded_text + embedded_headers[i].text) return &packer->headers[i];
  return NULL;
}

static PackedHeader *header_at(const Packer *packer, Loc loc) {
  return header_with(packer, source_file(packer->compilation, loc)->text);
}

// Given that the current header is included.
static Certainty certainty_here(const Reader *reader) {
  Certainty least = CERTAINLY;
  VEC_EACH (branch, reader->branches)
    if (branch->file_depth == reader->pp.files.count && branch->taken < least)
      least = branch->taken;
  return least;
}

// Only whether the macros of every device pass are defined is known. `words` follow the `#`.
static Certainty evaluate(Reader *reader, const Tokens *words) {
  Atom directive = words->items[0].atom;
  if (directive == ATOM_ELSE) return CERTAINLY;
  bool negates = directive == ATOM_IFNDEF, tests = directive != ATOM_IF && directive != ATOM_ELIF;
  uint32_t known = 0;
  for (uint32_t i = 1; i < words->count; i++) {
    Token word = words->items[i];
    const char *spelling = pp_spelling(&reader->pp, word);
    if (word.kind == TOKEN_BANG)
      negates = !negates;
    else if (word.atom == ATOM_DEFINED)
      tests = true;
    else if (!strcmp(spelling, "__CUDA_ARCH__") || !strcmp(spelling, "__CUDACC__") ||
             !strcmp(spelling, "__cplusplus"))
      known++;
    else if (word.kind != TOKEN_LPAREN && word.kind != TOKEN_RPAREN)
      return PERHAPS;
  }
  return known != 1 || !tests ? PERHAPS : negates ? CERTAINLY_NOT : CERTAINLY;
}

static bool is_conditional_directive(Atom directive) {
  return pp_opens_conditional(directive) || directive == ATOM_ELIF || directive == ATOM_ELSE ||
         directive == ATOM_ENDIF;
}

// Returns whether the directive is left for compile time. The first that is becomes an #if.
static bool follow_conditional(Reader *reader, Tokens *words) {
  Atom *directive = &words->items[0].atom;
  Branch branch = {.file_depth = reader->pp.files.count};
  if (!pp_opens_conditional(*directive)) {
    if (!reader->branches.count)
      diag_fatal(reader->pp.compilation, words->items[0].loc, "there is no #if for this");
    branch = VEC_POP(reader->branches);
  }
  if (*directive == ATOM_ENDIF) return branch.is_kept;
  branch.earlier = MAX_OF(branch.earlier, branch.taken);
  branch.taken = evaluate(reader, words);
  if (branch.taken > CERTAINLY - branch.earlier) branch.taken = CERTAINLY - branch.earlier;
  if (!branch.is_kept && branch.taken == PERHAPS && certainty_here(reader) != CERTAINLY_NOT) {
    if (*directive == ATOM_ELIF) *directive = ATOM_IF;
    branch.is_kept = true;
  }
  VEC_PUSH(reader->pp.arena, reader->branches, branch);
  return branch.is_kept;
}

static void keep_directive(Reader *reader, PackedHeader *header, Token hash, const Tokens *words) {
  Text text = {.arena = reader->pp.arena};
  text_char(&text, '#');
  pp_spell(&reader->pp, words->items, words->count, &text);
  header->last_directive = hash.loc;
  Atom atom = atom_intern(reader->pp.compilation, text.data, text.length);
  VEC_PUSH(reader->pp.arena, header->tokens,
           {TOKEN_PRAGMA, 0, (uint16_t)words->items[0].atom, atom, hash.loc});
}

// Whether a directive that is not conditional must also take effect now.
static bool acts_now(Reader *reader, PackedHeader *header, const Tokens *words) {
  Preprocessor *pp = &reader->pp;
  Map *deferred = &reader->packer->deferred;
  Atom directive = words->items[0].atom, name = words->count > 1 ? words->items[1].atom : 0;
  if (directive == ATOM_INCLUDE) {
    Lexer ahead = pp->lexer;
    lexer_next(&ahead);
    Atom delimited = lexer_header_name(&ahead);
    const Header *found = delimited ? pp_find_header(pp, delimited, false) : NULL;
    Inclusion inclusion = {NULL, -1};
    if (found && certainty_here(reader) == CERTAINLY) {
      const char *spelling = atom_text(pp->compilation, delimited);
      inclusion.header = header_with(reader->packer, found->contents.text);
      if (!pp_is_standard_path(VEC_LAST(pp->files).header->path))
        inclusion.known =
            pp_known_header(arena_string(pp->arena, spelling + 1, strlen(spelling) - 2));
    }
    VEC_PUSH(pp->arena, header->inclusions, inclusion);
    return found;
  }
  if (directive == ATOM_PRAGMA) {
    if (name == ATOM_PACK || name == ATOM_PUSH_MACRO)
      header->obstacle = "it has a pragma that keeps state";
    header->is_once |= name == ATOM_ONCE;
    return name == ATOM_ONCE;
  }
  if (directive != ATOM_DEFINE && directive != ATOM_UNDEF) return false;
  bool redefines = directive == ATOM_DEFINE && pp_macro(pp, name);
  if (certainty_here(reader) == CERTAINLY && !redefines && !map_get(deferred, name)) return true;
  if (directive == ATOM_UNDEF) header->obstacle = "it undefines a macro that depends on an #if";
  bool has_parameters = words->count > 2 && words->items[2].kind == TOKEN_LPAREN &&
                        !(words->items[2].flags & TOKEN_AFTER_SPACE);
  if (token_is_keyword(words->items[1].kind)) return false;
  map_put(pp->arena, deferred, name, 1U + (has_parameters ? MACRO_FUNCTION : MACRO_OBJECT));
  pp_set_macro(pp, name, NULL);
  return false;
}

static bool observe(Preprocessor *pp, Token hash) {
  Reader *reader = (Reader *)pp;
  PackedHeader *header = header_at(reader->packer, hash.loc);
  if (!header) return false;
  do {
    Lexer after = pp->lexer;
    after.in_directive = true;
    Tokens words = {0};
    for (Token word; (word = lexer_next(&after)).kind != TOKEN_END;)
      VEC_PUSH(pp->arena, words, word);
    after.in_directive = false;
    if (words.count) {
      hash.loc = words.items[0].loc;
      bool is_conditional = is_conditional_directive(words.items[0].atom);
      if (is_conditional ? follow_conditional(reader, &words)
                         : certainty_here(reader) != CERTAINLY_NOT) {
        keep_directive(reader, header, hash, &words);
        if (!is_conditional && acts_now(reader, header, &words)) return false;
      }
    }
    pp->lexer = after;
  } while (certainty_here(reader) == CERTAINLY_NOT && lexer_skip_to_directive(&pp->lexer));
  return true;
}

void pack_read(Packer *packer) {
  Compilation *compilation = packer->compilation;
  PreprocessOptions options = {.path = "<headers>", .keeps_pragmas = true};
  Reader reader = {{compilation, &options, packer->arena, .observer = observe}, packer};
  Text includes = {.arena = packer->arena};
  text_put(&includes, "#include <" PRELUDE_NAME ">\n"); // whose macros the others may rely on
  for (uint32_t i = 0; i < embedded_header_count; i++) {
    packer->headers[i].written = &embedded_headers[i];
    if (strstr(embedded_text + embedded_headers[i].text, "#pragma once"))
      text_format(&includes, "#include <%s>\n", embedded_text + embedded_headers[i].name);
  }
  reader.pp.in_prelude = bitset_new(packer->arena, embedded_header_count);
  pp_define_special_macros(&reader.pp);
  pp_enter_text(&reader.pp, options.path, text_string(&includes), true);
  for (Token token; (token = pp_next(&reader.pp)).kind != TOKEN_END;) {
    token.loc = source_outermost(compilation, token.loc);
    token.packing = token.kind == TOKEN_PRAGMA ? ATOM_PRAGMA : 0;
    PackedHeader *header = header_at(packer, token.loc);
    if (token.loc < header->last_directive)
      header->obstacle = "it has a directive among a macro's arguments";
    VEC_PUSH(packer->arena, header->tokens, token);
  }
}
