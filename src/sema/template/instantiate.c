// Specialisations: each is made once, by reading its template's source with the parameters bound.
#include "sema/class/class.h"
#include "sema/template/generic.h"

static uint64_t key_of(const Decl *template, const Term *arguments) {
  return pair_key(template->id, arguments->id);
}

static void *recall(Sema *sema, const Decl *template, const Term *arguments) {
  return map_get_pointer(&sema->tables->specializations, key_of(template, arguments));
}

static void remember(Sema *sema, const Decl *template, const Term *arguments, const void *result) {
  map_put_pointer(sema->arena, &sema->tables->specializations, key_of(template, arguments), result);
}

static void adopt(Decl *specialization, Decl *template, const Term *arguments) {
  specialization->template = template;
  specialization->arguments = arguments;
  specialization->access = template->access;
  specialization->parent = template->parent;
}

void template_read_redeclarations(Sema *sema, Decl *template) {
  if (!template->generic.source->definition.header)
    scope_earlier(sema, template->parent->scope, template->name, sema->last_token);
  out_of_line_load(sema, template->parent, template->name);
}

// ---- Classes and aliases ----

static const Type *template_id(Sema *sema, const Term *template, const Term *arguments) {
  return term_intern(sema,
                     &(Type){.kind = TYPE_TEMPLATE_ID, .target = template, .other = arguments});
}

static const Type *class_type(Sema *sema, Decl *template, const Term *arguments) {
  if (arguments->is_dependent)
    return template_id(sema, term_template(sema, template), arguments_flattened(sema, arguments));
  Decl *class = recall(sema, template, arguments);
  if (class) return class->type;
  class = tag_new_class(sema, template->name, template->token,
                        template->generic.source->first.syntax->op);
  adopt(class, template, arguments);
  remember(sema, template, arguments, class);
  return class->type;
}

// An alias is part of the immediate context, so its errors are those of whoever names it.
static const Type *alias_type(Sema *sema, Decl *template, const Term *arguments) {
  const Type *type = recall(sema, template, arguments);
  if (type) return type;
  const Form *form = &template->generic.source->first;
  Scope *outer = sema_enter(sema, form_bind(sema, form, arguments));
  type = attributes_vector_type(sema, sema_type(sema, form->syntax->right), form->syntax->third);
  sema_enter(sema, outer);
  remember(sema, template, arguments, type);
  return type;
}

static const Term *apply(Sema *sema, Decl *template, const Term *arguments, Loc loc) {
  switch (template->generic.kind) {
  case TEMPLATE_CLASS: return class_type(sema, template, arguments);
  case TEMPLATE_ALIAS: return alias_type(sema, template, arguments);
  case TEMPLATE_CONCEPT:
    return term_integer(sema, type_basic(sema, TYPE_BOOL),
                        constraints_concept_holds(sema, template, arguments, loc));
  default: sema_error(sema, loc, "%D is not a class or alias template", template);
  }
}

const Term *template_apply(Sema *sema, const Term *template, const Syntax *name) {
  const Term *arguments =
      template->is_dependent ? NULL : arguments_of_name(sema, template->decl, name);
  if (!arguments) return template_id(sema, template, arguments_as_written(sema, name));
  return apply(sema, template->decl, arguments, syntax_loc(name));
}

const Type *template_type(Sema *sema, Decl *template, const Term *const *terms, uint32_t count,
                          Loc loc) {
  const Term *arguments = arguments_of_terms(sema, template, terms, count, loc);
  return arguments
             ? apply(sema, template, arguments, loc)
             : template_id(sema, term_template(sema, template), term_pack(sema, terms, count));
}

const Type *template_initializer_list_element(Sema *sema, const Type *type) {
  (void)sema;
  bool is_pattern = type->kind == TYPE_TEMPLATE_ID;
  const Decl *template = is_pattern                 ? type->target->decl
                         : type->kind == TYPE_CLASS ? type->decl->template
                                                    : NULL;
  if (!template || template->name != ATOM_INITIALIZER_LIST || template->parent->name != ATOM_STD)
    return NULL;
  const Term *arguments = is_pattern ? type->other : type->decl->arguments;
  return arguments->count == 1 ? arguments->items[0] : NULL;
}

void template_find_class_body(Sema *sema, Decl *class, Loc loc) {
  if (class->record.source.first) return;
  template_read_redeclarations(sema, class->template);
  const Term *arguments = class->arguments;
  const Form *form = template_choose_form(sema, class->template, &arguments, loc);
  if (!form->header || !form->syntax->right || class->record.source.first) return;
  class->record.form_arguments = arguments;
  class->is_explicit_specialization = !form->header->parameters.count;
  class->token = form->syntax->left->token;
  tag_define(sema, class, form->syntax, form_bind(sema, form, arguments));
}

// ---- Functions ----

