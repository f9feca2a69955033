// Brackets, names and declarations, recognised by their shapes; and edits to a token array.
#include "host/reader.h"

#include <stdlib.h>

#include "lex/lexer.h"

#define KIND(at) reader_kind(reader, at)

static bool opens(TokenKind kind) {
  return kind == TOKEN_LPAREN || kind == TOKEN_LBRACKET || kind == TOKEN_LBRACE;
}

static bool closes(TokenKind kind) {
  return kind == TOKEN_RPAREN || kind == TOKEN_RBRACKET || kind == TOKEN_RBRACE;
}

At reader_start(Reader *reader, Compilation *compilation, const Tokens *tokens) {
  *reader = (Reader){compilation, &compilation->arena, tokens->items, tokens->count};
  At *partners = reader->partners = arena_take(reader->arena, tokens->count * sizeof(At));
  At open = NOWHERE; // until it is closed, each opener's slot holds the one around it
  for (At at = 0; at < tokens->count; at++) {
    if (opens(KIND(at))) {
      partners[at] = open;
      open = at;
    } else if (closes(KIND(at))) {
      if (KIND(open) + 1 != KIND(at)) return at;
      partners[at] = open;
      open = partners[open];
      partners[partners[at]] = at;
    }
  }
  return open;
}

At reader_next(const Reader *reader, At at) {
  return (opens(KIND(at)) ? reader->partners[at] : at) + 1;
}

// Template arguments are seldom long, and looking for their end must not take quadratic time.
enum { MAX_ANGLE_STEPS = 4096 };

At reader_past_angles(const Reader *reader, At less) {
  unsigned depth = 1;
  At at = less + 1;
  for (unsigned steps = 0; steps < MAX_ANGLE_STEPS; steps++, at = reader_next(reader, at)) {
    TokenKind kind = KIND(at), before = KIND(at - 1);
    if (kind == TOKEN_END || kind == TOKEN_SEMICOLON || closes(kind)) break;
    if (kind == TOKEN_LESS && token_is_word(before) && before != TOKEN_OPERATOR) depth++;
    if (kind != TOKEN_GREATER) continue;
    if (reader->tokens[at].flags & TOKEN_GLUED && KIND(at + 1) == TOKEN_ASSIGN) continue;
    if (--depth == 0) return at + 1;
  }
  return NOWHERE;
}

At reader_opening_angle(const Reader *reader, At greater) {
  unsigned depth = 0;
  for (At at = greater; KIND(at) != TOKEN_END && KIND(at) != TOKEN_SEMICOLON && !opens(KIND(at));
       at = (closes(KIND(at)) ? reader->partners[at] : at) - 1) {
    if (KIND(at) == TOKEN_GREATER && KIND(at + 1) != TOKEN_ASSIGN && KIND(at + 1) != TOKEN_NUMBER)
      depth++;
    if (KIND(at) == TOKEN_LESS && token_is_word(KIND(at - 1)) && --depth == 0) return at;
  }
  return NOWHERE;
}

At reader_past_attributes(const Reader *reader, At at) {
  for (;;) {
    if ((KIND(at) == TOKEN_ATTRIBUTE || KIND(at) == TOKEN_ALIGNAS) && KIND(at + 1) == TOKEN_LPAREN)
      at = reader_next(reader, at + 1);
    else if (KIND(at) == TOKEN_LBRACKET && KIND(at + 1) == TOKEN_LBRACKET)
      at = reader_next(reader, at);
    else
      return at;
  }
}

At reader_past_name(const Reader *reader, At at) {
  At end = at;
  for (at += KIND(at) == TOKEN_SCOPE;; at = end + 1 + (KIND(end + 1) == TOKEN_TEMPLATE)) {
    if (KIND(at) == TOKEN_IDENTIFIER) {
      At arguments_end = KIND(at + 1) == TOKEN_LESS ? reader_past_angles(reader, at + 1) : NOWHERE;
      end = arguments_end == NOWHERE ? at + 1 : arguments_end;
    } else if ((KIND(at) == TOKEN_DECLTYPE || KIND(at) == TOKEN_TYPEOF) &&
               KIND(at + 1) == TOKEN_LPAREN) {
      end = reader_next(reader, at + 1);
    } else {
      return end;
    }
    if (KIND(end) != TOKEN_SCOPE) return end;
  }
}

