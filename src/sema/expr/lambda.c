// Lambda expressions and their captures ([expr.prim.lambda]).
//
// A lambda's body is checked at once, and captures what it uses as it goes. A generic lambda's body
// waits for its arguments, so its captures are taken from the names among its tokens.
#include "sema/expr/conversion.h"

typedef struct Capture {
  Decl *entity; // a variable or a structured binding; null for `this`
  Decl *field;
} Capture;

// A constant of the enclosing function that is captured only if more than its value is needed.
typedef struct ConstantUse {
  Decl *variable;
  Expr *use;
} ConstantUse;

struct Closure {
  Decl *class;
  const Token *token;
  Context outer;
  TokenKind capture_default;
  bool is_finished;
  VEC(Capture) captures;
  ExprList initializers; // one for each capture
  VEC(ConstantUse) constant_uses;
  const Type *object_type; // as the body sees the closure
};

static Closure *closure_of(const Type *this_type) {
  return this_type ? this_type->decl->record.closure : NULL;
}

// Moves analysis to where the lambda is written, and returns where it was.
static Context step_outside(Sema *sema, const Closure *closure) {
  Context inner = sema->context;
  sema->context.scope = closure->outer.scope;
  sema->context.function = closure->outer.function;
  sema->context.body = closure->outer.body;
  sema->context.this_type = closure->outer.this_type;
  return inner;
}

static Decl *find_capture(const Closure *closure, const Decl *entity) {
  VEC_EACH (capture, closure->captures)
    if (capture->entity == entity) return capture->field;
  return NULL;
}

static Decl *add_capture(Sema *sema, Closure *closure, Decl *entity, const Type *type,
                         Expr *initializer) {
  if (type_is_class(type_without_extents(type))) sema_use_destructor(sema, type, initializer->loc);
  Decl *field = class_add_field(sema, closure->class, 0, closure->token, type);
  VEC_PUSH(sema->arena, closure->captures, {entity, field});
  VEC_PUSH(sema->arena, closure->initializers, initializer);
  return field;
}

static Expr *captured_field(Sema *sema, const Type *object_type, Decl *field, Loc loc) {
  Expr *pointer = expr_new(sema, EXPR_THIS, type_pointer(sema, object_type), CATEGORY_PRVALUE, loc);
  return expr_field(sema, expr_dereferenced(sema, pointer), field, loc);
}

static Decl *capture_entity(Sema *sema, Closure *closure, Decl *entity, bool by_reference,
                            Loc loc) {
  Context inner = step_outside(sema, closure);
  Expr *source = entity->parent == sema->context.function ? expr_entity(sema, entity, loc)
                                                          : expr_captured(sema, entity, loc);
  const Type *type = type_without_reference(entity->type);
  if (by_reference || type->kind == TYPE_FUNCTION) type = type_lvalue_reference(sema, source->type);
  Decl *field =
      add_capture(sema, closure, entity, type, expr_converted_directly(sema, source, type));
  sema->context = inner;
  return field;
}

static Decl *capture_this(Sema *sema, Closure *closure, bool copies_object, Loc loc) {
  Context inner = step_outside(sema, closure);
  Expr *source = expr_this(sema, loc);
  if (copies_object)
    source = expr_converted_directly(sema, expr_dereferenced(sema, source), source->type->target);
  const Type *type = copies_object ? expr_this_type(sema) : source->type;
  Decl *field = add_capture(sema, closure, NULL, type, source);
  sema->context = inner;
  return field;
}

static const Type *this_type_within(Sema *sema, const Type *this_type) {
  const Closure *closure = closure_of(this_type);
  if (!closure) return this_type;
  const Decl *field = find_capture(closure, NULL);
  if (field && type_is_class(field->type))
    return type_qualified(sema, field->type, this_type->qualifiers);
  return this_type_within(sema, closure->outer.this_type);
}

const Type *expr_this_type(Sema *sema) { return this_type_within(sema, sema->context.this_type); }

static void require_default(Sema *sema, const Closure *closure, const char *what, Loc loc) {
  if (closure->capture_default && !closure->is_finished) return;
  sema_report(sema, loc, "%s is not captured by this lambda", what);
  sema_note(sema, closure->token->loc, "the lambda begins here");
  sema_fail(sema);
}

