// Statements: declarations, control flow, and the cleanups that each way out of a scope runs.
#include <stdlib.h>

#include "sema/lower/lowering.h"

// A switch with more cases than this compares against the middle one first.
enum { MAX_LINEAR_CASES = 4 };

static void discard_full(Lowerer *l, const Expr *expr) {
  const Cleanup *outer = l->cleanups;
  lower_discard(l, expr);
  lower_end_full_expression(l, outer);
}

static IrRef value_of_full(Lowerer *l, const Expr *expr) {
  const Cleanup *outer = l->cleanups;
  IrRef value = lower_value(l, expr);
  lower_end_full_expression(l, outer);
  return value;
}

static bool makes_cleanups(Sema *sema, const Expr *expr) {
  if (!expr || expr->kind == EXPR_BOUND) return false;
  sema_check_stack(sema, expr->loc);
  if (expr->category == CATEGORY_PRVALUE && lower_in_memory(expr->type) &&
      type_needs_destruction(expr->type))
    return true;
  VEC_EACH (argument, expr->arguments)
    if (makes_cleanups(sema, *argument)) return true;
  return makes_cleanups(sema, expr->left) || makes_cleanups(sema, expr->right) ||
         makes_cleanups(sema, expr->third);
}

static void branch_on_full(Lowerer *l, const Expr *condition, IrBlockId if_true,
                           IrBlockId if_false) {
  if (makes_cleanups(l->sema, condition))
    lower_fork(l, value_of_full(l, condition), if_true, if_false);
  else
    lower_branch(l, condition, if_true, if_false);
}

// ---- Declarations ----

// A table that never changes is read where it is, instead of being copied by every thread.
static bool share_constant(Lowerer *l, Decl *variable, Local *local) {
  const Type *type = variable->type, *element = type_without_extents(type);
  bool is_fixed = type_is_const(type) || (!local->is_written && !local->is_addressed);
  if (!is_fixed || type_is_volatile(type) ||
      !(variable->is_constexpr || type->kind == TYPE_ARRAY) || type_needs_destruction(type) ||
      (element->kind == TYPE_CLASS && element->decl->record.has_mutable))
    return false;
  const Expr *initializer = variable->variable.initializer;
  if (!initializer || initializer->kind == EXPR_UNINITIALIZED ||
      !constant_of_variable(l->sema, variable, false))
    return false;
  // Pointers loaded from a table would hide their address spaces.
  const Constant *value = variable->variable.value;
  if (!variable->is_constexpr && memchr(value->marks, MARK_POINTER, value->size)) return false;
  IrVariable *table = lower_constant(l->unit, value, l->b.loc);
  local->place = (Place){ir_variable_address(l->fn, table), table->align};
  return true;
}

static void declare(Lowerer *l, Decl *variable) {
  if (!decl_is_automatic(variable)) return;
  const Type *type = variable->type;
  Local *local = &l->locals[variable->local_index];
  if (variable == l->result_variable)
    local->place = l->result;
  else if (lower_in_memory(type) && share_constant(l, variable, local))
    return;
  else
    local->place = lower_local_storage(l, variable);

  const Expr *initializer = variable->variable.initializer;
  IrRef constant =
      variable->is_constexpr && !lower_in_memory(type) ? lower_named_constant(l, variable) : 0;
  const Cleanup *outer = l->cleanups;
  if (constant)
    lower_store(l, local->place, type, constant);
  else if (initializer)
    lower_initialize(l, local->place, type, initializer);
  else if (local->place.variable)
    lower_store(l, local->place, type, ir_undef(l->fn, lower_type(l->sema, type)));
  if (!l->has_labels) lower_fix_value(l, variable);
  lower_end_full_expression(l, outer);
  if (variable != l->result_variable) lower_push_cleanup(l, local->place, type, false);
}

// ---- Jumps ----

static Exit *label_target(Lowerer *l, const Stmt *label) {
  Exit *target = map_get_pointer(&l->labels, (uintptr_t)label);
  if (!target) {
    target = ARENA_NEW(&l->unit->scratch, Exit);
    target->block = ir_block_new(l->fn);
    map_put_pointer(&l->unit->scratch, &l->labels, (uintptr_t)label, target);
  }
  return target;
}

