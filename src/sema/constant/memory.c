// The constant evaluator's memory: every access is checked against its object.
#include "sema/constant/evaluator.h"

typedef struct Bytes {
  uint8_t *data, *marks;
} Bytes;

Pointer evaluator_allocate(Evaluator *e, uint64_t size) {
  ConstantState *state = e->state;
  uint32_t start = state->bytes.count;
  if (size > CONSTANT_MAX_BYTES - start || state->stack.count == OBJECT_IS_LASTING)
    evaluator_fail(
        e, "%s",
        sema_format(e->sema, "its objects exceed the limit of %u bytes", CONSTANT_MAX_BYTES));
  evaluator_step(e, size / 64);
  VEC_RESERVE(e->sema->arena, state->bytes, start + size + 1);
  VEC_RESERVE(e->sema->arena, state->marks, start + size + 1);
  memset(state->bytes.items + start, 0, size);
  memset(state->marks.items + start, MARK_UNSET, size);
  state->bytes.count = state->marks.count = start + (uint32_t)size;
  VEC_PUSH(e->sema->arena, state->stack, (StackObject){start, (uint32_t)size});
  return (Pointer)(state->stack.count - 1) << POINTER_OFFSET_BITS;
}

void evaluator_release(ConstantState *state, uint32_t object_count) {
  if (object_count >= state->stack.count) return;
  state->bytes.count = state->marks.count = state->stack.items[object_count].start;
  state->stack.count = object_count;
}

static Constant *lasting_object(Evaluator *e, Pointer pointer) {
  uint32_t id = pointer_object(pointer);
  if (!(id & OBJECT_IS_LASTING)) {
    if (!id) evaluator_fail(e, "it follows a null pointer", NULL);
    if (id >= e->state->stack.count)
      evaluator_fail(e, "it uses an object that no longer exists", NULL);
    return NULL;
  }
  if (id - OBJECT_IS_LASTING >= e->state->lasting.count)
    evaluator_fail(e, "it follows a wild pointer", NULL);
  return e->state->lasting.items[id - OBJECT_IS_LASTING];
}

Pointer evaluator_advance(Evaluator *e, Pointer pointer, SignedValue bytes) {
  uint64_t size = low_bits(POINTER_OFFSET_BITS);
  if (pointer_object(pointer)) {
    const Constant *object = lasting_object(e, pointer);
    if (!object)
      size = e->state->stack.items[pointer_object(pointer)].size;
    else if (object->size)
      size = object->size;
  }
  SignedValue offset = (SignedValue)pointer_offset(pointer) + bytes;
  if (offset < 0 || offset > size) evaluator_fail(e, "a pointer leaves its object", NULL);
  return pointer + (uint64_t)bytes;
}

static bool is_under_construction(const Evaluator *e, const Constant *object) {
  return object == e->target ||
         (e->target && object->decl && object->decl == e->target->decl && object->bytes);
}

static void require_readable(Evaluator *e, const Constant *object) {
  if (object->kind == CONSTANT_STRING || is_under_construction(e, object)) return;
  if (object->kind == CONSTANT_TEMPORARY && object->progress == PROGRESS_DONE &&
      type_is_const(object->type))
    return;
  if (object->kind != CONSTANT_VARIABLE)
    evaluator_fail(e, "it reads an object that may change", NULL);
  Decl *variable = object->decl;
  const Type *type = variable->type;
  if (variable->variable.is_parameter)
    evaluator_fail(e, "the parameter %D has no value yet", variable);
  if ((!type_is_const(type) && !type_is_reference(type)) || type_is_volatile(type))
    evaluator_fail(e, "%D is not constexpr", variable);
  if (!constant_of_variable(e->sema, variable, false))
    evaluator_fail(e, "%D has no constant initialiser", variable);
}

// Valid until the next allocation or access.
static Bytes access(Evaluator *e, Pointer pointer, uint64_t size, bool is_write) {
  const Constant *object = lasting_object(e, pointer);
  Bytes bytes;
  uint64_t limit;
  if (object) {
    if (!is_write)
      require_readable(e, object);
    else if (!is_under_construction(e, object))
      evaluator_fail(e, "it changes an object outside itself", NULL);
    bytes = (Bytes){object->bytes, object->marks};
    limit = object->bytes ? object->size : 0;
  } else {
    StackObject local = e->state->stack.items[pointer_object(pointer)];
    bytes = (Bytes){e->state->bytes.items + local.start, e->state->marks.items + local.start};
    limit = local.size;
  }
  uint64_t offset = pointer_offset(pointer);
  if (offset + size > limit) evaluator_fail(e, "it reaches past the end of an object", NULL);
  return (Bytes){bytes.data + offset, bytes.marks + offset};
}

