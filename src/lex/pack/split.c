// Splits each header into its declarations, and finds the names by which each can be reached.
// Whatever is not understood stays in the header, or keeps the whole header as it is written.
#include "lex/pack/pack.h"

typedef struct Splitter {
  Packer *packer;
  PackedHeader *header;
  const Token *at, *end;
} Splitter;

static TokenKind kind_at(const Splitter *splitter, const Token *token) {
  return token < splitter->end ? token->kind : TOKEN_END;
}

static bool is_at(const Splitter *splitter, TokenKind kind) {
  return kind_at(splitter, splitter->at) == kind;
}

static int bracket_change(TokenKind kind) {
  return (kind == TOKEN_LPAREN || kind == TOKEN_LBRACKET || kind == TOKEN_LBRACE) -
         (kind == TOKEN_RPAREN || kind == TOKEN_RBRACKET || kind == TOKEN_RBRACE);
}

// Passes one token, or a bracketed group.
static void skip(Splitter *splitter) {
  for (int depth = 0; splitter->at < splitter->end;)
    if ((depth += bracket_change(splitter->at++->kind)) <= 0) return;
}

static void skip_until(Splitter *splitter, TokenKind one, TokenKind other) {
  while (splitter->at < splitter->end && !is_at(splitter, one) && !is_at(splitter, other))
    skip(splitter);
}

// In a declaration's head, a `<` after a name is taken to open a list.
static void skip_angles(Splitter *splitter) {
  for (int depth = 0; splitter->at < splitter->end && !is_at(splitter, TOKEN_SEMICOLON);) {
    const Token *token = splitter->at;
    depth += (token->kind == TOKEN_LESS && token_is_word(token[-1].kind)) -
             (token->kind == TOKEN_GREATER) - 2 * (token->kind == TOKEN_SHR);
    skip(splitter);
    if (depth <= 0) return;
  }
  splitter->header->obstacle = "a comparison in a template argument needs brackets";
}

static void add_name(Splitter *splitter, Declaration *declaration, Atom name) {
  VEC_PUSH(splitter->packer->arena, declaration->names, name);
}

// From its parameters to its end.
static void finish_function(Splitter *splitter) {
  do {
    skip_until(splitter, TOKEN_SEMICOLON, TOKEN_LBRACE);
    skip(splitter);
  } while (splitter->at[-1].kind == TOKEN_RBRACE && splitter->at < splitter->end &&
           (is_at(splitter, TOKEN_COMMA) || is_at(splitter, TOKEN_LBRACE) ||
            is_at(splitter, TOKEN_SEMICOLON) || is_at(splitter, TOKEN_ELLIPSIS) ||
            is_at(splitter, TOKEN_GREATER)));
}

static void read_operator(Splitter *splitter, Declaration *declaration) {
  Token symbol = *++splitter->at;
  if (symbol.kind == TOKEN_NEW || symbol.kind == TOKEN_DELETE)
    add_name(splitter, declaration, symbol.atom);
  if (symbol.kind == TOKEN_LPAREN) skip(splitter);
  skip_until(splitter, TOKEN_LPAREN, TOKEN_SEMICOLON);
  const Token *parameters = splitter->at;
  skip(splitter);
  if (!declaration->names.count && symbol.kind != TOKEN_STRING) {
    declaration->operands = parameters;
    declaration->operands_end = splitter->at;
  }
  finish_function(splitter);
}

static bool follows_a_declared_name(TokenKind kind) {
  return kind == TOKEN_LPAREN || kind == TOKEN_SEMICOLON || kind == TOKEN_COMMA ||
         kind == TOKEN_ASSIGN || kind == TOKEN_LBRACKET || kind == TOKEN_LBRACE ||
         kind == TOKEN_ATTRIBUTE || kind == TOKEN_ASM || kind == TOKEN_OPERATOR;
}

static bool opens_inner_declarator(const Splitter *splitter) {
  TokenKind next = kind_at(splitter, splitter->at + 1);
  return is_at(splitter, TOKEN_LPAREN) && (next == TOKEN_STAR || next == TOKEN_AMP);
}

