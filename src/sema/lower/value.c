// Scalar prvalues, and the expressions that choose or sequence others.
#include "sema/lower/lowering.h"

// How many operations are worth doing needlessly to spare a branch.
enum { SPECULATION_BUDGET = 12 };

static bool spend_on(const Lowerer *l, const Expr *expr, int *budget) {
  if (--*budget < 0) return false;
  switch (expr->kind) {
  case EXPR_INTEGER:
  case EXPR_FLOAT: return true;
  case EXPR_VARIABLE:
    return lower_is_own(l, expr->decl) && !type_is_reference(expr->decl->type) &&
           l->locals[expr->decl->local_index].place.variable;
  case EXPR_LOAD: ++*budget; return spend_on(l, expr->left, budget);
  case EXPR_UNARY: return spend_on(l, expr->left, budget);
  case EXPR_CAST:
    return (expr->cast == CAST_NOTHING || expr->cast == CAST_ARITHMETIC ||
            expr->cast == CAST_TO_BOOL) &&
           spend_on(l, expr->left, budget);
  case EXPR_BINARY:
  case EXPR_COMPARE:
  case EXPR_LOGICAL:
    return expr->op != TOKEN_SLASH && expr->op != TOKEN_PERCENT &&
           spend_on(l, expr->left, budget) && spend_on(l, expr->right, budget);
  default: return false;
  }
}

// Whether it touches only SSA variables, changes nothing, and is small.
static bool is_cheap(const Lowerer *l, const Expr *expr) {
  return spend_on(l, expr, &(int){SPECULATION_BUDGET});
}

const Expr *lower_prefix(Lowerer *l, const Expr *expr) {
  if (expr->kind == EXPR_COMMA)
    lower_discard(l, expr->left);
  else
    map_put(&l->unit->scratch, &l->bound, (uintptr_t)expr->left, lower_value(l, expr->left));
  return expr->right;
}

IrRef lower_named_constant(Lowerer *l, Decl *variable) {
  const Type *type = variable->type;
  if (type->qualifiers != QUALIFIER_CONST || variable->variable.storage == STORAGE_SHARED) return 0;
  IrType value_type = lower_type(l->sema, type);
  const Constant *constant =
      ir_is_vector(value_type) ? NULL : constant_of_variable(l->sema, variable, false);
  if (!constant || constant->marks[0] != MARK_DATA) return 0;
  uint64_t bits = 0;
  memcpy(&bits, constant->bytes, ir_bytes(value_type));
  return ir_const(l->fn, value_type, bits);
}

// Loading before choosing keeps the variables in `a < b ? a : b` out of memory.
static IrRef loaded(Lowerer *l, const Expr *glvalue) {
  sema_check_stack(l->sema, glvalue->loc);
  const Expr *left = glvalue->left;
  IrRef value = 0;
  switch (glvalue->kind) {
  case EXPR_CONDITIONAL: return lower_conditional(l, glvalue, WANT_LOADED, NULL);
  case EXPR_COMMA:
  case EXPR_LET: return loaded(l, lower_prefix(l, glvalue));
  case EXPR_VARIABLE:
    if (!lower_is_own(l, glvalue->decl)) value = lower_named_constant(l, glvalue->decl);
    break;
  case EXPR_CAST:
    if (glvalue->cast == CAST_NOTHING && !type_is_volatile(glvalue->type)) return loaded(l, left);
    break;
  case EXPR_FIELD:
    if (left->kind == EXPR_VARIABLE && left->decl->attributes->operation)
      return lower_special(l, left->decl, glvalue->decl->field.index);
    break;
  default: break;
  }
  return value ? value : lower_load(l, lower_place(l, glvalue), glvalue->type);
}

static IrRef as_wanted(Lowerer *l, const Expr *expr, Want want, const Place *object) {
  if (want == WANT_VALUE) return lower_value(l, expr);
  if (want == WANT_LOADED) return loaded(l, expr);
  if (want == WANT_NOTHING)
    lower_discard(l, expr);
  else
    lower_initialize(l, *object, expr->type, expr);
  return 0;
}

