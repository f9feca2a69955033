// The layout of types. Steps are numbered as in section 2.4 of the Itanium C++ ABI.
#include "sema/layout/layout.h"

#include "base/bits.h"

static const uint8_t basic_sizes[TYPE_BASIC_COUNT] = {[TYPE_VOID] = 1,
                                                      [TYPE_BOOL] = 1,
                                                      [TYPE_CHAR] = 1,
                                                      [TYPE_SIGNED_CHAR] = 1,
                                                      [TYPE_UNSIGNED_CHAR] = 1,
                                                      [TYPE_CHAR8] = 1,
                                                      [TYPE_CHAR16] = 2,
                                                      [TYPE_CHAR32] = 4,
                                                      [TYPE_WCHAR] = 4,
                                                      [TYPE_SHORT] = 2,
                                                      [TYPE_UNSIGNED_SHORT] = 2,
                                                      [TYPE_INT] = 4,
                                                      [TYPE_UNSIGNED] = 4,
                                                      [TYPE_LONG] = 8,
                                                      [TYPE_UNSIGNED_LONG] = 8,
                                                      [TYPE_LONG_LONG] = 8,
                                                      [TYPE_UNSIGNED_LONG_LONG] = 8,
                                                      [TYPE_INT128] = 16,
                                                      [TYPE_UNSIGNED_INT128] = 16,
                                                      [TYPE_BFLOAT16] = 2,
                                                      [TYPE_FLOAT16] = 2,
                                                      [TYPE_FLOAT] = 4,
                                                      [TYPE_DOUBLE] = 8,
                                                      [TYPE_LONG_DOUBLE] = 16,
                                                      [TYPE_NULLPTR] = 8,
                                                      [TYPE_AUTO] = 1,
                                                      [TYPE_DECLTYPE_AUTO] = 1,
                                                      [TYPE_UNRESOLVED] = 1};

static _Noreturn void too_large(Sema *sema, const Type *type) {
  sema_error(sema, type->decl ? decl_loc(type->decl) : 0,
             "type %T is larger than the limit of %llu bytes", type,
             (unsigned long long)LAYOUT_MAX_SIZE);
}

uint64_t layout_size(Sema *sema, const Type *type) {
  if (type->kind < TYPE_BASIC_COUNT) return basic_sizes[type->kind];
  uint64_t size;
  switch (type->kind) {
  case TYPE_CLASS: return layout_class(sema, type->decl)->size;
  case TYPE_ENUM: return layout_size(sema, type->decl->enumeration.underlying);
  case TYPE_MEMBER_POINTER: return type->target->kind == TYPE_FUNCTION ? 16 : 8;
  case TYPE_FUNCTION: return 1;
  case TYPE_ARRAY:
  case TYPE_VECTOR:
    if (__builtin_mul_overflow(layout_size(sema, type->target), type->length, &size) ||
        size > LAYOUT_MAX_SIZE)
      too_large(sema, type);
    return size;
  default: return 8;
  }
}

uint32_t layout_alignment(Sema *sema, const Type *type) {
  type = type_without_extents(type);
  if (type->kind == TYPE_CLASS) return layout_class(sema, type->decl)->alignment;
  if (type->kind == TYPE_MEMBER_POINTER) return 8;
  return (uint32_t)MIN_OF(layout_size(sema, type), 16);
}

uint64_t layout_data_size(Sema *sema, const Type *type) {
  if (type->kind != TYPE_CLASS) return layout_size(sema, type);
  return layout_class(sema, type->decl)->data_size;
}

uint64_t layout_field_bit_offset(Sema *sema, const Decl *field) {
  return layout_class(sema, field->parent)->field_bits[field->field.index];
}

uint64_t layout_base_offset(Sema *sema, Decl *class, const Base *base) {
  return layout_class(sema, class)->base_offsets[base - class->record.bases.items];
}

static uint32_t virtual_base_index(const Decl *class, const Decl *base) {
  uint32_t index = 0;
  while (class->record.virtual_bases.items[index].type->decl != base) index++;
  return index;
}

Subobject layout_virtual_base(Sema *sema, Decl *complete, Decl *base) {
  const uint64_t *offsets = layout_class(sema, complete)->virtual_base_offsets;
  return (Subobject){complete, base, offsets[virtual_base_index(complete, base)]};
}

Subobject layout_base(Sema *sema, Subobject derived, const Base *base) {
  if (base->is_virtual) return layout_virtual_base(sema, derived.complete, base->type->decl);
  uint64_t offset = derived.offset + layout_base_offset(sema, derived.class, base);
  return (Subobject){derived.complete, base->type->decl, offset};
}

