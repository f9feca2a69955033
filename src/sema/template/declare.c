// Declarations of templates and of their specialisations. Only a function template's signature and
// a specialisation's arguments are given a meaning here; the rest waits for instantiation.
#include "sema/class/class.h"
#include "sema/template/generic.h"

static Decl *new_template(Sema *sema, TemplateKind kind, Atom name, const Token *token, Form form) {
  Decl *template = decl_new(sema, DECL_TEMPLATE, name, token);
  Template *generic = &template->generic;
  generic->kind = kind;
  VEC_EACH (parameter, form.header->parameters)
    VEC_PUSH(sema->arena, generic->parameters, *parameter);
  generic->source = ARENA_NEW(sema->arena, TemplateSource);
  generic->source->first = form;
  return template;
}

static Form new_form(TemplateHeader *header, const Syntax *syntax, const Token *rest) {
  return (Form){header, header->scope->parent, syntax, rest};
}

static void merge_defaults(Decl *first, const Decl *later) {
  for (uint32_t i = 0; i < first->generic.parameters.count; i++) {
    TemplateParameter *parameter = &first->generic.parameters.items[i];
    const TemplateParameter *other = &later->generic.parameters.items[i];
    if (parameter->default_syntax) continue;
    parameter->default_syntax = other->default_syntax;
    parameter->default_header = other->default_header;
  }
}

// ---- Functions ----

bool template_is_abbreviated(const Syntax *declaration) {
  const Syntax *function = declarator_function(declaration->right);
  SYNTAX_EACH (parameter, function ? function->right : NULL)
    if (parameter_placeholder(parameter)) return true;
  return false;
}

Decl *template_new_function(Sema *sema, TemplateHeader *header, const Syntax *declaration,
                            const Token *rest) {
  Scope *outer = sema_enter(sema, header->scope);
  header_invent_parameters(sema, header, declaration);
  if (header->guided) sema_enter(sema, header->guide_scope);
  Form form = new_form(header, declaration, rest);
  Decl *pattern = template_read_function(sema, &form);
  Decl *template = new_template(sema, TEMPLATE_FUNCTION, pattern->name, pattern->token, form);
  sema_enter(sema, outer);
  template->parent = pattern->parent;
  template->type = pattern->type;
  template->is_static = pattern->is_static;
  template->generic.pattern = pattern;
  if (pattern->function.source.first) template->generic.source->definition = form;
  if (pattern->function.is_virtual)
    sema_error(sema, decl_loc(pattern), "a template cannot be virtual");
  return template;
}

Decl *template_inherit_constructor(Sema *sema, Decl *class, Decl *original) {
  Decl *template = decl_new(sema, DECL_TEMPLATE, ATOM_CONSTRUCTOR, original->token);
  template->parent = class;
  template->access = original->access;
  template->type = original->type;
  template->generic = original->generic;
  template->generic.pattern = class_inherited_constructor(sema, class, original->generic.pattern);
  template->generic.source =
      arena_copy(sema->arena, original->generic.source, sizeof(TemplateSource));
  template->generic.source->inherited = original;
  return template;
}

static uint64_t constraints_of(Sema *sema, const Decl *template) {
  return constraints_fingerprint(
      sema, (Constrained){template->generic.source->first.header, template->generic.pattern});
}

static bool redeclares_function(Sema *sema, const Decl *first, const Decl *later) {
  return first->kind == DECL_TEMPLATE && first->generic.kind == TEMPLATE_FUNCTION &&
         first->parent == later->parent && function_types_collide(first->type, later->type) &&
         first->type->target == later->type->target &&
         template_parameters_match(first->generic.parameters, later->generic.parameters) &&
         constraints_of(sema, first) == constraints_of(sema, later);
}

static Decl *add_function(Sema *sema, Scope *scope, const Skimmed *item, Decl *template) {
  declare_set_origin(template, item);
  declare_set_origin(template->generic.pattern, item);
  bool is_elsewhere = item->flags & SKIM_IS_QUALIFIED || !scope;
  const Form *definition = &template->generic.source->definition;
  DeclList earlier = scope_earlier(sema, scope ? scope : template->parent->scope, template->name,
                                   is_elsewhere ? sema->last_token : item->name_last);
  VEC_EACH (other, earlier) {
    Decl *first = *other;
    if (!redeclares_function(sema, first, template)) continue;
    // Two definitions can differ in what an alias such as void_t drops.
    if (definition->header && first->generic.source->definition.header &&
        !(item->flags & SKIM_IS_QUALIFIED))
      continue;
    merge_defaults(first, template);
    Function *pattern = &first->generic.pattern->function;
    if (template->generic.pattern->function.spaces != SPACE_HOST)
      pattern->spaces |= template->generic.pattern->function.spaces;
    if (!definition->header) return first;
    first->generic.source->definition = *definition;
    pattern->source = template->generic.pattern->function.source;
    return first;
  }
  if (!is_elsewhere)
    scope_add_from(sema, scope, template, item->known_from);
  else if (scope && item->flags & SKIM_IS_DEVICE)
    sema_error(sema, decl_loc(template), "this definition of %D matches no declaration in %D",
               template, scope->owner);
  return template;
}

