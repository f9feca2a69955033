// Reading and editing C++ as bare tokens. Host code is never type-checked, so nothing here looks a
// name up: it goes by brackets and by the shapes that declarations take.
#pragma once
#include "lex/token.h"

enum {
  HOST_TOKEN_ADDED = 128,   // an edit wrote or moved it, so it has no place of its own in the text
  HOST_TOKEN_ANCHORED = 64, // and it is an edit's first: its location is where the edit belongs
};

typedef uint32_t At; // a token's index
#define NOWHERE UINT32_MAX

typedef struct Span {
  At first, end;
} Span;

typedef struct Edit {
  Span replaced;
  uint32_t order;
  Tokens tokens;
} Edit;

typedef struct Reader {
  Compilation *compilation;
  Arena *arena;
  const Token *tokens; // the last is TOKEN_END
  At count;
  At *partners; // of brackets
  VEC(Edit *) edits;
} Reader;

// Returns the first bracket without a partner, or NOWHERE if the reader is ready.
At reader_start(Reader *reader, Compilation *compilation, const Tokens *tokens);

// TOKEN_END outside the tokens, so looking before the first is safe too.
static inline TokenKind reader_kind(const Reader *reader, At at) {
  return at < reader->count ? reader->tokens[at].kind : TOKEN_END;
}

// The token after this one, or after the group that it opens.
At reader_next(const Reader *reader, At at);

// The token after the `>` that closes this `<`, or NOWHERE if it cannot open template arguments.
At reader_past_angles(const Reader *reader, At less);
At reader_opening_angle(const Reader *reader, At greater); // or NOWHERE
At reader_past_attributes(const Reader *reader, At at);

// Past a name such as `::a::b<c>::template d<e>`; `at` if none starts there.
At reader_past_name(const Reader *reader, At at);

// The next `,` or `;` that is in no brackets or template arguments, or the enclosing closer.
At reader_item_end(const Reader *reader, At at);

// ---- Declarations ----

typedef struct Specifiers {
  At end;
  bool has_type, is_auto, is_const, is_constexpr, is_static, is_extern, is_typedef;
} Specifiers;

typedef struct Declarator {
  At name;                                     // if `named` is false, where one would stand
  At end;                                      // before any initialiser
  bool named, is_pack, is_reference, is_plain; // plain: the name alone
} Declarator;

Specifiers reader_specifiers(const Reader *reader, At at);
Declarator reader_declarator(const Reader *reader, At at);

typedef VEC(Declarator) Parameters;
Parameters reader_parameters(const Reader *reader, At open);

// A declaration at namespace or class scope.
typedef struct Declaration {
  Span all;
  At specifiers;    // past any template heads
  At name;          // the last component; NOWHERE for an operator
  At parameters;    // the first `(` that can open them, or NOWHERE
  At body;          // a function's `{`, or NOWHERE
  bool is_template; // has template parameters of its own or of its class
  bool is_global, is_device, is_host, is_constant, is_managed;
  bool is_constexpr, is_static, is_extern;
} Declaration;

At reader_declaration_start(const Reader *reader, At inside);
Declaration reader_declaration(const Reader *reader, At first);

// The `[` of the lambda that this execution space annotates, or NOWHERE.
At reader_annotated_lambda(const Reader *reader, At space);

// ---- Edits. They must not overlap; those at one place apply in the order of their making. ----

Edit *reader_replace(Reader *reader, At first, At end);
PRINTF_LIKE(3) void reader_write(Reader *reader, Edit *edit, const char *format, ...);
void reader_copy(Reader *reader, Edit *edit, At first, At end);
Tokens reader_apply(Reader *reader);

// Appends a token from the raw lexer, with `>>` and its kin split as the preprocessor splits them.
void reader_push_token(Arena *arena, Tokens *tokens, Token token);

static inline const char *reader_text(const Reader *reader, At at) {
  return atom_text(reader->compilation, reader->tokens[at].atom);
}