// ---- Classes ----

// A virtual base that is the primary base of another base, and so lies wherever that one does.
typedef struct Claim {
  bool is_claimed;
  Decl *anchor;    // the virtual base in which the claimant lies; null for the class itself
  uint32_t base;   // then, the direct base in which it does
  uint64_t offset; // of the claimant in that base
} Claim;

typedef struct Builder {
  Sema *sema;
  Decl *class;
  ClassLayout *layout;
  uint64_t next_bit;    // the data size, in bits
  Map empties;          // the empty subobjects so far, by class and offset
  uint64_t last_empty;  // 1 + the greatest of their offsets
  Claim *claims;        // parallel to virtual_bases
  DeclList graph_order; // the virtual bases, in inheritance graph order
} Builder;

typedef enum EmptyAction { EMPTIES_CHECK, EMPTIES_RECORD } EmptyAction;

// Visits the empty subobjects that start before `limit`. Returns whether a checked one collides.
static bool visit_empties(Builder *b, const Type *type, uint64_t offset, bool is_complete,
                          uint64_t limit, EmptyAction action) {
  const Type *element = type_without_extents(type);
  if (offset >= limit || element->kind != TYPE_CLASS) return false;
  const ClassLayout *layout = layout_class(b->sema, element->decl);
  if (!layout->largest_empty) return false;
  b->sema->steps += 2; // for the table
  sema_check_stack(b->sema, decl_loc(b->class));
  if (element != type) {
    uint64_t end = MIN_OF(limit, offset + layout_size(b->sema, type));
    for (; offset < end; offset += layout->size)
      if (visit_empties(b, element, offset, true, limit, action)) return true;
    return false;
  }

  const Record *record = &type->decl->record;
  if (record->is_empty) {
    uint64_t key = offset << 24 ^ type->decl->id;
    if (action == EMPTIES_CHECK && map_get(&b->empties, key)) return true;
    if (action == EMPTIES_RECORD) {
      map_put(b->sema->arena, &b->empties, key, 1);
      b->last_empty = MAX_OF(b->last_empty, offset + 1);
    }
  }
  bool collides = false;
  for (uint32_t i = 0; i < record->bases.count; i++)
    if (!record->bases.items[i].is_virtual)
      collides |= visit_empties(b, record->bases.items[i].type, offset + layout->base_offsets[i],
                                false, limit, action);
  for (uint32_t i = 0; is_complete && i < record->virtual_bases.count; i++)
    collides |= visit_empties(b, record->virtual_bases.items[i].type,
                              offset + layout->virtual_base_offsets[i], false, limit, action);
  for (uint32_t i = 0; i < record->fields.count; i++)
    collides |= visit_empties(b, record->fields.items[i]->type, offset + layout->field_bits[i] / 8,
                              true, limit, action);
  return collides;
}

static uint32_t within_packing(const Builder *b, uint32_t alignment) {
  uint32_t packing = b->class->record.packing;
  return packing ? MIN_OF(alignment, packing) : alignment;
}

static uint64_t data_size(const Builder *b) { return (b->next_bit + 7) / 8; }

static void occupy(Builder *b, uint64_t data_end_bit, uint64_t end, uint32_t alignment) {
  if (end > LAYOUT_MAX_SIZE) too_large(b->sema, b->class->type);
  b->next_bit = MAX_OF(b->next_bit, data_end_bit);
  b->layout->size = MAX_OF(b->layout->size, end);
  b->layout->alignment = MAX_OF(b->layout->alignment, alignment);
}

// Steps II.2 and II.3: the first offset at which no two empty subobjects of one type coincide.
static uint64_t find_offset(Builder *b, const Type *type, bool is_complete, bool takes_no_room,
                            uint32_t alignment) {
  uint64_t after_data = align_up(data_size(b), alignment);
  uint64_t offset = takes_no_room ? 0 : after_data;
  // g++ steps by the type's own alignment, whatever the packing.
  uint32_t step = is_complete ? layout_alignment(b->sema, type)
                              : layout_class(b->sema, type->decl)->base_alignment;
  while (visit_empties(b, type, offset, is_complete, b->last_empty, EMPTIES_CHECK))
    offset = offset < after_data ? after_data : align_up(offset + step, alignment);
  // What holds data can meet only an empty subobject that is later tried at offset zero.
  uint64_t limit = takes_no_room ? UINT64_MAX : b->layout->largest_empty;
  visit_empties(b, type, offset, is_complete, limit, EMPTIES_RECORD);
  return offset;
}