// Reads `a<...>::b`, and records its parts if it is being declared. Returns whether it is.
static bool read_name(Splitter *splitter, Declaration *declaration, bool is_declared) {
  uint32_t before = declaration->names.count;
  while (is_at(splitter, TOKEN_IDENTIFIER)) {
    add_name(splitter, declaration, splitter->at++->atom);
    if (is_at(splitter, TOKEN_LESS)) skip_angles(splitter);
    if (!is_at(splitter, TOKEN_SCOPE)) break;
    splitter->at++;
    if (is_at(splitter, TOKEN_TEMPLATE) || is_at(splitter, TOKEN_TILDE)) splitter->at++;
  }
  TokenKind next = kind_at(splitter, splitter->at);
  is_declared |= follows_a_declared_name(next) && !opens_inner_declarator(splitter) &&
                 (next != TOKEN_OPERATOR || splitter->at[-1].kind == TOKEN_SCOPE);
  if (!is_declared) declaration->names.count = before;
  return is_declared;
}

// Attributes, and macros that are expanded only at compile time, declare nothing.
static bool skip_decoration(Splitter *splitter) {
  const Token *token = splitter->at;
  uint64_t macro = token < splitter->end ? map_get(&splitter->packer->deferred, token->atom) : 0;
  if (is_at(splitter, TOKEN_LBRACKET) || macro == MACRO_OBJECT + 1) {
    skip(splitter);
  } else if (macro || is_at(splitter, TOKEN_ATTRIBUTE) || is_at(splitter, TOKEN_ALIGNAS) ||
             is_at(splitter, TOKEN_DECLTYPE) || is_at(splitter, TOKEN_TYPEOF) ||
             is_at(splitter, TOKEN_ASM)) {
    splitter->at++;
    skip(splitter);
  }
  return splitter->at != token;
}

static void read_class(Splitter *splitter, Declaration *declaration) {
  bool is_enum = splitter->at++->kind == TOKEN_ENUM;
  bool is_scoped = is_enum && (is_at(splitter, TOKEN_CLASS) || is_at(splitter, TOKEN_STRUCT));
  splitter->at += is_scoped;
  while (skip_decoration(splitter)) continue;
  read_name(splitter, declaration, true);
  declaration->declares_type = true;
  if (splitter->at < splitter->end && splitter->at->atom == ATOM_FINAL) splitter->at++;
  if (is_at(splitter, TOKEN_COLON))
    while (splitter->at < splitter->end && !is_at(splitter, TOKEN_LBRACE) &&
           !is_at(splitter, TOKEN_SEMICOLON))
      (is_at(splitter, TOKEN_LESS) ? skip_angles : skip)(splitter);
  if (!is_at(splitter, TOKEN_LBRACE)) return;
  const Token *body = splitter->at;
  skip(splitter);
  for (const Token *token = body + 1; is_enum && !is_scoped && token < splitter->at; token++)
    if (token->kind == TOKEN_IDENTIFIER &&
        (token[-1].kind == TOKEN_LBRACE || token[-1].kind == TOKEN_COMMA ||
         token[-1].kind == TOKEN_PRAGMA))
      add_name(splitter, declaration, token->atom);
}

// Returns false when the declaration has ended.
static bool read_part(Splitter *splitter, Declaration *declaration) {
  if (skip_decoration(splitter)) return true;
  switch (kind_at(splitter, splitter->at)) {
  case TOKEN_END: splitter->header->obstacle = "its last declaration does not end"; return false;
  case TOKEN_SEMICOLON: splitter->at++; return false;
  case TOKEN_LESS: skip_angles(splitter); return true;
  case TOKEN_OPERATOR: read_operator(splitter, declaration); return false;
  case TOKEN_STRUCT:
  case TOKEN_CLASS:
  case TOKEN_UNION:
  case TOKEN_ENUM: read_class(splitter, declaration); return true;
  case TOKEN_TYPEDEF:
  case TOKEN_USING:
    declaration->is_alias = true;
    splitter->at++;
    return true;
  case TOKEN_ASSIGN: // the commas of a template's initialiser separate no declarators
    skip_until(splitter, TOKEN_SEMICOLON,
               declaration->begin->kind == TOKEN_TEMPLATE || declaration->is_alias ? TOKEN_SEMICOLON
                                                                                   : TOKEN_COMMA);
    return true;
  case TOKEN_IDENTIFIER:
    if (!read_name(splitter, declaration, false) || !is_at(splitter, TOKEN_LPAREN) ||
        declaration->is_alias)
      return true;
    finish_function(splitter);
    return false;
  case TOKEN_LPAREN: { // `(*name)`, or the parameters after it
    const Token *open = splitter->at;
    skip(splitter);
    for (const Token *token = open + 1; open[-1].kind != TOKEN_RPAREN && token < splitter->at;
         token++)
      if (token->kind == TOKEN_IDENTIFIER) add_name(splitter, declaration, token->atom);
    if (declaration->is_alias || !is_at(splitter, TOKEN_LPAREN)) return true;
    finish_function(splitter);
    return false;
  }
  default: skip(splitter); return true;
  }
}

