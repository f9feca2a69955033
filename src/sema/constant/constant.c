// The constant evaluator's entry points, and the objects that outlast an evaluation.
#include "ir/eval.h"
#include "sema/constant/evaluator.h"

enum { MAX_CALL_NOTES = 8, LARGE_VARIABLE = 1 << 16, FEWER_STEPS = 1 << 16 };

_Noreturn void evaluator_fail(Evaluator *e, const char *format, const void *subject) {
  if (!e->is_required) longjmp(e->escape, 1);
  const char *what = e->is_lenient ? "a device variable cannot be initialised at run time"
                                   : "not a constant expression";
  // The error belongs to the expression that had to be constant, not to a function that it calls.
  Loc loc = e->loc;
  for (const Frame *frame = e->frame; frame; frame = frame->caller) loc = frame->call_loc;
  sema_report(e->sema, loc, "%s: %s", what, sema_format(e->sema, format, subject));
  loc = e->loc;
  const Frame *frame = e->frame;
  for (int i = 0; frame && i < MAX_CALL_NOTES; i++, loc = frame->call_loc, frame = frame->caller)
    if (!i || loc != frame->call_loc) // recursion is shown once
      sema_note(e->sema, loc, i ? "called from here, in %D" : "here, in %D", frame->function);
  sema_fail(e->sema);
}

void evaluator_step(Evaluator *e, uint64_t count) {
  if (count <= CONSTANT_MAX_STEPS - e->steps) {
    e->steps += (uint32_t)count;
    return;
  }
  e->state->has_run_out = true;
  evaluator_fail(
      e, "%s",
      sema_format(e->sema, "it takes more than the limit of %u steps", CONSTANT_MAX_STEPS));
}

static void begin(Evaluator *e, Sema *sema, Loc loc, bool is_required) {
  if (!sema->constants) {
    sema->constants = ARENA_NEW(sema->arena, ConstantState);
    VEC_PUSH(sema->arena, sema->constants->stack, (StackObject){0});
  }
  memset(e, 0, offsetof(Evaluator, escape));
  e->sema = sema;
  e->state = sema->constants;
  e->loc = loc;
  e->is_required = is_required;
  // A file with one long computation often has many, which are as well left to run time.
  if (!is_required && e->state->has_run_out) e->steps = CONSTANT_MAX_STEPS - FEWER_STEPS;
}

// Runs one evaluation, and frees its objects. Only an optional one can return false.
static bool run(Evaluator *e, void (*work)(Evaluator *, void *), void *user) {
  uint32_t object_count = e->state->stack.count;
  if (setjmp(e->escape)) {
    evaluator_release(e->state, object_count);
    return false;
  }
  work(e, user);
  evaluator_release(e->state, object_count);
  return true;
}

// ---- Lasting objects ----

Constant *evaluator_lasting(Evaluator *e, ConstantKind kind, const void *source) {
  uint64_t key = (uintptr_t)source + kind;
  Constant *object = source ? map_get_pointer(&e->state->by_source, key) : NULL;
  if (object) return object;
  if (e->state->lasting.count == OBJECT_IS_LASTING - 1)
    evaluator_fail(e, "it makes too many objects", NULL);
  object = ARENA_NEW(e->sema->arena, Constant);
  *object = (Constant){.kind = kind, .id = e->state->lasting.count};
  VEC_PUSH(e->sema->arena, e->state->lasting, object);
  if (source) map_put_pointer(e->sema->arena, &e->state->by_source, key, object);
  return object;
}

void evaluator_give_storage(Evaluator *e, Constant *object, const Type *type) {
  object->type = type;
  object->size = layout_size(e->sema, type);
  if (object->size > CONSTANT_MAX_BYTES)
    evaluator_fail(e, "an object of type %T is too large", type);
  object->bytes = arena_zeroed(e->sema->arena, 2 * object->size);
  object->marks = object->bytes + object->size;
}