static uint64_t place_base(Builder *b, Decl *base) {
  const ClassLayout *layout = layout_class(b->sema, base);
  bool is_empty = base->record.is_empty;
  uint32_t alignment = is_empty ? layout->alignment : within_packing(b, layout->base_alignment);
  uint64_t offset = find_offset(b, base->type, false, is_empty, alignment);
  uint64_t end = offset + (is_empty ? layout->size : layout->base_size);
  occupy(b, is_empty ? 0 : 8 * end, end, alignment);
  return offset;
}

static uint32_t field_alignment(const Builder *b, const Decl *field) {
  // g++ does not pack a member whose class is no POD, unless the member itself asks.
  const Type *element = type_without_extents(field->type);
  bool can_pack = element->kind != TYPE_CLASS || element->decl->record.is_layout_pod ||
                  element->decl->attributes->is_packed;
  bool is_packed = field->attributes->is_packed || (b->class->attributes->is_packed && can_pack);
  uint32_t alignment = is_packed ? 1 : layout_alignment(b->sema, field->type);
  return within_packing(b, MAX_OF(alignment, field->attributes->alignment));
}

static uint64_t place_bit_field(Builder *b, const Decl *field, bool in_union) {
  uint64_t unit = 8 * layout_size(b->sema, field->type), width = field->field.bit_width;
  if (width > unit)
    sema_error(b->sema, decl_loc(field), "a bit-field wider than its type is not supported");
  uint64_t bit = in_union ? 0 : b->next_bit;
  bool may_straddle =
      b->class->record.packing || b->class->attributes->is_packed || field->attributes->is_packed;
  if (field->attributes->alignment)
    bit = align_up(bit, 8 * (uint64_t)within_packing(b, field->attributes->alignment));
  if (!width || (!may_straddle && bit % unit + width > unit)) bit = align_up(bit, unit);
  uint32_t alignment =
      b->class->record.packing ? within_packing(b, (uint32_t)unit / 8) : field_alignment(b, field);
  occupy(b, bit + width, (bit + width + 7) / 8, field->name ? alignment : 1);
  return bit;
}

static uint64_t place_field(Builder *b, const Decl *field) {
  bool in_union = b->class->record.key == TOKEN_UNION;
  if (field->field.is_bit_field) return place_bit_field(b, field, in_union);
  const Type *type = field->type;
  bool overlaps = field->attributes->no_unique_address && type->kind == TYPE_CLASS;
  bool is_empty = overlaps && type->decl->record.is_empty;
  uint32_t alignment = field_alignment(b, field);
  uint64_t offset = in_union ? 0 : find_offset(b, type, true, is_empty, alignment);
  uint64_t size = layout_size(b->sema, type);
  if (overlaps && !is_empty) {
    const ClassLayout *layout = layout_class(b->sema, type->decl);
    size = MAX_OF(layout->base_size, layout->data_size);
  }
  occupy(b, is_empty ? 0 : 8 * (offset + size), offset + size, alignment);
  return 8 * offset;
}

static void survey_bases(Builder *b, Decl *class, Claim where);

static void survey_base(Builder *b, const Base *base, Claim where) {
  Decl *class = base->type->decl;
  if (base->is_virtual) {
    VEC_EACH (seen, b->graph_order)
      if (*seen == class) return;
    VEC_PUSH(b->sema->arena, b->graph_order, class);
    where = (Claim){.is_claimed = true, .anchor = class};
  }
  if (class->record.virtual_bases.count) survey_bases(b, class, where);
}

// Walks the inheritance graph, noting the order of virtual bases and who has each as its primary.
static void survey_bases(Builder *b, Decl *class, Claim where) {
  const ClassLayout *layout = layout_class(b->sema, class);
  if (layout->primary_is_virtual) {
    Claim *claim = &b->claims[virtual_base_index(b->class, layout->primary)];
    if (!claim->is_claimed) *claim = where;
  }
  for (uint32_t i = 0; i < class->record.bases.count; i++) {
    Claim inner = where;
    inner.offset += layout->base_offsets[i];
    survey_base(b, &class->record.bases.items[i], inner);
  }
}

