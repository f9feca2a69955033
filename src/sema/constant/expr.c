// Evaluating expressions: a scalar to its value, a glvalue to its location, and a class, array or
// vector into the object that it initialises.
#include "ir/eval.h"
#include "sema/constant/evaluator.h"

static void enter(Evaluator *e, const Expr *expr) {
  if (expr->left) sema_check_stack(e->sema, expr->loc);
  e->loc = expr->loc;
  evaluator_step(e, 1);
}

static _Noreturn void unsupported(Evaluator *e, const Expr *expr) {
  e->loc = expr->loc;
  evaluator_fail(e, "it uses %s",
                 expr->kind == EXPR_BUILTIN  ? "'throw'"
                 : expr->kind == EXPR_NEW    ? "'new'"
                 : expr->kind == EXPR_DELETE ? "'delete'"
                 : expr->kind == EXPR_CAST   ? "a cast that reinterprets"
                                             : "an operation that needs the program to run");
}

static Pointer pointer_of(Evaluator *e, const Expr *glvalue) {
  return evaluator_location(e, glvalue).pointer;
}

static Pointer materialize(Evaluator *e, const Expr *prvalue) {
  Pointer object = evaluator_allocate(e, layout_size(e->sema, prvalue->type));
  evaluator_initialize(e, (Location){object}, prvalue->type, prvalue);
  return object;
}

// An operand that may be a glvalue or a scalar.
static Value operand_of(Evaluator *e, const Expr *expr) {
  return expr->category == CATEGORY_PRVALUE ? evaluator_value(e, expr) : pointer_of(e, expr);
}

static Value bound_value(Evaluator *e, const Expr *expr) {
  for (const Binding *binding = e->around.bindings; binding; binding = binding->outer)
    if (binding->bound == expr->left) return binding->value;
  unsupported(e, expr);
}

// Evaluates what precedes the operand that gives a conditional, comma or LET its meaning, and
// returns that operand. The caller provides room for a binding, and restores the bindings.
static const Expr *choose_operand(Evaluator *e, const Expr *expr, Binding *binding) {
  if (expr->kind == EXPR_CONDITIONAL)
    return evaluator_value(e, expr->left) ? expr->right : expr->third;
  if (expr->kind == EXPR_COMMA) {
    evaluator_discard(e, expr->left);
  } else {
    *binding = (Binding){expr->left, operand_of(e, expr->left), e->around.bindings};
    e->around.bindings = binding;
  }
  return expr->right;
}

static SignedValue base_step(Evaluator *e, const Expr *cast, const Type *from, const Type *to) {
  if (cast->base->is_virtual)
    evaluator_fail(e, "it converts to the virtual base %T", cast->base->type);
  Decl *derived = (from->decl == cast->base->type->decl ? to : from)->decl;
  SignedValue offset = layout_base_offset(e->sema, derived, cast->base);
  return derived == from->decl ? offset : -offset;
}

// ---- Glvalues ----

static Location referent(Evaluator *e, Location location, const Type *declared) {
  return type_is_reference(declared) ? (Location){(Pointer)evaluator_load(e, location, declared)}
                                     : location;
}

static Location variable_location(Evaluator *e, Decl *variable) {
  Pointer object = evaluator_local(e, variable);
  if (!object) object = pointer_to(evaluator_variable(e, variable));
  return referent(e, (Location){object}, variable->type);
}

static Pointer named_object(Evaluator *e, ConstantKind kind, Decl *decl) {
  Constant *object = evaluator_lasting(e, kind, decl);
  object->decl = decl;
  return pointer_to(object);
}

static Pointer string_object(Evaluator *e, const Expr *expr) {
  Constant *object = evaluator_lasting(e, CONSTANT_STRING, expr);
  if (!object->bytes) {
    evaluator_give_storage(e, object, expr->type);
    memcpy(object->bytes, expr->string, object->size);
    memset(object->marks, MARK_DATA, object->size);
  }
  return pointer_to(object);
}

