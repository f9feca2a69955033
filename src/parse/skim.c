// The skimmer. It never looks a name up: in a declaration, the first name is the type unless a type
// has been seen, and the next one is what is declared.
#include "parse/skim.h"

#include "parse/scan.h"

typedef struct Skimmer {
  Compilation *compilation;
  SkimmedList items;
  Atom class_name;
  bool is_in_class;
  uint8_t access;
} Skimmer;

static void add(Skimmer *skimmer, Skimmed item, SkimKind kind) {
  item.kind = kind;
  item.access = skimmer->access;
  item.index = skimmer->items.count;
  VEC_PUSH(&skimmer->compilation->arena, skimmer->items, item);
}

static const Token *past_semicolon(const Token *token) {
  token = scan_find(token, NULL, TOKEN_SEMICOLON);
  return token + (token->kind == TOKEN_SEMICOLON);
}

static bool starts_name(const Token *token) {
  return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_SCOPE ||
         token->kind == TOKEN_TILDE || token->kind == TOKEN_OPERATOR;
}

static const Token *skim_arguments(const Token *token, Skimmed *item) {
  const Token *after = token->kind == TOKEN_LESS ? scan_angles(token) : NULL;
  if (after) item->flags |= SKIM_HAS_ARGUMENTS;
  return after ? after : token;
}

static const Token *skim_operator(Skimmer *skimmer, const Token *token, Skimmed *item) {
  item->name = scan_operator_name(skimmer->compilation, token, &token);
  if (item->name != ATOM_CONVERSION) return skim_arguments(token, item);
  Skimmed ignored = {0};
  while (token->kind != TOKEN_LPAREN && token->kind != TOKEN_SEMICOLON && !scan_is_closer(token)) {
    bool has_operand = token->kind == TOKEN_DECLTYPE && token[1].kind == TOKEN_LPAREN;
    token = skim_arguments(scan_past(token + has_operand), &ignored);
  }
  return token;
}

// Reads a qualified name into the item. Its name stays 0 after `C::*`.
static const Token *skim_name(Skimmer *skimmer, const Token *token, Skimmed *item) {
  item->flags &= ~(uint32_t)(SKIM_IS_QUALIFIED | SKIM_HAS_ARGUMENTS);
  item->name_first = token;
  item->name = item->owner_name = 0;
  for (;;) {
    if (token->kind == TOKEN_SCOPE) {
      item->flags = (item->flags | SKIM_IS_QUALIFIED) & ~(uint32_t)SKIM_HAS_ARGUMENTS;
      item->owner_name = item->name;
      item->name = 0;
      token += token[1].kind == TOKEN_TEMPLATE ? 2 : 1;
    }
    item->name_last = token;
    if (token->kind == TOKEN_OPERATOR) return skim_operator(skimmer, token, item);
    if (token->kind == TOKEN_TILDE) {
      Skimmed ignored = {0};
      item->name = ATOM_DESTRUCTOR;
      return token[1].kind == TOKEN_IDENTIFIER ? skim_arguments(token + 2, &ignored) : token + 1;
    }
    if (token->kind != TOKEN_IDENTIFIER) return token;
    item->name = token->atom;
    token = skim_arguments(token + 1, item);
    if (token->kind != TOKEN_SCOPE) return token;
  }
}

static void skim_enumerators(Skimmer *skimmer, Skimmed item, const Token *brace) {
  item.flags &= ~(uint32_t)SKIM_IS_QUALIFIED;
  for (const Token *token = brace + 1; token->kind == TOKEN_IDENTIFIER; token++) {
    item.name = token->atom;
    item.name_first = item.name_last = token;
    item.known_from = token = scan_initializer(token + 1, NULL);
    add(skimmer, item, SKIM_ENUMERATOR);
    if (token->kind != TOKEN_COMMA) break;
  }
}

