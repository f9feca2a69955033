// From a name that the host compiler mangled to the entity that it names here. This is how a
// kernel template is instantiated for a launch in host code, which is never type-checked.
#include <ctype.h>

#include "base/bits.h"
#include "sema/mangle/codes.h"
#include "sema/mangle/mangle.h"
#include "sema/template.h"

// A namespace, a template, a type, or overloaded functions.
typedef struct Entity {
  Found found;
  const Term *type;
  const Term *arguments; // of a function or variable template
} Entity;

typedef struct Reader {
  Sema *sema;
  const char *symbol, *next;
  uint32_t line;
  Loc loc; // of the template, once that is known
  VEC(Entity) substitutions;
  Decl *result;
} Reader;

static const Term *read_type(Reader *r);
static const Term *read_argument(Reader *r);
static Entity read_name(Reader *r, bool is_type);

static _Noreturn void fail(Reader *r, const char *why) {
  sema_error(r->sema, r->loc, "cannot instantiate %s, which host code uses: %s", r->symbol, why);
}

static bool take(Reader *r, const char *text) {
  size_t length = strlen(text);
  if (strncmp(r->next, text, length) != 0) return false;
  r->next += length;
  return true;
}

static void expect(Reader *r, const char *text) {
  if (!take(r, text)) fail(r, "this form of template argument is not supported");
}

static uint64_t read_number(Reader *r, unsigned base) {
  uint64_t value = 0;
  const char *digits = base == 36 ? "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" : "0123456789abcdef";
  for (const char *digit; (digit = memchr(digits, *r->next, base)); r->next++)
    value = value * base + (uint64_t)(digit - digits);
  return value;
}

static uint64_t read_ordinal(Reader *r, unsigned base) {
  uint64_t index = *r->next == '_' ? 0 : read_number(r, base) + 1;
  expect(r, "_");
  return index;
}

static Entity note(Reader *r, Entity entity) {
  VEC_PUSH(r->sema->arena, r->substitutions, entity);
  return entity;
}

static Entity read_substitution(Reader *r) {
  if (islower((unsigned char)*r->next))
    fail(r, "a type of the host's standard library does not exist in device code");
  uint64_t index = read_ordinal(r, 36);
  if (index >= r->substitutions.count) fail(r, "the name is malformed");
  return r->substitutions.items[index];
}

static const Term *read_pack(Reader *r) {
  TermList items = {0};
  while (!take(r, "E")) VEC_PUSH(r->sema->arena, items, read_argument(r));
  return term_pack(r->sema, items.items, items.count);
}

// ---- Names ----

static Atom read_identifier(Reader *r) {
  uint64_t length = read_number(r, 10);
  if (!length || length > strlen(r->next))
    fail(r,
         "a template argument is an unnamed type, an operator or a lambda that is not __device__");
  const char *text = r->next;
  r->next += length;
  return strncmp(text, mangle_unnamed_namespace, 10)
             ? atom_intern(r->sema->compilation, text, length)
             : 0;
}

static Entity member(Reader *r, Entity scope, Atom name) {
  if (!name) return scope; // an unnamed namespace's members are found in the one around it
  Decl *owner = scope.type          ? scope.type->decl
                : scope.found.count ? scope.found.decls[0]
                                    : r->sema->global;
  Found found = {0};
  if (owner && (owner->kind == DECL_NAMESPACE || owner->kind == DECL_CLASS))
    found = sema_lookup_in(r->sema, owner, name, r->loc);
  if (!found.count) fail(r, sema_format(r->sema, "device code has no %N", name));
  Decl *first = found.decls[0];
  if (!r->loc && first->kind == DECL_TEMPLATE) r->loc = decl_loc(first);
  bool is_type = first->kind == DECL_CLASS || first->kind == DECL_ENUM || first->kind == DECL_ALIAS;
  return (Entity){found, is_type ? first->type : NULL};
}

static Entity specialize(Reader *r, Entity generic) {
  const Term *arguments = read_pack(r);
  if (generic.type && generic.type->is_dependent) return generic;
  Decl *template = generic.found.count ? generic.found.decls[0] : NULL;
  if (!template) fail(r, "the name is malformed");
  if (template->kind != DECL_TEMPLATE || template->generic.kind != TEMPLATE_CLASS)
    return (Entity){generic.found, .arguments = arguments};
  if (arguments->is_dependent)
    return (Entity){.type = term_parameter(r->sema, 0, PARAMETER_TYPE, false)};
  TermList flat = {0};
  for (uint32_t i = 0; i < arguments->count; i++) {
    const Term *item = arguments->items[i];
    for (uint32_t k = 0; k < (item->kind == TERM_PACK ? item->count : 1); k++)
      VEC_PUSH(r->sema->arena, flat, item->kind == TERM_PACK ? item->items[k] : item);
  }
  return (Entity){.type = template_type(r->sema, template, flat.items, flat.count, r->loc)};
}

