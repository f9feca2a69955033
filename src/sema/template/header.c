// Template parameters, and the scopes that bind them to arguments.
#include "sema/template/generic.h"

TemplateHeader *header_new(Sema *sema) {
  TemplateHeader *header = ARENA_NEW(sema->arena, TemplateHeader);
  header->scope = scope_new(sema, SCOPE_TEMPLATE, sema->context.scope, NULL);
  return header;
}

static Decl *new_argument(Sema *sema, const TemplateParameter *parameter, const Term *term) {
  Decl *argument = decl_new(sema, DECL_ARGUMENT, parameter->name, parameter->syntax->token);
  argument->parameter = parameter;
  argument->is_expansion = term->kind == TERM_EXPANSION;
  argument->term = argument->is_expansion ? term->target : term;
  return argument;
}

void header_bind_parameter(Sema *sema, Scope *scope, const TemplateParameter *parameter,
                           const Term *argument) {
  if (!parameter->name) return;
  Decl *decl;
  if (parameter->is_pack) {
    decl = decl_new(sema, DECL_PACK, parameter->name, parameter->syntax->token);
    decl->parameter = parameter;
    VEC_RESERVE(sema->arena, decl->elements, argument->count);
    for (uint32_t i = 0; i < argument->count; i++)
      VEC_PUSH(sema->arena, decl->elements, new_argument(sema, parameter, argument->items[i]));
  } else {
    decl = new_argument(sema, parameter, argument);
  }
  decl->parent = NULL;
  scope_insert(sema, scope, parameter->name, decl, NULL);
}

Scope *header_bind(Sema *sema, const TemplateHeader *header, const Term *const *arguments,
                   uint32_t count, Scope *outer) {
  Scope *scope = scope_new(sema, SCOPE_TEMPLATE, outer, NULL);
  for (uint32_t i = 0; i < count; i++)
    header_bind_parameter(sema, scope, &header->parameters.items[i], arguments[i]);
  return header->guided ? template_guide_scope(sema, header->guided, arguments, count, scope)
                        : scope;
}

const Term *header_placeholder(Sema *sema, const TemplateParameter *parameter, uint32_t index) {
  const Term *term = term_parameter(sema, index, parameter->kind, parameter->is_pack);
  if (!parameter->is_pack) return term;
  term = term_expansion(sema, term);
  return term_pack(sema, &term, 1);
}

static TemplateParameter describe(const Syntax *syntax) {
  TemplateParameter parameter = {syntax->name, syntax->right ? PARAMETER_TEMPLATE : PARAMETER_TYPE,
                                 syntax->flags & SYNTAX_IS_PACK, syntax,
                                 .default_syntax = syntax->third};
  if (syntax->kind == SYNTAX_PARAMETER) {
    const Syntax *declared = declarator_innermost(syntax->right);
    parameter.name = declared ? declared->right->name : 0;
    parameter.kind = PARAMETER_VALUE;
  }
  return parameter;
}

const Syntax *header_parameter_constraint(const TemplateParameter *parameter) {
  if (parameter->kind != PARAMETER_VALUE) return parameter->syntax->left;
  SYNTAX_EACH (specifier, parameter->syntax->left)
    if (specifier->kind == SYNTAX_CONSTRAINED) return specifier;
  return NULL;
}

static void add_parameter(Sema *sema, TemplateHeader *header, const Syntax *syntax) {
  TemplateParameter parameter = describe(syntax);
  VEC_EACH (other, header->parameters)
    if (parameter.name && other->name == parameter.name)
      sema_error(sema, syntax_loc(syntax), "there are two template parameters named %N",
                 parameter.name);
  parameter.default_header = header;
  if (parameter.kind == PARAMETER_VALUE) {
    // The types of `Ts... values` follow from the values themselves.
    bool is_expansion = parameter.is_pack && sema_has_unexpanded_pack(sema, syntax);
    parameter.type = is_expansion ? type_basic(sema, TYPE_AUTO)
                                  : type_decayed(sema, declarator_of(sema, syntax).type);
  }
  header->has_constraints |= header_parameter_constraint(&parameter) != NULL;
  VEC_PUSH(sema->arena, header->parameters, parameter);
  const TemplateParameter *added = &VEC_LAST(header->parameters);
  header_bind_parameter(sema, header->scope, added,
                        header_placeholder(sema, added, header->parameters.count - 1));
}

