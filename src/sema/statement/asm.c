// Inline assembly: its operands are checked here, and its text where it is lowered.
#include "lex/literal.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"

enum { SECTION_OUTPUTS, SECTION_INPUTS, SECTION_CLOBBERS };

static const char *text_of(Sema *sema, const Syntax *literal) {
  return literal_string(sema->compilation, literal->token,
                        (uint32_t)(literal->end - literal->token))
      .data;
}

static AsmOperand read_operand(Sema *sema, const Syntax *syntax, bool is_output) {
  AsmOperand operand = {syntax->name, text_of(sema, syntax->left)};
  Loc loc = syntax_loc(syntax);
  if (!syntax->right) sema_error(sema, loc, "this operand needs an expression in parentheses");
  Expr *value = expr_resolved(sema, expr_check(sema, syntax->right));
  bool is_written = operand.constraint[0] == '=' || operand.constraint[0] == '+';
  if (is_written != is_output)
    sema_error(sema, loc, "the constraint of an output, and only that, starts with '=' or '+'");
  if (is_output && (value->category != CATEGORY_LVALUE || type_is_const(value->type)))
    sema_error(sema, value->loc, "an output of 'asm' must be a modifiable lvalue");
  if (value->type->kind == TYPE_CLASS || value->type->kind == TYPE_VOID)
    sema_error(sema, value->loc, "an operand of 'asm' cannot have the type %T", value->type);
  operand.value = is_output ? value : expr_rvalue(sema, value);
  return operand;
}

void statement_asm(Sema *sema, const Syntax *syntax) {
  Assembly *assembly = ARENA_NEW(sema->arena, Assembly);
  assembly->text = text_of(sema, syntax->left);
  assembly->is_basic = !syntax->right;
  SYNTAX_EACH (word, syntax->third)
    assembly->is_volatile |= specifier_qualifier(word) == QUALIFIER_VOLATILE;
  unsigned position = SECTION_OUTPUTS;
  SYNTAX_EACH (section, syntax->right) {
    SYNTAX_EACH (operand, section->left) {
      if (position < SECTION_CLOBBERS)
        VEC_PUSH(sema->arena, assembly->operands,
                 read_operand(sema, operand, position == SECTION_OUTPUTS));
      else if (position > SECTION_CLOBBERS || operand->right)
        sema_error(sema, syntax_loc(operand), "expected ')' after the clobbers of 'asm'");
      else
        assembly->clobbers_memory |= !strcmp(text_of(sema, operand->left), "memory");
    }
    if (position++ == SECTION_OUTPUTS) assembly->output_count = assembly->operands.count;
  }
  assembly->is_volatile |= !assembly->output_count;
  statement_emit(sema, STMT_ASM, syntax_loc(syntax))->assembly = assembly;
}
