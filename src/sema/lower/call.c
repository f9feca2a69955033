// Calls. The operands are, in order: the address of a class result, `this`, the arguments (a class
// as the address of the caller's copy), and the address of any variadic arguments, packed.
#include "sema/lower/lowering.h"

typedef VEC(IrRef) Operands;

IrRef lower_call_symbol(Lowerer *l, IrFunction *callee, uint32_t count, const IrRef *args) {
  return ir_call(&l->b, callee->result, ir_function_address(l->fn, callee), count, args);
}

static IrRef pack_variadic(Lowerer *l, Expr *const *arguments, uint32_t count) {
  if (!count) return lower_zero(l, IR_PTR);
  uint64_t *offsets = ARENA_ARRAY(&l->unit->scratch, uint64_t, count), size = 0;
  uint32_t align = 8;
  for (uint32_t i = 0; i < count; i++) {
    const Type *type = arguments[i]->type;
    if (type->kind == TYPE_LONG_DOUBLE) type = type_basic(l->sema, TYPE_DOUBLE);
    align = MAX_OF(align, layout_alignment(l->sema, type));
    offsets[i] = align_up(size, layout_alignment(l->sema, type));
    size = offsets[i] + layout_size(l->sema, type);
  }
  Place buffer = {ir_alloca(l->fn, size, align, l->b.loc), align};
  for (uint32_t i = 0; i < count; i++)
    lower_initialize(l, lower_part(l, buffer, (int64_t)offsets[i]), arguments[i]->type,
                     arguments[i]);
  return lower_generic(l, buffer.address);
}

static IrRef argument(Lowerer *l, const Expr *initializer) {
  if (initializer->category != CATEGORY_PRVALUE || !lower_in_memory(initializer->type))
    return lower_value(l, initializer);
  return lower_generic(l, lower_materialize(l, initializer).address);
}

static void add_arguments(Lowerer *l, Operands *operands, const Type *type, ExprList arguments) {
  Arena *arena = &l->unit->scratch;
  for (uint32_t i = 0; i < type->count; i++)
    VEC_PUSH(arena, *operands, argument(l, arguments.items[i]));
  if (type->signature.is_variadic)
    VEC_PUSH(arena, *operands,
             pack_variadic(l, arguments.items + type->count, arguments.count - type->count));
}

static IrRef immediate(Lowerer *l, const Expr *invocation, const Place *result) {
  const Constant *value = constant_of_invocation(l->sema, invocation);
  if (value->type->kind == TYPE_VOID) return 0;
  IrVariable *variable = lower_constant(l->unit, value, invocation->loc);
  Place place = {ir_variable_address(l->fn, variable), variable->align};
  if (!result) return lower_load(l, place, value->type);
  lower_copy(l, *result, place, layout_data_size(l->sema, value->type));
  return 0;
}

void lower_construct(Lowerer *l, const Expr *construction, Place object) {
  if (construction->decl->function.is_consteval) {
    immediate(l, construction, &object);
    return;
  }
  Operands operands = {0};
  VEC_PUSH(&l->unit->scratch, operands, lower_generic(l, object.address));
  add_arguments(l, &operands, construction->decl->type, construction->arguments);
  l->b.loc = construction->loc;
  IrFunction *constructor =
      lower_function(l->unit, construction->decl, object.base, 0, construction->loc);
  lower_call_symbol(l, constructor, operands.count, operands.items);
}

static IrRef trivial_member(Lowerer *l, const Expr *call) {
  if (!call->arguments.count) return lower_discard(l, call->right), 0;
  Place from = lower_place(l, call->arguments.items[0]), to = lower_place(l, call->right);
  lower_copy(l, to, from, layout_data_size(l->sema, call->right->type));
  return lower_generic(l, to.address);
}

// Whether the object's class, or the function, leaves no room for an overrider.
static bool is_sealed(const Expr *call) {
  const Expr *object = call->right;
  return call->decl->function.is_final || call->decl->parent->record.is_final ||
         (object->kind == EXPR_VARIABLE && !type_is_reference(object->decl->type));
}

// C++17 evaluates the right side of an assignment first, also when the operator is a function.
static bool is_assignment(const Decl *function) {
  return function && function->name >= ATOM_OPERATOR_ASSIGN &&
         function->name <= ATOM_OPERATOR_SHR_ASSIGN;
}

IrRef lower_call(Lowerer *l, const Expr *call, const Place *result) {
  Decl *function = call->decl;
  if (function && function->attributes->operation) return lower_operation(l, call, result);
  if (function && function->function.is_consteval) return immediate(l, call, result);
  if (function && function->function.is_trivial) return trivial_member(l, call);
  const Type *type = function ? function->type : call->left->type->target;
  Arena *arena = &l->unit->scratch;
  Operands operands = {0};
  if (result) VEC_PUSH(arena, operands, lower_generic(l, result->address));

  uint32_t self_index = operands.count;
  bool object_is_last = call->right && is_assignment(function);
  if (call->right) VEC_PUSH(arena, operands, object_is_last ? 0 : lower_address(l, call->right));
  IrRef callee = function ? 0 : lower_value(l, call->left);
  add_arguments(l, &operands, type, call->arguments);
  if (object_is_last) operands.items[self_index] = lower_address(l, call->right);
  l->b.loc = call->loc;

  if (function && !function->function.has_this && call->right) {
    memmove(operands.items + self_index, operands.items + self_index + 1,
            sizeof(IrRef) * (--operands.count - self_index));
  } else if (!function && call->right) {
    operands.items[self_index] =
        ir_binary(&l->b, IR_PTRADD, operands.items[self_index], lower_lane(l, callee, 1));
    callee = ir_bitcast(&l->b, lower_lane(l, callee, 0), IR_PTR);
  } else if (function && call->is_virtual && !is_sealed(call)) {
    callee = lower_virtual_function(l, operands.items[self_index], function, false);
  }
  if (!callee)
    callee =
        ir_function_address(l->fn, lower_function(l->unit, function, (Subobject){0}, 0, call->loc));
  IrType result_type = result ? IR_VOID : lower_type(l->sema, type->target);
  IrRef value = ir_call(&l->b, result_type, callee, operands.count, operands.items);
  return result_type ? value : 0;
}
