// The preprocessor's state, shared by its files alone.
#pragma once
#include "base/bits.h"
#include "base/map.h"
#include "lex/built_in.h"
#include "lex/lexer.h"
#include "lex/preprocess.h"

enum {
  PP_INCLUDE_DEPTH_LIMIT = 200,
  PP_NESTING_LIMIT = 1024, // of macro calls within arguments, and of brackets in an #if
  PP_INCLUSION_LIMIT = 1 << 18,
  PP_PARAMETER_LIMIT = 32767,
  PP_EXPANDED_TOKEN_LIMIT = 1 << 24,
  PP_TOKEN_LIMIT = 1 << 24,
};

// In a macro's body, a parameter is a token of this kind with its index in `packing`.
enum { PP_PARAMETER = TOKEN_KIND_COUNT };

typedef enum MacroKind {
  MACRO_OBJECT,
  MACRO_FUNCTION,
  MACRO_UNREAD, // a built-in header's, read from its text on first use
  MACRO_FILE,
  MACRO_FILE_NAME,
  MACRO_BASE_FILE,
  MACRO_LINE,
  MACRO_COUNTER,
  MACRO_INCLUDE_LEVEL,
  MACRO_DATE,
  MACRO_TIME,
  MACRO_PRAGMA,
  MACRO_HAS_INCLUDE,
  MACRO_HAS_INCLUDE_NEXT,
  MACRO_HAS_FEATURE, // __has_builtin, __has_attribute and the like
} MacroKind;

typedef struct Macro {
  uint8_t kind; // MacroKind
  bool is_variadic, has_operators, is_built_in;
  bool is_expanding;
  uint16_t parameter_count;
  Atom name;
  Loc loc;
  uint32_t body_count;
  const Token *body;
} Macro;

// Tokens to be read before the file's: a macro's replacement, or an argument being expanded.
typedef struct Context {
  const Token *next, *end;
  Macro *macro;    // may expand again once this context is left
  Tokens buffer;   // borrowed, if `next` points into it
  Loc loc_shift;   // added to each token's location
  bool is_barrier; // its end reads as TOKEN_END
} Context;

typedef struct Header {
  const char *path;
  FileContents contents; // `text` is null if the file does not exist
  Atom guard;            // while this macro is defined, including the file has no effect
  bool is_built_in, is_once, was_entered;
  const EmbeddedHeader *embedded;
} Header;

typedef struct OpenFile {
  Lexer lexer; // saved here while an included file is read
  Header *header;
  Loc first_token;
  uint32_t next_place;         // where #include_next starts its search
  uint32_t outer_conditionals; // how many were open on entry
} OpenFile;

typedef struct Conditional {
  Loc loc;
  Atom guard; // set while this may be the file's include guard
  bool was_taken, has_else;
} Conditional;

typedef struct PushedMacro {
  Atom name;
  Macro *macro;
} PushedMacro;

typedef struct PushedPacking {
  Atom label;
  uint16_t packing;
} PushedPacking;

// A group of the library's declarations that the program has included.
typedef struct IncludedGroup {
  uint32_t position; // in the output
  const char *path;
} IncludedGroup;

// A name that the program has met, and that a group not yet included would define.
typedef struct AwaitedMacro {
  Atom name;
  uint32_t declaration;
} AwaitedMacro;

typedef struct Preprocessor Preprocessor;
struct Preprocessor {
  Compilation *compilation;
  const PreprocessOptions *options;
  Arena *arena; // for what ends with preprocessing
  Preprocessed output;

  Lexer lexer;
  uint8_t file_flags; // TOKEN_BUILT_IN in a built-in header
  VEC(OpenFile) files;
  VEC(Conditional) conditionals;
  Map headers; // by the atom of the path
  VEC(Header *) once_headers;
  BitSet in_prelude; // the embedded headers that were read as part of it

  VEC(Macro *) macros; // by the atom of the name
  VEC(Context) contexts;
  VEC(Tokens) spare_buffers;
  uint32_t nesting, expanded_count, inclusion_count, counter;
  bool in_condition;

  VEC(PushedMacro) pushed_macros;
  VEC(PushedPacking) pushed_packings;
  uint16_t packing;

  VEC(uint16_t) unopened; // the known system headers included so far
  Map undefined;          // for a name given to #undef, one more than `unopened.count` was then
  Map host_answers;       // by the atom of the question

