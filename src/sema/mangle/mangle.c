// Mangling, by section 5.1 of the Itanium C++ ABI. Each function quotes the rule that it writes.
#include "sema/mangle/mangle.h"

#include "sema/mangle/codes.h"

typedef struct Mangler {
  Sema *sema;
  Text out;
  VEC(const void *) substitutions; // Decls and Terms
  bool is_private;
} Mangler;

static void put_term(Mangler *m, const Term *term);
static void put_encoding(Mangler *m, const Decl *decl);

static void put(Mangler *m, const char *text) { text_put(&m->out, text); }

static void put_identifier(Mangler *m, const char *text) {
  text_unsigned(&m->out, strlen(text));
  put(m, text);
}

static void put_atom(Mangler *m, Atom name) {
  put_identifier(m, atom_text(m->sema->compilation, name));
}

// The first is "_", and the others count from "0_".
static void put_ordinal(Mangler *m, uint64_t index) {
  if (index) text_unsigned(&m->out, index - 1);
  put(m, "_");
}

// <substitution> ::= S_ | S <seq-id> _
static bool put_substitution(Mangler *m, const void *key) {
  uint32_t index = 0;
  while (index < m->substitutions.count && m->substitutions.items[index] != key) index++;
  if (index == m->substitutions.count) return false;
  char digits[10] = {[8] = '_'}, *first = digits + 8;
  for (uint32_t rest = index - 1; index; index = rest /= 36)
    *--first = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[rest % 36];
  put(m, "S");
  put(m, first);
  return true;
}

static void note(Mangler *m, const void *key) { VEC_PUSH(m->out.arena, m->substitutions, key); }

// ---- Names ----

static const struct {
  Atom name;
  char binary[3], unary[3];
} operators[] = {
    {ATOM_OPERATOR_PLUS, "pl", "ps"},    {ATOM_OPERATOR_MINUS, "mi", "ng"},
    {ATOM_OPERATOR_STAR, "ml", "de"},    {ATOM_OPERATOR_AMP, "an", "ad"},
    {ATOM_OPERATOR_SLASH, "dv"},         {ATOM_OPERATOR_PERCENT, "rm"},
    {ATOM_OPERATOR_CARET, "eo"},         {ATOM_OPERATOR_PIPE, "or"},
    {ATOM_OPERATOR_TILDE, "co"},         {ATOM_OPERATOR_BANG, "nt"},
    {ATOM_OPERATOR_ASSIGN, "aS"},        {ATOM_OPERATOR_PLUS_ASSIGN, "pL"},
    {ATOM_OPERATOR_MINUS_ASSIGN, "mI"},  {ATOM_OPERATOR_STAR_ASSIGN, "mL"},
    {ATOM_OPERATOR_SLASH_ASSIGN, "dV"},  {ATOM_OPERATOR_PERCENT_ASSIGN, "rM"},
    {ATOM_OPERATOR_CARET_ASSIGN, "eO"},  {ATOM_OPERATOR_AMP_ASSIGN, "aN"},
    {ATOM_OPERATOR_PIPE_ASSIGN, "oR"},   {ATOM_OPERATOR_SHL_ASSIGN, "lS"},
    {ATOM_OPERATOR_SHR_ASSIGN, "rS"},    {ATOM_OPERATOR_EQUAL, "eq"},
    {ATOM_OPERATOR_NOT_EQUAL, "ne"},     {ATOM_OPERATOR_LESS, "lt"},
    {ATOM_OPERATOR_GREATER, "gt"},       {ATOM_OPERATOR_LESS_EQUAL, "le"},
    {ATOM_OPERATOR_GREATER_EQUAL, "ge"}, {ATOM_OPERATOR_SPACESHIP, "ss"},
    {ATOM_OPERATOR_AMP_AMP, "aa"},       {ATOM_OPERATOR_PIPE_PIPE, "oo"},
    {ATOM_OPERATOR_SHL, "ls"},           {ATOM_OPERATOR_SHR, "rs"},
    {ATOM_OPERATOR_PLUS_PLUS, "pp"},     {ATOM_OPERATOR_MINUS_MINUS, "mm"},
    {ATOM_OPERATOR_COMMA, "cm"},         {ATOM_OPERATOR_ARROW, "pt"},
    {ATOM_OPERATOR_ARROW_STAR, "pm"},    {ATOM_OPERATOR_CALL, "cl"},
    {ATOM_OPERATOR_SUBSCRIPT, "ix"},     {ATOM_OPERATOR_NEW, "nw"},
    {ATOM_OPERATOR_DELETE, "dl"},        {ATOM_OPERATOR_NEW_ARRAY, "na"},
    {ATOM_OPERATOR_DELETE_ARRAY, "da"},
};

