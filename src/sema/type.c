// The table of types and other terms.
#include "sema/internal.h"

static uint32_t id_of(const Term *term) { return term ? term->id : 0; }

// `name` overlays the signature and the parameter's fields.
static uint64_t hash_term(const Term *term) {
  uint64_t hash = hash_mix(pair_key(term->kind << 8 | term->qualifiers, term->name), term->bits);
  hash = hash_mix(hash, pair_key(id_of(term->target), id_of(term->other)));
  if (term->decl) hash = hash_mix(hash, term->decl->id);
  for (uint32_t i = 0; i < term->count; i++) hash = hash_mix(hash, term->items[i]->id);
  return hash >> 1;
}

static bool same_fields(const Term *a, const Term *b) {
  return a->kind == b->kind && a->qualifiers == b->qualifiers && a->name == b->name &&
         a->bits == b->bits && a->target == b->target && a->other == b->other &&
         a->decl == b->decl && a->count == b->count &&
         (!a->count || !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

static void inherit(Term *term, const Term *part) {
  if (part) term->is_dependent |= part->is_dependent;
}

// `unqualified` is null if the term is its own.
static const Term *intern(Sema *sema, const Term *fields, const Type *unqualified) {
  uint64_t *slot = map_slot(sema->arena, &sema->tables->terms, hash_term(fields));
  const Term *first = (const Term *)(uintptr_t)*slot;
  for (const Term *term = first; term; term = term->chain)
    if (same_fields(term, fields)) return term;
  Term *term = arena_copy(sema->arena, fields, sizeof *fields);
  term->id = ++sema->tables->type_count;
  term->unqualified = unqualified ? unqualified : term;
  term->pointer = NULL;
  term->chain = first;
  *slot = (uintptr_t)term;
  if (term->count)
    term->items = arena_copy(sema->arena, term->items, term->count * sizeof *term->items);
  term->is_dependent = term->kind >= TERM_PARAMETER;
  inherit(term, term->target);
  inherit(term, term->other);
  for (uint32_t i = 0; i < term->count; i++) inherit(term, term->items[i]);
  term->has_placeholder = term->kind == TYPE_AUTO || term->kind == TYPE_DECLTYPE_AUTO ||
                          term->kind == TYPE_DEDUCED_CLASS ||
                          (term->target && term->target->has_placeholder);
  return term;
}

const Term *term_intern(Sema *sema, const Term *fields) { return intern(sema, fields, NULL); }

const Type *type_basic(Sema *sema, TypeKind kind) {
  if (!sema->basic_types[kind]) sema->basic_types[kind] = term_intern(sema, &(Type){.kind = kind});
  return sema->basic_types[kind];
}

const Type *type_with_qualifiers(Sema *sema, const Type *type, unsigned qualifiers) {
  if (type->qualifiers == qualifiers || type_is_reference(type) || type->kind == TYPE_FUNCTION)
    return type;
  if (!qualifiers) return type->unqualified;
  Type fields = *type;
  fields.qualifiers = qualifiers;
  if (type->kind == TYPE_ARRAY)
    fields.target = type_with_qualifiers(sema, type->target, qualifiers);
  return intern(sema, &fields, type->unqualified);
}

const Type *type_qualified(Sema *sema, const Type *type, unsigned qualifiers) {
  return type_with_qualifiers(sema, type, type->qualifiers | qualifiers);
}

const Type *type_pointer(Sema *sema, const Type *target) {
  if (!target->pointer)
    ((Type *)target)->pointer = term_intern(sema, &(Type){.kind = TYPE_POINTER, .target = target});
  return target->pointer;
}

const Type *type_lvalue_reference(Sema *sema, const Type *target) {
  return term_intern(
      sema, &(Type){.kind = TYPE_LVALUE_REFERENCE, .target = type_without_reference(target)});
}

const Type *type_rvalue_reference(Sema *sema, const Type *target) {
  if (type_is_reference(target)) return target;
  return term_intern(sema, &(Type){.kind = TYPE_RVALUE_REFERENCE, .target = target});
}

const Type *type_member_pointer(Sema *sema, const Type *target, const Type *owner) {
  return term_intern(
      sema, &(Type){.kind = TYPE_MEMBER_POINTER, .target = target, .other = owner->unqualified});
}

const Type *type_array_bounded_by(Sema *sema, const Type *element, const Term *bound) {
  Type fields = {.kind = TYPE_ARRAY, .target = element->unqualified, .other = bound};
  if (bound && bound->kind == TERM_INTEGER) {
    fields.length = bound->bits;
    fields.other = term_integer(sema, type_size_t(sema), bound->bits);
  }
  return type_with_qualifiers(sema, term_intern(sema, &fields), element->qualifiers);
}

const Type *type_array(Sema *sema, const Type *element, uint64_t length) {
  return type_array_bounded_by(sema, element, term_integer(sema, type_size_t(sema), length));
}

const Type *type_vector(Sema *sema, const Type *element, uint64_t length) {
  Type fields = {.kind = TYPE_VECTOR, .target = element->unqualified, .length = length};
  return type_qualified(sema, term_intern(sema, &fields), element->qualifiers);
}

const Type *type_function(Sema *sema, const Type *result, const Type *const *parameters,
                          uint32_t count, Signature signature) {
  Type fields = {.kind = TYPE_FUNCTION,
                 .signature = signature,
                 .count = count,
                 .target = result,
                 .items = parameters};
  return term_intern(sema, &fields);
}

const Type *type_with_signature(Sema *sema, const Type *function, Signature signature) {
  return type_function(sema, function->target, function->items, function->count, signature);
}

const Type *type_with_result(Sema *sema, const Type *function, const Type *result) {
  return type_function(sema, result, function->items, function->count, function->signature);
}

const Type *type_decayed(Sema *sema, const Type *type) {
  if (type->kind == TYPE_ARRAY) return type_pointer(sema, type->target);
  return type->kind == TYPE_FUNCTION ? type_pointer(sema, type) : type->unqualified;
}

const Term *term_integer(Sema *sema, const Type *type, uint64_t bits) {
  return term_intern(sema,
                     &(Term){.kind = TERM_INTEGER, .target = type->unqualified, .bits = bits});
}

// The bits are the type's own, as a mangled name has them.
typedef union RealBits {
  double wide;
  float narrow;
  uint64_t wide_bits;
  uint32_t narrow_bits;
} RealBits;

const Term *term_real(Sema *sema, const Type *type, double real) {
  return term_integer(sema, type,
                      type->kind == TYPE_FLOAT ? (RealBits){.narrow = (float)real}.narrow_bits
                                               : (RealBits){.wide = real}.wide_bits);
}

double term_real_value(const Term *term) {
  return term->target->kind == TYPE_FLOAT ? (RealBits){.narrow_bits = (uint32_t)term->bits}.narrow
                                          : (RealBits){.wide_bits = term->bits}.wide;
}

const Term *term_address(Sema *sema, const Type *type, Decl *decl) {
  return term_intern(sema,
                     &(Term){.kind = TERM_ADDRESS, .target = type->unqualified, .decl = decl});
}

const Term *term_template(Sema *sema, Decl *template) {
  return term_intern(sema, &(Term){.kind = TERM_TEMPLATE, .decl = template});
}

const Term *term_pack(Sema *sema, const Term *const *items, uint32_t count) {
  return term_intern(sema, &(Term){.kind = TERM_PACK, .count = count, .items = items});
}

const Term *term_parameter(Sema *sema, uint32_t index, ParameterKind kind, bool is_pack) {
  Term fields = {.kind = TERM_PARAMETER, .name = 0, .length = index};
  fields.parameter_kind = kind;
  fields.is_pack = is_pack;
  return term_intern(sema, &fields);
}

const Term *term_expansion(Sema *sema, const Term *pattern) {
  return term_intern(sema, &(Term){.kind = TERM_EXPANSION, .target = pattern});
}

static TypeKind integer_kind(const Type *type) {
  return type->kind == TYPE_ENUM ? type->decl->enumeration.underlying->kind : type->kind;
}

bool type_is_signed(const Type *type) {
  TypeKind kind = integer_kind(type);
  if (kind >= TYPE_INT) return kind <= TYPE_UNSIGNED_INT128 && (kind - TYPE_INT) % 2 == 0;
#ifdef __CHAR_UNSIGNED__
  return kind == TYPE_SIGNED_CHAR || kind == TYPE_SHORT;
#else
  return kind == TYPE_SIGNED_CHAR || kind == TYPE_SHORT || kind == TYPE_CHAR || kind == TYPE_WCHAR;
#endif
}

unsigned type_bit_width(const Type *type) {
  switch (integer_kind(type)) {
  case TYPE_BOOL: return 1;
  case TYPE_CHAR:
  case TYPE_SIGNED_CHAR:
  case TYPE_UNSIGNED_CHAR:
  case TYPE_CHAR8: return 8;
  case TYPE_CHAR16:
  case TYPE_SHORT:
  case TYPE_UNSIGNED_SHORT: return 16;
  case TYPE_CHAR32:
  case TYPE_WCHAR:
  case TYPE_INT:
  case TYPE_UNSIGNED: return 32;
  case TYPE_INT128:
  case TYPE_UNSIGNED_INT128: return 128;
  default: return 64;
  }
}

bool term_is_type(const Term *term) {
  switch (term->kind) {
  case TERM_PARAMETER: return term->parameter_kind == PARAMETER_TYPE;
  case TERM_EXPANSION: return term_is_type(term->target);
  case TERM_INTEGER:
  case TERM_ADDRESS:
  case TERM_TEMPLATE:
  case TERM_PACK:
  case TERM_COMPUTED: return false;
  default: return true;
  }
}
