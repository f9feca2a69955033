// Literals as expressions, user-defined ones included ([lex.literal]).
#include "lex/literal.h"

#include "base/bits.h"
#include "sema/expr/internal.h"

static const Type *integer_type(Sema *sema, NumberLiteral number) {
  for (TypeKind kind = TYPE_INT + 2 * number.long_count; kind < TYPE_UNSIGNED_LONG_LONG; kind++) {
    const Type *type = type_basic(sema, kind);
    bool is_signed = type_is_signed(type);
    if ((is_signed ? !number.is_unsigned : number.is_unsigned || !number.is_decimal) &&
        number.integer <= low_bits(type_bit_width(type) - is_signed))
      return type;
  }
  return type_basic(sema, TYPE_UNSIGNED_LONG_LONG);
}

static const Type *character_type(Sema *sema, Encoding encoding) {
  static const TypeKind kinds[] = {TYPE_CHAR, TYPE_CHAR8, TYPE_CHAR16, TYPE_CHAR32, TYPE_WCHAR};
  return type_basic(sema,
                    encoding == ENCODING_UTF8 && sema->standard < 20 ? TYPE_CHAR : kinds[encoding]);
}

static Expr *string_of(Sema *sema, Encoding encoding, const char *data, uint64_t length, Loc loc) {
  const Type *unit = type_qualified(sema, character_type(sema, encoding), QUALIFIER_CONST);
  Expr *expr =
      expr_new(sema, EXPR_STRING, type_array(sema, unit, length + 1), CATEGORY_LVALUE, loc);
  expr->string = data;
  return expr;
}

static Syntax *literal_operator(Sema *sema, Atom suffix, const Token *token, Found *found) {
  Syntax *name = syntax_new(sema->arena, SYNTAX_NAME, token);
  name->name = atom_of(sema->compilation,
                       sema_format(sema, "operator\"\"%s", atom_text(sema->compilation, suffix)));
  *found = sema_lookup(sema, name);
  if (!found->count) sema_undeclared(sema, name, NULL);
  return name;
}

static Expr *call_literal_operator(Sema *sema, Atom suffix, const Token *token, Expr **arguments,
                                   uint32_t count) {
  Found found;
  const Syntax *name = literal_operator(sema, suffix, token, &found);
  return expr_call_value(sema, expr_overload_set(sema, found, name, NULL),
                         expr_list_of(arguments, count), token);
}

// A number goes to the operator that takes its value, else its text, else its characters.
static Expr *user_number(Sema *sema, Expr *value, Atom suffix, const Token *token) {
  Found found;
  Syntax *name = literal_operator(sema, suffix, token, &found);
  bool takes_text = false;
  for (uint32_t i = 0; i < found.count; i++) {
    const Type *type = decl_function(found.decls[i])->type;
    if (type->count != 1) continue;
    if (type->items[0] == value->type)
      return expr_call_function(sema, found.decls[i], NULL, expr_list_of(&value, 1), token->loc);
    takes_text |= type->items[0]->kind == TYPE_POINTER;
  }
  uint32_t length =
      atom_length(sema->compilation, token->atom) - atom_length(sema->compilation, suffix);
  const char *text = arena_string(sema->arena, atom_text(sema->compilation, token->atom), length);
  if (takes_text)
    return call_literal_operator(
        sema, suffix, token, &(Expr *){string_of(sema, ENCODING_PLAIN, text, length, token->loc)},
        1);
  name->flags |= SYNTAX_HAS_ARGUMENTS;
  while (length--) {
    Syntax *character = syntax_new(sema->arena, SYNTAX_RESOLVED, token);
    character->meaning = term_integer(sema, type_basic(sema, TYPE_CHAR), (uint64_t)text[length]);
    character->next = name->arguments;
    name->arguments = character;
  }
  return expr_call_value(sema, expr_overload_set(sema, found, name, NULL), (ExprList){0}, token);
}