At reader_item_end(const Reader *reader, At at) {
  while (KIND(at) != TOKEN_END && KIND(at) != TOKEN_COMMA && KIND(at) != TOKEN_SEMICOLON &&
         !closes(KIND(at))) {
    At end = KIND(at) == TOKEN_LESS && token_is_word(KIND(at - 1)) ? reader_past_angles(reader, at)
                                                                   : NOWHERE;
    // In `a < b, c = d > e` an operand follows the `>`.
    bool arguments = end != NOWHERE && KIND(end) != TOKEN_IDENTIFIER && KIND(end) != TOKEN_NUMBER;
    at = arguments ? end : reader_next(reader, at);
  }
  return at;
}

// ---- Declarations ----

static bool is_type_keyword(TokenKind kind) {
  static const uint8_t kinds[] = {
      TOKEN_VOID,    TOKEN_BOOL,   TOKEN_CHAR,   TOKEN_CHAR8_T, TOKEN_CHAR16_T, TOKEN_CHAR32_T,
      TOKEN_WCHAR_T, TOKEN_SHORT,  TOKEN_INT,    TOKEN_LONG,    TOKEN_SIGNED,   TOKEN_UNSIGNED,
      TOKEN_FLOAT,   TOKEN_DOUBLE, TOKEN_INT128, TOKEN_FLOAT16, TOKEN_BF16,     TOKEN_AUTO};
  return memchr(kinds, (int)kind, sizeof kinds);
}

static bool is_space(TokenKind kind) { return kind >= TOKEN_GLOBAL && kind <= TOKEN_MANAGED; }

// Past `struct name`, with its bases and body if it has them.
static At past_class(const Reader *reader, At key) {
  At at = key + 1 + (KIND(key + 1) == TOKEN_CLASS || KIND(key + 1) == TOKEN_STRUCT);
  At named = reader_past_name(reader, reader_past_attributes(reader, at));
  at = named + (KIND(named) == TOKEN_IDENTIFIER && reader->tokens[named].atom == ATOM_FINAL);
  if (KIND(at) == TOKEN_COLON)
    while (KIND(at) != TOKEN_END && KIND(at) != TOKEN_LBRACE && KIND(at) != TOKEN_SEMICOLON)
      at = reader_next(reader, at);
  return KIND(at) == TOKEN_LBRACE ? reader_next(reader, at) : named;
}

Specifiers reader_specifiers(const Reader *reader, At at) {
  for (Specifiers found = {0};; at++) {
    found.end = at = reader_past_attributes(reader, at);
    switch (KIND(at)) {
    case TOKEN_CONST: found.is_const = true; break;
    case TOKEN_CONSTEXPR: found.is_constexpr = true; break;
    case TOKEN_THREAD_LOCAL:
    case TOKEN_STATIC: found.is_static = true; break;
    case TOKEN_EXTERN:
      found.is_extern = true;
      at += KIND(at + 1) == TOKEN_STRING;
      break;
    case TOKEN_TYPEDEF: found.is_typedef = true; break;
    case TOKEN_VOLATILE:
    case TOKEN_RESTRICT:
    case TOKEN_REGISTER:
    case TOKEN_INLINE:
    case TOKEN_MUTABLE:
    case TOKEN_EXTENSION:
    case TOKEN_TYPENAME: break;
    case TOKEN_STRUCT:
    case TOKEN_CLASS:
    case TOKEN_UNION:
    case TOKEN_ENUM:
      found.has_type = true;
      at = past_class(reader, at) - 1;
      break;
    default:
      if (is_space(KIND(at))) break;
      found.is_auto |= KIND(at) == TOKEN_AUTO;
      if (!is_type_keyword(KIND(at))) {
        if (found.has_type || reader_past_name(reader, at) == at) return found;
        at = reader_past_name(reader, at) - 1;
      }
      found.has_type = true;
    }
  }
}