Decl *template_read_function(Sema *sema, const Form *form) {
  Declarator declarator = declarator_of(sema, form->syntax);
  Decl *function = function_new(sema, &declarator);
  if (!form->header->guided) {
    function_note_body(sema, function, form->rest);
    return function;
  }
  function->type = function->function.declared_type =
      type_with_result(sema, function->type, function->parent->type);
  function->name = function->parent->name;
  function->parent = form->header->guided->parent;
  function->function.role = ROLE_GUIDE;
  function->function.has_this = false;
  return function;
}

typedef struct Request {
  Decl *template;
  const Term *arguments;
  Loc loc;
  Decl *result;
} Request;

static void substitute_function(Sema *sema, void *user) {
  Request *request = user;
  const Template *generic = &request->template->generic;
  const Form *form = &generic->source->first;
  if (form->header->has_constraints)
    constraints_require_header(sema, form->header, request->arguments, request->loc);
  sema_enter(sema, form_bind(sema, form, request->arguments));
  Decl *function = template_read_function(sema, form);
  const Syntax *constraint = function->function.constraint;
  if (constraint) {
    sema_enter(sema, function->scope);
    constraints_require(sema, constraint->left->token, constraint->left->end);
  }
  function->function.spaces = generic->pattern->function.spaces;
  function->is_inline |= generic->pattern->is_inline;
  if (generic->source->definition.header != form->header) function->function.source.first = NULL;
  request->result = function;
}

// A failure is remembered as the template itself.
static Decl *specialize(Sema *sema, Decl *template, const Term *arguments, Loc loc,
                        const char **reason) {
  Decl *known = recall(sema, template, arguments);
  if (known && (known != template || !reason)) return known == template ? NULL : known;
  Request request = {template, arguments, loc};
  const TemplateSource *source = template->generic.source;
  if (source->inherited) {
    Decl *original = specialize(sema, source->inherited, arguments, loc, reason);
    if (original) request.result = class_inherited_constructor(sema, template->parent, original);
  } else {
    sema_run(sema, (Activity){source->first.outer, QUIET, loc, template, reason},
             substitute_function, &request);
  }
  known = recall(sema, template, arguments);
  if (known && known != template) return known;
  if (request.result) adopt(request.result, template, arguments);
  if (request.result || !sema->context.is_muted)
    remember(sema, template, arguments, request.result ? request.result : template);
  return request.result;
}

Decl *template_function(Sema *sema, Decl *template, const Term *arguments, Loc loc) {
  return specialize(sema, template, arguments, loc, NULL);
}

Decl *template_require_function(Sema *sema, Decl *template, const Term *arguments, Loc loc,
                                bool explains) {
  const char *reason = "";
  Decl *function = specialize(sema, template, arguments, loc, explains ? &reason : NULL);
  if (!function) sema_error(sema, loc, "substituting %T failed: %s", arguments, reason);
  return function;
}

static void read_definition(Sema *sema, void *user) {
  Decl *function = user;
  Decl *definition = template_read_function(sema, &function->template->generic.source->definition);
  attributes_merge(sema, function, definition->attributes);
  function->function.spaces |= function->template->generic.pattern->function.spaces;
  function->is_inline |= definition->is_inline;
  function_adopt_definition(function, definition);
}

void template_find_function_body(Sema *sema, Decl *function) {
  const Form *form = &function->template->generic.source->definition;
  if (!form->header) return;
  Activity activity = {form_bind(sema, form, function->arguments), LOUD, decl_loc(function),
                       function};
  if (!sema_run(sema, activity, read_definition, function)) sema_fail(sema);
}

// ---- Variables ----

static void instantiate_variable(Sema *sema, void *user) {
  Request *request = user;
  Decl *template = request->template;
  const Term *arguments = request->arguments;
  const Form *form = template_choose_form(sema, template, &arguments, request->loc);
  if (!form->header) form = &template->generic.source->first;
  sema_enter(sema, form_bind(sema, form, arguments));
  if (!form->rest) sema_error(sema, request->loc, "%D is not a variable template", template);
  Declarator declarator = declarator_of(sema, form->syntax);
  Decl *variable = variable_new(sema, &declarator);
  variable_defer_initializer(sema, variable, form->rest);
  variable->is_explicit_specialization = !form->header->parameters.count;
  adopt(variable, template, request->arguments);
  request->result = variable;
}

Decl *template_variable(Sema *sema, Decl *template, const Term *arguments, Loc loc) {
  if (!arguments || arguments->is_dependent)
    sema_error(sema, loc, "the arguments of %D are not known here", template);
  template_read_redeclarations(sema, template);
  Request request = {template, arguments, loc, recall(sema, template, arguments)};
  if (request.result) return request.result;
  if (!sema_run(sema, (Activity){template->generic.source->first.outer, LOUD, loc, template},
                instantiate_variable, &request))
    sema_fail(sema);
  remember(sema, template, arguments, request.result);
  return request.result;
}