static void leave_for(Lowerer *l, Exit exit) {
  lower_run_cleanups(l, exit.cleanups);
  lower_jump(l, exit.block);
  lower_enter(l, ir_block_new(l->fn));
}

// A goto's block stays open until the label's scope is known.
void lower_resolve_gotos(Lowerer *l) {
  VEC_EACH (jump, l->gotos) {
    l->b.block = jump->from.block;
    l->b.loc = jump->label->loc;
    l->cleanups = jump->from.cleanups;
    l->is_reachable = true;
    leave_for(l, *label_target(l, jump->label));
  }
}

void lower_return(Lowerer *l, IrRef value) {
  if (l->is_reachable)
    ir_return(&l->b, value || !l->fn->result ? value : ir_undef(l->fn, l->fn->result));
}

static void return_from(Lowerer *l, const Expr *expr) {
  const Cleanup *outer = l->cleanups;
  IrRef value = 0;
  if (expr && !l->result.address)
    value = lower_value(l, expr);
  else if (expr && !l->result_variable)
    lower_initialize(l, l->result, expr->type, expr);
  lower_run_cleanups(l, NULL);
  l->cleanups = outer;
  if (l->on_return.block)
    lower_jump(l, l->on_return.block);
  else
    lower_return(l, value);
  lower_enter(l, ir_block_new(l->fn));
}

// ---- Selection and loops ----

static void choose(Lowerer *l, const Stmt *stmt) {
  IrBlockId body = ir_block_new(l->fn), otherwise = ir_block_new(l->fn);
  IrBlockId done = stmt->otherwise ? ir_block_new(l->fn) : otherwise;
  branch_on_full(l, stmt->expr, body, otherwise);
  lower_enter(l, body);
  lower_stmt(l, stmt->body);
  if (stmt->otherwise) {
    lower_jump(l, done);
    lower_enter(l, otherwise);
    lower_stmt(l, stmt->otherwise);
  }
  lower_fall_into(l, done);
}

static void loop(Lowerer *l, const Stmt *stmt) {
  Exit outer_break = l->on_break, outer_continue = l->on_continue;
  IrBlockId head = ir_block_new(l->fn), next = ir_block_new(l->fn), done = ir_block_new(l->fn);
  ir_block(l->fn, head)->unroll = stmt->unroll;
  lower_fall_into(l, head);
  l->is_reachable = true; // perhaps only by way of a label inside
  Exit leave = {done, l->cleanups};
  lower_list(l, stmt->setup);
  if (stmt->expr && !stmt->tests_last) {
    IrBlockId body = ir_block_new(l->fn),
              failed = l->cleanups == leave.cleanups ? done : ir_block_new(l->fn);
    branch_on_full(l, stmt->expr, body, failed);
    if (failed != done && lower_enter(l, failed)) leave_for(l, leave);
    lower_enter(l, body);
  }

  l->on_break = leave;
  l->on_continue = (Exit){next, l->cleanups};
  lower_stmt(l, stmt->body);
  l->on_break = outer_break;
  l->on_continue = outer_continue;
  if (ir_block(l->fn, next)->preds.count) lower_fall_into(l, next);
  if (stmt->step && l->is_reachable) discard_full(l, stmt->step);
  lower_end_scope(l, leave.cleanups);
  if (stmt->expr && stmt->tests_last)
    branch_on_full(l, stmt->expr, head, done);
  else
    lower_jump(l, head);
  lower_enter(l, done);
}

typedef struct Case {
  uint64_t key; // `low`, in an order that is right when compared without sign
  uint64_t low, high;
  IrBlockId block;
} Case;

static int compare_cases(const void *a, const void *b) {
  uint64_t first = ((const Case *)a)->key, second = ((const Case *)b)->key;
  return (first > second) - (first < second);
}