static Pointer temporary(Evaluator *e, const Expr *expr) {
  if (type_needs_destruction(expr->type) && !e->is_lenient)
    evaluator_fail(e, "%T is no literal type", expr->type);
  if (!expr->decl || !e->target || e->target->decl != expr->decl) return materialize(e, expr->left);
  Constant *object = evaluator_lasting(e, CONSTANT_TEMPORARY, NULL);
  object->decl = expr->decl;
  const Type *bound = expr->decl->type; // what only a const reference can reach never changes
  bool is_const = type_is_reference(bound) && type_is_const(bound->target);
  evaluator_give_storage(e, object,
                         type_qualified(e->sema, expr->type, is_const ? QUALIFIER_CONST : 0));
  evaluator_initialize(e, (Location){pointer_to(object)}, expr->type, expr->left);
  return pointer_to(object);
}

static Location assign(Evaluator *e, const Expr *expr) {
  const Type *type = expr->left->type;
  if (evaluator_in_memory(type)) {
    Pointer from = materialize(e, expr->right), to = pointer_of(e, expr->left);
    evaluator_copy(e, to, from, layout_data_size(e->sema, type));
    return (Location){to};
  }
  Value value = evaluator_value(e, expr->right);
  Location to = evaluator_location(e, expr->left);
  evaluator_store(e, to, type, value);
  return to;
}

static Location update(Evaluator *e, const Expr *expr, Value *old_value) {
  const Type *type = expr->left->type;
  if (evaluator_in_memory(type)) unsupported(e, expr);
  Value operand = expr->third ? evaluator_value(e, expr->third) : 0;
  Location location = evaluator_location(e, expr->left);
  Value outer_old = e->around.old_value, outer_operand = e->around.operand;
  e->around.old_value = *old_value = evaluator_load(e, location, type);
  e->around.operand = operand;
  evaluator_store(e, location, type, evaluator_value(e, expr->right));
  e->around.old_value = outer_old;
  e->around.operand = outer_operand;
  return location;
}

static Pointer lane(Evaluator *e, const Expr *expr) {
  Pointer vector = expr->left->category == CATEGORY_PRVALUE ? materialize(e, expr->left)
                                                            : pointer_of(e, expr->left);
  return evaluator_advance(
      e, vector, (SignedValue)(evaluator_value(e, expr->right) * layout_size(e->sema, expr->type)));
}

Location evaluator_location(Evaluator *e, const Expr *expr) {
  enter(e, expr);
  switch (expr->kind) {
  case EXPR_STRING: return (Location){string_object(e, expr)};
  case EXPR_VARIABLE: return variable_location(e, expr->decl);
  case EXPR_FUNCTION: return (Location){named_object(e, CONSTANT_FUNCTION, expr->decl)};
  case EXPR_FIELD:
    return referent(e, evaluator_field(e, pointer_of(e, expr->left), expr->decl), expr->decl->type);
  case EXPR_DEREFERENCE: return (Location){(Pointer)evaluator_value(e, expr->left)};
  case EXPR_MEMBER_ACCESS: {
    Pointer object = pointer_of(e, expr->left);
    return (Location){evaluator_advance(e, object, (SignedValue)evaluator_value(e, expr->right))};
  }
  case EXPR_LANE: return (Location){lane(e, expr)};
  case EXPR_TEMPORARY: return (Location){temporary(e, expr)};
  case EXPR_CAST:
    if (expr->cast == CAST_NOTHING || (expr->cast == CAST_REINTERPRET && e->is_lenient))
      return evaluator_location(e, expr->left);
    if (expr->cast == CAST_REINTERPRET) unsupported(e, expr);
    return (Location){evaluator_advance(e, pointer_of(e, expr->left),
                                        base_step(e, expr, expr->left->type, expr->type))};
  case EXPR_CONDITIONAL:
  case EXPR_COMMA:
  case EXPR_LET: {
    Binding binding;
    const Binding *outer = e->around.bindings;
    Location location = evaluator_location(e, choose_operand(e, expr, &binding));
    e->around.bindings = outer;
    return location;
  }
  case EXPR_BOUND: return (Location){(Pointer)bound_value(e, expr)};
  case EXPR_ELEMENT: return (Location){e->around.element};
  case EXPR_ASSIGN: return assign(e, expr);
  case EXPR_UPDATE: return update(e, expr, &(Value){0});
  case EXPR_CALL: return (Location){(Pointer)evaluator_call(e, expr, 0)};
  default: unsupported(e, expr);
  }
}