// Step I.2.
static void choose_primary(Builder *b) {
  ClassLayout *layout = b->layout;
  VEC_EACH (base, b->class->record.bases)
    if (!base->is_virtual && layout_class(b->sema, base->type->decl)->has_vptr) {
      layout->primary = base->type->decl;
      return;
    }
  VEC_EACH (base, b->graph_order) {
    const ClassLayout *candidate = layout_class(b->sema, *base);
    if (!candidate->has_vptr || candidate->base_size != 8) continue;
    bool is_claimed = b->claims[virtual_base_index(b->class, *base)].is_claimed;
    if (!layout->primary || !is_claimed) layout->primary = *base;
    layout->primary_is_virtual = true;
    if (!is_claimed) return;
  }
}

static uint64_t virtual_base_offset(Builder *b, const Decl *base) {
  uint32_t index = virtual_base_index(b->class, base);
  Claim claim = b->claims[index];
  if (!claim.is_claimed) return b->layout->virtual_base_offsets[index];
  return claim.offset + (claim.anchor ? virtual_base_offset(b, claim.anchor)
                                      : b->layout->base_offsets[claim.base]);
}

// Step III.
static void place_virtual_bases(Builder *b) {
  ClassLayout *layout = b->layout;
  VEC_EACH (base, b->graph_order) {
    uint32_t index = virtual_base_index(b->class, *base);
    if (layout->primary_is_virtual && *base == layout->primary)
      b->claims[index].is_claimed = false;
    else if (!b->claims[index].is_claimed)
      layout->virtual_base_offsets[index] = place_base(b, *base);
  }
  VEC_EACH (base, b->graph_order)
    layout->virtual_base_offsets[virtual_base_index(b->class, *base)] =
        virtual_base_offset(b, *base);
}

static void note_empties_in(Builder *b, const Type *type) {
  type = type_without_extents(type);
  if (type->kind != TYPE_CLASS) return;
  uint64_t largest = layout_class(b->sema, type->decl)->largest_empty;
  b->layout->largest_empty = MAX_OF(b->layout->largest_empty, largest);
}

static ClassLayout *lay_out(Sema *sema, Decl *class) {
  sema_check_stack(sema, decl_loc(class));
  const Record *record = &class->record;
  ClassLayout *layout = ARENA_NEW(sema->arena, ClassLayout);
  layout->alignment = MAX_OF(class->attributes->alignment, 1);
  layout->field_bits = ARENA_ARRAY(sema->arena, uint64_t, record->fields.count);
  layout->base_offsets = ARENA_ARRAY(sema->arena, uint64_t, record->bases.count);
  layout->virtual_base_offsets = ARENA_ARRAY(sema->arena, uint64_t, record->virtual_bases.count);
  layout->has_vptr = record->is_polymorphic || record->virtual_bases.count;
  Builder b = {sema, class, layout,
               .claims = ARENA_ARRAY(sema->arena, Claim, record->virtual_bases.count)};
  VEC_EACH (field, record->fields) note_empties_in(&b, (*field)->type);
  for (uint32_t i = 0; i < record->bases.count; i++) {
    note_empties_in(&b, record->bases.items[i].type);
    survey_base(&b, &record->bases.items[i], (Claim){.is_claimed = true, .base = i});
  }

  choose_primary(&b);
  if (layout->primary)
    place_base(&b, layout->primary);
  else if (layout->has_vptr)
    occupy(&b, 64, 8, class->attributes->is_packed ? 1 : within_packing(&b, 8));
  for (uint32_t i = 0; i < record->bases.count; i++) {
    const Base *base = &record->bases.items[i];
    if (!base->is_virtual && (base->type->decl != layout->primary || layout->primary_is_virtual))
      layout->base_offsets[i] = place_base(&b, base->type->decl);
  }
  for (uint32_t i = 0; i < record->fields.count; i++)
    layout->field_bits[i] = place_field(&b, record->fields.items[i]);
  layout->base_size = layout->size;
  layout->base_alignment = layout->alignment;
  place_virtual_bases(&b);

  // Step IV. A class that holds only arrays of no elements has no size, as in g++.
  bool needs_a_byte = record->is_empty || record->key == TOKEN_UNION;
  VEC_EACH (field, record->fields) needs_a_byte &= (*field)->type->kind != TYPE_ARRAY;
  layout->size = align_up(MAX_OF(layout->size, needs_a_byte), layout->alignment);
  layout->data_size = data_size(&b);
  if (record->is_empty)
    layout->largest_empty = layout->size;
  else if (record->is_layout_pod)
    layout->data_size = layout->base_size = layout->size;
  return layout;
}

const ClassLayout *layout_class(Sema *sema, Decl *class) {
  if (!class->record.layout) {
    sema_require_complete(sema, class->type, decl_loc(class));
    class->record.layout = lay_out(sema, class);
  }
  return class->record.layout;
}