static const char *operator_code(Atom name, bool is_unary) {
  for (size_t i = 0; name <= ATOM_OPERATOR_DELETE_ARRAY && i < COUNT_OF(operators); i++)
    if (operators[i].name == name)
      return is_unary && *operators[i].unary ? operators[i].unary : operators[i].binary;
  return NULL;
}

static bool is_std(const Decl *decl) {
  return decl->name == ATOM_STD && decl->kind == DECL_NAMESPACE && !decl->parent->parent;
}

// A function's type as it was written: with `auto`, and with its template's parameters.
static const Type *written_type(const Decl *function) {
  if (function->template) function = function->template->generic.pattern;
  return function->function.declared_type ? function->function.declared_type : function->type;
}

// <bare-function-type> ::= <type>+
static void put_parameters(Mangler *m, const Type *function) {
  for (uint32_t i = 0; i < function->count; i++) put_term(m, function->items[i]);
  put(m, function->signature.is_variadic ? "z" : function->count ? "" : "v");
}

static void put_function_name(Mangler *m, const Decl *decl) {
  const Function *info = &decl->function;
  const char *code = operator_code(decl->name, decl->type->count + info->has_this == 1);
  if (info->role == ROLE_CONVERSION) {
    put(m, "cv");
    put_term(m, written_type(decl)->target);
  } else if (info->role == ROLE_CONSTRUCTOR) {
    put(m, info->inherited ? "CI1" : "C1");
    if (info->inherited) put_term(m, info->inherited->parent->type);
  } else if (info->role == ROLE_DESTRUCTOR || code) {
    put(m, code ? code : "D1");
  } else {
    const char *name = atom_text(m->sema->compilation, decl->name), *quote = strrchr(name, '"');
    if (quote) put(m, "li");
    put_identifier(m, quote ? quote + 1 + (quote[1] == ' ') : name);
  }
}

// <unnamed-type-name> ::= Ut [<number>] _ | Ul <lambda-sig> E [<number>] _
static void put_unnamed_type(Mangler *m, const Decl *decl) {
  m->is_private = true;
  bool is_closure = decl->kind == DECL_CLASS && decl->record.closure;
  put(m, is_closure ? "Ul" : "Ut");
  if (is_closure) {
    Found found = sema_lookup_in(m->sema, (Decl *)decl, ATOM_OPERATOR_CALL, decl_loc(decl));
    put_parameters(m, decl_function(found.decls[0])->type);
    put(m, "E");
  }
  put_ordinal(m, decl->local_index);
}

// g++ marks what `static` or `const` keeps to one unit, but not what is in an unnamed namespace.
static bool has_linkage_mark(Sema *sema, const Decl *decl) {
  if ((decl->kind != DECL_FUNCTION && decl->kind != DECL_VARIABLE) ||
      decl->parent->kind != DECL_NAMESPACE || decl->template)
    return false;
  if (decl->kind == DECL_FUNCTION && operator_code(decl->name, false)) return false;
  return decl->is_static ||
         (decl->kind == DECL_VARIABLE && type_is_const(decl->type) && decl_is_internal(sema, decl));
}

// <unqualified-name>
static void put_unqualified(Mangler *m, const Decl *decl) {
  if (has_linkage_mark(m->sema, decl)) put(m, "L");
  m->is_private |= decl->kind == DECL_NAMESPACE ? !decl->name
                                                : decl->is_static && !decl_is_member(decl) &&
                                                      decl->parent->kind != DECL_FUNCTION;
  if (decl->kind == DECL_FUNCTION)
    put_function_name(m, decl);
  else if (decl->name || decl->linkage_name)
    put_atom(m, decl->name ? decl->name : decl->linkage_name);
  else if (decl->kind == DECL_NAMESPACE)
    put_identifier(m, mangle_unnamed_namespace);
  else
    put_unnamed_type(m, decl);
}

// <template-args> ::= I <template-arg>+ E
static void put_arguments(Mangler *m, const char *opening, const Term *pack) {
  put(m, opening);
  for (uint32_t i = 0; i < pack->count; i++) {
    const Term *item = pack->items[i],
               *pattern = item->kind == TERM_EXPANSION ? item->target : item;
    bool is_expression =
        pattern->kind == TERM_COMPUTED ||
        (pattern->kind == TERM_PARAMETER && pattern->parameter_kind == PARAMETER_VALUE);
    if (is_expression) put(m, pattern == item ? "X" : "Xsp");
    put_term(m, is_expression ? pattern : item);
    if (is_expression) put(m, "E");
  }
  put(m, "E");
}