// Notes that what follows runs only sometimes. The caller restores `fork` from the result.
static IrBlockId begin_sometimes(Lowerer *l) {
  IrBlockId outer = l->fork;
  if (outer == IR_NO_BLOCK) l->fork = l->b.block;
  return outer;
}

void lower_branch(Lowerer *l, const Expr *condition, IrBlockId if_true, IrBlockId if_false) {
  sema_check_stack(l->sema, condition->loc);
  if (condition->kind == EXPR_UNARY && condition->op == TOKEN_BANG &&
      condition->left->type->kind == TYPE_BOOL) {
    lower_branch(l, condition->left, if_false, if_true);
  } else if (condition->kind == EXPR_LOGICAL && !is_cheap(l, condition->right)) {
    IrBlockId second = ir_block_new(l->fn), outer = begin_sometimes(l);
    bool is_and = condition->op == TOKEN_AMP_AMP;
    lower_branch(l, condition->left, is_and ? second : if_true, is_and ? if_false : second);
    if (lower_enter(l, second)) lower_branch(l, condition->right, if_true, if_false);
    l->fork = outer;
  } else {
    lower_fork(l, lower_value(l, condition), if_true, if_false);
  }
}

IrRef lower_conditional(Lowerer *l, const Expr *expr, Want want, const Place *object) {
  bool is_scalar =
      want == WANT_LOADED || (want == WANT_VALUE && expr->category == CATEGORY_PRVALUE);
  IrType type = is_scalar ? lower_type(l->sema, expr->type) : want == WANT_VALUE ? IR_PTR : IR_VOID;
  if (is_scalar && !ir_is_vector(type) && is_cheap(l, expr->right) && is_cheap(l, expr->third)) {
    IrRef condition = lower_value(l, expr->left), first = as_wanted(l, expr->right, want, NULL);
    return LOWER_OP(l, (IrOperation){IR_SELECT}, type, condition, first,
                    as_wanted(l, expr->third, want, NULL));
  }
  IrBlockId arms[] = {ir_block_new(l->fn), ir_block_new(l->fn)}, done = ir_block_new(l->fn);
  IrBlockId outer = begin_sometimes(l);
  uint32_t result = lower_new_variable(l);
  lower_branch(l, expr->left, arms[0], arms[1]);
  for (int i = 0; i < 2; i++) {
    if (!lower_enter(l, arms[i])) continue;
    IrRef value = as_wanted(l, i ? expr->third : expr->right, want, object);
    if (type && value) lower_set(l, result, value);
    lower_jump(l, done);
  }
  lower_enter(l, done);
  l->fork = outer;
  return type ? lower_get(l, result, type) : 0;
}

static IrRef logical(Lowerer *l, const Expr *expr) {
  bool is_and = expr->op == TOKEN_AMP_AMP;
  IrRef left = lower_value(l, expr->left);
  if (is_cheap(l, expr->right))
    return lower_plain(l, is_and ? IR_AND : IR_OR, left, lower_value(l, expr->right));
  uint32_t result = lower_new_variable(l);
  lower_set(l, result, ir_const(l->fn, IR_I1, !is_and));
  IrBlockId second = ir_block_new(l->fn), done = ir_block_new(l->fn), outer = begin_sometimes(l);
  lower_fork(l, left, is_and ? second : done, is_and ? done : second);
  if (lower_enter(l, second)) lower_set(l, result, lower_value(l, expr->right));
  lower_fall_into(l, done);
  l->fork = outer;
  return lower_get(l, result, IR_I1);
}

IrRef lower_statements(Lowerer *l, const Expr *expr, Want want, const Place *object) {
  const Cleanup *outer = l->cleanups;
  IrBlockId fork = l->fork;
  l->fork = IR_NO_BLOCK;
  lower_list(l, expr->statements->body);
  IrRef value = expr->left ? as_wanted(l, expr->left, want, object) : 0;
  lower_end_scope(l, outer);
  l->fork = fork;
  return value;
}