Decl *template_declare_abbreviated(Sema *sema, Scope *scope, Skimmed *item,
                                   const Syntax *declaration, const Token *rest) {
  return add_function(sema, scope, item,
                      template_new_function(sema, header_new(sema), declaration, rest));
}

// ---- Other templates ----

static bool is_definition(const Form *form) {
  if (form->syntax->kind == SYNTAX_TAG) return form->syntax->right;
  return !form->rest || form->rest->kind != TOKEN_SEMICOLON;
}

static Decl *add_other(Sema *sema, Scope *scope, const Skimmed *item, TemplateKind kind,
                       Form form) {
  Decl *template = new_template(sema, kind, item->name, item->name_last, form);
  bool is_elsewhere = item->flags & SKIM_IS_QUALIFIED;
  DeclList earlier =
      scope_earlier(sema, scope, item->name, is_elsewhere ? sema->last_token : item->name_last);
  Decl *first = NULL;
  VEC_EACH (other, earlier)
    if ((*other)->kind == DECL_TEMPLATE && (*other)->generic.kind == kind &&
        (*other)->parent == template->parent)
      first = *other;
  if (first && first->is_built_in && !template->is_built_in) return first;
  if (first) {
    bool is_again = kind != TEMPLATE_ALIAS && is_definition(&form) &&
                    first->generic.source->definition.header && !is_elsewhere;
    if (is_again || first->generic.parameters.count != template->generic.parameters.count) {
      sema_report(sema, decl_loc(template),
                  is_again ? "redefinition of %D" : "%D is redeclared with different parameters",
                  first);
      sema_note(sema, decl_loc(first), "it is first declared here");
      sema_fail(sema);
    }
    merge_defaults(first, template);
    template = first;
  } else {
    declare_set_origin(template, item);
    scope_add_from(sema, scope, template,
                   kind == TEMPLATE_CLASS ? item->name_last : item->known_from);
  }
  if (is_definition(&form)) template->generic.source->definition = form;
  return template;
}

// Parses what follows the header, in its scope.
static Form parse_form(Sema *sema, const Skimmed *item, const Token *header_token) {
  TemplateHeader *header = header_parse(sema, header_token, NULL);
  Scope *outer = sema_enter(sema, header->scope);
  Cursor cursor = {item->first};
  Syntax *syntax;
  if (item->kind == SKIM_CLASS) {
    syntax = parse_tag(&sema->tables->parser, item->first);
  } else if (item->kind == SKIM_DECLARATOR) {
    syntax = declare_parse_skimmed(sema, item, &cursor);
  } else if (item->kind == SKIM_ALIAS) {
    syntax = sema_parse(sema, PHRASE_DECLARATION, &cursor);
    sema_expect(sema, &cursor, TOKEN_SEMICOLON);
  } else if (item->kind == SKIM_CONCEPT) {
    cursor.token = item->name_last + 1;
    sema_expect(sema, &cursor, TOKEN_ASSIGN);
    syntax = syntax_new(sema->arena, SYNTAX_TOKENS, cursor.token);
    syntax->end = item->known_from - 1;
  } else {
    sema_error(sema, item->first->loc, "this cannot be a template");
  }
  sema_enter(sema, outer);
  return new_form(header, syntax, item->kind == SKIM_DECLARATOR ? cursor.token : NULL);
}

static bool declares_function(const Form *form) {
  return form->syntax->kind == SYNTAX_DECLARATION && declarator_function(form->syntax->right);
}

Decl *template_declare(Sema *sema, Scope *scope, Skimmed *item, const Token *header) {
  Form form = parse_form(sema, item, header);
  if (declares_function(&form))
    return add_function(sema, scope, item,
                        template_new_function(sema, form.header, form.syntax, form.rest));
  if (!scope) return NULL;
  TemplateKind kind = item->kind == SKIM_CLASS     ? TEMPLATE_CLASS
                      : item->kind == SKIM_ALIAS   ? TEMPLATE_ALIAS
                      : item->kind == SKIM_CONCEPT ? TEMPLATE_CONCEPT
                                                   : TEMPLATE_VARIABLE;
  return add_other(sema, scope, item, kind, form);
}

// ---- Specialisations ----