static void put_prefix(Mangler *m, const Decl *decl);

// <prefix> <unqualified-name> | <template-prefix> <template-args>
static void put_components(Mangler *m, const Decl *decl) {
  if (decl->template && is_std(decl->parent) && decl->name == ATOM_ALLOCATOR) {
    put(m, "Sa");
  } else if (!decl->template || !put_substitution(m, decl->template)) {
    put_prefix(m, decl->parent);
    put_unqualified(m, decl);
    if (decl->template) note(m, decl->template);
  }
  if (decl->template) put_arguments(m, "I", decl->arguments);
}

static void put_prefix(Mangler *m, const Decl *decl) {
  if (!decl->parent || decl->kind == DECL_FUNCTION || put_substitution(m, decl)) return;
  if (is_std(decl)) {
    put(m, "St");
  } else {
    put_components(m, decl);
    note(m, decl);
  }
}

static bool is_nested(const Decl *decl) {
  return decl->parent->parent && decl->parent->kind != DECL_FUNCTION && !is_std(decl->parent);
}

static void put_qualifiers(Mangler *m, unsigned qualifiers) {
  if (qualifiers & QUALIFIER_VOLATILE) put(m, "V");
  if (qualifiers & QUALIFIER_CONST) put(m, "K");
}

static void put_ref_qualifier(Mangler *m, Signature signature) {
  if (signature.ref) put(m, signature.ref == REF_LVALUE ? "R" : "O");
}

// <name> ::= <unscoped-name> | <nested-name> | Z <encoding> E <name> [<discriminator>]
static void put_name(Mangler *m, const Decl *decl) {
  const Decl *local = decl;
  while (local->parent && local->parent->kind != DECL_FUNCTION) local = local->parent;
  if (local->parent) {
    put(m, "Z");
    put_encoding(m, local->parent);
    put(m, "E");
  }
  if (is_nested(decl)) put(m, "N");
  if (decl->kind == DECL_FUNCTION && decl->function.has_this) {
    put_qualifiers(m, decl->type->signature.qualifiers);
    put_ref_qualifier(m, decl->type->signature);
  }
  put_components(m, decl);
  if (is_nested(decl)) put(m, "E");
  if (local->parent && local->name && local->local_index)
    text_format(&m->out, local->local_index <= 10 ? "_%u" : "__%u_", local->local_index - 1);
}

// <encoding> ::= <name> [<bare-function-type>]
static void put_encoding(Mangler *m, const Decl *decl) {
  if (decl->has_c_linkage && decl->parent->kind == DECL_NAMESPACE && !decl->is_static) {
    put_atom(m, decl->name);
    return;
  }
  put_name(m, decl);
  if (decl->kind != DECL_FUNCTION) return;
  const Type *type = written_type(decl);
  if (decl->template && decl->function.role == ROLE_ORDINARY) put_term(m, type->target);
  put_parameters(m, type);
}

// ---- Dependent expressions ----

static _Noreturn void give_up(Mangler *m) { sema_error(m->sema, 0, "no mangling"); }

static void put_name_expression(Mangler *m, const Syntax *name) {
  if (name->flags & SYNTAX_HAS_ARGUMENTS) give_up(m);
  if (name->qualifier) {
    put(m, "sr");
    put_term(m, sema_type(m->sema, name->qualifier));
    put_atom(m, name->name);
    return;
  }
  Found found = sema_lookup(m->sema, name);
  if (!found.term) give_up(m);
  put_term(m, found.term);
}