static const Token *skim_tag(Skimmer *skimmer, const Token *token, Skimmed item) {
  item.first = item.name_first = item.name_last = token;
  item.flags &= ~(uint32_t)(SKIM_IS_TYPEDEF | SKIM_IS_DEVICE);
  bool is_enum = token++->kind == TOKEN_ENUM;
  bool is_scoped = is_enum && (token->kind == TOKEN_CLASS || token->kind == TOKEN_STRUCT);
  token = scan_attributes(token + is_scoped);
  while (scan_word_class(token) == WORD_SPECIFIER) token = scan_attributes(token + 1);
  if (starts_name(token)) token = skim_name(skimmer, token, &item);
  item.known_from = token;
  if (token->atom == ATOM_FINAL && (token[1].kind == TOKEN_COLON || token[1].kind == TOKEN_LBRACE))
    token++;
  if (token->kind == TOKEN_COLON) token = scan_to_class_body(token);
  const Token *brace = token->kind == TOKEN_LBRACE ? token : NULL;
  if (brace) {
    item.flags |= SKIM_HAS_BODY;
    token = scan_attributes(scan_past(brace));
  }
  if (!item.name && token->kind == TOKEN_SEMICOLON && !is_enum) item.flags |= SKIM_IS_ANONYMOUS;
  WordClass next = scan_word_class(token);
  bool starts_another = next == WORD_BASIC_TYPE || next == WORD_CLASS_KEY ||
                        token->kind == TOKEN_GLOBAL || token->kind == TOKEN_TEMPLATE ||
                        token->kind == TOKEN_NAMESPACE || token->kind == TOKEN_USING ||
                        (next == WORD_SPECIFIER && scan_word_class(token + 1) == WORD_BASIC_TYPE);
  if (brace && starts_another)
    diag_fatal(skimmer->compilation, token[-1].loc, "expected ';' after this definition");
  if (brace || token->kind == TOKEN_SEMICOLON) {
    add(skimmer, item, is_enum ? SKIM_ENUM : SKIM_CLASS);
    if (brace && is_enum && !is_scoped) skim_enumerators(skimmer, item, brace);
  } else if (!is_enum && !(item.flags & (SKIM_IS_QUALIFIED | SKIM_HAS_ARGUMENTS))) {
    item.flags = item.header_count = 0;
    if (!skimmer->is_in_class) add(skimmer, item, SKIM_MENTION);
  }
  return token;
}

static uint32_t specifier_flag(TokenKind kind) {
  switch (kind) {
  case TOKEN_TYPEDEF: return SKIM_IS_TYPEDEF;
  case TOKEN_FRIEND: return SKIM_IS_FRIEND;
  case TOKEN_STATIC: return SKIM_IS_STATIC;
  case TOKEN_EXTERN: return SKIM_IS_EXTERN;
  case TOKEN_INLINE: return SKIM_IS_INLINE;
  case TOKEN_VIRTUAL: return SKIM_IS_VIRTUAL;
  case TOKEN_CONSTEXPR:
  case TOKEN_CONSTEVAL: return SKIM_IS_CONSTEXPR;
  case TOKEN_HOST: return SKIM_IS_HOST;
  case TOKEN_GLOBAL:
  case TOKEN_DEVICE:
  case TOKEN_SHARED:
  case TOKEN_CONSTANT:
  case TOKEN_MANAGED: return SKIM_IS_DEVICE;
  default: return 0;
  }
}

// Whether this name, which comes before any type and is followed by `after`, is being declared.
static bool is_typeless(const Skimmer *skimmer, Skimmed *name, const Token *after) {
  if (name->name == ATOM_DESTRUCTOR || name->name == ATOM_CONVERSION) return true;
  if (after->kind != TOKEN_LPAREN || after[1].kind == TOKEN_STAR || after[1].kind == TOKEN_AMP)
    return false;
  const Token *tail = scan_past(after);
  if (tail->kind == TOKEN_LPAREN || tail->kind == TOKEN_LBRACKET) return false;
  Atom class_name = name->flags & SKIM_IS_QUALIFIED ? name->owner_name : skimmer->class_name;
  if (name->name != class_name) {
    name->flags |= SKIM_IS_GUIDE;
    return tail->kind == TOKEN_ARROW;
  }
  name->name = ATOM_CONSTRUCTOR;
  name->flags &= ~(uint32_t)SKIM_HAS_ARGUMENTS;
  return true;
}