// ---- Scalars ----

static Value convert_member_pointer(Evaluator *e, const Expr *expr, Value value) {
  if (!evaluator_truth(expr->type, value)) return value;
  Value step = (Value)-base_step(e, expr, expr->left->type->other, expr->type->other);
  return expr->type->target->kind == TYPE_FUNCTION ? value + (step << 64)
                                                   : (uint64_t)(value + step);
}

static Value cast(Evaluator *e, const Expr *expr) {
  const Type *from = expr->left->type, *to = expr->type;
  if (expr->cast == CAST_TO_VOID) return evaluator_discard(e, expr->left), 0;
  if (expr->cast == CAST_BITS) return evaluator_load(e, (Location){materialize(e, expr->left)}, to);
  Value value = evaluator_value(e, expr->left);
  e->loc = expr->loc;
  switch (expr->cast) {
  case CAST_NOTHING:
    return from->kind == TYPE_NULLPTR && to->kind == TYPE_MEMBER_POINTER &&
                   to->target->kind != TYPE_FUNCTION
               ? UINT64_MAX
               : value;
  case CAST_ARITHMETIC: return evaluator_convert(to, from, value);
  case CAST_TO_BOOL: return evaluator_truth(from, value);
  case CAST_TO_BASE:
  case CAST_TO_DERIVED:
    if (to->kind == TYPE_MEMBER_POINTER) return convert_member_pointer(e, expr, value);
    return value
               ? evaluator_advance(e, (Pointer)value, base_step(e, expr, from->target, to->target))
               : 0;
  // Pointers into nothing pass, since programs define offsetof with them.
  case CAST_POINTER_TO_INTEGER:
  case CAST_INTEGER_TO_POINTER:
    if (value >> POINTER_OFFSET_BITS) unsupported(e, expr);
    return evaluator_wrap(to, value);
  default:
    if (!e->is_lenient && value >> POINTER_OFFSET_BITS) unsupported(e, expr);
    return value;
  }
}

static Value two_operands(Evaluator *e, const Expr *expr) {
  if (evaluator_in_memory(expr->left->type)) unsupported(e, expr);
  Value left = evaluator_value(e, expr->left), right = evaluator_value(e, expr->right);
  e->loc = expr->loc;
  if (expr->kind == EXPR_BINARY) return evaluator_binary(e, expr, left, right);
  if (expr->kind == EXPR_COMPARE) return evaluator_compare(e, expr, left, right);
  SignedValue size = layout_size(e->sema, expr->left->type->target);
  if (expr->kind == EXPR_POINTER_OFFSET)
    return evaluator_advance(e, (Pointer)left,
                             (expr->op == TOKEN_MINUS ? -size : size) * (int64_t)right);
  if (pointer_object((Pointer)left) != pointer_object((Pointer)right) || !size)
    evaluator_fail(e, "it subtracts pointers to different objects", NULL);
  return (Value)((SignedValue)(left - right) / size);
}

static Value null_of(const Type *type) {
  return type->kind == TYPE_MEMBER_POINTER && type->target->kind != TYPE_FUNCTION ? UINT64_MAX : 0;
}