  VEC(IncludedGroup) groups;
  uint32_t *group_orders; // one more than the index in `groups`; 0 if not included
  VEC(AwaitedMacro) awaited_macros;
  bool in_library; // reading a declaration, to which the program's own macros do not apply

  // If set, sees each directive first, and returns true if it has consumed it.
  bool (*observer)(Preprocessor *pp, Token hash);
};

// library.c: extends `macros` to every atom, with the definitions that included groups give.
void pp_meet_new_atoms(Preprocessor *pp);

static inline Macro *pp_macro(Preprocessor *pp, Atom name) {
  if (name >= pp->macros.count) pp_meet_new_atoms(pp);
  return pp->macros.items[name];
}

static inline const char *pp_spelling(const Preprocessor *pp, Token token) {
  return atom_text(pp->compilation, token.atom);
}

static inline bool pp_opens_conditional(Atom directive) {
  return directive == ATOM_IF || directive == ATOM_IFDEF || directive == ATOM_IFNDEF;
}

// preprocess.c: appends to the output, to the end of the main file.
void pp_read_all(Preprocessor *pp);

// library.c
void pp_include_group(Preprocessor *pp, uint32_t group, const char *path);
void pp_take_steps(Preprocessor *pp, uint32_t first); // of library_steps
void pp_add_library(Preprocessor *pp); // inserts the declarations that the output mentions

// print.c: whether the two would read as other tokens with no space between them.
bool pp_would_merge(Compilation *compilation, Text *scratch, Token left, Token right);

// macro.c
void pp_set_macro(Preprocessor *pp, Atom name, Macro *macro);
void pp_define(Preprocessor *pp, Lexer *lexer, Token name, bool is_built_in);
// A built-in macro, from the text that follows `#define`.
void pp_define_from_text(Preprocessor *pp, Atom name, const char *text, const char *path,
                         uint32_t line);
void pp_read_macro(Preprocessor *pp, Macro *macro);
// The `)` that matches `open`, or null if that is not a `(` closed before `end`.
const Token *pp_closing_paren(const Token *open, const Token *end);

// expand.c
Token pp_next(Preprocessor *pp);
Token pp_next_unexpanded(Preprocessor *pp);
Tokens pp_borrow_buffer(Preprocessor *pp);
void pp_return_buffer(Preprocessor *pp, Tokens buffer);
void pp_push_buffer(Preprocessor *pp, Tokens buffer, Macro *macro);
Token pp_string_token(Preprocessor *pp, const char *contents, Loc loc);
// Appends the tokens' spellings, with a space wherever the source had blanks between them.
void pp_spell(const Preprocessor *pp, const Token *tokens, uint32_t count, Text *out);

// special_macros.c
void pp_define_special_macros(Preprocessor *pp);
void pp_define_special_macro(Preprocessor *pp, Atom name, MacroKind kind);
Token pp_special_value(Preprocessor *pp, const Macro *macro, Token name);

// directive.c: obeys the directive whose `#` has just been read.
void pp_directive(Preprocessor *pp, Token hash);

// condition.c
bool pp_evaluate_condition(Preprocessor *pp);

// pragma.c: `lexer` stands after the word `pragma`.
void pp_pragma(Preprocessor *pp, Lexer *lexer, Loc loc);
void pp_pragma_operator(Preprocessor *pp, Token name);
bool pp_pragma_from_macro(Preprocessor *pp, Token hash); // false if no `pragma` follows

// include.c. A header's name keeps its delimiters.
Atom pp_read_header_name(Preprocessor *pp, Loc loc);
bool pp_is_standard_path(const char *path); // of the device's version of a standard header
void pp_include(Preprocessor *pp, Atom name, bool is_next, Loc loc);
Header *pp_find_header(Preprocessor *pp, Atom name, bool is_next); // or null
void pp_enter_main_file(Preprocessor *pp);
void pp_enter_text(Preprocessor *pp, const char *path, const char *text, bool is_built_in);
void pp_leave_file(Preprocessor *pp);

// host_macros.c
void pp_predefine(Preprocessor *pp);
// The index of a known system header, or -1.
int pp_known_header(const char *name);
void pp_note_unopened(Preprocessor *pp, int header);
// The macro that a name in an #if means to the host compiler, which may have to be asked.
Macro *pp_tested_macro(Preprocessor *pp, Token name);
// Whether the host compiler takes `#if condition`; false if it cannot be asked.
bool pp_host_accepts(Preprocessor *pp, const char *condition);
