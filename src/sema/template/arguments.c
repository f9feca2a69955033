// Template arguments: from what is written or deduced to one term for each parameter.
#include "sema/constant/constant.h"
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

// An argument is syntax in a scope, or a term.
typedef struct Written {
  const Syntax *syntax;
  Scope *scope;
  const Term *term;
  bool is_open; // it stands for any number
} Written;

typedef VEC(Written) WrittenList;

typedef struct Converter {
  Sema *sema;
  const TemplateHeader *header;
  TemplateParameters parameters;
  Loc loc;
  const Term **values;
  uint32_t count;
  Scope *bound; // made when a default or a parameter's type needs it
  uint32_t bound_count;
} Converter;

static Converter converter_new(Sema *sema, const TemplateHeader *header,
                               TemplateParameters parameters, Loc loc) {
  return (Converter){sema, header, parameters, loc,
                     arena_take(sema->arena, (parameters.count + 1) * sizeof(Term *))};
}

static Converter converter_for(Sema *sema, const Decl *template, Loc loc) {
  return converter_new(sema, template->generic.source->first.header, template->generic.parameters,
                       loc);
}

// A scope in which the header's parameters so far have their values.
static Scope *scope_so_far(Converter *converter, const TemplateHeader *header) {
  Sema *sema = converter->sema;
  if (header != converter->header || header->guided)
    return header_bind(sema, header, converter->values, converter->count, header->scope->parent);
  if (!converter->bound)
    converter->bound = scope_new(sema, SCOPE_TEMPLATE, header->scope->parent, NULL);
  for (uint32_t i = converter->bound_count; i < converter->count; i++)
    header_bind_parameter(sema, converter->bound, &header->parameters.items[i],
                          converter->values[i]);
  converter->bound_count = converter->count;
  return converter->bound;
}

// ---- One argument ----

static const Syntax *lone_name(const Syntax *syntax) {
  if (syntax->kind == SYNTAX_TYPE_ID && !syntax->right && !syntax->left->next)
    syntax = syntax->left;
  return syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_RESOLVED ? syntax : NULL;
}

static bool is_type_template(const Term *term) {
  if (term->kind == TERM_TEMPLATE)
    return term->decl->generic.kind == TEMPLATE_CLASS || term->decl->generic.kind == TEMPLATE_ALIAS;
  return term->kind == TYPE_MEMBER_OF ||
         (term->kind == TERM_PARAMETER && term->parameter_kind == PARAMETER_TEMPLATE);
}

static const Term *read_template(Sema *sema, const Syntax *syntax) {
  const Syntax *name = lone_name(syntax);
  Found found =
      name && !(name->flags & SYNTAX_HAS_ARGUMENTS) ? sema_lookup(sema, name) : (Found){0};
  if (found.count && found.decls[0]->kind == DECL_CLASS && found.decls[0]->template)
    return term_template(sema, found.decls[0]->template);
  if (!found.term || !is_type_template(found.term))
    sema_error(sema, syntax_loc(syntax),
               "this template argument must be a class or alias template");
  return found.term;
}

static const Term *read_type(Sema *sema, const Syntax *syntax) {
  if (syntax->kind == SYNTAX_NAME && syntax->qualifier &&
      syntax_is_dependent(sema, syntax->qualifier))
    sema_error(sema, syntax_loc(syntax), "a dependent type needs 'typename' before it");
  if (syntax->kind != SYNTAX_TYPE_ID && !lone_name(syntax))
    sema_error(sema, syntax_loc(syntax), "this template argument must be a type");
  const Type *type = sema_type(sema, syntax);
  if (type->kind == TYPE_DEDUCED_CLASS)
    sema_error(sema, syntax_loc(syntax), "the template %T needs arguments here", type);
  if (type->has_placeholder)
    sema_error(sema, syntax_loc(syntax), "%T cannot be a template argument", type);
  return type;
}

