// One walk over a function before it is lowered, to learn how its locals are used: which can live
// in SSA form, which are never changed, and whether one can be built in the caller's result.
#include "sema/lower/lowering.h"

typedef enum Use { USE_READ = 0, USE_WRITE = 1, USE_ADDRESS = 2 } Use;

typedef struct Walk {
  Lowerer *l;
  const Decl *returned; // the variable that every `return` so far copies
  bool returns_others;
} Walk;

static void walk_stmts(Walk *w, const Stmt *list);
static void walk(Walk *w, const Expr *expr, unsigned use);

// An array that is only subscripted is used as its elements are.
static void walk_pointer(Walk *w, const Expr *pointer, unsigned use) {
  for (; pointer->kind == EXPR_POINTER_OFFSET; pointer = pointer->left)
    walk(w, pointer->right, USE_READ);
  if (pointer->kind == EXPR_ADDRESS && pointer->left->type->kind == TYPE_ARRAY)
    walk(w, pointer->left, use);
  else
    walk(w, pointer, USE_READ);
}

// How an expression that passes on its operand uses it. This must agree with value.c and place.c.
static bool walk_transparent(Walk *w, const Expr *expr, unsigned use) {
  switch (expr->kind) {
  case EXPR_LOAD: walk(w, expr->left, USE_READ); return true;
  case EXPR_FIELD:
    walk(w, expr->left, type_is_reference(expr->decl->type) ? USE_READ : use);
    return true;
  case EXPR_DEREFERENCE: walk_pointer(w, expr->left, use); return true;
  case EXPR_CAST:
    if (expr->cast == CAST_TO_VOID)
      walk(w, expr->left, USE_READ);
    else if (type_is_volatile(expr->type))
      walk(w, expr->left, USE_ADDRESS);
    else
      walk(w, expr->left,
           expr->cast == CAST_NOTHING || expr->cast == CAST_TO_BASE ? use : USE_ADDRESS);
    return true;
  case EXPR_CONDITIONAL:
    if (use != USE_READ || lower_in_memory(expr->type)) use = USE_ADDRESS;
    walk(w, expr->left, USE_READ);
    walk(w, expr->right, use);
    walk(w, expr->third, use);
    return true;
  case EXPR_COMMA:
  case EXPR_LET:
    walk(w, expr->left, expr->kind == EXPR_LET ? USE_ADDRESS : USE_READ);
    walk(w, expr->right, use);
    return true;
  case EXPR_ASSIGN:
  case EXPR_UPDATE:
    walk(w, expr->left, USE_WRITE | (expr->category == CATEGORY_PRVALUE ? USE_READ : use));
    walk(w, expr->right, USE_READ);
    walk(w, expr->third, USE_READ);
    return true;
  default: return false;
  }
}

static void walk(Walk *w, const Expr *expr, unsigned use) {
  if (!expr || expr->kind == EXPR_BOUND) return;
  if (expr->kind == EXPR_VARIABLE) {
    if (!lower_is_own(w->l, expr->decl)) return;
    Local *local = &w->l->locals[expr->decl->local_index];
    local->is_written |= use & USE_WRITE;
    local->is_addressed |= use & USE_ADDRESS;
    return;
  }
  sema_check_stack(w->l->sema, expr->loc);
  if (walk_transparent(w, expr, use)) return;
  if (expr->kind == EXPR_STATEMENTS) walk_stmts(w, expr->statements);
  walk(w, expr->left, USE_ADDRESS);
  walk(w, expr->right, USE_ADDRESS);
  walk(w, expr->third, USE_ADDRESS);
  bool copies_bytes = expr->kind == EXPR_CONSTRUCT && expr->decl->function.is_trivial;
  VEC_EACH (argument, expr->arguments) walk(w, *argument, copies_bytes ? USE_READ : USE_ADDRESS);
}

// The variable of which this is a plain copy or move, or null.
static const Decl *copied_variable(const Expr *expr) {
  const Expr *source = expr->kind == EXPR_LOAD ? expr->left : NULL;
  if (expr->kind == EXPR_CONSTRUCT && expr->arguments.count == 1 && expr->decl->function.special)
    source = expr->arguments.items[0];
  while (source && source->kind == EXPR_CAST && source->cast == CAST_NOTHING) source = source->left;
  bool is_copy = source && source->kind == EXPR_VARIABLE &&
                 source->decl->type->unqualified == expr->type->unqualified;
  return is_copy ? source->decl : NULL;
}

static void note_return(Walk *w, const Expr *value) {
  const Decl *variable =
      value && value->category == CATEGORY_PRVALUE ? copied_variable(value) : NULL;
  w->returns_others |= !variable || (w->returned && w->returned != variable);
  w->returned = variable;
}

static void walk_stmts(Walk *w, const Stmt *list) {
  for (const Stmt *stmt = list; stmt; stmt = stmt->next) {
    sema_check_stack(w->l->sema, stmt->loc);
    if (stmt->kind == STMT_DECLARE && decl_is_automatic(stmt->decl))
      walk(w, stmt->decl->variable.initializer, USE_ADDRESS);
    w->l->has_labels |= stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE;
    if (stmt->kind == STMT_RETURN) note_return(w, stmt->expr);
    if (stmt->kind == STMT_ASM) {
      VEC_EACH (operand, stmt->assembly->operands) walk(w, operand->value, USE_WRITE);
    }
    walk(w, stmt->expr, stmt->kind == STMT_RETURN ? USE_ADDRESS : USE_READ);
    walk(w, stmt->step, USE_READ);
    walk_stmts(w, stmt->setup);
    walk_stmts(w, stmt->body);
    walk_stmts(w, stmt->otherwise);
  }
}

// As g++ does: one variable of the outermost block, which every `return` names.
static const Decl *result_variable(const Walk *w) {
  const Decl *variable = w->returned;
  if (w->returns_others || !variable || !lower_in_memory(variable->type) ||
      type_is_volatile(variable->type) || variable->attributes->alignment ||
      !decl_is_automatic(variable))
    return NULL;
  for (const Stmt *stmt = w->l->function->function.body->body; stmt; stmt = stmt->next)
    if (stmt->kind == STMT_DECLARE && stmt->decl == variable) return variable;
  return NULL;
}

void lower_find_usage(Lowerer *l) {
  Walk w = {l};
  VEC_EACH (init, l->function->function.initializers) walk(&w, init->value, USE_ADDRESS);
  walk_stmts(&w, l->function->function.body);
  l->result_variable = result_variable(&w);
}
