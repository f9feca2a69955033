// Deducing a class template's arguments from an initialiser ([over.match.class.deduct]).
#include "sema/class/class.h"
#include "sema/expr/expr.h"
#include "sema/template/generic.h"

void template_add_guide(Sema *sema, Scope *scope, Skimmed *item) {
  Found found = scope_find(sema, scope, item->name, sema->last_token, WANT_TYPES);
  if (!found.count || found.decls[0]->kind != DECL_TEMPLATE) return;
  TemplateHeader *header = item->header_count ? header_parse(sema, item->headers, NULL) : NULL;
  if (header) sema_enter(sema, header->scope);
  Cursor cursor;
  const Syntax *syntax = declare_parse_skimmed(sema, item, &cursor);
  Decl *guide;
  if (header) {
    guide = template_new_function(sema, header, syntax, cursor.token);
  } else {
    Declarator declarator = declarator_of(sema, syntax);
    guide = function_new(sema, &declarator);
  }
  VEC_PUSH(sema->arena, found.decls[0]->generic.source->guides, guide);
}

static const Outline *outline_of(Sema *sema, const Decl *template) {
  const Syntax *tag = template->generic.source->definition.syntax;
  return class_outline(sema, tag->right->token, tag->op, template->name);
}

Scope *template_guide_scope(Sema *sema, Decl *template, const Term *const *arguments,
                            uint32_t count, Scope *bound) {
  uint32_t own = template->generic.parameters.count;
  if (count < own) return bound;
  const Term *flat = arguments_flattened(sema, term_pack(sema, arguments, own));
  Decl *class = decl_new(sema, DECL_CLASS, template->name, template->token);
  class->parent = template->parent;
  class->template = template;
  class->type = template_type(sema, template, flat->items, flat->count, decl_loc(template));
  class->record.opening = PROGRESS_DONE;
  class->scope = scope_new(sema, SCOPE_CLASS, bound, class);
  scope_set_outline(sema, class->scope, outline_of(sema, template));
  return class->scope;
}

// A header that starts with the class's parameters.
static TemplateHeader *guide_header(Sema *sema, Decl *template) {
  const TemplateHeader *class_header = template->generic.source->definition.header;
  TemplateHeader *header = header_new(sema);
  TermList placeholders = {0};
  for (uint32_t i = 0; i < class_header->parameters.count; i++) {
    TemplateParameter parameter = class_header->parameters.items[i];
    parameter.default_syntax = template->generic.parameters.items[i].default_syntax;
    parameter.default_header = template->generic.parameters.items[i].default_header;
    VEC_PUSH(sema->arena, header->parameters, parameter);
    VEC_PUSH(sema->arena, placeholders, header_placeholder(sema, &parameter, i));
    header_bind_parameter(sema, header->scope, &class_header->parameters.items[i],
                          VEC_LAST(placeholders));
  }
  header->guided = template;
  header->guide_scope =
      template_guide_scope(sema, template, placeholders.items, placeholders.count, header->scope);
  return header;
}

typedef struct Source {
  Decl *template;
  const Skimmed *item;
} Source;

static void add_guide(Sema *sema, Decl *template, TemplateHeader *header, const Syntax *syntax,
                      const Token *rest) {
  VEC_PUSH(sema->arena, template->generic.source->implicit_guides,
           template_new_function(sema, header, syntax, rest));
}

static void add_constructor_guide(Sema *sema, void *user) {
  const Source *source = user;
  TemplateHeader *header = guide_header(sema, source->template);
  sema_enter(sema, header->guide_scope);
  if (source->item->header_count) header_extend(sema, header, source->item->headers);
  header->guide_scope->has_packs |= header->scope->has_packs;
  Cursor cursor;
  const Syntax *syntax = declare_parse_skimmed(sema, source->item, &cursor);
  add_guide(sema, source->template, header, syntax, cursor.token);
}

// For a class without constructors: `C()` and, for an aggregate since C++20, one from its fields.
static void add_field_guide(Sema *sema, Decl *template, uint32_t field_limit) {
  TemplateHeader *header = guide_header(sema, template);
  sema_enter(sema, header->guide_scope);
  Syntax *function = syntax_new(sema->arena, SYNTAX_FUNCTION, template->token),
         **link = &function->right;
  VEC_EACH (item, outline_of(sema, template)->items) {
    if (!field_limit || !class_may_be_field(item)) continue;
    Cursor cursor;
    *link = declare_parse_skimmed(sema, item, &cursor);
    (*link)->kind = SYNTAX_PARAMETER;
    link = &(*link)->next;
    field_limit--;
  }
  function->left = syntax_new(sema->arena, SYNTAX_DECLARED, template->token);
  function->left->right = name_make(sema, template->name, template->token);
  Syntax *declaration = syntax_new(sema->arena, SYNTAX_DECLARATION, template->token);
  declaration->right = function;
  add_guide(sema, template, header, declaration, NULL);
}

