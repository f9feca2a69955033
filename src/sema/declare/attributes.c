// Attributes, in GNU's syntax and the standard's alike. Those that cannot change what a program
// does are ignored.
#include "base/bits.h"
#include "lex/literal.h"
#include "sema/declare/declare.h"
#include "sema/layout/layout.h"

enum { MAX_ALIGNMENT = 1 << 28, DEFAULT_ALIGNMENT = 16, MAX_VECTOR_LANES = 256 };

typedef enum AttributeForm {
  FORM_FLAG,
  FORM_NUMBERS,
  FORM_STRING,
  FORM_ALIGNMENT,
  FORM_UNSUPPORTED
} AttributeForm;

typedef struct AttributeRow {
  const char *name;
  AttributeForm form;
  size_t offset;  // in Attributes
  unsigned count; // of consecutive numbers there
} AttributeRow;

#define AT(field) offsetof(Attributes, field)
static const AttributeRow rows[] = {
    {"heddle_op", FORM_STRING, AT(operation)},
    {"always_inline", FORM_FLAG, AT(always_inline)},
    {"aligned", FORM_ALIGNMENT},
    {"alignas", FORM_ALIGNMENT},
    {"asm", FORM_STRING, AT(symbol)},
    {"packed", FORM_FLAG, AT(is_packed)},
    {"no_unique_address", FORM_FLAG, AT(no_unique_address)},
    {"noinline", FORM_FLAG, AT(never_inline)},
    {"noreturn", FORM_FLAG, AT(no_return)},
    {"grid_constant", FORM_FLAG, AT(is_grid_constant)},
    {"used", FORM_FLAG, AT(is_used)},
    {"weak", FORM_FLAG, AT(is_weak)},
    {"launch_bounds", FORM_NUMBERS, AT(max_threads), 3},
    {"maxnreg", FORM_NUMBERS, AT(max_registers), 1},
    {"cluster_dims", FORM_NUMBERS, AT(cluster_dims), 3},
    {"mode", FORM_UNSUPPORTED},
    {"cleanup", FORM_UNSUPPORTED},
    {"ext_vector_type", FORM_UNSUPPORTED},
};
#undef AT

// `__name__` is `name`.
static bool is_named(Sema *sema, const Syntax *attribute, const char *name) {
  const char *text = atom_text(sema->compilation, attribute->name);
  if (text[0] != '_' || text[1] != '_') return text[0] == name[0] && !strcmp(text, name);
  size_t length = strlen(name);
  return !strncmp(text + 2, name, length) &&
         (!text[length + 2] || !strcmp(text + length + 2, "__"));
}

static const Syntax *operands(Sema *sema, const Syntax *attribute) {
  const Syntax *tokens = attribute->left;
  return tokens
             ? sema_parse_range(sema, PHRASE_TEMPLATE_ARGUMENTS, tokens->token + 1, tokens->end - 1)
             : NULL;
}

static void add_alignment(Sema *sema, const Syntax *operand, void *user) {
  Attributes *attributes = user;
  uint64_t alignment;
  if (operand->kind == SYNTAX_TYPE_ID) {
    const Type *type = type_without_extents(type_without_reference(sema_type(sema, operand)));
    sema_require_complete(sema, type, syntax_loc(operand));
    alignment = layout_alignment(sema, type);
  } else {
    alignment = declare_constant_integer(sema, operand, NULL);
  }
  if (alignment && (!is_power_of_two(alignment) || alignment > MAX_ALIGNMENT))
    sema_error(sema, syntax_loc(operand), "an alignment must be a power of two, up to %d",
               MAX_ALIGNMENT);
  attributes->alignment = MAX_OF(attributes->alignment, (uint32_t)alignment);
}

static void read_numbers(Sema *sema, const Syntax *attribute, unsigned limit, uint32_t *numbers) {
  unsigned count = 0;
  SYNTAX_EACH (operand, operands(sema, attribute)) {
    if (count == limit)
      sema_error(sema, syntax_loc(operand), "%N takes at most %u arguments", attribute->name,
                 limit);
    uint64_t value = declare_constant_integer(sema, operand, NULL);
    if (value > INT32_MAX)
      sema_error(sema, syntax_loc(operand), "this argument of %N is out of range", attribute->name);
    numbers[count++] = (uint32_t)value;
  }
}