// Past `*`, `&`, `const`, `Class::*` and the like.
static At past_pointers(const Reader *reader, At at, Declarator *found) {
  for (;; at++) {
    at = reader_past_attributes(reader, at);
    TokenKind kind = KIND(at);
    At name_end = reader_past_name(reader, at);
    if (name_end != at && KIND(name_end) == TOKEN_SCOPE && KIND(name_end + 1) == TOKEN_STAR)
      at = name_end;
    else if (kind == TOKEN_STAR || kind == TOKEN_AMP || kind == TOKEN_AMP_AMP)
      found->is_reference = kind != TOKEN_STAR;
    else if (kind == TOKEN_ELLIPSIS)
      found->is_pack = true;
    else if (kind != TOKEN_CONST && kind != TOKEN_VOLATILE && kind != TOKEN_RESTRICT &&
             !is_space(kind))
      return at;
  }
}

Declarator reader_declarator(const Reader *reader, At first) {
  Declarator found = {0};
  At at = past_pointers(reader, first, &found), group = NOWHERE;
  while (KIND(at) == TOKEN_LPAREN && past_pointers(reader, at + 1, &(Declarator){0}) != at + 1 &&
         KIND(at + 1) != TOKEN_CONST) {
    if (group == NOWHERE) group = at;
    at = past_pointers(reader, at + 1, &found);
  }
  found.name = at;
  found.named = KIND(at) == TOKEN_IDENTIFIER;
  at = group == NOWHERE ? at + found.named : reader_next(reader, group);
  while (KIND(at) == TOKEN_LBRACKET || (group != NOWHERE && KIND(at) == TOKEN_LPAREN))
    at = reader_next(reader, at);
  found.is_plain = found.name == first && at == first + 1;
  found.end = reader_past_attributes(reader, at);
  return found;
}

Parameters reader_parameters(const Reader *reader, At open) {
  Parameters parameters = {0};
  At close = reader->partners[open];
  if (close == open + 2 && KIND(open + 1) == TOKEN_VOID) return parameters;
  for (At at = open + 1; at < close;) {
    Specifiers specifiers = reader_specifiers(reader, at);
    Declarator declarator = reader_declarator(reader, specifiers.end);
    if (specifiers.has_type) VEC_PUSH(reader->arena, parameters, declarator);
    at = reader_item_end(reader, declarator.end) + 1;
  }
  return parameters;
}

// Whether this `{` belongs to a requires-expression within a requires-clause.
static bool opens_requirements(const Reader *reader, At brace) {
  At keyword = (KIND(brace - 1) == TOKEN_RPAREN ? reader->partners[brace - 1] : brace) - 1;
  TokenKind before = KIND(keyword - 1);
  return KIND(keyword) == TOKEN_REQUIRES &&
         (before == TOKEN_REQUIRES || before == TOKEN_AMP_AMP || before == TOKEN_PIPE_PIPE);
}

At reader_declaration_start(const Reader *reader, At inside) {
  for (At at = inside;; at = closes(KIND(at - 1)) ? reader->partners[at - 1] : at - 1) {
    TokenKind before = KIND(at - 1);
    if (before == TOKEN_END || before == TOKEN_SEMICOLON || opens(before)) return at;
    if (before == TOKEN_COLON && KIND(at - 2) >= TOKEN_PRIVATE && KIND(at - 2) <= TOKEN_PUBLIC)
      return at;
    if (before == TOKEN_RBRACE && opens_requirements(reader, reader->partners[at - 1])) continue;
    // Braces in a template's head, as in `bool = trait<T>{}`, end nothing.
    if (before == TOKEN_RBRACE && (token_is_word(KIND(at)) || KIND(at) == TOKEN_LBRACKET ||
                                   KIND(at) == TOKEN_SCOPE || KIND(at) == TOKEN_TILDE))
      return at;
  }
}

// A default argument may hold a `<` that opens nothing; then the head ends at the last `>` that
// stands before the declaration's first specifier.
static At past_template_head(const Reader *reader, At less) {
  At end = reader_past_angles(reader, less);
  if (end != NOWHERE) return end;
  end = less + 1;
  for (At at = end; KIND(at) != TOKEN_END && KIND(at) != TOKEN_SEMICOLON &&
                    KIND(at) != TOKEN_LBRACE && !is_space(KIND(at));
       at = reader_next(reader, at))
    if (KIND(at) == TOKEN_GREATER) end = at + 1;
  return end;
}