static const Token *skim_specifiers(Skimmer *skimmer, const Token *token, Skimmed *item) {
  for (bool has_type = false;;) {
    token = scan_attributes(token);
    WordClass class = scan_word_class(token);
    if (class == WORD_CLASS_KEY) {
      token = skim_tag(skimmer, token, *item);
      has_type = true;
    } else if (class == WORD_BASIC_TYPE) {
      token++;
      has_type = true;
    } else if (class == WORD_QUALIFIER || class == WORD_SPECIFIER ||
               token->kind == TOKEN_TYPENAME || token->kind == TOKEN_EXTENSION) {
      item->flags |= specifier_flag(token->kind);
      bool has_operand = token->kind == TOKEN_EXPLICIT && token[1].kind == TOKEN_LPAREN;
      token = scan_past(token + has_operand);
    } else if ((token->kind == TOKEN_DECLTYPE || token->kind == TOKEN_TYPEOF) &&
               token[1].kind == TOKEN_LPAREN) {
      token = scan_past(token + 1);
      has_type = token->kind != TOKEN_SCOPE;
    } else if (!has_type && starts_name(token)) {
      Skimmed name = *item;
      const Token *after = skim_name(skimmer, token, &name);
      if (is_typeless(skimmer, &name, after)) {
        *item = name;
        item->flags |= SKIM_IS_TYPELESS;
        return after;
      }
      // A trait such as __underlying_type(E) is a type with an operand.
      bool has_operand = after->kind == TOKEN_LPAREN && scan_past(after)->kind == TOKEN_IDENTIFIER;
      token = has_operand ? scan_past(after) : after;
      has_type = true;
    } else {
      return token;
    }
  }
}

// Finds the declared name, and returns the token after it or after the parentheses around it.
static const Token *skim_declared_name(Skimmer *skimmer, const Token *token, Skimmed *item) {
  const Token *after_parens = NULL;
  bool is_pointer = false; // within the innermost parentheses
  item->name = 0;
  while (!item->name) {
    token = scan_attributes(token);
    WordClass class = scan_word_class(token);
    if (token->kind == TOKEN_LPAREN) {
      if (!after_parens) after_parens = scan_past(token);
      is_pointer = false;
      token++;
    } else if (token->kind == TOKEN_STAR || token->kind == TOKEN_AMP ||
               token->kind == TOKEN_AMP_AMP || class == WORD_QUALIFIER || class == WORD_SPECIFIER) {
      item->flags |= specifier_flag(token++->kind);
      is_pointer = true;
    } else if (starts_name(token)) {
      token = skim_name(skimmer, token, item);
    } else {
      break;
    }
  }
  token = scan_attributes(token);
  if (!is_pointer && after_parens == token + 1) token = after_parens;
  if (token->kind == TOKEN_LPAREN && item->name) item->flags |= SKIM_HAS_PARAMETERS;
  return after_parens ? after_parens : token;
}

// `struct X *` among parameters may be the first that the namespace hears of X.
static void skim_mentions(Skimmer *skimmer, const Token *token, const Token *end) {
  if (skimmer->is_in_class || token->flags & TOKEN_BUILT_IN) return;
  for (; token < end; token++)
    if (token->kind == TOKEN_STRUCT && token[1].kind == TOKEN_IDENTIFIER &&
        token[2].kind == TOKEN_STAR)
      skim_tag(skimmer, token, (Skimmed){0});
}

static const Token *past_function_body(const Token *token) {
  if (token->kind == TOKEN_TRY) token++;
  if (token->kind == TOKEN_COLON) token = scan_to_constructor_body(token);
  if (token->kind == TOKEN_LBRACE) token = scan_past(token);
  while (token->kind == TOKEN_CATCH && token[1].kind == TOKEN_LPAREN) {
    token = scan_past(token + 1);
    if (token->kind == TOKEN_LBRACE) token = scan_past(token);
  }
  return token;
}

// Host code that is not valid must not hide device code.
static void check_nothing_swallowed(Skimmer *skimmer, const Token *token, const Token *end) {
  if (token->flags & TOKEN_BUILT_IN) return;
  for (; token < end; token = scan_past(token)) {
    if (specifier_flag(token->kind) != SKIM_IS_DEVICE || token[-1].kind == TOKEN_RBRACKET) continue;
    WordClass next = scan_word_class(token + 1);
    if (next == WORD_BASIC_TYPE ||
        (token[1].kind == TOKEN_IDENTIFIER && token[1].atom != ATOM_OVERRIDE &&
         token[1].atom != ATOM_FINAL) ||
        (token->kind == TOKEN_GLOBAL && token_is_word(token[1].kind)))
      diag_fatal(skimmer->compilation, token->loc, "expected ';' before '%s'",
                 token_kind_name(token->kind));
  }
}

