// The classes of lambdas ([expr.prim.lambda.closure]). sema/expr decides what they capture.
#include "sema/class/class.h"
#include "sema/expr/expr.h"
#include "sema/statement/statement.h"
#include "sema/template/generic.h"

Decl *class_new_closure(Sema *sema, const Token *token, Closure *closure) {
  Decl *class = tag_new_class(sema, 0, token, TOKEN_STRUCT);
  class->scope = scope_new(sema, SCOPE_CLASS, sema->context.scope, class);
  class->record.closure = closure;
  class->record.opening = PROGRESS_DONE;
  class->record.progress = PROGRESS_STARTED;
  return class;
}

Decl *class_add_field(Sema *sema, Decl *class, Atom name, const Token *token, const Type *type) {
  Decl *field = decl_new(sema, DECL_FIELD, name, token);
  field->parent = class;
  field->type = type;
  field->field.index = class->record.fields.count;
  if (!type_is_reference(type)) sema_require_complete(sema, type, token->loc);
  VEC_PUSH(sema->arena, class->record.fields, field);
  return field;
}

static Syntax *new_keyword(Sema *sema, TokenKind kind, const Token *token, Syntax *next) {
  Token *spelled = arena_copy(sema->arena, token, sizeof *token);
  spelled->kind = kind;
  Syntax *keyword = syntax_new(sema->arena, SYNTAX_KEYWORD, spelled);
  keyword->op = kind;
  keyword->next = next;
  return keyword;
}

// Rewrites a lambda's declarator as `constexpr auto operator()(...) const`.
static Syntax *parse_call_operator(Sema *sema, const Token *at, Cursor *cursor) {
  Syntax *function = syntax_new(sema->arena, SYNTAX_FUNCTION, at);
  Syntax *leading = sema_parse(sema, PHRASE_LAMBDA_SPECIFIERS, cursor);
  if (cursor->token->kind == TOKEN_LPAREN)
    function = sema_parse(sema, PHRASE_FUNCTION, cursor);
  else
    function->third = leading;
  bool is_mutable = false;
  SYNTAX_EACH (item, function->third) is_mutable |= specifier_word(item) == SAYS_MUTABLE;
  if (!is_mutable) function->third = new_keyword(sema, TOKEN_CONST, at, function->third);
  function->left = syntax_new(sema->arena, SYNTAX_DECLARED, at);
  function->left->right = name_make(sema, ATOM_OPERATOR_CALL, at);
  Syntax *declaration = syntax_new(sema->arena, SYNTAX_DECLARATION, at);
  declaration->left =
      new_keyword(sema, TOKEN_CONSTEXPR, at, new_keyword(sema, TOKEN_AUTO, at, NULL));
  declaration->right = function;
  return declaration;
}

Decl *class_declare_call_operator(Sema *sema, Decl *class, const Syntax *lambda) {
  Context outer = sema->context;
  // The operator belongs to the class, but sees the scope around the lambda and not the class's.
  sema_enter(sema, scope_new(sema, SCOPE_BLOCK, outer.scope, class));
  Cursor cursor = {lambda->right->token, lambda->right->end};
  TemplateHeader *header =
      cursor.token->kind == TOKEN_LESS ? header_parse(sema, cursor.token, &cursor.token) : NULL;
  if (header) sema_enter(sema, header->scope);
  Syntax *declaration = parse_call_operator(sema, lambda->token, &cursor);
  if (cursor.token->kind != TOKEN_LBRACE) sema_expect(sema, &cursor, TOKEN_LBRACE);
  Decl *call;
  if (header || template_is_abbreviated(declaration)) {
    call =
        template_new_function(sema, header ? header : header_new(sema), declaration, cursor.token);
  } else {
    Declarator declarator = declarator_of(sema, declaration);
    call = function_new(sema, &declarator);
    function_note_body(sema, call, cursor.token);
  }
  sema->context = outer;
  scope_add(sema, class->scope, call);
  const Type *type = decl_function(call)->type;
  const Term *signature = term_pack(sema, type->items, type->count);
  class->local_index = sema_next_ordinal(sema, class->parent, signature->id | UINT32_C(1) << 31);
  return call;
}