// ---- Casts ----

IrRef lower_null(Lowerer *l, const Type *type) {
  IrType value_type = lower_type(l->sema, type);
  if (!value_type) return 0;
  return constant_zero_is_all_zeros(l->sema, type) ? lower_zero(l, value_type)
                                                   : ir_const(l->fn, IR_I64, UINT64_MAX);
}

// How far a pointer moves in one step along a base that is not virtual.
static int64_t base_step(Lowerer *l, const Base *base, const Type *from, const Type *to) {
  if (from->decl == base->type->decl) return -(int64_t)layout_base_offset(l->sema, to->decl, base);
  return (int64_t)layout_base_offset(l->sema, from->decl, base);
}

static IrRef convert_member_pointer(Lowerer *l, const Expr *expr, IrRef value) {
  IrRef step = ir_const(l->fn, IR_I64,
                        -base_step(l, expr->base, expr->left->type->other, expr->type->other));
  if (lower_is_method_pointer(expr->type))
    return lower_pair(l, lower_lane(l, value, 0),
                      lower_plain(l, IR_ADD, lower_lane(l, value, 1), step));
  IrRef is_set = lower_truth(l, expr->type, value);
  return ir_select(&l->b, is_set, lower_plain(l, IR_ADD, value, step), value);
}

static bool is_never_null(const Expr *pointer) {
  while (pointer->kind == EXPR_CAST && pointer->left->type->kind == TYPE_POINTER)
    pointer = pointer->left;
  return pointer->kind == EXPR_THIS || pointer->kind == EXPR_ADDRESS;
}

static IrRef convert_pointer(Lowerer *l, const Expr *expr, IrRef pointer) {
  const Type *from = expr->left->type->target;
  if (!expr->base->is_virtual) {
    IrRef moved = ir_offset(&l->b, pointer, base_step(l, expr->base, from, expr->type->target));
    if (moved == pointer || is_never_null(expr->left)) return moved;
    return ir_select(&l->b, lower_truth(l, expr->type, pointer), moved, pointer);
  }
  uint32_t result = lower_new_variable(l);
  lower_set(l, result, pointer);
  IrBlockId done =
      lower_begin_if(l, is_never_null(expr->left) ? ir_const(l->fn, IR_I1, 1)
                                                  : lower_truth(l, expr->type, pointer));
  lower_set(l, result,
            lower_to_base(l, lower_object_at(l, pointer, from), from->decl, expr->base).address);
  lower_fall_into(l, done);
  return lower_get(l, result, IR_PTR);
}

static IrRef cast(Lowerer *l, const Expr *expr) {
  const Type *from = expr->left->type, *to = expr->type;
  IrType type = lower_type(l->sema, to);
  if (expr->cast == CAST_TO_VOID) return lower_discard(l, expr->left), 0;
  if (expr->cast == CAST_BITS &&
      (lower_in_memory(from) || ir_bits(type) != ir_bits(lower_type(l->sema, from))))
    return lower_load(l, lower_materialize(l, expr->left), to);
  IrRef value = lower_value(l, expr->left);
  l->b.loc = expr->loc;
  switch (expr->cast) {
  case CAST_ARITHMETIC: return lower_convert(l, to, from, value);
  case CAST_TO_BOOL: return lower_truth(l, from, value);
  case CAST_POINTER_TO_INTEGER:
    return lower_resize(l, ir_bitcast(&l->b, value, IR_I64), type, false);
  case CAST_INTEGER_TO_POINTER:
    return ir_bitcast(&l->b, lower_resize(l, value, IR_I64, type_is_signed(from)), IR_PTR);
  case CAST_SPLAT: return lower_splat(l, type, value);
  case CAST_TO_BASE:
  case CAST_TO_DERIVED:
    return (to->kind == TYPE_POINTER ? convert_pointer : convert_member_pointer)(l, expr, value);
  default:
    return from->kind == TYPE_NULLPTR ? lower_null(l, to)
           : type                     ? ir_bitcast(&l->b, value, type)
                                      : 0;
  }
}

