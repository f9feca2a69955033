// Names in PTX: nested scopes, ranges of registers, and labels that are used before they are
// placed.
#include <stdlib.h>

#include "ptx/parser.h"

// A range lives apart from a plain name of the same spelling.
static uint64_t range_key(Atom prefix) { return UINT64_C(1) << 32 | prefix; }

void ptx_open_scope(PtxParser *parser) {
  ptx_nest(parser);
  VEC_PUSH(&parser->scratch, parser->scopes, {parser->bindings.count, parser->uses.count});
}

void ptx_close_scope(PtxParser *parser) {
  PtxScope scope = VEC_LAST(parser->scopes);
  uint32_t kept = scope.first_use;
  for (uint32_t i = scope.first_use; i < parser->uses.count; i++) {
    PtxForwardUse use = parser->uses.items[i];
    const PtxBinding *binding = ptx_binding(parser, use.operand->index);
    if (binding && binding->kind == PTX_BINDING_LABEL && binding->depth == parser->scopes.count)
      *use.operand = binding->operand;
    else
      parser->uses.items[kept++] = use;
  }
  parser->uses.count = kept;
  while (parser->bindings.count > scope.first_binding) {
    const PtxBinding *binding = VEC_POP(parser->bindings);
    map_put_pointer(&parser->scratch, &parser->names, binding->key, binding->shadowed);
  }
  parser->scopes.count--;
  parser->nesting--;
}

PtxBinding *ptx_binding(PtxParser *parser, Atom name) {
  return map_get_pointer(&parser->names, name);
}

PtxBinding *ptx_bind(PtxParser *parser, Atom name, PtxBindingKind kind, Loc loc) {
  uint64_t key = kind == PTX_BINDING_RANGE ? range_key(name) : name;
  PtxBinding *shadowed = map_get_pointer(&parser->names, key);
  const char *text = atom_text(parser->compilation, name);
  if (shadowed && shadowed->depth == parser->scopes.count && strcmp(text, "_") != 0)
    diag_fatal(parser->compilation, loc, "'%s' is declared twice in one PTX scope", text);
  PtxBinding *binding = ARENA_NEW(&parser->scratch, PtxBinding);
  *binding = (PtxBinding){kind, key, parser->scopes.count, shadowed};
  VEC_PUSH(&parser->scratch, parser->bindings, binding);
  map_put_pointer(&parser->scratch, &parser->names, key, binding);
  return binding;
}

PtxOperand ptx_new_register(PtxParser *parser, Atom name, PtxType type, uint32_t vector) {
  if (vector == 1) {
    VEC_PUSH(parser->arena, parser->function->registers, {name, type});
    return (PtxOperand){PTX_OPERAND_REGISTER, .index = parser->function->registers.count - 1};
  }
  PtxOperand *elements = ARENA_ARRAY(parser->arena, PtxOperand, vector);
  for (uint32_t i = 0; i < vector; i++) elements[i] = ptx_new_register(parser, name, type, 1);
  return (PtxOperand){PTX_OPERAND_VECTOR, .count = vector, .elements = elements};
}

// The innermost range that has `name` as a member. Its prefix may itself end in digits.
static PtxBinding *range_holding(PtxParser *parser, Atom name, uint32_t *number) {
  const char *text = atom_text(parser->compilation, name);
  uint32_t length = atom_length(parser->compilation, name), start = length;
  while (start > 1 && length - start < 9 && text[start - 1] >= '0' && text[start - 1] <= '9')
    start--;
  for (; start < length; start++) {
    if (text[start] == '0' && start + 1 < length) continue;
    *number = (uint32_t)strtoul(text + start, NULL, 10);
    Atom prefix = atom_intern(parser->compilation, text, start);
    PtxBinding *range = map_get_pointer(&parser->names, range_key(prefix));
    while (range && *number >= range->count) range = range->shadowed;
    if (range) return range;
  }
  return NULL;
}

bool ptx_look_up(PtxParser *parser, Atom name, PtxOperand *operand) {
  const PtxBinding *binding = ptx_binding(parser, name);
  uint32_t number = 0;
  PtxBinding *range = range_holding(parser, name, &number);
  if (range && (!binding || range->depth > binding->depth)) {
    PtxOperand *member = map_get_pointer(&range->members, number);
    if (!member) {
      member = ARENA_NEW(&parser->scratch, PtxOperand);
      *member = ptx_new_register(parser, name, range->type, range->vector);
      map_put_pointer(&parser->scratch, &range->members, number, member);
    }
    *operand = *member;
    return true;
  }
  if (!binding || binding->kind == PTX_BINDING_LABEL) return false;
  *operand = binding->operand;
  return true;
}