// `type` is null or dependent if the parameter's is not known.
static const Term *constant_argument(Sema *sema, Expr *value, const Type *type) {
  Context outer = declare_enter_constant(sema);
  if (!type || type->is_dependent) type = type_basic(sema, TYPE_AUTO);
  if (type->has_placeholder)
    type = template_deduce_placeholder(sema, type, (ExprList){&value, 1, 1}, false, value->loc)
               ->unqualified;
  if (type->kind == TYPE_CLASS ||
      (type_is_floating(type) && type->kind != TYPE_FLOAT && type->kind != TYPE_DOUBLE)) {
    sema->context.is_quiet = false; // it is valid, so it must not pass for a substitution failure
    sema_error(sema, value->loc, "a template argument of type %T is not supported", type);
  }
  const Term *term = constant_term(sema, expr_converted_constant(sema, value, type), type);
  sema->context = outer;
  return term;
}

static const Term *convert_value(Sema *sema, const Term *term, const Type *type, Loc loc) {
  if (term_is_type(term))
    sema_error(sema, loc, "%T is a type, but this template argument must be a value", term);
  if (term->is_dependent || !type || type->is_dependent || term->target == type ||
      type->kind == TYPE_AUTO)
    return term;
  return constant_argument(sema, expr_of_term(sema, term, loc), type);
}

static const Term *read_value(Sema *sema, const Syntax *syntax, const Type *type) {
  if (syntax->kind == SYNTAX_TYPE_ID)
    sema_error(sema, syntax_loc(syntax), "this template argument must be a value");
  if (syntax_is_dependent(sema, syntax)) return syntax_dependent_value(sema, syntax);
  if (syntax->kind == SYNTAX_RESOLVED)
    return convert_value(sema, syntax->meaning, type, syntax_loc(syntax));
  Expr *value = declare_constant_operand(sema, syntax);
  if (value->kind == EXPR_OVERLOADS && type && type->is_dependent)
    return syntax_computed(sema, TERM_COMPUTED, syntax);
  return constant_argument(sema, value, type);
}

static const Type *value_type(Converter *converter) {
  const TemplateParameter *parameter = &converter->header->parameters.items[converter->count];
  if (!parameter->type || !parameter->type->is_dependent) return parameter->type;
  Sema *sema = converter->sema;
  Scope *outer = sema_enter(sema, scope_so_far(converter, converter->header));
  const Type *type = type_decayed(sema, declarator_of(sema, parameter->syntax).type);
  sema_enter(sema, outer);
  if (type->kind == TYPE_VOID)
    sema_error(sema, syntax_loc(parameter->syntax),
               "a template parameter cannot have the type 'void'");
  return type;
}

static const Term *convert(Sema *sema, ParameterKind kind, const Type *type, Written written,
                           Loc loc) {
  const Term *term = written.term;
  if (written.syntax) {
    Scope *outer = sema_enter(sema, written.scope);
    term = kind == PARAMETER_TYPE    ? read_type(sema, written.syntax)
           : kind == PARAMETER_VALUE ? read_value(sema, written.syntax, type)
                                     : read_template(sema, written.syntax);
    sema_enter(sema, outer);
  } else if (!term->is_dependent) {
    ParameterKind given = term_is_type(term)       ? PARAMETER_TYPE
                          : is_type_template(term) ? PARAMETER_TEMPLATE
                                                   : PARAMETER_VALUE;
    if (given != kind) sema_error(sema, loc, "%T is the wrong kind of template argument", term);
    if (kind == PARAMETER_VALUE) term = convert_value(sema, term, type, loc);
  }
  return written.is_open ? term_expansion(sema, term) : term;
}

// ---- Lists ----

static void gather_one(Sema *sema, const Syntax *syntax, void *list) {
  VEC_PUSH(sema->arena, *(WrittenList *)list,
           (Written){syntax, sema->context.scope, NULL, pack_element_is_open(sema)});
}

// GCC's `__integer_pack(N)...` is the values from 0 up to N.
static const Syntax *integer_pack_length(const Syntax *pattern) {
  bool is_call = pattern->kind == SYNTAX_CALL && pattern->right && !pattern->right->next;
  return is_call && pattern->left->kind == SYNTAX_NAME && pattern->left->name == ATOM_INTEGER_PACK
             ? pattern->right
             : NULL;
}

static bool gather_integers(Sema *sema, const Syntax *length, WrittenList *list) {
  if (syntax_is_dependent(sema, length)) return false;
  const Type *type;
  uint64_t count = declare_constant_integer(sema, length, &type);
  if (count > MAX_PACK_SIZE)
    sema_error(sema, syntax_loc(length), "a pack may have at most %d elements", MAX_PACK_SIZE);
  for (uint64_t i = 0; i < count; i++)
    VEC_PUSH(sema->arena, *list, (Written){.term = term_integer(sema, type, i)});
  return true;
}

