// What constructors do before their bodies ([class.base.init]), and the bodies of defaulted
// members.
#include "sema/class/class.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"

// A member initialiser as written.
typedef struct Written {
  const Syntax *syntax;
  Scope *scope;
  Decl *field;
  const Type *class; // if it names no field
} Written;

typedef struct Plan {
  Decl *constructor, *class;
  Loc loc;
  VEC(Written) written;
  Expr *source; // of a defaulted copy or move
} Plan;

static Expr *this_object(Sema *sema, Loc loc) {
  Expr *object = expr_new(sema, EXPR_DEREFERENCE, sema->context.this_type, CATEGORY_LVALUE, loc);
  // Not expr_this, which within a closure means the enclosing class.
  object->left = expr_new(sema, EXPR_THIS, type_pointer(sema, object->type), CATEGORY_PRVALUE, loc);
  return object;
}

static Expr *forwarded(Sema *sema, Decl *parameter, Loc loc) {
  Expr *value = expr_variable(sema, parameter, loc);
  return parameter->type->kind == TYPE_LVALUE_REFERENCE ? value : expr_moved(sema, value);
}

static const Decl *named_owner(const Decl *field) {
  const Decl *class = field->parent;
  while (class->record.is_anonymous) class = class->parent;
  return class;
}

static bool is_initialized_base(const Decl *class, const Type *type) {
  VEC_EACH (base, class->record.bases)
    if (base->type == type) return true;
  VEC_EACH (base, class->record.virtual_bases)
    if (base->type == type) return true;
  return type == class->type;
}

static void note_written(Sema *sema, const Syntax *syntax, void *user) {
  Plan *plan = user;
  const Syntax *name = syntax->left;
  Loc loc = syntax_loc(name);
  Written written = {syntax, sema->context.scope};
  bool is_plain =
      name->kind == SYNTAX_NAME && !name->qualifier && !(name->flags & SYNTAX_HAS_ARGUMENTS);
  Found member = is_plain ? sema_lookup_in(sema, plan->class, name->name, loc) : (Found){0};
  if (member.count && member.decls[0]->kind == DECL_FIELD &&
      named_owner(member.decls[0]) == plan->class) {
    written.field = member.decls[0];
  } else {
    if (is_plain && !name_find(sema, name, WANT_TYPES).count &&
        !(member.count && member.decls[0]->kind == DECL_CLASS))
      sema_error(sema, loc, "%N is neither a member nor a base of %D", name->name, plan->class);
    if (member.count && member.decls[0]->kind == DECL_CLASS)
      written.class = member.decls[0]->type;
    else
      written.class = (name->kind == SYNTAX_NAME ? name_type(sema, name, WANT_TYPES, NULL)
                                                 : sema_type(sema, name))
                          ->unqualified;
    if (!is_initialized_base(plan->class, written.class))
      sema_error(sema, loc, "%T is not a direct or virtual base of %D", written.class, plan->class);
  }
  VEC_EACH (other, plan->written)
    if (other->field == written.field && other->class == written.class)
      sema_error(sema, loc, "%N is initialised twice", name->name);
  VEC_PUSH(sema->arena, plan->written, written);
}

static const Written *find_written(const Plan *plan, const Decl *field, const Type *class) {
  VEC_EACH (written, plan->written)
    if (written->field == field && written->class == class) return written;
  return NULL;
}

static Expr *written_value(Sema *sema, const Written *written, const Type *type, InitStyle style) {
  Scope *outer = sema_enter(sema, written->scope);
  ExprList arguments = expr_check_initializer(sema, written->syntax->right);
  Expr *value = expr_initialize(sema, type, style, arguments, syntax_loc(written->syntax));
  sema_enter(sema, outer);
  return value;
}

static void add_step(Sema *sema, const Plan *plan, MemberInit step) {
  if (step.value && step.value->kind != EXPR_UNINITIALIZED)
    VEC_PUSH(sema->arena, plan->constructor->function.initializers, step);
}

// ---- Bases ----

static Expr *base_part(Sema *sema, Expr *object, const Type *base) {
  BasePath path;
  class_derivation(sema, object->type, base, &path);
  VEC_EACH (step, path) object = expr_base(sema, object, *step);
  return object;
}

static Expr *inherited_call(Sema *sema, const Plan *plan) {
  Decl *inherited = plan->constructor->function.inherited;
  ExprList arguments = {0};
  for (uint32_t i = 0; i < inherited->type->count; i++) {
    Expr *value = forwarded(sema, plan->constructor->function.parameters.items[i], plan->loc);
    const Type *type = inherited->type->items[i];
    // The two constructors share a parameter object, where a second one could be noticed.
    if (type_is_trivial_for_calls(sema, type))
      value = expr_initialize(sema, type, INIT_COPY, (ExprList){&value, 1, 1}, plan->loc);
    VEC_PUSH(sema->arena, arguments, value);
  }
  sema_use_function(sema, inherited, plan->loc);
  Expr *call = expr_new(sema, EXPR_CONSTRUCT, inherited->parent->type, CATEGORY_PRVALUE, plan->loc);
  call->decl = inherited;
  call->arguments = arguments;
  return call;
}