Expr *expr_this(Sema *sema, Loc loc) {
  const Type *type = expr_this_type(sema);
  if (!type) sema_error(sema, loc, "'this' can be used only in a non-static member function");
  Closure *closure = closure_of(sema->context.this_type);
  if (!closure || sema->context.is_unevaluated)
    return expr_new(sema, EXPR_THIS, type_pointer(sema, type), CATEGORY_PRVALUE, loc);
  Decl *field = find_capture(closure, NULL);
  if (!field) {
    require_default(sema, closure, "'this'", loc);
    field = capture_this(sema, closure, false, loc);
  }
  Expr *member = captured_field(sema, sema->context.this_type, field, loc);
  return type_is_class(field->type) ? expr_address(sema, member) : expr_rvalue(sema, member);
}

// The value of a variable that is usable in constant expressions, or null.
static Expr *constant_value(Sema *sema, Decl *entity, Loc loc) {
  if (entity->kind != DECL_VARIABLE || !type_is_const(entity->type) ||
      entity->variable.is_parameter)
    return NULL;
  if (type_is_arithmetic(entity->type) || entity->type->kind == TYPE_ENUM) {
    Expr *value = expr_rvalue(sema, expr_entity(sema, entity, loc));
    if (value->kind != EXPR_LOAD) return value;
  }
  return entity->is_constexpr ? entity->variable.initializer : NULL;
}

Expr *expr_captured(Sema *sema, Decl *entity, Loc loc) {
  Closure *closure = closure_of(sema->context.this_type);
  Decl *field = closure ? find_capture(closure, entity) : NULL;
  bool is_constant =
      sema->context.is_constant && (entity->is_constexpr || !field || type_is_const(entity->type));
  if (is_constant || (sema->context.is_unevaluated && !field)) {
    Expr *plain = expr_entity(sema, entity, loc);
    if (closure && closure->capture_default == TOKEN_ASSIGN && !is_constant)
      plain->type = type_qualified(sema, plain->type, sema->context.this_type->qualifiers);
    return plain;
  }
  Expr *use, *value = constant_value(sema, entity, loc);
  bool can_capture = closure && closure->capture_default && !closure->is_finished;
  if (value && (type_is_scalar(entity->type) || !(field || can_capture))) {
    use = expr_wrap(sema, EXPR_TEMPORARY, entity->type, CATEGORY_LVALUE, value);
    if (field || can_capture) {
      closure->object_type = sema->context.this_type;
      VEC_PUSH(sema->arena, closure->constant_uses, {entity, use});
    }
  } else {
    if (!closure)
      sema_error(sema, loc, "%N is a local variable of an enclosing function", entity->name);
    if (!field) {
      if (!can_capture) require_default(sema, closure, sema_format(sema, "%N", entity->name), loc);
      field = capture_entity(sema, closure, entity, closure->capture_default == TOKEN_AMP, loc);
    }
    use = captured_field(sema, sema->context.this_type, field, loc);
  }
  use->named = entity;
  return use;
}

// Constants whose address was needed after all become captures.
static void settle_constant_uses(Sema *sema, Closure *closure) {
  for (uint32_t i = 0; i < closure->constant_uses.count; i++) {
    ConstantUse constant = closure->constant_uses.items[i];
    if (constant.use->was_folded) continue;
    Decl *field = find_capture(closure, constant.variable);
    Loc loc = constant.use->loc;
    if (!field)
      field = capture_entity(sema, closure, constant.variable,
                             closure->capture_default == TOKEN_AMP, loc);
    *constant.use = *captured_field(sema, closure->object_type, field, loc);
  }
}

typedef struct CaptureList {
  Closure *closure;
  const Syntax *capture;
  DeclList declared; // by the init-capture
} CaptureList;