static Value default_member(Evaluator *e, const Expr *expr) {
  Pointer self = e->around.self;
  e->around.self = e->around.aggregate;
  Value value = evaluator_value(e, expr->left);
  e->around.self = self;
  return value;
}

Value evaluator_value(Evaluator *e, const Expr *expr) {
  enter(e, expr);
  switch (expr->kind) {
  case EXPR_INTEGER: return type_is_signed(expr->type) ? (Value)(int64_t)expr->bits : expr->bits;
  case EXPR_FLOAT:
    return ir_float_bits(evaluator_ir_type(expr->type), expr->real, IR_ROUND_NEAREST);
  case EXPR_ZERO: return null_of(expr->type);
  case EXPR_THIS:
    if (!e->around.self) evaluator_fail(e, "it uses 'this'", NULL);
    return e->around.self;
  case EXPR_MEMBER_ADDRESS:
    if (expr->decl->kind == DECL_FUNCTION) return named_object(e, CONSTANT_METHOD, expr->decl);
    return constant_member_offset(e->sema, expr->decl, expr->type);
  case EXPR_LANE: return evaluator_load(e, (Location){lane(e, expr)}, expr->type);
  case EXPR_LOAD: {
    Location location = evaluator_location(e, expr->left);
    e->loc = expr->loc;
    if (type_is_volatile(expr->left->type)) evaluator_fail(e, "it reads a volatile object", NULL);
    return evaluator_load(e, location, expr->type);
  }
  case EXPR_ADDRESS: return pointer_of(e, expr->left);
  case EXPR_CAST: return cast(e, expr);
  case EXPR_UNARY: return evaluator_unary(e, expr, evaluator_value(e, expr->left));
  case EXPR_BINARY:
  case EXPR_COMPARE:
  case EXPR_POINTER_OFFSET:
  case EXPR_POINTER_DIFFERENCE: return two_operands(e, expr);
  case EXPR_LOGICAL: {
    Value left = evaluator_value(e, expr->left);
    return left == (expr->op == TOKEN_PIPE_PIPE) ? left : evaluator_value(e, expr->right);
  }
  case EXPR_CONDITIONAL:
  case EXPR_COMMA:
  case EXPR_LET: {
    Binding binding;
    const Binding *outer = e->around.bindings;
    Value value = evaluator_value(e, choose_operand(e, expr, &binding));
    e->around.bindings = outer;
    return value;
  }
  case EXPR_BOUND: return bound_value(e, expr);
  case EXPR_UPDATE: {
    Value old_value;
    update(e, expr, &old_value);
    return old_value;
  }
  case EXPR_OLD_VALUE: return e->around.old_value;
  case EXPR_OPERAND: return e->around.operand;
  case EXPR_CALL: return evaluator_call(e, expr, 0);
  case EXPR_DEFAULT_MEMBER: return default_member(e, expr);
  case EXPR_BUILTIN:
    if (expr->builtin != ATOM_THROW) return true;
    unsupported(e, expr);
  default: unsupported(e, expr);
  }
}

void evaluator_discard(Evaluator *e, const Expr *expr) {
  if (expr->category != CATEGORY_PRVALUE)
    evaluator_location(e, expr);
  else if (evaluator_in_memory(expr->type))
    materialize(e, expr);
  else
    evaluator_value(e, expr);
}

// ---- Objects ----

static void initialize_elements(Evaluator *e, Pointer to, const Expr *expr) {
  const Type *element = expr->type->target;
  uint64_t size = layout_size(e->sema, element), count = expr->arguments.count;
  bool rest_is_zero = !expr->left || expr->left->kind == EXPR_ZERO;
  if (rest_is_zero && count < expr->type->length) evaluator_zero(e, to, expr->type);
  if (!rest_is_zero && expr->left->kind != EXPR_UNINITIALIZED) count = expr->type->length;
  for (uint64_t i = 0; i < count; i++)
    evaluator_initialize(e, (Location){to + i * size}, element,
                         i < expr->arguments.count ? expr->arguments.items[i] : expr->left);
}