static void note_specifier(Declaration *found, TokenKind kind) {
  found->is_global |= kind == TOKEN_GLOBAL;
  found->is_device |= kind == TOKEN_DEVICE;
  found->is_host |= kind == TOKEN_HOST;
  found->is_constant |= kind == TOKEN_CONSTANT;
  found->is_managed |= kind == TOKEN_MANAGED;
  found->is_constexpr |= kind == TOKEN_CONSTEXPR || kind == TOKEN_CONSTEVAL;
  found->is_static |= kind == TOKEN_STATIC;
  found->is_extern |= kind == TOKEN_EXTERN;
}

// Whether the `(` after this keyword holds its operand.
static bool takes_operand(TokenKind kind) {
  return kind == TOKEN_DECLTYPE || kind == TOKEN_TYPEOF || kind == TOKEN_EXPLICIT ||
         kind == TOKEN_REQUIRES;
}

Declaration reader_declaration(const Reader *reader, At first) {
  Declaration found = {.all.first = first, .name = NOWHERE, .parameters = NOWHERE, .body = NOWHERE};
  At at = first;
  while (KIND(at) == TOKEN_TEMPLATE && KIND(at + 1) == TOKEN_LESS) {
    found.is_template |= KIND(at + 2) != TOKEN_GREATER;
    at = past_template_head(reader, at + 1);
  }
  found.specifiers = at;
  for (bool initialised = false, members = false;; at = reader_next(reader, at)) {
    at = reader_past_attributes(reader, at);
    TokenKind kind = KIND(at), before = KIND(at - 1);
    bool after_parameters = found.parameters != NOWHERE;
    if (kind == TOKEN_END || kind == TOKEN_SEMICOLON || closes(kind)) break;
    if (initialised) continue;
    note_specifier(&found, kind);
    if (kind == TOKEN_ASSIGN) {
      initialised = true;
    } else if (kind == TOKEN_IDENTIFIER && !after_parameters) {
      found.name = at;
    } else if (kind == TOKEN_LESS && token_is_word(before)) {
      At end = reader_past_angles(reader, at);
      if (end != NOWHERE) at = end - 1;
    } else if (kind == TOKEN_OPERATOR && !after_parameters) {
      found.name = NOWHERE;
      at = KIND(at + 1) == TOKEN_LPAREN ? reader_next(reader, at + 1) : at + 1;
      while (KIND(at) != TOKEN_LPAREN && KIND(at) != TOKEN_SEMICOLON && KIND(at) != TOKEN_END &&
             !closes(KIND(at)))
        at = reader_next(reader, at);
      if (KIND(at) != TOKEN_LPAREN) break;
      found.parameters = at;
    } else if (kind == TOKEN_LPAREN && !after_parameters && !takes_operand(before)) {
      found.parameters = at;
    } else if (kind == TOKEN_COLON && after_parameters) {
      members = true;
    } else if (kind == TOKEN_LBRACE && after_parameters && !opens_requirements(reader, at) &&
               !(members && (before == TOKEN_IDENTIFIER || before == TOKEN_GREATER))) {
      found.body = at;
      at = reader->partners[at];
      break;
    }
  }
  found.all.end = at + (KIND(at) == TOKEN_SEMICOLON || found.body != NOWHERE);
  return found;
}

At reader_annotated_lambda(const Reader *reader, At space) {
  At at = space - 1;
  while (is_space(KIND(at))) at--;
  // clang also allows the spaces after the parameters.
  if (KIND(at) == TOKEN_RPAREN) at = reader->partners[at] - 1;
  if (KIND(at) != TOKEN_RBRACKET) return NOWHERE;
  at = reader->partners[at];
  bool other = KIND(at + 1) == TOKEN_LBRACKET || KIND(at - 1) == TOKEN_OPERATOR ||
               KIND(at - 1) == TOKEN_IDENTIFIER;
  return other ? NOWHERE : at;
}

