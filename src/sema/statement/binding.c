// Structured bindings ([dcl.struct.bind]): of an array, a tuple-like class, or a class's fields.
#include "sema/constant/constant.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"
#include "sema/template.h"

static void bind(Sema *sema, const Syntax *name, const Type *type, Expr *value) {
  Decl *binding = decl_new(sema, DECL_BINDING, name->name, name->token);
  binding->type = type;
  binding->binding = value;
  local_add(sema, binding);
}

static void check_count(Sema *sema, const Syntax *bindings, const Type *type, uint64_t parts) {
  uint32_t count = 0;
  SYNTAX_EACH (name, bindings->right) count++;
  if (count != parts)
    sema_error(sema, syntax_loc(bindings), "%T has %llu parts, but there are %u names", type,
               (unsigned long long)parts, count);
}

// ---- Tuples ----

// `std::tuple_size<type>::value`, or null if there is none.
static Expr *tuple_size(Sema *sema, const Type *type, const Token *at) {
  Decl *template = sema_lookup_std(sema, ATOM_TUPLE_SIZE);
  const Type *trait = template && template->kind == DECL_TEMPLATE
                          ? template_type(sema, template, &type, 1, at->loc)
                          : NULL;
  if (!trait || !sema_open_class(sema, trait->decl, at->loc) ||
      !sema_lookup_in(sema, trait->decl, ATOM_VALUE, at->loc).count)
    return NULL;
  Syntax *value = name_make(sema, ATOM_VALUE, at);
  value->qualifier = name_of_term(sema, trait, at);
  return expr_promoted_integer(sema, declare_constant_operand(sema, value));
}

static const Type *tuple_element(Sema *sema, const Type *type, const Term *index, const Token *at) {
  Decl *template = sema_lookup_std(sema, ATOM_TUPLE_ELEMENT);
  if (!template) sema_error(sema, at->loc, "binding to %T needs std::tuple_element", type);
  Syntax *member = name_make(sema, ATOM_TYPE, at);
  member->qualifier = name_of_term(
      sema, template_type(sema, template, (const Term *[]){index, type}, 2, at->loc), at);
  return sema_type(sema, member);
}

static bool has_member_get(Sema *sema, const Type *type, Loc loc) {
  Found found = sema_lookup_in(sema, type->decl, ATOM_GET, loc);
  for (uint32_t i = 0; i < found.count; i++) {
    const Decl *get = found.decls[i];
    if (get->kind == DECL_TEMPLATE && get->generic.parameters.count &&
        get->generic.parameters.items[0].kind == PARAMETER_VALUE)
      return true;
  }
  return false;
}

static void bind_tuple(Sema *sema, const Syntax *bindings, Decl *whole, const Type *type) {
  bool is_member = has_member_get(sema, type, syntax_loc(bindings));
  uint64_t position = 0;
  SYNTAX_EACH (name, bindings->right) {
    const Term *index = term_integer(sema, type_size_t(sema), position++);
    Syntax *get = name_make(sema, ATOM_GET, name->token);
    get->flags = SYNTAX_HAS_ARGUMENTS;
    get->arguments = name_of_term(sema, index, name->token);
    Expr *object = expr_variable(sema, whole, syntax_loc(name));
    if (whole->type->kind != TYPE_LVALUE_REFERENCE) object = expr_moved(sema, object);
    Expr *value =
        expr_call_named(sema, is_member ? object : NULL, get, (ExprList){&object, !is_member, 1});
    const Type *element = tuple_element(sema, type, index, name->token);
    const Type *reference =
        (value->category == CATEGORY_LVALUE ? type_lvalue_reference
                                            : type_rvalue_reference)(sema, element);
    bind(sema, name, element,
         expr_variable(sema, local_hidden(sema, name->token, reference, value), syntax_loc(name)));
  }
}

// ---- Fields ----

// The part of the object, itself or a base, that has the fields.
static Expr *holder_of_fields(Sema *sema, Expr *object) {
  const Record *record = &object->type->decl->record;
  Expr *holder = record->fields.count ? object : NULL;
  VEC_EACH (base, record->bases) {
    Expr *inner = holder_of_fields(sema, expr_base(sema, object, base));
    if (inner && holder)
      sema_error(sema, object->loc,
                 "the members of %T are not all in one class, so they cannot be bound",
                 object->type);
    if (inner) holder = inner;
  }
  return holder;
}

static void bind_fields(Sema *sema, const Syntax *bindings, Expr *object) {
  Expr *holder = holder_of_fields(sema, object);
  DeclList fields = {0};
  for (uint32_t i = 0; holder && i < holder->type->decl->record.fields.count; i++) {
    Decl *field = holder->type->decl->record.fields.items[i];
    if (field->name || !field->field.is_bit_field) VEC_PUSH(sema->arena, fields, field);
  }
  check_count(sema, bindings, object->type, fields.count);
  const Syntax *name = bindings->right;
  VEC_EACH (field, fields) {
    sema_check_access(sema, *field, object->type->unqualified, syntax_loc(name));
    Expr *value = expr_field(sema, holder, *field, syntax_loc(name));
    bind(sema, name, type_is_reference((*field)->type) ? (*field)->type : value->type, value);
    name = name->next;
  }
}

void binding_declare(Sema *sema, const Syntax *bindings, Decl *whole) {
  Loc loc = syntax_loc(bindings);
  Expr *object = expr_variable(sema, whole, loc);
  const Type *type = object->type;
  sema_require_complete(sema, type, loc);
  if (type->kind == TYPE_ARRAY) {
    check_count(sema, bindings, type, type->length);
    uint64_t index = 0;
    SYNTAX_EACH (name, bindings->right)
      bind(sema, name, type->target,
           expr_subscript(sema, object, expr_integer(sema, type_size_t(sema), index++, loc),
                          name->token));
    return;
  }
  if (type->kind != TYPE_CLASS || type->decl->record.key == TOKEN_UNION)
    sema_error(sema, loc, "%T has no parts to bind", type);
  Expr *size = tuple_size(sema, type, bindings->token);
  if (size) check_count(sema, bindings, type, constant_integer(sema, size));
  if (size)
    bind_tuple(sema, bindings, whole, type);
  else
    bind_fields(sema, bindings, object);
}