static Expr *base_value(Sema *sema, const Plan *plan, const Base *base) {
  const Written *written = find_written(plan, NULL, base->type);
  if (written) return written_value(sema, written, base->type, INIT_BASE);
  const Decl *inherited = plan->constructor->function.inherited;
  if (inherited && inherited->parent == base->type->decl) return inherited_call(sema, plan);
  if (plan->source) {
    Expr *part = base->is_virtual ? base_part(sema, plan->source, base->type)
                                  : expr_base(sema, plan->source, base);
    return expr_initialize(sema, base->type, INIT_BASE, (ExprList){&part, 1, 1}, plan->loc);
  }
  // Default-initialisation is value-initialisation without the zeroes.
  Expr *value = expr_initialize(sema, base->type, INIT_BASE, (ExprList){0}, plan->loc);
  value->zeroes_first = false;
  return value->kind == EXPR_ZERO ? NULL : value;
}

// ---- Fields ----

static bool is_anonymous(const Decl *field) {
  return !field->name && field->type->kind == TYPE_CLASS && field->type->decl->record.is_anonymous;
}

static bool is_written_within(const Plan *plan, const Decl *class) {
  VEC_EACH (written, plan->written)
    for (const Decl *owner = written->field ? written->field->parent : NULL;
         owner && owner != plan->class->parent; owner = owner->parent)
      if (owner == class) return true;
  return false;
}

static Expr *field_value(Sema *sema, const Plan *plan, Decl *field, bool is_variant) {
  const Written *written = find_written(plan, field, NULL);
  if (written) return written_value(sema, written, field->type, INIT_DIRECT);
  if (is_variant && is_written_within(plan, field->parent)) return NULL;
  if (field->field.source.first) return sema_initializer(sema, field, plan->loc);
  if (is_variant || (field->type->kind == TYPE_ARRAY && !field->type->other)) return NULL;
  if (type_is_reference(field->type) ||
      (type_is_const(field->type) && type_without_extents(field->type)->kind != TYPE_CLASS))
    sema_error(sema, plan->loc, "the constructor must initialise the %s member %N",
               type_is_const(field->type) ? "const" : "reference", field->name);
  return expr_initialize(sema, field->type, INIT_DEFAULT, (ExprList){0}, plan->loc);
}

static Expr *copied_field(Sema *sema, const Plan *plan, Decl *field) {
  Expr *part = expr_field(sema, plan->source, field, plan->loc);
  if (field->type->kind == TYPE_RVALUE_REFERENCE) part = expr_moved(sema, part);
  return expr_initialize(sema, field->type, INIT_DIRECT, (ExprList){&part, 1, 1}, plan->loc);
}

bool class_field_holds_data(const Decl *field) {
  return (field->name || !field->field.is_bit_field) &&
         !(field->type->kind == TYPE_ARRAY && !field->type->length);
}

static void initialize_fields(Sema *sema, const Plan *plan, Expr *holder, bool is_variant) {
  const Decl *class = holder->type->decl;
  is_variant |= class_is_union(class);
  VEC_EACH (each, class->record.fields) {
    Decl *field = *each;
    if (!class_field_holds_data(field)) continue;
    if (is_anonymous(field) && !plan->source) {
      initialize_fields(sema, plan, expr_field(sema, holder, field, plan->loc), is_variant);
      continue;
    }
    Expr *value =
        plan->source ? copied_field(sema, plan, field) : field_value(sema, plan, field, is_variant);
    add_step(sema, plan, (MemberInit){NULL, field, holder, value});
  }
}

static Expr *bytes_of(Sema *sema, Expr *object) {
  Expr *load = expr_new(sema, EXPR_LOAD, object->type->unqualified, CATEGORY_PRVALUE, object->loc);
  load->left = object;
  return load;
}

