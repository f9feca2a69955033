// Objects' lives: initialisation, destruction and its scheduling, `new` and `delete`.
#include "sema/lower/lowering.h"

// ---- Destruction ----

static void destroy_elements(Lowerer *l, Place first, const Type *element, IrRef count) {
  CountedLoop loop = lower_begin_loop(l, lower_zero(l, IR_I64), count);
  IrRef last = lower_plain(l, IR_SUB, count, ir_const(l->fn, IR_I64, 1));
  IrRef index = lower_plain(l, IR_SUB, last, loop.index);
  lower_destroy(l, lower_element(l, first, index, true, (int64_t)layout_size(l->sema, element)),
                element);
  lower_end_loop(l, loop);
}

void lower_destroy(Lowerer *l, Place object, const Type *type) {
  if (!type_needs_destruction(type)) return;
  if (type->kind == TYPE_ARRAY) {
    destroy_elements(l, object, type->target, ir_const(l->fn, IR_I64, type->length));
    return;
  }
  IrFunction *destructor =
      lower_function(l->unit, class_destructor(l->sema, type->decl), object.base, 0, l->b.loc);
  lower_call_symbol(l, destructor, 1, (IrRef[]){lower_generic(l, object.address)});
}

static void push(Lowerer *l, Cleanup cleanup) {
  cleanup.outer = l->cleanups;
  l->cleanups = arena_copy(&l->unit->scratch, &cleanup, sizeof cleanup);
}

void lower_push_cleanup(Lowerer *l, Place object, const Type *type, bool is_extended) {
  if (!type_needs_destruction(type)) return;
  uint32_t guard = l->fork == IR_NO_BLOCK ? 0 : lower_new_variable(l);
  if (guard) {
    ir_ssa_write(&l->ssa, guard, l->fork, ir_const(l->fn, IR_I1, 0));
    lower_set(l, guard, ir_const(l->fn, IR_I1, 1));
  }
  push(l, (Cleanup){.place = object, type, guard, is_extended});
}

static void run(Lowerer *l, const Cleanup *cleanup) {
  if (!l->is_reachable) return;
  IrBlockId done = cleanup->guard ? lower_begin_if(l, lower_get(l, cleanup->guard, IR_I1)) : 0;
  lower_destroy(l, cleanup->place, cleanup->type);
  if (done) lower_fall_into(l, done);
}

void lower_run_cleanups(Lowerer *l, const Cleanup *until) {
  for (const Cleanup *cleanup = l->cleanups; cleanup != until; cleanup = cleanup->outer) {
    if (!cleanup)
      sema_error(l->sema, l->b.loc,
                 "this jump enters the scope of an object that has a destructor");
    run(l, cleanup);
  }
}

void lower_end_scope(Lowerer *l, const Cleanup *outer) {
  lower_run_cleanups(l, outer);
  l->cleanups = outer;
}

void lower_end_full_expression(Lowerer *l, const Cleanup *outer) {
  VEC(const Cleanup *) extended = {0};
  for (; l->cleanups != outer; l->cleanups = l->cleanups->outer) {
    if (l->cleanups->is_extended)
      VEC_PUSH(&l->unit->scratch, extended, l->cleanups);
    else
      run(l, l->cleanups);
  }
  while (extended.count) push(l, *VEC_POP(extended));
}

// ---- Initialisation ----

static uint64_t writable_size(Lowerer *l, Place place, const Type *type) {
  if (type->kind != TYPE_CLASS) return layout_size(l->sema, type);
  const ClassLayout *layout = layout_class(l->sema, type->decl);
  if (type->decl->record.is_empty) return 0;
  if (place.base.class) return MIN_OF(layout->base_size, layout->data_size);
  return place.overlaps ? layout->data_size : layout->size;
}

Place lower_base_part(Lowerer *l, Place object, Decl *class, const Base *base) {
  Subobject self = object.base.class ? object.base : subobject_whole(class),
            part = layout_base(l->sema, self, base);
  Place place = lower_part(l, object, (int64_t)(part.offset - self.offset));
  place.base = part;
  return place;
}

