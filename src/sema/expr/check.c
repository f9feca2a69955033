// From syntax to expressions: the dispatch, lists, folds, and the unevaluated operators.
#include "sema/expr/conversion.h"

static void add_checked(Sema *sema, const Syntax *item, void *user) {
  Expr *expr = expr_check(sema, item);
  if (expr->kind == EXPR_BRACES) expr->is_parenthesized = true;
  VEC_PUSH(sema->arena, *(ExprList *)user, expr);
}

ExprList expr_check_list(Sema *sema, const Syntax *list) {
  ExprList exprs = {0};
  sema_each(sema, list, add_checked, &exprs);
  return exprs;
}

static Expr *check_fold(Sema *sema, const Syntax *fold) {
  bool is_right_fold = fold->left && (!fold->right || sema_has_unexpanded_pack(sema, fold->left));
  ExprList items = {0};
  if (!is_right_fold && fold->left) add_checked(sema, fold->left, &items);
  sema_expand(sema, is_right_fold ? fold->left : fold->right, add_checked, &items);
  if (is_right_fold && fold->right) add_checked(sema, fold->right, &items);
  Loc loc = syntax_loc(fold);
  if (!items.count) {
    if (fold->op == TOKEN_COMMA)
      return expr_new(sema, EXPR_ZERO, type_basic(sema, TYPE_VOID), CATEGORY_PRVALUE, loc);
    if (fold->op != TOKEN_AMP_AMP && fold->op != TOKEN_PIPE_PIPE)
      sema_error(sema, loc, "a fold over '%s' needs a pack that is not empty",
                 token_kind_name(fold->op));
    return expr_bool(sema, fold->op == TOKEN_AMP_AMP, loc);
  }
  Expr *result = is_right_fold ? VEC_LAST(items) : items.items[0];
  for (uint32_t i = 1; i < items.count; i++)
    result = is_right_fold ? expr_binary(sema, fold->op, items.items[items.count - 1 - i], result,
                                         fold->token)
                           : expr_binary(sema, fold->op, result, items.items[i], fold->token);
  result->is_parenthesized = true;
  return result;
}

// Every operand counts, whether or not it is one that would be evaluated.
bool expr_can_throw(Sema *sema, const Expr *expr) {
  if (!expr || expr->kind == EXPR_BOUND) return false;
  sema_check_stack(sema, expr->loc);
  const Type *destroyed = expr->kind == EXPR_TEMPORARY ? expr->type
                          : expr->kind == EXPR_DESTROY ? expr->left->type
                                                       : NULL;
  if (destroyed && type_is_class(destroyed) && type_needs_destruction(destroyed) &&
      !sema_is_noexcept(sema, class_destructor(sema, destroyed->decl)))
    return true;
  if (expr->kind == EXPR_BUILTIN && expr->builtin == ATOM_THROW) return true;
  if (expr->kind == EXPR_CALL || expr->kind == EXPR_CONSTRUCT)
    if (!(expr->decl ? sema_is_noexcept(sema, expr->decl)
                     : expr->left->type->target->signature.is_noexcept))
      return true;
  VEC_EACH (argument, expr->arguments)
    if (expr_can_throw(sema, *argument)) return true;
  return expr_can_throw(sema, expr->left) || expr_can_throw(sema, expr->right) ||
         expr_can_throw(sema, expr->third);
}

static Expr *check_unevaluated(Sema *sema, const Syntax *operand,
                               Expr *(*check)(Sema *, const Syntax *)) {
  Context outer = sema->context;
  sema->context.is_unevaluated = true;
  sema->context.is_constant = false;
  Expr *expr = expr_resolved(sema, check(sema, operand));
  sema->context = outer;
  return expr;
}

static Expr *check_query(Sema *sema, const Syntax *query) {
  Loc loc = syntax_loc(query);
  if (query->op == TOKEN_TYPEID) sema_error(sema, loc, "typeid is not supported in device code");
  Expr *operand =
      query->left->kind == SYNTAX_TYPE_ID ? NULL : check_unevaluated(sema, query->left, expr_check);
  if (operand && query->op == TOKEN_NOEXCEPT) {
    Expr *discarded = expr_wrap(sema, EXPR_TEMPORARY, operand->type, CATEGORY_XVALUE, operand);
    return expr_bool(sema, !expr_can_throw(sema, expr_is_glvalue(operand) ? operand : discarded),
                     loc);
  }
  const Type *type = operand ? operand->type : type_without_reference(sema_type(sema, query->left));
  if (query->op == TOKEN_ALIGNOF) type = type_without_extents(type);
  if (type->kind == TYPE_FUNCTION ||
      (operand && expr_is_glvalue(operand) && expr_bit_field(operand)))
    sema_error(sema, loc, "'%s' cannot be applied to a function or a bit-field",
               token_kind_name(query->op));
  sema_require_complete(sema, type, loc);
  if (query->op == TOKEN_SIZEOF)
    return expr_integer(sema, type_size_t(sema), layout_size(sema, type), loc);
  uint32_t alignment = layout_alignment(sema, type),
           asked = !operand         ? sema_asked_alignment(sema, query->left)
                   : operand->named ? operand->named->attributes->alignment
                                    : 0;
  return expr_integer(sema, type_size_t(sema), asked > alignment ? asked : alignment, loc);
}