static void dispatch(Lowerer *l, IrRef value, bool is_signed, const Case *cases, uint32_t count,
                     IrBlockId otherwise) {
  IrType type = ir_type_of(l->fn, value);
  if (count > MAX_LINEAR_CASES) {
    uint32_t half = count / 2;
    IrBlockId upper = lower_begin_if(l, lower_test(l, is_signed ? IR_SLT : IR_ULT, value,
                                                   ir_const(l->fn, type, cases[half].low)));
    dispatch(l, value, is_signed, cases, half, otherwise);
    lower_enter(l, upper);
    dispatch(l, value, is_signed, cases + half, count - half, otherwise);
    return;
  }
  for (const Case *item = cases; item < cases + count; item++) {
    IrRef low = ir_const(l->fn, type, item->low), matches;
    if (item->low == item->high)
      matches = lower_test(l, IR_EQ, value, low);
    else
      matches = lower_test(l, IR_ULE, lower_plain(l, IR_SUB, value, low),
                           ir_const(l->fn, type, item->high - item->low));
    IrBlockId next = ir_block_new(l->fn);
    lower_fork(l, matches, item->block, next);
    lower_enter(l, next);
  }
  lower_jump(l, otherwise);
}

static void switch_on(Lowerer *l, const Stmt *stmt) {
  bool is_signed = type_is_signed(stmt->expr->type);
  IrRef value = value_of_full(l, stmt->expr);
  IrType type = ir_type_of(l->fn, value);
  if (type == IR_PAIR)
    sema_error(l->sema, stmt->loc, "a switch on a 128-bit integer is not supported");
  value = lower_resize(l, value, MAX_OF(type, IR_I32), is_signed);

  Exit outer_break = l->on_break, leave = {ir_block_new(l->fn), l->cleanups};
  IrBlockId otherwise = leave.block;
  Case *cases = ARENA_ARRAY(&l->unit->scratch, Case, stmt->cases.count);
  uint32_t count = 0;
  VEC_EACH (item, stmt->cases) {
    const Stmt *label = *item;
    IrBlockId block = label_target(l, label)->block;
    if (label->is_default)
      otherwise = block;
    else
      cases[count++] =
          (Case){label->low ^ (uint64_t)is_signed << 63, label->low, label->high, block};
  }
  qsort(cases, count, sizeof *cases, compare_cases);
  dispatch(l, value, is_signed, cases, count, otherwise);

  lower_enter(l, ir_block_new(l->fn));
  l->on_break = leave;
  lower_stmt(l, stmt->body);
  l->on_break = outer_break;
  lower_fall_into(l, leave.block);
}

static bool has_label(Sema *sema, const Stmt *stmt) {
  if (!stmt) return false;
  sema_check_stack(sema, stmt->loc);
  if (stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE) return true;
  for (const Stmt *inner = stmt->body; inner; inner = inner->next)
    if (has_label(sema, inner)) return true;
  return has_label(sema, stmt->otherwise);
}

void lower_list(Lowerer *l, const Stmt *list) {
  for (; list; list = list->next) lower_stmt(l, list);
}

void lower_stmt(Lowerer *l, const Stmt *stmt) {
  if (!stmt || (!l->is_reachable && stmt->kind != STMT_DECLARE && !has_label(l->sema, stmt)))
    return;
  sema_check_stack(l->sema, stmt->loc);
  l->b.loc = stmt->loc;
  const Cleanup *outer = l->cleanups;
  switch (stmt->kind) {
  case STMT_EXPRESSION: discard_full(l, stmt->expr); break;
  case STMT_DECLARE: declare(l, stmt->decl); break;
  case STMT_BLOCK:
    lower_list(l, stmt->body);
    lower_end_scope(l, outer);
    break;
  case STMT_IF: choose(l, stmt); break;
  case STMT_LOOP: loop(l, stmt); break;
  case STMT_SWITCH: switch_on(l, stmt); break;
  case STMT_CASE:
  case STMT_LABEL:
    label_target(l, stmt)->cleanups = outer;
    lower_fall_into(l, label_target(l, stmt)->block);
    l->is_reachable |= stmt->kind == STMT_LABEL;
    break;
  case STMT_GOTO:
    VEC_PUSH(&l->unit->scratch, l->gotos, (PendingGoto){{l->b.block, outer}, stmt->decl->label});
    lower_enter(l, ir_block_new(l->fn));
    break;
  case STMT_BREAK: leave_for(l, l->on_break); break;
  case STMT_CONTINUE: leave_for(l, l->on_continue); break;
  case STMT_RETURN: return_from(l, stmt->expr); break;
  default: lower_asm(l, stmt);
  }
}