// <name>. Every prefix is a substitution, and so is the whole if it is a type.
static Entity read_name(Reader *r, bool is_type) {
  if (take(r, "Z"))
    fail(
        r,
        "a type that is local to a host function is not supported as a kernel's template argument");
  bool is_nested = take(r, "N"), is_known = true;
  while (is_nested && strchr("VKRO", *r->next) && *r->next) r->next++;
  Entity entity = {0};
  bool has_name = false;
  if (take(r, "St")) {
    entity = member(r, entity, ATOM_STD);
  } else if (take(r, "Sa")) {
    entity = member(r, member(r, entity, ATOM_STD), ATOM_ALLOCATOR);
    has_name = true;
  } else if (take(r, "S")) {
    entity = read_substitution(r);
    has_name = true;
  }
  while (is_nested ? !take(r, "E")
                   : !has_name || (*r->next == 'I' && !entity.arguments && !entity.type)) {
    if (!is_known) note(r, entity);
    if (take(r, "I")) {
      entity = specialize(r, entity);
    } else {
      take(r, "L");
      entity = member(r, entity, read_identifier(r));
      while (take(r, "B")) read_identifier(r);
    }
    has_name = true;
    is_known = false;
  }
  return is_type && !is_known ? note(r, entity) : entity;
}

// ---- Functions and variables ----

static Decl *instance(Reader *r, Decl *candidate, const Term *arguments) {
  if (!arguments) return candidate->kind == DECL_TEMPLATE ? NULL : candidate;
  if (candidate->kind != DECL_TEMPLATE || candidate->generic.parameters.count != arguments->count)
    return NULL;
  for (uint32_t i = 0; i < arguments->count; i++) {
    const TemplateParameter *parameter = &candidate->generic.parameters.items[i];
    const Term *item = arguments->items[i];
    if (parameter->is_pack != (item->kind == TERM_PACK)) return NULL;
    if (!parameter->is_pack && (parameter->kind == PARAMETER_TYPE) != term_is_type(item))
      return NULL;
  }
  return (candidate->generic.kind == TEMPLATE_VARIABLE ? template_variable : template_function)(
      r->sema, candidate, arguments, r->loc);
}

// <encoding> E, as a template argument names a function, a variable or a member.
static Decl *read_entity(Reader *r) {
  Entity entity = read_name(r, false);
  TermList types = {0};
  while (!take(r, "E")) {
    const Type *type = read_type(r);
    if (type->kind != TYPE_VOID) VEC_PUSH(r->sema->arena, types, type);
  }
  Decl *best = NULL;
  for (uint32_t i = 0; i < entity.found.count; i++) {
    Decl *decl = instance(r, entity.found.decls[i], entity.arguments);
    if (!decl) continue;
    if (entity.arguments && best)
      fail(r, "a template argument names an overloaded function template");
    bool matches = entity.arguments || decl->kind != DECL_FUNCTION || entity.found.count == 1 ||
                   (decl->type->count == types.count &&
                    (!types.count ||
                     !memcmp(decl->type->items, types.items, sizeof *types.items * types.count)));
    if (matches) best = decl;
  }
  if (!best) fail(r, "a template argument names a function that device code lacks");
  return best;
}

static const Term *read_address(Reader *r, bool is_reference) {
  Sema *sema = r->sema;
  Decl *decl = read_entity(r);
  const Type *type = decl->type;
  if (is_reference)
    type = type_lvalue_reference(sema, type);
  else if (decl->kind == DECL_FIELD || (decl->kind == DECL_FUNCTION && decl->function.has_this))
    type = type_member_pointer(sema, type, decl->parent->type);
  else
    type = type_pointer(sema, type);
  return term_address(sema, type, decl);
}

// <template-arg>
static const Term *read_argument(Reader *r) {
  sema_check_stack(r->sema, r->loc);
  if (take(r, "J")) return read_pack(r);
  if (take(r, "L_Z")) return read_address(r, true);
  if (take(r, "XadL_Z")) {
    const Term *address = read_address(r, false);
    expect(r, "E");
    return address;
  }
  if (!take(r, "L")) return read_type(r);
  const Type *type = read_type(r);
  bool is_negative = take(r, "n");
  uint64_t magnitude = read_number(r, type_is_floating(type) ? 16 : 10);
  expect(r, "E");
  return term_integer(r->sema, type, is_negative ? -magnitude : magnitude);
}

// ---- Types ----

