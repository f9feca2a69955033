// The typed tree as text, for --emit=ast.
#include "sema/internal.h"

enum { MAX_INDENT = 100 };

typedef struct Dumper {
  Sema *sema;
  Text *out;
  unsigned depth;
} Dumper;

static const char *const expr_names[EXPR_KIND_COUNT] = {
#define ROW(kind, name) [EXPR_##kind] = name
    ROW(INTEGER, "integer"),
    ROW(FLOAT, "float"),
    ROW(ZERO, "zero"),
    ROW(UNINITIALIZED, "uninitialized"),
    ROW(THIS, "this"),
    ROW(MEMBER_ADDRESS, "member-address"),
    ROW(STRING, "string"),
    ROW(VARIABLE, "variable"),
    ROW(FUNCTION, "function"),
    ROW(FIELD, "field"),
    ROW(DEREFERENCE, "dereference"),
    ROW(MEMBER_ACCESS, "member-access"),
    ROW(LANE, "lane"),
    ROW(TEMPORARY, "temporary"),
    ROW(LOAD, "load"),
    ROW(ADDRESS, "address"),
    ROW(CAST, "cast"),
    ROW(UNARY, "unary"),
    ROW(BINARY, "binary"),
    ROW(COMPARE, "compare"),
    ROW(POINTER_OFFSET, "pointer-offset"),
    ROW(POINTER_DIFFERENCE, "pointer-difference"),
    ROW(LOGICAL, "logical"),
    ROW(CONDITIONAL, "conditional"),
    ROW(COMMA, "comma"),
    ROW(ASSIGN, "assign"),
    ROW(UPDATE, "update"),
    ROW(OLD_VALUE, "old-value"),
    ROW(OPERAND, "operand"),
    ROW(LET, "let"),
    ROW(BOUND, "bound"),
    ROW(CALL, "call"),
    ROW(CONSTRUCT, "construct"),
    ROW(AGGREGATE, "aggregate"),
    ROW(DEFAULT_MEMBER, "default-member"),
    ROW(ARRAY_COPY, "array-copy"),
    ROW(ELEMENT, "element"),
    ROW(NEW, "new"),
    ROW(DELETE, "delete"),
    ROW(DESTROY, "destroy"),
    ROW(STATEMENTS, "statements"),
    ROW(BUILTIN, "builtin"),
#undef ROW
};

static const char *const cast_names[] = {
    [CAST_NOTHING] = "nothing",
    [CAST_ARITHMETIC] = "arithmetic",
    [CAST_TO_BOOL] = "to-bool",
    [CAST_TO_VOID] = "to-void",
    [CAST_POINTER_TO_INTEGER] = "pointer-to-integer",
    [CAST_INTEGER_TO_POINTER] = "integer-to-pointer",
    [CAST_REINTERPRET] = "reinterpret",
    [CAST_BITS] = "bits",
    [CAST_SPLAT] = "splat",
    [CAST_TO_BASE] = "to-base",
    [CAST_TO_DERIVED] = "to-derived",
};

static const char *const statement_names[] = {
    [STMT_EXPRESSION] = "expression",
    [STMT_DECLARE] = "declare",
    [STMT_BLOCK] = "block",
    [STMT_IF] = "if",
    [STMT_LOOP] = "loop",
    [STMT_SWITCH] = "switch",
    [STMT_CASE] = "case",
    [STMT_LABEL] = "label",
    [STMT_GOTO] = "goto",
    [STMT_BREAK] = "break",
    [STMT_CONTINUE] = "continue",
    [STMT_RETURN] = "return",
    [STMT_ASM] = "asm",
};

static void dump_statements(Dumper dumper, const Stmt *statement);

static void begin_line(Dumper dumper, const char *word) {
  text_format(dumper.out, "%*s%s", (int)(dumper.depth < MAX_INDENT ? dumper.depth : MAX_INDENT) * 2,
              "", word);
}

static void put_name(Dumper dumper, const Decl *decl) {
  text_char(dumper.out, ' ');
  decl_print(dumper.sema, decl, true, dumper.out);
}

static void end_with_type(Dumper dumper, const Type *type) {
  text_put(dumper.out, " : ");
  term_print(dumper.sema, type, dumper.out);
  text_char(dumper.out, '\n');
}

static Dumper deeper(Dumper dumper) { return dumper.depth++, dumper; }