// ---- Edits ----

Edit *reader_replace(Reader *reader, At first, At end) {
  Edit *edit = ARENA_NEW(reader->arena, Edit);
  *edit = (Edit){{first, end}, reader->edits.count};
  VEC_PUSH(reader->arena, reader->edits, edit);
  return edit;
}

void reader_push_token(Arena *arena, Tokens *tokens, Token token) {
  while (token.kind == TOKEN_SHR || token.kind == TOKEN_SHR_ASSIGN ||
         token.kind == TOKEN_GREATER_EQUAL) {
    VEC_PUSH(arena, *tokens,
             {TOKEN_GREATER, token.flags | TOKEN_GLUED, 0, ATOM_GREATER, token.loc});
    token.kind = token.kind == TOKEN_SHR          ? TOKEN_GREATER
                 : token.kind == TOKEN_SHR_ASSIGN ? TOKEN_GREATER_EQUAL
                                                  : TOKEN_ASSIGN;
    token.atom = token.kind;
    token.flags &= HOST_TOKEN_ADDED;
    token.loc += !token.flags;
  }
  VEC_PUSH(arena, *tokens, token);
}

void reader_write(Reader *reader, Edit *edit, const char *format, ...) {
  Text text = {.arena = reader->arena};
  va_list args;
  va_start(args, format);
  text_vformat(&text, format, args);
  va_end(args);
  SourceFile file = {.text = text_string(&text), .size = text.length};
  Lexer lexer = lexer_start(reader->compilation, &file, false);
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    token.flags = HOST_TOKEN_ADDED;
    token.loc = reader->tokens[edit->replaced.first].loc;
    reader_push_token(reader->arena, &edit->tokens, token);
  }
}

void reader_copy(Reader *reader, Edit *edit, At first, At end) {
  for (At at = first; at < end; at++) {
    VEC_PUSH(reader->arena, edit->tokens, reader->tokens[at]);
    VEC_LAST(edit->tokens).flags =
        (reader->tokens[at].flags & ~HOST_TOKEN_ANCHORED) | HOST_TOKEN_ADDED;
  }
}

// An insertion comes before a replacement that starts at the same place.
static int compare_edits(const void *a, const void *b) {
  const Edit *left = *(Edit *const *)a, *right = *(Edit *const *)b;
  if (left->replaced.first != right->replaced.first)
    return left->replaced.first < right->replaced.first ? -1 : 1;
  if (left->replaced.end != right->replaced.end)
    return left->replaced.end < right->replaced.end ? -1 : 1;
  return left->order < right->order ? -1 : 1;
}

static void append(Arena *arena, Tokens *out, const Token *tokens, size_t count) {
  if (!count) return;
  VEC_RESERVE(arena, *out, out->count + count);
  memcpy(out->items + out->count, tokens, count * sizeof *tokens);
  out->count += count;
}

Tokens reader_apply(Reader *reader) {
  if (reader->edits.count)
    qsort(reader->edits.items, reader->edits.count, sizeof(Edit *), compare_edits);
  Tokens out = {0};
  VEC_RESERVE(reader->arena, out, reader->count + 64 * reader->edits.count);
  At next = 0;
  VEC_EACH (slot, reader->edits) {
    const Edit *edit = *slot;
    const Token *place = &reader->tokens[edit->replaced.first];
    if (edit->replaced.first < next) // as with a specifier or a launch within a launch's callee
      diag_fatal(reader->compilation, place->loc,
                 "CUDA's syntax is not supported here, inside another use of it");
    append(reader->arena, &out, reader->tokens + next, edit->replaced.first - next);
    if (edit->tokens.count &&
        (place->flags & HOST_TOKEN_ANCHORED || !(place->flags & HOST_TOKEN_ADDED))) {
      edit->tokens.items->flags |= HOST_TOKEN_ANCHORED;
      edit->tokens.items->loc = place->loc;
    }
    append(reader->arena, &out, edit->tokens.items, edit->tokens.count);
    next = edit->replaced.end;
  }
  append(reader->arena, &out, reader->tokens + next, reader->count - next);
  return out;
}