// The parameters between the angles that follow `token`.
static Cursor parameter_list(Sema *sema, const Token *token) {
  const Token *less = token + (token->kind == TOKEN_TEMPLATE), *after = scan_angles(less);
  if (!after) sema_error(sema, less->loc, "this list of template parameters has no '>'");
  return (Cursor){less + 1, after - 1};
}

static const Syntax *next_parameter(Sema *sema, Cursor *cursor) {
  if (cursor->token == cursor->end) return NULL;
  const Syntax *syntax = sema_parse(sema, PHRASE_TEMPLATE_PARAMETER, cursor);
  if (cursor->token != cursor->end) sema_expect(sema, cursor, TOKEN_COMMA);
  return syntax;
}

const Token *header_extend(Sema *sema, TemplateHeader *header, const Token *token) {
  Cursor cursor = parameter_list(sema, token);
  for (const Syntax *syntax; (syntax = next_parameter(sema, &cursor));)
    add_parameter(sema, header, syntax);
  const Token *after = cursor.end + 1;
  if (after->kind != TOKEN_REQUIRES) return after;
  header->has_constraints = true;
  header->constraint = after + 1;
  return header->constraint_end = scan_constraint(after + 1);
}

TemplateHeader *header_parse(Sema *sema, const Token *token, const Token **after) {
  TemplateHeader *header = header_new(sema);
  Scope *outer = sema_enter(sema, header->scope);
  token = header_extend(sema, header, token);
  sema_enter(sema, outer);
  if (after) *after = token;
  return header;
}

void header_invent_parameters(Sema *sema, TemplateHeader *header, const Syntax *declaration) {
  SYNTAX_EACH (parameter, declarator_function(declaration->right)->right) {
    Syntax *placeholder = parameter_placeholder(parameter);
    if (!placeholder) continue;
    Syntax *invented = syntax_new(sema->arena, SYNTAX_TYPE_PARAMETER, placeholder->token);
    invented->name =
        atom_of(sema->compilation, sema_format(sema, "auto:%u", header->parameters.count + 1));
    invented->flags = parameter->flags & SYNTAX_IS_PACK;
    for (Syntax *item = parameter->left; item; item = item->next)
      if (item->kind == SYNTAX_CONSTRAINED) invented->left = item;
    add_parameter(sema, header, invented);
    placeholder->kind = SYNTAX_NAME;
    placeholder->name = invented->name;
  }
}

static bool suits(const TemplateParameter *parameter, const Term *argument) {
  if (parameter->is_pack || argument->kind == TERM_PACK)
    return parameter->is_pack && argument->kind == TERM_PACK;
  ParameterKind kind = term_is_type(argument)            ? PARAMETER_TYPE
                       : argument->kind == TERM_TEMPLATE ? PARAMETER_TEMPLATE
                                                         : PARAMETER_VALUE;
  return kind == parameter->kind;
}

Scope *header_bind_in_order(Sema *sema, const Token *token, const Term *arguments, Scope *outer) {
  Scope *scope = scope_new(sema, SCOPE_TEMPLATE, outer, NULL), *previous = sema_enter(sema, scope);
  Cursor cursor = parameter_list(sema, token);
  uint32_t count = 0;
  for (const Syntax *syntax; count < arguments->count && (syntax = next_parameter(sema, &cursor));
       count++) {
    TemplateParameter parameter = describe(syntax);
    if (!suits(&parameter, arguments->items[count])) break;
    header_bind_parameter(sema, scope, arena_copy(sema->arena, &parameter, sizeof parameter),
                          arguments->items[count]);
  }
  sema_enter(sema, previous);
  return count == arguments->count && cursor.token == cursor.end ? scope : NULL;
}

bool template_parameters_match(TemplateParameters a, TemplateParameters b) {
  if (a.count != b.count) return false;
  for (uint32_t i = 0; i < a.count; i++)
    if (a.items[i].kind != b.items[i].kind || a.items[i].is_pack != b.items[i].is_pack ||
        a.items[i].type != b.items[i].type)
      return false;
  return true;
}