static const Token *skim_simple_declaration(Skimmer *skimmer, const Token *token, Skimmed common) {
  token = skim_specifiers(skimmer, token, &common);
  for (const Token *declarator = NULL;; declarator = ++token) {
    Skimmed item = common;
    item.declarator = declarator;
    item.name_first = common.name_first ? common.name_first : token;
    if (!common.name_last) item.name_last = token;
    if (item.flags & SKIM_IS_TYPELESS)
      item.flags |= SKIM_HAS_PARAMETERS;
    else
      token = skim_declared_name(skimmer, token, &item);
    const Token *tail = token;
    item.known_from = token = scan_declarator_tail(token);
    skim_mentions(skimmer, item.name_last, token);
    if (token[-1].atom == ATOM_OVERRIDE || token[-1].atom == ATOM_FINAL)
      item.flags |= SKIM_IS_VIRTUAL;
    bool is_function = item.flags & SKIM_HAS_PARAMETERS;
    bool has_body =
        token->kind == TOKEN_TRY || (is_function && token->kind == TOKEN_COLON) ||
        (token->kind == TOKEN_LBRACE && (is_function || token[-1].kind == TOKEN_RPAREN));
    if (has_body) item.flags |= SKIM_HAS_BODY;
    bool is_friend_type = item.flags & SKIM_IS_FRIEND && !item.name;
    if (item.name || token->kind == TOKEN_COLON || is_friend_type)
      add(skimmer, item, SKIM_DECLARATOR);
    else if (has_body && item.flags & SKIM_IS_DEVICE)
      diag_error(skimmer->compilation, item.name_last->loc,
                 "a function needs both a return type and a name");
    if (!has_body) token = scan_initializer(token + (token->kind == TOKEN_ASSIGN), NULL);
    check_nothing_swallowed(skimmer, tail, token);
    if (has_body) return past_function_body(token);
    if (token->kind != TOKEN_COMMA) return token + (token->kind == TOKEN_SEMICOLON);
  }
}

static const Token *skim_using(Skimmer *skimmer, const Token *token, Skimmed item) {
  const Token *end = past_semicolon(token);
  check_nothing_swallowed(skimmer, token, end);
  item.known_from = end;
  item.name_first = item.name_last = ++token;
  if (token->kind == TOKEN_NAMESPACE || token->kind == TOKEN_ENUM) {
    add(skimmer, item, SKIM_DIRECTIVE);
  } else if (token->kind == TOKEN_IDENTIFIER && scan_attributes(token + 1)->kind == TOKEN_ASSIGN) {
    item.name = token->atom;
    add(skimmer, item, SKIM_ALIAS);
  } else {
    do {
      if (token->kind == TOKEN_TYPENAME) token++;
      if (token->kind == TOKEN_DECLTYPE && token[1].kind == TOKEN_LPAREN)
        token = scan_past(token + 1);
      token = skim_name(skimmer, token, &item);
      if (skimmer->is_in_class && item.name == item.owner_name) item.name = ATOM_CONSTRUCTOR;
      item.flags &= ~(uint32_t)SKIM_IS_QUALIFIED;
      add(skimmer, item, SKIM_USING);
      if (token->kind == TOKEN_ELLIPSIS) token++;
    } while (token++->kind == TOKEN_COMMA);
  }
  return end;
}

static const Token *skim_namespace(Skimmer *skimmer, const Token *token, Skimmed item) {
  item.name_first = item.name_last = token = scan_attributes(token + 1);
  if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_ASSIGN) {
    item.name = token->atom;
    item.known_from = past_semicolon(token);
    add(skimmer, item, SKIM_ALIAS);
    return item.known_from;
  }
  item.known_from = token = scan_find(token, NULL, TOKEN_LBRACE);
  if (token->kind != TOKEN_LBRACE) return token;
  add(skimmer, item, SKIM_NAMESPACE);
  return scan_past(token);
}