static bool gather_expansion(Sema *sema, const Syntax *pattern, WrittenList *list) {
  const Syntax *length = integer_pack_length(pattern);
  return length ? gather_integers(sema, length, list)
                : pack_try_expand(sema, pattern, gather_one, list);
}

static WrittenList gather(Sema *sema, const Syntax *name) {
  WrittenList list = {0};
  SYNTAX_EACH (item, name ? name->arguments : NULL) {
    if (item->kind != SYNTAX_EXPANSION) {
      VEC_PUSH(sema->arena, list, (Written){item, sema->context.scope});
    } else if (!gather_expansion(sema, item->left, &list)) {
      const Term *unknown = syntax_computed(
          sema, item->left->kind == SYNTAX_TYPE_ID ? TYPE_COMPUTED : TERM_COMPUTED, item);
      VEC_PUSH(sema->arena, list, (Written){.term = unknown, .is_open = true});
    }
  }
  return list;
}

static WrittenList written_terms(Sema *sema, const Term *const *terms, uint32_t count) {
  WrittenList list = {0};
  VEC_RESERVE(sema->arena, list, count);
  for (uint32_t i = 0; i < count; i++) VEC_PUSH(sema->arena, list, (Written){.term = terms[i]});
  return list;
}

// Gives the next parameter its value. A pack takes all the arguments.
static void take(Converter *converter, const Written *arguments, uint32_t count) {
  Sema *sema = converter->sema;
  const TemplateParameter *parameter = &converter->parameters.items[converter->count];
  const Type *type = value_type(converter);
  const Term *value;
  if (parameter->is_pack) {
    const Term **items = arena_take(sema->arena, (count + 1) * sizeof *items);
    for (uint32_t i = 0; i < count; i++)
      items[i] = convert(sema, parameter->kind, type, arguments[i], converter->loc);
    value = term_pack(sema, items, count);
  } else {
    value = convert(sema, parameter->kind, type, arguments[0], converter->loc);
  }
  converter->values[converter->count++] = value;
}

static void parse_default(Sema *sema, void *user) {
  const TemplateParameter *parameter = user;
  Syntax *tokens = (Syntax *)parameter->default_syntax;
  tokens->left = sema_parse_range(
      sema, parameter->kind == PARAMETER_VALUE ? PHRASE_CONSTANT : PHRASE_TEMPLATE_ARGUMENTS,
      tokens->token, tokens->end);
  if (!tokens->left) sema_error(sema, syntax_loc(tokens), "expected a template argument");
}

// False if the next parameter has neither a default nor the option of being empty.
static bool take_default(Converter *converter) {
  Sema *sema = converter->sema;
  const TemplateParameter *parameter = &converter->parameters.items[converter->count];
  if (parameter->is_pack) {
    take(converter, NULL, 0);
    return true;
  }
  Syntax *tokens = (Syntax *)parameter->default_syntax;
  if (!tokens) return false;
  const TemplateHeader *header = parameter->default_header;
  Scope *pattern = header->guided ? header->guide_scope : header->scope;
  if (!tokens->left &&
      !sema_run(sema, (Activity){pattern, LOUD, converter->loc}, parse_default, (void *)parameter))
    sema_fail(sema);
  take(converter, &(Written){tokens->left, scope_so_far(converter, header)}, 1);
  return true;
}

static _Noreturn void report_count(Sema *sema, const Decl *template, const char *which, Loc loc) {
  sema_report(sema, loc, "too %s template arguments for %D", which, template);
  sema_note(sema, decl_loc(template), "it is declared here");
  sema_fail(sema);
}

// False if an expansion of unknown length meets a parameter that is no pack.
static bool take_written(Converter *converter, const Decl *template, WrittenList list) {
  for (uint32_t used = 0; used < list.count;) {
    const Written *next = &list.items[used];
    if (converter->count == converter->parameters.count) {
      if (next->is_open) return false;
      report_count(converter->sema, template, "many", converter->loc);
    }
    bool is_pack = converter->parameters.items[converter->count].is_pack;
    if (!is_pack && (next->is_open || (next->term && next->term->kind == TERM_EXPANSION)))
      return false;
    take(converter, next, list.count - used);
    used = is_pack ? list.count : used + 1;
  }
  return true;
}