static void set_null_members(Lowerer *l, Place to, const Type *type) {
  if (constant_zero_is_all_zeros(l->sema, type)) return;
  if (type->kind == TYPE_MEMBER_POINTER) {
    lower_store(l, to, type, lower_null(l, type));
  } else if (type->kind == TYPE_ARRAY) {
    CountedLoop loop =
        lower_begin_loop(l, lower_zero(l, IR_I64), ir_const(l->fn, IR_I64, type->length));
    set_null_members(
        l, lower_element(l, to, loop.index, true, (int64_t)layout_size(l->sema, type->target)),
        type->target);
    lower_end_loop(l, loop);
  } else {
    const Record *record = &type->decl->record;
    VEC_EACH (base, record->bases)
      set_null_members(l, lower_base_part(l, to, type->decl, base), base->type);
    VEC_EACH (field, record->fields) {
      set_null_members(l, lower_field(l, to, *field), (*field)->type);
      if (record->key == TOKEN_UNION) break;
    }
  }
}

static void zero(Lowerer *l, Place to, const Type *type) {
  lower_clear(l, to, writable_size(l, to, type));
  set_null_members(l, to, type);
}

// Initialises the elements of an array of `count`: some from `given`, and the others from `rest`.
static void initialize_elements(Lowerer *l, Place first, const Type *element, ExprList given,
                                const Expr *rest, IrRef count) {
  int64_t stride = (int64_t)layout_size(l->sema, element);
  for (uint32_t i = 0; i < given.count; i++)
    lower_initialize(l, lower_part(l, first, i * stride), element, given.items[i]);
  uint64_t length;
  bool is_fixed = lower_constant_bits(l, count, &length);
  if (!rest || rest->kind == EXPR_UNINITIALIZED || (is_fixed && length <= given.count)) return;
  if (is_fixed && rest->kind == EXPR_ZERO && constant_zero_is_all_zeros(l->sema, element)) {
    lower_clear(l, lower_part(l, first, given.count * stride), (length - given.count) * stride);
    return;
  }
  CountedLoop loop = lower_begin_loop(l, ir_const(l->fn, IR_I64, given.count), count);
  const Cleanup *outer = l->cleanups;
  lower_initialize(l, lower_element(l, first, loop.index, true, stride), element, rest);
  lower_end_scope(l, outer);
  lower_end_loop(l, loop);
}

static void initialize_members(Lowerer *l, Place to, const Expr *expr) {
  Decl *class = expr->type->decl;
  bool is_union = class->record.key == TOKEN_UNION,
       needs_zeros = is_union && !expr->arguments.count;
  // Bit-fields are merged into what is there, which should be known.
  VEC_EACH (field, class->record.fields) needs_zeros |= (*field)->field.is_bit_field;
  if (is_union && expr->decl)
    needs_zeros |= layout_size(l->sema, expr->decl->type) < layout_size(l->sema, expr->type);
  if (needs_zeros) lower_clear(l, to, writable_size(l, to, expr->type));

  IrRef outer = l->around.aggregate;
  l->around.aggregate = to.address;
  for (uint32_t i = 0, base_count = class->record.bases.count; i < expr->arguments.count; i++) {
    const Expr *value = expr->arguments.items[i];
    if (!value) continue;
    if (i < base_count) {
      const Base *base = &class->record.bases.items[i];
      lower_initialize(l, lower_base_part(l, to, class, base), base->type, value);
    } else {
      const Decl *field = is_union ? expr->decl : class->record.fields.items[i - base_count];
      lower_initialize(l, lower_field(l, to, field), field->type, value);
    }
  }
  l->around.aggregate = outer;
}