static const char *read_string(Sema *sema, const Syntax *attribute) {
  const Syntax *tokens = attribute->left;
  uint32_t count = 0;
  while (tokens && tokens->token[count + 1].kind == TOKEN_STRING) count++;
  if (!count || tokens->token + count + 2 != tokens->end)
    sema_error(sema, syntax_loc(attribute), "%N takes one string", attribute->name);
  return literal_string(sema->compilation, tokens->token + 1, count).data;
}

static void read_attribute(Sema *sema, const Syntax *attribute, const AttributeRow *row,
                           Attributes *attributes) {
  void *field = (char *)attributes + row->offset;
  switch (row->form) {
  case FORM_FLAG: *(bool *)field = true; break;
  case FORM_NUMBERS: read_numbers(sema, attribute, row->count, field); break;
  case FORM_STRING: *(const char **)field = read_string(sema, attribute); break;
  case FORM_ALIGNMENT:
    if (attribute->left)
      sema_each(sema, operands(sema, attribute), add_alignment, attributes);
    else
      attributes->alignment = MAX_OF(attributes->alignment, DEFAULT_ALIGNMENT);
    break;
  case FORM_UNSUPPORTED:
    sema_error(sema, syntax_loc(attribute), "the attribute %N is not supported", attribute->name);
  }
}

void attributes_apply(Sema *sema, Decl *decl, const Syntax *list) {
  if (sema->context.scope->has_dependent_names) return; // a pattern needs none
  Attributes *attributes = NULL;
  SYNTAX_EACH (attribute, list) {
    for (size_t i = 0; attribute->kind == SYNTAX_ATTRIBUTE && i < COUNT_OF(rows); i++) {
      if (!is_named(sema, attribute, rows[i].name)) continue;
      if (!attributes)
        decl->attributes = attributes =
            arena_copy(sema->arena, decl->attributes, sizeof *attributes);
      read_attribute(sema, attribute, &rows[i], attributes);
      break;
    }
  }
}

void attributes_apply_declarator(Sema *sema, Decl *decl, const Declarator *declarator) {
  if (declarator->specifiers.alignment)
    attributes_merge(sema, decl, &(Attributes){.alignment = declarator->specifiers.alignment});
  attributes_apply(sema, decl, declarator->specifiers.list);
  for (const Syntax *part = declarator->syntax; part; part = part->left)
    attributes_apply(sema, decl, part->third);
}

void attributes_merge(Sema *sema, Decl *decl, const Attributes *more) {
  if (more == &sema->tables->no_attributes) return;
  Attributes *merged = arena_copy(sema->arena, decl->attributes, sizeof *merged);
  decl->attributes = merged;
  merged->alignment = MAX_OF(merged->alignment, more->alignment);
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    void *to = (char *)merged + rows[i].offset;
    const void *from = (const char *)more + rows[i].offset;
    if (rows[i].form == FORM_FLAG) *(bool *)to |= *(const bool *)from;
    if (rows[i].form == FORM_STRING && *(const char *const *)from) memcpy(to, from, sizeof(char *));
    if (rows[i].form == FORM_NUMBERS && *(const uint32_t *)from)
      memcpy(to, from, rows[i].count * sizeof(uint32_t));
  }
}

const Type *attributes_vector_type(Sema *sema, const Type *type, const Syntax *list) {
  SYNTAX_EACH (attribute, list) {
    if (attribute->kind != SYNTAX_ATTRIBUTE || !is_named(sema, attribute, "vector_size")) continue;
    const Syntax *operand = operands(sema, attribute);
    if (operand && (type->is_dependent || syntax_is_dependent(sema, operand)))
      return syntax_computed(sema, TYPE_COMPUTED, attribute);
    uint64_t size = operand ? declare_constant_integer(sema, operand, NULL) : 0;
    if (!type_is_arithmetic(type) || type->kind == TYPE_BOOL)
      sema_error(sema, syntax_loc(attribute), "cannot form a vector of %T", type);
    uint64_t lanes = size / layout_size(sema, type);
    if (!is_power_of_two(size) || !lanes || lanes > MAX_VECTOR_LANES)
      sema_error(sema, syntax_loc(attribute),
                 "a vector's size must be a power of two, and hold from 1 to %d elements",
                 MAX_VECTOR_LANES);
    return type_vector(sema, type, lanes);
  }
  return type;
}