const Token *skim_template_header(const Token *token) {
  const Token *after = scan_angles(token + 1);
  if (!after) return token + 2;
  return after->kind == TOKEN_REQUIRES ? scan_constraint(after + 1) : after;
}

static const Token *skim_template_headers(const Token *token, Skimmed *item) {
  if (token->kind == TOKEN_EXTERN && token[1].kind == TOKEN_TEMPLATE) {
    item->flags |= SKIM_IS_EXTERN;
    token++;
  }
  if (token->kind == TOKEN_TEMPLATE && token[1].kind != TOKEN_LESS) {
    item->flags |= SKIM_IS_INSTANTIATION;
    return token + 1;
  }
  item->headers = token;
  for (; token->kind == TOKEN_TEMPLATE && token[1].kind == TOKEN_LESS; item->header_count++) {
    item->flags &= ~(uint32_t)SKIM_IS_SPECIALIZATION;
    if (token[2].kind == TOKEN_GREATER) item->flags |= SKIM_IS_SPECIALIZATION;
    token = skim_template_header(token);
  }
  return token;
}

static void skim_all(Skimmer *skimmer, const Token *token, uint32_t flags);

static const Token *skim_declaration(Skimmer *skimmer, const Token *token, uint32_t flags) {
  if (token->kind == TOKEN_EXTERN && token[1].kind == TOKEN_STRING) {
    bool is_c = !strcmp(atom_text(skimmer->compilation, token[1].atom), "\"C\"");
    flags = is_c ? SKIM_HAS_C_LINKAGE : 0;
    token += 2;
    if (token->kind == TOKEN_LBRACE) {
      skim_all(skimmer, token + 1, flags);
      return scan_past(token);
    }
    flags |= SKIM_IS_EXTERN;
  }
  Skimmed item = {.flags = flags};
  item.first = token = skim_template_headers(token, &item);
  if (token->kind == TOKEN_INLINE && token[1].kind == TOKEN_NAMESPACE) {
    item.flags |= SKIM_IS_INLINE;
    token++;
  }
  switch (token->kind) {
  case TOKEN_NAMESPACE: return skim_namespace(skimmer, token, item);
  case TOKEN_USING: return skim_using(skimmer, token, item);
  case TOKEN_ASM: return past_semicolon(token);
  case TOKEN_CONCEPT:
  case TOKEN_STATIC_ASSERT:
    item.name = token->kind == TOKEN_CONCEPT ? token[1].atom : 0;
    item.name_first = item.name_last = token + 1;
    item.known_from = past_semicolon(token);
    check_nothing_swallowed(skimmer, token, item.known_from);
    add(skimmer, item, item.name ? SKIM_CONCEPT : SKIM_STATIC_ASSERT);
    return item.known_from;
  default: return skim_simple_declaration(skimmer, token, item);
  }
}

static void skim_all(Skimmer *skimmer, const Token *token, uint32_t flags) {
  while (!scan_is_closer(token)) {
    TokenKind kind = token->kind;
    if (kind == TOKEN_SEMICOLON || kind == TOKEN_EXTENSION) {
      token++;
    } else if (kind == TOKEN_PRAGMA_UNROLL) {
      token = scan_past(token + 1);
    } else if (token[1].kind == TOKEN_COLON &&
               (kind == TOKEN_PUBLIC || kind == TOKEN_PROTECTED || kind == TOKEN_PRIVATE)) {
      skimmer->access = kind;
      token += 2;
    } else {
      const Token *next = skim_declaration(skimmer, token, flags);
      token = next > token ? next : scan_past(token);
    }
  }
}

SkimmedList skim(Compilation *compilation, const Token *first, TokenKind class_key, Atom class_name,
                 bool has_c_linkage) {
  Skimmer skimmer = {
      .compilation = compilation,
      .class_name = class_name,
      .is_in_class = class_key,
      .access = class_key == TOKEN_CLASS ? TOKEN_PRIVATE : TOKEN_PUBLIC,
  };
  skim_all(&skimmer, first, has_c_linkage ? SKIM_HAS_C_LINKAGE : 0);
  return skimmer.items;
}