static void copy_elements(Lowerer *l, Place to, const Expr *expr) {
  Place from = lower_place(l, expr->left), outer_element = l->around.element;
  int64_t stride = (int64_t)layout_size(l->sema, expr->type->target);
  CountedLoop loop =
      lower_begin_loop(l, lower_zero(l, IR_I64), ir_const(l->fn, IR_I64, expr->type->length));
  const Cleanup *outer = l->cleanups;
  l->around.element = lower_element(l, from, loop.index, true, stride);
  lower_initialize(l, lower_element(l, to, loop.index, true, stride), expr->type->target,
                   expr->right);
  l->around.element = outer_element;
  lower_end_scope(l, outer);
  lower_end_loop(l, loop);
}

// A string may be shorter than the array that it initialises, or longer by its terminator.
static void copy_object(Lowerer *l, Place to, const Type *type, const Expr *source) {
  uint64_t size = writable_size(l, to, type),
           given = MIN_OF(size, layout_size(l->sema, source->type));
  if (size)
    lower_copy(l, to, lower_place(l, source), given);
  else
    lower_discard(l, source);
  if (given < size) lower_clear(l, lower_part(l, to, (int64_t)given), size - given);
}

static void initialize_by_cast(Lowerer *l, Place to, const Expr *expr) {
  const Expr *operand = expr->left;
  if (expr->cast == CAST_BITS && lower_in_memory(operand->type))
    lower_copy(l, to, lower_materialize(l, operand), writable_size(l, to, expr->type));
  else
    lower_initialize(l, to, operand->type, operand);
}

// A callee takes its result's place to be whole and aligned.
static void initialize_by_call(Lowerer *l, Place to, const Expr *call) {
  uint64_t size = writable_size(l, to, call->type);
  bool is_awkward = ((to.overlaps || to.base.class) && size < layout_size(l->sema, call->type)) ||
                    to.align < layout_alignment(l->sema, call->type);
  if (is_awkward && type_is_trivially_copyable(l->sema, call->type))
    lower_copy(l, to, lower_materialize(l, call), size);
  else
    lower_call(l, call, &to);
}

static void initialize_object(Lowerer *l, Place to, const Type *type, const Expr *expr) {
  sema_check_stack(l->sema, expr->loc);
  l->b.loc = expr->loc;
  switch (expr->kind) {
  case EXPR_ZERO: zero(l, to, type); break;
  case EXPR_LOAD: copy_object(l, to, type, expr->left); break;
  case EXPR_CAST: initialize_by_cast(l, to, expr); break;
  case EXPR_CONDITIONAL: lower_conditional(l, expr, WANT_OBJECT, &to); break;
  case EXPR_COMMA:
  case EXPR_LET: lower_initialize(l, to, type, lower_prefix(l, expr)); break;
  case EXPR_STATEMENTS: lower_statements(l, expr, WANT_OBJECT, &to); break;
  case EXPR_CALL: initialize_by_call(l, to, expr); break;
  case EXPR_CONSTRUCT:
    if (expr->zeroes_first) zero(l, to, type);
    if (!expr->decl->function.is_trivial)
      lower_construct(l, expr, to);
    else if (expr->arguments.count)
      copy_object(l, to, type, expr->arguments.items[0]);
    break;
  case EXPR_AGGREGATE:
    if (type->kind == TYPE_CLASS)
      initialize_members(l, to, expr);
    else
      initialize_elements(l, to, type->target, expr->arguments, expr->left,
                          ir_const(l->fn, IR_I64, type->length));
    break;
  case EXPR_BUILTIN: lower_builtin(l, expr, IR_VOID); break;
  case EXPR_ARRAY_COPY: copy_elements(l, to, expr); break;
  case EXPR_DEFAULT_MEMBER: {
    IrRef self = l->around.self;
    l->around.self = l->around.aggregate;
    lower_initialize(l, to, type, expr->left);
    l->around.self = self;
    break;
  }
  default:
    sema_error(l->sema, expr->loc, "internal compiler error: expression %d makes no object",
               expr->kind);
  }
}

void lower_initialize(Lowerer *l, Place to, const Type *type, const Expr *initializer) {
  if (initializer->kind == EXPR_UNINITIALIZED && !to.variable) return;
  if (lower_in_memory(type))
    initialize_object(l, to, type, initializer);
  else
    lower_store(l, to, type, lower_value(l, initializer));
}