static const Type *read_function_type(Reader *r, unsigned qualifiers) {
  Signature signature = {.qualifiers = (uint8_t)qualifiers, .is_noexcept = take(r, "Do")};
  expect(r, "F");
  take(r, "Y");
  const Type *result = read_type(r);
  TermList parameters = {0};
  while (!take(r, "E")) {
    if (take(r, "z"))
      signature.is_variadic = true;
    else if ((*r->next == 'R' || *r->next == 'O') && r->next[1] == 'E')
      signature.ref = *r->next++ == 'R' ? REF_LVALUE : REF_RVALUE;
    else if (!take(r, "v"))
      VEC_PUSH(r->sema->arena, parameters, read_type(r));
  }
  return type_function(r->sema, result, parameters.items, parameters.count, signature);
}

static const Type *read_compound(Reader *r) {
  Sema *sema = r->sema;
  unsigned qualifiers = take(r, "V") ? QUALIFIER_VOLATILE : 0;
  if (take(r, "K")) qualifiers |= QUALIFIER_CONST;
  if (*r->next == 'F' || !strncmp(r->next, "Do", 2)) return read_function_type(r, qualifiers);
  if (qualifiers) return type_qualified(sema, read_type(r), qualifiers);
  if (take(r, "P")) return type_pointer(sema, read_type(r));
  if (take(r, "R")) return type_lvalue_reference(sema, read_type(r));
  if (take(r, "O")) return type_rvalue_reference(sema, read_type(r));
  if (take(r, "Dp")) return term_expansion(sema, read_type(r));
  if (take(r, "T"))
    return term_parameter(sema, (uint32_t)read_ordinal(r, 10), PARAMETER_TYPE, false);
  if (take(r, "A_")) return type_array_bounded_by(sema, read_type(r), NULL);
  if (take(r, "M")) {
    const Type *owner = read_type(r);
    return type_member_pointer(sema, read_type(r), owner);
  }
  bool is_vector = take(r, "Dv");
  if (!is_vector) expect(r, "A");
  uint64_t length = read_number(r, 10);
  expect(r, "_");
  return (is_vector ? type_vector : type_array)(sema, read_type(r), length);
}

// <type>
static const Term *read_type(Reader *r) {
  sema_check_stack(r->sema, r->loc);
  for (TypeKind kind = 0; kind < TYPE_BASIC_COUNT; kind++)
    if (take(r, mangle_basic_codes[kind])) return type_basic(r->sema, kind);
  if (take(r, "r")) {
    // `__restrict__` is no part of our types, but the host compiler counted this one.
    unsigned qualifiers = take(r, "V") ? QUALIFIER_VOLATILE : 0;
    if (take(r, "K")) qualifiers |= QUALIFIER_CONST;
    return note(r, (Entity){.type = type_qualified(r->sema, read_type(r), qualifiers)}).type;
  }
  if (!isdigit((unsigned char)*r->next) && *r->next != 'N' && *r->next != 'S' && *r->next != 'Z')
    return note(r, (Entity){.type = read_compound(r)}).type;
  Entity entity = read_name(r, true);
  if (entity.type) return entity.type;
  if (!entity.found.count || entity.found.decls[0]->kind != DECL_TEMPLATE)
    fail(r, "a template argument is no type in device code");
  return term_template(r->sema, entity.found.decls[0]);
}

static bool is_on_device(Decl *candidate) {
  const Decl *function = decl_function(candidate);
  return function ? function->function.spaces & SPACE_KERNEL
                  : candidate->kind == DECL_VARIABLE || candidate->kind == DECL_TEMPLATE;
}

static void find(Sema *sema, void *user) {
  Reader *r = user;
  Entity entity = take(r, "_Z") ? read_name(r, false)
                                : member(r, (Entity){0}, atom_of(sema->compilation, r->symbol));
  int best_score = 0;
  for (uint32_t i = 0; i < entity.found.count; i++) {
    Decl *candidate = entity.found.decls[i];
    Decl *decl = is_on_device(candidate) ? instance(r, candidate, entity.arguments) : NULL;
    if (!decl || (decl->kind == DECL_VARIABLE && decl->variable.storage == STORAGE_HOST)) continue;
    int score = 1;
    if (entity.found.count > 1) {
      score += source_position(sema->compilation, decl_loc(candidate)).line == r->line;
      score += 2 * !strcmp(mangle_symbol(sema, decl, sema->arena).text, r->symbol);
    }
    if (score >= best_score) r->result = score > best_score ? decl : NULL;
    best_score = MAX_OF(score, best_score);
  }
  if (!r->result)
    fail(r, best_score ? "several kernel templates match" : "no kernel or device variable matches");
}

Decl *mangle_find(Sema *sema, const char *symbol, uint32_t line, bool is_optional) {
  Reader r = {sema, symbol, symbol, line};
  if (is_optional)
    sema_try_quietly(sema, find, &r, NULL);
  else
    find(sema, &r);
  return r.result;
}
