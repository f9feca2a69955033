// Aggregate initialisation, with brace elision and designators ([dcl.init.aggr]).
#include "sema/expr/conversion.h"

enum { DESIGNATED_INDEX_LIMIT = 1 << 20 };

// The initialisers of one braced list that are still to be used.
typedef struct Cursor {
  Sema *sema;
  Expr **next, **end;
  Loc loc;
  bool only_checks; // for overload resolution: nothing is converted, and failure is no error
  bool failed;
} Cursor;

static Expr *fill(Cursor *cursor, const Type *type, bool is_braced);

bool type_is_aggregate(Sema *sema, const Type *type, Loc loc) {
  return type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR ||
         (type_is_class(type) && sema_complete_type(sema, type, loc) &&
          type->decl->record.is_aggregate);
}

static bool is_narrow_character(const Type *type) {
  return type->kind >= TYPE_CHAR && type->kind <= TYPE_CHAR8;
}

bool expr_is_string_for(const Expr *expr, const Type *array) {
  if (expr->kind != EXPR_STRING || array->kind != TYPE_ARRAY) return false;
  const Type *unit = expr->type->target;
  return unit->kind == array->target->kind ||
         (is_narrow_character(unit) && is_narrow_character(array->target));
}

Expr *expr_string_initializer(Sema *sema, const Expr *string, const Type *array) {
  uint64_t length = string->type->length, size = layout_size(sema, array->target);
  if (!array->other) array = type_array(sema, array->target, length);
  if (array->length < length) sema_error(sema, string->loc, "the string is too long for %T", array);
  Expr *result = expr_new(sema, EXPR_AGGREGATE, array, CATEGORY_PRVALUE, string->loc);
  for (uint64_t i = 0; i + 1 < length; i++) {
    uint64_t unit = 0;
    memcpy(&unit, string->string + i * size, size);
    Expr *character = expr_integer(sema, type_size_t(sema), unit, string->loc);
    VEC_PUSH(sema->arena, result->arguments, expr_arithmetic_cast(sema, character, array->target));
  }
  result->left = expr_value_initialized(sema, array->target, string->loc);
  return result;
}

static Expr *reject(Cursor *cursor, Loc loc, const char *format, const Type *type) {
  if (!cursor->only_checks) sema_error(cursor->sema, loc, format, type);
  cursor->failed = true;
  cursor->next = cursor->end;
  return NULL;
}

static Expr *convert(Cursor *cursor, Expr *value, const Type *type) {
  Sema *sema = cursor->sema;
  if (!cursor->only_checks) {
    Expr *converted = expr_list_element(sema, value, type);
    if (type_is_class(type)) sema_use_destructor(sema, type, value->loc);
    return converted;
  }
  if (type->kind == TYPE_ARRAY && value->kind == EXPR_BRACES
          ? !expr_aggregate_is_viable(sema, type, value) && !expr_is_convertible(sema, value, type)
          : !expr_is_string_for(value, type) && !expr_is_convertible(sema, value, type))
    return reject(cursor, value->loc, "", type);
  return value;
}

// For a part that the list leaves out.
static Expr *fill_omitted(Cursor *cursor, const Type *type, Decl *field) {
  Sema *sema = cursor->sema;
  if (field && field->field.source.first) {
    if (cursor->only_checks) return NULL;
    Expr *initializer = sema_initializer(sema, field, cursor->loc);
    return expr_wrap(sema, EXPR_DEFAULT_MEMBER, initializer->type, initializer->category,
                     initializer);
  }
  if (type_is_reference(type))
    return reject(cursor, cursor->loc, "a member of type %T is left uninitialised", type);
  if (type_is_scalar(type) || (type->kind == TYPE_ARRAY && !type->length))
    return expr_new(sema, EXPR_ZERO, type->unqualified, CATEGORY_PRVALUE, cursor->loc);
  return convert(
      cursor,
      expr_new(sema, EXPR_BRACES, type_basic(sema, TYPE_UNRESOLVED), CATEGORY_PRVALUE, cursor->loc),
      type);
}

// Initialises one part from the next initialiser or, with its braces elided, from several.
static Expr *fill_part(Cursor *cursor, const Type *type) {
  Sema *sema = cursor->sema;
  Expr *value = *cursor->next;
  if (value->kind == EXPR_DESIGNATED) {
    value = value->left;
  } else if (value->kind != EXPR_BRACES && type_is_aggregate(sema, type, value->loc) &&
             !expr_is_string_for(value, type) &&
             (type->kind == TYPE_ARRAY || !conversion_find(sema, value, type, 0).form)) {
    Expr **before = cursor->next, *part = fill(cursor, type, false);
    return cursor->next == before
               ? reject(cursor, value->loc, "the empty %T needs braces of its own", type)
               : part;
  }
  cursor->next++;
  return convert(cursor, value, type);
}

static const Expr *designator(const Cursor *cursor) {
  return cursor->next < cursor->end && (*cursor->next)->kind == EXPR_DESIGNATED ? *cursor->next
                                                                                : NULL;
}