// <expression>, in the forms that signatures commonly hold.
static void put_expression(Mangler *m, const Syntax *syntax) {
  sema_check_stack(m->sema, syntax_loc(syntax));
  const char *spelling = atom_text(m->sema->compilation, syntax->token->atom);
  bool is_operator = syntax->kind == SYNTAX_UNARY || syntax->kind == SYNTAX_BINARY;
  const char *code =
      is_operator ? operator_code(syntax_operator_name(syntax->op), syntax->kind == SYNTAX_UNARY)
                  : NULL;
  if (code || syntax->kind == SYNTAX_PARENS ||
      (syntax->kind == SYNTAX_CONDITIONAL && syntax->right)) {
    put(m, code ? code : syntax->kind == SYNTAX_PARENS ? "" : "qu");
    for (size_t i = 0; i < COUNT_OF(syntax->children) && syntax->children[i]; i++)
      put_expression(m, syntax->children[i]);
  } else if (syntax->kind == SYNTAX_NAME) {
    put_name_expression(m, syntax);
  } else if (syntax->kind == SYNTAX_LITERAL && *spelling != '0' && strlen(spelling) < 10 &&
             !spelling[strspn(spelling, "0123456789")]) {
    text_format(&m->out, "Li%sE", spelling);
  } else if (syntax->kind == SYNTAX_LITERAL && !strcmp(spelling, "0")) {
    put(m, "Li0E");
  } else if (syntax->kind == SYNTAX_QUERY && syntax->op == TOKEN_SIZEOF &&
             syntax->left->kind == SYNTAX_TYPE_ID) {
    put(m, "st");
    put_term(m, sema_type(m->sema, syntax->left));
  } else {
    give_up(m);
  }
}

typedef struct Attempt {
  Mangler *m;
  const Term *term;
} Attempt;

static void attempt_expression(Sema *sema, void *user) {
  const Attempt *attempt = user;
  sema->context.scope = attempt->term->scope;
  put_expression(attempt->m, attempt->term->syntax);
}

// Any other expression gets a vendor's name that holds only within this unit. The host finds a
// kernel under the name that it asks for, whatever ours would be.
static void put_computed(Mangler *m, const Term *term) {
  uint32_t length = m->out.length, count = m->substitutions.count;
  if (term->kind == TERM_COMPUTED &&
      sema_try_quietly(m->sema, attempt_expression, &(Attempt){m, term}, NULL))
    return;
  m->out.length = length;
  m->substitutions.count = count;
  m->is_private = true;
  put(m, term->kind == TERM_COMPUTED ? "Lu8computed" : "u8computedILi");
  text_unsigned(&m->out, term->id);
  put(m, term->kind == TERM_COMPUTED ? "E" : "EE");
}

// ---- Types ----

static void put_dependent_prefix(Mangler *m, const Type *type);

// A pattern's arguments may be flat, but those for a parameter pack are written as one.
static const Term *grouped_arguments(Mangler *m, const Type *type) {
  const Term *flat = type->other;
  if (type->kind != TYPE_TEMPLATE_ID || type->target->kind != TERM_TEMPLATE) return flat;
  TemplateParameters parameters = type->target->decl->generic.parameters;
  uint32_t last = parameters.count - 1;
  if (!VEC_LAST(parameters).is_pack || flat->count < last ||
      (flat->count > last && flat->items[last]->kind == TERM_PACK))
    return flat;
  const Term **items = ARENA_ARRAY(m->out.arena, const Term *, last + 1);
  for (uint32_t i = 0; i < last; i++) items[i] = flat->items[i];
  items[last] = term_pack(m->sema, flat->items + last, flat->count - last);
  return term_pack(m->sema, items, last + 1);
}

static void put_dependent_components(Mangler *m, const Type *type) {
  if (type->kind == TYPE_MEMBER_OF) {
    put_dependent_prefix(m, type->target);
    put_atom(m, type->name);
    if (type->other) note(m, &type->name);
  } else if (type->target->kind == TERM_TEMPLATE) {
    put_prefix(m, type->target->decl);
  } else {
    put_term(m, type->target);
  }
  if (type->other) put_arguments(m, "I", grouped_arguments(m, type));
}

static void put_dependent_prefix(Mangler *m, const Type *type) {
  if (type->kind == TYPE_CLASS) {
    put_prefix(m, type->decl);
  } else if (type->kind != TYPE_MEMBER_OF && type->kind != TYPE_TEMPLATE_ID) {
    put_term(m, type);
  } else if (!put_substitution(m, type)) {
    put_dependent_components(m, type);
    note(m, type);
  }
}

static void put_dependent_name(Mangler *m, const Type *type) {
  bool nests = type->kind == TYPE_MEMBER_OF ||
               (type->target->kind == TERM_TEMPLATE && is_nested(type->target->decl));
  if (nests) put(m, "N");
  put_dependent_components(m, type);
  if (nests) put(m, "E");
}

// <function-type> ::= [<CV-qualifiers>] [Do] F <type> <bare-function-type> [<ref-qualifier>] E
static void put_function_type(Mangler *m, const Type *type) {
  put_qualifiers(m, type->signature.qualifiers);
  put(m, type->signature.is_noexcept ? "DoF" : "F");
  put_term(m, type->target);
  put_parameters(m, type);
  put_ref_qualifier(m, type->signature);
  put(m, "E");
}