static void add_aggregate_guides(Sema *sema, void *user) {
  Decl *template = user;
  Scope *scope = sema->context.scope;
  uint32_t fields = 0;
  VEC_EACH (item, outline_of(sema, template)->items)
    fields += sema->standard >= 20 && class_may_be_field(item);
  for (uint32_t count = 0; count <= fields; count++) {
    sema_enter(sema, scope);
    add_field_guide(sema, template, count);
  }
}

static void make_implicit_guides(Sema *sema, Decl *template, Loc loc) {
  TemplateSource *source = template->generic.source;
  if (source->has_implicit_guides || !source->definition.header) return;
  source->has_implicit_guides = true;
  Activity activity = {source->definition.outer, MUTED, loc};
  const Skimmed *first = map_get_pointer(&outline_of(sema, template)->by_name, ATOM_CONSTRUCTOR);
  for (const Skimmed *item = first; item; item = item->same_name)
    if (item->kind == SKIM_DECLARATOR)
      sema_run(sema, activity, add_constructor_guide, &(Source){template, item});
  if (!first) sema_run(sema, activity, add_aggregate_guides, template);
}

typedef enum GuideKind {
  GUIDE_WRITTEN = 1,
  GUIDE_PLAIN = 2,
  GUIDE_TEMPLATE = 4,
  GUIDE_ANY = 7
} GuideKind;

static bool takes_list(Sema *sema, Decl *guide) {
  const Decl *function = decl_function(guide);
  return function->type->count && function->function.required_count <= 1 &&
         template_initializer_list_element(
             sema, type_without_reference(function->type->items[0])->unqualified);
}

static Decl *choose_among(Sema *sema, const Decl *template, unsigned kinds, bool wants_list,
                          ExprList arguments, Loc loc) {
  const TemplateSource *source = template->generic.source;
  DeclList guides = {0};
  VEC_EACH (guide, source->guides)
    if (kinds & GUIDE_WRITTEN && (!wants_list || takes_list(sema, *guide)))
      VEC_PUSH(sema->arena, guides, *guide);
  VEC_EACH (guide, source->implicit_guides) {
    bool is_plain = (*guide)->generic.parameters.count == template->generic.parameters.count;
    if (kinds & (is_plain ? GUIDE_PLAIN : GUIDE_TEMPLATE) &&
        (!wants_list || takes_list(sema, *guide)))
      VEC_PUSH(sema->arena, guides, *guide);
  }
  return guides.count
             ? expr_choose_function(sema, (Found){guides.items, guides.count}, NULL, arguments, loc)
             : NULL;
}

// A tie goes to a written guide, and then to a constructor that is no template.
static Decl *choose_guide(Sema *sema, const Decl *template, bool wants_list, ExprList arguments,
                          Loc loc) {
  static const unsigned rounds[] = {GUIDE_ANY, GUIDE_WRITTEN, GUIDE_PLAIN};
  Decl *guide = NULL;
  for (size_t i = 0; !guide && i < COUNT_OF(rounds); i++)
    guide = choose_among(sema, template, rounds[i], wants_list, arguments, loc);
  return guide;
}

const Type *template_deduce_class(Sema *sema, Decl *template, ExprList arguments, bool is_direct,
                                  Loc loc) {
  template_read_redeclarations(sema, template);
  make_implicit_guides(sema, template, loc);
  bool is_list = arguments.count == 1 && arguments.items[0]->kind == EXPR_BRACES;
  ExprList elements = is_list ? arguments.items[0]->arguments : arguments;
  const Type *only = elements.count == 1 ? elements.items[0]->type->unqualified : NULL;
  if (only && only->kind == TYPE_CLASS && only->decl->template == template) {
    // A copy keeps its type, unless a written guide is just as specialised.
    const Decl *rival = choose_among(sema, template, GUIDE_WRITTEN, false, elements, loc);
    const Type *taken =
        rival && rival->type->count
            ? type_without_reference((rival->template ? rival->template : rival)->type->items[0])
            : NULL;
    bool is_copy = taken && (taken->kind == TYPE_TEMPLATE_ID ? taken->target->decl == template
                                                             : taken->unqualified == only);
    return is_copy ? rival->type->target : only;
  }
  Decl *guide =
      is_list && elements.count ? choose_guide(sema, template, true, arguments, loc) : NULL;
  if (!guide) guide = choose_guide(sema, template, false, elements, loc);
  if (!guide) {
    sema_report(sema, loc, "the template arguments of %D cannot be deduced from this initialiser",
                template);
    sema_note(sema, decl_loc(template), "it is declared here");
    sema_fail(sema);
  }
  if (!is_direct && guide->function.is_explicit)
    sema_error(sema, loc, "copy-initialisation cannot use an explicit constructor or guide of %D",
               template);
  return guide->type->target;
}