static const Term *arguments_of(Sema *sema, Decl *template, WrittenList list, Loc loc) {
  Converter converter = converter_for(sema, template, loc);
  if (!take_written(&converter, template, list)) return NULL;
  while (converter.count < converter.parameters.count)
    if (!take_default(&converter)) report_count(sema, template, "few", loc);
  const Term *arguments = term_pack(sema, converter.values, converter.count);
  if (converter.header->has_constraints && !arguments->is_dependent)
    constraints_require_header(sema, converter.header, arguments, loc);
  return arguments;
}

const Term *arguments_of_name(Sema *sema, Decl *template, const Syntax *name) {
  return arguments_of(sema, template, gather(sema, name), syntax_loc(name));
}

const Term *arguments_of_terms(Sema *sema, Decl *template, const Term *const *terms, uint32_t count,
                               Loc loc) {
  return arguments_of(sema, template, written_terms(sema, terms, count), loc);
}

uint32_t arguments_explicit(Sema *sema, Decl *template, const Syntax *name, const Term **values) {
  if (!name || !name->arguments) return 0;
  Converter converter = converter_for(sema, template, syntax_loc(name));
  converter.values = values;
  take_written(&converter, template, gather(sema, name));
  return converter.count;
}

const Term *arguments_complete(Sema *sema, const TemplateHeader *header,
                               TemplateParameters parameters, const Term *const *values, Loc loc) {
  Converter converter = converter_new(sema, header, parameters, loc);
  for (uint32_t i = 0; i < parameters.count; i++) {
    const Term *value = values[i];
    if (!value) {
      if (take_default(&converter)) continue;
      if (!parameters.items[i].name)
        sema_error(sema, loc, "template argument %u cannot be deduced", i + 1);
      sema_error(sema, loc, "the template argument %N cannot be deduced", parameters.items[i].name);
    }
    if (parameters.items[i].kind != PARAMETER_VALUE)
      converter.values[converter.count++] = value;
    else if (value->kind != TERM_PACK)
      take(&converter, &(Written){.term = value}, 1);
    else
      take(&converter, written_terms(sema, value->items, value->count).items, value->count);
  }
  return term_pack(sema, converter.values, converter.count);
}

static ParameterKind apparent_kind(Sema *sema, const Written *written) {
  if (!written->syntax || written->syntax->kind != SYNTAX_TYPE_ID) return PARAMETER_VALUE;
  const Syntax *name = lone_name(written->syntax);
  if (!name || name->flags & SYNTAX_HAS_ARGUMENTS) return PARAMETER_TYPE;
  Scope *outer = sema_enter(sema, written->scope);
  const Term *term = sema_lookup(sema, name).term;
  sema_enter(sema, outer);
  return term && !term_is_type(term) ? PARAMETER_TEMPLATE : PARAMETER_TYPE;
}

const Term *arguments_as_written(Sema *sema, const Syntax *name) {
  WrittenList list = gather(sema, name);
  TermList terms = {0};
  VEC_EACH (written, list)
    VEC_PUSH(sema->arena, terms,
             convert(sema, apparent_kind(sema, written), NULL, *written, syntax_loc(name)));
  return term_pack(sema, terms.items, terms.count);
}

const Term *arguments_flattened(Sema *sema, const Term *arguments) {
  bool has_pack = false;
  for (uint32_t i = 0; i < arguments->count; i++)
    has_pack |= arguments->items[i]->kind == TERM_PACK;
  if (!has_pack) return arguments;
  if (arguments->count == 1) return arguments->items[0];
  TermList flat = {0};
  for (uint32_t i = 0; i < arguments->count; i++) {
    const Term *item = arguments->items[i];
    if (item->kind != TERM_PACK) VEC_PUSH(sema->arena, flat, item);
    for (uint32_t j = 0; item->kind == TERM_PACK && j < item->count; j++)
      VEC_PUSH(sema->arena, flat, item->items[j]);
  }
  return term_pack(sema, flat.items, flat.count);
}