// ---- The conversion to a function pointer ----

static Decl *own_member(Sema *sema, Decl *class, Atom name) {
  return scope_entry(sema, class->scope, name)->decls.items[0];
}

static Atom invoker_name(Sema *sema) { return atom_of(sema->compilation, "_FUN"); }

static const Type *invoker_type(Sema *sema, const Decl *call) {
  return type_with_signature(sema, call->type,
                             (Signature){.is_noexcept = call->type->signature.is_noexcept});
}

static void declare_conversion(Sema *sema, Decl *class, Decl *call) {
  const Type *type = invoker_type(sema, call);
  Decl *invoker = function_new_implicit(sema, class, invoker_name(sema), type);
  invoker->is_static = true;
  invoker->function.has_this = false;
  invoker->function.knows_exceptions = true;
  scope_add(sema, class->scope, invoker);
  type = type_function(sema, type_pointer(sema, type), NULL, 0,
                       (Signature){QUALIFIER_CONST, .is_noexcept = true});
  scope_add(sema, class->scope, function_new_implicit(sema, class, ATOM_CONVERSION, type));
}

void class_finish_closure(Sema *sema, Decl *class, bool has_captures) {
  class_derive_properties(sema, class);
  class->record.progress = PROGRESS_DONE;
  Decl *call = own_member(sema, class, ATOM_OPERATOR_CALL);
  if (!has_captures && call->kind == DECL_FUNCTION && !call->type->signature.is_variadic)
    declare_conversion(sema, class, call);
}

static Decl *invoker_of_type(Sema *sema, Decl *class, const Type *type) {
  const Entry *entry = scope_entry(sema, class->scope, invoker_name(sema));
  for (uint32_t i = 0; entry && i < entry->decls.count; i++)
    if (entry->decls.items[i]->type == type) return entry->decls.items[i];
  return NULL;
}

// The call operator or, of a generic lambda, its specialisation for this type; null if none.
static Decl *call_of_type(Sema *sema, Decl *class, const Type *type, Loc loc) {
  Decl *call = own_member(sema, class, ATOM_OPERATOR_CALL);
  if (call->kind == DECL_FUNCTION) return call;
  Signature signature = call->generic.pattern->type->signature;
  return template_deduce_address(sema, call, NULL, type_with_signature(sema, type, signature), loc,
                                 NULL);
}

void class_prepare_conversion(Sema *sema, Decl *class, const Type *target, Loc loc) {
  if (!class->record.closure || class->record.fields.count ||
      class->record.progress != PROGRESS_DONE || target->kind != TYPE_POINTER ||
      target->target->kind != TYPE_FUNCTION)
    return;
  Decl *call = call_of_type(sema, class, target->target, loc);
  if (!call || !call->template) return;
  sema_use_function(sema, call, loc);
  if (!invoker_of_type(sema, class, invoker_type(sema, call)))
    declare_conversion(sema, class, call);
}

void closure_synthesize_body(Sema *sema, Decl *function) {
  Decl *class = function->parent;
  Loc loc = decl_loc(function);
  if (function->function.role == ROLE_CONVERSION) {
    Decl *invoker = invoker_of_type(sema, class, function->type->target->target);
    Expr *named = expr_new(sema, EXPR_FUNCTION, invoker->type, CATEGORY_LVALUE, loc);
    named->decl = invoker;
    statement_emit_return(sema, expr_rvalue(sema, named), loc);
    return;
  }
  Decl *object = sema_new_local(sema, 0, function->token, class->type);
  object->variable.initializer = expr_new(sema, EXPR_AGGREGATE, class->type, CATEGORY_PRVALUE, loc);
  statement_emit_declaration(sema, object);
  ExprList arguments = {0};
  VEC_EACH (parameter, function->function.parameters) {
    Expr *value = expr_variable(sema, *parameter, loc);
    VEC_PUSH(sema->arena, arguments,
             (*parameter)->type->kind == TYPE_LVALUE_REFERENCE ? value : expr_moved(sema, value));
  }
  Decl *call = call_of_type(sema, class, function->type, loc);
  statement_emit_return(
      sema, expr_call_function(sema, call, expr_variable(sema, object, loc), arguments, loc), loc);
}