static Expr *fill_array(Cursor *cursor, const Type *type, bool is_braced) {
  Sema *sema = cursor->sema;
  const Type *element = type->target;
  bool is_bounded = type->kind == TYPE_VECTOR || type->other;
  Expr *result = expr_new(sema, EXPR_AGGREGATE, type, CATEGORY_PRVALUE, cursor->loc);
  while (cursor->next < cursor->end && !(is_bounded && result->arguments.count == type->length)) {
    const Expr *designated = designator(cursor);
    if (designated && !is_braced) break;
    if (designated && (!designated->right || designated->right->bits < result->arguments.count ||
                       designated->right->bits > DESIGNATED_INDEX_LIMIT))
      return reject(cursor, designated->loc,
                    "the designators of %T must be indices in rising order", type);
    bool skips = designated && designated->right->bits > result->arguments.count;
    VEC_PUSH(sema->arena, result->arguments,
             skips ? fill_omitted(cursor, element, NULL) : fill_part(cursor, element));
  }
  if (!is_bounded)
    result->type = type_array(sema, element, result->arguments.count);
  else if (result->arguments.count < type->length)
    result->left = fill_omitted(cursor, element, NULL);
  if (!result->arguments.count && result->left && result->left->kind == EXPR_ZERO)
    return expr_new(sema, EXPR_ZERO, type, CATEGORY_PRVALUE, cursor->loc);
  return result;
}

static bool is_anonymous(const Decl *field) {
  return !field->name && type_is_class(field->type) && field->type->decl->record.is_anonymous;
}

static bool answers_to(const Decl *field, Atom name) {
  if (!is_anonymous(field)) return name && field->name == name;
  VEC_EACH (inner, field->type->decl->record.fields)
    if (answers_to(*inner, name)) return true;
  return false;
}

static Expr *fill_field(Cursor *cursor, Decl *field) {
  const Expr *designated = designator(cursor);
  if (cursor->next == cursor->end || (designated && !answers_to(field, designated->builtin)))
    return fill_omitted(cursor, field->type, field);
  return designated && is_anonymous(field) ? fill(cursor, field->type, false)
                                           : fill_part(cursor, field->type);
}

static bool is_padding(const Decl *field) { return field->field.is_bit_field && !field->name; }

static Decl *union_member(const Cursor *cursor, const Record *record) {
  const Expr *designated = designator(cursor);
  Decl *first = NULL;
  VEC_EACH (field, record->fields) {
    if (designated ? answers_to(*field, designated->builtin)
                   : cursor->next == cursor->end && (*field)->field.source.first)
      return *field;
    if (!first && !is_padding(*field)) first = *field;
  }
  return first;
}

static Expr *fill_class(Cursor *cursor, const Type *type) {
  Sema *sema = cursor->sema;
  const Record *record = &type->decl->record;
  Expr *result = expr_new(sema, EXPR_AGGREGATE, type->unqualified, CATEGORY_PRVALUE, cursor->loc);
  if (record->key == TOKEN_UNION) {
    bool is_empty = cursor->next == cursor->end;
    result->decl = union_member(cursor, record);
    Expr *value = result->decl ? fill_field(cursor, result->decl) : NULL;
    if (!value || (is_empty && value->kind == EXPR_ZERO))
      return expr_new(sema, EXPR_ZERO, result->type, CATEGORY_PRVALUE, cursor->loc);
    VEC_PUSH(sema->arena, result->arguments, value);
    return result;
  }
  VEC_EACH (base, record->bases) {
    bool is_omitted = cursor->next == cursor->end || designator(cursor);
    VEC_PUSH(sema->arena, result->arguments,
             is_omitted ? fill_omitted(cursor, base->type, NULL) : fill_part(cursor, base->type));
  }
  VEC_EACH (field, record->fields)
    VEC_PUSH(sema->arena, result->arguments,
             is_padding(*field) ? NULL : fill_field(cursor, *field));
  VEC_EACH (part, result->arguments)
    if (*part && (*part)->kind != EXPR_ZERO) return result;
  return expr_new(sema, EXPR_ZERO, result->type, CATEGORY_PRVALUE, cursor->loc);
}

static Expr *fill(Cursor *cursor, const Type *type, bool is_braced) {
  sema_check_stack(cursor->sema, cursor->loc);
  return type_is_class(type) ? fill_class(cursor, type) : fill_array(cursor, type, is_braced);
}

static Cursor cursor_over(Sema *sema, const Expr *braces, bool only_checks) {
  Expr **items = braces->arguments.items;
  return (Cursor){sema, items, items ? items + braces->arguments.count : NULL, braces->loc,
                  only_checks};
}

Expr *expr_aggregate(Sema *sema, const Type *type, const Expr *braces) {
  Cursor cursor = cursor_over(sema, braces, false);
  Expr *result = fill(&cursor, type, true);
  if (cursor.next == cursor.end) return result;
  const Expr *left_over = *cursor.next;
  if (left_over->kind == EXPR_DESIGNATED && left_over->builtin)
    sema_error(sema, left_over->loc,
               "%N is not a later member of %T; designators must follow the order of declaration",
               left_over->builtin, type);
  sema_error(sema, left_over->loc, "too many initialisers for %T", type);
}

bool expr_aggregate_is_viable(Sema *sema, const Type *type, const Expr *braces) {
  Cursor cursor = cursor_over(sema, braces, true);
  fill(&cursor, type, true);
  return !cursor.failed && cursor.next == cursor.end;
}