// A constexpr function may mention a throw that constant evaluation never reaches.
static Expr *check_throw(Sema *sema, const Syntax *syntax) {
  const Decl *function = sema->context.function;
  if (!sema->context.is_unevaluated && !sema->context.is_constant &&
      !(function && function->is_constexpr))
    sema_error(sema, syntax_loc(syntax), "exceptions are not supported in device code");
  Expr *expr = expr_new(sema, EXPR_BUILTIN, type_basic(sema, TYPE_VOID), CATEGORY_PRVALUE,
                        syntax_loc(syntax));
  expr->builtin = ATOM_THROW;
  return expr;
}

static Expr *unresolved(Sema *sema, ExprKind kind, const Syntax *syntax) {
  return expr_new(sema, kind, type_basic(sema, TYPE_UNRESOLVED), CATEGORY_PRVALUE,
                  syntax_loc(syntax));
}

// The designator is the name in `builtin`, or the EXPR_INTEGER in `right`.
static Expr *check_designated(Sema *sema, const Syntax *syntax) {
  Expr *expr = unresolved(sema, EXPR_DESIGNATED, syntax);
  expr->builtin = syntax->name;
  if (syntax->right) {
    Expr *index = expr_converted_constant(sema, expr_check(sema, syntax->right), type_size_t(sema));
    expr->right = expr_integer(sema, index->type, constant_integer(sema, index), index->loc);
  }
  expr->left = expr_check(sema, syntax->left);
  return expr;
}

// As expr_check, but a class prvalue at the top may be incomplete.
static Expr *check_outermost(Sema *sema, const Syntax *syntax) {
  Loc loc = syntax_loc(syntax);
  sema_check_stack(sema, loc);
  Expr *expr;
  switch (syntax->kind) {
  case SYNTAX_NAME: return expr_check_name(sema, syntax);
  case SYNTAX_RESOLVED: return expr_of_term(sema, syntax->meaning, loc);
  case SYNTAX_LITERAL: return expr_check_literal(sema, syntax);
  case SYNTAX_THIS: return expr_this(sema, loc);
  case SYNTAX_PARENS:
    expr = check_outermost(sema, syntax->left);
    expr->is_parenthesized = true;
    return expr;
  case SYNTAX_UNARY:
    if (syntax->op == TOKEN_AMP) return expr_check_address(sema, syntax);
    return expr_unary(sema, syntax->op, expr_check(sema, syntax->left), syntax->token);
  case SYNTAX_POSTFIX:
    return expr_postfix(sema, syntax->op, expr_check(sema, syntax->left), syntax->token);
  case SYNTAX_BINARY:
    expr = expr_check(sema, syntax->left);
    return expr_binary(
        sema, syntax->op, expr,
        (syntax->op == TOKEN_COMMA ? check_outermost : expr_check)(sema, syntax->right),
        syntax->token);
  case SYNTAX_CONDITIONAL: return expr_check_conditional(sema, syntax);
  case SYNTAX_CALL: return expr_check_call(sema, syntax);
  case SYNTAX_LAUNCH: sema_error(sema, loc, "launching a kernel from device code is not supported");
  case SYNTAX_SUBSCRIPT:
    expr = expr_check(sema, syntax->left);
    return expr_subscript(sema, expr, expr_check(sema, syntax->right), syntax->token);
  case SYNTAX_MEMBER: return expr_check_member(sema, syntax);
  case SYNTAX_CAST: return expr_check_cast(sema, syntax);
  case SYNTAX_CONSTRUCT: return expr_check_construct(sema, syntax);
  case SYNTAX_QUERY: return check_query(sema, syntax);
  case SYNTAX_SIZEOF_PACK:
    return expr_integer(sema, type_size_t(sema), sema_pack_size(sema, syntax->left), loc);
  case SYNTAX_NEW: return expr_check_new(sema, syntax);
  case SYNTAX_DELETE: return expr_check_delete(sema, syntax);
  case SYNTAX_THROW: return check_throw(sema, syntax);
  case SYNTAX_BRACES:
    expr = unresolved(sema, EXPR_BRACES, syntax);
    expr->arguments = expr_check_list(sema, syntax->left);
    return expr;
  case SYNTAX_DESIGNATED: return check_designated(sema, syntax);
  case SYNTAX_FOLD: return check_fold(sema, syntax);
  case SYNTAX_TRAIT: return expr_check_trait(sema, syntax);
  case SYNTAX_STATEMENTS: return sema_statement_expression(sema, syntax);
  case SYNTAX_REQUIRES: return expr_bool(sema, sema_requirements_hold(sema, syntax), loc);
  case SYNTAX_LAMBDA: return expr_check_lambda(sema, syntax);
  default: sema_error(sema, loc, "expected an expression");
  }
}

Expr *expr_check(Sema *sema, const Syntax *syntax) {
  Expr *expr = check_outermost(sema, syntax);
  if (type_is_class(expr->type) && !expr_is_glvalue(expr))
    sema_require_complete(sema, expr->type, expr->loc);
  return expr;
}

const Type *expr_decltype(Sema *sema, Expr *expr) {
  expr = expr_resolved(sema, expr);
  if (expr->named && !expr->is_parenthesized) return expr->named->type;
  if (expr->kind == EXPR_FUNCTION && !expr->is_parenthesized) return expr->type;
  if (!expr_is_glvalue(expr)) return expr->type;
  return (expr_is_lvalue(expr) ? type_lvalue_reference : type_rvalue_reference)(sema, expr->type);
}

const Type *expr_decltype_of(Sema *sema, const Syntax *operand) {
  return expr_decltype(sema, check_unevaluated(sema, operand, check_outermost));
}
