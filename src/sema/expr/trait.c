// The compiler's type traits, and the built-in functions that no declaration can express.
#include "sema/expr/conversion.h"

// The question that a trait asks.
typedef struct Query {
  Sema *sema;
  TermList types;
  Loc loc;
  Expr *result; // of an attempt
} Query;

typedef enum Demand { DEMAND_NOTHING, DEMAND_TRIVIAL, DEMAND_NOTHROW } Demand;

static const Type *subject(const Query *query) { return query->types.items[0]; }

static const Record *record_of(const Query *query, const Type *type) {
  if (!type_is_class(type)) return NULL;
  sema_require_complete(query->sema, type, query->loc);
  return &type->decl->record;
}

// What std::declval gives.
static Expr *value_of(const Query *query, const Type *type) {
  if (type->kind == TYPE_VOID)
    sema_error(query->sema, query->loc, "there is no value of type void");
  return expr_of_result(query->sema, EXPR_ELEMENT, type_rvalue_reference(query->sema, type),
                        query->loc);
}

static void attempt_construction(Sema *sema, void *user) {
  Query *query = user;
  ExprList arguments = {0};
  for (uint32_t i = 1; i < query->types.count; i++)
    VEC_PUSH(sema->arena, arguments, value_of(query, query->types.items[i]));
  if (subject(query)->kind == TYPE_ARRAY && arguments.count)
    sema_error(sema, query->loc, "an array takes no arguments");
  query->result = expr_materialized(
      sema, expr_initialize(sema, subject(query), INIT_DIRECT, arguments, query->loc));
}

static void attempt_assignment(Sema *sema, void *user) {
  Query *query = user;
  query->result = expr_binary(sema, TOKEN_ASSIGN, value_of(query, subject(query)),
                              value_of(query, query->types.items[1]),
                              &(Token){TOKEN_ASSIGN, .loc = query->loc});
}

static void attempt_conversion(Sema *sema, void *user) {
  Query *query = user;
  query->result = expr_converted(sema, value_of(query, subject(query)), query->types.items[1]);
}

static bool calls_anything(const Expr *expr) {
  if (!expr) return false;
  if (expr->kind == EXPR_CALL || expr->kind == EXPR_CONSTRUCT ||
      (expr->kind == EXPR_TEMPORARY && type_needs_destruction(expr->type)))
    return true;
  return calls_anything(expr->left) || calls_anything(expr->right);
}

// The attempt is made as if outside every class and function.
static bool succeeds(Query *query, void (*attempt)(Sema *, void *), Demand demand) {
  Sema *sema = query->sema;
  Context outer = sema->context;
  sema->context.scope = sema->global->scope;
  sema->context.function = NULL;
  sema->context.this_type = NULL;
  sema->context.is_unevaluated = true;
  bool is_valid = sema_try_quietly(sema, attempt, query, NULL);
  sema->context = outer;
  if (!is_valid || demand == DEMAND_NOTHING) return is_valid;
  return demand == DEMAND_TRIVIAL ? !calls_anything(query->result)
                                  : !expr_can_throw(sema, query->result);
}

static bool is_constructible(Query *query, Demand demand) {
  return succeeds(query, attempt_construction, demand);
}
static bool is_assignable(Query *query, Demand demand) {
  return succeeds(query, attempt_assignment, demand);
}

static bool is_convertible(Query *query, Demand demand) {
  if (query->types.items[1]->kind == TYPE_VOID) return subject(query)->kind == TYPE_VOID;
  return succeeds(query, attempt_conversion, demand);
}

static bool is_trivially_copyable(const Query *query) {
  const Type *type = type_without_extents(subject(query));
  return record_of(query, type) ? type_is_trivially_copyable(query->sema, type)
                                : type_is_scalar(type) || type->kind == TYPE_VECTOR;
}

static bool has_trivial_default(const Query *query) {
  const Type *type = type_without_extents(subject(query));
  if (!record_of(query, type)) return !type_is_reference(type);
  Decl *constructor =
      expr_choose_function(query->sema, overload_constructors(query->sema, type, query->loc), NULL,
                           (ExprList){0}, query->loc);
  return constructor && constructor->function.is_trivial;
}

static bool is_standard_layout(const Query *query) {
  const Type *type = type_without_extents(subject(query));
  return record_of(query, type) ? type->decl->record.is_standard_layout
                                : type_is_scalar(type) || type->kind == TYPE_VECTOR;
}

static bool is_base_of(const Query *query) {
  const Type *base = subject(query), *derived = query->types.items[1];
  return type_is_class(base) && base->decl->record.key != TOKEN_UNION &&
         type_is_same_or_derived(query->sema, derived, base);
}

static bool is_union(const Type *type) {
  return type_is_class(type) && type->decl->record.key == TOKEN_UNION;
}

#define RECORD_HAS(flag) (record_of(query, type) && type->decl->record.flag)

