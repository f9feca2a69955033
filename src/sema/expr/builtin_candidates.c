// The built-in operators as candidates of overload resolution ([over.built]).
//
// The standard lists every type. Only those that the operands can reach are worth trying.
#include "sema/expr/conversion.h"

TermList overload_operand_types(Sema *sema, const Expr *operand) {
  TermList types = {0};
  if (!type_is_class(operand->type)) {
    VEC_PUSH(sema->arena, types,
             expr_is_lvalue(operand) ? type_lvalue_reference(sema, operand->type) : operand->type);
    return types;
  }
  if (!sema_complete_type(sema, operand->type, operand->loc)) return types;
  Found found = sema_lookup_in(sema, operand->type->decl, ATOM_CONVERSION, operand->loc);
  for (uint32_t i = 0; i < found.count; i++) {
    Decl *function = found.decls[i];
    if (function->kind != DECL_FUNCTION || function->function.is_explicit) continue;
    if (function->type->has_placeholder) sema_use_function(sema, function, operand->loc);
    VEC_PUSH(sema->arena, types, function->type->target);
  }
  return types;
}

static void add(Resolution *resolution, const Type *first, const Type *second, unsigned flags) {
  Sema *sema = resolution->sema;
  VEC_EACH (earlier, resolution->viable)
    if (!earlier->function && earlier->operands[0] == first && earlier->operands[1] == second)
      return;
  Candidate candidate = {.conversions = ARENA_ARRAY(sema->arena, Conversion, 2),
                         .operands = {first, second}};
  for (uint32_t i = 0; i < resolution->arguments.count; i++) {
    candidate.conversions[i] =
        conversion_find(sema, resolution->arguments.items[i], candidate.operands[i], flags);
    if (!candidate.conversions[i].form) return;
  }
  VEC_PUSH(sema->arena, resolution->viable, candidate);
}

static bool takes_only_integers(TokenKind op) {
  return op == TOKEN_PERCENT || op == TOKEN_CARET || op == TOKEN_AMP || op == TOKEN_PIPE ||
         op == TOKEN_SHL || op == TOKEN_SHR || op == TOKEN_TILDE;
}

static bool is_number_for(TokenKind op, const Type *type) {
  return takes_only_integers(op) ? type_acts_as_integer(type) : type_acts_as_number(type);
}

static const Type *value_of(Sema *sema, const Type *type) {
  return type_decayed(sema, type_without_reference(type));
}

static void add_unary(Resolution *resolution, TokenKind op, const Type *given) {
  Sema *sema = resolution->sema;
  const Type *type = value_of(sema, given);
  if (op == TOKEN_PLUS_PLUS || op == TOKEN_MINUS_MINUS) {
    if (given->kind == TYPE_LVALUE_REFERENCE && !type_is_const(given->target) &&
        (type_is_arithmetic(type) || type->kind == TYPE_POINTER))
      add(resolution, given, type_basic(sema, TYPE_INT), 0);
  } else if (type->kind == TYPE_POINTER) {
    if (op == TOKEN_STAR || op == TOKEN_PLUS) add(resolution, type, NULL, 0);
  } else if (op != TOKEN_STAR && is_number_for(op, type)) {
    add(resolution, type_promoted(sema, type, NULL), NULL, 0);
  }
}

static void add_compound(Resolution *resolution, TokenKind op, const Type *left,
                         const Type *right) {
  Sema *sema = resolution->sema;
  if (left->kind != TYPE_LVALUE_REFERENCE || type_is_const(left->target) ||
      !is_number_for(op, right))
    return;
  if (left->target->kind == TYPE_POINTER && (op == TOKEN_PLUS || op == TOKEN_MINUS))
    add(resolution, left, type_basic(sema, TYPE_LONG), 0);
  else if (type_is_arithmetic(left->target) && is_number_for(op, left->target))
    add(resolution, left, type_promoted(sema, right, NULL), 0);
}

static bool is_compared_as_it_is(const Type *type) {
  return type->kind == TYPE_POINTER || type->kind == TYPE_MEMBER_POINTER ||
         type->kind == TYPE_NULLPTR || type->kind == TYPE_ENUM;
}

static void add_binary(Resolution *resolution, TokenKind op, const Type *left, const Type *right) {
  Sema *sema = resolution->sema;
  const Type *difference = type_basic(sema, TYPE_LONG);
  if (op != TOKEN_LBRACKET && is_number_for(op, left) && is_number_for(op, right))
    add(resolution, type_promoted(sema, left, NULL), type_promoted(sema, right, NULL), 0);
  bool offsets = op == TOKEN_PLUS || op == TOKEN_LBRACKET;
  if (left->kind == TYPE_POINTER && (offsets || op == TOKEN_MINUS))
    add(resolution, left, difference, 0);
  if (right->kind == TYPE_POINTER && offsets) add(resolution, difference, right, 0);
  if (!token_is_comparison(op) && op != TOKEN_QUESTION && op != TOKEN_MINUS) return;
  const Type *composite =
      type_composite_pointer(sema, &(Expr){.type = left}, &(Expr){.type = right});
  const Type *shared[] = {composite ? composite : left, composite ? composite : right};
  for (int i = 0; i < 2; i++)
    if (op == TOKEN_MINUS ? shared[i]->kind == TYPE_POINTER : is_compared_as_it_is(shared[i]))
      add(resolution, shared[i], shared[i], 0);
}

void overload_add_builtins(Resolution *resolution, TokenKind op) {
  Sema *sema = resolution->sema;
  ExprList operands = resolution->arguments;
  if (op == TOKEN_BANG || op == TOKEN_AMP_AMP || op == TOKEN_PIPE_PIPE) {
    const Type *boolean = type_basic(sema, TYPE_BOOL);
    add(resolution, boolean, op == TOKEN_BANG ? NULL : boolean, CONVERT_EXPLICIT);
    return;
  }
  TermList lefts = overload_operand_types(sema, operands.items[0]);
  if (operands.count == 1 || op == TOKEN_PLUS_PLUS || op == TOKEN_MINUS_MINUS) {
    VEC_EACH (type, lefts) add_unary(resolution, op, *type);
    return;
  }
  // An operand with only conversion templates may still become the other's type.
  TermList rights = overload_operand_types(sema, operands.items[1]);
  if (!lefts.count) lefts = rights;
  if (!rights.count) rights = lefts;
  TokenKind compounded = expr_compound_operation(op);
  VEC_EACH (left, lefts)
    VEC_EACH (right, rights) {
      if (compounded)
        add_compound(resolution, compounded, *left, value_of(sema, *right));
      else
        add_binary(resolution, op, value_of(sema, *left), value_of(sema, *right));
    }
}