Constant *evaluator_variable(Evaluator *e, Decl *variable) {
  Constant *object = (Constant *)variable->variable.value;
  if (!object) {
    variable->variable.value = object = evaluator_lasting(e, CONSTANT_VARIABLE, NULL);
    object->decl = variable;
  }
  if (!object->size) {
    object->type = variable->type;
    bool is_sized = sema_complete_type(e->sema, variable->type, e->loc);
    object->size = is_sized ? layout_size(e->sema, variable->type) : 0;
  }
  return object;
}

ConstantAddress constant_address_at(Sema *sema, const Constant *constant, uint64_t offset) {
  Pointer pointer;
  memcpy(&pointer, constant->bytes + offset, sizeof pointer);
  return (ConstantAddress){
      sema->constants->lasting.items[pointer_object(pointer) - OBJECT_IS_LASTING],
      (int64_t)pointer_offset(pointer)};
}

static void require_lasting(Evaluator *e, Pointer pointer) {
  uint32_t id = pointer_object(pointer);
  if (!id) return;
  if (!(id & OBJECT_IS_LASTING)) evaluator_fail(e, "it points to a local or a temporary", NULL);
  const Decl *decl = e->state->lasting.items[id - OBJECT_IS_LASTING]->decl;
  if (decl && decl_is_automatic(decl))
    evaluator_fail(e, "it points to the local variable %D", decl);
  if (decl && decl->kind == DECL_VARIABLE && decl->variable.storage == STORAGE_SHARED)
    evaluator_fail(e, "it points to the __shared__ variable %D", decl);
}

static void require_lasting_pointers(Evaluator *e, const Constant *object) {
  if (!object->marks) return;
  for (uint64_t i = 0; i < object->size; i++) {
    if (object->marks[i] != MARK_POINTER) continue;
    Pointer pointer;
    memcpy(&pointer, object->bytes + i, sizeof pointer);
    require_lasting(e, pointer);
  }
}

// ---- Variables ----

static void initialize_variable(Evaluator *e, void *user) {
  Constant *object = user;
  const Expr *initializer = object->decl->variable.initializer;
  uint32_t first_new = e->state->lasting.count;
  e->target = object;
  evaluator_give_storage(e, object, object->decl->type);
  if (!decl_is_automatic(object->decl) && !type_is_reference(object->type))
    evaluator_zero(e, pointer_to(object), object->type);
  if (initializer)
    evaluator_initialize(e, (Location){pointer_to(object)}, object->type, initializer);
  require_lasting_pointers(e, object);
  for (uint32_t i = first_new; i < e->state->lasting.count; i++) {
    Constant *made = e->state->lasting.items[i];
    if (made->kind != CONSTANT_TEMPORARY || made->decl != object->decl) continue;
    require_lasting_pointers(e, made);
    made->progress = PROGRESS_DONE;
  }
}

const Constant *constant_of_variable(Sema *sema, Decl *variable, bool is_required) {
  const Constant *known = variable->variable.value;
  if (known && known->progress == PROGRESS_DONE) return known;
  if (known && known->progress != PROGRESS_NONE && !is_required) return NULL;
  Loc loc = decl_loc(variable);
  if (variable->variable.is_parameter || !sema_initializer(sema, variable, loc)) {
    if (is_required) sema_error(sema, loc, "%D has no initialiser, so it is no constant", variable);
    return NULL;
  }

  Evaluator e;
  begin(&e, sema, loc, is_required);
  Constant *object = evaluator_variable(&e, variable);
  if (object->progress == PROGRESS_DONE) return object;
  if (object->progress == PROGRESS_STARTED)
    evaluator_fail(&e, "%D is read in its own initialiser", variable);
  object->progress = PROGRESS_STARTED;
  object->progress = run(&e, initialize_variable, object) ? PROGRESS_DONE : PROGRESS_FAILED;
  return object->progress == PROGRESS_DONE ? object : NULL;
}