static Expr *number_literal(Sema *sema, const Token *token) {
  static const TypeKind float_kinds[] = {TYPE_DOUBLE, TYPE_FLOAT, TYPE_LONG_DOUBLE, TYPE_FLOAT16,
                                         TYPE_BFLOAT16};
  NumberLiteral number = literal_number(sema->compilation, *token);
  Expr *value;
  if (number.is_float) {
    TypeKind kind = number.user_suffix ? TYPE_LONG_DOUBLE : float_kinds[number.float_suffix];
    value = expr_new(sema, EXPR_FLOAT, type_basic(sema, kind < TYPE_FLOAT ? TYPE_DOUBLE : kind),
                     CATEGORY_PRVALUE, token->loc);
    value->real = number.real;
    if (kind < TYPE_FLOAT)
      value = expr_cast(sema, CAST_ARITHMETIC, type_basic(sema, kind), CATEGORY_PRVALUE, value);
  } else {
    const Type *type =
        number.user_suffix ? type_basic(sema, TYPE_UNSIGNED_LONG_LONG) : integer_type(sema, number);
    value = expr_integer(sema, type, number.integer, token->loc);
    value->is_null_literal = !number.integer;
  }
  return number.user_suffix ? user_number(sema, value, number.user_suffix, token) : value;
}

Expr *expr_check_literal(Sema *sema, const Syntax *syntax) {
  const Token *token = syntax->token;
  Loc loc = token->loc;
  switch (token->kind) {
  case TOKEN_NUMBER: return number_literal(sema, token);
  case TOKEN_CHARACTER: {
    CharacterLiteral character = literal_character(sema->compilation, *token);
    const Type *type = character.is_multiple ? type_basic(sema, TYPE_INT)
                                             : character_type(sema, character.encoding);
    Expr *value = expr_integer(sema, type, (uint64_t)character.value, loc);
    return character.user_suffix
               ? call_literal_operator(sema, character.user_suffix, token, &value, 1)
               : value;
  }
  case TOKEN_STRING: {
    StringLiteral string =
        literal_string(sema->compilation, token, (uint32_t)(syntax->end - token));
    Expr *value = string_of(sema, string.encoding, string.data, string.length, loc);
    if (!string.user_suffix) return value;
    return call_literal_operator(
        sema, string.user_suffix, token,
        (Expr *[]){value, expr_integer(sema, type_size_t(sema), string.length, loc)}, 2);
  }
  case TOKEN_NULLPTR:
    return expr_new(sema, EXPR_ZERO, type_basic(sema, TYPE_NULLPTR), CATEGORY_PRVALUE, loc);
  case TOKEN_GNU_NULL: {
    Expr *null = expr_integer(sema, type_basic(sema, TYPE_LONG), 0, loc);
    null->is_null_literal = true;
    return null;
  }
  default: return expr_bool(sema, token->kind == TOKEN_TRUE, loc);
  }
}

Expr *expr_function_name(Sema *sema, const Syntax *name) {
  const char *spelling = atom_text(sema->compilation, name->name);
  bool is_pretty = !strcmp(spelling, "__PRETTY_FUNCTION__");
  if (name->qualifier ||
      (!is_pretty && strcmp(spelling, "__func__") != 0 && strcmp(spelling, "__FUNCTION__") != 0))
    return NULL;
  const Decl *function = sema->context.function;
  Text text = {.arena = sema->arena};
  FunctionRole role = function ? function->function.role : ROLE_ORDINARY;
  if (function && is_pretty) {
    if (role == ROLE_ORDINARY) {
      term_print(sema, function->type->target, &text);
      text_char(&text, ' ');
    }
    decl_print(sema, function, true, &text);
  } else if (function) {
    if (role == ROLE_DESTRUCTOR) text_char(&text, '~');
    text_put(&text, atom_text(sema->compilation, role == ROLE_CONSTRUCTOR || role == ROLE_DESTRUCTOR
                                                     ? function->parent->name
                                                     : function->name));
  }
  const char *data = text_string(&text);
  return string_of(sema, ENCODING_PLAIN, data, text.length, syntax_loc(name));
}
