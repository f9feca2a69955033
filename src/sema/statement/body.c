// Function bodies. Each is checked when it is first needed, and each instantiation parses the
// template's tokens anew, so that every name in it has a known meaning.
#include "sema/class/class.h"
#include "sema/statement/statement.h"

enum { MAX_INSTANTIATED_BODIES = 200000 };

static void check_signature(Sema *sema, Decl *function) {
  const Type *result = function->type->target;
  if (result->kind != TYPE_VOID && !result->has_placeholder && !type_is_reference(result))
    sema_require_complete(sema, result, decl_loc(function));
  VEC_EACH (each, function->function.parameters) {
    const Decl *parameter = *each;
    if (!type_is_reference(parameter->type))
      sema_require_complete(sema, parameter->type, decl_loc(parameter));
    if (parameter->attributes->is_grid_constant &&
        (!type_is_const(parameter->type) || function->function.spaces != SPACE_KERNEL))
      sema_error(sema, decl_loc(parameter),
                 "only a const parameter of a kernel can be '__grid_constant__'");
  }
}

// Checks what precedes the opening brace, and returns that.
static const Token *check_prologue(Sema *sema, Decl *function) {
  Cursor cursor = {function->function.source.first};
  if (cursor.token->kind == TOKEN_TRY)
    sema_error(sema, cursor.token->loc, "device code does not support exception handling");
  const Syntax *initializers = NULL;
  if (function->function.role == ROLE_CONSTRUCTOR && parse_accept(&cursor, TOKEN_COLON))
    initializers = sema_parse(sema, PHRASE_MEMBER_INITS, &cursor);
  sema_expect(sema, &cursor, TOKEN_LBRACE);
  if (function->function.role == ROLE_CONSTRUCTOR)
    class_initialize_members(sema, function, initializers);
  if (function->function.role == ROLE_DESTRUCTOR) class_check_destruction(sema, function);
  return cursor.token - 1;
}

static void define(Sema *sema, void *user) {
  Decl *function = user;
  Function *traits = &function->function;
  Body body = {0};
  sema->context.function = function;
  sema->context.body = &body;
  traits->initializers.count = 0;
  if (traits->has_this) {
    sema->context.this_type =
        type_qualified(sema, function->parent->type, function->type->signature.qualifiers);
    sema_complete_type(sema, function->parent->type, decl_loc(function));
  }
  check_signature(sema, function);
  Nest nest = statement_begin_block(sema, decl_loc(function));
  if (traits->source.first) {
    const Token *brace = check_prologue(sema, function);
    nest.block->loc = brace->loc;
    statement_check_list(sema, statement_parse_block(sema, brace)->left);
  } else {
    class_synthesize_body(sema, function);
  }
  if (body.has_errors) sema_fail(sema);
  statement_check_gotos(sema);
  if (function->type->has_placeholder) statement_emit_return(sema, NULL, decl_loc(function));
  traits->body = statement_end_block(sema, nest);
}

static void find_definition(Sema *sema, void *function) {
  function_find_definition(sema, function);
}

// A body that is asked for at leisure is traced back through the function that first used it.
static Activity definition_activity(Sema *sema, Decl *function, Loc loc) {
  const Activity *use = function->function.first_use;
  if (decl_is_instantiated(function) &&
      ++sema->tables->instantiated_bodies > MAX_INSTANTIATED_BODIES)
    sema_exceed(
        sema, use ? use->loc : loc,
        sema_format(sema, "this instantiates more than %d functions", MAX_INSTANTIATED_BODIES));
  if (!use || sema->context.function) return (Activity){function->scope, LOUD, loc, function};
  return (Activity){function->scope, LOUD, use->loc, function, .outer = use->outer};
}

bool sema_define_function(Sema *sema, Decl *function, Loc loc) {
  Function *traits = &function->function;
  if (traits->progress) return traits->body;
  if (!sema_run(sema, (Activity){function->scope, LOUD, loc}, find_definition, function))
    return false;
  if (traits->progress) return traits->body;
  if (traits->is_deleted ||
      (!traits->source.first && !traits->is_defaulted && !traits->is_implicit))
    return false;
  traits->progress = PROGRESS_STARTED;
  if (sema_run(sema, definition_activity(sema, function, loc), define, function))
    traits->progress = PROGRESS_DONE;
  else
    traits->progress = sema->context.is_muted ? PROGRESS_NONE : PROGRESS_FAILED;
  return traits->body;
}