// Looks at one element for all that share an initialiser, so that a huge array costs nothing.
static bool gives_zeros(Evaluator *e, const Expr *initializer) {
  if (!initializer || initializer->kind == EXPR_UNINITIALIZED) return true;
  if (initializer->kind == EXPR_ZERO) return constant_zero_is_all_zeros(e->sema, initializer->type);
  if (initializer->kind == EXPR_AGGREGATE && initializer->type->kind == TYPE_ARRAY) {
    VEC_EACH (element, initializer->arguments)
      if (!gives_zeros(e, *element)) return false;
    return gives_zeros(e, initializer->left);
  }
  ConstantState *state = e->state;
  uint32_t object_count = state->stack.count, start = state->bytes.count;
  uint64_t size = layout_size(e->sema, initializer->type);
  evaluator_initialize(e, (Location){evaluator_allocate(e, size)}, initializer->type, initializer);
  uint8_t any = 0;
  for (uint64_t i = 0; i < size; i++) any |= state->bytes.items[start + i];
  evaluator_release(state, object_count);
  return !any;
}

static void initialize_device_variable(Evaluator *e, void *user) {
  Constant *object = user;
  const Expr *initializer = object->decl->variable.initializer;
  bool is_large = object->size > LARGE_VARIABLE || !initializer;
  if (is_large && constant_zero_is_all_zeros(e->sema, object->type) && gives_zeros(e, initializer))
    object->bytes = object->marks = NULL;
  else
    initialize_variable(e, object);
}

const Constant *constant_of_device_variable(Sema *sema, Decl *variable) {
  const Constant *known = variable->variable.value;
  if (known && known->progress == PROGRESS_DONE) return known;
  sema_initializer(sema, variable, decl_loc(variable));
  Evaluator e;
  begin(&e, sema, decl_loc(variable), true);
  e.is_lenient = true;
  Constant *object = evaluator_variable(&e, variable);
  run(&e, initialize_device_variable, object);
  return object;
}

static void initialize_result(Evaluator *e, void *user) {
  const Expr *invocation = user;
  Constant *object = evaluator_lasting(e, CONSTANT_TEMPORARY, invocation);
  const Type *type = invocation->category == CATEGORY_PRVALUE
                         ? invocation->type
                         : type_pointer(e->sema, invocation->type);
  e->target = object;
  evaluator_give_storage(e, object, type_qualified(e->sema, type, QUALIFIER_CONST));
  if (type->kind == TYPE_VOID)
    evaluator_discard(e, invocation);
  else
    evaluator_initialize(e, (Location){pointer_to(object)}, type, invocation);
  require_lasting_pointers(e, object);
}

const Constant *constant_of_invocation(Sema *sema, const Expr *invocation) {
  Evaluator e;
  begin(&e, sema, invocation->loc, true);
  run(&e, initialize_result, (void *)invocation);
  return e.target;
}

// ---- Scalars ----

typedef struct Job {
  const Expr *expr;
  Value value;
} Job;

static void evaluate_scalar(Evaluator *e, void *user) {
  Job *job = user;
  job->value = job->expr->category == CATEGORY_PRVALUE ? evaluator_value(e, job->expr)
                                                       : evaluator_location(e, job->expr).pointer;
}

static bool scalar(Sema *sema, const Expr *expr, bool is_required, uint64_t *bits) {
  if (expr->kind == EXPR_INTEGER) {
    *bits = expr->bits;
    return true;
  }
  Evaluator e;
  begin(&e, sema, expr->loc, is_required);
  Job job = {expr};
  bool is_constant = run(&e, evaluate_scalar, &job);
  *bits = (uint64_t)job.value;
  if (!is_constant || evaluator_ir_type(expr->type) || expr->category != CATEGORY_PRVALUE)
    return is_constant;
  if (!type_is_integer(expr->type) ||
      job.value == (type_is_signed(expr->type) ? (Value)(int64_t)*bits : *bits))
    return true;
  if (is_required)
    sema_error(sema, expr->loc, "a constant that needs more than 64 bits is not supported here");
  return false;
}