static void initialize_members(Evaluator *e, Pointer to, const Expr *expr) {
  Decl *class = expr->type->decl;
  Pointer outer = e->around.aggregate;
  e->around.aggregate = to;
  evaluator_zero(e, to, expr->type); // unnamed bit-fields, and the rest of a union
  for (uint32_t i = 0, base_count = class->record.bases.count; i < expr->arguments.count; i++) {
    const Expr *value = expr->arguments.items[i];
    if (!value) continue;
    if (i < base_count) {
      const Base *base = &class->record.bases.items[i];
      evaluator_initialize(e, (Location){to + layout_base_offset(e->sema, class, base)}, base->type,
                           value);
    } else {
      const Decl *field = class->record.key == TOKEN_UNION
                              ? expr->decl
                              : class->record.fields.items[i - base_count];
      evaluator_initialize(e, evaluator_field(e, to, field), field->type, value);
    }
  }
  e->around.aggregate = outer;
}

static void copy_elements(Evaluator *e, Pointer to, const Expr *expr) {
  Pointer from = pointer_of(e, expr->left), outer = e->around.element;
  uint64_t size = layout_size(e->sema, expr->type->target);
  for (uint64_t i = 0; i < expr->type->length; i++) {
    e->around.element = from + i * size;
    evaluator_initialize(e, (Location){to + i * size}, expr->type->target, expr->right);
  }
  e->around.element = outer;
}

static void initialize_object(Evaluator *e, Pointer to, const Expr *expr) {
  enter(e, expr);
  const Type *type = expr->type;
  switch (expr->kind) {
  case EXPR_ZERO: evaluator_zero(e, to, type); break;
  case EXPR_LOAD: {
    // A string may be shorter than the array that it initialises, or longer by its terminator.
    uint64_t size = layout_data_size(e->sema, type),
             given = layout_data_size(e->sema, expr->left->type);
    if (given < size) evaluator_zero(e, to, type);
    evaluator_copy(e, to, pointer_of(e, expr->left), MIN_OF(size, given));
    break;
  }
  case EXPR_CAST:
    if (expr->cast == CAST_NOTHING)
      initialize_object(e, to, expr->left);
    else if (expr->cast == CAST_BITS)
      evaluator_copy(e, to, materialize(e, expr->left), layout_size(e->sema, type));
    else
      unsupported(e, expr);
    break;
  case EXPR_CONDITIONAL:
  case EXPR_COMMA:
  case EXPR_LET: {
    Binding binding;
    const Binding *outer = e->around.bindings;
    initialize_object(e, to, choose_operand(e, expr, &binding));
    e->around.bindings = outer;
    break;
  }
  case EXPR_CALL: evaluator_call(e, expr, to); break;
  case EXPR_CONSTRUCT: evaluator_construct(e, expr, to); break;
  case EXPR_AGGREGATE:
    (type->kind == TYPE_CLASS ? initialize_members : initialize_elements)(e, to, expr);
    break;
  case EXPR_ARRAY_COPY: copy_elements(e, to, expr); break;
  case EXPR_UNINITIALIZED: break;
  default: unsupported(e, expr);
  }
}

void evaluator_initialize(Evaluator *e, Location to, const Type *type, const Expr *initializer) {
  if (initializer->kind == EXPR_DEFAULT_MEMBER) {
    Pointer self = e->around.self;
    e->around.self = e->around.aggregate;
    evaluator_initialize(e, to, type, initializer->left);
    e->around.self = self;
  } else if (evaluator_in_memory(type)) {
    initialize_object(e, to.pointer, initializer);
  } else if (initializer->kind != EXPR_UNINITIALIZED) {
    evaluator_store(e, to, type, operand_of(e, initializer));
  }
}