// The specialisation of one of the templates that the declarator names.
static Decl *named_function(Sema *sema, Found templates, const Declarator *declarator) {
  const Syntax *name = declarator->innermost->right;
  Decl *best = NULL;
  for (uint32_t i = 0; i < templates.count; i++) {
    Decl *template = templates.decls[i];
    if (template->kind != DECL_TEMPLATE || !template->generic.pattern) continue;
    if (!decl_is_member(template) && template->token > declarator->token) continue;
    Decl *function =
        template_deduce_address(sema, template, name, declarator->type, syntax_loc(name), NULL);
    if (!function || !function_types_collide(function->type, declarator->type)) continue;
    if (!function->function.has_deduced_result &&
        function->type->target != declarator->type->target)
      continue;
    if (!best || template_compare(sema, template, best->template, UINT32_MAX) > 0) best = function;
  }
  return best;
}

static Decl *specialize_function(Sema *sema, Found templates, const Skimmed *item,
                                 const Form *form) {
  Declarator declarator = declarator_of(sema, form->syntax);
  Decl *definition = function_new(sema, &declarator),
       *function = named_function(sema, templates, &declarator);
  if (!function && !(item->flags & SKIM_IS_DEVICE)) return NULL;
  if (!function)
    sema_error(sema, decl_loc(definition), "this specialisation of %N matches no template",
               item->name);
  function_note_body(sema, definition, form->rest);
  if (!function->is_explicit_specialization || definition->function.source.first)
    function_adopt_definition(function, definition);
  function->is_explicit_specialization = true;
  function->is_inline = definition->is_inline;
  function->is_constexpr = definition->is_constexpr;
  if (definition->function.spaces != SPACE_HOST)
    function->function.spaces = definition->function.spaces;
  attributes_merge(sema, function, definition->attributes);
  return function;
}

static void add_specialization(Sema *sema, Decl *template, Form form) {
  Scope *outer = sema_enter(sema, form.header->scope);
  const Term *arguments = arguments_of_name(sema, template, form.name);
  form.pattern =
      arguments ? arguments_flattened(sema, arguments) : arguments_as_written(sema, form.name);
  sema_enter(sema, outer);
  VEC_EACH (other, template->generic.source->specializations) {
    if (other->pattern != form.pattern ||
        !template_parameters_match(other->header->parameters, form.header->parameters))
      continue;
    if (!is_definition(&form)) return;
    if (is_definition(other) && form.header->parameters.count) continue;
    if (is_definition(other) && other->syntax->token != form.syntax->token)
      sema_error(sema, syntax_loc(form.name), "redefinition of a specialisation of %D", template);
    *other = form;
    return;
  }
  VEC_PUSH(sema->arena, template->generic.source->specializations, form);
}

static Decl *named_variable(Sema *sema, Decl *template, const Syntax *name) {
  return template_variable(sema, template, arguments_of_name(sema, template, name),
                           syntax_loc(name));
}

Decl *template_specialize(Sema *sema, Scope *scope, Skimmed *item, const Token *header) {
  Found found = scope_find(sema, scope, item->name, sema->last_token,
                           item->kind == SKIM_CLASS ? WANT_TYPES : WANT_ANYTHING);
  if (!found.count) return NULL;
  Form form = parse_form(sema, item, header);
  if (declares_function(&form)) {
    if (form.header->parameters.count)
      sema_error(sema, item->name_last->loc, "a function template cannot be partially specialised");
    return specialize_function(sema, found, item, &form);
  }
  Decl *template = found.decls[0];
  if (template->kind != DECL_TEMPLATE || template->generic.pattern)
    sema_error(sema, item->name_last->loc, "%D is not a class or variable template", template);
  form.name = item->kind == SKIM_CLASS ? form.syntax->left
                                       : declarator_innermost(form.syntax->right)->right;
  if (scope->kind == SCOPE_NAMESPACE) form.outer = scope;
  add_specialization(sema, template, form);
  return item->kind == SKIM_DECLARATOR && !form.header->parameters.count &&
                 item->flags & SKIM_IS_DEVICE
             ? named_variable(sema, template, form.name)
             : NULL;
}

Decl *template_instantiate_explicitly(Sema *sema, Found templates, Skimmed *item) {
  Cursor cursor;
  Declarator declarator = declarator_of(sema, declare_parse_skimmed(sema, item, &cursor));
  if (declarator.type->kind != TYPE_FUNCTION)
    return named_variable(sema, templates.decls[0], declarator.innermost->right);
  Decl *function = named_function(sema, templates, &declarator);
  if (!function)
    sema_error(sema, declarator.token->loc, "this instantiation of %N matches no template",
               item->name);
  return function;
}
