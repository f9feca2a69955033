// Special member functions ([special]): which a class has implicitly, and which of the defaulted
// ones are deleted, trivial or noexcept.
#include "sema/class/class.h"
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

#define BIT(special) (1u << SPECIAL_##special)

static Atom name_of(Special special) {
  if (special == SPECIAL_DESTRUCTOR) return ATOM_DESTRUCTOR;
  return special <= SPECIAL_MOVE_CONSTRUCTOR ? ATOM_CONSTRUCTOR : ATOM_OPERATOR_ASSIGN;
}

static bool is_move(Special special) {
  return special == SPECIAL_MOVE_CONSTRUCTOR || special == SPECIAL_MOVE_ASSIGNMENT;
}

Special class_special_kind(const Decl *function) {
  const Function *traits = &function->function;
  if (traits->role == ROLE_DESTRUCTOR) return SPECIAL_DESTRUCTOR;
  bool constructs = traits->role == ROLE_CONSTRUCTOR;
  if (!constructs && function->name != ATOM_OPERATOR_ASSIGN) return SPECIAL_NONE;
  const Type *first = function->type->count ? function->type->items[0] : NULL;
  if (first && traits->required_count <= 1 &&
      type_without_reference(first)->unqualified == function->parent->type) {
    if (first->kind == TYPE_RVALUE_REFERENCE)
      return constructs ? SPECIAL_MOVE_CONSTRUCTOR : SPECIAL_MOVE_ASSIGNMENT;
    return constructs ? SPECIAL_COPY_CONSTRUCTOR : SPECIAL_COPY_ASSIGNMENT;
  }
  return constructs && !traits->required_count ? SPECIAL_DEFAULT_CONSTRUCTOR : SPECIAL_NONE;
}

bool class_special_is_eligible(Sema *sema, Decl *function) {
  if (sema->standard < 20 || !function->function.special) return true;
  if (!sema_constraints_hold(sema, function)) return false;
  DeclList rivals = scope_earlier(sema, function->parent->scope, function->name, sema->last_token);
  VEC_EACH (each, rivals) {
    Decl *rival = *each;
    if (rival->kind == DECL_FUNCTION && rival->function.constraint &&
        function_types_collide(rival->type, function->type) &&
        template_compare_constraints(sema, rival, function) > 0 &&
        sema_constraints_hold(sema, rival))
      return false;
  }
  return true;
}

// ---- What a defaulted member does to each subobject ----

static Expr *some_object(Sema *sema, const Type *type, Category category, Loc loc) {
  Expr *object = expr_new(sema, EXPR_DEREFERENCE, type, category, loc);
  object->left = expr_new(sema, EXPR_ZERO, type_pointer(sema, type), CATEGORY_PRVALUE, loc);
  return object;
}

// The function that overload resolution picks for a subobject of this class type, or null.
static Decl *counterpart(Sema *sema, const Type *type, Special special,
                         unsigned source_qualifiers) {
  Loc loc = decl_loc(type->decl);
  Found found = sema_lookup_in(sema, type->decl, name_of(special), loc);
  if (special == SPECIAL_DESTRUCTOR) return class_destructor(sema, type->decl);
  Expr *source = some_object(sema, type_qualified(sema, type, source_qualifiers),
                             is_move(special) ? CATEGORY_XVALUE : CATEGORY_LVALUE, loc);
  Expr *object = name_of(special) == ATOM_OPERATOR_ASSIGN
                     ? some_object(sema, type, CATEGORY_LVALUE, loc)
                     : NULL;
  return expr_choose_function(sema, found, object,
                              (ExprList){&source, special != SPECIAL_DEFAULT_CONSTRUCTOR, 1}, loc);
}

typedef struct Verdict {
  Decl *class;
  Special special;
  unsigned source_qualifiers;
  bool asks_exceptions;
  bool is_deleted, is_trivial, is_noexcept, lacks_counterpart;
} Verdict;

static void check_callable(Sema *sema, void *function) {
  sema_check_access(sema, function, NULL, decl_loc(function));
}

