// Declaration specifiers: the type that they name, and the other words among them.
#include "sema/declare/declare.h"
#include "sema/expr/expr.h"

uint32_t specifier_word(const Syntax *keyword) {
  if (keyword->kind != SYNTAX_KEYWORD) return 0;
  switch (keyword->op) {
  case TOKEN_TYPEDEF: return SAYS_TYPEDEF;
  case TOKEN_STATIC: return SAYS_STATIC;
  case TOKEN_EXTERN: return SAYS_EXTERN;
  case TOKEN_INLINE: return SAYS_INLINE;
  case TOKEN_CONSTEXPR: return SAYS_CONSTEXPR;
  case TOKEN_CONSTEVAL: return SAYS_CONSTEVAL | SAYS_CONSTEXPR;
  case TOKEN_EXPLICIT: return SAYS_EXPLICIT;
  case TOKEN_VIRTUAL: return SAYS_VIRTUAL;
  case TOKEN_FRIEND: return SAYS_FRIEND;
  case TOKEN_MUTABLE: return SAYS_MUTABLE;
  case TOKEN_THREAD_LOCAL: return SAYS_THREAD_LOCAL;
  case TOKEN_HOST: return SAYS_HOST;
  case TOKEN_DEVICE: return SAYS_DEVICE;
  case TOKEN_GLOBAL: return SAYS_GLOBAL;
  case TOKEN_SHARED: return SAYS_SHARED;
  case TOKEN_CONSTANT: return SAYS_CONSTANT;
  case TOKEN_MANAGED: return SAYS_MANAGED;
  case TOKEN_IDENTIFIER: return keyword->token->atom == ATOM_FINAL ? SAYS_FINAL : SAYS_OVERRIDE;
  default: return 0;
  }
}

unsigned specifier_qualifier(const Syntax *keyword) {
  if (keyword->kind != SYNTAX_KEYWORD) return 0;
  return keyword->op == TOKEN_CONST      ? QUALIFIER_CONST
         : keyword->op == TOKEN_VOLATILE ? QUALIFIER_VOLATILE
                                         : 0;
}

typedef struct BasicWords {
  TokenKind base; // or 0
  unsigned longs, shorts, signs;
  bool is_unsigned, has_two_bases;
} BasicWords;

static bool add_basic_word(BasicWords *words, const Syntax *keyword) {
  if (scan_word_class(keyword->token) != WORD_BASIC_TYPE) return false;
  switch (keyword->op) {
  case TOKEN_LONG: words->longs++; break;
  case TOKEN_SHORT: words->shorts++; break;
  case TOKEN_UNSIGNED: words->is_unsigned = true; // fall through
  case TOKEN_SIGNED: words->signs++; break;
  default: words->has_two_bases |= words->base != 0; words->base = keyword->op;
  }
  return true;
}

// TYPE_UNRESOLVED if the words do not go together.
static TypeKind basic_kind(BasicWords words) {
  static const uint8_t plain[TOKEN_KIND_COUNT] = {
      [TOKEN_VOID] = TYPE_VOID,     [TOKEN_BOOL] = TYPE_BOOL,       [TOKEN_CHAR] = TYPE_CHAR,
      [TOKEN_CHAR8_T] = TYPE_CHAR8, [TOKEN_CHAR16_T] = TYPE_CHAR16, [TOKEN_CHAR32_T] = TYPE_CHAR32,
      [TOKEN_WCHAR_T] = TYPE_WCHAR, [TOKEN_INT128] = TYPE_INT128,   [TOKEN_FLOAT] = TYPE_FLOAT,
      [TOKEN_DOUBLE] = TYPE_DOUBLE, [TOKEN_FLOAT16] = TYPE_FLOAT16, [TOKEN_BF16] = TYPE_BFLOAT16,
      [TOKEN_AUTO] = TYPE_AUTO,
  };
  if (words.has_two_bases || words.signs > 1 || words.longs > 2 || words.shorts + !!words.longs > 1)
    return TYPE_UNRESOLVED;
  if (!words.base || words.base == TOKEN_INT)
    return (words.shorts ? TYPE_SHORT : TYPE_INT + 2 * words.longs) + words.is_unsigned;
  if (words.base == TOKEN_DOUBLE && words.longs == 1 && !words.signs) return TYPE_LONG_DOUBLE;
  if (words.longs || words.shorts) return TYPE_UNRESOLVED;
  if (!words.signs) return plain[words.base];
  if (words.base == TOKEN_CHAR) return TYPE_SIGNED_CHAR + words.is_unsigned;
  return words.base == TOKEN_INT128 ? TYPE_INT128 + words.is_unsigned : TYPE_UNRESOLVED;
}

