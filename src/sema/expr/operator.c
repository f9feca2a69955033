// Operators on classes and enumerations, which may be overloaded ([over.match.oper]).
#include "sema/class/class.h"
#include "sema/expr/conversion.h"

static bool may_overload(const Expr *operand) {
  return type_is_class(operand->type) || operand->type->kind == TYPE_ENUM;
}

static Found member_operators(Sema *sema, const Expr *operand, Atom name) {
  if (!type_is_class(operand->type) || !sema_complete_type(sema, operand->type, operand->loc))
    return (Found){0};
  return sema_lookup_in(sema, operand->type->decl, name, operand->loc);
}

static void add_user_operators(Resolution *resolution, TokenKind op, const Token *at) {
  Sema *sema = resolution->sema;
  Atom name = syntax_operator_name(op);
  overload_add(resolution, member_operators(sema, resolution->arguments.items[0], name));
  if (op == TOKEN_ASSIGN || op == TOKEN_LBRACKET || op == TOKEN_ARROW) return;
  Found visible = sema_lookup_unqualified(sema, name, at, true);
  overload_add(resolution, expr_with_associated(sema, visible, name, at, resolution->arguments));
}

// C++20: `a != b` may be `!(a == b)`, `a < b` may be `(a <=> b) < 0`, and each may be reversed.
static void add_rewritten(Resolution *resolution, TokenKind op, const Token *at) {
  TokenKind basis = op == TOKEN_EQUAL || op == TOKEN_NOT_EQUAL ? TOKEN_EQUAL : TOKEN_SPACESHIP;
  Expr **operands = resolution->arguments.items;
  for (int reverses = op == basis; reverses < 2; reverses++) {
    Expr *ordered[] = {operands[reverses], operands[!reverses]};
    Resolution other = {resolution->sema, resolution->loc, NULL, expr_list_of(ordered, 2),
                        .is_operator = true};
    add_user_operators(&other, basis, at);
    VEC_EACH (candidate, other.viable) {
      Conversion first = candidate->conversions[reverses];
      candidate->conversions[1] = candidate->conversions[!reverses];
      candidate->conversions[0] = first;
      candidate->is_rewritten = true;
      candidate->is_reversed = reverses;
      VEC_PUSH(resolution->sema->arena, resolution->viable, *candidate);
    }
  }
}

static Expr *call_operator(Sema *sema, const Candidate *best, Expr **operands, uint32_t count,
                           Loc loc) {
  ExprList arguments = expr_list_of(operands, count);
  if (!decl_is_member(best->found))
    return expr_call_function(sema, best->function, NULL, arguments, loc);
  sema_check_access(sema, best->found, operands[0]->type->unqualified, loc);
  return expr_call_function(sema, best->function, operands[0], expr_list_rest(arguments), loc);
}

// An assignment's right side is evaluated first, even when the operator is a function.
static Expr *sequence_assignment(Sema *sema, Expr *call, const Expr *left) {
  if (call->kind != EXPR_CALL || left->kind == EXPR_VARIABLE) return call;
  Expr *value = VEC_LAST(call->arguments);
  if (!expr_is_glvalue(value) && !type_is_scalar(value->type)) return call;
  VEC_LAST(call->arguments) = expr_bound(sema, value);
  return expr_let(sema, value, call);
}

static Expr *call_best(Sema *sema, const Candidate *best, TokenKind op, ExprList operands,
                       const Token *at) {
  Expr *ordered[] = {operands.items[best->is_reversed],
                     operands.items[operands.count > 1 && !best->is_reversed]};
  Expr *call = call_operator(sema, best, ordered, operands.count, at->loc);
  if (op == TOKEN_ASSIGN || expr_compound_operation(op))
    return sequence_assignment(sema, call, ordered[0]);
  if (!best->is_rewritten || op == TOKEN_EQUAL) return call;
  if (op == TOKEN_NOT_EQUAL) return expr_unary(sema, TOKEN_BANG, call, at);
  Expr *zero = expr_integer(sema, type_basic(sema, TYPE_INT), 0, at->loc);
  zero->is_null_literal = true;
  return best->is_reversed ? expr_binary(sema, op, zero, call, at)
                           : expr_binary(sema, op, call, zero, at);
}

// A defaulted `<=>` brings a defaulted `==`. Null if these operands have none.
static Expr *implied_equality(Sema *sema, TokenKind op, Expr **operands, const Token *at) {
  Resolution resolution = {sema, at->loc, NULL, expr_list_of(operands, 2), .is_operator = true};
  add_user_operators(&resolution, TOKEN_SPACESHIP, at);
  const Candidate *best = overload_best(&resolution);
  if (!best || !best->function->function.is_defaulted) return NULL;
  Decl *function = best->function;
  const Type *class = type_without_reference(VEC_LAST(function->function.parameters)->type);
  const Type *reference = type_lvalue_reference(sema, type_qualified(sema, class, QUALIFIER_CONST));
  Expr *a = expr_converted(sema, operands[0], reference);
  Expr *b = expr_converted(sema, operands[1], reference);
  Expr *equal = class_members_equal(sema, expr_bound(sema, a), expr_bound(sema, b), at);
  equal = expr_let(sema, a, expr_let(sema, b, equal));
  return op == TOKEN_EQUAL ? equal : expr_unary(sema, TOKEN_BANG, equal, at);
}