static void judge_class(Sema *sema, Verdict *verdict, const Type *type, const Decl *field,
                        bool is_variant) {
  unsigned qualifiers =
      verdict->source_qualifiers & (field && field->field.is_mutable ? QUALIFIER_VOLATILE : ~0u);
  Decl *function = counterpart(sema, type, verdict->special, qualifiers);
  verdict->lacks_counterpart |= !function;
  if (!function || function->function.is_deleted ||
      (function->access && !sema_try_quietly(sema, check_callable, function, NULL))) {
    verdict->is_deleted = true;
    return;
  }
  verdict->is_trivial &= function->function.is_trivial;
  verdict->is_deleted |= is_variant && !function->function.is_trivial;
  if (verdict->asks_exceptions) verdict->is_noexcept &= sema_is_noexcept(sema, function);
}

static bool has_default_initializer(const Decl *class) {
  VEC_EACH (field, class->record.fields)
    if ((*field)->field.source.first) return true;
  return false;
}

static void judge_field(Sema *sema, Verdict *verdict, Decl *field) {
  const Type *type = type_without_extents(field->type);
  Special special = verdict->special;
  bool is_variant = class_is_union(verdict->class);
  if (special == SPECIAL_DEFAULT_CONSTRUCTOR) {
    if (field->field.source.first) {
      verdict->is_trivial = false;
      if (verdict->asks_exceptions)
        verdict->is_noexcept &=
            !expr_can_throw(sema, sema_initializer(sema, field, decl_loc(field)));
      return;
    }
    if (is_variant && has_default_initializer(verdict->class)) return;
    verdict->is_deleted |=
        type_is_reference(type) ||
        (type_is_const(type) && type->kind != TYPE_CLASS && !is_variant && field->name);
  }
  verdict->is_deleted |= special == SPECIAL_COPY_CONSTRUCTOR && type->kind == TYPE_RVALUE_REFERENCE;
  if (name_of(special) == ATOM_OPERATOR_ASSIGN)
    verdict->is_deleted |=
        type_is_reference(type) || (type_is_const(type) && type->kind != TYPE_CLASS);
  if (type->kind == TYPE_CLASS) judge_class(sema, verdict, type, field, is_variant);
}

static Verdict judge(Sema *sema, Decl *class, Special special, unsigned source_qualifiers,
                     bool asks_exceptions) {
  const Record *record = &class->record;
  bool is_dynamic = record->is_polymorphic || record->virtual_bases.count;
  Verdict verdict = {class, special, source_qualifiers, asks_exceptions, .is_noexcept = true};
  verdict.is_trivial = special == SPECIAL_DESTRUCTOR ? record->has_trivial_destructor : !is_dynamic;
  Context outer = sema->context;
  sema->context.scope = class->scope;
  sema->context.is_unevaluated = true;
  VEC_EACH (base, record->bases) judge_class(sema, &verdict, base->type, NULL, false);
  VEC_EACH (field, record->fields) judge_field(sema, &verdict, *field);
  sema->context = outer;
  return verdict;
}

static unsigned source_qualifiers_of(const Decl *function) {
  return function->type->count ? type_without_reference(function->type->items[0])->qualifiers : 0;
}

bool class_special_is_noexcept(Sema *sema, Decl *function) {
  return function->function.is_trivial || judge(sema, function->parent, function->function.special,
                                                source_qualifiers_of(function), true)
                                              .is_noexcept;
}

// ---- Declaring ----

Decl *class_declare_implicit(Sema *sema, Decl *class, Special special, unsigned source_qualifiers) {
  const Type *source = type_qualified(sema, class->type, source_qualifiers);
  source = (is_move(special) ? type_rvalue_reference : type_lvalue_reference)(sema, source);
  Atom name = name_of(special);
  const Type *result = name == ATOM_OPERATOR_ASSIGN ? type_lvalue_reference(sema, class->type)
                                                    : type_basic(sema, TYPE_VOID);
  bool has_source = special != SPECIAL_DEFAULT_CONSTRUCTOR && special != SPECIAL_DESTRUCTOR;
  Decl *function = function_new_implicit(
      sema, class, name, type_function(sema, result, &source, has_source, (Signature){0}));
  function->function.special = special;
  function->function.is_defaulted = true;
  scope_insert(sema, class->scope, name, function, NULL);
  return function;
}