static void add_init_capture(Sema *sema, const Syntax *initializer, void *user) {
  CaptureList *list = user;
  const Syntax *capture = list->capture;
  Loc loc = syntax_loc(capture);
  bool is_copy = capture->flags & SYNTAX_IS_COPY || initializer->flags & SYNTAX_IS_COPY ||
                 (initializer->kind != SYNTAX_ARGUMENTS && initializer->kind != SYNTAX_BRACES);
  ExprList arguments = expr_check_initializer(sema, initializer);
  const Type *type = type_basic(sema, TYPE_AUTO);
  if (capture->op == TOKEN_AMP) type = type_lvalue_reference(sema, type);
  type = template_deduce_placeholder(sema, type, arguments, !is_copy, loc);
  Decl *variable = decl_new(sema, DECL_VARIABLE, capture->left->name, capture->left->token);
  variable->type = type;
  variable->variable.is_parameter = true; // so that it is never taken for a constant
  add_capture(sema, list->closure, variable, type,
              expr_initialize(sema, type, is_copy ? INIT_COPY : INIT_DIRECT, arguments, loc));
  VEC_PUSH(sema->arena, list->declared, variable);
}

static void add_simple_capture(Sema *sema, const Syntax *name, void *user) {
  CaptureList *list = user;
  Loc loc = syntax_loc(name);
  Decl *entity = NULL;
  if (name->kind != SYNTAX_THIS) {
    Found found = sema_lookup(sema, name);
    if (!found.count) sema_undeclared(sema, name, NULL);
    entity = found.decls[0];
    if (!decl_is_automatic(entity) && entity->kind != DECL_BINDING)
      sema_error(sema, loc, "%N cannot be captured: it is not a local variable", name->name);
  }
  if (find_capture(list->closure, entity))
    sema_error(sema, loc, "%N is captured twice", name->token->atom);
  if (entity)
    capture_entity(sema, list->closure, entity, list->capture->op == TOKEN_AMP, loc);
  else
    capture_this(sema, list->closure, list->capture->op == TOKEN_STAR, loc);
}

static void add_explicit_capture(Sema *sema, Closure *closure, const Syntax *capture,
                                 Scope *scope) {
  CaptureList list = {closure, capture};
  SyntaxVisitor *add = capture->right ? add_init_capture : add_simple_capture;
  const Syntax *subject = capture->right ? capture->right : capture->left;
  if (!(capture->flags & SYNTAX_IS_PACK)) {
    add(sema, subject, &list);
    if (capture->right) scope_add(sema, scope, list.declared.items[0]);
    return;
  }
  sema_expand(sema, subject, add, &list);
  if (!capture->right) return;
  Decl *pack = decl_new(sema, DECL_PACK, capture->left->name, capture->left->token);
  pack->elements = list.declared;
  scope_add(sema, scope, pack);
}

typedef struct Mention {
  Closure *closure;
  const Token *token;
} Mention;

static void capture_if_local(Sema *sema, Closure *closure, Decl *decl, Loc loc) {
  if (decl->is_invalid) return;
  Decl *function = decl_function(decl);
  if (decl->kind == DECL_PACK) {
    VEC_EACH (element, decl->elements) capture_if_local(sema, closure, *element, loc);
  } else if (decl->kind == DECL_FIELD && decl->parent->record.is_anonymous) {
    capture_if_local(sema, closure, class_anonymous_holder(sema, decl->parent), loc);
  } else if (decl->kind == DECL_FIELD || (function && function->function.has_this)) {
    if (expr_this_type(sema) && !find_capture(closure, NULL))
      capture_this(sema, closure, false, loc);
  } else if ((decl_is_automatic(decl) ||
              (decl->kind == DECL_BINDING && decl->parent->kind == DECL_FUNCTION)) &&
             !decl->type->has_placeholder && !find_capture(closure, decl) &&
             !(type_is_scalar(decl->type) && constant_value(sema, decl, loc))) {
    capture_entity(sema, closure, decl, closure->capture_default == TOKEN_AMP, loc);
  }
}

static void capture_mention(Sema *sema, void *user) {
  Mention *mention = user;
  const Token *token = mention->token;
  if (token->kind == TOKEN_THIS) {
    if (!find_capture(mention->closure, NULL))
      capture_this(sema, mention->closure, false, token->loc);
    return;
  }
  Found found = sema_lookup_unqualified(sema, token->atom, token, false);
  for (uint32_t i = 0; i < found.count; i++)
    capture_if_local(sema, mention->closure, found.decls[i], token->loc);
}

static bool is_parameter_name(const Decl *function, Atom name) {
  VEC_EACH (parameter, function->function.parameters)
    if ((*parameter)->name == name) return true;
  return false;
}

