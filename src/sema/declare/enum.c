// Enumerations ([dcl.enum]).
#include "base/bits.h"
#include "sema/constant/constant.h"
#include "sema/declare/declare.h"
#include "sema/expr/expr.h"

typedef struct Range {
  int64_t lowest;   // at most zero
  uint64_t highest; // at least zero
} Range;

static Range widened(Range range, const Term *value) {
  if (type_is_signed(value->target) && (int64_t)value->bits < 0)
    range.lowest = MIN_OF(range.lowest, (int64_t)value->bits);
  else
    range.highest = MAX_OF(range.highest, value->bits);
  return range;
}

static bool holds(const Type *type, Range range) {
  uint64_t highest = low_bits(MIN_OF(type_bit_width(type), 64u) - type_is_signed(type));
  return range.highest <= highest &&
         (!range.lowest || (type_is_signed(type) && ~(uint64_t)range.lowest <= highest));
}

static const Type *first_holding(Sema *sema, Range range, const TypeKind *kinds, size_t count) {
  for (size_t i = 0; i + 1 < count; i++)
    if (holds(type_basic(sema, kinds[i]), range)) return type_basic(sema, kinds[i]);
  return type_basic(sema, kinds[count - 1]);
}

static const Type *promoted_for(Sema *sema, Range range) {
  static const TypeKind kinds[] = {TYPE_INT, TYPE_UNSIGNED, TYPE_LONG, TYPE_UNSIGNED_LONG};
  return first_holding(sema, range, kinds, COUNT_OF(kinds));
}

// As GCC chooses: unsigned if it can be, and no smaller than int unless it is packed.
static const Type *underlying_for(Sema *sema, Range range, bool is_packed) {
  static const TypeKind kinds[] = {TYPE_UNSIGNED_CHAR, TYPE_SIGNED_CHAR, TYPE_UNSIGNED_SHORT,
                                   TYPE_SHORT,         TYPE_UNSIGNED,    TYPE_INT,
                                   TYPE_UNSIGNED_LONG, TYPE_LONG};
  size_t skipped = is_packed ? 0 : 4;
  return first_holding(sema, range, kinds + skipped, COUNT_OF(kinds) - skipped);
}

static const Term *written_value(Sema *sema, const Enum *traits, const Syntax *syntax) {
  Context outer = declare_enter_constant(sema);
  Expr *expr = expr_check(sema, syntax);
  if (traits->is_fixed)
    expr = expr_converted_constant(sema, expr, traits->underlying);
  else
    expr =
        type_is_integer(expr->type) ? expr_rvalue(sema, expr) : expr_promoted_integer(sema, expr);
  if (!type_is_integer(expr->type))
    sema_error(sema, expr->loc, "an enumerator cannot have a value of type %T", expr->type);
  const Term *value = term_integer(sema, expr->type, constant_integer(sema, expr));
  sema->context = outer;
  return value;
}

static const Term *next_value(Sema *sema, const Enum *traits, const Term *previous, Loc loc) {
  if (!previous) return term_integer(sema, traits->underlying, 0);
  const Term *value = term_integer(sema, previous->target, previous->bits + 1);
  bool is_negative = type_is_signed(previous->target) && (int64_t)previous->bits < 0;
  Range range = {0, value->bits};
  if (is_negative || (value->bits && holds(value->target, range))) return value;
  if (traits->is_fixed || !value->bits)
    sema_error(sema, loc, "the value of this enumerator does not fit in %T", value->target);
  return term_integer(sema, promoted_for(sema, range), value->bits);
}

typedef struct Definition {
  Decl *enumeration;
  Cursor cursor;
} Definition;

// Until the closing brace, an enumerator has the type of its value.
static void read_enumerators(Sema *sema, void *user) {
  Definition *definition = user;
  Decl *decl = definition->enumeration;
  Enum *traits = &decl->enumeration;
  Cursor cursor = definition->cursor;
  DeclList enumerators = {0};
  Range range = {0};
  for (const Term *value = NULL; cursor.token->kind != TOKEN_RBRACE;) {
    const Token *name = cursor.token;
    sema_expect(sema, &cursor, TOKEN_IDENTIFIER);
    cursor.token = scan_attributes(cursor.token);
    if (parse_accept(&cursor, TOKEN_ASSIGN))
      value = written_value(sema, traits, sema_parse(sema, PHRASE_CONSTANT, &cursor));
    else
      value = next_value(sema, traits, value, name->loc);
    range = widened(range, value);
    Decl *enumerator = decl_new(sema, DECL_ENUMERATOR, name->atom, name);
    enumerator->term = value;
    enumerator->type = decl->type;
    scope_add(sema, decl->scope, enumerator);
    if (!traits->is_scoped) scope_add(sema, decl->scope->parent, enumerator);
    VEC_PUSH(sema->arena, enumerators, enumerator);
    if (!parse_accept(&cursor, TOKEN_COMMA)) break;
  }
  sema_expect(sema, &cursor, TOKEN_RBRACE);
  if (!traits->is_fixed) {
    traits->underlying = underlying_for(sema, range, decl->attributes->is_packed);
    traits->promoted = promoted_for(sema, range);
  }
  VEC_EACH (enumerator, enumerators)
    (*enumerator)->term = term_integer(sema, decl->type, (*enumerator)->term->bits);
}

void enum_define(Sema *sema, Decl *decl, const Syntax *tag, Scope *scope) {
  Enum *traits = &decl->enumeration;
  Cursor cursor = {tag->right->token, tag->right->end};
  Scope *outer = sema_enter(sema, scope);
  if (parse_accept(&cursor, TOKEN_COLON)) {
    const Syntax *base = sema_parse(sema, PHRASE_TYPE, &cursor);
    const Type *type = sema_type(sema, base)->unqualified;
    if (!type_is_integer(type) || type_bit_width(type) > 64)
      sema_error(sema, syntax_loc(base), "an enumeration cannot be based on %T", type);
    traits->is_fixed = true;
    traits->underlying = type;
    traits->promoted = type->kind >= TYPE_INT
                           ? type
                           : type_basic(sema, type->kind == TYPE_CHAR32 ? TYPE_UNSIGNED : TYPE_INT);
  }
  if (cursor.token != cursor.end) {
    sema_expect(sema, &cursor, TOKEN_LBRACE);
    decl->scope->parent = scope;
    traits->progress = PROGRESS_STARTED;
    sema_enter(sema, decl->scope);
    bool is_valid = sema_try(sema, read_enumerators, &(Definition){decl, cursor});
    traits->progress = is_valid ? PROGRESS_DONE : PROGRESS_NONE;
    if (!is_valid) {
      scope_set_declared_at(sema, scope, tag->token, NULL);
      decl->scope = scope_new(sema, SCOPE_ENUM, scope, decl);
      sema_fail(sema);
    }
  }
  sema_enter(sema, outer);
}