static void put_detail(Dumper dumper, const Expr *expr) {
  Text *out = dumper.out;
  switch (expr->kind) {
  case EXPR_INTEGER:
    text_format(out, type_is_signed(expr->type) ? " %lld" : " %llu", (long long)expr->bits);
    break;
  case EXPR_FLOAT: text_format(out, " %.17g", expr->real); break;
  case EXPR_STRING:
    text_char(out, ' ');
    text_quoted(out, expr->string, expr->type->length - 1);
    break;
  case EXPR_CAST: text_format(out, " %s", cast_names[expr->cast]); break;
  case EXPR_BUILTIN:
    text_format(out, " %s", atom_text(dumper.sema->compilation, expr->builtin));
    break;
  case EXPR_UNARY:
  case EXPR_BINARY:
  case EXPR_COMPARE:
  case EXPR_POINTER_OFFSET:
  case EXPR_LOGICAL: text_format(out, " %s", token_kind_name(expr->op)); break;
  default: break;
  }
  if (expr->decl) put_name(dumper, expr->decl);
  if (expr->is_virtual) text_put(out, " virtual");
  if (expr->category) text_put(out, expr->category == CATEGORY_LVALUE ? " lvalue" : " xvalue");
}

static void dump_expr(Dumper dumper, const Expr *expr) {
  if (!expr) return;
  sema_check_stack(dumper.sema, expr->loc);
  begin_line(dumper, expr_names[expr->kind]);
  put_detail(dumper, expr);
  end_with_type(dumper, expr->type);
  if (expr->kind == EXPR_BOUND) return;
  if (expr->kind == EXPR_STATEMENTS) dump_statements(deeper(dumper), expr->statements);
  dump_expr(deeper(dumper), expr->left);
  dump_expr(deeper(dumper), expr->right);
  dump_expr(deeper(dumper), expr->third);
  VEC_EACH (argument, expr->arguments) dump_expr(deeper(dumper), *argument);
}

static void dump_variable(Dumper dumper, const char *word, const Decl *variable) {
  static const char *const storages[] = {"",          " host",   " device",
                                         " constant", " shared", " managed"};
  begin_line(dumper, word);
  put_name(dumper, variable);
  text_put(dumper.out, storages[variable->variable.storage]);
  end_with_type(dumper, variable->type);
  if (!variable->variable.is_parameter) dump_expr(deeper(dumper), variable->variable.initializer);
}

static void dump_statement(Dumper dumper, const Stmt *statement) {
  Text *out = dumper.out;
  if (statement->kind == STMT_DECLARE) {
    dump_variable(dumper, statement_names[STMT_DECLARE], statement->decl);
    return;
  }
  begin_line(dumper, statement->is_default ? "default" : statement_names[statement->kind]);
  if (statement->kind == STMT_LABEL || statement->kind == STMT_GOTO)
    put_name(dumper, statement->decl);
  if (statement->kind == STMT_CASE && !statement->is_default)
    text_format(out, " %lld", (long long)statement->low);
  if (statement->kind == STMT_CASE && statement->high != statement->low)
    text_format(out, " to %lld", (long long)statement->high);
  if (statement->tests_last) text_put(out, " tests-last");
  if (statement->unroll)
    text_format(out, statement->unroll == UNROLL_FULLY ? " unroll" : " unroll %u",
                statement->unroll);
  if (statement->kind == STMT_ASM) {
    text_char(out, ' ');
    text_quoted(out, statement->assembly->text, strlen(statement->assembly->text));
  }
  text_char(out, '\n');
  dumper = deeper(dumper);
  if (statement->kind == STMT_ASM)
    VEC_EACH (operand, statement->assembly->operands) dump_expr(dumper, operand->value);
  dump_statements(dumper, statement->setup);
  dump_expr(dumper, statement->expr);
  dump_statements(dumper, statement->body);
  dump_statements(dumper, statement->otherwise);
  dump_expr(dumper, statement->step);
}

static void dump_statements(Dumper dumper, const Stmt *statement) {
  for (; statement; statement = statement->next) dump_statement(dumper, statement);
}

static void define(Sema *sema, void *function) {
  sema_define_function(sema, function, decl_loc(function));
}

void ast_print(Sema *sema, const Decl *decl, Text *out) {
  Dumper dumper = {sema, out};
  if (decl->kind == DECL_VARIABLE) {
    dump_variable(dumper, "variable", decl);
    return;
  }
  // One that also runs on the host may use what only the host has.
  sema_run(sema, (Activity){decl->scope, MUTED, decl_loc(decl)}, define, (Decl *)decl);
  const Function *traits = &decl->function;
  begin_line(dumper, traits->spaces & SPACE_KERNEL ? "kernel" : "function");
  put_name(dumper, decl);
  end_with_type(dumper, decl->type->target);
  dumper = deeper(dumper);
  VEC_EACH (parameter, traits->parameters) dump_variable(dumper, "parameter", *parameter);
  VEC_EACH (step, traits->initializers) {
    begin_line(dumper, step->field ? "initialize" : step->base ? "initialize base" : "delegate");
    if (step->field) put_name(dumper, step->field);
    text_char(out, '\n');
    dump_expr(deeper(dumper), step->value);
  }
  dump_statements(dumper, traits->body);
}