static bool ends_type(TokenKind kind) {
  static const bool ends[TOKEN_KIND_COUNT] = {
      [TOKEN_IDENTIFIER] = true, [TOKEN_AUTO] = true,     [TOKEN_BOOL] = true,
      [TOKEN_CHAR] = true,       [TOKEN_SHORT] = true,    [TOKEN_INT] = true,
      [TOKEN_LONG] = true,       [TOKEN_UNSIGNED] = true, [TOKEN_FLOAT] = true,
      [TOKEN_DOUBLE] = true,     [TOKEN_CONST] = true};
  return ends[kind];
}

// Only where no expression could be meant: `T * x` might be a product.
static bool is_being_declared(const Token *name) {
  const Token *before = name - 1;
  while (before->kind == TOKEN_AMP || before->kind == TOKEN_AMP_AMP || before->kind == TOKEN_STAR)
    before--;
  return ends_type(before->kind) && (before->kind != TOKEN_IDENTIFIER || before == name - 1);
}

// A token up to which a name declared at `token` certainly hides an outer one.
static const Token *end_of_scope(const Token *token, const Token *end) {
  bool is_in_head = false; // of a loop or a lambda, so its scope takes in the block that follows
  for (int depth = 0; token < end; token++) {
    depth += token->kind == TOKEN_LPAREN || token->kind == TOKEN_LBRACE;
    if (token->kind != TOKEN_RPAREN && token->kind != TOKEN_RBRACE) continue;
    if (--depth >= 0) continue;
    if (is_in_head || token->kind == TOKEN_RBRACE || token[1].kind != TOKEN_LBRACE) break;
    is_in_head = true;
    token++;
    depth = 0;
  }
  return token;
}

// If a name cannot be captured, its use in the body is the error.
static void capture_mentions(Sema *sema, Closure *closure, const Decl *pattern,
                             const Syntax *tokens) {
  Map settled_until = {0};
  for (const Token *token = tokens->token + 1; token < tokens->end; token++) {
    if ((token->kind != TOKEN_IDENTIFIER && token->kind != TOKEN_THIS) ||
        token[-1].kind == TOKEN_DOT || token[-1].kind == TOKEN_ARROW ||
        token[1].kind == TOKEN_SCOPE)
      continue;
    bool may_be_base_member = token[-1].kind == TOKEN_SCOPE;
    if ((may_be_base_member && !expr_this_type(sema)) || is_parameter_name(pattern, token->atom) ||
        (uintptr_t)token < map_get(&settled_until, token->atom))
      continue;
    bool is_declared = is_being_declared(token);
    map_put_pointer(sema->arena, &settled_until, token->atom,
                    is_declared ? end_of_scope(token, tokens->end) : tokens->end);
    if (!is_declared) sema_try_quietly(sema, capture_mention, &(Mention){closure, token}, NULL);
  }
}

Expr *expr_check_lambda(Sema *sema, const Syntax *lambda) {
  Loc loc = syntax_loc(lambda);
  Closure *closure = ARENA_NEW(sema->arena, Closure);
  *closure =
      (Closure){.token = lambda->token, .outer = sema->context, .capture_default = lambda->op};
  closure->class = class_new_closure(sema, lambda->token, closure);
  Scope *scope = scope_new(sema, SCOPE_BLOCK, sema->context.scope, NULL);
  SYNTAX_EACH (capture, lambda->left) add_explicit_capture(sema, closure, capture, scope);
  sema->context.scope = scope;
  Decl *call = class_declare_call_operator(sema, closure->class, lambda);
  if (call->kind == DECL_TEMPLATE) {
    if (closure->capture_default)
      capture_mentions(sema, closure, decl_function(call), lambda->right);
  } else if (sema_define_function(sema, call, loc)) {
    settle_constant_uses(sema, closure);
  } else {
    sema_fail(sema);
  }
  sema->context.scope = closure->outer.scope;
  closure->is_finished = true;
  class_finish_closure(sema, closure->class, lambda->left || lambda->op);
  Expr *object = expr_new(sema, EXPR_AGGREGATE, closure->class->type, CATEGORY_PRVALUE, loc);
  object->arguments = closure->initializers;
  return object;
}