static bool is_implicit(Sema *sema, const Decl *class, Special special) {
  const Record *record = &class->record;
  if (special == SPECIAL_DEFAULT_CONSTRUCTOR)
    return record->closure ? sema->standard >= 20 && !record->fields.count
                           : !record->has_declared_constructor;
  if (special == SPECIAL_DESTRUCTOR)
    return !scope_entry(sema, class->scope, ATOM_DESTRUCTOR)->decls.count;
  return !(record->declared_specials &
           (is_move(special) ? ~BIT(DEFAULT_CONSTRUCTOR) : 1u << special));
}

static void add_implicit(Sema *sema, Decl *class, Special special) {
  const Record *record = &class->record;
  bool copies = special == SPECIAL_COPY_CONSTRUCTOR || special == SPECIAL_COPY_ASSIGNMENT;
  unsigned qualifiers = copies ? QUALIFIER_CONST : 0;
  Verdict verdict = judge(sema, class, special, qualifiers, false);
  if (copies && verdict.lacks_counterpart) {
    Verdict without_const = judge(sema, class, special, 0, false);
    if (!without_const.lacks_counterpart) verdict = without_const, qualifiers = 0;
  }
  verdict.is_deleted |=
      copies && record->declared_specials & (BIT(MOVE_CONSTRUCTOR) | BIT(MOVE_ASSIGNMENT));
  verdict.is_deleted |= record->closure && name_of(special) == ATOM_OPERATOR_ASSIGN &&
                        (sema->standard < 20 || record->fields.count);
  Decl *function = class_declare_implicit(sema, class, special, qualifiers);
  function->function.is_deleted = verdict.is_deleted;
  function->function.is_trivial = verdict.is_trivial;
}

void class_settle_specials(Sema *sema, Decl *class, Atom name, Loc loc) {
  Record *record = &class->record;
  Special first = name == ATOM_CONSTRUCTOR  ? SPECIAL_DEFAULT_CONSTRUCTOR
                  : name == ATOM_DESTRUCTOR ? SPECIAL_DESTRUCTOR
                                            : SPECIAL_COPY_ASSIGNMENT;
  if (record->settled_specials >> first & 1 || class->type->is_dependent ||
      !sema_complete_type(sema, class->type, loc))
    return;
  if (record->settled_specials >> first & 1) return;
  record->settled_specials |= 1 << first;
  VEC_EACH (base, record->bases)
    if (name == ATOM_CONSTRUCTOR && class_uses_base_name(class, base->type->decl))
      class_inherit_constructors(sema, class, base->type->decl, loc);
  DeclList declared = scope_earlier(sema, class->scope, name, sema->last_token);
  VEC_EACH (member, declared) {
    Function *traits =
        (*member)->kind == DECL_FUNCTION && (*member)->parent == class ? &(*member)->function
                                                                       : NULL;
    if (!traits || !traits->is_defaulted || record->provided_specials >> traits->special & 1)
      continue;
    if (!traits->special)
      sema_error(sema, decl_loc(*member), "only a special member function can be defaulted");
    Verdict verdict = judge(sema, class, traits->special, source_qualifiers_of(*member), false);
    traits->is_deleted = verdict.is_deleted;
    traits->is_trivial = verdict.is_trivial;
  }
  for (Special special = first; special < SPECIAL_COUNT && name_of(special) == name; special++)
    if (is_implicit(sema, class, special)) add_implicit(sema, class, special);
}

// ---- Inherited constructors ----

Decl *class_inherited_constructor(Sema *sema, Decl *class, Decl *constructor) {
  Decl *function = function_new_implicit(sema, class, ATOM_CONSTRUCTOR, constructor->type);
  const Function *original = &constructor->function;
  Function *traits = &function->function;
  function->token = constructor->token;
  function->access = constructor->access;
  traits->inherited = constructor;
  traits->spaces = original->spaces;
  traits->is_explicit = original->is_explicit;
  traits->is_deleted = original->is_deleted;
  traits->required_count = original->required_count;
  for (uint32_t i = 0; i < traits->parameters.count; i++)
    traits->parameters.items[i]->variable.source = original->parameters.items[i]->variable.source;
  return function;
}