static const Type *computed_type(Sema *sema, const Syntax *syntax) {
  if (syntax->kind == SYNTAX_DECLTYPE && !syntax->left) return type_basic(sema, TYPE_DECLTYPE_AUTO);
  if (syntax_is_dependent(sema, syntax)) return syntax_computed(sema, TYPE_COMPUTED, syntax);
  if (syntax->kind == SYNTAX_TRAIT) return expr_trait_type(sema, syntax);
  if (syntax->left->kind == SYNTAX_TYPE_ID) return sema_type(sema, syntax->left);
  const Type *type = expr_decltype_of(sema, syntax->left);
  return syntax->op == TOKEN_TYPEOF ? type_without_reference(type) : type;
}

const Type *sema_type(Sema *sema, const Syntax *syntax) {
  switch (syntax->kind) {
  case SYNTAX_NAME:
  case SYNTAX_RESOLVED: return name_type(sema, syntax, WANT_ANYTHING, NULL);
  case SYNTAX_DECLTYPE:
  case SYNTAX_TRAIT: return computed_type(sema, syntax);
  case SYNTAX_TYPE_ID: break;
  default: sema_error(sema, syntax_loc(syntax), "expected a type");
  }
  Declarator declarator = declarator_of(sema, syntax);
  if (declarator.specifiers.words &
      ~(uint32_t)(SAYS_HOST | SAYS_DEVICE | SAYS_SHARED | SAYS_CONSTANT))
    sema_error(sema, syntax_loc(syntax),
               "a type cannot have a storage class or a function specifier");
  return declarator.type;
}

static const Type *tag_type(Sema *sema, Specifiers *specifiers, const Syntax *tag) {
  const Syntax *name = tag->left;
  if (name && (name->qualifier || name->flags & SYNTAX_HAS_ARGUMENTS))
    return name_type(sema, name, WANT_TYPES, NULL);
  uint32_t words = 0;
  SYNTAX_EACH (item, specifiers->list) words |= specifier_word(item);
  specifiers->tag = tag_declare(sema, tag, words);
  return specifiers->tag->type;
}

Specifiers specifiers_read(Sema *sema, const Syntax *list) {
  Specifiers specifiers = {list};
  BasicWords basic = {0};
  bool is_basic = false, has_attributes = false;
  unsigned qualifiers = 0;
  SYNTAX_EACH (item, list) {
    Decl *named = NULL;
    switch (item->kind) {
    case SYNTAX_KEYWORD:
      is_basic |= add_basic_word(&basic, item);
      qualifiers |= specifier_qualifier(item);
      specifiers.words |= specifier_word(item);
      specifiers.is_restrict |= item->op == TOKEN_RESTRICT;
      if (item->left) specifiers.explicit_condition = item->left;
      break;
    case SYNTAX_ATTRIBUTE: has_attributes = true; break;
    case SYNTAX_CONSTRAINED: break;
    case SYNTAX_TAG: specifiers.type = tag_type(sema, &specifiers, item); break;
    case SYNTAX_NAME:
      specifiers.type = name_type(sema, item, WANT_ANYTHING, &named);
      if (named && named->kind == DECL_ALIAS) specifiers.alignment = named->attributes->alignment;
      break;
    default: specifiers.type = sema_type(sema, item);
    }
  }
  if (is_basic) {
    TypeKind kind = basic_kind(basic);
    if (kind == TYPE_UNRESOLVED)
      sema_error(sema, syntax_loc(list), "these type specifiers cannot be combined");
    specifiers.type = type_basic(sema, kind);
  }
  if (!specifiers.type) return specifiers;
  if (has_attributes) specifiers.type = attributes_vector_type(sema, specifiers.type, list);
  specifiers.type = type_qualified(sema, specifiers.type, qualifiers);
  return specifiers;
}