// ---- The rest ----

static IrRef two_operands(Lowerer *l, const Expr *expr) {
  IrRef left = lower_value(l, expr->left), right = lower_value(l, expr->right);
  l->b.loc = expr->loc;
  if (expr->kind == EXPR_BINARY) return lower_binary(l, expr->op, expr->type, left, right);
  if (expr->kind == EXPR_COMPARE) return lower_compare(l, expr, left, right);
  int64_t stride = (int64_t)layout_size(l->sema, expr->left->type->target);
  if (expr->kind == EXPR_POINTER_OFFSET)
    return lower_element(l, (Place){left, 1}, right, type_is_signed(expr->right->type),
                         expr->op == TOKEN_MINUS ? -stride : stride)
        .address;

  // The division is exact: shift, and multiply by the inverse of the stride's odd part.
  left = ir_bitcast(&l->b, left, IR_I64);
  IrRef distance = lower_plain(l, IR_SUB, left, ir_bitcast(&l->b, right, IR_I64));
  int twos = stride ? __builtin_ctzll(stride) : 0;
  uint64_t odd = (uint64_t)stride >> twos, inverse = odd;
  for (int i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
  if (twos) distance = ir_binary_imm(&l->b, IR_ASHR, distance, twos);
  return inverse == 1 ? distance : ir_binary_imm(&l->b, IR_MUL, distance, inverse);
}

static IrRef member_address(Lowerer *l, const Expr *expr) {
  if (expr->decl->kind != DECL_FUNCTION)
    return ir_const(l->fn, IR_I64, constant_member_offset(l->sema, expr->decl, expr->type));
  IrRef target = ir_function_address(l->fn, lower_method_target(l->unit, expr->decl, expr->loc));
  return lower_pair(l, ir_bitcast(&l->b, target, IR_I64), lower_zero(l, IR_I64));
}

static IrRef vector_from_lanes(Lowerer *l, const Expr *expr) {
  IrType type = lower_type(l->sema, expr->type);
  IrRef lanes[IR_MAX_LANES] = {0};
  for (unsigned i = 0; i < ir_lanes(type); i++)
    lanes[i] = i < expr->arguments.count ? lower_value(l, expr->arguments.items[i])
                                         : lower_zero(l, ir_scalar(type));
  return lower_vector(l, type, lanes);
}

static IrRef lane_value(Lowerer *l, const Expr *expr) {
  if (expr->right->kind == EXPR_INTEGER && expr->right->bits < expr->left->type->length)
    return lower_lane(l, lower_value(l, expr->left), (unsigned)expr->right->bits);
  return lower_load(l, lower_place(l, expr), expr->type);
}

static void destroy(Lowerer *l, const Expr *expr) {
  if (!type_needs_destruction(expr->left->type)) {
    lower_discard(l, expr->left);
  } else if (expr->is_virtual) {
    IrRef object = lower_address(l, expr->left);
    const Decl *destructor = class_destructor(l->sema, expr->left->type->decl);
    ir_call(&l->b, IR_VOID, lower_virtual_function(l, object, destructor, false), 1, &object);
  } else {
    lower_destroy(l, lower_place(l, expr->left), expr->left->type);
  }
}

// Either __builtin_is_constant_evaluated, or a `throw` in a constexpr function.
IrRef lower_builtin(Lowerer *l, const Expr *expr, IrType type) {
  if (expr->builtin != ATOM_THROW) return lower_zero(l, IR_I1);
  lower_stop(l, IR_TRAP);
  return type ? ir_undef(l->fn, type) : 0;
}

IrRef lower_value(Lowerer *l, const Expr *expr) {
  if (expr->category != CATEGORY_PRVALUE) return lower_address(l, expr);
  sema_check_stack(l->sema, expr->loc);
  l->b.loc = expr->loc;
  IrRef value, self;
  switch (expr->kind) {
  case EXPR_INTEGER: {
    IrType type = lower_type(l->sema, expr->type);
    if (type != IR_PAIR) return ir_const(l->fn, type, expr->bits);
    return lower_resize(l, ir_const(l->fn, IR_I64, expr->bits), type, type_is_signed(expr->type));
  }
  case EXPR_FLOAT: return ir_const_float(l->fn, lower_type(l->sema, expr->type), expr->real);
  case EXPR_ZERO: return lower_null(l, expr->type);
  case EXPR_UNINITIALIZED: return ir_undef(l->fn, lower_type(l->sema, expr->type));
  case EXPR_THIS: return lower_generic(l, l->around.self);
  case EXPR_MEMBER_ADDRESS: return member_address(l, expr);
  case EXPR_LANE: return lane_value(l, expr);
  case EXPR_LOAD: return loaded(l, expr->left);
  case EXPR_ADDRESS: return lower_address(l, expr->left);
  case EXPR_CAST: return cast(l, expr);
  case EXPR_UNARY: return lower_unary(l, expr->op, expr->left->type, lower_value(l, expr->left));
  case EXPR_BINARY:
  case EXPR_COMPARE:
  case EXPR_POINTER_OFFSET:
  case EXPR_POINTER_DIFFERENCE: return two_operands(l, expr);
  case EXPR_LOGICAL: return logical(l, expr);
  case EXPR_CONDITIONAL: return lower_conditional(l, expr, WANT_VALUE, NULL);
  case EXPR_COMMA:
  case EXPR_LET: return lower_value(l, lower_prefix(l, expr));
  case EXPR_BOUND: return (IrRef)map_get(&l->bound, (uintptr_t)expr->left);
  case EXPR_UPDATE: lower_update(l, expr, &value); return value;
  case EXPR_OLD_VALUE: return l->around.old_value;
  case EXPR_OPERAND: return l->around.operand;
  case EXPR_CALL: return lower_call(l, expr, NULL);
  case EXPR_AGGREGATE: return vector_from_lanes(l, expr);
  case EXPR_DEFAULT_MEMBER:
    self = l->around.self;
    l->around.self = l->around.aggregate;
    value = lower_value(l, expr->left);
    l->around.self = self;
    return value;
  case EXPR_NEW: return lower_new(l, expr);
  case EXPR_DELETE: lower_delete(l, expr); return 0;
  case EXPR_DESTROY: destroy(l, expr); return 0;
  case EXPR_STATEMENTS: return lower_statements(l, expr, WANT_VALUE, NULL);
  case EXPR_BUILTIN: return lower_builtin(l, expr, lower_type(l->sema, expr->type));
  default:
    sema_error(l->sema, expr->loc, "internal compiler error: expression %d has no value",
               expr->kind);
  }
}

void lower_discard(Lowerer *l, const Expr *expr) {
  sema_check_stack(l->sema, expr->loc);
  bool is_object = expr->category == CATEGORY_PRVALUE && lower_in_memory(expr->type);
  if (is_object)
    lower_materialize(l, expr);
  else if (expr->kind == EXPR_CONDITIONAL)
    lower_conditional(l, expr, WANT_NOTHING, NULL);
  else if (expr->kind == EXPR_COMMA || expr->kind == EXPR_LET)
    lower_discard(l, lower_prefix(l, expr));
  else if (expr->kind == EXPR_CAST && expr->cast == CAST_NOTHING)
    lower_discard(l, expr->left);
  else if (expr->category == CATEGORY_PRVALUE)
    lower_value(l, expr);
  else if (expr->kind != EXPR_VARIABLE && expr->kind != EXPR_FUNCTION && expr->kind != EXPR_STRING)
    lower_place(l, expr);
}