// Each row: the name, how many types it takes (0: one or more), and its value.
#define VALUE_TRAITS(ROW)                                                                          \
  ROW(is_same, 2, type == query->types.items[1])                                                   \
  ROW(is_same_as, 2, type == query->types.items[1])                                                \
  ROW(is_base_of, 2, is_base_of(query))                                                            \
  ROW(is_class, 1, type_is_class(type) && !is_union(type))                                         \
  ROW(is_union, 1, is_union(type))                                                                 \
  ROW(is_enum, 1, type->kind == TYPE_ENUM)                                                         \
  ROW(is_empty, 1, RECORD_HAS(is_empty) && !is_union(type))                                        \
  ROW(is_polymorphic, 1, RECORD_HAS(is_polymorphic))                                               \
  ROW(is_abstract, 1, RECORD_HAS(is_abstract))                                                     \
  ROW(is_final, 1, RECORD_HAS(is_final))                                                           \
  ROW(is_aggregate, 1, type_is_aggregate(query->sema, type, query->loc))                           \
  ROW(is_standard_layout, 1, is_standard_layout(query))                                            \
  ROW(is_trivially_copyable, 1, is_trivially_copyable(query))                                      \
  ROW(is_trivial, 1, is_trivially_copyable(query) && has_trivial_default(query))                   \
  ROW(is_pod, 1,                                                                                   \
      is_trivially_copyable(query) && has_trivial_default(query) && is_standard_layout(query))     \
  ROW(is_constructible, 0, is_constructible(query, DEMAND_NOTHING))                                \
  ROW(is_trivially_constructible, 0, is_constructible(query, DEMAND_TRIVIAL))                      \
  ROW(is_nothrow_constructible, 0, is_constructible(query, DEMAND_NOTHROW))                        \
  ROW(is_assignable, 2, is_assignable(query, DEMAND_NOTHING))                                      \
  ROW(is_trivially_assignable, 2, is_assignable(query, DEMAND_TRIVIAL))                            \
  ROW(is_nothrow_assignable, 2, is_assignable(query, DEMAND_NOTHROW))                              \
  ROW(is_convertible, 2, is_convertible(query, DEMAND_NOTHING))                                    \
  ROW(is_nothrow_convertible, 2, is_convertible(query, DEMAND_NOTHROW))                            \
  ROW(has_trivial_constructor, 1, has_trivial_default(query))                                      \
  ROW(has_trivial_destructor, 1,                                                                   \
      !record_of(query, type_without_extents(type)) || !type_needs_destruction(type))              \
  ROW(has_virtual_destructor, 1,                                                                   \
      record_of(query, type) && class_destructor(query->sema, type->decl)->function.is_virtual)

#define DEFINE_TRAIT(name, arity, value)                                                           \
  static bool trait_##name(Query *query) {                                                         \
    const Type *type = subject(query);                                                             \
    (void)type;                                                                                    \
    return value;                                                                                  \
  }
VALUE_TRAITS(DEFINE_TRAIT)

typedef struct Trait {
  const char *name;
  uint32_t arity;
  bool (*holds)(Query *);
} Trait;

#define LIST_TRAIT(name, arity, value) {"__" #name, arity, trait_##name},
static const Trait traits[] = {VALUE_TRAITS(LIST_TRAIT)};

static const Trait *find_trait(const char *name) {
  if (strncmp(name, "__is_", 5) != 0 && strncmp(name, "__has_", 6) != 0) return NULL;
  for (size_t i = 0; i < COUNT_OF(traits); i++)
    if (!strcmp(name, traits[i].name)) return &traits[i];
  return NULL;
}

TraitKind expr_trait_kind(Sema *sema, Atom name) {
  const char *text = atom_text(sema->compilation, name);
  if (text[0] != '_') return TRAIT_NONE;
  if (!strcmp(text, "__underlying_type")) return TRAIT_TYPE;
  return find_trait(text) || !strcmp(text, "__builtin_offsetof") ||
                 !strcmp(text, "__builtin_bit_cast")
             ? TRAIT_VALUE
             : TRAIT_NONE;
}

static void add_type(Sema *sema, const Syntax *item, void *user) {
  if (item->kind != SYNTAX_TYPE_ID) sema_error(sema, syntax_loc(item), "expected a type");
  VEC_PUSH(sema->arena, *(TermList *)user, sema_type(sema, item));
}

static Query read_query(Sema *sema, const Syntax *trait, uint32_t arity) {
  Query query = {sema, .loc = syntax_loc(trait)};
  sema_each(sema, trait->left, add_type, &query.types);
  if (!query.types.count || (arity && query.types.count != arity))
    sema_error(sema, query.loc, "wrong number of types for %N", trait->name);
  return query;
}

const Type *expr_trait_type(Sema *sema, const Syntax *trait) {
  Query query = read_query(sema, trait, 1);
  if (subject(&query)->kind != TYPE_ENUM)
    sema_error(sema, query.loc, "%T is not an enumeration", subject(&query));
  return subject(&query)->decl->enumeration.underlying;
}