bool class_uses_base_name(const Decl *class, const Decl *base) {
  const Skimmed *item = map_get_pointer(&scope_outline(class->scope)->by_name, base->name);
  return item && item->kind == SKIM_USING;
}

void class_inherit_constructors(Sema *sema, Decl *class, Decl *base, Loc loc) {
  bool is_direct = false;
  VEC_EACH (direct, class->record.bases) is_direct |= direct->type->decl == base;
  if (!is_direct) sema_error(sema, loc, "%D is not a direct base of %D", base, class);
  Found found = sema_lookup_in(sema, base, ATOM_CONSTRUCTOR, loc);
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *constructor = found.decls[i];
    Special special = decl_function(constructor)->function.special;
    if (special == SPECIAL_COPY_CONSTRUCTOR || special == SPECIAL_MOVE_CONSTRUCTOR) continue;

    Decl *inherited = constructor->kind == DECL_TEMPLATE
                          ? template_inherit_constructor(sema, class, constructor)
                          : class_inherited_constructor(sema, class, constructor);
    scope_insert(sema, class->scope, ATOM_CONSTRUCTOR, inherited, NULL);
  }
}

// ---- Questions ----

Decl *class_destructor(Sema *sema, Decl *class) {
  sema_require_complete(sema, class->type, decl_loc(class));
  Found found = sema_lookup_in(sema, class, ATOM_DESTRUCTOR, decl_loc(class));
  for (uint32_t i = 0; i < found.count; i++)
    if (found.decls[i]->kind == DECL_FUNCTION && class_special_is_eligible(sema, found.decls[i]))
      return found.decls[i];
  sema_error(sema, decl_loc(class), "%D has no destructor that can be used", class);
}

// Whether every copy or move of this name is trivial or deleted. `usable` notes one that is not
// deleted.
static bool copies_trivially(Sema *sema, Decl *class, Atom name, bool *has_usable) {
  Found found = sema_lookup_in(sema, class, name, decl_loc(class));
  for (uint32_t i = 0; i < found.count; i++) {
    const Function *traits = &decl_function(found.decls[i])->function;
    if (traits->special <= SPECIAL_DEFAULT_CONSTRUCTOR || traits->is_deleted ||
        found.decls[i]->parent != class || !class_special_is_eligible(sema, found.decls[i]))
      continue;
    if (!traits->is_trivial) return false;
    *has_usable = true;
  }
  return true;
}

bool type_is_trivially_copyable(Sema *sema, const Type *type) {
  type = type_without_extents(type);
  if (type->kind != TYPE_CLASS) return type_is_scalar(type) || type->kind == TYPE_VECTOR;
  sema_require_complete(sema, type, decl_loc(type->decl));
  bool has_usable = false;
  return type->decl->record.has_trivial_destructor &&
         copies_trivially(sema, type->decl, ATOM_CONSTRUCTOR, &has_usable) &&
         copies_trivially(sema, type->decl, ATOM_OPERATOR_ASSIGN, &has_usable);
}

bool type_is_trivial_for_calls(Sema *sema, const Type *type) {
  if (type->kind != TYPE_CLASS) return true;
  sema_require_complete(sema, type, decl_loc(type->decl));
  bool has_usable = false;
  return type->decl->record.has_trivial_destructor &&
         copies_trivially(sema, type->decl, ATOM_CONSTRUCTOR, &has_usable) && has_usable;
}

bool type_needs_destruction(const Type *type) {
  type = type_without_extents(type);
  return type->kind == TYPE_CLASS && !type->decl->record.has_trivial_destructor;
}

void sema_use_destructor(Sema *sema, const Type *type, Loc loc) {
  type = type_without_extents(type);
  if (type->kind != TYPE_CLASS || !sema_complete_type(sema, type, loc)) return;
  const Record *record = &type->decl->record;
  if (record->is_anonymous ||
      (record->has_trivial_destructor && !(record->declared_specials & BIT(DESTRUCTOR))))
    return;
  Decl *destructor = class_destructor(sema, type->decl);
  sema_check_access(sema, destructor, NULL, loc);
  sema_use_function(sema, destructor, loc);
}
