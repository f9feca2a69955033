// Evaluating calls and the statements of a function's body.
#include "sema/constant/evaluator.h"

typedef enum Flow { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

// The frame's table of locals is never pointed to by the program, so it needs no checks.
static uint8_t *local_entry(Evaluator *e, Pointer locals, const Decl *variable) {
  StackObject table = e->state->stack.items[pointer_object(locals)];
  uint64_t offset = sizeof(Pointer) * variable->local_index;
  DIAG_REQUIRE(e->sema->compilation, e->loc, offset < table.size);
  return e->state->bytes.items + table.start + offset;
}

Pointer evaluator_local(Evaluator *e, const Decl *variable) {
  Pointer object = 0;
  if (e->frame && decl_is_automatic(variable) && variable->parent == e->frame->function)
    memcpy(&object, local_entry(e, e->frame->locals, variable), sizeof object);
  return object;
}

static Pointer new_local(Evaluator *e, Pointer locals, const Decl *variable) {
  Pointer object = evaluator_allocate(e, layout_size(e->sema, variable->type));
  memcpy(local_entry(e, locals, variable), &object, sizeof object);
  return object;
}

// ---- Statements ----

// While `*sought` is a case label, statements are passed over until it is reached.
static Flow execute(Evaluator *e, const Stmt *stmt, const Stmt **sought);

static Flow execute_list(Evaluator *e, const Stmt *list, const Stmt **sought) {
  Flow flow = FLOW_NEXT;
  for (; list && flow == FLOW_NEXT; list = list->next) flow = execute(e, list, sought);
  return flow;
}

static Value full_value(Evaluator *e, const Expr *expr) {
  uint32_t object_count = e->state->stack.count;
  Value value = evaluator_value(e, expr);
  evaluator_release(e->state, object_count);
  return value;
}

static void full_discard(Evaluator *e, const Expr *expr) {
  uint32_t object_count = e->state->stack.count;
  evaluator_discard(e, expr);
  evaluator_release(e->state, object_count);
}

static void declare(Evaluator *e, Decl *variable, bool is_skipped) {
  if (!decl_is_automatic(variable)) return;
  if (type_needs_destruction(variable->type))
    evaluator_fail(e, "%T is no literal type", variable->type);
  Pointer object = new_local(e, e->frame->locals, variable);
  const Expr *initializer = variable->variable.initializer;
  if (initializer && !is_skipped)
    evaluator_initialize(e, (Location){object}, variable->type, initializer);
}

static Flow execute_loop(Evaluator *e, const Stmt *loop, const Stmt **sought) {
  uint32_t object_count = e->state->stack.count;
  for (bool skips_test = loop->tests_last || *sought;; skips_test = false) {
    execute_list(e, loop->setup, sought);
    if (loop->expr && !skips_test && !full_value(e, loop->expr)) return FLOW_NEXT;
    Flow flow = execute(e, loop->body, sought);
    if (flow == FLOW_RETURN) return flow;
    if (flow == FLOW_BREAK || *sought) return FLOW_NEXT;
    if (loop->step) full_discard(e, loop->step);
    evaluator_release(e->state, object_count);
  }
}

static Flow execute_switch(Evaluator *e, const Stmt *stmt) {
  uint64_t value = (uint64_t)full_value(e, stmt->expr);
  const Stmt *sought = NULL;
  evaluator_step(e, stmt->cases.count);
  VEC_EACH (item, stmt->cases) {
    const Stmt *label = *item;
    if (label->is_default ? !sought : value - label->low <= label->high - label->low)
      sought = label;
  }
  Flow flow = sought ? execute(e, stmt->body, &sought) : FLOW_NEXT;
  return flow == FLOW_BREAK ? FLOW_NEXT : flow;
}

static Flow execute_if(Evaluator *e, const Stmt *stmt, const Stmt **sought) {
  if (*sought) {
    Flow flow = execute(e, stmt->body, sought);
    return *sought ? execute(e, stmt->otherwise, sought) : flow;
  }
  return execute(e, full_value(e, stmt->expr) ? stmt->body : stmt->otherwise, sought);
}

static void give_result(Evaluator *e, const Expr *expr) {
  if (expr->category != CATEGORY_PRVALUE)
    e->frame->returned = evaluator_location(e, expr).pointer;
  else if (evaluator_in_memory(expr->type))
    evaluator_initialize(e, (Location){e->frame->result}, expr->type, expr);
  else
    e->frame->returned = evaluator_value(e, expr);
}

static Flow execute(Evaluator *e, const Stmt *stmt, const Stmt **sought) {
  if (!stmt) return FLOW_NEXT;
  sema_check_stack(e->sema, stmt->loc);
  e->loc = stmt->loc;
  evaluator_step(e, 1);
  if (stmt == *sought) *sought = NULL;
  switch (stmt->kind) {
  case STMT_BLOCK: {
    uint32_t object_count = e->state->stack.count;
    Flow flow = execute_list(e, stmt->body, sought);
    evaluator_release(e->state, object_count);
    return flow;
  }
  case STMT_DECLARE: return declare(e, stmt->decl, *sought), FLOW_NEXT;
  case STMT_IF: return execute_if(e, stmt, sought);
  case STMT_LOOP: return execute_loop(e, stmt, sought);
  default: break;
  }
  if (*sought) return FLOW_NEXT;
  switch (stmt->kind) {
  case STMT_EXPRESSION: return full_discard(e, stmt->expr), FLOW_NEXT;
  case STMT_SWITCH: return execute_switch(e, stmt);
  case STMT_BREAK: return FLOW_BREAK;
  case STMT_CONTINUE: return FLOW_CONTINUE;
  case STMT_RETURN:
    if (stmt->expr) give_result(e, stmt->expr);
    return FLOW_RETURN;
  case STMT_GOTO: evaluator_fail(e, "it uses 'goto'", NULL);
  case STMT_ASM: evaluator_fail(e, "it uses 'asm'", NULL);
  default: return FLOW_NEXT;
  }
}

// ---- Calls ----

static const Type *pointer_type(Evaluator *e) {
  return type_pointer(e->sema, type_basic(e->sema, TYPE_VOID));
}

static void set_vptrs(Evaluator *e, Decl *class, Pointer self) {
  if (!layout_class(e->sema, class)->has_vptr) return;
  Subobjects holders = layout_vptr_holders(e->sema, subobject_whole(class));
  VEC_EACH (holder, holders) {
    Constant *table = evaluator_lasting(e, CONSTANT_VTABLE, NULL);
    table->object = subobject_whole(class);
    table->holder = *holder;
    evaluator_store(e, (Location){self + holder->offset}, pointer_type(e), pointer_to(table));
  }
}

static void initialize_members(Evaluator *e, Decl *constructor, Pointer self) {
  Decl *class = constructor->parent;
  if (class->record.virtual_bases.count) evaluator_fail(e, "%D has a virtual base", class);
  bool has_vptrs = false;
  VEC_EACH (init, constructor->function.initializers) {
    if (init->field && !has_vptrs) set_vptrs(e, class, self);
    has_vptrs = init->field;
    Location to = {self};
    if (init->field)
      to = evaluator_field(e, evaluator_location(e, init->holder).pointer, init->field);
    if (init->base) to.pointer += layout_base_offset(e->sema, class, init->base);
    evaluator_initialize(e, to, init->field ? init->field->type : init->value->type, init->value);
  }
  if (!has_vptrs) set_vptrs(e, class, self);
}

static void require_callable(Evaluator *e, Decl *function) {
  const Function *info = &function->function;
  bool is_implied = info->is_implicit || info->is_defaulted || info->inherited ||
                    (decl_is_member(function) && function->parent->record.closure);
  if (!function->is_constexpr && !is_implied && !e->is_lenient)
    evaluator_fail(e, "%D is not constexpr", function);
  if (info->progress == PROGRESS_STARTED || !sema_define_function(e->sema, function, e->loc)) {
    if (info->progress == PROGRESS_FAILED) sema_fail(e->sema);
    evaluator_fail(e, "%D is not defined yet", function);
  }
  if (e->depth == CONSTANT_MAX_DEPTH)
    evaluator_fail(
        e, "%s",
        sema_format(e->sema, "calls nest deeper than the limit of %u", CONSTANT_MAX_DEPTH));
}

// Arguments' temporaries stay until the caller's full-expression ends, as the result may refer to
// them.
static Value invoke(Evaluator *e, const Expr *call, Decl *function, Pointer self, Pointer result) {
  e->loc = call->loc;
  require_callable(e, function);
  const Function *info = &function->function;
  Frame frame = {function, call->loc, e->frame,
                 evaluator_allocate(e, sizeof(Pointer) * info->local_count), result};
  for (uint32_t i = 0; i < call->arguments.count; i++) {
    const Decl *parameter = i < info->parameters.count ? info->parameters.items[i] : NULL;
    if (!parameter)
      evaluator_discard(e, call->arguments.items[i]);
    else if (call->arguments.items[i]->category && parameter->type->kind == TYPE_CLASS)
      evaluator_copy(e, new_local(e, frame.locals, parameter),
                     evaluator_location(e, call->arguments.items[i]).pointer,
                     layout_data_size(e->sema, parameter->type));
    else
      evaluator_initialize(e, (Location){new_local(e, frame.locals, parameter)}, parameter->type,
                           call->arguments.items[i]);
  }

  Surroundings outer = e->around;
  e->around = (Surroundings){.self = self};
  e->frame = &frame;
  e->depth++;
  if (info->role == ROLE_CONSTRUCTOR) initialize_members(e, function, self);
  const Stmt *sought = NULL;
  if (execute(e, info->body, &sought) != FLOW_RETURN && info->role != ROLE_CONSTRUCTOR &&
      function->type->target->kind != TYPE_VOID)
    evaluator_fail(e, "%D ends without returning a value", function);
  e->depth--;
  e->frame = frame.caller;
  e->around = outer;
  return frame.returned;
}

void evaluator_construct(Evaluator *e, const Expr *construction, Pointer object) {
  const Type *type = construction->type;
  if (construction->zeroes_first) evaluator_zero(e, object, type);
  if (!construction->decl->function.is_trivial)
    invoke(e, construction, construction->decl, object, 0);
  else if (construction->arguments.count)
    evaluator_copy(e, object, evaluator_location(e, construction->arguments.items[0]).pointer,
                   layout_data_size(e->sema, type));
}

static const Constant *pointee(Evaluator *e, Pointer pointer, ConstantKind kind) {
  uint32_t id = pointer_object(pointer) - OBJECT_IS_LASTING;
  if (id >= e->state->lasting.count || e->state->lasting.items[id]->kind != kind)
    evaluator_fail(e, "it calls through a pointer to no function", NULL);
  return e->state->lasting.items[id];
}

static Decl *dispatch(Evaluator *e, Decl *function, Pointer *self) {
  const Constant *table =
      pointee(e, (Pointer)evaluator_load(e, (Location){*self}, pointer_type(e)), CONSTANT_VTABLE);
  const Decl *introducer = layout_slots(e->sema, function->parent)
                               ->slots.items[layout_function_slot(e->sema, function)]
                               .decl;
  Overrider overrider = layout_final_overrider(e->sema, table->object, table->holder, introducer);
  if (overrider.function->type->target != function->type->target)
    evaluator_fail(e, "%D has a covariant result", overrider.function);
  *self += overrider.receiver.offset - table->holder.offset;
  return overrider.function;
}

Value evaluator_call(Evaluator *e, const Expr *call, Pointer result) {
  Decl *function = call->decl;
  if (function && function->attributes->operation) {
    if (!function->is_constexpr && !e->is_lenient)
      evaluator_fail(e, "%D is not constexpr", function);
    return evaluator_operation(e, call);
  }
  Pointer self = call->right ? evaluator_location(e, call->right).pointer : 0;
  bool is_virtual = call->is_virtual;
  if (!function) {
    Value callee = evaluator_value(e, call->left);
    function = pointee(e, (Pointer)callee, call->right ? CONSTANT_METHOD : CONSTANT_FUNCTION)->decl;
    self += (uint64_t)(callee >> 64);
    is_virtual = function->function.is_virtual;
  }
  if (is_virtual) function = dispatch(e, function, &self);
  if (!function->function.is_trivial) return invoke(e, call, function, self, result);
  if (call->arguments.count)
    evaluator_copy(e, self, evaluator_location(e, call->arguments.items[0]).pointer,
                   layout_data_size(e->sema, call->right->type));
  return self;
}
