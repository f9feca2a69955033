// Keeps the device pass in agreement with the host compiler about macros, though it does not open
// the host's headers: where an #if tests a name that one of them may define, the host is asked.
#include <stdlib.h>

#include "lex/built_in.h"
#include "lex/internal.h"

// Both tables' rows begin with the offset of a name.
static int compare_name(const void *name, const void *row) {
  return strcmp(name, host_text + *(const uint32_t *)row);
}

int pp_known_header(const char *name) {
  const KnownHeader *header =
      bsearch(name, known_headers, known_header_count, sizeof *header, compare_name);
  return header ? (int)(header - known_headers) : -1;
}

bool preprocess_is_known_header(const char *name) { return pp_known_header(name) >= 0; }

void pp_note_unopened(Preprocessor *pp, int header) {
  VEC_EACH (earlier, pp->unopened)
    if (*earlier == header) return;
  VEC_PUSH(pp->arena, pp->unopened, (uint16_t)header);
}

static const char *ask_host(Preprocessor *pp, const char *source) {
  const PreprocessOptions *options = pp->options;
  if (!options->host_macros) return NULL;
  Atom key = atom_of(pp->compilation, source);
  const char *answer = map_get_pointer(&pp->host_answers, key);
  if (answer) return answer;
  answer = options->host_macros(options->user, source);
  if (!answer) return NULL;
  answer = arena_string(&pp->compilation->arena, answer, strlen(answer));
  map_put_pointer(pp->arena, &pp->host_answers, key, answer);
  return answer;
}

void pp_predefine(Preprocessor *pp) {
  const char *answer = pp->options->host_is_custom ? ask_host(pp, "") : NULL;
  unsigned standard = pp->options->standard ? pp->options->standard : 17;
  if (answer)
    pp_enter_text(pp, "<built in>", answer, true);
  else
    pp_include_group(pp, (standard >= 14) + (standard >= 17) + (standard >= 20), "<built in>");
}

// Where the name stands in its #define line in a list of such lines, or null.
static const char *find_definition(const char *definitions, const char *name) {
  size_t length = strlen(name), directive = strlen("#define ");
  for (const char *at = definitions; (at = strstr(at, name)); at++)
    if ((size_t)(at - definitions) >= directive &&
        !strncmp(at - directive, "#define ", directive) && strchr(" (\n", at[length]))
      return at;
  return NULL;
}

bool pp_host_accepts(Preprocessor *pp, const char *condition) {
  const char *answer = ask_host(
      pp, arena_format(pp->arena, "#if %s\n#define __HEDDLE_ACCEPTS\n#endif\n", condition));
  return answer && find_definition(answer, "__HEDDLE_ACCEPTS");
}

static const KnownMacro *known_macro(const Preprocessor *pp, Token name) {
  return bsearch(pp_spelling(pp, name), known_macros, known_macro_count, sizeof(KnownMacro),
                 compare_name);
}

// The first unopened header that may define the name and came after any #undef of it, or -1.
static int possible_definer(const Preprocessor *pp, Token name) {
  const KnownMacro *macro = known_macro(pp, name);
  if (!macro) return -1;
  uint64_t undefined_at = map_get(&pp->undefined, name.atom);
  for (uint32_t i = 0; i < pp->unopened.count; i++) {
    unsigned header = pp->unopened.items[i];
    if (known_header_sets[macro->headers][header / 64] >> header % 64 & 1)
      return i + 1 < undefined_at ? -1 : (int)header;
  }
  return -1;
}

// Clang and GCC 14 have these operators, and no list of macros shows them.
static bool is_host_operator(Preprocessor *pp, Token name) {
  const char *spelling = pp_spelling(pp, name);
  if (strcmp(spelling, "__has_feature") != 0 && strcmp(spelling, "__has_extension") != 0)
    return false;
  if (pp->options->host_is_custom)
    return pp_host_accepts(pp, arena_format(pp->arena, "defined %s", spelling));
  return host_has_feature_operators;
}

// Whether the program or the prelude has itself included this header, or its C++ form.
static bool was_included(const Preprocessor *pp, const char *name) {
  size_t stem = strcspn(name, ".");
  VEC_EACH (header, pp->unopened) {
    const char *included = host_text + known_headers[*header].name;
    if (!strcmp(included, name) ||
        (included[0] == 'c' && strlen(included) == stem + 1 && !strncmp(included + 1, name, stem)))
      return true;
  }
  return false;
}

// The device's versions of standard headers include more of one another than the host's do.
static bool may_be_device_extra(Preprocessor *pp, const Macro *macro, Token name) {
  if (!macro->is_built_in || !macro->loc) return false;
  const char *path = source_file(pp->compilation, macro->loc)->path;
  return pp_is_standard_path(path) && !was_included(pp, path + strlen(STANDARD_ROOT)) &&
         known_macro(pp, name);
}

// The macros of the unopened headers, or null.
static const char *ask_about_unopened(Preprocessor *pp) {
  Text source = {.arena = pp->arena};
  VEC_EACH (header, pp->unopened)
    text_format(&source, "#include <%s>\n", host_text + known_headers[*header].name);
  return ask_host(pp, text_string(&source));
}

Macro *pp_tested_macro(Preprocessor *pp, Token name) {
  Macro *macro = pp_macro(pp, name.atom);
  if (pp->file_flags || (macro && !may_be_device_extra(pp, macro, name))) return macro;
  if (!macro && is_host_operator(pp, name))
    pp_define_special_macro(pp, name.atom, MACRO_HAS_FEATURE);
  int definer = possible_definer(pp, name);
  if (definer < 0) return macro ? NULL : pp_macro(pp, name.atom);
  const char *answer = ask_about_unopened(pp), *spelling = pp_spelling(pp, name);
  if (macro) return !answer || find_definition(answer, spelling) ? macro : NULL;
  if (!answer)
    diag_fatal(pp->compilation, name.loc,
               "cannot tell whether <%s> defines '%s' without running the host compiler",
               host_text + known_headers[definer].name, spelling);
  const char *definition = find_definition(answer, spelling);
  if (!definition) return NULL;
  size_t length = strcspn(definition, "\n");
  const char *line = arena_string(&pp->compilation->arena, definition, length);
  pp_define_from_text(pp, name.atom, line, "<host headers>", 1);
  return pp_macro(pp, name.atom);
}