Place lower_materialize(Lowerer *l, const Expr *prvalue) {
  Place place = lower_temporary(l, prvalue->type);
  lower_initialize(l, place, prvalue->type, prvalue);
  lower_push_cleanup(l, place, prvalue->type, false);
  return place;
}

// ---- The heap ----

static bool is_placement(const Expr *allocation) {
  const Decl *function = allocation->kind == EXPR_CALL ? allocation->decl : NULL;
  return function && function->is_built_in && function->type->count == 2 &&
         function->type->items[1]->kind == TYPE_POINTER;
}

IrRef lower_new(Lowerer *l, const Expr *expr) {
  const Type *type = expr->type->target;
  IrRef block = lower_value(l, expr->left);
  if (!expr->bits && !expr->arguments.count &&
      (!expr->right || expr->right->kind == EXPR_UNINITIALIZED))
    return block;
  uint32_t result = lower_new_variable(l);
  lower_set(l, result, block);
  IrBlockId outer = l->fork;
  if (outer == IR_NO_BLOCK) l->fork = l->b.block;
  IrBlockId done = lower_begin_if(l, is_placement(expr->left) ? ir_const(l->fn, IR_I1, 1)
                                                              : lower_truth(l, expr->type, block));

  Place object = lower_object_at(l, ir_offset(&l->b, block, (int64_t)expr->bits), type);
  if (expr->third) {
    IrRef count = lower_value(l, expr->third);
    if (expr->bits) ir_store(&l->b, ir_offset(&l->b, object.address, -8), count, 8);
    initialize_elements(l, object, type, expr->arguments, expr->right, count);
  } else {
    lower_initialize(l, object, type, expr->right);
  }
  lower_set(l, result, object.address);
  lower_fall_into(l, done);
  l->fork = outer;
  return lower_get(l, result, IR_PTR);
}

static bool takes_size(const Decl *operator_delete) {
  return operator_delete->type->count > 1 && type_is_integer(operator_delete->type->items[1]);
}

void lower_deallocate(Lowerer *l, Decl *operator_delete, IrRef block, IrRef size, uint32_t align) {
  IrRef alignment = ir_const(l->fn, IR_I64, align);
  IrRef args[] = {block, takes_size(operator_delete) ? size : alignment, alignment};
  IrFunction *callee = lower_function(l->unit, operator_delete, (Subobject){0}, 0, l->b.loc);
  lower_call_symbol(l, callee, MIN_OF(operator_delete->type->count, 3), args);
}

void lower_delete(Lowerer *l, const Expr *expr) {
  const Type *type = expr->left->type->target;
  IrRef pointer = lower_value(l, expr->left);
  l->b.loc = expr->loc;
  IrBlockId done = lower_begin_if(l, lower_truth(l, expr->left->type, pointer));
  Place object = lower_object_at(l, pointer, type);
  if (expr->is_virtual && !expr->is_array) {
    ir_call(&l->b, IR_VOID,
            lower_virtual_function(l, pointer, class_destructor(l->sema, type->decl), true), 1,
            &pointer);
    lower_fall_into(l, done);
    return;
  }
  IrRef size = ir_const(l->fn, IR_I64, takes_size(expr->decl) ? layout_size(l->sema, type) : 0);
  if (!expr->is_array) {
    lower_destroy(l, object, type);
  } else if (type_needs_destruction(type) ||
             (takes_size(expr->decl) && decl_is_member(expr->decl))) {
    int64_t cookie = MAX_OF(object.align, 8);
    IrRef count = ir_load(&l->b, IR_I64, ir_offset(&l->b, pointer, -8), 8);
    destroy_elements(l, object, type, count);
    size = lower_plain(l, IR_ADD, lower_plain(l, IR_MUL, size, count),
                       ir_const(l->fn, IR_I64, cookie));
    pointer = ir_offset(&l->b, pointer, -cookie);
  }
  lower_deallocate(l, expr->decl, pointer, size, object.align);
  lower_fall_into(l, done);
}
