// Defaulted comparisons ([class.compare]), as members or as friends.
#include "base/bits.h"
#include "sema/class/class.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"

// Member by member, until a pair differs. A `<=>` of members is kept as its expr_ordering_code.
typedef struct Comparison {
  Sema *sema;
  TokenKind op; // == or <=>
  const Token *at;
  Ordering weakest;
} Comparison;

static Expr *then(Comparison *c, Expr *first, Expr *second) {
  Sema *sema = c->sema;
  if (!first || !second) return first ? first : second;
  if (c->op == TOKEN_EQUAL) return expr_binary(sema, TOKEN_AMP_AMP, first, second, c->at);
  return expr_or_else(sema, first, second);
}

static Expr *compare(Comparison *c, Expr *a, Expr *b);

// Halving keeps the tree shallow for long arrays.
static Expr *compare_elements(Comparison *c, Expr *a, Expr *b, uint64_t from, uint64_t to) {
  enum { ELEMENT_LIMIT = 1 << 16 };
  Sema *sema = c->sema;
  if (to > ELEMENT_LIMIT)
    sema_error(sema, c->at->loc, "a defaulted comparison is limited to arrays of %d elements",
               ELEMENT_LIMIT);
  if (to == from) return NULL;
  if (to - from > 1) {
    Expr *low = compare_elements(c, a, b, from, (from + to) / 2);
    return then(c, low, compare_elements(c, a, b, (from + to) / 2, to));
  }
  Expr *index = expr_integer(sema, type_size_t(sema), from, c->at->loc);
  return compare(c, expr_subscript(sema, a, index, c->at), expr_subscript(sema, b, index, c->at));
}

static Expr *compare(Comparison *c, Expr *a, Expr *b) {
  if (a->type->kind == TYPE_ARRAY) return compare_elements(c, a, b, 0, a->type->length);
  Expr *result = expr_binary(c->sema, c->op, a, b, c->at);
  if (c->op == TOKEN_EQUAL) return expr_condition(c->sema, result);
  Ordering ordering;
  result = expr_ordering_code(c->sema, result, &ordering);
  c->weakest = MAX_OF(c->weakest, ordering);
  return result;
}

static Expr *compare_members(Comparison *c, Expr *a, Expr *b) {
  Sema *sema = c->sema;
  Loc loc = c->at->loc;
  const Record *record = &a->type->decl->record;
  Expr *result = NULL;
  VEC_EACH (base, record->bases)
    result = then(c, result, compare(c, expr_base(sema, a, base), expr_base(sema, b, base)));
  VEC_EACH (field, record->fields)
    if (class_field_holds_data(*field))
      result = then(c, result,
                    compare(c, expr_field(sema, a, *field, loc), expr_field(sema, b, *field, loc)));
  bool is_equality = c->op == TOKEN_EQUAL;
  if (result) return result;
  return expr_integer(sema, type_basic(sema, is_equality ? TYPE_BOOL : TYPE_INT), is_equality, loc);
}

Expr *class_members_equal(Sema *sema, Expr *a, Expr *b, const Token *at) {
  return compare_members(&(Comparison){sema, TOKEN_EQUAL, at}, a, b);
}

void class_synthesize_comparison(Sema *sema, Decl *function) {
  const Token *at = function->token;
  Atom name = function->name;
  DeclList parameters = function->function.parameters;
  if (name != ATOM_OPERATOR_EQUAL && name != ATOM_OPERATOR_NOT_EQUAL &&
      name != ATOM_OPERATOR_SPACESHIP)
    sema_error(sema, decl_loc(function), "a defaulted %N is not supported", name);
  if (parameters.count + function->function.has_this != 2)
    sema_error(sema, at->loc, "a comparison has two operands");
  Expr *a = function->function.has_this ? expr_unary(sema, TOKEN_STAR, expr_this(sema, at->loc), at)
                                        : expr_variable(sema, parameters.items[0], at->loc);
  Expr *b = expr_variable(sema, VEC_LAST(parameters), at->loc), *result;
  if (a->type->kind != TYPE_CLASS || a->type->decl != b->type->decl)
    sema_error(sema, at->loc, "a defaulted comparison must take two objects of its class");
  if (name == ATOM_OPERATOR_NOT_EQUAL) {
    result = expr_unary(sema, TOKEN_BANG, expr_binary(sema, TOKEN_EQUAL, a, b, at), at);
  } else if (name == ATOM_OPERATOR_EQUAL) {
    result = class_members_equal(sema, a, b, at);
  } else {
    Comparison comparison = {sema, TOKEN_SPACESHIP, at};
    Expr *code = compare_members(&comparison, a, b);
    result = expr_ordering(sema, comparison.weakest, code);
  }
  statement_emit_return(sema, result, at->loc);
}