// The call of an operator function. Otherwise null, with the operands converted to suit the
// built-in operator.
static Expr *overloaded(Sema *sema, TokenKind op, Expr **operands, uint32_t count,
                        const Token *at) {
  bool has_class = type_is_class(operands[0]->type) || type_is_class(operands[count - 1]->type);
  if (op == TOKEN_DOT_STAR || (!may_overload(operands[0]) && !may_overload(operands[count - 1])) ||
      (op == TOKEN_ASSIGN && !type_is_class(operands[0]->type)))
    return NULL;
  Resolution resolution = {sema, at->loc, NULL, expr_list_of(operands, count), .is_operator = true};
  add_user_operators(&resolution, op, at);
  uint32_t unreversed_count = 0;
  if (sema->standard >= 20 && (token_is_comparison(op) || op == TOKEN_SPACESHIP)) {
    if (op == TOKEN_EQUAL) unreversed_count = resolution.viable.count;
    add_rewritten(&resolution, op, at);
    if (unreversed_count == resolution.viable.count) unreversed_count = 0;
    bool is_equality = op == TOKEN_EQUAL || op == TOKEN_NOT_EQUAL;
    Expr *implied =
        is_equality && !resolution.viable.count ? implied_equality(sema, op, operands, at) : NULL;
    if (implied) return implied;
  }
  bool is_always_built_in =
      op == TOKEN_COMMA || op == TOKEN_ARROW_STAR || (op == TOKEN_AMP && count == 1);
  if (!resolution.viable.count && (is_always_built_in || !has_class)) return NULL;
  if (!is_always_built_in && op != TOKEN_ASSIGN && op != TOKEN_ARROW)
    overload_add_builtins(&resolution, op);
  Candidate *best = overload_best(&resolution);
  if (!best && unreversed_count) { // as in GCC, what C++17 accepted is not made ambiguous
    resolution.viable.count = unreversed_count;
    best = overload_best(&resolution);
  }
  if (!best) overload_fail(&resolution, atom_text(sema->compilation, syntax_operator_name(op)));
  if (best->function) return call_best(sema, best, op, resolution.arguments, at);
  for (uint32_t i = 0; i < count; i++) {
    if (!type_is_class(operands[i]->type)) continue;
    Decl *conversion = best->conversions[i].function;
    if (!conversion) conversion_fail(sema, operands[i], best->operands[i]);
    operands[i] = expr_call_conversion(sema, conversion, operands[i]);
  }
  return NULL;
}

Expr *expr_unary(Sema *sema, TokenKind op, Expr *operand, const Token *at) {
  Expr *call = overloaded(sema, op, &operand, 1, at);
  return call ? call : expr_builtin_unary(sema, op, expr_resolved(sema, operand), at->loc);
}

Expr *expr_postfix(Sema *sema, TokenKind op, Expr *operand, const Token *at) {
  Expr *operands[] = {operand, expr_integer(sema, type_basic(sema, TYPE_INT), 0, at->loc)};
  Expr *call = overloaded(sema, op, operands, 2, at);
  return call ? call : expr_builtin_step(sema, op, expr_resolved(sema, operands[0]), true, at->loc);
}

Expr *expr_binary(Sema *sema, TokenKind op, Expr *left, Expr *right, const Token *at) {
  Expr *operands[] = {left, right};
  Expr *call = overloaded(sema, op, operands, 2, at);
  return call ? call : expr_builtin_binary(sema, op, operands[0], operands[1], at->loc);
}

Expr *expr_subscript(Sema *sema, Expr *left, Expr *index, const Token *at) {
  Expr *operands[] = {left, index};
  Expr *call = overloaded(sema, TOKEN_LBRACKET, operands, 2, at);
  return call ? call : expr_builtin_subscript(sema, operands[0], operands[1], at->loc);
}

Expr *expr_arrow_target(Sema *sema, Expr *operand, const Token *at) {
  enum { ARROW_LIMIT = 256 };
  for (int count = 0; type_is_class(operand->type); count++) {
    if (count == ARROW_LIMIT)
      sema_error(sema, at->loc, "operator-> is applied more than the limit of %d times",
                 ARROW_LIMIT);
    if (!member_operators(sema, operand, ATOM_OPERATOR_ARROW).count)
      sema_error(sema, at->loc, "%T is not a pointer; did you mean '.'?", operand->type);
    operand = overloaded(sema, TOKEN_ARROW, &operand, 1, at);
  }
  operand = expr_rvalue(sema, operand);
  if (operand->type->kind != TYPE_POINTER)
    sema_error(sema, at->loc, "%T is not a pointer", operand->type);
  return expr_dereferenced(sema, operand);
}