void class_initialize_members(Sema *sema, Decl *constructor, const Syntax *written) {
  const Function *traits = &constructor->function;
  Decl *class = constructor->parent;
  Plan plan = {constructor, class,
               traits->source.first ? traits->source.first->loc : decl_loc(constructor)};
  sema_each(sema, written, note_written, &plan);
  if (traits->is_defaulted && traits->special != SPECIAL_DEFAULT_CONSTRUCTOR)
    plan.source = forwarded(sema, traits->parameters.items[0], plan.loc);
  const Written *delegation = find_written(&plan, NULL, class->type);
  if (delegation && plan.written.count > 1)
    sema_error(sema, syntax_loc(delegation->syntax),
               "a constructor that delegates cannot initialise anything else");
  if (delegation || (plan.source && class_is_union(class))) {
    Expr *value = delegation ? written_value(sema, delegation, class->type, INIT_BASE)
                             : bytes_of(sema, plan.source);
    add_step(sema, &plan, (MemberInit){.value = value});
    return;
  }
  VEC_EACH (base, class->record.virtual_bases)
    if (!class->record.is_abstract)
      add_step(sema, &plan, (MemberInit){base, .value = base_value(sema, &plan, base)});
  VEC_EACH (base, class->record.bases)
    if (!base->is_virtual)
      add_step(sema, &plan, (MemberInit){base, .value = base_value(sema, &plan, base)});
  initialize_fields(sema, &plan, this_object(sema, plan.loc), false);
}

void class_check_destruction(Sema *sema, Decl *destructor) {
  const Decl *class = destructor->parent;
  if (class_is_union(class)) return;
  VEC_EACH (base, class->record.bases) sema_use_destructor(sema, base->type, decl_loc(destructor));
  VEC_EACH (field, class->record.fields)
    sema_use_destructor(sema, (*field)->type, decl_loc(destructor));
}

// ---- Assignment ----

static void assign_bytes(Sema *sema, Expr *target, Expr *source) {
  Expr *assignment = expr_new(sema, EXPR_ASSIGN, target->type, CATEGORY_LVALUE, target->loc);
  assignment->left = target;
  assignment->right = bytes_of(sema, source);
  statement_emit_expression(sema, assignment);
}

static void assign(Sema *sema, Expr *target, Expr *source, const Token *at);

static void assign_elements(Sema *sema, Expr *target, Expr *source, const Token *at) {
  const Type *size = type_size_t(sema);
  Decl *counter = sema_new_local(sema, 0, at, size);
  counter->variable.initializer = expr_integer(sema, size, 0, at->loc);
  statement_emit_declaration(sema, counter);
  Expr *index = expr_variable(sema, counter, at->loc);
  Stmt *loop = statement_emit(sema, STMT_LOOP, at->loc);
  loop->expr = expr_binary(sema, TOKEN_LESS, index,
                           expr_integer(sema, size, target->type->length, at->loc), at);
  loop->step = expr_unary(sema, TOKEN_PLUS_PLUS, index, at);
  Nest nest = statement_begin_block(sema, at->loc);
  assign(sema, expr_subscript(sema, target, index, at), expr_subscript(sema, source, index, at),
         at);
  loop->body = statement_end_block(sema, nest);
}

static void assign(Sema *sema, Expr *target, Expr *source, const Token *at) {
  if (type_without_extents(target->type)->kind != TYPE_CLASS && target->type->kind == TYPE_ARRAY) {
    assign_bytes(sema, target, source);
  } else if (target->type->kind == TYPE_ARRAY) {
    assign_elements(sema, target, source, at);
  } else if (target->type->kind != TYPE_CLASS) {
    statement_emit_expression(sema, expr_binary(sema, TOKEN_ASSIGN, target, source, at));
  } else {
    // Naming the class keeps the call from being virtual.
    Syntax *name = name_make(sema, ATOM_OPERATOR_ASSIGN, at);
    name->qualifier = name_of_term(sema, target->type->unqualified, at);
    statement_emit_expression(sema, expr_call_named(sema, target, name, (ExprList){&source, 1, 1}));
  }
}

static void synthesize_assignment(Sema *sema, Decl *function) {
  const Record *record = &function->parent->record;
  const Token *at = function->token;
  Expr *target = this_object(sema, at->loc),
       *source = forwarded(sema, function->function.parameters.items[0], at->loc);
  if (class_is_union(function->parent)) {
    assign_bytes(sema, target, source);
  } else {
    VEC_EACH (base, record->bases)
      assign(sema, expr_base(sema, target, base), expr_base(sema, source, base), at);
    VEC_EACH (field, record->fields)
      if (class_field_holds_data(*field))
        assign(sema, expr_field(sema, target, *field, at->loc),
               expr_field(sema, source, *field, at->loc), at);
  }
  statement_emit_return(sema, target, at->loc);
}

void class_synthesize_body(Sema *sema, Decl *function) {
  FunctionRole role = function->function.role;
  if (role == ROLE_CONSTRUCTOR)
    class_initialize_members(sema, function, NULL);
  else if (role == ROLE_DESTRUCTOR)
    class_check_destruction(sema, function);
  else if (function->name == ATOM_OPERATOR_ASSIGN)
    synthesize_assignment(sema, function);
  else if (function->function.is_implicit)
    closure_synthesize_body(sema, function);
  else
    class_synthesize_comparison(sema, function);
}