uint64_t constant_integer(Sema *sema, const Expr *expr) {
  uint64_t bits;
  scalar(sema, expr, true, &bits);
  return bits;
}

bool constant_try_integer(Sema *sema, const Expr *expr, uint64_t *bits) {
  return scalar(sema, expr, false, bits);
}

bool constant_try_float(Sema *sema, const Expr *expr, double *real) {
  uint64_t bits;
  if (!scalar(sema, expr, false, &bits)) return false;
  *real = ir_float_value(evaluator_ir_type(expr->type), bits);
  return true;
}

// The field that lies `offset` bytes into the class and has this type.
static Decl *field_at(Sema *sema, Decl *class, uint64_t offset, const Type *type) {
  VEC_EACH (field, class->record.fields)
    if (layout_field_bit_offset(sema, *field) == 8 * offset &&
        (*field)->type->unqualified == type->unqualified)
      return *field;
  return NULL;
}

const Term *constant_term(Sema *sema, const Expr *expr, const Type *type) {
  type = type->unqualified;
  if (evaluator_in_memory(type))
    sema_error(sema, expr->loc, "a template argument of type %T is not supported", type);
  if (type_is_floating(type)) {
    double real;
    if (!constant_try_float(sema, expr, &real))
      sema_error(sema, expr->loc, "this template argument is not a constant expression");
    return term_real(sema, type, real);
  }
  if (expr->kind == EXPR_MEMBER_ADDRESS) return term_address(sema, type, expr->decl);
  uint64_t bits = constant_integer(sema, expr);
  if (type_is_integer(type) || type->kind == TYPE_ENUM) return term_integer(sema, type, bits);

  Decl *decl = NULL;
  if (type->kind == TYPE_MEMBER_POINTER && type->target->kind != TYPE_FUNCTION) {
    if (bits == UINT64_MAX) return term_integer(sema, type, 0);
    decl = field_at(sema, type->other->decl, bits, type->target);
  } else if (!bits) {
    return term_integer(sema, type, 0);
  } else if (pointer_object(bits) & OBJECT_IS_LASTING && !pointer_offset(bits)) {
    const Constant *object =
        sema->constants->lasting.items[pointer_object(bits) - OBJECT_IS_LASTING];
    if (object->kind != CONSTANT_TEMPORARY) decl = object->decl;
  }
  if (!decl || decl_is_automatic(decl))
    sema_error(sema, expr->loc,
               "a template argument must name a function, a member or a whole variable with static "
               "storage");
  return term_address(sema, type, decl);
}

uint64_t constant_member_offset(Sema *sema, const Decl *member, const Type *pointer_type) {
  uint64_t offset = layout_field_bit_offset(sema, member) / 8;
  if (member->parent == pointer_type->other->decl || !member->parent->record.is_anonymous)
    return offset;
  return offset +
         constant_member_offset(sema, class_anonymous_holder(sema, member->parent), pointer_type);
}

bool constant_zero_is_all_zeros(Sema *sema, const Type *type) {
  type = type_without_extents(type);
  if (type->kind == TYPE_MEMBER_POINTER) return type->target->kind == TYPE_FUNCTION;
  if (type->kind != TYPE_CLASS) return true;
  sema_check_stack(sema, decl_loc(type->decl));
  VEC_EACH (base, type->decl->record.bases)
    if (!constant_zero_is_all_zeros(sema, base->type)) return false;
  VEC_EACH (field, type->decl->record.fields) {
    if (!constant_zero_is_all_zeros(sema, (*field)->type)) return false;
    if (type->decl->record.key == TOKEN_UNION) break;
  }
  return true;
}