static bool holds_pointer(const Type *type) {
  return type->kind == TYPE_POINTER || type_is_reference(type) ||
         (type->kind == TYPE_MEMBER_POINTER && type->target->kind == TYPE_FUNCTION);
}

Location evaluator_field(Evaluator *e, Pointer object, const Decl *field) {
  if (field->field.is_bit_field) return (Location){object, field};
  return (Location){evaluator_advance(e, object, layout_field_bit_offset(e->sema, field) / 8)};
}

// The bytes that hold a bit-field, and where in them it starts.
typedef struct BitRange {
  Pointer pointer;
  unsigned size, shift, width;
} BitRange;

static BitRange bit_range(Evaluator *e, Location location) {
  uint64_t bit = layout_field_bit_offset(e->sema, location.bit_field);
  unsigned width = location.bit_field->field.bit_width, shift = bit % 8;
  if (width > 64) evaluator_fail(e, "the bit-field %D is wider than 64 bits", location.bit_field);
  return (BitRange){location.pointer + bit / 8, (shift + width + 7) / 8, shift, width};
}

static Value read(Evaluator *e, Pointer from, uint64_t size, bool is_pointer) {
  Bytes bytes = access(e, from, size, false);
  for (uint64_t i = 0; i < size; i++) {
    if (bytes.marks[i] == MARK_UNSET) evaluator_fail(e, "it reads an uninitialised object", NULL);
    if (bytes.marks[i] != MARK_DATA && !is_pointer)
      evaluator_fail(e, "it reads the bits of a pointer", NULL);
  }
  Value value = 0;
  memcpy(&value, bytes.data, size);
  if (is_pointer && bytes.marks[0] != MARK_POINTER && pointer_object((Pointer)value))
    evaluator_fail(e, "it makes a pointer from an integer", NULL);
  return value;
}

Value evaluator_load(Evaluator *e, Location from, const Type *type) {
  if (!from.bit_field)
    return evaluator_wrap(type,
                          read(e, from.pointer, layout_size(e->sema, type), holds_pointer(type)));
  BitRange range = bit_range(e, from);
  uint64_t bits =
      (uint64_t)(read(e, range.pointer, range.size, false) >> range.shift) & low_bits(range.width);
  return type_is_signed(type) ? (Value)sign_extend(bits, range.width) : bits;
}

void evaluator_store(Evaluator *e, Location to, const Type *type, Value value) {
  BitRange range = to.bit_field ? bit_range(e, to)
                                : (BitRange){to.pointer, (unsigned)layout_size(e->sema, type)};
  Bytes bytes = access(e, range.pointer, range.size, true);
  if (to.bit_field) {
    Value old = 0, mask = (Value)low_bits(range.width) << range.shift;
    memcpy(&old, bytes.data, range.size);
    value = (old & ~mask) | (value << range.shift & mask);
  }
  memcpy(bytes.data, &value, range.size);
  memset(bytes.marks, MARK_DATA, range.size);
  if (holds_pointer(type) && pointer_object((Pointer)value)) {
    memset(bytes.marks, MARK_POINTER_REST, sizeof(Pointer));
    bytes.marks[0] = MARK_POINTER;
  }
}

void evaluator_copy(Evaluator *e, Pointer to, Pointer from, uint64_t size) {
  if (!size) return;
  evaluator_step(e, size / 64);
  Bytes source = access(e, from, size, false), target = access(e, to, size, true);
  memmove(target.data, source.data, size);
  memmove(target.marks, source.marks, size);
}

static void set_null_members(Evaluator *e, Pointer to, const Type *type) {
  if (constant_zero_is_all_zeros(e->sema, type)) return;
  if (type->kind == TYPE_MEMBER_POINTER) {
    evaluator_store(e, (Location){to}, type, UINT64_MAX);
  } else if (type->kind == TYPE_ARRAY) {
    for (uint64_t i = 0; i < type->length; i++)
      set_null_members(e, to + i * layout_size(e->sema, type->target), type->target);
  } else {
    const Record *record = &type->decl->record;
    VEC_EACH (base, record->bases)
      set_null_members(e, to + layout_base(e->sema, subobject_whole(type->decl), base).offset,
                       base->type);
    VEC_EACH (field, record->fields) {
      set_null_members(e, to + layout_field_bit_offset(e->sema, *field) / 8, (*field)->type);
      if (record->key == TOKEN_UNION) break;
    }
  }
}

void evaluator_zero(Evaluator *e, Pointer to, const Type *type) {
  uint64_t size = layout_data_size(e->sema, type);
  evaluator_step(e, size / 64);
  Bytes bytes = access(e, to, size, true);
  memset(bytes.data, 0, size);
  memset(bytes.marks, MARK_DATA, size);
  set_null_members(e, to, type);
}