// The designator as an expression on an object at address zero.
static Expr *designated_member(Sema *sema, Expr *object, const Syntax *designator) {
  sema_check_stack(sema, syntax_loc(designator));
  if (designator->kind == SYNTAX_TYPE_ID && !designator->right)
    designator = designator->left; // a type's namesake
  if (designator->kind == SYNTAX_NAME) return expr_member(sema, object, designator);
  if (designator->kind == SYNTAX_MEMBER)
    return expr_member(sema, designated_member(sema, object, designator->left), designator->right);
  if (designator->kind != SYNTAX_SUBSCRIPT)
    sema_error(sema, syntax_loc(designator), "expected a member's name");
  return expr_builtin_subscript(sema, designated_member(sema, object, designator->left),
                                expr_check(sema, designator->right), syntax_loc(designator));
}

static Expr *offset_of(Sema *sema, const Expr *part) {
  const Type *size = type_size_t(sema);
  if (part->kind == EXPR_ELEMENT) return expr_integer(sema, size, 0, part->loc);
  const Expr *whole = part->left;
  Expr *within;
  if (part->kind == EXPR_FIELD && !part->decl->field.is_bit_field) {
    within = expr_integer(sema, size, layout_field_bit_offset(sema, part->decl) / 8, part->loc);
  } else if (part->kind == EXPR_CAST && !part->base->is_virtual) {
    within = expr_integer(sema, size, layout_base_offset(sema, whole->type->decl, part->base),
                          part->loc);
  } else if (part->kind == EXPR_DEREFERENCE && whole->left->kind == EXPR_ADDRESS) {
    within = expr_builtin_binary(sema, TOKEN_STAR, whole->right,
                                 expr_integer(sema, size, layout_size(sema, part->type), part->loc),
                                 part->loc);
    whole = whole->left->left;
  } else {
    sema_error(sema, part->loc, "this member has no fixed offset");
  }
  return expr_builtin_binary(sema, TOKEN_PLUS, offset_of(sema, whole), within, part->loc);
}

static Expr *bit_cast(Sema *sema, const Type *type, Expr *source, Loc loc) {
  sema_require_complete(sema, type, loc);
  sema_require_complete(sema, source->type, loc);
  if (layout_size(sema, type) != layout_size(sema, source->type) ||
      !type_is_trivially_copyable(sema, type) || !type_is_trivially_copyable(sema, source->type))
    sema_error(sema, loc, "%T and %T must be trivially copyable and of one size", source->type,
               type);
  if (expr_is_glvalue(source))
    source = type_is_scalar(source->type)
                 ? expr_rvalue(sema, source)
                 : expr_wrap(sema, EXPR_LOAD, source->type->unqualified, CATEGORY_PRVALUE, source);
  return expr_cast(sema, CAST_BITS, type->unqualified, CATEGORY_PRVALUE, source);
}

Expr *expr_check_trait(Sema *sema, const Syntax *syntax) {
  Loc loc = syntax_loc(syntax);
  const char *name = atom_text(sema->compilation, syntax->name);
  const Trait *trait = find_trait(name);
  if (trait) {
    Query query = read_query(sema, syntax, trait->arity);
    return expr_bool(sema, trait->holds(&query), loc);
  }
  const Syntax *first = syntax->left;
  if (!first || first->kind != SYNTAX_TYPE_ID || !first->next || first->next->next)
    sema_error(sema, loc, "%N takes a type and one more operand", syntax->name);
  const Type *type = sema_type(sema, first);
  if (!strcmp(name, "__builtin_bit_cast"))
    return bit_cast(sema, type, expr_resolved(sema, expr_check(sema, first->next)), loc);
  return offset_of(sema,
                   designated_member(sema, expr_new(sema, EXPR_ELEMENT, type, CATEGORY_LVALUE, loc),
                                     first->next));
}

Expr *expr_builtin_call(Sema *sema, const Syntax *name, ExprList arguments) {
  const char *text = atom_text(sema->compilation, name->name);
  Loc loc = syntax_loc(name);
  if (!arguments.count && !strcmp(text, "__builtin_is_constant_evaluated")) {
    Expr *builtin =
        expr_new(sema, EXPR_BUILTIN, type_basic(sema, TYPE_BOOL), CATEGORY_PRVALUE, loc);
    builtin->builtin = name->name;
    return builtin;
  }
  if (arguments.count != 1) return NULL;
  if (!strcmp(text, "__builtin_addressof"))
    return expr_builtin_unary(sema, TOKEN_AMP, expr_resolved(sema, arguments.items[0]), loc);
  if (!strcmp(text, "__builtin_launder")) return expr_rvalue(sema, arguments.items[0]);
  if (strcmp(text, "__builtin_constant_p") != 0) return NULL;
  Expr *value = expr_rvalue(sema, arguments.items[0]);
  uint64_t bits;
  double real;
  bool is_constant = type_is_floating(value->type) ? constant_try_float(sema, value, &real)
                                                   : type_acts_as_integer(value->type) &&
                                                         constant_try_integer(sema, value, &bits);
  return expr_integer(sema, type_basic(sema, TYPE_INT), is_constant, loc);
}