// Inside a declaration, each branch of an #if must leave the brackets as it found them.
static bool has_tidy_directives(Packer *packer, const Declaration *declaration) {
  VEC(int) depths = {0};
  int depth = 0;
  for (const Token *token = declaration->begin; token < declaration->end; token++) {
    depth += bracket_change(token->kind);
    Atom directive = token->kind == TOKEN_PRAGMA ? token->packing : ATOM_PRAGMA;
    if (directive == ATOM_IF || directive == ATOM_IFDEF || directive == ATOM_IFNDEF) {
      VEC_PUSH(packer->arena, depths, depth);
    } else if (directive == ATOM_ELIF || directive == ATOM_ELSE || directive == ATOM_ENDIF) {
      if (!depths.count || VEC_LAST(depths) != depth) return false;
      depths.count -= directive == ATOM_ENDIF;
    } else if (directive != ATOM_PRAGMA && directive != ATOM_ERROR) {
      return false;
    }
  }
  return !depths.count && !depth;
}

// Passes what stays in the header whatever a program mentions, and returns whether there was any.
static bool skip_structure(Splitter *splitter) {
  TokenKind first = splitter->at->kind, second = kind_at(splitter, splitter->at + 1);
  if (first != TOKEN_PRAGMA && first != TOKEN_RBRACE && first != TOKEN_SEMICOLON) {
    bool opens_linkage = first == TOKEN_EXTERN && second == TOKEN_STRING &&
                         kind_at(splitter, splitter->at + 2) == TOKEN_LBRACE;
    if (first != TOKEN_NAMESPACE && second != TOKEN_NAMESPACE && first != TOKEN_STATIC_ASSERT &&
        !opens_linkage)
      return false;
    skip_until(splitter, TOKEN_LBRACE, TOKEN_SEMICOLON);
  }
  splitter->at++;
  return true;
}

static void split_header(Packer *packer, PackedHeader *header) {
  Splitter splitter = {packer, header, header->tokens.items,
                       header->tokens.items + header->tokens.count};
  while (splitter.at < splitter.end && !header->obstacle) {
    if (skip_structure(&splitter)) continue;
    if (map_get(&packer->deferred, splitter.at->atom) == MACRO_FUNCTION + 1)
      header->obstacle = "a declaration begins with a macro that depends on an #if";
    Declaration declaration = {splitter.at};
    while (read_part(&splitter, &declaration)) continue;
    declaration.end = splitter.at;
    if (!has_tidy_directives(packer, &declaration))
      header->obstacle = "a directive cuts across a declaration";
    VEC_PUSH(packer->arena, header->declarations, declaration);
  }
}

// An operator is never named, so it goes with each type that its parameters name.
static void add_operand_types(Packer *packer, const Map *types, Declaration *function,
                              const Token *begin, const Token *end, int depth) {
  enum { ALIAS_DEPTH_LIMIT = 4 };
  for (const Token *token = begin; token < end; token++) {
    const Declaration *type =
        token->kind == TOKEN_IDENTIFIER ? map_get_pointer(types, token->atom) : NULL;
    if (!type) continue;
    VEC_PUSH(packer->arena, function->names, token->atom);
    if (!type->declares_type && type->begin != begin && depth < ALIAS_DEPTH_LIMIT)
      add_operand_types(packer, types, function, type->begin, type->end, depth + 1);
  }
}

void pack_split(Packer *packer) {
  Map types = {0};
  for (PackedHeader *header = packer->headers; header < packer->headers + embedded_header_count;
       header++) {
    if (!header->is_once || !header->tokens.count) continue;
    split_header(packer, header);
    VEC_EACH (declaration, header->declarations)
      VEC_EACH (name, declaration->names)
        if (declaration->declares_type || (declaration->is_alias && !map_get(&types, *name)))
          map_put_pointer(packer->arena, &types, *name, declaration);
  }
  for (PackedHeader *header = packer->headers; header < packer->headers + embedded_header_count;
       header++)
    VEC_EACH (declaration, header->declarations) {
      add_operand_types(packer, &types, declaration, declaration->operands,
                        declaration->operands_end, 0);
      bool names_class = !declaration->operands;
      VEC_EACH (name, declaration->names)
        names_class =
            names_class || ((const Declaration *)map_get_pointer(&types, *name))->declares_type;
      if (!names_class) declaration->names.count = 0;
    }
}