static void put_compound(Mangler *m, const Type *type) {
  switch (type->kind) {
  case TYPE_POINTER: put(m, "P"); break;
  case TYPE_LVALUE_REFERENCE: put(m, "R"); break;
  case TYPE_RVALUE_REFERENCE: put(m, "O"); break;
  case TERM_EXPANSION: put(m, "Dp"); break;
  case TYPE_VECTOR: text_format(&m->out, "Dv%u_", (unsigned)type->length); break;
  case TYPE_ARRAY:
    put(m, "A");
    if (type->other && type->other->is_dependent)
      put_term(m, type->other);
    else if (type->other)
      text_unsigned(&m->out, type->length);
    put(m, "_");
    break;
  case TYPE_MEMBER_POINTER:
    put(m, "M");
    put_term(m, type->other);
    if (type->target->kind != TYPE_FUNCTION) break;
    // A member function's type is unlike any other, but it takes a number.
    put_function_type(m, type->target);
    note(m, &type->target);
    return;
  case TYPE_FUNCTION: put_function_type(m, type); return;
  case TYPE_COMPUTED: put_computed(m, type); return;
  case TERM_PARAMETER:
    put(m, "T");
    put_ordinal(m, type->length);
    return;
  default: put_dependent_name(m, type); return;
  }
  put_term(m, type->target);
}

// <expr-primary> ::= L <type> <value> E | L <mangled-name> E
static void put_value(Mangler *m, const Term *term) {
  const Type *type = term->target;
  if (term->kind == TERM_ADDRESS) {
    put(m, type_is_reference(type) ? "L_Z" : "XadL_Z");
    put_encoding(m, term->decl);
    put(m, type_is_reference(type) ? "E" : "EE");
    return;
  }
  put(m, "L");
  put_term(m, type);
  bool is_negative = (type_is_integer(type) || type->kind == TYPE_ENUM) && type_is_signed(type) &&
                     (int64_t)term->bits < 0;
  if (is_negative) put(m, "n");
  if (type_is_floating(type))
    text_format(&m->out, "%0*llx", type->kind == TYPE_FLOAT ? 8 : 16,
                (unsigned long long)term->bits);
  else if (type->kind != TYPE_NULLPTR)
    text_unsigned(&m->out, is_negative ? -term->bits : term->bits);
  put(m, "E");
}

// <type> and <template-arg>
static void put_term(Mangler *m, const Term *term) {
  sema_check_stack(m->sema, 0);
  bool is_qualified = term->qualifiers && term->kind != TYPE_ARRAY;
  bool is_named =
      term->kind == TYPE_CLASS || term->kind == TYPE_ENUM || term->kind == TERM_TEMPLATE;
  const void *key = is_named && !is_qualified ? (const void *)term->decl : term;
  if (!is_qualified && term->kind < TYPE_BASIC_COUNT) {
    put(m, mangle_basic_codes[term->kind]);
  } else if (term->kind == TERM_INTEGER || term->kind == TERM_ADDRESS) {
    put_value(m, term);
  } else if (term->kind == TERM_PACK) {
    put_arguments(m, "J", term);
  } else if (term->kind == TERM_COMPUTED) {
    put_computed(m, term);
  } else if (term->kind == TERM_PARAMETER && term->parameter_kind == PARAMETER_VALUE) {
    put_compound(m, term);
  } else if (!put_substitution(m, key)) {
    put_qualifiers(m, is_qualified ? term->qualifiers : 0);
    if (is_qualified)
      put_term(m, term->unqualified);
    else if (is_named)
      put_name(m, term->decl);
    else
      put_compound(m, term);
    note(m, key);
  }
}

Symbol mangle_symbol(Sema *sema, const Decl *decl, Arena *arena) {
  if (decl->attributes->symbol) return (Symbol){decl->attributes->symbol};
  bool is_plain_global = decl->kind == DECL_VARIABLE && !decl->parent->parent && !decl->template &&
                         !has_linkage_mark(sema, decl);
  if (is_plain_global ||
      (decl->has_c_linkage && decl->parent->kind == DECL_NAMESPACE && !decl->is_static))
    return (Symbol){atom_text(sema->compilation, decl->name)};
  Mangler m = {sema, {arena}};
  put(&m, "_Z");
  put_encoding(&m, decl);
  return (Symbol){text_string(&m.out), m.is_private};
}

const char *mangle_type(Sema *sema, const Type *type, Arena *arena) {
  Mangler m = {sema, {arena}};
  put_term(&m, type);
  return text_string(&m.out);
}
